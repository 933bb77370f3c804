; With SVE, masked accesses and divisions of vectors of fixed length are instructions, at any length of its registers.
;; with: check.ll
;; run: aarch64 sve sve512
;; compile: --target aarch64 --cpu armv9-a
;; has kernel: ld1w\t\{ z\d+\.s \}, p\d/z, \[x\d+, z\d+\.s, sxtw #2\]
;; has kernel: sdiv\tz
;; has kernel: st1w\t\{ z\d+\.s \}, p\d, \[x\d+
;; count kernel: 1 ptrue

@indices = internal global [8 x i32] [i32 3, i32 -99999999, i32 0, i32 2, i32 -1, i32 1, i32 1, i32 -7]
@table = internal global [4 x i32] [i32 10, i32 20, i32 30, i32 40]
@out = internal global [8 x i32] zeroinitializer

declare void @check(i64, i64)

define void @kernel(ptr %out, ptr %indices, ptr %table, <4 x i32> %by, i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i32, ptr %indices, i64 %i
  %to = getelementptr i32, ptr %out, i64 %i
  %index = load <4 x i32>, ptr %from, align 4
  %valid = icmp sge <4 x i32> %index, zeroinitializer
  %all = getelementptr i32, ptr %table, <4 x i32> %index
  %some = applymask <4 x ptr> %all, <4 x i1> %valid
  %found = load <4 x i32>, <4 x ptr> %some, align 4
  %part = sdiv <4 x i32> %found, %by
  store <4 x i32> %part, ptr %to, align 4
  %next = add i64 %i, 4
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i32 @main() {
  call void @kernel(ptr @out, ptr @indices, ptr @table, <4 x i32> <i32 4, i32 5, i32 2, i32 10>, i64 8)
  %words = load <8 x i32>, ptr @out
  %bytes = trunc <8 x i32> %words to <8 x i8>
  %found = bitcast <8 x i8> %bytes to i64
  call void @check(i64 %found, i64 u0x000A04000305000A)
  ret i32 0
}
