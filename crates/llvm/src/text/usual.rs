//! The usual instructions, spelt exactly as LLVM prints them, read straight from the bytes.
//!
//! Nine lines in ten are such. This takes nothing that the parser would refuse, and gives what the parser would. At the
//! first surprise it gives up, and the parser reads the instruction from its start: so every error is the parser's.

use base::Slice;
use ir::typing::{self, Step};
use ir::{Compound, Interner, Memory, Metadata, Module, Opcode, Operand, Type, Value, keywords};
use ops::{Flags, Op};

use super::body::Locals;
use super::constants::integer_flag;
use super::lexer::{name_length, number_after};
use super::{Context, Names, Parser, Tok, Token};

/// How deep the arrays of a `getelementptr` may nest.
const DEEPEST: u32 = 3;

/// An instruction without its name, and with the two attachments that most have.
pub(super) struct Reading {
    pub opcode: Opcode,
    pub ty: Type,
    pub flags: Flags,
    pub operands: Slice,
    pub location: Metadata,
    pub access_tag: Metadata,
}

struct Line<'a, 's> {
    text: &'s [u8],
    /// The end of `text`, which is still to be read.
    rest: &'s [u8],
    module: &'a Module<'s>,
    names: &'a Names<'s>,
    locals: &'a mut Locals<'s>,
    interner: Interner<'a>,
}

impl<'s> Parser<'_, 's> {
    /// Reads the instruction that starts with the next token, or leaves all as it was.
    #[inline]
    pub(super) fn usual_instruction(&mut self) -> Option<Reading> {
        let Token { kind, start, end, .. } = self.lexer.token;
        let may_have_address = self.written_addresses.is_none();
        self.attempt(if kind == Tok::Local { end } else { start }, |line| {
            (kind != Tok::Local || line.eat(b" = ")).then_some(())?;
            line.instruction(may_have_address)
        })
    }

    /// Reads an argument of a call that has nothing but the usual hints, or leaves all as it was.
    #[inline]
    pub(super) fn usual_argument(&mut self) -> Option<Operand> {
        self.attempt(self.here(), |line| {
            let ty = line.primitive()?;
            line.eat(b" noundef");
            line.eat(b" nonnull");
            line.expect(b" ")?;
            line.operand(ty).filter(|_| matches!(line.rest, [b',' | b')', ..]))
        })
    }

    /// Reads on in an array while its elements are plain numbers of the type that is spelt at `spelt`.
    pub(super) fn usual_numbers(&mut self, ty: Type, spelt: u32) {
        let text = self.lexer.bytes;
        let (name, mut rest) = (&text[spelt as usize..], &text[self.lexer.previous_end as usize..]);
        let name = &name[..name_length(name)];
        while let Some(mut after) = rest.strip_prefix(b", ").filter(|_| !name.is_empty())
            && after.iter().take(name.len()).eq(name)
        {
            after = &after[name.len()..];
            let number = match after {
                [b' ', b'-', ..] => number_after(&mut after, b" -").map(|magnitude| -i64::from(magnitude)),
                _ => number_after(&mut after, b" ").map(i64::from),
            };
            let (Some(number), [b',' | b']', ..]) = (number, after) else { break };
            let value = self.interner().integer(ty, number);
            self.stack.push(Operand::new(ty, value));
            rest = after;
        }
        self.lexer.seek(text.len() - rest.len());
    }

    #[inline(always)]
    fn attempt<T>(&mut self, start: u32, read: impl FnOnce(&mut Line<'_, 's>) -> Option<T>) -> Option<T> {
        let Context::Body(module, names, locals) = &mut self.context else { return None };
        let (operands, forward_uses, text) = (self.pool.operands.len(), locals.forward.len(), self.lexer.bytes);
        let interner = Interner { layout: self.layout, shared: self.shared, own: self.pool };
        let mut line = Line { text, rest: &text[start as usize..], module, names, locals, interner };
        let found = read(&mut line);
        let end = line.position();
        if found.is_some() {
            self.lexer.seek(end);
        } else {
            locals.forward.truncate(forward_uses);
            self.pool.operands.truncate(operands);
        }
        found
    }
}

impl Line<'_, '_> {
    #[inline(always)]
    fn position(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    #[inline(always)]
    fn eat<const N: usize>(&mut self, text: &[u8; N]) -> bool {
        let rest = self.rest.split_first_chunk::<N>().filter(|(first, _)| *first == text);
        rest.inspect(|(_, rest)| self.rest = rest).is_some()
    }

    #[inline(always)]
    fn expect<const N: usize>(&mut self, text: &[u8; N]) -> Option<()> {
        self.eat(text).then_some(())
    }

    /// Takes a word of letters and the space after it, if `meaning` knows the word.
    #[inline(always)]
    fn keyword<T>(&mut self, meaning: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        let (word, rest) = self.rest.split_at(self.rest.iter().position(|byte| !byte.is_ascii_lowercase())?);
        let rest = rest.strip_prefix(b" ")?;
        meaning(word).inspect(|_| self.rest = rest)
    }

    #[inline(always)]
    fn instruction(&mut self, may_have_address: bool) -> Option<Reading> {
        let first = self.interner.own.operands.len();
        let mut flags = Flags::NONE;
        let (opcode, ty) = match self.rest.first()? {
            b'l' if self.eat(b"load ") => self.load()?,
            b'b' if self.eat(b"br ") => (self.branch()?, Type::VOID),
            b's' if self.eat(b"store ") => (self.store()?, Type::VOID),
            b'p' if self.eat(b"phi ") => (Opcode::Phi, self.phi()?),
            b'g' if may_have_address && self.eat(b"getelementptr ") => {
                flags = if self.eat(b"inbounds ") { Flags::IN_BOUNDS } else { flags };
                self.eat(b"nuw ");
                (Opcode::Address, self.address()?)
            }
            _ => self.computation(&mut flags)?,
        };
        let (location, access_tag) = (self.attachment(b", !dbg !")?, self.attachment(b", !tbaa !")?);
        let operands = Slice::since(first, &self.interner.own.operands);
        self.is_at_end().then_some(Reading { opcode, ty, flags, operands, location, access_tag })
    }

    /// Whether nothing but attachments can be left of the instruction. It might go on in the next line.
    #[inline(always)]
    fn is_at_end(&self) -> bool {
        match self.rest {
            [b'\n', b' ', b' ', b'%' | b'b'..=b'z', ..]
            | [b'\n', b' ', b' ', b' ', b' ', b'#', ..]
            | [b'\n', b'}', ..] => true,
            [b'\n', b'\n', next, ..] => next.is_ascii_alphanumeric() && !self.rest[2..].starts_with(b"addrspace"),
            _ => matches!(self.rest, [b',', b' ', b'!', b'a'..=b'z' | b'A'..=b'Z', ..]),
        }
    }

    #[inline(always)]
    fn attachment<const N: usize>(&mut self, head: &[u8; N]) -> Option<Metadata> {
        number_after(&mut self.rest, head).map_or(Some(Metadata::NONE), |number| self.names.metadata.get(number))
    }

    /// What comes after it must show that this was the whole word.
    #[inline(always)]
    fn primitive(&mut self) -> Option<Type> {
        let (ty, length) = match self.rest.first_chunk()? {
            b"ptr" => (Type::PTR, 3),
            b"i32" => (Type::I32, 3),
            b"i64" => (Type::I64, 3),
            b"i16" => (Type::int(16), 3),
            [b'i', b'8', _] => (Type::I8, 2),
            [b'i', b'1', _] => (Type::I1, 2),
            _ if self.eat(b"double") => (Type::float(64), 0),
            _ => (self.eat(b"float").then_some(Type::float(32))?, 0),
        };
        self.rest = &self.rest[length..];
        Some(ty)
    }

    /// Takes a sigil and the name or the number after it.
    #[inline(always)]
    fn name(&mut self, kind: Tok) -> Option<Token> {
        let start = self.position();
        self.rest = &self.rest[1..];
        let number = number_after(&mut self.rest, b"");
        if number.is_none() {
            let length = name_length(self.rest);
            (length > 0 && !self.rest[0].is_ascii_digit()).then_some(())?;
            self.rest = &self.rest[length..];
        }
        Some(Token::new(kind, start..self.position(), number))
    }

    #[inline(always)]
    fn operand(&mut self, ty: Type) -> Option<Operand> {
        if self.rest.first() != Some(&b'%') {
            return Some(Operand::new(ty, self.constant(ty)?));
        }
        let token = self.name(Tok::Local)?;
        Some(Operand::new(ty, self.locals.used(self.text, token, ty).ok()?))
    }

    fn constant(&mut self, ty: Type) -> Option<Value> {
        if ty.is_scalar_int() {
            let sign = if self.eat(b"-") { -1 } else { 1 };
            if let Some(magnitude) = number_after(&mut self.rest, b"") {
                return Some(self.interner.integer(ty, sign * i64::from(magnitude)));
            }
            let truth = if self.eat(b"true") { Some(-1) } else { self.eat(b"false").then_some(0) };
            return truth.filter(|_| sign > 0 && ty == Type::I1).map(Value::Int);
        }
        (ty == Type::PTR).then_some(())?;
        if self.rest.first() != Some(&b'@') {
            return self.eat(b"null").then_some(Value::Int(0));
        }
        let token = self.name(Tok::Global).filter(|token| !token.is_numbered())?;
        self.module.global_named(&self.text[token.start as usize + 1..token.end as usize]).map(Value::Global)
    }

    #[inline]
    fn push(&mut self, ty: Type) -> Option<()> {
        let operand = self.operand(ty)?;
        self.interner.own.operands.push(operand);
        Some(())
    }

    #[inline(always)]
    fn push_typed(&mut self) -> Option<Type> {
        let ty = self.primitive()?;
        self.expect(b" ")?;
        self.push(ty).map(|()| ty)
    }

    #[inline(always)]
    fn push_after<const N: usize>(&mut self, text: &[u8; N], ty: Type) -> Option<()> {
        self.expect(text)?;
        self.push(ty)
    }

    /// The address and the alignment of a load or a store.
    #[inline(always)]
    fn access(&mut self) -> Option<Memory> {
        self.push_after(b", ptr ", Type::PTR)?;
        let bytes = number_after(&mut self.rest, b", align ").filter(|bytes| bytes.is_power_of_two())?;
        Some(Memory { align_log2: bytes.trailing_zeros() as u8, ..Memory::default() })
    }

    #[inline(always)]
    fn load(&mut self) -> Option<(Opcode, Type)> {
        let ty = self.primitive()?;
        Some((Opcode::Load(self.access()?), ty))
    }

    #[inline(always)]
    fn store(&mut self) -> Option<Opcode> {
        self.push_typed()?;
        self.access().map(Opcode::Store)
    }

    #[inline(always)]
    fn branch(&mut self) -> Option<Opcode> {
        if self.eat(b"label ") {
            return self.push(Type::LABEL).map(|()| Opcode::Jump);
        }
        self.push_after(b"i1 ", Type::I1)?;
        self.push_after(b", label ", Type::LABEL)?;
        self.push_after(b", label ", Type::LABEL).map(|()| Opcode::Branch)
    }

    fn phi(&mut self) -> Option<Type> {
        let ty = self.primitive()?;
        self.expect(b" [ ")?;
        loop {
            self.push(ty)?;
            self.push_after(b", ", Type::LABEL)?;
            if !self.eat(b" ], [ ") {
                return self.eat(b" ]").then_some(ty);
            }
        }
    }

    fn computation(&mut self, flags: &mut Flags) -> Option<(Opcode, Type)> {
        let mut opcode = self.keyword(keywords::computation)?;
        while let Some(flag) = self.keyword(|word| integer_flag(word, opcode, true)) {
            *flags = *flags | flag;
        }
        if matches!(opcode, Opcode::Compare(_)) {
            opcode = self.keyword(keywords::integer_predicate)?;
        }
        let first = self.push_typed()?;
        let checked = match opcode {
            Opcode::Compare(_) => self.push_after(b", ", first).map(|()| typing::comparison(first, false))?,
            Opcode::Arithmetic(op) if !matches!(op, Op::FNeg | Op::Freeze) => {
                self.push_after(b", ", first)?;
                typing::arithmetic(self.interner.scope(), op, first).map(|()| first)
            }
            Opcode::Cast(cast) => {
                let to = self.expect(b" to ").and_then(|()| self.primitive())?;
                typing::cast(self.interner.scope(), cast, first, to).map(|()| to)
            }
            Opcode::Select => {
                let ty = self.expect(b", ").and_then(|()| self.push_typed())?;
                let other = self.expect(b", ").and_then(|()| self.push_typed())?;
                typing::select(self.interner.scope(), first, ty, other).map(|()| ty)
            }
            _ => return None,
        };
        Some((opcode, checked.ok()?))
    }

    fn sized_type(&mut self, depth: u32) -> Option<Type> {
        let ty = match self.rest.first()? {
            b'%' => {
                let token = self.name(Tok::Local)?;
                *self.names.types.get(&self.text[token.start as usize + 1..token.end as usize])?
            }
            b'[' => {
                let len = number_after(&mut self.rest, b"[")?.into();
                self.expect(b" x ")?;
                let element = self.sized_type(depth.checked_sub(1)?)?;
                self.expect(b"]")?;
                self.interner.intern(Compound::Array { element, len })
            }
            _ => return self.primitive(),
        };
        self.interner.scope().is_sized(ty).then_some(ty)
    }

    fn address(&mut self) -> Option<Type> {
        let source = if self.rest.starts_with(b"i8,") { self.primitive() } else { self.sized_type(DEEPEST) }?;
        self.push_after(b", ptr ", Type::PTR)?;
        let offset_slot = self.interner.own.operands.len();
        self.interner.own.operands.push(Operand::new(Type::I64, Value::Int(0)));
        let (mut offset, mut outer) = (0i64, None);
        while let Some(ty) =
            if self.eat(b", i64 ") { Some(Type::I64) } else { self.eat(b", i32 ").then_some(Type::I32) }
        {
            let index = self.operand(ty)?;
            let (inner, step) = typing::gep_step(self.interner.scope(), source, outer, index).ok()?;
            match step {
                Step::Bytes(bytes) => offset = offset.wrapping_add(bytes),
                Step::Stride(stride) => {
                    let stride = Operand::new(Type::I64, self.interner.integer(Type::I64, stride));
                    self.interner.own.operands.extend([index, stride]);
                }
                Step::Scaled(_) => return None,
            }
            outer = Some(inner);
        }
        self.interner.own.operands[offset_slot].value = self.interner.integer(Type::I64, offset);
        Some(Type::PTR)
    }
}
