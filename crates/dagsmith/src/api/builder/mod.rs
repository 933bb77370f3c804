//! Makes a [`Module`] without text.
//!
//! This function divides eight numbers by eight others, and gives 0 where a divisor is 0:
//!
//! ```
//! use dagsmith::builder::{Binary, Builder, Compare, Type};
//!
//! let target = dagsmith::Target::built_in("x86_64")?;
//! let mut b = Builder::new(&target);
//! let ints = Type::I32.vector(8);
//! let divide = b.declare("divide", ints, &[ints, ints]);
//! b.begin(divide);
//! let (x, y, zero) = (b.parameter(0), b.parameter(1), b.zero(ints));
//! let result = b.variable(zero);
//! let is_safe = b.compare(Compare::NotEqual, y, zero);
//! b.if_then(is_safe, |b| {
//!     let quotient = b.binary(Binary::Divide, x, y);
//!     b.set(result, quotient);
//! });
//! let result = b.get(result);
//! b.ret(Some(result));
//! b.end();
//! target.compile(&b.finish()?, &dagsmith::Options::default())?;
//! # Ok::<(), dagsmith::Error>(())
//! ```
//!
//! Every value has a type, and each step is checked as it is taken. The builder keeps the first error for
//! [`Builder::finish`], and from then on gives placeholders, so no step need be checked by its caller.
//!
//! # Masks
//!
//! An `if` or a loop whose condition is a vector is *divergent*: its body runs for the lanes in which all the conditions
//! around it hold, and is skipped if there are none. In it, the builder masks each load, store, atomic operation, division,
//! reduction and call that takes vectors, and [`Builder::set`] changes only the active lanes. The other lanes of what it
//! computes are undefined. What takes only scalars runs once, as usual.

mod arithmetic;
mod blocks;
mod calls;
mod constants;
mod control;
mod memory;
mod types;
mod vectors;

use ir::{FunctionBuilder, GlobalId, Marks, ModuleBuilder, Operand, Traits, Unfinished};

pub use self::arithmetic::{Binary, Compare, Unary};
pub use self::blocks::Block;
use self::control::Control;
pub use self::control::Variable;
pub use self::memory::Atomic;
pub use self::types::{Lanes, Type};
use super::{Error, Module, Target};

/// A constant, which serves in all of its module, or what one function computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    operand: Operand,
    /// The function that it belongs to, if it is no constant.
    home: GlobalId,
}

impl Value {
    /// What a step gives after an error.
    const NOTHING: Self = Self { operand: Operand::new(ir::Type::VOID, ir::Value::Undef), home: GlobalId::NONE };

    /// Its type.
    pub fn ty(self) -> Type {
        Type(self.operand.ty)
    }
}

/// A function that has been declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Function {
    id: GlobalId,
    /// Those of the mask that is its last parameter, or 0.
    lanes: Lanes,
}

/// Builds one module, a function at a time.
pub struct Builder {
    module: ModuleBuilder<'static>,
    /// The function between `begin` and `end`.
    open: Option<(Box<Unfinished<'static>>, Box<Control>)>,
}

/// The open function, while a step is taken.
struct Code<'b> {
    ir: FunctionBuilder<'b, 'static>,
    control: Box<Control>,
}

impl Code<'_> {
    /// A value of another function would be taken for the one with its number here.
    fn operand(&mut self, value: Value) -> Operand {
        if value.home != GlobalId::NONE && value.home != self.control.function {
            self.ir.refuse("this is a value of another function");
        }
        value.operand
    }

    fn operands(&mut self, values: &[Value]) -> Vec<Operand> {
        values.iter().map(|&value| self.operand(value)).collect()
    }

    fn refused(&mut self, message: &str) -> Operand {
        self.ir.refuse(message);
        Value::NOTHING.operand
    }
}

impl Builder {
    /// An empty module, whose types have the sizes that they have on the target.
    pub fn new(target: &Target) -> Self {
        Self { module: ModuleBuilder::new("module", target.layout.clone()), open: None }
    }

    /// The module, verified, or the first error.
    pub fn finish(mut self) -> Result<Module, Error> {
        if self.open.is_some() {
            self.module.reject("the last function lacks its `end`");
        }
        self.module.finish().map(Module::built).map_err(Error)
    }

    /// The first error so far.
    pub fn error(&self) -> Option<Error> {
        self.module.error().cloned().map(Error)
    }

    /// A function with C's calling convention. Unless it gets a body by [`Self::begin`], it is defined elsewhere.
    ///
    /// [`Type::I1`] is C's `bool`. C passes a `char` or a `short` as an `int`, so those are [`Type::I32`].
    pub fn declare(&mut self, name: &str, result: Type, parameters: &[Type]) -> Function {
        let parameters: ir::Types = parameters.iter().map(|ty| ty.0).collect();
        let id = self.module.declare(name, result.0, &parameters);
        if result == Type::I1 || parameters.contains(&ir::Type::I1) {
            self.module.edit_function(id, |function| {
                let all = function.parameters.iter_mut().map(|it| (it.ty, &mut it.attributes));
                let bools =
                    all.chain([(function.result, &mut function.result_attributes)]).filter(|it| it.0 == ir::Type::I1);
                bools.for_each(|(_, attributes)| attributes.marks |= Marks::ZERO_EXTEND);
            });
        }
        Function { id, lanes: Lanes::default() }
    }

    /// A function that takes any further arguments, as `printf` does.
    pub fn declare_variadic(&mut self, name: &str, result: Type, parameters: &[Type]) -> Function {
        let function = self.declare(name, result, parameters);
        self.module.edit_function(function.id, |function| function.variadic = true);
        function
    }

    /// A function whose whole body is divergent. [`Self::call`] passes it the active lanes, as a further parameter.
    pub fn declare_divergent(
        &mut self,
        name: &str,
        result: Type,
        parameters: &[Type],
        lanes: impl Into<Lanes>,
    ) -> Function {
        let lanes = lanes.into();
        Function { lanes, ..self.declare(name, result, &[parameters, &[Type::I1.vector(lanes)]].concat()) }
    }

    /// Hides a function from other modules, which may then have one of the same name.
    pub fn make_internal(&mut self, function: Function) {
        self.module.edit_global(function.id, |global| global.linkage = ir::Linkage::Internal);
    }

    /// Starts the body of a function.
    pub fn begin(&mut self, function: Function) {
        if self.open.is_some() {
            return self.module.reject("a function cannot begin before the last one's `end`");
        }
        let count = self.module.declaration(function.id).map_or(0, |it| it.parameters.len());
        let mut code = self.module.define(function.id);
        let mask = count.checked_sub(1).filter(|_| function.lanes.least > 0).map(|last| code.argument(last));
        self.open = Some((code.pause(), Box::new(Control::new(function.id, mask))));
    }

    /// A parameter of the open function, counted from 0.
    pub fn parameter(&mut self, index: usize) -> Value {
        self.compute(|code| code.ir.argument(index))
    }

    /// Ends the body. A function without a result needs no [`Self::ret`] before this.
    pub fn end(&mut self) {
        self.step((), |code| code.close());
        let Some((unfinished, control)) = self.open.take() else { return };
        self.module.resume(unfinished).finish();
        if !control.makes_calls {
            self.module.add_traits(control.function, Traits::NO_UNWIND);
        }
    }

    /// Takes a step in the open function.
    fn step<T>(&mut self, placeholder: T, step: impl FnOnce(&mut Code<'_>) -> T) -> T {
        let Some((unfinished, control)) = self.open.take() else {
            self.module.reject("this belongs between the `begin` and the `end` of a function");
            return placeholder;
        };
        let mut code = Code { ir: self.module.resume(unfinished), control };
        let result = step(&mut code);
        self.open = Some((code.ir.pause(), code.control));
        result
    }

    fn compute(&mut self, step: impl FnOnce(&mut Code<'_>) -> Operand) -> Value {
        self.step(Value::NOTHING, |code| {
            let operand = step(code);
            Value { operand, home: operand.local().map_or(GlobalId::NONE, |_| code.control.function) }
        })
    }
}
