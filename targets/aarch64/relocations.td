// Addresses in code and data, and their relocations.

def VariantCalls : SymbolMark<".variant_pcs", 0x80> { let MarksScalableCalls = true; }

def : ObjectFormat {
  let isHosted = true;
  let Stub = "adrp x16, :got:CALLEE; ldr x17, [x16, :got_lo12:CALLEE]; br x17";
  let CodeMark = "$x";
  let IgnoredDirectives = [".ltorg", ".pool"];
  let SymbolMarks = [VariantCalls];
}

def : Nop<[0x1f, 0x20, 0x03, 0xd5]>;

// `adrp` gives the page of an address, and an instruction with one of these adds the rest.
class InPage<string name, Referent referent> : Modifier<":"#name#":$", referent> { let Width = 12; }

def Lo12         : InPage<"lo12", RefAddress>;
def Got          : Modifier<":got:$", RefAddressSlot>;
def GotLo12      : InPage<"got_lo12", RefAddressSlot>;
def GotTPRel     : Modifier<":gottprel:$", RefThreadOffsetSlot>;
def GotTPRelLo12 : InPage<"gottprel_lo12", RefThreadOffsetSlot>;
def TlsDesc      : Modifier<":tlsdesc:$", RefThreadDescriptor>;
def TlsDescLo12  : InPage<"tlsdesc_lo12", RefThreadDescriptor>;
def TPRelHi12    : Modifier<":tprel_hi12:$", RefThreadOffset> { let Shift = 12; }
def TPRelLo12    : InPage<"tprel_lo12_nc", RefThreadOffset>;
def TPRel        : Modifier<":tprel_lo12:$", RefThreadOffset>;
def PLT          : Modifier<"$@PLT", RefCallee>;
def GOTPCREL     : Modifier<"$@GOTPCREL", RefAddressSlot> { let isPCRel = true; }

let isData = true in
foreach size = [2, 4, 8] in {
  def Data#!mul(size, 8) : Fixup<size>;
  def DataRel#!mul(size, 8) : Fixup<size, "signed"> { let isPCRel = true; }
}

def FieldAdd : Fixup<4, "unsigned"> { let Word{21-10} = Value{11-0}; }
// The offset of an access of 1, 2, 4, 8 or 16 bytes.
def FieldOffset0 : Fixup<4, "unsigned"> { let Word{21-10} = Value{11-0}; }
def FieldOffset1 : Fixup<4, "unsigned"> { let Word{20-10} = Value{11-1}; }
def FieldOffset2 : Fixup<4, "unsigned"> { let Word{19-10} = Value{11-2}; }
def FieldOffset3 : Fixup<4, "unsigned"> { let Word{18-10} = Value{11-3}; }
def FieldOffset4 : Fixup<4, "unsigned"> { let Word{17-10} = Value{11-4}; }
// No bits change. It only tells the linker which instruction this is.
def FieldMark : Fixup<0, "wrapping">;

let isPCRel = true in {
  def FieldAdr     : Fixup<4, "signed"> { let Word{23-5, 30-29} = Value{20-0}; }
  def FieldPage    : Fixup<4, "signed"> { let Word{23-5, 30-29} = Value{32-12}; let PageBits = 12; }
  def FieldLiteral : Fixup<4, "signed"> { let Word{23-5} = Value{20-2}; }
  def FieldTest    : Fixup<4, "signed"> { let Word{18-5} = Value{15-2}; }
  def FieldBranch  : Fixup<4, "signed"> { let Word{23-5} = Value{20-2}; }
  def FieldJump    : Fixup<4, "signed"> { let Word{25-0} = Value{27-2}; }
  def FieldCall    : Fixup<4, "signed"> { let Word{25-0} = Value{27-2}; }
}

def R_AARCH64_ABS64                       : Relocation<257, Data64>;
def R_AARCH64_ABS32                       : Relocation<258, Data32>;
def R_AARCH64_ABS16                       : Relocation<259, Data16>;
def R_AARCH64_PREL64                      : Relocation<260, DataRel64>;
def R_AARCH64_PREL32                      : Relocation<261, DataRel32>;
def R_AARCH64_PREL16                      : Relocation<262, DataRel16>;
def R_AARCH64_LD_PREL_LO19                : Relocation<273, FieldLiteral>;
def R_AARCH64_ADR_PREL_LO21               : Relocation<274, FieldAdr>;
def R_AARCH64_ADR_PREL_PG_HI21            : Relocation<275, FieldPage>;
def R_AARCH64_ADD_ABS_LO12_NC             : Relocation<277, FieldAdd, Lo12>;
def R_AARCH64_LDST8_ABS_LO12_NC           : Relocation<278, FieldOffset0, Lo12>;
def R_AARCH64_TSTBR14                     : Relocation<279, FieldTest>;
def R_AARCH64_CONDBR19                    : Relocation<280, FieldBranch>;
def R_AARCH64_JUMP26                      : Relocation<282, FieldJump, PLT>;
def R_AARCH64_CALL26                      : Relocation<283, FieldCall, PLT>;
def R_AARCH64_LDST16_ABS_LO12_NC          : Relocation<284, FieldOffset1, Lo12>;
def R_AARCH64_LDST32_ABS_LO12_NC          : Relocation<285, FieldOffset2, Lo12>;
def R_AARCH64_LDST64_ABS_LO12_NC          : Relocation<286, FieldOffset3, Lo12>;
def R_AARCH64_LDST128_ABS_LO12_NC         : Relocation<299, FieldOffset4, Lo12>;
def R_AARCH64_GOT_LD_PREL19               : Relocation<309, FieldLiteral, Got>;
def R_AARCH64_ADR_GOT_PAGE                : Relocation<311, FieldPage, Got>;
def R_AARCH64_LD64_GOT_LO12_NC            : Relocation<312, FieldOffset3, GotLo12>;
def R_AARCH64_PLT32                       : Relocation<314, DataRel32, PLT>;
def R_AARCH64_GOTPCREL32                  : Relocation<315, Data32, GOTPCREL>;
def R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21   : Relocation<541, FieldPage, GotTPRel>;
def R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC : Relocation<542, FieldOffset3, GotTPRelLo12>;
def R_AARCH64_TLSLE_ADD_TPREL_HI12        : Relocation<549, FieldAdd, TPRelHi12>;
def R_AARCH64_TLSLE_ADD_TPREL_LO12        : Relocation<550, FieldAdd, TPRel>;
def R_AARCH64_TLSLE_ADD_TPREL_LO12_NC     : Relocation<551, FieldAdd, TPRelLo12>;
def R_AARCH64_TLSDESC_ADR_PAGE21          : Relocation<562, FieldPage, TlsDesc>;
def R_AARCH64_TLSDESC_LD64_LO12           : Relocation<563, FieldOffset3, TlsDescLo12>;
def R_AARCH64_TLSDESC_ADD_LO12            : Relocation<564, FieldAdd, TlsDescLo12>;
def R_AARCH64_TLSDESC_CALL                : Relocation<569, FieldMark, TlsDesc>;

// A branch goes through the PLT even without `@PLT`.
def : Relocation<R_AARCH64_JUMP26.Type, FieldJump>;
def : Relocation<R_AARCH64_CALL26.Type, FieldCall>;
def : Relocation<R_AARCH64_TLSDESC_CALL.Type, FieldMark>;
