// A CPU on which a `Test` runs a text on `A` and `B`. They come from memory, so that nothing is folded.

include "prelude.td"

def Bench : Target { let PointerWidth = 32; }
def half : SubRegIndex<32>;
def A32 : Register<"a32">;
def A : RegisterWithSubRegs<"a", [A32]> { let SubRegIndices = [half]; }
def B : Register<"b"> { let HWEncoding = 1; }
def V : Register<"v">;
def Long : RegisterClass<"", [i64], 64, (add A, B)>;
def Short : RegisterClass<"", [i32], 32, (add A32)>;
def Vector : RegisterClass<"", [v4i32], 128, (add V)>;
def Carry : State<1>;
def Nibble : RegisterBits<B, 4, 4>;
def scaled : UImm<i32, 7>;
def : OperandSemantics<scaled, [{ return Value * 4; }]>;
def : SemanticFunctions<[{
  auto sum(auto x, auto y) { auto all = uint<width(x) + 1>(x) + y; Carry = all >> width(x); return decltype(x)(all); }
  int sign(int64_t x) { if (x < 0) return -1; if (x > 0) return 1; return 0; }
  void put(auto &to, auto x) { if (width(to) == 32) whole(to) = uint32_t(x); else to = x; }
  auto each(const int W, auto x) { for (int i = 0; i < width(x) / W; i++) lane(x, W, i) += 1; return x; }
}]>;
class Op<bits<8> opcode, string syntax, dag inputs, code text> : Instruction {
  let InOperandList = inputs;
  let AsmString = syntax;
  let Semantics = text;
  bits<16> Inst = 0;
  let Inst{7-0} = opcode;
}
def START : Op<1, "start", (ins), "A = load64(0x800); B = load64(0x808);">;
def SHOW : Op<2, "show", (ins), [{
  for (int i = 15; i >= 0; i--) store8(0x1000, lane(A, 4, i) + (lane(A, 4, i) < 10 ? '0' : 'a' - 10));
  store8(0x1000, '\n');
}]>;
def STOP : Op<3, "stop", (ins), "halt(0);">;
class Test<bits<8> opcode, code text> : Op<opcode, "test"#!cast<int>(opcode)#" $r, $n", (ins Short:$r, scaled:$n), text> {
  bits<1> r;
  bits<7> n;
  let Inst{15-8} = {r, n};
}
def : Memory<0, 0x800>;
def : RAM<0x900, 0x100>;
def : Placement<".inputs", 0x800>;
def : System { let ConsolePort = 0x1000; }
