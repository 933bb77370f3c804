// GCC's constraints and modifiers.

def : InlineAsmSyntax {
  let MemorySyntax = "[$base]";
  let JumpSyntax = "b";
}

def : AsmRegisters<"r", [GPR32, GPR64]>;
def : AsmMemoryLetter<"Q">;
def : AsmSymbolLetter<"S">;
def : AsmImmediate<"I", 0, 4095>;
def : AsmImmediate<"J", -4095, 0>;
foreach letter = ["Z", "z"] in def : AsmImmediate<letter, 0, 0>;
foreach letter = ["K", "M"] in def : AsmOperandLetter<letter, bitmask32>;
foreach letter = ["L", "N"] in def : AsmOperandLetter<letter, bitmask64>;
foreach letter = ["M", "N"] in def : AsmImmediate<letter, -65536, 65535>;
def : AsmOperandLetter<"I", A64Imm<24, false, 12>>;

defvar FloatViews = [FPR16, FPR32, FPR64, FPR128];
def : AsmRegisters<"w", FloatViews>;
// The first sixteen.
foreach whole = FloatViews in
  def whole#low : RegisterClass<"AArch64", whole.RegTypes, whole.Size, (add (trunc whole, 8), (shl whole, 24))> { let Size = whole.Size; }
defvar LowViews = [FPR16low, FPR32low, FPR64low, FPR128low];
def : AsmRegisters<"x", LowViews>;

// Without a modifier, a register is named as a whole.
def : AsmDefaultModifier<"x", [GPR32, GPR32sp]>;
def : AsmDefaultModifier<"v", [FPR8] # FloatViews # LowViews>;
def : AsmTextModifier<"v", "v$number">;
def : AsmModifier<"w", GPR32> { let IfZero = "wzr"; }
def : AsmModifier<"x", GPR64> { let IfZero = "xzr"; }

foreach row = [(ins "b", FPR8), (ins "h", FPR16), (ins "s", FPR32), (ins "d", FPR64), (ins "q", FPR128)] in
  def : AsmModifier<!getdagarg<string>(row, 0), !getdagarg<RegisterClass>(row, 1)>;

foreach condition = ["eq", "ne", "hs", "cs", "lo", "cc", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"] in
  def : AsmFlagOutput<"@cc"#condition, "cset ${0:w}, "#condition>;
