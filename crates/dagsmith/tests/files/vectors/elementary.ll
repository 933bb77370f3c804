; With `afn`, the elementary functions are computed in the vector unit, within 3.5 units in the last place.
;; run: x86-64 avx2 avx512
;; code: --cpu x86-64
;; lacks: call

define void @vector_sin(ptr %singles, ptr %doubles) {
  %sx = load <8 x float>, ptr %singles, align 4
  %s = call afn <8 x float> @llvm.sin.v8f32(<8 x float> %sx)
  store <8 x float> %s, ptr %singles, align 4
  %dx = load <4 x double>, ptr %doubles, align 4
  %d = call afn <4 x double> @llvm.sin.v4f64(<4 x double> %dx)
  store <4 x double> %d, ptr %doubles, align 4
  ret void
}

define void @vector_cos(ptr %singles, ptr %doubles) {
  %sx = load <8 x float>, ptr %singles, align 4
  %s = call afn <8 x float> @llvm.cos.v8f32(<8 x float> %sx)
  store <8 x float> %s, ptr %singles, align 4
  %dx = load <4 x double>, ptr %doubles, align 4
  %d = call afn <4 x double> @llvm.cos.v4f64(<4 x double> %dx)
  store <4 x double> %d, ptr %doubles, align 4
  ret void
}

define void @vector_tan(ptr %singles, ptr %doubles) {
  %sx = load <8 x float>, ptr %singles, align 4
  %s = call afn <8 x float> @llvm.tan.v8f32(<8 x float> %sx)
  store <8 x float> %s, ptr %singles, align 4
  %dx = load <4 x double>, ptr %doubles, align 4
  %d = call afn <4 x double> @llvm.tan.v4f64(<4 x double> %dx)
  store <4 x double> %d, ptr %doubles, align 4
  ret void
}

define void @vector_asin(ptr %singles, ptr %doubles) {
  %sx = load <8 x float>, ptr %singles, align 4
  %s = call afn <8 x float> @llvm.asin.v8f32(<8 x float> %sx)
  store <8 x float> %s, ptr %singles, align 4
  %dx = load <4 x double>, ptr %doubles, align 4
  %d = call afn <4 x double> @llvm.asin.v4f64(<4 x double> %dx)
  store <4 x double> %d, ptr %doubles, align 4
  ret void
}

define void @vector_acos(ptr %singles, ptr %doubles) {
  %sx = load <8 x float>, ptr %singles, align 4
  %s = call afn <8 x float> @llvm.acos.v8f32(<8 x float> %sx)
  store <8 x float> %s, ptr %singles, align 4
  %dx = load <4 x double>, ptr %doubles, align 4
  %d = call afn <4 x double> @llvm.acos.v4f64(<4 x double> %dx)
  store <4 x double> %d, ptr %doubles, align 4
  ret void
}

define void @vector_atan(ptr %singles, ptr %doubles) {
  %sx = load <8 x float>, ptr %singles, align 4
  %s = call afn <8 x float> @llvm.atan.v8f32(<8 x float> %sx)
  store <8 x float> %s, ptr %singles, align 4
  %dx = load <4 x double>, ptr %doubles, align 4
  %d = call afn <4 x double> @llvm.atan.v4f64(<4 x double> %dx)
  store <4 x double> %d, ptr %doubles, align 4
  ret void
}

define void @vector_sinh(ptr %singles, ptr %doubles) {
  %sx = load <8 x float>, ptr %singles, align 4
  %s = call afn <8 x float> @llvm.sinh.v8f32(<8 x float> %sx)
  store <8 x float> %s, ptr %singles, align 4
  %dx = load <4 x double>, ptr %doubles, align 4
  %d = call afn <4 x double> @llvm.sinh.v4f64(<4 x double> %dx)
  store <4 x double> %d, ptr %doubles, align 4
  ret void
}

define void @vector_cosh(ptr %singles, ptr %doubles) {
  %sx = load <8 x float>, ptr %singles, align 4
  %s = call afn <8 x float> @llvm.cosh.v8f32(<8 x float> %sx)
  store <8 x float> %s, ptr %singles, align 4
  %dx = load <4 x double>, ptr %doubles, align 4
  %d = call afn <4 x double> @llvm.cosh.v4f64(<4 x double> %dx)
  store <4 x double> %d, ptr %doubles, align 4
  ret void
}

define void @vector_tanh(ptr %singles, ptr %doubles) {
  %sx = load <8 x float>, ptr %singles, align 4
  %s = call afn <8 x float> @llvm.tanh.v8f32(<8 x float> %sx)
  store <8 x float> %s, ptr %singles, align 4
  %dx = load <4 x double>, ptr %doubles, align 4
  %d = call afn <4 x double> @llvm.tanh.v4f64(<4 x double> %dx)
  store <4 x double> %d, ptr %doubles, align 4
  ret void
}

define void @vector_exp(ptr %singles, ptr %doubles) {
  %sx = load <8 x float>, ptr %singles, align 4
  %s = call afn <8 x float> @llvm.exp.v8f32(<8 x float> %sx)
  store <8 x float> %s, ptr %singles, align 4
  %dx = load <4 x double>, ptr %doubles, align 4
  %d = call afn <4 x double> @llvm.exp.v4f64(<4 x double> %dx)
  store <4 x double> %d, ptr %doubles, align 4
  ret void
}

define void @vector_exp2(ptr %singles, ptr %doubles) {
  %sx = load <8 x float>, ptr %singles, align 4
  %s = call afn <8 x float> @llvm.exp2.v8f32(<8 x float> %sx)
  store <8 x float> %s, ptr %singles, align 4
  %dx = load <4 x double>, ptr %doubles, align 4
  %d = call afn <4 x double> @llvm.exp2.v4f64(<4 x double> %dx)
  store <4 x double> %d, ptr %doubles, align 4
  ret void
}

define void @vector_exp10(ptr %singles, ptr %doubles) {
  %sx = load <8 x float>, ptr %singles, align 4
  %s = call afn <8 x float> @llvm.exp10.v8f32(<8 x float> %sx)
  store <8 x float> %s, ptr %singles, align 4
  %dx = load <4 x double>, ptr %doubles, align 4
  %d = call afn <4 x double> @llvm.exp10.v4f64(<4 x double> %dx)
  store <4 x double> %d, ptr %doubles, align 4
  ret void
}

define void @vector_log(ptr %singles, ptr %doubles) {
  %sx = load <8 x float>, ptr %singles, align 4
  %s = call afn <8 x float> @llvm.log.v8f32(<8 x float> %sx)
  store <8 x float> %s, ptr %singles, align 4
  %dx = load <4 x double>, ptr %doubles, align 4
  %d = call afn <4 x double> @llvm.log.v4f64(<4 x double> %dx)
  store <4 x double> %d, ptr %doubles, align 4
  ret void
}

define void @vector_log2(ptr %singles, ptr %doubles) {
  %sx = load <8 x float>, ptr %singles, align 4
  %s = call afn <8 x float> @llvm.log2.v8f32(<8 x float> %sx)
  store <8 x float> %s, ptr %singles, align 4
  %dx = load <4 x double>, ptr %doubles, align 4
  %d = call afn <4 x double> @llvm.log2.v4f64(<4 x double> %dx)
  store <4 x double> %d, ptr %doubles, align 4
  ret void
}

define void @vector_log10(ptr %singles, ptr %doubles) {
  %sx = load <8 x float>, ptr %singles, align 4
  %s = call afn <8 x float> @llvm.log10.v8f32(<8 x float> %sx)
  store <8 x float> %s, ptr %singles, align 4
  %dx = load <4 x double>, ptr %doubles, align 4
  %d = call afn <4 x double> @llvm.log10.v4f64(<4 x double> %dx)
  store <4 x double> %d, ptr %doubles, align 4
  ret void
}

define void @vector_atan2(ptr %singles, ptr %doubles) {
  %sx = load <8 x float>, ptr %singles, align 4
  %sp = getelementptr <8 x float>, ptr %singles, i64 1
  %sy = load <8 x float>, ptr %sp, align 4
  %s = call afn <8 x float> @llvm.atan2.v8f32(<8 x float> %sx, <8 x float> %sy)
  store <8 x float> %s, ptr %singles, align 4
  %dx = load <4 x double>, ptr %doubles, align 4
  %dp = getelementptr <4 x double>, ptr %doubles, i64 1
  %dy = load <4 x double>, ptr %dp, align 4
  %d = call afn <4 x double> @llvm.atan2.v4f64(<4 x double> %dx, <4 x double> %dy)
  store <4 x double> %d, ptr %doubles, align 4
  ret void
}

define void @vector_pow(ptr %singles, ptr %doubles) {
  %sx = load <8 x float>, ptr %singles, align 4
  %sp = getelementptr <8 x float>, ptr %singles, i64 1
  %sy = load <8 x float>, ptr %sp, align 4
  %s = call afn <8 x float> @llvm.pow.v8f32(<8 x float> %sx, <8 x float> %sy)
  store <8 x float> %s, ptr %singles, align 4
  %dx = load <4 x double>, ptr %doubles, align 4
  %dp = getelementptr <4 x double>, ptr %doubles, i64 1
  %dy = load <4 x double>, ptr %dp, align 4
  %d = call afn <4 x double> @llvm.pow.v4f64(<4 x double> %dx, <4 x double> %dy)
  store <4 x double> %d, ptr %doubles, align 4
  ret void
}
