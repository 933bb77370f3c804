// The base instruction set, with multiplication and division.

class RegReg<bits<7> funct7, bits<3> funct3, string mnemonic, bits<7> opcode = OP_REG>
    : TypeR<opcode, funct7, funct3, (outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2), mnemonic, "$rd, $rs1, $rs2">;
class RegImm<bits<3> funct3, string mnemonic, bits<7> opcode = OP_IMM>
    : TypeI<opcode, funct3, (outs GPR:$rd), (ins GPR:$rs1, simm12:$imm), mnemonic, "$rd, $rs1, $imm">;
class ShiftImm<bit arithmetic, bits<3> funct3, string mnemonic, Operand amount = shamt, bits<7> opcode = OP_IMM>
    : TypeI<opcode, funct3, (outs GPR:$rd), (ins GPR:$rs1, amount:$imm), mnemonic, "$rd, $rs1, $imm"> {
  let Inst{31-26} = {0, arithmetic, 0b0000};
  let Inst{25} = !if(!eq(amount.Width, 6), imm{5}, 0);
  defvar width = !shl(1, amount.Width);
  let Semantics = "rd = int"#width#"_t("#!if(arithmetic, "", "u")#"int"#width#"_t(rs1) "#!if(funct3{2}, ">>", "<<")#" imm);";
}

//===--- Arithmetic ---===//

let isReMaterializable = true in
def LUI   : TypeU<OP_LUI, "lui">, RVGivesWord<"imm << 12">, Compressible<(CUpper $rd, $imm)>;
def AUIPC : TypeU<OP_AUIPC, "auipc">, RVGives<"ThisPC + int32_t(imm << 12)">;

let isReMaterializable = true in
def ADDI  : RegImm<0b000, "addi">, RVGives<"rs1 + imm">, CompressibleInPlace<(CAddImmediate $rd, $rs1, $imm)>;
def SLTI  : RegImm<0b010, "slti">, RVGives<"signed_of(rs1) < imm">;
def SLTIU : RegImm<0b011, "sltiu">, RVGives<"rs1 < decltype(rs1)(imm)">;
def XORI  : RegImm<0b100, "xori">, RVGives<"rs1 ^ imm">;
def ORI   : RegImm<0b110, "ori">, RVGives<"rs1 | imm">;
def ANDI  : RegImm<0b111, "andi">, RVGives<"rs1 & imm">,
            CompressibleInPlace<(seq (signed $imm, 6), (CShiftOrMask 2, $rd, $rs1, $imm))>;
def SLLI  : ShiftImm<0, 0b001, "slli">, CompressibleInPlace<(seq (equal $rd, $rs1), (isnt $rd, 0), (isnt $imm, 0), (CI 2, 0, $rd, $imm))>;
def SRLI  : ShiftImm<0, 0b101, "srli">, CompressibleInPlace<(seq (isnt $imm, 0), (CShiftOrMask 0, $rd, $rs1, $imm))>;
def SRAI  : ShiftImm<1, 0b101, "srai">, CompressibleInPlace<(seq (isnt $imm, 0), (CShiftOrMask 1, $rd, $rs1, $imm))>;

let isCommutable = true in {
  def ADD : RegReg<0, 0b000, "add">, RVGives<"rs1 + rs2">,
            CompressibleInPlace<(alt (seq (equal $rd, $rs1), (isnt $rs2, 0), (CR 1, $rd, $rs2)),
                              (seq (equal $rd, $rs2), (isnt $rs1, 0), (CR 1, $rd, $rs1)))>;
  def XOR : RegReg<0, 0b100, "xor">, RVGives<"rs1 ^ rs2">, CompressibleInPlace<(CACommuting 1, $rd, $rs1, $rs2)>;
  def OR  : RegReg<0, 0b110, "or">, RVGives<"rs1 | rs2">, CompressibleInPlace<(CACommuting 2, $rd, $rs1, $rs2)>;
  def AND : RegReg<0, 0b111, "and">, RVGives<"rs1 & rs2">, CompressibleInPlace<(CACommuting 3, $rd, $rs1, $rs2)>;
}
def SUB  : RegReg<32, 0b000, "sub">, RVGives<"rs1 - rs2">, CompressibleInPlace<(CA 0, $rd, $rs1, $rs2)>;
def SLL  : RegReg<0, 0b001, "sll">, RVGives<"rs1 << rvAmount(rs2)">;
def SLT  : RegReg<0, 0b010, "slt">, RVGives<"signed_of(rs1) < signed_of(rs2)">;
def SLTU : RegReg<0, 0b011, "sltu">, RVGives<"rs1 < rs2">;
def SRL  : RegReg<0, 0b101, "srl">, RVGives<"rs1 >> rvAmount(rs2)">;
def SRA  : RegReg<32, 0b101, "sra">, RVGives<"signed_of(rs1) >> rvAmount(rs2)">;

let Predicates = [HasM] in {
  let Cost = 3 in {
    def MUL    : RegReg<1, 0b000, "mul">, RVGives<"rs1 * rs2">;
    def MULH   : RegReg<1, 0b001, "mulh">, RVGives<"mulhs(rs1, rs2)">;
    def MULHSU : RegReg<1, 0b010, "mulhsu">, RVGives<"mulhu(rs1, rs2) - (signed_of(rs1) < 0 ? rs2 : 0)">;
    def MULHU  : RegReg<1, 0b011, "mulhu">, RVGives<"mulhu(rs1, rs2)">;
  }
  let Cost = 20 in {
    def DIV  : RegReg<1, 0b100, "div">, RVGives<"rvQuotient(signed_of(rs1), signed_of(rs2))">;
    def DIVU : RegReg<1, 0b101, "divu">, RVGives<"rvQuotient(rs1, rs2)">;
    def REM  : RegReg<1, 0b110, "rem">, RVGives<"rvRemainder(signed_of(rs1), signed_of(rs2))">;
    def REMU : RegReg<1, 0b111, "remu">, RVGives<"rvRemainder(rs1, rs2)">;
  }
}

// These work on the low 32 bits, and extend the result with its sign.
if Is64 then {
  def ADDIW : RegImm<0b000, "addiw", OP_IMM_32>, RVGivesWord<"rs1 + imm">,
              CompressibleInPlace<(CInPlace 0b001, $rd, $rs1, $imm)>;
  def SLLIW : ShiftImm<0, 0b001, "slliw", uimm5, OP_IMM_32>;
  def SRLIW : ShiftImm<0, 0b101, "srliw", uimm5, OP_IMM_32>;
  def SRAIW : ShiftImm<1, 0b101, "sraiw", uimm5, OP_IMM_32>;
  def ADDW  : RegReg<0, 0b000, "addw", OP_REG_32>, RVGivesWord<"rs1 + rs2">,
              CompressibleInPlace<(CACommuting 5, $rd, $rs1, $rs2)>;
  def SUBW  : RegReg<32, 0b000, "subw", OP_REG_32>, RVGivesWord<"rs1 - rs2">, CompressibleInPlace<(CA 4, $rd, $rs1, $rs2)>;
  def SLLW  : RegReg<0, 0b001, "sllw", OP_REG_32>, RVGivesWord<"uint32_t(rs1) << (rs2 & 31)">;
  def SRLW  : RegReg<0, 0b101, "srlw", OP_REG_32>, RVGivesWord<"uint32_t(rs1) >> (rs2 & 31)">;
  def SRAW  : RegReg<32, 0b101, "sraw", OP_REG_32>, RVGivesWord<"int32_t(rs1) >> (rs2 & 31)">;
  let Predicates = [HasM] in {
    def MULW : RegReg<1, 0b000, "mulw", OP_REG_32>, RVGivesWord<"rs1 * rs2"> { let Cost = 3; }
    let Cost = 12 in {
      def DIVW  : RegReg<1, 0b100, "divw", OP_REG_32>, RVGivesWord<"rvQuotient(int32_t(rs1), int32_t(rs2))">;
      def DIVUW : RegReg<1, 0b101, "divuw", OP_REG_32>, RVGivesWord<"rvQuotient(uint32_t(rs1), uint32_t(rs2))">;
      def REMW  : RegReg<1, 0b110, "remw", OP_REG_32>, RVGivesWord<"rvRemainder(int32_t(rs1), int32_t(rs2))">;
      def REMUW : RegReg<1, 0b111, "remuw", OP_REG_32>, RVGivesWord<"rvRemainder(uint32_t(rs1), uint32_t(rs2))">;
    }
  }
  def : InstAlias<"sext.w\t$rd, $rs", (!cast<Instruction>("ADDIW") GPR:$rd, GPR:$rs, 0)>;
  def : InstAlias<"negw\t$rd, $rs", (!cast<Instruction>("SUBW") GPR:$rd, X0, GPR:$rs)>;
}

def : InstAlias<"nop", (ADDI X0, X0, 0), 3>;
def : InstAlias<"li\t$rd, $imm", (ADDI GPR:$rd, X0, simm12:$imm), 2>;
def : InstAlias<"mv\t$rd, $rs", (ADDI GPR:$rd, GPR:$rs, 0)>;
def : InstAlias<"not\t$rd, $rs", (XORI GPR:$rd, GPR:$rs, -1)>;
def : InstAlias<"neg\t$rd, $rs", (SUB GPR:$rd, X0, GPR:$rs)>;
def : InstAlias<"zext.b\t$rd, $rs", (ANDI GPR:$rd, GPR:$rs, 255)>;
def : InstAlias<"seqz\t$rd, $rs", (SLTIU GPR:$rd, GPR:$rs, 1)>;
def : InstAlias<"snez\t$rd, $rs", (SLTU GPR:$rd, X0, GPR:$rs)>;
def : InstAlias<"sltz\t$rd, $rs", (SLT GPR:$rd, GPR:$rs, X0), 2>;
def : InstAlias<"sgtz\t$rd, $rs", (SLT GPR:$rd, X0, GPR:$rs)>;
def : InstAlias<"sgt\t$rd, $a, $b", (SLT GPR:$rd, GPR:$b, GPR:$a), 0>;
def : InstAlias<"sgtu\t$rd, $a, $b", (SLTU GPR:$rd, GPR:$b, GPR:$a), 0>;
def : InstAlias<"add\t$rd, $rs, $imm", (ADDI GPR:$rd, GPR:$rs, simm12:$imm), 0>;

//===--- Memory ---===//

def LB  : Load<OP_LOAD, 0b000, GPR, "lb">, RVGives<"int8_t(load8(addr))">;
def LH  : Load<OP_LOAD, 0b001, GPR, "lh">, RVGives<"int16_t(load16(addr))">;
def LW  : Load<OP_LOAD, 0b010, GPR, "lw">, RVGivesWord<"load32(addr)">, Compressible<(CLoad4 0b010, $rd, $addr)>;
def LBU : Load<OP_LOAD, 0b100, GPR, "lbu">, RVGives<"load8(addr)">;
def LHU : Load<OP_LOAD, 0b101, GPR, "lhu">, RVGives<"load16(addr)">;
def SB  : TypeS<OP_STORE, 0b000, GPR, "sb">, RVDoes<"store8(addr, rs2);">;
def SH  : TypeS<OP_STORE, 0b001, GPR, "sh">, RVDoes<"store16(addr, rs2);">;
def SW  : TypeS<OP_STORE, 0b010, GPR, "sw">, RVDoes<"store32(addr, rs2);">, Compressible<(CStore4 0b110, $rs2, $addr)>;
if Is64 then {
  def LWU : Load<OP_LOAD, 0b110, GPR, "lwu">, RVGives<"load32(addr)">;
  def LD  : Load<OP_LOAD, 0b011, GPR, "ld">, RVGives<"load64(addr)">, Compressible<(CLoad8 0b011, $rd, $addr)>;
  def SD  : TypeS<OP_STORE, 0b011, GPR, "sd">, RVDoes<"store64(addr, rs2);">,
            Compressible<(CStore8 0b111, $rs2, $addr)>;
}

// Of a whole register.
defvar LX = !cast<Instruction>(!if(Is64, "LD", "LW"));
defvar SX = !cast<Instruction>(!if(Is64, "SD", "SW"));

//===--- Control ---===//

let isBranch = true, isTerminator = true in {
  def BEQ  : TypeB<0b000, "beq">, RVBranchesIf<"rs1 == rs2">, Compressible<(CBranch 0b110, $rs1, $rs2, $imm)>;
  def BNE  : TypeB<0b001, "bne">, RVBranchesIf<"rs1 != rs2">, Compressible<(CBranch 0b111, $rs1, $rs2, $imm)>;
  def BLT  : TypeB<0b100, "blt">, RVBranchesIf<"signed_of(rs1) < signed_of(rs2)">;
  def BGE  : TypeB<0b101, "bge">, RVBranchesIf<"signed_of(rs1) >= signed_of(rs2)">;
  def BLTU : TypeB<0b110, "bltu">, RVBranchesIf<"rs1 < rs2">;
  def BGEU : TypeB<0b111, "bgeu">, RVBranchesIf<"rs1 >= rs2">;
}

let Semantics = "rd = NextPC; NextPC = imm;" in
def JAL  : TypeJ<(outs GPR:$rd), "jal", "$rd, $imm">, Compressible<(seq (is $rd, 0), (CJump $imm))>;
let Semantics = "rd = NextPC; NextPC = rs1 + imm & ~1;" in
def JALR : TypeI<OP_JALR, 0b000, (outs GPR:$rd), (ins GPR:$rs1, simm12:$imm), "jalr", "$rd, $imm($rs1)">,
           Compressible<(seq (is $imm, 0), (alt (seq (is $rd, 0), (CR 0, $rs1, 0)), (seq (is $rd, 1), (CR 1, $rs1, 0))))>;

def : InstAlias<"beqz\t$rs, $label", (BEQ GPR:$rs, X0, branch13:$label)>;
def : InstAlias<"bnez\t$rs, $label", (BNE GPR:$rs, X0, branch13:$label)>;
def : InstAlias<"blez\t$rs, $label", (BGE X0, GPR:$rs, branch13:$label), 2>;
def : InstAlias<"bgez\t$rs, $label", (BGE GPR:$rs, X0, branch13:$label)>;
def : InstAlias<"bltz\t$rs, $label", (BLT GPR:$rs, X0, branch13:$label), 2>;
def : InstAlias<"bgtz\t$rs, $label", (BLT X0, GPR:$rs, branch13:$label)>;
def : InstAlias<"bgt\t$a, $b, $label", (BLT GPR:$b, GPR:$a, branch13:$label), 0>;
def : InstAlias<"ble\t$a, $b, $label", (BGE GPR:$b, GPR:$a, branch13:$label), 0>;
def : InstAlias<"bgtu\t$a, $b, $label", (BLTU GPR:$b, GPR:$a, branch13:$label), 0>;
def : InstAlias<"bleu\t$a, $b, $label", (BGEU GPR:$b, GPR:$a, branch13:$label), 0>;
def : InstAlias<"j\t$label", (JAL X0, jump21:$label)>;
def : InstAlias<"jal\t$label", (JAL X1, jump21:$label)>;
def : InstAlias<"ret", (JALR X0, X1, 0), 4>;
def : InstAlias<"jr\t$rs", (JALR X0, GPR:$rs, 0), 3>;
def : InstAlias<"jalr\t$rs", (JALR X1, GPR:$rs, 0), 3>;
def : InstAlias<"jr\t$imm($rs)", (JALR X0, GPR:$rs, simm12:$imm), 2>;
def : InstAlias<"jalr\t$imm($rs)", (JALR X1, GPR:$rs, simm12:$imm), 2>;
def : InstAlias<"jalr\t$rd, $rs{, $imm}", (JALR GPR:$rd, GPR:$rs, simm12:$imm), 0>;

// The compiler's names for the uses of `jal` and `jalr`.
class JumpRegister<int link, RegisterClass target, string mnemonic>
    : TypeI<OP_JALR, 0b000, (outs), (ins target:$rs1), mnemonic, "$rs1">, Compressible<(CR link, $rs1, 0)> {
  let rd = link;
  let imm = 0;
  let Semantics = !if(link, "X"#link#" = NextPC; ", "")#"NextPC = rs1 & ~1;";
}

let isCodeGenOnly = true in {
  let isTerminator = true, isBarrier = true in {
    def J     : TypeJ<(outs), "j", "$imm">, RVDoes<"NextPC = imm;">,
                Compressible<(CJump $imm)> { let rd = 0; let isBranch = true; }
    def JR    : JumpRegister<0, GPR, "jr"> { let isBranch = true; let isIndirectBranch = true; }
    def TAILR : JumpRegister<0, GPRTC, "jr"> { let isCall = true; let isReturn = true; }
    let rd = 0, rs1 = 1, imm = 0, isReturn = true, Uses = [X1] in
    def RET   : TypeI<OP_JALR, 0b000, (outs), (ins), "ret", "">, RVDoes<"NextPC = X1 & ~1;">,
                Compressible<(CR 0, 1, 0)>;
  }
  def CALLR : JumpRegister<1, GPR, "jalr"> { let isCall = true; let Defs = [X1]; }
}

// An `auipc` and a `jalr` under one relocation, which takes only a symbol.
class FarJump<int link, int through, string mnemonic> : Instruction {
  let InOperandList = (ins anyimm:$target);
  let AsmString = mnemonic#"\t$target";
  let Encoding = (seq (fixup FieldCall, $target), (is $target, 0),
                      (word (slice 0, 19, 0), (slice through, 4, 0), OP_AUIPC),
                      (word (slice 0, 11, 0), (slice through, 4, 0), 0b000, (slice link, 4, 0), OP_JALR));
  let isAsmParserOnly = true;
  let isCall = true;
}
def CALL : FarJump<1, 1, "call">, RVDoes<"X1 = NextPC; NextPC = target;"> { let Defs = [X1]; }
let isReturn = true, isTerminator = true, isBarrier = true, Defs = [X6] in
def TAIL : FarJump<0, 6, "tail">, RVDoes<"X6 = undefined(); NextPC = target;">;

// The same, through any register.
class RVFarJumpThrough<string syntax, dag link> : Instruction {
  let OutOperandList = (outs GPR:$through);
  let InOperandList = (ins anyimm:$target);
  let AsmString = syntax;
  let Encoding = (seq (fixup FieldCall, $target), (is $target, 0), (isnt $through, 0),
                      (word (slice 0, 19, 0), (slice $through, 4, 0), OP_AUIPC),
                      (word (slice 0, 11, 0), (slice $through, 4, 0), 0b000, link, OP_JALR));
  let isAsmParserOnly = true;
}
def RV_JUMP : RVFarJumpThrough<"jump\t$target, $through", (slice 0, 4, 0)>,
              RVDoes<"through = undefined(); NextPC = target;">;
def : Relaxation<(J $label), [(RV_JUMP X5, $label)]> { let UsesScratchRegister = true; }

multiclass Opposites<Instruction one, Instruction other> {
  def : OppositeBranches<one, other>;
  def : Relaxation<(one $a, $b, $label), [(other $a, $b, past_end), (J $label)]>;
  def : Relaxation<(other $a, $b, $label), [(one $a, $b, past_end), (J $label)]>;
}
defm : Opposites<BEQ, BNE>;
defm : Opposites<BLT, BGE>;
defm : Opposites<BLTU, BGEU>;

//===--- The system ---===//

class Fixed<bits<32> value, string mnemonic> : RVInst<value{6-0}, (outs), (ins), mnemonic, ""> { let Inst = value; }

// Input, output, reads and writes, from the highest bit down.
def fenceset : Operand<XLenVT> {
  let Names = ["0", "w", "r", "rw", "o", "ow", "or", "orw", "i", "iw", "ir", "irw", "io", "iow", "ior", "iorw"];
}
def csr : UImm<XLenVT, 12>;

class Control<bits<3> funct3, string mnemonic, DAGOperand source>
    : TypeI<OP_SYSTEM, funct3, (outs GPR:$rd), (ins csr:$imm, source:$rs1), mnemonic, "$rd, $imm, $rs1">;

let hasSideEffects = true in {
  def ECALL     : Fixed<0x00000073, "ecall">;
  def EBREAK    : Fixed<0x00100073, "ebreak">, Compressible<(seq 0x02, 0x90)>;
  def MRET      : Fixed<0x30200073, "mret">;
  def SRET      : Fixed<0x10200073, "sret">;
  def WFI       : Fixed<0x10500073, "wfi">;
  def FENCE_I   : Fixed<0x0000100F, "fence.i">;
  def FENCE_TSO : Fixed<0x8330000F, "fence.tso">;
  // Its long form is a write to the cycle counter, which cannot be written.
  def UNIMP : Instruction { let AsmString = "unimp"; let Encoding = (seq 0, 0); let Predicates = [HasC]; }
  def FENCE : RVInst<OP_MISC_MEM, (outs), (ins fenceset:$before, fenceset:$after), "fence", "$before, $after">,
              RVDoes<"return;"> {
    bits<4> before;
    bits<4> after;
    let Inst{31-7} = {0b0000, before, after, 0b0000000000000};
  }

  def CSRRW  : Control<0b001, "csrrw", GPR>;
  def CSRRS  : Control<0b010, "csrrs", GPR>;
  def CSRRC  : Control<0b011, "csrrc", GPR>;
  def CSRRWI : Control<0b101, "csrrwi", uimm5>;
  def CSRRSI : Control<0b110, "csrrsi", uimm5>;
  def CSRRCI : Control<0b111, "csrrci", uimm5>;
}

def : InstAlias<"fence", (FENCE 15, 15)>;
def : InstAlias<"unimp", (CSRRW X0, 0xC00, X0), 0>;
def : InstAlias<"rdcycle\t$rd", (CSRRS GPR:$rd, 0xC00, X0), 3>;
def : InstAlias<"rdtime\t$rd", (CSRRS GPR:$rd, 0xC01, X0), 3>;
def : InstAlias<"rdinstret\t$rd", (CSRRS GPR:$rd, 0xC02, X0), 3>;
def : InstAlias<"csrr\t$rd, $csr", (CSRRS GPR:$rd, csr:$csr, X0), 2>;
def : InstAlias<"csrw\t$csr, $rs", (CSRRW X0, csr:$csr, GPR:$rs)>;
def : InstAlias<"csrs\t$csr, $rs", (CSRRS X0, csr:$csr, GPR:$rs)>;
def : InstAlias<"csrc\t$csr, $rs", (CSRRC X0, csr:$csr, GPR:$rs)>;
