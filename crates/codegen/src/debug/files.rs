//! The source files of a module, and their numbers in the line table.

use base::Result;
use ir::{Metadata, Module};
use mc::{Directive, Stream};
use rustc_hash::FxHashMap;

pub struct Files {
    numbers: FxHashMap<Metadata, u32>,
    /// The number, the directory and the name of each. No two have the same path.
    declared: Vec<(u32, Vec<u8>, Vec<u8>)>,
}

impl Files {
    /// DWARF 5 counts from 0, which is the main file. Before it, assemblers take no directory.
    pub fn new(module: &Module<'_>, main: Metadata, version: u16) -> Self {
        let mut files = Self { numbers: FxHashMap::default(), declared: Vec::new() };
        let mut by_path = FxHashMap::default();
        let home = module.node(main).string("directory").unwrap_or_default();
        let read = |file| (["directory", "filename"].map(|it| module.node(file).string(it).unwrap_or_default()), file);
        // Sorted by name, since text and bitcode number their nodes differently.
        let mut others: Vec<_> = module.nodes_of_kind("DIFile").into_iter().map(read).collect();
        others.sort_unstable();
        for ([directory, name], file) in [read(main)].into_iter().chain(others) {
            let is_whole = name.starts_with(b"/") || directory.is_empty();
            let path = if is_whole { name.to_vec() } else { [&directory[..], &name].join(&b'/') };
            let number = *by_path.entry(path).or_insert_with_key(|path| {
                let number = files.declared.len() as u32 + u32::from(version < 5);
                files.declared.push(match () {
                    () if number == 0 => (number, directory.to_vec(), name.to_vec()),
                    () if directory == home => (number, Vec::new(), name.to_vec()),
                    () => (number, Vec::new(), path.clone()),
                });
                number
            });
            files.numbers.insert(file, number);
        }
        files
    }

    pub fn number(&self, file: Metadata) -> Option<u32> {
        self.numbers.get(&file).copied()
    }

    pub fn declare(&self, stream: &mut Stream<'_>) -> Result<()> {
        let mut declared = self.declared.iter();
        declared.try_for_each(|(number, directory, name)| {
            stream.directive(Directive::File { number: *number, directory, name })
        })
    }
}
