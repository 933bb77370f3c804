; RISC-V passes and returns an x86_fp80 by address, as llc does.
;; compile: --target riscv64
;; has second: ld\s+\w+, 8\(a2\)
;; has second: sh\s+\w+, 8\(a0\)
define x86_fp80 @second(x86_fp80 %a, x86_fp80 %b) {
  ret x86_fp80 %b
}
