// How addresses get into bits: modifiers, fixups, relocations, and the long forms of instructions.

class Modifier;

// A directive that sets bits in the `st_other` of the symbols that it names.
class SymbolMark<string directive, int value> {
  // Its name, in lower case.
  string Directive = directive;
  // The bits. The lowest two are the visibility.
  int Bits = value;
  // Whether the compiler gives it to each function that takes or returns a scalable vector.
  bit MarksScalableCalls = false;
}

// The properties of the target's object files. A description has at most one such record, and needs none if the
// defaults suit it.
class ObjectFormat {
  // Whether programs run under an operating system, whose dynamic linker may replace a global symbol.
  bit isHosted = false;
  // The OS/ABI byte of the ELF header.
  int OSABI = 0;
  // The size of `.word`, in bytes. It defaults to that of a pointer, up to 4. Where memory counts words, `.word` is one.
  int WordSize = 0;
  // Whether `.align` takes a number of bytes rather than a power of two.
  bit AlignsInBytes = false;
  // The column of the return address in unwind tables. It defaults to the DWARF number of the link register.
  int ReturnColumn = ?;
  // For `dagsmith run`: assembly that jumps to `CALLEE` through its slot in the global offset table.
  code Stub = "";
  // Directives of other assemblers, in lower case, that the assembler accepts and ignores.
  list<string> IgnoredDirectives = [];
  // Whether other assemblers take a distance between labels in `.uleb128`. If not, the exception tables in assembly use words.
  bit TakesDistancesInLEB128 = true;
  // The further directives that say something of a symbol.
  list<SymbolMark> SymbolMarks = [];
  // The name of a local symbol at the start of each section of code, if a linker must be told so where code is.
  string CodeMark = "";
  // The types of relocation that are only hints, which the linker may ignore.
  list<int> IgnoredRelocations = [];
  // If a pointer to code counts words, the modifier that makes one in data. Its `Shift` says how large a word is.
  Modifier CodePointer = ?;
  // Symbols that every compiled object refers to, so that another linker fetches the start-up code that defines them.
  list<string> RequiredSymbols = [];
  // If this is not empty, constructors and destructors go into `.ctors` and `.dtors`, and their objects refer to these.
  list<string> CtorsRunners = [];
}

// The section in which an ELF file says what it was built for, so that other tools know which instructions to expect.
class AttributeSection<string name, int type, string vendor> {
  // Its name.
  string Name = name;
  // Its `sh_type`.
  int Type = type;
  // The name of the vendor that defines the attributes.
  string Vendor = vendor;
  // The directive that gives a tag and its value in assembly, if there is one.
  string Directive = "";
}

// Says that one build attribute lists the instruction set's extensions, as RISC-V's "rv64imac_zicsr" does. Its text has
// a prefix, then single letters, and then longer names that each follow a `_`. Each extension is a feature, and may end
// in a version such as `2p1`. An assembly file that sets the attribute gets those features, and a module's own assembly
// gets only the module's features.
class ExtensionListAttribute<int tag, string tagName, string prefix, string moduleFlag> {
  // The tag.
  int Tag = tag;
  // The name by which assembly may refer to the tag.
  string TagName = tagName;
  // What the text starts with.
  string Prefix = prefix;
  // The module flag in which front ends give the same text.
  string ModuleFlag = moduleFlag;
  // The extensions that assembly leaves out, because they are parts of others and older assemblers reject them.
  list<string> Implied = [];
}

// Bits that are added to the `ELFFlags` of the `Target` in a file that has code for certain features.
class ELFHeaderFlags<int flags, list<Predicate> predicates> {
  // The bits.
  int Bits = flags;
  // The bits are set where these predicates hold.
  list<Predicate> Predicates = predicates;
}

// An entry of the `AttributeSection`, with a number or a text. Texts with one tag are joined, in order.
class BuildAttribute<int tag, string text = ""> {
  // The tag, which says which attribute this is.
  int Tag = tag;
  // Its value, if that is text.
  string Text = text;
  // Its value, if that is a number.
  int Number = 0;
  // A file has the attribute if these predicates hold for any code in it.
  list<Predicate> Predicates = [];
}

// An instruction that pads code. Without any, the padding is zeros.
class Nop<list<int> bytes> {
  // Its bytes, or under `WordAddressing` its words, in the order of their addresses.
  list<int> Bytes = bytes;
  // The instruction can be used only where these predicates hold.
  list<Predicate> Predicates = [];
}

// The value that a symbol stands for under a `Modifier`: its address, its slot in the global offset table, and so on.
class Referent;
// The symbol's address.
def RefAddress : Referent;
// The function, or a stub that jumps to it.
def RefCallee : Referent;
// The slot of the global offset table that holds the address.
def RefAddressSlot : Referent;
// The distance of that slot from the global offset table.
def RefSlotOffset : Referent;
// The distance from the global offset table.
def RefTableOffset : Referent;
// The distance from the thread pointer.
def RefThreadOffset : Referent;
// The slot that holds the distance from the thread pointer.
def RefThreadOffsetSlot : Referent;
// The two slots that hold the module's number and the offset in its thread-local block.
def RefThreadIndexSlots : Referent;
// The same two slots, for the start of the block.
def RefModuleIndexSlots : Referent;
// The offset in the module's thread-local block.
def RefModuleOffset : Referent;
// The two slots that hold a function and its argument. The function gives the distance from the thread pointer.
def RefThreadDescriptor : Referent;
// The symbol labels another instruction, and stands for the value that this instruction's relocation computed, as in
// RISC-V's `%pcrel_lo`.
def RefPartner : Referent;

// A relocation operator such as `%hi` or `@PLT`, which says which value, or which part of it, a symbol stands for. In a
// pattern's result it is applied like this: `(LUI (Hi $address))`.
class Modifier<string syntax, Referent referent = RefAddress> {
  // How it is written: as a function, `%hi($)`, as one of the signs `<$`, `>$` and `^$`, as a word between colons,
  // `:lo12:$`, or as a suffix, `$@PLT`.
  string Syntax = syntax;
  // What the symbol stands for.
  Referent Referent = referent;
  // Whether the address of the field is subtracted.
  bit isPCRel = false;
  // The lowest bit of the part that is taken.
  int Shift = 0;
  // The number of bits in the part, or 0 for all the rest.
  int Width = 0;
  // Whether the part is extended with its sign.
  bit isSigned = false;
  // Whether the part is rounded to compensate for the lower bits being sign-extended when they are added to it.
  bit isRounded = false;
  // The number of signed bits that the whole value must fit in, or 0 for any.
  int Reach = 0;
  // Whether the part is taken of the value's negative, as in `lo8(-($))`.
  bit isNegated = false;
  // The modifier that a pattern applies in place of this one to the address of a function or a label.
  Modifier ForCode = ?;
}

// A field of an instruction or of data that can hold an address. An operand in a `bits<N> Inst` gets one automatically.
// Declare your own for an `Encoding`. To give an operand a `Relocation`, declare one too, and name it in the `Fixup`
// field of the `Operand`.
class Fixup<int size, string range = "either"> {
  // The size in bytes, or under `WordAddressing` in words of code, of what holds the field. With 0, its relocation only
  // marks the place.
  int Size = size;
  // The value. It stays unset, for `Word` to refer to.
  bits<64> Value;
  // Where the bits go, as in `let Word{9-0} = Value{10-1}`. By default the value fills the word.
  bits<64> Word;
  // The values that fit: "signed", "unsigned", "either", or "wrapping", which drops the bits above the field.
  string Range = range;
  // Whether the field holds a distance, which is measured from the word that contains the field.
  bit isPCRel = false;
  // If this is not 0, the distance is between pages: so many low bits of both addresses are cleared first.
  int PageBits = 0;
  // Whether that distance counts from the end of the instruction instead.
  bit isFromEnd = false;
  // Whether the instruction takes a longer form unless the assembler knows that the value fits.
  bit isShort = false;
  // Whether `.byte`, `.short`, `.long` or `.quad` uses it.
  bit isData = false;
  // Added to the value before anything else.
  int Bias = 0;
  // If the field has two parts and the lower one is sign-extended, this is the lowest bit of the upper part, which is
  // adjusted to compensate.
  int CarryBit = 0;
}

// The ELF relocation that leaves a fixup to the linker. On a bare machine, a fixup without such a record gets private
// relocation numbers, which `dagsmith link` understands.
class Relocation<int type, Fixup fixup, Modifier modifier = ?> {
  // Its number in object files. Several records may have the same, if the linker treats them alike.
  int Type = type;
  // The field.
  Fixup Fixup = fixup;
  // The modifier on the symbol, if any.
  Modifier Modifier = modifier;
  // The instructions that it is used in, if not in all.
  list<Instruction> OnlyIn = [];
  // 1 if the linker adds the value to the field, or -1 if it subtracts it. Such a pair, on a fixup of data, gives the
  // distance between any two symbols.
  int Accumulates = 0;
}

// In a `Relaxation`, the address after the replacement.
def past_end;

// Branch relaxation: the instructions that replace one whose longest encoding does not reach its label, as in
// `Relaxation<(BEQ $a, $b, $label), [(BNE $a, $b, past_end), (JMP $label)]>`. One instruction of a replacement may be
// relaxed in turn.
class Relaxation<dag from, list<dag> to> {
  // The instruction, with a name, a register or a number for each flat operand.
  dag From = from;
  // The instructions that replace it. An operand may be `(MODIFIER $name)`.
  list<dag> To = to;
  // Whether it is also used when only the linker will know the distance.
  bit WhenUnknown = false;
  // Whether the replacement overwrites the frame layout's `ScratchRegister`. Only the compiler's own instructions are then
  // replaced, and a function that needs it keeps no value in that register.
  bit UsesScratchRegister = false;
  // Whether the compiler puts the replacement into the assembly that it prints, because other assemblers would not.
  bit IsWrittenOut = false;
}
