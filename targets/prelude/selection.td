// Instruction selection: how patterns are written. The nodes that they match are in nodes.td.

//===--- Types in patterns ---===//

// A fact about the types of a node. Its result is number 0, if it has one, and its operands follow.
class SDTypeConstraint<string kind, int operand, int other = -1, ValueType type = OtherVT> {
  // Which fact. The classes below set it.
  string Kind = kind;
  // What it is about.
  int OperandNum = operand;
  // What that is compared with.
  int OtherOperandNum = other;
  // The type that it names.
  ValueType VT = type;
}

// It has this type.
class SDTCisVT<int operand, ValueType type> : SDTypeConstraint<"is", operand, -1, type>;
// It has the type of an address.
class SDTCisPtrTy<int operand> : SDTCisVT<operand, iPTR>;
// It is an integer or a vector of them.
class SDTCisInt<int operand> : SDTypeConstraint<"int", operand>;
// It is a floating-point number or a vector of them.
class SDTCisFP<int operand> : SDTypeConstraint<"float", operand>;
// It is a vector.
class SDTCisVec<int operand> : SDTypeConstraint<"vector", operand>;
// It is not a vector.
class SDTCisScalar<int operand> : SDTypeConstraint<"scalar", operand>;
// The two have one type.
class SDTCisSameAs<int operand, int other> : SDTypeConstraint<"same", operand, other>;
// The elements of the first are narrower.
class SDTCisOpSmallerThanOp<int operand, int other> : SDTypeConstraint<"narrower", operand, other>;
// The two have as many lanes.
class SDTCisSameNumEltsAs<int operand, int other> : SDTypeConstraint<"lanes", operand, other>;
// The two have as many bits.
class SDTCisSameSizeAs<int operand, int other> : SDTypeConstraint<"size", operand, other>;
// The first is what holds one lane of the second: its element, or the narrowest legal integer that has room.
class SDTCisEltOfVec<int operand, int other> : SDTypeConstraint<"element", operand, other>;
// The two are vectors of one element, and the first is shorter.
class SDTCisSubVecOfVec<int operand, int other> : SDTypeConstraint<"part", operand, other>;
// The first is a truth value for the second: a scalar integer, or a vector of `i1` or of integers as wide.
class SDTCisTruthFor<int operand, int other> : SDTypeConstraint<"truth", operand, other>;

// How many results and operands a node has, and their types. With -1 operands a pattern may name any number.
class SDTypeProfile<int results, int operands, list<SDTypeConstraint> constraints> {
  // 0 or 1.
  int NumResults = results;
  // The number of operands.
  int NumOperands = operands;
  // What holds between them.
  list<SDTypeConstraint> Constraints = constraints;
}

//===--- Nodes ---===//

// Something that is true of a node or of a `ComplexPattern`.
class SDNodeProperty;
// The first two operands may change places.
def SDNPCommutative : SDNodeProperty;
// The node stays in order, even if nothing uses its value.
def SDNPHasChain : SDNodeProperty;
def SDNPSideEffect : SDNodeProperty;
def SDNPMayLoad : SDNodeProperty;
def SDNPMayStore : SDNodeProperty;
// These change nothing. They are here so that a description reads as it does in LLVM.
foreach name = ["Associative", "WantParent", "WantRoot", "OutGlue", "InGlue", "OptInGlue", "Variadic", "MemOperand"] in
  def "SDNP"#name : SDNodeProperty;

// Whatever can be the operator of a pattern.
class SDPatternOperator;

// An operation. `ISD::NAME` is a generic one. Any other is the description's own, which an `Expand` can make.
class SDNode<string opcode, SDTypeProfile profile, list<SDNodeProperty> properties = []> : SDPatternOperator {
  // Which operation.
  string Opcode = opcode;
  // Its types.
  SDTypeProfile TypeProfile = profile;
  // What is true of it.
  list<SDNodeProperty> Properties = properties;
  // For a reduction, the operation that joins two lanes.
  string Joins = "";
}

// An `llvm.*` function that patterns can match: `int_a_b` is `llvm.a.b`. Its operands must have legal types,
// or be narrower integers. One that returns a structure is declared once for each member: `llvm.a.b#0`, `llvm.a.b#1`.
class Intrinsic<list<ValueType> results, list<ValueType> operands, list<SDNodeProperty> properties = [],
                string name = "">
    : SDNode<name,
             SDTypeProfile<!size(results), !size(operands),
                           !foreach(position, !range(!listconcat(results, operands)),
                                    SDTCisVT<position, !listconcat(results, operands)[position]>)>,
             properties>;

def set;
def implicit;
// An operand of any type.
def node;

//===--- Fragments ---===//

// Computes an operand from a matched constant `N`, whose value is `Imm`.
class SDNodeXForm<SDPatternOperator opcode, code body> {
  // Not used.
  SDPatternOperator Opcode = opcode;
  // The hook.
  code XFormFunction = body;
}
def NOOP_SDNodeXForm : SDNodeXForm<?, [{}]>;

// A name for several pieces of pattern, any of which may match.
class PatFrags<dag operands, list<dag> fragments, code predicate = [{}], SDNodeXForm xform = NOOP_SDNodeXForm>
    : SDPatternOperator {
  // The names of its operands, as `(ops node:$a, node:$b)`.
  dag Operands = operands;
  // What it stands for.
  list<dag> Fragments = fragments;
  // A hook that must hold for the node `N` at its root.
  code PredicateCode = predicate;
  // What turns the matched node into an operand.
  SDNodeXForm OperandTransform = xform;
  // For an access: the type in memory, if it is not that of the value. Of a vector, its element will do.
  ValueType MemoryVT = ?;
  // For an access: the least alignment, in bytes.
  int MinAlignment = 1;
  // For a load: whether it fills the upper bits with zeros. It then also serves where they may be anything.
  bit IsZeroExtLoad = false;
  // For a load: the same with the sign.
  bit IsSignExtLoad = false;
  // For a load: whether it leaves the upper bits undefined.
  bit IsAnyExtLoad = false;
  // For an atomic access: the strongest ordering, such as "release". By default there is no limit.
  string MaxOrdering = "";
}

// A name for one piece of pattern.
class PatFrag<dag operands, dag fragment, code predicate = [{}], SDNodeXForm xform = NOOP_SDNodeXForm>
    : PatFrags<operands, [fragment], predicate, xform>;

// A fragment without operands.
class PatLeaf<dag fragment, code predicate = [{}], SDNodeXForm xform = NOOP_SDNodeXForm>
    : PatFrag<(ops), fragment, predicate, xform>;

// A name for a piece of a pattern's result.
class OutPatFrag<dag operands, dag fragment> : PatFrag<operands, fragment>;

//===--- What a node says besides its operands ---===//

// The condition of a comparison.
class CondCode;
foreach name = ["OEQ", "OGT", "OGE", "OLT", "OLE", "ONE", "O", "UO", "UEQ", "UGT", "UGE", "ULT", "ULE", "UNE",
                "EQ", "GT", "GE", "LT", "LE", "NE"] in
  def "SET"#name : CondCode;

// Matches any of these conditions, and gives the number at the same position.
class Conditions<list<CondCode> codes, list<int> numbers> {
  // The conditions.
  list<CondCode> Codes = codes;
  // What each gives.
  list<int> Numbers = numbers;
}

// Matches any of these scales of a gather or scatter, and gives the scale.
class Scales<list<int> scales> {
  // The bytes that one step of an index may stand for.
  list<int> Choices = scales;
}

// The lanes of a shuffle or of a constant vector, as `(lanes 0, 4, 1, 5)`.
def lanes;

// Matches a shuffle whose lanes some number below `count` gives, and gives that number.
class LaneChoice<int count, code formula> {
  // How many numbers there are.
  int Count = count;
  // A hook that says from where, for the number `Imm`, lane `Lane` of `Lanes` comes; -1 for nowhere.
  code Formula = formula;
}

//===--- Complex patterns ---===//

// One way for a `Selector` to match: a shape, and the operands that it gives as `(ops ...)`. They may be or follow
// instructions, as in `(seq (CMP $a, $b), (ops 4))`. The guard sees `N`, its `Parent` and the shape's names.
class Case<dag shape, dag results, code guard = [{}], list<Predicate> predicates = []> {
  // What it matches.
  dag Shape = shape;
  // What it gives.
  dag Results = results;
  // A hook that must hold.
  code Guard = guard;
  // When it exists.
  list<Predicate> Predicates = predicates;
}

// What a `ComplexPattern` names. The first case that matches counts.
class Selector<list<Case> cases> {
  // The cases, in order.
  list<Case> Cases = cases;
}

// A leaf that gives several operands. Write `addr:$a` to pass them on together, or `(addr $base, $offset)`.
class ComplexPattern<ValueType type, int operands, string selector, list<SDNode> roots = [],
                     list<SDNodeProperty> properties = [], int complexity = -1> {
  // The type of what it matches.
  ValueType Ty = type;
  // How many operands it gives.
  int NumOperands = operands;
  // The name of a `Selector`.
  string SelectFunc = selector;
  // Where it is a whole pattern, the operations that it is tried on. By default, those that its cases start with.
  list<SDNode> RootNodes = roots;
  // Not used: every guard sees the parent.
  list<SDNodeProperty> Properties = properties;
  // What it adds to a pattern's priority. By default, 3 for each operand.
  int Complexity = complexity;
}

// Says which `ComplexPattern` makes the memory operands of inline assembly.
class InlineAsmAddress<ComplexPattern pattern> {
  // The pattern.
  ComplexPattern Pattern = pattern;
}

//===--- Patterns ---===//

// Selects instructions for a piece of the DAG. The pattern that covers most wins, then the cheapest, then the first.
// Where its types could be several, it stands for each choice.
class Pattern<dag source, list<dag> results> {
  // What it matches.
  dag PatternToMatch = source;
  // What it makes, in order. The last gives the value.
  list<dag> ResultInstrs = results;
  // When it exists, besides when its instructions do.
  list<Predicate> Predicates = [];
  // Added to its priority.
  int AddedComplexity = 0;
  // Added to the `Cost` of its instructions, which decides between the ways to expand other operations.
  int AddedCost = 0;
}

class Pat<dag source, dag result> : Pattern<source, [result]>;

// Says that loads and stores work at any address. Without it, those that may be misaligned are split up.
class UnalignedAccess {
  // When it holds.
  list<Predicate> Predicates = [];
}

// Rewrites a node that no pattern covers into other nodes, before any generic expansion is tried.
class Expand<dag source, dag result> {
  // What it matches: one node, whose operands may be constants.
  dag PatternToMatch = source;
  // What it makes.
  dag Result = result;
  // When it exists.
  list<Predicate> Predicates = [];
  // Added to its priority.
  int AddedComplexity = 0;
}

// In a result, `(seq ...)` is each argument in turn, with the value of the last. `(INST ...):$name` keeps a value.

// `(inreg R0, VALUE)`, or `R0:$name`, after an instruction's inputs: it reads the value from that register.
def inreg;
// `(outreg R0, (INST ...))`: what the instruction leaves in that register. `(outreg 1, ...)`: its second output.
def outreg;
// `(same VALUE)`: the register that holds the value, seen as the type of the result, with no instruction.
def same;
// `(COPY_TO_REGCLASS VALUE, CLASS)`: a copy.
def COPY_TO_REGCLASS;
// `(CLASS (INST ...))`: the result is a whole register of a class that is wider than the instruction says.
// In the place of a base register: 16 aligned bytes of the frame, which keep nothing from one pattern to the next.
def scratch_slot;
// `(IMPLICIT_DEF)`: a register with anything in it.
def IMPLICIT_DEF;
