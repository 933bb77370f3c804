//! The fields of an instruction that follow from its semantics, such as `mayStore`, `isBranch` and `Defs`.

use ops::Op;
use target::semantics::Operation;
use target::{InstFlags, Reg};

use crate::model::domain::Domain;
use crate::model::formula::{Input, Node};
use crate::model::instruction::Instruction;
use crate::model::machine::{InstId, Machine};
use crate::select::rules::Rule;
use crate::text::Text;

/// What `Defs` and `Uses` name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    Register(Reg),
    /// The cell of a state that no register holds.
    State(usize),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Facts {
    pub flags: InstFlags,
    pub defs: Vec<Holder>,
    pub uses: Vec<Holder>,
}

impl Facts {
    /// What the description says.
    fn written(machine: &Machine<'_>, id: InstId) -> Self {
        let (all, opcode) = (&machine.target.instructions, machine.instructions[id].opcode);
        let holders = |regs: &[Reg]| regs.iter().map(|&reg| Holder::Register(reg)).collect();
        Self {
            flags: all[opcode].flags,
            defs: holders(all.implicit_defs(opcode)),
            uses: holders(all.implicit_uses(opcode)),
        }
    }

    /// What the semantics say.
    fn found(machine: &Machine<'_>, id: InstId) -> Self {
        let instruction = &machine.instructions[id];
        let kinds = instruction
            .accesses
            .iter()
            .map(|it| if it.stored.is_some() { InstFlags::MAY_STORE } else { InstFlags::MAY_LOAD });
        let is_classed = machine.is(id, InstFlags::BRANCH | InstFlags::CALL | InstFlags::RETURN);
        let control = if is_classed { InstFlags::default() } else { control(machine, instruction) };
        let mut facts = Self { flags: kinds.fold(control, |all, one| all | one), ..Self::default() };
        let cells = (0..machine.roles.len()).filter(|&cell| is_read(machine, instruction, cell));
        facts.add(&Self {
            flags: InstFlags::default(),
            defs: instruction.changes.iter().map(|change| holder(machine, change.0)).collect(),
            uses: cells.map(|cell| holder(machine, cell)).collect(),
        });
        facts
    }

    /// What a pseudo instruction for these instructions must say of memory and registers.
    pub fn of_all(machine: &Machine<'_>, ids: impl IntoIterator<Item = InstId>) -> Self {
        let mut all = Self::default();
        ids.into_iter()
            .flat_map(|id| [Self::written(machine, id), Self::found(machine, id)])
            .for_each(|it| all.add(&it));
        let kept = [InstFlags::MAY_LOAD, InstFlags::MAY_STORE].into_iter().filter(|&flag| all.flags.has(flag));
        Self { flags: kept.fold(InstFlags::default(), |all, one| all | one), ..all }
    }

    fn add(&mut self, other: &Self) {
        self.flags = self.flags | other.flags;
        for (own, more) in [(&mut self.defs, &other.defs), (&mut self.uses, &other.uses)] {
            more.iter().for_each(|holder| own.extend((!own.contains(holder)).then_some(holder)));
        }
    }

    fn without(mut self, other: &Self) -> Self {
        let flags =
            InstFlags::FIELDS.iter().map(|field| field.1).filter(|&it| self.flags.has(it) && !other.flags.has(it));
        self.flags = flags.fold(InstFlags::default(), |all, one| all | one);
        self.defs.retain(|holder| !other.defs.contains(holder));
        self.uses.retain(|holder| !other.uses.contains(holder));
        self
    }

    pub fn flag_names(&self) -> impl Iterator<Item = &'static str> {
        InstFlags::FIELDS.iter().filter(|field| self.flags.has(field.1)).map(|field| field.0)
    }
}

fn holder(machine: &Machine<'_>, cell: usize) -> Holder {
    let held_by =
        machine.target.semantics.states.get(cell).map_or(machine.layout.cells[cell].reg, |state| state.held_by);
    held_by.some().map_or(Holder::State(cell), Holder::Register)
}

/// An instruction that sets some bits of a register and passes on the others does not read it.
fn is_read(machine: &Machine<'_>, instruction: &Instruction, cell: usize) -> bool {
    let (formula, own) = (&instruction.formula, instruction.change(cell));
    let is_in_others = || {
        let others = instruction.changes.iter().filter(|change| change.0 != cell).map(|change| change.1);
        let accesses = instruction.accesses.iter().flat_map(|access| access.stored.into_iter().chain([access.address]));
        let rest = instruction.results.iter().map(|result| result.1).chain(instruction.next).chain(instruction.faults);
        formula.inputs(others.chain(accesses).chain(rest)).contains(&Input::Cell(cell))
    };
    if !formula.nodes.iter().any(|node| node.0 == Node::Input(Input::Cell(cell))) {
        return false;
    }
    is_in_others()
        || own.is_some_and(|own| {
            instruction.is_opaque || {
                let proofs = &machine.proofs;
                let before = machine.arbitrary(proofs, Input::Cell(cell), formula.bits(own));
                let passed = proofs.int(
                    Op::And,
                    &before,
                    &proofs.constant(formula.bits(own), machine.changed_bits(instruction, cell).1),
                );
                let from_zero = |input, bits| {
                    if input == Input::Cell(cell) {
                        proofs.number(bits, 0)
                    } else {
                        machine.arbitrary(proofs, input, bits)
                    }
                };
                let after = formula.on(proofs, |input, bits| machine.arbitrary(proofs, input, bits)).get(own);
                !proofs.are_equal(after, proofs.int(Op::Or, &passed, &formula.on(proofs, from_zero).get(own)))
            }
        })
}

/// Whether it only computes with its operands and with memory.
pub fn is_plain(machine: &Machine<'_>, id: InstId) -> bool {
    let facts = Facts::of_all(machine, [id]);
    facts.defs.is_empty() && facts.uses.is_empty() && machine.instructions[id].next.is_none()
}

/// Whether where it goes does not depend on a condition.
pub fn is_barrier(instruction: &Instruction) -> bool {
    !instruction.formula.cone(instruction.next).iter().any(|node| matches!(node, Node::Apply(Operation::Select, _)))
}

fn control(machine: &Machine<'_>, instruction: &Instruction) -> InstFlags {
    let Some(next) = instruction.next else { return InstFlags::default() };
    let formula = &instruction.formula;
    let saved = formula.inputs(instruction.values().filter(|&node| node != next));
    if saved.contains(&Input::NextPc) || saved.contains(&Input::ThisPc) {
        return InstFlags::CALL;
    }
    if !is_barrier(instruction) {
        return InstFlags::BRANCH | InstFlags::TERMINATOR;
    }
    let inputs = formula.inputs(instruction.accesses.iter().map(|access| access.address).chain([next]));
    let slots = machine.target.instructions.slots(instruction.opcode);
    let is_register = |input: &Input| matches!(*input, Input::Operand(at) if slots[at].class.some().is_some());
    let is_implied = |input: &Input| matches!(input, Input::Cell(_));
    let kind = match (inputs.iter().any(is_register), inputs.iter().any(is_implied)) {
        (false, true) if slots.iter().all(|slot| slot.class.some().is_none()) => InstFlags::RETURN,
        (false, false) if instruction.accesses.is_empty() => InstFlags::BRANCH,
        _ => InstFlags::BRANCH | InstFlags::INDIRECT_BRANCH,
    };
    kind | InstFlags::TERMINATOR | InstFlags::BARRIER
}

/// Whether the rule shows that a two-address instruction may swap its inputs.
fn commutes(machine: &Machine<'_>, rule: &Rule, id: InstId) -> bool {
    let is_it = rule.code.only().is_some_and(|step| step.id == id && step.is_explicit());
    let is_tied =
        matches!(machine.slots(id), [_, first, second] if first.tied_to == Some(0) && first.class == second.class);
    let ops = [Op::Add, Op::And, Op::Or, Op::Xor, Op::Mul];
    is_it
        && is_tied
        && ops
            .into_iter()
            .any(|op| crate::select::rules::operands_of(rule, op).is_some_and(|[_, it]| it.view().is_none()))
}

/// Adds to each of these instructions what its semantics show and its record does not say.
pub fn print(text: &mut Text<'_>, rules: &[Rule], ids: impl Iterator<Item = InstId>) {
    let machine = text.machine;
    let mut groups: Vec<(Facts, Vec<String>)> = Vec::new();
    for id in ids {
        let mut facts = Facts::found(machine, id);
        if rules.iter().any(|rule| commutes(machine, rule, id)) {
            facts.flags = facts.flags | InstFlags::COMMUTABLE;
        }
        let facts = facts.without(&Facts::written(machine, id));
        match groups.iter_mut().find(|group| group.0 == facts) {
            Some(group) => group.1.push(text.name_of(id)),
            None => groups.push((facts, vec![text.name_of(id)])),
        }
    }
    text.section("What instructions do besides");
    for (facts, names) in groups.into_iter().filter(|group| group.0 != Facts::default()) {
        let (names, fields) = (crate::text::wrapped(&names, "    "), text.fields(&facts));
        text.line(format!("def : InstructionFacts<[{names}]> {{\n {fields}\n}}"));
    }
}
