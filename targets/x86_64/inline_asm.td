// GCC's constraints and modifiers.

def : InlineAsmSyntax {
  let ImmediatePrefix = "$";
  let OffsetBits = 32;
  let SymbolSyntax = "$symbol(%rip)";
  let JumpSyntax = "jmp";
}

// The registers that have a second byte, and those that need no REX prefix. The classes without types name them.
foreach whole = [GR32, GR64] in {
  defvar stem = !if(!eq(whole, GR32), "E", "R");
  defvar old = !foreach(name, ["AX", "CX", "DX", "SI", "DI", "BX", "BP"], !cast<Register>(stem#name));
  def X86Halved#whole.Size : RegisterClass<"X86", whole.RegTypes, whole.Size, (add old[0...2, 5])>;
  def X86Legacy#whole.Size : RegisterClass<"X86", whole.RegTypes, whole.Size, (add old)>;
}

foreach letter = ["r", "q", "l"] in def : AsmRegisters<letter, [GR8, GR16, GR32, GR64]>;
def : AsmRegisters<"Q", [GR8, GR16, X86Halved32, X86Halved64]>;
def : AsmRegisters<"R", [GR8, GR16, X86Legacy32, X86Legacy64]>;
def : AsmRegisters<"v", [FR32X, FR64X, VR128X, VR256X, VR512X, FR32, FR64, VR128, VR256, VR512]>;
foreach letter = ["x", "Yi", "Yt", "Y2"] in def : AsmRegisters<letter, [FR32, FR64, VR128, VR256, VR512]>;
foreach letter = ["k", "Yk"] in def : AsmRegisters<letter, [VKWM]>;

foreach pair = [["a", "RAX"], ["b", "RBX"], ["c", "RCX"], ["d", "RDX"], ["S", "RSI"], ["D", "RDI"], ["Yz", "XMM0"], ["t", "ST0"],
                ["u", "ST1"]] in
  def : AsmFixedRegisters<pair[0], [!cast<Register>(pair[1])]>;
def : AsmFixedRegisters<"A", [RAX, RDX]>;

def : AsmRegisterStack<[ST0, ST1, ST2, ST3, ST4, ST5, ST6, ST7], f80> { let Letter = "f"; }

def : AsmSymbolLetter<"Ws">;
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
def : AsmModifier<"g", VR512>;
def : AsmPartModifier<"h", sub_8bit_hi>;
def : AsmTextModifier<"V", "$name">;
def : AsmTextModifier<"A", "*$operand">;
def : AsmTextModifier<"z", ""> { let BySize = ["b", "w", "l", "q"]; }

foreach condition = ["a", "ae", "b", "be", "c", "e", "g", "ge", "l", "le", "o", "p", "s", "z"] in
  foreach negation = ["", "n"] in
    def : AsmFlagOutput<"@cc" # negation # condition, "set" # negation # condition # " ${0:b}">;
