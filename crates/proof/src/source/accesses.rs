//! What the operations on memory do. An atomic one is taken as if nothing else ran.

use logic::Term;
use ops::{Extension, Op, Vt};
use target::selection::MemoryTest;
use target::semantics::Space;

use super::operations::meaningless;
use super::{Lane, Node, NodeId, Source};
use crate::attempt::Step;

#[derive(Clone, Copy)]
pub(super) struct Access {
    pub memory: Vt,
    pub extension: Extension,
    pub address: Term,
}

/// Where a lane is, and whether it is accessed.
#[derive(Clone, Copy)]
struct Place {
    guard: Term,
    address: Term,
}

impl Source<'_> {
    pub(super) fn access(&mut self, mut node: Node, test: MemoryTest) -> Step<NodeId> {
        let (t, op) = (self.t, node.op.expect("an access has an operation"));
        if op == Op::AtomicFence {
            return Ok(self.add(node));
        }
        self.note_filled(&node);
        let stores = target::selection::is_filed_by_operand(op);
        let whole = if stores { self.nodes[node.operands[0]].vt } else { node.vt };
        let memory = if test.memory == Vt::NONE { whole } else { whole.with_element(test.memory) };
        if !memory.bits().is_multiple_of(t.target.addressing.data_word.bits) || memory.is_float() && memory != whole {
            return meaningless();
        }
        let mut address = self.certain(node.operands[usize::from(stores)]);
        if op.steps() {
            let (size, goes_down) = (i64::from(t.addresses(memory.bytes())), matches!(op, Op::PreLoad | Op::PreStore));
            self.stepped = Some(t.offset(address, if goes_down { -size } else { size }));
            address = t.offset(address, if goes_down { -size } else { 0 });
        }
        let space = if test.space == 0 { Space::Data } else { Space::Code };
        let places = self.places(&node, memory, address, test);
        let is_plain = !(Op::AtomicLoad..=Op::AtomicUMax).contains(&op);
        let extension = if is_plain && !stores && memory != whole { self.extension(test)? } else { Extension::Any };
        node.access = Some(Access { memory, extension, address });
        if stores {
            for (&place, lane) in places.iter().zip(self.nodes[node.operands[0]].lanes.clone()) {
                self.store(place, lane, memory);
            }
            return Ok(self.add(node));
        }
        let load = |it: &Place| self.memory.load(t, it.guard, space, it.address, memory.bits()).chunks()[0];
        let loaded: Vec<Term> = places.iter().map(load).collect();
        t.notes.borrow_mut().inputs.push(("what is in memory".into(), loaded.clone()));
        node.defined_bits = (extension == Extension::Any && memory != whole).then_some(memory.bits());
        for (at, (&old, place)) in loaded.iter().zip(places).enumerate() {
            let bits = match extension {
                Extension::Any => self.filled(old, whole.bits(), None),
                Extension::Zero => t.zext(old, whole.bits()),
                Extension::Sign => t.sext(old, whole.bits()),
            };
            let mut lane = Lane { bits, poison: t.truth(false) };
            if let (Op::MaskedLoad | Op::Gather, Some(&inactive)) = (op, node.operands.last()) {
                lane = self.choice(Lane { bits: place.guard, ..lane }, lane, self.nodes[inactive].lanes[at]);
            }
            node.lanes.push(lane);
        }
        if (Op::AtomicCmpSwap..=Op::AtomicUMax).contains(&op) {
            self.update(&node, &loaded, memory, address)?;
        }
        Ok(self.add(node))
    }

    /// A pattern that takes loads of several kinds must be right for each. Either extension does for undefined bits.
    fn extension(&self, test: MemoryTest) -> Step<Extension> {
        let is_allowed = |&extension: &Extension| test.extensions == 0 || test.extensions >> extension as u8 & 1 != 0;
        let allowed: Vec<_> = [Extension::Zero, Extension::Sign].into_iter().filter(is_allowed).collect();
        if allowed.is_empty() { Ok(Extension::Any) } else { self.t.pick_from(&allowed) }
    }

    fn places(&mut self, node: &Node, memory: Vt, address: Term, test: MemoryTest) -> Vec<Place> {
        let (t, op) = (self.t, node.op.expect("an access has an operation"));
        let lanes_of = |position: usize| &self.nodes[node.operands[position]].lanes;
        let mask = super::truth_operand(op);
        let indices = mask.filter(|_| matches!(op, Op::Gather | Op::Scatter)).map(|mask| lanes_of(mask - 1));
        let place = |at: usize| {
            let offset = match indices {
                Some(indices) => {
                    let scale = t.number(t.bits(address), node.attribute.into());
                    t.mul(t.sext(indices[at].bits, t.bits(address)), scale)
                }
                None => t.number(t.bits(address), at as i64 * i64::from(t.addresses(memory.bits() / 8))),
            };
            let guard = mask.map_or(t.truth(true), |mask| t.sign(lanes_of(mask)[at].bits));
            Place { guard, address: t.add(address, offset) }
        };
        let places: Vec<_> = (0..memory.lanes() as usize).map(place).collect();
        let is_free = |&requirement| t.target.features.meets(t.features(), requirement);
        let natural = match op {
            _ if (Op::AtomicLoad..=Op::AtomicUMax).contains(&op) => memory.bytes(),
            _ if t.target.selection.unaligned.iter().any(is_free) => 1,
            _ => memory.element().bytes().min(t.target.pointer_bits / 8),
        };
        places.iter().for_each(|place| {
            t.assume_aligned(place.address, t.addresses(natural.min(memory.element().bytes())).into())
        });
        if indices.is_none() {
            t.assume_aligned(address, t.addresses(natural.max(1 << test.min_align_log2)).into());
            self.addresses.push(address);
        }
        places
    }

    fn store(&mut self, place: Place, lane: Lane, memory: Vt) {
        let value = self.t.low(lane.bits, memory.bits()).into();
        self.memory.store(self.t, place.guard, place.address, &value, lane.poison);
    }

    /// Stores what an atomic operation makes of the old lanes.
    fn update(&mut self, node: &Node, old: &[Term], memory: Vt, address: Term) -> Step {
        let (t, op) = (self.t, node.op.expect("an access has an operation"));
        let operand = |position: usize| -> Vec<Term> {
            self.nodes[node.operands[position]].lanes.iter().map(|lane| t.low(lane.bits, memory.bits())).collect()
        };
        let given = operand(1);
        let joined = |op| t.operation(op, memory.bits(), &[old[0], given[0]]).map(|it| vec![it.value]);
        let (mut guard, new) = (
            t.truth(true),
            match op {
                Op::AtomicCmpSwap => Some(operand(2)),
                Op::AtomicSwap => Some(given.clone()),
                Op::AtomicAdd => joined(Op::Add),
                Op::AtomicSub => joined(Op::Sub),
                Op::AtomicAnd => joined(Op::And),
                Op::AtomicOr => joined(Op::Or),
                Op::AtomicXor => joined(Op::Xor),
                Op::AtomicNand => Some(vec![t.not(t.and(old[0], given[0]))]),
                Op::AtomicMin => joined(Op::SMin),
                Op::AtomicMax => joined(Op::SMax),
                Op::AtomicUMin => joined(Op::UMin),
                _ => joined(Op::UMax),
            },
        );
        if op == Op::AtomicCmpSwap {
            guard = t.all(old.iter().zip(&given).map(|(&old, &expected)| t.eq(old, expected)));
        }
        for (bits, at) in new.map_or_else(meaningless, Ok)?.into_iter().zip(0..) {
            let place = Place { guard, address: t.offset(address, at * i64::from(t.addresses(memory.bits() / 8))) };
            self.store(place, Lane { bits, poison: t.truth(false) }, memory);
        }
        Ok(())
    }
}
