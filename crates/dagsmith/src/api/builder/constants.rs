//! Constants and global variables. They can be made inside or outside of a function.

use ir::{Definition, GlobalId, Operand};

use super::{Builder, Function, Type, Value};

fn constant(operand: Operand) -> Value {
    Value { operand, home: GlobalId::NONE }
}

impl Builder {
    /// An integer or a pointer, which wraps to the width of its type. A vector has it in every lane.
    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        constant(self.module.int(ty.0, value))
    }

    /// A floating-point number, rounded to its type. A vector has it in every lane.
    pub fn float(&mut self, ty: Type, value: f64) -> Value {
        constant(self.module.float(ty.0, if ty.element() == Type::F32 { (value as f32).into() } else { value }))
    }

    /// Zero, in any type.
    pub fn zero(&mut self, ty: Type) -> Value {
        constant(self.module.zero(ty.0))
    }

    /// A value that may be anything.
    pub fn undefined(&mut self, ty: Type) -> Value {
        constant(self.module.undef(ty.0))
    }

    /// A vector, an array or a structure of constants.
    pub fn aggregate(&mut self, ty: Type, elements: &[Value]) -> Value {
        constant(self.module.aggregate(ty.0, &elements.iter().map(|it| it.operand).collect::<Vec<_>>()))
    }

    /// A vector of integers that count from 0. A scalable one is no constant, and can be made only inside of a function.
    pub fn lane_numbers(&mut self, ty: Type) -> Value {
        if ty.is_scalable() {
            return self.compute(|code| code.lane_numbers(ty.0));
        }
        let numbers: Vec<_> = (0..ty.lanes()).map(|lane| self.int(ty.element(), lane.into())).collect();
        self.aggregate(ty, &numbers)
    }

    /// An array of [`Type::I8`].
    pub fn bytes(&mut self, bytes: &[u8]) -> Value {
        constant(self.module.bytes(bytes))
    }

    /// The address of a new variable with a constant as its first value. If the name is empty, it is the module's own.
    pub fn global(&mut self, name: &str, initial: Value, is_constant: bool) -> Value {
        let unused = || {
            (self.module.global_count()..)
                .map(|it| format!("global.{it}"))
                .find(|it| self.module.global_named(it).is_none())
        };
        let own = name.is_empty().then(unused).flatten();
        let id = self.module.variable(own.as_deref().unwrap_or(name), initial.operand, is_constant);
        if own.is_some() {
            self.module.edit_global(id, |global| global.linkage = ir::Linkage::Private);
        }
        constant(self.module.address_of(id))
    }

    /// The address of a variable that is defined elsewhere.
    pub fn external_global(&mut self, name: &str, ty: Type) -> Value {
        let variable = ir::Variable { ty: ty.0, is_constant: false, initializer: None };
        let id = self.module.add_global(name.as_bytes().to_vec(), Definition::Variable(variable));
        constant(self.module.address_of(id))
    }

    /// A pointer to a function.
    pub fn address_of(&mut self, function: Function) -> Value {
        constant(self.module.address_of(function.id))
    }
}
