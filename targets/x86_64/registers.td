// The registers.
//
// The low four bits of `HWEncoding` are the register's number. The bits above them tell the encoding rules what is
// special about it.

// Bit 4: a byte register that only a REX prefix reaches, or a vector register that only EVEX does.
// Bit 5: one that a REX prefix hides.
defvar NeedsREX = 0x10;
defvar HatesREX = 0x20;
// Bits 6 and 7: the two bases of an address that are no registers. Both are encoded in the place of number 5.
defvar RelativeBase = 0x45;
defvar NoBase = 0x85;

class X86Reg<string name, int encoding, list<Register> parts = [], list<SubRegIndex> indices = []> : Register<name> {
  let HWEncoding = encoding;
  let SubRegs = parts;
  let SubRegIndices = indices;
}

def sub_8bit    : SubRegIndex<8>;
def sub_8bit_hi : SubRegIndex<8, 8>;
def sub_16bit   : SubRegIndex<16>;
def sub_32bit   : SubRegIndex<32>;
def sub_xmm     : SubRegIndex<128>;
def sub_ymm     : SubRegIndex<256>;

class RegNamed<string name> { Register Reg = !cast<Register>(!toupper(name)); }

defvar OldNames = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];
defvar OldDwarfNumbers = [0, 2, 1, 3, 7, 6, 4, 5];

// The compiler never keeps a value of its own in a second byte, so that need not be told apart from the first.
foreach n = 0...3 in {
  defvar w = OldNames[n];
  defvar low = !substr(w, 0, 1)#"l";
  defvar high = !substr(w, 0, 1)#"h";
  def !toupper(low)  : X86Reg<low, n>;
  def !toupper(high) : X86Reg<high, !or(n, 4, HatesREX)> { let Aliases = [RegNamed<low>.Reg]; }
  def !toupper(w)    : X86Reg<w, n, [RegNamed<low>.Reg, RegNamed<high>.Reg], [sub_8bit, sub_8bit_hi]>;
}
foreach n = 4...7 in {
  defvar w = OldNames[n];
  def !toupper(w#"l") : X86Reg<w#"l", !or(n, NeedsREX)>;
  def !toupper(w)     : X86Reg<w, n, [RegNamed<w#"l">.Reg], [sub_8bit]>;
}
foreach n = 0...7 in {
  defvar w = OldNames[n];
  def !toupper("e"#w) : X86Reg<"e"#w, n, [RegNamed<w>.Reg], [sub_16bit]>;
  def !toupper("r"#w) : X86Reg<"r"#w, n, [RegNamed<"e"#w>.Reg], [sub_32bit]>, DwarfRegNum<[OldDwarfNumbers[n]]>;
}
let CostPerUse = [1] in
foreach n = 8...15 in {
  defvar r = "r"#n;
  def R#n#B : X86Reg<r#"b", n>;
  def R#n#W : X86Reg<r#"w", n, [RegNamed<r#"b">.Reg], [sub_8bit]>;
  def R#n#D : X86Reg<r#"d", n, [RegNamed<r#"w">.Reg], [sub_16bit]>;
  def R#n   : X86Reg<r, n, [RegNamed<r#"d">.Reg], [sub_32bit]>, DwarfRegNum<[n]>;
}

foreach n = 0...15 in {
  def XMM#n : X86Reg<"xmm"#n, n>, DwarfRegNum<[!add(17, n)]>, Requires<[HasSSE1]>;
  def YMM#n : X86Reg<"ymm"#n, n, [RegNamed<"xmm"#n>.Reg], [sub_xmm]>, Requires<[HasAVX]>;
  def ZMM#n : X86Reg<"zmm"#n, n, [RegNamed<"ymm"#n>.Reg], [sub_ymm]>, Requires<[HasAVX512]>;
}

// Without all the parts of AVX-512, too few instructions could use these. Assembly always may.
let Predicates = [HasV4] in
foreach n = 16...31 in {
  def XMM#n : X86Reg<"xmm"#n, n>, DwarfRegNum<[!add(51, n)]>;
  def YMM#n : X86Reg<"ymm"#n, n, [RegNamed<"xmm"#n>.Reg], [sub_xmm]>;
  def ZMM#n : X86Reg<"zmm"#n, n, [RegNamed<"ymm"#n>.Reg], [sub_ymm]>;
}

foreach n = 0...7 in {
  def K#n  : X86Reg<"k"#n, n>, DwarfRegNum<[!add(118, n)]>, Requires<[HasAVX512]>;
  def MM#n : X86Reg<"mm"#n, n>, DwarfRegNum<[!add(41, n)]>;
  def DR#n : X86Reg<"dr"#n, n> { let AltNames = ["db"#n]; }
}
foreach n = 0...15 in
  def CR#n : X86Reg<"cr"#n, n>;

// Positions in the x87 stack.
foreach n = 0...7 in
  def ST#n : X86Reg<"st("#n#")", n>, DwarfRegNum<[!add(33, n)]> { let AltNames = !if(n, [], ["st"]); }

def RIP    : X86Reg<"rip", RelativeBase>, DwarfRegNum<[16]>;
def EFLAGS : X86Reg<"flags", 0> { let AltNames = ["cc", "eflags"]; }

// The number of a segment is its prefix.
def ES : X86Reg<"es", 0x26>;
def CS : X86Reg<"cs", 0x2E>;
def SS : X86Reg<"ss", 0x36>;
def DS : X86Reg<"ds", 0x3E>;
def FS : X86Reg<"fs", 0x64>;
def GS : X86Reg<"gs", 0x65>;

// Those that a call may change come first, and of each kind those that need no prefix.
class GeneralClass<list<ValueType> types, int width, dag usable, dag others>
    : RegisterClass<"X86", types, width, (add usable, others)> {
  let Size = width;
  let AllocationOrder = usable;
}

def GR64 : GeneralClass<[i64], 64, (add RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11, RBX, RBP, R14, R15, R12, R13),
                        (add RSP)>;
def GR32 : GeneralClass<[i32], 32,
                        (add EAX, ECX, EDX, ESI, EDI, R8D, R9D, R10D, R11D, EBX, EBP, R14D, R15D, R12D, R13D),
                        (add ESP)>;
def GR16 : GeneralClass<[], 16, (add AX, CX, DX, SI, DI, R8W, R9W, R10W, R11W, BX, BP, R14W, R15W, R12W, R13W),
                        (add SP)>;
def GR8  : GeneralClass<[], 8, (add AL, CL, DL, SIL, DIL, R8B, R9B, R10B, R11B, BL, BPL, R14B, R15B, R12B, R13B),
                        (add SPL, AH, CH, DH, BH)>;

// What an address can be made of.
def GR64_NOSP : RegisterClass<"X86", [i64], 64, (sub GR64, RSP)>;
def GR64_RIP  : GeneralClass<[i64], 64, (add GR64_NOSP), (add RSP, RIP)>;

let PatternPredicates = [HasSSE1] in
def FR32 : RegisterClass<"X86", [f32], 32, (sequence "XMM%u", 0, 15)>, Requires<[NoSoftFloat]>;
let Predicates = [NoSoftFloat, HasSSE2], PatternPredicates = [HasSSE2] in {
  def FR64  : RegisterClass<"X86", [f64], 64, (add FR32)>;
  def VR128 : RegisterClass<"X86", [v4f32, v2f64, v16i8, v8i16, v4i32, v2i64], 128, (add FR32)>;
  def VR256 : RegisterClass<"X86", [v8f32, v4f64, v32i8, v16i16, v8i32, v4i64], 256, (sequence "YMM%u", 0, 15)>;
  def VR512 : RegisterClass<"X86", [v16f32, v8f64, v64i8, v32i16, v16i32, v8i64], 512, (sequence "ZMM%u", 0, 15)>;
}

// What EVEX reaches. Where the CPU has the upper sixteen for the compiler, these hold the values.
let Predicates = [NoSoftFloat, HasV4], PatternPredicates = [HasSSE2] in {
  def FR32X  : RegisterClass<"X86", [f32], 32, (sequence "XMM%u", 0, 31)>;
  def FR64X  : RegisterClass<"X86", [f64], 64, (add FR32X)>;
  def VR128X : RegisterClass<"X86", VR128.RegTypes, 128, (add FR32X)>;
  def VR256X : RegisterClass<"X86", VR256.RegTypes, 256, (sequence "YMM%u", 0, 31)>;
  def VR512X : RegisterClass<"X86", VR512.RegTypes, 512, (sequence "ZMM%u", 0, 31)>;
}

// As the mask of an instruction, the number of k0 means none.
let Size = 64 in {
  def VKWM : RegisterClass<"X86", [v2i1, v4i1, v8i1, v16i1, v32i1, v64i1], 64, (sequence "K%u", 1, 7)>,
             Requires<[HasBWI, HasDQI, HasVLX, NoSlowMasks, NoSoftFloat]>;
  def VK   : RegisterClass<"X86", [untyped], 64, (add VKWM, K0)> { let AllocationOrder = (add VKWM); }
}

let isAllocatable = false in {
  def RST      : RegisterClass<"X86", [], 128, (sequence "ST%u", 0, 7)>;
  def SEGMENTS : RegisterClass<"X86", [], 16, (add ES, CS, SS, DS, FS, GS)>;
  def VR64     : RegisterClass<"X86", [], 64, (sequence "MM%u", 0, 7)>;
  def CONTROL  : RegisterClass<"X86", [], 64, (sequence "CR%u", 0, 15)>;
  def DEBUG    : RegisterClass<"X86", [], 64, (sequence "DR%u", 0, 7)>;
  def CCR      : RegisterClass<"X86", [], 32, (add EFLAGS)>;
}
