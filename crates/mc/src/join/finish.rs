//! The end of a module: aliases, sizes, and the fields that become relocations.

use base::Result;
use target::object::RelocationKind;
use target::{Modifier, Opcode};

use super::Joiner;
use crate::origin::Origin;
use crate::resolve::{Addresses, Site, Spot};
use crate::{Binding, Contents, Object, Place, Reloc, Section, SectionFlags, Symbol, SymbolType, Value};

impl Joiner<'_> {
    pub fn finish(mut self) -> Result<Object> {
        self.write_debug_frame()?;
        self.write_eh_frame()?;
        self.write_line_table()?;
        self.place_local_commons();
        for (symbol, size, origin) in std::mem::take(&mut self.sizes) {
            let size = self.reduce(size).as_constant().and_then(|size| u64::try_from(size).ok());
            self.info_mut(symbol).size =
                size.ok_or_else(|| self.error(origin, symbol, "needs a number as its size"))?;
        }
        self.place_aliases()?;
        for (section, sites) in (0..).zip(std::mem::take(&mut self.sites)) {
            sites.into_iter().try_for_each(|site| self.close(section, site))?;
        }
        self.add_stated_relocations()?;
        self.apply_renames()?;
        let Object { symbols, sections, .. } = &mut self.object;
        for info in symbols {
            if matches!(info.place, Place::At { section, .. } if sections[section as usize].section.has(SectionFlags::THREAD_LOCAL))
            {
                info.kind = SymbolType::ThreadLocal;
            }
        }
        Ok(self.object)
    }

    fn add_stated_relocations(&mut self) -> Result<()> {
        for (place, kind, value, origin) in std::mem::take(&mut self.relocations) {
            let (place, value, format) = (self.reduce(place), self.reduce(value), &self.target.object);
            let size = u64::from(format.fixups[format.relocations[kind].fixup].size);
            let spot = self.spot(place.symbol).and_then(|Spot { section, offset }| {
                let (offset, contents) =
                    (offset.checked_add_signed(place.addend)?, &self.object.sections[section as usize]);
                let offset = offset.checked_mul(contents.section.word(self.target).bytes())?;
                (offset.saturating_add(size) <= contents.bytes.len() as u64).then_some((section, offset))
            });
            let (section, offset) =
                spot.ok_or_else(|| self.sources.error(origin, "this relocation lies outside its section"))?;
            if value.minus != Symbol::NONE || value.modifier != Modifier::NONE {
                return Err(self.sources.error(origin, "a relocation takes a symbol plus a number"));
            }
            self.require_linkable(value.symbol, origin)?;
            let list = &mut self.object.sections[section as usize].relocations;
            let position = list.partition_point(|reloc| reloc.offset <= offset);
            list.insert(position, Reloc { offset, kind, symbol: value.symbol, addend: value.addend });
        }
        Ok(())
    }

    fn place_local_commons(&mut self) {
        for index in 0..self.object.symbols.len() {
            let info = self.object.symbols[index];
            if let (Place::Common { alignment }, Some(Binding::Local)) = (info.place, info.binding) {
                let Spot { section, offset } =
                    self.add_contents(&Contents { alignment, size: info.size, ..Contents::new(Section::BSS) });
                self.object.symbols[index].place = Place::At { section, offset };
            }
        }
    }

    /// Gives each alias of a defined symbol its place. An alias may be of another, so that takes rounds.
    fn place_aliases(&mut self) -> Result<()> {
        let mut waiting: Vec<_> =
            self.aliases.iter().map(|(&symbol, &(value, origin))| (symbol, value, origin)).collect();
        waiting.sort_unstable_by_key(|&(symbol, ..)| symbol);
        loop {
            let count = waiting.len();
            waiting.retain(|&(symbol, value, _)| !self.place_alias(symbol, value));
            if waiting.len() == count {
                break;
            }
        }
        let lost = waiting.iter().find(|&&(symbol, ..)| self.info(symbol).is_global());
        lost.map_or(Ok(()), |&(symbol, _, origin)| {
            Err(self.error(origin, symbol, "must stand for something that is defined here"))
        })
    }

    fn place_alias(&mut self, symbol: Symbol, value: Value) -> bool {
        let value = self.reduce(value);
        let place = match (value.as_constant(), self.spot(value.symbol)) {
            (Some(number), _) => Place::Absolute(number),
            (_, Some(spot)) if value.minus == Symbol::NONE && value.modifier == Modifier::NONE => {
                Place::At { section: spot.section, offset: spot.offset.wrapping_add_signed(value.addend) }
            }
            _ => return false,
        };
        let model = value.symbol.some().filter(|_| value.addend == 0).map(|it| self.info(it)).unwrap_or_default();
        let info = self.info_mut(symbol);
        info.place = place;
        info.size = if info.size == 0 { model.size } else { info.size };
        info.kind = if info.kind == SymbolType::None { model.kind } else { info.kind };
        true
    }

    /// Fills a field, or leaves it to the linker.
    fn close(&mut self, section: u32, site: Site) -> Result<()> {
        let word = self.object.sections[section as usize].section.word(self.target);
        let (format, here) = (&self.target.object, Spot { section, offset: word.address_of(site.offset) });
        let site = Site { value: self.reduce(site.value), ..site };
        if let Some(kinds) = self.relocation_pair(here, site) {
            let terms = [(site.value.symbol, site.value.addend), (site.value.minus, 0)];
            return kinds.into_iter().zip(terms).try_for_each(|(kind, (symbol, addend))| {
                self.require_linkable(symbol, site.origin)?;
                self.object.sections[section as usize].relocations.push(Reloc {
                    offset: site.offset,
                    kind,
                    symbol,
                    addend,
                });
                Ok(())
            });
        }
        let site = self.make_relative(here, site)?;
        let Value { symbol, modifier, addend, .. } = site.value;
        if let Some(number) = self.settle(site.kind, site.value, here) {
            let field = &mut self.object.sections[section as usize].bytes[site.offset as usize..];
            let placed = format.place(site.kind, modifier, number, field);
            return placed.map_err(|why| self.sources.error(site.origin, why.to_string()));
        }
        self.require_linkable(symbol, site.origin)?;
        if symbol != Symbol::NONE && format.referent(modifier).is_thread_local() {
            self.info_mut(symbol).kind = SymbolType::ThreadLocal;
        }
        let kind = format.relocation(site.kind, modifier, site.opcode).ok_or_else(|| {
            self.error(
                site.origin,
                symbol,
                "is known only to the linker, and the description has no `Relocation` for it here",
            )
        })?;
        let reloc = Reloc { offset: site.offset, kind, symbol, addend };
        self.object.sections[section as usize].relocations.push(reloc);
        Ok(())
    }

    /// Fails for a symbol that is neither defined here nor one that the linker could find.
    fn require_linkable(&self, symbol: Symbol, origin: Origin) -> Result<()> {
        let is_local = |symbol| self.object.names.is_private(symbol) || !self.info(symbol).is_global();
        if symbol == Symbol::NONE || !is_local(symbol) || self.object.symbol(symbol).place != Place::Undefined {
            return Ok(());
        }
        let hint = "needs a label that is not defined, or arithmetic that cannot be done on an address";
        let is_named = !self.object.names.name(symbol).is_empty();
        Err(self.error(origin, symbol, if is_named { "is not defined" } else { hint }))
    }

    /// The two relocations for `symbol - label`, if no single one will do.
    fn relocation_pair(&self, here: Spot, Site { kind, value, .. }: Site) -> Option<[RelocationKind; 2]> {
        let (format, minus) = (self.format(), value.minus.some().filter(|_| value.modifier == Modifier::NONE)?);
        let relative = format.data_fixup(format.fixups[kind].size, true);
        let is_relative = self.spot(minus).is_some_and(|from| from.section == here.section)
            && relative.is_some_and(|kind| format.relocation(kind, Modifier::NONE, Opcode::NONE).is_some());
        format.difference_relocations(kind).filter(|_| !is_relative)
    }

    /// Turns `symbol - label`, in the label's own section, into a distance from the field.
    fn make_relative(&self, here: Spot, site: Site) -> Result<Site> {
        let (format, value) = (self.format(), site.value);
        if value.minus == Symbol::NONE {
            return Ok(site);
        }
        let kinds = format.data_fixups.iter().find(|[absolute, _]| *absolute == site.kind);
        match (kinds, self.spot(value.minus).filter(|from| from.section == here.section)) {
            (Some(&[_, kind]), Some(from)) if !format.is_relative(site.kind, value.modifier) => {
                let value = Value { minus: Symbol::NONE, ..value.plus(here.offset.wrapping_sub(from.offset) as i64) };
                Ok(Site { kind, value, ..site })
            }
            _ => Err(self.error(
                site.origin,
                value.minus,
                "can be subtracted only from a symbol of its section, or in data there",
            )),
        }
    }
}
