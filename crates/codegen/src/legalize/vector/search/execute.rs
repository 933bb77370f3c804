//! Makes the nodes of a plan.

use ops::{Extension, Op, Vt};

use super::Operand;
use super::plan::{ANY, Place, Plan, Step, StepId, ZERO, is_one_load};
use super::repertoire::{Lookup, Repertoire, Way};
use crate::dag::{Emit, Value};
use crate::legalize::vector::regroup::{concatenate, lane_window};
use crate::legalize::vector::shuffle::{permute_slowly, shuffle_by_pattern};
use crate::legalize::{Lanes, Legalizer, Values};

struct Execution<'e> {
    repertoire: &'e Repertoire,
    plan: &'e Plan,
    operands: &'e [Operand],
    windows: &'e [(usize, u32)],
    made: Vec<Value>,
}

pub fn run(
    out: &mut Legalizer<'_, '_>,
    repertoire: &Repertoire,
    plan: &Plan,
    operands: &[Operand],
    windows: &[(usize, u32)],
) -> Values {
    let mut execution = Execution { repertoire, plan, operands, windows, made: vec![Value::NONE; plan.steps.len()] };
    plan.results.iter().map(|&result| execution.value(out, result)).collect()
}

impl Execution<'_> {
    fn value(&mut self, out: &mut Legalizer<'_, '_>, id: StepId) -> Value {
        if self.made[id as usize] == Value::NONE {
            let step = &self.plan.steps[id as usize];
            let inputs: Values = step.operands().iter().map(|&operand| self.value(out, operand)).collect();
            let made = self.make(out, step, &inputs);
            self.made[id as usize] = out.bitcast(made, self.repertoire.vt);
        }
        self.made[id as usize]
    }

    /// The step's value, in any type of its size.
    fn make(&self, out: &mut Legalizer<'_, '_>, step: &Step, inputs: &[Value]) -> Value {
        let vt = self.repertoire.vt;
        let truths = |bits: u64| (0..vt.lanes()).map(|lane| -((bits >> lane & 1) as i64)).collect::<Lanes>();
        match step {
            &Step::Source(number, _) => self.source(out, self.windows[number as usize]),
            Step::Undefined => out.undef(vt),
            Step::Constant(numbers) => out.dag.vector_constant(vt, numbers),
            Step::Reload(places) => self.reload(out, places),
            &Step::Row(number, _) => by_row(out, &self.repertoire.rows[number].way, inputs),
            Step::Lookup(lookup, table, _) => self.look_up(out, *lookup, table, inputs),
            &Step::Blend(bits, _) => {
                let mask = out.dag.vector_constant(vt.with_bits(1), &truths(bits));
                out.select(mask, inputs[1], inputs[0])
            }
            &Step::Keep(bits, _) => {
                let (lanes, kept) =
                    (out.bitcast(inputs[0], vt.as_int()), out.dag.vector_constant(vt.as_int(), &truths(bits)));
                out.binary(Op::And, lanes, kept)
            }
            Step::Or(_) => {
                let [left, right] = [inputs[0], inputs[1]].map(|input| out.bitcast(input, vt.as_int()));
                out.binary(Op::Or, left, right)
            }
            Step::Permutation(lanes, _) => {
                permute_slowly(out, inputs[0], &lanes.iter().map(|&it| it.into()).collect::<Lanes>())
            }
            Step::Same(_) => inputs[0],
        }
    }

    fn source(&self, out: &mut Legalizer<'_, '_>, (number, first): (usize, u32)) -> Value {
        let (vt, Operand { value, memory }) = (self.repertoire.vt, self.operands[number]);
        let own = out.dag.vt(value);
        if memory.is_some() && vt.lanes() < out.piece_type(own).lanes() && first + vt.lanes() <= own.lanes() {
            return self.load(out, (number as u32, first), vt);
        }
        lane_window(out, value, first, vt)
    }

    fn load(&self, out: &mut Legalizer<'_, '_>, (number, first): Place, vt: Vt) -> Value {
        let source = self.operands[number as usize].memory.expect("only what is in memory has a place");
        let offset = first * vt.element().bytes();
        let address = out.offset(source.address, offset.into());
        out.load(vt, address, source.access.piece(vt, offset.into()).extended(Extension::Any))
    }

    fn reload(&self, out: &mut Legalizer<'_, '_>, places: &[Option<Place>]) -> Value {
        let (vt, segment) = (self.repertoire.vt, self.repertoire.segment);
        if let Some(first) = places[0].filter(|_| is_one_load(places, segment)) {
            return self.load(out, first, vt);
        }
        let part = vt.with_lanes(segment as u32);
        let each = |&place: &Option<Place>| match place {
            Some(place) => self.load(out, place, part),
            None => out.undef(part),
        };
        let parts: Values = places.iter().map(each).collect();
        concatenate(out, &parts, vt.lanes())
    }

    fn look_up(
        &self,
        out: &mut Legalizer<'_, '_>,
        Lookup { op, view, .. }: Lookup,
        table: &[i8],
        inputs: &[Value],
    ) -> Value {
        let (parts, segment) = (i64::from(self.repertoire.vt.bits() / view.bits()), self.repertoire.segment);
        // Segments that are alike make a constant that other lookups are more likely to have too.
        let filled = |at: usize| match table[at] {
            ANY if op == Op::SegmentPermute => {
                table[at % segment..].iter().step_by(segment).copied().find(|&it| it != ANY).unwrap_or(ZERO)
            }
            ANY => 0,
            entry => entry,
        };
        let reach = if op == Op::SegmentPermute { segment } else { 2 * table.len() } as i64;
        let numbers = |entry: i8| {
            (0..parts).map(move |part| if entry == ZERO { -1 } else { i64::from(entry) % reach * parts + part })
        };
        let numbers: Lanes = (0..table.len()).map(filled).flat_map(numbers).collect();
        let mut operands: Values =
            inputs[..1 + usize::from(op == Op::PairPermute)].iter().map(|&it| out.bitcast(it, view)).collect();
        operands.push(out.dag.vector_constant(view.as_int(), &numbers));
        out.op(op, view, &operands)
    }
}

fn by_row(out: &mut Legalizer<'_, '_>, way: &Way, inputs: &[Value]) -> Value {
    let vt = out.dag.vt(inputs[0]);
    let half = vt.with_lanes(vt.lanes() / 2);
    let halves = match *way {
        Way::Shuffle(view, ref lanes) => return shuffle_by_pattern(out, view, [inputs[0], inputs[1]], lanes),
        Way::Shift(op, view, bits) => {
            let wide = out.bitcast(inputs[0], view);
            return out.with(op, wide, bits.into());
        }
        Way::LowHalves => [inputs[0], inputs[1]].map(|input| lane_window(out, input, 0, half)),
        Way::HighHalf => [lane_window(out, inputs[0], half.lanes(), half), out.undef(half)],
    };
    out.op(Op::ConcatVectors, vt, &halves)
}
