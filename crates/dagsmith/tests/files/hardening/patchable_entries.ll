; The no-ops stand on both sides of the symbol, and a section that goes with the function lists the first.
;; run: x86-64 riscv64 aarch64 m16
;; compile: --target x86_64
;; has: (\.L\w+):\s+nop\s+nop\s+both:(\s+\.cfi.*)*\s+nopl\s+\(%rax\)
;; has: \.section\s+__patchable_function_entries,"awo",@progbits,both
;; has: \.section\s+mine,"awoG",@progbits,grouped,grouped,comdat
;; lacks none: nop
;; object: --target riscv64
;; has: __patchable_function_entries\s+PROGBITS\s+\w+ \w+ 000008 00 WAL\s+[1-9]
;; error: --target examples/mips.td
;; has: no `PatchSpace`

$grouped = comdat any

define i32 @both() "patchable-function-entry"="3" "patchable-function-prefix"="2" {
  ret i32 0
}

define linkonce_odr void @grouped() "patchable-function-entry"="300" "patchable-function-entry-section"="mine" comdat {
  ret void
}

define void @none() "patchable-function-entry"="0" {
  ret void
}

define i32 @main() {
  call void @grouped()
  %r = call i32 @both()
  ret i32 %r
}
