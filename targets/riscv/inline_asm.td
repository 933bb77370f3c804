// GCC's constraints and modifiers.

def : InlineAsmSyntax { let OffsetBits = 12; }

def : AsmRegisters<"f", [FPR32, FPR64]>;
def : AsmMemoryLetter<"A">;
def : AsmSymbolLetter<"S">;
def : AsmImmediate<"I", -2048, 2047>;
def : AsmImmediate<"J", 0, 0>;
def : AsmImmediate<"K", 0, 31>;

// The registers that compressed instructions reach.
def RVPopularValues : RegisterClass<"RISCV", GPR.RegTypes, XLen, (add (sequence "X%u", 10, 15), X8, X9)>;
def RVPopularSingles : RegisterClass<"RISCV", [f32], 32, (sequence "F%u_F", 15, 8)>;
def RVPopularDoubles : RegisterClass<"RISCV", [f64], 64, (sequence "F%u_D", 15, 8)>;
def : AsmRegisters<"cr", [RVPopularValues]>;
def : AsmRegisters<"cf", [RVPopularSingles, RVPopularDoubles]>;

def : AsmTextModifier<"z", "$operand"> { let IfZero = "zero"; }
def : AsmTextModifier<"i", ""> { let IfConstant = "i"; }
def : AsmTextModifier<"N", "$number">;
