// Selection for scalable vectors. An operation runs on as many lanes as are needed of it.

//===--- Counting lanes ---===//

def : Pat<(i64 (vscale 8)), (READ_VLENB)>;
foreach log2 = [0, 1, 2] in
  def : Pat<(i64 (vscale !shl(1, log2))), (SRLI (READ_VLENB), !sub(3, log2))>;
foreach log2 = 4...9 in
  def : Pat<(i64 (vscale !shl(1, log2))), (SLLI (READ_VLENB), !sub(log2, 3))>;

//===--- Masks ---===//

foreach lanes = ScalableLanes in {
  defvar s = Scalable<lanes, 8>;
  defvar mask = s.Mask;
  def : Pat<(i64 (vector_length i64:$n, lanes)), (GETVL $n, s.Sew, s.Lmul, AnyTail, OnlyLanes, 1)>;

  foreach row = [ByName<"and", "VMAND">, ByName<"or", "VMOR">, ByName<"xor", "VMXOR">] in
    def : VectorPat<(row.Op mask:$a, mask:$b), s.Lanes, (!cast<Instruction>(row.Name#"_MM") $a, $b)>;
  def : VectorPat<(not mask:$a), s.Lanes, (VMNAND_MM $a, $a)>;
  def : VectorPat<(and mask:$a, (not mask:$b)), s.Lanes, (VMANDN_MM $a, $b)>;
  def : VectorPat<(mask 0), s.Lanes, (VMXOR_MM V0, V0)>;
  def : VectorPat<(mask -1), s.Lanes, (VMXNOR_MM V0, V0)>;
  def : VectorPat<(mask (load GPR:$at)), s.Lanes, (VLM $at)>;
  def : VectorPat<(store mask:$value, GPR:$at), s.Lanes, (VSM $value, $at)>;
  def : VectorPat<(i64 (count_lanes Masks<mask>.Active)), s.FirstLanes, (VCPOP_M $m, Unmasked)>;

  // Sixteen bits can number the lanes of any vector that has so many in each.
  if !le(lanes, 32) then {
    defvar numbers = Scalable<lanes, 16>;
    def : VectorPat<(mask (lanes_below i64:$n)), numbers.Mode, (VMSLTU_VX (numbers.RC (VID_V Unmasked)), $n, Unmasked)>;
  } else {
    def : Pat<(mask (lanes_below i64:$n)), (seq s.All, (s.RC (VMV_V_I 0)):$none, s.OnlyFirst, (s.RC (VMV_V_I_KEEP $none, 1)):$ones,
                                                s.All, (VMSNE_VI $ones, 0, Unmasked))>;
  }
  if !gt(lanes, 1) then
    def : Pat<(Scalable<!div(lanes, 2), 8>.Mask (extract_subvector mask:$a, 0)), (same $a)>;
}

//===--- What vectors of integers and of floats share ---===//

multiclass ScalableAccesses<Scalable s, int width> {
  defvar vt = s.VT;
  defvar first = Masks<s.Mask>.First;
  defvar active = Masks<s.Mask>.Active;
  defvar loading = !cast<Instruction>("VLE"#width);
  defvar storing = !cast<Instruction>("VSE"#width);

  if !ge(vt.Size, 64) then {
    def : Pat<(vt (load GPR:$at)), (!cast<Instruction>("VL"#s.Registers#"RE"#width) $at)>;
    def : Pat<(store vt:$value, GPR:$at), (!cast<Instruction>("VS"#s.Registers#"R") $value, $at)>;
  } else {
    def : VectorPat<(vt (load GPR:$at)), s.Lanes, (loading $at, Unmasked)>;
    def : VectorPat<(store vt:$value, GPR:$at), s.Lanes, (storing $value, $at, Unmasked)>;
  }
  def : VectorPat<(masked_load GPR:$at, active, vt:$old), s.OnlyFirst, (!cast<Instruction>("VLE"#width#"_MERGE") $old, $at, V0:$m)>;

  // Each with a length alone, and with a mask.
  foreach way = [(ops first, (ops Unmasked)), (ops active, (ops Masked, V0:$m))] in {
    defvar mask = !getdagarg<dag>(way, 0);
    defvar masking = !getdagarg<dag>(way, 1);
    def : VectorPat<(vt (masked_load GPR:$at, mask, undef)), s.FirstLanes, (loading $at, masking)>;
    def : VectorPat<(masked_store vt:$value, GPR:$at, mask), s.FirstLanes, (storing $value, $at, masking)>;
    def : VectorPat<(vt (strided_load GPR:$at, i64:$stride, mask, undef)), s.FirstLanes,
                    (!cast<Instruction>("VLSE"#width) $at, $stride, masking)>;
    def : VectorPat<(strided_store vt:$value, GPR:$at, i64:$stride, mask), s.FirstLanes,
                    (!cast<Instruction>("VSSE"#width) $value, $at, $stride, masking)>;
    if !le(vt.Lanes, 8) then {
      defvar index = Scalable<vt.Lanes, 64>.VT;
      def : VectorPat<(vt (masked_gather GPR:$at, index:$i, mask, undef, Scales<[1]>)), s.First, (VLUXEI64 $at, $i, masking)>;
      def : VectorPat<(masked_scatter vt:$value, GPR:$at, index:$i, mask, Scales<[1]>), s.First, (VSOXEI64 $value, $at, $i, masking)>;
    }

    foreach count = !filter(count, !range(2, 9), !le(!mul(count, s.Registers), 8)) in {
      defvar name = "SEG"#count#"E"#width#"M"#s.Registers;
      defvar groups = Fields<count, s.Registers>.Groups;
      defvar names = !foreach(n, !range(count), "field"#n);
      defvar storing = !cast<SDPatternOperator>("segment_store"#count);
      def : VectorPat<(vt (!cast<SDPatternOperator>("segment_load"#count) GPR:$at, mask)), s.FirstLanes,
                      !con((ops (outreg !head(groups), (!cast<Instruction>("VL"#name) $at, masking))),
                           !dag(ops, !foreach(group, !tail(groups), (outreg group, 0)), ?))>;
      def : VectorPat<!con(!dag(storing, !listsplat(vt, count), names), (storing GPR:$at, mask)), s.FirstLanes,
                      (!cast<Instruction>("VS"#name) $at, masking, !dag(ops, groups, names))>;
    }
  }
}

multiclass ScalableMoves<Scalable s, int width, string kind, ValueType scalar, Instruction splat, Instruction get> {
  defvar vt = s.VT;
  defvar mask = s.Mask;
  def : VectorPat<(vt (splat_vector scalar:$x)), s.Mode, (splat $x)>;
  def : VectorPat<(scalar (extractelt vt:$a, 0)), s.All, (get $a)> { let AddedComplexity = 2; }
  def : VectorPat<(scalar (extractelt vt:$a, i64:$lane)), s.All, (get (s.RC (VSLIDEDOWN_VX $a, $lane, Unmasked)))>;

  def : VectorPat<(vselect mask:$m, vt:$a, vt:$b), s.Mode, (VMERGE_VVM $b, $a, V0:$m)>;
  def : VectorPat<(vselect (mask (lanes_below i64:$n)), vt:$a, vt:$b), s.OnlyFirst, (VMV_V_V_KEEP $b, $a)>;
  def : Pat<(vselect (and mask:$m, (lanes_below i64:$n)), vt:$a, vt:$b),
            (seq s.First, (s.RC (VMERGE_VVM $b, $a, V0:$m)):$both, s.OnlyFirst, (VMV_V_V_KEEP $b, $both))>;

  def : VectorPat<(vector_permute vt:$a, Scalable<vt.Lanes, width>.VT:$i), s.Mode, (VRGATHER_VV $a, $i, Unmasked)>;
  def : Pat<(vector_splice vt:$a, vt:$b, i64:$start),
            (seq (SUB s.Count, $start):$kept, s.All, (VSLIDEUP_VX (s.RC (VSLIDEDOWN_VX $a, $start, Unmasked)), $b, $kept, Unmasked))>;

  if !gt(vt.Lanes, 1) then {
    defvar half = Scalable<!div(vt.Lanes, 2), width, kind>;
    def : Pat<(vt (concat_vectors half.VT:$a, half.VT:$b)),
              (seq (ops half.Count):$middle, half.All, (s.RC (VMV_V_V $a)):$low, (s.RC (VMV_V_V $b)):$high,
                   s.All, (VSLIDEUP_VX $low, $high, $middle, Unmasked))>;
    def : VectorPat<(vt (concat_vectors half.VT:$a, undef)), half.All, (VMV_V_V $a)>;
    def : VectorPat<(half.VT (extract_subvector vt:$a, 0)), half.Mode, (VMV_V_V $a)>;
    def : Pat<(half.VT (extract_subvector vt:$a, half.VT.Lanes)),
              (seq (ops half.Count):$middle, s.All, (s.RC (VSLIDEDOWN_VX $a, $middle, Unmasked)):$moved, half.Mode, (VMV_V_V $moved))>;
  }
  foreach other = !filter(other, RVScalables<vt.Size, vt.Size>.Types, !ne(other, vt)) in
    def : Pat<(vt (bitconvert other:$a)), (same $a)>;
}

// An operation on two vectors, and on a vector and the scalar `$b` that `everywhere` matches. `letter` is that of the scalar.
multiclass ScalablePaired<ByName row, Scalable s, dag everywhere, string letter = "X"> {
  defvar result = !if(!eq(!substr(!cast<string>(row.Op), 0, 3), "set"), s.Mask, s.VT);
  if !exists<Instruction>(row.Name#"_VV") then
    def : VectorPat<(result (row.Op s.VT:$a, s.VT:$b)), s.Mode, (!cast<Instruction>(row.Name#"_VV") $a, $b, Unmasked)>;
  def : VectorPat<(result (row.Op s.VT:$a, everywhere)), s.Mode,
                  (!cast<Instruction>(row.Name#"_V"#letter) $a, $b, Unmasked)>;
  // A step of a reduction leaves the other lanes of its accumulator alone.
  if !exists<Instruction>(row.Name#"_KEEP") then {
    defvar keeping = !cast<Instruction>(row.Name#"_KEEP");
    defvar step = (row.Op s.VT:$a, s.VT:$b);
    def : VectorPat<(vselect (s.Mask (lanes_below i64:$n)), step, s.VT:$old), s.OnlyFirst, (keeping $old, $a, $b, Unmasked)>;
    defvar masked = (keeping $old, $a, $b, Masked, V0:$m);
    def : VectorPat<(vselect (and s.Mask:$m, (lanes_below i64:$n)), step, s.VT:$old), s.OnlyFirst, masked>;
    def : VectorPat<(vselect s.Mask:$m, step, s.VT:$old), s.Mode, masked>;
  }
}

// A reduction starts from a lane of a second vector, which may be its own where that changes nothing.
class Reduction<ByName row, Scalable s, ValueType scalar, Instruction get, dag start = (ops $a)>
    : VectorPat<(scalar (row.Op s.VT:$a)), s.All, (get (VS (!cast<Instruction>(row.Name#"_VS") $a, start, Unmasked)))>;

//===--- Integers ---===//

defvar RoundUp = 0;
defvar RoundDown = 2;

// Operations whose operands have half the width, in whose mode they run.
multiclass Widening<Scalable s, Scalable from, SDNode extend, string sign> {
  defvar vt = s.VT;
  defvar a = (vt (extend from.VT:$a));
  defvar b = (vt (extend from.VT:$b));
  foreach row = [ByName<"add", "VWADD">, ByName<"sub", "VWSUB">, ByName<"mul", "VWMUL">] in
    def : VectorPat<(row.Op a, b), from.Mode, (!cast<Instruction>(row.Name#sign#"_VV") $a, $b, Unmasked)>;
  foreach row = [ByName<"add", "VWADD">, ByName<"sub", "VWSUB">] in
    def : VectorPat<(row.Op vt:$a, b), from.Mode, (!cast<Instruction>(row.Name#sign#"_WV") $a, $b, Unmasked)>;
  defvar accumulate = !cast<Instruction>("VWMACC"#sign#"_VV");
  defvar mean = !cast<Instruction>("VAADD"#sign#"_VV_ROUNDED");
  foreach row = [(ops (add a, b), RoundDown), (ops (add (add a, 1), b), RoundUp), (ops (add (add a, b), 1), RoundUp)] in
    def : VectorPat<(from.VT (trunc (srl !getdagarg<dag>(row, 0), 1))), from.Mode, (mean $a, $b, !getdagarg<int>(row, 1))>;
  // A factor that the narrow lanes can hold.
  defvar half = !shl(1, !sub(from.VT.ElementBits, 1));
  defvar range = !if(!empty(sign), [!sub(0, !if(!gt(half, 2048), 2048, half)), half], [0, !mul(2, half)]);
  defvar factor = Const<"return Imm >= "#range[0]#" && Imm < "#range[1]#" && Imm < 2048;">;
  def : VectorPat<(mul a, factor:$b), from.Mode, (!cast<Instruction>("VWMUL"#sign#"_VX") $a, (LANE12 $b), Unmasked)>;
  def : VectorPat<(add vt:$sum, (mul a, factor:$b)), from.Mode, (!cast<Instruction>("VWMACC"#sign#"_VX") $sum, (LANE12 $b), $a, Unmasked)>;
  def : VectorPat<(add vt:$sum, (mul a, b)), from.Mode, (accumulate $sum, $a, $b, Unmasked)>;
  def : VectorPat<(vselect (s.Mask (lanes_below i64:$n)), (add vt:$sum, (mul a, b)), vt:$sum), from.OnlyFirst,
                  (accumulate $sum, $a, $b, Unmasked)>;
}

foreach vt = RVScalables<1, 512, [i8, i16, i32, i64]>.Types in {
  defvar width = vt.ElementBits;
  defvar s = Scalable<vt.Lanes, width>;
  defvar scalar = !if(!eq(width, 64), i64, i32);
  defvar mask = s.Mask;
  defvar everywhere = (!cast<ComplexPattern>("scalar_"#vt) $b);
  defm : ScalableAccesses<s, width>;
  defm : ScalableMoves<s, width, "i", scalar, VMV_V_X, VMV_X_S>;

  def : VectorPat<(vt tiny:$x), s.Mode, (VMV_V_I $x)> { let AddedComplexity = 2; }
  def : VectorPat<(vt (step_vector)), s.Mode, (VID_V Unmasked)>;

  defvar greater = [ByName<"setgt", "VMSGT">, ByName<"setugt", "VMSGTU">];
  foreach row = !listconcat(WithTiny, WithCount, WithoutImmediate, greater) in
    defm : ScalablePaired<row, s, everywhere>;
  foreach row = WithTiny # greater in
    def : VectorPat<(!if(!eq(!substr(row.Name, 0, 3), "VMS"), mask, vt) (row.Op vt:$a, tiny:$b)), s.Mode,
                    (!cast<Instruction>(row.Name#"_VI") $a, $b, Unmasked)>;
  foreach row = WithCount in
    def : VectorPat<(row.Op vt:$a, tinyCount:$b), s.Mode, (!cast<Instruction>(row.Name#"_VI") $a, $b, Unmasked)>;
  def : VectorPat<(sub tiny:$b, vt:$a), s.Mode, (VRSUB_VI $a, $b, Unmasked)>;
  def : VectorPat<(sub everywhere, vt:$a), s.Mode, (VRSUB_VX $a, $b, Unmasked)>;
  foreach row = [(ops avgceilu, VAADDU_VV_ROUNDED, RoundUp), (ops avgceils, VAADD_VV_ROUNDED, RoundUp),
                 (ops avgflooru, VAADDU_VV_ROUNDED, RoundDown), (ops avgfloors, VAADD_VV_ROUNDED, RoundDown)] in
    def : VectorPat<(!getdagarg<SDNode>(row, 0) vt:$a, vt:$b), s.Mode, (!getdagarg<Instruction>(row, 1) $a, $b, !getdagarg<int>(row, 2))>;
  def : VectorPat<(vselect (mask (lanes_below i64:$n)), (add vt:$old, (zext mask:$m)), vt:$old), s.OnlyFirst,
                  (VADD_VI_KEEP $old, $old, 1, Masked, V0:$m)>;
  def : VectorPat<(vselect (mask (lanes_below i64:$n)), (add vt:$old, (vselect mask:$m, vt:$b, 0)), vt:$old), s.OnlyFirst,
                  (VADD_KEEP $old, $old, $b, Masked, V0:$m)>;
  def : VectorPat<(add vt:$sum, (mul vt:$a, vt:$b)), s.Mode, (VMACC_VV $sum, $a, $b, Unmasked)>;
  def : VectorPat<(vselect mask:$m, tiny:$a, vt:$b), s.Mode, (VMERGE_VIM $b, $a, V0:$m)>;

  foreach row = [ByName<"vecreduce_and", "VREDAND">, ByName<"vecreduce_or", "VREDOR">, ByName<"vecreduce_smin", "VREDMIN">,
                 ByName<"vecreduce_smax", "VREDMAX">, ByName<"vecreduce_umin", "VREDMINU">, ByName<"vecreduce_umax", "VREDMAXU">] in
    def : Reduction<row, s, scalar, VMV_X_S>;
  foreach row = [ByName<"vecreduce_add", "VREDSUM">, ByName<"vecreduce_xor", "VREDXOR">] in
    def : Reduction<row, s, scalar, VMV_X_S, (VS (VMV_S_X X0))>;

  foreach row = [(ops sext, -1), (ops zext, 1), (ops anyext, 1)] in
    def : VectorPat<(vt (!getdagarg<SDNode>(row, 0) mask:$m)), s.Mode, (VMERGE_VIM (s.RC (VMV_V_I 0)), !getdagarg<int>(row, 1), V0:$m)>;
  def : VectorPat<(mask (trunc vt:$a)), s.Mode, (VMSNE_VI (s.RC (VAND_VI $a, 1, Unmasked)), 0, Unmasked)>;

  foreach narrow = !filter(other, IntegerWidths, !lt(other, width)) in {
    defvar from = Scalable<vt.Lanes, narrow>;
    foreach row = [ByName<"sext", "VSEXT">, ByName<"zext", "VZEXT">, ByName<"anyext", "VZEXT">] in
      def : VectorPat<(vt (row.Op from.VT:$a)), s.Mode, (!cast<Instruction>(row.Name#"_VF"#!div(width, narrow)) $a, Unmasked)>;
    def : VectorPat<(from.VT (trunc (umin (add (vt (zext from.VT:$a)), (zext from.VT:$b)), !sub(!shl(1, narrow), 1)))), from.Mode,
                    (VSADDU_VV $a, $b, Unmasked)>;
    if !eq(!mul(narrow, 2), width) then {
      def : VectorPat<(from.VT (trunc vt:$a)), from.Mode, (VNSRL_WI $a, 0, Unmasked)>;
      foreach row = [ByName<"srl", "VNSRL">, ByName<"sra", "VNSRA">] in {
        def : VectorPat<(from.VT (trunc (row.Op vt:$a, tinyCount:$b))), from.Mode, (!cast<Instruction>(row.Name#"_WI") $a, $b, Unmasked)>;
        def : VectorPat<(from.VT (trunc (row.Op vt:$a, everywhere))), from.Mode, (!cast<Instruction>(row.Name#"_WX") $a, $b, Unmasked)>;
      }
      defvar most = !sub(!shl(1, !sub(narrow, 1)), 1);
      foreach clamped = [(truncssat_s vt:$a), (trunc (smin (smax vt:$a, !sub(-1, most)), most))] in
        def : VectorPat<(from.VT clamped), from.Mode, (VNCLIP_WI $a, 0, Unmasked)>;
      foreach clamped = [(truncusat_u vt:$a), (trunc (umin vt:$a, !add(most, most, 1)))] in
        def : VectorPat<(from.VT clamped), from.Mode, (VNCLIPU_WI $a, 0, Unmasked)>;
      defm : Widening<s, from, sext, "">;
      defm : Widening<s, from, zext, "U">;
    } else {
      def : Expand<(from.VT (trunc vt:$a)), (trunc (Scalable<vt.Lanes, !div(width, 2)>.VT (trunc vt:$a)))>;
    }
  }
}

//===--- Floating point ---===//

foreach vt = RVScalables<1, 512, [f32, f64]>.Types in {
  defvar width = vt.ElementBits;
  defvar s = Scalable<vt.Lanes, width, "f">;
  defvar integer = Scalable<vt.Lanes, width>.VT;
  defvar scalar = !cast<ValueType>("f"#width);
  defm : ScalableAccesses<s, width>;
  defm : ScalableMoves<s, width, "f", scalar, VFMV_V_F, VFMV_F_S>;

  foreach row = FloatPairs # [ByName<"setogt", "VMFGT">, ByName<"setoge", "VMFGE">] in
    defm : ScalablePaired<row, s, (vt (splat_vector scalar:$b)), "F">;
  def : VectorPat<(vt 0), s.Mode, (VMV_V_I 0)>;
  // Against plus zero, neither a NaN nor minus zero tells the two apart.
  def : VectorPat<(vselect (s.Mask (setolt (vt 0):$zero, vt:$a)), vt:$a, 0), s.Mode, (VFMAX_VV $a, $zero, Unmasked)>;
  def : VectorPat<(fneg vt:$a), s.Mode, (VFSGNJN_VV $a, $a, Unmasked)>;
  def : VectorPat<(fabs vt:$a), s.Mode, (VFSGNJX_VV $a, $a, Unmasked)>;
  def : VectorPat<(fsqrt vt:$a), s.Mode, (VFSQRT_V $a, Unmasked)>;
  foreach factor = [(ops (vt node:$a), VFMACC_VV), (ops (vt (splat_vector scalar:$a)), VFMACC_VF)] in {
    defvar fused = (fma !getdagarg<dag>(factor, 0), vt:$b, vt:$sum);
    defvar result = (!getdagarg<Instruction>(factor, 1) $sum, $a, $b, Unmasked);
    def : VectorPat<fused, s.Mode, result>;
    def : VectorPat<(vselect (s.Mask (lanes_below i64:$n)), fused, vt:$sum), s.OnlyFirst, result>;
  }
  def : VectorPat<(vt (sint_to_fp integer:$a)), s.Mode, (VFCVT_F_X_V $a, Unmasked)>;
  def : VectorPat<(vt (uint_to_fp integer:$a)), s.Mode, (VFCVT_F_XU_V $a, Unmasked)>;
  def : VectorPat<(integer (fp_to_sint vt:$a)), s.Mode, (VFCVT_RTZ_X_F_V $a, Unmasked)>;
  def : VectorPat<(integer (fp_to_uint vt:$a)), s.Mode, (VFCVT_RTZ_XU_F_V $a, Unmasked)>;

  def : Reduction<ByName<"vecreduce_fminnum", "VFREDMIN">, s, scalar, VFMV_F_S>;
  def : Reduction<ByName<"vecreduce_fmaxnum", "VFREDMAX">, s, scalar, VFMV_F_S>;
  def : Reduction<ByName<"vecreduce_fadd", "VFREDUSUM">, s, scalar, VFMV_F_S, (VS (VMV_S_X (SLLI (ADDI X0, -1), !sub(width, 1))))>;
  def : VectorPat<(vecreduce_seq_fadd scalar:$start, vt:$a), s.All, (VFMV_F_S (VS (VFREDOSUM_VS $a, (VS (VFMV_S_F $start)), Unmasked)))>;

  // The mode of a conversion is that of its narrower side.
  defvar halves = Scalable<vt.Lanes, !div(width, 2)>;
  foreach row = [ByName<"sint_to_fp", "VFWCVT_F_X_V">, ByName<"uint_to_fp", "VFWCVT_F_XU_V">] in
    def : VectorPat<(vt (row.Op halves.VT:$a)), halves.Mode, (!cast<Instruction>(row.Name) $a, Unmasked)>;
  if !eq(width, 64) then {
    defvar narrow = Scalable<vt.Lanes, 32>;
    defvar singles = Scalable<vt.Lanes, 32, "f">.VT;
    def : VectorPat<(vt (fpextend singles:$a)), narrow.Mode, (VFWCVT_F_F_V $a, Unmasked)>;
    def : VectorPat<(singles (fpround vt:$a)), narrow.Mode, (VFNCVT_F_F_W $a, Unmasked)>;
    // The exponent of a word's exact value tells its highest bit.
    defvar zeros = (sub 1054, (narrow.VT (trunc (srl (integer (bitconvert (vt (uint_to_fp narrow.VT:$a)))), 52))));
    def : Expand<(ctlz_zero_undef narrow.VT:$a), zeros>;
    def : Expand<(ctlz narrow.VT:$a), (umin zeros, 32)>;
    foreach row = [ByName<"sint_to_fp", "F_X">, ByName<"uint_to_fp", "F_XU">] in
      def : VectorPat<(singles (row.Op integer:$a)), narrow.Mode, (!cast<Instruction>("VFNCVT_"#row.Name#"_W") $a, Unmasked)>;
    foreach row = [ByName<"fp_to_sint", "RTZ_X_F">, ByName<"fp_to_uint", "RTZ_XU_F">] in {
      def : VectorPat<(narrow.VT (row.Op vt:$a)), narrow.Mode, (!cast<Instruction>("VFNCVT_"#row.Name#"_W") $a, Unmasked)>;
      def : VectorPat<(integer (row.Op singles:$a)), narrow.Mode, (!cast<Instruction>("VFWCVT_"#row.Name#"_V") $a, Unmasked)>;
    }
  }
}
