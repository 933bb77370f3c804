// Conditions, branches and calls. A condition is never a value of its own: `flags` makes the comparison right before the
// instruction that tests it, and `opposite_flags` does the same and gives the opposite condition.

def positiveZero : PatLeaf<(fpimm), [{ return N->isPosZero(); }]>;

class Codes<list<CondCode> codes, list<int> numbers, bit inverts> : Conditions<codes, !foreach(n, numbers, !xor(n, inverts))>;

// A comparison of the selector with this name, or with `inverts` the opposite condition.
class Test<string name, bit inverts, list<SDNode> roots = [setcc, saddo, uaddo, ssubo, usubo]>
    : ComplexPattern<i32, 1, "Select"#name#!if(inverts, "Opposite", ""), roots>;

class Comparisons<bit inverts> {
  defvar order = Codes<[SETEQ, SETNE, SETLT, SETLE, SETGT, SETGE, SETULT, SETULE, SETUGT, SETUGE], [EQ, NE, LT, LE, GT, GE, LO, LS, HI, HS], inverts>;
  defvar swapped = Codes<order.Codes, [EQ, NE, GT, GE, LT, LE, HI, HS, LO, LS], inverts>;
  defvar equality = Codes<[SETEQ, SETNE], [EQ, NE], inverts>;
  // An unordered pair sets the carry and the overflow.
  defvar floats = Codes<[SETOEQ, SETOGT, SETOGE, SETOLT, SETOLE, SETO, SETUO, SETUGT, SETUGE, SETULT, SETULE, SETUNE,
                         SETEQ, SETNE, SETLT, SETLE, SETGT, SETGE],
                        [EQ, GT, GE, MI, LS, VC, VS, HI, PL, LT, LE, NE, EQ, NE, MI, LS, GT, GE], inverts>;
  list<Case> Cases = !listflatten(!foreach(w, Widths, [
    Case<(setcc (and w.VT:$x, w.Mask:$y), 0, equality:$cc), (seq (Op<"TST"#w.R#"ri">.I $x, $y), (ops $cc))>,
    Case<(setcc (and w.VT:$x, w.VT:$y), 0, equality:$cc), (seq (Op<"TST"#w.R#"rs">.I $x, $y, LSL, 0), (ops $cc))>,
    Case<(setcc w.VT:$x, Operands<w>.Addend:$y, order:$cc), (seq (Op<"CMP"#w.R#"ri">.I $x, $y), (ops $cc))>,
    Case<(setcc w.VT:$x, Operands<w>.Subtrahend:$y, order:$cc), (seq (Op<"CMN"#w.R#"ri">.I $x, $y), (ops $cc))>,
    Case<(setcc w.VT:$x, Operands<w>.Extended:$y, order:$cc), (seq (Op<"CMP"#w.R#"rx">.I $x, $y), (ops $cc))>,
    Case<(setcc Operands<w>.Extended:$y, w.VT:$x, swapped:$cc), (seq (Op<"CMP"#w.R#"rx">.I $x, $y), (ops $cc))>,
    Case<(setcc w.VT:$x, Operands<w>.Shifted:$y, order:$cc), (seq (Op<"CMP"#w.R#"rs">.I $x, $y), (ops $cc))>,
    Case<(setcc w.VT:$x, w.VT:$y, order:$cc), (seq (Op<"CMP"#w.R#"rs">.I $x, $y, LSL, 0), (ops $cc))>,
    Case<(saddo w.VT:$x, w.VT:$y), (seq (Op<"CMN"#w.R#"rs">.I $x, $y, LSL, 0), (ops !xor(VS, inverts)))>,
    Case<(uaddo w.VT:$x, w.VT:$y), (seq (Op<"CMN"#w.R#"rs">.I $x, $y, LSL, 0), (ops !xor(HS, inverts)))>,
    Case<(ssubo w.VT:$x, w.VT:$y), (seq (Op<"CMP"#w.R#"rs">.I $x, $y, LSL, 0), (ops !xor(VS, inverts)))>,
    Case<(usubo w.VT:$x, w.VT:$y), (seq (Op<"CMP"#w.R#"rs">.I $x, $y, LSL, 0), (ops !xor(LO, inverts)))>]))
  # !listflatten(!foreach(p, Precisions, [
    Case<(setcc p.VT:$x, positiveZero, floats:$cc), (seq (Op<"FCMP"#p.R#"ri">.I $x), (ops $cc)), [{}], p.Needs>,
    Case<(setcc p.VT:$x, p.VT:$y, floats:$cc), (seq (Op<"FCMP"#p.R#"rr">.I $x, $y), (ops $cc)), [{}], p.Needs>]));

  // Two comparisons are joined only in their simple forms, since each pair of forms is proved.
  list<Case> Simple = !listflatten(!foreach(w, Widths, [
    Case<(setcc w.VT:$x, addend:$y, order:$cc), (seq (Op<"CMP"#w.R#"ri">.I $x, $y, 0), (ops $cc))>,
    Case<(setcc w.VT:$x, w.VT:$y, order:$cc), (seq (Op<"CMP"#w.R#"rs">.I $x, $y, LSL, 0), (ops $cc))>]));
  // The flags under which the condition of the comparison `N` is false, and true.
  defvar condition = "auto C = N->getCondCode(); return ";
  defvar ifFalse = Computed<condition#"C == ISD::SETNE || C == ISD::SETGT ? 4 : C == ISD::SETGE ? 8 : C == ISD::SETULT || C == ISD::SETULE ? 2 : 0;">;
  defvar ifTrue = Computed<condition#"C == ISD::SETEQ || C == ISD::SETLE ? 4 : C == ISD::SETLT ? 8 : C == ISD::SETUGT || C == ISD::SETUGE ? 2 : 0;">;
  list<Case> Chains = !listflatten(!foreach(w, Widths, !listflatten(!foreach(form, [
      [(setcc w.VT:$x, uimm5:$y, order:$cc), (Op<"CCMP"#w.R#"i">.I $x, $y)],
      [(setcc w.VT:$x, w.VT:$y, order:$cc), (Op<"CCMP"#w.R#"r">.I $x, $y)]],
    ConditionalCompare<Test<"Simple", false>, Test<"Simple", true>, form[0], form[1], ifFalse, ifTrue>.Cases))));
}

foreach inverts = [false, true] in {
  defvar suffix = !if(inverts, "Opposite", "");
  def SelectTest#suffix : Selector<Comparisons<inverts>.Cases>;
  def SelectSimple#suffix : Selector<Comparisons<inverts>.Simple>;
  def SelectChain#suffix : Selector<Comparisons<inverts>.Chains>;
  def SelectFlags#suffix : Selector<[Case<(i32 Test<"Test", inverts>:$cc), (ops $cc)>,
                                     Case<(and i32:$x, 1), (seq (TSTWri $x, 1), (ops !xor(NE, inverts)))>,
                                     Case<(i32 node:$x), (seq (CMPWri $x, 0, 0), (ops !xor(NE, inverts)))>]>;
}
def flags : ComplexPattern<i32, 1, "SelectFlags">;
def opposite_flags : ComplexPattern<i32, 1, "SelectFlagsOpposite">;
defvar opposite_test = Test<"Test", true>;

def : Pat<(i32 opposite_test:$cc), (CSINCWr WZR, WZR, $cc)>;
let AddedComplexity = 10 in {
  def : Pat<(i32 Test<"Chain", true, [and, or]>:$cc), (CSINCWr WZR, WZR, $cc)>;
  foreach w = Widths in
    def : Pat<(select Test<"Chain", false, [and, or]>:$cc, w.VT:$x, w.VT:$y), (Op<"CSEL"#w.R#"r">.I $x, $y, $cc)>;
}

foreach w = Widths in {
  defvar T = w.VT;
  defvar csinc = Op<"CSINC"#w.R#"r">.I;
  defvar csinv = Op<"CSINV"#w.R#"r">.I;
  defvar csneg = Op<"CSNEG"#w.R#"r">.I;
  defvar truth = !if(w.SF, (i64 (zext opposite_test:$cc)), (i32 opposite_test:$cc));
  def : Pat<(select flags:$cc, T:$x, T:$y), (Op<"CSEL"#w.R#"r">.I $x, $y, $cc)>;
  foreach row = [(ins csinc, (add T:$y, 1), (ins $y)), (ins csinv, (not T:$y), (ins $y)), (ins csneg, (ineg T:$y), (ins $y)),
                 (ins csinc, (T 1), (ins w.ZR)), (ins csinv, (T -1), (ins w.ZR))] in {
    defvar result = !setdagop(!con((ins $x), !getdagarg<dag>(row, 2), (ins $cc)), !getdagarg<Instruction>(row, 0));
    def : Pat<(select flags:$cc, T:$x, !getdagarg<dag>(row, 1)), result>;
    def : Pat<(select opposite_flags:$cc, !getdagarg<dag>(row, 1), T:$x), result>;
  }
  def : Pat<(add T:$x, truth), (csinc $x, $x, $cc)> { let AddedComplexity = 8; }
  def : Pat<(ineg truth), (csinv w.ZR, w.ZR, $cc)>;
  def : Pat<(abs T:$x), (seq (Op<"CMP"#w.R#"ri">.I $x, 0, 0), (csneg $x, $x, PL))>;

  foreach row = [["Z", "seteq"], ["NZ", "setne"]] in let AddedComplexity = 10 in {
    defvar test = !cast<PatFrag>(row[1]);
    def : Pat<(brcond (test T:$x, 0), bb:$to), (Op<"CB"#row[0]#w.R>.I $x, $to)>;
    def : Pat<(brcond (test (and T:$x, T:$y), 0), bb:$to), (seq (Op<"TST"#w.R#"rs">.I $x, $y, LSL, 0), (Bcc $to, !if(!eq(row[0], "Z"), EQ, NE)))>;
    def : Pat<(brcond (test (and T:$x, w.Mask:$y), 0), bb:$to), (seq (Op<"TST"#w.R#"ri">.I $x, $y), (Bcc $to, !if(!eq(row[0], "Z"), EQ, NE)))>;
    foreach half = !if(w.SF, Widths, [w]) in
      def : Pat<(brcond (test (and T:$x, Const<"return isPowerOf2_64(N->getZExtValue()) && countr_zero(Imm) / 32 == "#half.SF#";">:$bit), 0), bb:$to),
                (Op<"TB"#row[0]#half.R>.I $x, (Computed<[{ return countr_zero(Imm); }]> $bit), $to)> { let AddedComplexity = 12; }
  }
  foreach row = [(ins (setlt T:$x, 0), "TBNZ"), (ins (setge T:$x, 0), "TBZ"), (ins (setgt T:$x, -1), "TBZ")] in
    def : Pat<(brcond !getdagarg<dag>(row, 0), bb:$to), (Op<!getdagarg<string>(row, 1)#w.R>.I $x, w.Top, $to)> { let AddedComplexity = 10; }
}

// The last link of a comparison of several words, after which the zero flag tells only of that word.
foreach inverts = [0, 1] in
  def SelectBorrow#inverts : Selector<[Case<(setcce i64:$x, i64:$y, Codes<[SETLT, SETGE, SETULT, SETUGE], [LT, GE, LO, HS], inverts>:$cc),
                                            (seq (SBCSXr $x, $y), (ops $cc))>]>;
class Borrow<int inverts> : ComplexPattern<i32, 1, "SelectBorrow"#inverts, [setcce], [], 10>;
def : Pat<(cmpc i64:$x, i64:$y), (CMPXrs $x, $y, LSL, 0)>;
def : Pat<(cmpe i64:$x, i64:$y), (SBCSXr $x, $y)>;
def : Pat<(brcond Borrow<0>:$cc, bb:$to), (Bcc $to, $cc)>;
def : Pat<(i32 Borrow<1>:$cc), (CSINCWr WZR, WZR, $cc)>;
foreach w = Widths in
  def : Pat<(select Borrow<0>:$cc, w.VT:$x, w.VT:$y), (Op<"CSEL"#w.R#"r">.I $x, $y, $cc)>;

def : Pat<(brcond flags:$cc, bb:$to), (Bcc $to, $cc)>;
def : Pat<(brcond (and i32:$x, 1), bb:$to), (TBNZW $x, 0, $to)> { let AddedComplexity = 10; }
def : Pat<(brind i64:$to), (BR $to)>;

def : Pat<(call symbol:$callee), (BL $callee)>;
def : Pat<(call i64:$callee), (BLR $callee)>;
def : Pat<(tailcall symbol:$callee), (TAILB $callee)>;
def : Pat<(tailcall i64:$callee), (TAILBR $callee)>;
def : Pat<(retflag), (RET)>;
def : Pat<(trap), (BRK 1)>;
def : Pat<(debugtrap), (BRK 0xF000)>;

class Effect<string name, list<ValueType> results = [], list<ValueType> operands = []>
    : Intrinsic<results, operands, [SDNPHasChain], "llvm."#name>;
def : Pat<(Effect<"thread.pointer.p0", [i64]>), (MRSTPIDR)>;
foreach name = ["readcyclecounter", "readsteadycounter"] in
  def : Pat<(Effect<name, [i64]>), (MRS 3, 3, 14, 0, 2)>;
foreach name = ["hint", "dmb", "dsb", "isb"] in
  def : Pat<(Effect<"aarch64."#name, [], [i32]> A64Imm<!if(!eq(name, "hint"), 7, 4)>:$n), (Op<!toupper(name)>.I $n)>;
def : Pat<(Effect<"aarch64.clrex">), (CLREX 15)>;
foreach n = !range(24) in
  def : Pat<(Effect<"aarch64.prefetch", [], [i64, i32, i32, i32, i32]> i64:$at, !srl(n, 4), !and(!srl(n, 1), 3), !and(n, 1), !xor(!and(!srl(n, 3), 1), 1)),
            (PRFMui n, $at, 0)>;
