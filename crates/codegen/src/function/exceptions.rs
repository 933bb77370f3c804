//! What a function with a personality catches.

use ir::GlobalId;
use mc::Symbol;

use super::Block;

#[derive(Default)]
pub struct Exceptions {
    /// The type infos. Selector 1 is the first, and `None` catches everything.
    pub types: Vec<Option<GlobalId>>,
    /// Lists of positive selectors, each ended by 0. The one that starts at index `i` has the selector `-1 - i`.
    pub filters: Vec<u32>,
    /// They are sorted by block once `personality` is set.
    pub pads: Vec<LandingPad>,
    /// `NONE` if the function needs no table.
    pub personality: Symbol,
    /// One for each of `types`.
    pub type_symbols: Vec<Symbol>,
    /// The `DW_EH_PE_` encoding of those symbols: absolute (0), or `sdata4`, perhaps `pcrel` and `indirect`. If it is
    /// indirect, the symbols are those of the pointers.
    pub encoding: u8,
}

#[derive(Clone, Debug, Default)]
pub struct LandingPad {
    pub block: Block,
    pub is_cleanup: bool,
    /// Those of its clauses, in order.
    pub selectors: Vec<i32>,
}
