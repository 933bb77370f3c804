//! Operands to bytes.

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
        let mut encoder = Encoder {
            target: self,
            grammar: &self.encodings,
            fields,
            features,
            skip_short,
            unplaced: fields.symbolic,
            start,
            bytes,
            sites: Sites::new(),
        };
        if encoder.step(root) && encoder.unplaced == 0 {
            return Some(encoder.sites);
        }
        bytes.truncate(start);
        None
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

impl Encoder<'_> {
    /// Only composite steps cost a call.
    #[inline(always)]
    fn step(&mut self, step: StepId) -> bool {
        match self.grammar.steps[step] {
            Step::Sequence(list) => self.sequence(list.of(&self.grammar.step_pool)),
            Step::Choice(list) => self.choice(list.of(&self.grammar.step_pool)),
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
    fn word(&mut self, word: Word) {
        let bits = word.runs.of(&self.grammar.run_pool).iter().fold(word.base, |bits, run| {
            let field = self.fields.values[usize::from(run.operand) % MAX_OPERANDS];
            bits ^ (field >> run.field_bit & run.ones()) << run.word_bit
        });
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
