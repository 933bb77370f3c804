// GCC's constraints and modifiers.

def : InlineAsmSyntax {
  let MemorySyntax = "[$base]";
  let JumpSyntax = "b";
}

// Without a modifier, an integer of any size is named as the whole register.
def : AsmRegisters<"r", [GPR64]>;
def : AsmMemoryLetter<"Q">;
def : AsmSymbolLetter<"S">;
def : AsmImmediate<"I", 0, 4095>;
def : AsmImmediate<"J", -4095, 0>;
foreach letter = ["Z", "z"] in def : AsmImmediate<letter, 0, 0>;
def : AsmRegisters<"w", [FPR16, FPR32, FPR64, FPR128]>;

foreach row = [(ins "w", GPR32), (ins "x", GPR64), (ins "b", FPR8), (ins "h", FPR16), (ins "s", FPR32), (ins "d", FPR64), (ins "q", FPR128)] in
  def : AsmModifier<!getdagarg<string>(row, 0), !getdagarg<RegisterClass>(row, 1)>;

foreach condition = ["eq", "ne", "hs", "cs", "lo", "cc", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"] in
  def : AsmFlagOutput<"@cc"#condition, "cset ${0:w}, "#condition>;
