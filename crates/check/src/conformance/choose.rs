//! Makes trials that are safe to run.
//!
//! Nothing here knows how an instruction forms an address. The semantics are run on a random row, and a register is
//! then moved by as much as the access or the jump has missed. If that hits, wherever the trial is placed, the register
//! is a pointer.

use base::Wide;
use mc::{Inst, Operand};
use target::semantics::Place;
use target::{InstFlags, Opcode, Reg, Shape};

use super::bench::Bench;
use super::code::Piece;
use super::predict::{Prediction, Unknowns, predict};
use super::trial::{ALIGNMENT, Addresses, Anchor, Header, Trial};
use super::values;
use crate::random::Random;

/// How often in a row a choice may fail. A gather needs luck with its indices, and a division with its dividend.
const MOST_FAILURES: usize = 1000;
/// The size of the window while it is not known how much of it is needed.
const WIDEST_WINDOW: usize = 16 * ALIGNMENT;
/// How many bytes after the last access are compared too.
const MARGIN: usize = 16;
/// No instruction is longer.
const MOST_BYTES: i64 = 32;

/// Why a choice is of no use. The later ones got further, and so say more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Failure {
    Operands,
    Faults,
    Access,
    Jump,
    /// It uses this cell.
    Hidden(usize),
}

impl Failure {
    fn reason(self, bench: &Bench<'_>) -> String {
        match self {
            Self::Operands => "no operands that can be loaded and stored have an encoding".into(),
            Self::Faults => "every state that was chosen waits or gives a fault".into(),
            Self::Access => "no register aims the accesses".into(),
            Self::Jump => "no register or distance aims the jump".into(),
            Self::Hidden(cell) => format!("nothing loads and stores `{}`", bench.target.layout().cells[cell].name),
        }
    }
}

/// At least one trial and at most `count`, or else the reason why there are none.
pub(super) fn trials(
    bench: &Bench<'_>,
    opcode: Opcode,
    count: usize,
    random: &mut Random,
) -> Result<Vec<Trial>, String> {
    let (features, requires) = (&bench.target.features, bench.target.instructions[opcode].requires);
    if !features.meets(bench.features, requires) {
        return Err(format!("the CPU would need `{}`", features.shortfall(bench.features, requires)));
    }
    let chooser = Chooser::new(bench, opcode);
    let (mut trials, mut failures, mut furthest) = (Vec::new(), 0, Failure::Operands);
    while trials.len() < count && failures < MOST_FAILURES {
        match chooser.trial(random) {
            Ok(trial) => {
                trials.push(trial);
                failures = 0;
            }
            // What is left of such an instruction would be the trials that show nothing.
            Err(Failure::Hidden(cell)) => return Err(Failure::Hidden(cell).reason(bench)),
            Err(failure) => (failures, furthest) = (failures + 1, furthest.max(failure)),
        }
    }
    if trials.is_empty() { Err(furthest.reason(bench)) } else { Ok(trials) }
}

struct Chooser<'a> {
    bench: &'a Bench<'a>,
    opcode: Opcode,
    /// For each flat operand, the registers that it may be.
    candidates: Vec<Vec<Reg>>,
    /// The registers that the instruction uses without naming them.
    implicit: Vec<Reg>,
    hidden: Option<usize>,
    /// Two places to imagine a trial in.
    places: [Addresses; 2],
}

impl<'a> Chooser<'a> {
    fn new(bench: &'a Bench<'a>, opcode: Opcode) -> Self {
        let (target, instructions) = (bench.target, &bench.target.instructions);
        let places: Vec<Place> =
            target.semantics.of(opcode).into_iter().flat_map(|it| it.places()).map(|it| it.0).collect();
        let candidates = instructions.slots(opcode).iter().enumerate().map(|(position, slot)| {
            let is_seen_whole =
                [Some(position as u8), slot.tied_to].iter().flatten().any(|&at| places.contains(&Place::Whole(at)));
            let members = slot.class.some().into_iter().flat_map(|class| &target.registers[class].members);
            members.copied().filter(|&reg| bench.can_be_operand(reg, is_seen_whole)).collect()
        });
        let named = places.iter().filter_map(|place| if let Place::Register(reg) = place { Some(reg) } else { None });
        let declared = instructions.implicit_defs(opcode).iter().chain(instructions.implicit_uses(opcode));
        let mut implicit: Vec<Reg> = named.chain(declared).filter_map(|&reg| bench.holder(reg)).collect();
        implicit.sort_unstable();
        implicit.dedup();
        let sixteenth = 1 << (target.pointer_bits - 4);
        Self {
            bench,
            opcode,
            candidates: candidates.collect(),
            implicit,
            hidden: places.iter().flat_map(|&place| bench.hidden_cells(place)).next(),
            places: [[4, 1], [11, 7]]
                .map(|[row, code]| Addresses { row: row * sixteenth, instruction: code * sixteenth }),
        }
    }

    fn trial(&self, random: &mut Random) -> Result<Trial, Failure> {
        let mut trial = self.unaimed(random).ok_or(Failure::Operands)?;
        let mut prediction = self.predict(&trial, 0, Unknowns::Zeros)?;
        while let Some(stray) = self.strays(&trial, &prediction, 0).min() {
            let count = self.strays(&trial, &prediction, 0).count();
            let wanted = self.places[0].row + (trial.window + (1 + 2 * trial.pointers.len()) * ALIGNMENT) as u64;
            let hits = |trial: &Trial, prediction: &Prediction| self.strays(trial, prediction, 0).count() < count;
            let words = self.free_pointers(&trial);
            (trial, prediction) =
                self.aim(&trial, words, Anchor::Row, wanted.wrapping_sub(stray), hits).ok_or(Failure::Access)?;
        }
        let lands = |trial: &Trial, it: &Prediction| [trial.code.len(), trial.jump].contains(&(it.next as usize));
        if !lands(&trial, &prediction) {
            let loaded = prediction.accesses.iter().filter(|access| access.1 == self.bench.word());
            let words = loaded.map(|access| (access.0 - self.places[0].row) as usize).chain(self.free_pointers(&trial));
            let miss = (trial.jump as u64).wrapping_sub(prediction.next);
            (trial, prediction) =
                self.aim(&trial, words.collect(), Anchor::Instruction, miss, lands).ok_or(Failure::Jump)?;
        }
        self.confirm(&trial, &prediction)?;
        let ends =
            prediction.accesses.iter().map(|(address, size)| (address - self.places[0].row) as usize + size + MARGIN);
        trial.row.truncate(ends.max().unwrap_or(trial.window).next_multiple_of(ALIGNMENT));
        Ok(trial)
    }

    /// Fails unless the trial is as safe in another place, and depends on nothing but its row.
    fn confirm(&self, trial: &Trial, prediction: &Prediction) -> Result<(), Failure> {
        if !trial.pointers.is_empty() {
            let elsewhere = self.predict(trial, 1, Unknowns::Zeros)?;
            let offsets = |it: &Prediction, place: usize| -> Vec<_> {
                it.accesses.iter().map(|access| access.0.wrapping_sub(self.places[place].row)).collect()
            };
            if offsets(&elsewhere, 1) != offsets(prediction, 0) || elsewhere.next != prediction.next {
                return Err(Failure::Access);
            }
        }
        let is_read = |_: &usize| self.predict(trial, 0, Unknowns::HiddenAreOnes).as_ref() != Ok(prediction);
        prediction
            .hidden_change
            .or_else(|| self.hidden.filter(is_read))
            .map_or(Ok(()), |cell| Err(Failure::Hidden(cell)))
    }

    fn predict(&self, trial: &Trial, place: usize, unknowns: Unknowns) -> Result<Prediction, Failure> {
        let at = self.places[place];
        predict(self.bench, trial, trial.placed(self.bench, at), at, unknowns).ok_or(Failure::Faults)
    }

    /// The addresses of the accesses that must not happen.
    fn strays(&self, trial: &Trial, prediction: &Prediction, place: usize) -> impl Iterator<Item = u64> {
        let start = self.places[place].row;
        let (window, word) = (start + trial.window as u64..start + trial.row.len() as u64, self.bench.word());
        let needs_alignment = self.bench.target.system.needs_alignment;
        let is_stray = move |&&(address, size): &&(u64, usize)| {
            !window.contains(&address)
                || address + size as u64 > window.end
                || needs_alignment && !address.is_multiple_of(size.min(word) as u64)
        };
        prediction.accesses.iter().filter(is_stray).map(|access| access.0)
    }

    /// Where the registers are that could become pointers. One that is also another input would make that input depend
    /// on where the trial is.
    fn free_pointers(&self, trial: &Trial) -> Vec<usize> {
        let inputs = &trial.inst.operands[self.bench.target.instructions[self.opcode].def_count.into()..];
        let held: Vec<Reg> = self.holders(inputs).chain(self.implicit.iter().copied()).collect();
        let free = trial.registers.iter().filter(|(reg, place)| {
            let is_taken = trial.pointers.iter().any(|pointer| pointer.0 == place.start);
            place.len() == self.bench.word() && held.iter().filter(|other| *other == reg).count() == 1 && !is_taken
        });
        free.map(|(_, place)| place.start).collect()
    }

    /// Makes a pointer of the first of the words that `hits` once it is `miss` further.
    fn aim(
        &self,
        trial: &Trial,
        words: Vec<usize>,
        anchor: Anchor,
        miss: u64,
        hits: impl Fn(&Trial, &Prediction) -> bool,
    ) -> Option<(Trial, Prediction)> {
        let origin = if anchor == Anchor::Row { self.places[0].row } else { self.places[0].instruction };
        words.into_iter().find_map(|offset| {
            let mut aimed = trial.clone();
            self.bench.add_to_word(&mut aimed.row, offset, miss.wrapping_sub(origin));
            aimed.pointers.push((offset, anchor));
            let prediction = self.predict(&aimed, 0, Unknowns::Zeros).ok()?;
            let is_safe = anchor == Anchor::Row || self.strays(&aimed, &prediction, 0).next().is_none();
            (is_safe && hits(&aimed, &prediction)).then_some((aimed, prediction))
        })
    }

    fn holders(&self, operands: &[Operand]) -> impl Iterator<Item = Reg> {
        operands
            .iter()
            .filter_map(|operand| if let Operand::Reg(reg) = operand { self.bench.holder(reg.some()?) } else { None })
    }

    /// Random operands, and a random row.
    fn unaimed(&self, random: &mut Random) -> Option<Trial> {
        let (bench, header) = (self.bench, Header::of(self.bench));
        let mut trial = self.encoded(self.operands(random)?)?;
        let mut held: Vec<Reg> = self.holders(&trial.inst.operands).chain(self.implicit.iter().copied()).collect();
        held.sort_unstable();
        held.dedup();
        trial.row = vec![0; header.size];
        for &(state, bit) in &bench.states {
            let bits = bench.target.semantics.states[state].bits;
            let number = if bits <= 3 { random.next() } else { values::any(bits, random) };
            bench.put_state(&mut trial.row, header.wanted, bit, &Wide::from_words(bits, [number]));
        }
        let mut last = Vec::new();
        let mut append = |row: &mut Vec<u8>, size: usize, alignment: usize| {
            let (start, mut bytes) = (row.len().next_multiple_of(alignment), vec![0; size]);
            values::fill(&mut bytes, &last, random);
            last.clone_from(&bytes);
            if bench.target.is_big_endian {
                bytes.reverse();
            }
            row.resize(start, 0);
            row.extend(bytes);
            start..row.len()
        };
        for reg in held {
            let size = bench.target.register_bits(reg) as usize / 8;
            trial.registers.push((reg, append(&mut trial.row, size, size.min(ALIGNMENT))));
        }
        trial.window = trial.row.len().next_multiple_of(ALIGNMENT);
        for _ in 0..WIDEST_WINDOW / ALIGNMENT {
            append(&mut trial.row, ALIGNMENT, ALIGNMENT);
        }
        Some(trial)
    }

    fn operands(&self, random: &mut Random) -> Option<Inst> {
        let target = self.bench.target;
        let (slots, mut inst) =
            (target.instructions.slots(self.opcode), Inst { opcode: self.opcode, operands: Default::default() });
        for (slot, candidates) in slots.iter().zip(&self.candidates) {
            let operand = match (&target.operands[slot.kind].shape, Operand::implied(target, slot, &inst.operands)) {
                (_, Some(Operand::Reg(reg))) if slot.follows.is_some() && !candidates.contains(&reg) => return None,
                (_, Some(implied)) => implied,
                (Shape::Immediate(kind), _) => Operand::Imm(values::immediate(kind, random)),
                (Shape::Register { absent: Some(_), .. }, _) if candidates.is_empty() || random.one_in(4) => {
                    Operand::Reg(Reg::NONE)
                }
                _ if candidates.is_empty() => return None,
                _ => Operand::Reg(random.pick(candidates)),
            };
            inst.operands.push(operand);
        }
        self.keeps_apart(&inst).then_some(inst)
    }

    /// Whether no output shares a register with another, nor an early one with an input that it is not tied to.
    fn keeps_apart(&self, inst: &Inst) -> bool {
        let (instructions, bench) = (&self.bench.target.instructions, self.bench);
        let slots = instructions.slots(self.opcode);
        let holder = |position: usize| self.holders(&inst.operands[position..=position]).next();
        slots.iter().enumerate().filter(|(_, slot)| slot.is_def).all(|(output, slot)| {
            let is_rival = |&other: &usize| {
                other != output && (slots[other].is_def || slot.is_early_clobber && slot.tied_to != Some(other as u8))
            };
            let implicit = instructions.implicit_defs(self.opcode).iter().filter_map(|&reg| bench.holder(reg));
            let mut rivals = (0..slots.len()).filter(is_rival).filter_map(holder).chain(implicit);
            holder(output).is_none_or(|own| rivals.all(|rival| rival != own))
        })
    }

    /// A trial without a row. A distance leads past the instruction that sets the marker.
    fn encoded(&self, mut inst: Inst) -> Option<Trial> {
        let (bench, target) = (self.bench, self.bench.target);
        let (mut slot, mut marker) = (Vec::new(), Vec::new());
        bench.coder.append(
            target.instructions.is(self.opcode, InstFlags::DELAY_SLOT).then_some(Piece::NoOperation),
            &mut slot,
        )?;
        bench.coder.append([Piece::Spill(bench.reserved[0], Header::of(bench).marker)], &mut marker)?;
        let encode = |inst: &Inst| {
            let mut code = Vec::new();
            mc::encode(target, bench.features, inst.opcode, &inst.operands, 0, &mut code, &mut Vec::new())
                .ok()
                .map(|()| code)
        };
        let is_distance = |&at: &usize| target.operand(self.opcode, at).immediate().is_some_and(|it| it.is_pc_relative);
        let gap = slot.len() + marker.len();
        let mut code = match (0..inst.operands.len()).find(is_distance) {
            None => encode(&inst)?,
            Some(position) => (0..gap as i64 + MOST_BYTES).find_map(|distance| {
                inst.operands[position] = Operand::Imm(distance);
                let code = encode(&inst)?;
                let (decoded, _) = bench.decoder.attempt(self.opcode, &code)?;
                let site = decoded.sites.iter().find(|site| usize::from(site.operand) == position)?;
                (mc::destination(target, &inst, code.len(), site, 0)? == (code.len() + gap) as u64).then_some(code)
            })?,
        };
        let size = code.len();
        code.extend(slot);
        Some(Trial {
            inst,
            code,
            size,
            jump: size + gap,
            registers: Vec::new(),
            window: 0,
            row: Vec::new(),
            pointers: Vec::new(),
        })
    }
}
