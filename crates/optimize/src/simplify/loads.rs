//! Loads whose value is at hand, and stores that change nothing or are overwritten.
//!
//! The writes on the way from the entry to the current node form a chain. Where paths join, one link stands for all that
//! may happen between the block and its dominator. Each address remembers the last value that was loaded from it or
//! stored there, and the link at that time. The value still holds if no later link may write to the address.

use base::{IdxVec, Slice, index};
use ir::Type;
use ops::Op;
use smallvec::SmallVec;

use super::Simplifier;
use crate::graph::{Block, EdgeId, Effects, Flow, Function, Kind, Value};
use crate::memory::{Place, read_initializer};

/// The limits that keep a query quick.
const MOST_WRITES: usize = 64;
const MOST_BLOCKS: usize = 32;
const MOST_UNREAD: usize = 8;

index!(
    struct LinkId(u32);
);
index!(
    pub struct ContentId(u32);
);

#[derive(Clone, Copy)]
enum Event {
    Write(Value),
    /// It has not been looked into.
    Join(Block),
    Writes(Slice),
    Anything,
}

#[derive(Clone, Copy)]
struct Content {
    /// A load or a store.
    access: Value,
    link: LinkId,
    previous: ContentId,
}

#[derive(Default)]
pub struct History {
    links: IdxVec<LinkId, (Event, LinkId)>,
    latest: LinkId,
    at_end: IdxVec<Block, LinkId>,
    writes: Vec<Value>,
    contents: IdxVec<ContentId, Content>,
    /// The stores of the current block that nothing can have seen yet.
    unread: SmallVec<[(Value, Place); MOST_UNREAD]>,
}

impl History {
    pub fn new(function: &Function<'_>) -> Self {
        Self { at_end: vec![LinkId::NONE; function.blocks.len()].into(), ..Self::default() }
    }

    pub fn enter(&mut self, flow: &Flow, block: Block, only: Option<EdgeId>) {
        self.unread.clear();
        self.latest = match (only, self.at_end[flow.dominator(block)]) {
            (Some(edge), _) => self.at_end[edge.from],
            (_, LinkId::NONE) => self.links.push((Event::Anything, LinkId::NONE)),
            (_, before) => self.links.push((Event::Join(block), before)),
        };
    }

    pub fn leave(&mut self, block: Block) {
        self.at_end[block] = self.latest;
    }

    /// The writes on all paths from a block's dominator to its start.
    fn look_into(&mut self, function: &Function<'_>, flow: &Flow, join: Block) -> Event {
        let mut region = SmallVec::<[Block; MOST_BLOCKS]>::new();
        let (start, mut block, mut next) = (self.writes.len(), join, 0);
        loop {
            for edge in flow.incoming(block) {
                if edge.from != flow.dominator(join) && !region.contains(&edge.from) {
                    if region.len() == MOST_BLOCKS {
                        return Event::Anything;
                    }
                    region.push(edge.from);
                }
            }
            let Some(&earlier) = region.get(next) else { return Event::Writes(Slice::since(start, &self.writes)) };
            let nodes = function.blocks[earlier].nodes.iter().copied();
            self.writes
                .extend(nodes.filter(|&node| function[node].effects.contains(Effects::WRITES)).take(MOST_WRITES + 1));
            if self.writes.len() - start > MOST_WRITES {
                return Event::Anything;
            }
            (block, next) = (earlier, next + 1);
        }
    }
}

impl Simplifier<'_, '_> {
    /// For each listed node that reads memory or is kept.
    pub(super) fn record_access(&mut self, value: Value) {
        let node = self.function[value];
        if node.effects.contains(Effects::WRITES) {
            self.history.latest = self.history.links.push((Event::Write(value), self.history.latest));
        }
        let Some(place) = Place::of_access(self.function, value) else {
            if node.effects.intersects(Effects::READS | Effects::LEAVES) {
                self.history.unread.clear();
            }
            return;
        };
        let address = self.function.operand(value, node.operands.len as usize - 1);
        let content = Content { access: value, link: self.history.latest, previous: self.content(address) };
        self.known_mut(address).content = self.history.contents.push(content);
        let Self { history: History { unread, .. }, aliases, function, .. } = self;
        if node.ty != Type::VOID {
            return unread.retain(|(_, stored)| !aliases.may_overlap(function, stored, &place));
        }
        for &(store, _) in unread.iter().filter(|(_, old)| place.distance(old) == Some(0) && old.size <= place.size) {
            function.remove(store);
        }
        if unread.len() == MOST_UNREAD {
            unread.remove(0);
        }
        unread.push((value, place));
    }

    /// The latest that dominates the current block.
    fn content(&mut self, address: Value) -> ContentId {
        let mut latest = self.known(address).content;
        let is_stale = |content: &&Content| !self.flow.dominates(self.function[content.access].block, self.block);
        while let Some(content) = self.history.contents.get(latest).filter(is_stale) {
            latest = content.previous;
            self.knowledge[address].content = latest;
        }
        latest
    }

    /// The earlier access to the same address whose value memory still holds, and that value.
    fn at_hand(&mut self, access: Value, address: Value) -> Option<(Value, Value)> {
        let latest = self.content(address);
        let Content { access: earlier, link, .. } = *self.history.contents.get(latest)?;
        let value = match self.function[earlier].kind {
            Kind::Load { .. } => earlier,
            Kind::Store { .. } => self.function.operand(earlier, 0),
            _ => return None,
        };
        let place = Place::of_access(self.function, access)?;
        self.is_unchanged(&place, link).then_some((earlier, value))
    }

    fn is_unchanged(&mut self, place: &Place, since: LinkId) -> bool {
        let Self { history, aliases, function, flow, .. } = self;
        let (mut link, mut budget) = (history.latest, MOST_WRITES);
        while link != since {
            let Some(&(mut event, previous)) = history.links.get(link) else { return false };
            if let Event::Join(block) = event {
                event = history.look_into(function, flow, block);
                history.links[link].0 = event;
            }
            let writes = match &event {
                Event::Write(write) => std::slice::from_ref(write),
                Event::Writes(writes) => writes.of(&history.writes),
                Event::Join(_) | Event::Anything => return false,
            };
            if writes.len() >= budget || writes.iter().any(|&write| aliases.may_write(function, write, place)) {
                return false;
            }
            (link, budget) = (previous, budget - writes.len().max(1));
        }
        true
    }

    pub(super) fn load(&mut self, load: Value) -> Option<Value> {
        let (node, address) = (self.function[load], self.function.operand(load, 0));
        let kind = self.function[address].kind;
        match kind {
            Kind::Global(id, offset) if let Some(initializer) = self.globals.constant(id) => {
                return read_initializer(self.function, initializer, offset, node.ty);
            }
            Kind::Select if let Some(value) = self.load_either(load, address) => return Some(value),
            _ => {}
        }
        let (earlier, value) = self.at_hand(load, address)?;
        // It now stands for this one too, wherever it moves.
        if let (Kind::Load { tag, .. }, Kind::Load { tag: own, .. }) = (&mut self.function[earlier].kind, node.kind)
            && *tag != own
        {
            *tag = ir::Metadata::NONE;
        }
        let value = self.best(value);
        self.converted(value, node.ty)
    }

    /// What a load of `ty` gives where this value is in memory.
    fn converted(&mut self, value: Value, ty: Type) -> Option<Value> {
        let from = self.function[value].ty;
        let is_scalar = |ty: Type| ty.is_primitive() && !ty.is_vector() && self.function.bits(ty).is_multiple_of(8);
        let kind =
            match (is_scalar(from) && is_scalar(ty)).then(|| self.function.bits(from).cmp(&self.function.bits(ty))) {
                _ if from == ty => return Some(value),
                Some(std::cmp::Ordering::Equal) if from.is_pointer() && ty.is_int() => Kind::PointerToInt,
                Some(std::cmp::Ordering::Equal) if from.is_int() && ty.is_pointer() => Kind::IntToPointer,
                Some(std::cmp::Ordering::Equal) if !from.is_pointer() && !ty.is_pointer() => Kind::Apply(Op::Bitcast),
                Some(std::cmp::Ordering::Greater)
                    if from.is_int() && ty.is_int() && !self.function.module.layout.big_endian =>
                {
                    Kind::Apply(Op::Truncate)
                }
                _ => return None,
            };
        Some(self.make(kind, ty, &[value]))
    }

    /// A load from one of two slots, as `std::min` makes it, reads both. Then neither needs an address.
    fn load_either(&mut self, load: Value, select: Value) -> Option<Value> {
        let (Kind::Load { align_log2, .. }, ty) = (self.function[load].kind, self.function[load].ty) else {
            return None;
        };
        let [condition, one, other] = [0, 1, 2].map(|position| self.function.operand(select, position));
        let is_whole_slot = |&slot: &Value| matches!(self.function[slot].kind, Kind::Slot { element, count: 1, align_log2: own } if element == ty && own >= align_log2);
        if !ty.is_primitive() || ![one, other].iter().all(is_whole_slot) {
            return None;
        }
        let [one, other] =
            [one, other].map(|slot| self.make(Kind::Load { align_log2, tag: ir::Metadata::NONE }, ty, &[slot]));
        Some(self.make(Kind::Select, ty, &[condition, one, other]))
    }

    pub(super) fn store(&mut self, store: Value) -> Option<Value> {
        let [value, address] = [0, 1].map(|position| self.function.operand(store, position));
        let latest = self.content(address);
        let is_repeated = self.history.contents.get(latest).is_some_and(|content| {
            content.access == value
                || self.function.operands(content.access).first() == Some(&value) && value != address
        });
        // A store with another tag gives the memory a new type, even if the bits stay.
        let keeps_type = |earlier: Value| tag_of(self.function[earlier].kind) == tag_of(self.function[store].kind);
        let is_needless =
            is_repeated && keeps_type(self.history.contents[latest].access) && self.at_hand(store, address).is_some();
        if is_needless || self.function[value].kind == Kind::Undef {
            self.function.remove(store);
        }
        None
    }
}

fn tag_of(kind: Kind) -> Option<ir::Metadata> {
    if let Kind::Load { tag, .. } | Kind::Store { tag, .. } = kind { Some(tag) } else { None }
}
