//! Linking for a machine without an operating system.
//!
//! Code goes into the first memory that has code, variables into the first that is writable, and constants into the
//! first that loads can read. Where the variables are not with the constants, their first values are, and `__start`
//! copies them.

use std::collections::BTreeSet;
use std::fmt::Write;

use base::{Diagnostic, Result};
use mc::{Binding, Contents, Object, Place, Section, SectionFlags, SectionKind, SymbolInfo};
use rustc_hash::FxHashMap;
use target::Target;
use target::object::Referent;
use target::system::Memory;

use crate::input::{Input, Role};
use crate::program::{Meaning, Piece, Program};
use crate::relocate::{Placed, undefined};
use crate::report::Deepest;
use crate::{floats, tables, unloaded};

/// Where a program starts, unless it says otherwise.
pub const ENTRY: &str = "_start";

/// What is kept, with all that it refers to.
#[derive(Clone, Copy)]
pub struct Roots<'a> {
    pub entry: &'a str,
    pub symbols: &'a [String],
    /// Whether only the unused sections of fallbacks are dropped.
    pub keeps_all: bool,
}

/// The output sections, in the order of their addresses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Code,
    Constants,
    /// `__start` takes these and the next for one table.
    EarlyConstructors,
    Constructors,
    Destructors,
    Variables,
    Zeros,
    /// An index in the description's placements.
    Fixed(usize),
}

/// Each with the stem of the symbols that bound it.
const STANDARD: [(Kind, Section, &str); 7] = [
    (Kind::Code, Section::TEXT, "__text"),
    (Kind::Constants, Section::RODATA, "__rodata"),
    (Kind::EarlyConstructors, Section::PREINIT_ARRAY, "__preinit_array"),
    (Kind::Constructors, Section::INIT_ARRAY, "__init_array"),
    (Kind::Destructors, Section::FINI_ARRAY, "__fini_array"),
    (Kind::Variables, Section::DATA, "__data"),
    (Kind::Zeros, Section::BSS, "__bss"),
];

pub struct Linked {
    pub executable: Object,
    /// Where everything went, as text.
    pub map: String,
    pub stack: Deepest,
}

struct Linker<'a> {
    target: &'a Target,
    program: Program<'a>,
    memories: &'a [Memory],
    /// For each memory, the first free address.
    free: Vec<u64>,
    /// The output section of each piece that is kept, and its offset there.
    homes: FxHashMap<Piece, (usize, u64)>,
    provided: Vec<(String, u64)>,
    output: Object,
}

pub fn link(target: &Target, inputs: &[Input], memories: &[Memory], roots: Roots<'_>) -> Result<Linked> {
    check_abis(target, inputs)?;
    let mut linker = Linker::new(target, inputs, memories)?;
    let mut pieces = linker.needed(roots);
    linker.check_nothing_is_lost(&pieces)?;
    let entry = linker.program.named(roots.entry.as_bytes());
    linker.sort(&mut pieces, entry.and_then(Meaning::piece));
    linker.lay_out(&pieces)?;
    pieces.iter().try_for_each(|&piece| linker.fill(piece))?;
    linker.list_symbols();
    linker.output.unloaded =
        unloaded::join(target, &linker.program, &linker.output, |meaning| linker.address(meaning).ok())?;
    let stack = Deepest::find(target, &linker.program, &pieces, entry);
    linker.output.elf_flags = inputs.iter().fold(0, |flags, input| flags | input.object.elf_flags);
    let entry = entry.and_then(|entry| linker.address(entry).ok());
    linker.output.entry = Some(entry.unwrap_or(linker.output.sections[0].address));
    Ok(Linked { map: linker.map(&pieces), executable: linker.output, stack })
}

/// Objects for different ABIs would misread each other's arguments.
fn check_abis(target: &Target, inputs: &[Input]) -> Result<()> {
    let abis = target.features.abi_features();
    let mask = target.object.flags.iter().filter(|flags| flags.0.on.has_any(abis)).fold(0, |all, flags| all | flags.1);
    let has_code = |it: &Contents| it.size != 0 && it.section.is_code();
    let mut own = inputs.iter().filter(|it| it.role == Role::Object && it.object.sections.iter().any(has_code));
    let Some(first) = own.next() else { return Ok(()) };
    own.find(|other| (other.object.elf_flags ^ first.object.elf_flags) & mask != 0).map_or(Ok(()), |other| {
        Err(Diagnostic::error(format!("`{}` and `{}` are for different ABIs", first.name, other.name)))
    })
}

/// The symbols that the kept sections, or the roots, cannot do without and that no input defines.
pub fn missing(target: &Target, inputs: &[Input], roots: Roots<'_>) -> Result<BTreeSet<String>> {
    let linker = Linker::new(target, inputs, &[])?;
    let program = &linker.program;
    let references = linker.needed(roots).into_iter().flat_map(|piece| {
        program.contents(piece).relocations.iter().map(move |reloc| program.meaning(piece.input, reloc.symbol))
    });
    let names = references.filter_map(|meaning| match meaning {
        Meaning::Missing { name, is_weak: false } => Some(String::from_utf8_lossy(name).into()),
        _ => None,
    });
    Ok(names.chain(roots.symbols.iter().filter(|name| program.named(name.as_bytes()).is_none()).cloned()).collect())
}

/// The width of the widest floating-point number that may be a variable argument, if the program calls `reader`.
pub fn widest_variadic_float(target: &Target, inputs: &[Input], roots: Roots<'_>, reader: &str) -> Result<Option<u32>> {
    let linker = Linker::new(target, inputs, &[])?;
    let (program, kept) = (&linker.program, linker.needed(roots));
    let is_reader = |meaning| matches!(meaning, Meaning::Missing { name, .. } if name == reader.as_bytes());
    let calls_reader = |&piece: &Piece| {
        program.contents(piece).relocations.iter().any(|reloc| is_reader(program.meaning(piece.input, reloc.symbol)))
    };
    if kept.iter().any(calls_reader) { floats::widest(program, &kept) } else { Ok(None) }
}

impl<'a> Linker<'a> {
    fn new(target: &'a Target, inputs: &'a [Input], memories: &'a [Memory]) -> Result<Self> {
        let (program, free) = (Program::new(inputs)?, memories.iter().map(|memory| memory.origin).collect());
        let (homes, provided, output) = Default::default();
        Ok(Self { target, program, memories, free, homes, provided, output })
    }

    fn kind(&self, piece: Piece) -> Kind {
        let section = self.program.section(piece);
        let fixed = self.target.system.placements.iter().position(|(name, _)| name.as_bytes() == &*section.name);
        fixed.map(Kind::Fixed).unwrap_or(match section.kind {
            SectionKind::EarlyConstructors => Kind::EarlyConstructors,
            SectionKind::Constructors => Kind::Constructors,
            SectionKind::Destructors => Kind::Destructors,
            SectionKind::Zeros => Kind::Zeros,
            _ if section.is_code() => Kind::Code,
            _ if section.has(SectionFlags::WRITABLE) && !section.name.starts_with(&Section::RELRO.name) => {
                Kind::Variables
            }
            _ => Kind::Constants,
        })
    }

    /// Whether a piece goes on from the entry: both are in `.init`, and the start-up code is the program's own.
    fn continues(&self, entry: Option<Piece>, piece: Piece) -> bool {
        let is_own_start = |piece: Piece| {
            &*self.program.section(piece).name == b".init" && self.program.inputs[piece.input].role != Role::Fallback
        };
        entry.is_some_and(|entry| is_own_start(entry) && is_own_start(piece) && entry < piece)
    }

    /// The pieces to keep, in the order of the inputs.
    fn needed(&self, roots: Roots<'_>) -> Vec<Piece> {
        let program = &self.program;
        let home = |name: &str| program.named(name.as_bytes()).and_then(Meaning::piece);
        let entry = home(roots.entry);
        let is_implied = |&piece: &Piece| {
            let (section, role) = (&program.contents(piece).section, program.inputs[piece.input].role);
            tables::is_table(section)
                || matches!(self.kind(piece), Kind::Fixed(_))
                || section.has(SectionFlags::RETAINED)
                || self.continues(entry, piece)
                || (roots.keeps_all || entry.is_none()) && role != Role::Fallback && *section != Section::EH_FRAME
        };
        let implied = program.pieces().filter(|&piece| !program.is_discarded(piece)).filter(is_implied);
        program.reachable(implied.chain(entry).chain(roots.symbols.iter().filter_map(|name| home(name))).collect())
    }

    /// Refuses what an object asks for, and would not get.
    fn check_nothing_is_lost(&self, kept: &[Piece]) -> Result<()> {
        let program = &self.program;
        program.refuse_indirect_functions(kept.iter().copied())?;
        let is_own = |piece: &Piece| program.inputs[piece.input].role != Role::Fallback;
        if let Some(fragment) = program.fragments().filter(is_own).find(|piece| kept.binary_search(piece).is_err()) {
            return Err(program.never_runs(fragment));
        }
        let prefixes = || self.target.calling.conventions.iter().map(|it| it.vector_section.as_bytes());
        let is_vector = |name: &[u8]| prefixes().any(|prefix| !prefix.is_empty() && name.starts_with(prefix));
        let is_astray =
            |&&piece: &&Piece| is_vector(&program.section(piece).name) && !matches!(self.kind(piece), Kind::Fixed(_));
        kept.iter().find(is_astray).map_or(Ok(()), |&piece| {
            let (name, file) =
                (String::from_utf8_lossy(&program.section(piece).name), &program.inputs[piece.input].name);
            Err(Diagnostic::error(format!("the description has no `Placement` for the vector `{name}` of {file}")))
        })
    }

    /// Puts the pieces in the order in which they are laid out.
    fn sort(&self, pieces: &mut [Piece], entry: Option<Piece>) {
        pieces.sort_by_cached_key(|&piece| {
            let (section, is_start) =
                (self.program.section(piece), Some(piece) == entry || self.continues(entry, piece));
            let rank = if tables::is_table(section) { tables::priority(section) } else { (!is_start).into() };
            (self.kind(piece), rank, self.program.leader(piece))
        });
    }

    fn memory(&self, purpose: &str, suits: impl Fn(&Memory) -> bool) -> Result<usize> {
        self.memories.iter().position(suits).ok_or_else(|| {
            Diagnostic::error(format!("there is no memory for {purpose}"))
                .note("declare one, as in `def Main : Memory<0, 0x8000>;`, or give `--memory`")
        })
    }

    fn reserve(&mut self, memory: usize, contents: &Contents) -> u64 {
        let address = self.free[memory].checked_next_multiple_of(contents.alignment).unwrap_or(u64::MAX);
        self.free[memory] = address.saturating_add(contents.size);
        address
    }

    /// An output section, which is as yet without an address.
    fn gather(&mut self, section: Section, kind: Kind, pieces: &[Piece]) -> Contents {
        let mut contents = Contents::new(section);
        for &piece in pieces {
            if self.kind(piece) == kind {
                let part = self.program.contents(piece);
                let offset = contents.size.next_multiple_of(part.alignment);
                (contents.size, contents.alignment) = (offset + part.size, contents.alignment.max(part.alignment));
                self.homes.insert(piece, (self.output.sections.len(), offset));
            }
        }
        contents
    }

    fn lay_out(&mut self, pieces: &[Piece]) -> Result<()> {
        let code = self.memory("code", |memory| memory.has_code)?;
        let constants = self.memory("constants", |memory| memory.has_data)?;
        let variables = self.memory("variables", |memory| memory.has_data && memory.is_writable)?;
        let word = u64::from(self.target.pointer_bits / 8);
        for (kind, section, stem) in STANDARD {
            let mut contents = self.gather(section, kind, pieces);
            if kind != Kind::Code {
                // `__start` may copy and clear whole words. No variable is at the null pointer.
                (contents.alignment, contents.size) =
                    (contents.alignment.max(word), contents.size.next_multiple_of(word));
                [constants, variables].into_iter().for_each(|memory| self.free[memory] = self.free[memory].max(word));
            }
            let memory = if kind == Kind::Code {
                code
            } else if kind < Kind::Variables {
                constants
            } else {
                variables
            };
            contents.address = self.reserve(memory, &contents);
            let is_copied = kind == Kind::Variables && constants != variables;
            contents.load_address = if is_copied { self.reserve(constants, &contents) } else { contents.address };
            self.provided.push((format!("{stem}_start"), contents.address));
            self.provided.push((format!("{stem}_end"), contents.address.wrapping_add(contents.size)));
            self.provided.extend((kind == Kind::Variables).then(|| ("__data_load".into(), contents.load_address)));
            self.output.sections.push(contents);
        }
        self.check_room()?;
        self.place_fixed(pieces)?;
        self.provide_the_rest(variables);
        for contents in self.output.sections.iter_mut().filter(|contents| !contents.section.is_zeroed()) {
            contents.bytes = vec![0; contents.size as usize];
        }
        Ok(())
    }

    fn check_room(&self) -> Result<()> {
        let Some((memory, &free)) = self.memories.iter().zip(&self.free).find(|(memory, free)| **free > memory.end())
        else {
            return Ok(());
        };
        let (needed, sections) = (free - memory.origin, self.output.sections.iter().filter(|it| it.size > 0));
        let sizes: Vec<_> =
            sections.map(|it| format!("{} {}", String::from_utf8_lossy(&it.section.name), it.size)).collect();
        let message =
            format!("the program does not fit: it needs {needed} bytes of {}, which has {}", memory.name, memory.size);
        Err(Diagnostic::error(message).note(format!("the sizes of its sections are: {}", sizes.join(", "))))
    }

    fn place_fixed(&mut self, pieces: &[Piece]) -> Result<()> {
        for (index, (name, address)) in self.target.system.placements.iter().enumerate() {
            let Some(&first) = pieces.iter().find(|&&piece| self.kind(piece) == Kind::Fixed(index)) else { continue };
            let contents = self.gather(self.program.contents(first).section.clone(), Kind::Fixed(index), pieces);
            let end = address.saturating_add(contents.size);
            let mut used = self.memories.iter().zip(&self.free).map(|(memory, &free)| (memory.origin, free));
            let fixed = self.output.sections[STANDARD.len()..].iter().map(|it| (it.address, it.address + it.size));
            if used.by_ref().chain(fixed).any(|(from, to)| from < end && *address < to) {
                return Err(Diagnostic::error(format!(
                    "the program does not fit: it runs into `{name}`, at {address:#x}"
                )));
            }
            self.output.sections.push(Contents { address: *address, load_address: *address, ..contents });
        }
        Ok(())
    }

    /// The heap and the stack share what is left of the variables' memory, below any port or fixed section in it.
    fn provide_the_rest(&mut self, variables: usize) {
        let (system, bottom) = (&self.target.system, self.free[variables]);
        let ports = [("__console_port", system.console_port), ("__exit_port", system.exit_port)];
        let fixed = self.output.sections[STANDARD.len()..].iter().map(|contents| contents.address);
        let taken = ports.iter().filter_map(|port| port.1).chain(fixed).filter(|&address| address >= bottom);
        let alignment = u64::from(self.target.frame.layout.stack_alignment).max(1);
        let top = (taken.fold(self.memories[variables].end(), u64::min) / alignment * alignment).max(bottom);
        let heap_end = top - (top - bottom) / STACK_SHARE;
        let bounds = [("__heap_start", Some(bottom)), ("__heap_end", Some(heap_end)), ("__stack_top", Some(top))];
        self.provided.extend(ports.into_iter().chain(bounds).filter_map(|(name, value)| Some((name.into(), value?))));
    }

    fn address(&self, meaning: Meaning<'_>) -> std::result::Result<u64, String> {
        match meaning {
            Meaning::At(piece, offset) => {
                let &(section, start) = self.homes.get(&piece).ok_or("a symbol is in a section that is not loaded")?;
                Ok((self.output.sections[section].address + start).wrapping_add(offset))
            }
            Meaning::Absolute(number) => Ok(number),
            Meaning::Missing { name, is_weak } => {
                let provided =
                    self.provided.iter().find(|(known, _)| known.as_bytes() == name).map(|&(_, value)| value);
                provided.or(is_weak.then_some(0)).ok_or_else(|| undefined(name))
            }
        }
    }

    fn fill(&mut self, piece: Piece) -> Result<()> {
        let ((section, offset), mut bytes) = (self.homes[&piece], self.program.contents(piece).bytes.clone());
        let address = self.output.sections[section].address + offset;
        let placed = Placed { target: self.target, program: &self.program, piece, address };
        placed.relocate(&mut bytes, |meaning, referent| match referent {
            Referent::Address | Referent::Callee => self.address(meaning),
            _ => Err("a bare machine has no global offset table and no thread-local storage".into()),
        })?;
        if let Some(room) = self.output.sections[section].bytes.get_mut(offset as usize..offset as usize + bytes.len())
        {
            room.copy_from_slice(&bytes);
        }
        Ok(())
    }

    fn list_symbols(&mut self) {
        let Object { names, symbols, .. } = &mut self.output;
        for (index, Input { object, .. }) in self.program.inputs.iter().enumerate() {
            for (symbol, name, info) in object.entries().filter(|it| !object.names.is_private(it.0)) {
                if let Meaning::At(piece, offset) = self.program.meaning(index, symbol)
                    && self.program.definition(index, symbol) == (index, symbol)
                    && let Some(&(section, start)) = self.homes.get(&piece)
                {
                    names.unlisted(name);
                    symbols.push(SymbolInfo {
                        place: Place::At { section: section as u32, offset: start.wrapping_add(offset) },
                        ..*info
                    });
                }
            }
        }
        for (name, value) in
            self.provided.iter().filter(|(name, _)| !self.program.globals.contains_key(name.as_bytes()))
        {
            names.unlisted(name.as_bytes());
            symbols.push(SymbolInfo {
                place: Place::Absolute(*value as i64),
                binding: Some(Binding::Global),
                ..SymbolInfo::default()
            });
        }
    }

    fn map(&self, pieces: &[Piece]) -> String {
        let mut lines = Vec::new();
        let name = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        for (index, contents) in self.output.sections.iter().enumerate().filter(|(_, it)| it.size > 0) {
            lines.push((index, 0, 0, contents.size, name(&contents.section.name)));
        }
        for &piece in pieces {
            let ((section, offset), contents) = (self.homes[&piece], self.program.contents(piece));
            let text = format!("  {} of {}", name(&contents.section.name), self.program.inputs[piece.input].name);
            lines.push((section, offset, 1, contents.size, text));
        }
        for (_, text, info) in self.output.entries() {
            if let Place::At { section, offset } = info.place {
                lines.push((section as usize, offset, 2, info.size, format!("    {}", name(text))));
            }
        }
        lines.sort();
        let rows = lines.into_iter().map(|(section, offset, _, size, text)| {
            format!("{:8x} {size:8}  {text}\n", self.output.sections[section].address.wrapping_add(offset))
        });
        let mut map: String = [" address     size\n".into()].into_iter().chain(rows).collect();
        for (memory, free) in self.memories.iter().zip(&self.free) {
            write!(map, "\n{}: {} of {} bytes used", memory.name, free - memory.origin, memory.size)
                .expect("a string takes any text");
        }
        map + "\n"
    }
}

/// The heap leaves one part in this many of the free memory to the stack.
const STACK_SHARE: u64 = 4;
