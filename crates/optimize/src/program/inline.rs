//! Chooses the calls to inline, and tells the others what their callees do.

use ir::{GlobalId, Traits};

use super::Globals;
use super::callee::{CALL, Given, Inlinable, Profile};
use super::compatible::{can_inline, is_alike};
use super::splice::Splicer;
use crate::ImpliesFeatures;
use crate::graph::{Block, Cold, Flow, Function, Kind, LoopId, Nest, Value};
use crate::memory::{Place, Root};

// What a callee may cost beyond its call, in instructions.
const USUAL: u32 = 30;
const HINTED: u32 = 65;
const IN_LOOP: u32 = 70;
const RARE: u32 = 2;
const ONLY_CALL: u32 = 1500;
/// A function grows no larger, but by `alwaysinline`.
const LARGEST_CALLER: u32 = 12_000;
/// It grows no larger at all, since each level of `alwaysinline` may double it.
const LARGEST_FORCED: u32 = 500_000;
/// A callee with a larger frame would make every call of its caller deep, recursive ones too.
const LARGEST_FRAME: u64 = 1024;

pub struct Inliner<'a, 'm> {
    pub globals: &'a Globals<'m>,
    /// The callees that may be looked into.
    pub profile_of: &'a dyn Fn(GlobalId) -> Option<&'a Profile<'m>>,
    pub implies_features: ImpliesFeatures<'a>,
}

/// What the choice needs to know of the function that has the calls.
struct Caller {
    nest: Nest,
    cold: Cold,
    /// With the callees that have been chosen so far.
    size: u32,
}

impl Caller {
    fn new(function: &Function<'_>, flow: &Flow) -> Self {
        Self { nest: Nest::new(function, flow), cold: Cold::new(function, flow), size: function.size() }
    }
}

/// What a round has done.
#[derive(Default)]
pub struct Progress {
    pub has_changed: bool,
    /// Whether the inlined code has calls that may be worth inlining now.
    pub has_new_calls: bool,
}

impl<'a, 'm> Inliner<'a, 'm> {
    /// Looks at each call that the function has now.
    pub fn run(&self, function: &mut Function<'m>, flow: &mut Flow) -> Progress {
        flow.update(function);
        let mut progress = Progress::default();
        let mut chosen: Vec<(Value, &Profile<'m>)> = Vec::new();
        let mut caller = None;
        for &block in &flow.order {
            for position in 0..function.blocks[block].nodes.len() {
                let call = function.blocks[block].nodes[position];
                let Some(callee) = function.callee(call).filter(|&id| id != function.id).and_then(self.profile_of)
                else {
                    continue;
                };
                let caller = caller.get_or_insert_with(|| Caller::new(function, flow));
                if self.is_worth_it(function, caller, call, callee) {
                    caller.size += callee.size;
                    // A later callee must agree with this one too.
                    function.personality = function.personality.or(callee.function.personality);
                    progress.has_new_calls |= callee.has_open_calls;
                    chosen.push((call, callee));
                } else if self.globals.is_exact(callee.function.id) {
                    progress.has_changed |= annotate(function, call, callee.traits);
                }
            }
        }
        progress.has_changed |= !chosen.is_empty();
        let mut splicer = Splicer::new(function);
        let mut rest = &chosen[..];
        while let Some(&(call, _)) = rest.first() {
            let block = splicer.function[call].block;
            let count = rest.iter().take_while(|&&(call, _)| splicer.function[call].block == block).count();
            splice_all(&mut splicer, block, &rest[..count]);
            rest = &rest[count..];
        }
        splicer.finish();
        progress
    }

    fn is_worth_it(&self, function: &Function<'m>, caller: &Caller, call: Value, callee: &Profile<'m>) -> bool {
        let (id, size) = (callee.function.id, caller.size);
        let traits = function.call(call).map_or(Traits::NONE, |call| call.traits) | callee.function.attributes.traits;
        if traits.has(Traits::NO_INLINE) || !can_inline(function, call, &callee.function) {
            return false;
        }
        if traits.has(Traits::ALWAYS_INLINE) {
            return callee.inlinable != Inlinable::Never && size + callee.size <= LARGEST_FORCED;
        }
        let block = function[call].block;
        let is_rare = traits.has(Traits::COLD | Traits::NO_RETURN) || caller.cold.has(block);
        let allowance = match caller.nest.loop_of(block) {
            _ if is_rare || size > LARGEST_CALLER => RARE,
            _ if self.globals.is_called_once(id) => ONLY_CALL,
            _ if function.is(Traits::SMALL) => RARE,
            LoopId::NONE if traits.has(Traits::INLINE_HINT) => HINTED,
            LoopId::NONE => USUAL,
            _ => IN_LOOP,
        };
        let arguments = function.operands(call)[1..].iter().map(|&argument| given(function, argument));
        callee.inlinable == Inlinable::Freely
            && self.globals.is_equivalent(id)
            && callee.frame_bytes <= LARGEST_FRAME
            && !function.is(Traits::NO_OPTIMIZE | Traits::NAKED)
            && callee.fits(arguments, allowance + CALL + function[call].operands.len)
            && is_alike(function, &callee.function, self.implies_features)
    }
}

fn given(function: &Function<'_>, argument: Value) -> Given {
    match function[function.resolved(argument)].kind {
        Kind::Int(number) => Given::Number(number),
        Kind::Global(id, 0) if function.module.globals[id].has_body() => Given::Function,
        Kind::Slot { .. } | Kind::Offset(_)
            if matches!(Place::new(function, argument, 0, ir::Metadata::NONE).root, Root::Slot(_)) =>
        {
            Given::Slot
        }
        _ => Given::Nothing,
    }
}

/// Returns whether the call can now be treated differently. An `invoke` of what cannot throw becomes a call.
fn annotate(function: &mut Function<'_>, call: Value, traits: Traits) -> bool {
    let node = function[call];
    let Some(id) = node.kind.call().filter(|_| !function.is(Traits::NO_OPTIMIZE)) else { return false };
    let has_new_end = traits.has(Traits::NO_RETURN) && !function.calls[id].traits.has(Traits::NO_RETURN);
    function.calls[id].traits |= traits;
    let is_needless = node.kind == Kind::Invoke(id) && !function.may_unwind(call);
    if is_needless {
        function.stop_catching(node.block, id);
    }
    function.update_effects(call);
    is_needless || has_new_end || function[call].effects != node.effects
}

/// `calls` are in the order of the block.
fn splice_all<'m>(splicer: &mut Splicer<'_, 'm>, block: Block, mut calls: &[(Value, &Profile<'m>)]) {
    let data = &mut splicer.function.blocks[block];
    let (nodes, edges) = (std::mem::take(&mut data.nodes), std::mem::take(&mut data.edges));
    splicer.function.cursor = block;
    for value in nodes {
        let Some((_, callee)) = calls.first().filter(|first| first.0 == value) else {
            splicer.list(value);
            continue;
        };
        calls = &calls[1..];
        if matches!(splicer.function[value].kind, Kind::Invoke(_)) {
            splicer.splice(value, &callee.function, Some(&edges[1]));
            return splicer.function.jump(edges[0].to, edges[0].arguments.clone());
        }
        splicer.splice(value, &callee.function, None);
    }
    splicer.function.blocks[splicer.function.cursor].edges = edges;
}
