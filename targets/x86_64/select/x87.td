// `long double`. A value rests in the low bytes of a vector register, and each operation takes it through memory to the
// x87 stack and back. So that stack is empty between any two patterns, and needs no allocation.

// It is spilled as the whole register is.
let Size = 128 in
def FR80 : RegisterClass<"X86", [f80], 128, (add FR32)>, Requires<[NoSoftFloat, HasSSE2, HasX87]>;

class Slot<int offset> : OutPatFrag<(ops), (ops scratch_slot, offset, zero_reg, 1, zero_reg)>;
def Digits : Slot<0>;
def Exponent : Slot<8>;
def OldControl : Slot<12>;
def NewControl : Slot<14>;

// Where a value is in memory, after putting it there if need be.
def SelectExtended : Selector<[Case<(load addr:$a), (ops $a)>, Case<(f80 node:$x), (seq (MOVAPSmr (Digits), $x), (Digits))>]>;
def extended : ComplexPattern<f80, 5, "SelectExtended", [], [], 0>;

// Two loads, each of which one half of the store can feed.
def Popped : OutPatFrag<(ops), (seq (ST_FP80m (Digits)), (PINSRWrmi (MOVQI2PQIrm (Digits)), (Exponent), 4))>;

def : Pat<(f80 (load i64:$p)), (PINSRWrmi (MOVQI2PQIrm $p, 0, zero_reg, 1, zero_reg), $p, 8, zero_reg, 1, zero_reg, 4)>;
def : Pat<(store extended:$x, addr:$a), (seq (LD_F80m $x), (ST_FP80m $a))>;

def regstack_push : SDNode<"regstack_push", SDTypeProfile<0, 1, [SDTCisVT<0, f80>]>, [SDNPHasChain]>;
def regstack_pop  : SDNode<"regstack_pop", SDTypeProfile<1, 0, [SDTCisVT<0, f80>]>, [SDNPHasChain]>;
def : Pat<(regstack_push extended:$x), (LD_F80m $x)>;
def : Pat<(regstack_pop), (Popped)>;

//===--- Arithmetic ---===//

class OnStack<SDNode operation, Instruction instruction>
    : Pat<(operation extended:$x, extended:$y), (seq (LD_F80m $y), (LD_F80m $x), (instruction ST1), (Popped))>;
def : OnStack<fadd, ADD_FPrST0>;
def : OnStack<fsub, SUB_FPrST0>;
def : OnStack<fmul, MUL_FPrST0>;
def : OnStack<fdiv, DIV_FPrST0>;

class OnTop<SDNode operation, Instruction instruction>
    : Pat<(operation extended:$x), (seq (LD_F80m $x), (instruction), (Popped))>;
def : OnTop<fneg, CHS_F>;
def : OnTop<fabs, ABS_F>;
def : OnTop<fsqrt, SQRT_F>;
def : OnTop<frint, FRNDINT>;

def CompareExtended : OutPatFrag<(ops node:$x, node:$y), (seq (LD_F80m $y), (LD_F80m $x), (UCOM_FIPr ST1), (ST_FPrr ST0))>;
defvar ExtendedCases = [
  Case<(setcc extended:$x, extended:$y, float_order:$cc), (seq (CompareExtended $x, $y), (ops $cc))>,
  Case<(setcc extended:$x, extended:$y, float_swapped:$cc), (seq (CompareExtended $y, $x), (ops $cc))>];
def SelectExtendedFlags : Selector<ExtendedCases>;
def extended_flags : ComplexPattern<i32, 1, "SelectExtendedFlags", [setcc], [], 10>;
def : Pat<(brcond extended_flags:$cc, bb:$target), (JCC $target, $cc)>;
def : Pat<(i32 extended_flags:$cc), (SETCC32r (MOV32r0), $cc)>;

//===--- Conversions ---===//

def : Pat<(f80 (fpextend f32:$x)), (seq (MOVSSmr (Digits), $x), (LD_F32m (Digits)), (Popped))>;
def : Pat<(f80 (fpextend f64:$x)), (seq (MOVSDmr (Digits), $x), (LD_F64m (Digits)), (Popped))>;
def : Pat<(f32 (fpround extended:$x)), (seq (LD_F80m $x), (ST_FP32m (Digits)), (MOVSSrm (Digits)))>;
def : Pat<(f64 (fpround extended:$x)), (seq (LD_F80m $x), (ST_FP64m (Digits)), (MOVSDrm (Digits)))>;
def : Pat<(f80 (sint_to_fp i32:$x)), (seq (MOV32mr (Digits), $x), (ILD_F32m (Digits)), (Popped))>;
def : Pat<(f80 (sint_to_fp i64:$x)), (seq (MOV64mr (Digits), $x), (ILD_F64m (Digits)), (Popped))>;

// Both halves and their sum are exact.
def : Expand<(f80 (uint_to_fp i64:$x)),
             (fadd (fadd (sint_to_fp (srl $x, 1)), (sint_to_fp (srl $x, 1))), (sint_to_fp (and $x, 1)))>;

// Before SSE3, the unit must be told to round towards zero, and then be put back.
def Truncate : OutPatFrag<(ops), (seq
  (FNSTCW16m (OldControl)),
  (MOV16mr (NewControl), (OR32ri (MOVZX32rm16 (OldControl)), 0xC00)),
  (FLDCW16m (NewControl)),
  (IST_FP64m (Digits)),
  (FLDCW16m (OldControl)))>;
foreach w = LongWidths in {
  defvar type = !cast<ValueType>("i"#w.Bits);
  defvar fetch = (Op<"MOV"#w.Bits#"rm">.I (Digits));
  def : Pat<(type (fp_to_sint extended:$x)), (seq (LD_F80m $x), (ISTT_FP64m (Digits)), fetch)>;
  def : Pat<(type (fp_to_sint extended:$x)), (seq (LD_F80m $x), (Truncate), fetch)>;
}

include "environment.td"
include "without_sse2.td"
