; Only the sign of a signalling NaN changes, unless it is made canonical.
;; run: x86-64 avx2 m16

define i1 @negate(half %a, i16 %due) noinline {
  %r = fneg half %a
  %bits = bitcast half %r to i16
  %bad = icmp ne i16 %bits, %due
  ret i1 %bad
}

define i1 @magnitude(bfloat %a, i16 %due) noinline {
  %r = call bfloat @llvm.fabs(bfloat %a)
  %bits = bitcast bfloat %r to i16
  %bad = icmp ne i16 %bits, %due
  ret i1 %bad
}

define i1 @copy(<2 x half> %a, i32 %due) noinline {
  %r = call <2 x half> @llvm.copysign(<2 x half> %a, <2 x half> <half -1.0, half 1.0>)
  %bits = bitcast <2 x half> %r to i32
  %bad = icmp ne i32 %bits, %due
  ret i1 %bad
}

define i1 @stays_signalling(double %a) noinline {
  %r = call double @llvm.canonicalize(double %a)
  %bad = call i1 @llvm.is.fpclass(double %r, i32 1)
  ret i1 %bad
}

define i32 @main() {
  %bad1 = call i1 @negate(half 0xH7C01, i16 u0xFC01)
  %r1 = select i1 %bad1, i32 1, i32 0
  %bad2 = call i1 @magnitude(bfloat 0xRFF81, i16 u0x7F81)
  %r2 = select i1 %bad2, i32 2, i32 %r1
  %bad3 = call i1 @copy(<2 x half> <half 0xH7C01, half 0xHFD00>, i32 u0x7D00FC01)
  %r3 = select i1 %bad3, i32 3, i32 %r2
  %bad4 = call i1 @stays_signalling(double 0x7FF0000000000001)
  %r4 = select i1 %bad4, i32 4, i32 %r3
  ret i32 %r4
}
