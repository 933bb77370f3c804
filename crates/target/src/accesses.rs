//! The addressing modes of loads and stores, as `OffsetAccess` and `AddressStep` records give them.

use base::{IdxVec, index};
use serde::{Deserialize, Serialize};

use crate::Opcode;

index!(
    /// An `OffsetAccess` record.
    pub struct AccessId(u8);
);

/// An instruction that the description leaves out is `NONE`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OffsetAccess {
    pub forms: Vec<Opcode>,
    /// How many registers it moves. That is the position of the base, which the offset follows if there is one.
    pub registers: u8,
    /// Those of all its registers together.
    pub bytes: u32,
    pub paired: Opcode,
    pub pre_indexed: Opcode,
    pub post_indexed: Opcode,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Accesses {
    pub list: IdxVec<AccessId, OffsetAccess>,
    /// It ends after the last instruction that has one.
    pub of_opcode: IdxVec<Opcode, AccessId>,
    /// Each `AddressStep`, with the sign of its constant.
    pub steps: Vec<(Opcode, i8)>,
    pub has_pairs: bool,
}

impl Accesses {
    #[inline]
    pub fn of(&self, opcode: Opcode) -> Option<&OffsetAccess> {
        self.list.get(*self.of_opcode.get(opcode)?)
    }
}
