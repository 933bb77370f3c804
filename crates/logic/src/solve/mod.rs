//! Looks for inputs at which a truth value holds, with a SAT solver.
//!
//! The result of an unknown function is at first free. Whenever a solution gives two results for equal operands, that is
//! ruled out for the pair, and the solver goes on.

mod blast;
mod circuit;
mod clauses;
mod words;

use self::blast::{Blaster, Call};
use self::circuit::Wire;
use self::clauses::Clauses;
use crate::evaluate::Model;
use crate::term::{Kind, Term, Terms};
pub(crate) use blast::is_hard;

pub(crate) enum Answer {
    Never,
    /// In an abstract search, this may rest on a wrong product or quotient.
    At(Model),
    Unknown,
}

pub(crate) fn search(terms: &Terms, goal: Term, is_abstract: bool, conflicts: u32) -> Answer {
    let mut blaster = Blaster::new(terms, is_abstract);
    let goal = blaster.word(goal)[0];
    let mut facts = vec![blaster.specialize(goal)];
    if facts == [Wire::FALSE] {
        return Answer::Never;
    }
    let arithmetic = |first: &Call, second: &Call| match first.kind {
        Kind::Apply(_) => false,
        kind => kind == Kind::Product || first.result.len() == second.result.len(),
    };
    facts.extend(agreements(&mut blaster, arithmetic));
    facts.extend((0..blaster.calls.len()).map(|call| blaster.low_zeros(call)));
    let mut clauses = Clauses::new(conflicts);
    loop {
        facts.iter().for_each(|&fact| clauses.assert(&blaster.circuit, fact));
        match clauses.solve() {
            None => return Answer::Unknown,
            Some(false) => return Answer::Never,
            Some(true) => {}
        }
        let outputs = blaster.circuit.simulate(|gate| clauses.input(gate));
        let value = |word: &Vec<Wire>| {
            word.iter().rfold(0, |high, wire| high << 1 | u128::from(outputs[wire.gate()] != wire.is_inverted()))
        };
        let operands = |call: &Call| call.operands.iter().map(value).collect::<Vec<_>>();
        facts = agreements(&mut blaster, |first, second| {
            matches!(first.kind, Kind::Apply(_))
                && value(&first.result) != value(&second.result)
                && operands(first) == operands(second)
        });
        if facts.is_empty() {
            let variables = blaster.variables.iter().map(|(variable, word)| (*variable, value(word))).collect();
            let entry = |call: &Call| match call.kind {
                Kind::Apply(function) => Some(((function, operands(call)), value(&call.result))),
                _ => None,
            };
            return Answer::At(Model {
                variables,
                functions: blaster.calls.iter().filter_map(entry).collect(),
                seed: 0,
            });
        }
    }
}

/// The agreement of each pair of calls of one function that `is_wanted`.
fn agreements(blaster: &mut Blaster, is_wanted: impl Fn(&Call, &Call) -> bool) -> Vec<Wire> {
    let calls = &blaster.calls;
    let pairs = (0..calls.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
    let wanted: Vec<_> = pairs
        .filter(|&(first, second)| calls[first].kind == calls[second].kind && is_wanted(&calls[first], &calls[second]))
        .collect();
    wanted.into_iter().map(|(first, second)| blaster.agreement(first, second)).collect()
}
