//! The record of `prelude/tuning.td`.

use base::Result;
use tablegen::Record;
use target::Tuning;

use crate::{Compiler, bounded};

const DEFAULT: &str = "default_target_tuning";

pub(crate) fn compile(compiler: &mut Compiler<'_>) -> Result<()> {
    let records = compiler.records;
    let mut stated = records.derived_from("TargetTuning").filter(|record| record.name() != DEFAULT);
    let record = stated.next().or_else(|| records.def(DEFAULT));
    let record = record.ok_or_else(|| base::Diagnostic::error("a description must include \"prelude.td\""))?;
    if let Some(second) = stated.next() {
        let error = second.error("a description can have only one `TargetTuning`");
        return Err(error.note_at(record.location(), "this is the other"));
    }
    compiler.target.tuning = tuning(record)?;
    Ok(())
}

fn tuning(record: Record<'_>) -> Result<Tuning> {
    let number = |name: &str, min: u32, max: u32| bounded(record.field(name)?, min, max);
    let power_of_two = |name: &str, min: u32, max: u32| match number(name, min, max)? {
        power if power.is_power_of_two() => Ok(power),
        _ => Err(record.field(name)?.mismatch("a power of two")),
    };
    let reach = |name: &str| number(name, 0, 1 << 31);
    // Small enough that the costs of all lanes add up without overflow.
    let small = |name: &str| number(name, 0, u16::MAX.into());
    Ok(Tuning {
        segment_bits: power_of_two("SegmentBits", 64, 2048)?,
        max_address_scale: power_of_two("MaxAddressScale", 1, 32)?,
        symbol_offset_reach: reach("SymbolOffsetReach")?,
        scaled_offset_reach: reach("ScaledOffsetReach")?,
        extended_offset_reach: reach("ExtendedOffsetReach")?,
        lane_access_cost: small("LaneAccessCost")?,
        lane_mask_cost: small("LaneMaskCost")?,
        lane_extract_cost: small("LaneExtractCost")?,
        stand_in_lane_cost: small("StandInLaneCost")?,
        index_widening_cost: small("IndexWideningCost")?,
        full_mask_test_cost: small("FullMaskTestCost")?,
        min_tested_lanes: small("MinTestedLanes")?,
        max_read_ahead_lanes: small("MaxReadAheadLanes")?,
        max_stride: small("MaxStride")?,
        max_fields: number("MaxFields", 0, 8)?,
        vector_loop_pointers: small("VectorLoopPointers")?,
        min_index_bits: power_of_two("MinIndexBits", 8, 64)?,
        mask_word_bits: power_of_two("MaskWordBits", 8, 64)?,
        average_instruction_bytes: number("AverageInstructionBytes", 1, 64)?,
        offset_bits: number("OffsetBits", 0, 31)?,
        displacement_reach: reach("DisplacementReach")?,
        min_vscale: power_of_two("MinVScale", 1, 16)?,
        max_vscale: power_of_two("MaxVScale", 1, 1 << 16)?,
        index_bits: number("IndexBits", 0, 15)?,
        follows_values: record.field("FollowsValues")?.bool()?,
        stores_high_half_first: record.field("StoresHighHalfFirst")?.bool()?,
    })
}
