; A mistake in inline assembly is shown at its call.
;; error: --target x86_64
;; has: in assembly
;; has: unknown_instruction\.ll:8:
;; snapshot:

define void @f(ptr %p) {
  call void asm "frobnicate", ""()
  ret void
}
