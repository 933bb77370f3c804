//! The careful way to execute: one group at a time, on numbers.

use std::collections::VecDeque;

use base::Result;
use target::semantics::Expr;

use crate::block::Kind;
use crate::bus::{Access, Journal};
use crate::decode::Group;
use crate::failure::Failure;
use crate::machine::{Machine, Stop};

impl Machine<'_> {
    pub(crate) fn step(&mut self) -> Result<Option<Stop>> {
        match self.code.group(self.pc, &mut self.board.memories) {
            Ok(group) => self.interpret(&group, &mut VecDeque::new()),
            Err((failure, address)) => self.fail(failure, address),
        }
    }

    /// Goes on where a block gave up. Its groups up to there are interpreted, with the accesses that it has done.
    #[cold]
    pub(crate) fn recover(&mut self, index: usize, step: usize) -> Result<Option<Stop>> {
        let block = &self.blocks[index];
        let mut replay = block.accesses_before(step, self.state.slots());
        let groups = block.groups[..=usize::from(block.steps[step].group)].to_vec();
        let (start, culprit) = (block.start, groups[groups.len() - 1].0.start());
        // What happens once mostly happens again, so the instruction gets a block of its own.
        self.careful.insert(culprit);
        self.drop_block(start);
        for (group, _) in groups {
            if let Some(stop) = self.interpret(&group, &mut replay)? {
                return Ok(Some(stop));
            }
        }
        Ok(None)
    }

    fn interpret(&mut self, group: &Group, replay: &mut VecDeque<u64>) -> Result<Option<Stop>> {
        let (target, ignores_input) = (self.target, self.stores_back(group.start()));
        let stack = self.stack_pointer();
        let processor = self.state.processor();
        let before = (group.0.len() > 1).then(|| processor.cells.clone());
        let mut access = Access::new(&mut self.board, Some(&mut self.devices));
        (access.replay, access.ignores_input, access.executed) = (std::mem::take(replay), ignores_input, self.executed);
        let (mut cells, mut outcome) = (Vec::new(), Ok(group.end()));
        let mut spent = Vec::with_capacity(group.0.len());
        for instruction in &group.0 {
            let Ok(next) = outcome else { break };
            let mut behaviours = instruction.behaviours(target);
            let next =
                behaviours.try_fold(next, |next, it| processor.execute(it, instruction.decoded(), next, &mut access));
            outcome = next.map_err(|why| (Failure::from(why), instruction.address));
            cells.extend(&processor.written);
            let told = std::mem::take(&mut access.delay).wrapping_add(std::mem::take(&mut access.answer));
            spent.push((instruction.address, instruction.cost(target) + u64::from(told as u32)));
        }
        if let (Err(_), Some(before)) = (&outcome, before) {
            (processor.cells, cells) = (before, Vec::new());
        }
        cells.sort_unstable();
        cells.dedup();
        (*replay, self.is_waiting) = (access.replay, access.waits && outcome.is_ok());
        self.journal = Journal { cells, stores: access.stores, is_volatile: access.is_volatile };
        for (address, cycles) in spent {
            self.count(address, 1, cycles);
            (self.executed, self.board.now) = (self.executed + 1, self.board.now + cycles);
        }
        self.trace_group(group)?;
        self.needs_attention = true;
        match outcome {
            Ok(next) => {
                self.pc = next;
                Ok(self.follow_group(group, stack))
            }
            Err((failure, address)) => self.fail(failure, address),
        }
    }

    /// A CPU that cannot store a byte reads a port on its way to storing one there, which must take no input.
    fn stores_back(&mut self, address: u64) -> bool {
        let nodes = &self.target.semantics.nodes;
        let stores_bytes =
            || nodes.iter().any(|node| matches!(node.expr, Expr::Store(_, value) if nodes[value].bits == 8));
        if !self.target.addressing.data_word.is_byte() || *self.stores_bytes.get_or_insert_with(stores_bytes) {
            return false;
        }
        if !self.read_for_store.contains_key(&address) {
            let block = self.translate(address, |_, _| true);
            let mut effects = block.steps.iter().filter(|step| step.kind.has_effect());
            let load = effects.next().filter(|step| step.group == 0 && matches!(step.kind, Kind::Load(_)));
            let is_stored = |from| effects.any(|step| matches!(step.kind, Kind::Store(_)) && step.from[0] == from);
            self.read_for_store.insert(address, load.map(|load| load.from[0]).is_some_and(is_stored));
        }
        self.read_for_store[&address]
    }
}
