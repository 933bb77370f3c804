// A board apart from its CPU, its devices, and how the CPU takes their interrupts. The hooks here are written like
// `Semantics`.

// Replaces what the description of a CPU says about the computer around it. Write it in a file that includes the
// CPU's. A field that is left unset keeps what the CPU, or an earlier board, says.
class SystemBoard {
  // The only memories, in the order in which the linker tries them.
  list<Memory> Memories = ?;
  // The only devices. By default, every def of `MappedDevice` is there.
  list<MappedDevice> Devices = ?;
  // The only sections at fixed addresses.
  list<Placement> Placements = ?;
  // As in `System`.
  code Startup = ?;
  // More flags for clang, after those of the `System`.
  list<string> ClangFlags = [];
  // As in `System`.
  int ResetVector = ?;
  // As in `System`.
  int ConsolePort = ?;
  // As in `System`.
  int ExitPort = ?;
}

// How the CPU takes an interrupt, which it does between two instructions. A description has at most one.
class InterruptEntry {
  // Returns the number of the line to serve now, or -1. `interruptLines()` has a bit for each line that a device raises.
  code Select = "";
  // Enters the handler for `Line`. `NextPC` starts as the address to return to, and is assigned that of the handler.
  code Enter = "";
  // How many cycles that takes.
  int Cycles = 0;
  // Returns whether the CPU's state keeps it from executing, as a bit for low power does.
  code Sleeps = "";
  // Returns whether a `wait()` ends even though no interrupt is taken. By default it ends when any line is raised.
  code Wakes = "";
}

// How the CPU enters a handler in place of stopping with a fault. The instruction has then written no register.
class ExceptionEntry<string fault, code enter> {
  // One of "raise", "trap", "division", "illegal", "fetch", "load", "store", "misaligned load" and "misaligned store".
  string Fault = fault;
  // Assigns the handler's address to `NextPC`, or calls `trap()` to let the fault stop the program. `ThisPC` is the
  // instruction's address, or that of the branch before it if `InDelaySlot`. `Value` is the address of a failed access,
  // or the argument of `raise`.
  code Enter = enter;
}

// How many cycles some instructions take in the simulator, if not their `Cost`. The last def that names one counts.
class InstructionTiming<list<Instruction> instructions, code cycles> {
  // The instructions.
  list<Instruction> Instructions = instructions;
  // Returns the number. It sees the operands and the registers as they are before the instruction.
  code Cycles = cycles;
}

// The registers in the order in which gdb expects them from `sim --gdb`. By default they are those of the stack
// pointer's class, by their numbers, and then the program counter.
class GDBRegisters<list<string> names, int width = 0> {
  // Each is the name of a register in assembly, "pc" for the program counter, or "" for one that the CPU lacks.
  list<string> Names = names;
  // The width that gdb takes each to have, or 0 for that of a pointer.
  int Bits = width;
}
