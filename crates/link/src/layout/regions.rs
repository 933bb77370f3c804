//! The regions of a script as memories, and what goes into which.

use base::{Diagnostic, Result};
use mc::SectionFlags;
use target::Target;
use target::system::Memory;

use super::{Fault, Layout, Part, Plan};
use crate::script::{Name, Presence, Region, Script};

impl Region {
    /// The letters before and after the `!`.
    fn letters(&self) -> (&str, &str) {
        self.attributes.split_once('!').unwrap_or((&self.attributes, ""))
    }

    fn allows(&self, letter: char) -> bool {
        let (wanted, refused) = self.letters();
        (wanted.is_empty() || wanted.contains(letter)) && !refused.contains(letter)
    }
}

/// The script's regions, without their bounds, if it has any.
pub(super) fn memories(target: &Target, script: &Script, given: &[Memory]) -> Vec<Memory> {
    let memory = |region: &Region| {
        let (name, has_code, is_writable) = (region.name.text.clone(), region.allows('x'), region.allows('w'));
        let has_data = is_writable || !has_code || !has_code_apart(&target.system.memories);
        Memory { name, origin: 0, size: 0, has_code, has_data, is_writable }
    };
    if script.regions.is_empty() { given.to_vec() } else { script.regions.iter().map(memory).collect() }
}

fn has_code_apart(memories: &[Memory]) -> bool {
    memories.iter().any(|memory| !memory.has_data)
}

/// The memories that the default layout uses.
#[derive(Clone, Copy)]
pub(super) struct Purposes {
    pub code: usize,
    pub constants: usize,
    pub variables: usize,
}

impl Purposes {
    pub fn of(script: &Script, memories: &[Memory]) -> Result<Self> {
        if let [_, _, ..] = &script.regions[..]
            && let Some(region) = script.regions.iter().find(|region| region.attributes.is_empty())
        {
            let error = script.error(region.name.site, "nothing says what goes into this region");
            return Err(error.note("give it attributes, such as `(rx)` or `(rw)`, or give the script `SECTIONS`"));
        }
        let first = |purpose: &str, suits: fn(&Memory) -> bool| {
            memories.iter().position(suits).ok_or_else(|| {
                Diagnostic::error(format!("there is no memory for {purpose}"))
                    .note("declare one, as in `def Main : Memory<0, 0x8000>;`, or give `--memory`")
            })
        };
        Ok(Self {
            code: first("code", |memory| memory.has_code)?,
            constants: first("constants", |memory| memory.has_data)?,
            variables: first("variables", |memory| memory.has_data && memory.is_writable)?,
        })
    }
}

impl Plan<'_> {
    /// What each address of a part holds.
    pub fn word_of(&self, part: &Part) -> target::Word {
        let (target, program) = (self.kept.target, &self.kept.program);
        let has_code = || self.output(part).pieces().any(|piece| program.section(piece).is_code());
        match part.region {
            _ if target.addressing.code_word == target.addressing.data_word => target.addressing.data_word,
            Some(region) if !self.memories[region].has_data => target.addressing.code_word,
            _ if has_code() => target.addressing.code_word,
            _ => target.addressing.data_word,
        }
    }

    pub(super) fn region(&self, name: &Name) -> std::result::Result<usize, Fault> {
        let (mut text, aliases) = (&name.text, &self.kept.script.aliases);
        for _ in aliases {
            text = aliases.iter().find(|[alias, _]| alias.text == *text).map_or(text, |[_, region]| &region.text);
        }
        // What the linker makes up goes by number, since `--memory` may give one name twice.
        let number =
            text.strip_prefix(BY_NUMBER).and_then(|digits| digits.parse().ok()).filter(|&it| it < self.memories.len());
        let found = number.or_else(|| self.memories.iter().position(|memory| memory.name == *text));
        found.ok_or_else(|| Fault(name.site, format!("there is no region `{text}`")))
    }

    /// The first region whose attributes take a section.
    pub(super) fn region_by_attributes(&self, flags: SectionFlags, has_bytes: bool) -> Option<usize> {
        let (is_writable, is_code) = (flags.contains(SectionFlags::WRITABLE), flags.contains(SectionFlags::EXECUTABLE));
        let has = |letter| match letter {
            'r' => !is_writable,
            'w' => is_writable,
            'x' => is_code,
            'i' | 'l' => has_bytes,
            _ => letter == 'a',
        };
        let mut all = self.kept.script.regions.iter().map(Region::letters);
        all.position(|(wanted, refused)| {
            (wanted.chars().any(has) || wanted.is_empty() && !refused.is_empty()) && !refused.chars().any(has)
        })
    }

    /// Where memories overlap, the one that suits code or data.
    pub(super) fn region_at(&self, layout: &Layout, address: u64, is_code: bool) -> Option<usize> {
        let holders = || (0..layout.bounds.len()).filter(|&it| layout.bounds[it].contains(&address));
        let suits = |&it: &usize| if is_code { self.memories[it].has_code } else { self.memories[it].has_data };
        holders().find(suits).or_else(|| holders().next())
    }

    /// Whether addresses in a region, or in none, are those of code alone.
    pub fn is_apart(&self, part: &Part, region: Option<usize>) -> bool {
        let is_code = || part.pieces.iter().any(|&piece| self.kept.program.section(piece).is_code());
        region.map_or_else(|| has_code_apart(&self.memories) && is_code(), |region| !self.memories[region].has_data)
    }

    pub(super) fn takes_memory(&self, part: &Part) -> bool {
        part.size > 0 && self.output(part).presence != Presence::Notional
    }

    /// Each memory, and how many of its bytes are taken. What is copied counts in both places.
    pub fn usage(&self, layout: &Layout) -> Vec<(Memory, u64)> {
        let mut usage: Vec<_> = self.memories.iter().map(|memory| (memory.clone(), 0)).collect();
        for part in layout.parts.iter().filter(|part| self.takes_memory(part)) {
            for region in part.region.into_iter().chain(part.load_region.filter(|_| part.is_copied())) {
                usage[region].1 += part.size;
            }
        }
        usage
    }
}

const BY_NUMBER: char = '#';

pub(super) fn by_number(region: usize) -> Name {
    format!("{BY_NUMBER}{region}").as_str().into()
}
