//! What clang is told, so that its IR suits a target.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FrontEnd {
    /// The description's first triple, or else a stand-in. Empty if none fits.
    pub triple: String,
    pub is_stand_in: bool,
    /// How the names of the processors start that clang knows as architectures.
    pub architecture_prefix: String,
    /// The macros that the description defines, each as `NAME=TEXT`.
    pub defined: Vec<String>,
    /// The macros that a stand-in must not define.
    pub undefined: Vec<String>,
    /// Whether a stand-in's modules find a `byval` argument among the variable ones behind a pointer.
    pub reads_structures_by_address: bool,
}

impl FrontEnd {
    /// Whether a module with this triple expects the address of a copy for a variable `byval` argument.
    pub fn wants_structures_by_address(&self, triple: &str) -> bool {
        self.reads_structures_by_address && self.triple.split('-').next() == triple.split('-').next()
    }
}
