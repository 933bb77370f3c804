; Where a masked store is slow, lanes that can be read again are stored one by one, and computed ones are not.
;; compile: --cpu znver3
;; lacks copied: maskmov
;; has computed: maskmov
;; compile: --cpu skylake
;; has copied: maskmov

define void @copied(ptr %to, ptr %from) {
  %x = load <8 x i32>, ptr %from, align 4
  %on = icmp sge <8 x i32> %x, zeroinitializer
  %kept = applymask <8 x i32> %x, <8 x i1> %on
  store <8 x i32> %kept, ptr %to, align 4
  ret void
}

define void @computed(ptr %to, ptr %from) {
  %x = load <8 x i32>, ptr %from, align 4
  %on = icmp sge <8 x i32> %x, zeroinitializer
  %square = mul <8 x i32> %x, %x
  %kept = applymask <8 x i32> %square, <8 x i1> %on
  store <8 x i32> %kept, ptr %to, align 4
  ret void
}
