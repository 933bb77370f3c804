; Selects on one condition share a branch, and a counter that only ends its loop counts down in one byte.
;; with: check.ll
;; run: x86-64 avr 6502
;; code: --target examples/avr.td
;; count step: 1 \bcp r
;; has repeat: dec r\d+\nbrne
;; code: --target examples/6502.td
;; has repeat: dec \$..\nbne

declare void @check(i64, i64)

define i16 @step(i16 %x, i16 %y, i16 %limit) noinline {
  %is.low = icmp ult i16 %x, %limit
  %by = select i1 %is.low, i16 %y, i16 0
  %moved = add i16 %x, %by
  %flipped = xor i16 %y, 255
  %other = select i1 %is.low, i16 %limit, i16 %flipped
  %result = sub i16 %moved, %other
  ret i16 %result
}

define i16 @repeat(i16 %start) noinline {
entry:
  br label %loop
loop:
  %count = phi i16 [ 1000, %entry ], [ %next, %loop ]
  %sum = phi i16 [ %start, %entry ], [ %total, %loop ]
  %total = add i16 %sum, %start
  %next = add i16 %count, 2
  %ends = icmp eq i16 %next, 1512
  br i1 %ends, label %done, label %loop
done:
  ret i16 %total
}

define void @check_word(i16 %found, i64 %wanted) {
  %wide = sext i16 %found to i64
  call void @check(i64 %wide, i64 %wanted)
  ret void
}

define i32 @main() {
  %low = call i16 @step(i16 300, i16 1000, i16 400)
  call void @check_word(i16 %low, i64 900)
  %high = call i16 @step(i16 500, i16 256, i16 400)
  call void @check_word(i16 %high, i64 -11)
  %sum = call i16 @repeat(i16 3)
  call void @check_word(i16 %sum, i64 771)
  ret i32 0
}
