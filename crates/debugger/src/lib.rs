//! Debugging a program in the simulator: backtraces, a guard for the stack, a prompt, and a server for gdb.
//!
//! No frame is ever unwound. The simulator keeps its own list of the calls that have not returned, and for the prompt
//! the registers at each. So a backtrace needs no tables, works on any described CPU, and survives a ruined stack.
//!
//! Internal to dagsmith: nothing here is stable.

mod frames;
mod gdb;
mod guard;
mod info;
mod prompt;
mod session;
mod symbols;
mod values;

pub use gdb::serve;
pub use info::Info;
pub use prompt::{Terminal, converse};
pub use session::{Halt, Session};
pub use symbols::Symbols;
