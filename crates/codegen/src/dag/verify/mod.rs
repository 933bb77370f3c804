//! Checks the invariants that the DAG's module states, and the operands and the payload of every node.
//!
//! Blocks that cannot be reached are not checked, and neither are nodes that no block lists: passes leave both behind.

mod types;

use base::{Idx, IdxVec};
use ops::{Op, Vt};

use super::{Dag, Edge, PayloadKind, Value};
use crate::function::Block;

/// The broken invariant, in words.
type Outcome = Result<(), String>;

/// The place of a value that no block has.
const NOWHERE: u32 = u32::MAX;

struct Verifier<'v> {
    dag: &'v Dag,
    is_legal: Option<&'v dyn Fn(Vt) -> bool>,
    cfg: ir::Cfg,
    /// For each value, where its block has it: 0 for a parameter, and from 1 on for the listed nodes.
    places: IdxVec<Value, u32>,
}

/// After legalization, give `is_legal`: then every type must be legal, and calls and returns must have been lowered.
pub fn verify(dag: &Dag, is_legal: Option<&dyn Fn(Vt) -> bool>) -> Outcome {
    let mut edges = dag.blocks.ids().flat_map(|block| dag.edges(block));
    require(edges.all(|edge| edge.to.index() < dag.blocks.len()), "an edge leads to a block that does not exist")?;
    require(dag.parameters(Block(0)).is_empty(), "the entry has parameters")?;
    let mut verifier = Verifier { dag, is_legal, cfg: ir::Cfg::default(), places: IdxVec::default() };
    verifier.cfg.compute(dag.blocks.ids().map(|block| dag.edges(block).iter().map(|edge| ir::Block(edge.to.0))));
    verifier.places.reset(dag.nodes.len(), NOWHERE);
    let blocks: Vec<Block> = verifier.cfg.order().iter().map(|block| Block(block.0)).collect();
    let within = |block: Block| move |fault: String| format!("in block {}, {fault}", block.0);
    blocks.iter().try_for_each(|&block| verifier.place(block).map_err(within(block)))?;
    blocks.iter().try_for_each(|&block| verifier.block(block).map_err(within(block)))
}

fn require(holds: bool, fault: &str) -> Outcome {
    if holds { Ok(()) } else { Err(fault.into()) }
}

impl Verifier<'_> {
    /// Puts the node before a fault, under the number that the printer gives it.
    fn about(&self, value: Value, fault: &str) -> String {
        let node = &self.dag[value];
        let name = |&operand: &Value| self.dag.nodes.get(operand).map_or("?".into(), |node| node.vt.to_string());
        let types: Vec<String> = self.dag.operands(value).iter().map(name).collect();
        format!("t{} ({} = {:?} {}): {fault}", value.0 + 1, node.vt, node.op, types.join(", "))
    }

    fn place(&mut self, block: Block) -> Outcome {
        let parameters = self.dag.parameters(block).iter().map(|&parameter| (0, parameter));
        for (place, value) in parameters.chain((1..).zip(self.dag.listed(block).iter().copied())) {
            let node = &self.dag[value];
            let fault = match std::mem::replace(&mut self.places[value], place) {
                _ if node.op.floats() => "it floats, and yet a block has it",
                _ if (node.op == Op::Parameter) != (place == 0) => "parameters and listed nodes are mixed up",
                _ if node.block != block => "it says that it is in another block",
                NOWHERE => continue,
                _ => "it is listed twice",
            };
            return Err(self.about(value, fault));
        }
        Ok(())
    }

    fn block(&self, block: Block) -> Outcome {
        let listed = self.dag.listed(block);
        let terminator = listed.last().filter(|&&last| self.dag[last].op.ends_block());
        let &terminator = terminator.ok_or("the last node is no terminator")?;
        for &parameter in self.dag.parameters(block) {
            self.value(parameter).map_err(|fault| self.about(parameter, &fault))?;
        }
        for (position, &value) in listed.iter().enumerate() {
            self.node(block, position).map_err(|fault| self.about(value, &fault))?;
        }
        self.edge_count(terminator, self.dag.edges(block).len()).map_err(|fault| self.about(terminator, &fault))?;
        self.dag.edges(block).iter().try_for_each(|edge| {
            self.edge(block, edge).map_err(|fault| format!("on the edge to block {}: {fault}", edge.to.0))
        })
    }

    fn node(&self, block: Block, position: usize) -> Outcome {
        let listed = self.dag.listed(block);
        let value = listed[position];
        let op = self.dag[value].op;
        require(!op.ends_block() || position + 1 == listed.len(), "a terminator is not the last node")?;
        let is_abstract =
            matches!(op, Op::Arguments | Op::AbstractCall | Op::AbstractReturn | Op::Constrained | Op::BrJt);
        require(!is_abstract || self.is_legal.is_none(), "legalization has not lowered it")?;
        self.value(value)?;
        self.dag.operands(value).iter().try_for_each(|&operand| self.usable(operand, block, position as u32 + 1))?;
        types::check(self.dag, value)?;
        if op == Op::Result {
            let source = |value| self.dag.as_op(value, Op::Result).map_or(value, |[source]| source);
            let follows = position > 0 && source(listed[position - 1]) == source(value);
            require(follows, "a result does not come right after its node")?;
        }
        Ok(())
    }

    /// What holds of every value, whether it floats or not.
    fn value(&self, value: Value) -> Outcome {
        let node = &self.dag[value];
        let kind = node.payload.kind();
        let wanted = PayloadKind::of(node.op);
        if kind != wanted && (node.op, kind) != (Op::BrInd, PayloadKind::JumpTable) {
            return Err(format!("the payload of {:?} is of the kind {kind:?}, not {wanted:?}", node.op));
        }
        match self.is_legal {
            Some(is_legal) if !is_legal(node.vt) => Err(format!("the type {} is not legal", node.vt)),
            _ => Ok(()),
        }
    }

    /// Whether `operand` has been computed by the time that `block` gets to `place`.
    fn usable(&self, operand: Value, block: Block, place: u32) -> Outcome {
        let node = self.dag.nodes.get(operand).ok_or("an operand does not exist")?;
        let fault = match self.places[operand] {
            _ if node.op.floats() => return self.value(operand),
            NOWHERE => "is in no block that can be reached",
            own if node.block == block && own >= place => "comes after its user",
            _ if !self.cfg.dominates(ir::Block(node.block.0), ir::Block(block.0)) => "does not dominate its user",
            _ => return Ok(()),
        };
        Err(format!("t{} {fault}", operand.0 + 1))
    }

    fn edge_count(&self, terminator: Value, count: usize) -> Outcome {
        let is_right = match self.dag[terminator].op {
            Op::Br | Op::BrJt => count >= 1,
            Op::BrCond => count == 2,
            Op::BrInd => true,
            _ => count == 0,
        };
        if is_right { Ok(()) } else { Err(format!("it cannot have {count} edges")) }
    }

    fn edge(&self, from: Block, edge: &Edge) -> Outcome {
        require(edge.to != Block(0), "no edge may lead to the entry")?;
        let arguments = self.dag.arguments(edge);
        let parameters = self.dag.parameters(edge.to);
        if arguments.len() != parameters.len() {
            return Err(format!("there are {} arguments for {} parameters", arguments.len(), parameters.len()));
        }
        for (&argument, &parameter) in arguments.iter().zip(parameters) {
            self.usable(argument, from, NOWHERE)?;
            let [given, wanted] = [argument, parameter].map(|value| self.dag.vt(value));
            if given != wanted {
                return Err(format!("an argument of type {given} is for a parameter of type {wanted}"));
            }
        }
        Ok(())
    }
}
