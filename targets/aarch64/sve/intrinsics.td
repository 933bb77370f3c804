// The intrinsics of `<arm_sve.h>`. Those of the rarer instructions stand with them, in `second.td`.

// Each name is that of an instruction, too.
multiclass Directly<list<string> names, list<LaneSize> sizes, bit isFloat, string variant = "", list<string> suffixes = [""]> {
  foreach name = names in foreach s = sizes in foreach suffix = suffixes in def : Called<name#suffix, Z<!toupper(name), s, variant>.I, s, isFloat>;
}
// The suffix `.u` says that the lanes which are off may get any value.
defvar Loose = ["", ".u"];

defm : Directly<["add", "sub", "subr", "mul", "smax", "umax", "smin", "umin", "sabd", "uabd", "smulh", "umulh", "and", "orr", "eor", "bic", "asr",
                 "lsr", "lsl", "shadd", "uhadd", "srhadd", "urhadd"], ZSizes, false, "_merge", Loose>;
defm : Directly<["sdiv", "udiv", "sdivr", "udivr"], [zs, zd], false, "_merge", Loose>;
defm : Directly<["mla", "mls"], ZSizes, false, "", Loose>;
defm : Directly<["sqadd", "uqadd", "sqsub", "uqsub"], ZSizes, false, "", [".x"]>;
defm : Directly<["abs", "neg", "cls", "clz", "cnt", "cnot", "not", "rbit", "cmpeq", "cmpne", "cmpge", "cmpgt", "cmphs", "cmphi"], ZSizes, false>;
defm : Directly<["revb", "sxtb", "uxtb", "sunpklo", "sunpkhi", "uunpklo", "uunpkhi"], ZFloats, false>;
defm : Directly<["sxth", "uxth"], [zs, zd], false>;
defm : Directly<["sxtw", "uxtw"], [zd], false>;
defm : Directly<["match", "nmatch"], [zb, zh], false>;
defm : Directly<["fadd", "fsub", "fsubr", "fmul", "fdiv", "fdivr", "fmax", "fmin", "fmaxnm", "fminnm", "fabd"], ZFloats, true, "_merge", Loose>;
defm : Directly<["fmla", "fmls", "fnmla", "fnmls"], ZFloats, true, "", Loose>;
defm : Directly<["fmad", "fmsb", "fnmad", "fnmsb", "fabs", "fneg", "fsqrt", "frintn", "frintp", "frintm", "frintz", "frinta", "frintx", "frinti", "faddv", "fmaxv", "fminv",
                 "fmaxnmv", "fminnmv", "fadda"], ZFloats, true>;

foreach s = ZSizes in {
  defvar mask = s.Mask;
  defvar all = (Z<"PTRUE", s>.I AllLanes);
  defvar integers = s.Integers;
  defvar scalar = !if(!eq(s, zd), i64, i32);
  def : Called<"ptrue", Z<"PTRUE", s>.I, s>;
  def : Acle<"cntp", i64, (ops mask:$g, mask:$a), (Z<"CNTP", s>.I $g, $a)>;
  def : Acle<"cnt"#!tolower(s.Unit), i64, (ops (i32 lane_count:$count)), (Op<"CNT"#s.Unit#"z">.I $count, 1)>;
  def : Acle<"convert.to.svbool", nxv16i1, (ops mask:$a), (ANDp all, $a, $a)>;
  def : Acle<"convert.from.svbool", mask, (ops nxv16i1:$a), (ANDp all, $a, $a)>;
  def : Acle<"index", integers, (ops scalar:$first, scalar:$step), (Z<"INDEX", s, "_regs">.I $first, $step)>;
  foreach name = ["mad", "msb"] in
    def : Acle<name, integers, (ops mask:$g, integers:$a, integers:$b, integers:$c), (Z<!toupper(name), s>.I $g, $a, $c, $b)>;
  foreach name = ["smaxv", "umaxv", "sminv", "uminv", "andv", "orv", "eorv", "uaddv", "saddv"] in {
    defvar result = !if(!eq(!substr(name, 1), "addv"), i64, scalar);
    defvar own = !if(!and(!eq(name, "saddv"), !eq(s, zd)), "UADDV", !toupper(name));
    def : Acle<name, result, (ops mask:$g, integers:$a), (Crossing<result, true>.F (Z<own, s>.I $g, $a))>;
  }
  foreach w = Widths in
  foreach test = ["lt", "le", "lo", "ls", "ge", "gt", "hs", "hi"] in
    def : Called<"while"#test, Z<"WHILE"#!toupper(test)#w.R, s>.I, s>;
  foreach name = ["whilewr", "whilerw"] in def : Called<name#"."#s.Letter, Z<!toupper(name), s>.I, s>;
  foreach row = [(ops "any", NE), (ops "first", MI), (ops "last", LO)] in
    def : Acle<"ptest."#!getdagarg<string>(row, 0), i32, (ops mask:$g, mask:$a),
               (seq (PTEST (ANDp all, $g, $g), $a), (CSINCWr WZR, WZR, !xor(!getdagarg<int>(row, 1), 1)))>;
  foreach name = ["zip1", "zip2", "uzp1", "uzp2", "trn1", "trn2", "rev"] in {
    defvar takes = !if(!eq(name, "rev"), (ops nxv16i1:$a), (ops nxv16i1:$a, nxv16i1:$b));
    def : Acle<name#!if(s.Log, ".b"#s.Bits, ""), nxv16i1, takes, !setdagop(takes, Op<!toupper(name)#"p"#s.Letter>.I)>;
  }

  foreach isFloat = !if(s.Log, [false, true], [false]) in {
    defvar type = !if(isFloat, s.Floats, integers);
    defvar lane = !if(isFloat, !cast<ValueType>("f"#s.Bits), scalar);
    defvar variant = !if(isFloat, "_float", "");
    defm : Directly<["zip1", "zip2", "uzp1", "uzp2", "trn1", "trn2", "rev", "sel", "splice"] # !if(!ge(s.Log, 2), ["compact"], []<string>), [s], isFloat>;
    defm : Directly<["lasta", "lastb", "insr"], [s], isFloat, variant>;
    def : Called<"dup", Z<"CPY", s, variant>.I, s, isFloat>;
    def : Acle<"dup.x", type, (ops lane:$x), (Z<"DUP", s, !if(isFloat, "_first", "")>.I $x)>;
    def : Acle<"tbl", type, (ops type:$a, integers:$i), (Z<"TBL", s>.I $a, $i)>;
    def : Acle<"tbx", type, (ops type:$a, type:$b, integers:$i), (Z<"TBX", s>.I $a, $b, $i)>;
    def : Acle<"tbl2", type, (ops type:$a, type:$b, integers:$i), (Z<"TBL2", s>.I $a, $b, $i)>;
    def : Acle<"ext", type, (ops type:$a, type:$b, (i32 PatLeaf<(imm), "return Imm >= 0 && Imm << "#s.Log#" < 256;", SDNodeXForm<imm, "return Imm << "#s.Log#";">>:$by)),
               (EXTz $a, $b, $by)>;
    def : Acle<"ld1rq", type, (ops mask:$g, i64:$at), (Op<"LD1RQ"#s.Unit#"z">.I $g, $at, 0), [SDNPHasChain]>;
    foreach count = 2...4 in {
      defvar fields = RecordFields<s, count, type>;
      def : Acle<"ld"#count#".sret", type, (ops mask:$m, i64:$at), fields.Loaded, [SDNPHasChain]>;
      def : AcleStore<"st"#count, !con(fields.Given, (ops mask:$m, i64:$at)), fields.Stored>;
    }
  }
}
foreach name = ["and", "bic", "eor", "orr", "orn", "nor", "nand"] in def : Called<name#".z", Op<!toupper(name)#"p">.I, zb>;
def : Called<"sel", SELp, zb>;
foreach name = ["punpklo", "punpkhi"] in def : Called<name, Op<!toupper(name)>.I, zh, false, nxv8i1>;

foreach a = ZFloats in {
  def : Acle<"fscale", a.Floats, (ops a.Mask:$g, a.Floats:$x, a.Integers:$by), (Z<"FSCALE", a, "_merge">.I $g, $x, $by)>;
  def : Acle<"cnt", a.Integers, (ops a.Integers:$old, a.Mask:$g, a.Floats:$x), (Z<"CNT", a>.I $old, $g, $x)>;
  foreach test = ["eq", "ne", "ge", "gt", "uo"] in def : Called<"fcmp"#test, Z<"FCM"#!toupper(test), a>.I, a, true>;
  // The name says the types if their sizes differ, and then the predicate is that of the wider.
  foreach b = ZFloats in {
    defvar mask = !if(!gt(a.Log, b.Log), a, b).Mask;
    if !ne(a, b) then
      def : Acle<"fcvt.f"#a.Bits#"f"#b.Bits, a.Floats, (ops a.Floats:$old, mask:$g, b.Floats:$x), (Op<"FCVTz"#a.Letter#b.Letter>.I $old, $g, $x)>;
    if !or(!eq(a, zh), !ne(b, zh)) then
    foreach s = ["s", "u"] in {
      def : Acle<s#"cvtf"#!if(!eq(a, b), "", ".f"#a.Bits#"i"#b.Bits), a.Floats, (ops a.Floats:$old, mask:$g, b.Integers:$x),
                 (Op<!toupper(s)#"CVTFz"#a.Letter#b.Letter>.I $old, $g, $x)>;
      def : Acle<"fcvtz"#s#!if(!eq(a, b), "", ".i"#b.Bits#"f"#a.Bits), b.Integers, (ops b.Integers:$old, mask:$g, a.Floats:$x),
                 (Op<"FCVTZ"#!toupper(s)#"z"#b.Letter#a.Letter>.I $old, $g, $x)>;
    }
  }
}

// A lane may be narrower in memory than in the register. That the data will not be used again is only a hint.
foreach s = SveIntegers # SveFloats in
foreach hint = !if(!eq(s.E, s.C), ["", "nt"], [""]) in {
  def : Acle<"ld"#hint#"1", s.VT, (ops s.Mask:$g, i64:$at), (Z<"LD1"#s.E.Unit, s.C>.I $g, $at, 0), [SDNPHasChain]>;
  def : AcleStore<"st"#hint#"1", (ops s.VT:$x, s.Mask:$g, i64:$at), (Z<"ST1"#s.E.Unit, s.C>.I $x, $g, $at, 0)>;
}
// Gathers and scatters from a base, with offsets in bytes or with indices.
foreach s = !filter(s, SveIntegers # SveFloats, !and(!le(s.VT.Lanes, 4), !or(s.IsInt, !eq(s.E, s.C)))) in
foreach how = !if(!eq(s.C, zd), ["lsl"], ["uxtw", "sxtw"]) in
foreach scales = !if(s.E.Log, [0, 1], [0]) in {
  defvar name = !if(!eq(how, "lsl"), "", "."#how)#!if(scales, ".index", "");
  defvar own = s.E.Unit#"z"#s.C.Letter#"_"#how#!if(scales, "_scaled", "");
  defvar address = (ops s.Mask:$g, i64:$at, s.C.Integers:$i);
  def : Acle<"ld1.gather"#name, s.VT, address, (Op<"LD1"#own>.I $g, $at, $i), [SDNPHasChain]>;
  def : AcleStore<"st1.scatter"#name, !con((ops s.VT:$x), address), (Op<"ST1"#own>.I $x, $g, $at, $i)>;
}
