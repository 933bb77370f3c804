//! Types, and the order in which their sizes become known.

use base::{Result, Span};

use super::{Context, Parser, Tok, Token};
use ir::pool::TypeEntry;
use ir::{Compound, Type, Types, typing};

impl Parser<'_, '_> {
    /// Any type, void and signatures too.
    #[inline]
    pub(super) fn any_type(&mut self) -> Result<Type> {
        let ty = if self.at(Tok::Word) { self.keyword_type()? } else { self.nested(Self::bracketed_type)? };
        if matches!(self.lexer.token.kind, Tok::Punct(b'*' | b'(')) || self.word() == b"addrspace" {
            return self.suffixed(ty);
        }
        Ok(ty)
    }

    /// A type that a value can have.
    #[inline]
    pub(super) fn value_type(&mut self) -> Result<Type> {
        let start = self.here();
        let ty = self.any_type()?;
        self.check(typing::value(self.scope(), ty), start).map(|()| ty)
    }

    /// A type that takes room in memory.
    #[inline]
    pub(super) fn sized_type(&mut self) -> Result<Type> {
        let start = self.here();
        let ty = self.any_type()?;
        self.require_size(ty, self.since(start))?;
        Ok(ty)
    }

    #[inline]
    pub(super) fn require_size(&mut self, ty: Type, span: Span) -> Result<()> {
        if ty.is_primitive() {
            return Ok(());
        }
        self.interner().require_size(ty).map_err(|error| self.place(error, span))
    }

    #[inline]
    fn keyword_type(&mut self) -> Result<Type> {
        let ty = match self.word() {
            b"ptr" => {
                self.lexer.advance();
                if self.at(Tok::Punct(b'*')) {
                    return self.error(self.lexer.token.span(), "`ptr*` is not a type: write `ptr`");
                }
                return Ok(Type::pointer(self.address_space()?.unwrap_or(0)));
            }
            b"i32" => Type::I32,
            b"i64" => Type::I64,
            b"i8" => Type::I8,
            b"i1" => Type::I1,
            b"void" => Type::VOID,
            b"label" => Type::LABEL,
            word => self.rare_type(word)?,
        };
        self.lexer.advance();
        Ok(ty)
    }

    fn rare_type(&self, word: &[u8]) -> Result<Type> {
        Ok(match word {
            _ if let Some(ty) = float_type(word) => ty,
            b"metadata" => Type::METADATA,
            b"token" => Type::TOKEN,
            [b'i', digits @ ..] if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit) => {
                match String::from_utf8_lossy(digits).parse() {
                    Ok(bits @ 1..=Type::MAX_BITS) => Type::int(bits),
                    _ => return self.unsupported(&format!("integers of other widths than 1 to {}", Type::MAX_BITS)),
                }
            }
            b"ppc_fp128" | b"x86_mmx" | b"x86_amx" | b"target" => {
                return self.unsupported(&format!("the type `{}`", self.shown(self.lexer.token)));
            }
            b"f32" => return Err(self.unexpected("a type").note("`f32` is spelt `float`")),
            b"f64" => return Err(self.unexpected("a type").note("`f64` is spelt `double`")),
            _ => return Err(self.unexpected("a type")),
        })
    }

    /// `addrspace(N)`, if it is there.
    #[inline]
    pub(super) fn address_space(&mut self) -> Result<Option<u32>> {
        if !self.eat_word("addrspace") {
            return Ok(None);
        }
        let start = self.here();
        match self.parenthesized(Self::count)? {
            space if space < u64::from(Type::MAX_BITS) => Ok(Some(space as u32)),
            _ => self.error(self.since(start), format!("an address space must be below {}", Type::MAX_BITS)),
        }
    }

    /// The stars of typed pointers, and lists of parameters.
    fn suffixed(&mut self, mut ty: Type) -> Result<Type> {
        loop {
            let span = self.lexer.token.span();
            let space = self.address_space()?;
            if space.is_some() || self.at(Tok::Punct(b'*')) {
                self.expect(b'*')?;
                if !ty.is_primitive() && !ty.is_compound() {
                    return self.error(span, format!("nothing can point to {}: write `ptr`", self.spell(ty)));
                }
                ty = Type::pointer(space.unwrap_or(0));
            } else if self.at(Tok::Punct(b'(')) {
                ty = self.nested(|parser| parser.signature(ty))?;
            } else {
                return Ok(ty);
            }
        }
    }

    fn signature(&mut self, result: Type) -> Result<Type> {
        if typing::result(self.scope(), result).is_err() {
            return self.error(self.lexer.token.span(), format!("a function cannot return {}", self.spell(result)));
        }
        let mut parameters = Types::new();
        let variadic = self.parameter_list(|parser| parser.value_type().map(|ty| parameters.push(ty)))?;
        Ok(self.interner().intern(Compound::Function { result, parameters, variadic }))
    }

    /// Items in parentheses. Returns whether they end with `...`.
    pub(super) fn parameter_list(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<bool> {
        let mut variadic = false;
        self.expect(b'(')?;
        self.list(b')', |parser| {
            if !parser.at(Tok::Ellipsis) {
                return item(parser);
            }
            parser.lexer.advance();
            variadic = true;
            if parser.at(Tok::Punct(b')')) { Ok(()) } else { Err(parser.unexpected("`)`")) }
        })?;
        Ok(variadic)
    }

    fn bracketed_type(&mut self) -> Result<Type> {
        if self.at(Tok::Local) {
            let name = self.lexer.take();
            return self.named_type(name);
        }
        if let Some(compound) = self.structure()? {
            Ok(self.interner().intern(compound))
        } else if self.eat(b'<') {
            self.vector_type()
        } else if self.eat(b'[') {
            let len = self.count()?;
            self.expect_word("x")?;
            let element = self.member_type()?;
            self.expect(b']')?;
            Ok(self.interner().intern(Compound::Array { element, len }))
        } else {
            Err(self.unexpected("a type"))
        }
    }

    /// Takes the opening of a structure if there is one, and returns whether that is packed.
    pub(super) fn open_structure(&mut self) -> Option<bool> {
        if self.at(Tok::Punct(b'<')) {
            let mut ahead = self.lexer.clone();
            ahead.advance();
            if ahead.take().kind == Tok::Punct(b'{') {
                self.lexer = ahead;
                return Some(true);
            }
        }
        self.eat(b'{').then_some(false)
    }

    pub(super) fn structure(&mut self) -> Result<Option<Compound>> {
        let Some(packed) = self.open_structure() else { return Ok(None) };
        let mut fields = Types::new();
        self.list(b'}', |parser| parser.member_type().map(|field| fields.push(field)))?;
        if packed {
            self.expect(b'>')?;
        }
        Ok(Some(Compound::Struct { fields, packed }))
    }

    fn member_type(&mut self) -> Result<Type> {
        let start = self.here();
        let ty = self.any_type()?;
        self.check(typing::member(self.scope(), ty), start).map(|()| ty)
    }

    fn vector_type(&mut self) -> Result<Type> {
        let is_scalable = self.eat_word("vscale");
        if is_scalable {
            self.expect_word("x")?;
        }
        let start = self.here();
        let lanes = self.count()?;
        if !(1..=u64::from(Type::MAX_LANES)).contains(&lanes) {
            return self.error(self.since(start), format!("a vector must have 1 to {} lanes", Type::MAX_LANES));
        }
        self.expect_word("x")?;
        let element = self.any_type()?;
        if !element.is_primitive() || element.is_vector() {
            return self.error(self.since(start), format!("a vector cannot hold {}", self.spell(element)));
        }
        self.expect(b'>')?;
        Ok(if is_scalable { element.scalable(lanes as u32) } else { element.with_lanes(lanes as u32) })
    }

    pub(super) fn named_type(&mut self, token: Token) -> Result<Type> {
        let name = self.lexer.name(token);
        if let Some(&ty) = self.names().types.get(name) {
            return Ok(ty);
        }
        let spelling = String::from_utf8_lossy(self.lexer.raw(token));
        let Context::Module(tables) = &mut self.context else {
            return self.error(token.span(), format!("the type `{spelling}` is not defined"));
        };
        let ty = Type::compound(self.pool.types.len());
        self.pool.types.push(TypeEntry { compound: Compound::Opaque, name: Some(spelling.into()), shape: None });
        tables.names.types.insert(name, ty);
        tables.undefined_types.insert(ty, token);
        Ok(ty)
    }
}

pub(super) fn float_type(word: &[u8]) -> Option<Type> {
    Some(match word {
        b"half" => Type::float(16),
        b"bfloat" => Type::BFLOAT,
        b"float" => Type::float(32),
        b"double" => Type::float(64),
        b"x86_fp80" => Type::float(80),
        b"fp128" => Type::float(128),
        _ => return None,
    })
}
