// Moves of vectors and of their lanes, shuffles, blends and gathers.

//===--- Whole registers ---===//

// With VEX, the opcode of the store can have the short prefix where that of the load cannot.
def VEXMove : EncodingRule<(ins $load, $store, $length, $dst, $src),
  (alt (seq (is (slice $src, 3), 0), (VEXReg $load, 32, $length, $dst, 0, $src)),
       (seq (is (slice $dst, 3), 0), (VEXReg $store, 32, $length, $src, 0, $dst)),
       (VEXReg $load, 32, $length, $dst, 0, $src),
       (VEXReg $store, 32, $length, $src, 0, $dst))>;

multiclass MoveForms<Scheme s, int load, int store, string mnemonic, RegisterClass rc> {
  def rr : UnaryRR<s, load, mnemonic, rc, rc> {
    let Encoding = !if(s.IsVEX,
                       (VEXMove OpcodeFields<load>.Numbered, OpcodeFields<store>.Numbered, s.Length, $dst, $src),
                       (alt (RegReg load, 32, $dst, $src), (RegReg store, 32, $src, $dst)));
    let isMoveReg = true;
  }
  def rm : UnaryRM<s, load, mnemonic, rc>;
  def mr : StoreMR<s, store, mnemonic, rc>;
}

multiclass Move<int load, int store, string mnemonic> {
  defm !substr(NAME, 1) : MoveForms<SSE, load, store, mnemonic, VR128>;
  defm NAME : MoveForms<VEX128, load, store, mnemonic, VR128>, Requires<[HasAVX]>;
  defm NAME#"Y" : MoveForms<VEX256, load, store, mnemonic, VR256>, Requires<[HasAVX]>;
}

defm VMOVAPS : Move<0x000F28, 0x000F29, "vmovaps">;
defm VMOVAPD : Move<0x660F28, 0x660F29, "vmovapd">;
defm VMOVUPS : Move<0x000F10, 0x000F11, "vmovups">;
defm VMOVUPD : Move<0x660F10, 0x660F11, "vmovupd">;
defm VMOVDQA : Move<0x660F6F, 0x660F7F, "vmovdqa">;
defm VMOVDQU : Move<0xF30F6F, 0xF30F7F, "vmovdqu">;

// The two schemes of 128 bits, for what is defined one form at a time.
// `Skip` is how much of a name that starts with `V` is left out.
class Twin<int skip, Scheme scheme, list<Predicate> needs> {
  int Skip = skip;
  Scheme S = scheme;
  list<Predicate> Needs = needs;
}
defvar Twins = [Twin<1, SSE, []>, Twin<0, VEX128, [HasAVX]>];

// An operation of a register with itself, whatever was in it.
class Idiom<Scheme s, int op, string mnemonic, RegisterClass rc, code value>
    : VectorInst<s, op, 32, mnemonic, (outs rc:$dst), (ins), !if(s.IsVEX, "$dst, $dst, $dst", "$dst, $dst"), s.Reg,
                 (ops $dst, $dst, $dst)>, Does<!if(s.IsVEX, "whole(dst)", "dst")#" = "#value#";"> {
  let isCodeGenOnly = true;
  let isReMaterializable = true;
}

foreach t = Twins in
let Predicates = t.Needs in {
  def !substr("VV_SET0", t.Skip)       : Idiom<t.S, 0x000F57, "vxorps", VR128, "0">;
  def !substr("VV_SETALLONES", t.Skip) : Idiom<t.S, 0x660F76, "vpcmpeqd", VR128, "~uint<128>(0)">;

  def !substr("VMOVNTPSmr", t.Skip) : StoreMR<t.S, 0x000F2B, "vmovntps", VR128>;
  def !substr("VMOVNTPDmr", t.Skip) : StoreMR<t.S, 0x660F2B, "vmovntpd", VR128>;
  def !substr("VMOVNTDQmr", t.Skip) : StoreMR<t.S, 0x660FE7, "vmovntdq", VR128>;

  // Between registers the upper lanes stay; a load clears them.
  def !substr("VMOVSSrr", t.Skip) : BinaryRR<t.S, 0xF30F10, "vmovss", VR128, VR128> { let Performs = IntoLow32; }
  def !substr("VMOVSSrm", t.Skip) : UnaryRM<t.S, 0xF30F10, "vmovss", FR32>;
  def !substr("VMOVSSmr", t.Skip) : StoreMR<t.S, 0xF30F11, "vmovss", FR32>;
  def !substr("VMOVSDrr", t.Skip) : BinaryRR<t.S, 0xF20F10, "vmovsd", VR128, VR128> { let Performs = vmovlpd; }
  def !substr("VMOVSDrm", t.Skip) : UnaryRM<t.S, 0xF20F10, "vmovsd", FR64>;
  def !substr("VMOVSDmr", t.Skip) : StoreMR<t.S, 0xF20F11, "vmovsd", FR64>;

  def !substr("VMOVLPSrm", t.Skip)   : BinaryRM<t.S, 0x000F12, "vmovlps", VR128>;
  def !substr("VMOVHPSrm", t.Skip)   : BinaryRM<t.S, 0x000F16, "vmovhps", VR128>;
  def !substr("VMOVLPSmr", t.Skip)   : StoreMR<t.S, 0x000F13, "vmovlps", VR128> { let Performs = vmovq; }
  def !substr("VMOVHPSmr", t.Skip)   : StoreMR<t.S, 0x000F17, "vmovhps", VR128> { let Performs = HighHalf; }
  def !substr("VMOVMSKPSrr", t.Skip) : UnaryRR<t.S, 0x000F50, "vmovmskps", GR32, VR128>;
  def !substr("VMOVLPDrm", t.Skip)   : BinaryRM<t.S, 0x660F12, "vmovlpd", VR128>;
  def !substr("VMOVHPDrm", t.Skip)   : BinaryRM<t.S, 0x660F16, "vmovhpd", VR128>;
  def !substr("VMOVLPDmr", t.Skip)   : StoreMR<t.S, 0x660F13, "vmovlpd", VR128> { let Performs = vmovq; }
  def !substr("VMOVHPDmr", t.Skip)   : StoreMR<t.S, 0x660F17, "vmovhpd", VR128> { let Performs = HighHalf; }
  def !substr("VMOVMSKPDrr", t.Skip) : UnaryRR<t.S, 0x660F50, "vmovmskpd", GR32, VR128>;
  def !substr("VMOVHLPSrr", t.Skip)  : BinaryRR<t.S, 0x000F12, "vmovhlps", VR128, VR128>;
  def !substr("VMOVLHPSrr", t.Skip)  : BinaryRR<t.S, 0x000F16, "vmovlhps", VR128, VR128>;
  def !substr("VPMOVMSKBrr", t.Skip) : UnaryRR<t.S, 0x660FD7, "vpmovmskb", GR32, VR128>;

  // Into the low lane, clearing the rest, and out of it.
  def !substr("VMOVDI2PDIrr", t.Skip)      : UnaryRR<t.S, 0x660F6E, "vmovd", VR128, GR32>;
  def !substr("VMOVDI2PDIrm", t.Skip)      : UnaryRM<t.S, 0x660F6E, "vmovd", VR128>;
  def !substr("VMOVPDI2DIrr", t.Skip)      : StoreRR<t.S, 0x660F7E, "vmovd", GR32, VR128>;
  def !substr("VMOVPDI2DImr", t.Skip)      : StoreMR<t.S, 0x660F7E, "vmovd", VR128>;
  def !substr("VMOV64toPQIrr", t.Skip)     : UnaryRR<t.S, 0x660F6E, "vmovq", VR128, GR64, NoTrailer, 64>;
  def !substr("VMOVPQIto64rr", t.Skip)     : StoreRR<t.S, 0x660F7E, "vmovq", GR64, VR128, NoTrailer, 64>;
  def !substr("VMOVZPQILo2PQIrr", t.Skip)  : UnaryRR<t.S, 0xF30F7E, "vmovq", VR128, VR128>;
  def !substr("VMOVQI2PQIrm", t.Skip)      : UnaryRM<t.S, 0xF30F7E, "vmovq", VR128>;
  def !substr("VMOVPQI2QImr", t.Skip)      : StoreMR<t.S, 0x660FD6, "vmovq", VR128>;

  def !substr("VPEXTRWrri", t.Skip) : UnaryRR<t.S, 0x660FC5, "vpextrw", GR32, VR128, Imm8>;
}

foreach t = Twins in
let Predicates = t.Needs # [HasSSE41] in {
  def !substr("VPEXTRBrri", t.Skip)    : StoreRR<t.S, 0x663A14, "vpextrb", GR32, VR128, Imm8>;
  def !substr("VPEXTRBmri", t.Skip)    : StoreMR<t.S, 0x663A14, "vpextrb", VR128, Imm8>;
  def !substr("VPEXTRWmri", t.Skip)    : StoreMR<t.S, 0x663A15, "vpextrw", VR128, Imm8>;
  def !substr("VPEXTRDrri", t.Skip)    : StoreRR<t.S, 0x663A16, "vpextrd", GR32, VR128, Imm8>;
  def !substr("VPEXTRDmri", t.Skip)    : StoreMR<t.S, 0x663A16, "vpextrd", VR128, Imm8>;
  def !substr("VPEXTRQrri", t.Skip)    : StoreRR<t.S, 0x663A16, "vpextrq", GR64, VR128, Imm8, 64>;
  def !substr("VPEXTRQmri", t.Skip)    : StoreMR<t.S, 0x663A16, "vpextrq", VR128, Imm8, 64>;
  def !substr("VEXTRACTPSrri", t.Skip) : StoreRR<t.S, 0x663A17, "vextractps", GR32, VR128, Imm8>;
  def !substr("VEXTRACTPSmri", t.Skip) : StoreMR<t.S, 0x663A17, "vextractps", VR128, Imm8>;
  def !substr("VMOVNTDQArm", t.Skip)   : UnaryRM<t.S, 0x66382A, "vmovntdqa", VR128>;
}
foreach t = Twins in
  def !substr("VLDDQUrm", t.Skip) : UnaryRM<t.S, 0xF20FF0, "vlddqu", VR128>, Requires<t.Needs # [HasSSE3]>;

let Predicates = [HasAVX] in {
  def VMOVNTPSYmr  : StoreMR<VEX256, 0x000F2B, "vmovntps", VR256>;
  def VMOVNTPDYmr  : StoreMR<VEX256, 0x660F2B, "vmovntpd", VR256>;
  def VMOVNTDQYmr  : StoreMR<VEX256, 0x660FE7, "vmovntdq", VR256>;
  def VLDDQUYrm    : UnaryRM<VEX256, 0xF20FF0, "vlddqu", VR256>;
  def VMOVMSKPSYrr : UnaryRR<VEX256, 0x000F50, "vmovmskps", GR32, VR256>;
  def VMOVMSKPDYrr : UnaryRR<VEX256, 0x660F50, "vmovmskpd", GR32, VR256>;

  // Whatever has VEX and writes 128 bits clears the rest.
  def AVX_SET0 : Idiom<VEXOnly, 0x000F57, "vxorps", VR128, "0">;

  let hasSideEffects = true in {
    def VZEROUPPER : Bare<"vzeroupper", (seq 0xC5, 0xF8, 0x77)>,
        Does<!interleave(!foreach(n, !range(16), "ZMM"#n#" = XMM"#n#";"), " ")>;
    def VZEROALL   : Bare<"vzeroall", (seq 0xC5, 0xFC, 0x77)>;
    def VLDMXCSR   : VectorInst<VEX128, 0x0FAE, 32, "vldmxcsr", (outs), (ins mem:$addr), "$addr", VEXMem,
                                (ops 2, 0, $addr)>, Loads;
    def VSTMXCSR   : VectorInst<VEX128, 0x0FAE, 32, "vstmxcsr", (outs), (ins mem:$addr), "$addr", VEXMem,
                                (ops 3, 0, $addr)>, Stores;
  }
}
let Predicates = [HasAVX2] in {
  def VPMOVMSKBYrr    : UnaryRR<VEX256, 0x660FD7, "vpmovmskb", GR32, VR256>;
  def VMOVNTDQAYrm    : UnaryRM<VEX256, 0x66382A, "vmovntdqa", VR256>;
  def AVX2_SETALLONES : Idiom<VEX256, 0x660F76, "vpcmpeqd", VR256, "~uint<256>(0)">;
}

//===--- Into a lane ---===//

defm VPINSRB   : Binary128<0x663A20, "vpinsrb", VR128, GR32, false, HasSSE41, Imm8>;
defm VPINSRW   : Binary128<0x660FC4, "vpinsrw", VR128, GR32, false, Baseline, Imm8>;
defm VPINSRD   : Binary128<0x663A22, "vpinsrd", VR128, GR32, false, HasSSE41, Imm8>;
defm VPINSRQ   : Binary128<0x663A22, "vpinsrq", VR128, GR64, false, HasSSE41, Imm8, 64>;
defm VINSERTPS : Binary128<0x663A21, "vinsertps", VR128, VR128, false, HasSSE41, Imm8>;

//===--- Shuffles. Unless it says otherwise, one of 256 bits works on each half. ---===//

defm VSHUFPS   : Binary<0x000FC6, "vshufps", false, Baseline, HasAVX, Imm8>;
defm VSHUFPD   : Binary<0x660FC6, "vshufpd", false, Baseline, HasAVX, Imm8>;
defm VUNPCKLPS : Binary<0x000F14, "vunpcklps", false, Baseline, HasAVX>;
defm VUNPCKLPD : Binary<0x660F14, "vunpcklpd", false, Baseline, HasAVX>;
defm VUNPCKHPS : Binary<0x000F15, "vunpckhps", false, Baseline, HasAVX>;
defm VUNPCKHPD : Binary<0x660F15, "vunpckhpd", false, Baseline, HasAVX>;
defm VBLENDPS  : Binary<0x663A0C, "vblendps", false, HasSSE41, HasAVX, Imm8>;
defm VBLENDPD  : Binary<0x663A0D, "vblendpd", false, HasSSE41, HasAVX, Imm8>;
let Predicates = [HasAVX] in {
  defm VPERMILPS : AVXUnary<0x663A04, "vpermilps", Imm8>;
  defm VPERMILPD : AVXUnary<0x663A05, "vpermilpd", Imm8>;
  defm VPERMILPS : AVXBinary<0x66380C, "vpermilps">;
  defm VPERMILPD : AVXBinary<0x66380D, "vpermilpd">;
}

defm VMOVSLDUP : Unary<0xF30F12, "vmovsldup", HasSSE3, HasAVX>;
defm VMOVSHDUP : Unary<0xF30F16, "vmovshdup", HasSSE3, HasAVX>;
defm VMOVDDUP  : Unary<0xF20F12, "vmovddup", HasSSE3, HasAVX>;

defm VPSHUFD  : Unary<0x660F70, "vpshufd", Baseline, HasAVX2, Imm8>;
defm VPSHUFHW : Unary<0xF30F70, "vpshufhw", Baseline, HasAVX2, Imm8>;
defm VPSHUFLW : Unary<0xF20F70, "vpshuflw", Baseline, HasAVX2, Imm8>;
defm VPSHUFB  : Binary<0x663800, "vpshufb", false, HasSSSE3, HasAVX2>;
defm VPALIGNR : Binary<0x663A0F, "vpalignr", false, HasSSSE3, HasAVX2, Imm8>;
defm VPBLENDW : Binary<0x663A0E, "vpblendw", false, HasSSE41, HasAVX2, Imm8>;

// The mask of SSE is always in xmm0.
multiclass VariableBlend<int legacy, int op, string mnemonic, Predicate wide> {
  let Uses = [XMM0] in
  defm !substr(NAME, 1) : BinaryForms<SSE, legacy, mnemonic, VR128, VR128, false, MaskXMM0>, Requires<[HasSSE41]>;
  defm NAME : BinaryForms<VEXOnly, op, mnemonic, VR128, VR128, false, Mask128>, Requires<[HasAVX]>;
  defm NAME#"Y" : BinaryForms<VEX256, op, mnemonic, VR256, VR256, false, Mask256>, Requires<[wide]>;
}

defm VBLENDVPS : VariableBlend<0x663814, 0x663A4A, "vblendvps", HasAVX>;
defm VBLENDVPD : VariableBlend<0x663815, 0x663A4B, "vblendvpd", HasAVX>;
defm VPBLENDVB : VariableBlend<0x663810, 0x663A4C, "vpblendvb", HasAVX2>;

// Across the halves.
let Predicates = [HasAVX] in {
  defm VINSERTF128     : BinaryForms<VEX256, 0x663A18, "vinsertf128", VR256, VR128, false, Imm8>;
  defm VPERM2F128      : BinaryForms<VEX256, 0x663A06, "vperm2f128", VR256, VR256, false, Imm8>;
  def VEXTRACTF128rri  : StoreRR<VEX256, 0x663A19, "vextractf128", VR128, VR256, Imm8>;
  def VEXTRACTF128mri  : StoreMR<VEX256, 0x663A19, "vextractf128", VR256, Imm8>;
  def VBROADCASTF128rm : UnaryRM<VEX256, 0x66381A, "vbroadcastf128", VR256>;

  def VBROADCASTSSrm  : UnaryRM<VEXOnly, 0x663818, "vbroadcastss", VR128>;
  def VBROADCASTSSYrm : UnaryRM<VEX256, 0x663818, "vbroadcastss", VR256>;
  def VBROADCASTSDYrm : UnaryRM<VEX256, 0x663819, "vbroadcastsd", VR256>;
}

let Predicates = [HasAVX2] in {
  defm VINSERTI128     : BinaryForms<VEX256, 0x663A38, "vinserti128", VR256, VR128, false, Imm8>;
  defm VPERM2I128      : BinaryForms<VEX256, 0x663A46, "vperm2i128", VR256, VR256, false, Imm8>;
  def VEXTRACTI128rri  : StoreRR<VEX256, 0x663A39, "vextracti128", VR128, VR256, Imm8>;
  def VEXTRACTI128mri  : StoreMR<VEX256, 0x663A39, "vextracti128", VR256, Imm8>;
  def VBROADCASTI128rm : UnaryRM<VEX256, 0x66385A, "vbroadcasti128", VR256>;

  def VBROADCASTSSrr  : UnaryRR<VEXOnly, 0x663818, "vbroadcastss", VR128, VR128>;
  def VBROADCASTSSYrr : UnaryRR<VEX256, 0x663818, "vbroadcastss", VR256, VR128>;
  def VBROADCASTSDYrr : UnaryRR<VEX256, 0x663819, "vbroadcastsd", VR256, VR128>;
  defm VPBROADCASTB : AVXUnary<0x663878, "vpbroadcastb", NoTrailer, VR128>;
  defm VPBROADCASTW : AVXUnary<0x663879, "vpbroadcastw", NoTrailer, VR128>;
  defm VPBROADCASTD : AVXUnary<0x663858, "vpbroadcastd", NoTrailer, VR128>;
  defm VPBROADCASTQ : AVXUnary<0x663859, "vpbroadcastq", NoTrailer, VR128>;
  defm VPBLENDD     : AVXBinary<0x663A02, "vpblendd", Imm8>;

  // The first source holds the lane numbers.
  defm VPERMDY  : BinaryForms<VEX256, 0x663836, "vpermd", VR256, VR256>;
  defm VPERMPSY : BinaryForms<VEX256, 0x663816, "vpermps", VR256, VR256>;
  defm VPERMQY  : UnaryForms<VEX256, 0x663A00, "vpermq", VR256, VR256, Imm8, 64>;
  defm VPERMPDY : UnaryForms<VEX256, 0x663A01, "vpermpd", VR256, VR256, Imm8, 64>;
}

//===--- Masked accesses. The top bit of each lane of the mask counts. ---===//

// It stores some bytes where rdi points.
class ByteMaskedStore<Scheme s, int op, string mnemonic, RegisterClass rc>
    : VectorInst<s, op, 32, mnemonic, (outs), (ins rc:$src, rc:$mask), "$mask, $src", s.Reg, (ops $src, 0, $mask)>,
      Stores {
  let Uses = [RDI];
}
foreach t = Twins in
  def !substr("VMASKMOVDQU", t.Skip) : ByteMaskedStore<t.S, 0x660FF7, "vmaskmovdqu", VR128>, Requires<t.Needs>;

multiclass MaskedForms<Scheme s, int load, string mnemonic, RegisterClass rc, int size, int width> {
  // `$src1` is the mask. Inactive lanes are zero.
  def rm : BinaryRM<s, load, mnemonic, rc, NoTrailer, size>,
      Does<"whole(dst) = loadActive(width(dst), "#width#", topBits(src1, "#width#"), addr);">;
  def mr : VectorInst<s, !add(load, 2), size, mnemonic, (outs), (ins mem:$addr, rc:$mask, rc:$src),
                      "$src, $mask, $addr", VEXMem,
                      (ops $src, $mask, $addr)>, Stores,
      Does<"storeActive(src, "#width#", topBits(mask, "#width#"), addr);">;
}

multiclass Masked<int load, string mnemonic, int width, int size = 32> {
  defm NAME : MaskedForms<VEXOnly, load, mnemonic, VR128, size, width>;
  defm NAME#"Y" : MaskedForms<VEX256, load, mnemonic, VR256, size, width>;
}

defm VMASKMOVPS : Masked<0x66382C, "vmaskmovps", 32>, Requires<[HasAVX]>;
defm VMASKMOVPD : Masked<0x66382D, "vmaskmovpd", 64>, Requires<[HasAVX]>;
defm VPMASKMOVD : Masked<0x66388C, "vpmaskmovd", 32>, Requires<[HasAVX2]>;
defm VPMASKMOVQ : Masked<0x66388C, "vpmaskmovq", 64, 64>, Requires<[HasAVX2]>;

def VEXGather : EncodingRule<(ins $op, $size, $length, $reg, $v, $base, $disp, $index, $scale, $segment),
  (seq (SegmentPrefix $segment), (VEX $op, $size, $length, $reg, $v, $index, $base),
       (AddressBytes 1, 0, $reg, $base, $disp, $index, $scale))>;

// It clears its mask, and faults unless the result, the mask and the indices are three registers.
class GatherInst<Scheme s, int op, int size, string mnemonic, RegisterClass rc, Operand address, int indexBits>
    : VectorInst<s, op, size, mnemonic, (outs rc:$dst, rc:$cleared), (ins rc:$src1, address:$addr, rc:$mask),
                 "$mask, $addr, $dst", VEXGather, (ops $dst, $mask, $addr)>, Loads, Requires<[HasAVX2]>,
      Gathering<"dst", "src1", size, indexBits, "slane(mask, "#size#", i) < 0"> {
  let Constraints = "$dst = $src1, $cleared = $mask, @earlyclobber $dst, @earlyclobber $cleared";
  let Cost = 8;
}

// The wider of the indices and the elements fill the register.
multiclass Gathers<int op, string mnemonic, int indexBits, int elementBits> {
  def rm  : GatherInst<VEXOnly, op, elementBits, mnemonic, VR128, vx128mem, indexBits>;
  def Yrm : GatherInst<VEX256, op, elementBits, mnemonic, !if(!lt(elementBits, indexBits), VR128, VR256),
                       !if(!lt(indexBits, elementBits), vx128mem, vx256mem), indexBits>;
}

defm VPGATHERDD : Gathers<0x663890, "vpgatherdd", 32, 32>;
defm VPGATHERDQ : Gathers<0x663890, "vpgatherdq", 32, 64>;
defm VPGATHERQD : Gathers<0x663891, "vpgatherqd", 64, 32>;
defm VPGATHERQQ : Gathers<0x663891, "vpgatherqq", 64, 64>;
defm VGATHERDPS : Gathers<0x663892, "vgatherdps", 32, 32>;
defm VGATHERDPD : Gathers<0x663892, "vgatherdpd", 32, 64>;
defm VGATHERQPS : Gathers<0x663893, "vgatherqps", 64, 32>;
defm VGATHERQPD : Gathers<0x663893, "vgatherqpd", 64, 64>;
