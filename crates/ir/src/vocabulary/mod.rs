//! What dagsmith makes of each attribute, flag and kind of metadata that a module can hold.
//!
//! Nothing that the input asks for may be dropped. So a reader takes a word only if [`TABLE`] has it, and the rest of
//! the compiler sees only the words that the table calls implemented. The two exceptions are those that LLVM ignores
//! as well: a string attribute and a kind of metadata that it does not know.

mod table;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub use self::table::TABLE;
use crate::{Marks, Traits};

/// Where a word stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// A keyword after a function's parameters, or a call's arguments.
    Function,
    /// A keyword of a parameter, an argument or a result.
    Value,
    /// `"key"="value"`, anywhere.
    String,
    /// A keyword of a variable, an alias or a function, other than its linkage and visibility.
    Global,
    /// A keyword of inline assembly.
    Asm,
    /// An entry of `!llvm.module.flags`.
    ModuleFlag,
    /// Metadata that is attached to a global or an instruction, or that the module names.
    Metadata,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    /// Some stage asks for it by name.
    Implemented,
    /// Implemented, and read as this trait.
    Trait(Traits),
    /// Implemented, and read as this mark.
    Mark(Marks),
    /// Code that ignores it does all that the input asks for.
    Harmless,
    Refused,
}

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub place: Place,
    /// With `, ` between them. A name that ends in `*` stands for all that start so.
    pub names: &'static str,
    pub treatment: Treatment,
    /// The values that it may have, if not just any; `N` is a number. For what is refused, those that turn it off.
    pub values: &'static [&'static str],
    /// What it does, why it is harmless, or what is not supported.
    pub note: &'static str,
}

/// The words of one place.
#[derive(Default)]
struct Index {
    whole: FxHashMap<&'static [u8], &'static Entry>,
    starts: Vec<(&'static [u8], &'static Entry)>,
    /// For each [`initial`], a bit for each [`length`] that a word may have. Most words that a reader asks about are
    /// types or hints that are not here, and this turns them away without hashing them.
    lengths: [u64; 32],
}

#[inline]
fn initial(word: &[u8]) -> usize {
    word.first().map_or(0, |&letter| usize::from(letter % 32))
}

#[inline]
fn length(word: &[u8]) -> usize {
    word.len().min(63)
}

static INDICES: LazyLock<[Index; Place::Metadata as usize + 1]> = LazyLock::new(|| {
    let mut indices: [Index; _] = Default::default();
    for entry in TABLE {
        let index = &mut indices[entry.place as usize];
        for name in entry.names() {
            match name.strip_suffix('*') {
                Some(start) => {
                    index.lengths[initial(start.as_bytes())] |= u64::MAX << length(start.as_bytes());
                    index.starts.push((start.as_bytes(), entry));
                }
                None => {
                    index.lengths[initial(name.as_bytes())] |= 1 << length(name.as_bytes());
                    index.whole.insert(name.as_bytes(), entry);
                }
            }
        }
    }
    indices
});

impl Index {
    fn find(&self, word: &[u8]) -> Option<&'static Entry> {
        let by_start = || self.starts.iter().find(|(start, _)| word.starts_with(start)).map(|it| it.1);
        self.whole.get(word).copied().or_else(by_start)
    }
}

impl Place {
    #[inline]
    pub fn find(self, word: &[u8]) -> Option<&'static Entry> {
        let index = &INDICES[self as usize];
        if index.lengths[initial(word)] >> length(word) & 1 == 0 { None } else { index.find(word) }
    }

    pub(crate) fn implements(self, word: &str) -> bool {
        self.find(word.as_bytes()).is_some_and(|entry| entry.treatment == Treatment::Implemented)
    }
}

impl Entry {
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.names.split(", ")
    }

    /// Fails with a message unless `name`, one of this entry's, can be honoured with this value.
    #[inline]
    pub fn admit(&self, name: &[u8], value: &[u8]) -> Result<(), String> {
        if self.values.is_empty() && self.treatment != Treatment::Refused { Ok(()) } else { self.judge(name, value) }
    }

    fn judge(&self, name: &[u8], value: &[u8]) -> Result<(), String> {
        let is_number = || std::str::from_utf8(value).is_ok_and(|digits| digits.parse::<u32>().is_ok());
        if self.values.iter().any(|&known| if known == "N" { is_number() } else { known.as_bytes() == value }) {
            return Ok(());
        }
        let name = base::legible(name);
        let value = base::legible(value);
        let spelt: Vec<&str> = self.values.iter().map(|&it| if it == "N" { "a number" } else { it }).collect();
        Err(match self.treatment {
            Treatment::Refused => format!("dagsmith does not support {} (`{name}`)", self.note),
            _ => format!("`{name}` cannot be `{value}`: dagsmith takes {}", spelt.join(", ")),
        })
    }
}
