// 64-bit RISC-V, with ELF.

include "prelude.td"

def RISCV64 : Target {
  let Name = "riscv64";
  let Triples = ["riscv64-unknown-linux-gnu"];
  let PointerWidth = 64;
  let ELFMachine = 243;
}

def RVVariantCalls : SymbolMark<".variant_cc", 0x80> { let MarksScalableCalls = true; }
def : ObjectFormat {
  let isHosted = true;
  let TakesDistancesInLEB128 = false;
  let SymbolMarks = [RVVariantCalls];
}

// Only the kernel can flush the instruction caches of the other cores. The 0 asks for that.
def : RuntimeCall<"__clear_cache", "__riscv_flush_icache"> { let MoreArguments = [0]; }

defvar XLen = 64;
include "riscv/riscv.td"
include "riscv/hosted_semantics.td"
include "riscv/vector.td"
include "riscv/vector_semantics.td"
include "riscv/vector_patterns.td"

foreach name = ["rv64gc", "sifive-u74"] in
  def : Processor<name, RVGC>;
def : Processor<"rv64gcv", RVGCV>;
def : Processor<"rv64gcb_zicond", RVGC # RVB # [RVZicond]>;

include "riscv/tuning.td"
