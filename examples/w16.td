// W16, a 16-bit CPU whose addresses count words. Each of its 65,536 addresses holds 16 bits, and it has no bytes.
//
//   dagsmith cc --target examples/w16.td -Os examples/hello.c -o hello.elf
//   dagsmith sim hello.elf --target examples/w16.td
//
// Nothing here speaks of C's bytes: dagsmith makes byte pointers by itself, as docs/words.md explains. An instruction is
// one word, and a second one follows for a constant or an offset that does not fit in the first.
//
//   15  12 11   8 7    4 3    0
//   | 0000 |  d   |  b   |  fn  |   d = d fn b
//   | 0001 |  d   | 0000 |  fn  |   d = d fn the next word
//   | 0010 |  d   |  constant   |   mov; 0011 is add and 0100 is cmp. The constant has a sign.
//   | 0101 |  d   | base |offset|   ld; 0110 is st
//   | 0111 |  d   |  b   |  fn  |   the other accesses, jumps, and all the rest
//   | 1000 |  d   |count |  fn  |   shifts by a constant
//   | 1001 | cond |  distance   |   branches, from the next instruction
//   | 1010 |      distance      |   br

include "prelude.td"

def W16 : Target {
  let Name = "w16";
  let PointerWidth = 16;
  let CommentString = ";";
}

def : WordAddressing<16>;

//===--- Registers ---===//

foreach n = 0...14 in
  def R#n : Register<"r"#n>, DwarfRegNum<[n]> { let HWEncoding = n; }
def SP : Register<"sp", ["r15"]>, DwarfRegNum<[15]> { let HWEncoding = 15; }
def ST : Register<"st">;

def C : RegisterBits<ST, 0>;
def Z : RegisterBits<ST, 1>;
def N : RegisterBits<ST, 2>;
def V : RegisterBits<ST, 3>;

def GPR : RegisterClass<"W16", [i16], 16, (add (sequence "R%u", 0, 14), SP)>;

//===--- Operands ---===//

// A whole word that holds a number or an address.
def NextWord : Fixup<1> { let isData = true; }
def : ObjectFormat { let ReturnColumn = 16; }
def : Nop<[0x0000]>;

def constant : Operand<i16> { let Syntax = ["#$0"]; }
def address  : Operand<i16>;
def count    : UImm<i16, 4> { let Syntax = ["#$0"]; }
def indexed  : Operand<iPTR> {
  let MIOperandInfo = (ops GPR:$base, address:$offset);
  let Syntax = ["[$base{, $offset}]"];
}

let PCOffset = 1 in {
  def short : PCRel<OtherVT, 8>;
  def near  : PCRel<OtherVT, 12>;
}
def condition : Operand<i16> {
  let Names = ["eq", "ne", "lo|cs", "hs|cc", "mi", "pl", "vs", "vc", "ls", "hi", "lt", "ge", "le", "gt"];
}

//===--- The ALU ---===//

// After a subtraction, the carry is the borrow. Logic and shifts leave the carry and the overflow as they are.
def : SemanticFunctions<[{
  uint16_t result(uint16_t r) { Z = r == 0; N = r >> 15; return r; }
  uint16_t sum(uint16_t a, uint16_t b, bool carry) {
    uint16_t r = a + b + carry;
    C = (a + b + carry) >> 16; V = (~(a ^ b) & (a ^ r)) >> 15 & 1;
    return result(r);
  }
  uint16_t difference(uint16_t a, uint16_t b, bool borrow) {
    uint16_t r = a - b - borrow;
    C = a < b + borrow; V = ((a ^ b) & (a ^ r)) >> 15 & 1;
    return result(r);
  }
  // An odd condition is the opposite of the one before it.
  bool holds(int condition) {
    int test = condition >> 1;
    bool less = N != V;
    bool truth = test == 0 ? Z : test == 1 ? C : test == 2 ? N : test == 3 ? V : test == 4 ? C || Z : test == 5 ? less : less || Z;
    return truth != (condition & 1);
  }
  void push(uint16_t value) { SP -= 1; store16(SP, value); }
  uint16_t pop() { uint16_t value = load16(SP); SP += 1; return value; }
}]>;

//===--- Formats ---===//

def Extension : EncodingRule<(ins $value), (seq (fixup NextWord, $value), (word (slice $value, 15, 0)))>;

class Format<dag outputs, dag inputs, string syntax, code semantics, dag encoding, int cycles = 1> : Instruction {
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let AsmString = syntax;
  let Semantics = semantics;
  let Encoding = encoding;
  let Cost = cycles;
}

// An operation of the ALU, with a register and with a constant. `a` is what `$d` held before. Those that have a `quick`
// opcode need no second word for a small constant.
multiclass Operation<bits<4> fn, code semantics, dag outputs, dag inputs, bits<4> quick = 0, int cycles = 1> {
  defvar syntax = !tolower(NAME)#"\t$d, $b";
  defvar long = (seq (word 0b0001, (slice $d, 3, 0), 0b0000, fn), (Extension $b));
  let Constraints = !if(!or(!empty(outputs), !empty(inputs)), "", "$d = $a") in {
    def r : Format<outputs, !con(inputs, (ins GPR:$b)), syntax, semantics,
                   (word 0b0000, (slice $d, 3, 0), (slice $b, 3, 0), fn), cycles>;
    def i : Format<outputs, !con(inputs, (ins constant:$b)), syntax, semantics,
                   !if(!eq(quick, 0), long, (alt (word quick, (slice $d, 3, 0), (signed $b, 8)), long)), cycles>;
  }
}
multiclass Binary<bits<4> fn, code value, bits<4> quick = 0, int cycles = 1>
    : Operation<fn, "d = "#value#";", (outs GPR:$d), (ins GPR:$a), quick, cycles>;
multiclass Test<bits<4> fn, code value, bits<4> quick = 0>
    : Operation<fn, "uint16_t a = d; "#value#";", (outs), (ins GPR:$d), quick>;

class Shift<bits<4> fn, string name, code value>
    : Format<(outs GPR:$d), (ins GPR:$a, count:$b), name#"\t$d, $b", "d = result("#value#");",
             (word 0b1000, (slice $d, 3, 0), (slice $b, 3, 0), fn)> {
  let Constraints = "$d = $a";
}

// The formats of opcode 0111, by the fields that they use.
class WithBoth<bits<4> fn> { dag Bits = (word 0b0111, (slice $d, 3, 0), (slice $b, 3, 0), fn); }
class WithOne<bits<4> fn> { dag Bits = (word 0b0111, (slice $d, 3, 0), fn, 0b1110); }
class WithNone<bits<4> fn> { dag Bits = (word 0b0111, 0b0000, fn, 0b1111); }
class Far<bits<4> fn> { dag Bits = (seq (word 0b0111, (slice $d, 3, 0), (slice $at_0, 3, 0), fn), (Extension $at_1)); }
class Indexed<bits<4> opcode, bits<4> fn> {
  dag Bits = (alt (word opcode, (slice $d, 3, 0), (slice $at_0, 3, 0), (unsigned $at_1, 4)), Far<fn>.Bits);
}
class Absolute<dag first> { dag Bits = (seq first, (Extension $at)); }

//===--- Arithmetic ---===//

defm MOV : Operation<0, "d = b;", (outs GPR:$d), (ins), 0b0010>;
defm ADD : Binary<1, "sum(a, b, 0)", 0b0011>;
defm ADC : Binary<2, "sum(a, b, C)">;
defm SUB : Binary<3, "difference(a, b, 0)">;
defm SBC : Binary<4, "difference(a, b, C)">;
defm AND : Binary<5, "result(a & b)">;
defm OR  : Binary<6, "result(a | b)">;
defm XOR : Binary<7, "result(a ^ b)">;
defm MUL : Binary<8, "result(a * b)", 0, 4>;
defm MULH : Binary<9, "result(uint32_t(a) * uint16_t(b) >> 16)", 0, 4>;
defm CMP : Test<10, "difference(a, b, 0)", 0b0100>;
defm TST : Test<11, "result(a & b)">;

foreach n = 0...2 in {
  defvar name = ["shl", "shr", "sar"][n];
  defvar value = ["a << ", "a >> ", "int16_t(a) >> "][n];
  def !toupper(name)#i : Shift<n, name, value#"b">;
  def !toupper(name)#r : Format<(outs GPR:$d), (ins GPR:$a, GPR:$b), name#"\t$d, $b", "d = result("#value#"(b & 15));",
                                (word 0b0000, (slice $d, 3, 0), (slice $b, 3, 0), 0b11, !cast<bits<2>>(n))> {
    let Constraints = "$d = $a";
  }
}
def ROLi : Shift<3, "rol", "a << b | a >> (16 - b)">;

def NOT : Format<(outs GPR:$d), (ins GPR:$b), "not\t$d, $b", "d = result(~b);", WithBoth<0>.Bits>;
def NEG : Format<(outs GPR:$d), (ins GPR:$b), "neg\t$d, $b", "d = difference(0, b, 0);", WithBoth<1>.Bits>;
def SET : Format<(outs GPR:$d), (ins condition:$b), "s$b\t$d", "d = holds(b);", WithBoth<2>.Bits>;

//===--- Memory ---===//

def LD   : Format<(outs GPR:$d), (ins indexed:$at), "ld\t$d, $at", "d = load16(at);", Indexed<0b0101, 4>.Bits, 2>;
def STO  : Format<(outs), (ins GPR:$d, indexed:$at), "st\t$d, $at", "store16(at, d);", Indexed<0b0110, 5>.Bits, 2>;
def LEA  : Format<(outs GPR:$d), (ins indexed:$at), "lea\t$d, $at", "d = at;", Far<6>.Bits>;
def LDA  : Format<(outs GPR:$d), (ins address:$at), "lda\t$d, $at", "d = load16(at);", Absolute<WithOne<0>.Bits>.Bits, 2>;
def STA  : Format<(outs), (ins GPR:$d, address:$at), "sta\t$d, $at", "store16(at, d);", Absolute<WithOne<1>.Bits>.Bits, 2>;
def PUSH : Format<(outs), (ins GPR:$d), "push\t$d", "push(d);", WithOne<2>.Bits, 2>;
def POP  : Format<(outs GPR:$d), (ins), "pop\t$d", "d = pop();", WithOne<3>.Bits, 2>;

//===--- Control ---===//

def BCC : Format<(outs), (ins short:$to, condition:$cc), "b$cc\t$to", "if (holds(cc)) NextPC = to;", (seq inst), 2> {
  bits<4> cc;
  bits<8> to;
  bits<16> Inst = {0b1001, cc, to};
}
def BR : Format<(outs), (ins near:$to), "br\t$to", "NextPC = to;", (seq inst), 2> {
  bits<12> to;
  bits<16> Inst = {0b1010, to};
}
def JMP   : Format<(outs), (ins address:$at), "jmp\t$at", "NextPC = at;", Absolute<WithNone<0>.Bits>.Bits, 2>;
def CALL  : Format<(outs), (ins address:$at), "call\t$at", "push(NextPC); NextPC = at;", Absolute<WithNone<1>.Bits>.Bits, 3>;
def JMPR  : Format<(outs), (ins GPR:$d), "jmpr\t$d", "NextPC = d;", WithOne<4>.Bits, 2>;
def CALLR : Format<(outs), (ins GPR:$d), "callr\t$d", "push(NextPC); NextPC = d;", WithOne<5>.Bits, 3>;
def RET   : Format<(outs), (ins), "ret", "NextPC = pop();", WithNone<2>.Bits, 3>;
def BRK   : Format<(outs), (ins), "brk", "trap();", WithNone<3>.Bits>;

def : InstAlias<"nop", (MOVr R0, R0)>;

//===--- The stack and calls ---===//

// These sizes are those of C's values, and so they count bytes.
def : FrameLayout<SP, 2> {
  let FramePointer = R14;
  let PushedByCall = 2;
}

def Arguments : CallingConv<[
  // For a 16-bit CPU, clang's `va_arg` finds a structure by its address.
  CCIfByVal<CCIfArgVarArg<CCPassIndirect<i16>>>,
  CCIfByVal<CCPassByVal<2, 2>>,
  CCIfType<[i1, i8], CCPromoteToType<i16>>,
  CCIfNotArgVarArg<CCAssignPartsToRegs<[R0, R1, R2, R3, R4, R5]>>,
  CCAssignPartsToStack<2, 2>]>;
def Results : CallingConv<[CCIfType<[i1, i8], CCPromoteToType<i16>>, CCAssignToReg<[R0, R1, R2, R3]>]>;

def : Convention<["ccc"], Arguments, Results, CalleeSavedRegs<(sequence "R%u", 8, 14)>> {
  let Variadic = VarArgsOnStack<2>;
  let IntType = i16;
}

def : AsmRegisters<"r", [GPR]>;

//===--- The computer around the CPU ---===//

def Main : Memory<0x0000, 0xFF00>;

def : System {
  let ConsolePort = 0xFF00;
  let ExitPort = 0xFF01;
  let Startup = [{
        .section .init, "ax"
        .globl _start
_start: mov sp, #__stack_top
        call __start
  }];
}
