; `__fentry__` is called before the prologue.
;; compile: --target x86_64
;; has traced: \A(\s+\.cfi.*)*\s+callq\s+__fentry__\s+pushq\s+%rbp
;; has listed: nopl\s+8\(%rax,%rax\)
;; lacks listed: fentry
;; has: \.section\s+__mcount_loc
;; has hot: \A(\s+\.cfi.*)*\s+data16\s+nop
;; error: --target riscv64
;; has: no `ProfilerEntryCall`

define void @traced() "fentry-call"="true" "frame-pointer"="all" {
  ret void
}

define void @listed() "fentry-call"="true" "mnop-mcount" "mrecord-mcount" {
  ret void
}

define void @hot() "patchable-function"="prologue-short-redirect" {
  ret void
}
