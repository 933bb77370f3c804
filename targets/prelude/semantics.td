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
