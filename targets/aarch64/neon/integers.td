// Arithmetic on vectors of integers.

defvar SameBHS = Each<VBHS>.Same;
defvar SameToD = Each<!listconcat(VAll, [vd])>.Same;
defvar SameAny = Each<!listconcat(VAll, VScalars)>.Same;
defvar WithHSScalars = !listconcat(VHS, [vh, vs]);
defvar WithNarrowScalars = !listconcat(VBHS, [vb, vh, vs]);

//===--- Bits ---===//

class Inverting<SDPatternOperator op> : PatFrag<(ops node:$a, node:$b), (op $a, (not $b))>;

// These work on every type of their size.
multiclass Bitwise<int u, int size, code value, list<SDPatternOperator> nodes = []> {
  defm NAME : SimdOp<Sized<ThreeSame<u, 0b00011>, size>, Each<VB>.Same, value>;
  foreach a = !listconcat(VAll, [v1d]) in
  foreach node = nodes in
    def : Pat<(node a.VT:$n, a.VT:$m), (!cast<Instruction>(NAME#!if(a.IsFull, "v16b", "v8b")) $n, $m)>;
}
defm AND : Bitwise<0, 0, "$a & $b", [and]>;
defm BIC : Bitwise<0, 1, "$a & ~$b", [Inverting<and>]>;
defm ORR : Bitwise<0, 2, "$a | $b", [or]>;
defm ORN : Bitwise<0, 3, "$a | ~$b", [Inverting<or>]>;
defm EOR : Bitwise<1, 0, "$a ^ $b", [xor]>;
defm BSL : Bitwise<1, 1, "$a & $c | $b & ~$c">;
defm BIT : Bitwise<1, 2, "$a & $b | $c & ~$b">;
defm BIF : Bitwise<1, 3, "$a & ~$b | $c & $b">;

defm MVN  : SimdOp<Sized<TwoMisc<1, 0b00101>, 0>, Each<VB>.Same, "~$a">;
defm RBIT : SimdOp<Sized<TwoMisc<1, 0b00101>, 1>, Each<VB>.Same, "bitreverse($a)", [bitreverse]>;
defm CNT  : SimdOp<TwoMisc<0, 0b00101>, Each<VB>.Same, "ctpop($a)", [ctpop]>;
defm CLS  : SimdOp<TwoMisc<0, 0b00100>, SameBHS, "ctlz(uint<W>($sa < 0 ? ~$a : $a)) - 1", [itself]>;
defm CLZ  : SimdOp<TwoMisc<1, 0b00100>, SameBHS, "ctlz($a)", [ctlz]>;
foreach a = VB in {
  def : InstAlias<"mov\t$d, $n", (V<"ORR", a>.I a:$d, a:$n, a:$n)>;
  def : InstAlias<"not\t$d, $n", (V<"MVN", a>.I a:$d, a:$n), 0>;
}

//===--- Sums, products and comparisons ---===//

class ToZero<SDPatternOperator op> : PatFrag<(ops node:$a), (op $a, 0)>;
class Swapped<SDPatternOperator op> : PatFrags<(ops node:$a, node:$b), [(op $b, $a)]>;
class AgainstNumber<SDPatternOperator op, int number> : PatFrag<(ops node:$a), (op $a, number)>;
def any_common_bit : PatFrag<(ops node:$a, node:$b), (setne (and $a, $b), 0)>;
def half_the_lane : PatLeaf<(imm), [{ return 2 * Imm == N->getScalarValueSizeInBits(); }]>;
class UpperHalves<SDPatternOperator op> : PatFrag<(ops node:$a, node:$b), (trunc (srl (op $a, $b), half_the_lane))>;

defm ADD   : SimdOp<ThreeSame<0, 0b10000>, SameToD, "$a + $b", [add]>;
defm SUB   : SimdOp<ThreeSame<1, 0b10000>, SameToD, "$a - $b", [sub]>;
defm NEG   : SimdOp<TwoMisc<1, 0b01011>, SameToD, "-$a", [ineg]>;
defm ABS   : SimdOp<TwoMisc<0, 0b01011>, SameToD, "$sa < 0 ? -$a : $a", [abs, itself]>;
defm ADDP  : SimdOp<ThreeSame<0, 0b10111>, Each<VAll>.Same, "$p + $q", [itself]>;
defm ADDP  : SimdOp<Across<0, 0b11011>, [Form<vd, v2d, named = vd>], "$p + $q">;
defm MUL   : SimdOp<ThreeSame<0, 0b10011>, SameBHS, "$a * $b", [mul], ByElement<0, 0b1000>>;
defm MLA   : SimdOp<ThreeSame<0, 0b10010>, SameBHS, "$c + $a * $b", [Into<add, mul>], ByElement<1, 0b0000>>;
defm MLS   : SimdOp<ThreeSame<1, 0b10010>, SameBHS, "$c - $a * $b", [Into<sub, mul>], ByElement<1, 0b0100>>;
defm PMUL  : SimdOp<ThreeSame<1, 0b10011>, Each<VB>.Same, "carryless($a, $b)", [itself]>;
defm PMULL : SimdOp<ThreeMixed<0, 0b1110>, Each<VB>.Long, "carryless($a, $b)", [itself]>;

defm CMEQ  : SimdOp<ThreeSame<1, 0b10001>, SameToD, "$a == $b ? -1 : 0", [seteq]>;
defm CMTST : SimdOp<ThreeSame<0, 0b10001>, SameToD, "$a & $b ? -1 : 0", [any_common_bit]>;
defm CMGT  : SimdOp<ThreeSame<0, 0b00110>, SameToD, "$x > $y ? -1 : 0", [setgt, Swapped<setlt>]>;
defm CMHI  : SimdOp<ThreeSame<1, 0b00110>, SameToD, "$x > $y ? -1 : 0", [setugt, Swapped<setult>]>;
defm CMGE  : SimdOp<ThreeSame<0, 0b00111>, SameToD, "$x >= $y ? -1 : 0", [setge, Swapped<setle>]>;
defm CMHS  : SimdOp<ThreeSame<1, 0b00111>, SameToD, "$x >= $y ? -1 : 0", [setuge, Swapped<setule>]>;
multiclass WithZero<int u, int opcode, string test, list<SDPatternOperator> nodes> {
  defm Z : SimdOp<TwoMisc<u, opcode>, SameToD, "$sa "#test#" 0 ? -1 : 0", nodes, tail = ", {#}0", name = NAME>;
}
defm CMGT : WithZero<0, 0b01000, ">", [ToZero<setgt>]>;
defm CMGE : WithZero<1, 0b01000, ">=", [ToZero<setge>, AgainstNumber<setgt, -1>]>;
defm CMEQ : WithZero<0, 0b01001, "==", [ToZero<seteq>]>;
defm CMLE : WithZero<1, 0b01001, "<=", [ToZero<setle>, AgainstNumber<setlt, 1>]>;
defm CMLT : WithZero<0, 0b01010, "<", [ToZero<setlt>]>;

defm ADDHN  : SimdOp<ThreeMixed<0, 0b0100>, Each<VBHS>.Narrow, "$a + $b >> W", [UpperHalves<add>]>;
defm SUBHN  : SimdOp<ThreeMixed<0, 0b0110>, Each<VBHS>.Narrow, "$a - $b >> W", [UpperHalves<sub>]>;
defm RADDHN : SimdOp<ThreeMixed<1, 0b0100>, Each<VBHS>.Narrow, "roundedShift(uint<2 * W>($a + $b), W)", [itself]>;
defm RSUBHN : SimdOp<ThreeMixed<1, 0b0110>, Each<VBHS>.Narrow, "roundedShift(uint<2 * W>($a - $b), W)", [itself]>;
defm XTN    : SimdOp<TwoMisc<0, 0b10010>, Each<VBHS>.Narrow, "$a", [trunc]>;
defm SHLL   : SimdOp<TwoMisc<1, 0b10011>, Each<VB>.Long, "$a << 8", tail = ", {#}8">;
defm SHLL   : SimdOp<TwoMisc<1, 0b10011>, Each<[v4h, v8h]>.Long, "$a << 16", tail = ", {#}16">;
defm SHLL   : SimdOp<TwoMisc<1, 0b10011>, Each<[v2s, v4s]>.Long, "$a << 32", tail = ", {#}32">;

//===--- What has a signed and an unsigned variant ---===//

defvar InPairs = !foreach(a, VBHS, Form<Arranged<!div(a.Lanes, 2), !mul(a.Bits, 2)>.A, a>);
class ByFour<Arrangement d, Arrangement n> : Form<d, n, n, d> { let Lane = Element<"4b", 32>; }
defvar ByFours = [ByFour<v2s, v8b>, ByFour<v4s, v16b>];
def OnlyByElement : Group<2, 0, 0>;

def : SemanticFunctions<[{
  int dot(auto n, auto m, int i, int j, const bool isFirstUnsigned, const bool isSecondUnsigned) {
    int sum = 0;
    for (int k = 0; k < 4; k++)
      sum += (isFirstUnsigned ? lane(n, 8, 4 * i + k) : slane(n, 8, 4 * i + k))
           * (isSecondUnsigned ? lane(m, 8, 4 * j + k) : slane(m, 8, 4 * j + k));
    return sum;
  }
}]>;
class Matrix<int first, int second> {
  code Text = "$c + dot(n, m, i & 2, i % 2 * 2, "#first#", "#second#") + dot(n, m, i | 1, i % 2 * 2 + 1, "#first#", "#second#")";
}


foreach u = [0, 1] in {
  defvar S = !if(u, "U", "S");
  defvar s = !tolower(S);
  defvar extend = !if(u, zext, sext);
  defvar right = !if(u, srl, sra);
  defvar least = !if(u, umin, smin);
  defvar most = !if(u, umax, smax);
  defvar sum = PatFrag<(ops node:$a, node:$b), (add (extend $a), (extend $b))>;
  defvar product = PatFrags<(ops node:$a, node:$b), [(mul (extend $a), (extend $b)), (NeonIntrinsic<s#"mull", 2> $a, $b)]>;
  defvar distance = PatFrags<(ops node:$a, node:$b), [(NeonIntrinsic<s#"abd", 2> $a, $b), (!if(u, abdu, abds) $a, $b)]>;
  defvar longDistance = PatFrags<(ops node:$a, node:$b), [(abs (sub (extend $a), (extend $b))),
                                                          (zext (Uniform<s#"abd"> $a, $b)), (zext (!if(u, abdu, abds) $a, $b))]>;
  defvar pairs = PatFrags<(ops node:$a), [(NeonIntrinsic<s#"addlp", 1> $a), (!if(u, group_sum_u, group_sum_s) $a)]>;
  defvar apart = "($x > $y ? $x - $y : $y - $x)";

  defm S#"MAX"   : SimdOp<ThreeSame<u, 0b01100>, SameBHS, "$x > $y ? $x : $y", [most, itself]>;
  defm S#"MIN"   : SimdOp<ThreeSame<u, 0b01101>, SameBHS, "$x < $y ? $x : $y", [least, itself]>;
  defm S#"MAXP"  : SimdOp<ThreeSame<u, 0b10100>, SameBHS, "$p > $q ? $p : $q", [itself]>;
  defm S#"MINP"  : SimdOp<ThreeSame<u, 0b10101>, SameBHS, "$p < $q ? $p : $q", [itself]>;
  defm S#"HADD"  : SimdOp<ThreeSame<u, 0b00000>, SameBHS, "exact($x) + $y >> 1", [!if(u, avgflooru, avgfloors), itself]>;
  defm S#"RHADD" : SimdOp<ThreeSame<u, 0b00010>, SameBHS, "exact($x) + $y + 1 >> 1", [!if(u, avgceilu, avgceils), itself]>;
  defm S#"HSUB"  : SimdOp<ThreeSame<u, 0b00100>, SameBHS, "exact($x) - $y >> 1", [itself]>;
  defm S#"QADD"  : SimdOp<ThreeSame<u, 0b00001>, SameAny, s#"addsat($x, $y)", [!if(u, uaddsat, saddsat), itself]>;
  defm S#"QSUB"  : SimdOp<ThreeSame<u, 0b00101>, SameAny, s#"subsat($x, $y)", [!if(u, usubsat, ssubsat), itself]>;
  defm S#"ABD"   : SimdOp<ThreeSame<u, 0b01110>, SameBHS, apart, [distance]>;
  defm S#"ABA"   : SimdOp<ThreeSame<u, 0b01111>, SameBHS, "$c + "#apart, [Into<add, distance>]>;

  defm S#"ADDL"  : SimdOp<ThreeMixed<u, 0b0000>, Each<VBHS>.Long, "$x + $y", [sum]>;
  defm S#"SUBL"  : SimdOp<ThreeMixed<u, 0b0010>, Each<VBHS>.Long, "$x - $y", [Extended<sub, extend>]>;
  defm S#"ADDW"  : SimdOp<ThreeMixed<u, 0b0001>, Each<VBHS>.Wide, "$x + $y", [PatFrag<(ops node:$a, node:$b), (add $a, (extend $b))>]>;
  defm S#"SUBW"  : SimdOp<ThreeMixed<u, 0b0011>, Each<VBHS>.Wide, "$x - $y", [PatFrag<(ops node:$a, node:$b), (sub $a, (extend $b))>]>;
  defm S#"ABDL"  : SimdOp<ThreeMixed<u, 0b0111>, Each<VBHS>.Long, apart, [longDistance]>;
  defm S#"ABAL"  : SimdOp<ThreeMixed<u, 0b0101>, Each<VBHS>.Long, "$c + "#apart, [Into<add, longDistance>]>;
  defm S#"MULL"  : SimdOp<ThreeMixed<u, 0b1100>, Each<VBHS>.Long, "$x * $y", [product], ByElement<u, 0b1010>>;
  defm S#"MLAL"  : SimdOp<ThreeMixed<u, 0b1000>, Each<VBHS>.Long, "$c + $x * $y", [Into<add, product>], ByElement<u, 0b0010>>;
  defm S#"MLSL"  : SimdOp<ThreeMixed<u, 0b1010>, Each<VBHS>.Long, "$c - $x * $y", [Into<sub, product>], ByElement<u, 0b0110>>;
  defm S#"ADDLP" : SimdOp<TwoMisc<u, 0b00010>, InPairs, "$p + $q", [pairs]>;
  defm S#"ADALP" : SimdOp<TwoMisc<u, 0b00110>, InPairs, "$c + $p + $q", [PatFrag<(ops node:$c, node:$a), (add $c, (pairs $a))>]>;
  defm S#"QXTN"  : SimdOp<TwoMisc<u, 0b10100>, Each<WithNarrowScalars>.Narrow, "saturated(exact($x), W, "#u#")",
                             [!if(u, truncusat_u, truncssat_s), itself, NeonIntrinsic<"neon.scalar."#s#"qxtn", 1>]>;

  defm S#"SHL"    : SimdOp<ThreeSame<u, 0b01000>, SameToD, "shiftedBy($x, $b, false)", [itself]>;
  defm S#"RSHL"   : SimdOp<ThreeSame<u, 0b01010>, SameToD, "shiftedBy($x, $b, true)", [itself]>;
  defm S#"QSHL"   : SimdOp<ThreeSame<u, 0b01001>, SameAny, "saturated(shiftedBy($x, $b, false), W, "#u#")", [itself]>;
  defm S#"QRSHL"  : SimdOp<ThreeSame<u, 0b01011>, SameAny, "saturated(shiftedBy($x, $b, true), W, "#u#")", [itself]>;
  defm S#"SHR"    : Shift<u, 0b00000, false, SameToD, "$x >> by", [right]>;
  defm S#"SRA"    : Shift<u, 0b00010, false, SameToD, "$c + ($x >> by)", [Into<add, right>]>;
  defm S#"RSHR"   : Shift<u, 0b00100, false, SameToD, "roundedShift(exact($x), by)">;
  defm S#"RSRA"   : Shift<u, 0b00110, false, SameToD, "$c + roundedShift(exact($x), by)">;
  defm S#"QSHL"   : Shift<u, 0b01110, true, SameAny, "saturated(exact($x) << by, W, "#u#")", [itself], isSplat = true>;
  defm S#"SHLL"   : Shift<u, 0b10100, true, Each<VBHS>.Long, "$x << by", [PatFrag<(ops node:$a, node:$b), (shl (extend $a), $b)>]>;
  defm S#"QSHRN"  : Shift<u, 0b10010, false, Each<WithNarrowScalars>.Narrow, "saturated(exact($x) >> by, W, "#u#")", [itself]>;
  defm S#"QRSHRN" : Shift<u, 0b10011, false, Each<WithNarrowScalars>.Narrow, "saturated(roundedShift(exact($x), by), W, "#u#")", [itself]>;
  foreach f = Each<VBHS>.Long in
    def : InstAlias<s#"xtl"#!if(f.IsUpper, "2", "")#"\t$d, $n", (!cast<Instruction>(S#"SHLLv"#f.N.Tag#"_imm") f.D:$d, f.N:$n, 0), 0>;

  // The products of four neighbours, added to a lane.
  defm S#"DOT" : SimdOp<ThreeExtra<u, 0b0010>, ByFours, "$c + dot(n, m, i, i, "#u#", "#u#")",
                         [Into<add, !if(u, group_dot_u, group_dot_s)>, itself], ByElement<u, 0b1110>, [HasDotProd]>;
  defm S#"MMLA" : SimdOp<ThreeExtra<u, 0b0100>, [ByFours[1]], Matrix<u, u>.Text, [itself], needs = [HasMatMulInt8]>;
}
defm USDOT  : SimdOp<ThreeExtra<0, 0b0011>, ByFours, "$c + dot(n, m, i, i, true, false)", [Into<add, group_dot_us>, itself],
                     ByElement<0, 0b1111>, [HasMatMulInt8]>;
defm SUDOT  : SimdOp<OnlyByElement, ByFours, "", [], Sized<ByElement<0, 0b1111>, 0>, [HasMatMulInt8], accumulates = true>;
defm USMMLA : SimdOp<ThreeExtra<0, 0b0101>, [ByFours[1]], Matrix<1, 0>.Text, [itself], needs = [HasMatMulInt8]>;

//===--- Other shifts ---===//

def rounding_shift : PatFrags<(ops node:$a, node:$b), [(srl (add $a, imm), $b), (sra (add $a, imm), $b)], [{
  SDValue sum = N->getOperand(0);
  return sum.getOpcode() == ISD::ADD && sum.getOperand(1).getOpcode() == ISD::ConstantSplat
      && N->getOperand(1).getOpcode() == ISD::ConstantSplat && sum.getConstantOperandVal(1) == 1ull << N->getConstantOperandVal(1) - 1;
}]>;

defm SHL      : Shift<0, 0b01010, true, SameToD, "$a << by", [shl]>;
defm SLI      : Shift<1, 0b01010, true, SameToD, "$a << by | $c & ~(~uint64_t(0) << by)", [NeonIntrinsic<"vsli", 3>]>;
defm SRI      : Shift<1, 0b01000, false, SameToD, "$a >> by | $c & ~(uint<W>(-1) >> by)", [NeonIntrinsic<"vsri", 3>]>;
defm SQSHLU   : Shift<1, 0b01100, true, SameAny, "saturated(exact($sa) << by, W, true)", [itself], isSplat = true>;
defm SHRN     : Shift<0, 0b10000, false, Each<VBHS>.Narrow, "$a >> by", [Then<srl, trunc>, Then<sra, trunc>]>;
defm RSHRN    : Shift<0, 0b10001, false, Each<VBHS>.Narrow, "roundedShift($a, by)", [itself, Then<rounding_shift, trunc>]>;
defm SQSHRUN  : Shift<1, 0b10000, false, Each<WithNarrowScalars>.Narrow, "saturated(exact($sa) >> by, W, true)", [itself]>;
defm SQRSHRUN : Shift<1, 0b10001, false, Each<WithNarrowScalars>.Narrow, "saturated(roundedShift(exact($sa), by), W, true)", [itself]>;

//===--- Signed saturation ---===//

defvar Doubled = "2 * exact($sa) * $sb";
defvar LongDoubled = !strconcat("signed_of(saturated(", Doubled, ", W, false))");
defvar LongDoubling = NeonIntrinsic<"sqdmull", 2>;

defm SQABS    : SimdOp<TwoMisc<0, 0b00111>, SameAny, "$sa < 0 ? ssubsat(uint<W>(0), $a) : $a", [itself]>;
defm SQNEG    : SimdOp<TwoMisc<1, 0b00111>, SameAny, "ssubsat(uint<W>(0), $a)", [itself]>;
defm SUQADD   : SimdOp<TwoMisc<0, 0b00011>, SameAny, "saturated(exact($sc) + exact($a), W, false)", [itself]>;
defm USQADD   : SimdOp<TwoMisc<1, 0b00011>, SameAny, "saturated(exact($c) + exact($sa), W, true)", [itself]>;
defm SQXTUN   : SimdOp<TwoMisc<1, 0b10010>, Each<WithNarrowScalars>.Narrow, "saturated(exact($sa), W, true)",
                          [truncssat_u, itself, NeonIntrinsic<"neon.scalar.sqxtun", 1>]>;
defm SQDMULH  : SimdOp<ThreeSame<0, 0b10110>, Each<WithHSScalars>.Same, !strconcat("saturated(", Doubled, " >> W, W, false)"),
                          [itself], ByElement<0, 0b1100>>;
defm SQRDMULH : SimdOp<ThreeSame<1, 0b10110>, Each<WithHSScalars>.Same, !strconcat("saturated(roundedShift(", Doubled, ", W), W, false)"),
                          [itself], ByElement<0, 0b1101>>;
defm SQDMULL  : SimdOp<ThreeMixed<0, 0b1101>, Each<WithHSScalars>.Long, LongDoubled,
                          [itself, NeonIntrinsic<"neon.sqdmulls.scalar", 2>], ByElement<0, 0b1011>>;
foreach row = [["A", "add", "+"], ["S", "sub", "-"]] in {
  defvar subtracts = !eq(row[0], "S");
  defm "SQDML"#row[0]#"L" : SimdOp<ThreeMixed<0, !if(subtracts, 0b1011, 0b1001)>, Each<WithHSScalars>.Long,
                                      !strconcat("s", row[1], "sat($sc, ", LongDoubled, ")"),
                                      [PatFrag<(ops node:$c, node:$a, node:$b), (Uniform<"sq"#row[1]> $c, (LongDoubling $a, $b))>],
                                      ByElement<0, !if(subtracts, 0b0111, 0b0011)>>;
  defm "SQRDML"#row[0]#"H" : SimdOp<ThreeExtra<1, subtracts>, Each<WithHSScalars>.Same,
                                       !strconcat("saturated(roundedShift((exact($sc) << W) ", row[2], Doubled, ", W), W, false)"),
                                       [itself], ByElement<1, !if(subtracts, 0b1111, 0b1101)>, [HasRDM]>;
}

//===--- Across the lanes ---===//

// `value` joins the result so far, `r`, and the lane `$x`.
multiclass Reduction<Group g, list<Arrangement> all, code value, bit isLong = false> {
  foreach a = all in {
    defvar d = Arranged<0, !shl(a.Bits, isLong), a.IsFloat>.A;
    defvar each = WithLanesOf<"int i = 0; auto r = "#!if(a.IsFloat, "$a", "$x")#"; for (i = 1; i < "#a.Lanes#"; i++) r = "#value#";",
                              d.Bits, g.U, "n, "#a.Bits#", i", "">;
    def NAME#"v"#a.Tag : Simd1<!tolower(NAME)#"\t$d, $n", Formed<g, Form<a>>.Word, d, (ins a:$n),
                               !if(!empty(value), "", each.Text#" whole(d) = unsigned_of(r);")>, Requires<Form<a>.Predicates>;
  }
}
defvar Reducible = [v8b, v16b, v4h, v8h, v4s];
defm ADDV : Reduction<Across<0, 0b11011>, Reducible, "r + $x">;
foreach u = [0, 1] in {
  defvar S = !if(u, "U", "S");
  defm S#"ADDLV" : Reduction<Across<u, 0b00011>, Reducible, "r + $x", true>;
  defm S#"MAXV"  : Reduction<Across<u, 0b01010>, Reducible, "r > $x ? r : $x">;
  defm S#"MINV"  : Reduction<Across<u, 0b11010>, Reducible, "r < $x ? r : $x">;
}
