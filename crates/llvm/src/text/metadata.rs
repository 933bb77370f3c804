//! Checks the form of metadata and finds where its nodes are. They are read only when somebody asks.

use base::Result;

use super::{Context, Parser, Tok, Token};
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
        if !name.is_numbered() || self.tables().names.metadata.insert(name.number(), node).is_some() {
            return self.error(name.span(), format!("`{}` is defined twice, or has too many digits", self.shown(name)));
        }
        Ok(())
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
        if let Some(&node) = self.names().metadata.get(&token.number()) {
            return Ok(node);
        }
        let Context::Module(tables) = &mut self.context else { return self.undefined(token) };
        tables.early_metadata.push(token);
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
