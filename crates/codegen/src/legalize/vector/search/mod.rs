//! Finds the instructions for a shuffle by a search over what the description has.
//!
//! All the pieces of a result are planned together, in vectors of one legal type, so that they share their first
//! steps. Several such types and several styles are tried, and the cheapest plan is remembered and carried out.
//!
//! | file | its job |
//! |---|---|
//! | `repertoire` | It reads the target's patterns for one type. |
//! | `plan` | It holds the steps, and prices them. |
//! | `solver`, `segments` | They find the steps to one vector. |
//! | `execute` | It makes the nodes. |

mod execute;
mod plan;
mod repertoire;
mod segments;
mod solver;

use std::sync::Arc;

use ops::{Op, Vt};
use rustc_hash::FxHashMap;

use self::plan::{Goal, Lane, Plan, Step};
use self::repertoire::{INSTRUCTION, MOST_LANES, Repertoire};
use self::solver::Solver;
use super::reload::Source;
use super::shuffle::rescaled;
use crate::dag::{Emit, Value};
use crate::legalize::{Lanes, Legalizer, Values};

/// A result of more pieces gets one try.
const MOST_PIECES: usize = 16;

/// What has been found for one set of features.
#[derive(Default)]
pub struct Findings {
    repertoires: FxHashMap<Vt, Arc<Repertoire>>,
    plans: FxHashMap<Request, Option<Arc<Plan>>>,
}

/// All that a plan depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Request {
    vt: Vt,
    /// For each source: what it costs to have it, and where it is in memory.
    sources: Vec<(u32, Option<plan::Place>)>,
    /// How many lanes each operand has.
    lengths: Vec<u32>,
    /// Their lanes name the sources by number.
    goals: Vec<Goal>,
}

/// A vector whose lanes are wanted.
#[derive(Clone, Copy)]
pub struct Operand {
    pub value: Value,
    pub memory: Option<Source>,
}

/// A request, and for each of its sources an operand and the lane at which it starts there.
struct Problem {
    request: Request,
    windows: Vec<(usize, u32)>,
}

/// The vector of type `vt` whose `lanes` count through the operands, if the target's instructions can make it.
pub fn search(out: &mut Legalizer<'_, '_>, vt: Vt, operands: &[Operand], lanes: &[i64]) -> Option<Value> {
    if vt.bits() < 8 || !out.piece_type(vt).is_vector() {
        return None;
    }
    let Some((wide, lanes)) = in_wider_lanes(out, vt, operands, lanes) else {
        return search_as_it_is(out, vt, operands, lanes);
    };
    let widened = |operand: &Operand| {
        let own = wide.with_lanes(out.dag.vt(operand.value).total_bits() / wide.bits());
        Operand { value: out.bitcast(operand.value, own), ..*operand }
    };
    let operands: Vec<Operand> = operands.iter().map(widened).collect();
    search_as_it_is(out, wide, &operands, &lanes).map(|found| out.bitcast(found, vt))
}

/// The same shuffle in the widest lanes that it moves whole.
fn in_wider_lanes(out: &Legalizer<'_, '_>, vt: Vt, operands: &[Operand], lanes: &[i64]) -> Option<(Vt, Lanes)> {
    let types = || operands.iter().map(|operand| out.dag.vt(operand.value)).chain([vt]);
    [64, 32, 16].into_iter().filter(|&bits| bits > vt.bits()).find_map(|bits| {
        let element = if vt.is_float() && bits >= 32 { Vt::float(bits) } else { Vt::int(bits) };
        let widened = |own: Vt| element.with_lanes(own.total_bits() / bits);
        let is_alike = |own: Vt| {
            own.total_bits().is_multiple_of(bits)
                && out.piece_type(widened(own)).total_bits() == out.piece_type(own).total_bits()
                && out.piece_type(widened(own)).is_vector()
        };
        Some((widened(vt), rescaled(lanes, vt.bits(), bits).filter(|_| types().all(is_alike))?))
    })
}

fn search_as_it_is(out: &mut Legalizer<'_, '_>, vt: Vt, operands: &[Operand], lanes: &[i64]) -> Option<Value> {
    let piece = out.piece_type(vt);
    let vectors = operands.iter().filter(|operand| !out.dag[operand.value].op.floats());
    let widest = vectors.map(|operand| out.piece_type(out.dag.vt(operand.value))).max().unwrap_or(piece);
    let half = piece.with_lanes(piece.lanes() / 2);
    let mut best: Option<(u32, Problem, Arc<Plan>)> = None;
    let mut sizes = vec![piece];
    sizes.extend((widest.lanes() > piece.lanes()).then_some(widest));
    sizes.extend((half.total_bits() >= out.dag.tuning.segment_bits && out.is_legal(half)).then_some(half));
    for size in sizes.into_iter().filter(|size| size.lanes() <= MOST_LANES && size.lanes().is_power_of_two()) {
        let pieces = lanes.len().div_ceil(piece.lanes() as usize);
        // Putting two halves together, or taking a part out of a wider vector, is an instruction too.
        let results = lanes.len().div_ceil(size.lanes() as usize);
        let fitting = results.abs_diff(pieces) as u32 * INSTRUCTION;
        if best.as_ref().is_some_and(|best| {
            best.0 <= fitting + (results * if size == half { 3 } else { 1 }) as u32 * INSTRUCTION
                || pieces > MOST_PIECES
        }) {
            continue;
        }
        let problem = pose(out, size, operands, lanes);
        let plan = plan_for(out, &problem.request);
        if let Some(plan) = plan.filter(|plan| best.as_ref().is_none_or(|best| plan.cost + fitting < best.0)) {
            best = Some((plan.cost + fitting, problem, plan));
        }
    }
    let (_, problem, plan) = best?;
    let repertoire = repertoire_of(out, problem.request.vt);
    let results: Values = execute::run(out, &repertoire, &plan, operands, &problem.windows);
    Some(super::regroup::concatenate(out, &results, vt.lanes()))
}

/// The problem in vectors of type `vt`.
fn pose(out: &Legalizer<'_, '_>, vt: Vt, operands: &[Operand], lanes: &[i64]) -> Problem {
    let lengths: Vec<u32> = operands.iter().map(|operand| out.dag.vt(operand.value).lanes()).collect();
    let starts: Vec<u32> = lengths.iter().scan(0, |sum, length| Some(std::mem::replace(sum, *sum + length))).collect();
    let locate = |&lane: &i64| {
        let lane = u32::try_from(lane).ok()?;
        let number = starts.partition_point(|&start| start <= lane) - 1;
        Some((number, lane - starts[number])).filter(|_| out.dag[operands[number].value].op != Op::Undef)
    };
    let window = |(number, at): (usize, u32)| (number, at / vt.lanes() * vt.lanes());
    let varies = |&(number, _): &(usize, u32)| !out.dag.is_constant(operands[number].value);
    let mut windows: Vec<(usize, u32)> = lanes.iter().filter_map(locate).filter(varies).map(window).collect();
    windows.sort_unstable();
    windows.dedup();
    let wanted = |lane: &i64| match locate(lane) {
        None => Lane::Any,
        Some((number, at)) => match windows.binary_search(&window((number, at))) {
            Ok(source) => Lane::Of(source as u32, (at % vt.lanes()) as u8),
            Err(_) => out.dag.constant_lane(operands[number].value, at as usize).map_or(Lane::Any, Lane::Number),
        },
    };
    let goal =
        |own: &[i64]| own.iter().map(wanted).chain(std::iter::repeat(Lane::Any)).take(vt.lanes() as usize).collect();
    let source = |&(number, first): &(usize, u32)| {
        let Operand { value, memory } = operands[number];
        let is_a_piece = first.is_multiple_of(out.piece_type(out.dag.vt(value)).lanes());
        let cost = if memory.is_some() { INSTRUCTION / 2 } else { u32::from(!is_a_piece) * INSTRUCTION };
        (cost, memory.map(|_| (number as u32, first)))
    };
    let (sources, goals) =
        (windows.iter().map(source).collect(), lanes.chunks(vt.lanes() as usize).map(goal).collect());
    Problem { request: Request { vt, sources, lengths, goals }, windows }
}

fn repertoire_of(out: &mut Legalizer<'_, '_>, vt: Vt) -> Arc<Repertoire> {
    if let Some(known) = out.findings().repertoires.get(&vt) {
        return Arc::clone(known);
    }
    let repertoire = Arc::new(Repertoire::new(out, vt));
    out.findings().repertoires.insert(vt, Arc::clone(&repertoire));
    repertoire
}

/// How the results are gone about.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    /// Each as cheaply as it can be had.
    Greedy,
    /// Each so that the later ones can share its lookups.
    Sharing,
    /// The same, and the segments of all are put in order last.
    AcrossLast,
    /// From memory, straight into their segments.
    Reloading,
}

fn plan_for(out: &mut Legalizer<'_, '_>, request: &Request) -> Option<Arc<Plan>> {
    if let Some(known) = out.findings().plans.get(request) {
        return known.clone();
    }
    let repertoire = repertoire_of(out, request.vt);
    let has_several = (2..=MOST_PIECES).contains(&request.goals.len());
    let is_promising = |style: &Style| match style {
        Style::Greedy => true,
        Style::Sharing => has_several,
        Style::AcrossLast => has_several && repertoire.segment < request.vt.lanes() as usize,
        Style::Reloading => {
            request.goals.len() <= MOST_PIECES && request.sources.iter().any(|source| source.1.is_some())
        }
    };
    let styles = [Style::AcrossLast, Style::Reloading, Style::Greedy, Style::Sharing].into_iter().filter(is_promising);
    let best = styles.fold(None, |best: Option<Plan>, style| {
        plan_in_style(&repertoire, request, style, best.as_ref().map_or(u32::MAX, |best| best.cost)).or(best)
    });
    let best = best.map(|plan| Arc::new(plan.finished()));
    out.findings().plans.insert(request.clone(), best.clone());
    best
}

/// Gives up as soon as it reaches `limit`.
fn plan_in_style(repertoire: &Repertoire, request: &Request, style: Style, limit: u32) -> Option<Plan> {
    let mut plan = Plan::default();
    for (number, &(cost, _)) in (0..).zip(&request.sources) {
        plan.add(Step::Source(number, cost));
    }
    let places: Vec<_> = request.sources.iter().map(|source| source.1).collect();
    let mut solver = Solver::new(repertoire, plan, matches!(style, Style::Sharing | Style::AcrossLast));
    for goal in &request.goals {
        let result = match style {
            Style::Greedy | Style::Sharing => solver.solve(goal),
            Style::AcrossLast => solver.across_last(goal, repertoire.segment),
            Style::Reloading => solver.reloaded(goal, &places, &request.lengths).and_then(|goal| solver.solve(&goal)),
        };
        solver.settle(result?);
        if solver.plan.cost >= limit {
            return None;
        }
    }
    Some(solver.plan)
}
