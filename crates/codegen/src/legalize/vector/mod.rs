//! Vectors of any length and element, on whatever vector types the target has, if any.
//!
//! A vector of an illegal type is a row of [pieces](Legalizer::pieces). [`lower_vector`] takes a node apart into nodes
//! on pieces, and [`vector_shortcut`] expands one of legal types that no pattern covers.

pub mod compress;
pub mod groups;
mod lanes;
pub mod lanewise;
pub mod masks;
pub mod memory;
pub mod packing;
mod reduce;
pub mod regroup;
pub mod reload;
pub mod search;
pub mod shuffle;
pub mod widths;

use ops::{Op, Vt};

use self::lanes::{expand_lanes, lower_lanes};
use self::lanewise::lower_lanewise;
use self::masks::lower_masks;
use self::memory::{access_vector, bitcast_vector};
use self::reduce::lower_reduction;
use self::regroup::regroup_node;
use self::shuffle::lower_shuffle;
use crate::dag::{Emit, Value};
use crate::legalize::branches::branching_select;
use crate::legalize::masked::lower_masked;
use crate::legalize::types::promote::extend_carrier;
use crate::legalize::{Action, Legalizer, Values};

/// A node with a vector of an illegal type, or with an illegal scalar beside a vector.
pub fn lower_vector(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let node = out.dag[value];
    let operands = Values::from_slice(out.dag.operands(value));
    let is_mask = |vt: Vt| vt.bits() == 1 && out.action(vt) == Action::Mask;
    let has_masks = is_mask(node.vt) || operands.iter().any(|&operand| is_mask(out.dag.vt(operand)));
    match (node.op, &operands[..]) {
        (Op::MaskedLoad | Op::MaskedStore | Op::Gather | Op::Scatter, _) => lower_masked(out, value, false),
        (Op::Load | Op::Store, _) => access_vector(out, value),
        (Op::Bitcast, &[input]) => Some(bitcast_vector(out, input, node.vt)),
        (Op::Reduce | Op::ReduceInOrder, _) => lower_reduction(out, value),
        (Op::Target | Op::TargetEffect, _) => with_wide_scalars(out, value, &operands),
        _ if has_masks => lower_masks(out, value),
        (Op::Select, &[condition, chosen, otherwise]) => {
            let pairs = out.pieces(chosen).into_iter().zip(out.pieces(otherwise));
            if pairs.len() > 1 {
                return Some(branching_select(out, condition, chosen, otherwise));
            }
            let pieces: Values = pairs.map(|(chosen, otherwise)| out.select(condition, chosen, otherwise)).collect();
            Some(out.of_pieces(node.vt, &pieces))
        }
        (op, _) if op.is_lanewise() => lower_lanewise(out, value),
        (Op::Shuffle | Op::ConcatVectors | Op::ExtractSubvector | Op::InsertSubvector, _) => regroup_node(out, value),
        _ => lower_lanes(out, value),
    }
}

/// A node of the description cannot be taken apart, but its narrow integers can be widened.
fn with_wide_scalars(out: &mut Legalizer<'_, '_>, value: Value, operands: &[Value]) -> Option<Value> {
    let vt = match out.dag.vt(value) {
        vt if vt == Vt::NONE || out.is_legal(vt) => vt,
        vt if let Action::Promote(wide) = out.action(vt)
            && vt.is_scalar_int() =>
        {
            wide
        }
        _ => return None,
    };
    let widened = |&operand: &Value| match out.dag.vt(operand) {
        vt if out.is_legal(vt) => Some(operand),
        vt if vt.is_scalar_int() && vt < out.word => Some(extend_carrier(out, operand, ops::Extension::Any)),
        _ => None,
    };
    let operands: Values = operands.iter().map(widened).collect::<Option<_>>()?;
    Some(out.remake(value, vt, Some(&operands)))
}

/// An expansion for a vector node of legal types that depends on more than those.
pub fn vector_shortcut(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    match out.dag[value].op {
        Op::Shuffle => lower_shuffle(out, value),
        Op::Reduce | Op::ReduceInOrder => lower_reduction(out, value),
        _ => expand_lanes(out, value),
    }
}
