//! Finding functions, blocks and variables.

use std::ops::Range;

use gimli::AttributeValue;
use gimli::constants as dw;

use super::{Entry, Info, Place};

impl Info<'_> {
    pub(crate) fn function_at(&self, address: u64) -> Option<Entry> {
        Some(self.code_at(address)?.1)
    }

    /// The function at an address, with its addresses.
    pub(crate) fn code_at(&self, address: u64) -> Option<&(Range<u64>, Entry)> {
        let before = &self.functions[..self.functions.partition_point(|it| it.0.start <= address)];
        before.last().filter(|it| it.0.contains(&address))
    }

    /// The blocks and the inlined calls around an address, from the innermost out to the function.
    pub(crate) fn scopes_at(&self, function: Entry, address: u64) -> Vec<Entry> {
        let holds = |&scope: &Entry| {
            matches!(self.tag(scope), dw::DW_TAG_lexical_block | dw::DW_TAG_inlined_subroutine)
                && self.ranges(scope).iter().any(|range| range.contains(&address))
        };
        let mut scopes: Vec<_> = std::iter::successors(Some(function), |&it| self.children(it).find(holds)).collect();
        scopes.reverse();
        scopes
    }

    /// Where a function is inlined.
    pub(crate) fn call_place(&self, inlined: Entry) -> Option<Place> {
        let AttributeValue::FileIndex(index) = self.own(inlined, dw::DW_AT_call_file)? else { return None };
        let [line, column] =
            [dw::DW_AT_call_line, dw::DW_AT_call_column].map(|it| self.number(inlined, it).unwrap_or(0));
        let file = self.lines.file_of(self.nodes[inlined.0].unit, index)?;
        Some(Place { file, line: line as u32, column: column as u32 })
    }

    /// Where the body of the function at an address starts.
    pub(crate) fn after_prologue(&self, address: u64) -> u64 {
        self.code_at(address).and_then(|(range, _)| self.lines.after_prologue(range.clone())).unwrap_or(address)
    }

    fn is_named(&self, entry: Entry, name: &str) -> bool {
        let is_end = |whole: String| whole.strip_suffix(name).is_some_and(|it| it.is_empty() || it.ends_with("::"));
        self.qualified_name(entry).is_some_and(is_end)
    }

    /// Where the bodies of the functions of a name start, be they inlined or not.
    pub(crate) fn entrances(&self, name: &str) -> Vec<u64> {
        let whole =
            self.functions.iter().filter(|it| self.is_named(it.1, name)).map(|it| self.after_prologue(it.0.start));
        let inlined =
            self.entries().filter(|&it| self.tag(it) == dw::DW_TAG_inlined_subroutine && self.is_named(it, name));
        let starts = inlined.filter_map(|it| self.ranges(it).iter().map(|range| range.start).min());
        whole.chain(starts.filter(|&start| self.function_at(start).is_some())).collect()
    }

    /// Where each instance of a line starts. A line without code stands for the next one that has some.
    pub(crate) fn starts_of_line(&self, files: &[usize], line: u32) -> Vec<u64> {
        let (mut instances, mut starts) = (Vec::new(), Vec::new());
        for address in self.lines.statements(files, line) {
            let scopes = self.function_at(address).map(|it| self.scopes_at(it, address)).unwrap_or_default();
            let instance = scopes.into_iter().find(|&scope| self.tag(scope) != dw::DW_TAG_lexical_block);
            if instance.is_none() || !instances.contains(&instance) {
                instances.push(instance);
                let is_start = self.code_at(address).is_some_and(|(range, _)| range.start == address);
                starts.push(if is_start { self.after_prologue(address) } else { address });
            }
        }
        starts
    }

    /// Those of one scope that have a tag. A copy of a function leaves out what is the same in all, such as its statics.
    pub(crate) fn members(&self, scope: Entry, tag: gimli::DwTag) -> Vec<Entry> {
        let mut found: Vec<_> = self.children(scope).filter(|&it| self.tag(it) == tag).collect();
        let copied: Vec<_> = found.iter().filter_map(|&it| self.own_link(it, dw::DW_AT_abstract_origin)).collect();
        let shared = self.own_link(scope, dw::DW_AT_abstract_origin).into_iter().flat_map(|it| self.children(it));
        found.extend(shared.filter(|it| self.tag(*it) == tag && !copied.contains(it)));
        found
    }

    /// A variable, a function or an enumerator outside all functions. The unit of `near` comes first.
    pub(crate) fn global(&self, name: &str, near: Option<Entry>) -> Option<Entry> {
        let is_global = |&entry: &Entry| {
            let mut around = std::iter::successors(self.nodes[entry.0].parent, |it| self.nodes[it.0].parent);
            let has = |name| self.own(entry, name).is_some();
            match self.tag(entry) {
                dw::DW_TAG_enumerator => true,
                dw::DW_TAG_subprogram => self.functions.iter().any(|it| it.1 == entry),
                dw::DW_TAG_variable => {
                    (!has(dw::DW_AT_declaration) || has(dw::DW_AT_const_value))
                        && around.all(|it| self.tag(it) != dw::DW_TAG_subprogram)
                }
                _ => false,
            }
        };
        let may_be =
            |it: &Entry| matches!(self.tag(*it), dw::DW_TAG_enumerator | dw::DW_TAG_subprogram | dw::DW_TAG_variable);
        let found = self.entries().filter(may_be).filter(|&it| self.is_named(it, name)).filter(is_global);
        found.min_by_key(|it| near.is_none_or(|near| self.nodes[near.0].unit != self.nodes[it.0].unit))
    }

    pub(crate) fn parent(&self, entry: Entry) -> Option<Entry> {
        self.nodes[entry.0].parent
    }
}
