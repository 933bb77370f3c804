//! Takes work that never changes out of innermost loops.
//!
//! The IR has had this done to it, but legalization makes more: a flipped sign for an unsigned comparison, the halves
//! of a wide operand. Most scalar nodes stay, since they are free as part of some instruction.

use base::Idx;
use ops::Op;

use crate::analysis::Flow;
use crate::dag::{Dag, Value};
use crate::function::Block;

pub fn hoist(dag: &mut Dag, flow: &Flow) {
    let mut hoisted = Vec::new();
    for (id, _) in flow.loops.all().entries().filter(|(_, info)| info.height == 1) {
        let Some(home) = dag.entrance(flow, id) else { continue };
        let blocks = flow.loops.blocks(id).iter().map(|&block| Block(block));
        for block in blocks.filter(|block| flow.frequency(block.index()) > flow.frequency(home.index())) {
            let nodes = dag.blocks[block].nodes;
            let is_outside = |dag: &Dag, operand: Value| {
                dag[operand].block.some().is_none_or(|own| !flow.loops.contains(id, own.index()))
            };
            let mut end = nodes.start as usize;
            for index in nodes.range() {
                let value = dag.order[index];
                let node = &dag[value];
                // An emulated gather makes the spare index of its inactive lanes with these two.
                if (node.vt.is_vector() || matches!(node.op, Op::Sub | Op::Sra | Op::VScale))
                    && node.op.is_pure()
                    && dag.operands(value).iter().all(|&operand| is_outside(dag, operand))
                {
                    dag[value].block = home;
                    hoisted.push(value);
                } else {
                    dag.order[end] = value;
                    end += 1;
                }
            }
            dag.blocks[block].nodes.len = end as u32 - nodes.start;
        }
        if !hoisted.is_empty() {
            dag.before_end(home, |dag| hoisted.drain(..).for_each(|value| dag.list(value)));
        }
    }
}
