//! LLVM IR: types, parser, verifier, printer and mask rules.
//!
//! Internal to dagsmith: nothing here is stable.
