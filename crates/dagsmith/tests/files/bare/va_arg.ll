; `va_arg` finds each value where the convention puts it: in aligned pairs, or behind an address.
;; run: m16 new msp430 w16 mips rv32im minimal

define i1 @differs(i32 %named, ...) {
  %list = alloca ptr
  %copy = alloca ptr
  call void @llvm.va_start(ptr %list)
  %a = va_arg ptr %list, i32
  %b = va_arg ptr %list, i64
  %c = va_arg ptr %list, i8
  call void @llvm.va_copy(ptr %copy, ptr %list)
  %d = va_arg ptr %copy, double
  %e = va_arg ptr %copy, i128
  %f = va_arg ptr %copy, i48
  %bad.a = icmp ne i32 %a, 1
  %bad.b = icmp ne i64 %b, -2
  %bad.c = icmp ne i8 %c, 3
  %bad.d = fcmp une double %d, 4.5
  %bad.e = icmp ne i128 %e, -5
  %bad.f = icmp ne i48 %f, 6
  %ab = or i1 %bad.a, %bad.b
  %cd = or i1 %bad.c, %bad.d
  %ef = or i1 %bad.e, %bad.f
  %abcd = or i1 %ab, %cd
  %bad = or i1 %abcd, %ef
  ret i1 %bad
}

define i32 @main() {
  %bad = call i1 (i32, ...) @differs(i32 0, i32 1, i64 -2, i8 3, double 4.5, i128 -5, i48 6)
  %status = zext i1 %bad to i32
  ret i32 %status
}
