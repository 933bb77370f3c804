//! Runs a described CPU.
//!
//! Internal to dagsmith: nothing here is stable.
