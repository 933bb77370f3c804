//! From bytes to the instructions that execute as one.

use std::rc::Rc;

use mc::{Decoder, Operand};
use ops::low_mask;
use rustc_hash::FxHashMap;
use target::semantics::cells::{Argument, Decoded};
use target::semantics::{Behaviour, BehaviourId};
use target::{FeatureSet, InstFlags, Opcode, Target};

use crate::calls::Transfer;
use crate::failure::Failure;
use crate::memory::Memories;
use crate::translate::Translator;

pub(crate) struct Instruction {
    pub opcode: Opcode,
    arguments: Vec<Argument>,
    pub address: u64,
    pub end: u64,
    pub transfer: Transfer,
    behaviour: BehaviourId,
    timing: BehaviourId,
}

impl Instruction {
    pub fn decoded(&self) -> Decoded<'_> {
        Decoded { opcode: self.opcode, arguments: &self.arguments, address: self.address, end: self.end }
    }

    /// What answers how long it takes, if anything, and then what it does.
    pub fn behaviours<'t>(&self, target: &'t Target) -> impl Iterator<Item = &'t Behaviour> {
        [self.timing, self.behaviour].into_iter().filter_map(|id| Some(&target.semantics.behaviours[id.some()?]))
    }

    /// The cycles that it takes besides those that its behaviours tell.
    pub fn cost(&self, target: &Target) -> u64 {
        if self.timing.some().is_some() { 0 } else { target.instructions[self.opcode].cost.into() }
    }
}

/// An instruction, and the one in its delay slot if it has one. Nothing comes between them.
pub(crate) struct Group(pub Vec<Instruction>);

impl Group {
    pub fn start(&self) -> u64 {
        self.0[0].address
    }

    pub fn end(&self) -> u64 {
        self.0[self.0.len() - 1].end
    }
}

/// The groups that have been decoded. The memories know which bytes they came from.
pub(crate) struct Code<'a> {
    target: &'a Target,
    features: FeatureSet,
    decoder: Decoder<'a>,
    groups: FxHashMap<u64, Rc<Group>>,
}

impl<'a> Code<'a> {
    pub fn new(target: &'a Target, features: FeatureSet, decoder: Decoder<'a>) -> Self {
        Self { target, features, decoder, groups: FxHashMap::default() }
    }

    pub fn forget(&mut self) {
        self.groups.clear();
    }

    /// Fails with the address of the instruction that is to blame.
    pub fn group(&mut self, address: u64, memories: &mut Memories) -> Result<Rc<Group>, (Failure, u64)> {
        if let Some(known) = self.groups.get(&address) {
            return Ok(known.clone());
        }
        let decode = |address| self.instruction(address, memories).map_err(|failure| (failure, address));
        let mut first = decode(address)?;
        let has_slot = self.target.instructions.is(first.opcode, InstFlags::DELAY_SLOT);
        let second = has_slot.then(|| decode(first.end)).transpose()?;
        let translator = Translator::new(self.target, self.target.layout(), self.features);
        first.transfer = translator.transfer(&first, second.as_ref().unwrap_or(&first).end);
        let group = Rc::new(Group([first].into_iter().chain(second).collect()));
        let size = |it: &Instruction| it.end.wrapping_sub(it.address) & low_mask(self.target.pointer_bits);
        group.0.iter().for_each(|instruction| memories.mark_decoded(instruction.address, size(instruction)));
        self.groups.insert(address, group.clone());
        Ok(group)
    }

    /// Each distance to a label is replaced by the label's address.
    pub fn instruction(&self, address: u64, memories: &Memories) -> Result<Instruction, Failure> {
        let (target, bytes) = (self.target, memories.fetch(address).ok_or(Failure::BadFetch(address))?);
        let word = target.addressing.code_word;
        let unknown =
            || Failure::Illegal(bytes.iter().copied().take((word.count(4) * word.bytes()) as usize).collect());
        let (mut inst, size, sites) = self.decoder.decode_with_sites(bytes).ok_or_else(unknown)?;
        let opcode = inst.opcode;
        let behaviour = target.semantics.instructions[opcode].some().ok_or(Failure::Unexplained(opcode))?;
        for site in &sites {
            if let Some(label) = mc::destination(target, &inst, size, site, address) {
                inst.operands[usize::from(site.operand)] = Operand::Imm(label as i64);
            }
        }
        let argument = |operand: &Operand| match *operand {
            Operand::Reg(reg) => Argument::Register(reg),
            number => Argument::Number(number.as_constant().unwrap_or(0)),
        };
        let timings = &target.system.board.timings;
        let timing = timings.binary_search_by_key(&opcode, |it| it.0).map_or(BehaviourId::NONE, |at| timings[at].1);
        let end = address.wrapping_add(word.count(size as u64)) & low_mask(target.pointer_bits);
        Ok(Instruction {
            opcode,
            arguments: inst.operands.iter().map(argument).collect(),
            address,
            end,
            transfer: Transfer::None,
            behaviour,
            timing,
        })
    }
}
