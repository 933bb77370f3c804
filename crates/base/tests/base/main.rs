//! The basic types, through their public surface.

mod wide;
