//! Moves the prologue past the paths that leave the function without needing a frame.
//!
//! The frame then exists in the blocks that one block, the *gate*, dominates. An edge that leaves them runs an epilogue.

use std::ops::Range;

use base::{BitSet, Idx, IdxVec, Slice};
use target::{InstFlags, Reg};

use super::Frame;
use super::prologue;
use crate::function::Block;
use crate::function::Outcome;
use crate::function::frame::FramePointer;
use crate::lir::writer::Writer;
use crate::lir::{BlockData, Edge, Item, Listing, Operand, Selected};
use crate::mir::Input;

/// The share of calls that must do without the frame, for each epilogue that this adds.
const WORTH_AN_EPILOGUE: f32 = 0.15;

#[derive(Default)]
pub struct Wrap {
    /// The items of the prologue and of the epilogues, in order, as `rewrite` left them.
    pub scaffolding: Vec<Range<usize>>,
    /// For each block, its position in the listing's order, and that of its immediate dominator.
    positions: IdxVec<Block, u32>,
    dominators: Vec<u32>,
    outside: BitSet,
    pending: Vec<Block>,
}

/// Whether the frame pointer is there only because the function calls, so that a path without calls needs none.
fn is_anchor_optional(input: Input, frame: &Frame) -> bool {
    input.info.frame.frame_pointer == FramePointer::IfItCalls && !frame.is_dynamic && frame.realignment.is_none()
}

impl Wrap {
    pub fn shrink(&mut self, input: Input, frame: &Frame, writer: &mut Writer) -> Outcome {
        let listing = &*writer.listing;
        let has_prologue = self.scaffolding.first().is_some_and(|prologue| !prologue.is_empty());
        let has_returned_twice = input.function.info.boundaries.iter().any(|boundary| boundary.returns_twice);
        if !has_prologue
            || frame.frame_pointer != Reg::NONE && !is_anchor_optional(input, frame)
            || frame.saves_extra_state
            || frame.entry_opcode.some().is_some()
            || input.info.abi.moves_top
            || has_returned_twice
            || self.needs_frame(input, frame, listing, Block(0))
        {
            return Ok(());
        }
        let Some(gate) = self.find_gate(input, frame, listing) else { return Ok(()) };
        self.find_outside(listing, gate);
        let inside = listing.order.iter().copied().filter(|block| !self.outside.contains(block.index()));
        let mut joins: Vec<Block> = inside.flat_map(|block| listing.edges_of(block)).map(|edge| edge.to).collect();
        joins.retain(|&to| to == gate || self.outside.contains(to.index()));
        joins.sort_unstable();
        joins.dedup();
        // The dominators took no account of back edges, so what they promise is checked here.
        let is_exposed = self.outside.iter().any(|block| self.needs_frame(input, frame, listing, Block::new(block)));
        let is_sound = !joins.contains(&gate) && !is_exposed && !self.leads_back(listing, &joins, gate);
        if is_sound && 1.0 - listing.blocks[gate].frequency >= WORTH_AN_EPILOGUE * joins.len().max(1) as f32 {
            self.rebuild(frame, writer, gate, &joins)?;
        }
        Ok(())
    }

    fn needs_frame(&self, input: Input, frame: &Frame, listing: &Listing, block: Block) -> bool {
        let target = input.target;
        let is_framed = |reg: Reg| {
            let own = frame
                .saved
                .iter()
                .chain(&frame.static_saves)
                .map(|saved| saved.reg)
                .chain([target.frame.layout.stack_pointer]);
            reg != Reg::NONE && own.into_iter().any(|own| target.registers.overlap(reg, own))
        };
        let is_scaffolding = |index: &usize| {
            self.scaffolding
                .get(self.scaffolding.partition_point(|range| range.end <= *index))
                .is_some_and(|range| range.contains(index))
        };
        let needs = |index: usize| match listing.items[index] {
            Item::Inst(inst) => {
                let is = |flags| target.instructions.is(inst.opcode, flags);
                let implicit =
                    [target.instructions.implicit_defs(inst.opcode), target.instructions.implicit_uses(inst.opcode)];
                inst.operands
                    .of(&listing.operands)
                    .iter()
                    .any(|operand| matches!(*operand, Operand::Reg(reg) if is_framed(reg)))
                    // Where a label's address leads, no prologue or epilogue can be put in the way.
                    || is(InstFlags::INDIRECT_BRANCH) && input.function.blocks.get(block).is_some_and(|data| data.jump_table.some().is_none())
                    || !is(InstFlags::RETURN) && (is(InstFlags::CALL) || implicit.into_iter().flatten().any(|&reg| is_framed(reg)))
            }
            Item::Asm(_) => true,
            _ => false,
        };
        input.function.blocks.get(block).is_some_and(|data| data.is_landing_pad || data.is_address_taken)
            || listing.blocks[block].items.range().filter(|index| !is_scaffolding(index)).any(needs)
    }

    /// The last block outside loops that dominates all which need the frame, unless that is the entry.
    fn find_gate(&mut self, input: Input, frame: &Frame, listing: &Listing) -> Option<Block> {
        self.positions.reset(listing.blocks.len(), 0);
        (0..).zip(&listing.order).for_each(|(position, &block)| self.positions[block] = position);
        self.dominators.clear();
        self.dominators.resize(listing.order.len(), u32::MAX);
        let mut gate = u32::MAX;
        for (position, &block) in (0..).zip(&listing.order) {
            if self.meet(gate, position) != gate && self.needs_frame(input, frame, listing, block) {
                gate = Some(self.meet(gate, position)).filter(|&gate| gate != 0)?;
            }
            for to in listing.edges_of(block).iter().map(|edge| self.positions[edge.to]).filter(|&to| to > position) {
                self.dominators[to as usize] = self.meet(self.dominators[to as usize], position);
            }
        }
        let is_in_loop =
            |block: Block| block.index() < input.function.blocks.len() && input.flow.loops.depth(block.index()) > 0;
        while is_in_loop(*listing.order.get(gate as usize)?) {
            gate = self.dominators[gate as usize];
        }
        (gate != 0).then(|| listing.order[gate as usize])
    }

    /// The nearest common dominator of two positions, of which the first may be none yet.
    fn meet(&self, mut a: u32, mut b: u32) -> u32 {
        while a != b && a != u32::MAX {
            (a, b) = (a.min(b), self.dominators[a.max(b) as usize]);
        }
        b
    }

    fn find_outside(&mut self, listing: &Listing, gate: Block) {
        self.outside.clear();
        self.pending.push(Block(0));
        while let Some(block) = self.pending.pop() {
            if block != gate && self.outside.insert(block.index()) {
                self.pending.extend(listing.edges_of(block).iter().map(|edge| edge.to));
            }
        }
    }

    fn leads_back(&self, listing: &Listing, joins: &[Block], gate: Block) -> bool {
        let mut seen = BitSet::default();
        let mut pending = joins.to_vec();
        while let Some(block) = pending.pop() {
            if seen.insert(block.index()) {
                pending.extend(listing.edges_of(block).iter().map(|edge| edge.to));
            }
        }
        seen.contains(gate.index())
    }

    fn rebuild(&mut self, frame: &Frame, writer: &mut Writer, gate: Block, joins: &[Block]) -> Outcome {
        for block in self.outside.iter().map(Block::new) {
            let items = writer.listing.blocks[block].items.range();
            writer.listing.blocks[block].has_frame = false;
            for range in self.scaffolding.iter().filter(|range| items.contains(&range.start)) {
                writer.listing.items[range.clone()].fill(Item::Nothing);
            }
        }
        for &to in joins.iter().chain([&gate]) {
            let start = writer.listing.items.len();
            if to == gate {
                prologue::prologue(writer, frame)?
            } else {
                prologue::epilogue(writer, frame, Selected::NONE, 0)?
            }
            let listing = &mut *writer.listing;
            let entrance = listing.blocks.next_id();
            let mut frequency = 0.0;
            let sources = listing.order.iter().filter(|from| {
                from.index() < self.positions.len() && self.outside.contains(from.index()) == (to == gate)
            });
            for &from in sources {
                for edge in
                    listing.blocks[from].edges.of_mut(&mut listing.edges).iter_mut().filter(|edge| edge.to == to)
                {
                    edge.to = entrance;
                    frequency += edge.frequency;
                }
            }
            let items = Slice::since(start, &listing.items);
            let edges = Slice::append(&mut listing.edges, [Edge { to, frequency }]);
            listing.blocks.push(BlockData { items, edges, frequency, goes_on: true, has_frame: to != gate, entrance });
            let position = listing.order.iter().position(|&block| block == to).expect("a join can be reached");
            listing.order.insert(position, entrance);
        }
        Ok(())
    }
}
