; The operands of system instructions arrive in their fixed registers, and the flags pass below the red zone.
;; compile: --target x86_64
;; has breakpoint: int3\s+int\s+\$128
;; has wait: (?s)%eax.*umwait\s+%edi\s+setb
;; has flags: leaq\s+-128\(%rsp\), %rsp\s+pushfq\s+popq\s+%rax\s+leaq\s+128\(%rsp\), %rsp

define void @breakpoint() {
  call void @llvm.x86.int(i8 3)
  call void @llvm.x86.int(i8 128)
  ret void
}

define i8 @wait(i32 %state, i32 %high, i32 %low) {
  %timed_out = call i8 @llvm.x86.umwait(i32 %state, i32 %high, i32 %low)
  ret i8 %timed_out
}

define i64 @flags() {
  %flags = call i64 @llvm.x86.flags.read.u64()
  ret i64 %flags
}
