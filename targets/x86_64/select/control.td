// Calls, returns, jumps and atomic operations.

def : Pat<(call nearaddr:$f), (CALL64pcrel32 $f)>;
def : Pat<(call lazy:$f), (CALL64pcrel32 (PLT $f))>;
def : Pat<(call nonlazy:$f), (CALL64m RIP, (GOTPCREL $f), zero_reg, 1, zero_reg)>;
def : Pat<(call (load addr:$a)), (CALL64m $a)>;
def : Pat<(call i64:$f), (CALL64r $f)>;
def : Pat<(tailcall nearaddr:$f), (TAILJMPd64 $f)>;
def : Pat<(tailcall lazy:$f), (TAILJMPd64 (PLT $f))>;
def : Pat<(tailcall nonlazy:$f), (TAILJMPm64 RIP, (GOTPCREL $f), zero_reg, 1, zero_reg)>;
def : Pat<(tailcall i64:$f), (TAILJMPr64 $f)>;
def : Pat<(retflag), (RET64)>;
def : Pat<(brind (load addr:$a)), (JMP64m $a)>;
def : Pat<(brind i64:$target), (JMP64r $target)>;
def : Pat<(trap), (TRAP)>;
def : Pat<(debugtrap), (INT3)>;

defvar Prefetches = [PREFETCHNTA, PREFETCHT2, PREFETCHT1, PREFETCHT0];
foreach locality = 0...3 in
  def : Pat<(prefetch addr:$a, (i32 imm), (i32 locality), (i32 1)), (Prefetches[locality] $a)>;

// Every load acquires and every store releases, so only a store that must not pass a later load needs more.
let MaxOrdering = "acq_rel" in
def weak_fence : PatFrag<(ops), (atomic_fence)>;
def : Pat<(weak_fence), (NOTHING)>;
def : Pat<(atomic_fence), (MFENCE)>;

class Atomic<SDNode operation, ValueType memory, dag operands, string ordering = "">
    : PatFrag<operands, !setdagop(operands, operation)> {
  let MemoryVT = memory;
  let MaxOrdering = ordering;
}

foreach w = AllWidths in {
  defvar n = w.Bits;
  defvar memory = !cast<ValueType>("i"#n);
  defvar type = !if(!eq(n, 64), i64, i32);
  defvar two = (ops node:$a, node:$b);
  def : Pat<(type (Atomic<atomic_load, memory, (ops node:$a)> addr:$a)), (Op<!if(!lt(n, 32), "MOVZX32rm"#n, "MOV"#n#"rm")>.I $a)>;
  def : Pat<(Atomic<atomic_store, memory, two, "release"> type:$x, addr:$a), (Op<"MOV"#n#"mr">.I $a, $x)>;
  def : Pat<(Atomic<atomic_store, memory, two> type:$x, addr:$a), (Op<"XCHG"#n#"rm">.I $x, $a)> { let AddedCost = 1; }
  def : Pat<(Atomic<atomic_swap, memory, two> addr:$a, type:$x), (Op<"XCHG"#n#"rm">.I $x, $a)>;
  def : Pat<(Atomic<atomic_load_add, memory, two> addr:$a, type:$x), (Op<"LXADD"#n>.I $x, $a)>;
  def : Pat<(Atomic<atomic_cmp_swap, memory, (ops node:$a, node:$b, node:$c)> addr:$a, type:$old, type:$new),
            (outreg w.A, (Op<"LCMPXCHG"#n>.I $a, $new, w.A:$old))>;
}

// With AVX, an aligned move of 16 bytes is atomic. Unlike an exchange, it can read memory that cannot be written.
let Predicates = [HasAVX, HasCX16] in {
  defvar two = (ops node:$a, node:$b);
  def : Pat<(v2i64 (atomic_load addr:$a)), (VMOVAPSrm $a)>;
  def : Pat<(Atomic<atomic_store, v2i64, two, "release"> v2i64:$x, addr:$a), (VMOVAPSmr $a, $x)>;
  def : Pat<(Atomic<atomic_store, v2i64, two> v2i64:$x, addr:$a), (seq (VMOVAPSmr $a, $x), (MFENCE))>;
}

def CMPXCHG_PAIR : Instruction, Updates, Requires<[HasCX16]> {
  let OutOperandList = (outs VR128:$old, VR128:$high);
  let InOperandList = (ins mem:$addr);
  let isPseudo = true;
  let Uses = LCMPXCHG16B.Uses;
  let Defs = LCMPXCHG16B.Defs;
  let hasSideEffects = true;
}
def : Expansion<CMPXCHG_PAIR, [(LCMPXCHG16B $addr), (MOV64toPQIrr $old, RAX), (MOV64toPQIrr $high, RDX),
                               (PUNPCKLQDQrr $old, $old, $high)]>;
def low_word  : OutPatFrag<(ops node:$x), (MOVPQIto64rr $x)>;
def high_word : OutPatFrag<(ops node:$x), (MOVPQIto64rr (PSHUFDrri $x, 0xEE))>;
def : Pat<(atomic_cmp_swap_vector addr:$a, v2i64:$old, v2i64:$new),
          (CMPXCHG_PAIR $a, (inreg RAX, (low_word $old)), (inreg RDX, (high_word $old)),
                            (inreg RBX, (low_word $new)), (inreg RCX, (high_word $new)))>;
