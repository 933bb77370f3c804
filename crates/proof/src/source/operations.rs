//! What the generic operations give, lane by lane.

use logic::Term;
use ops::{CondCode, Op, Vt};
use target::semantics::{FloatOp, NEAREST_EVEN, ROUNDING_BITS};

use super::{Control, Filling, Lane, Node, NodeId, Source};
use crate::attempt::{Step, Stop};
use crate::{Standing, floats};

pub(super) fn meaningless<T>() -> Step<T> {
    Err(Stop::Open(Standing::Meaningless))
}

impl Source<'_> {
    /// Adds a node that touches no memory, with its value.
    pub fn evaluate(&mut self, mut node: Node) -> Step<NodeId> {
        let op = node.op.expect("an input needs no evaluation");
        self.note_filled(&node);
        if op.ends_block() || op.has_effect() {
            self.control = self.control_of(op, &node)?;
        } else if op.is_lanewise() {
            let first = &self.nodes[node.operands[0]];
            node.defined_bits = (op == Op::AnyExtend).then_some(first.vt.bits());
            node.lanes = (0..node.vt.lanes() as usize).map(|at| self.lane(op, &node, at)).collect::<Step<_>>()?;
        } else {
            (node.lanes, node.defined_bits) = self.across_lanes(op, &node)?;
        }
        Ok(self.add(node))
    }

    pub(super) fn note_filled(&self, node: &Node) {
        self.t.notes.borrow_mut().has_filled |= node.operands.iter().any(|&it| self.nodes[it].defined_bits.is_some());
    }

    /// The bits of a scalar for which poison would be undefined behaviour.
    pub(super) fn certain(&self, id: NodeId) -> Term {
        let Lane { bits, poison } = self.nodes[id].lanes[0];
        self.t.assume(self.t.not(poison));
        bits
    }

    fn control_of(&self, op: Op, node: &Node) -> Step<Control> {
        let t = self.t;
        let first = || node.operands.first().map(|&id| self.certain(id));
        if let (Some(callee), 1..) = (node.operands.first().map(|&id| &self.nodes[id]), t.facts.code_shift)
            && callee.op == Some(Op::GlobalAddress)
            && !callee.is_code
            && op != Op::Prefetch
        {
            return Err(Stop::Impossible);
        }
        let control = match (op, self.successor, first()) {
            (Op::Br, Some(label), _) => Control::Jump(t.truth(true), label),
            (Op::BrCond, Some(label), Some(truth)) => Control::Jump(t.bit(truth, 0), label),
            (Op::BrInd | Op::TailCall, _, Some(pointer)) => Control::Jump(t.truth(true), t.code_at(pointer)),
            (Op::Call, _, Some(pointer)) => Control::Call(t.code_at(pointer)),
            (Op::Trap | Op::DebugTrap, ..) => Control::Trap,
            (Op::Prefetch, ..) => Control::Next,
            _ => return meaningless(),
        };
        if let Control::Jump(_, address) | Control::Call(address) = control {
            t.assume_code(address);
        }
        Ok(control)
    }

    /// `narrow`, below bits that may be anything. `own` is what its register has in their place.
    pub(super) fn filled(&self, narrow: Term, bits: u32, own: Option<Term>) -> Term {
        let t = self.t;
        match (self.filling, own) {
            _ if t.bits(narrow) >= bits => t.low(narrow, bits),
            (Filling::Own, Some(own)) => own,
            (Filling::Own | Filling::Zeros, _) => t.zext(narrow, bits),
            (Filling::Signs, _) => t.sext(narrow, bits),
            (Filling::Unknown, _) => t.concat(&[narrow, t.variable(bits - t.bits(narrow))]),
        }
    }

    fn lane(&mut self, op: Op, node: &Node, at: usize) -> Step<Lane> {
        let (t, bits) = (self.t, node.vt.bits());
        let lanes: Vec<Lane> = node.operands.iter().map(|&id| self.nodes[id].lanes[at]).collect();
        let from = self.nodes[node.operands[0]].vt;
        let value = match op {
            Op::VSelect => return Ok(self.choice(lanes[0], lanes[1], lanes[2])),
            Op::AnyExtend if !from.is_vector() => {
                let register = self.contents(node.operands[0])?;
                self.filled(lanes[0].bits, bits, (register.bits(t) >= bits).then(|| register.field(t, 0, bits)))
            }
            Op::AnyExtend => self.filled(lanes[0].bits, bits, None),
            Op::SignExtendInReg => t.sext(t.low(lanes[0].bits, node.attribute.min(bits)), bits),
            _ => return self.computed(op, from, node.vt, node.attribute, &lanes),
        };
        Ok(Lane { bits: value, ..lanes[0] })
    }

    pub(super) fn choice(&self, truth: Lane, yes: Lane, no: Lane) -> Lane {
        let (t, holds) = (self.t, self.t.bit(truth.bits, 0));
        let poison = t.or(truth.poison, t.choose(holds, yes.poison, no.poison));
        Lane { bits: t.choose(holds, yes.bits, no.bits), poison }
    }

    /// An operation on one lane of each operand, the first of which has the type `from`.
    pub(super) fn computed(&self, op: Op, from: Vt, to: Vt, attribute: u32, lanes: &[Lane]) -> Step<Lane> {
        let (t, operands) = (self.t, lanes.iter().map(|lane| lane.bits).collect::<Vec<_>>());
        let condition = CondCode::from_number(attribute).filter(|_| op == Op::SetCc);
        let bits = if op.is_test() { 1 } else { to.bits() };
        let (value, undefined) = match condition {
            _ if op == Op::Freeze => (operands[0], t.truth(false)),
            _ if from.is_float() || to.is_float() => {
                let to = if op.is_test() { Vt::I1 } else { to.element() };
                self.float(FloatOp { op, from: from.element(), to, condition }, &operands)?
            }
            Some(code) => (t.compare(code, operands[0], operands[1]), t.truth(false)),
            None => t.operation(op, bits, &operands).map_or_else(meaningless, |it| Ok((it.value, it.undefined)))?,
        };
        let poison = t.any(lanes.iter().map(|lane| lane.poison).chain([undefined]));
        if (Op::SDiv..=Op::URem).contains(&op) && self.filling != Filling::Unknown {
            t.assume(t.not(t.or(undefined, lanes[1].poison)));
        }
        Ok(Lane { bits: if to.is_vector() { t.sext(value, to.bits()) } else { t.zext(value, to.bits()) }, poison })
    }

    /// The result, and whether it is undefined.
    fn float(&self, op: FloatOp, operands: &[Term]) -> Step<(Term, Term)> {
        let t = self.t;
        let truncates = (Op::FpToSint..=Op::FpToUintSat).contains(&op.op);
        if FloatOp::arity(op.op).is_none() && op.condition.is_none() && !(Op::FpExtend..=Op::UintToFp).contains(&op.op)
        {
            return meaningless();
        }
        let all =
            [operands, &[t.number(ROUNDING_BITS, if truncates { floats::TO_ZERO } else { NEAREST_EVEN })]].concat();
        let any = |test: fn(&logic::Terms, Vt, Term) -> Term| t.any(operands.iter().map(|&it| test(t, op.from, it)));
        let undefined = match op.op {
            Op::FpToSint | Op::FpToUint => t.bit(floats::status(t, op, &all), 0),
            Op::FMinNum | Op::FMaxNum => t.or(any(floats::is_signaling), floats::are_zeros(t, all[0], all[1])),
            Op::SetCc if op.condition.is_some_and(|code| code as u32 >= CondCode::Eq as u32) => any(floats::is_nan),
            _ => t.truth(false),
        };
        Ok((floats::value(t, op, &all), undefined))
    }
}
