//! Says where each final instruction comes from, and what has become of each selected one.

use base::{Idx, IdxVec};
use rustc_hash::FxHashMap;
use target::InstFlags;

use super::Line;
use super::code::Emitted;
use super::ledger::{Ledger, Source};
use crate::function::Origin;
use crate::lir::{Cause, Inst, Selected};
use crate::mir::{self, Input, InstKind, Operand, Role};
use crate::patterns::cite;

pub struct Credits<'a> {
    input: Input<'a>,
    ledger: &'a Ledger,
    code: &'a [Emitted],
    origins: IdxVec<Selected, Vec<Origin>>,
    /// The positions in the code of the lines that each selected instruction has become.
    counterparts: IdxVec<Selected, Vec<usize>>,
    /// How often each source was emitted, by its item.
    copies: FxHashMap<usize, usize>,
}

impl<'a> Credits<'a> {
    pub(super) fn new(input: Input<'a>, ledger: &'a Ledger, code: &'a [Emitted]) -> Self {
        let mut counterparts: IdxVec<Selected, Vec<usize>> = vec![Vec::new(); input.function.insts.len()].into();
        let mut copies = FxHashMap::default();
        for (position, emitted) in code.iter().enumerate() {
            let Some((inst, item)) = emitted.inst else { continue };
            for source in ledger.sources(item, inst) {
                if source.cause.stands_for_selected() {
                    counterparts[source.selected].push(position);
                }
                // The lines of a mode's setter all have its item, and are no copies of each other.
                *copies.entry(source.item).or_default() += usize::from(inst.cause != Cause::Mode);
            }
        }
        Self { input, ledger, code, origins: origins(input.function), counterparts, copies }
    }

    pub fn selected_line(&self, selected: Selected, text: &str) -> Line {
        let parts = self.counterparts[selected].iter().map(|&position| format!("`{}`", self.code[position].line.text));
        let fate = match distinct(parts)[..] {
            [] => self.why_lost(selected).map(|reason| format!("has no code: {reason}")),
            ref parts => Some(format!("becomes {}", parts.join(", "))),
        };
        Line { origins: numbers(&self.origins[selected]), notes: Vec::from_iter(fate), ..Line::plain(text) }
    }

    fn why_lost(&self, selected: Selected) -> Option<&'static str> {
        let inst = &self.input.function.insts[selected.index()];
        let loss = self.ledger.loss(selected);
        match inst.kind {
            InstKind::Pair => Some("its halves are made in their place"),
            InstKind::Undef => Some("its result may have any value"),
            InstKind::LiveIn => Some("its values are already in their registers"),
            InstKind::LifetimeStart | InstKind::LifetimeEnd => Some("it only guides the layout of the frame"),
            InstKind::Copy => loss.or(Some("both values got the same register")),
            InstKind::Target if self.input.target.instructions.is(inst.opcode, InstFlags::PSEUDO) => {
                loss.or(Some("its expansion is empty"))
            }
            InstKind::Target | InstKind::Asm => loss,
        }
    }

    pub fn final_lines(&self) -> Vec<Line> {
        self.code.iter().map(|emitted| self.final_line(emitted)).collect()
    }

    fn final_line(&self, emitted: &Emitted) -> Line {
        let Some((inst, item)) = emitted.inst else { return emitted.line.clone() };
        let sources = self.ledger.sources(item, inst);
        let mut remarks: Vec<Remark> = sources.iter().flat_map(|&source| self.remarks(source, inst)).collect();
        if sources.len() > 1 {
            let count = sources.len();
            remarks.push((Some("merged"), format!("merged: {count} blocks that ended alike share this instruction")));
        }
        if let Some(count @ 2..) = sources.iter().map(|source| self.copies[&source.item]).max() {
            remarks.push((Some("repeated"), format!("repeated: it stands in {count} places, to save a jump")));
        }
        let exits = if inst.cause == Cause::Jump { self.ledger.exits(emitted.block) } else { &[] };
        let served = sources.iter().filter_map(|source| self.origins.get(source.selected)).flatten();
        Line {
            origins: numbers(served.chain(exits)),
            tags: distinct(remarks.iter().filter_map(|remark| remark.0)),
            notes: distinct(remarks.into_iter().map(|remark| remark.1).chain(emitted.line.notes.clone())),
            ..emitted.line.clone()
        }
    }

    fn remarks(&self, source: Source, inst: Inst) -> Vec<Remark> {
        let Input { target, function, .. } = self.input;
        let mut remarks =
            Vec::from_iter(purpose(source.cause).map(|(tag, text)| (Some(tag), format!("{tag}: {text}"))));
        if !source.cause.stands_for_selected() {
            return remarks;
        }
        let selected = &function.insts[source.selected.index()];
        match selected.kind {
            InstKind::Copy => {
                remarks.push((Some("copy"), "copy: selection asked for the value in another register".into()))
            }
            InstKind::Asm => remarks.push((Some("assembly"), "assembly: its text is in the IR".into())),
            _ => {
                remarks.extend(selected.pattern.some().map(|it| (None, format!("from {}", cite(target, it)))));
                if selected.pattern.some().is_none() || selected.opcode != inst.opcode {
                    remarks.push((None, format!("selected as `{}`", target.opcode_name(selected.opcode))));
                }
            }
        }
        remarks
    }
}

/// A tag, and a note.
type Remark = (Option<&'static str>, String);

/// A tag and its meaning, for an instruction that is more or other than what was selected.
fn purpose(cause: Cause) -> Option<(&'static str, &'static str)> {
    Some(match cause {
        Cause::Selected | Cause::Mode => return None,
        Cause::Protected => ("protected", "a protection has put this in place of the selected instruction"),
        Cause::Prologue => ("prologue", "it builds the frame and saves registers"),
        Cause::Epilogue => ("epilogue", "it restores registers and takes down the frame"),
        Cause::Copy => ("copy", "the allocator moves a value to another register"),
        Cause::Spill => ("spill", "the allocator stores a value in the frame"),
        Cause::Reload => ("reload", "the allocator loads a value that it has stored in the frame"),
        Cause::FrameAddress => ("address", "it computes an address in the frame that its user cannot hold"),
        Cause::Cleanup => ("cleanup", "the description's `Cleanup` must run before control leaves the function"),
        Cause::Protection => ("protection", "it belongs to a protection or instrumentation that was asked for"),
        Cause::Jump => ("jump", "the block that comes next is not where control goes"),
        Cause::DelaySlot => ("filler", "it fills the delay slot of the instruction before"),
        Cause::DeadEnd => ("trap", "it keeps an address in this function from being that of what follows"),
    })
}

/// Those of each instruction. What is shared or hoisted has no place of its own, and belongs to its readers.
fn origins(function: &mir::Function) -> IdxVec<Selected, Vec<Origin>> {
    let mut readers: FxHashMap<mir::VReg, Vec<Origin>> = FxHashMap::default();
    let mut origins = Vec::new();
    // Definitions come before their uses.
    for inst in function.insts.iter().rev() {
        let operands = function.operands_of(inst);
        let is_placeless = inst.kind == InstKind::Target && (inst.is_constant || inst.origin == Origin::NONE);
        let inherited = match operands.first() {
            Some(Operand::Virtual(result)) if is_placeless && result.role != Role::Use => readers.remove(&result.vreg),
            _ => None,
        };
        let own = inherited.map_or_else(|| vec![inst.origin], |all| distinct(all.into_iter()));
        for operand in operands {
            if let Operand::Virtual(mir::Virtual { vreg, role: Role::Use, .. }) = *operand {
                readers.entry(vreg).or_default().extend(&own);
            }
        }
        origins.push(own);
    }
    origins.into_iter().rev().collect()
}

fn numbers<'o>(origins: impl IntoIterator<Item = &'o Origin>) -> Vec<u32> {
    let numbers: std::collections::BTreeSet<u32> = origins.into_iter().filter_map(|it| Some(it.some()?.0)).collect();
    numbers.into_iter().collect()
}

/// In the order in which they first occur.
fn distinct<T: Eq + Clone + std::hash::Hash>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = rustc_hash::FxHashSet::default();
    items.filter(|item| seen.insert(item.clone())).collect()
}
