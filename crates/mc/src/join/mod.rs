//! Joining the parts of a module into one object.

mod debug_frame;
mod eh_frame;
mod finish;
mod lines;
mod renames;

use base::{Diagnostic, Result};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use target::Target;
use target::object::{ObjectFormat, RelocationKind};

use crate::draft::{Assembled, Fact, Frame, LineTable, SourceFile};
use crate::origin::{Origin, Sources};
use crate::resolve::{Addresses, Definition, Site, Spot, pad_with_nops};
use crate::symbol::Scope;
use crate::{Contents, Line, Object, Place, Rename, Section, Symbol, SymbolInfo, Symbols, Value};

pub(crate) struct Joiner<'a> {
    target: &'a Target,
    object: Object,
    section_index: FxHashMap<Section, u32>,
    /// For each section, the fields that are still open.
    sites: Vec<Vec<Site>>,
    aliases: FxHashMap<Symbol, (Value, Origin)>,
    sizes: Vec<(Symbol, Value, Origin)>,
    renames: Vec<(Symbol, Rename, Origin)>,
    /// Those that `.reloc` asks for, each after its place.
    relocations: Vec<(Value, RelocationKind, Value, Origin)>,
    frames: Vec<Frame>,
    rows: Vec<(Spot, Line)>,
    files: Vec<SourceFile>,
    line_tables: Vec<LineTable>,
    sources: Sources,
}

/// What the sections and symbols of one part are in the module.
struct Renaming<'p> {
    starts: SmallVec<[Spot; 8]>,
    names: &'p Symbols,
    labels: &'p [Definition],
    /// The labels that the module has had to hear of.
    adopted: FxHashMap<usize, Symbol>,
}

impl Renaming<'_> {
    fn spot(&self, spot: Spot) -> Spot {
        let start = self.starts[spot.section as usize];
        Spot { offset: start.offset + spot.offset, ..start }
    }
}

impl<'a> Joiner<'a> {
    pub fn new(target: &'a Target, names: Symbols) -> Self {
        let object = Object { symbols: vec![SymbolInfo::default(); names.len()], names, ..Object::default() };
        let (section_index, sites, aliases, sizes, renames, relocations, frames, rows, files, sources) =
            Default::default();
        Self {
            target,
            object,
            section_index,
            sites,
            aliases,
            sizes,
            renames,
            relocations,
            frames,
            rows,
            files,
            line_tables: Vec::new(),
            sources,
        }
    }

    pub fn append(&mut self, part: Assembled) -> Result<()> {
        let moved = self.sources.absorb(part.sources);
        let starts = self.add_chunks(&part.chunks);
        let renaming =
            &mut Renaming { starts, names: &part.names, labels: &part.labels, adopted: FxHashMap::default() };
        for (index, (contents, sites)) in part.chunks.iter().enumerate() {
            let start = renaming.starts[index];
            let first_byte = start.offset * contents.section.word(self.target).bytes();
            for site in sites {
                let (offset, value) = (first_byte + site.offset, self.adopt_value(site.value, renaming));
                self.sites[start.section as usize].push(Site { offset, value, origin: moved(site.origin), ..*site });
            }
        }
        for &(symbol, fact, origin) in &part.facts {
            let symbol = self.adopt(symbol, renaming);
            self.learn(symbol, fact, moved(origin), renaming)?;
        }
        for mut frame in part.frames {
            frame.head.personality = frame.head.personality.map(|(how, symbol)| (how, self.adopt(symbol, renaming)));
            let (lsda, start) = (self.adopt(frame.lsda, renaming), renaming.spot(frame.start));
            self.frames.push(Frame { lsda, start, origin: moved(frame.origin), ..frame });
        }
        self.rows.extend(part.rows.iter().map(|&(spot, line)| (renaming.spot(spot), line)));
        self.files.extend(part.files);
        for table in part.line_tables {
            let label = self.adopt(table.label, renaming);
            self.line_tables.push(LineTable { label, ..table });
        }
        if let Some(name) = part.source_name {
            self.object.source_name = name;
        }
        Ok(())
    }

    /// Returns where each starts.
    fn add_chunks(&mut self, chunks: &[(Contents, Vec<Site>)]) -> SmallVec<[Spot; 8]> {
        let mut starts = smallvec::smallvec![Spot::default(); chunks.len()];
        let mut order: SmallVec<[usize; 8]> = (0..chunks.len()).collect();
        order.sort_by_key(|&index| chunks[index].0.section.subsection);
        order.into_iter().for_each(|index| starts[index] = self.add_contents(&chunks[index].0));
        starts
    }

    fn section(&mut self, section: &Section) -> u32 {
        if section.subsection != 0 {
            return self.section(&Section { subsection: 0, ..section.clone() });
        }
        self.section_index.get(section).copied().unwrap_or_else(|| {
            let index = self.sites.len() as u32;
            self.section_index.insert(section.clone(), index);
            self.object.sections.push(Contents::new(section.clone()));
            self.sites.push(Vec::new());
            index
        })
    }

    /// Returns where they start.
    fn add_contents(&mut self, more: &Contents) -> Spot {
        let section = self.section(&more.section);
        let contents = &mut self.object.sections[section as usize];
        let offset = contents.size.next_multiple_of(more.alignment);
        contents.section.gain_rights(&more.section);
        let word = contents.section.word(self.target).bytes() as usize;
        if contents.section.is_zeroed() && !more.section.is_zeroed() && more.size > 0 {
            contents.section.kind = more.section.kind;
            contents.bytes.resize(contents.size as usize * word, 0);
        }
        if contents.section.is_code() && !contents.section.is_zeroed() {
            let gap = (offset - contents.size) as usize * word;
            pad_with_nops(&self.target.object, self.target.features.default, gap, &mut contents.bytes);
        }
        (contents.size, contents.alignment) = (offset + more.size, contents.alignment.max(more.alignment));
        if !contents.section.is_zeroed() {
            contents.bytes.resize(offset as usize * word, 0);
            contents.bytes.extend(&more.bytes);
            contents.bytes.resize(contents.size as usize * word, 0);
        }
        Spot { section, offset }
    }

    fn info_mut(&mut self, symbol: Symbol) -> &mut SymbolInfo {
        self.object.symbols.resize(self.object.names.len(), SymbolInfo::default());
        &mut self.object.symbols[symbol.0 as usize]
    }

    fn label_at(&mut self, Spot { section, offset }: Spot) -> Symbol {
        let symbol = self.object.names.unlisted(b"");
        self.info_mut(symbol).place = Place::At { section, offset };
        symbol
    }

    fn adopt(&mut self, symbol: Symbol, renaming: &mut Renaming<'_>) -> Symbol {
        let adopted = match symbol.scope() {
            _ if symbol == Symbol::NONE => return symbol,
            Scope::Module(_) => return symbol,
            Scope::Named(index) => self.object.names.intern(renaming.names.name(Symbol(index as u32))),
            Scope::Label(index) => renaming.adopted.get(&index).copied().unwrap_or_else(|| {
                let adopted = self.object.names.unlisted(b"");
                renaming.adopted.insert(index, adopted);
                self.define(
                    adopted,
                    renaming.labels.get(index).copied().unwrap_or_default(),
                    Origin::default(),
                    renaming,
                );
                adopted
            }),
        };
        self.info_mut(adopted);
        adopted
    }

    fn adopt_value(&mut self, value: Value, renaming: &mut Renaming<'_>) -> Value {
        Value { symbol: self.adopt(value.symbol, renaming), minus: self.adopt(value.minus, renaming), ..value }
    }

    fn define(&mut self, symbol: Symbol, definition: Definition, origin: Origin, renaming: &mut Renaming<'_>) {
        match definition {
            Definition::Unknown => {}
            Definition::At(spot) => {
                let Spot { section, offset } = renaming.spot(spot);
                self.info_mut(symbol).place = Place::At { section, offset };
            }
            Definition::Equals(value) => {
                let value = self.adopt_value(value, renaming);
                self.aliases.insert(symbol, (value, origin));
            }
        }
    }

    fn learn(&mut self, symbol: Symbol, fact: Fact, origin: Origin, renaming: &mut Renaming<'_>) -> Result<()> {
        let is_defined = self.object.symbol(symbol).place != Place::Undefined || self.aliases.contains_key(&symbol);
        match fact {
            // Inline assembly may set the same name in every function that it is in.
            Fact::Defined(Definition::Equals(new))
                if new.as_constant().is_some() && self.reduce(symbol.into()).as_constant().is_some() => {}
            Fact::Defined(_) | Fact::Common { .. } if is_defined => {
                return Err(self.error(origin, symbol, "is already defined"));
            }
            Fact::Defined(definition) => self.define(symbol, definition, origin, renaming),
            Fact::Attribute(attribute) => self.info_mut(symbol).apply(attribute),
            Fact::Rename(mut rename) => {
                let (Rename::Version { name: other, .. } | Rename::WeakReference(other)) = &mut rename;
                *other = self.adopt(*other, renaming);
                self.renames.push((symbol, rename, origin));
            }
            Fact::Relocation { offset, kind, value } => {
                let value = self.adopt_value(value, renaming);
                self.relocations.push((Value::from(symbol).plus(offset), kind, value, origin));
            }
            Fact::Size(size) => {
                let size = self.adopt_value(size, renaming);
                self.sizes.push((symbol, size, origin));
            }
            Fact::Common { size, alignment } => {
                let info = self.info_mut(symbol);
                (info.place, info.size, info.kind) = (Place::Common { alignment }, size, crate::SymbolType::Object);
            }
        }
        Ok(())
    }

    fn error(&self, origin: Origin, symbol: Symbol, complaint: &str) -> Diagnostic {
        self.sources.error(
            origin,
            match symbol.some().map(|symbol| self.object.names.name(symbol)) {
                None | Some([]) => format!("this value {complaint}"),
                Some(name) => format!("`{}` {complaint}", String::from_utf8_lossy(name)),
            },
        )
    }

    /// Appends to a section a word that holds `value`, or the distance to it.
    fn push_field(&mut self, section: u32, size: u8, is_relative: bool, value: Value, origin: Origin) -> Result<()> {
        let kind = self.target.object.data_fixup(size, is_relative);
        let kind =
            kind.ok_or_else(|| self.sources.error(origin, format!("there are no data words of {size} bytes")))?;
        let offset = self.object.sections[section as usize].size;
        self.sites[section as usize].push(Site { offset, kind, opcode: target::Opcode::NONE, value, origin });
        self.push_bytes(section, &[0; 8][..size.into()]);
        Ok(())
    }

    fn push_bytes(&mut self, section: u32, bytes: &[u8]) {
        let contents = &mut self.object.sections[section as usize];
        contents.bytes.extend(bytes);
        contents.size += bytes.len() as u64;
    }
}

impl Addresses for Joiner<'_> {
    fn format(&self) -> &ObjectFormat {
        &self.target.object
    }

    fn definition(&self, symbol: Symbol) -> Definition {
        match self.object.symbol(symbol).place {
            Place::At { section, offset } => Definition::At(Spot { section, offset }),
            Place::Absolute(number) => Definition::Equals(Value::constant(number)),
            _ => self.aliases.get(&symbol).map_or(Definition::Unknown, |&(value, _)| Definition::Equals(value)),
        }
    }

    fn info(&self, symbol: Symbol) -> SymbolInfo {
        let info = *self.object.symbol(symbol);
        let is_alias = info.place == Place::Undefined && self.aliases.contains_key(&symbol);
        if is_alias { SymbolInfo { place: Place::Absolute(0), ..info } } else { info }
    }
}
