; Overloaded intrinsics, among them those that take or give a list of registers.
;; with: check.ll
;; run: aarch64

@pixels = internal global [24 x i8] c"\01\02\03\11\12\13\21\22\23\31\32\33\41\42\43\51\52\53\61\62\63\71\72\73"

declare void @check(i64, i64)

define internal void @same(<8 x i8> %found, i64 %wanted) noinline {
  %bits = bitcast <8 x i8> %found to i64
  call void @check(i64 %bits, i64 %wanted)
  ret void
}

define i32 @main() {
  %planes = call { <8 x i8>, <8 x i8>, <8 x i8> } @llvm.aarch64.neon.ld3.v8i8.p0(ptr @pixels)
  %red = extractvalue { <8 x i8>, <8 x i8>, <8 x i8> } %planes, 0
  %blue = extractvalue { <8 x i8>, <8 x i8>, <8 x i8> } %planes, 2

  ; One value is two members of the list, and the results of the first load outlive the second.
  call void @llvm.aarch64.neon.st3.v8i8.p0(<8 x i8> %blue, <8 x i8> %blue, <8 x i8> %red, ptr @pixels)
  %pair = call { <8 x i8>, <8 x i8> } @llvm.aarch64.neon.ld1x2.v8i8.p0(ptr @pixels)
  %second = extractvalue { <8 x i8>, <8 x i8> } %pair, 1
  call void @same(<8 x i8> %red, i64 u0x7161514131211101)
  call void @same(<8 x i8> %blue, i64 u0x7363534333231303)
  call void @same(<8 x i8> %second, i64 u0x5341434331333321)

  %clipped = call <8 x i8> @llvm.aarch64.neon.sqadd.v8i8(<8 x i8> %red, <8 x i8> %blue)
  call void @same(<8 x i8> %clipped, i64 u0x7F7F7F7F64442404)
  %scalar = call i64 @llvm.aarch64.neon.uqsub.i64(i64 3, i64 5)
  call void @check(i64 %scalar, i64 0)

  %low = load <16 x i8>, ptr @pixels
  %found = call <8 x i8> @llvm.aarch64.neon.tbl2.v8i8(<16 x i8> splat (i8 9), <16 x i8> %low,
                                                      <8 x i8> <i8 0, i8 16, i8 18, i8 31, i8 32, i8 -1, i8 15, i8 19>)
  call void @same(<8 x i8> %found, i64 u0x1309000053010309)
  ret i32 0
}
