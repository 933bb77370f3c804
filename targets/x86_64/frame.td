// Stack frames, copies and spills.

def : FrameLayout<RSP, 16> {
  let FramePointer = RBP;
  let PushedByCall = 8;
  let ScratchRegister = R11;
  let RedZone = 128;
  let FunctionAlignment = 16;
  let LoopAlignment = 16;
  let FetchBlock = 64;
}

//===--- The stack ---===//

def : PushRegister<GR64, [(PUSH64r $reg)]>;
def : PopRegister<GR64, [(POP64r $reg)]>;

def : AddImmediate<[(LEA64r $dst, $src, $imm, zero_reg, 1, zero_reg)]>;
def : AddImmediate<[(MOV64ri $scratch, $imm), (LEA64r $dst, $src, 0, $scratch, 1, zero_reg)]>;
def : AdjustStack<[(ADD64ri RSP, RSP, $imm)]>;
def : AlignStack<[(AND64ri RSP, RSP, $imm)]>;

def : ProbeStack<[
  (MOV64ri $scratch, $imm),
  (ADD64rr $scratch, $scratch, RSP),
  (label $again),
  (ADD64ri RSP, RSP, $step),
  (MOV64mi RSP, 0, zero_reg, 1, zero_reg, 0),
  (CMP64rr RSP, $scratch),
  (JCC $again, COND_NE)]>;

// The routine takes the size in %rax, and may change %r11.
def : CallStackProbe<[
  (MOV64ri $scratch, $size),
  (PUSH64r RAX),
  (MOV64rr RAX, $scratch),
  (CALL64pcrel32 (PLT $routine)),
  (POP64r RAX)]>;

// %fs:40, in the C library's block for each thread.
defm KernelModel : Extension<"kernel-code-model", "The code is a kernel's">;
def : StackGuard<256, 40> { let Systems = ["linux"]; let Predicates = [HasKernelModel]; }
def : StackGuard<257, 40> { let Systems = ["linux"]; }
def : StackGuardSegment<"gs", 256>;
def : StackGuardSegment<"fs", 257>;

//===--- Copies and spills ---===//

multiclass Spill<RegisterClass registers, Instruction store, Instruction load> {
  def : SpillRegister<registers, [(store $base, $offset, zero_reg, 1, zero_reg, $reg)]>;
  def : ReloadRegister<registers, [(load $reg, $base, $offset, zero_reg, 1, zero_reg)]>;
}

defm : Spill<GR32, MOV32mr, MOV32rm>;
defm : Spill<GR64, MOV64mr, MOV64rm>;
defm : Spill<FR32, MOVSSmr, MOVSSrm>;
defm : Spill<FR64, MOVSDmr, MOVSDrm>;
// A function that does not trust its caller's alignment saves registers before it aligns the stack.
defm : Spill<VR128, MOVUPSmr, MOVUPSrm>;
defm : Spill<VR256, VMOVUPSYmr, VMOVUPSYrm>;
defm : Spill<VR512, VMOVUPSZmr, VMOVUPSZrm>;
let Predicates = [HasV4] in {
  defm : Spill<FR32X, MOVSSmr, MOVSSrm>;
  defm : Spill<FR64X, MOVSDmr, MOVSDrm>;
  defm : Spill<VR128X, MOVUPSmr, MOVUPSrm>;
  defm : Spill<VR256X, VMOVUPSYmr, VMOVUPSYrm>;
  defm : Spill<VR512X, VMOVUPSZmr, VMOVUPSZrm>;
}
defm : Spill<VK, KMOVQmk, KMOVQkm>;
def : CopyRegister<VK, VK, [(KMOVQkk $dst, $src)]>;

foreach vector = [VR128, VR128X] in
let Predicates = !if(!eq(vector, VR128X), [HasV4], []) in {
  def : CopyRegister<vector, GR32, [(MOVDI2PDIrr $dst, $src)]>;
  def : CopyRegister<vector, GR64, [(MOV64toPQIrr $dst, $src)]>;
  def : CopyRegister<GR32, vector, [(MOVPDI2DIrr $dst, $src)]>;
  def : CopyRegister<GR64, vector, [(MOVPQIto64rr $dst, $src)]>;
}

// Those registers exist here only with all of x86-64-v4.
foreach lacking = [FeatureBWI, FeatureCDI, FeatureDQI, FeatureVLX] in
  def : ExtraState<"%zmm16 to %zmm31, which its callees may change", [], [HasAVX512, Predicate<[], [lacking]>]>;

// Code without VEX runs slowly while the upper halves hold anything.
def : Cleanup<[VR256, VR512, VR256X, VR512X], [(VZEROUPPER)]>, Requires<[Predicate<[FeatureZeroUpper]>]>;

//===--- Jumps ---===//

def : Jump<[(JMP $target)]>;
def : DeadEnd<[(TRAP)]>;
def : OppositeConditions<ccode, !foreach(even, !range(0, 16, 2), [even, !add(even, 1)])>;

//===--- Flags ---===//

def : LoadStates<[(PUSH64m $base, $offset, zero_reg, 1, zero_reg), (POPF64)]>;
def : SaveStates<[CF, PF, AF, ZF, SF, OF], [0, 2, 4, 6, 7, 11], [(PUSHF64), (POP64m $base, $offset, zero_reg, 1, zero_reg)]>;

class Forms<list<string> stems, int size, list<string> endings> {
  list<Instruction> All = !listflatten(!foreach(stem, stems, !foreach(ending, endings, !cast<Instruction>(stem#size#ending))));
}

// Arithmetic also sets the carry and the overflow, which `test` clears.
foreach size = [32, 64] in {
  defvar test = !cast<Instruction>("TEST"#size#"rr");
  def : ImpliedTest<test, Forms<["AND", "OR", "XOR"], size, ["rr", "ri", "rm"]>.All, ccode,
                    [COND_E, COND_NE, COND_S, COND_NS, COND_L, COND_GE, COND_LE, COND_G]>;
  def : ImpliedTest<test, Forms<["ADD", "SUB"], size, ["rr", "ri", "rm"]>.All # Forms<["INC", "DEC", "NEG"], size, ["r"]>.All,
                    ccode, [COND_E, COND_NE, COND_S, COND_NS]>;
}

//===--- Other forms ---===//

foreach w = LongWidths in {
  defvar lea = !cast<Instruction>("LEA"#w.Bits#"r");
  def : ThreeAddressForm<!cast<Instruction>("ADD"#w.Bits#"rr"), [(lea $dst, $src1, 0, $src2, 1, zero_reg)]>;
  def : ThreeAddressForm<!cast<Instruction>("ADD"#w.Bits#"ri"), [(lea $dst, $src1, $imm, zero_reg, 1, zero_reg)]>;
  def : ThreeAddressForm<!cast<Instruction>("INC"#w.Bits#"r"), [(lea $dst, $src1, 1, zero_reg, 1, zero_reg)]>;
  def : ThreeAddressForm<!cast<Instruction>("DEC"#w.Bits#"r"), [(lea $dst, $src1, -1, zero_reg, 1, zero_reg)]>;
}

// For each stem, the instruction that ends in `register` has the memory form that ends in `memory`.
multiclass InMemory<list<string> stems, string register, string memory> {
  foreach stem = stems in
    def : MemoryForm<!cast<Instruction>(stem#register), !cast<Instruction>(stem#memory)>;
}

defvar Updating = ["ADD", "SUB", "AND", "OR", "XOR"];
foreach size = ["32", "64"] in {
  defm : InMemory<Updating # ["CMP", "IMUL", "CMOV", "BSF", "BSR", "TZCNT", "LZCNT", "POPCNT", "ANDN", "SHLX", "SHRX", "SARX"],
                  size#"rr", size#"rm">;
  defm : InMemory<Updating, size#"rr", size#"mr">;
  defm : InMemory<Updating # ["SHL", "SHR", "SAR", "ROL"], size#"ri", size#"mi">;
  defm : InMemory<["NOT", "NEG", "INC", "DEC", "MUL", "IMUL", "DIV", "IDIV"], size#"r", size#"m">;
  defm : InMemory<["IMUL"], size#"rri", size#"rmi">;
}
foreach size = ["8", "16", "32", "64"] in {
  defm : InMemory<["CMP", "TEST"], size#"ri", size#"mi">;
  defm : InMemory<["CMP", "TEST"], size#"rr", size#"mr">;
}
foreach from = ["8", "16"] in
  defm : InMemory<["MOVZX32", "MOVSX32", "MOVSX64"], "rr"#from, "rm"#from>;
defm : InMemory<["MOVSX64"], "rr32", "rm32">;
def  : MemoryForm<MOVZX64rr32, MOV32rm>;
defm : InMemory<["CALL64", "JMP64"], "r", "m">;

foreach op = ["ADD", "SUB", "MUL", "DIV", "MIN", "MAX"] in {
  defm : InMemory<[op#"SS", op#"SD", op#"PS", op#"PD"], "rr", "rm">;
  defm : InMemory<["V"#op#"PS", "V"#op#"PD"], "Yrr", "Yrm">;
}
defm : InMemory<["UCOMISS", "UCOMISD"], "rr", "rm">;
foreach op = ["ANDPS", "ANDNPS", "ORPS", "XORPS", "PAND", "PANDN", "POR", "PXOR", "PADDB", "PADDW", "PADDD", "PADDQ",
              "PSUBB", "PSUBW", "PSUBD", "PSUBQ", "PMULLW", "PMULLD", "PMULUDQ", "PCMPEQB", "PCMPEQW", "PCMPEQD",
              "PCMPGTB", "PCMPGTW", "PCMPGTD", "PSHUFB"] in {
  defm : InMemory<[op], "rr", "rm">;
  defm : InMemory<["V"#op], "Yrr", "Yrm">;
}
