//! The two masked forms that are rewritten to simpler ones, so that no later stage need know of them.

mod atomics;
mod calls;
mod editor;
mod flow;
mod variants;

pub(crate) use self::atomics::expand_atomics;
pub(crate) use self::calls::obstacle;
pub use self::variants::specialize_masked_calls;
