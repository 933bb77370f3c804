// The MOS 6502, with RAM from 0x0200 to 0xFF00.
//
//   dagsmith cc --target examples/6502.td -Os examples/hello.c -o hello.elf
//   dagsmith sim hello.elf --target examples/6502.td
//
// The compiler keeps values in cells of the zero page, which it takes for registers. A pattern passes them through A, X
// and Y, and a later pass drops each load and store that turns out to be needless. The CPU's stack holds only return
// addresses. A frame is at a fixed address, or on a stack in software if its function may be re-entered.
// docs/narrow.md explains the rest.

include "prelude.td"

def MOS6502 : Target {
  let Name = "6502";
  // Clang does not know this CPU, and the AVR's types suit it.
  let Triples = ["avr"];
  let PointerWidth = 16;
  let ELFMachine = 6502;
  let CommentString = ";";
  let HexPrefix = "$";
}

//===--- Registers ---===//

foreach name = ["A", "X", "Y", "S"] in def name : Register<!tolower(name)>;
foreach name = ["Carry", "Zero", "Masked", "Decimal", "Overflow", "Negative"] in def name : Register<"p."#!tolower(name)>;
def Real : RegisterClass<"MOS", [], 8, (add A, X, Y, S, Carry, Zero, Masked, Decimal, Overflow, Negative)> {
  let Size = 8;
  let isAllocatable = false;
}

def low  : SubRegIndex<8>;
def high : SubRegIndex<8, 8>;

// A cell is written as its address, and a pair as that of its low cell.
defvar Digits = "0123456789abcdef";
foreach n = 0...63 in
  def C#n : Register<"$"#!substr(Digits, !srl(n, 4), 1)#!substr(Digits, !and(n, 15), 1)> { let HWEncoding = n; }
foreach n = !range(0, 64, 2) in
  def W#n : RegisterWithSubRegs<!cast<Register>("C"#n).AsmName, [!cast<Register>("C"#n), !cast<Register>("C"#!add(n, 1))]> {
    let SubRegIndices = [low, high];
    let HWEncoding = n;
  }

// The first pair is the stack pointer.
def Cell : RegisterClass<"MOS", [i8], 8, (add (sequence "C%u", 2, 63), C0, C1)>;
def Pair : RegisterClass<"MOS", [i16], 8, (add (sequence "W%u", 2, 62, 2), W0)>;

//===--- Addresses in object files, and operands ---===//

def Low  : Modifier<"<$"> { let Width = 8; }
def High : Modifier<">$"> { let Shift = 8; let Width = 8; }

let isData = true in {
  def Data8  : Fixup<1, "wrapping">;
  def Data16 : Fixup<2, "wrapping">;
  def Data32 : Fixup<4>;
}
def Near : Fixup<1, "signed"> { let isPCRel = true; let Bias = -1; }
def : Nop<[0xEA]>;

def R_MOS_ADDR8     : Relocation<2, Data8>;
def R_MOS_ADDR16    : Relocation<3, Data16>;
def R_MOS_ADDR16_LO : Relocation<4, Data8, Low>;
def R_MOS_ADDR16_HI : Relocation<5, Data8, High>;
def R_MOS_PCREL_8   : Relocation<6, Near>;
def R_MOS_DATA_4    : Relocation<13, Data32>;

def imm8      : UImm<i8, 8> { let isWrapping = true; }
def page0     : UImm<i16, 8>;
def absolute  : UImm<i16, 16> { let isWrapping = true; }
def near      : PCRel<OtherVT, 8> { let PCOffset = 2; }
def condition : Operand<i8> { let Names = ["pl", "mi", "vc", "vs", "cc", "cs", "ne", "eq"]; }
defvar PL = 0; defvar MI = 1; defvar VC = 2; defvar CC = 4; defvar CS = 5; defvar NE = 6; defvar EQ = 7;

//===--- What the ALU does ---===//

def : SemanticFunctions<[{
  uint8_t result(uint8_t r) { Zero = r == 0; Negative = r >> 7; return r; }
  uint8_t sum(uint8_t b) {
    int r = A + b + (Carry & 1);
    Overflow = (~(A ^ b) & (A ^ r)) >> 7 & 1; Carry = r >> 8;
    return result(r);
  }
  // In decimal mode, the digits are corrected afterwards.
  uint8_t plus(uint8_t b) {
    int units = (A & 15) + (b & 15) + (Carry & 1), r = (A & 0xF0) + (b & 0xF0) + (units > 9 ? (units + 6 & 15) + 16 : units);
    uint8_t binary = sum(b);
    if (Decimal) Carry = r >= 0xA0;
    return Decimal ? (r >= 0xA0 ? r + 0x60 : r) : binary;
  }
  uint8_t minus(uint8_t b) {
    int units = (A & 15) - (b & 15) + (Carry & 1) - 1, r = (A & 0xF0) - (b & 0xF0) + (units < 0 ? (units - 6 & 15) - 16 : units);
    uint8_t binary = sum(~b);
    return Decimal ? (r < 0 ? r - 0x60 : r) : binary;
  }
  void compare(uint8_t a, uint8_t b) { Carry = a >= b; result(a - b); }
  uint8_t doubled(uint8_t a, bool bottom) { Carry = a >> 7; return result(a << 1 | bottom); }
  uint8_t halved(uint8_t a, bool top) { Carry = a & 1; return result(a >> 1 | top << 7); }
  // The CPU does not carry into the address of the high byte.
  uint16_t pointer(uint16_t at) { return load8(at) | load8(at & 0xFF00 | (at + 1 & 255)) << 8; }
  uint16_t indexed(uint16_t base, uint8_t index, bool reads) {
    if (reads && (base & 255) + index > 255) delay(1);
    return base + index;
  }
  void push(uint8_t value) { store8(256 + S, value); S -= 1; }
  uint8_t pull() { S += 1; return load8(256 + S); }
  void pushAddress(uint16_t address) { push(address >> 8); push(address); }
  uint16_t pullAddress() { uint8_t first = pull(); return first | pull() << 8; }
  uint8_t status() { return Negative << 7 | Overflow << 6 | 0x30 | Decimal << 3 | Masked << 2 | Zero << 1 | Carry; }
  void setStatus(uint8_t p) {
    Negative = p >> 7; Overflow = p >> 6 & 1; Decimal = p >> 3 & 1; Masked = p >> 2 & 1; Zero = p >> 1 & 1; Carry = p & 1;
  }
}]>;

//===--- Addressing modes ---===//

// In `address`, `READS` says whether the instruction only reads. `cycles` is what such an instruction takes.
class Mode<string suffix, string syntax, DAGOperand kind, int column, int cycles, code address = ""> {
  string Suffix = suffix;
  string Syntax = syntax;
  DAGOperand Kind = kind;
  bits<3> Column = column;
  int Cycles = cycles;
  code Address = address;
  bit MayCross = !ne(!find(address, "READS"), -1);
}
def Immediate : Mode<"i", "#$m", imm8, 2, 2>;
def Operand0  : Mode<"i", "#$m", imm8, 0, 2>;
def PageX0    : Mode<"zxi", "($m,x)", page0, 0, 6, "pointer(m + X & 255)">;
def PageY0    : Mode<"ziy", "($m),y", page0, 4, 5, "indexed(pointer(m), Y, READS)">;
def Page      : Mode<"z", "$m", page0, 1, 3, "m">;
def PageX     : Mode<"zx", "$m,x", page0, 5, 4, "m + X & 255">;
def PageY     : Mode<"zy", "$m,y", page0, 5, 4, "m + Y & 255">;
def Full      : Mode<"a", "$m", absolute, 3, 4, "m">;
def FullX     : Mode<"x", "$m,x", absolute, 7, 4, "indexed(m, X, READS)">;
def FullY     : Mode<"y", "$m,y", absolute, 6, 4, "indexed(m, Y, READS)">;
def FullY7    : Mode<"y", "$m,y", absolute, 7, 4, "indexed(m, Y, READS)">;
// The compiler's names for `Page` and `PageY0`, where the address is that of one of its registers.
def InCell    : Mode<"c", "$m", Cell, 1, 3>;
def ViaPair   : Mode<"p", "($m),y", Pair, 4, 5, "indexed(m, Y, READS)">;

class Plain<string syntax, code semantics, int cycles, list<Register> uses, list<Register> defs> : Instruction {
  let OutOperandList = (outs);
  let InOperandList = (ins);
  let AsmString = syntax;
  let Semantics = semantics;
  let Cost = cycles;
  let Uses = uses;
  let Defs = defs;
}
class Implied<bits<8> opcode, string syntax, code semantics, list<Register> uses, list<Register> defs, int cycles = 2>
    : Plain<syntax, semantics, cycles, uses, defs> {
  bits<8> Inst = opcode;
}
class Addressed<bits<8> opcode, string name, Mode mode, code semantics, int cycles, list<Register> uses, list<Register> defs>
    : Plain<name#"\t"#mode.Syntax, semantics, cycles,
            !listconcat(uses, !filter(index, [X, Y], !ne(!find(mode.Syntax, ","#index.AsmName), -1))), defs> {
  let InOperandList = (ins mode.Kind:$m);
  let Encoding = !con((seq (word opcode)), !cond(!eq(mode.Kind, absolute): (seq (fixup Data16, $m), (word (slice $m, 15, 0))),
                                                 !eq(mode.Kind, imm8): (seq (fixup Data8, $m), (word (slice $m, 7, 0))),
                                                 true: (seq (word (slice $m, 7, 0)))));
  let isCodeGenOnly = !isa<RegisterClass>(mode.Kind);
}

// An opcode has a row, the mode's column and a group. The semantics call the operand's value `v`.
multiclass Reads<bits<3> row, bits<2> group, list<Mode> modes, code semantics, list<Register> uses, list<Register> defs> {
  foreach mode = modes in
    def mode.Suffix : Addressed<{row, mode.Column, group}, !tolower(NAME), mode,
        "uint8_t v = "#!if(!empty(mode.Address), "m", "load8("#!subst("READS", "true", mode.Address)#")")#"; "#semantics,
        mode.Cycles, uses, defs> { let mayLoad = !not(!empty(mode.Address)); }
}
multiclass Writes<bits<2> group, list<Mode> modes, Register from> {
  foreach mode = modes in
    def mode.Suffix : Addressed<{0b100, mode.Column, group}, !tolower(NAME), mode,
        "store8("#!subst("READS", "false", mode.Address)#", "#!toupper(from.AsmName)#");", !add(mode.Cycles, mode.MayCross), [from], []> {
      let mayStore = true;
    }
  def c : Addressed<{0b100, InCell.Column, group}, !tolower(NAME), InCell, "m = "#!toupper(from.AsmName)#";", 3, [from], []> {
    let OutOperandList = (outs Cell:$m);
    let InOperandList = (ins);
  }
}
multiclass Changes<bits<3> row, code value, list<Register> uses, list<Register> defs> {
  foreach mode = [Page, PageX, Full, FullX] in
    def mode.Suffix : Addressed<{row, mode.Column, 0b10}, !tolower(NAME), mode,
        "uint16_t at = "#!subst("READS", "false", mode.Address)#"; uint8_t v = load8(at); store8(at, "#value#");",
        !add(mode.Cycles, mode.MayCross, 2), uses, defs> { let mayLoad = true; let mayStore = true; }
  def c : Addressed<{row, InCell.Column, 0b10}, !tolower(NAME), InCell, "m = "#value#";", 5, uses, defs> {
    let OutOperandList = (outs Cell:$m);
    let InOperandList = (ins Cell:$v);
    let Constraints = "$m = $v";
  }
}

//===--- Instructions ---===//

defvar NZ = [Negative, Zero];
defvar NZC = [Negative, Zero, Carry];
defvar Flags = [Negative, Zero, Carry, Overflow, Decimal, Masked];
defvar InMemory = [PageX0, PageY0, Page, PageX, Full, FullX, FullY, ViaPair];
defvar Anywhere = InMemory # [Immediate, InCell];

defm ORA : Reads<0, 1, Anywhere, "A = result(A | v);", [A], [A] # NZ>;
defm AND : Reads<1, 1, Anywhere, "A = result(A & v);", [A], [A] # NZ>;
defm EOR : Reads<2, 1, Anywhere, "A = result(A ^ v);", [A], [A] # NZ>;
defm ADC : Reads<3, 1, Anywhere, "A = plus(v);", [A, Carry, Decimal], [A, Overflow] # NZC>;
defm LDA : Reads<5, 1, Anywhere, "A = result(v);", [], [A] # NZ>;
defm CMP : Reads<6, 1, Anywhere, "compare(A, v);", [A], NZC>;
defm SBC : Reads<7, 1, Anywhere, "A = minus(v);", [A, Carry, Decimal], [A, Overflow] # NZC>;
defm LDX : Reads<5, 2, [Operand0, Page, PageY, Full, FullY7, InCell], "X = result(v);", [], [X] # NZ>;
defm LDY : Reads<5, 0, [Operand0, Page, PageX, Full, FullX, InCell], "Y = result(v);", [], [Y] # NZ>;
defm CPY : Reads<6, 0, [Operand0, Page, Full], "compare(Y, v);", [Y], NZC>;
defm CPX : Reads<7, 0, [Operand0, Page, Full], "compare(X, v);", [X], NZC>;
defm BIT : Reads<1, 0, [Page, Full], "Zero = (A & v) == 0; Negative = v >> 7; Overflow = v >> 6 & 1;", [A], [Overflow] # NZ>;
defm STA : Writes<1, InMemory, A>;
defm STX : Writes<2, [Page, PageY, Full], X>;
defm STY : Writes<0, [Page, PageX, Full], Y>;
defm DEC : Changes<6, "result(v - 1)", [], NZ>;
defm INC : Changes<7, "result(v + 1)", [], NZ>;

multiclass Shifts<bits<3> row, code value, list<Register> uses> : Changes<row, value, uses, NZC> {
  def "" : Implied<{row, 0b01010}, !tolower(NAME)#"\ta", "uint8_t v = A; A = "#value#";", [A] # uses, [A] # NZC>;
  def : InstAlias<!tolower(NAME), (!cast<Instruction>(NAME)), 0>;
}
defm ASL : Shifts<0, "doubled(v, 0)", []>;
defm ROL : Shifts<1, "doubled(v, Carry & 1)", [Carry]>;
defm LSR : Shifts<2, "halved(v, 0)", []>;
defm ROR : Shifts<3, "halved(v, Carry & 1)", [Carry]>;

def TAX : Implied<0xAA, "tax", "X = result(A);", [A], [X] # NZ>;
def TAY : Implied<0xA8, "tay", "Y = result(A);", [A], [Y] # NZ>;
def TXA : Implied<0x8A, "txa", "A = result(X);", [X], [A] # NZ>;
def TYA : Implied<0x98, "tya", "A = result(Y);", [Y], [A] # NZ>;
def TSX : Implied<0xBA, "tsx", "X = result(S);", [S], [X] # NZ>;
def TXS : Implied<0x9A, "txs", "S = X;", [X], [S]>;
def INX : Implied<0xE8, "inx", "X = result(X + 1);", [X], [X] # NZ>;
def INY : Implied<0xC8, "iny", "Y = result(Y + 1);", [Y], [Y] # NZ>;
def DEX : Implied<0xCA, "dex", "X = result(X - 1);", [X], [X] # NZ>;
def DEY : Implied<0x88, "dey", "Y = result(Y - 1);", [Y], [Y] # NZ>;
def CLC : Implied<0x18, "clc", "Carry = 0;", [], [Carry]>;
def SEC : Implied<0x38, "sec", "Carry = 1;", [], [Carry]>;
def CLV : Implied<0xB8, "clv", "Overflow = 0;", [], [Overflow]>;
let hasSideEffects = true in {
  def CLI : Implied<0x58, "cli", "Masked = 0;", [], [Masked]>;
  def SEI : Implied<0x78, "sei", "Masked = 1;", [], [Masked]>;
  def CLD : Implied<0xD8, "cld", "Decimal = 0;", [], [Decimal]>;
  def SED : Implied<0xF8, "sed", "Decimal = 1;", [], [Decimal]>;
  def PHA : Implied<0x48, "pha", "push(A);", [A, S], [S], 3>;
  def PHP : Implied<0x08, "php", "push(status());", [S] # Flags, [S], 3>;
  def PLA : Implied<0x68, "pla", "A = result(pull());", [S], [A, S] # NZ, 4>;
  def PLP : Implied<0x28, "plp", "setStatus(pull());", [S], [S] # Flags, 4>;
  def NOP : Implied<0xEA, "nop", ";", [], []>;
  def BRK : Implied<0x00, "brk", "pushAddress(NextPC + 1); push(status()); Masked = 1; NextPC = pointer(0xFFFE);",
                    [S] # Flags, [S, Masked], 7>;
}

def Indirect : Mode<"", "($m)", absolute, 3, 5>;
let isTerminator = true in {
  def BR : Plain<"b$cc\t$to", [{
    if (((cc < 2 ? Negative : cc < 4 ? Overflow : cc < 6 ? Carry : Zero) & 1) == (cc & 1)) {
      delay(to >> 8 == NextPC >> 8 ? 1 : 2);
      NextPC = to;
    }
  }], 2, [Overflow] # NZC, []> {
    let InOperandList = (ins near:$to, condition:$cc);
    let Encoding = (seq (word (slice $cc, 2, 0), 0b10000), (fixup Near, $to), (word (slice $to, 7, 0)));
    let isBranch = true;
  }
  let isBarrier = true, isBranch = true in {
    let isIndirectBranch = true in {
      def JMPi : Addressed<0x6C, "jmp", Indirect, "NextPC = pointer(m);", 5, [], []> { let mayLoad = true; }
      def JMPp : Addressed<0x6C, "jmp", Indirect, "NextPC = m;", 5, [], []> {
        let InOperandList = (ins Pair:$m);
        let Encoding = (seq 0x6C, (word (slice $m, 7, 0)), 0);
        let isCodeGenOnly = true;
      }
    }
    def JMP : Addressed<0x4C, "jmp", Full, "NextPC = m;", 3, [], []>;
  }
  let isBarrier = true, isReturn = true in {
    def RTS : Implied<0x60, "rts", "NextPC = pullAddress() + 1 & 0xFFFF;", [S], [S], 6>;
    def RTI : Implied<0x40, "rti", "setStatus(pull()); NextPC = pullAddress();", [S], [S] # Flags, 6>;
  }
}
def JSR : Addressed<0x20, "jsr", Full, "pushAddress(NextPC - 1); NextPC = m;", 6, [S], [S]> { let isCall = true; }

def : Jump<[(JMP $target)]>;
def : OppositeConditions<condition, [[0, 1], [2, 3], [4, 5], [6, 7]]>;
foreach n = 0...7 in
  def : Relaxation<(BR $to, n), [(BR past_end, !xor(n, 1)), (JMP $to)]>;

//===--- Selection ---===//

def : NoDerivation;
def : AssumedValue<Decimal, 0>;

class Macro<dag outputs, dag inputs, int cycles, list<Register> defs = [A, Overflow] # NZC> : Plain<"", "", cycles, [], defs> {
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let isPseudo = true;
}
def SET : Macro<(outs Cell:$d), (ins imm8:$k), 5, [A] # NZ>;
def : Expansion<SET, [(LDAi $k), (STAc $d)]>;
def : Pat<(i8 imm:$k), (SET $k)>;
def : Pat<(i8 (trunc globaladdr:$symbol)), (SET (Low $symbol))>;
def : Pat<(i8 (pair_high globaladdr:$symbol)), (SET (High $symbol))>;

// Where a byte can be: how a pattern names the place, what prepares the index, and the mode and operand that then reach it.
class Place<dag address, dag before, string suffix, dag operand> {
  dag Address = address;
  dag Value = (i8 (load address));
  dag Before = before;
  string Suffix = suffix;
  dag Operand = operand;
}
class At<Place place, string name> { dag Steps = !con(place.Before, (seq !setdagop(place.Operand, !cast<Instruction>(name#place.Suffix)))); }

def fixed : PatFrags<(ops), [(i16 imm), (globaladdr)]>;
def SelectPointed : Selector<[
  Case<(add Pair:$base, page0:$offset), (seq (LDYi $offset), (ops $base))>,
  Case<(add Pair:$base, (zext Cell:$index)), (seq (LDYc $index), (ops $base))>,
  Case<(i16 Pair:$base), (seq (LDYi 0), (ops $base))>]>;
def pointed : ComplexPattern<iPTR, 1, "SelectPointed", [], [], 0>;
defvar Memories = [
  Place<(fixed:$b), (seq), "a", (ops $b)>,
  Place<(add (zext Cell:$index), fixed:$b), (seq (LDXc $index)), "x", (ops $b)>,
  Place<(i16 pointed:$b), (seq), "p", (ops $b)>];
def OfCell     : Place<(ops), (seq), "c", (ops $b)> { let Value = (i8 Cell:$b); }
def OfConstant : Place<(ops), (seq), "i", (ops $b)> { let Value = (i8 imm:$b); }
def OfLow      : Place<(ops), (seq), "i", (ops (Low $b))> { let Value = (i8 (trunc globaladdr:$b)); }
def OfHigh     : Place<(ops), (seq), "i", (ops (High $b))> { let Value = (i8 (pair_high globaladdr:$b)); }
defvar Sources = Memories # [OfConstant, OfLow, OfHigh, OfCell];

// A store that draws its result into the cell of an operand. The copy that this may call for is dead, and is dropped.
def OVER : Macro<(outs Cell:$d), (ins Cell:$a), 3, []> { let Constraints = "$d = $a"; let Uses = [A]; }
def : Expansion<OVER, [(STAc $d)]>;

def : UnalignedAccess;
def : TargetTuning { let DisplacementReach = 256; let IndexBits = 8; }
foreach place = Memories in {
  def : Pat<place.Value, !con(At<place, "LDA">.Steps, (seq (STAc)))>;
  def : Pat<(store Cell:$a, place.Address), !con((seq (LDAc $a)), At<place, "STA">.Steps)>;
  def : Pat<(store (i8 imm:$a), place.Address), !con((seq (LDAi $a)), At<place, "STA">.Steps)>;
  def : Pat<(add place.Value, (i8 imm:$k)), !con(At<place, "LDA">.Steps, (seq (CLC), (ADCi $k), (STAc)))>;
}
foreach place = Memories[0...1] in foreach n = 0...1 in
  def : Pat<(store (add place.Value, [1, -1][n]), place.Address), At<place, ["INC", "DEC"][n]>.Steps>;

class Arithmetic<SDNode node, string name, dag before = (seq)> {
  SDNode Node = node;
  string Name = name;
  dag Before = before;
}
foreach op = [Arithmetic<and, "AND">, Arithmetic<or, "ORA">, Arithmetic<xor, "EOR">,
              Arithmetic<add, "ADC", (seq (CLC))>, Arithmetic<addc, "ADC", (seq (CLC))>, Arithmetic<adde, "ADC">,
              Arithmetic<sub, "SBC", (seq (SEC))>, Arithmetic<subc, "SBC", (seq (SEC))>, Arithmetic<sube, "SBC">] in {
  foreach place = Sources in
    def : Pat<(op.Node Cell:$a, place.Value), !con((seq (LDAc $a)), op.Before, At<place, op.Name>.Steps, (seq (OVER $a)))>;
  if !eq(op.Name, "SBC") then
    def : Pat<(op.Node (i8 imm:$a), Cell:$b), !con((seq (LDAi $a)), op.Before, (seq (SBCc $b), (STAc)))>;
}
def : Pat<(add Cell:$a, 1), (INCc $a)>;
def : Pat<(add Cell:$a, -1), (DECc $a)>;
def : ThreeAddressForm<INCc, [(LDXc $v), (INX), (STXc $m)]>;
def : ThreeAddressForm<DECc, [(LDXc $v), (DEX), (STXc $m)]>;
foreach count = 1...6 in foreach n = 0...1 in
  def : Pat<(!if(n, srl, shl) Cell:$a, count), !con((seq (LDAc $a)), !dag(seq, !listsplat([(ASL), (LSR)][n], count), ?), (seq (STAc)))>;
def : Pat<(sra Cell:$a, 1), (seq (LDAc $a), (CMPi 128), (ROR), (STAc))>;
def : Pat<(srl Cell:$a, 7), (seq (LDAc $a), (ASL), (LDAi 0), (ROL), (STAc))>;
def : Pat<(sra Cell:$a, 7), (seq (LDAc $a), (ASL), (LDAi 255), (ADCi 0), (EORi 255), (STAc))>;
def : Pat<(shlc Cell:$a), (ASLc $a)>;
def : Pat<(shle Cell:$a), (ROLc $a)>;
def : Pat<(srlc Cell:$a), (LSRc $a)>;
def : Pat<(srle Cell:$a), (RORc $a)>;
def : Pat<(srac Cell:$a), (seq (LDAc $a), (CMPi 128), (ROR), (OVER $a))>;

// The high byte of a counter seldom changes.
let Constraints = "$d = $a" in {
  def INCW : Macro<(outs Pair:$d), (ins Pair:$a), 8, NZ>;
  def DECW : Macro<(outs Pair:$d), (ins Pair:$a), 11, [A] # NZ>;
}
def : Expansion<INCW, [(INCc (low $d), (low $d)), (BR $done, NE), (INCc (high $d), (high $d)), (label $done)]>;
def : Expansion<DECW, [(LDAc (low $d)), (BR $rest, NE), (DECc (high $d), (high $d)), (label $rest), (DECc (low $d), (low $d))]>;
// These take only a number from 0 to 255, where the operands of `adc` and `ldy` would wrap around.
def Strict : Mode<"", "#$m", page0, 0, 2>;
def PLUS   : Addressed<0x69, "adc", Strict, "A = plus(m);", 2, [A, Carry, Decimal], [A, Overflow] # NZC> { let isCodeGenOnly = true; }
def OFFSET : Addressed<0xA0, "ldy", Strict, "Y = result(m);", 2, [], [Y] # NZ> { let isCodeGenOnly = true; }
class Nudge<dag pair, dag amount, int skip, Instruction step> {
  list<dag> Steps = [(LDAc !setdagop(pair, low)), (CLC), amount, (STAc !setdagop(pair, low)), (BR $done, skip),
                     (step !setdagop(pair, high), !setdagop(pair, high)), (label $done)];
}
def ADDK : Macro<(outs Pair:$d), (ins Pair:$a, absolute:$imm), 13> { let Constraints = "$d = $a"; }
def : Expansion<ADDK, Nudge<(ops $d), (PLUS $imm), CC, INCc>.Steps>;
def : Expansion<ADDK, Nudge<(ops $d), (PLUS (add $imm, 256)), CS, DECc>.Steps>;
class Sum<dag to, dag from, dag amount> {
  list<dag> Steps = [(CLC), (LDAc !setdagop(from, low)), (ADCi !setdagop(amount, Low)), (STAc !setdagop(to, low)),
                     (LDAc !setdagop(from, high)), (ADCi !setdagop(amount, High)), (STAc !setdagop(to, high))];
}
def : Expansion<ADDK, Sum<(ops $d), (ops $d), (ops $imm)>.Steps>;
def : ThreeAddressForm<ADDK, Sum<(ops $d), (ops $a), (ops $imm)>.Steps>;
def : ThreeAddressForm<INCW, Sum<(ops $d), (ops $a), (ops 1)>.Steps>;
def : ThreeAddressForm<DECW, Sum<(ops $d), (ops $a), (ops -1)>.Steps>;
def small : ImmLeaf<i16, [{ return Imm >= -256 && Imm < 256; }]>;
def : Pat<(add Pair:$a, small:$k), (ADDK $a, $k)>;
def : Pat<(add Pair:$a, 1), (INCW $a)>;
def : Pat<(add Pair:$a, -1), (DECW $a)>;

// After a subtraction, this makes the sign say which was less.
def SIGN : Macro<(outs), (ins), 3, [A] # NZ> { let Uses = [A, Overflow] # NZ; }
def : Expansion<SIGN, [(BR $done, VC), (EORi 128), (label $done)]>;

// The high bytes matter only if the low ones are equal.
def SAME  : Macro<(outs), (ins Pair:$a, Pair:$b), 10, [A] # NZC>;
def SAMEK : Macro<(outs), (ins Pair:$a, imm8:$lower, imm8:$upper), 9, [A] # NZC>;
def NONE  : Macro<(outs), (ins Pair:$a), 6, [A] # NZ>;
def : Expansion<SAME, [(LDAc (low $a)), (CMPc (low $b)), (BR $done, NE), (LDAc (high $a)), (CMPc (high $b)), (label $done)]>;
def : Expansion<SAMEK, [(LDAc (low $a)), (CMPi $lower), (BR $done, NE), (LDAc (high $a)), (CMPi $upper), (label $done)]>;
def : Expansion<NONE, [(LDAc (low $a)), (ORAc (high $a))]>;

// A truth value, as a comparison and the condition that then holds. The zero flag tells only of the last byte.
def tested   : Conditions<[SETEQ, SETNE, SETLT, SETGE], [EQ, NE, MI, PL]>;
def compared : Conditions<[SETEQ, SETNE, SETULT, SETUGE], [EQ, NE, CC, CS]>;
def equality : Conditions<[SETEQ, SETNE], [EQ, NE]>;
def borrowed : Conditions<[SETULT, SETUGE], [CC, CS]>;
def signs    : Conditions<[SETLT, SETGE], [MI, PL]>;
class Test<dag truth, dag steps> : Case<truth, !con((seq (LDAc $a)), steps, (seq (ops $cc)))>;
def SelectFlags : Selector<!listflatten([[
  Test<(setcc (zext Cell:$a), page0:$b, compared:$cc), (seq (CMPi $b))>,
  Test<(setcc (zext Cell:$a), (zext Cell:$b), compared:$cc), (seq (CMPc $b))>,
  Case<(setcc Pair:$a, 0, equality:$cc), (seq (NONE $a), (ops $cc))>,
  Case<(setcc Pair:$a, fixed:$b, equality:$cc), (seq (SAMEK $a, (Low $b), (High $b)), (ops $cc))>,
  Case<(setcc Pair:$a, Pair:$b, equality:$cc), (seq (SAME $a, $b), (ops $cc))>,
  Test<(setcc Cell:$a, 0, tested:$cc), (seq)>],
  !foreach(b, Sources, Test<(setcc Cell:$a, b.Value, compared:$cc), At<b, "CMP">.Steps>),
  !foreach(b, Sources, Test<(setcc Cell:$a, b.Value, signs:$cc), !con((seq (SEC)), At<b, "SBC">.Steps, (seq (SIGN)))>),
  !foreach(b, Sources, Test<(setcce Cell:$a, b.Value, borrowed:$cc), At<b, "SBC">.Steps>),
  !foreach(b, Sources, Test<(setcce Cell:$a, b.Value, signs:$cc), !con(At<b, "SBC">.Steps, (seq (SIGN)))>)])>;
def flags : ComplexPattern<i8, 1, "SelectFlags", [setcc]>;
foreach place = Sources in {
  def : Pat<(cmpc Cell:$a, place.Value), !con((seq (LDAc $a)), At<place, "CMP">.Steps)>;
  def : Pat<(cmpe Cell:$a, place.Value), !con((seq (LDAc $a)), At<place, "SBC">.Steps)>;
}

// Only a jump can go through a pointer, so the call goes to one.
def JSRp : Macro<(outs), (ins Pair:$p), 14, []> { let isCall = true; }
def : Expansion<JSRp, [(JMP $call), (label $jump), (JMPp $p), (label $call), (JSR $jump)]>;
def : Pat<(brcond flags:$cc, bb:$to), (BR $to, $cc)>;
def : Pat<(brind Pair:$p), (JMPp $p)>;
def : Pat<(call globaladdr:$to), (JSR $to)>;
def : Pat<(call Pair:$p), (JSRp $p)>;
def : Pat<(tailcall globaladdr:$to), (JMP $to)>;
def : Pat<(tailcall Pair:$p), (JMPp $p)>;
def : Pat<(retflag), (RTS)>;

//===--- The stack and calls ---===//

def : FrameLayout<W0, 1> { let FramePointer = W62; let ScratchRegister = W30; }

def : AdjustStack<Nudge<(ops W0), (PLUS $imm), CC, INCc>.Steps>;
def : AdjustStack<Nudge<(ops W0), (PLUS (add $imm, 256)), CS, DECc>.Steps>;
def : CopyRegister<Cell, Cell, [(LDAc $src), (STAc $dst)]>;
def : SpillRegister<Cell, [(LDAc $reg), (OFFSET $offset), (STAp $base)]>;
def : ReloadRegister<Cell, [(OFFSET $offset), (LDAp $base), (STAc $reg)]>;
// A pair may be loaded through itself.
def : ReloadRegister<Pair, [(OFFSET $offset), (LDAp $base), (TAX), (OFFSET (add $offset, 1)), (LDAp $base),
                            (STAc (high $reg)), (STXc (low $reg))]>;
defvar Addition = Sum<(ops $dst), (ops $src), (ops $imm)>.Steps;
def : AddImmediate<Addition>;
def FRAME : Macro<(outs Pair:$dst), (ins Pair:$src, absolute:$imm), 18>;
def : Expansion<FRAME, Addition>;
def : Pat<(frameindex:$object), (FRAME $object, 0)>;
def : Pat<(add frameindex:$object, imm:$k), (FRAME $object, $k)>;

def StackFrames : SubtargetFeature<"stack-frames", "Keeps every frame on the stack, as threads need">;
def HasStaticFrames : Predicate<[], [StackFrames]>;
let Predicates = [HasStaticFrames] in {
  def : StaticSpill<Cell, [(LDAc $reg), (STAa $address)]>;
  def : StaticReload<Cell, [(LDAa $address), (STAc $reg)]>;
}

class Cells<int first, int count> { list<Register> List = !foreach(n, !range(count), !cast<Register>("C"#!add(first, n))); }
// Each cell takes five bytes of these two routines, which are entered part of the way through.
foreach count = 4...32 in {
  def : SpillRegisterRun<Cells<32, count>.List, [(OFFSET $offset), (JSR (add "__save_cells", !mul(5, !sub(32, count))))]>;
  def : ReloadRegisterRun<Cells<32, count>.List, [(OFFSET $offset), (JSR (add "__restore_cells", !mul(5, !sub(32, count))))]>;
}
// An interrupt handler that calls must save the other cells too.
class EachCell<list<dag> steps> {
  list<dag> Steps = [(OFFSET $offset), (LDXi 29), (label $next)] # steps # [(INY), (DEX), (BR $next, PL)];
}
def : SpillRegisterRun<Cells<2, 30>.List, EachCell<[(LDAzx 2), (STAp W0)]>.Steps>;
def : ReloadRegisterRun<Cells<2, 30>.List, EachCell<[(LDAp W0), (STAzx 2)]>.Steps>;

defvar Passing = !foreach(n, !range(17, 1, -1), !cast<Register>("C"#n));
def Arguments : CallingConv<[
  CCIfByVal<CCPassByVal<1, 1>>,
  CCIfNotVarArg<CCAssignToRegBlock<Passing, !range(2, 18, 2)>>,
  CCAssignToStack<1, 1>]>;
def Results : CallingConv<[CCAssignToRegBlock<Passing, [2, 4, 8]>]>;
class Calls<list<string> names, dag saved> : Convention<names, Arguments, Results, CalleeSavedRegs<saved>> {
  let Variadic = VarArgsOnStack<1>;
  let IntType = i16;
}
def : Calls<["ccc"], (sequence "C%u", 32, 63)>;
// A function that calls only arithmetic then seldom has cells to save.
def Sparing : Calls<["preserve_mostcc"], (add (sequence "C%u", 6, 9), (sequence "C%u", 18, 63))>;
foreach name = ["__mulhi3", "__mulsi3", "__udivmodhi4", "__divmodhi4"] in
  def : RuntimeCall<name, name> { let CalledWith = Sparing; }

// An interrupt may come between the two bytes of a change to the stack pointer, so a handler leaves a page free.
def : Calls<["avr_signalcc", "signal", "avr_intrcc", "interrupt "], (sequence "C%u", 2, 63)> { let Return = RTI; }
def : ExtraState<"A, X and Y", [Real], []>;
def : SaveExtraState<[(PHA), (TXA), (PHA), (TYA), (PHA), (CLD), (DECc C1, C1)]>;
def : RestoreExtraState<[(INCc C1, C1), (PLA), (TAY), (PLA), (TAX), (PLA)]>;
def : InterruptMasking<"php\npla\nsta $0\nsei", "lda $0\npha\nplp">;

def : AsmRegisters<"r", [Cell, Pair]>;

//===--- Routines ---===//

// The arguments are in the pairs at $10, $0e and $0c, and a result of four bytes starts at $0e.
class Routine<string name, code steps>
    : RuntimeAssembly<".section .text."#name#", \"ax\"\n.globl "#name#"\n"#name#":"#!subst(";", "\n", steps)>;

defvar Downwards = !range(63, 31, -1);
def : Routine<"__save_cells", !interleave(!foreach(n, Downwards, "lda "#n#"; sta (0),y"), "; iny; ")#"; rts">;
def : Routine<"__restore_cells", !interleave(!foreach(n, Downwards, "lda (0),y; sta "#n), "; iny; ")#"; rts">;

// The sum is in A and X. The loop ends with the multiplier's last bit, so a short one is best.
def : Routine<"__mulhi3", [{
     lda $0f; beq 1f
     ldx $11; sta $11; stx $0f; lda $0e; ldx $10; sta $10; stx $0e
  1: lda #0; tax; beq 4f
  2: clc; adc $10; tay; txa; adc $11; tax; tya
  3: asl $10; rol $11
  4: lsr $0f; ror $0e; bcs 2b; bne 3b; ldy $0f; bne 3b
     sta $10; stx $11; rts }]>;
// The quotient takes the dividend's place bit by bit. Either it or the remainder has only one byte.
def : Routine<"__udivmodhi4", [{
     lda $0f; bne 4f
     ldx #16; ldy $11; cpy $0e; bcs 1f
     ldx $10; stx $11; sta $10; tya; ldx #8
  1: asl $10; rol $11; rol a; bcs 2f; cmp $0e; bcc 3f
  2: sbc $0e; inc $10
  3: dex; bne 1b
     ldy $10; sty $0e; ldy $11; sty $0f; sta $10; stx $11; rts
  4: lda #0; ldx #8
  5: asl $10; rol $11; rol a; tay; lda $11; cmp $0e; tya; sbc $0f; bcc 6f
     tay; lda $11; sbc $0e; sta $11; inc $10
  6: tya; dex; bne 5b
     ldy $10; sty $0e; stx $0f; ldy $11; sty $10; sta $11; rts }]>;
// The last part negates the pair at X if the sign flag is set.
def : Routine<"__divmodhi4", [{
     ldx #$10; lda $11; sta $02; eor $0f; sta $03; lda $02; jsr 1f
     ldx #$0e; lda $0f; jsr 1f
     jsr __udivmodhi4
     ldx #$0e; lda $03; jsr 1f
     ldx #$10; lda $02
  1: bpl 2f; sec; lda #0; sbc 0,x; sta 0,x; lda #0; sbc 1,x; sta 1,x
  2: rts }]>;

// Whole pages, and then the rest.
class Pages<string name, code each, code between> : Routine<name, [{
     lda $11; sta $02; ldy #0; ldx $0d; beq 3f
  1: }]#each#[{; iny; bne 1b; inc $11; }]#between#[{; dex; bne 1b; beq 3f
  2: }]#each#[{; iny
  3: cpy $0c; bne 2b
     lda $02; sta $11; rts }]>;
def : Pages<"memcpy", "lda ($0e),y; sta ($10),y", "inc $0f">;
def : Pages<"memset", "lda $0e; sta ($10),y", "">;

// The runtime's own would not find the return address. The buffer has the preserved cells, both stack pointers and that.
def : Routine<"setjmp", [{
     ldy #31
  1: lda $20,y; sta ($10),y; dey; bpl 1b
     ldy #32; lda $00; sta ($10),y; iny; lda $01; sta ($10),y; iny
     tsx; txa; sta ($10),y; iny; lda $101,x; sta ($10),y; iny; lda $102,x; sta ($10),y
     lda #0; sta $10; sta $11; rts }]>;
def : Routine<"longjmp", [{
     ldy #31
  1: lda ($10),y; sta $20,y; dey; bpl 1b
     ldy #32; lda ($10),y; sta $00; iny; lda ($10),y; sta $01; iny
     lda ($10),y; tax; txs; iny; lda ($10),y; sta $101,x; iny; lda ($10),y; sta $102,x
     lda $0f; sta $11; ldx $0e; ora $0e; bne 2f; inx
  2: stx $10; rts }]>;

//===--- The computer around the CPU ---===//

def Main     : Memory<0x200, 0xFD00>;
def LowPages : RAM<0, 0x200>;
def Vectors  : ROM<0xFFFA, 6>;
foreach n = 0...2 in def : Placement<[".nmi", ".reset", ".irq"][n], !add(0xFFFA, !mul(2, n))>;

def : InterruptEntry {
  let Select = [{ return !(Masked & 1) && interruptLines() ? 0 : -1; }];
  let Enter = [{ pushAddress(NextPC); push(status() & ~0x10); Masked = 1; NextPC = pointer(0xFFFE); }];
  let Cycles = 7;
}

def : System {
  let ClangFlags = ["-mmcu=atmega1284p", "-fomit-frame-pointer", PackedVaArgFlag];
  let ExitPort = 0xFFF0;
  let ConsolePort = 0xFFF1;
  let Startup = [{
        .section .init, "ax"
        .globl _start
_start: cld
        ldx #$ff
        txs
        lda #<__stack_top
        sta $00
        lda #>__stack_top
        sta $01
        jsr __start
  }];
}
