; An `and`, a `select` or a `freeze` defines the lanes that an `unmask` left undefined.
;; compile: --target x86_64
;; has nested: ret

define void @nested(ptr %out, <4 x i32> %x, <4 x i1> %outer) {
  %some = applymask <4 x i32> %x, <4 x i1> %outer
  %positive = icmp sgt <4 x i32> %some, zeroinitializer
  %inner = unmask <4 x i1> %positive
  %both = and <4 x i1> %inner, %outer
  %chosen = select <4 x i1> %outer, <4 x i1> %inner, <4 x i1> zeroinitializer
  %logical = select <4 x i1> %inner, <4 x i1> %outer, <4 x i1> zeroinitializer
  %frozen = freeze <4 x i1> %inner
  %a = applymask <4 x i32> %x, <4 x i1> %both
  %b = applymask <4 x i32> %x, <4 x i1> %chosen
  %c = applymask <4 x i32> %x, <4 x i1> %logical
  %d = applymask <4 x i32> %x, <4 x i1> %frozen
  store <4 x i32> %a, ptr %out
  ret void
}
