; Integer division by way of floats is at most inexact, and in strict code not even that. Zero divisors are masked off.
;; run: x86-64 sse4 avx2 native rvv

define void @unsigned16(ptr %a, ptr %b) {
  %x = load <16 x i32>, ptr %a, align 4
  %y = load <16 x i32>, ptr %b, align 4
  %on = icmp ne <16 x i32> %y, zeroinitializer
  %some = applymask <16 x i32> %x, <16 x i1> %on
  %q = udiv <16 x i32> %some, %y
  store <16 x i32> %q, ptr %a, align 4
  ret void
}

define void @unsigned3(ptr %a, ptr %b) {
  %x = load <3 x i32>, ptr %a, align 4
  %y = load <3 x i32>, ptr %b, align 4
  %on = icmp ne <3 x i32> %y, zeroinitializer
  %some = applymask <3 x i32> %x, <3 x i1> %on
  %q = udiv <3 x i32> %some, %y
  store <3 x i32> %q, ptr %a, align 4
  ret void
}

define void @signed8(ptr %a, ptr %b) {
  %x = load <8 x i32>, ptr %a, align 4
  %y = load <8 x i32>, ptr %b, align 4
  %on = icmp ne <8 x i32> %y, zeroinitializer
  %some = applymask <8 x i32> %x, <8 x i1> %on
  %q = sdiv <8 x i32> %some, %y
  store <8 x i32> %q, ptr %a, align 4
  ret void
}

define void @shorts(ptr %a, ptr %b) {
  %x = load <8 x i16>, ptr %a, align 4
  %y = load <8 x i16>, ptr %b, align 4
  %on = icmp ne <8 x i16> %y, zeroinitializer
  %some = applymask <8 x i16> %x, <8 x i1> %on
  %q = urem <8 x i16> %some, %y
  store <8 x i16> %q, ptr %a, align 4
  ret void
}

define void @longs(ptr %a, ptr %b) {
  %x = load <4 x i64>, ptr %a, align 4
  %y = load <4 x i64>, ptr %b, align 4
  %on = icmp ne <4 x i64> %y, zeroinitializer
  %some = applymask <4 x i64> %x, <4 x i1> %on
  %q = sdiv <4 x i64> %some, %y
  store <4 x i64> %q, ptr %a, align 4
  ret void
}

define void @strict8(ptr %a, ptr %b) strictfp {
  %x = load <8 x i32>, ptr %a, align 4
  %y = load <8 x i32>, ptr %b, align 4
  %on = icmp ne <8 x i32> %y, zeroinitializer
  %some = applymask <8 x i32> %x, <8 x i1> %on
  %q = urem <8 x i32> %some, %y
  store <8 x i32> %q, ptr %a, align 4
  ret void
}

; The lanes that would overflow are off.
define void @overflowing(ptr %a, ptr %b) {
  %x = load <8 x i32>, ptr %a, align 4
  %y = load <8 x i32>, ptr %b, align 4
  %on = icmp sgt <8 x i32> %y, zeroinitializer
  %some = applymask <8 x i32> %x, <8 x i1> %on
  %q = sdiv <8 x i32> %some, %y
  store <8 x i32> %q, ptr %a, align 4
  ret void
}
