// The x87 unit. Its stack is not allocated: an instruction that touches it stays where it is.

class X87<dag inputs, string mnemonic, string operands, dag encoding>
    : X86Inst<(outs), inputs, mnemonic, operands, encoding> {
  let hasSideEffects = true;
}

class X87Bare<string mnemonic, int first, int second> : X87<(ins), mnemonic, "", (seq first, second)>;
class X87Mem<string mnemonic, int op, int digit>
    : X87<(ins mem:$addr), mnemonic, "$addr", (RegMem op, 32, digit, $addr)>;
class X87Reg<string mnemonic, int op, int digit, string operands = "$reg">
    : X87<(ins RST:$reg), mnemonic, operands, (seq op, (ModRM 3, digit, $reg))>;

// The top of the stack is also `%st(0)`.
class NumberedTop<Instruction i> : Respelt<i, !subst("%st", "%st(0)", i.AsmString)>;

// `p` pops; `i` converts an integer; `tt` rounds towards zero.
def LD_F32m     : X87Mem<"flds", 0xD9, 0>, Loads;
def LD_F64m     : X87Mem<"fldl", 0xDD, 0>, Loads;
def LD_F80m     : X87Mem<"fldt", 0xDB, 5>, Loads;
def ILD_F16m    : X87Mem<"filds", 0xDF, 0>, Loads;
def ILD_F32m    : X87Mem<"fildl", 0xDB, 0>, Loads;
def ILD_F64m    : X87Mem<"fildll", 0xDF, 5>, Loads;
def ST_F32m     : X87Mem<"fsts", 0xD9, 2>, Stores;
def ST_F64m     : X87Mem<"fstl", 0xDD, 2>, Stores;
def ST_FP32m    : X87Mem<"fstps", 0xD9, 3>, Stores;
def ST_FP64m    : X87Mem<"fstpl", 0xDD, 3>, Stores;
def ST_FP80m    : X87Mem<"fstpt", 0xDB, 7>, Stores;
def IST_F16m    : X87Mem<"fists", 0xDF, 2>, Stores;
def IST_F32m    : X87Mem<"fistl", 0xDB, 2>, Stores;
def IST_FP16m   : X87Mem<"fistps", 0xDF, 3>, Stores;
def IST_FP32m   : X87Mem<"fistpl", 0xDB, 3>, Stores;
def IST_FP64m   : X87Mem<"fistpll", 0xDF, 7>, Stores;
def ISTT_FP16m  : X87Mem<"fisttps", 0xDF, 1>, Stores, Requires<[HasSSE3]>;
def ISTT_FP32m  : X87Mem<"fisttpl", 0xDB, 1>, Stores, Requires<[HasSSE3]>;
def ISTT_FP64m  : X87Mem<"fisttpll", 0xDD, 1>, Stores, Requires<[HasSSE3]>;
def FLDENVm     : X87Mem<"fldenv", 0xD9, 4>, Loads;
def FLDCW16m    : X87Mem<"fldcw", 0xD9, 5>, Loads;
def FSTENVm     : X87Mem<"fnstenv", 0xD9, 6>, Stores;
def FNSTCW16m   : X87Mem<"fnstcw", 0xD9, 7>, Stores;
def FNSTSWm     : X87Mem<"fnstsw", 0xDD, 7>, Stores;
def FBLDm       : X87Mem<"fbld", 0xDF, 4>, Loads;
def FBSTPm      : X87Mem<"fbstp", 0xDF, 6>, Stores;
def FRSTORm     : X87Mem<"frstor", 0xDD, 4>, Loads;
def FNSAVEm     : X87Mem<"fnsave", 0xDD, 6>, Stores;
def : MnemonicAlias<"fisttpq", "fisttpll">;
def : MnemonicAlias<"fildq", "fildll">;
def : MnemonicAlias<"fistpq", "fistpll">;

def LD_Frr  : X87Reg<"fld", 0xD9, 0>;
def XCH_F   : X87Reg<"fxch", 0xD9, 1>;
def FFREE   : X87Reg<"ffree", 0xDD, 0>;
def FFREEP  : X87Reg<"ffreep", 0xDF, 0>;
def ST_Frr  : X87Reg<"fst", 0xDD, 2>;
def ST_FPrr : X87Reg<"fstp", 0xDD, 3>;
def : InstAlias<"fxch", (XCH_F ST1), 0>;

// NAME_FST0r sets the top to `top OP reg`. In AT&T syntax the forms that write the other register keep that order too:
// NAME_FPrST0 sets it to `top OP reg` and pops.
multiclass X87Arithmetic<int digit, string name> {
  def _F32m   : X87Mem<name#"s", 0xD8, digit>, Loads;
  def _F64m   : X87Mem<name#"l", 0xDC, digit>, Loads;
  def _FI16m  : X87Mem<"fi"#!substr(name, 1)#"s", 0xDE, digit>, Loads;
  def _FI32m  : X87Mem<"fi"#!substr(name, 1)#"l", 0xDA, digit>, Loads;
  def _FST0r  : X87Reg<name, 0xD8, digit, "$reg{, %st}">;
  def _FrST0  : X87Reg<name, 0xDC, digit, "%st, $reg">;
  def _FPrST0 : X87Reg<name#"p", 0xDE, digit, "{%st, }$reg">;
  def : InstAlias<name#"p", (!cast<Instruction>(NAME#"_FPrST0") ST1), 0>;
  def : InstAlias<name, (!cast<Instruction>(NAME#"_FPrST0") ST1), 0>;
  foreach form = ["_FST0r", "_FrST0", "_FPrST0"] in
    def : NumberedTop<!cast<Instruction>(NAME#form)>;
}

defm ADD  : X87Arithmetic<0, "fadd">;
defm MUL  : X87Arithmetic<1, "fmul">;
defm SUB  : X87Arithmetic<4, "fsub">;
defm SUBR : X87Arithmetic<5, "fsubr">;
defm DIV  : X87Arithmetic<6, "fdiv">;
defm DIVR : X87Arithmetic<7, "fdivr">;

// These comparisons set the status word.
multiclass X87Comparison<int digit, string name> {
  def _F32m  : X87Mem<name#"s", 0xD8, digit>, Loads;
  def _F64m  : X87Mem<name#"l", 0xDC, digit>, Loads;
  def _FI16m : X87Mem<"fi"#!substr(name, 1)#"s", 0xDE, digit>, Loads;
  def _FI32m : X87Mem<"fi"#!substr(name, 1)#"l", 0xDA, digit>, Loads;
  def _FST0r : X87Reg<name, 0xD8, digit>;
}

defm COM  : X87Comparison<2, "fcom">;
defm COMP : X87Comparison<3, "fcomp">;
def UCOM_Fr  : X87Reg<"fucom", 0xDD, 4>;
def UCOM_FPr : X87Reg<"fucomp", 0xDD, 5>;
def FCOMPP   : X87Bare<"fcompp", 0xDE, 0xD9>;
def FUCOMPP  : X87Bare<"fucompp", 0xDA, 0xE9>;

// They compare the top with the register, and set the flags as `ucomisd` does.
let Defs = [EFLAGS] in {
  def UCOM_FIr  : X87Reg<"fucomi", 0xDB, 5, "$reg{, %st}">;
  def UCOM_FIPr : X87Reg<"fucompi", 0xDF, 5, "$reg{, %st}">;
  def COM_FIr   : X87Reg<"fcomi", 0xDB, 6, "$reg{, %st}">;
  def COM_FIPr  : X87Reg<"fcompi", 0xDF, 6, "$reg{, %st}">;
}
foreach i = [UCOM_FIr, UCOM_FIPr, COM_FIr, COM_FIPr] in
  def : NumberedTop<i>;
foreach i = [COM_FST0r, COMP_FST0r, UCOM_Fr, UCOM_FPr, UCOM_FIr, UCOM_FIPr, COM_FIr, COM_FIPr] in
  def : InstAlias<!substr(i.AsmString, 0, !find(i.AsmString, "\t")), (i ST1), 0>;
def : MnemonicAlias<"fucomip", "fucompi">;
def : MnemonicAlias<"fcomip", "fcompi">;

let Uses = [EFLAGS] in
foreach digit = 0...3 in {
  defvar condition = ["b", "e", "be", "u"][digit];
  def CMOV#!toupper(condition)#_F  : X87Reg<"fcmov"#condition, 0xDA, digit, "$reg, %st">;
  def CMOVN#!toupper(condition)#_F : X87Reg<"fcmovn"#condition, 0xDB, digit, "$reg, %st">;
}
foreach i = [CMOVB_F, CMOVE_F, CMOVBE_F, CMOVU_F, CMOVNB_F, CMOVNE_F, CMOVNBE_F, CMOVNU_F] in
  def : NumberedTop<i>;
foreach pair = [["nae", "b"], ["na", "be"], ["ae", "nb"], ["a", "nbe"]] in
  def : MnemonicAlias<"fcmov"#pair[0], "fcmov"#pair[1]>;

def FNOP      : X87Bare<"fnop", 0xD9, 0xD0>;
def CHS_F     : X87Bare<"fchs", 0xD9, 0xE0>;
def ABS_F     : X87Bare<"fabs", 0xD9, 0xE1>;
def TST_F     : X87Bare<"ftst", 0xD9, 0xE4>;
def XAM_F     : X87Bare<"fxam", 0xD9, 0xE5>;
def LD_F1     : X87Bare<"fld1", 0xD9, 0xE8>;
def FLDL2T    : X87Bare<"fldl2t", 0xD9, 0xE9>;
def FLDL2E    : X87Bare<"fldl2e", 0xD9, 0xEA>;
def FLDPI     : X87Bare<"fldpi", 0xD9, 0xEB>;
def FLDLG2    : X87Bare<"fldlg2", 0xD9, 0xEC>;
def FLDLN2    : X87Bare<"fldln2", 0xD9, 0xED>;
def LD_F0     : X87Bare<"fldz", 0xD9, 0xEE>;
def F2XM1     : X87Bare<"f2xm1", 0xD9, 0xF0>;
def FYL2X     : X87Bare<"fyl2x", 0xD9, 0xF1>;
def FPTAN     : X87Bare<"fptan", 0xD9, 0xF2>;
def FPATAN    : X87Bare<"fpatan", 0xD9, 0xF3>;
def FXTRACT   : X87Bare<"fxtract", 0xD9, 0xF4>;
def FPREM1    : X87Bare<"fprem1", 0xD9, 0xF5>;
def FDECSTP   : X87Bare<"fdecstp", 0xD9, 0xF6>;
def FINCSTP   : X87Bare<"fincstp", 0xD9, 0xF7>;
def FPREM     : X87Bare<"fprem", 0xD9, 0xF8>;
def FYL2XP1   : X87Bare<"fyl2xp1", 0xD9, 0xF9>;
def SQRT_F    : X87Bare<"fsqrt", 0xD9, 0xFA>;
def FSINCOS   : X87Bare<"fsincos", 0xD9, 0xFB>;
def FRNDINT   : X87Bare<"frndint", 0xD9, 0xFC>;
def FSCALE    : X87Bare<"fscale", 0xD9, 0xFD>;
def FSIN      : X87Bare<"fsin", 0xD9, 0xFE>;
def FCOS      : X87Bare<"fcos", 0xD9, 0xFF>;
def FNCLEX    : X87Bare<"fnclex", 0xDB, 0xE2>;
def FNINIT    : X87Bare<"fninit", 0xDB, 0xE3>;
def FNSTSW16r : X87<(ins), "fnstsw", "%ax", (seq 0xDF, 0xE0)> { let Defs = [AX]; }
def WAIT      : X87<(ins), "wait", "", (seq 0x9B)>;
def : MnemonicAlias<"fwait", "wait">;

// Without its `n`, an instruction first waits for exceptions.
class Waiting<X87 i> : X87<i.InOperandList, "", "", (seq 0x9B, i.Encoding)> {
  let AsmString = !subst("fn", "f", i.AsmString);
  let isAsmParserOnly = true;
}
def FCLEX    : Waiting<FNCLEX>;
def FINIT    : Waiting<FNINIT>;
def FSAVEm   : Waiting<FNSAVEm>;
def FSTCWm   : Waiting<FNSTCW16m>;
def FSTENVWm : Waiting<FSTENVm>;
def FSTSWm   : Waiting<FNSTSWm>;
def FSTSW16r : Waiting<FNSTSW16r>;
def : Respelt<FNSTSW16r, "fnstsw">;
def : Respelt<FSTSW16r, "fstsw">;
