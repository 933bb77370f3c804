//! Linking for bare machines, memory images, and loading into this process.
//!
//! Internal to dagsmith: nothing here is stable.
