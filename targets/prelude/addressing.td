// How code reaches what it names: code models and address spaces.

// Says that each address holds a word of 8 to 64 bits, and not a byte. Addresses, distances and the sizes of memories
// then count words everywhere: in the description, in assembly, in linker scripts and in the simulator. Only the frame
// layout and the calling conventions, which are about C's values, still count bytes.
class WordAddressing<int width, int codeWidth = width> {
  // The bits at each address of data.
  int DataWidth = width;
  // The bits at each address of code. If that is another number, no `Memory` can have both code and data.
  int CodeWidth = codeWidth;
}

// A code model, which limits where code and data may lie. The model "small" needs no record, and any other that the
// description leaves out is an error. A symbol is far if the model puts it out of the usual reach, and a pattern tests
// that with `isFar()`.
class CodeModelInfo<string name, list<SubtargetFeature> features = []> {
  // "tiny", "small", "kernel", "medium" or "large".
  string Name = name;
  // The features that every function has under this model, for patterns to test.
  list<SubtargetFeature> Features = features;
  // A variable of more bytes than this is far, unless the module gives another threshold. If this is unset, no variable
  // is far.
  int FarDataThreshold = ?;
  // Whether functions, with their constants and tables, are far.
  bit hasFarCode = false;
  // Whether symbols are addressed relative to the program counter, even in code for fixed addresses. A weak symbol that
  // may be undefined is then not `isDSOLocal()`.
  bit isRelative = false;
  // Whether every global is reached through a word that holds its address, so that none is `isDSOLocal()`.
  bit isIndirect = false;
}

// Puts far code and data into `.ltext`, `.ldata`, `.lrodata` and `.lbss`, which the linker places beyond all other
// sections.
class FarSections<int flag> {
  // The bit of `sh_flags` that marks them. Assembly writes it as the letter `l`.
  int Flag = flag;
}

// A range of the IR's address spaces. If a description has no such record, every address space refers to the same
// memory. Otherwise an address space is an error unless it is 0 or is listed. If the description defines a node
// "address_space.N", patterns see each address in space N wrapped in that node.
class AddressSpaceInfo<int first, int last = first> {
  // The number of the first address space.
  int First = first;
  // The number of the last one.
  int Last = last;
  // The width of their pointers in a module without a data layout, if it is not the usual one.
  int Width = 0;
  // Whether a narrow pointer is sign-extended rather than zero-extended.
  bit isSigned = false;
  // The prefix that inline assembly writes before a memory operand. The operand's base is then an offset within the
  // space.
  string AsmPrefix = "";
  // If this is not empty, the space is the memory that holds the code, and its constants go into this section. Only
  // patterns whose fragments say `InAddressSpace` can reach it.
  string ProgramSection = "";
}
