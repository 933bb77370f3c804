//! Linking for a bare machine, and images in many formats. The loader shares its symbol resolution and relocation.
//!
//! Internal to dagsmith: nothing here is stable.

#![forbid(unsafe_code)]

mod bare;
mod floats;
mod image;
mod input;
mod keep;
mod layout;
mod map;
mod overlay;
mod program;
mod records;
mod relocate;
mod report;
mod script;
mod tables;
mod unloaded;

pub use bare::{ENTRY, Linked, Load, link};
pub use image::{Image, ImageFormat};
pub use input::{Input, Inputs, Role};
pub use keep::{Roots, missing, widest_variadic_float};
pub use layout::{Preparation, preparation};
pub use overlay::ends_interrupts;
pub use program::{Meaning, Piece, Program};
pub use relocate::{Placed, undefined};
pub use report::{Deepest, report};
pub use script::{Name, Script, Site};
pub use tables::priority;
