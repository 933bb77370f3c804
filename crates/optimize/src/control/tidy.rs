//! Leads edges past empty blocks, drops those that change nothing, and merges blocks that always follow each other.

use base::{BitSet, Idx, IdxVec};
use ir::Type;
use ops::CondCode;

use crate::graph::{Block, BlockData, EdgeId, Flow, Function, Kind, Nodes, Value, Values};

struct Tidier<'a, 'm> {
    function: &'a mut Function<'m>,
    /// How many edges lead to each block.
    counts: IdxVec<Block, u32>,
    empty: BitSet,
    has_dropped_tests: bool,
}

/// The function must just have been swept. Returns whether a test has gone, so that there is more to sweep.
pub fn tidy(function: &mut Function<'_>, flow: &Flow) -> bool {
    let counts = function.blocks.ids().map(|block| flow.incoming(block).len() as u32).collect();
    let mut tidier = Tidier { function, counts, empty: BitSet::default(), has_dropped_tests: false };
    for &block in flow.order.iter().rev() {
        if !tidier.function.blocks[block].nodes.is_empty() {
            let is_empty = tidier.only_passes_on(block);
            tidier.bypass(block);
            tidier.simplify_terminator(block);
            if is_empty && !flow.is_loop_header(block) {
                tidier.mark_empty(block);
            }
        }
    }
    flow.order.iter().for_each(|&block| tidier.merge(block));
    tidier.has_dropped_tests
}

impl Tidier<'_, '_> {
    fn only_passes_on(&self, block: Block) -> bool {
        let function = &*self.function;
        let data = &function.blocks[block];
        let is_passed_on = |parameter: &Value| {
            let passed = data.edges[0].arguments.iter().filter(|argument| *argument == parameter).count();
            passed == usize::from(function[*parameter].uses) && passed < usize::from(u8::MAX)
        };
        const MOST_PARAMETERS: usize = 32;
        function[function.terminator(block)].kind == Kind::Jump
            && data.label.some().is_none()
            && function.code(block).next().is_none()
            && data.parameters.len() <= MOST_PARAMETERS
            && data.parameters.iter().all(is_passed_on)
    }

    /// What its notes say will not hold on the other ways into the next block.
    fn mark_empty(&mut self, block: Block) {
        let next = self.function.blocks[block].edges[0].to;
        if self.counts[next] > 1 && self.counts[block] > 0 {
            self.empty.insert(block.index());
        }
    }

    fn retract_notes(&mut self, empty: Block, next: Block) {
        let nodes = &mut self.function.blocks[empty].nodes;
        let notes: Nodes = nodes.drain(..nodes.len() - 1).collect();
        if notes.is_empty() {
            return;
        }
        self.function.cursor = next;
        let retractions: Nodes = notes.into_iter().filter_map(|note| self.function.retraction(note)).collect();
        self.function.blocks[next].nodes.insert_many(0, retractions);
    }

    fn bypass(&mut self, from: Block) {
        for position in 0..self.function.blocks[from].edges.len() as u32 {
            let id = EdgeId { from, position };
            let empty = self.function.edge(id).to;
            let will_merge =
                self.counts[empty] == 1 && self.function[self.function.terminator(from)].kind == Kind::Jump;
            if !self.empty.contains(empty.index()) || will_merge || !self.function.is_redirectable(id) {
                continue;
            }
            let (function, onward) = (&*self.function, &self.function.blocks[empty].edges[0]);
            let passed = |&argument: &Value| match function[argument].kind {
                Kind::Parameter(position) if function[argument].block == empty => {
                    function.edge(id).arguments[position as usize]
                }
                _ => argument,
            };
            let (to, arguments) = (onward.to, onward.arguments.iter().map(passed).collect());
            let edge = self.function.edge_mut(id);
            (edge.to, edge.arguments) = (to, arguments);
            self.counts[to] += 1;
            self.retract_notes(empty, to);
            self.release(empty);
        }
    }

    /// An edge to the block has gone.
    fn release(&mut self, block: Block) {
        self.function.is_reshaped = true;
        let mut pending = smallvec::SmallVec::<[Block; 4]>::from_elem(block, 1);
        while let Some(block) = pending.pop() {
            self.counts[block] -= 1;
            if self.counts[block] == 0 {
                pending.extend(std::mem::take(&mut self.function.blocks[block]).edges.iter().map(|edge| edge.to));
            }
        }
    }

    fn is_dead_end(&self, block: Block) -> bool {
        self.function[self.function.terminator(block)].kind == Kind::Unreachable
            && self.function.code(block).next().is_none()
    }

    fn simplify_terminator(&mut self, block: Block) {
        let last = self.function.terminator(block);
        if self.function[last].kind == Kind::Switch {
            self.drop_cases(block, last);
        }
        let edges = &self.function.blocks[block].edges;
        let needless = match (self.function[last].kind, &edges[..]) {
            (Kind::Branch, [one, other]) if (one.to, &one.arguments) == (other.to, &other.arguments) => 1,
            (Kind::Invoke(call), [_, unwind]) if self.only_resumes(unwind.to) => {
                return self.stop_catching(block, call);
            }
            (Kind::Branch, _) if let Some(dead) = edges.iter().position(|edge| self.is_dead_end(edge.to)) => dead,
            _ => return,
        };
        let to = edges[needless].to;
        self.function.keep_only_edge(block, 1 - needless);
        self.release(to);
        self.has_dropped_tests = true;
    }

    /// Whether a landing pad does nothing but let its exception go on.
    fn only_resumes(&self, pad: Block) -> bool {
        const LONGEST: usize = 16;
        let function = &*self.function;
        let mut code = function.code(pad);
        let Some(exception) =
            code.next().filter(|&it| function[it].kind.is_landing_pad() && function.operands(it).is_empty())
        else {
            return false;
        };
        let onward =
            function.blocks[pad].edges.first().filter(|_| function[function.terminator(pad)].kind == Kind::Jump);
        let resume = function.terminator(onward.map_or(pad, |edge| edge.to));
        let given = |value: Value| match (function[value].kind, onward) {
            (Kind::Parameter(position), Some(edge)) if function[value].block == edge.to => {
                edge.arguments[position as usize]
            }
            _ => value,
        };
        // Only the first member, which is the exception itself, is passed on.
        let is_first_of = |mut pair: Value| {
            if function[pair].kind == Kind::Insert(1) {
                pair = given(function.operand(pair, 0));
            }
            let first = (function[pair].kind == Kind::Insert(0)).then(|| given(function.operand(pair, 1)));
            pair == exception
                || first.is_some_and(|it| {
                    function[it].kind == Kind::Extract(0) && given(function.operand(it, 0)) == exception
                })
        };
        let is_idle = |(count, value): (usize, Value)| {
            count < LONGEST && (function[value].effects.is_empty() || matches!(function[value].kind, Kind::Lifetime(_)))
        };
        function[resume].kind == Kind::Other(ir::Opcode::Resume)
            && is_first_of(given(function.operand(resume, 0)))
            && code.chain(onward.into_iter().flat_map(|edge| function.code(edge.to))).enumerate().all(is_idle)
    }

    fn stop_catching(&mut self, block: Block, call: ir::CallId) {
        if matches!(self.function.calls[call].callee, ir::Callee::Operand) {
            let pad = self.function.stop_catching(block, call);
            self.release(pad);
            self.has_dropped_tests = true;
        }
    }

    /// Drops the cases that go where the default does, and makes a branch of a switch that has one left.
    fn drop_cases(&mut self, block: Block, switch: Value) {
        let mut edges = std::mem::take(&mut self.function.blocks[block].edges);
        let mut operands = Values::from_slice(self.function.operands(switch));
        let mut kept = 1;
        for position in 1..edges.len() {
            if (edges[position].to, &edges[position].arguments) == (edges[0].to, &edges[0].arguments) {
                edges[0].weight = edges[0].weight.saturating_add(edges[position].weight);
                self.release(edges[0].to);
            } else {
                edges.swap(kept, position);
                operands[kept] = operands[position];
                kept += 1;
            }
        }
        let (is_shorter, flags) = (kept < edges.len(), self.function[switch].flags);
        edges.truncate(kept);
        match kept {
            1 => self.function.redefine(switch, Kind::Jump, &[]),
            2 if self.is_dead_end(edges[0].to) => {
                self.function.redefine(switch, Kind::Jump, &[]);
                self.release(edges.remove(0).to);
            }
            2 => {
                let test = self
                    .function
                    .before_end(block, |function| function.emit(Kind::Compare(CondCode::Eq), Type::I1, &operands[..2]));
                self.function.redefine(switch, Kind::Branch, &[test]);
                edges.swap(0, 1);
            }
            3 if self.is_dead_end(edges[0].to) => {
                let test = self
                    .function
                    .before_end(block, |function| function.emit(Kind::Compare(CondCode::Eq), Type::I1, &operands[..2]));
                self.function.redefine(switch, Kind::Branch, &[test]);
                self.release(edges.remove(0).to);
            }
            _ if is_shorter => self.function.redefine(switch, Kind::Switch, &operands[..kept]),
            _ => {}
        }
        self.function[switch].flags = flags;
        self.function.is_reshaped |= edges.len() <= 2;
        self.has_dropped_tests |= edges.len() <= 2;
        self.function.blocks[block].edges = edges;
    }

    fn merge(&mut self, block: Block) {
        let function = &mut *self.function;
        while let [edge] = &function.blocks[block].edges[..] {
            let next = edge.to;
            let is_jump = function[function.terminator(block)].kind == Kind::Jump;
            if !is_jump || self.counts[next] != 1 || next == block || function.blocks[next].label.some().is_some() {
                return;
            }
            let BlockData { parameters, nodes, edges, .. } = std::mem::take(&mut function.blocks[next]);
            let jump = std::mem::replace(&mut function.blocks[block].edges, edges).remove(0);
            parameters
                .into_iter()
                .zip(jump.arguments)
                .for_each(|(parameter, argument)| function.replace(parameter, argument));
            function.blocks[block].nodes.pop();
            function.cursor = block;
            nodes.into_iter().for_each(|node| function.list(node));
            function.is_reshaped = true;
        }
    }
}
