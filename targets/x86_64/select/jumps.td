// `__builtin_setjmp` and `__builtin_longjmp`. Their buffer holds the frame pointer, where to go on, and the stack
// pointer, and clang has stored the first and the last. No other register survives the jump.

defvar Forgotten = [RAX, RBX, RCX, RDX, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15, EFLAGS]
                 # !foreach(n, !range(32), !cast<Register>("XMM"#n));

let isPseudo = true, hasSideEffects = true in {
  def SETJMP  : Instruction { let Uses = [RAX]; let Defs = Forgotten; }
  def LONGJMP : Instruction { let Uses = [RAX]; }
}

class SetJump<list<dag> before, list<dag> after> : Expansion<SETJMP, before # [
  (LEA64r RCX, RIP, $again, zero_reg, 1, zero_reg),
  (MOV64mr RAX, 8, zero_reg, 1, zero_reg, RCX),
  (XOR32rr EAX, EAX, EAX),
  (label $again)] # after>;
class LongJump<list<dag> before> : Expansion<LONGJMP, before # [
  (MOV64rm RBP, RAX, 0, zero_reg, 1, zero_reg),
  (MOV64rm RCX, RAX, 8, zero_reg, 1, zero_reg),
  (MOV64rm RSP, RAX, 16, zero_reg, 1, zero_reg),
  (MOV32ri EAX, 1),
  (JMP64r RCX)]>;

// The fourth word holds the pointer of the shadow stack, or 0. The jump pops that stack one entry at a time.
defvar ReadShadow = [(MOV32r0 ECX), (RDSSPQ RCX)];
defvar SaveShadow = ReadShadow # [(MOV64mr RAX, 24, zero_reg, 1, zero_reg, RCX)];
defvar UnwindShadow = [(label $next)] # ReadShadow # [
  (TEST64rr RCX, RCX),
  (JCC $done, COND_E),
  (CMP64rm RCX, RAX, 24, zero_reg, 1, zero_reg),
  (JCC $done, COND_AE),
  (MOV32ri ECX, 1),
  (INCSSPQ RCX),
  (JMP $next),
  (label $done)];

def : SetJump<SaveShadow, [(ENDBR64)]>, Requires<[HasShadowStack, HasBranchTracking]>;
def : SetJump<SaveShadow, []>, Requires<[HasShadowStack]>;
def : SetJump<[], [(ENDBR64)]>, Requires<[HasBranchTracking]>;
def : SetJump<[], []>;
def : LongJump<UnwindShadow>, Requires<[HasShadowStack]>;
def : LongJump<[]>;

def int_eh_sjlj_setjmp  : Intrinsic<[i32], [i64], [SDNPHasChain]>;
def int_eh_sjlj_longjmp : Intrinsic<[], [i64], [SDNPHasChain]>;
def : Pat<(int_eh_sjlj_setjmp i64:$buffer), (outreg EAX, (SETJMP RAX:$buffer))>;
def : Pat<(int_eh_sjlj_longjmp i64:$buffer), (LONGJMP RAX:$buffer)>;

// `__builtin_unwind_init` makes the prologue save every register that it may have to.
let isPseudo = true, hasSideEffects = true, Defs = [RBX, R12, R13, R14, R15] in
def SAVE_ALL : Instruction;
def : Expansion<SAVE_ALL, []>;
def int_eh_unwind_init : Intrinsic<[], [], [SDNPHasChain]>;
def : Pat<(int_eh_unwind_init), (SAVE_ALL)>;
