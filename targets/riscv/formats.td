// Operands, the six formats of 32 bits, and the compressed forms.

def simm12   : SImm<XLenVT, 12>, ImmLeaf<XLenVT, [{ return isInt<12>(Imm); }]> { let Fixup = FieldI; }
def storeimm : SImm<XLenVT, 12> { let Fixup = FieldS; }
def uimm20   : UImm<XLenVT, 20> { let Fixup = FieldU; }
def uimm5    : UImm<XLenVT, 5>, ImmLeaf<XLenVT, [{ return isUInt<5>(Imm); }]>;
def shamt    : UImm<XLenVT, !logtwo(XLen)>, ImmLeaf<XLenVT, "return isUInt<"#!logtwo(XLen)#">(Imm);">;
def branch13 : PCRel<OtherVT, 13, 1> { let Fixup = FieldB; }
def jump21   : PCRel<OtherVT, 21, 1> { let Fixup = FieldJ; }
// Whatever a pseudo instruction takes.
def anyimm   : Operand<XLenVT>;

class Address<Operand offset> : Operand<iPTR> {
  let MIOperandInfo = (ops GPR:$rs1, offset:$imm);
  let Syntax = ["$imm($rs1)", "($rs1)"];
}
def loadmem  : Address<simm12>;
def storemem : Address<storeimm>;

defvar OP_LOAD = 0b0000011;   defvar OP_LOAD_FP = 0b0000111;  defvar OP_MISC_MEM = 0b0001111;
defvar OP_IMM = 0b0010011;    defvar OP_AUIPC = 0b0010111;    defvar OP_IMM_32 = 0b0011011;
defvar OP_STORE = 0b0100011;  defvar OP_STORE_FP = 0b0100111; defvar OP_AMO = 0b0101111;
defvar OP_REG = 0b0110011;    defvar OP_LUI = 0b0110111;      defvar OP_REG_32 = 0b0111011;
defvar OP_FP = 0b1010011;     defvar OP_V = 0b1010111;        defvar OP_BRANCH = 0b1100011;
defvar OP_JALR = 0b1100111;   defvar OP_JAL = 0b1101111;      defvar OP_SYSTEM = 0b1110011;

class RVInst<bits<7> opcode, dag outputs, dag inputs, string mnemonic, string operands> : Instruction {
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let AsmString = mnemonic#"\t"#operands;
  bits<5> rd;
  bits<5> rs1;
  bits<5> rs2;
  bits<21> imm;
  bits<32> Inst;
  let Inst{6-0} = opcode;
}

class TypeR<bits<7> opcode, bits<7> funct7, bits<3> funct3, dag outputs, dag inputs, string mnemonic, string operands>
    : RVInst<opcode, outputs, inputs, mnemonic, operands> { let Inst{31-7} = {funct7, rs2, rs1, funct3, rd}; }
class TypeI<bits<7> opcode, bits<3> funct3, dag outputs, dag inputs, string mnemonic, string operands>
    : RVInst<opcode, outputs, inputs, mnemonic, operands> { let Inst{31-7} = {imm{11-0}, rs1, funct3, rd}; }
class TypeS<bits<7> opcode, bits<3> funct3, RegisterClass source, string mnemonic>
    : RVInst<opcode, (outs), (ins source:$rs2, storemem:$addr), mnemonic, "$rs2, $addr"> {
  let Inst{31-7} = {imm{11-5}, rs2, rs1, funct3, imm{4-0}};
  let mayStore = true;
}
class TypeB<bits<3> funct3, string mnemonic>
    : RVInst<OP_BRANCH, (outs), (ins GPR:$rs1, GPR:$rs2, branch13:$imm), mnemonic, "$rs1, $rs2, $imm"> {
  let Inst{31-7} = {imm{12}, imm{10-5}, rs2, rs1, funct3, imm{4-1}, imm{11}};
}
class TypeU<bits<7> opcode, string mnemonic>
    : RVInst<opcode, (outs GPR:$rd), (ins uimm20:$imm), mnemonic, "$rd, $imm"> {
  let Inst{31-7} = {imm{19-0}, rd};
}
class TypeJ<dag outputs, string mnemonic, string operands>
    : RVInst<OP_JAL, outputs, (ins jump21:$imm), mnemonic, operands> {
  let Inst{31-7} = {imm{20}, imm{10-1}, imm{11}, imm{19-12}, rd};
}

class Load<bits<7> opcode, bits<3> funct3, RegisterClass result, string mnemonic>
    : TypeI<opcode, funct3, (outs result:$rd), (ins loadmem:$addr), mnemonic, "$rd, $addr"> { let mayLoad = true; }

class Pseudo<dag outputs, dag inputs> : Instruction {
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let isPseudo = true;
}

//===--- What instructions do ---===//

class RVDoes<code text>   { code Semantics = text; }
class RVGives<code value> : RVDoes<"rd = "#value#";">;
// Extended with its sign.
class RVGivesWord<code value> : RVGives<"int32_t("#value#")">;
class RVBranchesIf<code condition> : RVDoes<"if ("#condition#") NextPC = imm;">;

// A division never faults.
def : SemanticFunctions<[{
  auto rvQuotient(auto a, auto b) { return decltype(a)(b == 0 ? -1 : a / b); }
  auto rvRemainder(auto a, auto b) { return decltype(a)(b == 0 ? a : a % b); }
  int rvAmount(auto a) { return a & width(a) - 1; }
}]>;

//===--- Compressed forms. They are no instructions of their own: the encoder takes one wherever it can. ---===//

class Compressible<dag forms> { dag Encoding = (alt (seq HasC, forms), inst); }
// The same, where they have one field for the result and the first source.
class CompressibleInPlace<dag forms> : Compressible<forms> { bit isShorterInPlace = true; }

// Most of them only reach x8 to x15.
def Popular : EncodingRule<(ins $reg), (is (slice $reg, 4, 3), 1)>;

// A register and six bits.
def CI : EncodingRule<(ins $quadrant, $funct3, $rd, $imm),
  (word (slice $funct3, 2, 0), (slice $imm, 5), (slice $rd, 4, 0), (slice $imm, 4, 0), (slice $quadrant, 1, 0))>;
def CInPlace : EncodingRule<(ins $funct3, $rd, $rs1, $imm),
  (seq (equal $rd, $rs1), (isnt $rd, 0), (signed $imm, 6), (CI 1, $funct3, $rd, $imm))>;
def CShiftOrMask : EncodingRule<(ins $funct2, $rd, $rs1, $imm),
  (seq (equal $rd, $rs1), (Popular $rd),
       (word 0b100, (slice $imm, 5), (slice $funct2, 1, 0), (slice $rd, 2, 0), (slice $imm, 4, 0), 0b01))>;

// Two registers: a move, an addition, or a jump.
def CR : EncodingRule<(ins $flag, $rd, $rs2),
  (seq (isnt $rd, 0), (word 0b100, (slice $flag, 0), (slice $rd, 4, 0), (slice $rs2, 4, 0), 0b10))>;
def CA : EncodingRule<(ins $funct, $rd, $rs1, $rs2),
  (seq (equal $rd, $rs1), (Popular $rd), (Popular $rs2),
       (word 0b100, (slice $funct, 2), 0b11, (slice $rd, 2, 0), (slice $funct, 1, 0), (slice $rs2, 2, 0), 0b01))>;
def CACommuting : EncodingRule<(ins $funct, $rd, $rs1, $rs2),
                               (alt (CA $funct, $rd, $rs1, $rs2), (CA $funct, $rd, $rs2, $rs1))>;

// Loads and stores of four and of eight bytes, through a popular register or through the stack pointer.
def CAccess4 : EncodingRule<(ins $funct3, $reg, $base, $imm),
  (seq (Popular $reg), (Popular $base), (unsigned $imm, 5, 2),
       (word (slice $funct3, 2, 0), (slice $imm, 5, 3), (slice $base, 2, 0), (slice $imm, 2), (slice $imm, 6),
        (slice $reg, 2, 0), 0b00))>;
def CAccess8 : EncodingRule<(ins $funct3, $reg, $base, $imm),
  (seq (Popular $reg), (Popular $base), (unsigned $imm, 5, 3),
       (word (slice $funct3, 2, 0), (slice $imm, 5, 3), (slice $base, 2, 0), (slice $imm, 7, 6), (slice $reg, 2, 0),
        0b00))>;
def CLoad4 : EncodingRule<(ins $funct3, $rd, $base, $imm),
  (alt (CAccess4 $funct3, $rd, $base, $imm),
       (seq (is $base, 2), (isnt $rd, 0), (unsigned $imm, 6, 2),
            (word (slice $funct3, 2, 0), (slice $imm, 5), (slice $rd, 4, 0), (slice $imm, 4, 2), (slice $imm, 7, 6),
             0b10)))>;
def CLoad8 : EncodingRule<(ins $funct3, $rd, $base, $imm),
  (alt (CAccess8 $funct3, $rd, $base, $imm),
       (seq (is $base, 2), (alt (is $funct3, 1), (isnt $rd, 0)), (unsigned $imm, 6, 3),
            (word (slice $funct3, 2, 0), (slice $imm, 5), (slice $rd, 4, 0), (slice $imm, 4, 3), (slice $imm, 8, 6),
             0b10)))>;
def CStore4 : EncodingRule<(ins $funct3, $rs2, $base, $imm),
  (alt (CAccess4 $funct3, $rs2, $base, $imm),
       (seq (is $base, 2), (unsigned $imm, 6, 2),
        (word (slice $funct3, 2, 0), (slice $imm, 5, 2), (slice $imm, 7, 6), (slice $rs2, 4, 0), 0b10)))>;
def CStore8 : EncodingRule<(ins $funct3, $rs2, $base, $imm),
  (alt (CAccess8 $funct3, $rs2, $base, $imm),
       (seq (is $base, 2), (unsigned $imm, 6, 3),
        (word (slice $funct3, 2, 0), (slice $imm, 5, 3), (slice $imm, 8, 6), (slice $rs2, 4, 0), 0b10)))>;

def RVStackAddress : EncodingRule<(ins $rd, $imm),
  (seq (Popular $rd), (isnt $imm, 0), (unsigned $imm, 8, 2),
       (word 0b000, (slice $imm, 5, 4), (slice $imm, 9, 6), (slice $imm, 2), (slice $imm, 3), (slice $rd, 2, 0), 0b00))>;
def RVMoveStack : EncodingRule<(ins $imm),
  (seq (isnt $imm, 0), (signed $imm, 6, 4),
       (word 0b011, (slice $imm, 9), 0b00010, (slice $imm, 4), (slice $imm, 6), (slice $imm, 8, 7), (slice $imm, 5), 0b01))>;

def CAddImmediate : EncodingRule<(ins $rd, $rs1, $imm),
  (alt (seq (isnt $imm, 0), (CInPlace 0b000, $rd, $rs1, $imm)),
       (seq (is $rs1, 0), (isnt $rd, 0), (signed $imm, 6), (CI 1, 0b010, $rd, $imm)),
       (seq (is $imm, 0), (isnt $rs1, 0), (CR 0, $rd, $rs1)),
       (seq (is $rs1, 2), (RVStackAddress $rd, $imm)),
       (seq (is $rs1, 2), (is $rd, 2), (RVMoveStack $imm)),
       (seq (is $rd, 0), (is $rs1, 0), (is $imm, 0), (CI 1, 0b000, 0, 0)))>;

def CUpper : EncodingRule<(ins $rd, $imm),
  (seq (isnt $rd, 0), (isnt $rd, 2), (isnt $imm, 0),
   (alt (is (slice $imm, 19, 5), 0), (is (slice $imm, 19, 5), 0x7FFF)),
       (CI 1, 0b011, $rd, $imm))>;

def CBranch : EncodingRule<(ins $funct3, $rs1, $rs2, $imm),
  (seq (is $rs2, 0), (Popular $rs1), (fixup FieldCB, $imm), (signed $imm, 8, 1),
       (word (slice $funct3, 2, 0), (slice $imm, 8), (slice $imm, 4, 3), (slice $rs1, 2, 0), (slice $imm, 7, 6),
        (slice $imm, 2, 1),
             (slice $imm, 5), 0b01))>;

def CJump : EncodingRule<(ins $imm),
  (seq (fixup FieldCJ, $imm), (signed $imm, 11, 1),
       (word 0b101, (slice $imm, 11), (slice $imm, 4), (slice $imm, 9, 8), (slice $imm, 10), (slice $imm, 6),
        (slice $imm, 7),
             (slice $imm, 3, 1), (slice $imm, 5), 0b01))>;
