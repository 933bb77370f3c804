//! The instructions that only compute. Most of them can be constant expressions too.

use base::Result;
use ops::{Flags, Op};

use super::{Parser, Tok};
use ir::{Cast, Opcode, Operand, Type, Value, keywords, typing};

impl Parser<'_, '_> {
    #[inline]
    pub(super) fn fast_math_flags(&mut self) -> Flags {
        let mut flags = Flags::NONE;
        while let Some(flag) = self.keyword(|word| match word {
            b"fast" => Some(
                Flags::NO_NANS | Flags::NO_SIGNED_ZEROS | Flags::REASSOCIATE | Flags::CONTRACT | Flags::APPROXIMATE,
            ),
            b"nnan" => Some(Flags::NO_NANS),
            b"nsz" => Some(Flags::NO_SIGNED_ZEROS),
            b"reassoc" => Some(Flags::REASSOCIATE),
            b"contract" => Some(Flags::CONTRACT),
            b"afn" => Some(Flags::APPROXIMATE),
            b"ninf" | b"arcp" => Some(Flags::NONE),
            _ => None,
        }) {
            flags = flags | flag;
        }
        flags
    }

    pub(super) fn predicate(&mut self, is_float: bool) -> Result<Opcode> {
        self.keyword(|word| if is_float { keywords::float_predicate(word) } else { keywords::integer_predicate(word) })
            .ok_or_else(|| self.unexpected("a predicate"))
    }

    /// Fails, at the instruction from `start` on, unless `holds`.
    #[inline]
    pub(super) fn require(&self, holds: bool, start: u32, message: &str) -> Result<()> {
        if holds { Ok(()) } else { self.error(self.since(start), message) }
    }

    /// A comma, a type and a value.
    #[inline]
    pub(super) fn push_next(&mut self) -> Result<Type> {
        self.expect(b',')?;
        self.push_typed()
    }

    /// Parses the operands of a [`keywords::computation`] onto the stack, and returns the type of its result.
    pub(super) fn computation_operands(&mut self, opcode: Opcode, start: u32, is_constant: bool) -> Result<Type> {
        if matches!(opcode, Opcode::Address) {
            return self.address(start);
        }
        let first = self.push_typed()?;
        match opcode {
            Opcode::Arithmetic(op) => {
                if !matches!(op, Op::FNeg | Op::Freeze) {
                    self.second_operand(first, start, is_constant)?;
                }
                self.check(typing::arithmetic(self.scope(), op, first), start).map(|()| first)
            }
            Opcode::Compare(_) | Opcode::Always(_) => {
                self.second_operand(first, start, is_constant)?;
                let is_fcmp = self.lexer.bytes[start as usize] == b'f';
                self.check(typing::comparison(first, is_fcmp), start)
            }
            Opcode::Cast(cast) => self.cast(cast, first, start),
            Opcode::Select => {
                let ty = self.push_next()?;
                let other = self.push_next()?;
                self.check(typing::select(self.scope(), first, ty, other), start).map(|()| ty)
            }
            Opcode::ExtractValue | Opcode::InsertValue => self.member_access(opcode, first, start),
            _ => self.lane_access(opcode, first, start),
        }
    }

    #[inline]
    fn second_operand(&mut self, ty: Type, start: u32, is_typed: bool) -> Result<()> {
        if is_typed {
            let second = self.push_next()?;
            return self.check(typing::same_type(ty, second), start);
        }
        self.expect(b',')?;
        self.push(ty)
    }

    fn cast(&mut self, cast: Cast, from: Type, start: u32) -> Result<Type> {
        self.expect_word("to")?;
        let to = self.value_type()?;
        self.check(typing::cast(self.scope(), cast, from, to), start).map(|()| to)
    }

    fn member_access(&mut self, opcode: Opcode, whole: Type, start: u32) -> Result<Type> {
        let inserted = if opcode == Opcode::InsertValue { Some(self.push_next()?) } else { None };
        let mut member = whole;
        self.expect(b',')?;
        loop {
            let at = self.here();
            let index = self.count()?;
            member = self.check(typing::member_at(self.scope(), member, index), at)?;
            self.push_integer(Type::I64, index as i64);
            if !self.eat_operand_comma() {
                break;
            }
        }
        let Some(inserted) = inserted else { return Ok(member) };
        self.check(typing::inserted_member(member, inserted), start).map(|()| whole)
    }

    fn lane_access(&mut self, opcode: Opcode, vector: Type, start: u32) -> Result<Type> {
        self.check(typing::vector(vector), start)?;
        if opcode != Opcode::ExtractElement {
            let second = self.push_next()?;
            self.check(typing::second_of_lanes(self.scope(), opcode, vector, second), start)?;
        }
        self.push_next()?;
        let index = self.stack[self.stack.len() - 1];
        self.check(typing::lane_index(self.scope(), opcode, vector, index), start)
    }

    pub(super) fn phi(&mut self, start: u32) -> Result<Type> {
        let ty = self.sized_type()?;
        if !self.at(Tok::Punct(b'[')) {
            return self.require(self.at(Tok::Word) || self.at(Tok::Local), start, "expected `[`").map(|()| ty);
        }
        loop {
            self.expect(b'[')?;
            self.push(ty)?;
            self.expect(b',')?;
            self.push(Type::LABEL)?;
            self.expect(b']')?;
            if !self.eat_operand_comma() {
                return Ok(ty);
            }
        }
    }

    pub(super) fn apply_mask(&mut self, start: u32) -> Result<Type> {
        let ty = self.push_typed()?;
        let mask = self.push_next()?;
        self.check(typing::apply_mask(self.scope(), ty, mask), start).map(|()| ty)
    }

    pub(super) fn unmask(&mut self, start: u32) -> Result<Type> {
        let ty = self.push_typed()?;
        self.check(typing::maskable(self.scope(), ty), start)?;
        if self.eat_operand_comma() {
            let fill = self.push_typed()?;
            self.check(typing::fill(ty, fill), start)?;
        } else {
            self.stack.push(Operand::new(ty, Value::Undef));
        }
        Ok(ty)
    }
}
