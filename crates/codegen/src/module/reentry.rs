//! Finds the functions that cannot be entered again while they run, and so may have a static frame.
//!
//! The module's calls prove that of two kinds. A *closed* function calls only closed ones, so nothing that it starts
//! leads back to it. A *private* one is `main`, or is called only by private ones and seen by no other module. The
//! linker checks that no other module calls `main` back.
//!
//! What an interrupt handler or a pointer reaches within the module stays on the stack. What they reach from another
//! module is closed, and a handler saves the frames of those before it calls out.

use base::{BitSet, Idx, IdxVec};
use ir::{Body, Callee, GlobalId, Linkage, Module, Traits};
use mc::{Directive, Section, Stream, Symbol, Symbols, Value};
use target::Target;
use target::frame::Purpose;

use super::Context;
use crate::function::frame::{StaticFrame, StaticSize};
use crate::function::{Address, FunctionInfo, Referent};

/// A protected frame is guarded on the stack, and a naked function has none.
const NEEDS_THE_STACK: [Traits; 4] = [Traits::NAKED, Traits::PROTECT, Traits::PROTECT_STRONG, Traits::PROTECT_ALWAYS];

#[derive(Default)]
pub(super) struct Reentry {
    /// The symbol of each function's static frame, or `NONE`. It is empty if the target has no such frames.
    frames: IdxVec<GlobalId, Symbol>,
    private: BitSet,
    /// The interrupt handlers that may reach another module.
    savers: BitSet,
}

#[derive(Clone, Default)]
struct Calls {
    callees: Vec<GlobalId>,
    callers: Vec<GlobalId>,
    /// Whether it calls what the module does not show.
    is_open: bool,
}

impl Reentry {
    pub fn new(module: &Module<'_>, target: &Target, symbols: &mut Symbols) -> Self {
        if target.object.is_hosted
            || target.byte_pointer_shift() != 0
            || target.frame.sequences(Purpose::StaticSpill).is_empty()
        {
            return Self::default();
        }
        let (graph, mentioned) = (call_graph(module), module.mentioned_as_values());
        let is_mentioned = |id: GlobalId| mentioned.contains(id.index());
        let is_unseen = |id: GlobalId| match module.globals[id].linkage {
            Linkage::Private | Linkage::Internal => true,
            _ => is_main(module, id) && graph[id].callers.is_empty(),
        };
        let closed = peel(module, &graph, |it| (&it.callees, &it.callers), |id| !graph[id].is_open);
        let private = peel(module, &graph, |it| (&it.callers, &it.callees), |id| is_unseen(id) && !is_mentioned(id));
        let handlers: BitSet = module.bodies().filter(|&id| is_handler(module, target, id)).map(Idx::index).collect();
        let mut pending: Vec<_> =
            module.bodies().filter(|&id| is_mentioned(id) || handlers.contains(id.index())).collect();
        let mut on_stack = BitSet::default();
        while let Some(id) = pending.pop() {
            if on_stack.insert(id.index()) {
                pending.extend(&graph[id].callees);
            }
        }
        let frames = module.globals.ids().map(|id| {
            let is_alone = closed.contains(id.index()) || private.contains(id.index());
            match is_alone && !on_stack.contains(id.index()) {
                true => symbols.intern(format!("{}static.frame.{}", Symbols::PRIVATE_PREFIX, id.0).as_bytes()),
                false => Symbol::NONE,
            }
        });
        let savers = handlers.iter().filter(|&handler| !closed.contains(handler)).collect();
        Self { frames: frames.collect(), private, savers }
    }

    /// A variable is described as in a frame only if that has room, and so is defined.
    pub fn show_to(&self, debug: &mut crate::debug::Shared) {
        for symbol in self.frames.iter().filter_map(|symbol| symbol.some()) {
            debug.addressable.insert(symbol.0 as usize);
        }
    }
}

fn is_main(module: &Module<'_>, id: GlobalId) -> bool {
    &*module.globals[id].name == b"main"
}

fn is_handler(module: &Module<'_>, target: &Target, id: GlobalId) -> bool {
    let convention = module.globals[id].function().and_then(crate::build::convention_keyword);
    let convention = convention.and_then(|keyword| target.calling.named(&keyword));
    convention.is_some_and(|id| target.calling.conventions[id].return_opcode.some().is_some())
}

fn call_graph(module: &Module<'_>) -> IdxVec<GlobalId, Calls> {
    let is_shown = |&id: &GlobalId| {
        let global = &module.globals[id];
        global.has_body() && global.is_defined() && !matches!(global.linkage, Linkage::Weak { is_odr: false, .. })
    };
    let mut graph: IdxVec<GlobalId, Calls> = vec![Calls::default(); module.globals.len()].into();
    let mut body = Body::default();
    for id in module.bodies() {
        // Compiling the function reports what is wrong with it.
        if body.read(module, id, false).is_err() {
            graph[id].is_open = true;
            continue;
        }
        for (inst, instruction) in body.instructions.entries() {
            if instruction.opcode.call().is_some_and(|call| matches!(body.calls[call].callee, Callee::Operand)) {
                let callee = body.operands(inst)[0].global().filter(|&callee| module.globals[callee].has_body());
                // The linker does not follow calls of `main`.
                graph[id].is_open |= callee.filter(is_shown).is_none_or(|callee| is_main(module, callee));
                graph[id].callees.extend(callee);
                callee.into_iter().for_each(|callee| graph[callee].callers.push(id));
            }
        }
    }
    graph
}

/// The functions that qualify, and whose neighbours on the first side are all among the result. No cycle is.
fn peel(
    module: &Module<'_>,
    graph: &IdxVec<GlobalId, Calls>,
    sides: impl Fn(&Calls) -> (&Vec<GlobalId>, &Vec<GlobalId>),
    qualifies: impl Fn(GlobalId) -> bool,
) -> BitSet {
    let mut waiting: IdxVec<GlobalId, usize> = graph.iter().map(|calls| sides(calls).0.len()).collect();
    let mut ready: Vec<_> = module.bodies().filter(|&id| waiting[id] == 0).collect();
    let mut found = BitSet::default();
    while let Some(id) = ready.pop() {
        if qualifies(id) {
            found.insert(id.index());
            for &next in sides(&graph[id]).1 {
                waiting[next] -= 1;
                ready.extend((waiting[next] == 0).then_some(next));
            }
        }
    }
    found
}

impl Context<'_, '_> {
    /// Tells a function where its frame goes. Its features must be known.
    pub(super) fn plan_static_frame(&self, id: GlobalId, traits: Traits, info: &mut FunctionInfo) {
        let Reentry { frames, private, savers } = &self.reentry;
        let is_allowed = |_: &Symbol| {
            let mut sequences = self.target.frame.sequences(Purpose::StaticSpill).iter();
            self.options.has_static_frames
                && !NEEDS_THE_STACK.iter().any(|&it| traits.has(it))
                && sequences.any(|sequence| self.target.features.meets(info.features, sequence.requires))
        };
        info.saves_static_frames = savers.contains(id.index());
        info.static_frame = frames.get(id).and_then(|symbol| symbol.some()).filter(is_allowed).map(|symbol| {
            let address = Address { is_far: self.reach.unnamed().is_far, ..info.local(Referent::Symbol(symbol), 0) };
            let (address, is_private) = (info.address(address), private.contains(id.index()));
            StaticFrame { symbol, address, is_private, objects: StaticSize::default() }
        });
    }

    /// Gives a static frame a section of its own, which the linker lays over others.
    pub(super) fn write_static_frame(
        &self,
        stream: &mut Stream,
        info: &FunctionInfo,
        size: StaticSize,
    ) -> base::Result<()> {
        let Some(frame) = info.static_frame.filter(|_| size.bytes > 0) else { return Ok(()) };
        let kind = if frame.is_private { Section::PRIVATE_FRAME } else { Section::STATIC_FRAME };
        let section = kind.suffixed(self.globals.symbols.name(info.symbol));
        let align = Directive::Align { log2: size.align_log2, fill: None, max_skip: None };
        let room = Directive::Fill { count: Value::constant(size.bytes as i64), byte: 0 };
        [Directive::Section(&section), align, Directive::Label(frame.symbol), room]
            .into_iter()
            .try_for_each(|directive| stream.directive(directive))
    }
}
