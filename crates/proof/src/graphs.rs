//! Compares graphs of generic operations, such as a DAG before and after the legalizer.

use std::cell::RefCell;

use logic::{Long, Prover, Term, Terms};
use ops::{Op, Vt};
use target::Target;
use target::semantics::Space;

use crate::Standing;
use crate::attempt::{Attempt, Stop};
use crate::explore::explore;
use crate::facts::Facts;
use crate::source::{Filling, Lane, Node, Source};

pub struct Judge<'a> {
    facts: Facts<'a>,
    prover: RefCell<Prover>,
}

/// A value in a [`Graph`].
#[derive(Clone, Copy)]
pub struct Value(usize);

/// It holds first what is wanted, and after [`Graph::turn_to_what_is_done`] what is done to get that.
pub struct Graph<'a> {
    t: &'a Attempt<'a>,
    source: Source<'a>,
}

impl<'a> Judge<'a> {
    /// The solver gives up on a claim after so many conflicts.
    pub fn new(target: &'a Target, conflicts: u32) -> Self {
        Self { facts: Facts::new(target), prover: RefCell::new(Prover::new(conflicts)) }
    }

    /// Settles the claims that `build` makes. That gives `None` if it meets an operation without a meaning.
    pub fn judge(&self, build: impl Fn(&mut Graph) -> Option<()>) -> Standing {
        let runs = explore(&self.facts, &self.prover, |t| {
            build(&mut Graph { t, source: Source::new(t, Filling::Zeros) }).ok_or(Stop::Open(Standing::Meaningless))
        });
        runs.into_iter().map(|run| run.standing).max().unwrap_or(Standing::Meaningless)
    }
}

impl<'a> Graph<'a> {
    pub fn terms(&self) -> &'a Terms {
        self.t
    }

    /// From here on, undefined bits are any bits, and no division is assumed to be defined.
    pub fn turn_to_what_is_done(&mut self) {
        self.source.filling = Filling::Unknown;
    }

    pub fn input(&mut self, name: &str, vt: Vt) -> Value {
        Value(self.source.input(name, vt, false))
    }

    pub fn value(&mut self, vt: Vt, lanes: impl IntoIterator<Item = Term>) -> Value {
        Value(self.source.add(Node::new(self.t, None, vt, lanes)))
    }

    pub fn lanes(&self, value: Value) -> Vec<Term> {
        self.source.nodes[value.0].lanes.iter().map(|lane| lane.bits).collect()
    }

    /// An operation that touches no memory. `attribute` is its payload's number, and `order` the lanes of a shuffle.
    pub fn apply(&mut self, op: Op, vt: Vt, operands: &[Value], attribute: u32, order: &[i64]) -> Option<Value> {
        let (t, mut node) = (self.t, Node::new(self.t, Some(op), vt, []));
        (node.operands, node.attribute, node.order) =
            (operands.iter().map(|it| it.0).collect(), attribute, order.into());
        let id = self.source.evaluate(node).ok()?;
        if self.source.filling == Filling::Unknown {
            for lane in &mut self.source.nodes[id].lanes {
                // A variable that cannot matter would still keep the prover from trying all inputs.
                if (Op::SDiv..=Op::URem).contains(&op) && t.follows(t.not(lane.poison)) {
                    lane.poison = t.truth(false);
                }
                *lane = Lane { bits: t.choose(lane.poison, t.variable(vt.bits()), lane.bits), poison: t.truth(false) };
            }
        }
        Some(Value(id))
    }

    pub fn load(&self, address: Term, bits: u32) -> Term {
        self.source.memory.peek(self.t, Space::Data, address, bits).chunks()[0]
    }

    pub fn store(&mut self, guard: Term, address: Term, bits: Term) {
        self.source.memory.store(self.t, guard, address, &Long::from(bits), self.t.truth(false));
    }

    pub fn claim(&self, holds: Term, complaint: &str) {
        self.t.claim(holds, &[], || complaint.into());
    }

    /// Claims that `found` is `wanted`, wherever that is defined.
    pub fn claim_equal(&self, found: Value, wanted: Value) {
        crate::patterns::claim_lanes(self.t, &self.source, wanted.0, &self.source.nodes[found.0].lanes);
    }
}
