; A loop keeps the variables that suit the target's addressing modes, and ends in the same round with any of them.
;; with: check.ll
;; run: x86-64 riscv64 aarch64
;; code: --target riscv64
;; count dot: 2 addi a\d, a\d, 4
;; lacks dot: addi a\d, a\d, 1
;; has fields: addi a\d, a\d, 24\nbne
;; lacks downward: addiw a\d, a\d, -1\n(.*\n)*bnez
;; code: --target x86_64
;; count dot: 2 ,4\)
;; count copy: 2 \(%r\w+,%r\w+
;; count copy: 1 incq
;; has fields: addq \$24
;; lacks largest: mov[lq] %\w+, %\w+\n(cmp|cmov)

declare void @check(i64, i64)

@words = global [8 x i32] [i32 3, i32 1, i32 4, i32 1, i32 5, i32 9, i32 2, i32 0]
@triples = global [9 x i64] [i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9]
@bytes = global [8 x i8] zeroinitializer

define i64 @dot(ptr %a, ptr %b, i64 %from, i64 %to) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [%from, %entry], [%next, %loop]
  %sum = phi i32 [0, %entry], [%more, %loop]
  %p = getelementptr i32, ptr %a, i64 %i
  %q = getelementptr i32, ptr %b, i64 %i
  %x = load i32, ptr %p
  %y = load i32, ptr %q
  %product = mul i32 %x, %y
  %more = add i32 %sum, %product
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %to
  br i1 %done, label %exit, label %loop
exit:
  %wide = sext i32 %more to i64
  ret i64 %wide
}

; It tests the old value, and counts down.
define i64 @fields(ptr %a, i64 %last, i64 %first) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [%first, %entry], [%next, %loop]
  %sum = phi i64 [0, %entry], [%more, %loop]
  %mirrored = sub i64 2, %i
  %p = getelementptr [3 x i64], ptr %a, i64 %mirrored, i64 1
  %x = load i64, ptr %p
  %more = add i64 %sum, %x
  %next = add i64 %i, -1
  %goes_on = icmp ne i64 %i, %last
  br i1 %goes_on, label %loop, label %exit
exit:
  ret i64 %more
}

; The old value of the pointer outlives the loop.
define ptr @downward(ptr %end, i32 %count) noinline {
entry:
  br label %loop
loop:
  %p = phi ptr [%end, %entry], [%before, %loop]
  %left = phi i32 [%count, %entry], [%fewer, %loop]
  %before = getelementptr i32, ptr %p, i64 -1
  %x = load i32, ptr %before
  %y = add i32 %x, 10
  store i32 %y, ptr %before
  %fewer = add i32 %left, -1
  %done = icmp eq i32 %fewer, 0
  br i1 %done, label %exit, label %loop
exit:
  ret ptr %p
}

define void @copy(ptr %to, ptr %from) noinline {
entry:
  br label %loop
loop:
  %d = phi ptr [%to, %entry], [%next_d, %loop]
  %s = phi ptr [%from, %entry], [%next_s, %loop]
  %n = phi i64 [0, %entry], [%next_n, %loop]
  %x = load i32, ptr %s
  %low = trunc i32 %x to i8
  store i8 %low, ptr %d
  %next_d = getelementptr i8, ptr %d, i64 1
  %next_s = getelementptr i32, ptr %s, i64 1
  %next_n = add i64 %n, 1
  %done = icmp eq i32 %x, 0
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; With another way out, the bound may be so far that a pointer to it would wrap around.
define i64 @search(ptr %a, i64 %most) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %latch]
  %p = getelementptr i32, ptr %a, i64 %i
  %x = load i32, ptr %p
  %found = icmp eq i32 %x, 0
  br i1 %found, label %yes, label %latch
latch:
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %most
  br i1 %done, label %no, label %loop
yes:
  ret i64 1
no:
  ret i64 0
}

define i64 @largest(ptr %a, ptr %end) noinline {
entry:
  br label %loop
loop:
  %p = phi ptr [%a, %entry], [%next, %loop]
  %best = phi i64 [0, %entry], [%better, %loop]
  %x = load i64, ptr %p
  %keeps = icmp sgt i64 %best, %x
  %better = select i1 %keeps, i64 %best, i64 %x
  %next = getelementptr i64, ptr %p, i64 1
  %done = icmp eq ptr %next, %end
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %better
}

define i32 @main() {
  %dot = call i64 @dot(ptr @words, ptr getelementptr (i32, ptr @words, i64 1), i64 2, i64 6)
  call void @check(i64 %dot, i64 72)
  %fields = call i64 @fields(ptr @triples, i64 0, i64 2)
  call void @check(i64 %fields, i64 15)
  %one = call i64 @fields(ptr @triples, i64 1, i64 1)
  call void @check(i64 %one, i64 5)
  %far = call i64 @search(ptr @words, i64 4611686018427387906)
  call void @check(i64 %far, i64 1)
  %near = call i64 @search(ptr @words, i64 7)
  call void @check(i64 %near, i64 0)
  call void @copy(ptr @bytes, ptr @words)
  %copied = load i64, ptr @bytes
  call void @check(i64 %copied, i64 u0x0002090501040103)
  %reached = call ptr @downward(ptr getelementptr (i32, ptr @words, i64 5), i32 3)
  %beside = load i32, ptr %reached
  %wide = zext i32 %beside to i64
  call void @check(i64 %wide, i64 11)
  %changed = call i64 @dot(ptr @words, ptr @words, i64 1, i64 3)
  call void @check(i64 %changed, i64 197)
  %largest = call i64 @largest(ptr @triples, ptr getelementptr (i64, ptr @triples, i64 7))
  call void @check(i64 %largest, i64 7)
  ret i32 0
}
