// Calling conventions: where arguments and results go, and which registers survive a call.
//
// An aggregate is passed as its members, in order. A value that fits no register is first widened to the next type
// that does, or split into parts. Each part then runs through a list of actions, until one of them gives it a place.

// Floats and vectors that are passed whole. Without any such record, those are the types that a register class holds.
// Any other float is passed as an integer. Any other vector goes, as with LLVM, in one of these that has more lanes or
// wider ones, or in several, or lane by lane. A type that no register class holds travels in the low bits of one that
// its register does hold.
class PassedTypes<list<ValueType> types, list<Predicate> predicates = []> {
  // The types.
  list<ValueType> Types = types;
  // When they are passed whole.
  list<Predicate> Predicates = predicates;
}

// An exception to the rules of `PassedTypes`, for one vector.
class PassedAs<ValueType whole, ValueType chunk, list<Predicate> predicates = []> {
  // The vector.
  ValueType Whole = whole;
  // What it is divided into or widened to: its element, or a vector with the same or wider lanes.
  ValueType Chunk = chunk;
  // When that is so.
  list<Predicate> Predicates = predicates;
}

// One step of a `CallingConv`.
class CCAction;

// The actions for the arguments, or for the results, of a function. Results that find no place are returned in
// memory, through a hidden first argument that is marked `sret`.
class CallingConv<list<CCAction> actions> {
  // Tried in order.
  list<CCAction> Actions = actions;
}

// Replaces the actions of a `CallingConv`, for an optional file that is included after it.
class CCReplaceActions<CallingConv replaced, list<CCAction> actions> {
  // The list whose own actions are not used.
  CallingConv Replaced = replaced;
  // What is tried in their place.
  list<CCAction> Actions = actions;
}

// Runs an action only if a condition holds.
class CCPredicateAction<CCAction action> : CCAction {
  // What to do if it holds.
  CCAction SubAction = action;
}

// If the part has one of these types by now.
class CCIfType<list<ValueType> types, CCAction action> : CCPredicateAction<action> {
  // The types.
  list<ValueType> VTs = types;
}

// If the value had one of these types before it was widened or split.
class CCIfWholeType<list<ValueType> types, CCAction action> : CCPredicateAction<action> {
  // The types.
  list<ValueType> VTs = types;
}

// If the part is a vector of this size, whatever its elements.
class CCIfVectorBits<int width, CCAction action> : CCPredicateAction<action> {
  // The size of the vector.
  int Bits = width;
}

// If the value was split into at least `least` and at most `most` parts.
class CCIfParts<int least, int most, CCAction action> : CCPredicateAction<action> {
  // The fewest parts.
  int Least = least;
  // The most parts, or 0 for any number.
  int Most = most;
}

// If the value had from `least` to `most` bytes before it was widened or split.
class CCIfWholeBytes<int least, int most, CCAction action> : CCPredicateAction<action> {
  // The fewest bytes.
  int Least = least;
  // The most bytes.
  int Most = most;
}

// If fewer than `count` parts, of all values together, have come before this one.
class CCIfAmongFirst<int count, CCAction action> : CCPredicateAction<action> {
  // For how many parts it holds.
  int Count = count;
}

// If one of these registers is free.
class CCIfRegFree<list<Register> registers, CCAction action> : CCPredicateAction<action> {
  // The registers.
  list<Register> RegList = registers;
}

// If the function is compiled with the features that a `Predicate` asks for.
class CCIfPredicate<Predicate predicate, CCAction action> : CCPredicateAction<action> {
  // The condition on the features.
  Predicate Condition = predicate;
}

// If the part has a property that needs no parameter. Use one of the subclasses.
class CCIfProperty<string property, CCAction action> : CCPredicateAction<action> {
  // The name of the property.
  string Property = property;
}

// If the argument is marked `byval`.
class CCIfByVal<CCAction action> : CCIfProperty<"byval", action>;
// If the argument is marked `sret`.
class CCIfSRet<CCAction action> : CCIfProperty<"sret", action>;
// If the value is marked `inreg`.
class CCIfInReg<CCAction action> : CCIfProperty<"inreg", action>;
// If the argument is marked `nest`.
class CCIfNest<CCAction action> : CCIfProperty<"nest", action>;
// If the value is marked `signext` or `zeroext`.
class CCIfExtend<CCAction action> : CCIfProperty<"extend", action>;
// If the value is marked `zeroext`.
class CCIfZeroExtend<CCAction action> : CCIfProperty<"zero extend", action>;
// If the value is a member of a structure or an array.
class CCIfMember<CCAction action> : CCIfProperty<"member", action>;
// If the part is a vector.
class CCIfVectorPart<CCAction action> : CCIfProperty<"vector", action>;
// If this is the first part of the value, or the only one.
class CCIfFirstPart<CCAction action> : CCIfProperty<"first part", action>;
// If the value is a pointer.
class CCIfPtr<CCAction action> : CCIfProperty<"pointer", action>;
// If this is the first of several parts.
class CCIfSplit<CCAction action> : CCIfProperty<"split", action>;
// If the function takes a variable number of arguments.
class CCIfVarArg<CCAction action> : CCIfProperty<"variadic", action>;
// If the function takes a fixed number of arguments.
class CCIfNotVarArg<CCAction action> : CCIfProperty<"not variadic", action>;
// If this argument is one of the variable ones.
class CCIfArgVarArg<CCAction action> : CCIfProperty<"unnamed", action>;
// If this argument is not one of the variable ones.
class CCIfNotArgVarArg<CCAction action> : CCIfProperty<"named", action>;
// If no part has been assigned to the stack yet. `byval` copies do not count.
class CCIfStackUnused<CCAction action> : CCIfProperty<"stack unused", action>;

// Widens the part, as its `signext` or `zeroext` says, and goes on. A floating-point part keeps its value if the new
// type is a floating-point one too.
class CCPromoteToType<ValueType type> : CCAction {
  // The wider type.
  ValueType DestTy = type;
}

// Widens an integer part so that its bits are the highest ones, and goes on.
class CCPromoteToUpperBitsInType<ValueType type> : CCAction {
  // The wider type.
  ValueType DestTy = type;
}

// Takes the bits of the part as another type of the same size, and goes on. If the type fits no register, or the value
// was split, the whole value is taken as that type instead, and starts again from the first action.
class CCBitConvertToType<ValueType type> : CCAction {
  // The new type.
  ValueType DestTy = type;
}

// Has the caller copy the whole value, or what a `byval` argument points to, to memory, and starts again with the
// address of the copy. The parts lie one after another, and a lane takes at least as much room as an address.
class CCPassIndirect<ValueType type> : CCAction {
  // The type of the address.
  ValueType DestTy = type;
}

// Has the caller copy this part to memory, and goes on with the address of the copy.
class CCPassPartIndirect<ValueType type, bit takesLaterParts = false> : CCAction {
  // The type of the address.
  ValueType DestTy = type;
  // Whether the later parts of the value follow it in the copy. They still use up the places that they are given.
  bit TakesLaterParts = takesLaterParts;
}

// Makes it an error to pass the value.
class CCRefuse<string reason> : CCAction {
  // The end of the message.
  string Reason = reason;
}

// Takes the first of these registers that is free, if there is one.
class CCAssignToReg<list<Register> registers> : CCAction {
  // The candidates.
  list<Register> RegList = registers;
}

// Like `CCAssignToReg`, and uses up the register at the same position of a second list too.
class CCAssignToRegWithShadow<list<Register> registers, list<Register> shadows> : CCAssignToReg<registers> {
  // One for each candidate.
  list<Register> ShadowRegList = shadows;
}

// Takes free registers for this part and all later parts of the value, or none if there are too few.
class CCAssignPartsToRegs<list<Register> registers> : CCAction {
  // The candidates.
  list<Register> RegList = registers;
}

// Uses up registers until the position of the first free one is a multiple of `multiple`, and goes on.
class CCAlignRegs<list<Register> registers, int multiple> : CCAction {
  // The registers that are counted.
  list<Register> RegList = registers;
  // 2 for aligned pairs.
  int Multiple = multiple;
}

// Returns the part on a stack of registers that the allocator does not manage, if there is room. The callee runs the
// pattern of `regstack_push` for each part, last one first; the caller runs that of `regstack_pop`.
class CCAssignToRegStack<int depth> : CCAction {
  // How many parts it holds.
  int Depth = depth;
}

// Takes the next slot on the stack.
class CCAssignToStack<int size, int align> : CCAction {
  // The bytes of the slot, or 0 for those of the type. A larger part takes what it needs.
  int Size = size;
  // The alignment of the slot in bytes, or 0 for that of the type.
  int Align = align;
}

// Takes adjacent slots for this part and all later parts of the value. Only the first is aligned.
class CCAssignPartsToStack<int size, int align> : CCAssignToStack<size, align>;

// Copies what a `byval` argument points to onto the stack.
class CCPassByVal<int size, int align> : CCAction {
  // The least size of the copy, in bytes.
  int Size = size;
  // The least alignment of the copy, to which its size is rounded up too.
  int Align = align;
}

// Runs the actions of another `CallingConv`, and goes on if they give the part no place.
class CCDelegateTo<CallingConv convention> : CCAction {
  // The other convention.
  CallingConv CC = convention;
}

// Other registers for a `CalleeSavedRegs`, in functions that have some features.
class CalleeSavedVariant<Predicate predicate, dag saves> {
  // The condition on the features.
  Predicate Condition = predicate;
  // What such a function preserves.
  dag SaveList = saves;
}

// The registers that a function must preserve.
class CalleeSavedRegs<dag saves> {
  // A set as in a `RegisterClass`, in the order in which they are saved.
  dag SaveList = saves;
  // The first of these whose condition holds replaces that set.
  list<CalleeSavedVariant> Variants = [];
}

// How a variadic function finds its variable arguments. Use one of the subclasses.
class VarArgs<int slot> {
  // The bytes of a stack slot: `va_arg` advances by a multiple of this.
  int SlotSize = slot;
  // The largest alignment that `va_arg` honours for a vector, or behind a save area, in bytes.
  int MaxAlign = slot;
}

// They are all on the stack, and `va_list` is a pointer to the next one.
class VarArgsOnStack<int slot> : VarArgs<slot>;

// The function stores the registers that its named arguments left free just below the arguments on the stack, and
// `va_list` is a pointer to the next one.
class VarArgsInSpilledRegs<int slot, list<Register> registers> : VarArgs<slot> {
  // The argument registers, each as wide as a slot.
  list<Register> Registers = registers;
}

// The function stores its argument registers in an area of its frame: the integer ones, then the vector ones.
// `va_list` is `{ i32, i32, ptr, ptr }`: the offsets of the next integer and the next vector in that area, the next
// argument on the stack, and the area.
class VarArgsInSaveArea<int slot, list<Register> integers, list<Register> vectors, ValueType vector> : VarArgs<slot> {
  // The integer argument registers, each as wide as a slot.
  list<Register> Registers = integers;
  // The argument registers for floating-point numbers and vectors.
  list<Register> VectorRegisters = vectors;
  // The type that they are stored as. If the CPU has no registers for it, they are not stored.
  ValueType VectorType = vector;
  // Where the caller says how many vector registers it used, if it does.
  Register CountRegister = ?;
  // The type of that count.
  ValueType CountType = i8;
}

// A complete convention. The one named `ccc` is the default; it also stands in for `fastcc` and `coldcc` where the
// description has none of that name.
class Convention<list<string> names, CallingConv arguments, CallingConv results, CalleeSavedRegs saved> {
  // Its keywords in the IR. A numbered convention is written as in `cc 10`, and the one for functions with the
  // attribute `"interrupt"="machine"` as `interrupt machine`.
  list<string> Names = names;
  // Where the arguments go.
  CallingConv Arguments = arguments;
  // Where the results go.
  CallingConv Results = results;
  // What a callee preserves. Registers that hold results are excepted.
  CalleeSavedRegs CalleeSaved = saved;
  // How variable arguments are found. Without it, a variadic function can be called but cannot use `va_start`.
  VarArgs Variadic = ?;
  // Whether a function with an `sret` argument returns that address too.
  bit ReturnsSRet = false;
  // Whether a caller may rely on a `signext` or `zeroext` result being extended to the whole of its register.
  bit TrustsExtendedResults = true;
  // The bytes that a caller leaves for the callee below the first stack argument.
  int ReservedStack = 0;
  // The integer types that a runtime call sign-extends even where they are unsigned.
  list<ValueType> AlwaysSignExtended = [];
  // The type of C's `int`, which some runtime calls take or return.
  ValueType IntType = i32;
  // Where the unwinder leaves the exception and its selector for a landing pad.
  list<Register> ExceptionRegisters = [];
  // For interrupt handlers: an instruction without operands that replaces the usual return.
  Instruction Return = ?;
  // If not empty, a function with the attribute `"interrupt"="N"` has its address put in the section of this name
  // followed by `N`.
  string VectorSection = "";
}

// Renames a routine of the runtime, or gives it a convention of its own.
class RuntimeCall<string standard, string name> {
  // The name that libgcc or the C library has for it, such as `__mulsi3`.
  string Standard = standard;
  // The name to call.
  string Name = name;
  // The convention to call it with, if it is not the default one.
  Convention CalledWith = ?;
  // Numbers, each as wide as a pointer, that it takes after the arguments of the standard routine.
  list<int> MoreArguments = [];
}

// A type in which `memcpy`, `memset` and `byval` move memory without a call. The widest that is available counts, with
// the narrower ones and the integers for what is left. Without any, memory moves in aligned integers.
class CopyUnit<ValueType type, list<Predicate> predicates = []> {
  // The type. Its loads and stores must be legal.
  ValueType Type = type;
  // Whether it, and every narrower type, is fast at any address.
  bit AllowsMisaligned = true;
  // When it is available.
  list<Predicate> Predicates = predicates;
}

// Says that there is a pattern for `(call tls_dynamic:$variable)`. Such a call has no arguments, and returns the
// address of this thread's copy by the default convention. Shared libraries need it.
class DynamicTLS;
