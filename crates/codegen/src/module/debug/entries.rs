//! The tree of entries: which node has which, and under which parent.

use gimli::constants as dw;
use gimli::write::{AttributeValue, DebuggingInformationEntry, DwarfUnit};
use gimli::{DwAt, DwTag};
use ir::{Metadata, Module, Node};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::debug::{Shared, constant, has_flag};
use crate::module::Context;

/// Scopes that nest more deeply must form a cycle.
const DEEPEST: u32 = 1000;
/// A shorter string takes less room in its entry than its offset and relocation would.
const SHORTEST_SHARED_TEXT: usize = 8;

pub(super) type Entry = gimli::write::UnitEntryId;

pub(super) struct Entries<'a> {
    pub context: &'a Context<'a, 'a>,
    pub module: &'a Module<'a>,
    pub shared: &'a Shared,
    pub dwarf: DwarfUnit,
    /// The entry of each node. That of a function that is inlined, and those within it, have no addresses.
    pub known: FxHashMap<Metadata, Entry>,
    pub inlined: FxHashSet<Metadata>,
    /// Whether functions without a prototype exist in the language.
    pub is_c: bool,
    pub is_optimized: bool,
    /// The node of each entry that is not its first.
    repeated: FxHashMap<Entry, Metadata>,
    unfilled: Vec<(Entry, Metadata, Node<'a>)>,
    depth: u32,
}

impl<'a> Entries<'a> {
    pub fn new(context: &'a Context<'a, 'a>, shared: &'a Shared) -> Self {
        let (known, inlined, repeated, unfilled) = Default::default();
        let dwarf = DwarfUnit::new(shared.encoding);
        Self {
            context,
            module: context.module,
            shared,
            dwarf,
            known,
            inlined,
            is_c: false,
            is_optimized: false,
            repeated,
            unfilled,
            depth: 0,
        }
    }

    pub fn root(&self) -> Entry {
        self.dwarf.unit.root()
    }

    pub fn get(&mut self, entry: Entry) -> &mut DebuggingInformationEntry {
        self.dwarf.unit.get_mut(entry)
    }

    pub fn add(&mut self, parent: Entry, tag: DwTag) -> Entry {
        self.dwarf.unit.add(parent, tag)
    }

    pub fn set(&mut self, entry: Entry, name: DwAt, value: AttributeValue) {
        self.get(entry).set(name, value);
    }

    pub fn set_flag(&mut self, entry: Entry, name: DwAt) {
        self.set(entry, name, AttributeValue::FlagPresent);
    }

    pub fn set_number(&mut self, entry: Entry, name: DwAt, number: u64) {
        self.set(entry, name, AttributeValue::Udata(number));
    }

    /// DWARF's strings end at a zero, and an empty one says nothing.
    pub fn set_text(&mut self, entry: Entry, name: DwAt, text: &[u8]) {
        let value = match text.split(|&byte| byte == 0).next().unwrap_or_default() {
            [] => return,
            text if text.len() < SHORTEST_SHARED_TEXT || self.shared.is_split => AttributeValue::String(text.to_vec()),
            text => AttributeValue::StringRef(self.dwarf.strings.add(text)),
        };
        self.set(entry, name, value);
    }

    pub fn refer(&mut self, entry: Entry, name: DwAt, other: Entry) {
        self.set(entry, name, AttributeValue::UnitRef(other));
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
            let parent = scope.and_then(|scope| this.entry(scope)).unwrap_or(this.root());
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
        let mut around = std::iter::successors(Some(parent), |&entry| self.dwarf.unit.get(entry).parent());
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
        self.unfilled.push((entry, id, node));
        entry
    }

    /// Whether it is a part of its type's memory, which every type that lists it must therefore have.
    fn is_member(&self, entry: Entry) -> bool {
        let tag = self.dwarf.unit.get(entry).tag();
        matches!(tag, dw::DW_TAG_member | dw::DW_TAG_inheritance | dw::DW_TAG_variant_part)
    }

    pub fn fill_all(&mut self) {
        while let Some((entry, id, node)) = self.unfilled.pop() {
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
