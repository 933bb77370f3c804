//! From a graph to the steps of a block.
//!
//! The slots hold the cells, then the intermediate values of whichever block runs, and then the constants of all blocks.

use rustc_hash::FxHashMap;

use crate::block::{Float, Kind, Slot, Slots, Step};
use crate::graph::{Graph, Node, Value, ZERO};

pub(crate) const MOST_CELLS: usize = 1 << 13;
pub(crate) const MOST_VALUES: usize = 1 << 12;
const FIRST_CONSTANT: usize = MOST_CELLS + 2 * MOST_VALUES;

#[derive(Default)]
pub(crate) struct Constants(FxHashMap<u64, Slot>);

impl Constants {
    /// Whether another block may not find room for its own.
    pub fn is_full(&self) -> bool {
        FIRST_CONSTANT + self.0.len() + 5 * MOST_VALUES > Slot::MAX.into()
    }

    fn slot(&mut self, number: u64, slots: &mut Slots) -> Slot {
        let free = (FIRST_CONSTANT + self.0.len()) as Slot;
        let slot = *self.0.entry(number).or_insert(free);
        slots[usize::from(slot)] = number;
        slot
    }
}

pub(crate) struct Schedule {
    pub steps: Vec<Step>,
    pub commits: Vec<(Slot, Slot)>,
    pub floats: Vec<Float<Slot>>,
    /// Where the values that were asked for are at the end.
    pub outcomes: [Slot; 3],
}

impl Graph {
    /// The steps that compute `outcomes` and give each register its new value.
    pub fn schedule(
        mut self,
        mut results: Vec<(Slot, Value)>,
        mut outcomes: [Value; 3],
        constants: &mut Constants,
        slots: &mut Slots,
    ) -> Schedule {
        // The registers are written one by one, so no result may be read from one that changes.
        let changed: Vec<_> = results.iter().map(|&(register, _)| register).collect();
        for value in results.iter_mut().map(|(_, value)| value).chain(&mut outcomes) {
            if matches!(*value, Value::Initial(slot, _) if changed.contains(&slot)) {
                self.nodes.push((Node { kind: Kind::Copy, from: [*value, ZERO, ZERO], mask: u64::MAX }, 0, u64::MAX));
                *value = Value::Computed(self.nodes.len() as u32 - 1);
            }
        }
        let live = self.live(results.iter().map(|&(_, value)| value).chain(outcomes));
        let after_effects = live.iter().rfind(|&&index| self.nodes[index].0.kind.has_effect()).map_or(0, |it| it + 1);
        let mut last_read = FxHashMap::default();
        for &index in &live {
            let initials =
                self.inputs(index).filter_map(|it| if let Value::Initial(slot, _) = it { Some(slot) } else { None });
            last_read.extend(initials.map(|slot| (slot, index)));
        }
        // A value goes straight into its register, if that is not read any more and the block can no longer give up.
        let temporaries = MOST_CELLS as Slot..;
        let mut homes: FxHashMap<usize, Slot> = live.iter().copied().zip(temporaries.clone()).collect();
        results.retain(|&(register, value)| {
            let Value::Computed(index) = value else { return true };
            let (home, earliest) = (homes.entry(index as usize).or_default(), last_read.get(&register).unwrap_or(&0));
            let is_direct = index as usize >= after_effects.max(*earliest) && temporaries.contains(home);
            *home = if is_direct { register } else { *home };
            !is_direct
        });
        let mut slot = |value| match value {
            Value::Constant(number) => constants.slot(number, slots),
            Value::Initial(slot, _) => slot,
            Value::Computed(index) => homes.get(&(index as usize)).copied().unwrap_or(0),
        };
        let steps = live.iter().map(|index| {
            let (Node { kind, from, mask }, group, _) = self.nodes[*index];
            Step { kind, group, to: homes[index], from: from.map(&mut slot), mask }
        });
        let steps = steps.collect();
        let floats = self.floats.iter().map(|&Float { op, gives_status, count, mode }| Float {
            op,
            gives_status,
            count,
            mode: slot(mode),
        });
        let floats = floats.collect();
        let commits = results.into_iter().map(|(register, value)| (register, slot(value))).collect();
        Schedule { steps, commits, floats, outcomes: outcomes.map(slot) }
    }

    fn inputs(&self, index: usize) -> impl Iterator<Item = Value> {
        let node = self.nodes[index].0;
        let mode = if let Kind::Float(float) = node.kind { self.floats[usize::from(float)].mode } else { ZERO };
        node.from.into_iter().chain([mode])
    }

    /// The nodes that have an effect or that `roots` need, in order.
    fn live(&self, roots: impl Iterator<Item = Value>) -> Vec<usize> {
        let mut is_live: Vec<_> = self.nodes.iter().map(|(node, ..)| node.kind.has_effect()).collect();
        let mark = |is_live: &mut [bool], value| {
            if let Value::Computed(index) = value {
                is_live[index as usize] = true;
            }
        };
        roots.for_each(|root| mark(&mut is_live, root));
        for index in (0..self.nodes.len()).rev() {
            if is_live[index] {
                self.inputs(index).for_each(|value| mark(&mut is_live, value));
            }
        }
        (0..is_live.len()).filter(|&index| is_live[index]).collect()
    }
}
