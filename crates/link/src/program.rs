//! Several objects as one program: which definition each symbol means, and which sections are needed.

use std::collections::BTreeSet;

use base::{Diagnostic, Result};
use mc::{Binding, Contents, Place, Section, SectionFlags, Symbol, SymbolInfo, SymbolType};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::input::{Input, Role};

/// Of the definitions of a symbol, the first of the strongest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    /// Its COMDAT group lost to another.
    Discarded,
    WeakFallback,
    Fallback,
    Weak,
    Common,
    Strong,
}

/// A section of an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Piece {
    pub input: usize,
    pub section: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Meaning<'a> {
    At(Piece, u64),
    Absolute(u64),
    /// No input defines it.
    Missing {
        name: &'a [u8],
        is_weak: bool,
    },
}

impl Meaning<'_> {
    pub fn piece(self) -> Option<Piece> {
        if let Self::At(piece, _) = self { Some(piece) } else { None }
    }
}

pub struct Program<'a> {
    pub inputs: &'a [Input],
    /// The input and the symbol of each definition that won.
    pub globals: FxHashMap<&'a [u8], (usize, Symbol)>,
    /// Definitions that a script replaces. To the inputs, these symbols are missing.
    shadowed: FxHashMap<&'a [u8], Meaning<'a>>,
    /// The pieces of the COMDAT groups that an earlier input has too.
    discarded: FxHashSet<Piece>,
    /// The pieces between `__start_NAME` and `__stop_NAME`, by that name.
    sets: FxHashMap<&'a [u8], Vec<Piece>>,
    /// For each piece of a set, the one whose place and kind all of them take.
    leaders: FxHashMap<Piece, Piece>,
    /// A group or a set is kept whole, so its pieces form a ring.
    ties: FxHashMap<Piece, Vec<Piece>>,
}

/// The name of the set that a symbol bounds, and whether at its end.
fn bound(symbol: &[u8]) -> Option<(&[u8], bool)> {
    let start = symbol.strip_prefix(b"__start_").map(|name| (name, false));
    start.or_else(|| Some((symbol.strip_prefix(b"__stop_")?, true)))
}

impl<'a> Program<'a> {
    pub fn new(inputs: &'a [Input]) -> Result<Self> {
        if let Some(input) = inputs.iter().find(|input| input.object.entry.is_some()) {
            return Err(Diagnostic::error(format!("{} is already linked", input.name)));
        }
        let (globals, shadowed, discarded, sets, leaders, ties) = Default::default();
        let mut program = Self { inputs, globals, shadowed, discarded, sets, leaders, ties };
        program.choose_groups();
        program.choose_definitions()?;
        program.gather_sets();
        Ok(program)
    }

    fn choose_groups(&mut self) {
        let mut groups: FxHashMap<_, Vec<Piece>> = FxHashMap::default();
        for piece in self.pieces().filter(|&piece| self.contents(piece).section.group.is_some()).collect::<Vec<_>>() {
            let Some(stated) = &self.contents(piece).section.group else { continue };
            // Only a COMDAT meets its namesakes from other inputs.
            let group = groups.entry((&stated.signature, (!stated.is_comdat).then_some(piece.input))).or_default();
            if group.first().is_none_or(|first| first.input == piece.input) {
                group.push(piece);
            } else {
                self.discarded.insert(piece);
            }
        }
        groups.values().filter(|group| group.len() > 1).for_each(|group| self.tie(group));
    }

    fn tie(&mut self, pieces: &[Piece]) {
        for (&piece, &next) in pieces.iter().zip(pieces.iter().cycle().skip(1)) {
            self.ties.entry(piece).or_default().push(next);
        }
    }

    fn strength(&self, input: usize, info: &SymbolInfo) -> Strength {
        let section = if let Place::At { section, .. } = info.place { Some(section as usize) } else { None };
        let (Input { role, first_common, .. }, is_weak) = (&self.inputs[input], info.binding == Some(Binding::Weak));
        match (role, is_weak) {
            _ if section.is_some_and(|section| self.is_discarded(Piece { input, section })) => Strength::Discarded,
            (Role::Fallback, true) => Strength::WeakFallback,
            (Role::Fallback, false) => Strength::Fallback,
            (_, true) => Strength::Weak,
            _ if section.is_some_and(|section| section >= *first_common) => Strength::Common,
            _ => Strength::Strong,
        }
    }

    fn choose_definitions(&mut self) -> Result<()> {
        for (index, input) in self.inputs.iter().enumerate() {
            for (symbol, name, info) in
                input.object.entries().filter(|it| it.2.is_global() && it.2.place != Place::Undefined)
            {
                let best = *self.globals.entry(name).or_insert((index, symbol));
                let (holder, new) = (&self.inputs[best.0], self.strength(index, info));
                let held = holder.object.symbol(best.1);
                let old = self.strength(best.0, held);
                let is_same_number = matches!(info.place, Place::Absolute(_)) && info.place == held.place;
                if best != (index, symbol) && [old, new] == [Strength::Strong; 2] && !is_same_number {
                    let (name, first, second) = (String::from_utf8_lossy(name), &holder.name, &input.name);
                    return Err(Diagnostic::error(format!("`{name}` is defined in both {first} and {second}")));
                }
                if new > old {
                    self.globals.insert(name, (index, symbol));
                }
            }
        }
        Ok(())
    }

    fn gather_sets(&mut self) {
        let references =
            self.inputs.iter().flat_map(|it| it.object.entries()).filter(|it| it.2.place == Place::Undefined);
        let mut sets: FxHashMap<_, Vec<Piece>> =
            references.filter_map(|(_, name, _)| Some((bound(name)?.0, Vec::new()))).collect();
        for piece in self.pieces().filter(|&piece| !self.is_discarded(piece)) {
            sets.get_mut(&*self.contents(piece).section.name).into_iter().for_each(|set| set.push(piece));
        }
        for set in sets.values() {
            let demands = |it: &Section| (it.is_code(), it.has(SectionFlags::WRITABLE), !it.is_zeroed());
            let leader = set.iter().rev().copied().max_by_key(|&piece| demands(&self.contents(piece).section));
            self.leaders.extend(set.iter().filter_map(|&piece| Some((piece, leader?))));
            self.tie(set);
        }
        self.sets = sets;
    }

    pub fn is_discarded(&self, piece: Piece) -> bool {
        self.discarded.contains(&piece)
    }

    /// Sorting by this puts the pieces of each set side by side.
    pub fn leader(&self, piece: Piece) -> Piece {
        self.leaders.get(&piece).copied().unwrap_or(piece)
    }

    /// The section whose flags say where a piece goes.
    pub fn section(&self, piece: Piece) -> &'a Section {
        &self.contents(self.leader(piece)).section
    }

    pub fn contents(&self, piece: Piece) -> &'a Contents {
        &self.inputs[piece.input].object.sections[piece.section]
    }

    /// In the order of the inputs.
    pub fn all_pieces(&self) -> impl Iterator<Item = Piece> {
        let of_input =
            |input: usize| (0..self.inputs[input].object.sections.len()).map(move |section| Piece { input, section });
        (0..self.inputs.len()).flat_map(of_input)
    }

    /// Those that take up memory.
    pub fn pieces(&self) -> impl Iterator<Item = Piece> {
        let is_loaded = |it: &Section| it.has(SectionFlags::LOADED) && !it.has(SectionFlags::EXCLUDED);
        self.all_pieces().filter(move |&piece| is_loaded(&self.contents(piece).section))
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
            _ if info.is_global() && self.shadowed.contains_key(object.names.name(symbol)) => {
                Meaning::Missing { name: object.names.name(symbol), is_weak: false }
            }
            Place::At { section, offset } => match self.inputs[input].moved.get(&(section as usize)) {
                Some(&(piece, start)) => Meaning::At(piece, start + offset),
                None => Meaning::At(Piece { input, section: section as usize }, offset),
            },
            Place::Absolute(number) => Meaning::Absolute(number as u64),
            _ => {
                let (name, is_weak) = (object.names.name(symbol), info.binding == Some(Binding::Weak));
                self.bound_of_set(name).unwrap_or(Meaning::Missing { name, is_weak })
            }
        }
    }

    fn bound_of_set(&self, symbol: &[u8]) -> Option<Meaning<'a>> {
        let (name, is_end) = bound(symbol)?;
        let set = self.sets.get(name)?;
        let piece = *if is_end { set.last() } else { set.first() }?;
        Some(Meaning::At(piece, if is_end { self.contents(piece).size } else { 0 }))
    }

    pub fn named(&self, name: &[u8]) -> Option<Meaning<'a>> {
        self.globals.get(name).map(|&(input, symbol)| self.meaning(input, symbol))
    }

    pub(crate) fn shadow(&mut self, name: &[u8]) {
        if let Some((meaning, (name, _))) = self.named(name).zip(self.globals.remove_entry(name)) {
            self.shadowed.insert(name, meaning);
        }
    }

    /// Like [`Self::named`], whether or not a script replaces the symbol.
    pub(crate) fn as_stated(&self, name: &[u8]) -> Option<Meaning<'a>> {
        self.named(name).or_else(|| self.shadowed.get(name).copied())
    }

    /// `roots` and all that they refer to, in the order of the inputs.
    pub fn reachable(&self, mut roots: Vec<Piece>) -> Vec<Piece> {
        let mut seen = BTreeSet::new();
        while let Some(piece) = roots.pop() {
            if seen.insert(piece) {
                let meanings = self.contents(piece).relocations.iter().map(|it| self.meaning(piece.input, it.symbol));
                roots.extend(
                    meanings.filter_map(Meaning::piece).chain(self.ties.get(&piece).into_iter().flatten().copied()),
                );
            }
        }
        seen.into_iter().collect()
    }

    /// Refuses a reference from one of `pieces` to an `ifunc`, whose resolver nothing would call.
    pub fn refuse_indirect_functions(&self, pieces: impl IntoIterator<Item = Piece>) -> Result<()> {
        for piece in pieces {
            for reloc in self.contents(piece).relocations.iter().filter(|reloc| reloc.symbol != Symbol::NONE) {
                let (input, symbol) = self.definition(piece.input, reloc.symbol);
                let Input { name, object, .. } = &self.inputs[input];
                if object.symbol(symbol).kind == SymbolType::Indirect {
                    return Err(Diagnostic::error(format!("{name} has an `ifunc`, which needs the system's linker"))
                        .note(format!("it is used in {}", self.describe(piece, reloc.offset))));
                }
            }
        }
        Ok(())
    }

    /// The pieces of `.init` and `.fini` that have code. Each is meant to run by being next to the one before it.
    pub fn fragments(&self) -> impl Iterator<Item = Piece> {
        let is_fragment = |it: &Contents| it.size > 0 && matches!(&*it.section.name, b".init" | b".fini");
        self.pieces().filter(move |&piece| is_fragment(self.contents(piece)))
    }

    pub fn never_runs(&self, fragment: Piece) -> Diagnostic {
        let (section, input) = (&self.contents(fragment).section, &self.inputs[fragment.input]);
        let name = String::from_utf8_lossy(&section.name);
        Diagnostic::error(format!("nothing would run the code in `{name}` of {}", input.name))
            .note(format!("make it a function, and put its address in `{name}_array`"))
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
