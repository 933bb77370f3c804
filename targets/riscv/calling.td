// The calling conventions of the psABI, and LLVM's for what that leaves open.

defvar IntegerArguments = [X10, X11, X12, X13, X14, X15, X16, X17];
defvar SingleArguments = [F10_F, F11_F, F12_F, F13_F, F14_F, F15_F, F16_F, F17_F];
defvar DoubleArguments = [F10_D, F11_D, F12_D, F13_D, F14_D, F15_D, F16_D, F17_D];

//===--- What is passed whole ---===//

// The vectors of these lanes that have from `least` to `most` bits.
class RVVectors<list<ValueType> lanes, int least = 1, int most = 1024> {
  list<ValueType> Types = !filter(type,
    !listflatten(!foreach(lane, lanes, !foreach(log2, !range(8), !cast<ValueType>("v"#!shl(1, log2)#lane)))),
    !and(!ge(type.Size, least), !le(type.Size, most)));
}
defvar RVLanes = [i8, i16, i32, i64, f16, bf16, f32, f64];

def : PassedTypes<[bf16, f32], [HasF]>;
def : PassedTypes<[f64], [HasD]>;
def : PassedTypes<[f16], [Predicate<[RVZfhmin]>]>;
def : PassedTypes<RVVectors<[i1, i8, i16, i32, i64, f32, f64]>.Types, [Predicate<[RVZve32x]>]>;
def : PassedTypes<RVVectors<[f16]>.Types, [Predicate<[RVZvfhmin]>]>;
def : PassedTypes<RVVectors<[bf16]>.Types, [Predicate<[RVZvfbfmin]>]>;

//===--- Actions that all conventions share ---===//

// A description that includes `scalable.td` has these actions replaced.
def CC_InVectorRegisters : CallingConv<[CCRefuse<"the description has no vector registers">]>;

// A vector without a register goes by address while there is one for that, and then on the stack, aligned like a lane.
class RVVectorArgument<list<Register> integers> : CCIfVectorPart<CCDelegateTo<CallingConv<[
  CCDelegateTo<CC_InVectorRegisters>,
  CCIfScalable<CCPassPartIndirect<XLenVT, true>>,
  CCIfRegFree<integers, CCPassPartIndirect<XLenVT, true>>,
  CCIfType<[XLenVT], CCAssignToReg<integers>>,
  CCIfType<RVVectors<[i1, i8]>.Types, CCAssignToStack<0, 1>>,
  CCIfType<RVVectors<[i16, f16, bf16]>.Types, CCAssignToStack<0, 2>>,
  CCIfType<RVVectors<[i32, f32]>.Types, CCAssignToStack<0, 4>>,
  CCAssignToStack<0, 8>,
]>>>;

// Where registers are known to be longer, LLVM puts a vector into fewer of them.
def RVLongRegisters : CCIfPredicate<Predicate<[RVZvl256b]>, CCIfType<RVVectors<RVLanes, 256>.Types,
  CCRefuse<"with `zvl256b`, vectors of more than 128 bits are not supported in calls">>>;

// LLVM converts a vector of one bfloat to a single, unless there are instructions for the format.
class RVIfLoneBFloat<CCAction action>
    : CCIfPredicate<Predicate<[], [RVZfbfmin]>, CCIfWholeType<[v1bf16], CCIfType<[bf16, f32], action>>>;
def RVLoneBFloat : RVIfLoneBFloat<CCPromoteToType<f32>>;
class RVLoneBFloatIn<list<Register> registers> : RVIfLoneBFloat<CCDelegateTo<CallingConv<[
  CCPromoteToUpperBitsInType<i32>, CCAssignToReg<registers>, CCAssignToStack<XBytes, XBytes>]>>>;

// A half that is held in an integer travels like a single.
class RVSingleIn<list<Register> registers> : CCIfRegFree<registers, CCDelegateTo<CallingConv<[
  CCIfWholeType<[f16], CCIfType<[i32], CCPromoteToType<f32>>>,
  CCIfType<[f16, bf16, f32], CCAssignToReg<registers>>]>>>;

// An i32 is held extended with its sign. One that is not marked as extended may have anything above it.
class RVIntegerIn<list<Register> registers> : CCDelegateTo<CallingConv<[
  CCIfZeroExtend<CCIfWholeType<[i32], CCPromoteToType<XLenVT>>>,
  CCIfExtend<CCIfType<[i32], CCAssignToReg<registers>>>,
  CCIfType<[i32], CCPromoteToType<XLenVT>>,
  CCIfType<[XLenVT], CCAssignToReg<registers>>]>>;

// LLVM breaks the extended format into three parts, which are too many for registers.
def RVExtendedFloat : CCIfWholeType<[f80], CCPassIndirect<XLenVT>>;

//===--- The standard convention ---===//

def CC_InFloatRegisters : CallingConv<[
  CCIfPredicate<InHardABI, RVSingleIn<SingleArguments>>,
  CCIfPredicate<InDoubleABI, CCIfType<[f64], CCAssignToReg<DoubleArguments>>>,
]>;

def CC_AsInteger : CallingConv<[
  CCIfType<[f16, bf16], CCPromoteToType<XLenVT>>,
  CCIfType<[f32], CCBitConvertToType<i32>>,
  CCIfType<[f64], CCBitConvertToType<i64>>,
]>;

class RVIfPair<CCAction action> : CCIfFirstPart<CCIfWholeBytes<!add(XBytes, 1), !mul(2, XBytes), action>>;

// Lanes that are floats go one by one, whatever their number.
def CC_FloatInIntegers : CallingConv<[
  RVLoneBFloatIn<IntegerArguments>,
  CCDelegateTo<CC_AsInteger>,
  RVIntegerIn<IntegerArguments>,
  CCAssignToStack<XBytes, XBytes>,
]>;

def CC_RISCV : CallingConv<[
  CCIfByVal<CCPassIndirect<XLenVT>>,
  CCIfNest<CCAssignToReg<[X7]>>,
  RVExtendedFloat,
  RVLoneBFloat,
  CCIfNotArgVarArg<CCDelegateTo<CC_InFloatRegisters>>,
  CCIfType<[f16, bf16, f32, f64], CCDelegateTo<CC_FloatInIntegers>>,
  // A value of two registers may straddle the last one and the stack, unless it is a variable argument.
  CCIfArgVarArg<RVIfPair<CCAlignRegs<IntegerArguments, 2>>>,
  RVLongRegisters,
  RVVectorArgument<IntegerArguments>,
  CCIfParts<3, 0, CCPassIndirect<XLenVT>>,
  RVIntegerIn<IntegerArguments>,
  RVIfPair<CCAssignPartsToStack<XBytes, !mul(2, XBytes)>>,
  CCAssignToStack<XBytes, XBytes>,
]>;

// LLVM counts such a double as one part, and so returns two of them in four registers.
def RVDoubleInPair : CCIfPredicate<Predicate<[], [RVDoubleABI]>, CCIfMember<CCIfType<[f64],
  CCRefuse<"with `d` under another ABI than `ilp32d`, a result cannot be an aggregate with a double in it">>>>;

// Only the first two parts can be scalars.
def RetCC_Scalars : CallingConv<!if(Is64, []<CCAction>, [RVDoubleInPair]) # [CCIfAmongFirst<2, CCDelegateTo<CallingConv<[
  RVLoneBFloat, CCDelegateTo<CC_InFloatRegisters>,
  RVLoneBFloatIn<[X10, X11]>, CCDelegateTo<CC_AsInteger>, RVIntegerIn<[X10, X11]>]>>>]>;

def RetCC_RISCV : CallingConv<[
  RVExtendedFloat,
  RVLongRegisters,
  CCIfVectorPart<CCDelegateTo<CC_InVectorRegisters>>,
  CCDelegateTo<RetCC_Scalars>,
]>;

def CSR_RISCV : CalleeSavedRegs<(add SavedIntegers, F8_D, F9_D, (sequence "F%u_D", 18, 27))> {
  let Variants = [CalleeSavedVariant<InSingleABI, (add SavedIntegers, F8_F, F9_F, (sequence "F%u_F", 18, 27))>,
                  CalleeSavedVariant<InSoftABI, SavedIntegers>];
}

def VarArgs_RISCV : VarArgsInSpilledRegs<XBytes, IntegerArguments> { let MaxAlign = !mul(2, XBytes); }

def : Convention<["ccc"], CC_RISCV, RetCC_RISCV, CSR_RISCV> {
  let Variadic = VarArgs_RISCV;
  let AlwaysSignExtended = [i32];
  let ExceptionRegisters = [X10, X11];
}

//===--- The fast one, which takes the temporaries too, whatever the ABI ---===//

defvar RVFastIntegers = IntegerArguments # [X28, X29, X30, X31];
class RVFastFloats<string suffix> {
  list<Register> Arguments = !foreach(n, !range(10, 18) # !range(8) # !range(28, 32), !cast<Register>("F"#n#suffix));
}

def CC_Fast : CallingConv<[
  CCIfByVal<CCPassIndirect<XLenVT>>,
  RVLoneBFloat,
  CCIfPredicate<HasF, RVSingleIn<RVFastFloats<"_F">.Arguments>>,
  CCIfPredicate<HasF, CCIfWholeType<[f16], CCIfType<[i32], CCPromoteToType<f32>>>>,
  CCIfType<[f64], CCAssignToReg<RVFastFloats<"_D">.Arguments>>,
  RVLongRegisters,
  RVVectorArgument<RVFastIntegers>,
  RVIntegerIn<RVFastIntegers>,
  CCIfPredicate<Predicate<[], [RVZfbfmin]>, CCIfType<[bf16], CCAssignToStack<4, 4>>>,
  CCAssignToStack<0, 0>,
]>;

// Results that the standard convention would refuse go through memory.
def RetCC_Fast : CallingConv<[
  RVLongRegisters,
  CCIfVectorPart<CCDelegateTo<CC_InVectorRegisters>>,
  CCDelegateTo<RetCC_Scalars>,
]>;

def : Convention<["fastcc"], CC_Fast, RetCC_Fast, CSR_RISCV> {
  let ExceptionRegisters = [X10, X11];
}

//===--- Others ---===//

// The temporaries that a stub of the linker or a far call may use are left out.
def : Convention<["preserve_mostcc"], CC_RISCV, RetCC_RISCV,
                 CalleeSavedRegs<(add SavedIntegers, X5, (sequence "X%u", 10, 17), X29, X30, X31)>> {
  let Variadic = VarArgs_RISCV;
  let ExceptionRegisters = [X10, X11];
}

// GraalVM keeps its thread and the base of its heap in two registers.
def : Convention<["graalcc"], CC_RISCV, RetCC_RISCV, CSR_RISCV> {
  let Variadic = VarArgs_RISCV;
  let ExceptionRegisters = [X10, X11];
  let Features = [RVReserveX23, RVReserveX27];
}

// The registers of GHC's abstract machine. Its functions leave only by tail calls.
def CC_Haskell : CallingConv<[
  CCIfType<[f32], CCAssignToReg<[F8_F, F9_F, F18_F, F19_F, F20_F, F21_F]>>,
  CCIfType<[f64], CCAssignToReg<[F22_D, F23_D, F24_D, F25_D, F26_D, F27_D]>>,
  CCIfPredicate<Predicate<[], [FeatureD]>, CCRefuse<"GHC's convention needs the extension `d`">>,
  RVIntegerIn<[X9, X18, X19, X20, X21, X22, X23, X24, X25, X26, X27]>,
]>;
def : Convention<["ghccc"], CC_Haskell, RetCC_RISCV, CalleeSavedRegs<(add)>>;

// A handler saves whatever it or its callees may change. Registers that the CPU lacks are passed over.
foreach mode = ["machine", "supervisor"] in
  def : Convention<["interrupt "#mode], CC_RISCV, RetCC_RISCV, CalleeSavedRegs<(add Temporaries, SavedIntegers, FPR64)>> {
    let Return = !if(!eq(mode, "machine"), MRET, SRET);
  }
