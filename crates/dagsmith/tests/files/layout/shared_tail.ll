; Blocks that end alike share their end.
;; code: --target x86_64
;; count: 2 ^call

declare void @report(i32)

define void @f(i1 %which, ptr %p) {
  br i1 %which, label %a, label %b
a:
  store i32 1, ptr %p
  call void @report(i32 7)
  br label %out
b:
  store i64 2, ptr %p
  call void @report(i32 7)
  br label %out
out:
  call void @report(i32 8)
  ret void
}
