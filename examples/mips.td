// MIPS32, big-endian, without floating point: a CPU with delay slots, a zero register, and HI and LO.
//
//     dagsmith cc --target examples/mips.td examples/hello.c -o hello.elf
//     dagsmith sim hello.elf --target examples/mips.td

include "prelude.td"

def MIPS : Target {
  let Name = "mips";
  let Triples = ["mips-unknown-elf"];
  let PointerWidth = 32;
  let isBigEndian = true;
  let RegisterPrefix = "$";
}

//===--- Registers ---===//

defvar Names = ["zero", "at", "v0", "v1", "a0", "a1", "a2", "a3", "t0", "t1", "t2", "t3", "t4", "t5", "t6", "t7",
                "s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7", "t8", "t9", "k0", "k1", "gp", "sp", "fp", "ra"];
foreach n = 0...31 in
  def !toupper(Names[n]) : Register<Names[n], [""#n]>, DwarfRegNum<[n]> {
    let HWEncoding = n;
    let isConstant = !eq(n, 0);
  }
def HI : Register<"hi">;
def LO : Register<"lo">;
// For gdb, the status, the bad address and the cause come between them.
def : GDBRegisters<Names # ["", "lo", "hi", "", "", "pc"]>;

defvar Usable = (add V0, V1, (sequence "A%u", 0, 3), (sequence "T%u", 0, 9), AT, (sequence "S%u", 0, 7), FP, RA);
def GPR : RegisterClass<"", [i32], 32, (add Usable, ZERO, K0, K1, GP, SP)> { let AllocationOrder = Usable; }
def ACC : RegisterClass<"", [], 32, (add HI, LO)> { let isAllocatable = false; }

//===--- Operands ---===//

def simm16 : SImm<i32, 16>;
def uimm16 : UImm<i32, 16>;
def uimm5  : UImm<i32, 5>;
// A branch counts from its delay slot.
def near   : PCRel<OtherVT, 18, 2> { let PCOffset = 4; }
def far    : UImm<i32, 28, 2>;

// The low half is added with its sign, which the high half makes up for.
def High : Modifier<"%hi($)"> { let Shift = 16; let Width = 16; let isRounded = true; }
def Low  : Modifier<"%lo($)"> { let Width = 16; let isSigned = true; }

def memory : Operand<iPTR> {
  let MIOperandInfo = (ops GPR:$base, simm16:$offset);
  let Syntax = ["$offset($base)"];
}

//===--- Formats ---===//

class Format<bits<6> opcode, dag outputs, dag inputs, string syntax, list<dag> pattern = []> : Instruction {
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let AsmString = syntax;
  let Pattern = pattern;
  bits<32> Inst = 0;
  let Inst{31-26} = opcode;
}

class Special<bits<6> function, dag outputs, dag inputs, string syntax, list<dag> pattern = []>
    : Format<0, outputs, inputs, syntax, pattern> { let Inst{5-0} = function; }

class Does<code text> { code Semantics = text; }

class D { bits<5> d; }
class S { bits<5> s; }
class T { bits<5> t; }

class Binary<bits<6> function, string name, dag value, string sources = "$s, $t">
    : Special<function, (outs GPR:$d), (ins GPR:$s, GPR:$t), name#" $d, "#sources, [(set GPR:$d, value)]>, D, S, T {
  let Inst{25-11} = {s, t, d};
}

class Shift<bits<6> function, string name, SDNode op>
    : Special<function, (outs GPR:$d), (ins GPR:$t, uimm5:$by), name#" $d, $t, $by", [(set GPR:$d, (op GPR:$t, uimm5:$by))]>, D, T {
  bits<5> by;
  let Inst{20-6} = {t, d, by};
}

class Immediate<bits<6> opcode, string name, SDPatternOperator op, Operand range>
    : Format<opcode, (outs GPR:$t), (ins GPR:$s, range:$imm), name#" $t, $s, $imm", [(set GPR:$t, (op GPR:$s, range:$imm))]>, S, T {
  bits<16> imm;
  let Inst{25-0} = {s, t, imm};
}

class Access<bits<6> opcode, dag outputs, dag inputs, string name, dag pattern>
    : Format<opcode, outputs, inputs, name#" $t, $where", [pattern]>, T {
  bits<5> base;
  bits<16> offset;
  let Inst{25-0} = {base, t, offset};
}

class Accumulating<bits<6> function, string name, code semantics> : Special<function, (outs), (ins GPR:$s, GPR:$t), name#" $s, $t">, S, T {
  let Inst{25-16} = {s, t};
  let Defs = [HI, LO];
  let Semantics = semantics;
}

class From<bits<6> function, string name, Register source> : Special<function, (outs GPR:$d), (ins), name#" $d">, D {
  let Inst{15-11} = d;
  let Uses = [source];
  let Semantics = "d = "#!toupper(source.AsmName)#";";
}

//===--- Arithmetic ---===//

def ADDU : Binary<0x21, "addu", (add GPR:$s, GPR:$t)>, Does<[{ d = s + t; }]>;
def SUBU : Binary<0x23, "subu", (sub GPR:$s, GPR:$t)>, Does<[{ d = s - t; }]>;
def AND  : Binary<0x24, "and", (and GPR:$s, GPR:$t)>, Does<[{ d = s & t; }]>;
def OR   : Binary<0x25, "or", (or GPR:$s, GPR:$t)>, Does<[{ d = s | t; }]>;
def XOR  : Binary<0x26, "xor", (xor GPR:$s, GPR:$t)>, Does<[{ d = s ^ t; }]>;
def NOR  : Binary<0x27, "nor", (not (or GPR:$s, GPR:$t))>, Does<[{ d = ~(s | t); }]>;
def SLT  : Binary<0x2A, "slt", (setlt GPR:$s, GPR:$t)>, Does<[{ d = int32_t(s) < int32_t(t); }]>;
def SLTU : Binary<0x2B, "sltu", (setult GPR:$s, GPR:$t)>, Does<[{ d = s < t; }]>;
def SLLV : Binary<0x04, "sllv", (shl GPR:$t, GPR:$s), "$t, $s">, Does<[{ d = t << (s & 31); }]>;
def SRLV : Binary<0x06, "srlv", (srl GPR:$t, GPR:$s), "$t, $s">, Does<[{ d = t >> (s & 31); }]>;
def SRAV : Binary<0x07, "srav", (sra GPR:$t, GPR:$s), "$t, $s">, Does<[{ d = int32_t(t) >> (s & 31); }]>;
def SLL  : Shift<0x00, "sll", shl>, Does<[{ d = t << by; }]>;
def SRL  : Shift<0x02, "srl", srl>, Does<[{ d = t >> by; }]>;
def SRA  : Shift<0x03, "sra", sra>, Does<[{ d = int32_t(t) >> by; }]>;

def ADDIU : Immediate<0x09, "addiu", add, simm16>, Does<[{ t = s + imm; }]>;
def SLTI  : Immediate<0x0A, "slti", setlt, simm16>, Does<[{ t = int32_t(s) < imm; }]>;
def SLTIU : Immediate<0x0B, "sltiu", setult, simm16>, Does<[{ t = s < uint32_t(imm); }]>;
def ANDI  : Immediate<0x0C, "andi", and, uimm16>, Does<[{ t = s & imm; }]>;
def ORI   : Immediate<0x0D, "ori", or, uimm16>, Does<[{ t = s | imm; }]>;
def XORI  : Immediate<0x0E, "xori", xor, uimm16>, Does<[{ t = s ^ imm; }]>;

def LUI : Format<0x0F, (outs GPR:$t), (ins uimm16:$imm), "lui $t, $imm">, T {
  bits<16> imm;
  let Inst{20-0} = {t, imm};
  let Semantics = [{ t = imm << 16; }];
}

def MULT  : Accumulating<0x18, "mult", [{ int64_t p = (int64_t)(int32_t)s * (int32_t)t; LO = p; HI = p >> 32; }]>;
def MULTU : Accumulating<0x19, "multu", [{ uint64_t p = (uint64_t)s * t; LO = p; HI = p >> 32; }]>;
def DIV   : Accumulating<0x1A, "div", [{ LO = (int32_t)s / (int32_t)t; HI = (int32_t)s % (int32_t)t; }]>;
def DIVU  : Accumulating<0x1B, "divu", [{ LO = s / t; HI = s % t; }]>;
def MFHI  : From<0x10, "mfhi", HI>;
def MFLO  : From<0x12, "mflo", LO>;

class To<bits<6> function, string name, Register place> : Special<function, (outs), (ins GPR:$s), name#" $s">, S {
  let Inst{25-21} = s;
  let Defs = [place];
  let Semantics = !toupper(place.AsmName)#" = s;";
}
def MTHI  : To<0x11, "mthi", HI>;
def MTLO  : To<0x13, "mtlo", LO>;

class Via<SDNode op, Instruction first, Instruction second> : Pat<(op GPR:$a, GPR:$b), (seq (first $a, $b), (second))>;
def : Via<mul, MULT, MFLO>;
def : Via<mulhs, MULT, MFHI>;
def : Via<mulhu, MULTU, MFHI>;
def : Via<sdiv, DIV, MFLO>;
def : Via<srem, DIV, MFHI>;
def : Via<udiv, DIVU, MFLO>;
def : Via<urem, DIVU, MFHI>;

def : Pat<(i32 0), (i32 ZERO)>;
def : Pat<(i32 simm16:$value), (ADDIU ZERO, $value)>;
def : Pat<(i32 imm:$value), (ADDIU (LUI (High $value)), (Low $value))>;
def : Pat<(globaladdr:$symbol), (ADDIU (LUI (High $symbol)), (Low $symbol))>;
def : Pat<(frameindex:$object), (ADDIU $object, 0)>;
def : Pat<(not GPR:$a), (NOR $a, ZERO)>;
def : Pat<(seteq GPR:$a, GPR:$b), (SLTIU (XOR $a, $b), 1)>;
def : Pat<(setne GPR:$a, GPR:$b), (SLTU ZERO, (XOR $a, $b))>;

def : InstAlias<"nop", (SLL ZERO, ZERO, 0)>;
def : InstAlias<"move $d, $s", (OR GPR:$d, GPR:$s, ZERO)>;

//===--- Memory ---===//

def SelectAddress : Selector<[
  Case<(add frameindex:$object, simm16:$offset), (ops $object, $offset)>,
  Case<(frameindex:$object), (ops $object, 0)>,
  Case<(globaladdr:$symbol), (ops (LUI (High $symbol)), (Low $symbol))>,
  Case<(add GPR:$base, simm16:$offset), (ops $base, $offset)>,
  Case<(i32 GPR:$base), (ops $base, 0)>]>;
def address : ComplexPattern<iPTR, 2, "SelectAddress">;

class Load<bits<6> opcode, string name, SDPatternOperator op>
    : Access<opcode, (outs GPR:$t), (ins memory:$where), name, (set GPR:$t, (op address:$where))> { let mayLoad = true; }
class Store<bits<6> opcode, string name, SDPatternOperator op>
    : Access<opcode, (outs), (ins GPR:$t, memory:$where), name, (op GPR:$t, address:$where)> { let mayStore = true; }

def LB  : Load<0x20, "lb", sextloadi8>, Does<[{ t = int8_t(load8(where)); }]>;
def LH  : Load<0x21, "lh", sextloadi16>, Does<[{ t = int16_t(load16(where)); }]>;
def LW  : Load<0x23, "lw", load>, Does<[{ t = load32(where); }]>;
def LBU : Load<0x24, "lbu", zextloadi8>, Does<[{ t = load8(where); }]>;
def LHU : Load<0x25, "lhu", zextloadi16>, Does<[{ t = load16(where); }]>;
def SB  : Store<0x28, "sb", truncstorei8>, Does<[{ store8(where, t); }]>;
def SH  : Store<0x29, "sh", truncstorei16>, Does<[{ store16(where, t); }]>;
def SW  : Store<0x2B, "sw", store>, Does<[{ store32(where, t); }]>;

//===--- Control ---===//

class Branch<bits<6> opcode, string name, PatFrag test>
    : Format<opcode, (outs), (ins GPR:$s, GPR:$t, near:$to), name#" $s, $t, $to", [(brcond (test GPR:$s, GPR:$t), bb:$to)]>, S, T {
  bits<18> to;
  let Inst{25-0} = {s, t, to{17-2}};
}

class Absolute<bits<6> opcode, string name, list<dag> pattern = []> : Format<opcode, (outs), (ins far:$to), name#" $to", pattern> {
  bits<28> to;
  let Inst{25-0} = to{27-2};
}

class Through<bits<6> function, string name, SDNode op> : Special<function, (outs), (ins GPR:$s), name#" $s", [(op GPR:$s)]>, S {
  let Inst{25-21} = s;
}

let hasDelaySlot = true in {
  let isBranch = true, isTerminator = true in {
    def BEQ : Branch<0x04, "beq", seteq>, Does<[{ if (s == t) NextPC = to; }]>;
    def BNE : Branch<0x05, "bne", setne>, Does<[{ if (s != t) NextPC = to; }]>;
    let isBarrier = true in {
      def J  : Absolute<0x02, "j">, Does<[{ NextPC = to; }]>;
      def JR : Through<0x08, "jr", brind>, Does<[{ NextPC = s; }]> { let isIndirectBranch = true; }
    }
  }
  let isCall = true, Defs = [RA] in {
    def JAL  : Absolute<0x03, "jal", [(call globaladdr:$to)]>, Does<[{ RA = NextPC; NextPC = to; }]>;
    def JALR : Through<0x09, "jalr", call>, Does<[{ RA = NextPC; NextPC = s; }]> { let Inst{15-11} = 31; }
  }
  let isReturn = true, isTerminator = true, isBarrier = true, isCodeGenOnly = true, Uses = [RA] in
  def RET : Special<0x08, (outs), (ins), "jr $$ra", [(retflag)]>, Does<[{ NextPC = RA; }]> { let Inst{25-21} = 31; }
}

def BREAK : Special<0x0D, (outs), (ins), "break", [(trap)]>, Does<[{ trap(); }]> { let hasSideEffects = true; }

def : Pat<(brcond GPR:$a, bb:$to), (BNE $a, ZERO, $to)>;
def : Jump<[(J $target)]>;
def : OppositeBranches<BEQ, BNE>;
def : NoOperation<[(SLL ZERO, ZERO, 0)]>;

//===--- The stack and calls ---===//

def : FrameLayout<SP, 8> {
  let FramePointer = FP;
  let LinkRegister = RA;
  let ScratchRegister = AT;
  let MinFunctionAlignment = 4;
}

def : CopyRegister<GPR, GPR, [(OR $dst, $src, ZERO)]>;
def : SpillRegister<GPR, [(SW $reg, $base, $offset)]>;
def : ReloadRegister<GPR, [(LW $reg, $base, $offset)]>;
def : AddImmediate<[(ADDIU $dst, $src, $imm)]>;
def : AddImmediate<[(LUI $scratch, (High $imm)), (ADDIU $scratch, $scratch, (Low $imm)), (ADDU $dst, $src, $scratch)]>;
def : AlignStack<[(ADDIU $scratch, ZERO, $imm), (AND SP, SP, $scratch)]>;

// As in the o32 ABI, a doubleword starts in an even register, and the caller leaves room for the four.
defvar InRegisters = [A0, A1, A2, A3];
def Arguments : CallingConv<[
  CCIfByVal<CCPassByVal<4, 4>>,
  // clang passes a structure as words. What is left of it must lie as it would in memory.
  CCIfInReg<CCPromoteToUpperBitsInType<i32>>,
  CCIfSplit<CCAlignRegs<InRegisters, 2>>,
  CCAssignToReg<InRegisters>,
  CCIfSplit<CCAssignToStack<4, 8>>,
  CCAssignToStack<4, 4>]>;
def Results : CallingConv<[CCAssignToReg<[V0, V1]>]>;
def Preserved : CalleeSavedRegs<(add (sequence "S%u", 0, 7), FP)>;

def Unnamed : VarArgsInSpilledRegs<4, InRegisters> { let MaxAlign = 8; }

def : Convention<["ccc"], Arguments, Results, Preserved> {
  let ReservedStack = 16;
  let Variadic = Unnamed;
}

//===--- Interrupts and exceptions ---===//

// The registers of coprocessor 0. `Status` and `EBase` keep bit 22 inverted, so that it reads as set at the start. In
// `Status` that is BEV: until a program clears it, an exception is a fault.
foreach name = ["BadVAddr", "Status", "Cause", "EPC", "EBase"] in
  def name : Register<!tolower(name)>;
def control : UImm<i32, 5> { let Syntax = ["$$$0"]; }
def bank : UImm<i32, 3>;

class Coprocessor<bits<5> function, string name, dag outputs, dag inputs, code semantics>
    : Format<0x10, outputs, !con(inputs, (ins control:$d, bank:$bank)), name#" $t, $d{, $bank}">, D, T {
  bits<3> bank;
  let Inst{25-11} = {function, t, d};
  let Inst{2-0} = bank;
  let Semantics = semantics;
}

def : SemanticFunctions<[{
  // The lines from 0 to 5 follow the two interrupts that software raises.
  unsigned pending() { return Cause & 0x300 | bits(interruptLines(), 0, 6) << 10; }

  void enter(int kind, bool isInDelaySlot) {
    if (!(Status & 2)) { EPC = ThisPC; bits(Cause, 31, 1) = isInDelaySlot; }
    bits(Cause, 2, 5) = kind;
    Status |= 2;
    NextPC = (EBase ^ 0x400000) + 0x180;
  }

  void except(int kind, bool isInDelaySlot) { if (Status & 0x400000) enter(kind, isInDelaySlot); else trap(); }
}]>;

let hasSideEffects = true in {
  def MFC0 : Coprocessor<0, "mfc0", (outs GPR:$t), (ins), [{
    switch (d + 32 * bank) {
      case 8: t = BadVAddr; break;
      case 9: t = cycles(); break;
      case 12: t = Status ^ 0x400000; break;
      case 13: t = Cause | pending(); break;
      case 14: t = EPC; break;
      case 47: t = EBase ^ 0x400000; break;
      default: raise(10);
    }
  }]>;
  def MTC0 : Coprocessor<4, "mtc0", (outs), (ins GPR:$t), [{
    switch (d + 32 * bank) {
      case 12: Status = t ^ 0x400000; break;
      case 13: bits(Cause, 8, 2) = t >> 8; break;
      case 14: EPC = t; break;
      case 47: EBase = t & ~0xFFF ^ 0x400000; break;
      default: raise(10);
    }
  }]>;
  def SYSCALL : Special<0x0C, (outs), (ins), "syscall"> { let Semantics = "raise(8);"; }
  let Inst<25> = 1 in {
    def WAIT : Format<0x10, (outs), (ins), "wait"> { let Inst{5-0} = 0x20; let Semantics = "wait();"; }
    let isReturn = true, isTerminator = true, isBarrier = true in
    def ERET : Format<0x10, (outs), (ins), "eret"> { let Inst{5-0} = 0x18; let Semantics = "NextPC = EPC; Status &= ~2;"; }
  }
}

def : InterruptEntry {
  // An interrupt that software raises counts as one of the lines 6 and 7.
  let Select = [{ unsigned due = pending() & Status; return (Status & 7) == 1 && due ? 21 - ctlz(due) & 7 : -1; }];
  let Enter = "enter(0, false);";
  let Wakes = "return pending() & Status;";
}
def : ExceptionEntry<"raise", "except(Value, InDelaySlot);">;
def : ExceptionEntry<"misaligned load", "except(4, InDelaySlot); BadVAddr = Value;">;
def : ExceptionEntry<"misaligned store", "except(5, InDelaySlot); BadVAddr = Value;">;
foreach pair = [["fetch", "6"], ["load", "7"], ["store", "7"], ["trap", "9"], ["illegal", "10"]] in
  def : ExceptionEntry<pair[0], "except("#pair[1]#", InDelaySlot);">;

// The one handler has the attributes `interrupt` and `section(".exception")`.
def : Placement<".exception", 0x400180>;
def : Convention<["interrupt eic"], Arguments, Results, CalleeSavedRegs<Usable>> { let Return = ERET; }
def : ExtraState<"`hi` and `lo`", [ACC], []>;
def : SaveExtraState<[(ADDIU SP, SP, -8), (MFHI K0), (SW K0, SP, 0), (MFLO K0), (SW K0, SP, 4)]>;
def : RestoreExtraState<[(LW K0, SP, 0), (MTHI K0), (LW K0, SP, 4), (MTLO K0), (ADDIU SP, SP, 8)]>;
def : InterruptMasking<"mfc0 $0, $$12\n ori $$k1, $0, 1\n xori $$k1, $$k1, 1\n mtc0 $$k1, $$12", "mtc0 $0, $$12">;

//===--- The computer around the CPU ---===//

def : Memory<0, 0x400000>;

def : System {
  let ConsolePort = 0x10000000;
  let ExitPort = 0x10000004;
  let needsAlignment = true;
  let Startup = [{
        .section .init, "ax"
        .globl _start
_start: lui $sp, %hi(__stack_top - 16)
        addiu $sp, $sp, %lo(__stack_top - 16)
        jal __start
        nop
  }];
}
