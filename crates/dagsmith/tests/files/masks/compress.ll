; Compressing and expanding agree with a loop over the lanes, in registers and in memory.
;; run: x86-64 sse4 avx2 avx512 native riscv64 rvv
;; compile: --cpu x86-64-v4
;; has store8xi32: vpcompressd
;; has load8xi32: vpexpandd
;; compile: --cpu x86-64-v3
;; has pack8xi32: vpermd
;; compile: --target riscv64 --cpu rv64gcv
;; has store8xi32: vcompress

define void @pack4xi32(ptr %to, ptr %from, i32 %bits) {
  %low = trunc i32 %bits to i4
  %on = bitcast i4 %low to <4 x i1>
  %x = load <4 x i32>, ptr %from, align 4
  %old = load <4 x i32>, ptr %to, align 4
  %y = call <4 x i32> @llvm.experimental.vector.compress.v4i32(<4 x i32> %x, <4 x i1> %on, <4 x i32> %old)
  store <4 x i32> %y, ptr %to, align 4
  ret void
}

define void @store4xi32(ptr %to, ptr %from, i32 %bits) {
  %low = trunc i32 %bits to i4
  %on = bitcast i4 %low to <4 x i1>
  %x = load <4 x i32>, ptr %from, align 4
  call void @llvm.masked.compressstore.v4i32(<4 x i32> %x, ptr align 4 %to, <4 x i1> %on)
  ret void
}

define void @load4xi32(ptr %to, ptr %from, i32 %bits) {
  %low = trunc i32 %bits to i4
  %on = bitcast i4 %low to <4 x i1>
  %old = load <4 x i32>, ptr %to, align 4
  %y = call <4 x i32> @llvm.masked.expandload.v4i32(ptr align 4 %from, <4 x i1> %on, <4 x i32> %old)
  store <4 x i32> %y, ptr %to, align 4
  ret void
}

define void @pack8xi32(ptr %to, ptr %from, i32 %bits) {
  %low = trunc i32 %bits to i8
  %on = bitcast i8 %low to <8 x i1>
  %x = load <8 x i32>, ptr %from, align 4
  %old = load <8 x i32>, ptr %to, align 4
  %y = call <8 x i32> @llvm.experimental.vector.compress.v8i32(<8 x i32> %x, <8 x i1> %on, <8 x i32> %old)
  store <8 x i32> %y, ptr %to, align 4
  ret void
}

define void @store8xi32(ptr %to, ptr %from, i32 %bits) {
  %low = trunc i32 %bits to i8
  %on = bitcast i8 %low to <8 x i1>
  %x = load <8 x i32>, ptr %from, align 4
  call void @llvm.masked.compressstore.v8i32(<8 x i32> %x, ptr align 4 %to, <8 x i1> %on)
  ret void
}

define void @load8xi32(ptr %to, ptr %from, i32 %bits) {
  %low = trunc i32 %bits to i8
  %on = bitcast i8 %low to <8 x i1>
  %old = load <8 x i32>, ptr %to, align 4
  %y = call <8 x i32> @llvm.masked.expandload.v8i32(ptr align 4 %from, <8 x i1> %on, <8 x i32> %old)
  store <8 x i32> %y, ptr %to, align 4
  ret void
}

define void @pack16xi32(ptr %to, ptr %from, i32 %bits) {
  %low = trunc i32 %bits to i16
  %on = bitcast i16 %low to <16 x i1>
  %x = load <16 x i32>, ptr %from, align 4
  %old = load <16 x i32>, ptr %to, align 4
  %y = call <16 x i32> @llvm.experimental.vector.compress.v16i32(<16 x i32> %x, <16 x i1> %on, <16 x i32> %old)
  store <16 x i32> %y, ptr %to, align 4
  ret void
}

define void @store16xi32(ptr %to, ptr %from, i32 %bits) {
  %low = trunc i32 %bits to i16
  %on = bitcast i16 %low to <16 x i1>
  %x = load <16 x i32>, ptr %from, align 4
  call void @llvm.masked.compressstore.v16i32(<16 x i32> %x, ptr align 4 %to, <16 x i1> %on)
  ret void
}

define void @load16xi32(ptr %to, ptr %from, i32 %bits) {
  %low = trunc i32 %bits to i16
  %on = bitcast i16 %low to <16 x i1>
  %old = load <16 x i32>, ptr %to, align 4
  %y = call <16 x i32> @llvm.masked.expandload.v16i32(ptr align 4 %from, <16 x i1> %on, <16 x i32> %old)
  store <16 x i32> %y, ptr %to, align 4
  ret void
}

define void @pack4xi64(ptr %to, ptr %from, i32 %bits) {
  %low = trunc i32 %bits to i4
  %on = bitcast i4 %low to <4 x i1>
  %x = load <4 x i64>, ptr %from, align 8
  %old = load <4 x i64>, ptr %to, align 8
  %y = call <4 x i64> @llvm.experimental.vector.compress.v4i64(<4 x i64> %x, <4 x i1> %on, <4 x i64> %old)
  store <4 x i64> %y, ptr %to, align 8
  ret void
}

define void @store4xi64(ptr %to, ptr %from, i32 %bits) {
  %low = trunc i32 %bits to i4
  %on = bitcast i4 %low to <4 x i1>
  %x = load <4 x i64>, ptr %from, align 8
  call void @llvm.masked.compressstore.v4i64(<4 x i64> %x, ptr align 8 %to, <4 x i1> %on)
  ret void
}

define void @load4xi64(ptr %to, ptr %from, i32 %bits) {
  %low = trunc i32 %bits to i4
  %on = bitcast i4 %low to <4 x i1>
  %old = load <4 x i64>, ptr %to, align 8
  %y = call <4 x i64> @llvm.masked.expandload.v4i64(ptr align 8 %from, <4 x i1> %on, <4 x i64> %old)
  store <4 x i64> %y, ptr %to, align 8
  ret void
}

define void @pack8xi16(ptr %to, ptr %from, i32 %bits) {
  %low = trunc i32 %bits to i8
  %on = bitcast i8 %low to <8 x i1>
  %x = load <8 x i16>, ptr %from, align 2
  %old = load <8 x i16>, ptr %to, align 2
  %y = call <8 x i16> @llvm.experimental.vector.compress.v8i16(<8 x i16> %x, <8 x i1> %on, <8 x i16> %old)
  store <8 x i16> %y, ptr %to, align 2
  ret void
}

define void @store8xi16(ptr %to, ptr %from, i32 %bits) {
  %low = trunc i32 %bits to i8
  %on = bitcast i8 %low to <8 x i1>
  %x = load <8 x i16>, ptr %from, align 2
  call void @llvm.masked.compressstore.v8i16(<8 x i16> %x, ptr align 2 %to, <8 x i1> %on)
  ret void
}

define void @load8xi16(ptr %to, ptr %from, i32 %bits) {
  %low = trunc i32 %bits to i8
  %on = bitcast i8 %low to <8 x i1>
  %old = load <8 x i16>, ptr %to, align 2
  %y = call <8 x i16> @llvm.masked.expandload.v8i16(ptr align 2 %from, <8 x i1> %on, <8 x i16> %old)
  store <8 x i16> %y, ptr %to, align 2
  ret void
}

define void @pack16xi8(ptr %to, ptr %from, i32 %bits) {
  %low = trunc i32 %bits to i16
  %on = bitcast i16 %low to <16 x i1>
  %x = load <16 x i8>, ptr %from, align 1
  %old = load <16 x i8>, ptr %to, align 1
  %y = call <16 x i8> @llvm.experimental.vector.compress.v16i8(<16 x i8> %x, <16 x i1> %on, <16 x i8> %old)
  store <16 x i8> %y, ptr %to, align 1
  ret void
}

define void @store16xi8(ptr %to, ptr %from, i32 %bits) {
  %low = trunc i32 %bits to i16
  %on = bitcast i16 %low to <16 x i1>
  %x = load <16 x i8>, ptr %from, align 1
  call void @llvm.masked.compressstore.v16i8(<16 x i8> %x, ptr align 1 %to, <16 x i1> %on)
  ret void
}

define void @load16xi8(ptr %to, ptr %from, i32 %bits) {
  %low = trunc i32 %bits to i16
  %on = bitcast i16 %low to <16 x i1>
  %old = load <16 x i8>, ptr %to, align 1
  %y = call <16 x i8> @llvm.masked.expandload.v16i8(ptr align 1 %from, <16 x i1> %on, <16 x i8> %old)
  store <16 x i8> %y, ptr %to, align 1
  ret void
}

define void @pack8xfloat(ptr %to, ptr %from, i32 %bits) {
  %low = trunc i32 %bits to i8
  %on = bitcast i8 %low to <8 x i1>
  %x = load <8 x float>, ptr %from, align 4
  %old = load <8 x float>, ptr %to, align 4
  %y = call <8 x float> @llvm.experimental.vector.compress.v8f32(<8 x float> %x, <8 x i1> %on, <8 x float> %old)
  store <8 x float> %y, ptr %to, align 4
  ret void
}

define void @store8xfloat(ptr %to, ptr %from, i32 %bits) {
  %low = trunc i32 %bits to i8
  %on = bitcast i8 %low to <8 x i1>
  %x = load <8 x float>, ptr %from, align 4
  call void @llvm.masked.compressstore.v8f32(<8 x float> %x, ptr align 4 %to, <8 x i1> %on)
  ret void
}

define void @load8xfloat(ptr %to, ptr %from, i32 %bits) {
  %low = trunc i32 %bits to i8
  %on = bitcast i8 %low to <8 x i1>
  %old = load <8 x float>, ptr %to, align 4
  %y = call <8 x float> @llvm.masked.expandload.v8f32(ptr align 4 %from, <8 x i1> %on, <8 x float> %old)
  store <8 x float> %y, ptr %to, align 4
  ret void
}

define void @pack3xi32(ptr %to, ptr %from, i32 %bits) {
  %low = trunc i32 %bits to i3
  %on = bitcast i3 %low to <3 x i1>
  %x = load <3 x i32>, ptr %from, align 4
  %old = load <3 x i32>, ptr %to, align 4
  %y = call <3 x i32> @llvm.experimental.vector.compress.v3i32(<3 x i32> %x, <3 x i1> %on, <3 x i32> %old)
  store <3 x i32> %y, ptr %to, align 4
  ret void
}

define void @store3xi32(ptr %to, ptr %from, i32 %bits) {
  %low = trunc i32 %bits to i3
  %on = bitcast i3 %low to <3 x i1>
  %x = load <3 x i32>, ptr %from, align 4
  call void @llvm.masked.compressstore.v3i32(<3 x i32> %x, ptr align 4 %to, <3 x i1> %on)
  ret void
}

define void @load3xi32(ptr %to, ptr %from, i32 %bits) {
  %low = trunc i32 %bits to i3
  %on = bitcast i3 %low to <3 x i1>
  %old = load <3 x i32>, ptr %to, align 4
  %y = call <3 x i32> @llvm.masked.expandload.v3i32(ptr align 4 %from, <3 x i1> %on, <3 x i32> %old)
  store <3 x i32> %y, ptr %to, align 4
  ret void
}

define void @pack12xi16(ptr %to, ptr %from, i32 %bits) {
  %low = trunc i32 %bits to i12
  %on = bitcast i12 %low to <12 x i1>
  %x = load <12 x i16>, ptr %from, align 2
  %old = load <12 x i16>, ptr %to, align 2
  %y = call <12 x i16> @llvm.experimental.vector.compress.v12i16(<12 x i16> %x, <12 x i1> %on, <12 x i16> %old)
  store <12 x i16> %y, ptr %to, align 2
  ret void
}

define void @store12xi16(ptr %to, ptr %from, i32 %bits) {
  %low = trunc i32 %bits to i12
  %on = bitcast i12 %low to <12 x i1>
  %x = load <12 x i16>, ptr %from, align 2
  call void @llvm.masked.compressstore.v12i16(<12 x i16> %x, ptr align 2 %to, <12 x i1> %on)
  ret void
}

define void @load12xi16(ptr %to, ptr %from, i32 %bits) {
  %low = trunc i32 %bits to i12
  %on = bitcast i12 %low to <12 x i1>
  %old = load <12 x i16>, ptr %to, align 2
  %y = call <12 x i16> @llvm.masked.expandload.v12i16(ptr align 2 %from, <12 x i1> %on, <12 x i16> %old)
  store <12 x i16> %y, ptr %to, align 2
  ret void
}
