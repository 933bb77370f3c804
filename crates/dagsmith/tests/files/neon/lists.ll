; Lists of registers that are live at once each get a run of their own, so nothing is moved.
;; compile: --target aarch64
;; count exchange: 2 ld2\t
;; count exchange: 2 st2\t
;; lacks exchange: mov\t|orr\t

define void @exchange(ptr %p, ptr %q) {
  %one = call { <4 x i32>, <4 x i32> } @llvm.aarch64.neon.ld2.v4i32.p0(ptr %p)
  %other = call { <4 x i32>, <4 x i32> } @llvm.aarch64.neon.ld2.v4i32.p0(ptr %q)
  %a = extractvalue { <4 x i32>, <4 x i32> } %one, 0
  %b = extractvalue { <4 x i32>, <4 x i32> } %one, 1
  %c = extractvalue { <4 x i32>, <4 x i32> } %other, 0
  %d = extractvalue { <4 x i32>, <4 x i32> } %other, 1
  call void @llvm.aarch64.neon.st2.v4i32.p0(<4 x i32> %a, <4 x i32> %b, ptr %q)
  call void @llvm.aarch64.neon.st2.v4i32.p0(<4 x i32> %c, <4 x i32> %d, ptr %p)
  ret void
}
