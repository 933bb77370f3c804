// Floating-point instructions.

defvar RNE = 0; defvar RTZ = 1; defvar RDN = 2; defvar RUP = 3; defvar RMM = 4; defvar DYN = 7;

class RoundingMode<int usual> : Operand<XLenVT> {
  let Names = ["rne", "rtz", "rdn", "rup", "rmm", "?", "?", "dyn"];
  let Default = usual;
}
def rounding : RoundingMode<DYN>;
// Of a conversion that is always exact.
def exact    : RoundingMode<RNE>;

class Precision<string letter, bits<2> format, RegisterClass registers, ValueType type, Predicate needs> {
  string Letter = letter;
  string Name = !toupper(letter);
  bits<2> Format = format;
  RegisterClass RC = registers;
  ValueType VT = type;
  Predicate Needs = needs;
}
def Single : Precision<"s", 0b00, FPR32, f32, HasF>;
def Double : Precision<"d", 0b01, FPR64, f64, HasD>;
defvar Precisions = [Single, Double];

class FloatInst<Precision p, bits<5> funct5, dag outputs, dag inputs, string mnemonic, string operands>
    : RVInst<OP_FP, outputs, inputs, mnemonic, operands>, Requires<[p.Needs]> {
  // The rounding mode, or more of the opcode.
  bits<3> rm;
  let Inst{31-7} = {funct5, p.Format, rs2, rs1, rm, rd};
}

class Rounded<Precision p, bits<5> funct5, string name>
    : FloatInst<p, funct5, (outs p.RC:$rd), (ins p.RC:$rs1, p.RC:$rs2, rounding:$rm), name#"."#p.Letter,
                "$rd, $rs1, $rs2{, $rm}">;

class Unrounded<Precision p, bits<5> funct5, bits<3> funct3, string name, RegisterClass result = p.RC>
    : FloatInst<p, funct5, (outs result:$rd), (ins p.RC:$rs1, p.RC:$rs2), name#"."#p.Letter, "$rd, $rs1, $rs2"> {
  let rm = funct3;
}

class Convert<Precision p, bits<5> funct5, bits<5> variant, string mnemonic, RegisterClass to, RegisterClass from,
              Operand mode = rounding>
    : FloatInst<p, funct5, (outs to:$rd), (ins from:$rs1, mode:$rm), mnemonic, "$rd, $rs1{, $rm}"> {
  let rs2 = variant;
}

class Transfer<Precision p, bits<5> funct5, bits<3> funct3, string mnemonic, RegisterClass to, RegisterClass from>
    : FloatInst<p, funct5, (outs to:$rd), (ins from:$rs1), mnemonic, "$rd, $rs1"> { let rs2 = 0; let rm = funct3; }

class Fused<Precision p, bits<7> opcode, string name>
    : RVInst<opcode, (outs p.RC:$rd), (ins p.RC:$rs1, p.RC:$rs2, p.RC:$rs3, rounding:$rm), name#"."#p.Letter,
             "$rd, $rs1, $rs2, $rs3{, $rm}">,
      Requires<[p.Needs]> {
  bits<5> rs3;
  bits<3> rm;
  let Inst{31-7} = {rs3, p.Format, rs2, rs1, rm, rd};
}

// In the order of their numbers.
defvar IntegerFormats = !if(Is64, ["w", "wu", "l", "lu"], ["w", "wu"]);

foreach p = Precisions in {
  def FADD_#p.Name   : Rounded<p, 0b00000, "fadd">;
  def FSUB_#p.Name   : Rounded<p, 0b00001, "fsub">;
  def FMUL_#p.Name   : Rounded<p, 0b00010, "fmul">;
  let Cost = 15 in {
    def FDIV_#p.Name  : Rounded<p, 0b00011, "fdiv">;
    def FSQRT_#p.Name : Convert<p, 0b01011, 0, "fsqrt."#p.Letter, p.RC, p.RC>;
  }
  def FMADD_#p.Name  : Fused<p, 0b1000011, "fmadd">;
  def FMSUB_#p.Name  : Fused<p, 0b1000111, "fmsub">;
  def FNMSUB_#p.Name : Fused<p, 0b1001011, "fnmsub">;
  def FNMADD_#p.Name : Fused<p, 0b1001111, "fnmadd">;
  def FSGNJ_#p.Name  : Unrounded<p, 0b00100, 0, "fsgnj">;
  def FSGNJN_#p.Name : Unrounded<p, 0b00100, 1, "fsgnjn">;
  def FSGNJX_#p.Name : Unrounded<p, 0b00100, 2, "fsgnjx">;
  def FMIN_#p.Name   : Unrounded<p, 0b00101, 0, "fmin">;
  def FMAX_#p.Name   : Unrounded<p, 0b00101, 1, "fmax">;
  def FLE_#p.Name    : Unrounded<p, 0b10100, 0, "fle", GPR>;
  def FLT_#p.Name    : Unrounded<p, 0b10100, 1, "flt", GPR>;
  def FEQ_#p.Name    : Unrounded<p, 0b10100, 2, "feq", GPR>;
  def FCLASS_#p.Name : Transfer<p, 0b11100, 1, "fclass."#p.Letter, GPR, p.RC>;

  foreach number = !range(IntegerFormats) in {
    defvar format = IntegerFormats[number];
    def FCVT_#!toupper(format)#_#p.Name : Convert<p, 0b11000, number, "fcvt."#format#"."#p.Letter, GPR, p.RC>;
    def FCVT_#p.Name#_#!toupper(format) : Convert<p, 0b11010, number, "fcvt."#p.Letter#"."#format, p.RC, GPR,
                                                  !if(!and(!eq(p, Double), !lt(number, 2)), exact, rounding)>;
  }

  foreach pair = [["fmv", "FSGNJ_"], ["fneg", "FSGNJN_"], ["fabs", "FSGNJX_"]] in
    def : InstAlias<pair[0]#"."#p.Letter#"\t$rd, $rs",
                    (!cast<Instruction>(pair[1]#p.Name) p.RC:$rd, p.RC:$rs, p.RC:$rs)>;
}

def FCVT_S_D : Convert<Single, 0b01000, 1, "fcvt.s.d", FPR32, FPR64> { let Predicates = [HasD]; }
def FCVT_D_S : Convert<Double, 0b01000, 0, "fcvt.d.s", FPR64, FPR32, exact>;
// A single has all ones above it.
def FMV_X_W  : Transfer<Single, 0b11100, 0, "fmv.x.w", GPR, FPR32>, RVGivesWord<"rs1">;
def FMV_W_X  : Transfer<Single, 0b11110, 0, "fmv.w.x", FPR32, GPR>, RVDoes<"whole(rd) = concat(~0u, uint32_t(rs1));">;
if Is64 then {
  def FMV_X_D : Transfer<Double, 0b11100, 0, "fmv.x.d", GPR, FPR64>, RVGives<"rs1">;
  def FMV_D_X : Transfer<Double, 0b11110, 0, "fmv.d.x", FPR64, GPR>, RVGives<"rs1">;
}

def FLW : Load<OP_LOAD_FP, 0b010, FPR32, "flw">, RVDoes<"whole(rd) = concat(~0u, load<32>(addr));">, Requires<[HasF]>;
def FSW : TypeS<OP_STORE_FP, 0b010, FPR32, "fsw">, RVDoes<"store32(addr, rs2);">, Requires<[HasF]>;
def FLD : Load<OP_LOAD_FP, 0b011, FPR64, "fld">, RVGives<"load64(addr)">, Requires<[HasD]>,
          Compressible<(CLoad8 0b001, $rd, $addr)>;
def FSD : TypeS<OP_STORE_FP, 0b011, FPR64, "fsd">, RVDoes<"store64(addr, rs2);">, Requires<[HasD]>,
          Compressible<(CStore8 0b101, $rs2, $addr)>;

def : InstAlias<"frflags\t$rd", (CSRRS GPR:$rd, 1, X0), 3>, Requires<[HasF]>;
def : InstAlias<"fsflags\t$rs", (CSRRW X0, 1, GPR:$rs), 3>, Requires<[HasF]>;
def : InstAlias<"frrm\t$rd", (CSRRS GPR:$rd, 2, X0), 3>, Requires<[HasF]>;
def : InstAlias<"fsrm\t$rs", (CSRRW X0, 2, GPR:$rs), 3>, Requires<[HasF]>;
