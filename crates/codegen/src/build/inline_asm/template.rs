//! The text of inline assembly: `$0`, `${0:modifier}`, `$$`, `${:uid}` and `$(this$|other dialect$)`.

use base::{Diagnostic, Result};
use target::inline_asm::TextModifier;
use target::{Reg, RegClass, Target};

use crate::function::assembly::{Assembly, Input, Naming, Piece, register_name};

/// What `$N` stands for. Each number counts the machine operands of its own kind that come before it.
#[derive(Clone, Copy)]
pub(super) enum Spelling {
    Output(usize, RegClass),
    Input(usize, RegClass),
    /// With its address space.
    Memory(usize, u32),
    /// In memory, and reached without a register.
    AtSymbol(mc::Value),
    AtNumber(i64),
    /// A register that the allocator does not know of.
    Named(Reg),
    Label(usize),
    Constant(mc::Value),
}

#[derive(Clone, Copy)]
pub(super) struct Reference {
    pub spelling: Spelling,
    /// The size of the operand's type.
    pub bytes: u32,
}

pub(super) struct Template<'a> {
    pub target: &'a Target,
    pub assembly: &'a mut Assembly,
    /// Differs from that of every other statement in the module.
    pub unique: &'a str,
    pub is_intel: bool,
}

impl<'a> Template<'a> {
    /// The statement's own text, and on every way out of it those that turn flags into outputs.
    pub fn write(&mut self, text: &str, references: &[Reference], flags: &[(&str, Reference)]) -> Result<()> {
        self.append(text, references, self.is_intel)?;
        let read_flags = |this: &mut Self| {
            flags.iter().try_for_each(|&(text, output)| this.append(&format!("\n{text}"), &[output], false))
        };
        if flags.is_empty() || self.assembly.labels == 0 {
            return read_flags(self);
        }
        let (jump, unique) = (&self.target.inline_asm.jump_syntax, self.unique);
        if jump.is_empty() {
            return Err(Diagnostic::error(
                "assembly with labels and flag outputs needs a `JumpSyntax` in the description",
            ));
        }
        let (detour, mut labels) =
            (|to: usize| format!("{}flags{unique}_{to}", mc::Symbols::PRIVATE_PREFIX), Vec::new());
        for piece in &mut self.assembly.pieces {
            if let Piece::Label(at) = *piece {
                labels.extend((!labels.contains(&at)).then_some(at));
                *piece = Piece::Text(detour(at));
            }
        }
        // The first machine operand is an output, so no label has its position.
        read_flags(self)?;
        self.text(&format!("\n{jump} {}", detour(0)));
        for at in labels {
            self.text(&format!("\n{}:", detour(at)));
            read_flags(self)?;
            self.text(&format!("\n{jump} "));
            self.assembly.pieces.push(Piece::Label(at));
        }
        self.text(&format!("\n{}:", detour(0)));
        Ok(())
    }

    fn append(&mut self, text: &str, references: &[Reference], is_intel: bool) -> Result<()> {
        self.is_intel = is_intel && !text.trim().is_empty();
        let [before, after] = if self.is_intel { [".intel_syntax\n", "\n.att_syntax"] } else { ["", ""] };
        self.substitute(&[before, text, after].concat(), references)
    }

    fn substitute(&mut self, mut text: &str, references: &[Reference]) -> Result<()> {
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
                    self.reference(number, modifier, references).map(|()| rest)?
                }
                _ => self.reference(&after[..digits], "", references).map(|()| &after[digits..])?,
            };
        }
        self.text(text);
        Ok(())
    }

    fn text(&mut self, text: &str) {
        self.assembly.pieces.push(Piece::Text(text.to_owned()));
    }

    fn reference(&mut self, number: &str, modifier: &str, references: &[Reference]) -> Result<()> {
        let target = self.target;
        match (number, modifier) {
            ("", "uid") => self.text(self.unique),
            ("", "comment") => self.text(&target.dialect.comment),
            ("", "private") => self.text(mc::Symbols::PRIVATE_PREFIX),
            _ => {
                let reference = number.parse::<usize>().ok().and_then(|number| references.get(number));
                let reference =
                    *reference.ok_or_else(|| Diagnostic::error(format!("this assembly has no operand `${number}`")))?;
                let unknown =
                    || Diagnostic::error(format!("the modifier `{modifier}` does not apply to operand {number}"));
                let modifier = if modifier.is_empty() { self.default_modifier(reference.spelling) } else { modifier };
                match target.inline_asm.text_modifiers.iter().find(|it| it.letter == modifier) {
                    Some(modifier) => self.modified(reference, modifier),
                    None => self.operand(reference.spelling, modifier),
                }
                .ok_or_else(unknown)?;
            }
        }
        Ok(())
    }

    fn default_modifier(&self, spelling: Spelling) -> &'a str {
        let Some((_, view)) = self.register(spelling) else { return "" };
        self.target.inline_asm.default_modifiers.iter().find(|it| it.1.contains(&view)).map_or("", |it| &it.0)
    }

    /// The position of a machine operand that is a register, and the class that names it.
    fn register(&self, spelling: Spelling) -> Option<(usize, RegClass)> {
        match spelling {
            Spelling::Output(at, view) => Some((at, view)),
            Spelling::Input(at, view) => Some((self.assembly.outputs.len() + at, view)),
            _ => None,
        }
    }

    fn modified(&mut self, Reference { spelling, bytes }: Reference, modifier: &TextModifier) -> Option<()> {
        let text = match spelling {
            _ if !modifier.by_size.is_empty() => modifier.by_size.get(bytes.next_power_of_two().ilog2() as usize)?,
            Spelling::Constant(value) if value.as_constant() == Some(0) => &modifier.if_zero,
            Spelling::Constant(_) => &modifier.if_constant,
            _ => &modifier.text,
        };
        let (before, placeholder) = text.split_once('$').unwrap_or((text, ""));
        self.text(before);
        let piece = match (placeholder, self.register(spelling)) {
            ("", _) => return Some(()),
            ("operand", _) => return self.operand(spelling, ""),
            ("name", Some((at, view))) => Piece::Register(at, Naming::Bare(view)),
            ("number", Some((at, _))) => Piece::Register(at, Naming::Number),
            _ => return None,
        };
        self.assembly.pieces.push(piece);
        Some(())
    }

    /// Some syntax with a piece in place of its placeholder.
    fn around(&mut self, syntax: &str, placeholder: &str, piece: Piece) -> Option<Piece> {
        let (before, after) = syntax.split_once(placeholder)?;
        self.text(before);
        self.assembly.pieces.push(piece);
        Some(Piece::Text(after.to_owned()))
    }

    fn operand(&mut self, spelling: Spelling, modifier: &str) -> Option<()> {
        let syntax = &self.target.inline_asm;
        let class = syntax.modifiers.iter().find(|entry| entry.0 == modifier).map(|entry| Naming::In(entry.1));
        let naming =
            class.or_else(|| syntax.part_modifiers.iter().find(|it| it.0 == modifier).map(|it| Naming::Part(it.1)));
        let only_sizes = modifier.is_empty() || naming.is_some();
        let is_plain = only_sizes || matches!(modifier, "P" | "p");
        let more = if modifier == "H" { i64::from(self.target.pointer_bits / 8) } else { 0 };
        let (outputs, suits_memory) = (self.assembly.outputs.len(), is_plain || matches!(modifier, "a" | "H"));
        let piece = match (spelling, self.register(spelling)) {
            (_, Some((at, view))) if is_plain => Piece::Register(at, naming.unwrap_or(Naming::In(view))),
            (_, Some((at, view))) if modifier == "a" => {
                let text = if self.is_intel { "[$base]".into() } else { syntax.memory_syntax.replace("$offset", "0") };
                self.around(&text, "$base", Piece::Register(at, Naming::In(view)))?
            }
            (Spelling::Memory(at, space), _) if suits_memory => {
                self.text(&self.target.addressing.space(space)?.asm_prefix);
                Piece::Memory(outputs + at, more, self.is_intel)
            }
            (Spelling::AtSymbol(value), _) if suits_memory => {
                self.around(&syntax.symbol_syntax, "$symbol", Piece::Value(value.plus(more)))?
            }
            (Spelling::AtNumber(address), _) if suits_memory => Piece::Value(mc::Value::constant(address).plus(more)),
            (Spelling::Named(reg), _) if only_sizes => Piece::Text(register_name(self.target, reg)),
            (Spelling::Label(at), _) => {
                Piece::Label(outputs + self.assembly.inputs.iter().map(Input::operand_count).sum::<usize>() + at)
            }
            (Spelling::Constant(value), _)
                if value.as_constant() == Some(0)
                    && let Some(known) = syntax.modifiers.iter().find(|it| it.0 == modifier && !it.2.is_empty()) =>
            {
                Piece::Text(known.2.clone())
            }
            (Spelling::Constant(value), _) => self.constant(value, if only_sizes { "" } else { modifier })?,
            _ => return None,
        };
        self.assembly.pieces.push(piece);
        Some(())
    }

    fn constant(&mut self, value: mc::Value, modifier: &str) -> Option<Piece> {
        let syntax = &self.target.inline_asm;
        match modifier {
            "" if !self.is_intel => self.text(&syntax.immediate_prefix),
            "a" if value.as_constant().is_none() && !self.is_intel && !syntax.symbol_syntax.is_empty() => {
                return self.around(&syntax.symbol_syntax, "$symbol", Piece::Value(value));
            }
            "" | "a" | "c" | "l" | "p" | "P" => {}
            "n" => return Some(Piece::Value(mc::Value::constant(value.as_constant()?.wrapping_neg()))),
            _ => return None,
        }
        Some(Piece::Value(value))
    }
}
