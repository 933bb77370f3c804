// Selection of what no single operation of the other files states.

defvar IntegerShapes = !listconcat(VAll, [v1d]);
class Bytes<Arrangement a> { Arrangement A = !if(a.IsFull, v16b, v8b); }
class ScalarOf<Arrangement a> { Arrangement A = Arranged<0, a.Bits>.A; }
class ByLane<string name, Arrangement a> { Instruction I = !cast<Instruction>(name#"v"#a.Tag#"_lane"); }
class ByImmediate<string name, Arrangement a> { Instruction I = !cast<Instruction>(name#"v"#a.Tag#"_imm"); }

def : CopyRegister<FPR128, FPR128, [(ORRv16b $dst, $src, $src)]>, Requires<[HasNEON]>;

def : TargetTuning {
  let MaxVScale = 16;
  let MaxFields = 4;
  let VectorLoopPointers = 8;
}

//===--- Constants ---===//

def any_constant : SDNode<"ISD::Constant", SDTLeaf>;

// A constant vector for which `test` holds of `v`, its first 64 bits.
class Repeating<code test, code operand> : PatLeaf<(any_constant)> {
  defvar all = "uint64_t v = Imm; for (int w = N->getScalarValueSizeInBits(); w < 64; w *= 2) v = (v & (1ull << w) - 1) * (1 + (1ull << w));";
  let PredicateCode = all#" return "#test#";";
  let OperandTransform = SDNodeXForm<imm, all#" return "#operand#";">;
}
// Each lane of `width` bits is a byte, shifted left `by` bits with `below` under it, and then complemented if `sign` is "~".
class ShiftedByte<int width, string sign, int by, int below = 0>
    : Repeating<sign#"v == (("#sign#"v & 255 << "#by#") + "#below#") * (~0ull / ((1ull << "#width#") - 1))", sign#"v >> "#by#" & 255">;
def whole_bytes : Repeating<"(v & 0x0101010101010101) * 255 == v", "v">;

foreach isFull = [false, true] in {
  defvar types = !if(isFull, NeonQ, NeonD);
  foreach type = types in {
    def : Pat<(type whole_bytes:$bits), (!if(isFull, MOVIv2d, MOVIvd) $bits)>;
    def : Pat<(type ShiftedByte<8, "", 0>:$byte), (!if(isFull, MOVIv16b, MOVIv8b) $byte)>;
  }
  foreach a = !filter(a, VHS, !eq(a.IsFull, isFull)) in
  foreach row = [["MOVI", ""], ["MVNI", "~"]] in
  foreach type = !filter(type, types, !eq(type.ElementBits, a.Bits)) in {
    foreach by = !range(0, a.Bits, 8) in
      def : Pat<(type ShiftedByte<a.Bits, row[1], by>:$byte), (V<row[0], a>.I $byte, by)>;
    foreach by = !if(!eq(a.Bits, 32), [8, 16], []<int>) in
      def : Pat<(type ShiftedByte<32, row[1], by, !sub(!shl(1, by), 1)>:$byte), (!cast<Instruction>(row[0]#"v"#a.Tag#"_ones") $byte, by)>;
  }
}
// What `fmov` can make: a float from 1/8 to 31, or its negation, with four bits of fraction.
def short_float : PatLeaf<(fpimm), [{
  int W = N->getScalarValueSizeInBits(), unused = W == 16 ? 6 : W == 32 ? 19 : 48;
  uint64_t magnitude = Imm & (1ull << W - 1) - 1;
  return magnitude % (1ull << unused) == 0 && (magnitude >> unused) + 64 - (1ull << W - 2 - unused) < 128;
}]>;
foreach a = VFloats in
  def : Pat<(a.VT short_float:$value), (V<"FMOV", a>.I $value)>;
foreach a = VHS in
foreach by = !range(0, a.Bits, 8) in {
  def : Pat<(or a.VT:$old, ShiftedByte<a.Bits, "", by>:$byte), (ByImmediate<"ORR", a>.I $old, $byte, by)>;
  def : Pat<(and a.VT:$old, ShiftedByte<a.Bits, "~", by>:$byte), (ByImmediate<"BIC", a>.I $old, $byte, by)>;
}

//===--- Lanes ---===//

def only_used_here : PatLeaf<(node node), [{ return N->hasOneUse(); }]>;

foreach a = !listconcat(IntegerShapes, VFloats, [f1d, bf4h, bf8h]) in {
  defvar type = a.VT;
  defvar mask = IntegersLike<a>.A.VT;
  defvar scalar = ScalarOf<a>.A;
  defvar index = LaneOf<a>.E.Index;
  defvar isMany = !gt(a.Lanes, 1);
  def : Pat<(vselect mask:$m, type:$a, type:$b), (V<"BIT", Bytes<a>.A>.I $b, $a, $m)>;
  def : Pat<(vselect (mask only_used_here:$m), type:$a, type:$b), (V<"BSL", Bytes<a>.A>.I $m, $a, $b)>;
  def : Pat<(vselect mask:$m, type:$a, 0), (V<"AND", Bytes<a>.A>.I $a, $m)>;
  def : Pat<(vselect mask:$m, 0, type:$b), (V<"BIC", Bytes<a>.A>.I $b, $m)>;
  def : Pat<(vselect mask:$m, -1, type:$b), (V<"ORR", Bytes<a>.A>.I $b, $m)>;

  if a.IsFull then {
    def : Pat<(a.Half (extract_subvector type:$n, 0)), (same $n)>;
    def : Pat<(a.Half (extract_subvector type:$n, !div(a.Lanes, 2))), (DUPvd_lane $n, 1)>;
    def : Pat<(type (concat_vectors a.Half:$low, undef)), (same $low)>;
    def : Pat<(type (concat_vectors a.Half:$low, a.Half:$high)), (ZIP1v2d $low, $high)>;
  }
  if isMany then
    def : Pat<(vector_shuffle type:$n, undef, EveryLaneFrom<a.Lanes>:$i), (ByLane<"DUP", a>.I $n, $i)>;

  if !eq(type.Kind, "int") then {
    def : Pat<(type (splat_vector $x)), !if(isMany, (V<"DUP", !if(isMany, a, v2d)>.I $x), (FMOVDXr $x))>;
    def : Pat<(type (scalar_to_vector $x)), (Crossing<a.Scalar, false>.F $x)>;
    def : Pat<(extractelt type:$n, index:$i), (V<"UMOV", scalar>.I $n, $i)>;
    def : Pat<(insertelt type:$old, $x, index:$i), (V<"INS", scalar>.I $old, $x, $i)>;
    if !ge(a.Bits, 32) then
      def : Pat<(extractelt type:$n, 0), (Crossing<a.Scalar, true>.F $n)> { let AddedComplexity = 1; }
    else {
      def : Pat<(and (extractelt type:$n, index:$i), !sub(!shl(1, a.Bits), 1)), (V<"UMOV", scalar>.I $n, $i)>;
      def : Pat<(sext_inreg (extractelt type:$n, index:$i), TypeNamed<"i"#a.Bits>.VT), (V<"SMOV32", scalar>.I $n, $i)>;
    }
    if !eq(a.Bits, 32) then
      def : Pat<(i64 (sext (extractelt type:$n, index:$i))), (SMOV64vs $n, $i)>;
    foreach other = !filter(other, IntegerShapes, !eq(other.Bits, a.Bits)) in
      def : Pat<(insertelt type:$old, (extractelt other.VT:$n, index:$j), index:$i), (ByLane<"INS", scalar>.I $old, $n, $j, $i)>;
    // One lane comes from the second vector.
    if isMany then
    foreach to = !range(a.Lanes) in
      def : Pat<(vector_shuffle type:$old, type:$n, LaneChoice<a.Lanes, "return Lane == "#to#" ? Lanes + Imm : Lane;">:$j),
                (ByLane<"INS", scalar>.I $old, $n, $j, to)> { let AddedCost = 1; }
  } else {
    def : Pat<(type (splat_vector $x)), !if(isMany, (ByLane<"DUP", !if(isMany, a, v2d)>.I $x, 0), (same $x))>;
    def : Pat<(type (scalar_to_vector $x)), (same $x)>;
    def : Pat<(extractelt type:$n, index:$i), (ByLane<"DUP", scalar>.I $n, $i)>;
    def : Pat<(extractelt type:$n, 0), (same $n)> { let AddedComplexity = 1; }
    def : Pat<(insertelt type:$old, $x, index:$i), (ByLane<"INS", scalar>.I $old, $x, 0, $i)>;
    def : Pat<(insertelt type:$old, (extractelt type:$n, index:$j), index:$i), (ByLane<"INS", scalar>.I $old, $n, $j, $i)>;
  }

  if isMany then {
    defvar isNarrow = !and(!eq(type.Kind, "int"), !lt(a.Bits, 32));
    defvar loads = !if(isNarrow, !cast<SDPatternOperator>("extloadi"#a.Bits), load);
    defvar stores = !if(isNarrow, !cast<SDPatternOperator>("truncstorei"#a.Bits), store);
    def : Pat<(type (splat_vector (loads i64:$at))), (V<"LD1R", a>.I $at)>;
    def : Pat<(insertelt type:$old, (loads i64:$at), index:$i), (V<"LD1", scalar>.I $old, $i, $at)>;
    def : Pat<(stores (extractelt type:$n, index:$i), i64:$at), (V<"ST1", scalar>.I $n, $i, $at)>;
  }
}
// The first lane is a scalar register, which has all the addressing modes.
foreach a = VAll in {
  defvar name = !toupper(a.Letter);
  defvar isNarrow = !lt(a.Bits, 32);
  defvar loads = !if(isNarrow, !cast<SDPatternOperator>("extloadi"#a.Bits), load);
  defvar stores = !if(isNarrow, !cast<SDPatternOperator>("truncstorei"#a.Bits), store);
  foreach mode = Modes<a.Log>.All in {
    def : Pat<(a.VT (scalar_to_vector (loads mode.Address))), !setdagop(mode.Operands, Op<"LDR"#name#mode.Suffix>.I)>;
    def : Pat<(stores (extractelt a.VT:$n, 0), mode.Address), !setdagop(!con((ins $n), mode.Operands), Op<"STR"#name#mode.Suffix>.I)> {
      let AddedComplexity = 1;
    }
  }
}
foreach a = VB in
  def : Pat<(vector_permute a.VT:$table, a.VT:$m), (V<"TBL1", a>.I $table, $m)>;
def : Pat<(segment_permute v16i8:$table, $m), (TBL1v16b $table, $m)>;
def : Pat<(vector_pair_permute v8i8:$a, $b, v8i8:$m), (TBL1v8b (ZIP1v2d $a, $b), $m)>;
def : Pat<(vector_pair_permute v16i8:$a, $b, v16i8:$m), (TBL2v16b $a, $b, $m)> { let AddedCost = 1; }

//===--- Integers ---===//

def choice_of_bits : PatFrags<(ops node:$m, node:$a, node:$b), [(xor (and (xor $a, $b), $m), $b), (or (and $a, $m), (and $b, (not $m)))]>;
def to_the_right : PatLeaf<(imm), [{ return Imm < 0 && -Imm <= N->getScalarValueSizeInBits(); }], SDNodeXForm<imm, [{ return -Imm; }]>>;
def zero_above   : PatLeaf<(node node), [{ return CurDAG->MaskedValueIsZero(N, 0xffffffff00000000); }]>;
def sign_above   : PatLeaf<(node node), [{ return CurDAG->ComputeNumSignBits(N) > 32; }]>;

foreach a = IntegerShapes in {
  defvar type = a.VT;
  defvar own = !if(!eq(a, v1d), vd, a);
  defvar bytes = Bytes<a>.A;
  def : Pat<(not type:$n), (V<"MVN", bytes>.I $n)>;
  def : Pat<(choice_of_bits type:$m, $a, $b), (V<"BSL", bytes>.I $m, $a, $b)>;
  def : Pat<(setne type:$n, (type 0)), (V<"CMTST", own>.I $n, $n)>;
  def : Pat<(shl type:$n, type:$by), (V<"USHL", own>.I $n, $by)>;
  def : Expand<(srl type:$n, type:$by), (Uniform<"ushl"> $n, (sub 0, $by))>;
  def : Expand<(sra type:$n, type:$by), (Uniform<"sshl"> $n, (sub 0, $by))>;
  defvar back = SDNodeXForm<imm, "return "#a.Bits#" - Imm;">;
  defvar amount = PatLeaf<(imm), "return Imm > 0 && Imm < "#a.Bits#";">;
  def : Pat<(rotl type:$n, amount:$by), (ByImmediate<"SRI", own>.I (ByImmediate<"SHL", own>.I $n, $by), $n, (back $by))>;
  def : Pat<(rotr type:$n, amount:$by), (ByImmediate<"SLI", own>.I (ByImmediate<"USHR", own>.I $n, $by), $n, (back $by))>;
  foreach S = ["S", "U"] in {
    defvar rounding = Uniform<!tolower(S)#"rshl">;
    def : Pat<(rounding type:$n, to_the_right:$by), (ByImmediate<S#"RSHR", own>.I $n, $by)>;
    def : Pat<(add type:$old, (rounding $n, to_the_right:$by)), (ByImmediate<S#"RSRA", own>.I $old, $n, $by)>;
  }
  if !gt(a.Bits, 8) then {
    defvar narrow = Arranged<!mul(a.Lanes, 2), !div(a.Bits, 2)>.A.VT;
    foreach rotate = [rotl, rotr] in
      def : Pat<(rotate type:$n, !div(a.Bits, 2)), (V<"REV"#a.Bits, Arranged<narrow.Lanes, narrow.ElementBits>.A>.I $n)> { let AddedComplexity = 1; }
    def : Expand<(ctpop type:$n), (type (NeonIntrinsic<"uaddlp", 1> (ctpop (narrow (bitconvert $n)))))>;
    def : Expand<(bitreverse type:$n), (bitconvert (bitreverse (bytes.VT (bitconvert (bswap $n)))))>;
  }
}

foreach f = Each<VBHS>.Long in {
  defvar source = Taken<f, f.N, "n", false>.Source;
  foreach extend = [sext, zext, anyext] in
    def : Pat<(f.D.VT !setdagop(source, extend)), (ByImmediate<!if(!eq(extend, sext), "SSHLL", "USHLL"), f.N>.I $n, 0)>;
  if f.IsUpper then
  let AddedComplexity = 1 in {
    defvar low = ByImmediate<"SHRN", Arranged<f.D.Lanes, f.N.Bits>.A>.I;
    defvar within = PatLeaf<(imm), "return Imm > 0 && Imm < "#f.N.Bits#";">;
    def : Pat<(f.N.VT (concat_vectors (f.N.Half (trunc f.D.VT:$n)), (trunc f.D.VT:$m))), (V<"UZP1", f.N>.I $n, $m)>;
    // Intrinsics and the legalizer each have their way to narrow two vectors.
    foreach shift = [srl, sra] in
    foreach row = [[(shift f.D.VT:$n, f.N.Bits), (shift f.D.VT:$m, f.N.Bits), (V<"UZP2", f.N>.I $n, $m)],
                   [(shift f.D.VT:$n, within:$i), (shift f.D.VT:$m, within:$j), (ByImmediate<"SHRN", f.N>.I (low $n, $i), $m, $j)]] in {
      def : Pat<(f.N.VT (concat_vectors (f.N.Half (trunc row[0])), (trunc row[1]))), row[2]>;
      def : Pat<(f.N.VT (vector_shuffle (bitconvert row[0]), (bitconvert row[1]), LaneChoice<1, "return 2 * Lane;">)), row[2]>;
    }
  }
  foreach u = [0, 1] in {
    defvar S = !if(u, "U", "S");
    defvar low = (V<S#"MULL", Arranged<f.D.Lanes, f.N.Bits>.A>.I $n, $m);
    def : Pat<(!if(u, mulhu, mulhs) f.N.VT:$n, $m), !if(f.IsUpper, (V<"UZP2", f.N>.I low, (V<S#"MULL", f.N>.I $n, $m)),
                                                        (ByImmediate<"SHRN", f.N>.I low, f.N.Bits))>;
    // A factor that is one byte.
    defvar factor = PatLeaf<(imm), "return Imm >= 0 && Imm < "#!if(!or(u, !gt(f.N.Bits, 8)), 256, 128)#";">;
    defvar product = (mul (f.D.VT !setdagop(source, !if(u, zext, sext))), factor:$by);
    defvar constant = !if(!eq(f.N.Bits, 8), (MOVIv16b $by), (!if(!eq(f.N.Bits, 16), MOVIv8h, MOVIv4s) $by, 0));
    def : Pat<product, (V<S#"MULL", f.N>.I $n, constant)>;
    def : Pat<(add $old, product), (V<S#"MLAL", f.N>.I $old, $n, constant)>;
    if !and(!not(f.IsUpper), !lt(f.N.Bits, 32)) then
      def : Pat<(f.D.Half (!if(u, zext_invec, sext_invec) f.N.VT:$n)), (ByImmediate<S#"SHLL", f.N>.I $n, 0)>;
  }
}

// Sums of neighbours, and of their products.
foreach u = [0, 1] in {
  defvar S = !if(u, "U", "S");
  defvar sum = !if(u, group_sum_u, group_sum_s);
  defvar products = !if(u, group_dot_u, group_dot_s);
  foreach a = VBHS in {
    defvar pairs = Arranged<!div(a.Lanes, 2), !mul(a.Bits, 2)>.A;
    defvar low = (V<S#"MULL", Arranged<!div(64, a.Bits), a.Bits>.A>.I $n, $m);
    defvar high = (V<S#"MULL", a>.I $n, $m);
    foreach ratio = !filter(ratio, [4, 8], !le(!mul(ratio, a.Bits), 64)) in
      def : Expand<(Arranged<!div(a.Lanes, ratio), !mul(a.Bits, ratio)>.A.VT (sum a.VT:$n)), (sum (pairs.VT (sum $n)))>;
    if a.IsFull then def : Pat<(pairs.VT (products a.VT:$n, $m)), (V<"ADDP", pairs>.I low, high)>;
    if !eq(a, v16b) then def : Pat<(v4i32 (products v16i8:$n, $m)), (ADDPv4s (V<S#"ADDLP", v8h>.I low), (V<S#"ADDLP", v8h>.I high))>;
  }
  foreach f = ByFours in
    def : Pat<(f.D.VT (products f.N.VT:$n, $m)), (V<S#"DOT", f.D>.I (MOVIv2d 0), $n, $m)>;
}
foreach f = ByFours in
  def : Pat<(f.D.VT (group_dot_us f.N.VT:$n, $m)), (V<"USDOT", f.D>.I (MOVIv2d 0), $n, $m)>;

foreach a = VHS in
foreach name = ["SQDMULH", "SQRDMULH"] in
foreach from = !filter(from, VHS, !eq(from.Bits, a.Bits)) in
  def : Pat<(a.VT (NeonIntrinsic<"neon."#!tolower(name)#!if(from.IsFull, ".laneq", ".lane"), 3> a.VT:$n, from.VT:$m, (i32 LaneOf<a>.E.Index:$i))),
            (ByLane<name, a>.I $n, $m, $i)>;

// No instruction multiplies lanes of 64 bits.
def : Pat<(v2i64 (mul zero_above:$n, zero_above:$m)), (UMULLv2s (XTNv2s $n), (XTNv2s $m))>;
def : Pat<(v2i64 (mul sign_above:$n, sign_above:$m)), (SMULLv2s (XTNv2s $n), (XTNv2s $m))>;
def : Pat<(mul v2i64:$n, $m), (UMLALv2s (SHLv2d_imm (UADDLPv4s (MULv4s $n, (REV64v4s $m))), 32), (XTNv2s $n), (XTNv2s $m))>;

def : Pat<(ctpop i32:$x), (FMOVWSr (ADDVv8b (CNTv8b (FPR64 (FMOVSWr $x)))))>;
def : Pat<(ctpop i64:$x), (FMOVXDr (FPR64 (ADDVv8b (CNTv8b (FMOVDXr $x)))))>;

// Each lane keeps a bit of its own, and those are summed.
foreach a = [v8b, v4h, v8h, v2s, v4s, v2d] in {
  defvar own = (and a.VT:$m, (a.VT !dag(lanes, !foreach(n, !range(a.Lanes), !shl(1, n)), ?)));
  def : Expand<(i32 (mask_bits a.VT:$m)), !cond(!eq(a.Bits, 64): (trunc (i64 (vecreduce_add own))),
                                                true: (NeonIntrinsic<"uaddv", 1> own))>;
}

//===--- Floats ---===//

foreach signed = [true, false] in {
  defvar toFloat = !if(signed, sint_to_fp, uint_to_fp);
  defvar toInteger = !if(signed, fp_to_sint, fp_to_uint);
  foreach row = [[v2f64, v2i64, v2i32], [v4f32, v4i32, v4i16]] in {
    def : Expand<(row[0] (toFloat row[2]:$n)), (toFloat (row[1] (!if(signed, sext, zext) $n)))>;
    def : Expand<(row[2] (toInteger row[0]:$n)), (trunc (row[1] (toInteger $n)))>;
  }
  def : Expand<(v2i64 (toInteger v2f32:$n)), (toInteger (v2f64 (fpextend $n)))>;
}
// Two roundings are as good as one, where the first keeps over twice the bits.
foreach node = [fadd, fsub, fmul, fdiv] in
  def : Expand<(node v4f16:$n, $m), (fpround (node (v4f32 (fpextend $n)), (fpextend $m)))>;

def : Pat<(fneg v1f64:$n), (FNEGDr $n)>;
def : Pat<(fabs v1f64:$n), (FABSDr $n)>;

// A scalar `bfloat` has a register only where there is an instruction to make one.
def BrainFPR : FloatClass<[bf16], 16, "H%u">, Requires<[HasBF16]>;
defm : LoadAndStore<"H", 1, BrainFPR>;
def : Pat<(bf16 (fpround f32:$x)), (BFCVT $x)>;
def : Pat<(f32 (fpextend bf16:$x)), (SHLLv4h $x)>;
def : Expand<(f64 (fpextend bf16:$x)), (fpextend (f32 (fpextend $x)))>;

// The masks have all bits but the sign.
foreach row = [(ops f16, (MVNIv8h 0x80, 8)), (ops f32, (MVNIv4s 0x80, 24)), (ops f64, (FNEGv2d (MOVIv2d -1)))] in
  def : Pat<(fcopysign !getdagarg<ValueType>(row, 0):$n, $sign), (BSLv8b !getdagarg<dag>(row, 1), $n, $sign)>;

foreach row = [(ops "fmax", fmaximum), (ops "fmin", fminimum), (ops "fmaxnm", fmaxnum), (ops "fminnm", fminnum)] in
foreach type = [f16, f32, f64, v1f64] in
  def : Expand<(type (NeonIntrinsic<!getdagarg<string>(row, 0), 2> type:$n, type:$m)), (!getdagarg<SDNode>(row, 1) $n, $m)>;

// Between floats and integers of another width, which no instruction above converts.
foreach p = Precisions in
foreach w = !filter(w, Widths, !ne(w.Bits, p.VT.Size)) in
foreach S = ["S", "U"] in {
  defvar s = !tolower(S);
  foreach how = ["N", "A", "P", "M", "Z"] in
    def : Pat<(w.VT (NeonIntrinsic<"fcvt"#!tolower(how)#s, 1> p.VT:$x)), (Op<"FCVT"#how#S#w.R#p.R#"r">.I $x)>;
  def : Pat<(w.VT (NeonIntrinsic<"vcvtfp2fx"#s, 2> p.VT:$x, (i32 FractionBits<w.Bits>:$by))), (Op<"FCVTZ"#S#w.R#p.R#"ri">.I $x, $by)>;
  def : Pat<(p.VT (NeonIntrinsic<"vcvtfx"#s#"2fp", 2> w.VT:$x, (i32 FractionBits<w.Bits>:$by))), (Op<S#"CVTF"#p.R#w.R#"ri">.I $x, $by)>;
}

foreach name = ["FCVTNS", "FCVTNU", "FCVTAS", "FCVTAU", "FCVTPS", "FCVTPU", "FCVTMS", "FCVTMU", "FCVTZS", "FCVTZU"] in
  def : Pat<(Intrinsic<[i32], [f16], [], "llvm.aarch64.neon."#!tolower(name)#".i16.f16"> f16:$x), (FMOVWSr (V<name, vh>.I $x))>;
foreach name = ["FACGE", "FACGT"] in
  def : Pat<(i32 (NeonIntrinsic<!tolower(name), 2> f16:$n, f16:$m)), (FMOVWSr (V<name, vh>.I $n, $m))>;
foreach name = ["FRINT32X", "FRINT32Z", "FRINT64X", "FRINT64Z"] in
  def : Pat<(v1f64 (NeonIntrinsic<!tolower(name), 1> v1f64:$n)), (Op<name#"Dr">.I $n)>;

//===--- Reductions ---===//

class Reducing<string name, SDNode node, bit isSigned, string intrinsic> {
  string Name = name;
  SDNode Node = node;
  bit IsSigned = isSigned;
  string Intrinsic = intrinsic;
}
// A lane of `a` in a general register.
class Extracted<Arrangement a, bit isSigned, dag value> {
  dag V = !if(!ge(a.Bits, 32), (Crossing<a.Scalar, true>.F value), (V<!if(!and(isSigned, !lt(a.Bits, 32)), "SMOV32", "UMOV"), a>.I value, 0));
}
foreach r = [Reducing<"ADD", vecreduce_add, false, "uaddv">, Reducing<"ADD", vecreduce_add, true, "saddv">,
             Reducing<"SMAX", vecreduce_smax, true, "smaxv">, Reducing<"UMAX", vecreduce_umax, false, "umaxv">,
             Reducing<"SMIN", vecreduce_smin, true, "sminv">, Reducing<"UMIN", vecreduce_umin, false, "uminv">] in
foreach a = !if(!eq(r.Name, "ADD"), VAll, VBHS) in {
  defvar joined = !cond(!eq(a, v2d): (ADDPvd $n), !eq(a, v2s): (V<r.Name#"P", v2s>.I $n, $n), true: (V<r.Name#"V", !if(!gt(a.Lanes, 2), a, v4s)>.I $n));
  foreach node = [NeonIntrinsic<r.Intrinsic, 1>] # !if(!eq(r.Intrinsic, "saddv"), []<SDNode>, [r.Node]) in
    def : Pat<(a.Scalar (node a.VT:$n)), Extracted<ScalarOf<a>.A, r.IsSigned, joined>.V>;
}
foreach S = ["S", "U"] in
foreach a = VBHS in {
  defvar wide = Arranged<0, !mul(a.Bits, 2)>.A;
  def : Pat<(wide.Scalar (NeonIntrinsic<!tolower(S)#"addlv", 1> a.VT:$n)),
            Extracted<wide, !eq(S, "S"), (V<S#!if(!eq(a, v2s), "ADDLP", "ADDLV"), a>.I $n)>.V>;
}

foreach a = VFloats in {
  defvar scalar = ScalarOf<a>.A;
  foreach node = [vecreduce_fadd, NeonIntrinsic<"faddv", 1>] in
    def : Pat<(a.Scalar (node a.VT:$n)), (V<"FADDP", scalar>.I !cond(!eq(a.Lanes, 2): (same $n), !eq(a.Lanes, 4): (V<"FADDP", a>.I $n, $n),
                                                                     true: (FADDPv4h (FADDPv8h $n, $n):$sums, $sums)))>;
  foreach name = ["FMAX", "FMIN", "FMAXNM", "FMINNM"] in
  foreach node = [NeonIntrinsic<!tolower(name)#"v", 1>]
               # !cond(!eq(name, "FMAXNM"): [vecreduce_fmaxnum], !eq(name, "FMINNM"): [vecreduce_fminnum], true: []<SDNode>) in
    def : Pat<(a.Scalar (node a.VT:$n)), (!if(!eq(a.Lanes, 2), V<name#"P", scalar>.I, V<name#"V", !if(!eq(a.Lanes, 2), f4s, a)>.I) $n)>;
}
