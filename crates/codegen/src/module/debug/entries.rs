//! The tree of entries: which node has which, and under which parent.

use gimli::constants as dw;
use gimli::{DwAt, DwTag};
use ir::{Metadata, Module, Node};
use rustc_hash::{FxHashMap, FxHashSet};

use super::sections::Unit;
use super::tree::{Entry, Value};
use crate::debug::{Shared, Step, constant, has_flag};
use crate::module::Context;

/// Scopes that nest more deeply must form a cycle.
const DEEPEST: u32 = 1000;

/// The files that one of several units names, by their numbers in the module.
#[derive(Default)]
pub(super) struct OwnFiles {
    pub listed: Vec<u32>,
    positions: FxHashMap<u32, u32>,
}

pub(super) struct Entries<'a> {
    pub context: &'a Context<'a, 'a>,
    pub module: &'a Module<'a>,
    pub shared: &'a Shared,
    pub unit: Unit,
    pub own_files: Option<OwnFiles>,
    /// The entry of each node. That of a function that is inlined, and those within it, have no addresses.
    pub known: FxHashMap<Metadata, Entry>,
    pub inlined: FxHashSet<Metadata>,
    /// Whether functions without a prototype exist in the language.
    pub is_c: bool,
    pub is_optimized: bool,
    /// The node of each entry that is not its first.
    repeated: FxHashMap<Entry, Metadata>,
    unfilled: Vec<(Entry, Metadata, Node<'a>)>,
    /// Functions are filled last, when their code has made its variables in their order.
    unfilled_functions: Vec<(Entry, Metadata, Node<'a>)>,
    depth: u32,
}

impl<'a> Entries<'a> {
    pub fn new(context: &'a Context<'a, 'a>, shared: &'a Shared) -> Self {
        let (known, inlined, repeated, unfilled, unfilled_functions) = Default::default();
        Self {
            context,
            module: context.module,
            shared,
            unit: Unit::new(dw::DW_TAG_compile_unit, shared.encoding),
            own_files: (shared.units.len() > 1).then(OwnFiles::default),
            known,
            inlined,
            is_c: false,
            is_optimized: false,
            repeated,
            unfilled,
            unfilled_functions,
            depth: 0,
        }
    }

    pub fn tag(&self, entry: Entry) -> DwTag {
        self.unit.tree.tag(entry)
    }

    pub fn add(&mut self, parent: Entry, tag: DwTag) -> Entry {
        self.unit.tree.add(parent, tag)
    }

    pub fn set(&mut self, entry: Entry, name: DwAt, value: Value) {
        self.unit.tree.set(entry, name, value);
    }

    pub fn set_flag(&mut self, entry: Entry, name: DwAt) {
        self.set(entry, name, Value::Flag);
    }

    pub fn set_number(&mut self, entry: Entry, name: DwAt, number: u64) {
        self.set(entry, name, Value::Unsigned(number));
    }

    pub fn set_text(&mut self, entry: Entry, name: DwAt, text: &[u8]) {
        self.unit.tree.set_text(entry, name, text);
    }

    pub fn set_steps(&mut self, entry: Entry, name: DwAt, steps: &[Step]) {
        let expression = self.unit.tree.data.expression(steps);
        self.set(entry, name, Value::Expression(expression));
    }

    /// From the module's number for a file to that in the unit's line table.
    pub fn file_number(&mut self, file: u32) -> u64 {
        let Some(OwnFiles { listed, positions }) = &mut self.own_files else { return file.into() };
        let position = *positions.entry(file).or_insert_with(|| {
            listed.push(file);
            listed.len() as u32 - 1
        });
        u64::from(position) + self.shared.encoding.either(0, 1)
    }

    pub fn refer(&mut self, entry: Entry, name: DwAt, other: Entry) {
        self.set(entry, name, Value::Entry(other));
    }

    /// Refers to the entry of a node, if there is one.
    pub fn link(&mut self, entry: Entry, name: DwAt, node: Option<Metadata>) {
        if let Some(other) = node.and_then(|node| self.entry(node)) {
            self.refer(entry, name, other);
        }
    }

    /// The entry of a node, which is made if need be.
    pub fn entry(&mut self, id: Metadata) -> Option<Entry> {
        if let Some(&known) = self.known.get(&id) {
            return Some(known);
        }
        self.nested(|this| {
            let node = this.module.node(id);
            if node.kind == b"DILexicalBlockFile" {
                return this.entry(node.link("scope")?);
            }
            let tag = tag_of(&node)?;
            // A definition that completes a declaration stands apart from it.
            let scope = node.link("scope").filter(|_| node.link("declaration").is_none());
            let parent = scope.and_then(|scope| this.entry(scope)).unwrap_or(Entry::ROOT);
            // A type makes the entries of its members.
            Some(this.known.get(&id).copied().unwrap_or_else(|| this.create(id, node, tag, parent)))
        })
    }

    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.depth += 1;
        let result = if self.depth < DEEPEST { inner(self) } else { None };
        self.depth -= 1;
        result
    }

    /// A new entry under `parent`, whatever the node says of its scope.
    pub fn child(&mut self, id: Metadata, parent: Entry) -> Option<Entry> {
        let node = self.module.node(id);
        let tag = tag_of(&node)?;
        let Some(&first) = self.known.get(&id) else {
            return self.nested(|this| Some(this.create(id, node, tag, parent)));
        };
        // A node that lists itself, however indirectly, would have no end of entries.
        let mut around = std::iter::successors(Some(parent), |&entry| self.unit.tree.parent(entry));
        if around.any(|entry| entry == first || self.repeated.get(&entry) == Some(&id)) {
            return None;
        }
        self.nested(|this| Some(this.create(id, node, tag, parent)))
    }

    fn create(&mut self, id: Metadata, node: Node<'a>, tag: DwTag, parent: Entry) -> Entry {
        let entry = self.add(parent, tag);
        if *self.known.entry(id).or_insert(entry) != entry {
            self.repeated.insert(entry, id);
        }
        if tag == dw::DW_TAG_variant_part {
            self.variants(entry, &node);
        } else if let (b"DICompositeType", Some(elements)) = (node.kind, node.link("elements")) {
            // These are made at once, so that they keep their order. Arrays and enumerations share equal ones.
            let are_shared = matches!(tag, dw::DW_TAG_array_type | dw::DW_TAG_enumeration_type);
            for element in self.module.node(elements).links() {
                if are_shared || self.known.get(&element).is_none_or(|&known| self.is_member(known)) {
                    self.child(element, entry);
                }
            }
        }
        match tag {
            dw::DW_TAG_lexical_block => {}
            dw::DW_TAG_subprogram if is_definition(&node) => self.unfilled_functions.push((entry, id, node)),
            _ => self.unfilled.push((entry, id, node)),
        }
        entry
    }

    /// Whether it is a part of its type's memory, which every type that lists it must therefore have.
    fn is_member(&self, entry: Entry) -> bool {
        matches!(self.tag(entry), dw::DW_TAG_member | dw::DW_TAG_inheritance | dw::DW_TAG_variant_part)
    }

    /// Fills all but the functions, so that their nodes need not be kept.
    pub fn fill_waiting(&mut self) {
        while let Some((entry, id, node)) = self.unfilled.pop() {
            self.fill(entry, id, &node);
        }
    }

    pub fn fill_all(&mut self) {
        while let Some((entry, id, node)) = self.unfilled.pop().or_else(|| self.unfilled_functions.pop()) {
            self.fill(entry, id, &node);
        }
    }
}

fn tag_of(node: &Node<'_>) -> Option<DwTag> {
    let usual = match node.kind {
        b"DIDerivedType" | b"DICompositeType" | b"DIImportedEntity" => None,
        b"DIBasicType" => Some(dw::DW_TAG_base_type),
        b"DISubroutineType" => Some(dw::DW_TAG_subroutine_type),
        b"DIStringType" => Some(dw::DW_TAG_string_type),
        b"DISubrange" | b"DISubrangeType" => Some(dw::DW_TAG_subrange_type),
        b"DIEnumerator" => Some(dw::DW_TAG_enumerator),
        b"DITemplateTypeParameter" => Some(dw::DW_TAG_template_type_parameter),
        b"DITemplateValueParameter" => Some(dw::DW_TAG_template_value_parameter),
        b"DINamespace" => Some(dw::DW_TAG_namespace),
        b"DIModule" => Some(dw::DW_TAG_module),
        b"DISubprogram" => Some(dw::DW_TAG_subprogram),
        b"DILexicalBlock" => Some(dw::DW_TAG_lexical_block),
        b"DILabel" => Some(dw::DW_TAG_label),
        b"DILocalVariable" if node.integer("arg") > Some(0) => Some(dw::DW_TAG_formal_parameter),
        b"DILocalVariable" | b"DIGlobalVariable" => Some(dw::DW_TAG_variable),
        _ => return None,
    };
    node.field("tag").and_then(constant).filter(|&tag| tag != 0).map(DwTag).or(usual)
}

pub(super) fn is_definition(subprogram: &Node<'_>) -> bool {
    has_flag(subprogram, "spFlags", "DISPFlagDefinition")
}
