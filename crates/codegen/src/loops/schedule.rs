//! Reorders a block of a loop if that needs fewer registers.
//!
//! An operation on a long vector becomes one for each piece, so all pieces of each step are alive together; and the lanes
//! of a vector are often all loaded before the first is inserted. Computing each node only when a user needs it
//! finishes one piece before the next begins.
//!
//! Effects keep their order, and what is not pure stays between the same two effects.

use base::IdxVec;
use ops::Op;
use target::RegClass;

use crate::analysis::Flow;
use crate::dag::{Dag, UseCounts, Value};
use crate::function::Block;
use crate::patterns::Rules;

/// A block with fewer nodes cannot be short of registers by its own doing.
const SHORTEST: usize = 40;

#[derive(Default)]
pub struct Order {
    /// For the nodes of the block: how many of their uses are still to come, or whether they have been placed.
    marks: IdxVec<Value, u32>,
    demanded: Vec<Value>,
    /// Nodes, each with the next of its operands to look at.
    stack: Vec<(Value, usize)>,
}

impl Order {
    /// Leaves `flow` and `uses` up to date.
    pub fn run(&mut self, dag: &mut Dag, rules: &Rules<'_>, flow: &mut Flow, uses: &mut UseCounts) {
        dag.analyze(flow);
        uses.count(dag, flow.loops.order());
        let mut has_changed = false;
        for &block in flow.loops.order().iter().filter(|&&block| flow.loops.innermost(block as usize).is_some()) {
            let block = Block(block);
            let nodes = dag.listed(block);
            let has_vectors = || nodes.iter().any(|&node| dag.vt(node).is_vector());
            // Results must stay behind their node, links next to each other, and a call spills anyway.
            let is_simple = |&node: &Value| {
                let op = dag[node].op;
                op != Op::Result && !op.is_link() && (!op.has_effect() || op.accesses_memory() || op.ends_block())
            };
            if nodes.len() < SHORTEST || !has_vectors() || !nodes.iter().all(is_simple) {
                continue;
            }
            self.marks.resize(dag.nodes.len(), 0);
            let before = self.excess(dag, rules, uses, block, nodes);
            if before == 0 {
                continue;
            }
            let demanded = self.on_demand(dag, uses, block);
            if self.excess(dag, rules, uses, block, &demanded) < before {
                let listed = &mut dag.blocks[block].nodes;
                listed.len = demanded.len() as u32;
                dag.order[listed.range()].copy_from_slice(&demanded);
                has_changed = true;
            }
            self.demanded = demanded;
        }
        // A node that has passed an effect may no longer take in the loads before it.
        if has_changed {
            uses.count(dag, flow.loops.order());
        }
    }

    /// Summed over the nodes: how many more of the block's values are alive than their registers would comfortably hold.
    fn excess(&mut self, dag: &Dag, rules: &Rules<'_>, uses: &UseCounts, block: Block, nodes: &[Value]) -> u64 {
        let registers = &rules.target.registers;
        // Classes of one file of registers differ in the parts that they name, so the kind of value stands for the file.
        let file = |value: Value| usize::from(dag.vt(value).is_scalar_int());
        let mut alive = [0u64; 2];
        let mut excess = 0;
        for &node in nodes.iter().filter(|&&node| uses.of(node).count > 0 || dag.has_effect(node)) {
            for &operand in
                dag.operands(node).iter().filter(|&&it| dag[it].block == block && dag[it].op != Op::Parameter)
            {
                self.marks[operand] -= 1;
                alive[file(operand)] -= u64::from(self.marks[operand] == 0);
            }
            self.marks[node] = uses.of(node).count;
            alive[file(node)] += u64::from(self.marks[node] > 0);
            let class = Some(rules.class_of(dag.vt(node))).filter(|&class| class != RegClass::NONE);
            // The rest are for what lives through the block.
            excess +=
                class.map_or(0, |class| alive[file(node)].saturating_sub(registers[class].order.len() as u64 / 2));
        }
        excess
    }

    /// The live nodes, each right before the first that needs it.
    fn on_demand(&mut self, dag: &Dag, uses: &UseCounts, block: Block) -> Vec<Value> {
        let nodes = dag.listed(block);
        let mut order = std::mem::take(&mut self.demanded);
        order.clear();
        nodes.iter().for_each(|&node| self.marks[node] = 0);
        let mut pinned_from = 0;
        for (position, &effect) in nodes.iter().enumerate().filter(|&(_, &node)| dag.has_effect(node)) {
            let is_last = position + 1 == nodes.len();
            let due = nodes[if is_last { 0 } else { pinned_from }..position].iter().copied();
            let due = due.filter(|&node| uses.of(node).count > 0 && (is_last || !dag[node].op.is_pure()));
            // The condition of a branch comes last, and what leaves the block is placed by its last step.
            let operands = dag.operands(effect).iter().copied().filter(|_| !is_last);
            let leaving = dag
                .edges(block)
                .iter()
                .flat_map(|edge| dag.arguments(edge))
                .copied()
                .filter(|&it| is_last && dag.vt(it).is_vector());
            operands
                .chain(leaving)
                .chain(due)
                .chain([effect])
                .for_each(|root| self.place(dag, block, root, &mut order));
            pinned_from = position + 1;
        }
        order
    }

    fn place(&mut self, dag: &Dag, block: Block, root: Value, order: &mut Vec<Value>) {
        let enter = |marks: &mut IdxVec<Value, u32>, node: Value| {
            dag[node].block == block && dag[node].op != Op::Parameter && std::mem::replace(&mut marks[node], 1) == 0
        };
        self.stack.extend(enter(&mut self.marks, root).then_some((root, 0)));
        while let Some((node, next)) = self.stack.pop() {
            match dag.operands(node).get(next) {
                Some(&operand) => {
                    self.stack.push((node, next + 1));
                    self.stack.extend(enter(&mut self.marks, operand).then_some((operand, 0)));
                }
                None => order.push(node),
            }
        }
    }
}
