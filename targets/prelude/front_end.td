// How clang is asked to compile C for a description that names no triple.

// A triple that can stand in for a CPU which clang has never heard of.
class StandInTriple<string triple, int width, list<string> macros> {
  // The triple.
  string Triple = triple;
  // The width of its pointers, in bits.
  int PointerWidth = width;
  // Whether the most significant byte comes first.
  bit isBigEndian = false;
  // The macros that would tell a program that it is on that other CPU. They are undefined.
  list<string> Macros = macros;
  // Whether clang expects a variable argument of two words at an address that is a multiple of its size, and a larger one
  // behind a pointer. Such a triple fits only a convention that passes them so.
  bit alignsDoublewords = false;
  // Whether clang expects a `byval` structure among the variable arguments behind a pointer. dagsmith then passes it so.
  bit readsStructuresByAddress = true;
}

// Among the `ClangFlags`, this replaces clang's `va_arg` by one that reads each argument where the last one ended. For
// the triple `avr`, clang passes a structure by value, but its own `va_arg` looks for the structure's address.
defvar PackedVaArgFlag = "-D__builtin_va_arg(list,...)=(*__extension__({ __builtin_va_list *__list = &(list); "#
    "char *__next = (char *)*__list; *__list = __next + sizeof(__VA_ARGS__); (__typeof__(__VA_ARGS__) *)__next; }))";

// The first that fits is taken. Those for RISC-V come first, since clang knows the attribute `interrupt` for them. For
// SPARC and VE, clang leaves variable arguments to the back end, so they fit any convention.
defvar StandInMacrosOfSPARC = ["sparc", "__sparc", "__sparc__", "__sparcv8", "__sparcv8__", "__sparcv9", "__sparcv9__",
                               "__sparc_v9__", "__sparc64__", "__arch64__"];
def StandInFor16Bits : StandInTriple<"msp430", 16, ["MSP430", "__MSP430__"]>;
let alignsDoublewords = true, readsStructuresByAddress = false in {
  def StandInForAligned32Bits : StandInTriple<"riscv32-unknown-elf", 32, ["__riscv"]>;
  def StandInForAligned64Bits : StandInTriple<"riscv64-unknown-elf", 64, ["__riscv"]>;
}
def StandInFor32Bits : StandInTriple<"sparcel-unknown-elf", 32, StandInMacrosOfSPARC>;
def StandInFor64Bits : StandInTriple<"ve-unknown-elf", 64, ["__ve", "__ve__", "__NEC__", "unix", "__unix", "__unix__"]>;
let isBigEndian = true in {
  def StandInForBigEndian32Bits : StandInTriple<"sparc-unknown-elf", 32, StandInMacrosOfSPARC>;
  def StandInForBigEndian64Bits : StandInTriple<"sparcv9-unknown-elf", 64, StandInMacrosOfSPARC>;
}
