//! Calls, and the instructions of exceptions.

use base::{Result, Slice};
use ops::Flags;

use super::{Lexer, Parser, Tok};
use ir::{
    Asm, Attributes, Call, Callee, Compound, FunctionAttributes, Intrinsic, Metadata, Opcode, Operand, Tail, Type,
    Value, typing,
};

impl<'s> Parser<'_, 's> {
    /// From the flags to the operand bundles. Pushes the callee and the arguments.
    pub(super) fn call(
        &mut self,
        tail: Tail,
        pool: &mut Vec<Attributes>,
        start: u32,
    ) -> Result<(Call<'s>, Type, Flags)> {
        let flags = self.fast_math_flags();
        let convention = self.convention()?;
        let result = self.value_attributes()?;
        let pointer = Type::pointer(self.address_space()?.unwrap_or(self.layout.program_space));
        let stated = self.any_type()?;
        let mark = self.stack.len();
        let (callee, forms) = self.callee(pointer)?;
        let arguments = self.arguments(pool, tail)?;
        let FunctionAttributes { traits, strings, .. } = self.call_attributes()?;
        let mut call =
            Call { callee, convention, tail, traits, strings, type_hash: None, fixed: None, result, arguments };
        let ty = self.check_signature(stated, mark, &mut call, start)?;
        let bytes = self.lexer.bytes;
        let outcome = call.drop_constraints(&mut self.stack, |string| Self::metadata_string(bytes, string));
        self.check(outcome, start)?;
        let arguments = &self.stack[mark + 1..];
        if let Callee::Intrinsic(intrinsic, name) = &call.callee {
            self.check(typing::intrinsic(self.scope(), name, (*intrinsic, forms), ty, arguments), start)?;
        } else if let Some(function) = self.stack[mark].global().and_then(|id| self.globals()[id].function()) {
            call.inherit(function, arguments, pool);
        }
        self.bundles(&mut call)?;
        Ok((call, ty, flags))
    }

    /// The text of a string of metadata.
    fn metadata_string(bytes: &'s [u8], string: Metadata) -> &'s [u8] {
        let lexer = Lexer::new(bytes, string.0.saturating_add(1) as usize);
        lexer.name(lexer.token)
    }

    /// With the forms that a call may have, if it is an intrinsic.
    fn callee(&mut self, pointer: Type) -> Result<(Callee<'s>, &'static str)> {
        let token = self.lexer.token;
        let name = if token.kind == Tok::Global { self.lexer.name(token) } else { b"" };
        let callee = if name.starts_with(b"llvm.") {
            // An intrinsic needs no declaration, but one that has it was looked up then.
            let declared = self.global_named(name).and_then(|id| self.globals()[id].function()?.intrinsic);
            let (intrinsic, forms) = declared.or_else(|| Intrinsic::named(name)).unwrap_or((Intrinsic::Other, "_*"));
            self.lexer.advance();
            (Callee::Intrinsic(intrinsic, std::str::from_utf8(name).unwrap_or("llvm").into()), forms)
        } else if self.eat_word("asm") {
            (Callee::Asm(Box::new(self.asm()?)), "")
        } else {
            return self.push(pointer).map(|()| (Callee::Operand, ""));
        };
        self.stack.push(Operand::new(pointer, Value::Undef));
        Ok(callee)
    }

    fn asm(&mut self) -> Result<Asm<'s>> {
        let [has_side_effects, aligns_stack, intel_syntax, may_unwind] =
            ["sideeffect", "alignstack", "inteldialect", "unwind"].map(|word| self.eat_word(word));
        let template = self.string()?;
        self.expect(b',')?;
        Ok(Asm { template, constraints: self.string()?, has_side_effects, aligns_stack, intel_syntax, may_unwind })
    }

    fn arguments(&mut self, pool: &mut Vec<Attributes>, tail: Tail) -> Result<Slice> {
        let start = self.here();
        let first = pool.len();
        let forwards_variable_arguments = self.parameter_list(|parser| {
            if let Some(argument) = parser.usual_argument() {
                pool.push(Attributes::default());
                parser.stack.push(argument);
                return Ok(());
            }
            let start = parser.here();
            let ty = parser.value_type()?;
            let attributes = if ty == Type::METADATA { Attributes::default() } else { parser.value_attributes()? };
            parser.check(typing::marks(ty, attributes.marks), start)?;
            pool.push(attributes);
            parser.push(ty)
        })?;
        self.require(
            !forwards_variable_arguments || tail == Tail::Must,
            start,
            "only a `musttail` call passes on `...`",
        )?;
        Ok(Slice::since(first, pool))
    }

    fn call_attributes(&mut self) -> Result<FunctionAttributes<'s>> {
        let mut attributes = FunctionAttributes::default();
        while let Some(group) = self.function_attributes(&mut attributes)? {
            self.group(group).into_iter().for_each(|group| attributes.merge(group));
        }
        Ok(attributes)
    }

    /// `stated` is the whole signature, or only the type of the result, which this returns.
    fn check_signature(&self, stated: Type, mark: usize, call: &mut Call<'s>, start: u32) -> Result<Type> {
        let arguments = &self.stack[mark + 1..];
        let mut ty = stated;
        if let Some(Compound::Function { result, parameters, variadic }) = self.scope().compound(stated) {
            self.check(typing::arguments(parameters, *variadic, arguments), start)?;
            call.fixed = variadic.then_some(parameters.len() as u32);
            ty = *result;
        }
        if !matches!(call.callee, Callee::Intrinsic(..)) {
            self.check(typing::call(self.scope(), ty, arguments), start)?;
        }
        Ok(ty)
    }

    fn bundles(&mut self, call: &mut Call<'s>) -> Result<()> {
        if !self.eat(b'[') {
            return Ok(());
        }
        self.list(b']', |parser| {
            if matches!(call.callee, Callee::Intrinsic(Intrinsic::Nothing, _)) {
                parser.string()?;
                parser.expect(b'(')?;
                return parser.list(b')', |parser| parser.typed_operand().map(drop));
            }
            parser.type_hash().map(|hash| call.type_hash = Some(hash))
        })
    }

    /// The one bundle that has a meaning here.
    fn type_hash(&mut self) -> Result<u32> {
        if !self.at(Tok::String) || self.lexer.name(self.lexer.token) != b"kcfi" {
            return self.unsupported("operand bundles other than `kcfi`");
        }
        self.lexer.advance();
        let start = self.here();
        let hash = self.parenthesized(Self::typed_operand)?;
        self.check(typing::type_hash(self.scope(), hash), start)
    }

    pub(super) fn landing_pad(&mut self, start: u32) -> Result<(Opcode, Type)> {
        let ty = self.sized_type()?;
        let cleanup = self.eat_word("cleanup");
        let mark = self.stack.len();
        while let Some(is_catch) = self.keyword(|word| matches!(word, b"catch" | b"filter").then(|| word == b"catch")) {
            let at = self.here();
            let clause = self.nested(Self::push_typed)?;
            self.check(typing::clause(self.scope(), is_catch, clause), at)?;
        }
        self.check(typing::landing_pad(cleanup, self.stack.len() - mark), start)?;
        Ok((Opcode::LandingPad { cleanup }, ty))
    }
}
