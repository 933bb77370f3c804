//! The entries of `!llvm.module.flags`.

use std::borrow::Cow;

use base::{Diagnostic, Result};

use crate::vocabulary::{Place, Treatment};
use crate::{Item, Metadata, Module, Node, Position, Text};

/// The behaviour of an entry that only says what another must be, for the linker of IR.
const REQUIRES: i64 = 3;

impl<'s> Module<'s> {
    /// Takes note of an entry of `!llvm.module.flags` if it is implemented. Fails if it is refused or unknown.
    pub fn add_flag(&mut self, id: Metadata, node: &Node<'s>) -> Result<()> {
        let [(_, Item::Int(behaviour)), (_, Item::String(key)), (_, value), ..] = &node.items[..] else {
            return Err(self.node_error(id, "a module flag must have a behaviour, a name and a value"));
        };
        if *behaviour == REQUIRES {
            return Ok(());
        }
        let Some(entry) = Place::ModuleFlag.find(key) else {
            let error = self.node_error(id, format!("unknown module flag `{}`", base::legible(key)));
            return Err(error.note("dagsmith cannot tell whether it changes the code; if not, leave it out"));
        };
        entry.admit(key, &spelt(value)).map_err(|message| self.node_error(id, message))?;
        if entry.treatment == Treatment::Implemented {
            self.flags.push((key.clone(), value.clone(), id));
        }
        Ok(())
    }

    fn flag_entry(&self, name: &str) -> Option<&(Text<'s>, Item<'s>, Metadata)> {
        debug_assert!(Place::ModuleFlag.implements(name), "the vocabulary does not say that `{name}` is implemented");
        self.flags.iter().find(|flag| *flag.0 == *name.as_bytes())
    }

    /// The value of a flag, of whatever kind.
    pub fn flag_item(&self, name: &str) -> Option<&Item<'s>> {
        self.flag_entry(name).map(|flag| &flag.1)
    }

    /// The value of a flag that is an integer.
    pub fn flag(&self, name: &str) -> Option<i64> {
        match self.flag_item(name)? {
            Item::Int(value) => Some(*value),
            Item::Word(word) => Some((*word == b"true").into()),
            _ => None,
        }
    }

    /// The value of a flag that is a string.
    pub fn flag_text(&self, name: &str) -> Option<&str> {
        if let Item::String(text) = self.flag_item(name)? { std::str::from_utf8(text).ok() } else { None }
    }

    /// An error about a flag, at its line if the module has it.
    pub fn flag_error(&self, name: &str, message: impl Into<String>) -> Diagnostic {
        self.error(self.flag_entry(name).map_or(Position::START, |flag| self.bodies.position_of(flag.2)), message)
    }
}

fn spelt<'a>(value: &'a Item<'_>) -> Cow<'a, [u8]> {
    match value {
        Item::Int(number) => number.to_string().into_bytes().into(),
        Item::String(text) => Cow::Borrowed(text),
        Item::Word(word) => Cow::Borrowed(word),
        _ => Cow::Borrowed(b"?"),
    }
}
