//! Branches with opposite conditions, and what replaces one that does not reach its label.

use base::Idx;
use logic::Term;
use target::InstFlags;

use super::{conditions, readers};
use crate::facts::is_barrier;
use crate::model::code::{Argument, Step};
use crate::model::domain::{Domain, Unknown};
use crate::model::formula::Input;
use crate::model::machine::{InstId, Machine};
use crate::select::constants::Constants;
use crate::select::control::{Control, label_of, reach_of};
use crate::select::rules::Rule;
use crate::text::Text;

/// In bytes.
const LARGE_FUNCTION: u64 = 1 << 17;

/// A branch with a number in the operand for its condition, if it has one. Its other operands are open.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Branch {
    id: InstId,
    label: usize,
    condition: Option<(usize, i64)>,
}

impl Branch {
    fn next(&self, machine: &Machine<'_>) -> Option<Term> {
        let (instruction, proofs) = (&machine.instructions[self.id], &machine.proofs);
        let input = |input, bits| match (input, self.condition) {
            (Input::Operand(at), _) if at == self.label => machine.code_address(proofs, Unknown::Label),
            (Input::Operand(at), Some((own, number))) if at == own => proofs.number(bits, number),
            (Input::ThisPc, _) => machine.this_pc(proofs, self.id),
            _ => machine.arbitrary(proofs, input, bits),
        };
        let only_branches =
            instruction.results.is_empty() && instruction.changes.is_empty() && instruction.accesses.is_empty();
        instruction.next.filter(|_| only_branches).map(|next| instruction.formula.on(proofs, input).get(next))
    }

    fn opposes(&self, machine: &Machine<'_>, other: &Self) -> bool {
        let (proofs, terms) = (&machine.proofs, &machine.proofs.terms);
        let (label, next) = (machine.code_address(proofs, Unknown::Label), machine.next_pc(proofs));
        let only = |taken, other| terms.and(terms.eq(taken, label), terms.eq(other, next));
        let both = self.next(machine).zip(other.next(machine));
        both.is_some_and(|(own, theirs)| proofs.proves(terms.or(only(own, theirs), only(theirs, own))))
    }

    fn print(&self, text: &mut Text<'_>, label: &str) -> String {
        let argument = |at| self.condition.filter(|it| it.0 == at).map_or(Argument::Other, |it| Argument::Number(it.1));
        let arguments = (0..text.machine.slots(self.id).len()).map(argument).collect();
        let step = Step::new(self.id, arguments);
        text.flat(&step, |at, _| if at == self.label { label.into() } else { format!("$o{at}") })
    }
}

fn has_slot(machine: &Machine<'_>, id: InstId) -> bool {
    machine.is(id, InstFlags::DELAY_SLOT)
}

/// The other instruction that has the same operands, and is taken just when this one is not.
fn opposite(machine: &Machine<'_>, branch: Branch) -> Option<Branch> {
    let kinds = |id| machine.slots(id).iter().map(|slot| slot.kind);
    let is_alike = |id| {
        kinds(id).eq(kinds(branch.id))
            && (has_slot(machine, id), machine.condition(id))
                == (has_slot(machine, branch.id), machine.condition(branch.id))
    };
    let others =
        machine.usable().filter(|&(id, it)| it.next.is_some() && !is_barrier(it) && id != branch.id && is_alike(id));
    others.map(|(id, _)| Branch { id, ..branch }).find(|other| branch.opposes(machine, other))
}

/// The same instruction with pairs of opposite numbers in one operand, which hold for every branch with such an operand.
fn by_condition(text: &mut Text<'_>, branch: Branch) -> Option<Vec<[Branch; 2]>> {
    let (machine, target) = (text.machine, text.machine.target);
    let (at, kind, numbers) = conditions(machine, branch.id).into_iter().next()?;
    let jumps = |opcode| {
        target.instructions.is(opcode, InstFlags::BRANCH)
            || machine.instructions.iter().any(|it| it.opcode == opcode && it.next.is_some())
    };
    let all = readers(machine, kind, jumps)?;
    let are_opposite = |pair: &[i64; 2]| {
        all.iter().all(|&(id, at)| {
            let label =
                (0..machine.slots(id).len()).rfind(|&it| it != at && machine.immediate(id, it).is_some()).unwrap_or(at);
            let [first, second] = pair.map(|number| Branch { id, label, condition: Some((at, number)) });
            first.opposes(machine, &second)
        })
    };
    let mut pairs: Vec<[i64; 2]> = Vec::new();
    for (position, &first) in numbers.iter().enumerate() {
        let is_free = |pair: &[i64; 2]| pairs.iter().flatten().all(|known| !pair.contains(known));
        let found = numbers[position + 1..].iter().map(|&second| [first, second]).filter(is_free).find(are_opposite);
        pairs.extend(found);
    }
    if !pairs.is_empty() && target.frame.opposite_conditions.iter().all(|known| known.0 != kind) {
        text.line(format!("def : OppositeConditions<{}, {pairs:?}>;", text.kind(kind)));
    }
    Some(pairs.iter().map(|pair| pair.map(|number| Branch { condition: Some((at, number)), ..branch })).collect())
}

/// The shortest jump that goes further, and that can take over a delay slot if there is one.
fn farther<'c>(machine: &Machine<'_>, control: &'c Control, id: InstId, label: usize) -> Option<&'c Step> {
    let is_written = !machine.target.object.relaxations_of(machine.instructions[id].opcode).is_empty();
    let reach = machine.reach(id, label).filter(|_| !is_written)?;
    let has_filler = |jump: &Step| control.nop.is_some() || !has_slot(machine, jump.id);
    control
        .jumps
        .iter()
        .find(|it| reach_of(machine, it) > reach && has_slot(machine, it.id) >= has_slot(machine, id) && has_filler(it))
}

fn relax(text: &mut Text<'_>, control: &Control, branch: Branch, opposite: Branch) {
    let machine = text.machine;
    let Some(jump) = farther(machine, control, branch.id, branch.label) else { return };
    let mut steps = vec![opposite.print(text, "past_end"), text.flat(jump, |_, _| "$label".into())];
    // The instruction in the branch's own slot follows, and so is in that of the jump.
    if let Some(nop) = control.nop.as_ref().filter(|_| has_slot(machine, jump.id)) {
        steps.insert(if has_slot(machine, branch.id) { 1 } else { 2 }, text.flat(nop, |_, _| String::new()));
    }
    let from = branch.print(text, "$label");
    text.sequence("Relaxation", &[&from], &steps);
}

/// Where even the longest jump may not reach across a function, it goes through the scratch register.
fn through_scratch(text: &mut Text<'_>, control: &Control, constants: &Constants) -> Option<()> {
    let (machine, scratch) = (text.machine, text.machine.target.frame.layout.scratch_register.some()?);
    let jump = control.jumps.iter().rev().max_by_key(|jump| reach_of(machine, jump))?;
    let is_written = !machine.target.object.relaxations_of(machine.instructions[jump.id].opcode).is_empty();
    let is_short = reach_of(machine, jump) < LARGE_FUNCTION && !machine.reaches_all(jump.id, label_of(jump)?, true);
    let takes_scratch = |step: &&Step| {
        let at = step.arguments.iter().position(|it| matches!(it, Argument::Leaf(_)));
        let class = at.and_then(|at| machine.target.registers.classes.get(machine.slots(step.id)[at].class));
        class.is_some_and(|class| class.contains(scratch)) && has_slot(machine, step.id) >= has_slot(machine, jump.id)
    };
    let far = control.indirect.iter().map(|form| &form.step).find(takes_scratch).filter(|_| is_short && !is_written)?;
    let filler =
        if has_slot(machine, far.id) && !has_slot(machine, jump.id) { Some(control.nop.as_ref()?) } else { None };
    let (mut steps, name) = (constants.for_relaxation(text, scratch)?, text.register(scratch));
    steps.extend([far].into_iter().chain(filler).map(|step| text.flat(step, |_, _| name.clone())));
    let from = text.flat(jump, |_, _| "$label".into());
    text.line(format!("def : Relaxation<{from}, [{}]> {{ let UsesScratchRegister = true; }}", steps.join(", ")));
    Some(())
}

pub fn derive(text: &mut Text<'_>, control: &Control, constants: &Constants, rules: &[Rule]) {
    let machine = text.machine;
    text.section("Opposite branches, and those that do not reach");
    if let Some((jump, label)) = control.jumps.first().and_then(|jump| Some((jump, label_of(jump)?)))
        && let Some(far) = farther(machine, control, jump.id, label)
            .filter(|it| has_slot(machine, it.id) == has_slot(machine, jump.id))
    {
        let [from, to] = [jump, far].map(|step| text.flat(step, |_, _| "$label".into()));
        text.sequence("Relaxation", &[&from], &[to]);
    }
    through_scratch(text, control, constants);
    let last = rules.iter().filter_map(|rule| rule.code.0.last());
    let mut pending: Vec<_> =
        last.filter_map(|it| Some(Branch { id: it.id, label: label_of(it)?, condition: None })).collect();
    pending.sort_by_key(|branch| std::cmp::Reverse(branch.id.index()));
    let mut done = Vec::new();
    while let Some(branch) = pending.pop() {
        if done.contains(&branch.id) {
            continue;
        }
        let pairs = match opposite(machine, branch).filter(|other| !done.contains(&other.id)) {
            Some(other) => {
                let is_written = [branch, other]
                    .iter()
                    .any(|it| machine.target.frame.opposite_branch(machine.instructions[it.id].opcode).is_some());
                if !is_written {
                    let [first, second] = [branch, other].map(|it| text.instruction(it.id));
                    text.line(format!("def : OppositeBranches<{first}, {second}>;"));
                }
                done.push(other.id);
                vec![[branch, other]]
            }
            None => by_condition(text, branch).unwrap_or_default(),
        };
        done.push(branch.id);
        for [first, second] in pairs {
            relax(text, control, first, second);
            relax(text, control, second, first);
        }
    }
}
