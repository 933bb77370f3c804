// The compressed instructions by their own names, with which assembly insists on two bytes.

def RVPopular : RegisterClass<"RISCV", [], XLen, (sequence "X%u", 8, 15)> { let isAllocatable = false; let Size = XLen; }
def RVPopularFloat : RegisterClass<"RISCV", [], 64, (sequence "F%u_D", 8, 15)> { let isAllocatable = false; let Size = 64; }
def RVSmall : SImm<XLenVT, 6>;

class RVCompressed<string mnemonic, dag inputs, string operands, dag encoding> : Instruction, Requires<[HasC]> {
  let InOperandList = inputs;
  let AsmString = "c."#mnemonic#"\t"#operands;
  let Encoding = encoding;
  let isAsmParserOnly = true;
}
class RVCompressedImmediate<string mnemonic, RegisterClass registers, Operand immediate, dag encoding>
    : RVCompressed<mnemonic, (ins registers:$rd, immediate:$imm), "$rd, $imm", encoding>;
class RVCompressedPair<string mnemonic, RegisterClass registers, dag encoding>
    : RVCompressed<mnemonic, (ins registers:$rd, registers:$rs), "$rd, $rs", encoding>;
class RVCompressedArithmetic<string mnemonic, int funct> : RVCompressedPair<mnemonic, RVPopular, (CA funct, $rd, $rd, $rs)>;

def RV_C_NOP    : RVCompressed<"nop", (ins), "", (seq 0x01, 0x00)>;
def RV_C_UNIMP  : RVCompressed<"unimp", (ins), "", (seq 0x00, 0x00)>;
def RV_C_EBREAK : RVCompressed<"ebreak", (ins), "", (seq 0x02, 0x90)>;

def RV_C_LI   : RVCompressedImmediate<"li", GPR, RVSmall, (seq (isnt $rd, 0), (CI 1, 0b010, $rd, $imm))>;
def RV_C_LUI  : RVCompressedImmediate<"lui", GPR, uimm20, (CUpper $rd, $imm)>;
def RV_C_ADDI : RVCompressedImmediate<"addi", GPR, RVSmall, (seq (isnt $imm, 0), (CInPlace 0b000, $rd, $rd, $imm))>;
def RV_C_ANDI : RVCompressedImmediate<"andi", RVPopular, RVSmall, (CShiftOrMask 2, $rd, $rd, $imm)>;
def RV_C_SLLI : RVCompressedImmediate<"slli", GPR, shamt, (seq (isnt $rd, 0), (isnt $imm, 0), (CI 2, 0, $rd, $imm))>;
def RV_C_SRLI : RVCompressedImmediate<"srli", RVPopular, shamt, (seq (isnt $imm, 0), (CShiftOrMask 0, $rd, $rd, $imm))>;
def RV_C_SRAI : RVCompressedImmediate<"srai", RVPopular, shamt, (seq (isnt $imm, 0), (CShiftOrMask 1, $rd, $rd, $imm))>;
def RV_C_ADDI16SP : RVCompressed<"addi16sp", (ins SImm<XLenVT, 10, 4>:$imm), "sp, $imm", (RVMoveStack $imm)>;
def RV_C_ADDI4SPN : RVCompressed<"addi4spn", (ins RVPopular:$rd, UImm<XLenVT, 10, 2>:$imm), "$rd, sp, $imm", (RVStackAddress $rd, $imm)>;

def RV_C_MV  : RVCompressedPair<"mv", GPR, (seq (isnt $rs, 0), (CR 0, $rd, $rs))>;
def RV_C_ADD : RVCompressedPair<"add", GPR, (seq (isnt $rs, 0), (CR 1, $rd, $rs))>;
def RV_C_SUB : RVCompressedArithmetic<"sub", 0>;
def RV_C_XOR : RVCompressedArithmetic<"xor", 1>;
def RV_C_OR  : RVCompressedArithmetic<"or", 2>;
def RV_C_AND : RVCompressedArithmetic<"and", 3>;
if Is64 then {
  def RV_C_ADDIW : RVCompressedImmediate<"addiw", GPR, RVSmall, (CInPlace 0b001, $rd, $rd, $imm)>;
  def RV_C_SUBW  : RVCompressedArithmetic<"subw", 4>;
  def RV_C_ADDW  : RVCompressedArithmetic<"addw", 5>;
}

def RV_C_JR   : RVCompressed<"jr", (ins GPR:$rs), "$rs", (CR 0, $rs, 0)>;
def RV_C_JALR : RVCompressed<"jalr", (ins GPR:$rs), "$rs", (CR 1, $rs, 0)>;
def RV_C_J    : RVCompressed<"j", (ins PCRel<OtherVT, 12, 1>:$imm), "$imm", (CJump $imm)>;
def RV_C_BEQZ : RVCompressed<"beqz", (ins RVPopular:$rs, PCRel<OtherVT, 9, 1>:$imm), "$rs, $imm", (CBranch 0b110, $rs, 0, $imm)>;
def RV_C_BNEZ : RVCompressed<"bnez", (ins RVPopular:$rs, PCRel<OtherVT, 9, 1>:$imm), "$rs, $imm", (CBranch 0b111, $rs, 0, $imm)>;

multiclass RVCompressedAccess<string mnemonic, EncodingRule rule, int funct3, int scale, RegisterClass popular, RegisterClass any> {
  def "" : RVCompressed<mnemonic, (ins popular:$reg, RVPopular:$base, UImm<XLenVT, !add(5, scale), scale>:$imm), "$reg, {$imm}($base)",
                        (rule funct3, $reg, $base, $imm)>;
  def SP : RVCompressed<mnemonic#"sp", (ins any:$reg, UImm<XLenVT, !add(6, scale), scale>:$imm), "$reg, {$imm}(sp)",
                        (rule funct3, $reg, 2, $imm)>;
}
defm RV_C_LW : RVCompressedAccess<"lw", CLoad4, 0b010, 2, RVPopular, GPR>;
defm RV_C_SW : RVCompressedAccess<"sw", CStore4, 0b110, 2, RVPopular, GPR>;
if Is64 then {
  defm RV_C_LD : RVCompressedAccess<"ld", CLoad8, 0b011, 3, RVPopular, GPR>;
  defm RV_C_SD : RVCompressedAccess<"sd", CStore8, 0b111, 3, RVPopular, GPR>;
}
let Predicates = [HasC, HasD] in {
  defm RV_C_FLD : RVCompressedAccess<"fld", CLoad8, 0b001, 3, RVPopularFloat, FPR64>;
  defm RV_C_FSD : RVCompressedAccess<"fsd", CStore8, 0b101, 3, RVPopularFloat, FPR64>;
}
