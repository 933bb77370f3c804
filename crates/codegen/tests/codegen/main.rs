//! The code generator, through its public surface.

mod analysis;
mod dag;
mod imports;
mod verifiers;
