//! What each instruction does, for the simulator: from its `Semantics`, or else from a pattern.

use base::Result;
use rustc_hash::FxHashMap;
use tablegen::{Dag, Record, Value};
use target::system::{Behaviour, Binding};
use target::{Opcode, Shape};

use super::patterns;
use crate::Compiler;

pub(super) fn compile(compiler: &mut Compiler<'_>) -> Result<()> {
    let mut selections: FxHashMap<Opcode, Vec<(Value<'_>, Dag<'_>)>> = FxHashMap::default();
    for record in compiler.records.derived_from("Pattern") {
        let results = record.field("ResultInstrs")?.list()?;
        let only = results.get(0).filter(|_| results.len() == 1).and_then(Value::as_dag);
        if let Some((opcode, result)) = only.and_then(|dag| Some((compiler.opcodes.get(dag.operator()).ok()?, dag))) {
            selections.entry(opcode).or_default().push((record.field("PatternToMatch")?, result));
        }
    }
    for opcode in compiler.opcodes.records.ids() {
        let record = compiler.opcodes.records[opcode];
        let behaviour = match stated(compiler, opcode, record)? {
            Some(behaviour) => Some(behaviour),
            None => patterns::from_own(compiler, opcode, record.field("Pattern")?.list()?).or_else(|| {
                let mut candidates = selections.get(&opcode).into_iter().flatten();
                candidates.find_map(|&(source, result)| patterns::from_selection(compiler, opcode, source, result))
            }),
        };
        compiler.target.system.behaviours.push(behaviour);
    }
    Ok(())
}

/// What a named operand, or a part of one, stands for, and its width if it is a register.
pub(super) fn operand(compiler: &Compiler<'_>, opcode: Opcode, flat: std::ops::Range<usize>) -> (Binding, Option<u8>) {
    let target = &compiler.target;
    if flat.len() != 1 {
        return (Binding::Sum(flat.start as u8, flat.len() as u8), Some(target.pointer_bits as u8));
    }
    let width = match target.operand(opcode, flat.start).shape {
        Shape::Register { class, .. } => target.registers[class].members.first().map(|&reg| target.register_bits(reg)),
        _ => None,
    };
    (Binding::Operand(flat.start as u8), width.map(|bits| bits.min(64) as u8))
}

fn stated(compiler: &mut Compiler<'_>, opcode: Opcode, record: Record<'_>) -> Result<Option<Behaviour>> {
    let code = record.field("Semantics")?;
    let mut words: Vec<_> =
        code.str()?.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').collect();
    words.sort_unstable();
    words.dedup();
    if code.str()?.is_empty() {
        return Ok(None);
    }
    let mut found: Vec<_> =
        words.into_iter().filter_map(|word| Some((word, variable(compiler, opcode, word)?))).collect();
    // Where two variables are one register, the last is what it gets: an output wins.
    let outputs = compiler.target.instructions[opcode].def_count;
    found.sort_by_key(
        |(_, (binding, _))| if let Binding::Operand(at) = binding { 1 + u8::from(*at < outputs) } else { 0 },
    );
    let declared: Vec<_> = found.iter().map(|&(name, (_, width))| (name, width)).collect();
    let body = compiler.semantics(code, &declared)?;
    Ok(Some(Behaviour { body, variables: found.into_iter().map(|(_, (binding, _))| binding).collect() }))
}

fn variable(compiler: &Compiler<'_>, opcode: Opcode, word: &str) -> Option<(Binding, Option<u8>)> {
    let (target, named) =
        (&compiler.target, |name: &str| compiler.named_operands[opcode].iter().find(|it| it.name == name));
    let part = word.rsplit_once('_').and_then(|(whole, index)| named(whole)?.flat.clone().nth(index.parse().ok()?));
    if let Some(flat) = named(word).map(|whole| whole.flat.clone()).or(part.map(|at| at..at + 1)) {
        return Some(operand(compiler, opcode, flat));
    }
    if let Some(index) = target.system.states.iter().position(|(name, _)| name == word) {
        return Some((Binding::State(index as u16), Some(target.system.states[index].1)));
    }
    let (binding, bits) = match word {
        "ThisPC" => (Binding::ThisPc, target.pointer_bits),
        "NextPC" => (Binding::NextPc, target.pointer_bits),
        _ => compiler
            .regs
            .find(compiler.records.def(word)?)
            .map(|reg| (Binding::Register(reg), target.register_bits(reg)))?,
    };
    Some((binding, Some(bits.min(64) as u8)))
}
