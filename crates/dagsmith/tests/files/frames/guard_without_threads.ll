;; compile: --target x86_64
;; has: __stack_chk_guard
;; lacks: %fs

target triple = "x86_64-unknown-none-elf"

define void @guarded() sspreq {
  ret void
}
