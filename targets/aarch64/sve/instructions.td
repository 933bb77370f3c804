// The SVE instructions that compute.

//===--- Integers ---===//

defm ADD   : Unpredicated<0x04200000, ZSizes, "$a + $b">, Destructive<0x04000000, 0b00000, ZSizes, "$a + $b">;
defm SUB   : Unpredicated<0x04200400, ZSizes, "$a - $b">, Destructive<0x04000000, 0b00001, ZSizes, "$a - $b">;
defm SUBR  : Destructive<0x04000000, 0b00011, ZSizes, "$b - $a">;
defm MUL   : Unpredicated<0x04206000, ZSizes, "$a * $b", [HasSVE2]>, Destructive<0x04000000, 0b10000, ZSizes, "$a * $b">;
defm MLA   : OfThreeSources<0x04004000, ZSizes, "$c + $a * $b">;
defm MLS   : OfThreeSources<0x04006000, ZSizes, "$c - $a * $b">;
defm MAD   : OfThreeSources<0x0400C000, ZSizes, "$a + $c * $b", true>;
defm MSB   : OfThreeSources<0x0400E000, ZSizes, "$a - $c * $b", true>;

def : SemanticFunctions<[{
  auto quotient(auto a, auto b) { return b == 0 ? decltype(a)(0) : decltype(a)(a / b); }
}]>;

// The immediate `$imm` follows the register, which is the result's too.
multiclass WithByte<int word, bit isSigned, code value, bit mayShift = false> {
  foreach s = ZSizes in {
    defvar shifts = !and(mayShift, !ne(s, zb));
    def NAME#"z"#s.Letter#"_imm"
        : SveSized<!tolower(NAME)#"\t$d, $d, $imm"#!if(shifts, "{, lsl $by}", ""), word, s, (outs s.Z:$d),
                   !con((ins s.Z:$old, A64Imm<8, isSigned>:$imm), !if(shifts, (ins OneOf<[0, 8]>:$by), (ins))),
                   "auto all = everyLane(128, uint<"#s.Bits#">(imm"#!if(shifts, " << by", "")#")); "#EachLane<s, value, "old", "all">.Text> {
      bits<8> imm;
      bit by = !if(shifts, ?, 0);
      let Inst{13-5} = {by, imm};
    }
  }
}
defm ADD  : WithByte<0x2520C000, false, "$a + $b", true>;
defm SUB  : WithByte<0x2521C000, false, "$a - $b", true>;
defm SUBR : WithByte<0x2523C000, false, "$b - $a", true>;
defm MUL  : WithByte<0x2530C000, true, "$a * $b">;

foreach u = [0, 1] in {
  defvar S = !if(u, "U", "S");
  defvar s = !tolower(S);
  defvar x = !if(u, "$a", "$sa");
  defvar y = !if(u, "$b", "$sb");
  foreach row = [["MAX", s#"max("#x#", "#y#")"], ["MIN", s#"min("#x#", "#y#")"]] in {
    defvar opcode = !or(!if(!eq(row[0], "MIN"), 0b01010, 0b01000), u);
    defm S#row[0] : Destructive<0x04000000, opcode, ZSizes, row[1]>, WithByte<!or(0x2520C000, !shl(opcode, 16)), !not(u), row[1]>;
  }
  defm S#"ABD"   : Destructive<0x04000000, !or(0b01100, u), ZSizes, x#" > "#y#" ? $a - $b : $b - $a">;
  defm S#"MULH"  : Destructive<0x04000000, !or(0b10010, u), ZSizes, "mulh"#s#"($a, $b)">,
                   Unpredicated<!or(0x04206800, !shl(u, 10)), ZSizes, "mulh"#s#"($a, $b)", [HasSVE2]>;
  defm S#"DIV"   : Destructive<0x04000000, !or(0b10100, u), [zs, zd], "quotient("#x#", "#y#")">;
  defm S#"DIVR"  : Destructive<0x04000000, !or(0b10110, u), [zs, zd], "quotient("#y#", "#x#")">;
  defm S#"QADD"  : Unpredicated<!or(0x04201000, !shl(u, 10)), ZSizes, s#"addsat($a, $b)">;
  defm S#"QSUB"  : Unpredicated<!or(0x04201800, !shl(u, 10)), ZSizes, s#"subsat($a, $b)">;
  defm S#"HADD"  : Destructive<0x44008000, !or(0b10000, u), ZSizes, "exact("#x#") + "#y#" >> 1", [HasSVE2]>;
  defm S#"RHADD" : Destructive<0x44008000, !or(0b10100, u), ZSizes, "exact("#x#") + "#y#" + 1 >> 1", [HasSVE2]>;
  foreach from = [zb, zh, zs] in
    defm S#"XT"#from.Unit : OfOneSource<0x0400A000, !or(0b10000, !shl(from.Log, 1), u), !filter(to, ZSizes, !gt(to.Log, from.Log)),
                                        s#"int<W>("#s#"int<"#from.Bits#">($a))">;
  foreach to = ZFloats in
  foreach isHigh = [0, 1] in {
    defvar name = S#"UNPK"#!if(isHigh, "HI", "LO");
    def name#"z"#to.Letter : SveSized<!tolower(name)#"\t$d, $n", !or(0x05303800, !shl(u, 17), !shl(isHigh, 16)), to, (outs to.Z:$d),
                                      (ins ZSizes[!sub(to.Log, 1)].Z:$n),
                                      EachLane<to, s#"int<W>("#!if(u, "", "s")#"lane(n, W / 2, i + "#!mul(isHigh, to.Lanes)#"))">.Text>;
  }
}
defm ABS  : OfOneSource<0x0400A000, 0b10110, ZSizes, "$sa < 0 ? -$a : $a">;
defm NEG  : OfOneSource<0x0400A000, 0b10111, ZSizes, "-$a">;
defm CLS  : OfOneSource<0x0400A000, 0b11000, ZSizes, "ctlz(uint<W>($sa < 0 ? ~$a : $a)) - 1">;
defm CLZ  : OfOneSource<0x0400A000, 0b11001, ZSizes, "ctlz($a)">;
defm CNT  : OfOneSource<0x0400A000, 0b11010, ZSizes, "ctpop($a)">;
defm CNOT : OfOneSource<0x0400A000, 0b11011, ZSizes, "$a == 0">;
defm NOT  : OfOneSource<0x0400A000, 0b11110, ZSizes, "~$a">;
defm REVB : OfOneSource<0x05208000, 0b00100, ZFloats, "bswap($a)">;
defm RBIT : OfOneSource<0x05208000, 0b00111, ZSizes, "bitreverse($a)">;

foreach row = [["AND", "$a & $b"], ["ORR", "$a | $b"], ["EOR", "$a ^ $b"], ["BIC", "$a & ~$b"]] in {
  defvar place = !div(!find("AND ORR EOR BIC", row[0]), 4);
  defvar opcode = [2, 0, 1, 3][place];
  defm row[0] : Destructive<0x04000000, !or(0b11000, opcode), ZSizes, row[1]>;
  def row[0]#"zd" : Sve<!tolower(row[0])#"\t$d, $n, $m", !or(0x04203000, !shl(place, 22)), (outs zd.Z:$d), (ins zd.Z:$n, zd.Z:$m),
                        EachLane<zd, row[1]>.Text>;
  if !lt(place, 3) then
  foreach s = [zs, zd] in
  def row[0]#"z"#s.Letter#"_imm"
      : Sve<!tolower(row[0])#"\t$d, $d, $imm", !or(0x05000000, !shl(opcode, 22)), (outs s.Z:$d), (ins s.Z:$old, !cast<Operand>("bitmask"#s.Bits):$imm),
            "auto all = everyLane(128, uint<"#s.Bits#">(imm)); "#EachLane<s, row[1], "old", "all">.Text> {
    bits<13> imm;
    let Inst{17-5} = {!if(!eq(s, zd), imm{12}, false), imm{11-0}};
    let isAsmParserOnly = !eq(s, zs);
  }
}
def : InstAlias<"mov\t$d, $n", (ORRzd zd.Z:$d, zd.Z:$n, zd.Z:$n)>;

foreach row = [["ASR", "$sa >> "], ["LSR", "$a >> "], ["LSL", "$a << "]] in {
  defvar opcode = [0, 1, 3][!div(!find("ASR LSR LSL", row[0]), 4)];
  defm row[0] : Destructive<0x04008000, !or(0b10000, opcode), ZSizes, row[1]#"umin($b, W)">;
  foreach s = ZSizes in
    def row[0]#"z"#s.Letter#"_imm" : SveShift<!tolower(row[0])#"\t$d, $n, $by", !or(0x04209000, !shl(opcode, 10)), s, s, (ins s.Z:$n), !eq(opcode, 3),
                                              EachLane<s, row[1]#"by">.Text>;
}

//===--- Floats ---===//

foreach row = [["FADD", "+"], ["FSUB", "-"], ["FMUL", "*"]] in {
  defvar opcode = !find("+-*", row[1]);
  defvar value = "number($fa "#row[1]#" $fb)";
  defm row[0] : Unpredicated<!or(0x65000000, !shl(opcode, 10)), ZFloats, value>, Destructive<0x65008000, opcode, ZFloats, value>;
}
defm FSUBR  : Destructive<0x65008000, 3, ZFloats, "number($fb - $fa)">;
defm FMAXNM : Destructive<0x65008000, 4, ZFloats, "">;
defm FMINNM : Destructive<0x65008000, 5, ZFloats, "">;
defm FMAX   : Destructive<0x65008000, 6, ZFloats, "number(fmaximum($fa, $fb))">;
defm FMIN   : Destructive<0x65008000, 7, ZFloats, "number(fminimum($fa, $fb))">;
defm FABD   : Destructive<0x65008000, 8, ZFloats, "number(fabs($fa - $fb))">;
defm FDIVR  : Destructive<0x65008000, 12, ZFloats, "number($fb / $fa)">;
defm FDIV   : Destructive<0x65008000, 13, ZFloats, "number($fa / $fb)">;
defm FMLA   : OfThreeSources<0x65200000, ZFloats, "number(fma($fa, $fb, $fc))">;
defm FMLS   : OfThreeSources<0x65202000, ZFloats, "number(fma(-$fa, $fb, $fc))">;
defm FNMLA  : OfThreeSources<0x65204000, ZFloats, "number(fma(-$fa, $fb, -$fc))">;
defm FNMLS  : OfThreeSources<0x65206000, ZFloats, "number(fma($fa, $fb, -$fc))">;
defm FMAD   : OfThreeSources<0x65208000, ZFloats, "number(fma($fc, $fa, $fb))">;
defm FMSB   : OfThreeSources<0x6520A000, ZFloats, "number(fma(-$fc, $fa, $fb))">;
defm FABS   : OfOneSource<0x0400A000, 0b11100, ZFloats, "asbits(fabs($fa))">;
defm FNEG   : OfOneSource<0x0400A000, 0b11101, ZFloats, "asbits(-$fa)">;
defm FSQRT  : OfOneSource<0x6500A000, 0b01101, ZFloats, "number(fsqrt($fa))">;
defvar Roundings = [["N", "froundeven"], ["P", "fceil"], ["M", "ffloor"], ["Z", "ftrunc"], ["A", "fround"], ["X", "frint"], ["I", "fnearbyint"]];
foreach row = Roundings in
  defm "FRINT"#row[0] : OfOneSource<0x6500A000, !find("NPMZA_XI", row[0]), ZFloats, "number("#row[1]#"($fa))">;

// Both the source `x` and the result are at the bottom of lanes as wide as the wider of them.
class Converts<string mnemonic, int size, int opcode, LaneSize to, LaneSize from, code value>
    : Sve<mnemonic#"\t$d, $g/m, $n", !or(0x6500A000, !shl(size, 22), !shl(opcode, 16)), (outs to.Z:$d), (ins to.Z:$old, PPRLow:$g, from.Z:$n),
          EachLane<!if(!gt(to.Log, from.Log), to, from), !subst("x", "uint<"#from.Bits#">($a)", value), "n", "", true>.Text>;
foreach a = ZFloats in
foreach b = ZFloats in {
  defvar real = ["", "_Float16", "float", "double"][a.Log];
  defvar size = !if(!gt(a.Log, b.Log), a.Log, b.Log);
  if !ne(a, b) then
    def "FCVTz"#a.Letter#b.Letter : Converts<"fcvt", size, !or(8, !if(!eq(!add(a.Log, b.Log), 5), 2, 0), !gt(a.Log, b.Log)), a, b,
                                             "number("#real#"(asfloat(x)))">;
  // Between floats of `a` and integers of `b`.
  if !or(!eq(a, zh), !ne(b, zh)) then
  foreach u = [0, 1] in {
    defvar S = !if(u, "U", "S");
    defvar own = !if(!eq(a, zh), 1, size);
    defvar widths = !cond(!eq(a, zh): b.Log, !eq(a, b): a.Log, !eq(a, zd): 0, true: 2);
    def S#"CVTFz"#a.Letter#b.Letter : Converts<!tolower(S)#"cvtf", own, !or(16, !shl(widths, 1), u), a, b,
                                               "asbits("#real#"("#!if(u, "x", "signed_of(x)")#"))">;
    def "FCVTZ"#S#"z"#b.Letter#a.Letter : Converts<"fcvtz"#!tolower(S), own, !or(24, !shl(widths, 1), u), b, a,
                                                   !tolower(S)#"int<W>("#!tolower(S)#"int<"#b.Bits#">(asfloat(x)))">;
  }
}

//===--- Reductions ---===//

// `value` joins the result so far, `r`, and a lane that is on.
multiclass AllLanesInto<int word, int opcode, list<LaneSize> sizes, code start, code value, bit isLong = false> {
  foreach s = sizes in
    def NAME#"z"#s.Letter
        : SveSized<!tolower(NAME)#"\t$d, $g, $n", !or(word, !shl(opcode, 16)), s, (outs !if(isLong, FPR64, s.Float):$d), (ins PPRLow:$g, s.Z:$n),
                   !if(!empty(value), "", "const int W = "#s.Bits#"; decltype(d) r = "#start#"; for (int i = 0; i < 128 / W; i++) if (isOn(g, W, i)) r = "
                                          #WithLanesOf<value, s.Bits, 1, "n, W, i", "">.Text#"; whole(d) = r;")>;
}
defm SADDV   : AllLanesInto<0x04002000, 0b00000, [zb, zh, zs], "0", "r + $sa", true>;
defm UADDV   : AllLanesInto<0x04002000, 0b00001, ZSizes, "0", "r + $a", true>;
defm SMAXV   : AllLanesInto<0x04002000, 0b01000, ZSizes, "1ull << W - 1", "smax(r, $a)">;
defm UMAXV   : AllLanesInto<0x04002000, 0b01001, ZSizes, "0", "umax(r, $a)">;
defm SMINV   : AllLanesInto<0x04002000, 0b01010, ZSizes, "(1ull << W - 1) - 1", "smin(r, $a)">;
defm UMINV   : AllLanesInto<0x04002000, 0b01011, ZSizes, "-1", "umin(r, $a)">;
defm ORV     : AllLanesInto<0x04002000, 0b11000, ZSizes, "0", "r | $a">;
defm EORV    : AllLanesInto<0x04002000, 0b11001, ZSizes, "0", "r ^ $a">;
defm ANDV    : AllLanesInto<0x04002000, 0b11010, ZSizes, "-1", "r & $a">;
defm FADDV   : AllLanesInto<0x65002000, 0, ZFloats, "", "">;
defm FMAXNMV : AllLanesInto<0x65002000, 4, ZFloats, "", "">;
defm FMINNMV : AllLanesInto<0x65002000, 5, ZFloats, "", "">;
defm FMAXV   : AllLanesInto<0x65002000, 6, ZFloats, "", "">;
defm FMINV   : AllLanesInto<0x65002000, 7, ZFloats, "", "">;
foreach s = ZFloats in
  def "FADDAz"#s.Letter : SveSized<"fadda\t$d, $g, $d, $n", 0x65182000, s, (outs s.Float:$d), (ins PPRLow:$g, s.Float:$old, s.Z:$n),
                                   "const int W = width(d); auto r = old; for (int i = 0; i < 128 / W; i++) if (isOn(g, W, i)) "
                                   #"r = number(asfloat(r) + asfloat(lane(n, W, i))); whole(d) = r;">;

//===--- Comparisons ---===//

class Compares<string name, int word, LaneSize s, dag second, code test, bit setsFlags = true>
    : SveSized<!tolower(name)#"\t$p, $g/z, $n, $"#!getdagname(second, 0), word, s, (outs s.P:$p), !con((ins PPRLow:$g, s.Z:$n), second),
               EachBit<s, "isOn(g, W, i) && "#test>.Text#!if(setsFlags, " testLanes(g, r, W);", "")> {
  let Defs = !if(setsFlags, [NZCV], []);
}
class Relation<string name, string test, int vectors, int immediate> {
  string Name = name;
  string Test = test;
  // Its bits with two vectors, if it has any, and with an immediate.
  int Vectors = vectors;
  int Immediate = immediate;
  bit IsUnsigned = !eq(!srl(immediate, 24), 0x24);
}
foreach r = [Relation<"EQ", "==", 0xA000, 0x25008000>, Relation<"NE", "!=", 0xA010, 0x25008010>, Relation<"GE", ">=", 0x8000, 0x25000000>,
             Relation<"GT", ">", 0x8010, 0x25000010>, Relation<"LT", "<", -1, 0x25002000>, Relation<"LE", "<=", -1, 0x25002010>,
             Relation<"HS", ">=", 0x0000, 0x24200000>, Relation<"HI", ">", 0x0010, 0x24200010>, Relation<"LO", "<", -1, 0x24202000>,
             Relation<"LS", "<=", -1, 0x24202010>] in
foreach s = ZSizes in {
  defvar sign = !if(r.IsUnsigned, "$", "$s");
  if !ge(r.Vectors, 0) then
    def "CMP"#r.Name#"z"#s.Letter : Compares<"CMP"#r.Name, !or(0x24000000, r.Vectors), s, (ins s.Z:$m), sign#"a "#r.Test#" "#sign#"b">;
  def "CMP"#r.Name#"z"#s.Letter#"_imm" : Compares<"CMP"#r.Name, r.Immediate, s, (ins !if(r.IsUnsigned, A64Imm<7>, A64Imm<5, true>):$imm),
                                                  sign#"a "#r.Test#" "#!if(r.IsUnsigned, "uint64_t(imm)", "imm")> {
    bits<7> imm;
    let Inst{20-14} = !if(r.IsUnsigned, imm, {imm{4-0}, Fixed{15-14}});
  }
}
foreach s = ZFloats in {
  def "FCMGEz"#s.Letter : Compares<"FCMGE", 0x65004000, s, (ins s.Z:$m), "$fa >= $fb", false>;
  def "FCMGTz"#s.Letter : Compares<"FCMGT", 0x65004010, s, (ins s.Z:$m), "$fa > $fb", false>;
  def "FCMEQz"#s.Letter : Compares<"FCMEQ", 0x65006000, s, (ins s.Z:$m), "$fa == $fb", false>;
  def "FCMNEz"#s.Letter : Compares<"FCMNE", 0x65006010, s, (ins s.Z:$m), "$fa != $fb", false>;
  def "FCMUOz"#s.Letter : Compares<"FCMUO", 0x6500C000, s, (ins s.Z:$m), "($fa != $fa || $fb != $fb)", false>;
}

//===--- Predicates ---===//

def PFALSE : Sve<"pfalse\t$p", 0x2518E400, (outs zb.P:$p), (ins), "p = 0;"> { let isHoisted = true; }
def PTEST  : Sve<"ptest\t$h, $q", 0x2550C000, (outs), (ins PPR:$h, zb.P:$q), "testLanes(h, q, 8);"> { let Defs = [NZCV]; }

foreach opcode = 0...7 in {
  defvar name = ["AND", "BIC", "EOR", "SEL", "ORR", "ORN", "NOR", "NAND"][opcode];
  defvar value = ["q & m", "q & ~m", "q ^ m", "q", "q | m", "q | ~m", "~(q | m)", "~(q & m)"][opcode];
  def name#"p" : Sve<!tolower(name)#"\t$p, $h"#!if(!eq(name, "SEL"), "", "/z")#", $q, $m",
                     !or(0x25004000, !shl(!srl(opcode, 2), 23), !shl(!and(opcode, 2), 8), !shl(!and(opcode, 1), 4)), (outs zb.P:$p),
                     (ins PPR:$h, zb.P:$q, zb.P:$m), "p = h & ("#value#")"#!if(!eq(name, "SEL"), " | m & ~h;", ";")>;
}
def : InstAlias<"mov\t$p, $q", (ORRp zb.P:$p, zb.P:$q, zb.P:$q, zb.P:$q)>;
def : InstAlias<"mov\t$p, $h/z, $q", (ANDp zb.P:$p, PPR:$h, zb.P:$q, zb.P:$q)>;
def : InstAlias<"not\t$p, $h/z, $q", (EORp zb.P:$p, PPR:$h, zb.P:$q, PPR:$h)>;
def : InstAlias<"mov\t$p, $h/m, $q", (SELp zb.P:$p, PPR:$h, zb.P:$q, zb.P:$p)>;
foreach isHigh = [0, 1] in
  def !if(isHigh, "PUNPKHI", "PUNPKLO") : Sve<!if(isHigh, "punpkhi", "punpklo")#"\t$p, $q", !or(0x05304000, !shl(isHigh, 16)), (outs zh.P:$p),
                                              (ins zb.P:$q), EachBit<zh, "lane(q, 1, i + "#!mul(isHigh, 8)#")">.Text>;

def times16 : OneOf<!range(1, 17)> { let Default = 1; }
foreach s = ZSizes in {
  def "PTRUEz"#s.Letter : SveSized<"ptrue\t$p{, $count}", 0x2518E000, s, (outs s.P:$p), (ins lane_count:$count), EachBit<s, "i < lanesMeant(count, W)">.Text> {
    bits<5> count;
    let Inst{9-5} = count;
    let isHoisted = true;
  }
  def "CNTPz"#s.Letter : SveSized<"cntp\t$d, $h, $q", 0x25208000, s, (outs GPR64:$d), (ins PPR:$h, s.P:$q),
                                  "d = ctpop(uint<16>(h & q & everyLane(16, uint<"#!div(s.Bits, 8)#">(1))));">;
  // The lanes are on for as long as a count from `$n` stands in the relation to `$m`.
  foreach opcode = 0...3 in
  foreach w = Widths in {
    defvar name = "WHILE"#["LT", "LE", "LO", "LS"][opcode];
    defvar as = !if(!lt(opcode, 2), "signed_of", "unsigned_of");
    def name#w.R#"z"#s.Letter
        : SveSized<!tolower(name)#"\t$p, $n, $m", !or(0x25200400, !shl(w.SF, 12), !shl(!srl(opcode, 1), 11), !shl(!and(opcode, 1), 4)), s, (outs s.P:$p),
                   (ins w.RC:$n, w.RC:$m), "bool goes = true; "#EachBit<s, "goes = goes && "#as#"(n + i) <"#!if(!and(opcode, 1), "= ", " ")#as#"(m)">.Text
                                           #" testLanes(uint<16>(-1), r, W);"> { let Defs = [NZCV]; }
  }
  // The number of lanes, times a factor.
  foreach row = [["CNT", ""], ["INC", "old +"], ["DEC", "old -"]] in
  def row[0]#s.Unit#"z" : SveSized<!tolower(row[0]#s.Unit)#"\t$d{, $count{, mul $times}}", [0x0420E000, 0x0430E000, 0x0430E400][!div(!find("CNT INC DEC", row[0]), 4)],
                                   s, (outs GPR64:$d), !con(!if(!empty(row[1]), (ins), (ins GPR64:$old)), (ins lane_count:$count, times16:$times)),
                                   "d = "#row[1]#" lanesMeant(count, "#s.Bits#") * times;"> {
    bits<5> count;
    bits<4> times;
    let Inst{19-16} = times;
    let Inst{9-5} = count;
  }
}
class ByLength<string text, int word, dag outputs, dag inputs, code does> : Sve<text#", $imm", word, outputs, !con(inputs, (ins A64Imm<6, true>:$imm)), does> {
  bits<6> imm;
  let Inst{10-5} = imm;
}
def ADDVL : ByLength<"addvl\t$d, $m", 0x04205000, (outs GPR64sp:$d), (ins GPR64sp:$m), "d = m + 16 * imm;">;
def ADDPL : ByLength<"addpl\t$d, $m", 0x04605000, (outs GPR64sp:$d), (ins GPR64sp:$m), "d = m + 2 * imm;">;
def RDVL  : ByLength<"rdvl\t$d", 0x04BF5000, (outs GPR64:$d), (ins), "d = 16 * imm;">;

//===--- Moving lanes ---===//

foreach opcode = 0...5 in {
  defvar name = ["ZIP1", "ZIP2", "UZP1", "UZP2", "TRN1", "TRN2"][opcode];
  defvar source = !subst("N", "(128 / W)", ["i / 2 + i % 2 * N", "i / 2 + i % 2 * N + N / 2", "2 * i", "2 * i + 1", "i / 2 * 2 + i % 2 * N",
                                            "i / 2 * 2 + i % 2 * N + 1"][opcode]);
  defm name : Unpredicated<!or(0x05206000, !shl(opcode, 10)), ZSizes, "lane(concat(m, n), W, "#source#")">;
  foreach s = ZSizes in
    def name#"p"#s.Letter : SveSized<!tolower(name)#"\t$p, $q, $m", !or(0x05204000, !shl(opcode, 10)), s, (outs s.P:$p), (ins s.P:$q, s.P:$m),
                                     "const int W = "#s.Bits#"; uint<16> r = 0; for (int i = 0; i < 128 / W; i++) "
                                     #"lane(r, W / 8, i) = lane(concat(m, q), W / 8, "#source#"); p = r;">;
}

// Unlike an operand with a range, it takes no symbol, so that `z1.d` is not read as one.
def moved_byte : OneOf<!range(128) # !range(-128, 0)>;

def MOVPRFX : Sve<"movprfx\t$d, $n", 0x0420BC00, (outs ZPR:$d), (ins ZPR:$n)>;

foreach s = ZSizes in {
  defvar z = "z"#s.Letter;
  defvar out = (outs s.Z:$d);
  defvar shift = !if(!eq(s, zb), (ins), (ins OneOf<[0, 8]>:$by));
  defvar shifted = !if(!eq(s, zb), "$imm", "$imm{, lsl $by}");
  defvar number = !if(!eq(s, zb), "imm", "imm << by");
  def "DUP"#z : SveSized<"mov\t$d, $n", 0x05203800, s, out, (ins s.IntegerOrSP:$n), EachLane<s, "n">.Text>;
  def "DUP"#z#"_first" : Sve<"mov\t$d, $n", !or(0x05202000, !shl(0x10000, s.Log)), out, (ins s.Float:$n), EachLane<s, "n">.Text>;
  def "DUP"#z#"_imm" : SveSized<"mov\t$d, "#shifted, 0x2538C000, s, out, !con((ins moved_byte:$imm), shift), EachLane<s, number>.Text> {
    bits<8> imm;
    bit by = !if(!eq(s, zb), 0, ?);
    let Inst{13-5} = {by, imm};
    let isHoisted = true;
  }
  def : InstAlias<"dup\t$d, $n", (Z<"DUP", s>.I s.Z:$d, s.IntegerOrSP:$n), 0>;
  if !ne(s, zb) then
  def "FDUP"#z : SveSized<"fmov\t$d, $imm", 0x2539C000, s, out, (ins !cast<Operand>("fpimm"#s.Bits):$imm), EachLane<s, "imm">.Text> {
    bits<8> imm;
    let Inst{12-5} = imm;
    let isHoisted = true;
  }
  foreach keeps = [0, 1] in
  def "CPY"#z#!if(keeps, "_merge", "_zero")
      : SveSized<"mov\t$d, $on/"#!if(keeps, "m, ", "z, ")#shifted, !or(0x05100000, !shl(keeps, 14)), s, out,
                 !con(!if(keeps, (ins s.Z:$old), (ins)), (ins PPR:$on, moved_byte:$imm), shift),
                 EachLane<s, "isOn(on, W, i) ? "#number#" : "#!if(keeps, "$c", "0")>.Text> {
    bits<4> on;
    bits<8> imm;
    bit by = !if(!eq(s, zb), 0, ?);
    let Inst{19-16} = on;
    let Inst{13-5} = {by, imm};
  }
  foreach isFloat = [0, 1] in {
    defvar variant = !if(isFloat, "_float", "");
    def "CPY"#z#variant : SveSized<"mov\t$d, $g/m, $n", !if(isFloat, 0x05208000, 0x0528A000), s, out,
                                   (ins s.Z:$old, PPRLow:$g, !if(isFloat, s.Float, s.IntegerOrSP):$n), EachLane<s, "n", isGoverned = true>.Text>;
    def "LASTB"#z#variant : SveSized<"lastb\t$d, $g, $n", !if(isFloat, 0x05238000, 0x0521A000), s, (outs !if(isFloat, s.Float, s.Integer):$d),
                                     (ins PPRLow:$g, s.Z:$n), "const int W = "#s.Bits#"; auto r = lane(n, W, 128 / W - 1); "
                                     #"for (int i = 0; i < 128 / W; i++) if (isOn(g, W, i)) r = lane(n, W, i); whole(d) = r;">;
  }
  def "SEL"#z : SveSized<"sel\t$d, $h, $n, $m", 0x0520C000, s, out, (ins PPR:$h, s.Z:$n, s.Z:$m), EachLane<s, "isOn(h, W, i) ? $a : $b">.Text>;
  def : InstAlias<"mov\t$d, $h/m, $n", (Z<"SEL", s>.I s.Z:$d, PPR:$h, s.Z:$n, s.Z:$d)>;
  def "TBL"#z : SveSized<"tbl\t$d, \\{ $n \\}, $m", 0x05203000, s, out, (ins s.Z:$n, s.Z:$m), EachLane<s, "$b < 128 / W ? lane(n, W, $b) : 0">.Text>;
  def "REV"#z : SveSized<"rev\t$d, $n", 0x05383800, s, out, (ins s.Z:$n), EachLane<s, "lane(n, W, 128 / W - 1 - i)">.Text>;
  def "REVp"#s.Letter : SveSized<"rev\t$p, $q", 0x05344000, s, (outs s.P:$p), (ins s.P:$q),
                                 "const int W = "#s.Bits#"; for (int i = 0; i < 128 / W; i++) lane(p, W / 8, i) = lane(q, W / 8, 128 / W - 1 - i);">;
  // The lanes of `$old` from the first that is on to the last, and then those of `$n`.
  def "SPLICE"#z : SveSized<"splice\t$d, $g, $d, $n", 0x052C8000, s, out, (ins PPRLow:$g, s.Z:$old, s.Z:$n),
                            "const int W = "#s.Bits#"; int first = -1, last = -2; for (int i = 0; i < 128 / W; i++) if (isOn(g, W, i)) "
                            #"{ first = first < 0 ? i : first; last = i; } int kept = W * (last - first + 1); "
                            #"d = old >> W * smax(first, 0) & ~(uint<128>(-1) << kept) | n << kept;">;
  def "INDEX"#z : SveSized<"index\t$d, $first, $step", 0x04204000, s, out, (ins A64Imm<5, true>:$first, A64Imm<5, true>:$step),
                           EachLane<s, "first + i * step">.Text> {
    bits<5> first;
    bits<5> step;
    let Inst{20-16} = step;
    let Inst{9-5} = first;
    let isHoisted = true;
  }
  def "INDEX"#z#"_regs" : SveSized<"index\t$d, $n, $m", 0x04204C00, s, out, (ins s.Integer:$n, s.Integer:$m), EachLane<s, "n + i * m">.Text>;
}
