//! The instructions that only compute, and the terminators. Each pushes its operands in the model's order.

use base::Result;
use ir::{Opcode, Operand, Scope, Type, typing};
use ops::{Flags, Op};

use super::body::BodyReader;
use super::stream::{Fields, signed};
use super::{codes, damaged, intact, unknown, unsupported};

pub(super) const BINARY: u32 = 2;
pub(super) const CAST: u32 = 3;
const EXTRACT_ELEMENT: u32 = 6;
const INSERT_ELEMENT: u32 = 7;
const SHUFFLE: u32 = 8;
const RETURN: u32 = 10;
pub(super) const BRANCH: u32 = 11;
const SWITCH: u32 = 12;
const INVOKE: u32 = 13;
const UNREACHABLE: u32 = 15;
pub(super) const PHI: u32 = 16;
const ALLOCA: u32 = 19;
pub(super) const LOAD: u32 = 20;
const VA_ARG: u32 = 23;
const EXTRACT_VALUE: u32 = 26;
const INSERT_VALUE: u32 = 27;
pub(super) const COMPARE: u32 = 28;
const SELECT: u32 = 29;
const INDIRECT_JUMP: u32 = 31;
pub(super) const CALL: u32 = 34;
const FENCE: u32 = 36;
const RESUME: u32 = 39;
const ATOMIC_LOAD: u32 = 41;
pub(super) const ADDRESS: u32 = 43;
pub(super) const STORE: u32 = 44;
const ATOMIC_STORE: u32 = 45;
const COMPARE_EXCHANGE: u32 = 46;
const LANDING_PAD: u32 = 47;
const FIRST_OF_WINDOWS: u32 = 48;
const LAST_OF_WINDOWS: u32 = 52;
const NEGATE: u32 = 56;
const CALL_BRANCH: u32 = 57;
const FREEZE: u32 = 58;
const ATOMIC_UPDATE: u32 = 59;

/// What an instruction does, the type of its result, and its flags.
pub(super) type Operation = (Opcode, Type, Flags);

/// Checks the operands of an instruction or a constant expression, and gives its type. A cast leads to `stated`.
pub(super) fn computed_type(
    scope: Scope<'_>,
    opcode: Opcode,
    operands: &[Operand],
    stated: Type,
    is_fcmp: bool,
) -> Result<Type> {
    match (opcode, operands) {
        (Opcode::Arithmetic(op), &[first, ..]) => {
            operands.iter().try_for_each(|other| typing::same_type(first.ty, other.ty))?;
            typing::arithmetic(scope, op, first.ty).map(|()| first.ty)
        }
        (Opcode::Compare(_) | Opcode::Always(_), &[left, right]) => {
            typing::same_type(left.ty, right.ty).and_then(|()| typing::comparison(left.ty, is_fcmp))
        }
        (Opcode::Cast(cast), &[from]) => typing::cast(scope, cast, from.ty, stated).map(|()| stated),
        (Opcode::Select, &[condition, first, second]) => {
            typing::select(scope, condition.ty, first.ty, second.ty).map(|()| first.ty)
        }
        (_, &[vector, ref second @ .., index]) => {
            typing::vector(vector.ty)?;
            second.iter().try_for_each(|second| typing::second_of_lanes(scope, opcode, vector.ty, second.ty))?;
            typing::lane_index(scope, opcode, vector.ty, index)
        }
        _ => Err(damaged("an operation lacks its operands")),
    }
}

impl BodyReader<'_, '_> {
    #[inline]
    pub fn instruction(&mut self, code: u32, fields: &mut Fields<'_>) -> Result<Operation> {
        let (opcode, ty) = match code {
            CALL => return self.call(fields),
            COMPARE => return self.compare(fields),
            LOAD | ATOMIC_LOAD => self.load(fields, code == ATOMIC_LOAD)?,
            STORE | ATOMIC_STORE => (self.store(fields, code == ATOMIC_STORE)?, Type::VOID),
            BRANCH => (self.branch(fields)?, Type::VOID),
            ADDRESS => {
                let flags = codes::address_flags(fields.take()?);
                return Ok((Opcode::Address, self.address(fields)?, flags));
            }
            PHI => (Opcode::Phi, self.phi(fields)?),
            BINARY => self.binary(fields)?,
            CAST => self.cast(fields)?,
            SELECT => (Opcode::Select, self.select(fields)?),
            _ => self.rare_instruction(code, fields)?,
        };
        Ok((opcode, ty, codes::flags(opcode, fields.or_zero())))
    }

    fn rare_instruction(&mut self, code: u32, fields: &mut Fields<'_>) -> Result<(Opcode, Type)> {
        let without_result = match code {
            ALLOCA => return self.alloca(fields),
            INVOKE => return self.invoke(fields),
            CALL_BRANCH => return self.call_branch(fields),
            LANDING_PAD => return self.landing_pad(fields),
            COMPARE_EXCHANGE => return self.compare_exchange(fields),
            ATOMIC_UPDATE => return self.atomic_update(fields),
            EXTRACT_VALUE => return self.member_access(Opcode::ExtractValue, fields),
            INSERT_VALUE => return self.member_access(Opcode::InsertValue, fields),
            EXTRACT_ELEMENT => return self.lane_access(Opcode::ExtractElement, fields),
            INSERT_ELEMENT => return self.lane_access(Opcode::InsertElement, fields),
            SHUFFLE => return self.lane_access(Opcode::Shuffle, fields),
            NEGATE | FREEZE => return self.unary(if code == NEGATE { Op::FNeg } else { Op::Freeze }, fields),
            VA_ARG => return self.push_pointer(fields).and_then(|()| Ok((Opcode::VaArg, self.sized_type(fields)?))),
            RETURN if fields.is_empty() => Opcode::Return,
            RETURN => self.push_any(fields).map(|_| Opcode::Return)?,
            RESUME => self.push_any(fields).map(|_| Opcode::Resume)?,
            UNREACHABLE => Opcode::Unreachable,
            SWITCH => self.switch(fields)?,
            INDIRECT_JUMP => {
                self.push_pointer(fields)?;
                fields.0.iter().try_for_each(|&block| self.push_block(block)).map(|()| Opcode::IndirectJump)?
            }
            FENCE => self.fence(fields)?,
            FIRST_OF_WINDOWS..=LAST_OF_WINDOWS => return Err(unsupported("the exception handling of Windows")),
            _ => return Err(unknown("instruction", code.into())),
        };
        Ok((without_result, Type::VOID))
    }

    fn binary(&mut self, fields: &mut Fields<'_>) -> Result<(Opcode, Type)> {
        let ty = self.push_any(fields)?;
        self.push_of(ty, fields)?;
        let op = codes::binary(fields.take()?, ty)?;
        typing::arithmetic(self.scope(), op, ty).map(|()| (Opcode::Arithmetic(op), ty))
    }

    fn unary(&mut self, op: Op, fields: &mut Fields<'_>) -> Result<(Opcode, Type)> {
        let ty = self.push_any(fields)?;
        intact(fields.or_zero() == 0, "a unary operator is not `fneg`")?;
        typing::arithmetic(self.scope(), op, ty).map(|()| (Opcode::Arithmetic(op), ty))
    }

    fn cast(&mut self, fields: &mut Fields<'_>) -> Result<(Opcode, Type)> {
        let (from, to, cast) = (self.push_any(fields)?, self.ty(fields)?, codes::cast(fields.take()?)?);
        typing::cast(self.scope(), cast, from, to).map(|()| (Opcode::Cast(cast), to))
    }

    fn compare(&mut self, fields: &mut Fields<'_>) -> Result<Operation> {
        let ty = self.push_any(fields)?;
        self.push_of(ty, fields)?;
        codes::comparison(ty, fields.take()?, fields.or_zero())
    }

    /// The condition comes last.
    fn select(&mut self, fields: &mut Fields<'_>) -> Result<Type> {
        let first = self.operand(fields)?;
        let second = self.numbered(self.back(fields.take()?), first.ty)?;
        let condition = self.push_any(fields)?;
        self.body.pool.operands.extend([first, second]);
        typing::select(self.scope(), condition, first.ty, second.ty).map(|()| first.ty)
    }

    fn lane_access(&mut self, opcode: Opcode, fields: &mut Fields<'_>) -> Result<(Opcode, Type)> {
        let (first, vector) = (self.body.pool.operands.len(), self.push_any(fields)?);
        if opcode != Opcode::ExtractElement {
            self.push_of(if opcode == Opcode::Shuffle { vector } else { vector.element() }, fields)?;
        }
        self.push_any(fields)?;
        Ok((opcode, computed_type(self.scope(), opcode, &self.body.pool.operands[first..], Type::VOID, false)?))
    }

    fn member_access(&mut self, opcode: Opcode, fields: &mut Fields<'_>) -> Result<(Opcode, Type)> {
        let whole = self.push_any(fields)?;
        let inserted = if opcode == Opcode::InsertValue { Some(self.push_any(fields)?) } else { None };
        let mut member = whole;
        intact(!fields.is_empty(), "a member has no index")?;
        for &index in fields.0 {
            member = typing::member_at(self.scope(), member, index)?;
            let value = self.interner().integer(Type::I64, index as i64);
            self.push(Operand::new(Type::I64, value));
        }
        let Some(inserted) = inserted else { return Ok((opcode, member)) };
        typing::inserted_member(member, inserted).map(|()| (opcode, whole))
    }

    /// The distances have signs, and no types follow them.
    fn phi(&mut self, fields: &mut Fields<'_>) -> Result<Type> {
        let ty = self.sized_type(fields)?;
        while let &[distance, block, ref rest @ ..] = fields.0 {
            let value = self.numbered(self.back(signed(distance) as u64), ty)?;
            self.push(value);
            self.push_block(block)?;
            fields.0 = rest;
        }
        Ok(ty)
    }

    /// A type, and a pointer of it.
    fn push_pointer(&mut self, fields: &mut Fields<'_>) -> Result<()> {
        typing::pointer(self.push_of(self.ty(fields)?, fields)?)
    }

    fn branch(&mut self, fields: &mut Fields<'_>) -> Result<Opcode> {
        let first = fields.take()?;
        if fields.is_empty() {
            return self.push_block(first).map(|()| Opcode::Jump);
        }
        let second = fields.take()?;
        self.push_of(Type::I1, fields)?;
        self.push_block(first)?;
        self.push_block(second).map(|()| Opcode::Branch)
    }

    fn switch(&mut self, fields: &mut Fields<'_>) -> Result<Opcode> {
        let ty = self.push_of(self.ty(fields)?, fields)?;
        typing::switch(ty)?;
        self.push_block(fields.take()?)?;
        while !fields.is_empty() {
            let [number, block] = fields.take_array()?;
            let case = self.numbered(number as u32, ty)?;
            typing::case(self.scope(), ty, case)?;
            self.push(case);
            self.push_block(block)?;
        }
        Ok(Opcode::Switch)
    }
}
