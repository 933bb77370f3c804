//! Linking for a machine without an operating system.

use base::{Diagnostic, Result};
use mc::{Binding, Contents, Object, Place, Section, SectionFlags, SectionKind, SymbolInfo};
use rustc_hash::FxHashSet;
use target::Target;
use target::object::Referent;
use target::system::Memory;

use crate::input::{Input, Role};
use crate::keep::{Kept, Kind, Roots};
use crate::layout::{Layout, Part, Plan};
use crate::overlay::overlay;
use crate::program::{Meaning, Piece};
use crate::relocate::{Placed, beyond_byte_pointers, undefined};
use crate::report::Deepest;
use crate::script::Presence;
use crate::{map, tables, unloaded};

/// Where a program starts, unless it says otherwise.
pub const ENTRY: &str = "_start";

pub struct Linked {
    pub executable: Object,
    /// Each with the number of its addresses that are taken.
    pub memories: Vec<(Memory, u64)>,
    /// For each section of the executable, where it is loaded.
    pub loads: Vec<Load>,
    /// Where everything went, as text.
    pub map: String,
    pub stack: Deepest,
    /// What an address of the stack holds.
    pub word: target::Word,
}

#[derive(Clone, Copy)]
pub struct Load {
    pub memory: Option<usize>,
    /// Whether that is an address space for code alone.
    pub is_apart: bool,
}

struct Linker<'a> {
    kept: &'a Kept<'a>,
    plan: &'a Plan<'a>,
    layout: &'a Layout,
    /// The parts that the executable has sections for, in order.
    shown: Vec<usize>,
}

pub fn link(target: &Target, inputs: &[Input], memories: &[Memory], roots: Roots<'_>) -> Result<Linked> {
    check_abis(target, inputs)?;
    let kept = &Kept::new(target, inputs, roots)?;
    kept.check_nothing_is_lost()?;
    match overlay(kept, roots.entry)? {
        Some(inputs) => lay_out(&Kept::new(target, &inputs, roots)?, memories, roots),
        None => lay_out(kept, memories, roots),
    }
}

fn lay_out(kept: &Kept<'_>, memories: &[Memory], roots: Roots<'_>) -> Result<Linked> {
    let (target, inputs) = (kept.target, kept.program.inputs);
    let mut plan = Plan::new(kept, memories)?;
    let (layout, plan) = (&plan.carry_out()?, &plan);
    let is_shown = |it: &Part| (it.size > 0 || !it.pieces.is_empty()) && plan.output(it).presence != Presence::Notional;
    let linker = Linker {
        kept,
        plan,
        layout,
        shown: (0..layout.parts.len()).filter(|&it| is_shown(&layout.parts[it])).collect(),
    };
    let parts = || linker.shown.iter().map(|&index| &layout.parts[index]);
    linker.check_stack()?;
    let mut executable = Object::default();
    linker.list_symbols(&mut executable)?;
    executable.sections = parts().map(|part| linker.section(part)).collect::<Result<_>>()?;
    executable.unloaded = unloaded::join(target, &kept.program, &executable, |meaning| linker.address(meaning).ok())?;
    executable.elf_flags = inputs.iter().fold(0, |flags, input| flags | input.object.elf_flags);
    let name = roots.entry.as_bytes();
    let entry = linker.address(kept.program.named(name).unwrap_or(Meaning::Missing { name, is_weak: false })).ok();
    let first_code = executable.sections.iter().find(|it| it.section.is_code()).map(|it| it.address);
    executable.entry = Some(entry.or(first_code).unwrap_or(target.system.code_origin()));
    let loads =
        parts().map(|it| Load { memory: it.load_region, is_apart: plan.is_apart(it, it.load_region) }).collect();
    let memories = plan.usage(layout);
    let map = map::write(plan, layout, parts(), &executable, &memories);
    let stack = Deepest::find(target, &kept.program, &kept.pieces, kept.program.named(name));
    Ok(Linked { executable, memories, loads, map, stack, word: target.addressing.data_word })
}

/// Objects for different ABIs would misread each other's arguments.
fn check_abis(target: &Target, inputs: &[Input]) -> Result<()> {
    let abis = target.features.abi_features();
    let mask = target.object.flags.iter().filter(|flags| flags.0.on.has_any(abis)).fold(0, |all, flags| all | flags.1);
    let has_code = |it: &Contents| it.size != 0 && it.section.is_code();
    let mut own = inputs.iter().filter(|it| it.role == Role::Object && it.object.sections.iter().any(has_code));
    let Some(first) = own.next() else { return Ok(()) };
    own.find(|other| (other.object.elf_flags ^ first.object.elf_flags) & mask != 0).map_or(Ok(()), |other| {
        Err(Diagnostic::error(format!("`{}` and `{}` are for different ABIs", first.name, other.name)))
    })
}

impl Linker<'_> {
    /// Any function may make a byte pointer to its frame.
    fn check_stack(&self) -> Result<()> {
        const TOP: &[u8] = b"__stack_top";
        let Kept { target, program, .. } = self.kept;
        let Some(limit) = target.byte_pointer_limit() else { return Ok(()) };
        let is_used = !target.calling.conventions.is_empty() && self.kept.open_references().any(|it| it.0 == TOP);
        match self.address(program.named(TOP).unwrap_or(Meaning::Missing { name: TOP, is_weak: false })) {
            Ok(top) if is_used && top > limit => {
                Err(Diagnostic::error(format!("the stack starts at {top:#x}")).note(beyond_byte_pointers(limit)))
            }
            _ => Ok(()),
        }
    }

    fn address(&self, meaning: Meaning<'_>) -> std::result::Result<u64, String> {
        match meaning {
            Meaning::At(piece, offset) => match self.layout.homes.get(&piece) {
                Some((_, start)) => Ok(start.wrapping_add(offset)),
                None if self.kept.rules.discards(piece) => {
                    Err(format!("the linker script discards {}", self.kept.program.describe(piece, offset)))
                }
                None => Err("a symbol is in a section that is not loaded".into()),
            },
            Meaning::Absolute(number) => Ok(number),
            Meaning::Missing { name, is_weak } => match self.layout.symbols.get(&*String::from_utf8_lossy(name)) {
                Some(value) => value.as_ref().map(|it| it.number).map_err(|fault| fault.1.clone()),
                None => is_weak.then_some(0).ok_or_else(|| undefined(name)),
            },
        }
    }

    /// The kind and the flags follow from the pieces.
    fn header(&self, part: &Part) -> Section {
        let (name, mut sections) =
            (&self.plan.output(part).name.text, part.pieces.iter().map(|&it| self.kept.program.section(it)));
        let is_variable = |&it: &Piece| {
            self.kept.kind(it) >= Kind::CodeInRam && self.kept.program.section(it).has(SectionFlags::WRITABLE)
        };
        let mut flags = SectionFlags::LOADED;
        // The flags of a section say what its words are.
        let is_among_code = self.plan.word_of(part) != self.kept.target.addressing.data_word;
        flags.set(SectionFlags::EXECUTABLE, is_among_code || sections.clone().any(Section::is_code));
        flags.set(SectionFlags::WRITABLE, !part.has_bytes || part.pieces.iter().any(is_variable));
        let kind = match sections.next() {
            _ if !part.has_bytes => SectionKind::Zeros,
            Some(first) if tables::is_table(first) && sections.all(|it| it.kind == first.kind) => first.kind,
            _ => SectionKind::Bytes,
        };
        Section { name: name.clone().into_bytes().into(), kind, flags, ..Section::DATA }
    }

    fn section(&self, part: &Part) -> Result<Contents> {
        let Part { address, size, .. } = *part;
        let section = self.header(part);
        let word = self.plan.word_of(part).bytes();
        let mut bytes = vec![0; if part.has_bytes { (size * word) as usize } else { 0 }];
        let mut write = |start: u64, data: &mut dyn Iterator<Item = u8>| {
            let room = bytes.get_mut(((start - address) * word) as usize..).unwrap_or_default();
            room.iter_mut().zip(data).for_each(|(cell, byte)| *cell = byte);
        };
        for (range, pattern) in &part.patches {
            write(range.start, &mut pattern.iter().copied().cycle().take(((range.end - range.start) * word) as usize));
        }
        for &piece in &part.pieces {
            write(self.layout.homes[&piece].1, &mut self.relocated(piece)?.into_iter());
        }
        // An address that the script has chosen need not be aligned.
        let alignment = 1 << (part.alignment | address).trailing_zeros().min(31);
        let load_address = if part.has_bytes { part.load_address } else { address };
        Ok(Contents { alignment, size, address, load_address, bytes, ..Contents::new(section) })
    }

    fn relocated(&self, piece: Piece) -> Result<Vec<u8>> {
        let Kept { target, program, .. } = self.kept;
        if self.plan.table == Some(piece) {
            let mut bytes = Vec::new();
            for &address in self.layout.ranges.iter().flatten() {
                if let Some(limit) = target.byte_pointer_limit().filter(|&limit| address >= limit) {
                    let error =
                        Diagnostic::error(format!("the start-up code cannot prepare the memory at {address:#x}"));
                    return Err(error.note(beyond_byte_pointers(limit)));
                }
                let pointer = address << target.byte_pointer_shift();
                mc::push_word(pointer, target.pointer_bytes().into(), target.is_big_endian, &mut bytes);
            }
            return Ok(bytes);
        }
        let mut bytes = program.contents(piece).bytes.clone();
        let placed = Placed { target, program, piece, address: self.layout.homes[&piece].1 };
        placed.relocate(&mut bytes, |meaning, referent| match referent {
            Referent::Address | Referent::BytePointer | Referent::Callee => self.address(meaning),
            _ => Err("a bare machine has no global offset table and no thread-local storage".into()),
        })?;
        Ok(bytes)
    }

    fn list_symbols(&self, Object { names, symbols, .. }: &mut Object) -> Result<()> {
        let (program, script) = (&self.kept.program, self.kept.script);
        for (index, Input { object, .. }) in program.inputs.iter().enumerate() {
            for (symbol, name, info) in object.entries().filter(|it| !object.names.is_private(it.0)) {
                if let Meaning::At(piece, offset) = program.meaning(index, symbol)
                    && program.definition(index, symbol) == (index, symbol)
                    && let Some(&(part, start)) = self.layout.homes.get(&piece)
                    && let Ok(section) = self.shown.binary_search(&part)
                {
                    let offset = (start - self.layout.parts[part].address).wrapping_add(offset);
                    names.unlisted(name);
                    symbols.push(SymbolInfo { place: Place::At { section: section as u32, offset }, ..*info });
                }
            }
        }
        // Under a script, the runtime's symbols may say nothing true of a program that does not use them.
        let assigned = script.assignments().filter(|it| !it.is_provided).map(|it| it.name.text.as_bytes());
        let wanted: FxHashSet<_> = self.kept.open_references().map(|it| it.0).chain(assigned).collect();
        // The simulator guards a heap by its bounds.
        let bounds_heap = |name: &str| name.starts_with("__heap_") && program.named(b"__heap_break").is_some();
        for (name, value) in &self.layout.symbols {
            let number = match value {
                Ok(value) if wanted.contains(name.as_bytes()) || bounds_heap(name) || !script.has_sections() => {
                    value.number
                }
                Err(fault) if wanted.contains(name.as_bytes()) => return Err(self.plan.error(fault)),
                _ => continue,
            };
            names.unlisted(name.as_bytes());
            let (place, binding) = (Place::Absolute(number as i64), Some(Binding::Global));
            symbols.push(SymbolInfo { place, binding, ..SymbolInfo::default() });
        }
        Ok(())
    }
}
