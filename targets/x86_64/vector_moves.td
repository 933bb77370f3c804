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
  defm NAME       : MoveForms<SSE, load, store, mnemonic, VR128>;
  defm V#NAME     : MoveForms<VEX128, load, store, mnemonic, VR128>, Requires<[HasAVX]>;
  defm V#NAME#"Y" : MoveForms<VEX256, load, store, mnemonic, VR256>, Requires<[HasAVX]>;
}

defm MOVAPS : Move<0x000F28, 0x000F29, "movaps">;
defm MOVAPD : Move<0x660F28, 0x660F29, "movapd">;
defm MOVUPS : Move<0x000F10, 0x000F11, "movups">;
defm MOVUPD : Move<0x660F10, 0x660F11, "movupd">;
defm MOVDQA : Move<0x660F6F, 0x660F7F, "movdqa">;
defm MOVDQU : Move<0xF30F6F, 0xF30F7F, "movdqu">;

// The two schemes of 128 bits, for what is defined one form at a time.
class Twin<string prefix, Scheme scheme, list<Predicate> needs> {
  string V = prefix;
  Scheme S = scheme;
  list<Predicate> Needs = needs;
}
defvar Twins = [Twin<"", SSE, []>, Twin<"V", VEX128, [HasAVX]>];

// An operation of a register with itself, whatever was in it.
class Idiom<Scheme s, int op, string mnemonic, RegisterClass rc>
    : VectorInst<s, op, 32, mnemonic, (outs rc:$dst), (ins), !if(s.IsVEX, "$dst, $dst, $dst", "$dst, $dst"), s.Reg,
                 (ops $dst, $dst, $dst)> {
  let isCodeGenOnly = true;
  let isReMaterializable = true;
}

foreach t = Twins in
let Predicates = t.Needs in {
  def t.V#V_SET0       : Idiom<t.S, 0x000F57, "xorps", VR128>;
  def t.V#V_SETALLONES : Idiom<t.S, 0x660F76, "pcmpeqd", VR128>;

  def t.V#MOVNTPSmr : StoreMR<t.S, 0x000F2B, "movntps", VR128>;
  def t.V#MOVNTPDmr : StoreMR<t.S, 0x660F2B, "movntpd", VR128>;
  def t.V#MOVNTDQmr : StoreMR<t.S, 0x660FE7, "movntdq", VR128>;

  foreach p = Precisions in {
    // Between registers the upper lanes stay; a load clears them.
    def t.V#MOVS#p.Name#rr : BinaryRR<t.S, !or(p.Scalar, 0x10), "movs"#p.Letter, VR128, VR128>;
    def t.V#MOVS#p.Name#rm : UnaryRM<t.S, !or(p.Scalar, 0x10), "movs"#p.Letter, p.RC>;
    def t.V#MOVS#p.Name#mr : StoreMR<t.S, !or(p.Scalar, 0x11), "movs"#p.Letter, p.RC>;

    def t.V#MOVLP#p.Name#rm : BinaryRM<t.S, !or(p.Packed, 0x12), "movlp"#p.Letter, VR128>;
    def t.V#MOVHP#p.Name#rm : BinaryRM<t.S, !or(p.Packed, 0x16), "movhp"#p.Letter, VR128>;
    def t.V#MOVLP#p.Name#mr : StoreMR<t.S, !or(p.Packed, 0x13), "movlp"#p.Letter, VR128>;
    def t.V#MOVHP#p.Name#mr : StoreMR<t.S, !or(p.Packed, 0x17), "movhp"#p.Letter, VR128>;
    def t.V#MOVMSKP#p.Name#rr : UnaryRR<t.S, !or(p.Packed, 0x50), "movmskp"#p.Letter, GR32, VR128>;
  }
  def t.V#MOVHLPSrr  : BinaryRR<t.S, 0x000F12, "movhlps", VR128, VR128>;
  def t.V#MOVLHPSrr  : BinaryRR<t.S, 0x000F16, "movlhps", VR128, VR128>;
  def t.V#PMOVMSKBrr : UnaryRR<t.S, 0x660FD7, "pmovmskb", GR32, VR128>;

  // Into the low lane, clearing the rest, and out of it.
  def t.V#MOVDI2PDIrr      : UnaryRR<t.S, 0x660F6E, "movd", VR128, GR32>;
  def t.V#MOVDI2PDIrm      : UnaryRM<t.S, 0x660F6E, "movd", VR128>;
  def t.V#MOVPDI2DIrr      : StoreRR<t.S, 0x660F7E, "movd", GR32, VR128>;
  def t.V#MOVPDI2DImr      : StoreMR<t.S, 0x660F7E, "movd", VR128>;
  def t.V#MOV64toPQIrr     : UnaryRR<t.S, 0x660F6E, "movq", VR128, GR64, NoTrailer, 64>;
  def t.V#MOVPQIto64rr     : StoreRR<t.S, 0x660F7E, "movq", GR64, VR128, NoTrailer, 64>;
  def t.V#MOVZPQILo2PQIrr  : UnaryRR<t.S, 0xF30F7E, "movq", VR128, VR128>;
  def t.V#MOVQI2PQIrm      : UnaryRM<t.S, 0xF30F7E, "movq", VR128>;
  def t.V#MOVPQI2QImr      : StoreMR<t.S, 0x660FD6, "movq", VR128>;

  def t.V#PEXTRWrri : UnaryRR<t.S, 0x660FC5, "pextrw", GR32, VR128, Imm8>;
}

foreach t = Twins in
let Predicates = t.Needs # [HasSSE41] in {
  def t.V#PEXTRBrri    : StoreRR<t.S, 0x663A14, "pextrb", GR32, VR128, Imm8>;
  def t.V#PEXTRBmri    : StoreMR<t.S, 0x663A14, "pextrb", VR128, Imm8>;
  def t.V#PEXTRWmri    : StoreMR<t.S, 0x663A15, "pextrw", VR128, Imm8>;
  def t.V#PEXTRDrri    : StoreRR<t.S, 0x663A16, "pextrd", GR32, VR128, Imm8>;
  def t.V#PEXTRDmri    : StoreMR<t.S, 0x663A16, "pextrd", VR128, Imm8>;
  def t.V#PEXTRQrri    : StoreRR<t.S, 0x663A16, "pextrq", GR64, VR128, Imm8, 64>;
  def t.V#PEXTRQmri    : StoreMR<t.S, 0x663A16, "pextrq", VR128, Imm8, 64>;
  def t.V#EXTRACTPSrri : StoreRR<t.S, 0x663A17, "extractps", GR32, VR128, Imm8>;
  def t.V#EXTRACTPSmri : StoreMR<t.S, 0x663A17, "extractps", VR128, Imm8>;
  def t.V#MOVNTDQArm   : UnaryRM<t.S, 0x66382A, "movntdqa", VR128>;
}
foreach t = Twins in
  def t.V#LDDQUrm : UnaryRM<t.S, 0xF20FF0, "lddqu", VR128>, Requires<t.Needs # [HasSSE3]>;

let Predicates = [HasAVX] in {
  def VMOVNTPSYmr  : StoreMR<VEX256, 0x000F2B, "movntps", VR256>;
  def VMOVNTPDYmr  : StoreMR<VEX256, 0x660F2B, "movntpd", VR256>;
  def VMOVNTDQYmr  : StoreMR<VEX256, 0x660FE7, "movntdq", VR256>;
  def VLDDQUYrm    : UnaryRM<VEX256, 0xF20FF0, "lddqu", VR256>;
  def VMOVMSKPSYrr : UnaryRR<VEX256, 0x000F50, "movmskps", GR32, VR256>;
  def VMOVMSKPDYrr : UnaryRR<VEX256, 0x660F50, "movmskpd", GR32, VR256>;

  // Whatever has VEX and writes 128 bits clears the rest.
  def AVX_SET0 : Idiom<VEXOnly, 0x000F57, "xorps", VR128>;

  let hasSideEffects = true in {
    def VZEROUPPER : Bare<"vzeroupper", (seq 0xC5, 0xF8, 0x77)>;
    def VZEROALL   : Bare<"vzeroall", (seq 0xC5, 0xFC, 0x77)>;
    def VLDMXCSR   : VectorInst<VEX128, 0x0FAE, 32, "ldmxcsr", (outs), (ins mem:$addr), "$addr", VEXMem,
                                (ops 2, 0, $addr)>, Loads;
    def VSTMXCSR   : VectorInst<VEX128, 0x0FAE, 32, "stmxcsr", (outs), (ins mem:$addr), "$addr", VEXMem,
                                (ops 3, 0, $addr)>, Stores;
  }
}
let Predicates = [HasAVX2] in {
  def VPMOVMSKBYrr    : UnaryRR<VEX256, 0x660FD7, "pmovmskb", GR32, VR256>;
  def VMOVNTDQAYrm    : UnaryRM<VEX256, 0x66382A, "movntdqa", VR256>;
  def AVX2_SETALLONES : Idiom<VEX256, 0x660F76, "pcmpeqd", VR256>;
}

//===--- Into a lane ---===//

defm PINSRB   : Binary128<0x663A20, "pinsrb", VR128, GR32, false, HasSSE41, Imm8>;
defm PINSRW   : Binary128<0x660FC4, "pinsrw", VR128, GR32, false, Baseline, Imm8>;
defm PINSRD   : Binary128<0x663A22, "pinsrd", VR128, GR32, false, HasSSE41, Imm8>;
defm PINSRQ   : Binary128<0x663A22, "pinsrq", VR128, GR64, false, HasSSE41, Imm8, 64>;
defm INSERTPS : Binary128<0x663A21, "insertps", VR128, VR128, false, HasSSE41, Imm8>;

//===--- Shuffles. Unless it says otherwise, one of 256 bits works on each half. ---===//

foreach p = Precisions in {
  defm SHUFP#p.Name   : Binary<!or(p.Packed, 0xC6), "shufp"#p.Letter, false, Baseline, HasAVX, Imm8>;
  defm UNPCKLP#p.Name : Binary<!or(p.Packed, 0x14), "unpcklp"#p.Letter, false, Baseline, HasAVX>;
  defm UNPCKHP#p.Name : Binary<!or(p.Packed, 0x15), "unpckhp"#p.Letter, false, Baseline, HasAVX>;
  defm BLENDP#p.Name  : Binary<!or(0x663A0C, p.Wide), "blendp"#p.Letter, false, HasSSE41, HasAVX, Imm8>;
  let Predicates = [HasAVX] in {
    defm VPERMILP#p.Name : AVXUnary<!or(0x663A04, p.Wide), "permilp"#p.Letter, Imm8>;
    defm VPERMILP#p.Name : AVXBinary<!or(0x66380C, p.Wide), "permilp"#p.Letter>;
  }
}

defm MOVSLDUP : Unary<0xF30F12, "movsldup", HasSSE3, HasAVX>;
defm MOVSHDUP : Unary<0xF30F16, "movshdup", HasSSE3, HasAVX>;
defm MOVDDUP  : Unary<0xF20F12, "movddup", HasSSE3, HasAVX>;

defm PSHUFD  : Unary<0x660F70, "pshufd", Baseline, HasAVX2, Imm8>;
defm PSHUFHW : Unary<0xF30F70, "pshufhw", Baseline, HasAVX2, Imm8>;
defm PSHUFLW : Unary<0xF20F70, "pshuflw", Baseline, HasAVX2, Imm8>;
defm PSHUFB  : Binary<0x663800, "pshufb", false, HasSSSE3, HasAVX2>;
defm PALIGNR : Binary<0x663A0F, "palignr", false, HasSSSE3, HasAVX2, Imm8>;
defm PBLENDW : Binary<0x663A0E, "pblendw", false, HasSSE41, HasAVX2, Imm8>;

// The mask of SSE is always in xmm0.
multiclass VariableBlend<int legacy, int op, string mnemonic, Predicate wide> {
  let Uses = [XMM0] in
  defm NAME       : BinaryForms<SSE, legacy, mnemonic, VR128, VR128, false, MaskXMM0>, Requires<[HasSSE41]>;
  defm V#NAME     : BinaryForms<VEXOnly, op, mnemonic, VR128, VR128, false, Mask128>, Requires<[HasAVX]>;
  defm V#NAME#"Y" : BinaryForms<VEX256, op, mnemonic, VR256, VR256, false, Mask256>, Requires<[wide]>;
}

defm BLENDVPS : VariableBlend<0x663814, 0x663A4A, "blendvps", HasAVX>;
defm BLENDVPD : VariableBlend<0x663815, 0x663A4B, "blendvpd", HasAVX>;
defm PBLENDVB : VariableBlend<0x663810, 0x663A4C, "pblendvb", HasAVX2>;

// Across the halves. `letter` tells the floating-point from the integer instruction.
multiclass Halves<string letter, int insert, int permute, int broadcast> {
  defvar name = !toupper(letter)#"128";
  defvar mnemonic = letter#"128";
  defm NAME#INSERT#name : BinaryForms<VEX256, insert, "insert"#mnemonic, VR256, VR128, false, Imm8>;
  defm NAME#PERM2#name  : BinaryForms<VEX256, permute, "perm2"#mnemonic, VR256, VR256, false, Imm8>;
  def NAME#EXTRACT#name#rri  : StoreRR<VEX256, !or(insert, 1), "extract"#mnemonic, VR128, VR256, Imm8>;
  def NAME#EXTRACT#name#mri  : StoreMR<VEX256, !or(insert, 1), "extract"#mnemonic, VR256, Imm8>;
  def NAME#BROADCAST#name#rm : UnaryRM<VEX256, broadcast, "broadcast"#mnemonic, VR256>;
}

let Predicates = [HasAVX] in {
  defm V : Halves<"f", 0x663A18, 0x663A06, 0x66381A>;
  def VBROADCASTSSrm  : UnaryRM<VEXOnly, 0x663818, "broadcastss", VR128>;
  def VBROADCASTSSYrm : UnaryRM<VEX256, 0x663818, "broadcastss", VR256>;
  def VBROADCASTSDYrm : UnaryRM<VEX256, 0x663819, "broadcastsd", VR256>;
}

let Predicates = [HasAVX2] in {
  defm V : Halves<"i", 0x663A38, 0x663A46, 0x66385A>;
  def VBROADCASTSSrr  : UnaryRR<VEXOnly, 0x663818, "broadcastss", VR128, VR128>;
  def VBROADCASTSSYrr : UnaryRR<VEX256, 0x663818, "broadcastss", VR256, VR128>;
  def VBROADCASTSDYrr : UnaryRR<VEX256, 0x663819, "broadcastsd", VR256, VR128>;
  defm VPBROADCASTB : AVXUnary<0x663878, "pbroadcastb", NoTrailer, VR128>;
  defm VPBROADCASTW : AVXUnary<0x663879, "pbroadcastw", NoTrailer, VR128>;
  defm VPBROADCASTD : AVXUnary<0x663858, "pbroadcastd", NoTrailer, VR128>;
  defm VPBROADCASTQ : AVXUnary<0x663859, "pbroadcastq", NoTrailer, VR128>;
  defm VPBLENDD     : AVXBinary<0x663A02, "pblendd", Imm8>;

  // The first source holds the lane numbers.
  defm VPERMDY  : BinaryForms<VEX256, 0x663836, "permd", VR256, VR256>;
  defm VPERMPSY : BinaryForms<VEX256, 0x663816, "permps", VR256, VR256>;
  defm VPERMQY  : UnaryForms<VEX256, 0x663A00, "permq", VR256, VR256, Imm8, 64>;
  defm VPERMPDY : UnaryForms<VEX256, 0x663A01, "permpd", VR256, VR256, Imm8, 64>;
}

//===--- Masked accesses. The top bit of each lane of the mask counts. ---===//

multiclass MaskedForms<Scheme s, int load, string mnemonic, RegisterClass rc, int size> {
  // `$src1` is the mask. Inactive lanes are zero.
  def rm : BinaryRM<s, load, mnemonic, rc, NoTrailer, size>;
  def mr : VectorInst<s, !add(load, 2), size, mnemonic, (outs), (ins mem:$addr, rc:$mask, rc:$src),
                      "$src, $mask, $addr", VEXMem,
                      (ops $src, $mask, $addr)>, Stores;
}

multiclass Masked<int load, string mnemonic, int size = 32> {
  defm NAME     : MaskedForms<VEXOnly, load, mnemonic, VR128, size>;
  defm NAME#"Y" : MaskedForms<VEX256, load, mnemonic, VR256, size>;
}

defm VMASKMOVPS : Masked<0x66382C, "maskmovps">, Requires<[HasAVX]>;
defm VMASKMOVPD : Masked<0x66382D, "maskmovpd">, Requires<[HasAVX]>;
defm VPMASKMOVD : Masked<0x66388C, "pmaskmovd">, Requires<[HasAVX2]>;
defm VPMASKMOVQ : Masked<0x66388C, "pmaskmovq", 64>, Requires<[HasAVX2]>;

def VEXGather : EncodingRule<(ins $op, $size, $length, $reg, $v, $base, $disp, $index, $scale, $segment),
  (seq (SegmentPrefix $segment), (VEX $op, $size, $length, $reg, $v, $index, $base),
       (AddressBytes 1, 0, $reg, $base, $disp, $index, $scale))>;

// It clears its mask, and faults unless the result, the mask and the indices are three registers.
class GatherInst<Scheme s, int op, int size, string mnemonic, RegisterClass rc, Operand address>
    : VectorInst<s, op, size, mnemonic, (outs rc:$dst, rc:$cleared), (ins rc:$src1, address:$addr, rc:$mask),
                 "$mask, $addr, $dst", VEXGather, (ops $dst, $mask, $addr)>, Loads, Requires<[HasAVX2]> {
  let Constraints = "$dst = $src1, $cleared = $mask, @earlyclobber $dst, @earlyclobber $cleared";
  let Cost = 8;
}

// The wider of the indices and the elements fill the register.
multiclass Gathers<int op, string mnemonic, int indexBits, int elementBits> {
  def rm  : GatherInst<VEXOnly, op, elementBits, mnemonic, VR128, vx128mem>;
  def Yrm : GatherInst<VEX256, op, elementBits, mnemonic, !if(!lt(elementBits, indexBits), VR128, VR256),
                       !if(!lt(indexBits, elementBits), vx128mem, vx256mem)>;
}

defm VPGATHERDD : Gathers<0x663890, "pgatherdd", 32, 32>;
defm VPGATHERDQ : Gathers<0x663890, "pgatherdq", 32, 64>;
defm VPGATHERQD : Gathers<0x663891, "pgatherqd", 64, 32>;
defm VPGATHERQQ : Gathers<0x663891, "pgatherqq", 64, 64>;
defm VGATHERDPS : Gathers<0x663892, "gatherdps", 32, 32>;
defm VGATHERDPD : Gathers<0x663892, "gatherdpd", 32, 64>;
defm VGATHERQPS : Gathers<0x663893, "gatherqps", 64, 32>;
defm VGATHERQPD : Gathers<0x663893, "gatherqpd", 64, 64>;
