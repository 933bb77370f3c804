//! Several objects as one program: which definition each symbol means, and which sections are needed.

use base::{Diagnostic, Result, Source};
use mc::{Binding, Contents, Object, Place, Section, Symbol, SymbolInfo};
use object::elf;
use object::read::archive::ArchiveFile;
use rustc_hash::FxHashMap;
use target::Target;

pub struct Input {
    /// For messages.
    pub name: String,
    pub object: Object,
    /// Whether its definitions give way to all others.
    pub is_library: bool,
}

impl Input {
    pub fn new(name: impl Into<String>, mut object: Object) -> Self {
        // A common symbol is a weak definition in a section of its own.
        for info in &mut object.symbols {
            if let Place::Common { alignment } = info.place {
                (info.place, info.binding) =
                    (Place::At { section: object.sections.len() as u32, offset: 0 }, Some(Binding::Weak));
                object.sections.push(Contents { alignment, size: info.size, ..Contents::new(Section::BSS) });
            }
        }
        Self { name: name.into(), object, is_library: false }
    }

    pub fn library(name: impl Into<String>, object: Object) -> Self {
        Self { is_library: true, ..Self::new(name, object) }
    }

    /// An object, or the members of an archive as libraries.
    pub fn read(file: &Source, target: &Target) -> Result<Vec<Self>> {
        if !file.bytes.starts_with(&object::archive::MAGIC) {
            return Ok(vec![Self::new(&file.name, Object::from_elf(file, target)?)]);
        }
        let damaged = |why| Diagnostic::error(format!("cannot read {}: {why}", file.name));
        let members = ArchiveFile::parse(&*file.bytes).map_err(damaged)?.members().map(|member| {
            let member = member.map_err(damaged)?;
            let name = format!("{}({})", file.name, String::from_utf8_lossy(member.name()));
            let contents = Source::new(&name, member.data(&*file.bytes).map_err(damaged)?);
            Ok(Self::library(name, Object::from_elf(&contents, target)?))
        });
        members.collect()
    }

    /// Whether it has the `_start` of a program for a bare machine.
    pub fn defines_entry(&self) -> bool {
        self.object
            .entries()
            .any(|(_, name, info)| name == crate::bare::ENTRY && info.is_global() && info.place != Place::Undefined)
    }

    /// The highest wins. Of two weak variables without contents, that is the larger.
    fn rank(&self, info: &SymbolInfo) -> (Strength, u64) {
        let section = if let Place::At { section, .. } = info.place {
            Some(&self.object.sections[section as usize].section)
        } else {
            None
        };
        let is_weak = info.binding == Some(Binding::Weak) || section.is_some_and(|section| section.group.is_some());
        match (self.is_library, is_weak) {
            (true, true) => (Strength::WeakInLibrary, 0),
            (true, false) => (Strength::InLibrary, 0),
            (_, true) => (Strength::Weak, if section.is_some_and(Section::is_zeroed) { info.size } else { u64::MAX }),
            _ => (Strength::Strong, 0),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    WeakInLibrary,
    InLibrary,
    Weak,
    Strong,
}

/// A section of an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Piece {
    pub input: usize,
    pub section: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Meaning<'a> {
    At(Piece, u64),
    Absolute(u64),
    /// No input defines it.
    Missing {
        name: &'a [u8],
        is_weak: bool,
    },
}

pub(crate) struct Program<'a> {
    pub inputs: &'a [Input],
    /// The input and the symbol of each definition that won.
    pub globals: FxHashMap<&'a [u8], (usize, Symbol)>,
}

impl<'a> Program<'a> {
    pub fn new(inputs: &'a [Input]) -> Result<Self> {
        let mut globals = FxHashMap::default();
        for (index, input) in inputs.iter().enumerate() {
            if input.object.entry.is_some() {
                return Err(Diagnostic::error(format!("{} is already linked", input.name)));
            }
            for (symbol, name, info) in
                input.object.entries().filter(|it| it.2.is_global() && it.2.place != Place::Undefined)
            {
                let best = globals.entry(name).or_insert((index, symbol));
                let holder = &inputs[best.0];
                let (old, new) = (holder.rank(holder.object.symbol(best.1)), input.rank(info));
                if *best != (index, symbol) && old.0 == Strength::Strong && new.0 == Strength::Strong {
                    let name = String::from_utf8_lossy(name);
                    return Err(Diagnostic::error(format!(
                        "`{name}` is defined in both {} and {}",
                        holder.name, input.name
                    )));
                }
                *best = if new > old { (index, symbol) } else { *best };
            }
        }
        Ok(Self { inputs, globals })
    }

    pub fn contents(&self, piece: Piece) -> &'a Contents {
        &self.inputs[piece.input].object.sections[piece.section]
    }

    /// All the sections that take up memory, in the order of the inputs.
    pub fn pieces(&self) -> impl Iterator<Item = Piece> {
        let of_input =
            |input: usize| (0..self.inputs[input].object.sections.len()).map(move |section| Piece { input, section });
        (0..self.inputs.len())
            .flat_map(of_input)
            .filter(|&piece| self.contents(piece).section.flags & elf::SHF_ALLOC != 0)
    }

    /// The input and the symbol whose definition counts.
    pub fn definition(&self, input: usize, symbol: Symbol) -> (usize, Symbol) {
        let object = &self.inputs[input].object;
        let global = self.globals.get(object.names.name(symbol)).filter(|_| object.symbol(symbol).is_global());
        global.copied().unwrap_or((input, symbol))
    }

    pub fn meaning(&self, input: usize, symbol: Symbol) -> Meaning<'a> {
        if symbol == Symbol::NONE {
            return Meaning::Absolute(0);
        }
        let (input, symbol) = self.definition(input, symbol);
        let object = &self.inputs[input].object;
        let info = object.symbol(symbol);
        match info.place {
            Place::At { section, offset } => Meaning::At(Piece { input, section: section as usize }, offset),
            Place::Absolute(number) => Meaning::Absolute(number as u64),
            _ => Meaning::Missing { name: object.names.name(symbol), is_weak: info.binding == Some(Binding::Weak) },
        }
    }

    pub fn named(&self, name: &[u8]) -> Option<Meaning<'a>> {
        self.globals.get(name).map(|&(input, symbol)| self.meaning(input, symbol))
    }

    /// `roots` and all that they refer to, in the order of the inputs. An input that is used at all, as any but a
    /// library is, brings the pieces that `is_implied` takes.
    pub fn reachable(&self, mut roots: Vec<Piece>, is_implied: impl Fn(Piece) -> bool) -> Vec<Piece> {
        let (mut seen, mut waiting) = (std::collections::BTreeSet::new(), vec![Vec::new(); self.inputs.len()]);
        for piece in self.pieces().filter(|&piece| is_implied(piece)) {
            if self.inputs[piece.input].is_library { &mut waiting[piece.input] } else { &mut roots }.push(piece);
        }
        while let Some(piece) = roots.pop() {
            roots.append(&mut waiting[piece.input]);
            if seen.insert(piece) {
                let meanings = self.contents(piece).relocations.iter().map(|it| self.meaning(piece.input, it.symbol));
                roots.extend(
                    meanings.filter_map(|meaning| if let Meaning::At(piece, _) = meaning { Some(piece) } else { None }),
                );
            }
        }
        seen.into_iter().collect()
    }

    /// Orders the parts of `.init_array` or `.fini_array`: `.init_array.5` comes before `.init_array`.
    pub fn priority(&self, piece: Piece) -> u32 {
        let suffix = self.contents(piece).section.name.rsplit(|&byte| byte == b'.').next();
        suffix.and_then(|digits| str::from_utf8(digits).ok()?.parse().ok()).unwrap_or(u32::MAX)
    }

    /// For messages: the function or the variable that holds an offset, and its input.
    pub fn describe(&self, piece: Piece, offset: u64) -> String {
        let Input { name: file, object, .. } = &self.inputs[piece.input];
        let before = object.entries().filter_map(|(symbol, name, info)| match info.place {
            Place::At { section, offset: start } if section as usize == piece.section && start <= offset => {
                (!object.names.is_private(symbol)).then_some((start, name))
            }
            _ => None,
        });
        let name = before.max().map_or(&*self.contents(piece).section.name, |(_, name)| name);
        format!("`{}` of {file}", String::from_utf8_lossy(name))
    }
}
