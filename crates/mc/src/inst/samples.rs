//! Examples of an instruction, which try the edges of each operand's range.

use smallvec::SmallVec;
use target::{FeatureSet, Immediate, Opcode, OperandKind, Reg, Shape, Target};

use super::{Inst, Operand, encode};

/// An instruction and its bytes.
pub struct Sample {
    pub inst: Inst,
    pub bytes: Vec<u8>,
}

/// The features under which an instruction exists, with as many others as may be.
pub fn features_for(target: &Target, opcode: Opcode) -> FeatureSet {
    let needs = target.features.conditions[target.instructions[opcode].requires];
    target.features.of_any_processor().union(needs.on).minus(needs.off)
}

/// Up to `count` different examples, always the same. There are none if no operands can be encoded.
pub fn samples(target: &Target, opcode: Opcode, count: usize) -> Vec<Sample> {
    /// Some choices of operands have no encoding, and some come twice.
    const TRIES_EACH: usize = 4;
    let (features, mut random) = (features_for(target, opcode), Random(opcode.0.into()));
    let mut found: Vec<Sample> = Vec::new();
    for _ in 0..count * TRIES_EACH {
        let (inst, mut bytes) = (Inst { opcode, operands: operands(target, opcode, &mut random) }, Vec::new());
        let is_valid = encode(target, features, opcode, &inst.operands, 0, &mut bytes, &mut Vec::new()).is_ok();
        if is_valid && found.iter().all(|sample| sample.inst != inst) {
            found.push(Sample { inst, bytes });
        }
        if found.len() == count {
            break;
        }
    }
    found
}

fn operands(target: &Target, opcode: Opcode, random: &mut Random) -> SmallVec<[Operand; 8]> {
    let (slots, mut operands) = (target.instructions.slots(opcode), SmallVec::<[Operand; 8]>::new());
    for slot in slots {
        let mut operand = random.operand(target, slot.kind);
        // A scale means nothing without the register before it.
        if operands.last() == Some(&Operand::Reg(Reg::NONE))
            && target.operands[slot.kind].immediate().is_some_and(|immediate| !immediate.values.is_empty())
        {
            operand = Operand::default_of(target, slot.kind);
        }
        operands.push(Operand::implied(target, slot, &operands).unwrap_or(operand));
    }
    operands
}

/// SplitMix64.
struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> Option<T> {
        choices.get(self.next() as usize % choices.len().max(1)).copied()
    }

    fn operand(&mut self, target: &Target, kind: OperandKind) -> Operand {
        match &target.operands[kind].shape {
            Shape::Register { absent: Some(_), .. } if self.next().is_multiple_of(2) => Operand::Reg(Reg::NONE),
            Shape::Register { class, .. } => {
                Operand::Reg(self.pick(&target.registers[*class].members).unwrap_or_default())
            }
            Shape::Immediate(immediate) => Operand::Imm(self.number(immediate)),
            Shape::Compound { .. } => Operand::Imm(0),
        }
    }

    fn number(&mut self, immediate: &Immediate) -> i64 {
        if !immediate.names.is_empty() {
            return (self.next() % immediate.names.len() as u64) as i64;
        }
        let range = immediate.range;
        let any = range.extend(self.next() as i64 >> (self.next() % 64) << range.shift);
        let small = range.extend(self.next() as i64 >> 58 << range.shift);
        let edges = [0, range.extend(1 << range.shift), range.min(), range.max(), any, any, small, small];
        self.pick(if immediate.values.is_empty() { &edges } else { &immediate.values }).unwrap_or(0)
    }
}
