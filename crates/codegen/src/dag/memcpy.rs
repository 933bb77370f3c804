//! Copies and fills blocks of memory of a known size without a call.

use ops::{Access, CondCode, Extension, Op, Vt};
use smallvec::SmallVec;
use target::{FeatureSet, Target};

use crate::dag::{Emit, Jump, Value};

/// More steps than this become a loop.
const MOST_STEPS: usize = 16;
const COVERED: &str = "single bytes cover any block";

/// The size of a block, and the alignment of every address that is given for it.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub size: u64,
    pub align: u64,
    pub is_volatile: bool,
}

/// Accesses that cover a block, each with its offset.
type Steps = SmallVec<[(Access, i64); MOST_STEPS]>;

/// The types in which one function moves memory.
pub struct Mover {
    /// Widest first, down to a byte.
    units: SmallVec<[Vt; 8]>,
    /// Units up to this size need no alignment.
    misaligned_bytes: u32,
    /// Whether two loads in a row can become one, and likewise two stores.
    moves_pairs: bool,
}

impl Mover {
    pub fn new(target: &Target, features: FeatureSet, avoids_vectors: bool) -> Self {
        let available = target.calling.copy_units.iter().filter(|unit| target.features.meets(features, unit.requires));
        let misaligned_bytes =
            available.clone().filter(|unit| unit.allows_misaligned).map(|unit| unit.vt.bytes()).max();
        let integers = (3..=target.pointer_bits.max(8).ilog2()).rev().map(|log2| Vt::int(1 << log2));
        let wider = available.map(|unit| unit.vt).filter(|vt| vt.total_bits() > target.pointer_bits);
        let units = wider.filter(|vt| !(avoids_vectors && vt.is_vector())).chain(integers).collect();
        Self { units, misaligned_bytes: misaligned_bytes.unwrap_or(1), moves_pairs: target.frame.accesses.has_pairs }
    }

    fn usable(&self, block: Block) -> impl DoubleEndedIterator<Item = Vt> {
        let most = block.align.max(self.misaligned_bytes.into()).min(block.size.max(1));
        self.units.iter().copied().filter(move |unit| u64::from(unit.bytes()) <= most)
    }

    fn access(block: Block, unit: Vt, offset: u64) -> Access {
        Access { volatile: block.is_volatile, ..Access::new(unit, block.align) }.piece(unit, offset)
    }

    /// `None` if it takes more than `limit` steps. The last may overlap the one before it.
    fn steps(&self, block: Block, limit: usize) -> Option<Steps> {
        let mut steps = Steps::new();
        let mut offset = 0;
        while offset < block.size {
            let left = block.size - offset;
            let covering =
                self.usable(block).rfind(|unit| (left..=self.misaligned_bytes.into()).contains(&unit.bytes().into()));
            let unit = covering
                .filter(|_| !block.is_volatile)
                .or_else(|| self.usable(block).find(|unit| u64::from(unit.bytes()) <= left))?;
            if steps.len() == limit {
                return None;
            }
            offset = offset.min(block.size - u64::from(unit.bytes()));
            steps.push((Self::access(block, unit, offset), offset as i64));
            offset += u64::from(unit.bytes());
        }
        Some(steps)
    }

    /// Whether a block takes at most `limit` stores.
    pub fn is_short(&self, block: Block, limit: usize) -> bool {
        self.steps(block, limit).is_some()
    }

    /// Calls `step` with the accesses that cover the block and their offsets, in a loop if there are many.
    fn cover<E: Emit>(&self, out: &mut E, block: Block, mut step: impl FnMut(&mut E, Access, Value)) {
        let mut start = 0;
        let steps = self.steps(block, MOST_STEPS).or_else(|| {
            let unit = self.usable(block).next()?;
            let stride = u64::from(unit.bytes());
            let pointer = out.dag().pointer;
            start = block.size - block.size % stride;
            let (body, [offset]) = out.block([pointer]);
            let (done, []) = out.block([]);
            let zero = out.index(0);
            out.jump(body, &[zero]);
            out.enter(body);
            step(out, Self::access(block, unit, stride), offset);
            let next = out.offset(offset, stride as i64);
            let more = out.compare_with(CondCode::Ne, next, start as i64);
            out.branch(more, Jump::to(body, &[next]), Jump::to(done, &[]));
            out.enter(done);
            self.steps(Block { size: block.size - start, align: block.align.min(stride), ..block }, usize::MAX)
        });
        for (access, offset) in steps.expect(COVERED) {
            let offset = out.index(start as i64 + offset);
            step(out, access, offset);
        }
    }

    /// An `i1`: whether two blocks differ. `None`, with no node made, if that takes more than `limit` loads from each.
    pub fn differ(&self, out: &mut impl Emit, blocks: [Value; 2], block: Block, limit: usize) -> Option<Value> {
        let integers = self.units.iter().copied().filter(|unit| !unit.is_vector()).collect();
        let mut difference: Option<Value> = None;
        for (access, offset) in (Self { units: integers, ..*self }).steps(block, limit)? {
            let [left, right] = blocks.map(|start| {
                let address = out.offset(start, offset);
                out.load(access.memory, address, access)
            });
            if u64::from(access.memory.bytes()) == block.size {
                return Some(out.compare(CondCode::Ne, left, right));
            }
            let bits = out.binary(Op::Xor, left, right);
            difference = Some(difference.map_or(bits, |earlier| {
                let bits = out.resize(bits, out.type_of(earlier), Extension::Zero);
                out.binary(Op::Or, earlier, bits)
            }));
        }
        Some(out.compare_with(CondCode::Ne, difference?, 0))
    }

    /// Copies between blocks that are the same or do not overlap.
    pub fn copy(&self, out: &mut impl Emit, to: Value, from: Value, block: Block) {
        if let Some(steps) = self.moves_pairs.then(|| self.steps(block, MOST_STEPS)).flatten() {
            return steps.chunks(2).for_each(|pair| read_then_write(out, to, from, pair));
        }
        self.cover(out, block, |out, access, offset| {
            let source = out.binary(Op::Add, from, offset);
            let value = out.load(access.memory, source, access);
            let destination = out.binary(Op::Add, to, offset);
            out.store(value, destination, access);
        });
    }

    /// Copies between blocks that may overlap, by reading all before it writes. The block must be short.
    pub fn shift(&self, out: &mut impl Emit, to: Value, from: Value, block: Block) {
        read_then_write(out, to, from, &self.steps(block, usize::MAX).expect(COVERED));
    }

    /// Sets every byte to an `i8`.
    pub fn fill(&self, out: &mut impl Emit, to: Value, byte: Value, block: Block) {
        self.cover(out, block, |out, access, offset| {
            let value = repeated(out, byte, access.memory);
            let destination = out.binary(Op::Add, to, offset);
            out.store(value, destination, access);
        });
    }
}

fn read_then_write(out: &mut impl Emit, to: Value, from: Value, steps: &[(Access, i64)]) {
    let load = |&(access, offset): &(Access, i64)| {
        let source = out.offset(from, offset);
        out.load(access.memory, source, access)
    };
    let values: SmallVec<[Value; MOST_STEPS]> = steps.iter().map(load).collect();
    for (value, &(access, offset)) in values.into_iter().zip(steps) {
        let destination = out.offset(to, offset);
        out.store(value, destination, access);
    }
}

fn repeated(out: &mut impl Emit, byte: Value, vt: Vt) -> Value {
    if vt.is_vector() {
        let bytes = out.splat(byte, vt.bytes());
        return out.bitcast(bytes, vt);
    }
    let wide = out.resize(byte, vt, Extension::Zero);
    out.with(Op::Mul, wide, 0x0101_0101_0101_0101)
}
