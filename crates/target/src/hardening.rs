//! What a description offers by way of protections and instrumentation.

use serde::{Deserialize, Serialize};

use crate::{Feature, FeatureSet, Opcode, Requirement};

/// What a sequence of this kind is for. The comments name the parameters, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Measure {
    BranchTarget,
    JumpTarget,
    SignReturn,
    AuthenticateReturn,
    /// The instruction's flat operands.
    Untracked(Opcode),
    Hardened(Opcode),
    /// The same, and then the hash, its negative, and its distance from the callee.
    TypeChecked(Opcode),
    /// Hash.
    TypeHashHolder,
    /// The body of the thunk with this index.
    Thunk(u8),
    FenceAfterLoad,
    FenceBeforeAccess,
    /// Register.
    ClearRegister,
    ClearUnallocated,
    /// For this many results on that stack.
    ClearRegisterStack(u8),
    /// Of this many of the shortest no-ops.
    PatchSpace(u8),
    HotPatchEntry,
    ProfilerCall,
    ProfilerSpace,
}

/// What a `ProtectionFeature` can be for.
pub const BRANCH_TRACKING: &str = "cf-protection-branch";
pub const BRANCH_TARGETS: &str = "branch-target-enforcement";
pub const RETURN_SIGNING: &str = "sign-return-address";
/// Each of these may also be an attribute of a function.
pub const ATTRIBUTES: [&str; 3] = [BRANCH_TARGETS, RETURN_SIGNING, "guarded-control-stack"];
pub const MODULE_FLAGS: [&str; 6] =
    [BRANCH_TRACKING, "cf-protection-return", "indirect_branch_cs_prefix", ATTRIBUTES[0], ATTRIBUTES[1], ATTRIBUTES[2]];
pub const RETURN_THUNK: &str = "fn_ret_thunk_extern";

/// A `GnuPropertyBits` record.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct PropertyBits {
    pub kind: u32,
    pub mask: u32,
    pub feature: Feature,
}

/// The fields of a `TypeHashHolder` record.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HashHolder {
    pub size: u32,
    pub symbol_prefix: String,
    pub avoided: Vec<u32>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Hardening {
    /// The `ProtectionFeature` records.
    pub requests: Vec<(String, Feature)>,
    /// The names of the thunks.
    pub thunks: Vec<String>,
    /// Sorted by kind.
    pub properties: Vec<PropertyBits>,
    /// A function has hardened forms or fences only if it meets one of these.
    pub rewrites: Vec<Requirement>,
    /// Under any of these, indirect jumps go through a thunk.
    pub thunked_jumps: FeatureSet,
    /// Under any of these, every function may be called indirectly.
    pub indirect_calls: FeatureSet,
    pub register_stack_users: Vec<Opcode>,
    pub profiler_takes_return_address: bool,
    pub hash_holder: Option<HashHolder>,
}

impl Hardening {
    pub fn feature_for(&self, request: &str) -> Option<Feature> {
        self.requests.iter().find(|known| known.0 == request).map(|known| known.1)
    }

    /// The number that stands in the code for the hash of a type.
    pub fn stored_hash(&self, hash: u32) -> u32 {
        let mut avoided = self.hash_holder.iter().flat_map(|holder| &holder.avoided);
        hash.wrapping_add(avoided.any(|&bad| bad == hash || bad == hash.wrapping_neg()).into())
    }
}
