; Lanes at known distances need no gather.
;; code: --target x86_64 --cpu x86-64-v3
;; snapshot:

define void @counted(ptr %out, ptr %in, <4 x i1> %m, i1 %again) {
entry:
  br label %loop
loop:
  %i = phi <4 x i32> [ <i32 0, i32 1, i32 2, i32 3>, %entry ], [ %next, %loop ]
  %all = getelementptr i32, ptr %in, <4 x i32> %i
  %some = applymask <4 x ptr> %all, <4 x i1> %m
  %v = load <4 x i32>, <4 x ptr> %some
  %r = unmask <4 x i32> %v, <4 x i32> zeroinitializer
  store volatile <4 x i32> %r, ptr %out
  %next = add nsw <4 x i32> %i, splat (i32 4)
  br i1 %again, label %loop, label %done
done:
  ret void
}
define <4 x float> @every_other(ptr %in) {
  %all = getelementptr float, ptr %in, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %v = load <4 x float>, <4 x ptr> %all
  ret <4 x float> %v
}
