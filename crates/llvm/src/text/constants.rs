//! Operands: names, constants and constant expressions.

use std::borrow::Cow;

use base::{Result, Slice};
use ops::Flags;

use super::bodies::position_of_name;
use super::lexer::unescape;
use super::{Context, Parser, Tok, Token};
use ir::pool::{Stored, zero};
use ir::{Compound, Definition, Global, GlobalId, Interner, Linkage, Opcode, Operand, Type, Value, keywords, typing};

impl<'s> Parser<'_, 's> {
    /// A type and a value of it.
    #[inline]
    pub(super) fn typed_operand(&mut self) -> Result<Operand> {
        let ty = self.value_type()?;
        self.operand(ty)
    }

    /// Parses a type and a value onto the stack, and returns the type.
    #[inline]
    pub(super) fn push_typed(&mut self) -> Result<Type> {
        let operand = self.typed_operand()?;
        self.stack.push(operand);
        Ok(operand.ty)
    }

    #[inline]
    pub(super) fn push(&mut self, ty: Type) -> Result<()> {
        let operand = self.operand(ty)?;
        self.stack.push(operand);
        Ok(())
    }

    pub(super) fn push_integer(&mut self, ty: Type, value: i64) {
        let value = self.interner().integer(ty, value);
        self.stack.push(Operand::new(ty, value));
    }

    #[inline]
    pub(super) fn operand(&mut self, ty: Type) -> Result<Operand> {
        let token = self.lexer.token;
        let value = match token.kind {
            Tok::Local if ty != Type::METADATA => {
                self.lexer.advance();
                self.local(ty, token)?
            }
            Tok::Integer => {
                self.lexer.advance();
                self.integer_literal(ty, token)?
            }
            _ => self.other_value(ty)?,
        };
        Ok(Operand::new(ty, value))
    }

    fn other_value(&mut self, ty: Type) -> Result<Value> {
        let token = self.lexer.token;
        if ty == Type::METADATA {
            return self.metadata_operand();
        }
        if ty.is_compound() {
            self.require_size(ty, token.span())?;
        }
        let is_data = ty.is_primitive() || ty.is_compound();
        let (value, fits) = match (token.kind, self.word()) {
            (Tok::Global, _) => (Value::Global(self.global(token)?), ty.is_scalar_pointer()),
            (Tok::Float, _) => (self.float_literal(ty, token)?, true),
            (_, b"null") => (Value::Int(0), ty.is_scalar_pointer()),
            (_, b"true") => (Value::Int(-1), ty == Type::I1),
            (_, b"false") => (Value::Int(0), ty == Type::I1),
            (_, b"undef" | b"poison") => (Value::Undef, is_data),
            (_, b"zeroinitializer") => (zero(ty).value, is_data),
            (_, b"none") => (Value::Zero, ty == Type::TOKEN),
            (_, [b'u' | b's', b'0', b'x', _, ..]) => (self.long_integer_literal(ty, token)?, true),
            _ => return self.nested(|parser| parser.composite(ty)),
        };
        if !fits {
            return self.error(token.span(), format!("`{}` is not a value of {}", self.shown(token), self.spell(ty)));
        }
        self.lexer.advance();
        Ok(value)
    }

    pub(super) fn global(&mut self, token: Token) -> Result<GlobalId> {
        let name = self.lexer.global_name(token);
        if let Some(id) = self.global_named(&name) {
            return Ok(id);
        }
        let Context::Module(tables) = &mut self.context else {
            return self.error(token.span(), format!("`{}` is not defined", self.shown(token)));
        };
        let id = tables.globals.push(Global { name: name.clone(), at: position_of_name(token), ..Global::default() });
        tables.symbols.insert(name, id);
        Ok(id)
    }

    /// What follows `blockaddress`.
    pub(super) fn block_address(&mut self) -> Result<GlobalId> {
        let (function, label) = self.parenthesized(|parser| {
            let function = parser.token(Tok::Global, "a function")?;
            parser.expect(b',')?;
            Ok((parser.global(function)?, parser.token(Tok::Local, "a label")?))
        })?;
        let key = (function, self.lexer.name(label));
        if let Some(&id) = self.names().labels.get(&key) {
            return Ok(id);
        }
        let Context::Module(tables) = &mut self.context else {
            return self.error(label.span(), "the address of this label cannot be taken here");
        };
        let definition = Definition::Label(function);
        let linkage = Linkage::Private;
        let name = Cow::Borrowed(key.1);
        let id =
            tables.globals.push(Global { name, definition, linkage, at: position_of_name(label), ..Global::default() });
        tables.names.labels.insert(key, id);
        Ok(id)
    }

    fn composite(&mut self, ty: Type) -> Result<Value> {
        let start = self.here();
        let (value, fits) = if let Some(packed) = self.open_structure() {
            let fits = matches!(self.scope().compound(ty), Some(Compound::Struct { packed: it, .. }) if *it == packed);
            let value = self.elements(ty, b'}')?;
            if packed {
                self.expect(b'>')?;
            }
            (value, fits)
        } else if self.eat(b'[') {
            (self.elements(ty, b']')?, matches!(self.scope().compound(ty), Some(Compound::Array { .. })))
        } else if self.eat(b'<') {
            (self.elements(ty, b'>')?, ty.is_vector())
        } else if self.eat_word("c") {
            let text = self.token(Tok::String, "a string")?;
            let first = self.pool.bytes.len();
            unescape(self.lexer.name(text), &mut self.pool.bytes);
            let bytes = Slice::since(first, &self.pool.bytes);
            let array = Compound::Array { element: Type::I8, len: bytes.len.into() };
            (self.interner().store(Stored::Bytes(bytes)), self.scope().compound(ty) == Some(&array))
        } else if self.eat_word("splat") {
            let element = self.parenthesized(Self::typed_operand)?;
            (self.interner().store(Stored::Splat(element)), ty.is_vector() && ty.element() == element.ty)
        } else if self.eat_word("blockaddress") {
            (Value::Global(self.block_address()?), ty.is_scalar_pointer())
        } else if self.eat_word("dso_local_equivalent") || self.eat_word("no_cfi") {
            let function = self.token(Tok::Global, "a function")?;
            (Value::Global(self.global(function)?), ty.is_scalar_pointer())
        } else {
            let expression = self.expression()?;
            (expression.value, expression.ty == ty)
        };
        if !fits {
            return self.error(self.since(start), format!("this constant does not have the type {}", self.spell(ty)));
        }
        Ok(value)
    }

    fn elements(&mut self, ty: Type, close: u8) -> Result<Value> {
        let start = self.lexer.previous_end - 1;
        let mark = self.stack.len();
        self.list(close, |parser| {
            let at = parser.here();
            let index = (parser.stack.len() - mark) as u64;
            let found = parser.push_typed()?;
            parser.check(typing::element(parser.scope(), ty, index, found), at)?;
            if close == b']' && found.is_scalar_int() {
                parser.usual_numbers(found, at);
            }
            Ok(())
        })?;
        self.check(typing::element_count(self.scope(), ty, self.stack.len() - mark), start)?;
        let elements = self.commit(mark);
        Ok(self.interner().store(Stored::Elements(elements)))
    }

    fn expression(&mut self) -> Result<Operand> {
        let start = self.here();
        let mark = self.stack.len();
        let Some(opcode) = self.keyword(keywords::computation) else {
            return Err(self.unexpected("a value"));
        };
        let (opcode, flags) = self.modifiers(opcode)?;
        if self.eat_word("inrange") {
            self.skip_parentheses()?;
        }
        let ty = self.parenthesized(|parser| parser.computation_operands(opcode, start, true))?;
        let mut interner = Interner { layout: self.layout, shared: self.shared, own: self.pool };
        let value = match interner.folded(opcode, ty, &self.stack[mark..]) {
            Some(value) => value,
            None => {
                let operands = self.commit(mark);
                self.interner().store(Stored::Expression(opcode, flags, operands))
            }
        };
        self.stack.truncate(mark);
        Ok(Operand::new(ty, value))
    }

    /// The flags after the keyword of `opcode`, and the predicate that completes a comparison.
    pub(super) fn modifiers(&mut self, opcode: Opcode) -> Result<(Opcode, Flags)> {
        let is_float = typing::takes_fast_math(opcode);
        let mut flags = if is_float { self.fast_math_flags() } else { Flags::NONE };
        let is_instruction = self.depth == 0;
        while let Some(flag) = self.keyword(|word| integer_flag(word, opcode, is_instruction)) {
            flags = flags | flag;
        }
        if matches!(opcode, Opcode::Compare(_) | Opcode::Always(_)) {
            return Ok((self.predicate(is_float)?, flags));
        }
        Ok((opcode, flags))
    }
}

/// What a word after the keyword of `opcode` promises, if it is such a promise.
#[inline]
pub(super) fn integer_flag(word: &[u8], opcode: Opcode, is_instruction: bool) -> Option<Flags> {
    let allowed = |flag| typing::integer_flags(opcode).has(flag).then_some(flag);
    match (word, opcode) {
        (b"inbounds" | b"nusw", Opcode::Address) if is_instruction => Some(Flags::IN_BOUNDS),
        (b"inbounds" | b"nusw" | b"nuw", Opcode::Address) | (b"samesign", Opcode::Compare(_)) => Some(Flags::NONE),
        (b"nsw", _) => allowed(Flags::NO_SIGNED_WRAP),
        (b"nuw", _) => allowed(Flags::NO_UNSIGNED_WRAP),
        (b"exact", _) => allowed(Flags::EXACT),
        (b"disjoint", _) => allowed(Flags::DISJOINT),
        (b"nneg", _) => allowed(Flags::NON_NEGATIVE),
        _ => None,
    }
}
