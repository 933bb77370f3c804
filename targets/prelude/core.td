// The machine itself: its features, registers, operands and instructions.

//===--- The target ---===//

// The CPU as a whole. A description has exactly one.
class Target {
  // The name in messages. It defaults to the name of the record.
  string Name = "";
  // The triples of the modules that are meant for this target. `dagsmith cc` passes the first to clang. Without any,
  // it takes a `StandInTriple` that fits.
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
  // If this is not empty, `dagsmith cc` gives clang only the processors whose names start so as `-march=`, and the
  // others as `-mcpu=`.
  string ArchitecturePrefix = "";
  // Macros that `dagsmith cc` defines, each as `NAME=TEXT`. One can stand in for a builtin that clang translates wrongly.
  list<string> FrontEndMacros = [];
  // What starts a comment in assembly.
  string CommentString = "#";
  // What separates two statements on one line of assembly.
  string SeparatorString = ";";
  // The prefix of a register's name in assembly, such as `%`.
  string RegisterPrefix = "";
  // What may start a hexadecimal number in assembly besides `0x`, such as `$`.
  string HexPrefix = "";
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
  // The features that the CPU has.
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

// An ABI, which the module flag `target-abi` or an option chooses. It is a feature, so predicates can test for it. The
// default is the first ABI whose `Needs` are met.
class TargetABI<string name, list<SubtargetFeature> needs = []> : SubtargetFeature<name, "The ABI "#name> {
  // The features that every function must have to use this ABI.
  list<SubtargetFeature> Needs = needs;
}

// CPUs that can be named like a `Processor`, but that `target list` does not show and that are never the default. If a
// function names an unknown CPU and lists its features, they are added to the CPU `generic`, which may be of either
// class.
class UnlistedProcessors<list<string> names, list<SubtargetFeature> features> {
  // The names of the CPUs.
  list<string> Names = names;
  // The features that these CPUs have.
  list<SubtargetFeature> Features = features;
}

// Features that front ends name but that the description does not define as a `SubtargetFeature`. Use one of the
// subclasses. If a description has any such record, an unknown feature or CPU is an error; otherwise it is ignored.
class ForeignFeatures<list<string> names, bit canBeOn, bit canBeOff> {
  // The names of the features. A name that ends in `*` matches every unlisted name with that prefix.
  list<string> Names = names;
  // Whether `+name` is accepted.
  bit CanBeOn = canBeOn;
  // Whether `-name` is accepted.
  bit CanBeOff = canBeOff;
  // The features that `+name` turns on.
  list<SubtargetFeature> Implies = [];
  // The features that `-name` turns off, unless the same feature string has turned them on.
  list<SubtargetFeature> NeededBy = [];
}

// Features that ask for a protection. Turning one on is an error in any description that does not define it, even in one
// that ignores other unknown features.
class ProtectiveFeatures<list<string> starts> {
  // How their names start.
  list<string> Starts = starts;
}
def UsualProtectiveFeatures
    : ProtectiveFeatures<["retpoline", "harden-", "lvi-", "seses", "reserve-", "call-saved-", "execute-only", "tagged-globals"]>;

// Extensions that the description does not use, and tuning flags. They change nothing except the features that they
// imply.
class UnusedFeatures<list<string> names, list<SubtargetFeature> implies = []> : ForeignFeatures<names, true, true> {
  let Implies = implies;
}
// Features that the description always uses. Turning one off is an error.
class InherentFeatures<list<string> names> : ForeignFeatures<names, true, false>;
// Features that would change the code in a way that the description does not implement. Turning one on is an error.
class UnsupportedFeatures<list<string> names> : ForeignFeatures<names, false, true>;

// Changes the features of a function that has a string attribute. These records apply in order.
class FeaturesByAttribute<string attribute, list<SubtargetFeature> on, list<SubtargetFeature> off = []> {
  // The key of the attribute.
  string Attribute = attribute;
  // If this is not empty, the record applies only when the attribute has one of these values.
  list<string> Values = [];
  // If this is set, the record applies only when the attribute's value is a number up to this one.
  int AtMost = ?;
  // The features to turn on.
  list<SubtargetFeature> On = on;
  // The features to turn off.
  list<SubtargetFeature> Off = off;
  // The record applies only to a function for which these predicates hold.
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

// Identifies a sub-register by its size and position within a larger register.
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
  // The index of each of the `SubRegs`, in the same order.
  list<SubRegIndex> SubRegIndices = [];
  // Earlier registers that a write to this one changes.
  list<Register> Aliases = [];
  // The first item is the register's number in unwind and debug tables. A register without one uses the number of one
  // of its sub-registers or super-registers.
  list<int> DwarfNumbers = [];
  // Whether it always reads as zero, whatever is written to it.
  bit isConstant = false;
  // If the first item is not 0, instructions that name the register tend to be longer. The allocator then keeps the
  // other registers for the values that are named most often.
  list<int> CostPerUse = [0];
  // The register exists only where these predicates hold.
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

// The base class of everything that can be the type of an operand in `ins` and `outs`.
class DAGOperand;

// Registers that can stand in for one another. The members are an ordered set: a register, a class, a list,
// `(add SET...)`, `(sub SET, SET...)`, `(and SET, SET)`, `(sequence "R%u", FIRST, LAST, STEP?)`,
// `(shl SET, N)`, `(trunc SET, N)`, `(rotl SET, N)` or `(decimate SET, N)`.
class RegisterClass<string namespace, list<ValueType> types, int alignment, dag members> : DAGOperand {
  // Not used. It is here so that a class reads as it does in LLVM.
  string Namespace = namespace;
  // The types of the values that these registers hold, which makes those types legal. A class without types only gives
  // narrower names to wider registers. A class of `untyped` holds only values that pass between the instructions of one
  // pattern.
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
  // The class's types are legal only where these predicates hold and its registers exist.
  list<Predicate> Predicates = [];
  // A pattern may emit an instruction with an operand of this class only where these predicates hold. They do not
  // restrict the assembler.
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

// How an operand is written in assembly. A `PrintMethod` or a `ParserMethod` names a record of this class. The parser
// accepts every template, and the printer uses the first that loses no information. `$0`, `$1`... or their names in
// `MIOperandInfo` stand for the sub-operands, and `$0` for the value of an operand that has none. The rest of the
// notation is that of `AsmString`.
class OperandSyntax<list<string> templates> {
  // The ways to write the operand.
  list<string> Templates = templates;
}

// A `RenderMethod` names a record of this class. It has no fields, because parsed values become operands unchanged.
class OperandRenderer;
def addImmOperands : OperandRenderer;
def addRegOperands : OperandRenderer;

// The values that an immediate can take. Every `Operand` has these fields, and a `DecoderMethod` or an `EncoderMethod`
// may name a separate record of this class.
class ImmediateRange<int width = 0, bit signed = false, int shift = 0> {
  // The number of bits in the value, including the `Shift` low zeros. If it is 0, the range comes from the record that
  // a method names, or else from the bits that instructions have for the operand, or else from the operand's type.
  int Width = width;
  // Whether the value is signed.
  bit isSigned = signed;
  // Whether assembly may write a negative value as the unsigned number with the same `Width` bits, or the reverse.
  bit isWrapping = false;
  // The number of low bits that are zero.
  int Shift = shift;
  // Whether the value must not be zero.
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
  // For a PC-relative operand, the address that the distance is measured from, in bytes after the start of the
  // instruction.
  int PCOffset = 0;
  // How a symbol's value is put into the operand's bits of `Inst`. By default this follows from where those bits are.
  Fixup Fixup = ?;
  // The ways to write it, as in `OperandSyntax`, if it has no `PrintMethod`.
  list<string> Syntax = [];
  // For an operand that is written as a keyword, the spellings of the values 0, 1, 2 and so on. `|` separates synonyms,
  // of which the first is printed. The spelling `?` marks a value that does not exist.
  list<string> Names = [];
  // The only values that the operand can take. A value is encoded as its position in this list.
  list<int> Values = [];
  // The value when assembly leaves the operand out.
  int Default = 0;
  // Whether it is printed in hexadecimal, without a sign.
  bit isHex = false;
  // The name of an `OperandSyntax`.
  string PrintMethod = "";
  // The name of an `OperandLayout` or an `ImmediateRange`.
  string EncoderMethod = "";
  // The name of an `OperandLayout` or an `ImmediateRange`. Setting either this or `EncoderMethod` is enough for both
  // encoding and decoding.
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

// An immediate whose field stands for its value by a rule, as the fields for bit masks and for small floats do. Both
// hooks run on each `Field` when the description is loaded. If several fields have one value, the lowest is its encoding.
// With a floating-point `type`, the value is the number's bits, assembly writes it in decimal, and a pattern matches
// a floating-point constant.
class TabulatedImm<ValueType type, int fieldBits, code meaning, code valid = [{ return true; }]> : Operand<type> {
  // The width of the field, at most 16.
  int FieldBits = fieldBits;
  // A hook that returns the value of a valid `Field`. Only the bits that `type` has count.
  code Meaning = meaning;
  // A hook that says whether `Field` stands for a value.
  code Valid = valid;
}

// A register operand that has a syntax of its own, or that may be absent.
class RegisterOperand<RegisterClass registers, string printMethod = ""> : DAGOperand {
  // The registers that it takes.
  RegisterClass RegClass = registers;
  // If set, the operand may be `zero_reg`, which is encoded as this number.
  int AbsentEncoding = ?;
  // If this is not empty, what assembly writes in place of each register's name, in the order of their `HWEncoding`:
  // `v0.4s`, or `{ v0, v1 }` for a list that starts there. `|` separates synonyms, of which the first is printed.
  list<string> Spellings = [];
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
  // The operands that the instruction writes, as in `(outs GPR:$dst)`.
  dag OutOperandList = (outs);
  // The operands that it reads, as in `(ins GPR:$src, simm6:$imm)`.
  dag InOperandList = (ins);
  // The instruction's assembly syntax. `$name` or `${name}` is an operand, and `$$` is a dollar sign. Text in `{ }` is
  // optional, and is printed unless all the operands in it have their defaults. `\\{` and `\\}` are literal braces.
  string AsmString = "";
  // What it computes, as `[(set GPR:$dst, (add GPR:$src, simm6:$imm))]`.
  list<dag> Pattern = [];
  // What the simulator does for the instruction, if neither its `Pattern` nor a `Pat` of this one instruction says
  // everything. It is a hook that returns nothing. Its variables are the operands, the registers and `State`s under the
  // names of their defs, `ThisPC`, and `NextPC`, which a jump assigns to. An operand `op` with sub-operands is their
  // sum, and `op_0`, `op_1`... are the sub-operands. A PC-relative operand is the address of its label. The hook may
  // call `load8(address)` to `load64`, `store8(address, value)` to `store64`, `halt(status)` and `trap()`. Registers
  // are written when it ends.
  code Semantics = "";
  // Its bits, in the grammar of encoding.td, if they are not simply its `Inst`.
  dag Encoding = ?;
  // A comma-separated list of constraints. `$dst = $src` ties two operands to one register. `@earlyclobber $dst` says
  // that the output is written before the inputs are read, so it cannot share a register with them. `$b follows $a`
  // makes a list of registers: `$b` is the member of its class whose encoding is one more than that of `$a`, or 0 after
  // the last. It needs neither bits nor a place in the text.
  string Constraints = "";
  // The registers that the instruction writes implicitly.
  list<Register> Defs = [];
  // The registers that it reads implicitly.
  list<Register> Uses = [];
  // The instruction exists only where these predicates hold.
  list<Predicate> Predicates = [];
  // Another instruction with the same operands. Wherever this instruction exists, the compiler uses it in place of that
  // one.
  Instruction Supersedes = ?;
  // The cost of executing the instruction, where a simple one costs 1.
  int Cost = 1;
  // Added to the priority of its `Pattern`.
  int AddedComplexity = 0;
  // The number of bytes, or words, of `Inst` that are emitted, starting from the least significant, if that is not all of them.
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
  // Whether the compiler must keep it out of delay slots, as a load whose result comes late must be.
  bit isBarredFromDelaySlot = false;
  // Whether it may skip the next instruction. With a jump after it, it is a conditional branch.
  bit maySkipNext = false;
  // Whether it may read memory.
  bit mayLoad = false;
  // Whether it may write memory.
  bit mayStore = false;
  // Whether it has an effect that neither its operands nor these flags describe.
  bit hasSideEffects = false;
  // Whether its first two inputs may change places.
  bit isCommutable = false;
  // Whether executing it again is better than spilling its result.
  bit isReMaterializable = false;
  // Whether it makes a constant from immediates alone, which a pattern in a loop should take from before the loop.
  bit isHoisted = false;
  // Whether it has a shorter encoding when its output is the register of its first input. The allocator then tries for that.
  bit isShorterInPlace = false;
  // Whether it only copies its input register to its output.
  bit isMoveReg = false;
  // Whether it only puts the carry into its output, or only takes it from its input, which it may destroy. Where the one
  // follows the other and the flags have not changed in between, the compiler drops both.
  bit savesCarry = false;
  bit restoresCarry = false;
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
  // The alias exists only where these predicates hold.
  list<Predicate> Predicates = [];
}

// An alias in which immediates are written differently from how the instruction holds them, as a shift may be for an
// instruction that moves a field of bits. `result` gives each such immediate a name, and the kind that it is written as.
// The hooks see the immediates under those names. It is printed only if the text would give the same instruction back.
// A register may be written as a part of the one that the instruction names.
class ComputedAlias<string syntax, dag result, dag assembled, dag printed, int emit = 1> : InstAlias<syntax, result, emit> {
  // Hooks that give the instruction's operands from what is written: `(ins "return -count & 31;":$count)`.
  dag Assembled = assembled;
  // Hooks that give what is written from the instruction's operands.
  dag Printed = printed;
  // If this is not empty, a hook that must hold of what is written.
  code When = "";
}

// Another name for a mnemonic, which the assembler takes.
class MnemonicAlias<string from, string to> {
  // The other name.
  string FromMnemonic = from;
  // The mnemonic that it stands for.
  string ToMnemonic = to;
}

// Lets assembly make an address of narrower registers than the description's, which a prefix tells the CPU.
class AddressSizePrefix<Instruction prefix, RegisterClass narrow, list<DAGOperand> operands> {
  // What the assembler puts before such an instruction.
  Instruction Prefix = prefix;
  // The registers that may stand for their wholes.
  RegisterClass RegClass = narrow;
  // The operands in which they may. All of those in one instruction must be equally wide.
  list<DAGOperand> Operands = operands;
}

// A word before a mnemonic that chooses among the instructions which are written alike.
class EncodingChoice<string word, Predicate needs> {
  // The word.
  string Word = word;
  // What must be true of the features that the instruction needs.
  Predicate Needs = needs;
}
