// Inline assembly. Without any of these records, `r` is a register for integers, `{name}` is that register, and `i`,
// `n`, `s`, `m`, `o`, `g` and `X` mean what they mean everywhere.

// How operands are written into the text.
class InlineAsmSyntax {
  // The prefix of a constant. The modifier `c` leaves it out.
  string ImmediatePrefix = "";
  // An operand in memory, with `$base` for its register and `$offset` for the number that is added to it.
  // If it has no `$offset`, the register holds the whole address.
  string MemorySyntax = "$offset($base)";
  // The width of that signed number. If it is given, operands at constant distances from one another share a register.
  int OffsetBits = 0;
  // An operand in memory at `$symbol`, if a symbol near the code can be reached without a register.
  string SymbolSyntax = "";
  // What comes before the label of a jump. `asm goto` needs it to have an `AsmFlagOutput`.
  string JumpSyntax = "";
}

// A constraint letter for a register. The register is printed under its name in the narrowest listed class that is wide
// enough for the operand. Of classes that are as wide, the first is taken whose `Predicates` hold.
class AsmRegisters<string letter, list<RegisterClass> classes> {
  // The constraint.
  string Letter = letter;
  // The classes.
  list<RegisterClass> Classes = classes;
}

// A constraint letter for one register. An integer that is wider takes the next ones too, from its low bits up.
class AsmFixedRegisters<string letter, list<Register> registers> {
  // The constraint.
  string Letter = letter;
  // The registers.
  list<Register> Registers = registers;
}

// A constraint for an operand in memory whose offset is zero.
class AsmMemoryLetter<string letter> {
  // The constraint.
  string Letter = letter;
}

// A constraint for a symbol with an offset, even in position-independent code.
class AsmSymbolLetter<string letter> {
  // The constraint.
  string Letter = letter;
}

// A constraint for a constant.
class AsmImmediate<string letter, int min, int max> {
  // The constraint.
  string Letter = letter;
  // The smallest constant that the constraint accepts.
  int Min = min;
  // The largest constant that it accepts.
  int Max = max;
}

// A constraint for a constant that an instruction's immediate can hold.
class AsmOperandLetter<string letter, Operand operand> {
  // The constraint.
  string Letter = letter;
  // The kind of immediate.
  Operand Operand = operand;
}

// An operand modifier, as in `%b0`, that prints the operand's sub-register or super-register in another class.
class AsmModifier<string letter, RegisterClass registers> {
  // The modifier.
  string Letter = letter;
  // The class.
  RegisterClass RegClass = registers;
  // What it prints for the constant 0, if not that number.
  string IfZero = "";
}

// The modifier for a register that is written without one.
class AsmDefaultModifier<string letter, list<RegisterClass> classes> {
  // The modifier.
  string Letter = letter;
  // The classes that it is the default for.
  list<RegisterClass> Classes = classes;
}

// An operand modifier that prints a part of a register other than its low bits.
class AsmPartModifier<string letter, SubRegIndex part> {
  // The modifier.
  string Letter = letter;
  // The part.
  SubRegIndex Part = part;
}

// An operand modifier that prints a text. The text may end in `$operand` for the operand as it is usually written, `$name`
// for a register without its prefix, or `$number` for a register's encoding.
class AsmTextModifier<string letter, string text> {
  // The modifier.
  string Letter = letter;
  // What it prints.
  string Text = text;
  // What it prints for a constant.
  string IfConstant = Text;
  // What it prints for the constant 0.
  string IfZero = IfConstant;
  // If this is not empty, what it prints for operands of 1, 2, 4 and so on bytes.
  list<string> BySize = [];
}

// An output that is a condition of the flags, such as `=@ccz`.
class AsmFlagOutput<string name, string text> {
  // The constraint, without the `=`.
  string Name = name;
  // Assembly that runs after the statement, and puts the condition into the lowest bit of the register `$0`.
  string Text = text;
}

// A stack of registers that the allocator does not manage, such as the x87's. Inputs are pushed by the pattern for
// `regstack_push`, and outputs are popped by the pattern for `regstack_pop`. The assembly itself must pop the inputs
// that it clobbers or that are tied to outputs.
class AsmRegisterStack<list<Register> registers, ValueType type> {
  // The registers, from the top of the stack down.
  list<Register> Registers = registers;
  // The type that they hold.
  ValueType Type = type;
  // The constraint for an operand at any depth.
  string Letter = "";
}

// Inline assembly that keeps interrupts out for a while. The runtime's routines for atomic operations run between the
// two texts. Only a program that also has an interrupt handler needs this record. A description has at most one.
class InterruptMasking<code mask, code restore> {
  // It leaves in the register `$0` whatever says if interrupts are allowed, and then forbids them.
  code Mask = mask;
  // It takes that value in `$0`, and allows interrupts again if they were allowed before.
  code Restore = restore;
}

// A size of an operand in Intel's syntax.
class IntelSize<string keyword, string suffix, RegisterClass registers> {
  // The word before `ptr`.
  string Keyword = keyword;
  // The suffix that the description's mnemonics have for this size.
  string Suffix = suffix;
  // The class of the registers of this size.
  RegisterClass RegClass = registers;
}

// For a description in AT&T's syntax: the assembler also takes `.intel_syntax`, which rustc's `asm!` uses.
class IntelSyntax<list<IntelSize> sizes> {
  // The sizes.
  list<IntelSize> Sizes = sizes;
  // What marks the operand of an indirect jump or call.
  string IndirectPrefix = "*";
  // Pairs of an Intel mnemonic and the description's mnemonic. In the second, `$source` and `$destination` stand for
  // the size suffixes of those operands.
  list<list<string>> Mnemonics = [];
  // The instructions that may stand before another on its line.
  list<string> Prefixes = [];
  // Mnemonics that start with one of these strings are rejected, because their operands do not follow these rules.
  list<string> Excluded = [];
  // The registers that the description lacks. They have no prefix in this syntax, and must not be taken for symbols.
  list<string> OtherRegisters = [];
  // Exceptions to the suffixes of `Sizes`. Each is the start of some mnemonics, a keyword, and its suffix for them.
  list<list<string>> Suffixes = [];
  // What may follow an address whose one element fills a vector. The keyword `bcst` stands for whichever fits.
  list<string> Broadcasts = [];
  // The segment that only says that an operand is in memory. It gets no prefix.
  string DefaultSegment = "";
}
