// Stack frames, copies and spills.

def : FrameLayout<X2, 16> {
  let FramePointer = X8;
  let FramePointerIsAtTop = true;
  let LinkRegister = X1;
  let ScratchRegister = X5;
  let MinFunctionAlignment = 2;
}

def : AddImmediate<[(ADDI $dst, $src, $imm)]>;
def : AddImmediate<[(LUI $scratch, (Hi $imm)), (ADDI $scratch, $scratch, (Lo $imm)), (ADD $dst, $src, $scratch)]>;
def : AdjustStack<[(ADDI X2, X2, $imm)]>;
def : AdjustStack<[(LUI $scratch, (Hi $imm)), (ADDI $scratch, $scratch, (Lo $imm)), (ADD X2, X2, $scratch)]>;
def : AlignStack<[(ANDI X2, X2, $imm)]>;
def : AlignStack<[(LUI $scratch, (Hi $imm)), (AND X2, X2, $scratch)]>;
def : ProbeStack<[
  (LUI $scratch, (Hi $imm)),
  (ADDI $scratch, $scratch, (Lo $imm)),
  (ADD $scratch, X2, $scratch),
  (label $again),
  (ADDI X2, X2, $step),
  (SX X0, X2, 0),
  (BNE X2, $scratch, $again)]>;

foreach n = 1...31 in
  def RVReserveX#n : ReservingFeature<"reserve-x"#n, !cast<Register>("X"#n)>;

multiclass Spill<RegisterClass registers, Instruction store, Instruction load> {
  def : SpillRegister<registers, [(store $reg, $base, $offset)]>;
  def : ReloadRegister<registers, [(load $reg, $base, $offset)]>;
}

defm : Spill<GPR, SX, LX>;
defm : Spill<FPR32, FSW, FLW>;
defm : Spill<FPR64, FSD, FLD>;

def : CopyRegister<GPR, GPR, [(ADDI $dst, $src, 0)]>;
def : CopyRegister<FPR32, FPR32, [(FSGNJ_S $dst, $src, $src)]>;
def : CopyRegister<FPR64, FPR64, [(FSGNJ_D $dst, $src, $src)]>;

def : Jump<[(J $target)]>;
def : DeadEnd<[(UNIMP)]>;
def : DeadEnd<[(CSRRW X0, 0xC00, X0)]>;

// An interrupt handler neither raises the flags of the code that it interrupts, nor rounds in that code's mode.
def : ExtraState<"the floating-point flags", [FPR32], [HasF]>;
def : SaveExtraState<[(ADDI X2, X2, -16), (SX X5, X2, 0), (CSRRW X5, 0x003, X0), (SX X5, X2, 8)]>, Requires<[HasF, NoV]>;
def : RestoreExtraState<[(LX X5, X2, 8), (CSRRW X0, 0x003, X5), (LX X5, X2, 0), (ADDI X2, X2, 16)]>, Requires<[HasF, NoV]>;
