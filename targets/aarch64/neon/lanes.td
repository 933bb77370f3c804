// Moving lanes: to and from scalars, between vectors, and from immediates.

//===--- Single lanes ---===//

// The field `imm5`, which holds an index above a marker of the lanes' width.
class WithIndex<Arrangement a> {
  bits<4> index;
  bits<5> Imm5 = [ {index, 1}, {index{2-0}, 0b10}, {index{1-0}, 0b100}, {index{0}, 0b1000} ][a.Log];
}
class Copy<string text, int word, Arrangement a, DAGOperand result, dag sources, code does, bit keeps = false>
    : Simd1<text, word, result, !con(sources, (ins LaneOf<a>.E.Index:$index)), "const int W = "#a.Bits#"; "#does, keeps>, WithIndex<a> {
  let Inst{20-16} = Imm5;
}
class General<Arrangement a> { RegisterClass RC = !if(!eq(a.Bits, 64), GPR64, GPR32); }

foreach a = VAll in {
  def "DUPv"#a.Tag : Simd1<"dup\t$d, $n", Shaped<!or(0x0E000C00, !shl(0x10000, a.Log)), a>.Word, a, (ins General<a>.RC:$n),
                           "whole(d) = everyLane(width(d), uint<"#a.Bits#">(n));">;
  def "DUPv"#a.Tag#"_lane" : Copy<"dup\t$d, $n[$index]", Shaped<0x0E000400, a>.Word, a, a, (ins LaneOf<a>.E:$n),
                                  "whole(d) = everyLane(width(d), lane(n, W, index));">;
}
foreach a = VScalars in {
  defvar lane = LaneOf<a>.E;
  defvar general = General<a>.RC;
  defvar insert = "auto r = old; lane(r, W, index) = ";
  def "DUPv"#a.Tag#"_lane" : Copy<"mov\t$d, $n[$index]", 0x5E000400, a, a, (ins lane:$n), "whole(d) = lane(n, W, index);">;
  def "INSv"#a.Tag : Copy<"mov\t$d[$index], $n", 0x4E001C00, a, lane, (ins general:$n), insert#"n; whole(d) = r;", true>;
  def "INSv"#a.Tag#"_lane" : Copy<"mov\t$d[$index], $n[$from]", 0x6E000400, a, lane, (ins lane:$n, lane.Index:$from),
                                  insert#"lane(n, W, from); whole(d) = r;", true> {
    bits<4> from;
    let Inst{14-11} = [from, {from{2-0}, 0}, {from{1-0}, 0b00}, {from{0}, 0b000} ][a.Log];
  }
  def "UMOVv"#a.Tag : Copy<!if(!lt(a.Bits, 32), "umov", "mov")#"\t$d, $n[$index]", !if(!eq(a.Bits, 64), 0x4E003C00, 0x0E003C00), a, general,
                           (ins lane:$n), "whole(d) = lane(n, W, index);">;
  foreach width = !filter(width, [32, 64], !gt(width, a.Bits)) in
    def "SMOV"#width#"v"#a.Tag : Copy<"smov\t$d, $n[$index]", !or(0x0E002C00, !shl(!eq(width, 64), 30)), a, !if(!eq(width, 64), GPR64, GPR32),
                                      (ins lane:$n), "whole(d) = decltype(d)(slane(n, W, index));">;
  def : InstAlias<"dup\t$d, $n[$i]", (!cast<Instruction>("DUPv"#a.Tag#"_lane") a:$d, lane:$n, lane.Index:$i), 0>;
  def : InstAlias<"ins\t$d[$i], $n", (V<"INS", a>.I lane:$d, general:$n, lane.Index:$i), 0>;
  def : InstAlias<"ins\t$d[$i], $n[$j]", (!cast<Instruction>("INSv"#a.Tag#"_lane") lane:$d, lane:$n, lane.Index:$j, lane.Index:$i), 0>;
  if !ge(a.Bits, 32) then def : InstAlias<"umov\t$d, $n[$i]", (V<"UMOV", a>.I general:$d, lane:$n, lane.Index:$i), 0>;
}

//===--- Permutations ---===//

// `source` is the lane of both sources, `Lanes` each, that lane `Lane` of the result gets.
multiclass Permutation<int opcode, string source> {
  defm NAME : SimdOp<Group<2, !or(0x0E000800, !shl(opcode, 12)), 0>, Each<VAll>.Same,
                      "lane(concat(m, n), W, "#!subst("Lane", "i", !subst("Lanes", "(width(n) / W)", source))#")">;
  foreach a = VAll in
    def : Pat<(vector_shuffle a.VT:$n, a.VT:$m, LaneChoice<1, "return "#source#";">), (!cast<Instruction>(NAME#"v"#a.Tag) $n, $m)>;
}
defm ZIP1 : Permutation<0b011, "Lane / 2 + Lane % 2 * Lanes">;
defm ZIP2 : Permutation<0b111, "Lane / 2 + Lane % 2 * Lanes + Lanes / 2">;
defm UZP1 : Permutation<0b001, "2 * Lane">;
defm UZP2 : Permutation<0b101, "2 * Lane + 1">;
defm TRN1 : Permutation<0b010, "Lane / 2 * 2 + Lane % 2 * Lanes">;
defm TRN2 : Permutation<0b110, "Lane / 2 * 2 + Lane % 2 * Lanes + 1">;

foreach row = [[16, 0, 1], [32, 1, 0], [64, 0, 0]] in {
  defvar narrower = !filter(a, VBHS, !lt(a.Bits, row[0]));
  defm "REV"#row[0] : SimdOp<TwoMisc<row[1], row[2]>, Each<narrower>.Same, "lane(n, W, i ^ "#row[0]#" / W - 1)">;
  foreach a = narrower in
    def : Pat<(vector_shuffle a.VT:$n, undef, LaneChoice<1, "return Lane ^ "#!sub(!div(row[0], a.Bits), 1)#";">), (V<"REV"#row[0], a>.I $n)>;
}

foreach a = VB in {
  def "EXTv"#a.Tag : Simd1<"ext\t$d, $n, $m, $from", Shaped<0x2E000000, a>.Word, a, (ins a:$n, a:$m, A64Imm<!logtwo(a.Lanes)>:$from),
                           "whole(d) = decltype(d)(concat(m, n) >> 8 * from);"> {
    bits<5> m;
    bits<4> from;
    let Inst{20-11} = {m, 0, !if(a.IsFull, from{3}, false), from{2-0}};
  }
  def : Pat<(vector_shuffle a.VT:$n, a.VT:$m, LaneChoice<a.Lanes, [{ return Lane + Imm; }]>:$from), (V<"EXT", a>.I $n, $m, $from)>;
}

//===--- Immediates ---===//

class Modified<string mnemonic, Arrangement a, int op, bits<4> mode, dag operands, string text, code value, bit keeps = false>
    : Simd<mnemonic#"\t$d, $imm"#text, !or(0x0F000400, !shl(op, 29), !shl(a.IsFull, 30)), a, operands,
           "auto all = everyLane(width(d), uint<"#a.Bits#">("#value#")); whole(d) = "
           #!cond(!and(keeps, op): "old & ~all;", keeps: "old | all;", true: "all;"), keeps> {
  bits<8> imm;
  let Inst{18-12} = {imm{7-5}, mode};
  let Inst{9-5} = imm{4-0};
  let isHoisted = !not(keeps);
}

// Each bit stands for a byte.
def byte_mask : TabulatedImm<i64, 8, [{
  uint64_t all = 0;
  for (int i = 0; i < 8; i++) all |= (Field >> i & 1) * 255ull << 8 * i;
  return all;
}]>, Numeric { let isHex = true; }
foreach a = VFloats in
  def "FMOVv"#a.Tag : Modified<"fmov", a, !eq(a.Bits, 64), 0b1111, (ins !cast<Operand>("fpimm"#a.Bits):$imm), "", "imm">,
                      Requires<Form<a>.Predicates> { let Inst{11} = !eq(a.Bits, 16); }
foreach a = [vd, v2d] in def "MOVIv"#a.Tag : Modified<"movi", a, 1, 0b1110, (ins byte_mask:$imm), "", "imm">;
foreach a = VB in def "MOVIv"#a.Tag : Modified<"movi", a, 0, 0b1110, (ins A64Imm<8>:$imm), "", "imm">;

foreach a = VHS in
foreach row = [["MOVI", "", ""], ["MVNI", "~", ""], ["ORR", "", "_imm"], ["BIC", "", "_imm"]] in {
  defvar op = !or(!eq(row[0], "MVNI"), !eq(row[0], "BIC"));
  defvar keeps = !not(!empty(row[2]));
  def row[0]#"v"#a.Tag#row[2] : Modified<!tolower(row[0]), a, op, 0, (ins A64Imm<8>:$imm, OneOf<!range(0, a.Bits, 8)>:$by), "{, lsl $by}",
                                         row[1]#"(imm << by)", keeps> {
    bits<2> by;
    let Inst{15-12} = !if(!eq(a.Bits, 16), {0b10, by{0}, keeps}, {0, by, keeps});
  }
  // This one shifts ones in.
  if !and(!eq(a.Bits, 32), !not(keeps)) then
  def row[0]#"v"#a.Tag#"_ones" : Modified<!tolower(row[0]), a, op, 0b1100, (ins A64Imm<8>:$imm, OneOf<[8, 16]>:$by), ", msl $by",
                                          row[1]#"((imm + 1 << by) - 1)"> {
    bits<1> by;
    let Inst{12} = by{0};
  }
}
