// Code models, and the addresses that they put more than 2 GiB away.

// A kernel lies in the last 2 GiB, where distances from `%rip` serve as they do anywhere.
def : CodeModelInfo<"kernel", [FeatureKernelModel]>;
def : CodeModelInfo<"medium"> { let FarDataThreshold = 65536; }
def : CodeModelInfo<"large", [FeatureLargeModel]> { let FarDataThreshold = 0; let hasFarCode = true; }
def : FarSections<0x10000000>;

def farlocal  : PatLeaf<(globaladdr), [{ return N->isFar() && N->isDSOLocal(); }]>;
def farsymbol : PatLeaf<(globaladdr), [{ return N->isFar() && !N->isDSOLocal() && Imm == 0; }]>;

// Both leave an address in RAX: that of the symbol, or that which its slot in the global offset table holds.
let isPseudo = true, InOperandList = (ins i64imm:$symbol), Defs = [RAX, R11] in {
  def FAR_ADDRESS : Instruction;
  def FAR_SLOT    : Instruction { let mayLoad = true; }
}
def : Expansion<FAR_ADDRESS, [
  (label $here), (LEA64r RAX, RIP, $here, zero_reg, 1, zero_reg),
  (MOV64ri R11, (sub $symbol, $here)),
  (LEA64r RAX, RAX, 0, R11, 1, zero_reg)]>;
def : Expansion<FAR_SLOT, [
  (FAR_ADDRESS "_GLOBAL_OFFSET_TABLE_"),
  (MOV64ri R11, (GOT $symbol)),
  (MOV64rm RAX, RAX, 0, R11, 1, zero_reg)]>;

def : Pat<(i64 farlocal:$g), (MOV64ri $g)>, Requires<[IsNotPIC]>;
def : Pat<(i64 farlocal:$g), (outreg RAX, (FAR_ADDRESS $g))>, Requires<[IsPIC]>;
def : Pat<(i64 farsymbol:$g), (outreg RAX, (FAR_SLOT $g))>;
