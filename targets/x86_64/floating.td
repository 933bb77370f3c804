// Floating-point arithmetic, comparisons and conversions in the vector registers.

multiclass PackedFloats<int op, string mnemonic, bit commutes = false>
    : Binary<op, mnemonic, commutes, Baseline, HasAVX>;

multiclass ScalarFloats<int op, string mnemonic, RegisterClass rc, bit commutes = false> {
  // The upper lanes come from the first source, so the encoder must not exchange the two.
  let isCommutable = commutes in
  defm NAME : Binary128<op, mnemonic, rc, rc, commutes>;
}

defm VADDPS : PackedFloats<0x000F58, "vaddps", true>;
defm VADDPD : PackedFloats<0x660F58, "vaddpd", true>;
defm VADDSS : ScalarFloats<0xF30F58, "vaddss", FR32, true>;
defm VADDSD : ScalarFloats<0xF20F58, "vaddsd", FR64, true>;
defm VMULPS : PackedFloats<0x000F59, "vmulps", true>;
defm VMULPD : PackedFloats<0x660F59, "vmulpd", true>;
defm VMULSS : ScalarFloats<0xF30F59, "vmulss", FR32, true>;
defm VMULSD : ScalarFloats<0xF20F59, "vmulsd", FR64, true>;
defm VSUBPS : PackedFloats<0x000F5C, "vsubps">;
defm VSUBPD : PackedFloats<0x660F5C, "vsubpd">;
defm VSUBSS : ScalarFloats<0xF30F5C, "vsubss", FR32>;
defm VSUBSD : ScalarFloats<0xF20F5C, "vsubsd", FR64>;
// These give the second source if the two are equal or unordered.
defm VMINPS : PackedFloats<0x000F5D, "vminps">;
defm VMINPD : PackedFloats<0x660F5D, "vminpd">;
defm VMINSS : ScalarFloats<0xF30F5D, "vminss", FR32>;
defm VMINSD : ScalarFloats<0xF20F5D, "vminsd", FR64>;
defm VMAXPS : PackedFloats<0x000F5F, "vmaxps">;
defm VMAXPD : PackedFloats<0x660F5F, "vmaxpd">;
defm VMAXSS : ScalarFloats<0xF30F5F, "vmaxss", FR32>;
defm VMAXSD : ScalarFloats<0xF20F5F, "vmaxsd", FR64>;
let Cost = 10 in {
  defm VDIVPS : PackedFloats<0x000F5E, "vdivps">;
  defm VDIVPD : PackedFloats<0x660F5E, "vdivpd">;
  defm VDIVSS : ScalarFloats<0xF30F5E, "vdivss", FR32>;
  defm VDIVSD : ScalarFloats<0xF20F5E, "vdivsd", FR64>;
}

// Sets the flags and nothing else.
multiclass FlagForms<Scheme s, int op, string mnemonic, RegisterClass rc> {
  defvar width = !cond(!eq(rc, FR32): 32, !eq(rc, FR64): 64, true: 0);
  defvar order = "orderFloats(asfloat(uint<"#width#">(src1)), asfloat(";
  let Defs = [EFLAGS] in {
    def rr : VectorInst<s, op, 32, mnemonic, (outs), (ins rc:$src1, rc:$src2), "$src2, $src1", s.Reg,
                        (ops $src1, 0, $src2)>, Does<!if(width, order#"uint<"#width#">(src2)));", "")>;
    def rm : VectorInst<s, op, 32, mnemonic, (outs), (ins rc:$src1, mem:$addr), "$addr, $src1", s.Mem,
                        (ops $src1, 0, $addr)>, Loads, Does<!if(width, order#"load<"#width#">(addr)));", "")>;
  }
}

multiclass CompareForms<Scheme s, int op, string mnemonic, RegisterClass rc> {
  defvar plain = Spelling<s, mnemonic>.Text;
  defvar rest = !if(s.IsVEX, "$src1, $dst", "$dst");
  defvar first = !if(s.IsVEX, (ops rc:$dst, rc:$src1), (ops rc:$dst));
  defm NAME : BinaryForms<s, op, !subst("cmp", "cmp${cc}", mnemonic), rc, rc, false,
                          !if(s.IsVEX, AVXCond, SSECond)>;
  def : InstAlias<plain#"\t$imm, $src2, "#rest,
                  !setdagop(!con(first, (ops rc:$src2, u8imm:$imm)), !cast<Instruction>(NAME#"rri")), 0>;
  def : InstAlias<plain#"\t$imm, $addr, "#rest,
                  !setdagop(!con(first, (ops mem:$addr, u8imm:$imm)), !cast<Instruction>(NAME#"rmi")), 0>;
}

defm VANDPS  : PackedFloats<0x000F54, "vandps", true>;
defm VANDPD  : PackedFloats<0x660F54, "vandpd", true>;
defm VANDNPS : PackedFloats<0x000F55, "vandnps">;
defm VANDNPD : PackedFloats<0x660F55, "vandnpd">;
defm VORPS   : PackedFloats<0x000F56, "vorps", true>;
defm VORPD   : PackedFloats<0x660F56, "vorpd", true>;
defm VXORPS  : PackedFloats<0x000F57, "vxorps", true>;
defm VXORPD  : PackedFloats<0x660F57, "vxorpd", true>;
defm VROUNDPS  : Unary<0x663A08, "vroundps", HasSSE41, HasAVX, Imm8>;
defm VROUNDPD  : Unary<0x663A09, "vroundpd", HasSSE41, HasAVX, Imm8>;
defm VHADDPS   : Binary<0xF20F7C, "vhaddps", false, HasSSE3, HasAVX>;
defm VHADDPD   : Binary<0x660F7C, "vhaddpd", false, HasSSE3, HasAVX>;
defm VHSUBPS   : Binary<0xF20F7D, "vhsubps", false, HasSSE3, HasAVX>;
defm VHSUBPD   : Binary<0x660F7D, "vhsubpd", false, HasSSE3, HasAVX>;
defm VADDSUBPS : Binary<0xF20FD0, "vaddsubps", false, HasSSE3, HasAVX>;
defm VADDSUBPD : Binary<0x660FD0, "vaddsubpd", false, HasSSE3, HasAVX>;
let Cost = 10 in {
  defm VSQRTPS : Unary<0x000F51, "vsqrtps", Baseline, HasAVX>;
  defm VSQRTPD : Unary<0x660F51, "vsqrtpd", Baseline, HasAVX>;
}

foreach t = Twins in
let Predicates = t.Needs in {
  defm !substr("VCMPPS", t.Skip)   : CompareForms<t.S, 0x000FC2, "vcmpps", VR128>;
  defm !substr("VCMPPD", t.Skip)   : CompareForms<t.S, 0x660FC2, "vcmppd", VR128>;
  defm !substr("VCMPSS", t.Skip)   : CompareForms<t.S, 0xF30FC2, "vcmpss", FR32>;
  defm !substr("VCMPSD", t.Skip)   : CompareForms<t.S, 0xF20FC2, "vcmpsd", FR64>;
  defm !substr("VUCOMISS", t.Skip) : FlagForms<t.S, 0x000F2E, "vucomiss", FR32>;
  defm !substr("VUCOMISD", t.Skip) : FlagForms<t.S, 0x660F2E, "vucomisd", FR64>;
  defm !substr("VCOMISS", t.Skip)  : FlagForms<t.S, 0x000F2F, "vcomiss", FR32>;
  defm !substr("VCOMISD", t.Skip)  : FlagForms<t.S, 0x660F2F, "vcomisd", FR64>;
}
let Predicates = [HasAVX] in {
  defm VCMPPSY  : CompareForms<VEX256, 0x000FC2, "vcmpps", VR256>;
  defm VTESTPS  : FlagForms<VEXOnly, 0x66380E, "vtestps", VR128>;
  defm VTESTPSY : FlagForms<VEX256, 0x66380E, "vtestps", VR256>;
  defm VCMPPDY  : CompareForms<VEX256, 0x660FC2, "vcmppd", VR256>;
  defm VTESTPD  : FlagForms<VEXOnly, 0x66380F, "vtestpd", VR128>;
  defm VTESTPDY : FlagForms<VEX256, 0x66380F, "vtestpd", VR256>;
}

defm VRSQRTPS : Unary<0x0F52, "vrsqrtps", Baseline, HasAVX>;
defm VRCPPS   : Unary<0x0F53, "vrcpps", Baseline, HasAVX>;
defm VDPPS    : Binary<0x663A40, "vdpps", false, HasSSE41, HasAVX, Imm8>;
defm VDPPD    : Binary128<0x663A41, "vdppd", VR128, VR128, false, HasSSE41, Imm8>;

//===--- One scalar source ---===//

// These write the low lane and take the rest from a first source, as NAME_Int has it. NAME is for where the rest does
// not matter. With VEX it then names a register that it must wait for anyway, if there is one.
multiclass ScalarUnary<int op, string mnemonic, RegisterClass dst, RegisterClass src, Predicate needs = Baseline,
                       Trailer t = NoTrailer, int size = 32, string suffix = ""> {
  defvar isInteger = !not(!empty(suffix));
  let isCodeGenOnly = true in {
    defm !substr(NAME, 1) : UnaryForms<SSE, op, mnemonic, dst, src, t, size, suffix>, Requires<[needs]>;
    def NAME#rr#t.Tag : VectorInst<VEX128, op, size, mnemonic, (outs dst:$dst), (ins src:$src),
                                     !if(isInteger, "$src, $dst, $dst", "$src, $src, $dst"), VEXReg,
                                     !if(isInteger, (ops $dst, $dst, $src), (ops $dst, $src, $src)), t>,
                                         Requires<[HasAVX]>;
    def NAME#rm#t.Tag : VectorInst<VEX128, op, size, mnemonic#suffix, (outs dst:$dst), (ins mem:$addr),
                                     "$addr, $dst, $dst",
                                     VEXMem, (ops $dst, $dst, $addr), t>, Loads, Requires<[HasAVX]>;
  }
  foreach twin = Twins in
  let Predicates = twin.Needs # [needs] in {
    def !substr(NAME, twin.Skip)#rr#t.Tag#_Int : BinaryRR<twin.S, op, mnemonic, VR128, src, false, t, size>;
    def !substr(NAME, twin.Skip)#rm#t.Tag#_Int : BinaryRM<twin.S, op, mnemonic#suffix, VR128, t, size>;
  }
}

defm VRSQRTSS  : ScalarUnary<0xF30F52, "vrsqrtss", FR32, FR32>;
defm VRCPSS    : ScalarUnary<0xF30F53, "vrcpss", FR32, FR32>;
defm VCVTSS2SD : ScalarUnary<0xF30F5A, "vcvtss2sd", FR64, FR32>;
defm VCVTSD2SS : ScalarUnary<0xF20F5A, "vcvtsd2ss", FR32, FR64>;
defm VROUNDSS : ScalarUnary<0x663A0A, "vroundss", FR32, FR32, HasSSE41, Imm8>;
defm VROUNDSD : ScalarUnary<0x663A0B, "vroundsd", FR64, FR64, HasSSE41, Imm8>;
let Cost = 10 in {
  defm VSQRTSS : ScalarUnary<0xF30F51, "vsqrtss", FR32, FR32>;
  defm VSQRTSD : ScalarUnary<0xF20F51, "vsqrtsd", FR64, FR64>;
}

defm VCVTSI2SS   : ScalarUnary<0xF30F2A, "vcvtsi2ss", FR32, GR32, Baseline, NoTrailer, 32, "l">;
defm VCVTSI642SS : ScalarUnary<0xF30F2A, "vcvtsi2ss", FR32, GR64, Baseline, NoTrailer, 64, "q">;
defm VCVTSI2SD   : ScalarUnary<0xF20F2A, "vcvtsi2sd", FR64, GR32, Baseline, NoTrailer, 32, "l">;
defm VCVTSI642SD : ScalarUnary<0xF20F2A, "vcvtsi2sd", FR64, GR64, Baseline, NoTrailer, 64, "q">;

// `cvtt` rounds towards zero.
defm VCVTTSS2SI   : Unary128<0xF30F2C, "vcvttss2si", GR32, FR32>;
defm VCVTTSS2SI64 : Unary128<0xF30F2C, "vcvttss2si", GR64, FR32, Baseline, NoTrailer, 64>;
defm VCVTTSD2SI   : Unary128<0xF20F2C, "vcvttsd2si", GR32, FR64>;
defm VCVTTSD2SI64 : Unary128<0xF20F2C, "vcvttsd2si", GR64, FR64, Baseline, NoTrailer, 64>;
defm VCVTSS2SI    : Unary128<0xF30F2D, "vcvtss2si", GR32, FR32>;
defm VCVTSS2SI64  : Unary128<0xF30F2D, "vcvtss2si", GR64, FR32, Baseline, NoTrailer, 64>;
defm VCVTSD2SI    : Unary128<0xF20F2D, "vcvtsd2si", GR32, FR64>;
defm VCVTSD2SI64  : Unary128<0xF20F2D, "vcvtsd2si", GR64, FR64, Baseline, NoTrailer, 64>;

//===--- Conversions of vectors ---===//

defm VCVTDQ2PS  : Unary<0x000F5B, "vcvtdq2ps", Baseline, HasAVX>;
defm VCVTPS2DQ  : Unary<0x660F5B, "vcvtps2dq", Baseline, HasAVX>;
defm VCVTTPS2DQ : Unary<0xF30F5B, "vcvttps2dq", Baseline, HasAVX>;
defm VCVTPS2PD  : Unary<0x000F5A, "vcvtps2pd", Baseline, HasAVX, NoTrailer, VR128>;
defm VCVTDQ2PD  : Unary<0xF30FE6, "vcvtdq2pd", Baseline, HasAVX, NoTrailer, VR128>;

multiclass Narrowing<int op, string mnemonic> {
  defm !substr(NAME, 1) : UnaryForms<SSE, op, mnemonic, VR128, VR128>;
  defm NAME : UnaryForms<VEX128, op, mnemonic, VR128, VR128, NoTrailer, 32, "x">, Requires<[HasAVX]>;
  defm NAME#"Y" : UnaryForms<VEX256, op, mnemonic, VR128, VR256, NoTrailer, 32, "y">, Requires<[HasAVX]>;
}

defm VCVTPD2PS  : Narrowing<0x660F5A, "vcvtpd2ps">;
defm VCVTPD2DQ  : Narrowing<0xF20FE6, "vcvtpd2dq">;
defm VCVTTPD2DQ : Narrowing<0x660FE6, "vcvttpd2dq">;

let Predicates = [HasF16C] in {
  defm VCVTPH2PS : AVXUnary<0x663813, "vcvtph2ps", NoTrailer, VR128>;
  def VCVTPS2PHrri  : StoreRR<VEXOnly, 0x663A1D, "vcvtps2ph", VR128, VR128, Imm8>;
  def VCVTPS2PHmri  : StoreMR<VEXOnly, 0x663A1D, "vcvtps2ph", VR128, Imm8>;
  def VCVTPS2PHYrri : StoreRR<VEX256, 0x663A1D, "vcvtps2ph", VR128, VR256, Imm8>;
  def VCVTPS2PHYmri : StoreMR<VEX256, 0x663A1D, "vcvtps2ph", VR256, Imm8>;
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
multiclass Fused<int op, int size, string mnemonic> {
  defvar commutes = !ge(!find(mnemonic, "213"), 0);
  defm NAME : FusedForms<VEXOnly, op, size, mnemonic, VR128, commutes>;
  defm NAME#"Y" : FusedForms<VEX256, op, size, mnemonic, VR256, commutes>;
}

multiclass FusedScalar<int op, int size, string mnemonic>
    : FusedForms<VEXOnly, op, size, mnemonic, !if(!eq(size, 32), FR32, FR64), !ge(!find(mnemonic, "213"), 0)>;

defm VFMADDSUB132PS : Fused<0x663896, 32, "vfmaddsub132ps">;
defm VFMADDSUB132PD : Fused<0x663896, 64, "vfmaddsub132pd">;
defm VFMADDSUB213PS : Fused<0x6638A6, 32, "vfmaddsub213ps">;
defm VFMADDSUB213PD : Fused<0x6638A6, 64, "vfmaddsub213pd">;
defm VFMADDSUB231PS : Fused<0x6638B6, 32, "vfmaddsub231ps">;
defm VFMADDSUB231PD : Fused<0x6638B6, 64, "vfmaddsub231pd">;

defm VFMSUBADD132PS : Fused<0x663897, 32, "vfmsubadd132ps">;
defm VFMSUBADD132PD : Fused<0x663897, 64, "vfmsubadd132pd">;
defm VFMSUBADD213PS : Fused<0x6638A7, 32, "vfmsubadd213ps">;
defm VFMSUBADD213PD : Fused<0x6638A7, 64, "vfmsubadd213pd">;
defm VFMSUBADD231PS : Fused<0x6638B7, 32, "vfmsubadd231ps">;
defm VFMSUBADD231PD : Fused<0x6638B7, 64, "vfmsubadd231pd">;

defm VFMADD132PS : Fused<0x663898, 32, "vfmadd132ps">;
defm VFMADD132PD : Fused<0x663898, 64, "vfmadd132pd">;
defm VFMADD213PS : Fused<0x6638A8, 32, "vfmadd213ps">;
defm VFMADD213PD : Fused<0x6638A8, 64, "vfmadd213pd">;
defm VFMADD231PS : Fused<0x6638B8, 32, "vfmadd231ps">;
defm VFMADD231PD : Fused<0x6638B8, 64, "vfmadd231pd">;
defm VFMADD132SS : FusedScalar<0x663899, 32, "vfmadd132ss">;
defm VFMADD132SD : FusedScalar<0x663899, 64, "vfmadd132sd">;
defm VFMADD213SS : FusedScalar<0x6638A9, 32, "vfmadd213ss">;
defm VFMADD213SD : FusedScalar<0x6638A9, 64, "vfmadd213sd">;
defm VFMADD231SS : FusedScalar<0x6638B9, 32, "vfmadd231ss">;
defm VFMADD231SD : FusedScalar<0x6638B9, 64, "vfmadd231sd">;

defm VFMSUB132PS : Fused<0x66389A, 32, "vfmsub132ps">;
defm VFMSUB132PD : Fused<0x66389A, 64, "vfmsub132pd">;
defm VFMSUB213PS : Fused<0x6638AA, 32, "vfmsub213ps">;
defm VFMSUB213PD : Fused<0x6638AA, 64, "vfmsub213pd">;
defm VFMSUB231PS : Fused<0x6638BA, 32, "vfmsub231ps">;
defm VFMSUB231PD : Fused<0x6638BA, 64, "vfmsub231pd">;
defm VFMSUB132SS : FusedScalar<0x66389B, 32, "vfmsub132ss">;
defm VFMSUB132SD : FusedScalar<0x66389B, 64, "vfmsub132sd">;
defm VFMSUB213SS : FusedScalar<0x6638AB, 32, "vfmsub213ss">;
defm VFMSUB213SD : FusedScalar<0x6638AB, 64, "vfmsub213sd">;
defm VFMSUB231SS : FusedScalar<0x6638BB, 32, "vfmsub231ss">;
defm VFMSUB231SD : FusedScalar<0x6638BB, 64, "vfmsub231sd">;

defm VFNMADD132PS : Fused<0x66389C, 32, "vfnmadd132ps">;
defm VFNMADD132PD : Fused<0x66389C, 64, "vfnmadd132pd">;
defm VFNMADD213PS : Fused<0x6638AC, 32, "vfnmadd213ps">;
defm VFNMADD213PD : Fused<0x6638AC, 64, "vfnmadd213pd">;
defm VFNMADD231PS : Fused<0x6638BC, 32, "vfnmadd231ps">;
defm VFNMADD231PD : Fused<0x6638BC, 64, "vfnmadd231pd">;
defm VFNMADD132SS : FusedScalar<0x66389D, 32, "vfnmadd132ss">;
defm VFNMADD132SD : FusedScalar<0x66389D, 64, "vfnmadd132sd">;
defm VFNMADD213SS : FusedScalar<0x6638AD, 32, "vfnmadd213ss">;
defm VFNMADD213SD : FusedScalar<0x6638AD, 64, "vfnmadd213sd">;
defm VFNMADD231SS : FusedScalar<0x6638BD, 32, "vfnmadd231ss">;
defm VFNMADD231SD : FusedScalar<0x6638BD, 64, "vfnmadd231sd">;

defm VFNMSUB132PS : Fused<0x66389E, 32, "vfnmsub132ps">;
defm VFNMSUB132PD : Fused<0x66389E, 64, "vfnmsub132pd">;
defm VFNMSUB213PS : Fused<0x6638AE, 32, "vfnmsub213ps">;
defm VFNMSUB213PD : Fused<0x6638AE, 64, "vfnmsub213pd">;
defm VFNMSUB231PS : Fused<0x6638BE, 32, "vfnmsub231ps">;
defm VFNMSUB231PD : Fused<0x6638BE, 64, "vfnmsub231pd">;
defm VFNMSUB132SS : FusedScalar<0x66389F, 32, "vfnmsub132ss">;
defm VFNMSUB132SD : FusedScalar<0x66389F, 64, "vfnmsub132sd">;
defm VFNMSUB213SS : FusedScalar<0x6638AF, 32, "vfnmsub213ss">;
defm VFNMSUB213SD : FusedScalar<0x6638AF, 64, "vfnmsub213sd">;
defm VFNMSUB231SS : FusedScalar<0x6638BF, 32, "vfnmsub231ss">;
defm VFNMSUB231SD : FusedScalar<0x6638BF, 64, "vfnmsub231sd">;
