; unwind_everywhere.c steps through each function, and unwinds from every instruction.
;; run: x86-64

@sink = global i64 0

define internal i64 @inner(ptr %p) noinline uwtable {
  ret i64 1
}

define i64 @wrapped(i64 %n) uwtable {
  %early = icmp eq i64 %n, 0
  br i1 %early, label %done, label %work
work:
  %a = call i64 @inner(ptr null)
  %b = call i64 @inner(ptr null)
  %sum = add i64 %a, %n
  br label %done
done:
  %result = phi i64 [0, %0], [%sum, %work]
  ret i64 %result
}

define i64 @probed(i64 %n) uwtable noredzone "probe-stack"="inline-asm" {
  %room = alloca [9000 x i8]
  %a = call i64 @inner(ptr %room)
  %sum = add i64 %a, %n
  ret i64 %sum
}

define i64 @looped(i64 %n) uwtable "probe-stack"="inline-asm" {
  %room = alloca [40000 x i8], align 64
  %more = alloca i8, i64 %n
  %a = call i64 @inner(ptr %room)
  %b = call i64 @inner(ptr %more)
  %sum = add i64 %a, %n
  ret i64 %sum
}

define i64 @saves_all(i64 %n) uwtable "no_caller_saved_registers" {
  %early = icmp eq i64 %n, 0
  br i1 %early, label %done, label %work
work:
  %a = call i64 @inner(ptr null)
  store volatile i64 %n, ptr @sink
  ret i64 %a
done:
  ret i64 0
}
