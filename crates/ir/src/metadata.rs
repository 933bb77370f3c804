//! Metadata, read from the source when somebody asks for it.

use base::index;
use smallvec::SmallVec;

use crate::parse::{Lexer, Tok};
use crate::{GlobalId, Module, Text};

index!(
    /// A node of metadata, known by where it starts in the source.
    pub struct Metadata(u32);
);

/// An element of a tuple, or the value of a field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item<'s> {
    Node(Metadata),
    Int(i64),
    String(Text<'s>),
    /// `null`, a keyword, or the last of a set of flags.
    Word(&'s [u8]),
    Global(GlobalId),
    /// A constant that is no integer.
    Other,
}

#[derive(Clone, Debug, Default)]
pub struct Node<'s> {
    /// `DILocation` and the like; empty for a tuple.
    pub kind: &'s [u8],
    /// With the name of each field; empty in a tuple.
    pub items: SmallVec<[(&'s [u8], Item<'s>); 4]>,
}

impl<'s> Node<'s> {
    fn field(&self, name: &str) -> Option<&Item<'s>> {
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

impl<'s> Module<'s> {
    /// Reads a node. One that is missing or damaged has fewer items, or none.
    pub fn node(&self, node: Metadata) -> Node<'s> {
        let mut lexer = Lexer::new(&self.source.bytes, node.0 as usize);
        let head = lexer.take();
        let mut node =
            Node { kind: if head.kind == Tok::MetaName { lexer.name(head) } else { b"" }, ..Node::default() };
        if !matches!(lexer.token.kind, Tok::Punct(b'{' | b'(')) {
            return node;
        }
        while matches!(lexer.take().kind, Tok::Punct(b'{' | b'(' | b',')) {
            let field = if lexer.token.kind == Tok::Label { Some(lexer.take()) } else { None };
            if let Some(item) = self.item(&mut lexer) {
                node.items.push((field.map_or(b"", |field| lexer.name(field)), item));
            }
        }
        node
    }

    /// Reads up to the next comma or closing bracket.
    fn item(&self, lexer: &mut Lexer<'s>) -> Option<Item<'s>> {
        let mut item = None;
        while !matches!(lexer.token.kind, Tok::End | Tok::Punct(b',' | b'}' | b')')) {
            let token = lexer.token;
            let inline = Item::Node(Metadata(token.start));
            item = Some(match token.kind {
                Tok::Punct(b'{' | b'(') => {
                    lexer.skip_group();
                    continue;
                }
                Tok::MetaName | Tok::Punct(b'!') => inline,
                Tok::MetaNumber => self.names.metadata.get(&token.number()).map_or(Item::Other, |&it| Item::Node(it)),
                Tok::Integer => lexer.small_integer(token).map_or(Item::Other, Item::Int),
                Tok::Global => self.global_named(&lexer.text(token)).map_or(Item::Other, Item::Global),
                Tok::Word => Item::Word(lexer.raw(token)),
                Tok::String => Item::String(lexer.text(token)),
                _ => Item::Other,
            });
            lexer.take();
        }
        item
    }

    /// The numbered nodes of a kind such as `DIFile`, in the order of the source.
    pub fn nodes_of_kind(&self, kind: &str) -> Vec<Metadata> {
        let head = format!("!{kind}(");
        let is_of_kind = |node: &Metadata| self.source.bytes[node.0 as usize..].starts_with(head.as_bytes());
        let mut nodes: Vec<Metadata> = self.names.metadata.values().copied().filter(is_of_kind).collect();
        nodes.sort_unstable();
        nodes
    }

    /// The nodes that `!name` lists.
    pub fn listed_in(&self, name: &str) -> Vec<Metadata> {
        let list = self.names.named_metadata.get(name.as_bytes()).map(|&list| self.node(list)).unwrap_or_default();
        list.items.into_iter().filter_map(|(_, item)| if let Item::Node(it) = item { Some(it) } else { None }).collect()
    }

    /// The same nodes, read.
    pub fn named_metadata(&self, name: &str) -> Vec<Node<'s>> {
        self.listed_in(name).into_iter().map(|node| self.node(node)).collect()
    }
}
