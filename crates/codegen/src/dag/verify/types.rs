//! How many operands each operation takes, and of which types. [`Op`] says the same in words.

use ops::{Op, Vt};
use smallvec::SmallVec;

use super::{Outcome, require};
use crate::dag::{Dag, Value};

pub fn check(dag: &Dag, value: Value) -> Outcome {
    let node = &dag[value];
    let inputs: SmallVec<[Vt; 4]> = dag.operands(value).iter().map(|&operand| dag.vt(operand)).collect();
    require(node.op == Op::Result || node.op.is_link() || !inputs.contains(&Vt::NONE), "an operand has no value")?;
    let fits = match node.op {
        op if op.accesses_memory() => fits_memory(dag, value, &inputs),
        op if op.is_link() => {
            let before = dag.operands(value).last().filter(|_| op.takes_carry());
            let words = &inputs[..inputs.len() - before.iter().len()];
            before.is_none_or(|&before| dag[before].op.is_link()) && words.iter().all(|&word| word == inputs[0])
        }
        op if op.is_lanewise() => fits_lanewise(dag, value, &inputs),
        op if op.has_effect() => fits_effect(dag, value, &inputs),
        _ => fits_other(dag, value, &inputs),
    };
    require(fits, "the number or the types of its operands do not fit its operation")
}

fn have_same_lanes(first: Vt, second: Vt) -> bool {
    first.with_element(second) == second
}

fn is_mask_for(mask: Vt, data: Vt) -> bool {
    mask.is_int() && have_same_lanes(mask, data)
}

/// A scalar that goes into or comes out of a lane may be a wider integer than the lane.
fn is_lane_of(scalar: Vt, vector: Vt) -> bool {
    let is_wider = scalar.is_scalar_int() && vector.is_int() && scalar.bits() > vector.bits();
    vector.is_vector() && (scalar == vector.element() || is_wider)
}

fn have_same_element(first: Vt, second: Vt) -> bool {
    first.is_vector() && second.is_vector() && first.element() == second.element()
}

fn fits_lanewise(dag: &Dag, value: Value, inputs: &[Vt]) -> bool {
    use Op::*;
    let node = &dag[value];
    let vt = node.vt;
    let takes = |count: usize| inputs.len() == count && inputs.iter().all(|&input| input == vt);
    let fits = match (node.op, inputs) {
        (op, &[left, right]) if op.is_test() => left == right && vt.is_int() && (op == SetCc || left.is_int()),
        (op, _) if op.is_test() => false,
        (VSelect, &[mask, chosen, otherwise]) => mask.is_int() && vt.is_vector() && chosen == vt && otherwise == vt,
        (Truncate | TruncateSSat | TruncateSUSat | TruncateUSat, &[from]) => {
            from.is_int() && vt.is_int() && from.bits() > vt.bits()
        }
        (ZeroExtend | SignExtend | AnyExtend, &[from]) => from.is_int() && vt.is_int() && from.bits() < vt.bits(),
        (FpExtend, &[from]) => from.is_float() && vt.is_float() && from.bits() < vt.bits(),
        (FpRound, &[from]) => from.is_float() && vt.is_float() && from.bits() > vt.bits(),
        (FpToSint | FpToUint | FpToSintSat | FpToUintSat, &[from]) => from.is_float() && vt.is_int(),
        (SintToFp | UintToFp, &[from]) => from.is_int() && vt.is_float(),
        (VSelect | Truncate | ZeroExtend | SignExtend | AnyExtend, _) => false,
        (op, _) if (FpExtend..=UintToFp).contains(&op) => false,
        (SignExtendInReg | AssertZext | AssertSext, _) => {
            vt.is_int() && takes(1) && (1..=vt.bits()).contains(&node.width())
        }
        (Freeze, _) => takes(1),
        (Abs | Ctpop | Ctlz | Cttz | CtlzZeroUndef | CttzZeroUndef | Bswap | BitReverse, _) => vt.is_int() && takes(1),
        (Fshl | Fshr, _) => vt.is_int() && takes(3),
        (FNeg | FAbs | FSqrt | FRecipEstimate, _) => vt.is_float() && takes(1),
        (FFloor | FCeil | FTrunc | FRint | FNearbyInt | FRound | FRoundEven, _) => vt.is_float() && takes(1),
        (Fma | FMulAdd, _) => vt.is_float() && takes(3),
        (op, _) => vt.is_float() == (FAdd..=FMaximum).contains(&op) && takes(2),
    };
    fits && inputs.iter().all(|&input| have_same_lanes(input, vt))
}

fn fits_memory(dag: &Dag, value: Value, inputs: &[Vt]) -> bool {
    use Op::*;
    let node = &dag[value];
    let memory = dag.access(value).memory;
    let is_address = |vt: Vt| vt == dag.pointer;
    let holds = |vt: Vt| vt == memory || vt.is_int() && memory.is_int() && vt.bits() > memory.bits();
    let loads = holds(node.vt);
    let stores = |data: Vt| node.vt == Vt::NONE && holds(data);
    match (node.op, inputs) {
        (Load | PostLoad | PreLoad | AtomicLoad, &[address]) => loads && is_address(address),
        (Store | PostStore | PreStore | AtomicStore, &[data, address]) => stores(data) && is_address(address),
        (MaskedLoad, &[address, mask, fill]) => {
            loads && is_address(address) && is_mask_for(mask, fill) && fill == node.vt
        }
        (MaskedStore, &[data, address, mask]) => stores(data) && is_address(address) && is_mask_for(mask, data),
        (Gather, &[base, indices, mask, fill]) => {
            loads && is_address(base) && is_mask_for(indices, fill) && is_mask_for(mask, fill) && fill == node.vt
        }
        (Scatter, &[data, base, indices, mask]) => {
            stores(data) && is_address(base) && is_mask_for(indices, data) && is_mask_for(mask, data)
        }
        (StridedLoad, &[address, stride, mask, fill]) => {
            loads && is_address(address) && is_address(stride) && is_mask_for(mask, fill) && fill == node.vt
        }
        (StridedStore, &[data, address, stride, mask]) => {
            stores(data) && is_address(address) && is_address(stride) && is_mask_for(mask, data)
        }
        (SegmentLoad, &[address, mask]) => loads && is_address(address) && is_mask_for(mask, memory),
        (SegmentStore, &[ref fields @ .., address, mask]) => {
            let has_fields = fields.len() == dag.access(value).scale.into() && fields.iter().all(|&data| stores(data));
            has_fields && is_address(address) && is_mask_for(mask, memory)
        }
        (AtomicCmpSwap, &[address, expected, new]) => loads && is_address(address) && [expected, new] == [node.vt; 2],
        (op, &[address, operand]) if (AtomicSwap..=AtomicUMax).contains(&op) => {
            loads && is_address(address) && operand == node.vt
        }
        (AtomicFence, []) => node.vt == Vt::NONE,
        _ => false,
    }
}

fn fits_effect(dag: &Dag, value: Value, inputs: &[Vt]) -> bool {
    use Op::*;
    let node = &dag[value];
    let in_registers = || dag.info.boundaries[node.boundary()].arguments.len as usize;
    let takes = match (node.op, inputs) {
        (Pin, &[input]) => return input == node.vt,
        (Constrained, [_, ..]) | (ReadRegister, []) => return node.vt != Vt::NONE,
        (TargetEffect, _) => return true,
        (Call | TailCall, &[callee, ref rest @ ..]) => callee == dag.pointer && rest.len() == in_registers(),
        (Return, _) => inputs.len() == in_registers(),
        (AbstractCall, &[address, ..]) | (Prefetch, &[address, _, _, _]) | (BrInd, &[address]) => {
            address == dag.pointer
        }
        (BrCond | BrJt | WriteRegister, &[input]) => input.is_scalar_int(),
        (Arguments | LiveIn | LifetimeStart | LifetimeEnd | Trap | DebugTrap | Br | Unreachable, []) => true,
        (AbstractReturn | InlineAsm, _) => true,
        _ => false,
    };
    takes && node.vt == Vt::NONE
}

fn fits_other(dag: &Dag, value: Value, inputs: &[Vt]) -> bool {
    use Op::*;
    let vt = dag.vt(value);
    let is_index = |index: Vt| index == dag.pointer;
    match (dag[value].op, inputs) {
        (Target, _) => true,
        (BytePointer, [_] | [_, _]) => is_index(vt) && inputs.iter().all(|&input| is_index(input)),
        (Result, [_]) => {
            let source = dag[dag.operand(value, 0)].op;
            source.steps()
                || matches!(source, SegmentLoad | Arguments | AbstractCall | LiveIn | Call | InlineAsm | TargetEffect)
        }
        (BuildPair, &[low, high]) => low == high && vt == Vt::int(2 * low.bits()),
        (HighHalf, &[pair]) => pair == Vt::int(2 * vt.bits()),
        (GlobalTlsAddress, &[address]) => address == dag.pointer && vt == dag.pointer,
        (Select, &[condition, chosen, otherwise]) => condition.is_scalar_int() && chosen == vt && otherwise == vt,
        (Bitcast, &[from]) => from.has_size_of(vt),
        (BuildVector, _) => inputs.len() == vt.lanes() as usize && inputs.iter().all(|&lane| is_lane_of(lane, vt)),
        (Splat | ScalarToVector, &[scalar]) => is_lane_of(scalar, vt),
        (ExtractElement, &[vector, index]) => is_lane_of(vt, vector) && is_index(index),
        (InsertElement, &[vector, scalar, index]) => vector == vt && is_lane_of(scalar, vt) && is_index(index),
        (Shuffle, &[first, second]) => {
            let is_lane = |&lane: &i64| (-1..2 * i64::from(first.lanes())).contains(&lane);
            first == second && have_same_element(first, vt) && dag.words(value).iter().all(is_lane)
        }
        (ConcatVectors, &[low, high]) => low == high && vt == low.with_min_lanes(2 * low.min_lanes()),
        (ExtractSubvector, &[whole, index]) => {
            let fits = whole.min_lanes() >= vt.min_lanes() || whole.is_scalable() && !vt.is_scalable();
            have_same_element(whole, vt) && fits && is_index(index)
        }
        (InsertSubvector, &[whole, part, index]) => whole == vt && have_same_element(part, vt) && is_index(index),
        (ZeroExtendLow | SignExtendLow, &[from]) => from.is_int() && vt.is_int() && from.bits() < vt.bits(),
        (FpExtendLow | FpRoundLow, &[from]) => from.is_float() && vt.is_float(),
        (SintToFpLow, &[from]) => from.is_int() && vt.is_float(),
        (FpToSintLow, &[from]) => from.is_float() && vt.is_int(),
        (Permute | SegmentPermute, &[vector, table]) => vector == vt && table == vt.as_int(),
        (PairPermute, &[first, second, table]) => [first, second, table] == [vt, vt, vt.as_int()],
        (Rearrange, _) => {
            let count: i64 = inputs.iter().map(|input| i64::from(input.lanes())).sum();
            inputs.iter().all(|&input| have_same_element(input, vt))
                && dag.words(value).iter().all(|lane| (-1..count).contains(lane))
        }
        (PackSSat | PackSUSat | PackUSat, &[first, second]) => first == second && first.bits() == 2 * vt.bits(),
        (GroupSumU | GroupSumS, &[from]) => from.is_int() && from.bits() < vt.bits(),
        (GroupDotU | GroupDotS | GroupDotUS, &[left, right]) => left == right && left.bits() < vt.bits(),
        (PartialSum, &[sums, terms]) => sums == vt && have_same_element(terms, vt),
        (Compress | Decompress, &[vector, mask]) => vector == vt && is_mask_for(mask, vt),
        (MaskBits, &[mask]) => mask.is_vector() && vt.is_scalar_int(),
        (MaskOfBits, &[bits]) => bits.is_scalar_int() && vt.is_vector(),
        (VScale | VectorLength, [_] | [_, _]) => is_index(vt) && inputs.iter().all(|&count| is_index(count)),
        (StepVector, []) => vt.is_vector() && vt.is_int(),
        (LanesBelow, &[_]) | (ActiveLaneMask, &[_, _]) => vt.bits() == 1 && inputs.iter().all(|&count| is_index(count)),
        (CountLanes, &[mask]) => is_index(vt) && mask.bits() == 1,
        (Reverse, &[vector]) => vector == vt,
        (ReverseFirst, &[vector, count]) => vector == vt && is_index(count),
        (Splice, &[first, second, start]) => [first, second] == [vt; 2] && is_index(start),
        (InterleaveLow | InterleaveHigh | EvenLanes | OddLanes, &[first, second]) => [first, second] == [vt; 2],
        (Interleave, &[first, ..]) => {
            inputs.iter().all(|&field| field == first)
                && vt == first.with_min_lanes(first.min_lanes() * inputs.len() as u32)
        }
        (Field, &[whole, position]) => have_same_element(whole, vt) && is_index(position),
        (Reduce, &[vector]) => is_lane_of(vt, vector),
        (ReduceInOrder, &[start, vector]) => start == vt && is_lane_of(vt, vector),
        _ => false,
    }
}
