//! The intrinsics that count or move lanes, and those with a mask or a length of their own.

use base::{Result, Wide};
use ir::{Intrinsic, Limited, Opcode, Type};

use super::memory::Memory;
use super::operations::Step;
use super::{Lane, Lanes, comparisons, defined, integers, undefine_inactive};

impl Step<'_> {
    fn number(&self, position: usize) -> Result<usize> {
        defined(&self.values[position][0], "a number of lanes").map(|number| number as usize)
    }

    fn lane_of(&self, number: usize) -> Lane {
        Some(Wide::from_u128(self.ty.bits(), number as u128))
    }

    /// A step on the first `count` operands. Its active lanes are in a mask, and below the last operand if `has_length`.
    fn under(&self, count: usize, mask: usize, has_length: bool) -> Result<Self> {
        let length = if has_length { self.number(self.values.len() - 1)? } else { usize::MAX };
        let is_on = |(lane, bit): (usize, &Lane)| Ok(lane < length && defined(bit, "a mask")? != 0);
        let mask = Some(self.values[mask].iter().enumerate().map(is_on).collect::<Result<_>>()?);
        Ok(Self { types: &self.types[..count], values: self.values[..count].to_vec(), mask, ..*self })
    }

    fn merged(&self, active: &[Lane], others: &[Lane]) -> Lanes {
        (0..others.len())
            .map(|lane| if self.is_active(lane) { &active[lane] } else { &others[lane] })
            .cloned()
            .collect()
    }

    /// Gives nothing for any other intrinsic.
    pub fn on_lanes(&self, intrinsic: Intrinsic, memory: &mut Memory) -> Result<Option<Lanes>> {
        let (values, vscale) = (&self.values, self.layout.vscale as usize);
        let (last, count) = (values.len().saturating_sub(1), self.layout.widths(self.ty).len());
        let from = |start: Option<usize>| {
            let row = values[0].iter().chain(&values[1]).cloned();
            start
                .filter(|&start| start <= count)
                .map_or(vec![None; count], |start| row.skip(start).take(count).collect())
        };
        let first_lane =
            |position, part: Type| Ok::<_, base::Diagnostic>(self.number(position)? * self.layout.scale(part));
        Ok(Some(match intrinsic {
            Intrinsic::VScale => vec![self.lane_of(vscale)],
            Intrinsic::StepVector => (0..count).map(|lane| self.lane_of(lane)).collect(),
            Intrinsic::VectorLength => {
                let most = self.number(1)? * if self.number(2)? == 0 { 1 } else { vscale };
                vec![self.lane_of(self.number(0)?.min(most))]
            }
            Intrinsic::ActiveLaneMask => {
                let left = self.number(1)?.saturating_sub(self.number(0)?);
                (0..count).map(|lane| Some(integers::truth(lane < left))).collect()
            }
            Intrinsic::Reverse => values[0].iter().rev().cloned().collect(),
            Intrinsic::Splice => match self.number(2)? as i32 {
                start @ 0.. => from(Some(start as usize)),
                start => from(count.checked_add_signed(start as isize)),
            },
            Intrinsic::Slide { is_from_end: false } => from(Some(self.number(2)?)),
            Intrinsic::Slide { is_from_end: true } => from(count.checked_sub(self.number(2)?)),
            Intrinsic::ExtractVector => {
                let first = first_lane(1, self.ty)?;
                (first..first + count).map(|lane| values[0].get(lane)?.clone()).collect()
            }
            Intrinsic::InsertVector => {
                let first = first_lane(2, self.types[1])?;
                let mut whole = values[0].clone();
                whole.iter_mut().skip(first).zip(&values[1]).for_each(|(lane, new)| lane.clone_from(new));
                whole
            }
            Intrinsic::Interleave(_) => {
                (0..count).map(|lane| values[lane % values.len()][lane / values.len()].clone()).collect()
            }
            Intrinsic::Deinterleave(fields) => {
                let field = |first| values[0].iter().skip(first).step_by(fields.into()).cloned();
                (0..fields.into()).flat_map(field).collect()
            }
            Intrinsic::MaskedLoad | Intrinsic::Gather => {
                let step = self.under(1, last - 1, false)?;
                step.merged(&memory.access(&step)?, &values[last])
            }
            Intrinsic::MaskedStore | Intrinsic::Scatter => memory.access(&self.under(2, last, false)?)?,
            Intrinsic::Predicated(op) => {
                let count = self.types[..last - 1].iter().filter(|ty| ty.is_vector()).count();
                let step = self.under(count, last - 1, true)?;
                let mut lanes = step.compute(Opcode::Arithmetic(op))?;
                undefine_inactive(&mut lanes, step.mask.as_deref());
                lanes
            }
            Intrinsic::Limited(limited) => return self.limited(limited, memory),
            _ => return Ok(None),
        }))
    }

    fn limited(&self, limited: Limited, memory: &mut Memory) -> Result<Option<Lanes>> {
        let (values, mask) = (&self.values, self.values.len() - 2);
        Ok(Some(match limited {
            Limited::Load | Limited::Gather | Limited::Store | Limited::Scatter => {
                memory.access(&self.under(mask, mask, true)?)?
            }
            Limited::StridedLoad | Limited::StridedStore => {
                let mut step = self.under(mask - 1, mask, true)?;
                let (base, stride) = (values[mask - 2][0].as_ref(), values[mask - 1][0].as_ref());
                let address = |lane: usize| {
                    let lane = Wide::from_u128(base?.bits(), lane as u128);
                    Some(base?.wrapping_add(&stride?.sign_extended(lane.bits()).wrapping_mul(&lane)))
                };
                step.values[mask - 2] = (0..values[mask].len()).map(address).collect();
                memory.access(&step)?
            }
            Limited::Merge | Limited::Select => self.under(0, 0, true)?.merged(&values[1], &values[2]),
            Limited::Reduce(op) => return Ok(self.under(2, mask, true)?.intrinsic(Intrinsic::Reduce(op))),
            Limited::Compare(code) => self.under(2, mask, true)?.each(|inputs| {
                Some(integers::truth(comparisons::apply(code, self.types[0].element(), &inputs[0], &inputs[1])))
            }),
            Limited::Splat => vec![values[0][0].clone(); values[mask].len()],
            Limited::Reverse => {
                let length = self.number(mask + 1)?;
                (0..values[0].len()).map(|lane| values[0].get(length.checked_sub(lane + 1)?)?.clone()).collect()
            }
            _ => return Ok(None),
        }))
    }
}
