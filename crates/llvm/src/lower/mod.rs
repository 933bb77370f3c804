//! Rewrites gathers, scatters and masks into IR that stock LLVM takes.
//!
//! [`rewrite`] decides, on the model, what each instruction becomes. This file prints only those changes and splices
//! them into the source, so that everything else stays as it was written, with all that the model does not keep. Each
//! new value has a name, and each old one keeps its name or its number. A module with masked calls or atomics is printed
//! from the model first, where those have been rewritten.

mod memory;
mod rewrite;
mod statement;

use std::collections::BTreeMap;

use base::{Diagnostic, Idx, IdxVec, Result, Source, Span};
use ir::{Block, Body, Callee, DataLayout, Inst, Module, Opcode, Operand, Printer, Value};

use self::rewrite::{Change, Edit, Rewriter};
use self::statement::Statement;
use crate::text::{BodyText, span_of};

/// Verifies a module and gives its lowered text. `warn` gets the verifier's warnings.
///
/// Bitcode cannot hold masks, so it is given back as it is.
pub fn lower(source: &Source, strict_masks: bool, mut warn: impl FnMut(&Diagnostic)) -> Result<Vec<u8>> {
    lower_text(source, strict_masks, &mut warn)
}

fn lower_text(source: &Source, strict_masks: bool, warn: &mut dyn FnMut(&Diagnostic)) -> Result<Vec<u8>> {
    // LLVM wants no two functions to share their debug information.
    let module = ir::specialize_masked_calls(crate::parse_as_written(source, &DataLayout::default())?, false)?;
    let mut splicer = Splicer::new(source, &module);
    let (mut body, mut is_rewritten) = (Body::default(), false);
    for function in module.bodies() {
        body.read(&module, function, strict_masks)?;
        body.warnings.iter().for_each(&mut *warn);
        memory::check_lane_counts(&module, &body)?;
        is_rewritten |= !body.added.is_empty();
        if !crate::is_bitcode(&source.bytes) && !is_rewritten {
            splicer.add(&mut body);
        }
    }
    match is_rewritten {
        true => lower_text(&Source::new(&source.name, ir::print(&module)?), false, &mut |_| {}),
        false => Ok(splicer.finish()),
    }
}

/// A module's text, while its bodies are added in the order of the source.
struct Splicer<'m> {
    source: &'m Source,
    module: &'m Module<'m>,
    out: Vec<u8>,
    /// How much of the source is in `out`.
    copied: usize,
    /// By the name of the intrinsic.
    declarations: BTreeMap<String, String>,
    /// What the names of new values start with. The source does not have it.
    prefix: String,
}

impl<'m> Splicer<'m> {
    fn new(source: &'m Source, module: &'m Module<'m>) -> Self {
        let mut prefix = String::from("%mask.");
        while mentions(source, &prefix) {
            prefix.push('_');
        }
        Self { source, module, out: Vec::new(), copied: 0, declarations: BTreeMap::new(), prefix }
    }

    fn add(&mut self, body: &mut Body<'m>) {
        let written = body.instructions.len();
        // The module may use a name in another form.
        let is_taken = |name: &str| !self.declarations.contains_key(name) && mentions(self.source, &format!("@{name}"));
        let (slots, edits) = Rewriter::run(self.module, body, &is_taken);
        let Some(text) = BodyText::of(body).filter(|_| !edits.is_empty()) else { return };
        let names = self.names(body, text, &slots, &edits);
        let source = self.source;
        let module = self.module;
        let spelling = |value| match value {
            Value::Local(inst) => Some(names[inst].clone()),
            Value::Global(id) => {
                Some(String::from_utf8_lossy(slice(source, span_of(source, module.globals[id].at))).into())
            }
            _ => None,
        };
        let printer = Printer::new(module, Some(body)).with_spelling(&spelling);
        self.copy_up_to(text.span(body, body.blocks[Block(0)].first).start);
        self.insert(&printer, &slots);
        for edit in &edits {
            let span = text.span(body, edit.inst);
            self.copy_up_to(span.start);
            self.insert(&printer, &edit.before);
            let statement = Statement::split(slice(source, span));
            let operation = match &edit.change {
                Change::Replace(new) => printer.operation(*new),
                Change::SetOperands(changes) => with_operands(&printer, body, edit.inst, &statement, changes),
            };
            self.out.extend([statement.name, operation, statement.location].concat().bytes());
            self.copied = span.end as usize;
        }
        self.declare_callees(&printer, body, written);
    }

    /// Those of the source, and fresh ones for the new values.
    fn names(&self, body: &Body<'_>, text: &BodyText, slots: &[Inst], edits: &[Edit]) -> IdxVec<Inst, String> {
        let mut names = text.names(self.source, body);
        names.resize(body.instructions.len(), String::new());
        let mut added: Vec<Inst> = edits.iter().flat_map(|edit| &edit.before).chain(slots).copied().collect();
        added.retain(|&inst| body.instructions[inst].ty != ir::Type::VOID);
        added.sort_unstable();
        for (inst, number) in added.into_iter().zip(1..) {
            names[inst] = format!("{}{number}", self.prefix);
        }
        names
    }

    fn insert(&mut self, printer: &Printer<'_>, insts: &[Inst]) {
        for &inst in insts {
            self.out.extend(printer.instruction(inst).bytes().chain(*b"\n  "));
        }
    }

    fn declare_callees(&mut self, printer: &Printer<'_>, body: &Body<'_>, written: usize) {
        for inst in (written..body.instructions.len()).map(Inst::new) {
            if let Opcode::Call(call) = body.instructions[inst].opcode
                && let Callee::Intrinsic(_, name) = &body.calls[call].callee
            {
                self.declarations.entry(name.to_string()).or_insert_with(|| printer.callee_declaration(inst));
            }
        }
    }

    fn copy_up_to(&mut self, offset: u32) {
        self.out.extend_from_slice(&self.source.bytes[self.copied..offset as usize]);
        self.copied = offset as usize;
    }

    fn finish(mut self) -> Vec<u8> {
        self.out.extend_from_slice(&self.source.bytes[self.copied..]);
        for declaration in self.declarations.values() {
            self.out.extend(format!("\n{declaration}\n").bytes());
        }
        self.out
    }
}

fn mentions(source: &Source, text: &str) -> bool {
    memchr::memmem::find(&source.bytes, text.as_bytes()).is_some()
}

fn slice(source: &Source, span: Span) -> &[u8] {
    &source.bytes[span.start as usize..span.end as usize]
}

/// The text of an instruction with other operands, which ascend by their index. Its flags and attributes stay.
fn with_operands(
    printer: &Printer<'_>,
    body: &Body<'_>,
    inst: Inst,
    statement: &Statement,
    changes: &[(usize, Operand)],
) -> String {
    let opcode = body.instructions[inst].opcode;
    let mut parts = statement.parts.clone();
    if let Opcode::Call(_) = opcode {
        let mut call = statement.join(&parts);
        let arguments = statement::arguments(&call);
        for &(index, operand) in changes.iter().rev() {
            call.replace_range(arguments[index - 1].clone(), &printer.value(operand));
        }
        return call;
    }
    for &(index, operand) in changes {
        match opcode {
            Opcode::Arithmetic(_) => parts[index] = printer.value(operand),
            // The type of its result comes first.
            Opcode::Load(_) => parts[index + 1] = printer.typed(operand),
            _ => parts[index] = printer.typed(operand),
        }
    }
    statement.join(&parts)
}
