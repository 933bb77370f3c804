//! The TableGen language: text to records.
//!
//! Internal to dagsmith: nothing here is stable.
