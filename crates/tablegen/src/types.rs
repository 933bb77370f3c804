//! The types of values.

base::index!(
    /// An interned [`Shape`]: equal types have equal indices.
    pub(crate) struct Type(u32);
);
