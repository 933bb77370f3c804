//! A retargetable compiler back end for LLVM IR, whose targets are TableGen files.
//!
//! Load a [`Target`], then compile a [`Module`] to an object, to assembly, or into this process with a [`Jit`]. A module
//! is LLVM's text or bitcode, or comes from the [`builder`].
//!
//! ```
//! use dagsmith::{Module, Options, Target};
//!
//! let module = Module::new("twice.ll", "define i16 @twice(i16 %n) { %sum = add i16 %n, %n  ret i16 %sum }");
//! let assembly = Target::built_in("m16")?.compile_to_text(&module, &Options::default())?;
//! assert!(assembly.contains("add r0, r0, r0"));
//! # Ok::<(), dagsmith::Error>(())
//! ```
//!
//! The other crates whose names start with `dagsmith-` are internal.

#![warn(missing_docs)]

mod api;
mod bare;
mod bundle;
mod clang;
#[doc(hidden)]
pub mod cli;
mod derived;
mod explain;
mod host;
mod runtime;
mod selftest;
mod targets;
mod text;

pub use api::{Error, Jit, Module, Options, Program, Report, Target, Warning, builder};
