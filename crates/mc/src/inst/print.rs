//! Instructions to text.

use std::fmt::Write;

use target::syntax::{Alias, Binding, Piece, Pieces};
use target::{FeatureSet, Opcode, OperandKind, Reg, Target};

use super::computed::Computed;
use super::{Operand, numbers, parts, spellings};
use crate::Value;

/// Appends an instruction, as the best alias that fits or as itself. `symbol` writes the values that are not numbers.
pub fn print(
    target: &Target,
    features: FeatureSet,
    opcode: Opcode,
    operands: &[Operand],
    out: &mut String,
    symbol: &mut dyn FnMut(&Value, &mut String),
) {
    let mut usable = target.syntax.aliases_of(opcode).filter(|alias| alias.is_printed);
    let mut written = None;
    let alias = usable.find(|alias| {
        target.features.meets(features, alias.requires)
            && match Computed::of(target, features, alias) {
                None => fits(target, alias, operands),
                Some(computed) => {
                    written = computed.printed(operands).filter(|written| fits(target, alias, written));
                    written.is_some()
                }
            }
    });
    let operands = written.as_deref().unwrap_or(operands);
    let slots = target.instructions.slots(opcode);
    let kind_at = |position: usize| match alias.map(|alias| alias.bindings.of(&target.syntax.binding_pool)[position]) {
        Some(Binding::Written(kind)) => kind,
        _ => slots[position].starts.some().unwrap_or(slots[position].kind),
    };
    let template = alias.map_or(target.syntax.templates[opcode], |alias| alias.template);
    let frame = Frame { kind_at: &kind_at, operands, is_raw: false };
    Printer { target, out, symbol }.pieces(template.pieces(&target.strings), &frame);
}

fn fits(target: &Target, alias: &Alias, operands: &[Operand]) -> bool {
    let bindings = alias.bindings.of(&target.syntax.binding_pool);
    bindings.iter().zip(operands).all(|(&binding, operand)| match binding {
        Binding::Reg(reg) => *operand == Operand::Reg(reg),
        Binding::Imm(value) => operand.as_constant() == Some(value),
        Binding::SameAs(other) => operand.means(&operands[usize::from(other)]),
        Binding::Written(kind) => {
            let value = if let Operand::Reg(reg) = operand { Some(reg.0.into()) } else { operand.as_constant() };
            value.is_none_or(|value| target.field(parts(target, &kind)[0], value).is_some())
        }
    })
}

/// What the operands of a template are.
struct Frame<'a> {
    kind_at: &'a dyn Fn(usize) -> OperandKind,
    operands: &'a [Operand],
    /// In the template of an operand without parts, `$0` is its bare value.
    is_raw: bool,
}

struct Printer<'a> {
    target: &'a Target,
    out: &'a mut String,
    symbol: &'a mut dyn FnMut(&Value, &mut String),
}

impl Printer<'_> {
    fn pieces(&mut self, pieces: Pieces<'_>, frame: &Frame<'_>) {
        for piece in pieces {
            match piece {
                Piece::Text(text) => self.out.push_str(text),
                Piece::Operand(position) if frame.is_raw => {
                    self.bare((frame.kind_at)(position), &frame.operands[position])
                }
                Piece::Operand(position) => self.operand((frame.kind_at)(position), &frame.operands[position..]),
                Piece::Optional(group) => {
                    let is_telling =
                        |position| !self.is_default((frame.kind_at)(position), &frame.operands[position..]);
                    if group.operands().next().is_none() || group.operands().any(is_telling) {
                        self.pieces(group, frame);
                    }
                }
            }
        }
    }

    fn is_default(&self, kind: OperandKind, operands: &[Operand]) -> bool {
        let mut parts = parts(self.target, &kind).iter().zip(operands);
        parts.all(|(&part, operand)| operand.means(&Operand::default_of(self.target, part)))
    }

    fn operand(&mut self, kind: OperandKind, operands: &[Operand]) {
        let (target, parts) = (self.target, parts(self.target, &kind));
        let shows_all = |pieces: &Pieces<'_>| {
            let is_shown = |position| pieces.operands().any(|shown| shown == position);
            let is_absent =
                |piece| matches!(piece, Piece::Operand(position) if operands[position] == Operand::Reg(Reg::NONE));
            (0..parts.len())
                .all(|position| is_shown(position) || self.is_default(parts[position], &operands[position..]))
                && !{ *pieces }.any(is_absent)
        };
        let mut templates =
            target.syntax.operands[kind].printed.iter().map(|template| template.pieces(&target.strings));
        let is_raw = parts[0] == kind;
        match templates.find(shows_all) {
            Some(pieces) => self.pieces(pieces, &Frame { kind_at: &|position| parts[position], operands, is_raw }),
            None if is_raw => self.bare(kind, &operands[0]),
            None => {
                for (position, &part) in parts.iter().enumerate() {
                    self.out.push_str(if position == 0 { "" } else { ", " });
                    self.operand(part, &operands[position..]);
                }
            }
        }
    }

    fn bare(&mut self, kind: OperandKind, operand: &Operand) {
        let immediate = self.target.operands[kind].immediate();
        match (operand, operand.as_constant()) {
            (&Operand::Reg(reg), _) if let Some(spelling) = spellings(self.target, kind, reg).next() => {
                self.out.push_str(spelling);
            }
            (Operand::Reg(reg), _) if *reg != Reg::NONE => {
                self.out.push_str(&self.target.dialect.register_prefix);
                self.out.push_str(&self.target.registers[*reg].asm_name);
            }
            (_, Some(value)) => match immediate.and_then(|immediate| immediate.names.get(value as usize)?.first()) {
                Some(name) => self.out.push_str(name),
                None if let Some(immediate) = immediate => numbers::write(immediate, value, self.out),
                None => _ = write!(self.out, "{value}"),
            },
            (Operand::Value(value), _) => (self.symbol)(value, self.out),
            _ => {}
        }
    }
}
