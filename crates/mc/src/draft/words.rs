//! Sections whose addresses count words.

use target::FeatureSet;

use super::{Chunk, Draft, Outcome, Variable, leb128};
use crate::origin::Origin;
use crate::{Directive, Value};

impl Chunk {
    /// Fills up a word that holds only some of its bytes.
    #[inline]
    pub(super) fn end_word(&mut self) {
        if !self.word.is_byte() {
            self.bytes.resize(self.bytes.len().next_multiple_of(self.word.bytes() as usize), 0);
        }
    }
}

impl Draft<'_> {
    #[inline]
    pub(super) fn at_whole_word(&mut self) -> &mut Chunk {
        let chunk = self.chunk();
        chunk.end_word();
        chunk
    }

    #[cold]
    pub(super) fn make_room_for_code(&mut self) -> Outcome {
        let code_word = self.target.addressing.code_word;
        match self.at_whole_word().word {
            word if word == code_word => Ok(()),
            word => Err(format!("this section holds {}, and so no code; give it the flags \"ax\"", word.describe())),
        }
    }

    /// Returns whether the directive is done, because words make a difference to it.
    #[cold]
    pub(super) fn directive_in_words(
        &mut self,
        features: FeatureSet,
        directive: Directive<'_>,
        origin: Origin,
    ) -> Outcome<bool> {
        if let Directive::Section(section) = directive {
            let known = self.chunk_by_section.get(section).map(|&index| &self.chunks[index]);
            return match known.is_some_and(|it| section.is_code() && it.word != section.word(self.target)) {
                true => Err("this section already holds data, whose words are not those of code".into()),
                false => Ok(false),
            };
        }
        let word = self.chunks.get(self.current).map_or(self.target.addressing.code_word, |chunk| chunk.word);
        match directive {
            _ if word.is_byte() => return Ok(false),
            Directive::Word(value) => self.word(value, origin)?,
            Directive::Fill { count, byte } => self.push_fragment(Variable::Fill { count, byte }, 0, features, origin),
            Directive::Leb128 { is_signed, value } => {
                let mut bytes = Vec::new();
                let number = value.as_constant().ok_or("in words, a LEB128 number must be known where it stands")?;
                leb128(number, is_signed, 0, &mut bytes);
                self.directive(features, Directive::Bytes(&bytes), origin)?;
            }
            _ if word.is_whole_bytes() => return Ok(false),
            Directive::Bytes(bytes) => {
                bytes.iter().try_for_each(|&byte| self.word(Value::constant(byte.into()), origin))?;
            }
            Directive::Data { size, value } => self.unpacked(8 * u32::from(size), value, origin)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn word(&mut self, value: Value, origin: Origin) -> Outcome {
        let is_code = self.target.addressing.code_word == self.at_whole_word().word;
        self.field(self.target.object.word_fixups[usize::from(is_code)], value, origin)
    }

    /// A number in as many words as `bits` need.
    fn unpacked(&mut self, bits: u32, value: Value, origin: Origin) -> Outcome {
        let (word, is_big_endian) = (self.chunk().word, self.target.is_big_endian);
        let count = bits.div_ceil(word.bits);
        if count == 1 {
            return self.word(value, origin);
        }
        let number = value.as_constant().ok_or("an address can lie only in one word; write `.word`")?;
        let width = count * word.bits;
        if width < 64 && !(-1 << (width - 1)..1 << width).contains(&i128::from(number)) {
            return Err(format!("{number} does not fit in {count} {}", word.describe()));
        }
        self.chunk().bytes.extend(word.store(number.into(), count, is_big_endian));
        Ok(())
    }
}
