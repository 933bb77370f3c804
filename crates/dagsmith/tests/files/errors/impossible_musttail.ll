; A `musttail` call cannot have more on the stack than its caller.
;; error: --target x86_64
;; has: `musttail`
;; has: impossible_musttail\.ll:8:
;; snapshot:

define void @f(ptr %p) {
  musttail call void %p(i512 0, i512 0)
  ret void
}
