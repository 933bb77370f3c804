; One masked kernel at any width: a gather, a division, a call of the C library and a scatter, only for active lanes.
;; with: check.ll
;; run: rvv rvv512 sve sve512
;; run: rvv512 --optimize

@numbers = global [3 x i32] [i32 5, i32 20, i32 50]

declare void @check(i64, i64)

define i32 @main() {
  %steps = call <vscale x 4 x i64> @llvm.stepvector.nxv4i64()
  %active = icmp ult <vscale x 4 x i64> %steps, splat (i64 3)
  %far = select <vscale x 4 x i1> %active, <vscale x 4 x i64> %steps, <vscale x 4 x i64> splat (i64 1099511627776)
  %all = getelementptr i32, ptr @numbers, <vscale x 4 x i64> %far
  %at = applymask <vscale x 4 x ptr> %all, <vscale x 4 x i1> %active
  %old = load <vscale x 4 x i32>, <vscale x 4 x ptr> %at, align 4
  %quotient = udiv <vscale x 4 x i32> splat (i32 100), %old
  %real = uitofp <vscale x 4 x i32> %quotient to <vscale x 4 x float>
  %rest = frem <vscale x 4 x float> %real, splat (float 3.0)
  %is_two = fcmp oeq <vscale x 4 x float> %rest, splat (float 2.0)
  %new = select <vscale x 4 x i1> %is_two, <vscale x 4 x i32> %quotient, <vscale x 4 x i32> zeroinitializer
  store <vscale x 4 x i32> %new, <vscale x 4 x ptr> %at, align 4
  %total = call i32 @llvm.vector.reduce.add.nxv4i32(<vscale x 4 x i32> %new)
  %wide = zext i32 %total to i64
  call void @check(i64 %wide, i64 27)
  %last = load i32, ptr getelementptr (i32, ptr @numbers, i64 2)
  %two = zext i32 %last to i64
  call void @check(i64 %two, i64 2)
  ret i32 0
}
