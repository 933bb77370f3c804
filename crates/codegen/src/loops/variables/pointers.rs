//! Gives lines pointers of their own, merges pointers into one index, and drops the counters that are left idle.

use ops::Op;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::lines::{Element, Line, Terms};
use super::modes::Mode;
use super::{Counter, Loop};
use crate::dag::{Emit, Value};

/// Each new address is inserted into its block, which takes time in step with that.
const MOST_ELEMENTS: usize = 96;
/// An element that fewer of the rounds touch is not worth a variable.
const USUAL: f32 = 0.45;
/// New variables may take this share of the registers.
const REGISTERS_FOR_VARIABLE: usize = 5;

/// A variable that may be added: `counter * scale + terms`.
struct Candidate {
    scale: i64,
    terms: Terms,
    /// The instructions that it saves in each round.
    saving: f32,
    /// Each with the base that it is then an index for, if it is not the address itself.
    elements: SmallVec<[(usize, Option<Value>); 4]>,
}

impl Loop<'_, '_> {
    pub(super) fn choose_variables(&mut self) {
        let elements = self.elements();
        if elements.len() > MOST_ELEMENTS {
            return;
        }
        let mut settled = SmallVec::<[Counter; 4]>::new();
        for counter in self.counters.clone() {
            if !settled.contains(&counter)
                && let Some(index) = self.merge(counter, &elements, &settled)
            {
                settled.extend([counter, index]);
            }
        }
        for counter in self.counters.clone() {
            if !settled.contains(&counter) {
                settled.extend(self.replace(counter, &elements));
            }
        }
        for Element { access, address, line, memory, .. } in elements {
            // With the old value as the base, the step can wait until the end of the round.
            let is_next =
                |counter: &Counter| counter.next == address && self.dag.operands(access).last() == Some(&address);
            if let Some(counter) =
                line.counter.filter(is_next).filter(|_| !self.rules.has_stepping && !memory.is_vector())
            {
                self.set_address(access, counter.value, None, counter.step);
            }
        }
    }

    fn has_mode(&mut self, element: &Element, scale: i64) -> bool {
        self.modes.has(
            self.dag,
            self.rules,
            Mode { memory: element.memory, scale, has_offset: element.line.offset != 0 },
        )
    }

    /// How many uses a counter and its next value would have left without these addresses, besides the two that make
    /// it count.
    fn other_uses(&self, counter: Counter, addresses: impl Iterator<Item = Value>) -> u32 {
        let mut released = FxHashMap::<Value, u32>::default();
        let mut pending: Vec<_> = addresses.collect();
        while let Some(value) = pending.pop() {
            let count = released.entry(value).or_default();
            *count += 1;
            if *count == self.uses.of(value).count && !self.is_fixed(value) {
                pending.extend(self.dag.operands(value));
            }
        }
        let left = |value| self.uses.of(value).count.saturating_sub(released.get(&value).copied().unwrap_or(0));
        left(counter.value) + left(counter.next) - 2
    }

    /// Lets a pointer that is only an address become a base, which another counter indexes. Gives that one.
    fn merge(&mut self, pointer: Counter, elements: &[Element], settled: &[Counter]) -> Option<Counter> {
        let own: SmallVec<[_; 8]> = elements.iter().filter(|it| it.line.counter == Some(pointer)).collect();
        if self.rules.has_stepping || own.is_empty() || !own.iter().all(|it| it.line.is_counter()) {
            return None;
        }
        (self.other_uses(pointer, own.iter().map(|it| it.address)) == 0).then_some(())?;
        let mut others = self.counters.clone();
        others.retain(|it| *it != pointer && self.dag.vt(it.value) == self.dag.pointer && pointer.step % it.step == 0);
        others.sort_by_key(|it| (!settled.contains(it), it.step.unsigned_abs()));
        let index =
            others.into_iter().find(|index| own.iter().all(|it| self.has_mode(it, pointer.step / index.step)))?;
        let scale = pointer.step / index.step;
        let base = self.before([(pointer.start, 1), (index.start, -scale)], 0);
        own.iter().for_each(|it| self.set_address(it.access, base, Some((index.value, scale)), it.line.offset));
        self.remove_counter(pointer);
        Some(index)
    }

    /// Adds the variables that pay for themselves, and then lets one end the loop if the counter is needed for nothing
    /// else. Gives that one.
    fn replace(&mut self, counter: Counter, elements: &[Element]) -> Option<Counter> {
        let candidates = self.candidates(counter, elements);
        // An address that becomes a variable does so for all its users.
        let releases = |&(at, base): &(usize, Option<Value>)| {
            let address = elements[at].address;
            std::iter::repeat_n(address, if base.is_none() { self.uses.of(address).count as usize } else { 1 })
        };
        let addresses = candidates.iter().flat_map(|it| &it.elements).flat_map(releases);
        let exit = self.exit(counter);
        let is_idle = self.other_uses(counter, addresses) == u32::from(exit.is_some());
        let is_steady =
            |at: usize| [self.round.header, self.round.back.0].contains(&self.dag[elements[at].access].block);
        let may_end = |step, is_steady| is_idle && exit.is_none_or(|exit| self.may_end(counter, exit, step, is_steady));
        let heir = candidates
            .iter()
            .position(|it| may_end(it.scale * counter.step, it.elements.iter().any(|it| is_steady(it.0))));
        // Where counting down sets the flags, a comparison would cost as much.
        let is_free = self.rules.longest_chain > 0 && exit.is_some_and(|exit| self.dag.signed(exit.bound) == Some(0));
        let old_heir = self.counters.iter().copied().filter(|&other| other != counter && !is_free).find(|&other| {
            let mut own = (0..elements.len()).filter(|&at| elements[at].line.counter == Some(other));
            self.dag.vt(other.value) == self.dag.pointer && may_end(other.step, own.any(is_steady))
        });

        let registers = self.rules.target.registers[self.rules.class_of(self.dag.pointer)].order.len();
        let gain: f32 = candidates.iter().map(|it| it.saving - 1.0).sum();
        let retires = (heir.is_some() || old_heir.is_some()) && !is_free;
        if gain + f32::from(u8::from(retires)) < USUAL || candidates.len() > registers / REGISTERS_FOR_VARIABLE {
            return None;
        }
        let added: SmallVec<[_; 4]> = candidates.iter().map(|it| self.add_variable(counter, it, elements)).collect();
        let heir = heir.map(|at| added[at]).or(old_heir).filter(|_| retires)?;
        exit.into_iter().for_each(|exit| self.end_by(counter, exit, heir));
        self.remove_counter(counter);
        Some(heir)
    }

    fn candidates(&mut self, counter: Counter, elements: &[Element]) -> Vec<Candidate> {
        let mut own: Vec<_> = elements.iter().enumerate().filter(|(_, it)| it.line.counter == Some(counter)).collect();
        own.retain(|(_, it)| !(it.line.is_counter() || it.line.base().is_some() && self.has_mode(it, it.line.scale)));
        own.sort_by(|(_, one), (_, other)| other.weight.total_cmp(&one.weight));
        let mut candidates: Vec<Candidate> = Vec::new();
        for &(at, element @ &Element { ref line, weight, .. }) in &own {
            let is_indexed = self.has_mode(element, 1);
            let has_siblings = own.iter().any(|(_, it)| it.line.scale == line.scale && it.line.terms != line.terms);
            let base = line.base().filter(|_| is_indexed && has_siblings);
            let terms = if base.is_some() { Terms::new() } else { line.terms.clone() };
            if let Some(known) = candidates.iter_mut().find(|it| it.scale == line.scale && it.terms == terms) {
                known.elements.push((at, base));
            } else if weight >= USUAL {
                let is_scaled =
                    candidates.iter().any(|it| it.scale == line.scale) || self.has_mode(element, line.scale);
                let scaling = if is_scaled {
                    0
                } else {
                    line.scale.unsigned_abs().count_ones().min(2) - u32::from(line.scale == 1)
                };
                let sums = terms.len().saturating_sub(is_indexed.into());
                let saving = weight * (scaling as usize + sums) as f32;
                candidates.push(Candidate {
                    scale: line.scale,
                    terms,
                    saving,
                    elements: [(at, base)].into_iter().collect(),
                });
            }
        }
        candidates
    }

    fn add_variable(&mut self, counter: Counter, candidate: &Candidate, elements: &[Element]) -> Counter {
        // A symbol takes the first offset for nothing. Otherwise only a long one is worth adding beforehand.
        let first = elements[candidate.elements[0].0].line.offset;
        let has_symbol = candidate.terms.iter().any(|term| self.dag[term.0].op == Op::GlobalAddress);
        let origin = if has_symbol || i8::try_from(first).is_err() { first } else { 0 };
        let start = self.before(candidate.terms.iter().copied().chain([(counter.start, candidate.scale)]), origin);
        let variable = self.add_counter(start, counter.step * candidate.scale);
        for &(at, base) in &candidate.elements {
            let Element { access, address, ref line, .. } = elements[at];
            let offset = line.offset.wrapping_sub(origin);
            if let Some(base) = base {
                self.set_address(access, base, Some((variable.value, 1)), offset);
            } else {
                let offset = self.dag.index(offset);
                self.dag.redefine(address, Op::Add, &[variable.value, offset]);
            }
        }
        variable
    }
}

impl Line {
    /// Whether it is the counter plus a constant.
    fn is_counter(&self) -> bool {
        self.scale == 1 && self.terms.is_empty()
    }

    fn base(&self) -> Option<Value> {
        if let [(base, 1)] = self.terms[..] { Some(base) } else { None }
    }
}
