//! What single calls and jumps need: a check of the callee's type, or an exemption from the tracking of branches.

use target::InstFlags;
use target::hardening::Measure;

use super::{Hardener, Site};
use crate::function::Outcome;
use crate::function::hardening::CallNote;
use crate::lir::{Item, Operand};

const HASH_BYTES: i64 = 4;

impl Hardener<'_> {
    /// The note for the call at `site`. Calls that only prepare its arguments have the same origin, but come earlier.
    fn note(&self, site: Site) -> Option<CallNote> {
        let note = self.input.info.hardening.note(site.inst.origin).filter(|_| self.is(site.inst, InstFlags::CALL))?;
        let next = self.after(site).iter().filter_map(Item::inst).find(|&inst| self.is(inst, InstFlags::CALL));
        next.is_none_or(|next| next.origin != note.origin).then_some(*note)
    }

    /// Whether the instruction goes to an address that is in a register or in memory.
    fn is_indirect(&self, site: Site) -> bool {
        self.operands(site.inst).iter().any(|operand| matches!(operand, Operand::Reg(_)))
    }

    pub(super) fn check_type(&mut self, site: Site) -> Outcome<bool> {
        let Some(hash) = self.note(site).and_then(|note| note.type_hash).filter(|_| self.is_indirect(site)) else {
            return Ok(false);
        };
        let target = self.input.target;
        let info = self.input.info;
        let patch = info.hardening.entry.as_ref().map_or(0, |entry| entry.patch_before_callees);
        let distance = HASH_BYTES + i64::from(patch) * i64::from(target.object.shortest_nop(info.features));
        let hash = target.frame.hardening.stored_hash(hash) as i32;
        let parameters = [hash.into(), hash.wrapping_neg().into(), -distance].map(Operand::Imm);
        let start = self.writer.listing.items.len();
        if !self.substitute(site.inst, Measure::TypeChecked(site.inst.opcode), &parameters)? {
            return Err(self.writer.lacks("`TypeCheckedForm` for this call, which `kcfi` needs"));
        }
        let items = &mut self.writer.listing.items;
        if let Some(label) = items[start..].iter().position(|item| matches!(item, Item::Label(_))) {
            items.insert(start + label, Item::FailedCheck);
        }
        Ok(true)
    }

    pub(super) fn track(&mut self, site: Site) -> Outcome<bool> {
        let note = self.note(site);
        let has_table = self.input.function.blocks.get(site.block).is_some_and(|it| it.jump_table.some().is_some());
        let mark = self.input.target.frame.mark_for_jumps();
        let is_exempt = has_table && mark == Measure::BranchTarget && self.is(site.inst, InstFlags::INDIRECT_BRANCH)
            || note.is_some_and(|note| note.is_untracked) && self.is_indirect(site);
        let start = self.writer.listing.items.len();
        if !is_exempt {
            self.writer.push(Item::Inst(site.inst));
        } else if !self.substitute(site.inst, Measure::Untracked(site.inst.opcode), &[])? {
            let name = self.input.target.opcode_name(site.inst.opcode);
            return Err(self.writer.lacks(format_args!("`UntrackedForm` of `{name}`")));
        }
        if note.is_some_and(|note| note.returns_twice) && !self.is(site.inst, InstFlags::RETURN) {
            if !self.attempt(mark, &[])? {
                return Err(self.writer.lacks("`IndirectBranchTarget`"));
            }
            self.tidy(start, site.inst.is_glued);
        }
        Ok(true)
    }
}
