//! Constants, between the IR's form and that of nodes.

use base::{Slice, Wide};
use ir::pool::Stored;
use ir::{Constant, Operand, Scope, Type};
use ops::{Flags, sign_extend};

use super::{Block, Effects, Function, Kind, Node, Origin, Value};

fn is_host_float(ty: Type) -> bool {
    ty == Type::float(32) || ty == Type::float(64)
}

impl Function<'_> {
    pub fn constant(&mut self, kind: Kind, ty: Type) -> Value {
        *self.constants.entry((kind, ty)).or_insert_with(|| {
            let (operands, block, origin) = (Slice::default(), Block::NONE, Origin::default());
            let effects = Effects::empty();
            self.nodes.push(Node { kind, ty, flags: Flags::NONE, effects, uses: u8::MAX, operands, block, origin })
        })
    }

    /// A scalar integer or pointer, which wraps to the width of its type.
    #[inline]
    pub fn number(&mut self, ty: Type, number: i64) -> Value {
        self.constant(Kind::Int(sign_extend(number, self.bits(ty))), ty)
    }

    pub fn truth(&mut self, holds: bool) -> Value {
        self.number(Type::I1, holds.into())
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.constant(Kind::Undef, ty)
    }

    pub fn zero(&mut self, ty: Type) -> Value {
        self.own_constant(ir::pool::zero(ty))
    }

    /// The scalar that has these bits.
    pub fn with_bits(&mut self, ty: Type, bits: &Wide) -> Value {
        let value = self.interner().scalar(ty, bits);
        self.own_constant(Operand::new(ty, value))
    }

    #[inline]
    pub fn int(&self, value: Value) -> Option<i64> {
        if let Kind::Int(number) = self[self.resolved(value)].kind { Some(number) } else { None }
    }

    /// The node for a constant of another body of the module.
    #[inline]
    pub fn adopt(&mut self, from: Scope<'_>, constant: Operand) -> Value {
        let kind = plain(from, constant).unwrap_or_else(|| Kind::Constant(self.interner().adopt(from, constant).value));
        let ty = self.adopt_type(from, constant.ty);
        self.constant(kind, ty)
    }

    #[inline]
    pub fn adopt_type(&mut self, from: Scope<'_>, ty: Type) -> Type {
        if ty.is_compound() { self.interner().adopt_type(from, ty) } else { ty }
    }

    /// The node for a constant of the module, or of this function's pool.
    pub fn own_constant(&mut self, constant: Operand) -> Value {
        self.constant(plain(self.scope(), constant).unwrap_or(Kind::Constant(constant.value)), constant.ty)
    }

    /// One lane or member of a constant.
    pub fn element(&mut self, constant: Value, index: u64) -> Option<Value> {
        let value = match self[constant].kind {
            Kind::Constant(value) => value,
            Kind::Undef => ir::Value::Undef,
            _ => return None,
        };
        let element = self.scope().element(Operand::new(self[constant].ty, value), index)?;
        Some(self.own_constant(element))
    }
}

/// The kind of a constant that needs no pool.
#[inline]
fn plain(scope: Scope<'_>, constant: Operand) -> Option<Kind> {
    let ty = constant.ty;
    Some(match (constant.value, scope.stored(constant)) {
        (ir::Value::Int(number), _) => Kind::Int(number.into()),
        (ir::Value::Undef, _) => Kind::Undef,
        (ir::Value::Global(id), _) => Kind::Global(id, 0),
        (_, Some(Constant::Address(id, offset))) => Kind::Global(id, offset),
        (ir::Value::Zero, _) if ty.is_scalar_int() || ty.is_scalar_pointer() => Kind::Int(0),
        (ir::Value::Zero, _) if is_host_float(ty) => Kind::Float(0),
        (_, Some(Constant::Bits(&[bits]))) if is_host_float(ty) => Kind::Float(bits),
        (_, Some(Constant::Bits(_))) if !ty.is_float() => Kind::Int(scope.integer(constant)?),
        _ => return None,
    })
}

impl Node {
    /// The IR's form of a constant. `pool` must start with all that is in the pool of its function.
    pub fn as_constant(&self, pool: &mut ir::Interner<'_>) -> Option<Operand> {
        let value = match self.kind {
            Kind::Int(number) => pool.integer(self.ty, number),
            Kind::Float(bits) => pool.scalar(self.ty, &Wide::from_u128(self.ty.bits(), bits.into())),
            Kind::Global(id, 0) => ir::Value::Global(id),
            Kind::Global(id, offset) => pool.store(Stored::Address(id, offset)),
            Kind::Undef => ir::Value::Undef,
            Kind::Constant(value) => value,
            _ => return None,
        };
        Some(Operand::new(self.ty, value))
    }
}
