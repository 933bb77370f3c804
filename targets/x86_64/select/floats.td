// Floating point, scalar and vector.

// Without AVX, only a move takes a vector that is not aligned.
def vload : PatFrag<(ops node:$a), (load node:$a), [{ return N->getAlignment() >= 16 || Subtarget->hasAVX(); }]>;

// The names of the instructions for one type are `Prefix`, a stem, `Suffix` and a form.
class Shape<ValueType type, string letters = ""> {
  ValueType VT = type;
  bit IsWide = !eq(type.Size, 256);
  string Prefix = !if(IsWide, "V", "");
  string Suffix = letters#!if(IsWide, "Y", "");
  SDPatternOperator Load = !if(type.Lanes, !cast<SDPatternOperator>("vload"), !cast<SDPatternOperator>("load"));
  ValueType Mask = !if(type.Lanes, !cast<ValueType>("v"#type.Lanes#"i"#type.ElementBits), i32);
}
class For<Shape s, string stem, string form> : Op<s.Prefix#stem#s.Suffix#form>;
// The same for an instruction that came with AVX.
class ForAVX<Shape s, string stem, string form> : Op<stem#s.Suffix#form>;

multiclass BinaryPatterns<SDPatternOperator operation, Shape s, string stem> {
  def : Pat<(operation s.VT:$x, s.VT:$y), (For<s, stem, "rr">.I $x, $y)>;
  def : Pat<(operation s.VT:$x, (s.VT (s.Load addr:$a))), (For<s, stem, "rm">.I $x, $a)>;
}

defvar ScalarFloats = [Shape<f32, "SS">, Shape<f64, "SD">];
defvar VectorFloats = [Shape<v4f32, "PS">, Shape<v2f64, "PD">, Shape<v8f32, "PS">, Shape<v4f64, "PD">];

def lane_order : Conditions<[SETOEQ, SETOLT, SETOLE, SETUO, SETUNE, SETUGE, SETUGT, SETO], [0, 1, 2, 3, 4, 5, 6, 7]>;
def lane_order_swapped : Conditions<[SETOGT, SETOGE, SETULE, SETULT], [1, 2, 5, 6]>;

class Rounding<SDNode operation, int mode> {
  SDNode Node = operation;
  int Mode = mode;
}

def float_constant : PatLeaf<(node node), [{
  return N->getOpcode() == ISD::ConstantFP || N->getOpcode() == ISD::ConstantSplat;
}]>;

// What `fneg` has been expanded into.
class Negated<ValueType type> {
  defvar width = !if(type.Lanes, type.ElementBits, type.Size);
  defvar lanes = !if(type.Lanes, type.Lanes, !div(128, width));
  defvar floats = !cast<ValueType>("v"#lanes#"f"#width);
  defvar integers = !cast<ValueType>("v"#lanes#"i"#width);
  defvar input = !if(type.Lanes, (floats node:$x), (floats (scalar_to_vector (type node:$x))));
  defvar flipped = (floats (bitconvert (xor (integers (bitconvert input)), !shl(-1, !sub(width, 1)))));
  PatFrag F = PatFrag<(ops node:$x), !if(type.Lanes, flipped, (type (extractelt flipped, 0)))>;
}

foreach s = ScalarFloats # VectorFloats in {
  defvar type = s.VT;
  foreach o = [Operation<fadd, "ADD">, Operation<fsub, "SUB">, Operation<fmul, "MUL">, Operation<fdiv, "DIV">] in
    defm : BinaryPatterns<o.Node, s, o.Stem>;
  // A scalar instruction keeps the upper lanes. Taking them from its source saves waiting for some other register.
  defvar form = !if(type.Lanes, "", "_Int");
  defvar source = !if(type.Lanes, (ops $x), (ops $x, $x));
  def : Pat<(fsqrt type:$x), (For<s, "SQRT", "rr"#form>.I source)>;
  foreach r = [Rounding<froundeven, 8>, Rounding<ffloor, 9>, Rounding<fceil, 10>, Rounding<ftrunc, 11>, Rounding<frint, 4>,
               Rounding<fnearbyint, 12>] in
    def : Pat<(r.Node type:$x), (For<s, "ROUND", "rri"#form>.I source, r.Mode)>;

  defvar choose = !if(type.Lanes, vselect, select);
  let AddedComplexity = 2 in {
    def : Pat<(choose (s.Mask (setolt type:$x, type:$y)), $x, $y), (For<s, "MIN", "rr">.I $x, $y)>;
    def : Pat<(choose (s.Mask (setolt type:$y, type:$x)), $x, $y), (For<s, "MAX", "rr">.I $x, $y)>;
    def : Pat<(choose (s.Mask (setogt type:$x, type:$y)), $x, $y), (For<s, "MAX", "rr">.I $x, $y)>;
    def : Pat<(choose (s.Mask (setogt type:$y, type:$x)), $x, $y), (For<s, "MIN", "rr">.I $x, $y)>;
  }
  // These must win over a mask that only clears lanes.
  if type.Lanes then
  let AddedComplexity = 6 in {
    def : Pat<(choose (s.Mask (setolt (type 0), type:$x)), $x, 0), (For<s, "MAX", "rr">.I $x, (V_SET0))>;
    def : Pat<(choose (s.Mask (setogt type:$x, (type 0))), $x, 0), (For<s, "MAX", "rr">.I $x, (V_SET0))>;
    def : Pat<(choose (s.Mask (setolt type:$x, (type 0))), $x, 0), (For<s, "MIN", "rr">.I $x, (V_SET0))>;
    def : Pat<(choose (s.Mask (setolt type:$x, (type 0))), 0, $x), (For<s, "MAX", "rr">.I (V_SET0), $x)>;
  }

  // The addend is the operand that is overwritten, as a running sum wants it.
  def : Pat<(fma type:$x, type:$y, type:$z), (ForAVX<s, "VFMADD231", "r">.I $z, $x, $y)>;
  def : Pat<(fma type:$x, (load addr:$a), type:$z), (ForAVX<s, "VFMADD231", "m">.I $z, $x, $a)>;
  def : Pat<(fma type:$x, type:$y, (load addr:$a)), (ForAVX<s, "VFMADD213", "m">.I $x, $y, $a)>;
  defvar minus = Negated<type>.F;
  def : Pat<(fma (minus $x), type:$y, type:$z), (ForAVX<s, "VFNMADD231", "r">.I $z, $x, $y)>;
  def : Pat<(fma (minus $x), (load addr:$a), type:$z), (ForAVX<s, "VFNMADD231", "m">.I $z, $x, $a)>;
  // A constant, as in a polynomial, is better kept.
  def : Pat<(fma type:$x, type:$y, float_constant:$z), (ForAVX<s, "VFMADD213", "r">.I $x, $y, $z)>;
  def : Pat<(fma (minus $x), type:$y, float_constant:$z), (ForAVX<s, "VFNMADD213", "r">.I $x, $y, $z)>;
  def : Pat<(fma type:$x, type:$y, (minus $z)), (ForAVX<s, "VFMSUB231", "r">.I $z, $x, $y)>;
  def : Pat<(fma (minus $x), type:$y, (minus $z)), (ForAVX<s, "VFNMSUB231", "r">.I $z, $x, $y)>;
}

foreach s = ScalarFloats in {
  defvar type = s.VT;
  defvar isDouble = !eq(type.Size, 64);
  defvar vector = !if(isDouble, v2f64, v4f32);
  defvar integer = !if(isDouble, i64, i32);
  def : Pat<(type (load addr:$a)), (For<s, "MOV", "rm">.I $a)>;
  def : Pat<(store type:$x, addr:$a), (For<s, "MOV", "mr">.I $a, $x)>;
  def : Pat<(type 0), (V_SET0)>;
  def : Pat<(type (bitconvert integer:$x)), (!if(isDouble, MOV64toPQIrr, MOVDI2PDIrr) $x)>;
  def : Pat<(integer (bitconvert type:$x)), (!if(isDouble, MOVPQIto64rr, MOVPDI2DIrr) $x)>;

  // A conversion keeps the upper lanes, so clearing them first cuts the tie to whatever the register held.
  def : Pat<(type (sint_to_fp i32:$x)), (For<s, "CVTSI2", "rr_Int">.I (V_SET0), $x)>;
  def : Pat<(type (sint_to_fp i64:$x)), (For<s, "CVTSI642", "rr_Int">.I (V_SET0), $x)>;
  def : Pat<(i32 (fp_to_sint type:$x)), (For<s, "CVTT", "2SIrr">.I $x)>;
  def : Pat<(i64 (fp_to_sint type:$x)), (For<s, "CVTT", "2SI64rr">.I $x)>;
  foreach name = ["lrint", "llrint"] in
    def : Pat<(Intrinsic<[i64], [type], [], "llvm."#name#".i64.f"#type.Size> type:$x), (For<s, "CVT", "2SI64rr">.I $x)>;

  let Predicates = [HasSSE2] in {
    def : Expand<(fneg type:$x), (extractelt (fneg (vector (scalar_to_vector $x))), 0)>;
    def : Expand<(fabs type:$x), (extractelt (fabs (vector (scalar_to_vector $x))), 0)>;
    def : Expand<(fcopysign type:$x, type:$y), (extractelt (fcopysign (vector (scalar_to_vector $x)), (scalar_to_vector $y)), 0)>;
  }

  foreach isSwapped = [false, true] in {
    defvar source = (select (setcc type:$x, type:$y, !if(isSwapped, lane_order_swapped, lane_order):$cc), type:$a, type:$b);
    defvar mask = !if(isSwapped, (For<s, "CMP", "rri">.I $y, $x, $cc), (For<s, "CMP", "rri">.I $x, $y, $cc));
    def : Pat<source, (!if(isDouble, VBLENDVPDrrr, VBLENDVPSrrr) $b, $a, mask)>;
    def : Pat<source, (ORPSrr (ANDPSrr $a, mask:$m), (ANDNPSrr $m, $b))>;
  }
}

def : Pat<(f64 (fpextend f32:$x)), (CVTSS2SDrr_Int $x, $x)>;
def : Pat<(f32 (fpround f64:$x)), (CVTSD2SSrr_Int $x, $x)>;

foreach s = VectorFloats in {
  def : Pat<(s.Mask (setcc s.VT:$x, s.VT:$y, lane_order:$cc)), (For<s, "CMP", "rri">.I $x, $y, $cc)>;
  def : Pat<(s.Mask (setcc s.VT:$x, (vload addr:$a), lane_order:$cc)), (For<s, "CMP", "rmi">.I $x, $a, $cc)>;
  def : Pat<(s.Mask (setcc s.VT:$x, s.VT:$y, lane_order_swapped:$cc)), (For<s, "CMP", "rri">.I $y, $x, $cc)>;
}

def : Pat<(v4f32 (sint_to_fp v4i32:$x)), (CVTDQ2PSrr $x)>;
def : Pat<(v8f32 (sint_to_fp v8i32:$x)), (VCVTDQ2PSYrr $x)>;
def : Pat<(v4f64 (sint_to_fp v4i32:$x)), (VCVTDQ2PDYrr $x)>;
def : Pat<(v4f64 (sint_to_fp (v4i32 (load addr:$a)))), (VCVTDQ2PDYrm $a)>;
def : Pat<(v2f64 (sint_to_fp_invec v4i32:$x)), (CVTDQ2PDrr $x)>;
def : Pat<(v4i32 (fp_to_sint v4f32:$x)), (CVTTPS2DQrr $x)>;
def : Pat<(v8i32 (fp_to_sint v8f32:$x)), (VCVTTPS2DQYrr $x)>;
def : Pat<(v4i32 (fp_to_sint v4f64:$x)), (VCVTTPD2DQYrr $x)>;
def : Pat<(v4i32 (fp_to_sint_invec v2f64:$x)), (CVTTPD2DQrr $x)>;
def : Pat<(v4f64 (fpextend v4f32:$x)), (VCVTPS2PDYrr $x)>;
def : Pat<(v2f64 (fpextend_invec v4f32:$x)), (CVTPS2PDrr $x)>;
def : Pat<(v4f32 (fpround v4f64:$x)), (VCVTPD2PSYrr $x)>;
def : Pat<(v4f32 (fpround_invec v2f64:$x)), (CVTPD2PSrr $x)>;
