// AVX-512's moves, shuffles and gathers.

//===--- Whole vectors and scalars ---===//

multiclass EMove<int load, Elements e, string mnemonic, int store> {
  foreach l = Lengths in {
    defm "" : EVEXForms<load, e, mnemonic, l, l.RC, [], l.Unit, AnyMask>;
    def l.Name#_sm : ToMemory<store, e, mnemonic, l, l.Unit, OnlyMask>;
  }
}

multiclass EScalarMove<int load, Elements e, string mnemonic, int unit> {
  def Z_r  : FromRegister<load, e, mnemonic, ZOnly, VR128X, [VR128X], VR128X, AnyMask>;
  def Z_m  : FromMemory<load, e, mnemonic, ZOnly, VR128X, [], unit, AnyMask>;
  def Z_sm : ToMemory<!or(load, 1), e, mnemonic, ZOnly, unit, OnlyMask>;
}

multiclass EStreamingStore<int op, Elements e, string mnemonic> {
  foreach l = Lengths in
    def l.Name#_sm : ToMemory<op, e, mnemonic, l, l.Unit>;
}

multiclass EHalfMove<int load, Elements e, string mnemonic> {
  def Z_m  : FromMemory<load, e, mnemonic, ZOnly, VR128X, [VR128X], 3>;
  def Z_sm : ToMemory<!or(load, 1), e, mnemonic, ZOnly, 3>;
}

defm VMOVAPS   : EMove<0x000F28, W0, "vmovaps", 0x000F29>;
defm VMOVAPD   : EMove<0x660F28, W1, "vmovapd", 0x660F29>;
defm VMOVUPS   : EMove<0x000F10, W0, "vmovups", 0x000F11>;
defm VMOVUPD   : EMove<0x660F10, W1, "vmovupd", 0x660F11>;
defm VMOVDQA32 : EMove<0x660F6F, W0, "vmovdqa32", 0x660F7F>;
defm VMOVDQA64 : EMove<0x660F6F, W1, "vmovdqa64", 0x660F7F>;
defm VMOVDQU32 : EMove<0xF30F6F, W0, "vmovdqu32", 0xF30F7F>;
defm VMOVDQU64 : EMove<0xF30F6F, W1, "vmovdqu64", 0xF30F7F>;
defm VMOVSS    : EScalarMove<0xF30F10, W0, "vmovss", 2>;
defm VMOVSD    : EScalarMove<0xF20F10, W1, "vmovsd", 3>;
defm VMOVNTPS  : EStreamingStore<0x000F2B, W0, "vmovntps">;
defm VMOVNTPD  : EStreamingStore<0x660F2B, W1, "vmovntpd">;
defm VMOVNTDQ  : EStreamingStore<0x660FE7, W0, "vmovntdq">;
defm VMOVLPS   : EHalfMove<0x000F12, W0, "vmovlps">;
defm VMOVLPD   : EHalfMove<0x660F12, W1, "vmovlpd">;
defm VMOVHPS   : EHalfMove<0x000F16, W0, "vmovhps">;
defm VMOVHPD   : EHalfMove<0x660F16, W1, "vmovhpd">;

let Part = HasBWI in {
  defm VMOVDQU8  : EMove<0xF20F6F, W0, "vmovdqu8", 0xF20F7F>;
  defm VMOVDQU16 : EMove<0xF20F6F, W1, "vmovdqu16", 0xF20F7F>;
}

foreach l = Lengths in {
  def VMOVNTDQA#l.Name#_m : FromMemory<0x66382A, W0, "vmovntdqa", l, l.RC, [], l.Unit>;
  defm VMOVDDUP : EVEXForms<0xF20F12, W1, "vmovddup", l, l.RC, [], !if(l.Number, l.Unit, 3), AnyMask>;
}

def VMOVHLPSZ_r : FromRegister<0x000F12, W0, "vmovhlps", ZOnly, VR128X, [VR128X], VR128X>;
def VMOVLHPSZ_r : FromRegister<0x000F16, W0, "vmovlhps", ZOnly, VR128X, [VR128X], VR128X>;

//===--- Single lanes ---===//

def VMOVDZ_r  : FromRegister<0x660F6E, W0, "vmovd", ZOnly, VR128X, [], GR32>;
def VMOVDZ_m  : FromMemory<0x660F6E, W0, "vmovd", ZOnly, VR128X, [], 2>;
def VMOVDZ_sr : ToRegister<0x660F7E, W0, "vmovd", ZOnly, GR32>;
def VMOVDZ_sm : ToMemory<0x660F7E, W0, "vmovd", ZOnly, 2>;
def VMOVQZ_r  : FromRegister<0x660F6E, W1, "vmovq", ZOnly, VR128X, [], GR64>;
def VMOVQZ_m  : FromMemory<0x660F6E, W1, "vmovq", ZOnly, VR128X, [], 3>;
def VMOVQZ_sr : ToRegister<0x660F7E, W1, "vmovq", ZOnly, GR64>;
def VMOVQZ_sm : ToMemory<0x660F7E, W1, "vmovq", ZOnly, 3>;
def VMOVQZ_v  : FromRegister<0xF30F7E, W1, "vmovq", ZOnly, VR128X, [], VR128X>;

multiclass EInsertLane<int op, Elements e, string mnemonic, int unit, RegisterClass from> {
  def Z_ri : FromRegister<op, e, mnemonic, ZOnly, VR128X, [VR128X], from, Unmasked, Imm8>;
  def Z_mi : FromMemory<op, e, mnemonic, ZOnly, VR128X, [VR128X], unit, Unmasked, Imm8>;
}

multiclass EExtractLane<int op, Elements e, string mnemonic, int unit, RegisterClass to> {
  def Z_sri : ToRegister<op, e, mnemonic, ZOnly, to, Unmasked, Imm8>;
  def Z_smi : ToMemory<op, e, mnemonic, ZOnly, unit, Unmasked, Imm8>;
}

defm VINSERTPS  : EInsertLane<0x663A21, W0, "vinsertps", 2, VR128X>;
defm VEXTRACTPS : EExtractLane<0x663A17, W0, "vextractps", 2, GR32>;

let Part = HasBWI in {
  defm VPINSRB : EInsertLane<0x663A20, W0, "vpinsrb", 0, GR32>;
  defm VPINSRW : EInsertLane<0x660FC4, W0, "vpinsrw", 1, GR32>;
  defm VPEXTRB : EExtractLane<0x663A14, W0, "vpextrb", 0, GR32>;
  def VPEXTRWZ_ri  : FromRegister<0x660FC5, W0, "vpextrw", ZOnly, GR32, [], VR128X, Unmasked, Imm8>;
  def VPEXTRWZ_smi : ToMemory<0x663A15, W0, "vpextrw", ZOnly, 1, Unmasked, Imm8>;
}

let Part = HasDQI in {
  defm VPINSRD : EInsertLane<0x663A22, W0, "vpinsrd", 2, GR32>;
  defm VPINSRQ : EInsertLane<0x663A22, W1, "vpinsrq", 3, GR64>;
  defm VPEXTRD : EExtractLane<0x663A16, W0, "vpextrd", 2, GR32>;
  defm VPEXTRQ : EExtractLane<0x663A16, W1, "vpextrq", 3, GR64>;
}

//===--- Broadcasts, and parts of 128 or 256 bits. They have 2 ** `unit` bytes. ---===//

multiclass EBroadcast<int op, Elements e, string mnemonic, int unit> {
  foreach l = !filter(l, Lengths, !gt(l.Unit, unit)) in {
    // Two doubles are `vmovddup`.
    if !ge(unit, 4) then
      def l.Name#_m : FromMemory<op, e, mnemonic, l, l.RC, [], unit, AnyMask>;
    else if !not(!and(!eq(op, 0x663819), !eq(l, Z128))) then
      defm "" : EVEXForms<op, e, mnemonic, l, l.RC, [], unit, AnyMask>;
  }
}

multiclass EBroadcastInteger<int op, Elements e, string mnemonic, RegisterClass from> {
  foreach l = Lengths in
    def r#l.Name#_r : FromRegister<op, e, mnemonic, l, l.RC, [], from, AnyMask>;
}

multiclass EInsert<int op, Elements e, string mnemonic, int unit>
    : EFixed<op, e, mnemonic, unit, !filter(l, Lengths, !gt(l.Unit, unit)), Imm8>;

multiclass EExtract<int op, Elements e, string mnemonic, int unit> {
  foreach l = !filter(l, Lengths, !gt(l.Unit, unit)) in
    defm "" : EVEXStores<op, e, mnemonic, l, unit, Imm8>;
}

defm VBROADCASTSS    : EBroadcast<0x663818, W0, "vbroadcastss", 2>;
defm VBROADCASTSD    : EBroadcast<0x663819, W1, "vbroadcastsd", 3>;
defm VPBROADCASTD    : EBroadcast<0x663858, W0, "vpbroadcastd", 2>;
defm VPBROADCASTQ    : EBroadcast<0x663859, W1, "vpbroadcastq", 3>;
defm VBROADCASTF32X4 : EBroadcast<0x66381A, W0, "vbroadcastf32x4", 4>;
defm VBROADCASTI32X4 : EBroadcast<0x66385A, W0, "vbroadcasti32x4", 4>;
defm VBROADCASTF64X4 : EBroadcast<0x66381B, W1, "vbroadcastf64x4", 5>;
defm VBROADCASTI64X4 : EBroadcast<0x66385B, W1, "vbroadcasti64x4", 5>;
defm VPBROADCASTD    : EBroadcastInteger<0x66387C, W0, "vpbroadcastd", GR32>;
defm VPBROADCASTQ    : EBroadcastInteger<0x66387C, W1, "vpbroadcastq", GR64>;
defm VINSERTF32X4    : EInsert<0x663A18, W0, "vinsertf32x4", 4>;
defm VINSERTI32X4    : EInsert<0x663A38, W0, "vinserti32x4", 4>;
defm VINSERTF64X4    : EInsert<0x663A1A, W1, "vinsertf64x4", 5>;
defm VINSERTI64X4    : EInsert<0x663A3A, W1, "vinserti64x4", 5>;
defm VEXTRACTF32X4   : EExtract<0x663A19, W0, "vextractf32x4", 4>;
defm VEXTRACTI32X4   : EExtract<0x663A39, W0, "vextracti32x4", 4>;
defm VEXTRACTF64X4   : EExtract<0x663A1B, W1, "vextractf64x4", 5>;
defm VEXTRACTI64X4   : EExtract<0x663A3B, W1, "vextracti64x4", 5>;

let Part = HasBWI in {
  defm VPBROADCASTB : EBroadcast<0x663878, W0, "vpbroadcastb", 0>;
  defm VPBROADCASTW : EBroadcast<0x663879, W0, "vpbroadcastw", 1>;
  defm VPBROADCASTB : EBroadcastInteger<0x66387A, W0, "vpbroadcastb", GR32>;
  defm VPBROADCASTW : EBroadcastInteger<0x66387B, W0, "vpbroadcastw", GR32>;
}

let Part = HasDQI in {
  defm VBROADCASTF32X2 : EBroadcast<0x663819, W0, "vbroadcastf32x2", 3>;
  defm VBROADCASTI32X2 : EBroadcast<0x663859, W0, "vbroadcasti32x2", 3>;
  defm VBROADCASTF64X2 : EBroadcast<0x66381A, W1, "vbroadcastf64x2", 4>;
  defm VBROADCASTI64X2 : EBroadcast<0x66385A, W1, "vbroadcasti64x2", 4>;
  defm VBROADCASTF32X8 : EBroadcast<0x66381B, W0, "vbroadcastf32x8", 5>;
  defm VBROADCASTI32X8 : EBroadcast<0x66385B, W0, "vbroadcasti32x8", 5>;
  defm VINSERTF64X2    : EInsert<0x663A18, W1, "vinsertf64x2", 4>;
  defm VINSERTI64X2    : EInsert<0x663A38, W1, "vinserti64x2", 4>;
  defm VINSERTF32X8    : EInsert<0x663A1A, W0, "vinsertf32x8", 5>;
  defm VINSERTI32X8    : EInsert<0x663A3A, W0, "vinserti32x8", 5>;
  defm VEXTRACTF64X2   : EExtract<0x663A19, W1, "vextractf64x2", 4>;
  defm VEXTRACTI64X2   : EExtract<0x663A39, W1, "vextracti64x2", 4>;
  defm VEXTRACTF32X8   : EExtract<0x663A1B, W0, "vextractf32x8", 5>;
  defm VEXTRACTI32X8   : EExtract<0x663A3B, W0, "vextracti32x8", 5>;
}

//===--- Shuffles ---===//

// The active lanes are next to each other on one side, so a displacement counts single lanes.
multiclass EExpand<int op, Elements e, string mnemonic, int unit> {
  foreach l = Lengths in {
    def l.Name#_r : FromRegister<op, e, mnemonic, l, l.RC, [], l.RC, AnyMask>;
    def l.Name#_m : FromMemory<op, e, mnemonic, l, l.RC, [], unit, AnyMask>;
  }
}

multiclass ECompress<int op, Elements e, string mnemonic, int unit> {
  foreach l = Lengths in {
    def l.Name#_sr : ToRegister<op, e, mnemonic, l, l.RC, AnyMask>;
    def l.Name#_sm : ToMemory<op, e, mnemonic, l, unit, OnlyMask>;
  }
}

// Within each 128 bits.
defm VUNPCKLPS   : EBinary<0x000F14, B32, "vunpcklps">;
defm VUNPCKLPD   : EBinary<0x660F14, B64, "vunpcklpd">;
defm VUNPCKHPS   : EBinary<0x000F15, B32, "vunpckhps">;
defm VUNPCKHPD   : EBinary<0x660F15, B64, "vunpckhpd">;
defm VPUNPCKLDQ  : EBinary<0x660F62, B32, "vpunpckldq">;
defm VPUNPCKLQDQ : EBinary<0x660F6C, B64, "vpunpcklqdq">;
defm VPUNPCKHDQ  : EBinary<0x660F6A, B32, "vpunpckhdq">;
defm VPUNPCKHQDQ : EBinary<0x660F6D, B64, "vpunpckhqdq">;
defm VPERMILPS   : EBinary<0x66380C, B32, "vpermilps">;
defm VPERMILPD   : EBinary<0x66380D, B64, "vpermilpd">;
defm VSHUFPS     : EBinary<0x000FC6, B32, "vshufps", Imm8>;
defm VSHUFPD     : EBinary<0x660FC6, B64, "vshufpd", Imm8>;
defm VPERMILPS   : EUnary<0x663A04, B32, "vpermilps", Imm8>;
defm VPERMILPD   : EUnary<0x663A05, B64, "vpermilpd", Imm8>;
defm VPSHUFD     : EUnary<0x660F70, B32, "vpshufd", Imm8>;
defm VMOVSLDUP   : EUnary<0xF30F12, W0, "vmovsldup">;
defm VMOVSHDUP   : EUnary<0xF30F16, W0, "vmovshdup">;

// Across them. The first source holds the lane numbers; for `vpermi2` the result does.
defm VPERMD     : EBinary<0x663836, B32, "vpermd", lengths = Long>;
defm VPERMQ     : EBinary<0x663836, B64, "vpermq", lengths = Long>;
defm VPERMPS    : EBinary<0x663816, B32, "vpermps", lengths = Long>;
defm VPERMPD    : EBinary<0x663816, B64, "vpermpd", lengths = Long>;
defm VPERMQ     : EUnary<0x663A00, B64, "vpermq", Imm8, lengths = Long>;
defm VPERMPD    : EUnary<0x663A01, B64, "vpermpd", Imm8, lengths = Long>;
defm VPERMI2D   : EBinary<0x663876, B32, "vpermi2d">;
defm VPERMI2Q   : EBinary<0x663876, B64, "vpermi2q">;
defm VPERMI2PS  : EBinary<0x663877, B32, "vpermi2ps">;
defm VPERMI2PD  : EBinary<0x663877, B64, "vpermi2pd">;
defm VPERMT2D   : EBinary<0x66387E, B32, "vpermt2d">;
defm VPERMT2Q   : EBinary<0x66387E, B64, "vpermt2q">;
defm VPERMT2PS  : EBinary<0x66387F, B32, "vpermt2ps">;
defm VPERMT2PD  : EBinary<0x66387F, B64, "vpermt2pd">;
defm VALIGND    : EBinary<0x663A03, B32, "valignd", Imm8>;
defm VALIGNQ    : EBinary<0x663A03, B64, "valignq", Imm8>;
defm VSHUFF32X4 : EBinary<0x663A23, B32, "vshuff32x4", Imm8, lengths = Long>;
defm VSHUFF64X2 : EBinary<0x663A23, B64, "vshuff64x2", Imm8, lengths = Long>;
defm VSHUFI32X4 : EBinary<0x663A43, B32, "vshufi32x4", Imm8, lengths = Long>;
defm VSHUFI64X2 : EBinary<0x663A43, B64, "vshufi64x2", Imm8, lengths = Long>;

// The second source where the mask is on, else the first.
defm VPBLENDMD : EBinary<0x663864, B32, "vpblendmd">;
defm VPBLENDMQ : EBinary<0x663864, B64, "vpblendmq">;
defm VBLENDMPS : EBinary<0x663865, B32, "vblendmps">;
defm VBLENDMPD : EBinary<0x663865, B64, "vblendmpd">;

defm VEXPANDPS   : EExpand<0x663888, W0, "vexpandps", 2>;
defm VEXPANDPD   : EExpand<0x663888, W1, "vexpandpd", 3>;
defm VPEXPANDD   : EExpand<0x663889, W0, "vpexpandd", 2>;
defm VPEXPANDQ   : EExpand<0x663889, W1, "vpexpandq", 3>;
defm VCOMPRESSPS : ECompress<0x66388A, W0, "vcompressps", 2>;
defm VCOMPRESSPD : ECompress<0x66388A, W1, "vcompresspd", 3>;
defm VPCOMPRESSD : ECompress<0x66388B, W0, "vpcompressd", 2>;
defm VPCOMPRESSQ : ECompress<0x66388B, W1, "vpcompressq", 3>;

let Part = HasBWI in {
  defm VPUNPCKLBW : EBinary<0x660F60, W0, "vpunpcklbw">;
  defm VPUNPCKLWD : EBinary<0x660F61, W0, "vpunpcklwd">;
  defm VPUNPCKHBW : EBinary<0x660F68, W0, "vpunpckhbw">;
  defm VPUNPCKHWD : EBinary<0x660F69, W0, "vpunpckhwd">;
  defm VPSHUFB    : EBinary<0x663800, W0, "vpshufb">;
  defm VPERMW     : EBinary<0x66388D, W1, "vpermw">;
  defm VPERMI2W   : EBinary<0x663875, W1, "vpermi2w">;
  defm VPERMT2W   : EBinary<0x66387D, W1, "vpermt2w">;
  defm VPBLENDMB  : EBinary<0x663866, W0, "vpblendmb">;
  defm VPBLENDMW  : EBinary<0x663866, W1, "vpblendmw">;
  defm VPALIGNR   : EBinary<0x663A0F, W0, "vpalignr", Imm8>;
  defm VPSHUFHW   : EUnary<0xF30F70, W0, "vpshufhw", Imm8>;
  defm VPSHUFLW   : EUnary<0xF20F70, W0, "vpshuflw", Imm8>;
}

let Part = HasVBMI in {
  defm VPERMB   : EBinary<0x66388D, W0, "vpermb">;
  defm VPERMI2B : EBinary<0x663875, W0, "vpermi2b">;
  defm VPERMT2B : EBinary<0x66387D, W0, "vpermt2b">;
}

let Part = HasVBMI2 in {
  defm VPEXPANDB   : EExpand<0x663862, W0, "vpexpandb", 0>;
  defm VPEXPANDW   : EExpand<0x663862, W1, "vpexpandw", 1>;
  defm VPCOMPRESSB : ECompress<0x663863, W0, "vpcompressb", 0>;
  defm VPCOMPRESSW : ECompress<0x663863, W1, "vpcompressw", 1>;
}

//===--- Gathers and scatters. They clear their mask. ---===//

def vx128xmem : MemoryOperand<VR128X>;
def vx256xmem : MemoryOperand<VR256X>;
def vx512mem  : MemoryOperand<VR512X>;

// The wider of the indices and the elements fill the length.
class Scattered<Length l, Lane index, Lane e> {
  RegisterClass Data = HoldsBytes[!sub(l.Unit, !lt(e.Bits, index.Bits))];
  Operand Address = [vx128xmem, vx128xmem, vx256xmem, vx512mem][!add(l.Number, !ge(index.Bits, e.Bits))];
}

class IndexedInst<int op, string mnemonic, Length l, Lane e, dag outputs, dag inputs, string operands>
    : X86Inst<outputs, inputs, mnemonic, operands#" \\{$mask\\}",
              (EVEXIndexed OpcodeFields<op>.Numbered, e.Bits, l.Number, e.Unit, $mask, $data, $addr)>,
      Requires<[HasAVX512] # l.Needs> {
  let Cost = 6;
}

multiclass EGather<int op, string mnemonic, Lane index, Lane e> {
  foreach l = Lengths in {
    defvar s = Scattered<l, index, e>;
    let Constraints = "$data = $old, $cleared = $mask, @earlyclobber $data" in
    def l.Name#rm : IndexedInst<op, mnemonic, l, e, (outs s.Data:$data, VKWM:$cleared),
                                (ins s.Data:$old, VKWM:$mask, s.Address:$addr), "$addr, $data">, Loads,
        Gathering<"data", "old", e.Bits, index.Bits, "lane(mask, 1, i)">;
  }
}

multiclass EScatter<int op, string mnemonic, Lane index, Lane e> {
  foreach l = Lengths in {
    defvar s = Scattered<l, index, e>;
    let Constraints = "$cleared = $mask" in
    def l.Name#mr : IndexedInst<op, mnemonic, l, e, (outs VKWM:$cleared),
                                (ins VKWM:$mask, s.Address:$addr, s.Data:$data), "$data, $addr">, Stores,
        Does<EachAddress<"data", e.Bits, index.Bits, "if (lane(mask, 1, i)) write(at, lane(data, "#e.Bits#", i));">.Text
             #" cleared = 0;">;
  }
}

defm VPGATHERDD  : EGather<0x663890, "vpgatherdd", LaneD, LaneD>;
defm VPGATHERDQ  : EGather<0x663890, "vpgatherdq", LaneD, LaneQ>;
defm VPGATHERQD  : EGather<0x663891, "vpgatherqd", LaneQ, LaneD>;
defm VPGATHERQQ  : EGather<0x663891, "vpgatherqq", LaneQ, LaneQ>;
defm VGATHERDPS  : EGather<0x663892, "vgatherdps", LaneD, LaneD>;
defm VGATHERDPD  : EGather<0x663892, "vgatherdpd", LaneD, LaneQ>;
defm VGATHERQPS  : EGather<0x663893, "vgatherqps", LaneQ, LaneD>;
defm VGATHERQPD  : EGather<0x663893, "vgatherqpd", LaneQ, LaneQ>;
defm VPSCATTERDD : EScatter<0x6638A0, "vpscatterdd", LaneD, LaneD>;
defm VPSCATTERDQ : EScatter<0x6638A0, "vpscatterdq", LaneD, LaneQ>;
defm VPSCATTERQD : EScatter<0x6638A1, "vpscatterqd", LaneQ, LaneD>;
defm VPSCATTERQQ : EScatter<0x6638A1, "vpscatterqq", LaneQ, LaneQ>;
defm VSCATTERDPS : EScatter<0x6638A2, "vscatterdps", LaneD, LaneD>;
defm VSCATTERDPD : EScatter<0x6638A2, "vscatterdpd", LaneD, LaneQ>;
defm VSCATTERQPS : EScatter<0x6638A3, "vscatterqps", LaneQ, LaneD>;
defm VSCATTERQPD : EScatter<0x6638A3, "vscatterqpd", LaneQ, LaneQ>;
