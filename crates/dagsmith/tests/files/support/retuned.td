// RISC-V with vectors, on which a lane is emulated for nothing and a symbol takes only small offsets.

include "prelude.td"

def Retuned : Target {
  let PointerWidth = 64;
  let ELFMachine = 243;
}

defvar XLen = 64;
include "riscv/riscv.td"
include "riscv/vector.td"
include "riscv/vector_patterns.td"

def : Processor<"rv64gcv", RVGCV>;

def : TargetTuning {
  let SymbolOffsetReach = 100;
  let LaneAccessCost = 0;
  let LaneMaskCost = 0;
  let LaneExtractCost = 0;
}
