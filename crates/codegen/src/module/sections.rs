//! The section of each global.
//!
//! A section that the module names has the flags of all that is put into it, whatever comes first. Assembly fixes a
//! section's flags at its first mention, so they are all worked out before anything is written.

use base::{Idx, Result};
use ir::{Definition, Global, GlobalId, Item, Linkage, Operand, Variable};
use mc::{Section, SectionFlags};
use rustc_hash::FxHashMap;

use super::Context;
use super::initializer::Contents;

/// The sections that the module names, by name and COMDAT.
pub(super) type NamedSections = FxHashMap<(Vec<u8>, Option<ir::ComdatId>), Section>;

/// The name that a global asks for if it is of the kind of `usual`.
fn stated_name<'g>(global: &'g Global<'_>, usual: &Section) -> Option<&'g [u8]> {
    let by_kind = [
        (Section::BSS, "bss-section"),
        (Section::DATA, "data-section"),
        (Section::RODATA, "rodata-section"),
        (Section::RELRO, "relro-section"),
    ];
    global.section.as_deref().or_else(|| match global.function() {
        Some(function) => function.attributes.strings.bytes("implicit-section-name"),
        None => global.strings.bytes(by_kind.iter().find(|it| it.0 == *usual)?.1),
    })
}

impl Context<'_, '_> {
    pub(super) fn gather_named_sections(&self) -> Result<NamedSections> {
        let mut named = NamedSections::default();
        for (id, global) in self.module.order.iter().map(|&id| (id, &self.module.globals[id])) {
            let may_name_one = global.section.is_some() || global.function().is_some() || !global.strings.is_empty();
            let Some(usual) = (may_name_one && global.is_defined()).then(|| self.usual_section(id)).flatten() else {
                continue;
            };
            let Some(name) = stated_name(global, &usual) else { continue };
            let error = |why| self.module.error(global.at, format!("the section `{}` {why}", base::legible(name)));
            let mut own = Section::holding(name, &usual, self.is_all_zeros(global)).map_err(error)?;
            if self.reach.lies_far(self.module, global) {
                own.flags |= SectionFlags::far(self.target);
            }
            if global.attachment("exclude").is_some() {
                own = own.excluded();
            }
            let section = named.entry((name.to_vec(), global.comdat)).or_insert_with(|| own.clone());
            section.admit(&own).map_err(error)?;
        }
        Ok(named)
    }

    fn is_all_zeros(&self, global: &Global<'_>) -> bool {
        matches!(global.definition, Definition::Variable(Variable { initializer: Some(initializer), .. })
            if Contents::of(self.module.scope(), initializer) == Contents::Zeros)
    }

    /// Where a function or a variable of its kind goes.
    fn usual_section(&self, id: GlobalId) -> Option<Section> {
        match self.module.globals[id].definition {
            Definition::Function(_) => Some(Section::TEXT),
            Definition::Variable(variable) => Some(self.kind_of_variable(id, variable, variable.initializer?)),
            _ => None,
        }
    }

    fn kind_of_variable(&self, id: GlobalId, variable: Variable, initializer: Operand) -> Section {
        let global = &self.module.globals[id];
        let contents = Contents::of(self.module.scope(), initializer);
        let is_zeroed = contents == Contents::Zeros && global.section.is_none() && self.options.zeros_in_bss;
        match (global.thread_local.is_some(), variable.is_constant) {
            (true, _) if is_zeroed => Section::TBSS,
            (true, _) => Section::TDATA,
            (_, true) if contents == Contents::Addresses && self.options.is_pic => Section::RELRO,
            (_, true) => Section::RODATA,
            _ if is_zeroed => Section::BSS,
            _ => Section::DATA,
        }
    }

    pub(super) fn variable_section(&self, id: GlobalId, variable: Variable, initializer: Operand) -> Section {
        let global = &self.module.globals[id];
        if let Some(space) = self.target.addressing.space(global.address_space).filter(|space| space.is_separate()) {
            let name = global.section.as_deref().unwrap_or(space.section.as_bytes());
            return self.grouped(Section { name: name.to_vec().into(), ..Section::TEXT }, id);
        }
        let usual = self.kind_of_variable(id, variable, initializer);
        let may_merge = usual == Section::RODATA && global.unnamed_addr && global.linkage == Linkage::Private;
        if let Some(ir::Constant::Bytes([text @ .., 0])) = self.module.scope().stored(initializer)
            && may_merge
            && stated_name(global, &usual).is_none()
            && !self.needs_its_own(id)
            && !text.contains(&0)
        {
            return self.near_or_far(id, Section::strings(1, 1 << self.globals.addresses[id].align_log2));
        }
        self.section(id, usual, self.options.data_sections)
    }

    fn near_or_far(&self, id: GlobalId, section: Section) -> Section {
        if self.reach.lies_far(self.module, &self.module.globals[id]) { section.far(self.target) } else { section }
    }

    /// Whether the linker decides about a global by itself, and so must find nothing else in its section.
    fn needs_its_own(&self, id: GlobalId) -> bool {
        let global = &self.module.globals[id];
        global.comdat.is_some()
            || self.globals.retained.contains(id.index())
            || global.attachment("associated").is_some()
    }

    /// The section of a global whose kind belongs in `usual`.
    pub(super) fn section(&self, id: GlobalId, usual: Section, wants_its_own: bool) -> Section {
        let global = &self.module.globals[id];
        let named =
            stated_name(global, &usual).and_then(|name| self.named_sections.get(&(name.to_vec(), global.comdat)));
        let mut section = match named {
            Some(section) => section.clone().apart_from_its_namesake(),
            None if !wants_its_own && !self.needs_its_own(id) => return self.near_or_far(id, usual),
            None if !self.options.unique_section_names => Section { unique: Some(id.0), ..self.near_or_far(id, usual) },
            None => self.near_or_far(id, usual).suffixed(self.globals.symbols.name(self.globals.symbol[id])),
        };
        if self.globals.retained.contains(id.index()) {
            section = Section { unique: named.map(|_| id.0).or(section.unique), ..section.retained() };
        }
        if let Some(owner) = self.associate(global) {
            section = section.owned_by(self.globals.symbols.name(self.globals.symbol[owner]));
        }
        self.grouped(section, id)
    }

    /// The global that `!associated` names, if this module defines it.
    fn associate(&self, global: &Global<'_>) -> Option<GlobalId> {
        match self.module.node(global.attachment("associated")?).items.first()? {
            &(_, Item::Global(owner)) if self.module.globals[owner].is_defined() => Some(owner),
            _ => None,
        }
    }

    /// The section within the COMDAT of a global, if that has one.
    pub(super) fn grouped(&self, section: Section, id: GlobalId) -> Section {
        match self.module.globals[id].comdat.map(|comdat| &self.module.comdats[comdat]) {
            Some(comdat) => {
                section.with_group(mc::SectionGroup { signature: comdat.name.to_vec(), is_comdat: comdat.deduplicate })
            }
            None => section,
        }
    }
}
