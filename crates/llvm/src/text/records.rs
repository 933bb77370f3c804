//! Debug records, and the calls of `llvm.dbg.*` that stand for them in older IR.

use base::{Result, Slice};
use ir::{Inst, Instruction, Metadata, Record, RecordKind};

use super::{Parser, Tok};

impl Parser<'_, '_> {
    /// `#dbg_value(...)` and the like.
    pub(super) fn record(&mut self, before: Inst) -> Result<Record> {
        let token = self.lexer.token;
        let kind = self.lexer.raw(token).strip_prefix(b"#dbg_").and_then(RecordKind::named);
        let kind = kind.ok_or_else(|| self.unexpected("a debug record, such as `#dbg_value`"))?;
        self.lexer.advance();
        let record = self.record_fields(kind, before)?;
        let location = self.next_node()?;
        self.expect(b')').map(|()| Record { location, ..record })
    }

    /// Reads a call that has just been read again, as a record.
    pub(super) fn call_as_record(&mut self, kind: RecordKind, call: &Instruction, before: Inst) -> Result<Record> {
        let after = self.lexer.clone();
        self.lexer.seek(call.at.0 as usize);
        while !matches!(self.lexer.take().kind, Tok::Global | Tok::End) {}
        let record = self.record_fields(kind, before)?;
        self.lexer = after;
        Ok(Record { location: call.location, ..record })
    }

    /// From the opening parenthesis up to the location.
    fn record_fields(&mut self, kind: RecordKind, before: Inst) -> Result<Record> {
        let mut record = Record::new(kind, before);
        self.expect(b'(')?;
        self.eat_word("metadata");
        if kind == RecordKind::Label {
            return Ok(Record { subject: self.metadata_node()?, ..record });
        }
        record.values = self.record_values()?;
        (record.subject, record.expression) = (self.next_node()?, self.next_node()?);
        if kind == RecordKind::Assign {
            record.assignment = self.next_node()?;
            self.next_field()?;
            (record.address, record.address_expression) = (self.record_values()?, self.next_node()?);
        }
        Ok(record)
    }

    fn next_field(&mut self) -> Result<()> {
        self.expect(b',').map(|()| _ = self.eat_word("metadata"))
    }

    fn next_node(&mut self) -> Result<Metadata> {
        const PLAIN: &[u8] = b", !DIExpression()";
        if let Some(node) = self.usual_node(b", !") {
            return Ok(node);
        } else if self.lexer.rest().starts_with(PLAIN) {
            let start = self.here();
            self.lexer.seek(start as usize + PLAIN.len());
            return Ok(Metadata(start + 2));
        }
        self.next_field()?;
        self.metadata_node()
    }

    /// A value, a `!DIArgList` of them, or any other node for none.
    fn record_values(&mut self) -> Result<Slice> {
        match self.lexer.token.kind {
            Tok::MetaName if self.lexer.name(self.lexer.token) == b"DIArgList" => {
                self.lexer.advance();
                self.expect(b'(')?;
                self.list(b')', |parser| parser.push_typed().map(drop))?;
            }
            Tok::MetaName | Tok::MetaNumber | Tok::Punct(b'!') => _ = self.metadata_node()?,
            _ => _ = self.push_typed()?,
        }
        Ok(self.commit(0))
    }
}
