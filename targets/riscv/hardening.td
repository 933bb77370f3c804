// Clearing registers, and the hooks of profilers and patchers.

def : RegisterClearing<GPR, [(ADDI $reg, X0, 0)]>;
def : RegisterClearing<FPR64, [(FCVT_D_W $reg, X0, 0)]>;
def : RegisterClearing<FPR32, [(FMV_W_X $reg, X0)]>;

def : PatchSpace<1, [(ADDI X0, X0, 0)]>;
def : ProfilerTakesReturnAddress;

// Linux decodes these instructions when one traps. Of three pairs of registers, one is free.
class TypeCheck<Instruction call, list<Register> pair, dag upper> : TypeCheckedForm<call, [
  (LW pair[0], $rs1, $distance),
  upper,
  (!cast<Instruction>(!if(Is64, "ADDIW", "ADDI")) pair[1], pair[1], (Lo $hash)),
  (BEQ pair[0], pair[1], $passed),
  (label $failed),
  (EBREAK),
  (label $passed),
  (call $rs1)]>;
foreach call = [CALLR, TAILR] in
  foreach pair = [[X6, X7], [X28, X29], [X30, X31]] in {
    def : TypeCheck<call, pair, (LUI pair[1], (Hi $hash))>;
    // `Hi` refuses the highest numbers, for which it wraps round to this.
    def : TypeCheck<call, pair, (LUI pair[1], 0x80000)>;
  }
