//! Labels, and the directives about symbols.

use super::Assembler;
use super::cursor::{Cursor, Fault, Parsed, is_in_name};
use crate::text::ATTRIBUTE_NAMES;
use crate::{Attribute, Binding, Directive, Rename, Symbol, Value, Visibility};

/// A common symbol without an alignment gets that of its size, up to this.
const LARGEST_NATURAL_ALIGNMENT: u64 = 16;

impl Assembler<'_, '_> {
    pub(super) fn symbol(&mut self, line: &mut Cursor<'_>) -> Parsed<Symbol> {
        line.name().map(|name| self.stream.named(&name))
    }

    fn define(&mut self, name: &[u8]) -> Parsed<Symbol> {
        let symbol = self.stream.named(name);
        if !self.memory.defined.insert(symbol) {
            return Err(self.error(format!("`{}` is already defined", String::from_utf8_lossy(name))).into());
        }
        Ok(symbol)
    }

    /// In quotes, a number is a name like any other.
    pub(super) fn label(&mut self, name: &[u8], is_quoted: bool) -> Parsed<()> {
        let symbol = match str::from_utf8(name).ok().filter(|_| !is_quoted).and_then(|digits| digits.parse().ok()) {
            Some(number) => {
                let [last, next] = self.memory.numbered.entry(number).or_default();
                *last.insert(next.take().unwrap_or_else(|| self.stream.label()))
            }
            None => self.define(name)?,
        };
        self.emit(Directive::Label(symbol))
    }

    /// `name = value`. A name may be assigned again; the symbol table gets its first value.
    pub(super) fn assign(&mut self, name: &[u8], is_quoted: bool, line: &mut Cursor<'_>) -> Parsed<()> {
        if let Some(register) = self.register_text(line.rest().trim_ascii_end()) {
            self.memory.definitions.registers.insert(name.to_vec(), register);
            self.memory.defined.insert(self.stream.named(name));
            line.take_rest();
            return Ok(());
        }
        let value = self.expression(line)?;
        if name == b"." && !is_quoted {
            return self.emit(Directive::Origin { offset: value, byte: 0 });
        }
        let (symbol, definitions) = (self.stream.named(name), &mut self.memory.definitions);
        let was_register = definitions.registers.remove(name).is_some();
        let was_number = match value.as_constant() {
            Some(number) => definitions.constants.insert(name.to_vec(), number),
            None => definitions.constants.remove(name),
        };
        if was_number.is_some() || was_register || self.memory.variables.contains_key(&symbol) {
            self.memory.variables.insert(symbol, value);
            return Ok(());
        }
        self.define(name)?;
        self.memory.variables.insert(symbol, symbol.into());
        self.emit(Directive::Assign(symbol, value))
    }

    /// The register that some text is or stands for. Without a prefix, a register's name may be that of a symbol.
    fn register_text(&self, text: &[u8]) -> Option<Vec<u8>> {
        let target = self.stream.target;
        let prefix = Some(&*target.dialect.register_prefix).filter(|prefix| !prefix.is_empty())?;
        let is_register = || target.registers.named(str::from_utf8(text).ok()?.strip_prefix(prefix)?);
        self.memory.definitions.registers.get(text).cloned().or_else(|| is_register().map(|_| text.to_vec()))
    }

    /// An instruction with registers in place of the symbols that stand for them, if it has any.
    pub(super) fn with_registers(&self, text: &[u8]) -> Option<Vec<u8>> {
        let registers = Some(&self.memory.definitions.registers).filter(|registers| !registers.is_empty())?;
        let (prefix, mut replaced) = (self.stream.target.dialect.register_prefix.as_bytes(), Vec::new());
        for word in text.chunk_by(|&a, &b| is_in_name(a) && is_in_name(b)) {
            let is_operand = !replaced.is_empty() && !replaced.ends_with(prefix);
            replaced.extend(registers.get(word).filter(|_| is_operand).map_or(word, |register| register));
        }
        (replaced != text).then_some(replaced)
    }

    /// Returns whether `name` is one of these directives.
    pub(super) fn symbol_directive(&mut self, name: &str, line: &mut Cursor<'_>) -> Parsed<bool> {
        match name {
            ".set" | ".equ" | ".equiv" | ".eqv" => {
                let (is_quoted, symbol) = (line.sees(b"\""), line.name()?);
                line.expect(",")?;
                if matches!(name, ".equiv" | ".eqv") && self.memory.defined.contains(&self.stream.named(&symbol)) {
                    self.define(&symbol)?;
                }
                self.assign(&symbol, is_quoted, line)?;
            }
            ".size" => {
                let symbol = self.symbol(line)?;
                line.expect(",")?;
                let size: Value = self.expression(line)?;
                self.emit(Directive::Size(symbol, size))?;
            }
            ".type" => self.symbol_type(line)?,
            ".symver" => self.version(line)?,
            ".weakref" => {
                let symbol = self.define(&line.name()?)?;
                line.expect(",")?;
                let referent = self.symbol(line)?;
                self.emit(Directive::Rename(symbol, Rename::WeakReference(referent)))?;
            }
            ".reloc" => self.relocation(line)?,
            ".comm" | ".common" | ".lcomm" => self.common(name == ".lcomm", line)?,
            _ => {
                let name = if name == ".global" { ".globl" } else { name };
                let mark = self.stream.target.object.symbol_marks.iter().find(|mark| mark.0 == name);
                let standard = ATTRIBUTE_NAMES.iter().find(|known| known.0 == name).map(|known| known.1);
                let Some(attribute) = standard.or(mark.map(|mark| crate::Attribute::Mark(mark.1))) else {
                    return Ok(false);
                };
                self.each(line, |this, line| {
                    let symbol = this.symbol(line)?;
                    this.emit(Directive::Attribute(symbol, attribute))
                })?;
            }
        }
        Ok(true)
    }

    /// `.symver symbol, name@VERSION`, perhaps with what becomes of the symbol itself.
    fn version(&mut self, line: &mut Cursor<'_>) -> Parsed<()> {
        let symbol = self.symbol(line)?;
        line.expect(",")?;
        let start = line.mark();
        let name =
            if line.sees(b"\"") { line.name()? } else { line.take_while(|byte| byte != b',').trim_ascii().into() };
        if !name.contains(&b'@') {
            return Err(Fault::At(start, "expected a name with a version, such as `name@VERSION`".into()));
        }
        let (name, fate) = (self.stream.named(&name), if line.eat(b",") { Some(line.name()?) } else { None });
        let attribute = match fate.as_deref() {
            None | Some(b"remove") => None,
            Some(b"local") => Some(Attribute::Binding(Binding::Local)),
            Some(b"hidden") => Some(Attribute::Visibility(Visibility::Hidden)),
            _ => return Err(self.error("expected `local`, `hidden` or `remove`").into()),
        };
        self.emit(Directive::Rename(
            symbol,
            Rename::Version { name, removes: fate.is_some() && attribute.is_none(), attribute },
        ))
    }

    /// `.reloc place, TYPE, value`
    fn relocation(&mut self, line: &mut Cursor<'_>) -> Parsed<()> {
        let place = self.expression(line)?;
        line.expect(",")?;
        let (start, name) = (line.mark(), line.name()?);
        let kind = self.stream.target.object.relocation_named(&String::from_utf8_lossy(&name));
        let kind = kind.ok_or_else(|| Fault::At(start, "the description has no `Relocation` of this name".into()))?;
        let value = if line.eat(b",") { self.expression(line)? } else { Value::default() };
        self.emit(Directive::Relocation { place, kind, value })
    }

    fn symbol_type(&mut self, line: &mut Cursor<'_>) -> Parsed<()> {
        let symbol = self.symbol(line)?;
        line.eat(b",");
        let start = line.mark();
        line.take_while(|byte| matches!(byte, b'@' | b'%' | b'#'));
        let word = line.name()?;
        let word: &[u8] = match &*word {
            b"STT_FUNC" => b"function",
            b"STT_GNU_IFUNC" => b"gnu_indirect_function",
            b"STT_TLS" => b"tls_object",
            b"STT_NOTYPE" => b"notype",
            b"STT_OBJECT" | b"STT_COMMON" | b"common" => b"object",
            other => other,
        };
        let known =
            ATTRIBUTE_NAMES.iter().find(|known| known.0.as_bytes() == word && matches!(known.1, Attribute::Type(_)));
        let &(_, attribute) =
            known.ok_or_else(|| Fault::At(start, "expected a type, such as `@function` or `@object`".into()))?;
        self.emit(Directive::Attribute(symbol, attribute))
    }

    fn common(&mut self, is_local: bool, line: &mut Cursor<'_>) -> Parsed<()> {
        let symbol = self.define(&line.name()?)?;
        line.expect(",")?;
        let size = u64::from(self.bounded::<u32>(line)?);
        let natural = size.next_power_of_two().min(LARGEST_NATURAL_ALIGNMENT);
        let alignment = if line.eat(b",") { 1 << self.alignment_log2(line)? } else { natural };
        if is_local {
            self.emit(Directive::Attribute(symbol, Attribute::Binding(Binding::Local)))?;
        }
        self.emit(Directive::Common { symbol, size, alignment })
    }
}
