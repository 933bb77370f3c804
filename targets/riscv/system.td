// The privileged instructions, the hints, and the names of the control registers. The compiler uses none of them.

class RVTranslationFence<bits<7> funct7, string mnemonic>
    : TypeR<OP_SYSTEM, funct7, 0, (outs), (ins GPR:$rs1, GPR:$rs2), mnemonic, "$rs1, $rs2"> { let rd = 0; }

// A hypervisor's accesses to the memory of a guest.
class RVGuestLoad<bits<2> size, bits<5> variant, string mnemonic>
    : TypeR<OP_SYSTEM, {0b0110, size, 0}, 0b100, (outs GPR:$rd), (ins GPR:$rs1), mnemonic, "$rd, ($rs1)"> { let rs2 = variant; }
class RVGuestStore<bits<2> size, string mnemonic>
    : TypeR<OP_SYSTEM, {0b0110, size, 1}, 0b100, (outs), (ins GPR:$rs1, GPR:$rs2), mnemonic, "$rs2, ($rs1)"> { let rd = 0; }

class RVCacheBlock<int operation, string mnemonic>
    : TypeI<OP_MISC_MEM, 0b010, (outs), (ins GPR:$rs1), mnemonic, "($rs1)"> { let rd = 0; let imm = operation; }

let hasSideEffects = true in {
  def RV_SFENCE_VMA      : RVTranslationFence<0b0001001, "sfence.vma">;
  def RV_SINVAL_VMA      : RVTranslationFence<0b0001011, "sinval.vma">;
  def RV_HFENCE_VVMA     : RVTranslationFence<0b0010001, "hfence.vvma">;
  def RV_HINVAL_VVMA     : RVTranslationFence<0b0010011, "hinval.vvma">;
  def RV_HFENCE_GVMA     : RVTranslationFence<0b0110001, "hfence.gvma">;
  def RV_HINVAL_GVMA     : RVTranslationFence<0b0110011, "hinval.gvma">;
  def RV_SFENCE_W_INVAL  : Fixed<0x18000073, "sfence.w.inval">;
  def RV_SFENCE_INVAL_IR : Fixed<0x18100073, "sfence.inval.ir">;
  def RV_MNRET           : Fixed<0x70200073, "mnret">;
  def RV_DRET            : Fixed<0x7B200073, "dret">;
  def RV_WRS_NTO         : Fixed<0x00D00073, "wrs.nto">;
  def RV_WRS_STO         : Fixed<0x01D00073, "wrs.sto">;

  foreach size = !range(!if(Is64, 4, 3)) in {
    defvar letter = !substr("bhwd", size, 1);
    def RV_HLV_#!toupper(letter) : RVGuestLoad<size, 0, "hlv."#letter>;
    def RV_HSV_#!toupper(letter) : RVGuestStore<size, "hsv."#letter>;
    if !lt(size, !if(Is64, 3, 2)) then
    def RV_HLV_#!toupper(letter)#U : RVGuestLoad<size, 1, "hlv."#letter#"u">;
  }
  def RV_HLVX_HU : RVGuestLoad<1, 3, "hlvx.hu">;
  def RV_HLVX_WU : RVGuestLoad<2, 3, "hlvx.wu">;

  def RV_CBO_INVAL : RVCacheBlock<0, "cbo.inval">;
  def RV_CBO_CLEAN : RVCacheBlock<1, "cbo.clean">;
  def RV_CBO_FLUSH : RVCacheBlock<2, "cbo.flush">;
  def RV_CBO_ZERO  : RVCacheBlock<4, "cbo.zero">;
}

foreach fence = [RV_SFENCE_VMA, RV_HFENCE_VVMA, RV_HFENCE_GVMA] in {
  defvar mnemonic = !substr(fence.AsmString, 0, !find(fence.AsmString, "\t"));
  def : InstAlias<mnemonic, (fence X0, X0), 2>;
  def : InstAlias<mnemonic#"\t$rs", (fence GPR:$rs, X0)>;
}
foreach block = [RV_CBO_INVAL, RV_CBO_CLEAN, RV_CBO_FLUSH, RV_CBO_ZERO] in
  def : InstAlias<!subst("(", "0(", block.AsmString), (block GPR:$rs1), 0>;

// Hints, which are instructions that do nothing on other CPUs.
def : InstAlias<"pause", (FENCE 1, 0), 0>;
def RVBlockOffset : SImm<XLenVT, 12, 5>;
foreach use = ["i", "r", "w"] in
def RV_PREFETCH_#!toupper(use)
    : TypeI<OP_IMM, 0b110, (outs), (ins GPR:$rs1, RVBlockOffset:$imm), "prefetch."#use, "{$imm}($rs1)"> {
  let rd = 0;
  let Inst{24-20} = !cond(!eq(use, "i") : 0, !eq(use, "r") : 1, true : 3);
  let isAsmParserOnly = true;
}

//===--- Control registers ---===//

// Registers with consecutive numbers. `?` is a gap.
multiclass RVControlNames<int first, list<string> names> {
  foreach n = !range(names) in
    if !ne(names[n], "?") then
      def : AsmOperandName<csr, names[n], !add(first, n)>;
}
// A family, whose member 0 has or would have the number `base`.
multiclass RVControlFamily<int base, string stem, int from, int to, string suffix = ""> {
  foreach n = !range(from, !add(to, 1)) in
    def : AsmOperandName<csr, stem#n#suffix, !add(base, n)>;
}

// Unprivileged.
defm : RVControlNames<0x001, ["fflags", "frm", "fcsr"]>;
defm : RVControlNames<0x008, ["vstart", "vxsat", "vxrm", "?", "?", "?", "?", "vcsr", "?", "ssp", "?", "?", "?", "seed", "?", "jvt"]>;
defm : RVControlNames<0xC00, ["cycle", "time", "instret"]>;
defm : RVControlFamily<0xC00, "hpmcounter", 3, 31>;
defm : RVControlNames<0xC20, ["vl", "vtype", "vlenb"]>;

// Supervisor.
defm : RVControlNames<0x100, ["sstatus", "?", "?", "?", "sie", "stvec", "scounteren", "?", "?", "?", "senvcfg"]>;
defm : RVControlFamily<0x10C, "sstateen", 0, 3>;
defm : RVControlNames<0x120, ["scountinhibit"]>;
defm : RVControlNames<0x140, ["sscratch", "sepc", "scause", "stval", "sip"]>;
defm : RVControlNames<0x14D, ["stimecmp", "?", "?", "siselect", "sireg"]>;
defm : RVControlNames<0x15C, ["stopei"]>;
defm : RVControlNames<0x180, ["satp", "srmcfg"]>;
defm : RVControlNames<0x5A8, ["scontext"]>;
defm : RVControlNames<0xDA0, ["scountovf"]>;
defm : RVControlNames<0xDB0, ["stopi"]>;

// Hypervisor, and the supervisor of a guest.
defm : RVControlNames<0x600, ["hstatus", "?", "hedeleg", "hideleg", "hie", "htimedelta", "hcounteren", "hgeie", "hvien", "hvictl",
                              "henvcfg"]>;
defm : RVControlFamily<0x60C, "hstateen", 0, 3>;
defm : RVControlNames<0x643, ["htval", "hip", "hvip", "hviprio1", "hviprio2", "?", "?", "htinst"]>;
defm : RVControlNames<0x680, ["hgatp"]>;
defm : RVControlNames<0x6A8, ["hcontext"]>;
defm : RVControlNames<0xE12, ["hgeip"]>;
defm : RVControlNames<0x200, ["vsstatus", "?", "?", "?", "vsie", "vstvec"]>;
defm : RVControlNames<0x240, ["vsscratch", "vsepc", "vscause", "vstval", "vsip"]>;
defm : RVControlNames<0x24D, ["vstimecmp", "?", "?", "vsiselect", "vsireg"]>;
defm : RVControlNames<0x25C, ["vstopei"]>;
defm : RVControlNames<0x280, ["vsatp"]>;
defm : RVControlNames<0xEB0, ["vstopi"]>;

// Machine.
defm : RVControlNames<0xF11, ["mvendorid", "marchid", "mimpid", "mhartid", "mconfigptr"]>;
defm : RVControlNames<0x300, ["mstatus", "misa", "medeleg", "mideleg", "mie", "mtvec", "mcounteren", "?", "mvien", "mvip", "menvcfg"]>;
defm : RVControlFamily<0x30C, "mstateen", 0, 3>;
defm : RVControlNames<0x320, ["mcountinhibit", "mcyclecfg", "minstretcfg"]>;
defm : RVControlFamily<0x320, "mhpmevent", 3, 31>;
defm : RVControlNames<0x340, ["mscratch", "mepc", "mcause", "mtval", "mip", "?", "?", "?", "?", "?", "mtinst", "mtval2"]>;
defm : RVControlNames<0x350, ["miselect", "mireg"]>;
defm : RVControlNames<0x35C, ["mtopei"]>;
defm : RVControlFamily<0x3A0, "pmpcfg", 0, 15>;
defm : RVControlFamily<0x3B0, "pmpaddr", 0, 63>;
defm : RVControlNames<0x740, ["mnscratch", "mnepc", "mncause", "?", "mnstatus", "?", "?", "mseccfg"]>;
defm : RVControlNames<0xB00, ["mcycle", "?", "minstret"]>;
defm : RVControlFamily<0xB00, "mhpmcounter", 3, 31>;
defm : RVControlNames<0xFB0, ["mtopi"]>;

// Debugging.
defm : RVControlNames<0x7A0, ["tselect", "tdata1", "tdata2", "tdata3", "tinfo", "tcontrol", "?", "?", "mcontext", "?", "mscontext"]>;
defm : RVControlNames<0x7B0, ["dcsr", "dpc", "dscratch0", "dscratch1"]>;

// The names of earlier versions of the manual.
defm : RVControlNames<0x143, ["sbadaddr"]>;
defm : RVControlNames<0x180, ["sptbr"]>;
defm : RVControlNames<0x343, ["mbadaddr"]>;
defm : RVControlNames<0x7B2, ["dscratch"]>;

// Upper halves.
if !not(Is64) then {
  defm : RVControlNames<0xC80, ["cycleh", "timeh", "instreth"]>;
  defm : RVControlFamily<0xC80, "hpmcounter", 3, 31, "h">;
  defm : RVControlNames<0x15D, ["stimecmph"]>;
  defm : RVControlNames<0x25D, ["vstimecmph"]>;
  defm : RVControlNames<0x615, ["htimedeltah", "?", "?", "?", "?", "henvcfgh"]>;
  defm : RVControlNames<0x310, ["mstatush", "?", "medelegh", "?", "?", "?", "?", "?", "?", "?", "menvcfgh"]>;
  defm : RVControlFamily<0x720, "mhpmevent", 3, 31, "h">;
  defm : RVControlNames<0x757, ["mseccfgh"]>;
  defm : RVControlNames<0xB80, ["mcycleh", "?", "minstreth"]>;
  defm : RVControlFamily<0xB80, "mhpmcounter", 3, 31, "h">;
  foreach n = 0...2 in
    def : InstAlias<"rd"#["cycle", "time", "instret"][n]#"h\t$rd", (CSRRS GPR:$rd, !add(0xC80, n), X0), 3>;
}
