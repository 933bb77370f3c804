; On a big-endian machine, the first bytes of a number are its highest, in any width and in lanes.
;; run: big-endian
;; has: \A1 102 10203 102030405060000\.\z

@number = global i64 u0x0102030405060708
@format = constant [17 x i8] c"%d %x %lx %llx%s\00"
@end = constant [2 x i8] c".\00"

declare void @printf(ptr, ...)

define i16 @main() {
  %byte = load i8, ptr @number
  %first = zext i8 %byte to i16
  %word = load i16, ptr @number
  %odd = load i24, ptr @number
  %long = zext i24 %odd to i32
  %lanes = load <4 x i16>, ptr @number
  %cleared = insertelement <4 x i16> %lanes, i16 0, i32 3
  %all = bitcast <4 x i16> %cleared to i64
  call void (ptr, ...) @printf(ptr @format, i16 %first, i16 %word, i32 %long, i64 %all, ptr @end)
  ret i16 0
}
