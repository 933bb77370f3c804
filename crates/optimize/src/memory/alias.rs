//! Whether a write may change what a load reads.

use base::{BitSet, Idx, IdxVec};
use ir::{Definition, GlobalId, Intrinsic, Linkage, Metadata};

use super::Tags;
use crate::graph::{ENTRY, Effects, Flow, Function, Kind, Value};

/// The object that a pointer is into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Root {
    Slot(Value),
    Variable(GlobalId),
    /// Any that existed before the function was called.
    Argument,
    /// Any whose address has escaped.
    Escaped,
    Any,
}

/// Some bytes of memory.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub root: Root,
    /// What the offset counts from. `NONE` stands for the start of the root.
    base: Value,
    pub offset: i64,
    /// `u64::MAX` if it is not known.
    pub size: u64,
    tag: Metadata,
    pointer_bits: u32,
}

impl Place {
    pub fn new(function: &Function<'_>, address: Value, size: u64, tag: Metadata) -> Self {
        const DEEPEST: usize = 8;
        let mut pointer = function.resolved(address);
        let pointer_bits = function.bits(function[pointer].ty);
        let mut place = Self { root: Root::Any, base: pointer, offset: 0, size, tag, pointer_bits };
        for _ in 0..DEEPEST {
            let is_base = pointer == place.base;
            let (root, start) = match function[pointer].kind {
                kind @ (Kind::Offset(_) | Kind::Index(_)) => {
                    pointer = function.operand(pointer, 0);
                    if let (Kind::Offset(bytes), true) = (kind, is_base) {
                        (place.base, place.offset) = (pointer, place.offset.wrapping_add(bytes));
                    }
                    continue;
                }
                Kind::Slot { .. } => (Root::Slot(pointer), 0),
                Kind::Global(id, start)
                    if matches!(function.module.globals[id].definition, Definition::Variable(_)) =>
                {
                    (Root::Variable(id), start)
                }
                Kind::Parameter(_) if function[pointer].block == ENTRY => {
                    return Self { root: Root::Argument, ..place };
                }
                _ => return Self { root: Root::Escaped, ..place },
            };
            let (base, offset) =
                if is_base { (Value::NONE, place.offset.wrapping_add(start)) } else { (place.base, place.offset) };
            return Self { root, base, offset, ..place };
        }
        place
    }

    /// What a plain load or store touches.
    pub fn of_access(function: &Function<'_>, access: Value) -> Option<Self> {
        let (address, ty, tag) = match function[access].kind {
            Kind::Load { tag, .. } => (function.operand(access, 0), function[access].ty, tag),
            Kind::Store { tag, .. } => (function.operand(access, 1), function[function.operand(access, 0)].ty, tag),
            _ => return None,
        };
        let size = if ty.is_primitive() { function.module.layout.store_size(ty) } else { function.scope().size(ty) };
        Some(Self::new(function, address, size, tag))
    }

    /// All that a node writes, if that is known.
    pub fn written_by(function: &Function<'_>, writer: Value) -> Option<Self> {
        let (address, size) = match function[writer].kind {
            Kind::Store { .. } => return Self::of_access(function, writer),
            Kind::Lifetime(_) => (function.operand(writer, 0), None),
            _ if is_block_write(function, writer) => {
                (function.operand(writer, 1), function.int(function.operand(writer, 3)))
            }
            _ => return None,
        };
        Some(Self::new(
            function,
            address,
            size.and_then(|size| size.try_into().ok()).unwrap_or(u64::MAX),
            Metadata::NONE,
        ))
    }

    /// How many bytes of its root are left from here on, if it is at a fixed offset in an object of a known size.
    pub fn room(&self, function: &Function<'_>) -> Option<u64> {
        let size = match self.root {
            _ if self.base != Value::NONE => return None,
            Root::Slot(slot) => function.slot_size(slot)?,
            Root::Variable(id) => {
                let global = &function.module.globals[id];
                let Definition::Variable(variable) = global.definition else { return None };
                let may_be_smaller = matches!(global.linkage, Linkage::Weak { is_odr: false, .. } | Linkage::Common);
                (global.is_defined() && !may_be_smaller).then(|| function.scope().size(variable.ty))?
            }
            _ => return None,
        };
        Some(u64::try_from(self.offset).map_or(0, |offset| size.saturating_sub(offset)))
    }

    /// For one at a fixed offset in its root.
    pub fn is_aligned(&self, function: &Function<'_>, align_log2: u8) -> bool {
        let of_root = match self.root {
            Root::Slot(slot) if let Kind::Slot { align_log2, .. } = function[slot].kind => 1 << align_log2,
            Root::Variable(id) => function.module.globals[id].align.unwrap_or(1),
            _ => 1,
        };
        (of_root | self.offset as u64).trailing_zeros() >= align_log2.into()
    }

    /// How far the other starts after this one, if that is a constant.
    pub fn distance(&self, other: &Self) -> Option<i64> {
        let has_same_base = self.base == other.base && (self.base != Value::NONE || self.root == other.root);
        has_same_base.then(|| ops::sign_extend(other.offset.wrapping_sub(self.offset), self.pointer_bits))
    }
}

/// `memcpy`, `memmove` or `memset`, unless it is volatile.
pub(super) fn is_block_write(function: &Function<'_>, node: Value) -> bool {
    matches!(function.intrinsic(node), Some(Intrinsic::Copy { .. } | Intrinsic::Fill { .. }))
        && matches!(function[node].kind, Kind::Call(_))
        && !function[node].effects.contains(Effects::LEAVES)
}

impl Function<'_> {
    pub fn slot_size(&self, slot: Value) -> Option<u64> {
        let Kind::Slot { element, count, .. } = self[slot].kind else { return None };
        self.scope().size(element).checked_mul(count.into())
    }

    pub fn slots(&self) -> impl Iterator<Item = Value> {
        self.blocks[ENTRY].nodes.iter().copied().filter(|&value| matches!(self[value].kind, Kind::Slot { .. }))
    }
}

pub struct Aliases<'a> {
    /// The slots that something may reach through a pointer that is not computed from theirs in plain sight.
    escaped: BitSet,
    tags: &'a mut Tags,
}

impl<'a> Aliases<'a> {
    pub fn new(function: &Function<'_>, flow: &Flow, tags: &'a mut Tags) -> Self {
        let mut escaped = BitSet::default();
        if function.slots().next().is_none() {
            return Self { escaped, tags };
        }
        let mut slot_of: IdxVec<Value, Value> = vec![Value::NONE; function.nodes.len()].into();
        for data in flow.order.iter().map(|&block| &function.blocks[block]) {
            for &user in &data.nodes {
                if matches!(function[user].kind, Kind::Slot { .. }) {
                    slot_of[user] = user;
                }
                for (position, &operand) in function.operands(user).iter().enumerate() {
                    let Some(slot) = slot_of[function.resolved(operand)].some() else { continue };
                    match (function[user].kind, position) {
                        (Kind::Offset(_) | Kind::Index(_), _) => slot_of[user] = slot,
                        (Kind::Load { .. } | Kind::Lifetime(_) | Kind::Note(_) | Kind::Compare(_), _)
                        | (Kind::Store { .. }, 1) => {}
                        _ if is_block_write(function, user) => {}
                        _ => _ = escaped.insert(slot.index()),
                    }
                }
            }
            let arguments = data.edges.iter().flat_map(|edge| &edge.arguments);
            arguments
                .filter_map(|&it| slot_of[function.resolved(it)].some())
                .for_each(|slot| _ = escaped.insert(slot.index()));
        }
        Self { escaped, tags }
    }

    pub fn has_escaped_slots(&self) -> bool {
        !self.escaped.is_empty()
    }

    fn is_private(&self, root: Root) -> bool {
        matches!(root, Root::Slot(slot) if !self.escaped.contains(slot.index()))
    }

    pub fn may_overlap(&mut self, function: &Function<'_>, one: &Place, other: &Place) -> bool {
        if let Some(distance) = one.distance(other) {
            return distance.unsigned_abs() < if distance >= 0 { one.size } else { other.size };
        }
        let may_share_root = match (one.root, other.root) {
            (Root::Any, _) | (_, Root::Any) => true,
            (Root::Slot(_) | Root::Variable(_), Root::Slot(_) | Root::Variable(_)) => one.root == other.root,
            (Root::Slot(_), Root::Argument) | (Root::Argument, Root::Slot(_)) => false,
            _ => !self.is_private(one.root) && !self.is_private(other.root),
        };
        may_share_root && self.tags.may_alias(function.module, one.tag, other.tag)
    }

    pub fn may_write(&mut self, function: &Function<'_>, writer: Value, place: &Place) -> bool {
        function[writer].effects.contains(Effects::WRITES)
            && match Place::written_by(function, writer) {
                Some(written) => self.may_overlap(function, &written, place),
                None => !self.is_private(place.root),
            }
    }
}
