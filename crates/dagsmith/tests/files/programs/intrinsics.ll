; The intrinsics that become several nodes, and constants in memory.
;; with: check.ll
;; run: loader x86-64 avx2 riscv64 rvv aarch64
;; run: loader --cpu native
;; run: m16 msp430 rv32im big-endian delay-slots harvard word-counter w16 word-addressed

declare void @check(i64, i64)
declare i32 @bcmp(ptr, ptr, i64)

@text = global [12 x i8] c"abcdefghijk\00"
@flags = global <10 x i1> <i1 1, i1 0, i1 1, i1 1, i1 0, i1 0, i1 0, i1 0, i1 0, i1 1>
@alias = alias i8, getelementptr (i8, ptr @text, i32 2)
@pointers = global { i8, ptr, [40 x i8], i16 } { i8 1, ptr getelementptr (i8, ptr @text, i32 3), [40 x i8] undef, i16 -2 }
@packed = global [4 x i16] [i16 10, i16 20, i16 30, i16 40]

define void @check8(i8 %found, i64 %wanted) {
  %wide = sext i8 %found to i64
  call void @check(i64 %wide, i64 %wanted)
  ret void
}

define void @check4(<4 x i16> %found, i64 %wanted) {
  %bits = bitcast <4 x i16> %found to i64
  call void @check(i64 %bits, i64 %wanted)
  ret void
}

define void @memory() {
  call void @llvm.memmove(ptr getelementptr (i8, ptr @text, i32 1), ptr @text, i32 7, i1 false)
  %moved = load i8, ptr getelementptr (i8, ptr @text, i32 7)
  call void @check8(i8 %moved, i64 103)
  %aliased = load i8, ptr @alias
  call void @check8(i8 %aliased, i64 98)
  %whole = load { i8, ptr, [40 x i8], i16 }, ptr @pointers
  %pointer = extractvalue { i8, ptr, [40 x i8], i16 } %whole, 1
  %pointed = load i8, ptr %pointer
  call void @check8(i8 %pointed, i64 99)
  %same = call i32 @bcmp(ptr @text, ptr getelementptr (i8, ptr @text, i32 1), i64 1)
  %differs = call i32 @bcmp(ptr @text, ptr getelementptr (i8, ptr @text, i32 1), i64 3)
  %is.same = icmp eq i32 %same, 0
  %is.different = icmp ne i32 %differs, 0
  %both = and i1 %is.same, %is.different
  %answer = zext i1 %both to i8
  call void @check8(i8 %answer, i64 1)
  %flags = load i16, ptr @flags
  %wide = zext i16 %flags to i64
  call void @check(i64 %wide, i64 525)
  ret void
}

define void @vectors(<4 x i16> %v, <4 x i1> %m, i32 %one) {
  %reversed = call <4 x i16> @llvm.vector.reverse(<4 x i16> %v)
  call void @check4(<4 x i16> %reversed, i64 u0x0001000200030004)
  %spliced = call <4 x i16> @llvm.vector.splice(<4 x i16> %v, <4 x i16> %reversed, i32 -1)
  call void @check4(<4 x i16> %spliced, i64 u0x0002000300040004)
  %halves = call { <2 x i16>, <2 x i16> } @llvm.vector.deinterleave2(<4 x i16> %v)
  %odd = extractvalue { <2 x i16>, <2 x i16> } %halves, 1
  %inserted = call <4 x i16> @llvm.vector.insert(<4 x i16> %v, <2 x i16> %odd, i64 0)
  call void @check4(<4 x i16> %inserted, i64 u0x0004000300040002)
  %expanded = call <4 x i16> @llvm.masked.expandload(ptr align 2 @packed, <4 x i1> %m, <4 x i16> %v)
  call void @check4(<4 x i16> %expanded, i64 u0x00140003000a0001)
  call void @llvm.masked.compressstore(<4 x i16> %v, ptr align 2 @packed, <4 x i1> %m)
  %compressed = load <4 x i16>, ptr @packed, align 2
  call void @check4(<4 x i16> %compressed, i64 u0x0028001e00040002)
  %active = call <4 x i1> @llvm.get.active.lane.mask(i32 %one, i32 4)
  %lanes = zext <4 x i1> %active to <4 x i16>
  call void @check4(<4 x i16> %lanes, i64 u0x0000000100010001)
  %trailing = call i8 @llvm.experimental.cttz.elts(<4 x i1> %m, i1 false)
  call void @check8(i8 %trailing, i64 1)
  ret void
}

define void @numbers(i8 %n, <4 x float> %odd, double %two) {
  %order = call i8 @llvm.scmp(i8 %n, i8 5)
  call void @check8(i8 %order, i64 -1)
  %product = call { i8, i1 } @llvm.smul.with.overflow(i8 %n, i8 2)
  %overflows = extractvalue { i8, i1 } %product, 1
  %flag = zext i1 %overflows to i8
  call void @check8(i8 %flag, i64 1)
  ; NaNs, negative zeros and positive subnormals.
  %classes = call <4 x i1> @llvm.is.fpclass(<4 x float> %odd, i32 163)
  %lanes = zext <4 x i1> %classes to <4 x i16>
  call void @check4(<4 x i16> %lanes, i64 u0x0001000000010001)
  %power = call double @llvm.powi(double %two, i32 -3)
  %bits = bitcast double %power to i64
  call void @check(i64 %bits, i64 u0x3FC0000000000000)
  ret void
}

define i32 @main() {
  call void @memory()
  call void @vectors(<4 x i16> <i16 1, i16 2, i16 3, i16 4>, <4 x i1> <i1 0, i1 1, i1 0, i1 1>, i32 1)
  call void @numbers(i8 -100, <4 x float> <float 0x7FF8000000000000, float -0.0, float 0.0, float 0x36A0000000000000>, double 2.0)
  ret i32 0
}
