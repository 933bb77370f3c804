; The part of <math.h> that instructions and intrinsics turn into. It is exact, or rounded correctly.
;
; The formats are those of floats.ll. From $whole up, every number is an integer.

; 33 is EDOM.
define void @__dagsmith_domain_error(i1 zeroext %applies) {
  %old = load $int, ptr @errno
  %new = select i1 %applies, $int 33, $int %old
  store $int %new, ptr @errno
  ret void
}

;; $s $f $F $B $E $sig $bias = f sf float i32 i16 23 127 | $ df double i64 i16 52 1023

define $F @fabs$s($F %x) {
  %result = call $F @llvm.fabs($F %x)
  ret $F %result
}

define $F @copysign$s($F %x, $F %sign) {
  %result = call $F @llvm.copysign($F %x, $F %sign)
  ret $F %result
}

define $F @fmod$s($F %x, $F %y) {
entry:
  %size.x = call $F @llvm.fabs($F %x)
  %size.y = call $F @llvm.fabs($F %y)
  %finite = fcmp olt $F %size.x, 0x7FF0000000000000
  %nonzero = fcmp ogt $F %size.y, 0.0
  %valid = and i1 %finite, %nonzero
  br i1 %valid, label %compare, label %invalid
invalid:
  %are.numbers = fcmp ord $F %x, %y                          ; if errno
  call void @__dagsmith_domain_error(i1 zeroext %are.numbers) ; if errno
  ret $F 0x7FF8000000000000
compare:
  %smaller = fcmp olt $F %size.x, %size.y
  br i1 %smaller, label %unchanged, label %unpack
unchanged:
  ret $F %x
unpack:
  %a = bitcast $F %x to $B
  %b = bitcast $F %y to $B
  %parts.a = call { $E, $B } @__dagsmith_unpack$f($B %a)
  %parts.b = call { $E, $B } @__dagsmith_unpack$f($B %b)
  %e.a = extractvalue { $E, $B } %parts.a, 0
  %e.b = extractvalue { $E, $B } %parts.b, 0
  %s.a = extractvalue { $E, $B } %parts.a, 1
  %s.b = extractvalue { $E, $B } %parts.b, 1
  br label %step
step:
  %e = phi $E [ %e.a, %unpack ], [ %e.next, %step ]
  %rest = phi $B [ %s.a, %unpack ], [ %rest.next, %step ]
  %fits = icmp uge $B %rest, %s.b
  %reduced = sub $B %rest, %s.b
  %left = select i1 %fits, $B %reduced, $B %rest
  %rest.next = add $B %left, %left
  %e.next = add $E %e, -1
  %more = icmp sgt $E %e, %e.b
  br i1 %more, label %step, label %done
done:
  %significand = shl $B %left, 3
  %result = tail call $F @__dagsmith_pack$f($B %a, $E %e.b, $B %significand)
  ret $F %result
}

; A digit of the root for each step, as by hand.
define $F @sqrt$s($F %x) {
entry:
  %positive = fcmp ogt $F %x, 0.0
  %finite = fcmp olt $F %x, 0x7FF0000000000000
  %usual = and i1 %positive, %finite
  br i1 %usual, label %unpack, label %special
special:
  %is.negative = fcmp olt $F %x, 0.0                          ; if errno
  call void @__dagsmith_domain_error(i1 zeroext %is.negative) ; if errno
  %has.root = fcmp oge $F %x, 0.0
  %odd = select i1 %has.root, $F %x, $F 0x7FF8000000000000
  ret $F %odd
unpack:
  %bits = bitcast $F %x to $B
  %parts = call { $E, $B } @__dagsmith_unpack$f($B %bits)
  %e = extractvalue { $E, $B } %parts, 0
  %m = extractvalue { $E, $B } %parts, 1
  %power = sub $E %e, $bias
  %is.odd = trunc $E %power to i1
  %by = select i1 %is.odd, $B 3, $B 2
  %first = shl $B %m, %by
  %leading = shl $B 4, $sig
  br label %step
step:
  %rest = phi $B [ %first, %unpack ], [ %rest.next, %step ]
  %twice = phi $B [ 0, %unpack ], [ %twice.next, %step ]
  %bit = phi $B [ %leading, %unpack ], [ %bit.next, %step ]
  %trial = add $B %twice, %bit
  %fits = icmp uge $B %rest, %trial
  %reduced = sub $B %rest, %trial
  %grown = add $B %trial, %bit
  %left = select i1 %fits, $B %reduced, $B %rest
  %twice.next = select i1 %fits, $B %grown, $B %twice
  %rest.next = add $B %left, %left
  %bit.next = lshr $B %bit, 1
  %more = icmp ne $B %bit.next, 0
  br i1 %more, label %step, label %done
done:
  %inexact = icmp ne $B %left, 0
  %sticky = zext i1 %inexact to $B
  %significand = or $B %twice.next, %sticky
  %half = ashr $E %power, 1
  %exponent = add $E %half, $bias
  %result = tail call $F @__dagsmith_pack$f($B 0, $E %exponent, $B %significand)
  ret $F %result
}

;; $s $F $whole = f float 8388608.0 | $ double 4503599627370496.0
;; $name = rint | nearbyint | roundeven

; Adding $whole leaves no room for a fraction.
define $F @$name$s($F %x) {
  %size = call $F @llvm.fabs($F %x)
  %raised = fadd $F %size, $whole
  %rounded = fsub $F %raised, $whole
  %is.small = fcmp olt $F %size, $whole
  %magnitude = select i1 %is.small, $F %rounded, $F %size
  %result = call $F @llvm.copysign($F %magnitude, $F %x)
  ret $F %result
}

;; $s $F = f float | $ double
;; $name $beyond $back = floor ogt -1.0 | ceil olt 1.0

define $F @$name$s($F %x) {
  %near = call $F @roundeven$s($F %x)
  %overshoots = fcmp $beyond $F %near, %x
  %other = fadd $F %near, $back
  %chosen = select i1 %overshoots, $F %other, $F %near
  %result = call $F @llvm.copysign($F %chosen, $F %x)
  ret $F %result
}

;; $s $F = f float | $ double
;; $name $up = trunc 1.0 | round 0.5

define $F @$name$s($F %x) {
  %size = call $F @llvm.fabs($F %x)
  %below = call $F @floor$s($F %size)
  %fraction = fsub $F %size, %below
  %rises = fcmp oge $F %fraction, $up
  %above = fadd $F %below, 1.0
  %magnitude = select i1 %rises, $F %above, $F %below
  %result = call $F @llvm.copysign($F %magnitude, $F %x)
  ret $F %result
}

;; $s $F = f float | $ double
;; $name $better = fmin olt | fmax ogt

define $F @$name$s($F %x, $F %y) {
  %is.better = fcmp $better $F %y, %x
  %is.nan = fcmp uno $F %x, %x
  %takes.y = or i1 %is.better, %is.nan
  %result = select i1 %takes.y, $F %y, $F %x
  ret $F %result
}

;; $f $F = sf float | df double | tf fp128

; By squaring, so it is not rounded correctly.
define $F @__powi$f2($F %x, $int %power) {
entry:
  %size = call $int @llvm.abs($int %power, i1 false)
  %one = sitofp i8 1 to $F
  br label %test
test:
  %left = phi $int [ %size, %entry ], [ %left.next, %step ]
  %square = phi $F [ %x, %entry ], [ %square.next, %step ]
  %product = phi $F [ %one, %entry ], [ %product.next, %step ]
  %more = icmp ne $int %left, 0
  br i1 %more, label %step, label %done
step:
  %is.odd = trunc $int %left to i1
  %factor = select i1 %is.odd, $F %square, $F %one
  %product.next = fmul $F %product, %factor
  %square.next = fmul $F %square, %square
  %left.next = lshr $int %left, 1
  br label %test
done:
  %is.negative = icmp slt $int %power, 0
  %inverse = fdiv $F %one, %product
  %result = select i1 %is.negative, $F %inverse, $F %product
  ret $F %result
}
