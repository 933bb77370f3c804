//! Calls, and the instructions of exceptions.

use base::{Diagnostic, Result, Slice};
use ir::{
    Call, CallId, Callee, Compound, Global, Intrinsic, Module, Opcode, Operand, Strings, Tail, Type, Value, typing,
};
use ops::Flags;

use super::attributes::AttributeList;
use super::body::BodyReader;
use super::globals::stray_attribute;
use super::instructions::Operation;
use super::metadata::Stored;
use super::stream::Fields;
use super::{codes, damaged, entry, intact, unsupported};

// The bits of a call's second field. The convention is in the ten after the first.
const MAY_TAIL: u64 = 1;
const MUST_TAIL: u64 = 1 << 14;
const NEVER_TAIL: u64 = 1 << 16;
pub(super) const HAS_FAST_MATH: u64 = 1 << 17;
const CONVENTION_MASK: u64 = 0x3ff;

/// What the operand bundles before a call say.
#[derive(Default)]
pub(super) struct Bundles {
    type_hash: Option<u32>,
    /// Why only a call that does nothing can have them.
    objection: Option<Diagnostic>,
}

impl Bundles {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.type_hash.is_none() && self.objection.is_none()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Signature<'m> {
    pub result: Type,
    pub parameters: &'m [Type],
    pub variadic: bool,
}

impl<'m> Signature<'m> {
    #[inline]
    pub fn of(module: &'m Module<'m>, ty: Type) -> Option<Self> {
        let &Compound::Function { result, ref parameters, variadic } = module.scope().compound(ty)? else {
            return None;
        };
        Some(Self { result, parameters, variadic })
    }
}

/// What a call states before its callee.
pub(super) struct Manner<'m> {
    pub list: &'m AttributeList,
    /// Other bits may follow its ten.
    pub convention: u64,
    pub tail: Tail,
    pub signature: Signature<'m>,
}

#[inline]
pub(super) fn tail(packed: u64) -> Tail {
    match packed {
        _ if packed & MUST_TAIL != 0 => Tail::Must,
        _ if packed & MAY_TAIL != 0 => Tail::May,
        _ if packed & NEVER_TAIL != 0 => Tail::Never,
        _ => Tail::No,
    }
}

impl<'m> BodyReader<'_, 'm> {
    pub fn bundle(&mut self, mut fields: Fields<'_>) -> Result<()> {
        if entry(&self.bitcode.bundle_tags, fields.take()?, "operand bundle")? != b"kcfi" {
            self.bundles.objection = Some(unsupported("operand bundles other than `kcfi`"));
            return Ok(());
        }
        let hash = self.operand(&mut fields)?;
        self.bundles.type_hash = Some(typing::type_hash(self.scope(), hash)?);
        Ok(())
    }

    pub fn call(&mut self, fields: &mut Fields<'_>) -> Result<Operation> {
        let [attributes, packed] = fields.take_array()?;
        let flags = if packed & HAS_FAST_MATH == 0 { Flags::NONE } else { codes::fast_math(fields.take()?) };
        let (id, ty) = self.any_call(attributes, packed >> 1, tail(packed), fields)?;
        Ok((Opcode::Call(id), ty, flags))
    }

    pub fn invoke(&mut self, fields: &mut Fields<'_>) -> Result<(Opcode, Type)> {
        let [attributes, convention, normal, unwind] = fields.take_array()?;
        let (id, ty) = self.any_call(attributes, convention, Tail::No, fields)?;
        self.push_block(normal)?;
        self.push_block(unwind).map(|()| (Opcode::Invoke(id), ty))
    }

    pub fn call_branch(&mut self, fields: &mut Fields<'_>) -> Result<(Opcode, Type)> {
        let [attributes, packed, next, count] = fields.take_array()?;
        let others = fields.take_many(count)?;
        let (id, ty) = self.any_call(attributes, packed >> 1, Tail::No, fields)?;
        [next].iter().chain(others).try_for_each(|&block| self.push_block(block)).map(|()| (Opcode::CallBr(id), ty))
    }

    /// From the signature on. Pushes the callee and the arguments.
    fn any_call(&mut self, list: u64, convention: u64, tail: Tail, fields: &mut Fields<'_>) -> Result<(CallId, Type)> {
        let list = self.bitcode.attributes.get(list)?;
        let signature =
            Signature::of(self.module, self.ty(fields)?).ok_or_else(|| damaged("a call's type is no signature"))?;
        let first = self.body.pool.operands.len();
        let callee = self.callee(fields)?;
        signature.parameters.iter().try_for_each(|&ty| self.argument(ty, fields))?;
        while signature.variadic && !fields.is_empty() {
            self.push_any(fields)?;
        }
        intact(fields.is_empty(), "a call has too many arguments")?;
        Ok((self.add_call(Manner { list, convention, tail, signature }, callee, first)?, signature.result))
    }

    /// The callee is the operand `first`, and the arguments follow it.
    #[inline(always)]
    pub fn add_call(
        &mut self,
        manner: Manner<'m>,
        (callee, forms): (Callee<'m>, &str),
        first: usize,
    ) -> Result<CallId> {
        let Manner { list, convention, tail, signature } = manner;
        let mut call = Call {
            callee,
            convention: codes::convention(convention & CONVENTION_MASK)?,
            tail,
            traits: list.function.traits,
            type_hash: self.bundles.type_hash.take(),
            fixed: signature.variadic.then_some(signature.parameters.len() as u32),
            result: list.result,
            arguments: self.argument_attributes(list, first + 1)?,
            strings: Strings::default(),
        };
        // Hardly any call has these, and even an empty clone costs a call.
        if !list.function.strings.is_empty() {
            call.strings.extend(&list.function.strings);
        }
        self.check_call(&mut call, forms, signature.result, first)?;
        Ok(self.body.calls.push(call))
    }

    #[inline(always)]
    fn check_call(&mut self, call: &mut Call<'m>, forms: &str, result: Type, first: usize) -> Result<()> {
        let (bitcode, function) = (self.bitcode, self.function);
        call.drop_constraints(&mut self.body.pool.operands, |node| match bitcode.behind(function, node) {
            Some(Stored::String(text)) => text,
            _ => b"",
        })?;
        let (callee, arguments) = (self.body.pool.operands[first], &self.body.pool.operands[first + 1..]);
        if let Callee::Intrinsic(intrinsic, name) = &call.callee {
            typing::intrinsic(self.scope(), name, (*intrinsic, forms), result, arguments)?;
        } else {
            typing::call(self.scope(), result, arguments)?;
            if let Some(function) = callee.global().and_then(|id| self.module.globals[id].function()) {
                call.inherit(function, arguments, &mut self.body.attributes);
            }
        }
        let objection = self.bundles.objection.take();
        objection.filter(|_| !matches!(call.callee, Callee::Intrinsic(Intrinsic::Nothing, _))).map_or(Ok(()), Err)
    }

    /// With the forms that a call may have, if it is an intrinsic.
    #[inline]
    fn callee(&mut self, fields: &mut Fields<'_>) -> Result<(Callee<'m>, &'static str)> {
        let (module, found) = (self.module, self.defined(self.back({ *fields }.take()?)));
        let callee = if let Some(global) = found.and_then(|found| self.intrinsic(found)) {
            let (intrinsic, forms) = global.function().and_then(|it| it.intrinsic).unwrap_or((Intrinsic::Other, "_*"));
            (Callee::Intrinsic(intrinsic, std::str::from_utf8(&global.name).unwrap_or("llvm").into()), forms)
        } else if let Some(statement) = found.and_then(|entry| self.buffers.constants.assembly(entry)) {
            (Callee::Asm(Box::new(statement.clone())), "")
        } else {
            return typing::pointer(self.push_any(fields)?).map(|()| (Callee::Operand, ""));
        };
        fields.take()?;
        self.push(Operand::new(Type::pointer(module.layout.program_space), Value::Undef));
        Ok(callee)
    }

    #[inline]
    pub fn intrinsic(&self, callee: Operand) -> Option<&'m Global<'m>> {
        Some(&self.module.globals[callee.global()?]).filter(|global| global.name.starts_with(b"llvm."))
    }

    /// Metadata has numbers of its own, but is written as if they were those of values.
    #[inline]
    fn argument(&mut self, ty: Type, fields: &mut Fields<'_>) -> Result<()> {
        if ty != Type::METADATA {
            return self.push_of(ty, fields).map(drop);
        }
        let node = self.bitcode.handle(Some(self.function), self.back(fields.take()?).into())?;
        self.push(Operand::new(ty, Value::Metadata(node)));
        Ok(())
    }

    /// For the operands from `first` on.
    #[inline(always)]
    fn argument_attributes(&mut self, list: &AttributeList, first: usize) -> Result<Slice> {
        let (arguments, pool) = (&self.body.pool.operands[first..], &mut self.body.attributes);
        let all = Slice::append(pool, arguments.iter().map(|_| <_>::default()));
        for &(position, attributes) in &list.parameters {
            typing::marks(arguments.get(position).ok_or_else(stray_attribute)?.ty, attributes.marks)?;
            all.of_mut(pool)[position] = attributes;
        }
        Ok(all)
    }

    pub fn landing_pad(&mut self, fields: &mut Fields<'_>) -> Result<(Opcode, Type)> {
        let (ty, cleanup, clauses) = (self.sized_type(fields)?, fields.take()? != 0, fields.take()?);
        for _ in 0..clauses {
            let (is_catch, clause) = (fields.take()? == 0, self.operand(fields)?);
            intact(!matches!(clause.value, Value::Local(_) | Value::Forward(_)), "a clause is no constant")?;
            typing::clause(self.scope(), is_catch, clause.ty)?;
            self.push(clause);
        }
        typing::landing_pad(cleanup, clauses as usize).map(|()| (Opcode::LandingPad { cleanup }, ty))
    }
}
