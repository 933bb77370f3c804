; They stay undefined through a comparison too, and an intrinsic takes a mask as `applymask` does.
;; error: --target x86_64
;; has: without a fill

define void @nested(ptr %out, <4 x i32> %x, <4 x i1> %outer) {
  %some = applymask <4 x i32> %x, <4 x i1> %outer
  %positive = icmp sgt <4 x i32> %some, zeroinitializer
  %plain = unmask <4 x i32> %some
  %inner = icmp ne <4 x i32> %plain, zeroinitializer
  call void @llvm.masked.store(<4 x i32> %x, ptr %out, i32 4, <4 x i1> %inner)
  ret void
}
