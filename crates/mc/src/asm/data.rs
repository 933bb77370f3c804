//! The directives that make bytes.

use rustc_apfloat::{Float, ieee};

use super::Assembler;
use super::cursor::{Cursor, Fault, Parsed};
use crate::directive::Filler;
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
        (line.eat(b",") && !line.sees(b",") && !line.is_done()).then(|| self.bounded(line)).transpose()
    }

    fn filler(&mut self, line: &mut Cursor<'_>) -> Parsed<Option<u8>> {
        match self.stream.section.word(self.stream.target).is_byte() {
            true => Ok(self.optional::<i64>(line)?.map(|number| number as u8)),
            false => self.optional(line),
        }
    }

    /// Returns whether `name` is one of these directives.
    pub(super) fn data_directive(&mut self, name: &str, line: &mut Cursor<'_>) -> Parsed<bool> {
        let (format, word) = (&self.stream.target.object, self.stream.section.word(self.stream.target));
        if let Some(&(_, size)) = self.stream.target.assembler.data_directives.iter().find(|known| known.0 == name) {
            return self.words(size, line).map(|()| true);
        }
        match name {
            ".word" if !word.is_byte() => self.each(line, |this, line| {
                let value = this.expression(line)?;
                this.emit(Directive::Word(value))
            }),
            ".zero" | ".skip" | ".space" | ".fill" if !word.is_byte() => self.fill_words(name == ".fill", line),
            ".byte" | ".dc.b" => self.words(1, line),
            ".short" | ".hword" | ".half" | ".value" | ".2byte" | ".dc" | ".dc.w" => self.words(2, line),
            ".long" | ".int" | ".4byte" | ".dc.l" => self.words(4, line),
            ".quad" | ".dword" | ".8byte" => self.words(8, line),
            ".word" => self.words(format.word_size, line),
            ".dc.a" => self.words(self.stream.target.pointer_bytes(), line),
            ".octa" => self.each(line, Self::octa),
            ".hfloat" | ".float16" => self.each(line, Self::float::<ieee::Half>),
            ".bfloat16" => self.each(line, Self::float::<ieee::BFloat>),
            ".float" | ".single" | ".dc.s" => self.each(line, Self::float::<ieee::Single>),
            ".double" | ".dc.d" => self.each(line, Self::float::<ieee::Double>),
            ".tfloat" => self.each(line, Self::float::<ieee::X87DoubleExtended>),
            ".string16" => self.each(line, |this, line| this.wide_string(2, line)),
            ".string32" => self.each(line, |this, line| this.wide_string(4, line)),
            ".string64" => self.each(line, |this, line| this.wide_string(8, line)),
            ".nop" => {
                let (least, size) =
                    (if line.is_done() { 1 } else { self.bounded(line)? }, format.shortest_nop(self.stream.features));
                let size = word.count(size.into()) as u32;
                let count = Value::constant(u64::next_multiple_of(u32::max(least, 1).into(), size.into()) as i64);
                self.emit(Directive::Nops { count, longest: size as u8 })
            }
            ".nops" => {
                let (count, longest) = (self.expression(line)?, self.optional(line)?.filter(|&size| size != 0));
                self.emit(Directive::Nops { count, longest: longest.unwrap_or(u8::MAX) })
            }
            ".uleb128" | ".sleb128" => self.each(line, |this, line| {
                let value = this.expression(line)?;
                this.emit(Directive::Leb128 { is_signed: name == ".sleb128", value })
            }),
            ".ascii" | ".asciz" | ".string" | ".string8" => self.each(line, |this, line| {
                let mut bytes = line.string()?;
                while line.sees(b"\"") {
                    bytes.extend(line.string()?);
                }
                bytes.extend((name != ".ascii").then_some(0));
                this.emit(Directive::Bytes(&bytes))
            }),
            ".zero" | ".ds.b" | ".skip" | ".space" | ".org" => {
                let (count, byte) = (self.expression(line)?, self.filler(line)?.unwrap_or(0));
                self.emit(if name == ".org" {
                    Directive::Origin { offset: count, byte }
                } else {
                    Directive::Fill { count, byte }
                })
            }
            ".fill" => self.fill(line),
            ".incbin" => self.binary_file(line),
            ".dcb.b" => self.block(1, line),
            ".dcb" | ".dcb.w" | ".ds" | ".ds.w" => self.block(2, line),
            ".dcb.l" | ".ds.l" | ".ds.s" => self.block(4, line),
            ".ds.d" => self.block(8, line),
            ".align" => self.align(format.aligns_in_bytes, 1, line),
            ".balign" | ".p2align" => self.align(name.starts_with(".b"), 1, line),
            ".balignw" | ".p2alignw" => self.align(name.starts_with(".b"), 2, line),
            ".balignl" | ".p2alignl" => self.align(name.starts_with(".b"), 4, line),
            _ => return Ok(false),
        }
        .map(|()| true)
    }

    /// `size` is that of the filler.
    fn align(&mut self, is_in_bytes: bool, size: u8, line: &mut Cursor<'_>) -> Parsed<()> {
        let log2 = if is_in_bytes { self.alignment_log2(line)? } else { self.bounded(line)? };
        let (value, max_skip) = (self.optional::<i64>(line)?, self.optional(line)?);
        let word = self.stream.section.word(self.stream.target);
        let bits = if word.is_byte() { 8 * u32::from(size) } else { word.bits.min(32) };
        let fill = value.map(|value| Filler { value: value as u32 & (u32::MAX >> (32 - bits)), size });
        // Who pads code with its shortest no-op means any, and longer ones run sooner.
        let is_nop = |fill: &Filler| {
            let nops = &self.stream.target.object.nops;
            size == 1 && self.stream.section.is_code() && nops.iter().any(|nop| nop.bytes == [fill.value as u8])
        };
        self.emit(Directive::Align { log2, fill: fill.filter(|fill| !is_nop(fill)), max_skip })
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

    /// The low `size` bytes of a number that is too wide for an expression.
    fn wide_word(&mut self, number: u128, size: usize) -> Parsed<()> {
        let word = self.stream.section.word(self.stream.target);
        if !word.is_whole_bytes() {
            let count = (8 * size as u32).div_ceil(word.bits);
            let bytes =
                word.store((number & u128::MAX >> (128 - 8 * size)) as i128, count, self.stream.target.is_big_endian);
            return bytes.chunks(word.bytes() as usize).try_for_each(|bytes| {
                self.emit(Directive::Word(Value::constant(word.load(bytes, self.stream.target.is_big_endian) as i64)))
            });
        }
        let (little, big) = (number.to_le_bytes(), number.to_be_bytes());
        self.emit(Directive::Bytes(if self.stream.target.is_big_endian {
            &big[big.len() - size..]
        } else {
            &little[..size]
        }))
    }

    fn octa(&mut self, line: &mut Cursor<'_>) -> Parsed<()> {
        let mut ahead = *line;
        let (is_negative, text) = (ahead.eat(b"-"), ahead.take_while(|byte| byte != b',').trim_ascii());
        let (digits, radix) = match text {
            [b'0', b'x' | b'X', digits @ ..] => (digits, 16),
            [b'0', b'b' | b'B', digits @ ..] => (digits, 2),
            [b'0', ..] => (text, 8),
            _ => (text, 10),
        };
        let Ok(number) = u128::from_str_radix(&String::from_utf8_lossy(digits), radix) else {
            let number = self.number(line)?;
            return self.wide_word(number as u128, 16);
        };
        *line = ahead;
        self.wide_word(if is_negative { number.wrapping_neg() } else { number }, 16)
    }

    fn float<F: Float>(&mut self, line: &mut Cursor<'_>) -> Parsed<()> {
        let (start, is_negative) = (line.mark(), !line.eat(b"+") && line.eat(b"-"));
        // A number may start with `0` and a letter for its type.
        let _ = line.eat(b"0f") || line.eat(b"0d") || line.eat(b"0r");
        let text = String::from_utf8_lossy(line.take_while(|byte| byte != b',').trim_ascii());
        let number = text.parse::<F>().map_err(|_| Fault::At(start, "expected a floating-point number".into()))?;
        self.wide_word(if is_negative { -number } else { number }.to_bits(), F::BITS / 8)
    }

    fn wide_string(&mut self, size: usize, line: &mut Cursor<'_>) -> Parsed<()> {
        line.string()?.into_iter().chain([0]).try_for_each(|character| self.wide_word(character.into(), size))
    }

    /// `.fill count, size, value`
    fn fill(&mut self, line: &mut Cursor<'_>) -> Parsed<()> {
        let (start, count) = (line.mark(), self.expression(line)?);
        let (size, value) = (self.optional::<u8>(line)?.unwrap_or(1), self.optional::<i64>(line)?.unwrap_or(0));
        if size == 1 {
            return self.emit(Directive::Fill { count, byte: value as u8 });
        }
        self.repeat(start, count, size, value)
    }

    /// `.space count, word`, or with `has_size` `.fill count, 1, word`, where memory counts words.
    fn fill_words(&mut self, has_size: bool, line: &mut Cursor<'_>) -> Parsed<()> {
        let (start, count) = (line.mark(), self.expression(line)?);
        if has_size && self.optional::<i64>(line)?.is_some_and(|size| size != 1) {
            return Err(Fault::At(start, "memory counts words, so the size must be 1".into()));
        }
        let word = self.optional::<i64>(line)?.unwrap_or(0);
        if let Ok(byte) = u8::try_from(word) {
            return self.emit(Directive::Fill { count, byte });
        }
        let count = count.as_constant().filter(|count| (0..=LARGEST_FILL as i64 / 8).contains(count));
        let count = count.ok_or_else(|| Fault::At(start, "expected a known count of words".into()))?;
        (0..count).try_for_each(|_| self.emit(Directive::Word(Value::constant(word))))
    }

    /// `.dcb.w count, value` and its like.
    fn block(&mut self, size: u8, line: &mut Cursor<'_>) -> Parsed<()> {
        let (start, count, value) = (line.mark(), self.expression(line)?, self.optional(line)?);
        self.repeat(start, count, size, value.unwrap_or(0))
    }

    fn repeat(&mut self, start: usize, count: Value, size: u8, value: i64) -> Parsed<()> {
        let count = count.as_constant().and_then(|count| usize::try_from(count).ok());
        let count = count.filter(|&count| size <= 8 && count <= LARGEST_FILL / 8);
        let count =
            count.ok_or_else(|| Fault::At(start, "expected a known count of words, of at most 8 bytes".into()))?;
        if !self.stream.section.word(self.stream.target).is_whole_bytes() && size > 0 {
            return (0..count).try_for_each(|_| self.wide_word((value as u32).into(), size.into()));
        }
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
