//! Says why the compiler has no use for an instruction, and what it lacks.

use base::Idx;
use ops::Op;
use target::InstFlags;

use crate::model::formula::Input;
use crate::model::machine::{InstId, Machine};
use crate::model::shape::{Head, Source};
use crate::select::forms::reads_flags;
use crate::select::rules::Rule;
use crate::text::{Text, wrapped};

fn reason(machine: &Machine<'_>, id: InstId) -> &'static str {
    let (instruction, slots) = (&machine.instructions[id], machine.slots(id));
    let inputs = instruction.formula.inputs(instruction.roots());
    let has_label = (0..slots.len()).any(|at| machine.immediate(id, at).is_some_and(|it| it.is_pc_relative));
    let has_number = (0..slots.len()).any(|at| machine.immediate(id, at).is_some());
    let is_unheld = |slot: &target::Slot| {
        slot.class.some().is_some_and(|class| machine.type_in(class, machine.pointer()).is_none())
    };
    let counts_from_counter =
        instruction.formula.inputs(instruction.next).contains(&Input::ThisPc) || crate::facts::is_barrier(instruction);
    let reasons = [
        (
            instruction.results.iter().any(|result| !slots[result.0].is_def),
            "it changes one of its inputs, which only a push or a pop may",
        ),
        (
            instruction.accesses.iter().any(|it| it.mode.is_none()),
            "its address is no sum of a register, a shifted register and a number",
        ),
        (
            slots.iter().any(is_unheld),
            "one of its operands has a class that the allocator puts no value of that width in",
        ),
        (
            instruction.next.is_some() && has_number && !has_label && counts_from_counter,
            "it jumps by a plain number; make that operand a `PCRel`, or one that holds the whole address, and assign it to `NextPC`",
        ),
        (
            instruction.next.is_some(),
            "it is no jump, call or return that the compiler lacks, and tests nothing that a comparison asks",
        ),
        (inputs.contains(&Input::ThisPc) || has_label, "it reads the program counter"),
        (
            reads_flags(machine, instruction),
            "it reads flags, and no one instruction before it gives a result that is of use",
        ),
    ];
    let found = reasons.into_iter().find(|reason| reason.0).map(|reason| reason.1);
    instruction
        .obstacle
        .or(found)
        .unwrap_or("no operation of the DAG is what it does, or another instruction does that as cheaply")
}

/// A comment with the instructions that nothing derived has named, by the reason.
pub fn report(text: &Text<'_>) -> String {
    let (machine, target) = (text.machine, text.machine.target);
    let mut groups: Vec<(&str, Vec<String>)> = Vec::new();
    let unused = machine.instructions.entries().filter(|(id, _)| !text.used.contains(id.index()));
    let unused = unused.map(|(id, instruction)| (reason(machine, id), instruction.opcode));
    let is_unstated = |&opcode: &_| {
        machine.instructions.iter().all(|it| it.opcode != opcode) && !target.instructions.is(opcode, InstFlags::PSEUDO)
    };
    let unstated = target.instructions.list.ids().filter(is_unstated).map(|opcode| ("it has no `Semantics`", opcode));
    for (reason, opcode) in unused.chain(unstated) {
        let name = target.opcode_name(opcode).replace('\n', " ");
        match groups.iter_mut().find(|group| group.0 == reason) {
            Some(group) => group.1.push(name),
            None => groups.push((reason, vec![name])),
        }
    }
    let lines =
        groups.iter().map(|(reason, names)| format!("// Because {reason}:\n//   {}\n", wrapped(names, "//   ")));
    if groups.is_empty() {
        String::new()
    } else {
        format!("\n//===--- Instructions that are not used ---===//\n\n{}", lines.collect::<String>())
    }
}

/// Notes the patterns that no compiler can do without, if they are neither written nor among `rules`.
pub fn find_gaps(text: &mut Text<'_>, rules: &[Rule]) {
    let (machine, vt) = (text.machine, text.machine.pointer());
    let is_load = |head| matches!(head, Head::Leaf(leaf) if matches!(leaf.source, Source::Memory(_, mode) if mode.some().is_none()));
    let is_store = |head| matches!(head, Head::Store { mode, .. } if mode.some().is_none());
    let has = |is_it: &dyn Fn(Head) -> bool| rules.iter().any(|rule| is_it(rule.shape.head));
    let needs = [
        (Op::Load, has(&is_load), "a load: no instruction sets a register to what is at the address in another"),
        (Op::Store, has(&is_store), "a store: no instruction writes a register at the address in another"),
        (
            Op::Add,
            has(&|head| head == Head::Op(Op::Add)),
            "an addition: no instruction or short sequence adds two values",
        ),
        (
            Op::BrCond,
            has(&|head| head == Head::Branch),
            "a conditional branch: no instruction sets `NextPC` to a `PCRel` operand by a comparison, its own or that of the instruction before it",
        ),
    ];
    let lacking = needs.into_iter().filter(|&(op, has_it, _)| !has_it && !text.has_written_pattern(op));
    let mut gaps: Vec<_> = lacking.map(|need| need.2.to_owned()).collect();
    let unfilled = machine.target.selection.types.iter().filter(|(vt, _)| !machine.types().contains(vt));
    let is_unwritten = |vt| machine.target.selection.roots.iter().all(|root| root.vt != vt);
    gaps.extend(
        unfilled
            .filter(|it| is_unwritten(it.0))
            .map(|(vt, _)| format!("anything for `{vt}`: it is no scalar that fills its registers")),
    );
    if machine.stack_cell().is_none() {
        gaps.push("anything for the stack: the description has no `FrameLayout`".into());
    }
    if !machine.types().contains(&vt) {
        gaps.push(format!("anything with addresses: no register class holds `{vt}`"));
    }
    text.gaps.extend(gaps);
}
