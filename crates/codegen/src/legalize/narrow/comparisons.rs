//! Comparisons of several words.

use ops::{CondCode, Flags, Op};

use super::chains::SUBTRACTING;
use super::{chain, fits_chain, has_links, words};
use crate::dag::{Comparison, Emit, Payload, Value};
use crate::legalize::branches::comparison_variants;
use crate::legalize::{Legalizer, Values};

/// A comparison of rows, in a form that patterns cover.
pub enum Chained {
    /// An `i1` that depends on one word, or on none.
    Simple(Value),
    /// The last link, which is not listed yet, and whether its answer is the opposite.
    Last(Value, bool),
}

/// `is_covered` says whether a `SetCcE` can be used where the answer is wanted.
pub fn compare(
    out: &mut Legalizer<'_, '_>,
    own: Comparison,
    is_covered: impl Fn(&mut Legalizer<'_, '_>, Value) -> bool,
) -> Option<Chained> {
    if !fits_chain(out, out.dag.vt(own.left)) {
        return None;
    }
    let links = [[Op::CmpC, Op::CmpE], SUBTRACTING].into_iter().find(|links| has_links(out, links))?;
    for (variant, is_inverted) in comparison_variants(out, own) {
        let (code, left, right) = deciding_words(out, variant);
        let (&left_top, &right_top) = (left.last()?, right.last()?);
        if left.len() == 1 {
            let truth = out.compare(code, left_top, right_top);
            return Some(Chained::Simple(if is_inverted { out.not(truth) } else { truth }));
        }
        let last = |out: &mut Legalizer<'_, '_>, before: &[Value]| {
            let operands: Values = [left_top, right_top].iter().chain(before).copied().collect();
            out.dag.make(Op::SetCcE, out.truth, &operands, Payload::condition(code), Flags::NONE)
        };
        let trial = last(out, &[]);
        if is_covered(out, trial) {
            let earlier = chain(out, links, &left[..left.len() - 1], &right);
            return Some(Chained::Last(last(out, &earlier[earlier.len() - 1..]), is_inverted));
        }
    }
    None
}

/// The comparison without the words that cannot change its answer. At least one is left.
fn deciding_words(
    out: &mut Legalizer<'_, '_>,
    Comparison { code, left, right }: Comparison,
) -> (CondCode, Values, Values) {
    let (left, right) = (words(out, left), words(out, right));
    let neutral = if matches!(code.signed(), CondCode::Lt | CondCode::Ge) { 0 } else { -1 };
    let is_neutral = |&&word: &&Value| !code.is_equality() && out.dag.signed(word) == Some(neutral);
    let top = left.len() - 1;
    let lowest = right[..top].iter().take_while(is_neutral).count();
    let differs = |&at: &usize| left[at] != right[at] || out.dag[left[at]].op == Op::Undef;
    let mut kept: Vec<usize> = (lowest..=top).filter(differs).collect();
    if kept.is_empty() {
        kept.push(top);
    }
    let code = if kept.last() == Some(&top) { code } else { code.unsigned() };
    (code, kept.iter().map(|&at| left[at]).collect(), kept.iter().map(|&at| right[at]).collect())
}
