//! The contents of a node of metadata, which are read each time that somebody asks.
//!
//! Debug information is most of a module's text. So what LLVM prints is read straight from the bytes, and only other
//! spellings go through the lexer.

use std::borrow::Cow;

use base::{Idx, Wide};
use ir::{GlobalId, Item, Metadata, Node, SourceLocation, Text, Type};
use rustc_hash::FxHashMap;

use super::lexer::{name_length, number_after};
use super::numbers::float_bits;
use super::types::float_type;
use super::{Lexer, Names, Tok};

/// Hardly a node has more.
const USUAL_FIELDS: usize = 12;
/// A larger gap in the numbering goes to a map, so that the table stays small.
const LARGEST_GAP: usize = 1 << 12;

type Symbols<'s> = FxHashMap<Text<'s>, GlobalId>;

/// Where the node with each number starts.
#[derive(Default)]
pub(super) struct Numbered {
    dense: Vec<Metadata>,
    sparse: FxHashMap<u32, Metadata>,
    count: usize,
}

impl Numbered {
    #[inline]
    pub fn get(&self, number: u32) -> Option<Metadata> {
        self.dense.get(number as usize).and_then(|node| node.some()).or_else(|| self.sparse.get(&number).copied())
    }

    /// Returns whether the number was free.
    #[inline]
    pub fn define(&mut self, number: u32, node: Metadata) -> bool {
        if self.get(number).is_some() {
            return false;
        }
        self.count += 1;
        match number as usize {
            next if next == self.dense.len() => self.dense.push(node),
            near if near < 2 * self.count + LARGEST_GAP => {
                self.dense.resize(self.dense.len().max(near + 1), Metadata::NONE);
                self.dense[near] = node;
            }
            _ => _ = self.sparse.insert(number, node),
        }
        true
    }

    pub fn all(&self) -> impl Iterator<Item = Metadata> {
        self.dense.iter().chain(self.sparse.values()).filter_map(|node| node.some())
    }
}

pub(super) fn usual_location(bytes: &[u8], numbered: &Numbered, node: Metadata) -> Option<SourceLocation> {
    let mut rest = bytes.get(node.index()..)?;
    let line = number_after(&mut rest, b"!DILocation(line: ")?;
    let column = number_after(&mut rest, b", column: ").unwrap_or(0);
    let scope = numbered.get(number_after(&mut rest, b", scope: !")?)?;
    let call = number_after(&mut rest, b", inlinedAt: !");
    let inlined_at = call.map_or(Some(Metadata::NONE), |number| numbered.get(number))?;
    // Those of key instructions mean nothing here.
    number_after(&mut rest, b", atomGroup: ");
    number_after(&mut rest, b", atomRank: ");
    rest.starts_with(b")").then_some(SourceLocation { line, column, scope, inlined_at })
}

/// A node that is missing or damaged has fewer items, or none.
pub(super) fn read_node<'s>(bytes: &'s [u8], names: &Names<'_>, symbols: &Symbols<'_>, id: Metadata) -> Node<'s> {
    let Some((before, [b'!', rest @ ..])) = bytes.split_at_checked(id.index()) else { return Node::default() };
    let (kind, rest) = rest.split_at(name_length(rest));
    let mut node = Node { kind, is_distinct: before.trim_ascii_end().ends_with(b"distinct"), ..Node::default() };
    // From here on, the text starts with the bracket or the comma before an item.
    let mut rest = match rest {
        [b'(', b')', ..] => return node,
        [b'(' | b'{', ..] => rest,
        _ => &bytes[Lexer::new(bytes, bytes.len() - rest.len()).token.start as usize..],
    };
    while let [b'(' | b'{' | b',', after @ ..] = rest {
        let field;
        (field, rest) = match usual_field(after, &names.metadata) {
            Some((field, rest)) => (Some(field), rest),
            None => any_field(Lexer::new(bytes, bytes.len() - after.len()), names, symbols),
        };
        if node.items.len() == node.items.inline_size() {
            node.items.reserve_exact(USUAL_FIELDS - node.items.len());
        }
        if let Some(field) = field {
            node.items.push(field);
        }
    }
    node
}

type Field<'s> = (&'s [u8], Item<'s>);

/// A plain value, perhaps with a name, and the text from the comma or the bracket after it.
#[inline]
fn usual_field<'s>(text: &'s [u8], numbered: &Numbered) -> Option<(Field<'s>, &'s [u8])> {
    let text = text.strip_prefix(b" ").unwrap_or(text);
    let (name, mut rest) = match text.split_at(letters(text)) {
        (name @ [_, ..], [b':', b' ', rest @ ..]) => (name, rest),
        _ => (&b""[..], text),
    };
    let item = match *rest.first()? {
        b'!' => Item::Node(numbered.get(number_after(&mut rest, b"!")?)?),
        b'0'..=b'9' => Item::Int(number_after(&mut rest, b"")?.into()),
        b'a'..=b'z' | b'A'..=b'Z' => Item::Word(rest.split_off(..name_length(rest))?),
        b'"' => {
            let [_, inner @ .., b'"'] = rest.split_off(..memchr::memchr2(b'"', b'\\', &rest[1..])? + 2)? else {
                return None;
            };
            Item::String(Cow::Borrowed(inner))
        }
        _ => return None,
    };
    matches!(rest, [b',' | b')' | b'}', ..]).then_some(((name, item), rest))
}

/// How many of the first 16 bytes could be letters. No digit, space, comma or colon is among them.
#[inline]
fn letters(text: &[u8]) -> usize {
    const LETTER_BITS: u128 = u128::from_le_bytes([0x40; 16]);
    text.first_chunk().map_or(0, |&bytes| (!u128::from_le_bytes(bytes) & LETTER_BITS).trailing_zeros() as usize / 8)
}

/// The same for any value, or for none.
fn any_field<'s>(mut lexer: Lexer<'s>, names: &Names<'_>, symbols: &Symbols<'_>) -> (Option<Field<'s>>, &'s [u8]) {
    let name = if lexer.token.kind == Tok::Label { Some(lexer.take()) } else { None };
    let mut item = read_item(&mut lexer, names, symbols);
    if lexer.token.kind == Tok::Punct(b'|') {
        let mut flags = Vec::from_iter(item);
        while lexer.token.kind == Tok::Punct(b'|') {
            lexer.advance();
            flags.extend(read_item(&mut lexer, names, symbols));
        }
        item = Some(Item::Flags(flags));
    }
    let name = name.map_or(&b""[..], |name| lexer.name(name));
    (item.map(|item| (name, item)), &lexer.bytes[lexer.token.start as usize..])
}

/// Reads up to the next comma, bar or closing bracket. The last token counts, since a type may come first.
fn read_item<'s>(lexer: &mut Lexer<'s>, names: &Names<'_>, symbols: &Symbols<'_>) -> Option<Item<'s>> {
    let mut item = None;
    while !matches!(lexer.token.kind, Tok::End | Tok::Punct(b',' | b'|' | b'}' | b')')) {
        let token = lexer.token;
        item = Some(match token.kind {
            Tok::Punct(b'{' | b'(') => {
                lexer.skip_group();
                continue;
            }
            Tok::MetaName | Tok::Punct(b'!') => Item::Node(Metadata(token.start)),
            Tok::MetaNumber if let Some(node) = names.metadata.get(token.number()) => Item::Node(node),
            Tok::MetaNumber => {
                names.undefined_node.note(token.start);
                Item::Other
            }
            Tok::Float if let Some(Item::Word(ty)) = item => float(ty, lexer.raw(token)).unwrap_or(Item::Other),
            Tok::Integer => lexer.small_integer(token).map_or_else(|| wide_integer(lexer.raw(token)), Item::Int),
            Tok::Global => symbols.get(&*lexer.text(token)).map_or(Item::Other, |&id| Item::Global(id)),
            Tok::Word => Item::Word(lexer.raw(token)),
            Tok::String => Item::String(lexer.text(token)),
            _ => Item::Other,
        });
        lexer.take();
    }
    item
}

fn float(ty: &[u8], text: &[u8]) -> Option<Item<'static>> {
    let ty = float_type(ty)?;
    Some(Item::Float(ty, Box::new(Wide::from_u128(ty.bits(), float_bits(ty, str::from_utf8(text).ok()?)?))))
}

fn wide_integer(text: &[u8]) -> Item<'static> {
    let digits = text.strip_prefix(b"-").unwrap_or(text);
    // Four bits are enough for a digit, and one more is for the sign.
    let bits = u32::try_from(4 * digits.len() + 1).ok().filter(|&bits| bits <= Type::MAX_BITS);
    let magnitude = bits.and_then(|bits| Wide::from_digits(bits, digits, 10));
    let signed = |value: Wide| if digits.len() < text.len() { value.wrapping_neg() } else { value };
    magnitude.map_or(Item::Other, |value| Item::Wide(Box::new(signed(value))))
}
