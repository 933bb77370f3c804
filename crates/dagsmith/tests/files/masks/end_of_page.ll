; Inactive lanes of a consecutive access touch no memory: here they lie in a page that faults. `avx2` is not listed,
; since it may run in qemu, whose `vpmaskmov` reads every lane.
;; run: x86-64 sse4 skylake avx512 riscv64 rvv rvv512

define void @double8xi8(ptr %array, i32 %count) {
  %on = call <8 x i1> @llvm.get.active.lane.mask(i32 0, i32 %count)
  %all = getelementptr i8, ptr %array, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %some = applymask <8 x ptr> %all, <8 x i1> %on
  %old = load <8 x i8>, <8 x ptr> %some, align 1
  %new = add <8 x i8> %old, %old
  store <8 x i8> %new, <8 x ptr> %some, align 1
  ret void
}

define void @double8xi32(ptr %array, i32 %count) {
  %on = call <8 x i1> @llvm.get.active.lane.mask(i32 0, i32 %count)
  %all = getelementptr i32, ptr %array, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %some = applymask <8 x ptr> %all, <8 x i1> %on
  %old = load <8 x i32>, <8 x ptr> %some, align 4
  %new = add <8 x i32> %old, %old
  store <8 x i32> %new, <8 x ptr> %some, align 4
  ret void
}

define void @double4xi64(ptr %array, i32 %count) {
  %on = call <4 x i1> @llvm.get.active.lane.mask(i32 0, i32 %count)
  %all = getelementptr i64, ptr %array, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %some = applymask <4 x ptr> %all, <4 x i1> %on
  %old = load <4 x i64>, <4 x ptr> %some, align 8
  %new = add <4 x i64> %old, %old
  store <4 x i64> %new, <4 x ptr> %some, align 8
  ret void
}
