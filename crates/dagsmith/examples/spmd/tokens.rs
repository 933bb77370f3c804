//! The words of a program.

pub type Result<T> = std::result::Result<T, String>;

pub struct Tokens<'s> {
    /// Each with its line, and the first at the end.
    rest: Vec<(&'s str, usize)>,
    line: usize,
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '.')
}

impl<'s> Tokens<'s> {
    pub fn new(source: &'s str) -> Self {
        let mut all = Vec::new();
        for (line, number) in source.trim_start_matches('\u{feff}').lines().zip(1..) {
            let mut text = line.split('#').next().unwrap_or_default().trim_start();
            while let Some(first) = text.chars().next() {
                let len = match first {
                    '<' | '>' | '=' | '!' if text[1..].starts_with('=') => 2,
                    _ if is_in_word(first) => text.find(|letter| !is_in_word(letter)).unwrap_or(text.len()),
                    _ => first.len_utf8(),
                };
                all.push((&text[..len], number));
                text = text[len..].trim_start();
            }
        }
        all.reverse();
        Self { rest: all, line: 1 }
    }

    /// The word so many places ahead, which is empty after the end.
    pub fn peek(&self, ahead: usize) -> &'s str {
        self.rest.iter().nth_back(ahead).map_or("", |token| token.0)
    }

    pub fn take(&mut self) -> &'s str {
        let (word, line) = self.rest.pop().unwrap_or(("", self.line));
        self.line = line;
        word
    }

    pub fn eat(&mut self, word: &str) -> bool {
        self.peek(0) == word && self.take() == word
    }

    pub fn expect(&mut self, word: &str) -> Result<()> {
        if self.take() == word { Ok(()) } else { self.fail(format!("expected `{word}`")) }
    }

    pub fn name(&mut self) -> Result<&'s str> {
        let word = self.take();
        if word.starts_with(char::is_alphabetic) { Ok(word) } else { self.fail("expected a name".into()) }
    }

    pub fn fail<T>(&self, message: String) -> Result<T> {
        Err(format!("line {}: {message}", self.line))
    }
}
