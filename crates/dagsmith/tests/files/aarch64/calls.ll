; AAPCS64, held against gcc's code: rows of floats, `x8`, `va_list`, and the upper halves of v8 to v15, which a call loses.
;; run: aarch64
;; has: ^4321 654321 7 3 9\.5 21 4\n$
;; code: --target aarch64
;; has keeps_double: fmov d8, d0

; The last row finds only two registers, so all of it goes on the stack, and so does the float behind it.
define double @rows([3 x double] %a, [3 x float] %b, [3 x float] %c, float %d) {
  %a2 = extractvalue [3 x double] %a, 2
  %b1 = extractvalue [3 x float] %b, 1
  %c2 = extractvalue [3 x float] %c, 2
  %bc = fadd float %b1, %c2
  %bcd = fadd float %bc, %d
  %wide = fpext float %bcd to double
  %r = fadd double %a2, %wide
  ret double %r
}

define void @large(ptr sret([3 x i64]) %result, i64 %x) {
  %last = getelementptr i64, ptr %result, i64 2
  store i64 %x, ptr %last
  ret void
}

declare i32 @vprintf(ptr, ptr)
define i64 @variable(ptr %format, ...) {
  %list = alloca { ptr, ptr, ptr, i32, i32 }
  call void @llvm.va_start(ptr %list)
  %first = va_arg ptr %list, i64
  call i32 @vprintf(ptr %format, ptr %list)
  ret i64 %first
}

declare void @spoil()
define i64 @keeps_vector(<2 x i64> %x) {
  call void @spoil()
  %r = extractelement <2 x i64> %x, i32 1
  ret i64 %r
}

define double @keeps_double(double %x) {
  call void @spoil()
  ret double %x
}
