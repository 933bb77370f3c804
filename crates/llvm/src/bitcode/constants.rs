//! A block of constants, of the module or of one function.
//!
//! Each takes the next number in the table of values. One that is made of others may name a later one, so it waits
//! until the block is read. An entry of the type void is no value yet: see [`waiting`] and [`assembly`].

use base::{Diagnostic, Result, Slice, Wide};
use ir::pool::{Stored, zero};
use ir::{Asm, Compound, GlobalId, Interner, Opcode, Operand, Type, Value, typing};
use ops::{Flags, Op};
use rustc_hash::FxHashMap;

use super::instructions::computed_type;
use super::memory::Address;
use super::stream::{Cursor, Fields, signed, text};
use super::types::TypeTable;
use super::{Nesting, codes, damaged, entry, intact, unknown, unsupported};

const SET_TYPE: u32 = 1;
const NULL: u32 = 2;
const UNDEF: u32 = 3;
const INTEGER: u32 = 4;
const WIDE_INTEGER: u32 = 5;
const FLOAT: u32 = 6;
const AGGREGATE: u32 = 7;
const STRING: u32 = 8;
const TERMINATED_STRING: u32 = 9;
const BINARY: u32 = 10;
const CAST: u32 = 11;
const OLD_ADDRESS: u32 = 12;
const SELECT: u32 = 13;
const EXTRACT_ELEMENT: u32 = 14;
const INSERT_ELEMENT: u32 = 15;
const SHUFFLE: u32 = 16;
const COMPARE: u32 = 17;
const RESIZING_SHUFFLE: u32 = 19;
const OLD_ADDRESS_IN_BOUNDS: u32 = 20;
pub(super) const BLOCK_ADDRESS: u32 = 21;
const DATA: u32 = 22;
const OLD_ADDRESS_IN_RANGE: u32 = 24;
const NEGATE: u32 = 25;
const POISON: u32 = 26;
const LOCAL_EQUIVALENT: u32 = 27;
const WITHOUT_CFI: u32 = 29;
const ASSEMBLY: u32 = 30;
const ADDRESS_IN_RANGE: u32 = 31;
const ADDRESS: u32 = 32;
const SIGNED_POINTER: u32 = 33;
const SIGNED_POINTER_WITH_SYMBOL: u32 = 34;

/// The entry of a constant in [`Constants::waiting`].
fn waiting(index: usize) -> Operand {
    Operand::new(Type::VOID, Value::Forward(index as u32))
}

/// The entry of a statement in [`Constants::assembly`].
fn assembly(index: usize) -> Operand {
    Operand::new(Type::VOID, Value::Int(index as i32))
}

/// Gives globals and labels their ids, in the order in which the text would first mention them.
#[derive(Default)]
pub(super) struct Numbering {
    pub count: u32,
    /// By the function, and the number of the block.
    pub labels: FxHashMap<(GlobalId, u64), GlobalId>,
}

impl Numbering {
    pub fn next(&mut self) -> GlobalId {
        self.count += 1;
        GlobalId(self.count - 1)
    }

    pub fn label(&mut self, function: GlobalId, block: u64) -> GlobalId {
        let id = self.labels.get(&(function, block)).copied().unwrap_or_else(|| self.next());
        self.labels.insert((function, block), id);
        id
    }
}

/// At the top level a global may have no id yet. In a body, all of the module's values are known.
pub(super) enum Context<'a> {
    Module(&'a mut Numbering),
    Body(&'a Numbering, &'a [Operand]),
}

struct Waiting {
    code: u32,
    ty: Result<Type>,
    fields: Slice,
}

/// What is kept of a block besides its values, in buffers that serve for the next one.
#[derive(Default)]
pub(super) struct Constants {
    /// Those of the module, or the arguments and constants of a function and then its results.
    pub values: Vec<Operand>,
    /// The globals that the constants name.
    pub mentions: Vec<GlobalId>,
    assembly: Vec<Asm<'static>>,
    waiting: Vec<Waiting>,
    fields: Vec<u64>,
    /// Of the values that have parts, by their numbers.
    nestings: FxHashMap<u64, Nesting>,
}

impl Constants {
    pub fn clear(&mut self) {
        self.values.clear();
        self.mentions.clear();
        self.assembly.clear();
        self.waiting.clear();
        self.fields.clear();
        self.nestings.clear();
    }

    /// The inline assembly that an entry of the table stands for.
    #[inline]
    pub fn assembly(&self, entry: Operand) -> Option<&Asm<'static>> {
        match entry {
            Operand { ty: Type::VOID, value: Value::Int(index) } => self.assembly.get(index as usize),
            _ => None,
        }
    }
}

pub(super) struct ConstantReader<'a> {
    pub types: &'a TypeTable,
    pub interner: Interner<'a>,
    pub context: Context<'a>,
    pub constants: &'a mut Constants,
}

impl<'a> ConstantReader<'a> {
    pub fn read(&mut self, mut cursor: Cursor<'_>, fields: &mut Vec<u64>) -> Result<()> {
        let mut ty = Ok(Type::I32);
        while let Some(code) = cursor.record(fields)? {
            let entry = match (code, &ty, &fields[..]) {
                (SET_TYPE, ..) => {
                    ty = self.types.get(Fields(fields).take()?);
                    continue;
                }
                (INTEGER, &Ok(ty), &[value]) if ty.is_scalar_int() && ty.bits() <= 64 => {
                    Operand::new(ty, self.interner.integer(ty, signed(value)))
                }
                (NULL, &Ok(ty), _) if ty.is_primitive() => zero(ty),
                (ASSEMBLY, ..) if matches!(self.context, Context::Body(..)) => {
                    self.constants.assembly.push(statement(Fields(fields))?);
                    assembly(self.constants.assembly.len() - 1)
                }
                _ => {
                    let fields = Slice::append(&mut self.constants.fields, fields.iter().copied());
                    self.constants.waiting.push(Waiting { code, ty: ty.clone(), fields });
                    waiting(self.constants.waiting.len() - 1)
                }
            };
            self.constants.values.push(entry);
        }
        Ok(())
    }

    /// Makes every constant that still waits.
    pub fn finish(&mut self) -> Result<()> {
        for index in 0..self.constants.values.len() {
            if let Value::Forward(_) = self.constants.values[index].value {
                self.value((self.shared().len() + index) as u64)?;
            }
        }
        Ok(())
    }

    /// A constant by its number, which is made now if it has waited.
    pub fn value(&mut self, number: u64) -> Result<Operand> {
        let fields = std::mem::take(&mut self.constants.fields);
        let value = Maker { reader: self, fields: &fields, depth: 0, nesting: Nesting::default() }.operand(number);
        self.constants.fields = fields;
        value
    }

    fn shared(&self) -> &'a [Operand] {
        if let Context::Body(_, shared) = self.context { shared } else { &[] }
    }

    /// An entry of the table. A global gets its id here.
    pub fn entry(&mut self, number: u64) -> Result<Operand> {
        let shared = self.shared();
        let Some(own) = number.checked_sub(shared.len() as u64) else { return Ok(shared[number as usize]) };
        let found = *entry(&self.constants.values, own, "constant")?;
        if let (Value::Global(GlobalId::NONE), Context::Module(numbering)) = (found.value, &mut self.context) {
            self.constants.values[own as usize].value = Value::Global(numbering.next());
        }
        Ok(self.constants.values[own as usize])
    }

    fn number(&mut self, ty: Type, words: impl IntoIterator<Item = u64>) -> Operand {
        Operand::new(ty, self.interner.scalar(ty, &Wide::from_words(ty.bits(), words)))
    }

    /// A constant that names no others.
    fn literal(&mut self, code: u32, ty: Type, fields: &[u64]) -> Result<Value> {
        let (element, is_data) = (ty.element(), ty.is_primitive() || ty.is_compound());
        let lane = match (code, fields) {
            (NULL, _) if is_data || ty == Type::TOKEN => return Ok(zero(ty).value),
            (UNDEF | POISON, _) if is_data => return Ok(Value::Undef),
            (STRING | TERMINATED_STRING, _) => return self.string(ty, fields, code == TERMINATED_STRING),
            (DATA, _) => return self.data(ty, fields),
            (INTEGER, &[value]) if ty.is_int() => Operand::new(element, self.interner.integer(element, signed(value))),
            (WIDE_INTEGER, _) if ty.is_int() => self.number(element, fields.iter().map(|&word| signed(word) as u64)),
            // The first field has the top 64 of the 80 bits.
            (FLOAT, &[high, low]) if element == Type::float(80) => {
                self.number(element, [(high << 16) | low, high >> 48])
            }
            (FLOAT, _) if ty.is_float() => self.number(element, fields.iter().copied()),
            _ => return Err(damaged("a constant does not fit its type")),
        };
        Ok(if ty.is_vector() { self.interner.store(Stored::Splat(lane)) } else { lane.value })
    }

    fn string(&mut self, ty: Type, fields: &[u64], is_terminated: bool) -> Result<Value> {
        let bytes = fields.iter().map(|&byte| byte as u8).chain(is_terminated.then_some(0));
        let bytes = Slice::append(&mut self.interner.own.bytes, bytes);
        let array = Compound::Array { element: Type::I8, len: bytes.len.into() };
        intact(self.interner.scope().compound(ty) == Some(&array), "a string does not fit its type")?;
        Ok(self.interner.store(Stored::Bytes(bytes)))
    }

    fn data(&mut self, ty: Type, fields: &[u64]) -> Result<Value> {
        let element = match self.interner.scope().compound(ty) {
            Some(&Compound::Array { element, .. }) => element,
            _ => ty.element(),
        };
        let is_number = (element.is_int() || element.is_float()) && !element.is_vector();
        intact(is_number && element != ty, "a list of numbers does not fit its type")?;
        typing::element_count(self.interner.scope(), ty, fields.len())?;
        let first = self.interner.own.operands.len();
        for &bits in fields {
            let value = if element.is_int() {
                self.interner.integer(element, bits as i64)
            } else {
                self.number(element, [bits]).value
            };
            self.interner.own.operands.push(Operand::new(element, value));
        }
        let elements = Slice::since(first, &self.interner.own.operands);
        Ok(self.interner.store(Stored::Elements(elements)))
    }
}

fn statement(mut fields: Fields<'_>) -> Result<Asm<'static>> {
    let [_signature, flags] = fields.take_array()?;
    let mut string = || fields.take().and_then(|length| fields.take_many(length)).map(text);
    let [has_side_effects, aligns_stack, intel_syntax, may_unwind] = [1, 2, 4, 8].map(|bit| flags & bit != 0);
    let (template, constraints) = (string()?.into(), string()?.into());
    Ok(Asm { template, constraints, has_side_effects, aligns_stack, intel_syntax, may_unwind })
}

/// Makes one constant that has waited.
struct Maker<'r, 'a> {
    reader: &'r mut ConstantReader<'a>,
    fields: &'r [u64],
    /// How many others wait for this one, which finds a constant that contains itself.
    depth: u32,
    nesting: Nesting,
}

impl Maker<'_, '_> {
    fn operand(&mut self, number: u64) -> Result<Operand> {
        let mut operand = self.reader.entry(number)?;
        if let Value::Forward(index) = operand.value {
            operand = self.make(number, index as usize)?;
        }
        match operand.value {
            _ if operand.ty == Type::VOID => return Err(damaged("inline assembly is used as a constant")),
            Value::Local(_) => return Err(damaged("a constant holds an argument")),
            Value::Global(id) => self.reader.constants.mentions.push(id),
            Value::Constant(_) => {
                self.nesting.include(self.reader.constants.nestings.get(&number).copied().unwrap_or_default());
            }
            _ => {}
        }
        Ok(operand)
    }

    fn make(&mut self, number: u64, index: usize) -> Result<Operand> {
        let Waiting { code, ref ty, fields } = self.reader.constants.waiting[index];
        let (ty, depth) = (ty.clone()?, self.depth + 1);
        Nesting { depth, parts: 0 }.check()?;
        if ty.is_compound() {
            self.reader.interner.require_size(ty)?;
        }
        let mut inner = Maker { reader: self.reader, fields: self.fields, depth, nesting: Nesting::default() };
        let made = Operand::new(ty, inner.value(code, ty, Fields(fields.of(self.fields)))?);
        // The size of its type bounds an aggregate.
        let nesting = if code == AGGREGATE { Nesting { parts: 0, ..inner.nesting } } else { inner.nesting };
        nesting.check()?;
        if nesting.depth != 0 {
            self.reader.constants.nestings.insert(number, nesting);
        }
        let own = number as usize - self.reader.shared().len();
        self.reader.constants.values[own] = made;
        Ok(made)
    }

    fn operands(&mut self, numbers: impl IntoIterator<Item = u64>) -> Result<Vec<Operand>> {
        numbers.into_iter().map(|number| self.operand(number)).collect()
    }

    fn value(&mut self, code: u32, ty: Type, mut fields: Fields<'_>) -> Result<Value> {
        match code {
            NULL..=FLOAT | STRING | TERMINATED_STRING | DATA | POISON => self.reader.literal(code, ty, fields.0),
            AGGREGATE => self.aggregate(ty, fields.0),
            BLOCK_ADDRESS | LOCAL_EQUIVALENT | WITHOUT_CFI => {
                let global = self.operand(fields.take_array::<2>()?[1])?.global().filter(|_| ty.is_scalar_pointer());
                let global = global.ok_or_else(|| damaged("a constant needs a function"))?;
                Ok(Value::Global(if code == BLOCK_ADDRESS { self.label(global, fields.take()?)? } else { global }))
            }
            SIGNED_POINTER | SIGNED_POINTER_WITH_SYMBOL => Err(unsupported("`ptrauth`")),
            _ => self.expression(code, ty, fields),
        }
    }

    fn label(&mut self, function: GlobalId, block: u64) -> Result<GlobalId> {
        match &mut self.reader.context {
            Context::Module(numbering) => Ok(numbering.label(function, block)),
            Context::Body(numbering, _) => {
                numbering.labels.get(&(function, block)).copied().ok_or_else(|| unknown("label", block))
            }
        }
    }

    fn aggregate(&mut self, ty: Type, numbers: &[u64]) -> Result<Value> {
        intact(ty.is_compound() || ty.is_vector(), "a constant does not fit its type")?;
        let elements = self.operands(numbers.iter().copied())?;
        let scope = self.reader.interner.scope();
        typing::element_count(scope, ty, elements.len())?;
        (0..).zip(&elements).try_for_each(|(index, element)| typing::element(scope, ty, index, element.ty))?;
        Ok(self.reader.interner.elements(elements))
    }

    fn expression(&mut self, code: u32, ty: Type, fields: Fields<'_>) -> Result<Value> {
        let (opcode, flags, operands, found) = match code {
            OLD_ADDRESS | OLD_ADDRESS_IN_BOUNDS | OLD_ADDRESS_IN_RANGE | ADDRESS_IN_RANGE | ADDRESS => {
                let (operands, found) = self.address(code, fields)?;
                (Opcode::Address, Flags::NONE, operands, found)
            }
            _ => {
                let (opcode, flags, numbers) = operation(code, ty, fields.0)?;
                let operands = self.operands(numbers)?;
                let is_fcmp = code == COMPARE && codes::predicate(fields.0[3])?.1;
                let found = computed_type(self.reader.interner.scope(), opcode, &operands, ty, is_fcmp)?;
                (opcode, flags, operands, found)
            }
        };
        let interner = &mut self.reader.interner;
        if found != ty {
            let wanted = interner.scope().spell(ty);
            return Err(Diagnostic::error(format!("this constant does not have the type {wanted}")));
        }
        Ok(interner.folded(opcode, ty, &operands).unwrap_or_else(|| {
            let operands = Slice::append(&mut interner.own.operands, operands);
            interner.store(Stored::Expression(opcode, flags, operands))
        }))
    }

    /// The reduced operands, and the type.
    fn address(&mut self, code: u32, mut fields: Fields<'_>) -> Result<(Vec<Operand>, Type)> {
        let source = self.reader.types.get(fields.take()?)?;
        if !matches!(code, OLD_ADDRESS | OLD_ADDRESS_IN_BOUNDS) {
            fields.take()?;
        }
        if code == ADDRESS_IN_RANGE {
            fields.take().and_then(|width| fields.skip_range(width))?;
        }
        let base = self.operand(fields.take_array::<2>()?[1])?;
        let indices = self.operands(fields.0.iter().copied().skip(1).step_by(2))?;
        let interner = &mut self.reader.interner;
        let first = interner.own.operands.len();
        let mut address = Address::start(interner, source, base)?;
        indices.iter().try_for_each(|&index| address.step(interner, index))?;
        let ty = address.finish(interner);
        Ok((interner.own.operands.split_off(first), ty))
    }
}

/// What an expression other than an address does, and the numbers of its operands.
fn operation(code: u32, ty: Type, fields: &[u64]) -> Result<(Opcode, Flags, Vec<u64>)> {
    let (opcode, numbers) = match (code, fields) {
        (BINARY, &[op, left, right, ref flags @ ..]) => {
            let opcode = Opcode::Arithmetic(codes::binary(op, ty)?);
            return Ok((opcode, codes::flags(opcode, Fields(flags).or_zero()), vec![left, right]));
        }
        (NEGATE, &[_, value]) => (Opcode::Arithmetic(Op::FNeg), vec![value]),
        (CAST, &[cast, _, value]) => (Opcode::Cast(codes::cast(cast)?), vec![value]),
        (COMPARE, &[_, left, right, predicate]) => (codes::predicate(predicate)?.0, vec![left, right]),
        (SELECT, &[condition, first, second]) => (Opcode::Select, vec![condition, first, second]),
        (EXTRACT_ELEMENT, &[_, vector, _, index]) => (Opcode::ExtractElement, vec![vector, index]),
        (INSERT_ELEMENT, &[vector, element, _, index]) => (Opcode::InsertElement, vec![vector, element, index]),
        (SHUFFLE, &[left, right, mask]) | (RESIZING_SHUFFLE, &[_, left, right, mask]) => {
            (Opcode::Shuffle, vec![left, right, mask])
        }
        _ => return Err(unknown("kind of constant", code.into())),
    };
    Ok((opcode, Flags::NONE, numbers))
}
