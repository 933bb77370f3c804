//! The attributes that a code generator must know of. The others are checked for their spelling and dropped.

use crate::{Text, Type};

macro_rules! flag_set {
    ($(#[$doc:meta])* $name:ident { $($(#[$flag_doc:meta])* $flag:ident = $bit:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $name(u16);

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
    Marks {
        ZERO_EXTEND = 0,
        SIGN_EXTEND = 1,
        IN_REG = 2,
        BY_VAL = 3,
        SRET = 4,
        NEST = 5,
    }
}

flag_set! {
    /// What is known of a function, or of one call.
    Traits {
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
    }
}

/// The attributes of an argument or a result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    pub marks: Marks,
    /// Of what the pointer points to.
    pub align_log2: Option<u8>,
    /// The type in `byval` or `elementtype`, else void.
    pub pointee: Type,
}

#[derive(Clone, Debug, Default)]
pub struct FunctionAttributes<'s> {
    pub traits: Traits,
    pub stack_align: Option<u64>,
    /// `"key"="value"`.
    pub strings: Vec<(Text<'s>, Text<'s>)>,
}

impl FunctionAttributes<'_> {
    pub fn string(&self, key: &str) -> Option<&str> {
        let (_, value) = self.strings.iter().rfind(|(name, _)| **name == *key.as_bytes())?;
        std::str::from_utf8(value).ok()
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.traits |= other.traits;
        self.stack_align = self.stack_align.max(other.stack_align);
        self.strings.extend_from_slice(&other.strings);
    }
}
