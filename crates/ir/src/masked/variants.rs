//! Finds the variants that a module's masked calls need, and adds them to it.
//!
//! What a variant returns decides which variants its callers need, and calls may be recursive. So each starts as
//! returning no mask, and a body is looked at again whenever what it has relied on changes. Only the variants that the
//! settled bodies call are kept. No body is stored: each is rewritten whenever it is read.

use base::{BitSet, Diagnostic, Location, Result};
use rustc_hash::FxHashMap;

use super::calls::{Key, MaskedCall, Summary};
use super::editor::Editor;
use super::flow::Flow;
use crate::{
    Attributes, Bodies, Body, Definition, Global, GlobalId, Inst, Linkage, ListingLine, Metadata, Module, Node,
    Parameter, Position, verify,
};

/// A function may have a variant for each way to mask its arguments.
const MOST_VARIANTS: usize = 100_000;
/// Deeper callees wait for their turn, which spares the stack.
const DEEPEST: u32 = 32;

/// A function that applies a mask, or a variant of any.
#[derive(Clone)]
struct Instance {
    function: GlobalId,
    key: Option<Key>,
    summary: Summary,
    /// Its masked calls.
    calls: Vec<Site>,
    /// The instances that have relied on its summary.
    callers: Vec<usize>,
    /// For each argument, an `applymask` that it stems from.
    origins: Vec<Position>,
}

#[derive(Clone)]
struct Site {
    callee: usize,
    at: Position,
    origins: Vec<Position>,
}

struct Search<'m, 's> {
    module: &'m Module<'s>,
    instances: Vec<Instance>,
    numbers: FxHashMap<Key, usize>,
    pending: Vec<usize>,
}

/// Gives a module the variants for its masked calls. Unless `keeps_debug`, they have no debug information.
pub fn specialize_masked_calls(module: Module<'_>, keeps_debug: bool) -> Result<Module<'_>> {
    let roots = module.bodies.may_make_masked_calls(&module);
    if roots.is_empty() {
        return Ok(module);
    }
    let mut search =
        Search { module: &module, instances: Vec::new(), numbers: FxHashMap::default(), pending: Vec::new() };
    search.pending = roots.iter().map(|&function| search.add(function, None, Vec::new())).collect();
    search.pending.reverse();
    while let Some(number) = search.pending.pop() {
        search.analyse(number, 0)?;
    }
    let instances = search.instances;
    if instances.iter().all(|instance| instance.calls.is_empty()) {
        return Ok(module);
    }
    install(module, instances, roots.len(), keeps_debug)
}

/// Reads a function with all but the rules of masks checked.
fn fetch<'m>(bodies: &'m dyn Bodies, module: &'m Module<'m>, function: GlobalId, body: &mut Body<'m>) -> Result<()> {
    let own = std::mem::replace(&mut body.function, function);
    bodies.read(module, function, body)?;
    verify::structure(module, body)?;
    body.function = own;
    Ok(())
}

impl Search<'_, '_> {
    fn add(&mut self, function: GlobalId, key: Option<Key>, origins: Vec<Position>) -> usize {
        let (summary, calls, callers) = Default::default();
        self.instances.push(Instance { function, key, summary, calls, callers, origins });
        self.instances.len() - 1
    }

    fn analyse(&mut self, number: usize, depth: u32) -> Result<()> {
        let (module, mut body) = (self.module, Body::default());
        let Instance { function, key, origins, .. } = &self.instances[number];
        fetch(&*module.bodies, module, *function, &mut body)?;
        let mut editor = Editor::new(module, &mut body);
        let entry = key.as_ref().map(|key| editor.enter(key, origins)).unwrap_or_default();
        let mut calls = std::collections::BTreeMap::new();
        let flow = Flow::new(&editor, |flow, inst, call| {
            let site = self.site(&editor, flow, inst, call, depth)?;
            self.instances[site.callee].callers.push(number);
            let summary = self.instances[site.callee].summary;
            calls.insert(inst, site);
            Ok(summary)
        })?;
        let (instance, found) = (&mut self.instances[number], editor.summary(&flow, &entry));
        instance.calls = calls.into_values().collect();
        let known = instance.summary;
        instance.summary =
            Summary { mask_of: known.mask_of.or(found.mask_of), is_derived: known.is_derived | found.is_derived };
        if instance.summary != known {
            let mut callers = std::mem::take(&mut instance.callers);
            callers.dedup();
            self.pending.extend(callers);
        }
        Ok(())
    }

    fn site(&mut self, editor: &Editor<'_, '_>, flow: &Flow, inst: Inst, call: MaskedCall, depth: u32) -> Result<Site> {
        let position = |inst: Inst| editor.body.instructions[inst].at;
        let origin = |&value| position(flow.of(value).applied.unwrap_or(inst));
        let (at, origins): (_, Vec<_>) = (position(inst), editor.body.operands(inst)[1..].iter().map(origin).collect());
        if let Some(&callee) = self.numbers.get(&call.key) {
            return Ok(Site { callee, at, origins });
        }
        if self.numbers.len() >= MOST_VARIANTS {
            return Err(self
                .module
                .error(at, format!("masked calls may need at most {MOST_VARIANTS} versions of functions")));
        }
        let callee = self.add(call.key.function, Some(call.key.clone()), origins.clone());
        self.numbers.insert(call.key, callee);
        match depth < DEEPEST {
            true => self.analyse(callee, depth + 1)?,
            false => self.pending.push(callee),
        }
        Ok(Site { callee, at, origins })
    }
}

/// The first `roots` instances are functions of the module.
fn install(
    mut module: Module<'_>,
    mut instances: Vec<Instance>,
    roots: usize,
    keeps_debug: bool,
) -> Result<Module<'_>> {
    let mut ids: Vec<Option<GlobalId>> = instances.iter().map(|it| it.key.is_none().then_some(it.function)).collect();
    let mut first_calls: Vec<Option<(usize, Position)>> = vec![None; instances.len()];
    let (mut needed, mut done): (Vec<usize>, _) = ((0..roots).collect(), 0);
    while let Some(&caller) = needed.get(done) {
        for Site { callee, at, origins } in instances[caller].calls.clone() {
            if let (None, Some(key)) = (ids[callee], &instances[callee].key) {
                ids[callee] = Some(declare(&mut module, key, needed.len() - roots, keeps_debug));
                (first_calls[callee], instances[callee].origins) = (Some((caller, at)), origins);
                needed.push(callee);
            }
        }
        done += 1;
    }
    let variants =
        instances.iter().zip(&ids).filter_map(|(it, &id)| Some((it.key.clone()?, (it.summary, id)))).collect();
    let rewritten = ids.iter().zip(instances).filter_map(|(&id, instance)| Some((id?, instance))).collect();
    let module =
        Module { bodies: Box::new(Specialized { written: module.bodies, rewritten, variants, keeps_debug }), ..module };
    let mut body = Body::default();
    for &number in &needed[roots..] {
        let chain = std::iter::successors(first_calls[number], |&(caller, _)| first_calls[caller]);
        let with_chain = |error| {
            chain
                .fold(error, |error: Diagnostic, (_, at)| error.note_at(module.locate(at), "it is in this masked call"))
        };
        ids[number].map_or(Ok(()), |id| body.read(&module, id, false)).map_err(with_chain)?;
    }
    drop(body);
    Ok(module)
}

fn declare(module: &mut Module<'_>, key: &Key, number: usize, keeps_debug: bool) -> GlobalId {
    let written = &module.globals[key.function];
    let mut name = [&written.name[..], format!(".masked.{number}").as_bytes()].concat();
    while module.symbols.contains_key(&name[..]) {
        name.push(b'_');
    }
    let mut function = written.function().cloned().unwrap_or_default();
    function.parameters.extend(key.more_types.iter().map(|&ty| Parameter { ty, attributes: Attributes::default() }));
    (function.prefix, function.prologue) = (None, None);
    if !keeps_debug {
        function.subprogram = Metadata::NONE;
    }
    let id = module.globals.push(Global {
        name: name.clone().into(),
        definition: Definition::Function(Box::new(function)),
        linkage: Linkage::Internal,
        dso_local: true,
        section: written.section.clone(),
        address_space: written.address_space,
        at: written.at,
        ..Global::default()
    });
    module.symbols.insert(name.into(), id);
    module.order.push(id);
    id
}

struct Specialized<'s> {
    written: Box<dyn Bodies + 's>,
    rewritten: FxHashMap<GlobalId, Instance>,
    /// One that only an unsettled body wanted has no function.
    variants: FxHashMap<Key, (Summary, Option<GlobalId>)>,
    keeps_debug: bool,
}

impl Bodies for Specialized<'_> {
    fn read<'m>(&'m self, module: &'m Module<'m>, function: GlobalId, into: &mut Body<'m>) -> Result<()> {
        let Some(instance) = self.rewritten.get(&function) else { return self.written.read(module, function, into) };
        fetch(&*self.written, module, instance.function, into)?;
        if instance.key.is_some() && !self.keeps_debug {
            into.instructions.iter_mut().for_each(|instruction| instruction.location = Metadata::NONE);
            (into.records, into.assignments) = Default::default();
        }
        let mut editor = Editor::new(module, into);
        let entry = instance.key.as_ref().map(|key| editor.enter(key, &instance.origins)).unwrap_or_default();
        let variant = |key: &Key| self.variants.get(key).copied().unwrap_or_default();
        let flow = Flow::new(&editor, |_, _, call| Ok(variant(&call.key).0))?;
        instance.key.iter().for_each(|key| editor.unmask_results(&flow, &entry, key));
        editor.call_variants(&flow, |key| variant(key).1);
        editor.finish();
        Ok(())
    }

    fn size(&self, function: GlobalId) -> usize {
        self.written.size(self.rewritten.get(&function).map_or(function, |instance| instance.function))
    }

    fn node(&self, module: &Module<'_>, node: Metadata) -> Node<'_> {
        self.written.node(module, node)
    }

    fn node_limit(&self) -> Metadata {
        self.written.node_limit()
    }

    fn usual_location(&self, node: Metadata) -> Option<crate::SourceLocation> {
        self.written.usual_location(node)
    }

    fn check_nodes(&self, module: &Module<'_>, with_unread: bool) -> Result<()> {
        self.written.check_nodes(module, with_unread)
    }

    fn nodes_of_kind(&self, kind: &str) -> Vec<Metadata> {
        self.written.nodes_of_kind(kind)
    }

    fn position_of(&self, node: Metadata) -> Position {
        self.written.position_of(node)
    }

    fn locate(&self, module: &Module<'_>, at: Position) -> Location {
        self.written.locate(module, at)
    }

    fn mentioned_as_values(&self, module: &Module<'_>) -> BitSet {
        self.written.mentioned_as_values(module)
    }

    fn fingerprint(&self, module: &Module<'_>) -> u64 {
        self.written.fingerprint(module)
    }

    fn listing(&self, module: &Module<'_>, body: &Body<'_>) -> Vec<ListingLine> {
        self.written.listing(module, body)
    }
}
