// The ATmega1284P, an 8-bit AVR, with avr-gcc's ABI.
//
//   dagsmith cc --target examples/avr.td -Os examples/hello.c -o hello.elf
//   dagsmith sim hello.elf --target examples/avr.td
//
// Its ALU has 8 bits, and an address takes a pair of registers. The compiler makes all wider arithmetic of the patterns
// for bytes and carries. Code is in a memory of its own, where addresses count words. docs/narrow.md explains the rest.

include "prelude.td"

def AVR : Target {
  let Name = "avr";
  let Triples = ["avr"];
  let PointerWidth = 16;
  let ELFMachine = 83;
  let ELFFlags = 51;
  let CommentString = ";";
  let SeparatorString = "$";
}

def : NoDerivation;

//===--- Registers ---===//

def low   : SubRegIndex<8>;
def high  : SubRegIndex<8, 8>;
def whole : SubRegIndex<16>;

foreach n = 0...31 in
  def R#n : Register<"r"#n, !cond(!eq(n, 0): ["__tmp_reg__"], !eq(n, 1): ["__zero_reg__"], true: [])>, DwarfRegNum<[n]> {
    let HWEncoding = n;
  }
// A pair is written as its low register.
foreach n = !range(0, 32, 2) in
  def W#n : RegisterWithSubRegs<"r"#n, [!cast<Register>("R"#n), !cast<Register>("R"#!add(n, 1))]> {
    let SubRegIndices = [low, high];
    let HWEncoding = n;
  }
class Pointing<string name, Register pair, int number> : RegisterWithSubRegs<name, [pair]> {
  let SubRegIndices = [whole];
  let HWEncoding = number;
}
def X : Pointing<"X", W26, 3>;
def Y : Pointing<"Y", W28, 2>;
def Z : Pointing<"Z", W30, 0>;
def SP : Register<"sp">, DwarfRegNum<[32]>;
def SREG : Register<"sreg">;

foreach n = 0...7 in
  def ["Carry", "Zero", "Negative", "Overflow", "Sign", "HalfCarry", "Transfer", "Interrupts"][n] : RegisterBits<SREG, n>;

// The ABI keeps zero in r1, and leaves r0 to short sequences.
defvar UpperBytes = (add R24, R25, (sequence "R%u", 18, 23), R26, R27, R30, R31, R16, R17, R28, R29);
defvar UpperPairs = (add W24, W18, W20, W22, W30, W26, W28, W16);
class Bytes<dag members> : RegisterClass<"AVR", [i8], 8, members> { let AllocationOrder = (sub members, R0, R1); }
class Pairs<dag members> : RegisterClass<"AVR", [i16], 8, members>;

def GPR       : Bytes<(add UpperBytes, (sequence "R%u", 15, 0))>;
def Upper     : Bytes<UpperBytes>;
def Middle    : Bytes<(sequence "R%u", 16, 23)>;
def Pair      : Pairs<(add UpperPairs, (sequence "W%u", 14, 0, 2))> { let AllocationOrder = (sub MemberList, W0); }
def UpperPair : Pairs<UpperPairs>;
def TopPair   : Pairs<(add W24, W30, W26, W28)>;
def Pointer   : Pairs<(add Z, X, Y)>;
def Based     : Pairs<(add Z, Y)>;
def OnlyZ     : Pairs<(add Z)>;
let isAllocatable = false in {
  def Stack  : RegisterClass<"AVR", [], 8, (add SP)> { let Size = 16; }
  def Status : RegisterClass<"AVR", [], 8, (add SREG)> { let Size = 8; }
}

//===--- Addresses in object files ---===//

class Part<string syntax, int shift, int width, bit negated = false> : Modifier<syntax> {
  let Shift = shift;
  let Width = width;
  let isNegated = negated;
}
def Code       : Part<"pm($)", 1, 0>;
def CodeLow    : Part<"pm_lo8($)", 1, 8>;
def CodeHigh   : Part<"pm_hi8($)", 9, 8>;
def MinusCodeLow  : Part<"pm_lo8(-($))", 1, 8, true>;
def MinusCodeHigh : Part<"pm_hi8(-($))", 9, 8, true>;
def Low        : Part<"lo8($)", 0, 8> { let ForCode = CodeLow; }
def High       : Part<"hi8($)", 8, 8> { let ForCode = CodeHigh; }
def MinusLow   : Part<"lo8(-($))", 0, 8, true> { let ForCode = MinusCodeLow; }
def MinusHigh  : Part<"hi8(-($))", 8, 8, true> { let ForCode = MinusCodeHigh; }
def Minus      : Part<"-($)", 0, 16, true>;

def : ObjectFormat {
  let CodePointer = Code;
  let RequiredSymbols = ["__do_copy_data", "__do_clear_bss"];
  let CtorsRunners = ["__do_global_ctors", "__do_global_dtors"];
}
def : AddressSpaceInfo<1> { let ProgramSection = ".progmem.data"; }
def : Nop<[0, 0]>;

let isData = true in {
  def Data8  : Fixup<1>;
  def Data16 : Fixup<2, "wrapping">;
  def Data32 : Fixup<4>;
}
def Immediate : Fixup<2> { let Word{11-8} = Value{7-4}; let Word{3-0} = Value{3-0}; }
def Absolute  : Fixup<4, "unsigned"> { let Word{31-16} = Value{16-1}; let Word{0} = Value{17}; let Word{8-4} = Value{22-18}; }
let isPCRel = true, Bias = -2 in {
  def Short : Fixup<2, "signed"> { let Word{9-3} = Value{7-1}; }
  def Near  : Fixup<2, "signed"> { let Word{11-0} = Value{12-1}; }
}

def R_AVR_32       : Relocation<1, Data32>;
def R_AVR_7_PCREL  : Relocation<2, Short>;
def R_AVR_13_PCREL : Relocation<3, Near>;
def R_AVR_16       : Relocation<4, Data16>;
def R_AVR_16_PM    : Relocation<5, Data16, Code>;
def R_AVR_CALL     : Relocation<18, Absolute>;
def R_AVR_LDI      : Relocation<19, Immediate>;
def R_AVR_8        : Relocation<26, Data8>;
foreach n = 0...7 in
  def : Relocation<[6, 7, 9, 10, 12, 13, 15, 16][n], Immediate,
                   [Low, High, MinusLow, MinusHigh, CodeLow, CodeHigh, MinusCodeLow, MinusCodeHigh][n]>;

//===--- Operands ---===//

def imm8    : UImm<i8, 8> { let isWrapping = true; let Fixup = Immediate; }
def imm16   : UImm<i16, 16> { let isWrapping = true; }
def uimm3   : UImm<i8, 3>;
def uimm5   : UImm<i8, 5>;
def uimm6   : UImm<i16, 6>;
def short   : PCRel<OtherVT, 8, 1> { let Fixup = Short; let PCOffset = 2; }
def near    : PCRel<OtherVT, 13, 1> { let Fixup = Near; let PCOffset = 2; }
def far     : UImm<i32, 23, 1> { let Fixup = Absolute; }
def flag    : Operand<i8> { let Names = ["c", "z", "n", "v", "s", "h", "t", "i"]; }
// The number of a flag that must be set, or 8 more for one that must be clear.
def condition : Operand<i8> {
  let Names = ["lo|cs", "eq", "mi", "vs", "lt", "hs", "ts", "ie", "sh|cc", "ne", "pl", "vc", "ge", "hc", "tc", "id"];
}
defvar LO = 0; defvar EQ = 1; defvar MI = 2; defvar LT = 4; defvar SH = 8; defvar NE = 9; defvar PL = 10; defvar GE = 12;

def displaced : Operand<iPTR> {
  let MIOperandInfo = (ops Based:$base, uimm6:$offset);
  let Syntax = ["$base+$offset"];
}

//===--- What the ALU and the I/O space do ---===//

def : SemanticFunctions<[{
  uint8_t result(uint8_t r, bool overflow) {
    Zero = r == 0; Negative = r >> 7; Overflow = overflow; Sign = (r >> 7) ^ overflow;
    return r;
  }
  uint8_t sum(uint8_t a, uint8_t b, bool carry) {
    uint8_t r = a + b + carry;
    Carry = (a + b + carry) >> 8; HalfCarry = (a ^ b ^ r) >> 4 & 1;
    return result(r, (~(a ^ b) & (a ^ r)) >> 7 & 1);
  }
  uint8_t difference(uint8_t a, uint8_t b, bool borrow) {
    uint8_t r = a - b - borrow;
    Carry = a < b + borrow; HalfCarry = (a ^ b ^ r) >> 4 & 1;
    return result(r, ((a ^ b) & (a ^ r)) >> 7 & 1);
  }
  // The zero flag stays set only if the lower bytes were equal too.
  uint8_t further(uint8_t a, uint8_t b) {
    bool was = Zero;
    uint8_t r = difference(a, b, Carry);
    Zero = Zero && was;
    return r;
  }
  uint8_t halved(uint8_t a, bool top) { Carry = a & 1; return result(a >> 1 | top << 7, top ^ (a & 1)); }
  uint16_t stepped(uint16_t r, bool carry, bool overflow) {
    Carry = carry; result(r >> 8, overflow); Zero = r == 0;
    return r;
  }
  void product(uint16_t p, int shift) {
    uint16_t r = p << shift;
    R0 = r; R1 = r >> 8; Carry = p >> 15; Zero = r == 0;
  }
  uint8_t input(int port) { return port == 0x3F ? SREG : port == 0x3E ? SP >> 8 : port == 0x3D ? SP & 255 : load8(port + 32); }
  void output(int port, uint8_t value) {
    if (port == 0x3F) SREG = value;
    else if (port == 0x3E) SP = value << 8 | (SP & 255);
    else if (port == 0x3D) SP = (SP & 0xFF00) | value;
    else store8(port + 32, value);
  }
  void skipIf(bool skips) {
    uint16_t next = code16(NextPC);
    int words = (next & 0xFE0C) == 0x940C || (next & 0xFC0F) == 0x9000 ? 2 : 1;
    if (skips) { NextPC += 2 * words; delay(words); }
  }
  void enter(uint32_t callee) { store8(SP, NextPC >> 1); store8(SP - 1, NextPC >> 9); SP -= 2; NextPC = callee; }
  void leave() { NextPC = load8(SP + 1) << 9 | load8(SP + 2) << 1; SP += 2; }
}]>;

//===--- Formats ---===//

class Word<dag outputs, dag inputs, string syntax, code semantics, int cycles = 1> : Instruction {
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let AsmString = syntax;
  let Semantics = semantics;
  let Cost = cycles;
}
class Bare<bits<16> opcode, string name, code semantics, int cycles = 1> : Word<(outs), (ins), name, semantics, cycles> {
  bits<16> Inst = opcode;
}
// `$d` is both read, as `$a`, and written.
class InPlace { string Constraints = "$d = $a"; }

class TwoRegisters<bits<6> opcode, dag outputs, dag inputs, string name, code semantics, int cycles = 1>
    : Word<outputs, inputs, name#"\t$d, $r", semantics, cycles> {
  bits<5> d; bits<5> r;
  bits<16> Inst = {opcode, r{4}, d, r{3-0}};
}
class Binary<bits<6> opcode, string name, code value, list<SDPatternOperator> nodes>
    : TwoRegisters<opcode, (outs GPR:$d), (ins GPR:$a, GPR:$r), name, "d = "#value#";">, InPlace {
  let Pattern = !foreach(node, nodes, (set GPR:$d, (node GPR:$a, GPR:$r)));
}
class Constant<bits<4> opcode, dag outputs, dag inputs, string name, code semantics>
    : Word<outputs, inputs, name#"\t$d, $k", semantics> {
  bits<5> d; bits<8> k;
  bits<16> Inst = {opcode, k{7-4}, d{3-0}, k{3-0}};
}
class WithConstant<bits<4> opcode, string name, code value, list<SDPatternOperator> nodes>
    : Constant<opcode, (outs Upper:$d), (ins Upper:$a, imm8:$k), name, "d = "#value#";">, InPlace {
  let Pattern = !foreach(node, nodes, (set Upper:$d, (node Upper:$a, imm8:$k)));
}
class OneRegister<bits<7> top, bits<4> bottom, dag outputs, dag inputs, string syntax, code semantics, int cycles = 1>
    : Word<outputs, inputs, syntax, semantics, cycles> {
  bits<5> d;
  bits<16> Inst = {top, d, bottom};
}
class Unary<bits<4> opcode, string name, code value, list<dag> values>
    : OneRegister<0b1001010, opcode, (outs GPR:$d), (ins GPR:$a), name#"\t$d", "d = "#value#";">, InPlace {
  let Pattern = !foreach(value, values, (set GPR:$d, value));
}
// The compiler's name for an instruction whose two registers are one.
class Twice<bits<6> opcode, dag outputs, dag inputs, string syntax, code semantics> : Word<outputs, inputs, syntax, semantics> {
  bits<5> d;
  bits<16> Inst = {opcode, d{4}, d, d{3-0}};
  let isCodeGenOnly = true;
}
class Doubling<bits<6> opcode, string syntax, code value, list<dag> values>
    : Twice<opcode, (outs GPR:$d), (ins GPR:$a), syntax, "d = "#value#";">, InPlace {
  let Pattern = !foreach(value, values, (set GPR:$d, value));
}

//===--- Arithmetic ---===//

let Defs = [SREG] in {
  let isCommutable = true in {
    def ADD : Binary<0b000011, "add", "sum(a, r, 0)", [add, addc]>;
    def AND : Binary<0b001000, "and", "result(a & r, 0)", [and]>;
    def EOR : Binary<0b001001, "eor", "result(a ^ r, 0)", [xor]>;
    def OR  : Binary<0b001010, "or", "result(a | r, 0)", [or]>;
  }
  def SUB  : Binary<0b000110, "sub", "difference(a, r, 0)", [sub, subc]>;
  def SUBI : WithConstant<0b0101, "subi", "difference(a, k, 0)", [subc]>;
  def ORI  : WithConstant<0b0110, "ori", "result(a | k, 0)", [or]>;
  def ANDI : WithConstant<0b0111, "andi", "result(a & k, 0)", [and]>;
  def COM  : Unary<0x0, "com", "result(~a, 0); Carry = 1", [(not GPR:$a)]>;
  def NEG  : Unary<0x1, "neg", "difference(0, a, 0)", [(ineg GPR:$a), (subc 0, GPR:$a)]>;
  def ASR  : Unary<0x5, "asr", "halved(a, a >> 7)", [(sra GPR:$a, 1), (srac GPR:$a)]>;
  def LSR  : Unary<0x6, "lsr", "halved(a, 0)", [(srl GPR:$a, 1), (srlc GPR:$a)]>;
  def LSL  : Doubling<0b000011, "lsl\t$d", "sum(a, a, 0)", [(shl GPR:$a, 1), (shlc GPR:$a)]>;
  def TST  : Twice<0b001000, (outs), (ins GPR:$d), "tst\t$d", "result(d, 0);">;
  def CP   : TwoRegisters<0b000101, (outs), (ins GPR:$d, GPR:$r), "cp", "difference(d, r, 0);">;
  def CPI  : Constant<0b0011, (outs), (ins Upper:$d, imm8:$k), "cpi", "difference(d, k, 0);">;
  let Uses = [SREG] in {
    def ADC  : Binary<0b000111, "adc", "sum(a, r, Carry)", [adde]>;
    def SBC  : Binary<0b000010, "sbc", "further(a, r)", [sube]>;
    def SBCI : WithConstant<0b0100, "sbci", "further(a, k)", [sube]>;
    def ROR  : Unary<0x7, "ror", "halved(a, Carry)", [(srle GPR:$a)]>;
    def ROL  : Doubling<0b000111, "rol\t$d", "sum(a, a, Carry)", [(shle GPR:$a)]>;
    def FILL : Doubling<0b000010, "sbc\t$d, $d", "further(a, a)", []>;
    def CPC  : TwoRegisters<0b000001, (outs), (ins GPR:$d, GPR:$r), "cpc", "further(d, r);">;
  }
  def INC : Unary<0x3, "inc", "result(a + 1, a == 127)", [(add GPR:$a, 1)]>;
  def DEC : Unary<0xA, "dec", "result(a - 1, a == 128)", [(add GPR:$a, -1)]>;

  foreach n = 0...1 in
    def ["ADIW", "SBIW"][n] : Word<(outs TopPair:$d), (ins TopPair:$a, uimm6:$k), ["adiw", "sbiw"][n]#"\t$d, $k",
                                   ["d = stepped(a + k, a + k > 0xFFFF, a < 0x8000 && a + k >= 0x8000);",
                                    "d = stepped(a - k, a < k, a >= 0x8000 && a - k < 0x8000);"][n], 2>, InPlace {
      bits<5> d; bits<6> k;
      bits<16> Inst = {0b1001011, !eq(n, 1), k{5-4}, d{2-1}, k{3-0}};
    }
}
def SWAP : Unary<0x2, "swap", "a << 4 | a >> 4", [(rotl GPR:$a, 4)]>;

class Product<string name, RegisterClass from, code left, code right, int shift>
    : Word<(outs), (ins from:$d, from:$r), name#"\t$d, $r", "product(("#left#")d * ("#right#")r, "#shift#");", 2> {
  bits<5> d; bits<5> r;
}
class Mixed<bits<2> opcode, string name, code left, code right, int shift> : Product<name, Middle, left, right, shift> {
  bits<16> Inst = {0b00000011, opcode{1}, d{2-0}, opcode{0}, r{2-0}};
}
let Defs = [R0, R1, SREG] in {
  def MUL    : Product<"mul", GPR, "uint8_t", "uint8_t", 0> { bits<16> Inst = {0b100111, r{4}, d, r{3-0}}; }
  def MULS   : Product<"muls", Upper, "int8_t", "int8_t", 0> { bits<16> Inst = {0b00000010, d{3-0}, r{3-0}}; }
  def MULSU  : Mixed<0, "mulsu", "int8_t", "uint8_t", 0>;
  def FMUL   : Mixed<1, "fmul", "uint8_t", "uint8_t", 1>;
  def FMULS  : Mixed<2, "fmuls", "int8_t", "int8_t", 1>;
  def FMULSU : Mixed<3, "fmulsu", "int8_t", "uint8_t", 1>;
}

//===--- Moves and memory ---===//

let isMoveReg = true in {
  def MOV  : TwoRegisters<0b001011, (outs GPR:$d), (ins GPR:$r), "mov", "d = r;">;
  def MOVW : Word<(outs Pair:$d), (ins Pair:$r), "movw\t$d, $r", "d = r;"> {
    bits<5> d; bits<5> r;
    bits<16> Inst = {0b00000001, d{4-1}, r{4-1}};
  }
}
def LDI : Constant<0b1110, (outs Upper:$d), (ins imm8:$k), "ldi", "d = k;">;

// What loads and stores differ in.
class Direction<bit stores, string name, dag outputs, dag inputs> {
  bit Stores = stores;
  string Name = name;
  dag Outputs = outputs;
  dag Inputs = inputs;
}
def Loading : Direction<false, "ld", (outs GPR:$d), (ins)>;
def Storing : Direction<true, "st", (outs), (ins GPR:$d)>;

class Access<Direction way, string suffix, dag outputs, dag inputs, string place, code address, code after = "">
    : Word<!con(way.Outputs, outputs), !con(way.Inputs, inputs),
           way.Name#suffix#!if(way.Stores, "\t"#place#", $d", "\t$d, "#place),
           !if(way.Stores, "store8("#address#", d);", "d = load8("#address#");")#after, 2> {
  bits<5> d;
  let mayLoad = !not(way.Stores);
  let mayStore = way.Stores;
}

foreach way = [Loading, Storing] in {
  defvar name = !toupper(way.Name);
  // Through Y and Z, this is the instruction with an offset of zero.
  def name : Access<way, "", (outs), (ins Pointer:$p), "$p", "p"> {
    bits<2> p;
    bits<16> Inst = {0b100, p{0}, 0b00, way.Stores, d, p, 0b00};
    let isCodeGenOnly = true;
  }
  def name#"X" : Access<way, "", (outs), (ins), "X", "X"> { bits<16> Inst = {0b100100, way.Stores, d, 0b1100}; let Uses = [X]; }
  def name#D : Access<way, "d", (outs), (ins displaced:$at), "$at", "at"> {
    bits<2> base; bits<6> offset;
    bits<16> Inst = {0b10, offset{5}, 0, offset{4-3}, way.Stores, d, base{1}, offset{2-0}};
  }
  def name#S : Access<way, "s", (outs), (ins imm16:$k), "$k", "k"> {
    let Encoding = (seq (word 0b100100, !if(way.Stores, 0b1, 0b0), (slice $d, 4, 0), 0b0000), (fixup Data16, $k), (word (slice $k, 15, 0)));
  }
  // The result is undefined if the register is a part of the pointer.
  foreach n = 1...2 in
    def name#["", "post", "pre"][n] : Access<way, "", (outs Pointer:$p), (ins Pointer:$q), ["", "$p+", "-$p"][n],
                                             ["", "q", "(uint16_t)(q - 1)"][n], ["", "p = q + 1;", "p = q - 1;"][n]> {
      bits<2> p;
      bits<16> Inst = {0b100100, way.Stores, d, p, !eq(n, 2), !eq(n, 1)};
      let Constraints = "$p = $q"#!if(way.Stores, ", @earlyclobber $p", "");
    }
}

// `elpm` takes the bits above Z from RAMPZ.
foreach n = 0...1 in
let mayLoad = true in {
  defvar name = ["lpm", "elpm"][n];
  defvar page = ["", "input(0x3B) << 16 | "][n];
  def !toupper(name) : OneRegister<0b1001000, {0b01, !eq(n, 1), 0}, (outs GPR:$d), (ins OnlyZ:$p), name#"\t$d, $p", "d = code8("#page#"p);", 3>;
  def !toupper(name)#post : OneRegister<0b1001000, {0b01, !eq(n, 1), 1}, (outs GPR:$d, OnlyZ:$p), (ins OnlyZ:$q), name#"\t$d, $p+",
                                        "d = code8("#page#"q); p = q + 1;"#["", "if (q == 0xFFFF) output(0x3B, input(0x3B) + 1);"][n], 3> {
    let Constraints = "$p = $q";
  }
  let Uses = [Z], Defs = [R0] in
  def !toupper(name)#R0 : Bare<[0x95C8, 0x95D8][n], name, "R0 = code8("#page#"Z);", 3>;
}

let Uses = [SP], Defs = [SP] in {
  def PUSH : OneRegister<0b1001001, 0xF, (outs), (ins GPR:$d), "push\t$d", "store8(SP, d); SP -= 1;", 2> { let mayStore = true; }
  def POP  : OneRegister<0b1001000, 0xF, (outs GPR:$d), (ins), "pop\t$d", "SP += 1; d = load8(SP);", 2> { let mayLoad = true; }
}

//===--- Bits and ports ---===//

class Port<bit writes, dag outputs, dag inputs, string syntax, code semantics> : Word<outputs, inputs, syntax, semantics> {
  bits<5> d; bits<6> port;
  bits<16> Inst = {0b1011, writes, port{5-4}, d, port{3-0}};
}
class PortBit<bits<2> opcode, string name, code semantics, int cycles>
    : Word<(outs), (ins uimm5:$port, uimm3:$b), name#"\t$port, $b", semantics, cycles> {
  bits<5> port; bits<3> b;
  bits<16> Inst = {0b100110, opcode, port, b};
}
class OneBit<bits<2> opcode, dag outputs, dag inputs, string name, code semantics>
    : Word<outputs, !con(inputs, (ins uimm3:$b)), name#"\t$d, $b", semantics> {
  bits<5> d; bits<3> b;
  bits<16> Inst = {0b11111, opcode, d, 0, b};
}
class FlagChange<bit clears, Operand kind, string syntax>
    : Word<(outs), (ins kind:$s), syntax, !if(clears, "SREG &= ~(1 << s);", "SREG |= 1 << s;")> {
  bits<3> s;
  bits<16> Inst = {0b10010100, clears, s, 0b1000};
  let isAsmParserOnly = !eq(kind, uimm3);
}

let hasSideEffects = true in {
  let Uses = [SP, SREG] in {
    def IN  : Port<0, (outs GPR:$d), (ins uimm6:$port), "in\t$d, $port", "d = input(port);">;
    let Defs = [SP, SREG] in {
      def OUT  : Port<1, (outs), (ins uimm6:$port, GPR:$d), "out\t$port, $d", "output(port, d);">;
    }
  }
  let Uses = [SREG], Defs = [SREG] in {
    def SE   : FlagChange<0, flag, "se$s">;
    def CL   : FlagChange<1, flag, "cl$s">;
    def BSET : FlagChange<0, uimm3, "bset\t$s">;
    def BCLR : FlagChange<1, uimm3, "bclr\t$s">;
  }
  def CBI   : PortBit<0, "cbi", "store8(port + 32, load8(port + 32) & ~(1 << b));", 2>;
  def SBI   : PortBit<2, "sbi", "store8(port + 32, load8(port + 32) | 1 << b);", 2>;
  def NOP   : Bare<0x0000, "nop", ";">;
  def SLEEP : Bare<0x9588, "sleep", "wait();">;
  def BREAK : Bare<0x9598, "break", "trap();">;
  def WDR   : Bare<0x95A8, "wdr", ";">;
  // The simulator's flash cannot be programmed.
  def SPM   : Bare<0x95E8, "spm", "trap();">;
}
let Uses = [SREG] in {
  def BLD : OneBit<0, (outs GPR:$d), (ins GPR:$a), "bld", "d = (a & ~(1 << b)) | Transfer << b;">, InPlace;
  def BST : OneBit<1, (outs), (ins GPR:$d), "bst", "Transfer = d >> b & 1;"> { let Defs = [SREG]; }
}

//===--- Control ---===//

let maySkipNext = true in {
  def CPSE : TwoRegisters<0b000100, (outs), (ins GPR:$d, GPR:$r), "cpse", "skipIf(d == r);">;
  def SBRC : OneBit<2, (outs), (ins GPR:$d), "sbrc", "skipIf(!(d >> b & 1));">;
  def SBRS : OneBit<3, (outs), (ins GPR:$d), "sbrs", "skipIf(d >> b & 1);">;
  let hasSideEffects = true in {
    def SBIC : PortBit<1, "sbic", "skipIf(!(load8(port + 32) >> b & 1));", 1>;
    def SBIS : PortBit<3, "sbis", "skipIf(load8(port + 32) >> b & 1);", 1>;
  }
}

class Conditional<dag inputs, string syntax, code set>
    : Word<(outs), inputs, syntax, "if ((SREG >> (cc & 7) & 1) == ("#set#")) { NextPC = to; delay(1); }"> {
  bits<8> to; bits<4> cc;
  bits<16> Inst = {0b11110, cc{3}, to{7-1}, cc{2-0}};
}
class Relative<bits<4> opcode, string name, code semantics, int cycles> : Word<(outs), (ins near:$to), name#"\t$to", semantics, cycles> {
  bits<13> to;
  bits<16> Inst = {opcode, to{12-1}};
}
class Long<bit calls, string name, code semantics, int cycles> : Word<(outs), (ins far:$to), name#"\t$to", semantics, cycles> {
  bits<23> to;
  bits<32> Inst = {to{16-1}, 0b1001010, to{22-18}, 0b11, calls, to{17}};
}

let isTerminator = true in {
  let isBranch = true, Uses = [SREG] in {
    def BR : Conditional<(ins short:$to, condition:$cc), "br$cc\t$to", "cc < 8">;
    let isAsmParserOnly = true in
    foreach n = 0...1 in
      def ["BRBS", "BRBC"][n] : Conditional<(ins uimm3:$cc, short:$to), ["brbs", "brbc"][n]#"\t$cc, $to", ["1", "0"][n]> { let Inst{10} = n; }
  }
  let isBarrier = true in {
    let isBranch = true in {
      def RJMP : Relative<0b1100, "rjmp", "NextPC = to;", 2>;
      def JMP  : Long<0, "jmp", "NextPC = to;", 3>;
      def IJMP : Bare<0x9409, "ijmp", "NextPC = Z << 1;", 2> { let Uses = [Z]; let isIndirectBranch = true; }
    }
    let isReturn = true, Uses = [SP] in {
      def RET  : Bare<0x9508, "ret", "leave();", 4> { let Defs = [SP]; }
      def RETI : Bare<0x9518, "reti", "leave(); Interrupts = 1;", 4> { let Uses = [SP, SREG]; let Defs = [SP, SREG]; }
    }
  }
}
let isCall = true, Uses = [SP], Defs = [SP] in {
  def RCALL : Relative<0b1101, "rcall", "enter(to);", 3>;
  def CALL  : Long<1, "call", "enter(to);", 4>;
  def ICALL : Bare<0x9509, "icall", "enter(Z << 1);", 3> { let Uses = [SP, Z]; }
}

def : InstAlias<"lsl\t$d", (ADD GPR:$d, GPR:$d)>;
def : InstAlias<"rol\t$d", (ADC GPR:$d, GPR:$d)>;
def : InstAlias<"tst\t$d", (AND GPR:$d, GPR:$d)>;
def : InstAlias<"clr\t$d", (EOR GPR:$d, GPR:$d)>;
def : InstAlias<"ser\t$d", (LDI Upper:$d, 255), 0>;
def : InstAlias<"ld\t$d, $p", (LDD GPR:$d, Based:$p, 0)>;
def : InstAlias<"st\t$p, $d", (STD GPR:$d, Based:$p, 0)>;
def : MnemonicAlias<"sbr", "ori">;

def : Jump<[(RJMP $target)]>;
def : OppositeBranches<SBRC, SBRS>;
def : OppositeConditions<condition, !foreach(n, !range(8), [n, !add(n, 8)])>;
foreach n = 0...15 in
  def : Relaxation<(BR $to, n), [(BR past_end, !xor(n, 8)), (RJMP $to)]> { let IsWrittenOut = true; }
let WhenUnknown = true in {
  def : Relaxation<(RJMP $to), [(JMP $to)]> { let IsWrittenOut = true; }
  def : Relaxation<(RCALL $to), [(CALL $to)]>;
}

//===--- Selection ---===//

def negated : SDNodeXForm<imm, [{ return -Imm & 255; }]>;
def : Pat<(i8 0), (i8 R1)>;
def : Pat<(i8 imm:$k), (LDI $k)>;
def : Pat<(i8 (trunc globaladdr:$symbol)), (LDI (Low $symbol))>;
def : Pat<(i8 (pair_high globaladdr:$symbol)), (LDI (High $symbol))>;
def : Pat<(add Upper:$a, imm:$k), (SUBI $a, (negated $k))>;
def : Pat<(shl Upper:$a, 4), (ANDI (SWAP $a), 0xF0)>;
def : Pat<(srl Upper:$a, 4), (ANDI (SWAP $a), 0x0F)>;
def : Pat<(srl Upper:$a, 7), (ANDI (ROL (LSL $a)), 1)>;
def : Pat<(sra GPR:$a, 7), (FILL (LSL $a))>;

def SelectDisplaced : Selector<[
  Case<(add frameindex:$object, imm:$offset), (ops $object, $offset)>,
  Case<(frameindex:$object), (ops $object, 0)>,
  Case<(add Pair:$base, uimm6:$offset), (ops $base, $offset)>]>;
def addr : ComplexPattern<iPTR, 2, "SelectDisplaced">;
def fixed : PatFrags<(ops), [(i16 imm), (globaladdr)]>;
def port : ImmLeaf<i16, [{ return Imm >= 32 && Imm < 96; }], SDNodeXForm<imm, [{ return Imm - 32; }]>>;
class InFlash<SDPatternOperator op> : PatFrag<(ops node:$address), (op node:$address)> { let InAddressSpace = 1; }

def : UnalignedAccess;
def : TargetTuning { let StoresHighHalfFirst = true; let DisplacementReach = 64; }
def : Pat<(i8 (load Pair:$p)), (LD $p)>;
def : Pat<(i8 (load addr:$at)), (LDD $at)>;
def : Pat<(i8 (load fixed:$k)), (LDS $k)>;
def : Pat<(i8 (load port:$k)), (IN $k)>;
def : Pat<(i8 (post_load Pair:$p)), (LDpost $p)>;
def : Pat<(i8 (pre_load Pair:$p)), (LDpre $p)>;
def : Pat<(i8 (InFlash<load> Pair:$p)), (LPM $p)>;
def : Pat<(i8 (InFlash<post_load> Pair:$p)), (LPMpost $p)>;
def : Pat<(store GPR:$d, Pair:$p), (ST $d, $p)>;
def : Pat<(store GPR:$d, addr:$at), (STD $d, $at)>;
def : Pat<(store GPR:$d, fixed:$k), (STS $d, $k)>;
def : Pat<(store GPR:$d, port:$k), (OUT $k, $d)>;
def : Pat<(post_store GPR:$d, Pair:$p), (STpost $d, $p)>;
def : Pat<(pre_store GPR:$d, Pair:$p), (STpre $d, $p)>;

// A truth value, as a comparison and the condition that then holds.
def ordered : Conditions<[SETEQ, SETNE, SETULT, SETUGE, SETLT, SETGE], [EQ, NE, LO, SH, LT, GE]>;
def tested  : Conditions<[SETEQ, SETNE, SETLT, SETGE], [EQ, NE, MI, PL]>;
def SelectFlags : Selector<[
  Case<(setcc GPR:$a, 0, tested:$cc), (seq (TST $a), (ops $cc))>,
  Case<(setcc Upper:$a, imm:$k, ordered:$cc), (seq (CPI $a, $k), (ops $cc))>,
  Case<(setcc GPR:$a, GPR:$b, ordered:$cc), (seq (CP $a, $b), (ops $cc))>,
  Case<(setcce GPR:$a, GPR:$b, ordered:$cc), (seq (CPC $a, $b), (ops $cc))>]>;
def flags : ComplexPattern<i8, 1, "SelectFlags", [setcc]>;
def oneBit : ImmLeaf<i8, [{ return popcount(Imm & 255) == 1; }], SDNodeXForm<imm, [{ return popcount((Imm & 255) - 1); }]>>;

def : ImpliedTest<TST, [ADD, SUB, SUBI, AND, ANDI, OR, ORI, EOR, COM, NEG, INC, DEC, ASR, LSR, LSL], condition, [EQ, NE, MI, PL]>;
def : Pat<(cmpc GPR:$a, GPR:$b), (CP $a, $b)>;
def : Pat<(cmpc GPR:$a, 0), (CP $a, R1)>;
def : Pat<(cmpc Upper:$a, imm:$k), (CPI $a, $k)>;
def : Pat<(cmpe GPR:$a, GPR:$b), (CPC $a, $b)>;
def : Pat<(brcond flags:$cc, bb:$to), (BR $to, $cc)>;
def : Pat<(brcond (setne (and GPR:$a, oneBit:$b), 0), bb:$to), (seq (SBRC $a, $b), (RJMP $to))>;
def : Pat<(brcond (seteq (and GPR:$a, oneBit:$b), 0), bb:$to), (seq (SBRS $a, $b), (RJMP $to))>;
def : Pat<(brind Pair:$p), (IJMP Z:$p)>;
def : Pat<(call globaladdr:$to), (RCALL $to)>;
def : Pat<(call Pair:$p), (ICALL Z:$p)>;
def : Pat<(tailcall globaladdr:$to), (RJMP $to)>;
def : Pat<(tailcall Pair:$p), (IJMP Z:$p)>;
def : Pat<(retflag), (RET)>;

// Short cuts: the compiler could do these with the patterns above, but these sequences are better.
class Macro<dag outputs, dag inputs, dag value, int cycles, string constraints = ""> : Word<outputs, inputs, "", "", cycles> {
  let Pattern = [(set !getdagarg<DAGOperand>(outputs, 0):$d, value)];
  let Constraints = constraints;
  let Defs = [SREG];
  let isPseudo = true;
}
defvar Additions = [[(ADIW $dst, $dst, $imm)], [(SBIW $dst, $dst, (Minus $imm))],
                    [(SUBI (low $dst), (low $dst), (MinusLow $imm)), (SBCI (high $dst), (high $dst), (MinusHigh $imm))]];
class Sum<dag inputs> : Word<(outs UpperPair:$dst), inputs, "", "", 2> { let Defs = [SREG]; let isPseudo = true; }
def ADDK : Sum<(ins UpperPair:$a, imm16:$imm)> { let Constraints = "$dst = $a"; }
def ADDS : Sum<(ins UpperPair:$a, imm8:$lower, imm8:$upper)> { let Constraints = "$dst = $a"; }
def ADDF : Sum<(ins Pair:$base, imm16:$imm)>;
foreach steps = Additions in {
  def : Expansion<ADDK, steps>;
  def : Expansion<ADDF, !listconcat([(MOVW $dst, $base)], steps)>;
  def : AddImmediate<steps>;
}
def : Expansion<ADDS, [(SUBI (low $dst), (low $dst), $lower), (SBCI (high $dst), (high $dst), $upper)]>;
def : Pat<(add Pair:$a, imm:$k), (ADDK $a, $k)>;
def : Pat<(add Pair:$a, globaladdr:$symbol), (ADDS $a, (MinusLow $symbol), (MinusHigh $symbol))>;
def : Pat<(frameindex:$object), (ADDF $object, 0)>;
def : Pat<(add frameindex:$object, imm:$k), (ADDF $object, $k)>;

// A product lands in r0 and r1, which must then be zero again.
defvar Clear = (EOR R1, R1, R1);
def MUL8  : Macro<(outs GPR:$d), (ins GPR:$a, GPR:$b), (mul GPR:$a, GPR:$b), 4>;
def MULZZ : Macro<(outs Pair:$d), (ins GPR:$a, GPR:$b), (mul (zext GPR:$a), (zext GPR:$b)), 4>;
def MULSS : Macro<(outs Pair:$d), (ins Upper:$a, Upper:$b), (mul (sext Upper:$a), (sext Upper:$b)), 4>;
def MULWZ : Macro<(outs Pair:$d), (ins Pair:$a, GPR:$b), (mul Pair:$a, (zext GPR:$b)), 7, "@earlyclobber $d">;
def MULWW : Macro<(outs Pair:$d), (ins Pair:$a, Pair:$b), (mul Pair:$a, Pair:$b), 10, "@earlyclobber $d">;
def : Expansion<MUL8, [(MUL $a, $b), (MOV $d, R0), Clear]>;
def : Expansion<MULZZ, [(MUL $a, $b), (MOVW $d, W0), Clear]>;
def : Expansion<MULSS, [(MULS $a, $b), (MOVW $d, W0), Clear]>;
defvar Crossed = [(MUL (low $a), $b), (MOVW $d, W0), (MUL (high $a), $b), (ADD (high $d), (high $d), R0)];
def : Expansion<MULWZ, !listconcat(Crossed, [Clear])>;
def : Expansion<MULWW, !listconcat(Crossed, [(MUL (low $a), (high $b)), (ADD (high $d), (high $d), R0), Clear])>;
def byte : ImmLeaf<i16, [{ return Imm > 0 && Imm < 256; }]>;
def : Pat<(mul (zext GPR:$a), byte:$k), (MULZZ $a, (LDI $k))>;
def : Pat<(mul Pair:$a, byte:$k), (MULWZ $a, (LDI $k))>;

//===--- The stack and calls ---===//

def : FrameLayout<SP, 1> {
  let BasePointer = W28;
  let StackBias = 1;
  let PushedByCall = 2;
  let MinFunctionAlignment = 2;
}

def : SpillRegister<GPR, [(STD $reg, $base, $offset)]>;
def : ReloadRegister<GPR, [(LDD $reg, $base, $offset)]>;
def : PushRegister<GPR, [(PUSH $reg)]>;
def : PopRegister<GPR, [(POP $reg)]>;
def : CopyRegister<Pair, Stack, [(IN (low $dst), 0x3D), (IN (high $dst), 0x3E)]>;
// No interrupt may come between the two halves, and none comes for one instruction after they are allowed again.
def : CopyRegister<Stack, Pair, [(IN R0, 0x3F), (CL 7), (OUT 0x3E, (high $src)), (OUT 0x3F, R0), (OUT 0x3D, (low $src))]>;

defvar Passing = !foreach(n, !range(25, 7, -1), !cast<Register>("R"#n));
def Arguments : CallingConv<[
  CCIfByVal<CCPassByVal<1, 1>>,
  CCIfNotVarArg<CCAssignToRegBlock<Passing, !range(2, 20, 2)>>,
  CCAssignToStack<1, 1>]>;
def Results : CallingConv<[CCAssignToRegBlock<Passing, [2, 4, 8]>]>;
defvar Preserved = (add (sequence "R%u", 2, 17), R28, R29);

class Calls<list<string> names, dag saved> : Convention<names, Arguments, Results, CalleeSavedRegs<saved>> {
  let Variadic = VarArgsOnStack<1>;
  let IntType = i16;
  let OrderType = i8;
}
def : Calls<["ccc"], Preserved>;
def Builtin : Calls<["cc 86"], (add Preserved, R18, R19, R20, R30, R31)>;
foreach name = ["__udivmod", "__divmod"] in {
  def : RuntimeCall<name#"hi4", name#"hi4"> { let CalledWith = Builtin; }
  def : RuntimeCall<name#"si4", name#"si4">;
}

// A handler may interrupt a sequence that uses r0 and r1, and the CPU does not save the flags.
def : ExtraState<"the flags", [GPR], []>;
def : SaveExtraState<[(PUSH R0), (IN R0, 0x3F), (PUSH R0), (PUSH R1), Clear]>;
def : RestoreExtraState<[(POP R1), (POP R0), (OUT 0x3F, R0), (POP R0)]>;
def SEI : Bare<0x9478, "sei", "Interrupts = 1;"> { let isCodeGenOnly = true; let hasSideEffects = true; let Uses = [SREG]; let Defs = [SREG]; }
let Return = RETI in {
  def : Calls<["avr_signalcc", "signal"], (sequence "R%u", 2, 31)>;
  def : Calls<["avr_intrcc", "interrupt "], (sequence "R%u", 2, 31)> { let Entry = SEI; }
}

def : InlineAsmSyntax { let MemorySyntax = "$base+$offset"; }
foreach n = 0...6 in
  def : AsmRegisters<["r", "d", "a", "w", "e", "b", "z"][n], [[GPR, Pair], [Upper, UpperPair], [Middle], [TopPair], [Pointer], [Based], [OnlyZ]][n]>;
def : AsmFixedRegisters<"x", [X]>;
def : AsmFixedRegisters<"y", [Y]>;
def : AsmImmediate<"I", 0, 63>;
def : AsmImmediate<"M", 0, 255>;
def : AsmModifier<"A", GPR>;
def : AsmPartModifier<"B", high>;
def : AsmModifier<"a", Pointer>;

//===--- The chip around the CPU ---===//

// The lower half of the flash, which a pointer to a constant reaches.
def Flash : ROM<0, 0x10000> { let hasData = false; }
def SRAM  : RAM<0x100, 0x4000>;
def Ports : RAM<0x20, 0xE0>;

// The ports are GPIOR1 and GPIOR2, which do nothing on the real chip.
def : System {
  let ClangFlags = ["-mmcu=atmega1284p", PackedVaArgFlag];
  let ConsolePort = 0x4A;
  let ExitPort = 0x4B;
  let StartupCopiesData = true;
  let Startup = [{
        .section .init, "ax"
        .globl _start
_start: clr r1
        ldi r28, lo8(__stack_top - 1)
        ldi r29, hi8(__stack_top - 1)
        out 0x3e, r29
        out 0x3d, r28
        ldi r30, lo8(__rodata_load)
        ldi r31, hi8(__rodata_load)
        ldi r26, lo8(__rodata_start)
        ldi r27, hi8(__rodata_start)
        ldi r17, hi8(__data_end)
        rjmp 2f
1:      lpm r0, Z+
        st X+, r0
2:      cpi r26, lo8(__data_end)
        cpc r27, r17
        brne 1b
        call __start
  }];
}
