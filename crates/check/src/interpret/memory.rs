//! The interpreter's memory: one row of bytes, of which some are undefined.

use base::{Diagnostic, Result, Wide};

use super::layout::Layout;
use super::operations::Step;
use super::{Lane, Lanes, defined};
use ir::Type;

const ALIGNMENT: usize = 64;
const MOST_BYTES: u64 = 1 << 28;

pub struct Memory {
    bytes: Vec<Option<u8>>,
    is_big_endian: bool,
}

/// The bits of a row of lanes as one number's, least significant first.
pub fn pack(lanes: &[Lane], bits: u32, is_big_endian: bool) -> Vec<Option<bool>> {
    let lane = |position: usize| &lanes[if is_big_endian { lanes.len() - 1 - position } else { position }];
    (0..lanes.len())
        .flat_map(|position| (0..bits).map(move |bit| lane(position).as_ref().map(|lane| lane.bit(bit))))
        .collect()
}

pub fn unpack(packed: &[Option<bool>], bits: u32, is_big_endian: bool) -> Lanes {
    let word = |bits: &[Option<bool>]| bits.iter().try_rfold(0, |word, &bit| Some(word << 1 | u64::from(bit?)));
    let lane =
        |lane: &[Option<bool>]| Some(Wide::from_words(bits, lane.chunks(64).map(word).collect::<Option<Vec<_>>>()?));
    let mut lanes: Lanes = packed.chunks(bits as usize).map(lane).collect();
    if is_big_endian {
        lanes.reverse();
    }
    lanes
}

impl Memory {
    pub fn new(is_big_endian: bool) -> Self {
        Self { bytes: vec![None; ALIGNMENT], is_big_endian }
    }

    pub fn allocate(&mut self, size: u64) -> Result<u64> {
        let start = self.bytes.len().next_multiple_of(ALIGNMENT) as u64;
        let end = Some(start.saturating_add(size)).filter(|&end| end <= MOST_BYTES);
        self.bytes.resize(end.ok_or_else(|| Diagnostic::error("the interpreter is out of memory"))? as usize, None);
        Ok(start)
    }

    pub fn mark(&self) -> usize {
        self.bytes.len()
    }

    pub fn release(&mut self, mark: usize) {
        self.bytes.truncate(mark);
    }

    fn place(&mut self, address: u64, size: u64) -> Result<&mut [Option<u8>]> {
        let place = self
            .bytes
            .get_mut(address as usize..address.saturating_add(size) as usize)
            .filter(|_| address >= ALIGNMENT as u64);
        place.ok_or_else(|| Diagnostic::error("undefined behaviour: this access is outside every object"))
    }

    pub fn write(&mut self, layout: Layout<'_>, ty: Type, address: u64, mut lanes: &[Lane]) -> Result<()> {
        for (leaf, address) in layout.leaves(ty, address) {
            let own = lanes.split_off(..layout.lanes(leaf) as usize).unwrap_or_default();
            let mut bits = pack(own, layout.lane_bits(leaf), self.is_big_endian);
            // What fills the last byte is open, but a load of the same type does not see it.
            bits.resize(bits.len().next_multiple_of(8), Some(false));
            let bytes = unpack(&bits, 8, self.is_big_endian);
            let place = self.place(address, bytes.len() as u64)?;
            place.iter_mut().zip(bytes).for_each(|(cell, byte)| *cell = byte.map(|byte| byte.low_u128() as u8));
        }
        Ok(())
    }

    fn read(&mut self, layout: Layout<'_>, ty: Type, address: u64) -> Result<Lanes> {
        let mut lanes = Lanes::new();
        for (leaf, address) in layout.leaves(ty, address) {
            let place = self.place(address, layout.stored_bytes(leaf))?;
            let bytes: Lanes = place.iter().map(|byte| byte.map(|byte| Wide::from_i64(8, byte.into()))).collect();
            let bits = pack(&bytes, 8, self.is_big_endian);
            lanes.extend(unpack(&bits[..layout.bits(leaf) as usize], layout.lane_bits(leaf), self.is_big_endian));
        }
        Ok(lanes)
    }

    /// A load or a store: plain, masked, or through a vector of pointers.
    pub fn access(&mut self, step: &Step<'_>) -> Result<Lanes> {
        let layout = step.layout;
        let addresses = &step.values[step.values.len() - 1];
        let stored = (step.values.len() == 2).then(|| &step.values[0][..]);
        let ty = if stored.is_some() { step.types[0] } else { step.ty };
        let is_whole =
            !step.types[step.types.len() - 1].is_vector() && step.mask.as_ref().is_none_or(|mask| mask.len() == 1);
        let (part, count) = if is_whole { (ty, 1) } else { (ty.element(), layout.lanes(ty) as usize) };
        let mut loaded = Lanes::new();
        for lane in 0..count {
            if !step.is_active(lane) {
                loaded.extend(layout.widths(part).iter().map(|_| None));
                continue;
            }
            let offset = if addresses.len() == 1 { lane as u64 * layout.stored_bytes(part) } else { 0 };
            let address = defined(&addresses[lane % addresses.len()], "an address")? + offset;
            match stored {
                Some(lanes) => self.write(layout, part, address, if is_whole { lanes } else { &lanes[lane..] })?,
                None => loaded.extend(self.read(layout, part, address)?),
            }
        }
        Ok(loaded)
    }
}
