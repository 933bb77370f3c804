//! Operations as calls to the runtime or the C library.

use ops::{CondCode, Extension, Op, Vt};

use super::float::unfused;
use crate::dag::{Emit, Value};
use crate::legalize::{Legalizer, Values};

/// libgcc's letters for a type.
fn mode(vt: Vt) -> Option<&'static str> {
    const MODES: [(Vt, &str); 10] = [
        (Vt::BF16, "bf"),
        (Vt::F16, "hf"),
        (Vt::F32, "sf"),
        (Vt::F64, "df"),
        (Vt::F80, "xf"),
        (Vt::F128, "tf"),
        (Vt::I16, "hi"),
        (Vt::I32, "si"),
        (Vt::I64, "di"),
        (Vt::I128, "ti"),
    ];
    MODES.iter().find(|&&(known, _)| known == vt).map(|&(_, letters)| letters)
}

/// The name of the C library's function for `double`.
fn library_name(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::FRem => "fmod",
        Op::Fma => "fma",
        Op::FSqrt => "sqrt",
        Op::FMinNum => "fmin",
        Op::FMaxNum => "fmax",
        Op::FFloor => "floor",
        Op::FCeil => "ceil",
        Op::FTrunc => "trunc",
        Op::FRint => "rint",
        Op::FNearbyInt => "nearbyint",
        Op::FRound => "round",
        Op::FRoundEven => "roundeven",
        _ => return None,
    })
}

/// The node as a call to the runtime or the C library.
pub fn by_call(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let node = out.dag[value];
    let mut operands = Values::from_slice(out.dag.operands(value));
    let mut from = out.dag.vt(*operands.first()?);
    let mut to = node.vt;
    let is_signed = matches!(node.op, Op::SintToFp | Op::SDiv | Op::SRem | Op::Mul);
    let extension = if is_signed { Extension::Sign } else { Extension::Zero };
    if from.is_vector() {
        return None;
    }
    // The narrowest integer that has routines.
    let least = if from.is_float() || to.is_float() { Vt::I32 } else { Vt::I16 };
    let rounded = |vt: Vt| Vt::int(vt.bits().next_power_of_two()).max(least);
    if from.is_int() && from != rounded(from) {
        from = rounded(from);
        operands.iter_mut().for_each(|operand| *operand = out.resize(*operand, from, extension));
    }
    if to.is_int() && !node.op.is_test() {
        to = rounded(to);
    }
    let result = match node.op {
        Op::SetCc if from.is_float() => compare_by_call(out, node.condition(), operands[0], operands[1]),
        Op::FNeg | Op::FAbs | Op::FCopySign => return None,
        Op::FMulAdd if from.bits() == 16 => return unfused(out, value),
        _ if from.bits() == 16 && from.is_float() && (node.op, to) != (Op::FpExtend, Vt::F32) => {
            return through_single(out, value);
        }
        Op::FpExtend if from == Vt::BF16 => {
            let bits = out.bitcast(operands[0], Vt::I16);
            let wide = out.resize(bits, Vt::I32, Extension::Any);
            let shifted = out.with(Op::Shl, wide, 16);
            out.bitcast(shifted, Vt::F32)
        }
        Op::SintToFp | Op::UintToFp if to.bits() == 16 && from <= Vt::I128 => {
            // Whatever a `double` rounds is far beyond the range of a half, so rounding twice does no harm there.
            let is_safe = from <= Vt::I32 || to == Vt::F16;
            let integer = if is_safe { operands[0] } else { shortened(out, operands[0], is_signed) };
            let wide = out.op(node.op, if is_safe || from <= Vt::I64 { Vt::F64 } else { Vt::F128 }, &[integer]);
            out.op(Op::FpRound, to, &[wide])
        }
        Op::SDiv | Op::UDiv | Op::SRem | Op::URem if let Some(name) = out.dividing_routine(is_signed, to) => {
            let both = out.divide_by_call(name, is_signed, [operands[0], operands[1]]);
            let (quotient, remainder) = out.halves(both);
            if matches!(node.op, Op::SDiv | Op::UDiv) { quotient } else { remainder }
        }
        op => out.call(&routine(out, op, from, to)?, &operands, extension, to),
    };
    Some(if node.vt.is_int() { out.resize(result, node.vt, Extension::Zero) } else { result })
}

fn routine(out: &Legalizer<'_, '_>, op: Op, from: Vt, to: Vt) -> Option<String> {
    let input = mode(from)?;
    let output = mode(to)?;
    let arithmetic = |name: &str| format!("__{name}{output}3");
    Some(match op {
        Op::FAdd => arithmetic("add"),
        Op::FSub => arithmetic("sub"),
        Op::FMul | Op::Mul => arithmetic("mul"),
        Op::FDiv | Op::SDiv => arithmetic("div"),
        Op::UDiv => arithmetic("udiv"),
        Op::SRem => arithmetic("mod"),
        Op::URem => arithmetic("umod"),
        Op::FpExtend => format!("__extend{input}{output}2"),
        Op::FpRound => format!("__trunc{input}{output}2"),
        Op::FpToSint => format!("__fix{input}{output}"),
        Op::FpToUint => format!("__fixuns{input}{output}"),
        Op::SintToFp => format!("__float{input}{output}"),
        Op::UintToFp => format!("__floatun{input}{output}"),
        _ => {
            let suffix = match to {
                Vt::F32 => "f",
                Vt::F64 => "",
                Vt::F128 if out.is_legal(Vt::F80) => "f128",
                _ => "l",
            };
            format!("{}{suffix}", library_name(op)?)
        }
    })
}

/// An integer that rounds to a `bfloat` as this one does, and that a format of its own size holds exactly. Of a large
/// one, a single bit stands for the low sixteen.
fn shortened(out: &mut Legalizer<'_, '_>, integer: Value, is_signed: bool) -> Value {
    const LOW: i64 = 0xffff;
    let low = out.with(Op::And, integer, LOW);
    let carried = out.with(Op::Add, low, LOW);
    let marked = out.binary(Op::Or, integer, carried);
    let short = out.with(Op::And, marked, !LOW);
    let size = if is_signed { out.unary(Op::Abs, integer) } else { integer };
    let is_large = out.compare_with(CondCode::Uge, size, 1 << 32);
    out.select(is_large, short, integer)
}

/// The fused multiply-add of doubles that hold `bfloat`s, in a way that rounds to one as the exact result does.
///
/// The product is exact. An addend that is far smaller only tips the rounding, so it grows until the sum is exact too.
fn fused_for_bfloat(out: &mut Legalizer<'_, '_>, left: Value, right: Value, addend: Value) -> Value {
    const FAR: i64 = 30 << 52;
    let product = out.binary(Op::FMul, left, right);
    let [product_size, size] = [product, addend].map(|float| {
        let bits = out.bitcast(float, Vt::I64);
        out.with(Op::And, bits, i64::MAX)
    });
    let least = out.with(Op::Sub, product_size, FAR);
    let grown = out.binary(Op::SMax, size, least);
    let is_zero = out.compare_with(CondCode::Eq, size, 0);
    let size = out.select(is_zero, size, grown);
    let size = out.bitcast(size, Vt::F64);
    let addend = out.binary(Op::FCopySign, size, addend);
    out.binary(Op::FAdd, product, addend)
}

/// An operation on 16-bit numbers, at a precision that leaves its rounding the same.
fn through_single(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let node = out.dag[value];
    let operands = Values::from_slice(out.dag.operands(value));
    let wide = if node.op == Op::Fma { Vt::F64 } else { Vt::F32 };
    let operands: Values = operands.iter().map(|&operand| out.op(Op::FpExtend, wide, &[operand])).collect();
    if node.vt.is_int() || node.op == Op::FpExtend {
        return Some(out.remake(value, node.vt, Some(&operands)));
    }
    let result = match operands[..] {
        [left, right, addend] if node.vt == Vt::BF16 => fused_for_bfloat(out, left, right, addend),
        _ => out.remake(value, wide, Some(&operands)),
    };
    Some(out.op(Op::FpRound, node.vt, &[result]))
}

/// An `i1`.
pub fn compare_by_call(out: &mut Legalizer<'_, '_>, code: CondCode, left: Value, right: Value) -> Value {
    use CondCode::*;
    let vt = out.dag.vt(left);
    if vt.bits() == 16 {
        let [left, right] = [left, right].map(|operand| out.op(Op::FpExtend, Vt::F32, &[operand]));
        return out.compare(code, left, right);
    }
    // Each routine answers for an unordered pair in the way that makes its own relation false.
    let (name, test) = match code {
        Oeq | Eq => ("eq", Eq),
        Une | Ne => ("ne", Ne),
        Olt | Lt => ("lt", Lt),
        Uge => ("lt", Ge),
        Ole | Le => ("le", Le),
        Ugt => ("le", Gt),
        Ogt | Gt => ("gt", Gt),
        Ule => ("gt", Le),
        Oge | Ge => ("ge", Ge),
        Ult => ("ge", Lt),
        Uno => ("unord", Ne),
        Ord => ("unord", Eq),
        One | Ueq => {
            let (first, second, join) = if code == One { (Ord, Une, Op::And) } else { (Uno, Oeq, Op::Or) };
            let [first, second] = [first, second].map(|code| compare_by_call(out, code, left, right));
            return out.binary(join, first, second);
        }
    };
    let letters = mode(vt).expect("libgcc has letters for every floating-point type");
    let int = out.order_type();
    let answer = out.call(&format!("__{name}{}2", letters), &[left, right], Extension::Any, int);
    out.compare_with(test, answer, 0)
}
