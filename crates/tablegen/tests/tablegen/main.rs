//! The TableGen language, through the public interface.

mod errors;
mod language;

use base::{Result, Source};
use dagsmith_tablegen::{Includes, Records};

/// Files by name.
struct Files<'a>(&'a [(&'a str, &'a str)]);

impl Includes for Files<'_> {
    fn find(&self, name: &str, _: &std::path::Path) -> Result<Option<Source>> {
        Ok(self.0.iter().find(|file| file.0 == name).map(|&(name, text)| Source::new(name, text)))
    }
}

fn parse(text: &str) -> Result<Records> {
    dagsmith_tablegen::parse(Source::new("test.td", text), &Files(&[]))
}
