//! The DWARF unit of a module: its types and globals, and the functions as their threads have described them.
//!
//! A node of metadata gets its entry when something first refers to it, and its attributes later, from a queue, so that
//! no chain of types can be too long. The stream writes the line table, and only one, which units must not share. So a
//! module that was linked from several units has one unit for all.

mod attributes;
mod entries;
mod functions;
mod globals;
mod recorder;
mod sections;

use base::Result;
use gimli::constants as dw;
use gimli::write::AttributeValue;
use ir::GlobalId;
use mc::{Stream, Symbol};
use rustc_hash::FxHashSet;

use self::entries::Entries;
use super::Context;
use crate::debug::{self, Description, language};

/// The label at which a function starts. Its own symbol may come to stand for another module's copy.
pub(super) fn start_of(stream: &mut Stream<'_>, function: GlobalId) -> Symbol {
    stream.named(format!(".Lfunction.start.{}", function.0).as_bytes())
}

impl Context<'_, '_> {
    pub(super) fn debug_unit(&self, stream: &mut Stream<'_>, functions: Vec<Description>) -> Result<()> {
        let Some(shared) = &self.debug else { return Ok(()) };
        let nodes = debug::units(self.module);
        let curious: FxHashSet<_> = functions.iter().filter(|it| it.needs_call_sites).map(|it| it.function).collect();
        let mut entries = Entries::new(self, shared);
        entries.describe_unit(&nodes);
        entries.note_inlined(&functions);
        entries.globals(&nodes);
        let code = entries.functions(functions, &curious);
        nodes.iter().for_each(|&node| entries.retained_by_unit(node));
        entries.fill_all();
        self.write_unit(stream, shared, entries.dwarf, code)
    }
}

impl Entries<'_> {
    /// The attributes of the unit that do not depend on how it is written.
    fn describe_unit(&mut self, units: &[ir::Metadata]) {
        let (root, node) = (self.root(), self.module.node(units[0]));
        // A debugger reads C in any other language, but not the other way round.
        let dialects = [dw::DW_LANG_C89, dw::DW_LANG_C, dw::DW_LANG_C99, dw::DW_LANG_C11, dw::DW_LANG_C17];
        let other = units.iter().map(|&unit| language(&self.module.node(unit))).find(|it| !dialects.contains(it));
        self.is_c = other.is_none();
        self.is_optimized = units.iter().any(|&unit| self.module.node(unit).word("isOptimized") == Some(b"true"));
        let file = self.module.node(node.link("file").unwrap_or_default());
        let producer = node.string("producer").map_or(Vec::new(), |it| [&it[..], b"; "].concat());
        self.set_text(root, dw::DW_AT_producer, &[&producer[..], b"dagsmith"].concat());
        self.set(root, dw::DW_AT_language, AttributeValue::Language(other.unwrap_or(language(&node))));
        self.set_text(root, dw::DW_AT_name, &file.string("filename").unwrap_or_default());
        self.set_text(root, dw::DW_AT_comp_dir, &file.string("directory").unwrap_or_default());
    }

    /// What a unit lists so that it is described even if nothing refers to it.
    fn retained_by_unit(&mut self, unit: ir::Metadata) {
        let node = self.module.node(unit);
        for list in ["enums", "retainedTypes", "imports"].into_iter().filter_map(|field| node.link(field)) {
            self.module.node(list).links().for_each(|item| _ = self.entry(item));
        }
    }
}
