//! The text of inline assembly: `$0`, `${0:modifier}`, `$$`, `${:uid}` and `$(this$|other dialect$)`.

use base::{Diagnostic, Result};
use target::{RegClass, Target};

use crate::function::assembly::{Assembly, Input, Piece, register_name};

/// What `$N` stands for. Each number counts the machine operands of its own kind that come before it.
#[derive(Clone, Copy)]
pub(super) enum Spelling {
    Output(usize, RegClass),
    Input(usize, RegClass),
    /// With its address space.
    Memory(usize, u32),
    /// The depth in the stack of registers.
    Stacked(usize),
    Label(usize),
    Constant(mc::Value),
}

pub(super) struct Template<'a> {
    pub target: &'a Target,
    pub assembly: &'a mut Assembly,
    /// Differs from that of every other statement in the module.
    pub unique: &'a str,
    pub is_intel: bool,
}

impl Template<'_> {
    pub fn append(&mut self, text: &str, spellings: &[Spelling], is_intel: bool) -> Result<()> {
        self.is_intel = is_intel && !text.trim().is_empty();
        let [before, after] = if self.is_intel { [".intel_syntax\n", "\n.att_syntax"] } else { ["", ""] };
        self.substitute(&[before, text, after].concat(), spellings)
    }

    fn substitute(&mut self, mut text: &str, spellings: &[Spelling]) -> Result<()> {
        while let Some((before, after)) = text.split_once('$') {
            self.text(before);
            let digits = after.find(|next: char| !next.is_ascii_digit()).unwrap_or(after.len());
            text = match after.split_at_checked(1) {
                Some(("$", rest)) => {
                    self.text("$");
                    rest
                }
                Some(("(", rest)) if self.is_intel => rest.split_once("$|").map_or(rest, |(_, rest)| rest),
                Some(("(" | ")", rest)) => rest,
                Some(("|", rest)) => rest.split_once("$)").map_or("", |(_, rest)| rest),
                Some(("{", rest)) if let Some((inside, rest)) = rest.split_once('}') => {
                    let (number, modifier) = inside.split_once(':').unwrap_or((inside, ""));
                    self.reference(number, modifier, spellings).map(|()| rest)?
                }
                _ => self.reference(&after[..digits], "", spellings).map(|()| &after[digits..])?,
            };
        }
        self.text(text);
        Ok(())
    }

    fn text(&mut self, text: &str) {
        self.assembly.pieces.push(Piece::Text(text.to_owned()));
    }

    fn reference(&mut self, number: &str, modifier: &str, spellings: &[Spelling]) -> Result<()> {
        let target = self.target;
        match (number, modifier) {
            ("", "uid") => self.text(self.unique),
            ("", "comment") => self.text(&target.dialect.comment),
            ("", "private") => self.text(mc::Symbols::PRIVATE_PREFIX),
            _ => {
                let spelling = number.parse::<usize>().ok().and_then(|number| spellings.get(number));
                let spelling =
                    *spelling.ok_or_else(|| Diagnostic::error(format!("this assembly has no operand `${number}`")))?;
                let unknown =
                    || Diagnostic::error(format!("the modifier `{modifier}` does not apply to operand {number}"));
                self.operand(spelling, modifier).ok_or_else(unknown)?;
            }
        }
        Ok(())
    }

    fn operand(&mut self, spelling: Spelling, modifier: &str) -> Option<()> {
        let syntax = &self.target.inline_asm;
        let named = syntax.modifiers.iter().find(|entry| entry.0 == modifier).map(|entry| entry.1);
        let only_sizes = modifier.is_empty() || named.is_some();
        let (outputs, inputs) = (self.assembly.outputs.len(), &self.assembly.inputs);
        let labels_start = outputs + inputs.len() + inputs.iter().filter(|it| matches!(it, Input::Memory(_))).count();
        let piece = match spelling {
            Spelling::Output(at, view) if only_sizes => Piece::Register(at, named.unwrap_or(view)),
            Spelling::Input(at, view) if only_sizes => Piece::Register(outputs + at, named.unwrap_or(view)),
            Spelling::Input(at, view) if modifier == "a" => {
                let (before, after) = syntax.memory_syntax.split_once("$base")?;
                self.text(&before.replace("$offset", "0"));
                self.assembly.pieces.push(Piece::Register(outputs + at, view));
                Piece::Text(after.replace("$offset", "0"))
            }
            Spelling::Memory(at, space) if only_sizes || matches!(modifier, "P" | "H") => {
                self.text(&self.target.addressing.space(space)?.asm_prefix);
                let more = if modifier == "H" { self.target.pointer_bits / 8 } else { 0 };
                Piece::Memory(outputs + at, more.into(), self.is_intel)
            }
            Spelling::Stacked(depth) => Piece::Text(register_name(self.target, syntax.register_stack[depth])),
            Spelling::Label(at) => Piece::Label(labels_start + at),
            Spelling::Constant(value) if only_sizes => {
                self.text(if self.is_intel { "" } else { &syntax.immediate_prefix });
                Piece::Value(value)
            }
            Spelling::Constant(value) if matches!(modifier, "c" | "P" | "p" | "l" | "a") => Piece::Value(value),
            Spelling::Constant(value) if modifier == "n" => {
                Piece::Value(mc::Value::constant(value.as_constant()?.wrapping_neg()))
            }
            _ => return None,
        };
        self.assembly.pieces.push(piece);
        Some(())
    }
}
