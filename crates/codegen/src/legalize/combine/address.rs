//! Combines that move constants and scales to where an address has room for them.

use ops::{Extension, Flags, Op};

use super::{has_one_use, with_constant};
use crate::dag::{Emit, Node, Value};
use crate::legalize::Legalizer;

/// A constant that shares no bit with the other operand is added, so that an address can hold it.
#[inline]
pub fn combine_disjoint_or(out: &mut Legalizer<'_, '_>, value: Value, left: Value, right: Value) -> Option<Value> {
    let Node { vt, flags, .. } = out.dag[value];
    let is_offset = flags.has(Flags::DISJOINT) && out.dag[right].op == Op::Constant && out.is_legal(vt);
    is_offset.then(|| out.op_with_flags(Op::Add, vt, &[left, right], Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP))
}

/// A field that is shifted down, masked and shifted up again needs only one shift.
pub fn combine_scaled_field(out: &mut Legalizer<'_, '_>, scaled: Value, amount: u64) -> Option<Value> {
    let field = out.dag.as_op(scaled, Op::ZeroExtend).map_or(scaled, |[narrow]| narrow);
    let (shifted, mask) = with_constant(out, field, Op::And)?;
    let (whole, down) = with_constant(out, shifted, Op::Srl)?;
    let is_private = [scaled, field, shifted].iter().all(|&node| out.uses(node).count <= 1);
    let fits = mask > 0 && u64::from(mask.leading_zeros()) > 32 + amount;
    let is_free_scale = amount <= out.dag.tuning.max_address_shift();
    let vt = out.dag.vt(field);
    if !is_private || !fits || is_free_scale || (down as u64) < amount || vt.bits() < 32 || !out.is_legal(vt) {
        return None;
    }
    let mask = out.int(vt, mask << amount);
    let moved = out.with(Op::Srl, whole, down - amount as i64);
    let result = out.dag.vt(scaled);
    let field = out.binary(Op::And, moved, mask);
    Some(out.resize(field, result, Extension::Zero))
}

/// Takes a scale out of a constant factor where that costs nothing, since an address or a sum may then take it in.
pub fn combine_scaled_product(out: &mut Legalizer<'_, '_>, index: Value, factor: Value) -> Option<Value> {
    let factor = out.dag.signed(factor).filter(|_| out.dag.vt(index) == out.dag.pointer && !out.optimizes_size())?;
    let shift = i64::from(factor.trailing_zeros());
    ((1..=out.dag.tuning.max_address_shift() as i64).contains(&shift) && out.is_legal(out.dag.pointer)).then_some(())?;
    let apart = out.cost_with(Op::Mul, index, factor >> shift)? + out.cost_with(Op::Shl, index, shift)?;
    (apart <= out.cost_with(Op::Mul, index, factor)?).then_some(())?;
    let product = out.with(Op::Mul, index, factor >> shift);
    Some(out.with(Op::Shl, product, shift))
}

/// Takes a constant or a scale out of an index before that is extended, so that the address can hold it.
pub fn combine_extended_index(out: &mut Legalizer<'_, '_>, value: Value, input: Value) -> Option<Value> {
    let node = out.dag[value];
    let (extension, exact) = match node.op {
        Op::SignExtend => (Extension::Sign, Flags::NO_SIGNED_WRAP),
        Op::ZeroExtend => (Extension::Zero, Flags::NO_UNSIGNED_WRAP),
        _ => return None,
    };
    out.dag[input].flags.has(exact).then_some(())?;
    if let Some((index, shift)) = with_constant(out, input, Op::Shl) {
        // Extending with zeros comes free with the narrow shift.
        let is_scale = extension == Extension::Sign && (shift as u64) <= out.dag.tuning.max_address_shift();
        (is_scale && is_address_term(out, value) && has_one_use(out, input)).then_some(())?;
        let wide = out.resize(index, node.vt, extension);
        return Some(out.with(Op::Shl, wide, shift));
    }
    let (index, offset) = with_constant(out, input, Op::Add)?;
    let is_small = offset.unsigned_abs() < out.dag.tuning.extended_offset_reach.into()
        && (offset > 0 || extension == Extension::Sign);
    if !is_small || !is_address_term(out, value) || !has_one_use(out, input) {
        return None;
    }
    let wide = out.resize(index, node.vt, extension);
    Some(out.with(Op::Add, wide, offset))
}

/// Whether every use of the node is in an address.
pub fn is_address_term(out: &Legalizer<'_, '_>, value: Value) -> bool {
    let usage = out.uses(value);
    usage.count > 0 && usage.count == usage.as_address && out.dag.vt(value) == out.dag.pointer
}

/// Whether an address should take a sum apart: if nothing else needs it, or if it is a loop's next count, whose
/// old value is at hand anyway.
pub fn is_movable_sum(out: &Legalizer<'_, '_>, sum: Value) -> bool {
    let is_step = |[old]: [Value; 1]| out.dag[old].op == Op::Parameter && out.dag[old].block == out.dag.current;
    out.dag[sum].block == out.dag.current
        && (out.uses(sum).count <= 1 || out.dag.as_op(sum, Op::Add).is_some_and(is_step))
}

/// Whether `value`, which adds a constant to the `sum` of a base and another, had better add the `total` to that base.
/// Where displacements are short, the sum is the better base if it is needed anyway, or if the total is out of reach.
pub fn is_worth_gathering(out: &Legalizer<'_, '_>, value: Value, sum: Value, total: i64) -> bool {
    let reach = i64::from(out.dag.tuning.displacement_reach);
    let is_address = |value| out.uses(value).count == out.uses(value).as_address;
    let is_in_frame = || out.dag.offset_from(sum).is_some_and(|(base, _)| out.dag[base].op == Op::FrameIndex);
    reach == 0
        || out.dag.vt(value) != out.dag.pointer
        || !is_address(value)
        || is_in_frame()
        || is_address(sum) && (0..reach).contains(&total)
}

/// An address that adds an index to a symbol has room for a constant only in the symbol.
fn into_indexed_symbol(out: &mut Legalizer<'_, '_>, value: Value, sum: Value, offset: i64) -> Option<Value> {
    let [left, right] = out.dag.as_op(*out.dag.wholes.get(&sum)?, Op::Add)?;
    let (symbol, index) = if out.dag[left].op == Op::GlobalAddress { (left, right) } else { (right, left) };
    let is_element = out.dag[symbol].op == Op::GlobalAddress && out.dag.fits_unsigned(index, out.dag.tuning.index_bits);
    (is_element && out.uses(value).count == out.uses(value).as_address).then_some(())?;
    let offset = out.dag[symbol].number().wrapping_add(offset);
    let moved = out.dag.with_symbol_offset(symbol, offset);
    Some(out.binary(Op::Add, index, moved))
}

/// The part of an offset that an address can hold, if the tuning says how much that is.
fn low_part(out: &Legalizer<'_, '_>, offset: i64) -> Option<i64> {
    (out.dag.tuning.offset_bits != 0).then(|| ops::sign_extend(offset, out.dag.tuning.offset_bits))
}

/// Adds to the base what an address cannot hold of an offset.
fn split_offset(out: &mut Legalizer<'_, '_>, value: Value, base: Value, offset: i64) -> Option<Value> {
    let low = low_part(out, offset).filter(|&low| low != offset && low != 0)?;
    let high = i32::try_from(offset.checked_sub(low)?).ok()?;
    (is_address_term(out, value) && !out.dag[base].op.floats()).then_some(())?;
    let near = out.with(Op::Add, base, high.into());
    Some(out.with(Op::Add, near, low))
}

/// Gathers constants at the outside of a sum, where an address has room for them.
pub fn combine_add(out: &mut Legalizer<'_, '_>, value: Value, left: Value, right: Value) -> Option<Value> {
    if let Some(second) = out.dag.signed(right) {
        if second == 0 {
            return Some(left);
        }
        if out.dag.tuning.index_bits != 0
            && let Some(element) = into_indexed_symbol(out, value, left, second)
        {
            return Some(element);
        }
        if let Some(split) = split_offset(out, value, left, second) {
            return Some(split);
        }
        let is_local = has_one_use(out, left) || out.dag[left].block == out.dag.current;
        let (inner, first) = with_constant(out, left, Op::Add)
            .filter(|_| is_local && out.uses(left).count <= 1 + out.uses(left).as_address)?;
        let is_split = low_part(out, first) == Some(0) && low_part(out, second) == Some(second);
        return (!is_split && is_worth_gathering(out, value, left, first.wrapping_add(second)))
            .then(|| out.with(Op::Add, inner, first.wrapping_add(second)));
    }
    if !is_address_term(out, value) {
        return None;
    }
    let sides = [(left, right), (right, left)].into_iter().filter(|&(term, _)| is_movable_sum(out, term));
    let ((inner, offset), other) =
        sides.into_iter().find_map(|(term, other)| Some((with_constant(out, term, Op::Add)?, other)))?;
    let sum = out.binary(Op::Add, other, inner);
    Some(out.with(Op::Add, sum, offset))
}
