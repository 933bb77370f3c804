//! What a function's calls pass. From that a debugger recovers the arguments that a callee has overwritten, and the
//! frames that tail calls have left.

use ir::{GlobalId, Inst};
use ops::Op;
use rustc_hash::FxHashMap;

use super::Remains;
use super::expression::Steps;
use super::values::Values;
use crate::dag::Value;
use crate::function::{BoundaryId, Origin};
use crate::lir::Point;
use crate::mir;

#[derive(Default)]
pub struct Call {
    /// Nothing unless it is known to be the one callee.
    pub callee: Option<GlobalId>,
    pub is_tail: bool,
    /// Registers, each with what computes its value while the callee runs.
    pub arguments: Vec<(u16, Steps)>,
}

/// The nodes of the calls: by their boundary, or for a tail call by its origin.
pub struct Calls(FxHashMap<(BoundaryId, Origin), Value>);

impl Calls {
    pub fn new(Remains { dag, .. }: Remains<'_>) -> Self {
        let nodes = dag.blocks.ids().flat_map(|block| dag.listed(block));
        let calls = nodes.filter_map(|&node| match dag[node].op {
            Op::Call => Some(((dag[node].boundary(), Origin::NONE), node)),
            Op::TailCall => Some(((BoundaryId::NONE, dag[node].origin), node)),
            _ => None,
        });
        Self(calls.collect())
    }

    /// The call that the bundle at `point` makes. In code that is not optimized, only the module's own callees count.
    pub fn describe(&self, values: &Values<'_>, point: Point, is_optimized: bool) -> Option<Call> {
        let Remains { allocated, input, dag, .. } = values.remains;
        let bundle = allocated.bundles.get(point.some()?.step())?;
        let key = |inst: &mir::Inst| match input.function.operands_of(inst).last() {
            Some(&mir::Operand::Clobbers(boundary)) => Some((boundary, Origin::NONE)),
            _ => inst.is_exit.then_some((BoundaryId::NONE, inst.origin)),
        };
        let insts = &input.function.insts[bundle.start as usize..bundle.end as usize];
        let node = *self.0.get(&insts.iter().find_map(key)?)?;
        let callee = callee(values.remains, node);
        let is_tail = dag[node].op == Op::TailCall;
        if !is_optimized && !is_tail && !values.remains.module.globals[callee?].is_defined() {
            return None;
        }
        let registers = input.info.boundaries[dag[node].boundary()].arguments.of(&input.info.registers);
        let passed = registers.iter().rev().zip(dag.operands(node).iter().rev()).filter(|_| callee.is_some());
        let arguments = passed.filter_map(|(&register, &value)| {
            let mut finder = values.at(point.during());
            finder.push(value, 0)?;
            Some((values.number_of(register)?, finder.steps))
        });
        Some(Call { callee, is_tail, arguments: arguments.collect() })
    }
}

/// The function that the IR calls, unless the node calls a routine of the runtime on its behalf.
fn callee(Remains { dag, body, input, module, symbols, .. }: Remains<'_>, node: Value) -> Option<GlobalId> {
    let inst = Inst(dag[node].origin.some()?.0);
    let call = &body.calls[body.instructions[inst].opcode.call()?];
    let callee = body.operands(inst)[0].global().filter(|_| matches!(call.callee, ir::Callee::Operand))?;
    module.globals[callee].function()?;
    let address = &dag[*dag.operands(node).first()?];
    let symbol = crate::function::Referent::Symbol(symbols[callee.0 as usize]);
    (address.op == Op::GlobalAddress && input.info.addresses[address.address()].referent == symbol).then_some(callee)
}
