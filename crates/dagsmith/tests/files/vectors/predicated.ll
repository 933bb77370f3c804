; A division by `llvm.vp.*` does not trap in the lanes that its mask or its length leaves out.
;; with: check.ll
;; run: x86-64 avx2 rvv

declare void @check(i64, i64)

define i64 @divide(<4 x i32> %a, <4 x i32> %b, <4 x i1> %mask, i32 %length) noinline {
  %q = call <4 x i32> @llvm.vp.sdiv.v4i32(<4 x i32> %a, <4 x i32> %b, <4 x i1> %mask, i32 %length)
  %abs = call <4 x i32> @llvm.vp.abs.v4i32(<4 x i32> %q, i1 false, <4 x i1> %mask, i32 %length)
  %wide = call <4 x i64> @llvm.vp.sext.v4i64.v4i32(<4 x i32> %abs, <4 x i1> %mask, i32 %length)
  %lane = extractelement <4 x i64> %wide, i32 2
  ret i64 %lane
}

define i32 @main() {
  %r = call i64 @divide(<4 x i32> splat (i32 42), <4 x i32> <i32 1, i32 0, i32 -6, i32 0>, <4 x i1> <i1 1, i1 0, i1 1, i1 1>, i32 3)
  call void @check(i64 %r, i64 7)
  ret i32 0
}
