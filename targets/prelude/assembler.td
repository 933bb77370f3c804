// What assembly can say besides instructions: pseudo instructions, names for numbers, and options.

// Lets assembly use a pseudo instruction that has an `AsmString`. The parameters are as in `Expansion`. The first record
// that applies is used, and its steps may be pseudo instructions in turn.
class AsmPseudoExpansion<Instruction pseudo, list<dag> steps> : Sequence<steps> {
  // The instruction that is replaced.
  Instruction Replaced = pseudo;
  // If this is not empty, the record applies only where no operand is a symbol, and this hook returns true. Its
  // variables are the operands.
  code When = "";
  // More parameters for a record with a `When`, each with the hook that computes it: `(ins "return n >> 8;":$upper)`.
  dag Computed = (ins);
}

// A name for a number, which means that only in one kind of operand, as the name of a control register does.
class AsmOperandName<Operand operand, string name, int value> {
  // The kind of operand.
  Operand Operand = operand;
  // The name, in either case.
  string Name = name;
  // The number.
  int Value = value;
}

// A word of an `AsmOptionDirective`, which changes the features for the assembly that follows.
class AsmOptionWord<string word, list<SubtargetFeature> on = [], list<SubtargetFeature> off = []> {
  // The word.
  string Word = word;
  // The features to turn on.
  list<SubtargetFeature> On = on;
  // The features to turn off.
  list<SubtargetFeature> Off = off;
}

// A directive that takes one of these words, or `push` or `pop` to save and restore the features. If the description has
// an `ExtensionListAttribute`, it also takes that one's `TagName`, followed by a whole list or by changes such as `+a, -b`.
class AsmOptionDirective<string name, list<AsmOptionWord> words> {
  // The directive, in lower case.
  string Name = name;
  // The words.
  list<AsmOptionWord> Words = words;
}

// A directive that changes the features, as `.arch armv8-a+crc+nofp` does. Each `+` is followed by the name of a
// feature, with `no` before it to turn it off.
class AsmFeatureDirective<string name, bit namesProcessor> {
  // The directive, in lower case.
  string Name = name;
  // Whether its first word is a processor, whose features replace all others. If not, that word is a feature too.
  bit NamesProcessor = namesProcessor;
}

// Another directive for numbers of one size.
class AsmDataDirective<string name, int size> {
  // The directive, in lower case.
  string Name = name;
  // The bytes of each number: 1, 2, 4 or 8.
  int Size = size;
}
