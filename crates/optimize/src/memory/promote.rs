//! Scalar replacement and promotion: each part of a slot becomes a variable, and then values.
//!
//! A variable of the source that was declared in the slot gets a note wherever a part is written, and wherever paths
//! with different values meet.

use base::IdxVec;
use ir::{Intrinsic, Item, Metadata, RecordKind, Type};
use ops::Op;
use smallvec::SmallVec;

use super::slots::{Extent, SlotId, Slots};
use crate::graph::{Block, Flow, Function, Kind, Note, NoteId, Origin, Value, Variable, Variables};

/// Inlined functions may declare any number of variables in one slot, and each store would tell of them all.
const MOST_TENANTS: usize = 8;

struct Promoter<'a, 'm> {
    function: &'a mut Function<'m>,
    slots: Slots,
    variables: Variables,
    /// The notes that a write of each variable makes.
    tenants: IdxVec<Variable, SmallVec<[(NoteId, Origin); 1]>>,
    next_move: usize,
}

/// Returns whether any slot has gone.
pub fn promote(function: &mut Function<'_>, flow: &mut Flow) -> bool {
    if function.slots().next().is_none() {
        return false;
    }
    flow.update(function);
    let slots = Slots::find(function, flow);
    if slots.list.iter().all(|slot| slot.is_stuck) {
        return false;
    }
    let mut promoter =
        Promoter { function, slots, variables: Variables::default(), tenants: IdxVec::new(), next_move: 0 };
    promoter.slots.list.ids().for_each(|slot| promoter.add_variables(slot));
    flow.order.iter().for_each(|&block| promoter.block(block));
    let Promoter { function, variables, tenants, .. } = promoter;
    let mut parameters = variables.finish(function, flow);
    parameters.retain(|&(variable, _)| !tenants[variable].is_empty());
    parameters.sort_by_key(|&(_, parameter)| function[parameter].block);
    let parameters: Vec<_> = parameters.into_iter().map(|(variable, it)| (function[it].block, variable, it)).collect();
    for own in parameters.chunk_by(|one, other| one.0 == other.0) {
        function.cursor = own[0].0;
        let rest = std::mem::take(&mut function.blocks[own[0].0].nodes);
        own.iter().for_each(|&(_, variable, parameter)| tell(function, &tenants[variable], parameter));
        function.blocks[own[0].0].nodes.extend(rest);
    }
    true
}

fn tell(function: &mut Function<'_>, tenants: &[(NoteId, Origin)], value: Value) {
    for &(note, origin) in tenants {
        let node = function.emit(Kind::Note(note), Type::VOID, &[value]);
        function[node].origin = origin;
    }
}

impl Promoter<'_, '_> {
    fn add_variables(&mut self, id: SlotId) {
        if self.slots.list[id].is_stuck {
            return;
        }
        for position in 0..self.slots.list[id].parts.len() {
            let slot = &self.slots.list[id];
            let part = slot.parts[position].0;
            let mut tenants = SmallVec::new();
            for &declaration in slot.declarations.iter().take(MOST_TENANTS) {
                let start = self.slots.promoted(self.function.operand(declaration, 0)).filter(|it| it.0 == id);
                let note =
                    start.and_then(|(_, start)| note_for_part(self.function, declaration, start, part, slot.size));
                tenants.extend(note.map(|note| (self.function.notes.push(note), self.function[declaration].origin)));
            }
            self.tenants.push(tenants);
            self.slots.list[id].parts[position].1 = self.variables.add(part.ty);
        }
    }

    fn block(&mut self, block: Block) {
        self.function.cursor = block;
        for node in std::mem::take(&mut self.function.blocks[block].nodes) {
            self.function.origin = self.function[node].origin;
            if self.rewrite(node).is_none() {
                self.function.blocks[block].nodes.push(node);
            }
        }
    }

    /// `None` if the node stays.
    fn rewrite(&mut self, node: Value) -> Option<()> {
        let address = |promoter: &Self, position| promoter.slots.promoted(promoter.function.operand(node, position));
        match self.function[node].kind {
            Kind::Load { .. } => {
                let (slot, offset) = address(self, 0)?;
                let value = self.read(slot, offset, self.function[node].ty);
                self.function.replace(node, value);
                return Some(());
            }
            Kind::Store { .. } => {
                let (slot, offset) = address(self, 1)?;
                self.write(slot, offset, self.function.operand(node, 0));
            }
            Kind::Other(ir::Opcode::Store(_)) => {
                let (slot, offset) = address(self, 1)?;
                let [value, mask] = [0, 2].map(|position| self.function.operand(node, position));
                let ty = self.function[value].ty;
                let old = self.read(slot, offset, ty);
                let merged = self.function.merge_lanes(ty, value, old, mask);
                self.write(slot, offset, merged);
            }
            Kind::Lifetime(op) => {
                let (slot, _) = address(self, 0)?;
                for position in (0..self.slots.list[slot].parts.len()).filter(|_| op == Op::LifetimeStart) {
                    let (part, variable) = self.slots.list[slot].parts[position];
                    let undef = self.function.undef(part.ty);
                    self.assign(variable, undef);
                }
            }
            Kind::Note(note) if self.function.notes[note].kind == RecordKind::Declare => self.redeclare(node)?,
            Kind::Call(_) => self.move_in_pieces(node)?,
            _ => return None,
        }
        self.function.remove(node);
        Some(())
    }

    /// A variable that has no other note must still be listed in its scope.
    fn redeclare(&mut self, declaration: Value) -> Option<()> {
        let &address = self.function.operands(declaration).first()?;
        let (slot, _) = self.slots.promoted(self.function.resolved(address))?;
        self.slots.list[slot].parts.iter().any(|&(_, variable)| !self.tenants[variable].is_empty()).then_some(())
    }

    fn extent(&self, start: u32, ty: Type) -> Extent {
        Extent { start, size: self.function.module.layout.store_size(ty) as u32, ty }
    }

    fn read(&mut self, slot: SlotId, offset: u32, ty: Type) -> Value {
        let (part, variable) = self.slots.list[slot].part_at(offset);
        let whole = self.variables.read(self.function, variable, self.function.cursor);
        if ty == part.ty { whole } else { self.function.extract_bits(whole, part, self.extent(offset, ty)) }
    }

    fn write(&mut self, slot: SlotId, offset: u32, mut value: Value) {
        let (part, variable) = self.slots.list[slot].part_at(offset);
        if self.function[value].ty != part.ty {
            let access = self.extent(offset, self.function[value].ty);
            let old = |function: &mut Function<'_>| self.variables.read(function, variable, function.cursor);
            value = self.function.insert_bits(value, part, access, old);
        }
        self.assign(variable, value);
    }

    fn assign(&mut self, variable: Variable, value: Value) {
        self.variables.write(variable, self.function.cursor, value);
        tell(self.function, &self.tenants[variable], value);
    }

    /// All pieces are read before any is written, as `memmove` needs.
    fn move_in_pieces(&mut self, node: Value) -> Option<()> {
        let &(_, pieces) = self.slots.moves.get(self.next_move).filter(|next| next.0 == node)?;
        self.next_move += 1;
        self.slots.sides(self.function, node).first()?;
        let [to, from] = [1, 2].map(|position| self.function.operand(node, position));
        let byte =
            matches!(self.function.intrinsic(node)?, Intrinsic::Fill { .. }).then(|| self.function.int(from)).flatten();
        let passing = self.function.call(node)?.arguments.of(&self.function.passing);
        let [to_align, from_align] = [0, 1].map(|position| passing[position].align_log2.unwrap_or(0));
        let align = |whole: u8, piece: Extent| whole.min(piece.start.trailing_zeros() as u8);
        let pieces: SmallVec<[Extent; 8]> = pieces.of(&self.slots.pieces).into();
        let read = |&piece: &Extent| match (byte, self.slots.promoted(from)) {
            (Some(byte), _) => self.function.filled(piece.ty, byte as u8),
            (_, Some((slot, offset))) => self.read(slot, offset + piece.start, piece.ty),
            _ => {
                let address = self.function.offset(from, piece.start.into());
                self.function.emit(
                    Kind::Load { align_log2: align(from_align, piece), tag: Metadata::NONE },
                    piece.ty,
                    &[address],
                )
            }
        };
        let values: SmallVec<[Value; 8]> = pieces.iter().map(read).collect();
        for (piece, value) in pieces.into_iter().zip(values) {
            if let Some((slot, offset)) = self.slots.promoted(to) {
                self.write(slot, offset + piece.start, value);
            } else {
                let address = self.function.offset(to, piece.start.into());
                self.function.emit(
                    Kind::Store { align_log2: align(to_align, piece), tag: Metadata::NONE },
                    Type::VOID,
                    &[value, address],
                );
            }
        }
        Some(())
    }
}

/// What tells that a part holds some of a variable, which is declared at `start` in a slot of `size` bytes.
fn note_for_part(function: &Function<'_>, declaration: Value, start: u32, part: Extent, size: u32) -> Option<Note> {
    let Kind::Note(id) = function[declaration].kind else { return None };
    let note = Note { kind: RecordKind::Value, is_plain: true, ..function.notes[id] };
    let offset = part.start.checked_sub(start).filter(|_| function.bits(part.ty).is_multiple_of(8))?.checked_mul(8)?;
    let within = |bits: i64| {
        Some(Note { fragment: Some((offset, 8 * part.size)), ..note })
            .filter(|_| i64::from(offset + 8 * part.size) <= bits)
    };
    match function.module.node(note.expression).items[..] {
        [] if part.size == size => Some(note),
        [] => within(i64::MAX),
        [(_, Item::Word(b"DW_OP_LLVM_fragment")), _, (_, Item::Int(bits))] => within(bits),
        [(_, Item::Word(b"DW_OP_deref"))] if offset == 0 && part.ty.is_scalar_pointer() => {
            Some(Note { is_plain: false, ..note })
        }
        _ => None,
    }
}
