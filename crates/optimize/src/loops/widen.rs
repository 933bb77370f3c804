//! Gives a counter the width of a pointer, where the loop would otherwise extend it in each round.
//!
//! The counter's step promises not to overflow, so the wide one is always its extension. The narrow one becomes a
//! truncation of that.

use base::IdxVec;
use ir::Type;
use ops::{Flags, Op};
use rustc_hash::FxHashMap;

use crate::graph::{Block, Flow, Function, Kind, LoopId, Nest, Value};

/// A parameter of a header to which each round adds a constant.
#[derive(Clone, Copy)]
struct Counter {
    id: LoopId,
    parameter: Value,
    next: Value,
    step: i64,
    /// Whether it is never negative, so that both extensions agree.
    is_natural: bool,
    is_extended: bool,
}

pub fn widen(function: &mut Function<'_>, flow: &Flow, nest: &Nest) {
    let word = Type::int(function.module.layout.pointer_bits());
    let mut counters: Vec<Counter> = Vec::new();
    let mut counter_of: IdxVec<Value, u32> = vec![u32::MAX; function.nodes.len()].into();
    for (id, info) in nest.loops.entries().filter(|&(id, _)| nest.preheader(function, flow, id).is_some()) {
        for counter in
            function.blocks[info.header].parameters.iter().filter_map(|&it| counter(function, flow, nest, id, it, word))
        {
            (counter_of[counter.parameter], counter_of[counter.next]) = (counters.len() as u32, counters.len() as u32);
            counters.push(counter);
        }
    }
    for value in function.listed().filter(|_| !counter_of.is_empty()) {
        let Some(narrow) =
            extended(function, value, word).map(|narrow| term(function, narrow, |it| counter_of[it] != u32::MAX))
        else {
            continue;
        };
        if let Some(counter) = counters.get_mut(counter_of[narrow] as usize) {
            counter.is_extended |=
                nest.contains(counter.id, function[value].block) && agrees(function, value, counter.is_natural);
        }
    }
    counters.retain(|counter| counter.is_extended);
    if !counters.is_empty() {
        let mut widener = Widener { function, nest, word, wide: FxHashMap::default() };
        counters.iter().for_each(|counter| widener.add_wide(flow, counter));
        flow.order.iter().for_each(|&block| widener.block(block));
    }
}

fn counter(
    function: &Function<'_>,
    flow: &Flow,
    nest: &Nest,
    id: LoopId,
    parameter: Value,
    word: Type,
) -> Option<Counter> {
    let (Kind::Parameter(position), ty) = (function[parameter].kind, function[parameter].ty) else { return None };
    let arguments = |is_inner| {
        nest.edges_to_header(flow, id, is_inner)
            .map(move |edge| function.resolved(function.edge(edge).arguments[position as usize]))
    };
    let next = arguments(true).next().filter(|&next| arguments(true).all(|other| other == next))?;
    let is_step = ty.is_scalar_int()
        && ty.bits() < word.bits()
        && function[next].kind == Kind::Apply(Op::Add)
        && function[next].flags.has(Flags::NO_SIGNED_WRAP)
        && function.operand(next, 0) == parameter;
    let step = is_step.then(|| function.int(function.operand(next, 1)))??;
    let is_natural = step > 0 && arguments(false).all(|start| function.int(start).is_some_and(|start| start >= 0));
    Some(Counter { id, parameter, next, step, is_natural, is_extended: false })
}

/// What a node extends to a word.
fn extended(function: &Function<'_>, value: Value, word: Type) -> Option<Value> {
    let node = &function[value];
    (node.ty == word && matches!(node.kind, Kind::Apply(Op::SignExtend | Op::ZeroExtend)))
        .then(|| function.operand(value, 0))
}

fn agrees(function: &Function<'_>, extension: Value, is_natural: bool) -> bool {
    function[extension].kind == Kind::Apply(Op::SignExtend)
        || function[extension].flags.has(Flags::NON_NEGATIVE)
        || is_natural
}

/// The counter in a sum that does not overflow, or else the value itself.
fn term(function: &Function<'_>, value: Value, is_counter: impl Fn(Value) -> bool) -> Value {
    let is_sum = matches!(function[value].kind, Kind::Apply(Op::Add | Op::Sub))
        && function[value].flags.has(Flags::NO_SIGNED_WRAP);
    let mut terms =
        function.operands(value).iter().map(|&term| function.resolved(term)).filter(|_| is_sum && !is_counter(value));
    terms.find(|&term| is_counter(term)).unwrap_or(value)
}

#[derive(Clone, Copy)]
struct Wide {
    value: Value,
    id: LoopId,
    is_natural: bool,
}

struct Widener<'a, 'm> {
    function: &'a mut Function<'m>,
    nest: &'a Nest,
    word: Type,
    wide: FxHashMap<Value, Wide>,
}

impl Widener<'_, '_> {
    fn add_wide(&mut self, flow: &Flow, counter: &Counter) {
        let function = &mut *self.function;
        let (Kind::Parameter(position), header) = (function[counter.parameter].kind, function[counter.parameter].block)
        else {
            return;
        };
        function.origin = function[counter.next].origin;
        let parameter = function.add(Kind::Parameter(position), self.word, &[]);
        let step = function.number(self.word, counter.step);
        let next = function.add(Kind::Apply(Op::Add), self.word, &[parameter, step]);
        (function[parameter].block, function[next].flags) = (header, Flags::NO_SIGNED_WRAP);
        function.blocks[header].parameters[position as usize] = parameter;
        function.blocks[header].nodes.insert(0, counter.parameter);
        for &edge in flow.incoming(header) {
            let start = function.edge(edge).arguments[position as usize];
            function.edge_mut(edge).arguments[position as usize] = match self.nest.contains(counter.id, edge.from) {
                true => next,
                false => function.before_end(edge.from, |function| function.resize(start, self.word, Op::SignExtend)),
            };
        }
        for (narrow, value) in [(counter.parameter, parameter), (counter.next, next)] {
            function.redefine(narrow, Kind::Apply(Op::Truncate), &[value]);
            self.wide.insert(narrow, Wide { value, id: counter.id, is_natural: counter.is_natural });
        }
    }

    fn block(&mut self, block: Block) {
        self.function.cursor = block;
        for value in std::mem::take(&mut self.function.blocks[block].nodes) {
            self.function.origin = self.function[value].origin;
            match self.wide.get(&value).map(|wide| wide.value) {
                Some(next) if self.function[next].kind == Kind::Apply(Op::Add) => self.function.list(next),
                _ => _ = self.rewrite(value),
            }
            self.function.list(value);
        }
    }

    fn rewrite(&mut self, value: Value) -> Option<()> {
        if let Kind::Compare(_) = self.function[value].kind {
            let operands = self.wide_operands(value)?;
            self.function.redefine(value, self.function[value].kind, &operands);
            return Some(());
        }
        let narrow = extended(self.function, value, self.word)?;
        let counter = *self.wide.get(&term(self.function, narrow, |it| self.wide.contains_key(&it)))?;
        if self.wide.contains_key(&narrow) {
            agrees(self.function, value, counter.is_natural).then(|| self.function.replace(value, counter.value))
        } else {
            let operands = agrees(self.function, value, false).then(|| self.wide_operands(narrow))??;
            self.function.redefine(value, self.function[narrow].kind, &operands);
            self.function[value].flags = Flags::NO_SIGNED_WRAP;
            Some(())
        }
    }

    /// The extensions of two operands, if one is a counter and the other is one too or is not computed in its loop.
    fn wide_operands(&mut self, value: Value) -> Option<[Value; 2]> {
        let operands = [0, 1].map(|position| self.function.operand(value, position));
        let counter = operands.iter().find_map(|operand| self.wide.get(operand))?;
        let is_at_hand = |operand: &Value| {
            self.wide.contains_key(operand) || !self.nest.contains(counter.id, self.function[*operand].block)
        };
        (self.nest.contains(counter.id, self.function[value].block) && operands.iter().all(is_at_hand)).then_some(())?;
        Some(operands.map(|it| {
            self.wide.get(&it).map_or_else(|| self.function.resize(it, self.word, Op::SignExtend), |wide| wide.value)
        }))
    }
}
