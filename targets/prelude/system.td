// The computer around a CPU that has no operating system: what `link` and `sim` need to know.

// A range of addresses that has memory. Code, constants and variables each go into the first memory that can hold them.
// The heap follows the variables, and the stack starts at the end of their memory.
class Memory<int origin, int size> {
  // The first address.
  int Origin = origin;
  // The number of addresses: of bytes, or under `WordAddressing` of words.
  int Size = size;
  // Whether instructions can be fetched from it.
  bit hasCode = true;
  // Whether loads can read it. If not, it has an address space of its own, and may overlap other memories.
  bit hasData = true;
  // Whether stores can change it.
  bit isWritable = true;
}

class ROM<int origin, int size> : Memory<origin, size> { let isWritable = false; }
class RAM<int origin, int size> : Memory<origin, size> { let hasCode = false; }

// Puts a section, such as a table of vectors, at a fixed address.
class Placement<string section, int address> {
  // The name of the section.
  string Section = section;
  // Where it goes.
  int Address = address;
}

// Routines in assembly, which take the place of the runtime's or serve the description's own sequences. A program's own
// definition of a symbol comes first. Give each routine a section of its own, so that it is linked only if it is used.
class RuntimeAssembly<code text> {
  // The assembly.
  code Code = text;
}



// How a program starts, prints and ends. A description has at most one.
class System {
  // Assembly that defines `_start` in the section `.init`, which comes first in the memory for code. It must set the
  // stack pointer to `__stack_top` and call `__start`, which prepares the variables and calls `main`.
  code Startup = "";
  // Flags that `dagsmith cc` passes to clang, in addition to the first of the target's `Triples`.
  list<string> ClangFlags = [];
  // The address of a pointer to the first instruction. By default, execution starts at the origin of the code.
  int ResetVector = ?;
  // The low byte of what is stored at this address is printed. Programs know it as `__console_port`.
  int ConsolePort = ?;
  // A store to this address ends the program, with the stored value as its exit status. Programs know it as
  // `__exit_port`.
  int ExitPort = ?;
  // The program counter, if instructions can name it. It reads as the address of the next instruction.
  Register ProgramCounter = ?;
  // Whether a load or a store faults unless its address is a multiple of its size, or of the size of a pointer.
  bit needsAlignment = false;
  // For a CPU whose data memory can neither be loaded nor read the code's: the first values of all constants and
  // variables are stored after the code. `Startup` copies them from `__rodata_load` to `__rodata_start`, up to `__data_end`.
  bit StartupCopiesData = false;
}
