// The other ways in which GNU as lets an instruction be written, and Intel's syntax.

def : AddressSizePrefix<ADDR32_PREFIX, GR32, [basereg, indexreg]>;
def : EncodingChoice<"{evex}", HasAVX512>;
def : EncodingChoice<"{vex}", Predicate<[], [FeatureAVX512]>>;

//===--- Integers ---===//

foreach pair = [["loopz", "loope"], ["loopnz", "loopne"], ["ud2a", "ud2"], ["icebp", "int1"], ["fxsaveq", "fxsave64"],
                ["fxrstorq", "fxrstor64"], ["xsaveq", "xsave64"], ["xrstorq", "xrstor64"], ["fldcww", "fldcw"],
                ["fnstcww", "fnstcw"], ["fnstsww", "fnstsw"]] in
  def : MnemonicAlias<pair[0], pair[1]>;

def : Renamed<SETCCr, "set${cc}b">;
def : Renamed<SETCCm, "set${cc}b">;
def : Renamed<NOOPL, "nop">;
def : Renamed<JMP, "jmpq">;
def : Respelt<XLAT, "xlat{b}\t{%ds:}(%rbx)">;

// A sum of 32 bits may have a displacement without a sign.
def wrapping32   : SImm<i64, 32> { let isWrapping = true; }
def wrapping_mem : MemoryOperand<indexreg, wrapping32>;
def : Respelt<LEA32r, LEA32r.AsmString, mem, wrapping_mem>;

// A register is as good as its low part.
def : Renamed<MOV32sr, "mov{w}", GR32, GR16>;
foreach i = [MOV32sr, MOV32rs] in
  def : Renamed<i, "mov{q}", GR32, GR64>;
foreach i = [SLDT32r, STR32r] in
  def : Respelt<i, !subst("{l}", "{q}", i.AsmString), GR32, GR64>;
foreach i = [LAR32rr, LSL32rr] in
  def : Respelt<i, i.AsmString, GR16, GR32>;
foreach i = [LAR64rr, LSL64rr] in
  def : Respelt<i, i.AsmString, GR16, GR64>;

// The operands of these are always the same.
class Implied<string name, string text> : Respelt<!cast<Instruction>(name), text>;

foreach w = AllWidths in {
  defvar a = "%"#w.A.AsmName;
  defvar from = "{%ds:}(%rsi)";
  defvar to = "{%es:}(%rdi)";
  def : Implied<"MOVS"#w.Bits, "movs"#w.Letter#"\t"#from#", "#to>;
  def : Implied<"CMPS"#w.Bits, "cmps"#w.Letter#"\t"#to#", "#from>;
  def : Implied<"STOS"#w.Bits, "stos"#w.Suffix#"\t"#a#", "#to>;
  def : Implied<"STOS"#w.Bits, "stos"#w.Letter#"\t"#to>;
  def : Implied<"LODS"#w.Bits, "lods"#w.Suffix#"\t"#from#", "#a>;
  def : Implied<"LODS"#w.Bits, "lods"#w.Letter#"\t"#from>;
  def : Implied<"SCAS"#w.Bits, "scas"#w.Suffix#"\t"#to#", "#a>;
  def : Implied<"SCAS"#w.Bits, "scas"#w.Letter#"\t"#to>;
  foreach name = ["DIV", "IDIV"] in {
    def : Implied<name#w.Bits#"r", !tolower(name)#w.Suffix#"\t$src, "#a>;
    def : Implied<name#w.Bits#"m", !tolower(name)#w.Suffix#"\t$addr, "#a>;
  }
  if !ne(w, W64) then {
    def : Implied<"IN"#w.Bits#"rr", "in"#w.Suffix#"\t(%dx), "#a>;
    def : Implied<"OUT"#w.Bits#"rr", "out"#w.Suffix#"\t"#a#", (%dx)">;
    def : Implied<"IN"#w.Bits#"ri", "in"#w.Letter#"\t$port">;
    def : Implied<"OUT"#w.Bits#"ir", "out"#w.Letter#"\t$port">;
    foreach port = ["%dx", "(%dx)"] in {
      def : Implied<"IN"#w.Bits#"rr", "in"#w.Letter#"\t"#port>;
      def : Implied<"OUT"#w.Bits#"rr", "out"#w.Letter#"\t"#port>;
      def : Implied<"INS"#w.Bits, "ins"#w.Letter#"\t"#port#", "#to>;
      def : Implied<"OUTS"#w.Bits, "outs"#w.Letter#"\t"#from#", "#port>;
    }
  }
}

foreach i = [VMRUN, VMLOAD, VMSAVE, CLZERO] in
  def : Respelt<i, i.AsmString#"%rax">;
foreach i = [MONITOR, MONITORX] in
foreach operands = ["%rax, %ecx, %edx", "%rax, %rcx, %rdx"] in
  def : Respelt<i, i.AsmString#operands>;
def : Respelt<MWAIT, "mwait\t%eax, %ecx">;
def : Respelt<MWAITX, "mwaitx\t%eax, %ecx, %ebx">;
def : Respelt<INVLPGA, "invlpga\t%rax, %ecx">;
def : Respelt<SKINIT, "skinit\t%eax">;

//===--- Vectors ---===//

def : Renamed<MOV64toPQIrr, "movd">;
def : Renamed<MOVPQIto64rr, "movd">;
def : Renamed<VMOV64toPQIrr, "vmovd">;
def : Renamed<VMOVPQIto64rr, "vmovd">;
def : Renamed<MOVQmmx_in, "movd">;
def : Renamed<MOVQmmx_out, "movd">;

foreach i = [PMOVMSKBrr, VPMOVMSKBrr, VPMOVMSKBYrr, PMOVMSKBmmx_rr, MOVMSKPSrr, VMOVMSKPSrr, VMOVMSKPSYrr, MOVMSKPDrr,
             VMOVMSKPDrr, VMOVMSKPDYrr, PEXTRBrri, VPEXTRBrri, VPEXTRBZ_sri, PEXTRWrri, VPEXTRWrri, VPEXTRWZ_ri,
             PEXTRWmmx_rri, EXTRACTPSrri, VEXTRACTPSrri, VEXTRACTPSZ_sri, PINSRBrri, VPINSRBrri, VPINSRBZ_ri,
             PINSRWrri, VPINSRWrri, VPINSRWZ_ri, PINSRWmmx_rri] in
  def : Respelt<i, i.AsmString, GR32, GR64>;

// A suffix that a register makes needless.
class Suffixed<Instruction i, string suffix> : Respelt<i, !subst("\t", suffix#"\t", i.AsmString)>;

foreach w = LongWidths in
foreach p = Precisions in {
  defvar wide = !if(!eq(w, W64), "64", "");
  foreach v = ["", "V"] in {
    def : Suffixed<!cast<Instruction>(v#"CVTSI"#wide#"2S"#p.Name#"rr_Int"), w.Letter>;
    foreach stem = ["CVTS", "CVTTS"] in
    foreach form = ["rr", "rm"] in
      def : Suffixed<!cast<Instruction>(v#stem#p.Name#"2SI"#wide#form), w.Letter>;
  }
  foreach stem = ["VCVTSI2S", "VCVTUSI2S"] in
    def : Suffixed<!cast<Instruction>(stem#p.Name#wide#"Z_r"), w.Letter>;
  foreach stem = ["VCVTS", "VCVTTS"] in
    def : Suffixed<!cast<Instruction>(stem#p.Name#"2SI"#wide#"Z_r"), w.Letter>;
}

foreach stem = ["VCVTPD2PS", "VCVTPD2DQ", "VCVTTPD2DQ"] in {
  def : Suffixed<!cast<Instruction>(stem#"rr"), "x">;
  def : Suffixed<!cast<Instruction>(stem#"Yrr"), "y">;
}
foreach stem = ["VCVTPD2PS", "VCVTPD2DQ", "VCVTTPD2DQ", "VCVTPD2UDQ", "VCVTTPD2UDQ", "VCVTQQ2PS", "VCVTUQQ2PS",
                "VCVTNEPS2BF16"] in {
  def : Suffixed<!cast<Instruction>(stem#"Z128_r"), "x">;
  def : Suffixed<!cast<Instruction>(stem#"Z256_r"), "y">;
}

// Without a suffix, the integer in memory has 32 bits.
foreach i = [CVTSI2SSrm_Int, CVTSI2SDrm_Int, VCVTSI2SSrm_Int, VCVTSI2SDrm_Int, VCVTSI2SSZ_m, VCVTSI2SDZ_m,
             VCVTUSI2SSZ_m, VCVTUSI2SDZ_m] in
  def : Respelt<i, !subst("l\t", "\t", i.AsmString)>;

// Which half of each source is multiplied.
def halves : Operand<i32> { let Names = ["lql", "hql"] # !listsplat("?", 14) # ["lqh", "hqh"]; }
foreach i = [PCLMULQDQrri, PCLMULQDQrmi, VPCLMULQDQrri, VPCLMULQDQrmi, VPCLMULQDQYrri, VPCLMULQDQYrmi,
             VPCLMULQDQZ128_ri, VPCLMULQDQZ128_mi, VPCLMULQDQZ256_ri, VPCLMULQDQZ256_mi, VPCLMULQDQZ_ri,
             VPCLMULQDQZ_mi] in
  def : NamedImmediate<i, "clmul", halves> { let EmitPriority = 0; }

//===--- Intel's syntax ---===//

// Where the result is not the top of the stack, the two syntaxes disagree on which way the x87 subtracts and divides.
// These mnemonics are only for the translation below, as is that of `enter`, whose operands have one order in both.
foreach pair = [["fsub", "SUBR"], ["fsubr", "SUB"], ["fdiv", "DIVR"], ["fdivr", "DIV"]] in {
  def : Implied<pair[1]#"_FrST0", "intel."#pair[0]#"\t%st{(0)}, $reg">;
  def : InstAlias<"intel."#pair[0], (!cast<Instruction>(pair[1]#"_FPrST0") ST1), 0>;
}
def : Respelt<ENTER, "intel.enter\t$level, $size">;

def : IntelSyntax<[IntelSize<"byte", "b", GR8>, IntelSize<"word", "w", GR16>, IntelSize<"dword", "l", GR32>,
                   IntelSize<"qword", "q", GR64>, IntelSize<"mmword", "q", VR64>, IntelSize<"tbyte", "t", RST>,
                   IntelSize<"xword", "t", RST>, IntelSize<"fword", "f", SEGMENTS>, IntelSize<"xmmword", "x", VR128X>,
                   IntelSize<"oword", "x", VR128X>, IntelSize<"ymmword", "y", VR256X>,
                   IntelSize<"zmmword", "z", VR512X>]> {
  let Mnemonics = [["movzx", "movz$source$destination"], ["movsx", "movs$source$destination"], ["movsxd", "movslq"],
                   ["crc32", "crc32$source"], ["enter", "intel.enter"], ["retf", "lretl"], ["retfq", "lretq"],
                   ["retfw", "lretw"], ["iretd", "iretl"], ["sysretd", "sysretl"], ["sysexitd", "sysexitl"],
                   ["fsubp", "fsubrp"], ["fsubrp", "fsubp"], ["fdivp", "fdivrp"], ["fdivrp", "fdivp"]]
                # !foreach(name, ["movs", "cmps", "stos", "lods", "scas", "ins", "outs"], [name#"d", name#"l"])
                # !foreach(name, ["fsub", "fsubr", "fdiv", "fdivr"], [name, "intel."#name]);
  let Suffixes = [["fi", "word", "s"], ["fi", "dword", "l"], ["fi", "qword", "ll"], ["f", "dword", "s"],
                  ["f", "qword", "l"], ["jmp", "fword", "far"], ["call", "fword", "far"]];
  let Prefixes = ["lock", "rep", "repe", "repz", "repne", "repnz", "notrack", "bnd", "xacquire", "xrelease", "data16",
                  "addr32", "rex64", "cs", "ds", "es", "ss", "fs", "gs"];
  let OtherRegisters = ["eip", "riz", "eiz"] # !foreach(n, !range(8, 16), "dr"#n)
                     # !foreach(n, !range(8), "tmm"#n) # !foreach(n, !range(4), "bnd"#n);
  let DefaultSegment = "ds";
  let Broadcasts = ["{1to2}", "{1to4}", "{1to8}", "{1to16}"];
}
def : MnemonicAlias<"jmpfar", "ljmpl">;
def : MnemonicAlias<"callfar", "lcalll">;
