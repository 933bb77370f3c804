//! Devices: registers with hooks, variables, and interrupt lines.

use std::collections::BTreeMap;

use base::Result;
use tablegen::{Record, Value};
use target::Reg;
use target::board::{Device, DeviceRegister, InterruptLine};
use target::semantics::State;
use target::system::Memory;

use crate::{Compiler, bounded};

/// `last` is the highest address.
pub(super) fn compile(compiler: &mut Compiler<'_>, memories: &[Memory], last: i64) -> Result<Vec<Device>> {
    let (mut devices, mut owners) = (Vec::new(), BTreeMap::new());
    for record in super::chosen(compiler, "MappedDevice", "Devices")? {
        let device = device(compiler, record, last)?;
        if let Some(memory) = device.hidden_by(memories) {
            return Err(record.error(format!("a register of this device lies in {}", memory.name)));
        }
        for address in device.registers.iter().flat_map(DeviceRegister::addresses) {
            if let Some(other) = owners.insert(address, record) {
                let error = record.error(format!("two registers of devices are at {address:#x}"));
                return Err(error.note_at(other.location(), "this has the other"));
            }
        }
        devices.push(device);
    }
    compiler.semantics.device = None;
    Ok(devices)
}

fn defs<'r>(record: Record<'r>, field: &str) -> Result<Vec<Record<'r>>> {
    record.field(field)?.list()?.iter().map(Value::def).collect()
}

fn device<'r>(compiler: &mut Compiler<'r>, record: Record<'r>, last: i64) -> Result<Device> {
    let (base, written) = (bounded(record.field("Address")?, 0, last)?, defs(record, "Registers")?);
    let (mut names, mut variables) = (Vec::new(), Vec::new());
    for variable in written.iter().copied().chain(defs(record, "Variables")?) {
        let (name, bits) = (variable.field("Name")?.str()?, bounded(variable.field("Width")?, 1, 64)?);
        if names.iter().any(|&(known, _)| known == name) {
            return Err(record.error(format!("this device has two registers or variables called `{name}`")));
        }
        let state = compiler.add_state(record, State { name: String::new(), bits, held_by: Reg::NONE })?;
        names.push((name, state));
        variables.push((state, variable.field("Initial")?.int()? as u64));
    }
    compiler.semantics.device = Some(names);
    let mut registers = Vec::new();
    for (register, &(state, _)) in written.into_iter().zip(&variables) {
        let bytes = bounded(register.field("Bytes")?, 1u8, 8)?;
        let word = compiler.target.addressing.data_word;
        let size = word.count(bytes.into()) as u8;
        if size > 1 && !word.is_whole_bytes() {
            return Err(register.error(format!("a register must lie in one word, of at most {} bytes", word.bytes())));
        }
        let offset = bounded(register.field("Offset")?, -base, last - base - i64::from(size - 1))?;
        let (read, write) = (compiler.question(register.field("Read")?)?, register.field("Write")?);
        let write = compiler.procedure(write, &["Value"])?;
        registers.push(DeviceRegister { address: (base + offset) as u64, size, state, read, write });
    }
    let lines = defs(record, "Lines")?.into_iter().map(|line| {
        Ok(InterruptLine {
            number: bounded(line.field("Number")?, 0, 63)?,
            request: compiler.question(line.field("Request")?)?,
            acknowledge: compiler.procedure(line.field("Acknowledge")?, &[])?,
        })
    });
    Ok(Device {
        lines: lines.collect::<Result<_>>()?,
        name: if record.is_anonymous() { format!("the device at {base:#x}") } else { format!("`{}`", record.name()) },
        registers,
        variables,
        advance: compiler.procedure(record.field("Advance")?, &["Elapsed"])?,
        next_event: compiler.question(record.field("NextEvent")?)?,
    })
}
