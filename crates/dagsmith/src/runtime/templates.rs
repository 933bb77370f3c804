//! The routines that are written in IR with parameters. `runtime/README.md` describes the notation.

use std::collections::{BTreeMap, BTreeSet};

use crate::targets::RUNTIME;

/// Names, without their `$`, and what they stand for.
pub(super) type Bindings<'a> = Vec<(&'a str, &'a str)>;

/// Those that hold, of the facts that lines ask about.
pub(super) type Facts = BTreeSet<&'static str>;

/// The text of a definition, and one choice of its parameters.
pub(super) struct Template<'a> {
    text: &'a str,
    bindings: Bindings<'a>,
}

impl Template<'_> {
    /// The definition, for a program of which these facts hold.
    pub fn instance(&self, facts: &Facts) -> String {
        let is_kept = |line: &&str| condition(line).is_none_or(|(fact, wanted)| facts.contains(fact) == wanted);
        self.expand(&self.text.split_inclusive('\n').filter(is_kept).collect::<String>())
    }

    /// Replaces each `$name`. Where several names fit, the longest counts.
    fn expand(&self, text: &str) -> String {
        let mut parts = text.split('$');
        let mut expanded = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let fitting = self.bindings.iter().filter(|binding| part.starts_with(binding.0));
            let (name, value) = fitting.max_by_key(|binding| binding.0.len()).copied().unwrap_or_default();
            expanded.extend([&self.expand(value), &part[name.len()..]]);
        }
        expanded
    }
}

/// The globals that a text mentions, in order.
pub(super) fn mentions(text: &str) -> impl Iterator<Item = &str> {
    let is_in_name = |next: char| next.is_ascii_alphanumeric() || matches!(next, '_' | '.' | '$');
    text.split('@').skip(1).filter_map(move |rest| rest.split(|next| !is_in_name(next)).next())
}

/// Every combination of one of `choices` with a row of the table `$a $b = 1 2 | 3 4`.
fn combine<'a>(choices: &[Bindings<'a>], table: &'a str) -> Vec<Bindings<'a>> {
    let (names, rows) = table.split_once('=').unwrap_or_default();
    let row =
        |row: &'a str| names.split_whitespace().map(|name| name.trim_start_matches('$')).zip(row.split_whitespace());
    let extended = |choice: &Bindings<'a>| {
        rows.split('|').map(|it| choice.iter().copied().chain(row(it)).collect()).collect::<Vec<_>>()
    };
    choices.iter().flat_map(extended).collect()
}

/// The runtime's definitions for one target, by their names in the templates.
pub(super) fn templates<'a>(machine: &Bindings<'a>) -> BTreeMap<String, Template<'a>> {
    let mut found = BTreeMap::new();
    for mut rest in files() {
        let (mut choices, mut is_in_tables) = (vec![machine.clone()], false);
        while let Some(line) = rest.split_inclusive('\n').next() {
            let length = if line.starts_with("define") {
                rest.find("\n}").map_or(rest.len(), |end| end + 2)
            } else {
                line.len()
            };
            let (text, after) = rest.split_at(length);
            if let Some(table) = line.strip_prefix(";;") {
                choices = combine(if is_in_tables { &choices } else { std::slice::from_ref(machine) }, table);
            } else if let Some(name) = mentions(line).next().filter(|_| !line.starts_with(';')) {
                let instances = choices.iter().map(|bindings| Template { text, bindings: bindings.clone() });
                found.extend(instances.map(|template| (template.expand(name), template)));
            }
            (rest, is_in_tables) = (after, line.starts_with(";;"));
        }
    }
    found
}

fn files() -> impl Iterator<Item = &'static str> {
    RUNTIME.0.iter().filter(|file| file.0.ends_with(".ll")).filter_map(|(_, bytes)| str::from_utf8(bytes).ok())
}

/// The fact that a line of code asks about, and whether it must hold.
fn condition(line: &str) -> Option<(&str, bool)> {
    let (code, comment) = line.trim().rsplit_once(" ; ")?;
    let (word, fact) = comment.split_once(' ').filter(|_| !code.starts_with(';'))?;
    matches!(word, "if" | "unless").then_some((fact, word == "if"))
}

/// Every fact that some line asks about.
pub(super) fn questions() -> Facts {
    files().flat_map(str::lines).filter_map(|line| Some(condition(line)?.0)).collect()
}
