// Inline assembly. Without any of these records, `r` is a register for integers, `{name}` is that register, and `i`,
// `n`, `s`, `m`, `o`, `g` and `X` mean what they mean everywhere.

// How operands are written into the text.
class InlineAsmSyntax {
  // What comes before a constant, unless the modifier `c` leaves it out.
  string ImmediatePrefix = "";
  // An operand in memory, with `$base` for its register and `$offset` for the number that is added to it.
  string MemorySyntax = "$offset($base)";
}

// A constraint for a register. The narrowest class that is wide enough gives the register its name in the text.
class AsmRegisters<string letter, list<RegisterClass> classes> {
  // The constraint.
  string Letter = letter;
  // The classes.
  list<RegisterClass> Classes = classes;
}

// A constraint for a constant.
class AsmImmediate<string letter, int min, int max> {
  // The constraint.
  string Letter = letter;
  // The least number that it takes.
  int Min = min;
  // The greatest.
  int Max = max;
}

// A modifier, as in `%b0`, that names a register by its part or its whole in another class.
class AsmModifier<string letter, RegisterClass registers> {
  // The modifier.
  string Letter = letter;
  // The class.
  RegisterClass RegClass = registers;
}

// An output that is a condition of the flags, such as `=@ccz`.
class AsmFlagOutput<string name, string text> {
  // The constraint, without the `=`.
  string Name = name;
  // Assembly that runs after the statement, and puts the condition into the lowest bit of the register `$0`.
  string Text = text;
}

// A stack of registers that the allocator does not manage. Inputs are pushed by the pattern of `regstack_push`, and
// outputs popped by that of `regstack_pop`. The assembly itself pops the inputs that it clobbers or that are tied.
class AsmRegisterStack<list<Register> registers, ValueType type> {
  // From the top down.
  list<Register> Registers = registers;
  // What they hold.
  ValueType Type = type;
}

// A size of an operand in Intel's syntax.
class IntelSize<string keyword, string suffix, RegisterClass registers> {
  // The word before `ptr`.
  string Keyword = keyword;
  // What the description's mnemonics end in for that size.
  string Suffix = suffix;
  // The registers that have it.
  RegisterClass RegClass = registers;
}

// For a description in AT&T's syntax: the assembler also takes `.intel_syntax`, which rustc's `asm!` uses.
class IntelSyntax<list<IntelSize> sizes> {
  // The sizes.
  list<IntelSize> Sizes = sizes;
  // What marks the operand of an indirect jump or call.
  string IndirectPrefix = "*";
  // Pairs of an Intel mnemonic and the description's, in which `$source` and `$destination` are those operands' suffixes.
  list<list<string>> Mnemonics = [];
  // The instructions that may stand before another on its line.
  list<string> Prefixes = [];
  // The starts of the mnemonics whose operands do not follow these rules, and are rejected.
  list<string> Excluded = [];
}
