//! `.intel_syntax`: the destination first, addresses in brackets, and sizes as words.
//!
//! An instruction is respelt in the description's own syntax, which is taken to be AT&T's. Where that can be done in
//! several ways, they are tried in turn.

use target::inline_asm::IntelSyntax;
use target::{Reg, Target};

use super::Assembler;
use super::cursor::{Cursor, Parsed, is_in_name};
use crate::Statement;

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
    /// In lower case.
    mnemonic: String,
    /// Only a lone operand can be the target of a jump.
    has_one_operand: bool,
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

/// The operands, each with the decorations in braces that follow it, with or without a comma.
fn operands(list: &str) -> Vec<(&str, Vec<&str>)> {
    let mut operands: Vec<(&str, Vec<&str>)> = Vec::new();
    for text in list.split(',') {
        let mut pieces = text.split('{').map(str::trim);
        operands.extend(pieces.next().filter(|plain| !plain.is_empty()).map(|plain| (plain, Vec::new())));
        if let Some((_, decorations)) = operands.last_mut() {
            decorations.extend(pieces.map(|piece| piece.trim_end_matches('}').trim()));
        }
    }
    operands
}

/// Each of `starts` with each of `ends`.
fn combined(starts: &[String], between: &str, ends: &[String]) -> Vec<String> {
    starts.iter().flat_map(|start| ends.iter().map(move |end| format!("{start}{between}{end}"))).collect()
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
    fn address(&self, text: &str) -> Option<Vec<String>> {
        let segment = text.split_once(':').and_then(|(name, rest)| {
            let is_default = name.trim().eq_ignore_ascii_case(&self.syntax.default_segment);
            Some((if is_default { String::new() } else { self.register(name)?.1 + ":" }, rest))
        });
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
        // Without a scale, either register may be the one that only an index can be, or only a base.
        let registers = match (base, index) {
            (None, None) => vec![String::new()],
            (Some(base), None) => vec![format!("({base})"), format!("(,{base})")],
            (Some(base), Some((index, ""))) => vec![format!("({base},{index})"), format!("({index},{base})")],
            (base, Some((index, scale))) => vec![format!("({},{index},{scale})", base.unwrap_or_default())],
        };
        Some(combined(&[segment], offset.trim_start_matches(['+', ' ']), &registers))
    }

    /// What a size keyword adds to the mnemonic.
    fn suffix(&self, keyword: &str) -> Option<&'t str> {
        let is_special =
            |[start, known, _]: &&[String; 3]| self.mnemonic.starts_with(start) && known.eq_ignore_ascii_case(keyword);
        let usual = self.syntax.sizes.iter().find(|size| size.keyword.eq_ignore_ascii_case(keyword))?;
        Some(self.syntax.suffixes.iter().find(is_special).map_or(&usual.suffix, |[.., suffix]| suffix))
    }

    /// A mask stays with its operand. A rounding becomes an operand of its own, on one side or the other.
    fn decorated(&self, text: &str, decorations: &[&str]) -> Option<Operand<'t>> {
        const BROADCAST: &str = " bcst";
        let broadcast = text.to_ascii_lowercase().find(BROADCAST);
        let mut operand = self.operand(broadcast.map_or(text, |at| text[at + BROADCAST.len()..].trim_start()))?;
        let (masks, others): (Vec<&str>, Vec<&str>) = decorations.iter().partition(|it| self.register(it).is_some());
        let masks = masks.iter().filter_map(|mask| Some(format!("{{{}}}", self.register(mask)?.1)));
        let (masks, others): (String, String) =
            (masks.collect(), others.iter().map(|it| format!("{{{it}}}")).collect());
        if broadcast.is_some() && others.is_empty() {
            operand.spellings = combined(&operand.spellings, "", &self.syntax.broadcasts);
        } else if !decorations.is_empty() {
            let ways = |it| {
                [format!("{it}{masks}{others}"), format!("{others}, {it}{masks}"), format!("{it}{masks}, {others}")]
            };
            operand.spellings = operand.spellings.iter().flat_map(ways).collect();
        }
        Some(operand)
    }

    fn operand(&self, text: &str) -> Option<Operand<'t>> {
        let (sizes, words) = (&self.syntax.sizes, text.to_ascii_lowercase());
        let place = |plain: Vec<String>, suffix, is_memory| {
            let indirect = plain.iter().filter(|_| self.has_one_operand);
            let indirect: Vec<_> = indirect.map(|it| format!("{}{it}", self.syntax.indirect_prefix)).collect();
            Operand { spellings: [indirect, plain].concat(), suffix, is_memory }
        };
        if let Some((reg, name)) = self.register(text) {
            let size = sizes.iter().find(|size| reg != Reg::NONE && self.target.registers[size.class].contains(reg));
            return Some(place(vec![name], size.map_or("", |size| &size.suffix), false));
        }
        let immediate = |value: &str| format!("{}{value}", self.target.inline_asm.immediate_prefix);
        let (keyword, rest) = split_size(text);
        if self.numbers.contains(&rest) {
            let spellings = [immediate(rest)].into_iter().chain(keyword.is_none().then(|| rest.into())).collect();
            return Some(Operand { spellings, suffix: "", is_memory: false });
        }
        if let Some(keyword) = keyword {
            return Some(place(self.address(rest)?, self.suffix(keyword)?, true));
        }
        if let Some(value) = ["offset flat:", "offset "].iter().find_map(|keyword| words.strip_prefix(keyword)) {
            let spellings = vec![immediate(&text[text.len() - value.len()..])];
            return Some(Operand { spellings, suffix: "", is_memory: false });
        }
        if text.contains(['[', ':']) {
            return Some(place(self.address(text)?, "", true));
        }
        let spellings = match words.strip_prefix("short ") {
            Some(label) => vec![text[text.len() - label.len()..].into()],
            // A label alone is a branch's target or a variable.
            None if starts_with_name(text) || is_numbered_label(text) => vec![text.into()],
            None => vec![immediate(text), text.into()],
        };
        Some(Operand { spellings, suffix: "", is_memory: false })
    }

    fn spellings(&self, listed: &[(&str, Vec<&str>)]) -> Option<Spellings> {
        let mnemonic = &self.mnemonic;
        let operands = listed.iter().rev().map(|(text, decorations)| self.decorated(text, decorations));
        let operands = operands.collect::<Option<Vec<_>>>()?;
        if !operands.is_empty() && self.syntax.excluded.iter().any(|start| mnemonic.starts_with(start)) {
            return None;
        }
        let [source, destination, memory] =
            [operands.first(), operands.last(), operands.iter().find(|it| it.is_memory)]
                .map(|operand| operand.map_or("", |operand| operand.suffix));
        let renamed = self.syntax.mnemonics.iter().filter(|pair| pair.0 == *mnemonic);
        let needs_sizes = renamed.clone().any(|pair| pair.1.contains('$'));
        let renamed = renamed.map(|pair| pair.1.replace("$source", source).replace("$destination", destination));
        let lists = operands.iter().fold(vec![String::new()], |lists, operand| {
            combined(&lists, if lists.iter().all(String::is_empty) { " " } else { ", " }, &operand.spellings)
        });
        let spell = |mnemonic: String| lists.iter().map(move |list| format!("{mnemonic}{list}"));
        let plain = [format!("{mnemonic}{memory}"), mnemonic.clone()].into_iter().filter(|_| !needs_sizes);
        // Beside a register, a suffix may be that register's size.
        let is_other = |suffix: &&str| operands.len() == 1 && !memory.is_empty() && *suffix != memory;
        let others = self.syntax.sizes.iter().filter_map(|size| self.suffix(&size.keyword)).filter(is_other);
        Some(Spellings {
            right: renamed.chain(plain).flat_map(spell).collect(),
            wrong: others.map(|suffix| format!("{mnemonic}{suffix}")).flat_map(spell).collect(),
        })
    }
}

impl Assembler<'_, '_> {
    /// The instruction that a respelt text is, if any.
    fn respelt(&mut self, text: &str) -> Option<Statement> {
        let (parser, features) = (self.parser, self.stream.features);
        parser.try_parse(text, features, &mut |text| self.leading_value(text)).filter(|it| it.used == text.len())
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
        const MOST_OPERANDS: usize = 5;
        let text = without_characters(line)?;
        let text = text.trim_end();
        // A prefix is an instruction of its own.
        if let Some((first, _)) = text.split_once(char::is_whitespace)
            && syntax.prefixes.iter().any(|prefix| prefix.eq_ignore_ascii_case(first))
            && let Some(prefix) = self.respelt(first)
        {
            line.at += first.len();
            return self.emit_instruction(&prefix);
        }
        // A word in braces before the mnemonic chooses an encoding.
        let (choice, text) =
            text.split_at(text.strip_prefix('{').and_then(|rest| rest.find('}')).map_or(0, |at| at + 2));
        let (mnemonic, list) = text.trim_start().split_once(char::is_whitespace).unwrap_or((text.trim_start(), ""));
        let listed = operands(list);
        let numbers = listed.iter().map(|it| split_size(it.0).1).filter(|operand| self.is_number(operand)).collect();
        let (target, mnemonic) = (self.stream.target, mnemonic.to_ascii_lowercase());
        let translator = Translator { target, syntax, numbers, mnemonic, has_one_operand: listed.len() == 1 };
        let spellings = (listed.len() <= MOST_OPERANDS).then(|| translator.spellings(&listed)).flatten();
        let Spellings { right, wrong } = spellings.unwrap_or_default();
        let mut read = |spelling: &String| self.respelt(format!("{choice} {spelling}").trim_start());
        let found = right.iter().find_map(|spelling| Some((spelling, read(spelling)?)));
        let mut is_missized = |spelling: &str, statement: &Statement| {
            spelling.split(' ').next() == Some(&translator.mnemonic)
                && wrong.iter().filter_map(&mut read).any(|other| other.inst.opcode == statement.inst.opcode)
        };
        let found = found.filter(|(spelling, statement)| !is_missized(spelling, statement)).map(|it| it.1);
        let statement =
            found.ok_or_else(|| line.fault("this is no instruction that dagsmith knows in Intel's syntax"))?;
        line.take_rest();
        self.emit_instruction(&statement)
    }
}
