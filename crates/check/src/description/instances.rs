//! The scalar patterns, with all that they leave open decided, but for their constants.
//!
//! A pattern has a shape for each condition that it allows, and for each case of its selectors. All the cases of a
//! selector are taken only where it is first met: later patterns take the most general one and one other.

use std::collections::{BTreeMap, BTreeSet};

use ops::{Extension, Op, Vt};
use target::selection::{MemoryTest, SelectorId, Test, is_filed_by_operand};
use target::semantics::trees::{self, Attribute, PatternTree, Role, Tree};
use target::{FeatureSet, PatternId, Target};

use super::forms;
use crate::random::Random;

/// What a pattern asks of one node.
#[derive(Clone, Default)]
pub(super) struct Node {
    /// Nothing for any value in a register.
    pub op: Option<Op>,
    pub vt: Vt,
    pub operands: Vec<u8>,
    /// Its condition or its width.
    pub attribute: u32,
    pub memory: MemoryTest,
    /// The tests of its value.
    pub tests: Vec<Test>,
    /// The slot of the node that it must be.
    pub twin: Option<u8>,
}

impl Node {
    pub fn is_constant(&self) -> bool {
        matches!(self.op, Some(Op::Constant | Op::ConstantFp))
    }
}

/// A tree that a pattern or an expansion matches.
#[derive(Clone)]
pub(super) struct Shape {
    pub pattern: PatternId,
    pub is_expansion: bool,
    /// The type that it is filed under.
    pub vt: Vt,
    pub cases: Vec<PatternId>,
    /// By slot. The root is in slot 0.
    nodes: BTreeMap<u8, Node>,
    has_guard: bool,
}

impl Shape {
    pub fn node(&self, slot: u8) -> &Node {
        &self.nodes[&slot]
    }

    /// Whether a hook may ask what is known about values in registers.
    pub fn is_inquisitive(&self) -> bool {
        self.has_guard || self.nodes.values().any(|node| !node.is_constant() && !node.tests.is_empty())
    }

    pub fn is_amount(&self, slot: u8) -> bool {
        let shifts = |node: &Node| matches!(node.op, Some(Op::Shl | Op::Srl | Op::Sra));
        self.nodes.values().any(|node| shifts(node) && node.operands.get(1) == Some(&slot))
    }

    /// Whether it loads a narrow value without caring about the bits above.
    pub fn loads_loosely(&self) -> bool {
        self.nodes.values().any(|node| node.memory.extensions == 1 << Extension::Any as u8)
    }

    pub fn accesses_memory(&self) -> bool {
        self.nodes.values().any(|node| node.op.is_some_and(Op::accesses_memory))
    }
}

/// Where the slots of a pattern or of a case lie in a shape.
#[derive(Clone, Copy, Default)]
struct Frame {
    subject: u8,
    base: u8,
}

impl Frame {
    fn slot(self, slot: u8) -> u8 {
        if slot == 0 { self.subject } else { self.base.wrapping_add(slot) }
    }
}

struct Decider<'t> {
    /// The trees that IR can spell, of those that exist with the features.
    trees: Vec<&'t PatternTree>,
    met: BTreeSet<SelectorId>,
    random: Random,
}

pub(super) fn all(target: &Target, features: FeatureSet) -> Vec<Shape> {
    let can_be_spelled =
        |node: &&Tree| node.op().is_none_or(forms::has_operation) && (node.vt == Vt::NONE || forms::has_type(node.vt));
    let exists = |tree: &&PatternTree| {
        target.features.meets(features, tree.requires) && tree.root.nodes().iter().all(can_be_spelled)
    };
    let trees: Vec<_> = target.semantics.trees.iter().filter(exists).collect();
    let mut decider = Decider { trees: trees.clone(), met: BTreeSet::new(), random: Random(0) };
    let shapes = |tree: &PatternTree| {
        let (root, is_expansion) = (&tree.root, tree.role == Role::Expansion);
        let vt = if root.op().is_some_and(is_filed_by_operand) { root.operands[0].vt } else { root.vt };
        let (cases, nodes) = Default::default();
        let shape = Shape { pattern: tree.pattern, is_expansion, vt, cases, nodes, has_guard: false };
        decider.decide(vec![shape], root, Frame::default())
    };
    trees.into_iter().filter(|tree| !matches!(tree.role, Role::Case(_))).flat_map(shapes).collect()
}

impl Decider<'_> {
    /// The ways in which shapes can also have `tree` in them.
    fn decide(&mut self, mut shapes: Vec<Shape>, tree: &Tree, frame: Frame) -> Vec<Shape> {
        if let trees::Shape::Selector { selector, frame: base, .. } = tree.shape {
            return self.select(&shapes, selector, Frame { subject: frame.slot(tree.slot), base: frame.slot(base) });
        }
        let attributes = match (tree.attribute, tree.shape) {
            (Attribute::OneOf(allowed), _) => (0..u64::BITS).filter(|bit| allowed >> bit & 1 != 0).collect(),
            (_, trees::Shape::Operation(_, Some(data))) => vec![data],
            _ => vec![0],
        };
        let with = |shape: &Shape, attribute| {
            let mut shape = shape.clone();
            shape.nodes.insert(frame.slot(tree.slot), Node { attribute, ..node(tree, frame) });
            shape
        };
        shapes = attributes.into_iter().flat_map(|it| shapes.iter().map(move |shape| with(shape, it))).collect();
        tree.operands.iter().fold(shapes, |shapes, operand| self.decide(shapes, operand, frame))
    }

    fn select(&mut self, shapes: &[Shape], selector: SelectorId, frame: Frame) -> Vec<Shape> {
        let mut cases: Vec<_> = self.trees.iter().copied().filter(|tree| tree.role == Role::Case(selector)).collect();
        if !self.met.insert(selector) && cases.len() > 2 {
            cases = vec![cases[self.random.below(cases.len() as u64 - 1) as usize], cases[cases.len() - 1]];
        }
        let with = |case: &PatternTree| {
            let mut shapes = shapes.to_vec();
            for shape in &mut shapes {
                shape.cases.push(case.pattern);
                shape.has_guard |= case.guard.is_some();
            }
            self.decide(shapes, &case.root, frame)
        };
        cases.into_iter().flat_map(with).collect()
    }
}

fn node(tree: &Tree, frame: Frame) -> Node {
    let (slot, operands) = (tree.slot, tree.operands.iter().map(|operand| frame.slot(operand.slot)).collect());
    let fits = tree.fits.iter().map(|&kind| Test::Fits { slot, kind });
    let tests = fits.chain(tree.hooks.iter().map(|&hook| Test::Hook { slot, hook })).collect();
    let mut node = Node { op: tree.op(), vt: tree.vt, operands, tests, ..Node::default() };
    match tree.shape {
        trees::Shape::Same(other) => node.twin = Some(frame.slot(other)),
        trees::Shape::Access(_, test) => node.memory = test,
        trees::Shape::Number(number) => {
            node.op = Some(if tree.vt.is_float() { Op::ConstantFp } else { Op::Constant });
            node.tests.push(Test::Number { slot, number });
        }
        _ => {}
    }
    node
}
