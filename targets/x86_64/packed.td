// Arithmetic on vectors of integers.

multiclass Commuting<int op, string mnemonic, Predicate needs = Baseline> : Binary<op, mnemonic, true, needs, HasAVX2>;
multiclass Ordered<int op, string mnemonic, Predicate needs = Baseline> : Binary<op, mnemonic, false, needs, HasAVX2>;

// Sums and differences: wrapping, saturating, and of neighbours.
defm PADDB      : Commuting<0x660FFC, "paddb">;
defm PADDW      : Commuting<0x660FFD, "paddw">;
defm PADDD      : Commuting<0x660FFE, "paddd">;
defm PADDQ      : Commuting<0x660FD4, "paddq">;
defm PSUBB      : Ordered<0x660FF8, "psubb">;
defm PSUBW      : Ordered<0x660FF9, "psubw">;
defm PSUBD      : Ordered<0x660FFA, "psubd">;
defm PSUBQ      : Ordered<0x660FFB, "psubq">;
defm PADDSB     : Commuting<0x660FEC, "paddsb">;
defm PADDSW     : Commuting<0x660FED, "paddsw">;
defm PADDUSB    : Commuting<0x660FDC, "paddusb">;
defm PADDUSW    : Commuting<0x660FDD, "paddusw">;
defm PSUBSB     : Ordered<0x660FE8, "psubsb">;
defm PSUBSW     : Ordered<0x660FE9, "psubsw">;
defm PSUBUSB    : Ordered<0x660FD8, "psubusb">;
defm PSUBUSW    : Ordered<0x660FD9, "psubusw">;
defm PAVGB      : Commuting<0x660FE0, "pavgb">;
defm PAVGW      : Commuting<0x660FE3, "pavgw">;
defm PSADBW     : Commuting<0x660FF6, "psadbw">;
defm PHADDW     : Ordered<0x663801, "phaddw", HasSSSE3>;
defm PHADDD     : Ordered<0x663802, "phaddd", HasSSSE3>;
defm PHADDSW    : Ordered<0x663803, "phaddsw", HasSSSE3>;
defm PHSUBW     : Ordered<0x663805, "phsubw", HasSSSE3>;
defm PHSUBD     : Ordered<0x663806, "phsubd", HasSSSE3>;
defm PHSUBSW    : Ordered<0x663807, "phsubsw", HasSSSE3>;
defm PSIGNB     : Ordered<0x663808, "psignb", HasSSSE3>;
defm PSIGNW     : Ordered<0x663809, "psignw", HasSSSE3>;
defm PSIGND     : Ordered<0x66380A, "psignd", HasSSSE3>;

// Products. `pmuldq` and `pmuludq` take the even lanes.
defm PMULLW     : Commuting<0x660FD5, "pmullw">;
defm PMULLD     : Commuting<0x663840, "pmulld", HasSSE41>;
defm PMULHW     : Commuting<0x660FE5, "pmulhw">;
defm PMULHUW    : Commuting<0x660FE4, "pmulhuw">;
defm PMULHRSW   : Commuting<0x66380B, "pmulhrsw", HasSSSE3>;
defm PMULDQ     : Commuting<0x663828, "pmuldq", HasSSE41>;
defm PMULUDQ    : Commuting<0x660FF4, "pmuludq">;
defm PMADDWD    : Commuting<0x660FF5, "pmaddwd">;
defm PMADDUBSW  : Ordered<0x663804, "pmaddubsw", HasSSSE3>;

// Logic. `pandn` inverts its first source.
defm PAND       : Commuting<0x660FDB, "pand">;
defm PANDN      : Ordered<0x660FDF, "pandn">;
defm POR        : Commuting<0x660FEB, "por">;
defm PXOR       : Commuting<0x660FEF, "pxor">;

// Comparisons.
defm PCMPEQB    : Commuting<0x660F74, "pcmpeqb">;
defm PCMPEQW    : Commuting<0x660F75, "pcmpeqw">;
defm PCMPEQD    : Commuting<0x660F76, "pcmpeqd">;
defm PCMPEQQ    : Commuting<0x663829, "pcmpeqq", HasSSE41>;
defm PCMPGTB    : Ordered<0x660F64, "pcmpgtb">;
defm PCMPGTW    : Ordered<0x660F65, "pcmpgtw">;
defm PCMPGTD    : Ordered<0x660F66, "pcmpgtd">;
defm PCMPGTQ    : Ordered<0x663837, "pcmpgtq", HasSSE42>;
defm PMINSB     : Commuting<0x663838, "pminsb", HasSSE41>;
defm PMINSW     : Commuting<0x660FEA, "pminsw">;
defm PMINSD     : Commuting<0x663839, "pminsd", HasSSE41>;
defm PMINUB     : Commuting<0x660FDA, "pminub">;
defm PMINUW     : Commuting<0x66383A, "pminuw", HasSSE41>;
defm PMINUD     : Commuting<0x66383B, "pminud", HasSSE41>;
defm PMAXSB     : Commuting<0x66383C, "pmaxsb", HasSSE41>;
defm PMAXSW     : Commuting<0x660FEE, "pmaxsw">;
defm PMAXSD     : Commuting<0x66383D, "pmaxsd", HasSSE41>;
defm PMAXUB     : Commuting<0x660FDE, "pmaxub">;
defm PMAXUW     : Commuting<0x66383E, "pmaxuw", HasSSE41>;
defm PMAXUD     : Commuting<0x66383F, "pmaxud", HasSSE41>;

// Narrowing with saturation, and interleaving. Both work on each half of 256 bits.
defm PACKSSWB   : Ordered<0x660F63, "packsswb">;
defm PACKSSDW   : Ordered<0x660F6B, "packssdw">;
defm PACKUSWB   : Ordered<0x660F67, "packuswb">;
defm PACKUSDW   : Ordered<0x66382B, "packusdw", HasSSE41>;
defm PUNPCKLBW  : Ordered<0x660F60, "punpcklbw">;
defm PUNPCKLWD  : Ordered<0x660F61, "punpcklwd">;
defm PUNPCKLDQ  : Ordered<0x660F62, "punpckldq">;
defm PUNPCKLQDQ : Ordered<0x660F6C, "punpcklqdq">;
defm PUNPCKHBW  : Ordered<0x660F68, "punpckhbw">;
defm PUNPCKHWD  : Ordered<0x660F69, "punpckhwd">;
defm PUNPCKHDQ  : Ordered<0x660F6A, "punpckhdq">;
defm PUNPCKHQDQ : Ordered<0x660F6D, "punpckhqdq">;

defm PABSB      : Unary<0x66381C, "pabsb", HasSSSE3, HasAVX2>;
defm PABSW      : Unary<0x66381D, "pabsw", HasSSSE3, HasAVX2>;
defm PABSD      : Unary<0x66381E, "pabsd", HasSSSE3, HasAVX2>;
defm MPSADBW    : Binary<0x663A42, "mpsadbw", false, HasSSE41, HasAVX2, Imm8>;
defm PHMINPOSUW : Unary128<0x663841, "phminposuw", VR128, VR128, HasSSE41>;

defm PTEST   : FlagForms<SSE, 0x663817, "ptest", VR128>, Requires<[HasSSE41]>;
defm VPTEST  : FlagForms<VEX128, 0x663817, "ptest", VR128>, Requires<[HasAVX]>;
defm VPTESTY : FlagForms<VEX256, 0x663817, "ptest", VR256>, Requires<[HasAVX]>;

// Extensions of the low lanes.
defvar Extensions = ["bw", "bd", "bq", "wd", "wq", "dq"];
foreach index = !range(Extensions) in {
  defvar widths = Extensions[index];
  defm PMOVSX#!toupper(widths) : Unary<!add(0x663820, index), "pmovsx"#widths, HasSSE41, HasAVX2, NoTrailer, VR128>;
  defm PMOVZX#!toupper(widths) : Unary<!add(0x663830, index), "pmovzx"#widths, HasSSE41, HasAVX2, NoTrailer, VR128>;
}

//===--- Shifts. A count of the width or more shifts everything out. ---===//

class ShiftRI<Scheme s, int op, int digit, string mnemonic, RegisterClass rc>
    : VectorInst<s, op, 32, mnemonic, (outs rc:$dst), (ins rc:$src1), !if(s.IsVEX, "$src1, $dst", "$dst"), s.Reg,
                 (ops digit, $dst, $src1), Imm8> {
  let Constraints = !if(s.IsVEX, "", "$dst = $src1");
}

multiclass ShiftByImmediate<int op, int digit, string mnemonic> {
  def NAME#ri    : ShiftRI<SSE, op, digit, mnemonic, VR128>;
  def V#NAME#ri  : ShiftRI<VEX128, op, digit, mnemonic, VR128>, Requires<[HasAVX]>;
  def V#NAME#Yri : ShiftRI<VEX256, op, digit, mnemonic, VR256>, Requires<[HasAVX2]>;
}

// The count of `rr` is the low 64 bits of its second source.
multiclass ShiftLanes<int op, int byImmediate, int digit, string mnemonic>
    : ShiftByImmediate<byImmediate, digit, mnemonic>, Binary<op, mnemonic, false, Baseline, HasAVX2, NoTrailer, VR128>;

defm PSRLW : ShiftLanes<0x660FD1, 0x660F71, 2, "psrlw">;
defm PSRLD : ShiftLanes<0x660FD2, 0x660F72, 2, "psrld">;
defm PSRLQ : ShiftLanes<0x660FD3, 0x660F73, 2, "psrlq">;
defm PSRAW : ShiftLanes<0x660FE1, 0x660F71, 4, "psraw">;
defm PSRAD : ShiftLanes<0x660FE2, 0x660F72, 4, "psrad">;
defm PSLLW : ShiftLanes<0x660FF1, 0x660F71, 6, "psllw">;
defm PSLLD : ShiftLanes<0x660FF2, 0x660F72, 6, "pslld">;
defm PSLLQ : ShiftLanes<0x660FF3, 0x660F73, 6, "psllq">;
// All 128 bits, by bytes.
defm PSRLDQ : ShiftByImmediate<0x660F73, 3, "psrldq">;
defm PSLLDQ : ShiftByImmediate<0x660F73, 7, "pslldq">;

// A count for each lane.
let Predicates = [HasAVX2] in {
  defm VPSRLVD : AVXBinary<0x663845, "psrlvd">;
  defm VPSRLVQ : AVXBinary<0x663845, "psrlvq", NoTrailer, 64>;
  defm VPSRAVD : AVXBinary<0x663846, "psravd">;
  defm VPSLLVD : AVXBinary<0x663847, "psllvd">;
  defm VPSLLVQ : AVXBinary<0x663847, "psllvq", NoTrailer, 64>;
}

//===--- Strings ---===//

// The `e` forms have the lengths in eax and edx; the others end at a zero. `i` gives an index and `m` a mask.
multiclass StringCompare<int op, string mnemonic, list<Register> uses, Register result> {
  foreach t = Twins in
  let Uses = uses, Defs = [result, EFLAGS], Predicates = t.Needs # [HasSSE42] in {
    def t.V#NAME#rri : VectorInst<t.S, op, 32, mnemonic, (outs), (ins VR128:$src1, VR128:$src2), "$src2, $src1",
                                  t.S.Reg,
                                  (ops $src1, 0, $src2), Imm8>;
    def t.V#NAME#rmi : VectorInst<t.S, op, 32, mnemonic, (outs), (ins VR128:$src1, mem:$addr), "$addr, $src1", t.S.Mem,
                                  (ops $src1, 0, $addr), Imm8>, Loads;
  }
}

defm PCMPESTRM : StringCompare<0x663A60, "pcmpestrm", [EAX, EDX], XMM0>;
defm PCMPESTRI : StringCompare<0x663A61, "pcmpestri", [EAX, EDX], ECX>;
defm PCMPISTRM : StringCompare<0x663A62, "pcmpistrm", [], XMM0>;
defm PCMPISTRI : StringCompare<0x663A63, "pcmpistri", [], ECX>;

//===--- Cryptography ---===//

defm AESENC          : Binary128<0x6638DC, "aesenc", VR128, VR128, false, HasAES>;
defm AESENCLAST      : Binary128<0x6638DD, "aesenclast", VR128, VR128, false, HasAES>;
defm AESDEC          : Binary128<0x6638DE, "aesdec", VR128, VR128, false, HasAES>;
defm AESDECLAST      : Binary128<0x6638DF, "aesdeclast", VR128, VR128, false, HasAES>;
defm AESIMC          : Unary128<0x6638DB, "aesimc", VR128, VR128, HasAES>;
defm AESKEYGENASSIST : Unary128<0x663ADF, "aeskeygenassist", VR128, VR128, HasAES, Imm8>;
defm PCLMULQDQ       : Binary128<0x663A44, "pclmulqdq", VR128, VR128, false, HasPCLMUL, Imm8>;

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
