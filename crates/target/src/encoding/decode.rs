//! Bytes to operands.
//!
//! An index proposes the instructions whose most telling byte is there, and a backtracking walk of the grammar gathers
//! what each alternative says of the fields. Of the instructions that match, the longest wins, and then the one that
//! stores the fewest bits of operands, since that is a special case of the others.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::{Site, Sites, Step, StepId, Word};
use crate::{FeatureSet, InstFlags, MAX_OPERANDS, Opcode, OperandKind, Range, Reg, Shape, Target};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decoded {
    pub opcode: Opcode,
    /// For each operand its value, or the index of its register.
    pub values: SmallVec<[i64; 8]>,
    pub size: usize,
    pub sites: Sites,
}

pub struct Decoder<'t> {
    target: &'t Target,
    features: FeatureSet,
    /// For each offset and each value of the byte there, the instructions to try.
    index: Vec<Vec<Vec<Opcode>>>,
}

/// A byte that every form of some step has, somewhere from `first` to `last`.
#[derive(Clone, Copy)]
struct Key {
    mask: u8,
    value: u8,
    first: usize,
    last: usize,
}

impl<'t> Decoder<'t> {
    pub fn new(target: &'t Target, features: FeatureSet) -> Self {
        let mut decoder = Self { target, features, index: Vec::new() };
        let hidden = InstFlags::PSEUDO | InstFlags::CODEGEN_ONLY | InstFlags::ASM_PARSER_ONLY;
        for (opcode, &root) in target.encodings.roots.entries() {
            let instruction = &target.instructions[opcode];
            if root != StepId::NONE
                && !instruction.flags.has(hidden)
                && target.features.meets(features, instruction.requires)
            {
                decoder.keys(root).into_iter().for_each(|key| decoder.register(opcode, key));
            }
        }
        decoder
    }

    fn register(&mut self, opcode: Opcode, key: Key) {
        if self.index.len() <= key.last {
            self.index.resize(key.last + 1, vec![Vec::new(); 256]);
        }
        for by_byte in &mut self.index[key.first..=key.last] {
            let matching = (0..=u8::MAX).filter(|byte| byte & key.mask == key.value);
            matching.for_each(|byte| by_byte[usize::from(byte)].push(opcode));
        }
    }

    /// Keys of which every form has at least one. There are none if some form has no bytes.
    fn keys(&self, step: StepId) -> Vec<Key> {
        let grammar = &self.target.encodings;
        let weakest = |keys: &Vec<Key>| keys.iter().map(|key| key.mask.count_ones()).min();
        match grammar.steps[step] {
            Step::Byte(value) => vec![Key { mask: u8::MAX, value, first: 0, last: 0 }],
            Step::Word(word) => {
                let key = |at: usize| {
                    let shift = 8 * if self.target.is_big_endian { usize::from(word.size) - 1 - at } else { at };
                    let mask = (word.fixed >> shift) as u8;
                    vec![Key { mask, value: (word.base >> shift) as u8 & mask, first: at, last: at }]
                };
                (0..word.size.into()).map(key).max_by_key(weakest).unwrap_or_default()
            }
            Step::Choice(list) => {
                let each: Vec<_> = grammar.step_pool.run(list).iter().map(|&step| self.keys(step)).collect();
                if each.iter().any(Vec::is_empty) { Vec::new() } else { each.concat() }
            }
            Step::Sequence(list) => {
                let mut before = (0, 0);
                let placed = grammar.step_pool.run(list).iter().map(|&step| {
                    let ((first, last), size) = (before, grammar.size_range(step));
                    before = (first + size.0, last + size.1);
                    self.keys(step)
                        .into_iter()
                        .map(|key| Key { first: key.first + first, last: key.last + last, ..key })
                        .collect()
                });
                placed.max_by_key(weakest).unwrap_or_default()
            }
            _ => Vec::new(),
        }
    }

    /// The instruction that `bytes` start with.
    pub fn decode(&self, bytes: &[u8]) -> Option<Decoded> {
        let best = self.matches(bytes).min_by_key(|(decoded, stored)| (Reverse(decoded.size), *stored, decoded.opcode));
        best.map(|(decoded, _)| decoded)
    }

    /// Every instruction that `bytes` could start with, as [`Self::attempt`] gives it. Some may come twice.
    pub fn matches(&self, bytes: &[u8]) -> impl Iterator<Item = (Decoded, u32)> {
        let candidates = self.index.iter().zip(bytes).flat_map(|(by_byte, &byte)| &by_byte[usize::from(byte)]);
        candidates.filter_map(move |&opcode| self.attempt(opcode, bytes))
    }

    /// What `bytes` mean as one given instruction, and how many bits of them hold operands.
    pub fn attempt(&self, opcode: Opcode, bytes: &[u8]) -> Option<(Decoded, u32)> {
        let root = self.target.encodings.roots[opcode].some()?;
        let mut walk = Walk { decoder: self, opcode, bytes, facts: SmallVec::new() };
        walk.steps(&Rest { steps: &[root], outer: None }, 0)
    }
}

/// What is left to match.
struct Rest<'a> {
    steps: &'a [StepId],
    outer: Option<&'a Rest<'a>>,
}

/// A step that has matched, where, and for a word its bits without the inversions.
#[derive(Clone, Copy)]
struct Fact {
    step: StepId,
    at: u32,
    bits: u64,
}

/// What is known of a field.
#[derive(Clone, Copy, Default)]
struct Knowledge {
    mask: u64,
    value: u64,
    range: Option<Range>,
}

impl Knowledge {
    /// Fails if it contradicts what is known.
    fn learn(&mut self, mask: u64, value: u64) -> Option<()> {
        ((self.value ^ value) & self.mask & mask == 0)
            .then(|| (self.mask, self.value) = (self.mask | mask, self.value | value))
            .map(drop)
    }
}

struct Walk<'a> {
    decoder: &'a Decoder<'a>,
    opcode: Opcode,
    bytes: &'a [u8],
    facts: SmallVec<[Fact; 24]>,
}

impl Walk<'_> {
    fn steps(&mut self, rest: &Rest<'_>, at: usize) -> Option<(Decoded, u32)> {
        let Some((&step, after)) = rest.steps.split_first() else {
            return match rest.outer {
                Some(outer) => self.steps(outer, at),
                None => self.conclude(at),
            };
        };
        let (target, after) = (self.decoder.target, Rest { steps: after, outer: rest.outer });
        let pool = &target.encodings.step_pool;
        let (size, bits) = match target.encodings.steps[step] {
            Step::Sequence(list) => return self.steps(&Rest { steps: pool.run(list), outer: Some(&after) }, at),
            Step::Choice(list) => {
                return pool.run(list).chunks(1).find_map(|steps| self.steps(&Rest { steps, outer: Some(&after) }, at));
            }
            Step::Byte(byte) => (*self.bytes.get(at)? == byte).then_some((1, 0))?,
            Step::Word(word) => (word.size.into(), self.read(word, at)?),
            Step::Requires(requirement) => {
                target.features.meets(self.decoder.features, requirement).then_some((0, 0))?
            }
            Step::Test { .. } | Step::Equal(..) | Step::Fits { .. } | Step::Fixup { .. } => (0, 0),
        };
        self.facts.push(Fact { step, at: at as u32, bits });
        let result = self.steps(&after, at + size);
        self.facts.pop();
        result
    }

    fn read(&self, word: Word, at: usize) -> Option<u64> {
        let bytes = self.bytes.get(at..at + usize::from(word.size))?.iter();
        let join = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let bits = if self.decoder.target.is_big_endian { bytes.fold(0, join) } else { bytes.rev().fold(0, join) };
        Some(bits ^ word.base).filter(|bits| bits & word.fixed == 0)
    }

    /// Finds the operands that agree with all the facts.
    fn conclude(&self, size: usize) -> Option<(Decoded, u32)> {
        let target = self.decoder.target;
        let (grammar, slots) = (&target.encodings, target.instructions.slots(self.opcode));
        // Tied operands are one register, and pool their knowledge.
        let owner =
            |operand: u8| usize::from(slots[usize::from(operand)].tied_to.map_or(operand, |tied| tied.min(operand)));
        let (mut known, mut sites, mut stored) = ([Knowledge::default(); MAX_OPERANDS], Sites::new(), 0);
        for fact in &self.facts {
            match grammar.steps[fact.step] {
                Step::Word(word) => word.runs.of(&grammar.run_pool).iter().try_for_each(|run| {
                    stored += u32::from(run.len);
                    let bits = fact.bits >> run.word_bit & run.ones();
                    known[owner(run.operand)].learn(run.ones() << run.field_bit, bits << run.field_bit)
                })?,
                Step::Test { operand, mask, value, is_equal: true } => known[owner(operand)].learn(mask, value)?,
                Step::Fits { operand, range } => known[owner(operand)].range = Some(range),
                Step::Fixup { operand, kind, offset } => {
                    sites.push(Site { operand, kind, offset: fact.at + u32::from(offset) })
                }
                _ => {}
            }
        }
        for fact in &self.facts {
            if let Step::Equal(one, other) = grammar.steps[fact.step] {
                let Knowledge { mask, value, .. } = known[owner(one)];
                known[owner(other)].learn(mask, value)?;
                known[owner(one)] = known[owner(other)];
            }
        }
        let operands = (0..).zip(slots).map(|(operand, slot)| self.operand(slot.kind, known[owner(operand)]));
        let mut values: SmallVec<[i64; 8]> = operands.collect::<Option<_>>()?;
        if target.instructions.is(self.opcode, InstFlags::HAS_LIST) {
            for (position, slot) in slots.iter().enumerate() {
                let earlier = |other: usize| Some(Reg(*values[..position].get(other)? as u16));
                values[position] =
                    slot.implied(&target.registers, earlier).map_or(values[position], |reg| reg.0.into());
            }
        }
        let is_excluded = |fact: &Fact| match grammar.steps[fact.step] {
            Step::Test { operand, mask, value, is_equal: false } => {
                let operand = usize::from(operand);
                target.field(slots[operand].kind, values[operand]).is_none_or(|field| field & mask == value)
            }
            _ => false,
        };
        let is_valid = size > 0 && !self.facts.iter().any(is_excluded);
        is_valid.then_some((Decoded { opcode: self.opcode, values, size, sites }, stored))
    }

    fn operand(&self, kind: OperandKind, known: Knowledge) -> Option<i64> {
        let target = self.decoder.target;
        let agrees = |field: u64| field & known.mask == known.value;
        match &target.operands[kind].shape {
            Shape::Register { absent: Some(absent), .. } if agrees((*absent).into()) => Some(Reg::NONE.0.into()),
            Shape::Register { class, .. } => {
                let mut members = target.registers[*class].members.iter();
                members.find(|&&reg| agrees(target.registers[reg].encoding.into())).map(|reg| reg.0.into())
            }
            Shape::Immediate(immediate) if known.mask == 0 => Some(immediate.default),
            Shape::Immediate(immediate) => {
                let field = known.range.map_or(known.value as i64, |range| range.extend(known.value as i64));
                immediate.value(field).filter(|&value| immediate.field(value).is_some_and(|field| agrees(field as u64)))
            }
            Shape::Compound { .. } => None,
        }
    }
}
