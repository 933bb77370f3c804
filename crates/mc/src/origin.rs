//! Where in assembly text a statement came from, for errors that are found long after it was read.

use std::sync::Arc;

use base::{Diagnostic, Source, Span};

/// A place in one of the [`Sources`]. The default is none, which is where the compiler's own output comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Origin {
    /// Counts from 1.
    source: u32,
    offset: u32,
}

impl Origin {
    /// Another place in the same source.
    pub fn at(self, offset: usize) -> Self {
        Self { offset: offset as u32, ..self }
    }
}

#[derive(Default)]
pub(crate) struct Sources(Vec<Arc<Source>>);

impl Sources {
    /// Returns the start of the source.
    pub fn add(&mut self, source: Arc<Source>) -> Origin {
        self.0.push(source);
        Origin { source: self.0.len() as u32, offset: 0 }
    }

    /// Takes over `other`, and returns what its origins become.
    pub fn absorb(&mut self, other: Self) -> impl Fn(Origin) -> Origin + use<> {
        let before = self.0.len() as u32;
        self.0.extend(other.0);
        move |origin| if origin.source == 0 { origin } else { Origin { source: origin.source + before, ..origin } }
    }

    /// The source of an origin, and the offset in it.
    pub fn find(&self, origin: Origin) -> Option<(Arc<Source>, u32)> {
        Some((self.0.get((origin.source as usize).checked_sub(1)?)?.clone(), origin.offset))
    }

    pub fn error(&self, origin: Origin, message: impl Into<String>) -> Diagnostic {
        match self.0.get((origin.source as usize).wrapping_sub(1)) {
            Some(source) => source.error(Span::at(origin.offset), message),
            None => Diagnostic::error(message),
        }
    }
}
