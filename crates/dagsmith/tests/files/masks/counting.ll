; Lanes that count are found however they are spelt, and a loop needs the mask for an array's end only in its last turn.
;; compile: --cpu skylake
;; lacks: gather
;; lacks from_argument: vpaddq
;; count to_the_end: 2 vmaskmovps
;; count to_the_end: 2 vaddps

define void @from_argument(ptr %p, i64 %start, i64 %end) {
entry:
  %one = insertelement <4 x i64> poison, i64 %start, i64 0
  %starts = shufflevector <4 x i64> %one, <4 x i64> poison, <4 x i32> zeroinitializer
  %first = add <4 x i64> %starts, <i64 0, i64 1, i64 2, i64 3>
  br label %loop
loop:
  %i = phi <4 x i64> [ %first, %entry ], [ %next, %loop ]
  %at = getelementptr float, ptr %p, <4 x i64> %i
  %x = load <4 x float>, <4 x ptr> %at, align 4
  %y = fadd <4 x float> %x, %x
  store <4 x float> %y, <4 x ptr> %at, align 4
  %next = add <4 x i64> %i, splat (i64 4)
  %least = extractelement <4 x i64> %next, i64 0
  %more = icmp slt i64 %least, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}

define <4 x float> @field(ptr %p, i32 %start) {
  %one = insertelement <4 x i32> poison, i32 %start, i64 0
  %starts = shufflevector <4 x i32> %one, <4 x i32> poison, <4 x i32> zeroinitializer
  %i = or disjoint <4 x i32> %starts, <i32 0, i32 1, i32 2, i32 3>
  %at = getelementptr { float, float, float }, ptr %p, <4 x i32> %i, i32 1
  %x = load <4 x float>, <4 x ptr> %at, align 4
  ret <4 x float> %x
}

define void @to_the_end(ptr %p, i64 %end) {
entry:
  %one = insertelement <8 x i64> poison, i64 %end, i64 0
  %ends = shufflevector <8 x i64> %one, <8 x i64> poison, <8 x i32> zeroinitializer
  br label %loop
loop:
  %i = phi <8 x i64> [ <i64 0, i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7>, %entry ], [ %next, %loop ]
  %on = icmp slt <8 x i64> %i, %ends
  %all = getelementptr float, ptr %p, <8 x i64> %i
  %at = applymask <8 x ptr> %all, <8 x i1> %on
  %x = load <8 x float>, <8 x ptr> %at, align 4
  %y = fadd <8 x float> %x, %x
  store <8 x float> %y, <8 x ptr> %at, align 4
  %next = add nsw <8 x i64> %i, splat (i64 8)
  %least = extractelement <8 x i64> %next, i64 0
  %more = icmp slt i64 %least, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}
