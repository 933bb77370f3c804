//! Puts a callee's body in the place of a call.

use ir::{Attributes, Intrinsic, Marks, Metadata, Opcode, Type};
use ops::Op;
use rustc_hash::{FxHashMap, FxHashSet};

use super::compatible::inherit;
use crate::graph::{Block, ENTRY, Edge, Function, Kind, Nodes, Value, Values};
use crate::transfer::{Placement, copy_body};

/// A landing pad that has become an ordinary block, with the exception as its last parameter, so that a `resume` can
/// jump to it.
#[derive(Clone, Copy)]
struct Opened {
    /// The new pad, which leads to the old one, and its `landingpad`.
    pad: Block,
    node: Value,
}

pub struct Splicer<'a, 'm> {
    pub function: &'a mut Function<'m>,
    /// Those that are to go into the entry.
    slots: Vec<Value>,
    opened: FxHashMap<Block, Opened>,
}

impl<'a, 'm> Splicer<'a, 'm> {
    pub fn new(function: &'a mut Function<'m>) -> Self {
        Self { function, slots: Vec::new(), opened: FxHashMap::default() }
    }

    /// Appends one of the caller's own nodes. A slot that follows an inlined call must stay in the entry.
    pub fn list(&mut self, value: Value) {
        match self.function[value].kind {
            Kind::Slot { .. } if self.function.cursor != ENTRY => self.slots.push(value),
            _ => self.function.list(value),
        }
    }

    /// The call belongs at the end of the cursor's block, which has no edges. Afterwards the cursor is in the block that
    /// the callee returns to. `unwind` is where an `invoke` unwinds to.
    pub fn splice(&mut self, call: Value, callee: &Function<'m>, unwind: Option<&Edge>) {
        let (from, origin) = (self.function.cursor, self.function[call].origin);
        let is_described = origin.location != Metadata::NONE && callee.declaration().subprogram != Metadata::NONE;
        let order: Vec<Block> = callee.blocks.ids().collect();
        inherit(self.function, callee);
        let entry = copy_body(
            self.function,
            callee,
            &order,
            if is_described { Placement::Inlined(origin) } else { Placement::Hidden(origin) },
        );
        let blocks = entry.0..self.function.blocks.next_id().0;
        (self.function.cursor, self.function.origin) = (from, origin);
        let mut scoped = self.take_slots(entry, callee);
        for &slot in &scoped {
            self.function.emit(Kind::Lifetime(Op::LifetimeStart), Type::VOID, &[slot]);
        }
        let arguments = self.arguments(call, callee, &mut scoped);
        let grows_stack = callee.listed().any(|value| matches!(callee[value].kind, Kind::Other(Opcode::Alloca { .. })));
        let stack = grows_stack.then(|| self.intrinsic(Intrinsic::StackSave, Type::PTR, &[], &[Type::PTR]));
        self.function.jump(entry, arguments);

        let (after, ty) = (self.function.new_block(), self.function[call].ty);
        let members = self.function.members(ty);
        for block in blocks.map(Block) {
            self.redirect_return(block, after, members.as_deref());
            unwind.into_iter().for_each(|unwind| self.redirect_unwinding(block, unwind));
        }
        (self.function.cursor, self.function.origin) = (after, origin);
        self.receive_result(call, after, members);
        stack
            .into_iter()
            .for_each(|stack| _ = self.intrinsic(Intrinsic::StackRestore, Type::VOID, &[stack], &[Type::PTR]));
        for slot in scoped {
            self.function.emit(Kind::Lifetime(Op::LifetimeEnd), Type::VOID, &[slot]);
        }
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, arguments: &[Value], overloaded: &[Type]) -> Value {
        let kind = self.function.intrinsic_call(intrinsic, overloaded, &vec![Attributes::default(); arguments.len()]);
        let operands: Values = std::iter::once(self.function.no_callee()).chain(arguments.iter().copied()).collect();
        self.function.emit(kind, ty, &operands)
    }

    /// Returns those whose lifetime is not marked. It is the call's, so that they can share their place with others.
    fn take_slots(&mut self, entry: Block, callee: &Function<'m>) -> Vec<Value> {
        if callee.slots().next().is_none() {
            return Vec::new();
        }
        let is_marker = |value: &Value| matches!(callee[*value].kind, Kind::Lifetime(_));
        let marked: FxHashSet<Value> =
            callee.listed().filter(is_marker).map(|marker| callee.operand(marker, 0)).collect();
        let nodes = std::mem::take(&mut self.function.blocks[entry].nodes);
        let (slots, rest): (Vec<Value>, Vec<Value>) =
            nodes.into_iter().partition(|&it| matches!(self.function[it].kind, Kind::Slot { .. }));
        self.function.blocks[entry].nodes = rest.into();
        self.slots.extend(&slots);
        callee.slots().zip(slots).filter(|(own, _)| !marked.contains(own)).map(|(_, slot)| slot).collect()
    }

    /// What is passed `byval` is copied to a new slot.
    fn arguments(&mut self, call: Value, callee: &Function<'m>, scoped: &mut Vec<Value>) -> Values {
        let mut arguments = Values::new();
        for (position, parameter) in callee.declaration().parameters.iter().enumerate() {
            let argument = self.function.operand(call, 1 + position);
            if !parameter.attributes.marks.has(Marks::BY_VAL) {
                arguments.push(argument);
                continue;
            }
            let function = &mut *self.function;
            let (element, word) = (parameter.attributes.pointee, Type::int(function.bits(parameter.ty)));
            let align_log2 =
                parameter.attributes.align_log2.unwrap_or(0).max(function.scope().align(element).ilog2() as u8);
            let slot = function.add(Kind::Slot { element, count: 1, align_log2 }, parameter.ty, &[]);
            function.emit(Kind::Lifetime(Op::LifetimeStart), Type::VOID, &[slot]);
            let passing = [Some(align_log2), parameter.attributes.align_log2, None, None]
                .map(|align_log2| Attributes { align_log2, ..Attributes::default() });
            let copy = function.intrinsic_call(
                Intrinsic::Copy { may_overlap: false, inline: false },
                &[parameter.ty, parameter.ty, word],
                &passing,
            );
            let operands = [
                function.no_callee(),
                slot,
                argument,
                function.number(word, function.scope().size(element) as i64),
                function.truth(false),
            ];
            function.emit(copy, Type::VOID, &operands);
            self.slots.push(slot);
            scoped.push(slot);
            arguments.push(slot);
        }
        arguments
    }

    /// A small aggregate is returned member by member, so that each can be followed through the branches.
    fn redirect_return(&mut self, block: Block, after: Block, members: Option<&[(Type, u64)]>) {
        let last = self.function.terminator(block);
        if self.function[last].kind != Kind::Return {
            return;
        }
        let mut results = Values::from_slice(self.function.operands(last));
        if let Some(members) = members {
            let extract = |function: &mut Function<'_>, (index, &(ty, _)): (u32, &(Type, u64))| {
                function.emit(Kind::Extract(index), ty, &results)
            };
            results = self
                .function
                .before_end(block, |function| (0..).zip(members).map(|member| extract(function, member)).collect());
        }
        self.function.redefine(last, Kind::Jump, &[]);
        self.function.blocks[block].edges.push(Edge::new(after, results));
    }

    fn receive_result(&mut self, call: Value, after: Block, members: Option<Vec<(Type, u64)>>) {
        let ty = self.function[call].ty;
        let result = match members {
            _ if ty == Type::VOID => return self.function.remove(call),
            Some(members) => {
                let parameters: Values =
                    members.into_iter().map(|(member, _)| self.function.add_parameter(after, member)).collect();
                self.function.aggregate(ty, &parameters)
            }
            None => self.function.add_parameter(after, ty),
        };
        self.function.replace(call, result);
    }

    fn open(&mut self, block: Block) -> Opened {
        let function = &mut *self.function;
        *self.opened.entry(block).or_insert_with(|| {
            let position = function.blocks[block].nodes.iter().position(|&node| function[node].kind.is_landing_pad());
            let old = function.blocks[block].nodes[position.expect("an invoke unwinds to a landing pad")];
            let pad = function.new_block();
            (function.cursor, function.origin) = (pad, function[old].origin);
            let mut arguments = function.copy_parameters(pad, block);
            let node = function.repeat(old);
            function.list(node);
            arguments.push(node);
            function.jump(block, arguments);
            let exception = function.add_parameter(block, function[old].ty);
            function.replace(old, exception);
            Opened { pad, node }
        })
    }

    /// What would have left the callee by an exception goes to the caller's landing pad.
    fn redirect_unwinding(&mut self, block: Block, unwind: &Edge) {
        let outer = self.open(unwind.to);
        let function = &mut *self.function;
        let (nodes, edges) =
            (std::mem::take(&mut function.blocks[block].nodes), std::mem::take(&mut function.blocks[block].edges));
        function.cursor = block;
        for value in nodes {
            function.list(value);
            match function[value].kind {
                Kind::Call(call) if function.may_unwind(value) => {
                    function[value].kind = Kind::Invoke(call);
                    function.update_effects(value);
                    let normal = function.new_block();
                    function.blocks[function.cursor].edges.extend([Edge::new(normal, Values::new()), unwind.clone()]);
                    function.cursor = normal;
                }
                Kind::Other(Opcode::LandingPad { cleanup }) => {
                    let cleanup =
                        cleanup || function[outer.node].kind == Kind::Other(Opcode::LandingPad { cleanup: true });
                    let mut clauses = Values::from_slice(function.operands(value));
                    clauses.extend(
                        function
                            .operands(outer.node)
                            .iter()
                            .copied()
                            .filter(|it| !function.operands(value).contains(it)),
                    );
                    function.redefine(value, Kind::Other(Opcode::LandingPad { cleanup }), &clauses);
                }
                Kind::Other(Opcode::Resume) => {
                    let arguments = unwind.arguments.iter().chain(function.operands(value)).copied().collect();
                    function.redefine(value, Kind::Jump, &[]);
                    function.blocks[function.cursor].edges.push(Edge::new(unwind.to, arguments));
                }
                _ => {}
            }
        }
        function.blocks[function.cursor].edges.extend(edges);
    }

    pub fn finish(self) {
        let function = self.function;
        self.slots.iter().for_each(|&slot| function[slot].block = ENTRY);
        function.blocks[ENTRY].nodes.insert_many(0, Nodes::from_vec(self.slots));
        for block in function.blocks.ids().filter(|_| !self.opened.is_empty()) {
            if function.blocks[block].nodes.last().is_some_and(|&last| matches!(function[last].kind, Kind::Invoke(_))) {
                let edge = &mut function.blocks[block].edges[1];
                edge.to = self.opened.get(&edge.to).map_or(edge.to, |opened| opened.pad);
            }
        }
    }
}
