//! Which accesses may touch the same bytes, and what need not be in memory at all.

mod alias;
mod initializer;
mod pieces;
mod promote;
mod slots;
mod tags;

pub use self::alias::{Aliases, Place, Root};
pub use self::initializer::read_initializer;
pub use self::promote::promote;
pub use self::tags::Tags;
