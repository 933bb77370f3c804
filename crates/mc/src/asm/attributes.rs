//! The directives that give a build attribute, or change the features.

use target::FeatureSet;
use target::object::ExtensionList;

use super::Assembler;
use super::cursor::{Cursor, Fault, Parsed};
use crate::Directive;

impl Assembler<'_, '_> {
    /// The list of extensions decides what can be assembled from here on. The other attributes follow from the target.
    pub(super) fn attribute_directive(&mut self, name: &str, line: &mut Cursor<'_>) -> Parsed<bool> {
        let object = &self.stream.target.object;
        if object.attributes.as_ref().is_none_or(|section| section.directive != name) {
            return Ok(false);
        }
        line.mark();
        let tag = line.take_while(|byte| byte != b',').trim_ascii();
        line.expect(",")?;
        let is_meant =
            |list: &&ExtensionList| tag == list.tag_name.as_bytes() || tag == list.tag.to_string().as_bytes();
        let Some(list) = object.extension_list().filter(is_meant) else {
            line.take_rest();
            return Ok(true);
        };
        let (start, text) = (line.mark(), line.string()?);
        let listed = self.listed(list, &String::from_utf8_lossy(&text));
        let checked = listed.and_then(|listed| self.stream.target.features.check_abi(listed).map(|()| listed));
        self.stream.features = checked.map_err(|error| Fault::At(start, error.message().to_owned()))?;
        Ok(true)
    }

    /// The features with exactly these extensions.
    fn listed(&self, list: &ExtensionList, text: &str) -> base::Result<FeatureSet> {
        let features = &self.stream.target.features;
        let kept = self.stream.features.intersection(features.abi_features().with(features.pic));
        Ok(list.features(features, text)?.union(kept))
    }

    pub(super) fn feature_directive(&mut self, name: &str, line: &mut Cursor<'_>) -> Parsed<bool> {
        let (target, before) = (self.stream.target, self.stream.features);
        let features = &target.features;
        let Some(&(_, names_processor)) = target.assembler.feature_directives.iter().find(|it| it.0 == name) else {
            return Ok(false);
        };
        let (start, text) = (line.mark(), String::from_utf8_lossy(line.take_rest()).to_ascii_lowercase());
        let mut words = text.split('+').map(str::trim);
        let modes = before.intersection(features.abi_features().with(features.pic));
        let base = names_processor.then(|| features.of_processor(words.next().unwrap_or_default()));
        let base = base.map_or(Ok(before), |own| own.map(|own| own.union(modes)));
        let change = |so_far, word: &str| {
            let item = word.strip_prefix("no").map_or_else(|| format!("+{word}"), |off| format!("-{off}"));
            features.changes(&item).map(|changes| changes.applied_to(so_far))
        };
        let after = base.and_then(|base| words.try_fold(base, change));
        self.stream.features = after.map_err(|error| Fault::At(start, error.message().to_owned()))?;
        self.emit(Directive::Verbatim(&format!("{name} {text}"))).map(|()| true)
    }

    pub(super) fn option_directive(&mut self, name: &str, line: &mut Cursor<'_>) -> Parsed<bool> {
        let (target, before) = (self.stream.target, self.stream.features);
        if name != target.assembler.option_directive {
            return Ok(false);
        }
        let (start, text) = (line.mark(), String::from_utf8_lossy(line.take_rest()));
        let (word, rest) = text.split_once(',').map_or((&*text, ""), |(word, rest)| (word.trim(), rest.trim()));
        let known = target.assembler.options.iter().find(|option| option.0 == text);
        let after = match (&*text, known, target.object.extension_list().filter(|list| list.tag_name == word)) {
            (_, Some((_, changes)), _) => changes.applied_to(before),
            ("push", ..) => {
                self.memory.pushed_features.push(before);
                before
            }
            ("pop", ..) => self.memory.pushed_features.pop().ok_or_else(|| self.error("no options were pushed"))?,
            (.., Some(list)) => match rest.starts_with(['+', '-']) {
                true => list.changes(&target.features, rest).map(|changes| changes.applied_to(before)),
                false => self.listed(list, rest),
            }
            .map_err(|error| Fault::At(start, error.message().to_owned()))?,
            _ => return Err(Fault::At(start, format!("unknown option `{word}`"))),
        };
        // What holds only until a `pop` is for code that tests the CPU first, so the object does not demand it.
        if self.memory.pushed_features.is_empty() && text != "pop" {
            self.memory.optional_features = self.memory.optional_features.union(before).union(after);
        }
        self.stream.features = after;
        self.emit(Directive::Verbatim(&format!("{name} {text}"))).map(|()| true)
    }
}
