//! Addresses, loads and stores.

use ir::{Memory, Operand, Update};
use ops::{Op, Ordering};

use super::{Builder, Code, Type, Value};

/// What an atomic operation stores. `Min` and `Max` count integers as signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Atomic {
    Exchange,
    Add,
    Subtract,
    And,
    Or,
    Xor,
    Min,
    Max,
}

impl Code<'_> {
    /// A vector need only be aligned as its elements are.
    fn access(&self, ty: ir::Type) -> Memory {
        self.ir.aligned(ty.element())
    }

    fn atomic_access(&self, ty: ir::Type) -> Memory {
        Memory { ordering: Ordering::SequentiallyConsistent, ..self.access(ty) }
    }

    /// The address of each lane of a vector that lies at `start`.
    fn addresses_of_lanes(&mut self, ty: ir::Type, start: Operand) -> Operand {
        let numbers = self.lane_numbers(ty.with_element(ir::Type::I32));
        if self.ir.scope().size(ty.element()) * 8 != u64::from(self.ir.scope().layout.element_bits(ty)) {
            return self.refused("in divergent code, the lanes of a vector in memory must have 1, 2, 4, 8, ... bytes");
        }
        self.ir.gep(ty.element(), start, &[numbers])
    }
}

impl Builder {
    /// The address of room for one value in the function's frame.
    pub fn stack_slot(&mut self, ty: Type) -> Value {
        self.compute(|code| code.ir.stack_slot(ty.0))
    }

    /// C's `&base[index]`, for an array of `element`. If either is a vector, it gives a vector of addresses.
    pub fn element_address(&mut self, element: Type, base: Value, index: Value) -> Value {
        self.compute(|code| {
            let [base, index] = [base, index].map(|value| code.operand(value));
            code.ir.gep(element.0, base, &[index])
        })
    }

    /// C's `&base->field`, for the field with this number.
    pub fn field_address(&mut self, structure: Type, base: Value, field: u32) -> Value {
        self.compute(|code| {
            let (base, path) = (code.operand(base), [0, field.into()].map(|index| code.ir.int(ir::Type::I32, index)));
            code.ir.gep(structure.0, base, &path)
        })
    }

    /// Reads memory. With a vector of addresses it is a gather. The address must be aligned for one element.
    pub fn load(&mut self, ty: Type, address: Value) -> Value {
        self.compute(|code| {
            let mut address = code.operand(address);
            if code.control.mask.is_some() && ty.0.is_vector() && !address.ty.is_vector() {
                address = code.addresses_of_lanes(ty.0, address);
            }
            code.masked(&[address], |code, address| code.ir.load(ty.0, address[0], code.access(ty.0)))
        })
    }

    /// Writes memory. With a vector of addresses it is a scatter. The address must be aligned for one element.
    pub fn store(&mut self, value: Value, address: Value) {
        self.compute(|code| {
            let [value, address] = [value, address].map(|value| code.operand(value));
            code.masked(&[value], |code, value| {
                code.ir.store(value[0], address, code.access(value[0].ty));
                Value::NOTHING.operand
            })
        });
    }

    /// Changes memory atomically, with sequential consistency, and gives the old value. With vectors of addresses and
    /// values, it is one such operation for each active lane, in their order.
    pub fn atomic(&mut self, operation: Atomic, address: Value, value: Value) -> Value {
        let by_type = |integer, float| Update::Apply(if value.ty().is_float() { float } else { integer });
        let update = match operation {
            Atomic::Exchange => Update::Exchange,
            Atomic::Add => by_type(Op::Add, Op::FAdd),
            Atomic::Subtract => by_type(Op::Sub, Op::FSub),
            Atomic::And => Update::Apply(Op::And),
            Atomic::Or => Update::Apply(Op::Or),
            Atomic::Xor => Update::Apply(Op::Xor),
            Atomic::Min => by_type(Op::SMin, Op::FMinNum),
            Atomic::Max => by_type(Op::SMax, Op::FMaxNum),
        };
        self.compute(|code| match [address, value].map(|value| code.operand(value)) {
            [address, value] if !address.ty.has_lanes_of(value.ty) => {
                code.refused("each lane needs an address and a value")
            }
            both => code.masked(&both, |code, both| {
                code.ir.atomic_update(update, both[0], both[1], code.atomic_access(both[1].ty))
            }),
        })
    }

    /// Stores `new` atomically if the memory holds `expected`, and gives what it held.
    pub fn compare_exchange(&mut self, address: Value, expected: Value, new: Value) -> Value {
        self.compute(|code| {
            let [address, expected, new] = [address, expected, new].map(|value| code.operand(value));
            let outcome = code.ir.compare_exchange(address, expected, new, code.atomic_access(new.ty));
            code.ir.extract_value(outcome, &[0])
        })
    }
}
