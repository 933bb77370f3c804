//! Joins two accesses of neighbouring memory into one, and an access with the instruction that steps its base.
//!
//! The joint instruction takes the place of one of the two, and the other must be able to pass all that lies between.
//! Rules for unwinding may lie between only if no instruction does: they then all hold after the joint instruction.

use smallvec::SmallVec;
use target::accesses::OffsetAccess;
use target::{InstFlags, Opcode, Reg, Target};

use super::liveness::Effects;
use crate::lir::{Cause, Inst, Item, Listing, Operand};
use crate::mir::Input;

/// How many items apart the two may be.
const WINDOW: usize = 12;

/// What a load or a store reaches.
#[derive(Clone, Copy)]
struct Span<'t> {
    access: &'t OffsetAccess,
    base: Reg,
    offset: i64,
}

struct Joiner<'a> {
    input: Input<'a>,
    target: &'a Target,
    listing: &'a mut Listing,
}

pub fn join(input: Input, listing: &mut Listing) {
    if input.target.frame.accesses.list.is_empty() {
        return;
    }
    let mut joiner = Joiner { input, target: input.target, listing };
    for position in 0..joiner.listing.order.len() {
        let items = joiner.listing.blocks[joiner.listing.order[position]].items.range();
        items.clone().for_each(|index| _ = joiner.pair(index, items.end));
        items.clone().for_each(|index| _ = joiner.step(index, &items));
    }
}

impl<'a> Joiner<'a> {
    fn operands(&self, inst: Inst) -> &[Operand] {
        inst.operands.of(&self.listing.operands)
    }

    fn is(&self, inst: Inst, flags: InstFlags) -> bool {
        self.target.instructions.is(inst.opcode, flags)
    }

    fn is_volatile(&self, inst: Inst) -> bool {
        let selected = self.input.function.insts.get(inst.selected.0 as usize);
        inst.cause.stands_for_selected() && selected.is_some_and(|it| it.is_volatile)
    }

    /// The instruction at `index`, unless it is a part of a sequence.
    #[inline]
    fn alone(&self, index: usize) -> Option<Inst> {
        let is_continued = self.listing.items.get(index + 1).and_then(Item::inst).is_some_and(|next| next.is_glued);
        self.listing.items[index].inst().filter(|inst| !inst.is_glued && !is_continued)
    }

    #[inline]
    fn span(&self, inst: Inst) -> Option<Span<'a>> {
        let access = self.target.frame.accesses.of(inst.opcode)?;
        let (base, offset) = match self.operands(inst)[access.registers.into()..] {
            [Operand::Reg(base), Operand::Imm(offset)] => (base, offset),
            [Operand::Reg(base)] => (base, 0),
            _ => return None,
        };
        (!self.is_volatile(inst)).then_some(Span { access, base, offset })
    }

    fn pair(&mut self, first: usize, end: usize) -> Option<()> {
        let one = self.listing.items[first].inst()?;
        let span = self.span(one).filter(|span| span.access.paired != Opcode::NONE)?;
        let bytes = u64::from(span.access.bytes);
        let (second, other, offset) = (first + 1..end.min(first + 1 + WINDOW)).find_map(|index| {
            let other = self.listing.items[index].inst()?;
            let near = self.span(other).filter(|it| std::ptr::eq(it.access, span.access) && it.base == span.base)?;
            (near.offset.abs_diff(span.offset) == bytes).then_some((index, other, near.offset))
        })?;
        let [low, high] = if offset > span.offset { [one, other] } else { [other, one] };
        let [low, high] = [low, high].map(|inst| self.operands(inst)[0]);
        let operands = [low, high, Operand::Reg(span.base), Operand::Imm(offset.min(span.offset))];
        let [earlier, later] = [one, other].map(|inst| Effects::of(self.target, self.listing, inst));
        (!earlier.writes.meets(later.reads | later.writes)).then_some(())?;
        self.merge(first, second, span.access.paired, &operands)
    }

    /// How much the instruction at `index` adds to `base`, if that is all it does.
    #[inline]
    fn stepped(&self, index: usize) -> Option<(Reg, i64)> {
        let inst = self.listing.items[index].inst()?;
        let &(_, sign) = self.target.frame.accesses.steps.iter().find(|step| step.0 == inst.opcode)?;
        let [Operand::Reg(to), Operand::Reg(from), Operand::Imm(amount), rest @ ..] = self.operands(inst) else {
            return None;
        };
        (to == from && rest.iter().all(|it| *it == Operand::Imm(0))).then(|| (*to, amount * i64::from(sign)))
    }

    fn step(&mut self, step: usize, block: &std::ops::Range<usize>) -> Option<()> {
        let (base, amount) = self.stepped(step)?;
        let names_base = |&index: &usize| {
            self.listing.items[index].inst().is_some_and(|inst| self.operands(inst).contains(&Operand::Reg(base)))
        };
        let before = (block.start..step).rev().take(WINDOW).find(names_base);
        let after = (step + 1..block.end).take(WINDOW).find(names_base);
        [before, after].into_iter().flatten().find_map(|index| self.step_in(index, step, base, amount))
    }

    fn step_in(&mut self, index: usize, step: usize, base: Reg, amount: i64) -> Option<()> {
        let inst = self.listing.items[index].inst()?;
        let Span { access, offset, .. } = self.span(inst).filter(|span| span.base == base)?;
        let opcode = match if index < step { offset } else { offset + amount } {
            0 => access.post_indexed.some()?,
            distance if distance == amount => access.pre_indexed.some()?,
            _ => return None,
        };
        let (moved, address) = self.operands(inst).split_at(access.registers.into());
        (address.len() > 1 || amount == access.bytes.into()).then_some(())?;
        let is_base = |it: &Operand| matches!(*it, Operand::Reg(reg) if self.target.registers.overlap(reg, base));
        (!moved.iter().any(is_base)).then_some(())?;
        let mut given = moved.iter().copied().chain([Operand::Reg(base), Operand::Imm(amount)]);
        let operand = |slot: &target::Slot| {
            if slot.is_def && slot.tied_to.is_some() { Some(Operand::Reg(base)) } else { given.next() }
        };
        let operands: SmallVec<[_; 8]> =
            self.target.instructions.slots(opcode).iter().map(operand).collect::<Option<_>>()?;
        // What lies below the stack pointer may be lost at any time, so that moves only where it did.
        let is_stack = base == self.target.frame.layout.stack_pointer;
        let (first, second) = (index.min(step), index.max(step));
        (!is_stack || self.listing.items[first + 1..second].iter().all(|item| item.inst().is_none())).then_some(())?;
        self.merge(first, second, opcode, &operands)
    }

    /// Puts one instruction in the place of two, if it takes the operands and one of them can move to the other.
    fn merge(&mut self, first: usize, second: usize, opcode: Opcode, operands: &[Operand]) -> Option<()> {
        let (one, other) = (self.alone(first)?, self.alone(second)?);
        let fits =
            |(position, &operand)| crate::lir::writer::fit(self.target, opcode, position, operand) == Some(operand);
        let exists = self.target.features.meets(self.input.info.features, self.target.instructions[opcode].requires);
        (exists && operands.iter().enumerate().all(fits)).then_some(())?;
        let between = first + 1..second;
        let (kept, dropped) = match self.can_pass(other, between.clone()) {
            true => ((first, one), (second, other)),
            false => self.can_pass(one, between.clone()).then_some(((second, other), (first, one)))?,
        };
        let Listing { items, passings, operands: pool, .. } = &mut *self.listing;
        if let Some(moved) = dropped.1.point.some() {
            for passed in items[between].iter().filter_map(Item::inst).filter_map(|inst| inst.point.some()) {
                passings.push((passed, if dropped.0 == first { moved } else { moved.during() }));
            }
        }
        items[kept.0] =
            Item::Inst(Inst { opcode, operands: base::Slice::append(pool, operands.iter().copied()), ..kept.1 });
        items[dropped.0] = Item::Nothing;
        Some(())
    }

    fn can_pass(&self, inst: Inst, between: std::ops::Range<usize>) -> bool {
        let items = &self.listing.items[between];
        if items.iter().all(|item| matches!(item, Item::Nothing | Item::Unwind(_))) {
            return true;
        }
        let own = Effects::of(self.target, self.listing, inst);
        let stops = InstFlags::BRANCH | InstFlags::CALL | InstFlags::SIDE_EFFECTS | InstFlags::PSEUDO;
        items.iter().all(|item| match *item {
            Item::Nothing => true,
            Item::Inst(other) => {
                !self.is(other, stops)
                    && !own.conflicts_with(Effects::of(self.target, self.listing, other))
                    && self.are_independent(inst, other)
            }
            _ => false,
        })
    }

    /// Whether their order does not matter to memory. Neither changes the other's base.
    fn are_independent(&self, one: Inst, other: Inst) -> bool {
        let touches = |inst| self.is(inst, InstFlags::MAY_LOAD | InstFlags::MAY_STORE);
        let stores = |inst| self.is(inst, InstFlags::MAY_STORE);
        let is_spill = |inst: Inst| matches!(inst.cause, Cause::Spill | Cause::Reload);
        if !touches(one) || !touches(other) || !stores(one) && !stores(other) && !self.is_volatile(other) {
            return true;
        }
        let Some((a, b)) = self.span(one).zip(self.span(other)) else { return false };
        let ends_before = |a: Span<'_>, b: Span<'_>| a.offset + i64::from(a.access.bytes) <= b.offset;
        let is_own = |inst: Inst, span: Span<'_>| is_spill(inst) && span.access.registers == 1;
        let is_programs = |inst: Inst, span: Span<'_>| inst.cause == Cause::Selected && span.access.registers == 1;
        if a.base == b.base {
            return ends_before(a, b) || ends_before(b, a);
        }
        // No pointer leads to a spill slot. A pair may have been made of both kinds.
        is_own(one, a) && is_programs(other, b) || is_own(other, b) && is_programs(one, a)
    }
}
