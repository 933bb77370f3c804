//! Values as text, much as gdb shows them.

use base::{Diagnostic, Result};
use gimli::constants as dw;
use rustc_apfloat::ieee::{Half, Quad};
use rustc_apfloat::{Float, FloatConvert, ieee};

use super::{DEEPEST, Home, Value, View};
use crate::info::{Entry, Shape, Style, Type};

/// The most numbers, or characters of a string, that one value shows.
const MOST_ITEMS: u64 = 200;

struct Shower<'v, 's, 'a> {
    view: &'v View<'s, 'a>,
    is_hexadecimal: bool,
    items_left: u64,
}

impl View<'_, '_> {
    /// What cannot be read says so in its place.
    pub fn show(&self, value: &Value, is_hexadecimal: bool) -> String {
        Shower { view: self, is_hexadecimal, items_left: MOST_ITEMS }.value(value, 0)
    }

    /// For a list of arguments.
    pub fn show_briefly(&self, value: &Value) -> String {
        let is_long =
            matches!(self.info().shape(&value.ty), Shape::Record(..) | Shape::Array(..) | Shape::Reference(_));
        if is_long { "...".into() } else { self.show(value, false) }
    }

    /// Any number, as near as a `double` comes.
    pub(super) fn real(&self, value: &Value) -> Result<f64> {
        let Shape::Number(size, Style::Float) = self.info().shape(&value.ty) else {
            return Ok(self.integer(value)? as f64);
        };
        let bits = self.bits(value, size)?;
        let double: ieee::Double = match size {
            2 => Half::from_bits(bits).convert(&mut false).value,
            4 => return Ok(f32::from_bits(bits as u32).into()),
            8 => return Ok(f64::from_bits(bits as u64)),
            16 => Quad::from_bits(bits).convert(&mut false).value,
            _ => return Err(Diagnostic::error("the format of the number is not known")),
        };
        Ok(f64::from_bits(double.to_bits() as u64))
    }
}

impl Shower<'_, '_, '_> {
    fn value(&mut self, value: &Value, depth: u32) -> String {
        match &value.home {
            Home::Elsewhere(bytes, _) if bytes.iter().all(Option::is_none) && self.view.size(&value.ty) != Some(0) => {
                "<optimized out>".into()
            }
            _ if depth > DEEPEST || self.items_left == 0 => "...".into(),
            _ => self
                .readable(value, depth)
                .unwrap_or_else(|why| format!("<{}>", why.message().trim_start_matches("the value is "))),
        }
    }

    fn readable(&mut self, value: &Value, depth: u32) -> Result<String> {
        let (view, symbols) = (self.view, &self.view.session.symbols);
        self.items_left -= 1;
        Ok(match view.info().shape(&value.ty) {
            Shape::Number(size, _) | Shape::Enumeration(_, size, _) if self.is_hexadecimal => {
                format!("{:#x}", view.bits(value, size)? & u128::MAX.unbounded_shr(128 - 8 * size as u32))
            }
            Shape::Number(4, Style::Float) => format!("{:?}", view.real(value)? as f32),
            Shape::Number(_, Style::Float) => format!("{:?}", view.real(value)?),
            Shape::Number(_, style) => number(view.integer(value)?, style),
            Shape::Enumeration(entry, size, style) => self.enumerator(entry, size, view.integer(value)?, style),
            Shape::Pointer(target) => self.pointer(view.integer(value)? as u64, &target),
            Shape::Reference(ty) => {
                let address = view.integer(value)? as u64;
                format!("@{address:#x}: {}", self.value(&Value { ty, home: Home::Memory(address) }, depth + 1))
            }
            Shape::Array(element, dimension) => self.array(value, &element, view.length(dimension), depth)?,
            Shape::Record(record, _) => {
                let members = view.members(value, record).into_iter().map(|member| {
                    let text = self.value(&view.member(value, &member), depth + 1);
                    member.name.map_or_else(|| text.clone(), |name| format!("{name} = {text}"))
                });
                format!("{{{}}}", members.collect::<Vec<_>>().join(", "))
            }
            Shape::Function => self.pointer(view.integer(value)? as u64, &value.ty),
            Shape::Opaque => match value.home {
                Home::Memory(address) => {
                    format!("<of an unknown type, at {address:#x}{}>", symbols.remark(address, false))
                }
                _ => "<of an unknown type>".into(),
            },
        })
    }

    fn enumerator(&self, enumeration: Entry, size: u64, value: i128, style: Style) -> String {
        let (info, mask) = (self.view.info(), ops::low_mask(8 * size.min(8) as u32));
        let is_it =
            |&it: &Entry| info.number(it, dw::DW_AT_const_value).is_some_and(|own| (own ^ value as u64) & mask == 0);
        info.children(enumeration).find(is_it).and_then(|it| info.name(it)).unwrap_or_else(|| number(value, style))
    }

    fn pointer(&mut self, address: u64, target: &Type) -> String {
        let (view, shape) = (self.view, self.view.info().shape(target));
        let (mut text, is_code) = (format!("{address:#x}"), matches!(shape, Shape::Function));
        let shift = if is_code { 0 } else { view.session.target.byte_pointer_shift() };
        if address != 0 {
            text += &view.session.symbols.remark(address >> shift, is_code);
        }
        if matches!(shape, Shape::Number(1, Style::Character(_))) && address != 0 && view.memory(address, 1).is_ok() {
            let bytes = (0..=MOST_ITEMS).map_while(|at| view.memory(address.wrapping_add(at), 1).ok()).map(|it| it[0]);
            text += &format!(" {}", quoted(&bytes.take_while(|&byte| byte != 0).collect::<Vec<_>>()));
        }
        text
    }

    fn array(&mut self, value: &Value, element: &Type, length: Option<u64>, depth: u32) -> Result<String> {
        let view = self.view;
        let (Some(length), Some(size)) = (length, view.size(element)) else {
            return Ok(self.pointer(view.integer(value)? as u64, element));
        };
        let items = (0..length).map(|index| view.part(value, index.wrapping_mul(size), element.clone()));
        if matches!(view.info().shape(element), Shape::Number(1, Style::Character(_))) && !self.is_hexadecimal {
            let bytes = items.take(MOST_ITEMS as usize + 1).map(|it| Ok(view.bits(&it, 1)? as u8));
            let bytes = bytes.collect::<Result<Vec<_>>>()?;
            let end = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
            return Ok(quoted(if length > MOST_ITEMS { &bytes } else { &bytes[..end] }));
        }
        let mut texts = Vec::new();
        for item in items {
            let is_last = self.items_left == 0 || texts.len() as u64 > MOST_ITEMS;
            texts.push(if is_last { "...".into() } else { self.value(&item, depth + 1) });
            if is_last {
                break;
            }
        }
        Ok(format!("{{{}}}", texts.join(", ")))
    }
}

fn number(value: i128, style: Style) -> String {
    match (style, value) {
        (Style::Truth, 0 | 1) => (value == 1).to_string(),
        (Style::Character(_), _) => format!("{value} '{}'", (value as u8).escape_ascii()),
        (Style::Unsigned, _) => (value as u128).to_string(),
        _ => value.to_string(),
    }
}

fn quoted(bytes: &[u8]) -> String {
    let (shown, rest) = bytes.split_at(bytes.len().min(MOST_ITEMS as usize));
    let text = shown.escape_ascii().to_string().replace("\\'", "'");
    format!("\"{text}\"{}", if rest.is_empty() { "" } else { "..." })
}
