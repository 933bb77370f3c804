//! The assembler: GNU syntax into a stream. The description gives the instructions; the rest is the same everywhere.

mod attributes;
mod cursor;
mod data;
mod debug;
mod expression;
mod inline;
mod intel;
mod macros;
mod pseudo;
mod sections;
mod source_lines;
mod substitution;
mod symbols;
mod unwind;

use std::path::PathBuf;
use std::sync::Arc;

use base::{Diagnostic, Result, Source};
use rustc_hash::{FxHashMap, FxHashSet};
use target::{FeatureSet, Target};

use crate::origin::Origin;
use crate::{Directive, Format, InstParser, Module, Object, Section, Statement, Stream, Symbol, Symbols, Value};
use cursor::{Cursor, Fault, Parsed, statements_of};
pub(crate) use expression::Operator;
pub use source_lines::LineRequest;

/// Includes and macros that nest more deeply must be recursing without an end.
const DEEPEST: u32 = 100;

/// The directives that change nothing in an object: hints, and the layout of listings.
const IGNORED: [&str; 13] = [
    ".func",
    ".endfunc",
    ".cfi_label",
    ".extern",
    ".addrsig",
    ".addrsig_sym",
    ".list",
    ".nolist",
    ".title",
    ".sbttl",
    ".psize",
    ".eject",
    ".line",
];

/// What assembly in one part can leave for that in another.
#[derive(Clone, Default)]
pub struct Definitions {
    /// The symbols that stand for a number, which may change.
    constants: FxHashMap<Vec<u8>, i64>,
    /// The symbols that stand for a register, with its text.
    registers: FxHashMap<Vec<u8>, Vec<u8>>,
    /// By their names in lower case.
    macros: FxHashMap<Vec<u8>, Arc<macros::Macro>>,
}

/// What one piece of assembly leaves for the next in the same part.
#[derive(Default)]
pub(crate) struct Memory {
    definitions: Definitions,
    has_inherited: bool,
    defined: FxHashSet<Symbol>,
    /// The symbols that `.set` defined as something other than a number, with what they stand for now.
    variables: FxHashMap<Symbol, Value>,
    /// For each number that is used as a label: its last definition, and its next.
    numbered: FxHashMap<u64, [Option<Symbol>; 2]>,
    expansions: u64,
    macro_uses: FxHashMap<Vec<u8>, u64>,
    has_alternate_macros: bool,
    /// As they were first declared.
    sections: FxHashSet<Section>,
    pushed_features: Vec<FeatureSet>,
    /// All that were in force before or after an option that was not pushed.
    optional_features: FeatureSet,
    previous_section: Option<Section>,
    pushed_sections: Vec<(Section, Option<Section>)>,
    /// `is_stmt` lasts until it is given again.
    is_not_statement: bool,
    is_intel: bool,
    source_lines: Option<source_lines::SourceLines>,
    has_ident: bool,
    pub warnings: Vec<Diagnostic>,
}

struct Assembler<'s, 'a> {
    stream: &'s mut Stream<'a>,
    parser: &'s InstParser<'a>,
    memory: &'s mut Memory,
    folders: &'s [PathBuf],
    /// The file that is being read.
    file: PathBuf,
    depth: u32,
    /// Whether operators bind as in C, which they do in the operands of Intel's syntax.
    binds_like_c: bool,
}

/// Statements, one a line, without comments.
struct Lines<'t> {
    text: &'t [u8],
    at: usize,
    /// Where the text starts in its file. An expansion has no place of its own.
    start: Option<Origin>,
}

impl<'t> Lines<'t> {
    fn next(&mut self) -> Option<Cursor<'t>> {
        let rest = self.text.get(self.at..)?;
        let len = memchr::memchr(b'\n', rest).unwrap_or(rest.len());
        let line = Cursor::new(&self.text[..self.at + len], self.at);
        self.at += len + 1;
        Some(line)
    }

    /// `.end` and `.exitm`.
    fn abandon(&mut self) {
        self.at = usize::MAX;
    }
}

/// One file as an object, without its warnings.
pub fn assemble(source: Source, target: &Target, features: FeatureSet, folders: &[PathBuf]) -> Result<Object> {
    assemble_all(vec![source], target, features, folders, None).map(|(object, _)| object)
}

/// Several files, as if each went on where the last one ends, and the warnings that they ask for.
pub fn assemble_all(
    sources: Vec<Source>,
    target: &Target,
    features: FeatureSet,
    folders: &[PathBuf],
    lines: Option<LineRequest<'_>>,
) -> Result<(Object, Vec<Diagnostic>)> {
    let symbols = Symbols::default();
    let mut stream = Stream::new(target, &symbols, Format::Object);
    target.features.check_abi(features)?;
    stream.begin(0, features);
    stream.memory.source_lines = lines.and_then(|request| source_lines::SourceLines::new(request, &sources));
    sources.into_iter().try_for_each(|source| stream.assemble(source, folders))?;
    let features = target.features.with_default_abi(stream.features.union(stream.memory.optional_features));
    stream.build_attributes(features, None)?;
    let mut module = Module::new(target, Symbols::default(), Format::Object);
    module.append(stream.finish()?)?;
    let warnings = std::mem::take(&mut module.warnings);
    Ok((Object { elf_flags: target.object.header_flags(features), ..module.finish()?.into_object()? }, warnings))
}

impl Stream<'_> {
    /// Appends what some assembly says. `.include` looks beside the file, then in `folders`.
    pub fn assemble(&mut self, source: Source, folders: &[PathBuf]) -> Result<()> {
        let parser = self.parser.take().unwrap_or_else(|| Box::new(InstParser::new(self.target)));
        let mut memory = std::mem::take(&mut self.memory);
        let (file, depth, binds_like_c) = Default::default();
        let outcome =
            Assembler { stream: self, parser: &parser, memory: &mut memory, folders, file, depth, binds_like_c }
                .file(source);
        (self.parser, self.memory, self.origin) = (Some(parser), memory, Origin::default());
        outcome
    }
}

impl Assembler<'_, '_> {
    fn file(&mut self, source: Source) -> Result<()> {
        let text = statements_of(&source, &self.stream.target.dialect)?;
        let outer = std::mem::replace(&mut self.file, source.path().to_owned());
        let start = self.stream.sources.add(Arc::new(source));
        self.lines(&mut Lines { text: &text, at: 0, start: Some(start) })?;
        self.file = outer;
        Ok(())
    }

    fn lines(&mut self, lines: &mut Lines<'_>) -> Result<()> {
        if self.depth >= DEEPEST {
            return Err(self.error("macros or includes nest too deeply"));
        }
        self.depth += 1;
        let mut conditions = Vec::new();
        while let Some(mut line) = lines.next() {
            self.statement(&mut line, lines, &mut conditions).map_err(|fault| self.report(fault, &line, lines))?;
        }
        self.depth -= 1;
        match conditions.last() {
            Some(open) if lines.at != usize::MAX => Err(self.stream.sources.error(open.origin, "this has no `.endif`")),
            _ => Ok(()),
        }
    }

    /// At the current statement.
    fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.stream.sources.error(self.stream.origin, message)
    }

    fn report(&self, fault: Fault, line: &Cursor<'_>, lines: &Lines<'_>) -> Diagnostic {
        match (fault, lines.start) {
            (Fault::Reported(error), _) => error,
            (Fault::At(offset, message), Some(start)) => self.stream.sources.error(start.at(offset), message),
            (Fault::At(_, message), None) => self.error(message).note(format!("it expands to `{}`", line.whole())),
        }
    }

    fn emit(&mut self, directive: Directive<'_>) -> Parsed<()> {
        Ok(self.stream.directive(directive)?)
    }

    fn statement(
        &mut self,
        line: &mut Cursor<'_>,
        lines: &mut Lines<'_>,
        conditions: &mut Vec<macros::Condition>,
    ) -> Parsed<()> {
        while !line.is_done() {
            let start = line.at;
            if let Some(origin) = lines.start {
                self.stream.origin = origin.at(start);
            }
            let (is_quoted, word) = (line.sees(b"\""), line.name().unwrap_or_default());
            let is_skipped = !conditions.iter().all(macros::Condition::holds);
            if !word.is_empty() && line.eat(b":") {
                if !is_skipped {
                    self.label(&word, is_quoted)?;
                }
            } else if word.starts_with(b".") && self.conditional(&word.to_ascii_lowercase(), line, conditions)? {
                return line.finish();
            } else if is_skipped {
                break;
            } else if !word.is_empty() && !line.sees(b"==") && line.eat(b"=") {
                return self.assign(&word, is_quoted, line).and_then(|()| line.finish());
            } else if let Some(definition) = self.macro_named(&word) {
                return self.invoke(&definition, line);
            } else if word.starts_with(b".") {
                let name = String::from_utf8_lossy(&word).to_ascii_lowercase();
                return self.directive(&name, start, line, lines).and_then(|()| line.finish());
            } else {
                line.at = start;
                if let Some(text) = self.with_registers(line.rest()) {
                    line.take_rest();
                    return Ok(self.lines(&mut Lines { text: &text, at: 0, start: None })?);
                }
                self.memory.source_lines.iter_mut().try_for_each(|lines| lines.note(self.stream))?;
                self.instruction(line)?;
            }
        }
        Ok(())
    }

    fn directive(&mut self, name: &str, start: usize, line: &mut Cursor<'_>, lines: &mut Lines<'_>) -> Parsed<()> {
        if matches!(name, ".intel_syntax" | ".att_syntax") && self.stream.target.inline_asm.intel.is_some() {
            self.memory.is_intel = name == ".intel_syntax";
            // Registers have their prefix in the description's syntax, and may have it in Intel's.
            let _ = line.eat(b"prefix") || self.memory.is_intel && line.eat(b"noprefix");
            return Ok(());
        }
        if self.stream.target.object.ignored_directives.iter().any(|ignored| ignored == name) || IGNORED.contains(&name)
        {
            line.take_rest();
            return Ok(());
        }
        let is_known = self.data_directive(name, line)?
            || self.symbol_directive(name, line)?
            || self.section_directive(name, line)?
            || self.debug_directive(name, line)?
            || self.unwind_directive(name, line)?
            || self.option_directive(name, line)?
            || self.feature_directive(name, line)?
            || self.attribute_directive(name, line)?
            || self.macro_directive(name, line, lines)?;
        if is_known {
            return Ok(());
        }
        if !self.parser.has_mnemonic(name) {
            return Err(Fault::At(start, format!("unknown directive `{name}`")));
        }
        line.at = start;
        self.instruction(line)
    }

    /// The value that an operand's text starts with, and how long it is.
    fn leading_value(&mut self, text: &str) -> Option<(Value, usize)> {
        let mut cursor = Cursor::new(text.as_bytes(), 0);
        let value = self.expression(&mut cursor).ok()?;
        Some((value, text.as_bytes()[..cursor.at].trim_ascii_end().len()))
    }

    fn emit_instruction(&mut self, Statement { prefix, inst, .. }: &Statement) -> Parsed<()> {
        prefix.map_or(Ok(()), |prefix| self.stream.inst(prefix, &[]))?;
        self.put(inst)
    }

    fn instruction(&mut self, line: &mut Cursor<'_>) -> Parsed<()> {
        if let Some(syntax) = self.stream.target.inline_asm.intel.as_ref().filter(|_| self.memory.is_intel) {
            self.binds_like_c = true;
            let outcome = self.intel_instruction(syntax, line);
            self.binds_like_c = false;
            return outcome;
        }
        let start = line.at;
        let text = str::from_utf8(line.rest().trim_ascii_end()).map_err(|_| line.fault("this is not valid UTF-8"))?;
        let (parser, features) = (self.parser, self.stream.features);
        let parsed = parser.parse(text, features, &mut |text| self.leading_value(text));
        let statement = parsed.map_err(|error| Fault::At(start + error.range.start, error.message))?;
        line.at += statement.used.max(1);
        self.emit_instruction(&statement)
    }

    /// The file that `.include` or `.incbin` names.
    fn find_file(&self, line: &mut Cursor<'_>) -> Parsed<PathBuf> {
        let (start, name) = (line.mark(), line.string()?);
        let name = String::from_utf8_lossy(&name);
        let beside = self.file.parent().into_iter();
        let folders = beside.chain(self.folders.iter().map(PathBuf::as_path)).chain([std::path::Path::new("")]);
        let found = folders.map(|folder| folder.join(&*name)).find(|path| path.is_file());
        found.ok_or_else(|| Fault::At(start, format!("cannot find the file `{name}`")))
    }
}
