; <stdio.h>: the console and strings. Everything on the console goes through `putchar`, which a program may replace.
;
; Formatted text goes to a sink, `{ ptr, $size, $int }`: where the next character goes, or null for the console; how
; many more fit there; and how many there have been.

define signext $int @putchar($int %character) {
  %byte = and $int %character, 255
  store volatile $int %byte, ptr @__console_port
  ret $int %byte
}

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

; Writes `count` characters, if that is positive. With a stride of zero, they are all the same.
define void @__dagsmith_write(ptr %sink, ptr %text, $int %count, $int %stride) {
entry:
  %room.at = getelementptr { ptr, $size, $int }, ptr %sink, i32 0, i32 1
  %total.at = getelementptr { ptr, $size, $int }, ptr %sink, i32 0, i32 2
  br label %test
test:
  %at = phi ptr [ %text, %entry ], [ %next, %written ]
  %left = phi $int [ %count, %entry ], [ %left.next, %written ]
  %more = icmp sgt $int %left, 0
  br i1 %more, label %write, label %done
write:
  %byte = load i8, ptr %at
  %out = load ptr, ptr %sink
  %is.console = icmp eq ptr %out, null
  br i1 %is.console, label %print, label %check
print:
  %character = zext i8 %byte to $int
  call $int @putchar($int %character)
  br label %written
check:
  %room = load $size, ptr %room.at
  %full = icmp eq $size %room, 0
  br i1 %full, label %written, label %keep
keep:
  store i8 %byte, ptr %out
  %out.next = getelementptr i8, ptr %out, i32 1
  store ptr %out.next, ptr %sink
  %room.next = add $size %room, -1
  store $size %room.next, ptr %room.at
  br label %written
written:
  %total = load $int, ptr %total.at
  %total.next = add $int %total, 1
  store $int %total.next, ptr %total.at
  %next = getelementptr i8, ptr %at, $int %stride
  %left.next = add $int %left, -1
  br label %test
done:
  ret void
}

; The bits of the flags are their positions here: left, plus, space, alternate, zeros.
@__dagsmith_flags = constant [5 x i8] c"-+ #0"
@__dagsmith_digits = constant [34 x i8] c"0123456789abcdefx0123456789ABCDEFX"

; Writes a prefix, zeros and a text, with spaces before or after them up to `width`.
define void @__dagsmith_field(ptr %sink, $int %flags, $int %width, ptr %prefix, $int %before, $int %zeros, ptr %text, $int %length) {
  %space = getelementptr i8, ptr @__dagsmith_flags, i32 2
  %after.prefix = sub $int %width, %before
  %after.zeros = sub $int %after.prefix, %zeros
  %padding = sub $int %after.zeros, %length
  %is.left = trunc $int %flags to i1
  %leading = select i1 %is.left, $int 0, $int %padding
  %trailing = sub $int %padding, %leading
  call void @__dagsmith_write(ptr %sink, ptr %space, $int %leading, $int 0)
  call void @__dagsmith_write(ptr %sink, ptr %prefix, $int %before, $int 1)
  call void @__dagsmith_write(ptr %sink, ptr @__dagsmith_digits, $int %zeros, $int 0)
  call void @__dagsmith_write(ptr %sink, ptr %text, $int %length, $int 1)
  call void @__dagsmith_write(ptr %sink, ptr %space, $int %trailing, $int 0)
  ret void
}

; Writes an integer under the conversion `letter`. A negative precision is none.
define void @__dagsmith_integer(ptr %sink, $int %flags, $int %width, $int %precision, $int %letter, i64 %value) {
entry:
  %buffer = alloca [24 x i8]
  %prefix = alloca [2 x i8]
  %end = getelementptr i8, ptr %buffer, i32 24
  %second = getelementptr i8, ptr %prefix, i32 1
  %is.upper = icmp eq $int %letter, 88
  %case = select i1 %is.upper, $int 17, $int 0
  %digits = getelementptr i8, ptr @__dagsmith_digits, $int %case
  %alternate = and $int %flags, 8
  %is.alternate = icmp ne $int %alternate, 0
  %nonzero = icmp ne i64 %value, 0
  switch $int %letter, label %hexadecimal [
    $int 100, label %signed
    $int 105, label %signed
    $int 117, label %convert
    $int 111, label %octal
  ]
signed:
  %negative = icmp slt i64 %value, 0
  %magnitude = call i64 @llvm.abs(i64 %value, i1 false)
  %plus = and $int %flags, 2
  %has.plus = icmp ne $int %plus, 0
  %positive = select i1 %has.plus, i8 43, i8 32
  %sign = select i1 %negative, i8 45, i8 %positive
  store i8 %sign, ptr %prefix
  %asked = and $int %flags, 6
  %is.asked = icmp ne $int %asked, 0
  %has.sign = or i1 %negative, %is.asked
  %sign.length = zext i1 %has.sign to $int
  br label %convert
octal:
  store i8 48, ptr %prefix
  %has.zero = and i1 %is.alternate, %nonzero
  %zero.length = zext i1 %has.zero to $int
  br label %convert
hexadecimal:
  %x.at = getelementptr i8, ptr %digits, i32 16
  %x = load i8, ptr %x.at
  store i8 48, ptr %prefix
  store i8 %x, ptr %second
  %is.pointer = icmp eq $int %letter, 112
  %is.marked = and i1 %is.alternate, %nonzero
  %has.x = or i1 %is.marked, %is.pointer
  %x.length = select i1 %has.x, $int 2, $int 0
  br label %convert
convert:
  %base = phi i64 [ 10, %entry ], [ 10, %signed ], [ 8, %octal ], [ 16, %hexadecimal ]
  %number = phi i64 [ %value, %entry ], [ %magnitude, %signed ], [ %value, %octal ], [ %value, %hexadecimal ]
  %before = phi $int [ 0, %entry ], [ %sign.length, %signed ], [ %zero.length, %octal ], [ %x.length, %hexadecimal ]
  br label %test
test:
  %rest = phi i64 [ %number, %convert ], [ %quotient, %digit ]
  %text = phi ptr [ %end, %convert ], [ %text.next, %digit ]
  %length = phi $int [ 0, %convert ], [ %length.next, %digit ]
  %more = icmp ne i64 %rest, 0
  br i1 %more, label %digit, label %done
digit:
  %quotient = udiv i64 %rest, %base
  %low.rest = trunc i64 %rest to i16
  %low.quotient = trunc i64 %quotient to i16
  %low.base = trunc i64 %base to i16
  %taken = mul i16 %low.quotient, %low.base
  %remainder = sub i16 %low.rest, %taken
  %digit.at = getelementptr i8, ptr %digits, i16 %remainder
  %character = load i8, ptr %digit.at
  %text.next = getelementptr i8, ptr %text, i32 -1
  store i8 %character, ptr %text.next
  %length.next = add $int %length, 1
  br label %test
done:
  %padding = and $int %flags, 17
  %pads = icmp eq $int %padding, 16
  %room = sub $int %width, %before
  %filled = select i1 %pads, $int %room, $int 1
  %by.default = call $int @llvm.smax($int %filled, $int 1)
  %has.precision = icmp sge $int %precision, 0
  %least = select i1 %has.precision, $int %precision, $int %by.default
  %zeros = call $int @llvm.usub.sat($int %least, $int %length)
  call void @__dagsmith_field(ptr %sink, $int %flags, $int %width, ptr %prefix, $int %before, $int %zeros, ptr %text, $int %length)
  ret void
}

; Reads a width or a precision at `*cursor`: digits, or a star for the next argument.
define $int @__dagsmith_amount(ptr %cursor, ptr %list) {
entry:
  %start = load ptr, ptr %cursor
  %first = load i8, ptr %start
  %is.star = icmp eq i8 %first, 42
  br i1 %is.star, label %argument, label %look
argument:
  %after = getelementptr i8, ptr %start, i32 1
  store ptr %after, ptr %cursor
  %given = va_arg ptr %list, $int
  ret $int %given
look:
  %at = phi ptr [ %start, %entry ], [ %next, %look ]
  %amount = phi $int [ 0, %entry ], [ %amount.next, %look ]
  %byte = load i8, ptr %at
  %character = zext i8 %byte to $int
  %digit = add $int %character, -48
  %tens = mul $int %amount, 10
  %amount.next = add $int %tens, %digit
  %next = getelementptr i8, ptr %at, i32 1
  %is.digit = icmp ult $int %digit, 10
  br i1 %is.digit, label %look, label %done
done:
  store ptr %at, ptr %cursor
  ret $int %amount
}

; The next argument, of the size that `rank` says: from -2 for `hh` to 2 for `ll`, or 3 for that of a pointer.
define i64 @__dagsmith_argument(ptr %list, $int %rank, i1 zeroext %is.signed) {
entry:
  switch $int %rank, label %int [
    $int 1, label %long
    $int 2, label %longest
    $int 3, label %size
  ]
longest:
  %whole = va_arg ptr %list, i64
  ret i64 %whole
long:
  %long.value = va_arg ptr %list, $long
  %long.wide = sext $long %long.value to i128
  %long.mask = zext $long -1 to i128
  br label %extend
size:
  %size.value = va_arg ptr %list, $size
  %size.wide = sext $size %size.value to i128
  %size.mask = zext $size -1 to i128
  br label %extend
int:
  %int.value = va_arg ptr %list, $int
  %int.wide = sext $int %int.value to i128
  %int.mask = zext $int -1 to i128
  switch $int %rank, label %extend [
    $int -1, label %short
    $int -2, label %char
  ]
short:
  %short.value = trunc i128 %int.wide to i16
  %short.wide = sext i16 %short.value to i128
  br label %extend
char:
  %char.value = trunc i128 %int.wide to i8
  %char.wide = sext i8 %char.value to i128
  br label %extend
extend:
  %wide = phi i128 [ %long.wide, %long ], [ %size.wide, %size ], [ %int.wide, %int ], [ %short.wide, %short ], [ %char.wide, %char ]
  %mask = phi i128 [ %long.mask, %long ], [ %size.mask, %size ], [ %int.mask, %int ], [ 65535, %short ], [ 255, %char ]
  %signed = trunc i128 %wide to i64
  %bits = trunc i128 %mask to i64
  %unsigned = and i64 %signed, %bits
  %result = select i1 %is.signed, i64 %signed, i64 %unsigned
  ret i64 %result
}

; Carries out the conversion whose percent sign is at `start`, and returns the address after it.
define ptr @__dagsmith_convert(ptr %sink, ptr %start, ptr %list) {
entry:
  %cursor = alloca ptr
  %one = alloca i8
  br label %flag
flag:
  %previous = phi ptr [ %start, %entry ], [ %at, %note ]
  %stated = phi $int [ 0, %entry ], [ %stated.next, %note ]
  %at = getelementptr i8, ptr %previous, i32 1
  %byte = load i8, ptr %at
  %character = zext i8 %byte to $int
  %known = call ptr @memchr(ptr @__dagsmith_flags, $int %character, $size 5)
  %is.flag = icmp ne ptr %known, null
  br i1 %is.flag, label %note, label %measure
note:
  %address = ptrtoint ptr %known to $int
  %position = sub $int %address, ptrtoint (ptr @__dagsmith_flags to $int)
  %bit = shl $int 1, %position
  %stated.next = or $int %stated, %bit
  br label %flag
measure:
  store ptr %at, ptr %cursor
  %amount = call $int @__dagsmith_amount(ptr %cursor, ptr %list)
  %is.left = icmp slt $int %amount, 0
  %left = zext i1 %is.left to $int
  %flags = or $int %stated, %left
  %width = call $int @llvm.abs($int %amount, i1 false)
  %point.at = load ptr, ptr %cursor
  %point = load i8, ptr %point.at
  %has.point = icmp eq i8 %point, 46
  br i1 %has.point, label %precise, label %modifiers
precise:
  %after.point = getelementptr i8, ptr %point.at, i32 1
  store ptr %after.point, ptr %cursor
  %given = call $int @__dagsmith_amount(ptr %cursor, ptr %list)
  br label %modifiers
modifiers:
  %precision = phi $int [ -1, %measure ], [ %given, %precise ]
  %first = load ptr, ptr %cursor
  br label %modifier
modifier:
  %letter.at = phi ptr [ %first, %modifiers ], [ %end, %longer ], [ %end, %shorter ], [ %end, %longest ], [ %end, %sized ]
  %rank = phi $int [ 0, %modifiers ], [ %higher, %longer ], [ %lower, %shorter ], [ 2, %longest ], [ 3, %sized ]
  %letter.byte = load i8, ptr %letter.at
  %letter = zext i8 %letter.byte to $int
  %end = getelementptr i8, ptr %letter.at, i32 1
  switch $int %letter, label %verbatim [
    $int 0, label %unfinished
    $int 108, label %longer
    $int 104, label %shorter
    $int 106, label %longest
    $int 122, label %sized
    $int 116, label %sized
    $int 100, label %integer
    $int 105, label %integer
    $int 117, label %integer
    $int 111, label %integer
    $int 120, label %integer
    $int 88, label %integer
    $int 112, label %integer
    $int 99, label %char
    $int 115, label %string
    $int 37, label %text
    $int 101, label %float
    $int 102, label %float
    $int 103, label %float
  ]
longer:
  %higher = add $int %rank, 1
  br label %modifier
shorter:
  %lower = add $int %rank, -1
  br label %modifier
longest:
  br label %modifier
sized:
  br label %modifier
integer:
  %is.d = icmp eq $int %letter, 100
  %is.i = icmp eq $int %letter, 105
  %is.signed = or i1 %is.d, %is.i
  %is.pointer = icmp eq $int %letter, 112
  %taken = select i1 %is.pointer, $int 3, $int %rank
  %value = call i64 @__dagsmith_argument(ptr %list, $int %taken, i1 zeroext %is.signed)
  call void @__dagsmith_integer(ptr %sink, $int %flags, $int %width, $int %precision, $int %letter, i64 %value)
  ret ptr %end
char:
  %code = va_arg ptr %list, $int
  %code.byte = trunc $int %code to i8
  store i8 %code.byte, ptr %one
  br label %text
string:
  %pointer = va_arg ptr %list, ptr
  %most.wide = sext $int %precision to i128
  %most = trunc i128 %most.wide to $size
  %count = call $size @strnlen(ptr %pointer, $size %most)
  %count.wide = zext $size %count to i128
  %string.length = trunc i128 %count.wide to $int
  br label %text
text:
  %characters = phi ptr [ %letter.at, %modifier ], [ %one, %char ], [ %pointer, %string ]
  %length = phi $int [ 1, %modifier ], [ 1, %char ], [ %string.length, %string ]
  call void @__dagsmith_field(ptr %sink, $int %flags, $int %width, ptr null, $int 0, $int 0, ptr %characters, $int %length)
  ret ptr %end
float:
  ; It is printed as it stands, like any unknown conversion, but the later ones get the right arguments.
  va_arg ptr %list, double
  br label %verbatim
verbatim:
  %from = ptrtoint ptr %start to $int
  %to = ptrtoint ptr %end to $int
  %span = sub $int %to, %from
  call void @__dagsmith_write(ptr %sink, ptr %start, $int %span, $int 1)
  ret ptr %end
unfinished:
  ret ptr %letter.at
}

; `list` is the address of a `va_list`. `out` gets at most `size` bytes with the final zero; null is the console.
define $int @__dagsmith_format(ptr %out, $size %size, ptr %format, ptr %list) {
entry:
  %sink = alloca { ptr, $size, $int }
  %room = call $size @llvm.usub.sat($size %size, $size 1)
  %with.out = insertvalue { ptr, $size, $int } zeroinitializer, ptr %out, 0
  %fresh = insertvalue { ptr, $size, $int } %with.out, $size %room, 1
  store { ptr, $size, $int } %fresh, ptr %sink
  br label %look
look:
  %at = phi ptr [ %format, %entry ], [ %next, %plain ], [ %after, %conversion ]
  %byte = load i8, ptr %at
  switch i8 %byte, label %plain [
    i8 0, label %finish
    i8 37, label %conversion
  ]
plain:
  call void @__dagsmith_write(ptr %sink, ptr %at, $int 1, $int 1)
  %next = getelementptr i8, ptr %at, i32 1
  br label %look
conversion:
  %after = call ptr @__dagsmith_convert(ptr %sink, ptr %at, ptr %list)
  br label %look
finish:
  %final = load { ptr, $size, $int }, ptr %sink
  %has.room = icmp ne $size %size, 0
  br i1 %has.room, label %terminate, label %done
terminate:
  %end = extractvalue { ptr, $size, $int } %final, 0
  store i8 0, ptr %end
  br label %done
done:
  %total = extractvalue { ptr, $size, $int } %final, 2
  ret $int %total
}

; A string that takes no bytes may be null, which must not be taken for the console.
define $int @__dagsmith_format_string(ptr %out, $size %size, ptr %format, ptr %list) {
  %is.empty = icmp eq $size %size, 0
  %somewhere = select i1 %is.empty, ptr %format, ptr %out
  %total = tail call $int @__dagsmith_format(ptr %somewhere, $size %size, ptr %format, ptr %list)
  ret $int %total
}
