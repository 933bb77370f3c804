//! Errors and warnings as values, and how they are shown.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::Location;

pub type Result<T> = std::result::Result<T, Diagnostic>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

/// A remark below the message, about another place or about none.
#[derive(Clone, Debug)]
pub struct Label {
    pub message: String,
    pub location: Option<Location>,
}

/// A message for the user. It is one pointer wide, so that `Result` stays cheap.
#[derive(Clone)]
pub struct Diagnostic(Box<Content>);

#[derive(Clone)]
struct Content {
    severity: Severity,
    headline: Label,
    notes: Vec<Label>,
}

impl Diagnostic {
    #[cold]
    pub fn error(message: impl Into<String>) -> Self {
        let headline = Label { message: message.into(), location: None };
        Self(Box::new(Content { severity: Severity::Error, headline, notes: Vec::new() }))
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self::error(message).into_warning()
    }

    #[must_use]
    pub fn into_warning(mut self) -> Self {
        self.0.severity = Severity::Warning;
        self
    }

    /// Sets the place, unless it has one: the innermost caller knows best.
    #[must_use]
    pub fn at(mut self, location: Location) -> Self {
        self.0.headline.location.get_or_insert(location);
        self
    }

    #[must_use]
    pub fn note(mut self, message: impl Into<String>) -> Self {
        self.0.notes.push(Label { message: message.into(), location: None });
        self
    }

    #[must_use]
    pub fn note_at(mut self, location: Location, message: impl Into<String>) -> Self {
        self.0.notes.push(Label { message: message.into(), location: Some(location) });
        self
    }

    /// Marks a fault of dagsmith's own.
    #[must_use]
    pub fn with_call_to_report(self) -> Self {
        self.note("this is a bug in dagsmith: please report it, with the input and the command")
    }

    /// Adds "did you mean" if one of `known` is close to `word`.
    #[must_use]
    pub fn suggest<'a>(self, word: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match nearest(word, known) {
            Some(name) => self.note(format!("did you mean `{name}`?")),
            None => self,
        }
    }

    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    pub fn message(&self) -> &str {
        &self.0.headline.message
    }

    pub fn location(&self) -> Option<&Location> {
        self.0.headline.location.as_ref()
    }

    pub fn notes(&self) -> &[Label] {
        &self.0.notes
    }

    /// The message with its source lines, without a final newline.
    pub fn render(&self, colour: bool) -> String {
        let level = if self.severity() == Severity::Error { Level::ERROR } else { Level::WARNING };
        let mut groups = vec![located(Group::with_title(level.primary_title(self.message())), self.location())];
        for note in self.notes() {
            groups.push(located(Group::with_title(Level::NOTE.primary_title(&note.message)), note.location.as_ref()));
        }
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&groups)
    }
}

fn located<'a>(group: Group<'a>, location: Option<&'a Location>) -> Group<'a> {
    let Some(at) = location else { return group };
    if at.line == 0 {
        return group.element(Origin::path(&at.file));
    }
    if at.excerpt.is_empty() {
        return group.element(Origin::path(&at.file).line(at.line as usize).char_column(at.column as usize));
    }
    let marked = AnnotationKind::Primary.span(at.marked.start as usize..at.marked.end as usize);
    group.element(Snippet::source(&at.excerpt).path(&at.file).line_start(at.line as usize).annotation(marked))
}

/// The name that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_WORD: usize = 200;
    if word.len() > LONGEST_WORD {
        return None;
    }
    let word = word.to_lowercase();
    let scored = known.into_iter().map(|name| (strsim::osa_distance(&word, &name.to_lowercase()), name));
    scored.min().filter(|&(distance, _)| distance <= word.len().div_ceil(3)).map(|(_, name)| name)
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Diagnostic {}
