//! The instructions that only compute. Most of them can be constant expressions too.

use base::Result;
use ops::{CondCode, Flags, Op};

use super::{Parser, Tok};
use crate::{Cast, Opcode, Operand, Type, Value};

/// A comparison gets its predicate later.
pub(super) fn computation(word: &[u8]) -> Option<Opcode> {
    let arithmetic = Opcode::Arithmetic;
    let cast = |op| Opcode::Cast(Cast::Plain(op));
    Some(match word {
        b"getelementptr" => Opcode::Address,
        b"icmp" => Opcode::Compare(CondCode::Eq),
        b"fcmp" => Opcode::Always(false),
        b"select" => Opcode::Select,
        b"add" => arithmetic(Op::Add),
        b"sub" => arithmetic(Op::Sub),
        b"and" => arithmetic(Op::And),
        b"or" => arithmetic(Op::Or),
        b"xor" => arithmetic(Op::Xor),
        b"shl" => arithmetic(Op::Shl),
        b"mul" => arithmetic(Op::Mul),
        b"zext" => cast(Op::ZeroExtend),
        b"sext" => cast(Op::SignExtend),
        b"trunc" => cast(Op::Truncate),
        b"lshr" => arithmetic(Op::Srl),
        b"ashr" => arithmetic(Op::Sra),
        b"sdiv" => arithmetic(Op::SDiv),
        b"udiv" => arithmetic(Op::UDiv),
        b"srem" => arithmetic(Op::SRem),
        b"urem" => arithmetic(Op::URem),
        b"fadd" => arithmetic(Op::FAdd),
        b"fsub" => arithmetic(Op::FSub),
        b"fmul" => arithmetic(Op::FMul),
        b"fdiv" => arithmetic(Op::FDiv),
        b"frem" => arithmetic(Op::FRem),
        b"fneg" => arithmetic(Op::FNeg),
        b"freeze" => arithmetic(Op::Freeze),
        b"bitcast" => cast(Op::Bitcast),
        b"fptrunc" => cast(Op::FpRound),
        b"fpext" => cast(Op::FpExtend),
        b"fptoui" => cast(Op::FpToUint),
        b"fptosi" => cast(Op::FpToSint),
        b"uitofp" => cast(Op::UintToFp),
        b"sitofp" => cast(Op::SintToFp),
        b"ptrtoint" | b"ptrtoaddr" => Opcode::Cast(Cast::PointerToInt),
        b"inttoptr" => Opcode::Cast(Cast::IntToPointer),
        b"addrspacecast" => Opcode::Cast(Cast::AddressSpace),
        b"extractelement" => Opcode::ExtractElement,
        b"insertelement" => Opcode::InsertElement,
        b"shufflevector" => Opcode::Shuffle,
        b"extractvalue" => Opcode::ExtractValue,
        b"insertvalue" => Opcode::InsertValue,
        _ => return None,
    })
}

pub(super) fn comparison(predicate: &[u8], is_float: bool) -> Option<Opcode> {
    Some(Opcode::Compare(match (predicate, is_float) {
        (b"eq", false) => CondCode::Eq,
        (b"ne", false) => CondCode::Ne,
        (b"slt", false) => CondCode::Lt,
        (b"sle", false) => CondCode::Le,
        (b"sgt", false) => CondCode::Gt,
        (b"sge", false) => CondCode::Ge,
        (b"ult", _) => CondCode::Ult,
        (b"ule", _) => CondCode::Ule,
        (b"ugt", _) => CondCode::Ugt,
        (b"uge", _) => CondCode::Uge,
        (b"oeq", true) => CondCode::Oeq,
        (b"one", true) => CondCode::One,
        (b"olt", true) => CondCode::Olt,
        (b"ole", true) => CondCode::Ole,
        (b"ogt", true) => CondCode::Ogt,
        (b"oge", true) => CondCode::Oge,
        (b"ord", true) => CondCode::Ord,
        (b"uno", true) => CondCode::Uno,
        (b"ueq", true) => CondCode::Ueq,
        (b"une", true) => CondCode::Une,
        (b"true" | b"false", true) => return Some(Opcode::Always(predicate == b"true")),
        _ => return None,
    }))
}

impl Parser<'_, '_> {
    #[inline]
    pub(super) fn fast_math_flags(&mut self) -> Flags {
        let mut flags = Flags::NONE;
        while let Some(flag) = self.keyword(|word| match word {
            b"fast" => Some(Flags::NO_NANS | Flags::NO_SIGNED_ZEROS | Flags::REASSOCIATE | Flags::CONTRACT),
            b"nnan" => Some(Flags::NO_NANS),
            b"nsz" => Some(Flags::NO_SIGNED_ZEROS),
            b"reassoc" => Some(Flags::REASSOCIATE),
            b"contract" => Some(Flags::CONTRACT),
            b"ninf" | b"arcp" | b"afn" => Some(Flags::NONE),
            _ => None,
        }) {
            flags = flags | flag;
        }
        flags
    }

    pub(super) fn predicate(&mut self, is_float: bool) -> Result<Opcode> {
        self.keyword(|word| comparison(word, is_float)).ok_or_else(|| self.unexpected("a predicate"))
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

    /// Parses the operands of a [`computation`] onto the stack, and returns the type of its result.
    pub(super) fn computation_operands(&mut self, opcode: Opcode, start: u32, is_constant: bool) -> Result<Type> {
        if opcode == Opcode::Address {
            return self.address(start);
        }
        let first = self.push_typed()?;
        match opcode {
            Opcode::Arithmetic(op) => {
                if !matches!(op, Op::FNeg | Op::Freeze) {
                    self.second_operand(first, start, is_constant)?;
                }
                let (fits, message) = match op {
                    Op::Freeze => (self.scope().is_sized(first), "this type cannot be frozen"),
                    Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem | Op::FNeg => {
                        (first.is_float(), "this instruction needs floating-point operands")
                    }
                    _ => (first.is_int(), "this instruction needs integer operands"),
                };
                self.require(fits, start, message).map(|()| first)
            }
            Opcode::Compare(_) | Opcode::Always(_) => {
                self.second_operand(first, start, is_constant)?;
                let is_fcmp = self.lexer.bytes[start as usize] == b'f';
                let message = "`icmp` compares integers and pointers, and `fcmp` floating-point numbers";
                self.require(first.is_primitive() && first.is_float() == is_fcmp, start, message)?;
                Ok(Type::I1.with_lanes(first.lanes()))
            }
            Opcode::Cast(cast) => self.cast(cast, first, start),
            Opcode::Select => {
                let (ty, other) = (self.push_next()?, self.push_next()?);
                self.require(ty == other && self.scope().is_sized(ty), start, "both values must have one sized type")?;
                let fits = first == Type::I1 || first == Type::I1.with_lanes(ty.lanes());
                self.require(fits, start, "the condition must be an i1, or one for each lane").map(|()| ty)
            }
            Opcode::ExtractValue | Opcode::InsertValue => self.member_access(opcode, first, start),
            _ => self.lane_access(opcode, first, start),
        }
    }

    #[inline]
    fn second_operand(&mut self, ty: Type, start: u32, is_typed: bool) -> Result<()> {
        if is_typed {
            let second = self.push_next()?;
            return self.require(second == ty, start, "both operands must have one type");
        }
        self.expect(b',')?;
        self.push(ty)
    }

    fn cast(&mut self, cast: Cast, from: Type, start: u32) -> Result<Type> {
        self.expect_word("to")?;
        let to = self.value_type()?;
        let (ints, floats) = (from.is_int() && to.is_int(), from.is_float() && to.is_float());
        let pointers = from.is_pointer() && to.is_pointer();
        let is_valid = match cast {
            Cast::Plain(Op::Bitcast) if from.is_pointer() || to.is_pointer() => {
                from.element() == to.element() && from.lanes().max(1) == to.lanes().max(1)
            }
            Cast::Plain(Op::Bitcast) => {
                from.is_primitive() && to.is_primitive() && self.layout.total_bits(from) == self.layout.total_bits(to)
            }
            _ if from.lanes() != to.lanes() => false,
            Cast::Plain(Op::Truncate) => ints && from.bits() > to.bits(),
            Cast::Plain(Op::ZeroExtend | Op::SignExtend) => ints && from.bits() < to.bits(),
            Cast::Plain(Op::FpRound) => floats && from.bits() > to.bits(),
            Cast::Plain(Op::FpExtend) => floats && from.bits() < to.bits(),
            Cast::Plain(Op::FpToSint | Op::FpToUint) => from.is_float() && to.is_int(),
            Cast::Plain(_) => from.is_int() && to.is_float(),
            Cast::PointerToInt => from.is_pointer() && to.is_int(),
            Cast::IntToPointer => from.is_int() && to.is_pointer(),
            Cast::AddressSpace => pointers && from != to,
        };
        if !is_valid {
            let message = format!("this cast cannot turn {} into {}", self.spell(from), self.spell(to));
            return self.error(self.since(start), message);
        }
        Ok(to)
    }

    fn member_access(&mut self, opcode: Opcode, whole: Type, start: u32) -> Result<Type> {
        let inserted = if opcode == Opcode::InsertValue { Some(self.push_next()?) } else { None };
        let mut member = whole;
        self.expect(b',')?;
        loop {
            let (span, index) = (self.lexer.token.span(), self.count()?);
            let Some((inner, _)) = self.scope().member(member, index) else {
                return self.error(span, format!("{} has no member {index}", self.spell(member)));
            };
            member = inner;
            self.push_integer(Type::I64, index as i64);
            if !self.eat_operand_comma() {
                break;
            }
        }
        self.require(inserted.is_none_or(|ty| ty == member), start, "the value does not have the member's type")?;
        Ok(if inserted.is_some() { whole } else { member })
    }

    fn lane_access(&mut self, opcode: Opcode, vector: Type, start: u32) -> Result<Type> {
        self.require(vector.is_vector(), start, "the first operand must be a vector")?;
        if opcode != Opcode::ExtractElement {
            let (second, wanted) =
                (self.push_next()?, if opcode == Opcode::Shuffle { vector } else { vector.element() });
            if second != wanted {
                return self.error(self.since(start), format!("the second operand must be {}", self.spell(wanted)));
            }
        }
        let index = self.push_next()?;
        if opcode != Opcode::Shuffle {
            self.require(index.is_scalar_int(), start, "the index must be an integer")?;
            return Ok(if opcode == Opcode::InsertElement { vector } else { vector.element() });
        }
        let (scope, lanes) = (self.scope(), self.stack[self.stack.len() - 1]);
        let is_lane = |lane: Operand| {
            lane.value == Value::Undef
                || scope.integer(lane).is_some_and(|it| (it as u64) < 2 * u64::from(vector.lanes()))
        };
        let is_valid = index.is_vector()
            && index.element() == Type::I32
            && (0..index.lanes()).all(|at| scope.element(lanes, at.into()).is_some_and(is_lane));
        self.require(is_valid, start, "the third operand must be a constant vector of lane numbers, as i32")?;
        Ok(vector.with_lanes(index.lanes()))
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
        let (ty, mask) = (self.push_typed()?, self.push_next()?);
        self.require(self.scope().is_sized(ty), start, "a value of this type cannot be masked")?;
        self.require(mask.element() == Type::I1, start, "a mask must be an i1, or a vector of them")?;
        if mask.is_vector() && mask.lanes() != ty.lanes() {
            let message =
                format!("a mask of {0} lanes needs a vector of {0} lanes, not {1}", mask.lanes(), self.spell(ty));
            return self.error(self.since(start), message);
        }
        Ok(ty)
    }

    pub(super) fn unmask(&mut self, start: u32) -> Result<Type> {
        let ty = self.push_typed()?;
        self.require(self.scope().is_sized(ty), start, "a value of this type cannot be masked")?;
        if self.eat_operand_comma() {
            let fill = self.push_typed()?;
            self.require(fill == ty, start, "the fill must have the type of the value")?;
        } else {
            self.stack.push(Operand::new(ty, Value::Undef));
        }
        Ok(ty)
    }
}
