// The SH-2, by its semantics alone: one flag, two-address instructions, delay slots, scaled offsets, and a link
// register
// that no ordinary instruction can name.
include "prelude.td"

def SH2 : Target { let Name = "sh2"; let PointerWidth = 32; let isBigEndian = true; let CommentString = "!"; }

foreach n = 0...15 in
  def R#n : Register<"r"#n> { let HWEncoding = n; }
def PR : Register<"pr">;
def MACH : Register<"mach">;
def MACL : Register<"macl">;
def T : State<1>;
def GPR : RegisterClass<"", [i32], 32, (sequence "R%u", 0, 15)>;

def s8 : SImm<i32, 8>;
def u8 : UImm<i32, 8>;
def u4 : UImm<i32, 4>;
def near : PCRel<OtherVT, 9, 1> { let PCOffset = 4; }
def far : PCRel<OtherVT, 13, 1> { let PCOffset = 4; }

class I<dag o, dag i, string syntax, code semantics> : Instruction {
  let OutOperandList = o; let InOperandList = i; let AsmString = syntax; let Semantics = semantics;
  bits<4> n; bits<4> m; bits<13> k;
  bits<16> Inst;
}
class NM<bits<4> a, bits<4> b, dag o, dag i, string s, code c> : I<o, i, s, c> { let Inst = {a, n, m, b}; }
class N<bits<4> a, bits<8> b, dag o, dag i, string s, code c> : I<o, i, s, c> { let Inst = {a, n, b}; }
class NK<bits<4> a, dag i, string s, code c> : I<(outs GPR:$n), i, s, c> { let Inst = {a, n, k{7-0}}; }
class K<bits<8> a, Operand t, string s, code c> : I<(outs), (ins t:$k), s#" #$k, r0", c> { let Inst = {a, k{7-0}}; }
class Move<bits<4> b, string s, code c> : NM<6, b, (outs GPR:$n), (ins GPR:$m), s, c>;
class Two<bits<4> a, bits<4> b, string s, code c> : NM<a, b, (outs GPR:$n), (ins GPR:$old, GPR:$m), s#" $m, $n", c> {
  let Constraints = "$n = $old";
}
class Test<bits<4> a, bits<4> b, string s, code c> : NM<a, b, (outs), (ins GPR:$n, GPR:$m), s, c>;
class One<bits<8> b, string s, code c> : N<4, b, (outs GPR:$n), (ins GPR:$old), s#" $n", c> {
  let Constraints = "$n = $old";
}
class Plain<bits<16> b, string s, code c> : I<(outs), (ins), s, c> { let Inst = b; }

def MOV : Move<3, "mov $m, $n", "n = m;">;
def MOVI : NK<0xE, (ins s8:$k), "mov #$k, $n", "n = k;">;
def ADDI : NK<0x7, (ins GPR:$old, s8:$k), "add #$k, $n", "n += k;"> { let Constraints = "$n = $old"; }
def NOT : Move<7, "not $m, $n", "n = ~m;">;
def SWAPB : Move<8, "swap.b $m, $n", "n = m & 0xffff0000 | bswap(uint16_t(m));">;
def SWAPW : Move<9, "swap.w $m, $n", "n = m << 16 | m >> 16;">;
def NEG : Move<11, "neg $m, $n", "n = -m;">;
def EXTUB : Move<12, "extu.b $m, $n", "n = uint8_t(m);">;
def EXTUW : Move<13, "extu.w $m, $n", "n = uint16_t(m);">;
def EXTSB : Move<14, "exts.b $m, $n", "n = int8_t(m);">;
def EXTSW : Move<15, "exts.w $m, $n", "n = int16_t(m);">;
def ADD : Two<3, 12, "add", "n += m;">;
def SUB : Two<3, 8, "sub", "n -= m;">;
def ADDC : Two<3, 14, "addc", "uint64_t r = uint64_t(n) + m + T; n = r; T = r >> 32;">;
def SUBC : Two<3, 10, "subc", "uint64_t r = uint64_t(n) - m - T; n = r; T = r >> 32 & 1;">;
def AND : Two<2, 9, "and", "n &= m;">;
def XOR : Two<2, 10, "xor", "n ^= m;">;
def OR : Two<2, 11, "or", "n |= m;">;
def XTRCT : Two<2, 13, "xtrct", "n = m << 16 | n >> 16;">;
def TSTI : K<0xC8, u8, "tst", "T = (R0 & k) == 0;">;
def ANDI : K<0xC9, u8, "and", "R0 &= k;">;
def XORI : K<0xCA, u8, "xor", "R0 ^= k;">;
def ORI : K<0xCB, u8, "or", "R0 |= k;">;
def CMPEQI : K<0x88, s8, "cmp/eq", "T = int32_t(R0) == k;">;
def TST : Test<2, 8, "tst $m, $n", "T = (n & m) == 0;">;
def CMPEQ : Test<3, 0, "cmp/eq $m, $n", "T = n == m;">;
def CMPHS : Test<3, 2, "cmp/hs $m, $n", "T = n >= m;">;
def CMPGE : Test<3, 3, "cmp/ge $m, $n", "T = int32_t(n) >= int32_t(m);">;
def CMPHI : Test<3, 6, "cmp/hi $m, $n", "T = n > m;">;
def CMPGT : Test<3, 7, "cmp/gt $m, $n", "T = int32_t(n) > int32_t(m);">;
def CMPPZ : N<4, 0x11, (outs), (ins GPR:$n), "cmp/pz $n", "T = int32_t(n) >= 0;">;
def CMPPL : N<4, 0x15, (outs), (ins GPR:$n), "cmp/pl $n", "T = int32_t(n) > 0;">;
def DT : One<0x10, "dt", "n--; T = n == 0;">;
def SHLL : One<0x00, "shll", "T = n >> 31; n <<= 1;">;
def SHLR : One<0x01, "shlr", "T = n & 1; n >>= 1;">;
def SHAR : One<0x21, "shar", "T = n & 1; n = int32_t(n) >> 1;">;
def ROTL : One<0x04, "rotl", "T = n >> 31; n = n << 1 | T;">;
def ROTR : One<0x05, "rotr", "T = n & 1; n = n >> 1 | n << 31;">;
def ROTCL : One<0x24, "rotcl", "bool t = n >> 31; n = n << 1 | T; T = t;">;
foreach i = 0...2 in {
  defvar by = [2, 8, 16][i];
  def SHLL#by : One<!add(8, !mul(16, i)), "shll"#by, "n <<= "#by#";">;
  def SHLR#by : One<!add(9, !mul(16, i)), "shlr"#by, "n >>= "#by#";">;
}
def MULL : Test<0, 7, "mul.l $m, $n", "MACL = n * m;">;
def DMULS : Test<3, 13, "dmuls.l $m, $n", "int64_t p = int64_t(int32_t(n)) * int32_t(m); MACL = p; MACH = p >> 32;">;
def DMULU : Test<3, 5, "dmulu.l $m, $n", "uint64_t p = uint64_t(n) * m; MACL = p; MACH = p >> 32;">;
def STSMACH : N<0, 0x0A, (outs GPR:$n), (ins), "sts mach, $n", "n = MACH;">;
def STSMACL : N<0, 0x1A, (outs GPR:$n), (ins), "sts macl, $n", "n = MACL;">;
def STSPR : N<0, 0x2A, (outs GPR:$n), (ins), "sts pr, $n", "n = PR;">;
def LDSPR : N<4, 0x2A, (outs), (ins GPR:$n), "lds $n, pr", "PR = n;">;
def PUSHPR : N<4, 0x22, (outs), (ins GPR:$n), "sts.l pr, @-$n", "n -= 4; store32(n, PR);">;
def POPPR : N<4, 0x26, (outs), (ins GPR:$n), "lds.l @$n+, pr", "PR = load32(n); n += 4;">;
def MOVT : N<0, 0x29, (outs GPR:$n), (ins), "movt $n", "n = T;">;

foreach i = 0...2 in {
  defvar s = ["b", "w", "l"][i];
  defvar w = !shl(8, i);
  def LD#w : Move<i, "mov."#s#" @$m, $n", "n = int"#w#"_t(load"#w#"(m));">;
  def ST#w : Test<2, i, "mov."#s#" $m, @$n", "store"#w#"(n, m);">;
  def LDP#w : Move<!add(4, i), "mov."#s#" @$m+, $n", "n = int"#w#"_t(load"#w#"(m)); m += "#!shl(1, i)#";">;
  def STP#w : Test<2, !add(4, i), "mov."#s#" $m, @-$n", "n -= "#!shl(1, i)#"; store"#w#"(n, m);">;
  def LDX#w : NM<0, !add(12, i), (outs GPR:$n), (ins GPR:$m), "mov."#s#" @(r0, $m), $n",
      "n = int"#w#"_t(load"#w#"(m + R0));">;
}
def LDD : I<(outs GPR:$n), (ins u4:$k, GPR:$m), "mov.l @($k, $m), $n", "n = load32(m + k * 4);"> {
  let Inst = {0b0101, n, m, k{3-0}};
}
def STD : I<(outs), (ins GPR:$m, u4:$k, GPR:$n), "mov.l $m, @($k, $n)", "store32(n + k * 4, m);"> {
  let Inst = {0b0001, n, m, k{3-0}};
}
def LDDW : I<(outs), (ins u4:$k, GPR:$m), "mov.w @($k, $m), r0", "R0 = int16_t(load16(m + k * 2));"> {
  let Inst = {0b10000101, m, k{3-0}};
}
def STDB : I<(outs), (ins u4:$k, GPR:$m), "mov.b r0, @($k, $m)", "store8(m + k, R0);"> {
  let Inst = {0b10000000, m, k{3-0}};
}

class B<bits<8> a, string s, code c> : I<(outs), (ins near:$k), s#" $k", c> { let Inst = {a, k{8-1}}; }
class J<bits<4> a, string s, code c> : I<(outs), (ins far:$k), s#" $k", c> { let Inst = {a, k{12-1}}; }
def BT : B<0x89, "bt", "if (T) NextPC = k;">;
def BF : B<0x8B, "bf", "if (!T) NextPC = k;">;
let hasDelaySlot = true in {
  def BTS : B<0x8D, "bt/s", "if (T) NextPC = k;">;
  def BFS : B<0x8F, "bf/s", "if (!T) NextPC = k;">;
  def BRA : J<0xA, "bra", "NextPC = k;">;
  def BSR : J<0xB, "bsr", "PR = ThisPC + 4; NextPC = k;">;
  def JMP : N<4, 0x2B, (outs), (ins GPR:$n), "jmp @$n", "NextPC = n;">;
  def JSR : N<4, 0x0B, (outs), (ins GPR:$n), "jsr @$n", "PR = ThisPC + 4; NextPC = n;">;
  def RTS : Plain<0x000B, "rts", "NextPC = PR;">;
}
def CLRT : Plain<0x0008, "clrt", "T = 0;">;
def NOP : Plain<0x0009, "nop", ";">;

def : FrameLayout<R15, 4> {
  let FramePointer = R14; let LinkRegister = PR; let ScratchRegister = R3; let MinFunctionAlignment = 2;
}
def Arguments : CallingConv<[
  CCIfByVal<CCPassByVal<4, 4>>, CCIfType<[i1, i8, i16], CCPromoteToType<i32>>, CCIfParts<3, 0, CCPassIndirect<i32>>,
  CCIfNotArgVarArg<CCAssignToReg<[R4, R5, R6, R7]>>, CCIfParts<2, 2, CCAssignPartsToStack<4, 8>>, CCAssignToStack<4,
      4>]>;
def Results : CallingConv<[CCIfType<[i1, i8, i16], CCPromoteToType<i32>>, CCAssignToReg<[R0, R1]>]>;
def : Convention<["ccc"], Arguments, Results, CalleeSavedRegs<(sequence "R%u", 8, 14)>> {
  let Variadic = VarArgsOnStack<4>;
}

def : Memory<0, 0x100000>;
def : System {
  let ConsolePort = 0x100000; let ExitPort = 0x100004; let needsAlignment = true;
  let Startup = [{
        .section .init, "ax"
        .globl _start
_start: mov #16, r15
        shll16 r15
        mov #%bits31_24s(__start + 0x808080), r1
        shll8 r1
        add #%bits23_16s(__start + 0x8080), r1
        shll8 r1
        add #%bits15_8sr(__start), r1
        shll8 r1
        add #%bits7_0s(__start), r1
        jsr @r1
        nop
  }];
}
