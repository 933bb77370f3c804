// The instructions that only intrinsics ask for, most of them of SVE2. Most come with their intrinsic.

defvar ZNarrow = [zb, zh, zs];

// An instruction that is named as its intrinsic is, but for `suffix`, and takes the same operands.
multiclass Callable<string text, int word, LaneSize s, dag outputs, dag inputs, code does = "", bit isFloat = false, Predicate needs = HasSVE2,
                    string variant = "", string suffix = ""> {
  def NAME#"z"#s.Letter#variant : Sve<!tolower(NAME)#"\t"#text, word, outputs, inputs, does>, Requires<[needs]>;
  def : Called<!tolower(NAME)#suffix, !cast<Instruction>(NAME#"z"#s.Letter#variant), s, isFloat>;
}
class WithSize<int word, LaneSize s> { int Word = !or(word, !shl(s.Log, 22)); }

//===--- Lanes of one size ---===//

multiclass Destroying<int word, int opcode, code value = "", list<LaneSize> sizes = ZSizes, bit isFloat = false, Predicate needs = HasSVE2> {
  defm NAME : Destructive<word, opcode, sizes, value, [needs]>;
  foreach s = sizes in foreach suffix = ["", ".u"] in def : Called<!tolower(NAME)#suffix, !cast<Instruction>(NAME#"z"#s.Letter#"_merge"), s, isFloat>;
}
multiclass OfOne<int word, list<LaneSize> sizes, code value = "", bit isFloat = false, Predicate needs = HasSVE2> {
  foreach s = sizes in
    defm NAME : Callable<"$d, $g/m, $n", WithSize<word, s>.Word, s, (outs s.Z:$d), (ins s.Z:$old, PPRLow:$g, s.Z:$n),
                         EachLane<s, value, "n", "", true>.Text, isFloat, needs>;
}
// The sources have lanes that are narrower than the result's by `less`. With `keeps`, the old result is a source too.
multiclass OfTwo<int word, list<LaneSize> sizes, code value = "", bit keeps = false, list<int> less = [0, 0], Predicate needs = HasSVE2> {
  foreach s = sizes in
    defm NAME : Callable<"$d, $n, $m", WithSize<word, s>.Word, s, (outs s.Z:$d),
                         !con(!if(keeps, (ins s.Z:$old), (ins)), !dag(ins, !foreach(by, less, ZSizes[!sub(s.Log, by)].Z), ["n", "m"])),
                         EachLane<s, value>.Text, needs = needs>;
}

foreach u = [0, 1] in {
  defvar S = !if(u, "U", "S");
  defvar s = !tolower(S);
  defvar x = !if(u, "$a", "$sa");
  defvar y = !if(u, "$b", "$sb");
  foreach row = [(ops "RSHL", 2, ""), (ops "QSHL", 8, ""), (ops "QRSHL", 10, ""), (ops "HSUB", 18, "exact("#x#") - "#y#" >> 1"),
                 (ops "HSUBR", 22, "exact("#y#") - "#x#" >> 1"), (ops "QADD", 24, s#"addsat($a, $b)"), (ops "QSUB", 26, s#"subsat($a, $b)"),
                 (ops !if(u, "SQADD", "UQADD"), 28, ""), (ops "QSUBR", 30, s#"subsat($b, $a)")] in
    defm S#!getdagarg<string>(row, 0) : Destroying<0x44008000, !or(!getdagarg<int>(row, 1), u), !getdagarg<string>(row, 2)>;
  defm S#"MAXP" : Destroying<0x4400A000, !or(0b10100, u)>;
  defm S#"MINP" : Destroying<0x4400A000, !or(0b10110, u)>;
  defm S#"ABA"  : OfTwo<!or(0x4500F800, !shl(u, 10)), ZSizes, "$c + abd"#s#"($a, $b)", true>;
  defm S#"DOT"  : OfTwo<!or(0x44000000, !shl(u, 10)), [zs, zd], "", true, [2, 2], HasSVE>;
  foreach to = ZFloats in
    defm S#"ADALP" : Callable<"$d, $g/m, $n", WithSize<!or(0x4404A000, !shl(u, 16)), to>.Word, to, (outs to.Z:$d),
                              (ins PPRLow:$g, to.Z:$old, ZSizes[!sub(to.Log, 1)].Z:$n)>;
}
defm ADDP     : Destroying<0x4400A000, 0b10001>;
defm SQABS    : OfOne<0x4408A000, ZSizes, "$sa < 0 ? ssubsat(uint<W>(0), $a) : $a">;
defm SQNEG    : OfOne<0x4409A000, ZSizes, "ssubsat(uint<W>(0), $a)">;
defm REVH     : OfOne<0x05258000, [zs, zd], needs = HasSVE>;
defm REVW     : OfOne<0x05268000, [zd], "rotl($a, 32)", needs = HasSVE>;
defm PMUL     : OfTwo<0x04206400, [zb]>;
defm SQDMULH  : OfTwo<0x04207000, ZSizes>;
defm SQRDMULH : OfTwo<0x04207400, ZSizes>;
defm SQRDMLAH : OfTwo<0x44007000, ZSizes, "", true>;
defm SQRDMLSH : OfTwo<0x44007400, ZSizes, "", true>;
defm EORBT    : OfTwo<0x45009000, ZSizes, "i % 2 ? $c : $a ^ lane(m, W, i + 1)", true>;
defm EORTB    : OfTwo<0x45009400, ZSizes, "i % 2 ? $a ^ lane(m, W, i / 2 * 2) : $c", true>;
defm HISTSEG  : OfTwo<0x4520A000, [zb]>;

foreach row = [(ops "EOR3", 0x04203800, "$c ^ $b ^ $a"), (ops "BCAX", 0x04603800, "$c ^ $b & ~$a"), (ops "BSL", 0x04203C00, "$c & $a | $b & ~$a"),
               (ops "BSL1N", 0x04603C00, "~$c & $a | $b & ~$a"), (ops "BSL2N", 0x04A03C00, "$c & $a | ~$b & ~$a"),
               (ops "NBSL", 0x04E03C00, "~($c & $a | $b & ~$a)")] in {
  defvar name = !getdagarg<string>(row, 0);
  def name#"zd" : Sve<!tolower(name)#"\t$d, $d, $m, $n", !getdagarg<int>(row, 1), (outs zd.Z:$d), (ins zd.Z:$old, zd.Z:$m, zd.Z:$n),
                      EachLane<zd, !getdagarg<string>(row, 2)>.Text>, Requires<[HasSVE2]>;
  foreach s = ZSizes in
    def : Acle<!tolower(name), s.Integers, (ops s.Integers:$a, s.Integers:$b, s.Integers:$c), (Z<name, zd>.I $a, $b, $c)>;
}

//===--- The even lanes (B) or the odd ones (T), at twice or half the width ---===//

foreach t = [0, 1] in {
  defvar T = !if(t, "T", "B");
  foreach u = [0, 1] in {
    defvar S = !if(u, "U", "S");
    defvar which = !or(!shl(u, 11), !shl(t, 10));
    defvar x = !tolower(S)#"int<W>("#!if(u, "", "s")#"lane(n, W / 2, 2 * i + "#t#"))";
    defvar y = !subst("(n,", "(m,", x);
    defvar distance = "abd"#!tolower(S)#"("#x#", "#y#")";
    defm S#"ADDL"#T : OfTwo<!or(0x45000000, which), ZFloats, x#" + "#y, false, [1, 1]>;
    defm S#"SUBL"#T : OfTwo<!or(0x45001000, which), ZFloats, x#" - "#y, false, [1, 1]>;
    defm S#"ABDL"#T : OfTwo<!or(0x45003000, which), ZFloats, distance, false, [1, 1]>;
    defm S#"ADDW"#T : OfTwo<!or(0x45004000, which), ZFloats, "$a + "#y, false, [0, 1]>;
    defm S#"SUBW"#T : OfTwo<!or(0x45005000, which), ZFloats, "$a - "#y, false, [0, 1]>;
    defm S#"MULL"#T : OfTwo<!or(0x45007000, which), ZFloats, x#" * "#y, false, [1, 1]>;
    defm S#"ABAL"#T : OfTwo<!or(0x4500C000, which), ZFloats, "$c + "#distance, true, [1, 1]>;
    defm S#"MLAL"#T : OfTwo<!or(0x44004000, which), ZFloats, "$c + "#x#" * "#y, true, [1, 1]>;
    defm S#"MLSL"#T : OfTwo<!or(0x44005000, which), ZFloats, "$c - "#x#" * "#y, true, [1, 1]>;
    foreach s = ZNarrow in {
      defvar wide = ZSizes[!add(s.Log, 1)];
      def S#"SHLL"#T#"z"#wide.Letter : SveShift<!tolower(S#"SHLL"#T)#"\t$d, $n, $by", !or(0x4500A000, which), s, wide, (ins s.Z:$n), true,
                                                EachLane<wide, x#" << by">.Text>, Requires<[HasSVE2]>;
      def : Called<!tolower(S#"SHLL"#T), Z<S#"SHLL"#T, wide>.I, wide>;
    }
  }
  defm "SQDMULL"#T : OfTwo<!or(0x45006000, !shl(t, 10)), ZFloats, "", false, [1, 1]>;
  defm "SQDMLAL"#T : OfTwo<!or(0x44006000, !shl(t, 10)), ZFloats, "", true, [1, 1]>;
  defm "SQDMLSL"#T : OfTwo<!or(0x44006800, !shl(t, 10)), ZFloats, "", true, [1, 1]>;
  foreach s = ZNarrow in {
    defvar wide = ZSizes[!add(s.Log, 1)];
    defvar sources = !con(!if(t, (ins s.Z:$old), (ins)), (ins wide.Z:$n));
    foreach n = 0...3 in
      defm ["ADDHN", "RADDHN", "SUBHN", "RSUBHN"][n]#T
          : Callable<"$d, $n, $m", WithSize<!or(0x45206000, !shl(n, 11), !shl(t, 10)), wide>.Word, s, (outs s.Z:$d), !con(sources, (ins wide.Z:$m))>;
    foreach n = 0...2 in
      defm ["SQXTN", "UQXTN", "SQXTUN"][n]#T
          : Callable<"$d, $n", !or([0x45284000, 0x45304000, 0x45604000][s.Log], !shl(n, 11), !shl(t, 10)), s, (outs s.Z:$d), sources>;
    foreach n = 0...7 in {
      defvar name = ["SQSHRUN", "SQRSHRUN", "SHRN", "RSHRN", "SQSHRN", "SQRSHRN", "UQSHRN", "UQRSHRN"][n]#T;
      def name#"z"#s.Letter : SveShift<!tolower(name)#"\t$d, $n, $by", !or(0x45200000, !shl(n, 11), !shl(t, 10)), s, s, sources, false>, Requires<[HasSVE2]>;
      def : Called<!tolower(name), Z<name, s>.I, s>;
    }
  }
}

//===--- Shifts into a register ---===//

foreach s = ZSizes in {
  foreach n = 0...5 in {
    defvar name = ["SSRA", "USRA", "SRSRA", "URSRA", "SRI", "SLI"][n];
    defvar value = ["$c + ($sa >> by)", "$c + ($a >> by)", "$c + (exact($sa) + (1ull << by - 1) >> by)", "$c + (exact($a) + (1ull << by - 1) >> by)",
                    "$c & ~(uint<W>(-1) >> by) | $a >> by", "$c & ~(uint<W>(-1) << by) | $a << by"][n];
    def name#"z"#s.Letter : SveShift<!tolower(name)#"\t$d, $n, $by", !or(0x4500E000, !shl(n, 10)), s, s, (ins s.Z:$old, s.Z:$n), !eq(n, 5),
                                     EachLane<s, value>.Text>, Requires<[HasSVE2]>;
    def : Called<!tolower(name), Z<name, s>.I, s>;
  }
  def "XARz"#s.Letter : SveShift<"xar\t$d, $d, $n, $by", 0x04203400, s, s, (ins s.Z:$old, s.Z:$n), false,
                                 EachLane<s, "rotr(uint<W>($c ^ $a), by)">.Text>, Requires<[HasSVE2]>;
  def : Called<"xar", Z<"XAR", s>.I, s>;
}

//===--- Floats ---===//

foreach n = [0, 4, 5, 6, 7] in defm ["FADDP", "", "", "", "FMAXNMP", "FMINNMP", "FMAXP", "FMINP"][n] : Destroying<0x64108000, n, "", ZFloats, true>;
defm FSCALE : Destructive<0x65008000, 9, ZFloats, "">;
defm FNMAD  : OfThreeSources<0x6520C000, ZFloats, "number(fma(-$fc, $fa, -$fb))">;
defm FNMSB  : OfThreeSources<0x6520E000, ZFloats, "number(fma($fc, $fa, -$fb))">;
defm FMULX  : Destroying<0x65008000, 10, "", ZFloats, true, HasSVE>;
defm FRECPX : OfOne<0x650CA000, ZFloats, "", true, HasSVE>;
foreach s = ZFloats in
foreach n = [0, 1] in {
  defvar stem = ["FRECP", "FRSQRT"][n];
  defm stem#"E" : Callable<"$d, $n", WithSize<!or(0x650E3000, !shl(n, 16)), s>.Word, s, (outs s.Z:$d), (ins s.Z:$n), "", true, HasSVE, suffix = ".x">;
  defm stem#"S" : Callable<"$d, $n, $m", WithSize<!or(0x65001800, !shl(n, 10)), s>.Word, s, (outs s.Z:$d), (ins s.Z:$n, s.Z:$m), "", true, HasSVE, suffix = ".x">;
  defm ["FACGE", "FACGT"][n] : Callable<"$p, $g/z, $n, $m", WithSize<!or(0x6500C010, !shl(n, 13)), s>.Word, s, (outs s.P:$p), (ins PPRLow:$g, s.Z:$n, s.Z:$m),
                                        EachBit<s, "isOn(g, W, i) && fabs($fa) >"#["=", ""][n]#" fabs($fb)">.Text, true, HasSVE>;
}

//===--- Searching, and moving lanes ---===//

let Defs = [NZCV] in
foreach s = [zb, zh] in
foreach n = [0, 1] in
  def ["MATCH", "NMATCH"][n]#"z"#s.Letter : SveSized<["match", "nmatch"][n]#"\t$p, $g/z, $n, $m", !or(0x45208000, !shl(n, 4)), s, (outs s.P:$p),
                                                     (ins PPRLow:$g, s.Z:$n, s.Z:$m)>, Requires<[HasSVE2]>;
foreach s = [zs, zd] in {
  defm HISTCNT : Callable<"$d, $g/z, $n, $m", WithSize<0x4520C000, s>.Word, s, (outs s.Z:$d), (ins PPRLow:$g, s.Z:$n, s.Z:$m)>;
  def "COMPACTz"#s.Letter : SveSized<"compact\t$d, $g, $n", 0x05218000, s, (outs s.Z:$d), (ins PPRLow:$g, s.Z:$n)>;
}
foreach n = [0, 1] in {
  defvar name = ["BRKA", "BRKB"][n];
  def name#"p" : Sve<!tolower(name)#"\t$p, $h/z, $q", !or(0x25104000, !shl(n, 23)), (outs zb.P:$p), (ins PPR:$h, zb.P:$q)>;
  def : Called<!tolower(name)#".z", Op<name#"p">.I, zb>;
}
def EXTz : Sve<"ext\t$d, $d, $n, $imm", 0x05200000, (outs zb.Z:$d), (ins zb.Z:$old, zb.Z:$n, A64Imm<8>:$imm),
               "d = concat(n, old) >> (imm < 16 ? 8 * imm : 0);"> {
  bits<8> imm;
  let Inst{20-16} = imm{7-3};
  let Inst{12-10} = imm{2-0};
}
foreach s = ZSizes in {
  def "TBXz"#s.Letter : SveSized<"tbx\t$d, $n, $m", 0x05202C00, s, (outs s.Z:$d), (ins s.Z:$old, s.Z:$n, s.Z:$m),
                                 EachLane<s, "$b < 128 / W ? lane(n, W, $b) : $c">.Text>, Requires<[HasSVE2]>;
  def "TBL2z"#s.Letter : SveSized<"tbl\t$d, $t0, $m", 0x05202800, s, (outs s.Z:$d), !con(SveList<s, 2>.Operands, (ins s.Z:$m))>, Requires<[HasSVE2]> {
    bits<5> t0;
    let Inst{9-5} = t0;
    let Constraints = "$t1 follows $t0";
  }
  // The first 128 bits at the address, again and again.
  def "LD1RQ"#s.Unit#"z" : SveAccess<"ld1rq"#!tolower(s.Unit), !or(0xA4002000, !shl(s.Log, 23)), true, "\\{ $d \\}", (ins s.Z:$d), "$n{, $imm}",
                                     (ins GPR64sp:$n, A64Imm<8, true, 4>:$imm), LaneAccesses<true, false, s, s, "n + imm + i * B">.Text> {
    bits<8> imm;
    let Inst{19-16} = imm{7-4};
  }
  foreach isFloat = [0, 1] in {
    defvar variant = !if(isFloat, "_float", "");
    defvar scalar = !if(isFloat, s.Float, s.Integer);
    def "INSRz"#s.Letter#variant : SveSized<"insr\t$d, $n", !or(0x05243800, !shl(isFloat, 20)), s, (outs s.Z:$d), (ins s.Z:$old, scalar:$n),
                                            "d = old << "#s.Bits#" | uint<"#s.Bits#">(n);">;
    def "LASTAz"#s.Letter#variant : SveSized<"lasta\t$d, $g, $n", !if(isFloat, 0x05228000, 0x0520A000), s, (outs scalar:$d), (ins PPRLow:$g, s.Z:$n)>;
  }
  let Defs = [NZCV] in {
    foreach n = 0...3 in
    foreach w = Widths in {
      defvar name = "WHILE"#["GE", "GT", "HS", "HI"][n];
      def name#w.R#"z"#s.Letter : SveSized<!tolower(name)#"\t$p, $n, $m", !or(0x25200000, !shl(w.SF, 12), !shl(!srl(n, 1), 11), !shl(!and(n, 1), 4)), s,
                                           (outs s.P:$p), (ins w.RC:$n, w.RC:$m)>, Requires<[HasSVE2]>;
    }
    foreach n = [0, 1] in
      def ["WHILEWR", "WHILERW"][n]#"z"#s.Letter : SveSized<["whilewr", "whilerw"][n]#"\t$p, $n, $m", !or(0x25203000, !shl(n, 4)), s, (outs s.P:$p),
                                                            (ins GPR64:$n, GPR64:$m)>, Requires<[HasSVE2]>;
  }
}
