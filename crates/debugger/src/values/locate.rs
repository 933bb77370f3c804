//! Where a variable is, by its DWARF expression.

use base::Wide;
use gimli::constants as dw;
use gimli::{AttributeValue, EvaluationResult, Expression, Location, Piece};
use target::{Reg, Target};

use super::{Home, LARGEST, Value, View};
use crate::frames::saved_register;
use crate::info::{Entry, Reader, Type};

/// An expression that takes more steps has a loop that does not end.
const MOST_STEPS: u32 = 10_000;

/// The narrowest register of a number that has so many bits, or else the widest. A description that numbers none has
/// them known by their encodings, which registers that the compiler never uses may have too.
fn numbered(target: &Target, number: u16, bits: u32) -> Option<Reg> {
    let registers = &target.registers;
    let has_numbers = registers.list.iter().any(|it| it.dwarf.is_some());
    let has =
        |&reg: &Reg| if has_numbers { registers[reg].dwarf == Some(number) } else { registers[reg].encoding == number };
    let rank = |&reg: &Reg| {
        let is_used = registers.classes.iter().any(|class| class.is_allocatable() && class.contains(reg));
        let own = target.register_bits(reg);
        (!is_used && reg != target.frame.layout.stack_pointer, own < bits, own.abs_diff(bits))
    };
    registers.list.ids().filter(has).min_by_key(rank)
}

impl<'a> View<'_, 'a> {
    pub fn variable(&self, entry: Entry) -> Value {
        let (info, ty) = (self.info(), self.info().type_of(entry));
        let size = self.size(&ty).unwrap_or(0);
        let home = match info.attribute(entry, dw::DW_AT_const_value) {
            Some(AttributeValue::Block(bytes)) => {
                Some(Home::Elsewhere(bytes.iter().copied().map(Some).collect(), None))
            }
            Some(AttributeValue::Sdata(number)) => return self.made(ty, number.into()),
            Some(constant) => constant.udata_value().map(|number| self.made(ty.clone(), number.into()).home),
            None => self.locate(entry, dw::DW_AT_location, false).map(|pieces| self.gather(&pieces, size)),
        };
        Value { ty, home: home.unwrap_or(Home::Elsewhere(Vec::new(), None)) }
    }

    pub(super) fn register(&self, reg: Reg, ty: Type) -> Value {
        let size = self.size(&ty).unwrap_or(0);
        Value { ty, home: self.in_register(Some(reg), size) }
    }

    /// Only the innermost call has registers that can be set.
    fn in_register(&self, reg: Option<Reg>, size: u64) -> Home {
        let activation = self.frame.activation;
        let number = reg
            .and_then(|reg| activation.register(self.session, reg))
            .filter(|it| u64::from(it.bits()) >= size.saturating_mul(8));
        let bytes = number.map(|number| self.ordered(&number, size)).unwrap_or_default();
        Home::Elsewhere(bytes.into_iter().map(Some).collect(), reg.filter(|_| activation.waits_for.is_none()))
    }

    fn locate(&self, entry: Entry, name: gimli::DwAt, is_base: bool) -> Option<Vec<Piece<Reader<'a>>>> {
        let (info, unit) = (self.info(), self.info().unit(entry));
        let attribute = info.own(entry, name)?;
        let expression = attribute.exprloc_value().or_else(|| {
            let (mut list, now) = (info.dwarf.attr_locations(unit, attribute).ok()??, self.frame.activation.moment());
            std::iter::from_fn(|| list.next().ok()?)
                .find(|it| (it.range.begin..it.range.end).contains(&now))
                .map(|it| it.data)
        })?;
        self.run(expression, unit, is_base)
    }

    fn run(
        &self,
        expression: Expression<Reader<'a>>,
        unit: &gimli::Unit<Reader<'a>>,
        is_base: bool,
    ) -> Option<Vec<Piece<Reader<'a>>>> {
        let (activation, target) = (self.frame.activation, self.session.target);
        let word = |number: Wide| gimli::Value::Generic(number.low_u128() as u64);
        let register = |register: gimli::Register| numbered(target, register.0, target.pointer_bits);
        let mut evaluation = expression.evaluation(unit.encoding());
        evaluation.set_max_iterations(MOST_STEPS);
        let mut need = evaluation.evaluate();
        loop {
            need = match need.ok()? {
                EvaluationResult::Complete => return Some(evaluation.result()),
                EvaluationResult::RequiresMemory { address, size: size @ ..=8, .. } => {
                    let number = mc::read_word(self.memory(address, size.into()).ok()?, target.is_big_endian);
                    evaluation.resume_with_memory(gimli::Value::Generic(number))
                }
                EvaluationResult::RequiresRegister { register: number, .. } => {
                    evaluation.resume_with_register(gimli::Value::Generic(self.as_operand(register(number)?)?))
                }
                EvaluationResult::RequiresFrameBase if !is_base => {
                    evaluation.resume_with_frame_base(self.frame_base()?)
                }
                EvaluationResult::RequiresCallFrameCfa => {
                    let pushed = target.frame.layout.pushed_by_call.into();
                    evaluation.resume_with_call_frame_cfa(
                        (activation.made_by?.stack << target.byte_pointer_shift()).wrapping_add(pushed),
                    )
                }
                EvaluationResult::RequiresEntryValue(inner) => {
                    let Ok(Some(gimli::Operation::Register { register: number })) =
                        inner.operations(unit.encoding()).next()
                    else {
                        return None;
                    };
                    // After a tail call, the last call passed the arguments of another function.
                    let start = self.info().code_at(activation.pc)?.0.start;
                    let call = activation.made_by.filter(|call| call.callee == start)?;
                    evaluation.resume_with_entry_value(word(saved_register(self.session, call, register(number)?)?))
                }
                EvaluationResult::RequiresRelocatedAddress(address) => {
                    evaluation.resume_with_relocated_address(address)
                }
                EvaluationResult::RequiresIndexedAddress { index, .. } => {
                    evaluation.resume_with_indexed_address(self.info().dwarf.address(unit, index).ok()?)
                }
                _ => return None,
            };
        }
    }

    /// Expressions compute with byte pointers, so a register that points into the stack is read as one.
    fn as_operand(&self, reg: Reg) -> Option<u64> {
        let (target, activation) = (self.session.target, self.frame.activation);
        let layout = &target.frame.layout;
        let number = activation.register(self.session, reg)?.low_u128() as u64;
        let top = activation.made_by.map_or(0, |call| call.stack);
        // A function without a frame pointer may keep anything in that register.
        let bottom = activation.register(self.session, layout.stack_pointer).map_or(0, |it| it.low_u128() as u64);
        let is_in_frame =
            [layout.frame_pointer, layout.base_pointer].contains(&reg) && (bottom..=top).contains(&number);
        Some(if reg == layout.stack_pointer || is_in_frame { number << target.byte_pointer_shift() } else { number })
    }

    fn frame_base(&self) -> Option<u64> {
        let (activation, target) = (self.frame.activation, self.session.target);
        match self.locate(activation.function?, dw::DW_AT_frame_base, true)?.first()?.location {
            Location::Address { address } => Some(address),
            Location::Register { register } => self.as_operand(numbered(target, register.0, target.pointer_bits)?),
            _ => None,
        }
    }

    fn gather(&self, pieces: &[Piece<Reader<'a>>], size: u64) -> Home {
        if let [Piece { size_in_bits: None, location, .. }] = pieces {
            return self.home(location, size);
        }
        let mut bytes = Vec::new();
        // What follows a piece that ends within a byte is left out.
        for piece in pieces.iter().take_while(|it| it.size_in_bits.is_some_and(|bits| bits % 8 == 0)) {
            let size = (piece.size_in_bits.unwrap_or(0) / 8).min(LARGEST.saturating_sub(bytes.len() as u64));
            let own = match self.home(&piece.location, size) {
                _ if piece.bit_offset > Some(0) => Vec::new(),
                Home::Memory(address) => {
                    self.memory(address, size).unwrap_or_default().iter().copied().map(Some).collect()
                }
                Home::Elsewhere(own, _) => own,
                Home::Field(..) => Vec::new(),
            };
            bytes.extend(own.into_iter().chain(std::iter::repeat(None)).take(size as usize));
        }
        Home::Elsewhere(bytes, None)
    }

    fn home(&self, location: &Location<Reader<'a>>, size: u64) -> Home {
        let target = self.session.target;
        let bytes = match *location {
            // The linker gives the last address to a variable that it has dropped.
            Location::Address { address } if address != ops::low_mask(target.pointer_bits) => {
                return Home::Memory(address);
            }
            Location::Register { register } => {
                return self.in_register(numbered(target, register.0, 8 * size.min(LARGEST) as u32), size);
            }
            Location::Value { value } if let Ok(number) = value.to_u64(u64::MAX) => {
                self.ordered(&Wide::from_words(u64::BITS, [number]), size)
            }
            Location::Bytes { value } => value.to_vec(),
            _ => Vec::new(),
        };
        Home::Elsewhere(bytes.into_iter().map(Some).collect(), None)
    }
}
