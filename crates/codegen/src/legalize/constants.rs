//! Constants and addresses that no pattern puts into a register.
//!
//! Such a node stays as it is, since a pattern may still take it as an immediate, and gets an *alternative*: a tree of
//! floating nodes that computes it, which selection uses wherever a register is needed.

use ops::{Access, Flags, Op, Vt, sign_extend};

use super::Legalizer;
use super::forms::Form;
use crate::dag::{Payload, Value};
use crate::function::Block;

/// How many operations are still better than a load from memory.
const WORTH_COMPUTING: u32 = 2;

impl Legalizer<'_, '_> {
    pub(super) fn visit_constant(&mut self, value: Value) -> Form {
        let node = self.dag[value];
        let form = if self.is_legal(node.vt) { Form::Itself } else { Form::Constant };
        self.set_form(value, form);
        if form == Form::Itself && node.op != Op::Undef && self.trial.is_none() && !self.covers(value) {
            let alternative = match node.op {
                Op::GlobalAddress => self.offset_address(value),
                Op::FrameIndex => None,
                _ if node.vt.is_vector() && node.vt.bits() == 1 => self.constant_mask(value),
                _ => self
                    .computed(value, WORTH_COMPUTING)
                    .or_else(|| self.pooled(value))
                    .or_else(|| self.bit_by_bit(value)),
            };
            self.dag.alternatives.extend(alternative.map(|alternative| (value, alternative)));
        }
        form
    }

    /// A floating node, if a pattern covers it.
    fn floating(&mut self, op: Op, vt: Vt, operands: &[Value], payload: Payload) -> Option<Value> {
        let value = self.dag.make(op, vt, operands, payload, Flags::NONE);
        self.dag[value].block = Block::NONE;
        self.covers(value).then_some(value)
    }

    fn offset_address(&mut self, value: Value) -> Option<Value> {
        let node = Some(self.dag[value]).filter(|node| node.number() != 0)?;
        let operands = [self.dag.global_address(node.address(), 0), self.dag.constant(node.vt, node.number())];
        let operands = operands.map(|operand| self.resolve(operand).0);
        self.floating(Op::Add, node.vt, &operands, Payload::NONE)
    }

    /// From a number with its bits, or else from the narrowest legal vector with as many lanes.
    fn constant_mask(&mut self, value: Value) -> Option<Value> {
        let vt = self.dag.vt(value);
        let lanes: Vec<i64> =
            (0..vt.lanes() as usize).map(|lane| self.dag.constant_lane(value, lane)).collect::<Option<_>>()?;
        let holder = self.promoted_type(Vt::int(vt.lanes().clamp(8, 64)));
        let bits = self.dag.constant(holder, lanes.iter().rfold(0, |bits, lane| bits << 1 | lane & 1));
        let bits = self.resolve(bits).0;
        self.floating(Op::MaskOfBits, vt, &[bits], Payload::NONE).filter(|_| vt.lanes() <= 64).or_else(|| {
            let wide = self.rules.legal_types().find(|it| it.is_int() && it.lanes() == vt.lanes() && it.bits() > 1)?;
            let wide = self.dag.vector_constant(wide, &lanes);
            let wide = self.resolve(wide).0;
            self.floating(Op::Truncate, vt, &[wide], Payload::NONE)
        })
    }

    fn pooled(&mut self, value: Value) -> Option<Value> {
        let vt = Some(self.dag.vt(value)).filter(|vt| vt.bits().is_multiple_of(8))?;
        let align = vt.bytes().next_power_of_two();
        let mut bytes = self.dag.constant_bytes(value);
        bytes.resize(align as usize, 0);
        let address = self.dag.info.pooled(&bytes, align);
        let address = self.dag.global_address(address, 0);
        let payload = self.dag.add_access(Access { invariant: true, ..Access::new(vt, align.into()) });
        self.floating(Op::Load, vt, &[address], payload).filter(|_| self.covers(address))
    }

    /// The constant from a smaller one that a pattern covers, in at most `budget` operations.
    fn computed(&mut self, value: Value, budget: u32) -> Option<Value> {
        let (vt, number) = (self.dag.vt(value), self.dag[value].number());
        if self.covers(value) {
            return Some(value);
        }
        if budget == 0 || self.dag[value].op != Op::Constant || vt.bits() > 64 {
            return None;
        }
        let zeros = i64::from(number.trailing_zeros().min(vt.bits() - 1));
        let lows = (4..=16).rev().map(|bits| sign_extend(number, bits)).filter(|&low| low != 0 && low != number);
        let shift = (zeros > 0).then_some((Op::Shl, number >> zeros, zeros));
        for (op, rest, last) in shift.into_iter().chain(lows.map(|low| (Op::Add, number.wrapping_sub(low), low))) {
            let (rest, last) = (self.dag.constant(vt, rest), self.dag.constant(vt, last));
            if self.covers(last)
                && let Some(rest) = self.computed(rest, budget - 1)
                && let Some(whole) = self.floating(op, vt, &[rest, last], Payload::NONE)
            {
                return Some(whole);
            }
        }
        None
    }

    /// The last resort: from the top down, by doubling and adding one.
    fn bit_by_bit(&mut self, value: Value) -> Option<Value> {
        let (vt, number) = (self.dag.vt(value), self.dag[value].number());
        if self.covers(value) {
            return Some(value);
        }
        if self.dag[value].op != Op::Constant || matches!(number, -1..=1) {
            return None;
        }
        let (half, one) = (self.dag.constant(vt, number >> 1), self.dag.constant(vt, 1));
        let half = self.bit_by_bit(half)?;
        let doubled = self
            .floating(Op::Shl, vt, &[half, one], Payload::NONE)
            .or_else(|| self.floating(Op::Add, vt, &[half, half], Payload::NONE))?;
        if number & 1 == 0 { Some(doubled) } else { self.floating(Op::Add, vt, &[doubled, one], Payload::NONE) }
    }
}
