// Directives, and the loads that stand for a constant.

def : AsmFeatureDirective<".arch", true>;
def : AsmFeatureDirective<".cpu", true>;
def : AsmFeatureDirective<".arch_extension", false>;
def : AsmDataDirective<".xword", 8>;
def : AsmDataDirective<".inst", 4>;

// The names that those directives have for features.
class OtherName<string name, list<SubtargetFeature> features> : UnusedFeatures<[name], features> { let NeededBy = features; }
def : OtherName<"fp", [FeatureFP]>;
def : OtherName<"simd", [FeatureNEON]>;
def : OtherName<"fp16", [FeatureFullFP16]>;
def : OtherName<"rdma", [FeatureRDM]>;
def : OtherName<"jscvt", [FeatureJS]>;
def : OtherName<"fcma", [FeatureComplxNum]>;
def : UnusedFeatures<["memtag", "profile", "rng"]>;

// `ldr x0, =value` needs no pool: instructions make the value.
foreach w = Widths in {
  def LDR#w.R#value : Pseudo<(outs w.RC:$rd), (ins Operand<w.VT>:$imm)> { let AsmString = "ldr\t$rd, =$imm"; }
  defvar movk = Op<"MOVK"#w.R#"i">.I;
  def : AsmPseudoExpansion<Op<"LDR"#w.R#"value">.I, [(Op<"MOVZ"#w.R#"i">.I $rd, (Quarter0 $imm), 0)]
      # !foreach(n, !range(1, !div(w.Bits, 16)), (movk $rd, $rd, (!cast<Modifier>("Quarter"#n) $imm), !mul(16, n)))> {
    let When = [{ return true; }];
  }
}
def : AsmPseudoExpansion<LDRXvalue, [(ADRP $rd, $imm), (ADDXri $rd, $rd, (Lo12 $imm), 0)]>;
