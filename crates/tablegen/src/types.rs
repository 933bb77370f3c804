//! The types of values.

use base::IdxVec;
use rustc_hash::FxHashMap;

use crate::store::{Field, RecordId, Store, Sym};

base::index!(
    /// An interned [`Shape`]: equal types have equal indices.
    pub(crate) struct Type(u32);
);

impl Type {
    pub const ANY: Self = Self(0);
    pub const BIT: Self = Self(1);
    pub const INT: Self = Self(2);
    pub const STRING: Self = Self(3);
    pub const DAG: Self = Self(4);
    pub const RECORD: Self = Self(5);
    pub const LIST: Self = Self(6);
    pub const INTS: Self = Self(7);
    pub const STRINGS: Self = Self(8);
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    /// The type of `?` and of the items of `[]`, which fits everywhere.
    Any,
    Bit,
    Int,
    String,
    Dag,
    Bits(u32),
    List(Type),
    /// A def that derives from all of these classes. They are sorted, and none derives from another.
    Record(Vec<RecordId>),
}

pub(crate) struct Types {
    shapes: IdxVec<Type, Shape>,
    known: FxHashMap<Shape, Type>,
}

impl Default for Types {
    fn default() -> Self {
        let mut types = Self { shapes: IdxVec::new(), known: FxHashMap::default() };
        let simple = [Shape::Any, Shape::Bit, Shape::Int, Shape::String, Shape::Dag, Shape::Record(Vec::new())];
        for shape in simple.into_iter().chain([Type::ANY, Type::INT, Type::STRING].map(Shape::List)) {
            types.intern(shape);
        }
        types
    }
}

impl Types {
    pub fn intern(&mut self, shape: Shape) -> Type {
        *self.known.entry(shape).or_insert_with_key(|shape| self.shapes.push(shape.clone()))
    }

    pub fn shape(&self, ty: Type) -> &Shape {
        &self.shapes[ty]
    }

    pub fn list_of(&mut self, item: Type) -> Type {
        self.intern(Shape::List(item))
    }

    pub fn item(&self, ty: Type) -> Option<Type> {
        if let Shape::List(item) = self.shapes[ty] { Some(item) } else { None }
    }

    pub fn width(&self, ty: Type) -> Option<u32> {
        if let Shape::Bits(width) = self.shapes[ty] { Some(width) } else { None }
    }

    pub fn is_record(&self, ty: Type) -> bool {
        matches!(self.shapes[ty], Shape::Record(_))
    }

    pub fn classes(&self, ty: Type) -> &[RecordId] {
        if let Shape::Record(classes) = &self.shapes[ty] { classes } else { &[] }
    }
}

impl Store {
    /// The type of a def that derives from `classes`, which must hold their own superclasses too.
    pub fn record_type(&mut self, classes: &[RecordId]) -> Type {
        let mut leaves = classes.to_vec();
        for &class in classes.iter().rev() {
            if leaves.contains(&class) {
                leaves.retain(|leaf| !self.records[class].superclasses.contains(leaf));
            }
        }
        leaves.sort_unstable();
        leaves.dedup();
        self.types.intern(Shape::Record(leaves))
    }

    fn derives(&self, ty: Type, class: RecordId) -> bool {
        self.types.classes(ty).iter().any(|&own| own == class || self.records[own].superclasses.contains(&class))
    }

    /// Whether every value of `ty` is one of `wanted` as it stands.
    pub fn is_a(&self, ty: Type, wanted: Type) -> bool {
        ty == wanted
            || match (self.types.shape(ty), self.types.shape(wanted)) {
                (Shape::Any, _) | (_, Shape::Any) => true,
                (Shape::List(item), Shape::List(wanted)) => self.is_a(*item, *wanted),
                (Shape::Record(_), Shape::Record(classes)) => classes.iter().all(|&class| self.derives(ty, class)),
                _ => false,
            }
    }

    /// Whether some values of `ty` convert to `wanted`.
    pub fn converts(&self, ty: Type, wanted: Type) -> bool {
        match (self.types.shape(ty), self.types.shape(wanted)) {
            (Shape::Int, Shape::Bit | Shape::Bits(_)) | (Shape::Bit | Shape::Bits(_), Shape::Int) => true,
            (Shape::Bit, Shape::Bits(1)) | (Shape::Bits(1), Shape::Bit) => true,
            (Shape::List(item), Shape::List(wanted)) => self.converts(*item, *wanted),
            _ => self.is_a(ty, wanted),
        }
    }

    /// The type that takes the values of both.
    pub fn join(&mut self, a: Type, b: Type) -> Option<Type> {
        match (self.types.shape(a), self.types.shape(b)) {
            _ if a == b => Some(a),
            (_, Shape::Any) => Some(a),
            (&Shape::List(a), &Shape::List(b)) => self.join(a, b).map(|item| self.types.list_of(item)),
            (Shape::Record(_), Shape::Record(_)) if self.is_a(b, a) => Some(a),
            (Shape::Record(classes), Shape::Record(_)) => {
                let all = classes.iter().flat_map(|class| self.records[*class].superclasses.iter().chain([class]));
                let common: Vec<_> = all.copied().filter(|&class| self.derives(b, class)).collect();
                Some(self.record_type(&common))
            }
            _ => self.converts(a, b).then_some(b),
        }
    }

    /// The fields that every def of this type has.
    pub fn fields_of(&self, ty: Type) -> impl Iterator<Item = &Field> {
        self.types.classes(ty).iter().flat_map(|&class| &self.records[class].fields)
    }

    pub fn field_type(&self, ty: Type, name: Sym) -> Option<Type> {
        self.fields_of(ty).find(|field| field.name == name).map(|field| field.ty)
    }
}
