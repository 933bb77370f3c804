// Operands, what all instructions have in common, and the functions that their semantics share.

//===--- Operands ---===//

// Assembly may leave out the `#` before a number.
class Numeric { list<string> Syntax = ["#$0", "$0"]; }
class A64Imm<int width, bit signed = false, int shift = 0> : Operand<i64>, Numeric {
  let Width = width;
  let isSigned = signed;
  let Shift = shift;
}
class OneOf<list<int> values> : Operand<i64>, Numeric { let Values = values; }
class Keyword<list<string> names> : Operand<i32> { let Names = names; }
class Label<int width, int shift, Fixup place> : PCRel<OtherVT, width, shift> {
  let Fixup = place;
  let Syntax = ["$0", "#$0"];
}

// An element of 2 to 64 bits has a rotated run of ones, and is repeated. The field is N:immr:imms.
class Bitmask<ValueType type> : TabulatedImm<type, !if(!eq(type, i64), 13, 12), [{
  int size = 1 << Log2_32(Field >> 6 & 64 | ~Field & 63), by = Field >> 6 & size - 1;
  uint64_t run = (2ull << (Field & size - 1)) - 1;
  for (int width = size; width < 64; width *= 2) run |= run << width;
  return run >> by | run << 64 - by;
}], [{
  int marks = Field >> 6 & 64 | ~Field & 63;
  return marks > 1 && (~Field & (1 << Log2_32(marks)) - 1) != 0;
}]>, Numeric { let isHex = true; }
def bitmask32 : Bitmask<i32>;
def bitmask64 : Bitmask<i64>;

// A sign, three bits of the exponent and four of the fraction.
class SmallFloat<ValueType type, int fraction> : TabulatedImm<type, 8, "int W = "#type.Size#", F = "#fraction#[{;
  return (Field >> 7) << W - 1 | (1ull << W - 2) + (((Field & 127) ^ 64) - 64 << F - 4);
}]>, Numeric;
def fpimm16 : SmallFloat<f16, 10>;
def fpimm32 : SmallFloat<f32, 23>;
def fpimm64 : SmallFloat<f64, 52>;

def uimm4   : A64Imm<4>;
def uimm5   : A64Imm<5>;
def uimm16  : A64Imm<16>;
def simm9   : A64Imm<9, true>;
def addimm  : A64Imm<12> { let Fixup = FieldAdd; }
def by12    : OneOf<[0, 12]>;
// Whatever a pseudo instruction or a computed alias takes.
def anyimm  : Operand<i64>, Numeric;

def shifts    : Keyword<["lsl", "lsr", "asr"]>;
def rotations : Keyword<["lsl", "lsr", "asr", "ror"]>;
defvar LSL = 0;  defvar LSR = 1;  defvar ASR = 2;  defvar ROR = 3;
defvar UXTB = 0; defvar UXTH = 1; defvar UXTW = 2; defvar UXTX = 3; defvar SXTB = 4; defvar SXTH = 5; defvar SXTW = 6;

// A condition and its opposite differ in the lowest bit. The last of the names are SVE's.
defvar ConditionNames = ["eq|none", "ne|any", "hs|cs|nlast", "lo|cc|last", "mi|first", "pl|nfrst", "vs", "vc", "hi|pmore",
                         "ls|plast", "ge|tcont", "lt|tstop", "gt", "le"];
def ccode    : Keyword<ConditionNames # ["al", "nv"]>;
def opposite : Keyword<!foreach(n, !range(14), ConditionNames[!xor(n, 1)])>;
defvar EQ = 0; defvar NE = 1; defvar HS = 2;  defvar LO = 3;  defvar MI = 4;  defvar PL = 5;  defvar VS = 6; defvar VC = 7;
defvar HI = 8; defvar LS = 9; defvar GE = 10; defvar LT = 11; defvar GT = 12; defvar LE = 13;

// One of the two sizes of integer registers.
class Width<ValueType type, string letter> {
  ValueType VT = type;
  int Bits = type.Size;
  int Top = !sub(Bits, 1);
  bit SF = !eq(Bits, 64);
  string R = letter;
  RegisterClass RC = !cast<RegisterClass>("GPR"#Bits);
  RegisterClass RCsp = !cast<RegisterClass>("GPR"#Bits#"sp");
  Register ZR = !cast<Register>(letter#"ZR");
  Register Stack = !if(SF, SP, WSP);
  Operand Amount = A64Imm<!logtwo(type.Size)>;
  Operand Mask = !cast<Operand>("bitmask"#Bits);
}
def Size32 : Width<i32, "W">;
def Size64 : Width<i64, "X">;
defvar Widths = [Size32, Size64];

//===--- Instructions ---===//

class A64<string mnemonic, string operands, dag outputs, dag inputs, code text = ""> : Instruction {
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let AsmString = mnemonic#"\t"#operands;
  let Semantics = text;
  bits<5> rd;
  bits<5> rn;
  bits<5> rm;
  bits<5> ra;
  bits<4> cc;
  bits<33> imm;
  bits<32> Inst;
}

// It puts `value` into `$rd`.
class Gives<string mnemonic, string operands, RegisterClass result, dag inputs, code value>
    : A64<mnemonic, "$rd, "#operands, (outs result:$rd), inputs, "put(rd, "#value#");">;

class Pseudo<dag outputs, dag inputs> : Instruction {
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let isPseudo = true;
}

// The instruction with this name.
class Op<string name> { Instruction I = !cast<Instruction>(name); }

// Another way to write the instruction `name`, whose operands are `(ins ...)`.
class Alias<string syntax, string name, dag operands, int emit = 1>
    : InstAlias<syntax, !setdagop(operands, Op<name>.I), emit>;
class Recast<string syntax, string name, dag operands, dag assembled, dag printed, int emit = 1, code when = "">
    : ComputedAlias<syntax, !setdagop(operands, Op<name>.I), assembled, printed, emit> { let When = when; }

//===--- What they do ---===//

let HeldBy = NZCV in
foreach flag = ["N", "Z", "C", "V"] in
  def Flag#flag : State<1>;

def : SemanticFunctions<[{
  // A result clears the rest of its register.
  void put(auto &reg, auto value) { whole(reg) = uint<width(reg)>(value); }

  bool holds(int cc) {
    bool even = true;
    switch (cc >> 1) {
      case 0: even = FlagZ; break;
      case 1: even = FlagC; break;
      case 2: even = FlagN; break;
      case 3: even = FlagV; break;
      case 4: even = FlagC && !FlagZ; break;
      case 5: even = FlagN == FlagV; break;
      case 6: even = !FlagZ && FlagN == FlagV; break;
    }
    return (cc & 1) && cc != 15 ? !even : even;
  }
  void setFlags(int nzcv) { FlagN = nzcv >> 3 & 1; FlagZ = nzcv >> 2 & 1; FlagC = nzcv >> 1 & 1; FlagV = nzcv & 1; }
  auto described(auto r, bool c, bool v) { FlagN = signed_of(r) < 0; FlagZ = r == 0; FlagC = c; FlagV = v; return r; }

  auto adds(auto a, auto b) { return described(a + b, uaddo(a, b), saddo(a, b)); }
  auto subs(auto a, auto b) { return described(a - b, a >= b, ssubo(a, b)); }
  auto ands(auto a, auto b) { return described(a & b, false, false); }
  auto bics(auto a, auto b) { return ands(a, ~b); }
  auto adcs(auto a, auto b) {
    auto r = a + b + FlagC;
    return described(r, FlagC ? r <= a : r < a, signed_of((a ^ r) & (b ^ r)) < 0);
  }

  auto shifted(auto a, int kind, int by) {
    return kind == 0 ? a << by : kind == 1 ? a >> by : kind == 2 ? unsigned_of(signed_of(a) >> by) : rotr(a, by);
  }
  uint64_t extended(uint64_t a, int kind) {
    switch (kind) {
      case 0: return uint8_t(a);
      case 1: return uint16_t(a);
      case 2: return uint32_t(a);
      case 4: return int8_t(a);
      case 5: return int16_t(a);
      case 6: return int32_t(a);
    }
    return a;
  }

  // The bits up to `top`, rotated to the right. Those beyond `top` are zeros or, for a signed `a`, copies of it.
  auto field(auto a, int by, int top) {
    auto high = a << width(a) - 1 - top;
    return top >= by ? high >> width(a) - 1 - top + by : high >> by - 1 - top;
  }
}]>;
