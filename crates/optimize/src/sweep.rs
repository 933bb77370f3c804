//! Removes dead code and needless parameters, looks through aliases, and counts uses.

use ir::Type;
use ops::Op;

use crate::graph::{Block, ENTRY, Effects, Flow, Function, Kind, Note, Recipe, Value};

pub fn sweep(function: &mut Function<'_>, flow: &mut Flow) {
    flow.update(function);
    // Inner loops first, and then what their parameters have hidden.
    for &block in flow.order[1..].iter().rev().chain(&flow.order[1..]) {
        replace_constant_parameters(function, flow, block);
    }
    count_uses(function, flow);
    for &block in &flow.order {
        if block != ENTRY {
            drop_parameters(function, flow, block);
        }
        let mut nodes = std::mem::take(&mut function.blocks[block].nodes);
        nodes.retain(|&mut value| keeps(function, value));
        function.blocks[block].nodes = nodes;
    }
    if !function.notes.is_empty() {
        mend_notes(function, flow);
    }
}

/// A parameter is the one value that it is given besides itself and `undef`.
fn replace_constant_parameters(function: &mut Function<'_>, flow: &Flow, block: Block) {
    for position in 0..function.blocks[block].parameters.len() {
        let parameter = function.blocks[block].parameters[position];
        if !matches!(function[parameter].kind, Kind::Parameter(_)) {
            continue;
        }
        let (mut only, mut meets_undef) = (Value::NONE, false);
        let agree = flow.incoming(block).iter().all(|&edge| {
            let argument = function.resolve(function.edge(edge).arguments[position]);
            let is_undef = function[argument].kind == Kind::Undef;
            meets_undef |= is_undef;
            is_undef
                || argument == parameter
                || [Value::NONE, argument].contains(&std::mem::replace(&mut only, argument))
        });
        let is_at_hand = |value: Value| {
            let node = &function[value];
            node.block != block
                && flow.dominates(node.block, block)
                && node.kind.call().is_none_or(|call| node.kind == Kind::Call(call))
        };
        if agree && only.some().is_none_or(|only| !meets_undef || is_at_hand(only)) {
            let only = only.some().unwrap_or_else(|| function.undef(function[parameter].ty));
            function.replace(parameter, only);
        }
    }
}

fn count_uses(function: &mut Function<'_>, flow: &Flow) {
    function.nodes.iter_mut().filter(|node| node.block != Block::NONE).for_each(|node| node.uses = 0);
    let listed = flow.order.iter().flat_map(|&block| &function.blocks[block].nodes);
    let mut pending: Vec<Value> =
        listed.copied().filter(|&value| function[value].effects.contains(Effects::KEPT)).collect();
    while let Some(value) = pending.pop() {
        let node = function[value];
        let mut count = |function: &mut Function<'_>, used: Value| {
            let used = function.resolve(used);
            let node = &mut function[used];
            if node.uses == 0 && !node.effects.contains(Effects::KEPT) {
                pending.push(used);
            }
            node.uses = node.uses.saturating_add(1);
            used
        };
        if let Kind::Parameter(position) = node.kind {
            for &edge in flow.incoming(node.block) {
                let argument = count(function, function.edge(edge).arguments[position as usize]);
                function.edge_mut(edge).arguments[position as usize] = argument;
            }
        }
        for at in node.operands.range() {
            function.operands[at] = count(function, function.operands[at]);
        }
    }
}

fn drop_parameters(function: &mut Function<'_>, flow: &Flow, block: Block) {
    let is_used = |function: &Function<'_>, parameter: Value| function[parameter].uses != 0;
    if function.blocks[block].parameters.iter().all(|&parameter| is_used(function, parameter)) {
        return;
    }
    let parameters = std::mem::take(&mut function.blocks[block].parameters);
    for &edge in flow.incoming(block) {
        let mut arguments = std::mem::take(&mut function.edge_mut(edge).arguments);
        let mut receivers = parameters.iter();
        arguments.retain(|_| receivers.next().is_some_and(|&parameter| is_used(function, parameter)));
        function.edge_mut(edge).arguments = arguments;
    }
    for parameter in parameters {
        if is_used(function, parameter) {
            function[parameter].kind = Kind::Parameter(function.blocks[block].parameters.len() as u32);
            function.blocks[block].parameters.push(parameter);
        }
    }
}

#[inline]
fn keeps(function: &Function<'_>, value: Value) -> bool {
    let node = &function[value];
    node.uses != 0 || node.effects.contains(Effects::KEPT) || matches!(node.kind, Kind::Note(_))
}

fn mend_notes(function: &mut Function<'_>, flow: &Flow) {
    for &block in &flow.order {
        for position in 0..function.blocks[block].nodes.len() {
            let value = function.blocks[block].nodes[position];
            let Kind::Note(id) = function[value].kind else { continue };
            let mut note = function.notes[id];
            for at in function[value].operands.range() {
                let survivor = survivor(function, function.operands[at], &mut note);
                function.operands[at] = survivor.unwrap_or_else(|| function.undef(Type::I1));
            }
            if note != function.notes[id] {
                function[value].kind = Kind::Note(function.notes.push(note));
            }
        }
    }
}

/// The value if it is still computed, or else one from which the note can get it.
fn survivor(function: &Function<'_>, mut value: Value, note: &mut Note) -> Option<Value> {
    const DEEPEST: usize = 4;
    for _ in 0..DEEPEST {
        value = function.resolved(value);
        let node = &function[value];
        let is_argument = matches!(node.kind, Kind::Parameter(_)) && node.block == ENTRY;
        let is_kept = node.effects.contains(Effects::KEPT) && !function.blocks[node.block].nodes.is_empty();
        if node.uses != 0 || is_argument || is_kept {
            return Some(value);
        }
        note.recipe = note.is_plain.then(|| one_step_back(function, value, note.recipe))??;
        value = function.operand(value, 0);
    }
    None
}

/// A recipe for the first operand of the node that `recipe` is for. A debugger computes in words.
fn one_step_back(function: &Function<'_>, value: Value, recipe: Recipe) -> Option<Recipe> {
    let layout = &function.module.layout;
    let from = function[*function.operands(value).first()?].ty;
    let is_word =
        |ty: Type| (ty.is_scalar_int() || ty.is_scalar_pointer()) && function.bits(ty) <= layout.pointer_bits();
    let plus = |number: i64| Some(Recipe { addend: recipe.addend.checked_add(number.try_into().ok()?)?, ..recipe });
    match (function[value].kind, recipe.extension) {
        _ if !is_word(from) || !is_word(function[value].ty) => None,
        (Kind::PointerToInt | Kind::IntToPointer | Kind::Apply(Op::Freeze), _) => Some(recipe),
        (Kind::Apply(Op::Truncate), extension) => {
            Some(Recipe { extension: extension.or(Some((function[value].ty.bits() as u8, false))), ..recipe })
        }
        (Kind::Apply(op @ (Op::ZeroExtend | Op::SignExtend)), None) => {
            Some(Recipe { extension: Some((from.bits() as u8, op == Op::SignExtend)), ..recipe })
        }
        (Kind::Offset(bytes), None) => plus(bytes),
        (Kind::Apply(Op::Add), None) => plus(function.int(function.operand(value, 1))?),
        _ => None,
    }
}
