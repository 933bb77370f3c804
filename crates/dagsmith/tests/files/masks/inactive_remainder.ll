; An inactive lane of a remainder is still cut to size.
;; run: loader --cpu x86-64
;; run: avx2 rvv

@a = global <16 x i32> splat (i32 305419896)
@b = global <16 x i32> zeroinitializer
define i32 @main() {
  %a = load <16 x i32>, ptr @a
  %any = load <16 x i32>, ptr @b
  %b = and <16 x i32> %any, splat (i32 127)
  %on = icmp sgt <16 x i32> %b, zeroinitializer
  %divisor = applymask <16 x i32> %b, <16 x i1> %on
  %rest = urem <16 x i32> %a, %divisor
  %all = unmask <16 x i32> %rest
  %bytes = and <16 x i32> %all, splat (i32 255)
  store volatile <16 x i32> %bytes, ptr @a
  %above = load volatile i8, ptr getelementptr (i8, ptr @a, i64 1)
  %status = zext i8 %above to i32
  ret i32 %status
}
