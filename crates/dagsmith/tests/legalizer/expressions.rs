//! The expressions that the legalizer is given.

use codegen::dag::{Dag, Emit, Payload, Value};
use logic::Sampler;
use ops::{Access, CondCode, Flags, Op, Vt};
use proof::graphs::{self, Graph};

/// Input `n` lies at `n + 1` times this, and the result at 0.
pub const SPACING: i64 = 64;

#[derive(Clone, Debug)]
pub enum Expression {
    Input(usize, Vt),
    Constant(i64, Vt),
    /// With the number of its payload.
    Apply(Op, Vt, u32, Vec<Expression>),
    Shuffle(Vec<i64>, Vec<Expression>),
}

use Expression::{Apply, Constant, Input, Shuffle};

/// The type that holds one in memory.
pub fn stored(vt: Vt) -> Vt {
    vt.with_bits(vt.bits().next_power_of_two().max(8))
}

/// Every integer operation whose operands and result are alike, or that gives a truth value, with its payload.
pub fn operations() -> Vec<(Op, u32)> {
    let plain = Op::ALL.iter().filter(|&op| (Op::Add..=Op::UMulO).contains(op));
    let plain = plain.chain(&[Op::Select]).map(|&op| (op, 0));
    plain.chain(CondCode::INTEGER.map(|code| (Op::SetCc, code as u32))).collect()
}

pub fn arity(op: Op) -> usize {
    match op {
        Op::Fshl | Op::Fshr | Op::Select => 3,
        Op::Abs => 1,
        _ if (Op::Ctpop..=Op::BitReverse).contains(&op) => 1,
        _ => 2,
    }
}

impl Expression {
    pub fn vt(&self) -> Vt {
        match self {
            Input(_, vt) | Constant(_, vt) | Apply(_, vt, ..) => *vt,
            Shuffle(order, operands) => operands[0].vt().with_lanes(order.len() as u32),
        }
    }

    pub fn input(number: usize, vt: Vt) -> Self {
        Input(number, stored(vt)).resized(vt, false)
    }

    pub fn constant(sampler: &mut Sampler, vt: Vt) -> Self {
        Constant(logic::signed(sampler.number(vt.bits()), vt.bits()) as i64, vt)
    }

    pub fn resized(self, vt: Vt, is_signed: bool) -> Self {
        let op = match vt.bits().cmp(&self.vt().bits()) {
            std::cmp::Ordering::Equal => return self,
            std::cmp::Ordering::Less => Op::Truncate,
            std::cmp::Ordering::Greater if is_signed => Op::SignExtend,
            std::cmp::Ordering::Greater => Op::ZeroExtend,
        };
        Apply(op, vt, 0, vec![self])
    }

    /// One of [`operations`], if it exists at this type. It takes as many operands as it needs.
    pub fn of((mut op, payload): (Op, u32), vt: Vt, mut operands: Vec<Self>) -> Option<Self> {
        operands.truncate(arity(op));
        if op == Op::Select {
            operands[0] = operands[0].clone().resized(vt.with_bits(1), false);
            op = if vt.is_vector() { Op::VSelect } else { op };
        }
        let exists = match op {
            Op::Bswap => vt.bits().is_multiple_of(16),
            Op::MulHs | Op::MulHu => vt.bits().is_power_of_two() && vt.bits() >= 8,
            _ => true,
        };
        exists.then(|| Apply(op, if op.is_test() { vt.with_bits(1) } else { vt }, payload, operands))
    }

    pub fn build(&self, dag: &mut Dag) -> Value {
        let all = |dag: &mut Dag, operands: &[Self]| operands.iter().map(|it| it.build(dag)).collect::<Vec<_>>();
        match *self {
            Input(number, vt) => {
                let address = dag.index(SPACING * (number as i64 + 1));
                dag.load(vt, address, Access::new(vt, if number == 1 { 1 } else { 16 }))
            }
            Constant(number, vt) => dag.int(vt, number),
            Apply(op, vt, payload, ref operands) => {
                let operands = all(dag, operands);
                dag.node(op, vt, &operands, Payload::described(op, payload), Flags::NONE)
            }
            Shuffle(ref order, ref operands) => {
                let operands = all(dag, operands);
                dag.shuffle(operands[0], operands[1], order)
            }
        }
    }

    /// What it must give. Each input is put into memory when it is first met.
    pub fn mean(&self, graph: &mut Graph, inputs: &mut [Option<graphs::Value>; 3]) -> Option<graphs::Value> {
        let t = graph.terms();
        let mut all = |operands: &[Self]| operands.iter().map(|it| it.mean(graph, inputs)).collect::<Option<Vec<_>>>();
        match *self {
            Input(number, vt) => Some(*inputs[number].get_or_insert_with(|| {
                let input = graph.input(["a", "b", "c"][number], vt);
                for (lane, at) in graph.lanes(input).into_iter().zip(0..) {
                    let address = SPACING * (number as i64 + 1) + at * i64::from(vt.bits() / 8);
                    graph.store(t.truth(true), t.number(16, address), lane);
                }
                input
            })),
            Constant(number, vt) => Some(graph.value(vt, vec![t.number(vt.bits(), number); vt.lanes() as usize])),
            Apply(op, vt, payload, ref operands) => {
                let operands = all(operands)?;
                graph.apply(op, vt, &operands, payload, &[])
            }
            Shuffle(ref order, ref operands) => {
                let operands = all(operands)?;
                graph.apply(Op::Shuffle, self.vt(), &operands, 0, order)
            }
        }
    }
}
