//! The entries that have code: functions, blocks, inlined calls and call sites, with their variables.
//!
//! A function that is never inlined gets its addresses in the entries of its own nodes. Any other gets a copy of them for
//! each instance, which refers to those as its origin.

use base::Slice;
use gimli::constants as dw;
use gimli::{DwAt, DwTag};
use ir::{GlobalId, Metadata};
use rustc_hash::{FxHashMap, FxHashSet};

use super::entries::Entries;
use super::tree::{Entry, Value};
use crate::debug::{CallSite, Description, Extent, Referent, Stretch, Whereabouts};

/// The entry that stands for a scope, which may be that of one around it.
#[derive(Clone, Copy)]
struct Instance {
    entry: Entry,
    is_copy: bool,
}

/// Where the tables of a function start in those of its unit.
#[derive(Clone, Copy)]
struct Starts {
    expressions: u32,
    ranges: u32,
    locations: u32,
}

impl Starts {
    fn expression(self, own: Slice) -> Value {
        Value::Expression(Slice { start: self.expressions + own.start, ..own })
    }
}

impl Entries<'_> {
    pub(super) fn note_inlined(&mut self, functions: &[Description]) {
        let mut defined = FxHashSet::default();
        for function in functions {
            let calls = function.scopes.iter().filter(|it| it.call.is_some() && !matches!(it.extent, Extent::Nothing));
            self.inlined.extend(calls.map(|scope| scope.node));
            self.inlined.extend(Some(function.scopes[0].node).filter(|&node| !defined.insert(node)));
        }
    }

    /// Returns where their code is. The `curious` callees need to know what their callers pass.
    pub(super) fn functions(&mut self, functions: Vec<Description>, curious: &FxHashSet<GlobalId>) -> Vec<Stretch> {
        let mut code = Vec::new();
        let mut callees = FxHashMap::default();
        for function in &functions {
            let Some(entry) = self.declare(function) else { continue };
            callees.insert(function.function, entry);
            match function.scopes[0].extent {
                Extent::One(begin, end) if begin != end => code.push((begin, end)),
                _ => {}
            }
        }
        for mut function in functions {
            if !function.is_optimized {
                function.calls.retain(|call| call.is_tail || call.callee.is_some_and(|it| curious.contains(&it)));
            }
            if let Some(&entry) = callees.get(&function.function) {
                self.define(entry, function, &mut callees);
            }
        }
        code
    }

    /// Makes the entries of a function's nodes, and returns the one that is to have its addresses.
    fn declare(&mut self, function: &Description) -> Option<Entry> {
        let node = function.scopes[0].node;
        let own = self.entry(node)?;
        let locals = function.variables.iter().map(|it| it.0).chain(function.labels.iter().map(|it| it.0));
        locals.for_each(|local| _ = self.entry(local));
        self.fill_waiting();
        Some(if self.inlined.contains(&node) { self.copy(own, Entry::ROOT, dw::DW_TAG_subprogram) } else { own })
    }

    fn copy(&mut self, origin: Entry, parent: Entry, tag: DwTag) -> Entry {
        let entry = self.add(parent, tag);
        self.refer(entry, dw::DW_AT_abstract_origin, origin);
        entry
    }

    /// The entry of a block, a variable or a label within an instance, if its node has one.
    fn within(&mut self, instance: Instance, node: Metadata) -> Option<Entry> {
        let own = *self.known.get(&node)?;
        let tag = self.tag(own);
        Some(if instance.is_copy { self.copy(own, instance.entry, tag) } else { own })
    }

    fn define(&mut self, entry: Entry, function: Description, callees: &mut FxHashMap<GlobalId, Entry>) {
        let starts = Starts {
            expressions: self.unit.tree.data.append(&function.tables.expressions),
            ranges: self.unit.ranges.append(&function.tables.ranges),
            locations: self.unit.locations.append(&function.tables.locations),
        };
        let mut instances: Vec<Instance> = Vec::with_capacity(function.scopes.len());
        for scope in function.scopes {
            let Some(&outer) = instances.get(scope.parent) else {
                instances.push(Instance { entry, is_copy: self.inlined.contains(&scope.node) });
                self.set_extent(entry, scope.extent, starts);
                continue;
            };
            let inner = match scope.call {
                _ if matches!(scope.extent, Extent::Nothing) => None,
                Some(line) => self.inlined_call(outer.entry, scope.node, line),
                None => self.within(outer, scope.node).map(|entry| Instance { entry, ..outer }),
            };
            inner.into_iter().for_each(|inner| self.set_extent(inner.entry, scope.extent, starts));
            instances.push(inner.unwrap_or(outer));
        }
        self.set(entry, dw::DW_AT_frame_base, starts.expression(function.frame_base));
        for (node, scope, whereabouts) in function.variables {
            let Some(variable) = self.within(instances[scope], node) else { continue };
            let value = match whereabouts {
                Whereabouts::Nowhere => continue,
                Whereabouts::Always(expression) => starts.expression(expression),
                Whereabouts::Listed(list) => Value::Offset(self.unit.locations_section(), starts.locations + list),
            };
            self.set(variable, dw::DW_AT_location, value);
        }
        for (node, scope, address) in function.labels {
            let label = self.within(instances[scope], node);
            label.into_iter().for_each(|it| self.set(it, dw::DW_AT_low_pc, Value::Address(address)));
        }
        if function.is_optimized || !function.calls.is_empty() {
            self.set_flag(entry, self.either(dw::DW_AT_call_all_tail_calls, dw::DW_AT_GNU_all_tail_call_sites));
        }
        for call in function.calls {
            self.call_site(entry, call, starts, callees);
        }
        self.fill_waiting();
    }

    fn inlined_call(&mut self, parent: Entry, callee: Metadata, line: mc::Line) -> Option<Instance> {
        let origin = self.entry(callee)?;
        let entry = self.copy(origin, parent, dw::DW_TAG_inlined_subroutine);
        let file = self.file_number(line.file);
        self.set_number(entry, dw::DW_AT_call_file, file);
        self.set_number(entry, dw::DW_AT_call_line, line.line.into());
        self.set_number(entry, dw::DW_AT_call_column, line.column.into());
        Some(Instance { entry, is_copy: true })
    }

    fn set_extent(&mut self, entry: Entry, extent: Extent, starts: Starts) {
        match extent {
            Extent::Nothing => {}
            Extent::One(start, end) => {
                self.set(entry, dw::DW_AT_low_pc, Value::Address(start));
                let end = match (start, end) {
                    (Referent::Code(_, start), Referent::Code(_, end)) => Value::Unsigned(end - start),
                    _ => Value::Address(end),
                };
                self.set(entry, dw::DW_AT_high_pc, end);
            }
            Extent::Several(list) => {
                self.set(entry, dw::DW_AT_ranges, Value::Offset(self.unit.ranges_section(), starts.ranges + list));
            }
        }
    }

    fn either<T>(&self, standard: T, extension: T) -> T {
        self.shared.encoding.either(standard, extension)
    }

    fn call_site(&mut self, function: Entry, call: CallSite, starts: Starts, callees: &mut FxHashMap<GlobalId, Entry>) {
        let site = self.add(function, self.either(dw::DW_TAG_call_site, dw::DW_TAG_GNU_call_site));
        let after: DwAt = self.either(dw::DW_AT_call_return_pc, dw::DW_AT_low_pc);
        self.set(site, after, Value::Address(call.after));
        if let Some(callee) = call.callee {
            let callee = *callees.entry(callee).or_insert_with(|| self.declare_callee(callee));
            self.refer(site, self.either(dw::DW_AT_call_origin, dw::DW_AT_abstract_origin), callee);
        }
        if call.is_tail {
            self.set_flag(site, self.either(dw::DW_AT_call_tail_call, dw::DW_AT_GNU_tail_call));
        }
        for [register, value] in call.arguments {
            let tag = self.either(dw::DW_TAG_call_site_parameter, dw::DW_TAG_GNU_call_site_parameter);
            let (parameter, name) =
                (self.add(site, tag), self.either(dw::DW_AT_call_value, dw::DW_AT_GNU_call_site_value));
            self.set(parameter, dw::DW_AT_location, starts.expression(register));
            self.set(parameter, name, starts.expression(value));
        }
    }

    /// The entry of a function that has no code here. A debugger finds it by its name.
    fn declare_callee(&mut self, callee: GlobalId) -> Entry {
        let global = &self.module.globals[callee];
        let node = global.function().filter(|function| !function.has_body).and_then(|it| it.subprogram.some());
        node.and_then(|node| self.entry(node)).unwrap_or_else(|| {
            let entry = self.add(Entry::ROOT, dw::DW_TAG_subprogram);
            self.set_text(entry, dw::DW_AT_linkage_name, &global.name);
            self.set_flag(entry, dw::DW_AT_declaration);
            entry
        })
    }
}
