//! `Sequence` records: templates of instructions on real registers.

use std::ops::Range;

use base::{Result, Slice};
use tablegen::{Dag, Kind, Record};
use target::frame::{Argument, Purpose, Sequence, Source, Step};
use target::{InstFlags, Modifier, Opcode, RegClass, Shape};

use crate::{Compiler, bounded};

/// Each class with its purpose, its parameters, and the fields that give their register classes.
const CLASSES: &[(&str, Purpose, &[&str], &[&str])] = &[
    ("CopyRegister", Purpose::Copy, &["dst", "src"], &["To", "From"]),
    ("SpillRegister", Purpose::Spill, &["reg", "base", "offset"], &["RegClass"]),
    ("ReloadRegister", Purpose::Reload, &["reg", "base", "offset"], &["RegClass"]),
    ("StaticSpill", Purpose::StaticSpill, &["reg", "address"], &["RegClass"]),
    ("StaticReload", Purpose::StaticReload, &["reg", "address"], &["RegClass"]),
    ("PushRegister", Purpose::Push, &["reg"], &["RegClass"]),
    ("PopRegister", Purpose::Pop, &["reg"], &["RegClass"]),
    ("AddImmediate", Purpose::AddImmediate, &["dst", "src", "imm"], &[]),
    ("AdjustStack", Purpose::AdjustStack, &["imm"], &[]),
    ("AlignStack", Purpose::AlignStack, &["imm"], &[]),
    ("ProbeStack", Purpose::ProbeStack, &["imm", "step"], &[]),
    ("AddScalable", Purpose::AddScalable, &["dst", "src", "imm"], &["Unit"]),
    ("ProbeStackDownTo", Purpose::ProbeStackDownTo, &["bottom", "step"], &[]),
    ("CallStackProbe", Purpose::CallStackProbe, &["routine", "size"], &[]),
    ("DeadEnd", Purpose::DeadEnd, &[], &[]),
    ("SaveExtraState", Purpose::SaveExtraState, &[], &[]),
    ("RestoreExtraState", Purpose::RestoreExtraState, &[], &[]),
    ("LoadStates", Purpose::LoadStates, &["base", "offset"], &[]),
    ("SaveStates", Purpose::SaveStates, &["base", "offset"], &[]),
    ("Jump", Purpose::Jump, &["target"], &[]),
    ("NoOperation", Purpose::NoOperation, &[], &[]),
];

/// What `$name` can mean in one sequence.
#[derive(Default)]
struct Scope<'r> {
    parameters: Vec<(String, Range<usize>)>,
    labels: Vec<&'r str>,
}

pub(super) fn compile(compiler: &mut Compiler<'_>) -> Result<()> {
    let records = compiler.records;
    for &(class, purpose, parameters, class_fields) in CLASSES {
        for record in records.derived_from(class) {
            let mut classes = [RegClass::NONE; 2];
            for (class, field) in classes.iter_mut().zip(class_fields) {
                *class = compiler.classes.get(record.field(field)?)?;
            }
            if purpose == Purpose::AddScalable && !compiler.target.registers[classes[0]].is_scalable {
                return Err(record.field("Unit")?.mismatch("a class that holds scalable vectors"));
            }
            let parameters = parameters.iter().enumerate().map(|(index, &name)| (name.to_owned(), index..index + 1));
            add(compiler, record, purpose, classes, parameters.collect())?;
        }
    }
    assumed_values(compiler)?;
    runs(compiler, "SpillRegisterRun", Purpose::SaveRun)?;
    runs(compiler, "ReloadRegisterRun", Purpose::RestoreRun)?;
    for record in records.derived_from("Cleanup") {
        for class in compiler.classes.list(record.field("RegClasses")?)? {
            add(compiler, record, Purpose::Cleanup, [class, RegClass::NONE], Vec::new())?;
        }
    }
    for class in ["Expansion", "ThreeAddressForm"] {
        let purpose = if class == "Expansion" { Purpose::Expansion } else { Purpose::ThreeAddress };
        for record in records.derived_from(class) {
            let opcode = compiler.opcodes.get(record.field("Replaced")?)?;
            add(compiler, record, purpose(opcode), [RegClass::NONE; 2], operand_names(compiler, opcode))?;
        }
    }
    compiler.opcodes.records.ids().for_each(|opcode| infer_copy(compiler, opcode));
    compiler.target.frame.index_sequences();
    Ok(())
}

/// What every pattern and sequence may count on.
fn assumed_values(compiler: &mut Compiler<'_>) -> Result<()> {
    for record in compiler.records.derived_from("AssumedValue") {
        let reg = compiler.regs.get(record.field("Holder")?)?;
        let registers = &compiler.target.registers;
        if registers.classes.iter().flat_map(|class| &class.order).any(|&other| registers.overlap(reg, other)) {
            return Err(record.field("Holder")?.mismatch("a register that is never allocated"));
        }
        compiler.target.frame.assumed_values.push((reg, record.field("Value")?.int()?));
    }
    Ok(())
}

fn runs(compiler: &mut Compiler<'_>, class: &str, purpose: fn(u16) -> Purpose) -> Result<()> {
    for record in compiler.records.derived_from(class) {
        let (registers, runs) = (compiler.regs.list(record.field("RegList")?)?, &mut compiler.target.frame.runs);
        if (0..registers.len()).any(|at| registers[..at].contains(&registers[at])) {
            return Err(record.field("RegList")?.mismatch("a list of different registers"));
        }
        let number = runs.iter().position(|run| *run == registers).unwrap_or(runs.len());
        runs.extend((number == runs.len()).then_some(registers));
        let number = u16::try_from(number).map_err(|_| record.error("there are too many runs of registers"))?;
        add(compiler, record, purpose(number), [RegClass::NONE; 2], vec![("offset".into(), 0..1)])?;
    }
    Ok(())
}

pub(crate) fn operand_names(compiler: &Compiler<'_>, opcode: Opcode) -> Vec<(String, Range<usize>)> {
    let mut names = Vec::new();
    for operand in &compiler.named_operands[opcode] {
        names.push((operand.name.to_owned(), operand.flat.clone()));
        let parts = operand.flat.clone().enumerate().filter(|_| operand.flat.len() > 1);
        names.extend(parts.map(|(part, flat)| (format!("{}_{part}", operand.name), flat..flat + 1)));
    }
    names
}

/// Makes a copy of an instruction that is marked `isMoveReg`.
fn infer_copy(compiler: &mut Compiler<'_>, opcode: Opcode) {
    let target = &mut compiler.target;
    let instruction = &target.instructions[opcode];
    let &[to, from] = target.instructions.slots(opcode) else { return };
    let classes = [to.class, from.class];
    if !instruction.flags.has(InstFlags::MOVE) || instruction.def_count != 1 || classes.contains(&RegClass::NONE) {
        return;
    }
    let frame = &mut target.frame;
    let arguments = Slice::append(&mut frame.arguments, [0, 1].map(|index| Source::Parameter(index).into()));
    let steps = Slice::append(&mut frame.steps, [Step::Inst { opcode, arguments }]);
    let (requires, origin) = (instruction.requires, target.instructions.headings[opcode].origin);
    frame.sequences.push(Sequence { purpose: Purpose::Copy, classes, requires, steps, label_count: 0, origin });
}

pub(super) fn add<'r>(
    compiler: &mut Compiler<'r>,
    record: Record<'r>,
    purpose: Purpose,
    classes: [RegClass; 2],
    parameters: Vec<(String, Range<usize>)>,
) -> Result<()> {
    let sequence = read(compiler, record, purpose, classes, parameters)?;
    compiler.target.frame.sequences.push(sequence);
    Ok(())
}

pub(crate) fn read<'r>(
    compiler: &mut Compiler<'r>,
    record: Record<'r>,
    purpose: Purpose,
    classes: [RegClass; 2],
    parameters: Vec<(String, Range<usize>)>,
) -> Result<Sequence> {
    let dags = record.field("Steps")?.list()?.iter().map(|step| step.dag()).collect::<Result<Vec<_>>>()?;
    let is_label = |dag: &Dag<'_>| dag.operator().as_def().is_some_and(|def| def.name() == "label");
    let mut scope = Scope { parameters, labels: Vec::new() };
    let mut steps = Vec::new();
    for dag in dags.iter().filter(|dag| is_label(dag)) {
        let name = dag.arg(0).and_then(|argument| argument.name).filter(|name| !scope.labels.contains(name));
        scope.labels.push(name.ok_or_else(|| dag.value().mismatch("a new label, such as `(label $again)`"))?);
    }
    let label_count =
        u8::try_from(scope.labels.len()).map_err(|_| record.error("a sequence can have at most 255 labels"))?;
    let mut labels = 0..label_count;
    for &dag in &dags {
        steps.push(match is_label(&dag).then(|| labels.next()).flatten() {
            Some(label) => Step::Label(label),
            None => instruction(compiler, &scope, dag)?,
        });
    }
    let (requires, origin) = (compiler.requirement(record)?, compiler.origin(record));
    let steps = Slice::append(&mut compiler.target.frame.steps, steps);
    Ok(Sequence { purpose, classes, requires, steps, label_count, origin })
}

fn instruction<'r>(compiler: &mut Compiler<'r>, scope: &Scope<'r>, dag: Dag<'r>) -> Result<Step> {
    let opcode = compiler.opcodes.get(dag.operator())?;
    let mut arguments = Vec::new();
    for written in dag.args() {
        arguments.extend(operand(compiler, scope, written)?);
    }
    let target = &mut compiler.target;
    let (name, wanted) = (target.opcode_name(opcode), target.instructions.slots(opcode).len());
    if arguments.len() != wanted {
        let error = dag.value().error(format!("`{name}` has {wanted} operands, but here it gets {}", arguments.len()));
        return Err(error.note("list the outputs, then the inputs, with tied inputs and every part of an address"));
    }
    for (position, argument) in arguments.iter().enumerate() {
        let info = target.operand(opcode, position);
        let fits = match (argument.source, &info.shape) {
            (Source::Parameter(_), _) | (Source::Scratch, Shape::Register { .. }) => true,
            (Source::Reg(reg), &Shape::Register { class, absent }) => {
                reg.some().map_or(absent.is_some(), |reg| target.registers.view(reg, class).is_some())
            }
            (Source::Imm(value), _) => argument.modifier != Modifier::NONE || info.fits(value),
            (Source::Label(_) | Source::Symbol(_), shape) => matches!(shape, Shape::Immediate(_)),
            _ => false,
        };
        if !fits {
            return Err(dag.value().error(format!("operand {} of `{name}` must be a `{}`", position + 1, info.name)));
        }
    }
    Ok(Step::Inst { opcode, arguments: Slice::append(&mut target.frame.arguments, arguments) })
}

/// The flat operands that one written operand stands for.
fn operand<'r>(
    compiler: &mut Compiler<'r>,
    scope: &Scope<'r>,
    written: tablegen::Argument<'r>,
) -> Result<Vec<Argument>> {
    let value = written.value;
    let source = match (written.name, value.kind()) {
        (Some(name), _) => return named(scope, name).ok_or_else(|| unknown_name(scope, name, value)),
        (None, Kind::Def(_)) => Source::Reg(compiler.optional_reg(value)?),
        (None, Kind::String(name)) => Source::Symbol(compiler.target.strings.add(name)),
        (None, Kind::Dag(dag)) => return transformed(compiler, scope, dag).map(|argument| vec![argument]),
        (None, _) => Source::Imm(value.as_int().ok_or_else(|| value.mismatch("an operand"))?),
    };
    Ok(vec![source.into()])
}

fn named(scope: &Scope<'_>, name: &str) -> Option<Vec<Argument>> {
    if let Some((_, flat)) = scope.parameters.iter().find(|parameter| parameter.0 == name) {
        return Some(flat.clone().map(|index| Source::Parameter(index as u8).into()).collect());
    }
    let label = scope.labels.iter().position(|&label| label == name).map(|index| Source::Label(index as u8));
    label.or((name == "scratch").then_some(Source::Scratch)).map(|source| vec![source.into()])
}

fn unknown_name(scope: &Scope<'_>, name: &str, at: tablegen::Value<'_>) -> base::Diagnostic {
    let known = scope.parameters.iter().map(|parameter| parameter.0.as_str()).chain(scope.labels.iter().copied());
    let known: Vec<&str> = known.chain(["scratch"]).collect();
    at.error(format!("this sequence has no `${name}`")).note(format!("it has `${}`", known.join("`, `$")))
}

fn transformed<'r>(compiler: &mut Compiler<'r>, scope: &Scope<'r>, dag: Dag<'r>) -> Result<Argument> {
    let mismatch = || {
        dag.value()
            .mismatch("`(MODIFIER operand)`, `(SUBREGINDEX $name)`, `(sub $name, $label)` or `(add $name, NUMBER)`")
    };
    let operator = dag.operator().def()?;
    let inner = operand(compiler, scope, dag.arg(0).ok_or_else(mismatch)?)?;
    let &[inner] = inner.as_slice() else { return Err(mismatch()) };
    let modifier = compiler.modifiers.find(operator);
    match (dag.len(), dag.arg(1), modifier, compiler.sub_indices.find(operator)) {
        _ if inner.modifier != Modifier::NONE => Err(mismatch()),
        (1, _, Some(modifier), _) => Ok(Argument { modifier, ..inner }),
        (1, _, _, Some(part)) if inner.part.some().is_none() => Ok(Argument { part, ..inner }),
        (2, Some(label), ..) if operator.name() == "sub" => match operand(compiler, scope, label)?[..] {
            [Argument { source: Source::Label(label), .. }] => Ok(Argument { minus: Some(label), ..inner }),
            _ => Err(mismatch()),
        },
        (2, Some(addend), ..) if operator.name() == "add" && inner.addend == 0 => {
            Ok(Argument { addend: bounded(addend.value, i32::MIN, i32::MAX)?, ..inner })
        }
        _ => Err(mismatch()),
    }
}
