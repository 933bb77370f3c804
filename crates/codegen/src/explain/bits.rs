//! Which bits of an instruction hold which operand, as the description's encoding says.

use mc::Operand;
use target::encoding::{Fields, Run, Word};
use target::{FeatureSet, Opcode, Target};

use super::Field;

/// What a bit of a word is for.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Fixed,
    Ignored,
    Operand(Run),
}

pub struct Encoded<'a> {
    target: &'a Target,
    opcode: Opcode,
    operands: &'a [Operand],
    words: Vec<(Word, u64)>,
    /// Whether the assembler may have to take a longer form for a symbol.
    pub may_grow: bool,
}

impl<'a> Encoded<'a> {
    /// Nothing if the description gives the instruction no bits.
    pub fn new(target: &'a Target, features: FeatureSet, opcode: Opcode, operands: &'a [Operand]) -> Option<Self> {
        let mut fields = Fields::default();
        for (position, (slot, operand)) in target.instructions.slots(opcode).iter().zip(operands).enumerate() {
            let number = if let Operand::Reg(reg) = operand { Some(reg.0.into()) } else { operand.as_constant() };
            match number {
                Some(number) => fields.values[position] = target.field(slot.kind, number)?,
                None => fields.symbolic |= 1 << position,
            }
        }
        let sites = target.encode(opcode, &fields, features, 0, &mut Vec::new())?;
        let may_grow = sites.iter().any(|site| target.object.fixups[site.kind].is_short);
        Some(Self { target, opcode, operands, words: target.encode_words(opcode, &fields, features)?, may_grow })
    }

    /// Word by word, each from its highest bit down. A symbol's field is zero, for the assembler or the linker to fill.
    pub fn fields(&self) -> Vec<Field> {
        let mut fields = Vec::new();
        for &(word, value) in &self.words {
            let bits: Vec<(u8, Use)> = (0..8 * word.size).rev().map(|bit| (bit, self.use_of(word, bit))).collect();
            fields.extend(bits.chunk_by(|a, b| a.1 == b.1).map(|alike| Field {
                bits: alike.iter().map(|&(bit, _)| if value >> bit & 1 == 0 { '0' } else { '1' }).collect(),
                meaning: match alike[0].1 {
                    Use::Fixed => "fixed".to_owned(),
                    Use::Ignored => "ignored".to_owned(),
                    Use::Operand(run) => self.operand(run.operand.into()) + &self.part(word, run),
                },
            }));
        }
        fields
    }

    fn runs(&self, word: Word) -> &'a [Run] {
        word.runs.of(&self.target.encodings.run_pool)
    }

    fn use_of(&self, word: Word, bit: u8) -> Use {
        match self.runs(word).iter().find(|run| (run.word_bit..run.word_bit + run.len).contains(&bit)) {
            Some(&run) => Use::Operand(run),
            None if word.fixed >> bit & 1 == 0 => Use::Ignored,
            None => Use::Fixed,
        }
    }

    fn operand(&self, position: usize) -> String {
        let kind = self.target.operand(self.opcode, position);
        let operand = self.operands[position];
        let value = match (operand, operand.as_constant()) {
            (Operand::Reg(reg), _) => self.target.registers.list.get(reg).map_or("none", |it| &it.asm_name).to_owned(),
            (_, Some(number)) => number.to_string(),
            (_, None) => "from a symbol".to_owned(),
        };
        format!("{} {value}", kind.name)
    }

    /// Which bits of its operand a run holds, unless it is the only one and starts with the lowest.
    fn part(&self, word: Word, run: Run) -> String {
        let mut all = self.words.iter().flat_map(|&(word, _)| self.runs(word));
        let is_whole = run.field_bit == 0 && all.all(|other| other.operand != run.operand || other.field_bit == 0);
        let bits = match run.len {
            _ if is_whole => String::new(),
            1 => format!(", bit {}", run.field_bit),
            len => format!(", bits {}-{}", run.field_bit + len - 1, run.field_bit),
        };
        if word.base >> run.word_bit & run.ones() == 0 { bits } else { bits + ", inverted" }
    }
}
