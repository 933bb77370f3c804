//! `indirectbr`. Several in one function share a dispatch block.
//!
//! That block joins paths which the IR keeps apart, so a definition may no longer dominate its uses. Such a value is
//! *parked*: its block stores it in the frame, and every block that it dominates in the IR loads it again.

use base::Result;
use ir::{Inst, Opcode, Operand};
use ops::{Access, Op, Vt};

use super::blocks::Exit;
use super::{Builder, unsupported};
use crate::dag::{Emit, Jump, Payload, Value, Values};
use crate::function::FrameObject;

pub(super) struct Parked {
    inst: Inst,
    /// One for each leaf.
    slots: Vec<(FrameObject, Vt)>,
}

impl Builder<'_, '_> {
    pub(super) fn indirect_jump(&mut self, address: Operand) -> Result<()> {
        let address = self.value(address)?;
        let own = distinct(self.body.cfg.successors(self.current).to_vec());
        let exits = own.iter().map(|&to| self.exit(to, 1)).collect::<Result<Vec<_>>>()?;
        if self.scratch.survey.indirect_jumps.len() == 1 {
            self.dag.end(Op::BrInd, &[address], Payload::NONE, &exits.iter().map(Exit::jump).collect::<Vec<_>>());
        } else {
            self.share_dispatch(address, &own, &exits);
        }
        Ok(())
    }

    /// The allocator can put a stub on the edges of only one `BrInd`, so several `indirectbr`s go through one block.
    /// It takes the address, and then the arguments for every target of any of them.
    fn share_dispatch(&mut self, address: Value, own: &[ir::Block], exits: &[Exit]) {
        let sources = &self.scratch.survey.indirect_jumps;
        let targets = distinct(sources.iter().flat_map(|&block| self.body.cfg.successors(block)).copied().collect());
        let mut arguments = vec![address];
        for target in &targets {
            match own.binary_search(target) {
                Ok(position) => arguments.extend(&exits[position].arguments),
                Err(_) => {
                    let parameters = self.dag.parameters(self.scratch.blocks[*target]).to_vec();
                    arguments.extend(parameters.into_iter().map(|parameter| self.dag.undef(self.dag.vt(parameter))));
                }
            }
        }
        if let Some(dispatch) = self.dispatch.some() {
            return self.dag.jump(dispatch, &arguments);
        }
        self.dispatch =
            self.dag.add_block(&arguments.iter().map(|&argument| self.dag.vt(argument)).collect::<Vec<_>>());
        self.dag.jump(self.dispatch, &arguments);
        self.dag.enter(self.dispatch);
        let parameters = self.dag.parameters(self.dispatch).to_vec();
        let mut rest = &parameters[1..];
        let jumps: Vec<_> = targets
            .iter()
            .map(|&target| self.scratch.blocks[target])
            .map(|to| {
                Jump::to(
                    to,
                    rest.split_off(..self.dag.parameters(to).len())
                        .expect("the dispatch has the parameters of every target"),
                )
            })
            .collect();
        self.dag.end(Op::BrInd, &parameters[..1], Payload::NONE, &jumps);
    }

    pub(super) fn find_parked(&mut self) -> Result<()> {
        self.scratch.survey.parked.clear();
        let body = self.body;
        let sources = &self.scratch.survey.indirect_jumps;
        if sources.len() < 2 {
            return Ok(());
        }
        let targets = distinct(sources.iter().flat_map(|&block| body.cfg.successors(block)).copied().collect());
        let is_bypassed = |&block: &ir::Block| {
            sources.iter().any(|&source| !body.cfg.dominates(block, source))
                && targets.iter().any(|&target| target != block && body.cfg.dominates(block, target))
        };
        let bypassed = distinct(body.cfg.order().iter().copied().filter(is_bypassed).collect());
        let mut crossing: Vec<Inst> = body.instructions.ids().flat_map(|user| self.taken_from_afar(user)).collect();
        crossing.retain(|&inst| bypassed.binary_search(&body.block_of(inst)).is_ok());
        crossing.sort_unstable();
        crossing.dedup();
        for inst in crossing {
            let types: Vec<Vt> = self.leaf_types(body.instructions[inst].ty).iter().map(|it| self.vt(it.0)).collect();
            if types.len() > crate::dag::versions::LONGEST_COPIED as usize {
                return unsupported("a large aggregate that lives across only some of a function's `indirectbr`s");
            }
            if types.iter().any(|vt| vt.is_scalable()) {
                return unsupported("a scalable vector that lives across only some of a function's `indirectbr`s");
            }
            let slot = |vt: Vt| (self.dag.info.local_object(vt.bytes().next_power_of_two().into(), 1), vt);
            let slots = types.into_iter().map(slot).collect();
            self.scratch.survey.parked.push(Parked { inst, slots });
        }
        Ok(())
    }

    /// The values of other blocks that an instruction reads, its mask among them.
    fn taken_from_afar(&self, user: Inst) -> impl Iterator<Item = Inst> {
        let body = self.body;
        let operands = self.body.operands(user);
        let is_phi = body.instructions[user].opcode == Opcode::Phi;
        operands.iter().copied().chain(body.mask(user)).enumerate().filter_map(move |(position, operand)| {
            let from = operands.get(position | 1).filter(|_| is_phi).and_then(|it| it.block());
            operand.local().filter(|&it| body.block_of(it) != from.unwrap_or(body.block_of(user)))
        })
    }

    /// Stores the parked values that the current block has defined so far.
    #[inline]
    pub(super) fn park_values(&mut self) -> Result<()> {
        for index in 0..self.scratch.survey.parked.len() {
            let inst = self.scratch.survey.parked[index].inst;
            if self.body.block_of(inst) != self.current || self.scratch.values[inst] == Value::NONE {
                continue;
            }
            let leaves = self.leaves(Operand::new(self.body.instructions[inst].ty, ir::Value::Local(inst)))?;
            for (leaf, &(slot, vt)) in leaves.into_iter().zip(&self.scratch.survey.parked[index].slots) {
                let address = self.dag.frame_address(slot);
                self.dag.store(leaf, address, Access::new(vt, 1));
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn fetch_parked(&mut self) {
        for index in 0..self.scratch.survey.parked.len() {
            let Parked { inst, ref slots } = self.scratch.survey.parked[index];
            let home = self.body.block_of(inst);
            if home != self.current && self.body.cfg.dominates(home, self.current) {
                let load = |&(slot, vt): &(FrameObject, Vt)| {
                    let address = self.dag.frame_address(slot);
                    self.dag.load(vt, address, Access::new(vt, 1))
                };
                let leaves: Values = slots.iter().map(load).collect();
                self.define(inst, &leaves);
            }
        }
    }
}

fn distinct(mut blocks: Vec<ir::Block>) -> Vec<ir::Block> {
    blocks.sort_unstable();
    blocks.dedup();
    blocks
}
