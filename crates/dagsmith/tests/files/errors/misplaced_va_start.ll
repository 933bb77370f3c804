; Only a variadic function has arguments to start on.
;; error: --target x86_64
;; has: variable arguments
;; has: misplaced_va_start\.ll:8:
;; snapshot:

define void @f(ptr %p) {
  call void @llvm.va_start(ptr %p)
  ret void
}
