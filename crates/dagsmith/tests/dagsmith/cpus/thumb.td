// Thumb, as in the Cortex-M0, by its semantics alone: four flags, low and high registers, and offsets without a sign.
include "prelude.td"

def Thumb : Target { let Name = "thumb"; let PointerWidth = 32; let CommentString = "@"; }

foreach n = 0...12 in
  def R#n : Register<"r"#n> { let HWEncoding = n; }
def SP : Register<"sp"> { let HWEncoding = 13; }
def LR : Register<"lr"> { let HWEncoding = 14; }
foreach flag = ["N", "Z", "C", "V"] in
  def flag#"" : State<1>;
def Low : RegisterClass<"", [i32], 32, (sequence "R%u", 0, 7)>;
def Any : RegisterClass<"", [i32], 32, (add (sequence "R%u", 0, 12), SP, LR)> { let AllocationOrder = (add Low); }

def u3 : UImm<i32, 3>;
def u5 : UImm<i32, 5>;
def u8 : UImm<i32, 8>;
def h5 : UImm<i32, 6, 1>;
def w5 : UImm<i32, 7, 2>;
def w7 : UImm<i32, 9, 2>;
def w8 : UImm<i32, 10, 2>;
def near : PCRel<OtherVT, 9, 1> { let PCOffset = 4; }
def far : PCRel<OtherVT, 12, 1> { let PCOffset = 4; }
def callee : PCRel<OtherVT, 23, 1> { let PCOffset = 4; }
def condition : Operand<i32> {
  let Names = ["eq", "ne", "cs", "cc", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"];
}

def : SemanticFunctions<[{
  uint32_t nz(uint32_t r) { N = r >> 31; Z = r == 0; return r; }
  uint32_t sum(uint32_t a, uint32_t b, bool carry) {
    uint64_t r = uint64_t(a) + b + carry;
    C = r >> 32; V = (~(a ^ b) & (a ^ uint32_t(r))) >> 31;
    return nz(r);
  }
  uint32_t lsl(uint32_t a, unsigned by) { if (by) C = uint64_t(a) << by >> 32 & 1; return nz(uint64_t(a) << by); }
  uint32_t lsr(uint32_t a, unsigned by) { if (by) C = uint64_t(a) >> by - 1 & 1; return nz(uint64_t(a) >> by); }
  uint32_t asr(int32_t a, unsigned by) { if (by) C = int64_t(a) >> by - 1 & 1; return nz(int64_t(a) >> by); }
  bool holds(int cc) {
    bool r = cc < 2 ? Z : cc < 4 ? C : cc < 6 ? N : cc < 8 ? V : cc < 10 ? C && !Z : cc < 12 ? N == V : N == V && !Z;
    return r != (cc & 1);
  }
}]>;

class I<dag o, dag i, string syntax, code semantics> : Instruction {
  let OutOperandList = o; let InOperandList = i; let AsmString = syntax; let Semantics = semantics;
  bits<4> d; bits<4> n; bits<4> m; bits<23> k;
}
class I16<dag o, dag i, string s, code c> : I<o, i, s, c> { bits<16> Inst; }
class Shift<bits<5> op, string s, code c> : I16<(outs Low:$d), (ins Low:$m, u5:$k), s#" $d, $m, #$k", c> {
  let Inst = {op, k{4-0}, m{2-0}, d{2-0}};
}
class Three<bits<7> op, dag o, dag i, string s, code c> : I16<o, i, s, c> { let Inst = {op, m{2-0}, n{2-0}, d{2-0}}; }
class Small<bits<7> op, string s, code c> : I16<(outs Low:$d), (ins Low:$n, u3:$k), s#" $d, $n, #$k", c> {
  let Inst = {op, k{2-0}, n{2-0}, d{2-0}};
}
class Byte<bits<5> op, dag o, dag i, string s, code c> : I16<o, i, s#" $d, #$k", c> { let Inst = {op, d{2-0}, k{7-0}}; }
class Pair<bits<10> op, dag o, dag i, string s, code c> : I16<o, i, s#" $d, $m", c> { let Inst = {op, m{2-0}, d{2-0}}; }
class Two<int op, string s, code c> : Pair<!add(0x100, op), (outs Low:$d), (ins Low:$old, Low:$m), s, c> {
  let Constraints = "$d = $old";
}
class Test<int op, string s, code c> : Pair<!add(0x100, op), (outs), (ins Low:$d, Low:$m), s, c>;
class Unary<int op, string s, code c> : Pair<op, (outs Low:$d), (ins Low:$m), s, c>;

def LSLI : Shift<0, "lsls", "d = lsl(m, k);">;
def LSRI : Shift<1, "lsrs", "d = lsr(m, k ? k : 32);">;
def ASRI : Shift<2, "asrs", "d = asr(m, k ? k : 32);">;
def ADDS : Three<0b0001100, (outs Low:$d), (ins Low:$n, Low:$m), "adds $d, $n, $m", "d = sum(n, m, 0);">;
def SUBS : Three<0b0001101, (outs Low:$d), (ins Low:$n, Low:$m), "subs $d, $n, $m", "d = sum(n, ~m, 1);">;
def ADD3 : Small<0b0001110, "adds", "d = sum(n, k, 0);">;
def SUB3 : Small<0b0001111, "subs", "d = sum(n, ~k, 1);">;
def MOVI : Byte<4, (outs Low:$d), (ins u8:$k), "movs", "d = nz(k);">;
def CMPI : Byte<5, (outs), (ins Low:$d, u8:$k), "cmp", "sum(d, ~k, 1);">;
let Constraints = "$d = $old" in {
  def ADD8 : Byte<6, (outs Low:$d), (ins Low:$old, u8:$k), "adds", "d = sum(d, k, 0);">;
  def SUB8 : Byte<7, (outs Low:$d), (ins Low:$old, u8:$k), "subs", "d = sum(d, ~k, 1);">;
  def ADDH : I16<(outs Any:$d), (ins Any:$old, Any:$m), "add $d, $m", "d += m;"> {
    let Inst = {0b01000100, d{3}, m, d{2-0}};
  }
}
def ANDS : Two<0, "ands", "d = nz(d & m);">;
def EORS : Two<1, "eors", "d = nz(d ^ m);">;
def LSLS : Two<2, "lsls", "d = lsl(d, m & 255);">;
def LSRS : Two<3, "lsrs", "d = lsr(d, m & 255);">;
def ASRS : Two<4, "asrs", "d = asr(d, m & 255);">;
def ADCS : Two<5, "adcs", "d = sum(d, m, C);">;
def SBCS : Two<6, "sbcs", "d = sum(d, ~m, C);">;
def RORS : Two<7, "rors", "d = nz(rotr(d, m & 31)); if (m & 255) C = d >> 31;">;
def TST : Test<8, "tst", "nz(d & m);">;
def NEGS : Unary<0x109, "negs", "d = sum(0, ~m, 1);">;
def CMP : Test<10, "cmp", "sum(d, ~m, 1);">;
def CMN : Test<11, "cmn", "sum(d, m, 0);">;
def ORRS : Two<12, "orrs", "d = nz(d | m);">;
def MULS : Two<13, "muls", "d = nz(d * m);">;
def BICS : Two<14, "bics", "d = nz(d & ~m);">;
def MVNS : Unary<0x10F, "mvns", "d = nz(~m);">;
def SXTH : Unary<0x2C8, "sxth", "d = int16_t(m);">;
def SXTB : Unary<0x2C9, "sxtb", "d = int8_t(m);">;
def UXTH : Unary<0x2CA, "uxth", "d = uint16_t(m);">;
def UXTB : Unary<0x2CB, "uxtb", "d = uint8_t(m);">;
def REV : Unary<0x2E8, "rev", "d = bswap(m);">;
def MOV : I16<(outs Any:$d), (ins Any:$m), "mov $d, $m", "d = m;"> { let Inst = {0b01000110, d{3}, m, d{2-0}}; }

foreach i = 0...7 in {
  defvar value = ["32", "16", "8", "int8_t(load8(n + m))", "load32(n + m)", "load16(n + m)", "load8(n + m)",
      "int16_t(load16(n + m))"][i];
  defvar name = ["str", "strh", "strb", "ldrsb", "ldr", "ldrh", "ldrb", "ldrsh"][i];
  def !toupper(name)#"r" : Three<!add(0x28, i), !if(!lt(i, 3), (outs), (outs Low:$d)), !con(!if(!lt(i, 3),
      (ins Low:$d), (ins)), (ins Low:$n, Low:$m)),
                                name#" $d, [$n, $m]", !if(!lt(i, 3), "store"#value#"(n + m, d);", "d = "#value#";")>;
}
def LD8 : I16<(outs Low:$d), (ins Low:$n, u5:$k), "ldrb $d, [$n, #$k]", "d = load8(n + k);"> {
  let Inst = {0b01111, k{4-0}, n{2-0}, d{2-0}};
}
def ST8 : I16<(outs), (ins Low:$d, Low:$n, u5:$k), "strb $d, [$n, #$k]", "store8(n + k, d);"> {
  let Inst = {0b01110, k{4-0}, n{2-0}, d{2-0}};
}
def LD16 : I16<(outs Low:$d), (ins Low:$n, h5:$k), "ldrh $d, [$n, #$k]", "d = load16(n + k);"> {
  let Inst = {0b10001, k{5-1}, n{2-0}, d{2-0}};
}
def ST16 : I16<(outs), (ins Low:$d, Low:$n, h5:$k), "strh $d, [$n, #$k]", "store16(n + k, d);"> {
  let Inst = {0b10000, k{5-1}, n{2-0}, d{2-0}};
}
def LD32 : I16<(outs Low:$d), (ins Low:$n, w5:$k), "ldr $d, [$n, #$k]", "d = load32(n + k);"> {
  let Inst = {0b01101, k{6-2}, n{2-0}, d{2-0}};
}
def ST32 : I16<(outs), (ins Low:$d, Low:$n, w5:$k), "str $d, [$n, #$k]", "store32(n + k, d);"> {
  let Inst = {0b01100, k{6-2}, n{2-0}, d{2-0}};
}
class Stack<bits<5> op, dag o, dag i, string s, code c> : I16<o, i, s, c> { let Inst = {op, d{2-0}, k{9-2}}; }
def STSP : Stack<0b10010, (outs), (ins Low:$d, w8:$k), "str $d, [sp, #$k]", "store32(SP + k, d);">;
def LDSP : Stack<0b10011, (outs Low:$d), (ins w8:$k), "ldr $d, [sp, #$k]", "d = load32(SP + k);">;
def ADDRSP : Stack<0b10101, (outs Low:$d), (ins w8:$k), "add $d, sp, #$k", "d = SP + k;">;
def ADDSP : I16<(outs), (ins w7:$k), "add sp, #$k", "SP += k;"> { let Inst = {0b101100000, k{8-2}}; }
def SUBSP : I16<(outs), (ins w7:$k), "sub sp, #$k", "SP -= k;"> { let Inst = {0b101100001, k{8-2}}; }

def BCC : I16<(outs), (ins condition:$m, near:$k), "b$m $k", "if (holds(m)) NextPC = k;"> {
  let Inst = {0b1101, m, k{8-1}};
}
def B : I16<(outs), (ins far:$k), "b $k", "NextPC = k;"> { let Inst = {0b11100, k{11-1}}; }
def BL : I<(outs), (ins callee:$k), "bl $k", "LR = NextPC | 1; NextPC = k;"> {
  bits<32> Inst = {0b11111, k{11-1}, 0b11110, k{22-12}};
}
def BX : I16<(outs), (ins Any:$m), "bx $m", "NextPC = m & ~1;"> { let Inst = {0b010001110, m, 0b000}; }
def BLX : I16<(outs), (ins Any:$m), "blx $m", "LR = NextPC | 1; NextPC = m & ~1;"> {
  let Inst = {0b010001111, m, 0b000};
}
def UDF : I16<(outs), (ins u8:$k), "udf #$k", "trap();"> { let Inst = {0b11011110, k{7-0}}; }

def : FrameLayout<SP, 8> {
  let FramePointer = R7; let LinkRegister = LR; let ScratchRegister = R3; let MinFunctionAlignment = 2;
}
def Arguments : CallingConv<[
  CCIfByVal<CCPassByVal<4, 4>>, CCIfType<[i1, i8, i16], CCPromoteToType<i32>>, CCIfParts<3, 0, CCPassIndirect<i32>>,
  CCIfNotArgVarArg<CCAssignToReg<[R0, R1, R2]>>, CCIfParts<2, 2, CCAssignPartsToStack<4, 8>>, CCAssignToStack<4, 4>]>;
def Results : CallingConv<[CCIfType<[i1, i8, i16], CCPromoteToType<i32>>, CCAssignToReg<[R0, R1]>]>;
def : Convention<["ccc"], Arguments, Results, CalleeSavedRegs<(sequence "R%u", 4, 7)>> {
  let Variadic = VarArgsOnStack<4>;
}

def : Memory<0, 0x100000>;
def : System {
  let ConsolePort = 0x100000; let ExitPort = 0x100004; let needsAlignment = true;
  let Startup = [{
        .section .init, "ax"
        .globl _start
_start: movs r0, #1
        lsls r0, r0, #20
        mov sp, r0
        bl __start
  }];
}
