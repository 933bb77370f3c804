//! Shorthands over the IR's builder, for the programs that the checkers make.

use codegen::module::default_layout;
use ir::{Cast, FunctionBuilder, GlobalId, Memory, ModuleBuilder, Operand, Traits, Type, mangled};
use ops::Op;
use target::Target;

pub const I16: Type = Type::int(16);

pub fn new_module(name: &'static str, target: &Target) -> ModuleBuilder<'static> {
    ModuleBuilder::new(name, default_layout(target))
}

/// The `int` of C.
pub fn c_int(target: &Target) -> Type {
    if target.pointer_bits < 32 { I16 } else { Type::I32 }
}

/// Declares a function that needs no unwind table.
pub fn declare_nounwind(module: &mut ModuleBuilder<'_>, name: &str, result: Type, parameters: &[Type]) -> GlobalId {
    let id = module.declare(name, result, parameters);
    module.edit_function(id, |function| function.attributes.traits |= Traits::NO_UNWIND);
    id
}

/// A plain access to an address that is a multiple of `bytes`.
pub fn aligned_to(bytes: u64) -> Memory {
    Memory { align_log2: bytes.ilog2() as u8, ..Memory::default() }
}

/// For the types of numbers, and vectors of them.
pub trait NumberType {
    /// Integers of this width, in as many lanes.
    fn with_bits(self, bits: u32) -> Self;
    fn total_bits(self) -> u32;
    fn bytes(self) -> u32;
}

impl NumberType for Type {
    fn with_bits(self, bits: u32) -> Self {
        Self::int(bits).with_lanes(self.lanes())
    }

    fn total_bits(self) -> u32 {
        self.bits() * self.lanes().max(1)
    }

    fn bytes(self) -> u32 {
        self.total_bits().div_ceil(8)
    }
}

pub trait Shorthands {
    /// A binary operation whose right operand is a constant.
    fn binary_with(&mut self, op: Op, left: Operand, right: i64) -> Operand;
    /// A cast, unless the value has that type already.
    fn convert(&mut self, op: Op, value: Operand, to: Type) -> Operand;
    /// Calls `llvm.NAME` for the type of the first argument.
    fn overloaded(&mut self, name: &str, result: Type, arguments: &[Operand]) -> Operand;
    /// Calls `llvm.NAME.with.overflow`, which gives a result and a flag.
    fn with_overflow(&mut self, name: &str, left: Operand, right: Operand) -> Operand;
    /// The address so many bytes after `base`, as an instruction.
    fn offset(&mut self, base: Operand, bytes: usize) -> Operand;
    /// A load with the alignment of its type, or for a gather of its element.
    fn plain_load(&mut self, ty: Type, address: Operand) -> Operand;
    fn plain_store(&mut self, value: Operand, address: Operand);
    fn volatile_store(&mut self, value: Operand, address: Operand);
}

impl Shorthands for FunctionBuilder<'_, '_> {
    fn binary_with(&mut self, op: Op, left: Operand, right: i64) -> Operand {
        let right = self.int(left.ty, right);
        self.binary(op, left, right)
    }

    fn convert(&mut self, op: Op, value: Operand, to: Type) -> Operand {
        if value.ty == to { value } else { self.cast(Cast::Plain(op), value, to) }
    }

    fn overloaded(&mut self, name: &str, result: Type, arguments: &[Operand]) -> Operand {
        self.intrinsic(format!("llvm.{name}.{}", mangled(arguments[0].ty)), result, arguments)
    }

    fn with_overflow(&mut self, name: &str, left: Operand, right: Operand) -> Operand {
        let pair = self.struct_type(&[left.ty, left.ty.with_bits(1)], false);
        self.overloaded(&format!("{name}.with.overflow"), pair, &[left, right])
    }

    fn offset(&mut self, base: Operand, bytes: usize) -> Operand {
        let bytes = self.int(Type::I32, bytes as i64);
        self.gep(Type::I8, base, &[bytes])
    }

    fn plain_load(&mut self, ty: Type, address: Operand) -> Operand {
        let memory = self.aligned(if address.ty.is_vector() { ty.element() } else { ty });
        self.load(ty, address, memory)
    }

    fn plain_store(&mut self, value: Operand, address: Operand) {
        let memory = self.aligned(if address.ty.is_vector() { value.ty.element() } else { value.ty });
        self.store(value, address, memory);
    }

    fn volatile_store(&mut self, value: Operand, address: Operand) {
        let memory = Memory { volatile: true, ..self.aligned(value.ty) };
        self.store(value, address, memory);
    }
}
