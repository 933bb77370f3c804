; For MIPS, clang passes a structure of three bytes as an `i24`, and has `va_arg` read it from the start of its slot.
;; run: mips

define i64 @sum(i64 inreg %whole, i16 inreg %short, ...) {
  %list = alloca ptr
  call void @llvm.va_start(ptr %list)
  %slot = load ptr, ptr %list
  %first = load i8, ptr %slot
  %a = zext i8 %first to i64
  %b = zext i16 %short to i64
  %ab = add i64 %a, %b
  %sum = add i64 %ab, %whole
  ret i64 %sum
}

define i32 @main() {
  %sum = call i64 (i64, i16, ...) @sum(i64 inreg u0x100000000, i16 inreg 32, i24 inreg u0x010203)
  %bad = icmp ne i64 %sum, u0x100000021
  %status = zext i1 %bad to i32
  ret i32 %status
}
