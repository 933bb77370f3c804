//! The expansions that a description states with `Expand`.

use ops::{Flags, Op};
use smallvec::SmallVec;
use target::selection::{MAX_LOCALS, Make};

use super::Legalizer;
use crate::dag::{Emit, Payload, Value};
use crate::legalize::Values;
use crate::patterns::View;

impl Legalizer<'_, '_> {
    pub fn described_expansion(&mut self, value: Value) -> Option<Value> {
        let target = self.target();
        let program = target.selection.program_of(self.probe::<true>(value, 1)?);
        // Making a node matches again, so the slots are read first.
        let slot = |make: &Make| match *make {
            Make::Node(slot) | Make::Frame(slot) | Make::Transform(slot, _) => self.scratch.matcher.slot(0, slot),
            _ => Value::NONE,
        };
        let matched: SmallVec<[Value; 32]> = program.iter().map(slot).collect();
        let mut stack = Values::new();
        let mut locals = [Value::NONE; MAX_LOCALS];
        let mut number = 0;
        for (&make, node) in program.iter().zip(matched) {
            match make {
                Make::Node(_) | Make::Frame(_) => stack.push(node),
                Make::Number(bits) => number = bits,
                Make::Transform(_, hook) => {
                    let view = View { dag: self.dag, features: self.rules.features, uses: None };
                    number =
                        target.hooks.run(hook, &view.arguments(node), &view).map_err(|error| self.fail(error)).ok()?;
                }
                Make::Constant(vt) => stack.push(self.int(vt, number)),
                Make::Vector(vt, start) => {
                    stack.push(
                        self.dag
                            .vector_constant(vt, &target.selection.numbers[start as usize..][..vt.lanes() as usize]),
                    );
                }
                Make::Save(local) => {
                    locals[usize::from(local)] = stack.pop().expect("an expansion saves what it has made")
                }
                Make::Restore(local) => stack.push(locals[usize::from(local)]),
                Make::Generic { op: Op::Undef, vt, .. } => stack.push(self.undef(vt)),
                Make::Generic { op, vt, count, data: number } => {
                    let payload = match op {
                        Op::Shuffle => {
                            self.dag.add_words(&target.selection.numbers[number as usize..][..vt.lanes() as usize])
                        }
                        _ => Payload::described(op, number),
                    };
                    let operands: Values = stack.drain(stack.len() - usize::from(count)..).collect();
                    stack.push(self.node(op, vt, &operands, payload, Flags::NONE));
                }
                _ => unreachable!("an expansion makes only generic nodes"),
            }
        }
        Some(stack.pop().expect("an expansion makes a value"))
    }
}
