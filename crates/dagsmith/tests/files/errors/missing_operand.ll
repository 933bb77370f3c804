; A template cannot name an operand that the call lacks.
;; error: --target x86_64
;; has: no operand `\$1`
;; has: missing_operand\.ll:8:
;; snapshot:

define void @f(ptr %p) {
  call void asm "nop $1", "r"(ptr %p)
  ret void
}
