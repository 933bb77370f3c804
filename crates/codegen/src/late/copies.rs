//! Drops a copy back into the register that a value has just come from, and that still holds it.
//!
//! The allocator gives a value one register at a time. So an argument that must outlive a call moves away at once, and
//! comes back if it is that call's argument too.

use smallvec::SmallVec;
use target::{InstFlags, Opcode, Reg, Target};

use crate::lir::{Cause, Inst, Item, Listing, Operand};

const MOST_REMEMBERED: usize = 8;

#[derive(Clone, Copy, PartialEq)]
struct Move {
    opcode: Opcode,
    to: Reg,
    from: Reg,
}

pub fn run(target: &Target, listing: &mut Listing) {
    let mut moves = SmallVec::<[Move; MOST_REMEMBERED]>::new();
    for position in 0..listing.order.len() {
        moves.clear();
        for index in listing.blocks[listing.order[position]].items.range() {
            let inst = match listing.items[index] {
                Item::Inst(inst) if inst.cause != Cause::Copy && moves.is_empty() => continue,
                Item::Inst(inst) if !target.instructions.is(inst.opcode, InstFlags::CALL | InstFlags::SIDE_EFFECTS) => {
                    inst
                }
                Item::Unwind(_) | Item::PrologueEnd | Item::Nothing => continue,
                _ => {
                    moves.clear();
                    continue;
                }
            };
            let own = as_move(target, listing, inst);
            if own.is_some_and(|Move { opcode, to, from }| moves.contains(&Move { opcode, to: from, from: to })) {
                listing.items[index] = Item::Nothing;
                continue;
            }
            // What a sequence writes need not be listed as an output, so any register that it names may change.
            let operands = inst.operands.of(&listing.operands);
            let count = if inst.cause == Cause::Selected || own.is_some() {
                target.instructions[inst.opcode].def_count.into()
            } else {
                operands.len()
            };
            let written = operands[..count].iter().filter_map(register);
            for reg in written.chain(target.instructions.implicit_defs(inst.opcode).iter().copied()) {
                moves.retain(|it| !target.registers.overlap(reg, it.to) && !target.registers.overlap(reg, it.from));
            }
            moves.extend(own.filter(|_| moves.len() < MOST_REMEMBERED));
        }
    }
}

fn register(operand: &Operand) -> Option<Reg> {
    if let Operand::Reg(reg) = operand { reg.some() } else { None }
}

/// A copy that is one instruction, and does nothing else.
fn as_move(target: &Target, listing: &Listing, inst: Inst) -> Option<Move> {
    let info = &target.instructions[inst.opcode];
    let is_plain = inst.cause == Cause::Copy
        && info.def_count == 1
        && info.implicit_defs.is_empty()
        && info.implicit_uses.is_empty()
        && !info.flags.has(InstFlags::MAY_LOAD | InstFlags::MAY_STORE);
    let ([to, from] | [to, from, Operand::Imm(0)]) = inst.operands.of(&listing.operands) else { return None };
    let (to, from) = (register(to)?, register(from)?);
    (is_plain && !target.registers.overlap(to, from)).then_some(Move { opcode: inst.opcode, to, from })
}
