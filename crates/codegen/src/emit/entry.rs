//! What protections and instrumentation put around a function's symbol, and the tables that list it.
//!
//! The order is LLVM's: prefix data, the hash of the type, no-ops, the signature, the symbol, prologue data, the mark for
//! indirect calls, no-ops, and the call of the profiler.

use mc::{Attribute, Directive, Section, Symbol, SymbolType, Value};
use target::frame::Purpose;
use target::hardening::Measure;

use super::Emitter;
use crate::function::Outcome;
use crate::function::hardening::{Entry, EntryData};
use crate::lir::Operand;

const HASH_BYTES: u8 = 4;

/// The labels that other sections list.
#[derive(Default)]
pub struct Listed {
    patch: Symbol,
    profiler: Symbol,
    pub failed_checks: Vec<Symbol>,
}

impl Emitter<'_, '_> {
    /// From the alignment up to the symbol.
    pub(super) fn before_symbol(&mut self, entry: &Entry, mut align: u64) -> Outcome {
        if entry.is_hot_patchable {
            align = align.max(self.target.frame.layout.function_alignment.into());
        }
        if entry.has_room_for_hash && self.target.frame.hardening.hash_holder.is_none() {
            align = align.max(HASH_BYTES.into());
        }
        self.align(align)?;
        self.data(EntryData::Prefix)?;
        if entry.has_room_for_hash {
            self.type_hash(entry, align)?;
        }
        if entry.patch_before > 0 {
            self.listed.patch = self.label_here()?;
            // A patcher may enter at any of these.
            self.patch_space(entry.patch_before, 1)?;
        }
        self.data(EntryData::Signature)
    }

    pub(super) fn after_symbol(&mut self, entry: &Entry) -> Outcome {
        self.data(EntryData::Prologue)?;
        if entry.is_marked {
            self.mark_target(Measure::BranchTarget)?;
        }
        if entry.patch_after > 0 {
            if entry.patch_before == 0 {
                self.listed.patch = self.label_here()?;
            }
            self.patch_space(entry.patch_after, u8::MAX)?;
        } else if entry.is_hot_patchable {
            self.measure(Measure::HotPatchEntry, &[], "`HotPatchEntry`, which `patchable-function` needs")?;
        }
        let Some(profiling) = entry.profiling else { return Ok(()) };
        if profiling.is_listed {
            self.listed.profiler = self.label_here()?;
        }
        if profiling.is_disabled {
            self.measure(Measure::ProfilerSpace, &[], "`ProfilerEntrySpace`, which `mnop-mcount` needs")
        } else {
            self.measure(Measure::ProfilerCall, &[], "`ProfilerEntryCall`, which `fentry-call` needs")
        }
    }

    pub(super) fn mark_target(&mut self, mark: Measure) -> Outcome {
        self.measure(mark, &[], "`IndirectBranchTarget`, which `cf-protection-branch` needs")
    }

    pub(super) fn label_here(&mut self) -> Outcome<Symbol> {
        let label = self.stream.label();
        self.directive(Directive::Label(label)).map(|()| label)
    }

    fn measure(&mut self, measure: Measure, parameters: &[Operand], what: &str) -> Outcome {
        if self.sequence(Purpose::Hardening(measure), parameters)? { Ok(()) } else { Err(self.writer.lacks(what)) }
    }

    fn data(&mut self, which: EntryData) -> Outcome {
        self.surroundings.entry_data(which, self.stream).map_err(|diagnostic| self.failure(diagnostic))
    }

    /// Fills the room of `count` short no-ops, with none longer than `longest` of them.
    fn patch_space(&mut self, mut count: u32, mut longest: u8) -> Outcome {
        while count > 0 {
            longest = count.min(longest.into()) as u8;
            if self.sequence(Purpose::Hardening(Measure::PatchSpace(longest)), &[])? {
                count -= u32::from(longest);
            } else if longest > 1 {
                longest -= 1;
            } else {
                return Err(self.writer.lacks("`PatchSpace`, which a patchable entry needs"));
            }
        }
        Ok(())
    }

    fn type_hash(&mut self, entry: &Entry, align: u64) -> Outcome {
        let hardening = &self.target.frame.hardening;
        let hash = entry.type_hash.map(|hash| i64::from(hardening.stored_hash(hash) as i32));
        let Some(holder) = &hardening.hash_holder else {
            let word = hash.map(|hash| Directive::Data { size: HASH_BYTES, value: Value::constant(hash) });
            return word.map_or(Ok(()), |word| self.directive(word));
        };
        let unit = u64::from(self.target.object.shortest_nop(self.info.features));
        let size = u64::from(entry.patch_before) * unit + hash.map_or(0, |_| holder.size.into());
        let padding = ((size.next_multiple_of(align) - size) / unit) as u32;
        let Some(hash) = hash else { return self.patch_space(padding, 1) };
        let symbol = self.stream.named(&[holder.symbol_prefix.as_bytes(), self.surroundings.name()].concat());
        self.data(EntryData::Linkage(symbol))?;
        self.directive(Directive::Attribute(symbol, Attribute::Type(SymbolType::Function)))?;
        self.directive(Directive::Label(symbol))?;
        self.patch_space(padding, 1)?;
        self.measure(Measure::TypeHashHolder, &[Operand::Imm(hash)], "`TypeHashHolder` that takes this hash")?;
        let end = self.label_here()?;
        self.directive(Directive::Size(symbol, Value::difference(end, symbol)))
    }

    /// Tells patchers and handlers of traps where the places are that concern them.
    pub(super) fn list_places(&mut self) -> Outcome {
        let listed = std::mem::take(&mut self.listed);
        let pointer = self.target.pointer_bits / 8;
        let address = |label: Symbol| Directive::Data { size: pointer as u8, value: label.into() };
        if let Some((label, entry)) = listed.patch.some().zip(self.info.hardening.entry.as_ref()) {
            self.open_list(&entry.patch_section, Section::DATA, pointer)?;
            self.directive(address(label))?;
        }
        if let Some(label) = listed.profiler.some() {
            self.open_list(b"__mcount_loc", Section::DATA, pointer)?;
            self.directive(address(label))?;
        }
        for trap in listed.failed_checks {
            self.open_list(b".kcfi_traps", Section::RODATA, 4)?;
            let here = self.label_here()?;
            self.directive(Directive::Data { size: 4, value: Value::difference(trap, here) })?;
        }
        Ok(())
    }

    /// Enters a section that the linker keeps just if it keeps the function.
    fn open_list(&mut self, name: &[u8], like: Section, align: u32) -> Outcome {
        let section = Section { name: name.to_vec().into(), ..like }.owned_by(self.surroundings.name());
        let section = self.info.section.group.clone().into_iter().fold(section, Section::with_group);
        self.directive(Directive::Section(&section))?;
        self.align(align.into())
    }
}
