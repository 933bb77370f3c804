// 64-bit RISC-V, with the LP64D ABI and ELF.

include "prelude.td"

def RISCV64 : Target {
  let Name = "riscv64";
  let Triples = ["riscv64-unknown-linux-gnu"];
  let PointerWidth = 64;
  let ELFMachine = 243;
  // Compressed instructions, and doubles in registers.
  let ELFFlags = 0x5;
}

def : ObjectFormat {
  let isHosted = true;
  let IgnoredDirectives = [".attribute"];
}

defvar XLen = 64;
include "riscv/riscv.td"
include "riscv/vector.td"
include "riscv/vector_patterns.td"

defvar RV64GC = [FeatureM, FeatureA, FeatureD, FeatureC];
foreach name = ["rv64gc", "generic-rv64", "generic", "sifive-u74"] in
  def : Processor<name, RV64GC>;
def : Processor<"rv64gcv", RV64GC # [FeatureV]>;
