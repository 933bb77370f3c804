; Gathers and scatters agree with a loop over the active lanes, under every mask. Inactive lanes have wild indices,
; and active ones collide.
;; run: x86-64 sse4 avx2 skylake avx512 riscv64 rvv rvv512

define void @gather8xi8(ptr %values, ptr %table, ptr %indices, i32 %bits) {
  %low = trunc i32 %bits to i8
  %on = bitcast i8 %low to <8 x i1>
  %i = load <8 x i32>, ptr %indices, align 4
  %all = getelementptr i8, ptr %table, <8 x i32> %i
  %some = applymask <8 x ptr> %all, <8 x i1> %on
  %old = load <8 x i8>, ptr %values, align 1
  %found = load <8 x i8>, <8 x ptr> %some, align 1
  %new = unmask <8 x i8> %found, <8 x i8> %old
  store <8 x i8> %new, ptr %values, align 1
  ret void
}

define void @scatter8xi8(ptr %values, ptr %table, ptr %indices, i32 %bits) {
  %low = trunc i32 %bits to i8
  %on = bitcast i8 %low to <8 x i1>
  %i = load <8 x i32>, ptr %indices, align 4
  %all = getelementptr i8, ptr %table, <8 x i32> %i
  %some = applymask <8 x ptr> %all, <8 x i1> %on
  %new = load <8 x i8>, ptr %values, align 1
  store <8 x i8> %new, <8 x ptr> %some, align 1
  ret void
}

define void @gather3xi16(ptr %values, ptr %table, ptr %indices, i32 %bits) {
  %low = trunc i32 %bits to i3
  %on = bitcast i3 %low to <3 x i1>
  %i = load <3 x i32>, ptr %indices, align 4
  %all = getelementptr i16, ptr %table, <3 x i32> %i
  %some = applymask <3 x ptr> %all, <3 x i1> %on
  %old = load <3 x i16>, ptr %values, align 2
  %found = load <3 x i16>, <3 x ptr> %some, align 2
  %new = unmask <3 x i16> %found, <3 x i16> %old
  store <3 x i16> %new, ptr %values, align 2
  ret void
}

define void @scatter3xi16(ptr %values, ptr %table, ptr %indices, i32 %bits) {
  %low = trunc i32 %bits to i3
  %on = bitcast i3 %low to <3 x i1>
  %i = load <3 x i32>, ptr %indices, align 4
  %all = getelementptr i16, ptr %table, <3 x i32> %i
  %some = applymask <3 x ptr> %all, <3 x i1> %on
  %new = load <3 x i16>, ptr %values, align 2
  store <3 x i16> %new, <3 x ptr> %some, align 2
  ret void
}

define void @gather8xi32(ptr %values, ptr %table, ptr %indices, i32 %bits) {
  %low = trunc i32 %bits to i8
  %on = bitcast i8 %low to <8 x i1>
  %i = load <8 x i32>, ptr %indices, align 4
  %all = getelementptr i32, ptr %table, <8 x i32> %i
  %some = applymask <8 x ptr> %all, <8 x i1> %on
  %old = load <8 x i32>, ptr %values, align 4
  %found = load <8 x i32>, <8 x ptr> %some, align 4
  %new = unmask <8 x i32> %found, <8 x i32> %old
  store <8 x i32> %new, ptr %values, align 4
  ret void
}

define void @scatter8xi32(ptr %values, ptr %table, ptr %indices, i32 %bits) {
  %low = trunc i32 %bits to i8
  %on = bitcast i8 %low to <8 x i1>
  %i = load <8 x i32>, ptr %indices, align 4
  %all = getelementptr i32, ptr %table, <8 x i32> %i
  %some = applymask <8 x ptr> %all, <8 x i1> %on
  %new = load <8 x i32>, ptr %values, align 4
  store <8 x i32> %new, <8 x ptr> %some, align 4
  ret void
}

define void @gather4xfloat(ptr %values, ptr %table, ptr %indices, i32 %bits) {
  %low = trunc i32 %bits to i4
  %on = bitcast i4 %low to <4 x i1>
  %i = load <4 x i32>, ptr %indices, align 4
  %all = getelementptr float, ptr %table, <4 x i32> %i
  %some = applymask <4 x ptr> %all, <4 x i1> %on
  %old = load <4 x float>, ptr %values, align 4
  %found = load <4 x float>, <4 x ptr> %some, align 4
  %new = unmask <4 x float> %found, <4 x float> %old
  store <4 x float> %new, ptr %values, align 4
  ret void
}

define void @scatter4xfloat(ptr %values, ptr %table, ptr %indices, i32 %bits) {
  %low = trunc i32 %bits to i4
  %on = bitcast i4 %low to <4 x i1>
  %i = load <4 x i32>, ptr %indices, align 4
  %all = getelementptr float, ptr %table, <4 x i32> %i
  %some = applymask <4 x ptr> %all, <4 x i1> %on
  %new = load <4 x float>, ptr %values, align 4
  store <4 x float> %new, <4 x ptr> %some, align 4
  ret void
}

define void @gather4xi64(ptr %values, ptr %table, ptr %indices, i32 %bits) {
  %low = trunc i32 %bits to i4
  %on = bitcast i4 %low to <4 x i1>
  %i = load <4 x i32>, ptr %indices, align 4
  %all = getelementptr i64, ptr %table, <4 x i32> %i
  %some = applymask <4 x ptr> %all, <4 x i1> %on
  %old = load <4 x i64>, ptr %values, align 8
  %found = load <4 x i64>, <4 x ptr> %some, align 8
  %new = unmask <4 x i64> %found, <4 x i64> %old
  store <4 x i64> %new, ptr %values, align 8
  ret void
}

define void @scatter4xi64(ptr %values, ptr %table, ptr %indices, i32 %bits) {
  %low = trunc i32 %bits to i4
  %on = bitcast i4 %low to <4 x i1>
  %i = load <4 x i32>, ptr %indices, align 4
  %all = getelementptr i64, ptr %table, <4 x i32> %i
  %some = applymask <4 x ptr> %all, <4 x i1> %on
  %new = load <4 x i64>, ptr %values, align 8
  store <4 x i64> %new, <4 x ptr> %some, align 8
  ret void
}

define void @gather8xdouble(ptr %values, ptr %table, ptr %indices, i32 %bits) {
  %low = trunc i32 %bits to i8
  %on = bitcast i8 %low to <8 x i1>
  %i = load <8 x i32>, ptr %indices, align 4
  %all = getelementptr double, ptr %table, <8 x i32> %i
  %some = applymask <8 x ptr> %all, <8 x i1> %on
  %old = load <8 x double>, ptr %values, align 8
  %found = load <8 x double>, <8 x ptr> %some, align 8
  %new = unmask <8 x double> %found, <8 x double> %old
  store <8 x double> %new, ptr %values, align 8
  ret void
}

define void @scatter8xdouble(ptr %values, ptr %table, ptr %indices, i32 %bits) {
  %low = trunc i32 %bits to i8
  %on = bitcast i8 %low to <8 x i1>
  %i = load <8 x i32>, ptr %indices, align 4
  %all = getelementptr double, ptr %table, <8 x i32> %i
  %some = applymask <8 x ptr> %all, <8 x i1> %on
  %new = load <8 x double>, ptr %values, align 8
  store <8 x double> %new, <8 x ptr> %some, align 8
  ret void
}
