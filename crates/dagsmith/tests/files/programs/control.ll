; Switches of every kind, joined conditions, the addresses of labels, and PHIs of aggregates.
;; with: check.ll
;; run: loader x86-64 avx2 riscv64 rvv aarch64
;; run: loader --cpu native
;; run: m16 msp430 mips rv32im big-endian delay-slots harvard word-counter w16 word-addressed 8-bit accumulator

declare void @check(i64, i64)

; A table with a hole, a range, bit tests and outliers.
define i64 @classify(i16 %x) {
entry:
  switch i16 %x, label %out [
    i16 -2, label %a  i16 -1, label %b  i16 0, label %c  i16 2, label %d  i16 3, label %e
    i16 300, label %a  i16 302, label %a  i16 305, label %a  i16 309, label %a
    i16 1000, label %b  i16 1001, label %b  i16 1002, label %b
    i16 -32768, label %c  i16 32767, label %d
  ]
a: br label %out
b: br label %out
c: br label %out
d: br label %out
e: br label %out
out:
  %class = phi i64 [ 0, %entry ], [ 1, %a ], [ 2, %b ], [ 3, %c ], [ 4, %d ], [ 5, %e ]
  ret i64 %class
}

define i64 @wide(i100 %x) {
entry:
  switch i100 %x, label %out [ i100 1, label %one  i100 u0x10000000000000001, label %far ]
one: br label %out
far: br label %out
out:
  %pair = phi { i8, i64 } [ zeroinitializer, %entry ], [ { i8 0, i64 1 }, %one ], [ { i8 0, i64 2 }, %far ]
  %result = extractvalue { i8, i64 } %pair, 1
  ret i64 %result
}

define i64 @between(i32 %x) {
entry:
  %above = icmp sgt i32 %x, 10
  %below = icmp slt i32 %x, 20
  %within = select i1 %above, i1 %below, i1 false
  %special = icmp eq i32 %x, 3
  %either = or i1 %within, %special
  br i1 %either, label %out, label %no
no: br label %out
out:
  %result = phi i64 [ 1, %entry ], [ 0, %no ]
  ret i64 %result
}

@steps = constant [4 x ptr] [ptr blockaddress(@interpret, %double), ptr blockaddress(@interpret, %add),
                             ptr blockaddress(@interpret, %double), ptr blockaddress(@interpret, %stop)]

define i64 @interpret(i64 %start) {
entry:
  %first = load ptr, ptr @steps
  indirectbr ptr %first, [label %double, label %add]
double:
  %d = phi i64 [ %start, %entry ], [ %added, %add ]
  %d.at = phi ptr [ @steps, %entry ], [ %a.next, %add ]
  %doubled = shl i64 %d, 1
  %d.next = getelementptr ptr, ptr %d.at, i32 1
  %d.to = load ptr, ptr %d.next
  indirectbr ptr %d.to, [label %add, label %stop]
add:
  %a = phi i64 [ %start, %entry ], [ %doubled, %double ]
  %a.at = phi ptr [ @steps, %entry ], [ %d.next, %double ]
  %added = add i64 %a, 1
  %a.next = getelementptr ptr, ptr %a.at, i32 1
  %a.to = load ptr, ptr %a.next
  indirectbr ptr %a.to, [label %double, label %stop]
stop:
  %result = phi i64 [ %doubled, %double ], [ %added, %add ]
  ret i64 %result
}

define i32 @main() {
entry:
  br label %next
next:
  %x = phi i16 [ -10, %entry ], [ %after, %next ]
  %sum = phi i64 [ 0, %entry ], [ %more, %next ]
  %class = call i64 @classify(i16 %x)
  %wide = sext i16 %x to i64
  %weighed = mul i64 %class, %wide
  %more = add i64 %sum, %weighed
  %after = add i16 %x, 1
  %done = icmp eq i16 %after, 1010
  br i1 %done, label %rest, label %next
rest:
  call void @check(i64 %more, i64 7241)
  %least = call i64 @classify(i16 -32768)
  call void @check(i64 %least, i64 3)
  %most = call i64 @classify(i16 32767)
  call void @check(i64 %most, i64 4)
  %far = call i64 @wide(i100 u0x10000000000000001)
  call void @check(i64 %far, i64 2)
  %inside = call i64 @between(i32 15)
  call void @check(i64 %inside, i64 1)
  %outside = call i64 @between(i32 20)
  call void @check(i64 %outside, i64 0)
  %apart = call i64 @between(i32 3)
  call void @check(i64 %apart, i64 1)
  %computed = call i64 @interpret(i64 5)
  call void @check(i64 %computed, i64 22)
  ret i32 0
}
