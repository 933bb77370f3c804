//! Copies one function's body into another: to inline it, or to be rid of what the passes have left behind.

use base::{BitSet, Idx, IdxVec, Slice};
use ir::{Opcode, Operand, Tail, Type};

use crate::graph::{Block, Edge, Flow, Function, Kind, Node, Origin, Site, SiteId, Value};

/// What becomes of the origins of the copied nodes.
#[derive(Clone, Copy)]
pub enum Placement {
    /// They stay, and the body is the function's own.
    Own,
    /// They are within this call.
    Inlined(Origin),
    /// Debug information tells only of this call.
    Hidden(Origin),
}

struct Copier<'a, 'm> {
    into: &'a mut Function<'m>,
    from: &'a Function<'m>,
    placement: Placement,
    values: IdxVec<Value, Value>,
    /// The copy of each site that has one, and the site of the whole body.
    sites: IdxVec<SiteId, Option<SiteId>>,
    whole: SiteId,
    /// Each with its copy. Their values may come later.
    notes: Vec<(Value, Value)>,
}

/// The same function without aliases or removed blocks, and with its blocks numbered in order.
pub fn compacted<'m>(function: &Function<'m>, flow: &Flow) -> Function<'m> {
    let mut compact = Function::new(function.module, function.id);
    (compact.attributes, compact.personality) = (function.attributes.clone(), function.personality);
    let count: usize = flow.order.iter().map(|&block| function.blocks[block].nodes.len()).sum();
    compact.nodes.reserve(count + count / 2);
    compact.operands.reserve(2 * count);
    copy_body(&mut compact, function, &flow.order, Placement::Own);
    compact
}

/// Appends the blocks of `order`, in which every value comes before its uses, and returns the first.
pub fn copy_body<'m>(into: &mut Function<'m>, from: &Function<'m>, order: &[Block], placement: Placement) -> Block {
    let first = into.blocks.next_id();
    let mut blocks: IdxVec<Block, Block> = vec![Block::NONE; from.blocks.len()].into();
    into.blocks.reserve(order.len());
    order.iter().for_each(|&block| blocks[block] = into.new_block());
    let values = vec![Value::NONE; from.nodes.len()].into();
    let mut copier =
        Copier { into, from, placement, values, sites: IdxVec::new(), whole: SiteId::NONE, notes: Vec::new() };
    copier.copy_sites(order);
    for &block in order {
        let (data, copy) = (&from.blocks[block], blocks[block]);
        let parameters = data.parameters.iter().filter_map(|&value| copier.node(value, copy)).collect();
        let nodes = data.nodes.iter().filter_map(|&value| copier.node(value, copy)).collect();
        let edge = |edge: &Edge| {
            let arguments = edge.arguments.iter().map(|&argument| copier.value(argument)).collect();
            Edge { to: blocks[edge.to], weight: edge.weight, arguments }
        };
        let edges = data.edges.iter().map(edge).collect();
        copier.into.blocks[copy] = crate::graph::BlockData { parameters, nodes, edges, label: data.label };
    }
    for (note, copy) in std::mem::take(&mut copier.notes) {
        copier.into[copy].operands = copier.operands(note);
    }
    first
}

impl Copier<'_, '_> {
    /// A call of which no code is left has no place in a debugger, and neither have its variables.
    fn copy_sites(&mut self, order: &[Block]) {
        let from = self.from;
        self.whole = match self.placement {
            Placement::Own => SiteId::NONE,
            Placement::Inlined(call) => self.into.sites.push(Site { location: call.location, outer: call.site }),
            Placement::Hidden(_) => return,
        };
        let mut has_code = BitSet::default();
        for value in order.iter().filter(|_| !from.sites.is_empty()).flat_map(|&block| &from.blocks[block].nodes) {
            let is_code = !matches!(from[*value].kind, Kind::Note(_) | Kind::Alias(_) | Kind::Gone);
            let mut site = from[*value].origin.site;
            while is_code && site != SiteId::NONE && has_code.insert(site.index()) {
                site = from.sites[site].outer;
            }
        }
        for (id, &site) in from.sites.entries() {
            let outer = self.site(site.outer).filter(|_| has_code.contains(id.index()));
            self.sites.push(outer.map(|outer| self.into.sites.push(Site { outer, ..site })));
        }
    }

    fn site(&self, site: SiteId) -> Option<SiteId> {
        site.some().map_or(Some(self.whole), |site| self.sites[site])
    }

    #[inline]
    fn value(&mut self, value: Value) -> Value {
        let value = self.from.resolved(value);
        self.values[value].some().unwrap_or_else(|| self.constant(value))
    }

    /// Only a note can name a value that is not copied.
    fn constant(&mut self, value: Value) -> Value {
        let Node { kind, ty, .. } = self.from[value];
        self.values[value] = match kind {
            Kind::Constant(constant) => self.into.adopt(self.from.scope(), Operand::new(ty, constant)),
            _ if kind.is_constant() => {
                let ty = self.ty(ty);
                self.into.constant(kind, ty)
            }
            _ => return self.into.undef(Type::I1),
        };
        self.values[value]
    }

    fn ty(&mut self, ty: Type) -> Type {
        self.into.adopt_type(self.from.scope(), ty)
    }

    fn call(&mut self, id: ir::CallId) -> ir::CallId {
        let call = &self.from.calls[id];
        let copy = self.into.adopt_call(self.from.scope(), call, call.arguments.of(&self.from.passing));
        // It may now be given an address in the frame of its caller.
        if call.tail == Tail::May && !matches!(self.placement, Placement::Own) {
            self.into.calls[copy].tail = Tail::No;
        }
        copy
    }

    fn node(&mut self, value: Value, block: Block) -> Option<Value> {
        let node = self.from[value];
        let kind = match node.kind {
            Kind::Alias(_) | Kind::Gone => return None,
            Kind::Note(_)
                if matches!(self.placement, Placement::Hidden(_)) || self.site(node.origin.site).is_none() =>
            {
                return None;
            }
            Kind::Note(note) => Kind::Note(self.into.notes.push(self.from.notes[note])),
            Kind::Call(call) => Kind::Call(self.call(call)),
            Kind::Invoke(call) => Kind::Invoke(self.call(call)),
            Kind::Other(Opcode::CallBr(call)) => Kind::Other(Opcode::CallBr(self.call(call))),
            Kind::Slot { element, count, align_log2 } => Kind::Slot { element: self.ty(element), count, align_log2 },
            Kind::Other(Opcode::Alloca { element, align_log2 }) => {
                Kind::Other(Opcode::Alloca { element: self.ty(element), align_log2 })
            }
            kind => kind,
        };
        let origin = match self.placement {
            Placement::Hidden(call) => Origin { at: node.origin.at, ..call },
            _ => self.site(node.origin.site).map_or(node.origin.unplaced(), |site| Origin { site, ..node.origin }),
        };
        let is_note = matches!(kind, Kind::Note(_));
        let (ty, operands) = (self.ty(node.ty), if is_note { Slice::default() } else { self.operands(value) });
        self.values[value] = self.into.nodes.push(Node { kind, ty, operands, block, origin, ..node });
        self.notes.extend(is_note.then_some((value, self.values[value])));
        Some(self.values[value])
    }

    fn operands(&mut self, value: Value) -> Slice {
        let start = self.into.operands.len();
        for &operand in self.from.operands(value) {
            let operand = self.value(operand);
            self.into.operands.push(operand);
        }
        Slice::since(start, &self.into.operands)
    }
}
