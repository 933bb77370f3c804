//! Integers that are held in wider ones.

use ops::{Access, CondCode, Extension, Flags, Op, Vt};

use super::stored::is_long;
use crate::dag::{Comparison, Emit, Payload, Value};
use crate::legalize::expand::arithmetic::exact_operation;
use crate::legalize::expand::for_any_type;
use crate::legalize::expand::memory::through_memory;
use crate::legalize::{Legalizer, Values};

/// What the bits above the operands of `op` must be for the low bits of its result to be right.
fn extension_for(op: Op) -> Option<Extension> {
    use Op::*;
    match op {
        Add | Sub | Mul | And | Or | Xor | Freeze | CttzZeroUndef => Some(Extension::Any),
        UDiv | URem | UMin | UMax | USubSat | Ctpop => Some(Extension::Zero),
        SDiv | SRem | SMin | SMax | Abs => Some(Extension::Sign),
        _ => None,
    }
}

/// The carrier of a promoted value, with the bits above it as asked. Any other value is its own.
pub fn extend_carrier(out: &mut Legalizer<'_, '_>, value: Value, extension: Extension) -> Value {
    let bits = out.dag.vt(value).bits();
    let carrier = out.carrier(value);
    match extension {
        _ if out.dag.vt(carrier).bits() == bits => carrier,
        Extension::Sign if bits == 1 => out.negate(carrier),
        Extension::Sign => out.sign_extend_in_reg(carrier, bits),
        Extension::Zero if bits > 1 => out.low_bits(carrier, bits),
        _ => carrier,
    }
}

/// The value of type `vt` in the low bits of `wide`.
fn truncate_carrier(out: &mut Legalizer<'_, '_>, vt: Vt, wide: Value) -> Value {
    let wide = if vt == Vt::I1 { out.with(Op::And, wide, 1) } else { wide };
    out.held(vt, wide)
}

pub fn promote(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let node = out.dag[value];
    let operands = Values::from_slice(out.dag.operands(value));
    let vt = node.vt;
    let wide = out.promoted_type(node.vt);
    let result = match (node.op, &operands[..]) {
        (Op::SetCc, &[left, right]) if !out.is_legal(out.dag.vt(left)) => {
            let truth = promoted_comparison(out, Comparison { code: node.condition(), left, right });
            return Some(out.resize(truth, vt, Extension::Zero));
        }
        (op, &[left, right]) if op.is_test() && !out.is_legal(out.dag.vt(left)) => {
            return promoted_overflow(out, value, left, right);
        }
        (op, _) if op.is_test() => out.remake(value, wide, None),
        (Op::And | Op::Or | Op::Xor, &[left, right]) => {
            let operands = logic_operands(out, vt, left, right);
            out.op(node.op, wide, &operands)
        }
        (Op::Select, &[condition, chosen, otherwise]) => {
            let operands = [condition, out.carrier(chosen), out.carrier(otherwise)];
            out.remake(value, wide, Some(&operands))
        }
        (Op::Load, &[address]) => promoted_load(out, value, address),
        (Op::Store, &[stored, address]) => {
            return Some(promoted_store(out, stored, address, out.dag.access(value)));
        }
        (Op::ZeroExtend, &[input]) => promoted_extension(out, input, wide, Extension::Zero, node.flags),
        (Op::SignExtend, &[input]) => promoted_extension(out, input, wide, Extension::Sign, node.flags),
        (Op::AnyExtend, &[input]) => promoted_extension(out, input, wide, Extension::Any, node.flags),
        _ => {
            let result = promoted_result(out, value, &operands, wide)?;
            return Some(truncate_carrier(out, vt, result));
        }
    };
    Some(out.held(vt, result))
}

/// A constant is extended with zeros where that leaves more known about the result.
fn logic_operands(out: &mut Legalizer<'_, '_>, vt: Vt, left: Value, right: Value) -> [Value; 2] {
    let extension = if out.dag.signed(right).is_some_and(|bits| bits != -1) && vt.bits() < 32 {
        Extension::Zero
    } else {
        Extension::Any
    };
    [out.carrier(left), extend_carrier(out, right, extension)]
}

fn promoted_extension(
    out: &mut Legalizer<'_, '_>,
    input: Value,
    wide: Vt,
    mut extension: Extension,
    flags: Flags,
) -> Value {
    let bits = out.dag.vt(input).bits();
    let carrier = out.carrier(input);
    if flags.has(Flags::NON_NEGATIVE) && !out.dag.fits_unsigned(carrier, bits) && out.dag.fits_signed(carrier, bits) {
        extension = Extension::Sign;
    }
    let is_narrower = out.dag.vt(carrier) < wide && out.is_legal(wide);
    if extension == Extension::Sign && is_narrower && !out.dag.fits_signed(carrier, bits) && bits > 1 {
        let widened = out.resize(carrier, wide, Extension::Any);
        return out.sign_extend_in_reg(widened, bits);
    }
    let extended = extend_carrier(out, input, extension);
    out.resize(extended, wide, extension)
}

/// The result in the low bits of `wide`.
fn promoted_result(out: &mut Legalizer<'_, '_>, value: Value, operands: &[Value], wide: Vt) -> Option<Value> {
    let node = out.dag[value];
    let spare = i64::from(wide.bits().saturating_sub(node.vt.bits()));
    Some(match (node.op, operands) {
        (op, _) if let Some(extension) = extension_for(op) => {
            let operands: Values = operands.iter().map(|&operand| extend_carrier(out, operand, extension)).collect();
            out.op(op, wide, &operands)
        }
        (Op::Shl | Op::Srl | Op::Sra, &[shifted, amount]) => {
            let extension = match node.op {
                Op::Shl => Extension::Any,
                Op::Srl => Extension::Zero,
                _ => Extension::Sign,
            };
            let operands = [extend_carrier(out, shifted, extension), extend_carrier(out, amount, Extension::Zero)];
            out.op(node.op, wide, &operands)
        }
        (Op::Rotl | Op::Rotr | Op::Fshl | Op::Fshr, &[.., low, amount])
            if node.vt.bits().is_power_of_two() && spare >= node.vt.bits().into() && !out.dag.is_constant(amount) =>
        {
            promoted_funnel(out, node.op, [operands[0], low, amount])
        }
        (Op::Truncate, &[input]) => {
            let carrier = out.carrier(input);
            out.resize(carrier, wide, Extension::Any)
        }
        (Op::SignExtendInReg | Op::AssertZext | Op::AssertSext, &[input]) => {
            let carrier = out.carrier(input);
            if node.op == Op::SignExtendInReg { out.remake(value, wide, Some(&[carrier])) } else { carrier }
        }
        (Op::Ctlz | Op::CtlzZeroUndef, &[input]) => {
            let input = extend_carrier(out, input, Extension::Zero);
            let count = out.unary(node.op, input);
            out.with(Op::Sub, count, spare)
        }
        (Op::Cttz, &[input]) => {
            let input = out.carrier(input);
            let below = out.ones(wide, node.vt.bits());
            let above = out.not(below);
            let stopped = out.binary(Op::Or, input, above);
            out.unary(Op::CttzZeroUndef, stopped)
        }
        (Op::Bswap | Op::BitReverse, &[input]) => {
            let input = out.carrier(input);
            let turned = out.unary(node.op, input);
            out.with(Op::Srl, turned, spare)
        }
        (Op::SintToFp | Op::UintToFp, &[input]) => {
            let input =
                extend_carrier(out, input, if node.op == Op::SintToFp { Extension::Sign } else { Extension::Zero });
            let op = if out.is_legal(out.dag.vt(input)) { Op::SintToFp } else { node.op };
            out.op(op, wide, &[input])
        }
        (Op::FpToSint | Op::FpToUint, &[input]) => out.op(Op::FpToSint, wide, &[input]),
        (Op::Bitcast, &[input]) => {
            let moved = through_memory(out, input, node.vt);
            out.carrier(moved)
        }
        (op, _)
            if op.accesses_memory()
                || matches!(op, Op::Target | Op::TargetEffect | Op::Prefetch | Op::WriteRegister) =>
        {
            let extension = match op {
                Op::AtomicMin | Op::AtomicMax => Extension::Sign,
                Op::AtomicUMin | Op::AtomicUMax => Extension::Zero,
                _ => Extension::Any,
            };
            let operands: Values = operands.iter().map(|&operand| extend_carrier(out, operand, extension)).collect();
            out.remake(value, wide, Some(&operands))
        }
        _ => {
            let expanded = for_any_type(out, value)?;
            out.carrier(expanded)
        }
    })
}

/// Both inputs fit the wide type side by side, so that it takes only one shift by the amount.
fn promoted_funnel(out: &mut Legalizer<'_, '_>, op: Op, [high, low, amount]: [Value; 3]) -> Value {
    let bits = i64::from(out.dag.vt(low).bits());
    let [high, low, amount] = [out.carrier(high), extend_carrier(out, low, Extension::Zero), out.carrier(amount)];
    let raised = out.with(Op::Shl, high, bits);
    let (both, amount) = (out.binary(Op::Or, raised, low), out.with(Op::And, amount, bits - 1));
    if matches!(op, Op::Rotr | Op::Fshr) {
        return out.binary(Op::Srl, both, amount);
    }
    let moved = out.binary(Op::Shl, both, amount);
    out.with(Op::Srl, moved, bits)
}

pub fn promoted_comparison(out: &mut Legalizer<'_, '_>, comparison: Comparison) -> Value {
    let Comparison { code, left, right } = comparison;
    let bits = out.dag.vt(left).bits();
    let carriers = [out.carrier(left), out.carrier(right)];
    if let Some(if_negative) = out.dag.sign_test(comparison).filter(|_| bits == 8)
        && !out.dag.fits_signed(carriers[0], bits)
    {
        let sign = out.with(Op::And, carriers[0], 0x80);
        return out.compare_with(if if_negative { CondCode::Ne } else { CondCode::Eq }, sign, 0);
    }
    let count =
        |fits: &dyn Fn(Value) -> bool| carriers.iter().filter(|&&it| !out.dag.is_constant(it) && !fits(it)).count();
    let unsigned_work = count(&|it| out.dag.fits_unsigned(it, bits));
    // Extending with the sign keeps the unsigned order too.
    let prefers_sign = bits > 1
        && unsigned_work > 0
        && count(&|it| out.dag.fits_signed(it, bits)) < unsigned_work + usize::from(bits >= 32);
    let extension = if code.is_signed() || prefers_sign { Extension::Sign } else { Extension::Zero };
    let left = extend_carrier(out, left, extension);
    let right = extend_carrier(out, right, extension);
    out.compare(code, left, right)
}

/// It overflows if the exact result does not fit.
fn promoted_overflow(out: &mut Legalizer<'_, '_>, value: Value, left: Value, right: Value) -> Option<Value> {
    let op = out.dag[value].op;
    let vt = out.dag.vt(left);
    let (exact, extension) = exact_operation(op)?;
    if exact == Op::Mul && is_long(out, vt) {
        // There may be no type twice as wide. With one factor at the top of the next, that overflows just as well.
        let wide = out.promoted_type(vt);
        let [left, right] = [left, right].map(|operand| out.resize(operand, wide, extension));
        let raised = out.with(Op::Shl, left, (wide.bits() - vt.bits()).into());
        return Some(out.op(op, out.dag.vt(value), &[raised, right]));
    }
    let wide = out.promoted_type(Vt::int(if exact == Op::Mul { 2 * vt.bits() } else { vt.bits() + 1 }));
    let [left, right] = [left, right].map(|operand| out.resize(operand, wide, extension));
    let result = out.binary(exact, left, right);
    let narrow = out.resize(result, vt, extension);
    let again = out.resize(narrow, wide, extension);
    Some(out.compare_as(out.dag.vt(value), CondCode::Ne, result, again))
}

fn promoted_load(out: &mut Legalizer<'_, '_>, value: Value, address: Value) -> Value {
    let access = out.dag.access(value);
    let wide = out.promoted_type(out.dag.vt(value));
    let is_signed = out.uses(value).prefers_sign() || access.memory.bits() >= 32;
    let extension = match access.extension {
        Extension::Any if is_signed && access.memory.bits().is_multiple_of(8) => Extension::Sign,
        Extension::Any => Extension::Zero,
        stated => stated,
    };
    // A zero-extending load serves as well where nobody minds, and a poor CPU has no other.
    let payload = out.dag.add_access(access.extended(extension));
    let is_free_choice = access.extension == Extension::Any && extension == Extension::Sign;
    let extension = if is_free_choice && !out.would_cover(Op::Load, wide, &[address], payload) {
        Extension::Zero
    } else {
        extension
    };
    let loaded =
        out.load(wide, address, Access { memory: Vt::int(access.memory.bytes() * 8), ..access.extended(extension) });
    if access.memory == Vt::I1 {
        out.node(Op::AssertZext, wide, &[loaded], Payload::width(1), Flags::NONE)
    } else {
        loaded
    }
}

fn promoted_store(out: &mut Legalizer<'_, '_>, stored: Value, address: Value, access: Access) -> Value {
    let is_whole = access.memory.bits().is_multiple_of(8);
    let carrier = extend_carrier(out, stored, if is_whole { Extension::Any } else { Extension::Zero });
    out.store(carrier, address, Access { memory: Vt::int(access.memory.bytes() * 8), ..access })
}
