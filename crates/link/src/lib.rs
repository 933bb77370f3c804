//! Linking: for a bare machine, as an image in one of many formats, or into this process.
//!
//! Internal to dagsmith: nothing here is stable.

mod bare;
mod floats;
mod host;
mod image;
mod input;
mod program;
mod relocate;
mod tables;

pub use bare::{ENTRY, Linked, Roots, link, widest_variadic_float};
pub use host::Loaded;
pub use image::{Image, ImageFormat};
pub use input::{Input, Inputs, Role};
