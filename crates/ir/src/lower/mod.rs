//! Rewrites gathers, scatters and masks into IR that stock LLVM takes.
//!
//! It edits the text, so that everything else stays as it was written. No block is added, so no PHI changes: an access
//! that may be switched off is a masked intrinsic, or else goes to a scratch slot when it is off. Each new value has a
//! name, and each old one keeps its name or its number.

mod memory;
mod text;

use std::collections::BTreeMap;

use ops::{Flags, Op};

use self::text::Statement;
use crate::{Body, Callee, Inst, Intrinsic, Module, Opcode, Operand, Scope, Traits, Type, Value};

/// A module's text, while its bodies are added in the order of the source.
pub struct Lowering<'m, 's> {
    module: &'m Module<'s>,
    out: Vec<u8>,
    /// How much of the source is in `out`.
    copied: usize,
    /// By the name of the intrinsic.
    declarations: BTreeMap<String, String>,
    /// What the names of new values start with. The source does not have it.
    prefix: String,
}

/// The rewriting of one function.
struct Rewriter<'a, 'm, 's> {
    lowering: &'a mut Lowering<'m, 's>,
    body: &'a Body<'s>,
    scope: Scope<'a>,
    names: u32,
    /// The new instructions before the one at hand.
    lines: String,
    /// The new `alloca`s.
    slots: String,
}

impl<'m, 's> Lowering<'m, 's> {
    pub fn new(module: &'m Module<'s>) -> Self {
        let mut lowering =
            Self { module, out: Vec::new(), copied: 0, declarations: BTreeMap::new(), prefix: "%mask.".into() };
        while lowering.mentions(&lowering.prefix) {
            lowering.prefix.push('_');
        }
        lowering
    }

    fn mentions(&self, text: &str) -> bool {
        memchr::memmem::find(&self.module.source.bytes, text.as_bytes()).is_some()
    }

    fn copy_up_to(&mut self, offset: usize) {
        self.out.extend_from_slice(&self.module.source.bytes[self.copied..offset]);
        self.copied = offset;
    }

    pub fn add(&mut self, body: &Body<'s>) {
        let scope = body.scope(self.module);
        let mut rewriter =
            Rewriter { lowering: self, body, scope, names: 0, lines: String::new(), slots: String::new() };
        let edits: Vec<_> = body.instructions.ids().filter_map(|inst| Some((inst, rewriter.edit(inst)?))).collect();
        let slots = rewriter.slots;
        self.copy_up_to(body.instructions[body.blocks[crate::Block(0)].first].at as usize);
        self.out.extend(slots.bytes());
        for (inst, text) in edits {
            self.copy_up_to(body.instructions[inst].at as usize);
            self.out.extend(text.bytes());
            self.copied = body.ends[inst] as usize;
        }
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.copy_up_to(self.module.source.bytes.len());
        for declaration in self.declarations.values() {
            self.out.extend(format!("\n{declaration}\n").bytes());
        }
        self.out
    }
}

impl Rewriter<'_, '_, '_> {
    fn statement(&self, inst: Inst) -> Statement {
        let extent = self.body.instructions[inst].at as usize..self.body.ends[inst] as usize;
        Statement::split(&self.lowering.module.source.bytes[extent])
    }

    /// Adds an instruction with a fresh name, and returns that.
    fn define(&mut self, instruction: &str) -> String {
        self.names += 1;
        let name = format!("{}{}", self.lowering.prefix, self.names);
        self.lines += &format!("{name} = {instruction}\n  ");
        name
    }

    /// The same, with the type before the name.
    fn typed(&mut self, ty: Type, instruction: &str) -> String {
        format!("{} {}", self.scope.spell(ty), self.define(instruction))
    }

    /// The mask that an instruction runs under, as its `applymask` spells it, and whether it has lanes.
    fn mask(&self, inst: Inst) -> Option<(String, bool)> {
        let applied = self.body.masks.get(inst)?.some()?;
        Some((self.statement(applied).parts.swap_remove(1), self.body.operands(applied)[1].ty.is_vector()))
    }

    /// The text that replaces an instruction, if it must change.
    fn edit(&mut self, inst: Inst) -> Option<String> {
        let (instruction, operands) = (self.body.instructions[inst], self.body.operands(inst));
        let (mask, has_lanes) = self.mask(inst).map_or((None, false), |(mask, has_lanes)| (Some(mask), has_lanes));
        let is_ours = match instruction.opcode {
            Opcode::ApplyMask | Opcode::Unmask => true,
            Opcode::Load(_) | Opcode::Store(_) => operands[operands.len() - 1].ty.is_vector(),
            _ => false,
        };
        let mut statement = (is_ours || mask.is_some()).then(|| self.statement(inst))?;
        let replacement = match (instruction.opcode, mask) {
            (Opcode::Unmask, Some(mask)) if operands[1].value != Value::Undef => {
                format!("select {mask}, {}, {}", statement.parts[0], statement.parts[1])
            }
            (Opcode::ApplyMask | Opcode::Unmask, _) => self.copy(operands[0], &statement.parts[0]),
            (Opcode::Load(memory) | Opcode::Store(memory), mask) => {
                self.access(inst, memory, &mut statement, mask, has_lanes)
            }
            (Opcode::Arithmetic(op), Some(mask)) if !op.is_pure() => {
                let (ty, one) = (self.scope.spell(instruction.ty), text::constant(self.scope, instruction.ty, "1"));
                statement.parts[1] = self.define(&format!("select {mask}, {ty} {}, {one}", statement.parts[1]));
                statement.join()
            }
            (Opcode::ExtractElement | Opcode::Shuffle, _) if has_lanes => {
                for (part, operand) in statement.parts.iter_mut().zip(operands).filter(|it| self.body.is_masked(*it.1))
                {
                    *part = self.typed(operand.ty, &format!("freeze {part}"));
                }
                statement.join()
            }
            (Opcode::Call(call), Some(mask)) if self.body.calls[call].traits.has(Traits::CONSTRAINED) => {
                self.constrained(inst, &statement, &mask, has_lanes)
            }
            (Opcode::Call(call), Some(mask)) if has_lanes => {
                let Callee::Intrinsic(Intrinsic::Reduce(join), _) = self.body.calls[call].callee else { return None };
                self.reduction(&statement, join, instruction.flags, operands[operands.len() - 1].ty, &mask)
            }
            _ => return None,
        };
        Some(format!("{}{}{replacement}{}", std::mem::take(&mut self.lines), statement.name, statement.location))
    }

    /// The inactive lanes of a masked value may be poison, and must be no worse than `undef` once they can be seen.
    fn copy(&self, operand: Operand, text: &str) -> String {
        if self.body.is_masked(operand) || operand.ty.is_compound() {
            format!("freeze {text}")
        } else {
            format!("bitcast {text} to {}", self.scope.spell(operand.ty))
        }
    }

    /// Inactive lanes get operands that raise no exception: a quiet NaN, or zero beside integers.
    fn constrained(&mut self, inst: Inst, statement: &Statement, mask: &str, has_lanes: bool) -> String {
        let (mut call, gives_integers) = (statement.join(), self.body.instructions[inst].ty.is_int());
        let arguments = text::arguments(&call).into_iter().zip(&self.body.operands(inst)[1..]);
        for (value, &Operand { ty, .. }) in arguments.rev().filter(|(_, it)| it.ty.is_vector() || !has_lanes) {
            let calm = if ty.is_int() || gives_integers {
                format!("{} zeroinitializer", self.scope.spell(ty))
            } else {
                text::constant(self.scope, ty, &text::float(ty.element(), f64::NAN))
            };
            let filled =
                self.define(&format!("select {mask}, {} {}, {calm}", self.scope.spell(ty), &call[value.clone()]));
            call.replace_range(value, &filled);
        }
        call
    }

    fn reduction(&mut self, statement: &Statement, join: Op, flags: Flags, ty: Type, mask: &str) -> String {
        let call = statement.join();
        let value = text::arguments(&call).pop().unwrap_or_default();
        let identity = text::constant(self.scope, ty, &text::identity(join, flags, ty.element()));
        let filled =
            self.define(&format!("select {mask}, {} {}, {identity}", self.scope.spell(ty), &call[value.clone()]));
        format!("{}{filled}{}", &call[..value.start], &call[value.end..])
    }
}
