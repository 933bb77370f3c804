//! Scalable vectors, whose number of lanes only the running CPU knows.
//!
//! No rule that counts lanes may see such a node, so this folder has a dispatch of its own, and borrows only the
//! combines and expansions that treat all lanes alike. It also has the few operations on vectors of fixed length that
//! came with `llvm.vp.*`.
//!
//! A vector of an illegal type is a row of equal pieces with no lane to spare, each the largest legal vector that
//! divides it. If no register holds its element, integer lanes stand in for that. What no pattern or expansion covers
//! goes through memory, and as the last resort through a loop with a round for each lane.

mod counts;
mod lanewise;
mod memory;
mod moves;
mod parts;
mod reduce;
mod segments;

use base::Diagnostic;
use ops::{Extension, Op, Vt};

pub use self::lanewise::by_loop;
pub use self::parts::splat_alternative;
pub use self::segments::load_segments;
use crate::dag::{Dag, Emit, Value};
use crate::legalize::branches::branching_select;
use crate::legalize::combine::combine;
use crate::legalize::types::lower_types;
use crate::legalize::{Action, Form, Legalizer, Values};

/// Whether a node is for this folder. Only a DAG that says it `has_scalable` has any.
pub fn is_own(dag: &Dag, value: Value) -> bool {
    let node = &dag[value];
    node.vt.is_scalable()
        || (Op::VScale..=Op::Field).contains(&node.op)
        || (Op::StridedLoad..=Op::SegmentStore).contains(&node.op)
        || dag.operands(value).iter().any(|&operand| dag.vt(operand).is_scalable())
}

/// Why the target cannot compute a node, if it has no registers for one of its scalable types.
pub fn lack_of_registers(out: &Legalizer<'_, '_>, value: Value) -> Option<Diagnostic> {
    let types = out.dag.operands(value).iter().chain([&value]).map(|&it| out.dag.vt(it));
    let vt = types.filter(|vt| vt.is_scalable()).find(|&vt| out.scalable_action(vt).is_none());
    if vt.is_none() && (!matches!(out.dag[value].op, Op::VScale | Op::VectorLength) || out.has_scalable_types()) {
        return None;
    }
    Some(Diagnostic::error(match vt.filter(|_| out.has_scalable_types()) {
        Some(vt) => format!("no register of this CPU holds the scalable vector `{vt}`"),
        None => "this needs scalable vectors, which the CPU does not have".into(),
    }))
}

/// Gives the node, if that is now listed, or else a value of its type that has a form.
pub fn lower(out: &mut Legalizer<'_, '_>, value: Value) -> Value {
    use Op::*;
    let op = out.dag[value].op;
    let is_combined = matches!(op, SDiv | UDiv | SRem | URem | And | Xor | Shl | Srl | Sra | Fshl | Fshr | SetCc);
    if let Some(simpler) = is_combined.then(|| combine(out, value)).flatten() {
        return simpler;
    }
    let operands = Values::from_slice(out.dag.operands(value));
    let result = match op {
        Load | Store | MaskedLoad | MaskedStore | Gather | Scatter | StridedLoad | StridedStore => {
            memory::lower_access(out, value)
        }
        SegmentStore => segments::store_segments(out, value),
        VScale | VectorLength | StepVector | LanesBelow | ActiveLaneMask | CountLanes => {
            counts::lower(out, value, &operands)
        }
        Reduce | ReduceInOrder => reduce::lower(out, value),
        Bitcast => parts::bitcast(out, value),
        Select => {
            Some(native(out, value).unwrap_or_else(|| branching_select(out, operands[0], operands[1], operands[2])))
        }
        Splat | ExtractElement | InsertElement | ConcatVectors | ExtractSubvector | InsertSubvector | Permute
        | Reverse | ReverseFirst | Splice | InterleaveLow | InterleaveHigh | EvenLanes | OddLanes | Interleave
        | Field => moves::lower(out, value, &operands),
        _ if op.is_lanewise() => lanewise::lower(out, value, &operands),
        _ if has_legal_types(out, value) => Some(out.lower_operation(value)),
        _ => Some(lower_types(out, value)),
    };
    result.unwrap_or_else(|| out.unsupported(value))
}

fn has_legal_types(out: &Legalizer<'_, '_>, value: Value) -> bool {
    out.is_legal(out.dag.vt(value)) && out.dag.operands(value).iter().all(|&operand| out.form(operand) == Form::Itself)
}

/// The node by a pattern or by an expansion of the description, if there is either.
fn native(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    if !has_legal_types(out, value) {
        return None;
    }
    let Some(cost) = out.pattern_cost(value) else { return out.described_expansion(value) };
    out.charge(cost);
    Some(out.keep(value))
}

/// The integer lanes that stand for those of `vt`, if no register holds them as they are.
fn stand_in(out: &Legalizer<'_, '_>, vt: Vt) -> Option<Vt> {
    match vt.is_scalable().then(|| out.action(vt))? {
        Action::Promote(wide) => Some(wide),
        Action::Soften => Some(vt.as_int()),
        _ => None,
    }
}

/// A node that only moves lanes, done on integer lanes of `bits`. Its first `count` operands are what it moves.
fn on_integers(out: &mut Legalizer<'_, '_>, value: Value, count: usize, bits: u32) -> Value {
    let vt = out.dag.vt(value);
    let mut operands = Values::from_slice(out.dag.operands(value));
    for operand in &mut operands[..count] {
        let integer = out.bitcast(*operand, out.dag.vt(*operand).as_int());
        *operand = out.resize(integer, out.dag.vt(integer).with_bits(bits), Extension::Any);
    }
    let moved = out.remake(value, vt.with_bits(bits), Some(&operands));
    let narrow = out.resize(moved, vt.as_int(), Extension::Any);
    out.bitcast(narrow, vt)
}
