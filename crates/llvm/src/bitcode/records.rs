//! Debug records, and the calls of `llvm.dbg.*` that stand for them in older IR.

use base::{Result, Slice};
use ir::{Inst, Metadata, Record, RecordKind, Value};

use super::body::BodyReader;
use super::damaged;
use super::metadata::Stored;
use super::schemas::{self, ARGUMENT_LIST};
use super::stream::Fields;

pub(super) const VALUE: u32 = 61;
const DECLARE: u32 = 62;
const ASSIGN: u32 = 63;
/// Its value is written as an operand, not wrapped as metadata.
pub(super) const PLAIN_VALUE: u32 = 64;
const LABEL: u32 = 65;
pub(super) const DECLARE_VALUE: u32 = 66;

impl BodyReader<'_, '_> {
    /// It is written after the instruction that it stands before.
    pub fn debug_record(&mut self, code: u32, mut fields: Fields<'_>) -> Result<()> {
        let kind = match code {
            DECLARE => RecordKind::Declare,
            ASSIGN => RecordKind::Assign,
            LABEL => RecordKind::Label,
            _ => RecordKind::Value,
        };
        let last = self.body.instructions.ids().skip(self.parameters).next_back();
        let mut record = Record::new(kind, last.ok_or_else(|| damaged("a debug record has no instruction"))?);
        record.location = self.node(&mut fields)?;
        record.subject = self.node(&mut fields)?;
        if code != LABEL {
            record.expression = self.node(&mut fields)?;
            record.values = if code == PLAIN_VALUE {
                let value = self.operand(&mut fields)?;
                Slice::append(&mut self.body.pool.operands, [value])
            } else {
                self.record_values(self.node(&mut fields)?)?
            };
        }
        if code == ASSIGN {
            record.assignment = self.node(&mut fields)?;
            record.address_expression = self.node(&mut fields)?;
            record.address = self.record_values(self.node(&mut fields)?)?;
        }
        self.body.records.push(record);
        Ok(())
    }

    /// Takes back the call that has just been read, whose operands start at `first`. Its location comes next.
    pub fn call_as_record(&mut self, kind: RecordKind, first: usize, before: Inst) -> Result<()> {
        self.body.calls.pop();
        let mut nodes = [Metadata::NONE; 6];
        for (node, argument) in nodes.iter_mut().zip(self.body.pool.operands.drain(first..).skip(1)) {
            let Value::Metadata(handle) = argument.value else { return Err(damaged("`llvm.dbg` takes only metadata")) };
            *node = handle;
        }
        let ([values, subject, expression, assignment, address, address_expression], blank) =
            (nodes, Record::new(kind, before));
        let record = if kind == RecordKind::Label {
            Record { subject: nodes[0], ..blank }
        } else {
            let values = self.record_values(values)?;
            Record {
                values,
                subject,
                expression,
                assignment,
                address: self.record_values(address)?,
                address_expression,
                ..blank
            }
        };
        self.body.records.push(record);
        Ok(())
    }

    fn node(&self, fields: &mut Fields<'_>) -> Result<Metadata> {
        self.bitcode.handle(Some(self.function), fields.take()?)
    }

    /// A value, a `DIArgList` of them, or any other node for none.
    fn record_values(&mut self, node: Metadata) -> Result<Slice> {
        let (bitcode, first) = (self.bitcode, self.body.pool.operands.len());
        match node.some().and_then(|node| bitcode.behind(self.function, node)) {
            Some(Stored::Record(mut list)) if list.code() == Some(ARGUMENT_LIST) => {
                let mut numbers = Vec::new();
                list.record(&mut numbers)?;
                numbers
                    .into_iter()
                    .try_for_each(|number| self.push_wrapped(bitcode.stored(Some(self.function), number)))?;
            }
            Some(Stored::Record(value)) if value.code() == Some(schemas::VALUE) => {
                self.push_wrapped(Some(Stored::Record(value)))?;
            }
            _ => {}
        }
        Ok(Slice::since(first, &self.body.pool.operands))
    }

    fn push_wrapped(&mut self, stored: Option<Stored<'_, '_>>) -> Result<()> {
        let wrapped = stored.and_then(|stored| stored.wrapped_value(&mut self.buffers.wrapper));
        let (ty, number) = wrapped.ok_or_else(|| damaged("a debug record lacks a value"))?;
        let value = self.numbered(number as u32, self.bitcode.types.get(ty)?)?;
        self.push(value);
        Ok(())
    }
}
