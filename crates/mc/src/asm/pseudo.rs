//! Pseudo instructions, which the description expands into others.

use smallvec::SmallVec;
use target::assembler::PseudoExpansion;
use target::frame::{Argument, Purpose, Source, Step};
use target::hooks::NoNodes;
use target::{InstFlags, Modifier, Opcode};

use super::cursor::Parsed;
use super::{Assembler, DEEPEST};
use crate::{Directive, Inst, Operand, Symbol, Value};

enum Item {
    Inst(Box<Inst>),
    Label(Symbol),
}

impl Assembler<'_, '_> {
    /// Writes an instruction, or what it stands for.
    pub(super) fn put(&mut self, inst: &Inst) -> Parsed<()> {
        let target = self.stream.target;
        if !target.instructions.is(inst.opcode, InstFlags::PSEUDO) {
            return Ok(self.stream.inst(inst.opcode, &inst.operands)?);
        }
        if self.depth >= DEEPEST {
            return Err(self.error("the expansions of this instruction nest too deeply").into());
        }
        for expansion in &target.assembler.expansions {
            let Some(parameters) = self.parameters(expansion, inst)? else { continue };
            let Some(items) = self.items(expansion, &parameters) else { continue };
            self.depth += 1;
            items.iter().try_for_each(|item| match item {
                Item::Inst(inst) => self.put(inst),
                Item::Label(label) => self.emit(Directive::Label(*label)),
            })?;
            self.depth -= 1;
            return Ok(());
        }
        Err(self.error("this instruction cannot be expanded with these operands").into())
    }

    /// The operands and what is computed from them, if the expansion is for them.
    fn parameters(&self, expansion: &PseudoExpansion, inst: &Inst) -> Parsed<Option<SmallVec<[Operand; 8]>>> {
        let (target, features, sequence) = (self.stream.target, self.stream.features, &expansion.sequence);
        if sequence.purpose != Purpose::Expansion(inst.opcode) || !target.features.meets(features, sequence.requires) {
            return Ok(None);
        }
        let mut parameters = inst.operands.clone();
        let Some(when) = expansion.when else { return Ok(Some(parameters)) };
        let number = |operand: &Operand| match *operand {
            Operand::Reg(reg) => Some(target.registers.list.get(reg).map_or(-1, |it| it.encoding.into())),
            _ => operand.as_constant(),
        };
        let Some(numbers) = inst.operands.iter().map(number).collect::<Option<Vec<_>>>() else { return Ok(None) };
        let run = |hook| target.hooks.run(hook, &numbers, &NoNodes(features));
        if run(when)? == 0 {
            return Ok(None);
        }
        for &hook in &expansion.computed {
            parameters.push(Operand::Imm(run(hook)?));
        }
        Ok(Some(parameters))
    }

    /// The steps, if all their operands fit.
    fn items(&mut self, expansion: &PseudoExpansion, parameters: &[Operand]) -> Option<Vec<Item>> {
        let frame = &self.stream.target.frame;
        let labels = self.stream.labels(expansion.sequence.label_count.into());
        let item = |step: &Step| match *step {
            Step::Label(label) => Some(Item::Label(labels.nth(label.into()))),
            Step::Inst { opcode, arguments } => {
                let operands = arguments.of(&frame.arguments).iter().enumerate().map(|(position, argument)| {
                    let operand = self.argument(argument, parameters, labels)?;
                    self.fitted(opcode, position, operand)
                });
                Some(Item::Inst(Box::new(Inst { opcode, operands: operands.collect::<Option<_>>()? })))
            }
        };
        expansion.sequence.steps.of(&frame.steps).iter().map(item).collect()
    }

    fn argument(&mut self, argument: &Argument, parameters: &[Operand], labels: Symbol) -> Option<Operand> {
        let target = self.stream.target;
        let source = match argument.source {
            Source::Parameter(index) => parameters[usize::from(index)],
            Source::Scratch => Operand::Reg(target.frame.layout.scratch_register.some()?),
            Source::Reg(reg) => Operand::Reg(reg),
            Source::Imm(number) => Operand::Imm(number),
            Source::Label(label) => Operand::Value(labels.nth(label.into()).into()),
            Source::Symbol(name) => Operand::Value(self.stream.named(target.strings[name].as_bytes()).into()),
        };
        let mut value = match (source, argument.part.some()) {
            (Operand::Reg(reg), Some(part)) => return target.registers.sub_register(reg, part).map(Operand::Reg),
            (Operand::Reg(_), None) => return Some(source),
            (Operand::Imm(number), _) => Value::constant(number),
            (Operand::Value(value), _) => value,
        };
        value = value.plus(argument.addend.into());
        if let Some(label) = argument.minus {
            value.minus = value.minus.some().is_none().then(|| labels.nth(label.into()))?;
        }
        match (target.object.modifiers.get(argument.modifier), value.as_constant()) {
            (None, _) => Some(value.into()),
            (Some(modifier), Some(number)) => {
                modifier.part_of(number).ok().filter(|_| !modifier.is_relative).map(Operand::Imm)
            }
            _ => (value.modifier == Modifier::NONE).then(|| value.modified(argument.modifier).into()),
        }
    }

    fn fitted(&self, opcode: Opcode, position: usize, operand: Operand) -> Option<Operand> {
        let (target, wanted) = (self.stream.target, self.stream.target.operand(opcode, position));
        match operand {
            Operand::Reg(reg) if reg.some().is_some() => target.registers.view(reg, wanted.class()?).map(Operand::Reg),
            Operand::Imm(number) => wanted.fits(number).then_some(operand),
            _ => Some(operand),
        }
    }
}
