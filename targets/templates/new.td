// @NAME@: a small 32-bit CPU that already runs C. Change it into yours a piece at a time, and after each change run
//
//   dagsmith target check @NAME@.td
//   dagsmith cc --target @NAME@.td hello.c -o hello.elf && dagsmith sim hello.elf --target @NAME@.td
//
// It has sixteen registers and no flags. An instruction is one little-endian word:
//
//   31     24 23  20 19  16 15                0
//   | opcode |   d  |   a  |   imm, or b      |
//
// Each instruction says what it does, in a little C++. dagsmith works out from that how to compile for it, and
// `dagsmith target patterns @NAME@.td` shows the result. What the CPU lacks, such as multiplication, comes from other
// instructions or from the runtime.

include "prelude.td"

def TheTarget : Target {
  let Name = "@NAME@";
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

def simm16 : SImm<i32, 16>;
def uimm16 : UImm<i32, 16>;

// Distances from the instruction to a label. Their two low bits are zero, and are not stored.
def near : PCRel<OtherVT, 18, 2>;
def far  : PCRel<OtherVT, 26, 2>;

// How assembly writes the halves of an address.
def High : Modifier<"%hi($)"> { let Shift = 16; let Width = 16; }
def Low  : Modifier<"%lo($)"> { let Width = 16; }

// An operand with several parts stands for their sum.
def memory : Operand<iPTR> {
  let MIOperandInfo = (ops GPR:$a, simm16:$imm);
  let Syntax = ["{$imm}($a)"];
}

//===--- Formats. A field that is named after an operand holds it. ---===//

class Format<bits<8> opcode, dag outputs, dag inputs, string syntax, code semantics = ""> : Instruction {
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let AsmString = syntax;
  // What it does. Its variables are the operands and the registers, which are unsigned, and `NextPC`.
  let Semantics = semantics;
  bits<4> d;
  bits<4> a;
  bits<26> imm;
  bits<32> Inst;
  let Inst{31-24} = opcode;
}

class Binary<bits<8> opcode, string name, code semantics>
    : Format<opcode, (outs GPR:$d), (ins GPR:$a, GPR:$b), name#" $d, $a, $b", semantics> {
  bits<4> b;
  let Inst{23-0} = {d, a, 0b000000000000, b};
}

// Patterns are derived from the semantics, but an instruction may bring its own.
class WithImmediate<bits<8> opcode, dag outputs, dag inputs, string syntax, list<dag> pattern = []>
    : Format<opcode, outputs, inputs, syntax> {
  let Pattern = pattern;
  let Inst{23-0} = {d, a, imm{15-0}};
}

class BinaryImmediate<bits<8> opcode, string name, Operand type, code semantics>
    : WithImmediate<opcode, (outs GPR:$d), (ins GPR:$a, type:$imm), name#" $d, $a, $imm"> {
  let Semantics = semantics;
}

class Load<bits<8> opcode, string name, code semantics>
    : WithImmediate<opcode, (outs GPR:$d), (ins memory:$from), name#" $d, $from"> {
  let Semantics = semantics;
}

class Store<bits<8> opcode, string name, code semantics>
    : WithImmediate<opcode, (outs), (ins GPR:$d, memory:$to), name#" $d, $to"> {
  let Semantics = semantics;
}

class Branch<bits<8> opcode, string name, code semantics>
    : Format<opcode, (outs), (ins GPR:$d, GPR:$a, near:$imm), name#" $d, $a, $imm", semantics> {
  let Inst{23-0} = {d, a, imm{17-2}};
}

class ToLabel<bits<8> opcode, string name, code semantics>
    : Format<opcode, (outs), (ins far:$imm), name#" $imm", semantics> {
  let Inst{23-0} = imm{25-2};
}

class ToRegister<bits<8> opcode, string name, code semantics>
    : Format<opcode, (outs), (ins GPR:$a), name#" $a", semantics> {
  let Inst{23-0} = 0;
  let Inst{19-16} = a;
}

//===--- Instructions ---===//

def ADD  : Binary<0x01, "add", "d = a + b;">;
def SUB  : Binary<0x02, "sub", "d = a - b;">;
def AND  : Binary<0x03, "and", "d = a & b;">;
def OR   : Binary<0x04, "or", "d = a | b;">;
def XOR  : Binary<0x05, "xor", "d = a ^ b;">;
def SHL  : Binary<0x06, "shl", "d = a << (b & 31);">;
def SHR  : Binary<0x07, "shr", "d = a >> (b & 31);">;
def SAR  : Binary<0x08, "sar", "d = int32_t(a) >> (b & 31);">;
def SLT  : Binary<0x09, "slt", "d = int32_t(a) < int32_t(b);">;
def SLTU : Binary<0x0A, "sltu", "d = a < b;">;

def ADDI : BinaryImmediate<0x10, "addi", simm16, "d = a + imm;">;
def ANDI : BinaryImmediate<0x11, "andi", uimm16, "d = a & imm;">;
def ORI  : BinaryImmediate<0x12, "ori", uimm16, "d = a | imm;">;
def LUI  : WithImmediate<0x13, (outs GPR:$d), (ins uimm16:$imm), "lui $d, $imm"> { let Semantics = "d = imm << 16;"; let a = 0; }

def LDW : Load<0x20, "ldw", "d = load32(from);">;
def LDH : Load<0x21, "ldh", "d = load16(from);">;
def LDB : Load<0x22, "ldb", "d = load8(from);">;
def STW : Store<0x28, "stw", "store32(to, d);">;
def STH : Store<0x29, "sth", "store16(to, d);">;
def STB : Store<0x2A, "stb", "store8(to, d);">;

// A distance reads as the address of its label.
def BEQ : Branch<0x30, "beq", "if (d == a) NextPC = imm;">;
def BNE : Branch<0x31, "bne", "if (d != a) NextPC = imm;">;

def JMP   : ToLabel<0x38, "jmp", "NextPC = imm;">;
def JR    : ToRegister<0x39, "jr", "NextPC = a;">;
def RET   : Format<0x3A, (outs), (ins), "ret", "NextPC = LR;"> { let Inst{23-0} = 0; }
def CALL  : ToLabel<0x3B, "call", "LR = NextPC; NextPC = imm;">;
def CALLR : ToRegister<0x3C, "callr", "LR = NextPC; NextPC = a;">;

def : InstAlias<"mov $d, $a", (ADDI GPR:$d, GPR:$a, 0)>;

//===--- The stack ---===//

def : FrameLayout<SP, 16> {
  let FramePointer = R13;
  let LinkRegister = LR;
  let ScratchRegister = R7;
  let MinFunctionAlignment = 4;
}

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
