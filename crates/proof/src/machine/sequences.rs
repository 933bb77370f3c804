//! Writes out the description's sequences, as the compiler does once registers are allocated.

use logic::Term;
use target::frame::{Argument, Purpose, Sequence, Source, Step as Listed};
use target::{InstFlags, Modifier, Opcode, Reg, Shape};

use super::{Base, Machine, Operand, Symbol, fits, part_of};
use crate::attempt::{Step, Stop};

/// How deep expansions may nest, as in the compiler.
const MOST_NESTING: u32 = 8;

#[derive(Clone)]
pub(crate) enum Line {
    Label(usize),
    Instruction(Opcode, Vec<Operand>),
}

/// What a sequence is being written with.
struct Writing<'w> {
    parameters: &'w [Operand],
    scratch: Operand,
    first_label: usize,
    /// Whether all operands so far fit.
    fits: Term,
}

impl Machine<'_> {
    pub fn new_labels(&mut self, count: usize) -> usize {
        self.labels.resize(self.labels.len() + count, self.address);
        self.labels.len() - count
    }

    /// The register that `$scratch` stands for as a rule.
    pub fn usual_scratch(&self) -> Operand {
        Operand::Real(self.t.target.frame.layout.scratch_register)
    }

    /// The form of an instruction that the compiler uses with the attempt's features. Other attempts get the others.
    pub fn preferred(&self, opcode: Opcode) -> Opcode {
        let (t, target) = (self.t, self.t.target);
        let preferred = target.preferred(opcode, t.features());
        if let Some(next) = target.instructions[preferred].successor.some() {
            let needs = target.features.conditions[target.instructions[next].requires];
            t.notes.borrow_mut().upgrades.push(needs.on);
        }
        preferred
    }

    /// The lines of a sequence, and whether it takes the parameters. Nothing if it never does.
    pub fn lines(
        &mut self,
        sequence: &Sequence,
        parameters: &[Operand],
        scratch: Operand,
    ) -> Option<(Vec<Line>, Term)> {
        let (t, frame) = (self.t, &self.t.target.frame);
        let first_label = self.new_labels(sequence.label_count.into());
        let mut writing = Writing { parameters, scratch, first_label, fits: t.truth(true) };
        let line = |step: &Listed| match *step {
            Listed::Label(label) => Some(Line::Label(first_label + usize::from(label))),
            Listed::Inst { opcode, arguments } => {
                let opcode = self.preferred(opcode);
                let operands = arguments.of(&frame.arguments).iter().enumerate().map(|(position, argument)| {
                    let operand = self.argument(argument, &mut writing)?;
                    self.fit(opcode, position, operand, &mut writing)
                });
                Some(Line::Instruction(opcode, operands.collect::<Option<_>>()?))
            }
        };
        let lines = sequence.steps.of(&frame.steps).iter().map(line).collect::<Option<_>>()?;
        Some((lines, writing.fits))
    }

    fn argument(&mut self, argument: &Argument, writing: &mut Writing) -> Option<Operand> {
        let (t, registers) = (self.t, &self.t.target.registers);
        let label = |label: u8| writing.first_label + usize::from(label);
        let operand = match argument.source {
            Source::Parameter(index) => *writing.parameters.get(usize::from(index))?,
            Source::Scratch => Some(writing.scratch).filter(|&it| it != Operand::Real(Reg::NONE))?,
            Source::Reg(reg) => Operand::Real(reg),
            Source::Imm(value) => Operand::Number(t.number(64, value)),
            Source::Label(own) => Operand::symbol(Base::Label(label(own)), Modifier::NONE),
            Source::Symbol(name) => {
                Operand::symbol(Base::Address(self.named_symbol(&t.target.strings[name])), Modifier::NONE)
            }
        };
        Some(match (operand, argument.part.some()) {
            (Operand::Real(reg), Some(part)) => {
                let mut views = std::iter::once(&reg).chain(registers.wholes(reg.some()?));
                Operand::Real(views.find_map(|&whole| registers.sub_register(whole, part))?)
            }
            (Operand::Virtual(register, start), Some(part)) => {
                Operand::Virtual(register, start + u32::from(registers.indices[part].offset))
            }
            (Operand::Real(_) | Operand::Virtual(..), None) => operand,
            (Operand::Symbol(symbol), _) => Operand::Symbol(Symbol {
                addend: symbol.addend + i64::from(argument.addend),
                minus: argument.minus.map(label).or(symbol.minus),
                modifier: argument.modifier.some().unwrap_or(symbol.modifier),
                ..symbol
            }),
            (Operand::Number(value), _) => {
                let value = t.offset(value, argument.addend.into());
                let modifier = t.target.object.modifiers.get(argument.modifier);
                let (part, is_in_reach) = modifier.map_or((value, t.truth(true)), |it| part_of(t, it, value));
                writing.fits = t.and(writing.fits, is_in_reach);
                Operand::Number(part)
            }
        })
    }

    fn fit(&self, opcode: Opcode, position: usize, operand: Operand, writing: &mut Writing) -> Option<Operand> {
        let (t, target) = (self.t, self.t.target);
        match (&target.operand(opcode, position).shape, operand) {
            (Shape::Register { absent, .. }, Operand::Real(Reg::NONE)) => absent.map(|_| operand),
            (&Shape::Register { class, .. }, Operand::Real(reg)) => {
                target.registers.view(reg, class).map(Operand::Real)
            }
            (Shape::Register { .. }, Operand::Virtual(..)) | (Shape::Immediate(_), Operand::Symbol(_)) => Some(operand),
            (Shape::Immediate(immediate), Operand::Number(value)) => {
                writing.fits = t.and(writing.fits, fits(t, immediate, value));
                Some(operand)
            }
            _ => None,
        }
    }

    fn needs(&self, sequence: &Sequence) -> impl Iterator<Item = target::Requirement> {
        let target = self.t.target;
        let steps = sequence.steps.of(&target.frame.steps).iter().filter_map(|step| match *step {
            Listed::Inst { opcode, .. } => Some(target.instructions[opcode].requires),
            Listed::Label(_) => None,
        });
        steps.chain([sequence.requires])
    }

    /// The lines of the last of some alternatives, for parameters that none of the others takes, and whether it does.
    pub fn fallback(&mut self, all: &[Sequence], parameters: &[Operand], scratch: Operand) -> Step<(Vec<Line>, Term)> {
        let (t, (last, earlier)) = (self.t, all.split_last().ok_or(Stop::Impossible)?);
        self.needs(last).try_for_each(|requirement| t.require(requirement))?;
        let is_certain = |requirement| {
            let (needed, known) = (t.target.features.conditions[requirement], t.condition());
            known.on.has_all(needed.on) && known.off.has_all(needed.off)
        };
        for sequence in earlier {
            if sequence.classes == last.classes
                && self.needs(sequence).all(is_certain)
                && let Some((_, fits)) = self.lines(sequence, parameters, scratch)
            {
                t.assume(t.not(fits));
            }
        }
        self.lines(last, parameters, scratch).ok_or(Stop::Impossible)
    }

    /// The same lines, with each pseudo-instruction replaced.
    pub(super) fn expanded(&mut self, lines: Vec<Line>, depth: u32) -> Step<Vec<Line>> {
        let (t, target, mut all) = (self.t, self.t.target, Vec::new());
        for line in lines {
            let (opcode, operands) = match &line {
                Line::Instruction(opcode, operands) if target.instructions.is(*opcode, InstFlags::PSEUDO) => {
                    (*opcode, operands)
                }
                _ => {
                    all.push(line);
                    continue;
                }
            };
            let (name, sequences) = (target.opcode_name(opcode), target.frame.sequences(Purpose::Expansion(opcode)));
            if sequences.is_empty() || depth == MOST_NESTING {
                return Err(Stop::Mistake(format!("uses `{name}`, which has no `Expansion` that ends")));
            }
            let chosen = t.pick(sequences.len())?;
            let (lines, fits) = self.fallback(&sequences[..=chosen], operands, self.usual_scratch())?;
            if !t.fork(fits)? {
                let is_last = chosen + 1 == sequences.len();
                t.claim(t.truth(!is_last), &[], || format!("gives `{name}` operands that no `Expansion` takes"));
                return Err(if is_last { Stop::Enough } else { Stop::Impossible });
            }
            t.notes.borrow_mut().expansions.push(sequences[chosen].origin);
            all.extend(self.expanded(lines, depth + 1)?);
        }
        Ok(all)
    }
}
