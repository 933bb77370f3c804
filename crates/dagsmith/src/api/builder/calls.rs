//! Calls.

use ir::{Attributes, Call, CallExit, Callee, Marks, Operand};

use super::{Builder, Function, Type, Value};

impl Builder {
    /// Calls a function. In divergent code, one that takes vectors must be [divergent](Self::declare_divergent), or else
    /// be of this module and have no divergent code of its own: its vectors are then masked.
    pub fn call(&mut self, function: Function, arguments: &[Value]) -> Value {
        self.compute(|code| {
            let mut arguments = code.operands(arguments);
            code.control.makes_calls = true;
            if function.lanes.least == 0 {
                return code.masked(&arguments, |code, arguments| code.ir.call(function.id, arguments));
            }
            arguments.push(code.active_lanes(function.lanes));
            code.ir.call(function.id, &arguments)
        })
    }

    /// Calls through a pointer, with C's convention.
    pub fn call_pointer(&mut self, pointer: Value, result: Type, arguments: &[Value]) -> Value {
        let with_attributes = |&argument: &Operand| {
            let marks = if argument.ty == ir::Type::I1 { Marks::ZERO_EXTEND } else { Marks::NONE };
            (argument, Attributes { marks, ..Attributes::default() })
        };
        self.compute(|code| {
            let (pointer, arguments) = (code.operand(pointer), code.operands(arguments));
            code.control.makes_calls = true;
            code.masked(&arguments, |code, arguments| {
                let arguments: Vec<_> = arguments.iter().map(with_attributes).collect();
                code.ir.call_with(Call::new(Callee::Operand), Some(pointer), result.0, &arguments, CallExit::Next)
            })
        })
    }

    /// Calls one of LLVM's intrinsics by its full name, such as `llvm.sin.v8f32`.
    pub fn intrinsic(&mut self, name: &str, result: Type, arguments: &[Value]) -> Value {
        self.compute(|code| {
            let arguments = code.operands(arguments);
            code.masked(&arguments, |code, arguments| code.ir.intrinsic(name, result.0, arguments))
        })
    }
}
