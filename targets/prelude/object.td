// How addresses get into bits: modifiers, fixups, relocations, and the long forms of instructions.

// What object files are like. A description has at most one, and needs none if the defaults suit it.
class ObjectFormat {
  // Whether programs run under an operating system, whose dynamic linker may replace a global symbol.
  bit isHosted = false;
  // The OS/ABI byte of the ELF header.
  int OSABI = 0;
  // The size of `.word`, in bytes. It defaults to that of a pointer, up to 4.
  int WordSize = 0;
  // Whether `.align` takes a number of bytes rather than a power of two.
  bit AlignsInBytes = false;
  // The column of the return address in unwind tables. It defaults to the DWARF number of the link register.
  int ReturnColumn = ?;
  // For `dagsmith run`: assembly that jumps to `CALLEE` through its slot in the global offset table.
  code Stub = "";
  // The directives of other assemblers, in lower case, that change nothing here.
  list<string> IgnoredDirectives = [];
  // The types of relocation that are only hints, which the linker may pass over.
  list<int> IgnoredRelocations = [];
}

// The section in which an ELF file says what it was built for, so that other tools know which instructions to expect.
class AttributeSection<string name, int type, string vendor> {
  // Its name.
  string Name = name;
  // Its `sh_type`.
  int Type = type;
  // Whose attributes they are.
  string Vendor = vendor;
  // The directive that gives a tag and its value in assembly, if there is one.
  string Directive = "";
}

// Says that the text of one attribute lists the extensions: a prefix, single letters, and then names after `_`. Each is
// a feature, and may end in a version such as `2p1`. Assembly that gives the attribute gets those features, and the
// assembly of a module only has the module's.
class ExtensionListAttribute<int tag, string tagName, string prefix, string moduleFlag> {
  // The tag.
  int Tag = tag;
  // What assembly may call it.
  string TagName = tagName;
  // What the text starts with.
  string Prefix = prefix;
  // The module flag in which front ends give the same text.
  string ModuleFlag = moduleFlag;
}

// Bits that are added to the `ELFFlags` of the `Target` in a file that has code for some features.
class ELFHeaderFlags<int flags, list<Predicate> predicates> {
  // The bits.
  int Bits = flags;
  // When they are set.
  list<Predicate> Predicates = predicates;
}

// An entry of the `AttributeSection`, with a number or a text. Texts with one tag are joined, in order.
class BuildAttribute<int tag, string text = ""> {
  // What it is about.
  int Tag = tag;
  // Its value, if that is text.
  string Text = text;
  // Its value otherwise.
  int Number = 0;
  // The file has it if some code in it is for these.
  list<Predicate> Predicates = [];
}

// An instruction that pads code. Without any, the padding is zeros.
class Nop<list<int> bytes> {
  // Its bytes, in the order of their addresses.
  list<int> Bytes = bytes;
  // When it exists.
  list<Predicate> Predicates = [];
}

// What a modified symbol stands for.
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
// The symbol labels another instruction, and stands for what that one's relocation computed.
def RefPartner : Referent;

// What to take of a symbol. In a pattern's result it is an operator: `(LUI (Hi $address))`.
class Modifier<string syntax, Referent referent = RefAddress> {
  // How it is written: as a function, `%hi($)`, or as a suffix, `$@PLT`.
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
  // Whether the part makes up for the bits below it being extended with their sign.
  bit isRounded = false;
  // The number of signed bits that the whole value must fit in, or 0 for any.
  int Reach = 0;
}

// A field that can hold an address. An operand of a `bits<N> Inst` gets one by itself; declare your own for an
// `Encoding`, or to give it a `Relocation`, and then name it in a field `Fixup Fixup` of the `Operand`.
class Fixup<int size, string range = "either"> {
  // The size in bytes of the word that holds the field.
  int Size = size;
  // The value. It stays unset, for `Word` to refer to.
  bits<64> Value;
  // Where the bits go, as in `let Word{9-0} = Value{10-1}`. By default the value fills the word.
  bits<64> Word;
  // The values that fit: "signed", "unsigned", "either", or "wrapping", which drops the bits above the field.
  string Range = range;
  // Whether it holds the distance from its own word.
  bit isPCRel = false;
  // Whether that distance counts from the end of the instruction instead.
  bit isFromEnd = false;
  // Whether the instruction takes a longer form unless the assembler knows that the value fits.
  bit isShort = false;
  // Whether `.byte`, `.short`, `.long` or `.quad` uses it.
  bit isData = false;
  // Added to the value before anything else.
  int Bias = 0;
  // In a field of two parts, the lowest bit of the upper one, which makes up for the sign of the lower.
  int CarryBit = 0;
}

// The ELF relocation that leaves a fixup to the linker. On a bare machine, a fixup without any gets private numbers,
// which `dagsmith link` understands.
class Relocation<int type, Fixup fixup, Modifier modifier = ?> {
  // Its number in object files. Several records may have the same, if the linker treats them alike.
  int Type = type;
  // The field.
  Fixup Fixup = fixup;
  // The modifier on the symbol, if any.
  Modifier Modifier = modifier;
  // The instructions that it is used in, if not in all.
  list<Instruction> OnlyIn = [];
}

// In a `Relaxation`, the address after the replacement.
def past_end;

// What replaces an instruction whose longest encoding does not reach its label:
// `Relaxation<(BEQ $a, $b, $label), [(BNE $a, $b, past_end), (JMP $label)]>`. The last instruction of a replacement
// may be relaxed in turn.
class Relaxation<dag from, list<dag> to> {
  // The instruction, with a name, a register or a number for each flat operand.
  dag From = from;
  // The instructions that replace it. An operand may be `(MODIFIER $name)`.
  list<dag> To = to;
  // Whether it is also used when only the linker will know the distance.
  bit WhenUnknown = false;
}
