//! Metadata, which a module's [`Bodies`](crate::Bodies) gives when somebody asks for it.

use base::{Diagnostic, Wide, index};
use smallvec::SmallVec;

use crate::{GlobalId, Module, Operand, Text, Type};

index!(
    /// A node of metadata. Only the module's `Bodies` knows what the number means; they ascend as nodes are defined.
    pub struct Metadata(u32);
);

/// An element of a tuple, or the value of a field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item<'s> {
    Node(Metadata),
    Int(i64),
    /// An integer beyond `i64`, signed.
    Wide(Box<Wide>),
    /// A floating-point number, as its bits.
    Float(Type, Box<Wide>),
    String(Text<'s>),
    /// `null`, a keyword or a single flag.
    Word(&'s [u8]),
    /// Words and integers with `|` between them.
    Flags(Vec<Self>),
    Global(GlobalId),
    /// Any other constant, or a value of the function that uses the node.
    Value(Operand),
    /// A value that the reader did not keep.
    Other,
}

#[derive(Clone, Debug, Default)]
pub struct Node<'s> {
    /// `DILocation` and the like; empty for a tuple.
    pub kind: &'s [u8],
    /// It is never merged with an equal node.
    pub is_distinct: bool,
    /// With the name of each field; empty in a tuple.
    pub items: SmallVec<[(&'s [u8], Item<'s>); 4]>,
}

impl<'s> Node<'s> {
    pub fn tuple(items: impl IntoIterator<Item = Item<'s>>) -> Self {
        Self { items: items.into_iter().map(|item| (&b""[..], item)).collect(), ..Self::default() }
    }

    /// The other nodes that it refers to.
    pub fn links(&self) -> impl Iterator<Item = Metadata> {
        self.items.iter().filter_map(|(_, item)| if let Item::Node(node) = item { Some(*node) } else { None })
    }

    pub fn field(&self, name: &str) -> Option<&Item<'s>> {
        self.items.iter().find(|item| item.0 == name.as_bytes()).map(|item| &item.1)
    }

    pub fn integer(&self, field: &str) -> Option<i64> {
        if let Item::Int(value) = self.field(field)? { Some(*value) } else { None }
    }

    pub fn string(&self, field: &str) -> Option<Text<'s>> {
        if let Item::String(text) = self.field(field)? { Some(text.clone()) } else { None }
    }

    pub fn word(&self, field: &str) -> Option<&'s [u8]> {
        if let Item::Word(word) = self.field(field)? { Some(word) } else { None }
    }

    pub fn link(&self, field: &str) -> Option<Metadata> {
        if let Item::Node(node) = self.field(field)? { Some(*node) } else { None }
    }

    /// The integers of a tuple that starts with the string `tag`.
    pub fn tagged_integers(&self, tag: &str) -> impl Iterator<Item = i64> {
        let is_tagged = matches!(self.items.first(), Some((_, Item::String(first))) if **first == *tag.as_bytes());
        self.items.iter().filter_map(move |item| match item.1 {
            Item::Int(value) if is_tagged => Some(value),
            _ => None,
        })
    }
}

/// What a `DILocation` says. There are more of those than of all other nodes, so they have a quicker way.
#[derive(Clone, Copy, Debug)]
pub struct SourceLocation {
    pub line: u32,
    pub column: u32,
    pub scope: Metadata,
    /// `NONE` in the function's own code.
    pub inlined_at: Metadata,
}

impl Module<'_> {
    /// Nothing for a node without a scope.
    pub fn source_location(&self, node: Metadata) -> Option<SourceLocation> {
        self.bodies.usual_location(node).or_else(|| {
            let node = self.node(node);
            let [line, column] = ["line", "column"].map(|field| node.integer(field).unwrap_or(0) as u32);
            let (scope, inlined_at) = (node.link("scope")?, node.link("inlinedAt").unwrap_or_default());
            Some(SourceLocation { line, column, scope, inlined_at })
        })
    }

    /// One that is missing or damaged has fewer items, or none. [`Bodies::check_nodes`](crate::Bodies::check_nodes)
    /// then fails.
    pub fn node(&self, node: Metadata) -> Node<'_> {
        self.bodies.node(self, node)
    }

    /// The nodes of a kind such as `DIFile`, in ascending order.
    pub fn nodes_of_kind(&self, kind: &str) -> Vec<Metadata> {
        self.bodies.nodes_of_kind(kind)
    }

    /// The nodes that `!name` lists.
    pub fn listed_in(&self, name: &str) -> Vec<Metadata> {
        let list = self.metadata_lists.get(name.as_bytes());
        list.map(|&list| self.node(list).links().collect()).unwrap_or_default()
    }

    /// The same nodes, read.
    pub fn named_metadata(&self, name: &str) -> Vec<Node<'_>> {
        self.listed_in(name).into_iter().map(|node| self.node(node)).collect()
    }

    pub fn node_error(&self, node: Metadata, message: impl Into<String>) -> Diagnostic {
        self.error(self.bodies.position_of(node), message)
    }
}
