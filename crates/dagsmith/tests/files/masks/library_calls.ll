; Under a mask, the C library is called for the active lanes and for no others.
;; run: x86-64 avx2 avx512 riscv64 rvv

define void @logs(ptr %values, i32 %bits) {
  %low = trunc i32 %bits to i8
  %on = bitcast i8 %low to <8 x i1>
  %all = load <8 x float>, ptr %values, align 4
  %some = applymask <8 x float> %all, <8 x i1> %on
  %log = call <8 x float> @llvm.log.v8f32(<8 x float> %some)
  store <8 x float> %log, ptr %values, align 4
  ret void
}

define void @remainders(ptr %values, i32 %bits) {
  %low = trunc i32 %bits to i8
  %on = bitcast i8 %low to <8 x i1>
  %all = load <8 x float>, ptr %values, align 4
  %some = applymask <8 x float> %all, <8 x i1> %on
  %rest = frem <8 x float> %some, splat (float 100.0)
  store <8 x float> %rest, ptr %values, align 4
  ret void
}

define void @one_log(ptr %values, i32 %bits) {
  %on = trunc i32 %bits to i1
  %first = load float, ptr %values
  %maybe = applymask float %first, i1 %on
  %log = call float @llvm.log.f32(float %maybe)
  store float %log, ptr %values
  ret void
}
