// AVX-512's mask registers, and the comparisons that set them.

class MaskInst<int op, int size, int length, string mnemonic, dag outputs, dag inputs, string operands,
               EncodingRule rule, dag fields>
    : X86Inst<outputs, inputs, mnemonic, operands,
              !setdagop(!con((ops OpcodeFields<op>.Numbered, size, length), fields), rule)>;

// The prefix and the W bit tell the width of a mask.
class MaskWidth<Lane e> {
  int Prefix = !if(!and(e.Unit, 1), 0x000F00, 0x660F00);
  int Size = !if(e.IsSmall, 32, 64);
  list<Predicate> Needs = [[HasDQI, HasAVX512, HasBWI, HasBWI][e.Unit]];
}

multiclass MaskMove<Lane e, string mnemonic> {
  defvar k = MaskWidth<e>;
  defvar low = "uint<"#e.Bits#">(src)";
  let isMoveReg = !eq(e, LaneQ) in
  def kk : MaskInst<!or(k.Prefix, 0x90), k.Size, 0, mnemonic, (outs VK:$dst), (ins VK:$src), "$src, $dst", VEXReg,
                    (ops $dst, 0, $src)>, Gives<low>;
  def km : MaskInst<!or(k.Prefix, 0x90), k.Size, 0, mnemonic, (outs VK:$dst), (ins mem:$addr), "$addr, $dst", VEXMem,
                    (ops $dst, 0, $addr)>, Loads, Gives<"load<"#e.Bits#">(addr)">;
  def mk : MaskInst<!or(k.Prefix, 0x91), k.Size, 0, mnemonic, (outs), (ins mem:$addr, VK:$src), "$src, $addr", VEXMem,
                    (ops $src, 0, $addr)>, Stores, Writes<low>;

  defvar transfer = !if(e.IsSmall, k.Prefix, 0xF20F00);
  defvar w = !if(!eq(e, LaneQ), W64, W32);
  def kr : MaskInst<!or(transfer, 0x92), w.Bits, 0, mnemonic, (outs VK:$dst), (ins w.RC:$src), "$src, $dst", VEXReg,
                    (ops $dst, 0, $src)>, Gives<low>;
  def rk : MaskInst<!or(transfer, 0x93), w.Bits, 0, mnemonic, (outs w.RC:$dst), (ins VK:$src), "$src, $dst", VEXReg,
                    (ops $dst, 0, $src)>, Gives<low>;
}

class MaskNot<Lane e, string mnemonic>
    : MaskInst<!or(MaskWidth<e>.Prefix, 0x44), MaskWidth<e>.Size, 0, mnemonic, (outs VK:$dst), (ins VK:$src),
               "$src, $dst", VEXReg, (ops $dst, 0, $src)>, Requires<MaskWidth<e>.Needs>,
      Gives<"uint<"#e.Bits#">(~src)">;
class MaskTest<int op, Lane e, string mnemonic>
    : MaskInst<!or(MaskWidth<e>.Prefix, op), MaskWidth<e>.Size, 0, mnemonic, (outs), (ins VK:$src1, VK:$src2),
               "$src2, $src1", VEXReg, (ops $src1, 0, $src2)>, Requires<MaskWidth<e>.Needs> {
  let Defs = [EFLAGS];
  // What sets ZF and CF if it is zero.
  defvar tested = !if(!eq(op, 0x98), ["src1 | src2", "~(src1 | src2)"], ["src1 & src2", "~src1 & src2"]);
  let Semantics = "clearFlags(); ZF = uint<"#e.Bits#">("#tested[0]#") == 0; CF = uint<"#e.Bits#">("#tested[1]#") == 0;";
}
class MaskBinary<int op, Lane e, string mnemonic, code value = "">
    : MaskInst<!or(MaskWidth<e>.Prefix, op), MaskWidth<e>.Size, 1, mnemonic, (outs VK:$dst), (ins VK:$src1, VK:$src2),
               "$src2, $src1, $dst", VEXReg, (ops $dst, $src1, $src2)>, Requires<MaskWidth<e>.Needs>,
      Does<!if(!empty(value), "", "dst = uint<"#e.Bits#">("#value#");")>;

defm KMOVB : MaskMove<LaneB, "kmovb">, Requires<MaskWidth<LaneB>.Needs>;
defm KMOVW : MaskMove<LaneW, "kmovw">, Requires<MaskWidth<LaneW>.Needs>;
defm KMOVD : MaskMove<LaneD, "kmovd">, Requires<MaskWidth<LaneD>.Needs>;
defm KMOVQ : MaskMove<LaneQ, "kmovq">, Requires<MaskWidth<LaneQ>.Needs>;

def KNOTBkk    : MaskNot<LaneB, "knotb">;
def KNOTWkk    : MaskNot<LaneW, "knotw">;
def KNOTDkk    : MaskNot<LaneD, "knotd">;
def KNOTQkk    : MaskNot<LaneQ, "knotq">;
def KORTESTBkk : MaskTest<0x98, LaneB, "kortestb">;
def KORTESTWkk : MaskTest<0x98, LaneW, "kortestw">;
def KORTESTDkk : MaskTest<0x98, LaneD, "kortestd">;
def KORTESTQkk : MaskTest<0x98, LaneQ, "kortestq">;
def KANDBkk    : MaskBinary<0x41, LaneB, "kandb", "src1 & src2">;
def KANDWkk    : MaskBinary<0x41, LaneW, "kandw", "src1 & src2">;
def KANDDkk    : MaskBinary<0x41, LaneD, "kandd", "src1 & src2">;
def KANDQkk    : MaskBinary<0x41, LaneQ, "kandq", "src1 & src2">;
def KANDNBkk   : MaskBinary<0x42, LaneB, "kandnb", "~src1 & src2">;
def KANDNWkk   : MaskBinary<0x42, LaneW, "kandnw", "~src1 & src2">;
def KANDNDkk   : MaskBinary<0x42, LaneD, "kandnd", "~src1 & src2">;
def KANDNQkk   : MaskBinary<0x42, LaneQ, "kandnq", "~src1 & src2">;
def KORBkk     : MaskBinary<0x45, LaneB, "korb", "src1 | src2">;
def KORWkk     : MaskBinary<0x45, LaneW, "korw", "src1 | src2">;
def KORDkk     : MaskBinary<0x45, LaneD, "kord", "src1 | src2">;
def KORQkk     : MaskBinary<0x45, LaneQ, "korq", "src1 | src2">;
def KXNORBkk   : MaskBinary<0x46, LaneB, "kxnorb", "~(src1 ^ src2)">;
def KXNORWkk   : MaskBinary<0x46, LaneW, "kxnorw", "~(src1 ^ src2)">;
def KXNORDkk   : MaskBinary<0x46, LaneD, "kxnord", "~(src1 ^ src2)">;
def KXNORQkk   : MaskBinary<0x46, LaneQ, "kxnorq", "~(src1 ^ src2)">;
def KXORBkk    : MaskBinary<0x47, LaneB, "kxorb", "src1 ^ src2">;
def KXORWkk    : MaskBinary<0x47, LaneW, "kxorw", "src1 ^ src2">;
def KXORDkk    : MaskBinary<0x47, LaneD, "kxord", "src1 ^ src2">;
def KXORQkk    : MaskBinary<0x47, LaneQ, "kxorq", "src1 ^ src2">;

// For 16 bits, these came later than the others.
let Predicates = [HasDQI] in {
  def KTESTBkk : MaskTest<0x99, LaneB, "ktestb">;
  def KTESTWkk : MaskTest<0x99, LaneW, "ktestw">;
  def KADDBkk  : MaskBinary<0x4A, LaneB, "kaddb", "src1 + src2">;
  def KADDWkk  : MaskBinary<0x4A, LaneW, "kaddw", "src1 + src2">;
}
def KTESTDkk : MaskTest<0x99, LaneD, "ktestd">;
def KTESTQkk : MaskTest<0x99, LaneQ, "ktestq">;
def KADDDkk  : MaskBinary<0x4A, LaneD, "kaddd", "src1 + src2">;
def KADDQkk  : MaskBinary<0x4A, LaneQ, "kaddq", "src1 + src2">;

def KUNPCKBWkk : MaskBinary<0x4B, LaneB, "kunpckbw"> { let Predicates = [HasAVX512]; }
def KUNPCKWDkk : MaskBinary<0x4B, LaneW, "kunpckwd"> { let Predicates = [HasBWI]; }
def KUNPCKDQkk : MaskBinary<0x4B, LaneQ, "kunpckdq">;

class MaskShift<int op, Lane e, string mnemonic>
    : X86Inst<(outs VK:$dst), (ins VK:$src, u8imm:$imm), mnemonic, "$imm, $src, $dst",
              (seq (VEXReg OpcodeFields<op>.Numbered, !if(!and(e.Unit, 1), 64, 32), 0, $dst, 0, $src), (Byte $imm))>,
      Requires<MaskWidth<e>.Needs>;

def KSHIFTRBki : MaskShift<0x663A30, LaneB, "kshiftrb">;
def KSHIFTRWki : MaskShift<0x663A30, LaneW, "kshiftrw">;
def KSHIFTRDki : MaskShift<0x663A31, LaneD, "kshiftrd">;
def KSHIFTRQki : MaskShift<0x663A31, LaneQ, "kshiftrq">;
def KSHIFTLBki : MaskShift<0x663A32, LaneB, "kshiftlb">;
def KSHIFTLWki : MaskShift<0x663A32, LaneW, "kshiftlw">;
def KSHIFTLDki : MaskShift<0x663A33, LaneD, "kshiftld">;
def KSHIFTLQki : MaskShift<0x663A33, LaneQ, "kshiftlq">;

let isCodeGenOnly = true, isReMaterializable = true in
def KSET1 : MaskInst<0x0F46, 64, 1, "kxnorq", (outs VK:$dst), (ins), "%k0, %k0, $dst", VEXReg, (ops $dst, 0, 0)>,
            Requires<[HasV4]>, Gives<"-1">;

//===--- Comparisons. A mask on one is and-ed with its result. ---===//

def intcc : Operand<i32> { let Names = ["eq", "lt", "le", "?", "neq", "nlt", "nle"]; }

multiclass ETest<int op, Elements e, string mnemonic> {
  foreach l = Lengths in
    defm "" : EVEXForms<op, e, mnemonic, l, VK, [l.RC], l.Unit, OnlyMask>;
}

multiclass ECompare<int op, Elements e, string mnemonic, Choice control = NoControl> {
  foreach l = Lengths in
    defm "" : EVEXForms<op, e, mnemonic, l, VK, [l.RC], l.Unit, OnlyMask, Imm8, control>;
}

multiclass EClassify<int op, Elements e, string mnemonic> {
  foreach l = Lengths in
    defm "" : EVEXForms<op, e, mnemonic, l, VK, [], l.Unit, OnlyMask, Imm8, NoControl, ["{x}", "{y}", "{z}"][l.Number]>;
}

multiclass EFromMask<int op, Elements e, string mnemonic> {
  foreach l = Lengths in
    def l.Name#_r : FromRegister<op, e, mnemonic, l, l.RC, [], VK>;
}

multiclass ETopBits<int op, Elements e, string mnemonic> {
  foreach l = Lengths in
    def l.Name#_r : FromRegister<op, e, mnemonic, l, VK, [], l.RC>;
}

defm VPCMPEQD  : ETest<0x660F76, B32, "vpcmpeqd">;
defm VPCMPEQQ  : ETest<0x663829, B64, "vpcmpeqq">;
defm VPCMPGTD  : ETest<0x660F66, B32, "vpcmpgtd">;
defm VPCMPGTQ  : ETest<0x663837, B64, "vpcmpgtq">;
defm VPTESTMD  : ETest<0x663827, B32, "vptestmd">;
defm VPTESTMQ  : ETest<0x663827, B64, "vptestmq">;
defm VPTESTNMD : ETest<0xF33827, B32, "vptestnmd">;
defm VPTESTNMQ : ETest<0xF33827, B64, "vptestnmq">;
defm VPCMPD    : ECompare<0x663A1F, B32, "vpcmpd">;
defm VPCMPQ    : ECompare<0x663A1F, B64, "vpcmpq">;
defm VPCMPUD   : ECompare<0x663A1E, B32, "vpcmpud">;
defm VPCMPUQ   : ECompare<0x663A1E, B64, "vpcmpuq">;
defm VCMPPS    : ECompare<0x000FC2, B32, "vcmpps", Suppresses>;
defm VCMPPD    : ECompare<0x660FC2, B64, "vcmppd", Suppresses>;
defm VCMPSS    : EVEXForms<0xF30FC2, W0, "vcmpss", ZOnly, VK, [VR128X], 2, OnlyMask, Imm8, Suppresses>;
defm VCMPSD    : EVEXForms<0xF20FC2, W1, "vcmpsd", ZOnly, VK, [VR128X], 3, OnlyMask, Imm8, Suppresses>;

let Part = HasBWI in {
  defm VPCMPEQB  : ETest<0x660F74, W0, "vpcmpeqb">;
  defm VPCMPEQW  : ETest<0x660F75, W0, "vpcmpeqw">;
  defm VPCMPGTB  : ETest<0x660F64, W0, "vpcmpgtb">;
  defm VPCMPGTW  : ETest<0x660F65, W0, "vpcmpgtw">;
  defm VPTESTMB  : ETest<0x663826, W0, "vptestmb">;
  defm VPTESTMW  : ETest<0x663826, W1, "vptestmw">;
  defm VPTESTNMB : ETest<0xF33826, W0, "vptestnmb">;
  defm VPTESTNMW : ETest<0xF33826, W1, "vptestnmw">;
  defm VPCMPB    : ECompare<0x663A3F, W0, "vpcmpb">;
  defm VPCMPW    : ECompare<0x663A3F, W1, "vpcmpw">;
  defm VPCMPUB   : ECompare<0x663A3E, W0, "vpcmpub">;
  defm VPCMPUW   : ECompare<0x663A3E, W1, "vpcmpuw">;
  defm VPMOVM2B  : EFromMask<0xF33828, W0, "vpmovm2b">;
  defm VPMOVM2W  : EFromMask<0xF33828, W1, "vpmovm2w">;
  defm VPMOVB2M  : ETopBits<0xF33829, W0, "vpmovb2m">;
  defm VPMOVW2M  : ETopBits<0xF33829, W1, "vpmovw2m">;
}

let Part = HasDQI in {
  defm VFPCLASSPS : EClassify<0x663A66, B32, "vfpclassps">;
  defm VFPCLASSPD : EClassify<0x663A66, B64, "vfpclasspd">;
  defm VFPCLASSSS : EVEXForms<0x663A67, W0, "vfpclassss", ZOnly, VK, [], 2, OnlyMask, Imm8>;
  defm VFPCLASSSD : EVEXForms<0x663A67, W1, "vfpclasssd", ZOnly, VK, [], 3, OnlyMask, Imm8>;
  defm VPMOVM2D   : EFromMask<0xF33838, W0, "vpmovm2d">;
  defm VPMOVM2Q   : EFromMask<0xF33838, W1, "vpmovm2q">;
  defm VPMOVD2M   : ETopBits<0xF33839, W0, "vpmovd2m">;
  defm VPMOVQ2M   : ETopBits<0xF33839, W1, "vpmovq2m">;
}

let Part = HasCDI in {
  defm VPBROADCASTMB2Q : EFromMask<0xF3382A, W1, "vpbroadcastmb2q">;
  defm VPBROADCASTMW2D : EFromMask<0xF3383A, W0, "vpbroadcastmw2d">;
}

let Part = HasBITALG in {
  defm VPSHUFBITQMB : ETest<0x66388F, W0, "vpshufbitqmb">;
}

// The immediate of a comparison is a condition, which may be a word in the mnemonic.
multiclass Conditional<list<string> stems, list<Length> lengths, Operand condition> {
  foreach stem = stems in
  foreach l = lengths in
  foreach form = ["_ri", "_mi"] in
    def : NamedImmediate<!cast<Instruction>(stem#l.Name#form), "cmp", condition>;
}

defvar LaneComparisons = ["VPCMPB", "VPCMPW", "VPCMPD", "VPCMPQ", "VPCMPUB", "VPCMPUW", "VPCMPUD", "VPCMPUQ"];
defm : Conditional<LaneComparisons, Lengths, intcc>;
defm : Conditional<["VCMPPS", "VCMPPD"], Lengths, avxcc>;
defm : Conditional<["VCMPSS", "VCMPSD"], [ZOnly], avxcc>;
