//! What is known of the module's globals, and which of them are needed.

use base::{BitSet, Idx, IdxVec};
use ir::{Constant, Definition, GlobalId, Item, Linkage, Module, Operand, Scope, Type};
use rustc_hash::FxHashSet;

use crate::graph::{Function, Kind};

/// How a function uses a global.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    Call,
    Load,
    Other,
}

pub type Uses = Vec<(GlobalId, Use)>;

#[derive(Clone, Default)]
struct Usage {
    calls: u32,
    /// Whether it is used other than by calling it or by loading from it.
    has_escaped: bool,
    /// For a function that is only called: the constant that all calls pass for each parameter, where there is one.
    arguments: Option<Vec<Option<Kind>>>,
}

pub struct Globals<'m> {
    module: &'m Module<'m>,
    allows_interposition: bool,
    /// Empty until all functions have been read.
    usage: IdxVec<GlobalId, Usage>,
}

impl<'m> Globals<'m> {
    pub fn new(module: &'m Module<'m>) -> Self {
        Self {
            module,
            allows_interposition: module.flag("SemanticInterposition").is_some_and(|it| it != 0),
            usage: IdxVec::new(),
        }
    }

    /// Whether the definition here is the one that the program will use.
    pub fn is_exact(&self, id: GlobalId) -> bool {
        let global = &self.module.globals[id];
        global.is_defined()
            && matches!(global.linkage, Linkage::External | Linkage::Internal | Linkage::Private)
            && self.is_equivalent(id)
    }

    /// Whether any definition that the program may use means the same as the one here.
    pub fn is_equivalent(&self, id: GlobalId) -> bool {
        let global = &self.module.globals[id];
        match global.linkage {
            Linkage::Weak { is_odr: false, .. } | Linkage::Common | Linkage::ExternWeak | Linkage::Appending => false,
            _ => global.dso_local || global.is_local_by_binding() || !self.allows_interposition,
        }
    }

    /// The usage of a global that nothing can reach but the calls and the loads that have been counted.
    fn private_usage(&self, id: GlobalId) -> Option<&Usage> {
        let is_local = matches!(self.module.globals[id].linkage, Linkage::Internal | Linkage::Private);
        self.usage.get(id).filter(|usage| is_local && !usage.has_escaped)
    }

    /// What a variable holds, if it never changes.
    pub fn constant(&self, id: GlobalId) -> Option<Operand> {
        let global = &self.module.globals[id];
        let Definition::Variable(variable) = global.definition else { return None };
        // A linker script can tell others where a section is.
        let is_fixed = variable.is_constant || self.private_usage(id).is_some() && global.section.is_none();
        variable.initializer.filter(|_| is_fixed && self.is_equivalent(id) && !global.is_externally_initialized)
    }

    /// Whether inlining its one call leaves a function unused.
    pub fn is_called_once(&self, id: GlobalId) -> bool {
        self.private_usage(id).is_some_and(|usage| usage.calls == 1)
    }

    pub fn constant_arguments(&self, id: GlobalId) -> &[Option<Kind>] {
        self.private_usage(id).and_then(|usage| usage.arguments.as_deref()).unwrap_or_default()
    }

    /// Takes note of all that the needed globals do, and returns those.
    pub fn survey<'f>(&mut self, function_of: impl Fn(GlobalId) -> Option<(&'f Function<'m>, &'f Uses)>) -> BitSet
    where
        'm: 'f,
    {
        let mut usage: IdxVec<GlobalId, Usage> = vec![Usage::default(); self.module.globals.len()].into();
        let needed = needed(
            self.module,
            |id| function_of(id).map(|it| it.1),
            |id, kind| {
                usage[id].calls += u32::from(kind == Use::Call);
                usage[id].has_escaped |= kind == Use::Other;
            },
        );
        self.usage = usage;
        for (function, _) in needed.iter().filter_map(|id| function_of(GlobalId::new(id))) {
            for (call, callee) in function.listed().filter_map(|call| Some((call, function.callee(call)?))) {
                if self.private_usage(callee).is_some() {
                    self.meet_arguments(function, call, callee);
                }
            }
        }
        needed
    }

    fn meet_arguments(&mut self, function: &Function<'_>, call: crate::graph::Value, callee: GlobalId) {
        let parameters = self.module.globals[callee].function().map_or(&[][..], |callee| &callee.parameters);
        let passed = parameters.iter().enumerate().map(|(position, parameter)| {
            let argument = &function[*function.operands(call).get(1 + position)?];
            let is_plain = matches!(argument.kind, Kind::Int(_) | Kind::Float(_))
                || matches!(argument.kind, Kind::Global(id, _) if self.module.globals[id].thread_local.is_none());
            (is_plain && argument.ty == parameter.ty && parameter.attributes.pointee == Type::VOID)
                .then_some(argument.kind)
        });
        match &mut self.usage[callee].arguments {
            Some(known) => known
                .iter_mut()
                .zip(passed)
                .filter(|(known, passed)| *known != passed)
                .for_each(|(known, _)| *known = None),
            unknown => *unknown = Some(passed.collect()),
        }
    }
}

/// The globals that a compact function names.
pub fn uses(function: &Function<'_>) -> Uses {
    let (mut uses, mut seen) = (Uses::new(), FxHashSet::default());
    let operands = function.listed().filter(|&user| !matches!(function[user].kind, Kind::Note(_))).flat_map(|user| {
        let first = match function[user].kind {
            Kind::Load { .. } => Use::Load,
            kind => kind.call().map_or(Use::Other, |_| Use::Call),
        };
        function.operands(user).iter().zip(std::iter::once(first).chain(std::iter::repeat(Use::Other)))
    });
    let arguments = function.blocks.iter().flat_map(|block| &block.edges).flat_map(|edge| &edge.arguments);
    for (&used, kind) in operands.chain(arguments.map(|argument| (argument, Use::Other))) {
        match function[used].kind {
            Kind::Global(id, offset) => {
                uses.push((id, if kind == Use::Call && offset != 0 { Use::Other } else { kind }))
            }
            Kind::Constant(value) => {
                mention(function.scope(), Operand::new(function[used].ty, value), &mut seen, &mut uses)
            }
            _ => {}
        }
    }
    function.personality.into_iter().for_each(|it| mention(function.scope(), it, &mut seen, &mut uses));
    uses
}

fn mention(scope: Scope<'_>, constant: Operand, seen: &mut FxHashSet<ir::Value>, uses: &mut Uses) {
    match scope.stored(constant) {
        Some(Constant::Elements(parts) | Constant::Expression(_, _, parts)) if seen.insert(constant.value) => {
            parts.iter().for_each(|&part| mention(scope, part, seen, uses));
        }
        Some(Constant::Splat(lane)) => mention(scope, lane, seen, uses),
        _ => uses.extend(scope.address(constant).map(|(id, _)| (id, Use::Other))),
    }
}

/// The globals that another module may use, and all that they lead to. `visit` sees each use by one of them.
pub fn needed<'u>(
    module: &Module<'_>,
    uses_of: impl Fn(GlobalId) -> Option<&'u Uses>,
    mut visit: impl FnMut(GlobalId, Use),
) -> BitSet {
    let mut groups = vec![Vec::new(); module.comdats.len()];
    let mut pending: Uses = Vec::new();
    for (id, global) in module.globals.entries() {
        global.comdat.into_iter().for_each(|group| groups[group.index()].push(id));
        let is_droppable = matches!(
            global.linkage,
            Linkage::Private
                | Linkage::Internal
                | Linkage::AvailableExternally
                | Linkage::Weak { is_droppable: true, .. }
        );
        let is_handler = global.function().is_some_and(|function| function.attributes.string("interrupt").is_some());
        if !is_droppable || is_handler || global.attachment("associated").is_some() {
            pending.push((id, Use::Other));
        }
    }
    let (mut needed, mut seen) = (BitSet::default(), FxHashSet::default());
    while let Some((id, kind)) = pending.pop() {
        visit(id, kind);
        if !needed.insert(id.index()) {
            continue;
        }
        let global = &module.globals[id];
        let constants = match &global.definition {
            Definition::Variable(variable) => [variable.initializer, None, None],
            Definition::Function(function) => [function.personality, function.prefix, function.prologue],
            &(Definition::Alias(_, target) | Definition::Ifunc(target)) => [Some(target), None, None],
            &Definition::Label(function) => [Some(Operand::new(Type::PTR, ir::Value::Global(function))), None, None],
            Definition::Missing => [None; 3],
        };
        constants.into_iter().flatten().for_each(|constant| mention(module.scope(), constant, &mut seen, &mut pending));
        let attached = global.attachments.iter().filter(|it| it.0 != b"dbg").flat_map(|it| module.node(it.1).items);
        pending.extend(
            attached.filter_map(|(_, item)| if let Item::Global(id) = item { Some((id, Use::Other)) } else { None }),
        );
        // The linker keeps one module's group, so each must be whole.
        let group = global.comdat.map(|group| std::mem::take(&mut groups[group.index()])).unwrap_or_default();
        pending.extend(group.into_iter().map(|member| (member, Use::Other)));
        pending.extend(uses_of(id).into_iter().flatten());
    }
    needed
}
