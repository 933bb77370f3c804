//! How the CPU takes interrupts and exceptions, and how long its instructions take.

use std::collections::BTreeMap;

use base::Result;
use target::board::{Board, Exception, GdbRegister, Interrupts};

use crate::{Compiler, bounded};

/// All but the devices.
pub(super) fn compile(compiler: &mut Compiler<'_>) -> Result<Board> {
    let mut board = Board::default();
    if let Some(record) = compiler.only("InterruptEntry")? {
        if record.field("Select")?.str()?.is_empty() || record.field("Enter")?.str()?.is_empty() {
            return Err(record.error("this needs both `Select` and `Enter`"));
        }
        board.interrupts = Interrupts {
            select: compiler.question(record.field("Select")?)?,
            enter: compiler.procedure(record.field("Enter")?, &["Line"])?,
            cycles: bounded(record.field("Cycles")?, 0, u16::MAX)?,
            sleeps: compiler.question(record.field("Sleeps")?)?,
            wakes: compiler.question(record.field("Wakes")?)?,
        };
    }
    for record in compiler.records.derived_from("ExceptionEntry") {
        let name = record.field("Fault")?;
        let Some(&(_, kind)) = Exception::ALL.iter().find(|(known, _)| Some(*known) == name.as_str()) else {
            let known: Vec<_> = Exception::ALL.iter().map(|(known, _)| format!("{known:?}")).collect();
            return Err(name.mismatch(&format!("one of {}", known.join(", "))));
        };
        if board.exceptions.iter().any(|&(known, _)| known == kind) {
            return Err(record.error(format!("there is already an entry for {name}")));
        }
        board.exceptions.push((kind, compiler.procedure(record.field("Enter")?, &["Value", "InDelaySlot"])?));
    }
    let mut timings = BTreeMap::new();
    for record in compiler.records.derived_from("InstructionTiming") {
        for opcode in compiler.opcodes.list(record.field("Instructions")?)? {
            timings.insert(opcode, compiler.question_about(record.field("Cycles")?, opcode)?);
        }
    }
    board.timings = timings.into_iter().filter(|(_, timing)| timing.some().is_some()).collect();
    if let Some(record) = compiler.only("GDBRegisters")? {
        let registers = record.field("Names")?.list()?.iter().map(|name| match name.str()? {
            "" => Ok(GdbRegister::Missing),
            "pc" => Ok(GdbRegister::Counter),
            text => {
                let register = compiler.target.registers.named(text).map(GdbRegister::Register);
                register.ok_or_else(|| name.mismatch("the name of a register, \"pc\" or \"\""))
            }
        });
        board.gdb_registers = (registers.collect::<Result<_>>()?, bounded(record.field("Bits")?, 0, u64::BITS)?);
    }
    Ok(board)
}
