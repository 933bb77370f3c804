; What a pass that ignored masks would get wrong. A variable that is assigned under a mask needs no memory.
;; with: check.ll
;; run: x86-64 avx2 rvv m16 --optimize
;; ir: --optimize --target x86_64
;; lacks variable: alloca
;; count kept_lanes: 2 store

declare void @check(i64, i64)

@lanes = global <4 x i16> <i16 1, i16 2, i16 3, i16 4>

; The difference is zero, but the store must keep its mask.
define void @folds_to_zero(ptr %p, <4 x i16> %v, <4 x i1> %m) noinline {
  %w = applymask <4 x i16> %v, <4 x i1> %m
  %zero = sub <4 x i16> %w, %w
  store <4 x i16> %zero, ptr %p
  ret void
}

define void @scalar_folds_to_zero(ptr %p, i16 %v, i1 %m) noinline {
  %w = applymask i16 %v, i1 %m
  %zero = sub i16 %w, %w
  store i16 %zero, ptr %p
  ret void
}

; The second store neither kills the first nor is what the load gives.
define <4 x i16> @kept_lanes(ptr %p, <4 x i1> %m) noinline {
  store <4 x i16> splat (i16 5), ptr %p
  %w = applymask <4 x i16> splat (i16 6), <4 x i1> %m
  store <4 x i16> %w, ptr %p
  %r = load <4 x i16>, ptr %p
  ret <4 x i16> %r
}

define <4 x i16> @divides(<4 x i16> %v, <4 x i1> %m) noinline {
  %w = applymask <4 x i16> %v, <4 x i1> %m
  %q = udiv <4 x i16> %w, <i16 2, i16 0, i16 4, i16 0>
  %r = unmask <4 x i16> %q, <4 x i16> zeroinitializer
  ret <4 x i16> %r
}

define <4 x i16> @variable(<4 x i1> %m) noinline {
  %slot = alloca <4 x i16>
  %r = call <4 x i16> @kept_lanes.inline(ptr %slot, <4 x i1> %m)
  ret <4 x i16> %r
}

define internal <4 x i16> @kept_lanes.inline(ptr %p, <4 x i1> %m) {
  store <4 x i16> splat (i16 10), ptr %p
  %w = applymask <4 x i16> splat (i16 1), <4 x i1> %m
  store <4 x i16> %w, ptr %p
  %r = load <4 x i16>, ptr %p
  ret <4 x i16> %r
}

define internal void @sums_to(<4 x i16> %v, i64 %wanted) {
  %sum = call i16 @llvm.vector.reduce.add(<4 x i16> %v)
  %wide = zext i16 %sum to i64
  call void @check(i64 %wide, i64 %wanted)
  ret void
}

define i32 @main() {
  %m = icmp eq <4 x i16> <i16 0, i16 1, i16 0, i16 1>, zeroinitializer
  call void @folds_to_zero(ptr @lanes, <4 x i16> splat (i16 9), <4 x i1> %m)
  %second = getelementptr i16, ptr @lanes, i16 1
  call void @scalar_folds_to_zero(ptr %second, i16 9, i1 false)
  %folded = load <4 x i16>, ptr @lanes
  call void @sums_to(<4 x i16> %folded, i64 6)
  %kept = call <4 x i16> @kept_lanes(ptr @lanes, <4 x i1> %m)
  call void @sums_to(<4 x i16> %kept, i64 22)
  %divided = call <4 x i16> @divides(<4 x i16> splat (i16 40), <4 x i1> %m)
  call void @sums_to(<4 x i16> %divided, i64 30)
  %variable = call <4 x i16> @variable(<4 x i1> %m)
  call void @sums_to(<4 x i16> %variable, i64 22)
  ret i32 0
}
