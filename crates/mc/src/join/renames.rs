//! Other names under which the linker is to see a symbol: `.symver` and `.weakref`.
//!
//! They take effect when every field that the assembler can fill is filled, so they only change relocations and the
//! symbol table.

use base::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Joiner;
use crate::origin::Origin;
use crate::{Binding, Place, Rename, Symbol, SymbolInfo};

impl Joiner<'_> {
    pub(super) fn apply_renames(&mut self) -> Result<()> {
        if self.renames.is_empty() {
            return Ok(());
        }
        let relocations = self.object.sections.iter().flat_map(|contents| &contents.relocations);
        let used: FxHashSet<Symbol> = relocations.map(|reloc| reloc.symbol).collect();
        let (mut replacements, mut later) = (FxHashMap::default(), Vec::new());
        for (symbol, rename, origin) in std::mem::take(&mut self.renames) {
            let replacement = match rename {
                Rename::Version { name, removes, attribute } => {
                    later.extend(attribute.map(|attribute| (symbol, attribute)));
                    self.add_version(symbol, name, removes, origin)?
                }
                Rename::WeakReference(referent) => {
                    let info = self.info_mut(referent);
                    if info.place == Place::Undefined && !used.contains(&referent) {
                        info.binding.get_or_insert(Binding::Weak);
                    }
                    Some(referent)
                }
            };
            if replacement.is_some_and(|new| replacements.insert(symbol, new).is_some_and(|old| old != new)) {
                return Err(self.error(origin, symbol, "cannot stand for two other symbols"));
            }
        }
        later.into_iter().for_each(|(symbol, attribute)| self.info_mut(symbol).apply(attribute));
        replacements.keys().for_each(|&symbol| *self.info_mut(symbol) = SymbolInfo::default());
        for reloc in self.object.sections.iter_mut().flat_map(|contents| &mut contents.relocations) {
            let chain = std::iter::successors(Some(reloc.symbol), |symbol| replacements.get(symbol).copied());
            reloc.symbol = chain.take(replacements.len() + 1).last().unwrap_or(reloc.symbol);
        }
        Ok(())
    }

    /// Returns the versioned symbol if it takes the other's place.
    fn add_version(
        &mut self,
        symbol: Symbol,
        written: Symbol,
        removes: bool,
        origin: Origin,
    ) -> Result<Option<Symbol>> {
        let (info, mut name) = (*self.object.symbol(symbol), self.object.names.name(written).to_vec());
        let is_defined = info.place != Place::Undefined;
        let at = memchr::memchr(b'@', &name).unwrap_or(name.len());
        let signs = name[at..].iter().take_while(|&&byte| byte == b'@').count();
        match signs {
            2 if !is_defined => return Err(self.error(origin, symbol, "must be defined to be a default version")),
            // Three signs mean the default version of a definition, and otherwise a reference.
            3 => drop(name.drain(at..at + if is_defined { 1 } else { 2 })),
            _ => {}
        }
        let versioned = self.object.names.intern(&name);
        let known = self.info_mut(versioned).place;
        if known != Place::Undefined && known != info.place {
            return Err(self.error(origin, versioned, "is already defined"));
        }
        *self.info_mut(versioned) = info;
        Ok((removes || signs == 3 || !is_defined).then_some(versioned))
    }
}
