; A size that the description lacks is not replaced by another.
;; error: --target x86_64
;; has: no instruction that dagsmith knows

define void @f() {
  call void asm sideeffect inteldialect "push dword ptr [rax]", ""()
  ret void
}
