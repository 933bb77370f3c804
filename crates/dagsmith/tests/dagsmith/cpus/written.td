// A small 32-bit CPU whose patterns and sequences are all written by hand.

include "prelude.td"

def TheTarget : Target {
  let Name = "cpu";
  // C is compiled for a CPU that clang knows and whose types have the sizes that you want: "msp430" has 16 bits.
  let Triples = ["riscv32-unknown-elf"];
  let PointerWidth = 32;
}

//===--- Registers ---===//

def ZERO : Register<"zero", ["r0"]> { let HWEncoding = 0; let isConstant = true; }
foreach n = 1...13 in
  def R#n : Register<"r"#n> { let HWEncoding = n; }
def SP : Register<"sp", ["r14"]> { let HWEncoding = 14; }
def LR : Register<"lr", ["r15"]> { let HWEncoding = 15; }

// The allocator tries them in this order.
def GPR : RegisterClass<"", [i32], 32, (add (sequence "R%u", 1, 13), LR, SP, ZERO)>;

//===--- Operands ---===//

// An operand, and also the pattern for the constants that fit it. `[{ }]` holds a little C++.
def simm16 : SImm<i32, 16>, ImmLeaf<i32, [{ return isInt<16>(Imm); }]>;
def uimm16 : UImm<i32, 16>, ImmLeaf<i32, [{ return isUInt<16>(Imm); }]>;

// Distances from the instruction to a label. Their two low bits are zero, and are not stored.
def near : PCRel<OtherVT, 18, 2>;
def far  : PCRel<OtherVT, 26, 2>;

// The halves of an address or of a constant.
def High : Modifier<"%hi($)"> { let Shift = 16; let Width = 16; }
def Low  : Modifier<"%lo($)"> { let Width = 16; }

// An address is a register plus an offset. The selector says how to find the two; its first case that fits counts.
def memory : Operand<iPTR> {
  let MIOperandInfo = (ops GPR:$a, simm16:$imm);
  let Syntax = ["{$imm}($a)"];
}
def SelectAddress : Selector<[
  Case<(add frameindex:$object, simm16:$offset), (ops $object, $offset)>,
  Case<(frameindex:$object), (ops $object, 0)>,
  Case<(add GPR:$base, simm16:$offset), (ops $base, $offset)>,
  Case<(i32 GPR:$base), (ops $base, 0)>]>;
def address : ComplexPattern<iPTR, 2, "SelectAddress">;

//===--- Formats. A field that is named after an operand holds it. ---===//

class Format<bits<8> opcode, dag outputs, dag inputs, string syntax, list<dag> pattern = []> : Instruction {
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let AsmString = syntax;
  // What it computes. The compiler selects it by this, and the simulator runs it by this.
  let Pattern = pattern;
  bits<4> d;
  bits<4> a;
  bits<26> imm;
  bits<32> Inst;
  let Inst{31-24} = opcode;
}

class Binary<bits<8> opcode, string name, SDPatternOperator op>
    : Format<opcode, (outs GPR:$d), (ins GPR:$a, GPR:$b), name#" $d, $a, $b", [(set GPR:$d, (op GPR:$a, GPR:$b))]> {
  bits<4> b;
  let Inst{23-0} = {d, a, 0b000000000000, b};
}

class WithImmediate<bits<8> opcode, dag outputs, dag inputs, string syntax, list<dag> pattern>
    : Format<opcode, outputs, inputs, syntax, pattern> {
  let Inst{23-0} = {d, a, imm{15-0}};
}

class BinaryImmediate<bits<8> opcode, string name, SDNode op, Operand type>
    : WithImmediate<opcode, (outs GPR:$d), (ins GPR:$a, type:$imm), name#" $d, $a, $imm",
                    [(set GPR:$d, (op GPR:$a, type:$imm))]>;

class Load<bits<8> opcode, string name, SDPatternOperator op>
    : WithImmediate<opcode, (outs GPR:$d), (ins memory:$from), name#" $d, $from", [(set GPR:$d, (op address:$from))]> {
  let mayLoad = true;
}

class Store<bits<8> opcode, string name, SDPatternOperator op>
    : WithImmediate<opcode, (outs), (ins GPR:$d, memory:$to), name#" $d, $to", [(op GPR:$d, address:$to)]> {
  let mayStore = true;
}

class Branch<bits<8> opcode, string name, PatFrag test>
    : Format<opcode, (outs), (ins GPR:$d, GPR:$a, near:$imm), name#" $d, $a, $imm",
             [(brcond (test GPR:$d, GPR:$a), bb:$imm)]> {
  let Inst{23-0} = {d, a, imm{17-2}};
  let isBranch = true;
  let isTerminator = true;
}

class ToLabel<bits<8> opcode, string name, dag pattern>
    : Format<opcode, (outs), (ins far:$imm), name#" $imm", [pattern]> {
  let Inst{23-0} = imm{25-2};
}

class ToRegister<bits<8> opcode, string name, SDNode op>
    : Format<opcode, (outs), (ins GPR:$a), name#" $a", [(op GPR:$a)]> {
  let Inst{23-0} = 0;
  let Inst{19-16} = a;
}

//===--- Instructions ---===//

def ADD  : Binary<0x01, "add", add>;
def SUB  : Binary<0x02, "sub", sub>;
def AND  : Binary<0x03, "and", and>;
def OR   : Binary<0x04, "or", or>;
def XOR  : Binary<0x05, "xor", xor>;
def SHL  : Binary<0x06, "shl", shl>;
def SHR  : Binary<0x07, "shr", srl>;
def SAR  : Binary<0x08, "sar", sra>;
def SLT  : Binary<0x09, "slt", setlt>;
def SLTU : Binary<0x0A, "sltu", setult>;

def ADDI : BinaryImmediate<0x10, "addi", add, simm16>;
def ANDI : BinaryImmediate<0x11, "andi", and, uimm16>;
def ORI  : BinaryImmediate<0x12, "ori", or, uimm16>;

// No pattern says what this one does, so the simulator is told outright.
def LUI : WithImmediate<0x13, (outs GPR:$d), (ins uimm16:$imm), "lui $d, $imm", []> {
  let a = 0;
  let Semantics = [{ d = imm << 16; }];
}

def LDW : Load<0x20, "ldw", load>;
def LDH : Load<0x21, "ldh", zextloadi16>;
def LDB : Load<0x22, "ldb", zextloadi8>;
def STW : Store<0x28, "stw", store>;
def STH : Store<0x29, "sth", truncstorei16>;
def STB : Store<0x2A, "stb", truncstorei8>;

def BEQ : Branch<0x30, "beq", seteq>;
def BNE : Branch<0x31, "bne", setne>;

let isTerminator = true, isBarrier = true in {
  def JMP : ToLabel<0x38, "jmp", (br bb:$imm)> { let isBranch = true; }
  def JR  : ToRegister<0x39, "jr", brind> { let isBranch = true; let isIndirectBranch = true; }
  def RET : Format<0x3A, (outs), (ins), "ret", [(retflag)]> {
    let Inst{23-0} = 0;
    let isReturn = true;
    let Uses = [LR];
  }
}

let isCall = true, Defs = [LR] in {
  def CALL  : ToLabel<0x3B, "call", (call globaladdr:$imm)>;
  def CALLR : ToRegister<0x3C, "callr", call>;
}

def : InstAlias<"mov $d, $a", (ADDI GPR:$d, GPR:$a, 0)>;

//===--- What takes other instructions than its own ---===//

def : Pat<(i32 simm16:$value), (ADDI ZERO, $value)>;
def : Pat<(i32 imm:$value), (ORI (LUI (High $value)), (Low $value))>;
def : Pat<(globaladdr:$symbol), (ORI (LUI (High $symbol)), (Low $symbol))>;
def : Pat<(frameindex:$object), (ADDI $object, 0)>;
def : Pat<(brcond GPR:$truth, bb:$label), (BNE $truth, ZERO, $label)>;

def : Jump<[(JMP $target)]>;
def : OppositeBranches<BEQ, BNE>;
def : Relaxation<(BEQ $d, $a, $label), [(BNE $d, $a, past_end), (JMP $label)]>;
def : Relaxation<(BNE $d, $a, $label), [(BEQ $d, $a, past_end), (JMP $label)]>;

//===--- The stack ---===//

def : FrameLayout<SP, 16> {
  let FramePointer = R13;
  let LinkRegister = LR;
  let ScratchRegister = R7;
  let MinFunctionAlignment = 4;
}

def : CopyRegister<GPR, GPR, [(ADDI $dst, $src, 0)]>;
def : SpillRegister<GPR, [(STW $reg, $base, $offset)]>;
def : ReloadRegister<GPR, [(LDW $reg, $base, $offset)]>;
def : AddImmediate<[(ADDI $dst, $src, $imm)]>;
def : AddImmediate<[(LUI $scratch, (High $imm)), (ORI $scratch, $scratch, (Low $imm)), (ADD $dst, $src, $scratch)]>;
def : AlignStack<[(ADDI $scratch, ZERO, $imm), (AND SP, SP, $scratch)]>;

//===--- Calls ---===//

// The rules for wide values are those by which clang reads variable arguments for the triple above.
def Arguments : CallingConv<[
  CCIfByVal<CCPassByVal<4, 4>>,
  CCIfType<[i1, i8, i16], CCPromoteToType<i32>>,
  CCIfParts<3, 0, CCPassIndirect<i32>>,
  CCIfNotArgVarArg<CCAssignPartsToRegs<[R1, R2, R3, R4, R5, R6]>>,
  CCIfParts<2, 2, CCAssignPartsToStack<4, 8>>,
  CCAssignToStack<4, 4>]>;

def Results : CallingConv<[CCIfType<[i1, i8, i16], CCPromoteToType<i32>>, CCAssignToReg<[R1, R2]>]>;

def Preserved : CalleeSavedRegs<(sequence "R%u", 8, 13)>;

def : Convention<["ccc"], Arguments, Results, Preserved> { let Variadic = VarArgsOnStack<4>; }

//===--- The computer around the CPU ---===//

def : Memory<0x000000, 0x100000>;

def : System {
  let ConsolePort = 0x100000;
  let ExitPort = 0x100004;
  let Startup = [{
        .section .init, "ax"
        .globl _start
_start: lui sp, %hi(__stack_top)
        ori sp, sp, %lo(__stack_top)
        call __start
  }];
}
