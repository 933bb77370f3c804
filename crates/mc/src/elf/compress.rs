//! Compressed sections, each of which starts with an ELF compression header.

use object::elf;
use target::Target;

use crate::{Object, SectionFlags, push_word};

/// zlib's own default.
const COMPRESSION_LEVEL: u8 = 6;

impl Object {
    /// Compresses those sections of debug information that get shorter by it.
    pub fn compress_debug(&mut self, target: &Target) {
        let word = if target.pointer_bits > 32 { 8 } else { 4 };
        for contents in self.sections.iter_mut().filter(|it| it.section.is_debug()) {
            let mut packed = Vec::new();
            let header = [(elf::ELFCOMPRESS_ZLIB.into(), 4), (0, word - 4), (contents.size, word)];
            for (field, size) in header.into_iter().chain([(contents.alignment, word)]) {
                push_word(field, size, target.is_big_endian, &mut packed);
            }
            packed.extend(miniz_oxide::deflate::compress_to_vec_zlib(&contents.bytes, COMPRESSION_LEVEL));
            if packed.len() < contents.bytes.len() {
                contents.section.flags |= SectionFlags::COMPRESSED;
                (contents.alignment, contents.size, contents.bytes) = (word as u64, packed.len() as u64, packed);
            }
        }
    }
}
