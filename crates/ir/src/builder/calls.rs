//! Calls of functions, pointers, intrinsics and assembly.

use base::{Diagnostic, Result, Slice};

use super::function::label;
use super::globals::check_strings;
use super::{FunctionBuilder, PLACEHOLDER};
use crate::intrinsic::CONSTRAINED_PREFIX;
use crate::typing::{self, require};
use crate::{
    Attributes, Block, Call, Callee, GlobalId, Intrinsic, Limited, Opcode, Operand, Traits, Type, Types, Value,
    keywords,
};

/// Where control goes after a call.
#[derive(Clone, Copy)]
pub enum CallExit<'a> {
    /// `call`: to the next instruction.
    Next,
    Invoke {
        normal: Block,
        unwind: Block,
    },
    /// `callbr`: to `next`, or wherever the assembly jumps.
    Branch {
        next: Block,
        others: &'a [Block],
    },
}

impl<'s> FunctionBuilder<'_, 's> {
    /// Calls a function as it is declared.
    pub fn call(&mut self, function: GlobalId, arguments: &[Operand]) -> Operand {
        self.call_declared(function, arguments, CallExit::Next)
    }

    pub fn invoke(&mut self, function: GlobalId, arguments: &[Operand], normal: Block, unwind: Block) -> Operand {
        self.call_declared(function, arguments, CallExit::Invoke { normal, unwind })
    }

    fn call_declared(&mut self, id: GlobalId, arguments: &[Operand], exit: CallExit<'_>) -> Operand {
        self.step(PLACEHOLDER, |this| {
            let function = this.function(id)?;
            require(function.intrinsic.is_none(), "an intrinsic is called by its name")?;
            let parameters: Types = function.parameters.iter().map(|parameter| parameter.ty).collect();
            typing::arguments(&parameters, function.variadic, arguments)?;
            let fixed = function.variadic.then_some(parameters.len() as u32);
            let call = Call { convention: function.convention, fixed, ..Call::new(Callee::Operand) };
            let result = function.result;
            let pointer = this.address_of(id);
            Ok(this.call_with(call, Some(pointer), result, &plain(arguments), exit))
        })
    }

    /// Calls an intrinsic, which needs no declaration. Other tools want the types in its name: see
    /// [`mangled`](crate::mangled). A constrained one takes the arguments of the plain operation.
    pub fn intrinsic(&mut self, name: impl Into<String>, result: Type, arguments: &[Operand]) -> Operand {
        self.step(PLACEHOLDER, |this| {
            let name = name.into();
            let (intrinsic, _) = look_up(&name)?;
            let compares = matches!(intrinsic, Intrinsic::Compare(_) | Intrinsic::Limited(Limited::Compare(_)));
            require(!compares, "this comparison needs a predicate: use `call_with`")?;
            let call = Call::new(Callee::Intrinsic(intrinsic, name.into()));
            Ok(this.call_with(call, None, result, &plain(arguments), CallExit::Next))
        })
    }

    /// Any call. It has a `pointer` if its callee is [`Callee::Operand`].
    pub fn call_with(
        &mut self,
        mut call: Call<'s>,
        pointer: Option<Operand>,
        result: Type,
        arguments: &[(Operand, Attributes)],
        exit: CallExit<'_>,
    ) -> Operand {
        let id = self.own.calls.next_id();
        let (opcode, blocks) = match exit {
            CallExit::Next => (Opcode::Call(id), Vec::new()),
            CallExit::Invoke { normal, unwind } => (Opcode::Invoke(id), vec![normal, unwind]),
            CallExit::Branch { next, others } => (Opcode::CallBr(id), [&[next], others].concat()),
        };
        let callee = pointer.unwrap_or(Operand::new(Type::pointer(self.module.layout.program_space), Value::Undef));
        let values: Vec<Operand> = arguments.iter().map(|argument| argument.0).collect();
        let operands: Vec<Operand> =
            [callee].into_iter().chain(values.clone()).chain(blocks.into_iter().map(label)).collect();
        self.emit(opcode, &operands, |this| {
            let has_pointer = pointer.is_some() == matches!(call.callee, Callee::Operand);
            require(has_pointer && callee.ty.is_scalar_pointer(), "a call needs a pointer, an intrinsic or assembly")?;
            arguments.iter().try_for_each(|&(value, attributes)| this.check_attributes(value.ty, attributes))?;
            this.check_call(&mut call, result, &values)?;
            call.arguments = Slice::append(&mut this.own.attributes, arguments.iter().map(|argument| argument.1));
            if let Some(function) = callee.global().and_then(|id| this.function(id).ok()).cloned() {
                call.inherit(&function, &values, &mut this.own.attributes);
            }
            this.own.calls.push(call);
            Ok(result)
        })
    }

    fn check_call(&mut self, call: &mut Call<'s>, result: Type, arguments: &[Operand]) -> Result<()> {
        self.check_type(result)?;
        self.check_attributes(result, call.result)?;
        check_strings(&call.strings)?;
        require(call.fixed.unwrap_or(0) as usize <= arguments.len(), "a call lacks some of its named arguments")?;
        let Callee::Intrinsic(intrinsic, name) = &call.callee else {
            return typing::call(self.scope(), result, arguments);
        };
        let named = look_up(name)?;
        let agrees = match (named.0, *intrinsic) {
            (Intrinsic::Compare(_), Intrinsic::Compare(code)) => {
                keywords::of_float_predicate(Opcode::Compare(code)).is_some()
            }
            (Intrinsic::Limited(Limited::Compare(_)), Intrinsic::Limited(Limited::Compare(_))) => true,
            (named, given) => named == given,
        };
        require(agrees, "this is not the intrinsic of that name")?;
        require(arguments.iter().all(|argument| argument.ty != Type::LABEL), "a block cannot be an argument")?;
        if name.starts_with(CONSTRAINED_PREFIX) {
            call.traits |= Traits::CONSTRAINED;
        }
        typing::intrinsic(self.scope(), name, named, result, arguments)
    }
}

fn look_up(name: &str) -> Result<(Intrinsic, &'static str)> {
    Intrinsic::named(name.as_bytes()).ok_or_else(|| Diagnostic::error("the name of an intrinsic starts with `llvm.`"))
}

fn plain(arguments: &[Operand]) -> Vec<(Operand, Attributes)> {
    arguments.iter().map(|&argument| (argument, Attributes::default())).collect()
}
