; The address sanitizer finds the latest `alloca` from the stack pointer.
;; run: x86-64 riscv64 aarch64

@size = global i64 40

define i32 @main() {
  %size = load volatile i64, ptr @size
  %object = alloca i8, i64 %size
  %top = call ptr @llvm.stacksave()
  %offset = call i64 @llvm.get.dynamic.area.offset.i64()
  %found = getelementptr i8, ptr %top, i64 %offset
  %differs = icmp ne ptr %found, %object
  %status = zext i1 %differs to i32
  ret i32 %status
}
