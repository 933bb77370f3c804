// The calling convention of the psABI. Floating-point registers carry what the CPU can compute with.

defvar IntegerArguments = [X10, X11, X12, X13, X14, X15, X16, X17];
defvar SingleArguments = [F10_F, F11_F, F12_F, F13_F, F14_F, F15_F, F16_F, F17_F];
defvar DoubleArguments = [F10_D, F11_D, F12_D, F13_D, F14_D, F15_D, F16_D, F17_D];

// An i32 that is not marked as extended may have anything above it.
def CC_AsInteger : CallingConv<[
  CCIfType<[f32], CCBitConvertToType<i32>>,
  CCIfType<[f64], CCBitConvertToType<i64>>,
  CCIfExtend<CCIfType<[i32], CCAssignToReg<IntegerArguments>>>,
  CCIfType<[i32], CCPromoteToType<XLenVT>>,
]>;

// A 16-bit float is held in an integer, but travels in one of these registers if one is free.
class HalfIn<list<Register> registers> : CCIfWholeType<[f16, bf16], CCDelegateTo<CallingConv<[
  CCPromoteToType<f32>, CCAssignToReg<registers>, CCPromoteToType<XLenVT>]>>>;

def CC_RISCV : CallingConv<[
  CCIfByVal<CCPassByVal<XBytes, XBytes>>,
  CCIfNest<CCAssignToReg<[X7]>>,
  CCIfParts<3, 0, CCPassIndirect<XLenVT>>,
  CCIfNotArgVarArg<CCIfPredicate<HasF, HalfIn<SingleArguments>>>,
  CCIfNotArgVarArg<CCIfType<[f32], CCAssignToReg<SingleArguments>>>,
  CCIfNotArgVarArg<CCIfType<[f64], CCAssignToReg<DoubleArguments>>>,
  CCDelegateTo<CC_AsInteger>,
  // A value of two registers may straddle the last one and the stack, unless it is a variable argument.
  CCIfArgVarArg<CCIfSplit<CCAlignRegs<IntegerArguments, 2>>>,
  CCIfType<[XLenVT], CCAssignToReg<IntegerArguments>>,
  CCIfSplit<CCAssignPartsToStack<XBytes, !mul(2, XBytes)>>,
  CCAssignToStack<XBytes, XBytes>,
]>;

def RetCC_RISCV : CallingConv<[
  CCIfPredicate<HasF, HalfIn<[F10_F, F11_F]>>,
  CCIfType<[f32], CCAssignToReg<[F10_F, F11_F]>>,
  CCIfType<[f64], CCAssignToReg<[F10_D, F11_D]>>,
  CCIfExtend<CCIfType<[i32], CCAssignToReg<[X10, X11]>>>,
  CCIfType<[i32], CCPromoteToType<XLenVT>>,
  CCIfType<[XLenVT], CCAssignToReg<[X10, X11]>>,
]>;

def CSR_RISCV : CalleeSavedRegs<(add SavedIntegers, F8_D, F9_D, (sequence "F%u_D", 18, 27))>;

def VarArgs_RISCV : VarArgsInSpilledRegs<XBytes, IntegerArguments> { let MaxAlign = !mul(2, XBytes); }

def : Convention<["ccc"], CC_RISCV, RetCC_RISCV, CSR_RISCV> {
  let Variadic = VarArgs_RISCV;
  let AlwaysSignExtended = [i32];
  let ExceptionRegisters = [X10, X11];
}

// A handler saves whatever it or its callees may change. Registers that the CPU lacks are passed over.
foreach mode = ["machine", "supervisor"] in
  def : Convention<["interrupt "#mode], CC_RISCV, RetCC_RISCV, CalleeSavedRegs<(add Temporaries, SavedIntegers, FPR64)>> {
    let Return = !if(!eq(mode, "machine"), MRET, SRET);
  }
