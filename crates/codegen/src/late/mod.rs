//! The passes over instructions on real registers. None needs another register or changes the frame.

pub mod accesses;
pub mod copies;
pub mod delay_slots;
pub mod ending;
pub mod flags;
pub mod latches;
pub mod layout;
mod liveness;
pub mod modes;
pub mod redundancy;
pub mod tail_merging;
