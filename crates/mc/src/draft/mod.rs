//! One stream as machine code.
//!
//! Most of what a stream holds has its size at once, and goes straight into the bytes of its section's [`Chunk`].
//! The rest (branches that may grow, padding, LEB128 distances) are [`Fragment`]s, which stand between those bytes.
//! So a [`Position`] is an offset in the fixed bytes and the number of fragments before it, and its address is that
//! offset plus their sizes. Instructions start short and only grow, so relaxation comes to an end.
//!
//! Offsets and sizes count bytes here, and only a [`Spot`] counts addresses. Labels, instructions and fragments start
//! at whole words.

mod finish;
mod frames;
mod relax;
mod words;

use base::Slice;
use rustc_hash::FxHashMap;
use target::object::{ObjectFormat, RelocationKind};
use target::{FeatureSet, Opcode, Target, Word};

use crate::asm::Operator;
use crate::origin::Origin;
use crate::resolve::{Addresses, Definition, Site, Spot};
use crate::symbol::Scope;
use crate::{Attribute, Directive, Fixup, Line, Operand, Rename, Section, Symbol, SymbolInfo, Value};
pub(crate) use finish::Assembled;
pub(crate) use frames::{Frame, FrameHead};
use relax::Steps;
pub(crate) use relax::{FragmentId, matches_rule, relaxed};

type Outcome<T = ()> = Result<T, String>;

/// No section may be larger, unless it is zeroed.
const LARGEST_SECTION: u64 = u32::MAX as u64;
const LARGEST_ZEROED_SECTION: u64 = 1 << 48;
const LARGEST_ALIGNMENT_LOG2: u8 = 31;

#[derive(Clone, Copy, Debug, Default)]
struct Position {
    chunk: u32,
    offset: u32,
    fragments: u32,
}

/// A stream's part of one section.
struct Chunk {
    section: Section,
    word: Word,
    /// Where the section was last chosen.
    origin: Origin,
    alignment: u64,
    bytes: Vec<u8>,
    fragments: Vec<Fragment>,
    /// Their offsets are in `bytes`; each comes with the number of fragments before it.
    sites: Vec<(Site, u32)>,
}

#[derive(Clone, Copy)]
struct Fragment {
    /// In the fixed bytes.
    offset: u32,
    size: u64,
    /// The sum of the sizes of the fragments up to and including this one.
    shift: u64,
    kind: Variable,
    features: FeatureSet,
    origin: Origin,
}

#[derive(Clone, Copy)]
enum Variable {
    /// An instruction, or the steps that have replaced it.
    Code(Slice),
    Align {
        log2: u8,
        fill: Option<crate::directive::Filler>,
        max_skip: Option<u32>,
    },
    Leb128 {
        is_signed: bool,
        value: Value,
    },
    Fill {
        count: Value,
        byte: u8,
    },
    Nops {
        count: Value,
        longest: u8,
    },
    Origin {
        offset: Value,
        byte: u8,
    },
}

/// What a stream says about a symbol. The module hears each in turn.
#[derive(Clone, Copy)]
pub(crate) enum Fact {
    Defined(Definition),
    Attribute(Attribute),
    Size(Value),
    Rename(Rename),
    /// One that stands at this distance from the symbol.
    Relocation {
        offset: i64,
        kind: RelocationKind,
        value: Value,
    },
    Common {
        size: u64,
        alignment: u64,
    },
}

#[derive(Clone, Copy)]
enum Meaning {
    At(Position),
    Equals(Value),
}

/// Whether relaxation may overwrite the frame's scratch register.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum ScratchUse {
    #[default]
    Unneeded,
    /// An instruction does not reach without it.
    Missed,
    Allowed,
}

/// `.file`: its number, directory and name.
pub(crate) type SourceFile = (u32, Vec<u8>, Vec<u8>);

/// See [`Stream::line_table`](crate::Stream::line_table).
pub(crate) struct LineTable {
    pub label: Symbol,
    pub directory: Vec<u8>,
    pub files: Vec<u32>,
}

pub(crate) struct Draft<'a> {
    target: &'a Target,
    /// Whether any section may.
    counts_words: bool,
    chunks: Vec<Chunk>,
    /// Those of earlier parts, for their memory. The first of a part is on top.
    spare_chunks: Vec<Chunk>,
    chunk_by_section: FxHashMap<Section, usize>,
    /// An index in `chunks`, once there are any.
    current: usize,
    labels: Vec<Option<Meaning>>,
    named: FxHashMap<Symbol, (Option<Meaning>, SymbolInfo)>,
    facts: Vec<(Symbol, Fact, Origin)>,
    /// Labels that stand for an operation on distances, each after those that it uses.
    pub computations: Vec<(Symbol, Operator, [Value; 2], Origin)>,
    steps: Steps,
    frames: frames::Recorder,
    rows: Vec<(Position, Line)>,
    files: Vec<SourceFile>,
    pub line_tables: Vec<LineTable>,
    source_name: Option<Vec<u8>>,
    fixups: Vec<Fixup>,
    pub scratch: ScratchUse,
}

impl<'a> Draft<'a> {
    pub fn new(target: &'a Target) -> Self {
        Self {
            target,
            counts_words: !target.addressing.code_word.is_byte() || !target.addressing.data_word.is_byte(),
            chunks: Vec::new(),
            spare_chunks: Vec::new(),
            chunk_by_section: FxHashMap::default(),
            current: 0,
            labels: Vec::new(),
            named: FxHashMap::default(),
            facts: Vec::new(),
            computations: Vec::new(),
            steps: Steps::default(),
            frames: frames::Recorder::default(),
            rows: Vec::new(),
            files: Vec::new(),
            line_tables: Vec::new(),
            source_name: None,
            fixups: Vec::new(),
            scratch: ScratchUse::Unneeded,
        }
    }

    pub fn clear(&mut self) {
        self.spare_chunks.extend(self.chunks.drain(..).rev());
        self.chunk_by_section.clear();
        self.labels.clear();
        self.named.clear();
        self.facts.clear();
        self.computations.clear();
        self.steps.clear();
        self.frames.clear();
        self.scratch = ScratchUse::Unneeded;
        self.rows.clear();
        self.files.clear();
        self.line_tables.clear();
        (self.current, self.source_name) = (0, None);
    }

    fn switch_to(&mut self, section: &Section) {
        self.current = self.chunk_by_section.get(section).copied().unwrap_or_else(|| {
            let spare =
                self.spare_chunks.pop().map(|old| (emptied(old.bytes), emptied(old.fragments), emptied(old.sites)));
            let (bytes, fragments, sites) = spare.unwrap_or_default();
            let (word, origin) = (section.word(self.target), Origin::default());
            self.chunks.push(Chunk { section: section.clone(), word, origin, alignment: 1, bytes, fragments, sites });
            self.chunk_by_section.insert(section.clone(), self.chunks.len() - 1);
            self.chunks.len() - 1
        });
    }

    #[inline]
    fn chunk(&mut self) -> &mut Chunk {
        if self.chunks.is_empty() {
            self.switch_to(&Section::TEXT);
        }
        &mut self.chunks[self.current]
    }

    fn here(&mut self) -> Position {
        let chunk = self.at_whole_word();
        let (offset, fragments) = (chunk.bytes.len() as u32, chunk.fragments.len() as u32);
        Position { chunk: self.current as u32, offset, fragments }
    }

    /// As far as the sizes of the fragments are known.
    fn offset_of(&self, position: Position) -> u64 {
        let before = &self.chunks[position.chunk as usize].fragments[..position.fragments as usize];
        u64::from(position.offset) + before.last().map_or(0, |last| last.shift)
    }

    fn locate(&self, position: Position) -> Spot {
        self.spot_at(position.chunk, self.offset_of(position))
    }

    #[inline]
    fn spot_at(&self, chunk: u32, offset: u64) -> Spot {
        Spot { section: chunk, offset: self.chunks[chunk as usize].word.address_of(offset) }
    }

    fn meaning(&self, symbol: Symbol) -> Option<Meaning> {
        match symbol.scope() {
            Scope::Label(index) => self.labels.get(index).copied().flatten(),
            _ => self.named.get(&symbol).and_then(|known| known.0),
        }
    }

    pub fn known(&self, value: Value) -> Option<i64> {
        let (Meaning::At(to), Meaning::At(from)) = (self.meaning(value.symbol)?, self.meaning(value.minus)?) else {
            return None;
        };
        let is_fixed = (to.chunk, to.fragments) == (from.chunk, from.fragments) && value.modifier.some().is_none();
        let [to, from] = [to, from].map(|it| self.spot_at(it.chunk, it.offset.into()).offset as i64);
        is_fixed.then(|| value.addend.wrapping_add(to - from))
    }

    fn push_fragment(&mut self, kind: Variable, size: u64, features: FeatureSet, origin: Origin) {
        let chunk = self.at_whole_word();
        chunk.fragments.push(Fragment { offset: chunk.bytes.len() as u32, size, shift: 0, kind, features, origin });
    }

    #[inline]
    pub fn inst(&mut self, features: FeatureSet, opcode: Opcode, operands: &[Operand], origin: Origin) -> Outcome {
        if self.counts_words {
            self.make_room_for_code()?;
        }
        let (target, start) = (self.target, self.chunk().bytes.len());
        let chunk = &mut self.chunks[self.current];
        self.fixups.clear();
        self.steps
            .recent
            .encode(target, features, (opcode, operands, 0), &mut chunk.bytes, &mut self.fixups)
            .map_err(|why| why.message(target, opcode))?;
        if self.fixups.is_empty() {
            return Ok(());
        }
        let (format, end) = (&target.object, chunk.bytes.len());
        if self.fixups.iter().any(|it| format.fixups[it.kind].is_short) || !format.relaxations_of(opcode).is_empty() {
            let steps = self.steps.start(target, opcode, operands, &chunk.bytes, start, &self.fixups);
            chunk.bytes.truncate(start);
            self.push_fragment(Variable::Code(steps), (end - start) as u64, features, origin);
            return Ok(());
        }
        let fragments = chunk.fragments.len() as u32;
        chunk.sites.extend(self.fixups.iter().map(|&fixup| {
            let value = from_field(target, fixup, end);
            (Site { offset: fixup.offset.into(), kind: fixup.kind, opcode, value, origin }, fragments)
        }));
        Ok(())
    }

    pub fn directive(&mut self, features: FeatureSet, directive: Directive<'_>, origin: Origin) -> Outcome {
        if self.counts_words && self.directive_in_words(features, directive, origin)? {
            return Ok(());
        }
        match directive {
            Directive::Section(section) => {
                self.switch_to(section);
                self.chunk().section.gain_rights(section);
                self.chunk().origin = origin;
            }
            Directive::Label(symbol) => {
                let here = self.here();
                self.define(symbol, Meaning::At(here), origin)?;
            }
            Directive::Assign(symbol, value) => self.define(symbol, Meaning::Equals(value), origin)?,
            Directive::Attribute(symbol, attribute) => {
                self.named.entry(symbol).or_default().1.apply(attribute);
                self.facts.push((symbol, Fact::Attribute(attribute), origin));
            }
            Directive::Size(symbol, size) => self.facts.push((symbol, Fact::Size(size), origin)),
            Directive::Rename(symbol, rename) => self.facts.push((symbol, Fact::Rename(rename), origin)),
            Directive::Relocation { place, kind, value } => {
                if place.symbol == Symbol::NONE || place != Value::from(place.symbol).plus(place.addend) {
                    return Err("the place of a relocation must be a label, or a distance from one".into());
                }
                self.facts.push((place.symbol, Fact::Relocation { offset: place.addend, kind, value }, origin));
            }
            Directive::Nops { count, longest } => {
                self.push_fragment(Variable::Nops { count, longest }, 0, features, origin)
            }
            Directive::Common { symbol, size, alignment } => {
                self.facts.push((symbol, Fact::Common { size, alignment }, origin));
            }
            Directive::Align { log2, fill, max_skip } => {
                if log2 > LARGEST_ALIGNMENT_LOG2 {
                    return Err(format!("the limit for an alignment is 2^{LARGEST_ALIGNMENT_LOG2} bytes"));
                }
                self.chunk().alignment = self.chunk().alignment.max(1 << log2);
                self.push_fragment(Variable::Align { log2, fill, max_skip }, 0, features, origin);
            }
            Directive::Bytes(bytes) => self.chunk().bytes.extend(bytes),
            Directive::Data { size, value } => self.data(size, value, origin)?,
            Directive::Word(value) => self.data(1, value, origin)?,
            Directive::Leb128 { is_signed, value } => match value.as_constant() {
                Some(number) => leb128(number, is_signed, 0, &mut self.chunk().bytes),
                None => self.push_fragment(Variable::Leb128 { is_signed, value }, 1, features, origin),
            },
            Directive::Fill { count, byte } => match count.as_constant() {
                Some(few @ 0..=64) => self.chunk().bytes.extend(std::iter::repeat_n(byte, few as usize)),
                _ => self.push_fragment(Variable::Fill { count, byte }, 0, features, origin),
            },
            Directive::Origin { offset, byte } => {
                self.push_fragment(Variable::Origin { offset, byte }, 0, features, origin)
            }
            Directive::Cfi(rule) => {
                let here = self.here();
                self.frames.record(self.target, rule, here, origin)?;
            }
            Directive::SourceName(name) => self.source_name = Some(name.to_vec()),
            Directive::File { number, directory, name } => self.files.push((number, directory.to_vec(), name.to_vec())),
            Directive::Line(line) => {
                let here = self.here();
                self.rows.push((here, line));
            }
            Directive::Comment(_) | Directive::Verbatim(_) => {}
        }
        Ok(())
    }

    fn define(&mut self, symbol: Symbol, meaning: Meaning, origin: Origin) -> Outcome {
        let slot = if let Scope::Label(index) = symbol.scope() {
            self.labels.resize(self.labels.len().max(index + 1), None);
            &mut self.labels[index]
        } else {
            self.facts.push((symbol, Fact::Defined(Definition::Unknown), origin));
            &mut self.named.entry(symbol).or_default().0
        };
        slot.replace(meaning).map_or(Ok(()), |_| Err("this symbol is already defined".into()))
    }

    fn data(&mut self, size: u8, value: Value, origin: Origin) -> Outcome {
        let format = &self.target.object;
        let kind = format.data_fixup(size, false).ok_or_else(|| format!("there are no data words of {size} bytes"))?;
        self.field(kind, value, origin)
    }

    fn field(&mut self, kind: target::FixupKind, value: Value, origin: Origin) -> Outcome {
        let (format, chunk) = (&self.target.object, self.chunk());
        let start = chunk.bytes.len();
        chunk.bytes.resize(start + usize::from(format.fixups[kind].size), 0);
        if let Some(number) = value.as_constant() {
            return format.fixups[kind].write(number, &mut chunk.bytes[start..]).map_err(|why| why.to_string());
        }
        let site = Site { offset: start as u64, kind, opcode: Opcode::NONE, value, origin };
        chunk.sites.push((site, chunk.fragments.len() as u32));
        Ok(())
    }
}

impl Addresses for Draft<'_> {
    fn format(&self) -> &ObjectFormat {
        &self.target.object
    }

    fn definition(&self, symbol: Symbol) -> Definition {
        match self.meaning(symbol) {
            Some(Meaning::At(position)) => Definition::At(self.locate(position)),
            Some(Meaning::Equals(value)) => Definition::Equals(value),
            None => Definition::Unknown,
        }
    }

    fn info(&self, symbol: Symbol) -> SymbolInfo {
        let defined = SymbolInfo { place: crate::Place::Absolute(0), ..SymbolInfo::default() };
        match symbol.scope() {
            Scope::Label(_) => defined,
            _ => self.named.get(&symbol).map_or(defined, |known| SymbolInfo { place: defined.place, ..known.1 }),
        }
    }
}

fn emptied<T>(mut items: Vec<T>) -> Vec<T> {
    items.clear();
    items
}

/// The value of a fixup in an instruction that ends at `end`, counted from the field itself.
fn from_field(target: &Target, fixup: Fixup, end: usize) -> Value {
    let rest = || target.addressing.code_word.count(end as u64 - u64::from(fixup.offset)) as i64;
    fixup.value.plus(if target.object.fixups[fixup.kind].is_from_end { -rest() } else { 0 })
}

/// Appends a number, in at least `least` bytes.
pub(crate) fn leb128(mut number: i64, is_signed: bool, least: u64, out: &mut Vec<u8>) {
    for count in 1.. {
        let low = number as u8 & 0x7f;
        number = if is_signed { number >> 7 } else { (number as u64 >> 7) as i64 };
        let is_last = count >= least && number == if is_signed && low & 0x40 != 0 { -1 } else { 0 };
        out.push(low | u8::from(!is_last) << 7);
        if is_last {
            break;
        }
    }
}
