//! The strings that a module's metadata passes on to the linker, or leaves in the object for people.

use base::Result;
use ir::Item;
use mc::{Directive, Format, Section, Stream};

use super::Context;

/// The name of the metadata, its section, and whether that starts with an empty string.
const RECORDS: [(&str, Section, bool); 4] = [
    ("llvm.ident", Section::COMMENT, true),
    ("llvm.commandline", Section::COMMAND_LINE, true),
    ("llvm.dependent-libraries", Section::LIBRARIES, false),
    ("llvm.linker.options", Section::LINKER_OPTIONS, false),
];

impl Context<'_, '_> {
    pub(super) fn records(&self, stream: &mut Stream<'_>) -> Result<()> {
        for (name, section, starts_empty) in RECORDS {
            let mut bytes = vec![0; usize::from(starts_empty)];
            // The GNU assembler wants to make that section itself.
            let is_ident = section == Section::COMMENT && stream.format() == Format::Assembly;
            for (_, item) in self.module.named_metadata(name).iter().flat_map(|node| &node.items) {
                match item {
                    Item::String(text) if is_ident => {
                        stream.directive(Directive::Verbatim(&format!(".ident\t{}", base::quoted(text))))?;
                    }
                    Item::String(text) => bytes.extend(text.iter().chain(&[0])),
                    _ => {}
                }
            }
            if bytes.len() > usize::from(starts_empty) {
                stream.directive(Directive::Section(&section))?;
                stream.directive(Directive::Bytes(&bytes))?;
            }
        }
        Ok(())
    }
}
