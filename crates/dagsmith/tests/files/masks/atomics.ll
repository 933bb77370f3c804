; `atomicrmw` on a vector of pointers works lane by lane, in order, and only on the active ones.
;; with: check.ll
;; run: x86-64 avx2 rvv
;; edit: <4 x i32> splat (i32 3) seq_cst => <2 x i32> splat (i32 3) seq_cst
;; error: --target x86_64
;; has: lane counts

@bins = global [2 x i32] [i32 5, i32 6]

declare void @check(i64, i64)

define i64 @count(<4 x i32> %keys) noinline {
entry:
  %on = icmp sge <4 x i32> %keys, zeroinitializer
  %all = getelementptr i32, ptr @bins, <4 x i32> %keys
  %some = applymask <4 x ptr> %all, <4 x i1> %on
  br label %loop
loop:
  %turn = phi i32 [0, %entry], [%next, %loop]
  %old = atomicrmw add <4 x ptr> %some, <4 x i32> <i32 1, i32 10, i32 100, i32 1000> monotonic
  %next = add i32 %turn, 1
  %again = icmp ult i32 %next, 2
  br i1 %again, label %loop, label %done
done:
  %sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %old)
  %plain = unmask i32 %sum
  %wide = zext i32 %plain to i64
  ret i64 %wide
}

define i32 @main() {
  %sum = call i64 @count(<4 x i32> <i32 1, i32 -2000000000, i32 0, i32 1>)
  call void @check(i64 %sum, i64 2120)
  %old = atomicrmw xchg <4 x ptr> <ptr @bins, ptr @bins, ptr @bins, ptr @bins>, <4 x i32> splat (i32 3) seq_cst
  %both = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %old)
  %wide = zext i32 %both to i64
  call void @check(i64 %wide, i64 214)
  ret i32 0
}
