// The System V calling convention. clang and rustc have classified C aggregates already: what arrives here is
// scalars, vectors and `byval` pointers.

defvar IntegerArguments32 = [EDI, ESI, EDX, ECX, R8D, R9D];
defvar IntegerArguments = [RDI, RSI, RDX, RCX, R8, R9];
defvar VectorArguments128 = [XMM0, XMM1, XMM2, XMM3, XMM4, XMM5, XMM6, XMM7];
defvar VectorArguments256 = [YMM0, YMM1, YMM2, YMM3, YMM4, YMM5, YMM6, YMM7];
defvar VectorArguments512 = [ZMM0, ZMM1, ZMM2, ZMM3, ZMM4, ZMM5, ZMM6, ZMM7];

// What a vector register holds although it may have no legal type of its own there. Masks travel as ordinary vectors
// even where there are mask registers, so that code for all CPUs agrees.
def CC_InVectors : CallingConv<[
  CCIfWholeType<[f16, bf16], CCIfType<[i32], CCBitConvertToType<f32>>>,
  CCIfWholeType<[v2f16, v2bf16], CCBitConvertToType<v2i16>>,
  CCIfWholeType<[v4f16, v4bf16], CCBitConvertToType<v4i16>>,
  CCIfWholeType<[v8f16, v8bf16], CCBitConvertToType<v8i16>>,
  CCIfWholeType<[v16f16, v16bf16], CCBitConvertToType<v16i16>>,
  CCIfWholeType<[v32f16, v32bf16], CCBitConvertToType<v32i16>>,
  CCIfWholeType<[f128], CCIfType<[i64], CCBitConvertToType<v2i64>>>,
  CCIfType<[v2i1], CCPromoteToType<v2i64>>,
  CCIfType<[v4i1], CCPromoteToType<v4i32>>,
  CCIfType<[v8i1], CCPromoteToType<v8i16>>,
  CCIfType<[v16i1], CCPromoteToType<v16i8>>,
  CCIfType<[v32i1], CCPromoteToType<v32i8>>,
  CCIfType<[v64i1], CCPromoteToType<v64i8>>,
]>;

// An i128 is never divided between a register and the stack. A register that it leaves goes to a later argument.
def CC_Int128 : CallingConv<[CCAssignPartsToRegs<IntegerArguments>, CCAssignPartsToStack<8, 16>]>;

def CC_SysV : CallingConv<[
  CCIfByVal<CCPassByVal<8, 8>>,
  CCIfNest<CCAssignToReg<[R10]>>,
  CCIfWholeType<[i128], CCDelegateTo<CC_Int128>>,
  CCDelegateTo<CC_InVectors>,
  CCIfType<[i32], CCAssignToReg<IntegerArguments32>>,
  CCIfType<[i64], CCAssignToReg<IntegerArguments>>,

  CCIfType<[f16, bf16, f32, f64, f128], CCAssignToReg<VectorArguments128>>,
  CCIfVectorBits<128, CCAssignToReg<VectorArguments128>>,
  // The register save area holds only 128 bits of each register.
  CCIfNotVarArg<CCIfVectorBits<256, CCAssignToReg<VectorArguments256>>>,
  CCIfNotVarArg<CCIfVectorBits<512, CCAssignToReg<VectorArguments512>>>,

  CCIfType<[i32, i64, f16, bf16, f32, f64], CCAssignToStack<8, 8>>,
  CCIfType<[f80], CCAssignToStack<16, 16>>,
  CCAssignToStack<0, 0>,
]>;

def RetCC_SysV : CallingConv<[
  CCDelegateTo<CC_InVectors>,
  CCIfType<[i32], CCAssignToReg<[EAX, EDX, ECX]>>,
  CCIfType<[i64], CCAssignToReg<[RAX, RDX, RCX]>>,

  CCIfType<[f16, bf16, f32, f64, f128], CCAssignToReg<[XMM0, XMM1]>>,
  CCIfVectorBits<128, CCAssignToReg<[XMM0, XMM1, XMM2, XMM3]>>,
  CCIfVectorBits<256, CCAssignToReg<[YMM0, YMM1, YMM2, YMM3]>>,
  CCIfVectorBits<512, CCAssignToReg<[ZMM0, ZMM1, ZMM2, ZMM3]>>,

  // As with LLVM, a third and a fourth float join `long double` on the x87 stack.
  CCIfType<[f32, f64], CCPromoteToType<f80>>,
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

def SysV : SysVConvention<["ccc", "x86_64_sysvcc"], CSR_SysV>;
def Cold : SysVConvention<["coldcc"], CSR_Cold>;
def PreserveMost : SysVConvention<["preserve_mostcc"], CSR_Most>;

// For interpreters that go from one handler to the next by tail calls.
def CC_None : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[R12D, R13D, R14D, R15D] # IntegerArguments32>>,
  CCIfType<[i64], CCAssignToReg<[R12, R13, R14, R15] # IntegerArguments>>,
  CCIfType<[f32, f64], CCAssignToReg<VectorArguments128>>,
  CCIfVectorBits<128, CCAssignToReg<VectorArguments128>>,
]>;
def PreserveNone : Convention<["preserve_nonecc"], CC_None, RetCC_SysV, CalleeSavedRegs<(add RBP)>> {
  let TrustsExtendedResults = false;
}

// Microsoft's, for `ms_abi` and UEFI. Each of the first four arguments uses up a register of both kinds.
def CC_Microsoft : CallingConv<[
  CCIfWholeType<[f80], CCPassIndirect<i64>>,
  CCIfVectorBits<128, CCPassIndirect<i64>>,
  CCIfArgVarArg<CCIfType<[f64], CCBitConvertToType<i64>>>,
  CCIfType<[i32], CCAssignToRegWithShadow<[ECX, EDX, R8D, R9D], [XMM0, XMM1, XMM2, XMM3]>>,
  CCIfType<[i64], CCAssignToRegWithShadow<[RCX, RDX, R8, R9], [XMM0, XMM1, XMM2, XMM3]>>,
  CCIfType<[f32, f64], CCAssignToRegWithShadow<[XMM0, XMM1, XMM2, XMM3], [RCX, RDX, R8, R9]>>,
  CCIfType<[i32, i64, f32, f64], CCAssignToStack<8, 8>>,
]>;
def CSR_Microsoft : CalleeSavedRegs<(add RBX, R12, R13, R14, R15, RBP, RSI, RDI, (sequence "XMM%u", 6, 15))>;
def Microsoft : Convention<["win64cc"], CC_Microsoft, RetCC_SysV, CSR_Microsoft> {
  let ReservedStack = 32;
  let ReturnsSRet = true;
  let TrustsExtendedResults = false;
  let ExceptionRegisters = [RAX, RDX];
}

def : CopyUnit<v16i8>;
def : CopyUnit<v32i8, [HasAVX2]>;
