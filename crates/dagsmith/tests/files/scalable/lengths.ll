; The loops that clang writes: each round sets the length once, and the last one keeps the other lanes of the sum.
;; with: check.ll
;; run: rvv rvv512 sve sve512
;; run: rvv512 --optimize
;; code: --target riscv64 --cpu rv64gcv
;; count double: 1 vsetvli
;; has sum: tu, mu
;; has swap: vlseg2e32
;; has swap: vsseg2e32
;; error: --target riscv64 --cpu rv64gc
;; has: scalable vector

@numbers = global [102 x i32] zeroinitializer

declare void @check(i64, i64)

define void @count(ptr %array, i64 %count) noinline {
entry:
  %steps = call <vscale x 4 x i32> @llvm.stepvector.nxv4i32()
  %vscale = call i64 @llvm.vscale.i64()
  %lanes = shl i64 %vscale, 2
  br label %loop
loop:
  %done = phi i64 [ 0, %entry ], [ %next, %loop ]
  %active = call <vscale x 4 x i1> @llvm.get.active.lane.mask.nxv4i1.i64(i64 %done, i64 %count)
  %narrow = trunc i64 %done to i32
  %one = insertelement <vscale x 4 x i32> poison, i32 %narrow, i64 0
  %first = shufflevector <vscale x 4 x i32> %one, <vscale x 4 x i32> poison, <vscale x 4 x i32> zeroinitializer
  %own = add <vscale x 4 x i32> %steps, %first
  %at = getelementptr i32, ptr %array, i64 %done
  call void @llvm.masked.store.nxv4i32.p0(<vscale x 4 x i32> %own, ptr align 4 %at, <vscale x 4 x i1> %active)
  %next = add i64 %done, %lanes
  %goes_on = icmp ult i64 %next, %count
  br i1 %goes_on, label %loop, label %exit
exit:
  ret void
}

define void @double(ptr %array, i64 %count) noinline {
entry:
  br label %loop
loop:
  %done = phi i64 [ 0, %entry ], [ %next, %loop ]
  %left = sub i64 %count, %done
  %length = call i32 @llvm.experimental.get.vector.length.i64(i64 %left, i32 4, i1 true)
  %at = getelementptr i32, ptr %array, i64 %done
  %old = call <vscale x 4 x i32> @llvm.vp.load.nxv4i32.p0(ptr align 4 %at, <vscale x 4 x i1> splat (i1 true), i32 %length)
  %new = add <vscale x 4 x i32> %old, %old
  call void @llvm.vp.store.nxv4i32.p0(<vscale x 4 x i32> %new, ptr align 4 %at, <vscale x 4 x i1> splat (i1 true), i32 %length)
  %step = zext i32 %length to i64
  %next = add i64 %done, %step
  %goes_on = icmp ult i64 %next, %count
  br i1 %goes_on, label %loop, label %exit
exit:
  ret void
}

define void @swap(ptr %array, i64 %count) noinline {
entry:
  br label %loop
loop:
  %done = phi i64 [ 0, %entry ], [ %next, %loop ]
  %left = sub i64 %count, %done
  %length = call i32 @llvm.experimental.get.vector.length.i64(i64 %left, i32 4, i1 true)
  %twice = shl nuw i32 %length, 1
  %at = getelementptr [2 x i32], ptr %array, i64 %done
  %old = call <vscale x 8 x i32> @llvm.vp.load.nxv8i32.p0(ptr align 4 %at, <vscale x 8 x i1> splat (i1 true), i32 %twice)
  %fields = call { <vscale x 4 x i32>, <vscale x 4 x i32> } @llvm.vector.deinterleave2.nxv8i32(<vscale x 8 x i32> %old)
  %even = extractvalue { <vscale x 4 x i32>, <vscale x 4 x i32> } %fields, 0
  %odd = extractvalue { <vscale x 4 x i32>, <vscale x 4 x i32> } %fields, 1
  %new = call <vscale x 8 x i32> @llvm.vector.interleave2.nxv8i32(<vscale x 4 x i32> %odd, <vscale x 4 x i32> %even)
  call void @llvm.vp.store.nxv8i32.p0(<vscale x 8 x i32> %new, ptr align 4 %at, <vscale x 8 x i1> splat (i1 true), i32 %twice)
  %step = zext i32 %length to i64
  %next = add i64 %done, %step
  %goes_on = icmp ult i64 %next, %count
  br i1 %goes_on, label %loop, label %exit
exit:
  ret void
}

define i64 @sum(ptr %array, i64 %count) noinline {
entry:
  br label %loop
loop:
  %done = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sums = phi <vscale x 4 x i32> [ zeroinitializer, %entry ], [ %kept, %loop ]
  %left = sub i64 %count, %done
  %length = call i32 @llvm.experimental.get.vector.length.i64(i64 %left, i32 4, i1 true)
  %at = getelementptr i32, ptr %array, i64 %done
  %terms = call <vscale x 4 x i32> @llvm.vp.load.nxv4i32.p0(ptr align 4 %at, <vscale x 4 x i1> splat (i1 true), i32 %length)
  %more = add <vscale x 4 x i32> %terms, %sums
  %kept = call <vscale x 4 x i32> @llvm.vp.merge.nxv4i32(<vscale x 4 x i1> splat (i1 true), <vscale x 4 x i32> %more, <vscale x 4 x i32> %sums, i32 %length)
  %step = zext i32 %length to i64
  %next = add i64 %done, %step
  %goes_on = icmp ult i64 %next, %count
  br i1 %goes_on, label %loop, label %exit
exit:
  %total = call i32 @llvm.vector.reduce.add.nxv4i32(<vscale x 4 x i32> %kept)
  %wide = zext i32 %total to i64
  ret i64 %wide
}

define i32 @main() {
  call void @count(ptr @numbers, i64 101)
  %all = call i64 @sum(ptr @numbers, i64 102)
  call void @check(i64 %all, i64 5050)
  call void @double(ptr @numbers, i64 99)
  %doubled = call i64 @sum(ptr @numbers, i64 102)
  call void @check(i64 %doubled, i64 9901)
  call void @swap(ptr @numbers, i64 49)
  %swapped = call i64 @sum(ptr @numbers, i64 97)
  call void @check(i64 %swapped, i64 9314)
  ret i32 0
}
