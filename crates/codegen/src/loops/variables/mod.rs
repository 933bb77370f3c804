//! Chooses the variables of a loop, so that each round computes as little as it can.
//!
//! A *counter* is a parameter of a loop's header to which each round adds a constant. An address that is a linear
//! function of one lies on a *line*. Which lines deserve a variable follows from the addressing modes, and the
//! description's patterns are asked for those.
//!
//! All this works on the DAG as built, and changes nodes in place. Sums and products wrap alike, so nothing rests on a
//! promise about overflow.

mod exits;
mod lines;
mod modes;
mod pointers;

use base::{Idx, Slice};
use ops::{Op, Vt};
use smallvec::SmallVec;

use self::modes::Modes;
use super::induction::{Round, lengthened, round, sum};
use crate::analysis::{Flow, LoopId};
use crate::dag::{Dag, Emit, UseCounts, Value};
use crate::function::Block;
use crate::patterns::Rules;

/// A loop with more parameters is short of registers whatever is done.
const MOST_PARAMETERS: usize = 24;
const LONGEST_STEP: u64 = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
struct Counter {
    value: Value,
    next: Value,
    start: Value,
    step: i64,
}

type Counters = SmallVec<[Counter; 4]>;

struct Loop<'a, 't> {
    dag: &'a mut Dag,
    rules: &'a Rules<'t>,
    flow: &'a Flow,
    uses: &'a UseCounts,
    modes: &'a mut Modes,
    round: Round,
    counters: Counters,
}

pub fn run(dag: &mut Dag, rules: &Rules<'_>, flow: &mut Flow, uses: &mut UseCounts) {
    if rules.paired != Vt::NONE || dag.word_shift != 0 || !may_have_counters(dag) {
        return;
    }
    dag.analyze(flow);
    let rounds: Vec<_> = flow.loops.all().ids().filter_map(|id| suitable_round(dag, flow, id)).collect();
    if rounds.is_empty() {
        return;
    }
    uses.count(dag, flow.loops.order());
    let (mut modes, mut outlived) = (Modes::default(), exits::Outlived::default());
    for round in rounds {
        let mut own = Loop { dag, rules, flow, uses, modes: &mut modes, round, counters: Counters::new() };
        own.find_counters();
        if own.counters.is_empty() {
            continue;
        }
        own.find_outlived(&mut outlived);
        own.choose_variables();
        own.test_new_value();
    }
    outlived.recompute(dag, flow);
    dag.forget_recent();
}

/// An innermost loop without calls, across which a further register would cost more than it saves. What is put before
/// it must not land in another loop.
fn suitable_round(dag: &Dag, flow: &Flow, id: LoopId) -> Option<Round> {
    let info = Some(flow.loops.all()[id]).filter(|info| info.height == 1)?;
    let mut nodes = flow.loops.blocks(id).iter().flat_map(|&block| dag.listed(Block(block)));
    nodes.all(|&node| dag[node].op != Op::AbstractCall).then_some(())?;
    round(dag, flow, id).filter(|round| flow.loops.innermost(round.entry.0.index()) == info.parent.some())
}

/// Whether any edge passes a block one of its own parameters plus a constant.
fn may_have_counters(dag: &Dag) -> bool {
    dag.edge_pool.iter().any(|edge| {
        let mut pairs = dag.arguments(edge).iter().zip(dag.parameters(edge.to));
        pairs.any(|(&argument, &parameter)| sum(dag, argument).is_some_and(|(old, _)| old == parameter))
    })
}

impl Loop<'_, '_> {
    fn find_counters(&mut self) {
        let (dag, Round { header, entry, back, .. }) = (&*self.dag, self.round);
        let [starts, nexts] = [entry.1, back.1].map(|edge| dag.arguments(&dag.edge_pool[edge]));
        for ((&value, &start), &next) in dag.parameters(header).iter().zip(starts).zip(nexts).take(MOST_PARAMETERS) {
            let is_word = dag.vt(value).is_scalar_int() && dag.vt(value) <= dag.pointer && dag.vt(value) != Vt::I1;
            let step =
                sum(dag, next).filter(|&(old, step)| old == value && (1..LONGEST_STEP).contains(&step.unsigned_abs()));
            self.counters.extend(step.filter(|_| is_word).map(|(_, step)| Counter { value, next, start, step }));
        }
    }

    fn blocks(&self) -> impl Iterator<Item = Block> {
        self.flow.loops.blocks(self.round.id).iter().map(|&block| Block(block))
    }

    /// With the dead ones.
    fn nodes(&self) -> impl Iterator<Item = Value> {
        self.blocks().flat_map(|block| self.dag.listed(block)).copied()
    }

    fn contains(&self, block: Block) -> bool {
        self.flow.loops.contains(self.round.id, block.index())
    }

    fn is_fixed(&self, value: Value) -> bool {
        self.dag[value].block.some().is_none_or(|block| !self.contains(block))
    }

    /// Whether the loop can be left only where a round ends.
    fn has_one_exit(&self) -> bool {
        let mut edges =
            self.blocks().filter(|&block| block != self.round.back.0).flat_map(|block| self.dag.edges(block));
        edges.all(|edge| self.contains(edge.to))
    }

    fn add_counter(&mut self, start: Value, step: i64) -> Counter {
        let (dag, Round { header, entry, back, .. }) = (&mut *self.dag, self.round);
        let value = dag.make_parameter(header, dag.pointer);
        let next = dag.before_end(back.0, |dag| dag.offset(value, step));
        dag.blocks[header].parameters = lengthened(&mut dag.values, dag.blocks[header].parameters, value);
        for (edge, argument) in [(entry.1, start), (back.1, next)] {
            dag.edge_pool[edge].arguments = lengthened(&mut dag.values, dag.edge_pool[edge].arguments, argument);
        }
        Counter { value, next, start, step }
    }

    /// For one that only dead nodes and its own step still use.
    fn remove_counter(&mut self, counter: Counter) {
        self.counters.retain(|other| *other != counter);
        remove_parameter(self.dag, self.round, counter.value);
    }
}

fn remove_parameter(dag: &mut Dag, Round { header, entry, back, .. }: Round, parameter: Value) {
    let position = dag.parameters(header).iter().position(|&it| it == parameter).expect("it is the header's");
    let without = |pool: &mut Vec<Value>, values: &mut Slice| {
        values.of_mut(pool)[position..].rotate_left(1);
        values.len -= 1;
    };
    without(&mut dag.values, &mut dag.blocks[header].parameters);
    [entry.1, back.1].into_iter().for_each(|edge| without(&mut dag.values, &mut dag.edge_pool[edge].arguments));
    dag.retire(parameter);
}
