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
defvar FoundationMnemonics =
    ["movaps", "movups", "inserti64x4", "inserti32x4", "extracti64x4", "extracti32x4", "pshufd", "pternlogd", "pmulld",
     "cvtdq2ps", "cvttps2dq", "cvtdq2pd", "cvttpd2dq", "cvtps2pd", "cvtpd2ps"]
  # !listflatten(!foreach(stem, ["pbroadcast", "perm", "padd", "psub", "pand", "pandn", "por", "pxor", "psll", "psrl", "psra"],
                          [stem#"d", stem#"q"]))
  # !listflatten(!foreach(stem, ["add", "sub", "mul", "div", "sqrt", "fmadd213", "fnmadd213"], [stem#"ps", stem#"pd"]));
defvar FoundationWords = " "#!interleave(FoundationMnemonics, " ")#" ";

// `fields` is `(ops REG, V, RM)`. `unit` is that of `EVEXMem`, or -1 if RM is a register.
class EVEXInst<Length l, Masking m, int op, int size, int unit, string mnemonic, dag outputs, dag inputs,
               string operands,
               dag fields, Trailer t = NoTrailer, bit isGather = false>
    : X86Inst<outputs, !con(m.Operand, inputs, t.Operand), "v"#mnemonic, t.Text#operands#m.Text,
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
    : X86Inst<outputs, inputs, "k"#mnemonic, operands,
              !setdagop(!con((ops OpcodeFields<op>.Numbered, size, length), fields), rule)>,
      Requires<[HasV4]>;

foreach e = Lanes in {
  defvar prefix = !if(!and(e.Unit, 1), 0x000F00, 0x660F00);
  defvar size = !if(e.IsSmall, 32, 64);
  defvar mov = "mov"#e.Letter;
  let isMoveReg = !eq(e, LaneQ) in
  def KMOV#e.Name#kk : MaskInst<!or(prefix, 0x90), size, 0, mov, (outs VK:$dst), (ins VK:$src), "$src, $dst", VEXReg,
                                (ops $dst, 0, $src)>;
  def KMOV#e.Name#km : MaskInst<!or(prefix, 0x90), size, 0, mov, (outs VK:$dst), (ins mem:$addr), "$addr, $dst", VEXMem,
                                (ops $dst, 0, $addr)>, Loads;
  def KMOV#e.Name#mk : MaskInst<!or(prefix, 0x91), size, 0, mov, (outs), (ins mem:$addr, VK:$src), "$src, $addr",
                                VEXMem, (ops $src, 0, $addr)>, Stores;

  defvar transfer = !if(e.IsSmall, prefix, 0xF20F00);
  defvar w = !if(!eq(e, LaneQ), W64, W32);
  def KMOV#e.Name#kr : MaskInst<!or(transfer, 0x92), w.Bits, 0, mov, (outs VK:$dst), (ins w.RC:$src), "$src, $dst",
                                VEXReg, (ops $dst, 0, $src)>;
  def KMOV#e.Name#rk : MaskInst<!or(transfer, 0x93), w.Bits, 0, mov, (outs w.RC:$dst), (ins VK:$src), "$src, $dst",
                                VEXReg, (ops $dst, 0, $src)>;

  def KNOT#e.Name#kk : MaskInst<!or(prefix, 0x44), size, 0, "not"#e.Letter, (outs VK:$dst), (ins VK:$src), "$src, $dst",
                                VEXReg, (ops $dst, 0, $src)>;
  let Defs = [EFLAGS] in
  def KORTEST#e.Name#kk : MaskInst<!or(prefix, 0x98), size, 0, "ortest"#e.Letter, (outs), (ins VK:$src1, VK:$src2),
                                   "$src2, $src1", VEXReg, (ops $src1, 0, $src2)>;
  foreach n = 0...4 in {
    defvar name = ["and", "andn", "or", "xnor", "xor"][n];
    def K#!toupper(name)#e.Name#kk : MaskInst<!or(prefix, [0x41, 0x42, 0x45, 0x46, 0x47][n]), size, 1, name#e.Letter,
                                              (outs VK:$dst),
                                              (ins VK:$src1, VK:$src2), "$src2, $src1, $dst", VEXReg,
                                              (ops $dst, $src1, $src2)>;
  }
}

let isCodeGenOnly = true, isReMaterializable = true in
def KSET1 : MaskInst<0x0F46, 64, 1, "xnorq", (outs VK:$dst), (ins), "%k0, %k0, $dst", VEXReg, (ops $dst, 0, 0)>;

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

foreach e = Lanes in {
  defm VPCMP#e.Name   : ToMask<!if(e.IsSmall, 0x663A3F, 0x663A1F), e.Size, "pcmp${cc}"#e.Letter, IntCond>;
  defm VPCMPU#e.Name  : ToMask<!if(e.IsSmall, 0x663A3E, 0x663A1E), e.Size, "pcmp${cc}u"#e.Letter, IntCond>;
  foreach l = Lengths in {
    defvar op = !if(e.IsSmall, 0xF33828, 0xF33838);
    def VPMOVM2#e.Name#l.Name#rk : EVEXResult<l, Unmasked, op, e.Size, -1, "pmovm2"#e.Letter, l.RC, (ins VK:$src),
                                              "$src", (ops $dst, 0, $src)>;
    // The top bit of each lane.
    def VPMOV#e.Name#"2M"#l.Name#kr : EVEXResult<l, Unmasked, !or(op, 1), e.Size, -1, "pmov"#e.Letter#"2m", VK,
                                                 (ins l.RC:$src), "$src", (ops $dst, 0, $src)>;
  }
}
foreach p = Precisions in
  defm VCMPP#p.Name : ToMask<!or(p.Packed, 0xC2), p.Bits, "cmp${cc}p"#p.Letter, AVXCond>;

//===--- Moves ---===//

multiclass EVEXMove<int load, int store, int size, string mnemonic, list<Length> lengths, list<Masking> maskings> {
  foreach l = lengths in
  foreach m = maskings in {
    let isMoveReg = !eq(mnemonic, "movaps") in
    def l.Name#rr#m.Tag : EVEXResult<l, m, load, size, -1, mnemonic, l.RC, (ins l.RC:$src), "$src",
                                     (ops $dst, 0, $src)>;
    def l.Name#rm#m.Tag : EVEXResult<l, m, load, size, l.Unit, mnemonic, l.RC, (ins mem:$addr), "$addr",
                                     (ops $dst, 0, $addr)>;
    if !ne(m, Zeroing) then
    def l.Name#mr#m.Tag : EVEXInst<l, m, store, size, l.Unit, mnemonic, (outs), (ins mem:$addr, l.RC:$src),
                                   "$src, $addr", (ops $src, 0, $addr)>, Stores;
  }
}

defm VMOVAPS : EVEXMove<0x0F28, 0x0F29, 32, "movaps", [Z512], [Unmasked]>;
defm VMOVUPS : EVEXMove<0x0F10, 0x0F11, 32, "movups", [Z512], [Unmasked]>;

foreach e = Lanes in {
  defvar prefix = !if(e.IsSmall, 0xF20F00, 0xF30F00);
  defm VMOVDQU#e.Bits : EVEXMove<!or(prefix, 0x6F), !or(prefix, 0x7F), e.Size, "movdqu"#e.Bits, Lengths, Maskings>;

  defvar name = "pbroadcast"#e.Letter;
  defvar op = [0x663878, 0x663879, 0x663858, 0x663859][e.Unit];
  defvar w = !if(!eq(e, LaneQ), W64, W32);
  def VPBROADCAST#e.Name#Zrr : EVEXResult<Z512, Unmasked, op, w.Bits, -1, name, VR512, (ins VR128:$src), "$src",
                                          (ops $dst, 0, $src)>;
  def VPBROADCAST#e.Name#Zrm : EVEXResult<Z512, Unmasked, op, w.Bits, e.Unit, name, VR512, (ins mem:$addr), "$addr",
                                          (ops $dst, 0, $addr)>;
  foreach l = Lengths in {
    def VPBROADCAST#e.Name#r#l.Name#rr : EVEXResult<l, Unmasked, [0x66387A, 0x66387B, 0x66387C, 0x66387C][e.Unit],
                                                    w.Bits, -1, name, l.RC,
                                                    (ins w.RC:$src), "$src", (ops $dst, 0, $src)>;
    // The second source where the mask is on, else the first.
    def VPBLENDM#e.Name#l.Name#rrk : EVEXInst<l, Merging, !if(e.IsSmall, 0x663866, 0x663864), e.Size, -1,
                                              "pblendm"#e.Letter, (outs l.RC:$dst),
                                              (ins l.RC:$src1, l.RC:$src2), "$src2, $src1, $dst",
                                              (ops $dst, $src1, $src2)>;
  }
}

def VINSERTI64X4Zrri  : EVEXResult<Z512, Unmasked, 0x663A3A, 64, -1, "inserti64x4", VR512,
                                   (ins VR512:$src1, VR256:$src2), "$src2, $src1", (ops $dst, $src1, $src2), Imm8>;
def VINSERTI32X4Zrri  : EVEXResult<Z512, Unmasked, 0x663A38, 32, -1, "inserti32x4", VR512,
                                   (ins VR512:$src1, VR128:$src2), "$src2, $src1", (ops $dst, $src1, $src2), Imm8>;
def VEXTRACTI64X4Zrri : EVEXResult<Z512, Unmasked, 0x663A3B, 64, -1, "extracti64x4", VR256, (ins VR512:$src), "$src",
                                   (ops $src, 0, $dst), Imm8>;
def VEXTRACTI32X4Zrri : EVEXResult<Z512, Unmasked, 0x663A39, 32, -1, "extracti32x4", VR128, (ins VR512:$src), "$src",
                                   (ops $src, 0, $dst), Imm8>;

// The first source holds the lane numbers.
defm VPERMW : EVEXBinary<0x66388D, 64, "permw", New>;
defm VPERMD : EVEXBinary<0x663836, 32, "permd">;
defm VPERMQ : EVEXBinary<0x663836, 64, "permq", Coverage<[Z256, Z512], []>>;
defm VPSHUFB : EVEXBinary<0x663800, 32, "pshufb">;
defm VPSHUFD : EVEXUnary<0x660F70, 32, "pshufd", Old, 0, 0, Imm8>;

// These clear their mask. The wider of the indices and the elements fill the length.
foreach index = LargeLanes in
foreach e = LargeLanes in
foreach l = Lengths in {
  defvar name = index.Letter#e.Letter;
  defvar data = l.Parts[!lt(e.Bits, index.Bits)];
  defvar address = [vx128mem, vx256mem,
                    vx512mem][!if(!and(!lt(index.Bits, e.Bits), !gt(l.Number, 0)), !sub(l.Number, 1), l.Number)];
  defvar isQ = !eq(index, LaneQ);
  def VPGATHER#!toupper(name)#l.Name#rm
      : EVEXResult<l, Merging, !or(0x663890, isQ), e.Bits, e.Unit, "pgather"#name, data, (ins address:$addr), "$addr",
                   (ops $dst, 0, $addr), NoTrailer, true> {
    let OutOperandList = (outs data:$dst, VKWM:$cleared);
    let Constraints = "$dst = $old, $cleared = $mask, @earlyclobber $dst";
    let Cost = 6;
  }
  def VPSCATTER#!toupper(name)#l.Name#mr
      : EVEXInst<l, Merging, !or(0x6638A0, isQ), e.Bits, e.Unit, "pscatter"#name, (outs VKWM:$cleared),
                 (ins address:$addr, data:$src), "$src, $addr",
                 (ops $src, 0, $addr), NoTrailer, true>, Stores {
    let Constraints = "$cleared = $mask";
    let Cost = 6;
  }
}

//===--- Integer arithmetic ---===//

// An opcode for each width of lane, or 0. `newFrom` is the narrowest that VEX lacks.
multiclass ByLane<string name, list<int> opcodes, int newFrom = 128, bit isMasked = true> {
  foreach e = Lanes in
  if opcodes[e.Unit] then
    defm e.Name : EVEXBinary<opcodes[e.Unit], !if(!eq(e, LaneQ), 64, 32), name#e.Letter,
                             !if(!ge(e.Bits, newFrom), !if(isMasked, NewMasked, New), !if(isMasked, OldMasked, Old))>;
}

defm VPADD   : ByLane<"padd", [0x660FFC, 0x660FFD, 0x660FFE, 0x660FD4]>;
defm VPSUB   : ByLane<"psub", [0x660FF8, 0x660FF9, 0x660FFA, 0x660FFB]>;
defm VPMULL  : ByLane<"pmull", [0, 0x660FD5, 0x663840, 0x663840], 64>;
defm VPAND   : ByLane<"pand", [0, 0, 0x660FDB, 0x660FDB], 32>;
defm VPANDN  : ByLane<"pandn", [0, 0, 0x660FDF, 0x660FDF], 32, false>;
defm VPOR    : ByLane<"por", [0, 0, 0x660FEB, 0x660FEB], 32>;
defm VPXOR   : ByLane<"pxor", [0, 0, 0x660FEF, 0x660FEF], 32>;
defm VPMINS  : ByLane<"pmins", [0x663838, 0x660FEA, 0x663839, 0x663839], 64, false>;
defm VPMAXS  : ByLane<"pmaxs", [0x66383C, 0x660FEE, 0x66383D, 0x66383D], 64, false>;
defm VPMINU  : ByLane<"pminu", [0x660FDA, 0x66383A, 0x66383B, 0x66383B], 64, false>;
defm VPMAXU  : ByLane<"pmaxu", [0x660FDE, 0x66383E, 0x66383F, 0x66383F], 64, false>;
defm VPADDS  : ByLane<"padds", [0x660FEC, 0x660FED, 0, 0], 128, false>;
defm VPADDUS : ByLane<"paddus", [0x660FDC, 0x660FDD, 0, 0], 128, false>;
defm VPSUBS  : ByLane<"psubs", [0x660FE8, 0x660FE9, 0, 0], 128, false>;
defm VPSUBUS : ByLane<"psubus", [0x660FD8, 0x660FD9, 0, 0], 128, false>;
defm VPSLLV  : ByLane<"psllv", [0, 0, 0x663847, 0x663847], 128, false>;
defm VPSRLV  : ByLane<"psrlv", [0, 0, 0x663845, 0x663845], 128, false>;
defm VPSRAV  : ByLane<"psrav", [0, 0, 0x663846, 0x663846], 64, false>;
defm VPROLV  : ByLane<"prolv", [0, 0, 0x663815, 0x663815], 32, false>;
defm VPRORV  : ByLane<"prorv", [0, 0, 0x663814, 0x663814], 32, false>;
defm VPSLLVW  : EVEXBinary<0x663812, 64, "psllvw", New>;
defm VPSRLVW  : EVEXBinary<0x663810, 64, "psrlvw", New>;
defm VPSRAVW  : EVEXBinary<0x663811, 64, "psravw", New>;
defm VPMULHW  : EVEXBinary<0x660FE5, 32, "pmulhw">;
defm VPMULHUW : EVEXBinary<0x660FE4, 32, "pmulhuw">;

foreach e = Lanes in
  defm VPABS#e.Name : EVEXUnary<!add(0x66381C, e.Unit), !if(!eq(e, LaneQ), 64, 32), "pabs"#e.Letter,
                                !if(!eq(e, LaneQ), New, Old)>;
foreach e = LargeLanes in
  defm VPLZCNT#e.Name : EVEXUnary<0x663844, e.Bits, "plzcnt"#e.Letter, New>;

multiclass EVEXShift<int op, int digit, int size, string mnemonic, Coverage forms = Old> {
  foreach l = forms.Plain in
    def l.Name#ri : EVEXResult<l, Unmasked, op, size, -1, mnemonic, l.RC, (ins l.RC:$src), "$src",
                               (ops digit, $dst, $src), Imm8>;
}
foreach e = [LaneW, LaneD, LaneQ] in {
  defvar size = !if(!eq(e, LaneQ), 64, 32);
  defvar op = !add(0x660F70, e.Unit);
  defm VPSLL#e.Name : EVEXShift<op, 6, size, "psll"#e.Letter>;
  defm VPSRL#e.Name : EVEXShift<op, 2, size, "psrl"#e.Letter>;
  defm VPSRA#e.Name : EVEXShift<!if(!eq(e, LaneW), op, 0x660F72), 4, size, "psra"#e.Letter,
                                !if(!eq(e, LaneQ), New, Old)>;
}
foreach e = LargeLanes in
  defm VPROL#e.Name : EVEXShift<0x660F72, 1, e.Bits, "prol"#e.Letter, New>;

// Any function of three bits: the immediate is its truth table.
foreach l = Lengths in
  def VPTERNLOGD#l.Name#rri : EVEXInst<l, Unmasked, 0x663A25, 32, -1, "pternlogd", (outs l.RC:$dst),
                                       (ins l.RC:$src1, l.RC:$src2, l.RC:$src3),
                                       "$src3, $src2, $dst", (ops $dst, $src2, $src3), Imm8>, Tied;

foreach number = !range(Extensions) in {
  defvar widths = Extensions[number];
  defvar part = [1, 2, 3, 1, 2, 1][number];
  defvar reversed = !substr(widths, 1)#!substr(widths, 0, 1);
  defm VPMOVSX#!toupper(widths) : EVEXUnary<!add(0x663820, number), 32, "pmovsx"#widths, Old, part>;
  defm VPMOVZX#!toupper(widths) : EVEXUnary<!add(0x663830, number), 32, "pmovzx"#widths, Old, part>;
  foreach l = Lengths in
    def VPMOV#!toupper(reversed)#l.Name#rr : EVEXResult<l, Unmasked, !add(0xF33830, number), 32, -1, "pmov"#reversed,
                                                        l.Parts[part],
                                                        (ins l.RC:$src), "$src", (ops $src, 0, $dst)>;
}

//===--- Floating point ---===//

foreach p = Precisions in {
  defvar packed = "p"#p.Letter;
  defm VADDP#p.Name  : EVEXBinary<!or(p.Packed, 0x58), p.Bits, "add"#packed, OldMasked>;
  defm VMULP#p.Name  : EVEXBinary<!or(p.Packed, 0x59), p.Bits, "mul"#packed, OldMasked>;
  defm VSUBP#p.Name  : EVEXBinary<!or(p.Packed, 0x5C), p.Bits, "sub"#packed, OldMasked>;
  let Cost = 10 in {
    defm VDIVP#p.Name  : EVEXBinary<!or(p.Packed, 0x5E), p.Bits, "div"#packed, OldMasked>;
    defm VSQRTP#p.Name : EVEXUnary<!or(p.Packed, 0x51), p.Bits, "sqrt"#packed>;
  }
  defm VRNDSCALEP#p.Name : EVEXUnary<!or(0x663A08, p.Wide), p.Bits, "rndscale"#packed, Old, 0, 0, Imm8>;
  defm VRCP14P#p.Name : EVEXUnary<0x66384C, p.Bits, "rcp14"#packed, New>;
  let isCommutable = true in
  foreach sign = ["", "n"] in
    def VF#!toupper(sign)#MADD213P#p.Name#Zr
        : EVEXInst<Z512, Unmasked, !if(!empty(sign), 0x6638A8, 0x6638AC), p.Bits, -1, "f"#sign#"madd213"#packed,
                   (outs VR512:$dst), (ins VR512:$src1, VR512:$src2, VR512:$src3), "$src3, $src2, $dst",
                   (ops $dst, $src2, $src3)>, Tied;
}

defm VCVTDQ2PS   : EVEXUnary<0x000F5B, 32, "cvtdq2ps">;
defm VCVTTPS2DQ  : EVEXUnary<0xF30F5B, 32, "cvttps2dq">;
defm VCVTUDQ2PS  : EVEXUnary<0xF20F7A, 32, "cvtudq2ps", New>;
defm VCVTTPS2UDQ : EVEXUnary<0x000F78, 32, "cvttps2udq", New>;
defm VCVTQQ2PD   : EVEXUnary<0xF30FE6, 64, "cvtqq2pd", New>;
defm VCVTUQQ2PD  : EVEXUnary<0xF30F7A, 64, "cvtuqq2pd", New>;
defm VCVTTPD2QQ  : EVEXUnary<0x660F7A, 64, "cvttpd2qq", New>;
defm VCVTTPD2UQQ : EVEXUnary<0x660F78, 64, "cvttpd2uqq", New>;
defm VCVTDQ2PD   : EVEXUnary<0xF30FE6, 32, "cvtdq2pd", Old, 1>;
defm VCVTUDQ2PD  : EVEXUnary<0xF30F7A, 32, "cvtudq2pd", New, 1>;
defm VCVTPS2PD   : EVEXUnary<0x000F5A, 32, "cvtps2pd", Old, 1>;
defm VCVTPD2PS   : EVEXUnary<0x660F5A, 64, "cvtpd2ps", Old, 0, 1>;
defm VCVTTPD2DQ  : EVEXUnary<0x660FE6, 64, "cvttpd2dq", Old, 0, 1>;
defm VCVTTPD2UDQ : EVEXUnary<0x000F78, 64, "cvttpd2udq", New, 0, 1>;
