//! Where compound types and constants live.
//!
//! A module has one pool, which is frozen once it is read. Each body adds to it in a pool of its own, whose indices
//! go on where the module's end. A type is looked for in the module's pool first, so equal types have equal handles.

use base::{Idx, Slice, Wide};
use ops::{Flags, sign_extend};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Compound, Constant, ConstantId, DataLayout, GlobalId, Kind, Opcode, Operand, Type, Value};

/// Larger types are rejected, so that sums and products of sizes need few checks.
const MAX_SIZE: u64 = 1 << 61;

#[derive(Clone, Debug, Default)]
pub struct Shape {
    pub size: u64,
    /// It holds scalable vectors. Its size and its offsets count `vscale` times.
    pub is_scalable: bool,
    pub align: u64,
    /// How many primitive values it holds, saturated.
    pub leaves: u32,
    /// How many levels of aggregates it has.
    pub depth: u32,
    /// Of a structure's fields.
    pub offsets: SmallVec<[u64; 4]>,
}

#[derive(Clone, Debug)]
pub struct TypeEntry {
    pub compound: Compound,
    pub name: Option<Box<str>>,
    /// Missing for a type that has no size, or has none yet.
    pub shape: Option<Shape>,
}

#[derive(Clone, Copy, Debug)]
pub enum Stored {
    Bits(Slice),
    Address(GlobalId, i64),
    Elements(Slice),
    Splat(Operand),
    Bytes(Slice),
    Expression(Opcode, Flags, Slice),
}

#[derive(Clone, Debug, Default)]
pub struct Pool {
    pub types: Vec<TypeEntry>,
    pub literal_types: FxHashMap<Compound, Type>,
    pub constants: Vec<Stored>,
    pub operands: Vec<Operand>,
    pub words: Vec<u64>,
    pub bytes: Vec<u8>,
}

impl Pool {
    pub fn clear(&mut self) {
        self.types.clear();
        self.literal_types.clear();
        self.constants.clear();
        self.operands.clear();
        self.words.clear();
        self.bytes.clear();
    }
}

/// The types and constants that a module, or one of its bodies, can refer to.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub layout: &'a DataLayout,
    pub shared: &'a Pool,
    pub own: &'a Pool,
}

impl<'a> Scope<'a> {
    pub fn entry(self, ty: Type) -> Option<&'a TypeEntry> {
        let index = ty.compound_index()?;
        self.shared.types.get(index).or_else(|| self.own.types.get(index - self.shared.types.len()))
    }

    pub fn compound(self, ty: Type) -> Option<&'a Compound> {
        self.entry(ty).map(|entry| &entry.compound)
    }

    pub fn shape(self, ty: Type) -> Option<&'a Shape> {
        self.entry(ty)?.shape.as_ref()
    }

    #[inline]
    pub fn is_signature(self, ty: Type) -> bool {
        ty.is_compound() && matches!(self.compound(ty), Some(Compound::Function { .. }))
    }

    #[inline]
    pub fn is_sized(self, ty: Type) -> bool {
        ty.is_primitive() || self.shape(ty).is_some()
    }

    /// The distance between neighbours in an array, in bytes; 0 for a type that has no size.
    pub fn size(self, ty: Type) -> u64 {
        assert!(!self.is_scalable(ty), "a scalable type has no fixed size");
        self.min_size(ty)
    }

    /// Whether it is a scalable vector or an aggregate of them.
    #[inline]
    pub fn is_scalable(self, ty: Type) -> bool {
        !ty.is_plain() && (ty.is_scalable() || self.shape(ty).is_some_and(|shape| shape.is_scalable))
    }

    /// The size where `vscale` is 1.
    #[inline]
    pub fn min_size(self, ty: Type) -> u64 {
        if ty == Type::I8 { 1 } else { self.padded_size(ty) }
    }

    fn padded_size(self, ty: Type) -> u64 {
        if ty.is_primitive() {
            return self.layout.store_size(ty.at_scale(1)).next_multiple_of(self.layout.align(ty));
        }
        self.shape(ty).map_or(0, |shape| shape.size)
    }

    pub fn align(self, ty: Type) -> u64 {
        if ty.is_primitive() { self.layout.align(ty) } else { self.shape(ty).map_or(1, |shape| shape.align) }
    }

    /// How many numbers, pointers and vectors a value holds, saturated.
    pub fn leaves(self, ty: Type) -> u32 {
        if ty.is_primitive() { 1 } else { self.shape(ty).map_or(0, |shape| shape.leaves) }
    }

    /// How many members an array or a structure has.
    pub fn member_count(self, ty: Type) -> u64 {
        match self.compound(ty) {
            Some(Compound::Array { len, .. }) => *len,
            Some(Compound::Struct { fields, .. }) => fields.len() as u64,
            _ => 0,
        }
    }

    /// The type and the offset of a member of a sized array or structure.
    pub fn member(self, ty: Type, index: u64) -> Option<(Type, u64)> {
        let entry = self.entry(ty)?;
        let shape = entry.shape.as_ref()?;
        match &entry.compound {
            &Compound::Array { element, len } if index < len => Some((element, index * self.min_size(element))),
            Compound::Struct { fields, .. } => Some((*fields.get(index as usize)?, shape.offsets[index as usize])),
            _ => None,
        }
    }

    /// Visits the primitive parts of a type in order, each with its offset from `start`.
    pub fn each_leaf(self, ty: Type, start: u64, visit: &mut impl FnMut(Type, u64)) {
        if ty.is_primitive() {
            visit(ty, start);
        } else if self.leaves(ty) != 0 {
            for (member, offset) in (0..).map_while(|index| self.member(ty, index)) {
                self.each_leaf(member, start + offset, visit);
            }
        }
    }

    /// The shape of an aggregate whose members have theirs. `None` if it has no size or is too large.
    pub(crate) fn measure(self, compound: &Compound) -> Option<Shape> {
        let depth = |ty| self.shape(ty).map_or(0, |shape| shape.depth) + 1;
        let mut shape = Shape { align: 1, ..Shape::default() };
        match *compound {
            Compound::Array { element, len } if self.is_sized(element) => {
                shape.size = self.min_size(element).checked_mul(len)?;
                shape.is_scalable = self.is_scalable(element);
                shape.align = self.align(element);
                shape.leaves = self.leaves(element).saturating_mul(len.try_into().unwrap_or(u32::MAX));
                shape.depth = depth(element);
            }
            Compound::Struct { ref fields, packed } if fields.iter().all(|&field| self.is_sized(field)) => {
                shape.is_scalable = fields.iter().any(|&field| self.is_scalable(field));
                for &field in fields {
                    let align = if packed { 1 } else { self.align(field) };
                    let offset = shape.size.checked_next_multiple_of(align)?;
                    shape.offsets.push(offset);
                    shape.size = offset.checked_add(self.min_size(field))?;
                    shape.align = shape.align.max(align);
                    shape.leaves = shape.leaves.saturating_add(self.leaves(field));
                    shape.depth = shape.depth.max(depth(field));
                }
                if !packed {
                    shape.align = shape.align.max(self.layout.aggregate_align);
                }
                shape.size = shape.size.checked_next_multiple_of(shape.align)?;
            }
            _ => return None,
        }
        (shape.size <= MAX_SIZE).then_some(shape)
    }

    pub fn constant(self, id: ConstantId) -> Constant<'a> {
        let (pool, index) = match id.index().checked_sub(self.shared.constants.len()) {
            Some(index) => (self.own, index),
            None => (self.shared, id.index()),
        };
        match pool.constants[index] {
            Stored::Bits(words) => Constant::Bits(words.of(&pool.words)),
            Stored::Address(global, offset) => Constant::Address(global, offset),
            Stored::Elements(elements) => Constant::Elements(elements.of(&pool.operands)),
            Stored::Splat(element) => Constant::Splat(element),
            Stored::Bytes(bytes) => Constant::Bytes(bytes.of(&pool.bytes)),
            Stored::Expression(opcode, flags, from) => Constant::Expression(opcode, flags, from.of(&pool.operands)),
        }
    }

    /// What a [`Value::Constant`] stands for.
    #[inline]
    pub fn stored(self, operand: Operand) -> Option<Constant<'a>> {
        if let Value::Constant(id) = operand.value { Some(self.constant(id)) } else { None }
    }

    /// The bits of a scalar that is written as a number.
    pub fn bits(self, operand: Operand) -> Option<Wide> {
        if !operand.ty.is_primitive() || operand.ty.is_vector() {
            return None;
        }
        let width = self.layout.element_bits(operand.ty);
        match (operand.value, self.stored(operand)) {
            (Value::Int(value), _) => Some(Wide::from_i64(width, value.into())),
            (Value::Zero, _) => Some(Wide::zero(width)),
            (_, Some(Constant::Bits(words))) => Some(Wide::from_words(width, words.iter().copied())),
            _ => None,
        }
    }

    /// The signed value of a constant scalar, if that fits.
    #[inline]
    pub fn integer(self, operand: Operand) -> Option<i64> {
        match (operand.value, self.stored(operand)) {
            (Value::Int(value), _) => Some(value.into()),
            (_, Some(Constant::Bits(&[word]))) => Some(sign_extend(word as i64, self.layout.element_bits(operand.ty))),
            (_, Some(Constant::Bits(_))) => self.bits(operand)?.to_i64(),
            _ => None,
        }
    }

    /// A constant address as a global and an offset.
    pub fn address(self, operand: Operand) -> Option<(GlobalId, i64)> {
        match self.stored(operand) {
            Some(Constant::Address(global, offset)) => Some((global, offset)),
            _ => Some((operand.global()?, 0)),
        }
    }

    /// The global that a constant is the address of, perhaps with numbers added to it as an integer.
    pub fn base(self, operand: Operand) -> Option<GlobalId> {
        use crate::{Cast, Opcode};
        match self.stored(operand) {
            Some(Constant::Expression(Opcode::Cast(Cast::PointerToInt | Cast::IntToPointer), _, &[inner]))
                if self.layout.element_bits(inner.ty) == self.layout.element_bits(operand.ty) =>
            {
                self.base(inner)
            }
            Some(Constant::Expression(Opcode::Arithmetic(ops::Op::Add), _, &[inner, added])) => {
                self.integer(added).and_then(|_| self.base(inner))
            }
            _ => self.address(operand).map(|address| address.0),
        }
    }

    /// One lane or member of a constant, unless that is an expression.
    pub fn element(self, operand: Operand, index: u64) -> Option<Operand> {
        let ty = if operand.ty.is_vector() { operand.ty.element() } else { self.member(operand.ty, index)?.0 };
        match (operand.value, self.stored(operand)) {
            (Value::Zero, _) => Some(zero(ty)),
            (Value::Undef, _) => Some(Operand::new(ty, Value::Undef)),
            (_, Some(Constant::Splat(element))) => Some(element),
            (_, Some(Constant::Elements(elements))) => elements.get(index as usize).copied(),
            (_, Some(Constant::Bytes(bytes))) => Some(Operand::new(ty, Value::Int(bytes[index as usize] as i8 as i32))),
            _ => None,
        }
    }

    /// The value of a constant integer, or of every lane of a vector of them.
    pub fn uniform_integer(self, operand: Operand) -> Option<i64> {
        if !operand.ty.is_vector() {
            return self.integer(operand);
        }
        let lane = |index| self.integer(self.element(operand, u64::from(index))?);
        lane(0).filter(|&first| (1..operand.ty.min_lanes()).all(|index| lane(index) == Some(first)))
    }

    /// A type as the IR spells it.
    pub fn spell(self, ty: Type) -> String {
        if ty.is_vector() {
            let scale = if ty.is_scalable() { "vscale x " } else { "" };
            return format!("<{scale}{} x {}>", ty.min_lanes(), self.spell(ty.element()));
        }
        match (ty.kind(), ty.bits()) {
            (Kind::Void, _) => "void".into(),
            (Kind::Label, _) => "label".into(),
            (Kind::Metadata, _) => "metadata".into(),
            (Kind::Token, _) => "token".into(),
            (Kind::Int, bits) => format!("i{bits}"),
            (Kind::Float, 16) => "half".into(),
            (Kind::Float, 32) => "float".into(),
            (Kind::Float, 64) => "double".into(),
            (Kind::Float, 80) => "x86_fp80".into(),
            (Kind::Float, _) => "fp128".into(),
            (Kind::BFloat, _) => "bfloat".into(),
            (Kind::Pointer, _) if ty == Type::PTR => "ptr".into(),
            (Kind::Pointer, _) => format!("ptr addrspace({})", ty.address_space()),
            (Kind::Compound, _) => self.entry(ty).map(|entry| self.spell_compound(entry)).unwrap_or_default(),
        }
    }

    fn spell_compound(self, entry: &TypeEntry) -> String {
        entry.name.as_deref().map_or_else(|| self.spell_structure(&entry.compound), String::from)
    }

    pub(crate) fn spell_structure(self, compound: &Compound) -> String {
        let list = |types: &[Type]| types.iter().map(|&ty| self.spell(ty)).collect::<Vec<_>>();
        match compound {
            &Compound::Array { element, len } => format!("[{len} x {}]", self.spell(element)),
            Compound::Struct { fields, packed: false } => format!("{{ {} }}", list(fields).join(", ")),
            Compound::Struct { fields, packed: true } => format!("<{{ {} }}>", list(fields).join(", ")),
            Compound::Function { result, parameters, variadic } => {
                let mut parameters = list(parameters);
                parameters.extend(variadic.then(|| "...".into()));
                format!("{} ({})", self.spell(*result), parameters.join(", "))
            }
            Compound::Opaque => "opaque".into(),
        }
    }
}

/// Zero in any type.
pub fn zero(ty: Type) -> Operand {
    Operand::new(ty, if ty.is_scalar_int() || ty.is_scalar_pointer() { Value::Int(0) } else { Value::Zero })
}
