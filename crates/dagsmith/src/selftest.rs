//! Makes the program of `target samples --program`. What it expects is what it finds in the simulator.

use base::{Diagnostic, Result, Source};
use check::selftest::{COMPARE, Case, EXPECTED, FOUND, Planner, SCRATCH_WORDS, program};
use codegen::module::Options;
use link::{Input, Linked};
use mc::{Object, Place};
use sim::{Machine, Stop};
use target::system::Memory;
use target::{FeatureSet, Opcode, Target};

use crate::bare;

/// The bytes that the stack gets, above the scratch area.
const STACK: u64 = 256;
/// Far more than a case and its check take.
const STEPS_EACH: u64 = 20_000;
const MOST_DROPPED: usize = 32;

pub(crate) struct SelfTest {
    pub linked: Linked,
    pub cases: usize,
    pub tested: usize,
    /// The instructions that have no case.
    pub untested: Vec<Opcode>,
}

struct Bench<'a> {
    target: &'a Target,
    features: FeatureSet,
    memories: &'a [Memory],
    scratch: u64,
    planner: Planner<'a>,
}

fn address_of(image: &Object, symbol: &str) -> u64 {
    let address = image.entries().filter(|it| it.1 == symbol.as_bytes()).find_map(|(_, _, info)| match info.place {
        Place::At { section, offset } => Some(image.sections[section as usize].address + offset),
        _ => None,
    });
    address.expect("the program defines it")
}

/// Each instruction gets `count` cases. Without that, it gets up to eight, as far as they fit.
pub(crate) fn make(target: &Target, features: FeatureSet, memories: &[Memory], count: Option<u8>) -> Result<SelfTest> {
    let variables = memories.iter().find(|memory| memory.has_data && memory.is_writable);
    let (Some(variables), Some(_)) = (variables, target.system.console_port.and(target.system.exit_port)) else {
        return Err(Diagnostic::error("the program needs a writable `Memory`, a `ConsolePort` and an `ExitPort`"));
    };
    target.check_compilable()?;
    let size = SCRATCH_WORDS * u64::from(target.pointer_words());
    let end = variables.end().min(target.byte_pointer_limit().unwrap_or(u64::MAX)).max(variables.origin);
    let scratch = (end - STACK.min((end - variables.origin) / 2)).saturating_sub(size) / size * size;
    let mut bench = Bench { target, features, memories, scratch, planner: Planner::new(target, features, scratch) };
    let (all, mut rounds) = (bench.planner.instructions(), Vec::<Vec<Case>>::new());
    let mut best = Err(Diagnostic::error("`--count` must be at least 1"));
    for wanted in count.map_or(vec![1, 2, 4, 8], |count| vec![count]).into_iter().filter(|&count| count > 0) {
        rounds.resize_with(wanted.into(), || all.iter().filter_map(|&opcode| bench.planner.case(opcode)).collect());
        let mut cases = rounds.concat();
        cases.sort_by_key(|case| case.opcode);
        match bench.finish(cases, &all) {
            Err(_) if best.is_ok() => break,
            made => best = Ok(made?),
        }
    }
    best
}

impl Bench<'_> {
    fn finish(&self, mut cases: Vec<Case>, all: &[Opcode]) -> Result<SelfTest> {
        let mut dropped = 0;
        let expected = loop {
            let mut found = Vec::new();
            match self.run(&self.link(&cases, &vec![1; cases.len()])?.executable, Some(&mut found)) {
                Ok(()) => break found,
                // It has depended on something that its trials did not show.
                Err(_) if found.len() < cases.len() && dropped < MOST_DROPPED => cases.remove(found.len()),
                Err(fault) => return Err(fault),
            };
            dropped += 1;
        };
        let linked = self.link(&cases, &expected)?;
        self.run(&linked.executable, None)?;
        let (tested, untested): (Vec<_>, _) =
            all.iter().partition(|&&opcode| cases.iter().any(|it| it.opcode == opcode));
        Ok(SelfTest { linked, cases: cases.len(), tested: tested.len(), untested })
    }

    fn link(&self, cases: &[Case], expected: &[u64]) -> Result<Linked> {
        let source = Source::new("the self-checking program", program(&self.planner, cases, expected));
        let options = Options { features: self.features, ..Options::new(self.target) };
        let object = crate::text::compile(&source, self.target, options)?.output.into_object()?;
        let inputs = vec![Input::new("the self-checking program", object)];
        let linked = bare::link(self.target, inputs, &bare::Request::new(self.features, self.memories))?;
        let memory = self.memories.iter().find(|memory| memory.has_data && memory.holds(self.scratch));
        let shares_memory = |is_code: bool| memory.is_some_and(|memory| memory.has_code || !is_code);
        let mut sections = linked.executable.sections.iter().filter(|it| shares_memory(it.section.is_code()));
        if sections.any(|it| it.address < self.scratch + STACK && it.address + it.size > self.scratch) {
            return Err(Diagnostic::error("the self-checking program does not fit into the memory"));
        }
        Ok(linked)
    }

    /// Runs the program to its end. If it is to collect what is `found`, each word goes into the table just in time.
    fn run(&self, image: &Object, mut found: Option<&mut Vec<u64>>) -> Result<()> {
        let breakpoints = found.iter().map(|_| address_of(image, COMPARE)).collect();
        let (options, mut console) = (sim::Options { breakpoints, ..Default::default() }, std::io::sink());
        let mut machine = Machine::new(self.target, self.features, self.memories, image, &mut console, options)?;
        let (size, place, table) =
            (self.target.pointer_bits as usize / 8, address_of(image, FOUND), address_of(image, EXPECTED));
        loop {
            match (machine.run_for(if found.is_some() { STEPS_EACH } else { u64::MAX })?, &mut found) {
                (Stop::Exit(0), _) => return Ok(()),
                (Stop::Breakpoint, Some(found)) => {
                    let mut bytes = machine.peek(place, size).unwrap_or_default().to_vec();
                    machine.poke(table + found.len() as u64 * u64::from(self.target.pointer_words()), &bytes);
                    if !self.target.is_big_endian {
                        bytes.reverse();
                    }
                    found.push(bytes.iter().fold(0, |high, &byte| high << 8 | u64::from(byte)));
                }
                _ => {
                    return Err(
                        Diagnostic::error("the self-checking program fails in the simulator").note(machine.position())
                    );
                }
            }
        }
    }
}
