// AAPCS64, and LLVM's rules for what that leaves open.

class Registers<string letter, list<int> numbers = !range(8)> {
  list<Register> List = !foreach(n, numbers, !cast<Register>(letter#n));
}
defvar IntegerArguments = Registers<"X">.List;

def : PassedTypes<[f16, bf16, f32, f64, f128], [HasFP]>;
def : PassedTypes<NeonD # NeonQ, [HasNEON]>;
def : PassedAs<f80, i32>;
// One lane goes in a register of several, and a few narrow ones are widened.
foreach row = [[v1i8, v8i8], [v1i16, v4i16], [v1i32, v2i32], [v1f32, v2f32], [v2i8, v2i32], [v2i16, v2i32], [v4i8, v4i16]] in
  def : PassedAs<row[0], row[1], [HasNEON]>;

// The types that go in one kind of register.
class Kind<list<ValueType> types, string letter> {
  list<ValueType> Types = types;
  list<Register> List = Registers<letter>.List;
}
defvar Kinds = [Kind<[i32], "W">, Kind<[i64], "X">, Kind<[f16, bf16], "H">, Kind<[f32], "S">, Kind<[f64] # NeonD, "D">,
                Kind<[f128] # NeonQ, "Q">];

def CC_Scalable : CallingConv<[CCIfType<SveData, CCAssignToReg<Registers<"Z">.List>>, CCIfType<SveMasks, CCAssignToReg<[P0, P1, P2, P3]>>]>;
def CC_InRegisters : CallingConv<!foreach(kind, Kinds, CCIfType<kind.Types, CCAssignToReg<kind.List>>)>;

// clang makes arrays of homogeneous aggregates, and of small structures.
def CC_InRow : CallingConv<!foreach(kind, !tail(Kinds), CCIfType<kind.Types, CCAssignRowToRegs<kind.List, 8>>)>;

def CC_AArch64 : CallingConv<[
  CCIfNest<CCAssignToReg<[X15]>>,
  CCIfSRet<CCAssignToReg<[X8]>>,
  CCIfByVal<CCPassByVal<8, 8>>,
  CCIfScalable<CCDelegateTo<CC_Scalable>>,
  CCIfScalable<CCPassPartIndirect<i64, true>>,
  CCIfRow<CCDelegateTo<CC_InRow>>,
  CCIfWholeType<[i1], CCExtendWithZeros>,
  CCIfType<[i64], CCIfSplit<CCAlignRegs<IntegerArguments, 2>>>,
  CCDelegateTo<CC_InRegisters>,
  CCIfType<[i64], CCIfSplit<CCAssignToStack<8, 16>>>,
  CCIfType<[f128] # NeonQ, CCAssignToStack<16, 16>>,
  // A caller need only store as many bytes as the value has.
  CCIfWholeType<[i1, i8], CCPromoteToType<i8>>,
  CCIfWholeType<[i16], CCPromoteToType<i16>>,
  CCAssignToStack<8, 8>,
]>;

def RetCC_AArch64 : CallingConv<[CCIfWholeType<[i1], CCExtendWithZeros>, CCDelegateTo<CC_InRegisters>,
                                 CCIfScalable<CCDelegateTo<CC_Scalable>>]>;

def VarArgs_AArch64 : VarArgsInSaveArea<8, IntegerArguments, Registers<"Q">.List, v2i64> {
  let MaxAlign = 16;
  let Fields = [VaNextOnStack, VaIntegersEnd, VaVectorsEnd, VaNextInteger, VaNextVector];
  let AlignsPairs = true;
}

// Of v8 to v15, only the low 64 bits are preserved.
defvar SavedIntegers = (add (sequence "X%u", 19, 29));
defvar SavedFloats = (add (sequence "D%u", 8, 15));
class Standard<list<string> names, dag saved> : Convention<names, CC_AArch64, RetCC_AArch64, CalleeSavedRegs<saved>> {
  let Variadic = VarArgs_AArch64;
  let ExceptionRegisters = [X0, X1];
}
def ScalableConvention : Standard<["aarch64_sve_vector_pcs"],
                                  (add SavedIntegers, SavedFloats, (sequence "Z%u", 8, 23), (sequence "P%u", 4, 15))>;
def : Standard<["ccc"], (add SavedIntegers, SavedFloats)> { let WithScalableVectors = ScalableConvention; }
def : Standard<["aarch64_vector_pcs"], (add SavedIntegers, (sequence "Q%u", 8, 23))>;
def : Standard<["preserve_mostcc"], (add SavedIntegers, (sequence "X%u", 9, 15), SavedFloats)>;
def : Standard<["preserve_allcc"], (add SavedIntegers, (sequence "X%u", 9, 15), (sequence "Q%u", 8, 31))>;
def : Standard<["tailcc"], (add SavedIntegers, SavedFloats)> { let CalleePops = true; }
// GraalVM keeps its thread and the base of its heap in two registers.
def : Standard<["graalcc"], (add SavedIntegers, SavedFloats)> { let Features = [ReserveX27, ReserveX28]; }

// The registers of GHC's abstract machine. Its functions leave only by tail calls.
def CC_Haskell : CallingConv<[
  CCIfType<[f32], CCAssignToReg<[S8, S9, S10, S11]>>,
  CCIfType<[f64] # NeonD, CCAssignToReg<[D12, D13, D14, D15]>>,
  CCIfType<[f128] # NeonQ, CCAssignToReg<[Q4, Q5]>>,
  CCIfType<[i32], CCPromoteToType<i64>>,
  CCIfType<[i64], CCAssignToReg<Registers<"X", !range(19, 29)>.List>>,
]>;
def : Convention<["ghccc"], CC_Haskell, RetCC_AArch64, CalleeSavedRegs<(add)>>;

// `__builtin_unwind_init` makes the prologue save every register that it may have to.
let hasSideEffects = true, Defs = Registers<"X", !range(19, 29)>.List # Registers<"D", !range(8, 16)>.List in
def SAVE_ALL : Pseudo<(outs), (ins)>;
def : Expansion<SAVE_ALL, []>;
def : Pat<(Intrinsic<[], [], [SDNPHasChain], "llvm.eh.unwind.init">), (SAVE_ALL)>;

def : CopyUnit<v2i64, [HasNEON, NoStrictAlign]>;
def : CopyUnit<i64, [NoStrictAlign]>;
def : UnalignedAccess, Requires<[NoStrictAlign]>;
