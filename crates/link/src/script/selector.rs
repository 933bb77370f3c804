//! Descriptions of input sections, such as `KEEP(*(SORT(.init_array.*)))`.

use std::cmp::Reverse;
use std::path::Path;

use base::Result;
use mc::{Contents, SectionFlags};

use super::Name;
use super::cursor::{Cursor, is_in_pattern, is_in_symbol};
use crate::tables;

const SORTS: [&str; 5] = ["SORT", "SORT_BY_NAME", "SORT_BY_ALIGNMENT", "SORT_BY_INIT_PRIORITY", "SORT_NONE"];

#[derive(Clone, Default)]
pub(crate) struct Selector {
    pub is_kept: bool,
    pub files: Pattern,
    sections: Vec<Pattern>,
    /// Flags, and whether each must be set.
    flags: Vec<(SectionFlags, bool)>,
}

#[derive(Clone, Default)]
pub(crate) struct Pattern {
    pub glob: Name,
    excluded_files: Vec<Name>,
    /// The first counts most.
    orders: Vec<Order>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    Name,
    Alignment,
    Priority,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Key<'a> {
    Number(u64),
    Largest(Reverse<u64>),
    Text(&'a [u8]),
}

impl Selector {
    /// The first pattern that takes a section of a file, if the section had this name.
    pub fn find(&self, file: &str, name: &[u8], flags: SectionFlags) -> Option<usize> {
        let found = self.sections.iter().position(|it| fits(it.glob.text.as_bytes(), name) && !it.excludes(file))?;
        let has_flags = self.flags.iter().all(|&(flag, is_set)| flags.contains(flag) == is_set);
        (has_flags && self.files.names(file) && !self.files.excludes(file)).then_some(found)
    }

    /// What orders the sections that it takes. Neighbouring patterns that are not sorted take theirs in turn.
    pub fn key<'a>(&self, pattern: usize, file: &'a str, contents: &'a Contents) -> Vec<Key<'a>> {
        let is_border = |pair: &&[Pattern]| pair.iter().any(|it| !it.orders.is_empty());
        let group = self.sections[..=pattern].windows(2).filter(is_border).count();
        let by_file = self.files.orders.first().map(|_| Key::Text(file.as_bytes()));
        let section = &contents.section;
        // clang does not pad the priority in a table's name, so the names are not in order.
        let by_section = self.sections[pattern].orders.iter().map(|order| match order {
            Order::Alignment => Key::Largest(Reverse(contents.alignment)),
            Order::Name if !tables::is_table(section) => Key::Text(&section.name),
            _ => Key::Number(tables::priority(section).into()),
        });
        by_file.into_iter().chain([Key::Number(group as u64)]).chain(by_section).collect()
    }
}

impl Pattern {
    pub fn names(&self, file: &str) -> bool {
        names_file(&self.glob.text, file)
    }

    fn excludes(&self, file: &str) -> bool {
        self.excluded_files.iter().any(|glob| names_file(&glob.text, file))
    }
}

/// `file` is a path, or `ARCHIVE(MEMBER)`. A source that was compiled on the way answers to its object's name.
fn names_file(glob: &str, file: &str) -> bool {
    let fits_path = |glob: &str, path: &str| {
        let short = Path::new(path).file_name().map_or(Path::new(path), Path::new);
        let object = Some(short.with_extension("o")).filter(|_| short.extension().is_some_and(|it| it != "a"));
        let spellings = [Path::new(path), short].into_iter().chain(object.as_deref());
        spellings.into_iter().any(|it| fits(glob.as_bytes(), it.as_os_str().as_encoded_bytes()))
    };
    match (glob.split_once(':'), file.strip_suffix(')').and_then(|rest| rest.split_once('('))) {
        _ if glob == "*" => true,
        (None, None) => fits_path(glob, file),
        (None, Some((archive, member))) => fits_path(glob, member) || fits_path(glob, archive),
        (Some((outer, inner)), None) => outer.is_empty() && fits_path(inner, file),
        (Some((outer, inner)), Some((archive, member))) => {
            fits_path(outer, archive) && (inner.is_empty() || fits_path(inner, member))
        }
    }
}

/// As a shell matches. Only the latest `*` is ever tried again, so the time is at most the product of the lengths.
fn fits(mut glob: &[u8], mut text: &[u8]) -> bool {
    let mut retry = None;
    while let [next, after @ ..] = text {
        if let [b'*', rest @ ..] = glob {
            (glob, retry) = (rest, Some((rest, text)));
        } else if let Some(rest) = step(glob, *next) {
            (glob, text) = (rest, after);
        } else if let Some((rest, [_, later @ ..])) = retry {
            (glob, text, retry) = (rest, later, Some((rest, later)));
        } else {
            return false;
        }
    }
    glob.iter().all(|&byte| byte == b'*')
}

/// The rest of a pattern whose first element takes the byte.
fn step(glob: &[u8], byte: u8) -> Option<&[u8]> {
    match glob {
        [b'[', rest @ ..] if let Some(end) = rest.iter().skip(1).position(|&it| it == b']') => {
            let is_negated = matches!(rest[0], b'!' | b'^');
            let set = &rest[usize::from(is_negated)..=end];
            let is_dash = |at: usize| set[at] == b'-' && at > 0 && at + 1 < set.len();
            let has =
                |at: usize| if is_dash(at) { (set[at - 1]..=set[at + 1]).contains(&byte) } else { set[at] == byte };
            ((0..set.len()).any(has) != is_negated).then_some(&rest[end + 2..])
        }
        [b'?', rest @ ..] => Some(rest),
        [b'\\', first, rest @ ..] | [first, rest @ ..] => (*first == byte).then_some(rest),
        [] => None,
    }
}

impl Cursor<'_> {
    pub(super) fn selector(&mut self) -> Result<Selector> {
        match self.keyword(&["KEEP"]) {
            Some(_) => Ok(Selector { is_kept: true, ..self.in_parentheses(Self::plain_selector)? }),
            None => self.plain_selector(),
        }
    }

    fn plain_selector(&mut self) -> Result<Selector> {
        let flags = self.keyword(&["INPUT_SECTION_FLAGS"]).map(|_| self.in_parentheses(Self::flags)).transpose()?;
        let (files, mut sections) = (self.pattern("input sections, such as `*(.text)`")?, Vec::new());
        if self.takes("(") {
            while !self.takes(")") {
                sections.push(self.pattern("the name of a section, or `)`")?);
                self.takes(",");
            }
        } else {
            sections.push(Pattern { glob: "*".into(), ..Pattern::default() });
        }
        Ok(Selector { is_kept: false, files, sections, flags: flags.unwrap_or_default() })
    }

    fn flags(&mut self) -> Result<Vec<(SectionFlags, bool)>> {
        let mut flags = Vec::new();
        while flags.is_empty() || self.takes("&") {
            let (is_set, name) = (!self.takes("!"), self.name(is_in_symbol, "a flag, such as `SHF_WRITE`")?);
            let flag = match name.text.as_str() {
                "SHF_WRITE" => SectionFlags::WRITABLE,
                "SHF_ALLOC" => SectionFlags::LOADED,
                "SHF_EXECINSTR" => SectionFlags::EXECUTABLE,
                "SHF_MERGE" => SectionFlags::MERGEABLE,
                "SHF_STRINGS" => SectionFlags::STRINGS,
                _ => return Err(self.unsupported(&name)),
            };
            flags.push((flag, is_set));
        }
        Ok(flags)
    }

    fn pattern(&mut self, what: &str) -> Result<Pattern> {
        let (mut pattern, mut open) = (Pattern::default(), 0);
        loop {
            if self.keyword(&["EXCLUDE_FILE"]).is_some() {
                pattern.excluded_files.extend(self.list("a file")?);
            }
            let Some(sort) = self.keyword(&SORTS) else { break };
            self.expect("(")?;
            open += 1;
            pattern.orders.extend(match sort {
                "SORT_BY_ALIGNMENT" => Some(Order::Alignment),
                "SORT_BY_INIT_PRIORITY" => Some(Order::Priority),
                _ => (sort != "SORT_NONE").then_some(Order::Name),
            });
        }
        pattern.glob = self.name(is_in_pattern, what)?;
        if pattern.glob.text == "REVERSE" {
            return Err(self.unsupported(&pattern.glob));
        }
        (0..open).try_for_each(|_| self.expect(")")).map(|()| pattern)
    }
}
