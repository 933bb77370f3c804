//! Metadata. A node gets its number when it is first mentioned, and only those that are mentioned are printed.

use base::Wide;
use rustc_hash::FxHashMap;

use super::{Printer, identifier, list, quoted, when};
use crate::{Item, Metadata, Node, Operand, Type, Value};

#[derive(Default)]
pub(super) struct Numbering {
    numbers: FxHashMap<Metadata, usize>,
    unprinted: Vec<Metadata>,
}

impl Printer<'_> {
    pub(super) fn node_name(&self, node: Metadata) -> String {
        let Numbering { numbers, unprinted } = &mut *self.numbering.borrow_mut();
        let next = numbers.len();
        let number = numbers.entry(node).or_insert_with(|| {
            unprinted.push(node);
            next
        });
        format!("!{number}")
    }

    /// The named lists, and every node that they or anything printed before lead to.
    pub(super) fn all_metadata(&self) -> String {
        let mut text = String::new();
        for (name, &tuple) in &self.module.metadata_lists {
            let nodes = list(self.module.node(tuple).links().map(|node| self.node_name(node)));
            text += &format!("{} = !{{{nodes}}}\n", identifier('!', name));
        }
        // A file has its number in the line table whether or not anything mentions it, by the order of the nodes.
        for file in self.module.nodes_of_kind("DIFile") {
            self.node_name(file);
        }
        let mut definitions = Vec::new();
        let next = || self.numbering.borrow_mut().unprinted.pop();
        while let Some(node) = next() {
            definitions.push((node, format!("{} = {}\n", self.node_name(node), self.node(&self.module.node(node)))));
        }
        definitions.sort_unstable();
        text.extend(definitions.into_iter().map(|(_, definition)| definition));
        text
    }

    fn node(&self, node: &Node<'_>) -> String {
        let distinct = when(node.is_distinct, "distinct ");
        // The values of a function cannot stand at the top level. An empty tuple says that they are not known.
        if node.kind == b"DIArgList" {
            return "!{}".into();
        }
        if node.kind.is_empty() {
            return format!("{distinct}!{{{}}}", list(node.items.iter().map(|(_, item)| self.tuple_item(item))));
        }
        let fields = node.items.iter().map(|(name, item)| {
            let has_type = matches!((node.kind, *name), (_, b"extraData") | (b"DITemplateValueParameter", b"value"));
            let value = if has_type { self.tuple_item(item) } else { self.field(item) };
            format!("{}{}{value}", String::from_utf8_lossy(name), when(!name.is_empty(), ": "))
        });
        format!("{distinct}{}({})", identifier('!', node.kind), list(fields))
    }

    fn tuple_item(&self, item: &Item<'_>) -> String {
        match item {
            Item::Node(node) => self.node_name(*node),
            Item::Int(value) => format!("{} {value}", if i32::try_from(*value).is_ok() { "i32" } else { "i64" }),
            Item::Wide(value) => format!("i{} {}", value.bits(), decimal(value)),
            Item::String(text) => format!("!{}", quoted(text)),
            Item::Word(truth @ (b"true" | b"false")) => format!("i1 {}", String::from_utf8_lossy(truth)),
            Item::Global(id) => {
                self.typed(Operand::new(Type::pointer(self.module.globals[*id].address_space), Value::Global(*id)))
            }
            Item::Value(value) => self.typed(*value),
            Item::Float(ty, bits) => format!("{} {}", self.ty(*ty), super::constants::float(*ty, bits.low_u128())),
            Item::Word(_) | Item::Flags(_) | Item::Other => "null".into(),
        }
    }

    fn field(&self, item: &Item<'_>) -> String {
        match item {
            Item::Int(value) => value.to_string(),
            Item::Wide(value) => decimal(value),
            Item::String(text) => quoted(text),
            Item::Word(word) => String::from_utf8_lossy(word).into_owned(),
            Item::Flags(flags) => flags.iter().map(|flag| self.field(flag)).collect::<Vec<_>>().join(" | "),
            _ => self.tuple_item(item),
        }
    }
}

fn decimal(value: &Wide) -> String {
    let magnitude = if value.is_negative() { value.wrapping_neg() } else { value.clone() };
    let mut words = magnitude.words().to_vec();
    let mut digits = Vec::new();
    while digits.is_empty() || words.iter().any(|&word| word != 0) {
        let remainder = words.iter_mut().rev().fold(0, |carried, word| {
            let dividend = carried << 64 | u128::from(*word);
            *word = (dividend / 10) as u64;
            dividend % 10
        });
        digits.push(char::from(b'0' + remainder as u8));
    }
    when(value.is_negative(), "-").chars().chain(digits.into_iter().rev()).collect()
}
