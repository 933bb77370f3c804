//! The output sections of `SECTIONS`.

use base::Result;

use super::cursor::{Cursor, is_in_label, is_in_section, is_in_symbol};
use super::{Command, Filler, Output, Presence, Script, Term};

pub(super) const TYPES: [&str; 7] = ["NOLOAD", "READONLY", "INFO", "COPY", "DSECT", "OVERLAY", "TYPE"];

impl Script {
    pub(super) fn output(&mut self, cursor: &mut Cursor<'_>, out: &mut Vec<Command>) -> Result<()> {
        let name = cursor.name(is_in_section, "an output section or an assignment")?;
        let mut output = Output { name, ..Output::default() };
        if !cursor.sees(":") && !sees_type(*cursor) {
            output.address = Some(cursor.expression()?);
        }
        if sees_type(*cursor) {
            output.presence = cursor.in_parentheses(presence)?;
        }
        if output.name.text == "/DISCARD/" {
            output.presence = Presence::Discarded;
        }
        cursor.expect(":")?;
        heading(cursor, &mut output)?;
        self.in_braces(cursor, Self::content, &mut output.commands)?;
        ending(cursor, &mut output)?;
        out.push(Command::Output(Box::new(output)));
        Ok(())
    }

    fn content(&mut self, cursor: &mut Cursor<'_>, out: &mut Vec<Command>) -> Result<()> {
        const SIZES: [(&str, usize); 5] = [("BYTE", 1), ("SHORT", 2), ("LONG", 4), ("QUAD", 8), ("SQUAD", 8)];
        if let Some(&(_, size)) = SIZES.iter().find(|it| cursor.keyword(&[it.0]).is_some()) {
            out.push(Command::Data(size, cursor.in_parentheses(Cursor::expression)?));
        } else if cursor.keyword(&["FILL"]).is_some() {
            out.push(Command::Fill(cursor.in_parentheses(filler)?));
        } else if !takes_constructors(cursor) {
            out.push(Command::Select(cursor.selector()?));
        }
        Ok(())
    }
}

/// It means nothing for ELF.
fn takes_constructors(cursor: &mut Cursor<'_>) -> bool {
    let mut ahead = *cursor;
    let is_sorted = ahead.keyword(&["SORT", "SORT_BY_NAME"]).is_some() && ahead.takes("(");
    let is_there = ahead.keyword(&["CONSTRUCTORS"]).is_some() && (!is_sorted || ahead.takes(")"));
    *cursor = if is_there { ahead } else { *cursor };
    is_there
}

fn sees_type(mut ahead: Cursor<'_>) -> bool {
    ahead.takes("(") && (ahead.sees(")") || ahead.keyword(&TYPES).is_some())
}

fn presence(cursor: &mut Cursor<'_>) -> Result<Presence> {
    let Some(word) = cursor.word(is_in_symbol) else { return Ok(Presence::Loaded) };
    match word.text.as_str() {
        "NOLOAD" => Ok(Presence::Reserved),
        "READONLY" => Ok(Presence::Loaded),
        "TYPE" => Err(cursor.unsupported(&word)),
        _ => Ok(Presence::Notional),
    }
}

/// What lies between the colon and the brace.
fn heading(cursor: &mut Cursor<'_>, output: &mut Output) -> Result<()> {
    while let Some(word) = cursor.keyword(&["AT", "ALIGN", "SUBALIGN", "ALIGN_WITH_INPUT", "ONLY_IF_RO", "ONLY_IF_RW"])
    {
        match word {
            "AT" => output.load_address = Some(cursor.in_parentheses(Cursor::expression)?),
            "ALIGN" => output.alignment = Some(cursor.in_parentheses(Cursor::expression)?),
            "SUBALIGN" => output.piece_alignment = Some(cursor.in_parentheses(Cursor::expression)?),
            "ALIGN_WITH_INPUT" => output.pads_image = true,
            _ => output.only_if_writable = Some(word == "ONLY_IF_RW"),
        }
    }
    Ok(())
}

fn ending(cursor: &mut Cursor<'_>, output: &mut Output) -> Result<()> {
    if cursor.takes(">") {
        output.region = Some(cursor.name(is_in_label, "a region")?);
    }
    if cursor.keyword(&["AT"]).is_some() {
        cursor.expect(">")?;
        let region = cursor.name(is_in_label, "a region")?;
        if output.load_address.is_some() {
            return Err(cursor.error(region.site, "a section cannot have both `AT(...)` and `AT>`"));
        }
        output.load_region = Some(region);
    }
    while cursor.takes(":") {
        cursor.name(is_in_label, "a segment")?;
    }
    if cursor.takes("=") {
        output.filler = Some(filler(cursor)?);
    }
    Ok(())
}

/// A plain number in hexadecimal has as many bytes as are written, and any other value has four.
fn filler(cursor: &mut Cursor<'_>) -> Result<Filler> {
    let rest = cursor.rest();
    let digits = rest.strip_prefix(b"0x").map(|rest| rest.iter().take_while(|it| it.is_ascii_hexdigit()).count());
    let value = cursor.expression()?;
    let size = digits.filter(|_| matches!(*value.term, Term::Number(_))).map_or(4, |digits| digits.div_ceil(2));
    Ok(Filler(size.clamp(1, 8), value))
}
