//! Register allocation over an abstract machine function, with its checker.
//!
//! Internal to dagsmith: nothing here is stable.
