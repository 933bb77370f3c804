// Integer arithmetic and logic. A name has the size, `W` or `X`, and then the form: `ri` has an immediate, `rs` a shifted
// register and `rx` an extended one.

//===--- Sums and logic ---===//

// The two sources of a sum or of a logical operation. `value` is that of the second.
class Sources<string name, Width w, RegisterClass first, string syntax, dag inputs, code value> {
  string Name = w.R#name;
  Width W = w;
  string Syntax = "$rn, "#syntax;
  dag Second = inputs;
  dag Inputs = !con((ins first:$rn), inputs);
  code Value = "uint<"#w.Bits#">("#value#")";
}
def upto4 : OneOf<[0, 1, 2, 3, 4]>;
class WithNumber<Width w> : Sources<"ri", w, w.RCsp, "$imm{, lsl $by}", (ins addimm:$imm, by12:$by), "imm << by">;
class WithMask<Width w> : Sources<"ri", w, w.RC, "$imm", (ins w.Mask:$imm), "imm">;
class WithShifted<Width w, Operand kinds>
    : Sources<"rs", w, w.RC, "$rm{, $kind $by}", (ins w.RC:$rm, kinds:$kind, w.Amount:$by), "shifted(rm, kind, by)">;
class WithExtended<string name, Width w, RegisterClass source, list<string> kinds>
    : Sources<name, w, w.RCsp, "$rm, $kind{ $by}", (ins source:$rm, Keyword<kinds>:$kind, upto4:$by), "extended(rm, kind) << by">;

class ALU<bits<2> opc, bit isLogic, bit inverts, string mnemonic, Sources s, dag outputs, code text>
    : A64<mnemonic, !if(!empty(outputs), "", "$rd, ")#s.Syntax, outputs, s.Inputs, text> {
  bits<3> kind;
  bits<6> by;
  let Inst{31-29, 9-0} = {s.W.SF, opc, rn, rd};
  let Inst{28-10} = !cond(!isa<WithNumber>(s): {0b100010, by{0}, imm{11-0}},
                          !isa<WithMask>(s): {0b100100, !if(s.W.SF, imm{12}, false), imm{11-0}},
                          !isa<WithShifted>(s): {0b0101, !eq(isLogic, false), kind{1-0}, inverts, rm, by},
                          true: {0b01011001, rm, kind, by{2-0}});
}

// `flags` is the function that gives the result and sets the flags. `test` is the name of that without a result.
class Operation<string name, bits<2> opc, string operator, string flags = "", string test = "", bit inverts = false> {
  string Name = name;
  bits<2> Opc = opc;
  string Operator = operator;
  string Flags = flags;
  string Test = test;
  bit Inverts = inverts;
}
defvar Sums = [Operation<"add", 0, "+">, Operation<"adds", 1, "", "adds", "cmn">,
               Operation<"sub", 2, "-">, Operation<"subs", 3, "", "subs", "cmp">];
defvar Logic = [Operation<"and", 0, "&">, Operation<"orr", 1, "|">, Operation<"eor", 2, "^">, Operation<"ands", 3, "", "ands", "tst">];
defvar InvertedLogic = [Operation<"bic", 0, "&~", inverts = true>, Operation<"orn", 1, "|~", inverts = true>,
                        Operation<"eon", 2, "^~", inverts = true>, Operation<"bics", 3, "", "bics", inverts = true>];

class Row<list<Operation> operations, bit isLogic, list<Sources> forms> {
  list<Operation> Operations = operations;
  bit IsLogic = isLogic;
  list<Sources> Forms = forms;
}
foreach w = Widths in {
  defvar extended = !if(w.SF, [WithExtended<"rx", w, GPR32, ["uxtb", "uxth", "uxtw", "?", "sxtb", "sxth", "sxtw"]>,
                               WithExtended<"rx64", w, GPR64, ["?", "?", "?", "uxtx", "?", "?", "?", "sxtx"]>],
                        [WithExtended<"rx", w, GPR32, ["uxtb", "uxth", "uxtw", "uxtx", "sxtb", "sxth", "sxtw", "sxtx"]>]);
  foreach row = [Row<Sums, false, [WithNumber<w>, WithShifted<w, shifts>] # extended>,
                 Row<Logic, true, [WithMask<w>, WithShifted<w, rotations>]>, Row<InvertedLogic, true, [WithShifted<w, rotations>]>] in
  foreach o = row.Operations in
  foreach s = row.Forms in {
    defvar value = !if(!empty(o.Flags), "rn "#o.Operator#s.Value, o.Flags#"(rn, "#s.Value#")");
    defvar result = !if(!or(!isa<WithShifted>(s), !not(!empty(o.Flags))), w.RC, w.RCsp);
    let Defs = !if(!empty(o.Flags), [], [NZCV]) in
    def !toupper(o.Name)#s.Name : ALU<o.Opc, row.IsLogic, o.Inverts, o.Name, s, (outs result:$rd), "put(rd, "#value#");">;
    if !not(!empty(o.Test)) then {
      let rd = 31, Defs = [NZCV], isCodeGenOnly = true in
      def !toupper(o.Test)#s.Name : ALU<o.Opc, row.IsLogic, false, o.Test, s, (outs), value#";">;
      def : Alias<o.Test#"\t"#s.Syntax, !toupper(o.Name)#s.Name, !con((ins w.ZR), s.Inputs), 3>;
    }
  }

  foreach o = [Operation<"adc", 0, "rn + rm + FlagC">, Operation<"adcs", 1, "adcs(rn, rm)">,
               Operation<"sbc", 2, "rn + ~rm + FlagC">, Operation<"sbcs", 3, "adcs(rn, ~rm)">] in
    def !toupper(o.Name)#w.R#r : Gives<o.Name, "$rn, $rm", w.RC, (ins w.RC:$rn, w.RC:$rm), o.Operator> {
      let Inst = {w.SF, o.Opc, 0b11010000, rm, 0b000000, rn, rd};
      let Uses = [NZCV];
      let Defs = !if(o.Opc{0}, [NZCV], []);
    }
}

//===--- Conditions ---===//

let Uses = [NZCV] in
foreach w = Widths in {
  foreach o = [Operation<"csel", 0, "rm">, Operation<"csinc", 1, "rm + 1">, Operation<"csinv", 2, "~rm">, Operation<"csneg", 3, "-rm">] in
    def !toupper(o.Name)#w.R#r : Gives<o.Name, "$rn, $rm, $cc", w.RC, (ins w.RC:$rn, w.RC:$rm, ccode:$cc), "holds(cc) ? rn : "#o.Operator> {
      let Inst = {w.SF, o.Opc{1}, 0b011010100, rm, cc, 0, o.Opc{0}, rn, rd};
    }
  foreach o = [Operation<"ccmn", 0, "adds">, Operation<"ccmp", 1, "subs">] in
  foreach isNumber = [false, true] in
    def !toupper(o.Name)#w.R#!if(isNumber, "i", "r")
        : A64<o.Name, "$rn, $rm, $imm, $cc", (outs), (ins w.RC:$rn, !if(isNumber, uimm5, w.RC):$rm, uimm4:$imm, ccode:$cc),
              "if (holds(cc)) "#o.Operator#"(rn, decltype(rn)(rm)); else setFlags(imm);"> {
      let Inst = {w.SF, o.Opc{0}, 0b111010010, rm, cc, isNumber, 0, rn, 0, imm{3-0}};
      let Defs = [NZCV];
    }
}

//===--- Constants and addresses ---===//

class MoveWide<bits<2> opc, string mnemonic, Width w, dag old, code value>
    : Gives<mnemonic, "$imm{, lsl $by}", w.RC, !con(old, (ins uimm16:$imm, OneOf<!range(0, w.Bits, 16)>:$by)), value> {
  bits<2> by;
  let Inst = {w.SF, opc, 0b100101, !if(w.SF, by{1}, false), by{0}, imm{15-0}, rd};
}
foreach w = Widths in {
  def MOVZ#w.R#i : MoveWide<2, "movz", w, (ins), "imm << by">;
  def MOVN#w.R#i : MoveWide<0, "movn", w, (ins), "~(imm << by)">;
  let Constraints = "$rd = $old" in
  def MOVK#w.R#i : MoveWide<3, "movk", w, (ins w.RC:$old), "old & ~(0xFFFFull << by) | imm << by">;
}

def ADR : Gives<"adr", "$imm", GPR64, (ins Label<21, 0, FieldAdr>:$imm), "imm"> {
  let Inst = {0, imm{1-0}, 0b10000, imm{20-2}, rd};
}
def ADRP : Gives<"adrp", "$imm", GPR64, (ins Label<33, 12, FieldPage>:$imm), "imm & -4096"> {
  let Inst = {1, imm{13-12}, 0b10000, imm{32-14}, rd};
}

//===--- Fields of bits ---===//

class Bitfield<bits<2> opc, string mnemonic, Width w, dag old, code value>
    : Gives<mnemonic, "$rn, $by, $top", w.RC, !con(old, (ins w.RC:$rn, w.Amount:$by, w.Amount:$top)), value> {
  bits<6> by;
  bits<6> top;
  let Inst = {w.SF, opc, 0b100110, w.SF, !if(w.SF, by{5}, false), by{4-0}, !if(w.SF, top{5}, false), top{4-0}, rn, rd};
}
foreach w = Widths in {
  def SBFM#w.R#ri : Bitfield<0, "sbfm", w, (ins), "field(signed_of(rn), by, top)">;
  def UBFM#w.R#ri : Bitfield<2, "ubfm", w, (ins), "field(rn, by, top)">;
  let Constraints = "$rd = $old" in
  def BFM#w.R#ri : Bitfield<1, "bfm", w, (ins w.RC:$old), "old & ~field(decltype(rn)(-1), by, top) | field(rn, by, top)">;
  def EXTR#w.R#rri : Gives<"extr", "$rn, $rm, $imm", w.RC, (ins w.RC:$rn, w.RC:$rm, w.Amount:$imm), "fshr(rn, rm, imm)"> {
    let Inst = {w.SF, 0b00100111, w.SF, 0, rm, !if(w.SF, imm{5}, false), imm{4-0}, rn, rd};
  }
}

//===--- One, two and three registers ---===//

class OneSource<bits<6> opcode, string mnemonic, Width w, code value> : Gives<mnemonic, "$rn", w.RC, (ins w.RC:$rn), value> {
  let Inst = {w.SF, 0b101101011000000, opcode, rn, rd};
}
class TwoSources<bits<6> opcode, string mnemonic, Width w, code value, RegisterClass result = w.RC>
    : Gives<mnemonic, "$rn, $rm", result, (ins result:$rn, w.RC:$rm), value> {
  let Inst = {w.SF, 0b0011010110, rm, opcode, rn, rd};
}
class Product<bits<4> opcode, string mnemonic, Width w, RegisterClass factors, code value>
    : Gives<mnemonic, "$rn, $rm, $ra", w.RC, (ins factors:$rn, factors:$rm, w.RC:$ra), value> {
  let Inst = {w.SF, 0b0011011, opcode{3-1}, rm, opcode{0}, ra, rn, rd};
  let Cost = 2;
}
class HighProduct<bits<4> opcode, string mnemonic, code value> : Product<opcode, mnemonic, Size64, GPR64, value> {
  let InOperandList = (ins GPR64:$rn, GPR64:$rm);
  let AsmString = mnemonic#"\t$rd, $rn, $rm";
  let ra = 31;
}

foreach w = Widths in {
  def RBIT#w.R#r  : OneSource<0, "rbit", w, "bitreverse(rn)">;
  def REV16#w.R#r : OneSource<1, "rev16", w, "rn >> 8 & 0x00FF00FF00FF00FF | (rn & 0x00FF00FF00FF00FF) << 8">;
  def REV#w.R#r   : OneSource<!add(2, w.SF), "rev", w, "bswap(rn)">;
  def CLZ#w.R#r   : OneSource<4, "clz", w, "ctlz(rn)">;
  def CLS#w.R#r   : OneSource<5, "cls", w, "ctlz(signed_of(rn) < 0 ? ~rn : rn) - 1">;
  let Cost = 10 in {
    def UDIV#w.R#r : TwoSources<2, "udiv", w, "rm ? rn / rm : 0">;
    def SDIV#w.R#r : TwoSources<3, "sdiv", w, "rm ? signed_of(rn) / signed_of(rm) : 0">;
  }
  foreach kind = 0...3 in
    def !toupper(rotations.Names[kind])#V#w.R#r
        : TwoSources<!add(8, kind), rotations.Names[kind], w, "shifted(rn, "#kind#", rm & "#w.Top#")">;
  def MADD#w.R#rrr : Product<0, "madd", w, w.RC, "ra + rn * rm">;
  def MSUB#w.R#rrr : Product<1, "msub", w, w.RC, "ra - rn * rm">;
}
def REV32Xr   : OneSource<2, "rev32", Size64, "rotr(bswap(rn), 32)">;
def SMADDLrrr : Product<2, "smaddl", Size64, GPR32, "ra + int64_t(int32_t(rn)) * int32_t(rm)">;
def SMSUBLrrr : Product<3, "smsubl", Size64, GPR32, "ra - int64_t(int32_t(rn)) * int32_t(rm)">;
def UMADDLrrr : Product<10, "umaddl", Size64, GPR32, "ra + uint64_t(rn) * rm">;
def UMSUBLrrr : Product<11, "umsubl", Size64, GPR32, "ra - uint64_t(rn) * rm">;
def SMULHrr   : HighProduct<4, "smulh", "mulhs(rn, rm)">;
def UMULHrr   : HighProduct<12, "umulh", "mulhu(rn, rm)">;

def : SemanticFunctions<[{
  uint32_t checksum(uint32_t sum, uint64_t data, const int count, uint32_t polynomial) {
    for (int i = 0; i < count; i++) sum = sum >> 1 ^ ((sum ^ data >> i) & 1 ? polynomial : 0);
    return sum;
  }
}]>;
foreach log = 0...3 in
foreach castagnoli = [0, 1] in {
  defvar name = "crc32"#!if(castagnoli, "c", "")#["b", "h", "w", "x"][log];
  defvar w = Widths[!eq(log, 3)];
  def !toupper(name)#rr : TwoSources<!add(16, !mul(4, castagnoli), log), name, w,
                                     "checksum(rn, rm, "#!shl(8, log)#!if(castagnoli, ", 0x82F63B78)", ", 0xEDB88320)"), GPR32>,
                          Requires<[HasCRC]>;
  def : Pat<(Intrinsic<[i32], [i32, w.VT], [], "llvm.aarch64."#name> i32:$sum, w.VT:$data), (Op<!toupper(name)#"rr">.I $sum, $data)>;
}

include "aliases.td"
