//! Compiles the records of a description into a target.
//!
//! Internal to dagsmith: nothing here is stable.
