//! Checks the form of metadata and finds where its nodes are. They are read only when somebody asks.

use base::Result;

use super::lexer::{name_length, number_after};
use super::{Context, Parser, Tables, Tok, Token};
use ir::vocabulary::Place;
use ir::{Metadata, Type, Value};

impl Parser<'_, '_> {
    /// Whether a kind of metadata is implemented. Fails if it is refused. Any other is a hint, and may be dropped.
    #[inline]
    pub(super) fn admit_metadata(&self, kind: Token) -> Result<bool> {
        let name = self.lexer.name(kind);
        let Some(entry) = Place::Metadata.find(name) else { return Ok(false) };
        self.admit(entry, kind.span(), name, b"").map(|()| true)
    }

    /// `!7 = ...`
    pub(super) fn metadata_definition(&mut self) -> Result<()> {
        let name = self.lexer.take();
        self.expect(b'=')?;
        self.eat_word("distinct");
        if self.at(Tok::MetaNumber) {
            return Err(self.unexpected("a node of metadata"));
        }
        let node = self.metadata_node()?;
        if !name.is_numbered() || !self.tables().names.metadata.define(name.number(), node) {
            return self.error(name.span(), format!("`{}` is defined twice, or has too many digits", self.shown(name)));
        }
        Ok(())
    }

    /// Takes the definitions that are written as LLVM writes debug information, one to a line. Returns whether there
    /// were any.
    pub(super) fn usual_definitions(&mut self) -> bool {
        let (bytes, start) = (self.lexer.bytes, self.here() as usize);
        let tables = self.tables();
        if tables.next_semicolon <= start {
            tables.next_semicolon = memchr::memchr(b';', &bytes[start..]).map_or(bytes.len(), |length| start + length);
        }
        let end = tables.next_semicolon;
        let mut rest = &bytes[start..end];
        while let Some((number, node, after)) = usual_definition(rest).or_else(|| usual_tuple(rest, tables, end))
            && tables.names.metadata.define(number, Metadata((end - node.len()) as u32))
        {
            rest = after;
        }
        self.lexer.seek(end - rest.len());
        end - rest.len() > start
    }

    /// After an instruction or an operand of a record: the node that `head` and a number name, if they are next.
    #[inline]
    pub(super) fn usual_node<const N: usize>(&mut self, head: &[u8; N]) -> Option<Metadata> {
        let mut rest = self.lexer.rest();
        let node = self.names().metadata.get(number_after(&mut rest, head)?)?;
        self.lexer.seek(self.lexer.bytes.len() - rest.len());
        Some(node)
    }

    /// `!name = !{...}`
    pub(super) fn named_metadata(&mut self) -> Result<()> {
        let name = self.lexer.take();
        self.admit_metadata(name)?;
        self.expect(b'=')?;
        let list = Metadata(self.here());
        self.expect(b'!')?;
        self.expect(b'{')?;
        self.list(b'}', |parser| parser.metadata_node().map(drop))?;
        let name = self.lexer.name(name);
        self.tables().metadata_lists.insert(name, list);
        Ok(())
    }

    /// A node, or its number. At the top level, one that is not defined yet gives `NONE`.
    #[inline]
    pub(super) fn metadata_node(&mut self) -> Result<Metadata> {
        let token = self.lexer.token;
        if token.kind == Tok::MetaNumber {
            self.lexer.advance();
            return self.numbered_node(token);
        }
        self.eat_word("distinct");
        let node = Metadata(self.here());
        if self.at(Tok::MetaName) {
            self.lexer.advance();
            self.skip_parentheses()?;
        } else if self.eat(b'!') {
            self.tuple()?;
        } else {
            return Err(self.unexpected("a node of metadata"));
        }
        Ok(node)
    }

    fn numbered_node(&mut self, token: Token) -> Result<Metadata> {
        if let Some(node) = self.names().metadata.get(token.number()) {
            return Ok(node);
        }
        let Context::Module(tables) = &mut self.context else { return self.undefined(token) };
        tables.early_metadata.push((token.number(), token.start));
        Ok(Metadata::NONE)
    }

    fn tuple(&mut self) -> Result<()> {
        self.expect(b'{')?;
        self.nested(|parser| {
            parser
                .list(b'}', |parser| if parser.eat_word("null") { Ok(()) } else { parser.metadata_operand().map(drop) })
        })
    }

    /// A node, a string, or a value that is wrapped as metadata.
    pub(super) fn metadata_operand(&mut self) -> Result<Value> {
        let mut node = Metadata(self.here());
        if self.eat(b'!') {
            if self.at(Tok::String) { self.lexer.advance() } else { self.tuple()? }
        } else if matches!(self.lexer.token.kind, Tok::MetaName | Tok::MetaNumber) {
            node = self.metadata_node()?;
        } else {
            let start = self.here();
            let ty = self.value_type()?;
            self.require(ty != Type::METADATA, start, "metadata cannot be wrapped as metadata")?;
            self.operand(ty)?;
        }
        Ok(Value::Metadata(node))
    }
}

/// The number of a definition, and the text from its node on.
#[inline]
fn usual_head(mut text: &[u8]) -> Option<(u32, &[u8])> {
    let number = number_after(&mut text, b"!")?;
    Some((number, text.strip_prefix(b" = distinct ").or_else(|| text.strip_prefix(b" = "))?))
}

/// Its number, the text from the node on, and that after its line.
#[inline]
fn usual_definition(text: &[u8]) -> Option<(u32, &[u8], &[u8])> {
    let (number, node) = usual_head(text)?;
    let kind = node.strip_prefix(b"!DI")?;
    let mut rest = kind[name_length(kind)..].strip_prefix(b"(")?;
    loop {
        rest = match &rest[memchr::memchr3(b'(', b')', b'"', rest)?..] {
            [b')', b'\n', after @ ..] => return Some((number, node, after)),
            [b'"', after @ ..] => &after[memchr::memchr(b'"', after)? + 1..],
            _ => return None,
        };
    }
}

/// The same for a tuple of numbered nodes, in a text that ends at the offset `end`.
fn usual_tuple<'t>(text: &'t [u8], tables: &mut Tables<'_>, end: usize) -> Option<(u32, &'t [u8], &'t [u8])> {
    let (number, node) = usual_head(text)?;
    let mut rest = node.strip_prefix(b"!{")?;
    loop {
        let start = end - rest.len();
        match number_after(&mut rest, b"!") {
            Some(item) if tables.names.metadata.get(item).is_some() => {}
            Some(item) => tables.early_metadata.push((item, start as u32)),
            None => rest = rest.strip_prefix(b"null")?,
        }
        rest = match rest {
            [b',', b' ', next @ ..] => next,
            [b'}', b'\n', after @ ..] => return Some((number, node, after)),
            _ => return None,
        };
    }
}
