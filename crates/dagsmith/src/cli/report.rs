//! Printing errors and warnings.

use std::io::{self, IsTerminal, Write};
use std::sync::OnceLock;

use base::{Diagnostic, Location, Severity};
use serde_json::{Value, json};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub(super) enum Format {
    /// With the source lines
    #[default]
    Human,
    /// One object a line
    Json,
}

static FORMAT: OnceLock<Format> = OnceLock::new();

pub(super) fn choose(format: Format) {
    FORMAT.get_or_init(|| format);
}

pub(super) fn has_colour() -> bool {
    io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Prints to standard error.
pub(super) fn show(diagnostic: &Diagnostic) {
    let text = match FORMAT.get().copied().unwrap_or_default() {
        Format::Human => diagnostic.render(has_colour()),
        Format::Json => as_json(diagnostic).to_string(),
    };
    // There is nowhere left to report a failure of this.
    writeln!(io::stderr(), "{text}").ok();
}

fn as_json(diagnostic: &Diagnostic) -> Value {
    let remark = |message: &str, at: Option<&Location>| {
        let (file, line, column) = (at.map(|at| &at.file), at.map(|at| at.line), at.map(|at| at.column));
        json!({"message": message, "file": file, "line": line, "column": column})
    };
    let mut object = remark(diagnostic.message(), diagnostic.location());
    object["severity"] = if diagnostic.severity() == Severity::Error { "error" } else { "warning" }.into();
    object["notes"] = diagnostic.notes().iter().map(|note| remark(&note.message, note.location.as_ref())).collect();
    object
}
