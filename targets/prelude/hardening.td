// Protections and instrumentation. A function that asks for one which the description lacks is an error.

//===--- Asking for a protection ---===//

// Turns on a feature when the IR asks for a protection through a module flag or an attribute, rather than through
// `target-features`. Predicates can then test for the protection.
class ProtectionFeature<string request, SubtargetFeature feature> {
  // One of the module flags `cf-protection-branch`, `cf-protection-return` and `indirect_branch_cs_prefix`, the
  // attribute `fn_ret_thunk_extern`, or one of `branch-target-enforcement`, `sign-return-address` and
  // `guarded-control-stack`, which may be either.
  string Request = request;
  // The feature, which is on in the functions that the request applies to.
  SubtargetFeature Feature = feature;
}

// Bits of a property in `.note.gnu.property`, by which the loader learns that all the code is protected.
class GnuPropertyBits<int type, int mask, SubtargetFeature feature> {
  // The property.
  int Type = type;
  // The bits.
  int Mask = mask;
  // The note has these bits if a module flag turns this feature on.
  SubtargetFeature Feature = feature;
}

//===--- Branches ---===//

// The marker that is put wherever an indirect branch may arrive, under `cf-protection-branch` or
// `branch-target-enforcement`.
class IndirectBranchTarget<list<dag> steps> : Sequence<steps> {
  // Features under which even a direct call may become an indirect one, so that every function needs the marker.
  list<SubtargetFeature> InEveryFunctionWith = [];
}

// The marker for places within a function, if the CPU has another for jumps than for calls. The targets of jump tables
// then get it too, in place of an `UntrackedForm` of the jump.
class IndirectJumpTarget<list<dag> steps> : Sequence<steps>;

// Signs the return address in the link register, for `sign-return-address`. It starts the prologue.
class SignReturnAddress<list<dag> steps> : Sequence<steps>;

// Checks that signature and removes it. It ends the epilogue, where the stack pointer is as it was at the entry. If the
// description declares the `Intrinsic` `llvm.returnaddress#strip`, that removes one from what `llvm.returnaddress` gives.
class AuthenticateReturnAddress<list<dag> steps> : Sequence<steps>;

// Replaces an indirect jump or call whose target need not have an `IndirectBranchTarget`: a jump through a jump table,
// or a call with `nocf_check`. The parameters are as in `Expansion`.
class UntrackedForm<Instruction tracked, list<dag> steps> : Sequence<steps> {
  // The instruction that is replaced.
  Instruction Replaced = tracked;
}

// Replaces an instruction wherever this record's predicates hold, unless the instruction follows a prefix. The
// parameters are as in `Expansion`. A step that would copy a register to itself is left out.
class HardenedForm<Instruction plain, list<dag> steps> : Sequence<steps> {
  // The instruction that is replaced.
  Instruction Replaced = plain;
}

// A routine that other sequences call by name. It is emitted once in a module, in a COMDAT group, if its predicates
// hold in any function.
class SharedThunk<string name, list<dag> steps> : Sequence<steps> {
  // Its symbol.
  string Name = name;
}

// Says that indirect jumps go through a thunk, which is slow and may write below the stack pointer. A switch then gets
// no table, and a function with such a jump uses no red zone.
class JumpsThroughThunk<SubtargetFeature feature> {
  // The feature under which indirect jumps go through a thunk.
  SubtargetFeature Feature = feature;
}

//===--- Speculation ---===//

// Follows every instruction that loads, wherever its predicates hold.
class FenceAfterLoads<list<dag> steps> : Sequence<steps>;

// Precedes every instruction that loads, stores or branches on a condition, wherever its predicates hold.
class FenceBeforeAccesses<list<dag> steps> : Sequence<steps>;

//===--- `zero-call-used-regs` ---===//

// Sets `$reg`, and any register that it is a part of, to zero. A class that holds scalar integers counts as
// general-purpose for values such as `used-gpr`. Where the predicates do not hold, the registers are not cleared.
class RegisterClearing<RegisterClass registers, list<dag> steps> : Sequence<steps> {
  // The class of `$reg`.
  RegisterClass RegClass = registers;
}

// Clears the registers that the compiler never uses, for the value `all`.
class UnallocatedRegisterClearing<list<dag> steps> : Sequence<steps>;

// Clears the unused part of the register stack on which `CCAssignToRegStack` returns values.
class RegisterStackClearing<int results, list<Instruction> users, list<dag> steps> : Sequence<steps> {
  // The number of results that are on the stack when this sequence applies.
  int Results = results;
  // A function counts as having used the stack if it contains one of these instructions.
  list<Instruction> Users = users;
}

//===--- The entry of a function ---===//

// A no-op whose size is a multiple of that of the shortest `Nop`. These fill the space that `patchable-function-entry`
// and `patchable-function-prefix` ask for, so there must be one of length 1.
class PatchSpace<int length, list<dag> steps> : Sequence<steps> {
  // Its size, as a number of shortest `Nop`s.
  int Length = length;
}

// Starts a function with `patchable-function`: one instruction that a short jump can replace.
class HotPatchEntry<list<dag> steps> : Sequence<steps>;

// Calls the profiler before the prologue, for `fentry-call`.
class ProfilerEntryCall<list<dag> steps> : Sequence<steps>;

// Leaves room for that call, for `mnop-mcount`.
class ProfilerEntrySpace<list<dag> steps> : Sequence<steps>;

// Says that `mcount` and similar routines take, as an argument, the return address of the function that calls them.
class ProfilerTakesReturnAddress;

//===--- `kcfi` ---===//

// Replaces an indirect call with code that first compares `$hash` with the 32 bits at the offset `$distance` from the
// callee. `$negated_hash` is the negative of the hash, and the other parameters are as in `Expansion`. The first label
// must be at the instruction that traps. A form is skipped if it would overwrite a register that the call needs.
class TypeCheckedForm<Instruction unchecked, list<dag> steps> : Sequence<steps> {
  // The instruction that is replaced.
  Instruction Replaced = unchecked;
}

// Code that ends with the bytes of `$hash`, and is put before a function instead of the bare number. It is padded at
// its start, so that the function stays aligned.
class TypeHashHolder<int size, list<dag> steps> : Sequence<steps> {
  // Its size in bytes.
  int Size = size;
  // The code gets a symbol, whose name is this prefix followed by the function's name.
  string SymbolPrefix = "__cfi_";
  // If a hash or its negative is in this list, 1 is added to the hash.
  list<int> AvoidedHashes = [];
}
