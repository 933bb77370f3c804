//! What is wrong with a layout that has settled.

use base::{Diagnostic, Result};

use super::{Layout, Part, Plan};
use crate::program::Piece;
use crate::script::Manner;

/// A section of more bytes is mostly padding, and a mistake.
const LARGEST_SECTION: u64 = 1 << 30;

/// Where a part runs, or where its image is.
#[derive(Clone, Copy)]
struct Place<'a> {
    part: &'a Part,
    start: u64,
    region: Option<usize>,
}

impl Place<'_> {
    fn end(self) -> u64 {
        self.start.saturating_add(self.part.size)
    }
}

impl Plan<'_> {
    pub(super) fn check(&self, layout: &Layout) -> Result<()> {
        let parts = || layout.parts.iter().filter(|part| self.takes_memory(part));
        let running: Vec<_> = parts().map(|part| Place { part, start: part.address, region: part.region }).collect();
        let image = |part| Place { part, start: part.load_address, region: part.load_region };
        let loaded: Vec<_> = parts().filter(|part| part.has_bytes).map(image).collect();
        layout.fault.as_ref().map_or(Ok(()), |fault| Err(self.error(fault)))?;
        running.iter().chain(&loaded).try_for_each(|place| self.check_words(*place))?;
        self.check_room(&[&running[..], &loaded].concat())?;
        self.check_overlaps(running, "overlaps")?;
        self.check_overlaps(loaded, "is loaded over")?;
        match self.table.map(|table| &layout.parts[layout.homes[&table].0]) {
            Some(part) if part.is_copied() && !self.is_apart(part, part.load_region) || !part.has_bytes => {
                let error = self.about(part, "holds what the start-up code must read first, so it cannot be copied");
                Err(error.note("leave the constants where they are loaded, or give the program its own start-up code"))
            }
            _ => Ok(()),
        }
    }

    fn about(&self, part: &Part, message: &str) -> Diagnostic {
        let name = &self.output(part).name;
        self.kept.script.error(name.site, format!("`{}` {message}", name.text))
    }

    /// A memory can hold only sections whose addresses count what its own do.
    fn check_words(&self, place: Place<'_>) -> Result<()> {
        let (target, program) = (self.kept.target, &self.kept.program);
        let own = self.word_of(place.part);
        let apart = place.region.filter(|&it| !self.memories[it].has_data).map(|_| target.addressing.code_word);
        let word = apart.unwrap_or(own);
        let held = |piece: &Piece| program.section(*piece).word(target);
        let Some(piece) = place.part.pieces.iter().find(|it| program.contents(**it).size > 0 && held(it) != word)
        else {
            return Ok(());
        };
        let (what, held) = (program.describe(*piece, 0), held(piece).describe());
        let error = self.about(place.part, &format!("lies among {}, but {what} holds {held}", word.describe()));
        Err(error.note("a section holds words of code if it has the flags \"ax\", and words of data if it has \"a\""))
    }

    fn check_room(&self, places: &[Place<'_>]) -> Result<()> {
        let last = u64::MAX >> if self.kept.target.pointer_bits <= 32 { 32 } else { 1 };
        for place in places {
            if let Some(region) = place.region.filter(|_| self.output(place.part).manner != Manner::Fixed) {
                let memory = &self.memories[region];
                if place.start < memory.origin
                    || place.start > memory.end() && self.output(place.part).address.is_some()
                {
                    return Err(self.about(place.part, &format!("is at {:#x}, outside {}", place.start, memory.name)));
                }
                if place.end() > memory.end() {
                    return Err(self.overflow(*place, region, places));
                }
            }
            if place.end() - 1 > last || place.part.has_bytes && place.part.size > LARGEST_SECTION {
                let message = format!(
                    "is too large: it has {} {} from {:#x}",
                    place.part.size,
                    self.word_of(place.part).plural(),
                    place.start
                );
                return Err(self.about(place.part, &message));
            }
        }
        Ok(())
    }

    fn overflow(&self, first: Place<'_>, region: usize, places: &[Place<'_>]) -> Diagnostic {
        let (memory, mut inside) = (&self.memories[region], places.to_vec());
        inside.retain(|it| it.region == Some(region));
        inside.sort_by_key(|it| it.start);
        inside.dedup_by_key(|it| it.start);
        let needed = inside.iter().map(|it| it.end()).fold(first.end(), u64::max) - memory.origin;
        let sizes: Vec<_> =
            inside.iter().map(|it| format!("{} {}", self.output(it.part).name.text, it.part.size)).collect();
        let unit = self.word_of(first.part).plural();
        let message =
            format!("the program does not fit: it needs {needed} {unit} of {}, which has {}", memory.name, memory.size);
        let error = self.kept.script.error(self.output(first.part).name.site, message);
        error.note(format!("the sizes of its sections are: {}", sizes.join(", ")))
    }

    fn check_overlaps(&self, mut places: Vec<Place<'_>>, verb: &str) -> Result<()> {
        let space = |it: &Place<'_>| self.is_apart(it.part, it.region);
        places.sort_by_cached_key(|it| (space(it), it.start));
        let clash = places.array_windows().find(|[low, high]| high.start < low.end() && space(low) == space(high));
        clash.map_or(Ok(()), |[low, high]| {
            let (name, start, end) = (&self.output(low.part).name.text, low.start, low.end());
            Err(self
                .about(high.part, &format!("at {:#x} {verb} `{name}`, which takes {start:#x} to {end:#x}", high.start)))
        })
    }

    /// Blames the first thing that differs between two passes.
    pub(super) fn never_settles(&self, earlier: &Layout, later: &Layout) -> Diagnostic {
        let script = self.kept.script;
        let symbol =
            script.assignments().find(|it| earlier.symbols.get(&it.name.text) != later.symbols.get(&it.name.text));
        let section = earlier.parts.iter().zip(&later.parts).find(|(old, new)| old != new);
        match section.map(|(part, _)| &self.output(part).name).or(symbol.map(|it| &it.name)) {
            Some(name) => script.error(name.site, format!("`{}` depends on itself, and never settles", name.text)),
            None => Diagnostic::error("the addresses depend on themselves, and never settle"),
        }
    }
}
