//! Machine code as text and as bits: fixups, relaxation, ELF, unwind and line tables.
//!
//! Internal to dagsmith: nothing here is stable.
