//! Checks the invariants that [`super`] opens with.

use base::{Idx, IdxVec};
use target::{Reg, Shape};

use super::{Input, Inst, InstKind, Operand, Role, VReg};
use crate::function::Block;

/// A block, and a position in it that is 0 for its parameters.
type Point = (Block, usize);

struct Verifier<'a> {
    input: Input<'a>,
    definitions: IdxVec<VReg, Option<Point>>,
    graph: ir::Cfg,
}

/// Fails with what is wrong and where.
pub fn verify(input: Input) -> Result<(), String> {
    let blocks = || input.flow.loops.order().iter().map(|&block| Block(block));
    let mut graph = ir::Cfg::default();
    graph.compute(
        input.function.blocks.ids().map(|block| input.function.edges_of(block).iter().map(|edge| ir::Block(edge.to.0))),
    );
    let mut verifier = Verifier { input, definitions: IdxVec::new(), graph };
    verifier.definitions.reset(input.function.classes.len(), None);
    blocks().try_for_each(|block| verifier.define_all(block))?;
    blocks().try_for_each(|block| verifier.block(block).map_err(|fault| format!("in bb.{}, {fault}", block.0)))
}

fn require(holds: bool, fault: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault()) }
}

impl Verifier<'_> {
    fn define_all(&mut self, block: Block) -> Result<(), String> {
        let function = self.input.function;
        for &parameter in function.blocks[block].parameters.of(&function.vregs) {
            self.define(parameter, (block, 0))?;
        }
        for (position, inst) in (1..).zip(function.insts_of(block)) {
            for operand in function.operands_of(inst) {
                if let Operand::Virtual(mention) = operand
                    && mention.role != Role::Use
                {
                    self.define(mention.vreg, (block, position))?;
                }
            }
        }
        Ok(())
    }

    fn define(&mut self, vreg: VReg, at: Point) -> Result<(), String> {
        require(vreg.index() < self.definitions.len(), || format!("%{} has no class", vreg.0))?;
        require(self.definitions[vreg].replace(at).is_none(), || format!("%{} is defined twice", vreg.0))
    }

    fn check_use(&self, vreg: VReg, (block, position): Point) -> Result<(), String> {
        let is_available = self.definitions.get(vreg).copied().flatten().is_some_and(|(home, at)| {
            if home == block { at < position } else { self.graph.dominates(ir::Block(home.0), ir::Block(block.0)) }
        });
        require(is_available, || format!("%{} is used where it may not be defined", vreg.0))
    }

    fn block(&self, block: Block) -> Result<(), String> {
        let function = self.input.function;
        require(function.insts_of(block).first().is_none_or(|first| !first.is_glued), || "the start is glued".into())?;
        for (position, inst) in (1..).zip(function.insts_of(block)) {
            self.inst(inst, (block, position)).map_err(|fault| format!("at instruction {position}, {fault}"))?;
        }
        for edge in function.edges_of(block) {
            let parameters = function.blocks.get(edge.to).map(|to| to.parameters.len);
            require(parameters == Some(edge.arguments.len), || {
                format!("the edge to bb.{} has the wrong arguments", edge.to.0)
            })?;
            let mut arguments = edge.arguments.of(&function.vregs).iter().filter_map(|argument| argument.some());
            arguments.try_for_each(|argument| self.check_use(argument, (block, usize::MAX)))?;
        }
        Ok(())
    }

    fn inst(&self, inst: &Inst, at: Point) -> Result<(), String> {
        let operands = self.input.function.operands_of(inst);
        operands.iter().try_for_each(|operand| self.operand(operand, operands, at))?;
        let fits = match (inst.kind, operands) {
            (InstKind::Target, _) => return self.against_record(inst, operands),
            (InstKind::Copy, [Operand::Virtual(_) | Operand::Reg(_), Operand::Virtual(_) | Operand::Reg(_)])
            | (InstKind::Copy, [Operand::Virtual(_), _, Operand::Virtual(super::Virtual { tied_to: Some(0), .. })])
            | (InstKind::Pair, [Operand::Virtual(_), Operand::Virtual(_), Operand::Virtual(_)])
            | (InstKind::Undef, [Operand::Virtual(_)])
            | (InstKind::LifetimeStart | InstKind::LifetimeEnd, [Operand::Frame(_)]) => true,
            (InstKind::Asm, [Operand::Imm(number), ..]) => (*number as usize) < self.input.info.assembly.len(),
            (InstKind::LiveIn, _) => {
                operands.iter().all(|it| matches!(it, Operand::Virtual(it) if it.fixed != Reg::NONE))
            }
            _ => false,
        };
        require(fits, || format!("a {:?} has the wrong operands", inst.kind))
    }

    fn operand(&self, operand: &Operand, all: &[Operand], at: Point) -> Result<(), String> {
        let Input { function, info, .. } = self.input;
        let is_definition =
            |position: u8| matches!(all.get(usize::from(position)), Some(Operand::Virtual(it)) if it.role != Role::Use);
        let exists = match *operand {
            Operand::Virtual(mention) if mention.role == Role::Use => {
                self.check_use(mention.vreg, at)?;
                mention.tied_to.is_none_or(is_definition)
            }
            Operand::Frame(object) => object.index() < info.objects.len(),
            Operand::Address { address, .. } => address.index() < info.addresses.len(),
            Operand::Successor(position) => position < function.blocks[at.0].edges.len,
            Operand::Rise(bytes) => bytes != 0,
            Operand::Clobbers(boundary) => boundary.index() < info.boundaries.len(),
            Operand::Virtual(_) | Operand::Reg(_) | Operand::Imm(_) | Operand::Clobber(_) => true,
        };
        require(exists, || format!("{operand:?} refers to nothing"))
    }

    /// Whether a number fits is only known once the frame is laid out.
    fn against_record(&self, inst: &Inst, operands: &[Operand]) -> Result<(), String> {
        let target = self.input.target;
        let name = target.opcode_name(inst.opcode);
        let count = target.instructions.slots(inst.opcode).len();
        require(operands.len() >= count, || format!("`{name}` has too few operands"))?;
        for (position, operand) in operands[..count].iter().enumerate() {
            let is_register = matches!(operand, Operand::Virtual(_) | Operand::Reg(_) | Operand::Frame(_));
            let wants_register = matches!(target.operand(inst.opcode, position).shape, Shape::Register { .. });
            require(is_register == wants_register, || {
                format!("operand {} of `{name}` is of the wrong kind", position + 1)
            })?;
        }
        Ok(())
    }
}
