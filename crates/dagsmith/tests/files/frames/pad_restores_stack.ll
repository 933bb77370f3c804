; The arguments of a call that throws are taken off the stack again.
;; compile: --target x86_64
;; has retries: (?s)call\w*\s+throws.*movq\s+%\w+, %rsp.*movq\s+%\w+, %rsp.*call\w*\s+caught

declare void @throws(i64, i64, i64, i64, i64, i64, ptr)
declare void @caught()
declare i32 @__gxx_personality_v0(...)

define void @retries(i64 %n) personality ptr @__gxx_personality_v0 {
  %room = alloca i8, i64 %n
  br label %again
again:
  invoke void @throws(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, ptr %room) to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } catch ptr null
  call void @caught()
  br label %again
done:
  ret void
}
