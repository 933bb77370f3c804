// Instruction selection: how patterns are written. The nodes that they match are in nodes.td.

//===--- Types in patterns ---===//

// A constraint on the types of a node. The node's result is number 0, if it has one, and its operands follow.
class SDTypeConstraint<string kind, int operand, int other = -1, ValueType type = OtherVT> {
  // The kind of constraint. The subclasses set it.
  string Kind = kind;
  // The number of the result or operand that is constrained.
  int OperandNum = operand;
  // The number of the result or operand that it is compared with.
  int OtherOperandNum = other;
  // The type that the constraint requires, if any.
  ValueType VT = type;
}

// The operand has this type.
class SDTCisVT<int operand, ValueType type> : SDTypeConstraint<"is", operand, -1, type>;
// The operand has the type of an address.
class SDTCisPtrTy<int operand> : SDTCisVT<operand, iPTR>;
// The operand is an integer or a vector of integers.
class SDTCisInt<int operand> : SDTypeConstraint<"int", operand>;
// The operand is a floating-point number or a vector of them.
class SDTCisFP<int operand> : SDTypeConstraint<"float", operand>;
// The operand is a vector.
class SDTCisVec<int operand> : SDTypeConstraint<"vector", operand>;
// The operand is not a vector.
class SDTCisScalar<int operand> : SDTypeConstraint<"scalar", operand>;
// The two operands have the same type.
class SDTCisSameAs<int operand, int other> : SDTypeConstraint<"same", operand, other>;
// The elements of the first operand are narrower than those of the second.
class SDTCisOpSmallerThanOp<int operand, int other> : SDTypeConstraint<"narrower", operand, other>;
// The two operands have the same number of lanes.
class SDTCisSameNumEltsAs<int operand, int other> : SDTypeConstraint<"lanes", operand, other>;
// The two operands have the same number of bits.
class SDTCisSameSizeAs<int operand, int other> : SDTypeConstraint<"size", operand, other>;
// The first operand holds one lane of the second. Its type is the element type, or the narrowest legal integer that is
// wide enough.
class SDTCisEltOfVec<int operand, int other> : SDTypeConstraint<"element", operand, other>;
// The two operands are vectors with the same element type, and the first is shorter.
class SDTCisSubVecOfVec<int operand, int other> : SDTypeConstraint<"part", operand, other>;
// The first operand is a boolean for the second. For a scalar it is a scalar integer. For a vector it is a vector of
// `i1`, or of integers as wide as the second's lanes.
class SDTCisTruthFor<int operand, int other> : SDTypeConstraint<"truth", operand, other>;

// How many results and operands a node has, and their types. With -1 operands a pattern may name any number.
class SDTypeProfile<int results, int operands, list<SDTypeConstraint> constraints> {
  // 0 or 1.
  int NumResults = results;
  // The number of operands.
  int NumOperands = operands;
  // The constraints on their types.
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

// An operation of the DAG. An opcode of the form `ISD::NAME` is a generic operation. Any other is the description's
// own, and an `Expand` can produce it.
class SDNode<string opcode, SDTypeProfile profile, list<SDNodeProperty> properties = []> : SDPatternOperator {
  // The name of the operation.
  string Opcode = opcode;
  // Its types.
  SDTypeProfile TypeProfile = profile;
  // Its properties, such as `SDNPCommutative`.
  list<SDNodeProperty> Properties = properties;
  // For a reduction, the operation that joins two lanes.
  string Joins = "";
}

// An `llvm.*` function that patterns can match. The record `int_a_b` declares `llvm.a.b`. Its operands must have legal
// types, or be narrower integers. An intrinsic that returns a structure is declared once for each member, under the
// names `llvm.a.b#0`, `llvm.a.b#1` and so on. If it must run only once, and the members are integers, it is declared under
// its plain name instead, and gives a vector with a lane as wide as a pointer for each member. If the members are a carry
// and a sum, it may be declared as `llvm.a.b#carry`, with side effects. It then gives the sum, and its pattern's last
// instruction gives the carry.
class Intrinsic<list<ValueType> results, list<ValueType> operands, list<SDNodeProperty> properties = [],
                string name = "">
    : SDNode<name,
             SDTypeProfile<!size(results), !size(operands),
                           !foreach(position, !range(!listconcat(results, operands)),
                                    SDTCisVT<position, !listconcat(results, operands)[position]>)>,
             properties> {
  // Whether vectors of `i1` are declared as the integers that hold their bits, and vectors of 16-bit floats as vectors
  // of `i16`. Those types then need not be legal.
  bit passesBits = false;
}

// An intrinsic that exists for several types. A call may add those to `name`, as in `llvm.a.b.v4i32`, and each pattern
// says which types it takes. They must be legal, but an integer that is a lane of one of the call's vectors is widened to
// the narrowest legal one. If it has an effect and returns a structure, its value in a pattern is the first member. The
// others are the further outputs of the pattern's last instruction, unless the result is `(ops ...)` with all of them.
class OverloadedIntrinsic<string name, SDTypeProfile profile, list<SDNodeProperty> properties = []>
    : SDNode<name, profile, properties>;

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
  // The alternatives that the name stands for.
  list<dag> Fragments = fragments;
  // A hook that must hold for the node `N` at its root.
  code PredicateCode = predicate;
  // The transform that turns the matched node into an instruction's operand.
  SDNodeXForm OperandTransform = xform;
  // For a load or a store, the type in memory, if it differs from the type of the value. For a vector, the element type
  // is enough.
  ValueType MemoryVT = ?;
  // For a load or a store, the smallest alignment that matches, in bytes.
  int MinAlignment = 1;
  // Whether the load zero-extends its value. It then also matches a load whose upper bits may be anything.
  bit IsZeroExtLoad = false;
  // Whether the load sign-extends its value. It then also matches a load whose upper bits may be anything.
  bit IsSignExtLoad = false;
  // For a load: whether it leaves the upper bits undefined.
  bit IsAnyExtLoad = false;
  // For an atomic access: the strongest ordering, such as "release". By default there is no limit.
  string MaxOrdering = "";
  // For a load or a store: the address space that it reaches, if that is one with a `ProgramSection`.
  int InAddressSpace = 0;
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

// Matches any of the listed condition codes, and gives the number at the same position in `Numbers`.
class Conditions<list<CondCode> codes, list<int> numbers> {
  // The conditions.
  list<CondCode> Codes = codes;
  // The number that each condition gives.
  list<int> Numbers = numbers;
}

// Matches any of these scales of a gather or scatter, and gives the scale.
class Scales<list<int> scales> {
  // The scales, each of which is a number of bytes that an index is multiplied by.
  list<int> Choices = scales;
}

// The lanes of a shuffle or of a constant vector, as `(lanes 0, 4, 1, 5)`.
def lanes;

// Matches any shuffle that an instruction can express with an immediate below `count`, and gives that immediate.
class LaneChoice<int count, code formula> {
  // The number of possible immediates.
  int Count = count;
  // A hook that returns the source lane of result lane `Lane`, given the immediate `Imm` and the number of lanes
  // `Lanes`. It returns -1 if that lane has no source.
  code Formula = formula;
}

//===--- Complex patterns ---===//

// One way for a `Selector` to match. It has a pattern, called its shape, and the operands that it gives, written as
// `(ops ...)`. Those may be instructions or come after instructions, as in `(seq (CMP $a, $b), (ops 4))`. The guard can
// use the node `N`, its `Parent`, and the names that the shape binds.
class Case<dag shape, dag results, code guard = [{}], list<Predicate> predicates = []> {
  // The pattern that the case matches.
  dag Shape = shape;
  // The operands that it gives.
  dag Results = results;
  // A hook that must hold.
  code Guard = guard;
  // The case is tried only where these predicates hold.
  list<Predicate> Predicates = predicates;
}

// The cases of a `ComplexPattern`, which names this record where LLVM would name a C++ method. The first case that
// matches is used.
class Selector<list<Case> cases> {
  // The cases, in order.
  list<Case> Cases = cases;
}

// A leaf of a pattern that gives several operands, such as an addressing mode. Write `addr:$a` to pass them on
// together, or `(addr $base, $offset)` to name each.
class ComplexPattern<ValueType type, int operands, string selector, list<SDNode> roots = [],
                     list<SDNodeProperty> properties = [], int complexity = -1> {
  // The type of what it matches.
  ValueType Ty = type;
  // How many operands it gives.
  int NumOperands = operands;
  // The name of a `Selector`.
  string SelectFunc = selector;
  // If the complex pattern is the root of a pattern, the operations that it is tried on. By default these are the roots
  // of its cases.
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

// Selects instructions for a piece of the DAG. The pattern that covers the most wins, then the cheapest, then the
// first. If it leaves types open, it stands for every legal choice.
class Pattern<dag source, list<dag> results> {
  // The piece of the DAG that it matches.
  dag PatternToMatch = source;
  // The instructions that it emits, in order. The last gives the value.
  list<dag> ResultInstrs = results;
  // The pattern is available only where these predicates, and those of its instructions, hold.
  list<Predicate> Predicates = [];
  // Added to its priority.
  int AddedComplexity = 0;
  // Added to the `Cost` of its instructions. The legalizer uses the total to choose between ways of expanding other
  // operations.
  int AddedCost = 0;
}

class Pat<dag source, dag result> : Pattern<source, [result]>;

// Says that loads and stores work at any address. Without it, those that may be misaligned are split up.
class UnalignedAccess {
  // The record applies only where these predicates hold.
  list<Predicate> Predicates = [];
}

// Rewrites a node that no pattern covers into other nodes, before any generic expansion is tried.
class Expand<dag source, dag result> {
  // What it matches: one node, whose operands may be constants.
  dag PatternToMatch = source;
  // The nodes that replace it.
  dag Result = result;
  // The expansion is available only where these predicates hold.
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

// Stands in the place of a base register for 16 aligned bytes of the frame. Their contents do not survive from one
// pattern to the next.
def scratch_slot;
// `(IMPLICIT_DEF)`: a register whose contents are undefined.
def IMPLICIT_DEF;
