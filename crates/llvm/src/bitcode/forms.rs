//! Recognizes the abbreviations that LLVM defines for the usual records of a function.

use super::body::LOCATION;
use super::codes::block;
use super::instructions::{ADDRESS, BINARY, BRANCH, CAST, COMPARE, LOAD, STORE};
use super::records::PLAIN_VALUE;
use super::stream::{Abbreviation, Encoding, FIRST_ABBREVIATION, Stream, Tail, UNABBREVIATED};

/// How a record is laid out. The fields are the widths that differ between files, and 0 for what is left out.
#[derive(Clone, Copy, Default)]
pub(super) enum Form {
    #[default]
    Other,
    Unabbreviated,
    Load {
        ty: u8,
    },
    Store,
    Address {
        flags: u8,
        ty: u8,
    },
    Binary {
        flags: u8,
    },
    Cast {
        ty: u8,
        flags: u8,
    },
    Compare {
        flags: u8,
    },
    Jump,
    Branch,
    Location,
    /// A debug record whose value is an operand.
    PlainValue,
}

/// By the number that starts a record.
#[derive(Default)]
pub(super) struct Forms([Form; 32]);

impl Forms {
    pub fn of_functions(stream: &Stream<'_>) -> Self {
        let mut forms = Self::default();
        forms.0[UNABBREVIATED as usize] = Form::Unabbreviated;
        for (form, abbreviation) in
            forms.0[FIRST_ABBREVIATION as usize..].iter_mut().zip(stream.shared(block::FUNCTION))
        {
            *form = recognize(abbreviation).unwrap_or_default();
        }
        forms
    }

    #[inline]
    pub fn get(&self, id: u64) -> Option<&Form> {
        self.0.get(id as usize)
    }
}

fn recognize(abbreviation: &Abbreviation) -> Option<Form> {
    use Encoding::{Fixed, Literal, Sixes, Variable};
    let Literal(code) = abbreviation.code else { return None };
    let optional = |last: &[Encoding]| match *last {
        [] => Some(0),
        [Fixed(width)] => Some(width),
        _ => None,
    };
    Some(match (code.try_into().ok()?, &abbreviation.fields[..], abbreviation.tail) {
        (ADDRESS, &[Fixed(flags), Fixed(ty)], Tail::Array(Sixes)) => Form::Address { flags, ty },
        (_, _, Tail::Array(_) | Tail::Blob) => return None,
        (LOAD, &[Sixes, Fixed(ty), Variable(4), Fixed(1)], _) => Form::Load { ty },
        (STORE, [Sixes, Sixes, Variable(4), Fixed(1)], _) => Form::Store,
        (BINARY, [Sixes, Sixes, Fixed(4), last @ ..], _) => Form::Binary { flags: optional(last)? },
        (CAST, [Sixes, Fixed(ty), Fixed(4), last @ ..], _) => Form::Cast { ty: *ty, flags: optional(last)? },
        (COMPARE, [Sixes, Sixes, Fixed(6), last @ ..], _) => Form::Compare { flags: optional(last)? },
        (BRANCH, [Sixes], _) => Form::Jump,
        (BRANCH, [Sixes, Sixes, Sixes], _) => Form::Branch,
        (LOCATION, [Sixes, Variable(8), Sixes, Sixes, Fixed(1), Sixes, Variable(3)], _) => Form::Location,
        (PLAIN_VALUE, [Variable(7), Variable(7), Variable(7), Sixes], _) => Form::PlainValue,
        _ => return None,
    })
}
