//! The instructions that only compute.

use base::{Diagnostic, Result, Wide};
use ops::Op;

use super::layout::Layout;
use super::memory::{pack, unpack};
use super::{Lane, Lanes, comparisons, floats, integers, unsupported};
use ir::{Cast, Intrinsic, Opcode, Type};

/// An instruction with the values of its operands.
pub struct Step<'a> {
    pub layout: Layout<'a>,
    pub ty: Type,
    pub types: &'a [Type],
    pub values: Vec<Lanes>,
    pub mask: Option<Vec<bool>>,
}

fn number(lane: &Lane) -> Option<usize> {
    lane.as_ref().and_then(|lane| lane.zero_extended(lane.bits() + 1).to_i64()).map(|number| number as usize)
}

impl Step<'_> {
    pub fn is_active(&self, lane: usize) -> bool {
        self.mask.as_ref().is_none_or(|mask| mask[lane % mask.len()])
    }

    /// Applies `compute` to each lane where all operands are defined. A scalar stands for every lane.
    pub fn each(&self, compute: impl Fn(&[Wide]) -> Lane) -> Lanes {
        let count = self.values.iter().map(Vec::len).max().unwrap_or(0).max(self.layout.lanes(self.ty) as usize);
        let inputs =
            |lane: usize| self.values.iter().map(|value| value[lane % value.len()].clone()).collect::<Option<Vec<_>>>();
        (0..count).map(|lane| compute(&inputs(lane)?)).collect()
    }

    fn apply(&self, op: Op, inputs: &[Wide]) -> Lane {
        let from = self.types[self.types.len() - 1].element();
        if from.is_float() || self.ty.is_float() {
            floats::apply(op, from, self.ty.element(), inputs)
        } else {
            integers::apply(op, self.ty.bits(), inputs)
        }
    }

    pub fn compute(&self, opcode: Opcode) -> Result<Lanes> {
        let Self { values, layout, .. } = self;
        Ok(match opcode {
            Opcode::Arithmetic(op @ (Op::SDiv | Op::UDiv | Op::SRem | Op::URem)) => {
                let is_safe = |lane: usize| values[1][lane].as_ref().is_some_and(|divisor| !divisor.is_zero());
                if (0..values[1].len()).any(|lane| self.is_active(lane) && !is_safe(lane)) {
                    return Err(Diagnostic::error("undefined behaviour: this may divide by zero"));
                }
                self.each(|inputs| self.apply(op, inputs))
            }
            Opcode::Cast(Cast::Plain(Op::Bitcast)) => unpack(
                &pack(&values[0], layout.lane_bits(self.types[0]), layout.is_big_endian()),
                layout.lane_bits(self.ty),
                layout.is_big_endian(),
            ),
            Opcode::Arithmetic(op) | Opcode::Cast(Cast::Plain(op)) => self.each(|inputs| self.apply(op, inputs)),
            Opcode::Cast(_) => self.each(|inputs| Some(inputs[0].zero_extended(layout.lane_bits(self.ty)))),
            Opcode::Compare(predicate) => self.each(|inputs| {
                Some(integers::truth(comparisons::apply(predicate, self.types[0].element(), &inputs[0], &inputs[1])))
            }),
            Opcode::Always(truth) => vec![Some(integers::truth(truth)); layout.lanes(self.ty) as usize],
            Opcode::Select => {
                let choose = |lane: usize| values[2 - number(&values[0][lane % values[0].len()])?][lane].clone();
                (0..values[1].len()).map(choose).collect()
            }
            Opcode::ApplyMask => values[0].clone(),
            Opcode::Unmask => {
                (0..values[0].len()).map(|lane| values[usize::from(!self.is_active(lane))][lane].clone()).collect()
            }
            Opcode::ExtractElement => vec![number(&values[1][0]).and_then(|lane| values[0].get(lane)?.clone())],
            Opcode::InsertElement => {
                let at = number(&values[2][0]).filter(|&lane| lane < values[0].len());
                (0..values[0].len())
                    .map(|lane| if at? == lane { values[1][0].clone() } else { values[0][lane].clone() })
                    .collect()
            }
            Opcode::Shuffle => {
                values[2].iter().map(|lane| values[0].iter().chain(&values[1]).nth(number(lane)?)?.clone()).collect()
            }
            Opcode::ExtractValue => {
                values[0][self.first_lane_of(&values[1..])..][..self.layout.widths(self.ty).len()].to_vec()
            }
            Opcode::InsertValue => {
                let mut whole = values[0].clone();
                let start = self.first_lane_of(&values[2..]);
                whole[start..][..values[1].len()].clone_from_slice(&values[1]);
                whole
            }
            _ => return Err(unsupported("this instruction")),
        })
    }

    /// A `getelementptr`, whose operands are its base and its indices.
    pub fn address(&self, source: Type) -> Lanes {
        self.each(|inputs| self.layout.element_address(source, &inputs[0], &inputs[1..]))
    }

    /// The first lane of the member that these indices name.
    fn first_lane_of(&self, indices: &[Lanes]) -> usize {
        let mut ty = self.types[0];
        let mut start = 0;
        for index in indices.iter().filter_map(|index| number(&index[0])) {
            let members = self.layout.members(ty);
            start += members[..index].iter().map(|&(member, _)| self.layout.widths(member).len()).sum::<usize>();
            ty = members[index].0;
        }
        start
    }

    pub fn intrinsic(&self, intrinsic: Intrinsic) -> Option<Lanes> {
        Some(match intrinsic {
            Intrinsic::Plain(op) => self.each(|inputs| self.apply(op, inputs)),
            Intrinsic::WithPromise(op) => self.each(|inputs| {
                let result = integers::apply(op, self.ty.bits(), &inputs[..1])?;
                let is_edge = if op == Op::Abs { result.is_negative() } else { inputs[0].is_zero() };
                (!is_edge || inputs[1].is_zero()).then_some(result)
            }),
            Intrinsic::WithOverflow(op) => {
                let part = |flag: bool| {
                    self.each(|inputs| {
                        integers::checked(op, &inputs[0], &inputs[1])
                            .map(|(sum, overflows)| if flag { integers::truth(overflows) } else { sum })
                    })
                };
                [part(false), part(true)].concat()
            }
            Intrinsic::Reduce(op) => {
                let (start, vector) = self.values.split_at(self.values.len() - 1);
                let active =
                    vector[0].iter().enumerate().filter(|&(lane, _)| self.is_active(lane)).map(|(_, lane)| lane);
                let join = |total: Lane, lane: Lane| self.apply(op, &[total?, lane?]);
                vec![
                    start
                        .iter()
                        .flatten()
                        .chain(active)
                        .cloned()
                        .reduce(join)
                        .unwrap_or_else(|| integers::identity(op, self.ty.bits())),
                ]
            }
            // It changes only a NaN, whose bits the interpreter leaves open.
            Intrinsic::Canonicalize => self.each(|inputs| self.apply(Op::Freeze, inputs)),
            Intrinsic::Identity | Intrinsic::Expect => self.values[0].clone(),
            Intrinsic::Lifetime(_) | Intrinsic::Prefetch | Intrinsic::Nothing => Vec::new(),
            _ => return None,
        })
    }
}
