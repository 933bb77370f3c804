//! The operators on strings.

use base::Span;
use regex_lite::Regex;

use super::{Folded, LONGEST};
use crate::operator::TextOp;
use crate::store::Store;
use crate::term::{Node, Term};
use crate::types::Type;

pub(super) fn regex(pattern: &str) -> Result<Regex, String> {
    Regex::new(pattern).map_err(|why| format!("`{pattern}` is not a regular expression: {why}"))
}

fn check_length(len: usize) -> Result<(), String> {
    if len > LONGEST { Err(format!("the limit for a string is {LONGEST} bytes")) } else { Ok(()) }
}

/// The bytes of `text` from `start` on.
fn suffix(text: &str, start: i64) -> Result<&[u8], String> {
    let rest = usize::try_from(start).ok().and_then(|start| text.as_bytes().get(start..));
    rest.ok_or_else(|| format!("the start, {start}, is outside a string of {} bytes", text.len()))
}

impl Store {
    pub(super) fn fold_text(&mut self, op: TextOp, operands: &[Term], span: Span) -> Folded {
        let first = operands[0];
        let text = |index: usize| operands.get(index).and_then(|&operand| self.as_str(operand));
        let number = |index: usize, default| operands.get(index).map_or(Some(default), |&it| self.as_int(it));
        let result = match (op, text(0), text(1)) {
            (TextOp::Concat, Some(left), Some(right)) => {
                check_length(left.len() + right.len())?;
                let (text, halves) = (self.intern(&[left, right].concat()), [first, operands[1]]);
                let is_code = halves.iter().any(|&half| self.is_code(half));
                return Ok(Some(self.add(Node::Str { text, is_code, halves }, Type::STRING, span)));
            }
            (TextOp::Find, Some(text), Some(wanted)) => {
                let Some(start) = number(2, 0) else { return Ok(None) };
                let found = memchr::memmem::find(suffix(text, start)?, wanted.as_bytes());
                return Ok(Some(self.int(found.map_or(-1, |at| start + at as i64), span)));
            }
            (TextOp::Match, Some(text), Some(pattern)) => {
                let matches = regex(pattern)?.is_match(text);
                return Ok(Some(self.add(Node::Bit(matches), Type::BIT, span)));
            }
            (TextOp::Substr, Some(text), _) => {
                let Some((start, len)) = number(1, 0).zip(number(2, i64::MAX)) else { return Ok(None) };
                let len = usize::try_from(len).map_err(|_| format!("the length, {len}, is negative"))?;
                let rest = suffix(text, start)?;
                Some(String::from_utf8_lossy(&rest[..len.min(rest.len())]).into_owned())
            }
            (TextOp::Interleave, _, Some(separator)) => self.interleave(first, separator)?,
            (TextOp::ToLower, text, _) => text.map(str::to_ascii_lowercase),
            (TextOp::ToUpper, text, _) => text.map(str::to_ascii_uppercase),
            (TextOp::Repr, ..) => self.is_value(first).then(|| match self.node(first) {
                Node::Def(id) => self.show_record(id),
                _ => self.show(first),
            }),
            _ => None,
        };
        let is_code = match op {
            TextOp::Interleave => self.as_list(first).is_some_and(|items| items.iter().any(|&it| self.is_code(it))),
            _ => op == TextOp::Substr && self.is_code(first),
        };
        let text = result.map(|text| self.intern(&text));
        Ok(text.map(|text| self.word(text, is_code, span)))
    }

    fn interleave(&self, list: Term, separator: &str) -> Result<Option<String>, String> {
        let Some(items) = self.as_list(list) else { return Ok(None) };
        let mut text = String::new();
        for (index, &item) in items.iter().enumerate() {
            text += if index == 0 { "" } else { separator };
            match (self.as_str(item), self.as_int(item)) {
                (Some(word), _) => text += word,
                (_, Some(number)) => text += &number.to_string(),
                _ => return Ok(None),
            }
            check_length(text.len())?;
        }
        Ok(Some(text))
    }

    /// `!subst`: replaces parts of a string, or any other value as a whole.
    pub(super) fn substitute(&mut self, operands: &[Term], span: Span) -> Folded {
        let &[old, new, subject] = operands else { return Ok(None) };
        if let [Some(old), Some(new), Some(text)] = [old, new, subject].map(|operand| self.as_str(operand)) {
            if old.is_empty() {
                return Err("cannot replace the empty string".into());
            }
            check_length(text.len() + text.matches(old).count() * new.len())?;
            let text = self.intern(&text.replace(old, new));
            return Ok(Some(self.word(text, self.is_code(subject), span)));
        }
        let is_ready = operands.iter().all(|&operand| self.is_value(operand));
        Ok(is_ready.then(|| if self.same(old, subject) { new } else { subject }))
    }
}
