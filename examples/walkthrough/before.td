// What the listing of "Demystify Complex Pattern in LLVM DAG-based ISel by example" takes for granted: the registers
// and the instruction formats of its CPU. Include this file, then the listing, then after.td.

include "prelude.td"

def Walkthrough : Target {
  let Triples = ["msp430"];
  let PointerWidth = 16;
  let CommentString = ";";
  let SeparatorString = "";
}

foreach n = 0...7 in
  def R#n : Register<"r"#n> { let HWEncoding = n; }

def GPR : RegisterClass<"M88k", [i16], 16, (sequence "R%u", 0, 7)>;
def GPROpnd : RegisterOperand<GPR>;

class Format<bits<4> opcode, dag outputs, dag inputs, string syntax, list<dag> pattern> : Instruction {
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let AsmString = syntax;
  let Pattern = pattern;
  bits<16> Inst;
  let Inst{15-12} = opcode;
}

// Loads and stores: a register and an address. The fields are named after the operands.
class F_LSR<bits<4> opcode, dag outputs, dag inputs, string syntax, list<dag> pattern>
    : Format<opcode, outputs, inputs, syntax, pattern> {
  bits<3> r;
  bits<9> obj;
  let Inst{11-9} = r;
  let Inst{8-0} = obj;
  let mayLoad = !not(opcode{0});
  let mayStore = opcode{0};
}

class F_MVI<dag outputs, dag inputs, string syntax, list<dag> pattern>
    : Format<0b0100, outputs, inputs, syntax, pattern> {
  bits<3> dr;
  bits<6> imm6;
  let Inst{11-9} = dr;
  let Inst{8-6} = 0;
  let Inst{5-0} = imm6;
  let isReMaterializable = true;
}
