//! The usual records of a function, read straight from the bits.
//!
//! Nine records in ten are such. This takes nothing that the general reader would refuse, and gives what that
//! would. At the first surprise it gives up, and that reads the record from its start: so it reports every error.

use ir::typing::{self, Step};
use ir::{Block, Callee, Memory, Opcode, Operand, Type, Value};
use ops::Flags;

use super::body::{BodyReader, SAME_LOCATION};
use super::calls::{self, HAS_FAST_MATH, Manner, Signature};
use super::codes;
use super::forms::Form;
use super::functions::DebugLocation;
use super::instructions::{BRANCH, CALL, COMPARE, Operation, PHI};
use super::records::PLAIN_VALUE;
use super::stream::{Cursor, Fields, signed};
use super::window::Window;

impl BodyReader<'_, '_> {
    /// Leaves the cursor at the first entry that is not usual.
    #[inline(never)]
    pub fn usual_records(&mut self, cursor: &mut Cursor<'_>) {
        let (bytes, id_width) = (cursor.bytes(), cursor.id_width());
        cursor.step_while(
            #[inline(always)]
            |at| {
                let (mut bits, first_operand) = (Window::at(bytes, at)?, self.body.pool.operands.len());
                let end = Record { reader: self, first_operand }.read(bits.fixed(id_width), &mut bits);
                if end.is_none() {
                    self.body.pool.operands.truncate(first_operand);
                }
                end
            },
        );
    }
}

/// One that is being read. Its operands go straight to the end of the pool.
struct Record<'a, 'r, 'm> {
    reader: &'a mut BodyReader<'r, 'm>,
    first_operand: usize,
}

impl Record<'_, '_, '_> {
    /// Gives the offset of the next one.
    #[inline(always)]
    fn read(&mut self, id: u64, bits: &mut Window<'_>) -> Option<usize> {
        match *self.reader.bitcode.forms.get(id)? {
            Form::Load { ty } => {
                let load = self.load([bits.number()?, bits.fixed(ty), bits.small(4)?, bits.fixed(1)])?;
                self.add(load, bits)
            }
            Form::Store => {
                let store = self.store([bits.number()?, bits.number()?, bits.small(4)?, bits.fixed(1)])?;
                self.add(store, bits)
            }
            Form::Address { flags, ty } => {
                let address = self.address([bits.fixed(flags), bits.fixed(ty), bits.small(6)?], bits)?;
                self.add(address, bits)
            }
            Form::Binary { flags } => {
                let binary = self.binary([bits.number()?, bits.number()?, bits.fixed(4), bits.fixed(flags)])?;
                self.add(binary, bits)
            }
            Form::Cast { ty, flags } => {
                let cast = self.cast([bits.number()?, bits.fixed(ty), bits.fixed(4), bits.fixed(flags)])?;
                self.add(cast, bits)
            }
            Form::Compare { flags } => {
                let compare = self.compare([bits.number()?, bits.number()?, bits.fixed(6), bits.fixed(flags)])?;
                self.add(compare, bits)
            }
            Form::Jump => self.jump(bits),
            Form::Branch => self.branch(bits),
            Form::Location => self.location(bits),
            Form::PlainValue => self.plain_value(bits),
            Form::Unabbreviated => self.unabbreviated(bits),
            Form::Other => None,
        }
    }

    /// LLVM has no abbreviation for the first three, and its older versions have none for the others.
    #[inline(always)]
    fn unabbreviated(&mut self, bits: &mut Window<'_>) -> Option<usize> {
        let operation = match (bits.number()? as u32, bits.number()?) {
            (CALL, count) => return self.call(count, *bits),
            (PHI, count) if count % 2 == 1 => self.phi(count / 2, bits)?,
            (SAME_LOCATION, 0) => return bits.end().filter(|_| self.reader.give_location().is_ok()),
            (BRANCH, 1) => return self.jump(bits),
            (BRANCH, 3) => return self.branch(bits),
            (COMPARE, 3) => self.compare([bits.number()?, bits.further_number()?, bits.number()?, 0])?,
            _ => return None,
        };
        self.add(operation, bits)
    }

    #[inline(always)]
    fn add(&mut self, operation: Operation, bits: &Window<'_>) -> Option<usize> {
        let end = bits.end()?;
        self.reader.append(operation, self.first_operand);
        Some(end)
    }

    #[inline(always)]
    fn push<const N: usize>(&mut self, operands: [Operand; N]) {
        self.reader.body.pool.operands.extend_from_slice(&operands);
    }

    /// A value that is so far back.
    #[inline(always)]
    fn operand(&self, distance: u64) -> Option<Operand> {
        self.reader.near(distance).filter(|found| found.ty != Type::VOID)
    }

    #[inline(always)]
    fn pointer(&self, distance: u64) -> Option<Operand> {
        self.reader.near(distance).filter(|found| found.ty == Type::PTR)
    }

    /// Two of one type.
    #[inline(always)]
    fn push_pair(&mut self, left: u64, right: u64) -> Option<Type> {
        let (left, right) = (self.operand(left)?, self.reader.behind(right)?);
        self.push([left, right]);
        (left.ty == right.ty).then_some(left.ty)
    }

    #[inline(always)]
    fn label(&self, number: u64) -> Option<Operand> {
        (number < self.reader.blocks).then_some(Operand::new(Type::LABEL, Value::Block(Block(number as u32))))
    }

    #[inline(always)]
    fn primitive(&self, id: u64) -> Option<Type> {
        self.reader.bitcode.types.supported(id).filter(|ty| ty.is_primitive())
    }

    #[inline(always)]
    fn load(&mut self, [address, ty, alignment, volatile]: [u64; 4]) -> Option<Operation> {
        let address = self.pointer(address)?;
        self.push([address]);
        Some((Opcode::Load(memory(alignment, volatile)?), self.primitive(ty)?, Flags::NONE))
    }

    #[inline(always)]
    fn store(&mut self, [address, value, alignment, volatile]: [u64; 4]) -> Option<Operation> {
        let address = self.pointer(address)?;
        self.push([self.reader.behind(value).filter(|value| value.ty.is_primitive())?, address]);
        Some((Opcode::Store(memory(alignment, volatile)?), Type::VOID, Flags::NONE))
    }

    #[inline(always)]
    fn address(&mut self, [flags, source, count]: [u64; 3], bits: &mut Window<'_>) -> Option<Operation> {
        (count >= 2 && !self.reader.body.keeps_written_addresses).then_some(())?;
        let (mut outer, stride) = self.reader.bitcode.types.with_size(source)?;
        let base = self.pointer(bits.further_number()?)?;
        self.push([base, number(0)]);
        let mut offset = match self.index(bits.number()?)? {
            Operand { value: Value::Int(index), .. } => i64::from(index) * i64::from(stride),
            index => self.scaled(index, stride.into())?,
        };
        for _ in 2..count {
            let index = self.index(bits.further_number()?)?;
            let (inner, step) = typing::gep_step(self.reader.scope(), outer, Some(outer), index).ok()?;
            offset = offset.wrapping_add(match step {
                Step::Bytes(bytes) => bytes,
                Step::Stride(stride) => self.scaled(index, stride)?,
                Step::Scaled(_) => return None,
            });
            outer = inner;
        }
        self.reader.body.pool.operands[self.first_operand + 1] = number(offset.try_into().ok()?);
        Some((Opcode::Address, Type::PTR, codes::address_flags(flags)))
    }

    #[inline(always)]
    fn index(&self, distance: u64) -> Option<Operand> {
        self.reader.behind(distance).filter(|index| index.ty.is_scalar_int())
    }

    /// An index that is no constant adds nothing to the offset.
    #[inline(always)]
    fn scaled(&mut self, index: Operand, stride: i64) -> Option<i64> {
        self.push([index, number(stride.try_into().ok()?)]);
        index.local().map(|_| 0)
    }

    #[inline(always)]
    fn binary(&mut self, [left, right, op, flags]: [u64; 4]) -> Option<Operation> {
        let ty = self.push_pair(left, right)?;
        let op = codes::binary(op, ty).ok()?;
        typing::arithmetic(self.reader.scope(), op, ty).ok()?;
        Some((Opcode::Arithmetic(op), ty, codes::flags(Opcode::Arithmetic(op), flags)))
    }

    #[inline(always)]
    fn cast(&mut self, [from, to, cast, flags]: [u64; 4]) -> Option<Operation> {
        let (from, to, cast) = (self.operand(from)?, self.primitive(to)?, codes::cast(cast).ok()?);
        typing::cast(self.reader.scope(), cast, from.ty, to).ok()?;
        self.push([from]);
        Some((Opcode::Cast(cast), to, codes::flags(Opcode::Cast(cast), flags)))
    }

    #[inline(always)]
    fn compare(&mut self, [left, right, predicate, flags]: [u64; 4]) -> Option<Operation> {
        codes::comparison(self.push_pair(left, right)?, predicate, flags).ok()
    }

    #[inline(always)]
    fn jump(&mut self, bits: &mut Window<'_>) -> Option<usize> {
        self.push([self.label(bits.number()?)?]);
        self.add((Opcode::Jump, Type::VOID, Flags::NONE), bits)
    }

    #[inline(always)]
    fn branch(&mut self, bits: &mut Window<'_>) -> Option<usize> {
        let (first, second) = (self.label(bits.number()?)?, self.label(bits.number()?)?);
        let condition = self.reader.near(bits.number()?).filter(|condition| condition.ty == Type::I1)?;
        self.push([condition, first, second]);
        self.add((Opcode::Branch, Type::VOID, Flags::NONE), bits)
    }

    #[inline(always)]
    fn phi(&mut self, entries: u64, bits: &mut Window<'_>) -> Option<Operation> {
        let ty = self.primitive(bits.number()?)?;
        for _ in 0..entries {
            let number = self.reader.back(signed(bits.further_number()?) as u64);
            let value = self.reader.defined(number).unwrap_or_else(|| self.forward(number, ty));
            (value.ty == ty).then_some(())?;
            self.push([value, self.label(bits.number()?)?]);
        }
        Some((Opcode::Phi, ty, Flags::NONE))
    }

    /// Stands for a value that is still to come, as the next operand.
    #[inline(always)]
    fn forward(&mut self, number: u32, ty: Type) -> Operand {
        self.reader.buffers.forward_uses.push(self.reader.body.pool.operands.len());
        Operand::new(ty, Value::Forward(number))
    }

    /// Of a function, with no more than the arguments that its signature names.
    #[inline(always)]
    fn call(&mut self, count: u64, mut bits: Window<'_>) -> Option<usize> {
        let (list, packed) = (self.reader.bitcode.attributes.get(bits.further_number()?).ok()?, bits.number()?);
        (packed & HAS_FAST_MATH == 0 && self.reader.bundles.is_empty()).then_some(())?;
        let signature =
            Signature::of(self.reader.module, self.reader.bitcode.types.supported(bits.further_number()?)?)?;
        let callee = self.pointer(bits.number()?).filter(|&callee| self.reader.intrinsic(callee).is_none())?;
        (count == 4 + signature.parameters.len() as u64).then_some(())?;
        self.push([callee]);
        for &ty in signature.parameters {
            self.push([self.reader.behind(bits.further_number()?).filter(|it| it.ty == ty && ty.is_primitive())?]);
        }
        bits.end()?;
        let manner = Manner { list, convention: packed >> 1, tail: calls::tail(packed), signature };
        let id = self.reader.add_call(manner, (Callee::Operand, ""), self.first_operand).ok()?;
        self.add((Opcode::Call(id), signature.result, Flags::NONE), &bits)
    }

    #[inline(always)]
    fn location(&mut self, bits: &mut Window<'_>) -> Option<usize> {
        let [line, column, scope, inlined_at] =
            [bits.number()?, bits.short::<8>()?, bits.further_number()?, bits.number()?].map(|field| field as u32);
        let (is_implicit, atom_group, atom_rank) =
            (bits.fixed(1) != 0, bits.further_number()? as u32, bits.small(3)? as u8);
        let end = bits.end()?;
        let location = DebugLocation { line, column, scope, inlined_at, atom_group, atom_rank, is_implicit };
        self.reader.locate(location).ok().map(|()| end)
    }

    #[inline(always)]
    fn plain_value(&mut self, bits: &mut Window<'_>) -> Option<usize> {
        let (location, variable) = (bits.short::<7>()?, bits.short::<7>()?);
        bits.slide()?;
        let fields = [location, variable, bits.short::<7>()?, bits.number()?];
        bits.end().filter(|_| self.reader.debug_record(PLAIN_VALUE, Fields(&fields)).is_ok())
    }
}

#[inline(always)]
fn number(value: i32) -> Operand {
    Operand::new(Type::I64, Value::Int(value))
}

#[inline(always)]
fn memory(alignment: u64, volatile: u64) -> Option<Memory> {
    Some(Memory { align_log2: alignment.checked_sub(1)? as u8, volatile: volatile != 0, ..Memory::default() })
}
