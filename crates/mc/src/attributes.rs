//! The section of build attributes, in the format that several processor supplements to ELF share.

use base::Result;
use target::FeatureSet;
use target::object::BuildAttribute;

use crate::draft::leb128;
use crate::{Directive, Section, Stream};

const FORMAT_VERSION: u8 = b'A';
/// The tag of the attributes that hold for the whole file.
const WHOLE_FILE: u8 = 1;

impl Stream<'_> {
    /// Says that the file has code for `features`, if the target has a section for that.
    pub fn build_attributes(&mut self, features: FeatureSet) -> Result<()> {
        let Some(format) = &self.target.object.attributes else { return Ok(()) };
        let entries: Vec<_> = format.entries.iter().filter(|entry| features.has_all(entry.needs)).collect();
        let values: Vec<u8> = entries.chunk_by(|left, right| left.tag == right.tag).flat_map(encoded).collect();
        // A length counts itself, and the tag before it if there is one.
        let with_length = |tag: &[u8], rest: &[u8]| {
            let length = (tag.len() + size_of::<u32>() + rest.len()) as u32;
            [tag, &if self.target.is_big_endian { length.to_be_bytes() } else { length.to_le_bytes() }, rest].concat()
        };
        let own = [format.vendor.as_bytes(), &[0], &with_length(&[WHOLE_FILE], &values)].concat();
        let bytes = [&[FORMAT_VERSION][..], &with_length(&[], &own)].concat();
        let section = Section::named(format.name.as_bytes(), &Section::standard("", format.elf_type, 0));
        self.directive(Directive::Section(&section))?;
        self.directive(Directive::Bytes(&bytes))
    }
}

/// The entries of one tag.
fn encoded(entries: &[&BuildAttribute]) -> Vec<u8> {
    let mut bytes = Vec::new();
    leb128(entries[0].tag.into(), false, 1, &mut bytes);
    if entries[0].text.is_empty() {
        leb128(entries[0].number.into(), false, 1, &mut bytes);
    } else {
        bytes.extend(entries.iter().flat_map(|entry| entry.text.bytes()).chain([0]));
    }
    bytes
}
