//! What `!tbaa` says: that the language does not let two accesses reach the same object.
//!
//! A tag names the type that is accessed, and its offset in the structure that the program went through. A structure
//! leads to its fields, and a scalar type to the more general one that may stand for it. Two accesses may meet if the
//! path of one leads through the other's structure, at its offset.

use base::{IdxVec, index};
use ir::{Item, Metadata, Module};
use rustc_hash::FxHashMap;

index!(
    /// Equal nodes have one number.
    struct TypeId(u32);
);

/// The offset and the type of each field.
type Fields = Vec<(i64, TypeId)>;

#[derive(Clone, Copy)]
struct Tag {
    base: TypeId,
    access: TypeId,
    offset: i64,
}

/// What one thread has read.
#[derive(Default)]
pub struct Tags {
    fields: IdxVec<TypeId, Fields>,
    numbers: FxHashMap<(Vec<u8>, Fields), TypeId>,
    types: FxHashMap<Metadata, Option<TypeId>>,
    tags: FxHashMap<Metadata, Option<Tag>>,
    answers: FxHashMap<(Metadata, Metadata), bool>,
}

impl Tags {
    #[inline]
    pub fn may_alias(&mut self, module: &Module<'_>, one: Metadata, other: Metadata) -> bool {
        if one == other || one == Metadata::NONE || other == Metadata::NONE {
            return true;
        }
        if let Some(&known) = self.answers.get(&(one, other)) {
            return known;
        }
        let tags = self.tag(module, one).zip(self.tag(module, other));
        let answer = tags.is_none_or(|(one, other)| self.may_meet(one, other));
        self.answers.insert((one, other), answer);
        answer
    }

    fn may_meet(&self, one: Tag, other: Tag) -> bool {
        let ancestors = |ty| self.path(ty, 0).map(|step| step.0);
        let Some(common) = ancestors(one.access).find(|&ty| ancestors(other.access).any(|it| it == ty)) else {
            return true;
        };
        let holds = |outer: Tag, inner: Tag| match outer.base == common {
            true => Some(true),
            false => {
                self.path(outer.base, outer.offset).find(|step| step.0 == inner.base).map(|step| step.1 == inner.offset)
            }
        };
        holds(one, other).or_else(|| holds(other, one)).unwrap_or(false)
    }

    /// The types that hold an offset, from the outermost, each with the offset within it.
    fn path(&self, ty: TypeId, offset: i64) -> impl Iterator<Item = (TypeId, i64)> {
        std::iter::successors(Some((ty, offset)), |&(ty, offset)| {
            let fields = &self.fields[ty];
            let &(start, field) = fields[..fields.partition_point(|field| field.0 <= offset)].last()?;
            Some((field, offset.wrapping_sub(start)))
        })
    }

    fn tag(&mut self, module: &Module<'_>, id: Metadata) -> Option<Tag> {
        if let Some(&known) = self.tags.get(&id) {
            return known;
        }
        let tag = match module.node(id).items[..] {
            [(_, Item::Node(base)), (_, Item::Node(access)), (_, Item::Int(offset)), ..] => {
                self.ty(module, base).zip(self.ty(module, access)).map(|(base, access)| Tag { base, access, offset })
            }
            _ => None,
        };
        self.tags.insert(id, tag);
        tag
    }

    /// `None` for a node of another form, or one that holds itself. Its fields are read first, without recursion.
    fn ty(&mut self, module: &Module<'_>, id: Metadata) -> Option<TypeId> {
        let mut pending = vec![(id, false)];
        while let Some((id, has_fields)) = pending.pop() {
            if has_fields {
                let ty = self.number(&module.node(id));
                self.types.insert(id, ty);
            } else if let std::collections::hash_map::Entry::Vacant(entry) = self.types.entry(id) {
                entry.insert(None);
                pending.push((id, true));
                pending.extend(module.node(id).links().map(|field| (field, false)));
            }
        }
        self.types[&id]
    }

    fn number(&mut self, node: &ir::Node<'_>) -> Option<TypeId> {
        let [(_, Item::String(name)), rest @ ..] = &node.items[..] else { return None };
        let field = |pair: &[(&[u8], Item<'_>)]| match *pair {
            [(_, Item::Node(ty))] => Some((0, self.types[&ty]?)),
            [(_, Item::Node(ty)), (_, Item::Int(offset))] => Some((offset, self.types[&ty]?)),
            _ => None,
        };
        let fields: Fields = rest.chunks(2).map(field).collect::<Option<_>>()?;
        Some(*self.numbers.entry((name.to_vec(), fields)).or_insert_with_key(|key| self.fields.push(key.1.clone())))
    }
}
