//! Streams of instructions and directives, and the module that joins them.
//!
//! The compiler, the assembler and inline assembly all write into a [`Stream`]. Each thread has its own, and hands
//! over a finished [`Part`] for each function, already printed, or encoded and relaxed. A [`Module`] joins the parts in
//! the order in which it gets them, so the output does not depend on the threads.

use base::{Diagnostic, Result};
use target::{FeatureSet, Opcode, Target};

use crate::asm::{Definitions, Memory, Operator};
use crate::draft::{Assembled, Draft, LineTable, ScratchUse};
use crate::join::Joiner;
use crate::origin::{Origin, Sources};
use crate::resolve::Definition;
use crate::short_jumps::Shadow;
use crate::symbol::Scope;
use crate::text::{Listing, Names, label_name};
use crate::{Directive, InstParser, Object, Operand, Section, Symbol, Symbols, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Object,
    Assembly,
}

enum Sink<'a> {
    Text(Listing),
    Bits(Box<Draft<'a>>),
}

/// Takes one part of a module after another, and keeps its buffers in between.
pub struct Stream<'a> {
    pub(crate) target: &'a Target,
    /// Where inline assembly finds the files that it includes.
    pub folders: &'a [std::path::PathBuf],
    /// What inline assembly knows from the start of each part.
    pub inherited: Option<&'a Definitions>,
    /// The section to go back to, if inline assembly has left it.
    pub(crate) home: Option<Section>,
    pub(crate) features: FeatureSet,
    pub(crate) sources: Sources,
    /// Of the statement that is being assembled.
    pub(crate) origin: Origin,
    pub(crate) section: Section,
    /// Made when assembly is first read.
    pub(crate) parser: Option<Box<InstParser<'a>>>,
    pub(crate) memory: Memory,
    names: Names<'a>,
    label_count: usize,
    sink: Sink<'a>,
    shadow: Option<Box<Shadow<'a>>>,
}

/// A finished stream.
pub struct Part {
    content: Content,
    warnings: Vec<Diagnostic>,
}

impl Part {
    /// How far a label is into the part's share of its section. Assembly leaves that to the assembler.
    pub fn offset_of(&self, label: Symbol) -> Option<u64> {
        let (Content::Bits(assembled), Scope::Label(index)) = (&self.content, label.scope()) else { return None };
        if let Definition::At(spot) = assembled.labels.get(index)? { Some(spot.offset) } else { None }
    }
}

enum Content {
    Text(String),
    Bits(Box<Assembled>),
}

impl<'a> Stream<'a> {
    pub fn new(target: &'a Target, symbols: &'a Symbols, format: Format) -> Self {
        Self {
            target,
            folders: &[],
            inherited: None,
            home: None,
            features: target.features.default,
            sources: Sources::default(),
            origin: Origin::default(),
            section: Section::TEXT,
            parser: None,
            memory: Memory::default(),
            names: Names { target, module: symbols, own: Symbols::default(), number: 0 },
            label_count: 0,
            shadow: None,
            sink: match format {
                Format::Object => Sink::Bits(Box::new(Draft::new(target))),
                Format::Assembly => Sink::Text(Listing::default()),
            },
        }
    }

    /// Starts a part. No other part of the module may have its `number`.
    pub fn begin(&mut self, number: u32, features: FeatureSet) {
        (self.names.number, self.names.own, self.features) = (number, Symbols::default(), features);
        (self.label_count, self.sources, self.origin, self.memory, self.home) = Default::default();
        self.section = Section::TEXT;
        match &mut self.sink {
            Sink::Text(listing) => (*listing, self.shadow) = (Listing::default(), Shadow::if_needed(self.target)),
            Sink::Bits(draft) => draft.clear(),
        }
    }

    fn scratch_use(&mut self) -> &mut ScratchUse {
        match &mut self.sink {
            Sink::Text(listing) => &mut listing.extent.scratch,
            Sink::Bits(draft) => &mut draft.scratch,
        }
    }

    /// Says that this part keeps no value in the frame's scratch register, so that a far jump may use it.
    pub fn lend_scratch_register(&mut self) {
        *self.scratch_use() = ScratchUse::Allowed;
    }

    /// Whether [`Self::finish`] has failed for want of that register.
    pub fn take_need_of_scratch_register(&mut self) -> bool {
        std::mem::take(self.scratch_use()) == ScratchUse::Missed
    }

    pub fn format(&self) -> Format {
        if matches!(self.sink, Sink::Text(_)) { Format::Assembly } else { Format::Object }
    }

    /// What an address of the current section holds.
    pub fn word(&self) -> target::Word {
        self.home.as_ref().unwrap_or(&self.section).word(self.target)
    }

    /// Aligns to a power of two that counts bytes, whatever the section's addresses count.
    pub fn align_bytes(&mut self, bytes: u64) -> Result<()> {
        let log2 = self.word().count(bytes).ilog2() as u8;
        self.directive(Directive::Align { log2, fill: None, max_skip: None })
    }

    /// A new symbol without a name, for [`Directive::Label`] to place.
    pub fn label(&mut self) -> Symbol {
        self.labels(1)
    }

    /// The first of `count` labels. [`Symbol::nth`] gives the others.
    pub fn labels(&mut self, count: usize) -> Symbol {
        self.label_count += count;
        Symbol::label(self.label_count - count)
    }

    /// The symbol of that name, whether or not the module knew it.
    pub fn named(&mut self, name: &[u8]) -> Symbol {
        self.names.module.find(name).unwrap_or_else(|| Symbol::named(self.names.own.intern(name).0 as usize))
    }

    /// In assembly, the symbol for a label of the part that has this number.
    pub fn printed_label(&mut self, part: u32, label: Symbol) -> Symbol {
        let Scope::Label(index) = label.scope() else { return label };
        self.named(label_name(part, index).to_string().as_bytes())
    }

    /// Appends a symbol as assembly writes it.
    pub fn print_value(&self, value: &Value, out: &mut String) {
        self.names.print(value, out);
    }

    #[inline]
    pub fn inst(&mut self, opcode: Opcode, operands: &[Operand]) -> Result<()> {
        if self.home.is_some() {
            self.go_home()?;
        }
        match &mut self.sink {
            Sink::Text(listing) => {
                match listing.extent.add_inst(&self.target.object, opcode, operands, self.origin == Origin::default()) {
                    Some(rule) => self.print_replacement(rule, operands)?,
                    None => self.print_inst(opcode, operands),
                }
            }
            Sink::Bits(draft) => draft
                .inst(self.features, opcode, operands, self.origin)
                .map_err(|why| self.sources.error(self.origin, why))?,
        }
        Ok(())
    }

    pub(crate) fn print_inst(&mut self, opcode: Opcode, operands: &[Operand]) {
        if let Sink::Text(listing) = &mut self.sink {
            let start = listing.text.len();
            listing.inst(&self.names, self.features, opcode, operands);
            self.shadow.iter_mut().for_each(|it| it.inst(self.features, opcode, operands, start..listing.text.len()));
        }
    }

    pub(crate) fn print_text(&mut self, text: &str) {
        if let Sink::Text(listing) = &mut self.sink {
            listing.text.push_str(text);
        }
    }

    pub fn directive(&mut self, directive: Directive<'_>) -> Result<()> {
        if self.home.is_some() && !matches!(directive, Directive::Line(_) | Directive::Assign(..)) {
            self.go_home()?;
        }
        if let Directive::Section(section) = directive {
            self.section.clone_from(section);
        }
        match &mut self.sink {
            Sink::Text(listing) => {
                listing.directive(&self.names, directive);
                self.shadow.iter_mut().for_each(|shadow| shadow.directive(self.features, directive));
            }
            Sink::Bits(draft) => draft
                .directive(self.features, directive, self.origin)
                .map_err(|why| self.sources.error(self.origin, why))?,
        }
        Ok(())
    }

    /// Adds a line table for one of several units, and returns its label. Assembly has no way to say this.
    ///
    /// The table numbers the declared `files` afresh, in this order, and then the others that its rows need.
    pub fn line_table(&mut self, directory: &[u8], files: Vec<u32>) -> Symbol {
        let label = self.label();
        if let Sink::Bits(draft) = &mut self.sink {
            draft.line_tables.push(LineTable { label, directory: directory.to_vec(), files });
        }
        label
    }

    /// The number that a distance between two labels is, if nothing between them can still change its size.
    pub(crate) fn known(&self, value: Value) -> Option<i64> {
        if let Sink::Bits(draft) = &self.sink { draft.known(value) } else { None }
    }

    /// A symbol for the result of an operation, whose operands must be numbers once the stream is laid out.
    pub(crate) fn compute(&mut self, operator: Operator, left: Value, right: Value) -> Symbol {
        let result = self.label();
        match &mut self.sink {
            Sink::Text(listing) => {
                listing.compute(&self.names, result, operator.spelling, [left, right]);
                self.shadow.iter_mut().for_each(|shadow| shadow.compute(result, operator, [left, right]));
            }
            Sink::Bits(draft) => draft.computations.push((result, operator, [left, right], self.origin)),
        }
        result
    }

    pub fn finish(&mut self) -> Result<Part> {
        if let (Some(mut shadow), Sink::Text(listing)) = (self.shadow.take(), &mut self.sink) {
            let text = std::mem::take(&mut listing.text);
            self.lengthen(&mut shadow, &text)?;
        }
        let content = match &mut self.sink {
            Sink::Text(listing) => {
                listing.extent.check(self.target, self.features)?;
                Content::Text(std::mem::take(&mut listing.text))
            }
            Sink::Bits(draft) => {
                let (names, sources) = (std::mem::take(&mut self.names.own), std::mem::take(&mut self.sources));
                Content::Bits(Box::new(draft.finish(names, sources)?))
            }
        };
        Ok(Part { content, warnings: std::mem::take(&mut self.memory.warnings) })
    }
}

/// Joins parts of its own format.
pub struct Module<'a> {
    joined: Joined<'a>,
    /// What the assembly of the parts has asked to be shown.
    pub warnings: Vec<Diagnostic>,
}

enum Joined<'a> {
    Text(String),
    Bits(Box<Joiner<'a>>),
}

/// A whole module.
pub enum Output {
    Object(Object),
    Assembly(String),
}

impl<'a> Module<'a> {
    /// `symbols` are those that the streams had.
    pub fn new(target: &'a Target, symbols: Symbols, format: Format) -> Self {
        let joined = match format {
            Format::Object => Joined::Bits(Box::new(Joiner::new(target, symbols))),
            Format::Assembly => Joined::Text(String::new()),
        };
        Self { joined, warnings: Vec::new() }
    }

    pub fn append(&mut self, part: Part) -> Result<()> {
        self.warnings.extend(part.warnings);
        match (&mut self.joined, part.content) {
            (Joined::Text(text), Content::Text(more)) => text.push_str(&more),
            (Joined::Bits(joiner), Content::Bits(assembled)) => joiner.append(*assembled)?,
            _ => return Err(Diagnostic::error("cannot join assembly and machine code")),
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Output> {
        match self.joined {
            Joined::Text(text) => Ok(Output::Assembly(text)),
            Joined::Bits(joiner) => joiner.finish().map(Output::Object),
        }
    }
}

impl Output {
    /// The contents of the file.
    pub fn into_bytes(self, target: &Target) -> Result<Vec<u8>> {
        match self {
            Self::Object(object) => object.to_elf(target),
            Self::Assembly(text) => Ok(text.into_bytes()),
        }
    }

    pub fn into_object(self) -> Result<Object> {
        if let Self::Object(object) = self { Ok(object) } else { Err(Diagnostic::error("expected machine code")) }
    }
}
