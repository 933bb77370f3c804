// @NAME@: a small 8-bit CPU with one accumulator, which already runs C. Change it into yours a piece at a time, and after
// each change run
//
//   dagsmith target check @NAME@.td
//   dagsmith cc --target @NAME@.td hello.c -o hello.elf && dagsmith sim hello.elf --target @NAME@.td
//
// Everything passes through A. The first 32 bytes of memory are cells, which an instruction can name in one byte, and
// two neighbours make a pair that holds an address. The first pair is the stack pointer.
//
// The compiler takes the cells for its registers. Each pattern loads A, computes, and stores A, and a later pass drops the
// loads and stores that turn out to be needless. Wider arithmetic is done a byte at a time, with the carry.

include "prelude.td"

def TheTarget : Target {
  let Name = "@NAME@";
  let PointerWidth = 16;
  let CommentString = ";";
}

//===--- Registers ---===//

// Each flag is a register of its own, so that the compiler can tell which of them matter.
foreach name = ["A", "Carry", "Zero", "Less"] in def name : Register<!tolower(name)>;
def Fixed : RegisterClass<"", [], 8, (add A, Carry, Zero, Less)> { let Size = 8; let isAllocatable = false; }

def low  : SubRegIndex<8>;
def high : SubRegIndex<8, 8>;

foreach n = 0...31 in
  def C#n : Register<"c"#n> { let HWEncoding = n; }
foreach n = !range(0, 32, 2) in
  def P#n : RegisterWithSubRegs<"p"#n, [!cast<Register>("C"#n), !cast<Register>("C"#!add(n, 1))]> {
    let SubRegIndices = [low, high];
    let HWEncoding = n;
  }

def Cell : RegisterClass<"", [i8], 8, (add (sequence "C%u", 2, 31), C0, C1)>;
def Pair : RegisterClass<"", [i16], 8, (add (sequence "P%u", 2, 30, 2), P0)>;

//===--- Operands ---===//

def imm8  : Operand<i8> { let Syntax = ["#$0"]; }
def imm16 : Operand<i16>;
def memory : Operand<iPTR> {
  let MIOperandInfo = (ops Pair:$base, imm16:$offset);
  let Syntax = ["{$offset}($base)"];
}
def condition : Operand<i8> { let Names = ["eq", "ne", "lo", "hs", "lt", "ge"]; }

// How assembly writes the halves of an address.
def Low  : Modifier<"<$"> { let Width = 8; }
def High : Modifier<">$"> { let Shift = 8; let Width = 8; }

//===--- Instructions. Each is an opcode, and then its operand. ---===//

// After a subtraction, the carry is the borrow, and `Less` is what it would be for numbers with a sign.
def : SemanticFunctions<[{
  uint8_t result(uint8_t r) { Zero = r == 0; return r; }
  uint8_t sum(uint8_t b, bool carry) { Carry = (A + b + carry) >> 8; return result(A + b + carry); }
  uint8_t difference(uint8_t b, bool borrow) {
    Carry = A < b + borrow; Less = int8_t(A) < int8_t(b) + borrow;
    return result(A - b - borrow);
  }
  uint8_t halved(bool top) { Carry = A & 1; return result(A >> 1 | top << 7); }
}]>;

class Format<dag inputs, string syntax, code semantics, list<Register> uses, list<Register> defs> : Instruction {
  let OutOperandList = (outs);
  let InOperandList = inputs;
  let AsmString = syntax;
  // What it does. Its variables are the operands and the registers, which are unsigned, and `NextPC`.
  let Semantics = semantics;
  let Uses = uses;
  let Defs = defs;
}
class Alone<bits<8> opcode> { bits<8> Inst = opcode; }
class Short<bits<8> opcode> { bits<8> m; bits<16> Inst = {m, opcode}; }
class Long<bits<8> opcode> { bits<16> m; bits<24> Inst = {m, opcode}; }
class Pointed<bits<8> opcode> { bits<8> base; bits<16> offset; bits<32> Inst = {offset, base, opcode}; }

// An operation on `v`, which is a constant, a cell, the byte at an address, or the byte that a pair points to.
multiclass Reads<bits<6> opcode, code semantics, list<Register> uses, list<Register> defs> {
  defvar syntax = !tolower(NAME)#" $m";
  def i : Format<(ins imm8:$m), syntax, "uint8_t v = m; "#semantics, uses, defs>, Short<{opcode, 0b00}>;
  def c : Format<(ins Cell:$m), syntax, "uint8_t v = m; "#semantics, uses, defs>, Short<{opcode, 0b01}>;
  let mayLoad = true in {
    def a : Format<(ins imm16:$m), syntax, "uint8_t v = load8(m); "#semantics, uses, defs>, Long<{opcode, 0b10}>;
    def p : Format<(ins memory:$m), syntax, "uint8_t v = load8(m); "#semantics, uses, defs>, Pointed<{opcode, 0b11}>;
  }
}

defm LDA : Reads<0, "A = v;", [], [A]>;
defm AND : Reads<1, "A = result(A & v);", [A], [A, Zero]>;
defm OR  : Reads<2, "A = result(A | v);", [A], [A, Zero]>;
defm XOR : Reads<3, "A = result(A ^ v);", [A], [A, Zero]>;
defm ADD : Reads<4, "A = sum(v, 0);", [A], [A, Zero, Carry]>;
defm ADC : Reads<5, "A = sum(v, Carry & 1);", [A, Carry], [A, Zero, Carry]>;
defm SUB : Reads<6, "A = difference(v, 0);", [A], [A, Zero, Carry, Less]>;
defm SBC : Reads<7, "A = difference(v, Carry & 1);", [A, Carry], [A, Zero, Carry, Less]>;
defm CMP : Reads<8, "difference(v, 0);", [A], [Zero, Carry, Less]>;

def STAc : Format<(ins), "sta $m", "m = A;", [A], []>, Short<0x41> { let OutOperandList = (outs Cell:$m); }
let mayStore = true in {
  def STAa : Format<(ins imm16:$m), "sta $m", "store8(m, A);", [A], []>, Long<0x42>;
  def STAp : Format<(ins memory:$m), "sta $m", "store8(m, A);", [A], []>, Pointed<0x43>;
}

def SHR : Format<(ins), "shr", "A = halved(0);", [A], [A, Zero, Carry]>, Alone<0x50>;
def SAR : Format<(ins), "sar", "A = halved(A >> 7);", [A], [A, Zero, Carry]>, Alone<0x51>;
def ROR : Format<(ins), "ror", "A = halved(Carry & 1);", [A, Carry], [A, Zero, Carry]>, Alone<0x52>;

let isTerminator = true in {
  // An odd condition is the opposite of the one before it.
  def JCC : Format<(ins imm16:$m, condition:$cc), "j$cc $m",
                   "if (((cc < 2 ? Zero : cc < 4 ? Carry : Less) & 1) != (cc & 1)) NextPC = m;", [Zero, Carry, Less], []> {
    bits<16> m;
    bits<3> cc;
    bits<24> Inst = {m, 0b01100, cc};
    let isBranch = true;
  }
  let isBarrier = true in {
    def JMP : Format<(ins imm16:$m), "jmp $m", "NextPC = m;", [], []>, Long<0x70> { let isBranch = true; }
    def JR  : Format<(ins Pair:$m), "jr $m", "NextPC = m;", [], []>, Short<0x71> { let isBranch = true; let isIndirectBranch = true; }
    def RET : Format<(ins), "ret", "NextPC = load16(P0); P0 += 2;", [P0], [P0]>, Alone<0x72> { let isReturn = true; }
  }
}
let isCall = true in {
  def CALL  : Format<(ins imm16:$m), "call $m", "P0 -= 2; store16(P0, NextPC); NextPC = m;", [P0], [P0]>, Long<0x73>;
  def CALLR : Format<(ins Pair:$m), "callr $m", "P0 -= 2; store16(P0, NextPC); NextPC = m;", [P0], [P0]>, Short<0x74>;
}

//===--- Patterns ---===//

def : NoDerivation;
def : UnalignedAccess;

def fixed : PatFrags<(ops), [(i16 imm), (globaladdr)]>;
def SelectAddress : Selector<[
  Case<(add frameindex:$object, imm:$offset), (ops $object, $offset)>,
  Case<(frameindex:$object), (ops $object, 0)>,
  Case<(add Pair:$base, fixed:$offset), (ops $base, $offset)>,
  Case<(i16 Pair:$base), (ops $base, 0)>]>;
def pointed : ComplexPattern<iPTR, 2, "SelectAddress", [], [], 0>;

// What a pattern can take as an operand, and the form of an instruction that reads it.
class Source<dag value, string suffix, dag operand = (ops $b)> {
  dag Value = value;
  string Suffix = suffix;
  dag Operand = operand;
}
class With<string name, Source b> { dag Step = !setdagop(b.Operand, !cast<Instruction>(name#b.Suffix)); }
defvar Loaded = [
  Source<(i8 imm:$b), "i">, Source<(i8 (load fixed:$b)), "a">, Source<(i8 (load pointed:$b)), "p">,
  Source<(i8 (trunc globaladdr:$b)), "i", (ops (Low $b))>, Source<(i8 (pair_high globaladdr:$b)), "i", (ops (High $b))>];
defvar Sources = Loaded # [Source<(i8 Cell:$b), "c">];

foreach b = Loaded in
  def : Pat<b.Value, (seq With<"LDA", b>.Step, (STAc))>;
def : Pat<(store Cell:$a, fixed:$to), (seq (LDAc $a), (STAa $to))>;
def : Pat<(store Cell:$a, pointed:$to), (seq (LDAc $a), (STAp $to))>;

// The nodes that end in `c` start a chain of carries, and those that end in `e` go on with it.
multiclass Computes<string name, list<SDNode> nodes> {
  foreach node = nodes in foreach b = Sources in
    def : Pat<(node Cell:$a, b.Value), (seq (LDAc $a), With<name, b>.Step, (STAc))>;
}
defm : Computes<"AND", [and]>;
defm : Computes<"OR", [or]>;
defm : Computes<"XOR", [xor]>;
defm : Computes<"ADD", [add, addc]>;
defm : Computes<"ADC", [adde]>;
defm : Computes<"SUB", [sub, subc]>;
defm : Computes<"SBC", [sube]>;

class Shifts<dag value, dag step> : Pat<value, (seq (LDAc $a), step, (STAc))>;
def : Shifts<(shl Cell:$a, 1), (ADDc $a)>;
def : Shifts<(srl Cell:$a, 1), (SHR)>;
def : Shifts<(sra Cell:$a, 1), (SAR)>;
def : Shifts<(shlc Cell:$a), (ADDc $a)>;
def : Shifts<(shle Cell:$a), (ADCc $a)>;
def : Shifts<(srlc Cell:$a), (SHR)>;
def : Shifts<(srac Cell:$a), (SAR)>;
def : Shifts<(srle Cell:$a), (ROR)>;

// At the end of a chain, the zero flag tells only of the last byte.
def compared : Conditions<[SETEQ, SETNE, SETULT, SETUGE, SETLT, SETGE], [0, 1, 2, 3, 4, 5]>;
def borrowed : Conditions<[SETULT, SETUGE, SETLT, SETGE], [2, 3, 4, 5]>;
foreach b = Sources in {
  def : Pat<(cmpc Cell:$a, b.Value), (seq (LDAc $a), With<"CMP", b>.Step)>;
  def : Pat<(cmpe Cell:$a, b.Value), (seq (LDAc $a), With<"SBC", b>.Step)>;
  def : Pat<(brcond (setcc Cell:$a, b.Value, compared:$cc), bb:$to), (seq (LDAc $a), With<"CMP", b>.Step, (JCC $to, $cc))>;
  def : Pat<(brcond (setcce Cell:$a, b.Value, borrowed:$cc), bb:$to), (seq (LDAc $a), With<"SBC", b>.Step, (JCC $to, $cc))>;
}
def : OppositeConditions<condition, [[0, 1], [2, 3], [4, 5]]>;
def : Jump<[(JMP $target)]>;
def : Pat<(brind Pair:$p), (JR $p)>;
def : Pat<(call globaladdr:$to), (CALL $to)>;
def : Pat<(call Pair:$p), (CALLR $p)>;
def : Pat<(retflag), (RET)>;

//===--- The stack and calls ---===//

def : FrameLayout<P0, 2> {
  let FramePointer = P30;
  let PushedByCall = 2;
}

def : CopyRegister<Cell, Cell, [(LDAc $src), (STAc $dst)]>;
def : SpillRegister<Cell, [(LDAc $reg), (STAp $base, $offset)]>;
def : ReloadRegister<Cell, [(LDAp $base, $offset), (STAc $reg)]>;

defvar Addition = [(LDAc (low $src)), (ADDi (Low $imm)), (STAc (low $dst)),
                   (LDAc (high $src)), (ADCi (High $imm)), (STAc (high $dst))];
def : AddImmediate<Addition>;
def FRAME : Format<(ins Pair:$src, imm16:$imm), "", "", [], [A, Zero, Carry]> {
  let OutOperandList = (outs Pair:$dst);
  let isPseudo = true;
}
def : Expansion<FRAME, Addition>;
def : Pat<(frameindex:$object), (FRAME $object, 0)>;

def Arguments : CallingConv<[
  // For a 16-bit CPU, clang's `va_arg` finds a structure by its address.
  CCIfByVal<CCIfArgVarArg<CCPassIndirect<i16>>>,
  CCIfByVal<CCPassByVal<2, 2>>,
  CCIfType<[i1, i8], CCPromoteToType<i16>>,
  CCIfNotArgVarArg<CCAssignPartsToRegs<[P2, P4, P6, P8]>>,
  CCAssignPartsToStack<2, 2>]>;

def Results : CallingConv<[CCIfType<[i1, i8], CCPromoteToType<i16>>, CCAssignToReg<[P2, P4, P6, P8]>]>;

def : Convention<["ccc"], Arguments, Results, CalleeSavedRegs<(sequence "C%u", 18, 31)>> {
  let Variadic = VarArgsOnStack<2>;
  let IntType = i16;
}

//===--- The computer around the CPU ---===//

def : Memory<0x0020, 0xFEE0>;

def : System {
  let ConsolePort = 0xFF00;
  let ExitPort = 0xFF02;
  let Startup = [{
        .section .init, "ax"
        .globl _start
_start: lda #<__stack_top
        sta c0
        lda #>__stack_top
        sta c1
        call __start
  }];
}
