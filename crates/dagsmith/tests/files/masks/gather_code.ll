; Each vector unit gets its own gather.
;; code: --target x86_64 --cpu skylake
;; snapshot:
;; code: --target x86_64 --cpu x86-64-v4
;; snapshot:
;; code: --target riscv64 --cpu rv64gcv
;; snapshot:

define void @lookup(ptr %out, ptr %index, ptr %table) {
  %i = load <4 x i32>, ptr %index, align 4
  %valid = icmp sgt <4 x i32> %i, splat (i32 -1)
  %all = getelementptr i32, ptr %table, <4 x i32> %i
  %some = applymask <4 x ptr> %all, <4 x i1> %valid
  %found = load <4 x i32>, <4 x ptr> %some, align 4
  %result = unmask <4 x i32> %found, <4 x i32> splat (i32 -1)
  store <4 x i32> %result, ptr %out, align 4
  ret void
}
