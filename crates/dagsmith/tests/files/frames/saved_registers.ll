;; run: x86-64 avx2
;; compile: --target x86_64 --cpu haswell
;; has keeps_all: vmovups\s+%ymm15
;; lacks keeps_all: vzeroupper|jmp
;; lacks keeps_none: push
;; compile: --target x86_64 --cpu x86-64-v4
;; has keeps_all: vmovups\s+%zmm31
;; edit: "no_caller_saved_registers" => "no_caller_saved_registers" "target-features"="+avx512f"
;; error: --target x86_64
;; has: cannot save %zmm16

define internal void @scribble() noinline {
  call void asm sideeffect "xorl %ecx, %ecx; xorl %r11d, %r11d; xorps %xmm3, %xmm3", "~{rcx},~{r11},~{xmm3}"()
  ret void
}

define void @keeps_all() "no_caller_saved_registers" {
  tail call void @scribble()
  ret void
}

define i64 @gives_result(i64 %a) "no_caller_saved_registers" {
  call void @scribble()
  ret i64 %a
}

define void @keeps_none() noinline "no_callee_saved_registers" {
  call void asm sideeffect "xorl %ebx, %ebx; xorl %ebp, %ebp; xorl %r14d, %r14d", "~{rbx},~{rbp},~{r14}"()
  ret void
}

define i32 @main() {
  %kept = call i64 asm sideeffect alignstack "movl $$1, %ecx; movl $$2, %r11d; movq %r11, %xmm3; call keeps_all@PLT; movq %xmm3, %rax; addq %rcx, %rax; addq %r11, %rax", "={rax},~{rcx},~{r11},~{xmm3}"()
  call void @keeps_none()
  %same = call i64 @gives_result(i64 %kept)
  %wrong = icmp ne i64 %same, 5
  %status = zext i1 %wrong to i32
  ret i32 %status
}
