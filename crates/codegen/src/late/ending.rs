//! Keeps the address of a function, or of a block, from being that of whatever follows it.

use base::{Idx, Slice};
use target::frame::Purpose;

use super::layout::Layout;
use crate::function::Block;
use crate::function::Outcome;
use crate::lir::writer::Writer;
use crate::lir::{Cause, Edge, Item, Listing};
use crate::mir::Input;

/// Ends the function with a trap if no code comes after its start, or after a block whose address is taken.
pub fn fill(input: Input, layout: &Layout, listing: &mut Listing) -> Outcome {
    let function = input.function;
    let Some(&last) = layout.order.last().filter(|&&last| listing.edges_of(last).is_empty()) else { return Ok(()) };
    // Assembly may be empty, but that of a naked function is all that it is to have.
    let is_code =
        |item: &Item| matches!(item, Item::Inst(_)) || matches!(item, Item::Asm(_)) && function.info.frame.is_naked;
    let is_named = |block: Block| {
        let mut taken = input.info.block_symbols.iter().map(|&(named, _)| listing.blocks[named].entrance);
        block.index() == 0 || taken.any(|entrance| layout.blocks[entrance].forward == block)
    };
    let mut trailing = layout.order.iter().rev().take_while(|&&block| !listing.items_of(block).iter().any(is_code));
    if !trailing.any(|&block| is_named(block)) {
        return Ok(());
    }
    let start = listing.items.len();
    let items = listing.blocks[last].items.range();
    listing.items.extend_from_within(items);
    let mut writer = Writer::new(input.target, input.info.features, listing);
    writer.cause = Cause::DeadEnd;
    let has_trap = writer.attempt(Purpose::DeadEnd, &[])?;
    listing.blocks[last].items = Slice::since(start, &listing.items);
    if !has_trap {
        listing.blocks[last].edges = Slice::append(&mut listing.edges, [Edge { to: last, frequency: 0.0 }]);
        listing.blocks[last].goes_on = true;
    }
    Ok(())
}
