//! The directives that make bytes.

use super::Assembler;
use super::cursor::{Cursor, Fault, Parsed};
use crate::{Directive, Value, push_word};

/// The most bytes that one `.fill` makes of a pattern.
const LARGEST_FILL: usize = 1 << 28;

impl Assembler<'_, '_> {
    /// Items between commas, of which there may be none.
    pub(super) fn each<'t>(
        &mut self,
        line: &mut Cursor<'t>,
        mut item: impl FnMut(&mut Self, &mut Cursor<'t>) -> Parsed<()>,
    ) -> Parsed<()> {
        let mut has_more = !line.is_done();
        while has_more {
            item(self, line)?;
            has_more = line.eat(b",");
        }
        Ok(())
    }

    /// A further number, unless it is left out or empty.
    fn optional<T: TryFrom<i64>>(&mut self, line: &mut Cursor<'_>) -> Parsed<Option<T>> {
        (line.eat(b",") && !line.sees(b",")).then(|| self.bounded(line)).transpose()
    }

    fn filler(&mut self, line: &mut Cursor<'_>) -> Parsed<Option<u8>> {
        Ok(self.optional::<i64>(line)?.map(|number| number as u8))
    }

    /// Returns whether `name` is one of these directives.
    pub(super) fn data_directive(&mut self, name: &str, line: &mut Cursor<'_>) -> Parsed<bool> {
        let format = &self.stream.target.object;
        match name {
            ".byte" => self.words(1, line),
            ".short" | ".hword" | ".half" | ".value" | ".2byte" => self.words(2, line),
            ".long" | ".int" | ".4byte" => self.words(4, line),
            ".quad" | ".dword" | ".8byte" => self.words(8, line),
            ".word" => self.words(format.word_size, line),
            ".float" | ".single" => self.each(line, |this, line| this.float(4, line)),
            ".double" => self.each(line, |this, line| this.float(8, line)),
            ".uleb128" | ".sleb128" => self.each(line, |this, line| {
                let value = this.expression(line)?;
                this.emit(Directive::Leb128 { is_signed: name == ".sleb128", value })
            }),
            ".ascii" | ".asciz" | ".string" => self.each(line, |this, line| {
                let mut bytes = line.string()?;
                while line.sees(b"\"") {
                    bytes.extend(line.string()?);
                }
                bytes.extend((name != ".ascii").then_some(0));
                this.emit(Directive::Bytes(&bytes))
            }),
            ".zero" | ".skip" | ".space" | ".org" => {
                let (count, byte) = (self.expression(line)?, self.filler(line)?.unwrap_or(0));
                self.emit(if name == ".org" {
                    Directive::Origin { offset: count, byte }
                } else {
                    Directive::Fill { count, byte }
                })
            }
            ".fill" => self.fill(line),
            ".incbin" => self.binary_file(line),
            ".align" | ".balign" | ".p2align" => {
                let is_in_bytes = name == ".balign" || name == ".align" && format.aligns_in_bytes;
                let log2 = if is_in_bytes { self.alignment_log2(line)? } else { self.bounded(line)? };
                let (fill, max_skip) = (self.filler(line)?, self.optional(line)?);
                self.emit(Directive::Align { log2, fill, max_skip })
            }
            _ => return Ok(false),
        }
        .map(|()| true)
    }

    pub(super) fn alignment_log2(&mut self, line: &mut Cursor<'_>) -> Parsed<u8> {
        let (start, bytes) = (line.mark(), self.bounded::<u32>(line)?.max(1));
        if bytes.is_power_of_two() {
            Ok(bytes.ilog2() as u8)
        } else {
            Err(Fault::At(start, "expected a power of two".into()))
        }
    }

    fn words(&mut self, size: u8, line: &mut Cursor<'_>) -> Parsed<()> {
        self.each(line, |this, line| {
            let value = this.expression(line)?;
            this.emit(Directive::Data { size, value })
        })
    }

    fn float(&mut self, size: u8, line: &mut Cursor<'_>) -> Parsed<()> {
        let (start, text) = (line.mark(), String::from_utf8_lossy(line.take_while(|byte| byte != b',').trim_ascii()));
        let bits =
            if size == 4 { text.parse().map(|it: f32| it.to_bits().into()) } else { text.parse().map(f64::to_bits) };
        let bits = bits.map_err(|_| Fault::At(start, "expected a decimal number".into()))?;
        self.emit(Directive::Data { size, value: Value::constant(bits as i64) })
    }

    /// `.fill count, size, value`
    fn fill(&mut self, line: &mut Cursor<'_>) -> Parsed<()> {
        let (start, count) = (line.mark(), self.expression(line)?);
        let (size, value) = (self.optional::<u8>(line)?.unwrap_or(1), self.optional::<i64>(line)?.unwrap_or(0));
        if size == 1 {
            return self.emit(Directive::Fill { count, byte: value as u8 });
        }
        let count = count.as_constant().and_then(|count| usize::try_from(count).ok());
        let count = count.filter(|&count| size <= 8 && count <= LARGEST_FILL / 8);
        let count =
            count.ok_or_else(|| Fault::At(start, "expected a known count of words, of at most 8 bytes".into()))?;
        let mut word = Vec::new();
        push_word((value as u32).into(), size.into(), self.stream.target.is_big_endian, &mut word);
        self.emit(Directive::Bytes(&word.repeat(count)))
    }

    /// `.incbin "name", skip, count`
    fn binary_file(&mut self, line: &mut Cursor<'_>) -> Parsed<()> {
        let (start, path) = (line.mark(), self.find_file(line)?);
        let bytes = base::inputs::read(&path)
            .map_err(|why| Fault::At(start, format!("cannot read {}: {why}", path.display())))?;
        let (skip, count) = (self.optional(line)?.unwrap_or(0), self.optional::<usize>(line)?);
        let part = bytes.get(skip..).and_then(|rest| rest.get(..count.unwrap_or(rest.len())));
        self.emit(Directive::Bytes(
            part.ok_or_else(|| Fault::At(start, format!("the file has only {} bytes", bytes.len())))?,
        ))
    }
}
