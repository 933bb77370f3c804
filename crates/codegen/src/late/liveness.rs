//! What instructions on real registers read and write, and which registers are live where a block starts.
//!
//! It errs only towards calling a register live. A register that a class with types holds and the allocator does not
//! hand out, such as the stack pointer, is live at every call and exit. Any other, such as the flags, is dead there.

use std::ops::{BitOr, BitOrAssign, Sub};

use base::{Idx, IdxVec};
use rustc_hash::FxHashMap;
use target::{InstFlags, Reg, Target};

use crate::function::Block;
use crate::lir::{Cause, Inst, Item, Link, Listing, Operand};
use crate::mir::{self, Input, Role};

const WORDS: usize = 4;
const LONGEST_DETOUR: usize = 8;

/// A set of register units. Those that do not fit share the last member, which is never taken out of a set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Units([u64; WORDS]);

impl Units {
    pub const ALL: Self = Self([u64::MAX; WORDS]);

    pub fn of(target: &Target, reg: Reg) -> Self {
        let mut set = Self::default();
        if reg.some().is_some_and(|reg| !target.registers[reg].is_constant) {
            for unit in target.registers.units(reg).iter().map(|unit| unit.index().min(64 * WORDS - 1)) {
                set.0[unit / 64] |= 1 << (unit % 64);
            }
        }
        set
    }

    pub fn of_all(target: &Target, regs: impl IntoIterator<Item = Reg>) -> Self {
        regs.into_iter().fold(Self::default(), |set, reg| set | Self::of(target, reg))
    }

    pub fn meets(self, other: Self) -> bool {
        self.0.iter().zip(other.0).any(|(own, other)| own & other != 0)
    }
}

impl BitOr for Units {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitOrAssign for Units {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Sub for Units {
    type Output = Self;

    fn sub(self, mut other: Self) -> Self {
        other.0[WORDS - 1] &= u64::MAX >> 1;
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }
}

/// The registers that an instruction itself touches, without those of a function that it calls.
#[derive(Clone, Copy, Default)]
pub struct Effects {
    pub reads: Units,
    pub writes: Units,
}

impl Effects {
    pub fn of(target: &Target, listing: &Listing, inst: Inst) -> Self {
        let instructions = &target.instructions;
        let mut reads = Units::of_all(target, instructions.implicit_uses(inst.opcode).iter().copied());
        let mut writes = Units::of_all(target, instructions.implicit_defs(inst.opcode).iter().copied());
        for (slot, operand) in instructions.slots(inst.opcode).iter().zip(inst.operands.of(&listing.operands)) {
            if let Operand::Reg(reg) = *operand {
                *if slot.is_def { &mut writes } else { &mut reads } |= Units::of(target, reg);
            }
        }
        if instructions.is(inst.opcode, InstFlags::CALL | InstFlags::RETURN) {
            let layout = &target.frame.layout;
            let holder = if layout.pushed_by_call > 0 { layout.stack_pointer } else { layout.link_register };
            let is_written = layout.pushed_by_call > 0 || instructions.is(inst.opcode, InstFlags::CALL);
            *if is_written { &mut writes } else { &mut reads } |= Units::of(target, holder);
            if layout.pushed_by_call > 0 {
                reads |= Units::of(target, holder);
            }
        }
        Self { reads, writes }
    }

    /// Whether the order of the two matters.
    pub fn conflicts_with(self, other: Self) -> bool {
        self.writes.meets(other.reads | other.writes) || self.reads.meets(other.writes)
    }
}

fn leaves(target: &Target, inst: Inst) -> bool {
    let ways = InstFlags::CALL | InstFlags::RETURN | InstFlags::BRANCH | InstFlags::INDIRECT_BRANCH;
    target.instructions.is(inst.opcode, ways)
}

/// The label of its own sequence that an instruction names.
pub fn inner_label(listing: &Listing, inst: Inst) -> Option<u32> {
    inst.operands.of(&listing.operands).iter().find_map(|operand| match *operand {
        Operand::Symbolic { link: Link::Label(label), .. } => Some(label),
        _ => None,
    })
}

/// What the instructions between a branch and its label write, if they are few and run straight through.
fn skipped_writes(target: &Target, listing: &Listing, branch: usize, label: u32) -> Option<Units> {
    let mut writes = Units::default();
    for item in listing.items[branch + 1..].iter().take(LONGEST_DETOUR) {
        match *item {
            Item::Label(found) if found == label => return Some(writes),
            Item::Inst(inst) if !leaves(target, inst) => {
                writes |= Effects::of(target, listing, inst).writes;
            }
            Item::Nothing => {}
            _ => return None,
        }
    }
    None
}

#[derive(Default)]
pub struct Liveness {
    pub at_start: IdxVec<Block, Units>,
    /// The registers that the allocator hands out, and those that are live wherever the function is left.
    pub allocatable: Units,
    lasting: Units,
    /// By their indices, the instructions that are known to read less than their records say.
    pub exact_reads: FxHashMap<usize, Units>,
}

impl Liveness {
    /// `order` lists the blocks that can be reached.
    pub fn compute(&mut self, input: Input, listing: &Listing, order: &[Block]) {
        let target = input.target;
        let typed = || target.registers.classes.iter().filter(|class| !class.types.is_empty());
        let reserved = Units::of_all(target, target.frame.reserved(input.info.features));
        self.allocatable = Units::of_all(target, typed().flat_map(|class| class.order.iter().copied())) - reserved;
        let held = typed().flat_map(|class| class.members.iter().copied());
        self.lasting =
            (Units::of_all(target, held) - self.allocatable) | Units::of(target, target.frame.layout.stack_pointer);
        self.at_start.reset(listing.blocks.len(), Units::default());
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for &block in order.iter().rev() {
                let onward = self.at_end(listing, block);
                let items = listing.blocks[block].items.range();
                let live = items.rev().fold(onward, |live, index| self.before(input, listing, index, live, onward));
                has_grown |= std::mem::replace(&mut self.at_start[block], live) != live;
            }
        }
    }

    pub fn at_end(&self, listing: &Listing, block: Block) -> Units {
        listing.edges_of(block).iter().fold(Units::default(), |live, edge| live | self.at_start[edge.to])
    }

    /// What is live before the item at `index`, given what is after it and at the end of its block.
    pub fn before(&self, input: Input, listing: &Listing, index: usize, after: Units, onward: Units) -> Units {
        let target = input.target;
        let inst = match listing.items[index] {
            Item::Inst(inst) => inst,
            Item::Asm(_) | Item::Delayed(_) => return Units::ALL,
            _ => return after,
        };
        let is = |flags| target.instructions.is(inst.opcode, flags);
        let Effects { reads, writes } = Effects::of(target, listing, inst);
        let reads = self.exact_reads.get(&index).copied().unwrap_or(reads);
        if let Some(label) = inner_label(listing, inst) {
            let skipped = skipped_writes(target, listing, index, label).filter(|_| is(InstFlags::BRANCH));
            return skipped.map_or(Units::ALL, |skipped| after | skipped | reads);
        }
        let live = if listing.may_be_skipped(target, index) { after } else { after - writes } | reads;
        let selected = input.function.insts.get(inst.selected.0 as usize).filter(|_| inst.cause.stands_for_selected());

        match selected {
            Some(selected) if selected.is_exit || is(InstFlags::CALL) => {
                self.before_boundary(input, selected, live | onward) | reads
            }
            // The routine of a run of saves reads no other register that the allocator hands out.
            _ if is(InstFlags::CALL) && inst.cause == Cause::Epilogue && !target.frame.runs.is_empty() => {
                live | (Units::ALL - self.allocatable) | Units::of(target, target.frame.layout.scratch_register)
            }
            _ if is(InstFlags::CALL | InstFlags::RETURN) => Units::ALL,
            _ if leaves(target, inst) => live | onward,
            _ => live,
        }
    }

    fn before_boundary(&self, input: Input, boundary: &mir::Inst, mut live: Units) -> Units {
        let Input { target, function, info, .. } = input;
        let mut passed = self.lasting;
        for operand in function.operands_of(boundary) {
            match *operand {
                mir::Operand::Virtual(it) if it.role == Role::Use => passed |= Units::of(target, it.fixed),
                mir::Operand::Clobbers(call) => {
                    let lists = [info.boundaries[call].preserved, info.boundaries[call].preserved_parts];
                    let preserved = lists.iter().flat_map(|list| list.of(&info.registers)).copied();
                    live = live - (self.allocatable - Units::of_all(target, preserved));
                }
                _ => {}
            }
        }
        let layout = &target.frame.layout;
        if boundary.is_exit {
            passed |= Units::of_all(target, info.preserved.iter().copied().chain([layout.link_register]));
        }
        live | passed | Units::of(target, layout.frame_pointer)
    }
}
