// Atomic operations.

class Ordered<SDNode operation, ValueType memory, dag operands, string most = ""> : PatFrag<operands, !setdagop(operands, operation)> {
  let MemoryVT = memory;
  let MaxOrdering = most;
}

def : Pat<(Ordered<atomic_fence, ?, (ops), "acquire">), (DMB ISHLD)>;
def : Pat<(atomic_fence), (DMB ISH)> { let AddedCost = 1; }

// Nothing, not even a spill, may come between an exclusive load and its store, or the loop might never end.
class Loop<dag outputs, dag inputs> : Pseudo<!con(outputs, (outs GPR32:$failed)), !con((ins GPR64sp:$at), inputs)> {
  let Constraints = !interleave(!foreach(n, !range(!size(OutOperandList)), "@earlyclobber $"#!getdagname(OutOperandList, n)), ", ");
  let hasSideEffects = true;
  let Defs = [NZCV];
  let Cost = 5;
}

foreach log = 0...3 in {
  defvar S = AtomicSizes[log];
  defvar w = Widths[!eq(log, 3)];
  defvar T = w.VT;
  defvar memory = [i8, i16, i32, i64][log];
  defvar plain = ["BB", "HH", "W", "X"][log];
  defvar two = (ops node:$a, node:$b);
  defvar three = (ops node:$a, node:$b, node:$c);
  defvar ldaxr = Op<"LDAXR"#S>.I;
  defvar stlxr = Op<"STLXR"#S>.I;

  def : Pat<(T (Ordered<atomic_load, memory, (ops node:$a), "monotonic"> i64:$at)), (Op<"LDR"#plain#"ui">.I $at, 0)>;
  def : Pat<(T (Ordered<atomic_load, memory, (ops node:$a), "acquire"> i64:$at)), (Op<"LDAPR"#S>.I $at)> { let AddedCost = 1; }
  def : Pat<(T (Ordered<atomic_load, memory, (ops node:$a)> i64:$at)), (Op<"LDAR"#S>.I $at)> { let AddedCost = 2; }
  def : Pat<(Ordered<atomic_store, memory, two, "monotonic"> T:$x, i64:$at), (Op<"STR"#plain#"ui">.I $x, $at, 0)>;
  def : Pat<(Ordered<atomic_store, memory, two> T:$x, i64:$at), (Op<"STLR"#S>.I $x, $at)> { let AddedCost = 1; }

  // The operand `ordering` is 0 for a relaxed operation, and acquires and releases for any other.
  foreach order = [0, 3] in let AddedCost = order in {
    defvar most = !if(order, "", "monotonic");
    def : Pat<(T (Ordered<atomic_cmp_swap, memory, three, most> i64:$at, T:$old, T:$new)), (Op<"CAS"#S>.I $old, $new, order, $at)>;
    foreach row = [["swap", "SWP"], ["load_add", "LDADD"], ["load_or", "LDSET"], ["load_xor", "LDEOR"], ["load_max", "LDSMAX"],
                   ["load_min", "LDSMIN"], ["load_umax", "LDUMAX"], ["load_umin", "LDUMIN"]] in
      def : Pat<(T (Ordered<!cast<SDNode>("atomic_"#row[0]), memory, two, most> i64:$at, T:$x)), (Op<row[1]#S>.I $x, order, $at)>;
    foreach row = [["load_and", "LDCLR", "ORN"], ["load_sub", "LDADD", "SUB"]] in
      def : Pat<(T (Ordered<!cast<SDNode>("atomic_"#row[0]), memory, two, most> i64:$at, T:$x)),
                (Op<row[1]#S>.I (Op<row[2]#w.R#"rs">.I w.ZR, $x, LSL, 0), order, $at)>;
  }

  let Predicates = [NoLSE] in {
    def CMPXCHG#S : Loop<(outs w.RC:$old), (ins w.RC:$expected, w.RC:$new)>;
    def : Pat<(T (Ordered<atomic_cmp_swap, memory, three> i64:$at, T:$old, T:$new)), (Op<"CMPXCHG"#S>.I $at, $old, $new)>;
    def : Expansion<Op<"CMPXCHG"#S>.I, [
      (label $again), (ldaxr $old, $at), !if(!lt(log, 2), (CMPWrx $old, $expected, log, 0), (Op<"CMP"#w.R#"rs">.I $old, $expected, LSL, 0)),
      (Bcc $done, NE), (stlxr $failed, $new, $at), (CBNZW $failed, $again), (label $done)]>;

    foreach row = [["swap", "ORR"], ["load_add", "ADD"], ["load_sub", "SUB"], ["load_and", "AND"], ["load_or", "ORR"], ["load_xor", "EOR"]] in {
      defvar name = "ATOMIC_"#!toupper(row[0])#S;
      defvar first = !if(!eq(row[0], "swap"), (ins w.ZR), (ins $old));
      def name : Loop<(outs w.RC:$old, w.RC:$new), (ins w.RC:$x)>;
      def : Pat<(T (Ordered<!cast<SDNode>("atomic_"#row[0]), memory, two> i64:$at, T:$x)), (Op<name>.I $at, $x)>;
      def : Expansion<Op<name>.I, [(label $again), (ldaxr $old, $at), !setdagop(!con((ins $new), first, (ins $x, LSL, 0)), Op<row[1]#w.R#"rs">.I),
                                   (stlxr $failed, $new, $at), (CBNZW $failed, $again)]>;
    }
  }
}

// Two words are read at once only if a store of them succeeds, so the loop stores even when it changes nothing.
def CMPXCHG_PAIR : Loop<(outs FPR128:$old, GPR64:$low, GPR64:$high), (ins GPR64:$low0, GPR64:$high0, GPR64:$low1, GPR64:$high1)>;
def : Expansion<CMPXCHG_PAIR, [
  (label $again), (LDAXPX $low, $high, $at), (FMOVDXr $old, $low), (FMOVDXHighr $old, $old, $high),
  (CMPXrs $low, $low0, LSL, 0), (CCMPXr $high, $high0, 0, EQ), (CSELXr $low, $low1, $low, EQ), (CSELXr $high, $high1, $high, EQ),
  (STLXPX $failed, $low, $high, $at), (CBNZW $failed, $again)]>;
def : Pat<(atomic_cmp_swap_vector i64:$at, v2i64:$old, v2i64:$new),
          (CMPXCHG_PAIR $at, (FMOVXDr $old), (FMOVXDHighr $old), (FMOVXDr $new), (FMOVXDHighr $new))>;
