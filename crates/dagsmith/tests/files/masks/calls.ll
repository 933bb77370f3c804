; A masked call means what the body would mean in its place.
;; with: check.ll
;; run: x86-64 avx2 rvv
;; edit: %other = applymask <4 x i32> %y, <4 x i1> %same => %other = applymask <4 x i32> %y, <4 x i1> <i1 1, i1 0, i1 0, i1 0>
;; error: --target x86_64
;; has: (?s)two distinct masks.*%sum = add.*%odd = applymask.*call <4 x i32> @joined.*call <4 x i32> @passes_on
;; edit: define internal <4 x i32> @joined => define weak <4 x i32> @joined
;; error: --target x86_64
;; has: a weak function cannot be called

@cells = global [4 x i32] [i32 100, i32 200, i32 300, i32 400]
@calls = global i64 0

declare void @check(i64, i64)
declare i32 @__gcc_personality_v0(...)

define internal void @expect(<4 x i32> %lanes, i64 %digits) noinline {
  %wide = sext <4 x i32> %lanes to <4 x i64>
  %weighted = mul <4 x i64> %wide, <i64 1000000000, i64 1000000, i64 1000, i64 1>
  %sum = call i64 @llvm.vector.reduce.add.v4i64(<4 x i64> %weighted)
  call void @check(i64 %sum, i64 %digits)
  ret void
}

; The counter depends on no masked value, so it counts even if no lane is on.
define <4 x i32> @halve(<4 x ptr> %at, <4 x i32> %by, i32 %times) {
  %count = load i64, ptr @calls
  %more = add i64 %count, 1
  store i64 %more, ptr @calls
  %x = load <4 x i32>, <4 x ptr> %at
  %q = sdiv <4 x i32> %x, %by
  store <4 x i32> %q, <4 x ptr> %at
  %left = sub i32 %times, 1
  %again = icmp ne i32 %left, 0
  br i1 %again, label %deeper, label %done
deeper:
  %r = call <4 x i32> @halve(<4 x ptr> %at, <4 x i32> %by, i32 %left)
  ret <4 x i32> %r
done:
  ret <4 x i32> %q
}

; Its second mask is the first, which only the caller knows.
define internal <4 x i32> @joined(<4 x i32> %x, <4 x i32> %y, <4 x i1> %same) {
  %other = applymask <4 x i32> %y, <4 x i1> %same
  %sum = add <4 x i32> %x, %other
  store <4 x i32> %sum, ptr @cells, align 4
  ret <4 x i32> %x
}

define internal <4 x i32> @passes_on(<4 x i32> %x, <4 x i1> %mask) {
  %r = call <4 x i32> @joined(<4 x i32> %x, <4 x i32> splat (i32 7), <4 x i1> %mask)
  ret <4 x i32> %r
}

define internal <4 x i32> @second(<4 x i32> %x, <4 x i32> %y, ptr %to) {
  store <4 x i32> %x, ptr %to, align 4
  ret <4 x i32> %y
}

define internal i32 @total(<4 x i32> %x) {
  %sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %x)
  ret i32 %sum
}

define internal i32 @fetch(ptr %from) {
  %x = load i32, ptr %from
  ret i32 %x
}

define void @run(<4 x i32> %by) noinline personality ptr @__gcc_personality_v0 {
entry:
  %on = icmp ne <4 x i32> %by, zeroinitializer
  %off = icmp eq <4 x i32> %by, zeroinitializer
  %all = getelementptr i32, ptr @cells, <4 x i32> <i32 0, i32 100000000, i32 2, i32 -100000000>
  %some = applymask <4 x ptr> %all, <4 x i1> %on
  %halved = call <4 x i32> @halve(<4 x ptr> %some, <4 x i32> %by, i32 2)
  %filled = unmask <4 x i32> %halved, <4 x i32> splat (i32 9)
  call void @expect(<4 x i32> %filled, i64 25009012009)
  %count = load i64, ptr @calls
  call void @check(i64 %count, i64 2)

  %odd = applymask <4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x i1> %off
  %kept = call <4 x i32> @passes_on(<4 x i32> %odd, <4 x i1> %off)
  %stored = load <4 x i32>, ptr @cells, align 4
  call void @expect(<4 x i32> %stored, i64 25009012011)
  %sum = call i32 @total(<4 x i32> %kept)
  %wide = zext i32 %sum to i64
  %plain = unmask i64 %wide
  call void @check(i64 %plain, i64 6)

  ; Each argument keeps a mask of its own, and one is a constant.
  %last = applymask <4 x i32> splat (i32 5), <4 x i1> <i1 0, i1 0, i1 0, i1 1>
  %picked = invoke <4 x i32> @second(<4 x i32> %last, <4 x i32> %halved, ptr @cells) to label %next unwind label %pad
next:
  %merged = phi <4 x i32> [%picked, %entry]
  %zeroed = unmask <4 x i32> %merged, <4 x i32> zeroinitializer
  call void @expect(<4 x i32> %zeroed, i64 25000012000)
  %now = load <4 x i32>, ptr @cells, align 4
  call void @expect(<4 x i32> %now, i64 25009012005)

  %never = extractelement <4 x i1> %on, i32 1
  %nowhere = applymask ptr null, i1 %never
  %nothing = call i32 @fetch(ptr %nowhere)
  %default = unmask i32 %nothing, i32 42
  %answer = zext i32 %default to i64
  call void @check(i64 %answer, i64 42)
  ret void
pad:
  %exception = landingpad { ptr, i32 } cleanup
  unreachable
}

define i32 @main() {
  call void @run(<4 x i32> <i32 2, i32 0, i32 5, i32 0>)
  ret i32 0
}
