// @NAME@: a small 8-bit CPU that already runs C. Change it into yours a piece at a time, and after each change run
//
//   dagsmith target check @NAME@.td
//   dagsmith cc --target @NAME@.td hello.c -o hello.elf && dagsmith sim hello.elf --target @NAME@.td
//
// It has fourteen registers of a byte, and two neighbours make a pair that holds an address. An instruction is an opcode,
// a byte with two registers, and perhaps a constant.
//
// Each instruction says what it does, in a little C++. dagsmith works out from that how to compute with bytes, and does
// all wider arithmetic a byte at a time, with the carry. `dagsmith target patterns @NAME@.td` shows the result.

include "prelude.td"

def TheTarget : Target {
  let Name = "@NAME@";
  let PointerWidth = 16;
}

//===--- Registers ---===//

def low  : SubRegIndex<8>;
def high : SubRegIndex<8, 8>;

foreach n = 0...13 in
  def R#n : Register<"r"#n> { let HWEncoding = n; }
foreach n = !range(0, 14, 2) in
  def P#n : RegisterWithSubRegs<"p"#n, [!cast<Register>("R"#n), !cast<Register>("R"#!add(n, 1))]> {
    let SubRegIndices = [low, high];
    let HWEncoding = n;
  }
def SP : Register<"sp"> { let HWEncoding = 14; }

// The allocator tries them in this order.
def Byte : RegisterClass<"", [i8], 8, (sequence "R%u", 0, 13)>;
def Pair : RegisterClass<"", [i16], 8, (add (sequence "P%u", 0, 12, 2), SP)>;

def Status   : Register<"status">;
def Carry    : RegisterBits<Status, 0>;
def Zero     : RegisterBits<Status, 1>;
def Negative : RegisterBits<Status, 2>;
def Overflow : RegisterBits<Status, 3>;

//===--- Operands ---===//

def imm8  : Operand<i8>;
def imm16 : Operand<i16>;

// An operand with several parts stands for their sum.
def memory : Operand<iPTR> {
  let MIOperandInfo = (ops Pair:$b, imm16:$imm);
  let Syntax = ["{$imm}($b)"];
}

def condition : Operand<i8> { let Names = ["eq", "ne", "lo", "hs", "lt", "ge"]; }

//===--- The ALU. After a subtraction, the carry is the borrow. ---===//

def : SemanticFunctions<[{
  uint8_t result(uint8_t r) { Zero = r == 0; Negative = r >> 7; return r; }
  uint8_t sum(uint8_t a, uint8_t b, bool carry) {
    uint8_t r = a + b + carry;
    Carry = (a + b + carry) >> 8; Overflow = (~(a ^ b) & (a ^ r)) >> 7 & 1;
    return result(r);
  }
  uint8_t difference(uint8_t a, uint8_t b, bool borrow) {
    uint8_t r = a - b - borrow;
    Carry = a < b + borrow; Overflow = ((a ^ b) & (a ^ r)) >> 7 & 1;
    return result(r);
  }
  uint8_t halved(uint8_t a, bool top) { Carry = a & 1; return result(a >> 1 | top << 7); }
  // An odd condition is the opposite of the one before it.
  bool holds(int c) { return (c < 2 ? Zero : c < 4 ? Carry : Negative != Overflow) != (c & 1); }
}]>;

//===--- Formats. A field that is named after an operand holds it. ---===//

// `size` says how many bytes of `Inst` there are, from the low end.
class Format<bits<8> opcode, int size, dag outputs, dag inputs, string syntax, code semantics> : Instruction {
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let AsmString = syntax;
  // What it does. Its variables are the operands and the registers, which are unsigned, and `NextPC`.
  let Semantics = semantics;
  let Size = size;
  bits<4> d;
  bits<4> b;
  bits<16> imm;
  bits<32> Inst = {imm, d, b, opcode};
}

// `$d` is read as `a`, and then written.
class InPlace { string Constraints = "$d = $a"; }

// An operation with a register, and the same with a constant.
multiclass Binary<bits<8> opcode, string name, code value> {
  def "" : Format<opcode, 2, (outs Byte:$d), (ins Byte:$a, Byte:$b), name#" $d, $b", "d = "#value#";">, InPlace;
  def I  : Format<!add(opcode, 0x10), 3, (outs Byte:$d), (ins Byte:$a, imm8:$imm), name#"i $d, $imm",
                  "uint8_t b = imm; d = "#value#";">, InPlace { let b = 0; }
}

class Unary<bits<8> opcode, string name, code value>
    : Format<opcode, 2, (outs Byte:$d), (ins Byte:$a), name#" $d", "d = "#value#";">, InPlace { let b = 0; }

//===--- Instructions ---===//

defm ADD : Binary<0x01, "add", "sum(a, b, 0)">;
defm ADC : Binary<0x02, "adc", "sum(a, b, Carry)">;
defm SUB : Binary<0x03, "sub", "difference(a, b, 0)">;
defm SBC : Binary<0x04, "sbc", "difference(a, b, Carry)">;
defm AND : Binary<0x05, "and", "result(a & b)">;
defm OR  : Binary<0x06, "or", "result(a | b)">;
defm XOR : Binary<0x07, "xor", "result(a ^ b)">;

def MOV  : Format<0x00, 2, (outs Byte:$d), (ins Byte:$b), "mov $d, $b", "d = b;">;
def LDI  : Format<0x10, 3, (outs Byte:$d), (ins imm8:$imm), "ldi $d, $imm", "d = imm;"> { let b = 0; }
def CMP  : Format<0x08, 2, (outs), (ins Byte:$d, Byte:$b), "cmp $d, $b", "difference(d, b, 0);">;
def CMPI : Format<0x18, 3, (outs), (ins Byte:$d, imm8:$imm), "cmpi $d, $imm", "difference(d, imm, 0);"> { let b = 0; }
def CPC  : Format<0x09, 2, (outs), (ins Byte:$d, Byte:$b), "cpc $d, $b", "difference(d, b, Carry);">;

def SHL : Unary<0x20, "shl", "sum(a, a, 0)">;
def ROL : Unary<0x21, "rol", "sum(a, a, Carry)">;
def SHR : Unary<0x22, "shr", "halved(a, 0)">;
def SAR : Unary<0x23, "sar", "halved(a, a >> 7)">;
def ROR : Unary<0x24, "ror", "halved(a, Carry)">;

def LD  : Format<0x30, 4, (outs Byte:$d), (ins memory:$from), "ld $d, $from", "d = load8(from);">;
def ST  : Format<0x31, 4, (outs), (ins Byte:$d, memory:$to), "st $d, $to", "store8(to, d);">;
def LEA : Format<0x32, 4, (outs Pair:$d), (ins memory:$at), "lea $d, $at", "d = at;">;
def LDP : Format<0x33, 4, (outs Pair:$d), (ins imm16:$imm), "ldp $d, $imm", "d = imm;"> { let b = 0; }

def JCC : Format<0x40, 4, (outs), (ins imm16:$imm, condition:$d), "j$d $imm", "if (holds(d)) NextPC = imm;"> { let b = 0; }
let d = 0 in {
  def JMP   : Format<0x41, 4, (outs), (ins imm16:$imm), "jmp $imm", "NextPC = imm;"> { let b = 0; }
  def JR    : Format<0x42, 2, (outs), (ins Pair:$b), "jr $b", "NextPC = b;">;
  def CALL  : Format<0x43, 4, (outs), (ins imm16:$imm), "call $imm", "SP -= 2; store16(SP, NextPC); NextPC = imm;"> { let b = 0; }
  def CALLR : Format<0x44, 2, (outs), (ins Pair:$b), "callr $b", "SP -= 2; store16(SP, NextPC); NextPC = b;">;
  def RET   : Format<0x45, 1, (outs), (ins), "ret", "NextPC = load16(SP); SP += 2;">;
}

//===--- The stack and calls ---===//

def : FrameLayout<SP, 2> {
  let FramePointer = P12;
  let PushedByCall = 2;
}

def Arguments : CallingConv<[
  // For a 16-bit CPU, clang's `va_arg` finds a structure by its address.
  CCIfByVal<CCIfArgVarArg<CCPassIndirect<i16>>>,
  CCIfByVal<CCPassByVal<2, 2>>,
  CCIfType<[i1, i8], CCPromoteToType<i16>>,
  CCIfNotArgVarArg<CCAssignPartsToRegs<[P0, P2, P4]>>,
  CCAssignPartsToStack<2, 2>]>;

def Results : CallingConv<[CCIfType<[i1, i8], CCPromoteToType<i16>>, CCAssignToReg<[P0, P2]>]>;

def Preserved : CalleeSavedRegs<(sequence "R%u", 8, 13)>;

def : Convention<["ccc"], Arguments, Results, Preserved> {
  let Variadic = VarArgsOnStack<2>;
  let IntType = i16;
}

//===--- The computer around the CPU ---===//

def : Memory<0x0000, 0xFF00>;

def : System {
  let ConsolePort = 0xFF00;
  let ExitPort = 0xFF02;
  let Startup = [{
        .section .init, "ax"
        .globl _start
_start: ldp sp, __stack_top
        call __start
  }];
}
