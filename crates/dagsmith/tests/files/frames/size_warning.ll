;; warning: --target x86_64
;; has: stack frame size \(1000\) exceeds the limit \(500\) in `@large`
;; lacks: in `@small`

declare void @use(ptr)

define void @large() "warn-stack-size"="500" {
  %room = alloca [1000 x i8]
  call void @use(ptr %room)
  ret void
}

define void @small() "warn-stack-size"="500" {
  %room = alloca [400 x i8]
  call void @use(ptr %room)
  ret void
}
