//! `.intel_syntax`: the destination first, addresses in brackets, and sizes as words.
//!
//! An instruction is respelt in the description's own syntax, which is taken to be AT&T's. Where that can be done in
//! several ways, they are tried in turn.

use target::inline_asm::IntelSyntax;
use target::{Reg, Target};

use super::Assembler;
use super::cursor::{Cursor, Parsed, is_in_name};
use crate::Inst;

/// An operand as the description would write it, in each way that is possible.
struct Operand<'t> {
    spellings: Vec<String>,
    /// The suffix for its size, or nothing.
    suffix: &'t str,
    is_memory: bool,
}

struct Translator<'t> {
    target: &'t Target,
    syntax: &'t IntelSyntax,
    /// The operands that start with a name, and yet are numbers.
    numbers: Vec<&'t str>,
}

/// The ways to write an instruction in the description's syntax.
#[derive(Default)]
struct Spellings {
    /// The likeliest first.
    right: Vec<String>,
    /// With other sizes than the stated one. A mnemonic without a suffix may mean one of these.
    wrong: Vec<String>,
}

fn starts_with_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphabetic() || "._\"".contains(first))
}

/// Such as `2f`.
fn is_numbered_label(text: &str) -> bool {
    text.strip_suffix(['b', 'f']).is_some_and(|digits| digits.parse::<u64>().is_ok())
}

/// The size keyword of an operand, if it has one, and the rest.
fn split_size(operand: &str) -> (Option<&str>, &str) {
    const PTR: &str = " ptr";
    match operand.to_ascii_lowercase().find(PTR) {
        Some(at) => (Some(operand[..at].trim_end()), operand[at + PTR.len()..].trim_start()),
        None => (None, operand),
    }
}

/// Writes each character constant as its number, so that none is taken for punctuation.
fn without_characters(line: &Cursor<'_>) -> Parsed<String> {
    let (mut line, mut text) = (*line, Vec::new());
    line.mark();
    while let Some(&byte) = line.text.get(line.at) {
        line.at += 1;
        match byte {
            b'\'' => {
                text.extend(line.character()?.to_string().bytes());
                line.expect("'")?;
            }
            _ => text.push(byte),
        }
    }
    String::from_utf8(text).map_err(|_| line.fault("this is not valid UTF-8"))
}

/// Splits a sum before each sign.
fn terms(sum: &str) -> impl Iterator<Item = &str> {
    let starts: Vec<usize> =
        [0].into_iter().chain(sum.match_indices(['+', '-']).map(|it| it.0)).chain([sum.len()]).collect();
    (1..starts.len()).map(move |at| sum[starts[at - 1]..starts[at]].trim()).filter(|term| !term.is_empty())
}

impl<'t> Translator<'t> {
    /// A register that the description lacks is `NONE`.
    fn register(&self, name: &str) -> Option<(Reg, String)> {
        let prefix = &self.target.dialect.register_prefix;
        let name = name.trim().trim_start_matches(prefix.as_str());
        let other = || self.syntax.other_registers.iter().any(|it| it.eq_ignore_ascii_case(name)).then_some(Reg::NONE);
        self.target.registers.named(name).or_else(other).map(|reg| (reg, format!("{prefix}{name}")))
    }

    /// `segment:before[base + index * scale + offset]`
    fn address(&self, text: &str) -> Option<String> {
        let segment = text.split_once(':').and_then(|(name, rest)| Some((self.register(name)?.1 + ":", rest)));
        let (segment, rest) = segment.unwrap_or((String::new(), text));
        let sum = rest.replace('[', "+").replace(']', "");
        let (mut base, mut index, mut offset) = (None, None, String::new());
        for term in terms(&sum).filter(|&term| term != "+") {
            let (left, right) =
                term.trim_start_matches('+').split_once('*').unwrap_or((term.trim_start_matches('+'), ""));
            match (self.register(left), self.register(right)) {
                (Some((_, reg)), _) if right.is_empty() && base.is_none() => base = Some(reg),
                (Some((_, reg)), None) if index.is_none() => index = Some((reg, right.trim())),
                (None, Some((_, reg))) if index.is_none() => index = Some((reg, left.trim())),
                (None, None) => offset += term,
                _ => return None,
            }
        }
        let index = index.map(|(reg, scale)| format!(",{reg},{}", if scale.is_empty() { "1" } else { scale }));
        let registers = base.unwrap_or_default() + &index.unwrap_or_default();
        let offset = offset.trim_start_matches(['+', ' ']);
        Some(if registers.is_empty() {
            format!("{segment}{offset}")
        } else {
            format!("{segment}{offset}({registers})")
        })
    }

    fn operand(&self, text: &str) -> Option<Operand<'t>> {
        let (sizes, words) = (&self.syntax.sizes, text.to_ascii_lowercase());
        let place = |plain: String, suffix, is_memory| {
            let indirect = format!("{}{plain}", self.syntax.indirect_prefix);
            Operand { spellings: vec![indirect, plain], suffix, is_memory }
        };
        if let Some((reg, name)) = self.register(text) {
            let size = sizes.iter().find(|size| reg != Reg::NONE && self.target.registers[size.class].contains(reg));
            return Some(place(name, size.map_or("", |size| &size.suffix), false));
        }
        let immediate = |value: &str| format!("{}{value}", self.target.inline_asm.immediate_prefix);
        let (keyword, rest) = split_size(text);
        if self.numbers.contains(&rest) {
            let spellings = [immediate(rest)].into_iter().chain(keyword.is_none().then(|| rest.into())).collect();
            return Some(Operand { spellings, suffix: "", is_memory: false });
        }
        if let Some(keyword) = keyword {
            let size = sizes.iter().find(|size| size.keyword.eq_ignore_ascii_case(keyword))?;
            return Some(place(self.address(rest)?, &size.suffix, true));
        }
        if text.contains(['[', ':']) {
            return Some(place(self.address(text)?, "", true));
        }
        let spellings = match words.strip_prefix("offset ") {
            Some(rest) => vec![immediate(&text[text.len() - rest.len()..])],
            // A label alone is a branch's target or a variable.
            None if starts_with_name(text) || is_numbered_label(text) => vec![text.into()],
            None => vec![immediate(text), text.into()],
        };
        Some(Operand { spellings, suffix: "", is_memory: false })
    }

    fn spellings(&self, text: &str) -> Option<Spellings> {
        let (mnemonic, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let mnemonic = mnemonic.to_ascii_lowercase();
        let listed = rest.split(',').map(str::trim).filter(|operand| !operand.is_empty());
        let operands = listed.rev().map(|operand| self.operand(operand)).collect::<Option<Vec<_>>>()?;
        if !operands.is_empty() && self.syntax.excluded.iter().any(|start| mnemonic.starts_with(start)) {
            return None;
        }
        let [source, destination, memory] =
            [operands.first(), operands.last(), operands.iter().find(|it| it.is_memory)]
                .map(|operand| operand.map_or("", |operand| operand.suffix));
        let renamed = self.syntax.mnemonics.iter().filter(|pair| pair.0 == mnemonic);
        let needs_sizes = renamed.clone().any(|pair| pair.1.contains('$'));
        let renamed = renamed.map(|pair| pair.1.replace("$source", source).replace("$destination", destination));
        let lists = operands.iter().fold(vec![String::new()], |lists, operand| {
            let separator = if lists[0].is_empty() { " " } else { ", " };
            let extend =
                |list: &String| operand.spellings.iter().map(|it| format!("{list}{separator}{it}")).collect::<Vec<_>>();
            lists.iter().flat_map(extend).collect()
        });
        let spell = |mnemonic: String| lists.iter().map(move |list| format!("{mnemonic}{list}"));
        let plain = [format!("{mnemonic}{memory}"), mnemonic.clone()].into_iter().filter(|_| !needs_sizes);
        // Beside a register, a suffix may be that register's size.
        let is_other = |suffix: &&str| operands.len() == 1 && !memory.is_empty() && *suffix != memory;
        let others = self.syntax.sizes.iter().map(|size| &*size.suffix).filter(is_other);
        Some(Spellings {
            right: renamed.chain(plain).flat_map(spell).collect(),
            wrong: others.map(|suffix| format!("{mnemonic}{suffix}")).flat_map(spell).collect(),
        })
    }
}

impl Assembler<'_, '_> {
    /// The instruction that a respelt text is, if any.
    fn respelt(&mut self, text: &str) -> Option<Inst> {
        self.parse_instruction(text).ok().filter(|&(_, used)| used == text.len()).map(|(inst, _)| inst)
    }

    /// Whether an operand starts with a name, and is a number as a whole: a constant, or a distance between labels.
    fn is_number(&mut self, operand: &str) -> bool {
        let constants = &self.memory.definitions.constants;
        let is_label = |name: &str| {
            starts_with_name(name) && name.bytes().all(is_in_name) && !constants.contains_key(name.as_bytes())
        };
        if operand.split_once('-').is_some_and(|(to, from)| is_label(to.trim()) && is_label(from.trim())) {
            return true;
        }
        let mut cursor = Cursor::new(operand.as_bytes(), 0);
        { cursor }.name().is_ok_and(|name| constants.contains_key(&*name))
            && self.number(&mut cursor).is_ok()
            && cursor.is_done()
    }

    pub(super) fn intel_instruction(&mut self, syntax: &IntelSyntax, line: &mut Cursor<'_>) -> Parsed<()> {
        const MOST_OPERANDS: usize = 6;
        let text = without_characters(line)?;
        let text = text.trim_end();
        let operands = text.split_once(char::is_whitespace).into_iter().flat_map(|(_, rest)| rest.split(','));
        let numbers =
            operands.map(|operand| split_size(operand.trim()).1).filter(|operand| self.is_number(operand)).collect();
        let translator = Translator { target: self.stream.target, syntax, numbers };
        // A prefix is an instruction of its own.
        if let Some((first, _)) = text.split_once(char::is_whitespace)
            && syntax.prefixes.iter().any(|prefix| prefix.eq_ignore_ascii_case(first))
            && let Some(prefix) = self.respelt(first)
        {
            line.at += first.len();
            return Ok(self.stream.inst(prefix.opcode, &prefix.operands)?);
        }
        let spellings = (text.matches(',').count() < MOST_OPERANDS).then(|| translator.spellings(text)).flatten();
        let Spellings { right, wrong } = spellings.unwrap_or_default();
        let found = right.iter().find_map(|spelling| self.respelt(spelling));
        let mut is_missized =
            |inst: &Inst| wrong.iter().filter_map(|it| self.respelt(it)).any(|it| it.opcode == inst.opcode);
        let inst = found.filter(|inst| !is_missized(inst));
        let inst = inst.ok_or_else(|| line.fault("this is no instruction that dagsmith knows in Intel's syntax"))?;
        line.take_rest();
        Ok(self.stream.inst(inst.opcode, &inst.operands)?)
    }
}
