//! The strings of a target, and the places in its description that things come from.

use std::ops::Index;

use base::{Location, Slice};
use serde::{Deserialize, Serialize};

use crate::Lazy;

/// A string in [`Strings`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Text(Slice);

/// All the short strings of a target in one allocation, so that loading it is quick.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Strings(Lazy<String>);

impl Strings {
    pub fn add(&mut self, text: &str) -> Text {
        let start = self.0.len();
        self.0.push_str(text);
        Text(Slice::since(start, self.0.as_bytes()))
    }
}

impl Index<Text> for Strings {
    type Output = str;

    #[inline]
    fn index(&self, text: Text) -> &str {
        &self.0[text.0.range()]
    }
}

/// The name of the text that is derived from the semantics of a description.
pub const DERIVED_FILE: &str = "<derived>";

/// Where a record was written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub file: Text,
    pub line: u32,
    pub column: u32,
}

/// How messages call a record, and where it is.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Heading {
    pub text: Text,
    pub origin: Origin,
}

impl Origin {
    pub fn is_derived(self, strings: &Strings) -> bool {
        &strings[self.file] == DERIVED_FILE
    }

    /// The place, without its line of text.
    pub fn locate(self, strings: &Strings) -> Location {
        Location { file: strings[self.file].to_owned(), line: self.line, column: self.column, ..Location::default() }
    }
}
