// Scalar floating point.

foreach p = Precisions in {
  defvar T = p.VT;
  foreach row = [["fabs", "FABS"], ["fneg", "FNEG"], ["fsqrt", "FSQRT"], ["froundeven", "FRINTN"], ["fceil", "FRINTP"], ["ffloor", "FRINTM"],
                 ["ftrunc", "FRINTZ"], ["fround", "FRINTA"], ["frint", "FRINTX"], ["fnearbyint", "FRINTI"]] in
    def : Pat<(!cast<SDNode>(row[0]) T:$x), (Op<row[1]#p.R#"r">.I $x)>;
  foreach row = [["fadd", "FADD"], ["fsub", "FSUB"], ["fmul", "FMUL"], ["fdiv", "FDIV"], ["fmaximum", "FMAX"], ["fminimum", "FMIN"],
                 ["fmaxnum", "FMAXNM"], ["fminnum", "FMINNM"]] in
    def : Pat<(!cast<SDNode>(row[0]) T:$x, T:$y), (Op<row[1]#p.R#"rr">.I $x, $y)>;
  def : Pat<(fneg (fmul T:$x, T:$y)), (Op<"FNMUL"#p.R#"rr">.I $x, $y)>;
  def : Pat<(fma T:$x, T:$y, T:$z), (Op<"FMADD"#p.R#"rrr">.I $x, $y, $z)>;
  def : Pat<(fma (fneg T:$x), T:$y, T:$z), (Op<"FMSUB"#p.R#"rrr">.I $x, $y, $z)>;
  def : Pat<(fma (fneg T:$x), T:$y, (fneg T:$z)), (Op<"FNMADD"#p.R#"rrr">.I $x, $y, $z)>;
  def : Pat<(fma T:$x, T:$y, (fneg T:$z)), (Op<"FNMSUB"#p.R#"rrr">.I $x, $y, $z)>;

  def : Pat<(T p.Imm:$value), (Op<"FMOV"#p.R#"i">.I $value)>;
  def : Pat<(T positiveZero), (!if(!eq(p, Double), FMOVDXr, FMOVSWr) !if(!eq(p, Double), XZR, WZR))>;
  def : Pat<(select flags:$cc, T:$x, T:$y), (!if(!eq(p, Double), FCSELDrrr, FCSELSrrr) $x, $y, $cc)>;
  foreach from = !listremove(Precisions, [p]) in
    def : Pat<(T (!if(!lt(from.VT.Size, T.Size), fpextend, fpround) from.VT:$x)), (Op<"FCVT"#p.R#from.R#"r">.I $x)>;

  foreach w = Widths in {
    foreach row = [["S", "sint"], ["U", "uint"]] in {
      def : Pat<(T (!cast<SDNode>(row[1]#"_to_fp") w.VT:$x)), (Op<row[0]#"CVTF"#p.R#w.R#"r">.I $x)>;
      foreach suffix = ["", "_sat"] in
        def : Pat<(w.VT (!cast<SDNode>("fp_to_"#row[1]#suffix) T:$x)), (Op<"FCVTZ"#row[0]#w.R#p.R#"r">.I $x)>;
      foreach mode = [["ffloor", "M"], ["fceil", "P"], ["fround", "A"], ["froundeven", "N"]] in
        def : Pat<(w.VT (!cast<SDNode>("fp_to_"#row[1]) (!cast<SDNode>(mode[0]) T:$x))), (Op<"FCVT"#mode[1]#row[0]#w.R#p.R#"r">.I $x)>;
    }
    foreach l = !if(w.SF, ["l", "ll"], ["l"]) in {
      defvar types = ".i"#w.Bits#"."#!cast<string>(T);
      def : Pat<(Intrinsic<[w.VT], [T], [], "llvm."#l#"round"#types> T:$x), (Op<"FCVTAS"#w.R#p.R#"r">.I $x)>;
      def : Pat<(Intrinsic<[w.VT], [T], [], "llvm."#l#"rint"#types> T:$x), (Op<"FCVTZS"#w.R#p.R#"r">.I (Op<"FRINTX"#p.R#"r">.I $x))>;
    }
  }
}

let Predicates = [NoFullFP16] in {
  def : Pat<(fneg f16:$x), (FMOVSWr (EORWri (FMOVWSr $x), 0x8000))>;
  def : Pat<(fabs f16:$x), (FMOVSWr (ANDWri (FMOVWSr $x), 0x7FFF))>;
}
def : Pat<(i32 (bitconvert f32:$x)), (FMOVWSr $x)>;
def : Pat<(f32 (bitconvert i32:$x)), (FMOVSWr $x)>;
def : Pat<(i64 (bitconvert FPR64:$x)), (FMOVXDr $x)>;
foreach type = FPR64.RegTypes in {
  def : Pat<(type (bitconvert i64:$x)), (FMOVDXr $x)>;
  def : Pat<(type (bitconvert FPR64:$x)), (same $x)>;
}
def : Pat<(bitconvert FPR128:$x), (same $x)>;
def : Pat<(Intrinsic<[i32], [f64], [], "llvm.aarch64.fjcvtzs"> f64:$x), (FJCVTZS $x)>;

//===--- The environment ---===//

// Bits 22 and 23 of `fpcr` have the rounding mode, as one less than C's number for it.
def : Pat<(Effect<"get.rounding", [i32]>), (UBFMWri (ADDWri (MRSFPCR), 1024, 12), 22, 23)>;
def : Pat<(Effect<"set.rounding", [], [i32]> i32:$mode), (MSRFPCR (BFMXri (MRSFPCR), (SUBWri $mode, 1, 0), 42, 1))>;
def : Pat<(Effect<"get.fpmode.i32", [i32]>), (ORRWrs WZR, (MRSFPCR), LSL, 0)>;
def : Pat<(Effect<"set.fpmode.i32", [], [i32]> i32:$state), (MSRFPCR (ORRWrs WZR, $state, LSL, 0))>;
def : Pat<(Effect<"reset.fpmode">), (MSRFPCR XZR)>;
foreach name = ["fpcr", "fpsr"] in {
  def : Pat<(Effect<"aarch64.get."#name, [i64]>), (Op<"MRS"#!toupper(name)>.I)>;
  def : Pat<(Effect<"aarch64.set."#name, [], [i64]> i64:$x), (Op<"MSR"#!toupper(name)>.I $x)>;
}
