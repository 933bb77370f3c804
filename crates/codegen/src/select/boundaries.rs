//! Calls, returns and entries: the nodes whose values are in fixed registers.

use base::Slice;
use ops::Op;
use target::{InstFlags, Reg};

use super::Selector;
use crate::dag::Value;
use crate::function::BoundaryId;
use crate::function::SignatureId;
use crate::mir::{InstKind, Operand, Role, VReg, Virtual};

impl Selector<'_, '_> {
    fn fixed(&mut self, vreg: VReg, fixed: Reg, role: Role) {
        self.out.operands.push(Operand::Virtual(Virtual { fixed, ..Virtual::new(vreg, role) }));
    }

    /// Appends a definition for each `Result` that is used.
    fn define_results(&mut self, boundary: BoundaryId) {
        let info = &self.dag.info;
        let registers = info.boundaries[boundary].results.of(&info.registers);
        while let Some((position, vreg)) = self.scratch.results.pop() {
            self.fixed(vreg, registers[position as usize], Role::Def);
        }
    }

    pub(super) fn live_in(&mut self, value: Value) {
        let start = self.out.operands.len();
        self.push(InstKind::LiveIn, []);
        self.define_results(self.dag[value].boundary());
        self.scratch.group[0].operands = Slice::since(start, &self.out.operands);
    }

    pub(super) fn boundary(&mut self, value: Value) -> base::Result<()> {
        self.select_by_pattern(value, VReg::NONE)?;
        let dag = self.dag;
        let instructions = &self.rules.target.instructions;
        let id = dag[value].boundary();
        let group = &self.scratch.group;
        let is_call =
            |inst: &crate::mir::Inst| inst.kind == InstKind::Target && instructions.is(inst.opcode, InstFlags::CALL);
        let Some(position) = group.iter().rposition(is_call).or(group.len().checked_sub(1)) else {
            return Err(base::Diagnostic::error("the pattern for a call or a return must make an instruction"));
        };
        let mut opcode = group[position].opcode;
        let mut own = group[position].operands;
        let convention = &self.rules.target.calling.conventions[dag.info.abi.signatures[SignatureId::OWN].convention];
        if dag[value].op == Op::Return && convention.return_opcode.some().is_some() {
            (opcode, own) = (convention.return_opcode, Slice::default());
        }
        let mut start = own.start as usize;
        if own.range().end != self.out.operands.len() {
            start = self.out.operands.len();
            self.out.operands.extend_from_within(own.range());
        }
        let registers = dag.info.boundaries[id].arguments.of(&dag.info.registers);
        let operands = dag.operands(value);
        for (&argument, &reg) in operands[operands.len() - registers.len()..].iter().zip(registers) {
            if dag[argument].op != Op::Undef {
                let vreg = self.fresh_use(argument);
                self.fixed(vreg, reg, Role::Use);
            }
        }
        if dag[value].op == Op::Call {
            self.define_results(id);
            self.out.operands.push(Operand::Clobbers(id));
        } else if dag.info.boundaries[id].rise != 0 {
            self.out.operands.push(Operand::Rise(dag.info.boundaries[id].rise));
        }
        let inst = &mut self.scratch.group[position];
        (inst.opcode, inst.operands) = (opcode, Slice::since(start, &self.out.operands));
        inst.is_exit = dag[value].op != Op::Call;
        Ok(())
    }
}
