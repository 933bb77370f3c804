//! How instructions are written. One template serves printing and parsing.

use base::{IdxVec, Slice};
use serde::{Deserialize, Serialize};

use crate::{Condition, HookId, Opcode, OperandKind, Reg, RegClass, Requirement, Strings, Text};

/// Text in which control characters stand for operands and for the braces of optional groups.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Template(pub Text);

impl Template {
    pub const OPEN: char = '\x01';
    pub const CLOSE: char = '\x02';
    const FIRST_OPERAND: u8 = 0x10;

    /// The character for the operand that starts at this flat position.
    pub fn operand(position: usize) -> char {
        (Self::FIRST_OPERAND + position as u8).into()
    }

    #[inline]
    pub fn pieces(self, strings: &Strings) -> Pieces<'_> {
        Pieces(&strings[self.0])
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Piece<'t> {
    Text(&'t str),
    /// By its flat position: in the instruction, or in the operand that the template is for.
    Operand(usize),
    Optional(Pieces<'t>),
}

#[derive(Clone, Copy, Debug)]
pub struct Pieces<'t>(&'t str);

impl<'t> Pieces<'t> {
    /// The positions of all the operands, those in groups included.
    pub fn operands(self) -> impl Iterator<Item = usize> + 't {
        self.0
            .bytes()
            .filter(|byte| (Template::FIRST_OPERAND..b' ').contains(byte))
            .map(|byte| usize::from(byte - Template::FIRST_OPERAND))
    }

    /// What every spelling starts with, up to the first blank.
    pub fn stem(self) -> &'t str {
        &self.0[..self.0.find(|letter| letter <= ' ').unwrap_or(self.0.len())]
    }
}

impl<'t> Iterator for Pieces<'t> {
    type Item = Piece<'t>;

    fn next(&mut self) -> Option<Piece<'t>> {
        let (piece, len) = match *self.0.as_bytes().first()? {
            byte @ Template::FIRST_OPERAND..b' ' => (Piece::Operand((byte - Template::FIRST_OPERAND).into()), 1),
            byte if char::from(byte) == Template::OPEN => {
                let mut depth = 0;
                let close = self.0.find(|letter| {
                    depth += i32::from(letter == Template::OPEN) - i32::from(letter == Template::CLOSE);
                    depth == 0
                })?;
                (Piece::Optional(Pieces(&self.0[1..close])), close + 1)
            }
            _ => {
                let len = self.0.find(|letter| letter < ' ' && letter != '\t').unwrap_or(self.0.len());
                (Piece::Text(&self.0[..len]), len)
            }
        };
        self.0 = &self.0[len..];
        Some(piece)
    }
}

/// How one kind of operand is written. Without templates, a register is its name and an immediate its value.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct OperandSyntax {
    /// What errors call it, if anything.
    pub noun: String,
    pub printed: Vec<Template>,
    pub parsed: Vec<Template>,
    /// If there are any, what stands for the name of the register with each encoding. `|` separates synonyms.
    pub spellings: Vec<Text>,
}

/// What an alias says of a flat operand of its instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Binding {
    /// It is written, as this kind. Only the first part of a compound has the compound's.
    Written(OperandKind),
    Reg(Reg),
    Imm(i64),
    SameAs(u8),
}

/// An `InstAlias`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Alias {
    pub opcode: Opcode,
    pub template: Template,
    pub bindings: Slice,
    pub requires: Requirement,
    pub is_printed: bool,
    pub computation: Option<Box<Computation>>,
}

/// The hooks of a `ComputedAlias`. Each of the first two lists has the flat positions that its hooks give.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Computation {
    pub assembled: Vec<(u8, HookId)>,
    pub printed: Vec<(u8, HookId)>,
    pub when: Option<HookId>,
    /// The flat positions of their arguments.
    pub variables: Vec<u8>,
}

/// An `AddressSizePrefix`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NarrowAddresses {
    pub prefix: Opcode,
    pub class: RegClass,
    pub kinds: Vec<OperandKind>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Syntax {
    pub templates: IdxVec<Opcode, Template>,
    pub operands: IdxVec<OperandKind, OperandSyntax>,
    /// By opcode, and then by falling priority.
    pub aliases: Vec<Alias>,
    pub binding_pool: Vec<Binding>,
    /// Other names of mnemonics, each with the one that it stands for.
    pub mnemonics: Vec<(Text, Text)>,
    pub narrow_addresses: Option<NarrowAddresses>,
    /// The word of each `EncodingChoice`, and what it asks of the features that an instruction needs.
    pub choices: Vec<(Text, Condition)>,
}

impl Syntax {
    pub fn aliases_of(&self, opcode: Opcode) -> impl Iterator<Item = &Alias> {
        let first = self.aliases.partition_point(|alias| alias.opcode < opcode);
        self.aliases[first..].iter().take_while(move |alias| alias.opcode == opcode)
    }
}
