; An access of RVV may fault unless each element is aligned.
;; compile: --target riscv64 --cpu rv64gcv
;; lacks loose: (v[ls]e32|xei).*v0\.t|\s[ls]w\s.*\([at]
;; has tight: vle32\.v.*v0\.t

define void @loose(ptr %p, ptr %q, <4 x i64> %i, <4 x i1> %m) {
  %a = call <4 x i32> @llvm.masked.load(ptr %p, i32 2, <4 x i1> %m, <4 x i32> zeroinitializer)
  %places = getelementptr i8, ptr %q, <4 x i64> %i
  call void @llvm.masked.scatter(<4 x i32> %a, <4 x ptr> %places, i32 1, <4 x i1> %m)
  %b = load <4 x float>, <4 x ptr> %places, align 2
  call void @llvm.masked.store(<4 x float> %b, ptr %p, i32 1, <4 x i1> %m)
  ret void
}

define <4 x i32> @tight(ptr %p, <4 x i1> %m) {
  %a = call <4 x i32> @llvm.masked.load(ptr %p, i32 4, <4 x i1> %m, <4 x i32> zeroinitializer)
  ret <4 x i32> %a
}
