//! `atomicrmw` on a vector of pointers becomes one for each lane, with a branch around it if there is a mask.
//! The lanes of a scalable vector take a loop.

use super::editor::{Editor, label};
use ops::{CondCode, Op};

use crate::{Block, Body, Cast, Inst, Metadata, Module, Opcode, Operand, Type, Value};

/// The masks of the body must have been worked out.
pub(crate) fn expand_atomics<'s>(module: &Module<'s>, body: &mut Body<'s>) {
    let mut editor = Editor::new(module, body);
    for first in editor.body.blocks.ids() {
        let (mut block, mut entry_allocas) = (first, Vec::new());
        for inst in std::mem::take(&mut editor.blocks[first]) {
            let opcode = editor.body.instructions[inst].opcode;
            let first_operand = editor.body.operands(inst).first().copied();
            if matches!(opcode, Opcode::AtomicUpdate(..)) && first_operand.is_some_and(|it| it.ty.is_vector()) {
                block = expand(&mut editor, block, inst);
            }
            // Only in the entry block has it a fixed place in the frame.
            let is_fixed = matches!(opcode, Opcode::Alloca { .. }) && first_operand.and_then(Operand::local).is_none();
            if is_fixed && first == Block(0) { &mut entry_allocas } else { &mut editor.blocks[block] }.push(inst);
        }
        editor.blocks[first].splice(..0, entry_allocas);
        if block != first {
            editor.body.blocks[block].profile =
                std::mem::replace(&mut editor.body.blocks[first].profile, Metadata::NONE);
            editor
                .body
                .cfg
                .successors(first)
                .to_vec()
                .into_iter()
                .for_each(|target| editor.redirect(target, first, block));
        }
    }
    editor.finish();
}

/// Turns `inst` into the vector of the old values, and returns the block in which that belongs.
fn expand(editor: &mut Editor<'_, '_>, mut block: Block, inst: Inst) -> Block {
    let (ty, mask) = (editor.body.instructions[inst].ty, editor.body.mask(inst));
    let operands = [0, 1].map(|index| editor.body.operands(inst)[index]);
    let operands = operands.map(|it| if mask.is_some() { editor.unmasked(block, inst, it) } else { it });
    let mut old = Operand::new(ty, Value::Undef);
    let lane = |editor: &mut Editor<'_, '_>, block, index, old: Operand| {
        let Some(mask) = mask else { return (block, update_lane(editor, block, inst, operands, index, old)) };
        let is_on = match mask.ty.is_vector() {
            true => editor.push(block, inst, Opcode::ExtractElement, Type::I1, &[mask, index]),
            false => mask,
        };
        let [active, next] = [(); 2].map(|()| editor.new_block());
        editor.push(block, inst, Opcode::Branch, Type::VOID, &[is_on, label(active), label(next)]);
        let with_lane = update_lane(editor, active, inst, operands, index, old);
        editor.push(active, inst, Opcode::Jump, Type::VOID, &[label(next)]);
        (next, editor.push(next, inst, Opcode::Phi, ty, &[old, label(block), with_lane, label(active)]))
    };
    if ty.is_scalable() {
        (block, old) = in_loop(editor, block, inst, old, lane);
    } else {
        for number in 0..ty.lanes() {
            let index = editor.int(Type::I32, number.into());
            (block, old) = lane(editor, block, index, old);
        }
    }
    let mask = mask.unwrap_or_else(|| editor.int(Type::I1, -1));
    editor.turn_into(inst, Opcode::ApplyMask, &[old, mask]);
    block
}

/// Runs `lane` on each index of the scalable vector `start`, and on what the last round gave.
fn in_loop(
    editor: &mut Editor<'_, '_>,
    before: Block,
    like: Inst,
    start: Operand,
    lane: impl Fn(&mut Editor<'_, '_>, Block, Operand, Operand) -> (Block, Operand),
) -> (Block, Operand) {
    let [zero, one] = [0, 1].map(|number| editor.int(Type::I32, number));
    // The count of lanes is the size of as many bytes.
    let step = [
        editor.int(Type::PTR, 0),
        editor.int(Type::I64, 0),
        one,
        Operand::new(start.ty.with_element(Type::I8), Value::Undef),
    ];
    let end = editor.push(before, like, Opcode::Address, Type::PTR, &step);
    let count = editor.push(before, like, Opcode::Cast(Cast::PointerToInt), Type::I32, &[end]);
    let head = editor.new_block();
    editor.push(before, like, Opcode::Jump, Type::VOID, &[label(head)]);
    let [index, so_far] = [Type::I32, start.ty].map(|ty| editor.push(head, like, Opcode::Phi, ty, &[]));
    let (latch, result) = lane(editor, head, index, so_far);
    let next = editor.push(latch, like, Opcode::Arithmetic(Op::Add), Type::I32, &[index, one]);
    let goes_on = editor.push(latch, like, Opcode::Compare(CondCode::Ult), Type::I1, &[next, count]);
    let after = editor.new_block();
    editor.push(latch, like, Opcode::Branch, Type::VOID, &[goes_on, label(head), label(after)]);
    for (phi, first, later) in [(index, zero, next), (so_far, start, result)] {
        let phi = phi.local().expect("a PHI is an instruction");
        editor.turn_into(phi, Opcode::Phi, &[first, label(before), later, label(latch)]);
    }
    (after, result)
}

/// Gives `old` with the old value of one more lane.
fn update_lane(
    editor: &mut Editor<'_, '_>,
    block: Block,
    inst: Inst,
    operands: [Operand; 2],
    index: Operand,
    old: Operand,
) -> Operand {
    let scalars = operands.map(|it| editor.push(block, inst, Opcode::ExtractElement, it.ty.element(), &[it, index]));
    let value = editor.push(block, inst, editor.body.instructions[inst].opcode, old.ty.element(), &scalars);
    editor.push(block, inst, Opcode::InsertElement, old.ty, &[old, value, index])
}
