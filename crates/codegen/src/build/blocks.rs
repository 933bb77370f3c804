//! Blocks and edges. A PHI becomes parameters of its block, and its operands become arguments on the edges.

use base::{Idx, Result};
use ir::{Inst, Opcode, Operand};
use ops::Vt;
use smallvec::SmallVec;

use super::Builder;
use crate::dag::Values;
use crate::dag::{Emit, Jump, Value};
use crate::function::Block;

/// With more predecessors than this, a block gets an index into its PHIs.
const SEARCHED: usize = 8;

/// An edge with its own arguments, which `Jump` only borrows.
#[derive(Clone)]
pub(super) struct Exit {
    pub to: Block,
    pub weight: u32,
    pub arguments: Values,
}

impl Exit {
    /// To a block without parameters.
    pub fn plain(to: Block, weight: u32) -> Self {
        Self { to, weight, arguments: Values::new() }
    }

    pub fn jump(&self) -> Jump<'_> {
        Jump { to: self.to, weight: self.weight, arguments: &self.arguments }
    }
}

impl Builder<'_, '_> {
    pub(super) fn make_blocks(&mut self) {
        let body = self.body;
        self.scratch.blocks[ir::Block(0)] = Block(0);
        for (block, data) in body.blocks.entries().skip(1) {
            if body.cfg.is_reachable(block) {
                self.scratch.blocks[block] = self.make_block(block);
            }
            if let Some(label) = data.label.some() {
                let Some(made) = self.scratch.blocks[block].some() else {
                    self.dag.info.lost_symbols.push(self.unit.symbols[label]);
                    continue;
                };
                self.dag.blocks[made].is_address_taken = true;
                self.dag.info.block_symbols.push((made, self.unit.symbols[label]));
            }
        }
    }

    fn make_block(&mut self, block: ir::Block) -> Block {
        let body = self.body;
        let mut parameters = SmallVec::<[Vt; 8]>::new();
        for phi in body.phis(block) {
            self.scope.each_leaf(body.instructions[phi].ty, 0, &mut |leaf, _| parameters.push(self.vt(leaf)));
        }
        if let Some(first) = body.phis(block).next().filter(|_| body.cfg.predecessors(block).len() > SEARCHED) {
            let positions = body.incoming(first).zip(0..).map(|((_, from), position)| ((from, block), position));
            self.scratch.survey.phi_positions.extend(positions);
        }
        if self.has_pads_on_its_edges(block) {
            parameters.extend([self.dag.pointer; 2]);
        }
        self.dag.add_block(&parameters)
    }

    /// The `landingpad` instruction of a block.
    pub(super) fn pad_of(&self, block: ir::Block) -> Option<Inst> {
        let opcode = |inst| self.body.instructions[inst].opcode;
        let first = self.body.blocks[block].insts().find(|&inst| opcode(inst) != Opcode::Phi)?;
        matches!(opcode(first), Opcode::LandingPad { .. }).then_some(first)
    }

    /// The unwinder passes no arguments. So a landing pad with PHIs is entered through a pad for each `invoke`, which
    /// hands it the exception and the selector as two more parameters. Where the stack pointer moves for a call's
    /// arguments, that pad also puts it back.
    pub(super) fn has_pads_on_its_edges(&self, block: ir::Block) -> bool {
        self.function.personality.is_some()
            && (self.dag.info.has_dynamic_stack || self.body.phis(block).next().is_some())
            && self.pad_of(block).is_some()
    }

    pub(super) fn enter_block(&mut self, block: ir::Block) {
        self.current = block;
        if block.index() == 0 {
            return;
        }
        let made = self.scratch.blocks[block];
        self.dag.enter(made);
        let mut start = 0;
        for phi in self.body.phis(block) {
            let end = start + self.scope.leaves(self.body.instructions[phi].ty) as usize;
            self.define(phi, &Values::from_slice(&self.dag.parameters(made)[start..end]));
            start = end;
        }
        // A landing pad must first take the exception from its registers.
        if !self.scratch.survey.parked.is_empty() && self.pad_of(block).is_none() {
            self.fetch_parked();
        }
    }

    /// What a PHI takes from `from`. `hint` is where the PHI before it had that entry.
    fn incoming(&self, phi: Inst, from: ir::Block, hint: &mut usize) -> Operand {
        let operands = self.body.operands(phi);
        if operands[2 * *hint + 1].block() != Some(from) {
            let position = self.body.incoming(phi).position(|(_, block)| block == from);
            *hint = position.expect("a verified PHI has an entry for each predecessor");
        }
        operands[2 * *hint]
    }

    /// The operands that the PHIs of `to` take from the current block.
    pub(super) fn incoming_operands(&self, to: ir::Block) -> SmallVec<[Operand; 4]> {
        let is_indexed = self.body.cfg.predecessors(to).len() > SEARCHED;
        let known = is_indexed.then(|| self.scratch.survey.phi_positions.get(&(self.current, to))).flatten();
        let mut hint = known.map_or(0, |&position| position as usize);
        self.body.phis(to).map(|phi| self.incoming(phi, self.current, &mut hint)).collect()
    }

    /// The edge from the current IR block to `to`. Constant expressions among its arguments are computed here.
    pub(super) fn exit(&mut self, to: ir::Block, weight: u32) -> Result<Exit> {
        let mut exit = Exit::plain(self.scratch.blocks[to], weight);
        if self.body.phis(to).next().is_none() {
            return Ok(exit);
        }
        for operand in self.incoming_operands(to) {
            self.append_leaves(operand, &mut exit.arguments)?;
        }
        Ok(exit)
    }

    pub(super) fn jump(&mut self, to: ir::Block) -> Result<()> {
        let exit = self.exit(to, 1)?;
        self.dag.jump(exit.to, &exit.arguments);
        Ok(())
    }

    /// Runs what `inner` makes only if `condition` holds. Otherwise the results, of these types, are undefined.
    pub(super) fn only_if(
        &mut self,
        condition: Value,
        types: &[Vt],
        inner: impl FnOnce(&mut Self) -> Result<Values>,
    ) -> Result<Values> {
        let active = self.dag.add_block(&[]);
        let done = self.dag.add_block(types);
        let undefined: Values = types.iter().map(|&vt| self.dag.undef(vt)).collect();
        self.dag.branch(condition, Jump::to(active, &[]), Jump::to(done, &undefined));
        self.dag.enter(active);
        let results = inner(self)?;
        self.dag.jump(done, &results);
        self.dag.enter(done);
        Ok(Values::from_slice(self.dag.parameters(done)))
    }
}
