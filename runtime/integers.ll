; Multiplication and division, from shifts by one bit and additions.

;; $i $I = hi i16 | si i32 | di i64 | ti i128

define $I @__mul$i3($I %left, $I %right) {
entry:
  ; The loop ends with the multiplier's last bit, so that should be the smaller one.
  %ordered = icmp ult $I %right, %left
  %larger = select i1 %ordered, $I %left, $I %right
  %smaller = select i1 %ordered, $I %right, $I %left
  br label %step
step:
  %sum = phi $I [ 0, %entry ], [ %sum.next, %shift ]
  %addend = phi $I [ %larger, %entry ], [ %addend.next, %shift ]
  %bits = phi $I [ %smaller, %entry ], [ %bits.next, %shift ]
  %odd = trunc $I %bits to i1
  br i1 %odd, label %add, label %shift
add:
  %added = add $I %sum, %addend
  br label %shift
shift:
  %sum.next = phi $I [ %sum, %step ], [ %added, %add ]
  %addend.next = add $I %addend, %addend
  %bits.next = lshr $I %bits, 1
  %more = icmp ne $I %bits.next, 0
  br i1 %more, label %step, label %done
done:
  ret $I %sum.next
}

; The quotient, or the remainder. It takes a step for each bit of the quotient, and ends even for a divisor of zero.
define $I @__dagsmith_divide$i($I %dividend, $I %divisor, i1 zeroext %wants.remainder) {
entry:
  %half = lshr $I %dividend, 1
  br label %raise
raise:
  %raised = phi $I [ %divisor, %entry ], [ %doubled, %raise ]
  %steps = phi $int [ 1, %entry ], [ %steps.next, %raise ]
  %less = add $I %raised, -1
  %doubled = add $I %raised, %raised
  %steps.next = add $int %steps, 1
  %fits.twice = icmp ult $I %less, %half
  br i1 %fits.twice, label %raise, label %step
step:
  %rest = phi $I [ %dividend, %raise ], [ %rest.next, %lower ]
  %part = phi $I [ %raised, %raise ], [ %part.next, %lower ]
  %quotient = phi $I [ 0, %raise ], [ %quotient.next, %lower ]
  %left = phi $int [ %steps, %raise ], [ %left.next, %lower ]
  %shifted = add $I %quotient, %quotient
  %fits = icmp uge $I %rest, %part
  br i1 %fits, label %subtract, label %lower
subtract:
  %reduced = sub $I %rest, %part
  %counted = or $I %shifted, 1
  br label %lower
lower:
  %rest.next = phi $I [ %rest, %step ], [ %reduced, %subtract ]
  %quotient.next = phi $I [ %shifted, %step ], [ %counted, %subtract ]
  %part.next = lshr $I %part, 1
  %left.next = add $int %left, -1
  %more = icmp ne $int %left.next, 0
  br i1 %more, label %step, label %done
done:
  %result = select i1 %wants.remainder, $I %rest.next, $I %quotient.next
  ret $I %result
}

; A quotient is negative if the signs differ, and a remainder if the dividend is.
define $I @__dagsmith_divide_signed$i($I %dividend, $I %divisor, i1 zeroext %wants.remainder) {
  %left = call $I @llvm.abs($I %dividend, i1 false)
  %right = call $I @llvm.abs($I %divisor, i1 false)
  %magnitude = call $I @__dagsmith_divide$i($I %left, $I %right, i1 zeroext %wants.remainder)
  %signs = xor $I %dividend, %divisor
  %sign = select i1 %wants.remainder, $I %dividend, $I %signs
  %negative = icmp slt $I %sign, 0
  %negated = sub $I 0, %magnitude
  %result = select i1 %negative, $I %negated, $I %magnitude
  ret $I %result
}

;; $i $I = hi i16 | si i32 | di i64 | ti i128
;; $name $kind $remainder = udiv divide false | umod divide true | div divide_signed false | mod divide_signed true

define $I @__$name$i3($I %dividend, $I %divisor) {
  %result = tail call $I @__dagsmith_$kind$i($I %dividend, $I %divisor, i1 zeroext $remainder)
  ret $I %result
}

;; $name $I = abs $int | labs $long | llabs i64

define $I @$name($I %value) {
  %result = call $I @llvm.abs($I %value, i1 false)
  ret $I %result
}

; For a description that names them: the quotient in the low half of the result, and the remainder in the high half.
;; $i $I $wide $bits = hi i16 i32 16 | si i32 i64 32
;; $name $divide = udivmod __udiv | divmod __div

define $wide @__$name$i4($I %dividend, $I %divisor) {
  %quotient = call $I @$divide$i3($I %dividend, $I %divisor)
  %multiple = mul $I %quotient, %divisor
  %remainder = sub $I %dividend, %multiple
  %low = zext $I %quotient to $wide
  %extended = zext $I %remainder to $wide
  %high = shl $wide %extended, $bits
  %both = or $wide %low, %high
  ret $wide %both
}
