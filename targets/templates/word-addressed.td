// @NAME@: a small 16-bit CPU whose addresses count words, and that already runs C. Change it into yours a piece at a
// time, and after each change run
//
//   dagsmith target check @NAME@.td
//   dagsmith cc --target @NAME@.td hello.c -o hello.elf && dagsmith sim hello.elf --target @NAME@.td
//
// It has eight registers and no flags. An instruction is one word, and some have a constant in a second:
//
//   15       9 8   6 5   3 2   0
//   |  opcode |  d  |  a  |  b  |      |  imm  |
//
// Each instruction says what it does, in a little C++, and dagsmith works out from that how to compile for it. It packs
// C's bytes two to a word, so C's data must lie in the first 32,768 words.

include "prelude.td"

def TheTarget : Target {
  let Name = "@NAME@";
  let PointerWidth = 16;
}

// Each address holds 16 bits. Assembly, linking and simulation take any width from 8 to 64.
def : WordAddressing<16>;

//===--- Registers ---===//

foreach n = 0...5 in
  def R#n : Register<"r"#n> { let HWEncoding = n; }
def SP : Register<"sp", ["r6"]> { let HWEncoding = 6; }
def LR : Register<"lr", ["r7"]> { let HWEncoding = 7; }

// The allocator tries them in this order.
def GPR : RegisterClass<"", [i16], 16, (add (sequence "R%u", 0, 5), LR, SP)>;

//===--- Operands ---===//

// A number or an address.
def imm16 : Operand<i16>;

// An operand with several parts stands for their sum.
def memory : Operand<iPTR> {
  let MIOperandInfo = (ops GPR:$a, imm16:$imm);
  let Syntax = ["{$imm}($a)"];
}

//===--- Formats. A field that is named after an operand holds it. ---===//

class Format<dag outputs, dag inputs, string syntax, code semantics> : Instruction {
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let AsmString = syntax;
  // What it does. Its variables are the operands and the registers, which are unsigned, and `NextPC`.
  let Semantics = semantics;
  bits<3> d;
  bits<3> a;
  bits<3> b;
}

class OneWord<bits<7> opcode, dag outputs, dag inputs, string syntax, code semantics>
    : Format<outputs, inputs, syntax, semantics> {
  bits<16> Inst = {opcode, d, a, b};
}

// The low half of `Inst` is the first word.
class TwoWords<bits<7> opcode, dag outputs, dag inputs, string syntax, code semantics>
    : Format<outputs, inputs, syntax, semantics> {
  bits<16> imm;
  bits<32> Inst = {imm, opcode, d, a, 0b000};
}

// An operation with two registers, and the same with a constant in place of the second.
multiclass Binary<bits<7> opcode, string name, code value> {
  def "" : OneWord<opcode, (outs GPR:$d), (ins GPR:$a, GPR:$b), name#" $d, $a, $b", "d = "#value#";">;
  def I  : TwoWords<!add(opcode, 0x10), (outs GPR:$d), (ins GPR:$a, imm16:$imm), name#"i $d, $a, $imm",
                    "uint16_t b = imm; d = "#value#";">;
}

class Branch<bits<7> opcode, string name, code condition>
    : TwoWords<opcode, (outs), (ins GPR:$d, GPR:$a, imm16:$imm), name#" $d, $a, $imm", "if ("#condition#") NextPC = imm;">;

//===--- Instructions ---===//

defm ADD  : Binary<0x01, "add", "a + b">;
defm SUB  : Binary<0x02, "sub", "a - b">;
defm AND  : Binary<0x03, "and", "a & b">;
defm OR   : Binary<0x04, "or", "a | b">;
defm XOR  : Binary<0x05, "xor", "a ^ b">;
defm SHL  : Binary<0x06, "shl", "a << (b & 15)">;
defm SHR  : Binary<0x07, "shr", "a >> (b & 15)">;
defm SAR  : Binary<0x08, "sar", "int16_t(a) >> (b & 15)">;
defm SLT  : Binary<0x09, "slt", "int16_t(a) < int16_t(b)">;
defm SLTU : Binary<0x0A, "sltu", "a < b">;

def MOV : OneWord<0x00, (outs GPR:$d), (ins GPR:$a), "mov $d, $a", "d = a;"> { let b = 0; }
def LI  : TwoWords<0x10, (outs GPR:$d), (ins imm16:$imm), "li $d, $imm", "d = imm;"> { let a = 0; }

// The next word is at the next address.
def LD : TwoWords<0x20, (outs GPR:$d), (ins memory:$from), "ld $d, $from", "d = load16(from);">;
def ST : TwoWords<0x21, (outs), (ins GPR:$d, memory:$to), "st $d, $to", "store16(to, d);">;

def BEQ  : Branch<0x30, "beq", "d == a">;
def BNE  : Branch<0x31, "bne", "d != a">;
def BLT  : Branch<0x32, "blt", "int16_t(d) < int16_t(a)">;
def BGE  : Branch<0x33, "bge", "int16_t(d) >= int16_t(a)">;
def BLTU : Branch<0x34, "bltu", "d < a">;
def BGEU : Branch<0x35, "bgeu", "d >= a">;

let d = 0, b = 0 in {
  def JMP   : TwoWords<0x38, (outs), (ins imm16:$imm), "jmp $imm", "NextPC = imm;"> { let a = 0; }
  def CALL  : TwoWords<0x39, (outs), (ins imm16:$imm), "call $imm", "LR = NextPC; NextPC = imm;"> { let a = 0; }
  def JR    : OneWord<0x3A, (outs), (ins GPR:$a), "jr $a", "NextPC = a;">;
  def CALLR : OneWord<0x3B, (outs), (ins GPR:$a), "callr $a", "LR = NextPC; NextPC = a;">;
  def RET   : OneWord<0x3C, (outs), (ins), "ret", "NextPC = LR;"> { let a = 0; }
}

//===--- The stack and calls. These sizes are those of C's values, and so they count bytes. ---===//

def : FrameLayout<SP, 2> {
  let FramePointer = R5;
  let LinkRegister = LR;
}

def Arguments : CallingConv<[
  // For a 16-bit CPU, clang's `va_arg` finds a structure by its address.
  CCIfByVal<CCIfArgVarArg<CCPassIndirect<i16>>>,
  CCIfByVal<CCPassByVal<2, 2>>,
  CCIfType<[i1, i8], CCPromoteToType<i16>>,
  CCIfNotArgVarArg<CCAssignPartsToRegs<[R0, R1, R2]>>,
  CCAssignPartsToStack<2, 2>]>;

def Results : CallingConv<[CCIfType<[i1, i8], CCPromoteToType<i16>>, CCAssignToReg<[R0, R1]>]>;

def Preserved : CalleeSavedRegs<(add R3, R4, R5)>;

def : Convention<["ccc"], Arguments, Results, Preserved> {
  let Variadic = VarArgsOnStack<2>;
  let IntType = i16;
}

//===--- The computer around the CPU. These numbers count words. ---===//

def : Memory<0x0000, 0xFF00>;

def : System {
  let ConsolePort = 0xFF00;
  let ExitPort = 0xFF01;
  let Startup = [{
        .section .init, "ax"
        .globl _start
_start: li sp, __stack_top
        call __start
  }];
}
