; An early exit is taken before the frame is set up.
;; code: --target x86_64
;; has f: \Atest.*\nj

declare void @use(ptr)

define void @f(ptr %p) {
  %slot = alloca i64
  %none = icmp eq ptr %p, null
  br i1 %none, label %out, label %work
work:
  call void @use(ptr %slot)
  br label %out
out:
  ret void
}
