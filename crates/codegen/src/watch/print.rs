//! The text of the results that are no representation of their own: an allocation and a frame.

use std::fmt::{self, Display};

use mc::Symbols;
use regalloc::Location;
use target::Reg;

use crate::allocate::Allocated;
use crate::allocate::places::Places;
use crate::explain::Line;
use crate::frame::Frame;
use crate::function::Block;
use crate::mir::{self, Input, Operand};

pub fn lines(lines: &[Line]) -> impl Display {
    let indent = |line: &Line| if line.is_heading { "" } else { "  " };
    fmt::from_fn(move |f| lines.iter().try_for_each(|line| writeln!(f, "{}{}", indent(line), line.text)))
}

/// Each instruction, with where its virtual registers are at that point.
pub fn allocation<'a>(
    input: Input<'a>,
    symbols: &'a Symbols,
    allocated: &'a Allocated,
    places: &'a Places,
) -> impl Display + 'a {
    let Input { target, function, flow, .. } = input;
    let printer = mir::Printer { target, symbols, function };
    let place = move |index: usize| {
        let Operand::Virtual(mention) = function.operands[index] else { return None };
        let name = |reg: Reg| format!("${}", target.registers[reg].asm_name);
        let place = match allocated.location(index) {
            Location::Reg(place) => name(places.register(place)),
            Location::Slot(slot) => format!("%spill.{}", slot.0),
            Location::Nowhere => name(allocated.original(index, mention.vreg)?),
        };
        Some(format!("%{} in {place}", mention.vreg.0))
    };
    fmt::from_fn(move |f| {
        for block in flow.loops.order().iter().map(|&block| Block(block)) {
            writeln!(f, "bb.{}:", block.0)?;
            for inst in function.insts_of(block) {
                let places: Vec<String> = inst.operands.range().filter_map(place).collect();
                writeln!(
                    f,
                    "  {}{}{}",
                    printer.inst(block, inst),
                    if places.is_empty() { "" } else { "  ; " },
                    places.join(", ")
                )?;
            }
        }
        Ok(())
    })
}

pub fn frame(input: Input, frame: &Frame) -> impl Display {
    let name = move |reg: Reg| input.target.registers.list.get(reg).map_or("noreg", |register| &register.asm_name);
    fmt::from_fn(move |f| {
        writeln!(f, "  {} bytes, {} of them in the red zone", frame.size, frame.overhang)?;
        for saved in &frame.saved {
            writeln!(f, "  ${} saved at top{:+}", name(saved.reg), saved.offset)?;
        }
        for saved in &frame.static_saves {
            writeln!(f, "  ${} saved at static{:+}", name(saved.reg), saved.offset)?;
        }
        for (object, data) in input.info.objects.entries().filter(|&(object, _)| frame.has_room_for(object)) {
            if let Some(address) = frame.scalable_object(object) {
                let (base, offset, scaled) = (name(address.base), address.offset, address.scaled);
                writeln!(
                    f,
                    "  %stack.{}: {} * vscale bytes at ${base}{offset:+}{scaled:+} * vscale",
                    object.0, data.size
                )?;
                continue;
            }
            let (base, offset) = frame.object(input, object);
            writeln!(f, "  %stack.{}: {} bytes at ${}{offset:+}", object.0, data.size, name(base))?;
        }
        Ok(())
    })
}
