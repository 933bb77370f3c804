//! Blocks of assembly among a compiler's own output.
//!
//! A block starts in the default syntax, and knows the macros and constants of the module's own assembly. It may
//! leave the stream in another section for the next block, but the compiler's output goes on where it was.

use base::{Result, Source};

use super::Definitions;
use crate::{Directive, Stream};

impl Stream<'_> {
    pub fn assemble_inline(&mut self, source: Source) -> Result<()> {
        let home = self.home.take().unwrap_or_else(|| self.section.clone());
        self.memory.is_intel = false;
        if let Some(inherited) = self.inherited.filter(|_| !std::mem::replace(&mut self.memory.has_inherited, true)) {
            self.memory.definitions.clone_from(inherited);
        }
        let features = self.features;
        // Unless objects list their extensions, code may test the CPU and then use any, as it may with other assemblers.
        if self.target.object.is_hosted && self.target.object.extension_list().is_none() {
            self.features = features.union(self.target.features.of_any_processor());
        }
        self.assemble(source, self.folders)?;
        self.features = features;
        self.home = (home != self.section).then_some(home);
        Ok(())
    }

    /// What the assembly of this part has defined so far, for [`Stream::inherited`].
    pub fn definitions(&self) -> Definitions {
        self.memory.definitions.clone()
    }

    #[cold]
    pub(crate) fn go_home(&mut self) -> Result<()> {
        self.home.take().map_or(Ok(()), |home| self.directive(Directive::Section(&home)))
    }
}
