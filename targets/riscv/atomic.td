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

// In `text`, `b` is `rs2` at the width `W` of the access.
multiclass Exchange<bits<5> funct5, string name, code text = ""> {
  defvar rest = "; sint<W> b = rs2; "#text;
  def _W : Atomic<funct5, 0b010, name#".w", (ins GPR:$rs1, GPR:$rs2), "$rd, $rs2, ($rs1)">,
           RVDoes<!if(!empty(text), "", "const int W = 32"#rest)>;
  if Is64 then
  def _D : Atomic<funct5, 0b011, name#".d", (ins GPR:$rs1, GPR:$rs2), "$rd, $rs2, ($rs1)">,
           RVDoes<!if(!empty(text), "", "const int W = 64"#rest)>;
}

// Replaces `a` in memory by `value`.
multiclass RVUpdate<bits<5> funct5, string name, code value>
    : Exchange<funct5, name, "sint<W> a = load<W>(rs1); store<W>(rs1, "#value#"); rd = a;">;

let rs2 = 0 in {
  def LR_W : Atomic<0b00010, 0b010, "lr.w", (ins GPR:$rs1), "$rd, ($rs1)">, RVGivesWord<"load32(rs1)">;
  if Is64 then
  def LR_D : Atomic<0b00010, 0b011, "lr.d", (ins GPR:$rs1), "$rd, ($rs1)">, RVGives<"load64(rs1)">;
}
// It may fail at any time.
defm SC      : Exchange<0b00011, "sc", "bool fails = undefined(); if (!fails) store<W>(rs1, b); rd = fails;">;
defm AMOSWAP : RVUpdate<0b00001, "amoswap", "b">;
defm AMOADD  : RVUpdate<0b00000, "amoadd", "a + b">;
defm AMOXOR  : RVUpdate<0b00100, "amoxor", "a ^ b">;
defm AMOAND  : RVUpdate<0b01100, "amoand", "a & b">;
defm AMOOR   : RVUpdate<0b01000, "amoor", "a | b">;
defm AMOMIN  : RVUpdate<0b10000, "amomin", "smin(a, b)">;
defm AMOMAX  : RVUpdate<0b10100, "amomax", "smax(a, b)">;
defm AMOMINU : RVUpdate<0b11000, "amominu", "umin(a, b)">;
defm AMOMAXU : RVUpdate<0b11100, "amomaxu", "umax(a, b)">;
