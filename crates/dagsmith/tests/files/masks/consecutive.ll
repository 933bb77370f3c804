; A masked access of consecutive lanes leaves the bytes of inactive lanes alone, on bare machines too.
;; with: check.ll
;; run: x86-64 avx2 skylake avx512 rvv m16 rv32im

@array = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@on = global <4 x i8> <i8 1, i8 0, i8 0, i8 1>

declare void @check(i64, i64)

define i32 @main() {
  %flags = load volatile <4 x i8>, ptr @on
  %on = icmp ne <4 x i8> %flags, zeroinitializer
  %all = getelementptr i32, ptr @array, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %some = applymask <4 x ptr> %all, <4 x i1> %on
  %old = load <4 x i32>, <4 x ptr> %some, align 4
  %new = add <4 x i32> %old, splat (i32 16)
  store <4 x i32> %new, <4 x ptr> %some, align 4
  %after = load volatile <4 x i32>, ptr @array, align 4
  %narrow = trunc <4 x i32> %after to <4 x i16>
  %bits = bitcast <4 x i16> %narrow to i64
  call void @check(i64 %bits, i64 u0x0014000300020011)
  ret i32 0
}
