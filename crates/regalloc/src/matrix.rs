//! Which register is occupied at which point, and by what.

use std::ops::Range;

use smallvec::SmallVec;

use crate::function::{Constraint, Function, Role};
use crate::machine::{Machine, Reg, RegSet};
use crate::pieces::PieceId;
use crate::points::{self, Chunk, Point};
use crate::sites::{Kind, Site};

const END_OF_LIST: u32 = u32::MAX;

/// Which pieces count as being in the way.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    All,
    Firm,
}

/// One register over the 64 points of a word.
#[derive(Clone, Copy)]
struct Cell {
    /// Fixed operands and clobbers, of this register or one that overlaps it.
    reserved: u64,
    /// Pieces in this register or one that overlaps it.
    taken: u64,
    /// Those of them that a region split may not push out.
    firm: u64,
    /// The list of those pieces.
    tenants: u32,
}

struct Tenant {
    bits: u64,
    piece: PieceId,
    next: u32,
}

#[derive(Default)]
pub struct Matrix {
    /// The cells of a word are adjacent.
    cells: Vec<Cell>,
    registers: usize,
    tenants: Vec<Tenant>,
    /// For each word, the most registers that some of its instructions destroy, and the points at which they do.
    calls: Vec<(RegSet, u64)>,
}

impl Matrix {
    /// Starts afresh, with the fixed operands and the clobbers, which the `pinned` instructions have.
    pub fn reset(&mut self, machine: &Machine, function: &Function, pinned: &[u32]) {
        self.registers = machine.register_count();
        self.tenants.clear();
        self.cells.clear();
        let words = function.point_count().div_ceil(64) as usize;
        self.cells.resize(words * self.registers, Cell { reserved: 0, taken: 0, firm: 0, tenants: END_OF_LIST });
        self.calls.clear();
        self.calls.resize(words, Default::default());
        let mut classes = base::BitSet::default();
        let new_classes = function.values.iter().filter(|value| classes.insert(value.class.0.into()));
        let relevant = new_classes.fold(RegSet::EMPTY, |all, value| all | machine.class(value.class).members);
        // The calls in one word mostly destroy the same registers, so they are entered together.
        let mut calls = (RegSet::EMPTY, Chunk { word: 0, bits: 0 });
        for &index in pinned {
            let inst = &function.insts[index as usize];
            let at = |points: u64| Chunk { word: index / 32, bits: points << (index % 32 * 2) };
            for operand in inst.operands.of(&function.operands) {
                let Constraint::Fixed(reg) = operand.constraint else { continue };
                // What a label defines is already there when the block is entered.
                let is_early = operand.role != Role::Def || function.blocks[inst.block as usize].label() == index;
                let points = u64::from(is_early) | u64::from(operand.role != Role::Use) << 1;
                self.reserve(machine.overlaps(reg) & relevant, at(points));
            }
            if inst.clobbers.is_some() {
                let clobbers = function.clobbers_of(inst);
                self.reserve(clobbers.early & relevant, at(0b01));
                if (calls.0, calls.1.word) != (clobbers.all, index / 32) {
                    self.reserve_for_calls(calls.0 & relevant, calls.1);
                    calls = (clobbers.all, at(0));
                }
                calls.1.bits |= at(0b10).bits;
            }
        }
        self.reserve_for_calls(calls.0 & relevant, calls.1);
    }

    fn reserve_for_calls(&mut self, regs: RegSet, points: Chunk) {
        self.reserve(regs, points);
        let known = &mut self.calls[points.word as usize];
        if known.0 == regs {
            known.1 |= points.bits;
        } else if (known.0 - regs).is_empty() {
            *known = (regs, points.bits);
        }
    }

    /// Some of the registers that are reserved within `extent`: those that a call destroys, if it crosses one.
    #[inline]
    pub fn lost_to_calls(&self, extent: &[Chunk]) -> RegSet {
        let crossed = |chunk: &Chunk| Some(self.calls[chunk.word as usize]).filter(|call| call.1 & chunk.bits != 0);
        extent.iter().find_map(crossed).map_or(RegSet::EMPTY, |call| call.0)
    }

    #[inline]
    fn reserve(&mut self, regs: RegSet, points: Chunk) {
        regs.iter().for_each(|reg| self.cell_mut(reg, points.word).reserved |= points.bits);
    }

    #[inline]
    fn cell(&self, reg: Reg, word: u32) -> &Cell {
        &self.cells[word as usize * self.registers + usize::from(reg.0)]
    }

    #[inline]
    fn cell_mut(&mut self, reg: Reg, word: u32) -> &mut Cell {
        &mut self.cells[word as usize * self.registers + usize::from(reg.0)]
    }

    /// Whether `reg` is reserved within `chunk` for anything but the piece whose sites are `sites`.
    #[inline]
    fn is_reserved(&self, reg: Reg, chunk: &Chunk, sites: &[Site]) -> bool {
        let conflicts = self.cell(reg, chunk.word).reserved & chunk.bits;
        // Only the points of uses, the even ones, can be shared.
        conflicts != 0 && (conflicts & 0xAAAA_AAAA_AAAA_AAAA != 0 || !all_shared(reg, chunk.word, conflicts, sites))
    }

    #[inline(always)]
    pub fn is_free(&self, reg: Reg, extent: &[Chunk], sites: &[Site]) -> bool {
        for chunk in extent {
            let cell = self.cell(reg, chunk.word);
            if (cell.taken | cell.reserved) & chunk.bits != 0
                && (cell.taken & chunk.bits != 0 || self.is_reserved(reg, chunk, sites))
            {
                return false;
            }
        }
        true
    }

    #[inline]
    pub fn is_busy(&self, reg: Reg, range: Range<Point>, level: Level) -> bool {
        let is_busy = |chunk: Chunk| chunk.bits != 0 && self.busy(reg, chunk.word)[level as usize] & chunk.bits != 0;
        points::only_chunk(range.clone()).map_or_else(|| points::chunks_of(range).any(is_busy), is_busy)
    }

    /// The points of a word at which `reg` is busy, for each [`Level`].
    #[inline]
    pub fn busy(&self, reg: Reg, word: u32) -> [u64; 2] {
        let cell = self.cell(reg, word);
        [cell.reserved | cell.taken, cell.reserved | cell.firm]
    }

    /// Makes a piece that is in `reg` count at [`Level::Firm`].
    #[inline]
    pub fn harden(&mut self, machine: &Machine, reg: Reg, extent: &[Chunk]) {
        for &row in std::iter::once(&reg).chain(machine.aliases(reg)) {
            extent.iter().for_each(|chunk| self.cell_mut(row, chunk.word).firm |= chunk.bits);
        }
    }

    /// Whether evicting pieces could make room in `reg`.
    pub fn is_unreserved(&self, reg: Reg, extent: &[Chunk], sites: &[Site]) -> bool {
        !extent.iter().any(|chunk| self.is_reserved(reg, chunk, sites))
    }

    /// The pieces that keep `extent` out of `reg`.
    pub fn rivals(&self, reg: Reg, extent: &[Chunk]) -> SmallVec<[PieceId; 8]> {
        let mut rivals = SmallVec::new();
        self.all_rivals(reg, extent, |rival| {
            rivals.push(rival);
            true
        });
        rivals.sort_unstable();
        rivals.dedup();
        rivals
    }

    /// Whether `accepts` all the pieces that keep `extent` out of `reg`. It sees some of them repeatedly.
    pub fn all_rivals(&self, reg: Reg, extent: &[Chunk], mut accepts: impl FnMut(PieceId) -> bool) -> bool {
        for chunk in extent {
            let cell = self.cell(reg, chunk.word);
            let mut next = if cell.taken & chunk.bits != 0 { cell.tenants } else { END_OF_LIST };
            while let Some(tenant) = self.tenants.get(next as usize) {
                if tenant.bits & chunk.bits != 0 && !accepts(tenant.piece) {
                    return false;
                }
                next = tenant.next;
            }
        }
        true
    }

    #[inline]
    pub fn occupy(&mut self, machine: &Machine, reg: Reg, piece: PieceId, extent: &[Chunk]) {
        for &row in std::iter::once(&reg).chain(machine.aliases(reg)) {
            for chunk in extent {
                let tenant = self.tenants.len() as u32;
                let cell = self.cell_mut(row, chunk.word);
                cell.taken |= chunk.bits;
                let next = std::mem::replace(&mut cell.tenants, tenant);
                self.tenants.push(Tenant { bits: chunk.bits, piece, next });
            }
        }
    }

    /// Takes the points `extent` away from `piece`.
    pub fn vacate(&mut self, machine: &Machine, reg: Reg, piece: PieceId, extent: impl Iterator<Item = Chunk>) {
        for chunk in extent {
            for &row in std::iter::once(&reg).chain(machine.aliases(reg)) {
                // Both halves of a pair may have a tenant at one point, so the remaining ones are summed up again.
                let mut next = self.cell(row, chunk.word).tenants;
                let (mut taken, mut kept) = (0, END_OF_LIST);
                while let Some(tenant) = self.tenants.get_mut(next as usize) {
                    if tenant.piece == piece {
                        tenant.bits &= !chunk.bits;
                    }
                    taken |= tenant.bits;
                    let current = std::mem::replace(&mut next, tenant.next);
                    if tenant.bits != 0 {
                        tenant.next = std::mem::replace(&mut kept, current);
                    }
                }
                let cell = self.cell_mut(row, chunk.word);
                (cell.taken, cell.firm, cell.tenants) = (taken, cell.firm & taken, kept);
            }
        }
    }
}

/// Whether each of the points `bits` of `word` is a use of `reg` among `sites` that the value may stay in.
#[inline(never)]
fn all_shared(reg: Reg, word: u32, bits: u64, sites: &[Site]) -> bool {
    let within = sites[sites.partition_point(|site| site.point < word * 64)..].iter();
    let shared =
        within.take_while(|site| site.point / 64 == word).filter(|site| site.kind == Kind::Shared && site.fixed == reg);
    shared.fold(bits, |rest, site| rest & !(1 << (site.point % 64))) == 0
}
