//! Operands to bytes.

use base::Slice;

use super::{Encodings, Site, Sites, Step, StepId, Word};
use crate::{FeatureSet, FixupKind, MAX_OPERANDS, Opcode, OperandKind, Reg, Shape, Target};

/// The operands of an instruction, ready to be stored.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fields {
    /// What [`Target::field`] gave, or zero for a symbol.
    pub values: [u64; MAX_OPERANDS],
    /// A bit for each operand that is a symbol.
    pub symbolic: u16,
}

impl Target {
    /// The number that stands for an immediate, or for the index of a register, if this kind of operand takes it.
    #[inline]
    pub fn field(&self, kind: OperandKind, value: i64) -> Option<u64> {
        match &self.operands[kind].shape {
            Shape::Register { absent, .. } if Reg(value as u16) == Reg::NONE => absent.map(u64::from),
            Shape::Register { class, .. } => {
                let reg = Reg(value as u16);
                self.registers[*class].contains(reg).then(|| self.registers[reg].encoding.into())
            }
            Shape::Immediate(immediate) => immediate.field(value).map(|field| field as u64),
            Shape::Compound { .. } => None,
        }
    }

    /// Appends the first form that holds the operands, and returns where its symbols go. It passes over the first
    /// `skip_short` forms that would put a symbol in a short fixup.
    #[inline]
    pub fn encode(
        &self,
        opcode: Opcode,
        fields: &Fields,
        features: FeatureSet,
        skip_short: u8,
        bytes: &mut Vec<u8>,
    ) -> Option<Sites> {
        let (root, start) = (self.encodings.roots[opcode].some()?, bytes.len());
        let mut encoder = Encoder::new(self, fields, features, skip_short, bytes);
        if encoder.step(root) && encoder.unplaced == 0 {
            return Some(encoder.sites);
        }
        bytes.truncate(start);
        None
    }

    /// The words that [`Self::encode`] writes when it passes over no form, each with its value.
    pub fn encode_words(&self, opcode: Opcode, fields: &Fields, features: FeatureSet) -> Option<Vec<(Word, u64)>> {
        let root = self.encodings.roots[opcode].some()?;
        let mut bytes = Vec::new();
        let mut words = Vec::new();
        let mut encoder = Encoder::new(self, fields, features, 0, &mut bytes);
        (encoder.list_words(root, &mut words) && encoder.unplaced == 0).then_some(words)
    }
}

struct Encoder<'a> {
    target: &'a Target,
    grammar: &'a Encodings,
    fields: &'a Fields,
    features: FeatureSet,
    skip_short: u8,
    /// The symbols that have no fixup yet. Nothing is known of them, so they fail every test.
    unplaced: u16,
    start: usize,
    bytes: &'a mut Vec<u8>,
    sites: Sites,
}

impl<'a> Encoder<'a> {
    #[inline]
    fn new(
        target: &'a Target,
        fields: &'a Fields,
        features: FeatureSet,
        skip_short: u8,
        bytes: &'a mut Vec<u8>,
    ) -> Self {
        let grammar = &target.encodings;
        let unplaced = fields.symbolic;
        let start = bytes.len();
        Self { target, grammar, fields, features, skip_short, unplaced, start, bytes, sites: Sites::new() }
    }

    /// Like [`Self::step`], but lists the words in place of writing them.
    fn list_words(&mut self, step: StepId, words: &mut Vec<(Word, u64)>) -> bool {
        let pool = &self.grammar.step_pool;
        let len = words.len();
        let unplaced = self.unplaced;
        let word = match self.grammar.steps[step] {
            Step::Sequence(list) => return pool.run(list).iter().all(|&part| self.list_words(part, words)),
            Step::Choice(list) => {
                return pool.run(list).iter().any(|&alternative| {
                    words.truncate(len);
                    self.unplaced = unplaced;
                    self.list_words(alternative, words)
                });
            }
            Step::Byte(byte) => Word { size: 1, base: byte.into(), fixed: 0xff, runs: Slice::default() },
            Step::Word(word) => word,
            _ => return self.step(step),
        };
        words.push((word, self.value(word)));
        true
    }

    /// Only composite steps cost a call.
    #[inline(always)]
    fn step(&mut self, step: StepId) -> bool {
        match self.grammar.steps[step] {
            Step::Sequence(list) => self.sequence(self.grammar.step_pool.run(list)),
            Step::Choice(list) => self.choice(self.grammar.step_pool.run(list)),
            Step::Byte(byte) => {
                self.bytes.push(byte);
                true
            }
            Step::Word(word) => {
                self.word(word);
                true
            }
            Step::Test { operand, mask, value, is_equal } => {
                self.known(operand).is_some_and(|field| (field & mask == value) == is_equal)
            }
            Step::Equal(one, other) => self.known(one).is_some_and(|field| self.known(other) == Some(field)),
            Step::Fits { operand, range } => self.known(operand).is_some_and(|field| range.contains(field as i64)),
            Step::Requires(requirement) => self.target.features.meets(self.features, requirement),
            Step::Fixup { operand, kind, offset } => self.known(operand).is_some() || self.place(operand, kind, offset),
        }
    }

    #[inline]
    fn known(&self, operand: u8) -> Option<u64> {
        (self.unplaced >> operand & 1 == 0).then(|| self.fields.values[usize::from(operand) % MAX_OPERANDS])
    }

    fn sequence(&mut self, steps: &[StepId]) -> bool {
        for &step in steps {
            if !self.step(step) {
                return false;
            }
        }
        true
    }

    fn choice(&mut self, alternatives: &[StepId]) -> bool {
        let (len, unplaced, sites) = (self.bytes.len(), self.unplaced, self.sites.len());
        for &alternative in alternatives {
            if self.step(alternative) {
                return true;
            }
            self.bytes.truncate(len);
            if self.unplaced != unplaced {
                self.unplaced = unplaced;
                self.sites.truncate(sites);
            }
        }
        false
    }

    #[inline]
    fn value(&self, word: Word) -> u64 {
        word.runs.of(&self.grammar.run_pool).iter().fold(word.base, |bits, run| {
            let field = self.fields.values[usize::from(run.operand) % MAX_OPERANDS];
            bits ^ (field >> run.field_bit & run.ones()) << run.word_bit
        })
    }

    #[inline]
    fn word(&mut self, word: Word) {
        let bits = self.value(word);
        let bits = if self.target.is_big_endian { bits.swap_bytes() >> (64 - 8 * word.size) } else { bits };
        // A copy of constant length is much quicker than one of the right length.
        let end = self.bytes.len() + usize::from(word.size);
        self.bytes.extend_from_slice(&bits.to_le_bytes());
        self.bytes.truncate(end);
    }

    fn place(&mut self, operand: u8, kind: FixupKind, offset: u8) -> bool {
        if self.skip_short > 0 && self.target.object.fixups[kind].is_short {
            self.skip_short -= 1;
            return false;
        }
        self.unplaced &= !(1 << operand);
        self.sites.push(Site { operand, kind, offset: (self.bytes.len() - self.start) as u32 + u32::from(offset) });
        true
    }
}
