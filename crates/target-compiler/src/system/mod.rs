//! Memories, ports and start-up code, of which a board may replace the CPU's.

mod board;
mod devices;

use base::Result;
use tablegen::{Record, Value};
use target::system::Memory;

use crate::{Compiler, bounded};

pub(crate) fn compile(compiler: &mut Compiler<'_>) -> Result<()> {
    let last = i64::MAX >> 63u32.saturating_sub(compiler.target.pointer_bits);
    let address = |record: Record<'_>, field| Ok(bounded(record.field(field)?, 0, last)? as u64);
    let optional =
        |record: Record<'_>, field| record.field(field)?.if_set().map(|_| address(record, field)).transpose();
    let (code_word, data_word) = (compiler.target.addressing.code_word, compiler.target.addressing.data_word);
    let mut system = target::system::System::default();
    for record in chosen(compiler, "Memory", "Memories")? {
        let (origin, flag) = (address(record, "Origin")?, |field| record.field(field)?.bool());
        let memory = Memory {
            name: if record.is_anonymous() { format!("the memory at {origin:#x}") } else { record.name().into() },
            origin,
            size: bounded(record.field("Size")?, 1, (last - origin as i64).saturating_add(1))? as u64,
            has_code: flag("hasCode")?,
            has_data: flag("hasData")?,
            is_writable: flag("isWritable")?,
        };
        if memory.has_code && memory.has_data && code_word != data_word {
            let error = record.error(format!(
                "this memory cannot have both {} and {}",
                code_word.describe(),
                data_word.describe()
            ));
            return Err(error.note("write `let hasData = false` on the memory for code, and make the other a `RAM`"));
        }
        let shares_space = |other: &&Memory| other.has_data && memory.has_data || other.has_code && memory.has_code;
        if let Some(other) =
            system.memories.iter().filter(shares_space).find(|it| it.holds(origin) || memory.holds(it.origin))
        {
            return Err(record.error(format!("this memory overlaps {}", other.name)));
        }
        system.memories.push(memory);
    }
    for record in chosen(compiler, "Placement", "Placements")? {
        system.placements.push((record.field("Section")?.str()?.into(), address(record, "Address")?));
    }
    for record in compiler.records.derived_from("RuntimeAssembly") {
        system.routines.extend([record.field("Code")?.str()?, "\n"]);
    }
    let own = compiler.only("System")?;
    for record in own.into_iter().chain(compiler.records.derived_from("SystemBoard")) {
        if let Some(startup) = record.field("Startup")?.if_set() {
            system.startup = startup.str()?.into();
        }
        system.clang_flags.append(&mut crate::strings(record.field("ClangFlags")?)?);
        system.reset_vector = optional(record, "ResetVector")?.or(system.reset_vector);
        system.console_port = optional(record, "ConsolePort")?.or(system.console_port);
        system.exit_port = optional(record, "ExitPort")?.or(system.exit_port);
    }
    if let Some(record) = own {
        let counter = record.field("ProgramCounter")?.if_set();
        system.program_counter = counter.map(|reg| compiler.regs.get(reg)).transpose()?.unwrap_or_default();
        system.startup_copies_data = record.field("StartupCopiesData")?.bool()?;
        if system.startup_copies_data && code_word != data_word {
            let message = "the first values of data cannot be stored with the code, whose words have another width";
            return Err(record.field("StartupCopiesData")?.error(message));
        }
        system.needs_alignment = record.field("needsAlignment")?.bool()?;
    }
    system.can_run = !system.memories.is_empty() || own.is_some();
    system.board = board::compile(compiler)?;
    system.board.devices = devices::compile(compiler, &system.memories, last)?;
    compiler.target.system = system;
    Ok(())
}

/// What the last board that has a list in `field` lists, or else all the defs of `class`.
fn chosen<'r>(compiler: &Compiler<'r>, class: &str, field: &str) -> Result<Vec<Record<'r>>> {
    let boards = compiler.records.derived_from("SystemBoard");
    let lists = boards.map(|board| board.field(field)).collect::<Result<Vec<_>>>()?;
    match lists.into_iter().rev().find_map(Value::if_set) {
        Some(list) => list.list()?.iter().map(Value::def).collect(),
        None => Ok(compiler.records.derived_from(class).collect()),
    }
}
