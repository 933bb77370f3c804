// How code reaches what it names: code models and address spaces.

// A limit on where code and data lie, as `-mcmodel` names it. The model "small" needs no record, and any other that the
// description leaves out is an error. A pattern asks `isFar()` of a symbol that the model puts out of the usual reach.
class CodeModelInfo<string name, list<SubtargetFeature> features = []> {
  // "tiny", "small", "kernel", "medium" or "large".
  string Name = name;
  // The features that every function then has, for patterns to ask about.
  list<SubtargetFeature> Features = features;
  // A variable of more bytes than this is far, unless the module gives another threshold. If it is unset, none is.
  int FarDataThreshold = ?;
  // Whether functions, with their constants and tables, are far.
  bit hasFarCode = false;
  // Whether even code for fixed addresses reaches symbols by their distance. A weak symbol that may be missing is then not `isDSOLocal()`.
  bit isRelative = false;
  // Whether every global is reached through a word that holds its address, so that none is `isDSOLocal()`.
  bit isIndirect = false;
}

// What is far goes into `.ltext`, `.ldata`, `.lrodata` and `.lbss`, which the linker puts beyond all other sections.
class FarSections<int flag> {
  // The bit of `sh_flags` that marks them. Assembly writes it as the letter `l`.
  int Flag = flag;
}

// Address spaces of the IR. A description without any such record has one memory, which all of them name. In one
// that has some, an address space is an error unless it is 0 or is listed. Patterns see an address in space N inside
// the node "address_space.N", if there is one.
class AddressSpaceInfo<int first, int last = first> {
  // The first number.
  int First = first;
  // The last.
  int Last = last;
  // The width of their pointers in a module without a data layout, if it is not the usual one.
  int Width = 0;
  // Whether a narrow pointer widens by its sign.
  bit isSigned = false;
  // What inline assembly writes before an operand in memory. Its base is then an offset within the space.
  string AsmPrefix = "";
}
