//! The table by which a personality routine finds landing pads: the language-specific data area of the Itanium ABI.

use base::Result;
use mc::{Directive, Format, Stream, Symbol, Value};
use target::Target;

use crate::function::{Block, Exceptions};

const OMITTED: u8 = 0xff;
const ULEB128: u8 = 0x01;
const UDATA4: u8 = 0x03;
const SDATA4: u8 = 0x0b;
const PC_RELATIVE: u8 = 0x10;

/// Code that may throw, with the landing pad's label and block, or `NONE`.
#[derive(Clone, Copy)]
pub(super) struct CallSite {
    pub start: Symbol,
    pub end: Symbol,
    pub label: Symbol,
    pub pad: Block,
}

impl Exceptions {
    /// The encoding of the pointer to the table.
    pub(super) fn table_encoding(&self) -> u8 {
        self.encoding & (PC_RELATIVE | SDATA4)
    }

    pub(super) fn write(
        &self,
        stream: &mut Stream,
        function: Symbol,
        sites: &[CallSite],
        target: &Target,
    ) -> Result<()> {
        let in_words = target.object.wants_distances_in_words && stream.format() == Format::Assembly;
        let uleb = |value| Directive::Leb128 { is_signed: false, value };
        let first = stream.labels(4);
        let [types_offset, types_end, sites_start, sites_end] = [0, 1, 2, 3].map(|index| first.nth(index));
        let (actions, firsts) = self.actions();
        let action = |site: &CallSite| {
            self.pads.binary_search_by_key(&site.pad, |pad| pad.block).map_or(0, |index| firsts[index])
        };
        let type_size = if self.encoding & SDATA4 != 0 { 4 } else { (target.pointer_bits / 8) as u8 };
        let mut lengths = [Value::difference(types_end, types_offset), Value::difference(sites_end, sites_start)];
        if in_words {
            let of_sites: i64 = sites.iter().map(|site| 3 * 4 + uleb128_size(action(site))).sum();
            let of_rest = (actions.len() + self.type_symbols.len() * usize::from(type_size)) as i64;
            lengths = [1 + uleb128_size(of_sites) + of_sites + of_rest, of_sites].map(Value::constant);
        }
        if self.type_symbols.is_empty() && self.filters.is_empty() {
            stream.directive(Directive::Bytes(&[OMITTED, OMITTED]))?;
        } else {
            stream.directive(Directive::Bytes(&[OMITTED, self.encoding]))?;
            stream.directive(uleb(lengths[0]))?;
            stream.directive(Directive::Label(types_offset))?;
        }
        stream.directive(Directive::Bytes(&[if in_words { UDATA4 } else { ULEB128 }]))?;
        stream.directive(uleb(lengths[1]))?;
        stream.directive(Directive::Label(sites_start))?;
        for site in sites {
            let pad = site.label.some().map_or(Value::constant(0), |label| Value::difference(label, function));
            for value in [Value::difference(site.start, function), Value::difference(site.end, site.start), pad] {
                stream.directive(if in_words { Directive::Data { size: 4, value } } else { uleb(value) })?;
            }
            stream.directive(uleb(Value::constant(action(site))))?;
        }
        stream.directive(Directive::Label(sites_end))?;
        stream.directive(Directive::Bytes(&actions))?;
        for &symbol in self.type_symbols.iter().rev() {
            let here = stream.label();
            stream.directive(Directive::Label(here))?;
            let is_relative = symbol != Symbol::NONE && self.encoding & PC_RELATIVE != 0;
            let value = if is_relative { Value::difference(symbol, here) } else { symbol.into() };
            stream.directive(Directive::Data { size: type_size, value })?;
        }
        stream.directive(Directive::Label(types_end))?;
        self.filters.iter().try_for_each(|&selector| stream.directive(uleb(Value::constant(selector.into()))))
    }

    /// The action table, and for each pad one more than the offset of its first action, or 0 if it only cleans up.
    fn actions(&self) -> (Vec<u8>, Vec<i64>) {
        let mut table = Vec::new();
        let mut firsts: Vec<i64> = Vec::new();
        for (index, pad) in self.pads.iter().enumerate() {
            let previous = index.checked_sub(1).map(|previous| (&self.pads[previous], firsts[previous]));
            let same =
                previous.filter(|(other, _)| (&other.selectors, other.is_cleanup) == (&pad.selectors, pad.is_cleanup));
            if same.is_some() || pad.selectors.is_empty() {
                firsts.push(same.map_or(0, |(_, first)| first));
                continue;
            }
            firsts.push(table.len() as i64 + 1);
            let mut selectors = pad.selectors.iter().copied().chain(pad.is_cleanup.then_some(0)).peekable();
            while let Some(selector) = selectors.next() {
                push_sleb128(&mut table, self.in_bytes(selector));
                table.push(selectors.peek().is_some().into());
            }
        }
        (table, firsts)
    }

    /// In the table, a filter's selector counts the bytes before its list.
    fn in_bytes(&self, selector: i32) -> i64 {
        let Ok(index) = usize::try_from(-1 - selector) else { return selector.into() };
        -1 - self.filters.iter().take(index).map(|&entry| i64::from((entry | 1).ilog2() / 7 + 1)).sum::<i64>()
    }
}

fn uleb128_size(value: i64) -> i64 {
    (value.max(1).ilog2() / 7 + 1).into()
}

fn push_sleb128(bytes: &mut Vec<u8>, mut value: i64) {
    while !(-64..64).contains(&value) {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8 & 0x7f);
}
