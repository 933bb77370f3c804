// AVX-512, as x86-64-v4 has it: F, BW, CD, DQ and VL together, on the first sixteen vector registers.
//
// NAMEZ works on 512 bits. NAMEZ128 and NAMEZ256 exist where VEX has no such instruction, or for their masked forms:
// `k` keeps the inactive lanes of a tied input, and `kz` clears them.

//===--- EVEX ---===//

// `$op` is `Numbered`, and `$length` is 0, 1 or 2. A mask of 0 means none.
def EVEX : EncodingRule<(ins $op, $size, $length, $mask, $zero, $r, $v, $x, $b),
  (seq 0x62,
       (word (inverted (slice $r, 3)), (inverted (slice $x, 3)), (inverted (slice $b, 3)), 0b10, (slice $op, 10, 8)),
       (word (slice $size, 6), (inverted (slice $v, 3, 0)), 0b1, (slice $op, 17, 16)),
       (word (slice $zero, 0), (slice $length, 1, 0), 0b01, (slice $mask, 2, 0)),
       (OpcodeByte $op))>;

def EVEXReg : EncodingRule<(ins $op, $size, $length, $mask, $zero, $reg, $v, $rm),
  (seq (EVEX $op, $size, $length, $mask, $zero, $reg, $v, 0, $rm), (ModRM 3, $reg, $rm))>;

// A short displacement counts in units of what is accessed, which is 2 ** `$unit` bytes.
def EVEXMem : EncodingRule<(ins $op, $size, $length, $vector, $unit, $mask, $zero, $reg, $v, $base, $disp, $index,
                            $scale, $segment),
  (seq (SegmentPrefix $segment), (EVEX $op, $size, $length, $mask, $zero, $reg, $v, $index, $base),
       (AddressBytes $vector, $unit, $reg, $base, $disp, $index, $scale))>;

def vx512mem : MemoryOperand<VR512>;

// A vector of 16, 32 or 64 bytes.
class Length<int number> {
  int Number = number;
  string Name = ["Z128", "Z256", "Z"][number];
  // The register for a half, a quarter or an eighth of it is `Parts[1]` and so on.
  list<RegisterClass> Parts = !foreach(n, [0, 1, 2, 3], [VR128, VR256, VR512][!if(!lt(number, n), 0, !sub(number, n))]);
  RegisterClass RC = Parts[0];
  int Unit = !add(number, 4);
}
def Z128 : Length<0>;
def Z256 : Length<1>;
def Z512 : Length<2>;
defvar Lengths = [Z128, Z256, Z512];

class Masking<string tag, dag operand, string text, dag fields> {
  string Tag = tag;
  dag Operand = operand;
  string Text = text;
  dag Fields = fields;
}
def Unmasked : Masking<"", (ins), "", (ops 0, 0)>;
def Merging  : Masking<"k", (ins VKWM:$mask), " \\{$mask\\}", (ops $mask, 0)>;
def Zeroing  : Masking<"kz", (ins VKWM:$mask), " \\{$mask\\} \\{z\\}", (ops $mask, 1)>;
defvar Maskings = [Unmasked, Merging, Zeroing];

// What is used where a CPU has only the foundation: enough to pass vectors of 512 bits, and the plainest arithmetic.
defvar FoundationMnemonics = [
  "vmovaps", "vmovups", "vinserti64x4", "vinserti32x4", "vextracti64x4", "vextracti32x4", "vpshufd", "vpternlogd",
  "vpmulld", "vcvtdq2ps", "vcvttps2dq", "vcvtdq2pd", "vcvttpd2dq", "vcvtps2pd", "vcvtpd2ps", "vpbroadcastd",
  "vpbroadcastq", "vpermd", "vpermq", "vpaddd", "vpaddq", "vpsubd", "vpsubq", "vpandd", "vpandq", "vpandnd", "vpandnq",
  "vpord", "vporq", "vpxord", "vpxorq", "vpslld", "vpsllq", "vpsrld", "vpsrlq", "vpsrad", "vpsraq", "vaddps", "vaddpd",
  "vsubps", "vsubpd", "vmulps", "vmulpd", "vdivps", "vdivpd", "vsqrtps", "vsqrtpd", "vfmadd213ps", "vfmadd213pd",
  "vfnmadd213ps", "vfnmadd213pd"];
defvar FoundationWords = " "#!interleave(FoundationMnemonics, " ")#" ";

// `fields` is `(ops REG, V, RM)`. `unit` is that of `EVEXMem`, or -1 if RM is a register.
class EVEXInst<Length l, Masking m, int op, int size, int unit, string mnemonic, dag outputs, dag inputs,
               string operands,
               dag fields, Trailer t = NoTrailer, bit isGather = false>
    : X86Inst<outputs, !con(m.Operand, inputs, t.Operand), mnemonic, t.Text#operands#m.Text,
              (seq !setdagop(!con((ops OpcodeFields<op>.Numbered, size, l.Number),
                                  !if(!lt(unit, 0), (ops), (ops isGather, unit)),
                                  m.Fields, fields),
                             !if(!lt(unit, 0), EVEXReg, EVEXMem)),
                   t.Encoding)>,
      Requires<[!if(!and(!eq(l, Z512), !eq(m, Unmasked), !ge(!find(FoundationWords, " "#mnemonic#" "), 0)),
                    HasAVX512, HasV4)]>;

// One that writes a vector.
class EVEXResult<Length l, Masking m, int op, int size, int unit, string mnemonic, RegisterClass dst, dag inputs,
                 string sources,
                 dag fields, Trailer t = NoTrailer, bit isGather = false>
    : EVEXInst<l, m, op, size, unit, mnemonic, (outs dst:$dst), inputs, sources#", $dst", fields, t, isGather> {
  let InOperandList = !con(!if(!eq(m, Merging), (ins dst:$old), (ins)), m.Operand, inputs, t.Operand);
  let Constraints = !if(!eq(m, Merging), "$dst = $old", "");
  let mayLoad = !ge(unit, 0);
}

// Which forms an operation has.
class Coverage<list<Length> plain, list<Length> masked> {
  list<Length> Plain = plain;
  list<Length> Masked = masked;
}
// VEX has it too, or not; and with or without masks.
def Old       : Coverage<[Z512], []>;
def OldMasked : Coverage<[Z512], Lengths>;
def New       : Coverage<Lengths, []>;
def NewMasked : Coverage<Lengths, Lengths>;

multiclass EVEXBinary<int op, int size, string mnemonic, Coverage forms = Old, Trailer t = NoTrailer> {
  foreach l = forms.Plain in {
    def l.Name#rr#t.Tag : EVEXResult<l, Unmasked, op, size, -1, mnemonic, l.RC, (ins l.RC:$src1, l.RC:$src2),
                                     "$src2, $src1", (ops $dst, $src1, $src2), t>;
    def l.Name#rm#t.Tag : EVEXResult<l, Unmasked, op, size, l.Unit, mnemonic, l.RC, (ins l.RC:$src1, mem:$addr),
                                     "$addr, $src1", (ops $dst, $src1, $addr), t>;
  }
  foreach l = forms.Masked in
  foreach m = [Merging, Zeroing] in
    def l.Name#rr#t.Tag#m.Tag : EVEXResult<l, m, op, size, -1, mnemonic, l.RC, (ins l.RC:$src1, l.RC:$src2),
                                           "$src2, $src1", (ops $dst, $src1, $src2), t>;
}

// The source and the result are `from` and `to` of the length's `Parts`.
multiclass EVEXUnary<int op, int size, string mnemonic, Coverage forms = Old, int from = 0, int to = 0,
                     Trailer t = NoTrailer> {
  foreach l = forms.Plain in {
    def l.Name#rr#t.Tag : EVEXResult<l, Unmasked, op, size, -1, mnemonic, l.Parts[to], (ins l.Parts[from]:$src), "$src",
                                     (ops $dst, 0, $src), t>;
    if !not(to) then
    def l.Name#rm#t.Tag : EVEXResult<l, Unmasked, op, size, !sub(l.Unit, from), mnemonic, l.RC, (ins mem:$addr),
                                     "$addr", (ops $dst, 0, $addr), t>;
  }
}

// One width of integer lanes.
class Lane<string letter, int width> {
  string Letter = letter;
  string Name = !toupper(letter);
  int Bits = width;
  int Unit = !logtwo(!div(width, 8));
  // The W bit tells words from bytes, and quadwords from doublewords.
  int Size = !if(!and(Unit, 1), 64, 32);
  bit IsSmall = !lt(width, 32);
}
def LaneB : Lane<"b", 8>;
def LaneW : Lane<"w", 16>;
def LaneD : Lane<"d", 32>;
def LaneQ : Lane<"q", 64>;
defvar Lanes = [LaneB, LaneW, LaneD, LaneQ];
defvar LargeLanes = [LaneD, LaneQ];

//===--- Mask registers ---===//

class MaskInst<int op, int size, int length, string mnemonic, dag outputs, dag inputs, string operands,
               EncodingRule rule, dag fields>
    : X86Inst<outputs, inputs, mnemonic, operands,
              !setdagop(!con((ops OpcodeFields<op>.Numbered, size, length), fields), rule)>,
      Requires<[HasV4]>;

// The prefix and the W bit tell the width of a mask.
class MaskWidth<Lane e> {
  int Prefix = !if(!and(e.Unit, 1), 0x000F00, 0x660F00);
  int Size = !if(e.IsSmall, 32, 64);
}

multiclass MaskMove<Lane e, string mnemonic> {
  defvar k = MaskWidth<e>;
  let isMoveReg = !eq(e, LaneQ) in
  def kk : MaskInst<!or(k.Prefix, 0x90), k.Size, 0, mnemonic, (outs VK:$dst), (ins VK:$src), "$src, $dst", VEXReg,
                    (ops $dst, 0, $src)>;
  def km : MaskInst<!or(k.Prefix, 0x90), k.Size, 0, mnemonic, (outs VK:$dst), (ins mem:$addr), "$addr, $dst", VEXMem,
                    (ops $dst, 0, $addr)>, Loads;
  def mk : MaskInst<!or(k.Prefix, 0x91), k.Size, 0, mnemonic, (outs), (ins mem:$addr, VK:$src), "$src, $addr", VEXMem,
                    (ops $src, 0, $addr)>, Stores;

  defvar transfer = !if(e.IsSmall, k.Prefix, 0xF20F00);
  defvar w = !if(!eq(e, LaneQ), W64, W32);
  def kr : MaskInst<!or(transfer, 0x92), w.Bits, 0, mnemonic, (outs VK:$dst), (ins w.RC:$src), "$src, $dst", VEXReg,
                    (ops $dst, 0, $src)>;
  def rk : MaskInst<!or(transfer, 0x93), w.Bits, 0, mnemonic, (outs w.RC:$dst), (ins VK:$src), "$src, $dst", VEXReg,
                    (ops $dst, 0, $src)>;
}

class MaskNot<Lane e, string mnemonic>
    : MaskInst<!or(MaskWidth<e>.Prefix, 0x44), MaskWidth<e>.Size, 0, mnemonic, (outs VK:$dst), (ins VK:$src),
               "$src, $dst", VEXReg, (ops $dst, 0, $src)>;
class MaskTest<int op, Lane e, string mnemonic>
    : MaskInst<!or(MaskWidth<e>.Prefix, op), MaskWidth<e>.Size, 0, mnemonic, (outs), (ins VK:$src1, VK:$src2),
               "$src2, $src1", VEXReg, (ops $src1, 0, $src2)> {
  let Defs = [EFLAGS];
}
class MaskBinary<int op, Lane e, string mnemonic>
    : MaskInst<!or(MaskWidth<e>.Prefix, op), MaskWidth<e>.Size, 1, mnemonic, (outs VK:$dst), (ins VK:$src1, VK:$src2),
               "$src2, $src1, $dst", VEXReg, (ops $dst, $src1, $src2)>;

defm KMOVB : MaskMove<LaneB, "kmovb">;
defm KMOVW : MaskMove<LaneW, "kmovw">;
defm KMOVD : MaskMove<LaneD, "kmovd">;
defm KMOVQ : MaskMove<LaneQ, "kmovq">;

def KNOTBkk    : MaskNot<LaneB, "knotb">;
def KNOTWkk    : MaskNot<LaneW, "knotw">;
def KNOTDkk    : MaskNot<LaneD, "knotd">;
def KNOTQkk    : MaskNot<LaneQ, "knotq">;
def KORTESTBkk : MaskTest<0x98, LaneB, "kortestb">;
def KORTESTWkk : MaskTest<0x98, LaneW, "kortestw">;
def KORTESTDkk : MaskTest<0x98, LaneD, "kortestd">;
def KORTESTQkk : MaskTest<0x98, LaneQ, "kortestq">;
def KANDBkk    : MaskBinary<0x41, LaneB, "kandb">;
def KANDWkk    : MaskBinary<0x41, LaneW, "kandw">;
def KANDDkk    : MaskBinary<0x41, LaneD, "kandd">;
def KANDQkk    : MaskBinary<0x41, LaneQ, "kandq">;
def KANDNBkk   : MaskBinary<0x42, LaneB, "kandnb">;
def KANDNWkk   : MaskBinary<0x42, LaneW, "kandnw">;
def KANDNDkk   : MaskBinary<0x42, LaneD, "kandnd">;
def KANDNQkk   : MaskBinary<0x42, LaneQ, "kandnq">;
def KORBkk     : MaskBinary<0x45, LaneB, "korb">;
def KORWkk     : MaskBinary<0x45, LaneW, "korw">;
def KORDkk     : MaskBinary<0x45, LaneD, "kord">;
def KORQkk     : MaskBinary<0x45, LaneQ, "korq">;
def KXNORBkk   : MaskBinary<0x46, LaneB, "kxnorb">;
def KXNORWkk   : MaskBinary<0x46, LaneW, "kxnorw">;
def KXNORDkk   : MaskBinary<0x46, LaneD, "kxnord">;
def KXNORQkk   : MaskBinary<0x46, LaneQ, "kxnorq">;
def KXORBkk    : MaskBinary<0x47, LaneB, "kxorb">;
def KXORWkk    : MaskBinary<0x47, LaneW, "kxorw"> { let Predicates = [HasAVX512]; }
def KXORDkk    : MaskBinary<0x47, LaneD, "kxord">;
def KXORQkk    : MaskBinary<0x47, LaneQ, "kxorq">;

let isCodeGenOnly = true, isReMaterializable = true in
def KSET1 : MaskInst<0x0F46, 64, 1, "kxnorq", (outs VK:$dst), (ins), "%k0, %k0, $dst", VEXReg, (ops $dst, 0, 0)>;

def intcc : Operand<i32> { let Names = ["eq", "lt", "le", "?", "neq", "nlt", "nle"]; }
def IntCond : Trailer<"i", (ins intcc:$cc), "", (word 0b00000, (slice $cc, 2, 0))>;

// A mask on a comparison is and-ed with its result.
multiclass ToMask<int op, int size, string mnemonic, Trailer t> {
  foreach l = Lengths in
  foreach m = [Unmasked, Merging] in {
    def l.Name#rr#t.Tag#m.Tag : EVEXInst<l, m, op, size, -1, mnemonic, (outs VK:$dst), (ins l.RC:$src1, l.RC:$src2),
                                         "$src2, $src1, $dst", (ops $dst, $src1, $src2), t>;
    def l.Name#rm#t.Tag#m.Tag : EVEXInst<l, m, op, size, l.Unit, mnemonic, (outs VK:$dst), (ins l.RC:$src1, mem:$addr),
                                         "$addr, $src1, $dst", (ops $dst, $src1, $addr), t>, Loads;
  }
}

defm VPCMPB  : ToMask<0x663A3F, 32, "vpcmp${cc}b", IntCond>;
defm VPCMPW  : ToMask<0x663A3F, 64, "vpcmp${cc}w", IntCond>;
defm VPCMPD  : ToMask<0x663A1F, 32, "vpcmp${cc}d", IntCond>;
defm VPCMPQ  : ToMask<0x663A1F, 64, "vpcmp${cc}q", IntCond>;
defm VPCMPUB : ToMask<0x663A3E, 32, "vpcmp${cc}ub", IntCond>;
defm VPCMPUW : ToMask<0x663A3E, 64, "vpcmp${cc}uw", IntCond>;
defm VPCMPUD : ToMask<0x663A1E, 32, "vpcmp${cc}ud", IntCond>;
defm VPCMPUQ : ToMask<0x663A1E, 64, "vpcmp${cc}uq", IntCond>;
defm VCMPPS  : ToMask<0x000FC2, 32, "vcmp${cc}ps", AVXCond>;
defm VCMPPD  : ToMask<0x660FC2, 64, "vcmp${cc}pd", AVXCond>;

multiclass FromMask<int op, int size, string mnemonic> {
  foreach l = Lengths in
    def l.Name#rk : EVEXResult<l, Unmasked, op, size, -1, mnemonic, l.RC, (ins VK:$src), "$src", (ops $dst, 0, $src)>;
}
multiclass TopBits<int op, int size, string mnemonic> {
  foreach l = Lengths in
    def l.Name#kr : EVEXResult<l, Unmasked, op, size, -1, mnemonic, VK, (ins l.RC:$src), "$src", (ops $dst, 0, $src)>;
}

defm VPMOVM2B : FromMask<0xF33828, 32, "vpmovm2b">;
defm VPMOVM2W : FromMask<0xF33828, 64, "vpmovm2w">;
defm VPMOVM2D : FromMask<0xF33838, 32, "vpmovm2d">;
defm VPMOVM2Q : FromMask<0xF33838, 64, "vpmovm2q">;
defm VPMOVB2M : TopBits<0xF33829, 32, "vpmovb2m">;
defm VPMOVW2M : TopBits<0xF33829, 64, "vpmovw2m">;
defm VPMOVD2M : TopBits<0xF33839, 32, "vpmovd2m">;
defm VPMOVQ2M : TopBits<0xF33839, 64, "vpmovq2m">;

//===--- Moves ---===//

multiclass EVEXMove<int load, int store, int size, string mnemonic, list<Length> lengths, list<Masking> maskings> {
  foreach l = lengths in
  foreach m = maskings in {
    let isMoveReg = !eq(mnemonic, "vmovaps") in
    def l.Name#rr#m.Tag : EVEXResult<l, m, load, size, -1, mnemonic, l.RC, (ins l.RC:$src), "$src",
                                     (ops $dst, 0, $src)>;
    def l.Name#rm#m.Tag : EVEXResult<l, m, load, size, l.Unit, mnemonic, l.RC, (ins mem:$addr), "$addr",
                                     (ops $dst, 0, $addr)>;
    if !ne(m, Zeroing) then
    def l.Name#mr#m.Tag : EVEXInst<l, m, store, size, l.Unit, mnemonic, (outs), (ins mem:$addr, l.RC:$src),
                                   "$src, $addr", (ops $src, 0, $addr)>, Stores;
  }
}

defm VMOVAPS : EVEXMove<0x0F28, 0x0F29, 32, "vmovaps", [Z512], [Unmasked]>;
defm VMOVUPS : EVEXMove<0x0F10, 0x0F11, 32, "vmovups", [Z512], [Unmasked]>;

defm VMOVDQU8  : EVEXMove<0xF20F6F, 0xF20F7F, 32, "vmovdqu8", Lengths, Maskings>;
defm VMOVDQU16 : EVEXMove<0xF20F6F, 0xF20F7F, 64, "vmovdqu16", Lengths, Maskings>;
defm VMOVDQU32 : EVEXMove<0xF30F6F, 0xF30F7F, 32, "vmovdqu32", Lengths, Maskings>;
defm VMOVDQU64 : EVEXMove<0xF30F6F, 0xF30F7F, 64, "vmovdqu64", Lengths, Maskings>;

multiclass EVEXBroadcast<int op, int fromInteger, Lane e, string mnemonic> {
  defvar w = !if(!eq(e, LaneQ), W64, W32);
  def Zrr : EVEXResult<Z512, Unmasked, op, w.Bits, -1, mnemonic, VR512, (ins VR128:$src), "$src", (ops $dst, 0, $src)>;
  def Zrm : EVEXResult<Z512, Unmasked, op, w.Bits, e.Unit, mnemonic, VR512, (ins mem:$addr), "$addr",
                       (ops $dst, 0, $addr)>;
  foreach l = Lengths in
    def r#l.Name#rr : EVEXResult<l, Unmasked, fromInteger, w.Bits, -1, mnemonic, l.RC, (ins w.RC:$src), "$src",
                                 (ops $dst, 0, $src)>;
}

// The second source where the mask is on, else the first.
multiclass EVEXBlend<int op, int size, string mnemonic> {
  foreach l = Lengths in
    def l.Name#rrk : EVEXInst<l, Merging, op, size, -1, mnemonic, (outs l.RC:$dst), (ins l.RC:$src1, l.RC:$src2),
                              "$src2, $src1, $dst", (ops $dst, $src1, $src2)>;
}

defm VPBROADCASTB : EVEXBroadcast<0x663878, 0x66387A, LaneB, "vpbroadcastb">;
defm VPBROADCASTW : EVEXBroadcast<0x663879, 0x66387B, LaneW, "vpbroadcastw">;
defm VPBROADCASTD : EVEXBroadcast<0x663858, 0x66387C, LaneD, "vpbroadcastd">;
defm VPBROADCASTQ : EVEXBroadcast<0x663859, 0x66387C, LaneQ, "vpbroadcastq">;
defm VPBLENDMB    : EVEXBlend<0x663866, 32, "vpblendmb">;
defm VPBLENDMW    : EVEXBlend<0x663866, 64, "vpblendmw">;
defm VPBLENDMD    : EVEXBlend<0x663864, 32, "vpblendmd">;
defm VPBLENDMQ    : EVEXBlend<0x663864, 64, "vpblendmq">;

def VINSERTI64X4Zrri  : EVEXResult<Z512, Unmasked, 0x663A3A, 64, -1, "vinserti64x4", VR512,
                                   (ins VR512:$src1, VR256:$src2), "$src2, $src1", (ops $dst, $src1, $src2), Imm8>;
def VINSERTI32X4Zrri  : EVEXResult<Z512, Unmasked, 0x663A38, 32, -1, "vinserti32x4", VR512,
                                   (ins VR512:$src1, VR128:$src2), "$src2, $src1", (ops $dst, $src1, $src2), Imm8>;
def VEXTRACTI64X4Zrri : EVEXResult<Z512, Unmasked, 0x663A3B, 64, -1, "vextracti64x4", VR256, (ins VR512:$src), "$src",
                                   (ops $src, 0, $dst), Imm8>;
def VEXTRACTI32X4Zrri : EVEXResult<Z512, Unmasked, 0x663A39, 32, -1, "vextracti32x4", VR128, (ins VR512:$src), "$src",
                                   (ops $src, 0, $dst), Imm8>;

// The first source holds the lane numbers.
defm VPERMW : EVEXBinary<0x66388D, 64, "vpermw", New>;
defm VPERMD : EVEXBinary<0x663836, 32, "vpermd">;
defm VPERMQ : EVEXBinary<0x663836, 64, "vpermq", Coverage<[Z256, Z512], []>>;
defm VPSHUFB : EVEXBinary<0x663800, 32, "vpshufb">;
defm VPSHUFD : EVEXUnary<0x660F70, 32, "vpshufd", Old, 0, 0, Imm8>;

// These clear their mask. The wider of the indices and the elements fill the length.
class Scattered<Length l, Lane index, Lane e> {
  RegisterClass Data = l.Parts[!lt(e.Bits, index.Bits)];
  Operand Address = [vx128mem, vx256mem, vx512mem][!sub(l.Number, !and(!lt(index.Bits, e.Bits), !gt(l.Number, 0)))];
}

multiclass EVEXGather<int op, Lane index, Lane e, string mnemonic> {
  foreach l = Lengths in {
    defvar s = Scattered<l, index, e>;
    def l.Name#rm : EVEXResult<l, Merging, op, e.Bits, e.Unit, mnemonic, s.Data, (ins s.Address:$addr), "$addr",
                               (ops $dst, 0, $addr), NoTrailer, true> {
      let OutOperandList = (outs s.Data:$dst, VKWM:$cleared);
      let Constraints = "$dst = $old, $cleared = $mask, @earlyclobber $dst";
      let Cost = 6;
    }
  }
}

multiclass EVEXScatter<int op, Lane index, Lane e, string mnemonic> {
  foreach l = Lengths in {
    defvar s = Scattered<l, index, e>;
    def l.Name#mr : EVEXInst<l, Merging, op, e.Bits, e.Unit, mnemonic, (outs VKWM:$cleared),
                             (ins s.Address:$addr, s.Data:$src), "$src, $addr", (ops $src, 0, $addr), NoTrailer, true>,
                    Stores {
      let Constraints = "$cleared = $mask";
      let Cost = 6;
    }
  }
}

defm VPGATHERDD  : EVEXGather<0x663890, LaneD, LaneD, "vpgatherdd">;
defm VPGATHERDQ  : EVEXGather<0x663890, LaneD, LaneQ, "vpgatherdq">;
defm VPGATHERQD  : EVEXGather<0x663891, LaneQ, LaneD, "vpgatherqd">;
defm VPGATHERQQ  : EVEXGather<0x663891, LaneQ, LaneQ, "vpgatherqq">;
defm VPSCATTERDD : EVEXScatter<0x6638A0, LaneD, LaneD, "vpscatterdd">;
defm VPSCATTERDQ : EVEXScatter<0x6638A0, LaneD, LaneQ, "vpscatterdq">;
defm VPSCATTERQD : EVEXScatter<0x6638A1, LaneQ, LaneD, "vpscatterqd">;
defm VPSCATTERQQ : EVEXScatter<0x6638A1, LaneQ, LaneQ, "vpscatterqq">;

//===--- Integer arithmetic ---===//

defm VPADDB   : EVEXBinary<0x660FFC, 32, "vpaddb", OldMasked>;
defm VPADDW   : EVEXBinary<0x660FFD, 32, "vpaddw", OldMasked>;
defm VPADDD   : EVEXBinary<0x660FFE, 32, "vpaddd", OldMasked>;
defm VPADDQ   : EVEXBinary<0x660FD4, 64, "vpaddq", OldMasked>;
defm VPSUBB   : EVEXBinary<0x660FF8, 32, "vpsubb", OldMasked>;
defm VPSUBW   : EVEXBinary<0x660FF9, 32, "vpsubw", OldMasked>;
defm VPSUBD   : EVEXBinary<0x660FFA, 32, "vpsubd", OldMasked>;
defm VPSUBQ   : EVEXBinary<0x660FFB, 64, "vpsubq", OldMasked>;
defm VPMULLW  : EVEXBinary<0x660FD5, 32, "vpmullw", OldMasked>;
defm VPMULLD  : EVEXBinary<0x663840, 32, "vpmulld", OldMasked>;
defm VPMULLQ  : EVEXBinary<0x663840, 64, "vpmullq", NewMasked>;
defm VPANDD   : EVEXBinary<0x660FDB, 32, "vpandd", NewMasked>;
defm VPANDQ   : EVEXBinary<0x660FDB, 64, "vpandq", NewMasked>;
defm VPANDND  : EVEXBinary<0x660FDF, 32, "vpandnd", New>;
defm VPANDNQ  : EVEXBinary<0x660FDF, 64, "vpandnq", New>;
defm VPORD    : EVEXBinary<0x660FEB, 32, "vpord", NewMasked>;
defm VPORQ    : EVEXBinary<0x660FEB, 64, "vporq", NewMasked>;
defm VPXORD   : EVEXBinary<0x660FEF, 32, "vpxord", NewMasked>;
defm VPXORQ   : EVEXBinary<0x660FEF, 64, "vpxorq", NewMasked>;
defm VPMINSB  : EVEXBinary<0x663838, 32, "vpminsb">;
defm VPMINSW  : EVEXBinary<0x660FEA, 32, "vpminsw">;
defm VPMINSD  : EVEXBinary<0x663839, 32, "vpminsd">;
defm VPMINSQ  : EVEXBinary<0x663839, 64, "vpminsq", New>;
defm VPMAXSB  : EVEXBinary<0x66383C, 32, "vpmaxsb">;
defm VPMAXSW  : EVEXBinary<0x660FEE, 32, "vpmaxsw">;
defm VPMAXSD  : EVEXBinary<0x66383D, 32, "vpmaxsd">;
defm VPMAXSQ  : EVEXBinary<0x66383D, 64, "vpmaxsq", New>;
defm VPMINUB  : EVEXBinary<0x660FDA, 32, "vpminub">;
defm VPMINUW  : EVEXBinary<0x66383A, 32, "vpminuw">;
defm VPMINUD  : EVEXBinary<0x66383B, 32, "vpminud">;
defm VPMINUQ  : EVEXBinary<0x66383B, 64, "vpminuq", New>;
defm VPMAXUB  : EVEXBinary<0x660FDE, 32, "vpmaxub">;
defm VPMAXUW  : EVEXBinary<0x66383E, 32, "vpmaxuw">;
defm VPMAXUD  : EVEXBinary<0x66383F, 32, "vpmaxud">;
defm VPMAXUQ  : EVEXBinary<0x66383F, 64, "vpmaxuq", New>;
defm VPADDSB  : EVEXBinary<0x660FEC, 32, "vpaddsb">;
defm VPADDSW  : EVEXBinary<0x660FED, 32, "vpaddsw">;
defm VPADDUSB : EVEXBinary<0x660FDC, 32, "vpaddusb">;
defm VPADDUSW : EVEXBinary<0x660FDD, 32, "vpaddusw">;
defm VPSUBSB  : EVEXBinary<0x660FE8, 32, "vpsubsb">;
defm VPSUBSW  : EVEXBinary<0x660FE9, 32, "vpsubsw">;
defm VPSUBUSB : EVEXBinary<0x660FD8, 32, "vpsubusb">;
defm VPSUBUSW : EVEXBinary<0x660FD9, 32, "vpsubusw">;
defm VPSLLVD  : EVEXBinary<0x663847, 32, "vpsllvd">;
defm VPSLLVQ  : EVEXBinary<0x663847, 64, "vpsllvq">;
defm VPSRLVD  : EVEXBinary<0x663845, 32, "vpsrlvd">;
defm VPSRLVQ  : EVEXBinary<0x663845, 64, "vpsrlvq">;
defm VPSRAVD  : EVEXBinary<0x663846, 32, "vpsravd">;
defm VPSRAVQ  : EVEXBinary<0x663846, 64, "vpsravq", New>;
defm VPROLVD  : EVEXBinary<0x663815, 32, "vprolvd", New>;
defm VPROLVQ  : EVEXBinary<0x663815, 64, "vprolvq", New>;
defm VPRORVD  : EVEXBinary<0x663814, 32, "vprorvd", New>;
defm VPRORVQ  : EVEXBinary<0x663814, 64, "vprorvq", New>;
defm VPSLLVW  : EVEXBinary<0x663812, 64, "vpsllvw", New>;
defm VPSRLVW  : EVEXBinary<0x663810, 64, "vpsrlvw", New>;
defm VPSRAVW  : EVEXBinary<0x663811, 64, "vpsravw", New>;
defm VPMULHW  : EVEXBinary<0x660FE5, 32, "vpmulhw">;
defm VPMULHUW : EVEXBinary<0x660FE4, 32, "vpmulhuw">;

defm VPABSB   : EVEXUnary<0x66381C, 32, "vpabsb">;
defm VPABSW   : EVEXUnary<0x66381D, 32, "vpabsw">;
defm VPABSD   : EVEXUnary<0x66381E, 32, "vpabsd">;
defm VPABSQ   : EVEXUnary<0x66381F, 64, "vpabsq", New>;
defm VPLZCNTD : EVEXUnary<0x663844, 32, "vplzcntd", New>;
defm VPLZCNTQ : EVEXUnary<0x663844, 64, "vplzcntq", New>;

multiclass EVEXShift<int op, int digit, int size, string mnemonic, Coverage forms = Old> {
  foreach l = forms.Plain in
    def l.Name#ri : EVEXResult<l, Unmasked, op, size, -1, mnemonic, l.RC, (ins l.RC:$src), "$src",
                               (ops digit, $dst, $src), Imm8>;
}

defm VPSLLW : EVEXShift<0x660F71, 6, 32, "vpsllw">;
defm VPSLLD : EVEXShift<0x660F72, 6, 32, "vpslld">;
defm VPSLLQ : EVEXShift<0x660F73, 6, 64, "vpsllq">;
defm VPSRLW : EVEXShift<0x660F71, 2, 32, "vpsrlw">;
defm VPSRLD : EVEXShift<0x660F72, 2, 32, "vpsrld">;
defm VPSRLQ : EVEXShift<0x660F73, 2, 64, "vpsrlq">;
defm VPSRAW : EVEXShift<0x660F71, 4, 32, "vpsraw">;
defm VPSRAD : EVEXShift<0x660F72, 4, 32, "vpsrad">;
defm VPSRAQ : EVEXShift<0x660F72, 4, 64, "vpsraq", New>;
defm VPROLD : EVEXShift<0x660F72, 1, 32, "vprold", New>;
defm VPROLQ : EVEXShift<0x660F72, 1, 64, "vprolq", New>;

// Any function of three bits: the immediate is its truth table.
foreach l = Lengths in
  def VPTERNLOGD#l.Name#rri : EVEXInst<l, Unmasked, 0x663A25, 32, -1, "vpternlogd", (outs l.RC:$dst),
                                       (ins l.RC:$src1, l.RC:$src2, l.RC:$src3),
                                       "$src3, $src2, $dst", (ops $dst, $src2, $src3), Imm8>, Tied;

multiclass EVEXTruncation<int op, string mnemonic, int part> {
  foreach l = Lengths in
    def l.Name#rr : EVEXResult<l, Unmasked, op, 32, -1, mnemonic, l.Parts[part], (ins l.RC:$src), "$src",
                               (ops $src, 0, $dst)>;
}

defm VPMOVSXBW : EVEXUnary<0x663820, 32, "vpmovsxbw", Old, 1>;
defm VPMOVSXBD : EVEXUnary<0x663821, 32, "vpmovsxbd", Old, 2>;
defm VPMOVSXBQ : EVEXUnary<0x663822, 32, "vpmovsxbq", Old, 3>;
defm VPMOVSXWD : EVEXUnary<0x663823, 32, "vpmovsxwd", Old, 1>;
defm VPMOVSXWQ : EVEXUnary<0x663824, 32, "vpmovsxwq", Old, 2>;
defm VPMOVSXDQ : EVEXUnary<0x663825, 32, "vpmovsxdq", Old, 1>;
defm VPMOVZXBW : EVEXUnary<0x663830, 32, "vpmovzxbw", Old, 1>;
defm VPMOVZXBD : EVEXUnary<0x663831, 32, "vpmovzxbd", Old, 2>;
defm VPMOVZXBQ : EVEXUnary<0x663832, 32, "vpmovzxbq", Old, 3>;
defm VPMOVZXWD : EVEXUnary<0x663833, 32, "vpmovzxwd", Old, 1>;
defm VPMOVZXWQ : EVEXUnary<0x663834, 32, "vpmovzxwq", Old, 2>;
defm VPMOVZXDQ : EVEXUnary<0x663835, 32, "vpmovzxdq", Old, 1>;
defm VPMOVWB   : EVEXTruncation<0xF33830, "vpmovwb", 1>;
defm VPMOVDB   : EVEXTruncation<0xF33831, "vpmovdb", 2>;
defm VPMOVQB   : EVEXTruncation<0xF33832, "vpmovqb", 3>;
defm VPMOVDW   : EVEXTruncation<0xF33833, "vpmovdw", 1>;
defm VPMOVQW   : EVEXTruncation<0xF33834, "vpmovqw", 2>;
defm VPMOVQD   : EVEXTruncation<0xF33835, "vpmovqd", 1>;

//===--- Floating point ---===//

defm VADDPS      : EVEXBinary<0x000F58, 32, "vaddps", OldMasked>;
defm VADDPD      : EVEXBinary<0x660F58, 64, "vaddpd", OldMasked>;
defm VMULPS      : EVEXBinary<0x000F59, 32, "vmulps", OldMasked>;
defm VMULPD      : EVEXBinary<0x660F59, 64, "vmulpd", OldMasked>;
defm VSUBPS      : EVEXBinary<0x000F5C, 32, "vsubps", OldMasked>;
defm VSUBPD      : EVEXBinary<0x660F5C, 64, "vsubpd", OldMasked>;
defm VRNDSCALEPS : EVEXUnary<0x663A08, 32, "vrndscaleps", Old, 0, 0, Imm8>;
defm VRNDSCALEPD : EVEXUnary<0x663A09, 64, "vrndscalepd", Old, 0, 0, Imm8>;
defm VRCP14PS    : EVEXUnary<0x66384C, 32, "vrcp14ps", New>;
defm VRCP14PD    : EVEXUnary<0x66384C, 64, "vrcp14pd", New>;
let Cost = 10 in {
  defm VDIVPS  : EVEXBinary<0x000F5E, 32, "vdivps", OldMasked>;
  defm VDIVPD  : EVEXBinary<0x660F5E, 64, "vdivpd", OldMasked>;
  defm VSQRTPS : EVEXUnary<0x000F51, 32, "vsqrtps">;
  defm VSQRTPD : EVEXUnary<0x660F51, 64, "vsqrtpd">;
}

class EVEXFused<int op, int size, string mnemonic>
    : EVEXInst<Z512, Unmasked, op, size, -1, mnemonic, (outs VR512:$dst), (ins VR512:$src1, VR512:$src2, VR512:$src3),
               "$src3, $src2, $dst", (ops $dst, $src2, $src3)>, Tied {
  let isCommutable = true;
}

def VFMADD213PSZr  : EVEXFused<0x6638A8, 32, "vfmadd213ps">;
def VFMADD213PDZr  : EVEXFused<0x6638A8, 64, "vfmadd213pd">;
def VFNMADD213PSZr : EVEXFused<0x6638AC, 32, "vfnmadd213ps">;
def VFNMADD213PDZr : EVEXFused<0x6638AC, 64, "vfnmadd213pd">;

defm VCVTDQ2PS   : EVEXUnary<0x000F5B, 32, "vcvtdq2ps">;
defm VCVTTPS2DQ  : EVEXUnary<0xF30F5B, 32, "vcvttps2dq">;
defm VCVTUDQ2PS  : EVEXUnary<0xF20F7A, 32, "vcvtudq2ps", New>;
defm VCVTTPS2UDQ : EVEXUnary<0x000F78, 32, "vcvttps2udq", New>;
defm VCVTQQ2PD   : EVEXUnary<0xF30FE6, 64, "vcvtqq2pd", New>;
defm VCVTUQQ2PD  : EVEXUnary<0xF30F7A, 64, "vcvtuqq2pd", New>;
defm VCVTTPD2QQ  : EVEXUnary<0x660F7A, 64, "vcvttpd2qq", New>;
defm VCVTTPD2UQQ : EVEXUnary<0x660F78, 64, "vcvttpd2uqq", New>;
defm VCVTDQ2PD   : EVEXUnary<0xF30FE6, 32, "vcvtdq2pd", Old, 1>;
defm VCVTUDQ2PD  : EVEXUnary<0xF30F7A, 32, "vcvtudq2pd", New, 1>;
defm VCVTPS2PD   : EVEXUnary<0x000F5A, 32, "vcvtps2pd", Old, 1>;
defm VCVTPD2PS   : EVEXUnary<0x660F5A, 64, "vcvtpd2ps", Old, 0, 1>;
defm VCVTTPD2DQ  : EVEXUnary<0x660FE6, 64, "vcvttpd2dq", Old, 0, 1>;
defm VCVTTPD2UDQ : EVEXUnary<0x000F78, 64, "vcvttpd2udq", New, 0, 1>;
