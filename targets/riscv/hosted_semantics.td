// What a program under an operating system sees of the instructions that a bare machine has more to say about.

def : InstructionSemantics<[UNIMP, EBREAK], [{ trap(); }]>;

// A single without all ones above it counts as a NaN.
def : SemanticFunctions<[{
  uint32_t rvSingle(auto &reg) { return Subtarget->hasD() && ~lane(whole(reg), 32, 1) ? 0x7FC00000 : reg; }
}]>;
def : InstructionSemantics<[FSGNJ_S], [{ whole(rd) = concat(~0u, concat(lane(rvSingle(rs2), 1, 31), bits(rvSingle(rs1), 0, 31))); }]>;
def : InstructionSemantics<[FSGNJ_D], [{ rd = concat(lane(rs2, 1, 63), bits(rs1, 0, 63)); }]>;
