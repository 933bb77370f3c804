// What the `Semantics` of instructions can name and share. The manual's page on semantics has their language.

// Some bits of a CPU that are not a register, such as a flag. `Semantics` knows them by the name of the def.
class State<int width> {
  // The number of bits. A state of one bit is a `bool`.
  int Width = width;
  // The register that stands for it in `Defs` and `Uses`. The two share no bits.
  Register HeldBy = ?;
}

// A name for some bits of a register, such as a flag in a status register. `Semantics` knows it by the name of the def.
class RegisterBits<Register whole, int offset, int width = 1> {
  // The register.
  Register Whole = whole;
  // The number of the lowest bit.
  int Offset = offset;
  // The number of bits. A single one is a `bool`.
  int Width = width;
}

// Functions that any `Semantics` can call. They see the registers and the states, but not the instruction's operands.
class SemanticFunctions<code text> {
  // Their definitions, as in C++. A parameter may be `auto`, `const` or a reference.
  code Code = text;
}

// What the name of an operand means in `Semantics`, if not the sum of its sub-operands or its plain value.
class OperandSemantics<DAGOperand kind, code text> {
  // The kind of operand.
  DAGOperand Kind = kind;
  // Statements that `return` the value. They see the sub-operands under their names, or a simple operand as `Value`.
  code Code = text;
}

// Gives `Semantics` to instructions that are defined elsewhere, and have none.
class InstructionSemantics<list<Instruction> instructions, code text> {
  // The instructions.
  list<Instruction> Instructions = instructions;
  // What each of them does.
  code Code = text;
}

//===--- Holding the semantics against a machine ---===//

// Stores states at `$base` plus `$offset`, for `target test --instructions`. It may change no state, and no register but
// `$scratch` and those that it names. A description has at most one.
class SaveStates<list<State> states, list<int> positions, list<dag> steps> : Sequence<steps> {
  // The states.
  list<State> States = states;
  // The number of the lowest bit of each, counted through words as wide as a pointer. A state lies within one word.
  list<int> Positions = positions;
}

// Sets the states of `SaveStates` from such words, whose other bits are zero.
class LoadStates<list<dag> steps> : Sequence<steps>;
