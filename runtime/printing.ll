; <stdio.h>: the console and strings. Everything on the console goes through `putchar`, which a program may replace.
;
; A $Job is one call of `printf` or its like. It has the flags, the width and the precision (negative for none) of the
; current conversion; how many characters there have been; where the next one goes, or null for the console; how many
; more fit there; and the address of the `va_list`. A job for a stream is like one for the console, but has something
; of c/vfprintf.c's in place of that number.
;
; The bits of the flags are 1 left, 2 plus, 4 space, 8 alternate, 16 zeros, 32 grouping, which does nothing, and 64
; negative. Every program that prints has this code, so it is written to be small, and it divides nothing.

;; $Job = {$int,$int,$int,$int,ptr,$size,ptr}

define signext $int @puts(ptr %text) {
entry:
  br label %look
look:
  %at = phi ptr [ %text, %entry ], [ %next, %look ]
  %byte = load i8, ptr %at
  %next = getelementptr i8, ptr %at, i32 1
  %ends = icmp eq i8 %byte, 0
  %wide = zext i8 %byte to $int
  %character = select i1 %ends, $int 10, $int %wide
  call $int @putchar($int %character)
  br i1 %ends, label %done, label %look
done:
  ret $int 0
}

define void @__dagsmith_put(ptr %job, $int %character) {
entry:
  %total.at = getelementptr $Job, ptr %job, i32 0, i32 3
  %out.at = getelementptr $Job, ptr %job, i32 0, i32 4
  %room.at = getelementptr $Job, ptr %job, i32 0, i32 5
  %total = load $int, ptr %total.at
  %total.next = add $int %total, 1
  store $int %total.next, ptr %total.at
  %out = load ptr, ptr %out.at
  %is.console = icmp eq ptr %out, null
  br i1 %is.console, label %print, label %check
print:
  call $int @putchar($int %character)                                    ; unless __dagsmith_put_to_stream
  %sink = load $size, ptr %room.at                                       ; if __dagsmith_put_to_stream
  call void @__dagsmith_put_to_stream($size %sink, $int %character)      ; if __dagsmith_put_to_stream
  br label %done
check:
  %room = load $size, ptr %room.at
  %full = icmp eq $size %room, 0
  br i1 %full, label %done, label %keep
keep:
  %room.next = add $size %room, -1
  store $size %room.next, ptr %room.at
  %byte = trunc $int %character to i8
  store i8 %byte, ptr %out
  %out.next = getelementptr i8, ptr %out, i32 1
  store ptr %out.next, ptr %out.at
  br label %done
done:
  ret void
}

; A count below one writes nothing.
define void @__dagsmith_repeat(ptr %job, $int %character, $int %count) {
entry:
  br label %test
test:
  %left = phi $int [ %count, %entry ], [ %left.next, %write ]
  %more = icmp sgt $int %left, 0
  br i1 %more, label %write, label %done
write:
  call void @__dagsmith_put(ptr %job, $int %character)
  %left.next = add $int %left, -1
  br label %test
done:
  ret void
}

; Writes what comes before `length` characters of a field: spaces, the sign, a zero and `mark` if that is not zero, and
; the zeros that fill the width.
define void @__dagsmith_open(ptr %job, $int %length, $int %mark) {
entry:
  %flags = load $int, ptr %job
  %width.at = getelementptr $Job, ptr %job, i32 0, i32 1
  %width = load $int, ptr %width.at
  %after.text = sub $int %width, %length
  %has.mark = icmp ne $int %mark, 0
  %less.mark = add $int %after.text, -2
  %after.mark = select i1 %has.mark, $int %less.mark, $int %after.text
  %signs = and $int %flags, 70
  %has.sign = icmp ne $int %signs, 0
  %less.sign = add $int %after.mark, -1
  %padding = select i1 %has.sign, $int %less.sign, $int %after.mark
  %side = and $int %flags, 17
  %is.right = icmp eq $int %side, 0
  br i1 %is.right, label %spaces, label %after.spaces
spaces:
  call void @__dagsmith_repeat(ptr %job, $int 32, $int %padding)
  br label %after.spaces
after.spaces:
  %is.signed = icmp ne $int %signs, 0
  br i1 %is.signed, label %sign, label %after.sign
sign:
  %is.space = icmp eq $int %signs, 4
  %positive = select i1 %is.space, $int 32, $int 43
  %is.negative = icmp sgt $int %signs, 6
  %character = select i1 %is.negative, $int 45, $int %positive
  call void @__dagsmith_put(ptr %job, $int %character)
  br label %after.sign
after.sign:
  %is.marked = icmp ne $int %mark, 0
  br i1 %is.marked, label %prefix, label %after.prefix
prefix:
  call void @__dagsmith_put(ptr %job, $int 48)
  call void @__dagsmith_put(ptr %job, $int %mark)
  br label %after.prefix
after.prefix:
  %fills = icmp eq $int %side, 16
  br i1 %fills, label %zeros, label %done
zeros:
  call void @__dagsmith_repeat(ptr %job, $int 48, $int %padding)
  br label %done
done:
  ret void
}

; Writes a digit. Above nine, it has the case of `letter`.
define void @__dagsmith_digit(ptr %job, $int %digit, $int %letter) {
  %case = and $int %letter, 32
  %ten = add $int %case, 55
  %is.letter = icmp sgt $int %digit, 9
  %zero = select i1 %is.letter, $int %ten, $int 48
  %character = add $int %zero, %digit
  tail call void @__dagsmith_put(ptr %job, $int %character)
  ret void
}

; What may follow a width and a precision. The code goes by the positions here.
@__dagsmith_letters = constant [35 x i8] c"diuoxXbBphlztZjqLcCsSn%aAeEfFgG\24wHD"
; For each of the first nine, its base.
@__dagsmith_bases = constant [9 x i8] c"\0A\0A\0A\08\10\10\02\02\10"
@__dagsmith_flags = constant [6 x i8] c"-+ #0'"
; The width of an integer, by its rank: `hh`, `h`, none, `l`, `ll`, and that of a pointer.
@__dagsmith_widths = constant [6 x i8] [i8 8, i8 16, i8 $int.bits, i8 $long.bits, i8 64, i8 $size.bits]

; Takes the next argument, an integer of `bits`, and leaves it at the top of `*top`.
define void @__dagsmith_argument(ptr %list, $int %bits, ptr %top) {
entry:
  %is.longest = icmp eq $int %bits, 64
  br i1 %is.longest, label %longest, label %shorter
longest:
  %whole = va_arg ptr %list, i64
  store i64 %whole, ptr %top
  ret void
shorter:
  %is.long = icmp sgt $int %bits, $int.bits
  br i1 %is.long, label %long, label %int
long:
  %long.value = va_arg ptr %list, i32
  br label %done
int:
  %int.value = va_arg ptr %list, $int
  br label %raise
raise:
  %raised = phi $int [ %int.value, %int ], [ %doubled, %double ]
  %reach = phi $int [ %bits, %int ], [ %reach.next, %double ]
  %is.low = icmp slt $int %reach, $int.bits
  br i1 %is.low, label %double, label %widen
double:
  %doubled = add $int %raised, %raised
  %reach.next = add $int %reach, 1
  br label %raise
widen:
  %wide = zext $int %raised to i128
  %above = shl i128 %wide, 32
  %aligned = lshr i128 %above, $int.bits
  %int.top = trunc i128 %aligned to i32
  br label %done
done:
  %high = phi i32 [ %long.value, %long ], [ %int.top, %widen ]
  %low = zext i32 %high to i64
  %value = shl i64 %low, 32
  store i64 %value, ptr %top
  ret void
}

; Appends a binary digit to the number whose digits in `base` lie from `first` to `end`, the lowest first. Returns the
; new end.
define ptr @__dagsmith_append_bit(ptr %first, ptr %end, $int %base, $int %bit) {
entry:
  br label %test
test:
  %at = phi ptr [ %first, %entry ], [ %next, %double ]
  %carry = phi $int [ %bit, %entry ], [ %carry.next, %double ]
  %more = icmp ne ptr %at, %end
  br i1 %more, label %double, label %done
double:
  %byte = load i8, ptr %at
  %digit = zext i8 %byte to $int
  %twice = add $int %digit, %digit
  %sum = add $int %twice, %carry
  %carries = icmp sge $int %sum, %base
  %reduced = sub $int %sum, %base
  %kept = select i1 %carries, $int %reduced, $int %sum
  %carry.next = select i1 %carries, $int 1, $int 0
  %kept.byte = trunc $int %kept to i8
  store i8 %kept.byte, ptr %at
  %next = getelementptr i8, ptr %at, i32 1
  br label %test
done:
  %last = trunc $int %carry to i8
  store i8 %last, ptr %at
  %end.next = getelementptr i8, ptr %at, $int %carry
  ret ptr %end.next
}

; Writes the next argument, an integer of `bits`, under the conversion at position `kind` of the letters.
define void @__dagsmith_integer(ptr %job, $int %kind, $int %bits) {
entry:
  %first = alloca [65 x i8]
  %top = alloca i64
  %list.at = getelementptr $Job, ptr %job, i32 0, i32 6
  %list = load ptr, ptr %list.at
  call void @__dagsmith_argument(ptr %list, $int %bits, ptr %top)
  %stated = load $int, ptr %job
  %is.signed = icmp slt $int %kind, 2
  br i1 %is.signed, label %signed, label %unsigned
unsigned:
  %signless = and $int %stated, 25
  br label %flagged
signed:
  %value = load i64, ptr %top
  %is.negative = icmp slt i64 %value, 0
  br i1 %is.negative, label %negate, label %flagged
negate:
  %magnitude = sub i64 0, %value
  store i64 %magnitude, ptr %top
  %negative = or $int %stated, 64
  br label %flagged
flagged:
  %flags = phi $int [ %signless, %unsigned ], [ %stated, %signed ], [ %negative, %negate ]
  store $int %flags, ptr %job
  br label %step
step:
  %end = phi ptr [ %first, %flagged ], [ %end.next, %step ]
  %left = phi $int [ %bits, %flagged ], [ %left.next, %step ]
  %rest = load i64, ptr %top
  %rest.next = add i64 %rest, %rest
  store i64 %rest.next, ptr %top
  %is.set = icmp slt i64 %rest, 0
  %bit = zext i1 %is.set to $int
  %base.at = getelementptr i8, ptr @__dagsmith_bases, $int %kind
  %base.byte = load i8, ptr %base.at
  %base = zext i8 %base.byte to $int
  %end.next = call ptr @__dagsmith_append_bit(ptr %first, ptr %end, $int %base, $int %bit)
  %left.next = add $int %left, -1
  %more = icmp ne $int %left.next, 0
  br i1 %more, label %step, label %measure
measure:
  %from = ptrtoint ptr %first to $int
  %to = ptrtoint ptr %end.next to $int
  %count = sub $int %to, %from
  %precision.at = getelementptr $Job, ptr %job, i32 0, i32 2
  %precision = load $int, ptr %precision.at
  %has.precision = icmp sge $int %precision, 0
  br i1 %has.precision, label %precise, label %marks
precise:
  %filling = load $int, ptr %job
  %unfilled = and $int %filling, -17
  store $int %unfilled, ptr %job
  br label %marks
marks:
  %least = phi $int [ 1, %measure ], [ %precision, %precise ]
  %is.pointer = icmp eq $int %kind, 8
  br i1 %is.pointer, label %open, label %asked
asked:
  %final = load $int, ptr %job
  %alternate = and $int %final, 8
  %is.alternate = icmp ne $int %alternate, 0
  br i1 %is.alternate, label %marked, label %open
marked:
  ; Octal gets a zero before its digits, unless the precision gives it one.
  %longer = add $int %count, 1
  %is.octal = icmp eq $int %kind, 3
  br i1 %is.octal, label %open, label %prefixed
prefixed:
  %has.letter = icmp sgt $int %kind, 3
  %nonzero = icmp ne $int %count, 0
  %has.prefix = and i1 %has.letter, %nonzero
  br i1 %has.prefix, label %lettered, label %open
lettered:
  %mark.at = getelementptr i8, ptr @__dagsmith_letters, $int %kind
  %mark.byte = load i8, ptr %mark.at
  %own = zext i8 %mark.byte to $int
  br label %open
open:
  %mark = phi $int [ 120, %marks ], [ 0, %asked ], [ 0, %marked ], [ 0, %prefixed ], [ %own, %lettered ]
  %needed = phi $int [ %count, %marks ], [ %count, %asked ], [ %longer, %marked ], [ %count, %prefixed ], [ %count, %lettered ]
  %length = call $int @llvm.smax($int %least, $int %needed)
  call void @__dagsmith_open(ptr %job, $int %length, $int %mark)
  %zeros = sub $int %length, %count
  call void @__dagsmith_repeat(ptr %job, $int 48, $int %zeros)
  br label %test
test:
  %at = phi ptr [ %end.next, %open ], [ %next, %write ]
  %remains = icmp ne ptr %at, %first
  br i1 %remains, label %write, label %done
write:
  %next = getelementptr i8, ptr %at, i32 -1
  %byte = load i8, ptr %next
  %digit = zext i8 %byte to $int
  %letter.at = getelementptr i8, ptr @__dagsmith_letters, $int %kind
  %letter.byte = load i8, ptr %letter.at
  %letter = zext i8 %letter.byte to $int
  call void @__dagsmith_digit(ptr %job, $int %digit, $int %letter)
  br label %test
done:
  ret void
}

; The character at `text`, which is `size` bytes wide. A wide one that is not ASCII is -1, as the C locale has no other.
define $int @__dagsmith_character(ptr %text, $int %size) {
entry:
  %is.wide = icmp ne $int %size, 1
  br i1 %is.wide, label %wide, label %narrow
narrow:
  %byte = load i8, ptr %text
  %character = zext i8 %byte to $int
  ret $int %character
wide:
  %code = load $int, ptr %text
  %is.ascii = icmp ult $int %code, 128
  %checked = select i1 %is.ascii, $int %code, $int -1
  ret $int %checked
}

; Writes a string of characters of `size` bytes, up to the precision, and at least `least` of them, be they zeros.
; Returns a negative number if it cannot.
define $int @__dagsmith_string(ptr %job, ptr %text, $int %size, $int %least) {
entry:
  %precision.at = getelementptr $Job, ptr %job, i32 0, i32 2
  br label %measure
measure:
  %end = phi ptr [ %text, %entry ], [ %end.next, %count ]
  %length = phi $int [ 0, %entry ], [ %length.next, %count ]
  %precision = load $int, ptr %precision.at
  %is.enough = icmp eq $int %length, %precision
  br i1 %is.enough, label %open, label %look
look:
  %seen = call $int @__dagsmith_character(ptr %end, $int %size)
  %is.bad = icmp slt $int %seen, 0
  br i1 %is.bad, label %done, label %judge
judge:
  %wanted = or $int %seen, %least
  %ends = icmp eq $int %wanted, 0
  br i1 %ends, label %open, label %count
count:
  %end.next = getelementptr i8, ptr %end, $int %size
  %length.next = add $int %length, 1
  br label %measure
open:
  %flags = load $int, ptr %job
  %side = and $int %flags, 1
  store $int %side, ptr %job
  call void @__dagsmith_open(ptr %job, $int %length, $int 0)
  br label %test
test:
  %at = phi ptr [ %text, %open ], [ %next, %write ]
  %more = icmp ne ptr %at, %end
  br i1 %more, label %write, label %done
write:
  %character = call $int @__dagsmith_character(ptr %at, $int %size)
  call void @__dagsmith_put(ptr %job, $int %character)
  %next = getelementptr i8, ptr %at, $int %size
  br label %test
done:
  %outcome = phi $int [ -1, %look ], [ 0, %test ]
  ret $int %outcome
}

; Reads a width or a precision at `start` into `*amount`: digits, or a star for the next argument. Returns its end.
define ptr @__dagsmith_amount(ptr %start, ptr %amount, ptr %list) {
entry:
  %first = load i8, ptr %start
  %is.star = icmp eq i8 %first, 42
  br i1 %is.star, label %argument, label %look
argument:
  %given = va_arg ptr %list, $int
  store $int %given, ptr %amount
  %after = getelementptr i8, ptr %start, i32 1
  ret ptr %after
look:
  %at = phi ptr [ %start, %entry ], [ %next, %append ]
  %number = phi $int [ 0, %entry ], [ %number.next, %append ]
  %byte = load i8, ptr %at
  %character = zext i8 %byte to $int
  %digit = add $int %character, -48
  %is.digit = icmp ult $int %digit, 10
  br i1 %is.digit, label %append, label %done
append:
  %tens = mul $int %number, 10
  %number.next = add $int %tens, %digit
  %next = getelementptr i8, ptr %at, i32 1
  br label %look
done:
  store $int %number, ptr %amount
  ret ptr %at
}

; The position of the character at `at` among the `count` of `table`, or `count`.
define $int @__dagsmith_position(ptr %at, ptr %table, $int %count) {
entry:
  %wanted = load i8, ptr %at
  br label %look
look:
  %position = phi $int [ 0, %entry ], [ %position.next, %compare ]
  %ends = icmp eq $int %position, %count
  br i1 %ends, label %done, label %compare
compare:
  %known.at = getelementptr i8, ptr %table, $int %position
  %known = load i8, ptr %known.at
  %position.next = add $int %position, 1
  %found = icmp eq i8 %known, %wanted
  br i1 %found, label %done, label %look
done:
  ret $int %position
}

; Reads the flags, the width and the precision after the percent sign at `start`. Returns their end.
define ptr @__dagsmith_options(ptr %job, ptr %start, ptr %list) {
entry:
  %width.at = getelementptr $Job, ptr %job, i32 0, i32 1
  %precision.at = getelementptr $Job, ptr %job, i32 0, i32 2
  store $int -1, ptr %precision.at
  br label %flag
flag:
  %previous = phi ptr [ %start, %entry ], [ %at, %note ]
  %flags = phi $int [ 0, %entry ], [ %flags.next, %note ]
  store $int %flags, ptr %job
  %at = getelementptr i8, ptr %previous, i32 1
  %position = call $int @__dagsmith_position(ptr %at, ptr @__dagsmith_flags, $int 6)
  %is.flag = icmp ne $int %position, 6
  br i1 %is.flag, label %note, label %measure
note:
  %bit = shl $int 1, %position
  %known = load $int, ptr %job
  %flags.next = or $int %known, %bit
  br label %flag
measure:
  %point.at = call ptr @__dagsmith_amount(ptr %at, ptr %width.at, ptr %list)
  %amount = load $int, ptr %width.at
  %is.left = icmp slt $int %amount, 0
  br i1 %is.left, label %left, label %measured
left:
  %width = sub $int 0, %amount
  store $int %width, ptr %width.at
  %stated = load $int, ptr %job
  %leftward = or $int %stated, 1
  store $int %leftward, ptr %job
  br label %measured
measured:
  %point = load i8, ptr %point.at
  %has.point = icmp eq i8 %point, 46
  br i1 %has.point, label %precise, label %done
precise:
  %after.point = getelementptr i8, ptr %point.at, i32 1
  %after = call ptr @__dagsmith_amount(ptr %after.point, ptr %precision.at, ptr %list)
  br label %done
done:
  %end = phi ptr [ %point.at, %measured ], [ %after, %precise ]
  ret ptr %end
}

; Stores the count so far in an integer of `bits`.
define void @__dagsmith_count(ptr %to, $int %bits, $int %total) {
entry:
  switch $int %bits, label %longest [
    $int 8, label %char
    $int 16, label %short
    $int 32, label %long
  ]
char:
  %char.total = trunc $int %total to i8
  store i8 %char.total, ptr %to
  ret void
short:
  %short.wide = zext $int %total to i128
  %short.total = trunc i128 %short.wide to i16
  store i16 %short.total, ptr %to
  ret void
long:
  %long.wide = zext $int %total to i128
  %long.total = trunc i128 %long.wide to i32
  store i32 %long.total, ptr %to
  ret void
longest:
  %longest.wide = zext $int %total to i128
  %longest.total = trunc i128 %longest.wide to i64
  store i64 %longest.total, ptr %to
  ret void
}

; Carries out the conversion at position `kind` of the letters, but for the spaces after it. Returns a negative number
; if it cannot.
define $int @__dagsmith_convert(ptr %job, $int %kind, $int %rank) {
entry:
  %one = alloca $int
  %list.at = getelementptr $Job, ptr %job, i32 0, i32 6
  %list = load ptr, ptr %list.at
  %bits.at = getelementptr i8, ptr @__dagsmith_widths, $int %rank
  %bits.byte = load i8, ptr %bits.at
  %bits = zext i8 %bits.byte to $int
  %is.integer = icmp slt $int %kind, 9
  br i1 %is.integer, label %integer, label %other
integer:
  call void @__dagsmith_integer(ptr %job, $int %kind, $int %bits)
  br label %done
other:
  %is.real = icmp sgt $int %kind, 22
  br i1 %is.real, label %real, label %textual
real:
  call void @__dagsmith_print_real(ptr %job, $int %kind, $int %rank)
  br label %done
textual:
  %is.char = icmp slt $int %kind, 19
  br i1 %is.char, label %char, label %pointed
char:
  %code = va_arg ptr %list, $int
  store $int %code, ptr %one
  %precision.at = getelementptr $Job, ptr %job, i32 0, i32 2
  store $int 1, ptr %precision.at
  br label %text
pointed:
  %pointer = va_arg ptr %list, ptr
  %is.count = icmp eq $int %kind, 21
  br i1 %is.count, label %count, label %text
count:
  %total.at = getelementptr $Job, ptr %job, i32 0, i32 3
  %total = load $int, ptr %total.at
  call void @__dagsmith_count(ptr %pointer, $int %bits, $int %total)
  br label %done
text:
  %characters = phi ptr [ %one, %char ], [ %pointer, %pointed ]
  %least = phi $int [ 1, %char ], [ 0, %pointed ]
  %low = phi $int [ $int.low, %char ], [ 0, %pointed ]
  ; `C` and `S`, at even positions, are wide even without an `l`.
  %lower.case = and $int %kind, 1
  %plain = add $int %lower.case, 1
  %is.wide = icmp sgt $int %rank, %plain
  %size = select i1 %is.wide, $int $int.bytes, $int 1
  %has.low = icmp ne $int $int.low, 0
  %skipped = select i1 %is.wide, $int 0, $int %low
  %offset = select i1 %has.low, $int %skipped, $int 0
  %start = getelementptr i8, ptr %characters, $int %offset
  %written = call $int @__dagsmith_string(ptr %job, ptr %start, $int %size, $int %least)
  br label %done
done:
  %outcome = phi $int [ 0, %integer ], [ 0, %real ], [ 0, %count ], [ %written, %text ]
  ret $int %outcome
}

; Deals with the percent sign at `start`, and returns where to go on, or null after an error.
define ptr @__dagsmith_directive(ptr %job, ptr %start, ptr %list) {
entry:
  %first = call ptr @__dagsmith_options(ptr %job, ptr %start, ptr %list)
  br label %modifier
modifier:
  %at = phi ptr [ %first, %entry ], [ %end, %modified ]
  %rank = phi $int [ 2, %entry ], [ %rank.next, %modified ]
  %kind = call $int @__dagsmith_position(ptr %at, ptr @__dagsmith_letters, $int 35)
  %end = getelementptr i8, ptr %at, i32 1
  %which = add $int %kind, -9
  %is.modifier = icmp ult $int %which, 8
  br i1 %is.modifier, label %modified, label %letter
modified:
  %is.fixed = icmp sgt $int %which, 1
  %is.longest = icmp sgt $int %which, 4
  %fixed = select i1 %is.longest, $int 4, $int 5
  %twice = add $int %which, %which
  %step = add $int %twice, -1
  %stepped = add $int %rank, %step
  %rank.next = select i1 %is.fixed, $int %fixed, $int %stepped
  br label %modifier
letter:
  switch $int %kind, label %convert [
    $int 22, label %percent
    $int 35, label %percent
  ]
percent:
  ; What is no conversion takes no argument, and is printed as it stands.
  call void @__dagsmith_put(ptr %job, $int 37)
  %is.known = icmp eq $int %kind, 22
  %last = select i1 %is.known, ptr %at, ptr %start
  %rest = getelementptr i8, ptr %last, i32 1
  br label %done
convert:
  %total.at = getelementptr $Job, ptr %job, i32 0, i32 3
  %width.at = getelementptr $Job, ptr %job, i32 0, i32 1
  %before = load $int, ptr %total.at
  %is.pointer = icmp eq $int %kind, 8
  %taken = select i1 %is.pointer, $int 5, $int %rank
  %outcome = call $int @__dagsmith_convert(ptr %job, $int %kind, $int %taken)
  %failed = icmp slt $int %outcome, 0
  br i1 %failed, label %done, label %close
close:
  %width = load $int, ptr %width.at
  %goal = add $int %before, %width
  %after = load $int, ptr %total.at
  %spaces = sub $int %goal, %after
  call void @__dagsmith_repeat(ptr %job, $int 32, $int %spaces)
  br label %done
done:
  %next = phi ptr [ %rest, %percent ], [ null, %convert ], [ %end, %close ]
  ret ptr %next
}

; `list` is the address of a `va_list`. `out` gets at most `size` bytes with the final zero; null is the console.
define $int @__dagsmith_format(ptr %out, $size %size, ptr %format, ptr %list) {
entry:
  %job = alloca $Job
  %total.at = getelementptr $Job, ptr %job, i32 0, i32 3
  %out.at = getelementptr $Job, ptr %job, i32 0, i32 4
  %room.at = getelementptr $Job, ptr %job, i32 0, i32 5
  %list.at = getelementptr $Job, ptr %job, i32 0, i32 6
  %room = call $size @llvm.usub.sat($size %size, $size 1)
  store $int 0, ptr %total.at
  store ptr %out, ptr %out.at
  store $size %room, ptr %room.at
  store ptr %list, ptr %list.at
  br label %look
look:
  %at = phi ptr [ %format, %entry ], [ %next, %plain ], [ %after, %conversion ]
  %byte = load i8, ptr %at
  %character = zext i8 %byte to $int
  switch $int %character, label %plain [
    $int 0, label %finish
    $int 37, label %conversion
  ]
plain:
  call void @__dagsmith_put(ptr %job, $int %character)
  %next = getelementptr i8, ptr %at, i32 1
  br label %look
conversion:
  %arguments = load ptr, ptr %list.at
  %after = call ptr @__dagsmith_directive(ptr %job, ptr %at, ptr %arguments)
  %failed = icmp eq ptr %after, null
  br i1 %failed, label %fail, label %look
fail:
  store $int -1, ptr %total.at
  br label %finish
finish:
  %has.room = icmp ne $size %size, 0
  br i1 %has.room, label %terminate, label %done      ; unless __dagsmith_put_to_stream
  %is.string = icmp ne ptr %out, null                 ; if __dagsmith_put_to_stream
  %needs.zero = and i1 %has.room, %is.string          ; if __dagsmith_put_to_stream
  br i1 %needs.zero, label %terminate, label %done    ; if __dagsmith_put_to_stream
terminate:
  %end = load ptr, ptr %out.at
  store i8 0, ptr %end
  br label %done
done:
  %total = load $int, ptr %total.at
  ret $int %total
}

; A string that takes no bytes may be null, which must not be taken for the console.
define $int @__dagsmith_format_string(ptr %out, $size %size, ptr %format, ptr %list) {
  %is.empty = icmp eq $size %size, 0
  %somewhere = select i1 %is.empty, ptr %format, ptr %out
  %total = tail call $int @__dagsmith_format(ptr %somewhere, $size %size, ptr %format, ptr %list)
  ret $int %total
}
