; With all of AVX-512, eighteen vectors stay in registers. An instruction that EVEX lacks still gets a low one.
;; run: avx512
;; compile: --target x86_64 --cpu x86-64-v4
;; has crowded: %ymm1[6-9]
;; lacks crowded: %rsp|vphaddd.*%ymm(1[6-9]|[23]\d)
;; compile: --target x86_64 --cpu x86-64-v3
;; lacks: %ymm(1[6-9]|[23]\d)

define <8 x i32> @crowded(ptr %p) noinline {
  %v0 = load volatile <8 x i32>, ptr %p
  %v1 = load volatile <8 x i32>, ptr %p
  %v2 = load volatile <8 x i32>, ptr %p
  %v3 = load volatile <8 x i32>, ptr %p
  %v4 = load volatile <8 x i32>, ptr %p
  %v5 = load volatile <8 x i32>, ptr %p
  %v6 = load volatile <8 x i32>, ptr %p
  %v7 = load volatile <8 x i32>, ptr %p
  %v8 = load volatile <8 x i32>, ptr %p
  %v9 = load volatile <8 x i32>, ptr %p
  %v10 = load volatile <8 x i32>, ptr %p
  %v11 = load volatile <8 x i32>, ptr %p
  %v12 = load volatile <8 x i32>, ptr %p
  %v13 = load volatile <8 x i32>, ptr %p
  %v14 = load volatile <8 x i32>, ptr %p
  %v15 = load volatile <8 x i32>, ptr %p
  %v16 = load volatile <8 x i32>, ptr %p
  %v17 = load volatile <8 x i32>, ptr %p
  %s17 = call <8 x i32> @llvm.x86.avx2.phadd.d(<8 x i32> %v17, <8 x i32> %v16)
  %s16 = add <8 x i32> %s17, %v16
  %s15 = xor <8 x i32> %s16, %v15
  %s14 = add <8 x i32> %s15, %v14
  %s13 = xor <8 x i32> %s14, %v13
  %s12 = add <8 x i32> %s13, %v12
  %s11 = xor <8 x i32> %s12, %v11
  %s10 = add <8 x i32> %s11, %v10
  %s9 = xor <8 x i32> %s10, %v9
  %s8 = add <8 x i32> %s9, %v8
  %s7 = xor <8 x i32> %s8, %v7
  %s6 = add <8 x i32> %s7, %v6
  %s5 = xor <8 x i32> %s6, %v5
  %s4 = add <8 x i32> %s5, %v4
  %s3 = xor <8 x i32> %s4, %v3
  %s2 = add <8 x i32> %s3, %v2
  %s1 = xor <8 x i32> %s2, %v1
  %s0 = add <8 x i32> %s1, %v0
  ret <8 x i32> %s0
}

@threes = global <8 x i32> splat (i32 3)

define i32 @main() {
  %all = call <8 x i32> @crowded(ptr @threes)
  %last = extractelement <8 x i32> %all, i32 7
  %status = sub i32 %last, 41
  ret i32 %status
}
