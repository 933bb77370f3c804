//! Instructions that leave the flags as a comparison of their result with zero would, for some conditions.

use base::Idx;
use ops::CondCode;

use super::{conditions, readers};
use crate::model::code::{Argument, Step};
use crate::model::domain::Domain;
use crate::model::formula::Input;
use crate::model::machine::{InstId, Machine};
use crate::model::shape::{Head, Source};
use crate::select::rules::Rule;
use crate::text::{Text, wrapped};

/// For each condition, whether the reader does the same after the setter as after the test that follows that.
fn claims<D: Domain>(
    machine: &Machine<'_>,
    domain: &D,
    [setter, test]: [InstId; 2],
    (reader, at): (InstId, usize),
    numbers: &[i64],
) -> Option<Vec<D::Value>> {
    let [first, second, third] = [setter, test, reader].map(|id| &machine.instructions[id]);
    let mut nodes = first.formula.on(domain, |input, bits| machine.arbitrary(domain, input, bits));
    let result = nodes.get(first.result(0)?);
    let before: Vec<_> = first.changes.iter().map(|&(cell, node)| (cell, nodes.get(node))).collect();
    let other = |cells: &[(usize, D::Value)], input, bits| match input {
        Input::Cell(cell) if let Some(entry) = cells.iter().find(|entry| entry.0 == cell) => entry.1.clone(),
        Input::Operand(at) => machine.arbitrary(domain, Input::Operand(at + target::MAX_OPERANDS), bits),
        _ => machine.arbitrary(domain, input, bits),
    };
    let mut nodes = second.formula.on(domain, |input, bits| match input {
        Input::Operand(at) if machine.immediate(test, at).is_some() => domain.number(bits, 0),
        Input::Operand(_) => result.clone(),
        _ => other(&before, input, bits),
    });
    let after: Vec<_> =
        second.changes.iter().map(|&(cell, node)| (cell, nodes.get(node))).chain(before.iter().cloned()).collect();
    let claim = |&number: &i64| {
        let [mut early, mut late] = [&before, &after].map(|cells| {
            third.formula.on(domain, move |input, bits| {
                if input == Input::Operand(at) { domain.number(bits, number) } else { other(cells, input, bits) }
            })
        });
        let same = third.values().map(|node| domain.compare(CondCode::Eq, &early.get(node), &late.get(node)));
        same.fold(domain.number(1, 1), |all, one| domain.int(ops::Op::And, &all, &one))
    };
    Some(numbers.iter().map(claim).collect())
}

/// The test and the branch of a rule that compares a register with zero.
fn zero_test<'r>(machine: &Machine<'_>, rule: &'r Rule) -> Option<(&'r Step, &'r Step)> {
    let ([test, branch], [comparison]) = (&rule.code.0[..], &rule.shape.operands[..]) else { return None };
    let [left, right] = &comparison.operands[..] else { return None };
    let has_zero = right.head == Head::Number(0) || right.leaf().and_then(|it| it.view()?.number_for(0)) == Some(0);
    let is_plain = test.inputs().all(|it| matches!(it, Argument::Leaf(_) | Argument::Number(0))) && test.is_explicit();
    let only_tests = test.output.is_none() && machine.instructions[test.id].is_pure() && branch.is_glued;
    (left.leaf()?.source == Source::Register && has_zero && is_plain && only_tests).then_some((test, branch))
}

pub fn derive(text: &mut Text<'_>, rules: &[Rule]) {
    let machine = text.machine;
    let mut tests: Vec<_> =
        rules.iter().filter_map(|rule| zero_test(machine, rule)).map(|it| (it.0.id, it.1.id)).collect();
    tests.sort_unstable();
    tests.dedup_by_key(|test| test.0);
    text.section("Comparisons that are needless");
    for (test, branch) in tests.into_iter().filter(|_| machine.target.frame.implied_tests.is_empty()) {
        let Some((_, kind, numbers)) = conditions(machine, branch).into_iter().next() else { continue };
        let Some(readers) = readers(machine, kind, |_| true) else { continue };
        let mut groups: Vec<(Vec<i64>, Vec<String>)> = Vec::new();
        let width = |id| {
            machine
                .slots(id)
                .first()
                .and_then(|slot| slot.class.some())
                .map(|it| machine.target.registers[it].spill_size)
        };
        let is_setter = |&(id, it): &(InstId, &crate::model::instruction::Instruction)| {
            text.used.contains(id.index())
                && !it.changes.is_empty()
                && it.next.is_none()
                && width(id) == width(test)
                && machine.slots(id)[0].is_def
        };
        for (setter, _) in machine.usable().filter(is_setter) {
            let mut allowed = numbers.clone();
            for &reader in &readers {
                let likely = claims(machine, &machine.samples, [setter, test], reader, &allowed).unwrap_or_default();
                allowed =
                    allowed.into_iter().zip(likely).filter(|it| it.1.truths() == u32::MAX).map(|it| it.0).collect();
                let sure = claims(machine, &machine.proofs, [setter, test], reader, &allowed).unwrap_or_default();
                allowed =
                    allowed.into_iter().zip(sure).filter(|it| machine.proofs.proves(it.1)).map(|it| it.0).collect();
            }
            match groups.iter_mut().find(|group| group.0 == allowed) {
                Some(group) => group.1.push(text.name_of(setter)),
                None => groups.push((allowed, vec![text.name_of(setter)])),
            }
        }
        for (allowed, names) in groups.into_iter().filter(|group| !group.0.is_empty()) {
            let (test, kind) = (text.name_of(test), text.kind(kind));
            text.line(format!("def : ImpliedTest<{test}, [{}], {kind}, {allowed:?}>;", wrapped(&names, "    ")));
        }
    }
}
