; A vector of 512 bits takes one register with any AVX-512, unless the function is tuned for less and needs no more.
;; compile: --target x86_64
;; has foundation: %zmm1, %zmm0
;; has narrow: %ymm2, %ymm0
;; has wide: %zmm1, %zmm0

define <16 x float> @foundation(<16 x float> %a, <16 x float> %b) "target-features"="+avx512f" {
  ret <16 x float> %b
}

define <16 x float> @narrow(<16 x float> %a, <16 x float> %b) "target-cpu"="x86-64-v4" "min-legal-vector-width"="256" {
  ret <16 x float> %b
}

define <16 x float> @wide(<16 x float> %a, <16 x float> %b)
    "target-cpu"="x86-64-v4" "min-legal-vector-width"="256" "prefer-vector-width"="512" {
  ret <16 x float> %b
}
