// What the legalizer must know of RISC-V beyond its patterns.

def RISCVTuning : TargetTuning {
  // The V extension promises registers of 128 bits. Wider vectors are groups of them.
  let SegmentBits = 128;
  let MinVScale = 2;

  // Zba's `sh1add` to `sh3add` scale an index as they add it.
  let MaxAddressScale = 8;
  // `lui` alone makes the rest of an offset.
  let OffsetBits = 12;
  // `auipc` and the instruction after it reach 2 GiB either way.
  let SymbolOffsetReach = 0x1000000;

  // The costs of emulating masked accesses have not been measured on RISC-V hardware, and keep their defaults.
}
