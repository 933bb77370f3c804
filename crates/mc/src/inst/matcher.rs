//! Matches text against a template, with backtracking.
//!
//! Blanks are free around punctuation and operands, and needed only between two words. Of all the ways in which the
//! forms of a statement fail, the one that got furthest is what the user is told.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use target::syntax::{Piece, Pieces};
use target::{Immediate, MAX_OPERANDS, OperandKind, Reg, RegClass, Shape, Target};

use super::{Operand, ParseError, describe, numbers, parts, spellings};
use crate::Value;

/// The value that some text starts with, if any, and how many bytes it takes.
type Reading = Option<(Value, usize)>;
pub type Expression<'a> = &'a mut dyn FnMut(&str) -> Reading;

pub fn is_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '.')
}

/// Whether a register of an address stands for its whole.
pub fn is_narrow(target: &Target, kind: OperandKind, reg: Reg) -> bool {
    let narrow = target.syntax.narrow_addresses.as_ref();
    narrow.is_some_and(|narrow| narrow.kinds.contains(&kind) && target.registers[narrow.class].contains(reg))
}

/// What the operands of a template are.
#[derive(Clone, Copy)]
struct Frame<'a> {
    kinds: &'a [OperandKind],
    /// The flat position of the first.
    base: usize,
    /// In the template of an operand without parts, `$0` is its bare value.
    is_raw: bool,
}

/// What to match after the piece at hand. It returns where the whole match ends.
type Next<'n, 'a> = &'n mut dyn FnMut(&mut Matcher<'a>, usize) -> Option<usize>;

#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Letter(char),
    Operand(OperandKind),
    End,
}

pub struct Matcher<'a> {
    target: &'a Target,
    registers: &'a FxHashMap<String, SmallVec<[Reg; 1]>>,
    text: &'a str,
    expression: Expression<'a>,
    /// The expressions that were read so far, by where they start.
    values: SmallVec<[(usize, Reading); 4]>,
    pub operands: [Option<Operand>; MAX_OPERANDS],
    /// Whether the match left out optional text, such as a suffix of the mnemonic.
    pub is_abbreviated: bool,
    /// The bytes at which matching got furthest, and all that could have been there.
    furthest: std::ops::Range<usize>,
    wanted: SmallVec<[Wanted; 8]>,
}

impl<'a> Matcher<'a> {
    pub fn new(
        target: &'a Target,
        registers: &'a FxHashMap<String, SmallVec<[Reg; 1]>>,
        text: &'a str,
        expression: Expression<'a>,
    ) -> Self {
        let (values, operands, furthest, wanted) = Default::default();
        Self { target, registers, text, expression, values, operands, is_abbreviated: false, furthest, wanted }
    }

    /// Matches a whole statement, or its start if `is_prefix`.
    pub fn run(&mut self, pieces: Pieces<'_>, kinds: &[OperandKind], is_prefix: bool) -> Option<usize> {
        (self.operands, self.is_abbreviated) = ([None; MAX_OPERANDS], false);
        self.pieces(pieces, Frame { kinds, base: 0, is_raw: false }, 0, &mut |matcher, at| {
            let end = matcher.boundary(at)?;
            if is_prefix || end == matcher.text.len() { Some(end) } else { matcher.fail(end, end, Wanted::End) }
        })
    }

    /// What went wrong, if any form got past its mnemonic.
    pub fn complaint(&self) -> Option<ParseError> {
        let mnemonic = self.text.find(|letter| !is_word(letter)).unwrap_or(self.text.len());
        let mut phrases: Vec<String> = Vec::new();
        for &wanted in self.wanted.iter().filter(|_| self.furthest.start >= mnemonic) {
            let phrase = match wanted {
                Wanted::Letter(letter) if is_word(letter) && self.furthest.start == mnemonic => continue,
                Wanted::Letter(letter) => format!("`{letter}`"),
                Wanted::Operand(kind) => describe(self.target, kind),
                Wanted::End => "the end of the instruction".to_owned(),
            };
            if !phrases.contains(&phrase) {
                phrases.push(phrase);
            }
        }
        let range = self.furthest.start..self.furthest.end.max(self.furthest.start + 1).min(self.text.len());
        (!phrases.is_empty()).then(|| ParseError { range, message: format!("expected {}", phrases.join(", or ")) })
    }

    fn fail(&mut self, start: usize, end: usize, wanted: Wanted) -> Option<usize> {
        if (end, start) > (self.furthest.end, self.furthest.start) {
            (self.furthest, self.wanted) = (start..end, SmallVec::new());
        }
        if self.furthest == (start..end) && !self.wanted.contains(&wanted) {
            self.wanted.push(wanted);
        }
        None
    }

    fn skip_blanks(&self, at: usize) -> usize {
        self.text.len() - self.text[at..].trim_start().len()
    }

    /// Skips blanks, unless `at` is within a word.
    fn boundary(&self, at: usize) -> Option<usize> {
        (!self.text[..at].ends_with(is_word) || !self.text[at..].starts_with(is_word)).then(|| self.skip_blanks(at))
    }

    fn pieces(&mut self, mut pieces: Pieces<'_>, frame: Frame<'_>, at: usize, next: Next<'_, 'a>) -> Option<usize> {
        let Some(piece) = pieces.next() else { return next(self, at) };
        let mut rest = |matcher: &mut Self, at| matcher.pieces(pieces, frame, at, next);
        match piece {
            Piece::Text(text) => self.literal(text, at).and_then(|at| rest(self, at)),
            Piece::Operand(index) if frame.is_raw => self.bare(frame.kinds[index], frame.base, at, &mut rest),
            Piece::Operand(index) => self.operand(frame.kinds[index], frame.base + index, at, &mut rest),
            Piece::Optional(group) => self.pieces(group, frame, at, &mut rest).or_else(|| {
                let end = rest(self, at)?;
                self.is_abbreviated |= group.operands().next().is_none();
                Some(end)
            }),
        }
    }

    fn literal(&mut self, text: &str, mut at: usize) -> Option<usize> {
        for letter in text.chars() {
            if letter.is_whitespace() {
                at = self.boundary(at)?;
                continue;
            }
            let start = if is_word(letter) { at } else { self.skip_blanks(at) };
            if !self.text[start..].starts_with(|found: char| found.eq_ignore_ascii_case(&letter)) {
                return self.fail(start, start, Wanted::Letter(letter));
            }
            at = start + letter.len_utf8();
            at = if is_word(letter) { at } else { self.skip_blanks(at) };
        }
        Some(at)
    }

    fn operand(&mut self, kind: OperandKind, base: usize, at: usize, next: Next<'_, 'a>) -> Option<usize> {
        let (target, kinds) = (self.target, parts(self.target, &kind));
        let frame = Frame { kinds, base, is_raw: kinds[0] == kind };
        match &target.syntax.operands[kind].parsed[..] {
            [] if frame.is_raw => self.bare(kind, base, at, next),
            [] => self.listed(kinds, base, at, next),
            templates => {
                templates.iter().find_map(|template| self.pieces(template.pieces(&target.strings), frame, at, next))
            }
        }
    }

    /// The parts of an operand that has no template, with commas between them.
    fn listed(&mut self, kinds: &[OperandKind], base: usize, at: usize, next: Next<'_, 'a>) -> Option<usize> {
        self.operand(kinds[0], base, at, &mut |matcher, at| match &kinds[1..] {
            [] => next(matcher, at),
            rest => matcher.literal(",", at).and_then(|at| matcher.listed(rest, base + 1, at, next)),
        })
    }

    fn bare(&mut self, kind: OperandKind, position: usize, at: usize, next: Next<'_, 'a>) -> Option<usize> {
        let start = self.skip_blanks(at);
        let found = match &self.target.operands[kind].shape {
            Shape::Immediate(immediate) if !immediate.names.is_empty() => {
                let mut spellings =
                    (0..).zip(&immediate.names).flat_map(|(value, names)| names.iter().map(move |name| (value, name)));
                let matched = spellings.find_map(|(value, name)| {
                    self.text.get(at..at + name.len()).filter(|found| found.eq_ignore_ascii_case(name))?;
                    self.take(position, Operand::Imm(value), at + name.len(), next)
                });
                return matched.or_else(|| self.fail(at, at, Wanted::Operand(kind)));
            }
            Shape::Immediate(_) if let Some(named) = self.named_number(kind, start) => Ok(named),
            Shape::Immediate(immediate) => self.number(immediate, start),
            Shape::Register { class, .. } if !self.target.syntax.operands[kind].spellings.is_empty() => {
                self.spelled_register(kind, *class, start)
            }
            Shape::Register { class, .. } => self.register(kind, *class, start),
            Shape::Compound { .. } => Err(start),
        };
        match found {
            Ok((operand, end)) => self.take(position, operand, end, next),
            Err(end) => self.fail(start, end, Wanted::Operand(kind)),
        }
    }

    /// Goes on with an operand set. One that is written twice must be the same both times.
    fn take(&mut self, position: usize, operand: Operand, at: usize, next: Next<'_, 'a>) -> Option<usize> {
        let before = self.operands[position];
        if before.is_some_and(|before| before != operand) {
            return None;
        }
        self.operands[position] = Some(operand);
        next(self, at).or_else(|| {
            self.operands[position] = before;
            None
        })
    }

    /// The registers whose name starts at `at`, and where it ends. A name may end with an index, as `name(1)` does.
    fn register_name(&self, at: usize) -> Option<(&'a [Reg], usize)> {
        let rest = self.text[at..].strip_prefix(&self.target.dialect.register_prefix)?;
        let word = rest
            .find(|letter: char| !letter.is_ascii_alphanumeric() && !matches!(letter, '_' | '$'))
            .unwrap_or(rest.len());
        let indexed = rest[word..].starts_with('(').then(|| rest.find(')')).flatten().map(|close| close + 1);
        let named = |len: usize| {
            Some((&self.registers.get(&rest[..len].to_ascii_lowercase())?[..], self.text.len() - rest.len() + len))
        };
        // A register without a name cannot be written.
        indexed.and_then(named).or_else(|| named(word).filter(|_| word > 0))
    }

    /// This and [`Self::number`] return where the operand ends even if it does not fit.
    fn register(&self, kind: OperandKind, class: RegClass, at: usize) -> Result<(Operand, usize), usize> {
        let (named, end) = self.register_name(at).ok_or(at)?;
        let registers = &self.target.registers;
        let is_narrow = |reg| is_narrow(self.target, kind, reg) && registers.view(reg, class).is_some();
        let member = named.iter().find(|&&reg| registers[class].contains(reg) || is_narrow(reg));
        Ok((Operand::Reg(*member.ok_or(end)?), end))
    }

    fn spelled_register(&self, kind: OperandKind, class: RegClass, at: usize) -> Result<(Operand, usize), usize> {
        let read = |&reg: &Reg| {
            let end = spellings(self.target, kind, reg).find_map(|spelling| self.end_of(spelling, at))?;
            Some((Operand::Reg(reg), end))
        };
        self.target.registers[class].members.iter().find_map(read).ok_or(at)
    }

    /// Where some words and punctuation end, if the text has them at `at`.
    fn end_of(&self, spelling: &str, mut at: usize) -> Option<usize> {
        let mut is_in_word = false;
        for letter in spelling.chars().filter(|letter| !letter.is_whitespace()) {
            at = if is_in_word && is_word(letter) { at } else { self.skip_blanks(at) };
            self.text[at..].chars().next().filter(|found| found.eq_ignore_ascii_case(&letter))?;
            (at, is_in_word) = (at + letter.len_utf8(), is_word(letter));
        }
        let goes_on = is_in_word && self.text[at..].starts_with(|next: char| next.is_ascii_alphanumeric());
        (!goes_on).then_some(at)
    }

    fn named_number(&self, kind: OperandKind, at: usize) -> Option<(Operand, usize)> {
        let word = || self.text[at..].split(|letter| !is_word(letter)).next().unwrap_or_default();
        let mut names = self.target.assembler.operand_names.iter().filter(|it| it.kind == kind);
        let found = names.find(|it| self.target.strings[it.name].eq_ignore_ascii_case(word()))?;
        Some((Operand::Imm(found.value), at + word().len()))
    }

    fn number(&mut self, immediate: &Immediate, at: usize) -> Result<(Operand, usize), usize> {
        if immediate.is_float() {
            let (value, len) = numbers::read_float(immediate, &self.text[at..]);
            return value.map(|bits| (Operand::Imm(bits), at + len)).ok_or(at + len);
        }
        let inner = self.text.len() - self.text[at..].trim_start_matches(['(', ' ']).len();
        if self.register_name(inner).is_some_and(|(_, end)| !self.text[end..].starts_with(is_word)) {
            return Err(at);
        }
        let known = self.values.iter().find(|(start, _)| *start == at).map(|&(_, read)| read);
        let read = known.unwrap_or_else(|| {
            let read = (self.expression)(&self.text[at..]);
            self.values.push((at, read));
            read
        });
        let (value, len) = read.ok_or(at)?;
        match value.as_constant() {
            Some(constant) if immediate.fits(constant) => Ok((Operand::Imm(immediate.canonical(constant)), at + len)),
            None if immediate.values.is_empty() => Ok((Operand::Value(value), at + len)),
            _ => Err(at + len),
        }
    }
}
