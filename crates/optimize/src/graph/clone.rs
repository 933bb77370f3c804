//! Copies of blocks within a function.
//!
//! A value and its copies are the writes of one variable. So a pass may copy any blocks and lead edges to the copies as
//! it likes, and [`Clones::finish`] then gives each use the value that reaches it.

use base::IdxVec;
use ir::{Callee, Opcode, RecordKind, Tail, Traits};
use rustc_hash::FxHashMap;

use super::{Block, Flow, Function, Kind, Nodes, Value, Values, Variable, Variables};

#[derive(Default)]
pub struct Clones {
    /// Each original with a copy.
    pairs: Vec<(Value, Value)>,
    /// For the block that was copied last.
    copy_of: FxHashMap<Value, Value>,
}

impl Function<'_> {
    /// What a copy of a block would cost, unless it cannot be copied or costs more than `limit`.
    pub fn cost_of_clone(&self, block: Block, limit: u32) -> Option<u32> {
        let is_plain = |call: &ir::Call<'_>| {
            !call.traits.has(Traits::NO_DUPLICATE)
                && !super::returns_twice(call)
                && call.tail != Tail::Must
                && !matches!(call.callee, Callee::Asm(_))
        };
        let ends_plainly = matches!(self[self.terminator(block)].kind, Kind::Jump | Kind::Branch | Kind::Switch);
        let start = (ends_plainly && self.blocks[block].label.some().is_none()).then_some(0)?;
        self.code(block).try_fold(start, |cost, value| {
            let own = match self[value].kind {
                Kind::Call(call) => is_plain(&self.calls[call]).then_some(4)?,
                Kind::Other(Opcode::LandingPad { .. } | Opcode::Alloca { .. }) | Kind::Slot { .. } => return None,
                kind => u32::from(!kind.is_free()),
            };
            Some(cost + own).filter(|&cost| cost <= limit)
        })
    }
}

impl Clones {
    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }

    /// A copy that no edge leads to yet. Its edges go where those of the original do.
    pub fn block(&mut self, function: &mut Function<'_>, original: Block) -> Block {
        let copy = function.new_block();
        let mut data = function.blocks[original].clone();
        data.nodes.retain(|value| !matches!(function[*value].kind, Kind::Alias(_) | Kind::Gone));
        self.copy_of.clear();
        for value in data.parameters.iter_mut().chain(&mut data.nodes) {
            let operands: Values = function.operands(*value).iter().map(|&it| self.mapped(function, it)).collect();
            let operands = base::Slice::append(&mut function.operands, operands);
            let new = function.nodes.push(super::Node { operands, block: copy, ..function[*value] });
            self.copy_of.insert(*value, new);
            self.pairs.push((std::mem::replace(value, new), new));
        }
        for argument in data.edges.iter_mut().flat_map(|edge| &mut edge.arguments) {
            *argument = self.mapped(function, *argument);
        }
        function.blocks[copy] = data;
        copy
    }

    fn mapped(&self, function: &Function<'_>, value: Value) -> Value {
        let value = function.resolved(value);
        self.copy_of.get(&value).copied().unwrap_or(value)
    }

    /// Before a block is copied, repeats its notes in the blocks that only it leads to. Otherwise the original and the
    /// copy would disagree about those variables.
    pub fn repeat_notes(function: &mut Function<'_>, flow: &Flow, block: Block) {
        const MOST: usize = 64;
        let is_binding = |value: &Value| matches!(function[*value].kind, Kind::Note(note) if function.notes[note].kind == RecordKind::Value);
        let mut notes: Nodes = function.blocks[block].nodes.iter().copied().filter(is_binding).collect();
        notes.drain(..notes.len().saturating_sub(MOST));
        for position in (0..function.blocks[block].edges.len()).filter(|_| !notes.is_empty()) {
            let next = function.blocks[block].edges[position].to;
            if flow.only_incoming(next).is_some_and(|edge| edge.from == block) {
                function.cursor = next;
                let repeated: Nodes = notes.iter().map(|&note| function.repeat(note)).collect();
                function.blocks[next].nodes.insert_many(0, repeated);
            }
        }
    }

    pub fn finish(self, function: &mut Function<'_>, flow: &mut Flow) {
        flow.update(function);
        let mut variables = Variables::default();
        let mut variable_of: IdxVec<Value, Variable> = vec![Variable::NONE; function.nodes.len()].into();
        for (original, copy) in self.pairs.into_iter().filter(|pair| function[pair.0].ty != ir::Type::VOID) {
            if variable_of[original] == Variable::NONE {
                variable_of[original] = variables.add(function[original].ty);
                variables.write(variable_of[original], function[original].block, original);
            }
            variable_of[copy] = variable_of[original];
            variables.write(variable_of[original], function[copy].block, copy);
        }
        for &block in &flow.order {
            let mut reaching = |function: &mut Function<'_>, used: Value, is_for_note: bool| {
                let used = function.resolved(used);
                match variable_of.get(used).and_then(|it| it.some()).filter(|_| function[used].block != block) {
                    Some(variable) => variables.read_on_entry(function, variable, block, is_for_note),
                    None => used,
                }
            };
            for position in 0..function.blocks[block].nodes.len() {
                let node = function[function.blocks[block].nodes[position]];
                for at in node.operands.range() {
                    function.operands[at] =
                        reaching(function, function.operands[at], matches!(node.kind, Kind::Note(_)));
                }
            }
            let mut edges = std::mem::take(&mut function.blocks[block].edges);
            edges.iter_mut().flat_map(|edge| &mut edge.arguments).for_each(|it| *it = reaching(function, *it, false));
            function.blocks[block].edges = edges;
        }
        variables.finish(function, flow);
    }
}

impl Function<'_> {
    /// An equal node for the cursor's block, which is not listed there.
    pub fn repeat(&mut self, value: Value) -> Value {
        let start = self.operands.len();
        self.operands.extend_from_within(self.nodes[value].operands.range());
        let operands = base::Slice::since(start, &self.operands);
        self.nodes.push(super::Node { operands, block: self.cursor, ..self[value] })
    }

    /// A note for the cursor's block, not listed there, which says that nothing is known any more of what `note` tells.
    pub fn retraction(&mut self, note: Value) -> Option<Value> {
        let Kind::Note(id) = self[note].kind else { return None };
        let kind = self.notes[id].kind;
        let copy = (kind != RecordKind::Label).then(|| self.repeat(note))?;
        // A declaration holds throughout its scope, wherever it stands.
        for at in self[copy].operands.range().filter(|_| kind != RecordKind::Declare) {
            self.operands[at] = self.undef(self[self.operands[at]].ty);
        }
        Some(copy)
    }
}
