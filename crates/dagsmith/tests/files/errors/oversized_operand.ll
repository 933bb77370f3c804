; An operand must fit its constraint.
;; error: --target x86_64
;; has: has no place
;; has: oversized_operand\.ll:8:
;; snapshot:

define void @f(ptr %p) {
  call void asm "", "r"(i512 0)
  ret void
}
