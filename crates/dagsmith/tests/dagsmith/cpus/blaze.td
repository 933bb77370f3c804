// A CPU in the manner of the MicroBlaze and the OpenRISC, by its semantics alone: the link register is an operand and
// holds the address of the call itself, `cmp` leaves its answer in a sign, and there is a flag, and floating point.
include "prelude.td"

def Blaze : Target { let Name = "blaze"; let PointerWidth = 32; }

foreach n = 0...31 in {
  def R#n : Register<"r"#n> { let HWEncoding = n; let isConstant = !eq(n, 0); }
  def F#n : Register<"f"#n> { let HWEncoding = n; }
}
def Flag : State<1>;
def GPR : RegisterClass<"", [i32], 32, (add (sequence "R%u", 3, 31), R0, R1, R2)>;
def FPR : RegisterClass<"", [f32], 32, (sequence "F%u", 0, 31)>;
def s16 : SImm<i32, 16>;
def u16 : UImm<i32, 16>;
def near : PCRel<OtherVT, 18, 2>;
def far : PCRel<OtherVT, 23, 2>;

class I<bits<6> op, dag o, dag i, string syntax, code semantics> : Instruction {
  let OutOperandList = o; let InOperandList = i; let AsmString = syntax; let Semantics = semantics;
  bits<5> d; bits<5> a; bits<5> b; bits<23> k;
  bits<32> Inst = 0;
  let Inst{31-26} = op;
}
class R<bits<11> f, string s, code c, RegisterClass to = GPR, RegisterClass from = to>
    : I<0, (outs to:$d), (ins from:$a, from:$b), s#" $d, $a, $b", c> { let Inst{25-0} = {d, a, b, f}; }
class U<bits<11> f, string s, code c, RegisterClass to = GPR, RegisterClass from = to>
    : I<0, (outs to:$d), (ins from:$a), s#" $d, $a", c> { let Inst{25-16} = {d, a}; let Inst{10-0} = f; }
class K<bits<6> op, string s, Operand t, code c, RegisterClass to = GPR>
    : I<op, (outs to:$d), (ins GPR:$a, t:$k), s#" $d, $a, $k", c> { let Inst{25-0} = {d, a, k{15-0}}; }
class S<bits<6> op, string s, code c, RegisterClass from = GPR>
    : I<op, (outs), (ins GPR:$a, from:$d, s16:$k), s#" $d, $a, $k", c> { let Inst{25-0} = {d, a, k{15-0}}; }

def ADD : R<1, "add", "d = a + b;">;
def RSUB : R<2, "rsub", "d = b - a;">;
def CMP : R<3, "cmp", "d = b - a & 0x7fffffff | (int32_t(a) > int32_t(b)) << 31;">;
def CMPU : R<4, "cmpu", "d = b - a & 0x7fffffff | (a > b) << 31;">;
def AND : R<5, "and", "d = a & b;">;
def ANDN : R<6, "andn", "d = a & ~b;">;
def OR : R<7, "or", "d = a | b;">;
def XOR : R<8, "xor", "d = a ^ b;">;
def MUL : R<9, "mul", "d = a * b;">;
def MULHU : R<10, "mulhu", "d = uint64_t(a) * b >> 32;">;
def IDIV : R<11, "idiv", "d = a == 0 ? 0 : int32_t(b) / int32_t(a);">;
def IDIVU : R<12, "idivu", "if (a == 0) trap(); else d = b / a;">;
def BSLL : R<13, "bsll", "d = a << (b & 31);">;
def BSRL : R<14, "bsrl", "d = a >> (b & 31);">;
def BSRA : R<15, "bsra", "d = int32_t(a) >> (b & 31);">;
def LW : R<16, "lw", "d = load32(a + b & ~3);">;
def LWX : R<17, "lwx", "d = load32(a + (b << 2));">;
def CMOV : R<18, "cmov", "d = Flag ? a : b;">;
def SEXT8 : U<19, "sext8", "d = int8_t(a);">;
def CLZ : U<20, "clz", "d = 32; for (int i = 0; i < 32; i++) if (a >> i & 1) d = 31 - i;">;
def SFEQ : I<0, (outs), (ins GPR:$a, GPR:$b), "sfeq $a, $b", "Flag = a == b;"> {
  let Inst{20-0} = {a, b, 0b00000010101};
}
def FADD : R<32, "fadd", "d = asbits(asfloat(a) + asfloat(b));", FPR>;
def FRSUB : R<33, "frsub", "d = asbits(asfloat(b) - asfloat(a));", FPR>;
def FMUL : R<34, "fmul", "d = asbits(asfloat(a) * asfloat(b));", FPR>;
def FLT : R<35, "flt", "d = asfloat(a) < asfloat(b);", GPR, FPR>;
def FEQ : R<36, "feq", "d = asfloat(a) == asfloat(b);", GPR, FPR>;
def FMOV : U<37, "fmov", "d = a;", FPR>;
def FTOI : U<38, "ftoi", "d = int32_t(asfloat(a));", GPR, FPR>;
def ITOF : U<39, "itof", "d = asbits(float(int32_t(a)));", FPR, GPR>;
def MTF : U<40, "mtf", "d = a;", FPR, GPR>;
def MFF : U<41, "mff", "d = a;", GPR, FPR>;
def ADDI : K<1, "addi", s16, "d = a + k;">;
def RSUBI : K<2, "rsubi", s16, "d = k - a;">;
def ANDI : K<3, "andi", u16, "d = a & k;">;
def ORHI : K<4, "orhi", u16, "d = a | k << 16;">;
def XORI : K<5, "xori", s16, "d = a ^ k;">;
def BSLLI : K<6, "bslli", u16, "d = a << (k & 31);">;
def BSRLI : K<7, "bsrli", u16, "d = a >> (k & 31);">;
def LWI : K<8, "lwi", s16, "if (a + k & 3) trap(); d = load32(a + k);">;
def LHUI : K<9, "lhui", s16, "d = load16(a + k);">;
def LBUI : K<10, "lbui", s16, "d = load8(a + k);">;
def FLW : K<11, "flw", s16, "d = load32(a + k);", FPR>;
def SWI : S<12, "swi", "store32(a + k, d);">;
def SHI : S<13, "shi", "store16(a + k, d);">;
def SBI : S<14, "sbi", "store8(a + k, d);">;
def FSW : S<15, "fsw", "store32(a + k, d);", FPR>;
foreach i = 0...5 in
  def B#["EQ", "NE", "LT", "LE", "GT", "GE"][i]
      : I<!add(16, i), (outs), (ins GPR:$a, near:$k), "b"#["eq", "ne", "lt", "le", "gt", "ge"][i]#"i $a, $k",
          "if (int32_t(a) "#["==", "!=", "<", "<=", ">", ">="][i]#" 0) NextPC = k;"> { let Inst{20-0} = {a, k{17-2}}; }
let hasDelaySlot = true in {
  def BRLID : I<24, (outs GPR:$d), (ins far:$k), "brlid $d, $k", "d = ThisPC; NextPC = k;"> {
    let Inst{25-0} = {d, k{22-2}};
  }
  def BRALD : I<25, (outs GPR:$d), (ins GPR:$a), "brald $d, $a", "d = ThisPC; NextPC = a;"> {
    let Inst{25-16} = {d, a};
  }
  def RTSD : I<26, (outs), (ins GPR:$a, s16:$k), "rtsd $a, $k", "NextPC = a + k;"> { let Inst{20-0} = {a, k{15-0}}; }
}

def : FrameLayout<R1, 8> {
  let FramePointer = R19; let LinkRegister = R15; let ScratchRegister = R18; let MinFunctionAlignment = 4;
}
def Arguments : CallingConv<[
  CCIfByVal<CCPassByVal<4, 4>>, CCIfType<[i1, i8, i16], CCPromoteToType<i32>>, CCIfParts<3, 0, CCPassIndirect<i32>>,
  CCIfType<[f32], CCIfNotArgVarArg<CCAssignToReg<[F0, F1, F2]>>>,
  CCIfType<[i32], CCIfNotArgVarArg<CCAssignToReg<[R5, R6, R7, R8, R9, R10]>>>, CCIfParts<2, 2, CCAssignPartsToStack<4,
      8>>, CCAssignToStack<4, 4>]>;
def Results : CallingConv<[CCIfType<[f32], CCAssignToReg<[F0, F1]>>, CCIfType<[i1, i8, i16], CCPromoteToType<i32>>,
    CCIfType<[i32], CCAssignToReg<[R3, R4]>>]>;
def : Convention<["ccc"], Arguments, Results, CalleeSavedRegs<(sequence "R%u", 19, 31)>> {
  let Variadic = VarArgsOnStack<4>;
}

def : Memory<0, 0x100000>;
def : System {
  let ConsolePort = 0x100000; let ExitPort = 0x100004; let needsAlignment = true;
  let Startup = [{
        .section .init, "ax"
        .globl _start
_start: orhi r1, r0, 16
        brlid r15, __start
        or r0, r0, r0
  }];
}
