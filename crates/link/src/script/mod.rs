//! Linker scripts in the language of GNU ld. The default layout is a list of the same commands.

mod commands;
mod cursor;
mod expression;
mod sections;
mod selector;

use std::path::PathBuf;

use base::{Diagnostic, Result, Source, Span};

pub(crate) use self::expression::{Binary, Expression, Property, Term, Unary};
pub(crate) use self::selector::Selector;
use crate::program::Piece;
use cursor::Cursor;

/// A stretch of one of a script's files. What the linker makes up has none.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Site(Option<(usize, Span)>);

#[derive(Clone, Default)]
pub struct Name {
    pub text: String,
    pub site: Site,
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self { text: text.into(), site: Site::default() }
    }
}

#[derive(Clone)]
pub(crate) enum Command {
    Assign(Assignment),
    /// An `ASSERT`.
    Check(Expression),
    /// Works out the bounds of one of the script's regions.
    Measure(usize),
    Output(Box<Output>),
    /// The rest are only within an output section. Before any address is worked out, this one becomes the next.
    Select(Selector),
    Place(Vec<Piece>),
    /// A number of so many bytes.
    Data(usize, Expression),
    Fill(Filler),
}

#[derive(Clone)]
pub(crate) struct Assignment {
    /// `.` is the location counter.
    pub name: Name,
    pub value: Expression,
    /// Whether any other definition overrides it.
    pub is_provided: bool,
}

/// A pattern of so many bytes, the highest first.
#[derive(Clone)]
pub(crate) struct Filler(pub usize, pub Expression);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Presence {
    #[default]
    Loaded,
    /// `NOLOAD`: it takes memory, but no image has its bytes.
    Reserved,
    /// `INFO` and `COPY`: it only gets an address.
    Notional,
    Discarded,
}

/// An output section.
#[derive(Clone, Default)]
pub(crate) struct Output {
    pub name: Name,
    pub presence: Presence,
    pub address: Option<Expression>,
    pub alignment: Option<Expression>,
    /// What replaces the alignments of its pieces.
    pub piece_alignment: Option<Expression>,
    pub region: Option<Name>,
    pub load_address: Option<Expression>,
    pub load_region: Option<Name>,
    /// Whether its image is padded as much as it is itself, so that images lie as far apart as their sections.
    pub pads_image: bool,
    /// `ONLY_IF_RW` or `ONLY_IF_RO`.
    pub only_if_writable: Option<bool>,
    pub filler: Option<Filler>,
    pub commands: Vec<Command>,
    pub manner: Manner,
    pub lowest_address: u64,
    /// Whether it goes on from a section that is in no region.
    pub starts_at_dot: bool,
}

impl Output {
    pub fn pieces(&self) -> impl Iterator<Item = Piece> {
        self.commands.iter().flat_map(|it| if let Command::Place(pieces) = it { &pieces[..] } else { &[] }).copied()
    }
}

/// How a section gets on with the description's `Placement`s. One of a script must simply not overlap them.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Manner {
    #[default]
    Scripted,
    /// It is one of them.
    Fixed,
    /// It goes where all of it has room.
    Whole,
    /// It may be cut between two pieces.
    Flowing,
}

/// A line of `MEMORY`.
pub(crate) struct Region {
    pub name: Name,
    /// Such as `rx!w`, in lower case.
    pub attributes: String,
    pub origin: Expression,
    pub length: Expression,
}

/// All the scripts of a link, and the flags that stand for a line of one.
#[derive(Default)]
pub struct Script {
    pub entry: Option<Name>,
    /// Where `INCLUDE`, `INPUT` and `GROUP` look.
    pub folders: Vec<PathBuf>,
    /// What `INPUT`, `GROUP` and `STARTUP` name: paths, and libraries as `-lNAME`.
    pub files: Vec<Name>,
    /// Output sections, with addresses that override all others.
    pub starts: Vec<(String, u64)>,
    pub(crate) externs: Vec<Name>,
    pub(crate) regions: Vec<Region>,
    /// Each with the name of a region.
    pub(crate) aliases: Vec<[Name; 2]>,
    pub(crate) commands: Vec<Command>,
    has_sections: bool,
    sources: Vec<Source>,
}

impl Script {
    /// Adds the commands of a file.
    pub fn read(&mut self, source: Source) -> Result<()> {
        self.within(source, 0, |script, cursor| script.file(cursor))
    }

    /// Adds `NAME=EXPRESSION`.
    pub fn define(&mut self, text: &str) -> Result<()> {
        self.within(Source::new("--defsym", text), 0, |script, cursor| {
            let assignment = cursor.assignment()?.filter(|it| it.name.text != "." && cursor.is_at_end());
            script.commands.push(Command::Assign(assignment.ok_or_else(|| cursor.expected("`NAME=VALUE`"))?));
            Ok(())
        })
    }

    fn within<T>(
        &mut self,
        source: Source,
        depth: usize,
        read: impl FnOnce(&mut Self, &mut Cursor<'_>) -> Result<T>,
    ) -> Result<T> {
        self.sources.push(source.clone());
        let mut cursor = Cursor::new(&source, self.sources.len() - 1, depth);
        read(self, &mut cursor)
    }

    /// Whether it takes the place of the default layout.
    pub fn has_sections(&self) -> bool {
        self.has_sections
    }

    pub fn error(&self, site: Site, message: impl Into<String>) -> Diagnostic {
        match site.0 {
            Some((file, span)) => self.sources[file].error(span, message),
            None => Diagnostic::error(message),
        }
    }

    pub(crate) fn outputs(&self) -> impl Iterator<Item = &Output> {
        self.commands.iter().filter_map(|it| if let Command::Output(output) = it { Some(&**output) } else { None })
    }

    fn all_commands(&self) -> impl Iterator<Item = &Command> {
        self.commands.iter().chain(self.outputs().flat_map(|output| &output.commands))
    }

    /// Those to symbols.
    pub(crate) fn assignments(&self) -> impl Iterator<Item = &Assignment> {
        let all = self.all_commands().filter_map(|it| if let Command::Assign(it) = it { Some(it) } else { None });
        all.filter(|assignment| assignment.name.text != ".")
    }

    /// The symbols whose values it needs, where the inputs define those that pass the test.
    pub(crate) fn uses(&self, is_defined: impl Fn(&str) -> bool) -> Vec<&str> {
        let mut names: Vec<_> = self.externs.iter().map(|name| name.text.as_str()).collect();
        for command in self.all_commands() {
            match command {
                Command::Assign(it) if it.is_provided && is_defined(&it.name.text) => {}
                Command::Assign(Assignment { value, .. }) | Command::Check(value) | Command::Data(_, value) => {
                    value.add_symbols(&mut names);
                }
                Command::Output(it) => {
                    it.address.iter().chain(&it.load_address).for_each(|it| it.add_symbols(&mut names))
                }
                _ => {}
            }
        }
        names
    }
}
