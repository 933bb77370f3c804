// The rounding mode and the floating-point environment, of which the x87 and SSE each have their own.

def WithoutX87 : Predicate<[], [FeatureX87]>;

class OnEnvironment<string name, list<ValueType> results = [], list<ValueType> operands = []>
    : Intrinsic<results, operands, [SDNPHasChain], "llvm."#name>;

// The CPU numbers the modes 0 to 3 that C calls 1, 3, 2 and 0. Taking 2.5 times a number swaps its two bits.
def get_rounding : OnEnvironment<"get.rounding", [i32]>;
def : Pat<(get_rounding), (seq
  (FNSTCW16m (OldControl)),
  (AND32ri (SHR32ri (ADD32ri (IMUL32rri (AND32ri (MOVZX32rm16 (OldControl)), 0xC00), 5), 0x800), 11), 3))>,
  Requires<[HasX87]>;
def : Pat<(get_rounding), (MOV32ri 1)>, Requires<[WithoutX87, NoSSE1]>;
def : Pat<(get_rounding), (seq
  (STMXCSR (Digits)),
  (AND32ri (SHR32ri (ADD32ri (IMUL32rri (AND32ri (MOV32rm (Digits)), 0x6000), 5), 0x4000), 14), 3))>,
  Requires<[WithoutX87, HasSSE1]>;

// `word` with C's `mode` in its two bits from `position` on.
class WithRounding<int position> : OutPatFrag<(ops node:$word, node:$mode),
  (OR32rr (AND32ri $word, !xor(!shl(3, position), -1)),
          (AND32ri (IMUL32rri (AND32ri (ADD32ri $mode, -1), 3), !shl(5, !sub(position, 1))), !shl(3, position)))>;
defvar RoundX87 = (seq
  (FNSTCW16m (OldControl)),
  (MOV16mr (OldControl), (WithRounding<10> (MOVZX32rm16 (OldControl)), $mode)),
  (FLDCW16m (OldControl)));
defvar RoundSSE = (seq
  (STMXCSR (Digits)),
  (MOV32mr (Digits), (WithRounding<13> (MOV32rm (Digits)), $mode)),
  (LDMXCSR (Digits)));

def set_rounding : OnEnvironment<"set.rounding", [], [i32]>;
def : Pat<(set_rounding i32:$mode), !con(RoundX87, RoundSSE)>, Requires<[HasX87, HasSSE1]>;
def : Pat<(set_rounding i32:$mode), RoundX87>, Requires<[HasX87, NoSSE1]>;
def : Pat<(set_rounding i32:$mode), RoundSSE>, Requires<[WithoutX87, HasSSE1]>;

// The C library's `fenv_t` is what the x87 stores, and then SSE's word. Storing masks the x87's exceptions.
def get_fpenv : OnEnvironment<"get.fpenv.i256#memory", [], [i64]>;
def set_fpenv : OnEnvironment<"set.fpenv.i256#memory", [], [i64]>;
def reset_fpenv : OnEnvironment<"reset.fpenv">;
class InEnvironment<int offset> : OutPatFrag<(ops node:$p), (ops $p, offset, zero_reg, 1, zero_reg)>;
let Predicates = [HasX87, HasSSE1] in {
  def : Pat<(get_fpenv i64:$p),
            (seq (FSTENVm (InEnvironment<0> $p)), (FLDENVm (InEnvironment<0> $p)), (STMXCSR (InEnvironment<28> $p)))>;
  def : Pat<(set_fpenv i64:$p), (seq (FLDENVm (InEnvironment<0> $p)), (LDMXCSR (InEnvironment<28> $p)))>;
  def : Pat<(reset_fpenv), (seq (FNINIT), (MOV32mi (Digits), 0x1F80), (LDMXCSR (Digits)))>;
}
