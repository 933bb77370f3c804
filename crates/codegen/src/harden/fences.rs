//! Fences against speculation, around the instructions that touch memory.

use target::InstFlags;
use target::hardening::Measure;

use super::{Hardener, Site};
use crate::function::Outcome;
use crate::lir::Item;

impl Hardener<'_> {
    pub(super) fn place_fences(&mut self) -> Outcome {
        self.sweep(Self::fence_before)?;
        self.sweep(Self::fence_after)
    }

    /// The fence goes before any prefixes.
    fn fence_before(&mut self, site: Site) -> Outcome<bool> {
        let mut rest = std::iter::once(site.inst).chain(self.after(site).iter().filter_map(Item::inst));
        let needs_one = rest.find(|&inst| !self.is(inst, InstFlags::PREFIX)).is_some_and(|inst| {
            self.is(inst, InstFlags::MAY_LOAD | InstFlags::MAY_STORE) && !self.is(inst, InstFlags::CALL)
                || self.is(inst, InstFlags::BRANCH) && !self.is(inst, InstFlags::BARRIER)
        });
        if needs_one && !self.follows_prefix(site) {
            self.attempt(Measure::FenceBeforeAccess, &[])?;
        }
        Ok(false)
    }

    /// The fence goes after what the unwinder is told about the load.
    fn fence_after(&mut self, site: Site) -> Outcome<bool> {
        if !self.is(site.inst, InstFlags::MAY_LOAD) || self.is(site.inst, InstFlags::CALL | InstFlags::TERMINATOR) {
            return Ok(false);
        }
        self.writer.push(Item::Inst(site.inst));
        let rules = self.after(site).iter().take_while(|item| matches!(item, Item::Unwind(_))).count();
        for index in site.index + 1..=site.index + rules {
            let rule = std::mem::replace(&mut self.writer.listing.items[index], Item::Nothing);
            self.writer.push(rule);
        }
        self.attempt(Measure::FenceAfterLoad, &[]).map(|_| true)
    }
}
