; The inactive lanes of an `unmask` without a fill stay undefined through a negation.
;; error: --target x86_64
;; has: without a fill
;; has: zeroinitializer

define void @nested(ptr %out, <4 x i32> %x, <4 x i1> %outer) {
  %some = applymask <4 x i32> %x, <4 x i1> %outer
  %positive = icmp sgt <4 x i32> %some, zeroinitializer
  %inner = unmask <4 x i1> %positive
  %negated = xor <4 x i1> %inner, splat (i1 true)
  %fewer = applymask <4 x i32> %x, <4 x i1> %negated
  store <4 x i32> %fewer, ptr %out
  ret void
}
