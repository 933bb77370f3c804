//! The optimized functions, as the bodies of a new module. All else that it knows comes from the old one.

use base::{BitSet, Idx, IdxVec, Location, Result};
use ir::{Bodies, Body, Definition, GlobalId, Linkage, Metadata, Module, Node, Position, SourceLocation, Visibility};

use crate::graph::Function;
use crate::transfer::{NewMetadata, export};

struct Optimized<'m> {
    original: &'m Module<'m>,
    /// In the order of their metadata.
    functions: Vec<(Function<'m>, NewMetadata)>,
    positions: IdxVec<GlobalId, usize>,
    node_limit: Metadata,
}

/// The globals that are not wanted keep their numbers, and become declarations that no code names.
pub fn module<'m>(
    original: &'m Module<'m>,
    wanted: &BitSet,
    functions: impl Iterator<Item = (Function<'m>, NewMetadata)>,
) -> Result<Module<'m>> {
    let mut functions: Vec<_> = functions.filter(|(function, _)| wanted.contains(function.id.index())).collect();
    let mut positions: IdxVec<GlobalId, usize> = vec![usize::MAX; original.globals.len()].into();
    let first_node = original.bodies.node_limit().index();
    let mut next_node = first_node;
    for (position, (function, metadata)) in functions.iter_mut().enumerate() {
        (positions[function.id], metadata.shift) = (position, (next_node - first_node) as u32);
        next_node += metadata.count();
    }
    if next_node >= Metadata::NONE.index() {
        return Err(original.error(Position::NONE, "this module has too much metadata to be optimized"));
    }
    let mut globals = original.globals.clone();
    for (index, global) in globals.iter_mut().enumerate() {
        let is_wanted = wanted.contains(index);
        match (&mut global.definition, functions.get(positions[GlobalId::new(index)])) {
            (Definition::Function(declared), Some((function, _))) => {
                (declared.attributes, declared.personality) = (function.attributes.clone(), function.personality);
            }
            (Definition::Function(declared), None) if declared.has_body => {
                (declared.has_body, declared.personality, declared.subprogram) = (false, None, Metadata::NONE);
            }
            (Definition::Variable(variable), _) if !is_wanted => variable.initializer = None,
            _ => continue,
        }
        if !global.is_defined() {
            (global.linkage, global.comdat, global.section) = (Linkage::External, None, None);
            global.visibility = if is_wanted { global.visibility } else { Visibility::Default };
        }
    }
    // Debug information may name any of them.
    let has_debug_information = original.metadata_lists.contains_key(&b"llvm.dbg.cu"[..]);
    let is_listed = |id: &GlobalId| wanted.contains(id.index()) || has_debug_information && !globals[*id].is_defined();
    let order = original.order.iter().copied().filter(is_listed).collect();
    Ok(Module {
        name: original.name,
        header: original.header.clone(),
        layout: original.layout.clone(),
        globals,
        order,
        comdats: original.comdats.clone(),
        asm: original.asm.clone(),
        symbols: original.symbols.clone(),
        metadata_lists: original.metadata_lists.clone(),
        pool: original.pool.clone(),
        flags: original.flags.clone(),
        bodies: Box::new(Optimized { original, functions, positions, node_limit: Metadata::new(next_node) }),
    })
}

impl Optimized<'_> {
    /// `None` for a node of the old module.
    fn maker_of(&self, node: Metadata) -> Option<&NewMetadata> {
        let number = node.some()?.0.checked_sub(self.original.bodies.node_limit().0)?;
        Some(&self.functions[..self.functions.partition_point(|(_, metadata)| metadata.shift <= number)].last()?.1)
    }
}

impl Bodies for Optimized<'_> {
    fn read<'m>(&'m self, _: &'m Module<'m>, function: GlobalId, into: &mut Body<'m>) -> Result<()> {
        let (function, metadata) = &self.functions[self.positions[function]];
        export(function, metadata, into);
        Ok(())
    }

    fn size(&self, function: GlobalId) -> usize {
        self.functions.get(self.positions[function]).map_or(0, |(function, _)| function.nodes.len())
    }

    fn node(&self, _: &Module<'_>, node: Metadata) -> Node<'_> {
        self.maker_of(node).map_or_else(|| self.original.node(node), |metadata| metadata.node(self.original, node))
    }

    fn usual_location(&self, node: Metadata) -> Option<SourceLocation> {
        match self.maker_of(node) {
            Some(metadata) => metadata.location(node),
            None => self.original.bodies.usual_location(node),
        }
    }

    fn check_nodes(&self, _: &Module<'_>, with_unread: bool) -> Result<()> {
        self.original.bodies.check_nodes(self.original, with_unread)
    }

    fn node_limit(&self) -> Metadata {
        self.node_limit
    }

    /// Only those of the old module. The new ones are locations, expressions and weights, which nobody looks for.
    fn nodes_of_kind(&self, kind: &str) -> Vec<Metadata> {
        self.original.nodes_of_kind(kind)
    }

    fn position_of(&self, node: Metadata) -> Position {
        if node < self.original.bodies.node_limit() { self.original.bodies.position_of(node) } else { Position::NONE }
    }

    fn locate(&self, _: &Module<'_>, at: Position) -> Location {
        self.original.locate(at)
    }

    fn mentioned_as_values(&self, _: &Module<'_>) -> BitSet {
        self.original.mentioned_as_values()
    }

    fn fingerprint(&self, _: &Module<'_>) -> u64 {
        self.original.bodies.fingerprint(self.original)
    }
}
