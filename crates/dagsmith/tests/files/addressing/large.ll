; No distance is taken to fit in 32 bits: not to a variable, a callee, a constant, a table or the runtime.
;; run: x86-64 riscv64 aarch64
;; run: x86-64 riscv64 aarch64 --relocation-model static
;; object: --target x86_64 --relocation-model static
;; lacks: rela\.ltext(.+\n)+.*R_X86_64_(PC32|PLT32|32|GOTPCREL)
;; object: --target x86_64
;; lacks: rela\.ltext(.+\n)+.*R_X86_64_(PC32|PLT32|32|GOTPCREL)
;; has: R_X86_64_GOT64 .* abs
;; compile: --target riscv64 --relocation-model static
;; lacks: %hi|call\s|pcrel_hi\(own\).*%lo
@own = internal global i32 3
@shared = global double 2.0

declare i32 @abs(i32)

define internal i32 @choose(i32 %case) {
  switch i32 %case, label %other [i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d  i32 4, label %e]
a:
  ret i32 17
b:
  ret i32 5
c:
  ret i32 81
d:
  ret i32 -4
e:
  ret i32 9
other:
  ret i32 0
}

define i32 @main() {
  %case = load volatile i32, ptr @own
  %chosen = call i32 @choose(i32 %case)
  %four = call i32 @abs(i32 %chosen)
  %two = load volatile double, ptr @shared
  %half = frem double 4.5, %two
  %product = fmul double %half, 8.25
  %whole = fptosi double %product to i32
  %status = sub i32 %four, %whole
  ret i32 %status
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"Code Model", i32 4}
