//! The registers, as the allocator sees them.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Sub};

use base::{IdxVec, index};

index!(
    /// A place that holds one value. Names for the same place at several widths are one `Reg`.
    pub struct Reg(u8);
);
index!(
    pub struct Class(u16);
);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RegSet(u128);

impl RegSet {
    /// How many registers a machine may have.
    pub const CAPACITY: usize = 128;
    pub const EMPTY: Self = Self(0);

    #[inline]
    pub fn of(reg: Reg) -> Self {
        Self(1 << reg.0)
    }

    /// False for [`Reg::NONE`].
    #[inline]
    pub fn contains(self, reg: Reg) -> bool {
        self.0.checked_shr(reg.0.into()).is_some_and(|bits| bits & 1 != 0)
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    #[inline]
    pub fn len(self) -> u32 {
        self.0.count_ones()
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Reg> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let reg = (rest != 0).then(|| Reg(rest.trailing_zeros() as u8))?;
            rest &= rest - 1;
            Some(reg)
        })
    }
}

impl FromIterator<Reg> for RegSet {
    fn from_iter<Regs: IntoIterator<Item = Reg>>(regs: Regs) -> Self {
        regs.into_iter().fold(Self::EMPTY, |set, reg| set | Self::of(reg))
    }
}

impl BitOr for RegSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for RegSet {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for RegSet {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOrAssign for RegSet {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAndAssign for RegSet {
    #[inline]
    fn bitand_assign(&mut self, other: Self) {
        self.0 &= other.0;
    }
}

#[derive(Clone, Debug)]
pub struct ClassInfo {
    /// The members, the most desirable first.
    pub order: Vec<Reg>,
    pub members: RegSet,
    /// The size and alignment of a stack slot, in bytes.
    pub size: u32,
    pub align: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Machine {
    /// The registers that make instructions longer.
    pub costly: RegSet,
    overlaps: IdxVec<Reg, RegSet>,
    /// For each register, the others that it overlaps.
    aliases: IdxVec<Reg, Vec<Reg>>,
    classes: IdxVec<Class, ClassInfo>,
    /// For a pair, its low and its high half. For a half, its pair, at the same position. Empty without pairs.
    counterparts: IdxVec<Reg, [Reg; 2]>,
    /// For each register, the one that comes after it in a list. Empty without lists.
    successors: IdxVec<Reg, Reg>,
}

impl Machine {
    /// Adds a register that shares storage with the earlier registers `overlapping`.
    pub fn add_register(&mut self, overlapping: RegSet) -> Reg {
        assert!(self.overlaps.len() < RegSet::CAPACITY);
        let reg = self.overlaps.next_id();
        for other in overlapping.iter() {
            self.overlaps[other] |= RegSet::of(reg);
            self.aliases[other].push(reg);
        }
        self.aliases.push(overlapping.iter().collect());
        self.overlaps.push(overlapping | RegSet::of(reg))
    }

    /// Says that a register is made of two others. All registers must have been added.
    pub fn add_pair(&mut self, pair: Reg, halves: [Reg; 2]) {
        self.counterparts.resize(self.overlaps.len(), [Reg::NONE; 2]);
        self.counterparts[pair] = halves;
        halves.into_iter().enumerate().for_each(|(position, half)| self.counterparts[half][position] = pair);
    }

    /// Says which register comes after `reg` in a list. All registers must have been added.
    pub fn set_successor(&mut self, reg: Reg, next: Reg) {
        self.successors.resize(self.overlaps.len(), Reg::NONE);
        self.successors[reg] = next;
    }

    pub(crate) fn successor(&self, reg: Reg) -> Reg {
        self.successors.get(reg).copied().unwrap_or(Reg::NONE)
    }

    #[inline]
    pub fn has_pairs(&self) -> bool {
        !self.counterparts.is_empty()
    }

    /// The low (0) or high (1) half of a pair, the pair of which `reg` is that half, or `NONE`.
    #[inline]
    pub fn counterpart(&self, reg: Reg, half: usize) -> Reg {
        self.counterparts.get(reg).map_or(Reg::NONE, |both| both[half])
    }

    /// Orders sets of registers by how much choice they leave. A pair has less than the halves that it overlaps.
    pub(crate) fn choice(&self, allowed: RegSet) -> (u32, u32) {
        (allowed.iter().fold(RegSet::EMPTY, |all, reg| all | self.overlaps[reg]).len(), allowed.len())
    }

    pub fn add_class(&mut self, order: Vec<Reg>, size: u32, align: u32) -> Class {
        let members = order.iter().copied().collect();
        self.classes.push(ClassInfo { order, members, size, align })
    }

    #[inline]
    pub fn register_count(&self) -> usize {
        self.overlaps.len()
    }

    /// `reg` and every register that shares storage with it.
    #[inline]
    pub fn overlaps(&self, reg: Reg) -> RegSet {
        self.overlaps[reg]
    }

    #[inline]
    pub fn aliases(&self, reg: Reg) -> &[Reg] {
        &self.aliases[reg]
    }

    #[inline]
    pub fn class(&self, class: Class) -> &ClassInfo {
        &self.classes[class]
    }
}
