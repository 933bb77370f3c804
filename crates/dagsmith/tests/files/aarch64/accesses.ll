; Neighbouring accesses become a pair, and an access steps its base, but only where that keeps the order of memory.
;; run: aarch64 x86-64
;; code: --target aarch64
;; has sum: ldp x\d+, x\d+, \[x0, #8\]
;; has fill: stp w1, w2, \[x0\]
;; has walk: ldr x\d+, \[x\d+\], #8
;; has push: stur x1, \[x0, #-8\]|str x1, \[x0, #-8\]!
;; has saves: stp x\d+, x\d+, \[sp, #-\d+\]!
;; has saves: \[sp\], #\d+\nret
;; lacks device: ldp
;; lacks aliased: ldp

define i64 @sum(ptr %p) noinline {
  %pa = getelementptr i64, ptr %p, i64 1
  %pb = getelementptr i64, ptr %p, i64 2
  %b = load i64, ptr %pb
  %a = load i64, ptr %pa
  %r = sub i64 %a, %b
  ret i64 %r
}

define void @fill(ptr %p, i32 %a, i32 %b) noinline {
  %pb = getelementptr i32, ptr %p, i64 1
  store i32 %b, ptr %pb
  store i32 %a, ptr %p
  ret void
}

define i64 @walk(ptr %start) noinline {
entry:
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %next, %loop ]
  %total = phi i64 [ 0, %entry ], [ %more, %loop ]
  %x = load i64, ptr %p
  %next = getelementptr i64, ptr %p, i64 1
  %more = add i64 %total, %x
  %done = icmp eq i64 %x, 0
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %more
}

define ptr @push(ptr %p, i64 %x) noinline {
  %top = getelementptr i64, ptr %p, i64 -1
  store i64 %x, ptr %top
  ret ptr %top
}

define i64 @saves(ptr %p) noinline "frame-pointer"="non-leaf" {
  %a = call i64 @sum(ptr %p)
  %b = call i64 @walk(ptr %p)
  %r = mul i64 %a, %b
  ret i64 %r
}

define i64 @device(ptr %p) noinline {
  %pb = getelementptr i64, ptr %p, i64 1
  %a = load volatile i64, ptr %p
  %b = load volatile i64, ptr %pb
  %r = sub i64 %a, %b
  ret i64 %r
}

define i64 @aliased(ptr %p, ptr %q) noinline {
  %pb = getelementptr i64, ptr %p, i64 1
  %a = load i64, ptr %p
  store i64 100, ptr %q
  %b = load i64, ptr %pb
  %r = sub i64 %a, %b
  ret i64 %r
}

@words = global [5 x i64] [i64 1, i64 20, i64 3, i64 4, i64 0]
@format = constant [17 x i8] c"%ld %ld %ld %ld\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main() {
  %second = getelementptr i64, ptr @words, i64 1
  %a = call i64 @saves(ptr @words)
  %b = call i64 @aliased(ptr @words, ptr %second)
  %top = call ptr @push(ptr %second, i64 9)
  %c = call i64 @device(ptr %top)
  call void @fill(ptr %top, i32 5, i32 6)
  %d = load i64, ptr @words
  call i32 (ptr, ...) @printf(ptr @format, i64 %a, i64 %b, i64 %c, i64 %d)
  ret i32 0
}
