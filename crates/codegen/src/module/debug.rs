//! The DWARF unit that names a module's functions. The stream writes the line table that it points to.

use base::Result;
use ir::{GlobalId, Node};
use mc::{Directive, Section, Stream, Symbol, Value};

use super::Context;

const VERSION: i64 = 4;
const SHT_PROGBITS: u32 = 1;

/// The two kinds of entries: a number, a tag, whether it has children, and pairs of an attribute and its form.
#[rustfmt::skip]
const ABBREVIATIONS: &[u8] = &[
    // The unit: producer, name, comp_dir, language, stmt_list, low_pc, ranges.
    1, 0x11, 1,  0x25, 0x08,  0x03, 0x08,  0x1b, 0x08,  0x13, 0x05,  0x10, 0x17,  0x11, 0x01,  0x55, 0x17,  0, 0,
    // A subprogram: name, linkage_name, external, low_pc, high_pc.
    2, 0x2e, 0,  0x03, 0x08,  0x6e, 0x08,  0x3f, 0x0c,  0x11, 0x01,  0x12, 0x06,  0, 0,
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

struct Writer<'w, 't>(&'w mut Stream<'t>);

impl Writer<'_, '_> {
    /// Goes to a section, and returns a label for the start of this module's part of it.
    fn open(&mut self, name: &'static str) -> Result<Symbol> {
        let start = self.0.label();
        self.0.directive(Directive::Section(&Section::standard(name, SHT_PROGBITS, 0)))?;
        self.0.directive(Directive::Label(start)).map(|()| start)
    }

    fn data(&mut self, fields: &[(u8, Value)]) -> Result<()> {
        fields.iter().try_for_each(|&(size, value)| self.0.directive(Directive::Data { size, value }))
    }

    /// The number of an abbreviation, and the strings that its entry starts with.
    fn entry(&mut self, kind: u8, strings: &[&[u8]]) -> Result<()> {
        let text = strings.iter().flat_map(|string| string.iter().copied().take_while(|&byte| byte != 0).chain([0]));
        self.0.directive(Directive::Bytes(&std::iter::once(kind).chain(text).collect::<Vec<_>>()))
    }
}

impl Context<'_, '_> {
    /// Describes the functions that have defined their [`bounds`].
    pub(super) fn debug_unit(&self, stream: &mut Stream<'_>, functions: &[GlobalId]) -> Result<()> {
        let (module, pointer, zero) = (self.module, self.target.pointer_bits.div_ceil(8) as u8, Value::constant(0));
        let unit = module.named_metadata("llvm.dbg.cu").into_iter().next();
        let Some(unit) = unit.filter(|_| !functions.is_empty()) else { return Ok(()) };
        let mut out = Writer(stream);
        let (lines, abbreviations) = (out.open(".debug_line")?, out.open(".debug_abbrev")?);
        out.0.directive(Directive::Bytes(ABBREVIATIONS))?;
        let ranges = out.open(".debug_ranges")?;
        for &function in functions {
            let [start, end] = bounds(out.0, function);
            out.data(&[(pointer, start.into()), (pointer, end.into())])?;
        }
        out.data(&[(pointer, zero); 2])?;

        let (start, end) = (out.open(".debug_info")?, out.0.label());
        let (length, version) = (Value::difference(end, start).plus(-4), Value::constant(VERSION));
        out.data(&[(4, length), (2, version), (4, abbreviations.into()), (1, Value::constant(pointer.into()))])?;
        let file = unit.link("file").map(|file| module.node(file)).unwrap_or_default();
        let [name, folder] = ["filename", "directory"].map(|field| file.string(field).unwrap_or_default());
        out.entry(1, &[b"dagsmith", &name, &folder])?;
        out.data(&[(2, Value::constant(language(&unit))), (4, lines.into()), (pointer, zero), (4, ranges.into())])?;
        for &id in functions {
            let (global, [start, end]) = (&module.globals[id], bounds(out.0, id));
            let name = global.function().and_then(|function| module.node(function.subprogram).string("name"));
            out.entry(2, &[name.as_ref().unwrap_or(&global.name), &global.name])?;
            let is_external = !matches!(global.linkage, ir::Linkage::Internal | ir::Linkage::Private);
            out.data(&[
                (1, Value::constant(is_external.into())),
                (pointer, start.into()),
                (4, Value::difference(end, start)),
            ])?;
        }
        out.data(&[(1, zero)])?;
        out.0.directive(Directive::Label(end))
    }
}
