//! The protections and the instrumentation that the IR asks for in one function.

use crate::function::Origin;

#[derive(Default)]
pub struct Plan {
    /// Whether an indirect branch may only arrive at a mark.
    pub tracks_branches: bool,
    pub signing: Signing,
    pub clearing: Option<Clearing>,
    /// The calls that need anything, by their origin.
    pub calls: Vec<CallNote>,
    pub entry: Option<Entry>,
}

impl Plan {
    pub fn note(&self, origin: Origin) -> Option<&CallNote> {
        self.calls.binary_search_by_key(&origin, |note| note.origin).ok().map(|index| &self.calls[index])
    }
}

/// When the return address is signed.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Signing {
    #[default]
    Never,
    /// If it is stored on the stack.
    IfSaved,
    Always,
}

/// Which of the registers that a call may change are cleared at each exit.
#[derive(Clone, Copy)]
pub struct Clearing {
    pub only_used: bool,
    pub only_general: bool,
    pub only_arguments: bool,
}

#[derive(Clone, Copy)]
pub struct CallNote {
    pub origin: Origin,
    /// Its second return is an indirect jump.
    pub returns_twice: bool,
    pub is_untracked: bool,
    /// It must stay apart from calls that look the same.
    pub is_distinct: bool,
    /// What must stand before the function that it calls.
    pub type_hash: Option<u32>,
}

/// What stands around the function's symbol.
pub struct Entry {
    /// Whether an indirect call may arrive here.
    pub is_marked: bool,
    /// Whether the module's functions have the hashes of their types before them, and this one's.
    pub has_room_for_hash: bool,
    pub type_hash: Option<u32>,
    /// How many no-ops stand between the hash and the symbol of the functions that it calls.
    pub patch_before_callees: u32,
    /// How many no-ops precede and follow the symbol, and the section that lists them.
    pub patch_before: u32,
    pub patch_after: u32,
    pub patch_section: Vec<u8>,
    pub is_hot_patchable: bool,
    pub profiling: Option<Profiling>,
}

/// A call of the profiler before the prologue.
#[derive(Clone, Copy)]
pub struct Profiling {
    /// Whether there is only room for it.
    pub is_disabled: bool,
    /// Whether a section lists it.
    pub is_listed: bool,
}

#[derive(Clone, Copy)]
pub enum EntryData {
    /// Before all else.
    Prefix,
    /// Right before the symbol.
    Signature,
    /// Right after it.
    Prologue,
    /// The binding and the visibility of the function, for this symbol too.
    Linkage(mc::Symbol),
}
