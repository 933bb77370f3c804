//! The text that a test's checks look at.

use libtest_mimic::Failed;
use regex_lite::RegexBuilder;

#[derive(Default)]
pub enum Text {
    #[default]
    Nothing,
    Whole(String),
    /// Assembly of which only the instructions and the labels of functions and blocks count.
    Code(String),
    Ir(String),
}

impl Text {
    /// All of it if `scope` is empty, and else the assembly of that function.
    pub fn part(&self, scope: &str) -> Result<String, Failed> {
        match self {
            Self::Nothing => Err("a check needs a line before it that makes some text".into()),
            Self::Whole(text) => Ok(function(text, scope)?.into()),
            Self::Ir(text) if scope.is_empty() => Ok(text.clone()),
            Self::Ir(text) => {
                let is_named =
                    |it: &&str| it.lines().next().is_some_and(|heading| heading.contains(&format!("@{scope}(")));
                let found = text.split("\ndefine ").skip(1).find(is_named).and_then(|it| it.split("\n}").next());
                Ok(found.ok_or(format!("no `{scope}` in\n{text}"))?.into())
            }
            Self::Code(text) => Ok(function(text, scope)?.lines().filter_map(code).collect()),
        }
    }

    /// `key` is `has`, `lacks` or `count`.
    pub fn check(&self, key: &str, scope: &str, value: &str) -> Result<(), Failed> {
        let part = self.part(scope)?;
        let matches = |regex| RegexBuilder::new(regex).multi_line(true).build().map(|it| it.find_iter(&part).count());
        let holds = match key {
            "has" => matches(value)? > 0,
            "lacks" => matches(value)? == 0,
            _ => {
                let (wanted, regex) = value.split_once(' ').ok_or("a count is `NUMBER REGEX`")?;
                matches(regex)? == wanted.parse::<usize>()?
            }
        };
        if holds { Ok(()) } else { Err(format!("`{key} {scope}: {value}` does not hold of\n{part}").into()) }
    }
}

/// The part of some assembly from the label of a function to its size.
fn function<'t>(assembly: &'t str, name: &str) -> Result<&'t str, Failed> {
    if name.is_empty() {
        return Ok(assembly);
    }
    let (_, rest) = assembly.split_once(&format!("\n{name}:")).ok_or(format!("no `{name}` in\n{assembly}"))?;
    Ok(rest.split(".size").next().unwrap_or(rest))
}

/// A line with single blanks and no indentation, unless it is empty or a directive.
fn code(line: &str) -> Option<String> {
    let words: Vec<_> = line.split_whitespace().collect();
    let first = words.first()?;
    (!first.starts_with('.') || first.starts_with(".LBB")).then(|| words.join(" ") + "\n")
}
