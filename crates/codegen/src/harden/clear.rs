//! Clears registers at each exit, so that no value stays behind in those that the caller does not expect back.

use regalloc::RegSet;
use target::calling::{Action, Condition, Convention};
use target::frame::{Purpose, Sequence};
use target::hardening::Measure;
use target::{InstFlags, Reg, Target};

use super::{Hardener, Site, registers, touched};
use crate::function::Outcome;
use crate::function::SignatureId;
use crate::function::hardening::Clearing;
use crate::lir::{Inst, Item, Operand};
use crate::mir;
use crate::mir::Input;

/// What an exit clears, unless it passes a value there.
struct Wanted {
    /// The general ones last, since the sequences for the others may use them.
    registers: Vec<Reg>,
    register_stack: bool,
    unallocated: bool,
}

impl Hardener<'_> {
    pub(super) fn clear_registers(&mut self, clearing: Clearing) -> Outcome {
        let Input { target, function, .. } = self.input;
        let convention = &target.calling.conventions[function.info.abi.signatures[SignatureId::OWN].convention];
        // In an interrupt handler, every register belongs to the code that was interrupted.
        if convention.return_opcode.some().is_some() {
            return Ok(());
        }
        let is_broad = !clearing.only_general && !clearing.only_arguments;
        let uses_stack = || self.insts().any(|it| target.frame.hardening.register_stack_users.contains(&it.opcode));
        let wanted = Wanted {
            registers: self.choose(clearing, convention)?,
            register_stack: is_broad && (!clearing.only_used || uses_stack()),
            unallocated: is_broad && !clearing.only_used,
        };
        self.sweep(|hardener, site| hardener.clear_at(site, &wanted).map(|()| false))
    }

    fn insts(&self) -> impl Iterator<Item = Inst> {
        let listing = &*self.writer.listing;
        listing.order.iter().flat_map(|&block| listing.items_of(block)).filter_map(Item::inst)
    }

    fn mentioned_by(&self, inst: Inst) -> RegSet {
        let instructions = &self.input.target.instructions;
        let implicit = instructions.implicit_defs(inst.opcode).iter().chain(instructions.implicit_uses(inst.opcode));
        touched(self.places, registers(self.operands(inst)).chain(implicit.copied()))
    }

    fn used(&self) -> RegSet {
        let listing = &*self.writer.listing;
        let of_assembly = listing.items.iter().flat_map(|item| match item {
            Item::Asm(inst) => inst.operands.of(&listing.operands),
            _ => &[],
        });
        let unnamed = self.input.function.operands.iter().filter_map(|operand| match *operand {
            mir::Operand::Virtual(mention) => Some(mention.fixed),
            mir::Operand::Clobber(reg) => Some(reg),
            _ => None,
        });
        let others: Vec<Operand> = of_assembly.copied().collect();
        self.insts()
            .fold(touched(self.places, registers(&others).chain(unnamed)), |set, it| set | self.mentioned_by(it))
    }

    fn choose(&self, clearing: Clearing, convention: &Convention) -> Outcome<Vec<Reg>> {
        let target = self.input.target;
        let places = self.places;
        let is_general = |class: &target::Class| class.types.iter().any(|vt| vt.is_scalar_int() && vt.bits() > 1);
        let mut left = places.usable - places.touched(target.frame.layout.link_register);
        if clearing.only_used {
            left &= self.used();
        }
        if clearing.only_arguments {
            left &= touched(places, argument_registers(target, convention));
        }
        if clearing.only_general {
            let classes = target.registers.classes.iter().filter(|class| is_general(class));
            left &= touched(places, classes.flat_map(|class| &class.order).copied());
        }
        left = left - touched(places, self.input.info.preserved.iter().copied());
        let sequences = target.frame.sequences(Purpose::Hardening(Measure::ClearRegister));
        let class_of = |sequence: &Sequence| &target.registers[sequence.classes[0]];
        let applies = |sequence: &&Sequence| target.features.meets(self.writer.features, sequence.requires);
        let mut classes: Vec<_> = sequences.iter().filter(applies).map(class_of).collect();
        classes.sort_by_key(|class| is_general(class));
        let exists = |reg: &Reg| target.features.meets(self.writer.features, target.registers[*reg].requires);
        let mut chosen = Vec::new();
        let mut covered = RegSet::EMPTY;
        for reg in classes.iter().flat_map(|class| &class.order).copied().filter(exists) {
            let own = places.touched(reg);
            if !(own - covered).is_empty() && (own & places.usable) == (own & left) && own.meets(left) {
                chosen.push(reg);
                covered |= own;
            }
        }
        let described = touched(places, sequences.iter().flat_map(|sequence| &class_of(sequence).order).copied());
        (left - described).iter().next().map_or(Ok(chosen), |place| Err(self.cannot_clear(places.register(place))))
    }

    fn cannot_clear(&self, reg: Reg) -> crate::function::Failure {
        let name = &self.input.target.registers[reg].name;
        self.writer.lacks(format_args!("`RegisterClearing` for `{name}`, which `zero-call-used-regs` needs"))
    }

    /// Writes the sequences if `site` starts the instructions that leave the function.
    fn clear_at(&mut self, site: Site, wanted: &Wanted) -> Outcome {
        let function = self.input.function;
        let rest = || self.after(site).iter().filter_map(Item::inst);
        let exit = function.blocks.get(site.block).and_then(|_| function.insts_of(site.block).last());
        let Some(exit) = exit.filter(|it| it.is_exit && !site.inst.is_glued && rest().all(|inst| inst.is_glued)) else {
            return Ok(());
        };
        let needed =
            rest().chain([site.inst]).fold(self.in_use[&(exit.origin, true)], |set, it| set | self.mentioned_by(it));
        let start = self.writer.listing.items.len();
        if wanted.register_stack {
            let is_call = self.input.target.instructions.is(exit.opcode, InstFlags::CALL);
            let results = if is_call { 0 } else { function.info.abi.results_on_register_stack };
            self.attempt(Measure::ClearRegisterStack(results), &[])?;
        }
        if wanted.unallocated {
            self.attempt(Measure::ClearUnallocated, &[])?;
        }
        for &reg in wanted.registers.iter().filter(|&&reg| !self.places.touched(reg).meets(needed)) {
            if !self.clear(reg)? {
                return Err(self.cannot_clear(reg));
            }
        }
        self.refuse_to_overwrite(self.written_since(start) & needed)
    }

    fn clear(&mut self, reg: Reg) -> Outcome<bool> {
        let target = self.input.target;
        let sequences = target.frame.sequences(Purpose::Hardening(Measure::ClearRegister));
        for sequence in sequences.iter().filter(|sequence| target.registers[sequence.classes[0]].contains(reg)) {
            if self.writer.instantiate(sequence, &[Operand::Reg(reg)])? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The registers in which a convention may pass an ordinary argument, or the number of them.
fn argument_registers(target: &Target, convention: &Convention) -> Vec<Reg> {
    let counter = convention.variadic.as_ref().and_then(|variadic| variadic.save_area.as_ref()?.count);
    let (mut found, mut pending): (Vec<Reg>, _) = (counter.iter().map(|it| it.0).collect(), vec![convention.arguments]);
    while let Some(actions) = pending.pop() {
        for action in actions.of(&target.calling.actions) {
            match action {
                Action::If(Condition::Nest, _) => {}
                Action::If(_, inner) | Action::Delegate(inner) => pending.push(*inner),
                Action::AssignToReg { registers, .. } | Action::AssignPartsToRegs(registers) => found.extend(registers),
                _ => {}
            }
        }
    }
    found
}
