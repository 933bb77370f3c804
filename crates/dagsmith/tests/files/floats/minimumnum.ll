; Minus zero is the lesser zero, and any NaN gives way to a number.
;; run: x86-64 avx2 riscv64 rvv aarch64 m16

define i1 @least(double %a, double %b, i64 %due) noinline {
  %r = call double @llvm.minimumnum(double %a, double %b)
  %bits = bitcast double %r to i64
  %bad = icmp ne i64 %bits, %due
  ret i1 %bad
}

define i1 @above_minus_zero(float %a, i32 %due) noinline {
  %r = call float @llvm.maximumnum(float %a, float -0.0)
  %bits = bitcast float %r to i32
  %bad = icmp ne i32 %bits, %due
  ret i1 %bad
}

define i1 @most(<2 x float> %a, <2 x float> %b, i64 %due) noinline {
  %r = call <2 x float> @llvm.maximumnum(<2 x float> %a, <2 x float> %b)
  %bits = bitcast <2 x float> %r to i64
  %bad = icmp ne i64 %bits, %due
  ret i1 %bad
}

define i32 @main() {
  %bad1 = call i1 @least(double 0.0, double -0.0, i64 u0x8000000000000000)
  %r1 = select i1 %bad1, i32 1, i32 0
  %bad2 = call i1 @least(double -0.0, double 0.0, i64 u0x8000000000000000)
  %r2 = select i1 %bad2, i32 2, i32 %r1
  %bad3 = call i1 @least(double 0x7FF0000000000001, double 2.0, i64 u0x4000000000000000)
  %r3 = select i1 %bad3, i32 3, i32 %r2
  %bad4 = call i1 @least(double 2.0, double 0x7FF8000000000000, i64 u0x4000000000000000)
  %r4 = select i1 %bad4, i32 4, i32 %r3
  %bad5 = call i1 @above_minus_zero(float 0.0, i32 0)
  %r5 = select i1 %bad5, i32 5, i32 %r4
  %bad6 = call i1 @most(<2 x float> <float 0.0, float -0.0>, <2 x float> <float -0.0, float 0.0>, i64 0)
  %r6 = select i1 %bad6, i32 6, i32 %r5
  ret i32 %r6
}
