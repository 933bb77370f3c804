//! Finds the slots that can become variables, and how to cut them up.
//!
//! A slot qualifies if its address is used only to load, store, copy and fill at constant offsets. A copy or a fill is
//! cut into pieces that follow the other accesses to its slots. Accesses that overlap then make up one *part*.

use base::{IdxVec, Slice, index};
use ir::{Intrinsic, Opcode, Type};

use super::alias::is_block_write;
use crate::graph::{Effects, Flow, Function, Kind, Value, Variable};

/// A longer copy or fill keeps its slots in memory.
const MOST_PIECES: u64 = 16;
/// The size of a part whose accesses differ in their extent, and which is therefore an integer.
const LARGEST_MIXED_PART: u32 = 16;

index!(
    pub struct SlotId(u32);
);

#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub start: u32,
    pub size: u32,
    pub ty: Type,
}

impl Extent {
    pub fn end(self) -> u32 {
        self.start + self.size
    }
}

#[derive(Default)]
pub struct Slot {
    pub size: u32,
    pub is_stuck: bool,
    accesses: Vec<Extent>,
    /// In order.
    pub parts: Vec<(Extent, Variable)>,
    /// The notes that declare variables in it.
    pub declarations: Vec<Value>,
}

pub struct Slots {
    pub list: IdxVec<SlotId, Slot>,
    /// The slot that each pointer is into, and its offset there.
    pointers: IdxVec<Value, (SlotId, i32)>,
    /// The pieces of each copy or fill, in the order of the nodes.
    pub moves: Vec<(Value, Slice)>,
    pub pieces: Vec<Extent>,
}

impl Slots {
    pub fn find(function: &Function<'_>, flow: &Flow) -> Self {
        let pointers = vec![(SlotId::NONE, 0); function.nodes.len()].into();
        let mut slots = Self { list: IdxVec::new(), pointers, moves: Vec::new(), pieces: Vec::new() };
        for data in flow.order.iter().map(|&block| &function.blocks[block]) {
            data.nodes.iter().for_each(|&node| slots.visit(function, node));
            for &argument in data.edges.iter().flat_map(|edge| &edge.arguments) {
                slots
                    .pointer(function.resolved(argument))
                    .into_iter()
                    .for_each(|(slot, _)| slots.list[slot].is_stuck = true);
            }
        }
        slots.list.iter_mut().for_each(Slot::sort_accesses);
        for position in 0..slots.moves.len() {
            slots.moves[position].1 = slots.cut(function, slots.moves[position].0);
        }
        for (node, pieces) in std::mem::take(&mut slots.moves) {
            for (slot, start) in slots.sides(function, node) {
                let moved =
                    pieces.of(&slots.pieces).iter().map(|&piece| Extent { start: start + piece.start, ..piece });
                slots.list[slot].accesses.extend(moved);
            }
            slots.moves.push((node, pieces));
        }
        slots
            .list
            .iter_mut()
            .filter(|slot| !slot.is_stuck)
            .for_each(|slot| slot.is_stuck = slot.find_parts(function).is_none());
        slots
    }

    #[inline]
    fn pointer(&self, value: Value) -> Option<(SlotId, i32)> {
        self.pointers.get(value).copied().filter(|pointer| pointer.0 != SlotId::NONE)
    }

    /// The slot and the offset, if the slot is to become variables.
    #[inline]
    pub fn promoted(&self, pointer: Value) -> Option<(SlotId, u32)> {
        self.pointer(pointer).filter(|&(slot, _)| !self.list[slot].is_stuck).map(|(slot, offset)| (slot, offset as u32))
    }

    /// The slots that a copy or a fill touches, with the offset in each.
    pub fn sides(&self, function: &Function<'_>, node: Value) -> smallvec::SmallVec<[(SlotId, u32); 2]> {
        [1, 2].into_iter().filter_map(|position| self.promoted(function.operand(node, position))).collect()
    }

    fn visit(&mut self, function: &Function<'_>, node: Value) {
        if let Kind::Slot { .. } = function[node].kind {
            let size = function.slot_size(node).and_then(|size| i32::try_from(size).ok());
            let slot = Slot { size: size.unwrap_or(0) as u32, is_stuck: size.is_none(), ..Slot::default() };
            self.pointers[node] = (self.list.push(slot), 0);
        }
        for (position, &operand) in function.operands(node).iter().enumerate() {
            if let Some((slot, offset)) = self.pointer(function.resolved(operand)) {
                self.list[slot].is_stuck |= self.usage(function, node, position, slot, offset).is_none();
            }
        }
    }

    /// `None` if the slot must stay in memory.
    fn usage(&mut self, function: &Function<'_>, node: Value, position: usize, id: SlotId, offset: i32) -> Option<()> {
        let slot = &mut self.list[id];
        let within = |size: u64| {
            u32::try_from(offset)
                .ok()
                .filter(|&start| size <= slot.size.saturating_sub(start).into() && start <= slot.size)
        };
        let ty = match (function[node].kind, position) {
            (Kind::Offset(bytes), _) => {
                self.pointers[node] = (id, offset.checked_add(bytes.try_into().ok()?)?);
                return Some(());
            }
            (Kind::Lifetime(_), _) => return (offset == 0).then_some(()),
            (Kind::Note(note), _) => {
                slot.declarations
                    .extend((function.notes[note].kind == ir::RecordKind::Declare && offset >= 0).then_some(node));
                return Some(());
            }
            (Kind::Load { .. }, _) => function[node].ty,
            (Kind::Store { .. }, 1) => function[function.operand(node, 0)].ty,
            (Kind::Other(Opcode::Store(memory)), 1)
                if !memory.volatile && function[node].effects.contains(Effects::MASKED) =>
            {
                function[function.operand(node, 0)].ty
            }
            _ if is_block_write(function, node) => {
                let is_fill = matches!(function.intrinsic(node), Some(Intrinsic::Fill { .. }));
                let size = u64::try_from(function.int(function.operand(node, 3))?).ok()?;
                within(size)?;
                if self.moves.last().is_none_or(|last| last.0 != node) {
                    self.moves.push((node, Slice::default()));
                }
                let is_short = size <= MOST_PIECES * u64::from(function.module.layout.pointer_bits().div_ceil(8));
                return (is_short && (!is_fill || function.int(function.operand(node, 2)).is_some())).then_some(());
            }
            _ => return None,
        };
        let size = ty.is_primitive().then(|| function.module.layout.store_size(ty))?;
        let access = Extent { start: within(size)?, size: size as u32, ty };
        if slot.accesses.last().is_none_or(|last| (last.start, last.ty) != (access.start, ty)) {
            slot.accesses.push(access);
        }
        Some(())
    }

    /// Where no load or store says what the bytes are, they move in aligned words.
    fn cut(&mut self, function: &Function<'_>, node: Value) -> Slice {
        let (sides, first) = (self.sides(function, node), self.pieces.len());
        let Some(&(_, first_offset)) = sides.first() else { return Slice::default() };
        let total = function.int(function.operand(node, 3)).unwrap_or(0) as u32;
        let word = 1 << function.module.layout.pointer_bits().div_ceil(8).ilog2();
        let mut start = 0;
        while start < total {
            let next = sides.iter().filter_map(|&(slot, offset)| {
                let accesses = &self.list[slot].accesses;
                let rest = &accesses[accesses.partition_point(|access| access.start < offset + start)..];
                let access = rest.iter().take(MOST_PIECES as usize).find(|access| access.end() <= offset + total)?;
                Some(Extent { start: access.start - offset, ..*access })
            });
            let piece = match next.min_by_key(|access| access.start) {
                Some(access) if access.start == start && is_dense(function, access.ty) => access,
                Some(access) if access.start == start => Extent { ty: Type::int(8 * access.size), ..access },
                later => {
                    let room = later.map_or(total, |access| access.start) - start;
                    let size = 1 << room.min(word).ilog2().min((first_offset + start).trailing_zeros());
                    Extent { start, size, ty: Type::int(8 * size) }
                }
            };
            self.pieces.push(piece);
            start += piece.size;
        }
        Slice::since(first, &self.pieces)
    }
}

/// Whether its values are all the patterns of its bytes, and a cast gives them as an integer.
fn is_dense(function: &Function<'_>, ty: Type) -> bool {
    function.bits(ty).is_multiple_of(8) && !(ty.is_vector() && ty.is_pointer())
}

impl Slot {
    /// Of those that start together, the largest comes first.
    fn sort_accesses(&mut self) {
        self.accesses.sort_by_key(|access| (access.start, std::cmp::Reverse(access.size), access.ty.is_scalar_int()));
        self.accesses.dedup_by_key(|access| (access.start, access.ty));
    }

    fn find_parts(&mut self, function: &Function<'_>) -> Option<()> {
        self.sort_accesses();
        let mut rest = &self.accesses[..];
        while let Some(&first) = rest.first() {
            let mut end = first.end();
            let overlaps = |access: &&Extent| (access.start < end).then(|| end = end.max(access.end())).is_some();
            let members = rest.split_off(..rest.iter().take_while(overlaps).count())?;
            let size = end - first.start;
            let all = |test: &dyn Fn(&Extent) -> bool| members.iter().all(test);
            let ty = if all(&|access| {
                access.size == size
                    && (access.ty == first.ty || is_dense(function, access.ty) && is_dense(function, first.ty))
            }) {
                first.ty
            } else {
                let has_bits = all(&|access| access.ty.is_scalar_int() || is_dense(function, access.ty));
                (has_bits && size <= LARGEST_MIXED_PART).then(|| Type::int(8 * size))?
            };
            self.parts.push((Extent { size, ty, ..first }, Variable::NONE));
        }
        Some(())
    }

    /// The part that holds an offset which is accessed.
    pub fn part_at(&self, offset: u32) -> (Extent, Variable) {
        self.parts[self.parts.partition_point(|(part, _)| part.end() <= offset)]
    }
}
