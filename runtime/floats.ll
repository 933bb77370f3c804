; IEEE 754 arithmetic in integers, rounded to nearest even.
;
; Each format has the integer $B of its size, the type $E for exponents, $sig bits of fraction, and the bias $bias.
; While a result is worked out, it has three more bits, of which the lowest says whether any below it was set.
; 0x7FF0000000000000 is infinity and 0x7FF8000000000000 is NaN, in every format.

;; $f $F $B $E $sig $bias = bf bfloat i16 i16 7 127 | hf half i16 i16 10 15 | sf float i32 i16 23 127 | df double i64 i16 52 1023 | tf fp128 i128 i32 112 16383

; The exponent, and the significand with its leading bit at position $sig, unless the number is zero.
define { $E, $B } @__dagsmith_unpack$f($B %bits) {
entry:
  %one = shl $B 1, $sig
  %mask = add $B %one, -1
  %fraction = and $B %bits, %mask
  %upper = lshr $B %bits, $sig
  %wide = zext $B %upper to i256
  %signed = trunc i256 %wide to $E
  %half = add $E $bias, $bias
  %top = or $E %half, 1
  %field = and $E %signed, %top
  %whole = or $B %fraction, %one
  %normal = icmp ne $E %field, 0
  br i1 %normal, label %done, label %small
small:
  %zero = icmp eq $B %fraction, 0
  br i1 %zero, label %done, label %raise
raise:
  %e = phi $E [ 1, %small ], [ %e.next, %raise ]
  %m = phi $B [ %fraction, %small ], [ %m.next, %raise ]
  %e.next = add $E %e, -1
  %m.next = add $B %m, %m
  %more = icmp ult $B %m.next, %one
  br i1 %more, label %raise, label %done
done:
  %exponent = phi $E [ %field, %entry ], [ 1, %small ], [ %e.next, %raise ]
  %significand = phi $B [ %whole, %entry ], [ 0, %small ], [ %m.next, %raise ]
  %first = insertvalue { $E, $B } undef, $E %exponent, 0
  %both = insertvalue { $E, $B } %first, $B %significand, 1
  ret { $E, $B } %both
}

; The number nearest to `significand * 2^(exponent - $bias - $sig - 3)`, with the sign bit of `sign`.
define $F @__dagsmith_pack$f($B %sign, $E %exponent, $B %significand) {
entry:
  %leading = shl $B 8, $sig
  %too.large = shl $B 16, $sig
  %bounded = call $E @llvm.smax($E %exponent, $E -130)
  %zero = icmp eq $B %significand, 0
  br i1 %zero, label %done, label %lower
lower:
  %e = phi $E [ %bounded, %entry ], [ %e.up, %halve ]
  %m = phi $B [ %significand, %entry ], [ %m.down, %halve ]
  %is.large = icmp uge $B %m, %too.large
  %is.tiny = icmp slt $E %e, 1
  %must.lower = or i1 %is.large, %is.tiny
  br i1 %must.lower, label %halve, label %raise
halve:
  %lost = and $B %m, 1
  %halved = lshr $B %m, 1
  %m.down = or $B %halved, %lost
  %e.up = add $E %e, 1
  br label %lower
raise:
  %e2 = phi $E [ %e, %lower ], [ %e.down, %double ]
  %m2 = phi $B [ %m, %lower ], [ %m.up, %double ]
  %is.small = icmp ult $B %m2, %leading
  %has.room = icmp sgt $E %e2, 1
  %must.raise = and i1 %is.small, %has.room
  br i1 %must.raise, label %double, label %round
double:
  %m.up = add $B %m2, %m2
  %e.down = add $E %e2, -1
  br label %raise
round:
  %last = lshr $B %m2, 3
  %odd = and $B %last, 1
  %nearly = add $B %m2, 3
  %carried = add $B %nearly, %odd
  %rounded = lshr $B %carried, 3
  ; The leading bit, and a carry out of it, add to the exponent.
  %below = add $E %e2, -1
  %wide = zext $E %below to i256
  %field = trunc i256 %wide to $B
  %placed = shl $B %field, $sig
  %finite = add $B %placed, %rounded
  %most = add $E $bias, $bias
  %overflows = icmp sgt $E %e2, %most
  %infinity = bitcast $F 0x7FF0000000000000 to $B
  %clamped = select i1 %overflows, $B %infinity, $B %finite
  br label %done
done:
  %magnitude = phi $B [ 0, %entry ], [ %clamped, %round ]
  %rest = lshr $B -1, 1
  %bit = xor $B %rest, -1
  %only.sign = and $B %sign, %bit
  %bits = or $B %magnitude, %only.sign
  %result = bitcast $B %bits to $F
  ret $F %result
}

; -1, 0 or 1, or `unordered`.
define $int @__dagsmith_compare$f($F %left, $F %right, $int %unordered) {
entry:
  %a = bitcast $F %left to $B
  %b = bitcast $F %right to $B
  %rest = lshr $B -1, 1
  %size.a = and $B %a, %rest
  %size.b = and $B %b, %rest
  %larger = call $B @llvm.umax($B %size.a, $B %size.b)
  %infinity = bitcast $F 0x7FF0000000000000 to $B
  %nan = icmp ugt $B %larger, %infinity
  br i1 %nan, label %done, label %ordered
ordered:
  %zeros = icmp eq $B %larger, 0
  %same = icmp eq $B %a, %b
  %equal = or i1 %zeros, %same
  br i1 %equal, label %done, label %differ
differ:
  %both = and $B %a, %b
  %reversed = icmp slt $B %both, 0
  %below = icmp slt $B %a, %b
  %less = xor i1 %below, %reversed
  %order = select i1 %less, $int -1, $int 1
  br label %done
done:
  %result = phi $int [ %unordered, %entry ], [ 0, %ordered ], [ %order, %differ ]
  ret $int %result
}

define $F @__add$f3($F %left, $F %right) {
entry:
  %a = bitcast $F %left to $B
  %b = bitcast $F %right to $B
  %rest = lshr $B -1, 1
  %size.a = and $B %a, %rest
  %size.b = and $B %b, %rest
  %ordered = icmp uge $B %size.a, %size.b
  %x = select i1 %ordered, $B %a, $B %b
  %y = select i1 %ordered, $B %b, $B %a
  %size.x = and $B %x, %rest
  %signs = xor $B %a, %b
  %infinity = bitcast $F 0x7FF0000000000000 to $B
  %finite = icmp ult $B %size.x, %infinity
  br i1 %finite, label %align, label %special
special:
  %cancels = icmp ugt $B %signs, %rest
  %alike = icmp eq $B %size.a, %size.b
  %opposite = and i1 %cancels, %alike
  %nan = icmp ugt $B %size.x, %infinity
  %invalid = or i1 %nan, %opposite
  %larger = bitcast $B %x to $F
  %odd = select i1 %invalid, $F 0x7FF8000000000000, $F %larger
  ret $F %odd
align:
  %parts.x = call { $E, $B } @__dagsmith_unpack$f($B %x)
  %parts.y = call { $E, $B } @__dagsmith_unpack$f($B %y)
  %e.x = extractvalue { $E, $B } %parts.x, 0
  %e.y = extractvalue { $E, $B } %parts.y, 0
  %s.x = extractvalue { $E, $B } %parts.x, 1
  %s.y = extractvalue { $E, $B } %parts.y, 1
  %m.x = shl $B %s.x, 3
  %m.y = shl $B %s.y, 3
  br label %compare
compare:
  %e = phi $E [ %e.y, %align ], [ %e.up, %halve ]
  %m = phi $B [ %m.y, %align ], [ %m.down, %halve ]
  %behind = icmp slt $E %e, %e.x
  %matters = icmp ugt $B %m, 1
  %more = and i1 %behind, %matters
  br i1 %more, label %halve, label %sum
halve:
  %lost = and $B %m, 1
  %halved = lshr $B %m, 1
  %m.down = or $B %halved, %lost
  %e.up = add $E %e, 1
  br label %compare
sum:
  %differ = icmp slt $B %signs, 0
  %negated = sub $B 0, %m
  %term = select i1 %differ, $B %negated, $B %m
  %total = add $B %m.x, %term
  ; Zero is negative only as the sum of two negative zeros.
  %zero = icmp eq $B %total, 0
  %both = and $B %x, %y
  %sign = select i1 %zero, $B %both, $B %x
  %result = tail call $F @__dagsmith_pack$f($B %sign, $E %e.x, $B %total)
  ret $F %result
}

define $F @__sub$f3($F %left, $F %right) {
  %negated = fneg $F %right
  %result = tail call $F @__add$f3($F %left, $F %negated)
  ret $F %result
}

define $F @__mul$f3($F %left, $F %right) {
entry:
  %a = bitcast $F %left to $B
  %b = bitcast $F %right to $B
  %sign = xor $B %a, %b
  %rest = lshr $B -1, 1
  %size.a = and $B %a, %rest
  %size.b = and $B %b, %rest
  %larger = call $B @llvm.umax($B %size.a, $B %size.b)
  %infinity = bitcast $F 0x7FF0000000000000 to $B
  %finite = icmp ult $B %larger, %infinity
  br i1 %finite, label %unpack, label %special
special:
  %smaller = call $B @llvm.umin($B %size.a, $B %size.b)
  %by.zero = icmp eq $B %smaller, 0
  %nan = icmp ugt $B %larger, %infinity
  %invalid = or i1 %nan, %by.zero
  %signed = bitcast $B %sign to $F
  %huge = call $F @llvm.copysign($F 0x7FF0000000000000, $F %signed)
  %odd = select i1 %invalid, $F 0x7FF8000000000000, $F %huge
  ret $F %odd
unpack:
  %parts.a = call { $E, $B } @__dagsmith_unpack$f($B %a)
  %parts.b = call { $E, $B } @__dagsmith_unpack$f($B %b)
  %e.a = extractvalue { $E, $B } %parts.a, 0
  %e.b = extractvalue { $E, $B } %parts.b, 0
  %s.a = extractvalue { $E, $B } %parts.a, 1
  %s.b = extractvalue { $E, $B } %parts.b, 1
  %addend = shl $B %s.a, 4
  br label %step
step:
  %sum = phi $B [ 0, %unpack ], [ %sum.next, %step ]
  %bits = phi $B [ %s.b, %unpack ], [ %bits.next, %step ]
  %lost = and $B %sum, 1
  %halved = lshr $B %sum, 1
  %kept = or $B %halved, %lost
  %set = trunc $B %bits to i1
  %term = select i1 %set, $B %addend, $B 0
  %sum.next = add $B %kept, %term
  %bits.next = lshr $B %bits, 1
  %more = icmp ne $B %bits.next, 0
  br i1 %more, label %step, label %done
done:
  %twice.biased = add $E %e.a, %e.b
  %biased = sub $E %twice.biased, $bias
  %exponent = add $E %biased, -1
  %result = tail call $F @__dagsmith_pack$f($B %sign, $E %exponent, $B %sum.next)
  ret $F %result
}

define $F @__div$f3($F %left, $F %right) {
entry:
  %a = bitcast $F %left to $B
  %b = bitcast $F %right to $B
  %sign = xor $B %a, %b
  %rest = lshr $B -1, 1
  %size.a = and $B %a, %rest
  %size.b = and $B %b, %rest
  %larger = call $B @llvm.umax($B %size.a, $B %size.b)
  %infinity = bitcast $F 0x7FF0000000000000 to $B
  %finite = icmp ult $B %larger, %infinity
  %nonzero = icmp ne $B %size.b, 0
  %usual = and i1 %finite, %nonzero
  br i1 %usual, label %unpack, label %special
special:
  %alike = icmp eq $B %size.a, %size.b
  %nan = icmp ugt $B %larger, %infinity
  %invalid = or i1 %nan, %alike
  %grows = icmp ugt $B %size.a, %size.b
  %extreme = select i1 %grows, $F 0x7FF0000000000000, $F zeroinitializer
  %signed = bitcast $B %sign to $F
  %limit = call $F @llvm.copysign($F %extreme, $F %signed)
  %odd = select i1 %invalid, $F 0x7FF8000000000000, $F %limit
  ret $F %odd
unpack:
  %parts.a = call { $E, $B } @__dagsmith_unpack$f($B %a)
  %parts.b = call { $E, $B } @__dagsmith_unpack$f($B %b)
  %e.a = extractvalue { $E, $B } %parts.a, 0
  %e.b = extractvalue { $E, $B } %parts.b, 0
  %s.a = extractvalue { $E, $B } %parts.a, 1
  %s.b = extractvalue { $E, $B } %parts.b, 1
  br label %step
step:
  %remainder = phi $B [ %s.a, %unpack ], [ %remainder.next, %step ]
  %quotient = phi $B [ 0, %unpack ], [ %quotient.next, %step ]
  %count = phi $int [ -5, %unpack ], [ %count.next, %step ]
  %fits = icmp uge $B %remainder, %s.b
  %reduced = sub $B %remainder, %s.b
  %left.over = select i1 %fits, $B %reduced, $B %remainder
  %remainder.next = add $B %left.over, %left.over
  %digit = zext i1 %fits to $B
  %shifted = add $B %quotient, %quotient
  %quotient.next = or $B %shifted, %digit
  %count.next = add $int %count, 1
  %more = icmp ne $int %count.next, $sig
  br i1 %more, label %step, label %done
done:
  %inexact = icmp ne $B %remainder.next, 0
  %sticky = zext i1 %inexact to $B
  %significand = or $B %quotient.next, %sticky
  %unbiased = sub $E %e.a, %e.b
  %biased = add $E %unbiased, $bias
  %exponent = add $E %biased, -1
  %result = tail call $F @__dagsmith_pack$f($B %sign, $E %exponent, $B %significand)
  ret $F %result
}

define $int @__unord$f2($F %left, $F %right) {
  %order = call $int @__dagsmith_compare$f($F %left, $F %right, $int 2)
  %unordered = icmp eq $int %order, 2
  %result = zext i1 %unordered to $int
  ret $int %result
}

;; $f $F = sf float | df double | tf fp128
;; $name $unordered = eq 1 | ne 1 | lt 1 | le 1 | gt -1 | ge -1

define $int @__$name$f2($F %left, $F %right) {
  %result = tail call $int @__dagsmith_compare$f($F %left, $F %right, $int $unordered)
  ret $int %result
}
