; The bits of a comparison with zero are the signs of the lanes, so it need not be made.
;; run: x86-64 avx2 native
;; compile: --cpu znver4
;; lacks negative: vpcmp
;; lacks others: vpcmp

define i8 @negative(<8 x i32> %x) noinline {
  %mask = icmp slt <8 x i32> %x, zeroinitializer
  %bits = bitcast <8 x i1> %mask to i8
  ret i8 %bits
}

define i8 @others(<8 x i32> %x) noinline {
  %mask = icmp sge <8 x i32> %x, zeroinitializer
  %bits = bitcast <8 x i1> %mask to i8
  ret i8 %bits
}

define i32 @main() {
  %negative = call i8 @negative(<8 x i32> <i32 -1, i32 0, i32 1, i32 -2147483648, i32 2147483647, i32 -7, i32 0, i32 9>)
  %others = call i8 @others(<8 x i32> <i32 -1, i32 0, i32 1, i32 -2147483648, i32 2147483647, i32 -7, i32 0, i32 9>)
  %wrong0 = icmp ne i8 %negative, 41
  %wrong1 = icmp ne i8 %others, -42
  %wrong = or i1 %wrong0, %wrong1
  %status = zext i1 %wrong to i32
  ret i32 %status
}
