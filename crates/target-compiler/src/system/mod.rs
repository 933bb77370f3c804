//! Memories, ports and start-up code.

mod behaviours;
mod patterns;

use base::Result;
use tablegen::Record;
use target::system::Memory;

use crate::{Compiler, bounded};

pub(crate) fn compile(compiler: &mut Compiler<'_>) -> Result<()> {
    let last = i64::MAX >> 63u32.saturating_sub(compiler.target.pointer_bits);
    let address = |record: Record<'_>, field| Ok(bounded(record.field(field)?, 0, last)? as u64);
    let optional =
        |record: Record<'_>, field| record.field(field)?.if_set().map(|_| address(record, field)).transpose();
    let mut system = target::system::System::default();
    for record in compiler.records.derived_from("Memory") {
        let (origin, flag) = (address(record, "Origin")?, |field| record.field(field)?.bool());
        let memory = Memory {
            name: if record.is_anonymous() { format!("the memory at {origin:#x}") } else { record.name().into() },
            origin,
            size: bounded(record.field("Size")?, 1, (last - origin as i64).saturating_add(1))? as u64,
            has_code: flag("hasCode")?,
            has_data: flag("hasData")?,
            is_writable: flag("isWritable")?,
        };
        let shares_space = |other: &&Memory| other.has_data && memory.has_data || other.has_code && memory.has_code;
        if let Some(other) =
            system.memories.iter().filter(shares_space).find(|it| it.holds(origin) || memory.holds(it.origin))
        {
            return Err(record.error(format!("this memory overlaps {}", other.name)));
        }
        system.memories.push(memory);
    }
    for record in compiler.records.derived_from("Placement") {
        system.placements.push((record.field("Section")?.str()?.into(), address(record, "Address")?));
    }
    for record in compiler.records.derived_from("State") {
        system.states.push((record.name().into(), bounded(record.field("Width")?, 1, 64)?));
    }
    if let Some(record) = compiler.only("System")? {
        system.clang_flags = crate::strings(record.field("ClangFlags")?)?;
        system.startup = record.field("Startup")?.str()?.into();
        system.reset_vector = optional(record, "ResetVector")?;
        (system.console_port, system.exit_port) = (optional(record, "ConsolePort")?, optional(record, "ExitPort")?);
        let counter = record.field("ProgramCounter")?.if_set();
        system.program_counter = counter.map(|reg| compiler.regs.get(reg)).transpose()?.unwrap_or_default();
        system.needs_alignment = record.field("needsAlignment")?.bool()?;
    }
    let can_run = !system.memories.is_empty() || compiler.only("System")?.is_some();
    compiler.target.system = system;
    if can_run { behaviours::compile(compiler) } else { Ok(()) }
}
