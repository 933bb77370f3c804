// The MSP430, without the 20-bit extensions, and its ELF ABI.
//
//   dagsmith cc --target examples/msp430.td -Os -c hello.c
//
// It has two-address instructions of one to three words. Either operand may be in memory, and nearly all set flags.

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
// The flags: carry in bit 0, zero in bit 1, negative in bit 2 and overflow in bit 8.
def SR : Numbered<2, ["sr"]>;
def CG : Numbered<3, ["cg"]>;
foreach n = 4...15 in
  def R#n : Numbered<n>;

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
defvar NE = 0; defvar EQ = 1; defvar LO = 2; defvar HS = 3; defvar GE = 5; defvar LT = 6;

def SelectAddress : Selector<[
  Case<(add frameindex:$object, imm:$offset), (ops $object, $offset)>,
  Case<(frameindex:$object), (ops $object, 0)>,
  Case<(add Pointer:$base, imm:$offset), (ops $base, $offset)>,
  Case<(add Pointer:$base, globaladdr:$symbol), (ops $base, $symbol)>,
  Case<(globaladdr:$symbol), (ops zero_reg, $symbol)>,
  Case<(i16 imm:$address), (ops zero_reg, $address)>,
  Case<(i16 Pointer:$base), (ops $base, 0)>]>;
def addr : ComplexPattern<iPTR, 2, "SelectAddress">;
def : InlineAsmAddress<addr>;

// An address that needs no offset, and so no word for one.
def SelectPlain : Selector<[Case<(i16 Pointer:$base), (ops $base), [{
  if (N->getOpcode() == ISD::ADD)
    return !isa<ConstantSDNode>(N->getOperand(1)) && !isa<GlobalAddressSDNode>(N->getOperand(0)) &&
           !isa<GlobalAddressSDNode>(N->getOperand(1));
  return !isa<FrameIndexSDNode>(N) && !isa<GlobalAddressSDNode>(N) && !isa<ConstantSDNode>(N);
}]>]>;
def plain : ComplexPattern<iPTR, 1, "SelectPlain", [], [], 7>;

def constant : PatFrags<(ops), [(i16 imm), (globaladdr)]>;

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
  // What every `Semantics` starts with.
  code Constants = "unsigned top = 1 << "#!sub(width, 1)#", all = top * 2 - 1, carry = SR & 1, over = 0;";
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

class MSP430Inst<dag outputs, dag inputs, string syntax, dag encoding, code semantics = ""> : Instruction {
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let AsmString = syntax;
  let Encoding = encoding;
  let Semantics = semantics;
}

// Sets `b` to the source.
class Fetch<Width w, Source s> {
  code Code = w.Constants#"unsigned b = "#!if(s.IsMemory, "load"#w.Bits#"(src);", "src & all;")
              #!if(!eq(s, Stepping), "src += "#!div(w.Bits, 8)#";", "");
}

// Sets the flags after `compute`, from its result `r`, `carry` and `over`.
class Flags<code compute> {
  code Code = compute#"SR = (SR & ~0x107) | carry | ((r & all) == 0) << 1 | ((r & top) != 0) << 2 | (over != 0) << 8;";
}

//===--- Two operands ---===//

// `compute` sets `r` from the destination `a` and the source `b`.
multiclass TwoOperands<int opcode, string name, code compute, bit reads = true, bit writes = true> {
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
                     fetch#"unsigned a = dst & all;"#compute#!if(writes, "dst = r & all;", "")> {
      let Constraints = !if(!and(reads, writes), "$dst = $old", "");
      let mayLoad = s.IsMemory;
      let isMoveReg = !and(!not(reads), !eq(w, Word), !eq(s, InRegister));
      let isReMaterializable = !and(!not(reads), !eq(s, Immediate));
    }
    def w.Bits#m#s.Letter
        : MSP430Inst<(outs), !con((ins indexed:$dst), s.Operand), start,
                     (seq !setdagop((ops !or(top, 1), w.IsByte, $dst_0, $src), s.Rule), (Extra $dst_1)),
                     fetch#!if(reads, "unsigned a = load"#w.Bits#"(dst);", "")#compute
                         #!if(writes, "store"#w.Bits#"(dst, r);", "")> {
      let mayLoad = !or(reads, s.IsMemory);
      let mayStore = writes;
    }
  }
}

class Sum<code addend, code carry>
    : Flags<"b = "#addend#" & all; unsigned r = a + b + "#carry#"; carry = r > all; over = ~(a ^ b) & (a ^ r) & top;">;
class Logic<code result, code over = "0"> : Flags<"unsigned r = "#result#"; carry = r != 0; over = "#over#";">;
defvar Decimal = [{
  unsigned r = 0;
  for (int shift = 0; all >> shift; shift += 4) {
    unsigned digit = (a >> shift & 15) + (b >> shift & 15) + carry;
    carry = digit > 9;
    r |= (digit + 6 * carry & 15) << shift;
  }
}];

defm MOV : TwoOperands<0x4, "mov", "unsigned r = b;", false>;
defm BIC : TwoOperands<0xC, "bic", "unsigned r = a & ~b;">;
defm BIS : TwoOperands<0xD, "bis", "unsigned r = a | b;">;
let Defs = [SR] in {
  defm ADD : TwoOperands<0x5, "add", Sum<"b", "0">.Code>;
  defm SUB : TwoOperands<0x8, "sub", Sum<"~b", "1">.Code>;
  defm CMP : TwoOperands<0x9, "cmp", Sum<"~b", "1">.Code, true, false>;
  defm BIT : TwoOperands<0xB, "bit", Logic<"a & b">.Code, true, false>;
  defm XOR : TwoOperands<0xE, "xor", Logic<"a ^ b", "a & b & top">.Code>;
  defm AND : TwoOperands<0xF, "and", Logic<"a & b">.Code>;
  let Uses = [SR] in {
    defm ADDC : TwoOperands<0x6, "addc", Sum<"b", "carry">.Code>;
    defm SUBC : TwoOperands<0x7, "subc", Sum<"~b", "carry">.Code>;
    defm DADD : TwoOperands<0xA, "dadd", Flags<Decimal>.Code>;
  }
}

//===--- One operand ---===//

multiclass InPlace<int opcode, string name, Width w, code compute> {
  defvar top = !or(0x20, opcode);
  def w.Bits#r : MSP430Inst<(outs GR:$dst), (ins GR:$src), name#w.Suffix#"\t$dst",
                            (FromRegister top, w.IsByte, 0, $dst),
                            Fetch<w, InRegister>.Code#compute#"dst = r & all;"> { let Constraints = "$dst = $src"; }
  let mayLoad = true, mayStore = true in
  foreach s = [Indexed, Indirect, Stepping] in
    def w.Bits#s.Letter : MSP430Inst<(outs), s.Operand, name#w.Suffix#"\t"#s.Text,
                                     !setdagop((ops top, w.IsByte, 0, $src), s.Rule),
                                     "unsigned at = src;"#Fetch<w, s>.Code#compute#"store"#w.Bits#"(at, r);">;
}

defm SWPB : InPlace<1, "swpb", Word, "unsigned r = b << 8 | b >> 8;">;
let Defs = [SR] in {
  defm SXT : InPlace<3, "sxt", Word, Logic<"(uint16_t)(int8_t)b">.Code>;
  foreach w = [Word, Byte] in {
    defm RRA : InPlace<2, "rra", w, Flags<"unsigned r = b >> 1 | (b & top); carry = b & 1;">.Code>;
    let Uses = [SR] in
    defm RRC : InPlace<0, "rrc", w, Flags<"unsigned r = b >> 1 | carry * top; carry = b & 1;">.Code>;
  }
}

foreach s = Sources in
let Uses = [SP], Defs = [SP], mayLoad = s.IsMemory in {
  let mayStore = true in
  foreach w = [Word, Byte] in
    def PUSH#w.Bits#s.Letter : MSP430Inst<(outs), s.Operand, "push"#w.Suffix#"\t"#s.Text,
                                          !setdagop((ops 0x24, w.IsByte, 0, $src), s.Rule),
                                          Fetch<w, s>.Code#"SP -= 2; store"#w.Bits#"(SP, b);">;
  let isCall = true in
  def CALL#s.Letter : MSP430Inst<(outs), s.Operand, "call\t"#s.Text, !setdagop((ops 0x25, 0, 0, $src), s.Rule),
                                 Fetch<Word, s>.Code#"SP -= 2; store16(SP, NextPC); NextPC = b;">;
}

//===--- Jumps ---===//

class Relative<dag inputs, string syntax, code semantics> : MSP430Inst<(outs), inputs, syntax, ?, semantics> {
  bits<3> cc;
  bits<11> label;
  bits<16> Inst = {0b001, cc, label{10-1}};
  let isBranch = true;
  let isTerminator = true;
}

let Uses = [SR] in
def JCC : Relative<(ins distance:$label, condition:$cc), "j$cc\t$label", [{
  bool less = (SR >> 2 ^ SR >> 8) & 1, flag = cc < 2 ? SR & 2 : cc < 4 ? SR & 1 : SR & 4;
  if (cc < 4 ? flag == (cc & 1) : cc == 4 ? flag : less == (cc == 6))
    NextPC = label;
}]>;
def JMP : Relative<(ins distance:$label), "jmp\t$label", "NextPC = label;"> { let cc = 7; let isBarrier = true; }

let isTerminator = true, isBarrier = true, isReturn = true in
def RETI : MSP430Inst<(outs), (ins), "reti", (seq 0x00, 0x13), "SR = load16(SP); NextPC = load16(SP + 2); SP += 4;">;
def NOP  : MSP430Inst<(outs), (ins), "nop", (seq 0x03, 0x43), ";">;

// The compiler's names for moves from the stack and into `pc`.
let isCodeGenOnly = true in {
  let Uses = [SP], Defs = [SP], mayLoad = true in
  def POP : MSP430Inst<(outs GR:$dst), (ins), "pop\t$dst", (FromStepping 0x80, 0, $dst, 1)>;
  let isTerminator = true, isBarrier = true in {
    let isReturn = true in
    def RET : MSP430Inst<(outs), (ins), "ret", (FromStepping 0x80, 0, 0, 1)>;
    let isBranch = true, isIndirectBranch = true in
    foreach s = [InRegister, Immediate, Indexed] in
      def BR#s.Letter : MSP430Inst<(outs), s.Operand, "br\t"#s.Text, !setdagop((ops 0x80, 0, 0, $src), s.Rule)>;
  }
}

def : Jump<[(JMP $target)]>;
def : OppositeConditions<condition, [[NE, EQ], [LO, HS], [GE, LT]]>;

def : Relaxation<(JMP $label), [(BRi $label)]>;
foreach pair = [[NE, EQ], [EQ, NE], [LO, HS], [HS, LO], [GE, LT], [LT, GE]] in
  def : Relaxation<(JCC $label, pair[0]), [(JCC past_end, pair[1]), (BRi $label)]>;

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

//===--- Selection ---===//

def : Pat<(i16 constant:$value), (MOV16ri $value)>;
def : Pat<(load addr:$from), (MOV16rm $from)>;
def : Pat<(load plain:$from), (MOV16rn $from)>;
def : Pat<(zextloadi8 addr:$from), (MOV8rm $from)>;
def : Pat<(zextloadi8 plain:$from), (MOV8rn $from)>;
def : Pat<(store GR:$value, addr:$to), (MOV16mr $to, $value)>;
def : Pat<(store constant:$value, addr:$to), (MOV16mi $to, $value)>;
def : Pat<(store (i16 (load addr:$from)), addr:$to), (MOV16mm $to, $from)>;
def : Pat<(truncstorei8 GR:$value, addr:$to), (MOV8mr $to, $value)>;
def : Pat<(truncstorei8 (i16 imm:$value), addr:$to), (MOV8mi $to, $value)>;
def : Pat<(truncstorei8 (i16 (zextloadi8 addr:$from)), addr:$to), (MOV8mm $to, $from)>;

multiclass Operation<SDPatternOperator op, string name> {
  def : Pat<(op GR:$a, GR:$b), (!cast<Instruction>(name#"16rr") $a, $b)>;
  def : Pat<(op GR:$a, constant:$b), (!cast<Instruction>(name#"16ri") $a, $b)>;
  def : Pat<(op GR:$a, (load addr:$b)), (!cast<Instruction>(name#"16rm") $a, $b)>;
  def : Pat<(op GR:$a, (load plain:$b)), (!cast<Instruction>(name#"16rn") $a, $b)>;
  def : Pat<(store (op (load addr:$a), GR:$b), addr:$a), (!cast<Instruction>(name#"16mr") $a, $b)>;
  def : Pat<(store (op (load addr:$a), constant:$b), addr:$a), (!cast<Instruction>(name#"16mi") $a, $b)>;
  def : Pat<(truncstorei8 (op (zextloadi8 addr:$a), GR:$b), addr:$a), (!cast<Instruction>(name#"8mr") $a, $b)>;
  def : Pat<(truncstorei8 (op (zextloadi8 addr:$a), (i16 imm:$b)), addr:$a), (!cast<Instruction>(name#"8mi") $a, $b)>;
}
defm : Operation<add, "ADD">;
defm : Operation<sub, "SUB">;
defm : Operation<and, "AND">;
defm : Operation<or, "BIS">;
defm : Operation<xor, "XOR">;

def : Pat<(and GR:$a, (not GR:$b)), (BIC16rr $a, $b)>;
def : Pat<(and GR:$a, 255), (MOV8rr $a)> { let AddedComplexity = 1; }
def : Pat<(ineg GR:$a), (ADD16ri (XOR16ri $a, -1), 1)>;
def : Pat<(sext_inreg GR:$a, i8), (SXT16r $a)>;
def : Pat<(bswap GR:$a), (SWPB16r $a)>;

// Something that takes a few instructions, which stay together.
class Macro<dag inputs, list<Register> uses = [], list<Register> defs = [SR]>
    : MSP430Inst<(outs GR:$dst), inputs, "", ?> {
  let isPseudo = true;
  let Uses = uses;
  let Defs = defs;
  let Cost = 2;
}

let Constraints = "$dst = $src" in
def SRL1 : Macro<(ins GR:$src)>;
def : Expansion<SRL1, [(BIC16ri SR, SR, 1), (RRC16r $dst, $dst)]>;

def : Pat<(shl GR:$a, 1), (ADD16rr $a, $a)>;
def : Pat<(sra GR:$a, 1), (RRA16r $a)>;
def : Pat<(srl GR:$a, 1), (SRL1 $a)>;
def : Pat<(shl GR:$a, 8), (SWPB16r (MOV8rr $a))>;
def : Pat<(srl GR:$a, 8), (MOV8rr (SWPB16r $a))>;
def : Pat<(sra GR:$a, 8), (SXT16r (SWPB16r $a))>;
def : Pat<(sra GR:$a, 15), (SXT16r (SWPB16r (SXT16r (SWPB16r $a))))>;

// The address of a stack object.
def FRAME : Macro<(ins indexed:$slot)>;
def : Expansion<FRAME, [(MOV16rr $dst, $slot_0), (ADD16ri $dst, $dst, $slot_1)]>;
def : Pat<(frameindex:$object), (FRAME $object, 0)>;
def : Pat<(add frameindex:$object, imm:$offset), (FRAME $object, $offset)>;

// A truth value, as a comparison and the condition that then holds. `cmp` subtracts its first operand from its second.
def direct  : Conditions<[SETNE, SETEQ, SETULT, SETUGE, SETGE, SETLT], [NE, EQ, LO, HS, GE, LT]>;
def swapped : Conditions<[SETUGT, SETULE, SETLE, SETGT], [LO, HS, GE, LT]>;
def zeroTest : Conditions<[SETNE, SETEQ], [NE, EQ]>;
def next : SDNodeXForm<imm, [{ return CurDAG->getTargetConstant(int16_t(Imm + 1), SDLoc(N), MVT::i16); }]>;
def belowMax : ImmLeaf<i16, [{ return Imm != -1 && Imm != INT16_MAX; }]>;
def orEqual : Conditions<[SETUGT, SETULE, SETLE, SETGT], [HS, LO, LT, GE]>;

def SelectFlags : Selector<[
  Case<(setcc (and GR:$a, imm:$b), 0, zeroTest:$cc), (seq (BIT16ri $a, $b), (ops $cc))>,
  Case<(setcc (load addr:$a), constant:$b, direct:$cc), (seq (CMP16mi $a, $b), (ops $cc))>,
  Case<(setcc GR:$a, constant:$b, direct:$cc), (seq (CMP16ri $a, $b), (ops $cc))>,
  Case<(setcc GR:$a, belowMax:$b, orEqual:$cc), (seq (CMP16ri $a, (next $b)), (ops $cc))>,
  Case<(setcc GR:$a, (load addr:$b), direct:$cc), (seq (CMP16rm $a, $b), (ops $cc))>,
  Case<(setcc GR:$a, GR:$b, direct:$cc), (seq (CMP16rr $a, $b), (ops $cc))>,
  Case<(setcc GR:$a, GR:$b, swapped:$cc), (seq (CMP16rr $b, $a), (ops $cc))>,
  Case<(i16 GR:$truth), (seq (CMP16ri $truth, 0), (ops NE))>]>;
def flags : ComplexPattern<i16, 1, "SelectFlags", [setcc]>;

// `mov` leaves the flags alone.
def SET : Macro<(ins condition:$cc), [SR], []>;
def : Expansion<SET, [(MOV16ri $dst, 1), (JCC $done, $cc), (MOV16ri $dst, 0), (label $done)]>;
let Constraints = "$dst = $yes" in
def SELECT : Macro<(ins GR:$yes, GR:$no, condition:$cc), [SR], []>;
def : Expansion<SELECT, [(JCC $done, $cc), (MOV16rr $dst, $no), (label $done)]>;

def : Pat<(i16 flags:$cc), (SET $cc)>;
def : Pat<(select flags:$cc, GR:$yes, GR:$no), (SELECT $yes, $no, $cc)>;
def : Pat<(brcond flags:$cc, bb:$label), (JCC $label, $cc)>;
def : Pat<(br bb:$label), (JMP $label)>;
def : Pat<(brind GR:$target), (BRr $target)>;
def : Pat<(brind (load addr:$target)), (BRm $target)>;
def : Pat<(call constant:$target), (CALLi $target)>;
def : Pat<(call GR:$target), (CALLr $target)>;
def : Pat<(retflag), (RET)>;

//===--- The stack ---===//

def : FrameLayout<SP, 2> {
  let FramePointer = R4;
  let PushedByCall = 2;
  let MinFunctionAlignment = 2;
}

def : SpillRegister<GR, [(MOV16mr $base, $offset, $reg)]>;
def : ReloadRegister<GR, [(MOV16rm $reg, $base, $offset)]>;
def : PushRegister<GR, [(PUSH16r $reg)]>;
def : PopRegister<GR, [(POP $reg)]>;
def : AdjustStack<[(ADD16ri SP, SP, $imm)]>;
def : AddImmediate<[(MOV16rr $dst, $src), (ADD16ri $dst, $dst, $imm)]>;
def : AlignStack<[(AND16ri SP, SP, $imm)]>;

foreach name = ["ADD", "ADDC", "SUB", "SUBC", "AND", "BIS", "BIC", "XOR", "CMP"] in
foreach forms = [["rr", "rm"], ["rr", "mr"], ["ri", "mi"]] in
  def : MemoryForm<!cast<Instruction>(name#"16"#forms[0]), !cast<Instruction>(name#"16"#forms[1])>;
def : MemoryForm<MOV16mr, MOV16mm>;

//===--- Calls ---===//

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
