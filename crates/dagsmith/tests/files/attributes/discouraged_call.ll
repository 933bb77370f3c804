; A call that cannot be reached, or a mere mention, is no call.
;; warning: --target x86_64
;; has: warning: `old` must not be called: use the new one
declare void @old() "dontcall-warn"="use the new one"
declare void @overflow() "dontcall-error"="the size is too large"

define ptr @f() {
  call void @old()
  ret ptr @overflow
never:
  call void @overflow()
  unreachable
}
