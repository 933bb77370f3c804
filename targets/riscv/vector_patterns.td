// Selection of vector instructions, for vectors of a fixed length on a CPU with any VLEN.

//===--- The mode ---===//

// The register group is as large as 128-bit registers need, so the number of lanes fixes the ratio of the element width
// to the group size. That ratio is all that loads, stores and operations on masks depend on.
defvar Exactly = 0;
defvar OnlyLanes = 1;
defvar AnyMode = 2;
def SETVL : Pseudo<(outs), (ins uimm5:$lanes, vsew:$sew, vlmul:$lmul, uimm5:$demand)>, Requires<[HasV]> {
  let Defs = [VTYPE];
  let Cost = 0;
}
def : Expansion<SETVL, [(VSETIVLI X0, $lanes, $sew, $lmul, 1, 0)]>;
def : RegisterClearing<VMASK, [(VSETVLI $scratch, X0, 0, 0, 1, 1), (VMV_V_I $reg, 0)]>;

class Shape<int lanes, int width, string kind = "i"> {
  defvar group = !sub(!logtwo(!mul(lanes, width)), 7);
  ValueType VT = !cast<ValueType>("v"#lanes#kind#width);
  RegisterClass RC = !if(!le(group, 0), VR, !cast<RegisterClass>("VRM"#!shl(1, !if(!le(group, 0), 1, group))));
  dag Mode = (SETVL lanes, !sub(!logtwo(width), 3), !and(group, 7), Exactly);
  dag Lanes = (SETVL lanes, !sub(!logtwo(width), 3), !and(group, 7), OnlyLanes);
}

class VectorPat<dag source, dag mode, dag result> : Pat<source, (seq mode, result)>;

defvar LaneCounts = [2, 4, 8, 16];
defvar IntegerWidths = [8, 16, 32, 64];
defvar FloatWidths = [32, 64];

//===--- Copies and spills ---===//

foreach n = 0...3 in {
  defvar shape = Shape<16, !shl(8, n)>;
  defvar address = (ADDI $scratch, $base, $offset);
  def : CopyRegister<shape.RC, shape.RC, [(SETVL 2, 3, 0, AnyMode), (!cast<Instruction>("VMV"#!shl(1, n)#"R_V") $dst, $src)]>;
  def : SpillRegister<shape.RC, [address, shape.Lanes, (!cast<Instruction>("VSE"#!shl(8, n)) $reg, $scratch, Unmasked)]>;
  def : ReloadRegister<shape.RC, [address, shape.Lanes, (!cast<Instruction>("VLE"#!shl(8, n)) $reg, $scratch, Unmasked)]>;
}
def : SpillRegister<VMASK, [(ADDI $scratch, $base, $offset), Shape<16, 8>.Lanes, (VSM $reg, $scratch)]>;
def : ReloadRegister<VMASK, [(ADDI $scratch, $base, $offset), Shape<16, 8>.Lanes, (VLM $reg, $scratch)]>;

//===--- Interrupt handlers ---===//

def : ExtraState<"the vector registers", [VMASK], [HasV]>;

// The frame holds t0, t1, and then vstart, vcsr, vl, vtype and fcsr. Below it lie the registers, in groups of eight.
defvar VectorControls = [0x008, 0x00F, 0xC20, 0xC21];
defvar VectorGroups = [V0, V8, V16, V24];
defvar WholeGroups = [(VSETVLI X5, X0, 0, 3, 1, 1)];
def : SaveExtraState<
    [(ADDI X2, X2, -64), (SX X5, X2, 0), (SX X6, X2, 8), (CSRRW X5, 0x003, X0), (SX X5, X2, 48)]
  # !listflatten(!foreach(n, !range(4), [(CSRRS X5, VectorControls[n], X0), (SX X5, X2, !mul(8, !add(n, 2)))]))
  # WholeGroups
  # !listflatten(!foreach(n, !range(4), [(SUB X2, X2, X5), (VSE8 VectorGroups[n], X2, Unmasked)]))>;
def : RestoreExtraState<
    WholeGroups
  # !listflatten(!foreach(n, [3, 2, 1, 0], [(VLE8 VectorGroups[n], X2, Unmasked), (ADD X2, X2, X5)]))
  # [(LX X5, X2, 32), (LX X6, X2, 40), (VSETVL X0, X5, X6)]
  # !listflatten(!foreach(n, [1, 0], [(LX X5, X2, !mul(8, !add(n, 2))), (CSRRW X0, VectorControls[n], X5)]))
  # [(LX X5, X2, 48), (CSRRW X0, 0x003, X5), (LX X5, X2, 0), (LX X6, X2, 8), (ADDI X2, X2, 64)]>;

//===--- What vectors of integers and of floats share ---===//

def tiny      : Const<[{ return isInt<5>(Imm); }]>;
def tinyCount : Const<[{ return isUInt<5>(Imm); }]>;

multiclass AnyVector<int lanes, int width, string kind> {
  defvar s = Shape<lanes, width, kind>;
  defvar vt = s.VT;
  defvar mask = !cast<ValueType>("v"#lanes#"i1");
  defvar index = Shape<lanes, 64>.VT;
  defvar scale = Scales<[1]>;

  def : VectorPat<(vt (load GPR:$at)), s.Lanes, (!cast<Instruction>("VLE"#width) $at, Unmasked)>;
  def : VectorPat<(store vt:$value, GPR:$at), s.Lanes, (!cast<Instruction>("VSE"#width) $value, $at, Unmasked)>;
  def : VectorPat<(masked_load GPR:$at, mask:$m, vt:$old), s.Lanes, (!cast<Instruction>("VLE"#width#"_MERGE") $old, $at, V0:$m)>;
  def : VectorPat<(vt (masked_load GPR:$at, mask:$m, undef)), s.Lanes, (!cast<Instruction>("VLE"#width) $at, Masked, V0:$m)>;
  def : VectorPat<(masked_store vt:$value, GPR:$at, mask:$m), s.Lanes, (!cast<Instruction>("VSE"#width) $value, $at, Masked, V0:$m)>;

  defvar striding = [!cast<Instruction>("VLSE"#width), !cast<Instruction>("VSSE"#width)];
  def : VectorPat<(vt (strided_load GPR:$at, i64:$stride, mask:$m, undef)), s.Lanes, (striding[0] $at, $stride, Masked, V0:$m)>;
  def : VectorPat<(vt (strided_load GPR:$at, i64:$stride, (mask -1), undef)), s.Lanes, (striding[0] $at, $stride, Unmasked)>;
  def : VectorPat<(strided_store vt:$value, GPR:$at, i64:$stride, mask:$m), s.Lanes, (striding[1] $value, $at, $stride, Masked, V0:$m)>;
  def : VectorPat<(strided_store vt:$value, GPR:$at, i64:$stride, (mask -1)), s.Lanes, (striding[1] $value, $at, $stride, Unmasked)>;

  // An index is not extended with its sign, so only one as wide as an address will do.
  defvar gather = VLUXEI64;
  defvar scatter = VSOXEI64;
  def : VectorPat<(masked_gather GPR:$at, index:$i, mask:$m, vt:$old, scale), s.Mode, (VLUXEI64_MERGE $old, $at, $i, V0:$m)>;
  def : VectorPat<(vt (masked_gather GPR:$at, index:$i, mask:$m, undef, scale)), s.Mode, (gather $at, $i, Masked, V0:$m)>;
  def : VectorPat<(masked_gather GPR:$at, index:$i, (mask -1), vt:$old, scale), s.Mode, (gather $at, $i, Unmasked)> { let AddedComplexity = 9; }
  def : VectorPat<(masked_scatter vt:$value, GPR:$at, index:$i, mask:$m, scale), s.Mode, (scatter $value, $at, $i, Masked, V0:$m)>;
  def : VectorPat<(masked_scatter vt:$value, GPR:$at, index:$i, (mask -1), scale), s.Mode, (scatter $value, $at, $i, Unmasked)>;

  def : VectorPat<(vselect mask:$m, vt:$a, vt:$b), s.Mode, (VMERGE_VVM $b, $a, V0:$m)>;
  def : VectorPat<(vector_permute vt:$a, Shape<lanes, width>.VT:$i), s.Mode, (VRGATHER_VV $a, $i, Unmasked)>;
  def : VectorPat<(vector_compress vt:$a, mask:$m), s.Mode, (VCOMPRESS_VM $a, $m)>;

  if !gt(lanes, 2) then {
    defvar half = Shape<!div(lanes, 2), width, kind>;
    def : Pat<(vt (concat_vectors half.VT:$a, half.VT:$b)),
              (seq half.Mode, (s.RC (VMV_V_V $a)):$low, (s.RC (VMV_V_V $b)):$high, s.Mode, (VSLIDEUP_VI $low, $high, !div(lanes, 2), Unmasked))>;
    def : VectorPat<(half.VT (extract_subvector vt:$a, 0)), half.Mode, (VMV_V_V $a)>;
    def : Pat<(half.VT (extract_subvector vt:$a, tinyCount:$first)),
              (seq s.Mode, (s.RC (VSLIDEDOWN_VI $a, $first, Unmasked)):$moved, half.Mode, (VMV_V_V $moved))>;
  }

  foreach other = LaneCounts in {
    defvar size = !div(!mul(lanes, width), other);
    foreach otherKind = !if(!ge(size, 32), ["i", "f"], ["i"]) in
      if !and(!ge(size, 8), !le(size, 64), !or(!ne(other, lanes), !ne(otherKind, kind))) then
        def : Pat<(vt (bitconvert Shape<other, size, otherKind>.VT:$a)), (same $a)>;
  }
}

// Between lanes and a scalar of type `scalar`.
multiclass Lanes<Shape s, ValueType scalar, Instruction splat, Instruction first, Instruction get> {
  def : VectorPat<(s.VT (splat_vector scalar:$x)), s.Mode, (splat $x)>;
  def : VectorPat<(s.VT (scalar_to_vector scalar:$x)), s.Mode, (first $x)>;
  def : VectorPat<(scalar (extractelt s.VT:$a, 0)), s.Mode, (get $a)> { let AddedComplexity = 2; }
  def : VectorPat<(scalar (extractelt s.VT:$a, tinyCount:$lane)), s.Mode, (get (s.RC (VSLIDEDOWN_VI $a, $lane, Unmasked)))>;
  def : VectorPat<(scalar (extractelt s.VT:$a, GPR:$lane)), s.Mode, (get (s.RC (VSLIDEDOWN_VX $a, $lane, Unmasked)))>;
}

// The type of what `op` gives. A comparison's would be left open, and its instructions give only masks.
class Given<SDPatternOperator op, Shape s> {
  ValueType VT = !if(!eq(!substr(!cast<string>(op), 0, 3), "set"), !cast<ValueType>("v"#s.VT.Lanes#"i1"), s.VT);
}

// `op` on two vectors, and on a vector and a scalar. `letter` is that of the scalar.
multiclass Paired<SDPatternOperator op, Shape s, ValueType scalar, string name, string letter = "X"> {
  def : VectorPat<(Given<op, s>.VT (op s.VT:$a, s.VT:$b)), s.Mode, (!cast<Instruction>(name#"_VV") $a, $b, Unmasked)>;
  def : VectorPat<(Given<op, s>.VT (op s.VT:$a, (s.VT (splat_vector scalar:$b)))), s.Mode,
                  (!cast<Instruction>(name#"_V"#letter) $a, $b, Unmasked)>;
}

//===--- Integers ---===//

class ByName<string node, string name> {
  SDPatternOperator Op = !cast<SDPatternOperator>(node);
  string Name = name;
}
defvar WithTiny = [ByName<"add", "VADD">, ByName<"and", "VAND">, ByName<"or", "VOR">, ByName<"xor", "VXOR">, ByName<"seteq", "VMSEQ">,
                   ByName<"setne", "VMSNE">, ByName<"setle", "VMSLE">, ByName<"setule", "VMSLEU">];
defvar WithCount = [ByName<"shl", "VSLL">, ByName<"srl", "VSRL">, ByName<"sra", "VSRA">];
defvar WithoutImmediate = [ByName<"sub", "VSUB">, ByName<"mul", "VMUL">, ByName<"mulhs", "VMULH">, ByName<"mulhu", "VMULHU">,
                           ByName<"sdiv", "VDIV">, ByName<"udiv", "VDIVU">, ByName<"srem", "VREM">, ByName<"urem", "VREMU">,
                           ByName<"smin", "VMIN">, ByName<"smax", "VMAX">, ByName<"umin", "VMINU">, ByName<"umax", "VMAXU">,
                           ByName<"saddsat", "VSADD">, ByName<"uaddsat", "VSADDU">, ByName<"ssubsat", "VSSUB">,
                           ByName<"usubsat", "VSSUBU">, ByName<"setlt", "VMSLT">, ByName<"setult", "VMSLTU">];

foreach lanes = LaneCounts in
  foreach width = IntegerWidths in {
    defvar s = Shape<lanes, width>;
    defvar vt = s.VT;
    defvar scalar = !if(!eq(width, 64), i64, i32);
    defvar mask = !cast<ValueType>("v"#lanes#"i1");
    defm : AnyVector<lanes, width, "i">;
    defm : Lanes<s, scalar, VMV_V_X, VMV_S_X, VMV_X_S>;

    def : VectorPat<(vt tiny:$x), s.Mode, (VMV_V_I $x)> { let AddedComplexity = 2; }
    def : Pat<(vt small:$x), (seq (ADDI X0, $x):$number, s.Mode, (VMV_V_X $number))> { let AddedComplexity = 1; }
    def : Pat<(vt fits32:$x), (seq (LI32 (Upper20 $x), (Lower12 $x)):$number, s.Mode, (VMV_V_X $number))>;

    foreach row = !listconcat(WithTiny, WithCount, WithoutImmediate) in
      defm : Paired<row.Op, s, scalar, row.Name>;
    foreach row = WithTiny # [ByName<"setgt", "VMSGT">, ByName<"setugt", "VMSGTU">] in
      def : VectorPat<(Given<row.Op, s>.VT (row.Op vt:$a, tiny:$b)), s.Mode,
                      (!cast<Instruction>(row.Name#"_VI") $a, $b, Unmasked)>;
    foreach row = WithCount in
      def : VectorPat<(row.Op vt:$a, tinyCount:$b), s.Mode, (!cast<Instruction>(row.Name#"_VI") $a, $b, Unmasked)>;
    def : VectorPat<(sub tiny:$a, vt:$b), s.Mode, (VRSUB_VI $b, $a, Unmasked)>;
    def : VectorPat<(add vt:$sum, (mul vt:$a, vt:$b)), s.Mode, (VMACC_VV $sum, $a, $b, Unmasked)>;
    def : VectorPat<(vselect mask:$m, tiny:$a, vt:$b), s.Mode, (VMERGE_VIM $b, $a, V0:$m)>;

    // A reduction starts from a lane of a second vector, which may be its own where that changes nothing.
    foreach row = [ByName<"vecreduce_and", "AND">, ByName<"vecreduce_or", "OR">, ByName<"vecreduce_smin", "MIN">,
                   ByName<"vecreduce_smax", "MAX">, ByName<"vecreduce_umin", "MINU">, ByName<"vecreduce_umax", "MAXU">] in
      def : VectorPat<(scalar (row.Op vt:$a)), s.Mode, (VMV_X_S (!cast<Instruction>("VRED"#row.Name#"_VS") $a, $a, Unmasked))>;
    foreach row = [ByName<"vecreduce_add", "SUM">, ByName<"vecreduce_xor", "XOR">] in
      def : VectorPat<(scalar (row.Op vt:$a)), s.Mode, (VMV_X_S (!cast<Instruction>("VRED"#row.Name#"_VS") $a, (VMV_S_X X0), Unmasked))>;

    foreach row = [(ops sext, -1), (ops zext, 1), (ops anyext, 1)] in
      def : VectorPat<(vt (!getdagarg<SDNode>(row, 0) mask:$m)), s.Mode, (VMERGE_VIM (s.RC (VMV_V_I 0)), !getdagarg<int>(row, 1), V0:$m)>;
    def : VectorPat<(mask (trunc vt:$a)), s.Mode, (VMSNE_VI (s.RC (VAND_VI $a, 1, Unmasked)), 0, Unmasked)>;

    foreach narrow = !filter(other, IntegerWidths, !lt(other, width)) in {
      defvar from = Shape<lanes, narrow>;
      foreach row = [ByName<"sext", "VSEXT">, ByName<"zext", "VZEXT">, ByName<"anyext", "VZEXT">] in
        def : VectorPat<(vt (row.Op from.VT:$a)), s.Mode, (!cast<Instruction>(row.Name#"_VF"#!div(width, narrow)) $a, Unmasked)>;
      if !eq(!mul(narrow, 2), width) then
        def : VectorPat<(from.VT (trunc vt:$a)), from.Mode, (VNSRL_WI $a, 0, Unmasked)>;
      else
        def : Expand<(from.VT (trunc vt:$a)), (trunc (Shape<lanes, !div(width, 2)>.VT (trunc vt:$a)))>;
    }
  }

// The offsets of a gather or a scatter from its indices.
foreach lanes = LaneCounts in
  def : Pat<(shl (Shape<lanes, 64>.VT (sext Shape<lanes, 32>.VT:$a)), Const<[{ return Imm >= 0 && Imm < 11; }]>:$amount),
            (seq (ADDI X0, (Computed<[{ return 1 << Imm; }]> $amount)):$factor, Shape<lanes, 32>.Mode, (VWMUL_VX $a, $factor, Unmasked))>;

//===--- Floating point ---===//

defvar FloatPairs = [ByName<"fadd", "VFADD">, ByName<"fsub", "VFSUB">, ByName<"fmul", "VFMUL">, ByName<"fdiv", "VFDIV">,
                     ByName<"fminnum", "VFMIN">, ByName<"fmaxnum", "VFMAX">, ByName<"fminimumnum", "VFMIN">,
                     ByName<"fmaximumnum", "VFMAX">, ByName<"fcopysign", "VFSGNJ">, ByName<"setoeq", "VMFEQ">,
                     ByName<"setune", "VMFNE">, ByName<"setolt", "VMFLT">, ByName<"setole", "VMFLE">];

foreach lanes = LaneCounts in {
  foreach width = FloatWidths in {
    defvar s = Shape<lanes, width, "f">;
    defvar vt = s.VT;
    defvar integer = Shape<lanes, width>.VT;
    defvar scalar = !cast<ValueType>("f"#width);
    defm : AnyVector<lanes, width, "f">;
    defm : Lanes<s, scalar, VFMV_V_F, VFMV_S_F, VFMV_F_S>;

    foreach row = FloatPairs in
      defm : Paired<row.Op, s, scalar, row.Name, "F">;
    def : VectorPat<(vt 0), s.Mode, (VMV_V_I 0)>;
    // A sum starts from minus zero, which changes nothing.
    def : Pat<(scalar (vecreduce_fadd vt:$a)),
              (seq (SLLI (ADDI X0, -1), !sub(width, 1)):$zero, s.Mode, (VFMV_F_S (VFREDUSUM_VS $a, (VMV_S_X $zero), Unmasked)))>;
    def : VectorPat<(fneg vt:$a), s.Mode, (VFSGNJN_VV $a, $a, Unmasked)>;
    def : VectorPat<(fabs vt:$a), s.Mode, (VFSGNJX_VV $a, $a, Unmasked)>;
    def : VectorPat<(fsqrt vt:$a), s.Mode, (VFSQRT_V $a, Unmasked)>;
    def : VectorPat<(fma vt:$a, vt:$b, vt:$sum), s.Mode, (VFMACC_VV $sum, $a, $b, Unmasked)>;
    def : VectorPat<(fma (vt (splat_vector scalar:$a)), vt:$b, vt:$sum), s.Mode, (VFMACC_VF $sum, $a, $b, Unmasked)>;
    def : VectorPat<(vt (sint_to_fp integer:$a)), s.Mode, (VFCVT_F_X_V $a, Unmasked)>;
    def : VectorPat<(vt (uint_to_fp integer:$a)), s.Mode, (VFCVT_F_XU_V $a, Unmasked)>;
    def : VectorPat<(integer (fp_to_sint vt:$a)), s.Mode, (VFCVT_RTZ_X_F_V $a, Unmasked)>;
    def : VectorPat<(integer (fp_to_uint vt:$a)), s.Mode, (VFCVT_RTZ_XU_F_V $a, Unmasked)>;
  }

  // The mode of a conversion is that of its narrower side.
  defvar mode = Shape<lanes, 32>.Mode;
  defvar singles = Shape<lanes, 32, "f">.VT;
  defvar doubles = Shape<lanes, 64, "f">.VT;
  defvar words = Shape<lanes, 32>.VT;
  def : VectorPat<(doubles (fpextend singles:$a)), mode, (VFWCVT_F_F_V $a, Unmasked)>;
  def : VectorPat<(singles (fpround doubles:$a)), mode, (VFNCVT_F_F_W $a, Unmasked)>;
  def : VectorPat<(doubles (sint_to_fp words:$a)), mode, (VFWCVT_F_X_V $a, Unmasked)>;
  def : VectorPat<(doubles (uint_to_fp words:$a)), mode, (VFWCVT_F_XU_V $a, Unmasked)>;
  def : VectorPat<(words (fp_to_sint doubles:$a)), mode, (VFNCVT_RTZ_X_F_W $a, Unmasked)>;
  def : VectorPat<(words (fp_to_uint doubles:$a)), mode, (VFNCVT_RTZ_XU_F_W $a, Unmasked)>;
}

//===--- Masks ---===//

foreach lanes = LaneCounts in {
  defvar mask = !cast<ValueType>("v"#lanes#"i1");
  defvar mode = Shape<lanes, 16>.Lanes;
  foreach row = [ByName<"and", "VMAND">, ByName<"or", "VMOR">, ByName<"xor", "VMXOR">] in
    def : VectorPat<(row.Op mask:$a, mask:$b), mode, (!cast<Instruction>(row.Name#"_MM") $a, $b)>;
  def : VectorPat<(not mask:$a), mode, (VMNAND_MM $a, $a)>;
  def : VectorPat<(and mask:$a, (not mask:$b)), mode, (VMANDN_MM $a, $b)>;
  def : VectorPat<(mask 0), mode, (VMXOR_MM V0, V0)>;
  def : VectorPat<(mask -1), mode, (VMXNOR_MM V0, V0)>;
  def : Pat<(i32 (mask_bits mask:$a)),
            (seq Shape<lanes, 16>.Mode, (VMV_X_S $a):$all, (SRLI (SLLI $all, !sub(XLen, lanes)), !sub(XLen, lanes)))>;
}

// Calls pass every vector in the registers of a scalable one.
include "scalable.td"
include "scalable_patterns.td"
