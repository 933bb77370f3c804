//! Copies between registers, spills and reloads.

use target::frame::Purpose;
use target::{Reg, RegClass};

use super::{End, only};
use crate::model::code::{Argument, Output, Step};
use crate::model::machine::{InstId, Machine};
use crate::model::shape::{Head, Leaf, Source};
use crate::select::modes::{is_exact, reduced};
use crate::select::modifiers::guarded;
use crate::select::rules::Rule;
use crate::text::Text;

pub(super) struct Copy {
    step: Step,
    pub to: End,
    pub from: End,
}

impl Copy {
    pub fn is_explicit(&self) -> bool {
        self.step.is_explicit()
    }

    pub fn print(&self, text: &mut Text<'_>, to: &str, from: &str) -> String {
        text.flat(&self.step, |at, _| if self.step.output == Some(Output::Operand(at)) { to } else { from }.into())
    }
}

/// The classes of the sequences that the description has for a purpose.
fn written<'t>(machine: &Machine<'t>, purpose: Purpose) -> impl Iterator<Item = [RegClass; 2]> + use<'t> {
    machine.target.frame.sequences(purpose).iter().map(|sequence| sequence.classes)
}

/// Prints those that are not written, and returns all.
pub(super) fn copies(text: &mut Text<'_>, rules: &[Rule], bits: u32) -> Vec<Copy> {
    let (machine, mut copies) = (text.machine, Vec::<Copy>::new());
    for rule in rules {
        let (step, Some(leaf)) = (&rule.code.0[0], rule.shape.leaf().filter(|it| it.source == Source::Register)) else {
            continue;
        };
        let Some((to, from)) = End::of_output(machine, step).zip(End::of_input(machine, step, leaf.variable)) else {
            continue;
        };
        let includes = |ends: [End; 2]| ends[0].includes(machine, to) && ends[1].includes(machine, from);
        let is_known = copies.iter().any(|it| includes([it.to, it.from]) && machine.is_basic(it.step.id));
        let is_tied = to == from && matches!(to, End::Register(_))
            || machine.slots(step.id).iter().any(|it| it.tied_to.is_some());
        if is_known || is_tied || rule.clone().confirmed(machine).is_none() {
            continue;
        }
        let copy = Copy { step: step.clone(), to, from };
        if !written(machine, Purpose::Copy).any(|classes| includes(classes.map(End::Class))) {
            let ([to, from], step) = ([to, from].map(|end| end.name(text, bits)), copy.print(text, "$dst", "$src"));
            text.sequence("CopyRegister", &[&to, &from], &[step]);
        }
        copies.push(copy);
    }
    if copies.is_empty() && !text.has_written(Purpose::Copy) {
        text.gaps.push(format!("a copy of {bits} bits: no instruction sets one register to another"));
    }
    copies
}

/// One way to load or store a whole register at a base and an offset.
struct Slot {
    step: Step,
    value: End,
}

fn slots(machine: &Machine<'_>, rules: &[Rule], bits: u32, is_store: bool) -> Vec<Slot> {
    let slot = |rule: &Rule| {
        let step = &rule.code.0[0];
        let value = match rule.shape.head {
            Head::Store { bits: stored, .. } if is_store && stored == bits => End::of_input(
                machine,
                step,
                rule.shape.operands[0].leaf().filter(|it| it.source == Source::Register)?.variable,
            ),
            Head::Leaf(Leaf { source: Source::Memory(part, _), .. }) if !is_store && part.bits == bits => {
                End::of_output(machine, step)
            }
            _ => None,
        }?;
        let address =
            machine.instructions[step.id].accesses[0].mode.filter(|it| it.is_on_stack || it.base.is_some())?;
        let step = reduced(machine, step, &address, false, address.offset.is_some())?;
        rule.clone().confirmed(machine).map(|_| Slot { step, value })
    };
    let mut all: Vec<_> = rules.iter().filter_map(slot).collect();
    // One without an offset is of use only if it is shorter.
    let has_offset =
        |it: &Slot| machine.instructions[it.step.id].accesses[0].mode.is_some_and(|it| it.offset.is_some());
    let others: Vec<_> =
        all.iter().filter(|it| has_offset(it)).map(|it| (it.step.price(machine), it.value, it.step.id)).collect();
    let has_base = |id: InstId| machine.instructions[id].accesses[0].mode.is_some_and(|mode| mode.base.is_some());
    let is_needless = |it: &Slot| {
        others.iter().any(|&(price, value, id)| {
            price <= it.step.price(machine) && value.includes(machine, it.value) && has_base(id) && machine.is_basic(id)
        })
    };
    all.retain(|it| has_offset(it) || !is_needless(it));
    all
}

impl Slot {
    fn print(&self, text: &mut Text<'_>, reg: &str) -> Vec<String> {
        let (machine, mut steps) = (text.machine, Vec::new());
        let address = machine.instructions[self.step.id].accesses[0].mode.unwrap_or_default();
        if address.is_on_stack {
            steps.push(only(text, "stack_pointer", &[machine.target.frame.layout.stack_pointer], "$base"));
        }
        let (guards, offset) = match address.offset {
            Some((at, view)) => guarded(text, view, is_exact(machine, self.step.id, at, view), "$offset"),
            None => {
                let zero = text.define("zero", &format!("Operand<{}> {{ let Values = [0]; }}", machine.pointer()));
                (vec![text.guard(&zero, "$offset")], String::new())
            }
        };
        steps.extend(guards);
        steps.push(text.flat(&self.step, |at, argument| match argument {
            _ if address.base == Some(at) => "$base".into(),
            Argument::Other if address.offset.is_some_and(|it| it.0 == at) => offset.clone(),
            _ => reg.into(),
        }));
        steps
    }
}

pub(super) fn spills(text: &mut Text<'_>, rules: &[Rule], copies: &[Copy], bits: u32) {
    let (machine, layout) = (text.machine, &text.machine.target.frame.layout);
    for (purpose, class, is_store) in
        [(Purpose::Spill, "SpillRegister", true), (Purpose::Reload, "ReloadRegister", false)]
    {
        let slots = slots(machine, rules, bits, is_store);
        let mut ends: Vec<_> = written(machine, purpose).map(|classes| End::Class(classes[0])).collect();
        for slot in slots.iter().filter(|slot| !ends.iter().any(|end| end.includes(machine, slot.value))) {
            let (name, steps) = (slot.value.name(text, bits), slot.print(text, "$reg"));
            text.sequence(class, &[&name], &steps);
        }
        ends.extend(slots.iter().map(|slot| slot.value));
        let mut rest: Vec<_> =
            saved(machine, bits).into_iter().filter(|&reg| !ends.iter().any(|it| it.contains(machine, reg))).collect();
        for copy in copies {
            let (near, far) = if is_store { (copy.to, copy.from) } else { (copy.from, copy.to) };
            let own: Vec<_> = rest.iter().copied().filter(|&reg| far.contains(machine, reg)).collect();
            let has_scratch = |end: End| end.contains(machine, layout.scratch_register);
            for slot in slots.iter().filter(|slot| has_scratch(slot.value) && has_scratch(near) && !own.is_empty()) {
                // A base that has been computed is in the scratch register itself.
                let bases =
                    Vec::from_iter([layout.stack_pointer, layout.frame_pointer].into_iter().filter_map(Reg::some));
                let mut steps = vec![only(text, "frame_base", &bases, "$base")];
                steps.extend(is_store.then(|| copy.print(text, "$scratch", "$reg")));
                steps.extend(slot.print(text, "$scratch"));
                steps.extend((!is_store).then(|| copy.print(text, "$reg", "$scratch")));
                let name = text.class_of("saved_by_copy", &own, bits);
                text.sequence(class, &[&name], &steps);
                rest.retain(|reg| !own.contains(reg));
            }
        }
        let is_pushed = |&reg: &Reg| super::pushes::can_push(machine, reg, bits);
        if let Some(&reg) =
            rest.iter().find(|&reg| !is_pushed(reg) || machine.target.frame.layout.link_register != *reg)
        {
            let (name, verb) =
                (&machine.target.registers[reg].name, if is_store { "stores it at" } else { "loads it from" });
            text.gaps.push(format!("`{class}` for `{name}`: no instruction {verb} a register plus an offset, nor copies it by way of the `ScratchRegister`"));
        }
    }
}

/// The registers of this width that the compiler may have to keep in a frame.
fn saved(machine: &Machine<'_>, bits: u32) -> Vec<Reg> {
    let target = machine.target;
    let typed = target.registers.classes.iter().filter(|class| class.types.iter().any(|vt| vt.bits() == bits));
    let mut regs: Vec<_> =
        typed.flat_map(|class| class.order.clone()).chain(target.frame.layout.link_register.some()).collect();
    regs.retain(|&reg| target.register_bits(reg) == bits && reg != target.frame.layout.stack_pointer);
    // A pair goes half by half.
    let is_saved = |half: Reg| saved(machine, bits / 2).contains(&half);
    regs.retain(|&reg| target.registers.halves(reg).is_none_or(|halves| !halves.into_iter().all(is_saved)));
    regs.sort_unstable();
    regs.dedup();
    regs
}
