// GCC's constraints and modifiers. clang has turned `a`, `b`, `c`, `d`, `S` and `D` into registers already.

def : InlineAsmSyntax { let ImmediatePrefix = "$"; }

foreach letter = ["r", "q", "l"] in def : AsmRegisters<letter, [GR8, GR16, GR32, GR64]>;
foreach letter = ["x", "v"] in def : AsmRegisters<letter, [FR32, FR64, VR128, VR256]>;

def : AsmRegisterStack<[ST0, ST1], f80>;

def : AsmImmediate<"I", 0, 31>;
def : AsmImmediate<"J", 0, 63>;
def : AsmImmediate<"K", -128, 127>;
foreach mask = [0xff, 0xffff, 0xffffffff] in def : AsmImmediate<"L", mask, mask>;
def : AsmImmediate<"M", 0, 3>;
def : AsmImmediate<"N", 0, 255>;
def : AsmImmediate<"O", 0, 127>;
def : AsmImmediate<"e", -2147483648, 2147483647>;
def : AsmImmediate<"Z", 0, 0xffffffff>;

def : AsmModifier<"b", GR8>;
def : AsmModifier<"w", GR16>;
def : AsmModifier<"k", GR32>;
def : AsmModifier<"q", GR64>;
def : AsmModifier<"x", VR128>;
def : AsmModifier<"t", VR256>;

foreach condition = ["a", "ae", "b", "be", "c", "e", "g", "ge", "l", "le", "o", "p", "s", "z"] in
  foreach negation = ["", "n"] in
    def : AsmFlagOutput<"@cc" # negation # condition, "set" # negation # condition # " ${0:b}">;
