; A `select` on the negation of the mask fills no lane either.
;; warning: --target x86_64
;; has: stays masked

define void @nested(ptr %out, <4 x i32> %x, <4 x i1> %outer) {
  %some = applymask <4 x i32> %x, <4 x i1> %outer
  %positive = icmp sgt <4 x i32> %some, zeroinitializer
  %off = xor <4 x i1> splat (i1 true), %outer
  %merged = select <4 x i1> %off, <4 x i32> zeroinitializer, <4 x i32> %some
  store <4 x i32> %merged, ptr %out
  ret void
}
