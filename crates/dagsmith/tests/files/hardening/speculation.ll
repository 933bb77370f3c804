; Traps after branches that are never passed, and fences around memory.
;; run: x86-64
;; compile: --target x86_64
;; has straight: retq\s+int3
;; has straight: jmpq\s+\*%\w+\s+int3
;; has loads: movl\s+\(%rdi\), %\w+\s+lfence
;; has loads: callq\s+__llvm_lvi_thunk_r11
;; has loads: lfence\s+retq
;; has __llvm_lvi_thunk_r11: lfence\s+jmpq\s+\*%r11
;; has accesses: lfence\s+lock
;; has accesses: lfence\s+jn?e

define i32 @straight(i32 %x, ptr %f) "target-features"="+harden-sls-ret,+harden-sls-ijmp" {
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %done, label %more
done:
  ret i32 9
more:
  %r = tail call i32 %f(i32 0, ptr null)
  ret i32 %r
}

define i32 @loads(ptr %p, ptr %f) "target-features"="+lvi-load-hardening" {
  %x = load i32, ptr %p
  %r = call i32 %f(i32 %x, ptr %f)
  ret i32 %r
}

define void @accesses(ptr %p, i32 %x) "target-features"="+seses" {
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %done, label %add
add:
  atomicrmw add ptr %p, i32 %x seq_cst
  br label %done
done:
  ret void
}

define i32 @main() {
  %p = alloca i32
  store i32 0, ptr %p
  call void @accesses(ptr %p, i32 1)
  %r = call i32 @loads(ptr %p, ptr @straight)
  %wrong = sub i32 %r, 9
  ret i32 %wrong
}
