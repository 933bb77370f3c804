// The machine itself: its features, registers, operands and instructions.

//===--- The target ---===//

// The CPU as a whole. A description has exactly one.
class Target {
  // The name in messages. It defaults to the name of the record.
  string Name = "";
  // The triples of the modules that are meant for this target. The first is what clang is asked for.
  list<string> Triples = [];
  // The width of a pointer, in bits.
  int PointerWidth = ?;
  // Whether the most significant byte of data, and of an instruction word, comes first.
  bit isBigEndian = false;
  // `e_machine` in object files.
  int ELFMachine = 0;
  // `e_flags` in object files.
  int ELFFlags = 0;
  // The name of the `Processor` to use when none is asked for. It defaults to the first.
  string DefaultProcessor = "";
  // What starts a comment in assembly.
  string CommentString = "#";
  // What separates two statements on one line of assembly.
  string SeparatorString = ";";
  // What stands before the name of a register in assembly.
  string RegisterPrefix = "";
}

//===--- Features ---===//

// An optional part of the instruction set, or a property of an implementation.
class SubtargetFeature<string name, string description = "", list<SubtargetFeature> implies = []> {
  // The name in a function's `target-features`.
  string Name = name;
  // A phrase for listings.
  string Description = description;
  // The features that come with this one.
  list<SubtargetFeature> Implies = implies;
}

// A CPU that `--cpu` and a function's `target-cpu` can name.
class Processor<string name, list<SubtargetFeature> features> {
  // The name of the CPU.
  string Name = name;
  // What it has.
  list<SubtargetFeature> Features = features;
}

// A condition on features, for the `Predicates` of an instruction, a pattern or a register.
class Predicate<list<SubtargetFeature> on, list<SubtargetFeature> off = []> {
  // The features that must all be there.
  list<SubtargetFeature> On = on;
  // The features that must all be absent.
  list<SubtargetFeature> Off = off;
}

// Sets `Predicates`: `def : Pat<...>, Requires<[HasMultiply]>`.
class Requires<list<Predicate> predicates> {
  // The conditions, which must all hold.
  list<Predicate> Predicates = predicates;
}

// A feature that every CPU has, and that a function can still turn off.
class BaselineFeature<string name, string description = ""> : SubtargetFeature<name, description>;

// An ABI, which the module flag `target-abi` or an option chooses. It is a feature that predicates can ask about.
// Where none is chosen, it is the first whose needs are met.
class TargetABI<string name, list<SubtargetFeature> needs = []> : SubtargetFeature<name, "The ABI "#name> {
  // What all code must have to use it.
  list<SubtargetFeature> Needs = needs;
}

// CPUs that can be named like a `Processor`, but are neither listed nor ever the default. The one named `generic`, of
// either class, stands in for an unknown CPU whose features a function spells out.
class UnlistedProcessors<list<string> names, list<SubtargetFeature> features> {
  // The names of the CPUs.
  list<string> Names = names;
  // What they have.
  list<SubtargetFeature> Features = features;
}

// Features that front ends name and that are no `SubtargetFeature`. Use one of the subclasses. In a description that
// has any, a feature or a CPU of an unknown name is an error; in others it is ignored.
class ForeignFeatures<list<string> names, bit canBeOn, bit canBeOff> {
  // The names. One that ends in `*` stands for all unlisted ones that start so.
  list<string> Names = names;
  // Whether `+name` is accepted.
  bit CanBeOn = canBeOn;
  // Whether `-name` is accepted.
  bit CanBeOff = canBeOff;
  // What `+name` turns on.
  list<SubtargetFeature> Implies = [];
  // What `-name` turns off, unless the same list has turned it on.
  list<SubtargetFeature> NeededBy = [];
}

// Extensions that the description does not use, and tunings. They change nothing but what they imply.
class UnusedFeatures<list<string> names, list<SubtargetFeature> implies = []> : ForeignFeatures<names, true, true> {
  let Implies = implies;
}
// What the description always uses, so that it cannot be turned off.
class InherentFeatures<list<string> names> : ForeignFeatures<names, true, false>;
// What would change the code in a way that the description lacks, so that it cannot be turned on.
class UnsupportedFeatures<list<string> names> : ForeignFeatures<names, false, true>;

// Changes the features of a function that has a string attribute. These records apply in order.
class FeaturesByAttribute<string attribute, list<SubtargetFeature> on, list<SubtargetFeature> off = []> {
  // The key of the attribute.
  string Attribute = attribute;
  // If not empty, the values for which it applies.
  list<string> Values = [];
  // If set, it applies only to numbers up to this.
  int AtMost = ?;
  // What it turns on.
  list<SubtargetFeature> On = on;
  // What it turns off.
  list<SubtargetFeature> Off = off;
  // It applies only to a function that meets these.
  list<Predicate> Predicates = [];
}

// On when the code must be position-independent.
def FeaturePIC : SubtargetFeature<"pic", "Position-independent code">;
// On in functions that are marked `optsize` or `minsize`.
def FeatureOptSize : SubtargetFeature<"optsize", "Prefer small code">;

def IsPIC : Predicate<[FeaturePIC]>;
def IsNotPIC : Predicate<[], [FeaturePIC]>;
def OptForSize : Predicate<[FeatureOptSize]>;
def OptForSpeed : Predicate<[], [FeatureOptSize]>;

//===--- Registers ---===//

// The way from a register to one of its parts.
class SubRegIndex<int size, int offset = 0> {
  // The width of the part, in bits.
  int Size = size;
  // The number of the part's lowest bit in the whole.
  int Offset = offset;
}

// A register. Assembly may write its names in either case.
class Register<string name, list<string> altNames = []> {
  // The name that is printed.
  string AsmName = name;
  // Other names that the assembler takes.
  list<string> AltNames = altNames;
  // The number that goes into an instruction's bits.
  bits<16> HWEncoding = 0;
  // The direct parts of this register. Parts of parts are found by their size and offset.
  list<Register> SubRegs = [];
  // How each of `SubRegs` is reached.
  list<SubRegIndex> SubRegIndices = [];
  // Earlier registers that a write to this one changes.
  list<Register> Aliases = [];
  // The first is its number in unwind and debug tables. A register without one takes that of a part or of its whole.
  list<int> DwarfNumbers = [];
  // Whether it always reads as zero, whatever is written to it.
  bit isConstant = false;
  // When the register exists.
  list<Predicate> Predicates = [];
}

// A register with parts, whose `SubRegIndices` a `let` supplies.
class RegisterWithSubRegs<string name, list<Register> subRegs> : Register<name> {
  let SubRegs = subRegs;
}

// Sets `DwarfNumbers`: `def R0 : Register<"r0">, DwarfRegNum<[0]>`.
class DwarfRegNum<list<int> numbers> {
  // As in `Register`.
  list<int> DwarfNumbers = numbers;
}

// No register, where one is optional.
def zero_reg;

// Whatever can be the type of an operand in `ins` and `outs`.
class DAGOperand;

// Registers that can stand in for one another. The members are an ordered set: a register, a class, a list,
// `(add SET...)`, `(sub SET, SET...)`, `(and SET, SET)`, `(sequence "R%u", FIRST, LAST, STEP?)`,
// `(shl SET, N)`, `(trunc SET, N)`, `(rotl SET, N)` or `(decimate SET, N)`.
class RegisterClass<string namespace, list<ValueType> types, int alignment, dag members> : DAGOperand {
  // Not used. It is here so that a class reads as it does in LLVM.
  string Namespace = namespace;
  // The types of the values that live here. A class without any is only a view of wider registers; one with
  // `untyped` holds only what passes between the instructions of a pattern.
  list<ValueType> RegTypes = types;
  // The alignment of a spill slot, in bits.
  int Alignment = alignment;
  // The size of a spill slot, in bits. It defaults to the size of the widest type.
  int Size = 0;
  // The registers, in the order in which the allocator tries them.
  dag MemberList = members;
  // The members that the allocator may use, in order, where that is not all of `MemberList`.
  dag AllocationOrder = ?;
  // Whether the allocator may use the class at all.
  bit isAllocatable = true;
  // When its types are legal, besides when its registers exist.
  list<Predicate> Predicates = [];
  // When a pattern may make an instruction that has an operand of this class. Assembly always may.
  list<Predicate> PatternPredicates = [];
}

def sequence;
def decimate;

//===--- Operands ---===//

// The way in which an operand is parsed.
class AsmOperandClass {
  // What an error calls the operand.
  string Name = "";
  // The name of an `OperandSyntax`. By default the operand is parsed as it is printed.
  string ParserMethod = "";
  // The name of an `OperandRenderer`.
  string RenderMethod = "";
}

// How an operand is written: what a `PrintMethod` or a `ParserMethod` names. The parser takes every template; the
// printer takes the first that shows all there is to show. `$0`, `$1`... or their names in `MIOperandInfo` stand for
// the sub-operands, and `$0` for the value of an operand that has none. See `AsmString` for the rest.
class OperandSyntax<list<string> templates> {
  // The ways to write the operand.
  list<string> Templates = templates;
}

// What a `RenderMethod` names. Parsed values become operands as they are, so there is nothing to say.
class OperandRenderer;
def addImmOperands : OperandRenderer;
def addRegOperands : OperandRenderer;

// The values of an immediate. An `Operand` is one, and a `DecoderMethod` or an `EncoderMethod` may name one.
class ImmediateRange<int width = 0, bit signed = false, int shift = 0> {
  // The number of bits of the value, the `Shift` zeros included. 0 takes the range from elsewhere: from a named
  // method, else from the bits that instructions have for the operand, else from its type.
  int Width = width;
  // Whether those bits are extended with their sign.
  bit isSigned = signed;
  // Whether assembly may write a negative value as the unsigned number with the same `Width` bits, or the reverse.
  bit isWrapping = false;
  // The number of low bits that are zero.
  int Shift = shift;
  // Whether zero is left out.
  bit isNonZero = false;
}

class Fixup;
def ops;

// An operand that is not simply a register: an immediate, a label, or several sub-operands such as an address.
class Operand<ValueType type> : DAGOperand, ImmediateRange {
  // The type of its value in patterns.
  ValueType Type = type;
  // The sub-operands, as `(ops GPR:$base, simm6:$offset)`. In an address, the offset comes right after the base.
  dag MIOperandInfo = (ops);
  // "OPERAND_PCREL" for a distance from the instruction to a label; other values are not used.
  string OperandType = "OPERAND_UNKNOWN";
  // For such a distance: where it counts from, in bytes after the start of the instruction.
  int PCOffset = 0;
  // How a symbol gets into its bits of `Inst`. By default that follows from where they are.
  Fixup Fixup = ?;
  // The ways to write it, as in `OperandSyntax`, if it has no `PrintMethod`.
  list<string> Syntax = [];
  // The spellings of the values 0, 1, 2... for an operand that is written as a word. `|` separates synonyms, of which
  // the first is printed. A value with the spelling `?` does not exist.
  list<string> Names = [];
  // The only values that it takes. What is encoded is the position in this list.
  list<int> Values = [];
  // The value when assembly leaves the operand out.
  int Default = 0;
  // The name of an `OperandSyntax`.
  string PrintMethod = "";
  // The name of an `OperandLayout` or an `ImmediateRange`.
  string EncoderMethod = "";
  // The same as `EncoderMethod`: either serves both directions.
  string DecoderMethod = "";
  // How it is parsed.
  AsmOperandClass ParserMatchClass = ?;
}

// A signed immediate of `width` bits, of which the low `shift` are zero.
class SImm<ValueType type, int width, int shift = 0> : Operand<type> {
  let Width = width;
  let isSigned = true;
  let Shift = shift;
}

// An unsigned immediate of `width` bits, of which the low `shift` are zero.
class UImm<ValueType type, int width, int shift = 0> : Operand<type> {
  let Width = width;
  let Shift = shift;
}

// The signed distance, in bytes, from an instruction to a label.
class PCRel<ValueType type, int width, int shift = 0> : SImm<type, width, shift> {
  let OperandType = "OPERAND_PCREL";
}

// A register operand that has a syntax of its own, or that may be absent.
class RegisterOperand<RegisterClass registers, string printMethod = ""> : DAGOperand {
  // The registers that it takes.
  RegisterClass RegClass = registers;
  // If set, the operand may be `zero_reg`, which is encoded as this number.
  int AbsentEncoding = ?;
  // As in `Operand`.
  list<string> Syntax = [];
  // As in `Operand`.
  string PrintMethod = printMethod;
  // As in `Operand`.
  AsmOperandClass ParserMatchClass = ?;
  // Not used.
  string OperandType = "OPERAND_REGISTER";
}

//===--- Instructions ---===//

def outs;
def ins;

// An instruction. Its bits are a field `bits<N> Inst`, which refers to fields that are named after the operands, or
// else its `Encoding`.
class Instruction {
  // Not used.
  string Namespace = "";
  // What it writes, as `(outs GPR:$dst)`.
  dag OutOperandList = (outs);
  // What it reads, as `(ins GPR:$src, simm6:$imm)`.
  dag InOperandList = (ins);
  // How it is written. `$name` or `${name}` is an operand, and `$$` a dollar sign. What stands in `{ }` may be left
  // out; it is printed unless all the operands in it have their defaults. `\\{` and `\\}` are braces.
  string AsmString = "";
  // What it computes, as `[(set GPR:$dst, (add GPR:$src, simm6:$imm))]`.
  list<dag> Pattern = [];
  // What the simulator does for it, where neither `Pattern` nor a `Pat` of this one instruction says it all. It is a
  // hook without a result. Its variables are the operands (one with sub-operands is their sum, and `op_0`, `op_1`...
  // are its parts; a distance to a label is the label's address), the registers and `State`s by the names of their
  // defs, `ThisPC`, and `NextPC`, which a jump sets. It may call `load8(address)` to `load64`,
  // `store8(address, value)` to `store64`, `halt(status)` and `trap()`. Registers change when it ends.
  code Semantics = "";
  // Its bits, in the grammar of encoding.td, if they are not simply its `Inst`.
  dag Encoding = ?;
  // A list, with commas, of `$dst = $src` (the two are one register) and `@earlyclobber $dst` (it is written before
  // the inputs are read).
  string Constraints = "";
  // The registers that it writes without naming them.
  list<Register> Defs = [];
  // The registers that it reads without naming them.
  list<Register> Uses = [];
  // When it exists.
  list<Predicate> Predicates = [];
  // An instruction with the same operands, in whose place the compiler uses this one wherever this one exists.
  Instruction Supersedes = ?;
  // The price of executing it, where a simple instruction costs 1.
  int Cost = 1;
  // Added to the priority of its `Pattern`.
  int AddedComplexity = 0;
  // The number of bytes of `Inst` that count, from the least significant, where that is not all of them.
  int Size = 0;

  // Whether it may jump within the function.
  bit isBranch = false;
  // Whether it jumps to a computed address.
  bit isIndirectBranch = false;
  // Whether it calls a function.
  bit isCall = false;
  // Whether it leaves the function.
  bit isReturn = false;
  // Whether it belongs to the end of a block.
  bit isTerminator = false;
  // Whether control never goes on to the next instruction.
  bit isBarrier = false;
  // Whether the next instruction is executed before this one takes effect.
  bit hasDelaySlot = false;
  // Whether it may read memory.
  bit mayLoad = false;
  // Whether it may write memory.
  bit mayStore = false;
  // Whether it does something that neither its operands nor these flags tell.
  bit hasSideEffects = false;
  // Whether its first two inputs may change places.
  bit isCommutable = false;
  // Whether executing it again is better than spilling its result.
  bit isReMaterializable = false;
  // Whether it only copies its input register to its output.
  bit isMoveReg = false;
  // Whether it has no bits, and is replaced before the code is emitted.
  bit isPseudo = false;
  // Whether only the compiler uses it, because another instruction has the same text and bits.
  bit isCodeGenOnly = false;
  // Whether the disassembler never yields it, because another instruction has the same bits.
  bit isAsmParserOnly = false;
  // Whether it is a prefix: assembly may write the next instruction on the same line.
  bit isPrefix = false;
}

// Another way to write an instruction: `InstAlias<"mv $rd, $rs", (ADDI GPR:$rd, GPR:$rs, 0)>`.
class InstAlias<string syntax, dag result, int emit = 1> {
  // How it is written.
  string AsmString = syntax;
  // What it stands for. The arguments are named operands, registers and integers.
  dag ResultInst = result;
  // 0 if it is only parsed. Otherwise it is printed too, and the highest priority wins.
  int EmitPriority = emit;
  // When it exists.
  list<Predicate> Predicates = [];
}

// Another name for a mnemonic, which the assembler takes.
class MnemonicAlias<string from, string to> {
  // The other name.
  string FromMnemonic = from;
  // The mnemonic that it stands for.
  string ToMnemonic = to;
}
