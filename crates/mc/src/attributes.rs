//! The section of build attributes, in the format that several processor supplements to ELF share.

use base::Result;
use target::FeatureSet;
use target::object::BuildAttribute;

use crate::draft::leb128;
use crate::{Directive, Format, Section, SectionKind, Stream};

const FORMAT_VERSION: u8 = b'A';
/// The tag of the attributes that hold for the whole file.
const WHOLE_FILE: u8 = 1;

impl Stream<'_> {
    /// Says that the file has code for `features`, if the target has a section for that. `extensions` is the list of
    /// them as a front end gave it, which may name more than the description knows.
    pub fn build_attributes(&mut self, features: FeatureSet, extensions: Option<&str>) -> Result<()> {
        let Some(format) = &self.target.object.attributes else { return Ok(()) };
        let entries: Vec<_> = format.entries.iter().filter(|entry| features.has_all(entry.needs)).collect();
        let is_assembly = self.format() == Format::Assembly;
        let joined = entries.chunk_by(|left, right| left.tag == right.tag).map(|parts| {
            let text = match extensions.zip(format.extension_list.as_ref().filter(|it| it.tag == parts[0].tag)) {
                Some((given, list)) if is_assembly => list.without_implied(given),
                Some((given, _)) => given.to_owned(),
                None => parts.iter().map(|part| &*part.text).collect(),
            };
            BuildAttribute { text, ..*parts[0] }
        });
        if is_assembly {
            let mut lines = joined.filter(|_| !format.directive.is_empty()).map(|it| printed(&format.directive, &it));
            return lines.try_for_each(|line| self.directive(Directive::Verbatim(&line)));
        }
        let values: Vec<u8> = joined.flat_map(|entry| encoded(&entry)).collect();
        // A length counts itself, and the tag before it if there is one.
        let with_length = |tag: &[u8], rest: &[u8]| {
            let length = (tag.len() + size_of::<u32>() + rest.len()) as u32;
            [tag, &if self.target.is_big_endian { length.to_be_bytes() } else { length.to_le_bytes() }, rest].concat()
        };
        let own = [format.vendor.as_bytes(), &[0], &with_length(&[WHOLE_FILE], &values)].concat();
        let bytes = [&[FORMAT_VERSION][..], &with_length(&[], &own)].concat();
        let like = Section { kind: SectionKind::from_elf(format.elf_type), ..Section::unloaded("") };
        let section = Section::named(format.name.as_bytes(), &like);
        self.directive(Directive::Section(&section))?;
        self.directive(Directive::Bytes(&bytes))
    }
}

fn printed(directive: &str, entry: &BuildAttribute) -> String {
    let value = if entry.text.is_empty() { entry.number.to_string() } else { format!("{:?}", entry.text) };
    format!("{directive} {}, {value}", entry.tag)
}

fn encoded(entry: &BuildAttribute) -> Vec<u8> {
    let mut bytes = Vec::new();
    leb128(entry.tag.into(), false, 1, &mut bytes);
    if entry.text.is_empty() {
        leb128(entry.number.into(), false, 1, &mut bytes);
    } else {
        bytes.extend(entry.text.bytes().chain([0]));
    }
    bytes
}
