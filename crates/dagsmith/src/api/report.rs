//! What the library says of a module.

use std::fmt;

use base::Diagnostic;
use mc::{Object, Place, SymbolType};

/// Why something could not be done. It displays as the command line prints it, with the source line.
#[derive(Clone, Debug)]
pub struct Error(pub(super) Diagnostic);

impl Error {
    /// What is wrong, on one line and without its place.
    pub fn message(&self) -> &str {
        self.0.message()
    }

    /// The file, the line and the column, which count from 1.
    pub fn location(&self) -> Option<(&str, u32, u32)> {
        self.0.location().map(|at| (at.file.as_str(), at.line, at.column))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Error {}

/// Something in a module that is allowed, but probably a mistake. It displays as the command line prints it.
#[derive(Clone, Debug)]
pub struct Warning(pub(super) Error);

impl Warning {
    /// What is odd, on one line and without its place.
    pub fn message(&self) -> &str {
        self.0.message()
    }

    /// The file, the line and the column, which count from 1.
    pub fn location(&self) -> Option<(&str, u32, u32)> {
        self.0.location()
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// What came of compiling, besides the code.
#[derive(Clone, Debug, Default)]
pub struct Report {
    warnings: Vec<Warning>,
    sizes: Vec<(String, usize)>,
}

impl Report {
    pub(super) fn add(&mut self, warnings: Vec<Diagnostic>, object: &Object) {
        self.warnings.extend(warnings.into_iter().map(Error).map(Warning));
        let functions =
            object.entries().filter(|it| it.2.kind == SymbolType::Function && it.2.place != Place::Undefined);
        self.sizes.extend(functions.map(|(_, name, info)| (String::from_utf8_lossy(name).into(), info.size as usize)));
    }

    /// In the order of the source.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The name of each function, and the bytes of its code.
    pub fn code_sizes(&self) -> impl Iterator<Item = (&str, usize)> {
        self.sizes.iter().map(|(name, size)| (name.as_str(), *size))
    }
}
