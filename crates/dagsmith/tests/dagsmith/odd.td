// A CPU without patterns that is odd in many ways. It is big-endian, with separate memories for code and data, a zero
// register, a pair of registers, a carry flag, a delay slot, and a program counter that counts words.

include "prelude.td"

def Odd : Target { let PointerWidth = 16; let isBigEndian = true; }

def low : SubRegIndex<8>;
def high : SubRegIndex<8, 8>;
def Z : Register<"z"> { let isConstant = true; }
def A : Register<"a"> { let HWEncoding = 1; }
def H : Register<"h"> { let HWEncoding = 2; }
def L : Register<"l"> { let HWEncoding = 3; }
def HL : RegisterWithSubRegs<"hl", [H, L]> { let SubRegIndices = [high, low]; }
def Byte : RegisterClass<"", [i8], 8, (add A, H, L, Z)>;
def Pair : RegisterClass<"", [i16], 8, (add HL)>;
def Carry : State<1>;

def Lo : Modifier<"lo($)"> { let Width = 8; }
def WordAddress : Modifier<"pm($)"> { let Shift = 1; }
def byte : UImm<i8, 8>;
def near : PCRel<OtherVT, 9, 1>;

class Op<bits<4> opcode, string syntax, dag inputs, code semantics> : Instruction {
  let InOperandList = inputs;
  let AsmString = syntax;
  let Semantics = semantics;
  bits<16> Inst = 0;
  let Inst{15-12} = opcode;
}
class OnRegister<bits<4> opcode, string name, code semantics> : Op<opcode, name#" $r", (ins Byte:$r), semantics> {
  bits<2> r;
  let Inst{9-8} = r;
}
class WithByte<bits<4> opcode, string name, code semantics> : OnRegister<opcode, name, semantics> {
  let InOperandList = (ins Byte:$r, byte:$n);
  let AsmString = name#" $r, $n";
  bits<8> n;
  let Inst{7-0} = n;
}

def SET   : WithByte<1, "set", "r = n;">;
def ADD   : WithByte<2, "add", "int sum = r + n; r = sum; Carry = sum >> 8;">;
def NEXT  : OnRegister<3, "next", "r = load8(HL++);">;
def PRINT : OnRegister<4, "print", "if (r) store8(0xff00, r);">;
def STOP  : OnRegister<5, "stop", "halt(r);">;
def JUMP  : OnRegister<6, "jump", "NextPC = r * 2;">;
def ONES  : OnRegister<7, "ones", "int count = 0; while (r) { r &= r - 1; count++; } r = count;">;
def BNC   : Op<8, "bnc $to", (ins near:$to), "if (!Carry) NextPC = to;"> {
  bits<9> to;
  let Inst{7-0} = to{8-1};
  let hasDelaySlot = true;
}
def BLANK : Op<9, "blank", (ins), "">;

def Program : ROM<0, 0x200> { let hasData = false; }
def Data : RAM<0, 0x200>;
def : System { let ConsolePort = 0xff00; }
