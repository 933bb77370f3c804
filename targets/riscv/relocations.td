// Addresses in code and data. Nothing asks the linker to relax, so distances within a section are final.

def : AttributeSection<".riscv.attributes", 0x70000003, "riscv"> { let Directive = ".attribute"; }
def : ExtensionListAttribute<5, "arch", "rv"#!cast<string>(XLen), "riscv-isa"> {
  let Implied = ["zaamo", "zalrsc", "zca", "zcd", "zcf"];
}
def StackAlign : BuildAttribute<4> { let Number = 16; }
// The base and each extension with its version, in the order that the ISA manual prescribes.
class Architecture<string part, list<Predicate> needs> : BuildAttribute<5, part>, Requires<needs>;
def : Architecture<"rv"#!cast<string>(XLen)#"i2p1", []>;
def : Architecture<"_m2p0", [HasM]>;
def : Architecture<"_a2p1", [HasA]>;
def : Architecture<"_f2p2", [HasF]>;
def : Architecture<"_d2p2", [HasD]>;
def : Architecture<"_c2p0", [HasC]>;
def : Architecture<"_v1p0", [HasV]>;
def : Architecture<"_zicond1p0", [RVHasZicond]>;
def : Architecture<"_zicsr2p0", [Predicate<[RVZicsr]>]>;
def : Architecture<"_zifencei2p0", [Predicate<[RVZifencei]>]>;
def : Architecture<"_zba1p0", [RVHasZba]>;
def : Architecture<"_zbb1p0", [RVHasZbb]>;
def : Architecture<"_zbs1p0", [RVHasZbs]>;
def : Architecture<"_ztso1p0", [Predicate<[RVZtso]>]>;

def : ELFHeaderFlags<0x1, [HasC]>;
def : ELFHeaderFlags<0x2, [InSingleABI]>;
def : ELFHeaderFlags<0x4, [InDoubleABI]>;
def : ELFHeaderFlags<0x10, [Predicate<[RVZtso]>]>;

def : Nop<[0x13, 0, 0, 0]>;
def : Nop<[0x01, 0]>, Requires<[HasC]>;

// The upper 20 bits make up for the sign of the lower 12.
class Upper<string name, Referent referent, bit relative> : Modifier<"%"#name#"($)", referent> {
  let isPCRel = relative;
  let Shift = 12;
  let Width = 20;
  let isRounded = true;
  let Reach = !if(Is64, 32, 0);
}
class Lower<string name, Referent referent> : Modifier<"%"#name#"($)", referent> {
  let Width = 12;
  let isSigned = true;
}

def Hi         : Upper<"hi", RefAddress, false>;
def Lo         : Lower<"lo", RefAddress>;
def PCRelHi    : Upper<"pcrel_hi", RefAddress, true>;
def GotPCRelHi : Upper<"got_pcrel_hi", RefAddressSlot, true>;
def TlsIeHi    : Upper<"tls_ie_pcrel_hi", RefThreadOffsetSlot, true>;
def TlsGdHi    : Upper<"tls_gd_pcrel_hi", RefThreadIndexSlots, true>;
// It names the label of the `auipc` that has the upper part.
def PCRelLo    : Lower<"pcrel_lo", RefPartner>;
def TPRelHi    : Upper<"tprel_hi", RefThreadOffset, false>;
def TPRelLo    : Lower<"tprel_lo", RefThreadOffset>;
def DTPRel     : Modifier<"%dtprel($)", RefModuleOffset>;

let isData = true in {
  def Data32    : Fixup<4>;
  def Data64    : Fixup<8>;
  def DataRel32 : Fixup<4, "signed"> { let isPCRel = true; }
}

// For debug information. The linker counts from 2 KiB into a module's thread-local variables.
def ModuleOffset64 : Fixup<8> { let Bias = -2048; }

def FieldU : Fixup<4, "unsigned"> { let Word{31-12} = Value{19-0}; }
def FieldI : Fixup<4, "signed"> { let Word{31-20} = Value{11-0}; }
def FieldS : Fixup<4, "signed"> { let Word{31-25, 11-7} = Value{11-0}; }
let isPCRel = true in {
  def FieldB : Fixup<4, "signed"> { let Word{31, 7, 30-25, 11-8} = Value{12-1}; }
  def FieldJ : Fixup<4, "signed"> { let Word{31, 19-12, 20, 30-21} = Value{20-1}; }
  // An `auipc` and the `jalr` after it.
  def FieldCall : Fixup<8, "signed"> { let Word{31-12, 63-52} = Value{31-0}; let CarryBit = 12; }
  let isShort = true in {
    def FieldCB : Fixup<2, "signed"> { let Word{12, 6-5, 2, 11-10, 4-3} = Value{8-1}; }
    def FieldCJ : Fixup<2, "signed"> { let Word{12, 8, 10-9, 6, 7, 2, 11, 5-3} = Value{11-1}; }
  }
}

def R_RISCV_32           : Relocation<1, Data32>;
def R_RISCV_64           : Relocation<2, Data64>;
def R_RISCV_TLS_DTPREL64 : Relocation<9, ModuleOffset64, DTPRel>;
def R_RISCV_BRANCH       : Relocation<16, FieldB>;
def R_RISCV_JAL          : Relocation<17, FieldJ>;
def R_RISCV_CALL_PLT     : Relocation<19, FieldCall>;
def R_RISCV_GOT_HI20     : Relocation<20, FieldU, GotPCRelHi>;
def R_RISCV_TLS_GOT_HI20 : Relocation<21, FieldU, TlsIeHi>;
def R_RISCV_TLS_GD_HI20  : Relocation<22, FieldU, TlsGdHi>;
def R_RISCV_PCREL_HI20   : Relocation<23, FieldU, PCRelHi>;
def R_RISCV_PCREL_LO12_I : Relocation<24, FieldI, PCRelLo>;
def R_RISCV_PCREL_LO12_S : Relocation<25, FieldS, PCRelLo>;
def R_RISCV_HI20         : Relocation<26, FieldU, Hi>;
def R_RISCV_LO12_I       : Relocation<27, FieldI, Lo>;
def R_RISCV_LO12_S       : Relocation<28, FieldS, Lo>;
def R_RISCV_TPREL_HI20   : Relocation<29, FieldU, TPRelHi>;
def R_RISCV_TPREL_LO12_I : Relocation<30, FieldI, TPRelLo>;
def R_RISCV_TPREL_LO12_S : Relocation<31, FieldS, TPRelLo>;
def R_RISCV_ADD32        : Relocation<35, Data32> { let Accumulates = 1; }
def R_RISCV_ADD64        : Relocation<36, Data64> { let Accumulates = 1; }
def R_RISCV_SUB32        : Relocation<39, Data32> { let Accumulates = -1; }
def R_RISCV_SUB64        : Relocation<40, Data64> { let Accumulates = -1; }
def R_RISCV_RVC_BRANCH   : Relocation<44, FieldCB>;
def R_RISCV_RVC_JUMP     : Relocation<45, FieldCJ>;
def R_RISCV_32_PCREL     : Relocation<57, DataRel32>;
