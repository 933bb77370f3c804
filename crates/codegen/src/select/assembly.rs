//! Inline assembly: its constraints become those of virtual registers.

use ops::Op;

use super::Selector;
use crate::dag::Value;
use crate::function::assembly::{Constraint, Input};
use crate::mir::{InstKind, Operand, Role, VReg, Virtual};

fn constrained(vreg: VReg, role: Role, Constraint { class, fixed }: Constraint) -> Virtual {
    Virtual { class, fixed, ..Virtual::new(vreg, role) }
}

impl Selector<'_, '_> {
    pub(super) fn assembly(&mut self, value: Value) {
        let (dag, number) = (self.dag, self.dag[value].assembly());
        let assembly = &dag.info.assembly[number as usize];
        let (mut operands, used) = (vec![Operand::Imm(number.into())], std::mem::take(&mut self.scratch.results));
        for (output, position) in assembly.outputs.iter().zip(0..) {
            let asked = used.iter().find(|result| result.0 == position).map(|result| result.1);
            let vreg = asked.unwrap_or_else(|| self.new_vreg(output.constraint.class));
            let role = if output.is_early { Role::EarlyDef } else { Role::Def };
            operands.push(Operand::Virtual(constrained(vreg, role, output.constraint)));
        }
        for (&input, &operand) in assembly.inputs.iter().zip(dag.operands(value)) {
            operands.push(match input {
                Input::Memory { reaches_frame: true, .. } if dag[operand].op == Op::FrameIndex => {
                    Operand::Frame(dag[operand].frame_object())
                }
                Input::Memory { .. } => Operand::Virtual(Virtual::new(self.register_use(operand), Role::Use)),
                Input::Register(constraint) => {
                    Operand::Virtual(constrained(self.fresh_use(operand), Role::Use, constraint))
                }
                Input::Tied(output) => {
                    let mention = constrained(self.fresh_use(operand), Role::Use, assembly.outputs[output].constraint);
                    // The number of the assembly comes before the outputs. A fixed register ties the two by itself.
                    let tied_to = mention.fixed.some().is_none().then_some(output as u8 + 1);
                    Operand::Virtual(Virtual { tied_to, ..mention })
                }
            });
            if let Input::Memory { offset, .. } = input {
                operands.push(Operand::Imm(offset));
            }
        }
        operands.extend((0..assembly.labels).map(Operand::Successor));
        operands.extend(assembly.clobbers.iter().copied().map(Operand::Clobber));
        self.push(InstKind::Asm, operands);
    }
}
