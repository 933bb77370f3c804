//! What the runtime needs to know of a layout: what to copy and to clear, and where the heap and the stack are.

use std::ops::Range;

use target::Target;
use target::system::Memory;

use super::evaluate::{Value, aligned};
use super::pass::Pass;
use super::regions::{self, Purposes};
use super::standard::SECTIONS;
use super::{Layout, Part, Plan};
use crate::input::Input;
use crate::keep::{Kept, Kind, extends, runs_in_ram};
use crate::program::Piece;
use crate::script::{Manner, Presence, Script, Site};

/// The runtime declares it, and the linker sizes and fills it. An entry is a start, an end and where to copy from, or
/// the start again for what is cleared. The last entry is empty.
const TABLE: &str = "__dagsmith_ranges";
/// The heap leaves one part in this many of the free memory to the stack.
const STACK_SHARE: u64 = 4;

/// How `__start` gives the variables their first values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Preparation {
    /// It only clears `.bss`.
    InPlace,
    /// It also copies `.data`.
    ByCopy,
    ByTable,
}

pub fn preparation(target: &Target, inputs: &[Input], given: &[Memory], script: &Script) -> Preparation {
    let has_code_in_ram = || inputs.iter().flat_map(|it| &it.object.sections).any(|it| runs_in_ram(&it.section));
    match Purposes::of(script, &regions::memories(target, script, given)) {
        _ if script.has_sections() || has_code_in_ram() => Preparation::ByTable,
        Ok(it) if it.constants == it.variables || target.system.startup_copies_data => Preparation::InPlace,
        _ => Preparation::ByCopy,
    }
}

pub(super) fn table(kept: &Kept<'_>) -> Option<Piece> {
    kept.program.named(TABLE.as_bytes())?.piece().filter(|piece| kept.pieces.binary_search(piece).is_ok())
}

impl Plan<'_> {
    fn word(&self) -> u64 {
        self.kept.target.pointer_words().into()
    }

    pub fn size_of(&self, piece: Piece, layout: &Layout) -> u64 {
        match self.table {
            Some(table) if table == piece => 3 * self.word() * (layout.ranges.len() as u64 + 1),
            _ => self.kept.program.contents(piece).size,
        }
    }

    /// C promises zeros in `.bss`, even under `NOLOAD`. A stack or a buffer there is to be left alone.
    fn is_cleared(&self, part: &Part, piece: Piece) -> bool {
        let is_usual = [".bss", ".sbss"].iter().any(|stem| extends(&self.kept.program.section(piece).name, stem));
        self.kept.kind(piece) == Kind::Zeros && (is_usual || self.output(part).presence == Presence::Loaded)
    }

    fn span(&self, layout: &Layout, first: Piece, last: Piece) -> Range<u64> {
        layout.homes[&first].1..layout.homes[&last].1.saturating_add(self.kept.program.contents(last).size)
    }

    /// The copies come first, since an image may lie where something is cleared.
    fn ranges(&self, layout: &Layout) -> Vec<[u64; 3]> {
        let is_within_reach = |part: &&Part| part.is_copied() && !self.is_apart(part, part.load_region);
        let copies = layout.parts.iter().filter(is_within_reach).map(|it| [it.address, it.end(), it.load_address]);
        let mut ranges: Vec<_> = copies.collect();
        for part in layout.parts.iter().filter(|part| !part.has_bytes && self.takes_memory(part)) {
            let runs = part.pieces.split(|&piece| !self.is_cleared(part, piece));
            let spans = runs.filter_map(|run| Some(self.span(layout, *run.first()?, *run.last()?)));
            ranges.extend(spans.filter(|span| !span.is_empty()).map(|span| [span.start, span.end, span.start]));
        }
        ranges
    }
}

impl Pass<'_> {
    /// Defines those of the runtime's symbols that nothing else has.
    pub fn serve_the_runtime(&mut self) {
        let (plan, system) = (self.plan, &self.plan.kept.target.system);
        self.layout.ranges = plan.table.map(|_| plan.ranges(&self.layout)).unwrap_or_default();
        for (kind, name) in SECTIONS.into_iter().filter(|it| it.1.ends_with("_array")) {
            let pieces =
                || self.layout.parts.iter().flat_map(|it| &it.pieces).filter(|&&it| plan.kept.kind(it) == kind);
            let ends = pieces().next().zip(pieces().next_back());
            let span = ends.map_or(0..0, |(&first, &last)| plan.span(&self.layout, first, last));
            self.provide(&format!("__{}_start", &name[1..]), span.start);
            self.provide(&format!("__{}_end", &name[1..]), span.end);
        }
        for (name, port) in [("__console_port", system.console_port), ("__exit_port", system.exit_port)] {
            if let Some(port) = port {
                self.provide(name, port);
            }
        }
        let Some(free) = self.free_memory() else { return };
        let alignment = plan.kept.target.frame.layout.stack_alignment.into();
        let alignment = plan.kept.target.addressing.data_word.count(alignment).max(1);
        let top = self.provide("__stack_top", (free.end / alignment * alignment).max(free.start));
        let start = self.provide("__heap_start", free.start);
        let shares = start <= top && top <= free.end;
        self.provide("__heap_end", if shares { top - (top - start) / STACK_SHARE } else { free.end });
        self.provide("__dagsmith_first_block", aligned(start.max(1), 2 * plan.word()));
    }

    /// Returns the value that the symbol has in the end.
    fn provide(&mut self, name: &str, address: u64) -> u64 {
        if !self.is_defined(name) {
            self.layout.symbols.insert(name.into(), Ok(Value::address(address)));
        }
        self.symbol(name, Site::default()).map_or(address, |value| value.number)
    }

    /// The largest gap above the variables, in their memory and below any port.
    fn free_memory(&self) -> Option<Range<u64>> {
        let (plan, layout) = (self.plan, &self.layout);
        let holds_variables = |part: &&Part| {
            let output = plan.output(part);
            let has_some = part.pieces.iter().any(|&it| matches!(plan.kept.kind(it), Kind::Variables | Kind::Zeros));
            output.manner != Manner::Fixed && (has_some || output.name.text == ".bss")
        };
        let home = layout.parts.iter().filter(holds_variables).max_by_key(|it| plan.output(it).name.text == ".bss");
        let region = match home {
            Some(part) => part.region?,
            None => plan.memories.iter().position(|memory| memory.has_data && memory.is_writable)?,
        };
        let bottom = home.map_or(layout.bounds[region].start, Part::end);
        let system = &plan.kept.target.system;
        let ports = [system.console_port, system.exit_port].into_iter().flatten().filter(|&port| port >= bottom);
        // A byte pointer must be able to hold the end of what is on the stack.
        let reach = plan.kept.target.byte_pointer_limit().filter(|_| !plan.kept.target.calling.conventions.is_empty());
        let limit = ports.chain(reach.map(|it| it - 1)).fold(layout.bounds[region].end, u64::min).max(bottom);
        let places = layout.parts.iter().filter(|part| part.size > 0).flat_map(|part| {
            let image = part.load_address..part.load_address.saturating_add(part.size);
            [(part.region, part.address..part.end()), (part.load_region.filter(|_| part.is_copied()), image)]
        });
        let mut taken: Vec<_> =
            places.filter(|it| it.0 == Some(region)).map(|it| it.1).chain(layout.skipped.clone()).collect();
        taken.sort_by_key(|it| it.start);
        let (mut from, mut best) = (bottom, bottom..bottom);
        for next in taken.into_iter().chain(std::iter::once(limit..limit)) {
            if next.start.min(limit).saturating_sub(from) > best.end - best.start {
                best = from..next.start.min(limit);
            }
            from = from.max(next.end);
        }
        // A script that leaves nothing free may have its stack at the end.
        Some(if best.is_empty() { limit..limit } else { best })
    }
}
