//! Prints the model as LLVM's text.
//!
//! The text reads back to the same code. What the model does not keep is not printed: hints, the names of values, and
//! the types that a `getelementptr` went through. Values are called `%vN` after their [`Inst`], and blocks `%bN`.

mod calls;
mod constants;
mod globals;
mod instructions;
mod metadata;

use std::cell::RefCell;
use std::collections::BTreeMap;

use base::Result;

pub use self::constants::mangled;
use self::metadata::Numbering;
use crate::{Block, Body, Callee, Inst, ListingLine, Module, Scope, Type, Value};

/// The text of a whole module. It fails if a body cannot be read.
pub fn print(module: &Module<'_>) -> Result<String> {
    let top = Printer::new(module, None);
    let mut sections = vec![top.preamble()];
    let mut intrinsics = BTreeMap::new();
    let mut body = Body::default();
    for &id in &module.order {
        if !module.globals[id].has_body() {
            sections.push(top.global(id) + "\n");
            continue;
        }
        body.read(module, id, false)?;
        let printer = Printer { numbering: top.numbering.take().into(), ..Printer::new(module, Some(&body)) };
        let indent = |line: &ListingLine| line.inst.map_or(String::new(), |inst| printer.records_before(inst) + "  ");
        let lines: String = printer.listing().iter().map(|line| format!("{}{}\n", indent(line), line.text)).collect();
        sections.push(format!("\n{lines}}}\n"));
        for (inst, instruction) in body.instructions.entries() {
            if let Some(Callee::Intrinsic(_, name)) = instruction.opcode.call().map(|call| &body.calls[call].callee)
                && module.global_named(name.as_bytes()).is_none()
            {
                intrinsics.entry(name.to_string()).or_insert_with(|| printer.callee_declaration(inst) + "\n");
            }
        }
        top.numbering.swap(&printer.numbering);
    }
    sections.extend(intrinsics.into_values());
    sections.push(top.all_metadata());
    Ok(sections.concat())
}

/// Spells the parts of a module, or of one of its bodies.
pub struct Printer<'a> {
    module: &'a Module<'a>,
    body: Option<&'a Body<'a>>,
    scope: Scope<'a>,
    spelling: &'a dyn Fn(Value) -> Option<String>,
    numbering: RefCell<Numbering>,
}

impl<'a> Printer<'a> {
    /// Without a body, it has no instructions to print.
    pub fn new(module: &'a Module<'a>, body: Option<&'a Body<'a>>) -> Self {
        let scope = body.map_or(module.scope(), |body| body.scope(module));
        Self { module, body, scope, spelling: &|_| None, numbering: RefCell::default() }
    }

    /// For text that is to stand among other text: `spelling` gives the names that values have there.
    #[must_use]
    pub fn with_spelling(self, spelling: &'a dyn Fn(Value) -> Option<String>) -> Self {
        Self { spelling, ..self }
    }

    /// The body, without its closing brace.
    pub fn listing(&self) -> Vec<ListingLine> {
        let Some(body) = self.body else { return Vec::new() };
        let heading = ListingLine::heading;
        let mut lines = vec![heading(self.global(body.function) + " {")];
        for (id, block) in body.blocks.entries() {
            lines.push(heading(format!("{}:", self.block_name(id))));
            lines.extend(block.insts().map(|inst| self.line(inst, self.instruction(inst))));
        }
        lines
    }

    /// The place of an instruction that stands in no text: its line counts the arguments and the instructions.
    pub fn locate(&self, inst: Inst) -> base::Location {
        let function = self.body.map_or(crate::GlobalId::NONE, |body| body.function);
        crate::builder::location(self.module, function, inst.0 as usize + 1, self.instruction(inst))
    }

    /// The line of a listing for an instruction with this text.
    pub fn line(&self, inst: Inst, text: String) -> ListingLine {
        let mask = self.body.and_then(|body| body.mask(inst)).map(|mask| self.value(mask));
        ListingLine { inst: Some(inst), text, mask }
    }

    fn block_name(&self, block: Block) -> String {
        match self.body.and_then(|body| body.blocks[block].label.some()) {
            Some(label) => self.label_name(label),
            None => format!("b{}", block.0),
        }
    }

    fn local_name(&self, inst: Inst) -> String {
        (self.spelling)(Value::Local(inst)).unwrap_or_else(|| format!("%v{}", inst.0))
    }

    fn ty(&self, ty: Type) -> String {
        self.scope.spell(ty)
    }
}

/// Joins the parts that are not empty with spaces.
fn words<const N: usize>(parts: [&str; N]) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

/// The word, or nothing.
fn when(holds: bool, word: &str) -> &str {
    if holds { word } else { "" }
}

fn quoted(bytes: &[u8]) -> String {
    let escaped = |&byte: &u8| match byte {
        b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    format!("\"{}\"", bytes.iter().map(escaped).collect::<String>())
}

/// A name after its sigil, in quotes if it needs them.
pub fn identifier(sigil: char, name: &[u8]) -> String {
    let is_plain = name.first().is_some_and(|first| !first.is_ascii_digit())
        && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-$._".contains(byte));
    if is_plain { format!("{sigil}{}", String::from_utf8_lossy(name)) } else { format!("{sigil}{}", quoted(name)) }
}
