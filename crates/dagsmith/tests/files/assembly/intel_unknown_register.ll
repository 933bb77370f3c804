; A register that the description lacks is not taken for a variable.
;; error: --target x86_64
;; has: no instruction that dagsmith knows

define void @f() {
  call void asm sideeffect inteldialect "mov rax, tmm3", ""()
  ret void
}
