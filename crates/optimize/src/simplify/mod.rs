//! One walk down the dominator tree that folds constants, applies the rules, numbers values, forwards loads and stores,
//! and takes the branches whose outcome is known.
//!
//! Each node is simplified once, after its operands, and whatever replaces it is simplified as it is made. Edges only
//! go away during the walk, so what dominated before still does.

mod addresses;
mod calls;
mod facts;
mod floats;
mod fold;
mod loads;
mod reduce;
mod rewrite;
mod zeros;

use std::hash::BuildHasher;

use base::IdxVec;
use hashbrown::HashTable;
use ir::{Callee, Traits, Type};
use ops::Flags;
use rustc_hash::FxBuildHasher;

use self::facts::Facts;
pub use self::facts::{Interval, implies};
pub use self::fold::{fold, taken_edge};
use self::loads::History;
use crate::graph::{Block, ENTRY, EdgeId, Effects, Flow, Function, Kind, Nodes, Value};
use crate::memory::{Aliases, Tags};
use crate::program::Globals;

/// How deeply the rules may apply to what other rules make.
const DEEPEST: u32 = 16;

/// What the walk has found out about a value.
#[derive(Clone, Copy, Default)]
struct Knowledge {
    /// The bits that are known to be zero, in an integer of up to 64.
    zeros: u64,
    /// For a parameter: the only argument so far, or the parameter itself if there are several.
    agreed: Value,
    fact: facts::FactId,
    /// For an address: what was last seen there.
    content: loads::ContentId,
}

struct Simplifier<'a, 'm> {
    function: &'a mut Function<'m>,
    flow: &'a Flow,
    globals: &'a Globals<'m>,
    aliases: Aliases<'a>,
    /// Whether nothing more will be inlined, so that what is not known now never will be.
    is_final: bool,
    block: Block,
    /// The new list of the block. Its old one stays in place until the end.
    nodes: Nodes,
    knowledge: IdxVec<Value, Knowledge>,
    /// How many edges that can be taken lead to each block, and the last of them.
    arrivals: IdxVec<Block, (u32, EdgeId)>,
    numbered: HashTable<(u64, Value)>,
    facts: Facts,
    history: History,
    depth: u32,
}

/// The function must have been swept.
pub fn simplify<'m>(
    function: &mut Function<'m>,
    flow: &mut Flow,
    globals: &Globals<'m>,
    tags: &mut Tags,
    is_final: bool,
) {
    flow.update(function);
    let count: usize = flow.order.iter().map(|&block| function.blocks[block].nodes.len()).sum();
    let mut simplifier = Simplifier {
        aliases: Aliases::new(function, flow, tags),
        knowledge: vec![Knowledge::default(); function.nodes.len()].into(),
        arrivals: vec![Default::default(); function.blocks.len()].into(),
        history: History::new(function),
        function,
        flow,
        globals,
        is_final,
        block: ENTRY,
        nodes: Nodes::new(),
        numbered: HashTable::with_capacity(count / 2),
        facts: Facts::default(),
        depth: 0,
    };
    for &block in &flow.order {
        let may_be_entered =
            |edge: &EdgeId| flow.rank(edge.from) > flow.rank(block) && !flow.dominates(block, edge.from);
        if block == ENTRY || simplifier.arrivals[block].0 != 0 || flow.incoming(block).iter().any(may_be_entered) {
            simplifier.visit(block);
        }
    }
}

impl Simplifier<'_, '_> {
    #[inline]
    fn known(&self, value: Value) -> Knowledge {
        self.knowledge.get(value).copied().unwrap_or_default()
    }

    #[inline]
    fn known_mut(&mut self, value: Value) -> &mut Knowledge {
        if value.0 as usize >= self.knowledge.len() {
            self.knowledge.resize(self.function.nodes.len(), Knowledge::default());
        }
        &mut self.knowledge[value]
    }

    fn visit(&mut self, block: Block) {
        (self.block, self.function.cursor) = (block, block);
        let is_header = self.flow.is_loop_header(block);
        for position in 0..self.function.blocks[block].parameters.len() {
            let parameter = self.function.blocks[block].parameters[position];
            match self.known(parameter).agreed.some() {
                _ if is_header => self.known_mut(parameter).zeros = 0,
                Some(agreed) if agreed != parameter => self.function.replace(parameter, agreed),
                _ => {}
            }
        }
        let (count, edge) = self.arrivals[block];
        let only = (count == 1 && !is_header).then_some(edge);
        only.into_iter().for_each(|edge| self.learn_from(edge));
        self.history.enter(self.flow, block, only);
        for position in 0..self.function.blocks[block].nodes.len() {
            let value = self.function.blocks[block].nodes[position];
            self.node(value);
            if self.never_returns(value) {
                self.end_after_call(position);
                break;
            }
        }
        self.function.blocks[block].nodes = std::mem::take(&mut self.nodes);
        self.history.leave(block);
        if let Some(taken) = self.decided_edge() {
            self.function.keep_only_edge(block, taken);
        }
        (0..self.function.blocks[block].edges.len() as u32)
            .for_each(|position| self.depart(EdgeId { from: block, position }));
    }

    fn node(&mut self, value: Value) {
        let node = self.function[value];
        match node.kind {
            Kind::Alias(_) | Kind::Gone => return,
            Kind::Note(_) => return self.nodes.push(value),
            _ => self.function.origin = node.origin,
        }
        for at in node.operands.range() {
            self.function.operands[at] = self.best(self.function.operands[at]);
        }
        let settled = self.settle(value);
        if settled != value {
            self.function.replace(value, settled);
        }
    }

    #[inline]
    fn never_returns(&self, value: Value) -> bool {
        matches!(self.function[value].kind, Kind::Call(id) if {
            let call = &self.function.calls[id];
            call.traits.has(Traits::NO_RETURN) && call.tail != ir::Tail::Must
        })
    }

    /// What follows may be used by blocks that are walked although they turn out to be dead.
    fn end_after_call(&mut self, position: usize) {
        let rest: Nodes = self.function.blocks[self.block].nodes[position + 1..].into();
        for value in rest {
            match self.function[value].ty {
                _ if matches!(self.function[value].kind, Kind::Alias(_)) => {}
                Type::VOID => self.function.remove(value),
                ty => {
                    let undef = self.function.undef(ty);
                    self.function.replace(value, undef);
                }
            }
        }
        self.nodes.push(self.function.add(Kind::Unreachable, Type::VOID, &[]));
        self.function.is_reshaped |= !std::mem::take(&mut self.function.blocks[self.block].edges).is_empty();
    }

    fn decided_edge(&mut self) -> Option<usize> {
        let last = self.function.terminator(self.block);
        let tested =
            matches!(self.function[last].kind, Kind::Branch | Kind::Switch).then(|| self.function.operand(last, 0))?;
        if self.function[tested].kind == Kind::Undef {
            return Some(usize::from(self.function[last].kind == Kind::Branch));
        }
        if let Some(inner) = self.negated(tested).filter(|_| self.function[last].kind == Kind::Branch) {
            let at = self.function[last].operands.start as usize;
            self.function.operands[at] = inner;
            self.function.blocks[self.block].edges.swap(0, 1);
            self.function.is_reshaped = true;
        }
        taken_edge(self.function, last, self.function.int(tested)?)
    }

    fn depart(&mut self, edge: EdgeId) {
        let to = self.function.edge(edge).to;
        self.arrivals[to] = (self.arrivals[to].0 + 1, edge);
        let last = self.function.terminator(edge.from);
        let condition = (self.function[last].kind == Kind::Branch).then(|| self.function.operand(last, 0));
        for position in 0..self.function.edge(edge).arguments.len() {
            let mut argument = self.function.resolve(self.function.edge(edge).arguments[position]);
            // Another constant would have to be made on the edge, where the value is at hand.
            if self.function[argument].ty == Type::I1 {
                argument = if Some(argument) == condition {
                    self.function.truth(edge.position == 0)
                } else {
                    self.best(argument)
                };
            }
            self.function.edge_mut(edge).arguments[position] = argument;
            let (parameter, zeros) = (self.function.blocks[to].parameters[position], self.zeros(argument));
            if self.flow.rank(to) > self.flow.rank(edge.from) {
                let known = self.known_mut(parameter);
                known.zeros = if known.agreed == Value::NONE { zeros } else { known.zeros & zeros };
                known.agreed = if [Value::NONE, argument].contains(&known.agreed) { argument } else { parameter };
            }
        }
    }

    /// A value of this kind, which is simplified and, if it is new, listed.
    fn make(&mut self, kind: Kind, ty: Type, operands: &[Value]) -> Value {
        self.make_with(kind, ty, operands, Flags::NONE)
    }

    fn make_with(&mut self, kind: Kind, ty: Type, operands: &[Value], flags: Flags) -> Value {
        let value = self.function.add(kind, ty, operands);
        self.function[value].flags = flags;
        self.depth += 1;
        let settled = self.settle(value);
        self.depth -= 1;
        settled
    }

    /// Gives something simpler or an equal node, or else lists this one and gives it back.
    fn settle(&mut self, value: Value) -> Value {
        if let Some(simpler) = (self.depth < DEEPEST).then(|| self.reduce(value)).flatten() {
            return simpler;
        }
        let node = self.function[value];
        if node.kind == Kind::Gone {
            return value;
        }
        if node.effects.intersects(Effects::READS | Effects::KEPT) {
            self.record_access(value);
        } else if let Some(twin) = self.number(value) {
            self.function[twin].flags.0 &= node.flags.0;
            return self.best(twin);
        }
        let zeros = self.find_zeros(value);
        if zeros != 0 {
            if zeros == ops::low_mask(node.ty.bits()) {
                return self.function.number(node.ty, 0);
            }
            self.known_mut(value).zeros = zeros;
        }
        self.nodes.push(value);
        value
    }

    /// An equal node that dominates this one. If there is none, this one stands for later ones.
    fn number(&mut self, value: Value) -> Option<Value> {
        let function = &*self.function;
        let (node, operands) = (&function[value], function.operands(value));
        let commutes = matches!(node.kind, Kind::Apply(op) if op.commutes()) && operands.len() == 2;
        let kind = match node.kind {
            Kind::Slot { .. } => return None,
            Kind::Call(call) if !is_shareable(&function.calls[call]) => return None,
            Kind::Call(_) => Kind::Gone,
            kind => kind,
        };
        let mix = |sum: u64, operand: &Value| {
            sum.rotate_left(if commutes { 0 } else { 21 }).wrapping_add(FxBuildHasher.hash_one(operand.0))
        };
        let hash = FxBuildHasher.hash_one((kind, node.ty, operands.iter().fold(0, mix)));
        let is_twin = |&(own_hash, other): &(u64, Value)| {
            let (twin, own) = (&function[other], function.operands(other));
            own_hash == hash
                && twin.ty == node.ty
                && (own == operands || commutes && own.iter().rev().eq(operands))
                && (twin.kind == node.kind
                    || function
                        .call(other)
                        .zip(function.call(value))
                        .is_some_and(|(one, other)| call_alike(one, other)))
        };
        match self.numbered.find_mut(hash, is_twin) {
            Some(&mut (_, twin)) if self.flow.dominates(function[twin].block, self.block) => return Some(twin),
            Some(entry) => entry.1 = value,
            None => _ = self.numbered.insert_unique(hash, (hash, value), |entry| entry.0),
        }
        None
    }
}

fn is_shareable(call: &ir::Call<'_>) -> bool {
    !matches!(call.callee, Callee::Asm(_)) && !call.traits.has(Traits::NO_MERGE | Traits::NO_DUPLICATE)
}

fn call_alike(one: &ir::Call<'_>, other: &ir::Call<'_>) -> bool {
    match (&one.callee, &other.callee) {
        (Callee::Intrinsic(_, one), Callee::Intrinsic(_, other)) => one == other,
        (Callee::Operand, Callee::Operand) => one.convention == other.convention,
        _ => false,
    }
}
