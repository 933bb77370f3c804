//! The values of variables and of expressions, in one frame.

mod evaluate;
mod locate;
mod show;
mod tokens;

use base::{Diagnostic, Result, Wide};
use gimli::constants as dw;
use target::Reg;

pub(crate) use self::evaluate::Outcome;
use crate::frames::Frame;
use crate::info::{Entry, Info, Member, Shape, Style, Type};
use crate::session::Session;

/// Types that hold each other more deeply must form a cycle.
const DEEPEST: u32 = 32;
/// No value that is not in memory has more bytes.
const LARGEST: u64 = 1 << 16;

#[derive(Clone)]
pub(crate) enum Home {
    Memory(u64),
    /// The bytes in the order of memory, of which some may be optimized out, and the register that holds them all.
    Elsewhere(Vec<Option<u8>>, Option<Reg>),
    /// Of a word in memory: its address and its bytes, and the lowest bit and the bits of the field.
    Field(u64, u64, u32, u32),
}

#[derive(Clone)]
pub(crate) struct Value {
    pub ty: Type,
    pub home: Home,
}

/// Looks at the program from a frame.
pub(crate) struct View<'s, 'a> {
    pub session: &'s Session<'a>,
    pub frame: Frame<'s>,
}

fn optimized_out() -> Diagnostic {
    Diagnostic::error("the value is optimized out")
}

impl<'a> View<'_, 'a> {
    fn info(&self) -> &Info<'a> {
        self.session.info()
    }

    fn is_big_endian(&self) -> bool {
        self.session.target.is_big_endian
    }

    /// The low bytes of a number, in the order of memory.
    fn ordered(&self, number: &Wide, size: u64) -> Vec<u8> {
        let mut bytes: Vec<_> = number.bytes().chain(std::iter::repeat(0)).take(size.min(LARGEST) as usize).collect();
        if self.is_big_endian() {
            bytes.reverse();
        }
        bytes
    }

    fn made(&self, ty: Type, number: i128) -> Value {
        let bytes = self.ordered(&Wide::from_u128(128, number as u128), self.size(&ty).unwrap_or(0));
        Value { ty, home: Home::Elsewhere(bytes.into_iter().map(Some).collect(), None) }
    }

    pub fn size(&self, ty: &Type) -> Option<u64> {
        let (mut ty, mut count) = (ty.clone(), 1u64);
        for _ in 0..DEEPEST {
            let size = match self.info().shape(&ty) {
                Shape::Opaque | Shape::Function => return None,
                Shape::Number(size, _) | Shape::Enumeration(_, size, _) | Shape::Record(_, size) => size,
                Shape::Pointer(_) | Shape::Reference(_) => self.info().pointer_bytes,
                Shape::Array(element, dimension) => {
                    (ty, count) = (element, count.checked_mul(self.length(dimension)?)?);
                    continue;
                }
            };
            return size.checked_mul(count);
        }
        None
    }

    /// Another variable has the length of an array of variable length.
    fn length(&self, dimension: Entry) -> Option<u64> {
        let info = self.info();
        let bound = |name| {
            let Some(holder) = info.link(dimension, name) else { return info.number(dimension, name) };
            let mut variables = self.variables(dw::DW_TAG_variable).into_iter();
            let holder =
                variables.find(|&it| info.link(it, dw::DW_AT_abstract_origin) == Some(holder)).unwrap_or(holder);
            matches!(info.shape(&info.type_of(holder)), Shape::Number(..)).then_some(())?;
            self.integer(&self.variable(holder)).ok()?.try_into().ok()
        };
        bound(dw::DW_AT_count).or_else(|| bound(dw::DW_AT_upper_bound)?.checked_add(1))
    }

    /// The locals or the parameters, from the innermost block out.
    pub fn variables(&self, tag: gimli::DwTag) -> Vec<Entry> {
        self.frame.scopes.iter().flat_map(|&scope| self.info().members(scope, tag)).collect()
    }

    /// The CPU's address of what a value names or points to. Only C's data has byte pointers.
    pub fn cpu_address(&self, value: &Value, address: u64) -> u64 {
        let is_own = match self.info().shape(&value.ty) {
            Shape::Pointer(ty) => matches!(self.info().shape(&ty), Shape::Function) || self.is_bare_symbol(&value.ty),
            Shape::Array(..) => false,
            _ => true,
        };
        if is_own { address } else { address >> self.session.target.byte_pointer_shift() }
    }

    /// Whether it is the type of the address of a symbol that has no debug information.
    fn is_bare_symbol(&self, ty: &Type) -> bool {
        matches!(ty, Type::PointerTo(ty) if matches!(**ty, Type::Void))
    }

    /// `address` is a byte pointer.
    pub fn memory(&self, address: u64, size: u64) -> Result<&[u8]> {
        let address = address & ops::low_mask(self.session.target.pointer_bits);
        let bytes = self.session.peek_bytes(address, size as usize);
        bytes.ok_or_else(|| Diagnostic::error(format!("there is no memory for {size} bytes at {address:#x}")))
    }

    /// The first bytes of a value, as a number.
    fn bits(&self, value: &Value, size: u64) -> Result<u128> {
        let size = Some(size).filter(|&size| size <= 16).ok_or_else(|| Diagnostic::error("the number is too wide"))?;
        let mut bytes = match value.home {
            Home::Memory(address) => self.memory(address, size)?.to_vec(),
            Home::Elsewhere(ref bytes, _) => {
                let known = bytes.get(..size as usize).and_then(|bytes| bytes.iter().copied().collect());
                known.ok_or_else(optimized_out)?
            }
            Home::Field(address, size, low, bits) => {
                let word = self.bits(&Value { ty: Type::Void, home: Home::Memory(address) }, size)?;
                return Ok(self.field(word, low, bits, &value.ty) as u128);
            }
        };
        if !self.is_big_endian() {
            bytes.reverse();
        }
        Ok(bytes.into_iter().fold(0, |high, byte| high << 8 | u128::from(byte)))
    }

    /// Extended as its type says.
    fn field(&self, word: u128, low: u32, bits: u32, ty: &Type) -> i128 {
        let is_signed = matches!(
            self.info().shape(ty),
            Shape::Number(_, Style::Signed | Style::Character(true))
                | Shape::Enumeration(_, _, Style::Signed | Style::Character(true))
        );
        let (spare, raised) = (128 - bits, word.unbounded_shr(low).unbounded_shl(128 - bits));
        if is_signed { (raised as i128).unbounded_shr(spare) } else { raised.unbounded_shr(spare) as i128 }
    }

    /// An array or a function gives its address.
    pub fn integer(&self, value: &Value) -> Result<i128> {
        let size = match (self.info().shape(&value.ty), &value.home) {
            (Shape::Array(..) | Shape::Function | Shape::Opaque, &Home::Memory(address)) => return Ok(address.into()),
            (Shape::Number(size, style) | Shape::Enumeration(_, size, style), _) if style != Style::Float => size,
            (Shape::Pointer(_) | Shape::Reference(_), _) => self.info().pointer_bytes,
            _ => return Err(Diagnostic::error("this needs an integer or a pointer")),
        };
        Ok(self.field(self.bits(value, size)?, 0, 8 * size as u32, &value.ty))
    }

    /// What lies so many bytes into a value.
    fn part(&self, whole: &Value, offset: u64, ty: Type) -> Value {
        let home = match &whole.home {
            Home::Memory(address) => Home::Memory(address.wrapping_add(offset)),
            Home::Elsewhere(bytes, _) => {
                Home::Elsewhere(bytes.get(offset as usize..).unwrap_or_default().to_vec(), None)
            }
            Home::Field(..) => Home::Elsewhere(Vec::new(), None),
        };
        Value { ty, home }
    }

    fn member(&self, record: &Value, member: &Member) -> Value {
        let start = self.part(record, member.offset / 8, member.ty.clone());
        let Some(bits) = member.bits.filter(|&bits| bits <= 120) else { return start };
        let size = (member.offset % 8 + bits).div_ceil(8);
        let low = if self.is_big_endian() { 8 * size - member.offset % 8 - bits } else { member.offset % 8 };
        match (&start.home, self.bits(&start, size)) {
            (&Home::Memory(address), _) => Value { home: Home::Field(address, size, low as u32, bits as u32), ..start },
            (_, Ok(word)) => self.made(start.ty.clone(), self.field(word, low as u32, bits as u32, &start.ty)),
            _ => Value { home: Home::Elsewhere(Vec::new(), None), ..start },
        }
    }

    /// Those of a Rust `enum` are those of its current variant.
    fn members(&self, value: &Value, record: Entry) -> Vec<Member> {
        let (info, member) = (self.info(), |entry| self.info().member(entry, self.is_big_endian()));
        let current = |part: Entry| {
            let tag =
                info.link(part, dw::DW_AT_discr).and_then(member).map(|it| self.integer(&self.member(value, &it)));
            let (tag, variants) = (tag.transpose().ok()?, info.members(part, dw::DW_TAG_variant));
            let with = |tag| variants.iter().copied().find(|&it| info.number(it, dw::DW_AT_discr_value) == tag);
            with(tag.map(|tag| tag as u64)).or_else(|| with(None))
        };
        let variants = info.members(record, dw::DW_TAG_variant_part).into_iter().filter_map(current);
        [record].into_iter().chain(variants).flat_map(|it| info.children(it)).filter_map(member).collect()
    }
}
