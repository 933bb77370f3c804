; A calling convention that the target lacks is an error.
;; error: --target x86_64
;; has: no calling convention `swiftcc`
;; has: unknown_convention\.ll:8:
;; snapshot:

define void @f(ptr %p) {
  call swiftcc void %p()
  ret void
}
