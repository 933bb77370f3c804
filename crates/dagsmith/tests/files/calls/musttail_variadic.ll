; A thunk passes on the variable arguments, though it calls something first.
;; run: x86-64 riscv64 aarch64

@format = constant [16 x i8] c"%d %.1f %d %.1f\00"
@expected = constant [12 x i8] c"1 2.5 3 4.5\00"
@scratch = global [32 x i8] zeroinitializer

declare i32 @sprintf(ptr, ptr, ...)
declare i32 @strcmp(ptr, ptr)

define i32 @thunk(ptr %out, ptr %format, ...) noinline {
  call i32 (ptr, ptr, ...) @sprintf(ptr @scratch, ptr @format, i32 7, double 7.0, i32 7, double 7.0)
  %length = musttail call i32 (ptr, ptr, ...) @sprintf(ptr %out, ptr %format, ...)
  ret i32 %length
}

define i32 @main() {
  %out = alloca [32 x i8]
  call i32 (ptr, ptr, ...) @thunk(ptr %out, ptr @format, i32 1, double 2.5, i32 3, double 4.5)
  %order = call i32 @strcmp(ptr %out, ptr @expected)
  ret i32 %order
}
