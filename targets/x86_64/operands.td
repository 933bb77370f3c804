// Immediates, addresses and conditions, in AT&T syntax.

class X86Imm<ValueType type, int width, bit isSignedValue = true, bit wraps = true> : Operand<type> {
  let Width = width;
  let isSigned = isSignedValue;
  let isWrapping = wraps;
  let Syntax = ["$$$0"];
}

def u8imm     : X86Imm<i32, 8, false>;
def i8imm     : X86Imm<i32, 8>;
def i16imm    : X86Imm<i32, 16>;
def i32imm    : X86Imm<i32, 32>;
def i64imm    : X86Imm<i64, 64>;
// The CPU extends it to 64 bits.
def i64i32imm : X86Imm<i64, 32, true, false>;

def brtarget : PCRel<OtherVT, 32>;

def basereg    : RegisterOperand<GR64_RIP>  { let AbsentEncoding = NoBase; }
// No index is encoded as the stack pointer, which therefore cannot be one.
def indexreg   : RegisterOperand<GR64_NOSP> { let AbsentEncoding = 4; }
def segmentreg : RegisterOperand<SEGMENTS>  { let AbsentEncoding = 0; }
def disp32     : SImm<i64, 32>;
def indexscale : Operand<i32> { let Values = [1, 2, 4, 8]; let Default = 1; }

class MemoryOperand<DAGOperand index, Operand displacement = disp32> : Operand<iPTR> {
  let MIOperandInfo = (ops basereg:$base, displacement:$disp, index:$index, indexscale:$scale, segmentreg:$segment);
  let Syntax = ["{$segment:}$disp", "{$segment:}{$disp}({$base}{,$index{,$scale}})"];
}

def mem : MemoryOperand<indexreg>;
// The addresses of a gather, whose index is a vector.
def vx128mem : MemoryOperand<VR128>;
def vx256mem : MemoryOperand<VR256>;

// A condition and its opposite differ in the lowest bit.
def ccode : Operand<i32> {
  let Names = ["o", "no", "b|c|nae", "ae|nb|nc", "e|z", "ne|nz", "be|na", "a|nbe",
               "s", "ns", "p|pe", "np|po", "l|nge", "ge|nl", "le|ng", "g|nle"];
}

defvar COND_O = 0;  defvar COND_NO = 1;  defvar COND_B = 2;   defvar COND_AE = 3;
defvar COND_E = 4;  defvar COND_NE = 5;  defvar COND_BE = 6;  defvar COND_A = 7;
defvar COND_S = 8;  defvar COND_NS = 9;  defvar COND_P = 10;  defvar COND_NP = 11;
defvar COND_L = 12; defvar COND_GE = 13; defvar COND_LE = 14; defvar COND_G = 15;

// The predicates of vector comparisons. Without AVX there are only the first eight.
def ssecc : Operand<i32> { let Names = ["eq", "lt", "le", "unord", "neq", "nlt", "nle", "ord"]; }
def avxcc : Operand<i32> {
  let Names = ["eq|eq_oq", "lt|lt_os", "le|le_os", "unord|unord_q", "neq|neq_uq", "nlt|nlt_us", "nle|nle_us",
               "ord|ord_q", "eq_uq", "nge|nge_us", "ngt|ngt_us", "false|false_oq", "neq_oq", "ge|ge_os", "gt|gt_os",
               "true|true_uq", "eq_os", "lt_oq", "le_oq", "unord_s", "neq_us", "nlt_uq", "nle_uq", "ord_s", "eq_us",
               "nge_uq", "ngt_uq", "false_os", "neq_os", "ge_oq", "gt_oq", "true_us"];
}
