//! Writes the listing: the machine function with real registers and frame offsets, the allocator's moves, and the
//! prologue and epilogues.

mod operands;

use base::{Idx, Slice};
use regalloc::{Location, Move, Reg as Place};
use target::frame::Purpose;
use target::{InstFlags, Reg, RegClass};

use crate::allocate::Allocated;
use crate::allocate::places::Places;
use crate::frame::Frame;
use crate::frame::shrink_wrap::Wrap;
use crate::frame::{prologue, saves};
use crate::function::Outcome;
use crate::function::{Block, Origin};
use crate::lir::writer::{Operands, Writer};
use crate::lir::{BlockData, Cause, Edge, Item, Listing, Operand, Point, Selected};
use crate::mir::Input;
use crate::mir::{self, Inst, InstKind, VReg};

/// About what a prologue and an epilogue take.
const FRAME_ITEMS: usize = 48;

struct Rewriter<'a, 'w> {
    input: Input<'a>,
    places: &'a Places,
    allocated: &'a Allocated,
    frame: &'a Frame,
    writer: Writer<'a>,
    wrap: &'w mut Wrap,
    block: Block,
    has_landing_pads: bool,
    is_scratch_reserved: bool,
}

/// Returns the writer of the listing, which knows whether the code uses the scratch register.
pub fn run<'a>(
    input: Input<'a>,
    places: &'a Places,
    allocated: &'a Allocated,
    frame: &'a Frame,
    listing: &'a mut Listing,
    wrap: &mut Wrap,
) -> Outcome<Writer<'a>> {
    let function = input.function;
    listing.blocks.clear();
    listing.blocks.extend(function.blocks.ids().map(|entrance| BlockData { entrance, ..BlockData::default() }));
    listing.edges.clear();
    listing.edges.extend(function.edges.iter().map(|edge| Edge { to: edge.to, frequency: 0.0 }));
    listing.order.clear();
    listing.items.clear();
    listing.operands.clear();
    let moves = allocated.allocation.moves.len() + FRAME_ITEMS;
    listing.items.reserve(function.insts.len() + function.blocks.len() / 2 + moves);
    listing.operands.reserve(function.operands.len() + 5 * moves);
    listing.label_count = 0;
    listing.merges.clear();
    listing.passings.clear();
    wrap.scaffolding.clear();
    let mut writer = Writer::new(input.target, input.info.features, listing);
    writer.set_spare(frame.scratch);
    let has_landing_pads = function.blocks.iter().any(|block| block.is_landing_pad);
    let is_scratch_reserved = !allocated.function.usable.meets(places.touched(writer.scratch));
    let mut rewriter = Rewriter {
        input,
        places,
        allocated,
        frame,
        writer,
        wrap,
        block: Block::NONE,
        has_landing_pads,
        is_scratch_reserved,
    };
    for (&block, lowered) in input.flow.loops.order().iter().zip(&allocated.function.blocks) {
        rewriter.block = Block(block);
        rewriter.write_block(lowered)?;
        rewriter.write_edges(lowered)?;
    }
    rewriter.writer.point = Point::NONE;
    Ok(rewriter.writer)
}

impl Rewriter<'_, '_> {
    #[inline]
    fn reach_point(&mut self, point: impl FnOnce(&Allocated) -> Point) {
        if self.input.info.has_lines {
            self.writer.point = point(self.allocated);
        }
    }

    /// Whether the moves of a block's edge go at its end.
    fn holds_edge_moves(&self, lowered: &regalloc::Block) -> bool {
        lowered.edges.len == 1 && self.allocated.bundles[lowered.terminator() as usize].is_empty()
    }

    /// The edge whose moves go at the start of a block, if any.
    fn sole_entry(&self, lowered: &regalloc::Block) -> Option<usize> {
        let function = &self.allocated.function;
        let &[edge] = function.incoming(lowered) else { return None };
        (!self.holds_edge_moves(&function.blocks[function.edges[edge as usize].from as usize])).then_some(edge as usize)
    }

    fn write_block(&mut self, lowered: &regalloc::Block) -> Outcome {
        let Input { target, function, .. } = self.input;
        let allocation = &self.allocated.allocation;
        let start = self.writer.listing.items.len();
        let is_entry = self.block.index() == 0;
        self.writer.displacement = None;
        self.writer.origin = Origin::NONE;
        if is_entry {
            self.reach_point(|_| Point::before(0));
            prologue::prologue(&mut self.writer, self.frame)?;
            self.wrap.scaffolding.push(start..self.writer.listing.items.len());
            self.writer.push(Item::PrologueEnd);
        } else if let Some(edge) = self.sole_entry(lowered) {
            self.write_moves(allocation.moves_on_edge(edge), Selected::NONE)?;
        }
        for index in lowered.insts.range() {
            self.write_bundle(index)?;
        }
        if self.holds_edge_moves(lowered) {
            self.write_moves(allocation.moves_on_edge(lowered.edges.start as usize), Selected::NONE)?;
        }
        let final_flags = InstFlags::BARRIER | InstFlags::INDIRECT_BRANCH | InstFlags::RETURN;
        let is_final = |inst: &Inst| inst.kind == InstKind::Target && target.instructions.is(inst.opcode, final_flags);
        let listing = &mut *self.writer.listing;
        listing.order.push(self.block);
        listing.blocks[self.block] = BlockData {
            items: Slice::since(start, &listing.items),
            edges: function.blocks[self.block].edges,
            frequency: lowered.frequency,
            goes_on: !function.insts_of(self.block).last().is_some_and(is_final)
                || listing.may_be_skipped(target, listing.items.len() - 1),
            has_frame: !is_entry,
            ..listing.blocks[self.block]
        };
        Ok(())
    }

    /// Gives a block of their own to the moves that fit at neither end of their edge.
    fn write_edges(&mut self, lowered: &regalloc::Block) -> Outcome {
        let data = &self.input.function.blocks[self.block];
        let is_indirect = !self.writer.listing.blocks[self.block].goes_on && data.jump_table.some().is_none();
        for (index, number) in data.edges.range().zip(lowered.edges.range()) {
            let regalloc::Edge { frequency, to: position, .. } = self.allocated.function.edges[number];
            self.writer.listing.edges[index].frequency = frequency;
            let moves = self.allocated.allocation.moves_on_edge(number);
            if moves.is_empty()
                || self.holds_edge_moves(lowered)
                || self.sole_entry(&self.allocated.function.blocks[position as usize]).is_some()
            {
                continue;
            }
            self.writer.displacement = None;
            let start = self.writer.listing.items.len();
            self.write_moves(moves, Selected::NONE)?;
            let listing = &mut *self.writer.listing;
            let items = Slice::since(start, &listing.items);
            let to = listing.edges[index].to;
            let edges = Slice::append(&mut listing.edges, [Edge { to, frequency }]);
            let entrance = listing.blocks.next_id();
            listing.blocks.push(BlockData { items, edges, frequency, goes_on: true, has_frame: true, entrance });
            listing.order.push(entrance);
            listing.edges[index].to = entrance;
            if is_indirect {
                listing.blocks[to].entrance = entrance;
            }
        }
        Ok(())
    }

    fn write_bundle(&mut self, index: usize) -> Outcome {
        let bundle = &self.allocated.bundles[index];
        let insts = &self.input.function.insts[bundle.start as usize..bundle.end as usize];
        if let Some(first) = insts.first() {
            self.writer.origin = first.origin;
        }
        let first = if insts.is_empty() { Selected::NONE } else { Selected(bundle.start) };
        let moves = self.allocated.allocation.moves_before(index);
        if let ([inst], [earlier @ .., last]) = (insts, moves) {
            self.write_moves(earlier, first)?;
            (self.writer.cause, self.writer.selected) = (Cause::Selected, first);
            self.reach_point(|allocated| allocated.point_of(last));
            if self.write_three_address(inst, last)? {
                return Ok(());
            }
            self.write_moves(std::slice::from_ref(last), first)?;
        } else {
            self.write_moves(moves, first)?;
        }
        self.reach_point(|_| Point::before(index));
        (self.writer.cause, self.writer.selected) = (Cause::Cleanup, first);
        if bundle.clone().any(|index| self.allocated.cleanups.contains(index as usize)) {
            self.writer.attempt(Purpose::Cleanup, &[])?;
        }
        if let Some(exit) = insts.iter().find(|inst| inst.is_exit) {
            let rise = match self.input.function.operands_of(exit).last() {
                Some(&mir::Operand::Rise(bytes)) => bytes,
                _ => 0,
            };
            let start = self.writer.listing.items.len();
            prologue::epilogue(&mut self.writer, self.frame, first, rise.into())?;
            self.wrap.scaffolding.push(start..self.writer.listing.items.len());
        }
        insts.iter().zip(bundle.start..).try_for_each(|(inst, position)| self.write_inst(inst, Selected(position)))
    }

    /// Writes `inst` and the copy to its tied input as one, if the description can.
    fn write_three_address(&mut self, inst: &Inst, copy: &Move) -> Outcome<bool> {
        let Input { target, function, .. } = self.input;
        let (Location::Reg(from), Location::Reg(to)) = (copy.from, copy.to) else { return Ok(false) };
        if inst.kind != InstKind::Target || target.frame.sequences(Purpose::ThreeAddress(inst.opcode)).is_empty() {
            return Ok(false);
        }
        let mut operands = Operands::new();
        for (position, slot) in target.instructions.slots(inst.opcode).iter().enumerate() {
            let index = inst.operands.start as usize + position;
            let mir::Operand::Virtual(mention) = function.operands[index] else {
                operands.extend(self.plain_operand(&function.operands[index]));
                continue;
            };
            if mention.half != mir::Half::Whole {
                return Ok(false);
            }
            let Location::Reg(place) = self.allocated.location(index) else { return Ok(false) };
            if slot.is_def && place != to {
                return Ok(false);
            }
            operands.push(Operand::Reg(
                self.places.name(if place == to && !slot.is_def { from } else { place }, slot.class),
            ));
        }
        let is_whole = operands.len() == target.instructions.slots(inst.opcode).len()
            && !operands.contains(&Operand::Reg(Reg::NONE));
        Ok(is_whole && self.writer.attempt(Purpose::ThreeAddress(inst.opcode), &operands)?)
    }

    /// `served` is the instruction that they come before, if they are not on an edge.
    fn write_moves(&mut self, moves: &[Move], served: Selected) -> Outcome {
        for step in moves {
            self.reach_point(|allocated| allocated.point_of(step));
            self.writer.selected = served;
            self.writer.cause = match (step.from, step.to) {
                (Location::Reg(_), Location::Reg(_)) => Cause::Copy,
                (Location::Reg(_), _) => Cause::Spill,
                (Location::Slot(_), _) => Cause::Reload,
                (Location::Nowhere, _) => Cause::Selected,
            };
            let size = |class| self.places.machine.class(class).size;
            let name = |place, class| self.name(place, self.places.storage(class));
            match (step.from, step.to) {
                (Location::Reg(from), Location::Reg(to)) => {
                    self.writer.copy(
                        name(to, step.class),
                        name(from, step.class),
                        size(step.class).min(size(step.stored_as)),
                    )?;
                }
                (Location::Reg(from), Location::Slot(slot)) => {
                    self.access_slot(Purpose::Spill, name(from, step.stored_as), size(step.stored_as), slot)?;
                }
                (Location::Slot(slot), Location::Reg(to)) => {
                    self.access_slot(Purpose::Reload, name(to, step.class), size(step.class), slot)?;
                }
                (_, Location::Reg(to)) => {
                    let position = self.allocated.constants[VReg(step.value.0)];
                    let insts = &self.input.function.insts[position as usize..];
                    let glued = insts[1..].iter().take_while(|inst| inst.is_glued).count();
                    for (inst, position) in insts[..=glued].iter().zip(position..) {
                        self.writer.selected = Selected(position);
                        self.write_constant(inst, to)?;
                    }
                }
                _ => unreachable!("one end of a move is a register"),
            }
        }
        Ok(())
    }

    fn access_slot(&mut self, purpose: Purpose, reg: Reg, size: u32, slot: regalloc::Slot) -> Outcome {
        match self.frame.scalable_slot(slot) {
            Some(address) => self.writer.access_scalable(purpose, reg, size, address),
            None if let Some(offset) = self.frame.static_slot(slot) => {
                saves::static_access(&mut self.writer, purpose, reg, size, (self.frame.static_address, offset))
            }
            None => self.writer.access(purpose, reg, size, self.frame.slot(self.input.target, slot)),
        }
    }

    /// The register of `class` for `place`, or any that names it.
    #[inline]
    fn name(&self, place: Place, class: RegClass) -> Reg {
        self.places.name(place, class).some().unwrap_or_else(|| self.places.register(place))
    }

    fn write_constant(&mut self, inst: &Inst, to: Place) -> Outcome {
        match inst.kind {
            InstKind::Target => self.write_target(inst, |_| Location::Reg(to)),
            InstKind::Copy => self.write_copy(inst, |_| Location::Reg(to)),
            InstKind::Undef => Ok(()),
            kind => unreachable!("a {kind:?} computes no constant"),
        }
    }

    fn write_inst(&mut self, inst: &Inst, selected: Selected) -> Outcome {
        let function = self.input.function;
        let allocated = self.allocated;
        (self.writer.origin, self.writer.cause, self.writer.selected) = (inst.origin, Cause::Selected, selected);
        let location = |index| allocated.location(index);
        if let [mir::Operand::Virtual(mention), ..] = function.operands_of(inst)
            && mention.role != mir::Role::Use
            && location(inst.operands.start as usize) == Location::Nowhere
        {
            return Ok(());
        }
        match inst.kind {
            InstKind::Target | InstKind::Asm if self.has_landing_pads && self.may_unwind(inst) => {
                let is_last = std::ptr::eq(inst, &function.insts[self.last_call()]);
                let leads_to_pad = |&edge: &usize| is_last && function.blocks[function.edges[edge].to].is_landing_pad;
                let pad = function.blocks[self.block].edges.range().find(leads_to_pad);
                self.writer.push(Item::CallStart(pad.map(|edge| edge as u32)));
                if inst.kind == InstKind::Asm {
                    self.write_asm(inst)
                } else {
                    self.write_target(inst, location)?
                }
                self.writer.push(Item::CallEnd);
                Ok(())
            }
            InstKind::Target => self.write_target(inst, location),
            InstKind::Copy => self.write_copy(inst, location),
            InstKind::Asm => {
                self.write_asm(inst);
                Ok(())
            }
            InstKind::Undef | InstKind::LiveIn | InstKind::LifetimeStart | InstKind::LifetimeEnd => Ok(()),
            InstKind::Pair => unreachable!("pairs are put together before allocation"),
        }
    }

    fn may_unwind(&self, inst: &Inst) -> bool {
        let function = self.input.function;
        let throws = |operand: &mir::Operand| matches!(*operand, mir::Operand::Clobbers(boundary) if function.info.boundaries[boundary].may_unwind);
        function.operands_of(inst).iter().any(throws) || function.is_unwinding_assembly(inst)
    }

    /// The index of the current block's last call.
    fn last_call(&self) -> usize {
        let function = self.input.function;
        let is_call = |&index: &usize| {
            function
                .operands_of(&function.insts[index])
                .iter()
                .any(|operand| matches!(operand, mir::Operand::Clobbers(_)))
                || function.is_unwinding_assembly(&function.insts[index])
        };
        function.blocks[self.block].insts.range().rfind(is_call).expect("a block that may unwind has a call")
    }
}
