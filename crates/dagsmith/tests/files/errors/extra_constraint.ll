; Constraints and operands must pair up.
;; error: --target x86_64
;; has: do not match
;; has: extra_constraint\.ll:8:
;; snapshot:

define void @f(ptr %p) {
  call void asm "", "r,r"(ptr %p)
  ret void
}
