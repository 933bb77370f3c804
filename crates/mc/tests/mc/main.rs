//! Machine code, through the public interface.

mod instructions;
