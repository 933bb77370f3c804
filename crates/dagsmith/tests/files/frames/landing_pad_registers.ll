; The callee's convention preserves %rsi, %rdi and %xmm6, but the unwinder does not restore them.
;; compile: --target x86_64
;; has catches: \(%rsp\).*\n(.*\n)*.*call.*throws
;; lacks catches: xmm[6-9]|mov\w*\s+%\w+, %r(8|9|10)$

declare win64cc void @throws()
declare void @note(i64, double)
declare i32 @__gxx_personality_v0(...)

define void @catches(i64 %a, double %b) personality ptr @__gxx_personality_v0 {
  invoke win64cc void @throws() to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } cleanup
  call void @note(i64 %a, double %b)
  resume { ptr, i32 } %exception
done:
  ret void
}
