//! Which sections of the inputs a program for a bare machine keeps, and what kind each is.

use std::collections::BTreeSet;

use base::{Diagnostic, Result};
use mc::{Contents, Section, SectionFlags, SectionKind};
use target::Target;

use crate::input::{Input, Role};
use crate::layout::Rules;
use crate::program::{Meaning, Piece, Program};
use crate::script::Script;
use crate::{floats, tables};

/// What is kept, with all that it refers to.
#[derive(Clone, Copy)]
pub struct Roots<'a> {
    pub entry: &'a str,
    pub symbols: &'a [String],
    /// Whether only the unused sections of fallbacks are dropped.
    pub keeps_all: bool,
    pub script: &'a Script,
}

/// In the order of the default layout.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Code,
    Constants,
    EarlyConstructors,
    Constructors,
    Destructors,
    CodeInRam,
    Variables,
    Zeros,
    /// Variables that the start-up code leaves as they are.
    Uncleared,
    /// An index in the description's placements.
    Fixed(usize),
}

/// Whether a name is `stem`, or that and more after a dot.
pub(crate) fn extends(name: &[u8], stem: &str) -> bool {
    name.strip_prefix(stem.as_bytes()).is_some_and(|rest| matches!(rest, [] | [b'.', ..]))
}

pub(crate) fn runs_in_ram(section: &Section) -> bool {
    section.is_code() && [".ramfunc", ".RamFunc", ".data"].iter().any(|stem| extends(&section.name, stem))
}

pub(crate) struct Kept<'a> {
    pub target: &'a Target,
    pub script: &'a Script,
    pub program: Program<'a>,
    pub rules: Rules<'a>,
    pub entry: Option<Piece>,
    /// In the order of the inputs.
    pub pieces: Vec<Piece>,
}

impl<'a> Kept<'a> {
    pub fn new(target: &'a Target, inputs: &'a [Input], roots: Roots<'a>) -> Result<Self> {
        let (script, mut program) = (roots.script, Program::new(inputs)?);
        script.assignments().filter(|it| !it.is_provided).for_each(|it| program.shadow(it.name.text.as_bytes()));
        let entry = program.named(roots.entry.as_bytes()).and_then(Meaning::piece);
        let mut kept = Self { target, script, rules: Rules::new(script, &program), program, entry, pieces: Vec::new() };
        kept.pieces = kept.find(roots);
        Ok(kept)
    }

    fn find(&self, roots: Roots<'_>) -> Vec<Piece> {
        let program = &self.program;
        let is_implied = |&piece: &Piece| {
            let section = &program.contents(piece).section;
            let is_asked_for =
                (roots.keeps_all || self.entry.is_none()) && self.is_own(piece) || self.rules.keeps(piece);
            tables::is_table(section)
                || matches!(self.kind(piece), Kind::Fixed(_))
                || section.has(SectionFlags::RETAINED)
                || self.continues_entry(piece)
                || is_asked_for && *section != Section::EH_FRAME
        };
        let is_left = |&piece: &Piece| !program.is_discarded(piece) && !self.rules.discards(piece);
        let used = self.script.uses(|name| program.named(name.as_bytes()).is_some());
        let names = roots.symbols.iter().map(String::as_str).chain(used);
        let named = names.filter_map(|name| program.as_stated(name.as_bytes())?.piece());
        let starts = program.pieces().filter(is_left).filter(is_implied).chain(self.entry).chain(named);
        let mut pieces = program.reachable(starts.collect());
        pieces.retain(|&piece| !self.rules.discards(piece));
        pieces
    }

    pub fn is_own(&self, piece: Piece) -> bool {
        self.program.inputs[piece.input].role != Role::Fallback
    }

    pub fn kind(&self, piece: Piece) -> Kind {
        let section = self.program.section(piece);
        let is_blank = |it: &Contents| it.relocations.is_empty() && it.bytes.iter().all(|&byte| byte == 0);
        let fixed = self.target.system.placements.iter().position(|(name, _)| name.as_bytes() == &*section.name);
        fixed.map(Kind::Fixed).unwrap_or_else(|| match section.kind {
            SectionKind::EarlyConstructors => Kind::EarlyConstructors,
            SectionKind::Constructors => Kind::Constructors,
            SectionKind::Destructors => Kind::Destructors,
            _ if extends(&section.name, ".noinit") && is_blank(self.program.contents(piece)) => Kind::Uncleared,
            SectionKind::Zeros => Kind::Zeros,
            _ if runs_in_ram(section) => Kind::CodeInRam,
            _ if section.is_code() => Kind::Code,
            _ if section.has(SectionFlags::WRITABLE) && !section.name.starts_with(&Section::RELRO.name) => {
                Kind::Variables
            }
            _ => Kind::Constants,
        })
    }

    /// Whether a piece goes on from the entry: both are in `.init`, and the start-up code is the program's own.
    pub fn continues_entry(&self, piece: Piece) -> bool {
        let is_own_start = |piece: Piece| &*self.program.section(piece).name == b".init" && self.is_own(piece);
        self.entry.is_some_and(|entry| is_own_start(entry) && is_own_start(piece) && entry < piece)
    }

    /// Refuses what an object asks for, and would not get.
    pub fn check_nothing_is_lost(&self) -> Result<()> {
        let program = &self.program;
        program.refuse_indirect_functions(self.pieces.iter().copied())?;
        let is_lost =
            |&it: &Piece| self.is_own(it) && self.pieces.binary_search(&it).is_err() && !self.rules.discards(it);
        if let Some(fragment) = program.fragments().find(is_lost) {
            return Err(program.never_runs(fragment));
        }
        let prefixes = || self.target.calling.conventions.iter().map(|it| it.vector_section.as_bytes());
        let is_vector = |name: &[u8]| prefixes().any(|prefix| !prefix.is_empty() && name.starts_with(prefix));
        let is_placed = |piece| matches!(self.kind(piece), Kind::Fixed(_)) || self.rules.takes(piece);
        let astray = self.pieces.iter().find(|&&piece| is_vector(&program.section(piece).name) && !is_placed(piece));
        astray.map_or(Ok(()), |&piece| {
            let (name, file) =
                (String::from_utf8_lossy(&program.section(piece).name), &program.inputs[piece.input].name);
            Err(Diagnostic::error(format!("the description has no `Placement` for the vector `{name}` of {file}")))
        })
    }

    /// The names that the pieces refer to and that no input defines, each with whether the reference is weak.
    pub fn open_references(&self) -> impl Iterator<Item = (&'a [u8], bool)> {
        let of_piece = move |&piece: &Piece| {
            self.program.contents(piece).relocations.iter().map(move |it| self.program.meaning(piece.input, it.symbol))
        };
        self.pieces.iter().flat_map(of_piece).filter_map(|meaning| match meaning {
            Meaning::Missing { name, is_weak } => Some((name, is_weak)),
            _ => None,
        })
    }
}

/// The symbols that the kept sections or the roots cannot do without, and that neither inputs nor the script define.
pub fn missing(target: &Target, inputs: &[Input], roots: Roots<'_>) -> Result<BTreeSet<String>> {
    let kept = Kept::new(target, inputs, roots)?;
    let is_defined = |name: &str| kept.program.named(name.as_bytes()).is_some();
    let named = roots.symbols.iter().map(String::as_str).chain(roots.script.uses(is_defined));
    let referenced = kept.open_references().filter(|it| !it.1).map(|it| String::from_utf8_lossy(it.0).into());
    let mut names: BTreeSet<String> =
        named.filter(|name| !is_defined(name)).map(String::from).chain(referenced).collect();
    roots.script.assignments().for_each(|it| drop(names.take(&it.name.text)));
    Ok(names)
}

/// The width of the widest floating-point number that may be a variable argument, if the program calls `reader`.
pub fn widest_variadic_float(target: &Target, inputs: &[Input], roots: Roots<'_>, reader: &str) -> Result<Option<u32>> {
    let kept = Kept::new(target, inputs, roots)?;
    let is_called = kept.open_references().any(|(name, _)| name == reader.as_bytes());
    if is_called { floats::widest(&kept.program, &kept.pieces) } else { Ok(None) }
}
