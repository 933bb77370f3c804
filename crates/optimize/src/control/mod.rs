//! The passes over branches and blocks.

mod selects;
mod sink;
mod thread;
mod tidy;

pub use self::selects::make_selects;
pub use self::sink::sink;
pub use self::thread::thread;
pub use self::tidy::tidy;
