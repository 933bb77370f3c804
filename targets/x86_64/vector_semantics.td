// What the vector instructions compute. Each operation is named after its mnemonic, and serves all of its lengths and
// encodings. It makes the result `r` from the sources `a` and `b`. Where there is only one source, `b` is the immediate.

// `laneBits` is the width that one bit of a mask stands for.
class VectorOperation<int laneBits, code text> {
  int Bits = laneBits;
  code Text = text;
  // The width of an operand in memory, if it is not that of the registers.
  string Memory = "";
}
def Unstated : VectorOperation<0, "">;

class InMemoryOf<string width> { string Memory = width; }

// In `text`, `a[i]` is a lane of `a`, and `sa[i]` the same with its sign.
class WithLanes<int width, code text> {
  code Text = !subst("a[", "lane(a, "#width#", ", !subst("b[", "lane(b, "#width#", ", !subst("]", ")", text)));
}
class ForLanes<int width, string of, int to, code value>
    : VectorOperation<to, "const int n = width("#of#") / "#width#"; for (int i = 0; i < n; i++) lane(r, "#to#", i) = "
                          #WithLanes<width, value>.Text#";">;

// `value` is lane `i` of the `n` lanes of the result. `FromLanes` has one narrower result for each lane of `a`.
class ByLane<int width, code value> : ForLanes<width, "r", width, value>;
class FromLanes<int width, int to, code value> : ForLanes<width, "a", to, value>;
class AtOnce<int width, code value> : VectorOperation<width, "r = "#WithLanes<width, value>.Text#";">;

// An operation whose mnemonic ends in one of these letters for the width of its lanes.
multiclass OfWidths<list<string> letters, code value> {
  foreach letter = letters in
    def NAME#letter : ByLane<!shl(8, !find("bwdq", letter)), value>;
}
defvar BW = ["b", "w"];
defvar DQ = ["d", "q"];
defvar WDQ = ["w", "d", "q"];
defvar BWDQ = ["b", "w", "d", "q"];

def : SemanticFunctions<[{
  auto clamp(auto a, int least, int most) { return smax(smin(a, most), least); }

  int distances(uint64_t a, uint64_t b) {
    int total = 0;
    for (int i = 0; i < 8; i++) total += umax(lane(a, 8, i), lane(b, 8, i)) - umin(lane(a, 8, i), lane(b, 8, i));
    return total;
  }

  auto byTruthTable(auto a, auto b, auto c, int table) {
    decltype(a) r = 0;
    for (int row = 0; row < 8; row++)
      if (table >> row & 1) r |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return r;
  }

  bool compares(auto a, auto b, int cc) {
    bool plain = (cc & 3) == 0 ? a == b : (cc & 3) == 1 ? a < b : (cc & 3) == 2 ? a <= b : false;
    return cc & 4 ? !plain : plain;
  }
  bool unordered(auto a, auto b) { return a != a || b != b; }
  // Bit 3 of the condition reverses the answer for an unordered pair.
  bool comparesFloats(auto a, auto b, int cc) {
    bool plain = (cc & 3) == 3 ? unordered(a, b) != bool(cc & 4) : compares(a, b, cc);
    return cc & 8 ? plain != unordered(a, b) : plain;
  }
  void orderFloats(auto a, auto b) { clearFlags(); PF = unordered(a, b); ZF = PF || a == b; CF = PF || a < b; }
}]>;

// Masks. An inactive lane does not touch memory.
def : SemanticFunctions<[{
  uint64_t topBits(auto a, const int W) {
    uint64_t mask = 0;
    for (int i = 0; i < width(a) / W; i++) lane(mask, 1, i) = slane(a, W, i) < 0;
    return mask;
  }
  void merge(auto &r, const int W, uint64_t mask, auto others) {
    for (int i = 0; i < width(r) / W; i++) if (!lane(mask, 1, i)) lane(r, W, i) = lane(others, W, i);
  }
  auto loadActive(const int N, const int W, uint64_t mask, uint64_t address) {
    uint<N> r = 0;
    for (int i = 0; i < N / W; i++) if (lane(mask, 1, i)) lane(r, W, i) = load<W>(address + i * W / 8);
    return r;
  }
  void storeActive(auto a, const int W, uint64_t mask, uint64_t address) {
    for (int i = 0; i < width(a) / W; i++) if (lane(mask, 1, i)) write(address + i * W / 8, lane(a, W, i));
  }
}]>;

// A loop over the lanes that both `data` and the vector of indices have, in which `at` is the address of lane `i`.
class EachAddress<string data, int width, int indexWidth, code body> {
  code Text = "for (int i = 0; i < width("#data#") / "#width#" && i < width(addr_2) / "#indexWidth#"; i++) { "
              #"auto at = segmentStart(addr_4) + offset(addr_0, addr_1, slane(addr_2, "#indexWidth#", i), addr_3); "
              #body#" }";
}
class Gathering<string data, string old, int width, int indexWidth, code active>
    : Does<"decltype("#data#") r = 0; "
           #EachAddress<data, width, indexWidth, "lane(r, "#width#", i) = "#active#" ? load<"#width#">(at) : lane("
                                                 #old#", "#width#", i);">.Text
           #" whole("#data#") = r; whole(cleared) = 0;">;

//===--- Arithmetic ---===//

defm vpadd    : OfWidths<BWDQ, "a[i] + b[i]">;
defm vpsub    : OfWidths<BWDQ, "a[i] - b[i]">;
defm vpadds   : OfWidths<BW, "saddsat(a[i], b[i])">;
defm vpaddus  : OfWidths<BW, "uaddsat(a[i], b[i])">;
defm vpsubs   : OfWidths<BW, "ssubsat(a[i], b[i])">;
defm vpsubus  : OfWidths<BW, "usubsat(a[i], b[i])">;
defm vpavg    : OfWidths<BW, "avgceilu(a[i], b[i])">;
defm vpmins   : OfWidths<BWDQ, "smin(a[i], b[i])">;
defm vpminu   : OfWidths<BWDQ, "umin(a[i], b[i])">;
defm vpmaxs   : OfWidths<BWDQ, "smax(a[i], b[i])">;
defm vpmaxu   : OfWidths<BWDQ, "umax(a[i], b[i])">;
defm vpabs    : OfWidths<BWDQ, "sa[i] < 0 ? -a[i] : a[i]">;
defm vplzcnt  : OfWidths<DQ, "ctlz(a[i])">;
defm vpmull   : OfWidths<WDQ, "a[i] * b[i]">;
def vpmulhw   : ByLane<16, "mulhs(a[i], b[i])">;
def vpmulhuw  : ByLane<16, "mulhu(a[i], b[i])">;
def vpmulhrsw : ByLane<16, "(sa[i] * sb[i] >> 14) + 1 >> 1">;
def vpmuldq   : ByLane<64, "int64_t(int32_t(a[i])) * int32_t(b[i])">;
def vpmuludq  : ByLane<64, "uint64_t(uint32_t(a[i])) * uint32_t(b[i])">;
def vpmaddwd  : ByLane<32, "int16_t(a[i]) * int16_t(b[i]) + (sa[i] >> 16) * (sb[i] >> 16)">;
def vpsadbw   : ByLane<64, "distances(a[i], b[i])">;

multiclass Bitwise<string name, code value> {
  def vp#name   : AtOnce<64, value>;
  def vp#name#d : AtOnce<32, value>;
  def vp#name#q : AtOnce<64, value>;
  def v#name#ps : AtOnce<32, value>;
  def v#name#pd : AtOnce<64, value>;
}
defm "" : Bitwise<"and", "a & b">, Bitwise<"andn", "~a & b">, Bitwise<"or", "a | b">, Bitwise<"xor", "a ^ b">;
def vpternlogd : AtOnce<32, "byTruthTable(old, a, b, imm)">;

let Memory = "128" in {
  defm vpsll : OfWidths<WDQ, "a[i] << uint64_t(b)">;
  defm vpsrl : OfWidths<WDQ, "a[i] >> uint64_t(b)">;
  defm vpsra : OfWidths<WDQ, "sa[i] >> uint64_t(b)">;
}
defm vpsllv : OfWidths<WDQ, "a[i] << b[i]">;
defm vpsrlv : OfWidths<WDQ, "a[i] >> b[i]">;
defm vpsrav : OfWidths<WDQ, "sa[i] >> b[i]">;
defm vprol  : OfWidths<DQ, "rotl(a[i], imm)">;
defm vprolv : OfWidths<DQ, "rotl(a[i], b[i])">;
defm vprorv : OfWidths<DQ, "rotr(a[i], b[i])">;

//===--- Comparisons and masks ---===//

defm vpcmpeq : OfWidths<BWDQ, "a[i] == b[i] ? -1 : 0">;
defm vpcmpgt : OfWidths<BWDQ, "sa[i] > sb[i] ? -1 : 0">;
defm vpmovm2 : OfWidths<BWDQ, "slane(a, 1, i)">;
defm vpblendm : OfWidths<BWDQ, "lane(mask, 1, i) ? b[i] : a[i]">;

foreach letter = BWDQ in {
  defvar width = !shl(8, !find("bwdq", letter));
  def vpcmp#letter       : FromLanes<width, 1, "compares(sa[i], sb[i], cc)">;
  def vpcmpu#letter      : FromLanes<width, 1, "compares(a[i], b[i], cc)">;
  def vpmov#letter#"2m"  : FromLanes<width, 1, "sa[i] < 0">;
}
def vpmovmskb : FromLanes<8, 1, "sa[i] < 0">;

foreach p = [["s", "32"], ["d", "64"]] in {
  defvar width = !if(!eq(p[0], "s"), 32, 64);
  defvar truth = "comparesFloats(asfloat(a[i]), asfloat(b[i]), cc)";
  def vmovmskp#p[0]      : FromLanes<width, 1, "sa[i] < 0">;
  def vcmpp#p[0]         : ByLane<width, truth#" ? -1 : 0">;
  def vcmpp#p[0]#_to_bits : FromLanes<width, 1, truth>;
  def vcmps#p[0]         : ByLane<width, "i > 0 ? a[i] : "#truth#" ? ~uint64_t(0) : 0">, InMemoryOf<p[1]>;
  def vminp#p[0]         : ByLane<width, "asfloat(a[i]) < asfloat(b[i]) ? a[i] : b[i]">;
  def vmins#p[0]         : ByLane<width, "i > 0 || asfloat(a[i]) < asfloat(b[i]) ? a[i] : b[i]">, InMemoryOf<p[1]>;
  def vmaxs#p[0]         : ByLane<width, "i > 0 || asfloat(a[i]) > asfloat(b[i]) ? a[i] : b[i]">, InMemoryOf<p[1]>;
  def vmaxp#p[0]         : ByLane<width, "asfloat(a[i]) > asfloat(b[i]) ? a[i] : b[i]">;
}

//===--- Changes of width ---===//

foreach pair = ["bw", "bd", "bq", "wd", "wq", "dq"] in {
  defvar letters = [!substr(pair, 0, 1), !substr(pair, 1)];
  defvar narrow = !shl(8, !find("bwdq", letters[0]));
  defvar wide = !shl(8, !find("bwdq", letters[1]));
  let Memory = "width(r) / "#!div(wide, narrow) in {
    def vpmovsx#pair : ByLane<wide, "slane(a, "#narrow#", i)">;
    def vpmovzx#pair : ByLane<wide, "lane(a, "#narrow#", i)">;
  }
  def vpmov#letters[1]#letters[0] : FromLanes<wide, narrow, "a[i]">;
}

// Each 128 bits of the result are those of `a` and then those of `b`.
class Packing<int width, int least, int most> : ByLane<width,
  "clamp(slane(concat(lane(b, 128, i * "#width#" / 128), lane(a, 128, i * "#width#" / 128)), 2 * "#width#", i % (128 / "
  #width#")), "#least#", "#most#")">;
def vpacksswb : Packing<8, -128, 127>;
def vpackuswb : Packing<8, 0, 255>;
def vpackssdw : Packing<16, -32768, 32767>;
def vpackusdw : Packing<16, 0, 65535>;

//===--- Moves ---===//

foreach name = ["aps", "ups", "ntps", "dqa", "dqu", "ntdq", "ntdqa", "dqu32"] in
  def vmov#name : AtOnce<32, "a">;
foreach name = ["apd", "upd", "ntpd", "dqu64"] in
  def vmov#name : AtOnce<64, "a">;
def vmovdqu8  : AtOnce<8, "a">;
def vmovdqu16 : AtOnce<16, "a">;

// These move one lane, or one part, to or from memory or a narrower register.
class OneLane<int width, code value> : AtOnce<width, value>, InMemoryOf<""#width>;
class Extracting<int width> : OneLane<width, "a[imm & width(a) / "#width#" - 1]">;
class Inserting<int width, string position = "imm & n - 1">
    : ByLane<width, "i == ("#position#") ? b[0] : a[i]">, InMemoryOf<""#width>;
class Broadcasting<int width> : ByLane<width, "a[0]">, InMemoryOf<""#width>;

def vmovd    : OneLane<32, "a[0]">;
def vmovss   : OneLane<32, "a[0]">;
def vmovq    : OneLane<64, "a[0]">;
def vmovsd   : OneLane<64, "a[0]">;
def HighHalf : OneLane<64, "a[1]">;
def IntoLow32 : Inserting<32, "0">;
def vmovlps  : Inserting<64, "0">;
def vmovlpd  : Inserting<64, "0">;
def vmovhps  : Inserting<64, "1">;
def vmovhpd  : Inserting<64, "1">;
def vmovlhps : Inserting<64, "1">;
def vmovhlps : ByLane<64, "i == 0 ? b[1] : a[1]">;

foreach letter = BWDQ in {
  defvar width = !shl(8, !find("bwdq", letter));
  def vpextr#letter       : Extracting<width>;
  def vpinsr#letter       : Inserting<width>;
  def vpbroadcast#letter  : Broadcasting<width>;
}
foreach name = ["f128", "i128", "i32x4"] in {
  def vextract#name   : Extracting<128>;
  def vinsert#name    : Inserting<128>;
  def vbroadcast#name : Broadcasting<128>;
}
def vextracti64x4 : Extracting<256>;
def vinserti64x4  : Inserting<256>;
def vextractps    : Extracting<32>;
def vbroadcastss  : Broadcasting<32>;
def vbroadcastsd  : Broadcasting<64>;
def vinsertps : ByLane<32, "imm >> i & 1 ? 0 : i == (imm >> 4 & 3) ? b[width(b) > 32 ? imm >> 6 : 0] : a[i]">, InMemoryOf<"32">;

//===--- Shuffles ---===//

multiclass Unpacking<int width, list<string> kinds> {
  defvar count = !div(128, width);
  foreach side = ["l", "h"] in
  foreach kind = kinds in {
    defvar from = "i / "#count#" * "#count#" + i % "#count#" / 2 + "#!if(!eq(side, "h"), !srl(count, 1), 0);
    def !if(!find(kind, "p"), "vp", "v")#NAME#side#kind : ByLane<width, "i & 1 ? b["#from#"] : a["#from#"]">;
  }
}
defm unpck : Unpacking<8, ["bw"]>, Unpacking<16, ["wd"]>, Unpacking<32, ["dq", "ps"]>, Unpacking<64, ["qdq", "pd"]>;

// The lane that two bits of the immediate choose among four neighbours.
def : SemanticFunctions<[{ int oneOfFour(int i, int imm) { return i & ~3 | imm >> 2 * (i & 3) & 3; } }]>;

def vpshufd  : ByLane<32, "a[oneOfFour(i, imm)]">;
def vpshuflw : ByLane<16, "i & 4 ? a[i] : a[oneOfFour(i, imm)]">;
def vpshufhw : ByLane<16, "i & 4 ? a[oneOfFour(i, imm)] : a[i]">;
def vshufps  : ByLane<32, "i & 2 ? b[oneOfFour(i, imm)] : a[oneOfFour(i, imm)]">;
def vshufpd  : ByLane<64, "i & 1 ? b[i & ~1 | imm >> i & 1] : a[i & ~1 | imm >> i & 1]">;
def vpshufb  : ByLane<8, "sb[i] < 0 ? 0 : lane(lane(a, 128, i / 16), 8, b[i] & 15)">;
def vpslldq  : ByLane<128, "a[i] << 8 * imm">;
def vpsrldq  : ByLane<128, "a[i] >> 8 * imm">;
def vpalignr : ByLane<128, "concat(a[i], b[i]) >> 8 * imm">;

def vpermw  : ByLane<16, "b[a[i] & n - 1]">;
def vpermd  : ByLane<32, "b[a[i] & n - 1]">;
def vpermps : ByLane<32, "b[a[i] & n - 1]">;
foreach name = ["q", "pd"] in
  def vperm#name : ByLane<64, "width(b) == width(a) ? b[a[i] & n - 1] : a[oneOfFour(i, b)]">;
foreach name = ["f128", "i128"] in
  def vperm2#name : ByLane<128, "imm >> 4 * i & 8 ? 0 : lane(concat(b, a), 128, imm >> 4 * i & 3)">;

class Blending<int width> : ByLane<width, "imm >> (i & 7) & 1 ? b[i] : a[i]">;
def vpblendw : Blending<16>;
def vpblendd : Blending<32>;
def vblendps : Blending<32>;
def vblendpd : Blending<64>;

// The top bit of each lane of `c` chooses.
class BlendingByLane<int width> : ByLane<width, "slane(c, "#width#", i) < 0 ? b[i] : a[i]">;
def vpblendvb : BlendingByLane<8>;
def vblendvps : BlendingByLane<32>;
def vblendvpd : BlendingByLane<64>;
