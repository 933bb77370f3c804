// RISC-V with all the extensions that qemu 7.2 has.

include "riscv64.td"

def : Processor<"qemu", RVGCV # RVB>;
