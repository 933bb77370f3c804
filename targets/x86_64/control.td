// Jumps and calls, atomic operations and prefixes.

//===--- Jumps and calls ---===//

def Near : EncodingRule<(ins $target), (seq (fixup Branch8, $target), (word (signed $target, 8)))>;
def Far  : EncodingRule<(ins $target), (Word32 Branch32, $target)>;

class GoesTo<code target, bit calls = false> : Does<"auto to = "#target#"; "#!if(calls, "push(NextPC); ", "")#"NextPC = to;">;

// Through a register or memory. `digit` tells a jump from a call.
multiclass Indirect<int digit, string mnemonic> {
  defvar calls = !eq(digit, 2);
  def r : X86Inst<(outs), (ins GR64:$target), mnemonic, "*$target", (RegReg 0xFF, 32, digit, $target)>,
      GoesTo<"target", calls>;
  def m : X86Inst<(outs), (ins mem:$addr), mnemonic, "*$addr", (RegMem 0xFF, 32, digit, $addr)>, Loads,
      GoesTo<"load64(addr)", calls>;
}

class DirectJump : X86Inst<(outs), (ins brtarget:$target), "jmp", "$target",
                           (alt (seq 0xEB, (Near $target)), (seq 0xE9, (Far $target)))>, GoesTo<"target">;

let isBranch = true, isTerminator = true in {
  def JMP : DirectJump { let isBarrier = true; }
  let Uses = [EFLAGS] in
  def JCC : X86Inst<(outs), (ins brtarget:$target, ccode:$cc), "j$cc", "$target",
    (alt (seq (PlusCond 0x70, $cc), (Near $target)), (seq 0x0F, (PlusCond 0x80, $cc), (Far $target)))>,
    Does<"if (holds(cc)) NextPC = target;">;
  let isBarrier = true, isIndirectBranch = true in
  defm JMP64 : Indirect<4, "jmp{q}">;
}

// These have no long form.
class CountedJump<string mnemonic, int op>
    : X86Inst<(outs), (ins brtarget:$target), mnemonic, "$target", (seq op, (Near $target))> {
  let isBranch = true;
  let isTerminator = true;
  let Uses = [RCX];
}
def JRCXZ : CountedJump<"jrcxz", 0xE3>;
def JECXZ : CountedJump<"jecxz", 0xE3> { let Encoding = (seq 0x67, 0xE3, (Near $target)); }
let Defs = [RCX] in {
  def LOOP   : CountedJump<"loop", 0xE2>;
  def LOOPE  : CountedJump<"loope", 0xE1>;
  def LOOPNE : CountedJump<"loopne", 0xE0>;
}

let isCall = true in {
  def CALL64pcrel32 : X86Inst<(outs), (ins brtarget:$target), "call{q}", "$target", (seq 0xE8, (Far $target))>,
      GoesTo<"target", true>;
  defm CALL64 : Indirect<2, "call{q}">;
}

// What is left for the address of a tail call when the arguments are in place and the saved registers restored.
def GR64_TC : RegisterClass<"X86", [i64], 64, (add RAX, RCX, RDX, RSI, RDI, R8, R9, R11, R10)>;

let isReturn = true, isTerminator = true, isBarrier = true in {
  def RET64  : Bare<"ret{q}", (seq 0xC3)>, GoesTo<"pop()">;
  def RETI64 : X86Inst<(outs), (ins i16imm:$imm), "ret{q}", "$imm", (seq 0xC2, (Immediate 16, $imm))>,
      Does<"NextPC = pop(); RSP += uint16_t(imm);">;
  let isCall = true, isCodeGenOnly = true in {
    def TAILJMPd64 : DirectJump;
    def TAILJMPr64 : X86Inst<(outs), (ins GR64_TC:$target), "jmpq", "*$target", (RegReg 0xFF, 32, 4, $target)>,
        GoesTo<"target">;
    def TAILJMPm64 : X86Inst<(outs), (ins mem:$addr), "jmpq", "*$addr", (RegMem 0xFF, 32, 4, $addr)>, Loads,
        GoesTo<"load64(addr)">;
  }
}

//===--- Atomic operations ---===//

foreach w = AllWidths in {
  defvar xchg = "xchg"#w.Suffix;
  defvar fetch = "auto old = "#w.Loaded#"; ";
  // 90 does nothing at all, so it cannot stand for the exchange of `eax` with itself, which clears the upper half.
  let Constraints = "$dst1 = $src1, $dst2 = $src2" in {
    def XCHG#w.Bits#rr : X86Inst<(outs w.RC:$dst1, w.RC:$dst2), (ins w.RC:$src1, w.RC:$src2), xchg, "$dst2, $dst1",
      (alt (seq (is w.Wide, 1), (is $dst1, 0), (isnt $dst2, 0), (PlusReg 0x90, w.Bits, $dst2)),
           (seq (is w.Wide, 1), (is $dst2, 0), (isnt $dst1, 0), (PlusReg 0x90, w.Bits, $dst1)),
           (RegReg !or(0x86, w.Wide), w.Bits, $dst1, $dst2))>, Does<"put(dst1, src2); put(dst2, src1);">;
    let Defs = [EFLAGS] in
    def XADD#w.Bits#rr : X86Inst<(outs w.RC:$dst1, w.RC:$dst2), (ins w.RC:$src1, w.RC:$src2), "xadd"#w.Suffix,
                                 "$dst2, $dst1",
      (RegReg !or(0x0FC0, w.Wide), w.Bits, $dst2, $dst1)>, Does<"put(dst1, ADD(src1, src2)); put(dst2, src1);">;
  }
  let hasSideEffects = true in
  def XCHG#w.Bits#rm : X86Inst<(outs w.RC:$dst), (ins w.RC:$src1, mem:$addr), xchg, "$dst, $addr",
                               (RegMem !or(0x86, w.Wide), w.Bits, $dst, $addr)>, Tied, Updates,
      Does<fetch#"write(addr, src1); put(dst, old);">;
  def : InstAlias<xchg#"\t$addr, $dst", (!cast<Instruction>("XCHG"#w.Bits#"rm") w.RC:$dst, mem:$addr), 0>;

  let Defs = [EFLAGS] in
  def XADD#w.Bits#rm : X86Inst<(outs w.RC:$dst), (ins w.RC:$src1, mem:$addr), "xadd"#w.Suffix, "$dst, $addr",
    (RegMem !or(0x0FC0, w.Wide), w.Bits, $dst, $addr)>, Tied, Updates,
    Does<fetch#"write(addr, ADD(old, src1)); put(dst, old);">;
  let Uses = [w.A], Defs = [w.A, EFLAGS] in
  def CMPXCHG#w.Bits#mr : X86Inst<(outs), (ins mem:$addr, w.RC:$src), "cmpxchg"#w.Suffix, "$src, $addr",
    (RegMem !or(0x0FB0, w.Wide), w.Bits, $src, $addr)>, Updates,
    Does<fetch#"SUB("#w.A#", old); if (ZF) write(addr, src); else "#w.WrittenA#" = old;">;
  let Uses = [w.A], Defs = [w.A, EFLAGS] in
  def CMPXCHG#w.Bits#rr : X86Inst<(outs w.RC:$dst), (ins w.RC:$src1, w.RC:$src2), "cmpxchg"#w.Suffix, "$src2, $dst",
    (RegReg !or(0x0FB0, w.Wide), w.Bits, $src2, $dst)>, Tied;
}

let Uses = [RAX, RDX, RBX, RCX], Defs = [RAX, RDX, EFLAGS] in {
  def CMPXCHG8B  : X86Inst<(outs), (ins mem:$addr), "cmpxchg8b", "$addr", (RegMem 0x0FC7, 32, 1, $addr)>, Updates;
  def CMPXCHG16B : X86Inst<(outs), (ins mem:$addr), "cmpxchg16b", "$addr", (RegMem 0x0FC7, 64, 1, $addr)>, Updates,
      Requires<[HasCX16]> {
    let Semantics = [{
      auto old = load<128>(addr);
      ZF = old == concat(RDX, RAX);
      if (ZF) write(addr, concat(RCX, RBX));
      RAX = lane(old, 64, 0);
      RDX = lane(old, 64, 1);
    }];
  }
}

// The compiler's form of an instruction and the prefix `lock`, as one.
class Locked<Instruction plain> : Instruction, Updates {
  let OutOperandList = plain.OutOperandList;
  let InOperandList = plain.InOperandList;
  let AsmString = "lock "#plain.AsmString;
  let Encoding = (seq 0xF0, plain.Encoding);
  let Constraints = plain.Constraints;
  let Defs = plain.Defs;
  let Uses = plain.Uses;
  let Predicates = plain.Predicates;
  let Semantics = plain.Semantics;
  let hasSideEffects = true;
  let isCodeGenOnly = true;
}

foreach w = AllWidths in {
  foreach name = ["ADD", "SUB", "AND", "OR", "XOR"] in
    foreach form = ["mr", "mi"] in
      def LOCK_#name#w.Bits#form : Locked<!cast<Instruction>(name#w.Bits#form)>;
  def LXADD#w.Bits : Locked<!cast<Instruction>("XADD"#w.Bits#"rm")>;
  def LCMPXCHG#w.Bits : Locked<!cast<Instruction>("CMPXCHG"#w.Bits#"mr")>;
}
def LCMPXCHG16B : Locked<CMPXCHG16B>;

//===--- Prefixes and padding ---===//

let isPrefix = true, hasSideEffects = true in {
  def LOCK_PREFIX   : Bare<"lock", (seq 0xF0)>;
  def REP_PREFIX    : Bare<"rep", (seq 0xF3)>;
  def REPNE_PREFIX  : Bare<"repne", (seq 0xF2)>;
  def DATA16_PREFIX : Bare<"data16", (seq 0x66)>;
  def ADDR32_PREFIX : Bare<"addr32", (seq 0x67)>;
  def REX64_PREFIX  : Bare<"rex64", (seq 0x48)>;
  def CS_PREFIX     : Bare<"cs", (seq 0x2E)>;
  def DS_PREFIX     : Bare<"ds", (seq 0x3E)>;
  def ES_PREFIX     : Bare<"es", (seq 0x26)>;
  def SS_PREFIX     : Bare<"ss", (seq 0x36)>;
  def FS_PREFIX     : Bare<"fs", (seq 0x64)>;
  def GS_PREFIX     : Bare<"gs", (seq 0x65)>;
}
foreach pair = [["repe", "rep"], ["repz", "rep"], ["repnz", "repne"], ["notrack", "ds"], ["bnd", "repne"],
                ["xacquire", "repne"], ["xrelease", "rep"]] in
  def : MnemonicAlias<pair[0], pair[1]>;

def NOOP : Bare<"nop", (alt 0x90, (seq 0x66, 0x90))>;
def NOOPL : X86Inst<(outs), (ins mem:$addr), "nopl", "$addr", (RegMem 0x0F1F, 32, 0, $addr)>;
def NOOPQ : X86Inst<(outs), (ins mem:$addr), "nopq", "$addr", (RegMem 0x0F1F, 64, 0, $addr)>;
foreach w = WordWidths in
  def NOOP#w.Bits#r : X86Inst<(outs), (ins w.RC:$src), "nop"#w.Suffix, "$src", (RegReg 0x0F1F, w.Bits, 0, $src)>;
// Long padding has the prefix 66 first, and more than once.
def NOOPW : X86Inst<(outs), (ins mem:$addr), "nopw", "$addr",
  (alt (RegMem 0x0F1F, 16, 0, $addr),
       (seq 0x66, (alt (seq), 0x66), (alt (seq), (seq 0x66, 0x66)), (alt (seq), (seq 0x66, 0x66)),
        (RegMem 0x0F1F, 32, 0, $addr)))>;

def : InstructionSemantics<[NOOP, NOOPL, NOOPQ, NOOPW], [{ return; }]>;

// In these instructions the linker may replace the slot by the address itself.
def R_X86_64_GOTPCRELX     : Relocation<41, PCRel32, GOTPCREL> { let OnlyIn = [CALL64m, JMP64m, TAILJMPm64]; }
def R_X86_64_REX_GOTPCRELX : Relocation<42, PCRel32, GOTPCREL> { let OnlyIn = [MOV64rm]; }
