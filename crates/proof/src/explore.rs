//! Repeats an attempt for every combination of picks and for every form of its instructions, and judges each.

use std::cell::RefCell;

use logic::{Model, Prover, Term, Terms, Verdict, signed};
use target::{FeatureSet, PatternId};

use crate::Standing;
use crate::attempt::{Attempt, Claim, Notes, Picks, Step, Stop, Usage};
use crate::facts::Facts;

/// The combinations beyond this many are left out, and what has them counts as tested.
const MOST_ATTEMPTS: usize = 20_000;
/// Once this many have failed, the rest would say nothing new.
const MOST_FAULTS: usize = 64;

/// What became of one attempt.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub standing: Standing,
    pub helpers: Vec<PatternId>,
    pub expansions: Vec<target::Origin>,
    pub deferred: Vec<Usage>,
    pub has_filled: bool,
}

/// How a pattern or a sequence goes wrong.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fault {
    /// The end of a sentence about it, with an input.
    pub complaint: String,
    pub instructions: Vec<target::Opcode>,
    /// The pattern that relies on what it fails to do.
    pub promise: Option<PatternId>,
}

impl Run {
    pub fn is_wrong(&self) -> bool {
        matches!(self.standing, Standing::Wrong(_))
    }
}

pub(crate) fn explore(facts: &Facts, prover: &RefCell<Prover>, body: impl Fn(&Attempt) -> Step) -> Vec<Run> {
    let (mut runs, mut faults) = (Vec::<Run>::new(), 0);
    let (mut levels, mut level) = (vec![FeatureSet::default()], 0);
    let picks = RefCell::new(Picks::default());
    while level < levels.len() && faults < MOST_FAULTS {
        let attempt = Attempt::new(facts, prover, &picks, levels[level]);
        let standing = judge(&attempt, body(&attempt));
        let Notes { helpers, expansions, deferred, has_filled, upgrades, .. } = attempt.notes.take();
        for features in upgrades {
            levels.extend((!levels.contains(&features)).then_some(features));
        }
        faults += usize::from(matches!(standing, Some(Standing::Wrong(_))));
        runs.extend(standing.map(|standing| Run { standing, helpers, expansions, deferred, has_filled }));
        if let Some(last) = runs.get_mut(MOST_ATTEMPTS) {
            last.standing = last.standing.clone().max(Standing::Tested);
            break;
        }
        level += usize::from(!picks.borrow_mut().advance());
    }
    runs
}

/// Nothing for an attempt that is impossible.
fn judge(attempt: &Attempt, ending: Step) -> Option<Standing> {
    let verdict = match ending {
        Ok(()) | Err(Stop::Enough) => settle(attempt),
        Err(Stop::Impossible) => return None,
        Err(Stop::Open(standing)) => {
            attempt.notes.borrow().general_picks.iter().for_each(|&pick| attempt.settle_pick(pick));
            return Some(standing);
        }
        Err(Stop::Loops | Stop::Mistake(_)) if attempt.follows(attempt.truth(false)) => return None,
        Err(Stop::Loops) => Ok(Standing::Tested),
        Err(Stop::Mistake(complaint)) => Err((complaint, None)),
    };
    let notes = attempt.notes.borrow();
    Some(match (verdict, notes.borrowed) {
        (Ok(standing), None) => standing,
        (Ok(_), Some(opcode)) => Standing::Borrowed(opcode),
        // The real CPU has more to it than its patterns say, unless it is the simulator.
        (Err(_), Some(opcode)) if !attempt.facts.is_simulated => Standing::Unstated(opcode),
        (Err(_), _) if notes.is_approximate => Standing::Beyond("has a hook that asks about nodes outside it"),
        (Err((complaint, promise)), _) => {
            Standing::Wrong(Box::new(Fault { complaint, instructions: notes.instructions.clone(), promise }))
        }
    })
}

fn settle(attempt: &Attempt) -> Result<Standing, (String, Option<PatternId>)> {
    let (given, notes) = (attempt.given(), attempt.notes.borrow());
    let prove = |claim| attempt.prover.borrow_mut().prove(attempt, given, claim);
    let mut standing = Standing::Proved;
    for claim in &notes.claims {
        if !claim.parts.is_empty() && claim.parts.iter().all(|&part| prove(part).is_proved()) {
            continue;
        }
        match prove(claim.holds) {
            Verdict::Proved => {}
            Verdict::Tested => standing = Standing::Tested,
            Verdict::Refuted(model) => {
                let model = model.simplified(attempt, attempt.and(given, attempt.not(claim.holds)));
                return Err((counterexample(attempt, &notes, claim, &model), claim.promise));
            }
        }
    }
    Ok(standing)
}

/// As in `gives 3 in place of 1, for $a = 2`.
fn counterexample(terms: &Terms, notes: &Notes, claim: &Claim, model: &Model) -> String {
    let show = |term: Term| number(model.value(terms, term), terms.bits(term));
    let complaint = claim.shown.iter().fold(claim.complaint.clone(), |text, &term| text.replacen("{}", &show(term), 1));
    let inputs = notes.inputs.iter().map(|(name, lanes)| match lanes[..] {
        [] => name.clone(),
        [only] => format!("{name} = {}", show(only)),
        _ => format!("{name} = <{}>", lanes.iter().map(|&lane| show(lane)).collect::<Vec<_>>().join(", ")),
    });
    let mentioned = terms.variables(&[&[claim.holds], &notes.given[..]].concat());
    let hidden = notes.hidden_inputs.iter().filter(|(_, term)| mentioned.contains(term));
    let inputs: Vec<_> = inputs.chain(hidden.map(|(name, term)| format!("{name} = {}", show(*term)))).collect();
    if inputs.is_empty() { complaint } else { format!("{complaint}, for {}", inputs.join(", ")) }
}

/// Small numbers read best in decimal, and with their sign.
fn number(value: u128, bits: u32) -> String {
    match signed(value, bits) {
        _ if bits < 8 => value.to_string(),
        small @ -4096..=4096 => small.to_string(),
        _ => format!("{value:#x}"),
    }
}
