//! A compiled target description: flat tables and the interpreter of hooks.
//!
//! Internal to dagsmith: nothing here is stable.
