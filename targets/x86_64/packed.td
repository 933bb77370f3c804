// Arithmetic on vectors of integers.

multiclass Commuting<int op, string mnemonic, Predicate needs = Baseline> : Binary<op, mnemonic, true, needs, HasAVX2>;
multiclass Ordered<int op, string mnemonic, Predicate needs = Baseline> : Binary<op, mnemonic, false, needs, HasAVX2>;

// Sums and differences: wrapping, saturating, and of neighbours.
defm VPADDB      : Commuting<0x660FFC, "vpaddb">;
defm VPADDW      : Commuting<0x660FFD, "vpaddw">;
defm VPADDD      : Commuting<0x660FFE, "vpaddd">;
defm VPADDQ      : Commuting<0x660FD4, "vpaddq">;
defm VPSUBB      : Ordered<0x660FF8, "vpsubb">;
defm VPSUBW      : Ordered<0x660FF9, "vpsubw">;
defm VPSUBD      : Ordered<0x660FFA, "vpsubd">;
defm VPSUBQ      : Ordered<0x660FFB, "vpsubq">;
defm VPADDSB     : Commuting<0x660FEC, "vpaddsb">;
defm VPADDSW     : Commuting<0x660FED, "vpaddsw">;
defm VPADDUSB    : Commuting<0x660FDC, "vpaddusb">;
defm VPADDUSW    : Commuting<0x660FDD, "vpaddusw">;
defm VPSUBSB     : Ordered<0x660FE8, "vpsubsb">;
defm VPSUBSW     : Ordered<0x660FE9, "vpsubsw">;
defm VPSUBUSB    : Ordered<0x660FD8, "vpsubusb">;
defm VPSUBUSW    : Ordered<0x660FD9, "vpsubusw">;
defm VPAVGB      : Commuting<0x660FE0, "vpavgb">;
defm VPAVGW      : Commuting<0x660FE3, "vpavgw">;
defm VPSADBW     : Commuting<0x660FF6, "vpsadbw">;
defm VPHADDW     : Ordered<0x663801, "vphaddw", HasSSSE3>;
defm VPHADDD     : Ordered<0x663802, "vphaddd", HasSSSE3>;
defm VPHADDSW    : Ordered<0x663803, "vphaddsw", HasSSSE3>;
defm VPHSUBW     : Ordered<0x663805, "vphsubw", HasSSSE3>;
defm VPHSUBD     : Ordered<0x663806, "vphsubd", HasSSSE3>;
defm VPHSUBSW    : Ordered<0x663807, "vphsubsw", HasSSSE3>;
defm VPSIGNB     : Ordered<0x663808, "vpsignb", HasSSSE3>;
defm VPSIGNW     : Ordered<0x663809, "vpsignw", HasSSSE3>;
defm VPSIGND     : Ordered<0x66380A, "vpsignd", HasSSSE3>;

// Products. `pmuldq` and `pmuludq` take the even lanes.
defm VPMULLW     : Commuting<0x660FD5, "vpmullw">;
defm VPMULLD     : Commuting<0x663840, "vpmulld", HasSSE41>;
defm VPMULHW     : Commuting<0x660FE5, "vpmulhw">;
defm VPMULHUW    : Commuting<0x660FE4, "vpmulhuw">;
defm VPMULHRSW   : Commuting<0x66380B, "vpmulhrsw", HasSSSE3>;
defm VPMULDQ     : Commuting<0x663828, "vpmuldq", HasSSE41>;
defm VPMULUDQ    : Commuting<0x660FF4, "vpmuludq">;
defm VPMADDWD    : Commuting<0x660FF5, "vpmaddwd">;
defm VPMADDUBSW  : Ordered<0x663804, "vpmaddubsw", HasSSSE3>;

// Logic. `pandn` inverts its first source.
defm VPAND       : Commuting<0x660FDB, "vpand">;
defm VPANDN      : Ordered<0x660FDF, "vpandn">;
defm VPOR        : Commuting<0x660FEB, "vpor">;
defm VPXOR       : Commuting<0x660FEF, "vpxor">;

// Comparisons.
defm VPCMPEQB    : Commuting<0x660F74, "vpcmpeqb">;
defm VPCMPEQW    : Commuting<0x660F75, "vpcmpeqw">;
defm VPCMPEQD    : Commuting<0x660F76, "vpcmpeqd">;
defm VPCMPEQQ    : Commuting<0x663829, "vpcmpeqq", HasSSE41>;
defm VPCMPGTB    : Ordered<0x660F64, "vpcmpgtb">;
defm VPCMPGTW    : Ordered<0x660F65, "vpcmpgtw">;
defm VPCMPGTD    : Ordered<0x660F66, "vpcmpgtd">;
defm VPCMPGTQ    : Ordered<0x663837, "vpcmpgtq", HasSSE42>;
defm VPMINSB     : Commuting<0x663838, "vpminsb", HasSSE41>;
defm VPMINSW     : Commuting<0x660FEA, "vpminsw">;
defm VPMINSD     : Commuting<0x663839, "vpminsd", HasSSE41>;
defm VPMINUB     : Commuting<0x660FDA, "vpminub">;
defm VPMINUW     : Commuting<0x66383A, "vpminuw", HasSSE41>;
defm VPMINUD     : Commuting<0x66383B, "vpminud", HasSSE41>;
defm VPMAXSB     : Commuting<0x66383C, "vpmaxsb", HasSSE41>;
defm VPMAXSW     : Commuting<0x660FEE, "vpmaxsw">;
defm VPMAXSD     : Commuting<0x66383D, "vpmaxsd", HasSSE41>;
defm VPMAXUB     : Commuting<0x660FDE, "vpmaxub">;
defm VPMAXUW     : Commuting<0x66383E, "vpmaxuw", HasSSE41>;
defm VPMAXUD     : Commuting<0x66383F, "vpmaxud", HasSSE41>;

// Narrowing with saturation, and interleaving. Both work on each half of 256 bits.
defm VPACKSSWB   : Ordered<0x660F63, "vpacksswb">;
defm VPACKSSDW   : Ordered<0x660F6B, "vpackssdw">;
defm VPACKUSWB   : Ordered<0x660F67, "vpackuswb">;
defm VPACKUSDW   : Ordered<0x66382B, "vpackusdw", HasSSE41>;
defm VPUNPCKLBW  : Ordered<0x660F60, "vpunpcklbw">;
defm VPUNPCKLWD  : Ordered<0x660F61, "vpunpcklwd">;
defm VPUNPCKLDQ  : Ordered<0x660F62, "vpunpckldq">;
defm VPUNPCKLQDQ : Ordered<0x660F6C, "vpunpcklqdq">;
defm VPUNPCKHBW  : Ordered<0x660F68, "vpunpckhbw">;
defm VPUNPCKHWD  : Ordered<0x660F69, "vpunpckhwd">;
defm VPUNPCKHDQ  : Ordered<0x660F6A, "vpunpckhdq">;
defm VPUNPCKHQDQ : Ordered<0x660F6D, "vpunpckhqdq">;

defm VPABSB      : Unary<0x66381C, "vpabsb", HasSSSE3, HasAVX2>;
defm VPABSW      : Unary<0x66381D, "vpabsw", HasSSSE3, HasAVX2>;
defm VPABSD      : Unary<0x66381E, "vpabsd", HasSSSE3, HasAVX2>;
defm VMPSADBW    : Binary<0x663A42, "vmpsadbw", false, HasSSE41, HasAVX2, Imm8>;
defm VPHMINPOSUW : Unary128<0x663841, "vphminposuw", VR128, VR128, HasSSE41>;

defm PTEST   : FlagForms<SSE, 0x663817, "ptest", VR128>, Requires<[HasSSE41]>;
defm VPTEST  : FlagForms<VEX128, 0x663817, "vptest", VR128>, Requires<[HasAVX]>;
defm VPTESTY : FlagForms<VEX256, 0x663817, "vptest", VR256>, Requires<[HasAVX]>;

// Extensions of the low lanes.
defm VPMOVSXBW : Unary<0x663820, "vpmovsxbw", HasSSE41, HasAVX2, NoTrailer, VR128>;
defm VPMOVSXBD : Unary<0x663821, "vpmovsxbd", HasSSE41, HasAVX2, NoTrailer, VR128>;
defm VPMOVSXBQ : Unary<0x663822, "vpmovsxbq", HasSSE41, HasAVX2, NoTrailer, VR128>;
defm VPMOVSXWD : Unary<0x663823, "vpmovsxwd", HasSSE41, HasAVX2, NoTrailer, VR128>;
defm VPMOVSXWQ : Unary<0x663824, "vpmovsxwq", HasSSE41, HasAVX2, NoTrailer, VR128>;
defm VPMOVSXDQ : Unary<0x663825, "vpmovsxdq", HasSSE41, HasAVX2, NoTrailer, VR128>;
defm VPMOVZXBW : Unary<0x663830, "vpmovzxbw", HasSSE41, HasAVX2, NoTrailer, VR128>;
defm VPMOVZXBD : Unary<0x663831, "vpmovzxbd", HasSSE41, HasAVX2, NoTrailer, VR128>;
defm VPMOVZXBQ : Unary<0x663832, "vpmovzxbq", HasSSE41, HasAVX2, NoTrailer, VR128>;
defm VPMOVZXWD : Unary<0x663833, "vpmovzxwd", HasSSE41, HasAVX2, NoTrailer, VR128>;
defm VPMOVZXWQ : Unary<0x663834, "vpmovzxwq", HasSSE41, HasAVX2, NoTrailer, VR128>;
defm VPMOVZXDQ : Unary<0x663835, "vpmovzxdq", HasSSE41, HasAVX2, NoTrailer, VR128>;

//===--- Shifts. A count of the width or more shifts everything out. ---===//

class ShiftRI<Scheme s, int op, int digit, string mnemonic, RegisterClass rc>
    : VectorInst<s, op, 32, mnemonic, (outs rc:$dst), (ins rc:$src1), !if(s.IsVEX, "$src1, $dst", "$dst"), s.Reg,
                 (ops digit, $dst, $src1), Imm8>, OnOne<s, mnemonic, "src1", Imm8> {
  let Constraints = !if(s.IsVEX, "", "$dst = $src1");
}

multiclass ShiftByImmediate<int op, int digit, string mnemonic> {
  def !substr(NAME, 1)#ri : ShiftRI<SSE, op, digit, mnemonic, VR128>;
  def NAME#ri : ShiftRI<VEX128, op, digit, mnemonic, VR128>, Requires<[HasAVX]>;
  def NAME#Yri : ShiftRI<VEX256, op, digit, mnemonic, VR256>, Requires<[HasAVX2]>;
}

// The count of `rr` is the low 64 bits of its second source.
multiclass ShiftLanes<int op, int byImmediate, int digit, string mnemonic>
    : ShiftByImmediate<byImmediate, digit, mnemonic>, Binary<op, mnemonic, false, Baseline, HasAVX2, NoTrailer, VR128>;

defm VPSRLW : ShiftLanes<0x660FD1, 0x660F71, 2, "vpsrlw">;
defm VPSRLD : ShiftLanes<0x660FD2, 0x660F72, 2, "vpsrld">;
defm VPSRLQ : ShiftLanes<0x660FD3, 0x660F73, 2, "vpsrlq">;
defm VPSRAW : ShiftLanes<0x660FE1, 0x660F71, 4, "vpsraw">;
defm VPSRAD : ShiftLanes<0x660FE2, 0x660F72, 4, "vpsrad">;
defm VPSLLW : ShiftLanes<0x660FF1, 0x660F71, 6, "vpsllw">;
defm VPSLLD : ShiftLanes<0x660FF2, 0x660F72, 6, "vpslld">;
defm VPSLLQ : ShiftLanes<0x660FF3, 0x660F73, 6, "vpsllq">;
// All 128 bits, by bytes.
defm VPSRLDQ : ShiftByImmediate<0x660F73, 3, "vpsrldq">;
defm VPSLLDQ : ShiftByImmediate<0x660F73, 7, "vpslldq">;

// A count for each lane.
let Predicates = [HasAVX2] in {
  defm VPSRLVD : AVXBinary<0x663845, "vpsrlvd">;
  defm VPSRLVQ : AVXBinary<0x663845, "vpsrlvq", NoTrailer, 64>;
  defm VPSRAVD : AVXBinary<0x663846, "vpsravd">;
  defm VPSLLVD : AVXBinary<0x663847, "vpsllvd">;
  defm VPSLLVQ : AVXBinary<0x663847, "vpsllvq", NoTrailer, 64>;
}

//===--- Strings ---===//

// The `e` forms have the lengths in eax and edx; the others end at a zero. `i` gives an index and `m` a mask.
multiclass StringCompare<int op, string mnemonic, list<Register> uses, Register result, int size = 32> {
  foreach t = Twins in
  let Uses = uses, Defs = [result, EFLAGS], Predicates = t.Needs # [HasSSE42] in {
    def !substr(NAME, t.Skip)#rri : VectorInst<t.S, op, size, mnemonic, (outs), (ins VR128:$src1, VR128:$src2),
                                               "$src2, $src1", t.S.Reg, (ops $src1, 0, $src2), Imm8>;
    def !substr(NAME, t.Skip)#rmi : VectorInst<t.S, op, size, mnemonic, (outs), (ins VR128:$src1, mem:$addr),
                                               "$addr, $src1", t.S.Mem, (ops $src1, 0, $addr), Imm8>, Loads;
  }
}

defm VPCMPESTRM : StringCompare<0x663A60, "vpcmpestrm", [EAX, EDX], XMM0>;
defm VPCMPESTRI : StringCompare<0x663A61, "vpcmpestri", [EAX, EDX], ECX>;
defm VPCMPISTRM : StringCompare<0x663A62, "vpcmpistrm", [], XMM0>;
defm VPCMPISTRI : StringCompare<0x663A63, "vpcmpistri", [], ECX>;
defm VPCMPESTRMQ : StringCompare<0x663A60, "vpcmpestrmq", [RAX, RDX], XMM0, 64>;
defm VPCMPESTRIQ : StringCompare<0x663A61, "vpcmpestriq", [RAX, RDX], RCX, 64>;

//===--- Cryptography ---===//

defm VAESENC          : Binary128<0x6638DC, "vaesenc", VR128, VR128, false, HasAES>;
defm VAESENCLAST      : Binary128<0x6638DD, "vaesenclast", VR128, VR128, false, HasAES>;
defm VAESDEC          : Binary128<0x6638DE, "vaesdec", VR128, VR128, false, HasAES>;
defm VAESDECLAST      : Binary128<0x6638DF, "vaesdeclast", VR128, VR128, false, HasAES>;
defm VAESIMC          : Unary128<0x6638DB, "vaesimc", VR128, VR128, HasAES>;
defm VAESKEYGENASSIST : Unary128<0x663ADF, "vaeskeygenassist", VR128, VR128, HasAES, Imm8>;
defm VPCLMULQDQ       : Binary128<0x663A44, "vpclmulqdq", VR128, VR128, false, HasPCLMUL, Imm8>;

let Predicates = [HasVAES] in {
  defm VAESENCY     : BinaryForms<VEX256, 0x6638DC, "vaesenc", VR256, VR256>;
  defm VAESENCLASTY : BinaryForms<VEX256, 0x6638DD, "vaesenclast", VR256, VR256>;
  defm VAESDECY     : BinaryForms<VEX256, 0x6638DE, "vaesdec", VR256, VR256>;
  defm VAESDECLASTY : BinaryForms<VEX256, 0x6638DF, "vaesdeclast", VR256, VR256>;
}
defm VPCLMULQDQY : BinaryForms<VEX256, 0x663A44, "vpclmulqdq", VR256, VR256, false, Imm8>, Requires<[HasVPCLMULQDQ]>;

// Only with VEX do the affine transformations have the W bit.
multiclass GaloisField<int op, string mnemonic, Trailer t = NoTrailer, int size = 32> {
  defm !substr(NAME, 1) : BinaryForms<SSE, op, mnemonic, VR128, VR128, false, t>, Requires<[HasGFNI]>;
  defm NAME : BinaryForms<VEX128, op, mnemonic, VR128, VR128, false, t, size>, Requires<[HasGFNI, HasAVX]>;
  defm NAME#"Y" : BinaryForms<VEX256, op, mnemonic, VR256, VR256, false, t, size>, Requires<[HasGFNI, HasAVX]>;
}

defm VGF2P8MULB        : GaloisField<0x6638CF, "vgf2p8mulb">;
defm VGF2P8AFFINEQB    : GaloisField<0x663ACE, "vgf2p8affineqb", Imm8, 64>;
defm VGF2P8AFFINEINVQB : GaloisField<0x663ACF, "vgf2p8affineinvqb", Imm8, 64>;

let Predicates = [HasSHA] in {
  defm SHA1RNDS4  : BinaryForms<SSE, 0x3ACC, "sha1rnds4", VR128, VR128, false, Imm8>;
  defm SHA1NEXTE  : BinaryForms<SSE, 0x38C8, "sha1nexte", VR128, VR128>;
  defm SHA1MSG1   : BinaryForms<SSE, 0x38C9, "sha1msg1", VR128, VR128>;
  defm SHA1MSG2   : BinaryForms<SSE, 0x38CA, "sha1msg2", VR128, VR128>;
  defm SHA256MSG1 : BinaryForms<SSE, 0x38CC, "sha256msg1", VR128, VR128>;
  defm SHA256MSG2 : BinaryForms<SSE, 0x38CD, "sha256msg2", VR128, VR128>;
  let Uses = [XMM0] in
  defm SHA256RNDS2 : BinaryForms<SSE, 0x38CB, "sha256rnds2", VR128, VR128, false, MaskXMM0>;
}
