// Records that steer the derivation of patterns from semantics, and those that it makes.

// Says that the description's own patterns and sequences are all that it is to have.
class NoDerivation;

// Adds to the fields of instructions that are defined elsewhere. What their semantics show is added in this way.
class InstructionFacts<list<Instruction> instructions> {
  // The instructions.
  list<Instruction> Instructions = instructions;
  // More registers that they write implicitly.
  list<Register> Defs = [];
  // More registers that they read implicitly.
  list<Register> Uses = [];
  // Each of the bits, if it is set, sets the field of the same name in `Instruction`.
  bit isBranch = false;
  // As in `Instruction`.
  bit isIndirectBranch = false;
  // As in `Instruction`.
  bit isCall = false;
  // As in `Instruction`.
  bit isReturn = false;
  // As in `Instruction`.
  bit isTerminator = false;
  // As in `Instruction`.
  bit isBarrier = false;
  // As in `Instruction`.
  bit mayLoad = false;
  // As in `Instruction`.
  bit mayStore = false;
  // As in `Instruction`.
  bit isCommutable = false;
}

// Something that a compiler needs, and that could not be derived. `target check` shows it with what then fails.
class NotDerived<string what> {
  // What it is, and why.
  string What = what;
}
