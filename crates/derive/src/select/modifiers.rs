//! The modifiers that take pieces of a number or of an address: the description's own, or else new ones.

use target::Modifier;
use target::object::Referent;

use crate::model::code::{Piece, Step};
use crate::model::machine::{InstId, Machine};
use crate::model::view::View;
use crate::text::{Text, reference};

pub fn is_rounded(piece: Piece) -> bool {
    piece.shift > 0 && piece.bias == 1 << (piece.shift - 1)
}

/// The description's own modifier for a piece.
pub fn written(machine: &Machine<'_>, id: InstId, at: usize, piece: Piece) -> Option<Modifier> {
    let wraps = machine.immediate(id, at).is_some_and(|immediate| immediate.is_wrapping);
    let mut all = machine.target.object.modifiers.entries();
    let found = all.find(|&(modifier, it)| {
        (it.referent, it.is_relative, it.reach) == (Referent::Address, false, 0)
            && it.part_of(3 << it.shift) == Ok(3)
            && (it.shift.into(), it.width.into(), it.is_rounded) == (piece.shift, piece.bits, is_rounded(piece))
            && (it.is_signed == piece.is_signed || wraps)
            && machine.is_linked(id, at, modifier)
    });
    found.map(|(modifier, _)| modifier)
}

/// Whether a new modifier would get a relocation in this operand. Only a field without declared ones does.
pub fn is_open(text: &Text<'_>, id: InstId, at: usize) -> bool {
    let Some((fixup, _)) = text.machine.fixup(id, at) else { return false };
    let declared = text.records.derived_from("Fixup").nth(fixup.0.into());
    let mut named = text.records.derived_from("Relocation").filter_map(|it| it.get("Fixup")?.as_def());
    !text.machine.target.object.is_hosted && !named.any(|it| Some(it) == declared)
}

/// The name of a modifier for a piece. If the description has none, one is defined if `may_define` says so.
pub fn find(text: &mut Text<'_>, id: InstId, at: usize, piece: Piece, may_define: bool) -> Option<String> {
    if let Some(modifier) = written(text.machine, id, at, piece) {
        return Some(reference("Modifier", text.records.derived_from("Modifier").nth(modifier.0.into())?.name()));
    }
    let flags = [(piece.is_signed, "s", " let isSigned = true;"), (is_rounded(piece), "r", " let isRounded = true;")];
    let (letters, fields): (String, String) =
        flags.into_iter().filter(|flag| flag.0).map(|flag| (flag.1, flag.2)).unzip();
    let name = format!("bits{}_{}{letters}", piece.shift + piece.bits - 1, piece.shift);
    let body =
        format!("Modifier<\"%{name}($)\"> {{ let Shift = {}; let Width = {};{fields} }}", piece.shift, piece.bits);
    if may_define { Some(text.define(&name, &body)) } else { text.defined(&body).filter(|_| is_open(text, id, at)) }
}

pub fn modified(
    text: &mut Text<'_>,
    step: &Step,
    at: usize,
    piece: Piece,
    value: &str,
    may_define: bool,
) -> Option<String> {
    let modifier = find(text, step.id, at, piece, may_define)?;
    Some(match piece.bias {
        bias if bias == 0 || is_rounded(piece) => format!("({modifier} {value})"),
        bias => format!("({modifier} (add {value}, {bias}))"),
    })
}

/// An operand for a number that is known to be a multiple of `factor`, which is a power of two or its negative.
pub fn divided(text: &mut Text<'_>, value: &str, factor: i64) -> String {
    if factor == 1 {
        return value.into();
    }
    let (sign, negation) = if factor < 0 { ("minus", " let isNegated = true;") } else { ("", "") };
    let (name, shift) = (format!("by{sign}{}", factor.abs()), factor.trailing_zeros());
    format!(
        "({} {value})",
        text.define(&name, &format!("Modifier<\"%{name}($)\"> {{ let Shift = {shift};{negation} }}"))
    )
}

/// The operand for a number in a sequence, after any step that tests whether the operand can stand for it.
pub fn guarded(text: &mut Text<'_>, view: View, is_exact: bool, value: &str) -> (Vec<String>, String) {
    let factor = view.factor().unwrap_or(1);
    let guard = (!is_exact || view.scale > 0).then(|| {
        let (kind, value) =
            (text.range(view.bits + view.scale, view.zeros(), view.is_signed), divided(text, value, factor.signum()));
        text.guard(&kind, &value)
    });
    (Vec::from_iter(guard), divided(text, value, factor))
}
