; The frame is gone when the callee runs, so what goes by address must lie in the caller's own copies.
;; run: x86-64 riscv64 rvv aarch64

define i64 @last(i256 %a, i256 %b, ptr byval(i64) %c, ptr byval(i64) %d) noinline {
  %room = alloca [256 x i8]
  call void @llvm.memset.p0.i64(ptr %room, i8 -1, i64 256, i1 true)
  %wide = sub i256 %a, %b
  %high = lshr i256 %wide, 192
  %top = trunc i256 %high to i64
  %x = load i64, ptr %c
  %y = load i64, ptr %d
  %small = sub i64 %x, %y
  %sum = add i64 %top, %small
  ret i64 %sum
}

define i64 @swap(i256 %a, i256 %b, ptr byval(i64) %c, ptr byval(i64) %d) noinline {
  %result = musttail call i64 @last(i256 %b, i256 %a, ptr byval(i64) %d, ptr byval(i64) %c)
  ret i64 %result
}

@one = constant i64 1
@hundred = constant i64 100

define i32 @main() {
  %a = shl i256 2, 192
  %b = shl i256 9, 192
  %result = call i64 @swap(i256 %a, i256 %b, ptr byval(i64) @one, ptr byval(i64) @hundred)
  %wrong = icmp ne i64 %result, 106
  %status = zext i1 %wrong to i32
  ret i32 %status
}
