// Atomic operations.

// Acquire in the upper bit, release in the lower.
def ordering : Operand<XLenVT> { let Names = ["", ".rl", ".aq", ".aqrl"]; }

class Atomic<bits<5> funct5, bits<3> funct3, string mnemonic, dag inputs, string operands>
    : RVInst<OP_AMO, (outs GPR:$rd), !con(inputs, (ins ordering:$order)), mnemonic#"$order", operands>,
        Requires<[HasA]> {
  bits<2> order;
  let Inst{31-7} = {funct5, order, rs2, rs1, funct3, rd};
  let mayLoad = true;
  let mayStore = true;
  let hasSideEffects = true;
}

multiclass Exchange<bits<5> funct5, string name> {
  def _W : Atomic<funct5, 0b010, name#".w", (ins GPR:$rs1, GPR:$rs2), "$rd, $rs2, ($rs1)">;
  if Is64 then
  def _D : Atomic<funct5, 0b011, name#".d", (ins GPR:$rs1, GPR:$rs2), "$rd, $rs2, ($rs1)">;
}

let rs2 = 0 in {
  def LR_W : Atomic<0b00010, 0b010, "lr.w", (ins GPR:$rs1), "$rd, ($rs1)">;
  if Is64 then
  def LR_D : Atomic<0b00010, 0b011, "lr.d", (ins GPR:$rs1), "$rd, ($rs1)">;
}
defm SC      : Exchange<0b00011, "sc">;
defm AMOSWAP : Exchange<0b00001, "amoswap">;
defm AMOADD  : Exchange<0b00000, "amoadd">;
defm AMOXOR  : Exchange<0b00100, "amoxor">;
defm AMOAND  : Exchange<0b01100, "amoand">;
defm AMOOR   : Exchange<0b01000, "amoor">;
defm AMOMIN  : Exchange<0b10000, "amomin">;
defm AMOMAX  : Exchange<0b10100, "amomax">;
defm AMOMINU : Exchange<0b11000, "amominu">;
defm AMOMAXU : Exchange<0b11100, "amomaxu">;
