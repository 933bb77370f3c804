//! The GNU property note, which says what protections all the code of a file has.

use base::Result;
use object::elf;

use crate::{Directive, Section, Stream, Value};

const OWNER: &[u8] = b"GNU\0";
const WORD_BYTES: u32 = 4;

impl Stream<'_> {
    /// Writes the note, unless it would be empty. Each property is a type and its bits, as the description gives them.
    pub fn property_note(&mut self, properties: impl IntoIterator<Item = (u32, u32)>) -> Result<()> {
        let is_wide = self.target.pointer_bits > 32;
        let padded = |(kind, bits)| [kind, WORD_BYTES, bits].into_iter().chain(is_wide.then_some(0));
        let contents: Vec<u32> = properties.into_iter().flat_map(padded).collect();
        if contents.is_empty() {
            return Ok(());
        }
        self.directive(Directive::Section(&Section::PROPERTY_NOTE))?;
        self.directive(Directive::Align { log2: if is_wide { 3 } else { 2 }, fill: None, max_skip: None })?;
        self.note_words(&[OWNER.len() as u32, WORD_BYTES * contents.len() as u32, elf::NT_GNU_PROPERTY_TYPE_0])?;
        self.directive(Directive::Bytes(OWNER))?;
        self.note_words(&contents)
    }

    fn note_words(&mut self, words: &[u32]) -> Result<()> {
        let data = |&word: &u32| Directive::Data { size: WORD_BYTES as u8, value: Value::constant(word.into()) };
        words.iter().try_for_each(|word| self.directive(data(word)))
    }
}
