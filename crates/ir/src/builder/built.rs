//! The bodies and the metadata that a builder has made.

use std::hash::BuildHasher;

use base::{BitSet, Idx, IdxVec, Location, Result, Span};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::pool::Stored;
use crate::{
    Bodies, Body, Callee, Definition, GlobalId, Inst, Item, Metadata, Module, Node, Opcode, Operand, Position, Printer,
};

#[derive(Default)]
pub(super) struct Built<'s> {
    pub bodies: FxHashMap<GlobalId, Body<'s>>,
    pub nodes: IdxVec<Metadata, Node<'s>>,
    /// A global, or one of its instructions.
    positions: IdxVec<Position, (GlobalId, Option<Inst>)>,
}

/// There is no file, so the place is the module and the global, and the line counts its arguments and instructions.
pub(crate) fn location(module: &Module<'_>, id: GlobalId, line: usize, excerpt: String) -> Location {
    let file = format!("{}:@{}", module.name, module.globals[id].display_name());
    Location { file, line: line as u32, column: 1, marked: Span::new(0, excerpt.len()), excerpt }
}

impl Built<'_> {
    pub fn position(&mut self, global: GlobalId, inst: Option<Inst>) -> Position {
        self.positions.push((global, inst))
    }

    pub fn locate_global(&self, module: &Module<'_>, id: GlobalId) -> Location {
        self.locate(module, module.globals[id].at)
    }
}

impl Bodies for Built<'_> {
    fn read<'m>(&'m self, _: &'m Module<'m>, function: GlobalId, into: &mut Body<'m>) -> Result<()> {
        let body: &Body<'m> = &self.bodies[&function];
        into.instructions.extend_from_slice(&body.instructions);
        into.blocks.extend_from_slice(&body.blocks);
        into.block_of.extend_from_slice(&body.block_of);
        into.written_addresses.extend_from_slice(&body.written_addresses);
        into.calls.extend_from_slice(&body.calls);
        into.attributes.extend_from_slice(&body.attributes);
        into.pool.operands.extend_from_slice(&body.pool.operands);
        Ok(())
    }

    fn size(&self, function: GlobalId) -> usize {
        self.bodies.get(&function).map_or(0, |body| body.instructions.len())
    }

    fn node(&self, _: &Module<'_>, node: Metadata) -> Node<'_> {
        let Some(node) = self.nodes.get(node) else { return Node::default() };
        let items = node.items.iter().map(|(field, item)| match item {
            Item::String(text) => (*field, Item::String(text[..].into())),
            other => (*field, other.clone()),
        });
        Node { kind: node.kind, is_distinct: node.is_distinct, items: items.collect() }
    }

    fn node_limit(&self) -> Metadata {
        self.nodes.next_id()
    }

    fn nodes_of_kind(&self, kind: &str) -> Vec<Metadata> {
        self.nodes.ids().filter(|&id| self.nodes[id].kind == kind.as_bytes()).collect()
    }

    fn position_of(&self, _: Metadata) -> Position {
        Position::NONE
    }

    fn locate(&self, module: &Module<'_>, at: Position) -> Location {
        match self.positions.get(at) {
            None => Location { file: module.name.into(), line: 1, column: 1, ..Location::default() },
            Some(&(id, None)) => location(module, id, 1, String::new()),
            Some(&(id, Some(inst))) => {
                let text = Printer::new(module, self.bodies.get(&id)).instruction(inst);
                location(module, id, inst.index() + 1, text)
            }
        }
    }

    fn mentioned_as_values(&self, module: &Module<'_>) -> BitSet {
        let mut operands: Vec<Operand> = module.pool.operands.clone();
        for global in module.globals.iter() {
            match &global.definition {
                Definition::Variable(variable) => operands.extend(variable.initializer),
                Definition::Function(it) => operands.extend([it.personality, it.prefix, it.prologue].iter().flatten()),
                Definition::Alias(_, target) | Definition::Ifunc(target) => operands.push(*target),
                Definition::Label(_) | Definition::Missing => {}
            }
        }
        for body in self.bodies.values() {
            for (inst, instruction) in body.instructions.entries() {
                operands.extend(&body.operands(inst)[usize::from(instruction.opcode.call().is_some())..]);
            }
        }
        let offsets = module.pool.constants.iter().filter_map(|constant| match constant {
            Stored::Address(global, _) => Some(*global),
            _ => None,
        });
        let mut mentioned = BitSet::default();
        for global in operands.iter().filter_map(|operand| operand.global()).chain(offsets) {
            mentioned.insert(global.index());
        }
        mentioned
    }

    fn may_make_masked_calls(&self, module: &Module<'_>) -> Vec<GlobalId> {
        let may = |body: &Body<'_>| {
            body.calls.iter().any(|call| matches!(call.callee, Callee::Operand))
                && body.instructions.iter().any(|instruction| instruction.opcode == Opcode::ApplyMask)
        };
        module.bodies().filter(|id| may(&self.bodies[id])).collect()
    }

    fn fingerprint(&self, module: &Module<'_>) -> u64 {
        FxBuildHasher.hash_one((module.name, crate::print(module).unwrap_or_default()))
    }
}
