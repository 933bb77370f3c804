;; error: --target x86_64
;; has: `overflow` must not be called: the size is too large
;; has: forbidden_call.ll:7:
declare void @overflow() "dontcall-error"="the size is too large"

define void @f() {
  call void @overflow()
  ret void
}
