// What the floating-point instructions that compute do, with their rounding and their flags. machine.td includes it.

def fcsr : State<8>;

def : SemanticFunctions<[{
  // `rounded` numbers the modes as C does.
  int roundingMode(int rm) {
    int mode = rm == 7 ? fcsr >> 5 : rm;
    if (mode > 4) raise(2);
    return mode < 4 ? mode ^ 1 : mode;
  }

  // `exceptions` gives the flags in the opposite order.
  void accrue(uint<5> raised) { fcsr |= bitreverse(raised); }

  auto canonicalNaN(const int W) { return uint<W>(W == 32 ? 0x7FC00000 : 0x7FF8000000000000); }

  // In a register that could hold a double, a single has ones above it.
  auto floatBits(auto &reg) {
    if (width(reg) == 32 && Subtarget->hasD() && ~lane(whole(reg), 32, 1)) return canonicalNaN(width(reg));
    return reg;
  }
  void setFloatBits(auto &reg, uint64_t value) { whole(reg) = -1; reg = value; }

  auto getFloat(auto &reg) { return asfloat(floatBits(reg)); }
  void setFloat(auto &reg, auto number) { setFloatBits(reg, number != number ? canonicalNaN(width(reg)) : asbits(number)); }

  int classify(auto value) {
    const int W = width(value), M = W == 32 ? 23 : 52;
    auto exponent = bits(value, M, W - 1 - M);
    bool hasFraction = bits(value, 0, M), isSpecial = exponent == decltype(exponent)(-1);
    if (isSpecial && hasFraction) return 8 + bits(value, M - 1, 1);
    int rank = isSpecial ? 3 : exponent ? 2 : hasFraction;
    return value >> W - 1 ? 3 - rank : 4 + rank;
  }
}]>;

// `operation` is one floating-point operation, and `store` puts its result `r` into `rd`.
class RVFloatSemantics<string name, code operation, code mode = "roundingMode(rm)", code store = "setFloat(rd, r);">
    : InstructionSemantics<[!cast<Instruction>(name)], "int mode = "#mode#"; auto r = rounded(mode, "#operation#"); "
                                                       #"accrue(exceptions(mode, "#operation#")); "#store>;

foreach p = Precisions in {
  defvar a = "getFloat(rs1)";
  defvar b = "getFloat(rs2)";
  defvar c = "getFloat(rs3)";
  defvar type = !if(!eq(p, Single), "float", "double");
  foreach pair = [["FADD", a#"+"#b], ["FSUB", a#"-"#b], ["FMUL", a#"*"#b], ["FDIV", a#"/"#b], ["FSQRT", "fsqrt("#a#")"],
                  ["FMADD", "fma("#a#","#b#","#c#")"], ["FMSUB", "fma("#a#","#b#",-"#c#")"],
                  ["FNMSUB", "fma(-"#a#","#b#","#c#")"], ["FNMADD", "fma(-"#a#","#b#",-"#c#")"]] in
    def : RVFloatSemantics<pair[0]#"_"#p.Name, pair[1]>;
  def : RVFloatSemantics<"FMIN_"#p.Name, "fminimumnum("#a#","#b#")", "1">;
  def : RVFloatSemantics<"FMAX_"#p.Name, "fmaximumnum("#a#","#b#")", "1">;
  foreach pair = [["FEQ", "=="], ["FLT", "<"], ["FLE", "<="]] in
    def : RVFloatSemantics<pair[0]#"_"#p.Name, a#pair[1]#b, "1", "rd = r;">;
  foreach pair = [["FSGNJ", b], ["FSGNJN", "-"#b], ["FSGNJX", "asfloat(floatBits(rs1) ^ floatBits(rs2))"]] in
    def : RVFloatSemantics<pair[0]#"_"#p.Name, "fcopysign("#a#","#pair[1]#")", "1", "setFloatBits(rd, asbits(r));">;
  def : InstructionSemantics<[!cast<Instruction>("FCLASS_"#p.Name)], "rd = 1 << classify(floatBits(rs1));">;

  foreach number = !range(IntegerFormats) in {
    defvar format = !toupper(IntegerFormats[number]);
    defvar integer = ["int32_t", "uint32_t", "int64_t", "uint64_t"][number];
    // A NaN gives the greatest integer.
    def : RVFloatSemantics<"FCVT_"#format#"_"#p.Name, integer#"("#a#")", "roundingMode(rm)",
                           "if ("#a#" != "#a#") r = 1.0 / 0; rd = signed_of(r);">;
    def : RVFloatSemantics<"FCVT_"#p.Name#"_"#format, type#"("#integer#"(rs1))">;
  }
}

def : RVFloatSemantics<"FCVT_S_D", "float(getFloat(rs1))">;
// This one does not look at the bits above the single, because a proof of its pattern cannot know that they are ones.
def : RVFloatSemantics<"FCVT_D_S", "double(asfloat(rs1))">;
