; For programs that check their own results. A wrong value ends the program, with the number of its check.

@checks = internal global i32 0

declare void @exit(i32)

define void @check(i64 %found, i64 %wanted) {
  %before = load i32, ptr @checks
  %number = add i32 %before, 1
  store i32 %number, ptr @checks
  %holds = icmp eq i64 %found, %wanted
  br i1 %holds, label %fine, label %wrong
fine:
  ret void
wrong:
  call void @exit(i32 %number)
  unreachable
}
