//! A minimum cut: which nodes of a graph should have the value in a register.
//!
//! Each node has a gain, positive or negative, for being in. Each link costs something if only one of its ends is in.
//! Gains flow along the links to the nodes with losses; the nodes that a leftover gain can still reach are the best
//! set, and the smallest such set, which leaves the register free for others wherever it makes no difference.

const END_OF_LIST: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Node {
    gain: f32,
    first_arc: u32,
    /// The arc by which search number `search` came here.
    entry: u32,
    search: u32,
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
    queue: Vec<u32>,
    searches: u32,
}

impl Cut {
    pub fn reset(&mut self, gains: &[f32]) {
        let node = |&gain| Node { gain, first_arc: END_OF_LIST, entry: END_OF_LIST, search: 0, is_in: false };
        self.nodes.clear();
        self.nodes.extend(gains.iter().map(node));
        self.arcs.clear();
        self.searches = 0;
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

    /// Returns the net gain of the best set, or nothing if finding it takes more steps than `budget` has left.
    pub fn solve(&mut self, budget: &mut i64) -> Option<f32> {
        let mut total = 0.0;
        for source in 0..self.nodes.len() {
            while self.nodes[source].gain > 0.0 && !self.nodes[source].is_in {
                if !self.drain(source, budget) {
                    // These reach no loss, and no later flow passes through them to change that.
                    self.queue.iter().for_each(|&node| self.nodes[node as usize].is_in = true);
                }
                if *budget < 0 {
                    return None;
                }
            }
            total += self.nodes[source].gain.max(0.0);
        }
        Some(total)
    }

    /// Sends the gain of `source` to the nearest losses. Returns whether it found any.
    fn drain(&mut self, source: usize, budget: &mut i64) -> bool {
        self.searches += 1;
        self.nodes[source].search = self.searches;
        self.queue.clear();
        self.queue.push(source as u32);
        let (mut head, mut found) = (0, false);
        while let Some(&node) = self.queue.get(head) {
            head += 1;
            if self.nodes[node as usize].gain < 0.0 {
                found = true;
                self.augment(source, node as usize, budget);
                if self.nodes[source].gain <= 0.0 {
                    break;
                }
                if self.nodes[node as usize].gain < 0.0 {
                    // The way here is saturated, so nothing more can pass beyond.
                    continue;
                }
            }
            let mut next = self.nodes[node as usize].first_arc;
            while let Some(arc) = self.arcs.get(next as usize) {
                let neighbour = &mut self.nodes[arc.to as usize];
                if arc.capacity > 0.0 && neighbour.search != self.searches && !neighbour.is_in {
                    (neighbour.search, neighbour.entry) = (self.searches, next);
                    self.queue.push(arc.to);
                }
                next = arc.next;
                *budget -= 1;
            }
        }
        found
    }

    fn augment(&mut self, source: usize, sink: usize, budget: &mut i64) {
        let mut amount = self.nodes[source].gain.min(-self.nodes[sink].gain);
        let mut node = sink;
        while node != source && amount > 0.0 {
            let arc = self.nodes[node].entry as usize;
            amount = amount.min(self.arcs[arc].capacity);
            node = self.arcs[arc ^ 1].to as usize;
            *budget -= 1;
        }
        node = sink;
        while node != source && amount > 0.0 {
            let arc = self.nodes[node].entry as usize;
            self.arcs[arc].capacity -= amount;
            self.arcs[arc ^ 1].capacity += amount;
            node = self.arcs[arc ^ 1].to as usize;
        }
        self.nodes[source].gain -= amount;
        self.nodes[sink].gain += amount;
    }
}
