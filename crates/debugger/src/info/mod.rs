//! The debug information of an executable, as a tree of entries.
//!
//! What the linker has dropped has addresses outside the code, and is left out. So is whatever cannot be read.

mod lines;
mod scopes;
mod types;

use std::ops::Range;

use gimli::constants as dw;
use gimli::{AttributeValue, DwAt, DwTag, EndianSlice, RunTimeEndian, UnitOffset};
use target::Target;

pub(crate) use self::lines::{Lines, Place};
pub(crate) use self::types::{Member, Shape, Style, Type};
use crate::symbols::Symbols;

/// Entries that refer to each other more deeply must form a cycle.
const DEEPEST: usize = 64;

pub(crate) type Reader<'a> = EndianSlice<'a, RunTimeEndian>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Entry(usize);

struct Node {
    unit: usize,
    offset: UnitOffset,
    tag: DwTag,
    parent: Option<Entry>,
    children: Vec<Entry>,
}

pub struct Info<'a> {
    pub(crate) dwarf: gimli::Dwarf<Reader<'a>>,
    units: Vec<gimli::Unit<Reader<'a>>>,
    /// In the order of the section.
    nodes: Vec<Node>,
    /// In ascending order.
    functions: Vec<(Range<u64>, Entry)>,
    pub(crate) lines: Lines,
    pub(crate) pointer_bytes: u64,
    /// Why some of it is missing.
    pub(crate) damage: Option<gimli::Error>,
}

impl<'a> Info<'a> {
    pub fn read(target: &Target, symbols: &Symbols<'a>) -> Self {
        let endian = if target.is_big_endian { RunTimeEndian::Big } else { RunTimeEndian::Little };
        let Ok(dwarf) = gimli::Dwarf::load(|id| {
            let section = symbols.image.unloaded.iter().find(|it| *it.section.name == *id.name().as_bytes());
            Ok::<_, std::convert::Infallible>(EndianSlice::new(section.map_or(&[], |it| &it.bytes), endian))
        });
        let (units, nodes, functions, lines) = Default::default();
        let pointer_bytes = target.pointer_bytes().into();
        let mut info = Self { dwarf, units, nodes, functions, lines, pointer_bytes, damage: None };
        info.damage = info.read_units(symbols).err();
        info.lines.sort();
        let functions = info.entries().filter(|&entry| info.tag(entry) == dw::DW_TAG_subprogram);
        let ranges = functions.flat_map(|entry| info.ranges(entry).into_iter().map(move |range| (range, entry)));
        info.functions = ranges.filter(|(range, _)| symbols.is_code(range.start)).collect();
        info.functions.sort_by_key(|(range, _)| range.start);
        info
    }

    /// The file, the line and the text of the code at an address.
    pub fn source_of(&self, address: u64) -> Option<base::Location> {
        self.lines.place_at(address).map(|place| self.lines.locate(place))
    }

    fn read_units(&mut self, symbols: &Symbols<'_>) -> gimli::Result<()> {
        let mut headers = self.dwarf.units();
        while let Some(header) = headers.next()? {
            self.units.push(self.dwarf.unit(header)?);
            let (unit, mut path) = (self.units.len() - 1, Vec::<Entry>::new());
            self.lines.read(&self.dwarf, &self.units[unit], symbols)?;
            let mut cursor = self.units[unit].entries();
            while let Some((step, entry)) = cursor.next_dfs()? {
                path.truncate(path.len().saturating_add_signed(step - 1));
                let (own, parent) = (Entry(self.nodes.len()), path.last().copied());
                self.nodes.push(Node { unit, offset: entry.offset(), tag: entry.tag(), parent, children: Vec::new() });
                parent.into_iter().for_each(|parent| self.nodes[parent.0].children.push(own));
                path.push(own);
            }
        }
        Ok(())
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = Entry> + use<> {
        (0..self.nodes.len()).map(Entry)
    }

    pub(crate) fn tag(&self, entry: Entry) -> DwTag {
        self.nodes[entry.0].tag
    }

    pub(crate) fn children(&self, entry: Entry) -> impl Iterator<Item = Entry> {
        self.nodes[entry.0].children.iter().copied()
    }

    pub(crate) fn unit(&self, entry: Entry) -> &gimli::Unit<Reader<'a>> {
        &self.units[self.nodes[entry.0].unit]
    }

    pub(crate) fn own(&self, entry: Entry, name: DwAt) -> Option<AttributeValue<Reader<'a>>> {
        self.unit(entry).entry(self.nodes[entry.0].offset).ok()?.attr_value(name).ok()?
    }

    fn own_link(&self, entry: Entry, name: DwAt) -> Option<Entry> {
        let (unit, offset) = match self.own(entry, name)? {
            AttributeValue::UnitRef(offset) => (self.nodes[entry.0].unit, offset),
            AttributeValue::DebugInfoRef(offset) => {
                self.units.iter().enumerate().find_map(|(at, it)| Some((at, offset.to_unit_offset(&it.header)?)))?
            }
            _ => return None,
        };
        self.nodes.binary_search_by_key(&(unit, offset), |node| (node.unit, node.offset)).ok().map(Entry)
    }

    /// An entry, and those that it is a copy or the definition of.
    fn origins(&self, entry: Entry) -> impl Iterator<Item = Entry> {
        let origin =
            |&it: &Entry| self.own_link(it, dw::DW_AT_abstract_origin).or(self.own_link(it, dw::DW_AT_specification));
        std::iter::successors(Some(entry), origin).take(DEEPEST)
    }

    /// This and the next three look at the entry's origins too.
    pub(crate) fn attribute(&self, entry: Entry, name: DwAt) -> Option<AttributeValue<Reader<'a>>> {
        self.origins(entry).find_map(|it| self.own(it, name))
    }

    pub(crate) fn link(&self, entry: Entry, name: DwAt) -> Option<Entry> {
        self.origins(entry).find_map(|it| self.own_link(it, name))
    }

    pub(crate) fn number(&self, entry: Entry, name: DwAt) -> Option<u64> {
        let value = self.attribute(entry, name)?;
        value.udata_value().or(value.sdata_value().map(|number| number as u64))
    }

    pub(crate) fn name(&self, entry: Entry) -> Option<String> {
        let text = |it| self.dwarf.attr_string(self.unit(it), self.own(it, dw::DW_AT_name)?).ok();
        self.origins(entry).find_map(text).map(|text| base::legible(text.slice()).into_owned())
    }

    /// With the namespaces and the classes that it is in.
    pub(crate) fn qualified_name(&self, entry: Entry) -> Option<String> {
        let around = std::iter::successors(self.origins(entry).last(), |it| self.nodes[it.0].parent).skip(1);
        let qualifies = |&it: &Entry| {
            matches!(self.tag(it), dw::DW_TAG_namespace | dw::DW_TAG_structure_type | dw::DW_TAG_class_type)
        };
        let qualifiers = around.take_while(qualifies).filter_map(|it| self.name(it));
        Some(qualifiers.fold(self.name(entry)?, |name, qualifier| format!("{qualifier}::{name}")))
    }

    pub(crate) fn ranges(&self, entry: Entry) -> Vec<Range<u64>> {
        let (unit, mut found) = (self.unit(entry), Vec::new());
        let list = unit.entry(self.nodes[entry.0].offset).and_then(|it| self.dwarf.die_ranges(unit, &it));
        if let Ok(mut list) = list {
            found.extend(std::iter::from_fn(|| list.next().ok()?).map(|range| range.begin..range.end));
        }
        found
    }
}
