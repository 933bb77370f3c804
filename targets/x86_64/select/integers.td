// Integers. Only `i32` and `i64` are legal: narrower values are the low bits of a register.

//===--- Constants, loads and stores ---===//

def : Pat<(i32 0), (MOV32r0)>;
def : Pat<(i64 0), (MOV32r0)>;
def : Pat<(i32 imm:$i), (MOV32ri $i)>;
def : Pat<(i64 uimm32:$i), (MOV32ri $i)>;
def : Pat<(i64 imm32:$i), (MOV64ri32 $i)>;
def : Pat<(i64 imm:$i), (MOV64ri $i)>;

def : Pat<(i32 (load addr:$a)), (MOV32rm $a)>;
def : Pat<(i64 (load addr:$a)), (MOV64rm $a)>;
def : Pat<(i64 (zextloadi32 addr:$a)), (MOV32rm $a)>;
def : Pat<(i64 (sextloadi32 addr:$a)), (MOVSX64rm32 $a)>;
def : Pat<(i64 (sext (load addr:$a))), (MOVSX64rm32 $a)>;

foreach n = ["8", "16"] in {
  defvar unsigned = !cast<PatFrag>("zextloadi"#n);
  defvar signed = !cast<PatFrag>("sextloadi"#n);
  defvar narrow = !cast<ValueType>("i"#n);
  foreach type = [i32, i64] in {
    def : Pat<(type (unsigned addr:$a)), (Op<"MOVZX32rm"#n>.I $a)>;
    def : Pat<(type (signed addr:$a)), (Op<"MOVSX"#type.Size#"rm"#n>.I $a)>;
    def : Pat<(sext_inreg type:$x, narrow), (Op<"MOVSX"#type.Size#"rr"#n>.I $x)>;
    let AddedComplexity = 1 in
    def : Pat<(and type:$x, !sub(!shl(1, narrow.Size), 1)), (Op<"MOVZX32rr"#n>.I $x)>;
  }
  def : Pat<(i64 (sext (signed addr:$a))), (Op<"MOVSX64rm"#n>.I $a)>;
  def : Pat<(i64 (sext (sext_inreg i32:$x, narrow))), (Op<"MOVSX64rr"#n>.I $x)>;
}

// A width in memory, with the types in registers that go there.
class Access<Width w, SDPatternOperator reader, SDPatternOperator writer, list<ValueType> types> {
  int Bits = w.Bits;
  SDPatternOperator Load = reader;
  SDPatternOperator Store = writer;
  list<ValueType> Types = types;
}
defvar Accesses = [Access<W8, anyloadi8, truncstorei8, [i32, i64]>, Access<W16, anyloadi16, truncstorei16, [i32, i64]>,
                   Access<W32, load, store, [i32]>, Access<W64, load, store, [i64]>];

def Low8  : SDNodeXForm<imm, [{ return int8_t(Imm); }]>;
def Low16 : SDNodeXForm<imm, [{ return int16_t(Imm); }]>;

class Operation<SDNode node_, string stem> {
  SDNode Node = node_;
  string Stem = stem;
}
defvar Operations = [Operation<add, "ADD">, Operation<sub, "SUB">, Operation<and, "AND">, Operation<or, "OR">, Operation<xor, "XOR">];

foreach m = Accesses in {
  defvar cut = !cond(!eq(m.Bits, 8): Low8, !eq(m.Bits, 16): Low16, true: NOOP_SDNodeXForm);
  foreach type = m.Types in {
    def : Pat<(m.Store type:$x, addr:$a), (Op<"MOV"#m.Bits#"mr">.I $a, $x)>;
    def : Pat<(m.Store (type imm32:$i), addr:$a), (Op<"MOV"#m.Bits#"mi">.I $a, (cut $i))>;
  }

  // Changing memory in place.
  defvar old = (!head(m.Types) (m.Load addr:$a));
  foreach o = Operations in {
    def : Pat<(m.Store (o.Node old, node:$x), addr:$a), (Op<o.Stem#m.Bits#"mr">.I $a, $x)>;
    def : Pat<(m.Store (o.Node old, imm32:$i), addr:$a), (Op<o.Stem#m.Bits#"mi">.I $a, (cut $i))>;
  }
  let AddedComplexity = 1 in {
    def : Pat<(m.Store (add old, 1), addr:$a), (Op<"INC"#m.Bits#"m">.I $a)>;
    def : Pat<(m.Store (add old, -1), addr:$a), (Op<"DEC"#m.Bits#"m">.I $a)>;
  }
}
def : Pat<(truncstorei32 i64:$x, addr:$a), (MOV32mr $a, $x)>;

//===--- Changes of width ---===//

// A 32-bit result that an instruction has written, and so has zeros above it.
def written32 : PatLeaf<(i32 node), [{
  unsigned Op = N->getOpcode();
  if (Op == ISD::ATOMIC_SWAP || Op == ISD::ATOMIC_LOAD_ADD) return N->getMemoryVT() == MVT::i32;
  return Op != ISD::TRUNCATE && Op != ISD::Parameter && Op != ISD::Result && Op != ISD::AssertZext &&
         Op != ISD::AssertSext && Op != ISD::FREEZE && Op != ISD::ATOMIC_CMP_SWAP && Op != ISD::UNDEF &&
         Op != ISD::READ_REGISTER;
}]>;

def : Pat<(i32 (trunc i64:$x)), (same $x)>;
def : Pat<(i64 (anyext i32:$x)), (same $x)>;
def : Pat<(i64 (zext written32:$x)), (same $x)>;
def : Pat<(i64 (zext i32:$x)), (MOVZX64rr32 $x)>;
def : Pat<(i64 (sext i32:$x)), (MOVSX64rr32 $x)>;
def : Pat<(sext_inreg i64:$x, i32), (MOVSX64rr32 $x)>;
let AddedComplexity = 1 in
def : Pat<(and i64:$x, 0xffffffff), (MOVZX64rr32 $x)>;
def : Pat<(and i64:$x, uimm32:$i), (AND32ri $x, $i)>;

//===--- Arithmetic ---===//

// Sums and differences of several words.
foreach o = [Operation<addc, "ADD">, Operation<adde, "ADC">, Operation<subc, "SUB">, Operation<sube, "SBB">] in {
  def : Pat<(o.Node i64:$x, i64:$y), (Op<o.Stem#"64rr">.I $x, $y)>;
  def : Pat<(o.Node i64:$x, imm32:$i), (Op<o.Stem#"64ri">.I $x, $i)>;
  def : Pat<(o.Node i64:$x, (load addr:$a)), (Op<o.Stem#"64rm">.I $x, $a)>;
}

// A shift looks only at the low bits of its count.
def low5 : PatLeaf<(imm), [{ return (Imm & 31) == 31; }]>;
def low6 : PatLeaf<(imm), [{ return (Imm & 63) == 63; }]>;
def SelectCount32 : Selector<[Case<(and node:$n, low5), (ops $n)>, Case<(i32 node:$n), (ops $n)>]>;
def SelectCount64 : Selector<[Case<(and node:$n, low6), (ops $n)>, Case<(zext (and node:$n, low6)), (ops $n)>,
                              Case<(zext node:$n), (ops $n)>, Case<(i64 node:$n), (ops $n)>]>;
def count32 : ComplexPattern<i32, 1, "SelectCount32", [], [], 0>;
def count64 : ComplexPattern<i64, 1, "SelectCount64", [], [], 0>;

def Modulo32 : SDNodeXForm<imm, [{ return Imm & 31; }]>;
def Modulo64 : SDNodeXForm<imm, [{ return Imm & 63; }]>;

foreach w = LongWidths in {
  defvar n = w.Bits;
  defvar type = !cast<ValueType>("i"#n);
  defvar count = !cast<ComplexPattern>("count"#n);
  defvar modulo = !cast<SDNodeXForm>("Modulo"#n);

  foreach o = Operations # [Operation<mul, "IMUL">] in {
    def : Pat<(o.Node type:$x, type:$y), (Op<o.Stem#n#"rr">.I $x, $y)>;
    def : Pat<(o.Node type:$x, (load addr:$a)), (Op<o.Stem#n#"rm">.I $x, $a)>;
    def : Pat<(o.Node type:$x, imm32:$i), (Op<o.Stem#n#!if(!eq(o.Stem, "IMUL"), "rri", "ri")>.I $x, $i)>;
  }
  let AddedComplexity = 1 in {
    def : Pat<(add type:$x, 1), (Op<"INC"#n#"r">.I $x)>;
    def : Pat<(add type:$x, -1), (Op<"DEC"#n#"r">.I $x)>;
    def : Pat<(not type:$x), (Op<"NOT"#n#"r">.I $x)>;
    def : Pat<(shl type:$x, 1), (Op<"ADD"#n#"rr">.I $x, $x)>;
  }
  def : Pat<(ineg type:$x), (Op<"NEG"#n#"r">.I $x)>;
  def : Pat<(mul (type (load addr:$a)), imm32:$i), (Op<"IMUL"#n#"rmi">.I $a, $i)>;

  // Two quick instructions in place of a multiplication.
  defvar lea = Op<"LEA"#n#"r">.I;
  foreach factor = [3, 5, 9] in {
    defvar scaled = (lea $x, 0, $x, !sub(factor, 1), zero_reg);
    let AddedComplexity = 1, Predicates = [OptForSpeed] in
    foreach shift = 1...6 in
      def : Pat<(mul type:$x, !shl(factor, shift)), (Op<"SHL"#n#"ri">.I scaled, shift)>;
  }

  foreach o = [Operation<shl, "SHL">, Operation<srl, "SHR">, Operation<sra, "SAR">, Operation<rotl, "ROL">, Operation<rotr, "ROR">] in {
    def : Pat<(o.Node type:$x, imm:$i), (Op<o.Stem#n#"ri">.I $x, (modulo $i))>;
    if !ne(!substr(o.Stem, 0, 2), "RO") then
    def : Pat<(o.Node type:$x, count:$c), (Op<o.Stem#"X"#n#"rr">.I $x, $c)>;
    def : Pat<(o.Node type:$x, count:$c), (Op<o.Stem#n#"rCL">.I $x, CL:$c)>;
  }
  def : Pat<(fshl type:$high, type:$low, imm:$i), (Op<"SHLD"#n#"rri">.I $high, $low, (modulo $i))>;
  def : Pat<(fshr type:$high, type:$low, imm:$i), (Op<"SHRD"#n#"rri">.I $low, $high, (modulo $i))>;
  def : Pat<(fshl type:$high, type:$low, count:$c), (Op<"SHLD"#n#"rrCL">.I $high, $low, CL:$c)>;
  def : Pat<(fshr type:$high, type:$low, count:$c), (Op<"SHRD"#n#"rrCL">.I $low, $high, CL:$c)>;
  def : Pat<(or type:$x, (shl 1, count:$c)), (Op<"BTS"#n#"rr">.I $x, $c)>;

  defvar unsigned = (Op<"DIV"#n#"r">.I $y, w.A:$x, (inreg w.D, (MOV32r0)));
  defvar signed = (Op<"IDIV"#n#"r">.I $y, w.A:$x, (inreg w.D, (outreg w.D, (!if(!eq(n, 32), CDQ, CQO) w.A:$x))));
  def : Pat<(udiv type:$x, type:$y), (outreg w.A, unsigned)>;
  def : Pat<(urem type:$x, type:$y), (outreg w.D, unsigned)>;
  def : Pat<(sdiv type:$x, type:$y), (outreg w.A, signed)>;
  def : Pat<(srem type:$x, type:$y), (outreg w.D, signed)>;

  def : Pat<(bswap type:$x), (Op<"BSWAP"#n#"r">.I $x)>;
  def : Pat<(bswap (type (load addr:$a))), (Op<"MOVBE"#n#"rm">.I $a)>;
  def : Pat<(store (bswap type:$x), addr:$a), (Op<"MOVBE"#n#"mr">.I $a, $x)>;
  def : Pat<(ctpop type:$x), (Op<"POPCNT"#n#"rr">.I $x)>;
  def : Pat<(ctlz type:$x), (Op<"LZCNT"#n#"rr">.I $x)>;
  def : Pat<(cttz type:$x), (Op<"TZCNT"#n#"rr">.I $x)>;
  def : Pat<(cttz_zero_undef type:$x), (Op<"REP_BSF"#n#"rr">.I $x)>;
  def : Pat<(ctlz_zero_undef type:$x), (Op<"LZCNT"#n#"rr">.I $x)>;
  let Predicates = [NoLZCNT] in {
    def : Pat<(ctlz_zero_undef type:$x), (Op<"XOR"#n#"ri">.I (Op<"BSR"#n#"rr">.I $x), !sub(n, 1))>;
    def : Pat<(xor (ctlz_zero_undef type:$x), !sub(n, 1)), (Op<"BSR"#n#"rr">.I $x)>;
    def : Pat<(sub !sub(n, 1), (ctlz_zero_undef type:$x)), (Op<"BSR"#n#"rr">.I $x)>;
  }

  def : Pat<(and (not type:$x), type:$y), (Op<"ANDN"#n#"rr">.I $x, $y)>;
  def : Pat<(and (add type:$x, -1), type:$x), (Op<"BLSR"#n#"rr">.I $x)>;
  def : Pat<(and (ineg type:$x), type:$x), (Op<"BLSI"#n#"rr">.I $x)>;
  def : Pat<(xor (add type:$x, -1), type:$x), (Op<"BLSMSK"#n#"rr">.I $x)>;
  // `bzhi` reads eight bits of its count, so a mask on that must stay.
  def : Pat<(and (not (shl -1, type:$c)), type:$x), (Op<"BZHI"#n#"rr">.I $x, $c)>;
  def : Pat<(and (add (shl 1, type:$c), -1), type:$x), (Op<"BZHI"#n#"rr">.I $x, $c)>;
}

def : Pat<(mulhu i64:$x, i64:$y), (outreg RDX, (MUL64r $y, RAX:$x))>;
def : Pat<(mulhs i64:$x, i64:$y), (outreg RDX, (IMUL64r $y, RAX:$x))>;

//===--- The intrinsics that take a carry and give one ---===//

foreach w = LongWidths in
foreach pair = [["addcarry", "ADC", "ADD"], ["subborrow", "SBB", "SUB"]] in {
  defvar type = w.RC.RegTypes[0];
  defvar link = X86Intrinsic<pair[0]#"."#w.Bits#"#carry", [type], [i32, type, type], [SDNPSideEffect]>;
  foreach form = ["rr", "rm"] in {
    defvar second = !if(!eq(form, "rr"), (type node:$b), (type (load addr:$b)));
    def : Pat<(link 0, $a, second), (seq (Op<pair[2]#w.Bits#form>.I $a, $b):$sum, (SAVE_CARRY COND_B), (same $sum))>;
    def : Pat<(link $carry, $a, second),
              (seq (RESTORE_CARRY $carry, -1), (Op<pair[1]#w.Bits#form>.I $a, $b):$sum, (SAVE_CARRY COND_B), (same $sum))>;
  }
}
