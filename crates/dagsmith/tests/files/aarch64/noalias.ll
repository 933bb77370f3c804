; An access moves past one through another pointer, to make a pair, only if `noalias` keeps the two apart.
;; with: check.ll
;; run: aarch64
;; code: --target aarch64
;; has apart: ldp
;; has apart: stp
;; lacks overlapping: ldp|stp
;; lacks chosen: ldp|stp

@cells = internal global [3 x i64] [i64 1, i64 2, i64 3]

declare void @check(i64, i64)

define void @apart(ptr noalias %to, ptr %from) noinline {
  %from1 = getelementptr i64, ptr %from, i64 1
  %to1 = getelementptr i64, ptr %to, i64 1
  %a = load i64, ptr %from
  store i64 %a, ptr %to
  %b = load i64, ptr %from1
  store i64 %b, ptr %to1
  ret void
}

define void @overlapping(ptr %to, ptr %from) noinline {
  %from1 = getelementptr i64, ptr %from, i64 1
  %to1 = getelementptr i64, ptr %to, i64 1
  %a = load i64, ptr %from
  store i64 %a, ptr %to
  %b = load i64, ptr %from1
  store i64 %b, ptr %to1
  ret void
}

define void @chosen(ptr noalias %from, ptr %other, i1 %same) noinline {
  %inside = getelementptr i64, ptr %from, i64 1
  %to = select i1 %same, ptr %inside, ptr %other
  %from1 = getelementptr i64, ptr %from, i64 1
  %to1 = getelementptr i64, ptr %to, i64 1
  %a = load i64, ptr %from
  store i64 %a, ptr %to
  %b = load i64, ptr %from1
  store i64 %b, ptr %to1
  ret void
}

define i32 @main() {
  call void @chosen(ptr @cells, ptr null, i1 true)
  %last = load i64, ptr getelementptr (i64, ptr @cells, i64 2)
  call void @check(i64 %last, i64 1)
  ret i32 0
}
