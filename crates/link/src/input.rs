//! Which objects a program consists of.
//!
//! As in `ld.lld`, inputs count in their order, and a member of an archive is linked once a symbol that it defines is
//! referred to, not weakly, and nothing linked so far defines that. The reference may come before or after the archive.

use std::collections::BTreeSet;

use base::{Diagnostic, Result, Source};
use mc::{Binding, Contents, Object, Place, Section, SymbolInfo};
use object::read::archive::ArchiveFile;
use rustc_hash::{FxHashMap, FxHashSet};
use target::Target;

use crate::program::Piece;
use crate::script::Script;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Object,
    /// Of an archive: it is linked only if it is needed.
    Member,
    /// Its definitions give way to all others, and only what is used of it is kept.
    Fallback,
}

#[derive(Clone)]
pub struct Input {
    /// For messages.
    pub name: String,
    pub object: Object,
    pub role: Role,
    /// The sections from this one on each hold a common symbol.
    pub(crate) first_common: usize,
    /// The sections whose symbols lie elsewhere, each with the place where it starts.
    pub(crate) moved: FxHashMap<usize, (Piece, u64)>,
}

impl Input {
    pub fn new(name: impl Into<String>, object: Object) -> Self {
        Self {
            name: name.into(),
            first_common: object.sections.len(),
            object,
            role: Role::Object,
            moved: FxHashMap::default(),
        }
    }

    pub fn fallback(name: impl Into<String>, object: Object) -> Self {
        Self { role: Role::Fallback, ..Self::new(name, object) }
    }

    /// Whether [`Self::read`] is for this file.
    pub fn is_binary(file: &Source) -> bool {
        Object::is_elf(&file.bytes) || file.bytes.starts_with(&object::archive::MAGIC)
    }

    /// An object, or the members of an archive.
    pub fn read(file: &Source, target: &Target) -> Result<Vec<Self>> {
        if !file.bytes.starts_with(&object::archive::MAGIC) {
            return Ok(vec![Self::new(&file.name, Object::from_elf(file, target)?)]);
        }
        let damaged = |why| Diagnostic::error(format!("cannot read {}: {why}", file.name));
        let members = ArchiveFile::parse(&*file.bytes).map_err(damaged)?.members().map(|member| {
            let member = member.map_err(damaged)?;
            let name = format!("{}({})", file.name, String::from_utf8_lossy(member.name()));
            let contents = Source::new(&name, member.data(&*file.bytes).map_err(damaged)?);
            Ok(Self { role: Role::Member, ..Self::new(name, Object::from_elf(&contents, target)?) })
        });
        members.collect()
    }

    fn globals(&self, is_wanted: fn(&SymbolInfo) -> bool) -> Vec<Vec<u8>> {
        self.object.entries().filter(|it| it.2.is_global() && is_wanted(it.2)).map(|it| it.1.to_vec()).collect()
    }

    fn definitions(&self) -> Vec<Vec<u8>> {
        self.globals(|info| info.place != Place::Undefined)
    }

    fn requirements(&self) -> Vec<Vec<u8>> {
        self.globals(|info| info.place == Place::Undefined && info.binding != Some(Binding::Weak))
    }
}

#[derive(Clone)]
pub struct Inputs<'t> {
    target: &'t Target,
    linked: Vec<Input>,
    /// Each is taken out when it is linked.
    members: Vec<Option<Input>>,
    /// The first member that defines each symbol.
    offers: FxHashMap<Vec<u8>, usize>,
    defined: FxHashSet<Vec<u8>>,
    lacking: BTreeSet<Vec<u8>>,
    /// The input and the section of each common symbol.
    commons: FxHashMap<Vec<u8>, (usize, usize)>,
}

impl<'t> Inputs<'t> {
    pub fn new(target: &'t Target) -> Self {
        let (linked, members, offers, defined, lacking, commons) = Default::default();
        Self { target, linked, members, offers, defined, lacking, commons }
    }

    pub fn linked(&self) -> &[Input] {
        &self.linked
    }

    /// Whether some input defines a symbol, be it a member that is not linked yet.
    pub fn has(&self, name: &[u8]) -> bool {
        self.defined.contains(name) || self.offers.contains_key(name)
    }

    /// The symbols that are required, and that no input defines.
    pub fn lacking(&self) -> impl Iterator<Item = &[u8]> {
        self.lacking.iter().map(Vec::as_slice)
    }

    pub fn add(&mut self, input: Input) {
        let definitions = if input.role == Role::Member { input.definitions() } else { Vec::new() };
        if input.role != Role::Member || definitions.iter().any(|name| self.lacking.contains(name)) {
            let requirements = self.link(input);
            return self.require_all(requirements);
        }
        for name in definitions {
            self.offers.entry(name).or_insert(self.members.len());
        }
        self.members.push(Some(input));
    }

    /// Acts as an input with the symbols that a script uses and defines.
    pub fn add_script(&mut self, script: &Script) {
        let used = script.uses(|name| self.defined.contains(name.as_bytes()));
        for name in script.assignments().map(|it| it.name.text.as_bytes()) {
            self.lacking.remove(name);
            self.defined.insert(name.to_vec());
        }
        used.into_iter().for_each(|name| self.require(name.as_bytes()));
    }

    /// Acts as a reference to a symbol.
    pub fn require(&mut self, name: &[u8]) {
        self.require_all(vec![name.to_vec()]);
    }

    /// Depth first, which decides the order of the members' constructors.
    fn require_all(&mut self, mut waiting: Vec<Vec<u8>>) {
        waiting.reverse();
        while let Some(name) = waiting.pop() {
            if self.defined.contains(&name) {
                continue;
            }
            match self.offers.get(&name).and_then(|&member| self.members[member].take()) {
                Some(member) => waiting.extend(self.link(member).into_iter().rev()),
                None => drop(self.lacking.insert(name)),
            }
        }
    }

    /// Returns what the input requires.
    fn link(&mut self, mut input: Input) -> Vec<Vec<u8>> {
        for name in input.definitions() {
            self.lacking.remove(&name);
            self.defined.insert(name);
        }
        crate::tables::modernize(&mut input.object, self.target);
        let requirements = input.requirements();
        self.linked.push(input);
        self.allocate_commons(self.linked.len() - 1);
        requirements
    }

    /// The first common symbol of a name gets a section, which grows to suit the later ones. Those become references.
    fn allocate_commons(&mut self, input: usize) {
        let common = |(symbol, name, info): (mc::Symbol, &[u8], &SymbolInfo)| match info.place {
            Place::Common { alignment } => Some((symbol.0 as usize, name.to_vec(), info.size, alignment)),
            _ => None,
        };
        let commons: Vec<_> = self.linked[input].object.entries().filter_map(common).collect();
        for (symbol, name, size, alignment) in commons {
            let Object { symbols, sections, .. } = &mut self.linked[input].object;
            let (info, own) = (&mut symbols[symbol], (input, sections.len()));
            let home = if info.is_global() { *self.commons.entry(name).or_insert(own) } else { own };
            info.binding.get_or_insert(Binding::Global);
            info.place = if home == own { Place::At { section: own.1 as u32, offset: 0 } } else { Place::Undefined };
            sections.extend((home == own).then(|| Contents::new(Section::BSS)));
            let room = &mut self.linked[home.0].object.sections[home.1];
            (room.size, room.alignment) = (room.size.max(size), room.alignment.max(alignment));
        }
    }
}
