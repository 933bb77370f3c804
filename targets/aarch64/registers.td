// The registers. Number 31 is the stack pointer or the zero register, as the class of an operand says.

def sub_32 : SubRegIndex<32>;
def sub_b  : SubRegIndex<8>;
def sub_h  : SubRegIndex<16>;
def sub_s  : SubRegIndex<32>;
def sub_d  : SubRegIndex<64>;
def sub_q  : SubRegIndex<128>;

class Around<string name, string part, SubRegIndex index> : RegisterWithSubRegs<name, [!cast<Register>(part)]> {
  let SubRegIndices = [index];
}

foreach n = 0...30 in
let HWEncoding = n in {
  def W#n : Register<"w"#n>;
  def X#n : Around<"x"#n, "W"#n, sub_32>, DwarfRegNum<[n]> {
    let AltNames = !cond(!eq(n, 16): ["ip0"], !eq(n, 17): ["ip1"], !eq(n, 29): ["fp"], !eq(n, 30): ["lr"], true: []);
  }
}
let HWEncoding = 31 in {
  def WSP : Register<"wsp">;
  def SP  : Around<"sp", "WSP", sub_32>, DwarfRegNum<[31]>;
  let isConstant = true in {
    def WZR : Register<"wzr">;
    def XZR : Around<"xzr", "WZR", sub_32>;
  }
}
def NZCV : Register<"nzcv", ["cc"]>;

foreach n = 0...31 in
let HWEncoding = n, Predicates = [HasFP] in {
  def B#n : Register<"b"#n>, DwarfRegNum<[!add(n, 64)]>;
  def H#n : Around<"h"#n, "B"#n, sub_b>;
  def S#n : Around<"s"#n, "H"#n, sub_h>;
  def D#n : Around<"d"#n, "S"#n, sub_s>;
  def Q#n : Around<"q"#n, "D"#n, sub_d> { let AltNames = ["v"#n]; }
  def Z#n : Around<"z"#n, "Q"#n, sub_q> { let Predicates = [HasSVE]; }
}
foreach n = 0...15 in
  def P#n : Register<"p"#n>, DwarfRegNum<[!add(n, 48)]>, Requires<[HasSVE]> { let HWEncoding = n; }

// Those that a call may change come first, and of them those that hold no arguments.
class GeneralClass<ValueType type, string name, Register last>
    : RegisterClass<"AArch64", [type], type.Size,
                    (add (sequence name, 8, 15), (sequence name, 0, 7), (sequence name, 16, 30), last)> {
  let AllocationOrder = (sub MemberList, last);
}
def GPR32   : GeneralClass<i32, "W%u", WZR>;
def GPR64   : GeneralClass<i64, "X%u", XZR>;
def GPR32sp : GeneralClass<i32, "W%u", WSP>;
def GPR64sp : GeneralClass<i64, "X%u", SP>;

class FloatClass<list<ValueType> types, int width, string name>
    : RegisterClass<"AArch64", types, width, (add (sequence name, 0, 7), (sequence name, 16, 31), (sequence name, 8, 15))> {
  let Size = width;
}
defvar NeonD = [v8i8, v4i16, v2i32, v1i64, v4f16, v4bf16, v2f32, v1f64];
defvar NeonQ = [v16i8, v8i16, v4i32, v2i64, v8f16, v8bf16, v4f32, v2f64];
def FPR8   : FloatClass<[], 8, "B%u">;
def FPR16  : FloatClass<[f16], 16, "H%u">;
def FPR32  : FloatClass<[f32], 32, "S%u">;
def FPR64  : FloatClass<[f64] # NeonD, 64, "D%u">;
def FPR128 : FloatClass<NeonQ, 128, "Q%u">;

// A scalable vector has as many lanes as would fit 128 bits, times vscale. Where its lanes leave room,
// each is at the bottom of a container whose other bits may be anything. A predicate has a bit for each byte, of which only
// the first of each container counts.
class ScalableTypes<list<string> elements> {
  list<ValueType> All = !listflatten(!foreach(lanes, [2, 4, 8, 16],
      !filter(type, !foreach(element, elements, !cast<ValueType>("nxv"#lanes#element)), !le(type.Size, 128))));
}
defvar SveData = ScalableTypes<["i8", "i16", "i32", "i64", "f16", "bf16", "f32", "f64"]>.All;
defvar SveMasks = ScalableTypes<["i1"]>.All;

let Predicates = [HasSVE] in {
  def ZPR : FloatClass<SveData, 128, "Z%u">;
  def PPR : RegisterClass<"AArch64", SveMasks, 16, (sequence "P%u", 0, 15)>;
  // Most instructions have three bits for their predicate.
  def PPRLow : RegisterClass<"AArch64", SveMasks, 16, (sequence "P%u", 0, 7)>;
}

def CCR : RegisterClass<"AArch64", [], 32, (add NZCV)> { let isAllocatable = false; }
