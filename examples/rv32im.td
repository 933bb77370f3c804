// RV32IM on a bare machine, such as a soft core on an FPGA.

include "prelude.td"

def RV32IM : Target {
  let Name = "rv32im";
  let Triples = ["riscv32-unknown-elf"];
  let PointerWidth = 32;
  let ELFMachine = 243;
}

// R_RISCV_RELAX, in the objects of other compilers, only allows a linker to shorten code.
def : ObjectFormat { let IgnoredRelocations = [51]; }

defvar XLen = 32;
include "riscv/riscv.td"
include "riscv/machine.td"

def : Processor<"rv32im", [FeatureM]>;

def : Memory<0x00000000, 0x01000000>;

// Bit 3 of `mstatus` allows interrupts.
def : InterruptMasking<"csrrci $0, mstatus, 8", "csrw mstatus, $0">;

def : System {
  let ClangFlags = ["-march=rv32im"];
  let ConsolePort = 0x10000000;
  let ExitPort = 0x10000004;
  let Startup = [{
        .section .init, "ax"
        .globl _start
_start: lui sp, %hi(__stack_top)
        addi sp, sp, %lo(__stack_top)
        call __start
  }];
}
