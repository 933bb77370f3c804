//! The directive that gives a build attribute.

use super::Assembler;
use super::cursor::{Cursor, Fault, Parsed};

impl Assembler<'_, '_> {
    /// The list of extensions decides what can be assembled from here on. The other attributes follow from the target.
    pub(super) fn attribute_directive(&mut self, name: &str, line: &mut Cursor<'_>) -> Parsed<bool> {
        let (object, features) = (&self.stream.target.object, &self.stream.target.features);
        if object.attributes.as_ref().is_none_or(|section| section.directive != name) {
            return Ok(false);
        }
        line.mark();
        let tag = line.take_while(|byte| byte != b',').trim_ascii();
        line.expect(",")?;
        let is_meant = |list: &&target::object::ExtensionList| {
            tag == list.tag_name.as_bytes() || tag == list.tag.to_string().as_bytes()
        };
        let Some(list) = object.extension_list().filter(is_meant) else {
            line.take_rest();
            return Ok(true);
        };
        let (start, text) = (line.mark(), line.string()?);
        let abi = self.stream.features.intersection(features.abi_features());
        let listed = list.features(features, &String::from_utf8_lossy(&text)).map(|listed| listed.union(abi));
        let checked = listed.and_then(|listed| features.check_abi(listed).map(|()| listed));
        self.stream.features = checked.map_err(|error| Fault::At(start, error.message().to_owned()))?;
        Ok(true)
    }
}
