//! Sums and differences of several words.

use ops::Op;

use super::{chain, fits_chain, from_words, has_links, unlisted_link, words};
use crate::dag::{Emit, Value};
use crate::legalize::Legalizer;

const ADDING: [Op; 2] = [Op::AddC, Op::AddE];
pub(super) const SUBTRACTING: [Op; 2] = [Op::SubC, Op::SubE];

/// An `Add` or a `Sub` as a chain, if there are patterns for one.
pub fn add(out: &mut Legalizer<'_, '_>, op: Op, mut left: Value, mut right: Value) -> Option<Value> {
    let mut links = if op == Op::Add { ADDING } else { SUBTRACTING };
    if !fits_chain(out, out.dag.vt(left)) || !has_links(out, &links) {
        return None;
    }
    if op == Op::Add && is_better_overwritten(out, right, left) {
        (left, right) = (right, left);
    }
    let left = words(out, left);
    let mut terms = words(out, right);
    if op == Op::Add && out.dag.signed(right).is_some() && out.dag.vt(right).bits() <= 64 {
        let negated = out.negate(right);
        let opposite = words(out, negated);
        if !takes_constants(out, Op::AddE, &terms) && takes_constants(out, Op::SubE, &opposite) {
            (links, terms) = (SUBTRACTING, opposite);
        }
    }
    // No carry comes out of a word that has nothing added to it.
    let is_zero = |word: Value| out.dag.signed(word) == Some(0);
    let is_idle = |&(&left, &right): &(&Value, &Value)| is_zero(right) || links == ADDING && is_zero(left);
    let idle = left.iter().zip(&terms).take_while(is_idle).count();
    let apart = if idle + 1 >= left.len() { left.len() } else { idle };
    let plain = if links == ADDING { Op::Add } else { Op::Sub };
    let mut sums: crate::legalize::Values = (0..apart).map(|at| out.binary(plain, left[at], terms[at])).collect();
    sums.extend(chain(out, links, &left[apart..], &terms[apart..]));
    Some(from_words(out, &sums))
}

/// Whether a two-address instruction had better put its result in the place of `first` than in that of `second`.
fn is_better_overwritten(out: &Legalizer<'_, '_>, first: Value, second: Value) -> bool {
    let merit = |value: Value| {
        let dies = !out.dag[value].op.floats() && out.uses(value).count <= 1;
        let is_local = out.dag[value].block == out.dag.current;
        let is_whole = !out.dag.fits_unsigned(value, out.dag.vt(value).bits() / 2);
        (!out.dag[value].op.floats(), dies && is_local, is_whole)
    };
    merit(first) > merit(second)
}

/// Whether the link has patterns of their own for these words as its second operand, and can start a chain too.
fn takes_constants(out: &mut Legalizer<'_, '_>, op: Op, constants: &[Value]) -> bool {
    let any = out.opaque(out.alu);
    has_links(out, &if op == Op::AddE { ADDING } else { SUBTRACTING })
        && constants.iter().all(|&constant| {
            let link = unlisted_link(out, op, &[any, constant], Value::NONE);
            out.has_particular_pattern(link)
        })
}
