// Hints, barriers, exceptions and system registers.

// All of these have the same first ten bits, and then a field that says what they do.
class SystemInst<string mnemonic, string operands, dag outputs, dag inputs, code text = ""> : A64<mnemonic, operands, outputs, inputs, text> {
  let Inst{31-22} = 0b1101010100;
  let hasSideEffects = true;
}

//===--- Hints and barriers ---===//

def HINT : SystemInst<"hint", "$imm", (outs), (ins A64Imm<7>:$imm), "return;"> { let Inst{21-0} = {0b0000110010, imm{6-0}, 0b11111}; }
foreach hint = [(ins "nop", 0), (ins "yield", 1), (ins "wfe", 2), (ins "wfi", 3), (ins "sev", 4), (ins "sevl", 5), (ins "dgh", 6),
                (ins "xpaclri", 7), (ins "pacia1716", 8), (ins "pacib1716", 10), (ins "autia1716", 12), (ins "autib1716", 14),
                (ins "esb", 16), (ins "csdb", 20), (ins "paciaz", 24), (ins "paciasp", 25), (ins "pacibz", 26), (ins "pacibsp", 27),
                (ins "autiaz", 28), (ins "autiasp", 29), (ins "autibz", 30), (ins "autibsp", 31), (ins "bti", 32),
                (ins "bti\tc", 34), (ins "bti\tj", 36), (ins "bti\tjc", 38)] in
  def : InstAlias<!getdagarg<string>(hint, 0), (HINT !getdagarg<int>(hint, 1))>;

class Barrier<string mnemonic, bits<3> op2, list<string> names>
    : SystemInst<mnemonic, "$imm", (outs), (ins Keyword<!foreach(n, !range(16), names[n]#"#"#n#"|"#n)>:$imm), "return;"> {
  let Inst{21-0} = {0b0000110011, imm{3-0}, op2, 0b11111};
}
defvar Domains = ["", "oshld|", "oshst|", "osh|", "", "nshld|", "nshst|", "nsh|", "", "ishld|", "ishst|", "ish|", "", "ld|", "st|", "sy|"];
defvar ISHLD = 9;
defvar ISH = 11;
def CLREX : Barrier<"clrex", 2, !listsplat("", 16)>;
def DSB   : Barrier<"dsb", 4, Domains>;
def DMB   : Barrier<"dmb", 5, Domains>;
def ISB   : Barrier<"isb", 6, !listsplat("", 15) # ["sy|"]>;
def : InstAlias<"clrex", (CLREX 15)>;
def : InstAlias<"isb", (ISB 15)>;
def : InstAlias<"ssbb", (DSB 0)>;
def : InstAlias<"pssbb", (DSB 4)>;
def SB : Bare<"sb", 0xD50330FF, "return;"> { let hasSideEffects = true; }

//===--- Exceptions ---===//

class Exception<string mnemonic, bits<3> opc, bits<2> level> : A64<mnemonic, "$imm", (outs), (ins uimm16:$imm), "trap();"> {
  let Inst = {0b11010100, opc, imm{15-0}, 0b000, level};
  let hasSideEffects = true;
}
def SVC : Exception<"svc", 0, 1>;
def HVC : Exception<"hvc", 0, 2>;
def SMC : Exception<"smc", 0, 3>;
def BRK : Exception<"brk", 1, 0>;
def HLT : Exception<"hlt", 2, 0>;
def UDF : Exception<"udf", 0, 0> { let Inst = {0b0000000000000000, imm{15-0}}; }

//===--- System registers and operations ---===//

// Four numbers choose one. With `op0`, they make up the name `s3_3_c13_c0_2` of a register.
class Chosen<string mnemonic, string operands, dag outputs, dag before, dag after, bit reads, Operand three>
    : SystemInst<mnemonic, operands, outputs, !con(before, (ins three:$op1, UImm<i32, 4>:$crn, UImm<i32, 4>:$crm, three:$op2), after)> {
  bits<2> op0;
  bits<3> op1;
  bits<4> crn;
  bits<4> crm;
  bits<3> op2;
  let Inst{21-0} = {reads, op0, op1, crn, crm, op2, rd};
}
def bank : Operand<i32> { let Values = [2, 3]; }
defvar Numbered = "s${bank}_${op1}_c${crn}_c${crm}_$op2";
class Move<string mnemonic, string operands, dag outputs, dag after, bit reads>
    : Chosen<mnemonic, operands, outputs, (ins bank:$bank), after, reads, UImm<i32, 3>> {
  bits<1> bank;
  let op0 = {1, bank};
}
def MRS : Move<"mrs", !strconcat("$rd, ", Numbered), (outs GPR64:$rd), (ins), true>;
def MSR : Move<"msr", !strconcat(Numbered, ", $rd"), (outs), (ins GPR64:$rd), false>;
let op0 = 1 in {
  def SYS  : Chosen<"sys", "$op1, c$crn, c$crm, $op2, $rd", (outs), (ins), (ins GPR64:$rd), false, A64Imm<3>>;
  def SYSL : Chosen<"sysl", "$rd, $op1, c$crn, c$crm, $op2", (outs GPR64:$rd), (ins), (ins), true, A64Imm<3>>;
}
def : InstAlias<"sys\t$op1, c$crn, c$crm, $op2", (SYS A64Imm<3>:$op1, UImm<i32, 4>:$crn, UImm<i32, 4>:$crm, A64Imm<3>:$op2, XZR)>;

// The five numbers are the hexadecimal digits of `number`.
class Numbers<int number> { dag Operands = !dag(ins, !foreach(shift, [16, 12, 8, 4, 0], !and(!srl(number, shift), 15)), ?); }
class Named<string name, int number> {
  string Name = name;
  dag All = Numbers<number>.Operands;
  dag Last = !dag(ins, !foreach(shift, [12, 8, 4, 0], !and(!srl(number, shift), 15)), ?);
}
foreach r = [
  Named<"nzcv", 0x33420>, Named<"daif", 0x33421>, Named<"dit", 0x33425>, Named<"ssbs", 0x33426>, Named<"tco", 0x33427>,
  Named<"fpcr", 0x33440>, Named<"fpsr", 0x33441>, Named<"tpidr_el0", 0x33D02>, Named<"tpidrro_el0", 0x33D03>,
  Named<"tpidr2_el0", 0x33D05>, Named<"ctr_el0", 0x33001>, Named<"dczid_el0", 0x33007>, Named<"rndr", 0x33240>,
  Named<"rndrrs", 0x33241>, Named<"cntfrq_el0", 0x33E00>, Named<"cntpct_el0", 0x33E01>, Named<"cntvct_el0", 0x33E02>,
  Named<"cntp_tval_el0", 0x33E20>, Named<"cntp_ctl_el0", 0x33E21>, Named<"cntp_cval_el0", 0x33E22>,
  Named<"cntv_tval_el0", 0x33E30>, Named<"cntv_ctl_el0", 0x33E31>, Named<"cntv_cval_el0", 0x33E32>, Named<"pmcr_el0", 0x339C0>,
  Named<"pmccntr_el0", 0x339D0>, Named<"midr_el1", 0x30000>, Named<"mpidr_el1", 0x30005>, Named<"revidr_el1", 0x30006>,
  Named<"id_aa64pfr0_el1", 0x30040>, Named<"id_aa64pfr1_el1", 0x30041>, Named<"id_aa64zfr0_el1", 0x30044>,
  Named<"id_aa64dfr0_el1", 0x30050>, Named<"id_aa64isar0_el1", 0x30060>, Named<"id_aa64isar1_el1", 0x30061>,
  Named<"id_aa64isar2_el1", 0x30062>, Named<"id_aa64mmfr0_el1", 0x30070>, Named<"id_aa64mmfr1_el1", 0x30071>,
  Named<"id_aa64mmfr2_el1", 0x30072>, Named<"cpacr_el1", 0x30102>, Named<"ttbr1_el1", 0x30201>, Named<"sp_el0", 0x30410>,
  Named<"spsel", 0x30420>, Named<"currentel", 0x30422>, Named<"par_el1", 0x30740>, Named<"tpidr_el1", 0x30D04>,
  Named<"contextidr_el1", 0x30D01>, Named<"cntkctl_el1", 0x30E10>, Named<"ccsidr_el1", 0x31000>, Named<"clidr_el1", 0x31001>,
  Named<"csselr_el1", 0x32000>, Named<"mdscr_el1", 0x20022>, Named<"hcr_el2", 0x34110>, Named<"cptr_el2", 0x34112>,
  Named<"sp_el1", 0x34410>, Named<"tpidr_el2", 0x34D02>, Named<"cnthctl_el2", 0x34E10>, Named<"cntvoff_el2", 0x34E03>,
  Named<"scr_el3", 0x36110>, Named<"cptr_el3", 0x36112>]
  // Each exception level has its own of these.
  # !listflatten(!foreach(level, [1, 2, 3], !foreach(own, [
      (ins "sctlr", 0x100), (ins "actlr", 0x101), (ins "ttbr0", 0x200), (ins "tcr", 0x202), (ins "spsr", 0x400), (ins "elr", 0x401),
      (ins "esr", 0x520), (ins "far", 0x600), (ins "mair", 0xA20), (ins "vbar", 0xC00)],
      Named<!getdagarg<string>(own, 0)#"_el"#level, !add([0, 0x30000, 0x34000, 0x36000][level], !getdagarg<int>(own, 1))>))) in {
  def : Alias<"mrs\t$rd, "#r.Name, "MRS", !con((ins GPR64:$rd), r.All)>;
  def : Alias<"msr\t"#r.Name#", $rd", "MSR", !con(r.All, (ins GPR64:$rd))>;
}

foreach o = [Named<"ic\tivau", 0x3751>, Named<"dc\tzva", 0x3741>, Named<"dc\tivac", 0x0761>, Named<"dc\tisw", 0x0762>,
             Named<"dc\tcvac", 0x37A1>, Named<"dc\tcsw", 0x07A2>, Named<"dc\tcvau", 0x37B1>, Named<"dc\tcvap", 0x37C1>,
             Named<"dc\tcivac", 0x37E1>, Named<"dc\tcisw", 0x07E2>, Named<"at\ts1e1r", 0x0780>, Named<"at\ts1e1w", 0x0781>,
             Named<"at\ts1e0r", 0x0782>, Named<"at\ts1e0w", 0x0783>, Named<"tlbi\tvae1is", 0x0831>, Named<"tlbi\taside1is", 0x0832>,
             Named<"tlbi\tvaae1is", 0x0833>, Named<"tlbi\tvale1is", 0x0835>, Named<"tlbi\tvae1", 0x0871>,
             Named<"tlbi\taside1", 0x0872>, Named<"tlbi\tvaae1", 0x0873>, Named<"tlbi\tvale1", 0x0875>] in
  def : Alias<o.Name#", $rd", "SYS", !con(o.Last, (ins GPR64:$rd)), 2>;
foreach o = [Named<"ic\tialluis", 0x0710>, Named<"ic\tiallu", 0x0750>, Named<"tlbi\tvmalle1is", 0x0830>, Named<"tlbi\tvmalle1", 0x0870>,
             Named<"tlbi\talle1", 0x4874>, Named<"tlbi\talle2", 0x4870>, Named<"tlbi\talle3", 0x6870>] in
  def : Alias<o.Name, "SYS", !con(o.Last, (ins XZR)), 2>;

// Each sets a field of the CPU's state. Its digits are `op1` and `op2`.
foreach o = [(ins "spsel", 0b000101), (ins "pan", 0b000100), (ins "ssbs", 0b011001), (ins "dit", 0b011010), (ins "tco", 0b011100),
             (ins "daifset", 0b011110), (ins "daifclr", 0b011111)] in {
  defvar number = !cast<bits<6>>(!getdagarg<int>(o, 1));
  def MSR#!getdagarg<string>(o, 0) : SystemInst<"msr", !getdagarg<string>(o, 0)#", $imm", (outs), (ins uimm4:$imm)> {
    let Inst{21-0} = {0b000, number{5-3}, 0b0100, imm{3-0}, number{2-0}, 0b11111};
  }
}

// The registers that compiled code uses.
def TPIDR : State<64>;
def FPCR  : State<64>;
def FPSR  : State<64>;
let isCodeGenOnly = true in
foreach r = [(ins TPIDR, "tpidr_el0", 0xDE82), (ins FPCR, "fpcr", 0xDA20), (ins FPSR, "fpsr", 0xDA21)] in {
  defvar state = !cast<string>(!getdagarg<State>(r, 0));
  defvar number = !cast<bits<16>>(!getdagarg<int>(r, 2));
  def MRS#state : SystemInst<"mrs", "$rd, "#!getdagarg<string>(r, 1), (outs GPR64:$rd), (ins), "rd = "#state#";"> {
    let Inst{21-0} = {1, number, rd};
  }
  def MSR#state : SystemInst<"msr", !getdagarg<string>(r, 1)#", $rd", (outs), (ins GPR64:$rd), state#" = rd;"> {
    let Inst{21-0} = {0, number, rd};
  }
}
