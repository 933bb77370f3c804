//! The call graph of a program.
//!
//! Our compiler states the frame and the calls of each function; see [`StackFact`]. Of other code only the relocations
//! are known. One that leads to a function counts as a call, unless the compiler says that it only takes the address.
//! A call through a pointer may reach every function with the same parameters whose address is taken.

use std::collections::BTreeMap;

use mc::{Place, Section, StackFact, SymbolType};
use rustc_hash::{FxHashMap, FxHashSet};
use target::Target;

use crate::program::{Meaning, Piece, Program};

type Spot = (Piece, u64);

#[derive(Default)]
pub(crate) struct Function {
    /// Empty for the node that stands for all functions that one kind of pointer may reach.
    pub name: String,
    /// Nothing if no compiler has told.
    pub frame: Option<u32>,
    pub grows: bool,
    pub handles_interrupts: bool,
    /// Each with whether it is a tail call.
    pub calls: Vec<(usize, bool)>,
    signature: Option<u32>,
    pub is_taken: bool,
    /// Nothing for the node of a kind of pointer.
    pub start: Option<Spot>,
}

pub(crate) struct Graph {
    pub functions: Vec<Function>,
    starts: BTreeMap<Spot, usize>,
    /// The node for the pointers of each signature.
    pointers: BTreeMap<u32, usize>,
    /// The callers and callees whose relocations the compiler has accounted for.
    explained: FxHashSet<(usize, usize)>,
}

impl Graph {
    pub fn new(target: &Target, program: &Program<'_>, kept: &[Piece]) -> Self {
        let (functions, starts, pointers, explained) = Default::default();
        let mut graph = Self { functions, starts, pointers, explained };
        let is_kept = &kept.iter().copied().collect();
        graph.find_functions(program, is_kept);
        for piece in program.all_pieces().filter(|&it| program.contents(it).section.name == Section::STACK_USE.name) {
            graph.read_facts(target, program, piece, is_kept);
        }
        kept.iter().for_each(|&piece| graph.follow_relocations(target, program, piece));
        graph.connect_pointers();
        graph
    }

    pub fn starting_at(&self, meaning: Meaning<'_>, addend: i64) -> Option<usize> {
        let Meaning::At(piece, offset) = meaning else { return None };
        self.starts.get(&(piece, offset.wrapping_add_signed(addend))).copied()
    }

    /// The function that holds an offset.
    pub fn around(&self, piece: Piece, offset: u64) -> Option<usize> {
        self.starts.range((piece, 0)..=(piece, offset)).next_back().map(|(_, &function)| function)
    }

    /// The function after this one in its section, or else the first there.
    pub fn next_in_piece(&self, function: usize) -> usize {
        let Some((piece, offset)) = self.functions[function].start else { return function };
        let from = |offset| self.starts.range((piece, offset)..=(piece, u64::MAX)).next();
        from(offset + 1).or_else(|| from(0)).map_or(function, |(_, &next)| next)
    }

    fn find_functions(&mut self, program: &Program<'_>, kept: &FxHashSet<Piece>) {
        for (input, object) in program.inputs.iter().map(|it| &it.object).enumerate() {
            for (_, name, info) in object.entries().filter(|it| it.2.is_global() || it.2.kind == SymbolType::Function) {
                let Place::At { section, offset } = info.place else { continue };
                let piece = Piece { input, section: section as usize };
                if kept.contains(&piece) && program.contents(piece).section.is_code() {
                    self.add((piece, offset), name);
                }
            }
        }
    }

    fn add(&mut self, start: Spot, name: &[u8]) -> usize {
        *self.starts.entry(start).or_insert_with(|| {
            self.functions.push(Function {
                name: base::legible(name).into(),
                start: Some(start),
                ..Function::default()
            });
            self.functions.len() - 1
        })
    }

    fn read_facts(&mut self, target: &Target, program: &Program<'_>, list: Piece, kept: &FxHashSet<Piece>) {
        let (contents, object) = (program.contents(list), &program.inputs[list.input].object);
        let fields: FxHashMap<_, _> = contents.relocations.iter().map(|reloc| (reloc.offset, reloc)).collect();
        let mut current = None;
        for fact in StackFact::read(contents, target, |offset, _| fields.get(&offset).copied()) {
            if let StackFact::Function(reloc, bytes) = fact {
                // A weak function's facts are about its own code, whichever definition has won.
                current = match reloc.symbol.some().map(|symbol| object.symbol(symbol).place) {
                    Some(Place::At { section, offset }) => {
                        let piece = Piece { section: section as usize, ..list };
                        let start = (piece, offset.wrapping_add_signed(reloc.addend));
                        kept.contains(&piece).then(|| self.add(start, &program.contents(piece).section.name))
                    }
                    _ => None,
                };
                current.into_iter().for_each(|function| self.functions[function].frame = Some(bytes));
            } else if let Some(function) = current {
                let fact = fact.map(|reloc| self.starting_at(program.meaning(list.input, reloc.symbol), reloc.addend));
                self.learn(function, fact);
            }
        }
    }

    fn learn(&mut self, function: usize, fact: StackFact<Option<usize>>) {
        match fact {
            StackFact::Signature(signature) => self.functions[function].signature = Some(signature),
            StackFact::Grows => self.functions[function].grows = true,
            StackFact::HandlesInterrupts => self.functions[function].handles_interrupts = true,
            StackFact::Calls { callee: Some(callee), is_tail } => {
                self.functions[function].calls.push((callee, is_tail));
                self.explained.insert((function, callee));
            }
            StackFact::CallsPointer { signature, is_tail } => {
                let pointer = *self.pointers.entry(signature).or_insert_with(|| {
                    self.functions.push(Function { frame: Some(0), ..Function::default() });
                    self.functions.len() - 1
                });
                self.functions[function].calls.push((pointer, is_tail));
            }
            StackFact::TakesAddress(Some(other)) => {
                self.functions[other].is_taken = true;
                self.explained.insert((function, other));
            }
            _ => {}
        }
    }

    fn follow_relocations(&mut self, target: &Target, program: &Program<'_>, piece: Piece) {
        let contents = program.contents(piece);
        for reloc in &contents.relocations {
            let meaning = program.meaning(piece.input, reloc.symbol);
            // The addend of a distance may only make up for where the CPU counts from.
            let names = &program.inputs[piece.input].object;
            let is_named = reloc.symbol.some().is_some_and(|symbol| names.symbol(symbol).is_global());
            let Some(other) = self.starting_at(meaning, if is_named { 0 } else { reloc.addend }) else { continue };
            match self.around(piece, program.section(piece).word(target).address_of(reloc.offset)) {
                // A function mentions its own start for its branches and tables.
                Some(own) if own == other || self.explained.contains(&(own, other)) => {}
                Some(own) => self.functions[own].calls.push((other, false)),
                None => self.functions[other].is_taken = true,
            }
        }
    }

    fn connect_pointers(&mut self) {
        for index in 0..self.functions.len() {
            let Function { is_taken: true, handles_interrupts: false, signature, .. } = self.functions[index] else {
                continue;
            };
            for (_, &pointer) in self.pointers.range(signature.unwrap_or(0)..=signature.unwrap_or(u32::MAX)) {
                self.functions[pointer].calls.push((index, true));
            }
        }
    }
}
