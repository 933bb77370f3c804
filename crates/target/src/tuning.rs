//! The numbers that steer legalization, as `prelude/tuning.td` declares and explains them.

use serde::{Deserialize, Serialize};

/// Each field is that of `TargetTuning` with the same name.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Tuning {
    pub segment_bits: u32,
    pub max_address_scale: u32,
    pub symbol_offset_reach: u32,
    pub scaled_offset_reach: u32,
    pub extended_offset_reach: u32,
    pub lane_access_cost: u32,
    pub lane_mask_cost: u32,
    pub lane_extract_cost: u32,
    pub stand_in_lane_cost: u32,
    pub index_widening_cost: u32,
    pub full_mask_test_cost: u32,
    pub min_tested_lanes: u32,
    pub max_read_ahead_lanes: u32,
    pub max_stride: u32,
    pub max_fields: u32,
    pub vector_loop_pointers: u32,
    pub min_index_bits: u32,
    pub mask_word_bits: u32,
    pub average_instruction_bytes: u32,
    pub stores_high_half_first: bool,
    pub displacement_reach: u32,
    pub offset_bits: u32,
    pub follows_values: bool,
    pub min_vscale: u32,
    pub max_vscale: u32,
    pub index_bits: u32,
}

impl Tuning {
    /// The largest shift of an index that an address does at no cost.
    #[inline]
    pub fn max_address_shift(&self) -> u64 {
        self.max_address_scale.ilog2().into()
    }
}
