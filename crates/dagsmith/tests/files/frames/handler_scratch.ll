; 2048 bytes are one step down but not one step up, and the second step must not take a register that is restored.
;; compile: --target riscv64
;; lacks handler: ld\s+t0.*\n(.*\n)*\s*(lui|li|addi)\s+t0
;; has handler: mret

define void @handler() nounwind "interrupt"="machine" {
  %bytes = alloca [2032 x i8]
  store volatile i8 1, ptr %bytes
  call void asm sideeffect "", "~{x5}"()
  ret void
}
