// The instructions of the system, and others that have effects on the CPU. Most ask for no feature, and those
// that selection does not use do not list the registers that they touch.

class Special<string mnemonic, dag encoding, list<Register> uses = [], list<Register> defs = []>
    : Bare<mnemonic, encoding> {
  let Uses = uses;
  let Defs = defs;
  let hasSideEffects = true;
}

def TRAP    : Special<"ud2", (seq 0x0F, 0x0B)>;
def INT3    : Special<"int3", (seq 0xCC)>;
def HLT     : Special<"hlt", (seq 0xF4)>;
def PAUSE   : Special<"pause", (seq 0xF3, 0x90)>;
def ENDBR64 : Special<"endbr64", (seq 0xF3, 0x0F, 0x1E, 0xFA)>;
def LFENCE  : Special<"lfence", (seq 0x0F, 0xAE, 0xE8)>;
def MFENCE  : Special<"mfence", (seq 0x0F, 0xAE, 0xF0)>;
def SFENCE  : Special<"sfence", (seq 0x0F, 0xAE, 0xF8)>;
def SYSCALL : Special<"syscall", (seq 0x0F, 0x05), [RAX], [RAX, RCX, R11]>;
def IRET64  : Special<"iretq", (seq 0x48, 0xCF)>;
def CPUID   : Special<"cpuid", (seq 0x0F, 0xA2), [EAX, ECX], [EAX, EBX, ECX, EDX]>;
def RDTSC   : Special<"rdtsc", (seq 0x0F, 0x31), [], [EAX, EDX]>;
def RDTSCP  : Special<"rdtscp", (seq 0x0F, 0x01, 0xF9), [], [EAX, ECX, EDX]>;
def RDMSR   : Special<"rdmsr", (seq 0x0F, 0x32), [ECX], [EAX, EDX]>;
def WRMSR   : Special<"wrmsr", (seq 0x0F, 0x30), [EAX, ECX, EDX]>;
def XGETBV  : Special<"xgetbv", (seq 0x0F, 0x01, 0xD0), [ECX], [EAX, EDX]>;
def XSETBV  : Special<"xsetbv", (seq 0x0F, 0x01, 0xD1), [EAX, ECX, EDX]>;
def SAHF    : Special<"sahf", (seq 0x9E), [AH], [EFLAGS]>;
def LAHF    : Special<"lahf", (seq 0x9F), [EFLAGS], [AH]>;
def CMC     : Special<"cmc", (seq 0xF5), [EFLAGS], [EFLAGS]>;
def CLC     : Special<"clc", (seq 0xF8), [], [EFLAGS]>;
def STC     : Special<"stc", (seq 0xF9), [], [EFLAGS]>;
def CLI     : Special<"cli", (seq 0xFA)>;
def STI     : Special<"sti", (seq 0xFB)>;
def CLD     : Special<"cld", (seq 0xFC)>;
def STD     : Special<"std", (seq 0xFD)>;

class OnMemory<string mnemonic, int op, int digit, int size = 32>
    : X86Inst<(outs), (ins mem:$addr), mnemonic, "$addr", (RegMem op, size, digit, $addr)> {
  let hasSideEffects = true;
}

def PREFETCHNTA : OnMemory<"prefetchnta", 0x0F18, 0>;
def PREFETCHT0  : OnMemory<"prefetcht0", 0x0F18, 1>;
def PREFETCHT1  : OnMemory<"prefetcht1", 0x0F18, 2>;
def PREFETCHT2  : OnMemory<"prefetcht2", 0x0F18, 3>;
def PREFETCHW   : OnMemory<"prefetchw", 0x0F0D, 1>, Requires<[HasPRFCHW]>;
def : InstructionSemantics<[TRAP, INT3], [{ trap(); }]>;
// A program on one core cannot tell that these have run.
def : InstructionSemantics<[PAUSE, ENDBR64, LFENCE, MFENCE, SFENCE, PREFETCHNTA, PREFETCHT0, PREFETCHT1, PREFETCHT2],
                           [{ return; }]>;
def CLFLUSH     : OnMemory<"clflush", 0x0FAE, 7>;
def FXSAVE      : OnMemory<"fxsave", 0x0FAE, 0>, Stores;
def FXRSTOR     : OnMemory<"fxrstor", 0x0FAE, 1>, Loads;
def LDMXCSR     : OnMemory<"ldmxcsr", 0x0FAE, 2>, Loads;
def STMXCSR     : OnMemory<"stmxcsr", 0x0FAE, 3>, Stores;

let hasSideEffects = true in {
  def INT : X86Inst<(outs), (ins u8imm:$imm), "int", "$imm", (seq 0xCD, (Byte $imm))>;

  foreach w = [W8, W16, W32] in {
    defvar a = "%"#w.A.AsmName;
    let Defs = [w.A] in {
      def IN#w.Bits#ri : X86Inst<(outs), (ins u8imm:$port), "in"#w.Suffix, "$port, "#a,
                                 (seq (Plain !or(0xE4, w.Wide), w.Bits), (Byte $port))>;
      def IN#w.Bits#rr : X86Inst<(outs), (ins), "in"#w.Suffix, "%dx, "#a, (Plain !or(0xEC, w.Wide), w.Bits)> {
        let Uses = [DX];
      }
    }
    let Uses = [w.A] in
    def OUT#w.Bits#ir : X86Inst<(outs), (ins u8imm:$port), "out"#w.Suffix, a#", $port",
                                (seq (Plain !or(0xE6, w.Wide), w.Bits), (Byte $port))>;
    let Uses = [w.A, DX] in
    def OUT#w.Bits#rr : X86Inst<(outs), (ins), "out"#w.Suffix, a#", %dx", (Plain !or(0xEE, w.Wide), w.Bits)>;
  }

  let Defs = [EFLAGS] in
  foreach w = WordWidths in {
    def RDRAND#w.Bits#r : X86Inst<(outs w.RC:$dst), (ins), "rdrand"#w.Suffix, "$dst", (RegReg 0x0FC7, w.Bits, 6, $dst)>,
        Requires<[HasRDRAND]>;
    def RDSEED#w.Bits#r : X86Inst<(outs w.RC:$dst), (ins), "rdseed"#w.Suffix, "$dst", (RegReg 0x0FC7, w.Bits, 7, $dst)>,
        Requires<[HasRDSEED]>;
  }
}

//===--- Without operands ---===//

def INT1        : Special<"int1", (seq 0xF1)>;
def RSM         : Special<"rsm", (seq 0x0F, 0xAA)>;
def CLTS        : Special<"clts", (seq 0x0F, 0x06)>;
def INVD        : Special<"invd", (seq 0x0F, 0x08)>;
def WBINVD      : Special<"wbinvd", (seq 0x0F, 0x09)>;
def WBNOINVD    : Special<"wbnoinvd", (seq 0xF3, 0x0F, 0x09)>;
def SYSENTER    : Special<"sysenter", (seq 0x0F, 0x34)>;
def GETSEC      : Special<"getsec", (seq 0x0F, 0x37)>;
def SWAPGS      : Special<"swapgs", (seq 0x0F, 0x01, 0xF8)>;
def CLAC        : Special<"clac", (seq 0x0F, 0x01, 0xCA)>;
def STAC        : Special<"stac", (seq 0x0F, 0x01, 0xCB)>;
def MONITOR     : Special<"monitor", (seq 0x0F, 0x01, 0xC8), [RAX, ECX, EDX]>;
def MWAIT       : Special<"mwait", (seq 0x0F, 0x01, 0xC9), [EAX, ECX]>;
def MONITORX    : Special<"monitorx", (seq 0x0F, 0x01, 0xFA)>;
def MWAITX      : Special<"mwaitx", (seq 0x0F, 0x01, 0xFB)>;
def CLZERO      : Special<"clzero", (seq 0x0F, 0x01, 0xFC)>;
def RDPRU       : Special<"rdpru", (seq 0x0F, 0x01, 0xFD)>;
def MCOMMIT     : Special<"mcommit", (seq 0xF3, 0x0F, 0x01, 0xFA)>;
def INVLPGB     : Special<"invlpgb", (seq 0x0F, 0x01, 0xFE)>;
def TLBSYNC     : Special<"tlbsync", (seq 0x0F, 0x01, 0xFF)>;
def SERIALIZE   : Special<"serialize", (seq 0x0F, 0x01, 0xE8)>;
def WRMSRNS     : Special<"wrmsrns", (seq 0x0F, 0x01, 0xC6)>;
def PCONFIG     : Special<"pconfig", (seq 0x0F, 0x01, 0xC5)>;
def ENDBR32     : Special<"endbr32", (seq 0xF3, 0x0F, 0x1E, 0xFB)>;
def SETSSBSY    : Special<"setssbsy", (seq 0xF3, 0x0F, 0x01, 0xE8)>;
def SAVEPREVSSP : Special<"saveprevssp", (seq 0xF3, 0x0F, 0x01, 0xEA)>;
def XEND        : Special<"xend", (seq 0x0F, 0x01, 0xD5)>;
def XTEST       : Special<"xtest", (seq 0x0F, 0x01, 0xD6), [], [EFLAGS]>;
def XSUSLDTRK   : Special<"xsusldtrk", (seq 0xF2, 0x0F, 0x01, 0xE8)>;
def XRESLDTRK   : Special<"xresldtrk", (seq 0xF2, 0x0F, 0x01, 0xE9)>;
def UIRET       : Special<"uiret", (seq 0xF3, 0x0F, 0x01, 0xEC)>;
def TESTUI      : Special<"testui", (seq 0xF3, 0x0F, 0x01, 0xED)>;
def CLUI        : Special<"clui", (seq 0xF3, 0x0F, 0x01, 0xEE)>;
def STUI        : Special<"stui", (seq 0xF3, 0x0F, 0x01, 0xEF)>;

def RDPMC  : Special<"rdpmc", (seq 0x0F, 0x33), [ECX], [EAX, EDX]>;
def RDPKRU : Special<"rdpkru", (seq 0x0F, 0x01, 0xEE), [ECX], [EAX, EDX]>;
def WRPKRU : Special<"wrpkru", (seq 0x0F, 0x01, 0xEF), [EAX, ECX, EDX]>;
def XLAT   : Special<"xlat{b}", (seq 0xD7)>;

// Virtual machines and enclaves.
def VMCALL    : Special<"vmcall", (seq 0x0F, 0x01, 0xC1)>;
def VMLAUNCH  : Special<"vmlaunch", (seq 0x0F, 0x01, 0xC2)>;
def VMRESUME  : Special<"vmresume", (seq 0x0F, 0x01, 0xC3)>;
def VMXOFF    : Special<"vmxoff", (seq 0x0F, 0x01, 0xC4)>;
def VMFUNC    : Special<"vmfunc", (seq 0x0F, 0x01, 0xD4)>;
def VMRUN     : Special<"vmrun", (seq 0x0F, 0x01, 0xD8)>;
def VMMCALL   : Special<"vmmcall", (seq 0x0F, 0x01, 0xD9)>;
def VMGEXIT   : Special<"vmgexit", (seq 0xF3, 0x0F, 0x01, 0xD9)>;
def VMLOAD    : Special<"vmload", (seq 0x0F, 0x01, 0xDA)>;
def VMSAVE    : Special<"vmsave", (seq 0x0F, 0x01, 0xDB)>;
def STGI      : Special<"stgi", (seq 0x0F, 0x01, 0xDC)>;
def CLGI      : Special<"clgi", (seq 0x0F, 0x01, 0xDD)>;
def SKINIT    : Special<"skinit", (seq 0x0F, 0x01, 0xDE)>;
def INVLPGA   : Special<"invlpga", (seq 0x0F, 0x01, 0xDF)>;
def ENCLV     : Special<"enclv", (seq 0x0F, 0x01, 0xC0)>;
def ENCLS     : Special<"encls", (seq 0x0F, 0x01, 0xCF)>;
def ENCLU     : Special<"enclu", (seq 0x0F, 0x01, 0xD7)>;
def TDCALL    : Special<"tdcall", (seq 0x66, 0x0F, 0x01, 0xCC)>;
def SEAMRET   : Special<"seamret", (seq 0x66, 0x0F, 0x01, 0xCD)>;
def SEAMOPS   : Special<"seamops", (seq 0x66, 0x0F, 0x01, 0xCE)>;
def SEAMCALL  : Special<"seamcall", (seq 0x66, 0x0F, 0x01, 0xCF)>;
def PVALIDATE : Special<"pvalidate", (seq 0xF2, 0x0F, 0x01, 0xFF)>;
def RMPUPDATE : Special<"rmpupdate", (seq 0xF2, 0x0F, 0x01, 0xFE)>;
def RMPADJUST : Special<"rmpadjust", (seq 0xF3, 0x0F, 0x01, 0xFE)>;
def PSMASH    : Special<"psmash", (seq 0xF3, 0x0F, 0x01, 0xFF)>;

//===--- Other modes and segments. Without a suffix, these work on 32 bits. ---===//

def IRET16    : Special<"iretw", (Plain 0xCF, 16)>;
def IRET32    : Special<"iretl", (Plain 0xCF, 32)>;
def SYSRET32  : Special<"sysretl", (Plain 0x0F07, 32)>;
def SYSRET64  : Special<"sysretq", (Plain 0x0F07, 64)>;
def SYSEXIT32 : Special<"sysexitl", (Plain 0x0F35, 32)>;
def SYSEXIT64 : Special<"sysexitq", (Plain 0x0F35, 64)>;
foreach name = ["iret", "sysret", "sysexit", "lret", "ljmp", "lcall"] in
  def : MnemonicAlias<name, name#"l">;

class SystemInst<dag operands, string mnemonic, string text, dag encoding>
    : X86Inst<(outs), operands, mnemonic, text, encoding> {
  let hasSideEffects = true;
}

// `$dst` is in the field for a register, and the source in that for an address.
multiclass SystemLoad<int op, string mnemonic, Width w> {
  def w.Bits#rm : SystemInst<(ins w.RC:$dst, mem:$addr), mnemonic#w.Suffix, "$addr, $dst",
                             (RegMem op, w.Bits, $dst, $addr)>;
}

multiclass Descriptor<int op, string mnemonic, Width w> : SystemLoad<op, mnemonic, w> {
  def w.Bits#rr : SystemInst<(ins w.RC:$dst, GR16:$src), mnemonic#w.Suffix, "$src, $dst",
                             (RegReg op, w.Bits, $dst, $src)>;
}

foreach w = WordWidths in {
  def LRET#w.Bits  : Special<"lret"#w.Letter, (Plain 0xCB, w.Bits)>;
  def LRETI#w.Bits : SystemInst<(ins i16imm:$imm), "lret"#w.Letter, "$imm",
                                (seq (Plain 0xCA, w.Bits), (Immediate 16, $imm))>;
  def LCALL#w.Bits : SystemInst<(ins mem:$addr), "lcall"#w.Letter, "*$addr", (RegMem 0xFF, w.Bits, 3, $addr)>;
  def LJMP#w.Bits  : SystemInst<(ins mem:$addr), "ljmp"#w.Letter, "*$addr", (RegMem 0xFF, w.Bits, 5, $addr)>;
  defm LAR : Descriptor<0x0F02, "lar", w>;
  defm LSL : Descriptor<0x0F03, "lsl", w>;
  defm LSS : SystemLoad<0x0FB2, "lss", w>;
  defm LFS : SystemLoad<0x0FB4, "lfs", w>;
  defm LGS : SystemLoad<0x0FB5, "lgs", w>;
  defm UD0 : SystemLoad<0x0FFF, "ud0", w>;
  defm UD1 : SystemLoad<0x0FB9, "ud1", w>;
  def UD0#w.Bits#rr : SystemInst<(ins w.RC:$dst, w.RC:$src), "ud0"#w.Suffix, "$src, $dst",
                                 (RegReg 0x0FFF, w.Bits, $dst, $src)>;
  def UD1#w.Bits#rr : SystemInst<(ins w.RC:$dst, w.RC:$src), "ud1"#w.Suffix, "$src, $dst",
                                 (RegReg 0x0FB9, w.Bits, $dst, $src)>;
}

// A segment's own number is its prefix, so a move has an alternative for each.
class BySegment<EncodingRule rule, int op, int size, dag other> {
  defvar prefixes = !foreach(segment, [ES, CS, SS, DS, FS, GS], !cast<int>(segment.HWEncoding));
  dag Encoding = !dag(alt, !foreach(n, !range(6), (seq (is $segment, prefixes[n]),
                                                       !setdagop(!con((ops op, size, n), other), rule))), ?);
}

foreach w = [W16, W32] in
  def MOV#w.Bits#rs : SystemInst<(ins w.RC:$reg, SEGMENTS:$segment), "mov"#w.Suffix, "$segment, $reg",
                                 BySegment<RegReg, 0x8C, w.Bits, (ops $reg)>.Encoding>;
def MOV32sr : SystemInst<(ins SEGMENTS:$segment, GR32:$reg), "mov{l}", "$reg, $segment",
                         BySegment<RegReg, 0x8E, 32, (ops $reg)>.Encoding>;
def MOV16ms : SystemInst<(ins mem:$addr, SEGMENTS:$segment), "mov{w}", "$segment, $addr",
                         BySegment<RegMem, 0x8C, 32, (ops $addr)>.Encoding>;
def MOV16sm : SystemInst<(ins SEGMENTS:$segment, mem:$addr), "mov{w}", "$addr, $segment",
                         BySegment<RegMem, 0x8E, 32, (ops $addr)>.Encoding>;

def PUSHFS : SystemInst<(ins), "push{q}", "%fs", (seq 0x0F, 0xA0)>;
def POPFS  : SystemInst<(ins), "pop{q}", "%fs", (seq 0x0F, 0xA1)>;
def PUSHGS : SystemInst<(ins), "push{q}", "%gs", (seq 0x0F, 0xA8)>;
def POPGS  : SystemInst<(ins), "pop{q}", "%gs", (seq 0x0F, 0xA9)>;

multiclass SpecialMoves<int op, RegisterClass special> {
  def from : SystemInst<(ins GR64:$reg, special:$other), "mov{q}", "$other, $reg", (RegReg op, 32, $other, $reg)>;
  def to   : SystemInst<(ins special:$other, GR64:$reg), "mov{q}", "$reg, $other",
                        (RegReg !or(op, 2), 32, $other, $reg)>;
}
defm MOVCR : SpecialMoves<0x0F20, CONTROL>;
defm MOVDR : SpecialMoves<0x0F21, DEBUG>;

// They take 16 bits, and what stores them may fill a wider register.
multiclass Selector16<int op, int digit, string mnemonic, bit stores = false> {
  def m : OnMemory<mnemonic#"{w}", op, digit>;
  foreach w = !if(stores, [W16, W32], [W16]) in
    def w.Bits#r : SystemInst<(ins w.RC:$reg), mnemonic#w.Suffix, "$reg",
                              (RegReg op, !if(stores, w.Bits, 32), digit, $reg)>;
}

defm SLDT : Selector16<0x0F00, 0, "sldt", true>;
defm STR  : Selector16<0x0F00, 1, "str", true>;
defm LLDT : Selector16<0x0F00, 2, "lldt">;
defm LTR  : Selector16<0x0F00, 3, "ltr">;
defm VERR : Selector16<0x0F00, 4, "verr">;
defm VERW : Selector16<0x0F00, 5, "verw">;
defm SMSW : Selector16<0x0F01, 4, "smsw", true>;
def SMSW64r : SystemInst<(ins GR64:$reg), "smsw{q}", "$reg", (RegReg 0x0F01, 64, 4, $reg)>;
defm LMSW : Selector16<0x0F01, 6, "lmsw">;

//===--- One address ---===//

def SGDT        : OnMemory<"sgdt{q}", 0x0F01, 0>;
def SIDT        : OnMemory<"sidt{q}", 0x0F01, 1>;
def LGDT        : OnMemory<"lgdt{q}", 0x0F01, 2>;
def LIDT        : OnMemory<"lidt{q}", 0x0F01, 3>;
def INVLPG      : OnMemory<"invlpg", 0x0F01, 7>;
def PREFETCH    : OnMemory<"prefetch", 0x0F0D, 0>;
def PREFETCHWT1 : OnMemory<"prefetchwt1", 0x0F0D, 2>;
def CLFLUSHOPT  : OnMemory<"clflushopt", 0x660FAE, 7>;
def CLWB        : OnMemory<"clwb", 0x660FAE, 6>;
def CLDEMOTE    : OnMemory<"cldemote", 0x0F1C, 0>;
def RSTORSSP    : OnMemory<"rstorssp", 0xF30F01, 5>;
def CLRSSBSY    : OnMemory<"clrssbsy", 0xF30FAE, 6>;
def VMPTRLD     : OnMemory<"vmptrld", 0x0FC7, 6>;
def VMPTRST     : OnMemory<"vmptrst", 0x0FC7, 7>;
def VMCLEAR     : OnMemory<"vmclear", 0x660FC7, 6>;
def VMXON       : OnMemory<"vmxon", 0xF30FC7, 6>;
def FXSAVE64    : OnMemory<"fxsave64", 0x0FAE, 0, 64>;
def FXRSTOR64   : OnMemory<"fxrstor64", 0x0FAE, 1, 64>;

// edx and eax say which state.
let Uses = [EAX, EDX], mayLoad = true, mayStore = true in {
  def XSAVE      : OnMemory<"xsave", 0x0FAE, 4>;
  def XSAVE64    : OnMemory<"xsave64", 0x0FAE, 4, 64>;
  def XRSTOR     : OnMemory<"xrstor", 0x0FAE, 5>;
  def XRSTOR64   : OnMemory<"xrstor64", 0x0FAE, 5, 64>;
  def XSAVEOPT   : OnMemory<"xsaveopt", 0x0FAE, 6>;
  def XSAVEOPT64 : OnMemory<"xsaveopt64", 0x0FAE, 6, 64>;
  def XRSTORS    : OnMemory<"xrstors", 0x0FC7, 3>;
  def XRSTORS64  : OnMemory<"xrstors64", 0x0FC7, 3, 64>;
  def XSAVEC     : OnMemory<"xsavec", 0x0FC7, 4>;
  def XSAVEC64   : OnMemory<"xsavec64", 0x0FC7, 4, 64>;
  def XSAVES     : OnMemory<"xsaves", 0x0FC7, 5>;
  def XSAVES64   : OnMemory<"xsaves64", 0x0FC7, 5, 64>;
}

//===--- One register ---===//

class ToInteger<int op, int digit, string mnemonic, Width w, int size = w.Bits>
    : X86Inst<(outs w.RC:$dst), (ins), mnemonic, "$dst", (RegReg op, size, digit, $dst)> {
  let hasSideEffects = true;
}
class FromInteger<int op, int digit, string mnemonic, Width w, int size = w.Bits>
    : SystemInst<(ins w.RC:$src), mnemonic, "$src", (RegReg op, size, digit, $src)>;

foreach w = LongWidths in {
  def RDFSBASE#w.Bits : ToInteger<0xF30FAE, 0, "rdfsbase"#w.Suffix, w>;
  def RDGSBASE#w.Bits : ToInteger<0xF30FAE, 1, "rdgsbase"#w.Suffix, w>;
  def WRFSBASE#w.Bits : FromInteger<0xF30FAE, 2, "wrfsbase"#w.Suffix, w>;
  def WRGSBASE#w.Bits : FromInteger<0xF30FAE, 3, "wrgsbase"#w.Suffix, w>;
  def PTWRITE#w.Bits#r : FromInteger<0xF30FAE, 4, "ptwrite"#w.Suffix, w>;
  def PTWRITE#w.Bits#m : OnMemory<"ptwrite"#w.Suffix, 0xF30FAE, 4, w.Bits>;
}
// Without a shadow stack, these two do nothing.
def RDSSPD   : ToInteger<0xF30F1E, 1, "rdsspd", W32>;
def RDSSPQ   : ToInteger<0xF30F1E, 1, "rdsspq", W64>;

def RDPID    : ToInteger<0xF30FC7, 7, "rdpid", W64, 32>;
def INCSSPD  : FromInteger<0xF30FAE, 5, "incsspd", W32>;
def INCSSPQ  : FromInteger<0xF30FAE, 5, "incsspq", W64>;
def UMONITOR : FromInteger<0xF30FAE, 6, "umonitor", W64, 32>;
def SENDUIPI : FromInteger<0xF30FC7, 6, "senduipi", W64, 32>;
let Uses = [EAX, EDX], Defs = [EFLAGS] in {
  def UMWAIT : FromInteger<0xF20FAE, 6, "umwait", W32>;
  def TPAUSE : FromInteger<0x660FAE, 6, "tpause", W32>;
}

//===--- Two operands ---===//

class SystemStore<int op, string mnemonic, Width w, int size = w.Bits>
    : SystemInst<(ins mem:$addr, w.RC:$src), mnemonic, "$src, $addr", (RegMem op, size, $src, $addr)>;
class WithAddress<int op, string mnemonic>
    : SystemInst<(ins GR64:$reg, mem:$addr), mnemonic, "$addr, $reg", (RegMem op, 32, $reg, $addr)>;

def WRSSD     : SystemStore<0x0038F6, "wrssd", W32>;
def WRSSQ     : SystemStore<0x0038F6, "wrssq", W64>;
def WRUSSD    : SystemStore<0x6638F5, "wrussd", W32>;
def WRUSSQ    : SystemStore<0x6638F5, "wrussq", W64>;
def MOVDIRI32 : SystemStore<0x0038F9, "movdiri", W32>;
def MOVDIRI64 : SystemStore<0x0038F9, "movdiri", W64>;
def MOVDIR64B : WithAddress<0x6638F8, "movdir64b">;
def ENQCMD    : WithAddress<0xF238F8, "enqcmd">;
def ENQCMDS   : WithAddress<0xF338F8, "enqcmds">;
def INVEPT    : WithAddress<0x663880, "invept">;
def INVVPID   : WithAddress<0x663881, "invvpid">;
def INVPCID   : WithAddress<0x663882, "invpcid">;
def VMREADmr  : SystemStore<0x0F78, "vmread{q}", W64, 32>;
def VMREADrr  : SystemInst<(ins GR64:$dst, GR64:$src), "vmread{q}", "$src, $dst", (RegReg 0x0F78, 32, $src, $dst)>;
def VMWRITErm : WithAddress<0x0F79, "vmwrite{q}">;
def VMWRITErr : SystemInst<(ins GR64:$dst, GR64:$src), "vmwrite{q}", "$src, $dst", (RegReg 0x0F79, 32, $dst, $src)>;

def XBEGIN : SystemInst<(ins brtarget:$target), "xbegin", "$target", (seq 0xC7, 0xF8, (Far $target))>;
def XABORT : SystemInst<(ins u8imm:$imm), "xabort", "$imm", (seq 0xC6, 0xF8, (Byte $imm))>;
def ENTER  : SystemInst<(ins i16imm:$size, u8imm:$level), "enter{q}", "$size, $level",
                        (seq 0xC8, (Immediate 16, $size), (Byte $level))>;

foreach w = [W8, W16, W32] in {
  def INS#w.Bits  : SystemInst<(ins), "ins"#w.Letter, "{%dx, %es:(%rdi)}", (Plain !or(0x6C, w.Wide), w.Bits)>;
  def OUTS#w.Bits : SystemInst<(ins), "outs"#w.Letter, "{(%rsi), %dx}", (Plain !or(0x6E, w.Wide), w.Bits)>;
}
