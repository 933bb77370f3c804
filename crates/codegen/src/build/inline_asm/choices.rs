//! One entry of a constraint string.

/// The letters that allow memory, a number, and the address of a symbol, on every target.
pub(super) const MEMORY: [&str; 5] = ["m", "o", "V", "g", "X"];
pub(super) const NUMBER: [&str; 4] = ["i", "n", "g", "X"];
pub(super) const SYMBOL: [&str; 4] = ["i", "s", "g", "X"];

/// Where one operand may be.
#[derive(Default)]
pub(super) struct Choices<'a> {
    pub is_output: bool,
    /// The operand is the address of the value.
    pub is_indirect: bool,
    pub is_early: bool,
    /// Letters, `{registers}` and the numbers of outputs.
    pub codes: Vec<&'a str>,
}

impl<'a> Choices<'a> {
    /// An entry with fewer alternatives than others keeps its last.
    pub fn parse(text: &'a str, alternative: usize) -> Self {
        const PREFIXES: [char; 4] = ['=', '*', '&', '%'];
        let body = text.trim_start_matches(PREFIXES);
        let (prefix, mut codes) = (&text[..text.len() - body.len()], Vec::new());
        let chosen = body.split('|').take(alternative + 1).last().unwrap_or(body);
        let mut rest = chosen.trim_start_matches(PREFIXES);
        while let Some(first) = rest.chars().next() {
            let length = match first {
                '{' => rest.find('}').map(|close| close + 1),
                '0'..='9' => rest.find(|next: char| !next.is_ascii_digit()),
                '^' => Some(3),
                _ => Some(first.len_utf8()),
            };
            let (code, after) = length.and_then(|length| rest.split_at_checked(length)).unwrap_or((rest, ""));
            codes.push(code.trim_start_matches('^'));
            rest = after;
        }
        let (is_output, is_indirect, is_early) = (prefix.contains('='), prefix.contains('*'), text.contains('&'));
        Self { is_output, is_indirect, is_early, codes }
    }

    pub fn allows(&self, letters: &[impl AsRef<str>]) -> bool {
        letters.iter().any(|letter| self.codes.contains(&letter.as_ref()))
    }

    /// The operand whose place an input must have.
    pub fn tie(&self) -> Option<usize> {
        self.codes.iter().find_map(|code| code.parse().ok())
    }
}

pub(super) fn register_name(code: &str) -> Option<&str> {
    code.strip_prefix('{')?.strip_suffix('}')
}
