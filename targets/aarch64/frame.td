// Stack frames, copies and spills.

def : FrameLayout<SP, 16> {
  let FramePointer = X29;
  let LinkRegister = X30;
  let ScratchRegister = X17;
  let MinFunctionAlignment = 4;
}

foreach n = !range(1, 29) # [30] in
  def ReserveX#n : ReservingFeature<!if(!eq(n, 30), "reserve-lr-for-ra", "reserve-x"#n), !cast<Register>("X"#n)>;

// Parts of a number, for sequences. A part that is out of range makes its sequence fail.
class NumberPart<string name, int shift, int width, bit negates = false> : Modifier<":"#name#":$"> {
  let Shift = shift;
  let Width = width;
  let isNegated = negates;
}
def Above12    : NumberPart<"above12", 12, 0>;
def Minus      : NumberPart<"neg", 0, 0, true>;
def MinusLo12  : NumberPart<"neg_lo12", 0, 12, true>;
def MinusAbove : NumberPart<"neg_above12", 12, 0, true>;
foreach n = 0...3 in
  def Quarter#n : NumberPart<"quarter"#n, !mul(16, n), 16>;
defvar ScratchImmediate = [(MOVZXi $scratch, (Quarter0 $imm), 0), (MOVKXi $scratch, $scratch, (Quarter1 $imm), 16),
                           (MOVKXi $scratch, $scratch, (Quarter2 $imm), 32), (MOVKXi $scratch, $scratch, (Quarter3 $imm), 48)];

defvar NearSums = [[(ADDXri $dst, $src, $imm, 0)], [(SUBXri $dst, $src, (Minus $imm), 0)],
                   [(ADDXri $dst, $src, (Above12 $imm), 12), (ADDXri $dst, $dst, (Lo12 $imm), 0)],
                   [(SUBXri $dst, $src, (MinusAbove $imm), 12), (SUBXri $dst, $dst, (MinusLo12 $imm), 0)]];
foreach steps = NearSums # [ScratchImmediate # [(ADDXrx64 $dst, $src, $scratch, UXTX, 0)]] in
  def : AddImmediate<steps>;

// The address of an object in the frame.
def FRAME_ADDRESS : Pseudo<(outs GPR64sp:$dst), (ins GPR64sp:$src, A64Imm<24, true>:$imm)>;
foreach steps = NearSums in
  def : Expansion<FRAME_ADDRESS, steps>;

def : AlignStack<[(ADDXri $scratch, SP, 0, 0), (ANDXri SP, $scratch, $imm)]>;
def : ProbeStack<ScratchImmediate # [
  (ADDXrx64 $scratch, SP, $scratch, UXTX, 0),
  (label $again),
  (SUBXri SP, SP, 1, 12),
  (STRXui XZR, SP, 0),
  (CMPXrx64 SP, $scratch, UXTX, 0),
  (Bcc $again, NE)]>;

foreach row = [(ins GPR32, "W"), (ins GPR64, "X"), (ins FPR16, "H"), (ins FPR32, "S"), (ins FPR64, "D"), (ins FPR128, "Q")] in
foreach mode = ["ui", "ur"] in {
  defvar registers = !getdagarg<RegisterClass>(row, 0);
  def : SpillRegister<registers, [(Op<"STR"#!getdagarg<string>(row, 1)#mode>.I $reg, $base, $offset)]>;
  def : ReloadRegister<registers, [(Op<"LDR"#!getdagarg<string>(row, 1)#mode>.I $reg, $base, $offset)]>;
}
// A probe stores the stack pointer, which no store can name.
def : SpillRegister<GPR64sp, [(ADDXri $scratch, $reg, 0, 0), (STRXui $scratch, $base, $offset)]>;

def : CopyRegister<GPR32, GPR32, [(ORRWrs $dst, WZR, $src, 0, 0)]>;
def : CopyRegister<GPR64, GPR64, [(ORRXrs $dst, XZR, $src, 0, 0)]>;
def : CopyRegister<GPR64sp, GPR64sp, [(ADDXri $dst, $src, 0, 0)]>;
def : CopyRegister<FPR32, FPR32, [(FMOVSr $dst, $src)]>;
def : CopyRegister<FPR64, FPR64, [(FMOVDr $dst, $src)]>;
def : CopyRegister<FPR32, GPR32, [(FMOVSWr $dst, $src)]>;
def : CopyRegister<GPR32, FPR32, [(FMOVWSr $dst, $src)]>;
def : CopyRegister<FPR64, GPR64, [(FMOVDXr $dst, $src)]>;
def : CopyRegister<GPR64, FPR64, [(FMOVXDr $dst, $src)]>;
// Only NEON has an instruction for this.
def : CopyRegister<FPR128, FPR128, [(STRQpre SP, $src, SP, -16), (LDRQpost $dst, SP, SP, 16)]>, Requires<[NoNEON]>;

def : Jump<[(B $target)]>;
def : DeadEnd<[(BRK 1)]>;

def : SaveStates<[FlagV, FlagC, FlagZ, FlagN], [28, 29, 30, 31], [(MRS $scratch, 3, 3, 4, 2, 0), (STRXui $scratch, $base, $offset)]>;
def : LoadStates<[(LDRXui $scratch, $base, $offset), (MSR 3, 3, 4, 2, 0, $scratch)]>;
