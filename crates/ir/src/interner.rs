//! Adds types and constants to a pool, in the one form that each of them has.

use base::{Diagnostic, Idx, Result, Slice, Wide};
use ops::{Op, sign_extend};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

use crate::pool::{Pool, Shape, Stored, TypeEntry};
use crate::{Cast, Compound, Constant, ConstantId, DataLayout, Opcode, Operand, Scope, Type, Value};

/// How deep types and constants may nest. Everything that walks them recurses.
pub const MAX_DEPTH: u32 = 200;

/// A [`Scope`] that can grow. While a module is made, its pool is `own` and `shared` is empty.
pub struct Interner<'a> {
    pub layout: &'a DataLayout,
    pub shared: &'a Pool,
    pub own: &'a mut Pool,
}

impl Interner<'_> {
    #[inline]
    pub fn scope(&self) -> Scope<'_> {
        Scope { layout: self.layout, shared: self.shared, own: self.own }
    }

    /// The type without a name that has this structure.
    pub fn intern(&mut self, compound: Compound) -> Type {
        if let Some(&ty) = self.shared.literal_types.get(&compound).or_else(|| self.own.literal_types.get(&compound)) {
            return ty;
        }
        let ty = Type::compound(self.shared.types.len() + self.own.types.len());
        let shape = self.measure(&compound);
        self.own.literal_types.insert(compound.clone(), ty);
        self.own.types.push(TypeEntry { compound, name: None, shape });
        ty
    }

    fn measure(&self, compound: &Compound) -> Option<Shape> {
        self.scope().measure(compound).filter(|shape| shape.depth < MAX_DEPTH)
    }

    /// What `cmpxchg` gives: the old value, and whether it was replaced.
    pub fn exchange_result(&mut self, ty: Type) -> Type {
        self.intern(Compound::Struct { fields: [ty, Type::I1].into_iter().collect(), packed: false })
    }

    /// Measures a type, and those in it, unless that has been done. Returns whether it has a size.
    pub fn complete(&mut self, ty: Type) -> bool {
        self.complete_within(ty, 0)
    }

    fn complete_within(&mut self, ty: Type, depth: u32) -> bool {
        if self.scope().is_sized(ty) {
            return true;
        }
        let own = ty.compound_index().and_then(|index| index.checked_sub(self.shared.types.len()));
        let Some(index) = own.filter(|_| depth < MAX_DEPTH) else { return false };
        let compound = self.own.types[index].compound.clone();
        let members_have_sizes = match &compound {
            Compound::Array { element, .. } => self.complete_within(*element, depth + 1),
            Compound::Struct { fields, .. } => fields.iter().all(|&field| self.complete_within(field, depth + 1)),
            Compound::Function { .. } | Compound::Opaque => false,
        };
        if members_have_sizes {
            self.own.types[index].shape = self.measure(&compound);
        }
        self.own.types[index].shape.is_some()
    }

    /// Fails unless the type takes room in memory.
    pub fn require_size(&mut self, ty: Type) -> Result<()> {
        if self.complete(ty) {
            return Ok(());
        }
        let why = if ty.is_compound() { ": it is opaque, too large, too deep, or contains itself" } else { "" };
        Err(Diagnostic::error(format!("{} has no size{why}", self.scope().spell(ty))))
    }

    #[inline]
    pub fn store(&mut self, constant: Stored) -> Value {
        self.own.constants.push(constant);
        Value::Constant(ConstantId::new(self.shared.constants.len() + self.own.constants.len() - 1))
    }

    /// A scalar integer or pointer, which wraps to the width of its type.
    #[inline]
    pub fn integer(&mut self, ty: Type, value: i64) -> Value {
        let bits = self.layout.element_bits(ty);
        match i32::try_from(sign_extend(value, bits.min(64))) {
            Ok(small) => Value::Int(small),
            Err(_) => self.store_bits(&Wide::from_i64(bits, value)),
        }
    }

    /// The scalar that has these bits.
    pub fn scalar(&mut self, ty: Type, bits: &Wide) -> Value {
        match bits.to_i64() {
            Some(0) if ty.is_float() => Value::Zero,
            Some(small) if !ty.is_float() => self.integer(ty, small),
            _ => self.store_bits(bits),
        }
    }

    fn store_bits(&mut self, bits: &Wide) -> Value {
        let words = Slice::append(&mut self.own.words, bits.words().iter().copied());
        self.store(Stored::Bits(words))
    }

    /// A vector, an array or a structure of constants.
    pub fn elements(&mut self, elements: impl IntoIterator<Item = Operand>) -> Value {
        let elements = Slice::append(&mut self.own.operands, elements);
        self.store(Stored::Elements(elements))
    }

    /// A scalar or a vector of the type `ty`, with these bits in every lane.
    pub fn uniform(&mut self, ty: Type, bits: &Wide) -> Operand {
        let lane = Operand::new(ty.element(), self.scalar(ty.element(), bits));
        match ty.is_vector() {
            true if ty.is_scalable() => Operand::new(ty, self.store(Stored::Splat(lane))),
            true => Operand::new(ty, self.elements((0..ty.lanes()).map(|_| lane))),
            false => lane,
        }
    }

    /// A type of another body of the same module, as one of this.
    pub fn adopt_type(&mut self, from: Scope<'_>, ty: Type) -> Type {
        let is_foreign = ty.compound_index().is_some_and(|index| index >= self.shared.types.len());
        let Some(mut compound) = from.compound(ty).filter(|_| is_foreign).cloned() else { return ty };
        let mut adopt = |member: &mut Type| *member = self.adopt_type(from, *member);
        match &mut compound {
            Compound::Array { element, .. } => adopt(element),
            Compound::Struct { fields, .. } => fields.iter_mut().for_each(adopt),
            Compound::Function { result, parameters, .. } => parameters.iter_mut().chain([result]).for_each(adopt),
            Compound::Opaque => {}
        }
        self.intern(compound)
    }

    /// The same for a constant.
    pub fn adopt(&mut self, from: Scope<'_>, constant: Operand) -> Operand {
        let ty = self.adopt_type(from, constant.ty);
        let is_foreign = matches!(constant.value, Value::Constant(id) if id.index() >= self.shared.constants.len());
        let Some(stored) = from.stored(constant).filter(|_| is_foreign) else { return Operand { ty, ..constant } };
        let mut adopt_all = |parts: &[Operand]| {
            let parts: Vec<Operand> = parts.iter().map(|&part| self.adopt(from, part)).collect();
            Slice::append(&mut self.own.operands, parts)
        };
        let stored = match stored {
            Constant::Elements(elements) => Stored::Elements(adopt_all(elements)),
            Constant::Expression(opcode, flags, operands) => Stored::Expression(opcode, flags, adopt_all(operands)),
            Constant::Bits(words) => Stored::Bits(Slice::append(&mut self.own.words, words.iter().copied())),
            Constant::Bytes(bytes) => Stored::Bytes(Slice::append(&mut self.own.bytes, bytes.iter().copied())),
            Constant::Address(global, offset) => Stored::Address(global, offset),
            Constant::Splat(lane) => Stored::Splat(self.adopt(from, lane)),
        };
        Operand::new(ty, self.store(stored))
    }

    /// The plain form of a constant expression that is only a way to spell an address.
    pub fn folded(&mut self, opcode: Opcode, ty: Type, operands: &[Operand]) -> Option<Value> {
        let scope = self.scope();
        match (opcode, operands) {
            (Opcode::Cast(Cast::Plain(Op::Bitcast)), &[from]) if from.ty == ty => Some(from.value),
            (Opcode::Cast(Cast::IntToPointer), &[from]) if from.ty.bits() >= self.layout.element_bits(ty) => {
                let value = scope.integer(from)?;
                Some(self.integer(ty, value))
            }
            (Opcode::Address, &[base, offset]) if !ty.is_vector() => {
                let (global, first) = scope.address(base)?;
                let offset = first.wrapping_add(scope.integer(offset)?);
                Some(if offset == 0 { Value::Global(global) } else { self.store(Stored::Address(global, offset)) })
            }
            _ => None,
        }
    }
}

/// The bits of a `double` in another floating-point type, if it is exact there.
pub fn float_from_double(ty: Type, bits: u64) -> Option<u128> {
    match ty.bits() {
        16 if ty == Type::BFLOAT => exactly::<BFloat>(bits),
        16 => exactly::<Half>(bits),
        32 => exactly::<Single>(bits),
        80 => exactly::<X87DoubleExtended>(bits),
        128 => exactly::<Quad>(bits),
        _ => Some(bits.into()),
    }
}

fn exactly<To: Float>(bits: u64) -> Option<u128>
where
    Double: FloatConvert<To>,
{
    let double = Double::from_bits(bits.into());
    let mut loses_bits = false;
    let converted: To = double.convert(&mut loses_bits).value;
    // The conversion makes a signalling NaN quiet, but a constant keeps its bits.
    let quiet_bit = u128::from(double.is_signaling()) << (To::PRECISION - 2);
    (!loses_bits).then_some(converted.to_bits() & !quiet_bit)
}
