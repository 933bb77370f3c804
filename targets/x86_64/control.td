// Jumps and calls, atomic operations, prefixes and the instructions of the system.

//===--- Jumps and calls ---===//

def Near : EncodingRule<(ins $target), (seq (fixup Branch8, $target), (word (signed $target, 8)))>;
def Far  : EncodingRule<(ins $target), (Word32 Branch32, $target)>;

// Through a register or memory. `digit` tells a jump from a call.
multiclass Indirect<int digit, string mnemonic> {
  def r : X86Inst<(outs), (ins GR64:$target), mnemonic, "*$target", (RegReg 0xFF, 32, digit, $target)>;
  def m : X86Inst<(outs), (ins mem:$addr), mnemonic, "*$addr", (RegMem 0xFF, 32, digit, $addr)>, Loads;
}

class DirectJump : X86Inst<(outs), (ins brtarget:$target), "jmp", "$target",
                           (alt (seq 0xEB, (Near $target)), (seq 0xE9, (Far $target)))>;

let isBranch = true, isTerminator = true in {
  def JMP : DirectJump { let isBarrier = true; }
  let Uses = [EFLAGS] in
  def JCC : X86Inst<(outs), (ins brtarget:$target, ccode:$cc), "j$cc", "$target",
    (alt (seq (PlusCond 0x70, $cc), (Near $target)), (seq 0x0F, (PlusCond 0x80, $cc), (Far $target)))>;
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
def LOOP  : CountedJump<"loop", 0xE2> { let Defs = [RCX]; }

let isCall = true in {
  def CALL64pcrel32 : X86Inst<(outs), (ins brtarget:$target), "call{q}", "$target", (seq 0xE8, (Far $target))>;
  defm CALL64 : Indirect<2, "call{q}">;
}

// What is left for the address of a tail call when the arguments are in place and the saved registers restored.
def GR64_TC : RegisterClass<"X86", [i64], 64, (add RAX, RCX, RDX, RSI, RDI, R8, R9, R11)>;

let isReturn = true, isTerminator = true, isBarrier = true in {
  def RET64  : Bare<"ret{q}", (seq 0xC3)>;
  def RETI64 : X86Inst<(outs), (ins i16imm:$imm), "ret{q}", "$imm", (seq 0xC2, (Immediate 16, $imm))>;
  let isCall = true, isCodeGenOnly = true in {
    def TAILJMPd64 : DirectJump;
    def TAILJMPr64 : X86Inst<(outs), (ins GR64_TC:$target), "jmpq", "*$target", (RegReg 0xFF, 32, 4, $target)>;
    def TAILJMPm64 : X86Inst<(outs), (ins mem:$addr), "jmpq", "*$addr", (RegMem 0xFF, 32, 4, $addr)>, Loads;
  }
}

//===--- Atomic operations ---===//

foreach w = AllWidths in {
  defvar xchg = "xchg"#w.Suffix;
  // 90 does nothing at all, so it cannot stand for the exchange of `eax` with itself, which clears the upper half.
  let Constraints = "$dst1 = $src1, $dst2 = $src2" in {
    def XCHG#w.Bits#rr : X86Inst<(outs w.RC:$dst1, w.RC:$dst2), (ins w.RC:$src1, w.RC:$src2), xchg, "$dst2, $dst1",
      (alt (seq (is w.Wide, 1), (is $dst1, 0), (isnt $dst2, 0), (PlusReg 0x90, w.Bits, $dst2)),
           (seq (is w.Wide, 1), (is $dst2, 0), (isnt $dst1, 0), (PlusReg 0x90, w.Bits, $dst1)),
           (RegReg !or(0x86, w.Wide), w.Bits, $dst1, $dst2))>;
    let Defs = [EFLAGS] in
    def XADD#w.Bits#rr : X86Inst<(outs w.RC:$dst1, w.RC:$dst2), (ins w.RC:$src1, w.RC:$src2), "xadd"#w.Suffix,
                                 "$dst2, $dst1",
      (RegReg !or(0x0FC0, w.Wide), w.Bits, $dst2, $dst1)>;
  }
  let hasSideEffects = true in
  def XCHG#w.Bits#rm : X86Inst<(outs w.RC:$dst), (ins w.RC:$src1, mem:$addr), xchg, "$dst, $addr",
                               (RegMem !or(0x86, w.Wide), w.Bits, $dst, $addr)>, Tied, Updates;
  def : InstAlias<xchg#"\t$addr, $dst", (!cast<Instruction>("XCHG"#w.Bits#"rm") w.RC:$dst, mem:$addr), 0>;

  let Defs = [EFLAGS] in
  def XADD#w.Bits#rm : X86Inst<(outs w.RC:$dst), (ins w.RC:$src1, mem:$addr), "xadd"#w.Suffix, "$dst, $addr",
    (RegMem !or(0x0FC0, w.Wide), w.Bits, $dst, $addr)>, Tied, Updates;
  let Uses = [w.A], Defs = [w.A, EFLAGS] in
  def CMPXCHG#w.Bits#mr : X86Inst<(outs), (ins mem:$addr, w.RC:$src), "cmpxchg"#w.Suffix, "$src, $addr",
    (RegMem !or(0x0FB0, w.Wide), w.Bits, $src, $addr)>, Updates;
}

let Uses = [RAX, RDX, RBX, RCX], Defs = [RAX, RDX, EFLAGS] in {
  def CMPXCHG8B  : X86Inst<(outs), (ins mem:$addr), "cmpxchg8b", "$addr", (RegMem 0x0FC7, 32, 1, $addr)>, Updates;
  def CMPXCHG16B : X86Inst<(outs), (ins mem:$addr), "cmpxchg16b", "$addr", (RegMem 0x0FC7, 64, 1, $addr)>, Updates,
      Requires<[HasCX16]>;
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
}
foreach pair = [["repe", "rep"], ["repz", "rep"], ["repnz", "repne"], ["notrack", "ds"]] in
  def : MnemonicAlias<pair[0], pair[1]>;

def NOOP : Bare<"nop", (alt 0x90, (seq 0x66, 0x90))>;
def NOOPL : X86Inst<(outs), (ins mem:$addr), "nopl", "$addr", (RegMem 0x0F1F, 32, 0, $addr)>;
// Long padding has the prefix 66 first, and more than once.
def NOOPW : X86Inst<(outs), (ins mem:$addr), "nopw", "$addr",
  (alt (RegMem 0x0F1F, 16, 0, $addr),
       (seq 0x66, (alt (seq), 0x66), (alt (seq), (seq 0x66, 0x66)), (alt (seq), (seq 0x66, 0x66)),
        (RegMem 0x0F1F, 32, 0, $addr)))>;

//===--- The system ---===//

class Special<string mnemonic, dag encoding, list<Register> uses = [], list<Register> defs = []>
    : Bare<mnemonic, encoding> {
  let Uses = uses;
  let Defs = defs;
  let hasSideEffects = true;
}

def TRAP    : Special<"ud2", (seq 0x0F, 0x0B)>;
def INT3    : Special<"int3", (seq 0xCC)>;
def HLT     : Special<"hlt", (seq 0xF4)>;
def PAUSE   : Special<"pause", (seq 0xF3, 0x90)>;
def ENDBR64 : Special<"endbr64", (seq 0xF3, 0x0F, 0x1E, 0xFA)>;
def LFENCE  : Special<"lfence", (seq 0x0F, 0xAE, 0xE8)>;
def MFENCE  : Special<"mfence", (seq 0x0F, 0xAE, 0xF0)>;
def SFENCE  : Special<"sfence", (seq 0x0F, 0xAE, 0xF8)>;
def SYSCALL : Special<"syscall", (seq 0x0F, 0x05), [RAX], [RAX, RCX, R11]>;
def IRET64  : Special<"iretq", (seq 0x48, 0xCF)>;
def CPUID   : Special<"cpuid", (seq 0x0F, 0xA2), [EAX, ECX], [EAX, EBX, ECX, EDX]>;
def RDTSC   : Special<"rdtsc", (seq 0x0F, 0x31), [], [EAX, EDX]>;
def RDTSCP  : Special<"rdtscp", (seq 0x0F, 0x01, 0xF9), [], [EAX, ECX, EDX]>;
def RDMSR   : Special<"rdmsr", (seq 0x0F, 0x32), [ECX], [EAX, EDX]>;
def WRMSR   : Special<"wrmsr", (seq 0x0F, 0x30), [EAX, ECX, EDX]>;
def XGETBV  : Special<"xgetbv", (seq 0x0F, 0x01, 0xD0), [ECX], [EAX, EDX]>;
def XSETBV  : Special<"xsetbv", (seq 0x0F, 0x01, 0xD1), [EAX, ECX, EDX]>;
def SAHF    : Special<"sahf", (seq 0x9E), [AH], [EFLAGS]>;
def LAHF    : Special<"lahf", (seq 0x9F), [EFLAGS], [AH]>;
def CMC     : Special<"cmc", (seq 0xF5), [EFLAGS], [EFLAGS]>;
def CLC     : Special<"clc", (seq 0xF8), [], [EFLAGS]>;
def STC     : Special<"stc", (seq 0xF9), [], [EFLAGS]>;
def CLI     : Special<"cli", (seq 0xFA)>;
def STI     : Special<"sti", (seq 0xFB)>;
def CLD     : Special<"cld", (seq 0xFC)>;
def STD     : Special<"std", (seq 0xFD)>;

class OnMemory<string mnemonic, int op, int digit, int size = 32>
    : X86Inst<(outs), (ins mem:$addr), mnemonic, "$addr", (RegMem op, size, digit, $addr)> {
  let hasSideEffects = true;
}

def PREFETCHNTA : OnMemory<"prefetchnta", 0x0F18, 0>;
def PREFETCHT0  : OnMemory<"prefetcht0", 0x0F18, 1>;
def PREFETCHT1  : OnMemory<"prefetcht1", 0x0F18, 2>;
def PREFETCHT2  : OnMemory<"prefetcht2", 0x0F18, 3>;
def PREFETCHW   : OnMemory<"prefetchw", 0x0F0D, 1>, Requires<[HasPRFCHW]>;
def CLFLUSH     : OnMemory<"clflush", 0x0FAE, 7>;
def FXSAVE      : OnMemory<"fxsave", 0x0FAE, 0>, Stores;
def FXRSTOR     : OnMemory<"fxrstor", 0x0FAE, 1>, Loads;
def LDMXCSR     : OnMemory<"ldmxcsr", 0x0FAE, 2>, Loads;
def STMXCSR     : OnMemory<"stmxcsr", 0x0FAE, 3>, Stores;

let hasSideEffects = true in {
  def INT : X86Inst<(outs), (ins u8imm:$imm), "int", "$imm", (seq 0xCD, (Byte $imm))>;

  foreach w = [W8, W16, W32] in {
    defvar a = "%"#w.A.AsmName;
    let Defs = [w.A] in {
      def IN#w.Bits#ri : X86Inst<(outs), (ins u8imm:$port), "in"#w.Suffix, "$port, "#a,
                                 (seq (Plain !or(0xE4, w.Wide), w.Bits), (Byte $port))>;
      def IN#w.Bits#rr : X86Inst<(outs), (ins), "in"#w.Suffix, "%dx, "#a, (Plain !or(0xEC, w.Wide), w.Bits)> {
        let Uses = [DX];
      }
    }
    let Uses = [w.A] in
    def OUT#w.Bits#ir : X86Inst<(outs), (ins u8imm:$port), "out"#w.Suffix, a#", $port",
                                (seq (Plain !or(0xE6, w.Wide), w.Bits), (Byte $port))>;
    let Uses = [w.A, DX] in
    def OUT#w.Bits#rr : X86Inst<(outs), (ins), "out"#w.Suffix, a#", %dx", (Plain !or(0xEE, w.Wide), w.Bits)>;
  }

  let Defs = [EFLAGS] in
  foreach w = WordWidths in {
    def RDRAND#w.Bits#r : X86Inst<(outs w.RC:$dst), (ins), "rdrand"#w.Suffix, "$dst", (RegReg 0x0FC7, w.Bits, 6, $dst)>,
        Requires<[HasRDRAND]>;
    def RDSEED#w.Bits#r : X86Inst<(outs w.RC:$dst), (ins), "rdseed"#w.Suffix, "$dst", (RegReg 0x0FC7, w.Bits, 7, $dst)>,
        Requires<[HasRDSEED]>;
  }
}

// In these instructions the linker may replace the slot by the address itself.
def R_X86_64_GOTPCRELX     : Relocation<41, PCRel32, GOTPCREL> { let OnlyIn = [CALL64m, JMP64m, TAILJMPm64]; }
def R_X86_64_REX_GOTPCRELX : Relocation<42, PCRel32, GOTPCREL> { let OnlyIn = [MOV64rm]; }
