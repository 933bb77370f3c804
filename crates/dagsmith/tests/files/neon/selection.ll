; What vectorizers emit becomes the instructions that NEON has for it.
;; compile: --target aarch64
;; has widening: smlal2?\tv\d+\.4s, v\d+\.4h, v\d+\.4h
;; has widening: smlal2\tv\d+\.4s, v\d+\.8h, v\d+\.8h
;; has narrowing: uzp1\tv0\.16b
;; has by_lane: fmla\tv0\.4s, v1\.4s, v2\.s\[3\]
;; has sum: addv\ts0, v0\.4s
;; has any: umaxv
;; count any: 1 umaxv
;; has constant: mvni\tv0\.4s, #1, lsl #8
;; has constant_float: fmov\tv0\.2d, #-2\.5
;; has count: cnt\tv\d+\.8b
;; assemble: --target aarch64

define <8 x i32> @widening(<8 x i32> %sum, <8 x i16> %a, <8 x i16> %b) {
  %x = sext <8 x i16> %a to <8 x i32>
  %y = sext <8 x i16> %b to <8 x i32>
  %p = mul <8 x i32> %x, %y
  %r = add <8 x i32> %sum, %p
  ret <8 x i32> %r
}

define <16 x i8> @narrowing(<16 x i16> %a) {
  %r = trunc <16 x i16> %a to <16 x i8>
  ret <16 x i8> %r
}

define <4 x float> @by_lane(<4 x float> %sum, <4 x float> %a, <4 x float> %b) {
  %lane = shufflevector <4 x float> %b, <4 x float> poison, <4 x i32> <i32 3, i32 3, i32 3, i32 3>
  %r = call <4 x float> @llvm.fma.v4f32(<4 x float> %a, <4 x float> %lane, <4 x float> %sum)
  ret <4 x float> %r
}

define i32 @sum(<4 x i32> %a) {
  %r = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %a)
  ret i32 %r
}

define i1 @any(<8 x i32> %a, <8 x i32> %b) {
  %below = icmp slt <8 x i32> %a, %b
  %r = call i1 @llvm.vector.reduce.or.v8i1(<8 x i1> %below)
  ret i1 %r
}

define <4 x i32> @constant() {
  ret <4 x i32> splat (i32 -257)
}

define <2 x double> @constant_float() {
  ret <2 x double> splat (double -2.5)
}

define i64 @count(i64 %x) {
  %r = call i64 @llvm.ctpop.i64(i64 %x)
  ret i64 %r
}
