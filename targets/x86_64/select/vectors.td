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
  defvar plus = For<s, "PADDQ", "rr">.I;
  def : Pat<(mul quads:$x, quads:$y),
            (plus (times $x, $y), (For<s, "PSLLQ", "ri">.I (plus (times oddX, $y), (times oddY, $x)), 32))>;
}

def : Pat<(v2i64 (seteq v2i64:$x, v2i64:$y)), (PANDrr (PSHUFDrri (PCMPEQDrr $x, $y):$halves, 0xB1), $halves)>;
// Where the high halves are equal, the sign of the difference is that of the low halves' order.
def : Pat<(v2i64 (setgt v2i64:$x, v2i64:$y)),
          (PSHUFDrri (PSRADri (PORrr (PANDrr (PCMPEQDrr $x, $y), (PSUBQrr $y, $x)), (PCMPGTDrr $x, $y)), 31), 0xF5)>;

//===--- Counting bits: each half of a byte looks its count up, and one instruction sums eight bytes ---===//

def byte_sums : SDNode<"byte_sums", SDTypeProfile<1, 1, []>>;
defvar HalfByteCounts = [0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4];

foreach index = [0, 1] in {
  defvar bytes = Bytes[index].VT;
  defvar quads = Quads[index].VT;
  defvar table = (bytes !dag(lanes, !listflatten(!listsplat(HalfByteCounts, !add(index, 1))), ?));
  def : Pat<(quads (byte_sums bytes:$x)), (For<Shape<bytes>, "PSADBW", "rr">.I $x, (V_SET0))>;
  def : Expand<(ctpop quads:$x), (quads (byte_sums (ctpop (bytes (bitconvert $x)))))>, Requires<!if(index, [HasAVX2], [])>;
  def : Expand<(ctpop bytes:$x), (add (segment_permute table, (and $x, (bytes 15))), (segment_permute table, (srl $x, (bytes 4))))>,
        Requires<[!if(index, HasAVX2, HasSSSE3)]>;
}

//===--- Shifts ---===//

foreach s = Words # Doubles # Quads in {
  defvar width = s.VT.ElementBits;
  foreach o = [Operation<shl, "PSLL">, Operation<srl, "PSRL">] # !if(!eq(width, 64), []<Operation>, [Operation<sra, "PSRA">]) in {
    def : Pat<(o.Node s.VT:$x, uimm8:$i), (For<s, o.Stem, "ri">.I $x, $i)>;
    // Above a count of 16 bits there may be anything.
    defvar count = !if(!eq(width, 16), (MOVZX32rr8 $n), (same $n));
    if !not(s.IsWide) then
    def : Pat<(o.Node s.VT:$x, (splat_vector $n)), (For<s, o.Stem, "rr">.I $x, (MOVDI2PDIrr count))>, Requires<!if(!eq(width, 16), [], [NoAVX2])>;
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

// Packing saturates, which is the same as cutting for a lane that fits half its width.
def signed_half   : PatLeaf<(node node), [{ return 2 * CurDAG->ComputeNumSignBits(N) > N->getScalarValueSizeInBits(); }]>;
def unsigned_byte : PatLeaf<(node node), [{ return CurDAG->MaskedValueIsZero(N, 0xff00); }]>;
def unsigned_word : PatLeaf<(node node), [{ return CurDAG->MaskedValueIsZero(N, 0xffff0000); }]>;

def : Pat<(v16i8 (trunc (v16i16 signed_half:$x))), (PACKSSWBrr $x, (high_half $x))>;
def : Pat<(v16i8 (trunc (v16i16 unsigned_byte:$x))), (PACKUSWBrr $x, (high_half $x))>;
def : Pat<(v8i16 (trunc (v8i32 signed_half:$x))), (PACKSSDWrr $x, (high_half $x))>;
def : Pat<(v8i16 (trunc (v8i32 unsigned_word:$x))), (PACKUSDWrr $x, (high_half $x))>;
def : Pat<(v4i32 (trunc v4i64:$x)), (SHUFPSrri $x, (high_half $x), 0x88)>;

// Any other lanes are gathered at the start of each 128 bits, and the two starts are put together.
foreach size = [1, 2] in {
  defvar bytes = !foreach(n, !range(32), !add(!mul(!div(!and(n, 7), size), 2, size), !and(n, !sub(size, 1))));
  defvar gathered = (segment_permute (v32i8 (bitconvert $x)), (v32i8 !dag(lanes, bytes, ?)));
  defvar joined = (vector_shuffle (v4i64 (bitconvert gathered)), undef, (lanes 0, 2, -1, -1));
  defvar narrow = !if(!eq(size, 1), v16i8, v8i16);
  def : Expand<(narrow (trunc (!if(!eq(size, 1), v16i16, v8i32) $x))), (bitconvert (v2i64 (extract_subvector joined, (i64 0))))>,
        Requires<[HasAVX2]>;
}

def : Pat<(i32 (mask_bits v16i8:$x)), (PMOVMSKBrr $x)>;
def : Pat<(i32 (mask_bits v32i8:$x)), (VPMOVMSKBYrr $x)>;
def : Pat<(i32 (mask_bits v8i16:$x)), (PMOVMSKBrr (PACKSSWBrr $x, (V_SET0)))>;
def : Pat<(i32 (mask_bits v16i16:$x)), (PMOVMSKBrr (PACKSSWBrr $x, (high_half $x)))>;
def : Pat<(i32 (mask_bits v4i32:$x)), (MOVMSKPSrr $x)>;
def : Pat<(i32 (mask_bits v8i32:$x)), (VMOVMSKPSYrr $x)>;
def : Pat<(i32 (mask_bits v2i64:$x)), (MOVMSKPDrr $x)>;
def : Pat<(i32 (mask_bits v4i64:$x)), (VMOVMSKPDYrr $x)>;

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
  // On some CPUs it takes as long as a store for each lane.
  let AddedCost = !mul(2, type.Lanes) in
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
