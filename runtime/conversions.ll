; Conversions between integers and floating-point numbers, and among the latter. The formats are those of floats.ll.

;; $f $F $B $E $sig $bias = bf bfloat i16 i16 7 127 | hf half i16 i16 10 15 | sf float i32 i16 23 127 | df double i64 i16 52 1023 | tf fp128 i128 i32 112 16383
;; $i $I $bits = hi i16 16 | si i32 32 | di i64 64 | ti i128 128

; The number nearest to `magnitude * 2^scale`.
define $F @__dagsmith_scale$i$f(i1 zeroext %negative, i16 %scale, $I %magnitude) {
entry:
  br label %try
try:
  %e = phi i16 [ %scale, %entry ], [ %e.up, %halve ]
  %m = phi $I [ %magnitude, %entry ], [ %m.down, %halve ]
  %wide = zext $I %m to i256
  %significand = trunc i256 %wide to $B
  %kept = zext $B %significand to i256
  %back = trunc i256 %kept to $I
  %fits = icmp eq $I %back, %m
  br i1 %fits, label %done, label %halve
halve:
  %lost = and $I %m, 1
  %halved = lshr $I %m, 1
  %m.down = or $I %halved, %lost
  %e.up = add i16 %e, 1
  br label %try
done:
  %e.wide = sext i16 %e to i64
  %unbiased = trunc i64 %e.wide to $E
  %point = add $E $sig, 3
  %offset = add $E %point, $bias
  %exponent = add $E %unbiased, %offset
  %sign = sext i1 %negative to $B
  %result = tail call $F @__dagsmith_pack$f($B %sign, $E %exponent, $B %significand)
  ret $F %result
}

define $F @__floatun$i$f($I %value) {
  %result = tail call $F @__dagsmith_scale$i$f(i1 zeroext false, i16 0, $I %value)
  ret $F %result
}

define $F @__float$i$f($I %value) {
  %negative = icmp slt $I %value, 0
  %magnitude = call $I @llvm.abs($I %value, i1 false)
  %result = tail call $F @__dagsmith_scale$i$f(i1 zeroext %negative, i16 0, $I %magnitude)
  ret $F %result
}

define $I @__fix$f$i($F %value) {
entry:
  %bits = bitcast $F %value to $B
  %parts = call { $E, $B } @__dagsmith_unpack$f($B %bits)
  %exponent = extractvalue { $E, $B } %parts, 0
  %significand = extractvalue { $E, $B } %parts, 1
  %power = sub $E %exponent, $bias
  %in.range = icmp ult $E %power, $bits
  br i1 %in.range, label %shift, label %none
none:
  ret $I 0
shift:
  ; One of the two shifts is by zero.
  %pivot = call $E @llvm.umin($E %power, $E $sig)
  %down = sub $E $sig, %pivot
  %up = sub $E %power, %pivot
  %down.wide = zext $E %down to i256
  %up.wide = zext $E %up to i256
  %down.by = trunc i256 %down.wide to $B
  %up.by = trunc i256 %up.wide to $I
  %lowered = lshr $B %significand, %down.by
  %wide = zext $B %lowered to i256
  %integer = trunc i256 %wide to $I
  %magnitude = shl $I %integer, %up.by
  %negative = icmp slt $B %bits, 0
  %negated = sub $I 0, %magnitude
  %result = select i1 %negative, $I %negated, $I %magnitude
  ret $I %result
}

define $I @__fixuns$f$i($F %value) {
  %result = tail call $I @__fix$f$i($F %value)
  ret $I %result
}

;; $f $F $B $E $sig $bias $i = hf half i16 i16 10 15 hi | sf float i32 i16 23 127 si | df double i64 i16 52 1023 di | tf fp128 i128 i32 112 16383 ti
;; $t $T $U = bf bfloat i16 | hf half i16 | sf float i32 | df double i64 | tf fp128 i128
;; $name = extend | trunc

define $T @__$name$f$t2($F %value) {
entry:
  %bits = bitcast $F %value to $B
  %negative = icmp slt $B %bits, 0
  %rest = lshr $B -1, 1
  %size = and $B %bits, %rest
  %infinity = bitcast $F 0x7FF0000000000000 to $B
  %finite = icmp ult $B %size, %infinity
  br i1 %finite, label %convert, label %special
special:
  %nan = icmp ne $B %size, %infinity
  ; In integers, since any operation on a half would be done in a float, and narrowed by this very routine.
  %quiet = bitcast $T 0x7FF8000000000000 to $U
  %endless = bitcast $T 0x7FF0000000000000 to $U
  %positive = select i1 %nan, $U %quiet, $U %endless
  %others = lshr $U -1, 1
  %minus = xor $U %others, -1
  %sign = select i1 %negative, $U %minus, $U 0
  %odd.bits = or $U %positive, %sign
  %odd = bitcast $U %odd.bits to $T
  ret $T %odd
convert:
  %parts = call { $E, $B } @__dagsmith_unpack$f($B %bits)
  %exponent = extractvalue { $E, $B } %parts, 0
  %significand = extractvalue { $E, $B } %parts, 1
  %point = add $E $bias, $sig
  %power = sub $E %exponent, %point
  %wide = sext $E %power to i64
  %scale = trunc i64 %wide to i16
  %result = tail call $T @__dagsmith_scale$i$t(i1 zeroext %negative, i16 %scale, $B %significand)
  ret $T %result
}
