// The MSP430, without the 20-bit extensions, and its ELF ABI.
//
//   dagsmith cc --target examples/msp430.td -Os -c hello.c
//
// It has two-address instructions of one to three words. Either operand may be in memory, and nearly all set flags.
// This file says only what each does. `dagsmith target patterns examples/msp430.td` shows how the compiler uses them.

include "prelude.td"

def MSP430 : Target {
  let Name = "msp430";
  let Triples = ["msp430"];
  let PointerWidth = 16;
  let ELFMachine = 105;
  let CommentString = ";";
  let SeparatorString = "{";
}

//===--- Registers ---===//

class Numbered<int n, list<string> aliases = []> : Register<"r"#n, aliases>, DwarfRegNum<[n]> { let HWEncoding = n; }

def PC : Numbered<0, ["pc"]>;
def SP : Numbered<1, ["sp"]>;
def SR : Numbered<2, ["sr"]>;
def CG : Numbered<3, ["cg"]>;
foreach n = 4...15 in
  def R#n : Numbered<n>;

def C : RegisterBits<SR, 0>;
def Z : RegisterBits<SR, 1>;
def N : RegisterBits<SR, 2>;
def V : RegisterBits<SR, 8>;

defvar Usable = (add (sequence "R%u", 12, 15), (sequence "R%u", 11, 4));

// As sources, `cg` in every mode and `sr` in every mode but the first mean something else.
let AllocationOrder = Usable in {
  def GR      : RegisterClass<"MSP430", [i16], 16, (add Usable, SP, PC, SR)>;
  def Pointer : RegisterClass<"MSP430", [i16], 16, (add Usable, SP)>;
}

//===--- Addresses in object files ---===//

def : ObjectFormat { let OSABI = 255; }
def : Nop<[0x03, 0x43]>;

let isData = true in {
  def Data8  : Fixup<1>;
  def Data16 : Fixup<2>;
  def Data32 : Fixup<4>;
}
def Jump10 : Fixup<2, "signed"> { let Word{9-0} = Value{10-1}; let isPCRel = true; let Bias = -2; }

def R_MSP430_32       : Relocation<1, Data32>;
def R_MSP430_10_PCREL : Relocation<2, Jump10>;
def R_MSP430_16_BYTE  : Relocation<5, Data16>;
def R_MSP430_8        : Relocation<9, Data8>;

//===--- Operands ---===//

def imm16    : Operand<i16> { let Syntax = ["#$0"]; }
def offset16 : Operand<i16>;
def distance : PCRel<OtherVT, 11, 1> { let Fixup = Jump10; }

// An absolute address is encoded as an offset from `sr`.
def base : RegisterOperand<Pointer> { let AbsentEncoding = 2; }
def indexed : Operand<iPTR> {
  let MIOperandInfo = (ops base:$base, offset16:$offset);
  let Syntax = ["&$offset", "$offset($base)"];
}

def condition : Operand<i16> { let Names = ["ne|nz", "eq|z", "lo|nc", "hs|c", "n", "ge", "l"]; }

//===--- Encodings ---===//

// The first word. `$top` is its nine upper bits. They start with 0001 if there is only a source; otherwise the source
// replaces four of them.
def First : EncodingRule<(ins $top, $byte, $dst, $mode, $src),
  (alt (seq (is (slice $top, 8, 5), 1),
            (word (slice $top, 8, 0), (slice $byte, 0), (slice $mode, 1, 0), (slice $src, 3, 0))),
       (seq (isnt (slice $top, 8, 5), 1),
            (word (slice $top, 8, 5), (slice $src, 3, 0), (slice $top, 0), (slice $byte, 0), (slice $mode, 1, 0),
                  (slice $dst, 3, 0))))>;

def Extra : EncodingRule<(ins $value), (seq (fixup Data16, $value), (word (slice $value, 15, 0)))>;

def FromRegister  : EncodingRule<(ins $top, $byte, $dst, $src), (First $top, $byte, $dst, 0, $src)>;
def FromIndexed   : EncodingRule<(ins $top, $byte, $dst, $base, $offset),
                                 (seq (First $top, $byte, $dst, 1, $base), (Extra $offset))>;
def FromIndirect  : EncodingRule<(ins $top, $byte, $dst, $src), (First $top, $byte, $dst, 2, $src)>;
def FromStepping  : EncodingRule<(ins $top, $byte, $dst, $src), (First $top, $byte, $dst, 3, $src)>;
// Six constants are modes of `cg` and `sr`. Any other is read as `@pc+`.
def FromImmediate : EncodingRule<(ins $top, $byte, $dst, $value),
  (alt (seq (is $value, 0), (First $top, $byte, $dst, 0, 3)), (seq (is $value, 1), (First $top, $byte, $dst, 1, 3)),
       (seq (is $value, 2), (First $top, $byte, $dst, 2, 3)), (seq (is $value, -1), (First $top, $byte, $dst, 3, 3)),
       (seq (is $value, 4), (First $top, $byte, $dst, 2, 2)), (seq (is $value, 8), (First $top, $byte, $dst, 3, 2)),
       (seq (First $top, $byte, $dst, 3, 0), (Extra $value)))>;

//===--- Widths and addressing modes ---===//

class Width<int width, string suffix> {
  int Bits = width;
  bit IsByte = !eq(width, 8);
  string Suffix = suffix;
  string Type = "uint"#width#"_t";
}
def Word : Width<16, "">;
def Byte : Width<8, ".b">;

class Source<string letter, dag operand, string text, EncodingRule rule, bit isMemory> {
  string Letter = letter;
  dag Operand = operand;
  string Text = text;
  EncodingRule Rule = rule;
  bit IsMemory = isMemory;
}
def InRegister : Source<"r", (ins GR:$src), "$src", FromRegister, false>;
def Immediate  : Source<"i", (ins imm16:$src), "$src", FromImmediate, false>;
def Indexed    : Source<"m", (ins indexed:$src), "$src", FromIndexed, true>;
def Indirect   : Source<"n", (ins Pointer:$src), "@$src", FromIndirect, true>;
def Stepping   : Source<"p", (ins Pointer:$src), "@$src+", FromStepping, true>;
defvar Sources = [InRegister, Immediate, Indexed, Indirect, Stepping];

class MSP430Inst<dag outputs, dag inputs, string syntax, dag encoding, code semantics> : Instruction {
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let AsmString = syntax;
  let Encoding = encoding;
  let Semantics = semantics;
}

// Sets `b` to the source.
class Fetch<Width w, Source s> {
  code Code = w.Type#" b = "#!if(s.IsMemory, "load"#w.Bits#"(src);", "src;")
              #!if(!eq(s, Stepping), "src += "#!div(w.Bits, 8)#";", "");
}

// Each sets the flags, and gives a result that is as wide as its first argument.
def : SemanticFunctions<[{
  auto flagged(auto like, unsigned value, bool carry, bool overflow) {
    decltype(like) r = value;
    C = carry; Z = r == 0; N = signed_of(r) < 0; V = overflow;
    return r;
  }
  auto sum(auto a, auto addend, bool carry) {
    decltype(a) b = addend;
    unsigned r = a + b + carry;
    return flagged(a, r, r >> width(a), (~(a ^ b) & (a ^ r)) >> width(a) - 1 & 1);
  }
  auto logic(auto like, unsigned r, bool overflow) { return flagged(like, r, r != 0, overflow); }
  auto decimal(auto a, auto b) {
    unsigned r = 0, carry = C;
    for (int shift = 0; shift < width(a); shift += 4) {
      unsigned digit = (a >> shift & 15) + (b >> shift & 15) + carry;
      carry = digit > 9;
      r |= (digit + 6 * carry & 15) << shift;
    }
    return flagged(a, r, carry, false);
  }
}]>;

//===--- Two operands ---===//

// `result` is what becomes of the destination `a` and the source `b`.
multiclass TwoOperands<int opcode, string name, code result, bit reads = true, bit writes = true> {
  foreach w = [Word, Byte] in
  foreach s = Sources in {
    defvar top = !shl(opcode, 5);
    defvar start = name#w.Suffix#"\t"#s.Text#", $dst";
    defvar fetch = Fetch<w, s>.Code;
    defvar inputs = !if(reads, !if(writes, (ins GR:$old), (ins GR:$dst)), (ins));
    // A byte operation clears the upper half of a register.
    def w.Bits#r#s.Letter
        : MSP430Inst<!if(writes, (outs GR:$dst), (outs)), !con(inputs, s.Operand), start,
                     !setdagop((ops top, w.IsByte, $dst, $src), s.Rule),
                     fetch#w.Type#" a = dst;"#!if(writes, "dst = ", "")#w.Type#"("#result#");"> {
      let Constraints = !if(!and(reads, writes), "$dst = $old", "");
    }
    def w.Bits#m#s.Letter
        : MSP430Inst<(outs), !con((ins indexed:$dst), s.Operand), start,
                     (seq !setdagop((ops !or(top, 1), w.IsByte, $dst_0, $src), s.Rule), (Extra $dst_1)),
                     fetch#!if(reads, w.Type#" a = load"#w.Bits#"(dst);", "")
                         #!if(writes, "store"#w.Bits#"(dst, "#result#");", result#";")>;
  }
}

defm MOV  : TwoOperands<0x4, "mov", "b", false>;
defm ADD  : TwoOperands<0x5, "add", "sum(a, b, 0)">;
defm ADDC : TwoOperands<0x6, "addc", "sum(a, b, C)">;
defm SUBC : TwoOperands<0x7, "subc", "sum(a, ~b, C)">;
defm SUB  : TwoOperands<0x8, "sub", "sum(a, ~b, 1)">;
defm CMP  : TwoOperands<0x9, "cmp", "sum(a, ~b, 1)", true, false>;
defm DADD : TwoOperands<0xA, "dadd", "decimal(a, b)">;
defm BIT  : TwoOperands<0xB, "bit", "logic(a, a & b, false)", true, false>;
defm BIC  : TwoOperands<0xC, "bic", "a & ~b">;
defm BIS  : TwoOperands<0xD, "bis", "a | b">;
defm XOR  : TwoOperands<0xE, "xor", "logic(a, a ^ b, (a & b) >> width(a) - 1)">;
defm AND  : TwoOperands<0xF, "and", "logic(a, a & b, false)">;

//===--- One operand ---===//

multiclass InPlace<int opcode, string name, Width w, code result> {
  defvar top = !or(0x20, opcode);
  def w.Bits#r : MSP430Inst<(outs GR:$dst), (ins GR:$src), name#w.Suffix#"\t$dst", (FromRegister top, w.IsByte, 0, $dst),
                            Fetch<w, InRegister>.Code#"dst = "#result#";"> { let Constraints = "$dst = $src"; }
  foreach s = [Indexed, Indirect, Stepping] in
    def w.Bits#s.Letter : MSP430Inst<(outs), s.Operand, name#w.Suffix#"\t"#s.Text,
                                     !setdagop((ops top, w.IsByte, 0, $src), s.Rule),
                                     "auto at = src;"#Fetch<w, s>.Code#"store"#w.Bits#"(at, "#result#");">;
}

defm SWPB : InPlace<1, "swpb", Word, "bswap(b)">;
defm SXT  : InPlace<3, "sxt", Word, "logic(b, uint16_t(int8_t(b)), false)">;
foreach w = [Word, Byte] in {
  defm RRA : InPlace<2, "rra", w, "flagged(b, signed_of(b) >> 1, b & 1, false)">;
  defm RRC : InPlace<0, "rrc", w, "flagged(b, b >> 1 | C << width(b) - 1, b & 1, false)">;
}

foreach s = Sources in {
  foreach w = [Word, Byte] in
    def PUSH#w.Bits#s.Letter : MSP430Inst<(outs), s.Operand, "push"#w.Suffix#"\t"#s.Text,
                                          !setdagop((ops 0x24, w.IsByte, 0, $src), s.Rule),
                                          Fetch<w, s>.Code#"SP -= 2; store"#w.Bits#"(SP, b);">;
  def CALL#s.Letter : MSP430Inst<(outs), s.Operand, "call\t"#s.Text, !setdagop((ops 0x25, 0, 0, $src), s.Rule),
                                 Fetch<Word, s>.Code#"SP -= 2; store16(SP, NextPC); NextPC = b;">;
}

//===--- Jumps ---===//

class Relative<dag inputs, string syntax, code semantics> : MSP430Inst<(outs), inputs, syntax, ?, semantics> {
  bits<3> cc;
  bits<11> label;
  bits<16> Inst = {0b001, cc, label{10-1}};
}

def JCC : Relative<(ins distance:$label, condition:$cc), "j$cc\t$label", [{
  if (cc < 2 ? Z == cc : cc < 4 ? C == cc - 2 : cc == 4 ? N : (N != V) == (cc == 6))
    NextPC = label;
}]>;
def JMP : Relative<(ins distance:$label), "jmp\t$label", "NextPC = label;"> { let cc = 7; }

def RETI : MSP430Inst<(outs), (ins), "reti", (seq 0x00, 0x13), "SR = load16(SP); NextPC = load16(SP + 2); SP += 4;">;
def NOP  : MSP430Inst<(outs), (ins), "nop", (seq 0x03, 0x43), ";">;

// The compiler's names for moves into `pc`.
let isCodeGenOnly = true in {
  def RET : MSP430Inst<(outs), (ins), "ret", (FromStepping 0x80, 0, 0, 1), "NextPC = load16(SP); SP += 2;">;
  foreach s = [InRegister, Immediate, Indexed] in
    def BR#s.Letter : MSP430Inst<(outs), s.Operand, "br\t"#s.Text, !setdagop((ops 0x80, 0, 0, $src), s.Rule),
                                 Fetch<Word, s>.Code#"NextPC = b;">;
}

//===--- Emulated instructions ---===//

// Each is another instruction with a constant source.
multiclass Emulated<string name, string real, int value> {
  foreach w = [Word, Byte] in {
    def : InstAlias<name#w.Suffix#"\t$dst", (!cast<Instruction>(real#w.Bits#"ri") GR:$dst, value)>;
    def : InstAlias<name#w.Suffix#"\t$dst", (!cast<Instruction>(real#w.Bits#"mi") indexed:$dst, value)>;
  }
}
defm : Emulated<"clr", "MOV", 0>;
defm : Emulated<"tst", "CMP", 0>;
defm : Emulated<"inv", "XOR", -1>;
defm : Emulated<"inc", "ADD", 1>;
defm : Emulated<"incd", "ADD", 2>;
defm : Emulated<"dec", "SUB", 1>;
defm : Emulated<"decd", "SUB", 2>;
defm : Emulated<"adc", "ADDC", 0>;
defm : Emulated<"sbc", "SUBC", 0>;
defm : Emulated<"dadc", "DADD", 0>;

def : InstAlias<"rla\t$dst", (ADD16rr GR:$dst, GR:$dst), 0>;
def : InstAlias<"rlc\t$dst", (ADDC16rr GR:$dst, GR:$dst), 0>;
def : InstAlias<"ret", (MOV16rp PC, SP), 3>;
def : InstAlias<"pop\t$dst", (MOV16rp GR:$dst, SP), 2>;
def : InstAlias<"br\t$src", (MOV16rr PC, GR:$src), 2>;
def : InstAlias<"br\t$src", (MOV16ri PC, imm16:$src), 2>;
def : InstAlias<"br\t$src", (MOV16rm PC, indexed:$src), 2>;
foreach position = 0...3 in {
  def : InstAlias<["clrc", "clrz", "clrn", "dint"][position], (BIC16ri SR, !shl(1, position))>;
  def : InstAlias<["setc", "setz", "setn", "eint"][position], (BIS16ri SR, !shl(1, position))>;
}
foreach name = ["mov", "add", "addc", "sub", "subc", "cmp", "dadd", "bit", "bic", "bis", "xor", "and", "rra", "rrc",
                "push"] in
  def : MnemonicAlias<name#".w", name>;

//===--- The stack and calls ---===//

def : FrameLayout<SP, 2> {
  let FramePointer = R4;
  let PushedByCall = 2;
  let MinFunctionAlignment = 2;
}

defvar ArgumentRegisters = [R12, R13, R14, R15];

def Arguments : CallingConv<[
  // For this triple, clang's `va_arg` finds a structure by its address.
  CCIfByVal<CCIfArgVarArg<CCPassIndirect<i16>>>,
  CCIfByVal<CCPassByVal<2, 2>>,
  CCIfType<[i1, i8], CCPromoteToType<i16>>,
  CCIfVarArg<CCAssignToStack<2, 2>>,
  // A value of 32 bits may be divided between the last register and the stack.
  CCIfParts<2, 2, CCIfStackUnused<CCAssignToReg<ArgumentRegisters>>>,
  CCAssignPartsToRegs<ArgumentRegisters>,
  CCAssignPartsToStack<2, 2>]>;

def Results : CallingConv<[CCIfType<[i1, i8], CCPromoteToType<i16>>, CCAssignToReg<ArgumentRegisters>]>;

def Preserved : CalleeSavedRegs<(sequence "R%u", 4, 10)>;

def : Convention<["ccc"], Arguments, Results, Preserved> {
  let Variadic = VarArgsOnStack<2>;
  let ReturnsSRet = true;
  let IntType = i16;
}

// The CPU itself saves the flags.
def : Convention<["msp430_intrcc"], Arguments, Results, CalleeSavedRegs<(sequence "R%u", 4, 15)>> {
  let Return = RETI;
  let VectorSection = "__interrupt_vector_";
}

// `dint` takes effect after the next instruction.
def : InterruptMasking<"mov sr, $0\n dint\n nop", "mov $0, sr\n nop">;

foreach pair = [["mulhi3", "mpyi"], ["divhi3", "divi"], ["udivhi3", "divu"], ["modhi3", "remi"], ["umodhi3", "remu"],
                ["mulsi3", "mpyl"], ["divsi3", "divli"], ["udivsi3", "divul"], ["modsi3", "remli"],
                ["umodsi3", "remul"], ["ashlsi3", "slll"], ["lshrsi3", "srll"], ["ashrsi3", "sral"]] in
  def : RuntimeCall<"__"#pair[0], "__mspabi_"#pair[1]>;

//===--- A computer that is all memory, above the peripherals ---===//

def : Memory<0x0200, 0xFD00>;

def : ROM<0xFFE0, 0x20>;
foreach n = 1...16 in
  def : Placement<"__interrupt_vector_"#n, !add(0xFFDE, !mul(2, n))>;

def : System {
  let ConsolePort = 0x00FE;
  let ExitPort = 0x00FC;
  let ProgramCounter = PC;
  let needsAlignment = true;
  let Startup = [{
        .section .init, "ax"
        .globl _start
_start: mov #__stack_top, sp
        call #__start
  }];
}

include "msp430/peripherals.td"
