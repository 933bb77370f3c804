//! Registers and their classes. A def can only name earlier ones, so parts are always compiled before their wholes.

use std::cmp::Reverse;

use base::{Idx, Result, Slice};
use tablegen::Record;
use target::{Class, Part, Reg, RegUnit, Register, Registers, SubRegIndexInfo};

use crate::{Compiler, Numbered, bounded, strings};

const LIMIT: usize = 4096;

pub(crate) fn compile(compiler: &mut Compiler<'_>) -> Result<()> {
    compiler.sub_indices = Numbered::of_class(compiler.records, "SubRegIndex", "a sub-register index", LIMIT)?;
    compiler.regs = Numbered::of_class(compiler.records, "Register", "a register", LIMIT)?;
    compiler.classes = Numbered::of_class(compiler.records, "RegisterClass", "a register class", LIMIT)?;
    for record in compiler.sub_indices.records.iter() {
        compiler.target.registers.indices.push(SubRegIndexInfo {
            name: record.name().to_owned(),
            offset: bounded(record.field("Offset")?, 0, u16::MAX)?,
            bits: bounded(record.field("Size")?, 1, u16::MAX)?,
        });
    }
    for record in compiler.records.derived_from("Register") {
        let register = register(compiler, record)?;
        compiler.target.registers.list.push(register);
    }
    link_wholes(&mut compiler.target.registers);
    share_dwarf_numbers(&mut compiler.target.registers);
    for record in compiler.records.derived_from("RegisterClass") {
        let class = class(compiler, record)?;
        compiler.target.registers.classes.push(class);
    }
    Ok(())
}

fn register(compiler: &mut Compiler<'_>, record: Record<'_>) -> Result<Register> {
    let mut related = compiler.regs.list(record.field("SubRegs")?)?;
    related.extend(compiler.regs.list(record.field("Aliases")?)?);
    if related.iter().any(|&reg| reg >= compiler.target.registers.list.next_id()) {
        return Err(record.error("the parts and aliases of a register must be defined before it"));
    }
    let parts = parts(compiler, record)?;
    let requires = compiler.requirement(record)?;
    let registers = &mut compiler.target.registers;
    let mut units: Vec<RegUnit> = related.iter().flat_map(|&reg| registers.units(reg)).copied().collect();
    units.sort_unstable();
    units.dedup();
    if units.is_empty() {
        units.push(RegUnit::new(registers.unit_count));
        registers.unit_count += 1;
    }
    let dwarf = record.field("DwarfNumbers")?.list()?.get(0).and_then(|number| number.as_int());
    Ok(Register {
        name: record.name().to_owned(),
        asm_name: record.field("AsmName")?.str()?.to_owned(),
        alt_names: strings(record.field("AltNames")?)?,
        encoding: bounded(record.field("HWEncoding")?, 0, u16::MAX)?,
        dwarf: dwarf.and_then(|number| number.try_into().ok()),
        is_constant: record.field("isConstant")?.bool()?,
        is_costly: record.field("CostPerUse")?.list()?.get(0).map_or(Ok(0), |cost| cost.int())? != 0,
        requires,
        unit_bits: units.iter().fold(0, |bits, unit| bits | 1 << (unit.0 % 64)),
        units: Slice::append(&mut registers.unit_pool, units),
        parts: Slice::append(&mut registers.part_pool, parts),
        wholes: Slice::default(),
    })
}

fn parts(compiler: &Compiler<'_>, record: Record<'_>) -> Result<Vec<Part>> {
    let direct = compiler.regs.list(record.field("SubRegs")?)?;
    let indices = compiler.sub_indices.list(record.field("SubRegIndices")?)?;
    if direct.len() != indices.len() {
        let (parts, indices) = (direct.len(), indices.len());
        return Err(record.error(format!("`{record}` has {parts} `SubRegs` but {indices} `SubRegIndices`")));
    }
    let registers = &compiler.target.registers;
    let mut parts = Vec::new();
    for (reg, index) in direct.into_iter().zip(indices) {
        let SubRegIndexInfo { offset, bits, .. } = registers.indices[index];
        parts.push(Part { reg, offset, bits });
        parts.extend(
            registers.parts(reg).iter().map(|&part| Part { offset: part.offset.saturating_add(offset), ..part }),
        );
    }
    parts.sort_by_key(|part| (part.offset, Reverse(part.bits), part.reg));
    parts.dedup();
    Ok(parts)
}

fn link_wholes(registers: &mut Registers) {
    let mut wholes: Vec<Vec<Reg>> = vec![Vec::new(); registers.list.len()];
    for whole in registers.list.ids() {
        registers.parts(whole).iter().for_each(|part| wholes[part.reg.index()].push(whole));
    }
    for (reg, mut wholes) in registers.list.ids().zip(wholes) {
        wholes.sort_by_key(|&whole| registers[whole].parts.len);
        registers.list[reg].wholes = Slice::append(&mut registers.whole_pool, wholes);
    }
}

fn share_dwarf_numbers(registers: &mut Registers) {
    let number = |reg: Reg| {
        let parts = registers.parts(reg).iter().map(|part| part.reg);
        let mut relatives = [reg].into_iter().chain(parts).chain(registers.wholes(reg).iter().copied());
        relatives.find_map(|relative| registers[relative].dwarf)
    };
    let numbers: Vec<_> = registers.list.ids().map(number).collect();
    registers.list.iter_mut().zip(numbers).for_each(|(register, number)| register.dwarf = number);
}

fn class(compiler: &Compiler<'_>, record: Record<'_>) -> Result<Class> {
    let types: Vec<_> = record.field("RegTypes")?.list()?.iter().map(|vt| compiler.vt(vt)).collect::<Result<_>>()?;
    let members = compiler.register_set(record.field("MemberList")?)?;
    let mut order = members.clone();
    if let Some(value) = record.field("AllocationOrder")?.if_set() {
        order = compiler.register_set(value)?;
        if let Some(&stranger) = order.iter().find(|reg| !members.contains(reg)) {
            let name = &compiler.target.registers[stranger].name;
            return Err(value.error(format!("`{name}` is in the `AllocationOrder` of `{record}` but is no member")));
        }
    }
    let is_allocatable = record.field("isAllocatable")?.bool()?;
    order.retain(|&reg| is_allocatable && !compiler.target.registers[reg].is_constant);
    let is_scalable = types.iter().any(|vt| vt.is_scalable());
    if is_scalable && !types.iter().all(|vt| vt.is_scalable()) {
        let error = record.field("RegTypes")?.error("a class cannot hold both scalable vectors and other types");
        return Err(error.note("give the others a class of their own, which may have the same registers"));
    }
    let spill_size = match bounded(record.field("Size")?, 0, u32::MAX)? {
        0 => types.iter().map(|vt| vt.min_bytes()).max().unwrap_or(0),
        bits => bits.div_ceil(8),
    };
    if spill_size > u16::MAX.into() {
        return Err(record.error("a register can hold at most 65535 bytes"));
    }
    Ok(Class {
        name: record.name().to_owned(),
        types,
        member_set: members.iter().map(|reg| reg.index()).collect(),
        members,
        order,
        spill_size,
        is_scalable,
        spill_align: bounded(record.field("Alignment")?, 0u32, 1 << 16)?.div_ceil(8).next_power_of_two(),
    })
}
