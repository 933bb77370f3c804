//! Checks the invariants that [`super`] opens with.

use base::{BitSet, Idx};
use target::InstFlags;

use super::writer::fit;
use super::{Inst, Item, Link, Listing, Operand};
use crate::function::Block;
use crate::mir::Input;

/// Fails with what is wrong and where. `order` has the blocks that will be written.
pub fn verify(input: Input, listing: &Listing, order: &[Block]) -> Result<(), String> {
    if order.first() != Some(&Block(0)) {
        return Err("the entry is not the first block".into());
    }
    let mut seen = BitSet::default();
    let mut labels = BitSet::default();
    for &block in order {
        let checked = if seen.contains(block.index()) {
            Err("it is listed twice".into())
        } else {
            verify_block(input, listing, block, &mut labels)
        };
        checked.map_err(|fault| format!("in bb.{}, {fault}", block.0))?;
        seen.insert(block.index());
    }
    Ok(())
}

fn verify_block(input: Input, listing: &Listing, block: Block, labels: &mut BitSet) -> Result<(), String> {
    if listing.edges_of(block).iter().any(|edge| edge.to.index() >= listing.blocks.len()) {
        return Err("an edge leads to no block".into());
    }
    let mut is_in_call = false;
    for item in listing.items_of(block) {
        match *item {
            Item::Inst(inst) | Item::Delayed(inst) => verify_inst(input, listing, block, inst)?,
            Item::Label(label) if label >= listing.label_count || labels.contains(label as usize) => {
                return Err(format!("label {label} is defined twice, or was never made"));
            }
            Item::Label(label) => drop(labels.insert(label as usize)),
            Item::CallStart(_) | Item::CallEnd if is_in_call == matches!(item, Item::CallEnd) => {
                is_in_call = !is_in_call
            }
            Item::CallStart(_) | Item::CallEnd => {
                return Err("the bounds of a call that may throw do not pair up".into());
            }
            _ => {}
        }
    }
    if is_in_call { Err("a call that may throw has no end".into()) } else { Ok(()) }
}

fn verify_inst(input: Input, listing: &Listing, block: Block, inst: Inst) -> Result<(), String> {
    let Input { target, info, .. } = input;
    let name = target.opcode_name(inst.opcode);
    let operands = inst.operands.of(&listing.operands);
    if target.instructions.is(inst.opcode, InstFlags::PSEUDO) && !target.frame.sets_mode(inst.opcode) {
        return Err(format!("`{name}` has not been expanded"));
    }
    if !target.features.meets(info.features, target.instructions[inst.opcode].requires) {
        return Err(format!("`{name}` needs a feature that the function lacks"));
    }
    if operands.len() != target.instructions.slots(inst.opcode).len() {
        return Err(format!("`{name}` has {} operands", operands.len()));
    }
    let exists = |link| match link {
        Link::Address(address) => address.index() < info.addresses.len(),
        Link::Edge(edge) => listing.blocks[block].edges.range().contains(&(edge as usize)),
        Link::Label(label) => label < listing.label_count,
        Link::Named(_) => true,
    };
    let is_right = |position: usize| match operands[position] {
        Operand::Symbolic { link, .. } | Operand::Distance { link, .. } if !exists(link) => false,
        operand => fit(target, inst.opcode, position, operand) == Some(operand),
    };
    match (0..operands.len()).find(|&position| !is_right(position)) {
        Some(position) => Err(format!("operand {} of `{name}` cannot be {:?}", position + 1, operands[position])),
        None => Ok(()),
    }
}
