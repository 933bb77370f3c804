// 64-bit RISC-V, with ELF.

include "prelude.td"

def RISCV64 : Target {
  let Name = "riscv64";
  let Triples = ["riscv64-unknown-linux-gnu"];
  let PointerWidth = 64;
  let ELFMachine = 243;
}

def : ObjectFormat { let isHosted = true; }

defvar XLen = 64;
include "riscv/riscv.td"
include "riscv/vector.td"
include "riscv/vector_patterns.td"

foreach name = ["rv64gc", "sifive-u74"] in
  def : Processor<name, RVGC>;
def : Processor<"rv64gcv", RVGCV>;
