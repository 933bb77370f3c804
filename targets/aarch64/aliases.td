// The other names of integer instructions. The manual prefers most of them to the instruction's own.

foreach w = Widths in {
  defvar R = w.R;
  defvar r = w.RC;
  defvar top = !cast<string>(w.Top);
  defvar stack = !if(w.SF, "sp", "wsp");

  def : Alias<"mov\t$rd, $rm", "ORR"#R#"rs", (ins r:$rd, w.ZR, r:$rm, 0, 0), 2>;
  def : Alias<"mov\t"#stack#", $rn", "ADD"#R#"ri", (ins w.Stack, w.RCsp:$rn, 0, 0)>;
  def : Alias<"mov\t$rd, "#stack, "ADD"#R#"ri", (ins w.RCsp:$rd, w.Stack, 0, 0)>;

  // The first of the three instructions that can make the constant.
  foreach row = [["MOVZ", ""], ["MOVN", "~"]] in {
    defvar bits_ = "uint"#w.Bits#"_t("#row[1]#"imm)";
    defvar by = "("#bits_#" ? countr_zero("#bits_#") & 48 : 0)";
    def : Recast<"mov\t$rd, $imm", row[0]#R#"i", (ins r:$rd, anyimm:$imm, anyimm:$by),
                 (ins "return "#bits_#" >> "#by#";":$imm, "return "#by#";":$by),
                 (ins "return int"#w.Bits#"_t("#row[1]#"(imm << by));":$imm),
                 when = !if(w.SF, "", "return isInt<32>(imm) || isUInt<32>(imm);")>;
  }
  def : Recast<"mov\t$rd, $imm", "ORR"#R#"ri", (ins w.RCsp:$rd, w.ZR, w.Mask:$imm), (ins), (ins), 1,
               "for (int by = 0; by < "#w.Bits#"; by += 16) { uint"#w.Bits#"_t rest = ~(0xFFFFull << by);"
               #" if (!(imm & rest) || !(~imm & rest)) return false; } return true;">;

  defvar shifted = WithShifted<w, shifts>.Second;
  def : Alias<"mvn\t$rd, $rm{, $kind $by}", "ORN"#R#"rs", !con((ins r:$rd, w.ZR), WithShifted<w, rotations>.Second)>;
  foreach s = ["", "s"] in {
    def : Alias<"neg"#s#"\t$rd, $rm{, $kind $by}", "SUB"#!toupper(s)#R#"rs", !con((ins r:$rd, w.ZR), shifted), 2>;
    def : Alias<"ngc"#s#"\t$rd, $rm", "SBC"#!toupper(s)#R#"r", (ins r:$rd, w.ZR, r:$rm)>;
  }

  // Each row has a mnemonic, its instruction, the one for a negative number, and whether it has a result.
  foreach row = [["add", "ADD", "SUB", "$rd, "], ["sub", "SUB", "ADD", "$rd, "], ["adds", "ADDS", "SUBS", "$rd, "],
                 ["subs", "SUBS", "ADDS", "$rd, "], ["cmn", "ADDS", "SUBS", ""], ["cmp", "SUBS", "ADDS", ""]] in {
    defvar start = row[0]#"\t"#row[3];
    defvar rd = !cond(!empty(row[3]): (ins w.ZR), !eq(!size(row[1]), 4): (ins r:$rd), true: (ins w.RCsp:$rd));
    foreach n = ["imm", "-imm"] in
      def : Recast<start#"$rn, $imm", row[!if(!eq(n, "imm"), 1, 2)]#R#"ri", !con(rd, (ins w.RCsp:$rn, anyimm:$imm, by12:$by)),
                   (ins "return "#n#" & 4095 ? "#n#" : "#n#" >> 12;":$imm, "return imm & 4095 ? 0 : 12;":$by), (ins), 0,
                   !if(!eq(n, "imm"), "return imm > 4095;", "return imm < 0;")>;
    // Beside the stack pointer, a plain register counts as extended.
    defvar extended = row[1]#R#!if(w.SF, "rx64", "rx");
    defvar whole = (ins r:$rm, !add(UXTW, w.SF), upto4:$by);
    def : Alias<start#stack#", $rm{, lsl $by}", extended, !con(rd, (ins w.Stack), whole), !if(!empty(row[3]), 4, 1)>;
    if !eq(!size(row[1]), 3) then
      def : Alias<row[0]#"\t"#stack#", $rn, $rm{, lsl $by}", extended, !con((ins w.Stack, w.RCsp:$rn), whole)>;
  }
  foreach row = [["bic", "AND"], ["bics", "ANDS"], ["orn", "ORR"], ["eon", "EOR"]] in
    def : Recast<row[0]#"\t$rd, $rn, $imm", row[1]#R#"ri", (ins r:$rd, r:$rn, w.Mask:$imm), (ins "return ~imm;":$imm), (ins), 0>;

  foreach row = [["CSINC", "cinc", "cset"], ["CSINV", "cinv", "csetm"], ["CSNEG", "cneg", ""]] in {
    def : Recast<row[1]#"\t$rd, $rn, $cc", row[0]#R#"r", (ins r:$rd, r:$rn, r:$rn, opposite:$cc), (ins), (ins)>;
    if !not(!empty(row[2])) then
      def : Alias<row[2]#"\t$rd, $cc", row[0]#R#"r", (ins r:$rd, w.ZR, w.ZR, opposite:$cc), 2>;
  }

  def : Alias<"mul\t$rd, $rn, $rm", "MADD"#R#"rrr", (ins r:$rd, r:$rn, r:$rm, w.ZR)>;
  def : Alias<"mneg\t$rd, $rn, $rm", "MSUB"#R#"rrr", (ins r:$rd, r:$rn, r:$rm, w.ZR)>;
  def : Alias<"ror\t$rd, $rn, $by", "EXTR"#R#"rri", (ins r:$rd, r:$rn, r:$rn, w.Amount:$by)>;
  def : Alias<"lsr\t$rd, $rn, $by", "UBFM"#R#"ri", (ins r:$rd, r:$rn, w.Amount:$by, w.Top), 5>;
  def : Alias<"asr\t$rd, $rn, $by", "SBFM"#R#"ri", (ins r:$rd, r:$rn, w.Amount:$by, w.Top), 5>;
  def : Recast<"lsl\t$rd, $rn, $by", "UBFM"#R#"ri", (ins r:$rd, r:$rn, w.Amount:$by, w.Amount:$top),
               (ins "return -by & "#top#";":$by, "return "#top#" - by;":$top), (ins "return "#top#" - top;":$by), 4>;

  // `$top` is written as the width of the field, and `$by` as its lowest bit.
  defvar span = (ins w.Amount:$by, anyimm:$top);
  defvar fits = "return top > 0 && by + top <= "#w.Bits#";";
  defvar negated = (ins "return -by & "#top#";":$by);
  defvar inserted = !con(negated, (ins "return top - 1;":$top));
  defvar shown = !con(negated, (ins "return top + 1;":$top));
  foreach row = [["SBFM", "sbfx", "sbfiz"], ["UBFM", "ubfx", "ubfiz"], ["BFM", "bfxil", "bfi"]] in {
    def : Recast<row[1]#"\t$rd, $rn, $by, $top", row[0]#R#"ri", !con((ins r:$rd, r:$rn), span),
                 (ins "return by + top - 1;":$top), (ins "return top - by + 1;":$top), 2, fits>;
    def : Recast<row[2]#"\t$rd, $rn, $by, $top", row[0]#R#"ri", !con((ins r:$rd, r:$rn), span), inserted, shown, 1, fits>;
  }
  def : Recast<"bfc\t$rd, $by, $top", "BFM"#R#"ri", !con((ins r:$rd, w.ZR), span), inserted, shown, 0, fits>;

  foreach log = !range(!add(2, w.SF)) in {
    defvar letter = ["b", "h", "w"][log];
    defvar low = (ins 0, !sub(!shl(8, log), 1));
    def : Recast<"sxt"#letter#"\t$rd, $rn", "SBFM"#R#"ri", !con((ins r:$rd, GPR32:$rn), low), (ins), (ins), 3>;
    def : Alias<"uxt"#letter#"\t$rd, $rn", "UBFM"#R#"ri", !con((ins r:$rd, GPR32:$rn), low), !if(w.SF, 0, 3)>;
  }
}

foreach row = [["smull", "SMADDL"], ["smnegl", "SMSUBL"], ["umull", "UMADDL"], ["umnegl", "UMSUBL"]] in
  def : Alias<row[0]#"\t$rd, $rn, $rm", row[1]#"rrr", (ins GPR64:$rd, GPR32:$rn, GPR32:$rm, XZR)>;
def : Alias<"rev64\t$rd, $rn", "REVXr", (ins GPR64:$rd, GPR64:$rn), 0>;
foreach name = rotations.Names in
  def : MnemonicAlias<name#"v", name>;
