//! Finding the size of every fragment.

use std::ops::Range;

use base::Slice;
use smallvec::SmallVec;
use target::object::{FixupInfo, Relaxation, RelaxedOperand};
use target::{FeatureSet, Modifier, Opcode, Target};

use super::{Draft, Fragment, LARGEST_ZEROED_SECTION, Meaning, Outcome, ScratchUse, Variable, from_field, leb128};
use crate::inst::Recent;
use crate::origin::Origin;
use crate::resolve::Addresses;
use crate::symbol::Scope;
use crate::{Fixup, Operand, Symbol, Value};

/// Only sizes that depend on themselves take more rounds than this without an instruction growing.
const MOST_IDLE_ROUNDS: u32 = 64;
/// After this many rounds in which instructions grew, each is pushing the next out of reach, and that could take a
/// round for each. From then on a field must have room to spare, twice as much in each round.
const MOST_EXACT_ROUNDS: u32 = 24;
/// It keeps the alignment of any label.
const FIRST_MARGIN: i64 = 8;
/// Relaxations that lead back to themselves stop here.
const MOST_REPLACEMENTS: u8 = 4;

/// One instruction of a fragment, in its current form. The slices are in [`Steps`].
#[derive(Clone, Copy, Default)]
pub(super) struct Step {
    pub opcode: Opcode,
    operands: Slice,
    pub bytes: Slice,
    /// Their offsets count from the start of the step.
    pub fixups: Slice,
    skipped_forms: u8,
    replacements: u8,
    /// Whether there is no longer form.
    is_longest: bool,
}

#[derive(Default)]
pub(super) struct Steps {
    pub list: Vec<Step>,
    operands: Vec<Operand>,
    pub bytes: Vec<u8>,
    pub fixups: Vec<Fixup>,
    pub recent: Recent,
    /// Room for one instruction.
    spare: (Vec<u8>, Vec<Fixup>),
}

impl Steps {
    pub fn clear(&mut self) {
        self.list.clear();
        self.operands.clear();
        self.bytes.clear();
        self.fixups.clear();
    }

    /// Takes over an instruction that was encoded at the end of `bytes`, from `start` on.
    pub fn start(
        &mut self,
        target: &Target,
        opcode: Opcode,
        operands: &[Operand],
        bytes: &[u8],
        start: usize,
        fixups: &[Fixup],
    ) -> Slice {
        let step =
            Step { opcode, operands: Slice::append(&mut self.operands, operands.iter().copied()), ..Step::default() };
        let step = self.with_form(target, step, bytes, start, fixups);
        Slice::append(&mut self.list, [step])
    }

    fn with_form(&mut self, target: &Target, step: Step, bytes: &[u8], start: usize, fixups: &[Fixup]) -> Step {
        let rebase =
            |&it: &Fixup| Fixup { offset: it.offset - start as u32, value: from_field(target, it, bytes.len()), ..it };
        let fixups = Slice::append(&mut self.fixups, fixups.iter().map(rebase));
        Step { bytes: Slice::append(&mut self.bytes, bytes[start..].iter().copied()), fixups, ..step }
    }

    fn encode(&mut self, target: &Target, features: FeatureSet, step: Step) -> Outcome<Step> {
        let (mut bytes, mut fixups) = std::mem::take(&mut self.spare);
        let inst = (step.opcode, step.operands.of(&self.operands), step.skipped_forms);
        let encoded = self.recent.encode(target, features, inst, &mut bytes, &mut fixups);
        encoded.map_err(|why| why.message(target, step.opcode))?;
        let step = self.with_form(target, step, &bytes, 0, &fixups);
        bytes.clear();
        fixups.clear();
        self.spare = (bytes, fixups);
        Ok(step)
    }

    /// What replaces a step that does not reach: nothing, if there is no longer form.
    fn lengthen(
        &mut self,
        target: &Target,
        features: FeatureSet,
        step: Step,
        miss: Miss,
        scratch: Option<&mut ScratchUse>,
    ) -> Outcome<SmallVec<[Step; 4]>> {
        if miss.is_short
            && let Ok(longer) = self.encode(target, features, Step { skipped_forms: step.skipped_forms + 1, ..step })
        {
            return Ok([longer].into_iter().collect());
        }
        let original: SmallVec<[Operand; 8]> = step.operands.of(&self.operands).into();
        let fill = |operand| relaxed(operand, &original, Symbol::FRAGMENT_END);
        let mut rules = target.object.relaxations_of(step.opcode).iter();
        let rule = rules.find(|rule| (miss.is_known || rule.when_unknown) && matches_rule(rule, &original));
        let rule = rule.filter(|rule| match scratch {
            _ if !rule.uses_scratch => true,
            Some(ScratchUse::Allowed) => true,
            Some(scratch) => {
                *scratch = ScratchUse::Missed;
                false
            }
            None => false,
        });
        let steps =
            rule.filter(|_| step.replacements < MOST_REPLACEMENTS).into_iter().flat_map(|rule| &rule.replacement);
        steps
            .map(|(opcode, operands)| {
                let operands = Slice::append(&mut self.operands, operands.iter().map(fill));
                let step = Step { opcode: *opcode, operands, replacements: step.replacements + 1, ..Step::default() };
                self.encode(target, features, step)
            })
            .collect()
    }
}

/// An operand of a replacement, after which comes the label `end`.
pub(crate) fn relaxed(operand: &RelaxedOperand, original: &[Operand], end: Symbol) -> Operand {
    match *operand {
        RelaxedOperand::Reg(reg) => Operand::Reg(reg),
        RelaxedOperand::Imm(number) => Operand::Imm(number),
        RelaxedOperand::End => Operand::Value(end.into()),
        RelaxedOperand::Original(index, modifier) => match original[usize::from(index)] {
            Operand::Value(value) if modifier != Modifier::NONE => Operand::Value(value.modified(modifier)),
            operand => operand,
        },
    }
}

pub(crate) fn matches_rule(rule: &Relaxation, operands: &[Operand]) -> bool {
    rule.operands.iter().map(|it| relaxed(it, operands, Symbol::FRAGMENT_END)).eq(operands.iter().copied())
}

/// A field that may not hold its value.
#[derive(Clone, Copy)]
struct Miss {
    is_known: bool,
    is_short: bool,
}

/// A chunk, and a position among its fragments.
pub(crate) type FragmentId = (usize, usize);

impl Draft<'_> {
    /// Of the current section.
    pub fn last_fragment(&self) -> Option<FragmentId> {
        Some((self.current, self.chunks.get(self.current)?.fragments.len().checked_sub(1)?))
    }

    /// The instructions that relaxation has put in the place of one, if it has.
    pub fn replacement(&self, (chunk, index): FragmentId) -> Option<impl Iterator<Item = (Opcode, &[Operand])>> {
        let Variable::Code(steps) = self.chunks[chunk].fragments[index].kind else { return None };
        let steps = Some(steps.of(&self.steps.list)).filter(|steps| steps.iter().any(|step| step.replacements > 0))?;
        Some(steps.iter().map(|step| (step.opcode, step.operands.of(&self.steps.operands))))
    }

    pub fn relax(&mut self) -> Result<(), (Origin, String)> {
        let (mut idle_rounds, mut busy_rounds) = (0, 0u32);
        let is_computed = |it: &Fragment| !matches!(it.kind, Variable::Code(_) | Variable::Align { .. });
        loop {
            let mut unsettled = None;
            for chunk in 0..self.chunks.len() {
                unsettled = self.lay_out(chunk).or(unsettled);
            }
            unsettled = unsettled.filter(|_| self.chunks.iter().flat_map(|chunk| &chunk.fragments).any(is_computed));
            unsettled = self.compute().or(unsettled);
            let margin = busy_rounds.checked_sub(MOST_EXACT_ROUNDS).map_or(0, |late| FIRST_MARGIN << late.min(32));
            let mut has_grown = false;
            for chunk in 0..self.chunks.len() {
                for index in 0..self.chunks[chunk].fragments.len() {
                    let origin = self.chunks[chunk].fragments[index].origin;
                    has_grown |= self.grow(chunk, index, margin).map_err(|why| (origin, why))?;
                }
            }
            idle_rounds = if has_grown { 0 } else { idle_rounds + 1 };
            busy_rounds += u32::from(has_grown);
            match unsettled {
                None if !has_grown => return Ok(()),
                Some(origin) if idle_rounds > MOST_IDLE_ROUNDS => {
                    return Err((origin, "this size depends on itself".into()));
                }
                _ => {}
            }
        }
    }

    /// Works out the computations. Returns one whose result changed, if there is one.
    fn compute(&mut self) -> Option<Origin> {
        let mut changed = None;
        for index in 0..self.computations.len() {
            let (result, operator, operands, origin) = self.computations[index];
            let [Ok(left), Ok(right)] = operands.map(|operand| self.number(operand)) else { continue };
            let (Some(number), Scope::Label(label)) = ((operator.apply)(left, right), result.scope()) else { continue };
            if self.number(result.into()) != Ok(number) {
                self.labels.resize(self.labels.len().max(label + 1), None);
                self.labels[label] = Some(Meaning::Equals(Value::constant(number)));
                changed = Some(origin);
            }
        }
        changed
    }

    /// Works out the shifts. Returns a fragment that moved, if one did.
    fn lay_out(&mut self, chunk: usize) -> Option<Origin> {
        let (mut shift, mut moved) = (0, None);
        for index in 0..self.chunks[chunk].fragments.len() {
            let fragment = &self.chunks[chunk].fragments[index];
            let size =
                self.size_of(fragment, chunk as u32, u64::from(fragment.offset) + shift).unwrap_or(fragment.size);
            shift = (shift + size).min(LARGEST_ZEROED_SECTION + 1);
            let fragment = &mut self.chunks[chunk].fragments[index];
            if (fragment.size, fragment.shift) != (size, shift) {
                moved.get_or_insert(fragment.origin);
            }
            (fragment.size, fragment.shift) = (size, shift);
        }
        moved
    }

    pub(super) fn number(&self, value: Value) -> Outcome<i64> {
        self.reduce(value).as_constant().ok_or_else(|| "expected a number, or a distance within one section".into())
    }

    #[inline]
    pub(super) fn size_of(&self, fragment: &Fragment, chunk: u32, offset: u64) -> Outcome<u64> {
        if let Variable::Code(_) = fragment.kind {
            Ok(fragment.size)
        } else {
            self.size_of_data(fragment, chunk, offset)
        }
    }

    fn size_of_data(&self, fragment: &Fragment, chunk: u32, offset: u64) -> Outcome<u64> {
        let (start, word) = (self.spot_at(chunk, offset), self.chunks[chunk as usize].word);
        let size = match fragment.kind {
            Variable::Code(_) => unreachable!("instructions know their size"),
            Variable::Align { log2, max_skip, .. } => {
                let skip = start.offset.wrapping_neg() % (1 << log2);
                if max_skip.is_some_and(|most| skip > most.into()) { 0 } else { skip as i64 }
            }
            Variable::Leb128 { is_signed, value } => {
                let mut bytes = Vec::new();
                leb128(self.number(value)?, is_signed, fragment.size, &mut bytes);
                return Ok(bytes.len() as u64);
            }
            Variable::Fill { count, .. } | Variable::Nops { count, .. } => self.number(count)?,
            Variable::Origin { offset, .. } => {
                let offset = self.reduce(offset);
                let base = self.spot(offset.symbol).filter(|base| base.section == start.section);
                let rest =
                    self.number(if base.is_some() { Value { symbol: Symbol::NONE, ..offset } } else { offset })?;
                rest.wrapping_add(base.map_or(0, |base| base.offset as i64)).wrapping_sub(start.offset as i64)
            }
        };
        let backwards = |_| format!("this would go back by {} {}", size.unsigned_abs(), word.plural());
        u64::try_from(size).map(|size| size.min(LARGEST_ZEROED_SECTION + 1) * word.bytes()).map_err(backwards)
    }

    /// The number for a field of a step. `rest` reaches from that step to the end of its fragment.
    pub(super) fn settle_in_step(&self, fixup: &Fixup, chunk: u32, rest: Range<u64>) -> Option<i64> {
        let here = self.spot_at(chunk, rest.start + u64::from(fixup.offset));
        match fixup.value.symbol {
            Symbol::FRAGMENT_END => {
                Some(self.spot_at(chunk, rest.end).offset.wrapping_sub(here.offset) as i64 + fixup.value.addend)
            }
            // Nearly all are branches to a label nearby.
            symbol
                if let Scope::Label(index) = symbol.scope()
                    && let Some(&Some(Meaning::At(there))) = self.labels.get(index)
                    && (there.chunk, fixup.value.minus, fixup.value.modifier)
                        == (chunk, Symbol::NONE, Modifier::NONE)
                    && let FixupInfo { is_relative: true, page_bits: 0, .. } =
                        self.target.object.fixups[fixup.kind] =>
            {
                Some((self.locate(there).offset.wrapping_sub(here.offset) as i64).wrapping_add(fixup.value.addend))
            }
            _ => self.settle(fixup.kind, fixup.value, here),
        }
    }

    fn first_miss(&self, step: &Step, chunk: u32, rest: Range<u64>, margin: i64) -> Option<Miss> {
        let format = &self.target.object;
        step.fixups.of(&self.steps.fixups).iter().find_map(|fixup| {
            let number = self.settle_in_step(fixup, chunk, rest.clone());
            let holds = |number| format.holds(fixup.kind, fixup.value.modifier, number);
            let fits =
                number.is_some_and(|it| holds(it) && (margin == 0 || holds(it.saturating_add(it.signum() * margin))));
            let miss = Miss { is_known: number.is_some(), is_short: format.fixups[fixup.kind].is_short };
            let is_covered = || format.relaxations_of(step.opcode).iter().any(|rule| rule.when_unknown);
            (!fits && (miss.is_known || miss.is_short || is_covered())).then_some(miss)
        })
    }

    /// Lengthens the first step of a fragment that does not reach, if there is one that can be.
    fn grow(&mut self, chunk: usize, index: usize, margin: i64) -> Outcome<bool> {
        let fragment = self.chunks[chunk].fragments[index];
        let Variable::Code(steps) = fragment.kind else { return Ok(false) };
        let end = u64::from(fragment.offset) + fragment.shift;
        let mut start = end.saturating_sub(fragment.size);
        for at in steps.range() {
            let step = self.steps.list[at];
            let miss = if step.is_longest { None } else { self.first_miss(&step, chunk as u32, start..end, margin) };
            start += u64::from(step.bytes.len);
            let Some(miss) = miss else { continue };
            // Assembly, which has a place in a source, may keep a value in any register.
            let scratch = (fragment.origin == Origin::default()).then_some(&mut self.scratch);
            let longer = self.steps.lengthen(self.target, fragment.features, step, miss, scratch)?;
            // `past_end` means the end of the fragment, so only its last step may turn into some that go there.
            let goes_to_end = |step: &Step| {
                step.fixups.of(&self.steps.fixups).iter().any(|fixup| fixup.value.symbol == Symbol::FRAGMENT_END)
            };
            if longer.is_empty() || longer.len() > 1 && at + 1 != steps.range().end && longer.iter().any(goes_to_end) {
                self.steps.list[at].is_longest = true;
                continue;
            }
            let (list, first) = (&mut self.steps.list, steps.range().start);
            let mark = list.len();
            list.extend_from_within(first..at);
            list.extend(longer);
            list.extend_from_within(at + 1..steps.range().end);
            let fragment = &mut self.chunks[chunk].fragments[index];
            fragment.size = list[mark..].iter().map(|step| u64::from(step.bytes.len)).sum();
            fragment.kind = Variable::Code(Slice::since(mark, list));
            return Ok(true);
        }
        Ok(false)
    }
}
