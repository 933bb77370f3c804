// The System V calling convention. clang and rustc have classified C aggregates already: what arrives here is
// scalars, vectors and `byval` pointers.

defvar IntegerArguments32 = [EDI, ESI, EDX, ECX, R8D, R9D];
defvar IntegerArguments = [RDI, RSI, RDX, RCX, R8, R9];
defvar VectorArguments128 = [XMM0, XMM1, XMM2, XMM3, XMM4, XMM5, XMM6, XMM7];
defvar VectorArguments256 = [YMM0, YMM1, YMM2, YMM3, YMM4, YMM5, YMM6, YMM7];
defvar VectorArguments512 = [ZMM0, ZMM1, ZMM2, ZMM3, ZMM4, ZMM5, ZMM6, ZMM7];

//===--- What is passed whole. That follows the CPU's registers, not what is computed in them. ---===//

class VectorsOfBits<int width> {
  list<ValueType> Types = !foreach(lane, [i8, i16, i32, i64, f16, bf16, f32, f64],
                                   !cast<ValueType>("v"#!div(width, lane.Size)#lane));
}

def : PassedTypes<[f32, f64, f80], [NoSoftFloat, HasX87]>;
def : PassedTypes<[f32, f128, v4f32], [NoSoftFloat, HasSSE1]>;
def : PassedTypes<[f16, bf16, f64] # VectorsOfBits<128>.Types, [NoSoftFloat, HasSSE2]>;
def : PassedTypes<VectorsOfBits<256>.Types, [NoSoftFloat, HasAVX]>;
def : PassedTypes<VectorsOfBits<512>.Types, [NoSoftFloat, HasAVX512, NoNarrowCalls]>;

def : PassedAs<v1f16, v8f16, [NoSoftFloat, HasSSE2]>;
def : PassedAs<v1bf16, v8bf16, [NoSoftFloat, HasSSE2]>;
// Masks travel as ordinary vectors even where there are mask registers.
def : PassedAs<v64i1, i1, [NoBWI]>;
def : PassedAs<v64i1, v32i8, [NoSoftFloat, HasNarrowCalls]>;

//===--- System V ---===//

// A double is computed on the x87 where there is no SSE2, and cannot reach a vector register.
def CC_WithoutSSE2 : CallingConv<[CCIfPredicate<NoSSE2, CCIfType<[f64], CCRefuse<"SSE2 is turned off">>>]>;

def CC_InVectors : CallingConv<[
  CCDelegateTo<CC_WithoutSSE2>,
  CCIfType<[f16, bf16, f32, f64, f128], CCAssignToReg<VectorArguments128>>,
  CCIfVectorBits<128, CCAssignToReg<VectorArguments128>>,
  // The register save area holds only 128 bits of each register.
  CCIfNotVarArg<CCIfVectorBits<256, CCAssignToReg<VectorArguments256>>>,
  CCIfNotVarArg<CCIfVectorBits<512, CCAssignToReg<VectorArguments512>>>,
]>;

// An i128 is never divided between a register and the stack. A register that it leaves goes to a later argument.
def CC_Int128 : CallingConv<[
  CCIfMember<CCAssignToReg<IntegerArguments>>,
  CCIfMember<CCAssignToStack<8, 8>>,
  CCAssignPartsToRegs<IntegerArguments>,
  CCAssignPartsToStack<8, 16>,
]>;

def CC_SysV : CallingConv<[
  CCIfByVal<CCPassByVal<8, 8>>,
  CCIfNest<CCAssignToReg<[R10]>>,
  CCIfWholeType<[i128], CCDelegateTo<CC_Int128>>,
  CCIfType<[i32], CCAssignToReg<IntegerArguments32>>,
  CCIfType<[i64], CCAssignToReg<IntegerArguments>>,
  CCIfPredicate<HasSSE1, CCDelegateTo<CC_InVectors>>,

  CCIfType<[i32, i64, f16, bf16, f32, f64], CCAssignToStack<8, 8>>,
  CCIfType<[f80], CCAssignToStack<16, 16>>,
  CCAssignToStack<0, 0>,
]>;

def RetCC_SysV : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[EAX, EDX, ECX]>>,
  CCIfType<[i64], CCAssignToReg<[RAX, RDX, RCX]>>,

  CCIfPredicate<NoSSE1, CCIfType<[f32, f64], CCRefuse<"SSE is turned off">>>,
  CCDelegateTo<CC_WithoutSSE2>,
  CCIfType<[f16, bf16, f32, f64, f128], CCAssignToReg<[XMM0, XMM1]>>,
  CCIfType<[f16, bf16], CCAssignToReg<[XMM2]>>,
  CCIfVectorBits<128, CCAssignToReg<[XMM0, XMM1, XMM2, XMM3]>>,
  CCIfVectorBits<256, CCAssignToReg<[YMM0, YMM1, YMM2, YMM3]>>,
  CCIfVectorBits<512, CCAssignToReg<[ZMM0, ZMM1, ZMM2, ZMM3]>>,

  // As with LLVM, a third and a fourth float join `long double` on the x87 stack.
  CCIfPredicate<HasX87, CCIfType<[f32, f64], CCPromoteToType<f80>>>,
  CCIfPredicate<NoSSE2, CCIfType<[f80], CCRefuse<"SSE2 is turned off">>>,
  CCIfType<[f80], CCAssignToRegStack<2>>,
]>;

def CSR_SysV : CalleeSavedRegs<(add RBX, R12, R13, R14, R15, RBP)>;
def CSR_Most : CalleeSavedRegs<(add RBX, R12, R13, R14, R15, RBP, RAX, RCX, RDX, RSI, RDI, R8, R9, R10)>;
def CSR_Cold : CalleeSavedRegs<(add RBX, R12, R13, R14, R15, RBP, RCX, RDX, RSI, RDI, R8, R9, R10, R11,
                                    (sequence "XMM%u", 0, 15))>;

def VarArgs_SysV : VarArgsInSaveArea<8, IntegerArguments, VectorArguments128, v4f32> {
  let MaxAlign = 64;
  let CountRegister = EAX;
  let CountType = i32;
}

class SysVConvention<list<string> names, CalleeSavedRegs saved> : Convention<names, CC_SysV, RetCC_SysV, saved> {
  let Variadic = VarArgs_SysV;
  let ReturnsSRet = true;
  let TrustsExtendedResults = false;
  let ExceptionRegisters = [RAX, RDX];
}

// The vector registers from 0 to `last`, at one width.
class VectorSet<string stem, int last = 15> { dag Set = (sequence stem#"%u", 0, last); }

def CSR_All : CalleeSavedRegs<(add CSR_Most.SaveList, VectorSet<"XMM">.Set)> {
  let Variants = [CalleeSavedVariant<HasAVX, (add CSR_Most.SaveList, VectorSet<"YMM">.Set)>];
}

// The conventions of 32-bit code mean nothing here.
def SysV : SysVConvention<["ccc", "x86_64_sysvcc", "x86_stdcallcc", "x86_fastcallcc", "x86_thiscallcc"], CSR_SysV>;
def Cold : SysVConvention<["coldcc"], CSR_Cold>;
def PreserveMost : SysVConvention<["preserve_mostcc"], CSR_Most>;
def PreserveAll : SysVConvention<["preserve_allcc"], CSR_All>;
def Tail : SysVConvention<["tailcc"], CSR_SysV> { let CalleePops = true; }

def CSR_Interrupt : CalleeSavedRegs<(add CSR_Most.SaveList, R11, VectorSet<"XMM">.Set)> {
  let Variants = [
    CalleeSavedVariant<HasV4, (add CSR_Most.SaveList, R11, VectorSet<"ZMM", 31>.Set, VectorSet<"K", 7>.Set)>,
    CalleeSavedVariant<HasAVX512, (add CSR_Most.SaveList, R11, VectorSet<"ZMM">.Set, VectorSet<"K", 7>.Set)>,
    CalleeSavedVariant<HasAVX, (add CSR_Most.SaveList, R11, VectorSet<"YMM">.Set)>,
    CalleeSavedVariant<NoSSE1, (add CSR_Most.SaveList, R11)>];
}
def Interrupt : SysVConvention<["x86_intrcc"], CSR_Interrupt> {
  let CPUPushesArguments = true;
  let Entry = CLD;
  let Return = IRET64;
}

// GraalVM keeps the base of its heap and its thread in two registers.
def Graal : SysVConvention<["graalcc"], CSR_SysV> {
  let Features = [ReservingFeature<"reserve-r14", R14>, ReservingFeature<"reserve-r15", R15>];
}

// Intel's `__regcall`, which has the same registers for arguments and for results.
class AllVectors<string stem> : CCAssignToReg<!foreach(n, !range(16), !cast<Register>(stem#n))>;
def RetCC_Registers : CallingConv<[
  CCIfWholeType<[v1i1, v2i1, v4i1, v8i1, v16i1, v32i1, v64i1, f80],
                CCRefuse<"`__regcall` is not supported for masks and `long double`">>,
  CCIfType<[i32], CCAssignToReg<[EAX, ECX, EDX, EDI, ESI, R8D, R9D, R12D, R13D, R14D, R15D]>>,
  CCIfType<[i64], CCAssignToReg<[RAX, RCX, RDX, RDI, RSI, R8, R9, R12, R13, R14, R15]>>,
  CCDelegateTo<CC_WithoutSSE2>,
  CCIfPredicate<HasSSE1, CCIfType<[f32, f64, f128], AllVectors<"XMM">>>,
  CCIfVectorBits<128, AllVectors<"XMM">>,
  CCIfVectorBits<256, AllVectors<"YMM">>,
  CCIfVectorBits<512, AllVectors<"ZMM">>,
]>;
def CC_Registers : CallingConv<[
  CCIfByVal<CCPassByVal<8, 8>>,
  CCDelegateTo<RetCC_Registers>,
  CCIfType<[i32, i64, f32, f64], CCAssignToStack<8, 8>>,
  CCIfType<[f128], CCAssignToStack<0, 0>>,
  CCIfVectorPart<CCAssignToStack<0, 0>>,
]>;
def CSR_Registers : CalleeSavedRegs<(add CSR_SysV.SaveList, (sequence "XMM%u", 8, 15))>;
def RegisterCall : Convention<["x86_regcallcc"], CC_Registers, RetCC_Registers, CSR_Registers> {
  let ChangesArguments = true;
  let ReturnsSRet = true;
  let TrustsExtendedResults = false;
  let ExceptionRegisters = [RAX, RDX];
}

// The registers of GHC's abstract machine. Its functions leave only by tail calls.
def CC_Haskell : CallingConv<[
  CCIfType<[i32], CCPromoteToType<i64>>,
  CCIfType<[i64], CCAssignToReg<[R13, RBP, R12, RBX, R14, RSI, RDI, R8, R9, R15]>>,
  CCDelegateTo<CC_WithoutSSE2>,
  CCIfType<[f32, f64], CCAssignToReg<VectorArguments128[1...6]>>,
  CCIfVectorBits<128, CCAssignToReg<VectorArguments128[1...6]>>,
  CCIfVectorBits<256, CCAssignToReg<VectorArguments256[1...6]>>,
  CCIfVectorBits<512, CCAssignToReg<VectorArguments512[1...6]>>,
]>;
def Haskell : Convention<["ghccc"], CC_Haskell, RetCC_SysV, CalleeSavedRegs<(add)>> {
  let TrustsExtendedResults = false;
}

// For interpreters that go from one handler to the next by tail calls.
def CC_None : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[R12D, R13D, R14D, R15D] # IntegerArguments32 # [R11D, EAX]>>,
  CCIfType<[i64], CCAssignToReg<[R12, R13, R14, R15] # IntegerArguments # [R11, RAX]>>,
  CCDelegateTo<CC_SysV>,
]>;
def PreserveNone : Convention<["preserve_nonecc"], CC_None, RetCC_SysV, CalleeSavedRegs<(add RBP)>> {
  let ReturnsSRet = true;
  let ExceptionRegisters = [RAX, RDX];
  let TrustsExtendedResults = false;
}

// Microsoft's, for `ms_abi` and UEFI. Each of the first four arguments uses up a register of both kinds.
def CC_Microsoft : CallingConv<[
  CCIfByVal<CCPassIndirect<i64>>,
  CCIfNest<CCAssignToReg<[R10]>>,
  CCIfType<[f80, f128], CCPassPartIndirect<i64>>,
  CCIfVectorPart<CCPassPartIndirect<i64>>,
  CCIfArgVarArg<CCIfType<[f32], CCBitConvertToType<i32>>>,
  CCIfArgVarArg<CCIfType<[f64], CCBitConvertToType<i64>>>,
  CCIfPredicate<NoSSE1, CCIfType<[f32], CCBitConvertToType<i32>>>,
  CCIfPredicate<NoSSE1, CCIfType<[f64], CCBitConvertToType<i64>>>,
  CCDelegateTo<CC_WithoutSSE2>,
  CCIfType<[i32], CCAssignToRegWithShadow<[ECX, EDX, R8D, R9D], [XMM0, XMM1, XMM2, XMM3]>>,
  CCIfType<[i64], CCAssignToRegWithShadow<[RCX, RDX, R8, R9], [XMM0, XMM1, XMM2, XMM3]>>,
  CCIfType<[f16, bf16, f32, f64], CCAssignToRegWithShadow<[XMM0, XMM1, XMM2, XMM3], [RCX, RDX, R8, R9]>>,
  CCAssignToStack<8, 8>,
]>;
def CSR_Microsoft : CalleeSavedRegs<(add RBX, R12, R13, R14, R15, RBP, RSI, RDI, (sequence "XMM%u", 6, 15))>;
def Microsoft : Convention<["win64cc"], CC_Microsoft, RetCC_SysV, CSR_Microsoft> {
  let Variadic = VarArgsInSpilledRegs<8, [RCX, RDX, R8, R9]>;
  let ReservedStack = 32;
  let ReturnsSRet = true;
  let TrustsExtendedResults = false;
  let ExceptionRegisters = [RAX, RDX];
}

def : CopyUnit<i64>;
def : CopyUnit<v16i8, [NoSoftFloat, HasSSE2]>;
def : CopyUnit<v32i8, [NoSoftFloat, HasAVX2]>;
