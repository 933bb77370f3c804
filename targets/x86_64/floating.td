// Floating-point arithmetic, comparisons and conversions in the vector registers.

multiclass FloatArithmetic<int op, string name, bit commutes> {
  foreach p = Precisions in {
    defm NAME#"P"#p.Name : Binary<!or(p.Packed, op), name#"p"#p.Letter, commutes, Baseline, HasAVX>;
    // The upper lanes come from the first source, so the encoder must not exchange the two.
    let isCommutable = commutes in
    defm NAME#"S"#p.Name : Binary128<!or(p.Scalar, op), name#"s"#p.Letter, p.RC, p.RC, commutes>;
  }
}

defm ADD : FloatArithmetic<0x58, "add", true>;
defm MUL : FloatArithmetic<0x59, "mul", true>;
defm SUB : FloatArithmetic<0x5C, "sub", false>;
// These give the second source if the two are equal or unordered.
defm MIN : FloatArithmetic<0x5D, "min", false>;
defm MAX : FloatArithmetic<0x5F, "max", false>;
let Cost = 10 in
defm DIV : FloatArithmetic<0x5E, "div", false>;

// Sets the flags and nothing else.
multiclass FlagForms<Scheme s, int op, string mnemonic, RegisterClass rc> {
  let Defs = [EFLAGS] in {
    def rr : VectorInst<s, op, 32, mnemonic, (outs), (ins rc:$src1, rc:$src2), "$src2, $src1", s.Reg,
                        (ops $src1, 0, $src2)>;
    def rm : VectorInst<s, op, 32, mnemonic, (outs), (ins rc:$src1, mem:$addr), "$addr, $src1", s.Mem,
                        (ops $src1, 0, $addr)>, Loads;
  }
}

multiclass CompareForms<Scheme s, int op, string suffix, RegisterClass rc> {
  defvar v = !if(s.IsVEX, "v", "");
  defvar rest = !if(s.IsVEX, "$src1, $dst", "$dst");
  defvar first = !if(s.IsVEX, (ops rc:$dst, rc:$src1), (ops rc:$dst));
  defm NAME : BinaryForms<s, op, "cmp${cc}"#suffix, rc, rc, false, !if(s.IsVEX, AVXCond, SSECond)>;
  def : InstAlias<v#"cmp"#suffix#"\t$imm, $src2, "#rest,
                  !setdagop(!con(first, (ops rc:$src2, u8imm:$imm)), !cast<Instruction>(NAME#"rri")), 0>;
  def : InstAlias<v#"cmp"#suffix#"\t$imm, $addr, "#rest,
                  !setdagop(!con(first, (ops mem:$addr, u8imm:$imm)), !cast<Instruction>(NAME#"rmi")), 0>;
}

foreach p = Precisions in {
  defvar packed = "p"#p.Letter;
  defvar scalar = "s"#p.Letter;
  defm ANDP#p.Name    : Binary<!or(p.Packed, 0x54), "and"#packed, true, Baseline, HasAVX>;
  defm ANDNP#p.Name   : Binary<!or(p.Packed, 0x55), "andn"#packed, false, Baseline, HasAVX>;
  defm ORP#p.Name     : Binary<!or(p.Packed, 0x56), "or"#packed, true, Baseline, HasAVX>;
  defm XORP#p.Name    : Binary<!or(p.Packed, 0x57), "xor"#packed, true, Baseline, HasAVX>;
  defm ROUNDP#p.Name  : Unary<!or(0x663A08, p.Wide), "round"#packed, HasSSE41, HasAVX, Imm8>;
  let Cost = 10 in
  defm SQRTP#p.Name   : Unary<!or(p.Packed, 0x51), "sqrt"#packed, Baseline, HasAVX>;

  defvar across = !if(p.Wide, 0x660F00, 0xF20F00);
  defm HADDP#p.Name   : Binary<!or(across, 0x7C), "hadd"#packed, false, HasSSE3, HasAVX>;
  defm HSUBP#p.Name   : Binary<!or(across, 0x7D), "hsub"#packed, false, HasSSE3, HasAVX>;
  defm ADDSUBP#p.Name : Binary<!or(across, 0xD0), "addsub"#packed, false, HasSSE3, HasAVX>;

  foreach t = Twins in
  let Predicates = t.Needs in {
    defm t.V#CMPP#p.Name   : CompareForms<t.S, !or(p.Packed, 0xC2), packed, VR128>;
    defm t.V#CMPS#p.Name   : CompareForms<t.S, !or(p.Scalar, 0xC2), scalar, p.RC>;
    defm t.V#UCOMIS#p.Name : FlagForms<t.S, !or(p.Packed, 0x2E), "ucomi"#scalar, p.RC>;
    defm t.V#COMIS#p.Name  : FlagForms<t.S, !or(p.Packed, 0x2F), "comi"#scalar, p.RC>;
  }
  let Predicates = [HasAVX] in {
    defm VCMPP#p.Name#"Y"  : CompareForms<VEX256, !or(p.Packed, 0xC2), packed, VR256>;
    defm VTESTP#p.Name     : FlagForms<VEXOnly, !or(0x66380E, p.Wide), "test"#packed, VR128>;
    defm VTESTP#p.Name#"Y" : FlagForms<VEX256, !or(0x66380E, p.Wide), "test"#packed, VR256>;
  }
}

defm RSQRTPS : Unary<0x0F52, "rsqrtps", Baseline, HasAVX>;
defm RCPPS   : Unary<0x0F53, "rcpps", Baseline, HasAVX>;
defm DPPS    : Binary<0x663A40, "dpps", false, HasSSE41, HasAVX, Imm8>;
defm DPPD    : Binary128<0x663A41, "dppd", VR128, VR128, false, HasSSE41, Imm8>;

//===--- One scalar source ---===//

// These write the low lane and take the rest from a first source, as NAME_Int has it. NAME is for where the rest does
// not matter. With VEX it then names a register that it must wait for anyway, if there is one.
multiclass ScalarUnary<int op, string mnemonic, RegisterClass dst, RegisterClass src, Predicate needs = Baseline,
                       Trailer t = NoTrailer, int size = 32, string suffix = ""> {
  defvar isInteger = !not(!empty(suffix));
  let isCodeGenOnly = true in {
    defm NAME : UnaryForms<SSE, op, mnemonic, dst, src, t, size, suffix>, Requires<[needs]>;
    def V#NAME#rr#t.Tag : VectorInst<VEX128, op, size, mnemonic, (outs dst:$dst), (ins src:$src),
                                     !if(isInteger, "$src, $dst, $dst", "$src, $src, $dst"), VEXReg,
                                     !if(isInteger, (ops $dst, $dst, $src), (ops $dst, $src, $src)), t>,
                                         Requires<[HasAVX]>;
    def V#NAME#rm#t.Tag : VectorInst<VEX128, op, size, mnemonic#suffix, (outs dst:$dst), (ins mem:$addr),
                                     "$addr, $dst, $dst",
                                     VEXMem, (ops $dst, $dst, $addr), t>, Loads, Requires<[HasAVX]>;
  }
  foreach twin = Twins in
  let Predicates = twin.Needs # [needs] in {
    def twin.V#NAME#rr#t.Tag#_Int : BinaryRR<twin.S, op, mnemonic, VR128, src, false, t, size>;
    def twin.V#NAME#rm#t.Tag#_Int : BinaryRM<twin.S, op, mnemonic#suffix, VR128, t, size>;
  }
}

defm RSQRTSS  : ScalarUnary<0xF30F52, "rsqrtss", FR32, FR32>;
defm RCPSS    : ScalarUnary<0xF30F53, "rcpss", FR32, FR32>;
defm CVTSS2SD : ScalarUnary<0xF30F5A, "cvtss2sd", FR64, FR32>;
defm CVTSD2SS : ScalarUnary<0xF20F5A, "cvtsd2ss", FR32, FR64>;

foreach p = Precisions in {
  defvar scalar = "s"#p.Letter;
  let Cost = 10 in
  defm SQRTS#p.Name    : ScalarUnary<!or(p.Scalar, 0x51), "sqrt"#scalar, p.RC, p.RC>;
  defm ROUNDS#p.Name   : ScalarUnary<!or(0x663A0A, p.Wide), "round"#scalar, p.RC, p.RC, HasSSE41, Imm8>;
  defm CVTSI2S#p.Name   : ScalarUnary<!or(p.Scalar, 0x2A), "cvtsi2"#scalar, p.RC, GR32, Baseline, NoTrailer, 32, "l">;
  defm CVTSI642S#p.Name : ScalarUnary<!or(p.Scalar, 0x2A), "cvtsi2"#scalar, p.RC, GR64, Baseline, NoTrailer, 64, "q">;

  // `cvtt` rounds towards zero.
  defm CVTTS#p.Name#"2SI"   : Unary128<!or(p.Scalar, 0x2C), "cvtt"#scalar#"2si", GR32, p.RC>;
  defm CVTTS#p.Name#"2SI64" : Unary128<!or(p.Scalar, 0x2C), "cvtt"#scalar#"2si", GR64, p.RC, Baseline, NoTrailer, 64>;
  defm CVTS#p.Name#"2SI"    : Unary128<!or(p.Scalar, 0x2D), "cvt"#scalar#"2si", GR32, p.RC>;
  defm CVTS#p.Name#"2SI64"  : Unary128<!or(p.Scalar, 0x2D), "cvt"#scalar#"2si", GR64, p.RC, Baseline, NoTrailer, 64>;
}

//===--- Conversions of vectors ---===//

defm CVTDQ2PS  : Unary<0x000F5B, "cvtdq2ps", Baseline, HasAVX>;
defm CVTPS2DQ  : Unary<0x660F5B, "cvtps2dq", Baseline, HasAVX>;
defm CVTTPS2DQ : Unary<0xF30F5B, "cvttps2dq", Baseline, HasAVX>;
defm CVTPS2PD  : Unary<0x000F5A, "cvtps2pd", Baseline, HasAVX, NoTrailer, VR128>;
defm CVTDQ2PD  : Unary<0xF30FE6, "cvtdq2pd", Baseline, HasAVX, NoTrailer, VR128>;

multiclass Narrowing<int op, string mnemonic> {
  defm NAME       : UnaryForms<SSE, op, mnemonic, VR128, VR128>;
  defm V#NAME     : UnaryForms<VEX128, op, mnemonic, VR128, VR128, NoTrailer, 32, "x">, Requires<[HasAVX]>;
  defm V#NAME#"Y" : UnaryForms<VEX256, op, mnemonic, VR128, VR256, NoTrailer, 32, "y">, Requires<[HasAVX]>;
}

defm CVTPD2PS  : Narrowing<0x660F5A, "cvtpd2ps">;
defm CVTPD2DQ  : Narrowing<0xF20FE6, "cvtpd2dq">;
defm CVTTPD2DQ : Narrowing<0x660FE6, "cvttpd2dq">;

let Predicates = [HasF16C] in {
  defm VCVTPH2PS : AVXUnary<0x663813, "cvtph2ps", NoTrailer, VR128>;
  def VCVTPS2PHrri  : StoreRR<VEXOnly, 0x663A1D, "cvtps2ph", VR128, VR128, Imm8>;
  def VCVTPS2PHmri  : StoreMR<VEXOnly, 0x663A1D, "cvtps2ph", VR128, Imm8>;
  def VCVTPS2PHYrri : StoreRR<VEX256, 0x663A1D, "cvtps2ph", VR128, VR256, Imm8>;
  def VCVTPS2PHYmri : StoreMR<VEX256, 0x663A1D, "cvtps2ph", VR256, Imm8>;
}

//===--- Fused multiply-add ---===//

multiclass FusedForms<Scheme s, int op, int size, string mnemonic, RegisterClass rc, bit commutes> {
  let Predicates = [HasFMA] in {
    let isCommutable = commutes in
    def r : VectorInst<s, op, size, mnemonic, (outs rc:$dst), (ins rc:$src1, rc:$src2, rc:$src3), "$src3, $src2, $dst",
                       VEXReg,
                       (ops $dst, $src2, $src3)>, Tied;
    def m : VectorInst<s, op, size, mnemonic, (outs rc:$dst), (ins rc:$src1, rc:$src2, mem:$addr), "$addr, $src2, $dst",
                       VEXMem,
                       (ops $dst, $src2, $addr)>, Tied, Loads;
  }
}

// The digits say which two sources are multiplied and which is added.
multiclass Fused<int first, string name, bit hasScalar = true> {
  foreach index = 0...2 in
  foreach p = Precisions in {
    defvar order = ["132", "213", "231"][index];
    defvar op = !add(0x663800, first, !mul(index, 0x10));
    defvar commutes = !eq(order, "213");
    defm order#"P"#p.Name     : FusedForms<VEXOnly, op, p.Bits, name#order#"p"#p.Letter, VR128, commutes>;
    defm order#"P"#p.Name#"Y" : FusedForms<VEX256, op, p.Bits, name#order#"p"#p.Letter, VR256, commutes>;
    if hasScalar then
    defm order#"S"#p.Name     : FusedForms<VEXOnly, !add(op, 1), p.Bits, name#order#"s"#p.Letter, p.RC, commutes>;
  }
}

defm VFMADDSUB : Fused<0x96, "fmaddsub", false>;
defm VFMSUBADD : Fused<0x97, "fmsubadd", false>;
defm VFMADD    : Fused<0x98, "fmadd">;
defm VFMSUB    : Fused<0x9A, "fmsub">;
defm VFNMADD   : Fused<0x9C, "fnmadd">;
defm VFNMSUB   : Fused<0x9E, "fnmsub">;
