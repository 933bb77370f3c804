// RV32IM on a bare machine, such as a soft core on an FPGA.

include "prelude.td"

def RV32IM : Target {
  let Name = "rv32im";
  let Triples = ["riscv32-unknown-elf"];
  let PointerWidth = 32;
  let ELFMachine = 243;
}

defvar XLen = 32;
include "riscv/riscv.td"

def : Processor<"rv32im", [FeatureM]>;
