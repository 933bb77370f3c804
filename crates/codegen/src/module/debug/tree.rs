//! The entries of one unit, in flat arrays, and their encoding.
//!
//! `gimli`'s own tree allocates for each entry and each expression, and writing it took a third of the time of a
//! compilation. It also knows no split units.

use base::{IdxVec, Slice, index};
use gimli::constants as dw;
use gimli::{DwAt, DwForm, DwTag, SectionId};
use mc::Symbol;
use rustc_hash::FxHashMap;

use crate::debug::{Encoded, Encoding, Filling, Referent};

/// A shorter string takes less room in its entry than its offset and relocation would.
const SHORTEST_SHARED_TEXT: u32 = 8;

index!(
    pub struct Entry(u32);
);
index!(
    struct AttributeId(u32);
);

impl Entry {
    pub const ROOT: Self = Self(0);
}

/// A `Slice` is one of [`Tree::data`].
#[derive(Clone, Copy)]
pub(super) enum Value {
    Flag,
    /// A constant of DWARF's that takes one byte, or two.
    Byte(u8),
    Short(u16),
    Signature(u64),
    Unsigned(u64),
    Signed(i64),
    Text(Slice),
    Block(Slice),
    Expression(Slice),
    Entry(Entry),
    Address(Referent),
    /// The address from which the unit's lists count, unless they name another.
    Origin,
    Offset(SectionId, u32),
}

struct Attribute {
    name: DwAt,
    /// The one that its entry got before.
    earlier: AttributeId,
    value: Value,
}

#[derive(Default)]
struct Links {
    parent: Entry,
    first_child: Entry,
    last_child: Entry,
    next: Entry,
    latest: AttributeId,
}

pub(super) struct Tree {
    entries: IdxVec<Entry, (DwTag, Links)>,
    attributes: IdxVec<AttributeId, Attribute>,
    /// Strings, blocks and expressions.
    pub data: Encoded,
}

impl Tree {
    pub fn new(root: DwTag, encoding: Encoding) -> Self {
        let entries = vec![(root, Links::default())].into();
        Self { entries, attributes: IdxVec::new(), data: Encoded::new(encoding) }
    }

    pub fn add(&mut self, parent: Entry, tag: DwTag) -> Entry {
        let entry = self.entries.push((tag, Links { parent, ..Links::default() }));
        match std::mem::replace(&mut self.entries[parent].1.last_child, entry).some() {
            Some(sibling) => self.entries[sibling].1.next = entry,
            None => self.entries[parent].1.first_child = entry,
        }
        entry
    }

    pub fn tag(&self, entry: Entry) -> DwTag {
        self.entries[entry].0
    }

    pub fn parent(&self, entry: Entry) -> Option<Entry> {
        self.entries[entry].1.parent.some()
    }

    /// The latest first.
    fn attributes_of(&self, entry: Entry) -> impl Iterator<Item = AttributeId> {
        std::iter::successors(self.entries[entry].1.latest.some(), |&id| self.attributes[id].earlier.some())
    }

    fn find(&self, entry: Entry, name: DwAt) -> Option<AttributeId> {
        self.attributes_of(entry).find(|&id| self.attributes[id].name == name)
    }

    pub fn has(&self, entry: Entry, name: DwAt) -> bool {
        self.find(entry, name).is_some()
    }

    pub fn set(&mut self, entry: Entry, name: DwAt, value: Value) {
        let Some(old) = self.find(entry, name) else {
            let latest = &mut self.entries[entry].1.latest;
            return *latest = self.attributes.push(Attribute { name, earlier: *latest, value });
        };
        self.attributes[old].value = value;
    }

    /// DWARF's strings end at a zero, and an empty one says nothing.
    pub fn set_text(&mut self, entry: Entry, name: DwAt, text: &[u8]) {
        let text = &text[..memchr::memchr(0, text).unwrap_or(text.len())];
        if !text.is_empty() {
            let text = self.keep(text);
            self.set(entry, name, Value::Text(text));
        }
    }

    pub fn keep(&mut self, bytes: &[u8]) -> Slice {
        let start = self.data.bytes.len();
        self.data.bytes.extend_from_slice(bytes);
        Slice::since(start, &self.data.bytes)
    }

    /// Appends the entries to the header of their unit, and returns their abbreviations. `share` gives the label of a
    /// string in `.debug_str`.
    pub fn write(&self, unit: &mut Encoded, share: &mut dyn FnMut(&[u8]) -> Symbol) -> Encoded {
        let (codes, shape, own, references) = Default::default();
        let abbreviations = Encoded::new(unit.encoding);
        let mut writer = Writer { tree: self, unit, share, abbreviations, codes, shape, own, references };
        let mut offsets: IdxVec<Entry, u32> = vec![0; self.entries.len()].into();
        let mut next = Some(Entry::ROOT);
        while let Some(entry) = next {
            offsets[entry] = writer.unit.here();
            writer.entry(entry);
            next = self.entries[entry].1.first_child.some().or_else(|| writer.leave(entry));
        }
        writer.references.iter().for_each(|&(at, entry)| writer.unit.patch(at, offsets[entry]));
        writer.abbreviations.byte(0);
        writer.abbreviations
    }
}

struct Writer<'w> {
    tree: &'w Tree,
    unit: &'w mut Encoded,
    share: &'w mut dyn FnMut(&[u8]) -> Symbol,
    abbreviations: Encoded,
    /// The code of each shape: the tag, whether there are children, and the name and the form of each attribute.
    codes: FxHashMap<Vec<u16>, u32>,
    shape: Vec<u16>,
    own: Vec<&'w Attribute>,
    /// Where the offsets of entries are to go.
    references: Vec<(u32, Entry)>,
}

impl Writer<'_> {
    /// Ends the lists of children that end with this entry, and returns the one that follows.
    fn leave(&mut self, mut entry: Entry) -> Option<Entry> {
        loop {
            if let Some(next) = self.tree.entries[entry].1.next.some() {
                return Some(next);
            }
            entry = self.tree.parent(entry)?;
            self.unit.byte(0);
        }
    }

    fn entry(&mut self, entry: Entry) {
        let (tree, (tag, links)) = (self.tree, &self.tree.entries[entry]);
        self.own.extend(tree.attributes_of(entry).map(|id| &tree.attributes[id]));
        self.shape.clear();
        self.shape.extend([tag.0, links.first_child.some().is_some().into()]);
        for attribute in self.own.iter().rev() {
            self.shape.extend([attribute.name.0, form(attribute.value, self.unit.encoding).0]);
        }
        let code = self.codes.get(&self.shape[..]).copied().unwrap_or_else(|| self.abbreviate());
        self.unit.unsigned(code.into());
        while let Some(attribute) = self.own.pop() {
            self.value(attribute.value);
        }
    }

    fn abbreviate(&mut self) -> u32 {
        let code = self.codes.len() as u32 + 1;
        self.codes.insert(self.shape.clone(), code);
        self.abbreviations.unsigned(code.into());
        self.shape.iter().chain(&[0, 0]).for_each(|&number| self.abbreviations.unsigned(number.into()));
        code
    }

    fn value(&mut self, value: Value) {
        let (unit, data) = (&mut *self.unit, &self.tree.data);
        match value {
            Value::Flag => {}
            Value::Byte(number) => unit.byte(number),
            Value::Short(number) => unit.number(2, number.into()),
            Value::Signature(number) => unit.number(8, number),
            Value::Unsigned(number) => unit.unsigned(number),
            Value::Signed(number) => unit.signed(number),
            Value::Text(text) if is_shared(text, unit.encoding) => {
                unit.hole(4, Filling::Label((self.share)(text.of(&data.bytes))));
            }
            Value::Text(text) => {
                unit.bytes.extend_from_slice(text.of(&data.bytes));
                unit.byte(0);
            }
            Value::Block(part) | Value::Expression(part) => {
                unit.unsigned(part.len.into());
                unit.copy(data, part);
            }
            Value::Entry(entry) => {
                self.references.push((unit.here(), entry));
                unit.number(4, 0);
            }
            Value::Address(referent) => unit.address(referent),
            Value::Origin => unit.number(unit.encoding.address_size, 0),
            Value::Offset(section, offset) => unit.offset(section, offset),
        }
    }
}

fn is_shared(text: Slice, encoding: Encoding) -> bool {
    text.len >= SHORTEST_SHARED_TEXT && !encoding.is_split
}

fn form(value: Value, encoding: Encoding) -> DwForm {
    match value {
        Value::Flag => dw::DW_FORM_flag_present,
        Value::Byte(_) => dw::DW_FORM_data1,
        Value::Short(_) => dw::DW_FORM_data2,
        Value::Signature(_) => dw::DW_FORM_data8,
        Value::Unsigned(_) => dw::DW_FORM_udata,
        Value::Signed(_) => dw::DW_FORM_sdata,
        Value::Text(text) if is_shared(text, encoding) => dw::DW_FORM_strp,
        Value::Text(_) => dw::DW_FORM_string,
        Value::Block(_) => dw::DW_FORM_block,
        Value::Expression(_) => dw::DW_FORM_exprloc,
        Value::Entry(_) => dw::DW_FORM_ref4,
        Value::Address(_) if encoding.is_split => encoding.either(dw::DW_FORM_addrx, dw::DW_FORM_GNU_addr_index),
        Value::Address(_) | Value::Origin => dw::DW_FORM_addr,
        Value::Offset(..) => dw::DW_FORM_sec_offset,
    }
}
