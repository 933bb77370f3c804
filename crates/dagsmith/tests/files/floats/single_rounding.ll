; Each result lies just beside a tie, which a second rounding would break the other way.
;; run: m16 mips rv32im

define i1 @fma(bfloat %a, bfloat %b, bfloat %c, i16 %due) noinline {
  %r = call bfloat @llvm.fma(bfloat %a, bfloat %b, bfloat %c)
  %bits = bitcast bfloat %r to i16
  %bad = icmp ne i16 %bits, %due
  ret i1 %bad
}

define i1 @signed(i64 %a, i16 %due) noinline {
  %r = sitofp i64 %a to bfloat
  %bits = bitcast bfloat %r to i16
  %bad = icmp ne i16 %bits, %due
  ret i1 %bad
}

define i1 @unsigned(i128 %a, i16 %due) noinline {
  %r = uitofp i128 %a to bfloat
  %bits = bitcast bfloat %r to i16
  %bad = icmp ne i16 %bits, %due
  ret i1 %bad
}

define i1 @widest(i256 %a, i16 %due) noinline {
  %r = sitofp i256 %a to bfloat
  %bits = bitcast bfloat %r to i16
  %bad = icmp ne i16 %bits, %due
  ret i1 %bad
}

define i1 @narrowed(double %a, i16 %due) noinline {
  %r = fptrunc double %a to half
  %bits = bitcast half %r to i16
  %bad = icmp ne i16 %bits, %due
  ret i1 %bad
}

define i32 @main() {
  %bad1 = call i1 @fma(bfloat 0xR3FC0, bfloat 0xR3F83, bfloat 0xR0D80, i16 u0x3FC5)
  %r1 = select i1 %bad1, i32 1, i32 0
  %bad2 = call i1 @fma(bfloat 0xR3FC0, bfloat 0xR3F81, bfloat 0xR8D80, i16 u0x3FC1)
  %r2 = select i1 %bad2, i32 2, i32 %r1
  %bad3 = call i1 @fma(bfloat 0xR3FC0, bfloat 0xR3F83, bfloat 0xR0000, i16 u0x3FC4)
  %r3 = select i1 %bad3, i32 3, i32 %r2
  %bad4 = call i1 @fma(bfloat 0xR8000, bfloat 0xR3F80, bfloat 0xR8000, i16 u0x8000)
  %r4 = select i1 %bad4, i32 4, i32 %r3
  %bad5 = call i1 @signed(i64 u0x4040000000000001, i16 u0x5E81)
  %r5 = select i1 %bad5, i32 5, i32 %r4
  %bad6 = call i1 @signed(i64 -4629700416936869889, i16 u0xDE81)
  %r6 = select i1 %bad6, i32 6, i32 %r5
  %bad7 = call i1 @signed(i64 -3, i16 u0xC040)
  %r7 = select i1 %bad7, i32 7, i32 %r6
  %bad8 = call i1 @unsigned(i128 u0x80800000000000000000000000000001, i16 u0x7F01)
  %r8 = select i1 %bad8, i32 8, i32 %r7
  %bad9 = call i1 @unsigned(i128 u0x80800000000000000000000000000000, i16 u0x7F00)
  %r9 = select i1 %bad9, i32 9, i32 %r8
  %bad10 = call i1 @widest(i256 -85402898729180844834069603623012139009, i16 u0xFE81)
  %r10 = select i1 %bad10, i32 10, i32 %r9
  %bad11 = call i1 @widest(i256 28948022309329048855892746252171976963317496166410141009864396001978282409984, i16 u0x7F80)
  %r11 = select i1 %bad11, i32 11, i32 %r10
  %bad12 = call i1 @narrowed(double 0x3FF0020000000001, i16 u0x3C01)
  %r12 = select i1 %bad12, i32 12, i32 %r11
  ret i32 %r12
}
