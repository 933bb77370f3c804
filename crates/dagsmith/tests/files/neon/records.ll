; Long accesses with shuffles become loads and stores of records, and each array of the loop gets a pointer.
;; with: check.ll
;; run: aarch64 x86-64
;; compile: --target aarch64
;; count widen: 2 ld3\t
;; count widen: 2 st4\t
;; lacks widen: tbl|lsl #3\]

@three = internal global [48 x i32] zeroinitializer
@four = internal global [64 x i32] zeroinitializer

declare void @check(i64, i64)

define void @widen(ptr %to, ptr %from, i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr [3 x i32], ptr %from, i64 %i
  %q = getelementptr [4 x i32], ptr %to, i64 %i
  %all = load <24 x i32>, ptr %p, align 4
  %a = shufflevector <24 x i32> %all, <24 x i32> poison, <8 x i32> <i32 0, i32 3, i32 6, i32 9, i32 12, i32 15, i32 18, i32 21>
  %c = shufflevector <24 x i32> %all, <24 x i32> poison, <8 x i32> <i32 2, i32 5, i32 8, i32 11, i32 14, i32 17, i32 20, i32 23>
  %sum = add <8 x i32> %a, %c
  %left = call <16 x i32> @llvm.vector.insert.v16i32.v8i32(<16 x i32> splat (i32 -1), <8 x i32> %c, i64 0)
  %right = shufflevector <8 x i32> %sum, <8 x i32> %a,
    <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %mixed = shufflevector <16 x i32> %left, <16 x i32> %right,
    <32 x i32> <i32 0, i32 8, i32 16, i32 24, i32 1, i32 9, i32 17, i32 25, i32 2, i32 10, i32 18, i32 26, i32 3, i32 11, i32 19, i32 27,
                i32 4, i32 12, i32 20, i32 28, i32 5, i32 13, i32 21, i32 29, i32 6, i32 14, i32 22, i32 30, i32 7, i32 15, i32 23, i32 31>
  store <32 x i32> %mixed, ptr %q, align 4
  %next = add i64 %i, 8
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define i32 @main() {
  store <3 x i32> <i32 1, i32 2, i32 4>, ptr getelementptr ([3 x i32], ptr @three, i64 13), align 4
  call void @widen(ptr @four, ptr @three, i64 16)
  %record = load <4 x i32>, ptr getelementptr ([4 x i32], ptr @four, i64 13), align 4
  %short = trunc <4 x i32> %record to <4 x i16>
  %found = bitcast <4 x i16> %short to i64
  call void @check(i64 %found, i64 u0x00010005FFFF0004)
  ret i32 0
}
