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
  // The sequence may be used only where these predicates hold.
  list<Predicate> Predicates = [];
}

def label;

// Copies `$src` to `$dst`. It is not needed for a copy that an instruction marked `isMoveReg` can do.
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

// Stores `$reg` at `$address`, which is a symbol. With this and `StaticReload` for each class that may be spilled, a
// function that cannot be re-entered keeps its objects, slots and saved registers at fixed addresses. The linker lays
// such frames over one another. Neither sequence may use `$scratch`.
class StaticSpill<RegisterClass registers, list<dag> steps> : Sequence<steps> {
  // The class of `$reg`.
  RegisterClass RegClass = registers;
}

// Loads `$reg` from `$address`.
class StaticReload<RegisterClass registers, list<dag> steps> : Sequence<steps> {
  // The class of `$reg`.
  RegisterClass RegClass = registers;
}

// Stores several preserved registers in fewer bytes of code than one by one, as a loop or a call of a routine does. The
// last goes at the stack pointer plus `$offset`, and each earlier one just above the next. A function that is optimized
// for size takes the list that fits it best, if it changes nearly all of those registers. The sequence may
// change no other register that is allocated, and no link register.
class SpillRegisterRun<list<Register> registers, list<dag> steps> : Sequence<steps> {
  // The registers.
  list<Register> RegList = registers;
}

// Undoes the `SpillRegisterRun` that has the same list.
class ReloadRegisterRun<list<Register> registers, list<dag> steps> : Sequence<steps> {
  // The registers.
  list<Register> RegList = registers;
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
// `$dst`. If no sequence accepts the amount, it is added in several steps. If no sequence names `$src`, that is first
// copied to `$dst`.
class AddImmediate<list<dag> steps> : Sequence<steps>;

// Adds `$imm` to the stack pointer, where that can be done better than by `AddImmediate`.
class AdjustStack<list<dag> steps> : Sequence<steps>;

// Clears the bits of the stack pointer that are clear in `$imm`, for objects that are more aligned than the stack.
class AlignStack<list<dag> steps> : Sequence<steps>;

// A loop that adds `$step` to the stack pointer and touches the stack there, until it has added `$imm` in total. Both
// numbers are negative. If `$step` does not fit its operand, it is halved. A loop that does not use `$step` must step
// by `ProbeInterval`. Without this record, the loop is unrolled completely.
class ProbeStack<list<dag> steps> : Sequence<steps>;

// Calls `$routine`, the function that `probe-stack` names, to touch the `$size` bytes below the stack pointer. It may
// change no register but `$scratch`.
class CallStackProbe<list<dag> steps> : Sequence<steps>;

// A trap that fills a function without code, which still needs an address of its own. Without this record, such a
// function is a `Jump` to itself.
class DeadEnd<list<dag> steps> : Sequence<steps>;

// Jumps to `$target` unconditionally.
class Jump<list<dag> steps> : Sequence<steps>;

// Fills a delay slot.
class NoOperation<list<dag> steps> : Sequence<steps>;

// Runs before each call or return that may be reached after a register of these classes has been used, unless that call
// or return passes a value in such a register.
class Cleanup<list<RegisterClass> registers, list<dag> steps> : Sequence<steps> {
  // The classes. Calls must preserve none of their registers.
  list<RegisterClass> RegClasses = registers;
}

// The real instructions that replace a pseudo instruction. The parameters are its operands. The sub-operands of `$addr`
// are `$addr_0`, `$addr_1` and so on, and `$addr` stands for all of them.
class Expansion<Instruction pseudo, list<dag> steps> : Sequence<steps> {
  // The instruction that is replaced.
  Instruction Replaced = pseudo;
}

// Replaces a two-address instruction together with the copy into its tied input, provided that nothing reads the flags
// which the instruction sets. The parameters are as in `Expansion`, and the tied input names the source of the copy.
class ThreeAddressForm<Instruction tied, list<dag> steps> : Sequence<steps> {
  // The instruction that is replaced.
  Instruction Replaced = tied;
}

//===--- Relations between instructions ---===//

// Pairs two instructions that do the same thing, except that `memory` has an address where `register` has a register or
// a tied pair of registers. The compiler can then use a spilled value directly in its stack slot.
class MemoryForm<Instruction register, Instruction memory> {
  // The form with the register.
  Instruction RegisterForm = register;
  // The form with the address.
  Instruction InMemory = memory;
}

// The addressing modes of one load or store. The compiler reaches the frame by whichever of `forms` holds the offset. It
// joins two accesses of neighbouring memory into one, and lets an access do an `AddressStep` of its base. If any record
// has `Paired`, prologues save registers in an order that suits both.
class OffsetAccess<list<Instruction> forms, int bytes> {
  // Instructions whose operands are the registers that they move, a base and an offset. Each may take other offsets.
  // If they have no offset, then neither has `PostIndexed`, which steps the base past what it has moved.
  list<Instruction> Forms = forms;
  // The bytes of memory for each register.
  int Bytes = bytes;
  // The instruction that moves two such registers, of which the first has the lower address. It may have a record too.
  Instruction Paired = ?;
  // The instruction that also leaves the address in the base. It has one more output, which is tied to the base.
  Instruction PreIndexed = ?;
  // The same, but it accesses memory at the base itself and only then adds the offset to it.
  Instruction PostIndexed = ?;
}

// An instruction that adds a constant to an address. Its operands are the result, the address, the constant, and any
// others that leave it at that when they are zero.
class AddressStep<Instruction step, bit subtracts = false> {
  // The instruction.
  Instruction Step = step;
  // Whether it subtracts the constant instead.
  bit Subtracts = subtracts;
}

// Two branches with the same operands and opposite conditions, so that exactly one of them would be taken.
class OppositeBranches<Instruction first, Instruction second> {
  // One of them.
  Instruction First = first;
  // The other.
  Instruction Second = second;
}

// Lists opposite conditions, for branches that take their condition as an operand.
class OppositeConditions<Operand condition, list<list<int>> pairs> {
  // The type of that operand.
  Operand Condition = condition;
  // Pairs of values of that operand which are opposites.
  list<list<int>> Pairs = pairs;
}

// Instructions that set the flags by their result, so that a comparison of that result with zero can be dropped.
class ImpliedTest<Instruction test, list<Instruction> setters, Operand condition, list<int> allowed> {
  // The comparison. Its operands are the result, once or twice, and any zeros.
  Instruction Test = test;
  // The instructions.
  list<Instruction> Setters = setters;
  // The type of the condition operand in the instructions that read the flags.
  Operand Condition = condition;
  // The conditions that come out the same after the instructions as after the comparison.
  list<int> Allowed = allowed;
}

// An instruction that puts the CPU in a mode, such as a vector length. The mode lasts until a call, or until another
// instruction writes one of the setter's `Defs`. Patterns and sequences set the mode before every instruction that
// depends on it, and the compiler drops the redundant setters. A description has at most one such record.
class ModeSetter<Instruction setter, code suffices> {
  // The instruction, whose operands are immediates and registers. It may be a pseudo instruction.
  Instruction Setter = setter;
  // Other such instructions. Nothing may use the results of these or of `Setter`.
  list<Instruction> MoreSetters = [];
  // Those whose results are used. They are never dropped.
  list<Instruction> KeptSetters = [];
  // A hook that says whether the current mode is good enough for this setter to be dropped. It sees each operand `$x`
  // of the setter as `x`, and the same operand of the setter that established the current mode as `old_x`. An operand
  // that only other setters have is 0. A register is a positive number of its own, or 0 if it is a constant one, or -1
  // if it has been written since. The immediates of a setter may be replaced by others that suffice for it.
  code Suffices = suffices;
}

//===--- Frames ---===//

// The stack, which grows down. From the top, a frame holds the arguments that were passed on the stack, the return
// address, saved registers, local objects, spill slots, and the arguments of calls.
class FrameLayout<Register stackPointer, int alignment> {
  // The stack pointer, which points to the lowest byte in use.
  Register StackPointer = stackPointer;
  // The alignment of the stack pointer before a call, in bytes.
  int StackAlignment = alignment;
  // The frame pointer. It is reserved in functions that move or realign the stack pointer, or that ask for one.
  Register FramePointer = ?;
  // Whether the frame pointer holds the stack pointer's value before the call, not the address of its own saved value.
  bit FramePointerIsAtTop = false;
  // For a CPU whose stack pointer cannot be the base of an address: the register through which the frame is reached.
  // Calls must preserve it, and it is reserved only in the functions that have a frame. The stack pointer is then only
  // copied from and to it. Without a `ScratchRegister`, it is moved there and back to reach what is too far.
  Register BasePointer = ?;
  // How many bytes below the lowest one in use the stack pointer points: 1 if a push decrements it after the store.
  int StackBias = 0;
  // Where a call leaves the return address, if that is a register.
  Register LinkRegister = ?;
  // The number of bytes that a call pushes.
  int PushedByCall = 0;
  // A register for offsets that are too large for an instruction. It must not be an argument register. It is reserved
  // only in the functions that turn out to need it.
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
  // The number of bytes that the CPU fetches at once. A short hot loop is placed so that it does not cross the boundary
  // between two such blocks.
  int FetchBlock = 1;
}

// State of the CPU that a callee may change and that no list of saved registers can cover, such as vectors of unknown
// length or registers that the description leaves out. It matters when a function that must preserve everything makes a
// call or changes one of these registers. If that function is an interrupt handler, it runs `SaveExtraState` before its
// prologue and `RestoreExtraState` after its epilogue. If it is any other function, or if those sequences are missing,
// that is an error.
class ExtraState<string what, list<RegisterClass> registers, list<Predicate> predicates> {
  // A phrase that names the state in that error.
  string What = what;
  // The register classes that are part of the state.
  list<RegisterClass> RegClasses = registers;
  // The CPU has the state where these predicates hold.
  list<Predicate> Predicates = predicates;
}

// Pushes every `ExtraState` that the CPU has, and any register that the sequence itself overwrites. It must keep the
// stack aligned.
class SaveExtraState<list<dag> steps> : Sequence<steps>;

// Undoes `SaveExtraState`.
class RestoreExtraState<list<dag> steps> : Sequence<steps>;

// A register that is never allocated and has this value wherever compiled code runs, such as a flag that chooses a mode
// of arithmetic. The start-up code and `SaveExtraState` must see to that. `target check` assumes it before each pattern
// and sequence, and proves it afterwards.
class AssumedValue<Register holder, int value> {
  // The register.
  Register Holder = holder;
  // Its value.
  int Value = value;
}

// A feature that stops the compiler from using a register, as `-ffixed-x18` asks. Inline assembly, `llvm.read_register`
// and `llvm.write_register` can still name the register, and no prologue saves it.
class ReservingFeature<string name, Register reserved> : SubtargetFeature<name, "Reserves a register"> {
  // The register.
  Register Reserved = reserved;
}

// Where the stack protector finds its secret, unless the module's flags say otherwise. The first record whose
// predicates hold is used. If there is none, the secret is the variable `__stack_chk_guard`.
class StackGuard<int addressSpace, int address> {
  // The address space of the load.
  int AddressSpace = addressSpace;
  // The address within it.
  int Address = address;
  // If this is not empty, the record is the default only for a triple that has a component which starts with one of
  // these strings, such as "linux".
  list<string> Systems = [];
  // The record applies only where these predicates hold.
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
