// The forms of AVX-512's instructions that selection uses. Their masking is fixed, so that a form without a mask has no
// tied input: `k` keeps the inactive lanes of one, and `kz` clears them. Selection uses whichever of them exist.

def Merging    : Masking<"k", true, (ins VKWM:$mask), " \\{$mask\\}", (ops $mask, 0)>;
def Zeroing    : Masking<"kz", false, (ins VKWM:$mask), " \\{$mask\\} \\{z\\}", (ops $mask, 1)>;
// For an instruction whose result does not depend on what it replaces.
def Governed   : Masking<"k", false, (ins VKWM:$mask), " \\{$mask\\}", (ops $mask, 0)>;
// For one with three sources.
def Overwrites : Masking<"", true, (ins), "", (ops 0, 0)>;

// What is used where a CPU has only the foundation: enough to pass vectors of 512 bits, and the plainest arithmetic.
defvar FoundationMnemonics = [
  "vmovaps", "vmovups", "vinserti64x4", "vinserti32x4", "vextracti64x4", "vextracti32x4", "vpshufd", "vpternlogd",
  "vpmulld", "vcvtdq2ps", "vcvttps2dq", "vcvtdq2pd", "vcvttpd2dq", "vcvtps2pd", "vcvtpd2ps", "vpbroadcastd",
  "vpbroadcastq", "vpermd", "vpermq", "vpaddd", "vpaddq", "vpsubd", "vpsubq", "vpandd", "vpandq", "vpandnd", "vpandnq",
  "vpord", "vporq", "vpxord", "vpxorq", "vpslld", "vpsllq", "vpsrld", "vpsrlq", "vpsrad", "vpsraq", "vaddps", "vaddpd",
  "vsubps", "vsubpd", "vmulps", "vmulpd", "vdivps", "vdivpd", "vsqrtps", "vsqrtpd", "vfmadd213ps", "vfmadd213pd",
  "vfnmadd213ps", "vfnmadd213pd"];
defvar FoundationWords = " "#!interleave(FoundationMnemonics, " ")#" ";

// The `Semantics` of such a form. A mask also keeps the inactive lanes from memory, and clears those bits of a
// comparison. A blend reads its mask itself.
class CompiledSemantics<EVEXInst i, Masking m, Trailer t, VectorOperation o> {
  defvar isMasked = !not(!empty(m.Tag));
  defvar size = !if(!lt(i.Unit, 0), 0, !shl(8, !if(!lt(i.Unit, 0), 0, i.Unit)));
  defvar last = !cond(!lt(i.Unit, 0): "src", isMasked: "loadActive("#size#", "#o.Bits#", mask, addr)",
                      true: "load<"#size#">(addr)");
  defvar sources = !if(!ge(!find(i.Text, "$src1"), 0), "auto a = src1; auto b = "#last#"; ",
                       "auto a = "#last#"; "#!if(!eq(t, Imm8), "auto b = imm; ", ""));
  defvar masking = !cond(!eq(m, Merging): " merge(r, "#o.Bits#", mask, old);",
                         !eq(m, Zeroing): " merge(r, "#o.Bits#", mask, decltype(r)(0));",
                         !and(isMasked, !eq(o.Bits, 1)): " r &= mask;", true: "");
  code Semantics = !cond(!empty(o.Text): "",
                         i.mayStore: !if(isMasked, "storeActive(src, "#o.Bits#", mask, addr);", "write(addr, src);"),
                         true: "decltype(dst) r = 0; "#sources#o.Text#masking#" whole(dst) = r;");
}

class CompiledForm<EVEXInst i, Masking m, string mnemonic = i.Mnemonic, Trailer t = i.Last, string operation = i.Mnemonic>
    : EVEXInst<i.Opcode, i.OperandSize, mnemonic, i.L, m, !if(!lt(i.Unit, 0), NoControl, NoBroadcast), t, i.Unit,
               i.OutOperandList, i.Sources, i.Text, i.Fields>,
      CompiledSemantics<i, m, t, !if(!exists<VectorOperation>(operation), !cast<VectorOperation>(operation), Unstated)> {
  let Predicates = [!if(!and(!eq(i.L, Z512), !empty(m.Tag), !ge(!find(FoundationWords, " "#mnemonic#" "), 0)),
                        HasAVX512, HasV4)];
  let Cost = i.Cost;
  let isCodeGenOnly = true;
}

// The form that ends in `to`, from that which ends in `from`.
multiclass Compiled<list<string> stems, list<Length> lengths, string from = "_r", string to = "rr",
                    list<Masking> maskings = [Unmasked]> {
  foreach stem = stems in
  foreach l = lengths in
  foreach m = maskings in
    def NAME#stem#l.Name#to#m.Tag : CompiledForm<!cast<EVEXInst>(stem#l.Name#from), m>;
}

// The shorter lengths are needed only where VEX lacks the instruction.
multiclass CompiledBinary<list<string> stems, list<Length> lengths>
    : Compiled<stems, lengths>, Compiled<stems, lengths, "_m", "rm">;

//===--- Moves ---===//

let isMoveReg = true in
defm "" : Compiled<["VMOVAPS"], [Z512]>;
defm "" : Compiled<["VMOVUPS"], [Z512], "_m", "rm">;
defm "" : Compiled<["VMOVUPS"], [Z512], "_sm", "mr">;

foreach e = Lanes in {
  defm "" : Compiled<["VMOVDQU"#e.Bits], Lengths, "_m", "rm", [Merging, Zeroing]>;
  defm "" : Compiled<["VMOVDQU"#e.Bits], Lengths, "_sm", "mr", [Governed]>;
  defm "" : Compiled<["VPBROADCAST"#e.Name], [Z512]>;
  defm "" : Compiled<["VPBROADCAST"#e.Name#"r"], Lengths>;
  defm "" : Compiled<["VPBLENDM"#e.Name], Lengths, "_r", "rr", [Governed]>;
  defm "" : Compiled<["VPMOVM2"#e.Name], Lengths, "_r", "rk">;
  defm "" : Compiled<["VPMOV"#e.Name#"2M"], Lengths, "_r", "kr">;
  defm "" : Compiled<["VPCOMPRESS"#e.Name], Lengths, "_sr", "rr", [Zeroing]>;
  defm "" : Compiled<["VPEXPAND"#e.Name], Lengths, "_r", "rr", [Zeroing]>;
}

defm "" : Compiled<["VINSERTI64X4", "VINSERTI32X4", "VPSHUFD"], [Z512], "_ri", "rri">;
defm "" : Compiled<["VEXTRACTI64X4", "VEXTRACTI32X4"], [Z512], "_sri", "rri">;
defm "" : Compiled<["VPERMB", "VPERMW"], Lengths>;
defm "" : Compiled<["VPERMD", "VPERMQ", "VPSHUFB"], [Z512]>;
defm "" : Compiled<!foreach(e, Lanes, "VPERMT2"#e.Name), Lengths, "_r", "rr", [Overwrites]>;
defm "" : Compiled<["VPACKSSWB", "VPACKUSWB", "VPACKSSDW", "VPACKUSDW", "VPSADBW", "VPMADDWD", "VPMADDUBSW", "VPMULHRSW",
                    "VPMULUDQ", "VPMULDQ", "VPAVGB", "VPAVGW"], [Z512]>;

//===--- Comparisons ---===//

def IntCond : Trailer<"i", (ins intcc:$cc), "", (word 0b00000, (slice $cc, 2, 0))>;

foreach stem = LaneComparisons # ["VCMPPS", "VCMPPD"] in
foreach l = Lengths in
foreach m = [Unmasked, Governed] in {
  defvar general = !cast<EVEXInst>(stem#l.Name#"_ri");
  defvar isFloat = !eq(!find(stem, "VCMP"), 0);
  def stem#l.Name#rri#m.Tag : CompiledForm<general, m, !subst("cmp", "cmp${cc}", general.Mnemonic),
                                           !if(isFloat, AVXCond, IntCond), general.Mnemonic#!if(isFloat, "_to_bits", "")>;
}

//===--- Integers ---===//

defm "" : CompiledBinary<["VPADDB", "VPADDW", "VPADDD", "VPADDQ", "VPSUBB", "VPSUBW", "VPSUBD", "VPSUBQ", "VPMULLW",
                          "VPMULLD", "VPMULHW", "VPMULHUW", "VPMINSB", "VPMINSW", "VPMINSD", "VPMAXSB", "VPMAXSW",
                          "VPMAXSD", "VPMINUB", "VPMINUW", "VPMINUD", "VPMAXUB", "VPMAXUW", "VPMAXUD", "VPADDSB",
                          "VPADDSW", "VPADDUSB", "VPADDUSW", "VPSUBSB", "VPSUBSW", "VPSUBUSB", "VPSUBUSW", "VPSLLVD",
                          "VPSLLVQ", "VPSRLVD", "VPSRLVQ", "VPSRAVD", "VPANDQ", "VPANDNQ", "VPORQ", "VPXORQ"], [Z512]>;
defm "" : CompiledBinary<["VPMULLQ", "VPMINSQ", "VPMAXSQ", "VPMINUQ", "VPMAXUQ", "VPSRAVQ", "VPROLVD", "VPROLVQ",
                          "VPRORVD", "VPRORVQ", "VPSLLVW", "VPSRLVW", "VPSRAVW"], Lengths>;
defm "" : Compiled<["VPADDB", "VPADDW", "VPADDD", "VPADDQ", "VPSUBB", "VPSUBW", "VPSUBD", "VPSUBQ", "VPMULLD",
                    "VPMULLQ", "VPANDD", "VPANDQ", "VPORD", "VPORQ", "VPXORD", "VPXORQ"],
                   Lengths, "_r", "rr", [Merging, Zeroing]>;
defm "" : Compiled<["VPTERNLOGD"], Lengths, "_ri", "rri", [Overwrites]>;

defm "" : Compiled<["VPSLLW", "VPSLLD", "VPSLLQ", "VPSRLW", "VPSRLD", "VPSRLQ", "VPSRAW", "VPSRAD"],
                   [Z512], "_ri", "ri">;
defm "" : Compiled<["VPSRAQ", "VPROLD", "VPROLQ"], Lengths, "_ri", "ri">;

defm "" : Compiled<["VPABSB", "VPABSW", "VPABSD", "VPMOVSXBW", "VPMOVSXBD", "VPMOVSXBQ", "VPMOVSXWD", "VPMOVSXWQ",
                    "VPMOVSXDQ", "VPMOVZXBW", "VPMOVZXBD", "VPMOVZXBQ", "VPMOVZXWD", "VPMOVZXWQ", "VPMOVZXDQ"], [Z512]>;
defm "" : Compiled<["VPABSQ", "VPLZCNTD", "VPLZCNTQ"], Lengths>;
defm "" : Compiled<["VPMOVWB", "VPMOVDB", "VPMOVQB", "VPMOVDW", "VPMOVQW", "VPMOVQD"], Lengths, "_sr">;

//===--- Floating point ---===//

defvar FloatOperations = ["VADDPS", "VADDPD", "VSUBPS", "VSUBPD", "VMULPS", "VMULPD", "VDIVPS", "VDIVPD"];
defm "" : CompiledBinary<FloatOperations, [Z512]>;
defm "" : Compiled<FloatOperations, Lengths, "_r", "rr", [Merging, Zeroing]>;
defm "" : Compiled<["VRNDSCALEPS", "VRNDSCALEPD"], [Z512], "_ri", "rri">;
let isCommutable = true in
defm "" : Compiled<["VFMADD213PS", "VFMADD213PD", "VFNMADD213PS", "VFNMADD213PD"], [Z512], "_r", "r", [Overwrites]>;

defm "" : Compiled<["VSQRTPS", "VSQRTPD", "VCVTDQ2PS", "VCVTTPS2DQ", "VCVTDQ2PD", "VCVTPS2PD", "VCVTPD2PS",
                    "VCVTTPD2DQ"], [Z512]>;
defm "" : Compiled<["VRCP14PS", "VRCP14PD", "VCVTUDQ2PS", "VCVTTPS2UDQ", "VCVTQQ2PD", "VCVTUQQ2PD", "VCVTTPD2QQ",
                    "VCVTTPD2UQQ", "VCVTUDQ2PD", "VCVTTPD2UDQ"], Lengths>;
