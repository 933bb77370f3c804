; Vectors are widened, clamped and packed in few steps.
;; code: --target x86_64
;; snapshot:
;; code: --target x86_64 --cpu x86-64-v3
;; snapshot:

define void @scale(ptr %p) nounwind {
  %bytes = load <16 x i8>, ptr %p
  %wide = zext <16 x i8> %bytes to <16 x i32>
  %product = mul <16 x i32> %wide, splat (i32 77)
  %high = lshr <16 x i32> %product, splat (i32 8)
  %narrow = trunc <16 x i32> %high to <16 x i8>
  store <16 x i8> %narrow, ptr %p
  ret void
}
define <4 x float> @clamp(<4 x float> %x) nounwind {
  %above = call <4 x float> @llvm.maxnum.v4f32(<4 x float> %x, <4 x float> splat (float -1.0))
  %below = call <4 x float> @llvm.minnum.v4f32(<4 x float> %above, <4 x float> splat (float 1.0))
  ret <4 x float> %below
}
define double @upper(<2 x double> %x) nounwind {
  %lane = extractelement <2 x double> %x, i32 1
  ret double %lane
}
