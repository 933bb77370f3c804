; Prefix data and the signature of `-fsanitize=function` end at the symbol, and prologue data runs.
;; run: x86-64

define void @prefixed() prefix { i32, i32 } { i32 5, i32 6 } {
  ret void
}

define void @signed() !func_sanitize !0 {
  ret void
}

; The data jumps over its own second half.
define i32 @skips() prologue <{ i16, i16 }> <{ i16 747, i16 2831 }> {
  ret i32 100
}

define i32 @main() {
  %a = load i32, ptr getelementptr (i8, ptr @prefixed, i64 -4)
  %b = load i32, ptr getelementptr (i8, ptr @signed, i64 -8)
  %c = load i32, ptr getelementptr (i8, ptr @signed, i64 -4)
  %d = call i32 @skips()
  %first = load i16, ptr @skips
  %e = zext i16 %first to i32
  %ab = add i32 %a, %b
  %cd = sub i32 %d, %c
  %abcd = add i32 %ab, %cd
  %sum = add i32 %abcd, %e
  %wrong = icmp ne i32 %sum, 876
  %status = zext i1 %wrong to i32
  ret i32 %status
}

!0 = !{i32 20, i32 -3}
