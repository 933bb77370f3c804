//! Which operands a pattern may take in.
//!
//! Taking a node in moves its work to where the root is, and repeats it if others still need the node. So a load must
//! have no other user and cross no effect, real work must not be repeated, and nothing may move into a loop.

use std::cell::Cell;

use base::Idx;
use ops::Op;

use crate::analysis::Flow;
use crate::dag::{Dag, UseCounts, Value};
use crate::function::Block;
use crate::patterns::{Admitted, Policy};

pub struct Folding<'a> {
    pub uses: &'a UseCounts,
    pub flow: &'a Flow,
    pub root: Value,
    pub block: Block,
    /// Whether a constant in a register would be made before the loop.
    pub hoists: bool,
    /// Nothing else has matched, so the legalizer must have counted on a test being taken in, wherever it is.
    pub insists: bool,
    /// Whether the root is where its loads would have been made.
    pub may_load: bool,
    /// Whether any attempt has taken a load in.
    pub has_loaded: &'a Cell<bool>,
}

impl Policy for Folding<'_> {
    #[inline]
    fn admit(&self, dag: &Dag, operand: Admitted, op: Op, in_selector: bool) -> Option<Admitted> {
        let node = &dag[operand.value];
        if op == Op::Load && (node.op == op || node.op.floats()) {
            self.has_loaded.set(self.has_loaded.get() || node.op == op || self.pooled(dag, operand.value).is_some());
        }
        if node.op != op {
            return match node.op {
                Op::BuildPair => self.whole(dag, operand.value, op),
                inner if op == Op::Load && inner.floats() => self.pooled(dag, operand.value),
                _ => None,
            };
        }
        if node.block == Block::NONE {
            return Some(operand);
        }
        let usage = self.uses.of(operand.value);
        let is_exclusive = operand.is_exclusive && usage.count == 1;
        let may_move = match op {
            Op::Load => {
                is_exclusive
                    && self.may_load
                    && usage.epoch == self.uses.of(self.root).epoch
                    && dag.access(operand.value).is_simple()
            }
            _ if !op.is_pure() => false,
            // Only what tests the flags brings the rest of the chain along.
            Op::SetCcE => {
                matches!(dag[self.root].op, Op::BrCond | Op::Select)
                    && dag.operands(self.root).iter().position(|&it| it == operand.value) == Some(0)
                    && !dag.operands(self.root)[1..].contains(&operand.value)
                    && (node.block == self.block || self.insists)
            }
            // A pair that is needed anyway makes as good a base.
            Op::Add if in_selector && dag.tuning.displacement_reach != 0 && usage.count > usage.as_address => {
                dag[dag.operand(operand.value, 0)].op == Op::FrameIndex
            }
            Op::Truncate | Op::HighHalf if dag[dag.operand(operand.value, 0)].op.floats() => true,
            // The legalizer counts on this. It is worth hoisting only where a register of it would do as well.
            Op::Splat => true,
            // A length costs nothing where it is taken in.
            Op::LanesBelow | Op::VScale => true,
            Op::And if node.vt.is_scalable() && dag.length_of_mask(operand.value).is_some() => true,
            _ if self.insists && op.is_test() => true,
            _ if node.block == self.block => {
                usage.count == 1 || in_selector && self.is_cheap_term(dag, operand.value) || is_free(op)
            }
            // Its operand takes no more of a register than its answer would, and comparing is as quick as testing.
            Op::SetCc if dag[dag.operand(operand.value, 1)].op == Op::Constant && is_small(dag, operand.value) => true,
            Op::Add if dag.is_constant(dag.operand(operand.value, 1)) && usage.count == usage.as_address => true,
            _ => {
                self.is_in_same_loop(node.block)
                    && (usage.count == 1 || usage.count == usage.as_address || op == Op::SetCc)
            }
        };
        may_move.then_some(Admitted { value: operand.value, is_exclusive })
    }
}

/// Whether instructions that do it on the side are as quick as those that do not.
fn is_free(op: Op) -> bool {
    matches!(op, Op::SetCc | Op::Truncate | Op::AnyExtend | Op::Bitcast) || op.is_test()
}

/// Whether a comparison's constant is likely to fit an instruction.
fn is_small(dag: &Dag, comparison: Value) -> bool {
    i16::try_from(dag[dag.operand(comparison, 1)].number()).is_ok()
}

impl Folding<'_> {
    fn is_in_same_loop(&self, block: Block) -> bool {
        self.flow.loops.innermost(block.index()) == self.flow.loops.innermost(self.block.index())
    }

    /// Whether a selector should repeat a node that others use too. An address may; a mere sum would gain nothing.
    fn is_cheap_term(&self, dag: &Dag, value: Value) -> bool {
        let usage = self.uses.of(value);
        dag[self.root].op.accesses_memory() || usage.as_address > 0 || dag[value].op == Op::Shl
    }

    /// The operation that a pair stands for, if it is an `op`.
    fn whole(&self, dag: &Dag, pair: Value, op: Op) -> Option<Admitted> {
        let whole = *dag.wholes.get(&pair).filter(|&&whole| dag[whole].op == op)?;
        let usage = self.uses.of(pair);
        let is_near = matches!(op, Op::ZeroExtend | Op::SignExtend)
            || usage.as_address > 0 && (dag[pair].block == self.block || usage.count == usage.as_address);
        is_near.then_some(Admitted { value: whole, is_exclusive: false })
    }

    fn pooled(&self, dag: &Dag, constant: Value) -> Option<Admitted> {
        let load = *dag.alternatives.get(&constant).filter(|&&load| dag[load].op == Op::Load && !self.hoists)?;
        Some(Admitted { value: load, is_exclusive: true })
    }
}
