//! The DWARF units of a module: their types and globals, and the functions as their threads have described them.
//!
//! A node of metadata gets its entry when something first refers to it, and its attributes later, from a queue, so that
//! no chain of types can be too long. The units of a module that was linked from several share only their strings: each
//! has its own line table, and its own entries for the types and the inlined functions that it uses.

mod attributes;
mod entries;
mod functions;
mod globals;
mod output;
mod sections;
mod tree;

use base::Result;
use gimli::constants as dw;
use ir::{GlobalId, Metadata};
use mc::{Stream, Symbol};
use rustc_hash::FxHashSet;

use self::entries::Entries;
use self::globals::Holders;
use self::output::Output;
use self::tree::{Entry, Value};
use super::Context;
use crate::debug::{Description, language};

/// The label at which a function starts. Its own symbol may come to stand for another module's copy.
pub(super) fn start_of(stream: &mut Stream<'_>, function: GlobalId) -> Symbol {
    stream.named(format!(".Lfunction.start.{}", function.0).as_bytes())
}

impl Context<'_, '_> {
    pub(super) fn debug_units(&self, stream: &mut Stream<'_>, functions: Vec<Description>) -> Result<()> {
        let Some(shared) = &self.debug else { return Ok(()) };
        let curious: FxHashSet<_> = functions.iter().filter(|it| it.needs_call_sites).map(|it| it.function).collect();
        let mut by_unit: Vec<Vec<_>> = shared.units.iter().map(|_| Vec::new()).collect();
        functions.into_iter().for_each(|function| by_unit[usize::from(function.unit)].push(function));
        let (holders, mut output) = (Holders::new(self.module, &shared.units), Output::new(self, stream));
        for ((nodes, functions), globals) in shared.units.iter().zip(by_unit).zip(&holders.by_unit) {
            let mut entries = Entries::new(self, shared);
            let folder = entries.describe_unit(nodes);
            entries.note_inlined(&functions);
            entries.globals(globals, &holders);
            let code = entries.functions(functions, &curious);
            nodes.iter().for_each(|&node| entries.retained_by_unit(node));
            entries.fill_all();
            output.line_table(&folder, entries.own_files.map(|files| files.listed))?;
            output.unit(entries.unit, &folder, &code)?;
        }
        output.write_strings()
    }
}

impl Entries<'_> {
    /// The attributes of the unit that do not depend on how it is written. Returns the folder where it was compiled.
    fn describe_unit(&mut self, units: &[Metadata]) -> Vec<u8> {
        let node = self.module.node(units[0]);
        // A debugger reads C in any other language, but not the other way round.
        let dialects = [dw::DW_LANG_C89, dw::DW_LANG_C, dw::DW_LANG_C99, dw::DW_LANG_C11, dw::DW_LANG_C17];
        let other = units.iter().map(|&unit| language(&self.module.node(unit))).find(|it| !dialects.contains(it));
        self.is_c = other.is_none();
        self.is_optimized = units.iter().any(|&unit| self.module.node(unit).word("isOptimized") == Some(b"true"));
        let main = node.link("file").unwrap_or_default();
        // It must be the first in the line table.
        self.shared.files.number(main).into_iter().for_each(|file| _ = self.file_number(file));
        let [name, folder] = ["filename", "directory"].map(|it| self.module.node(main).string(it).unwrap_or_default());
        let producer = node.string("producer").map_or(Vec::new(), |it| [&it[..], b"; "].concat());
        self.set_text(Entry::ROOT, dw::DW_AT_producer, &[&producer[..], b"dagsmith"].concat());
        self.set(Entry::ROOT, dw::DW_AT_language, Value::Short(other.unwrap_or(language(&node)).0));
        self.set_text(Entry::ROOT, dw::DW_AT_name, &name);
        self.set_text(Entry::ROOT, dw::DW_AT_comp_dir, &folder);
        folder.into_owned()
    }

    /// What a unit lists so that it is described even if nothing refers to it.
    fn retained_by_unit(&mut self, unit: Metadata) {
        let node = self.module.node(unit);
        for list in ["enums", "retainedTypes", "imports"].into_iter().filter_map(|field| node.link(field)) {
            for item in self.module.node(list).links() {
                self.entry(item);
                self.fill_waiting();
            }
        }
    }
}
