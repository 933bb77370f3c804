// Conditions. One is never a value of its own: `flags` makes the comparison right before the instruction that tests it.

def signed_or_not : Conditions<[SETEQ, SETNE, SETLT, SETLE, SETGT, SETGE, SETULT, SETULE, SETUGT, SETUGE],
                               [COND_E, COND_NE, COND_L, COND_LE, COND_G, COND_GE, COND_B, COND_BE, COND_A, COND_AE]>;
def unsigned_only : Conditions<[SETEQ, SETNE, SETULT, SETULE, SETUGT, SETUGE],
                               [COND_E, COND_NE, COND_B, COND_BE, COND_A, COND_AE]>;
def equality      : Conditions<[SETEQ, SETNE], [COND_E, COND_NE]>;
// After `bt`, the carry is the bit.
def bit_is_zero   : Conditions<[SETEQ, SETNE], [COND_AE, COND_B]>;
// An unordered pair sets every flag, as if it were both below and equal.
def float_order   : Conditions<[SETOGT, SETOGE, SETULT, SETULE, SETUEQ, SETONE, SETUO, SETO, SETGT, SETGE, SETEQ, SETNE],
                               [COND_A, COND_AE, COND_B, COND_BE, COND_E, COND_NE, COND_P, COND_NP, COND_A, COND_AE, COND_E, COND_NE]>;
def float_swapped : Conditions<[SETOLT, SETOLE, SETUGT, SETUGE, SETLT, SETLE], [COND_A, COND_AE, COND_B, COND_BE, COND_A, COND_AE]>;

class Compare<dag left, dag right, Conditions codes, dag instruction>
    : Case<(setcc left, right, codes:$cc), (seq instruction, (ops $cc))>;

// A comparison of the low bits of registers, as the legalizer extends them.
class NarrowCases<int width, PatFrag unsignedLoad, PatFrag signedLoad, PatLeaf unsignedImm, PatLeaf signedImm, ValueType type> {
  defvar cmp = "CMP"#width;
  defvar mask = !sub(!shl(1, width), 1);
  list<Case> Cases = [
    Compare<(and (i32 (unsignedLoad addr:$a)), uimm8:$i), (i32 0), equality, (TEST8mi $a, $i)>,
    Compare<(unsignedLoad addr:$a), (i32 unsignedImm:$i), unsigned_only, (Op<cmp#"mi">.I $a, $i)>,
    Compare<(signedLoad addr:$a), (i32 signedImm:$i), signed_or_not, (Op<cmp#"mi">.I $a, $i)>,
    Compare<(and i32:$x, mask), (i32 0), equality, (Op<"TEST"#width#"rr">.I $x, $x)>,
    Compare<(and i32:$x, mask), (i32 unsignedImm:$i), unsigned_only, (Op<cmp#"ri">.I $x, $i)>,
    Compare<(and i32:$x, mask), (unsignedLoad addr:$a), unsigned_only, (Op<cmp#"rm">.I $x, $a)>,
    Compare<(unsignedLoad addr:$a), (and i32:$y, mask), unsigned_only, (Op<cmp#"mr">.I $a, $y)>,
    Compare<(and i32:$x, mask), (and i32:$y, mask), unsigned_only, (Op<cmp#"rr">.I $x, $y)>,
    Case<(setcc i32:$x, (unsignedLoad addr:$a), unsigned_only:$cc), (seq (Op<cmp#"rm">.I $x, $a), (ops $cc)),
         "return CurDAG->MaskedValueIsZero(x, 0xffffffff - "#mask#");">,
    Compare<(sext_inreg i32:$x, type), (i32 signedImm:$i), signed_or_not, (Op<cmp#"ri">.I $x, $i)>,
    Compare<(sext_inreg i32:$x, type), (sext_inreg i32:$y, type), signed_or_not, (Op<cmp#"rr">.I $x, $y)>];
}

class WideCases<int width, ValueType type> {
  defvar zero = (type 0);
  list<Case> Cases = [
    Compare<(and (load addr:$a), uimm8:$i), zero, equality, (TEST8mi $a, $i)>,
    Compare<(and (load addr:$a), imm32:$i), zero, equality, (Op<"TEST"#width#"mi">.I $a, $i)>,
    Compare<(and (srl type:$x, node:$n), 1), zero, bit_is_zero, (Op<"BT"#width#"rr">.I $x, $n)>,
    Compare<(and (shl 1, node:$n), type:$x), zero, bit_is_zero, (Op<"BT"#width#"rr">.I $x, $n)>,
    Compare<(and type:$x, uimm8:$i), zero, equality, (TEST8ri $x, $i)>,
    Compare<(and type:$x, imm32:$i), zero, equality, (Op<"TEST"#width#"ri">.I $x, $i)>,
    Compare<(and type:$x, type:$y), zero, equality, (Op<"TEST"#width#"rr">.I $x, $y)>,
    Compare<(load addr:$a), (type imm32:$i), signed_or_not, (Op<"CMP"#width#"mi">.I $a, $i)>,
    Compare<(load addr:$a), (type node:$y), signed_or_not, (Op<"CMP"#width#"mr">.I $a, $y)>,
    Compare<(type node:$x), zero, signed_or_not, (Op<"TEST"#width#"rr">.I $x, $x)>,
    Compare<(type node:$x), (type imm32:$i), signed_or_not, (Op<"CMP"#width#"ri">.I $x, $i)>,
    Compare<(type node:$x), (load addr:$a), signed_or_not, (Op<"CMP"#width#"rm">.I $x, $a)>,
    Compare<(type node:$x), (type node:$y), signed_or_not, (Op<"CMP"#width#"rr">.I $x, $y)>];
  defvar a = !if(!eq(width, 32), EAX, RAX);
  list<Case> Overflows = [
    Case<(saddo type:$x, imm32:$i), (seq (Op<"ADD"#width#"ri">.I $x, $i), (ops COND_O))>,
    Case<(saddo type:$x, type:$y), (seq (Op<"ADD"#width#"rr">.I $x, $y), (ops COND_O))>,
    Case<(uaddo type:$x, type:$y), (seq (Op<"ADD"#width#"rr">.I $x, $y), (ops COND_B))>,
    Case<(ssubo type:$x, type:$y), (seq (Op<"CMP"#width#"rr">.I $x, $y), (ops COND_O))>,
    Case<(usubo type:$x, type:$y), (seq (Op<"CMP"#width#"rr">.I $x, $y), (ops COND_B))>,
    Case<(smulo type:$x, type:$y), (seq (Op<"IMUL"#width#"rr">.I $x, $y), (ops COND_O))>,
    Case<(umulo type:$x, type:$y), (seq (Op<"MUL"#width#"r">.I $y, a:$x), (ops COND_O))>];
}

class FloatCases<string name, ValueType type> {
  list<Case> Cases = [
    Compare<(type node:$x), (load addr:$a), float_order, (Op<name#"rm">.I $x, $a)>,
    Compare<(type node:$x), (type node:$y), float_order, (Op<name#"rr">.I $x, $y)>,
    Compare<(load addr:$a), (type node:$y), float_swapped, (Op<name#"rm">.I $y, $a)>,
    Compare<(type node:$x), (type node:$y), float_swapped, (Op<name#"rr">.I $y, $x)>];
}

def SelectFlags : Selector<
    NarrowCases<8, zextloadi8, sextloadi8, uimm8, simm8, i8>.Cases
  # NarrowCases<16, zextloadi16, sextloadi16, uimm16, simm16, i16>.Cases
  # WideCases<32, i32>.Cases # WideCases<64, i64>.Cases
  # FloatCases<"UCOMISS", f32>.Cases # FloatCases<"UCOMISD", f64>.Cases
  # WideCases<32, i32>.Overflows # WideCases<64, i64>.Overflows
  # [Case<(and (trunc (srl i64:$x, node:$n)), 1), (seq (BT64rr $x, $n), (ops COND_B))>,
     Case<(and (srl i32:$x, node:$n), 1), (seq (BT32rr $x, $n), (ops COND_B))>,
     Case<(and i32:$x, 1), (seq (TEST8ri $x, 1), (ops COND_NE))>,
     Case<(i32 node:$x), (seq (TEST32rr $x, $x), (ops COND_NE))>]>;
def flags : ComplexPattern<i32, 1, "SelectFlags", [setcc, saddo, uaddo, ssubo, usubo, smulo, umulo]>;

def : Pat<(brcond flags:$cc, bb:$target), (JCC $target, $cc)>;
def : Pat<(i32 flags:$cc), (SETCC32r (MOV32r0), $cc)>;

foreach w = LongWidths in {
  defvar type = !cast<ValueType>("i"#w.Bits);
  def : Pat<(select flags:$cc, type:$a, type:$b), (Op<"CMOV"#w.Bits#"rr">.I $b, $a, $cc)>;
  def : Pat<(select flags:$cc, (load addr:$a), type:$b), (Op<"CMOV"#w.Bits#"rm">.I $b, $a, $cc)>;
  def : Pat<(abs type:$x), (seq (Op<"NEG"#w.Bits#"r">.I $x):$negated, (Op<"CMOV"#w.Bits#"rr">.I $negated, $x, COND_S))>;
}

// The last link of a comparison of several words. The zero flag then tells only of that word, and nothing that clears
// a register may come first, since the carry is live.
def borrowing : Conditions<[SETLT, SETGE, SETULT, SETUGE], [COND_L, COND_GE, COND_B, COND_AE]>;
def SelectBorrow : Selector<[
  Case<(setcce i64:$x, imm32:$i, borrowing:$cc), (seq (SBB64ri $x, $i), (ops $cc))>,
  Case<(setcce i64:$x, i64:$y, borrowing:$cc), (seq (SBB64rr $x, $y), (ops $cc))>]>;
def borrow : ComplexPattern<i32, 1, "SelectBorrow", [setcce], [], 10>;
def : Pat<(cmpc i64:$x, i64:$y), (CMP64rr $x, $y)>;
def : Pat<(cmpc i64:$x, imm32:$i), (CMP64ri $x, $i)>;
def : Pat<(cmpe i64:$x, i64:$y), (SBB64rr $x, $y)>;
def : Pat<(brcond borrow:$cc, bb:$target), (JCC $target, $cc)>;
def : Pat<(i32 borrow:$cc), (MOVZX32rr8 (SETCCr $cc))>;
foreach w = LongWidths in
  def : Pat<(select borrow:$cc, w.RC:$a, w.RC:$b), (Op<"CMOV"#w.Bits#"rr">.I $b, $a, $cc)>;

// An unsigned comparison leaves its answer in the carry, which an addition can take.
def SelectCarry : Selector<!listflatten(!foreach(w, LongWidths, [
  Case<(setult w.RC:$x, imm32:$i), (seq (Op<"CMP"#w.Bits#"ri">.I $x, $i), (ops))>,
  Case<(setult w.RC:$x, w.RC:$y), (seq (Op<"CMP"#w.Bits#"rr">.I $x, $y), (ops))>,
  Case<(setugt w.RC:$x, w.RC:$y), (seq (Op<"CMP"#w.Bits#"rr">.I $y, $x), (ops))>,
  Case<(seteq w.RC:$x, 0), (seq (Op<"CMP"#w.Bits#"ri">.I $x, 1), (ops))>]))>;
def carry : ComplexPattern<i32, 0, "SelectCarry", [], [], 10>;

def : Pat<(add i32:$x, carry:$c), (ADC32ri $x, 0, $c)>;
def : Pat<(sub i32:$x, carry:$c), (SBB32ri $x, 0, $c)>;
def : Pat<(add i64:$x, (zext carry:$c)), (ADC64ri $x, 0, $c)>;
def : Pat<(sub i64:$x, (zext carry:$c)), (SBB64ri $x, 0, $c)>;
def : Pat<(add (add i64:$x, i64:$y), (zext carry:$c)), (ADC64rr $x, $y, $c)>;
def : Pat<(sub (sub i64:$x, i64:$y), (zext carry:$c)), (SBB64rr $x, $y, $c)>;
