// What only assembly uses: the standard pseudo instructions, other spellings, `.option` and `.insn`.

// Nothing asks the linker to relax, and the names of control registers are not checked against the extensions.
def : AsmOptionDirective<".option", [
  AsmOptionWord<"rvc", [FeatureC]>, AsmOptionWord<"norvc", [], [FeatureC]>,
  AsmOptionWord<"pic", [FeaturePIC]>, AsmOptionWord<"nopic", [], [FeaturePIC]>,
  AsmOptionWord<"relax">, AsmOptionWord<"norelax">, AsmOptionWord<"csr-check">, AsmOptionWord<"no-csr-check">]>;

class RVWritten<string mnemonic, dag inputs, string operands> : Pseudo<(outs), inputs> { let AsmString = mnemonic#"\t"#operands; }
class RVOfSymbol<string mnemonic> : RVWritten<mnemonic, (ins GPR:$rd, anyimm:$value), "$rd, $value">;
class RVOfNumber<Instruction pseudo, code when, list<dag> steps, dag computed = (ins)> : AsmPseudoExpansion<pseudo, steps> {
  let When = when;
  let Computed = computed;
}

//===--- Numbers and addresses ---===//

def RV_LI : RVOfSymbol<"li">;
def : AsmPseudoExpansion<RV_LI, [(ADDI $rd, X0, $value)]>;
defvar RVUpperBits = (ins "return (value + 0x800) >> 12 & 0xFFFFF;":$upper);
def : RVOfNumber<RV_LI, "return isShiftedInt<20, 12>(value);", [(LUI $rd, $upper)], RVUpperBits>;
def : RVOfNumber<RV_LI, "return isInt<32>(value);", [(LUI $rd, $upper), (Sized<"ADDI", Width<i32>>.Inst $rd, $rd, (Lo $value))], RVUpperBits>;
// All but the lowest twelve bits are a shorter number, shifted.
if Is64 then {
  defvar rest = "int64_t rest = uint64_t(value) - SignExtend64<12>(value); ";
  defvar shifted = (ins rest#"return rest >> countr_zero(rest);":$upper, rest#"return countr_zero(rest);":$amount);
  def : RVOfNumber<RV_LI, "return (value & 0xFFF) == 0;", [(RV_LI $rd, $upper), (SLLI $rd, $rd, $amount)], shifted>;
  def : RVOfNumber<RV_LI, "return true;", [(RV_LI $rd, $upper), (SLLI $rd, $rd, $amount), (ADDI $rd, $rd, (Lo $value))], shifted>;
}

class RVRelative<Instruction pseudo, Modifier upper, Instruction second>
    : AsmPseudoExpansion<pseudo, [(label $here), (AUIPC $rd, (upper $value)), (second $rd, $rd, (PCRelLo $here))]>;

def RV_LA : RVOfSymbol<"la">;
def RV_LLA : RVOfSymbol<"lla">;
def RV_LGA : RVOfSymbol<"lga">;
def RV_LA_TLS_IE : RVOfSymbol<"la.tls.ie">;
def RV_LA_TLS_GD : RVOfSymbol<"la.tls.gd">;
foreach pseudo = [RV_LA, RV_LLA] in
  def : RVOfNumber<pseudo, "return true;", [(RV_LI $rd, $value)]>;
def : RVRelative<RV_LA, GotPCRelHi, LX>, Requires<[IsPIC]>;
def : RVRelative<RV_LA, PCRelHi, ADDI>;
def : RVRelative<RV_LLA, PCRelHi, ADDI>;
def : RVRelative<RV_LGA, GotPCRelHi, LX>;
def : RVRelative<RV_LA_TLS_IE, TlsIeHi, LX>;
def : RVRelative<RV_LA_TLS_GD, TlsGdHi, ADDI>;

// The last operand only tells a linker that relaxes which instruction this is.
def RV_ADD_TPREL : RVWritten<"add", (ins GPR:$rd, GPR:$rs1, GPR:$rs2, anyimm:$symbol), "$rd, $rs1, $rs2, %tprel_add($symbol)">;
def : AsmPseudoExpansion<RV_ADD_TPREL, [(ADD $rd, $rs1, $rs2)]>;

//===--- Loads and stores of symbols ---===//

foreach name = ["LB", "LBU", "LH", "LHU", "LW"] # !if(Is64, ["LWU", "LD"], []<string>) in {
  def RV_#name#_SYMBOL : RVOfSymbol<!tolower(name)>;
  def : RVRelative<!cast<Instruction>("RV_"#name#"_SYMBOL"), PCRelHi, !cast<Instruction>(name)>;
}

// These have no register of their own for the address.
multiclass RVThrough<string name, RegisterClass registers> {
  defvar access = !cast<Instruction>(name);
  def _SYMBOL : RVWritten<!tolower(name), (ins registers:$reg, anyimm:$symbol, GPR:$through), "$reg, $symbol, $through">,
                Requires<access.Predicates>;
  def : AsmPseudoExpansion<!cast<Instruction>(NAME#"_SYMBOL"),
                           [(label $here), (AUIPC $through, (PCRelHi $symbol)), (access $reg, $through, (PCRelLo $here))]>;
}
foreach name = ["SB", "SH", "SW"] # !if(Is64, ["SD"], []<string>) in defm RV_#name : RVThrough<name, GPR>;
foreach name = ["FLW", "FSW"] in defm RV_#name : RVThrough<name, FPR32>;
foreach name = ["FLD", "FSD"] in defm RV_#name : RVThrough<name, FPR64>;

//===--- Calls and jumps ---===//

def RVPlt : Modifier<"$@plt", RefCallee>;
def : Relocation<R_RISCV_CALL_PLT.Type, FieldCall, RVPlt>;
def : Relocation<R_RISCV_JAL.Type, FieldJ, RVPlt>;
def R_RISCV_PLT32 : Relocation<59, DataRel32, RVPlt>;

def RV_CALL_LINKING : RVFarJumpThrough<"call\t$through, $target", (slice $through, 4, 0)>;
def : InstAlias<"jr\t$rs, $imm", (JALR X0, GPR:$rs, simm12:$imm), 0>;
def : InstAlias<"jalr\t$rs, $imm", (JALR X1, GPR:$rs, simm12:$imm), 0>;

//===--- Extensions, where Zba and Zbb have no instruction for them ---===//

multiclass RVExtending<string mnemonic, int width, Instruction down, SubtargetFeature better> {
  def "" : RVWritten<mnemonic, (ins GPR:$rd, GPR:$rs), "$rd, $rs">, Requires<[Predicate<[], [better]>]>;
  def : AsmPseudoExpansion<!cast<Instruction>(NAME), [(SLLI $rd, $rs, !sub(XLen, width)), (down $rd, $rd, !sub(XLen, width))]>;
}
defm RV_SHIFTING_SEXT_B : RVExtending<"sext.b", 8, SRAI, RVZbb>;
defm RV_SHIFTING_SEXT_H : RVExtending<"sext.h", 16, SRAI, RVZbb>;
defm RV_SHIFTING_ZEXT_H : RVExtending<"zext.h", 16, SRLI, RVZbb>;
if Is64 then
defm RV_SHIFTING_ZEXT_W : RVExtending<"zext.w", 32, SRLI, RVZba>;

//===--- Other spellings ---===//

// An instruction with an immediate may leave out its `i`.
class RVWithoutI<string name, Operand immediate>
    : InstAlias<!tolower(!subst("I", "", name))#"\t$rd, $rs, $imm", (!cast<Instruction>(name) GPR:$rd, GPR:$rs, immediate:$imm), 0>;
foreach name = ["ANDI", "ORI", "XORI", "SLTI", "SLTIU"] # !if(Is64, ["ADDIW"], []<string>) in def : RVWithoutI<name, simm12>;
foreach name = ["SLLI", "SRLI", "SRAI"] in {
  def : RVWithoutI<name, shamt>;
  if Is64 then def : RVWithoutI<name#"W", uimm5>;
}
foreach letter = ["w", "s", "c"] in {
  defvar immediate = !cast<Instruction>("CSRR"#!toupper(letter)#"I");
  def : InstAlias<"csrr"#letter#"\t$rd, $csr, $imm", (immediate GPR:$rd, csr:$csr, uimm5:$imm), 0>;
  def : InstAlias<"csr"#letter#"{i}\t$csr, $imm", (immediate X0, csr:$csr, uimm5:$imm), 0>;
}

let Predicates = [HasF] in {
  def : InstAlias<"frcsr\t$rd", (CSRRS GPR:$rd, 3, X0), 0>;
  def : InstAlias<"fscsr\t$rs", (CSRRW X0, 3, GPR:$rs), 0>;
  foreach n = 1...3 in {
    defvar mnemonic = ["fsflags", "fsrm", "fscsr"][!sub(n, 1)];
    def : InstAlias<mnemonic#"\t$rd, $rs", (CSRRW GPR:$rd, n, GPR:$rs), 0>;
    if !lt(n, 3) then {
      def : InstAlias<mnemonic#"i\t$rd, $imm", (CSRRWI GPR:$rd, n, uimm5:$imm), 0>;
      def : InstAlias<mnemonic#"i\t$imm", (CSRRWI X0, n, uimm5:$imm), 0>;
    }
  }
}
foreach p = Precisions in
  foreach pair = [["fgt.", "FLT_"], ["fge.", "FLE_"]] in
    def : InstAlias<pair[0]#p.Letter#"\t$rd, $a, $b", (!cast<Instruction>(pair[1]#p.Name) GPR:$rd, p.RC:$b, p.RC:$a), 0>;

foreach pair = [["move", "mv"], ["scall", "ecall"], ["sbreak", "ebreak"], ["frsr", "frcsr"], ["fssr", "fscsr"],
                ["fmv.x.s", "fmv.x.w"], ["fmv.s.x", "fmv.w.x"]] in
  def : MnemonicAlias<pair[0], pair[1]>;

// The address of an atomic access may have an offset of zero.
foreach size = !if(Is64, ["w", "d"], ["w"]) in {
  def : InstAlias<"lr."#size#"$order\t$rd, 0($rs1)", (!cast<Instruction>("LR_"#!toupper(size)) GPR:$rd, GPR:$rs1, ordering:$order), 0>;
  foreach name = ["sc", "amoswap", "amoadd", "amoxor", "amoand", "amoor", "amomin", "amomax", "amominu", "amomaxu"] in
    def : InstAlias<name#"."#size#"$order\t$rd, $rs2, 0($rs1)",
                    (!cast<Instruction>(!toupper(name#"_"#size)) GPR:$rd, GPR:$rs1, GPR:$rs2, ordering:$order), 0>;
}

//===--- `.insn`: an instruction by its fields ---===//

def RVMajorOpcode : UImm<XLenVT, 7>;
foreach names = [["LOAD", "LOAD_FP", "CUSTOM_0", "MISC_MEM", "OP_IMM", "AUIPC", "OP_IMM_32", "?",
                  "STORE", "STORE_FP", "CUSTOM_1", "AMO", "OP", "LUI", "OP_32", "?",
                  "MADD", "MSUB", "NMSUB", "NMADD", "OP_FP", "OP_V", "CUSTOM_2", "?",
                  "BRANCH", "JALR", "?", "JAL", "SYSTEM", "OP_VE", "CUSTOM_3"]] in
  foreach n = !range(names) in
    if !ne(names[n], "?") then
      def : AsmOperandName<RVMajorOpcode, names[n], !add(!mul(n, 4), 3)>;

class RVByFields<string format, dag inputs, string operands>
    : RVInst<0, (outs), !con((ins RVMajorOpcode:$major), inputs), ".insn", format#" $major, "#operands> {
  bits<7> major;
  bits<3> funct3;
  let Inst{6-0} = major;
  // The lowest bits of a longer or a shorter instruction differ.
  let Encoding = (seq (is (slice $major, 1, 0), 3), (isnt (slice $major, 4, 2), 7), inst);
  let isAsmParserOnly = true;
}
class RVByFunct3<string format, dag inputs, string operands>
    : RVByFields<format, !con((ins UImm<XLenVT, 3>:$funct3), inputs), "$funct3, "#operands>;

defvar RVEitherBank = [GPR, FPR64];
foreach first = RVEitherBank in {
  foreach second = RVEitherBank in {
    foreach third = RVEitherBank in
    def RV_INSN_R_#first#_#second#_#third
        : RVByFunct3<"r", (ins UImm<XLenVT, 7>:$funct7, first:$rd, second:$rs1, third:$rs2), "$funct7, $rd, $rs1, $rs2"> {
      bits<7> funct7;
      let Inst{31-7} = {funct7, rs2, rs1, funct3, rd};
    }
    def RV_INSN_I_#first#_#second : RVByFunct3<"i", (ins first:$rd, second:$rs1, simm12:$imm), "$rd, $rs1, $imm"> {
      let Inst{31-7} = {imm{11-0}, rs1, funct3, rd};
    }
  }
  def RV_INSN_R4_#first : RVByFunct3<"r{4}", (ins UImm<XLenVT, 2>:$funct2, first:$rd, first:$rs1, first:$rs2, first:$rs3),
                                     "$funct2, $rd, $rs1, $rs2, $rs3"> {
    bits<2> funct2;
    bits<5> rs3;
    let Inst{31-7} = {rs3, funct2, rs2, rs1, funct3, rd};
  }
  def RV_INSN_LOAD_#first : RVByFunct3<"i", (ins first:$rd, loadmem:$addr), "$rd, $addr"> {
    let Inst{31-7} = {imm{11-0}, rs1, funct3, rd};
  }
  def RV_INSN_S_#first : RVByFunct3<"s", (ins first:$rs2, storemem:$addr), "$rs2, $addr"> {
    let Inst{31-7} = {imm{11-5}, rs2, rs1, funct3, imm{4-0}};
  }
}
def RV_INSN_B : RVByFunct3<"{s}b", (ins GPR:$rs1, GPR:$rs2, branch13:$imm), "$rs1, $rs2, $imm"> {
  let Inst{31-7} = {imm{12}, imm{10-5}, rs2, rs1, funct3, imm{4-1}, imm{11}};
}
def RV_INSN_U : RVByFields<"u", (ins GPR:$rd, uimm20:$imm), "$rd, $imm"> { let Inst{31-7} = {imm{19-0}, rd}; }
def RV_INSN_J : RVByFields<"{u}j", (ins GPR:$rd, jump21:$imm), "$rd, $imm"> {
  let Inst{31-7} = {imm{20}, imm{10-1}, imm{11}, imm{19-12}, rd};
}

class RVByBits<int size, dag check> : Instruction {
  let InOperandList = (ins UImm<XLenVT, !mul(size, 8)>:$bits);
  let AsmString = ".insn\t{"#size#", }$bits";
  let Encoding = (seq check, (word (unsigned $bits, !mul(size, 8))));
  let isAsmParserOnly = true;
}
def RV_INSN_16 : RVByBits<2, (isnt (slice $bits, 1, 0), 3)>, Requires<[HasC]>;
def RV_INSN_32 : RVByBits<4, (seq (is (slice $bits, 1, 0), 3), (isnt (slice $bits, 4, 2), 7))>;
