// Arithmetic on vectors of floats.

defvar SameF = Each<VFloats>.Same;
defvar SameAnyF = Each<!listconcat(VFloats, VFloatScalars)>.Same;
defvar ScalarF = Each<VFloatScalars>.Same;

// From floats to integers of their width, and back.
class IntegersLike<Arrangement a> { Arrangement A = Arranged<!if(a.IsScalar, 0, a.Lanes), a.Bits>.A; }
defvar FloatToInt = !foreach(a, !listconcat(VFloats, VFloatScalars), Form<IntegersLike<a>.A, a>);
defvar IntToFloat = !foreach(a, !listconcat(VFloats, VFloatScalars), Form<a, IntegersLike<a>.A, named = a>);

def : SemanticFunctions<[{
  // Which NaN a result is depends on the sources and on a mode.
  auto number(auto r) {
    const int W = width(r), F = W == 16 ? 10 : W == 32 ? 23 : 52;
    uint<W> any = undefined(), quiet = uint<W>(-1) >> F << F - 1;
    return r != r ? uint<W>(any | quiet) : asbits(r);
  }
}]>;

//===--- Arithmetic ---===//

def fused_sum        : PatFrag<(ops node:$c, node:$a, node:$b), (fma $a, $b, $c)>;
def fused_difference : PatFrags<(ops node:$c, node:$a, node:$b), [(fma (fneg $a), $b, $c), (fma $a, (fneg $b), $c)]>;

defm FADD  : SimdOp<ThreeSame<0, 0b011010>, SameF, "number($fa + $fb)", [fadd]>;
defm FSUB  : SimdOp<ThreeSame<0, 0b111010>, SameF, "number($fa - $fb)", [fsub]>;
defm FMUL  : SimdOp<ThreeSame<1, 0b011011>, SameF, "number($fa * $fb)", [fmul], ByElement<0, 0b1001>>;
defm FDIV  : SimdOp<ThreeSame<1, 0b011111>, SameF, "number($fa / $fb)", [fdiv], cost = 4>;
defm FMLA  : SimdOp<ThreeSame<0, 0b011001>, SameF, "number(fma($fa, $fb, $fc))", [fused_sum], ByElement<0, 0b0001>>;
defm FMLS  : SimdOp<ThreeSame<0, 0b111001>, SameF, "number(fma(-$fa, $fb, $fc))", [fused_difference], ByElement<0, 0b0101>>;
defm FMUL  : SimdOp<OnlyByElement, ScalarF, "number($fa * $fb)", [], ByElement<0, 0b1001>>;
defm FMLA  : SimdOp<OnlyByElement, ScalarF, "number(fma($fa, $fb, $fc))", [], ByElement<0, 0b0001>>;
defm FMLS  : SimdOp<OnlyByElement, ScalarF, "number(fma(-$fa, $fb, $fc))", [], ByElement<0, 0b0101>>;
defm FMULX : SimdOp<ThreeSame<0, 0b011011>, SameAnyF, "", [itself], ByElement<1, 0b1001>>;
defm FABD  : SimdOp<ThreeSame<1, 0b111010>, SameAnyF, "number(fabs($fa - $fb))", [itself, NeonIntrinsic<"sisd.fabd", 2>, Then<fsub, fabs>]>;
defm FABS  : SimdOp<TwoMisc<0, 0b101111>, SameF, "asbits(fabs($fa))", [fabs]>;
defm FNEG  : SimdOp<TwoMisc<1, 0b101111>, SameF, "asbits(-$fa)", [fneg]>;
defm FSQRT : SimdOp<TwoMisc<1, 0b111111>, SameF, "number(fsqrt($fa))", [fsqrt], cost = 4>;
defm FADDP : SimdOp<ThreeSame<1, 0b011010>, SameF, "number($fp + $fq)", [itself]>;

defvar OfTwoLanes = [Form<fh, f2h, named = fh>, Form<fs, f2s, named = fs>, Form<fd, f2d, named = fd>];
defm FADDP : SimdOp<Across<1, 0b001101>, OfTwoLanes, "number($fp + $fq)">;

foreach isLeast = [0, 1] in {
  defvar F = !if(isLeast, "FMIN", "FMAX");
  defvar extreme = !tolower(F)#"imum";
  defvar a = !shl(isLeast, 5);
  defm F        : SimdOp<ThreeSame<0, !or(a, 0b11110)>, SameF, "number("#extreme#"($fa, $fb))", [itself, !if(isLeast, fminimum, fmaximum)]>;
  defm F#"NM"   : SimdOp<ThreeSame<0, !or(a, 0b11000)>, SameF, "", [itself, !if(isLeast, fminnum, fmaxnum)]>;
  defm F#"P"    : SimdOp<ThreeSame<1, !or(a, 0b11110)>, SameF, "number("#extreme#"($fp, $fq))", [itself]>;
  defm F#"NMP"  : SimdOp<ThreeSame<1, !or(a, 0b11000)>, SameF, "", [itself]>;
  defm F#"P"    : SimdOp<Across<1, !or(a, 0b01111)>, OfTwoLanes, "number("#extreme#"($fp, $fq))">;
  defm F#"NMP"  : SimdOp<Across<1, !or(a, 0b01100)>, OfTwoLanes, "">;
  defm F#"V"    : Reduction<Across<1, !or(a, 0b01111)>, [f4h, f8h, f4s], "number("#extreme#"(asfloat(r), $fa))">;
  defm F#"NMV"  : Reduction<Across<1, !or(a, 0b01100)>, [f4h, f8h, f4s], "">;
}

// Estimates of a reciprocal and of the reciprocal of a root, and the steps that refine them.
defm FRECPE  : SimdOp<TwoMisc<0, 0b111101>, SameAnyF, "", [itself]>;
defm FRSQRTE : SimdOp<TwoMisc<1, 0b111101>, SameAnyF, "", [itself]>;
defm FRECPX  : SimdOp<TwoMisc<0, 0b111111>, ScalarF, "", [itself]>;
defm FRECPS  : SimdOp<ThreeSame<0, 0b011111>, SameAnyF, "", [itself]>;
defm FRSQRTS : SimdOp<ThreeSame<0, 0b111111>, SameAnyF, "", [itself]>;
defm URECPE  : SimdOp<TwoMisc<0, 0b11100>, Each<[v2s, v4s]>.Same, "", [itself]>;
defm URSQRTE : SimdOp<TwoMisc<1, 0b11100>, Each<[v2s, v4s]>.Same, "", [itself]>;

//===--- Comparisons ---===//

defm FCMEQ : SimdOp<ThreeSame<0, 0b011100>, FloatToInt, "$fa == $fb ? -1 : 0", [setoeq]>;
defm FCMGE : SimdOp<ThreeSame<1, 0b011100>, FloatToInt, "$fa >= $fb ? -1 : 0", [setoge, Swapped<setole>]>;
defm FCMGT : SimdOp<ThreeSame<1, 0b111100>, FloatToInt, "$fa > $fb ? -1 : 0", [setogt, Swapped<setolt>]>;
defm FACGE : SimdOp<ThreeSame<1, 0b011101>, FloatToInt, "fabs($fa) >= fabs($fb) ? -1 : 0", [itself, Extended<setoge, fabs>]>;
defm FACGT : SimdOp<ThreeSame<1, 0b111101>, FloatToInt, "fabs($fa) > fabs($fb) ? -1 : 0", [itself, Extended<setogt, fabs>]>;
multiclass WithFloatZero<int u, int opcode, string test, SDPatternOperator node> {
  defm Z : SimdOp<TwoMisc<u, opcode>, FloatToInt, "$fa "#test#" 0 ? -1 : 0", [ToZero<node>], tail = ", {#}0{.0}", name = NAME>;
}
defm FCMGT : WithFloatZero<0, 0b101100, ">", setogt>;
defm FCMGE : WithFloatZero<1, 0b101100, ">=", setoge>;
defm FCMEQ : WithFloatZero<0, 0b101101, "==", setoeq>;
defm FCMLE : WithFloatZero<1, 0b101101, "<=", setole>;
defm FCMLT : WithFloatZero<0, 0b101110, "<", setolt>;

//===--- Rounding and conversions ---===//

defm FRINTN : SimdOp<TwoMisc<0, 0b011000>, SameF, "number(froundeven($fa))", [froundeven]>;
defm FRINTA : SimdOp<TwoMisc<1, 0b011000>, SameF, "number(fround($fa))", [fround]>;
defm FRINTM : SimdOp<TwoMisc<0, 0b011001>, SameF, "number(ffloor($fa))", [ffloor]>;
defm FRINTX : SimdOp<TwoMisc<1, 0b011001>, SameF, "number(frint($fa))", [frint]>;
defm FRINTP : SimdOp<TwoMisc<0, 0b111000>, SameF, "number(fceil($fa))", [fceil]>;
defm FRINTZ : SimdOp<TwoMisc<0, 0b111001>, SameF, "number(ftrunc($fa))", [ftrunc]>;
defm FRINTI : SimdOp<TwoMisc<1, 0b111001>, SameF, "number(fnearbyint($fa))", [fnearbyint]>;

foreach u = [0, 1] in {
  defvar S = !if(u, "U", "S");
  defvar s = !tolower(S);
  defvar integer = s#"int<W>";
  foreach row = [["N", "froundeven"], ["M", "ffloor"], ["A", "fround"], ["P", "fceil"]] in
    defm "FCVT"#row[0]#S : SimdOp<TwoMisc<u, [0b011010, 0b011011, 0b011100, 0b111010][!find("NMAP", row[0])]>, FloatToInt,
                                     integer#"("#row[1]#"($fa))", [itself]>;
  defm "FCVTZ"#S : SimdOp<TwoMisc<u, 0b111011>, FloatToInt, integer#"($fa)",
                             !if(u, [itself, fp_to_uint, fp_to_uint_sat], [itself, fp_to_sint, fp_to_sint_sat])>;
  defm S#"CVTF"  : SimdOp<TwoMisc<u, 0b011101>, IntToFloat, "asbits(decltype(asfloat($a))($x))", [!if(u, uint_to_fp, sint_to_fp)]>;
  // From and to fixed point.
  defm "FCVTZ"#S : Shift<u, 0b11111, false, FloatToInt, "", [NeonIntrinsic<"vcvtfp2fx"#s, 2>]>;
  defm S#"CVTF"  : Shift<u, 0b11100, false, IntToFloat, "", [NeonIntrinsic<"vcvtfx"#s#"2fp", 2>]>;
  foreach width = [32, 64] in
    defm "FRINT"#width#!if(u, "X", "Z") : SimdOp<TwoMisc<u, !if(!eq(width, 32), 0b11110, 0b11111)>, Each<[f2s, f4s, f2d]>.Same, "", [itself],
                                                    needs = [HasFRInt3264]>;
}

// These need no arithmetic on 16 bits.
class Resized<string shape, Arrangement narrow, Arrangement wide> : Mixed<shape, narrow, wide> {
  let Size = !if(!eq(narrow.VT.Kind, "bfloat"), 2, !eq(narrow.Bits, 32));
  let IsHalfFloat = false;
}
defm FCVTL  : SimdOp<TwoMisc<0, 0b10111>, !foreach(a, [f4h, f8h], Resized<"wnn", a, f4s>), "number(float($fa))", [fpextend]>;
defm FCVTL  : SimdOp<TwoMisc<0, 0b10111>, !foreach(a, [f2s, f4s], Resized<"wnn", a, f2d>), "number(double($fa))", [fpextend]>;
defm FCVTN  : SimdOp<TwoMisc<0, 0b10110>, !foreach(a, [f4h, f8h], Resized<"nww", a, f4s>), "number(_Float16($fa))", [fpround]>;
defm FCVTN  : SimdOp<TwoMisc<0, 0b10110>, !foreach(a, [f2s, f4s], Resized<"nww", a, f2d>), "number(float($fa))", [fpround]>;
defm FCVTXN : SimdOp<TwoMisc<1, 0b10110>, [Resized<"nww", f2s, f2d>, Resized<"nww", f4s, f2d>, Resized<"nww", fs, fd>], "",
                        [itself, NeonIntrinsic<"sisd.fcvtxn", 1>]>;
defm BFCVTN : SimdOp<TwoMisc<0, 0b10110>, !foreach(a, [bf4h, bf8h], Resized<"nww", a, f4s>), "", [fpround], needs = [HasBF16]>;
def : Pat<(v4i16 (NeonIntrinsic<"vcvtfp2hf", 1> v4f32:$n)), (FCVTNv4h $n)>;
def : Pat<(v4f32 (NeonIntrinsic<"vcvthf2fp", 1> v4i16:$n)), (FCVTLv4h $n)>;
def : Pat<(v4f32 (fpextend v4bf16:$n)), (SHLLv4h $n)>;

//===--- Sums of products of 16-bit floats ---===//

class Products<Arrangement d, Arrangement n, Element lane> : Form<d, n, n, d> { let Lane = lane; }
def f8hAs4h : Arrangement<8, 16, "f"> { let Spellings = f4h.Spellings; }
defvar OfHalves = [Products<f2s, f2h, Form<f4h>.Lane>, Products<f4s, f8hAs4h, Form<f4h>.Lane>];
foreach u = [0, 1] in
foreach subtracts = [0, 1] in
  defm !if(subtracts, "FMLSL", "FMLAL")#!if(u, "2", "")
      : SimdOp<ThreeSame<u, !or(!shl(subtracts, 5), !if(u, 0b11001, 0b11101))>, OfHalves, "", [itself],
                  ByElement<u, !or(!shl(u, 3), !shl(subtracts, 2))>, [HasFP16FML], accumulates = true>;

defvar InBrainPairs = [Products<f2s, bf4h, Element<"2h", 32>>, Products<f4s, bf8h, Element<"2h", 32>>];
defm BFDOT  : SimdOp<Sized<ThreeExtra<1, 0b1111>, 1>, InBrainPairs, "", [itself], Sized<ByElement<0, 0b1111>, 1>, [HasBF16], true>;
defm BFMMLA : SimdOp<Sized<ThreeExtra<1, 0b1101>, 1>, [InBrainPairs[1]], "", [itself], needs = [HasBF16], accumulates = true>;
// The bit Q chooses the even lanes or the odd ones.
foreach a = [f2s, f4s] in
  defm !if(a.IsFull, "BFMLALT", "BFMLALB") : SimdOp<Sized<ThreeExtra<1, 0b1111>, 3>, [Form<f4s, bf8h, named = a>], "", [itself],
                                                       Sized<ByElement<0, 0b1111>, 3>, [HasBF16], true>;

//===--- Complex numbers ---===//

def half_turns    : OneOf<[90, 270]>;
def quarter_turns : OneOf<[0, 90, 180, 270]>;
foreach a = VFloats in
let Predicates = Form<a>.Predicates # [HasComplxNum] in {
  defvar size = !shl(a.Log, 22);
  foreach sums = [0, 1] in
  def !if(sums, "FCMLAv", "FCADDv")#a.Tag
      : Simd1<!if(sums, "fcmla", "fcadd")#"\t$d, $n, $m, $turn", Shaped<!or(!if(sums, 0x2E00C400, 0x2E00E400), size), a>.Word, a,
              (ins a:$n, a:$m, !if(sums, quarter_turns, half_turns):$turn), "", sums> {
    bits<5> m;
    bits<2> turn;
    let Inst{20-16} = m;
    let Inst{12-11} = !if(sums, turn, {turn{0}, 0});
  }
  defvar pairs = !div(!if(!eq(a.Bits, 16), a.Lanes, !if(!eq(a, f4s), 4, 0)), 2);
  if pairs then
  def "FCMLAv"#a.Tag#"_lane" : Simd1<"fcmla\t$d, $n, $m[$index], $turn", Shaped<!or(0x2F001000, size), a>.Word, a,
                                     (ins a:$n, LaneOf<a>.E:$m, UImm<i64, !logtwo(pairs)>:$index, quarter_turns:$turn), "", true> {
    bits<5> m;
    bits<2> turn;
    bits<2> index;
    let Inst{21-16} = {!if(!eq(a.Bits, 16), index{0}, false), m};
    let Inst{14-13} = turn;
    let Inst{12-11} = !cond(!eq(a.Bits, 32): {1, index{0}}, a.IsFull: {1, index{1}}, true: 0b10);
  }
  foreach turn = [90, 270] in
    def : Pat<(a.VT (NeonIntrinsic<"neon.vcadd.rot"#turn, 2> a.VT:$n, a.VT:$m)), (V<"FCADD", a>.I $n, $m, turn)>;
  foreach turn = quarter_turns.Values in
    def : Pat<(a.VT (NeonIntrinsic<"neon.vcmla.rot"#turn, 3> a.VT:$old, a.VT:$n, a.VT:$m)), (V<"FCMLA", a>.I $old, $n, $m, turn)>;
}
