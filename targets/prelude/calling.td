// Calling conventions: where arguments and results go, and which registers survive a call.
//
// An aggregate is passed as its members, in order. A value that fits no register is first widened to the next type
// that does, or split into parts. Each part then runs through a list of actions, until one of them gives it a place.

// The floating-point and vector types that are passed whole. Without any such record, the types of the register classes
// are. Any other floating-point value is passed as an integer. Any other vector follows LLVM's rules: it goes in a
// listed type that has more lanes or wider ones, in several values of a listed type, or lane by lane. If no register
// class has a listed type, such a value travels in the low bits of a type that its register does hold.
class PassedTypes<list<ValueType> types, list<Predicate> predicates = []> {
  // The types.
  list<ValueType> Types = types;
  // The types are passed whole only where these predicates hold.
  list<Predicate> Predicates = predicates;
}

// An exception to the rules of `PassedTypes`, for one vector or floating-point type.
class PassedAs<ValueType whole, ValueType chunk, list<Predicate> predicates = []> {
  // That type.
  ValueType Whole = whole;
  // The type that the vector is divided into or widened to: its element type, or a vector with the same or wider lanes.
  // For a floating-point type, it is the integer that its bits are divided into.
  ValueType Chunk = chunk;
  // The exception applies only where these predicates hold.
  list<Predicate> Predicates = predicates;
}

// One step of a `CallingConv`.
class CCAction;

// The actions for the arguments, or for the results, of a function. Results that find no place are returned in
// memory, through a hidden first argument that is marked `sret`.
class CallingConv<list<CCAction> actions> {
  // The actions, which are tried in order.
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

// If the part has one of these types, after any changes that earlier actions made.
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
  // The number of parts for which the condition holds.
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
// If the value is a member of a *row*: an array whose innermost members all have one type.
class CCIfRow<CCAction action> : CCIfProperty<"row", action>;
// If the part is a vector.
class CCIfVectorPart<CCAction action> : CCIfProperty<"vector", action>;
// If the part is a scalable vector. Such a part cannot go on the stack.
class CCIfScalable<CCAction action> : CCIfProperty<"scalable", action>;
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

// Widens the part, with sign or zero extension if it is marked `signext` or `zeroext`, and continues with the next
// action. A floating-point part keeps its value if the new type is also a floating-point type.
class CCPromoteToType<ValueType type> : CCAction {
  // The wider type.
  ValueType DestTy = type;
}

// Has the sender extend an integer with zeros, as if it were marked `zeroext`, and continues with the next action. The
// receiver does not rely on that.
def CCExtendWithZeros : CCAction;

// Widens an integer part so that its bits become the highest ones, and continues with the next action.
class CCPromoteToUpperBitsInType<ValueType type> : CCAction {
  // The wider type.
  ValueType DestTy = type;
}

// Reinterprets the part as another type of the same size, and continues with the next action. If that type fits no
// register, or if the value was split, the whole value is reinterpreted instead and starts again from the first action.
class CCBitConvertToType<ValueType type> : CCAction {
  // The new type.
  ValueType DestTy = type;
}

// Makes the caller copy the whole value, or the object that a `byval` argument points to, to memory. The address of the
// copy then starts again from the first action. In the copy, the parts lie one after another, and each lane takes at
// least as much room as an address.
class CCPassIndirect<ValueType type> : CCAction {
  // The type of the address.
  ValueType DestTy = type;
}

// Makes the caller copy this part to memory. The address of the copy continues with the next action.
class CCPassPartIndirect<ValueType type, bit takesLaterParts = false> : CCAction {
  // The type of the address.
  ValueType DestTy = type;
  // Whether the later parts of the value are stored after this one in the copy. They still use up the registers or
  // slots that the actions assign to them.
  bit TakesLaterParts = takesLaterParts;
}

// Makes it an error to pass the value.
class CCRefuse<string reason> : CCAction {
  // The reason, which is printed at the end of the error message.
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

// Takes the next block of these registers for the whole value, or for the whole aggregate that it is a member of. The
// lowest byte goes in the last register of the block, and a part of two registers in their pair. If too few are left,
// it takes none and uses them all up.
class CCAssignToRegBlock<list<Register> registers, list<int> sizes> : CCAction {
  // The candidates, which are equally wide.
  list<Register> RegList = registers;
  // The numbers of registers that a block may have. The first that is large enough is taken.
  list<int> Sizes = sizes;
}

// Takes consecutive registers for all the parts of a row, as `CCIfRow` defines it. If too few are left, it uses them all
// up, and the row lies on the stack as it would in memory.
class CCAssignRowToRegs<list<Register> registers, int align> : CCAction {
  // The candidates.
  list<Register> RegList = registers;
  // The least alignment of a row on the stack, in bytes.
  int Align = align;
}

// Skips registers until the position of the first free one is a multiple of `multiple`, and continues with the next
// action.
class CCAlignRegs<list<Register> registers, int multiple> : CCAction {
  // The registers that are counted.
  list<Register> RegList = registers;
  // 2 for aligned pairs.
  int Multiple = multiple;
}

// Returns the part on a stack of registers that the allocator does not manage, such as the x87's, if there is room. The
// callee runs the pattern for `regstack_push` on each part, the last one first. The caller runs the pattern for
// `regstack_pop`.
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

// Runs the actions of another `CallingConv`. If they give the part no place, it continues with the next action.
class CCDelegateTo<CallingConv convention> : CCAction {
  // The other convention.
  CallingConv CC = convention;
}

// Other registers for a `CalleeSavedRegs`, in functions that have some features.
class CalleeSavedVariant<Predicate predicate, dag saves> {
  // The condition on the features.
  Predicate Condition = predicate;
  // The registers that such a function preserves.
  dag SaveList = saves;
}

// The registers that a function must preserve.
class CalleeSavedRegs<dag saves> {
  // A set as in a `RegisterClass`, in the order in which they are saved. If it has only the low part of a register, the
  // values that fit in that part survive a call.
  dag SaveList = saves;
  // The first of these whose condition holds replaces that set.
  list<CalleeSavedVariant> Variants = [];
}

// How a variadic function finds its variable arguments. Use one of the subclasses.
class VarArgs<int slot> {
  // The bytes of a stack slot: `va_arg` advances by a multiple of this.
  int SlotSize = slot;
  // The largest alignment in bytes that `va_arg` honours for a vector, or for any stack argument with
  // `VarArgsInSaveArea`.
  int MaxAlign = slot;
}

// All variable arguments are on the stack, and `va_list` is a pointer to the next one.
class VarArgsOnStack<int slot> : VarArgs<slot>;

// The function stores the registers that its named arguments left free just below the arguments on the stack, and
// `va_list` is a pointer to the next one.
class VarArgsInSpilledRegs<int slot, list<Register> registers> : VarArgs<slot> {
  // The argument registers, each as wide as a slot.
  list<Register> Registers = registers;
}

// A field of a `va_list`. An offset is an `i32`, and any other field is a pointer.
class VaListField;
// The address of the next argument on the stack.
def VaNextOnStack : VaListField;
// The offset of the next integer, from `VaIntegersEnd` if there is such a field, and otherwise from `VaArea`.
def VaNextInteger : VaListField;
// The offset of the next vector, from `VaVectorsEnd` if there is such a field, and otherwise from `VaArea`.
def VaNextVector : VaListField;
// The address of the area in which the registers are stored.
def VaArea : VaListField;
// The address after the last integer register in that area.
def VaIntegersEnd : VaListField;
// The address after the last vector register.
def VaVectorsEnd : VaListField;

// The function stores its argument registers in an area of its frame: the integer ones, then the vector ones.
class VarArgsInSaveArea<int slot, list<Register> integers, list<Register> vectors, ValueType vector> : VarArgs<slot> {
  // The integer argument registers, each as wide as a slot.
  list<Register> Registers = integers;
  // The argument registers for floating-point numbers and vectors.
  list<Register> VectorRegisters = vectors;
  // The type that they are stored as. If the CPU has no registers for it, they are not stored.
  ValueType VectorType = vector;
  // The register in which the caller passes the number of vector registers that it used, if the ABI has one.
  Register CountRegister = ?;
  // The type of that count.
  ValueType CountType = i8;
  // The fields of a `va_list`, in order and without padding.
  list<VaListField> Fields = [VaNextInteger, VaNextVector, VaNextOnStack, VaArea];
  // Whether an integer of two registers starts at an even one. If none is left for it, no later integer gets one either.
  bit AlignsPairs = false;
}

// A complete calling convention. The one named `ccc` is the default. It is also used for `fastcc` and `coldcc`, unless
// the description defines those.
class Convention<list<string> names, CallingConv arguments, CallingConv results, CalleeSavedRegs saved> {
  // Its keywords in the IR. A numbered convention is written as in `cc 10`, and the one for functions with the
  // attribute `"interrupt"="machine"` as `interrupt machine`.
  list<string> Names = names;
  // Where the arguments go.
  CallingConv Arguments = arguments;
  // Where the results go.
  CallingConv Results = results;
  // The registers that a callee preserves, except for any that hold its results.
  CalleeSavedRegs CalleeSaved = saved;
  // How variable arguments are found. Without it, a variadic function can be called but cannot use `va_start`.
  VarArgs Variadic = ?;
  // The `Convention` that takes its place if an argument or a result is a scalable vector.
  Convention WithScalableVectors = ?;
  // Whether a function with an `sret` argument returns that address too.
  bit ReturnsSRet = false;
  // Whether a caller may rely on a `signext` or `zeroext` result being extended to the whole of its register.
  bit TrustsExtendedResults = true;
  // The bytes that a caller leaves for the callee below the first stack argument.
  int ReservedStack = 0;
  // Whether the callee takes the arguments off the stack, unless it is variadic. It takes padding with them, so that
  // they and what the call pushed are a multiple of the stack's alignment. A tail call between such functions is always
  // a jump, however many arguments it has.
  bit CalleePops = false;
  // Whether a callee may change the registers that hold its arguments, even those that `CalleeSaved` lists.
  bit ChangesArguments = false;
  // The features that a function of this convention has besides its own, such as a `ReservingFeature`.
  list<SubtargetFeature> Features = [];
  // The integer types that a runtime call sign-extends even where they are unsigned.
  list<ValueType> AlwaysSignExtended = [];
  // The type of C's `int`, which some runtime calls take or return.
  ValueType IntType = i32;
  // The type that `__ltsf2` and its kin return, if it is not an integer of 32 bits, or as wide as a narrower pointer.
  ValueType OrderType = ?;
  // The registers in which the unwinder passes the exception and its selector to a landing pad.
  list<Register> ExceptionRegisters = [];
  // For interrupt handlers: an instruction without operands that replaces the usual return.
  Instruction Return = ?;
  // For interrupt handlers: an instruction without operands that follows the prologue, and puts the CPU in the state
  // that compiled code expects.
  Instruction Entry = ?;
  // For interrupt handlers: whether the CPU pushes the arguments in the place of a return address. `Arguments` is then
  // not used. The first argument is a `byval` record, which `Return` pops. Any others are words that were pushed after
  // it, and that the handler pops.
  bit CPUPushesArguments = false;
  // If not empty, a function with the attribute `"interrupt"="N"` has its address put in the section of this name
  // followed by `N`.
  string VectorSection = "";
}

// Renames a routine of the runtime, or gives it a convention of its own. With a record for `__udivmodhi4`,
// `__divmodhi4` or their `si4` kin, the compiler divides with that routine, whose result has the remainder in its high half.
class RuntimeCall<string standard, string name> {
  // The name that libgcc or the C library has for it, such as `__mulsi3`.
  string Standard = standard;
  // The name to call.
  string Name = name;
  // The convention to call it with, if it is not the default one.
  Convention CalledWith = ?;
  // Extra constant arguments, each as wide as a pointer, that the routine takes after the standard ones.
  list<int> MoreArguments = [];
}

// A type whose loads and stores are used to expand `memcpy`, `memset` and `byval` copies inline. The widest available
// type is used first, and narrower ones and integers copy the remainder. Without any such record, memory is copied in
// aligned integers.
class CopyUnit<ValueType type, list<Predicate> predicates = []> {
  // The type. Its loads and stores must be legal.
  ValueType Type = type;
  // Whether it, and every narrower type, is fast at any address.
  bit AllowsMisaligned = true;
  // The type is available only where these predicates hold.
  list<Predicate> Predicates = predicates;
}

// Says that there is a pattern for `(call tls_dynamic:$variable)`. Such a call has no arguments, and returns the
// address of this thread's copy by the default convention. Shared libraries need it.
class DynamicTLS;
