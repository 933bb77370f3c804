// What the legalizer must know of x86-64 beyond its patterns.

def X86Tuning : TargetTuning {
  // Most shuffles of AVX and AVX-512 work on each 128 bits apart.
  let SegmentBits = 128;

  // An address is base + index * (1, 2, 4 or 8) + a signed 32-bit displacement.
  let MaxAddressScale = 8;
  // The small code model ends every symbol 16 MiB short of a displacement's reach.
  let SymbolOffsetReach = 0x1000000;
  let ScaledOffsetReach = 0x100000;
  let ExtendedOffsetReach = 0x100;

  // An emulated lane is a load and an insertion, and a `test` and a `cmov` for its mask.
  let LaneAccessCost = 2;
  let LaneMaskCost = 2;
  let LaneExtractCost = 1;
  let StandInLaneCost = 5;
  let IndexWideningCost = 4;
  let FullMaskTestCost = 8;
  let MinTestedLanes = 8;
  let MaxReadAheadLanes = 8;
  let MaxStride = 4;
  // Gathers take indices of 32 or 64 bits, and `test` an immediate of 32.
  let MinIndexBits = 32;
  let MaskWordBits = 32;

  let AverageInstructionBytes = 5;
}

// The patterns are all written. The semantics serve to prove them.
def : NoDerivation;
