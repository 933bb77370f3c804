// Protections and instrumentation. A function that asks for one which the description lacks is an error.

//===--- Asking for a protection ---===//

// The feature that stands for a protection which the IR asks for by another way than `target-features`.
class ProtectionFeature<string request, SubtargetFeature feature> {
  // One of the module flags `cf-protection-branch`, `cf-protection-return` and `indirect_branch_cs_prefix`, or the
  // attribute `fn_ret_thunk_extern`.
  string Request = request;
  // It is on in the functions that the request is for.
  SubtargetFeature Feature = feature;
}

// Bits of a property in `.note.gnu.property`, by which the loader learns that all the code is protected.
class GnuPropertyBits<int type, int mask, SubtargetFeature feature> {
  // The property.
  int Type = type;
  // The bits.
  int Mask = mask;
  // The note has them if a module flag turns this on.
  SubtargetFeature Feature = feature;
}

//===--- Branches ---===//

// Stands wherever an indirect branch may arrive, in a module with `cf-protection-branch`.
class IndirectBranchTarget<list<dag> steps> : Sequence<steps> {
  // Features under which even a direct call may become an indirect one, so that every function needs it.
  list<SubtargetFeature> InEveryFunctionWith = [];
}

// Stands in for an indirect jump or call that need not arrive at an `IndirectBranchTarget`: one through a jump table,
// or one with `nocf_check`. The parameters are as in `Expansion`.
class UntrackedForm<Instruction tracked, list<dag> steps> : Sequence<steps> {
  // The instruction that is replaced.
  Instruction Replaced = tracked;
}

// Stands in for an instruction wherever its predicates hold, unless the instruction follows a prefix. The parameters
// are as in `Expansion`. A copy of a register to itself is left out.
class HardenedForm<Instruction plain, list<dag> steps> : Sequence<steps> {
  // The instruction that is replaced.
  Instruction Replaced = plain;
}

// A routine that sequences call by its name. A module has it, in a COMDAT group, if the predicates hold in any function.
class SharedThunk<string name, list<dag> steps> : Sequence<steps> {
  // Its symbol.
  string Name = name;
}

// Says that indirect jumps go through a thunk, which is slow and may write below the stack pointer. A switch then gets
// no table, and a function with such a jump uses no red zone.
class JumpsThroughThunk<SubtargetFeature feature> {
  // When they do.
  SubtargetFeature Feature = feature;
}

//===--- Speculation ---===//

// Follows every instruction that loads, wherever its predicates hold.
class FenceAfterLoads<list<dag> steps> : Sequence<steps>;

// Precedes every instruction that loads, stores or branches on a condition, wherever its predicates hold.
class FenceBeforeAccesses<list<dag> steps> : Sequence<steps>;

//===--- `zero-call-used-regs` ---===//

// Sets `$reg`, and any register that it is a part of, to zero. A class that holds scalar integers counts as general.
// Where the predicates do not hold, the registers are left alone.
class RegisterClearing<RegisterClass registers, list<dag> steps> : Sequence<steps> {
  // The class of `$reg`.
  RegisterClass RegClass = registers;
}

// Clears the registers that the compiler never uses, for the value `all`.
class UnallocatedRegisterClearing<list<dag> steps> : Sequence<steps>;

// Clears the free part of the stack that `CCAssignToRegStack` returns values on.
class RegisterStackClearing<int results, list<Instruction> users, list<dag> steps> : Sequence<steps> {
  // How many values are on it.
  int Results = results;
  // A function has used that stack if it has one of these.
  list<Instruction> Users = users;
}

//===--- The entry of a function ---===//

// Does nothing, and is as long as some of the shortest `Nop`s. The room for `patchable-function-entry` and
// `patchable-function-prefix` is made of these, so there must be one of length 1.
class PatchSpace<int length, list<dag> steps> : Sequence<steps> {
  // How many of them it stands for.
  int Length = length;
}

// Starts a function with `patchable-function`: one instruction that a short jump can replace.
class HotPatchEntry<list<dag> steps> : Sequence<steps>;

// Calls the profiler before the prologue, for `fentry-call`.
class ProfilerEntryCall<list<dag> steps> : Sequence<steps>;

// Leaves room for that call, for `mnop-mcount`.
class ProfilerEntrySpace<list<dag> steps> : Sequence<steps>;

// Says that `mcount` and its like take the return address of the function that calls them.
class ProfilerTakesReturnAddress;

//===--- `kcfi` ---===//

// Stands in for an indirect call, and first compares `$hash` with the 32 bits at `$distance` from the callee.
// `$negated_hash` is its negative, and the other parameters are as in `Expansion`. The first label must be at the
// instruction that traps. A form is passed over if it would overwrite a register that the call needs.
class TypeCheckedForm<Instruction unchecked, list<dag> steps> : Sequence<steps> {
  // The instruction that is replaced.
  Instruction Replaced = unchecked;
}

// Code that ends in `$hash`, to put before a function in place of the bare number. It is padded at its start, so that
// the function stays aligned.
class TypeHashHolder<int size, list<dag> steps> : Sequence<steps> {
  // Its size in bytes.
  int Size = size;
  // It gets a symbol, whose name is this and the function's.
  string SymbolPrefix = "__cfi_";
  // A hash that is one of these, or the negative of one, is raised by 1.
  list<int> AvoidedHashes = [];
}
