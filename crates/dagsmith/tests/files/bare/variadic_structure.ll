; For MSP430, clang passes a structure `byval`, and has `va_arg` read its address. That must be the address of a copy.
;; run: m16 msp430 w16 word-addressed 8-bit accumulator

@pair = global { i16, i16 } { i16 50, i16 8 }

define i16 @second(i16 %named, ...) {
  %list = alloca ptr
  store { i16, i16 } zeroinitializer, ptr @pair
  call void @llvm.va_start(ptr %list)
  %copy = va_arg ptr %list, ptr
  %at = getelementptr i16, ptr %copy, i16 1
  %second = load i16, ptr %at
  ret i16 %second
}

define i16 @main() {
  %second = call i16 (i16, ...) @second(i16 0, ptr byval({ i16, i16 }) @pair)
  %status = sub i16 %second, 8
  ret i16 %status
}
