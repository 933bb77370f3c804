; The copy of a loop without its mask leaves the last turn to the loop, if that only loads under the mask. So it has no
; exit of its own, only its entry asks whether all lanes are active, and no masked access tests that again.
;; run: x86-64 avx2 skylake avx512 aarch64 rvv
;; code: --cpu skylake
;; count sum: 1 vmaskmovps|vpmaskmovd
;; count sum: 2 vpaddd.*ymm.*ymm
;; lacks sum: vmovmskps|vtestps
;; count sum: 1 ^cmpl \$7
;; code: --cpu znver3
;; lacks clear: vmovmskps|vtestps
;; count clear: 1 vmaskmovps|vpmaskmovd
;; edit: icmp slt i32 %next, %count => icmp sge i32 %next, %count
;; edit: label %loop, label %done => label %done, label %loop
;; run: avx2 skylake
;; edit: add nsw i32 %k, 8 => add i32 %k, 8
;; run: avx2 skylake

@numbers = global [48 x i32] zeroinitializer

define i32 @sum(ptr %p, i32 %count) {
entry:
  br label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sums = phi <8 x i32> [ zeroinitializer, %entry ], [ %added, %loop ]
  %left = sub i32 %count, %k
  %one = insertelement <8 x i32> poison, i32 %left, i64 0
  %lefts = shufflevector <8 x i32> %one, <8 x i32> poison, <8 x i32> zeroinitializer
  %on = icmp sgt <8 x i32> %lefts, <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %at = getelementptr i32, ptr %p, i32 %k
  %x = call <8 x i32> @llvm.masked.load.v8i32.p0(ptr align 4 %at, <8 x i1> %on, <8 x i32> zeroinitializer)
  %added = add <8 x i32> %sums, %x
  %next = add nsw i32 %k, 8
  %more = icmp slt i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  %total = call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %added)
  ret i32 %total
}

define void @clear(ptr %p, i32 %end) {
entry:
  br label %turn
turn:
  %k = phi i32 [ 0, %entry ], [ %following, %turn ]
  %left = sub i32 %end, %k
  %one = insertelement <8 x i32> poison, i32 %left, i64 0
  %lefts = shufflevector <8 x i32> %one, <8 x i32> poison, <8 x i32> zeroinitializer
  %on = icmp sgt <8 x i32> %lefts, <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %at = getelementptr i32, ptr %p, i32 %k
  call void @llvm.masked.store.v8i32.p0(<8 x i32> zeroinitializer, ptr align 4 %at, <8 x i1> %on)
  %following = add nsw i32 %k, 8
  %more = icmp slt i32 %following, %end
  br i1 %more, label %turn, label %cleared
cleared:
  ret void
}

; Adds up 1 to `count` for each count up to 40, with a number past the end that must not be added.
define i32 @main() {
entry:
  br label %each
each:
  %count = phi i32 [ 0, %entry ], [ %larger, %right ]
  %wanted = phi i32 [ 0, %entry ], [ %wanted.next, %right ]
  %larger = add i32 %count, 1
  %past = getelementptr i32, ptr @numbers, i32 %count
  store i32 %larger, ptr %past
  %found = call i32 @sum(ptr @numbers, i32 %count)
  %is.right = icmp eq i32 %found, %wanted
  br i1 %is.right, label %right, label %wrong
right:
  %wanted.next = add i32 %wanted, %larger
  %goes.on = icmp ule i32 %larger, 40
  br i1 %goes.on, label %each, label %end
wrong:
  ret i32 1
end:
  ret i32 0
}
