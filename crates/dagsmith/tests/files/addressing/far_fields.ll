; Fields beyond the reach of a displacement share one sum.
;; with: check.ll
;; run: riscv64 x86-64
;; code: --target riscv64
;; count far: 1 lui
;; has far: lw \w+, -2044\(
;; has far: lw \w+, 8\(

@record = internal global [8192 x i8] zeroinitializer, align 8

declare void @check(i64, i64)

define i32 @far(ptr %base) noinline {
  %low = getelementptr i8, ptr %base, i64 2052
  %high = getelementptr i8, ptr %base, i64 4104
  %a = load i32, ptr %low
  %b = load i32, ptr %high
  %difference = sub i32 %a, %b
  ret i32 %difference
}

define i32 @main() {
  store i32 50, ptr getelementptr (i8, ptr @record, i64 2052)
  store i32 8, ptr getelementptr (i8, ptr @record, i64 4104)
  %found = call i32 @far(ptr @record)
  %wide = zext i32 %found to i64
  call void @check(i64 %wide, i64 42)
  ret i32 0
}
