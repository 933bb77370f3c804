// Loads and stores. A name ends in its addressing mode:
//
//   ui     [base, #offset], with a multiple of the size       roW   [base, w, sxtw #scale]
//   ur     [base, #offset], with any offset of nine bits      roX   [base, x, lsl #scale]
//   pre    [base, #offset]!                                   l     a label
//   post   [base], #offset

// What an instruction moves: `1 << log` bytes, to or from a register of `registers`.
class Access<string name, string suffix, RegisterClass registers, int log, bits<2> opc> {
  string Suffix = suffix;
  RegisterClass RC = registers;
  int Log = log;
  int Bytes = !shl(1, log);
  bit IsFloat = !isa<FloatClass>(registers);
  bit Loads = !if(IsFloat, opc{0}, !ne(opc, 0));
  string Name = !if(Loads, "LDR", "STR")#name;
  string Verb = !if(Loads, "ld", "st");
  bits<2> Size = !and(log, 3);
  bits<2> Opc = opc;
  // It moves `$rd` to or from `at`.
  code Text = !if(Loads, "put(rd, "#!if(!and(opc{1}, !not(IsFloat)), "signed_of", "")#"(load<"#!shl(8, log)#">(at)));",
                  "store<"#!shl(8, log)#">(at, rd);");
}
class Both<string name, string suffix, RegisterClass registers, int log, int opc = 0> {
  list<Access> Accesses = [Access<name, suffix, registers, log, opc>, Access<name, suffix, registers, log, !add(opc, 1)>];
}
defvar Accesses =
    Both<"BB", "b", GPR32, 0>.Accesses # Both<"HH", "h", GPR32, 1>.Accesses # Both<"W", "", GPR32, 2>.Accesses
  # Both<"X", "", GPR64, 3>.Accesses # Both<"B", "", FPR8, 0>.Accesses # Both<"H", "", FPR16, 1>.Accesses
  # Both<"S", "", FPR32, 2>.Accesses # Both<"D", "", FPR64, 3>.Accesses # Both<"Q", "", FPR128, 4, 2>.Accesses
  # [Access<"SBX", "sb", GPR64, 0, 2>, Access<"SBW", "sb", GPR32, 0, 3>, Access<"SHX", "sh", GPR64, 1, 2>,
     Access<"SHW", "sh", GPR32, 1, 3>, Access<"SW", "sw", GPR64, 2, 2>];

// `data` are the registers that it moves. With `isStepping`, it also leaves an address in the base.
class Transfer<Access a, string mnemonic, string operands, dag data, dag address, code text, bit isStepping = false>
    : A64<mnemonic, operands, !con(!if(a.Loads, data, (outs)), !if(isStepping, (outs GPR64sp:$next), (outs))),
          !con(!if(a.Loads, (ins), !setdagop(data, ins)), address), text> {
  let Constraints = !if(isStepping, "$next = $rn", "");
  let mayLoad = a.Loads;
  let mayStore = !not(a.Loads);
  let Predicates = !if(a.IsFloat, [HasFP], []);
}

class OneRegister<Access a, string middle, string syntax, dag rest, code text, bit isStepping = false>
    : Transfer<a, a.Verb#middle#a.Suffix, "$rd, "#syntax, (outs a.RC:$rd), !con((ins GPR64sp:$rn), rest),
               "uint64_t at = "#text#"; "#a.Text, isStepping> {
  let Inst{31-22, 9-0} = {a.Size, 0b111, a.IsFloat, 0b00, a.Opc, rn, rd};
}

// The modes with an immediate, by the two bits that say when the base changes.
defvar ModeSyntax = ["[$rn{, $imm}]", "[$rn], $imm", "[$rn{, $imm}]", "[$rn, $imm]!"];
defvar ModeAddress = ["rn + imm", "rn; next = rn + imm", "rn + imm", "rn + imm; next = at"];
class Unscaled<Access a, string middle, bits<2> mode> : OneRegister<a, middle, ModeSyntax[mode], (ins simm9:$imm), ModeAddress[mode], mode{0}> {
  let Inst{21-10} = {0, imm{8-0}, mode};
}

class ScaledOffset<int log> : A64Imm<!add(12, log), false, log> { let Fixup = !cast<Fixup>("FieldOffset"#log); }
class Scaled<Access a> : OneRegister<a, "r", ModeSyntax[0], (ins ScaledOffset<a.Log>:$imm), ModeAddress[0]> {
  let Inst{24, 21-10} = {1, [imm{11-0}, imm{12-1}, imm{13-2}, imm{14-3}, imm{15-4}][a.Log]};
}

class IndexScale<int log> : Keyword<!if(log, ["|#0|0", "#"#log#"|"#log], ["", "#0|0"])>;
class Indexed<Access a, Width w>
    : OneRegister<a, "r", !if(w.SF, "[$rn, $rm{, $sign{ $scale}}]", "[$rn, $rm, $sign{ $scale}]"),
             (ins w.RC:$rm, Keyword<!if(w.SF, ["lsl", "sxtx"], ["uxtw", "sxtw"])>:$sign, IndexScale<a.Log>:$scale),
             "rn + ((sign ? uint64_t(signed_of(rm)) : uint64_t(rm)) << (scale ? "#a.Log#" : 0))"> {
  bits<1> sign;
  bits<1> scale;
  let Inst{21-10} = {1, rm, sign, 1, w.SF, scale, 0b10};
}

class Literal<Access a, bits<2> opc>
    : Transfer<a, "ldr"#a.Suffix, "$rd, $imm", (outs a.RC:$rd), (ins Label<21, 2, FieldLiteral>:$imm), "uint64_t at = imm; "#a.Text> {
  let Inst = {opc, 0b011, a.IsFloat, 0b00, imm{20-2}, rd};
}

class Pair<Access a, bits<2> opc, string middle, bits<2> mode>
    : Transfer<a, a.Verb#middle#a.Suffix, !strconcat("$rd, $ra, ", ModeSyntax[mode]), (outs a.RC:$rd, a.RC:$ra),
               (ins GPR64sp:$rn, A64Imm<!add(7, a.Log), true, a.Log>:$imm),
               !strconcat("uint64_t at = ", ModeAddress[mode])#"; "#a.Text#" at += "#a.Bytes#"; "#!subst("rd", "ra", a.Text), mode{0}> {
  let Inst = {opc, 0b101, a.IsFloat, 0, mode, a.Loads, [imm{8-2}, imm{9-3}, imm{10-4}][!sub(a.Log, 2)], ra, rn, rd};
}

class OffsetModes<string name, list<string> forms, int bytes> : OffsetAccess<!foreach(form, forms, Op<name#form>.I), bytes> {
  let PreIndexed = Op<name#"pre">.I;
  let PostIndexed = Op<name#"post">.I;
}

foreach a = Accesses in {
  def a.Name#ui   : Scaled<a>;
  def a.Name#ur   : Unscaled<a, "ur", 0>;
  def a.Name#post : Unscaled<a, "r", 1>;
  def a.Name#pre  : Unscaled<a, "r", 3>;
  foreach w = Widths in
    def a.Name#ro#w.R : Indexed<a, w>;
  if !not(a.IsFloat) then
    def a.Name#unprivileged : Unscaled<a, "tr", 2>;
  def : Alias<a.Verb#"r"#a.Suffix#"\t$rd, [$rn, $imm]", a.Name#"ur", (ins a.RC:$rd, GPR64sp:$rn, simm9:$imm), 0>;

  defvar pair = !subst("R", "P", a.Name);
  if !ge(a.Log, 2) then {
    defvar isExtending = !eq(a.Suffix, "sw");
    defvar opc = !cond(a.IsFloat: !sub(a.Log, 2), isExtending: 1, true: !mul(2, !sub(a.Log, 2)));
    def pair#i    : Pair<a, opc, "p", 2>;
    def pair#post : Pair<a, opc, "p", 1>;
    def pair#pre  : Pair<a, opc, "p", 3>;
    def : OffsetModes<pair, ["i"], a.Bytes>;
    if !not(isExtending) then
      def pair#nontemporal : Pair<a, opc, "np", 0>;
    if a.Loads then
      def a.Name#l : Literal<a, !if(isExtending, 2, !sub(a.Log, 2))>;
  }
  def : OffsetModes<a.Name, ["ui", "ur"], a.Bytes> { let Paired = !if(!ge(a.Log, 2), Op<pair#"i">.I, ?); }
}
def : AddressStep<ADDXri>;
def : AddressStep<SUBXri, true>;

//===--- Prefetches, which are encoded like loads ---===//

defvar PrefetchNames = !foreach(n, !range(32), !if(!lt(n, 24), ["pld", "pli", "pst", ""][!srl(n, 3)]
    #["l1", "l2", "l3", "slc"][!and(!srl(n, 1), 3)]#["keep|", "strm|"][!and(n, 1)], "")#"#"#n#"|"#n);
class Prefetching<Instruction like, string mnemonic = "prfm"> {
  dag OutOperandList = (outs);
  dag InOperandList = !con((ins Keyword<PrefetchNames>:$rd), like.InOperandList);
  string AsmString = mnemonic#!substr(like.AsmString, !find(like.AsmString, "\t"));
  code Semantics = "return;";
  bit hasSideEffects = true;
}
defvar Prefetch = Access<"", "", GPR64, 3, 2>;
def PRFMui : Scaled<Prefetch>, Prefetching<LDRXui>;
def PRFMur : Unscaled<Prefetch, "", 0>, Prefetching<LDRXur, "prfum">;
def PRFMl  : Literal<Prefetch, 3>, Prefetching<LDRXl>;
foreach w = Widths in
  def PRFMro#w.R : Indexed<Prefetch, w>, Prefetching<Op<"LDRXro"#w.R>.I>;

//===--- Exclusive, ordered and atomic accesses. Their names end in the size. ---===//

class Atomic<string mnemonic, string operands, dag outputs, dag inputs, code text>
    : A64<mnemonic, operands#", [$rn]", outputs, !con(inputs, (ins GPR64sp:$rn)), text> {
  bits<2> order;
  let mayLoad = true;
  let mayStore = true;
  let hasSideEffects = true;
}
class Exclusive<bits<2> size, bits<4> opcode, string mnemonic, string operands, dag outputs, dag inputs, code text>
    : Atomic<mnemonic, operands, outputs, inputs, text> {
  let Inst = {size, 0b001000, opcode{3-1}, rm, opcode{0}, ra, rn, rd};
}

// The upper bit acquires, and the lower one releases.
def ordering : Keyword<["", "l", "a", "al"]>;
defvar AtomicSizes = ["B", "H", "W", "X"];
defvar AtomicUpdates = [["add", "a + b"], ["clr", "a & ~b"], ["eor", "a ^ b"], ["set", "a | b"], ["smax", "smax(a, b)"],
                        ["smin", "smin(a, b)"], ["umax", "umax(a, b)"], ["umin", "umin(a, b)"], ["swp", "b"]];

foreach log = 0...3 in {
  defvar S = AtomicSizes[log];
  defvar s = ["b", "h", "", ""][log];
  defvar r = Widths[!eq(log, 3)].RC;
  defvar N = !cast<string>(!shl(8, log));
  defvar loaded = "load<"#N#">(rn)";
  defvar reads = "put(rd, "#loaded#");";
  defvar writes = "store<"#N#">(rn, rd);";
  // An exclusive store may fail at any time.
  defvar tries = "bool fails = undefined(); put(rm, fails); if (!fails) ";

  foreach ordered = [0, 1] in {
    defvar ld = !if(ordered, "ldax", "ldx");
    defvar st = !if(ordered, "stlx", "stx");
    let rm = 31, ra = 31 in
    def !toupper(ld)#R#S : Exclusive<log, !add(4, ordered), ld#"r"#s, "$rd", (outs r:$rd), (ins), reads>;
    let ra = 31, Constraints = "@earlyclobber $rm" in
    def !toupper(st)#R#S : Exclusive<log, ordered, st#"r"#s, "$rm, $rd", (outs GPR32:$rm), (ins r:$rd), tries#writes>;
    if !ge(log, 2) then {
      let rm = 31 in
      def !toupper(ld)#P#S : Exclusive<log, !add(6, ordered), ld#"p", "$rd, $ra", (outs r:$rd, r:$ra), (ins),
                                       reads#" put(ra, load<"#N#">(rn + "#N#" / 8));">;
      let Constraints = "@earlyclobber $rm" in
      def !toupper(st)#P#S : Exclusive<log, !add(2, ordered), st#"p", "$rm, $rd, $ra", (outs GPR32:$rm), (ins r:$rd, r:$ra),
                                       tries#"store<2 * "#N#">(rn, concat(ra, rd));">;
    }
  }
  let rm = 31, ra = 31 in {
    def LDAR#S : Exclusive<log, 0b1101, "ldar"#s, "$rd", (outs r:$rd), (ins), reads>;
    def STLR#S : Exclusive<log, 0b1001, "stlr"#s, "$rd", (outs), (ins r:$rd), writes>;
  }
  defvar size = !cast<bits<2>>(log);
  def LDAPR#S : Atomic<"ldapr"#s, "$rd", (outs r:$rd), (ins), reads>, Requires<[HasRCPC]> {
    let Inst = {size, 0b11100010111111110000, rn, rd};
  }

  let Predicates = [HasLSE] in {
    def CAS#S : Atomic<"cas${order}"#s, "$rm, $rd", (outs r:$old), (ins r:$rm, r:$rd, ordering:$order),
                       "auto a = "#loaded#"; if (a == uint<"#N#">(rm)) "#writes#" put(old, a);"> {
      let Inst = {size, 0b0010001, order{1}, 1, rm, order{0}, 0b11111, rn, rd};
      let Constraints = "$old = $rm";
    }
    foreach opc = !range(AtomicUpdates) in {
      defvar update = AtomicUpdates[opc];
      defvar name = !if(!lt(opc, 8), "ld", "")#update[0];
      def !toupper(name)#S : Atomic<name#"${order}"#s, "$rm, $rd", (outs r:$rd), (ins r:$rm, ordering:$order),
                                    "uint<"#N#"> a = "#loaded#", b = rm; store<"#N#">(rn, "#update[1]#"); put(rd, a);"> {
        let Inst = {size, 0b111000, order, 1, rm, !cast<bits<4>>(opc), 0b00, rn, rd};
      }
      if !lt(opc, 8) then
        def : Alias<"st"#update[0]#"${order}"#s#"\t$rm, [$rn]", !toupper(name)#S,
                    (ins Widths[!eq(log, 3)].ZR, r:$rm, Keyword<["", "l"]>:$order, GPR64sp:$rn)>;
    }
  }
}

// These name the even register of a pair, and the one after it.
foreach w = Widths in {
  defvar letter = !tolower(w.R);
  def GPR#w.Bits#even : RegisterClass<"AArch64", [], w.Bits, (decimate (sequence w.R#"%u", 0, 29), 2)> { let isAllocatable = false; }
  def pair#w.R : RegisterOperand<!cast<RegisterClass>("GPR"#w.Bits#"even")> {
    let Spellings = !foreach(n, !range(30), letter#n#", "#letter#!add(n, 1));
  }
  defvar both = !cast<RegisterOperand>("pair"#w.R);
  def CASP#w.R : Atomic<"casp${order}", "$rm, $rd", (outs), (ins both:$rm, both:$rd, ordering:$order), "">, Requires<[HasLSE]> {
    let Inst = {0, w.SF, 0b0010000, order{1}, 1, rm, order{0}, 0b11111, rn, rd};
  }
}
