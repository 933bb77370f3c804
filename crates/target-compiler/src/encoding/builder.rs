//! Makes steps: simplified, and each only once.

use base::Slice;
use rustc_hash::FxHashMap;
use tablegen::RecordId;
use target::encoding::{Run, Step, StepId, Word};

use super::grammar::Argument;
use crate::Compiler;

/// One bit of a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Fixed(bool),
    Ignored(bool),
    Operand { operand: u8, bit: u8, is_inverted: bool },
}

pub struct Builder<'c, 'r> {
    pub compiler: &'c mut Compiler<'r>,
    /// What each `EncodingRule` gave for some arguments.
    pub applied: FxHashMap<(RecordId, Vec<Argument>), StepId>,
    /// The field `Inst` of the instruction at hand, or `NONE`.
    pub inst: StepId,
    /// How many rules are being applied.
    pub depth: u32,
    steps: FxHashMap<Step, StepId>,
    step_lists: FxHashMap<Vec<StepId>, Slice>,
    run_lists: FxHashMap<Vec<Run>, Slice>,
}

impl<'c, 'r> Builder<'c, 'r> {
    pub fn new(compiler: &'c mut Compiler<'r>) -> Self {
        let (applied, steps, step_lists, run_lists) = Default::default();
        Self { compiler, applied, inst: StepId::NONE, depth: 0, steps, step_lists, run_lists }
    }

    pub fn step(&mut self, step: Step) -> StepId {
        *self.steps.entry(step).or_insert_with(|| StepId(self.compiler.target.encodings.steps.append(|_| [step]).start))
    }

    /// A step that does nothing, or one that always fails.
    pub fn decided(&mut self, holds: bool) -> StepId {
        self.step(if holds { Step::Sequence(Slice::default()) } else { Step::Choice(Slice::default()) })
    }

    fn list(&mut self, steps: Vec<StepId>, make: fn(Slice) -> Step) -> StepId {
        let pool = &mut self.compiler.target.encodings.step_pool;
        let list = match steps[..] {
            [] => Slice::default(),
            [only] => return only,
            _ => *self.step_lists.entry(steps).or_insert_with_key(|steps| pool.append(|_| steps.clone())),
        };
        self.step(make(list))
    }

    pub fn sequence(&mut self, parts: Vec<StepId>) -> StepId {
        /// Longer sequences stay shared instead of being copied into their users.
        const INLINED: u32 = 8;
        let (grammar, mut flat) = (&self.compiler.target.encodings, Vec::new());
        for part in parts {
            match grammar.steps[part] {
                Step::Sequence(list) if list.len <= INLINED => flat.extend(grammar.step_pool.run(list)),
                Step::Choice(list) if list.is_empty() => return part,
                _ => flat.push(part),
            }
        }
        self.list(flat, Step::Sequence)
    }

    pub fn choice(&mut self, mut alternatives: Vec<StepId>) -> StepId {
        let never = self.decided(false);
        alternatives.retain(|&alternative| alternative != never);
        self.list(alternatives, Step::Choice)
    }

    /// `bits` are one to eight bytes, from the least significant bit up.
    pub fn word(&mut self, bits: &[Source]) -> StepId {
        let (mut base, mut fixed) = (0, 0);
        for (position, &source) in bits.iter().enumerate() {
            let (Source::Fixed(one) | Source::Ignored(one) | Source::Operand { is_inverted: one, .. }) = source;
            base |= u64::from(one) << position;
            fixed |= u64::from(matches!(source, Source::Fixed(_))) << position;
        }
        if bits.len() == 8 && fixed == 0xff {
            return self.step(Step::Byte(base as u8));
        }
        let pool = &mut self.compiler.target.encodings.run_pool;
        let runs = *self.run_lists.entry(runs(bits)).or_insert_with_key(|runs| Slice::append(pool, runs.clone()));
        self.step(Step::Word(Word { size: (bits.len() / 8) as u8, base, fixed, runs }))
    }
}

/// The bits of whole words of code as they are stored, unless they are not that or take more than eight bytes.
pub fn stored(bits: &[Source], word: target::Word) -> Option<Vec<Source>> {
    let padding = [Source::Fixed(false)].repeat((word.bits.next_multiple_of(8) - word.bits) as usize);
    let stored: Vec<_> = bits.chunks(word.bits as usize).flat_map(|bits| [bits, &padding].concat()).collect();
    (bits.len().is_multiple_of(word.bits as usize) && matches!(stored.len(), 1..=64)).then_some(stored)
}

/// The sizes that [`stored`] takes, for a message.
pub fn storable(word: target::Word) -> String {
    match 8 / word.bytes() {
        1 => format!("one word of {} bits", word.bits),
        most => format!("1 to {most} whole {}", word.describe()),
    }
}

/// The bits of operands in a word, gathered into runs.
pub fn runs(bits: &[Source]) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    for (word_bit, &source) in (0..).zip(bits) {
        let Source::Operand { operand, bit, .. } = source else { continue };
        match runs.last_mut() {
            Some(run) if (run.operand, run.field_bit + run.len, run.word_bit + run.len) == (operand, bit, word_bit) => {
                run.len += 1
            }
            _ => runs.push(Run { operand, field_bit: bit, word_bit, len: 1 }),
        }
    }
    runs
}
