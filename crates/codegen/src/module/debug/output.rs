//! Puts encoded sections into the stream, and fills their holes.

use base::{Diagnostic, Result};
use gimli::SectionId;
use ir::GlobalId;
use mc::{Directive, Section, Stream, Symbol, Value};
use rustc_hash::FxHashMap;
use target::object::RelocationKind;

use crate::debug::{Encoded, Filling, INDEX_BYTES, Referent, Stretch};
use crate::module::Context;

pub(super) struct Output<'o, 't> {
    pub context: &'o Context<'o, 'o>,
    pub stream: &'o mut Stream<'t>,
    /// Where the current unit's share of each section starts.
    pub starts: FxHashMap<SectionId, Symbol>,
    /// What is to go into `.debug_addr`.
    pub addresses: Vec<Referent>,
    indices: FxHashMap<Referent, u32>,
    functions: FxHashMap<GlobalId, Symbol>,
    /// A linker that merges strings knows them by their labels.
    strings: FxHashMap<Box<[u8]>, Symbol>,
}

impl Context<'_, '_> {
    /// What makes a word the offset of a variable among the thread-local ones of its module.
    pub(super) fn thread_offset_relocation(&self) -> Option<RelocationKind> {
        let format = &self.target.object;
        format.relocations.ids().find(|&kind| {
            let relocation = &format.relocations[kind];
            let size = format.fixups[relocation.fixup].size;
            // GNU as gets the addend wrong for one that no directive of data could make.
            let is_trusted =
                self.options.format == mc::Format::Object || format.data_fixup(size, false) == Some(relocation.fixup);
            format.referent(relocation.modifier) == target::object::Referent::ModuleOffset
                && u32::from(size) * 8 == self.target.pointer_bits
                && is_trusted
                && !relocation.name.is_empty()
        })
    }
}

impl<'o, 't> Output<'o, 't> {
    pub fn new(context: &'o Context<'o, 'o>, stream: &'o mut Stream<'t>) -> Self {
        let (starts, addresses, indices, functions, strings) = Default::default();
        Self { context, stream, starts, addresses, indices, functions, strings }
    }

    /// Goes to a section, and returns a label for that place.
    pub fn open(&mut self, section: &Section) -> Result<Symbol> {
        let start = self.stream.label();
        self.stream.directive(Directive::Section(section))?;
        self.stream.directive(Directive::Label(start)).map(|()| start)
    }

    /// The label that a string will have once [`Self::write_strings`] has run.
    pub fn share(&mut self, text: &[u8]) -> Symbol {
        self.strings.get(text).copied().unwrap_or_else(|| {
            let label = self.stream.label();
            self.strings.insert(text.into(), label);
            label
        })
    }

    pub fn write_strings(self) -> Result<()> {
        let mut strings: Vec<_> = self.strings.iter().collect();
        strings.sort_unstable_by_key(|(_, label)| label.0);
        let section = Section::DEBUG_STRINGS;
        let section = strings.first().map(|_| Directive::Section(&section));
        let each = strings
            .into_iter()
            .flat_map(|(text, &label)| [Directive::Label(label), Directive::Bytes(text), Directive::Bytes(&[0])]);
        section.into_iter().chain(each).try_for_each(|directive| self.stream.directive(directive))
    }

    /// A section comes after those that it refers to.
    pub fn section(&mut self, id: SectionId, contents: &Encoded) -> Result<()> {
        let split_name = id.dwo_name().filter(|_| contents.encoding.is_split);
        let start = self.open(&split_name.map_or(Section::unloaded(id.name()), Section::split_debug))?;
        self.starts.insert(id, start);
        let mut written = 0;
        for hole in &contents.holes {
            self.stream.directive(Directive::Bytes(&contents.bytes[written..hole.offset as usize]))?;
            self.fill(hole.size, hole.filling)?;
            written = hole.offset as usize + usize::from(hole.size);
        }
        self.stream.directive(Directive::Bytes(&contents.bytes[written..]))
    }

    /// Appends the start and the length of some code to the current section.
    pub fn stretch(&mut self, size: u8, (begin, end): Stretch) -> Result<()> {
        let [begin, end] = [begin, end].map(|referent| self.address(referent));
        let length = Value::difference(end.symbol, begin.symbol).plus(end.addend - begin.addend);
        [begin, length].into_iter().try_for_each(|value| self.stream.directive(Directive::Data { size, value }))
    }

    fn fill(&mut self, size: u8, filling: Filling) -> Result<()> {
        let value = match filling {
            Filling::Index(referent) => return self.index(referent),
            Filling::Address(Referent::ThreadOffset(symbol)) => self.thread_offset(symbol)?,
            Filling::Address(referent) => self.address(referent),
            Filling::Offset(section, offset) => Value::from(self.starts[&section]).plus(offset.into()),
            Filling::Label(label) => label.into(),
        };
        self.stream.directive(Directive::Data { size, value })
    }

    /// A LEB128 number that takes all of its room.
    fn index(&mut self, referent: Referent) -> Result<()> {
        let index = *self.indices.entry(referent).or_insert_with(|| {
            self.addresses.push(referent);
            self.addresses.len() as u32 - 1
        });
        if index >> (7 * INDEX_BYTES) != 0 {
            return Err(Diagnostic::error("the debug information has too many addresses to be split"));
        }
        let byte = |at: usize| (index >> (7 * at)) as u8 & 0x7f | u8::from(at + 1 < INDEX_BYTES.into()) << 7;
        self.stream.directive(Directive::Bytes(&std::array::from_fn::<_, { INDEX_BYTES as usize }, _>(byte)))
    }

    /// Not every assembler has a modifier for this, but all have `.reloc`.
    fn thread_offset(&mut self, symbol: Symbol) -> Result<Value> {
        let Some(kind) = self.context.thread_offset_relocation() else { return Ok(symbol.into()) };
        let (format, place) = (&self.context.target.object, self.stream.label());
        let value = Value::from(symbol).plus(-i64::from(format.fixups[format.relocations[kind].fixup].bias));
        self.stream.directive(Directive::Label(place))?;
        self.stream.directive(Directive::Relocation { place: place.into(), kind, value })?;
        Ok(Value::constant(0))
    }

    fn address(&mut self, referent: Referent) -> Value {
        match referent {
            Referent::Code(function, offset) => {
                let start = self.functions.entry(function).or_insert_with(|| super::start_of(self.stream, function));
                Value::from(*start).plus(offset as i64)
            }
            Referent::Label(function, label, is_behind) => {
                Value::from(self.stream.printed_label(function.0, label)).plus(-i64::from(is_behind))
            }
            Referent::Object(symbol, offset) => {
                Value::from(symbol).plus(offset).modified(self.context.target.object.byte_pointer)
            }
            Referent::ThreadOffset(symbol) => symbol.into(),
        }
    }
}
