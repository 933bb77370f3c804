//! Protects a function whose registers are allocated, by the sequences of `prelude/hardening.td`.
//!
//! - It runs on the listing as `rewrite` left it, so the first blocks are still those of the machine function, and the
//!   instruction that leaves the function is the last of its block.
//! - Each measure is a sweep of its own, and sees what the earlier ones wrote. A checked call may thus go through a
//!   thunk, and the load of its address may get a fence.
//! - It is the last to change instructions that transfer control, so no pattern or folded spill can get past it.
//! - A sequence may write `$scratch`, which the allocator then leaves alone. One that would overwrite any other
//!   register in use is passed over.

mod calls;
mod clear;
mod fences;

use base::Slice;
use regalloc::RegSet;
use rustc_hash::FxHashMap;
use target::frame::Purpose;
use target::hardening::Measure;
use target::{InstFlags, Reg};

use crate::allocate::places::Places;
use crate::function::Outcome;
use crate::function::{Block, Failure, Origin};
use crate::lir::writer::{Operands, Writer};
use crate::lir::{Cause, Inst, Item, Listing, Operand};
use crate::mir::Input;
use crate::mir::{self, Role};

struct Hardener<'a> {
    input: Input<'a>,
    places: &'a Places,
    writer: Writer<'a>,
    /// What each call or exit passes on in registers, or must leave as it is; by origin and whether it is an exit.
    in_use: FxHashMap<(Origin, bool), RegSet>,
}

/// Where a sweep is.
#[derive(Clone, Copy)]
struct Site {
    block: Block,
    /// In the listing's items, where the block still is as the sweep found it.
    index: usize,
    inst: Inst,
}

/// Returns whether the new code uses the scratch register.
#[inline]
pub fn run(input: Input, places: &Places, listing: &mut Listing) -> Outcome<bool> {
    let Input { target, info, .. } = input;
    let has_forms = target.frame.hardening.rewrites.iter().any(|&when| target.features.meets(info.features, when));
    let plan = &info.hardening;
    if !has_forms && !plan.tracks_branches && plan.clearing.is_none() && plan.calls.is_empty() {
        return Ok(false);
    }
    let writer = Writer::new(target, info.features, listing);
    let mut hardener = Hardener { input, places, writer, in_use: registers_in_use(input, places) };
    hardener.run(has_forms)?;
    if hardener.writer.used_scratch {
        places.require(target, target.frame.layout.scratch_register, "a protection", Origin::NONE)?;
    }
    Ok(hardener.writer.used_scratch)
}

fn registers_in_use(input: Input, places: &Places) -> FxHashMap<(Origin, bool), RegSet> {
    let (info, mut in_use) = (&input.function.info, FxHashMap::<_, RegSet>::default());
    let scratch = places.touched(input.target.frame.layout.scratch_register);
    for inst in &input.function.insts {
        let operands = input.function.operands_of(inst);
        let call = operands.iter().find_map(|it| if let mir::Operand::Clobbers(id) = *it { Some(id) } else { None });
        let preserved = match call {
            Some(id) => touched(places, info.boundaries[id].preserved.of(&info.registers).iter().copied()) - scratch,
            None if inst.is_exit => touched(places, input.info.preserved.iter().copied()),
            None => continue,
        };
        let passed = operands.iter().filter_map(|operand| match operand {
            mir::Operand::Virtual(mention) if mention.role == Role::Use => Some(mention.fixed),
            _ => None,
        });
        *in_use.entry((inst.origin, inst.is_exit)).or_default() |= preserved | touched(places, passed);
    }
    in_use
}

fn touched(places: &Places, registers: impl IntoIterator<Item = Reg>) -> RegSet {
    registers.into_iter().fold(RegSet::EMPTY, |set, reg| set | places.touched(reg))
}

fn registers(operands: &[Operand]) -> impl Iterator<Item = Reg> {
    operands.iter().filter_map(|operand| if let Operand::Reg(reg) = *operand { Some(reg) } else { None })
}

impl Hardener<'_> {
    fn run(&mut self, has_forms: bool) -> Outcome {
        let plan = &self.input.info.hardening;
        if let Some(clearing) = plan.clearing {
            self.clear_registers(clearing)?;
        }
        if plan.calls.iter().any(|note| note.type_hash.is_some()) {
            self.sweep(Self::check_type)?;
        }
        if plan.tracks_branches {
            self.sweep(Self::track)?;
        }
        if has_forms {
            self.sweep(Self::replace)?;
            self.place_fences()?;
        }
        Ok(())
    }

    /// Writes each block anew. `step` returns whether it has written something in place of an instruction.
    fn sweep(&mut self, mut step: impl FnMut(&mut Self, Site) -> Outcome<bool>) -> Outcome {
        for position in 0..self.writer.listing.order.len() {
            let block = self.writer.listing.order[position];
            let start = self.writer.listing.items.len();
            for index in self.writer.listing.blocks[block].items.range() {
                let item = self.writer.listing.items[index];
                if let Item::Inst(inst) = item {
                    (self.writer.origin, self.writer.selected) = (inst.origin, inst.selected);
                    self.writer.cause = Cause::Protection;
                    if step(self, Site { block, index, inst })? {
                        continue;
                    }
                }
                self.writer.push(item);
            }
            self.writer.listing.blocks[block].items = Slice::since(start, &self.writer.listing.items);
        }
        Ok(())
    }

    fn is(&self, inst: Inst, flags: InstFlags) -> bool {
        self.input.target.instructions.is(inst.opcode, flags)
    }

    fn operands(&self, inst: Inst) -> &[Operand] {
        inst.operands.of(&self.writer.listing.operands)
    }

    /// The items of the block that come after `site`.
    fn after(&self, site: Site) -> &[Item] {
        &self.writer.listing.items[site.index + 1..self.writer.listing.blocks[site.block].items.range().end]
    }

    fn follows_prefix(&self, site: Site) -> bool {
        let before = &self.writer.listing.items[self.writer.listing.blocks[site.block].items.range().start..site.index];
        before.last().and_then(Item::inst).is_some_and(|inst| self.is(inst, InstFlags::PREFIX))
    }

    fn replace(&mut self, site: Site) -> Outcome<bool> {
        Ok(!self.follows_prefix(site) && self.substitute(site.inst, Measure::Hardened(site.inst.opcode), &[])?)
    }

    /// Writes the sequence for `measure` in place of `inst`, if there is one. It gets `more` after the operands.
    fn substitute(&mut self, inst: Inst, measure: Measure, more: &[Operand]) -> Outcome<bool> {
        let target = self.input.target;
        let parameters: Operands = self.operands(inst).iter().chain(more).copied().collect();
        let start = self.writer.listing.items.len();
        let mut overwritten = RegSet::EMPTY;
        if inst.cause.stands_for_selected() {
            self.writer.cause = Cause::Protected;
        }
        for sequence in target.frame.sequences(Purpose::Hardening(measure)) {
            if !self.writer.instantiate(sequence, &parameters)? {
                continue;
            }
            self.tidy(start, inst.is_glued);
            overwritten = self.written_since(start) & self.needed_by(inst);
            if overwritten.is_empty() {
                return Ok(true);
            }
            self.writer.listing.items.truncate(start);
        }
        self.refuse_to_overwrite(overwritten).map(|()| false)
    }

    /// Drops copies that change nothing from the items from `start` on, and keeps the rest together.
    fn tidy(&mut self, start: usize, mut is_glued: bool) {
        for item in self.writer.listing.items.split_off(start) {
            match item {
                Item::Inst(inst) => {
                    if !(self.is(inst, InstFlags::MOVE) && matches!(self.operands(inst), [to, from] if to == from)) {
                        self.writer.push(Item::Inst(Inst { is_glued: std::mem::replace(&mut is_glued, true), ..inst }));
                    }
                }
                other => self.writer.push(other),
            }
        }
    }

    /// The registers that the sequence which has just been written for `inst` must not change.
    fn needed_by(&self, inst: Inst) -> RegSet {
        let listing = &*self.writer.listing;
        let is_kept = listing.items.last().and_then(Item::inst).is_some_and(|last| listing.is_same(last, inst));
        let own = if is_kept { touched(self.places, registers(self.operands(inst))) } else { RegSet::EMPTY };
        let crosses = self.is(inst, InstFlags::CALL | InstFlags::RETURN);
        own | self
            .in_use
            .get(&(inst.origin, self.is(inst, InstFlags::RETURN)))
            .copied()
            .filter(|_| crosses)
            .unwrap_or_default()
    }

    fn written_since(&self, start: usize) -> RegSet {
        let written = self.writer.listing.items[start..].iter().filter_map(Item::inst).flat_map(|inst| {
            registers(&self.operands(inst)[..self.input.target.instructions[inst.opcode].def_count.into()])
        });
        touched(self.places, written)
    }

    fn refuse_to_overwrite(&self, places: RegSet) -> Outcome {
        let Some(place) = places.iter().next() else { return Ok(()) };
        let registers = &self.input.target.registers;
        let name = &registers[registers.widest(self.places.register(place))].asm_name;
        let message = format!("protecting this would overwrite `{name}`, which the calling convention needs");
        Err(Failure { origin: self.writer.origin, diagnostic: base::Diagnostic::error(message) })
    }

    fn attempt(&mut self, measure: Measure, parameters: &[Operand]) -> Outcome<bool> {
        self.writer.cause = Cause::Protection;
        self.writer.attempt(Purpose::Hardening(measure), parameters)
    }
}
