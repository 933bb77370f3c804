//! Chooses among the jumps, the calls and the returns, and prints their patterns.

use std::cmp::Reverse;

use ops::Op;
use rustc_hash::FxHashSet;
use target::InstFlags;
use target::frame::Purpose;

use super::flow::{call, exit, idle, jump, nop};
use super::forms::{Choices, Form, Use};
use super::modes::Modes;
use super::print::Printer;
use super::rules::Rule;
use crate::facts::{Facts, Holder, is_barrier};
use crate::model::code::{Argument, Step};
use crate::model::machine::Machine;
use crate::model::shape::{Leaf, Shape, Source};
use crate::text::{Pseudo, Text, application};

/// What a return may add to the link register: nothing, or the size of a call and of its delay slot.
const NUMBERS: [i64; 5] = [0, 1, 2, 4, 8];

#[derive(Default)]
pub struct Control {
    /// The jumps to a label, the shortest first.
    pub jumps: Vec<Step>,
    pub nop: Option<Step>,
    pub indirect: Vec<Form>,
    calls: Vec<Form>,
    exit: Option<Step>,
    trap: Option<Step>,
}

pub fn label_of(step: &Step) -> Option<usize> {
    step.arguments.iter().position(|&argument| argument == Argument::Label)
}

pub fn reach_of(machine: &Machine<'_>, step: &Step) -> u64 {
    label_of(step).and_then(|at| machine.reach(step.id, at)).unwrap_or(0)
}

impl Control {
    pub fn find(machine: &Machine<'_>) -> Self {
        let choices = Choices {
            numbers: &NUMBERS,
            has_constant: false,
            variables: (0, 1),
            ..Choices::new(machine.pointer(), Use::Control)
        };
        let mut forms = choices.all(machine, |it| it.next.is_some());
        forms.retain(|form| machine.is_basic(form.step.id));
        let rank = |step: &Step| {
            let mut price = step.price(machine);
            price.bytes = label_of(step).and_then(|at| machine.fixup(step.id, at)).map_or(price.bytes, |fixup| fixup.1);
            let is_fancy = (!is_barrier(&machine.instructions[step.id]), machine.slots(step.id).len());
            (
                price.bytes,
                machine.is(step.id, InstFlags::DELAY_SLOT),
                price.cost,
                Reverse(reach_of(machine, step)),
                is_fancy,
            )
        };
        forms.sort_by_cached_key(|form| rank(&form.step));
        let (jumps, indirect) =
            forms.iter().filter_map(|form| jump(machine, form)).partition::<Vec<_>, _>(|it| it.leaves.is_empty());
        let calls: Vec<_> = forms.iter().filter_map(|form| call(machine, form)).collect();
        let kept = calls.iter().map(|call| call.1).chain([machine.next_pc(&machine.proofs)]);
        let found =
            kept.into_iter().find_map(|kept| forms.iter().find_map(|form| Some((form, exit(machine, form, kept)?))));
        let is_paired = |kept| match &found {
            Some((form, _)) => exit(machine, form, kept).is_some(),
            None => machine.proofs.are_equal(kept, machine.next_pc(&machine.proofs)),
        };
        let basic = || machine.usable().filter(|&(id, _)| machine.is_basic(id));
        // Several instructions may do nothing that the semantics know of, such as a barrier.
        let is_unnamed = |step: &Step| {
            !machine.target.opcode_name(machine.instructions[step.id].opcode).to_lowercase().contains("nop")
        };
        let is_idle = |step: &Step| machine.instructions[step.id].results.is_empty();
        let nops = basic().filter_map(|(id, _)| nop(machine, id));
        Self {
            jumps: jumps.into_iter().map(|form| form.step).collect(),
            indirect,
            calls: calls.into_iter().filter(|call| is_paired(call.1)).map(|call| call.0).collect(),
            nop: nops.min_by_key(|step| (is_unnamed(step), step.price(machine).bytes, is_idle(step))),
            trap: basic()
                .filter(|(id, it)| it.always_traps && machine.slots(*id).iter().all(|slot| !slot.is_def))
                .find_map(|(id, _)| idle(machine, id)),
            exit: found.map(|found| found.1),
        }
    }

    /// The jumps through memory, with each way to find their address.
    pub fn through_memory(&self, machine: &Machine<'_>, modes: &mut Modes) -> Vec<Rule> {
        let forms = self
            .indirect
            .iter()
            .filter(|form| !form.step.accessed.is_empty() && machine.slots(form.step.id).iter().all(|it| !it.is_def));
        let mut rules: Vec<_> = forms
            .flat_map(|it| modes.spellings(machine, Rule::new(machine, it.leaves[0].into(), it.step.clone().into())))
            .collect();
        rules.sort_by_key(|rule| rule.price);
        let mut seen = FxHashSet::default();
        rules.retain(|rule| seen.insert(rule.shape.clone()));
        rules
    }

    pub fn print(&self, printer: &mut Printer<'_, '_>, through_memory: &[Rule]) {
        let (machine, vt) = (printer.text.machine, printer.text.machine.pointer());
        printer.text.section("Jumps, calls and returns");
        self.print_sequences(printer.text);
        let is_far = |step: &&Step| label_of(step).is_some_and(|at| machine.reaches_all(step.id, at, true));
        let by_register = |forms: &'_ [Form]| {
            forms.iter().find(|it| it.leaves.iter().any(|it| it.source == Source::Code)).map(|it| it.step.clone())
        };
        let (jump, call) = (by_register(&self.indirect), by_register(&self.calls));
        // A call that may be out of reach is the last resort.
        let direct = || self.calls.iter().filter(|form| form.leaves.is_empty()).map(|form| &form.step);
        let direct = direct()
            .find(is_far)
            .or_else(|| direct().filter(|_| call.is_none()).max_by_key(|it| reach_of(machine, it)));
        let ends = InstFlags::TERMINATOR | InstFlags::BARRIER;
        let symbols = |step: Option<&Step>| step.filter(|_| printer.constants.has_symbols).cloned();
        let (register, symbol) = (format!(" {vt}:$a"), " globaladdr:$label".to_owned());
        let tail = self.jumps.iter().find(is_far).filter(|_| direct.is_some() && jump.is_some());
        let (tail, indirect_tail) = (symbols(tail), symbols(tail).and(jump.clone()));
        let patterns = [
            (
                Op::BrInd,
                "brind",
                &register,
                jump,
                ends | InstFlags::BRANCH | InstFlags::INDIRECT_BRANCH,
                "a jump to the address in a register",
            ),
            (Op::Call, "call", &symbol, direct.cloned(), InstFlags::CALL, ""),
            (Op::Call, "call", &register, call, InstFlags::CALL, CALL),
            (Op::TailCall, "tailcall", &symbol, tail, ends | InstFlags::RETURN, ""),
            (Op::TailCall, "tailcall", &register, indirect_tail, ends | InstFlags::RETURN, ""),
            (Op::Return, "retflag", &String::new(), self.exit.clone(), ends | InstFlags::RETURN, RETURN),
            (Op::Trap, "trap", &String::new(), self.trap.clone(), InstFlags::SIDE_EFFECTS, ""),
        ];
        let has_calls = printer.text.has_written_pattern(Op::Call);
        for (op, node, operand, step, flags, lack) in patterns {
            match step {
                _ if printer.text.has_written_pattern(op) || op == Op::TailCall && has_calls => {}
                Some(step) => {
                    let result = result(printer, &step, node, flags);
                    printer.text.line(format!("def : Pat<({node}{operand}), {result}>;"));
                }
                None => printer.text.gaps.extend((!lack.is_empty()).then(|| lack.to_owned())),
            }
        }
        for rule in
            through_memory.iter().filter(|_| !machine.target.selection.roots.iter().any(|root| root.op == Op::BrInd))
        {
            let Some(Leaf { variable, source: Source::Memory(_, mode), .. }) = rule.shape.leaf() else { continue };
            let (address, result) = (printer.address(variable, mode), printer.code(&rule.shape, &rule.code));
            printer.text.line(format!("def : Pat<(brind (load {address})), {result}>;"));
        }
    }

    fn print_sequences(&self, text: &mut Text<'_>) {
        let all = &text.machine.target.instructions;
        let has_slots = all.list.ids().any(|opcode| all.is(opcode, InstFlags::DELAY_SLOT));
        let sequences = [
            (
                Purpose::Jump,
                "Jump",
                self.jumps.first(),
                true,
                "a jump: no instruction always sets `NextPC` to a `PCRel` operand, or to one that reaches all code",
            ),
            (
                Purpose::NoOperation,
                "NoOperation",
                self.nop.as_ref(),
                has_slots,
                "a filler for delay slots: every instruction changes something",
            ),
        ];
        for (purpose, class, step, is_needed, lack) in sequences {
            match step {
                _ if text.has_written(purpose) || !is_needed => {}
                Some(step) => {
                    let step = text.flat(step, |_, _| "$target".into());
                    text.sequence(class, &[], &[step]);
                }
                None => text.gaps.push(lack.into()),
            }
        }
    }
}

const CALL: &str = "a call through a register: no instruction goes to the address in one, and keeps `NextPC` in the \
                    `LinkRegister` of the `FrameLayout`, or pushes it as `PushedByCall` says";
const RETURN: &str = "a return: no instruction goes to the address in the `LinkRegister` of the `FrameLayout`, or pops \
                      it as `PushedByCall` says";

/// A pattern cannot name the register of an output, and the compiler goes by the flags of what a pattern makes. Where
/// either is in the way, a pseudo instruction stands for the real one.
fn result(printer: &mut Printer<'_, '_>, step: &Step, hint: &str, flags: InstFlags) -> String {
    let (machine, slots) = (printer.text.machine, printer.text.machine.slots(step.id));
    if slots.iter().all(|slot| !slot.is_def) && (flags != InstFlags::CALL || is_barrier(&machine.instructions[step.id]))
    {
        return printer.code(&Shape::number(machine.pointer(), 0), &step.clone().into());
    }
    let text = &mut *printer.text;
    let target = step.arguments.iter().position(|it| matches!(it, Argument::Leaf(_) | Argument::Label));
    let mut facts = Facts { flags, ..Facts::of_all(machine, [step.id]) };
    let link = machine.target.frame.layout.link_register.some().map(Holder::Register);
    facts.defs.extend(link.filter(|link| flags == InstFlags::CALL && !facts.defs.contains(link)));
    let pseudo = Pseudo {
        inputs: Vec::from_iter(target.map(|at| format!("{}:$target", text.kind(slots[at].kind)))),
        cost: step.price(machine).cost,
        facts,
        needs: vec![step.id],
        expansions: vec![vec![text.flat(step, |_, _| "$target".into())]],
        ..Pseudo::default()
    };
    let operand =
        target.map(|at| if step.arguments[at] == Argument::Label { "$label".to_owned() } else { "$a".to_owned() });
    application(&text.pseudo(hint, pseudo), operand.as_slice())
}
