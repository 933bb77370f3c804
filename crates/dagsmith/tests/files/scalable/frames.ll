; Scalable vectors in arguments, by address, across calls and in an `alloca`, beside objects of a fixed size.
;; with: check.ll
;; run: rvv rvv512
;; code: --target riscv64 --cpu rv64gcv
;; has waits: vs8r.v
;; compile: --target riscv64 --cpu rv64gcv
;; has: \.variant_cc\s+waits
;; edit: noinline => noinline "probe-stack"="inline-asm"
;; run: rvv512
;; edit: riscv_vector_cc => ccc
;; run: sve sve512

declare void @check(i64, i64)

define void @touch(ptr %at) noinline {
  store volatile i64 7, ptr %at
  ret void
}

define <vscale x 8 x i64> @waits(<vscale x 8 x i1> %mask, <vscale x 8 x i64> %a, <vscale x 8 x i64> %b, <vscale x 8 x i64> %c) noinline {
  %fixed = alloca [5000 x i8], align 64
  call void @touch(ptr %fixed)
  %chosen = select <vscale x 8 x i1> %mask, <vscale x 8 x i64> %a, <vscale x 8 x i64> %b
  %sum = add <vscale x 8 x i64> %chosen, %c
  ret <vscale x 8 x i64> %sum
}

define riscv_vector_cc <vscale x 8 x i64> @keeps(<vscale x 8 x i1> %mask, <vscale x 8 x i64> %a) noinline {
  %result = call <vscale x 8 x i64> @waits(<vscale x 8 x i1> %mask, <vscale x 8 x i64> %a, <vscale x 8 x i64> splat (i64 1), <vscale x 8 x i64> splat (i64 2))
  ret <vscale x 8 x i64> %result
}

define i32 @main() {
  %slots = alloca <vscale x 8 x i64>, i32 2
  %steps = call <vscale x 8 x i64> @llvm.stepvector.nxv8i64()
  %first = icmp ult <vscale x 8 x i64> %steps, splat (i64 5)
  %result = call riscv_vector_cc <vscale x 8 x i64> @keeps(<vscale x 8 x i1> %first, <vscale x 8 x i64> %steps)
  %second = getelementptr <vscale x 8 x i64>, ptr %slots, i64 1
  store <vscale x 8 x i64> %result, ptr %slots
  store <vscale x 8 x i64> %steps, ptr %second
  %vscale = call i64 @llvm.vscale.i64()
  %lanes = shl i64 %vscale, 3
  %beyond = getelementptr i64, ptr %slots, i64 %lanes
  %fourth = getelementptr i64, ptr %beyond, i64 3
  %three = load i64, ptr %fourth
  call void @check(i64 %three, i64 3)
  %again = load <vscale x 8 x i64>, ptr %slots
  %total = call i64 @llvm.vector.reduce.add.nxv8i64(<vscale x 8 x i64> %again)
  %thrice = mul i64 %lanes, 3
  %wanted = add i64 %thrice, 5
  call void @check(i64 %total, i64 %wanted)
  ret i32 0
}
