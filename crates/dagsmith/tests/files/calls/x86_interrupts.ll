; The CPU has pushed a handler's arguments. With an error code, the stack is misaligned, and the handler pops the code.
;; code: --target x86_64
;; has plain: (?s)pushq %rax\ncld\nmovq 8\(%rsp\), %rax\n.*popq %rax\niretq
;; has coded: (?s)andq \$-16, %rsp\ncld\n.*popq %rbp\naddq \$8, %rsp\niretq
;; has coded: movq 8\(%rbp\), %rsi
;; has coded: leaq 16\(%rbp\), %rdi
;; has coded: pushq %r11
;; has coded: %xmm15
;; code: --target x86_64 --cpu x86-64-v4
;; has coded: %zmm31
;; has coded: %k7
;; edit: call void @report => call x86_intrcc void @report
;; error: --target x86_64
;; has: cannot be called

@last = dso_local global i64 0

declare void @report(ptr, i64)

define x86_intrcc void @plain(ptr byval([5 x i64]) %frame) {
  %ip = load i64, ptr %frame
  store i64 %ip, ptr @last
  ret void
}

define x86_intrcc void @coded(ptr byval([5 x i64]) %frame, i64 %code) {
  tail call void @report(ptr %frame, i64 %code)
  ret void
}
