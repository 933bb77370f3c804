; A named section has the rights of all that is in it, whatever comes first and however its name starts.
;; run: x86-64 riscv64 aarch64
;; object: --target x86_64
;; has: mixed +PROGBITS .* WA 
;; has: \.init\.data +PROGBITS .* WA 
;; has: \.data\.quick +PROGBITS .* WAX 
;; has: \.bss\.filled +PROGBITS
;; has: \.bss\.empty +NOBITS
;; has: shared +PROGBITS .* WA 
;; compile: --target x86_64
;; lacks: mixed,"a",
;; has: \.rodata,"aw",@progbits,unique
module asm ".pushsection shared,\22a\22"
module asm ".long 0"
module asm ".popsection"

@limit = constant i32 1, section "mixed"
@count = global i32 2, section "mixed"
@early = global i32 3, section ".init.data"
@filled = global i32 4, section ".bss.filled"
@empty = global i32 0, section ".bss.empty"
@stray = global i32 5, section ".rodata"
@late = global i32 6, section "shared"

define i32 @clear(ptr %variable) section ".data.quick" {
  %old = load volatile i32, ptr %variable
  store volatile i32 0, ptr %variable
  ret i32 %old
}

define i32 @main() {
  call i32 @clear(ptr @count)
  call i32 @clear(ptr @early)
  call i32 @clear(ptr @stray)
  call i32 @clear(ptr @late)
  %four = call i32 @clear(ptr @filled)
  %status = sub i32 %four, 4
  ret i32 %status
}
