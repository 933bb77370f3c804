//! Linking: for a bare machine, as an image in one of many formats, or into this process.
//!
//! Internal to dagsmith: nothing here is stable.

mod bare;
mod host;
mod image;
mod program;
mod relocate;

pub use bare::{Linked, link};
pub use host::Loaded;
pub use image::{Image, ImageFormat};
pub use program::Input;
