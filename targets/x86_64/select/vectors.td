// Vectors of integers, and what is the same for all vectors.

defvar Bytes = [Shape<v16i8, "B">, Shape<v32i8, "B">];
defvar Words = [Shape<v8i16, "W">, Shape<v16i16, "W">];
defvar Doubles = [Shape<v4i32, "D">, Shape<v8i32, "D">];
defvar Quads = [Shape<v2i64, "Q">, Shape<v4i64, "Q">];
defvar Integers = Bytes # Words # Doubles # Quads;

//===--- Whole vectors ---===//

foreach rc = [VR128, VR256] in {
  defvar isWide = !eq(rc, VR256);
  def : Pat<(bitconvert rc:$x), (same $x)>;
  foreach type = rc.RegTypes in {
    def : Pat<(type (load addr:$a)), (!if(isWide, VMOVUPSYrm, MOVUPSrm) $a)>;
    def : Pat<(store type:$x, addr:$a), (!if(isWide, VMOVUPSYmr, MOVUPSmr) $a, $x)>;
    def : Pat<(type 0), (!if(isWide, AVX_SET0, V_SET0))>;
    def : Pat<(type -1), (!if(isWide, AVX2_SETALLONES, V_SETALLONES))>;
  }
}

foreach s = Integers # VectorFloats in {
  defvar type = s.VT;
  defvar plain = Shape<type>;
  defvar blend = !cond(!eq(type.ElementBits, 32): "BLENDVPS", !eq(type.ElementBits, 64): "BLENDVPD", true: "PBLENDVB");
  def : Pat<(vselect s.Mask:$m, type:$a, type:$b), (ForAVX<plain, "V"#blend, "rrr">.I $b, $a, $m)>;
  // It looks only at the signs.
  if !ne(type.ElementBits, 16) then
  def : Pat<(vselect (s.Mask (setgt (s.Mask 0), s.Mask:$m)), type:$a, type:$b), (ForAVX<plain, "V"#blend, "rrr">.I $b, $a, $m)>;
  if !not(s.IsWide) then
  def : Pat<(vselect s.Mask:$m, type:$a, type:$b), (Op<blend#"rr0">.I $b, $a, XMM0:$m)>;
  if !not(s.IsWide) then
  def : Pat<(vselect s.Mask:$m, type:$a, type:$b), (ORPSrr (ANDPSrr $a, $m), (ANDNPSrr $m, $b))>;
  def : Pat<(vselect s.Mask:$m, type:$a, 0), (For<plain, "ANDPS", "rr">.I $m, $a)>;
  def : Pat<(vselect s.Mask:$m, 0, type:$b), (For<plain, "ANDNPS", "rr">.I $m, $b)>;
  def : Pat<(vselect s.Mask:$m, -1, type:$b), (For<plain, "ORPS", "rr">.I $m, $b)>;
}

def andn : PatFrag<(ops node:$x, node:$y), (and (not node:$x), node:$y)>;

foreach s = Integers in {
  defvar plain = Shape<s.VT>;
  defm : BinaryPatterns<add, s, "PADD">;
  defm : BinaryPatterns<sub, s, "PSUB">;
  defm : BinaryPatterns<PatFrag<(ops node:$x, node:$y), (s.VT (seteq $x, $y))>, s, "PCMPEQ">;
  defm : BinaryPatterns<PatFrag<(ops node:$x, node:$y), (s.VT (setgt $x, $y))>, s, "PCMPGT">;
  def : Pat<(s.VT (seteq (s.VT (vload addr:$a)), s.VT:$x)), (For<s, "PCMPEQ", "rm">.I $x, $a)>;
  def : Pat<(s.VT (setlt s.VT:$x, s.VT:$y)), (For<s, "PCMPGT", "rr">.I $y, $x)>, Requires<[HasSlowMasks]>;
  defm : BinaryPatterns<and, plain, "PAND">;
  defm : BinaryPatterns<or, plain, "POR">;
  defm : BinaryPatterns<xor, plain, "PXOR">;
  defm : BinaryPatterns<andn, plain, "PANDN">;
  if s.IsWide then
  let Predicates = [NoAVX2] in {
    defm : BinaryPatterns<and, plain, "ANDPS">;
    defm : BinaryPatterns<or, plain, "ORPS">;
    defm : BinaryPatterns<xor, plain, "XORPS">;
  }
}

//===--- Arithmetic ---===//

foreach s = Bytes # Words in
  foreach o = [Operation<saddsat, "PADDS">, Operation<uaddsat, "PADDUS">, Operation<ssubsat, "PSUBS">, Operation<usubsat, "PSUBUS">,
               Operation<avgceilu, "PAVG">] in
    defm : BinaryPatterns<o.Node, s, o.Stem>;

foreach s = Bytes # Words # Doubles in {
  foreach o = [Operation<smin, "PMINS">, Operation<smax, "PMAXS">, Operation<umin, "PMINU">, Operation<umax, "PMAXU">] in
    defm : BinaryPatterns<o.Node, s, o.Stem>;
  def : Pat<(abs s.VT:$x), (For<s, "PABS", "rr">.I $x)>;
}

foreach s = Words # Doubles in
  defm : BinaryPatterns<mul, s, "PMULL">;
foreach s = Words in {
  defm : BinaryPatterns<mulhs, s, "PMULH">;
  defm : BinaryPatterns<mulhu, s, "PMULHU">;
}
foreach s = Bytes in
  def : Pat<(segment_permute s.VT:$x, s.VT:$table), (For<s, "PSHUF", "rr">.I $x, $table)>;

def fits_unsigned32 : PatLeaf<(node node), [{ return CurDAG->MaskedValueIsZero(N, 0xffffffff00000000); }]>;
def fits_unsigned15 : PatLeaf<(node node), [{ return CurDAG->MaskedValueIsZero(N, 0xffff8000); }]>;
def fits_signed16   : PatLeaf<(node node), [{ return CurDAG->ComputeNumSignBits(N) > 16; }]>;
def fits_signed32   : PatLeaf<(node node), [{ return CurDAG->ComputeNumSignBits(N) > 32; }]>;
def uniform         : PatLeaf<(node node), [{ return N->getOpcode() == ISD::ConstantSplat || N->getOpcode() == ISD::SPLAT_VECTOR; }]>;

// The odd lanes of 32 bits, in the even places.
class Odd<Shape s, dag vector> { dag V = (For<s, "PSHUFD", "rri">.I vector, 0xF5); }

foreach index = [0, 1] in {
  defvar s = Shape<Doubles[index].VT>;
  defvar quads = Quads[index].VT;
  defvar times = For<s, "PMULUDQ", "rr">.I;
  defvar oddX = Odd<s, (same $x)>.V;
  defvar oddY = Odd<s, (same $y)>.V;

  // From the products of the even and of the odd lanes, `lanes` picks the low or the high halves.
  foreach form = [[0, 0x88], [1, 0xDD], [2, 0xDD]] in {
    defvar multiply = !if(!eq(form[0], 2), For<s, "PMULDQ", "rr">.I, times);
    defvar operation = [mul, mulhu, mulhs][form[0]];
    def : Pat<(operation s.VT:$x, s.VT:$y),
              (For<s, "PSHUFD", "rri">.I (For<s, "SHUFPS", "rri">.I (multiply $x, $y), (multiply oddX, oddY), form[1]), 0xD8)>;
    def : Pat<(operation s.VT:$x, (s.VT uniform:$y)),
              (For<s, "PSHUFD", "rri">.I (For<s, "SHUFPS", "rri">.I (multiply $x, $y), (multiply oddX, $y), form[1]), 0xD8)>,
          Requires<!if(form[0], []<Predicate>, [NoSSE41])>;
  }

  // It adds the product of the upper halves, so one of them must be zero.
  def : Pat<(s.VT (mul fits_signed16:$x, fits_unsigned15:$y)), (For<s, "PMADDWD", "rr">.I $x, $y)>;
  def : Pat<(s.VT (mul fits_signed16:$x, fits_signed16:$y)),
            (For<s, "PMADDWD", "rr">.I $x, (For<s, "PSRLD", "ri">.I (For<s, "PSLLD", "ri">.I $y, 16), 16))>, Requires<[NoSSE41]>;
  def : Pat<(s.VT (mul fits_signed16:$x, (sra $y, 16))), (For<s, "PMADDWD", "rr">.I $x, (For<s, "PSRLD", "ri">.I $y, 16))>;
  def : Pat<(s.VT (mul (sra $x, 16), (sra $y, 16))),
            (For<s, "PMADDWD", "rr">.I (For<s, "PSRLD", "ri">.I $x, 16), (For<s, "PSRLD", "ri">.I $y, 16))>;
  def : Pat<(quads (mul fits_unsigned32:$x, fits_unsigned32:$y)), (times $x, $y)>;
  def : Pat<(quads (mul fits_signed32:$x, fits_signed32:$y)), (For<s, "PMULDQ", "rr">.I $x, $y)>;
  def : Pat<(mul (and quads:$x, 0xffffffff), fits_unsigned32:$y), (times $x, $y)>;
  def : Pat<(mul (and quads:$x, 0xffffffff), (and quads:$y, 0xffffffff)), (times $x, $y)>;
  def : Pat<(mul (sext_inreg quads:$x, i32), fits_signed32:$y), (For<s, "PMULDQ", "rr">.I $x, $y)>;
  def : Pat<(mul (sext_inreg quads:$x, i32), (sext_inreg quads:$y, i32)), (For<s, "PMULDQ", "rr">.I $x, $y)>;
  def : Pat<(sext_inreg quads:$x, i32),
            (For<s, "BLENDPS", "rri">.I $x, (For<s, "PSRAD", "ri">.I (For<s, "PSLLQ", "ri">.I $x, 32), 31), !if(index, 0xAA, 0xA))>;
  defvar plus = For<s, "PADDQ", "rr">.I;
  let AddedCost = 1 in
  def : Pat<(mul quads:$x, fits_unsigned32:$y), (plus (times $x, $y), (For<s, "PSLLQ", "ri">.I (times oddX, $y), 32))>;
  def : Pat<(mul quads:$x, quads:$y),
            (plus (times $x, $y), (For<s, "PSLLQ", "ri">.I (plus (times oddX, $y), (times oddY, $x)), 32))>;
}

def : Pat<(v2i64 (seteq v2i64:$x, v2i64:$y)), (PANDrr (PSHUFDrri (PCMPEQDrr $x, $y):$halves, 0xB1), $halves)>;
// Where the high halves are equal, the sign of the difference is that of the low halves' order.
def : Pat<(v2i64 (setgt v2i64:$x, v2i64:$y)),
          (PSHUFDrri (PSRADri (PORrr (PANDrr (PCMPEQDrr $x, $y), (PSUBQrr $y, $x)), (PCMPGTDrr $x, $y)), 31), 0xF5)>;

//===--- Sums of neighbouring lanes, and packing ---===//

// It saturates, which a factor of one never makes it do.
def byte_products : SDNode<"byte_products", SDTypeProfile<1, 2, []>>;

foreach index = [0, 1] in {
  defvar bytes = Bytes[index].VT;
  defvar words = Words[index].VT;
  defvar doubles = Doubles[index].VT;
  defvar quads = Quads[index].VT;
  defvar s = Shape<bytes>;
  def : Pat<(quads (group_sum_u bytes:$x)), (For<s, "PSADBW", "rr">.I $x, (V_SET0))>;
  defm : BinaryPatterns<PatFrag<(ops node:$x, node:$y), (quads (group_sum_u (abdu $x, $y)))>, s, "PSADBW">;
  defm : BinaryPatterns<PatFrag<(ops node:$x, node:$y), (doubles (group_dot_s $x, $y))>, Shape<words>, "PMADDWD">;
  def : Pat<(words (byte_products bytes:$x, bytes:$y)), (For<s, "PMADDUBSW", "rr">.I $x, $y)>;
  let Predicates = [!if(index, HasAVX2, HasSSSE3)] in {
    def : Expand<(words (group_sum_u bytes:$x)), (words (byte_products $x, (bytes 1)))>;
    def : Expand<(words (group_sum_s bytes:$x)), (words (byte_products (bytes 1), $x))>;
  }
  def : Expand<(doubles (group_sum_s words:$x)), (doubles (group_dot_s $x, (words 1)))>, Requires<!if(index, [HasAVX2], [])>;
  defm : BinaryPatterns<mulhs_round, Shape<words>, "PMULHRSW">;
  foreach t = [Bytes[index], Words[index]] in
    def : Pat<(abdu t.VT:$x, t.VT:$y),
              (For<s, "POR", "rr">.I (For<t, "PSUBUS", "rr">.I $x, $y), (For<t, "PSUBUS", "rr">.I $y, $x))>;

  foreach o = [Operation<pack_ssat_s, "PACKSS">, Operation<pack_ssat_u, "PACKUS">] in {
    defm : BinaryPatterns<PatFrag<(ops node:$x, node:$y), (bytes (o.Node $x, $y))>, Shape<words, "WB">, o.Stem>;
    defm : BinaryPatterns<PatFrag<(ops node:$x, node:$y), (words (o.Node $x, $y))>, Shape<doubles, "DW">, o.Stem>;
  }
}

//===--- Shifts ---===//

foreach s = Words # Doubles # Quads in {
  defvar width = s.VT.ElementBits;
  foreach o = [Operation<shl, "PSLL">, Operation<srl, "PSRL">] # !if(!eq(width, 64), []<Operation>, [Operation<sra, "PSRA">]) in {
    def : Pat<(o.Node s.VT:$x, uimm8:$i), (For<s, o.Stem, "ri">.I $x, $i)>;
    // The count is moved apart, so that a loop does that only once. Above its 8 bits there may be anything.
    defvar byCount = SDNode<o.Stem#"_by_count", SDTypeProfile<1, 2, [SDTCisSameAs<0, 1>, SDTCisVT<2, v2i64>]>>;
    if !eq(width, 16) then {
      def : Pat<(byCount s.VT:$x, $n), (For<s, o.Stem, "rr">.I $x, $n)>;
      def : Expand<(o.Node s.VT:$x, (splat_vector i32:$n)),
                   (byCount $x, (and (v2i64 (bitconvert (v4i32 (scalar_to_vector $n)))), (v2i64 255)))>,
            Requires<!if(s.IsWide, [HasAVX2], [])>;
    } else if !not(s.IsWide) then
      def : Pat<(o.Node s.VT:$x, (splat_vector $n)), (For<s, o.Stem, "rr">.I $x, (MOVDI2PDIrr $n))>, Requires<[NoAVX2]>;
    if !ne(width, 16) then
    def : Pat<(o.Node s.VT:$x, s.VT:$y), (ForAVX<s, "V"#o.Stem#"V", "rr">.I $x, $y)>;
  }
}

def : Pat<(sra v2i64:$x, 63), (PSRADri (PSHUFDrri $x, 0xF5), 31)>;
def : Pat<(sra v4i64:$x, 63), (VPSRADYri (VPSHUFDYrri $x, 0xF5), 31)>;

//===--- Changes of width ---===//

foreach from = [Bytes[0], Words[0], Doubles[0]] in
foreach to = Words # Doubles # Quads in
if !lt(from.VT.ElementBits, to.VT.ElementBits) then
foreach isSigned = [false, true] in {
  defvar stem = !if(isSigned, "PMOVSX", "PMOVZX")#from.Suffix;
  defvar used = !mul(to.VT.Lanes, from.VT.ElementBits);
  if !eq(used, 128) then {
    foreach extend = !if(isSigned, [sext], [zext, anyext]) in {
      def : Pat<(to.VT (extend from.VT:$x)), (For<to, stem, "rr">.I $x)>;
      def : Pat<(to.VT (extend (from.VT (load addr:$a)))), (For<to, stem, "rm">.I $a)>;
    }
  } else {
    defvar extend = !if(isSigned, sext_invec, zext_invec);
    def : Pat<(to.VT (extend from.VT:$x)), (For<to, stem, "rr">.I $x)>;
    if !ge(used, 32) then
    def : Pat<(to.VT (extend (from.VT (bitconvert (!if(!eq(used, 64), v2i64, v4i32) (scalar_to_vector (load addr:$a))))))),
              (For<to, stem, "rm">.I $a)>;
  }
}

// Every lane is all ones or all zeros.
def truth : PatLeaf<(node node), [{ return CurDAG->ComputeNumSignBits(N) == N->getScalarValueSizeInBits(); }]>;
def high_half : OutPatFrag<(ops node:$x), (VEXTRACTF128rri $x, 1)>;

def : Pat<(v4i32 (trunc v4i64:$x)), (SHUFPSrri $x, (high_half $x), 0x88)>;

// The bits of a comparison with zero are the signs themselves.
multiclass Signs<ValueType type, Instruction gather> {
  defvar all = !if(!eq(type.Lanes, 32), -1, !sub(!shl(1, type.Lanes), 1));
  def : Pat<(i32 (mask_bits type:$x)), (gather $x)>;
  def : Pat<(i32 (mask_bits (type (setcc type:$x, (type 0), SETLT)))), (gather $x)>;
  def : Pat<(i32 (mask_bits (type (setcc (type 0), type:$x, SETGT)))), (gather $x)>;
  def : Pat<(i32 (mask_bits (type (setcc type:$x, (type 0), SETGE)))), (XOR32ri (gather $x), all)>;
}

defm : Signs<v16i8, PMOVMSKBrr>;
defm : Signs<v32i8, VPMOVMSKBYrr>;
defm : Signs<v4i32, MOVMSKPSrr>;
defm : Signs<v8i32, VMOVMSKPSYrr>;
defm : Signs<v2i64, MOVMSKPDrr>;
defm : Signs<v4i64, VMOVMSKPDYrr>;
def : Pat<(i32 (mask_bits v8i16:$x)), (PMOVMSKBrr (PACKSSWBrr $x, (V_SET0)))>;
def : Pat<(i32 (mask_bits v16i16:$x)), (PMOVMSKBrr (PACKSSWBrr $x, (high_half $x)))>;

//===--- Masked accesses ---===//

def any_scale : Scales<[1, 2, 4, 8]>;

// What to add to a gather or a scatter that takes a little more than `each` for every lane.
class SlowLanes<ValueType type, int each> { int Cost = !sub(!mul(each, type.Lanes), 4); }

foreach s = Doubles # Quads # VectorFloats in {
  defvar type = s.VT;
  defvar isDouble = !eq(type.ElementBits, 64);
  defvar named = Shape<type, !if(isDouble, "PD", "PS")>;
  defvar loaded = (ForAVX<named, "VMASKMOV", "rm">.I $m, $a);
  def : Pat<(type (masked_load addr:$a, s.Mask:$m, undef)), loaded>;
  def : Pat<(type (masked_load addr:$a, s.Mask:$m, 0)), loaded>;
  def : Pat<(masked_load addr:$a, s.Mask:$m, type:$fill), (ForAVX<named, "VBLENDV", "rrr">.I $fill, loaded, $m)>;
  // On some CPUs it takes longer than a guarded store for each lane, if those need not take the vector apart.
  foreach isSlow = [false, true] in
  let Predicates = [!if(isSlow, HasSlowMaskedStores, NoSlowMaskedStores)], AddedCost = !mul(4, type.Lanes, isSlow) in
  def : Pat<(masked_store type:$x, addr:$a, s.Mask:$m), (ForAVX<named, "VMASKMOV", "mr">.I $a, $m, $x)>;

  foreach indexBits = [32, 64] in
  if !and(!ge(!mul(type.Lanes, indexBits), 128), !le(!mul(type.Lanes, indexBits), 256)) then {
    defvar indices = !cast<ValueType>("v"#type.Lanes#"i"#indexBits);
    defvar gather = Op<"VGATHER"#!if(!eq(indexBits, 32), "D", "Q")#!if(isDouble, "PD", "PS")
                       #!if(!or(s.IsWide, !eq(indices.Size, 256)), "Yrm", "rm")>.I;
    foreach isFast = [true, false] in
    let Predicates = [!if(isFast, HasFastGather, NoFastGather), NoGatherAvoided],
        AddedCost = !if(isFast, 0, SlowLanes<type, 4>.Cost) in {
      def : Pat<(type (masked_gather i64:$base, indices:$i, s.Mask:$m, undef, any_scale:$scale)),
                (gather (V_SET0), $base, 0, $i, $scale, zero_reg, $m)>;
      def : Pat<(masked_gather i64:$base, indices:$i, s.Mask:$m, type:$fill, any_scale:$scale),
                (gather $fill, $base, 0, $i, $scale, zero_reg, $m)>;
    }
  }
}
