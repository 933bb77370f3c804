//! The metadata that optimizing a function has made: locations within inlined calls, expressions and branch weights.
//!
//! Each function numbers its own from the module's limit, and is told later how far they have moved. So the numbers do
//! not depend on which thread came first.

use std::borrow::Cow;

use base::{Idx, IdxVec};
use ir::{Item, Metadata, Module, Node, SourceLocation};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::graph::{Block, Function, Kind, Recipe, SiteId};

#[derive(Clone, PartialEq, Eq, Hash)]
enum Made {
    /// A location, within the call at another. The site tells apart two calls at one place.
    Location {
        original: Metadata,
        inlined_at: Metadata,
        site: SiteId,
    },
    /// An expression that was empty or only a fragment, with a fragment within that and a recipe.
    Expression(Metadata, Option<(u32, u32)>, Recipe),
    Weights(SmallVec<[u32; 4]>),
}

pub struct NewMetadata {
    limit: u32,
    /// How many nodes the functions before this one have made.
    pub shift: u32,
    /// With what the original of a location says.
    made: Vec<(Made, Option<SourceLocation>)>,
    pub profiles: IdxVec<Block, Metadata>,
}

struct Maker<'a> {
    module: &'a Module<'a>,
    new: NewMetadata,
    numbers: FxHashMap<Made, Metadata>,
    placed: FxHashMap<(Metadata, Metadata, SiteId), Metadata>,
    read: &'a mut Locations,
}

/// The locations that one thread has read. An inlined function has the same ones wherever it goes.
pub type Locations = FxHashMap<Metadata, Option<SourceLocation>>;

impl Maker<'_> {
    fn number(&mut self, made: Made) -> Metadata {
        let location = if let Made::Location { original, .. } = made { self.read(original) } else { None };
        let new = &mut self.new;
        *self.numbers.entry(made).or_insert_with_key(|made| {
            new.made.push((made.clone(), location));
            Metadata(new.limit + new.made.len() as u32 - 1)
        })
    }

    fn read(&mut self, location: Metadata) -> Option<SourceLocation> {
        *self.read.entry(location).or_insert_with(|| self.module.source_location(location))
    }

    /// The location may be within calls that the front end has inlined.
    fn place(&mut self, original: Metadata, call: Metadata, site: SiteId, depth: u32) -> Metadata {
        if original == Metadata::NONE || call == Metadata::NONE || depth > ir::MAX_DEPTH {
            return original;
        }
        if let Some(&known) = self.placed.get(&(original, call, site)) {
            return known;
        }
        let outer = self.read(original).and_then(|location| location.inlined_at.some());
        let inlined_at = outer.map_or(call, |outer| self.place(outer, call, SiteId::NONE, depth + 1));
        let placed = self.number(Made::Location { original, inlined_at, site });
        self.placed.insert((original, call, site), placed);
        placed
    }

    /// The location of a call, which no other call shares.
    fn place_site(&mut self, original: Metadata, call: Metadata, site: SiteId) -> Metadata {
        if call != Metadata::NONE {
            return self.place(original, call, site, 0);
        }
        let inlined_at = self.read(original).map_or(Metadata::NONE, |location| location.inlined_at);
        self.number(Made::Location { original, inlined_at, site })
    }
}

impl NewMetadata {
    /// Makes the function's origins and notes name what they need. No pass may follow.
    pub fn make(function: &mut Function<'_>, read: &mut Locations) -> Self {
        let module = function.module;
        let new = Self { limit: module.bodies.node_limit().0, shift: 0, made: Vec::new(), profiles: IdxVec::new() };
        let mut maker = Maker { module, new, numbers: FxHashMap::default(), placed: FxHashMap::default(), read };
        let mut calls: IdxVec<SiteId, Metadata> = IdxVec::new();
        for (id, site) in function.sites.entries() {
            calls.push(maker.place_site(site.location, calls.get(site.outer).copied().unwrap_or_default(), id));
        }
        for node in function.nodes.iter_mut().filter(|node| node.origin.site != SiteId::NONE && node.kind != Kind::Gone)
        {
            node.origin.location = maker.place(node.origin.location, calls[node.origin.site], SiteId::NONE, 0);
        }
        for note in function.notes.iter_mut() {
            if note.fragment.is_some() || note.recipe != Recipe::default() {
                note.expression = maker.number(Made::Expression(note.expression, note.fragment, note.recipe));
            }
        }
        for block in function.blocks.iter() {
            let is_weighed = block.edges.len() > 1 && block.edges.iter().all(|edge| edge.weight != 0);
            let weights = is_weighed.then(|| Made::Weights(block.edges.iter().map(|edge| edge.weight).collect()));
            let profile = weights.map_or(Metadata::NONE, |weights| maker.number(weights));
            maker.new.profiles.push(profile);
        }
        maker.new
    }

    pub fn count(&self) -> usize {
        self.made.len()
    }

    /// The number that a node has in the whole module.
    #[inline]
    pub fn shifted(&self, node: Metadata) -> Metadata {
        if node.0 < self.limit || node == Metadata::NONE { node } else { Metadata(node.0 + self.shift) }
    }

    /// By its number in the whole module.
    fn made(&self, node: Metadata) -> Option<&(Made, Option<SourceLocation>)> {
        self.made.get(node.index() - (self.limit + self.shift) as usize)
    }

    pub fn location(&self, node: Metadata) -> Option<SourceLocation> {
        let &(Made::Location { inlined_at, .. }, original) = self.made(node)? else { return None };
        Some(SourceLocation { inlined_at: self.shifted(inlined_at), ..original? })
    }

    pub fn node<'a>(&self, module: &'a Module<'_>, node: Metadata) -> Node<'a> {
        match self.made(node).map(|made| &made.0) {
            Some(&Made::Location { original, inlined_at, site }) => {
                let mut node = module.node(original);
                node.is_distinct |= site != SiteId::NONE;
                node.items.retain(|item| item.0 != b"inlinedAt");
                node.items.extend(inlined_at.some().map(|call| (&b"inlinedAt"[..], Item::Node(self.shifted(call)))));
                node
            }
            Some(&Made::Expression(old, fragment, recipe)) => expression(&module.node(old), fragment, recipe),
            Some(Made::Weights(weights)) => {
                let tag = Item::String(Cow::Borrowed(b"branch_weights"));
                Node::tuple(std::iter::once(tag).chain(weights.iter().map(|&weight| Item::Int(weight.into()))))
            }
            None => Node::default(),
        }
    }
}

fn expression<'a>(old: &Node<'a>, fragment: Option<(u32, u32)>, recipe: Recipe) -> Node<'a> {
    let mut items = Vec::new();
    if let Some((bits, is_signed)) = recipe.extension {
        let encoding: &[u8] = if is_signed { b"DW_ATE_signed" } else { b"DW_ATE_unsigned" };
        items.extend([Item::Word(b"DW_OP_LLVM_convert"), Item::Int(bits.into()), Item::Word(encoding)]);
    }
    if recipe.addend != 0 {
        let op: &[u8] = if recipe.addend < 0 { b"DW_OP_minus" } else { b"DW_OP_plus" };
        items.extend([Item::Word(b"DW_OP_constu"), Item::Int(recipe.addend.unsigned_abs().into()), Item::Word(op)]);
    }
    items.extend((!items.is_empty()).then_some(Item::Word(b"DW_OP_stack_value")));
    let outer =
        if let [_, (_, Item::Int(start)), (_, Item::Int(bits))] = old.items[..] { Some((start, bits)) } else { None };
    let within =
        |(offset, bits): (u32, u32)| (outer.map_or(0, |outer| outer.0).saturating_add(offset.into()), bits.into());
    if let Some((start, bits)) = fragment.map(within).or(outer) {
        items.extend([Item::Word(b"DW_OP_LLVM_fragment"), Item::Int(start), Item::Int(bits)]);
    }
    Node { kind: b"DIExpression", ..Node::tuple(items) }
}
