//! Registers, their parts, and their classes.
//!
//! A register without parts has a unit of its own, and any other has the units of its parts. So a register and its
//! only part have the same units: nothing can live in the rest of the register while the part is in use.

use std::ops::Index;

use base::{BitSet, Idx, IdxVec, Slice};
use ops::Vt;
use serde::{Deserialize, Serialize};

use crate::{Reg, RegClass, RegUnit, Requirement, SubRegIndex};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Register {
    /// The name of the record.
    pub name: String,
    /// The name in assembly, without the target's prefix.
    pub asm_name: String,
    pub alt_names: Vec<String>,
    pub encoding: u16,
    pub dwarf: Option<u16>,
    /// Whether it always reads as zero.
    pub is_constant: bool,
    /// Whether instructions that name it tend to be longer.
    pub is_costly: bool,
    pub requires: Requirement,
    pub units: Slice,
    /// A bit for each unit, by its number modulo 64.
    pub unit_bits: u64,
    pub parts: Slice,
    pub wholes: Slice,
}

/// A sub-register, direct or not, and where it lies in its whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    pub reg: Reg,
    pub offset: u16,
    pub bits: u16,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SubRegIndexInfo {
    pub name: String,
    pub offset: u16,
    pub bits: u16,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Class {
    pub name: String,
    /// Empty for a class that is only a view of wider registers. `NONE` is `untyped`.
    pub types: Vec<Vt>,
    pub members: Vec<Reg>,
    pub member_set: BitSet,
    /// What the allocator may use, best first. It must still pass over registers whose `requires` is not met.
    pub order: Vec<Reg>,
    /// In bytes.
    pub spill_size: u32,
    /// In bytes.
    pub spill_align: u32,
    /// It holds scalable vectors, so its size counts `vscale` times.
    pub is_scalable: bool,
}

/// How much larger a scalable size is made, so that it exceeds any fixed one.
const SCALABLE_SHIFT: u32 = 16;

/// The bytes for each unit of `vscale`, if a [size](Class::size) is scalable.
#[inline]
pub fn scalable_bytes(size: u32) -> Option<u32> {
    Some(size >> SCALABLE_SHIFT).filter(|&bytes| bytes != 0)
}

impl Class {
    /// A number that orders classes by how much they hold. For one that is not scalable, it is the bytes.
    #[inline]
    pub fn size(&self) -> u32 {
        self.spill_size << (u32::from(self.is_scalable) * SCALABLE_SHIFT)
    }

    #[inline]
    pub fn contains(&self, reg: Reg) -> bool {
        self.member_set.contains(reg.index())
    }

    pub fn is_allocatable(&self) -> bool {
        !self.order.is_empty()
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Registers {
    pub list: IdxVec<Reg, Register>,
    pub classes: IdxVec<RegClass, Class>,
    pub indices: IdxVec<SubRegIndex, SubRegIndexInfo>,
    pub unit_count: usize,
    pub unit_pool: Vec<RegUnit>,
    pub part_pool: Vec<Part>,
    pub whole_pool: Vec<Reg>,
}

impl Registers {
    /// In increasing order.
    #[inline]
    pub fn units(&self, reg: Reg) -> &[RegUnit] {
        self[reg].units.of(&self.unit_pool)
    }

    /// All the sub-registers, lowest first, and of those at one offset the widest first.
    #[inline]
    pub fn parts(&self, reg: Reg) -> &[Part] {
        self[reg].parts.of(&self.part_pool)
    }

    /// All the super-registers, narrowest first.
    #[inline]
    pub fn wholes(&self, reg: Reg) -> &[Reg] {
        self[reg].wholes.of(&self.whole_pool)
    }

    /// The widest register that `reg` is a part of, or else `reg`.
    #[inline]
    pub fn widest(&self, reg: Reg) -> Reg {
        self.wholes(reg).last().copied().unwrap_or(reg)
    }

    #[inline]
    pub fn overlap(&self, a: Reg, b: Reg) -> bool {
        a == b || self[a].unit_bits & self[b].unit_bits != 0 && self.share_a_unit(a, b)
    }

    fn share_a_unit(&self, a: Reg, b: Reg) -> bool {
        self.units(a).iter().any(|unit| self.units(b).contains(unit))
    }

    /// The low and the high half of a register that is a pair of others.
    pub fn halves(&self, reg: Reg) -> Option<[Reg; 2]> {
        let parts = self.parts(reg);
        let low = parts.first().filter(|low| low.offset == 0)?;
        let high = parts.iter().find(|high| (high.offset, high.bits) == (low.bits, low.bits))?;
        Some([low.reg, high.reg])
    }

    pub fn sub_register(&self, reg: Reg, index: SubRegIndex) -> Option<Reg> {
        let SubRegIndexInfo { offset, bits, .. } = self.indices[index];
        self.parts(reg).iter().find(|part| (part.offset, part.bits) == (offset, bits)).map(|part| part.reg)
    }

    /// The member of `class` that starts at the same bit as `reg`: itself, a low part, or a whole.
    #[inline]
    pub fn view(&self, reg: Reg, class: RegClass) -> Option<Reg> {
        let class = &self[class];
        if class.contains(reg) {
            return Some(reg);
        }
        let low_parts = |whole| self.parts(whole).iter().take_while(|part| part.offset == 0).map(|part| part.reg);
        low_parts(reg).find(|&part| class.contains(part)).or_else(|| {
            let is_view = |&whole: &Reg| class.contains(whole) && low_parts(whole).any(|part| part == reg);
            self.wholes(reg).iter().copied().find(is_view)
        })
    }

    /// The member of `class` whose encoding is one more than that of `reg`. After the last comes number 0.
    pub fn after(&self, reg: Reg, class: RegClass) -> Option<Reg> {
        let (members, own) = (&self[class].members, self[reg].encoding);
        let next = if members.iter().any(|&other| self[other].encoding > own) { own + 1 } else { 0 };
        members.iter().copied().find(|&other| self[other].encoding == next)
    }

    /// The register with this name in assembly, in either case and without the target's prefix.
    pub fn named(&self, name: &str) -> Option<Reg> {
        let is_named = |register: &Register| {
            std::iter::once(&register.asm_name).chain(&register.alt_names).any(|own| own.eq_ignore_ascii_case(name))
        };
        self.list.entries().find(|(_, register)| is_named(register)).map(|(reg, _)| reg)
    }
}

impl Index<Reg> for Registers {
    type Output = Register;

    #[inline]
    fn index(&self, reg: Reg) -> &Register {
        &self.list[reg]
    }
}

impl Index<RegClass> for Registers {
    type Output = Class;

    #[inline]
    fn index(&self, class: RegClass) -> &Class {
        &self.classes[class]
    }
}
