; Floating-point numbers for `printf`. Every digit is exact, and the last is rounded to nearest even.
;
; A number is held as the quotient of two long integers of `size` bytes each, the highest byte first, which lie side by
; side. The quotient is below one, and the number is 0.d1 d2 d3 ... times the base to the power `point`, so d0 is a zero
; that can take a carry. The digits are made twice: to see how they round, and then to write them.
;
; The letters after the eight for numbers start what is not supported: numbered arguments, and the sizes of C23.

;; $Job = {$int,$int,$int,$int,ptr,$size,ptr}

; For a program that passes no floating-point number.
define void @__dagsmith_print_real.0(ptr %job, $int %kind, $int %rank) {
  call void @abort()
  unreachable
}

; Multiplies a long integer by ten or by sixteen. Returns zero if it is zero.
define $int @__dagsmith_scale_up(ptr %number, $int %size, $int %base) {
entry:
  %end = getelementptr i8, ptr %number, $int %size
  br label %step
step:
  %after = phi ptr [ %end, %entry ], [ %at, %step ]
  %carry = phi $int [ 0, %entry ], [ %carry.next, %step ]
  %any = phi $int [ 0, %entry ], [ %any.next, %step ]
  %at = getelementptr i8, ptr %after, i32 -1
  %byte = load i8, ptr %at
  %once = zext i8 %byte to $int
  %any.next = or $int %any, %once
  %twice = add $int %once, %once
  %eightfold = shl $int %twice, 2
  %is.decimal = icmp eq $int %base, 10
  %others = select i1 %is.decimal, $int %twice, $int %eightfold
  %product = add $int %eightfold, %others
  %sum = add $int %product, %carry
  %low = trunc $int %sum to i8
  store i8 %low, ptr %at
  %carry.next = lshr $int %sum, 8
  %more = icmp ne ptr %at, %number
  br i1 %more, label %step, label %done
done:
  ret $int %any.next
}

define zeroext i1 @__dagsmith_reaches_one(ptr %quotient, $int %size) {
entry:
  %end = getelementptr i8, ptr %quotient, $int %size
  br label %step
step:
  %at = phi ptr [ %quotient, %entry ], [ %next, %step ]
  %below.at = getelementptr i8, ptr %at, $int %size
  %above = load i8, ptr %at
  %below = load i8, ptr %below.at
  %next = getelementptr i8, ptr %at, i32 1
  %same = icmp eq i8 %above, %below
  %remains = icmp ne ptr %next, %end
  %more = and i1 %same, %remains
  br i1 %more, label %step, label %done
done:
  %reaches = icmp uge i8 %above, %below
  ret i1 %reaches
}

; Takes the first digit off a quotient.
define $int @__dagsmith_next_digit(ptr %quotient, $int %size, $int %base) {
entry:
  call $int @__dagsmith_scale_up(ptr %quotient, $int %size, $int %base)
  br label %test
test:
  %digit = phi $int [ 0, %entry ], [ %digit.next, %taken ]
  %reaches = call zeroext i1 @__dagsmith_reaches_one(ptr %quotient, $int %size)
  %end = getelementptr i8, ptr %quotient, $int %size
  br i1 %reaches, label %subtract, label %done
subtract:
  %after = phi ptr [ %end, %test ], [ %at, %subtract ]
  %borrow = phi $int [ 0, %test ], [ %borrow.next, %subtract ]
  %at = getelementptr i8, ptr %after, i32 -1
  %below.at = getelementptr i8, ptr %at, $int %size
  %above.byte = load i8, ptr %at
  %below.byte = load i8, ptr %below.at
  %above = zext i8 %above.byte to $int
  %below = zext i8 %below.byte to $int
  %owed = add $int %below, %borrow
  %difference = sub $int %above, %owed
  %low = trunc $int %difference to i8
  store i8 %low, ptr %at
  %borrows = icmp slt $int %difference, 0
  %borrow.next = zext i1 %borrows to $int
  %more = icmp ne ptr %at, %quotient
  br i1 %more, label %subtract, label %taken
taken:
  %digit.next = add $int %digit, 1
  br label %test
done:
  ret $int %digit
}

; Sets a bit of the long integer that ends at `end`.
define void @__dagsmith_set_bit(ptr %end, $int %position) {
  %index = lshr $int %position, 3
  %back = xor $int %index, -1
  %at = getelementptr i8, ptr %end, $int %back
  %within = and $int %position, 7
  %bit = shl $int 1, %within
  %bit.byte = trunc $int %bit to i8
  %byte = load i8, ptr %at
  %set = or i8 %byte, %bit.byte
  store i8 %set, ptr %at
  ret void
}

; Divides a quotient that is not zero by a power of ten, which it returns, so that it is below one. If `raises`, it is
; then at least a tenth.
define $int @__dagsmith_normalize(ptr %quotient, $int %size, i1 zeroext %raises) {
entry:
  %divisor = getelementptr i8, ptr %quotient, $int %size
  br i1 %raises, label %is.small, label %is.large
is.small:
  %raised = phi $int [ 0, %entry ], [ %raised.next, %raise ]
  %is.enough = call zeroext i1 @__dagsmith_reaches_one(ptr %quotient, $int %size)
  br i1 %is.enough, label %is.large, label %raise
raise:
  call $int @__dagsmith_scale_up(ptr %quotient, $int %size, $int 10)
  %raised.next = add $int %raised, -1
  br label %is.small
is.large:
  %point = phi $int [ 0, %entry ], [ %raised, %is.small ], [ %point.next, %lower ]
  %is.too.much = call zeroext i1 @__dagsmith_reaches_one(ptr %quotient, $int %size)
  br i1 %is.too.much, label %lower, label %done
lower:
  call $int @__dagsmith_scale_up(ptr %divisor, $int %size, $int 10)
  %point.next = add $int %point, 1
  br label %is.large
done:
  ret $int %point
}

; Rounds to `count` digits, and leaves the quotient as it was, by way of a copy behind it. The result is twice the
; position of the last digit that is then not zero, plus one if that digit is raised.
define $int @__dagsmith_round(ptr %quotient, $int %size, $int %base, $int %count) {
entry:
  %both = add $int %size, %size
  %copy = getelementptr i8, ptr %quotient, $int %both
  %size.wide = zext $int %size to i128
  %bytes = trunc i128 %size.wide to $size
  call ptr @memcpy(ptr %copy, ptr %quotient, $size %bytes)
  %highest = add $int %base, -1
  br label %look
look:
  %position = phi $int [ 0, %entry ], [ %position.next, %note ]
  %previous = phi $int [ 0, %entry ], [ %digit, %note ]
  %if.down = phi $int [ 0, %entry ], [ %if.down.next, %note ]
  %if.up = phi $int [ 0, %entry ], [ %if.up.next, %note ]
  %digit = call $int @__dagsmith_next_digit(ptr %quotient, $int %size, $int %base)
  %more = icmp slt $int %position, %count
  br i1 %more, label %note, label %decide
note:
  %position.next = add $int %position, 1
  %is.zero = icmp eq $int %digit, 0
  %if.down.next = select i1 %is.zero, $int %if.down, $int %position.next
  %is.highest = icmp eq $int %digit, %highest
  %if.up.next = select i1 %is.highest, $int %if.up, $int %position.next
  br label %look
decide:
  %rest = call $int @__dagsmith_scale_up(ptr %quotient, $int %size, $int %base)
  call ptr @memcpy(ptr %quotient, ptr %copy, $size %bytes)
  %odd = and $int %previous, 1
  %either = or $int %rest, %odd
  %breaks.tie = icmp ne $int %either, 0
  %nudge = zext i1 %breaks.tie to $int
  %twice = add $int %digit, %digit
  %weight = add $int %twice, %nudge
  %is.up = icmp sgt $int %weight, %base
  %last = select i1 %is.up, $int %if.up, $int %if.down
  %doubled = add $int %last, %last
  %up = zext i1 %is.up to $int
  %rounding = or $int %doubled, %up
  ret $int %rounding
}

; Writes the digits from position `start` to `end`, and a point after that at `unit`, if the flags are alternate.
define void @__dagsmith_write_digits(ptr %job, ptr %quotient, $int %size, $int %base, $int %letter, $int %rounding, $int %start, $int %unit, $int %end) {
entry:
  %last = lshr $int %rounding, 1
  br label %look
look:
  %position = phi $int [ %start, %entry ], [ %position.next, %written ]
  %index = add $int %position, -1
  %is.made = icmp ult $int %index, %last
  br i1 %is.made, label %make, label %write
make:
  %made = call $int @__dagsmith_next_digit(ptr %quotient, $int %size, $int %base)
  br label %write
write:
  %exact = phi $int [ 0, %look ], [ %made, %make ]
  %up = and $int %rounding, 1
  %raised = add $int %exact, %up
  %is.last = icmp eq $int %position, %last
  %digit = select i1 %is.last, $int %raised, $int %exact
  call void @__dagsmith_digit(ptr %job, $int %digit, $int %letter)
  %flags = load $int, ptr %job
  %alternate = and $int %flags, 8
  %has.point = icmp ne $int %alternate, 0
  %is.unit = icmp eq $int %position, %unit
  %is.here = and i1 %is.unit, %has.point
  br i1 %is.here, label %point, label %written
point:
  call void @__dagsmith_put(ptr %job, $int 46)
  br label %written
written:
  %position.next = add $int %position, 1
  %more = icmp slt $int %position, %end
  br i1 %more, label %look, label %done
done:
  ret void
}

@__dagsmith_exponent_format = constant [8 x i8] c"%c%+.*d\00"

; The exponent of `%e` or `%a` as text. Returns its length.
define $int @__dagsmith_spell_exponent(ptr %out, ...) {
  %list = alloca { i32, i32, ptr, ptr, ptr }
  call void @llvm.va_start(ptr %list)
  %length = call $int @__dagsmith_format(ptr %out, $size -1, ptr @__dagsmith_exponent_format, ptr %list)
  ret $int %length
}

; Writes a finite number. For `%a`, `power` is the exponent, and `most` the number of digits after the first.
define void @__dagsmith_write_real(ptr %job, ptr %quotient, $int %size, $int %letter, $int %point, $int %power, $int %most) {
entry:
  %suffix = alloca [8 x i8]
  store i8 0, ptr %suffix
  %style = or $int %letter, 32
  %is.a = icmp eq $int %style, 97
  %is.f = icmp eq $int %style, 102
  %is.g = icmp eq $int %style, 103
  %base = select i1 %is.a, $int 16, $int 10
  %precision.at = getelementptr $Job, ptr %job, i32 0, i32 2
  %stated = load $int, ptr %precision.at
  %is.unstated = icmp slt $int %stated, 0
  %usual = select i1 %is.a, $int %most, $int 6
  %precision = select i1 %is.unstated, $int %usual, $int %stated
  %leading = select i1 %is.f, $int %point, $int 1
  %with.leading = add $int %precision, %leading
  %significant = call $int @llvm.smax($int %precision, $int 1)
  %count = select i1 %is.g, $int %significant, $int %with.leading
  %rounding = call $int @__dagsmith_round(ptr %quotient, $int %size, $int %base, $int %count)
  ; The position of the first digit: zero, if the carry came that far.
  %has.stayed = icmp ne $int %rounding, 1
  %first = zext i1 %has.stayed to $int
  %exponent = sub $int %point, %first
  br i1 %is.f, label %place, label %general
general:
  %is.not.tiny = icmp sge $int %exponent, -4
  %is.not.huge = icmp slt $int %exponent, %count
  %is.moderate = and i1 %is.not.tiny, %is.not.huge
  %is.fixed = and i1 %is.g, %is.moderate
  %behind = add $int %count, -1
  %shifted = add $int %behind, %first
  br i1 %is.fixed, label %place, label %scientific
scientific:
  %case = and $int %letter, 32
  %capital = select i1 %is.a, $int 80, $int 69
  %separator = or $int %capital, %case
  %shown = select i1 %is.a, $int %power, $int %exponent
  %least = select i1 %is.a, $int 1, $int 2
  %spelled = call $int (ptr, ...) @__dagsmith_spell_exponent(ptr %suffix, $int %separator, $int %least, $int %shown)
  br label %place
place:
  %unit = phi $int [ %point, %entry ], [ %point, %general ], [ %first, %scientific ]
  %full = phi $int [ %count, %entry ], [ %shifted, %general ], [ %shifted, %scientific ]
  %trailing = phi $int [ 0, %entry ], [ 0, %general ], [ %spelled, %scientific ]
  %flags = load $int, ptr %job
  %alternate = and $int %flags, 8
  %is.plain = icmp eq $int %alternate, 0
  %trims.g = and i1 %is.g, %is.plain
  %trims.a = and i1 %is.a, %is.unstated
  %trims = or i1 %trims.g, %trims.a
  %last = lshr $int %rounding, 1
  %trimmed = call $int @llvm.smax($int %last, $int %unit)
  %end = select i1 %trims, $int %trimmed, $int %full
  %has.fraction = icmp sgt $int %end, %unit
  %with.point = or $int %flags, 8
  %final = select i1 %has.fraction, $int %with.point, $int %flags
  store $int %final, ptr %job
  %start = call $int @llvm.smin($int %first, $int %unit)
  %pointed = and $int %final, 8
  %has.point = icmp ne $int %pointed, 0
  %extra = select i1 %has.point, $int 2, $int 1
  %span = sub $int %end, %start
  %digits = add $int %span, %extra
  %length = add $int %digits, %trailing
  %x = add $int %letter, 23
  %mark = select i1 %is.a, $int %x, $int 0
  call void @__dagsmith_open(ptr %job, $int %length, $int %mark)
  call void @__dagsmith_write_digits(ptr %job, ptr %quotient, $int %size, $int %base, $int %letter, $int %rounding, $int %start, $int %unit, $int %end)
  call void @__dagsmith_write_word(ptr %job, ptr %suffix, $int 0)
  ret void
}

; Writes a string, with the bits of `case` set in each character.
define void @__dagsmith_write_word(ptr %job, ptr %text, $int %case) {
entry:
  br label %look
look:
  %at = phi ptr [ %text, %entry ], [ %next, %write ]
  %byte = load i8, ptr %at
  %ends = icmp eq i8 %byte, 0
  br i1 %ends, label %done, label %write
write:
  %plain = zext i8 %byte to $int
  %character = or $int %plain, %case
  call void @__dagsmith_put(ptr %job, $int %character)
  %next = getelementptr i8, ptr %at, i32 1
  br label %look
done:
  ret void
}

@__dagsmith_specials = constant [8 x i8] c"INF\00NAN\00"

; $room holds three of the longest integers, which have `(2 * $sig + $bias) / 8 + 3` bytes.
;; $Job = {$int,$int,$int,$int,ptr,$size,ptr}
;; $n $plain $F $B $sig $bias $room = 32 32 float i32 23 127 72 | 64 64 double i64 52 1023 429 | 128 64 fp128 i128 112 16383 6234

; Takes the next argument, and writes it under the conversion `letter`.
define void @__dagsmith_real$n(ptr %job, $int %letter) {
entry:
  %quotient = alloca [$room x i8]
  %list.at = getelementptr $Job, ptr %job, i32 0, i32 6
  %list = load ptr, ptr %list.at
  %value = va_arg ptr %list, $F
  %bits = bitcast $F %value to $B
  %upper = lshr $B %bits, $sig
  %upper.short = trunc $B %upper to i16
  %upper.wide = zext i16 %upper.short to i128
  %signed = trunc i128 %upper.wide to $int
  %doubled.bias = add $int $bias, $bias
  %highest = or $int %doubled.bias, 1
  %field = and $int %signed, %highest
  %one = shl $B 1, $sig
  %mask = add $B %one, -1
  %fraction = and $B %bits, %mask
  %has.fraction = icmp ne $B %fraction, 0
  %is.negative = icmp ne $int %signed, %field
  %stated = load $int, ptr %job
  %negative = or $int %stated, 64
  %flags = select i1 %is.negative, $int %negative, $int %stated
  %is.special = icmp eq $int %field, %highest
  br i1 %is.special, label %special, label %finite
special:
  %unfilled = and $int %flags, -17
  store $int %unfilled, ptr %job
  %which = select i1 %has.fraction, $int 4, $int 0
  %name = getelementptr i8, ptr @__dagsmith_specials, $int %which
  call void @__dagsmith_open(ptr %job, $int 3, $int 0)
  %case = and $int %letter, 32
  call void @__dagsmith_write_word(ptr %job, ptr %name, $int %case)
  ret void
finite:
  store $int %flags, ptr %job
  %is.normal = icmp ne $int %field, 0
  %nonzero = or i1 %is.normal, %has.fraction
  %biased = call $int @llvm.smax($int %field, $int 1)
  %unbiased = sub $int %biased, $bias
  %power = select i1 %nonzero, $int %unbiased, $int 0
  %style = or $int %letter, 32
  %is.a = icmp eq $int %style, 97
  ; The quotient is the significand times two to the `shift`. For `%a`, its first digit is the leading bit.
  %scale = select i1 %is.a, $int -4, $int %power
  %shift = sub $int %scale, $sig
  %up = call $int @llvm.smax($int %shift, $int 0)
  %down = sub $int %up, %shift
  %distance = add $int %up, %down
  %reach = add $int %distance, $sig
  %whole.bytes = lshr $int %reach, 3
  %size = add $int %whole.bytes, 3
  %both = add $int %size, %size
  %both.wide = zext $int %both to i128
  %cleared = trunc i128 %both.wide to $size
  call ptr @memset(ptr %quotient, $int 0, $size %cleared)
  %dividend.end = getelementptr i8, ptr %quotient, $int %size
  %divisor.end = getelementptr i8, ptr %quotient, $int %both
  call void @__dagsmith_set_bit(ptr %divisor.end, $int %down)
  %leading = add $int %up, $sig
  br label %copy
copy:
  %position = phi $int [ %up, %finite ], [ %position.next, %copied ]
  %rest = phi $B [ %fraction, %finite ], [ %rest.next, %copied ]
  %is.leading = icmp eq $int %position, %leading
  %is.odd = trunc $B %rest to i1
  %is.set = select i1 %is.leading, i1 %is.normal, i1 %is.odd
  br i1 %is.set, label %set, label %copied
set:
  call void @__dagsmith_set_bit(ptr %dividend.end, $int %position)
  br label %copied
copied:
  %position.next = add $int %position, 1
  %rest.next = lshr $B %rest, 1
  br i1 %is.leading, label %built, label %copy
built:
  %is.decimal = icmp ne $int %style, 97
  %needs.scaling = and i1 %is.decimal, %nonzero
  br i1 %needs.scaling, label %normalize, label %write
normalize:
  %raises = icmp ne $int %style, 102
  %found = call $int @__dagsmith_normalize(ptr %quotient, $int %size, i1 zeroext %raises)
  br label %write
write:
  %point = phi $int [ 1, %built ], [ %found, %normalize ]
  %padded = add $int $sig, 3
  %most = lshr $int %padded, 2
  call void @__dagsmith_write_real(ptr %job, ptr %quotient, $int %size, $int %letter, $int %point, $int %power, $int %most)
  ret void
}

; For a program whose `long double` has $n bits, and whose `double` has $plain.
define void @__dagsmith_print_real.$n(ptr %job, $int %kind, $int %rank) {
entry:
  %letter.at = getelementptr i8, ptr @__dagsmith_letters, $int %kind
  %letter.byte = load i8, ptr %letter.at
  %letter = zext i8 %letter.byte to $int
  %is.supported = icmp slt $int %kind, 31
  br i1 %is.supported, label %print, label %refuse
refuse:
  call void @abort()
  unreachable
print:
  %is.long = icmp eq $int %rank, 4
  %routine = select i1 %is.long, ptr @__dagsmith_real$n, ptr @__dagsmith_real$plain
  tail call void %routine(ptr %job, $int %letter)
  ret void
}
