; A thread that exits from within assembly runs the cleanup of the function around it.
;; run: x86-64

@seen = global i64 0

declare i32 @__gcc_personality_v0(...)
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)

define ptr @thread(ptr %argument) uwtable personality ptr @__gcc_personality_v0 {
  %kept = ptrtoint ptr %argument to i64
  %never = invoke i8 asm sideeffect unwind "call pthread_exit@PLT", "={al},{rdi},~{memory}"(ptr null) to label %returned unwind label %cleanup
returned:
  %wide = zext i8 %never to i64
  store i64 %wide, ptr @seen
  ret ptr null
cleanup:
  %exception = landingpad { ptr, i32 } cleanup
  store i64 %kept, ptr @seen
  resume { ptr, i32 } %exception
}

define i32 @main() {
  %handle = alloca i64
  call i32 @pthread_create(ptr %handle, ptr null, ptr @thread, ptr inttoptr (i64 42 to ptr))
  %thread = load i64, ptr %handle
  call i32 @pthread_join(i64 %thread, ptr null)
  %seen = load i64, ptr @seen
  %wrong = icmp ne i64 %seen, 42
  %status = zext i1 %wrong to i32
  ret i32 %status
}
