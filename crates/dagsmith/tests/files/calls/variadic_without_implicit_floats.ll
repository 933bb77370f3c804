; The vector registers are saved only if the caller says that it has used them.
;; run: x86-64
;; compile: --target x86_64
;; has first: (?s)test.*xmm

define i32 @first(i32 %count, ...) noinline noimplicitfloat {
  %list = alloca [24 x i8]
  call void @llvm.va_start(ptr %list)
  %value = va_arg ptr %list, double
  %whole = fptosi double %value to i32
  ret i32 %whole
}

define i32 @main() {
  %result = call i32 (i32, ...) @first(i32 1, double 5.0)
  %status = sub i32 %result, 5
  ret i32 %status
}
