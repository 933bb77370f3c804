// A small CPU with flags, whose every instruction says what it does. The tests break it in one place after another.

include "prelude.td"

def Proven : Target { let PointerWidth = 32; }

foreach n = 0...15 in
  def R#n : Register<"r"#n> { let HWEncoding = n; }
def FLAGS : Register<"flags">;
def GPR : RegisterClass<"", [i32], 32, (sequence "R%u", 0, 15)>;
let HeldBy = FLAGS in {
  def Z : State<1>;
  def C : State<1>;
}

def simm16 : SImm<i32, 16>, ImmLeaf<i32, [{ return isInt<16>(Imm); }]>;
def uimm16 : UImm<i32, 16>;
def distance : PCRel<OtherVT, 18, 2>;
def Upper : Modifier<"ha($)"> { let Shift = 16; let Width = 16; let isRounded = true; }
def Lower : Modifier<"lo($)"> { let Width = 16; let isSigned = true; }

class Format<bits<6> opcode, dag outputs, dag inputs, string syntax, code does> : Instruction {
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let AsmString = syntax;
  let Semantics = does;
  bits<32> Inst = 0;
  let Inst{31-26} = opcode;
}

class Three<bits<6> opcode, string name, code does> : Format<opcode, (outs GPR:$d), (ins GPR:$a, GPR:$b), name#" $d, $a, $b", does> {
  bits<4> d;
  bits<4> a;
  bits<4> b;
  let Inst{25-14} = {d, a, b};
}
class Immediate<bits<6> opcode, dag outputs, dag inputs, string name, code does>
    : Format<opcode, outputs, inputs, name#" $d, $a, $imm", does> {
  bits<4> d;
  bits<4> a;
  bits<16> imm;
  let Inst{25-18} = {d, a};
  let Inst{15-0} = imm;
}
class Branch<bits<6> opcode, string name, code when> : Format<opcode, (outs), (ins distance:$to), name#" $to", "if ("#when#") NextPC = to;"> {
  bits<18> to;
  let Inst{15-0} = to{17-2};
  let isBranch = true;
  let isTerminator = true;
}
class Through<bits<6> opcode, string name, code does> : Format<opcode, (outs), (ins GPR:$a), name#" $a", does> {
  bits<4> a;
  let Inst{21-18} = a;
}

def ADD  : Three<1, "add", "d = a + b;">;
def AND  : Three<2, "and", "d = a & b;">;
def XOR  : Three<3, "xor", "d = a ^ b;">;
def SUB  : Three<4, "sub", "d = a - b; Z = a == b; C = a < b;"> { let Defs = [FLAGS]; }
def SHR  : Three<5, "shr", "d = a >> (b & 31);">;
def SAR  : Three<20, "sar", "d = int32_t(a) >> (b & 31);">;
def SHL  : Three<6, "shl", "d = a << (b & 31);">;
def ADDI : Immediate<7, (outs GPR:$d), (ins GPR:$a, simm16:$imm), "addi", "d = a + imm;">;
def LUI  : Format<8, (outs GPR:$d), (ins uimm16:$imm), "lui $d, $imm", "d = imm << 16;"> {
  bits<4> d;
  bits<16> imm;
  let Inst{25-22} = d;
  let Inst{15-0} = imm;
}
let mayLoad = true in
def LDR  : Immediate<9, (outs GPR:$d), (ins GPR:$a, simm16:$imm), "ldr", "d = load32(a + imm);">;
let mayStore = true in {
  def STR : Immediate<10, (outs), (ins GPR:$d, GPR:$a, simm16:$imm), "str", "store32(a + imm, d);">;
  def STB : Immediate<11, (outs), (ins GPR:$d, GPR:$a, simm16:$imm), "stb", "store8(a + imm, d);">;
}
let Uses = [FLAGS] in {
  def BEQ : Branch<12, "beq", "Z">;
  def BNE : Branch<13, "bne", "!Z">;
  def BLO : Branch<14, "blo", "C">;
}
let isBarrier = true in
def JMP  : Branch<15, "jmp", "true">;
let isBranch = true, isTerminator = true, isBarrier = true, isIndirectBranch = true in
def JR   : Through<16, "jr", "NextPC = a;">;
let isCall = true, Defs = [R15] in
def CALL : Through<17, "call", "R15 = NextPC; NextPC = a;">;
let isReturn = true, isTerminator = true, isBarrier = true, Uses = [R15] in
def RET  : Format<18, (outs), (ins), "ret", "NextPC = R15;">;

let isPseudo = true, OutOperandList = (outs GPR:$d), InOperandList = (ins GPR:$a, GPR:$b), Constraints = "@earlyclobber $d" in
def ANDN : Instruction;
def : Expansion<ANDN, [(AND $d, $a, $b), (XOR $d, $d, $a)]>;

def : Pat<(add GPR:$a, GPR:$b), (ADD $a, $b)>;
def : Pat<(add GPR:$a, simm16:$b), (ADDI $a, $b)>;
def : Pat<(and GPR:$a, GPR:$b), (AND $a, $b)>;
def : Pat<(and GPR:$a, (not GPR:$b)), (ANDN $a, $b)>;
def : Pat<(xor GPR:$a, GPR:$b), (XOR $a, $b)>;
def : Pat<(sub GPR:$a, GPR:$b), (SUB $a, $b)>;
def : Pat<(srl GPR:$a, GPR:$b), (SHR $a, $b)>;
def : Pat<(sra GPR:$a, GPR:$b), (SAR $a, $b)>;
def : Pat<(shl GPR:$a, GPR:$b), (SHL $a, $b)>;
def : Expand<(or i32:$a, i32:$b), (xor (xor $a, $b), (and $a, $b))>;
def : Pat<(i32 imm:$value), (ADDI (LUI (Upper $value)), (Lower $value))>;
def : Pat<(globaladdr:$symbol), (ADDI (LUI (Upper $symbol)), (Lower $symbol))>;
def : Pat<(frameindex:$object), (ADDI $object, 0)>;

def SelectAddress : Selector<[
  Case<(frameindex:$object), (ops $object, 0)>,
  Case<(add GPR:$base, simm16:$offset), (ops $base, $offset)>,
  Case<(i32 GPR:$base), (ops $base, 0)>]>;
def address : ComplexPattern<iPTR, 2, "SelectAddress">;
def : Pat<(i32 (load address:$at)), (LDR $at)>;
def : Pat<(store GPR:$value, address:$at), (STR $value, $at)>;
def : Pat<(truncstorei8 GPR:$value, address:$at), (STB $value, $at)>;

def : Pat<(brcond (seteq GPR:$a, GPR:$b), bb:$to), (seq (SUB $a, $b), (BEQ $to))>;
def : Pat<(brcond (setult GPR:$a, GPR:$b), bb:$to), (seq (SUB $a, $b), (BLO $to))>;
def : Pat<(brind GPR:$to), (JR $to)>;
def : Pat<(call GPR:$callee), (CALL $callee)>;
def : Pat<(retflag), (RET)>;
def : OppositeBranches<BEQ, BNE>;
def : Relaxation<(BEQ $to), [(BNE past_end), (JMP $to)]>;

def : FrameLayout<R14, 8> { let FramePointer = R13; let LinkRegister = R15; let ScratchRegister = R12; }
def : Jump<[(JMP $target)]>;
def : CopyRegister<GPR, GPR, [(ADDI $dst, $src, 0)]>;
def : SpillRegister<GPR, [(STR $reg, $base, $offset)]>;
def : ReloadRegister<GPR, [(LDR $reg, $base, $offset)]>;
def : AddImmediate<[(ADDI $dst, $src, $imm)]>;
def : AddImmediate<[(LUI $scratch, (Upper $imm)), (ADDI $scratch, $scratch, (Lower $imm)), (ADD $dst, $src, $scratch)]>;

def Words : CallingConv<[
  CCIfType<[i1, i8, i16], CCPromoteToType<i32>>, CCIfNotArgVarArg<CCAssignToReg<[R0, R1, R2, R3]>>, CCAssignToStack<4, 4>]>;
def : Convention<["ccc"], Words, Words, CalleeSavedRegs<(add R8, R9, R10, R11, R13)>> { let Variadic = VarArgsOnStack<4>; }
