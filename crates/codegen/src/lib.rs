//! From IR to machine code. [`pipeline`] lists the passes, and [`module`] runs it for every function.
//!
//! Each module is one representation or one stage, and imports only from those that are listed before it.
//!
//! Internal to dagsmith: nothing here is stable.

pub mod function;

pub mod analysis;

// The representations.
pub mod dag;

pub mod mir;

pub mod lir;

// What several stages share.
pub mod patterns;

pub mod abi;

// The stages.
pub mod build;

pub mod loops;

pub mod legalize;

pub mod select;

pub mod pairs;

pub mod allocate;

pub mod frame;

pub mod rewrite;

pub mod harden;

pub mod late;

pub mod debug;

pub mod emit;

// What looks on.
pub mod explain;

pub mod watch;

// The drivers.
pub mod workshop;

pub mod pipeline;

pub mod module;
