;; compile: --target x86_64 --cpu x86-64-v3
;; has implied: vaddps
;; lacks unknown_cpu: vaddps

define <4 x float> @implied(<4 x float> %a) "target-cpu"="x86-64" "target-features"="+vaes" {
  %sum = fadd <4 x float> %a, %a
  ret <4 x float> %sum
}

define <4 x float> @unknown_cpu(<4 x float> %a) "target-cpu"="znver99" "target-features"="+sse3" {
  %sum = fadd <4 x float> %a, %a
  ret <4 x float> %sum
}
