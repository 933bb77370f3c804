//! Instructions that do in a stack slot what another does in a register.

use base::Idx;
use ops::CondCode;
use target::Shape;

use crate::model::domain::Domain;
use crate::model::formula::Input;
use crate::model::machine::{InstId, Machine};
use crate::select::forms::reads_flags;
use crate::select::modes::is_exact;
use crate::text::Text;

/// The position of the base, if the instruction has one address, which is a whole operand of a base and bytes.
fn address_of(machine: &Machine<'_>, id: InstId) -> Option<usize> {
    let accesses = &machine.instructions[id].accesses;
    let (first, mode) = (accesses.first()?, accesses.first()?.mode?);
    let (base, (offset, view)) = (mode.base?, mode.offset?);
    let whole = &machine.target.operands[machine.slots(id)[base].starts.some()?].shape;
    let is_plain =
        offset == base + 1 && mode.index.is_none() && view.factor() == Some(1) && is_exact(machine, id, offset, view);
    let is_one =
        accesses.iter().all(|it| (it.address, it.bits) == (first.address, first.bits)) && first.stored.is_none();
    let has_no_default = machine.immediate(id, offset)?.default == 0;
    (is_plain && is_one && has_no_default && matches!(whole, Shape::Compound { parts, .. } if parts.len() == 2))
        .then_some(base)
}

/// For each operand of `memory` but its address, that of `register` which it stands for.
fn counterparts(machine: &Machine<'_>, register: InstId, memory: InstId, base: usize) -> Option<Vec<(usize, usize)>> {
    let (own, theirs) = (machine.slots(memory), machine.slots(register));
    let replaced = theirs.get(base).filter(|slot| slot.is_def == slot.tied_to.is_some())?;
    let size = machine.target.registers.classes.get(replaced.class)?.spill_size;
    let kept = (0..theirs.len()).filter(|&at| at != base && replaced.tied_to != Some(at as u8));
    let pairs: Vec<_> = (0..own.len()).filter(|at| !(base..base + 2).contains(at)).zip(kept.clone()).collect();
    let is_alike = |&(a, b): &(usize, usize)| {
        (own[a].kind, own[a].is_def, own[a].tied_to) == (theirs[b].kind, theirs[b].is_def, theirs[b].tied_to)
    };
    let instruction = &machine.instructions[memory];
    let is_fit = 8 * size == instruction.accesses[0].bits && replaced.is_def == instruction.store().is_some();
    (is_fit && kept.count() + 2 == own.len() && pairs.iter().all(is_alike)).then_some(pairs)
}

fn claim<D: Domain>(
    machine: &Machine<'_>,
    domain: &D,
    [register, memory]: [InstId; 2],
    base: usize,
    pairs: &[(usize, usize)],
) -> Option<D::Value> {
    let [first, second] = [register, memory].map(|id| &machine.instructions[id]);
    let read = machine.slots(register)[base].tied_to.map_or(base, usize::from);
    let in_memory = |input, bits| match input {
        Input::Loaded(_) => machine.arbitrary(domain, Input::Operand(read), bits),
        Input::Operand(at) => machine.arbitrary(
            domain,
            Input::Operand(pairs.iter().find(|it| it.0 == at).map_or(at + target::MAX_OPERANDS, |it| it.1)),
            bits,
        ),
        _ => machine.arbitrary(domain, input, bits),
    };
    let wanted = first.formula.on(domain, |input, bits| machine.arbitrary(domain, input, bits)).get(first.result(0)?);
    let got = second.formula.on(domain, in_memory).get(second.store().map_or(second.result(0), |store| store.stored)?);
    (domain.bits(&wanted) == domain.bits(&got)).then(|| domain.compare(CondCode::Eq, &wanted, &got))
}

pub fn derive(text: &mut Text<'_>) {
    let machine = text.machine;
    let is_simple = |id: InstId| {
        let it = &machine.instructions[id];
        let only_flags = it.changes.iter().all(|change| machine.is_flags(change.0));
        only_flags && it.next.is_none() && it.faults.is_none() && it.results.len() <= 1 && !reads_flags(machine, it)
    };
    let all: Vec<_> = machine
        .usable()
        .map(|it| it.0)
        .filter(|&id| is_simple(id) && machine.target.frame.memory_forms.is_empty())
        .collect();
    let registers: Vec<_> = all
        .iter()
        .copied()
        .filter(|&id| machine.instructions[id].is_pure() && text.used.contains(id.index()))
        .collect();
    text.section("Operands in the frame");
    let mut done = Vec::new();
    for (memory, base) in all.iter().filter_map(|&id| Some((id, address_of(machine, id)?))) {
        for &register in &registers {
            let Some(pairs) =
                counterparts(machine, register, memory, base).filter(|_| !done.contains(&(register, base)))
            else {
                continue;
            };
            let is_likely = claim(machine, &machine.samples, [register, memory], base, &pairs)
                .is_some_and(|it| it.truths() == u32::MAX);
            if is_likely
                && claim(machine, &machine.proofs, [register, memory], base, &pairs)
                    .is_some_and(|it| machine.proofs.proves(it))
            {
                done.push((register, base));
                let [register, memory] = [register, memory].map(|id| text.instruction(id));
                text.line(format!("def : MemoryForm<{register}, {memory}>;"));
            }
        }
    }
}
