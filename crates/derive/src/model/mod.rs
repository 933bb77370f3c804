//! What the instructions do, in a form that can be run quickly on samples, and then on terms for a proof.

pub mod address;
pub mod code;
pub mod domain;
pub mod formula;
pub mod instruction;
pub mod machine;
pub mod proofs;
pub mod samples;
pub mod shape;
pub mod view;
