//! A minimum cut: which nodes of a graph should have the value in a register.
//!
//! Each node has a gain, positive or negative, for being in. Each link costs something if only one of its ends is in.
//! Gains flow along the links to the nodes with losses; the nodes that a leftover gain can still reach are the best
//! set, and the smallest such set, which leaves the register free for others wherever it makes no difference.

const END_OF_LIST: u32 = u32::MAX;
const UNREACHED: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Node {
    gain: f32,
    first_arc: u32,
    /// How many arcs with room lead from it to a loss.
    distance: u32,
    is_in: bool,
}

/// Arcs come in pairs: the reverse of arc `a` is `a ^ 1`.
struct Arc {
    to: u32,
    next: u32,
    capacity: f32,
}

#[derive(Default)]
pub struct Cut {
    nodes: Vec<Node>,
    arcs: Vec<Arc>,
    /// The nodes with links, but for those that can reach no loss any more.
    active: Vec<u32>,
    queue: Vec<u32>,
}

impl Cut {
    pub fn reset(&mut self, gains: &[f32]) {
        let node = |&gain| Node { gain, first_arc: END_OF_LIST, distance: UNREACHED, is_in: false };
        self.nodes.clear();
        self.nodes.extend(gains.iter().map(node));
        self.arcs.clear();
    }

    #[inline]
    pub fn charge(&mut self, node: u32, cost: f32) {
        self.nodes[node as usize].gain -= cost;
    }

    /// Joins two nodes: `leaving` is due if only `from` is in, `entering` if only `to` is.
    #[inline]
    pub fn link(&mut self, from: u32, to: u32, leaving: f32, entering: f32) {
        for (from, to, capacity) in [(from, to, leaving), (to, from, entering)] {
            let next = std::mem::replace(&mut self.nodes[from as usize].first_arc, self.arcs.len() as u32);
            self.arcs.push(Arc { to, next, capacity });
        }
    }

    #[inline]
    pub fn is_in(&self, node: u32) -> bool {
        self.nodes[node as usize].is_in
    }

    /// Returns the net gain of the best set, if that is above `to_beat` and can be found with the steps in `budget`.
    pub fn solve(&mut self, to_beat: f32, budget: &mut i64) -> Option<f32> {
        let mut lead = Some(self.gains() - to_beat).filter(|&lead| lead > 0.0)?;
        self.active.clear();
        self.active.extend((0..).zip(&self.nodes).filter(|(_, node)| node.first_arc != END_OF_LIST).map(|it| it.0));
        while self.measure_distances() {
            lead -= self.push_towards_losses();
            *budget -= self.queue.len() as i64;
            if *budget < 0 || lead <= 0.0 {
                return None;
            }
        }
        self.mark_best_set();
        Some(self.gains()).filter(|&gain| gain > to_beat)
    }

    /// No set gains more.
    fn gains(&self) -> f32 {
        self.nodes.iter().map(|node| node.gain.max(0.0)).sum()
    }

    /// Queues the nodes by their distance from a loss, as far as there are gains. Returns whether any gain was reached.
    fn measure_distances(&mut self) -> bool {
        self.queue.clear();
        let (mut gains, mut reached, mut head) = (0, 0, 0);
        for &index in &self.active {
            let node = &mut self.nodes[index as usize];
            gains += u32::from(node.gain > 0.0);
            node.distance = UNREACHED;
            if node.gain < 0.0 {
                node.distance = 0;
                self.queue.push(index);
            }
        }
        while reached < gains
            && let Some(&node) = self.queue.get(head)
        {
            head += 1;
            let Node { first_arc: mut next, distance, .. } = self.nodes[node as usize];
            while let Some(arc) = self.arcs.get(next as usize) {
                let neighbour = &mut self.nodes[arc.to as usize];
                if neighbour.distance == UNREACHED && self.arcs[next as usize ^ 1].capacity > 0.0 {
                    neighbour.distance = distance + 1;
                    reached += u32::from(neighbour.gain > 0.0);
                    self.queue.push(arc.to);
                }
                next = arc.next;
            }
        }
        if 0 < reached && reached < gains {
            // The search has been everywhere, and what it has not found stays cut off.
            self.active.retain(|&node| self.nodes[node as usize].distance != UNREACHED);
        }
        reached > 0
    }

    /// Moves all gains at once, the farthest first, so that they travel together. Returns how much the losses took.
    fn push_towards_losses(&mut self) -> f32 {
        let mut taken = 0.0;
        for &node in self.queue.iter().rev() {
            let Node { first_arc: mut next, distance, mut gain, .. } = self.nodes[node as usize];
            while gain > 0.0
                && let Some(arc) = self.arcs.get_mut(next as usize)
            {
                let (reverse, neighbour) = (next as usize ^ 1, &mut self.nodes[arc.to as usize]);
                next = arc.next;
                if neighbour.distance < distance {
                    let amount = gain.min(arc.capacity);
                    if neighbour.gain < 0.0 {
                        taken += amount.min(-neighbour.gain);
                    }
                    (arc.capacity, gain, neighbour.gain) =
                        (arc.capacity - amount, gain - amount, neighbour.gain + amount);
                    self.arcs[reverse].capacity += amount;
                }
            }
            self.nodes[node as usize].gain = gain;
        }
        taken
    }

    fn mark_best_set(&mut self) {
        self.queue.clear();
        for (index, node) in (0..).zip(&mut self.nodes).filter(|(_, node)| node.gain > 0.0) {
            node.is_in = true;
            self.queue.push(index);
        }
        while let Some(node) = self.queue.pop() {
            let mut next = self.nodes[node as usize].first_arc;
            while let Some(arc) = self.arcs.get(next as usize) {
                if arc.capacity > 0.0 && !std::mem::replace(&mut self.nodes[arc.to as usize].is_in, true) {
                    self.queue.push(arc.to);
                }
                next = arc.next;
            }
        }
    }
}
