// Selection of integer, memory and control instructions.

// An integer type that lives in a register, with the suffix of the instructions that keep it extended.
class Width<ValueType type> {
  ValueType VT = type;
  string Suffix = !if(!eq(type, XLenVT), "", "W");
}
defvar Widths = !if(Is64, [Width<i64>, Width<i32>], [Width<i32>]);
class Sized<string name, Width w> { Instruction Inst = !cast<Instruction>(name#w.Suffix); }

class Const<code test, SDNodeXForm xform = NOOP_SDNodeXForm> : PatLeaf<(imm), test, xform>;
class Computed<code body> : SDNodeXForm<imm, body>;

def small     : Const<[{ return isInt<12>(Imm); }]>;
def negatable : Const<[{ return Imm >= -2047 && Imm <= 2048; }]>;
def Negated   : Computed<[{ return -Imm; }]>;
def Amount    : Computed<[{ return Imm & (N->getBitWidth() - 1); }]>;

//===--- Constants and addresses ---===//

def Upper20 : Computed<[{ return (Imm + 0x800) >> 12 & 0xFFFFF; }]>;
def Lower12 : Computed<[{ return SignExtend64<12>(Imm); }]>;

// Each is one instruction until registers are allocated, so that it can be repeated in place of a spill.
let Cost = 2 in {
  def LI32    : Pseudo<(outs GPR:$rd), (ins uimm20:$upper, simm12:$lower)>;
  def LLA     : Pseudo<(outs GPR:$rd), (ins anyimm:$symbol)>;
  def LA_GOT  : Pseudo<(outs GPR:$rd), (ins anyimm:$symbol)> { let mayLoad = true; }
  def LA_ABS  : Pseudo<(outs GPR:$rd), (ins anyimm:$symbol)>;
}
def : Expansion<LI32, [(LUI $rd, $upper), (Sized<"ADDI", Width<i32>>.Inst $rd, $rd, $lower)]>;
def : Expansion<LLA, [(label $here), (AUIPC $rd, (PCRelHi $symbol)), (ADDI $rd, $rd, (PCRelLo $here))]>;
def : Expansion<LA_GOT, [(label $here), (AUIPC $rd, (GotPCRelHi $symbol)), (LX $rd, $rd, (PCRelLo $here))]>;
def : Expansion<LA_ABS, [(LUI $rd, (Hi $symbol)), (ADDI $rd, $rd, (Lo $symbol))]>;

def upperOnly : Const<[{ return isShiftedInt<20, 12>(Imm); }]>;
def fits32    : Const<[{ return isInt<32>(Imm); }]>;
foreach w = Widths in {
  def : Pat<(w.VT 0), (same X0)> { let AddedComplexity = 3; }
  def : Pat<(w.VT small:$value), (ADDI X0, $value)> { let AddedComplexity = 2; }
  def : Pat<(w.VT upperOnly:$value), (LUI (Upper20 $value))> { let AddedComplexity = 1; }
  def : Pat<(w.VT fits32:$value), (LI32 (Upper20 $value), (Lower12 $value))>;
}

if Is64 then {
  def LI_SHL : Pseudo<(outs GPR:$rd), (ins simm12:$value, shamt:$amount)> { let Cost = 2; }
  def LI_SHR : Pseudo<(outs GPR:$rd), (ins simm12:$value, shamt:$amount)> { let Cost = 2; }
  def LI32_SHL : Pseudo<(outs GPR:$rd), (ins uimm20:$upper, simm12:$lower, shamt:$amount)> { let Cost = 3; }
  def : Expansion<!cast<Instruction>("LI_SHL"), [(ADDI $rd, X0, $value), (SLLI $rd, $rd, $amount)]>;
  def : Expansion<!cast<Instruction>("LI_SHR"), [(ADDI $rd, X0, $value), (SRLI $rd, $rd, $amount)]>;
  def : Expansion<!cast<Instruction>("LI32_SHL"), [(LI32 $rd, $upper, $lower), (SLLI $rd, $rd, $amount)]>;

  defvar zeros = Computed<[{ return countr_zero(Imm); }]>;
  defvar shortShifted = Const<[{ return !isInt<32>(Imm) && isInt<12>(Imm >> countr_zero(Imm)); }]>;
  defvar longShifted = Const<[{ return !isInt<32>(Imm) && isInt<32>(Imm >> countr_zero(Imm)); }]>;
  defvar mask = Const<[{ return !isInt<32>(Imm) && isMask_64(Imm); }]>;
  def : Pat<(i64 shortShifted:$value), (!cast<Instruction>("LI_SHL") (Computed<[{ return Imm >> countr_zero(Imm); }]> $value), (zeros $value))>;
  def : Pat<(i64 mask:$value), (!cast<Instruction>("LI_SHR") -1, (Computed<[{ return countl_zero(Imm); }]> $value))>;
  def : Pat<(i64 longShifted:$value),
            (!cast<Instruction>("LI32_SHL") (Computed<[{ return ((Imm >> countr_zero(Imm)) + 0x800) >> 12 & 0xFFFFF; }]> $value),
                                    (Computed<[{ return SignExtend64<12>(Imm >> countr_zero(Imm)); }]> $value), (zeros $value))>;
}

// In "medany", code and data lie within 2 GiB of each other, anywhere. In "large", only the words with their addresses do.
def FeatureMedAny     : SubtargetFeature<"medany-code-model", "Symbols are reached by their distance">;
def FeatureLargeModel : SubtargetFeature<"large-code-model", "Symbols are reached through their slots">;
def : CodeModelInfo<"medium", [FeatureMedAny]> { let isRelative = true; }
def : CodeModelInfo<"large", [FeatureMedAny, FeatureLargeModel]> { let isIndirect = true; }
def IsAbsolute   : Predicate<[], [FeaturePIC, FeatureMedAny]>;
def HasNearCalls : Predicate<[], [FeatureLargeModel]>;

def localaddr : PatLeaf<(globaladdr), [{ return N->isDSOLocal(); }]>;
foreach relative = [IsPIC, Predicate<[FeatureMedAny], [FeaturePIC]>] in {
  def : Pat<(localaddr:$symbol), (LLA $symbol)>, Requires<[relative]>;
  def : Pat<(globaladdr:$symbol), (LA_GOT $symbol)>, Requires<[relative]>;
}
def : Pat<(globaladdr:$symbol), (LA_ABS $symbol)>, Requires<[IsAbsolute]>;
def : Pat<(frameindex:$object), (ADDI $object, 0)>;
def : Pat<(add frameindex:$object, small:$offset), (ADDI $object, $offset)>;

def LA_TLS_IE : Pseudo<(outs GPR:$rd), (ins anyimm:$symbol)> { let mayLoad = true; }
def CALL_TLS  : Pseudo<(outs), (ins anyimm:$symbol)> { let isCall = true; let Defs = [X1]; }
def : Expansion<LA_TLS_IE, [(label $here), (AUIPC $rd, (TlsIeHi $symbol)), (LX $rd, $rd, (PCRelLo $here))]>;
def : Expansion<CALL_TLS, [(label $here), (AUIPC X10, (TlsGdHi $symbol)), (ADDI X10, X10, (PCRelLo $here)), (CALL "__tls_get_addr")]>;
def : Pat<(globaltlsaddr tls_local_exec:$symbol), (ADDI (ADD (LUI (TPRelHi $symbol)), X4), (TPRelLo $symbol))>;
def : Pat<(globaltlsaddr tls_initial_exec:$symbol), (ADD (LA_TLS_IE $symbol), X4)>;
def : Pat<(call tls_dynamic:$symbol), (CALL_TLS $symbol)> { let AddedComplexity = 10; }
def : DynamicTLS;

def SelectAddress : Selector<[
  Case<(add frameindex:$object, small:$offset), (ops $object, $offset)>,
  Case<(frameindex:$object), (ops $object, 0)>,
  Case<(globaladdr:$symbol), (ops (LUI (Hi $symbol)), (Lo $symbol)), [{}], [IsAbsolute]>,
  Case<(add GPR:$base, small:$offset), (ops $base, $offset)>,
  Case<(XLenVT GPR:$base), (ops $base, 0)>]>;
def addr : ComplexPattern<iPTR, 2, "SelectAddress">;

//===--- Arithmetic ---===//

multiclass Operation<SDPatternOperator op, Width w, Instruction registers> {
  def : Pat<(w.VT (op GPR:$a, GPR:$b)), (registers $a, $b)>;
}

multiclass WithImmediate<SDPatternOperator op, Width w, Instruction registers, Instruction immediate> : Operation<op, w, registers> {
  def : Pat<(w.VT (op GPR:$a, small:$b)), (immediate $a, $b)>;
}

multiclass Shifting<SDPatternOperator op, Width w, string name> : Operation<op, w, Sized<name, w>.Inst> {
  def : Pat<(w.VT (op GPR:$a, imm:$b)), (Sized<name#"I", w>.Inst $a, (Amount $b))>;
  def : Pat<(w.VT (op GPR:$a, (and GPR:$b, !sub(w.VT.Size, 1)))), (Sized<name, w>.Inst $a, $b)>;
}

def apart : PatFrag<(ops node:$a, node:$b), (or node:$a, node:$b), [{ return N->getFlags().hasDisjoint(); }]>;

def twoSmall : Const<[{ return !isInt<12>(Imm) && Imm >= -4096 && Imm <= 4094; }]>;
def lowOnes  : Const<[{ return !isInt<12>(Imm) && Imm > 0 && isMask_64(Imm); }]>;
def lowZeros : Const<[{ return !isInt<32>(Imm) && isMask_64(~Imm); }]>;
def AboveOnes : Computed<"return "#!cast<string>(XLen)#" - countr_one(Imm);">;
def Zeros     : Computed<[{ return countr_zero(Imm); }]>;

foreach w = Widths in {
  defm : WithImmediate<add, w, Sized<"ADD", w>.Inst, Sized<"ADDI", w>.Inst>;
  defm : WithImmediate<and, w, AND, ANDI>;
  defm : WithImmediate<or, w, OR, ORI>;
  // `c.add` takes any registers, and `c.or` only eight.
  def : Pat<(w.VT (apart GPR:$a, GPR:$b)), (ADD $a, $b)>;
  defm : WithImmediate<xor, w, XOR, XORI>;
  defm : Shifting<shl, w, "SLL">;
  defm : Shifting<srl, w, "SRL">;
  defm : Shifting<sra, w, "SRA">;
  defm : Operation<sub, w, Sized<"SUB", w>.Inst>;
  defm : Operation<mul, w, Sized<"MUL", w>.Inst>;
  defm : Operation<sdiv, w, Sized<"DIV", w>.Inst>;
  defm : Operation<udiv, w, Sized<"DIVU", w>.Inst>;
  defm : Operation<srem, w, Sized<"REM", w>.Inst>;
  defm : Operation<urem, w, Sized<"REMU", w>.Inst>;

  def : Pat<(w.VT (add GPR:$a, twoSmall:$b)),
            (Sized<"ADDI", w>.Inst (ADDI $a, (Computed<[{ return Imm < 0 ? -2048 : 2047; }]> $b)),
                                   (Computed<[{ return Imm < 0 ? Imm + 2048 : Imm - 2047; }]> $b))>;
  def : Pat<(w.VT (and GPR:$a, lowOnes:$b)), (SRLI (SLLI $a, (AboveOnes $b)), (AboveOnes $b))>;
  def : Pat<(w.VT (and GPR:$a, lowZeros:$b)), (SLLI (SRLI $a, (Zeros $b)), (Zeros $b))>;
  foreach narrow = [i8, i16] in
    def : Pat<(w.VT (sext_inreg GPR:$a, narrow)), (SRAI (SLLI $a, !sub(XLen, narrow.Size)), !sub(XLen, narrow.Size))>;
}

defm : Operation<mulhs, Width<XLenVT>, MULH>;
defm : Operation<mulhu, Width<XLenVT>, MULHU>;

if Is64 then {
  defvar addiw = !cast<Instruction>("ADDIW");
  def extended : PatFrag<(ops node:$a), (trunc node:$a), [{ return CurDAG->ComputeNumSignBits(N->getOperand(0)) > 32; }]>;
  def widened  : PatFrag<(ops node:$a), (zext node:$a), [{ return N->getFlags().hasNonNeg() || CurDAG->SignBitIsZero(N->getOperand(0)); }]>;
  def : Pat<(i32 (!cast<PatFrag>("extended") (i64 GPR:$a))), (same $a)>;
  def : Pat<(i32 (trunc (i64 GPR:$a))), (addiw $a, 0)>;
  def : Pat<(i64 (sext_inreg GPR:$a, i32)), (addiw $a, 0)>;
  // An undefined `i32` may be the only one that is not extended.
  defvar computed = PatLeaf<(node node), [{
    unsigned Op = N->getOpcode();
    return Op == ISD::LOAD || Op == ISD::ADD || Op == ISD::SUB || Op == ISD::MUL || CurDAG->ComputeNumSignBits(N) > 1;
  }]>;
  def : Pat<(i32 (freeze computed:$a)), (same $a)>;
  def : Pat<(i32 (freeze (trunc (i64 GPR:$a)))), (addiw $a, 0)>;
  def : Pat<(i32 (freeze GPR:$a)), (addiw $a, 0)>;
  def : Pat<(i64 (sext (i32 GPR:$a))), (same $a)>;
  def : Pat<(i64 (anyext (i32 GPR:$a))), (same $a)>;
  def : Pat<(i64 (!cast<PatFrag>("widened") (i32 GPR:$a))), (same $a)>;
  def : Pat<(i64 (zext (i32 GPR:$a))), (SRLI (SLLI $a, 32), 32)>;
  def : Pat<(i64 (shl (zext (i32 GPR:$a)), Const<[{ return Imm > 0 && Imm < 32; }]>:$b)),
            (SRLI (SLLI $a, 32), (Computed<[{ return 32 - Imm; }]> $b))>;
  let AddedComplexity = 1 in
  def : Pat<(i64 (shl (!cast<PatFrag>("widened") (i32 GPR:$a)), imm:$b)), (SLLI $a, (Amount $b))>;
  def : Pat<(i32 (trunc (srl (i64 GPR:$a), 32))), (SRAI $a, 32)>;

  // Where the result stays extended anyway, the instruction for 64 bits is more often a compressed one.
  def RVShortShift : PatFrag<(ops node:$a, node:$b), (shl node:$a, node:$b), [{
    return N->getOperand(1).getOpcode() == ISD::Constant &&
           CurDAG->ComputeNumSignBits(N->getOperand(0)) > (N->getConstantOperandVal(1) & 31);
  }]>;
  defvar natural = PatLeaf<(node node), [{ return CurDAG->SignBitIsZero(N); }]>;
  defvar short = PatLeaf<(node node), [{ return CurDAG->ComputeNumSignBits(N) > 1; }]>;
  def : Pat<(i32 (!cast<PatFrag>("RVShortShift") GPR:$a, imm:$b)), (SLLI $a, (Amount $b))>;
  def : Pat<(i32 (srl natural:$a, imm:$b)), (SRLI $a, (Amount $b))>;
  def : Pat<(i32 (add short:$a, short:$b)), (ADD $a, $b)> { let AddedComplexity = -1; }
  def : Pat<(i32 (trunc (add (i64 GPR:$a), small:$b))), (addiw $a, $b)>;
  def : Pat<(i32 (trunc (add (i64 GPR:$a), GPR:$b))), (!cast<Instruction>("ADDW") $a, $b)>;
  def : Pat<(i32 (trunc (mul (i64 GPR:$a), GPR:$b))), (!cast<Instruction>("MULW") $a, $b)>;
  def : Pat<(i32 (srl (trunc (i64 GPR:$a)), Const<[{ return Imm > 0 && Imm < 32; }]>:$b)), (!cast<Instruction>("SRLIW") $a, $b)>;
  def : Pat<(i32 (shl (trunc (i64 GPR:$a)), imm:$b)), (!cast<Instruction>("SLLIW") $a, (Amount $b))>;
  def : Pat<(i64 (zext (i32 (trunc (i64 GPR:$a))))), (SRLI (SLLI $a, 32), 32)> { let AddedComplexity = -2; }
  def : Pat<(i32 (trunc (sub (i64 GPR:$a), GPR:$b))), (!cast<Instruction>("SUBW") $a, $b)>;
  def : Pat<(i32 (add (trunc (i64 GPR:$a)), small:$b)), (addiw $a, $b)>;
  def : Pat<(i32 (add (trunc (i64 GPR:$a)), GPR:$b)), (!cast<Instruction>("ADDW") $a, $b)>;
  def : Pat<(i32 (sub (trunc (i64 GPR:$a)), GPR:$b)), (!cast<Instruction>("SUBW") $a, $b)>;
  def : Pat<(i32 (sub GPR:$a, (trunc (i64 GPR:$b)))), (!cast<Instruction>("SUBW") $a, $b)>;
  def : Pat<(i32 (and (trunc (i64 GPR:$a)), Const<[{ return isUInt<11>(Imm); }]>:$b)), (ANDI $a, $b)>;
  def : Pat<(i32 (mulhs GPR:$a, GPR:$b)), (SRAI (MUL $a, $b), 32)>;
  def : Pat<(i32 (mulhu GPR:$a, GPR:$b)), (SRAI (MULHU (SLLI $a, 32), (SLLI $b, 32)), 32)>;
}

//===--- Comparisons and branches. Extending with the sign keeps the unsigned order too. ---===//

def belowLimit : Const<[{ return Imm >= -2049 && Imm <= 2046 && Imm != -1; }]>;
def Next : Computed<[{ return Imm + 1; }]>;

multiclass Order<PatFrag less, PatFrag greater, PatFrag atMost, PatFrag atLeast, Instruction set, Instruction immediate,
                 Instruction ifLess, Instruction ifNotLess> {
  def : Pat<(less GPR:$a, GPR:$b), (set $a, $b)>;
  def : Pat<(less GPR:$a, small:$b), (immediate $a, $b)>;
  def : Pat<(greater GPR:$a, GPR:$b), (set $b, $a)>;
  def : Pat<(atLeast GPR:$a, GPR:$b), (XORI (set $a, $b), 1)>;
  def : Pat<(atLeast GPR:$a, small:$b), (XORI (immediate $a, $b), 1)>;
  def : Pat<(atMost GPR:$a, GPR:$b), (XORI (set $b, $a), 1)>;
  def : Pat<(atMost GPR:$a, belowLimit:$b), (immediate $a, (Next $b))>;
  def : Pat<(brcond (less GPR:$a, GPR:$b), bb:$to), (ifLess $a, $b, $to)>;
  def : Pat<(brcond (greater GPR:$a, GPR:$b), bb:$to), (ifLess $b, $a, $to)>;
  def : Pat<(brcond (atLeast GPR:$a, GPR:$b), bb:$to), (ifNotLess $a, $b, $to)>;
  def : Pat<(brcond (atMost GPR:$a, GPR:$b), bb:$to), (ifNotLess $b, $a, $to)>;
}
defm : Order<setlt, setgt, setle, setge, SLT, SLTI, BLT, BGE>;
defm : Order<setult, setugt, setule, setuge, SLTU, SLTIU, BLTU, BGEU>;

def : Pat<(seteq GPR:$a, GPR:$b), (SLTIU (XOR $a, $b), 1)>;
def : Pat<(setne GPR:$a, GPR:$b), (SLTU X0, (XOR $a, $b))>;
def : Pat<(seteq GPR:$a, negatable:$b), (SLTIU (ADDI $a, (Negated $b)), 1)>;
def : Pat<(setne GPR:$a, negatable:$b), (SLTU X0, (ADDI $a, (Negated $b)))>;
let AddedComplexity = 2 in {
  def : Pat<(seteq GPR:$a, 0), (SLTIU $a, 1)>;
  def : Pat<(setne GPR:$a, 0), (SLTU X0, $a)>;
}

def : Pat<(brcond GPR:$a, bb:$to), (BNE $a, X0, $to)>;
def : Pat<(brcond (seteq GPR:$a, GPR:$b), bb:$to), (BEQ $a, $b, $to)>;
def : Pat<(brcond (setne GPR:$a, GPR:$b), bb:$to), (BNE $a, $b, $to)>;
def : Pat<(brcond (setgt GPR:$a, -1), bb:$to), (BGE $a, X0, $to)>;
def : Pat<(brcond (setlt GPR:$a, 1), bb:$to), (BGE X0, $a, $to)>;
def : Pat<(br bb:$to), (J $to)>;
def : Pat<(brind GPR:$to), (JR $to)>;

def : Pat<(call GPR:$callee), (CALLR $callee)>;
def : Pat<(call globaladdr:$callee), (CALL $callee)>, Requires<[HasNearCalls]>;
def : Pat<(tailcall GPRTC:$callee), (TAILR $callee)>;
def : Pat<(tailcall globaladdr:$callee), (TAIL $callee)>, Requires<[HasNearCalls]>;
def : Pat<(retflag), (RET)>;
def : Pat<(trap), (CSRRW 0xC00, X0)>;
def : Pat<(trap), (UNIMP)> { let AddedComplexity = 1; }
def : Pat<(debugtrap), (EBREAK)>;

//===--- Memory ---===//

foreach w = Widths in {
  def : Pat<(w.VT (zextloadi8 addr:$at)), (LBU $at)>;
  def : Pat<(w.VT (sextloadi8 addr:$at)), (LB $at)>;
  def : Pat<(w.VT (zextloadi16 addr:$at)), (LHU $at)>;
  def : Pat<(w.VT (sextloadi16 addr:$at)), (LH $at)>;
  def : Pat<(truncstorei8 (w.VT GPR:$value), addr:$at), (SB $value, $at)>;
  def : Pat<(truncstorei16 (w.VT GPR:$value), addr:$at), (SH $value, $at)>;
}

// A symbol that is read in one place leaves the low part of its distance to the load.
def lonely : PatLeaf<(globaladdr), [{ return N->isDSOLocal() && N->hasOneUse(); }]>;
multiclass LoadFromSymbol<ValueType type, SDPatternOperator loads, Instruction inst> {
  def "" : Pseudo<(outs GPR:$rd), (ins anyimm:$symbol)> { let mayLoad = true; let Cost = 2; }
  def : Expansion<!cast<Instruction>(NAME), [(label $here), (AUIPC $rd, (PCRelHi $symbol)), (inst $rd, $rd, (PCRelLo $here))]>;
  def : Pat<(type (loads lonely:$symbol)), (!cast<Instruction>(NAME) $symbol)>, Requires<[IsPIC]>;
}
defm LBU_NEAR : LoadFromSymbol<i32, zextloadi8, LBU>;
defm LW_NEAR  : LoadFromSymbol<i32, load, LW>;
if Is64 then defm LD_NEAR : LoadFromSymbol<i64, load, LX>;

def : Pat<(i32 (load addr:$at)), (LW $at)>;
def : Pat<(store (i32 GPR:$value), addr:$at), (SW $value, $at)>;

if Is64 then {
  def : Pat<(i64 (load addr:$at)), (LX $at)>;
  def : Pat<(i64 (sextloadi32 addr:$at)), (LW $at)>;
  def : Pat<(i64 (zextloadi32 addr:$at)), (!cast<Instruction>("LWU") $at)>;
  def : Pat<(i64 (zext (i32 (load addr:$at)))), (!cast<Instruction>("LWU") $at)>;
  def : Pat<(store (i64 GPR:$value), addr:$at), (SX $value, $at)>;
  def : Pat<(truncstorei32 (i64 GPR:$value), addr:$at), (SW $value, $at)>;
  def : Pat<(store (i32 (trunc (i64 GPR:$value))), addr:$at), (SW $value, $at)>;
  def : Pat<(truncstorei8 (i32 (trunc (i64 GPR:$value))), addr:$at), (SB $value, $at)>;
  def : Pat<(truncstorei16 (i32 (trunc (i64 GPR:$value))), addr:$at), (SH $value, $at)>;
}

//===--- Atomic operations ---===//

defvar Reads = 2;
defvar Writes = 1;
defvar Accesses = 3;
defvar Acquire = 2;
defvar Release = 1;

def : Pat<(atomic_fence), (FENCE Accesses, Accesses)>;

// Without `a`, the library may take a lock for an exchange, so it must do the loads and stores too. The 32-bit
// descriptions are for bare machines, which have no such library.
defvar RVPlainAtomics = !if(Is64, [[HasA], [Predicate<[RVForcedAtomics], [FeatureA]>]], [[]<Predicate>]);

multiclass AtomicAccess<ValueType type, ValueType memory, Instruction load, Instruction store> {
  defvar reading = NarrowLoad<memory, atomic_load>;
  defvar writing = NarrowStore<memory, atomic_store>;
  foreach when = RVPlainAtomics in let Predicates = when in {
    def : Pat<(type (reading addr:$at)), (seq (FENCE Accesses, Accesses), (load $at):$value, (FENCE Reads, Accesses), $value)>;
    def : Pat<(writing (type GPR:$value), addr:$at), (seq (FENCE Accesses, Writes), (store $value, $at), (FENCE Accesses, Accesses))>;
  }
}
defm : AtomicAccess<i32, i8, LBU, SB>;
defm : AtomicAccess<i32, i16, LHU, SH>;

foreach w = Widths in {
  defvar size = !if(!eq(w.VT, i64), "_D", "_W");
  defm : AtomicAccess<w.VT, w.VT, !cast<Instruction>(!if(!eq(w.VT, i64), "LD", "LW")), !cast<Instruction>(!if(!eq(w.VT, i64), "SD", "SW"))>;
  foreach pair = [["swap", "SWAP"], ["load_add", "ADD"], ["load_and", "AND"], ["load_or", "OR"], ["load_xor", "XOR"],
                  ["load_min", "MIN"], ["load_max", "MAX"], ["load_umin", "MINU"], ["load_umax", "MAXU"]] in
    def : Pat<(w.VT (!cast<SDNode>("atomic_"#pair[0]) GPR:$at, GPR:$value)),
              (!cast<Instruction>("AMO"#pair[1]#size) $at, $value, !or(Acquire, Release))>;
  def : Pat<(w.VT (atomic_load_sub GPR:$at, GPR:$value)), (!cast<Instruction>("AMOADD"#size) $at, (SUB X0, $value), !or(Acquire, Release))>;

  // Nothing, not even a spill, may come between the two accesses, or the loop might never end.
  def CMPXCHG#size : Pseudo<(outs GPR:$old, GPR:$failed), (ins GPR:$at, GPR:$expected, GPR:$new)>, Requires<[HasA]> {
    let Constraints = "@earlyclobber $old, @earlyclobber $failed";
    let hasSideEffects = true;
  }
  def : Expansion<!cast<Instruction>("CMPXCHG"#size), [
    (label $again),
    (!cast<Instruction>("LR"#size) $old, $at, !or(Acquire, Release)),
    (BNE $old, $expected, $done),
    (!cast<Instruction>("SC"#size) $failed, $at, $new, Release),
    (BNE $failed, X0, $again),
    (label $done)]>;
  def : Pat<(w.VT (atomic_cmp_swap GPR:$at, GPR:$expected, GPR:$new)), (!cast<Instruction>("CMPXCHG"#size) $at, $expected, $new)>;
}
