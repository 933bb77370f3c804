//! The ways into and out of a [`Function`](crate::graph::Function): from the IR, from another one, and back to the IR.

mod copy;
mod export;
mod import;
mod instructions;
mod metadata;

pub use self::copy::{Placement, compacted, copy_body};
pub use self::export::export;
pub use self::import::import;
pub use self::metadata::{Locations, NewMetadata};
