//! What the semantics make of a row.

use base::Wide;
use mc::Operand;
use target::semantics::Space;
use target::semantics::cells::{Argument, Decoded};
use target::semantics::concrete::{Bus, Processor};

use super::bench::Bench;
use super::trial::{Addresses, Header, Trial};

/// What is made of the bits that a row does not decide.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unknowns {
    Zeros,
    UndefinedAreOnes,
    /// Those of the registers and states that no trial can set.
    HiddenAreOnes,
}

#[derive(PartialEq, Eq)]
pub(super) struct Prediction {
    pub row: Vec<u8>,
    /// The address and the size of each access.
    pub accesses: Vec<(u64, usize)>,
    /// Where execution goes on, from the start of the instruction.
    pub next: u64,
    /// A cell that has changed, and that no trial can see.
    pub hidden_change: Option<usize>,
}

/// `row` is as the instruction finds it. Gives `None` if the instruction faults.
pub(super) fn predict(
    bench: &Bench<'_>,
    trial: &Trial,
    mut row: Vec<u8>,
    at: Addresses,
    unknowns: Unknowns,
) -> Option<Prediction> {
    let (target, header) = (bench.target, Header::of(bench));
    let behaviour = target.semantics.of(trial.inst.opcode)?;
    let mut cpu = Processor::new(target, target.layout(), bench.features);
    cpu.undefined_bit = unknowns == Unknowns::UndefinedAreOnes;
    let hidden: Vec<usize> = behaviour.places().flat_map(|(place, _)| bench.hidden_cells(place)).collect();
    let blank =
        |cell: usize| Wide::from_i64(target.layout().cells[cell].bits, -i64::from(unknowns == Unknowns::HiddenAreOnes));
    hidden.iter().for_each(|&cell| cpu.cells[cell] = blank(cell));
    bench.states.iter().for_each(|&state| cpu.cells[state.0] = bench.state(&row, header.wanted, state));
    trial.registers.iter().for_each(|(reg, place)| cpu.set_register(*reg, &bench.read(&row[place.clone()])));

    let arguments = arguments(bench, trial, at);
    let end = at.instruction + trial.size as u64;
    let decoded = Decoded { opcode: trial.inst.opcode, arguments: &arguments, address: at.instruction, end };
    let start = at.row + trial.window as u64;
    let mut window = Window { bench, start, bytes: &mut row[trial.window..], accesses: Vec::new() };
    let next = cpu.execute(behaviour, decoded, at.instruction + trial.code.len() as u64, &mut window).ok()?;
    let (accesses, next) = (window.accesses, next.wrapping_sub(at.instruction));

    trial.registers.iter().for_each(|(reg, place)| bench.write(&mut row[place.clone()], &cpu.register(*reg)));
    bench.states.iter().for_each(|&(state, bit)| bench.put_state(&mut row, header.after, bit, &cpu.cells[state]));
    if next == trial.code.len() as u64 {
        bench.add_to_word(&mut row, header.marker, at.row);
    }
    let hidden_change = hidden.into_iter().find(|&cell| cpu.cells[cell] != blank(cell));
    Some(Prediction { row, accesses, next, hidden_change })
}

fn arguments(bench: &Bench<'_>, trial: &Trial, at: Addresses) -> Vec<Argument> {
    let argument = |(position, operand): (usize, &Operand)| {
        let kind = bench.target.operand(trial.inst.opcode, position).immediate();
        match *operand {
            Operand::Reg(reg) => Argument::Register(reg),
            _ if kind.is_some_and(|kind| kind.is_pc_relative) => {
                Argument::Number((at.instruction + trial.jump as u64) as i64)
            }
            _ => Argument::Number(operand.as_constant().unwrap_or(0)),
        }
    };
    trial.inst.operands.iter().enumerate().map(argument).collect()
}

/// The memory of a trial. All else reads as some number that can divide, so that the accesses are seen and then aimed.
struct Window<'a> {
    bench: &'a Bench<'a>,
    start: u64,
    bytes: &'a mut [u8],
    accesses: Vec<(u64, usize)>,
}

impl Window<'_> {
    fn access(&mut self, address: u64, bits: u32) -> Option<&mut [u8]> {
        let size = bits as usize / 8;
        self.accesses.push((address, size));
        self.bytes.get_mut(usize::try_from(address.checked_sub(self.start)?).ok()?..)?.get_mut(..size)
    }
}

impl Bus for Window<'_> {
    type Fault = ();

    fn load(&mut self, space: Space, address: u64, bits: u32) -> Result<Wide, ()> {
        let bench = self.bench;
        let value = self
            .access(address, bits)
            .map_or_else(|| Wide::from_i64(bits, 0x7171_7171_7171_7171), |bytes| bench.read(bytes));
        if space == Space::Data { Ok(value) } else { Err(()) }
    }

    fn store(&mut self, address: u64, value: &Wide) -> Result<(), ()> {
        let bench = self.bench;
        if let Some(bytes) = self.access(address, value.bits()) {
            bench.write(bytes, value);
        }
        Ok(())
    }

    /// Nothing would wake the machine up.
    fn notice(&mut self, event: target::semantics::Event, _: u64) -> Result<(), ()> {
        if event == target::semantics::Event::Wait { Err(()) } else { Ok(()) }
    }
}
