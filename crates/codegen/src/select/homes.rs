//! Where the constants that a block needs are made: before its loops, if that is a less frequent place.

use base::{Idx, IdxVec};

use crate::analysis::{Flow, LoopId};
use crate::dag::{Dag, Value};
use crate::function::Block;
use crate::mir::VReg;

/// A block that runs in fewer of its loop's iterations than this makes its own constants: a register for them would
/// be better spent on something else.
const USUAL: f32 = 0.1;

#[derive(Default)]
pub struct Homes {
    of_block: IdxVec<Block, Block>,
    of_loop: IdxVec<LoopId, Block>,
    /// For each block, the last of `guests` that it is to make, or `usize::MAX`.
    last_guest: IdxVec<Block, usize>,
    /// A constant, its register, and the guest before it.
    guests: Vec<(Value, VReg, usize)>,
}

impl Homes {
    pub fn find(&mut self, dag: &Dag, flow: &Flow) {
        self.of_block.clear();
        self.of_block.extend(dag.blocks.ids());
        self.of_loop.reset(flow.loops.all().len(), Block::NONE);
        self.last_guest.reset(dag.blocks.len(), usize::MAX);
        self.guests.clear();
        for block in flow.loops.order().iter().map(|&block| block as usize) {
            let Some(id) = flow.loops.innermost(block) else { continue };
            if flow.loops.all()[id].header == block {
                self.of_loop[id] = dag.entrance(flow, id).map_or(Block::NONE, |entrance| self.of_block[entrance]);
            }
            let is_usual = flow.frequency(block) >= USUAL * flow.frequency(flow.loops.all()[id].header);
            if let Some(home) =
                self.of_loop[id].some().filter(|home| flow.frequency(home.index()) < flow.frequency(block) && is_usual)
            {
                self.of_block[Block::new(block)] = home;
            }
        }
    }

    #[inline]
    pub fn of(&self, block: Block) -> Block {
        self.of_block[block]
    }

    pub fn add(&mut self, home: Block, constant: Value, vreg: VReg) {
        self.guests.push((constant, vreg, self.last_guest[home]));
        self.last_guest[home] = self.guests.len() - 1;
    }

    /// The constants that `home` is to make.
    pub fn take(&self, home: Block) -> Vec<(Value, VReg)> {
        let guests = std::iter::successors(self.guests.get(self.last_guest[home]), |guest| self.guests.get(guest.2));
        guests.map(|&(constant, vreg, _)| (constant, vreg)).collect()
    }
}
