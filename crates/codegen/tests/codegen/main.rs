//! The code generator, through its public surface.

mod analysis;
mod imports;
mod verifiers;
