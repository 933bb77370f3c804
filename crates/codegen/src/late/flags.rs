//! Drops comparisons whose outcome the flags already hold.
//!
//! Selection gives every reader of the flags a comparison of its own, so until here flags never outlive a bundle, and
//! what this pass does not drop is right as it stands.

use base::{Idx, IdxVec};
use target::{InstFlags, Reg, Target};

use crate::function::Block;
use crate::lir::{Inst, Item, Listing, Operand};

/// The index of the item that last wrote the flags, as long as its registers are unchanged.
type Writer = Option<u32>;

#[derive(Default)]
pub struct Flags {
    /// How many edges enter each block, and what the last of them to be seen carries.
    entries: IdxVec<Block, (u32, Writer)>,
}

impl Flags {
    pub fn run(&mut self, target: &Target, listing: &mut Listing) {
        self.entries.reset(listing.blocks.len(), (0, None));
        for edge in listing.order.iter().flat_map(|&block| listing.edges_of(block)) {
            self.entries[edge.to].0 += 1;
        }
        let outlive_jumps = !target.long_jumps_change_flags();
        for position in 0..listing.order.len() {
            let block = listing.order[position];
            let (count, writer) = self.entries[block];
            let writer = writer.filter(|_| outlive_jumps);
            let writer = sweep(target, listing, block, writer.filter(|_| count == 1 && block.index() != 0));
            listing.edges_of(block).iter().for_each(|edge| self.entries[edge.to].1 = writer);
        }
    }
}

fn sweep(target: &Target, listing: &mut Listing, block: Block, mut writer: Writer) -> Writer {
    let instructions = &target.instructions;
    let range = listing.blocks[block].items.range();
    // What holds at the end holds on every edge only if nothing has changed since the first branch.
    let mut at_first_branch = None;
    // The item that has saved the carry, for as long as neither the flags nor its register are touched.
    let mut saver: Option<usize> = None;
    // Few writers are ever asked for, so what happens to their registers from here on is looked at only then.
    let mut unchecked = range.start;
    for index in range.clone() {
        let inst = match listing.items[index] {
            Item::Inst(inst) if !instructions.is(inst.opcode, InstFlags::CALL) => inst,
            Item::Unwind(_) | Item::PrologueEnd | Item::Nothing => continue,
            _ => {
                (writer, saver) = (None, None);
                continue;
            }
        };
        if let Some(at) = saver.take() {
            let saved = listing.items[at].inst().and_then(|saver| registers(listing, saver).next());
            let touches = saved.is_none_or(|saved| mentions(target, listing, inst, saved));
            if touches && instructions.is(inst.opcode, InstFlags::RESTORES_CARRY) {
                (listing.items[at], listing.items[index]) = (Item::Nothing, Item::Nothing);
                continue;
            }
            let is_harmless =
                instructions.implicit_defs(inst.opcode).is_empty() && !instructions.is(inst.opcode, InstFlags::BRANCH);
            saver = (is_harmless && !touches).then_some(at);
        }
        if instructions.is(inst.opcode, InstFlags::SAVES_CARRY) {
            saver = Some(index);
        }
        if instructions.is(inst.opcode, InstFlags::BRANCH) {
            at_first_branch.get_or_insert(writer);
        }
        if instructions.implicit_defs(inst.opcode).is_empty() {
            continue;
        }
        let is_known = |earlier: Inst| {
            (earlier.opcode == inst.opcode && repeats(target, listing, earlier, inst)
                || implies(target, listing, earlier, inst, &listing.items[index + 1..range.end]))
                && survives(target, listing, earlier, unchecked..index)
        };
        if writer.and_then(|writer| listing.items[writer as usize].inst()).is_some_and(is_known) {
            listing.items[index] = Item::Nothing;
        } else {
            writer = Some(index as u32);
        }
        unchecked = index + 1;
    }
    let lasts = |&writer: &u32| {
        at_first_branch.is_none_or(|first| first == Some(writer))
            && listing.items[writer as usize]
                .inst()
                .is_some_and(|it| survives(target, listing, it, unchecked..range.end))
    };
    writer.filter(lasts)
}

/// Whether none of the `items` writes a register that `earlier` names.
fn survives(target: &Target, listing: &Listing, earlier: Inst, items: std::ops::Range<usize>) -> bool {
    !listing.items[items].iter().filter_map(Item::inst).any(|inst| overwrites(target, listing, inst, earlier))
}

fn registers(listing: &Listing, inst: Inst) -> impl Iterator<Item = Reg> + Clone {
    inst.operands.of(&listing.operands).iter().filter_map(|operand| match operand {
        Operand::Reg(reg) => reg.some(),
        _ => None,
    })
}

fn mentions(target: &Target, listing: &Listing, inst: Inst, reg: Reg) -> bool {
    let unnamed = target.instructions.implicit_uses(inst.opcode).iter().copied();
    registers(listing, inst).chain(unnamed).any(|other| target.registers.overlap(reg, other))
}

fn overwrites(target: &Target, listing: &Listing, inst: Inst, earlier: Inst) -> bool {
    let mut written = registers(listing, inst).take(target.instructions[inst.opcode].def_count.into());
    written.any(|reg| registers(listing, earlier).any(|other| target.registers.overlap(reg, other)))
}

/// Whether `inst` does nothing but set the flags, exactly as `earlier` did.
fn repeats(target: &Target, listing: &Listing, earlier: Inst, inst: Inst) -> bool {
    let info = &target.instructions[inst.opcode];
    let impure = InstFlags::MAY_LOAD
        | InstFlags::MAY_STORE
        | InstFlags::SIDE_EFFECTS
        | InstFlags::BRANCH
        | InstFlags::TERMINATOR;
    let written = target.instructions.implicit_defs(inst.opcode);
    listing.is_same(earlier, inst)
        && info.def_count == 0
        && info.implicit_uses.is_empty()
        && !info.flags.has(impure)
        && registers(listing, inst).all(|reg| written.iter().all(|&other| !target.registers.overlap(reg, other)))
}

/// Whether `test` compares the result of `earlier` with zero, and `earlier` has set all the flags that `rest` reads.
fn implies(target: &Target, listing: &Listing, earlier: Inst, test: Inst, rest: &[Item]) -> bool {
    let result = registers(listing, earlier).next();
    let is_result = |operand: &Operand| *operand == Operand::Imm(0) || result.map(Operand::Reg) == Some(*operand);
    if !test.operands.of(&listing.operands).iter().all(is_result) {
        return false;
    }
    let Some(rule) = target.frame.implied_test(test.opcode, earlier.opcode) else { return false };
    let instructions = &target.instructions;
    let touches = |regs: &[Reg]| regs.iter().any(|reg| instructions.implicit_defs(test.opcode).contains(reg));
    for inst in rest.iter().filter_map(Item::inst) {
        let mut operands = instructions.slots(inst.opcode).iter().zip(inst.operands.of(&listing.operands));
        let is_allowed = |(slot, operand): (&target::Slot, &Operand)| {
            slot.kind == rule.condition && matches!(operand, Operand::Imm(value) if rule.allowed >> value & 1 != 0)
        };
        if touches(instructions.implicit_uses(inst.opcode)) && !operands.any(is_allowed) {
            return false;
        }
        if touches(instructions.implicit_defs(inst.opcode)) {
            break;
        }
    }
    true
}
