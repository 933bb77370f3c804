//! Where registers are kept. Each bit of the CPU's state is in one slot, however many registers overlap there.

use base::IdxVec;
use target::{Reg, Target};

use crate::block::Slot;

/// Some bits of a register, and where they are.
#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub slot: Slot,
    pub slot_offset: u32,
    pub offset: u32,
    pub bits: u32,
}

pub(crate) struct Registers {
    /// The name and the width of each slot: first the description's states, then registers.
    pub slots: Vec<(String, u32)>,
    pub fields: IdxVec<Reg, Vec<Field>>,
}

impl Registers {
    /// A register that its parts cover is made of them. Any other is a slot, or lies in that of its widest whole.
    pub fn new(target: &Target) -> Self {
        let all = &target.registers;
        let leaves = |reg| all.parts(reg).iter().filter(|part| all.parts(part.reg).is_empty());
        let is_covered = |reg| leaves(reg).map(|part| u32::from(part.bits)).sum::<u32>() == target.register_bits(reg);
        let home = |reg: Reg| {
            let solid = all.wholes(reg).iter().copied().chain([reg]).filter(|&whole| !is_covered(whole));
            solid.max_by_key(|&whole| target.register_bits(whole))
        };
        let mut slots: Vec<_> =
            target.system.states.iter().map(|(name, bits)| (name.clone(), u32::from(*bits))).collect();
        let mut slot_of: IdxVec<Reg, Slot> = vec![0; all.list.len()].into();
        for reg in all.list.ids().filter(|&reg| home(reg) == Some(reg)) {
            slot_of[reg] = slots.len() as Slot;
            slots.push((all.list[reg].asm_name.clone(), target.register_bits(reg)));
        }
        let field = |reg, offset| {
            let whole = home(reg)?;
            let slot_offset = all.parts(whole).iter().find(|part| part.reg == reg).map_or(0, |part| part.offset.into());
            Some(Field { slot: slot_of[whole], slot_offset, offset, bits: target.register_bits(reg) })
        };
        let fields = all.list.ids().map(|reg| match field(reg, 0) {
            Some(only) => vec![only],
            None => leaves(reg).filter_map(|part| field(part.reg, part.offset.into())).collect(),
        });
        Self { fields: fields.collect(), slots }
    }
}
