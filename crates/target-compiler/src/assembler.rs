//! Pseudo instructions of assembly, names for numbers, and options.

use base::Result;
use tablegen::{Record, Value};
use target::assembler::{OperandName, PseudoExpansion};
use target::frame::Purpose;
use target::{Changes, RegClass};

use crate::frame::sequences;
use crate::{Compiler, Variable};

pub(crate) fn compile(compiler: &mut Compiler<'_>) -> Result<()> {
    for record in compiler.records.derived_from("AsmPseudoExpansion") {
        let expansion = expansion(compiler, record)?;
        compiler.target.assembler.expansions.push(expansion);
    }
    for record in compiler.records.derived_from("AsmOperandName") {
        let (kind, value) = (compiler.operands.get(record.field("Operand")?)?, record.field("Value")?.int()?);
        let name = compiler.target.strings.add(record.field("Name")?.str()?);
        compiler.target.assembler.operand_names.push(OperandName { kind, name, value });
    }
    for record in compiler.records.derived_from("AsmFeatureDirective") {
        let directive = (record.field("Name")?.str()?.into(), record.field("NamesProcessor")?.bool()?);
        compiler.target.assembler.feature_directives.push(directive);
    }
    for record in compiler.records.derived_from("AsmDataDirective") {
        let size = record.field("Size")?;
        let bytes @ (1 | 2 | 4 | 8) = size.int()? else { return Err(size.mismatch("1, 2, 4 or 8")) };
        compiler.target.assembler.data_directives.push((record.field("Name")?.str()?.into(), bytes as u8));
    }
    if let Some(record) = compiler.only("AsmOptionDirective")? {
        let words = record.field("Words")?.list()?.iter().map(|word| option(compiler, word));
        compiler.target.assembler.options = words.collect::<Result<_>>()?;
        compiler.target.assembler.option_directive = record.field("Name")?.str()?.into();
    }
    Ok(())
}

fn option(compiler: &Compiler<'_>, word: Value<'_>) -> Result<(String, Changes)> {
    let (word, features) = (word.def()?, &compiler.target.features);
    let on = compiler.features.list(word.field("On")?)?;
    let on = on.into_iter().fold(Default::default(), |all, feature| features.enable(all, feature));
    let off = features.dependents(compiler.feature_set(word.field("Off")?)?);
    Ok((word.field("Word")?.str()?.into(), Changes { on, off }))
}

fn expansion<'r>(compiler: &mut Compiler<'r>, record: Record<'r>) -> Result<PseudoExpansion> {
    let opcode = compiler.opcodes.get(record.field("Replaced")?)?;
    let (operands, count) =
        (sequences::operand_names(compiler, opcode), compiler.target.instructions.slots(opcode).len());
    let flat = operands.iter().filter(|(_, flat)| flat.len() == 1);
    let variables: Vec<_> = flat.map(|(name, _)| (name.as_str(), Variable::Int)).collect();
    let when = record.field("When")?;
    let when = (!when.str()?.is_empty()).then(|| compiler.hook(when, &variables)).transpose()?;
    let (mut parameters, mut computed) = (operands.clone(), Vec::new());
    for (position, argument) in (count..).zip(record.field("Computed")?.dag()?.args()) {
        let name = argument.name.filter(|_| when.is_some());
        let name = name.ok_or_else(|| argument.value.mismatch("a hook with a name, in a record that has a `When`"))?;
        computed.push(compiler.hook(argument.value, &variables)?);
        parameters.push((name.to_owned(), position..position + 1));
    }
    let sequence = sequences::read(compiler, record, Purpose::Expansion(opcode), [RegClass::NONE; 2], parameters)?;
    Ok(PseudoExpansion { sequence, when, computed })
}
