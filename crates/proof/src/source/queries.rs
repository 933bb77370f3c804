//! What hooks are told about nodes.
//!
//! Where the pattern leaves an answer open, it is a variable, and what it implies for the node's value is assumed. So a
//! proof holds for whatever the compiler's analyses may find out.

use logic::Term;
use ops::{Extension, Flags, Op};
use target::hooks::{NULL, Query};

use super::{Node, NodeId, Source};
use crate::attempt::{Step, beyond};

impl Source<'_> {
    /// The number that a node holds, as [`target::Nodes::value`] has it.
    pub(super) fn number_in(&mut self, id: NodeId) -> Option<Term> {
        let (t, node) = (self.t, &self.nodes[id]);
        match node.op? {
            _ if node.is_constant() => Some(node.number(t)),
            Op::FrameIndex => Some(t.number(64, id as i64)),
            Op::SetCc | Op::SetCcE => Some(t.number(64, node.attribute.into())),
            Op::GlobalAddress => Some(self.open(id, Query::Value, 64, |_, _| {})),
            _ => None,
        }
    }

    /// An unknown answer of `bits`, which stays the same. `implies` is called when it is first given.
    fn open(&mut self, id: NodeId, query: Query, bits: u32, implies: impl FnOnce(&Self, Term)) -> Term {
        let known = self.nodes[id].answers.iter().find(|(asked, _)| *asked == query).map(|&(_, answer)| answer);
        known.unwrap_or_else(|| {
            let answer = self.t.zext(self.t.variable(bits), 64);
            self.nodes[id].answers.push((query, answer));
            implies(self, answer);
            answer
        })
    }

    /// An answer whose bearing on the values is not modelled.
    fn guess(&mut self, id: NodeId, query: Query, bits: u32) -> Term {
        self.t.notes.borrow_mut().is_approximate = true;
        self.open(id, query, bits, |_, _| {})
    }

    /// Nothing if the question is a fault of the hook's.
    pub(super) fn ask(&mut self, query: Query, node: Term, argument: Term) -> Step<Option<Term>> {
        let t = self.t;
        let (Some(id), Some(argument)) = (t.value(node), t.value(argument)) else {
            return beyond("has a hook that asks about nodes outside it");
        };
        if id as i64 == NULL {
            return Ok(None);
        }
        let (id, argument) = (id as usize, argument as usize);
        let Node { op, vt, access, attribute, .. } = self.nodes[id];
        let number = |number: u32| t.number(64, number.into());
        let is_outside = self.nodes[id].lanes.is_empty() && op.is_none();
        Ok(Some(match (query, op) {
            (Query::Op, Some(op)) => number(op as u32),
            (Query::Op, None) => self.any_operation(id),
            (Query::Type | Query::KnownZeros | Query::SignBits, _) if is_outside => self.guess(id, query, 64),
            (Query::Type, _) => number(vt.0),
            (Query::Value, Some(_)) => return Ok(self.number_in(id)),
            (Query::Operand, Some(_)) => return Ok(self.nodes[id].operands.get(argument).map(|&it| number(it as u32))),
            (Query::Operand, None) => {
                t.notes.borrow_mut().is_approximate = true;
                number(self.add(Node::default()) as u32)
            }
            (Query::Lane, Some(Op::Shuffle)) => {
                return Ok(self.nodes[id].order.get(argument).map(|&it| t.number(64, it)));
            }
            (Query::Lane, Some(Op::ConstantSplat)) => self.nodes[id].number(t),
            (Query::Lane, _) => {
                self.guess(id, query, 64);
                t.variable(64)
            }
            (Query::KnownZeros, _) => {
                self.open(id, query, vt.bits().min(64), |source, zeros| source.has_zeros(id, zeros))
            }
            (Query::SignBits, _) => self.open(id, query, 8, |source, count| source.has_sign_bits(id, count)),
            (Query::Flags, Some(_)) if vt.is_int() => self.open(id, query, 16, |source, flags| source.keeps(id, flags)),
            (Query::HasOneUse | Query::IsUnused | Query::IsVolatile, _) => self.open(id, query, 1, |_, _| {}),
            (Query::IsLocalSymbol | Query::IsNear | Query::IsFar | Query::IsNonLazy, _) => {
                self.open(id, query, 1, |_, _| {})
            }
            (Query::TlsModel | Query::Ordering, _) => self.open(id, query, 3, |_, _| {}),
            (Query::IsAccess, Some(op)) => number(op.accesses_memory().into()),
            (Query::MemoryType, _) if let Some(access) = access => number(access.memory.0),
            (Query::Scale, _) if access.is_some() => number(attribute),
            (Query::Extension, _) if let Some(access) = access => number(match access.extension {
                _ if access.memory == vt => 0,
                Extension::Any => 1,
                Extension::Sign => 2,
                Extension::Zero => 3,
            }),
            (Query::Alignment, _) if let Some(access) = access => {
                let aligns =
                    |_: &Self, log2| t.assume(t.is_zero(t.and(access.address, low_ones(t, access.address, log2))));
                t.shl(number(1 << t.target.byte_pointer_shift()), self.open(id, query, 4, aligns))
            }
            _ => self.guess(id, query, 64),
        }))
    }

    /// The operation of a node that the pattern does not look into.
    fn any_operation(&mut self, id: NodeId) -> Term {
        let t = self.t;
        t.notes.borrow_mut().is_approximate = true;
        self.open(id, Query::Op, 16, |source, op| {
            let is_splat = t.any([Op::ConstantSplat, Op::Splat].map(|splat| t.eq(op, t.number(64, splat as i64))));
            let lanes = &source.nodes[id].lanes;
            lanes.iter().skip(1).for_each(|lane| t.assume(t.implies(is_splat, t.eq(lane.bits, lanes[0].bits))));
        })
    }

    fn has_zeros(&self, id: NodeId, zeros: Term) {
        let t = self.t;
        self.nodes[id].lanes.iter().for_each(|lane| t.assume(t.is_zero(t.and(t.zext(lane.bits, 64), zeros))));
    }

    fn has_sign_bits(&self, id: NodeId, count: Term) {
        let (t, bits) = (self.t, self.nodes[id].vt.bits());
        let width = t.number(64, bits.into());
        t.assume(t.and(t.is_nonzero(count), t.ule(count, width)));
        for lane in &self.nodes[id].lanes {
            let differences = t.xor(lane.bits, t.fill(t.sign(lane.bits), bits));
            t.assume(t.is_zero(t.srl(differences, t.low(t.sub(width, count), 8))));
        }
    }

    /// Assumes what the flags of a node promise.
    fn keeps(&self, id: NodeId, flags: Term) {
        let (t, node) = (self.t, &self.nodes[id]);
        let promise = |flag: Flags, holds| t.assume(t.implies(t.bit(flags, flag.0.trailing_zeros()), holds));
        let lane_of = |position: usize, at: usize| Some(self.nodes[*node.operands.get(position)?].lanes.get(at)?.bits);
        for (at, lane) in node.lanes.iter().enumerate() {
            let (Some(op), Some(left)) = (node.op, lane_of(0, at)) else { return };
            let (right, result) = (lane_of(1, at).unwrap_or(left), lane.bits);
            let fits = |test| t.operation(test, 1, &[left, right]).map_or(t.truth(true), |it| t.not(it.value));
            let wraps = |signed, unsigned| {
                promise(Flags::NO_SIGNED_WRAP, signed);
                promise(Flags::NO_UNSIGNED_WRAP, unsigned);
            };
            match op {
                Op::Add => wraps(fits(Op::SAddO), fits(Op::UAddO)),
                Op::Sub => wraps(fits(Op::SSubO), fits(Op::USubO)),
                Op::Mul => wraps(fits(Op::SMulO), fits(Op::UMulO)),
                Op::Shl => wraps(t.eq(t.sra(result, right), left), t.eq(t.srl(result, right), left)),
                Op::Truncate => {
                    wraps(t.eq(t.sext(result, t.bits(left)), left), t.eq(t.zext(result, t.bits(left)), left))
                }
                Op::Srl | Op::Sra => promise(Flags::EXACT, t.eq(t.shl(result, right), left)),
                Op::UDiv | Op::SDiv => promise(Flags::EXACT, t.eq(t.mul(result, right), left)),
                Op::Or => promise(Flags::DISJOINT, t.is_zero(t.and(left, right))),
                Op::ZeroExtend => promise(Flags::NON_NEGATIVE, t.not(t.sign(left))),
                _ => {}
            }
        }
    }
}

/// As wide as `like`, with its lowest `count` bits set.
fn low_ones(t: &logic::Terms, like: Term, count: Term) -> Term {
    t.not(t.shl(t.number(t.bits(like), -1), count))
}
