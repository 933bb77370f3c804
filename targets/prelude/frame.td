// What the compiler adds once registers are allocated: copies, spills, stack frames and jumps.

//===--- Sequences ---===//

// Instructions on real registers. Each step is `(INSTRUCTION operand, ...)` with all of its flat operands, outputs
// first and tied inputs repeated, or `(label $name)`. An operand is one of:
//   a register, `zero_reg` or a number;
//   `$name`, a parameter or a label. A register is widened or narrowed to the class that the instruction wants;
//   a string, which names a symbol;
//   `(MODIFIER operand)`, which takes part of a symbol or of a number;
//   `(SUBREGINDEX $name)`, part of a register;
//   `(add $name, NUMBER)`, or `(sub $name, $label)` for the distance of a symbol from a label.
// `$scratch` is the frame layout's `ScratchRegister`.
//
// Where several sequences have one purpose, the first is used whose predicates hold and whose operands all fit.
class Sequence<list<dag> steps> {
  // The instructions and labels, in order.
  list<dag> Steps = steps;
  // When it may be used.
  list<Predicate> Predicates = [];
}

def label;

// Copies `$src` to `$dst`. An instruction that is marked `isMoveReg` needs none.
class CopyRegister<RegisterClass to, RegisterClass from, list<dag> steps> : Sequence<steps> {
  // The class of `$dst`.
  RegisterClass To = to;
  // The class of `$src`.
  RegisterClass From = from;
}

// Stores `$reg` at `$base` plus `$offset`. A slot is never more aligned than the stack.
class SpillRegister<RegisterClass registers, list<dag> steps> : Sequence<steps> {
  // The class of `$reg`.
  RegisterClass RegClass = registers;
}

// Loads `$reg` from `$base` plus `$offset`.
class ReloadRegister<RegisterClass registers, list<dag> steps> : Sequence<steps> {
  // The class of `$reg`.
  RegisterClass RegClass = registers;
}

// Lowers the stack pointer by the size of `$reg` and stores it there. Without it, a prologue uses `SpillRegister`.
class PushRegister<RegisterClass registers, list<dag> steps> : Sequence<steps> {
  // The class of `$reg`.
  RegisterClass RegClass = registers;
}

// Undoes `PushRegister`.
class PopRegister<RegisterClass registers, list<dag> steps> : Sequence<steps> {
  // The class of `$reg`.
  RegisterClass RegClass = registers;
}

// Sets `$dst` to the address `$src` plus `$imm`. The two registers may be the same; if they are not, `$scratch` may be
// `$dst`. An amount that no sequence takes is added in several steps.
class AddImmediate<list<dag> steps> : Sequence<steps>;

// Adds `$imm` to the stack pointer, where that can be done better than by `AddImmediate`.
class AdjustStack<list<dag> steps> : Sequence<steps>;

// Clears the bits of the stack pointer that are clear in `$imm`, for objects that are more aligned than the stack.
class AlignStack<list<dag> steps> : Sequence<steps>;

// A loop that adds `$step` to the stack pointer and touches the stack there, until it has added `$imm`. Both are
// negative. A step that does not fit is halved, and a loop that names none must step by `ProbeInterval`. Without it,
// each step is written out.
class ProbeStack<list<dag> steps> : Sequence<steps>;

// Calls `$routine`, the function that `probe-stack` names, to touch the `$size` bytes below the stack pointer. It may
// change no register but `$scratch`.
class CallStackProbe<list<dag> steps> : Sequence<steps>;

// Traps. It fills a function that has no code, which still needs an address of its own. Without it, a `Jump` does.
class DeadEnd<list<dag> steps> : Sequence<steps>;

// Goes to `$target`.
class Jump<list<dag> steps> : Sequence<steps>;

// Fills a delay slot.
class NoOperation<list<dag> steps> : Sequence<steps>;

// Runs before a call or a return that may come after a value of one of these classes, unless it passes such a value.
class Cleanup<list<RegisterClass> registers, list<dag> steps> : Sequence<steps> {
  // The classes. Calls must preserve none of their registers.
  list<RegisterClass> RegClasses = registers;
}

// What a pseudo instruction stands for. The parameters are its operands; the parts of a compound operand `$addr` are
// `$addr_0`, `$addr_1` and so on, and `$addr` is all of them.
class Expansion<Instruction pseudo, list<dag> steps> : Sequence<steps> {
  // The instruction that is replaced.
  Instruction Replaced = pseudo;
}

// Stands in for a copy to the tied input of an instruction together with that instruction, where nothing reads the
// flags that it sets. The parameters are as in `Expansion`; the tied input is the source of the copy.
class ThreeAddressForm<Instruction tied, list<dag> steps> : Sequence<steps> {
  // The instruction that is replaced.
  Instruction Replaced = tied;
}

//===--- Relations between instructions ---===//

// Two instructions that do the same, but that `memory` has an address where `register` has a register, or a tied pair
// of them. A spilled value is then used in place.
class MemoryForm<Instruction register, Instruction memory> {
  // The form with the register.
  Instruction RegisterForm = register;
  // The form with the address.
  Instruction InMemory = memory;
}

// Two branches with the same operands, of which exactly one is taken.
class OppositeBranches<Instruction first, Instruction second> {
  // One of them.
  Instruction First = first;
  // The other.
  Instruction Second = second;
}

// The same for branches that have their condition as an operand.
class OppositeConditions<Operand condition, list<list<int>> pairs> {
  // The type of that operand.
  Operand Condition = condition;
  // Its values, two by two.
  list<list<int>> Pairs = pairs;
}

// Instructions that set the flags by their result, so that a comparison of that result with zero can be dropped.
class ImpliedTest<Instruction test, list<Instruction> setters, Operand condition, list<int> allowed> {
  // The comparison. Its operands are the result, once or twice, and any zeros.
  Instruction Test = test;
  // The instructions.
  list<Instruction> Setters = setters;
  // The type of the operand by which readers of the flags give their condition.
  Operand Condition = condition;
  // The conditions that come out the same after the instructions as after the comparison.
  list<int> Allowed = allowed;
}

// An instruction that puts the CPU in a mode, such as a vector length, which lasts until a call or until another
// instruction writes one of its `Defs`. Patterns and sequences set the mode before each instruction that depends on
// it, and the compiler drops the setters that change nothing. A description has at most one.
class ModeSetter<Instruction setter, code suffices> {
  // The instruction, whose operands are immediates. It may be a pseudo instruction.
  Instruction Setter = setter;
  // A hook that says whether the mode in force will do. It sees each operand `$x` as `x`, and that of the setter in
  // force as `old_x`.
  code Suffices = suffices;
}

//===--- Frames ---===//

// The stack, which grows down. From the top, a frame holds the arguments that were passed on the stack, the return
// address, saved registers, local objects, spill slots, and the arguments of calls.
class FrameLayout<Register stackPointer, int alignment> {
  // It points to the lowest byte in use.
  Register StackPointer = stackPointer;
  // The alignment of the stack pointer before a call, in bytes.
  int StackAlignment = alignment;
  // Kept from the allocator in functions that move or realign the stack pointer, or that ask for it.
  Register FramePointer = ?;
  // Whether the frame pointer holds the stack pointer's value before the call, not the address of its own saved value.
  bit FramePointerIsAtTop = false;
  // Where a call leaves the return address, if that is a register.
  Register LinkRegister = ?;
  // The number of bytes that a call pushes.
  int PushedByCall = 0;
  // A register that holds no argument, for offsets too large for an instruction. It is kept from the allocator only in
  // the functions that turn out to need it.
  Register ScratchRegister = ?;
  // The number of bytes below the stack pointer that nothing else overwrites.
  int RedZone = 0;
  // The size of the guard below the stack, for functions with `probe-stack`.
  int ProbeInterval = 4096;
  // The alignment that every function needs, in bytes.
  int MinFunctionAlignment = 1;
  // The alignment that makes functions faster.
  int FunctionAlignment = MinFunctionAlignment;
  // The alignment that makes hot loops faster.
  int LoopAlignment = 1;
  // The bytes that the CPU fetches at once. A short hot loop is kept from straddling two such blocks.
  int FetchBlock = 1;
}

// State that a CPU has under some predicates, that a callee may change, and that no list of saved registers can cover:
// vectors of unknown length, or registers that the description leaves out. It matters to a function that must preserve
// everything, if that calls or changes one of these registers. An interrupt handler then runs `SaveExtraState` before
// its prologue and `RestoreExtraState` after its epilogue. Without those, and in any other function, it is an error.
class ExtraState<string what, list<RegisterClass> registers, list<Predicate> predicates> {
  // A phrase for that error.
  string What = what;
  // The classes that are part of it.
  list<RegisterClass> RegClasses = registers;
  // When the CPU has it.
  list<Predicate> Predicates = predicates;
}

// Pushes every `ExtraState` that the CPU has, and any register that it changes to do so. It keeps the stack aligned.
class SaveExtraState<list<dag> steps> : Sequence<steps>;

// Undoes `SaveExtraState`.
class RestoreExtraState<list<dag> steps> : Sequence<steps>;

// A feature that keeps the compiler out of a register, as `-ffixed-x18` asks. Inline assembly, `llvm.read_register`
// and `llvm.write_register` can still name it, and no prologue saves it.
class ReservingFeature<string name, Register reserved> : SubtargetFeature<name, "Reserves a register"> {
  // The register.
  Register Reserved = reserved;
}

// Where a stack protector finds its secret, unless the module's flags say otherwise. The first whose predicates hold
// counts. Without one, the secret is the variable `__stack_chk_guard`.
class StackGuard<int addressSpace, int address> {
  // The address space of the load.
  int AddressSpace = addressSpace;
  // The address within it.
  int Address = address;
  // If not empty, only a triple with a part that starts with one of these has its secret here by default.
  list<string> Systems = [];
  // When it applies.
  list<Predicate> Predicates = [];
}

// An address space that the module flag `stack-protector-guard-reg` can name. A register that is never allocated
// needs no such record.
class StackGuardSegment<string name, int addressSpace> {
  // The value of the flag.
  string Name = name;
  // The address space of the load.
  int AddressSpace = addressSpace;
}
