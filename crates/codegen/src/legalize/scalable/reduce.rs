//! Folding the lanes of a scalable vector into one.

use ops::Extension;

use super::counts::reduce_mask;
use super::lanewise::extension_for;
use super::{native, stand_in};
use crate::dag::lanes::fold_lanes;
use crate::dag::{Emit, Value};
use crate::legalize::Legalizer;

pub fn lower(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let node = out.dag[value];
    let (start, vector) = match *out.dag.operands(value) {
        [start, vector] => (Some(start), vector),
        [vector] => (None, vector),
        _ => return None,
    };
    let (vt, join) = (out.dag.vt(vector), node.reduction());
    let held = stand_in(out, vt);
    let scalar = match native(out, value) {
        Some(scalar) => scalar,
        None if vt.bits() == 1 => reduce_mask(out, join, vector),
        None if let Some(wide) = held.filter(|_| vt.is_int()) => {
            let extended = out.resize(vector, wide, extension_for(join)?);
            out.remake(value, wide.element(), Some(&[extended]))
        }
        None if held.is_none() && !out.is_legal(vt) => {
            let pieces = out.pieces(vector).into_iter();
            match start {
                Some(start) => pieces.fold(start, |total, piece| out.remake(value, node.vt, Some(&[total, piece]))),
                None => {
                    let piece = out.piece_type(vt);
                    let joined =
                        pieces.reduce(|left, right| out.op_with_flags(join, piece, &[left, right], node.flags))?;
                    out.remake(value, node.vt, Some(&[joined]))
                }
            }
        }
        None if out.promoted_type(node.vt) != node.vt => out.remake(value, out.promoted_type(node.vt), None),
        None => fold_lanes(out, start, vector, |out, total, lane| {
            out.op_with_flags(join, vt.element(), &[total, lane], node.flags)
        }),
    };
    Some(if node.vt.is_int() { out.resize(scalar, node.vt, Extension::Any) } else { scalar })
}
