// AVX-512: vectors of 512 bits, what it adds to the shorter ones, and masks in `k` registers.
//
// A vector of `i1` lives in a `k` register, whose bits above its lanes may be anything. Where those registers are slow,
// a mask is a vector with all the bits of a lane equal, and a user that needs it in one takes it there.

class Vector<ValueType type> {
  ValueType VT = type;
  bit IsFloat = !eq(type.Kind, "float");
  Lane E = Lanes[!logtwo(!div(type.ElementBits, 8))];
  Length L = Lengths[!logtwo(!div(type.Size, 128))];
  ValueType Mask = !cast<ValueType>("v"#type.Lanes#"i"#type.ElementBits);
  ValueType Bits = !cast<ValueType>("v"#type.Lanes#"i1");
  // What its arithmetic has after the stem.
  string Suffix = !if(IsFloat, !if(!eq(type.ElementBits, 32), "PS", "PD"), E.Name);
}

defvar AllVectors = !foreach(type, VR128.RegTypes # VR256.RegTypes # VR512.RegTypes, Vector<type>);
defvar IntVectors = !filter(v, AllVectors, !not(v.IsFloat));
defvar FullVectors = !filter(v, AllVectors, !eq(v.L, Z512));

// The instruction for a vector: the stem, the suffix of its lanes, its length, and the form.
class Z<Vector v, string stem, string form,
        string suffix = v.Suffix> { Instruction I = !cast<Instruction>(stem#suffix#v.L.Name#form); }

//===--- Masks ---===//

def signed_lanes   : Conditions<[SETEQ, SETLT, SETLE, SETNE, SETGE, SETGT], [0, 1, 2, 4, 5, 6]>;
def unsigned_lanes : Conditions<[SETULT, SETULE, SETUGE, SETUGT], [1, 2, 5, 6]>;
def float_lanes    : Conditions<[SETOEQ, SETOLT, SETOLE, SETUO, SETUNE, SETUGE, SETUGT, SETO, SETUEQ, SETULT, SETULE,
                                 SETONE, SETOGE, SETOGT],
                                [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 13, 14]>;

class Comparison<Vector v, Conditions codes, string stem> {
  dag Shape = (setcc v.VT:$a, v.VT:$b, codes:$cc);
  Instruction Alone = Z<v, stem, "rri">.I;
  Instruction Masked = Z<v, stem, "rrik">.I;
}

class Comparisons<Vector v> {
  list<Comparison> All = [Comparison<v, signed_lanes, "VPCMP">, Comparison<v, unsigned_lanes, "VPCMPU">]
    # !foreach(float, !filter(other, AllVectors, !and(other.IsFloat, !eq(other.Mask, v.VT))),
               Comparison<float, float_lanes, "VCMP">);
}

// A mask is taken from the signs of the wider lanes, which must then be those of the narrower.
defvar CutsTruth = [{ return CurDAG->ComputeNumSignBits(N->getOperand(0)) == N->getOperand(0).getScalarValueSizeInBits(); }];

class Compared<Vector v> { ComplexPattern P = !cast<ComplexPattern>("compared_"#v.Mask); }
class Fresh<Vector v> { ComplexPattern P = !cast<ComplexPattern>("fresh_"#v.Mask); }
class InK<Vector v> { ComplexPattern P = !cast<ComplexPattern>("in_k_"#v.Mask); }

foreach v = IntVectors in {
  defvar comparisons = !foreach(c, Comparisons<v>.All, Case<c.Shape, (ops (c.Alone $a, $b, $cc))>);
  def SelectFresh#v.VT : Selector<comparisons>;
  def fresh_#v.VT : ComplexPattern<v.VT, 1, "SelectFresh"#v.VT>;
  def SelectCompared#v.VT : Selector<
      comparisons # [Case<(v.VT node:$m), (ops (Z<v, "VPMOV", "kr", v.E.Name#"2M">.I $m))>]>;
  def compared_#v.VT : ComplexPattern<v.VT, 1, "SelectCompared"#v.VT>;
}

foreach v = IntVectors in {
  defvar alike = !filter(other, IntVectors, !and(!eq(other.VT.Lanes, v.VT.Lanes), !ne(other, v)));
  def SelectInK#v.VT : Selector<
      [Case<(v.VT -1), (ops (KSET1))>]
    # !foreach(c, Comparisons<v>.All, Case<(and Compared<v>.P:$m, c.Shape), (ops (c.Masked $m, $a, $b, $cc))>)
    # [Case<(or Fresh<v>.P:$m, Fresh<v>.P:$n), (ops (KORQkk $m, $n))>]
    # !foreach(other, alike, !if(!lt(other.VT.Size, v.VT.Size), Case<(sext Compared<other>.P:$m), (ops $m)>,
                                 Case<(trunc Compared<other>.P:$m), (ops $m), CutsTruth>))
    # [Case<(v.VT Compared<v>.P:$m), (ops $m)>]>;
  def in_k_#v.VT : ComplexPattern<v.VT, 1, "SelectInK"#v.VT>;
}

foreach v = IntVectors in {
  foreach c = Comparisons<v>.All in
    def : Pat<(v.VT c.Shape), (Z<v, "VPMOVM2", "rk">.I (c.Alone $a, $b, $cc))>;
  if !or(!eq(v.L, Z512), !eq(v.E, LaneW)) then
  def : Pat<(!if(!eq(v.VT.Lanes, 64), i64, i32) (mask_bits Compared<v>.P:$m)),
            (!if(!eq(v.VT.Lanes, 64), KMOVQrk, KMOVDrk) $m)>;
}

foreach v = IntVectors in {
  foreach c = Comparisons<v>.All in {
    def : Pat<(v.Bits c.Shape), (c.Alone $a, $b, $cc)>;
    def : Pat<(and v.Bits:$m, c.Shape), (c.Masked $m, $a, $b, $cc)>;
  }
  foreach extend = [sext, anyext] in
    def : Pat<(v.VT (extend v.Bits:$m)), (Z<v, "VPMOVM2", "rk">.I $m)>;
  def : Pat<(v.Bits (trunc (v.VT truth:$a))), (Z<v, "VPMOV", "kr", v.E.Name#"2M">.I $a)>;
}

foreach type = VKWM.RegTypes in {
  defvar n = type.Lanes;
  defvar integer = !if(!eq(n, 64), i64, i32);
  defvar letter = !cond(!le(n, 8): "B", !eq(n, 16): "W", !eq(n, 32): "D", true: "Q");
  defvar moved = (Op<"KMOV"#letter#"rk">.I $m);
  def : Pat<(type -1), (KSET1)>;
  def : Pat<(type (mask_of_bits integer:$x)), (Op<"KMOV"#letter#"kr">.I $x)>;
  def : Pat<(integer (mask_bits type:$m)), !if(!lt(n, 8), (AND32ri moved, !sub(!shl(1, n), 1)), moved)>;
  def : Pat<(not type:$m), (Op<"KNOT"#letter#"kk">.I $m)>;
  def : Pat<(andn type:$a, type:$b), (Op<"KANDN"#letter#"kk">.I $a, $b)>;
  foreach o = [Operation<and, "KAND">, Operation<or, "KOR">, Operation<xor, "KXOR">] in
    def : Pat<(o.Node type:$a, type:$b), (Op<o.Stem#letter#"kk">.I $a, $b)>;
  def : Pat<(vselect type:$m, type:$a, type:$b), (KORQkk (KANDQkk $m, $a), (KANDNQkk $m, $b))>;
  if !ge(n, 8) then
  let AddedComplexity = 10 in
  def : Pat<(brcond (setcc (integer (mask_bits type:$m)), 0, equality:$cc), bb:$target),
            (seq (Op<"KORTEST"#letter#"kk">.I $m, $m), (JCC $target, $cc))>;

  if !gt(n, 2) then {
    defvar half = !cast<ValueType>("v"#!srl(n, 1)#"i1");
    def : Pat<(extract_subvector type:$m, 0), (same $m)>;
    def : Pat<(extract_subvector type:$m, uimm8:$first), (KMOVQkr (SHR64ri (KMOVQrk $m), $first))>;
    def : Pat<(type (concat_vectors half:$low, undef)), (same $low)>;
    def : Pat<(type (concat_vectors half:$low, half:$high)),
              (KMOVQkr (SHLD64rri (KMOVQrk $high), (SHL64ri (KMOVQrk $low), !sub(64, half.Lanes)), half.Lanes))>;
  }
}

//===--- What takes a mask ---===//

foreach v = AllVectors in
foreach isWide = [false, true] in {
  defvar type = v.VT;
  defvar mask = !if(isWide, (v.Mask InK<v>.P:$m), (v.Bits VKWM:$m));
  defvar move = "VMOVDQU"#v.E.Bits;
  // AVX2 can blend by a vector, so only a comparison is worth taking to a `k` register for that.
  defvar isShort = !and(isWide, !ne(v.L, Z512));
  defvar choice = !if(isShort, (v.Mask Fresh<v>.P:$m), mask);
  def : Pat<(vselect choice, type:$a, type:$b), (Z<v, "VPBLENDM", "rrk", v.E.Name>.I $m, $b, $a)>;
  def : Pat<(type (masked_load addr:$a, mask, undef)), (Z<v, move, "rmkz", "">.I $m, $a)>;
  def : Pat<(type (masked_load addr:$a, mask, 0)), (Z<v, move, "rmkz", "">.I $m, $a)>;
  def : Pat<(masked_load addr:$a, mask, type:$fill), (Z<v, move, "rmk", "">.I $fill, $m, $a)>;
  def : Pat<(masked_store type:$x, addr:$a, mask), (Z<v, move, "mrk", "">.I $m, $a, $x)>;

  let Predicates = !if(v.E.IsSmall, [HasVBMI2], []) in {
    def : Pat<(vector_compress type:$x, mask), (Z<v, "VPCOMPRESS", "rrkz", v.E.Name>.I $m, $x)>;
    def : Pat<(vector_decompress type:$x, mask), (Z<v, "VPEXPAND", "rrkz", v.E.Name>.I $m, $x)>;
  }

  defvar operations = !cond(
    v.IsFloat: [Operation<fadd, "VADD">, Operation<fsub, "VSUB">, Operation<fmul, "VMUL">, Operation<fdiv, "VDIV">],
    v.E.IsSmall: [Operation<add, "VPADD">, Operation<sub, "VPSUB">],
    true: [Operation<add, "VPADD">, Operation<sub, "VPSUB">, Operation<mul, "VPMULL">, Operation<and, "VPAND">,
           Operation<or, "VPOR">, Operation<xor, "VPXOR">]);
  foreach o = operations in {
    def : Pat<(vselect choice, (o.Node type:$a, type:$b), type:$old), (Z<v, o.Stem, "rrk">.I $old, $m, $a, $b)>;
    def : Pat<(vselect choice, (o.Node type:$a, type:$b), 0), (Z<v, o.Stem, "rrkz">.I $m, $a, $b)>;
  }

  foreach index = LargeLanes in
  if !and(!not(v.E.IsSmall), !ge(!mul(type.Lanes, index.Bits), 128), !le(!mul(type.Lanes, index.Bits), 512)) then {
    defvar indices = Vector<!cast<ValueType>("v"#type.Lanes#"i"#index.Bits)>;
    defvar longer = !if(!lt(index.Bits, v.E.Bits), v, indices);
    defvar gather = Z<longer, "VPGATHER", "rm", index.Name#v.E.Name>.I;
    foreach isFast = [true, false] in {
      defvar speed = !if(isFast, HasFastGather, NoFastGather);
      if !not(!and(isShort, !ne(longer.L, Z512))) then
      let Predicates = [speed, NoGatherAvoided], AddedCost = !if(isFast, 0, SlowLanes<type, 4>.Cost) in {
        def : Pat<(type (masked_gather i64:$base, indices.VT:$i, mask, undef, any_scale:$scale)),
                  (gather (V_SET0), $m, $base, 0, $i, $scale, zero_reg)>;
        def : Pat<(masked_gather i64:$base, indices.VT:$i, mask, type:$fill, any_scale:$scale),
                  (gather $fill, $m, $base, 0, $i, $scale, zero_reg)>;
      }
      // As quick as emulation under a mask, and less hurt by another thread on the same core.
      let Predicates = [speed, NoScatterAvoided], AddedCost = !if(isFast, 0, !sub(SlowLanes<type, 4>.Cost, 2)) in
      def : Pat<(masked_scatter type:$x, i64:$base, indices.VT:$i, mask, any_scale:$scale),
                (Z<longer, "VPSCATTER", "mr", index.Name#v.E.Name>.I $m, $base, 0, $i, $scale, zero_reg, $x)>;
    }
  }
}

//===--- Whole vectors of 512 bits ---===//

def : Pat<(bitconvert VR512:$x), (same $x)>;

foreach v = FullVectors in {
  defvar type = v.VT;
  def : Pat<(type (load addr:$a)), (VMOVUPSZrm $a)>;
  def : Pat<(store type:$x, addr:$a), (VMOVUPSZmr $a, $x)>;
  def : Pat<(type 0), (AVX_SET0)>;
  def : Pat<(type (splat_vector $x)),
            (!if(v.IsFloat, Z<v, "VPBROADCAST", "rr", v.E.Name>.I, Z<v, "VPBROADCAST", "rr", v.E.Name#"r">.I) $x)>;
  def : Pat<(vector_shuffle type:$x, undef, first_lane), (Z<v, "VPBROADCAST", "rr", v.E.Name>.I $x)>;
}

foreach v = AllVectors in
let Predicates = !if(!eq(v.E, LaneB), [HasVBMI], []) in {
  // Lookups of narrow lanes across segments take two steps on many CPUs.
  let AddedCost = v.E.IsSmall in {
    if !or(v.E.IsSmall, !eq(v.L, Z512)) then
    def : Pat<(vector_permute v.VT:$x, v.Mask:$table), (Z<v, "VPERM", "rr", v.E.Name>.I $table, $x)>;
    def : Pat<(vector_pair_permute v.VT:$x, v.VT:$y, v.Mask:$table), (Z<v, "VPERMT2", "rr", v.E.Name>.I $x, $table, $y)>;
  }
}

foreach v = !filter(v, IntVectors, !ne(v.L, Z512)) in
let AddedComplexity = 1 in
def : Pat<(v.VT (splat_vector $x)), (Z<v, "VPBROADCAST", "rr", v.E.Name#"r">.I $x)>;

foreach index = !range(VR512.RegTypes) in {
  defvar type = VR512.RegTypes[index];
  defvar half = VR256.RegTypes[index];
  defvar quarter = VR128.RegTypes[index];
  def : Pat<(extract_subvector type:$x, 0), (same $x)>;
  def : Pat<(half (extract_subvector type:$x, half.Lanes)), (VEXTRACTI64X4Zrri $x, 1)>;
  foreach n = 1...3 in
    def : Pat<(quarter (extract_subvector type:$x, !mul(n, quarter.Lanes))), (VEXTRACTI32X4Zrri $x, n)>;
  def : Pat<(type (concat_vectors half:$low, undef)), (same $low)>;
  def : Pat<(type (concat_vectors half:$low, half:$high)), (VINSERTI64X4Zrri $low, $high, 1)>;
}

def : Pat<(segment_permute v64i8:$x, v64i8:$table), (VPSHUFBZrr $x, $table)>;
foreach o = [Operation<pack_ssat_s, "VPACKSS">, Operation<pack_ssat_u, "VPACKUS">] in {
  def : Pat<(v64i8 (o.Node v32i16:$x, $y)), (Op<o.Stem#"WBZrr">.I $x, $y)>;
  def : Pat<(v32i16 (o.Node v16i32:$x, $y)), (Op<o.Stem#"DWZrr">.I $x, $y)>;
}
def : Pat<(v8i64 (group_sum_u v64i8:$x)), (VPSADBWZrr $x, (AVX_SET0))>;
def : Pat<(v16i32 (group_dot_s v32i16:$x, $y)), (VPMADDWDZrr $x, $y)>;
def : Pat<(v32i16 (byte_products v64i8:$x, v64i8:$y)), (VPMADDUBSWZrr $x, $y)>;
let Predicates = [HasV4] in {
  def : Expand<(v32i16 (group_sum_u v64i8:$x)), (v32i16 (byte_products $x, (v64i8 1)))>;
  def : Expand<(v32i16 (group_sum_s v64i8:$x)), (v32i16 (byte_products (v64i8 1), $x))>;
  def : Expand<(v16i32 (group_sum_s v32i16:$x)), (v16i32 (group_dot_s $x, (v32i16 1)))>;
}
def : Pat<(mulhs_round v32i16:$x, $y), (VPMULHRSWZrr $x, $y)>;
def : Pat<(avgceilu v64i8:$x, $y), (VPAVGBZrr $x, $y)>;
def : Pat<(avgceilu v32i16:$x, $y), (VPAVGWZrr $x, $y)>;
def : Pat<(v16i32 (mul fits_signed16:$x, fits_unsigned15:$y)), (VPMADDWDZrr $x, $y)>;
def : Pat<(v8i64 (mul fits_unsigned32:$x, fits_unsigned32:$y)), (VPMULUDQZrr $x, $y)>;
def : Pat<(v8i64 (mul fits_signed32:$x, fits_signed32:$y)), (VPMULDQZrr $x, $y)>;
def : Pat<(vector_shuffle v16i32:$x, undef, any_of_four:$i), (VPSHUFDZrri $x, $i)>;

//===--- Arithmetic: whatever has an instruction of its length ---===//

multiclass IfThere<Vector v, dag source, string stem, string form, dag operands, string suffix = v.Suffix> {
  if !exists<Instruction>(stem#suffix#v.L.Name#form) then
  def : Pat<source, !setdagop(operands, !cast<Instruction>(stem#suffix#v.L.Name#form))>;
}

multiclass EVEXPatterns<Vector v, SDPatternOperator op, string stem, string suffix = v.Suffix> {
  defm : IfThere<v, (op v.VT:$a, v.VT:$b), stem, "rr", (ops $a, $b), suffix>;
  defm : IfThere<v, (op v.VT:$a, (load addr:$b)), stem, "rm", (ops $a, $b), suffix>;
}

foreach v = IntVectors in {
  foreach o = [Operation<add, "VPADD">, Operation<sub, "VPSUB">, Operation<mul, "VPMULL">, Operation<mulhs, "VPMULH">,
               Operation<mulhu, "VPMULHU">, Operation<smin, "VPMINS">, Operation<smax, "VPMAXS">,
                   Operation<umin, "VPMINU">,
               Operation<umax, "VPMAXU">, Operation<saddsat, "VPADDS">, Operation<uaddsat, "VPADDUS">,
               Operation<ssubsat, "VPSUBS">, Operation<usubsat, "VPSUBUS">, Operation<shl, "VPSLLV">,
                   Operation<srl, "VPSRLV">,
               Operation<sra, "VPSRAV">, Operation<rotl, "VPROLV">, Operation<rotr, "VPRORV">] in
    defm : EVEXPatterns<v, o.Node, o.Stem>;
  foreach o = [Operation<shl, "VPSLL">, Operation<srl, "VPSRL">, Operation<sra, "VPSRA">, Operation<rotl, "VPROL">] in
    defm : IfThere<v, (o.Node v.VT:$a, uimm8:$i), o.Stem, "ri", (ops $a, $i)>;
  foreach o = [Operation<abs, "VPABS">, Operation<ctlz, "VPLZCNT">] in
    defm : IfThere<v, (o.Node v.VT:$a), o.Stem, "rr", (ops $a)>;
  if !eq(v.L, Z512) then
  foreach o = [Operation<and, "VPAND">, Operation<or, "VPOR">, Operation<xor, "VPXOR">] in
    defm : EVEXPatterns<v, o.Node, o.Stem, "Q">;
  if !eq(v.L, Z512) then
  defm : EVEXPatterns<v, andn, "VPANDN", "Q">;
  def : Pat<(not v.VT:$a), (Z<v, "VPTERNLOG", "rri", "D">.I $a, $a, $a, 0x0F)>;
}

defvar Roundings = [froundeven, ffloor, fceil, ftrunc, frint, fnearbyint];

foreach v = !filter(v, FullVectors, v.IsFloat) in {
  foreach o = [Operation<fadd, "VADD">, Operation<fsub, "VSUB">, Operation<fmul, "VMUL">, Operation<fdiv, "VDIV">] in
    defm : EVEXPatterns<v, o.Node, o.Stem>;
  def : Pat<(fsqrt v.VT:$a), (Z<v, "VSQRT", "rr">.I $a)>;
  def : Pat<(fma v.VT:$a, v.VT:$b, v.VT:$c), (Z<v, "VFMADD213", "r">.I $a, $b, $c)>;
  def : Pat<(fma (Negated<v.VT>.F $a), v.VT:$b, v.VT:$c), (Z<v, "VFNMADD213", "r">.I $a, $b, $c)>;
  foreach n = 0...5 in
    def : Pat<(Roundings[n] v.VT:$a), (Z<v, "VRNDSCALE", "rri">.I $a, [8, 9, 10, 11, 4, 12][n])>;
}

foreach v = !filter(v, AllVectors, v.IsFloat) in
  def : Pat<(frecip_estimate v.VT:$a), (Z<v, "VRCP14", "rr">.I $a)>;

//===--- Conversions ---===//

foreach wide = IntVectors in
foreach narrow = IntVectors in
if !lt(narrow.E.Bits, wide.E.Bits) then {
  defvar isWhole = !eq(narrow.VT.Lanes, wide.VT.Lanes);
  defvar widths = narrow.E.Name#wide.E.Name;
  if isWhole then
  def : Pat<(narrow.VT (trunc wide.VT:$a)), (Z<wide, "VPMOV", "rr", wide.E.Name#narrow.E.Name>.I $a)>;
  if !and(!eq(wide.L, Z512), !or(isWhole, !and(!eq(narrow.L, Z128), !gt(narrow.VT.Lanes, wide.VT.Lanes)))) then {
    def : Pat<(wide.VT (!if(isWhole, sext, sext_invec) narrow.VT:$a)), (Z<wide, "VPMOVSX", "rr", widths>.I $a)>;
    foreach extend = !if(isWhole, [zext, anyext], [zext_invec]) in
      def : Pat<(wide.VT (extend narrow.VT:$a)), (Z<wide, "VPMOVZX", "rr", widths>.I $a)>;
  }
}

// The name has `DQ` for doublewords and `QQ` for quadwords. The length is that of the longer side.
foreach float = !filter(v, AllVectors, v.IsFloat) in
foreach integer = !filter(v, IntVectors,
                          !and(!eq(v.VT.Lanes, float.VT.Lanes), !not(v.E.IsSmall), !le(v.E.Bits, float.E.Bits))) in
foreach sign = ["", "U"] in {
  defvar name = sign#integer.E.Name#"Q";
  defm : IfThere<float, (float.VT (!if(!empty(sign), sint_to_fp, uint_to_fp) integer.VT:$a)), "VCVT"#name#"2", "rr",
                 (ops $a)>;
  defm : IfThere<float, (integer.VT (!if(!empty(sign), fp_to_sint, fp_to_uint) float.VT:$a)), "VCVTT", "rr", (ops $a),
                 float.Suffix#"2"#name>;
}
def : Pat<(v8f64 (fpextend v8f32:$a)), (VCVTPS2PDZrr $a)>;
def : Pat<(v8f32 (fpround v8f64:$a)), (VCVTPD2PSZrr $a)>;
