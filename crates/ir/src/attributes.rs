//! The attributes that a code generator must know of. [`crate::vocabulary`] says which those are.

use base::{Diagnostic, Result};

use crate::vocabulary::{Place, Treatment};
use crate::{Text, Type};

macro_rules! flag_set {
    ($(#[$doc:meta])* $name:ident: $bits:ty { $($(#[$flag_doc:meta])* $flag:ident = $bit:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $name($bits);

        impl $name {
            pub const NONE: Self = Self(0);
            $($(#[$flag_doc])* pub const $flag: Self = Self(1 << $bit);)*

            /// Whether it has any of `flags`.
            #[inline]
            pub fn has(self, flags: Self) -> bool {
                self.0 & flags.0 != 0
            }
        }

        impl std::ops::BitOr for $name {
            type Output = Self;

            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }

        impl std::ops::BitOrAssign for $name {
            fn bitor_assign(&mut self, other: Self) {
                self.0 |= other.0;
            }
        }
    };
}

flag_set! {
    /// How an argument or a result is passed.
    Marks: u16 {
        ZERO_EXTEND = 0,
        SIGN_EXTEND = 1,
        IN_REG = 2,
        BY_VAL = 3,
        SRET = 4,
        NEST = 5,
        /// Its alignment is that of its place on the stack.
        ALIGN_STACK = 6,
    }
}

flag_set! {
    /// What is known of a function, or of one call.
    Traits: u32 {
        NO_RETURN = 0,
        NO_UNWIND = 1,
        UNWIND_TABLE = 2,
        COLD = 3,
        RETURNS_TWICE = 4,
        /// `optsize` or `minsize`.
        SMALL = 5,
        NAKED = 6,
        NO_RED_ZONE = 7,
        /// `ssp`, and the next two: which frames get a stack protector.
        PROTECT = 8,
        PROTECT_STRONG = 9,
        PROTECT_ALWAYS = 10,
        NO_BUILTIN = 11,
        NON_LAZY_BIND = 12,
        NO_IMPLICIT_FLOAT = 13,
        /// A constrained intrinsic: it reads the rounding mode and may raise flags.
        CONSTRAINED = 14,
        STRICT_FP = 15,
        NO_CF_CHECK = 16,
        /// `fn_ret_thunk_extern`.
        RETURN_THUNK = 17,
        NO_MERGE = 18,
        NO_INLINE = 19,
        ALWAYS_INLINE = 20,
        INLINE_HINT = 21,
        /// `optnone`.
        NO_OPTIMIZE = 22,
        /// It neither reads nor writes memory that its caller can see.
        NO_MEMORY = 23,
        READS_ONLY = 24,
        WILL_RETURN = 25,
        NO_DUPLICATE = 26,
        NULL_IS_VALID = 27,
    }
}

impl Traits {
    /// What `memory(...)` says.
    pub fn of_memory(reads: bool, writes: bool) -> Self {
        match (reads, writes) {
            (_, true) => Self::NONE,
            (true, false) => Self::READS_ONLY,
            (false, false) => Self::NO_MEMORY,
        }
    }
}

/// The attributes of an argument or a result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    pub marks: Marks,
    /// Whatever the function changes and reaches through this pointer, it reaches through no other.
    pub is_noalias: bool,
    /// Of what the pointer points to.
    pub align_log2: Option<u8>,
    /// The type in `byval` or `elementtype`, else void.
    pub pointee: Type,
}

impl Attributes {
    /// With what `alignstack` says, if it is there. For a `byval` argument that is the alignment of the copy.
    #[inline]
    #[must_use]
    pub fn aligned_on_stack(self, log2: Option<u8>) -> Self {
        match log2 {
            None => self,
            Some(_) if self.marks.has(Marks::BY_VAL) => Self { align_log2: log2, ..self },
            Some(_) => Self { align_log2: log2, marks: self.marks | Marks::ALIGN_STACK, ..self },
        }
    }
}

/// The attributes of the form `"key"="value"` that are implemented.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Strings<'s>(pub(crate) Vec<(Text<'s>, Text<'s>)>);

impl<'s> Strings<'s> {
    pub fn push(&mut self, key: Text<'s>, value: Text<'s>) {
        self.0.push((key, value));
    }

    /// Keeps an attribute only if it is implemented. One that LLVM does not know is a front end's own note.
    pub fn admit(&mut self, key: Text<'s>, value: Text<'s>) -> Result<()> {
        let Some(entry) = Place::String.find(&key) else { return Ok(()) };
        entry.admit(&key, &value).map_err(Diagnostic::error)?;
        if entry.treatment == Treatment::Implemented {
            self.push(key, value);
        }
        Ok(())
    }

    pub fn extend(&mut self, other: &Self) {
        self.0.extend_from_slice(&other.0);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn entries(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.0.iter().map(|(key, value)| (&**key, &**value))
    }

    pub fn keys(&self) -> impl Iterator<Item = &[u8]> {
        self.0.iter().map(|(key, _)| &**key)
    }

    #[inline]
    pub fn bytes(&self, key: &str) -> Option<&[u8]> {
        debug_assert!(Place::String.implements(key), "the vocabulary does not say that `{key}` is implemented");
        self.0.iter().rfind(|(name, _)| **name == *key.as_bytes()).map(|(_, value)| &**value)
    }

    #[inline]
    pub fn get(&self, key: &str) -> Option<&str> {
        std::str::from_utf8(self.bytes(key)?).ok()
    }
}

#[derive(Clone, Debug, Default)]
pub struct FunctionAttributes<'s> {
    pub traits: Traits,
    pub stack_align: Option<u64>,
    pub strings: Strings<'s>,
}

impl FunctionAttributes<'_> {
    #[inline]
    pub fn string(&self, key: &str) -> Option<&str> {
        self.strings.get(key)
    }

    pub fn merge(&mut self, other: &Self) {
        self.traits |= other.traits;
        self.stack_align = self.stack_align.max(other.stack_align);
        self.strings.extend(&other.strings);
    }
}
