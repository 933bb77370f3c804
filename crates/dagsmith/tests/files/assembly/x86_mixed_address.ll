; The registers of an address are equally wide.
;; error: --target x86_64
;; has: expected

define void @f() {
  call void asm sideeffect "movl (%eax,%rbx), %ecx", ""()
  ret void
}
