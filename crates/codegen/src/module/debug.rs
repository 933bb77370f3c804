//! The DWARF unit that names a module's functions. The stream writes the line table that it points to.

use base::Result;
use ir::{GlobalId, Node};
use mc::{Directive, Section, Stream, Symbol, Value};

use super::Context;

const VERSION: i64 = 4;
const PRODUCER: &[u8] = b"dagsmith";

// A kind of entry is a number, a tag, whether it has children, and pairs of an attribute and its form.
#[rustfmt::skip]
const ABBREVIATIONS: &[u8] = &[
    // The unit: producer, name, comp_dir, language, stmt_list, low_pc, ranges.
    1, 0x11, 1,  0x25, 0x08,  0x03, 0x08,  0x1b, 0x08,  0x13, 0x05,  0x10, 0x17,  0x11, 0x01,  0x55, 0x17,  0, 0,
    // A subprogram: name, linkage_name, external, low_pc, high_pc.
    2, 0x2e, 0,  0x03, 0x08,  0x6e, 0x08,  0x3f, 0x0c,  0x11, 0x01,  0x12, 0x06,  0, 0,
    0,
];
#[rustfmt::skip]
const SKELETON_ABBREVIATIONS: &[u8] = &[
    // What stays of a split unit: GNU_dwo_name, comp_dir, GNU_dwo_id, GNU_addr_base, stmt_list, low_pc, ranges.
    1, 0x11, 0,  0xb0, 0x42, 0x08,  0x1b, 0x08,  0xb1, 0x42, 0x07,  0xb3, 0x42, 0x17,
                 0x10, 0x17,  0x11, 0x01,  0x55, 0x17,  0, 0,
    0,
];
#[rustfmt::skip]
const SPLIT_ABBREVIATIONS: &[u8] = &[
    // The rest of it: producer, name, GNU_dwo_name, language, GNU_dwo_id.
    1, 0x11, 1,  0x25, 0x08,  0x03, 0x08,  0xb0, 0x42, 0x08,  0x13, 0x05,  0xb1, 0x42, 0x07,  0, 0,
    // A subprogram, whose low_pc is an index into `.debug_addr`.
    2, 0x2e, 0,  0x03, 0x08,  0x6e, 0x08,  0x3f, 0x0c,  0x11, 0x81, 0x3e,  0x12, 0x06,  0, 0,
    0,
];

fn language(unit: &Node<'_>) -> i64 {
    match unit.word("language").unwrap_or_default() {
        b"DW_LANG_Rust" => 0x1c,
        name if name.starts_with(b"DW_LANG_C_plus_plus") => 0x21,
        _ => 0x0c,
    }
}

/// Labels for where a function starts and ends. Its own symbol may come to stand for another module's copy.
pub(super) fn bounds(stream: &mut Stream<'_>, function: GlobalId) -> [Symbol; 2] {
    ["start", "end"].map(|side| stream.named(format!(".Lfunction.{side}.{}", function.0).as_bytes()))
}

struct Writer<'w, 't> {
    stream: &'w mut Stream<'t>,
    /// The size of an address.
    pointer: u8,
}

impl Writer<'_, '_> {
    /// Goes to a section, and returns a label for the start of this module's part of it.
    fn open(&mut self, name: &'static str) -> Result<Symbol> {
        let start = self.stream.label();
        let section = if name.ends_with(".dwo") { Section::split_debug(name) } else { Section::unloaded(name) };
        self.stream.directive(Directive::Section(&section))?;
        self.stream.directive(Directive::Label(start)).map(|()| start)
    }

    fn data(&mut self, fields: &[(u8, Value)]) -> Result<()> {
        fields.iter().try_for_each(|&(size, value)| self.stream.directive(Directive::Data { size, value }))
    }

    /// The number of an abbreviation, and the strings that its entry starts with.
    fn entry(&mut self, kind: u8, strings: &[&[u8]]) -> Result<()> {
        let text = strings.iter().flat_map(|string| string.iter().copied().take_while(|&byte| byte != 0).chain([0]));
        self.stream.directive(Directive::Bytes(&std::iter::once(kind).chain(text).collect::<Vec<_>>()))
    }

    fn abbreviations(&mut self, section: &'static str, table: &[u8]) -> Result<Value> {
        let start = self.open(section)?;
        self.stream.directive(Directive::Bytes(table)).map(|()| start.into())
    }

    /// A unit's header, and then its entries.
    fn unit(
        &mut self,
        section: &'static str,
        abbreviations: Value,
        entries: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (start, end) = (self.open(section)?, self.stream.label());
        let (length, version) = (Value::difference(end, start).plus(-4), Value::constant(VERSION));
        self.data(&[(4, length), (2, version), (4, abbreviations), (1, Value::constant(self.pointer.into()))])?;
        entries(self)?;
        self.stream.directive(Directive::Label(end))
    }

    /// The fields that tell where a unit's lines and code are.
    fn whereabouts(&mut self, functions: &[GlobalId]) -> Result<[(u8, Value); 3]> {
        let (lines, ranges, zero) = (self.open(".debug_line")?, self.open(".debug_ranges")?, Value::constant(0));
        for &function in functions {
            let fields = bounds(self.stream, function).map(|label| (self.pointer, label.into()));
            self.data(&fields)?;
        }
        self.data(&[(self.pointer, zero); 2])?;
        Ok([(4, lines.into()), (self.pointer, zero), (4, ranges.into())])
    }

    fn addresses(&mut self, functions: &[GlobalId]) -> Result<Value> {
        let table = self.open(".debug_addr")?;
        let starts: Vec<_> = functions.iter().map(|&id| (self.pointer, bounds(self.stream, id)[0].into())).collect();
        self.data(&starts).map(|()| table.into())
    }
}

impl Context<'_, '_> {
    /// Describes the functions that have defined their [`bounds`].
    pub(super) fn debug_unit(&self, stream: &mut Stream<'_>, functions: &[GlobalId]) -> Result<()> {
        let module = self.module;
        let unit = module.named_metadata("llvm.dbg.cu").into_iter().next();
        let Some(unit) = unit.filter(|_| !functions.is_empty()) else { return Ok(()) };
        let mut out = Writer { stream, pointer: self.target.pointer_bits.div_ceil(8) as u8 };
        let file = unit.link("file").map(|file| module.node(file)).unwrap_or_default();
        let [name, folder] = ["filename", "directory"].map(|field| file.string(field).unwrap_or_default());
        let (language, whereabouts) = ((2, Value::constant(language(&unit))), out.whereabouts(functions)?);
        let Some(split_file) = self.options.split_debug_file.map(str::as_bytes) else {
            let abbreviations = out.abbreviations(".debug_abbrev", ABBREVIATIONS)?;
            return out.unit(".debug_info", abbreviations, |out| {
                out.entry(1, &[PRODUCER, &name, &folder])?;
                out.data(&[&[language][..], &whereabouts].concat())?;
                self.subprograms(out, functions)
            });
        };
        let signature = (8, Value::constant(module.bodies.fingerprint(module) as i64));
        let addresses = (4, out.addresses(functions)?);
        let abbreviations = out.abbreviations(".debug_abbrev", SKELETON_ABBREVIATIONS)?;
        out.unit(".debug_info", abbreviations, |out| {
            out.entry(1, &[split_file, &folder])?;
            out.data(&[&[signature, addresses][..], &whereabouts].concat())
        })?;
        // Tools that pack `.dwo` files expect the sections for strings, though ours are all in place.
        [".debug_str.dwo", ".debug_str_offsets.dwo"].into_iter().try_for_each(|name| out.open(name).map(drop))?;
        out.abbreviations(".debug_abbrev.dwo", SPLIT_ABBREVIATIONS)?;
        out.unit(".debug_info.dwo", Value::constant(0), |out| {
            out.entry(1, &[PRODUCER, &name, split_file])?;
            out.data(&[language, signature])?;
            self.subprograms(out, functions)
        })
    }

    /// The children of a unit.
    fn subprograms(&self, out: &mut Writer<'_, '_>, functions: &[GlobalId]) -> Result<()> {
        for (&id, index) in functions.iter().zip(0..) {
            let (global, [start, end]) = (&self.module.globals[id], bounds(out.stream, id));
            let name = global.function().and_then(|function| self.module.node(function.subprogram).string("name"));
            out.entry(2, &[name.as_ref().unwrap_or(&global.name), &global.name])?;
            let is_external = !matches!(global.linkage, ir::Linkage::Internal | ir::Linkage::Private);
            out.data(&[(1, Value::constant(is_external.into()))])?;
            match self.options.split_debug_file {
                Some(_) => {
                    out.stream.directive(Directive::Leb128 { is_signed: false, value: Value::constant(index) })?
                }
                None => out.data(&[(out.pointer, start.into())])?,
            }
            out.data(&[(4, Value::difference(end, start))])?;
        }
        out.data(&[(1, Value::constant(0))])
    }
}
