; Strict code raises its own exceptions and no others. `scripts/check-floats` tries every operation.
;; run: x86-64 avx2 native riscv64 rvv aarch64

define zeroext i1 @quietly_less(double %a, double %b) strictfp {
  %r = call i1 @llvm.experimental.constrained.fcmp(double %a, double %b, metadata !"olt", metadata !"fpexcept.strict")
  ret i1 %r
}

define zeroext i1 @loudly_equal(double %a, double %b) strictfp {
  %r = call i1 @llvm.experimental.constrained.fcmps(double %a, double %b, metadata !"oeq", metadata !"fpexcept.strict")
  ret i1 %r
}

define i64 @to_unsigned(double %a) strictfp {
  %r = call i64 @llvm.experimental.constrained.fptoui(double %a, metadata !"fpexcept.strict")
  ret i64 %r
}

define i128 @to_wide(double %a) strictfp {
  %r = call i128 @llvm.experimental.constrained.fptosi(double %a, metadata !"fpexcept.strict")
  ret i128 %r
}

define float @from_widest(i64 %top) strictfp {
  %wide = sext i64 %top to i256
  %a = shl i256 %wide, 190
  %r = call float @llvm.experimental.constrained.sitofp(i256 %a, metadata !"round.dynamic", metadata !"fpexcept.strict")
  ret float %r
}

define void @unused(double %a) strictfp {
  call double @llvm.experimental.constrained.fdiv(double 1.0, double %a, metadata !"round.dynamic", metadata !"fpexcept.strict")
  ret void
}

; The same division twice is two divisions.
define zeroext i1 @follows_the_mode(double %a, i32 signext %mode) strictfp {
  %x = call double @llvm.experimental.constrained.fdiv(double 1.0, double %a, metadata !"round.dynamic", metadata !"fpexcept.strict")
  call i32 @fesetround(i32 signext %mode) strictfp
  %y = call double @llvm.experimental.constrained.fdiv(double 1.0, double %a, metadata !"round.dynamic", metadata !"fpexcept.strict")
  %r = call i1 @llvm.experimental.constrained.fcmp(double %x, double %y, metadata !"olt", metadata !"fpexcept.strict")
  ret i1 %r
}
declare i32 @fesetround(i32)

define void @three_reciprocals(ptr %p) strictfp {
  %x = load <3 x float>, ptr %p, align 4
  %r = call <3 x float> @llvm.experimental.constrained.fdiv(<3 x float> splat (float 1.0), <3 x float> %x, metadata !"round.dynamic", metadata !"fpexcept.strict")
  store <3 x float> %r, ptr %p, align 4
  ret void
}

define void @some_logarithms(ptr %p, i8 %on) strictfp {
  %x = load <8 x float>, ptr %p, align 4
  %mask = bitcast i8 %on to <8 x i1>
  %some = applymask <8 x float> %x, <8 x i1> %mask
  %root = call <8 x float> @llvm.experimental.constrained.sqrt(<8 x float> %some, metadata !"round.dynamic", metadata !"fpexcept.strict")
  %r = call <8 x float> @llvm.experimental.constrained.log2(<8 x float> %root, metadata !"round.dynamic", metadata !"fpexcept.strict")
  store <8 x float> %r, ptr %p, align 4
  ret void
}
