// Moving lanes: to and from scalars, between halves, and shuffles.

//===--- Scalars ---===//

def : Pat<(v4f32 (scalar_to_vector f32:$x)), (same $x)>;
def : Pat<(v2f64 (scalar_to_vector f64:$x)), (same $x)>;
def : Pat<(v2i64 (scalar_to_vector i64:$x)), (MOV64toPQIrr $x)>;
def : Pat<(v2i64 (scalar_to_vector (load addr:$a))), (MOVQI2PQIrm $a)>;
def : Pat<(v4i32 (scalar_to_vector (load addr:$a))), (MOVDI2PDIrm $a)>;
foreach type = [v16i8, v8i16, v4i32] in
  def : Pat<(type (scalar_to_vector i32:$x)), (MOVDI2PDIrr $x)>;

let AddedComplexity = 1 in {
  def : Pat<(extractelt v4f32:$x, 0), (same $x)>;
  def : Pat<(extractelt v2f64:$x, 0), (same $x)>;
  def : Pat<(extractelt v2i64:$x, 0), (MOVPQIto64rr $x)>;
  foreach type = [v16i8, v8i16, v4i32] in
    def : Pat<(extractelt type:$x, 0), (MOVPDI2DIrr $x)>;
  def : Pat<(store (extractelt v4i32:$x, 0), addr:$a), (MOVPDI2DImr $a, $x)>;
  def : Pat<(store (extractelt v2i64:$x, 0), addr:$a), (MOVPQI2QImr $a, $x)>;
}

def lane : PatLeaf<(imm), [{ return 0 <= Imm && Imm < 16; }]>;
def IntoLane : SDNodeXForm<imm, [{ return Imm << 4; }]>;

foreach index = 0...3 in {
  defvar s = [Bytes, Words, Doubles, Quads][index][0];
  defvar m = Accesses[index];
  def : Pat<(extractelt s.VT:$x, lane:$i), (For<s, "PEXTR", "rri">.I $x, $i)>;
  def : Pat<(m.Store (extractelt s.VT:$x, lane:$i), addr:$a), (For<s, "PEXTR", "mri">.I $a, $x, $i)>;
  def : Pat<(insertelt s.VT:$x, $y, lane:$i), (For<s, "PINSR", "rri">.I $x, $y, $i)>;
  def : Pat<(insertelt s.VT:$x, (m.Load addr:$a), lane:$i), (For<s, "PINSR", "rmi">.I $x, $a, $i)>;
}
def : Pat<(insertelt v4f32:$x, f32:$y, lane:$i), (INSERTPSrri $x, $y, (IntoLane $i))>;
def : Pat<(insertelt v4f32:$x, (load addr:$a), lane:$i), (INSERTPSrmi $x, $a, (IntoLane $i))>;
def : Pat<(insertelt v2f64:$x, f64:$y, 1), (MOVLHPSrr $x, $y)>;
def : Pat<(insertelt v2f64:$x, (load addr:$a), 1), (MOVHPSrm $x, $a)>;

foreach s = Integers in
  def : Pat<(s.VT (splat_vector $x)), (ForAVX<s, "VPBROADCAST", "rr">.I (!if(!eq(s.VT.ElementBits, 64), MOV64toPQIrr, MOVDI2PDIrr) $x))>;
def : Pat<(v4f32 (splat_vector $x)), (VBROADCASTSSrr $x)>;
def : Pat<(v8f32 (splat_vector $x)), (VBROADCASTSSYrr $x)>;
def : Pat<(v4f64 (splat_vector $x)), (VBROADCASTSDYrr $x)>;
foreach index = [0, 1] in
  foreach s = [[Bytes, Words][index][0], [Bytes, Words][index][1]] in
    def : Pat<(s.VT (splat_vector (i32 (Accesses[index].Load addr:$a)))), (ForAVX<s, "VPBROADCAST", "rm">.I $a)>;
defvar Broadcasts = [VBROADCASTSSrm, VBROADCASTSSYrm, VBROADCASTSDYrm];
foreach types = [[v4i32, v8i32, v4i64], [v4f32, v8f32, v4f64]] in
foreach index = 0...2 in
  def : Pat<(types[index] (splat_vector (load addr:$a))), (Broadcasts[index] $a)>;

def : Pat<(v2f64 (splat_vector $x)), (MOVLHPSrr $x, $x)>;
def : Pat<(v4f32 (splat_vector $x)), (SHUFPSrri $x, $x, 0)>;
def : Pat<(v2i64 (splat_vector $x)), (PSHUFDrri (MOV64toPQIrr $x), 0x44)>;
def : Pat<(v4i32 (splat_vector $x)), (PSHUFDrri (MOVDI2PDIrr $x), 0)>;
def : Pat<(v8i16 (splat_vector $x)), (PSHUFDrri (PSHUFLWrri (MOVDI2PDIrr $x), 0), 0)>;
def : Pat<(v16i8 (splat_vector $x)), (PSHUFDrri (PSHUFLWrri (PUNPCKLBWrr (MOVDI2PDIrr $x):$byte, $byte), 0), 0)>;

//===--- Halves ---===//

foreach type = VR256.RegTypes in {
  def : Pat<(extract_subvector type:$x, 0), (same $x)>;
  def : Pat<(extract_subvector type:$x, !srl(type.Lanes, 1)), (high_half $x)>;
  def : Pat<(type (concat_vectors $low, undef)), (same $low)>;
  def : Pat<(type (concat_vectors $low, $high)), (VINSERTF128rri $low, $high, 1)>;
  def : Pat<(type (concat_vectors $low, (load addr:$a))), (VINSERTF128rmi $low, $a, 1)>;
}

def : Pat<(vector_permute v8i32:$x, v8i32:$table), (VPERMDYrr $table, $x)>;
def : Pat<(vector_permute v8f32:$x, v8i32:$table), (VPERMPSYrr $table, $x)>;

//===--- Shuffles. In a formula, the lanes of the second operand start at `Lanes`. ---===//

def any_of_four   : LaneChoice<256, [{ return (Lane & ~3) + (Imm >> 2 * (Lane & 3) & 3); }]>;
def two_and_two   : LaneChoice<256, [{ return (Lane & ~3) + (Imm >> 2 * (Lane & 3) & 3) + (Lane & 2 ? Lanes : 0); }]>;
def one_and_one   : LaneChoice<16, [{ return (Lane & ~1) + (Imm >> Lane & 1) + (Lane & 1) * Lanes; }]>;
def low_words     : LaneChoice<256, [{ return Lane & 4 ? Lane : (Lane & ~3) + (Imm >> 2 * (Lane & 3) & 3); }]>;
def high_words    : LaneChoice<256, [{ return Lane & 4 ? (Lane & ~3) + (Imm >> 2 * (Lane & 3) & 3) : Lane; }]>;
def either        : LaneChoice<256, [{ return Lane + (Imm >> (Lane & 7) & 1) * Lanes; }]>;
def any_halves    : LaneChoice<64, [{ return Imm & 12 ? -1 : (Imm >> 4 * (Lane / 2) & 3) * 2 + (Lane & 1); }]>;
def first_lane    : LaneChoice<1, [{ return 0; }]>;
def even_lanes    : LaneChoice<1, [{ return 2 * Lane; }]>;
def odd_lanes     : LaneChoice<1, [{ return 2 * Lane + 1; }]>;
def bytes_down    : LaneChoice<16, [{ return (Lane & 15) + Imm < 16 ? Lane + Imm : -1; }]>;
def bytes_up      : LaneChoice<16, [{ return (Lane & 15) >= Imm ? Lane - Imm : -1; }]>;
def bytes_across  : LaneChoice<16, [{ return (Lane & 15) + Imm < 16 ? Lane + Imm : Lanes + Lane + Imm - 16; }]>;

// From the low or the high part of each 128 bits, which are `count` lanes.
class Interleaved<int count, bit isHigh>
    : LaneChoice<1, "return Lane / "#count#" * "#count#" + Lane % "#count#" / 2 + (Lane & 1) * Lanes + "#!mul(isHigh, !srl(count, 1))#";">;

// The even or the odd of each four lanes.
class Alternate<bit isOdd> : LaneChoice<1, "return (Lane & ~3) + 2 * (Lane & 1) + (Lane & 2 ? Lanes : 0) + "#!if(isOdd, "1", "0")#";">;

multiclass Shuffle1<Shape s, LaneChoice choice, string stem, string form = "rri"> {
  def : Pat<(vector_shuffle s.VT:$x, undef, choice:$i), (For<Shape<s.VT>, stem, form>.I $x, $i)>;
}
multiclass Shuffle2<Shape s, LaneChoice choice, string stem> {
  def : Pat<(vector_shuffle s.VT:$x, s.VT:$y, choice:$i), (For<Shape<s.VT>, stem, "rri">.I $x, $y, $i)>;
}

foreach s = Integers # VectorFloats in
foreach isHigh = [false, true] in {
  defvar width = s.VT.ElementBits;
  defvar side = !if(isHigh, "H", "L");
  defvar stem = !if(!eq(s.VT.Kind, "float"), "UNPCK"#side#!if(!eq(width, 32), "PS", "PD"),
                    "PUNPCK"#side#!cond(!eq(width, 8): "BW", !eq(width, 16): "WD", !eq(width, 32): "DQ", true: "QDQ"));
  def : Pat<(vector_shuffle s.VT:$x, s.VT:$y, Interleaved<!div(128, width), isHigh>), (For<Shape<s.VT>, stem, "rr">.I $x, $y)>;
}

foreach index = [0, 1] in {
  defm : Shuffle1<Doubles[index], any_of_four, "PSHUFD">;
  defm : Shuffle1<Words[index], low_words, "PSHUFLW">;
  defm : Shuffle1<Words[index], high_words, "PSHUFHW">;
  defm : Shuffle1<Bytes[index], bytes_down, "PSRLDQ", "ri">;
  defm : Shuffle1<Bytes[index], bytes_up, "PSLLDQ", "ri">;
  defm : Shuffle2<Words[index], either, "PBLENDW">;
  def : Pat<(vector_shuffle Bytes[index].VT:$x, $y, bytes_across:$i), (For<Shape<Bytes[index].VT>, "PALIGNR", "rri">.I $y, $x, $i)>;
}
foreach s = VectorFloats in {
  defvar isDouble = !eq(s.VT.ElementBits, 64);
  defm : Shuffle2<s, either, !if(isDouble, "BLENDPD", "BLENDPS")>;
  defm : Shuffle2<s, !if(isDouble, one_and_one, two_and_two), !if(isDouble, "SHUFPD", "SHUFPS")>;
}
// With few rows, these can be the last step of a longer shuffle.
foreach type = [v4f32, v8f32] in
foreach isOdd = [false, true] in
  def : Pat<(vector_shuffle type:$x, type:$y, Alternate<isOdd>), (For<Shape<type>, "SHUFPS", "rri">.I $x, $y, !if(isOdd, 0xDD, 0x88))>;
def : Pat<(vector_shuffle v4f32:$x, v4f32:$y, (lanes 4, 1, 2, 3)), (MOVSSrr $x, $y)>;

foreach s = Integers in
  def : Pat<(vector_shuffle s.VT:$x, undef, first_lane), (ForAVX<s, "VPBROADCAST", "rr">.I $x)>;
let AddedCost = 1 in {
  def : Pat<(vector_shuffle v4i64:$x, undef, any_of_four:$i), (VPERMQYrri $x, $i)>;
  def : Pat<(vector_shuffle v4f64:$x, v4f64:$y, any_halves:$i), (VPERM2F128rri $x, $y, $i)>;
}

// Packing saturates, so each lane is first made to fit. `fitted` does that to `$v`, and a single vector is fitted once.
multiclass Pack<ValueType type, LaneChoice choice, Instruction pack, dag source, dag fitted> {
  defvar from = PatFrag<(ops node:$v), source>;
  defvar fit = OutPatFrag<(ops node:$v), fitted>;
  def : Pat<(type (vector_shuffle (from $x), (from $y), choice)), (pack (fit $x), (fit $y))>;
  def : Pat<(type (vector_shuffle (from $x), undef, choice)), (pack (fit $x):$both, $both)>;
}
defm : Pack<v16i8, odd_lanes, PACKSSWBrr, (v16i8 node:$v), (PSRAWri $v, 8)>;
defm : Pack<v8i16, odd_lanes, PACKSSDWrr, (v8i16 node:$v), (PSRADri $v, 16)>;
defm : Pack<v16i8, even_lanes, PACKSSWBrr, (v16i8 node:$v), (PSRAWri (PSLLWri $v, 8), 8)>;
defm : Pack<v8i16, even_lanes, PACKSSDWrr, (v8i16 node:$v), (PSRADri (PSLLDri $v, 16), 16)>;
