// Selection for scalable vectors, with their frames.

//===--- Copies, spills and frames ---===//

def : CopyRegister<ZPR, ZPR, [(ORRzd $dst, $src, $src)]>;
def : CopyRegister<PPR, PPR, [(ORRp $dst, $src, $src, $src)]>;
foreach row = [(ops ZPR, "z", ADDVL), (ops PPR, "p", ADDPL)] in {
  defvar rc = !getdagarg<RegisterClass>(row, 0);
  def : SpillRegister<rc, [(Op<"STR"#!getdagarg<string>(row, 1)>.I $reg, $base, $offset)]>;
  def : ReloadRegister<rc, [(Op<"LDR"#!getdagarg<string>(row, 1)>.I $reg, $base, $offset)]>;
  def : AddScalable<rc, [(!getdagarg<Instruction>(row, 2) $dst, $src, $imm)]>;
}
def : ProbeStackDownTo<[(label $again), (SUBXri SP, SP, (Minus $step), 0), (STRXui XZR, SP, 0), (CMPXrx64 SP, $bottom, UXTX, 0), (Bcc $again, HI)]>;

foreach s = ZSizes in {
  defvar multiple = PatLeaf<(imm), "return Imm > 0 && Imm <= 16 * "#s.Lanes#" && Imm % "#s.Lanes#" == 0;",
                            SDNodeXForm<imm, "return Imm / "#s.Lanes#";">>;
  def : Pat<(i64 (vscale multiple:$times)), (Op<"CNT"#s.Unit#"z">.I AllLanes, $times)>;
  def : Pat<(add i64:$x, (vscale multiple:$times)), (Op<"INC"#s.Unit#"z">.I $x, AllLanes, $times)>;
}
def whole_registers : PatLeaf<(imm), [{ return isShiftedInt<6, 4>(Imm); }], SDNodeXForm<imm, [{ return Imm / 16; }]>>;
def : Pat<(i64 (vscale whole_registers:$count)), (RDVL $count)>;
def : Pat<(add i64:$x, (vscale whole_registers:$count)), (ADDVL $x, $count)> { let AddedComplexity = 1; }
def SelectRegistersAway : Selector<[Case<(add i64:$base, (vscale whole_registers:$count)), (ops $base, $count)>, Case<(i64 $base), (ops $base, 0)>]>;
def registers_away : ComplexPattern<i64, 2, "SelectRegistersAway", complexity = 5>;
def : Pat<(i64 (vscale 1)), (UBFMXri (CNTDz AllLanes, 1), 1, 63)>;

//===--- Types ---===//

class Scalable<ValueType type> {
  ValueType VT = type;
  ValueType Mask = !cast<ValueType>("nxv"#type.Lanes#"i1");
  // The sizes of the containers and of the lanes.
  LaneSize C = ZSizes[!sub(4, !logtwo(type.Lanes))];
  LaneSize E = !if(!eq(type.ElementBits, 1), C, ZSizes[!if(!eq(type.ElementBits, 1), 0, !sub(!logtwo(type.ElementBits), 3))]);
  bit IsInt = !eq(type.Kind, "int");
  string Element = !substr(!cast<string>(type), !size("nxv"#type.Lanes));
  ValueType Scalar = !if(!and(IsInt, !lt(type.ElementBits, 32)), i32, !cast<ValueType>(Element));
  ValueType Half = !if(!gt(type.Lanes, 2), !cast<ValueType>("nxv"#!div(type.Lanes, 2)#Element), untyped);
  dag All = (Z<"PTRUE", C>.I AllLanes);
}
class Scalables<list<ValueType> types> { list<Scalable> All = !foreach(type, types, Scalable<type>); }
defvar SveIntegers = Scalables<!filter(type, SveData, !eq(type.Kind, "int"))>.All;
defvar SveFloats = Scalables<!filter(type, SveData, !eq(type.Kind, "float"))>.All;

//===--- Predicates ---===//

foreach s = Scalables<SveMasks>.All in {
  defvar mask = s.VT;
  def : Pat<(mask 0), (PFALSE)>;
  def : Pat<(mask -1), s.All>;
  def : Pat<(and mask:$a, $b), (ANDp $a, $a, $b)>;
  def : Pat<(and mask:$a, (not $b)), (BICp $a, $a, $b)>;
  def : Pat<(or mask:$a, $b), (SELp $a, $a, $b)>;
  def : Pat<(xor mask:$a, $b), (EORp s.All, $a, $b)>;
  def : Pat<(not mask:$a), (NANDp s.All, $a, $a)>;
  def : Pat<(vselect mask:$m, mask:$a, $b), (SELp $m, $a, $b)>;
  def : Pat<(mask (active_lane_mask i64:$from, i64:$to)), (Z<"WHILELOX", s.C>.I $from, $to)>;
  def : Pat<(mask (splat_vector i32:$x)), (Z<"WHILELOX", s.C>.I XZR, (SBFMXri $x, 0, 0))>;
  def : Pat<(i64 (count_lanes mask:$m)), (Z<"CNTP", s.C>.I $m, $m)>;
  def : Pat<(vector_reverse mask:$m), (Op<"REVp"#s.C.Letter>.I $m)>;
  if !gt(mask.Lanes, 2) then {
    def : Pat<(mask (concat_vectors s.Half:$a, $b)), (Op<"UZP1p"#s.C.Letter>.I $a, $b)>;
    def : Pat<(s.Half (extract_subvector mask:$m, 0)), (PUNPKLO $m)>;
    def : Pat<(s.Half (extract_subvector mask:$m, !div(mask.Lanes, 2))), (PUNPKHI $m)>;
  }
}

//===--- What vectors of any lanes share ---===//

defvar Interleavings = [NodeAs<interleave_low, "ZIP1">, NodeAs<interleave_high, "ZIP2">, NodeAs<deinterleave_even, "UZP1">, NodeAs<deinterleave_odd, "UZP2">];
foreach s = Scalables<SveMasks>.All in
foreach row = Interleavings in
  def : Pat<(row.Node s.VT:$a, $b), (Op<row.Name#"p"#s.C.Letter>.I $a, $b)>;

foreach s = Scalables<SveData>.All in {
  defvar type = s.VT;
  defvar mask = s.Mask;
  defvar own = s.E.Unit#"z"#s.C.Letter;
  def : Pat<(type 0), (DUPzd_imm 0, 0)>;
  def : Pat<(vselect mask:$m, type:$a, $b), (Z<"SEL", s.C>.I $m, $a, $b)>;
  def : Pat<(vector_reverse type:$a), (Z<"REV", s.C>.I $a)>;
  def : Pat<(vector_splice type:$a, $b, i64:$start), (Z<"SPLICE", s.C>.I (NANDp s.All, (Z<"WHILELOX", s.C>.I XZR, $start):$skipped, $skipped), $a, $b)>;
  foreach row = Interleavings in
    def : Pat<(row.Node type:$a, $b), (Z<row.Name, s.C>.I $a, $b)>;
  if !gt(type.Lanes, 2) then {
    def : Pat<(type (concat_vectors s.Half:$a, $b)), (Z<"UZP1", s.C>.I $a, $b)>;
    foreach row = [[0, 0], [1, !div(type.Lanes, 2)]] in
      def : Pat<(s.Half (extract_subvector type:$a, row[1])), (Z<["UUNPKLO", "UUNPKHI"][row[0]], Scalable<s.Half>.C>.I $a)>;
  }
  foreach other = !filter(other, SveData, !and(!eq(other.Size, type.Size), !ne(other, type), !or(!eq(type.Size, 128), !eq(other.Lanes, type.Lanes)))) in
    def : Pat<(type (bitconvert other:$a)), (same $a)>;
  if !eq(type.Size, 128) then
    def : Pat<(!cast<ValueType>("v"#type.Lanes#s.Element) (extract_subvector type:$a, 0)), (ORRv16b $a, $a)>;

  foreach fill = [(ops undef), (ops 0)] in
    defm : Consecutive<type, masked_load, (ops), !con((ops mask:$m), fill), "LD1"#own, s.E, (ops $m)>;
  defm : Consecutive<type, masked_store, (ops type:$x), (ops mask:$m), "ST1"#own, s.E, (ops $x, $m)>;
  defm : Consecutive<type, load, (ops), (ops), "LD1"#own, s.E, (ops s.All)>;
  defm : Consecutive<type, store, (ops type:$x), (ops), "ST1"#own, s.E, (ops $x, s.All)>;
  if !eq(type.Size, 128) then {
    def : Pat<(type (load registers_away:$at)), (LDRz $at)>;
    def : Pat<(store type:$x, registers_away:$at), (STRz $x, $at)>;
  }

  if !eq(type.Size, 128) then
  foreach count = 2...4 in {
    defvar fields = RecordFields<s.E, count, type>;
    def : Pat<(type (!cast<SDPatternOperator>("segment_load"#count) i64:$at, mask:$m)), fields.Loaded>;
    def : Pat<!setdagop(!con(fields.Given, (ops i64:$at, mask:$m)), !cast<SDPatternOperator>("segment_store"#count)), fields.Stored>;
  }

  if !le(type.Lanes, 4) then
  foreach indices = [nxv4i32, nxv2i32, nxv2i64] in
  foreach scales = !cond(!ne(indices.Lanes, type.Lanes): []<int>, s.E.Log: [0, 1], true: [0]) in {
    defvar name = own#!if(!eq(indices, nxv2i64), "_lsl", "_sxtw")#!if(scales, "_scaled", "");
    defvar scale = !if(scales, !div(s.E.Bits, 8), 1);
    foreach fill = [(type undef), (type 0)] in
      def : Pat<(masked_gather i64:$at, indices:$i, mask:$m, fill, scale), (Op<"LD1"#name>.I $m, $at, $i)>;
    def : Pat<(masked_scatter type:$x, i64:$at, indices:$i, mask:$m, scale), (Op<"ST1"#name>.I $x, $m, $at, $i)>;
  }

  if !ne(type.Kind, "bfloat") then {
    defvar variant = !if(s.IsInt, "", "_float");
    // An integer is given in a register as wide as its container, and is taken from one as wide as itself.
    defvar size = !if(s.IsInt, s.C, s.E);
    defvar isHere = (Z<"CMPEQ", s.C>.I s.All, (Z<"INDEX", s.C>.I 0, 1), (Z<"DUP", s.C>.I $i));
    def : Pat<(type (splat_vector s.Scalar:$x)), (Z<"DUP", s.E, !if(s.IsInt, "", "_first")>.I $x)>;
    def : Pat<(extractelt type:$a, i64:$i), (Z<"LASTB", s.E, variant>.I (Z<"WHILELSX", s.C>.I XZR, $i), $a)>;
    def : Pat<(extractelt type:$a, 0), !if(s.IsInt, (V<"UMOV", VScalars[s.E.Log]>.I $a, 0), (ByLane<"DUP", VScalars[s.E.Log]>.I $a, 0))>;
    def : Pat<(insertelt type:$a, s.Scalar:$x, i64:$i), (Z<"CPY", size, variant>.I $a, isHere, $x)>;
    def : Pat<(insertelt type:$a, s.Scalar:$x, 0), (Z<"CPY", size, variant>.I $a, (Z<"PTRUE", s.C>.I 1), $x)>;
  }
}
def : Pat<(nxv16i1 (load i64:$at)), (LDRp $at, 0)>;
def : Pat<(store nxv16i1:$m, i64:$at), (STRp $m, $at, 0)>;

// Under a predicate that has every lane.
multiclass Governed<Scalable s, list<NodeAs> ofOne, list<NodeAs> ofTwo> {
  foreach row = ofOne in def : Pat<(row.Node s.VT:$a), (Z<row.Name, s.E>.I (IMPLICIT_DEF), s.All, $a)>;
  foreach row = ofTwo in def : Pat<(row.Node s.VT:$a, $b), (Z<row.Name, s.E, "_merge">.I s.All, $a, $b)> { let AddedCost = 1; }
}
// A comparison, alone and with a mask that it is restricted to.
multiclass Tests<Scalable s, dag test, Instruction inst, dag operands> {
  def : Pat<(s.Mask test), !setdagop(!con((ops s.All), operands), inst)>;
  def : Pat<(and s.Mask:$m, test), !setdagop(!con((ops $m), operands), inst)>;
}

//===--- Integers ---===//

def signed_byte   : PatLeaf<(imm), [{ return isInt<8>(Imm); }]>;
def unsigned_byte : PatLeaf<(imm), [{ return isUInt<8>(Imm); }]>;
def negated_byte  : PatLeaf<(imm), [{ return isUInt<8>(-Imm); }], SDNodeXForm<imm, [{ return -Imm; }]>>;

foreach s = SveIntegers in {
  defvar type = s.VT;
  defvar E = s.E;
  defvar unshifted = !if(E.Log, (ops 0), (ops));
  def : Pat<(type signed_byte:$x), !setdagop(!con((ops $x), unshifted), Z<"DUP", E, "_imm">.I)>;
  def : Pat<(type (step_vector)), (Z<"INDEX", s.C>.I 0, 1)>;
  foreach row = [NodeAs<add, "ADD">, NodeAs<sub, "SUB">, NodeAs<mul, "MUL">, NodeAs<mulhs, "SMULH">, NodeAs<mulhu, "UMULH">, NodeAs<saddsat, "SQADD">,
                 NodeAs<uaddsat, "UQADD">, NodeAs<ssubsat, "SQSUB">, NodeAs<usubsat, "UQSUB">] in
    def : Pat<(row.Node type:$a, $b), (Z<row.Name, E>.I $a, $b)>;
  foreach row = [NodeAs<and, "AND">, NodeAs<or, "ORR">, NodeAs<xor, "EOR">, NodeAs<Inverting<and>, "BIC">] in {
    def : Pat<(row.Node type:$a, $b), (Z<row.Name, zd>.I $a, $b)>;
    if !and(!ge(E.Log, 2), !ne(row.Name, "BIC")) then
      def : Pat<(row.Node type:$a, !cast<Operand>("bitmask"#E.Bits):$b), (Z<row.Name, E, "_imm">.I $a, $b)>;
  }
  defm : Governed<s, [NodeAs<abs, "ABS">, NodeAs<ineg, "NEG">, NodeAs<ctlz, "CLZ">, NodeAs<ctpop, "CNT">, NodeAs<bitreverse, "RBIT">]
                     # !if(E.Log, [NodeAs<bswap, "REVB">], []<NodeAs>),
                  [NodeAs<mul, "MUL">, NodeAs<mulhs, "SMULH">, NodeAs<mulhu, "UMULH">, NodeAs<smax, "SMAX">, NodeAs<smin, "SMIN">, NodeAs<umax, "UMAX">,
                   NodeAs<umin, "UMIN">, NodeAs<shl, "LSL">, NodeAs<srl, "LSR">, NodeAs<sra, "ASR">, NodeAs<avgceilu, "URHADD">]
                  # !if(!ge(E.Log, 2), [NodeAs<sdiv, "SDIV">, NodeAs<udiv, "UDIV">], []<NodeAs>)>;
  def : Pat<(add type:$sum, (mul $a, $b)), (Z<"MLA", E>.I s.All, $sum, $a, $b)>;
  def : Pat<(sub type:$sum, (mul $a, $b)), (Z<"MLS", E>.I s.All, $sum, $a, $b)>;
  def : Pat<(add type:$a, unsigned_byte:$x), !setdagop(!con((ops $a, $x), unshifted), Z<"ADD", E, "_imm">.I)>;
  def : Pat<(add type:$a, negated_byte:$x), !setdagop(!con((ops $a, $x), unshifted), Z<"SUB", E, "_imm">.I)>;
  def : Pat<(shl type:$a, A64Imm<!add(E.Log, 3)>:$by), (Z<"LSL", E, "_imm">.I $a, $by)>;
  def : Pat<(srl type:$a, ShiftedRight<E.Bits>:$by), (Z<"LSR", E, "_imm">.I $a, $by)>;
  def : Pat<(sra type:$a, ShiftedRight<E.Bits>:$by), (Z<"ASR", E, "_imm">.I $a, $by)>;
  if !lt(E.Log, 2) then
  foreach row = [[sdiv, sext], [udiv, zext]] in
  if !le(type.Lanes, 4) then {
    defvar wide = !cast<ValueType>("nxv"#type.Lanes#"i32");
    def : Expand<(row[0] type:$a, $b), (trunc (row[0] (wide (row[1] $a)), (row[1] $b)))>;
  }

  foreach row = [NodeAs<seteq, "EQ">, NodeAs<setne, "NE">, NodeAs<setge, "GE">, NodeAs<setgt, "GT">, NodeAs<setuge, "HS">, NodeAs<setugt, "HI">,
                 NodeAs<Swapped<setle>, "GE">, NodeAs<Swapped<setlt>, "GT">, NodeAs<Swapped<setule>, "HS">, NodeAs<Swapped<setult>, "HI">] in
    defm : Tests<s, (row.Node type:$a, $b), Z<"CMP"#row.Name, E>.I, (ops $a, $b)>;
  foreach row = [NodeAs<seteq, "EQ">, NodeAs<setne, "NE">, NodeAs<setgt, "GT">, NodeAs<setlt, "LT">, NodeAs<setugt, "HI">, NodeAs<setult, "LO">] in
    defm : Tests<s, (row.Node type:$a, !if(!or(!eq(row.Name, "HI"), !eq(row.Name, "LO")), A64Imm<7>, A64Imm<5, true>):$b),
                 Z<"CMP"#row.Name, E, "_imm">.I, (ops $a, $b)>;

  foreach row = [(ops sext, -1), (ops zext, 1), (ops anyext, 1)] in
    def : Pat<(type (!getdagarg<SDNode>(row, 0) s.Mask:$m)), !setdagop(!con((ops $m, !getdagarg<int>(row, 1)), unshifted), Z<"CPY", E, "_zero">.I)>;
  def : Pat<(s.Mask (trunc type:$a)), (Z<"CMPLT", E, "_imm">.I s.All, (Z<"LSL", E, "_imm">.I $a, !sub(E.Bits, 1)), 0)>;
  foreach from = !filter(from, SveIntegers, !and(!eq(from.Mask, s.Mask), !lt(from.E.Log, E.Log))) in {
    def : Pat<(from.VT (trunc type:$a)), (same $a)>;
    def : Pat<(type (anyext from.VT:$a)), (same $a)>;
    foreach row = [NodeAs<sext, "S">, NodeAs<zext, "U">] in {
      if !and(!eq(E, s.C), !eq(!add(from.E.Log, 1), E.Log)) then
      foreach half = [[0, 0], [1, type.Lanes]] in
        def : Pat<(type (row.Node (from.VT (extract_subvector !cast<ValueType>("nxv"#!mul(2, type.Lanes)#from.Element):$a, half[1])))),
                  (Z<row.Name#["UNPKLO", "UNPKHI"][half[0]], E>.I $a)>;
      def : Pat<(type (row.Node from.VT:$a)), (Z<row.Name#"XT"#from.E.Unit, E>.I (IMPLICIT_DEF), s.All, $a)>;
      defm : Consecutive<type, PatFrag<(ops node:$at), (row.Node (from.VT (load $at)))>, (ops), (ops),
                         !if(!eq(row.Name, "S"), "LD1S", "LD1")#from.E.Unit#"z"#s.C.Letter, from.E, (ops s.All)>;
    }
  }
  foreach row = [NodeAs<vecreduce_add, "UADDV">, NodeAs<vecreduce_and, "ANDV">, NodeAs<vecreduce_or, "ORV">, NodeAs<vecreduce_xor, "EORV">,
                 NodeAs<vecreduce_smax, "SMAXV">, NodeAs<vecreduce_smin, "SMINV">, NodeAs<vecreduce_umax, "UMAXV">, NodeAs<vecreduce_umin, "UMINV">] in
    def : Pat<(s.Scalar (row.Node type:$a)), (Crossing<s.Scalar, true>.F (Z<row.Name, E>.I s.All, $a))>;
}

// Sums of the products of four neighbours, or of two.
foreach row = [NodeAs<group_dot_s, "S">, NodeAs<group_dot_u, "U">] in
foreach s = ZFloats in
foreach less = !if(!eq(s, zh), [1], [1, 2]) in {
  defvar from = ZSizes[!sub(s.Log, less)].Integers;
  defvar onto = OutPatFrag<(ops node:$sum, node:$x, node:$y), !if(!eq(less, 2), (Z<row.Name#"DOT", !if(!eq(s, zh), zs, s)>.I $sum, $x, $y),
                                                                   (Z<row.Name#"MLALT", s>.I (Z<row.Name#"MLALB", s>.I $sum, $x, $y), $x, $y))>;
  def : Pat<(s.Integers (row.Node from:$a, $b)), (onto (DUPzd_imm 0, 0), $a, $b)>;
  def : Pat<(add s.Integers:$c, (row.Node from:$a, $b)), (onto $c, $a, $b)>;
}

//===--- Floats ---===//

foreach s = SveFloats in {
  defvar type = s.VT;
  defvar E = s.E;
  defvar arithmetic = [NodeAs<fadd, "FADD">, NodeAs<fsub, "FSUB">, NodeAs<fmul, "FMUL">];
  def : Pat<(type short_float:$x), (Z<"FDUP", E>.I $x)>;
  // What is above a lane in its container must raise no exception.
  if !eq(E, s.C) then
  foreach row = arithmetic in
    def : Pat<(row.Node type:$a, $b), (Z<row.Name, E>.I $a, $b)>;
  defm : Governed<s, [NodeAs<fabs, "FABS">, NodeAs<fneg, "FNEG">, NodeAs<fsqrt, "FSQRT">]
                     # !foreach(row, Roundings, NodeAs<!cast<SDNode>(row[1]), "FRINT"#row[0]>),
                  !if(!eq(E, s.C), []<NodeAs>, arithmetic)
                  # [NodeAs<fdiv, "FDIV">, NodeAs<fmaxnum, "FMAXNM">, NodeAs<fminnum, "FMINNM">, NodeAs<fmaximum, "FMAX">,
                     NodeAs<fminimum, "FMIN">]>;
  def : Pat<(fused_sum type:$sum, $a, $b), (Z<"FMLA", E>.I s.All, $sum, $a, $b)>;
  def : Pat<(fused_difference type:$sum, $a, $b), (Z<"FMLS", E>.I s.All, $sum, $a, $b)>;
  foreach row = [NodeAs<setoeq, "EQ">, NodeAs<setune, "NE">, NodeAs<setoge, "GE">, NodeAs<setogt, "GT">, NodeAs<setuo, "UO">,
                 NodeAs<Swapped<setole>, "GE">, NodeAs<Swapped<setolt>, "GT">] in
    def : Pat<(s.Mask (row.Node type:$a, $b)), (Z<"FCM"#row.Name, E>.I s.All, $a, $b)>;
  foreach row = [NodeAs<vecreduce_fadd, "FADDV">, NodeAs<vecreduce_fmaxnum, "FMAXNMV">, NodeAs<vecreduce_fminnum, "FMINNMV">] in
    def : Pat<(s.Scalar (row.Node type:$a)), (Z<row.Name, E>.I s.All, $a)>;
  def : Pat<(vecreduce_seq_fadd s.Scalar:$start, type:$a), (Z<"FADDA", E>.I s.All, $start, $a)>;

  foreach from = !filter(from, SveFloats, !and(!eq(from.Mask, s.Mask), !ne(from, s))) in
    def : Pat<(type (!if(!lt(from.E.Log, E.Log), fpextend, fpround) from.VT:$a)), (Op<"FCVTz"#E.Letter#from.E.Letter>.I (IMPLICIT_DEF), s.All, $a)>;
  foreach integer = !filter(integer, SveIntegers, !eq(integer.Mask, s.Mask)) in
  foreach row = [["S", "sint", "sext"], ["U", "uint", "zext"]] in {
    defvar toFloat = !cast<SDNode>(row[1]#"_to_fp");
    defvar least = !if(!eq(E, zh), zh, zs);
    defvar isDirect = !ge(integer.E.Log, least.Log);
    defvar size = !if(isDirect, integer.E, least);
    if isDirect then
      def : Pat<(type (toFloat integer.VT:$a)), (Op<row[0]#"CVTFz"#E.Letter#size.Letter>.I (IMPLICIT_DEF), s.All, $a)>;
    else
      def : Expand<(type (toFloat integer.VT:$a)), (toFloat (!cast<ValueType>("nxv"#type.Lanes#"i"#size.Bits) (!cast<SDNode>(row[2]) $a)))>;
    foreach suffix = !if(isDirect, ["", "_sat"], [""]) in
      def : Pat<(integer.VT (!cast<SDNode>("fp_to_"#row[1]#suffix) type:$a)), (Op<"FCVTZ"#row[0]#"z"#size.Letter#E.Letter>.I (IMPLICIT_DEF), s.All, $a)>;
  }
}
