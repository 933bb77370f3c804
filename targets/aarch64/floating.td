// Scalar floating point. A name ends in the precision: `H`, `S` or `D`.

class Precision<string letter, ValueType type, bits<2> number, string name, list<Predicate> needs> {
  string R = letter;
  ValueType VT = type;
  bits<2> Type = number;
  string C = name;
  RegisterClass RC = !cast<RegisterClass>("FPR"#type.Size);
  Operand Imm = !cast<Operand>("fpimm"#type.Size);
  list<Predicate> Needs = needs;
}
def Half   : Precision<"H", f16, 3, "_Float16", [HasFullFP16]>;
def Single : Precision<"S", f32, 0, "float", [HasFP]>;
def Double : Precision<"D", f64, 1, "double", [HasFP]>;
defvar Precisions = [Half, Single, Double];

def : SemanticFunctions<[{
  void compareFloats(auto a, auto b) { FlagN = a < b; FlagZ = a == b; FlagC = !(a < b); FlagV = a != a || b != b; }
}]>;

// In `value`, `a`, `b` and `c` are the numbers in `$rn`, `$rm` and `$ra`.
class Computes<string mnemonic, Precision p, int count, code value, RegisterClass result = p.RC>
    : A64<mnemonic, !substr("$rd, $rn, $rm, $ra", 0, !add(3, !mul(5, count))), (outs result:$rd),
          !dag(ins, !listsplat(p.RC, count), !foreach(n, !range(count), ["rn", "rm", "ra"][n])),
          !if(!empty(value), "", !interleave(!foreach(n, !range(count), "auto "#["a", "b", "c"][n]#" = asfloat("#["rn", "rm", "ra"][n]#"); "), "")
          #"put(rd, asbits("#value#"));")>, Requires<p.Needs> {
  let Inst{31-21, 9-0} = {0b00011110, p.Type, 1, rn, rd};
}
class FloatUnary<bits<6> opcode, string mnemonic, Precision p, code value, RegisterClass result = p.RC>
    : Computes<mnemonic, p, 1, value, result> { let Inst{20-10} = {opcode, 0b10000}; }

defvar FloatUnaries = [["fmov", "a"], ["fabs", "fabs(a)"], ["fneg", "-a"], ["fsqrt", "fsqrt(a)"], [], [], [], [],
                       ["frintn", "froundeven(a)"], ["frintp", "fceil(a)"], ["frintm", "ffloor(a)"], ["frintz", "ftrunc(a)"],
                       ["frinta", "fround(a)"], [], ["frintx", "frint(a)"], ["frinti", "fnearbyint(a)"]];
// `fmaxnm` and `fminnm` pass over a quiet NaN but not over a signalling one, as no function of `Semantics` does.
defvar FloatBinaries = [["fmul", "a * b"], ["fdiv", "a / b"], ["fadd", "a + b"], ["fsub", "a - b"], ["fmax", "fmaximum(a, b)"],
                        ["fmin", "fminimum(a, b)"], ["fmaxnm", ""], ["fminnm", ""],
                        ["fnmul", "-(a * b)"]];
defvar FloatTernaries = [["fmadd", "fma(a, b, c)"], ["fmsub", "fma(-a, b, c)"], ["fnmadd", "fma(-a, b, -c)"], ["fnmsub", "fma(a, b, -c)"]];

foreach p = Precisions in
let Predicates = p.Needs in {
  foreach n = !filter(n, !range(FloatUnaries), !not(!empty(FloatUnaries[n]))) in
    def !toupper(FloatUnaries[n][0])#p.R#r : FloatUnary<n, FloatUnaries[n][0], p, FloatUnaries[n][1]>;
  foreach n = !range(FloatBinaries) in
    def !toupper(FloatBinaries[n][0])#p.R#rr : Computes<FloatBinaries[n][0], p, 2, FloatBinaries[n][1]> {
      let Inst{20-10} = {rm, !cast<bits<4>>(n), 0b10};
    }
  foreach n = !range(FloatTernaries) in
    def !toupper(FloatTernaries[n][0])#p.R#rrr : Computes<FloatTernaries[n][0], p, 3, FloatTernaries[n][1]> {
      let Inst{24, 21-10} = {1, !ge(n, 2), rm, !eq(!and(n, 1), 1), ra};
    }
  foreach to = !listremove(Precisions, [p]) in
    def FCVT#to.R#p.R#r : FloatUnary<{0b0001, to.Type}, "fcvt", p, to.C#"(a)", to.RC> { let Predicates = [HasFP]; }
  if !ne(p, Half) then
  foreach n = 0...3 in {
    defvar size = !if(!lt(n, 2), "32", "64");
    defvar name = "frint"#size#["z", "x"][!and(n, 1)];
    def !toupper(name)#p.R#r : FloatUnary<!add(16, n), name, p, "withinInteger("#["ftrunc", "frint"][!and(n, 1)]#"(a), INT"#size#"_MIN)"> {
      let Predicates = [HasFRInt3264];
    }
  }

  def FMOV#p.R#i : Gives<"fmov", "$imm", p.RC, (ins p.Imm:$imm), "imm"> {
    let Inst = {0b00011110, p.Type, 1, imm{7-0}, 0b10000000, rd};
  }
  def FCSEL#p.R#rrr : Gives<"fcsel", "$rn, $rm, $cc", p.RC, (ins p.RC:$rn, p.RC:$rm, ccode:$cc), "holds(cc) ? rn : rm"> {
    let Inst = {0b00011110, p.Type, 1, rm, cc, 0b11, rn, rd};
    let Uses = [NZCV];
  }

  // With an `e`, any NaN raises an exception.
  foreach signals = [false, true] in
  let Defs = [NZCV] in {
    defvar e = !if(signals, "e", "");
    defvar compare = "compareFloats(asfloat(rn), asfloat(rm));";
    def FCMP#!toupper(e)#p.R#rr : A64<"fcmp"#e, "$rn, $rm", (outs), (ins p.RC:$rn, p.RC:$rm), compare> {
      let Inst = {0b00011110, p.Type, 1, rm, 0b001000, rn, signals, 0b0000};
    }
    def FCMP#!toupper(e)#p.R#ri : A64<"fcmp"#e, "$rn, {#}0{.0}", (outs), (ins p.RC:$rn), "compareFloats(asfloat(rn), "#p.C#"(0));"> {
      let Inst = {0b00011110, p.Type, 0b100000001000, rn, signals, 0b1000};
    }
    def FCCMP#!toupper(e)#p.R#rr : A64<"fccmp"#e, "$rn, $rm, $imm, $cc", (outs), (ins p.RC:$rn, p.RC:$rm, uimm4:$imm, ccode:$cc),
                                       "if (holds(cc)) "#compare#" else setFlags(imm);"> {
      let Inst = {0b00011110, p.Type, 1, rm, cc, 0b01, rn, signals, imm{3-0}};
      let Uses = [NZCV];
    }
  }
}
def : SemanticFunctions<[{
  auto withinInteger(auto a, int64_t least) { return a >= decltype(a)(least) && a < -decltype(a)(least) ? a : decltype(a)(least); }
}]>;
def BFCVT : FloatUnary<6, "bfcvt", Double, "a", FPR16> {
  let InOperandList = (ins FPR32:$rn);
  let Semantics = "put(rd, asfloat(rn) != asfloat(rn) ? rn >> 16 | 64 : rn + 0x7FFF + (rn >> 16 & 1) >> 16);";
  let Predicates = [HasBF16];
}

//===--- To and from integers. A name has the destination first. ---===//

class Conversion<bits<5> opcode, string mnemonic, Width w, Precision p, bit toInteger, code value>
    : Gives<mnemonic, "$rn", !if(toInteger, w.RC, p.RC), (ins !if(toInteger, p.RC, w.RC):$rn), value>, Requires<p.Needs> {
  let Inst = {w.SF, 0b0011110, p.Type, 1, opcode, 0b000000, rn, rd};
}
// The integer has `$imm` bits after its binary point.
class FractionBits<int most> : TabulatedImm<i32, 6, "return 64 - Field;", "return 64 - Field <= "#most#";">, Numeric;
class FixedPoint<bits<5> opcode, string mnemonic, Width w, Precision p, bit toInteger, code value>
    : Conversion<opcode, mnemonic, w, p, toInteger, "0"> {
  let InOperandList = (ins !if(toInteger, p.RC, w.RC):$rn, FractionBits<w.Bits>:$imm);
  let AsmString = mnemonic#"\t$rd, $rn, $imm";
  let Semantics = "double scale = asfloat(uint64_t(1023 + imm) << 52); put(rd, "#value#");";
  let Inst{21, 15-10} = {0, imm{5-0}};
}

foreach p = Precisions in
foreach w = Widths in {
  foreach u = [0, 1] in {
    defvar sign = ["s", "u"][u];
    defvar integer = ["int", "uint"][u]#w.Bits#"_t";
    foreach row = [(ins "n", 0, "froundeven"), (ins "a", 4, "fround"), (ins "p", 8, "fceil"), (ins "m", 16, "ffloor"), (ins "z", 24, "")] in {
      defvar name = "fcvt"#!getdagarg<string>(row, 0)#sign;
      def !toupper(name)#w.R#p.R#r : Conversion<!add(!getdagarg<int>(row, 1), u), name, w, p, true,
                                                integer#"("#!getdagarg<string>(row, 2)#"(asfloat(rn)))">;
    }
    def FCVTZ#!toupper(sign)#w.R#p.R#ri : FixedPoint<!add(24, u), "fcvtz"#sign, w, p, true, integer#"(double(asfloat(rn)) * scale)">;
    def !toupper(sign)#CVTF#p.R#w.R#r : Conversion<!add(2, u), sign#"cvtf", w, p, false, "asbits("#p.C#"("#integer#"(rn)))">;
    def !toupper(sign)#CVTF#p.R#w.R#ri : FixedPoint<!add(2, u), sign#"cvtf", w, p, false,
                                                    "asbits("#p.C#"(double("#integer#"(rn)) / scale))">;
  }
  if !or(!eq(p, Half), !eq(p.VT.Size, w.Bits)) then {
    def FMOV#w.R#p.R#r : Conversion<6, "fmov", w, p, true, "rn">;
    def FMOV#p.R#w.R#r : Conversion<7, "fmov", w, p, false, "rn">;
    if !eq(w.SF, !eq(p, Double)) then
      def : Alias<"fmov\t$rd, {#}0.0", "FMOV"#p.R#w.R#"r", (ins p.RC:$rd, w.ZR), 0>;
  }
}

def FJCVTZS : Conversion<30, "fjcvtzs", Size32, Double, true, "0"> {
  let Semantics = [{
    double a = asfloat(rn);
    int32_t r = int64_t(frem(a, 4294967296.0));
    put(rd, r);
    setFlags(asbits(double(r)) == rn ? 4 : 0);
  }];
  let Defs = [NZCV];
  let Predicates = [HasJS];
}

// The upper half of a vector register.
def upper : RegisterOperand<FPR128> { let Spellings = !foreach(n, !range(32), "v"#n#".d[1]"); }
def FMOVXDHighr : Conversion<14, "fmov", Size64, Double, true, "lane(rn, 64, 1)"> {
  let InOperandList = (ins upper:$rn);
  let Inst{23-22} = 2;
}
def FMOVDXHighr : Conversion<15, "fmov", Size64, Double, false, "concat(rn, uint64_t(old))"> {
  let OutOperandList = (outs upper:$rd);
  let InOperandList = (ins FPR128:$old, GPR64:$rn);
  let Constraints = "$rd = $old";
  let Inst{23-22} = 2;
}
