//! The links of a chain of carries.
//!
//! A carry stays in the CPU, in any form, so a link means nothing alone. It is proved behind each link that starts a
//! chain, and behind each such link and each that goes on.

use ops::{CondCode, Op};

use super::{Lane, Node, NodeId, Source};
use crate::attempt::Step;

/// What a link hands on.
#[derive(Clone, Copy)]
pub(super) struct Carry {
    /// For a difference, the borrow.
    bit: logic::Term,
    /// Whether all words of a difference have been equal.
    is_equal: logic::Term,
}

impl Source<'_> {
    /// The links that can come before one.
    fn predecessors(&self, op: Op) -> &'static [Op] {
        let compares = self.t.facts.links.iter().any(|tree| tree.root.op() == Some(Op::CmpC));
        match op {
            Op::AddE => &[Op::AddC, Op::AddE],
            Op::ShlE => &[Op::ShlC, Op::ShlE],
            Op::SrlE => &[Op::SrlC, Op::SraC, Op::SrlE],
            Op::CmpE | Op::SetCcE if compares => &[Op::CmpC, Op::CmpE],
            _ => &[Op::SubC, Op::SubE],
        }
    }

    /// Matches one of the links that can come before `op`, whose instructions must then run first.
    fn carry_into(&mut self, op: Op, bits: u32) -> Step<Carry> {
        let (t, before) = (self.t, self.predecessors(op));
        let fits = |tree: &&target::semantics::trees::PatternTree| {
            let may_be = |own: Op| before.contains(&own) && !(own.takes_carry() && self.is_within_chain);
            tree.root.op().is_some_and(may_be) && tree.root.operands[0].vt.bits() == bits
        };
        let tree = t.pick_from(&t.facts.links.iter().copied().filter(fits).collect::<Vec<_>>())?;
        t.notes.borrow_mut().helpers.push(tree.pattern);
        self.is_within_chain = true;
        let found = self.matching(tree, false)?;
        let carry = self.nodes[found.slots[&0]].carry.expect("a link has a carry");
        self.earlier_links.push(found);
        Ok(carry)
    }

    pub(super) fn link(&mut self, op: Op, mut node: Node) -> Step<NodeId> {
        let t = self.t;
        let words: Vec<_> = node.operands.iter().map(|&id| self.certain(id)).collect();
        let (left, right, bits) = (words[0], words[words.len() - 1], t.bits(words[0]));
        let start = Carry { bit: t.truth(false), is_equal: t.truth(true) };
        let Carry { bit, is_equal } = if op.takes_carry() { self.carry_into(op, bits)? } else { start };
        let split = |wide| (t.low(wide, bits), t.sign(wide));
        let [wide_left, wide_right, wide_bit] = [left, right, bit].map(|word| t.zext(word, bits + 1));
        let (mut value, bit_out) = match op {
            Op::AddC | Op::AddE => split(t.sum(&[wide_left, wide_right, wide_bit])),
            Op::ShlC | Op::ShlE => split(t.concat(&[bit, left])),
            Op::SrlC | Op::SrlE | Op::SraC => {
                let top = if op == Op::SraC { t.sign(left) } else { bit };
                (t.extract(t.concat(&[left, top]), 1, bits), t.bit(left, 0))
            }
            _ => split(t.sub(t.sub(wide_left, wide_right), wide_bit)),
        };
        let carry = Carry { bit: bit_out, is_equal: t.and(is_equal, t.eq(left, right)) };
        if let (Op::SetCcE, Some(code)) = (op, CondCode::from_number(node.attribute)) {
            let is_less = t.choose(
                t.eq(left, right),
                bit,
                if code.is_signed() { t.slt(left, right) } else { t.ult(left, right) },
            );
            let answer = |order| t.truth(code.holds(Some(order)));
            let unequal = t.choose(is_less, answer(std::cmp::Ordering::Less), answer(std::cmp::Ordering::Greater));
            value = t.zext(t.choose(carry.is_equal, answer(std::cmp::Ordering::Equal), unequal), node.vt.bits());
        }
        node.lanes.extend((node.vt != ops::Vt::NONE).then(|| Lane { bits: value, poison: t.truth(false) }));
        node.carry = Some(carry);
        Ok(self.add(node))
    }
}
