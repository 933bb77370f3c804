// Selection of floating-point instructions.

def positiveZero : PatLeaf<(fpimm), [{ return N->isPosZero(); }]>;

class Float<string name, Precision p> { Instruction Inst = !cast<Instruction>(name#"_"#p.Name); }

foreach p = Precisions in {
  foreach name = ["fadd", "fsub", "fmul", "fdiv"] in
    def : Pat<(!cast<SDNode>(name) p.RC:$a, p.RC:$b), (Float<!toupper(name), p>.Inst $a, $b, DYN)>;
  def : Pat<(fsqrt p.RC:$a), (Float<"FSQRT", p>.Inst $a, DYN)>;
  def : Pat<(fneg p.RC:$a), (Float<"FSGNJN", p>.Inst $a, $a)>;
  def : Pat<(fabs p.RC:$a), (Float<"FSGNJX", p>.Inst $a, $a)>;
  def : Pat<(fcopysign p.RC:$a, p.RC:$b), (Float<"FSGNJ", p>.Inst $a, $b)>;
  def : Pat<(fminnum p.RC:$a, p.RC:$b), (Float<"FMIN", p>.Inst $a, $b)>;
  def : Pat<(fmaxnum p.RC:$a, p.RC:$b), (Float<"FMAX", p>.Inst $a, $b)>;
  def : Pat<(fminimumnum p.RC:$a, p.RC:$b), (Float<"FMIN", p>.Inst $a, $b)>;
  def : Pat<(fmaximumnum p.RC:$a, p.RC:$b), (Float<"FMAX", p>.Inst $a, $b)>;
  def : Pat<(fma p.RC:$a, p.RC:$b, p.RC:$c), (Float<"FMADD", p>.Inst $a, $b, $c, DYN)>;
  def : Pat<(fma p.RC:$a, p.RC:$b, (fneg p.RC:$c)), (Float<"FMSUB", p>.Inst $a, $b, $c, DYN)>;
  def : Pat<(fma (fneg p.RC:$a), p.RC:$b, p.RC:$c), (Float<"FNMSUB", p>.Inst $a, $b, $c, DYN)>;
  def : Pat<(fma (fneg p.RC:$a), p.RC:$b, (fneg p.RC:$c)), (Float<"FNMADD", p>.Inst $a, $b, $c, DYN)>;

  defvar eq = Float<"FEQ", p>.Inst;
  defvar lt = Float<"FLT", p>.Inst;
  defvar le = Float<"FLE", p>.Inst;
  // Each condition, its opposite, and what computes the first.
  foreach row = [(ops setoeq, setune, (eq $a, $b)), (ops setolt, setuge, (lt $a, $b)), (ops setole, setugt, (le $a, $b)),
                 (ops setogt, setule, (lt $b, $a)), (ops setoge, setult, (le $b, $a)),
                 (ops setone, setueq, (OR (lt $a, $b), (lt $b, $a))), (ops seto, setuo, (AND (eq $a, $a), (eq $b, $b)))] in {
    defvar holds = !getdagarg<PatFrag>(row, 0);
    defvar fails = !getdagarg<PatFrag>(row, 1);
    defvar test = !getdagarg<dag>(row, 2);
    def : Pat<(holds p.RC:$a, p.RC:$b), test>;
    def : Pat<(fails p.RC:$a, p.RC:$b), (XORI test, 1)>;
    def : Pat<(brcond (fails p.RC:$a, p.RC:$b), bb:$to), (BEQ test, X0, $to)>;
  }

  foreach w = Widths in {
    defvar integer = !if(!eq(w.VT, i64), "L", "W");
    defvar mode = !if(!and(!eq(p, Double), !eq(w.VT, i32)), RNE, DYN);
    def : Pat<(w.VT (fp_to_sint p.RC:$a)), (Float<"FCVT_"#integer, p>.Inst $a, RTZ)>;
    def : Pat<(w.VT (fp_to_uint p.RC:$a)), (Float<"FCVT_"#integer#"U", p>.Inst $a, RTZ)>;
    def : Pat<(p.VT (sint_to_fp (w.VT GPR:$a))), (!cast<Instruction>("FCVT_"#p.Name#"_"#integer) $a, mode)>;
    def : Pat<(p.VT (uint_to_fp (w.VT GPR:$a))), (!cast<Instruction>("FCVT_"#p.Name#"_"#integer#"U") $a, mode)>;
  }
}

def : Pat<(f64 (fpextend FPR32:$a)), (FCVT_D_S $a, RNE)>;
def : Pat<(f32 (fpround FPR64:$a)), (FCVT_S_D $a, DYN)>;
// Arithmetic takes a `float` for a NaN unless the rest of its register is all ones, but a move does not.
def : Pat<(freeze FPR32:$a), (FSGNJ_S $a, $a)>;
def : Pat<(f32 positiveZero), (FMV_W_X X0)>;
def : Pat<(f64 positiveZero), (FCVT_D_W X0, RNE)>;
def : Pat<(i32 (bitconvert FPR32:$a)), (FMV_X_W $a)>;
def : Pat<(f32 (bitconvert (i32 GPR:$a))), (FMV_W_X $a)>;
if Is64 then {
  def : Pat<(i64 (bitconvert FPR64:$a)), (!cast<Instruction>("FMV_X_D") $a)>;
  def : Pat<(f64 (bitconvert (i64 GPR:$a))), (!cast<Instruction>("FMV_D_X") $a)>;
}

def : Pat<(f32 (load addr:$at)), (FLW $at)>;
def : Pat<(f64 (load addr:$at)), (FLD $at)>;
def : Pat<(store FPR32:$value, addr:$at), (FSW $value, $at)>;
def : Pat<(store FPR64:$value, addr:$at), (FSD $value, $at)>;

include "environment.td"
