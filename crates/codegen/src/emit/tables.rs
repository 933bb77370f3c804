//! The data that goes with a function: its constants and jump tables.

use mc::{Directive, Section, Symbol, Value};
use target::object::ObjectFormat;

use super::Emitter;
use crate::function::Outcome;
use crate::lir::Link;

impl Emitter<'_, '_> {
    pub(super) fn constants(&mut self) -> Outcome {
        let info = &self.function.info;
        for (entry, constant) in info.pool.entries() {
            let Some(label) = self.scratch.pool[entry].some() else { continue };
            let size = constant.bytes.len;
            if matches!(size, 4 | 8 | 16 | 32 | 64) && constant.align <= size {
                self.directive(Directive::Section(&Section::constants(size)))?;
                self.align(constant.align.into())?;
                self.directive(Directive::Label(label))?;
            } else {
                self.enter(Section::RODATA, constant.align, label)?;
            }
            self.directive(Directive::Bytes(constant.bytes.of(&info.bytes)))?;
        }
        Ok(())
    }

    /// Has the linker check that the symbols which the function points to lie where byte pointers reach.
    pub(super) fn check_byte_pointers(&mut self, function: Symbol) -> Outcome {
        self.function.info.byte_pointers.iter().try_for_each(|&symbol| {
            let kind = self.target.object.relocation_named(ObjectFormat::BYTE_POINTER_CHECK);
            let kind = kind.expect("a target with byte pointers has it");
            self.directive(Directive::Relocation { place: function.into(), kind, value: symbol.into() })
        })
    }

    pub(super) fn jump_tables(&mut self) -> Outcome {
        let info = &self.function.info;
        let is_relative = info.has_relative_jump_tables;
        let size = if is_relative { 4 } else { self.target.pointer_bits / 8 };
        for block in self.function.blocks.iter() {
            let Some(label) = block.jump_table.some().and_then(|table| self.scratch.jump_tables[table].some()) else {
                continue;
            };
            self.enter(if info.is_pic && !is_relative { Section::RELRO } else { Section::RODATA }, size, label)?;
            for &position in info.jump_tables[block.jump_table].of(&info.positions) {
                let to = self.symbol(Link::Edge(block.edges.start + position));
                let value = if is_relative {
                    Value::difference(to, label)
                } else {
                    Value::from(to).modified(self.target.object.code_pointer)
                };
                self.directive(Directive::Data { size: size as u8, value })?;
            }
        }
        Ok(())
    }

    /// Starts a table in a section that the linker keeps or drops together with the function's.
    pub(super) fn enter(&mut self, mut section: Section, align: u32, label: Symbol) -> Outcome {
        let own = &self.info.section;
        if let Some(suffix) = own.name.strip_prefix(b".text.").or_else(|| own.name.strip_prefix(b".ltext.")) {
            section = section.suffixed(suffix);
        }
        if let Some(group) = &own.group {
            section = section.with_group(group.clone());
        }
        self.directive(Directive::Section(&section))?;
        self.align(align.into())?;
        self.directive(Directive::Label(label))
    }
}
