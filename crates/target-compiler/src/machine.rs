//! The `Target` record.

use base::{Diagnostic, Result};
use tablegen::Record;
use target::Dialect;

use crate::{Compiler, bounded, strings};

impl<'r> Compiler<'r> {
    /// The description's `Target` record.
    pub fn machine(&self) -> Result<Record<'r>> {
        self.only("Target")?.ok_or_else(|| {
            let error = Diagnostic::error("the description has no `Target`")
                .note("write `include \"prelude.td\"` and `def MyCPU : Target { let PointerWidth = 16; }`");
            self.records.defs().last().into_iter().fold(error, |error, last| error.at(last.location()))
        })
    }
}

pub(crate) fn compile(compiler: &mut Compiler<'_>) -> Result<()> {
    let record = compiler.machine()?;
    let text = |field| Ok::<_, Diagnostic>(record.field(field)?.str()?.to_owned());
    compiler.target.origin = compiler.origin(record);
    let target = &mut compiler.target;
    target.name = Some(text("Name")?).filter(|name| !name.is_empty()).unwrap_or_else(|| record.name().to_owned());
    target.triples = strings(record.field("Triples")?)?;
    let width = record.field("PointerWidth")?;
    target.pointer_bits = bounded(width, 8, 64)?;
    if !target.pointer_bits.is_power_of_two() && compiler.records.derived_from("WordAddressing").len() == 0 {
        return Err(width.mismatch("8, 16, 32 or 64").note("with a `WordAddressing` record, any width will do"));
    }
    target.is_big_endian = record.field("isBigEndian")?.bool()?;
    target.elf_machine = bounded(record.field("ELFMachine")?, 0, u16::MAX)?;
    target.elf_flags = bounded(record.field("ELFFlags")?, 0, u32::MAX)?;
    target.dialect = Dialect {
        comment: text("CommentString")?,
        separator: text("SeparatorString")?,
        register_prefix: text("RegisterPrefix")?,
        hex_prefix: text("HexPrefix")?,
    };
    Ok(())
}
