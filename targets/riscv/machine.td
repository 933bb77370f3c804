// For the simulator of a bare machine: the control registers, interrupts and exceptions of a CPU that has only the
// machine mode. Include it after riscv.td.
//
// A device's line is its bit in `mip`: 3 for software, 7 for the timer, 11 for the outside, and from 16 up your own.
// While `mtvec` is 0 there is no handler, and an exception stops the program with a fault.

include "float_semantics.td"

def mstatus  : State<XLen>;
def mie      : State<XLen>;
def mtvec    : State<XLen>;
def mscratch : State<XLen>;
def mepc     : State<XLen>;
def mcause   : State<XLen>;
def mtval    : State<XLen>;

def : SemanticFunctions<[{
  void illegal() { if (mtvec) raise(2); else trap(); }

  uint64_t readControl(int number) {
    switch (number) {
      case 0x001: return fcsr & 31;
      case 0x002: return fcsr >> 5;
      case 0x003: return fcsr;
      // The previous mode is always the machine's.
      case 0x300: return mstatus | 0x1800;
      case 0x304: return mie;
      case 0x305: return mtvec;
      case 0x340: return mscratch;
      case 0x341: return mepc;
      case 0x342: return mcause;
      case 0x343: return mtval;
      case 0x344: return interruptLines();
      // The counters of cycles and of time.
      case 0xB00: case 0xC00: case 0xC01: return cycles();
      case 0xB80: case 0xC80: case 0xC81: return cycles() >> 32;
      case 0xB02: case 0xC02: return instructions();
      case 0xB82: case 0xC82: return instructions() >> 32;
      // What tells the CPU's kind and number may be 0.
      case 0x301: case 0x310: case 0xF11: case 0xF12: case 0xF13: case 0xF14: case 0xF15: return 0;
    }
    illegal();
    return 0;
  }

  void writeControl(int number, uint64_t value) {
    switch (number) {
      case 0x001: bits(fcsr, 0, 5) = value; break;
      case 0x002: bits(fcsr, 5, 3) = value; break;
      case 0x003: fcsr = value; break;
      case 0x300: mstatus = value & 0x6088; break;
      case 0x304: mie = value; break;
      case 0x305: mtvec = value & ~2; break;
      case 0x340: mscratch = value; break;
      case 0x341: mepc = value & ~1; break;
      case 0x342: mcause = value; break;
      case 0x343: mtval = value; break;
      case 0x301: case 0x310: case 0x344: break;
      default: illegal();
    }
  }

  void enterHandler(uint64_t cause, uint64_t value) {
    mepc = ThisPC;
    mcause = cause;
    mtval = value;
    mstatus = mstatus & ~0x88 | (mstatus & 8) << 4;
    NextPC = mtvec & ~3;
  }

  void enterException(uint64_t cause, uint64_t value) {
    if (!mtvec) trap();
    enterHandler(cause, value);
  }
}]>;

// To set or clear the bits of `zero` or of the number 0 is only to read.
multiclass RVControlSemantics<Instruction write, Instruction set, Instruction clear, code reads> {
  def : InstructionSemantics<[write], "rd = readControl(imm); writeControl(imm, rs1);">;
  def : InstructionSemantics<[set], "rd = readControl(imm); if (!"#reads#") writeControl(imm, rd | rs1);">;
  def : InstructionSemantics<[clear], "rd = readControl(imm); if (!"#reads#") writeControl(imm, rd & ~rs1);">;
}
defm : RVControlSemantics<CSRRW, CSRRS, CSRRC, "isRegister(rs1, X0)">;
defm : RVControlSemantics<CSRRWI, CSRRSI, CSRRCI, "(rs1 == 0)">;

def : InstructionSemantics<[ECALL], "raise(11);">;
def : InstructionSemantics<[EBREAK], "trap();">;
def : InstructionSemantics<[UNIMP], "illegal();">;
def : InstructionSemantics<[MRET], "NextPC = mepc; mstatus = mstatus & ~8 | mstatus >> 4 & 8 | 0x80;">;
def : InstructionSemantics<[WFI], "wait();">;
def : InstructionSemantics<[FENCE_I, FENCE_TSO], ";">;

def : InterruptEntry {
  let Select = [{
    uint64_t pending = interruptLines() & mie;
    if (!(mstatus & 8) || !pending) return -1;
    return pending >> 16 ? 63 - ctlz(pending) : pending & 0x800 ? 11 : pending & 8 ? 3 : 63 - ctlz(pending);
  }];
  let Enter = [{
    enterHandler(uint64_t(1) << width(mcause) - 1 | Line, 0);
    if (mtvec & 1) NextPC += 4 * Line;
  }];
  let Wakes = [{ return (interruptLines() & mie) != 0; }];
}

def : ExceptionEntry<"fetch", "enterException(1, Value);">;
def : ExceptionEntry<"illegal", "enterException(2, 0);">;
def : ExceptionEntry<"trap", "enterException(3, 0);">;
def : ExceptionEntry<"misaligned load", "enterException(4, Value);">;
def : ExceptionEntry<"load", "enterException(5, Value);">;
def : ExceptionEntry<"misaligned store", "enterException(6, Value);">;
def : ExceptionEntry<"store", "enterException(7, Value);">;
def : ExceptionEntry<"raise", "enterException(Value, 0);">;

// The usual timer and software interrupt, for a board. Its time counts cycles.
class CLINTDevice<int address> : MappedDevice<address> {
  let Registers = [DeviceRegister<"msip", 0, 4, "", "msip = Value & 1;">,
                   DeviceRegister<"mtimecmp", 0x4000, 8>, DeviceRegister<"mtime", 0xBFF8, 8>];
  let Lines = [InterruptLine<3, "return msip;">, InterruptLine<7, "return mtime >= mtimecmp;">];
  let Advance = "mtime += Elapsed;";
  let NextEvent = "return mtime < mtimecmp ? mtimecmp - mtime : 0;";
}
