//! The templates of operands, instructions and aliases.

use std::cmp::Reverse;

use base::{Result, Slice};
use tablegen::{Argument, Record, Value};
use target::syntax::{Alias, Binding, Computation, NarrowAddresses, OperandSyntax, Template};
use target::{Opcode, OperandKind, Slot, Text};

use crate::{Compiler, Variable};

/// The names that a template can use, each with its flat position.
type Names<'n> = [(&'n str, usize)];

pub(crate) fn compile(compiler: &mut Compiler<'_>) -> Result<()> {
    for kind in compiler.operands.records.ids() {
        let syntax = operand_syntax(compiler, kind)?;
        compiler.target.syntax.operands.push(syntax);
    }
    for opcode in compiler.opcodes.records.ids() {
        let names: Vec<_> =
            compiler.named_operands[opcode].iter().map(|named| (named.name, named.flat.start)).collect();
        let template = template(compiler, compiler.opcodes.records[opcode].field("AsmString")?, &names)?;
        compiler.target.syntax.templates.push(template);
    }
    let mut aliases = Vec::new();
    for record in compiler.records.derived_from("InstAlias") {
        aliases.push((alias(compiler, record)?, record.field("EmitPriority")?.int()?));
    }
    aliases.sort_by_key(|(alias, priority)| (alias.opcode, Reverse(*priority)));
    compiler.target.syntax.aliases = aliases.into_iter().map(|(alias, _)| alias).collect();
    for record in compiler.records.derived_from("MnemonicAlias") {
        let from = compiler.target.strings.add(record.field("FromMnemonic")?.str()?);
        let to = compiler.target.strings.add(record.field("ToMnemonic")?.str()?);
        compiler.target.syntax.mnemonics.push((from, to));
    }
    for record in compiler.records.derived_from("EncodingChoice") {
        let word = compiler.target.strings.add(record.field("Word")?.str()?);
        let needs = compiler.predicate(record.field("Needs")?.def()?)?;
        compiler.target.syntax.choices.push((word, needs));
    }
    if let Some(record) = compiler.only("AddressSizePrefix")? {
        compiler.target.syntax.narrow_addresses = Some(NarrowAddresses {
            prefix: compiler.opcodes.get(record.field("Prefix")?)?,
            class: compiler.classes.get(record.field("RegClass")?)?,
            kinds: compiler.operands.list(record.field("Operands")?)?,
        });
    }
    Ok(())
}

fn operand_syntax(compiler: &mut Compiler<'_>, kind: OperandKind) -> Result<OperandSyntax> {
    const DIGITS: [&str; 16] = ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12", "13", "14", "15"];
    let record = compiler.operands.records[kind];
    let Some(mut printed) = record.get("Syntax") else { return Ok(OperandSyntax::default()) };
    if let Some(method) = compiler.method(record.field("PrintMethod")?, &["OperandSyntax"])? {
        printed = method.field("Templates")?;
    }
    let (mut parsed, mut noun) = (None, String::new());
    if let Some(class) = record.field("ParserMatchClass")?.as_def() {
        compiler.method(class.field("RenderMethod")?, &["OperandRenderer"])?;
        parsed = compiler
            .method(class.field("ParserMethod")?, &["OperandSyntax"])?
            .map(|def| def.field("Templates"))
            .transpose()?;
        class.field("Name")?.str()?.clone_into(&mut noun);
    }
    let mut names = compiler.part_names(kind)?;
    names.extend(DIGITS.into_iter().zip(0..compiler.flat_kinds(kind).len()));
    let mut templates =
        |list: Value<'_>| list.list()?.iter().map(|text| template(compiler, text, &names)).collect::<Result<Vec<_>>>();
    let printed = templates(printed)?;
    // What is printed must always be read back.
    let parsed = [parsed.map_or(Ok(Vec::new()), templates)?, printed.clone()].concat();
    Ok(OperandSyntax { noun, printed, parsed, spellings: spellings(compiler, kind)? })
}

fn spellings(compiler: &mut Compiler<'_>, kind: OperandKind) -> Result<Vec<Text>> {
    let (record, target) = (compiler.operands.records[kind], &mut compiler.target);
    let (Some(listed), Some(class)) = (record.get("Spellings"), target.operands[kind].class()) else {
        return Ok(Vec::new());
    };
    let texts: Vec<_> = listed.list()?.iter().map(|text| Ok(target.strings.add(text.str()?))).collect::<Result<_>>()?;
    let mut members = target.registers[class].members.iter().map(|&reg| &target.registers[reg]);
    match members.find(|member| !texts.is_empty() && usize::from(member.encoding) >= texts.len()) {
        Some(member) => Err(listed.error(format!("there is no spelling for `{}`", member.name))),
        None => Ok(texts),
    }
}

fn template(compiler: &mut Compiler<'_>, value: Value<'_>, names: &Names<'_>) -> Result<Template> {
    let text = value.str()?;
    let (mut packed, mut depth, mut rest) = (String::new(), 0, text.trim());
    while let Some(letter) = rest.chars().next() {
        let at = text.trim_end().len() - rest.len();
        let mut len = letter.len_utf8();
        match (letter, rest[len..].chars().next()) {
            ('$', Some(second @ '$')) | ('\\', Some(second @ ('{' | '}'))) => {
                packed.push(second);
                len = 2;
            }
            ('$', _) => {
                let name;
                (name, len) = operand_name(rest);
                let Some(&(_, position)) = names.iter().find(|&&(known, _)| known == name) else {
                    let error = value.text_error(at..at + len, format!("`{}` has no operand `${name}`", value.owner()));
                    return Err(error.suggest(name, names.iter().map(|&(name, _)| name)));
                };
                packed.push(Template::operand(position));
            }
            ('{', _) => (depth, _) = (depth + 1, packed.push(Template::OPEN)),
            ('}', _) if depth > 0 => (depth, _) = (depth - 1, packed.push(Template::CLOSE)),
            _ if letter == '}' || letter < ' ' && letter != '\t' => {
                return Err(value.text_error(at..at + 1, format!("unexpected {letter:?} in a template")));
            }
            _ => packed.push(letter),
        }
        rest = &rest[len..];
    }
    let dialect = &compiler.target.dialect;
    for (field, mark) in [("CommentString", &dialect.comment), ("SeparatorString", &dialect.separator)] {
        if !mark.is_empty() && packed.contains(mark.as_str()) {
            let error = value.error(format!("this template has `{mark}`, which is the target's `{field}`"));
            return Err(error.note(format!("choose another in the `Target`: `let {field} = \"//\";`")));
        }
    }
    if depth > 0 {
        return Err(value.error("a `{` in this template is never closed"));
    }
    Ok(Template(compiler.target.strings.add(&packed)))
}

/// The name in a leading `$name` or `${name}`, and the length of all that.
fn operand_name(text: &str) -> (&str, usize) {
    if let Some((name, _)) = text.strip_prefix("${").and_then(|rest| rest.split_once('}')) {
        return (name, name.len() + 3);
    }
    let len = text[1..].find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').unwrap_or(text.len() - 1);
    (&text[1..=len], len + 1)
}

fn alias(compiler: &mut Compiler<'_>, record: Record<'_>) -> Result<Alias> {
    let result = record.field("ResultInst")?.dag()?;
    let opcode = compiler.opcodes.get(result.operator())?;
    let slots = compiler.target.instructions.slots(opcode);
    let width = |given: Argument<'_>| operand_kind(compiler, given).map_or(1, |kind| compiler.flat_kinds(kind).len());
    let leaves_out_ties = result.args().map(width).sum::<usize>() < slots.len();
    let (mut bindings, mut names, mut arguments) = (Vec::new(), Vec::new(), result.args());
    let miscounted =
        || result.value().error(format!("these are not the {} flat operands of `{}`", slots.len(), result.operator()));
    while let Some(&slot) = slots.get(bindings.len()) {
        match slot.tied_to.filter(|_| leaves_out_ties && !slot.is_def) {
            Some(tied) => bindings.push(Binding::SameAs(tied)),
            None => bind(compiler, arguments.next().ok_or_else(miscounted)?, slots, &mut bindings, &mut names)?,
        }
    }
    if arguments.next().is_some() {
        return Err(miscounted());
    }
    Ok(Alias {
        opcode,
        template: template(compiler, record.field("AsmString")?, &names)?,
        bindings: Slice::append(&mut compiler.target.syntax.binding_pool, bindings),
        requires: compiler.requirement(record)?,
        is_printed: record.field("EmitPriority")?.int()? > 0,
        computation: record.is_a("ComputedAlias").then(|| computation(compiler, record, opcode, names)).transpose()?,
    })
}

fn computation(
    compiler: &mut Compiler<'_>,
    record: Record<'_>,
    opcode: Opcode,
    mut names: Vec<(&str, usize)>,
) -> Result<Box<Computation>> {
    names.retain(|&(_, position)| compiler.target.operand(opcode, position).immediate().is_some());
    let variables: Vec<_> = names.iter().map(|&(name, _)| (name, Variable::Int)).collect();
    let mut hooks = |field| -> Result<Vec<_>> {
        let hook = |given: Argument<'_>| {
            let named = names.iter().find(|known| Some(known.0) == given.name);
            let named =
                named.ok_or_else(|| given.value.mismatch("a hook with the name of an immediate of the alias"))?;
            Ok((named.1 as u8, compiler.hook(given.value, &variables)?))
        };
        record.field(field)?.dag()?.args().map(hook).collect()
    };
    let (assembled, printed, when) = (hooks("Assembled")?, hooks("Printed")?, record.field("When")?);
    let when = (!when.str()?.is_empty()).then(|| compiler.hook(when, &variables)).transpose()?;
    Ok(Box::new(Computation { assembled, printed, when, variables: names.iter().map(|it| it.1 as u8).collect() }))
}

fn operand_kind(compiler: &Compiler<'_>, given: Argument<'_>) -> Option<OperandKind> {
    given.value.as_def().and_then(|def| compiler.operands.find(def))
}

/// Adds what one argument of an alias says of the next operands.
fn bind<'r>(
    compiler: &Compiler<'_>,
    given: Argument<'r>,
    slots: &[Slot],
    bindings: &mut Vec<Binding>,
    names: &mut Vec<(&'r str, usize)>,
) -> Result<()> {
    let position = bindings.len();
    let Some(name) = given.name else {
        bindings.push(match slots[position].class.some() {
            Some(_) => Binding::Reg(compiler.optional_reg(given.value)?),
            None => Binding::Imm(given.value.int()?),
        });
        return Ok(());
    };
    if let Some(&(_, first)) = names.iter().find(|&&(known, _)| known == name) {
        bindings.push(Binding::SameAs(first as u8));
        return Ok(());
    }
    let kind = compiler.operands.get(given.value)?;
    let parts = compiler.flat_kinds(kind);
    let is_like = |(&part, slot): (&OperandKind, &Slot)| {
        compiler.target.operands[part].class().is_some() == slot.class.some().is_some()
    };
    if parts.len() > slots.len() - position || !parts.iter().zip(&slots[position..]).all(is_like) {
        return Err(given.value.error("the instruction has another kind of operand here"));
    }
    names.push((name, position));
    bindings.extend([kind].iter().chain(&parts[1..]).map(|&kind| Binding::Written(kind)));
    Ok(())
}
