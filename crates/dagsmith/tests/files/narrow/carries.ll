; Wide sums, shifts and comparisons are chains of carries, and come out right where a carry runs through every word.
;; with: check.ll
;; run: x86-64 avr 6502
;; code: --target examples/avr.td
;; has sum: add r\d+, r\d+\nadc r\d+, r\d+\nadc r\d+, r\d+\nadc r\d+, r\d+\n
;; has halved: asr r\d+\nror r\d+\nror r\d+\nror r\d+\n
;; has is_less: cp r\d+, r\d+\ncpc r\d+, r\d+\ncpc r\d+, r\d+\ncpc r\d+, r\d+\nbr
;; has length: ld r\d+, [XYZ]\+
;; code: --target examples/6502.td
;; has mixed: lda \$..\nclc\nadc \$..\neor #85\nsta \$..\nrts
;; compile: --target examples/avr.td
;; assemble: --target examples/avr.td
;; code: --target x86_64
;; has wide_difference: sub.*\n(mov.*\n)?sbb
;; has wide_order: cmp.*\nsbb.*\nsetl

@text = global [6 x i8] c"chain\00"

declare void @check(i64, i64)

define i32 @sum(i32 %a, i32 %b) noinline {
  %sum = add i32 %a, %b
  ret i32 %sum
}

define i32 @halved(i32 %a) noinline {
  %half = ashr i32 %a, 1
  ret i32 %half
}

define i8 @is_less(i32 %a, i32 %b) noinline {
  %less = icmp slt i32 %a, %b
  %answer = select i1 %less, i8 7, i8 9
  ret i8 %answer
}

define i128 @wide_difference(i128 %a, i128 %b) noinline {
  %difference = sub i128 %a, %b
  ret i128 %difference
}

; The sum stays in an accumulator.
define i8 @mixed(i8 %a, i8 %b) noinline {
  %sum = add i8 %a, %b
  %mixed = xor i8 %sum, 85
  ret i8 %mixed
}

define i8 @length(ptr %start) noinline {
entry:
  br label %loop
loop:
  %at = phi ptr [ %start, %entry ], [ %next, %loop ]
  %count = phi i8 [ 0, %entry ], [ %more, %loop ]
  %letter = load i8, ptr %at
  %next = getelementptr i8, ptr %at, i16 1
  %more = add i8 %count, 1
  %ends = icmp eq i8 %letter, 0
  br i1 %ends, label %done, label %loop
done:
  ret i8 %count
}

define i8 @wide_order(i128 %a, i128 %b) noinline {
  %is.less = icmp slt i128 %a, %b
  %truth = zext i1 %is.less to i8
  ret i8 %truth
}

define void @check_word(i32 %found, i64 %wanted) {
  %wide = sext i32 %found to i64
  call void @check(i64 %wide, i64 %wanted)
  ret void
}

define void @check_byte(i8 %found, i64 %wanted) {
  %wide = zext i8 %found to i64
  call void @check(i64 %wide, i64 %wanted)
  ret void
}

define i32 @main() {
  %sum = call i32 @sum(i32 16777215, i32 1)
  call void @check_word(i32 %sum, i64 16777216)
  %half = call i32 @halved(i32 -16843010)
  call void @check_word(i32 %half, i64 -8421505)
  %overflows = call i8 @is_less(i32 -2147483648, i32 1)
  call void @check_byte(i8 %overflows, i64 7)
  %by_low_byte = call i8 @is_less(i32 257, i32 256)
  call void @check_byte(i8 %by_low_byte, i64 9)
  %difference = call i128 @wide_difference(i128 36893488147419103232, i128 1)
  %top = lshr i128 %difference, 64
  %high = trunc i128 %top to i64
  call void @check(i64 %high, i64 1)
  %by_borrow = call i8 @wide_order(i128 18446744073709551616, i128 18446744073709551617)
  call void @check_byte(i8 %by_borrow, i64 1)
  %by_sign = call i8 @wide_order(i128 18446744073709551616, i128 -1)
  call void @check_byte(i8 %by_sign, i64 0)
  %mixed = call i8 @mixed(i8 200, i8 100)
  call void @check_byte(i8 %mixed, i64 121)
  %length = call i8 @length(ptr @text)
  call void @check_byte(i8 %length, i64 5)
  ret i32 0
}
