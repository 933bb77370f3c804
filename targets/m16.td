// m16: a 16-bit CPU in the spirit of the LC-3, and as poor. It cannot multiply or divide, and shifts by one bit.
//
// It has eight registers and no flags. Memory is 64 KiB of bytes, little-endian. An instruction is one word, whose
// top four bits are the opcode:
//
//   0000 trap... 0100 mvi         1000 ldb    1100 jmp
//   0001 add...  0101 lui, ori    1001 stb    1101 call
//   0010 addi    0110 ldr         1010 bz     1110 jr, callr, jmpf, callf
//   0011 not...  0111 str         1011 bnz    1111 andi
//
// Copy this file to describe a CPU of your own.

include "prelude.td"

def M16 : Target {
  let Name = "m16";
  // clang knows no m16, but this CPU has the same sizes of types.
  let Triples = ["msp430"];
  let PointerWidth = 16;
  let CommentString = ";";
  let SeparatorString = "";
}

//===--- Registers ---===//

foreach n = 0...5 in
  def R#n : Register<"r"#n> { let HWEncoding = n; }
def SP : Register<"sp", ["r6"]> { let HWEncoding = 6; }
def LR : Register<"lr", ["r7"]> { let HWEncoding = 7; }

def GPR : RegisterClass<"M16", [i16], 16, (add (sequence "R%u", 0, 5), LR, SP)>;

//===--- Operands ---===//

// An immediate is an operand, and also the pattern for the constants that fit it.
def simm6 : SImm<i16, 6>, ImmLeaf<i16, [{ return isInt<6>(Imm); }]> { let Syntax = ["#$0"]; }
def uimm8 : UImm<i16, 8>, ImmLeaf<i16, [{ return isUInt<8>(Imm); }]> { let Syntax = ["#$0"]; }

// The two bytes of an address or of a constant.
def High : Modifier<"hi($)"> { let Shift = 8; let Width = 8; }
def Low  : Modifier<"lo($)"> { let Width = 8; }

// Distances count from the instruction itself.
def near    : PCRel<OtherVT, 10, 1>;
def middle  : PCRel<OtherVT, 13, 1>;
def address : UImm<i16, 16>;

// An address is a register plus six bits of offset, which count words where a word is moved.
class Address<Operand offset> : Operand<iPTR> {
  let MIOperandInfo = (ops GPR:$base, offset:$offset);
  let Syntax = ["[$base{, #$offset}]"];
}
def wordOffset : SImm<i16, 7, 1>, ImmLeaf<i16, [{ return isShiftedInt<6, 1>(Imm); }]>;
def byteOffset : SImm<i16, 6>, ImmLeaf<i16, [{ return isInt<6>(Imm); }]>;
def wordMemory : Address<wordOffset>;
def byteMemory : Address<byteOffset>;

// How a computed address becomes those two operands. The first case that fits counts.
class SelectAddress<Operand offset> : Selector<[
  Case<(add frameindex:$object, offset:$offset), (ops $object, $offset)>,
  Case<(frameindex:$object), (ops $object, 0)>,
  Case<(add GPR:$base, offset:$offset), (ops $base, $offset)>,
  Case<(i16 GPR:$base), (ops $base, 0)>]>;
def SelectWord : SelectAddress<wordOffset>;
def SelectByte : SelectAddress<byteOffset>;
def wordAddress : ComplexPattern<iPTR, 2, "SelectWord">;
def byteAddress : ComplexPattern<iPTR, 2, "SelectByte">;

//===--- Formats. A field that is named after an operand holds it. ---===//

class Format<bits<4> opcode, dag outputs, dag inputs, string syntax, list<dag> pattern = []> : Instruction {
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let AsmString = syntax;
  let Pattern = pattern;
  bits<16> Inst;
  let Inst{15-12} = opcode;
}

class Binary<bits<3> function, string name, SDPatternOperator op>
    : Format<0b0001, (outs GPR:$d), (ins GPR:$a, GPR:$b), name#" $d, $a, $b", [(set GPR:$d, (op GPR:$a, GPR:$b))]> {
  bits<3> d;
  bits<3> a;
  bits<3> b;
  let Inst{11-0} = {d, a, function, b};
}

class WithImmediate<bits<4> opcode, string name, SDNode op>
    : Format<opcode, (outs GPR:$d), (ins GPR:$a, simm6:$imm), name#" $d, $a, $imm",
             [(set GPR:$d, (op GPR:$a, simm6:$imm))]> {
  bits<3> d;
  bits<3> a;
  bits<6> imm;
  let Inst{11-0} = {d, a, imm};
}

class Unary<bits<6> function, string name, dag value>
    : Format<0b0011, (outs GPR:$d), (ins GPR:$a), name#" $d, $a", [(set GPR:$d, value)]> {
  bits<3> d;
  bits<3> a;
  let Inst{11-0} = {d, a, function};
}

class Constant<bits<4> opcode, dag inputs, string name, list<dag> pattern = []>
    : Format<opcode, (outs GPR:$d), inputs, name#" $d, $imm", pattern> {
  bits<3> d;
  bits<8> imm;
  let Inst{11-9} = d;
}

class Access<bits<4> opcode, dag outputs, dag inputs, string name, dag pattern>
    : Format<opcode, outputs, inputs, name#" $r, $where", [pattern]> {
  bits<3> r;
  bits<3> base;
  bits<7> offset;
  let Inst{11-6} = {r, base};
  let mayLoad = !not(opcode{0});
  let mayStore = opcode{0};
}
class WordAccess<bits<4> opcode, dag outputs, dag inputs, string name, dag pattern>
    : Access<opcode, outputs, inputs, name, pattern> { let Inst{5-0} = offset{6-1}; }
class ByteAccess<bits<4> opcode, dag outputs, dag inputs, string name, dag pattern>
    : Access<opcode, outputs, inputs, name, pattern> { let Inst{5-0} = offset{5-0}; }

class Branch<bits<4> opcode, string name, PatFrag test>
    : Format<opcode, (outs), (ins GPR:$a, near:$label), name#" $a, $label", [(brcond (test GPR:$a, 0), bb:$label)]> {
  bits<3> a;
  bits<10> label;
  let Inst{11-0} = {a, label{9-1}};
}

class Relative<bits<4> opcode, string name, list<dag> pattern>
    : Format<opcode, (outs), (ins middle:$label), name#" $label", pattern> {
  bits<13> label;
  let Inst{11-0} = label{12-1};
}

class ThroughRegister<bit links, string name, SDNode op>
    : Format<0b1110, (outs), (ins GPR:$a), name#" $a", [(op GPR:$a)]> {
  bits<3> a;
  let Inst{11-0} = {links, 0b00, a, 0b000000};
}

// These go to the address in the word that follows them, and return past it.
class Far<bit links, string name> : Instruction {
  let InOperandList = (ins address:$label);
  let AsmString = name#" $label";
  bits<16> label;
  bits<32> Inst = {label, 0b1110, links, 0b10000000000};
}

//===--- Arithmetic. `target check` proves each pattern against the `Semantics`. ---===//

let isCommutable = true in {
  def ADD : Binary<0, "add", add> { let Semantics = [{ d = a + b; }]; }
  def AND : Binary<1, "and", and> { let Semantics = [{ d = a & b; }]; }
  def OR  : Binary<2, "or", or> { let Semantics = [{ d = a | b; }]; }
  def XOR : Binary<3, "xor", xor> { let Semantics = [{ d = a ^ b; }]; }
}
def SUB  : Binary<4, "sub", sub> { let Semantics = [{ d = a - b; }]; }
def SLT  : Binary<5, "slt", setlt> { let Semantics = [{ d = int16_t(a) < int16_t(b); }]; }
def SLTU : Binary<6, "sltu", setult> { let Semantics = [{ d = a < b; }]; }

def ADDI : WithImmediate<0b0010, "addi", add> { let Semantics = [{ d = a + imm; }]; }
def ANDI : WithImmediate<0b1111, "andi", and> { let Semantics = [{ d = a & imm; }]; }

let isMoveReg = true in
def MOV  : Unary<0, "mov", (i16 GPR:$a)> { let Pattern = []; let Semantics = [{ d = a; }]; }
def NOT  : Unary<1, "not", (not GPR:$a)> { let Semantics = [{ d = ~a; }]; }
def NEG  : Unary<2, "neg", (ineg GPR:$a)> { let Semantics = [{ d = -a; }]; }
def SHR  : Unary<3, "shr", (srl GPR:$a, 1)> { let Semantics = [{ d = a >> 1; }]; }
def SAR  : Unary<4, "sar", (sra GPR:$a, 1)> { let Semantics = [{ d = int16_t(a) >> 1; }]; }
def SWAB : Unary<5, "swab", (bswap GPR:$a)> { let Semantics = [{ d = a << 8 | a >> 8; }]; }
def SXB  : Unary<6, "sxb", (sext_inreg GPR:$a, i8)> { let Semantics = [{ d = int8_t(a); }]; }
def ZXB  : Unary<7, "zxb", (and GPR:$a, 255)> { let Semantics = [{ d = uint8_t(a); }]; }
def SEQZ : Unary<8, "seqz", (seteq GPR:$a, 0)> { let Semantics = [{ d = a == 0; }]; }
def SNEZ : Unary<9, "snez", (setne GPR:$a, 0)> { let Semantics = [{ d = a != 0; }]; }

//===--- Constants and addresses ---===//

let isReMaterializable = true in {
  def MVI : Constant<0b0100, (ins simm6:$imm), "mvi", [(set GPR:$d, simm6:$imm)]> {
    let Inst{8-0} = {0b000, imm{5-0}};
    let Semantics = [{ d = imm; }];
  }
  def LUI : Constant<0b0101, (ins uimm8:$imm), "lui"> {
    let Inst{8-0} = {0, imm};
    let Semantics = [{ d = imm << 8; }];
  }
}
let Constraints = "$d = $a" in
def ORI : Constant<0b0101, (ins GPR:$a, uimm8:$imm), "ori", [(set GPR:$d, (or GPR:$a, uimm8:$imm))]> {
  let Inst{8-0} = {1, imm};
  let Semantics = [{ d = a | imm; }];
}

// The two as one, so that the allocator can do them again instead of keeping their result.
let isPseudo = true, isReMaterializable = true, Cost = 2 in
def LI : Format<0, (outs GPR:$d), (ins address:$value), "">;
def : Expansion<LI, [(LUI $d, (High $value)), (ORI $d, $d, (Low $value))]>;

def highByte : ImmLeaf<i16, [{ return (Imm & 0xff) == 0; }]>;
def : Pat<(i16 highByte:$value), (LUI (High $value))>;
def : Pat<(i16 imm:$value), (LI $value)>;
def : Pat<(globaladdr:$symbol), (LI $symbol)>;
def : Pat<(frameindex:$object), (ADDI $object, 0)>;

//===--- What takes several instructions. The compiler derives the rest. ---===//

def : Pat<(shl GPR:$a, 1), (ADD $a, $a)>;
def : Pat<(shl GPR:$a, 8), (SWAB (ZXB $a))>;
def : Pat<(srl GPR:$a, 8), (ZXB (SWAB $a))>;
def : Pat<(sra GPR:$a, 8), (SXB (SWAB $a))>;
def : Pat<(srl GPR:$a, 15), (SLT $a, (MVI 0))>;
def : Pat<(sra GPR:$a, 15), (NEG (SLT $a, (MVI 0)))>;
def : Pat<(seteq GPR:$a, GPR:$b), (SEQZ (XOR $a, $b))>;
def : Pat<(setne GPR:$a, GPR:$b), (SNEZ (XOR $a, $b))>;

//===--- Memory ---===//

let Semantics = [{ r = load16(where); }] in
def LDR : WordAccess<0b0110, (outs GPR:$r), (ins wordMemory:$where), "ldr", (set GPR:$r, (load wordAddress:$where))>;
let Semantics = [{ store16(where, r); }] in
def STR : WordAccess<0b0111, (outs), (ins GPR:$r, wordMemory:$where), "str", (store GPR:$r, wordAddress:$where)>;
let Semantics = [{ r = load8(where); }] in
def LDB : ByteAccess<0b1000, (outs GPR:$r), (ins byteMemory:$where), "ldb",
                     (set GPR:$r, (zextloadi8 byteAddress:$where))>;
let Semantics = [{ store8(where, r); }] in
def STB : ByteAccess<0b1001, (outs), (ins GPR:$r, byteMemory:$where), "stb", (truncstorei8 GPR:$r, byteAddress:$where)>;

def : UnalignedAccess;
def : InlineAsmAddress<wordAddress>;

//===--- Control ---===//

let isBranch = true, isTerminator = true in {
  def BZ  : Branch<0b1010, "bz", seteq> { let Semantics = [{ if (a == 0) NextPC = label; }]; }
  def BNZ : Branch<0b1011, "bnz", setne> { let Semantics = [{ if (a != 0) NextPC = label; }]; }
  let isBarrier = true in {
    def JMP  : Relative<0b1100, "jmp", [(br bb:$label)]> { let Semantics = [{ NextPC = label; }]; }
    def JMPF : Far<false, "jmpf"> { let Semantics = [{ NextPC = label; }]; }
    let isIndirectBranch = true in
    def JR   : ThroughRegister<false, "jr", brind> { let Semantics = [{ NextPC = a; }]; }
  }
}

// A call leaves the address to return to in `lr`.
let isCall = true, Defs = [LR] in {
  let Semantics = [{ LR = NextPC; NextPC = label; }] in {
    def CALL  : Relative<0b1101, "call", [(call globaladdr:$label)]>;
    def CALLF : Far<true, "callf">;
  }
  def CALLR : ThroughRegister<true, "callr", call> { let Semantics = [{ LR = NextPC; NextPC = a; }]; }
}

let isReturn = true, isTerminator = true, isBarrier = true, isCodeGenOnly = true, Uses = [LR],
    Semantics = [{ NextPC = LR; }] in
def RET : Format<0b1110, (outs), (ins), "ret", [(retflag)]> { let Inst{11-0} = 0b000111000000; }
def : InstAlias<"ret", (JR LR)>;
def : InstAlias<"nop", (MOV R0, R0)>;

// All zeros, so that a program that runs into empty memory stops.
let hasSideEffects = true, Semantics = [{ trap(); }] in
def TRAP : Format<0b0000, (outs), (ins), "trap", [(trap)]> { let Inst{11-0} = 0; }

def : Pat<(brcond GPR:$a, bb:$label), (BNZ $a, $label)>;
def : Pat<(brcond (seteq GPR:$a, GPR:$b), bb:$label), (BZ (XOR $a, $b), $label)>;
def : Pat<(brcond (setne GPR:$a, GPR:$b), bb:$label), (BNZ (XOR $a, $b), $label)>;
def : Pat<(brcond (setge GPR:$a, GPR:$b), bb:$label), (BZ (SLT $a, $b), $label)>;
def : Pat<(brcond (setle GPR:$a, GPR:$b), bb:$label), (BZ (SLT $b, $a), $label)>;
def : Pat<(brcond (setuge GPR:$a, GPR:$b), bb:$label), (BZ (SLTU $a, $b), $label)>;
def : Pat<(brcond (setule GPR:$a, GPR:$b), bb:$label), (BZ (SLTU $b, $a), $label)>;

def : Jump<[(JMP $target)]>;
def : OppositeBranches<BZ, BNZ>;

// What the assembler writes where a label is out of reach.
def : Relaxation<(BZ $a, $label), [(BNZ $a, past_end), (JMP $label)]>;
def : Relaxation<(BNZ $a, $label), [(BZ $a, past_end), (JMP $label)]>;
let WhenUnknown = true in {
  def : Relaxation<(JMP $label), [(JMPF $label)]>;
  def : Relaxation<(CALL $label), [(CALLF $label)]>;
}

//===--- The stack ---===//

def : FrameLayout<SP, 2> {
  let FramePointer = R5;
  let LinkRegister = LR;
  let ScratchRegister = R3;
  let MinFunctionAlignment = 2;
}

def : SpillRegister<GPR, [(STR $reg, $base, $offset)]>;
def : ReloadRegister<GPR, [(LDR $reg, $base, $offset)]>;
def : AddImmediate<[(ADDI $dst, $src, $imm)]>;
def : AddImmediate<[(LUI $scratch, (High $imm)), (ORI $scratch, $scratch, (Low $imm)), (ADD $dst, $src, $scratch)]>;
def : AlignStack<[(LUI $scratch, (High $imm)), (ORI $scratch, $scratch, (Low $imm)), (AND SP, SP, $scratch)]>;

// For `zero-call-used-regs` and `patchable-function-entry`.
def : RegisterClearing<GPR, [(MVI $reg, 0)]>;
def : PatchSpace<1, [(MOV R0, R0)]>;

//===--- Calls ---===//

def Arguments : CallingConv<[
  // For this triple, clang's `va_arg` finds a structure by its address.
  CCIfByVal<CCIfArgVarArg<CCPassIndirect<i16>>>,
  CCIfByVal<CCPassByVal<2, 2>>,
  CCIfType<[i1, i8], CCPromoteToType<i16>>,
  CCIfNotArgVarArg<CCAssignToReg<[R0, R1, R2]>>,
  CCAssignToStack<2, 2>]>;

// A result of more than two words goes through memory.
def Results : CallingConv<[CCIfType<[i1, i8], CCPromoteToType<i16>>, CCAssignToReg<[R0, R1]>]>;

def Preserved : CalleeSavedRegs<(add R4, R5)>;

def : Convention<["ccc"], Arguments, Results, Preserved> {
  let Variadic = VarArgsOnStack<2>;
  let IntType = i16;
}

//===--- Interrupts ---===//

// Bit 0 allows interrupts.
def M16Status : Register<"status">;

class M16Control<bits<3> function, string syntax, code semantics, dag outputs = (outs), dag inputs = (ins)>
    : Format<0b0000, outputs, inputs, syntax> {
  bits<3> r;
  let Inst{11-0} = {0b111111, function, r};
  let Semantics = semantics;
  let hasSideEffects = true;
}
let r = 0 in {
  def M16_EI   : M16Control<0, "ei", "M16Status = 1;">;
  def M16_DI   : M16Control<1, "di", "M16Status = 0;">;
  def M16_WAIT : M16Control<2, "wait", "wait();">;
  let isReturn = true, isTerminator = true, isBarrier = true in
  def M16_RETI : M16Control<3, "reti", "NextPC = load16(SP); SP += 2; M16Status = 1;">;
}
def M16_MFS : M16Control<4, "mfs $r", "r = M16Status;", (outs GPR:$r)>;
def M16_MTS : M16Control<5, "mts $r", "M16Status = r & 1;", (outs), (ins GPR:$r)>;

// The lowest of eight lines comes first. The CPU pushes the address to return to, and finds the handler in a table.
def : InterruptEntry {
  let Select = [{ uint8_t lines = interruptLines(); return M16Status && lines ? cttz(lines) : -1; }];
  let Enter = [{ SP -= 2; store16(SP, NextPC); M16Status = 0; NextPC = load16(0xFFE0 + 2 * Line); }];
  let Cycles = 2;
}
foreach line = 0...7 in
  def : Placement<"__interrupt_vector_"#line, !add(0xFFE0, !mul(2, line))>;

// For a function with the attribute `interrupt(LINE)`.
def : Convention<["msp430_intrcc"], Arguments, Results, CalleeSavedRegs<(add (sequence "R%u", 0, 5), LR)>> {
  let Return = M16_RETI;
  let VectorSection = "__interrupt_vector_";
}
def : InterruptMasking<"mfs $0\n di", "mts $0">;

//===--- The computer around the CPU ---===//

def : Memory<0x0000, 0xFF00>;

def : System {
  let ConsolePort = 0xFF00;
  let ExitPort = 0xFF02;
  let Startup = [{
        .section .init, "ax"
        .globl _start
_start: lui sp, #hi(__stack_top)
        ori sp, #lo(__stack_top)
        call __start
  }];
}
