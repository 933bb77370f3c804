//! Which parts of a CPU the trials can set and see.

use base::{Diagnostic, IdxVec, Result};
use target::encoding::Decoder;
use target::frame::{Purpose, Source, Step};
use target::semantics::Place;
use target::{FeatureSet, Reg, Target};

use super::code::{Coder, Piece};

pub(super) struct Bench<'t> {
    pub target: &'t Target,
    pub features: FeatureSet,
    pub coder: Coder<'t>,
    pub decoder: Decoder<'t>,
    /// The registers that the code around an instruction uses. The first points to the row.
    pub reserved: Vec<Reg>,
    /// For each register, the widest that starts with it or holds it, and that can be spilled.
    holders: IdxVec<Reg, Option<Reg>>,
    /// The states that `SaveStates` stores: the index of each, and the number of its lowest bit in memory.
    pub states: Vec<(usize, u32)>,
}

impl<'t> Bench<'t> {
    pub fn new(target: &'t Target, features: FeatureSet) -> Result<Self> {
        let mut reserved: Vec<Reg> = target.frame.layout.scratch_register.some().into_iter().collect();
        reserved
            .extend([Purpose::LoadStates, Purpose::SaveStates].iter().flat_map(|&it| named_by(target, features, it)));
        reserved.retain(|&reg| !target.registers[reg].is_constant && reg != target.frame.layout.stack_pointer);
        let base = spare_pointer(target, &reserved)?;
        reserved.insert(0, base);
        let coder = Coder::new(target, features, base);
        let holders = target.registers.list.ids().map(|reg| holder(target, features, &coder, reg)).collect();
        let position = |name: &str| target.semantics.states.iter().position(|state| state.name == name);
        let states =
            target.frame.saved_states.iter().filter_map(|(name, bit)| Some((position(name)?, u32::from(*bit))));
        let moves_states = coder.has(Piece::LoadStates(0)) && coder.has(Piece::SaveStates(0));
        let states = states.filter(|_| moves_states).collect();
        let decoder = Decoder::new(target, features);
        Ok(Self { target, features, coder, decoder, reserved, holders, states })
    }

    /// The size of a pointer, in bytes.
    pub fn word(&self) -> usize {
        self.target.frame.layout.word as usize
    }

    /// How many bytes the states take.
    pub fn state_bytes(&self) -> usize {
        let ends = self.states.iter().map(|&(state, bit)| bit + self.target.semantics.states[state].bits);
        (ends.max().unwrap_or(0) as usize).div_ceil(8).next_multiple_of(self.word())
    }

    /// What a trial must load to set a register, if it can and may.
    pub fn holder(&self, reg: Reg) -> Option<Reg> {
        let is_free = |&holder: &Reg| !self.reserved.iter().any(|&taken| self.target.registers.overlap(taken, holder));
        self.holders[reg].filter(is_free)
    }

    /// Whether a register may be an operand. If the instruction sees all that follows it in its widest register, as in
    /// a group of vector registers, it must be the start of that, and all that exists of it must be held.
    pub fn can_be_operand(&self, reg: Reg, is_seen_whole: bool) -> bool {
        let (target, registers) = (self.target, &self.target.registers);
        let Some(holder) = self.holder(reg) else { return registers[reg].is_constant };
        let exists = |reg: Reg| target.features.meets(self.features, registers[reg].requires);
        let starts = registers.parts(holder).iter().all(|part| part.reg != reg || part.offset == 0);
        let is_all_held = !registers.wholes(holder).iter().any(|&whole| exists(whole));
        let is_allocated = registers.classes.iter().any(|class| class.order.contains(&holder));
        exists(reg) && is_allocated && (!is_seen_whole || starts && is_all_held)
    }

    /// The cells of a place that no trial can set or see.
    pub fn hidden_cells(&self, place: Place) -> Vec<usize> {
        match place {
            Place::State(state) if self.states.iter().all(|it| it.0 != usize::from(state)) => vec![state.into()],
            Place::Register(reg) if self.holder(reg).is_none() && reg != self.target.system.program_counter => {
                self.target.layout().pieces[reg].iter().map(|piece| piece.cell).collect()
            }
            _ => Vec::new(),
        }
    }
}

fn holder(target: &Target, features: FeatureSet, coder: &Coder<'_>, reg: Reg) -> Option<Reg> {
    let registers = &target.registers;
    let low_parts = registers.parts(reg).iter().take_while(|part| part.offset == 0).map(|part| part.reg);
    let mut candidates = registers.wholes(reg).iter().rev().copied().chain([reg]).chain(low_parts);
    candidates.find(|&it| {
        let exists = target.features.meets(features, registers[it].requires) && !registers[it].is_constant;
        exists
            && it != target.system.program_counter
            && coder.has(Piece::Reload(it, 0))
            && coder.has(Piece::Spill(it, 0))
    })
}

/// The registers that the usable sequences for a purpose name.
fn named_by(target: &Target, features: FeatureSet, purpose: Purpose) -> impl Iterator<Item = Reg> {
    let frame = &target.frame;
    let usable = frame.sequences(purpose).iter().filter(move |it| target.features.meets(features, it.requires));
    let arguments = usable.flat_map(|sequence| sequence.steps.of(&frame.steps)).flat_map(|step| match step {
        Step::Inst { arguments, .. } => arguments.of(&frame.arguments),
        Step::Label(_) => &[],
    });
    arguments.filter_map(|argument| if let Source::Reg(reg) = argument.source { reg.some() } else { None })
}

/// A register for an address that no instruction uses by itself.
fn spare_pointer(target: &Target, taken: &[Reg]) -> Result<Reg> {
    let (layout, instructions) = (&target.frame.layout, &target.instructions);
    let real = instructions.list.ids().filter(|&opcode| !instructions.is(opcode, target::InstFlags::PSEUDO));
    let implicit = real.flat_map(|opcode| [instructions.implicit_defs(opcode), instructions.implicit_uses(opcode)]);
    let mut taken: Vec<Reg> = implicit.flatten().chain(taken).copied().collect();
    taken
        .extend([layout.stack_pointer, layout.frame_pointer, layout.link_register].iter().filter_map(|reg| reg.some()));
    let classes =
        target.registers.classes.iter().filter(|class| class.types.contains(&ops::Vt::int(target.pointer_bits)));
    let mut usable = classes.flat_map(|class| class.order.iter().rev().copied());
    usable.find(|&reg| taken.iter().all(|&other| !target.registers.overlap(reg, other))).ok_or_else(|| {
        Diagnostic::error(format!("`{}` has no register to spare for the address of a trial", target.name))
    })
}
