// Zba, Zbb, Zbs and Zicond: addresses, bit manipulation, single bits and conditional zeroing.

class RVUnary<bits<12> funct12, bits<3> funct3, string mnemonic, bits<7> opcode = OP_IMM>
    : TypeI<opcode, funct3, (outs GPR:$rd), (ins GPR:$rs1), mnemonic, "$rd, $rs1"> { let Inst{31-20} = funct12; }
class RVByAmount<bits<6> funct6, bits<3> funct3, string mnemonic, code semantics, Operand amount = shamt, bits<7> opcode = OP_IMM>
    : ShiftImm<0, funct3, mnemonic, amount, opcode> { let Inst{31-26} = funct6; let Semantics = semantics; }

//===--- Zba ---===//

let Predicates = [RVHasZba] in {
  foreach n = 1...3 in {
    def RV_SH#n#ADD : RegReg<0b0010000, !mul(n, 2), "sh"#n#"add">, RVGives<"(rs1 << "#n#") + rs2">;
    if Is64 then
    def RV_SH#n#ADD_UW : RegReg<0b0010000, !mul(n, 2), "sh"#n#"add.uw", OP_REG_32> {
      let Semantics = "rd = (uint64_t(uint32_t(rs1)) << "#n#") + rs2;";
    }
  }
  if Is64 then {
    def RV_ADD_UW  : RegReg<0b0000100, 0b000, "add.uw", OP_REG_32> { let Semantics = "rd = uint64_t(uint32_t(rs1)) + rs2;"; }
    def RV_SLLI_UW : RVByAmount<0b000010, 0b001, "slli.uw", "rd = uint64_t(uint32_t(rs1)) << imm;", shamt, OP_IMM_32>;
    def : InstAlias<"zext.w\t$rd, $rs", (!cast<Instruction>("RV_ADD_UW") GPR:$rd, GPR:$rs, X0)>;
  }
}

foreach n = 1...3 in
  def : Pat<(XLenVT (add (shl GPR:$a, n), GPR:$b)), (!cast<Instruction>("RV_SH"#n#"ADD") $a, $b)>;

if Is64 then let AddedComplexity = 1 in {
  defvar add_uw = !cast<Instruction>("RV_ADD_UW");
  defvar unsignedWord = PatFrag<(ops node:$a), (zext node:$a), [{ return !N->getFlags().hasNonNeg(); }]>;
  foreach low = [(unsignedWord (i32 GPR:$a)), (and (i64 GPR:$a), 0xFFFFFFFF)] in {
    def : Pat<(i64 low), (add_uw $a, X0)>;
    def : Pat<(i64 (add low, GPR:$b)), (add_uw $a, $b)>;
    def : Pat<(i64 (shl low, shamt:$b)), (!cast<Instruction>("RV_SLLI_UW") $a, $b)>;
    foreach n = 1...3 in
      def : Pat<(i64 (add (shl low, n), GPR:$b)), (!cast<Instruction>("RV_SH"#n#"ADD_UW") $a, $b)>;
  }
}

//===--- Zbb ---===//

let Predicates = [RVHasZbb] in {
  def RV_ANDN   : RegReg<0b0100000, 0b111, "andn">, RVGives<"rs1 & ~rs2">;
  def RV_ORN    : RegReg<0b0100000, 0b110, "orn">, RVGives<"rs1 | ~rs2">;
  def RV_XNOR   : RegReg<0b0100000, 0b100, "xnor">, RVGives<"~(rs1 ^ rs2)">;
  def RV_MIN    : RegReg<0b0000101, 0b100, "min">, RVGives<"smin(rs1, rs2)">;
  def RV_MINU   : RegReg<0b0000101, 0b101, "minu">, RVGives<"umin(rs1, rs2)">;
  def RV_MAX    : RegReg<0b0000101, 0b110, "max">, RVGives<"smax(rs1, rs2)">;
  def RV_MAXU   : RegReg<0b0000101, 0b111, "maxu">, RVGives<"umax(rs1, rs2)">;
  def RV_SEXT_B : RVUnary<0x604, 0b001, "sext.b">, RVGives<"int8_t(rs1)">;
  def RV_SEXT_H : RVUnary<0x605, 0b001, "sext.h">, RVGives<"int16_t(rs1)">;
  def RV_ZEXT_H : RVUnary<0x080, 0b100, "zext.h", !if(Is64, OP_REG_32, OP_REG)>, RVGives<"uint16_t(rs1)">;
  def RV_REV8   : RVUnary<!if(Is64, 0x6B8, 0x698), 0b101, "rev8">, RVGives<"bswap(rs1)">;
  def RV_ORC_B  : RVUnary<0x287, 0b101, "orc.b">,
                  RVDoes<"for (int i = 0; i < width(rd) / 8; i++) lane(rd, 8, i) = lane(rs1, 8, i) ? 255 : 0;">;
  foreach w = Widths in {
    defvar suffix = !tolower(w.Suffix);
    defvar isWhole = !eq(w.VT, XLenVT);
    defvar byImmediate = !if(isWhole, OP_IMM, OP_IMM_32);
    defvar source = "sint<"#w.VT.Size#">(rs1)";
    def RV_CLZ#w.Suffix  : RVUnary<0x600, 0b001, "clz"#suffix, byImmediate>, RVGives<"ctlz("#source#")">;
    def RV_CTZ#w.Suffix  : RVUnary<0x601, 0b001, "ctz"#suffix, byImmediate>, RVGives<"cttz("#source#")">;
    def RV_CPOP#w.Suffix : RVUnary<0x602, 0b001, "cpop"#suffix, byImmediate>, RVGives<"ctpop("#source#")">;
    def RV_ROL#w.Suffix  : RegReg<0b0110000, 0b001, "rol"#suffix, !if(isWhole, OP_REG, OP_REG_32)>,
                           RVGives<"rotl("#source#", rs2)">;
    def RV_ROR#w.Suffix  : RegReg<0b0110000, 0b101, "ror"#suffix, !if(isWhole, OP_REG, OP_REG_32)>,
                           RVGives<"rotr("#source#", rs2)">;
    def RV_RORI#w.Suffix : RVByAmount<0b011000, 0b101, "rori"#suffix, "rd = rotr("#source#", imm);", !if(isWhole, shamt, uimm5), byImmediate>;
    def : InstAlias<"ror"#suffix#"\t$rd, $rs, $imm", (!cast<Instruction>("RV_RORI"#w.Suffix) GPR:$rd, GPR:$rs, !if(isWhole, shamt, uimm5):$imm), 0>;
  }
}

def RVOppositeAmount : Computed<[{ return -Imm & (N->getBitWidth() - 1); }]>;

foreach w = Widths in {
  def : Pat<(w.VT (and GPR:$a, (not GPR:$b))), (RV_ANDN $a, $b)>;
  def : Pat<(w.VT (or GPR:$a, (not GPR:$b))), (RV_ORN $a, $b)>;
  def : Pat<(w.VT (xor GPR:$a, (not GPR:$b))), (RV_XNOR $a, $b)>;
  def : Pat<(w.VT (not (xor GPR:$a, GPR:$b))), (RV_XNOR $a, $b)>;
  defm : Operation<smin, w, RV_MIN>;
  defm : Operation<umin, w, RV_MINU>;
  defm : Operation<smax, w, RV_MAX>;
  defm : Operation<umax, w, RV_MAXU>;
  def : Pat<(w.VT (abs GPR:$a)), (RV_MAX $a, (Sized<"SUB", w>.Inst X0, $a))>;
  def : Pat<(w.VT (ctlz GPR:$a)), (Sized<"RV_CLZ", w>.Inst $a)>;
  def : Pat<(w.VT (cttz GPR:$a)), (Sized<"RV_CTZ", w>.Inst $a)>;
  def : Pat<(w.VT (ctpop GPR:$a)), (Sized<"RV_CPOP", w>.Inst $a)>;
  defm : Operation<rotl, w, Sized<"RV_ROL", w>.Inst>;
  defm : Operation<rotr, w, Sized<"RV_ROR", w>.Inst>;
  def : Pat<(w.VT (rotr GPR:$a, imm:$b)), (Sized<"RV_RORI", w>.Inst $a, (Amount $b))>;
  def : Pat<(w.VT (rotl GPR:$a, imm:$b)), (Sized<"RV_RORI", w>.Inst $a, (RVOppositeAmount $b))>;
  let AddedComplexity = 1 in {
    def : Pat<(w.VT (sext_inreg GPR:$a, i8)), (RV_SEXT_B $a)>;
    def : Pat<(w.VT (sext_inreg GPR:$a, i16)), (RV_SEXT_H $a)>;
    def : Pat<(w.VT (and GPR:$a, 0xFFFF)), (RV_ZEXT_H $a)>;
  }
}
def : Pat<(XLenVT (bswap GPR:$a)), (RV_REV8 $a)>;
if Is64 then
def : Pat<(i32 (bswap GPR:$a)), (SRAI (RV_REV8 $a), 32)>;

//===--- Zbs ---===//

multiclass RVSingleBit<bits<6> funct6, bits<3> funct3, string mnemonic, code before, code after> {
  def "" : RegReg<{funct6, 0}, funct3, mnemonic> { let Semantics = before#"(rs2 & "#!sub(XLen, 1)#")"#after; }
  def I : RVByAmount<funct6, funct3, mnemonic#"i", before#"imm"#after>;
  def : InstAlias<mnemonic#"\t$rd, $rs, $imm", (!cast<Instruction>(NAME#"I") GPR:$rd, GPR:$rs, shamt:$imm), 0>;
}
let Predicates = [RVHasZbs] in {
  defm RV_BCLR : RVSingleBit<0b010010, 0b001, "bclr", "rd = rs1 & ~(uint64_t(1) << ", ");">;
  defm RV_BSET : RVSingleBit<0b001010, 0b001, "bset", "rd = rs1 | uint64_t(1) << ", ";">;
  defm RV_BINV : RVSingleBit<0b011010, 0b001, "binv", "rd = rs1 ^ uint64_t(1) << ", ";">;
  defm RV_BEXT : RVSingleBit<0b010010, 0b101, "bext", "rd = rs1 >> ", " & 1;">;
}

// A change of bit 31 would leave an `i32` without its extension.
def RVOneBit    : Const<[{ return !isInt<12>(Imm) && countr_zero(Imm) + countl_zero(Imm) == 63; }]>;
def RVAllButOne : Const<[{ return !isInt<12>(Imm) && countr_zero(~Imm) + countl_zero(~Imm) == 63; }]>;
def RVOnes      : Computed<[{ return countr_one(Imm); }]>;

def : Pat<(XLenVT (shl 1, GPR:$b)), (RV_BSET X0, $b)>;
def : Pat<(XLenVT (or GPR:$a, (shl 1, GPR:$b))), (RV_BSET $a, $b)>;
def : Pat<(XLenVT (xor GPR:$a, (shl 1, GPR:$b))), (RV_BINV $a, $b)>;
def : Pat<(XLenVT (and GPR:$a, (not (shl 1, GPR:$b)))), (RV_BCLR $a, $b)>;
foreach w = Widths in {
  def : Pat<(w.VT (and (srl GPR:$a, GPR:$b), 1)), (RV_BEXT $a, $b)>;
  def : Pat<(w.VT (and (srl GPR:$a, imm:$b), 1)), (RV_BEXTI $a, (Amount $b))>;
  def : Pat<(w.VT (or GPR:$a, RVOneBit:$b)), (RV_BSETI $a, (Zeros $b))>;
  def : Pat<(w.VT (xor GPR:$a, RVOneBit:$b)), (RV_BINVI $a, (Zeros $b))>;
  def : Pat<(w.VT (and GPR:$a, RVAllButOne:$b)), (RV_BCLRI $a, (RVOnes $b))>;
}

//===--- Zicond ---===//

let Predicates = [RVHasZicond] in {
  def RV_CZERO_EQZ : RegReg<0b0000111, 0b101, "czero.eqz"> { let Semantics = "rd = rs2 == 0 ? 0 : rs1;"; }
  def RV_CZERO_NEZ : RegReg<0b0000111, 0b111, "czero.nez"> { let Semantics = "rd = rs2 != 0 ? 0 : rs1;"; }
}

// `keeps` leaves its first operand where the condition holds, and `drops` where it does not.
multiclass RVChoice<ValueType type, dag condition, Instruction keeps, Instruction drops> {
  def : Pat<(type (select condition, GPR:$a, GPR:$b)), (OR (keeps $a, $c), (drops $b, $c))>;
  def : Pat<(type (select condition, GPR:$a, 0)), (keeps $a, $c)>;
  def : Pat<(type (select condition, 0, GPR:$b)), (drops $b, $c)>;
}
foreach w = Widths in {
  defm : RVChoice<w.VT, (XLenVT GPR:$c), RV_CZERO_EQZ, RV_CZERO_NEZ>;
  defm : RVChoice<w.VT, (setne GPR:$c, 0), RV_CZERO_EQZ, RV_CZERO_NEZ>;
  defm : RVChoice<w.VT, (seteq GPR:$c, 0), RV_CZERO_NEZ, RV_CZERO_EQZ>;
}
