// Singles and doubles where SSE2 is turned off. They rest in integer registers, and each operation takes them through
// memory to the x87 stack and back. With SSE alone, singles stay in vector registers.

defvar SinglesOnX87 = [NoSoftFloat, HasX87, NoSSE1];
defvar DoublesOnX87 = [NoSoftFloat, HasX87, NoSSE2];
defvar SSEAlone = [NoSoftFloat, HasSSE1, NoSSE2];

def GR32_Single : GeneralClass<[f32], 32, GR32.AllocationOrder, (add ESP)>, Requires<SinglesOnX87>;
def GR64_Double : GeneralClass<[f64], 64, GR64.AllocationOrder, (add RSP)>, Requires<DoublesOnX87>;
defm : Spill<GR32_Single, MOV32mr, MOV32rm>;
defm : Spill<GR64_Double, MOV64mr, MOV64rm>;

// How values of a type get to the stack and back.
class Resting<ValueType type, Instruction put, Instruction get, list<Predicate> predicates> {
  ValueType VT = type;
  Instruction Put = put;
  Instruction Get = get;
  list<Predicate> When = predicates;
  OutPatFrag Push = OutPatFrag<(ops node:$x), (seq (put (Digits), $x), (Op<"LD_F"#type.Size#"m">.I (Digits)))>;
  OutPatFrag Pop = OutPatFrag<(ops), (seq (Op<"ST_FP"#type.Size#"m">.I (Digits)), (get (Digits)))>;
}
def RestingSingle : Resting<f32, MOV32mr, MOV32rm, SinglesOnX87>;
def RestingDouble : Resting<f64, MOV64mr, MOV64rm, DoublesOnX87>;
def SingleInVector : Resting<f32, MOVSSmr, MOVSSrm, SSEAlone>;

foreach r = [RestingSingle, RestingDouble] in
let Predicates = r.When in {
  defvar type = r.VT;
  defvar integer = !cast<ValueType>("i"#type.Size);
  def : Pat<(type (load addr:$a)), (r.Get $a)>;
  def : Pat<(store type:$x, addr:$a), (r.Put $a, $x)>;
  def : Pat<(type (bitconvert integer:$x)), (same $x)>;
  // Unlike an `i32` that an instruction gives, a single may have anything above it.
  def : Pat<(integer (bitconvert type:$x)), !if(!eq(type, f32), (MOVZX64rr32 $x), (same $x))>;

  foreach o = [Operation<fadd, "ADD">, Operation<fsub, "SUB">, Operation<fmul, "MUL">, Operation<fdiv, "DIV">] in
    def : Pat<(o.Node type:$x, type:$y), (seq (r.Push $y), (r.Push $x), (Op<o.Stem#"_FPrST0">.I ST1), (r.Pop))>;
  def : Pat<(fsqrt type:$x), (seq (r.Push $x), (SQRT_F), (r.Pop))>;

  defvar answer = (seq (UCOM_FIPr ST1), (ST_FPrr ST0), (SETCC32r (MOV32ri 0), $cc));
  def : Pat<(i32 (setcc type:$x, type:$y, float_order:$cc)), !con((seq (r.Push $y), (r.Push $x)), answer)>;
  def : Pat<(i32 (setcc type:$x, type:$y, float_swapped:$cc)), !con((seq (r.Push $x), (r.Push $y)), answer)>;

  foreach w = LongWidths in {
    defvar whole = !cast<ValueType>("i"#w.Bits);
    def : Pat<(type (sint_to_fp whole:$x)),
              (seq (Op<"MOV"#w.Bits#"mr">.I (Digits), $x), (Op<"ILD_F"#w.Bits#"m">.I (Digits)), (r.Pop))>;
    def : Pat<(whole (fp_to_sint type:$x)), (seq (r.Push $x), (Truncate), (Op<"MOV"#w.Bits#"rm">.I (Digits)))>;
  }
}

foreach single = [RestingSingle, SingleInVector] in
let Predicates = single.When # DoublesOnX87 in {
  def : Pat<(f64 (fpextend f32:$x)), (seq (single.Push $x), (RestingDouble.Pop))>;
  def : Pat<(f32 (fpround f64:$x)), (seq (RestingDouble.Push $x), (single.Pop))>;
}

let Predicates = SSEAlone in {
  def : Pat<(f32 (bitconvert i32:$x)), (seq (MOV32mr (Digits), $x), (MOVSSrm (Digits)))>;
  def : Pat<(i32 (bitconvert f32:$x)), (seq (MOVSSmr (Digits), $x), (MOV32rm (Digits)))>;
  def : Pat<(f32 (sint_to_fp i32:$x)), (CVTSI2SSrr $x)>;
  def : Pat<(f32 (sint_to_fp i64:$x)), (CVTSI642SSrr $x)>;
  def : Pat<(fsqrt f32:$x), (SQRTSSrr $x)>;
}
