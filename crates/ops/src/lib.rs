//! The generic operations and value types, and what each computes.
//!
//! Internal to dagsmith: nothing here is stable.
