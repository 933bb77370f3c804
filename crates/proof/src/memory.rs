//! Memory, as what it held at first and a list of the bytes that have been written since. Where addresses count
//! words, each "byte" here is a word.

use logic::{Long, Term};
use target::semantics::Space;

use crate::attempt::Attempt;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Touch {
    /// Whether it happens.
    pub guard: Term,
    pub address: Term,
}

#[derive(Clone, Copy)]
pub(crate) struct Write {
    pub at: Touch,
    pub byte: Term,
    /// Whether any other byte would do as well.
    pub poison: Term,
}

#[derive(Clone, Default)]
pub(crate) struct Memory {
    pub reads: Vec<Touch>,
    pub writes: Vec<Write>,
}

/// Turns the order of significance into that of addresses, or back.
fn in_order(t: &Attempt, mut bytes: Vec<Term>) -> Vec<Term> {
    if t.target.is_big_endian {
        bytes.reverse();
    }
    bytes
}

fn initial(t: &Attempt, space: Space, address: Term) -> Term {
    let is_apart = space == Space::Code && t.target.system.memories.iter().any(|memory| !memory.has_data);
    t.apply(is_apart.into(), width(t, space), &[address])
}

impl Attempt<'_> {
    /// How many addresses of data hold so many bytes.
    pub(crate) fn addresses(&self, bytes: u32) -> u32 {
        self.target.addressing.data_word.count(bytes.into()) as u32
    }
}

/// The bits at one address, as they are stored.
fn width(t: &Attempt, space: Space) -> u32 {
    let addressing = &t.target.addressing;
    (if space == Space::Code { addressing.code_word } else { addressing.data_word }).bits.next_multiple_of(8)
}

impl Memory {
    fn byte(&self, t: &Attempt, space: Space, address: Term) -> Term {
        let later = |earlier, write: &Write| t.choose(write.at.hits(t, address), write.byte, earlier);
        self.writes.iter().filter(|_| width(t, space) == width(t, Space::Data)).fold(initial(t, space, address), later)
    }

    /// What lies at an address, without a note that it was read.
    pub fn peek(&self, t: &Attempt, space: Space, address: Term, bits: u32) -> Long {
        let bytes = (0..bits / width(t, space)).map(|at| self.byte(t, space, t.offset(address, at.into())));
        Long::of(t, &in_order(t, bytes.collect()))
    }

    pub fn load(&mut self, t: &Attempt, guard: Term, space: Space, address: Term, bits: u32) -> Long {
        self.reads.extend((0..bits / width(t, space)).map(|at| Touch { guard, address: t.offset(address, at.into()) }));
        self.peek(t, space, address, bits)
    }

    pub fn store(&mut self, t: &Attempt, guard: Term, address: Term, value: &Long, poison: Term) {
        let bytes = in_order(t, t.regroup(value.chunks(), width(t, Space::Data))).into_iter().zip(0..);
        self.writes.extend(bytes.map(|(byte, at)| Write {
            at: Touch { guard, address: t.offset(address, at) },
            byte,
            poison,
        }));
    }

    /// Drops the accesses of addresses that are nobody else's, and assumes that `other` has none of them.
    pub fn forget(&mut self, t: &Attempt, is_private: impl Fn(Term) -> bool, other: &Self) {
        self.reads.retain(|touch| !is_private(touch.address));
        for write in self.writes.extract_if(.., |write| is_private(write.at.address)) {
            other.touches().iter().for_each(|touch| t.assume(t.ne(touch.address, write.at.address)));
        }
    }

    pub fn touches(&self) -> Vec<Touch> {
        self.writes.iter().map(|write| write.at).chain(self.reads.iter().copied()).collect()
    }

    /// Claims that it ends up as `wanted` does.
    pub fn claim_same_as(&self, t: &Attempt, wanted: &Self) {
        let agree = |(ours, theirs): (&Write, &Write)| {
            let same_byte = t.or(theirs.poison, t.eq(ours.byte, theirs.byte));
            let same_write = t.and(t.eq(ours.at.address, theirs.at.address), same_byte);
            t.and(t.eq(ours.at.guard, theirs.at.guard), t.implies(theirs.at.guard, same_write))
        };
        let mut parts = Vec::new();
        if self.writes.len() == wanted.writes.len() {
            parts.extend(self.writes.iter().zip(&wanted.writes).map(agree));
            if parts.iter().all(|&part| t.value(part) == Some(1)) {
                return;
            }
        }
        let address = t.variable(t.target.pointer_bits);
        let [found, right] = [self, wanted].map(|memory| memory.byte(t, Space::Data, address));
        let later = |earlier, write: &Write| t.choose(write.at.hits(t, address), write.poison, earlier);
        let holds = t.or(wanted.writes.iter().fold(t.truth(false), later), t.eq(found, right));
        let complaint = || "leaves the byte {} in place of {} at the address {}".into();
        t.claim_by_parts(holds, parts, &[found, right, address], complaint);
    }

    /// Claims that it touches no word but those that `wanted` does, since any other may fault.
    pub fn claim_within(&self, t: &Attempt, wanted: &Self) {
        let (ours, allowed) = (self.touches(), wanted.touches());
        let shift = t.constant(8, t.target.pointer_words().ilog2().into());
        for (position, touch) in ours.iter().enumerate().filter(|(_, touch)| !allowed.contains(touch)) {
            let shares_word = |it: &Touch| t.and(it.guard, t.eq(t.srl(it.address, shift), t.srl(touch.address, shift)));
            let twin = allowed.iter().find(|it| it.address == touch.address).or(allowed.get(position));
            let parts = twin.map(|twin| t.implies(touch.guard, twin.hits(t, touch.address)));
            let holds = t.implies(touch.guard, t.any(allowed.iter().map(shares_word)));
            let complaint = || "accesses the address {}, which it should leave alone".into();
            t.claim_by_parts(holds, parts.into_iter().collect(), &[touch.address], complaint);
        }
    }
}

impl Touch {
    fn hits(self, t: &Attempt, address: Term) -> Term {
        t.and(self.guard, t.eq(self.address, address))
    }
}
