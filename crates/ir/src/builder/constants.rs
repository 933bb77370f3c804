//! Types and constants. A number of a vector type is in every lane.

use base::{Diagnostic, Idx, Result, Slice, Wide};

use super::{ModuleBuilder, PLACEHOLDER};
use crate::pool::{Stored, zero};
use crate::typing::{self, require};
use crate::{Compound, GlobalId, Opcode, Operand, Type, Value, float_from_double};

impl ModuleBuilder<'_> {
    pub fn array_type(&mut self, element: Type, len: u64) -> Type {
        self.aggregate_type(&[element], Compound::Array { element, len })
    }

    pub fn struct_type(&mut self, fields: &[Type], packed: bool) -> Type {
        self.aggregate_type(fields, Compound::Struct { fields: fields.into(), packed })
    }

    fn aggregate_type(&mut self, members: &[Type], compound: Compound) -> Type {
        self.attempt(Type::VOID, |builder| {
            for &member in members {
                builder.check_type(member)?;
                typing::member(builder.scope(), member)?;
            }
            let ty = builder.interner().intern(compound);
            builder.check_sized(ty).map(|()| ty)
        })
    }

    /// An integer or a pointer, which wraps to the width of its type.
    pub fn int(&mut self, ty: Type, value: i64) -> Operand {
        self.constant(ty, |builder| {
            require(ty.is_int() || ty.is_pointer(), "an integer needs the type of an integer or a pointer")?;
            let bits = Wide::from_i64(builder.module.layout.element_bits(ty), value);
            Ok(builder.interner().uniform(ty, &bits).value)
        })
    }

    /// The number must be exact in the type.
    pub fn float(&mut self, ty: Type, value: f64) -> Operand {
        self.constant(ty, |builder| {
            let bits = float_from_double(ty.element(), value.to_bits()).filter(|_| ty.is_float());
            let inexact = || Diagnostic::error(format!("`{value}` is not a value of {}", builder.scope().spell(ty)));
            let bits = bits.ok_or_else(inexact)?;
            Ok(builder.interner().uniform(ty, &Wide::from_u128(ty.bits(), bits)).value)
        })
    }

    /// Any number or pointer, from the bits of one lane.
    pub fn bits(&mut self, ty: Type, bits: &Wide) -> Operand {
        self.constant(ty, |builder| {
            let fits = ty.is_primitive() && builder.module.layout.element_bits(ty) == bits.bits();
            require(fits, "the bits must be as many as one lane of the type has")?;
            Ok(builder.interner().uniform(ty, bits).value)
        })
    }

    pub fn zero(&mut self, ty: Type) -> Operand {
        self.constant(ty, |_| Ok(zero(ty).value))
    }

    pub fn undef(&mut self, ty: Type) -> Operand {
        self.constant(ty, |_| Ok(Value::Undef))
    }

    /// A vector, an array or a structure.
    pub fn aggregate(&mut self, ty: Type, elements: &[Operand]) -> Operand {
        self.constant(ty, |builder| {
            require(ty.is_vector() || ty.is_compound(), "only vectors, arrays and structures have elements")?;
            for (index, &element) in (0..).zip(elements) {
                builder.check_constant(element)?;
                typing::element(builder.scope(), ty, index, element.ty)?;
            }
            typing::element_count(builder.scope(), ty, elements.len())?;
            Ok(builder.interner().elements(elements.iter().copied()))
        })
    }

    /// An array of `i8`.
    pub fn bytes(&mut self, bytes: &[u8]) -> Operand {
        let ty = self.array_type(Type::I8, bytes.len() as u64);
        self.constant(ty, |builder| {
            let bytes = Slice::append(&mut builder.module.pool.bytes, bytes.iter().copied());
            Ok(builder.interner().store(Stored::Bytes(bytes)))
        })
    }

    pub fn address_of(&mut self, id: GlobalId) -> Operand {
        self.attempt(PLACEHOLDER, |builder| {
            Ok(Operand::new(Type::pointer(builder.global(id)?.address_space), Value::Global(id)))
        })
    }

    /// The address so many bytes after that of a global.
    pub fn address_in(&mut self, id: GlobalId, offset: i64) -> Operand {
        let operands = [self.address_of(id), self.int(Type::I64, offset)];
        self.constant(operands[0].ty, |builder| {
            let address = builder.interner().folded(Opcode::Address, operands[0].ty, &operands);
            address.ok_or_else(|| Diagnostic::error("this must be the address of a global"))
        })
    }

    pub(super) fn constant(&mut self, ty: Type, make: impl FnOnce(&mut Self) -> Result<Value>) -> Operand {
        self.attempt(PLACEHOLDER, |builder| {
            builder.check_sized(ty)?;
            let value = make(builder)?;
            if let Value::Constant(id) = value {
                builder.constant_types.resize(id.index(), Type::VOID);
                builder.constant_types.push(ty);
            }
            Ok(Operand::new(ty, value))
        })
    }
}
