//! Integers that are wider than the ALU.
//!
//! Such an integer is a row of *words*. If registers come in pairs, two words make a legal type, which holds addresses
//! and crosses from block to block in one piece. An operation on it that no pattern covers works on its halves, like
//! one on an illegal type. If the description has patterns for the nodes that pass a carry on, a sum, a shift or a
//! comparison of a whole row is one *chain* of those nodes. The links of a chain are listed next to each other.

pub mod chains;
pub mod comparisons;
pub mod pairs;
pub mod shifts;

use ops::{Flags, Op, Vt};

use crate::dag::{Payload, Value};
use crate::legalize::{Action, Form, Legalizer, Values};

/// The words of an integer that is held in halves, or is one word, the least significant first.
fn words(out: &mut Legalizer<'_, '_>, value: Value) -> Values {
    if out.dag.vt(value) == out.alu {
        return Values::from_slice(&[out.resolve(value).0]);
    }
    let (low, high) = out.halves(value);
    let mut all = words(out, low);
    all.extend(words(out, high));
    all
}

fn from_words(out: &mut Legalizer<'_, '_>, words: &[Value]) -> Value {
    if let &[only] = words {
        return only;
    }
    let (low, high) = words.split_at(words.len() / 2);
    let [low, high] = [low, high].map(|half| from_words(out, half));
    out.pair(low, high)
}

/// Whether values of this type have few enough words for the registers to hold two of them at once.
fn fits_chain(out: &Legalizer<'_, '_>, vt: Vt) -> bool {
    let is_row = vt == out.paired || matches!(out.action(vt), Action::Halve(_));
    is_row && vt.bits() / out.alu.bits() <= out.longest_chain()
}

/// A link that is not listed. `before` is the one whose carry it takes, or `NONE`.
fn unlisted_link(out: &mut Legalizer<'_, '_>, op: Op, operands: &[Value], before: Value) -> Value {
    let operands: Values = operands.iter().map(|&operand| out.resolve(operand).0).chain(before.some()).collect();
    let vt = if matches!(op, Op::CmpC | Op::CmpE) { Vt::NONE } else { out.alu };
    out.dag.make(op, vt, &operands, Payload::NONE, Flags::NONE)
}

/// Whether patterns cover these links, whatever their operands are.
fn has_links(out: &mut Legalizer<'_, '_>, ops: &[Op]) -> bool {
    ops.iter().all(|&op| {
        let word = out.placeholder(out.alu, Form::Itself);
        let count = if matches!(op, Op::ShlC | Op::ShlE | Op::SrlC | Op::SraC | Op::SrlE) { 1 } else { 2 };
        let link = unlisted_link(out, op, &[word; 2][..count], Value::NONE);
        out.covers(link)
    })
}

/// Lists a link. Two chains never share one, since the carry does not last.
fn link(out: &mut Legalizer<'_, '_>, op: Op, operands: &[Value], before: Value) -> Value {
    let value = unlisted_link(out, op, operands, before);
    let cost = out.pattern_cost(value).expect("a chain is made only of links that patterns cover");
    out.charge(cost);
    out.keep(value)
}

/// A chain that starts with `first` and goes on with `later`, with a link for each pair of words.
fn chain(out: &mut Legalizer<'_, '_>, [first, later]: [Op; 2], left: &[Value], right: &[Value]) -> Values {
    let mut before = Value::NONE;
    let step = |(&left, &right): (&Value, &Value)| {
        before = link(out, if before == Value::NONE { first } else { later }, &[left, right], before);
        before
    };
    left.iter().zip(right).map(step).collect()
}
