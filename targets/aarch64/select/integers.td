// Integers. Only `i32` and `i64` are legal: narrower values are the low bits of a register.

class Const<code test> : PatLeaf<(imm), test>;
class Computed<code body> : SDNodeXForm<imm, body>;

//===--- Constants ---===//

// A constant is made 16 bits at a time, from zeros or with `inverted` from ones. `Rest` has the quarters that differ.
class Quarters<bit inverted> {
  code Start = "uint64_t All = N->getZExtValue(), Rest = "#!if(inverted, "~", "")#"All & ~0ull >> 64 - N->getBitWidth();";
}
class OfQuarters<bit inverted, int count> : Const<Quarters<inverted>.Start#" return !!(Rest & 0xFFFF) + !!(Rest >> 16 & 0xFFFF) "
                                                  #"+ !!(Rest >> 32 & 0xFFFF) + !!(Rest >> 48) <= "#count#";">;
// The operands for the quarter that comes after `n` others.
class Quarter<bit inverted, int n> {
  defvar find = Quarters<inverted>.Start#!interleave(!listsplat(" Rest &= ~(0xFFFFull << (countr_zero(Rest) & 48));", n), "")
              #" int At = countr_zero(Rest) & 48; return ";
  dag Operands = (ins (Computed<find#!if(n, "All", "Rest")#" >> At & 0xFFFF;"> $value), (Computed<find#"At;"> $value));
}

foreach w = Widths in {
  def : Pat<(w.VT 0), (same w.ZR)> { let AddedComplexity = 20; }
  def : Pat<(w.VT Const<[{ return isUInt<16>(Imm); }]>:$value), (Op<"MOVZ"#w.R#"i">.I $value, 0)> { let AddedComplexity = 19; }
  def : Pat<(w.VT w.Mask:$value), (Op<"ORR"#w.R#"ri">.I w.ZR, $value)> { let AddedComplexity = 15; }
  foreach count = !range(1, !add(1, !div(w.Bits, 16))) in
  foreach inverted = !if(!eq(count, !div(w.Bits, 16)), [false], [false, true]) in {
    defvar first = Op<!if(inverted, "MOVN", "MOVZ")#w.R#"i">.I;
    // It is one instruction until registers are allocated, so that it can be repeated in place of a spill.
    defvar whole = first#"_"#count;
    defvar names = !listflatten(!foreach(n, !range(count), ["imm"#n, "by"#n]));
    if !gt(count, 1) then {
      def whole : Pseudo<(outs w.RC:$rd), !dag(ins, !listsplat(anyimm, !mul(2, count)), names)> { let Cost = count; }
      def : Expansion<Op<whole>.I, [(first $rd, $imm0, $by0)]
                                   # !foreach(n, !range(1, count), !dag(Op<"MOVK"#w.R#"i">.I, ?, ["rd", "rd", "imm"#n, "by"#n]))>;
    }
    defvar operands = !foldl((ins), !range(count), all, n, !con(all, Quarter<inverted, n>.Operands));
    def : Pat<(w.VT OfQuarters<inverted, count>:$value), !setdagop(operands, !if(!gt(count, 1), Op<whole>.I, first))> {
      let AddedComplexity = !sub(22, !mul(count, 5));
    }
  }
}
def : Pat<(i64 Const<[{ return Imm >> 16 == 0xFFFF; }]>:$value), (MOVNWi (Computed<[{ return ~Imm & 0xFFFF; }]> $value), 0)> {
  let AddedComplexity = 14;
}

//===--- Changes of width ---===//

// A 32-bit result that an instruction has written, and so has zeros above it.
def written32 : PatLeaf<(i32 node), [{
  unsigned Op = N->getOpcode();
  return Op != ISD::TRUNCATE && Op != ISD::Parameter && Op != ISD::Result && Op != ISD::AssertZext &&
         Op != ISD::AssertSext && Op != ISD::FREEZE && Op != ISD::UNDEF && Op != ISD::READ_REGISTER;
}]>;

def : Pat<(i32 (trunc i64:$x)), (same $x)>;
def : Pat<(i64 (anyext i32:$x)), (same $x)>;
def : Pat<(i64 (zext written32:$x)), (same $x)>;
def : Pat<(i64 (zext i32:$x)), (ORRWrs WZR, $x, LSL, 0)>;
def : Pat<(i64 (sext i32:$x)), (SBFMXri $x, 0, 31)>;
foreach type = [i8, i16] in {
  def : Pat<(sext_inreg i32:$x, type), (SBFMWri $x, 0, !sub(type.Size, 1))>;
  def : Pat<(i64 (sext (sext_inreg i32:$x, type))), (SBFMXri $x, 0, !sub(type.Size, 1))>;
}
foreach type = [i8, i16, i32] in
  def : Pat<(sext_inreg i64:$x, type), (SBFMXri $x, 0, !sub(type.Size, 1))>;

//===--- Second operands ---===//

def Negated : Computed<[{ return -Imm; }]>;
def Amount  : Computed<[{ return Imm & N->getBitWidth() - 1; }]>;
def addend  : Const<[{ return isUInt<12>(Imm); }]>;
def subtrahend : Const<[{ return Imm >= -4095 && Imm <= -1; }]>;
def SelectAddend : Selector<[Case<(node addend:$i), (ops $i, 0)>,
                             Case<(node Const<[{ return isShiftedUInt<12, 12>(Imm); }]>:$i), (ops (Computed<[{ return Imm >> 12; }]> $i), 12)>]>;
def SelectSubtrahend : Selector<[Case<(node subtrahend:$i), (ops (Negated $i), 0)>,
                                 Case<(node Const<[{ return Imm < 0 && isShiftedUInt<12, 12>(-Imm); }]>:$i), (ops (Computed<[{ return -Imm >> 12; }]> $i), 12)>]>;

defvar Shifts = [Case<(shl node:$x, imm:$by), (ops $x, LSL, (Amount $by))>, Case<(srl node:$x, imm:$by), (ops $x, LSR, (Amount $by))>,
                 Case<(sra node:$x, imm:$by), (ops $x, ASR, (Amount $by))>];
def Opposite : Computed<[{ return -Imm & N->getBitWidth() - 1; }]>;
def SelectShifted : Selector<Shifts>;
def SelectRotated : Selector<Shifts # [Case<(rotr node:$x, imm:$by), (ops $x, ROR, (Amount $by))>,
                                       Case<(rotl node:$x, imm:$by), (ops $x, ROR, (Opposite $by))>]>;

class Widening<dag shape, int kind> {
  list<Case> Cases = [Case<shape, (ops $x, kind, 0)>, Case<(shl shape, Const<[{ return Imm >= 1 && Imm <= 4; }]>:$by), (ops $x, kind, $by)>];
}
class NarrowExtensions<ValueType type> {
  list<Case> Cases = Widening<(and type:$x, 0xFF), UXTB>.Cases # Widening<(and type:$x, 0xFFFF), UXTH>.Cases
                   # Widening<(sext_inreg type:$x, i8), SXTB>.Cases # Widening<(sext_inreg type:$x, i16), SXTH>.Cases;
}
def SelectExtended32 : Selector<NarrowExtensions<i32>.Cases>;
def SelectExtended64 : Selector<Widening<(i64 (sext i32:$x)), SXTW>.Cases # Widening<(i64 (zext i32:$x)), UXTW>.Cases
                                # Widening<(and i64:$x, 0xFFFFFFFF), UXTW>.Cases # Widening<(sext_inreg i64:$x, i32), SXTW>.Cases
                                # NarrowExtensions<i64>.Cases>;

// A shift looks only at the low bits of its count.
class Counts<int mask> {
  defvar low = Const<"return (Imm & "#mask#") == "#mask#";">;
  list<Case> Cases = [Case<(and node:$n, low), (ops $n)>]
                   # !if(!eq(mask, 63), [Case<(zext (and node:$n, low)), (ops $n)>, Case<(zext node:$n), (ops $n)>], [])
                   # [Case<(node node:$n), (ops $n)>];
}

// The operands of one size.
class Operands<Width w> {
  ComplexPattern Addend = ComplexPattern<w.VT, 2, "SelectAddend">;
  ComplexPattern Subtrahend = ComplexPattern<w.VT, 2, "SelectSubtrahend">;
  ComplexPattern Shifted = ComplexPattern<w.VT, 3, "SelectShifted", [], [], 5>;
  ComplexPattern Rotated = ComplexPattern<w.VT, 3, "SelectRotated", [], [], 5>;
  ComplexPattern Extended = ComplexPattern<w.VT, 3, "SelectExtended"#w.Bits, [], [], 6>;
  ComplexPattern Count = ComplexPattern<w.VT, 1, "SelectCount"#w.Bits, [], [], 0>;
}

//===--- Fields of bits. In the hooks, `N` is a node whose operands are another node and the constant `B`. `A` is the
//===--- constant of that other node, and `W` is the width. ---===//

defvar FieldConstants = "uint64_t W = N->getValueSizeInBits(), Ones = ~0ull >> 64 - W, B = N->getConstantOperandVal(1) & Ones,"
                        " A = N->getOperand(0)->getConstantOperandVal(1) & Ones; return ";
class Field<SDNode outer, SDNode inner, code when, code by, code top>
    : Case<(outer:$n (inner node:$x, imm), imm),
           (ops $x, (Computed<!strconcat(FieldConstants, by, ";")> $n), (Computed<!strconcat(FieldConstants, top, ";")> $n)),
           !strconcat(FieldConstants, when, ";")>;
defvar InsertedFields = [
  Field<shl, and, "B < W && isMask_64(A)", "-B & W - 1", "min(uint64_t(countr_one(A)), W - B) - 1">,
  Field<and, shl, "A < W && isMask_64(B >> A)", "-A & W - 1", "countr_one(B >> A) - 1">];
def SelectUnsignedField : Selector<InsertedFields # [
  Field<and, srl, "A < W && isMask_64(B)", "A", "min(A + countr_one(B), W) - 1">,
  Field<srl, and, "B < W && isMask_64(A >> B)", "B", "B + countr_one(A >> B) - 1">,
  Field<srl, shl, "A < W && B < W", "B - A & W - 1", "W - 1 - A">]>;
def SelectSignedField : Selector<[Field<sra, shl, "A < W && B < W", "B - A & W - 1", "W - 1 - A">]>;

def upTo32 : Const<[{ return Imm >= 1 && Imm <= 32; }]>;
def : Pat<(i64 (shl (zext i32:$x), upTo32:$by)), (UBFMXri $x, (Opposite $by), 31)>;
def : Pat<(i64 (shl (sext i32:$x), upTo32:$by)), (SBFMXri $x, (Opposite $by), 31)>;
def : Pat<(i64 (sext (sra i32:$x, imm:$by))), (SBFMXri $x, (Amount $by), 31)>;

//===--- Arithmetic ---===//

foreach w = Widths in {
  def SelectCount#w.Bits : Selector<Counts<w.Top>.Cases>;
  defvar R = w.R;
  defvar T = w.VT;
  defvar o = Operands<w>;
  defvar add_ = Op<"ADD"#R#"ri">.I;
  defvar sub_ = Op<"SUB"#R#"ri">.I;

  def : Pat<(add T:$x, o.Addend:$y), (add_ $x, $y)>;
  def : Pat<(add T:$x, o.Subtrahend:$y), (sub_ $x, $y)>;
  foreach row = [(ins add_, "Imm"), (ins sub_, "-Imm")] in {
    defvar n = !getdagarg<string>(row, 1);
    defvar step = !getdagarg<Instruction>(row, 0);
    def : Pat<(add T:$x, Const<"return isUInt<24>("#n#");">:$y),
              (step (step $x, (Computed<"return "#n#" >> 12;"> $y), 12), (Computed<"return "#n#" & 4095;"> $y), 0)>;
  }
  foreach row = [["add", "ADD"], ["sub", "SUB"], ["addc", "ADDS"], ["subc", "SUBS"]] in {
    defvar node_ = !cast<SDNode>(row[0]);
    def : Pat<(node_ T:$x, T:$y), (Op<row[1]#R#"rs">.I $x, $y, LSL, 0)>;
    if !eq(!size(row[0]), 3) then {
      def : Pat<(node_ T:$x, o.Shifted:$y), (Op<row[1]#R#"rs">.I $x, $y)>;
      def : Pat<(node_ T:$x, o.Extended:$y), (Op<row[1]#R#"rx">.I $x, $y)>;
    } else
      def : Pat<(node_ T:$x, o.Addend:$y), (Op<row[1]#R#"ri">.I $x, $y)>;
  }
  def : Pat<(adde T:$x, T:$y), (Op<"ADCS"#R#"r">.I $x, $y)>;
  def : Pat<(sube T:$x, T:$y), (Op<"SBCS"#R#"r">.I $x, $y)>;

  foreach row = [["and", "AND", "BIC"], ["or", "ORR", "ORN"], ["xor", "EOR", "EON"]] in {
    defvar node_ = !cast<SDNode>(row[0]);
    def : Pat<(node_ T:$x, w.Mask:$y), (Op<row[1]#R#"ri">.I $x, $y)> { let AddedComplexity = 2; }
    def : Pat<(node_ T:$x, T:$y), (Op<row[1]#R#"rs">.I $x, $y, LSL, 0)>;
    def : Pat<(node_ T:$x, o.Rotated:$y), (Op<row[1]#R#"rs">.I $x, $y)>;
    def : Pat<(node_ T:$x, (not T:$y)), (Op<row[2]#R#"rs">.I $x, $y, LSL, 0)>;
    def : Pat<(node_ T:$x, (not o.Rotated:$y)), (Op<row[2]#R#"rs">.I $x, $y)>;
  }
  def : Pat<(not T:$x), (Op<"ORN"#R#"rs">.I w.ZR, $x, LSL, 0)>;
  def : Pat<(not o.Rotated:$x), (Op<"ORN"#R#"rs">.I w.ZR, $x)>;
  def : Pat<(not (xor T:$x, T:$y)), (Op<"EON"#R#"rs">.I $x, $y, LSL, 0)>;

  defvar ubfm = Op<"UBFM"#R#"ri">.I;
  defvar sbfm = Op<"SBFM"#R#"ri">.I;
  defvar extr = Op<"EXTR"#R#"rri">.I;
  def : Pat<(shl T:$x, imm:$by), (ubfm $x, (Opposite $by), (Computed<"return ~Imm & "#w.Top#";"> $by))>;
  def : Pat<(srl T:$x, imm:$by), (ubfm $x, (Amount $by), w.Top)>;
  def : Pat<(sra T:$x, imm:$by), (sbfm $x, (Amount $by), w.Top)>;
  def : Pat<(T ComplexPattern<T, 3, "SelectUnsignedField">:$span), (ubfm $span)> { let AddedComplexity = 6; }
  def : Pat<(T ComplexPattern<T, 3, "SelectSignedField">:$span), (sbfm $span)> { let AddedComplexity = 6; }
  def : Pat<(rotr T:$x, imm:$by), (extr $x, $x, (Amount $by))>;
  def : Pat<(rotl T:$x, imm:$by), (extr $x, $x, (Opposite $by))>;
  def : Pat<(fshr T:$high, T:$low, imm:$by), (extr $high, $low, (Amount $by))>;
  def : Pat<(fshl T:$high, T:$low, Const<"return Imm & "#w.Top#";">:$by), (extr $high, $low, (Opposite $by))>;
  foreach row = [["shl", "LSLV"], ["srl", "LSRV"], ["sra", "ASRV"], ["rotr", "RORV"]] in
    def : Pat<(!cast<SDNode>(row[0]) T:$x, o.Count:$by), (Op<row[1]#R#"r">.I $x, $by)>;

  defvar madd = Op<"MADD"#R#"rrr">.I;
  defvar msub = Op<"MSUB"#R#"rrr">.I;
  def : Pat<(mul T:$x, T:$y), (madd $x, $y, w.ZR)>;
  def : Pat<(add (mul T:$x, T:$y), T:$z), (madd $x, $y, $z)>;
  def : Pat<(sub T:$z, (mul T:$x, T:$y)), (msub $x, $y, $z)>;
  def : Pat<(mul T:$x, Const<[{ return Imm > 2 && isPowerOf2_64(Imm - 1); }]>:$y),
            (Op<"ADD"#R#"rs">.I $x, $x, LSL, (Computed<[{ return countr_zero(Imm - 1); }]> $y))>;
  def : Pat<(udiv T:$x, T:$y), (Op<"UDIV"#R#"r">.I $x, $y)>;
  def : Pat<(sdiv T:$x, T:$y), (Op<"SDIV"#R#"r">.I $x, $y)>;

  def : Pat<(bswap T:$x), (Op<"REV"#R#"r">.I $x)>;
  def : Pat<(bitreverse T:$x), (Op<"RBIT"#R#"r">.I $x)>;
  foreach suffix = ["", "_zero_undef"] in {
    def : Pat<(!cast<SDNode>("ctlz"#suffix) T:$x), (Op<"CLZ"#R#"r">.I $x)>;
    def : Pat<(!cast<SDNode>("cttz"#suffix) T:$x), (Op<"CLZ"#R#"r">.I (Op<"RBIT"#R#"r">.I $x))>;
  }
  def : Pat<(Intrinsic<[i32], [T], [], !if(w.SF, "llvm.aarch64.cls64", "llvm.aarch64.cls")> T:$x), (Op<"CLS"#R#"r">.I $x)>;
}

def : Pat<(and i64:$x, Const<[{ return isUInt<32>(Imm) && Imm != 0xFFFFFFFF; }]>:$y), (ANDWrs $x, $y, LSL, 0)>;
def : Pat<(mulhs i64:$x, i64:$y), (SMULHrr $x, $y)>;
def : Pat<(mulhu i64:$x, i64:$y), (UMULHrr $x, $y)>;
foreach row = [(ins sext, mulhs, "S"), (ins zext, mulhu, "U")] in {
  defvar widen = !getdagarg<SDNode>(row, 0);
  defvar product = (i64 (mul (widen i32:$x), (widen i32:$y)));
  defvar maddl = Op<!getdagarg<string>(row, 2)#"MADDLrrr">.I;
  def : Pat<product, (maddl $x, $y, XZR)>;
  def : Pat<(add product, i64:$z), (maddl $x, $y, $z)>;
  def : Pat<(sub i64:$z, product), (Op<!getdagarg<string>(row, 2)#"MSUBLrrr">.I $x, $y, $z)>;
  def : Pat<(!getdagarg<SDNode>(row, 1) i32:$x, i32:$y), (UBFMXri (maddl $x, $y, XZR), 32, 63)>;
  defvar factor = Const<[{ return isUInt<31>(Imm); }]>;
  def : Pat<(i64 (mul (widen i32:$x), factor:$y)), (maddl $x, $y, XZR)>;
  def : Pat<(add (i64 (mul (widen i32:$x), factor:$y)), i64:$z), (maddl $x, $y, $z)>;
}
