; An intrinsic's mask, rounding and order of operands reach the instruction.
;; run: avx512
;; compile: --target x86_64 --cpu x86-64-v4
;; has rounded: vaddps\s+\{ru-sae\}
;; lacks unmasked: %k

define <16 x float> @rounded(<16 x float> %a, <16 x float> %b) noinline {
  %sum = call <16 x float> @llvm.x86.avx512.add.ps.512(<16 x float> %a, <16 x float> %b, i32 10)
  ret <16 x float> %sum
}

define <16 x float> @unmasked(<16 x float> %a) noinline {
  %exponents = call <16 x float> @llvm.x86.avx512.mask.getexp.ps.512(<16 x float> %a, <16 x float> %a, i16 -1, i32 4)
  ret <16 x float> %exponents
}

define <4 x i32> @packed(<4 x i32> %a, <4 x i32> %keep) noinline {
  %mask = icmp ne <4 x i32> %keep, zeroinitializer
  %front = call <4 x i32> @llvm.x86.avx512.mask.compress.v4i32(<4 x i32> %a, <4 x i32> splat (i32 9), <4 x i1> %mask)
  ret <4 x i32> %front
}

define i32 @main() {
  %up = call <16 x float> @rounded(<16 x float> splat (float 1.0), <16 x float> splat (float 0x3E10000000000000))
  %one = extractelement <16 x float> %up, i32 15
  %is_up = fcmp oeq float %one, 0x3FF0000020000000
  %exponents = call <16 x float> @unmasked(<16 x float> splat (float 8.0))
  %three = extractelement <16 x float> %exponents, i32 15
  %is_three = fcmp oeq float %three, 3.0
  %front = call <4 x i32> @packed(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x i32> <i32 0, i32 1, i32 0, i32 1>)
  %same = icmp eq <4 x i32> %front, <i32 2, i32 4, i32 9, i32 9>
  %is_packed = call i1 @llvm.vector.reduce.and(<4 x i1> %same)
  %both = and i1 %is_up, %is_three
  %all = and i1 %both, %is_packed
  %status = select i1 %all, i32 0, i32 1
  ret i32 %status
}
