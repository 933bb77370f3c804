//! What one instruction computes, as a graph without loops or branches.

use base::{BitSet, Idx, IdxVec, index};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use target::semantics::Operation;

use super::domain::Domain;

index!(
    pub struct NodeId(u32);
);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// A flat operand.
    Operand(usize),
    /// A register that the semantics name, or a state.
    Cell(usize),
    ThisPc,
    NextPc,
    /// What the access at this position loads.
    Loaded(usize),
    Undefined(usize),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Node {
    Input(Input),
    Constant(u128),
    Apply(Operation, SmallVec<[NodeId; 4]>),
}

#[derive(Default)]
pub struct Formula {
    /// Each with its width, after its operands.
    pub nodes: IdxVec<NodeId, (Node, u32)>,
    known: FxHashMap<(Node, u32), NodeId>,
}

impl Formula {
    pub fn add(&mut self, node: Node, bits: u32) -> NodeId {
        *self.known.entry((node, bits)).or_insert_with_key(|entry| self.nodes.push(entry.clone()))
    }

    pub fn bits(&self, node: NodeId) -> u32 {
        self.nodes[node].1
    }

    pub fn constant(&self, node: NodeId) -> Option<u128> {
        match self.nodes[node].0 {
            Node::Constant(number) => Some(number),
            _ => None,
        }
    }

    /// The roots and all that they are made of.
    pub fn cone(&self, roots: impl IntoIterator<Item = NodeId>) -> Vec<&Node> {
        let (mut pending, mut seen, mut cone) = (Vec::from_iter(roots), BitSet::default(), Vec::new());
        while let Some(id) = pending.pop() {
            if seen.insert(id.index()) {
                cone.push(&self.nodes[id].0);
                if let Node::Apply(_, operands) = &self.nodes[id].0 {
                    pending.extend(operands);
                }
            }
        }
        cone
    }

    pub fn inputs(&self, roots: impl IntoIterator<Item = NodeId>) -> Vec<Input> {
        let input = |node: &Node| if let Node::Input(input) = *node { Some(input) } else { None };
        self.cone(roots).into_iter().filter_map(input).collect()
    }

    /// `input` gives a value for each input and its width. It is cut, or extended with zeros, to that.
    pub fn on<'f, D: Domain, F>(&'f self, domain: &'f D, input: F) -> Evaluation<'f, D, F>
    where
        F: Fn(Input, u32) -> D::Value,
    {
        Evaluation { formula: self, domain, input, values: vec![None; self.nodes.len()] }
    }
}

/// It computes only the nodes that are asked for, and each of them once.
pub struct Evaluation<'f, D: Domain, F> {
    formula: &'f Formula,
    domain: &'f D,
    input: F,
    values: Vec<Option<D::Value>>,
}

impl<D: Domain, F: Fn(Input, u32) -> D::Value> Evaluation<'_, D, F> {
    pub fn get(&mut self, id: NodeId) -> D::Value {
        if let Some(known) = &self.values[id.index()] {
            return known.clone();
        }
        let &(ref node, bits) = &self.formula.nodes[id];
        let value = match node {
            &Node::Input(input) => self.domain.resize(&(self.input)(input, bits), bits, false),
            &Node::Constant(number) => self.domain.constant(bits, number),
            Node::Apply(operation, operands) => {
                let values: SmallVec<[_; 4]> = operands.iter().map(|&operand| self.get(operand)).collect();
                self.domain.apply(*operation, bits, &values.iter().collect::<SmallVec<[_; 4]>>())
            }
        };
        self.values[id.index()].insert(value).clone()
    }
}
