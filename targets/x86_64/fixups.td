// Addresses in code and data, and their relocations in the System V ABI.

def X86Objects : ObjectFormat {
  let isHosted = true;
  let ReturnColumn = 16;
  let Stub = "jmpq *CALLEE@GOTPCREL(%rip)";
  let WordSize = 2;
  let AlignsInBytes = true;
  let IgnoredDirectives = [".code64"];
}

// `nop`, `xchg %ax, %ax`, and `nopl` or `nopw` with ever longer addresses.
def : Nop<[0x90]>;
def : Nop<[0x66, 0x90]>;
def : Nop<[0x0f, 0x1f, 0x00]>;
def : Nop<[0x0f, 0x1f, 0x40, 0]>;
def : Nop<[0x0f, 0x1f, 0x44, 0, 0]>;
def : Nop<[0x66, 0x0f, 0x1f, 0x44, 0, 0]>;
def : Nop<[0x0f, 0x1f, 0x80, 0, 0, 0, 0]>;
def : Nop<[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0]>;
def : Nop<[0x66, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0]>;
def : Nop<[0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0]>;

def PLT      : Modifier<"$@PLT", RefCallee>;
def GOTPCREL : Modifier<"$@GOTPCREL", RefAddressSlot> { let isPCRel = true; }
def GOT      : Modifier<"$@GOT", RefSlotOffset>;
def GOTOFF   : Modifier<"$@GOTOFF", RefTableOffset>;
def GOTTPOFF : Modifier<"$@GOTTPOFF", RefThreadOffsetSlot> { let isPCRel = true; }
def TPOFF    : Modifier<"$@TPOFF", RefThreadOffset>;
def TLSGD    : Modifier<"$@TLSGD", RefThreadIndexSlots> { let isPCRel = true; }
def TLSLD    : Modifier<"$@TLSLD", RefModuleIndexSlots> { let isPCRel = true; }
def DTPOFF   : Modifier<"$@DTPOFF", RefModuleOffset>;

let isData = true in {
  foreach size = [1, 2, 4, 8] in def Abs # !mul(size, 8) : Fixup<size>;
  let isPCRel = true in
  foreach size = [1, 2, 4, 8] in def DataRel # !mul(size, 8) : Fixup<size, "signed">;
}

// A displacement or an immediate that the CPU extends to 64 bits.
def Abs32S : Fixup<4, "signed">;

let isPCRel = true, isFromEnd = true in {
  def PCRel32  : Fixup<4, "signed">;
  def Branch32 : Fixup<4, "signed">;
  def Branch8  : Fixup<1, "signed"> { let isShort = true; }
}

def R_X86_64_64       : Relocation<1, Abs64>;
def R_X86_64_PC32     : Relocation<2, PCRel32>;
def R_X86_64_PLT32    : Relocation<4, Branch32, PLT>;
def R_X86_64_GOTPCREL : Relocation<9, PCRel32, GOTPCREL>;
def R_X86_64_32       : Relocation<10, Abs32>;
def R_X86_64_32S      : Relocation<11, Abs32S>;
def R_X86_64_16       : Relocation<12, Abs16>;
def R_X86_64_PC16     : Relocation<13, DataRel16>;
def R_X86_64_8        : Relocation<14, Abs8>;
def R_X86_64_PC8      : Relocation<15, Branch8>;
def R_X86_64_DTPOFF64 : Relocation<17, Abs64, DTPOFF>;
def R_X86_64_TPOFF64  : Relocation<18, Abs64, TPOFF>;
def R_X86_64_TLSGD    : Relocation<19, PCRel32, TLSGD>;
def R_X86_64_TLSLD    : Relocation<20, PCRel32, TLSLD>;
def R_X86_64_DTPOFF32 : Relocation<21, Abs32S, DTPOFF>;
def R_X86_64_GOTTPOFF : Relocation<22, PCRel32, GOTTPOFF>;
def R_X86_64_TPOFF32  : Relocation<23, Abs32S, TPOFF>;
def R_X86_64_PC64     : Relocation<24, DataRel64>;
def R_X86_64_GOTOFF64 : Relocation<25, Abs64, GOTOFF>;
def R_X86_64_GOT64    : Relocation<27, Abs64, GOT>;

// The same relocations, in other fields. A branch goes through the PLT even without `@PLT`.
def : Relocation<R_X86_64_PC32.Type, DataRel32>;
def : Relocation<R_X86_64_PC8.Type, DataRel8>;
def : Relocation<R_X86_64_PLT32.Type, Branch32>;
def : Relocation<R_X86_64_PLT32.Type, DataRel32, PLT>;
def : Relocation<R_X86_64_PLT32.Type, PCRel32, PLT>;
def : Relocation<R_X86_64_GOTPCREL.Type, Abs32, GOTPCREL>;
def : Relocation<R_X86_64_DTPOFF32.Type, Abs32, DTPOFF>;
def : Relocation<R_X86_64_TPOFF32.Type, Abs32, TPOFF>;
