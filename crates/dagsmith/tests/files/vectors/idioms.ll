; What C says in wide lanes is done in narrow ones, by the instruction that is made for it.
;; compile: --cpu x86-64-v3
;; has saturated_sum: vpaddusb
;; has lowered: vpsubusw
;; lacks lowered: vpmovzx
;; has mean: vpavgb
;; has fraction: vpmulhrsw
;; has clamp: vpackssdw
;; lacks clamp: vpmin
;; has distances: (vpsadbw|vpsubusb).*ymm
;; lacks distances: vpmovzx
;; has pairs: vpmaddwd
;; lacks pixels: vpmovzx
;; count rotation: 1 vpshufb
;; count low_product: 1 vp

define <16 x i8> @saturated_sum(<16 x i8> %a, <16 x i8> %b) {
  %x = zext <16 x i8> %a to <16 x i32>
  %y = zext <16 x i8> %b to <16 x i32>
  %sum = add <16 x i32> %x, %y
  %kept = call <16 x i32> @llvm.umin.v16i32(<16 x i32> %sum, <16 x i32> splat (i32 255))
  %narrow = trunc <16 x i32> %kept to <16 x i8>
  ret <16 x i8> %narrow
}

define <8 x i16> @lowered(<8 x i16> %a, i32 %amount) {
  %x = zext <8 x i16> %a to <8 x i32>
  %one = insertelement <8 x i32> poison, i32 %amount, i64 0
  %amounts = shufflevector <8 x i32> %one, <8 x i32> poison, <8 x i32> zeroinitializer
  %left = call <8 x i32> @llvm.usub.sat.v8i32(<8 x i32> %x, <8 x i32> %amounts)
  %narrow = trunc <8 x i32> %left to <8 x i16>
  ret <8 x i16> %narrow
}

define <16 x i8> @mean(<16 x i8> %a, <16 x i8> %b) {
  %x = zext <16 x i8> %a to <16 x i16>
  %y = zext <16 x i8> %b to <16 x i16>
  %more = add <16 x i16> %x, splat (i16 1)
  %sum = add <16 x i16> %more, %y
  %half = lshr <16 x i16> %sum, splat (i16 1)
  %narrow = trunc <16 x i16> %half to <16 x i8>
  ret <16 x i8> %narrow
}

define <8 x i16> @fraction(<8 x i16> %a, <8 x i16> %b) {
  %x = sext <8 x i16> %a to <8 x i32>
  %y = sext <8 x i16> %b to <8 x i32>
  %product = mul <8 x i32> %x, %y
  %rounded = add <8 x i32> %product, splat (i32 16384)
  %high = lshr <8 x i32> %rounded, splat (i32 15)
  %narrow = trunc <8 x i32> %high to <8 x i16>
  ret <8 x i16> %narrow
}

define <8 x i16> @clamp(<8 x i32> %x) {
  %raised = call <8 x i32> @llvm.smax.v8i32(<8 x i32> %x, <8 x i32> splat (i32 -32768))
  %kept = call <8 x i32> @llvm.smin.v8i32(<8 x i32> %raised, <8 x i32> splat (i32 32767))
  %narrow = trunc <8 x i32> %kept to <8 x i16>
  ret <8 x i16> %narrow
}

; The two copies of the body are joined, and their sums need no lane of their own.
define i32 @distances(ptr %a, ptr %b, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum0 = phi <16 x i32> [ zeroinitializer, %entry ], [ %next0, %loop ]
  %sum1 = phi <16 x i32> [ zeroinitializer, %entry ], [ %next1, %loop ]
  %a0 = getelementptr i8, ptr %a, i64 %i
  %a1 = getelementptr i8, ptr %a0, i64 16
  %x0 = load <16 x i8>, ptr %a0, align 1
  %x1 = load <16 x i8>, ptr %a1, align 1
  %wide0 = zext <16 x i8> %x0 to <16 x i32>
  %wide1 = zext <16 x i8> %x1 to <16 x i32>
  %b0 = getelementptr i8, ptr %b, i64 %i
  %b1 = getelementptr i8, ptr %b0, i64 16
  %y0 = load <16 x i8>, ptr %b0, align 1
  %y1 = load <16 x i8>, ptr %b1, align 1
  %other0 = zext <16 x i8> %y0 to <16 x i32>
  %other1 = zext <16 x i8> %y1 to <16 x i32>
  %off0 = sub <16 x i32> %wide0, %other0
  %off1 = sub <16 x i32> %wide1, %other1
  %far0 = call <16 x i32> @llvm.abs.v16i32(<16 x i32> %off0, i1 true)
  %far1 = call <16 x i32> @llvm.abs.v16i32(<16 x i32> %off1, i1 true)
  %next0 = add <16 x i32> %sum0, %far0
  %next1 = add <16 x i32> %sum1, %far1
  %next = add i64 %i, 32
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  %both = add <16 x i32> %next0, %next1
  %total = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %both)
  ret i32 %total
}

define <4 x i32> @pairs(<8 x i16> %x) {
  %even = shufflevector <8 x i16> %x, <8 x i16> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %odd = shufflevector <8 x i16> %x, <8 x i16> poison, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  %left = sext <4 x i16> %even to <4 x i32>
  %right = sext <4 x i16> %odd to <4 x i32>
  %sum = add <4 x i32> %left, %right
  ret <4 x i32> %sum
}

define <4 x i32> @pixels(<16 x i8> %x) {
  %green = shufflevector <16 x i8> %x, <16 x i8> poison, <4 x i32> <i32 1, i32 4, i32 7, i32 10>
  %wide = zext <4 x i8> %green to <4 x i32>
  ret <4 x i32> %wide
}

define <8 x i32> @rotation(<8 x i32> %x) {
  %turned = call <8 x i32> @llvm.fshl.v8i32(<8 x i32> %x, <8 x i32> %x, <8 x i32> splat (i32 8))
  ret <8 x i32> %turned
}

define <4 x i64> @low_product(<4 x i64> %a, <4 x i64> %b) {
  %high_a = shl <4 x i64> %a, splat (i64 32)
  %x = ashr <4 x i64> %high_a, splat (i64 32)
  %high_b = shl <4 x i64> %b, splat (i64 32)
  %y = ashr <4 x i64> %high_b, splat (i64 32)
  %product = mul <4 x i64> %x, %y
  ret <4 x i64> %product
}
