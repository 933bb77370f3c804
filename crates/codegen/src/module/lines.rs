//! From debug metadata to the rows of the line table.

use base::Result;
use ir::{Metadata, Module};
use mc::{Directive, Line, Stream};
use rustc_hash::FxHashMap;

/// The source files of a module with debug information, in the order of their numbers, which start at 1.
pub(super) struct Files(Vec<Metadata>);

impl Files {
    pub fn new(module: &Module<'_>) -> Self {
        // A front end also keeps locations for the sake of remarks and coverage alone.
        let is_wanted = |unit: &ir::Node<'_>| unit.word("emissionKind") != Some(b"NoDebug");
        let has_lines = module.named_metadata("llvm.dbg.cu").iter().any(is_wanted);
        Self(if has_lines { module.nodes_of_kind("DIFile") } else { Vec::new() })
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn number(&self, file: Metadata) -> Option<u32> {
        self.0.binary_search(&file).ok().map(|index| index as u32 + 1)
    }

    pub fn declare(&self, module: &Module<'_>, stream: &mut Stream<'_>) -> Result<()> {
        self.0.iter().zip(1..).try_for_each(|(&file, number)| {
            let [directory, name] =
                ["directory", "filename"].map(|field| module.node(file).string(field).unwrap_or_default());
            stream.directive(Directive::File { number, directory: &directory, name: &name })
        })
    }
}

/// Remembers what a function's locations have said.
#[derive(Default)]
pub(super) struct Lines {
    known: FxHashMap<Metadata, Option<Line>>,
    files_of_scopes: FxHashMap<Metadata, Option<u32>>,
}

impl Lines {
    pub fn clear(&mut self) {
        self.known.clear();
    }

    /// The line of a `DILocation`, or the first of a `DISubprogram`.
    pub fn of(&mut self, module: &Module<'_>, files: &Files, location: Metadata) -> Option<Line> {
        *self.known.entry(location.some()?).or_insert_with(|| {
            let node = module.node(location);
            let scope = if node.kind == b"DILocation" { node.link("scope")? } else { location };
            let file =
                *self.files_of_scopes.entry(scope).or_insert_with(|| files.number(module.node(scope).link("file")?));
            let (line, column) =
                (node.integer("scopeLine").or(node.integer("line"))?, node.integer("column").unwrap_or(0));
            Some(Line {
                file: file?,
                line: line as u32,
                column: column as u32,
                is_statement: line != 0,
                ends_prologue: false,
            })
        })
    }
}
