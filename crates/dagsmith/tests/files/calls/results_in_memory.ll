; Results that fit no registers lie as their type says, with the padding of an inner structure.
;; run: x86-64 riscv64

%results = type { { i64, i8 }, i8, i64, i64 }

define %results @make() noinline {
  ret %results { { i64, i8 } { i64 1, i8 2 }, i8 3, i64 4, i64 5 }
}

@maker = global ptr @make

define i32 @main() {
  %memory = alloca %results
  %make = load volatile ptr, ptr @maker
  call void %make(ptr sret(%results) %memory)
  %field = getelementptr %results, ptr %memory, i32 0, i32 1
  %byte = load i8, ptr %field
  %wrong = icmp ne i8 %byte, 3
  %status = zext i1 %wrong to i32
  ret i32 %status
}
