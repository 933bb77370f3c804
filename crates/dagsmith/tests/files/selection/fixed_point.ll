; Fixed-point products and quotients round down, and saturate at both ends.
;; run: x86-64 riscv64 aarch64 m16

define i1 @case1(i16 %a, i16 %b) noinline {
  %r = call i16 @llvm.smul.fix.i16(i16 %a, i16 %b, i32 8)
  %wrong = icmp ne i16 %r, -91
  ret i1 %wrong
}

define i1 @case2(i16 %a, i16 %b) noinline {
  %r = call i16 @llvm.smul.fix.sat.i16(i16 %a, i16 %b, i32 0)
  %wrong = icmp ne i16 %r, 32767
  ret i1 %wrong
}

define i1 @case3(i32 %a, i32 %b) noinline {
  %r = call i32 @llvm.smul.fix.sat.i32(i32 %a, i32 %b, i32 31)
  %wrong = icmp ne i32 %r, 2147483647
  ret i1 %wrong
}

define i1 @case4(i64 %a, i64 %b) noinline {
  %r = call i64 @llvm.smul.fix.sat.i64(i64 %a, i64 %b, i32 20)
  %wrong = icmp ne i64 %r, -9223372036854775808
  ret i1 %wrong
}

define i1 @case5(i16 %a, i16 %b) noinline {
  %r = call i16 @llvm.umul.fix.i16(i16 %a, i16 %b, i32 8)
  %wrong = icmp ne i16 %r, 90
  ret i1 %wrong
}

define i1 @case6(i16 %a, i16 %b) noinline {
  %r = call i16 @llvm.umul.fix.sat.i16(i16 %a, i16 %b, i32 0)
  %wrong = icmp ne i16 %r, -1
  ret i1 %wrong
}

define i1 @case7(i32 %a, i32 %b) noinline {
  %r = call i32 @llvm.umul.fix.sat.i32(i32 %a, i32 %b, i32 32)
  %wrong = icmp ne i32 %r, -7
  ret i1 %wrong
}

define i1 @case8(i64 %a, i64 %b) noinline {
  %r = call i64 @llvm.umul.fix.sat.i64(i64 %a, i64 %b, i32 20)
  %wrong = icmp ne i64 %r, 29320310074026
  ret i1 %wrong
}

define i1 @case9(i16 %a, i16 %b) noinline {
  %r = call i16 @llvm.sdiv.fix.i16(i16 %a, i16 %b, i32 8)
  %wrong = icmp ne i16 %r, -1001
  ret i1 %wrong
}

define i1 @case10(i16 %a, i16 %b) noinline {
  %r = call i16 @llvm.sdiv.fix.sat.i16(i16 %a, i16 %b, i32 0)
  %wrong = icmp ne i16 %r, 32767
  ret i1 %wrong
}

define i1 @case11(i32 %a, i32 %b) noinline {
  %r = call i32 @llvm.sdiv.fix.sat.i32(i32 %a, i32 %b, i32 31)
  %wrong = icmp ne i32 %r, 2147483647
  ret i1 %wrong
}

define i1 @case12(i64 %a, i64 %b) noinline {
  %r = call i64 @llvm.sdiv.fix.sat.i64(i64 %a, i64 %b, i32 20)
  %wrong = icmp ne i64 %r, -9223372036854775808
  ret i1 %wrong
}

define i1 @case13(i16 %a, i16 %b) noinline {
  %r = call i16 @llvm.udiv.fix.i16(i16 %a, i16 %b, i32 8)
  %wrong = icmp ne i16 %r, 1000
  ret i1 %wrong
}

define i1 @case14(i16 %a, i16 %b) noinline {
  %r = call i16 @llvm.udiv.fix.sat.i16(i16 %a, i16 %b, i32 0)
  %wrong = icmp ne i16 %r, 21845
  ret i1 %wrong
}

define i1 @case15(i32 %a, i32 %b) noinline {
  %r = call i32 @llvm.udiv.fix.sat.i32(i32 %a, i32 %b, i32 32)
  %wrong = icmp ne i32 %r, -6
  ret i1 %wrong
}

define i1 @case16(i64 %a, i64 %b) noinline {
  %r = call i64 @llvm.udiv.fix.sat.i64(i64 %a, i64 %b, i32 20)
  %wrong = icmp ne i64 %r, -1
  ret i1 %wrong
}

; The exact products have lanes of 128 bits.
define i1 @case17(<2 x i64> %a, <2 x i64> %b) noinline {
  %u = call <2 x i64> @llvm.umul.fix.sat.v2i64(<2 x i64> %a, <2 x i64> %b, i32 1)
  %s = call <2 x i64> @llvm.smul.fix.sat.v2i64(<2 x i64> %a, <2 x i64> %b, i32 1)
  %both = shufflevector <2 x i64> %u, <2 x i64> %s, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %differ = icmp ne <4 x i64> %both, <i64 -1, i64 21, i64 9223372036854775807, i64 21>
  %wrong = call i1 @llvm.vector.reduce.or.v4i1(<4 x i1> %differ)
  ret i1 %wrong
}

define i32 @main() {
  %w1 = call i1 @case1(i16 -301, i16 77)
  %s1 = select i1 %w1, i16 1, i16 0
  %w2 = call i1 @case2(i16 -32768, i16 -1)
  %s2 = select i1 %w2, i16 2, i16 %s1
  %w3 = call i1 @case3(i32 -2147483648, i32 -2147483647)
  %s3 = select i1 %w3, i16 3, i16 %s2
  %w4 = call i1 @case4(i64 -9223372036854775799, i64 2097152)
  %s4 = select i1 %w4, i16 4, i16 %s3
  %w5 = call i1 @case5(i16 301, i16 77)
  %s5 = select i1 %w5, i16 5, i16 %s4
  %w6 = call i1 @case6(i16 -1, i16 3)
  %s6 = select i1 %w6, i16 6, i16 %s5
  %w7 = call i1 @case7(i32 -6, i32 -1)
  %s7 = select i1 %w7, i16 7, i16 %s6
  %w8 = call i1 @case8(i64 6148914691236517205, i64 5)
  %s8 = select i1 %w8, i16 8, i16 %s7
  %w9 = call i1 @case9(i16 -301, i16 77)
  %s9 = select i1 %w9, i16 9, i16 %s8
  %w10 = call i1 @case10(i16 -32768, i16 -1)
  %s10 = select i1 %w10, i16 10, i16 %s9
  %w11 = call i1 @case11(i32 -2147483648, i32 -2147483647)
  %s11 = select i1 %w11, i16 11, i16 %s10
  %w12 = call i1 @case12(i64 -9223372036854775799, i64 3)
  %s12 = select i1 %w12, i16 12, i16 %s11
  %w13 = call i1 @case13(i16 301, i16 77)
  %s13 = select i1 %w13, i16 13, i16 %s12
  %w14 = call i1 @case14(i16 -1, i16 3)
  %s14 = select i1 %w14, i16 14, i16 %s13
  %w15 = call i1 @case15(i32 -6, i32 -1)
  %s15 = select i1 %w15, i16 15, i16 %s14
  %w16 = call i1 @case16(i64 6148914691236517205, i64 5)
  %s16 = select i1 %w16, i16 16, i16 %s15
  %w17 = call i1 @case17(<2 x i64> <i64 4611686018427387904, i64 6>, <2 x i64> <i64 16, i64 7>)
  %s17 = select i1 %w17, i16 17, i16 %s16
  %status = zext i16 %s17 to i32
  ret i32 %status
}
