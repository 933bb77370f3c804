// The least that runs C: add, and, not, a load, a store and a conditional branch. Its memory moves only whole words,
// and it can only call through a register. The compiler derives everything else, slowly.

include "prelude.td"

def Minimal : Target {
  let Name = "minimal";
  let Triples = ["riscv32-unknown-elf"];
  let PointerWidth = 32;
}

foreach n = 0...15 in
  def R#n : Register<"r"#n> { let HWEncoding = n; }
def GPR : RegisterClass<"", [i32], 32, (sequence "R%u", 0, 15)>;

def simm16 : SImm<i32, 16>, ImmLeaf<i32, [{ return isInt<16>(Imm); }]>;
def uimm24 : UImm<i32, 24>;
def distance : PCRel<OtherVT, 26, 2>;

class Format<bits<4> opcode, dag outputs, dag inputs, string syntax, dag pattern> : Instruction {
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let AsmString = syntax;
  let Pattern = [pattern];
  bits<4> d;
  bits<4> a;
  bits<4> b;
  bits<26> imm;
  bits<32> Inst;
  let Inst{31-28} = opcode;
}

class Registers<bits<4> opcode, dag inputs, string syntax, dag value> : Format<opcode, (outs GPR:$d), inputs, syntax, (set GPR:$d, value)> {
  let Inst{27-16} = {d, a, b};
}
class Immediate<bits<4> opcode, dag outputs, dag inputs, string syntax, dag pattern> : Format<opcode, outputs, inputs, syntax, pattern> {
  let Inst{27-20} = {d, a};
  let Inst{15-0} = imm{15-0};
}

def ADD  : Registers<1, (ins GPR:$a, GPR:$b), "add $d, $a, $b", (add GPR:$a, GPR:$b)>;
def AND  : Registers<2, (ins GPR:$a, GPR:$b), "and $d, $a, $b", (and GPR:$a, GPR:$b)>;
def NOT  : Registers<3, (ins GPR:$a), "not $d, $a", (not GPR:$a)> { let b = 0; }
def ADDI : Immediate<4, (outs GPR:$d), (ins GPR:$a, simm16:$imm), "addi $d, $a, $imm", (set GPR:$d, (add GPR:$a, simm16:$imm))>;
def MVI  : Immediate<5, (outs GPR:$d), (ins simm16:$imm), "mvi $d, $imm", (set GPR:$d, simm16:$imm)> { let a = 0; }
def LEA  : Format<6, (outs GPR:$d), (ins uimm24:$imm), "lea $d, $imm", (set GPR:$d, globaladdr:$imm)> {
  let Inst{27-0} = {d, imm{23-0}};
  let Semantics = [{ d = imm; }];
}

def memory : Operand<iPTR> { let MIOperandInfo = (ops GPR:$a, simm16:$imm); }
def SelectAddress : Selector<[Case<(frameindex:$object), (ops $object, 0)>, Case<(i32 GPR:$base), (ops $base, 0)>]>;
def address : ComplexPattern<iPTR, 2, "SelectAddress">;

let mayLoad = true in
def LDR : Immediate<7, (outs GPR:$d), (ins memory:$from), "ldr $d, $from", (set GPR:$d, (load address:$from))>;
let mayStore = true in
def STR : Immediate<8, (outs), (ins GPR:$d, memory:$to), "str $d, $to", (store GPR:$d, address:$to)>;

let isBranch = true, isTerminator = true in {
  def BNZ : Format<9, (outs), (ins GPR:$a, distance:$imm), "bnz $a, $imm", (brcond (setne GPR:$a, 0), bb:$imm)> {
    let Inst{27-0} = {a, imm{25-2}};
  }
  let isBarrier = true in {
    def JMP : Format<10, (outs), (ins distance:$imm), "jmp $imm", (br bb:$imm)> { let Inst{23-0} = imm{25-2}; }
    def JR  : Format<11, (outs), (ins GPR:$a), "jr $a", (brind GPR:$a)> { let Inst{23-20} = a; let isIndirectBranch = true; }
  }
}
let isCall = true, Defs = [R15] in
def CALL : Format<12, (outs), (ins GPR:$a), "call $a", (call GPR:$a)> { let Inst{23-20} = a; }
let isReturn = true, isTerminator = true, isBarrier = true, Uses = [R15] in
def RET : Format<13, (outs), (ins), "ret", (retflag)>;

def : Pat<(frameindex:$object), (ADDI $object, 0)>;

def : FrameLayout<R14, 16> { let FramePointer = R13; let LinkRegister = R15; let MinFunctionAlignment = 4; }
def : Jump<[(JMP $target)]>;
def : CopyRegister<GPR, GPR, [(ADDI $dst, $src, 0)]>;
def : SpillRegister<GPR, [(STR $reg, $base, $offset)]>;
def : ReloadRegister<GPR, [(LDR $reg, $base, $offset)]>;
def : AddImmediate<[(ADDI $dst, $src, $imm)]>;

def Arguments : CallingConv<[
  CCIfByVal<CCPassByVal<4, 4>>,
  CCIfType<[i1, i8, i16], CCPromoteToType<i32>>,
  CCIfParts<3, 0, CCPassIndirect<i32>>,
  CCIfNotArgVarArg<CCAssignPartsToRegs<[R0, R1, R2, R3]>>,
  CCIfParts<2, 2, CCAssignPartsToStack<4, 8>>,
  CCAssignToStack<4, 4>]>;
def Results : CallingConv<[CCIfType<[i1, i8, i16], CCPromoteToType<i32>>, CCAssignToReg<[R0, R1]>]>;
def Preserved : CalleeSavedRegs<(sequence "R%u", 8, 13)>;
def : Convention<["ccc"], Arguments, Results, Preserved> { let Variadic = VarArgsOnStack<4>; }

def : Memory<0x000000, 0x800000>;

def : System {
  let ConsolePort = 0x800000;
  let ExitPort = 0x800004;
  let needsAlignment = true;
  let Startup = [{
        .section .init, "ax"
        .globl _start
_start: lea r14, __stack_top
        lea r0, __start
        call r0
  }];
}
