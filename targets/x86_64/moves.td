// Integer moves, extensions, conditional moves and the stack.

foreach w = AllWidths in {
  defvar mov = "mov"#w.Suffix;
  let isMoveReg = !ge(w.Bits, 32) in
  def MOV#w.Bits#rr : X86Inst<(outs w.RC:$dst), (ins w.RC:$src), mov, "$src, $dst",
    (alt (RegReg !or(0x88, w.Wide), w.Bits, $src, $dst), (RegReg !or(0x8A, w.Wide), w.Bits, $dst, $src))>, Gives<"src">;
  def MOV#w.Bits#rm : X86Inst<(outs w.RC:$dst), (ins mem:$addr), mov, "$addr, $dst",
    (RegMem !or(0x8A, w.Wide), w.Bits, $dst, $addr)>, Loads, Gives<w.Loaded>;
  def MOV#w.Bits#mr : X86Inst<(outs), (ins mem:$addr, w.RC:$src), mov, "$src, $addr",
    (RegMem !or(0x88, w.Wide), w.Bits, $src, $addr)>, Stores, Writes<"src">;
  def MOV#w.Bits#mi : X86Inst<(outs), (ins mem:$addr, w.Imm:$imm), mov, "$imm, $addr",
    (seq (RegMem !or(0xC6, w.Wide), w.Bits, 0, $addr), (Immediate w.Bits, $imm))>, Stores, Writes<w.Number>;
}

let isReMaterializable = true in {
  foreach w = [W8, W16, W32] in
    def MOV#w.Bits#ri : X86Inst<(outs w.RC:$dst), (ins w.Imm:$imm), "mov"#w.Suffix, "$imm, $dst",
      (seq (alt (PlusReg !if(w.Wide, 0xB8, 0xB0), w.Bits, $dst), (RegReg !or(0xC6, w.Wide), w.Bits, 0, $dst)),
           (Immediate w.Bits, $imm))>, Gives<"imm">;
  def MOV64ri32 : X86Inst<(outs GR64:$dst), (ins i64i32imm:$imm), "mov{q}", "$imm, $dst",
    (seq (RegReg 0xC7, 64, 0, $dst), (Immediate 64, $imm))>, Gives<"imm">;
  def MOV64ri : X86Inst<(outs GR64:$dst), (ins i64imm:$imm), "movabs{q}", "$imm, $dst",
    (seq (PlusReg 0xB8, 64, $dst), (fixup Abs64, $imm), (word (slice $imm, 63, 0)))>, Gives<"imm">;

  foreach w = WordWidths in
    def LEA#w.Bits#r : X86Inst<(outs w.RC:$dst), (ins mem:$addr), "lea"#w.Suffix, "$addr, $dst",
                               (RegMem 0x8D, w.Bits, $dst, $addr)>, Gives<"offset(addr_0, addr_1, addr_2, addr_3)">;

  let isCodeGenOnly = true, Defs = [EFLAGS] in
  def MOV32r0 : X86Inst<(outs GR32:$dst), (ins), "xorl", "$dst, $dst", (RegReg 0x31, 32, $dst, $dst)>,
      Gives<"logic(uint32_t(0))">;
}
def : InstAlias<"mov{q}\t$imm, $dst", (MOV64ri GR64:$dst, i64imm:$imm), 0>;

// Only the accumulator can use an address of 64 bits.
def address64 : Operand<i64>;
foreach w = AllWidths in {
  defvar address = (seq (fixup Abs64, $address), (word (slice $address, 63, 0)));
  let Defs = [w.A] in
  def MOV#w.Bits#ao : X86Inst<(outs), (ins address64:$address), "movabs"#w.Suffix, "$address, %"#w.A.AsmName,
                              (seq (Plain !or(0xA0, w.Wide), w.Bits), address)>, Loads;
  let Uses = [w.A] in
  def MOV#w.Bits#oa : X86Inst<(outs), (ins address64:$address), "movabs"#w.Suffix, "%"#w.A.AsmName#", $address",
                              (seq (Plain !or(0xA2, w.Wide), w.Bits), address)>, Stores;
}

// A copy that is there to clear the upper half, and so is never dropped.
let isCodeGenOnly = true in
def MOVZX64rr32 : X86Inst<(outs GR32:$dst), (ins GR32:$src), "movl", "$src, $dst", (RegReg 0x89, 32, $src, $dst)>,
    Gives<"src">;

multiclass Extend<int op, string mnemonic, string neutral, Width to, Width from> {
  defvar name = mnemonic#from.Letter#to.Letter;
  defvar extended = !if(!eq(mnemonic, "movs"), "signed_of", "unsigned_of");
  def to.Bits#rr#from.Bits : X86Inst<(outs to.RC:$dst), (ins from.RC:$src), name, "$src, $dst",
                                     (RegReg op, to.Bits, $dst, $src)>, Gives<extended#"(src)">;
  def to.Bits#rm#from.Bits : X86Inst<(outs to.RC:$dst), (ins mem:$addr), name, "$addr, $dst",
                                     (RegMem op, to.Bits, $dst, $addr)>, Loads, Gives<extended#"("#from.Loaded#")">;
  defvar rr = !cast<Instruction>(NAME#to.Bits#"rr"#from.Bits);
  defvar rm = !cast<Instruction>(NAME#to.Bits#"rm"#from.Bits);
  def : Renamed<rr, neutral>;
  foreach short = [mnemonic#from.Letter, mnemonic#"x"#from.Letter] in {
    def : Renamed<rr, short>;
    def : Renamed<rm, short>;
  }
}

foreach to = WordWidths in {
  defm MOVZX : Extend<0x0FB6, "movz", "movzx", to, W8>;
  defm MOVSX : Extend<0x0FBE, "movs", "movsx", to, W8>;
}
foreach to = LongWidths in {
  defm MOVZX : Extend<0x0FB7, "movz", "movzx", to, W16>;
  defm MOVSX : Extend<0x0FBF, "movs", "movsx", to, W16>;
}
defm MOVSX : Extend<0x63, "movs", "movsx{d}", W64, W32>;
def : Renamed<MOVSX64rm32, "movsxd">;

class Convert<string mnemonic, int op, int size, Register from, Register to> : Bare<mnemonic, (Plain op, size)> {
  let Uses = [from];
  let Defs = [to];
}
def CBW  : Convert<"cbtw", 0x98, 16, AL, AX>, Does<"AX = int8_t(AL);">;
def CWDE : Convert<"cwtl", 0x98, 32, AX, EAX>, Does<"RAX = uint32_t(int16_t(AX));">;
def CDQE : Convert<"cltq", 0x98, 64, EAX, RAX>, Does<"RAX = int32_t(EAX);">;
def CWD  : Convert<"cwtd", 0x99, 16, AX, DX>, Does<"DX = int16_t(AX) >> 15;">;
def CDQ  : Convert<"cltd", 0x99, 32, EAX, EDX>, Does<"RDX = uint32_t(int32_t(EAX) >> 31);">;
def CQO  : Convert<"cqto", 0x99, 64, RAX, RDX>, Does<"RDX = int64_t(RAX) >> 63;">;
foreach pair = [["cbw", "cbtw"], ["cwde", "cwtl"], ["cdqe", "cltq"], ["cwd", "cwtd"], ["cdq", "cltd"],
                ["cqo", "cqto"]] in
  def : MnemonicAlias<pair[0], pair[1]>;

let Uses = [EFLAGS] in {
  // The result is `$src2` if the condition holds.
  foreach w = WordWidths in {
    def CMOV#w.Bits#rr : X86Inst<(outs w.RC:$dst), (ins w.RC:$src1, w.RC:$src2, ccode:$cc), "cmov${cc}"#w.Suffix,
                                 "$src2, $dst",
      (CondRegReg 0x0F40, w.Bits, $cc, $dst, $src2)>, Tied, Gives<"holds(cc) ? src2 : src1">;
    def CMOV#w.Bits#rm : X86Inst<(outs w.RC:$dst), (ins w.RC:$src1, mem:$addr, ccode:$cc), "cmov${cc}"#w.Suffix,
                                 "$addr, $dst",
      (CondRegMem 0x0F40, w.Bits, $cc, $dst, $addr)>, Tied, Loads,
      Does<"auto b = "#w.Loaded#"; put(dst, holds(cc) ? b : src1);">;
  }
  def SETCCr : X86Inst<(outs GR8:$dst), (ins ccode:$cc), "set$cc", "$dst", (CondRegReg 0x0F90, 8, $cc, 0, $dst)>,
      Gives<"holds(cc)">;
  def SETCCm : X86Inst<(outs), (ins mem:$addr, ccode:$cc), "set$cc", "$addr", (CondRegMem 0x0F90, 8, $cc, 0, $addr)>,
      Stores, Writes<"uint8_t(holds(cc))">;

  let isCodeGenOnly = true, savesCarry = true in
  def SAVE_CARRY : X86Inst<(outs GR8:$dst), (ins ccode:$cc), "set$cc", "$dst", (CondRegReg 0x0F90, 8, $cc, 0, $dst)>,
      Gives<"holds(cc)">;

  // Sets the low byte of a register that was cleared before the comparison.
  let isCodeGenOnly = true in
  def SETCC32r : X86Inst<(outs GR8:$dst), (ins GR8:$src1, ccode:$cc), "set$cc", "$dst",
                         (CondRegReg 0x0F90, 8, $cc, 0, $dst)>, Tied, Gives<"holds(cc)">;

  // All ones if the carry is set, else zero.
  let isCodeGenOnly = true, Defs = [EFLAGS] in
  foreach w = LongWidths in
    def SETB_C#w.Bits#r : X86Inst<(outs w.RC:$dst), (ins), "sbb"#w.Letter, "$dst, $dst",
                                  (RegReg 0x19, w.Bits, $dst, $dst)>, Gives<"SBB(decltype(dst)(0), decltype(dst)(0))">;
}

foreach w = LongWidths in
  def BSWAP#w.Bits#r : X86Inst<(outs w.RC:$dst), (ins w.RC:$src1), "bswap"#w.Suffix, "$dst",
                               (PlusReg 0x0FC8, w.Bits, $dst)>, Tied, Gives<"bswap(src1)">;

let Predicates = [HasMOVBE] in
foreach w = WordWidths in {
  def MOVBE#w.Bits#rm : X86Inst<(outs w.RC:$dst), (ins mem:$addr), "movbe"#w.Suffix, "$addr, $dst",
                                (RegMem 0x38F0, w.Bits, $dst, $addr)>, Loads, Gives<"bswap("#w.Loaded#")">;
  def MOVBE#w.Bits#mr : X86Inst<(outs), (ins mem:$addr, w.RC:$src), "movbe"#w.Suffix, "$src, $addr",
                                (RegMem 0x38F1, w.Bits, $src, $addr)>, Stores, Writes<"bswap(src)">;
}

foreach w = LongWidths in
  def MOVNTI#w.Bits#mr : X86Inst<(outs), (ins mem:$addr, w.RC:$src), "movnti"#w.Suffix, "$src, $addr",
                                 (RegMem 0x0FC3, w.Bits, $src, $addr)>, Stores, Writes<"src">;

// The stack moves 64 bits without a W bit.
let Uses = [RSP], Defs = [RSP] in {
  def PUSH64r : X86Inst<(outs), (ins GR64:$src), "push{q}", "$src",
                        (alt (PlusReg 0x50, 32, $src), (RegReg 0xFF, 32, 6, $src))>, Stores, Does<"push(src);">;
  def PUSH64m : X86Inst<(outs), (ins mem:$addr), "push{q}", "$addr", (RegMem 0xFF, 32, 6, $addr)>, Updates,
      Does<"push(load64(addr));">;
  def PUSH64i : X86Inst<(outs), (ins i64i32imm:$imm), "push{q}", "$imm",
    (alt (seq 0x6A, (word (signed $imm, 8))), (seq 0x68, (Immediate 64, $imm)))>, Stores, Does<"push(imm);">;
  def POP64r : X86Inst<(outs GR64:$dst), (ins), "pop{q}", "$dst", (PlusReg 0x58, 32, $dst)>, Loads, Gives<"pop()">;
  def POP64m : X86Inst<(outs), (ins mem:$addr), "pop{q}", "$addr", (RegMem 0x8F, 32, 0, $addr)>, Updates;
}
let Uses = [RSP], Defs = [RSP] in {
  def PUSH16r : X86Inst<(outs), (ins GR16:$src), "push{w}", "$src", (PlusReg 0x50, 16, $src)>, Stores;
  def PUSH16m : X86Inst<(outs), (ins mem:$addr), "pushw", "$addr", (RegMem 0xFF, 16, 6, $addr)>, Updates;
  def PUSH16i : X86Inst<(outs), (ins i16imm:$imm), "pushw", "$imm",
    (seq 0x66, (alt (seq 0x6A, (word (signed $imm, 8))), (seq 0x68, (Immediate 16, $imm))))>, Stores;
  def POP16r  : X86Inst<(outs GR16:$dst), (ins), "pop{w}", "$dst", (PlusReg 0x58, 16, $dst)>, Loads;
  def POP16m  : X86Inst<(outs), (ins mem:$addr), "popw", "$addr", (RegMem 0x8F, 16, 0, $addr)>, Updates;
}
def PUSHF16 : Bare<"pushfw", (seq 0x66, 0x9C)>, Stores { let Uses = [RSP, EFLAGS]; let Defs = [RSP]; }
def POPF16  : Bare<"popfw", (seq 0x66, 0x9D)>, Loads   { let Uses = [RSP]; let Defs = [RSP, EFLAGS]; }
def PUSHF64 : Bare<"pushf{q}", (seq 0x9C)>, Stores { let Uses = [RSP, EFLAGS]; let Defs = [RSP]; }
def POPF64  : Bare<"popf{q}", (seq 0x9D)>, Loads   { let Uses = [RSP]; let Defs = [RSP, EFLAGS]; }
def LEAVE64 : Bare<"leave", (seq 0xC9)>, Loads, Does<"RSP = RBP; RBP = pop();"> { let Uses = [RBP]; let Defs = [RSP, RBP]; }
def : MnemonicAlias<"leaveq", "leave">;

// Strings. The operands are always the same, so assembly may leave them out.
foreach w = AllWidths in {
  defvar a = "%"#w.A.AsmName;
  let Uses = [RSI, RDI], Defs = [RSI, RDI] in
  def MOVS#w.Bits : X86Inst<(outs), (ins), "movs"#w.Letter, "{(%rsi), %es:(%rdi)}", (Plain !or(0xA4, w.Wide), w.Bits)>,
      Updates;
  let Uses = [RSI, RDI], Defs = [RSI, RDI, EFLAGS] in
  def CMPS#w.Bits : X86Inst<(outs), (ins), "cmps"#w.Letter, "{%es:(%rdi), (%rsi)}", (Plain !or(0xA6, w.Wide), w.Bits)>,
      Loads;
  let Uses = [w.A, RDI], Defs = [RDI] in
  def STOS#w.Bits : X86Inst<(outs), (ins), "stos"#w.Letter, "{"#a#", %es:(%rdi)}", (Plain !or(0xAA, w.Wide), w.Bits)>,
      Stores;
  let Uses = [RSI], Defs = [w.A, RSI] in
  def LODS#w.Bits : X86Inst<(outs), (ins), "lods"#w.Letter, "{(%rsi), "#a#"}", (Plain !or(0xAC, w.Wide), w.Bits)>,
      Loads;
  let Uses = [w.A, RDI], Defs = [RDI, EFLAGS] in
  def SCAS#w.Bits : X86Inst<(outs), (ins), "scas"#w.Letter, "{%es:(%rdi), "#a#"}", (Plain !or(0xAE, w.Wide), w.Bits)>,
      Loads;
}

let isCodeGenOnly = true in
foreach w = [W8, W64] in {
  let Uses = [RCX, RSI, RDI], Defs = [RCX, RSI, RDI] in
  def REP_MOVS#w.Bits : Bare<"rep movs"#w.Letter, (Plain !or(0xF300A4, w.Wide), w.Bits)>, Updates;
  let Uses = [RCX, w.A, RDI], Defs = [RCX, RDI] in
  def REP_STOS#w.Bits : Bare<"rep stos"#w.Letter, (Plain !or(0xF300AA, w.Wide), w.Bits)>, Stores;
}
