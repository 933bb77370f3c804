//! The directives for unwind tables.

use gimli::constants as dw;

use super::Assembler;
use super::cursor::{Cursor, Fault, Parsed};
use crate::directive::FrameSections;
use crate::draft::leb128;
use crate::{Cfi, Directive};

fn comma<'l, 't>(line: &'l mut Cursor<'t>) -> Parsed<&'l mut Cursor<'t>> {
    line.expect(",").map(|()| line)
}

impl Assembler<'_, '_> {
    /// Returns whether `name` is one of these directives.
    pub(super) fn unwind_directive(&mut self, name: &str, line: &mut Cursor<'_>) -> Parsed<bool> {
        let Some(name) = name.strip_prefix(".cfi_") else { return Ok(false) };
        match name {
            "restore" => self.each_register(line, Cfi::Restore)?,
            "same_value" => self.each_register(line, Cfi::SameValue)?,
            "undefined" => self.each_register(line, Cfi::Undefined)?,
            "sections" => {
                let mut sections = FrameSections { omits_eh_frame: true, has_debug_frame: false };
                self.each(line, |_, line| {
                    let start = line.mark();
                    match &*line.name().unwrap_or_default() {
                        b".eh_frame" => sections.omits_eh_frame = false,
                        b".debug_frame" => sections.has_debug_frame = true,
                        _ => return Err(Fault::At(start, "expected `.eh_frame` or `.debug_frame`".into())),
                    }
                    Ok(())
                })?;
                self.emit(Directive::Cfi(Cfi::Sections(sections)))?;
            }
            "escape" => self.each(line, |this, line| {
                let byte = this.number(line)? as u8;
                this.emit(Directive::Cfi(Cfi::Escape(&[byte])))
            })?,
            "gnu_args_size" => {
                let mut bytes = vec![dw::DW_CFA_GNU_args_size.0];
                leb128(self.bounded::<u32>(line)?.into(), false, 0, &mut bytes);
                self.emit(Directive::Cfi(Cfi::Escape(&bytes)))?;
            }
            "personality" | "lsda" => {
                let (encoding, rule) = (self.bounded(line)?, if name == "lsda" { Cfi::Lsda } else { Cfi::Personality });
                if encoding != dw::DW_EH_PE_omit.0 {
                    let symbol = self.symbol(comma(line)?)?;
                    self.emit(Directive::Cfi(rule(encoding, symbol)))?;
                }
            }
            _ => {
                let Some(rule) = self.rule(name, line)? else { return Ok(false) };
                self.emit(Directive::Cfi(rule))?;
            }
        }
        Ok(true)
    }

    fn each_register(&mut self, line: &mut Cursor<'_>, rule: fn(u16) -> Cfi<'static>) -> Parsed<()> {
        loop {
            let register = self.register(line)?;
            self.emit(Directive::Cfi(rule(register)))?;
            if !line.eat(b",") {
                return Ok(());
            }
        }
    }

    fn rule(&mut self, name: &str, line: &mut Cursor<'_>) -> Parsed<Option<Cfi<'static>>> {
        Ok(Some(match name {
            "startproc" if line.eat(b"simple") => Cfi::StartSimple,
            "startproc" => Cfi::StartProc,
            "endproc" => Cfi::EndProc,
            "signal_frame" => Cfi::SignalFrame,
            "return_column" => Cfi::ReturnColumn(self.register(line)?),
            "remember_state" => Cfi::RememberState,
            "restore_state" => Cfi::RestoreState,
            "negate_ra_state" => Cfi::NegateReturnState,
            "window_save" => Cfi::Escape(&[dw::DW_CFA_GNU_window_save.0]),
            "def_cfa" => Cfi::DefCfa(self.register(line)?, self.number(comma(line)?)?),
            "def_cfa_register" => Cfi::DefCfaRegister(self.register(line)?),
            "def_cfa_offset" => Cfi::DefCfaOffset(self.number(line)?),
            "adjust_cfa_offset" => Cfi::AdjustCfaOffset(self.number(line)?),
            "offset" => Cfi::Offset(self.register(line)?, self.number(comma(line)?)?),
            "rel_offset" => Cfi::RelOffset(self.register(line)?, self.number(comma(line)?)?),
            "val_offset" => Cfi::ValOffset(self.register(line)?, self.number(comma(line)?)?),
            "register" => Cfi::Register(self.register(line)?, self.register(comma(line)?)?),
            _ => return Ok(None),
        }))
    }

    /// The DWARF number of a register, given by its name or as it is.
    fn register(&mut self, line: &mut Cursor<'_>) -> Parsed<u16> {
        let (start, mut ahead, target) = (line.mark(), *line, self.stream.target);
        let has_prefix =
            !target.dialect.register_prefix.is_empty() && ahead.eat(target.dialect.register_prefix.as_bytes());
        let name = ahead.name().unwrap_or_default();
        let name = self.memory.definitions.registers.get(&*name).map_or(&*name, |register| {
            register.strip_prefix(target.dialect.register_prefix.as_bytes()).unwrap_or(register)
        });
        let mut named = target.registers.list.iter().filter(|register| {
            register.alt_names.iter().chain([&register.asm_name]).any(|it| it.as_bytes().eq_ignore_ascii_case(name))
        });
        let number = named.find_map(|it| it.dwarf).inspect(|_| *line = ahead);
        let number = number.or_else(|| self.bounded(line).ok().filter(|_| !has_prefix));
        number.ok_or_else(|| Fault::At(start, "expected a register that has a DWARF number".into()))
    }
}
