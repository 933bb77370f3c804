//! Writes the listing: the machine function with real registers and frame offsets, the allocator's moves, and the
//! prologue and epilogues.

use base::{Idx, Slice};
use regalloc::{Location, Move, Reg as Place};
use target::frame::Purpose;
use target::{InstFlags, Opcode, PatternId, Reg, RegClass};

use super::allocate::Allocated;
use super::frame::Frame;
use super::listing::{self, BlockData, Edge, Item, Link, Listing, Operand};
use super::places::Places;
use super::wrap::Wrap;
use super::writer::{Operands, Writer, fit};
use super::{Input, Outcome, prologue};
use crate::mir::{self, Inst, InstKind, VReg};
use crate::tables::{Block, Origin};

struct Rewriter<'a> {
    input: Input<'a>,
    places: &'a Places,
    allocated: &'a Allocated,
    frame: &'a Frame,
    writer: Writer<'a>,
    wrap: &'a mut Wrap,
    block: Block,
    has_landing_pads: bool,
    is_scratch_reserved: bool,
}

/// Returns whether the code uses the scratch register.
pub fn run(
    input: Input,
    places: &Places,
    allocated: &Allocated,
    frame: &Frame,
    listing: &mut Listing,
    wrap: &mut Wrap,
) -> Outcome<bool> {
    let function = input.function;
    listing.blocks.clear();
    listing.blocks.extend(function.blocks.ids().map(|entrance| BlockData { entrance, ..BlockData::default() }));
    listing.edges.clear();
    listing.edges.extend(function.edges.iter().map(|edge| Edge { to: edge.to, frequency: 0.0 }));
    listing.order.clear();
    listing.items.clear();
    listing.operands.clear();
    listing.label_count = 0;
    wrap.scaffolding.clear();
    let writer = Writer::new(input.target, input.request.features, listing);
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
    if !input.request.features.has(input.target.features.opt_size) {
        rewriter.wrap.shrink(input, frame, &mut rewriter.writer)?;
    }
    Ok(rewriter.writer.used_scratch)
}

impl Rewriter<'_> {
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
        (self.writer.origin, self.writer.pattern) = (Origin::NONE, PatternId::NONE);
        if is_entry {
            prologue::prologue(&mut self.writer, self.frame)?;
            self.wrap.scaffolding.push(start..self.writer.listing.items.len());
            self.writer.push(Item::PrologueEnd);
        } else if let Some(edge) = self.sole_entry(lowered) {
            self.write_moves(allocation.moves_on_edge(edge))?;
        }
        for index in lowered.insts.range() {
            self.write_bundle(index)?;
        }
        if self.holds_edge_moves(lowered) {
            self.write_moves(allocation.moves_on_edge(lowered.edges.start as usize))?;
        }
        let final_flags = InstFlags::BARRIER | InstFlags::INDIRECT_BRANCH | InstFlags::RETURN;
        let is_final = |inst: &Inst| inst.kind == InstKind::Target && target.instructions.is(inst.opcode, final_flags);
        let listing = &mut *self.writer.listing;
        listing.order.push(self.block);
        listing.blocks[self.block] = BlockData {
            items: Slice::since(start, &listing.items),
            edges: function.blocks[self.block].edges,
            frequency: lowered.frequency,
            goes_on: !function.insts_of(self.block).last().is_some_and(is_final),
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
            let start = self.writer.listing.items.len();
            self.write_moves(moves)?;
            let listing = &mut *self.writer.listing;
            let (items, to) = (Slice::since(start, &listing.items), listing.edges[index].to);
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
        let moves = self.allocated.allocation.moves_before(index);
        if let ([inst], [earlier @ .., last]) = (insts, moves) {
            self.write_moves(earlier)?;
            if self.write_three_address(inst, last)? {
                return Ok(());
            }
            self.write_moves(std::slice::from_ref(last))?;
        } else {
            self.write_moves(moves)?;
        }
        if bundle.clone().any(|index| self.allocated.cleanups.contains(index as usize)) {
            self.writer.attempt(Purpose::Cleanup, &[])?;
        }
        if insts.iter().any(|inst| inst.is_exit) {
            let start = self.writer.listing.items.len();
            prologue::epilogue(&mut self.writer, self.frame)?;
            self.wrap.scaffolding.push(start..self.writer.listing.items.len());
        }
        insts.iter().try_for_each(|inst| self.write_inst(inst))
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
            let mir::Operand::Virtual(_) = function.operands[index] else {
                operands.extend(self.plain_operand(&function.operands[index]));
                continue;
            };
            let Location::Reg(place) = self.allocated.location(index) else { return Ok(false) };
            if slot.is_def && place != to {
                return Ok(false);
            }
            operands.push(Operand::Reg(
                self.places.name(if place == to && !slot.is_def { from } else { place }, slot.class),
            ));
        }
        self.writer.pattern = inst.pattern;
        let is_whole = operands.len() == target.instructions.slots(inst.opcode).len()
            && !operands.contains(&Operand::Reg(Reg::NONE));
        Ok(is_whole && self.writer.attempt(Purpose::ThreeAddress(inst.opcode), &operands)?)
    }

    fn write_moves(&mut self, moves: &[Move]) -> Outcome {
        let target = self.input.target;
        for step in moves {
            self.writer.pattern = PatternId::NONE;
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
                    self.writer.access(
                        Purpose::Spill,
                        name(from, step.stored_as),
                        size(step.stored_as),
                        self.frame.slot(target, slot),
                    )?;
                }
                (Location::Slot(slot), Location::Reg(to)) => {
                    self.writer.access(
                        Purpose::Reload,
                        name(to, step.class),
                        size(step.class),
                        self.frame.slot(target, slot),
                    )?;
                }
                (_, Location::Reg(to)) => {
                    let inst = &self.input.function.insts[self.allocated.constants[VReg(step.value.0)] as usize];
                    self.write_constant(inst, to)?;
                }
                _ => unreachable!("one end of a move is a register"),
            }
        }
        Ok(())
    }

    /// The register of `class` for `place`, or any that names it.
    #[inline]
    fn name(&self, place: Place, class: RegClass) -> Reg {
        self.places.name(place, class).some().unwrap_or_else(|| self.places.register(place))
    }

    fn write_constant(&mut self, inst: &Inst, to: Place) -> Outcome {
        self.writer.pattern = inst.pattern;
        match inst.kind {
            InstKind::Target => self.write_target(inst, |_| Location::Reg(to)),
            InstKind::Copy => self.write_copy(inst, |_| Location::Reg(to)),
            _ => Ok(()),
        }
    }

    fn write_inst(&mut self, inst: &Inst) -> Outcome {
        let (function, allocated) = (self.input.function, self.allocated);
        (self.writer.origin, self.writer.pattern) = (inst.origin, inst.pattern);
        let location = |index| allocated.location(index);
        if let [mir::Operand::Virtual(mention), ..] = function.operands_of(inst)
            && mention.role != mir::Role::Use
            && location(inst.operands.start as usize) == Location::Nowhere
        {
            return Ok(());
        }
        match inst.kind {
            InstKind::Target if self.has_landing_pads && self.may_unwind(inst) => {
                let is_last = std::ptr::eq(inst, &function.insts[self.last_call()]);
                let leads_to_pad = |&edge: &usize| is_last && function.blocks[function.edges[edge].to].is_landing_pad;
                let pad = function.blocks[self.block].edges.range().find(leads_to_pad);
                self.writer.push(Item::CallStart(pad.map(|edge| edge as u32)));
                self.write_target(inst, location)?;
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
        }
    }

    fn may_unwind(&self, inst: &Inst) -> bool {
        let function = self.input.function;
        let throws = |operand: &mir::Operand| matches!(*operand, mir::Operand::Clobbers(boundary) if function.tables.boundaries[boundary].may_unwind);
        function.operands_of(inst).iter().any(throws)
    }

    /// The index of the current block's last call.
    fn last_call(&self) -> usize {
        let function = self.input.function;
        let is_call = |&index: &usize| {
            function
                .operands_of(&function.insts[index])
                .iter()
                .any(|operand| matches!(operand, mir::Operand::Clobbers(_)))
        };
        function.blocks[self.block].insts.range().rfind(is_call).unwrap_or(0)
    }

    fn write_copy(&mut self, inst: &Inst, location: impl Fn(usize) -> Location) -> Outcome {
        let Input { target, function, .. } = self.input;
        let mut size = u32::MAX;
        let [to, from] = [0, 1].map(|position| {
            let index = inst.operands.start as usize + position;
            match function.operands[index] {
                mir::Operand::Virtual(mention) if let Location::Reg(place) = location(index) => {
                    let class = self.places.storage(regalloc::Class(function.classes[mention.vreg].0));
                    size = size.min(target.registers[class].spill_size);
                    self.name(place, class)
                }
                mir::Operand::Reg(reg) => reg,
                _ => Reg::NONE,
            }
        });
        if to == Reg::NONE || from == Reg::NONE {
            return Err(self.writer.lacks("way to copy anything but a register"));
        }
        let low = |reg| target.registers.parts(reg).first().filter(|part| part.offset == 0).map(|part| part.reg);
        let is_within = |inner, outer| std::iter::successors(Some(outer), |&reg| low(reg)).any(|reg| reg == inner);
        if is_within(to, from) || is_within(from, to) {
            return Ok(());
        }
        self.writer.copy(to, from, if size == u32::MAX { target.pointer_bits / 8 } else { size })
    }

    fn write_asm(&mut self, inst: &Inst) {
        let function = self.input.function;
        let start = self.writer.listing.operands.len();
        let mut frame_offset = 0;
        for index in inst.operands.range() {
            let operand = match function.operands[index] {
                mir::Operand::Virtual(mention) if let Location::Reg(place) = self.allocated.location(index) => {
                    let class = mention.class.some().unwrap_or(function.classes[mention.vreg]);
                    Some(Operand::Reg(mention.fixed.some().unwrap_or_else(|| self.name(place, class))))
                }
                mir::Operand::Frame(object) => {
                    let base;
                    (base, frame_offset) = self.frame.object(self.input, object);
                    Some(Operand::Reg(base))
                }
                mir::Operand::Imm(value) => Some(Operand::Imm(value.wrapping_add(std::mem::take(&mut frame_offset)))),
                ref other => self.plain_operand(other),
            };
            self.writer.listing.operands.extend(operand);
        }
        let operands = Slice::since(start, &self.writer.listing.operands);
        self.writer.push(Item::Asm(listing::Inst {
            opcode: Opcode::NONE,
            operands,
            origin: inst.origin,
            pattern: inst.pattern,
        }));
    }

    /// An operand that needs neither the allocation nor the frame.
    #[inline]
    fn plain_operand(&self, operand: &mir::Operand) -> Option<Operand> {
        Some(match *operand {
            mir::Operand::Reg(reg) => Operand::Reg(reg),
            mir::Operand::Imm(value) => Operand::Imm(value),
            mir::Operand::Address { address, modifier, offset } => {
                Operand::Symbolic { link: Link::Address(address), modifier, offset }
            }
            mir::Operand::Successor(position) => {
                Link::Edge(self.input.function.blocks[self.block].edges.start + position).into()
            }
            mir::Operand::Virtual(_)
            | mir::Operand::Frame(_)
            | mir::Operand::Clobbers(_)
            | mir::Operand::Clobber(_) => return None,
        })
    }

    fn write_target(&mut self, inst: &Inst, location: impl Fn(usize) -> Location) -> Outcome {
        let Input { target, function, .. } = self.input;
        let mut operands = Operands::new();
        // The operands that are in the frame, each with its offset from the base register that stands for it.
        let mut in_frame = smallvec::SmallVec::<[(usize, i64); 2]>::new();
        let mut spilled = None;
        for (position, slot) in target.instructions.slots(inst.opcode).iter().enumerate() {
            let index = inst.operands.start as usize + position;
            operands.push(match &function.operands[index] {
                mir::Operand::Virtual(mention) if let Some(reg) = self.allocated.original(index, mention.vreg) => {
                    Operand::Reg(reg)
                }
                mir::Operand::Virtual(_) => match location(index) {
                    Location::Reg(place) => Operand::Reg(self.name(place, slot.class)),
                    Location::Slot(home) => {
                        spilled = spilled.or(Some((position, home)));
                        Operand::Reg(Reg::NONE)
                    }
                    Location::Nowhere => unreachable!("only a constant can be dropped"),
                },
                &mir::Operand::Frame(object) => {
                    let (base, offset) = self.frame.object(self.input, object);
                    in_frame.push((position, offset));
                    Operand::Reg(base)
                }
                other => self.plain_operand(other).unwrap_or(Operand::Imm(0)),
            });
        }
        for &(position, offset) in &in_frame {
            self.reach(inst.opcode, &mut operands, position, offset)?;
        }
        let Some((position, home)) = spilled else { return self.writer.inst(inst.opcode, &operands) };
        let opcode = self.fold(inst.opcode, &mut operands, position, self.frame.slot(target, home))?;
        self.writer.inst(opcode, &operands)
    }

    /// Turns the operand at `position` into an address, and returns the instruction that takes it.
    fn fold(
        &mut self,
        opcode: Opcode,
        operands: &mut Operands,
        position: usize,
        (base, offset): (Reg, i64),
    ) -> Outcome<Opcode> {
        let target = self.input.target;
        let form = self.places.memory_form(opcode, position).expect("only operands with a memory form get slots");
        if let Some(tied) = target.instructions.slots(opcode)[position].tied_to {
            operands.remove(tied.into());
        }
        operands[position] = Operand::Reg(base);
        for part in position + 1..position + usize::from(form.length) {
            let default = target.operand(form.memory, part).immediate().map(|immediate| immediate.default);
            operands.insert(part, default.map_or(Operand::Reg(Reg::NONE), Operand::Imm));
        }
        self.reach(form.memory, operands, position, offset)?;
        Ok(form.memory)
    }

    /// Adds `offset` to the address whose base is at `position`, through another register if it does not fit.
    fn reach(&mut self, opcode: Opcode, operands: &mut Operands, position: usize, mut offset: i64) -> Outcome {
        let target = self.input.target;
        let Operand::Reg(base) = operands[position] else { return Ok(()) };
        let base = base.some().ok_or_else(|| self.writer.lacks("`FrameLayout`, which this function needs"))?;
        let near = fit(target, opcode, position, operands[position]);
        if let Some(&Operand::Imm(own)) = operands.get(position + 1) {
            offset = offset.wrapping_add(own);
            if let (Some(base), Some(offset)) = (near, fit(target, opcode, position + 1, Operand::Imm(offset))) {
                (operands[position], operands[position + 1]) = (base, offset);
                return Ok(());
            }
            operands[position + 1] = Operand::Imm(0);
        } else if let (Some(base), 0) = (near, offset) {
            operands[position] = base;
            return Ok(());
        }
        let is_read = |reg| {
            operands[1..].iter().any(|other| matches!(*other, Operand::Reg(other) if other != Reg::NONE && target.registers.overlap(reg, other)))
        };
        let spare = match operands[0] {
            Operand::Reg(reg) if target.instructions.slots(opcode)[0].is_def && reg != Reg::NONE && !is_read(reg) => {
                reg
            }
            _ => Reg::NONE,
        };
        let address = Operand::Reg(self.writer.address_in(spare, base, offset)?);
        let is_taken = |fitted: &Operand| self.is_scratch_reserved && operands[1..].contains(fitted);
        let fitted = fit(target, opcode, position, address).filter(|fitted| !is_taken(fitted));
        let name = target.opcode_name(opcode);
        operands[position] = fitted.ok_or_else(|| {
            self.writer.lacks(format_args!("register by which `{name}` can reach this far into the frame"))
        })?;
        Ok(())
    }
}
