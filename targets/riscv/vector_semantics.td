// What the vector instructions on integers compute.
//
// Registers may be longer than 128 bits, but compiled code cannot count on it. So whatever depends on their length is
// undefined here, and a mode that needs longer ones is a fault.

// The fields of `vtype`, and `vl`.
let HeldBy = VTYPE in {
  def RV_LMUL : State<3>;
  def RV_SEW  : State<2>;
  def RV_TA   : State<1>;
  def RV_MA   : State<1>;
  def RV_VL   : State<8>;
}

let Predicates = [HasV] in {
  def : LoadStates<[(LX X5, $base, $offset), (LX X6, $base, (add $offset, 8)), (VSETVL X0, X6, X5)]>;
  def : SaveStates<[RV_LMUL, RV_SEW, RV_TA, RV_MA, RV_VL], [0, 3, 6, 7, 64],
                   [(CSRRS X5, 0xC21, X0), (SX X5, $base, $offset), (CSRRS X5, 0xC20, X0), (SX X5, $base, (add $offset, 8))]>;
}

def : SemanticFunctions<[{
  // VLMAX. It is below 2 in a mode that does not exist.
  int rvLanesOf(int sew, int lmul) { return (lmul < 4 ? 16 << lmul : 16 >> 8 - lmul) >> sew; }
  int rvMostLanes() { return rvLanesOf(RV_SEW, RV_LMUL); }

  void rvConfigure(auto &rd, uint64_t wanted, int sew, int lmul, bool tail, bool inactive) {
    int most = rvLanesOf(sew, lmul);
    RV_SEW = most < 2 ? undefined() : sew;
    RV_LMUL = most < 2 ? undefined() : lmul;
    RV_TA = most < 2 ? undefined() : tail;
    RV_MA = most < 2 ? undefined() : inactive;
    rd = most < 2 || wanted > most ? undefined() : wanted;
    RV_VL = rd;
  }

  // Faults unless a group of registers can have lanes of this width in the present mode.
  void rvRequire(int w) {
    int most = rvMostLanes();
    if (most < 2 || RV_VL > most || w < 8 || w > 64 || most * w > 1024) trap();
  }

  // Leaves the lanes from `first` on to the policy for the tail. They go on to the end of a register at least.
  void rvTail(auto &group, const int W, int first) {
    int end = max(rvMostLanes(), 128 / W);
    if (RV_TA) for (int i = first; i < end && i < width(group) / W; i++) lane(group, W, i) = undefined();
  }

  auto rvLaneOrUnknown(auto group, const int W, uint<65> i) { return i < rvMostLanes() ? lane(group, W, int(i)) : undefined(); }
}]>;

def : InstructionSemantics<[VSETIVLI], [{ rvConfigure(rd, rs1, sew, lmul, tail, inactive); }]>;

//===--- Families ---===//

// `body` for each element width `W` from `least` to `most`. The mode chooses one.
class RVEachWidth<code body, int least = 8, int most = 64> {
  code Text = "switch (RV_SEW) { "
    #!interleave(!foreach(sew, !range(!sub(!logtwo(least), 3), !sub(!logtwo(most), 2)),
                          "case "#sew#": { const int W = "#!shl(8, sew)#"; "#body#" } break; "), "")
    #"default: trap(); break; }";
}

// Sets each `active` lane `i` of the result, whose lanes have `width` bits, to `value`.
class RVFilling<string width, code value, code active = "vm || lane(V0, 1, i)", code prepare = "", string first = "0"> {
  code Text = "const int D = "#width#"; rvRequire(D); auto r = whole(rd); "
    #"for (int i = "#first#"; i < RV_VL; i++) { "#prepare#" if ("#active#") lane(r, D, i) = "#value#"; "
    #"else if (RV_MA) lane(r, D, i) = undefined(); } rvTail(r, D, RV_VL); whole(rd) = r;";
}

// The tail of a mask is always undefined.
class RVMasking<code value, code active = "true", code prepare = ""> {
  code Text = "rvRequire(8); uint<128> r = undefined(); for (int i = 0; i < RV_VL; i++) { "#prepare
    #" if ("#active#") lane(r, 1, i) = "#value#"; else if (!RV_MA) lane(r, 1, i) = lane(rd, 1, i); } rd = r;";
}

// A lane of `rs1` for each form: a vector has its own, and a scalar or an immediate is cut to the element width.
class RVSecond<string form> {
  code Text = "auto b = "#!if(!eq(!substr(form, 1, 1), "V"), "lane(whole(rs1), W, i);", "uint<W>(rs1);");
}
defvar RVFirst = "auto a = lane(whole(rs2), W, i); ";

class RVDefine<string name, code text> : InstructionSemantics<[!cast<Instruction>(name)], text>;
class RVForms<string stem, list<string> forms = ["VV", "VX", "VI"]> {
  list<string> All = !filter(form, forms, !exists<Instruction>(stem#"_"#form));
}

// In these, `a` is a lane of `rs2`, and `b` one of `rs1`.
multiclass RVLanewise<string stem, code value> {
  foreach form = RVForms<stem>.All in
    def : RVDefine<stem#"_"#form, RVEachWidth<RVFilling<"W", value, prepare = RVFirst#RVSecond<form>.Text>.Text>.Text>;
}
multiclass RVWidening<string stem, code value> {
  foreach form = RVForms<stem>.All in
    def : RVDefine<stem#"_"#form,
                   RVEachWidth<RVFilling<"2 * W", value, prepare = RVFirst#RVSecond<form>.Text>.Text, most = 32>.Text>;
}
multiclass RVNarrowing<string stem, code value> {
  defvar wide = "auto a = lane(whole(rs2), 2 * W, i); ";
  foreach form = ["WV", "WX", "WI"] in
    def : RVDefine<stem#"_"#form,
                   RVEachWidth<"rvRequire(2 * W); "#RVFilling<"W", value, prepare = wide#RVSecond<form>.Text>.Text, most = 32>.Text>;
}
multiclass RVComparing<string stem, code value> {
  foreach form = RVForms<stem>.All in
    def : RVDefine<stem#"_"#form, RVEachWidth<RVMasking<value, "vm || lane(V0, 1, i)", RVFirst#RVSecond<form>.Text>.Text>.Text>;
}

// `value` joins `a`, which starts as the first lane of `rs1`, with `b`, which is each active lane of `rs2` in turn.
class RVReducing<string stem, code value> : RVDefine<stem#"_VS", RVEachWidth<
  "rvRequire(W); auto a = lane(rs1, W, 0); "
  #"for (int i = 0; i < RV_VL; i++) { auto b = lane(whole(rs2), W, i); if (vm || lane(V0, 1, i)) a = "#value#"; } "
  #"if (RV_VL > 0) lane(rd, W, 0) = a; rvTail(rd, W, 1);">.Text>;

//===--- Arithmetic ---===//

defm : RVLanewise<"VADD", "a + b">;
defm : RVLanewise<"VSUB", "a - b">;
defm : RVLanewise<"VRSUB", "b - a">;
defm : RVLanewise<"VAND", "a & b">;
defm : RVLanewise<"VOR", "a | b">;
defm : RVLanewise<"VXOR", "a ^ b">;
defm : RVLanewise<"VSLL", "a << (b & W - 1)">;
defm : RVLanewise<"VSRL", "a >> (b & W - 1)">;
defm : RVLanewise<"VSRA", "signed_of(a) >> (b & W - 1)">;
defm : RVLanewise<"VMIN", "smin(a, b)">;
defm : RVLanewise<"VMINU", "umin(a, b)">;
defm : RVLanewise<"VMAX", "smax(a, b)">;
defm : RVLanewise<"VMAXU", "umax(a, b)">;
defm : RVLanewise<"VSADD", "saddsat(a, b)">;
defm : RVLanewise<"VSADDU", "uaddsat(a, b)">;
defm : RVLanewise<"VSSUB", "ssubsat(a, b)">;
defm : RVLanewise<"VSSUBU", "usubsat(a, b)">;
defm : RVLanewise<"VMUL", "a * b">;
defm : RVLanewise<"VMULH", "mulhs(a, b)">;
defm : RVLanewise<"VMULHU", "mulhu(a, b)">;
defm : RVLanewise<"VDIV", "rvQuotient(signed_of(a), signed_of(b))">;
defm : RVLanewise<"VDIVU", "rvQuotient(a, b)">;
defm : RVLanewise<"VREM", "rvRemainder(signed_of(a), signed_of(b))">;
defm : RVLanewise<"VREMU", "rvRemainder(a, b)">;
defm : RVLanewise<"VMACC", "lane(r, W, i) + a * b">;

defm : RVWidening<"VWMUL", "sint<D>(signed_of(a)) * signed_of(b)">;
defm : RVNarrowing<"VNSRL", "a >> (b & 2 * W - 1)">;

foreach factor = [2, 4, 8] in
foreach kind = [["VZEXT", "lane"], ["VSEXT", "slane"]] in
  def : RVDefine<kind[0]#"_VF"#factor,
                 RVEachWidth<RVFilling<"W", kind[1]#"(whole(rs2), W / "#factor#", i)">.Text, !mul(8, factor)>.Text>;

def : RVReducing<"VREDSUM", "a + b">;
def : RVReducing<"VREDAND", "a & b">;
def : RVReducing<"VREDOR", "a | b">;
def : RVReducing<"VREDXOR", "a ^ b">;
def : RVReducing<"VREDMIN", "smin(a, b)">;
def : RVReducing<"VREDMINU", "umin(a, b)">;
def : RVReducing<"VREDMAX", "smax(a, b)">;
def : RVReducing<"VREDMAXU", "umax(a, b)">;

//===--- Masks ---===//

defm : RVComparing<"VMSEQ", "a == b">;
defm : RVComparing<"VMSNE", "a != b">;
defm : RVComparing<"VMSLT", "signed_of(a) < signed_of(b)">;
defm : RVComparing<"VMSLTU", "a < b">;
defm : RVComparing<"VMSLE", "signed_of(a) <= signed_of(b)">;
defm : RVComparing<"VMSLEU", "a <= b">;
defm : RVComparing<"VMSGT", "signed_of(a) > signed_of(b)">;
defm : RVComparing<"VMSGTU", "a > b">;

class RVMaskLogic<string stem, code value>
    : RVDefine<stem#"_MM", "auto a = rs2; auto b = rs1; auto all = "#value#"; "#RVMasking<"lane(all, 1, i)">.Text>;
def : RVMaskLogic<"VMAND", "a & b">;
def : RVMaskLogic<"VMANDN", "a & ~b">;
def : RVMaskLogic<"VMNAND", "~(a & b)">;
def : RVMaskLogic<"VMOR", "a | b">;
def : RVMaskLogic<"VMORN", "a | ~b">;
def : RVMaskLogic<"VMNOR", "~(a | b)">;
def : RVMaskLogic<"VMXOR", "a ^ b">;
def : RVMaskLogic<"VMXNOR", "~(a ^ b)">;

//===--- Moves ---===//

foreach letter = ["V", "X", "I"] in {
  defvar second = RVSecond<"V"#letter>.Text;
  def : RVDefine<"VMV_V_"#letter, RVEachWidth<RVFilling<"W", "b", "true", second>.Text>.Text>;
  def : RVDefine<"VMERGE_V"#letter#"M", RVEachWidth<RVFilling<"W", "lane(V0, 1, i) ? b : a", "true", RVFirst#second>.Text>.Text>;
}
def : RVDefine<"VMV_X_S", RVEachWidth<"if (rvMostLanes() < 2) trap(); rd = slane(rs2, W, 0);">.Text>;
def : RVDefine<"VMV_S_X", RVEachWidth<"rvRequire(W); if (RV_VL > 0) lane(rd, W, 0) = rs1; rvTail(rd, W, 1);">.Text>;
foreach count = [1, 2, 4, 8] in
  def : RVDefine<"VMV"#count#"R_V",
                 "if (rvMostLanes() < 2) trap(); lane(whole(rd), "#!mul(128, count)#", 0) = whole(rs2);">;

def : RVDefine<"VRGATHER_VV", RVEachWidth<RVFilling<"W", "rvLaneOrUnknown(whole(rs2), W, lane(whole(rs1), W, i))">.Text>.Text>;
foreach form = ["VX", "VI"] in {
  def : RVDefine<"VSLIDEDOWN_"#form, RVEachWidth<RVFilling<"W", "rvLaneOrUnknown(whole(rs2), W, uint<65>(rs1) + i)">.Text>.Text>;
  def : RVDefine<"VSLIDEUP_"#form,
                 RVEachWidth<RVFilling<"W", "lane(whole(rs2), W, i - int(rs1))", first = "umin(uint64_t(rs1), RV_VL)">.Text>.Text>;
}

//===--- Memory ---===//

// `at` is the address of lane `i`. With an index the elements have the mode's width, and otherwise the mnemonic's.
multiclass RVAccesses<string load, string store, int size, code at, bit isIndexed = false> {
  defvar width = !if(isIndexed, "W", ""#size);
  defvar before = !if(isIndexed, "rvRequire("#size#"); ", "");
  defvar stores = "const int D = "#width#"; rvRequire(D); "
    #"for (int i = 0; i < RV_VL; i++) if (vm || lane(V0, 1, i)) store<D>("#at#", lane(whole(rd), D, i));";
  foreach form = [[load#size, RVFilling<width, "load<D>("#at#")">.Text],
                  [load#size#"_MERGE", RVFilling<width, "load<D>("#at#")", "lane(V0, 1, i)">.Text],
                  [store#size, stores]] in
    def : RVDefine<form[0], before#!if(isIndexed, RVEachWidth<form[1]>.Text, form[1])>;
}
foreach size = [8, 16, 32, 64] in {
  defm : RVAccesses<"VLE", "VSE", size, "rs1 + i * D / 8">;
  defm : RVAccesses<"VLSE", "VSSE", size, "rs1 + i * rs2">;
}
defm : RVAccesses<"VLUXEI", "VSOXEI", 64, "rs1 + lane(whole(rs2), 64, i)", true>;

def : InstructionSemantics<[VLM], [{
  rvRequire(8);
  rd = undefined();
  for (int i = 0; 8 * i < RV_VL; i++) lane(rd, 8, i) = load8(rs1 + i);
}]>;
def : InstructionSemantics<[VSM], [{
  rvRequire(8);
  for (int i = 0; 8 * i < RV_VL; i++) store8(rs1 + i, lane(rd, 8, i));
}]>;
