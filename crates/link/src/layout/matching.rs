//! Gives each piece its place in the user's script.
//!
//! A piece that no line takes is an *orphan*. As in ld, one with a name of the user's choice becomes a section of its
//! own, after the last that is like it. But the user has not asked for `.text.main`, which `cc` makes, nor for what the
//! runtime brings. Those are *adopted* by the line that would take `.text`, so that the script's symbols enclose them.

use std::collections::BTreeMap;

use base::Result;
use mc::SectionFlags;
use rustc_hash::FxHashMap;

use super::standard::{self, SECTIONS};
use crate::keep::{Kept, Kind, extends};
use crate::program::{Piece, Program};
use crate::script::{Command, Output, Presence, Script, Selector};
use crate::tables;

/// The names that compilers choose.
const USUAL: [&str; 9] =
    [".text", ".rodata", ".srodata", ".gcc_except_table", ".data", ".sdata", ".bss", ".sbss", COMMON];
const COMMON: &str = "COMMON";

struct Rule<'a> {
    /// Among the script's commands, and among those of the output section there.
    position: (usize, usize),
    selector: &'a Selector,
    discards: bool,
}

/// A rule, and the pattern of it that fits.
type Match = (usize, usize);

pub(crate) struct Rules<'a> {
    list: Vec<Rule<'a>>,
    matches: FxHashMap<Piece, Match>,
}

fn name_of<'a>(program: &Program<'a>, piece: Piece) -> &'a [u8] {
    let is_common = piece.section >= program.inputs[piece.input].first_common;
    if is_common { COMMON.as_bytes() } else { &program.contents(piece).section.name }
}

fn pattern(selector: &Selector, program: &Program<'_>, piece: Piece, name: &[u8]) -> Option<usize> {
    selector.find(&program.inputs[piece.input].name, name, program.contents(piece).section.flags)
}

fn selectors(output: &Output) -> impl Iterator<Item = (usize, &Selector)> {
    output
        .commands
        .iter()
        .enumerate()
        .filter_map(|(at, it)| if let Command::Select(it) = it { Some((at, it)) } else { None })
}

fn applies(output: &Output, program: &Program<'_>) -> bool {
    let is_taken =
        |piece| selectors(output).any(|(_, it)| pattern(it, program, piece, name_of(program, piece)).is_some());
    let is_writable = |piece| program.section(piece).has(SectionFlags::WRITABLE);
    output.only_if_writable.is_none_or(|wanted| program.pieces().any(|it| is_writable(it) && is_taken(it)) == wanted)
}

impl<'a> Rules<'a> {
    pub fn new(script: &'a Script, program: &Program<'_>) -> Self {
        let mut rules = Self { list: Vec::new(), matches: FxHashMap::default() };
        for (outer, command) in script.commands.iter().enumerate() {
            if let Command::Output(output) = command
                && applies(output, program)
            {
                let discards = output.presence == Presence::Discarded;
                let rule = |(inner, selector)| Rule { position: (outer, inner), selector, discards };
                rules.list.extend(selectors(output).map(rule));
            }
        }
        let find = |piece| Some((piece, rules.find(program, piece, name_of(program, piece))?));
        rules.matches = program.pieces().filter_map(find).collect();
        rules
    }

    fn find(&self, program: &Program<'_>, piece: Piece, name: &[u8]) -> Option<Match> {
        self.list
            .iter()
            .enumerate()
            .find_map(|(index, rule)| Some((index, pattern(rule.selector, program, piece, name)?)))
    }

    fn rule(&self, piece: Piece) -> Option<&Rule<'a>> {
        self.matches.get(&piece).map(|&(rule, _)| &self.list[rule])
    }

    pub fn takes(&self, piece: Piece) -> bool {
        self.rule(piece).is_some()
    }

    pub fn keeps(&self, piece: Piece) -> bool {
        self.rule(piece).is_some_and(|rule| rule.selector.is_kept)
    }

    pub fn discards(&self, piece: Piece) -> bool {
        self.rule(piece).is_some_and(|rule| rule.discards)
    }
}

fn standard_name(kind: Kind) -> &'static str {
    SECTIONS.iter().find(|it| it.0 == kind).map_or("", |it| it.1)
}

fn is_adoptable(kept: &Kept<'_>, piece: Piece) -> bool {
    let name = name_of(&kept.program, piece);
    !kept.is_own(piece) || tables::is_table(kept.program.section(piece)) || USUAL.iter().any(|stem| extends(name, stem))
}

fn adopt(kept: &Kept<'_>, piece: Piece) -> Option<Match> {
    let (kind, is_table) = (kept.kind(piece), tables::is_table(kept.program.section(piece)));
    let others: &[_] = match kind {
        Kind::Fixed(_) => return None,
        Kind::CodeInRam => &[".data"],
        _ if !is_adoptable(kept, piece) => return None,
        _ if is_table || kind == Kind::Constants && !kept.is_own(piece) => &[".rodata", ".text"],
        _ => &[],
    };
    let found = [standard_name(kind)].into_iter().chain(others.iter().copied());
    let mut found = found.filter_map(|name| kept.rules.find(&kept.program, piece, name.as_bytes()));
    found.find(|&(rule, _)| !kept.rules.list[rule].discards)
}

pub(super) fn plan(kept: &Kept<'_>) -> Result<Vec<Command>> {
    let (rules, mut commands) = (&kept.rules, kept.script.commands.clone());
    let (mut members, mut orphans) = (vec![Vec::new(); rules.list.len()], Vec::new());
    for &piece in &kept.pieces {
        match rules.matches.get(&piece).copied().or_else(|| adopt(kept, piece)) {
            Some((rule, pattern)) => members[rule].push((piece, pattern)),
            None => orphans.push(piece),
        }
    }
    for (rule, members) in rules.list.iter().zip(members) {
        check_file_is_linked(kept, rule)?;
        if let Command::Output(output) = &mut commands[rule.position.0] {
            output.commands[rule.position.1] = Command::Place(in_order(kept, rule.selector, members));
        }
    }
    let is_dropped = |it: &Output| it.presence == Presence::Discarded || !applies(it, &kept.program);
    commands.retain(|command| !matches!(command, Command::Output(output) if is_dropped(output)));
    let fixed = standard::fixed(kept, &orphans);
    orphans.retain(|&piece| !matches!(kept.kind(piece), Kind::Fixed(_)));
    Ok(with_orphans(kept, commands, orphans).into_iter().chain(fixed).collect())
}

/// ld would load a file that a script names without a wildcard.
fn check_file_is_linked(kept: &Kept<'_>, rule: &Rule<'_>) -> Result<()> {
    let (files, name) = (&rule.selector.files, &rule.selector.files.glob);
    let is_optional = rule.discards || name.text.contains(['*', '?', '[', ':']) || name.text.ends_with(".a");
    if is_optional || kept.program.inputs.iter().any(|input| files.names(&input.name)) {
        return Ok(());
    }
    let error = kept.script.error(name.site, format!("the link has no file `{}`", name.text));
    Err(error.note("the sections of all files are written as in `*(.text)`"))
}

fn in_order(kept: &Kept<'_>, selector: &Selector, mut members: Vec<(Piece, usize)>) -> Vec<Piece> {
    let program = &kept.program;
    let is_table = |piece| tables::is_table(program.section(piece));
    let adopts_table = members.iter().any(|&(piece, _)| is_table(piece) && !kept.rules.takes(piece));
    // Without a vector, the CPU starts at the first instruction.
    let is_first = |piece| Some(piece) == kept.entry && !kept.is_own(piece) && !kept.rules.takes(piece);
    members.sort_by_cached_key(|&(piece, pattern)| {
        let table =
            (adopts_table && is_table(piece)).then(|| (kept.kind(piece), tables::priority(program.section(piece))));
        (!is_first(piece), table, selector.key(pattern, &program.inputs[piece.input].name, program.contents(piece)))
    });
    members.into_iter().map(|(piece, _)| piece).collect()
}

/// Sections of one rank are alike, and the ranks are in their usual order.
fn rank(kind: Kind) -> u8 {
    match kind {
        Kind::Code | Kind::CodeInRam | Kind::Fixed(_) => 0,
        Kind::Constants | Kind::EarlyConstructors | Kind::Constructors | Kind::Destructors => 1,
        Kind::Variables => 2,
        Kind::Zeros | Kind::Uncleared => 3,
    }
}

/// That of a standard name, or else the lowest of its pieces. Nothing follows code that is in RAM.
fn rank_of(kept: &Kept<'_>, command: &Command) -> Option<u8> {
    let Command::Output(output) = command else { return None };
    let kinds = output.pieces().map(|piece| kept.kind(piece)).filter(|&kind| kind != Kind::CodeInRam);
    let by_name = SECTIONS.iter().find(|it| it.1 == output.name.text && !matches!(it.0, Kind::CodeInRam));
    let found = by_name.map(|it| rank(it.0)).or_else(|| kinds.map(rank).min())?;
    let is_fit =
        output.presence == Presence::Loaded || output.presence == Presence::Reserved && found == rank(Kind::Zeros);
    is_fit.then_some(found)
}

fn with_orphans(kept: &Kept<'_>, commands: Vec<Command>, orphans: Vec<Piece>) -> Vec<Command> {
    let mut families: BTreeMap<&[u8], Vec<Piece>> = BTreeMap::new();
    for piece in orphans {
        let name = if is_adoptable(kept, piece) {
            standard_name(kept.kind(piece)).as_bytes()
        } else {
            name_of(&kept.program, piece)
        };
        families.entry(name).or_default().push(piece);
    }
    let mut families: Vec<_> = families.into_iter().collect();
    families.sort_by_key(|(_, pieces)| (kept.kind(pieces[0]), pieces[0]));
    let ranks: Vec<_> = commands.iter().map(|command| rank_of(kept, command)).collect();
    let mut followers = vec![Vec::new(); commands.len() + 1];
    for (name, mut pieces) in families {
        let wanted = rank(kept.kind(pieces[0]));
        // A section of the standard name is the surest: others of its rank may be in some special memory.
        let is_standard = |at: usize| matches!(&commands[at], Command::Output(it) if USUAL.contains(&&*it.name.text));
        let candidates = (0..commands.len()).filter(|&at| ranks[at].is_some_and(|rank| rank <= wanted));
        let anchor = candidates.max_by_key(|&at| (ranks[at], is_standard(at)));
        let mut output = Output { name: (&*String::from_utf8_lossy(name)).into(), ..Output::default() };
        if let Some(Command::Output(like)) = anchor.map(|at| &commands[at])
            && (wanted < rank(Kind::Variables)
                || ranks[anchor.unwrap_or(0)] >= Some(rank(Kind::Variables))
                || kept.script.regions.len() < 2)
        {
            output.starts_at_dot = like.region.is_none() && like.address.is_some();
            (output.region, output.load_region) = (like.region.clone(), like.load_region.clone());
        }
        if tables::is_table(kept.program.section(pieces[0])) {
            pieces.sort_by_key(|&piece| tables::priority(kept.program.section(piece)));
        }
        if kept.kind(pieces[0]) == Kind::Uncleared {
            output.presence = Presence::Reserved;
        }
        output.commands.push(Command::Place(pieces));
        followers[anchor.unwrap_or(commands.len())].push(Command::Output(Box::new(output)));
    }
    let last = followers.pop().unwrap_or_default();
    commands
        .into_iter()
        .zip(followers)
        .flat_map(|(command, more)| [command].into_iter().chain(more))
        .chain(last)
        .collect()
}
