//! `asm goto`. The assembly may leave its block at any of its labels, so nothing may follow it there: whatever its
//! outputs and the parameters of its successors need is done on the edges.

use base::Result;
use ir::{Asm, Call, Inst, Opcode};
use ops::{Op, Vt};

use crate::build::Builder;
use crate::build::branches::CERTAIN;
use crate::dag::{Emit, Jump, Payload, Value, Values};

impl Builder<'_, '_> {
    /// Also an `invoke` of assembly that cannot unwind.
    pub(in crate::build) fn branching_assembly(&mut self, inst: Inst, call: &Call<'_>, asm: &Asm<'_>) -> Result<()> {
        let successors = self.body.cfg.successors(self.current);
        let labels =
            if matches!(self.body.instructions[inst].opcode, Opcode::CallBr(_)) { &successors[1..] } else { &[] };
        let outputs = self.begin_assembly(inst, call, asm, labels.len())?;
        let edges: Vec<_> = (0..=labels.len()).map(|_| self.dag.add_block(&[])).collect();
        let weight = |index| if index < labels.len() { CERTAIN / 8 } else { CERTAIN };
        let jumps: Vec<_> =
            edges.iter().enumerate().map(|(index, &to)| Jump::to(to, &[]).weighing(weight(index))).collect();
        edges[..labels.len()].iter().for_each(|&edge| self.dag.blocks[edge].is_address_taken = true);
        self.dag.end(Op::Br, &[], Payload::NONE, &jumps);

        // Results that are computed on each edge must meet again, with a flag for each label, to reach all their uses.
        let types = self.leaf_types(self.body.instructions[inst].ty);
        let types: Vec<_> = types.iter().map(|leaf| self.vt(leaf.0)).chain(labels.iter().map(|_| Vt::I1)).collect();
        let meeting = (!labels.is_empty() && !self.are_results_ready(&outputs)).then(|| self.dag.add_block(&types));
        for (index, &edge) in edges.iter().enumerate() {
            self.dag.enter(edge);
            let mut results = self.assembly_results(&outputs)?;
            if let Some(meeting) = meeting {
                results.extend((0..labels.len()).map(|label| self.dag.constant(Vt::I1, (label == index).into())));
                self.dag.jump(meeting, &results);
            } else {
                self.define(inst, &results);
                self.park_values()?;
                self.jump(labels.get(index).copied().unwrap_or(successors[0]))?;
            }
        }
        let Some(meeting) = meeting else { return Ok(()) };
        self.dag.enter(meeting);
        let parameters = Values::from_slice(self.dag.parameters(meeting));
        let (results, flags) = parameters.split_at(parameters.len() - labels.len());
        self.define(inst, results);
        self.park_values()?;
        labels.iter().zip(flags).try_for_each(|(&label, &flag)| self.leave_if(flag, label))?;
        self.jump(successors[0])
    }

    fn leave_if(&mut self, condition: Value, to: ir::Block) -> Result<()> {
        let (taken, rest) = (self.dag.add_block(&[]), self.dag.add_block(&[]));
        self.dag.branch(condition, Jump::to(taken, &[]).weighing(CERTAIN / 8), Jump::to(rest, &[]).weighing(CERTAIN));
        self.dag.enter(taken);
        self.jump(to)?;
        self.dag.enter(rest);
        Ok(())
    }
}
