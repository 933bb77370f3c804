//! The pass `idioms`: says again, in the terms of vector units, what C and vectorizers can only say at length.
//!
//! It runs on the DAG as built, where a vector still has its whole length, and asks the legalizer what each way of
//! saying something would cost on this target. So it names no instruction, and needs nothing but patterns.
//!
//! | step | what it does |
//! |---|---|
//! | `sums` | It finds the vectors whose lanes are only ever added up, and lets their terms go to any lane. |
//! | `join` | It makes one long vector of the copies in an unrolled loop, so that narrow lanes fill a register. |
//! | `widths` | It chooses the width in which each operation is done, and the idioms that go with it. |
//! | `moves` | It makes one rearrangement of a tree of shuffles, extensions and truncations. |

mod join;
mod moves;
mod prices;
mod ranges;
mod recipes;
mod sums;
mod widths;

use ops::{Op, Vt};

pub use self::prices::KnownPrices;
use crate::analysis::Flow;
use crate::dag::{Dag, UseCounts};
use crate::function::Block;
use crate::legalize::Legality;

/// Whether it is a vector of integers with lanes of 8, 16, 32 or 64 bits.
fn is_regular(vt: Vt) -> bool {
    vt.is_vector() && vt.is_int() && matches!(vt.bits(), 8 | 16 | 32 | 64)
}

fn changes_width(op: Op) -> bool {
    matches!(op, Op::Truncate | Op::ZeroExtend | Op::SignExtend | Op::PartialSum)
}

pub fn run(dag: &mut Dag, rules: &mut Legality<'_>, flow: &mut Flow, uses: &mut UseCounts) {
    let vectors = dag.nodes.iter().filter(|node| node.vt.is_vector() && !node.op.floats());
    let (mut resizes, mut shuffles) = (0, 0);
    for node in vectors {
        resizes += u32::from(changes_width(node.op));
        shuffles += u32::from(node.op == Op::Shuffle);
    }
    if resizes == 0 && shuffles < 2 || !rules.legal_types().any(Vt::is_vector) {
        return;
    }
    dag.analyze(flow);
    let having = |dag: &Dag, wanted: fn(Op) -> bool| -> Vec<Block> {
        let blocks = flow.loops.order().iter().map(|&block| Block(block));
        blocks
            .filter(|&block| dag.listed(block).iter().any(|&it| dag.vt(it).is_vector() && wanted(dag[it].op)))
            .collect()
    };
    uses.count(dag, flow.loops.order());
    if resizes > 0 {
        let blocks = having(dag, changes_width);
        let totals = sums::release(dag, flow, uses, &blocks);
        let mut has_joined = false;
        for &block in blocks.iter().filter(|block| flow.loops.innermost(block.0 as usize).is_some()) {
            has_joined |= join::run(dag, rules, uses, &totals, block);
        }
        if has_joined {
            uses.count(dag, flow.loops.order());
        }
        let mut ranges = ranges::Ranges::default();
        for &block in &blocks {
            widths::choose(dag, rules, flow, uses, &mut ranges, block);
        }
        uses.count(dag, flow.loops.order());
    }
    for block in having(dag, |op| op == Op::Shuffle) {
        moves::compose(dag, rules, uses, block);
    }
}
