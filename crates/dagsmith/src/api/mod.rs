//! The public interface.

pub mod builder;
mod jit;
mod module;
mod options;
mod report;
mod target;

pub use self::jit::{Jit, Program};
pub use self::module::Module;
pub use self::options::Options;
pub use self::report::{Error, Report, Warning};
pub use self::target::Target;
