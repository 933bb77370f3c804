; Doubles go in integer registers, and a call preserves only singles.
;; compile: --target riscv64
;; has second: fmv.s\s+fa0, fa1
;; lacks keep: fadd.d\s+fs\d
;; has keep: fmv.d.x\s+\w+, a0
;; object: --target riscv64
;; has: RVC, single-float ABI

declare void @other()

define float @second(float %a, double %skipped, float %b) {
  ret float %b
}

define double @keep(double %a) {
  %twice = fadd double %a, %a
  call void @other()
  %sum = fadd double %twice, %twice
  ret double %sum
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"target-abi", !"lp64f"}
