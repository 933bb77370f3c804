//! Reads back from the decision trees what each scalar pattern matches.
//!
//! A pattern has a shape for each condition that it allows, and for each case of its selectors. All the cases of a
//! selector are taken only where it is first met: later patterns take the most general one and one other.

use std::collections::{BTreeMap, BTreeSet};

use base::Idx;
use ops::{Extension, Op, Vt};
use target::selection::{MemoryTest, SelectorId, StepId, Test};
use target::{FeatureSet, PatternId, Target};

use super::forms;
use crate::random::Random;

/// What a pattern asks of one node.
#[derive(Clone, Default)]
pub(super) struct Node {
    /// Nothing for any value in a register.
    pub op: Option<Op>,
    /// `NONE` where its user implies it.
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

    fn at(&mut self, slot: u8) -> &mut Node {
        self.nodes.entry(slot).or_default()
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

/// The tests on the way to a pattern.
type Path = (PatternId, Vec<Test>);

struct Reader<'t> {
    target: &'t Target,
    features: FeatureSet,
    met: BTreeSet<SelectorId>,
    random: Random,
}

/// The shapes that IR can spell, of the patterns that exist with these features.
pub(super) fn all(target: &Target, features: FeatureSet) -> Vec<Shape> {
    let mut reader = Reader { target, features, met: BTreeSet::new(), random: Random(0) };
    let mut shapes = Vec::new();
    for root in target.selection.roots.iter().filter(|root| root.vt == Vt::NONE || forms::has_type(root.vt)) {
        for (start, is_expansion) in [(root.patterns, false), (root.expansions, true)] {
            for (pattern, tests) in reader.paths(start) {
                let nodes = BTreeMap::from([(0, Node::default())]);
                let shape = Shape { pattern, is_expansion, vt: root.vt, cases: Vec::new(), nodes, has_guard: false };
                shapes.extend(reader.narrow(vec![shape], &tests, Frame::default()));
            }
        }
    }
    shapes
}

impl Reader<'_> {
    fn paths(&self, start: StepId) -> Vec<Path> {
        let mut paths = Vec::new();
        self.walk(start, StepId::NONE, &mut Vec::new(), &mut paths);
        paths
    }

    /// The alternatives from `position` on end where the last of them fails to.
    fn walk(&self, mut position: StepId, end: StepId, passed: &mut Vec<Test>, paths: &mut Vec<Path>) {
        while position != end {
            let step = self.target.selection.steps[position];
            match step.test {
                Test::Accept(pattern) => paths.push((pattern, passed.clone())),
                test if self.can_hold(test) => {
                    passed.push(test);
                    self.walk(StepId::new(position.index() + 1), step.otherwise, passed, paths);
                    passed.pop();
                }
                _ => {}
            }
            position = step.otherwise;
        }
    }

    fn can_hold(&self, test: Test) -> bool {
        match test {
            Test::Open { op, .. } => forms::has_operation(op),
            Test::Type { vt, .. } => forms::has_type(vt),
            Test::Requires(requirement) => self.target.features.meets(self.features, requirement),
            _ => true,
        }
    }

    /// The ways in which shapes can also pass `tests`.
    fn narrow(&mut self, mut shapes: Vec<Shape>, tests: &[Test], frame: Frame) -> Vec<Shape> {
        for &test in tests {
            let slot = frame.slot(test.slot());
            match test {
                Test::Attribute { allowed, .. } => {
                    let attributes = (0..u64::BITS).filter(|attribute| allowed >> attribute & 1 != 0);
                    let with = |attribute| {
                        shapes.iter().cloned().map(move |mut shape| {
                            shape.at(slot).attribute = attribute;
                            shape
                        })
                    };
                    shapes = attributes.flat_map(with).collect();
                }
                Test::Select { selector, frame: base, .. } => {
                    shapes = self.select(&shapes, selector, Frame { subject: slot, base: frame.slot(base) });
                }
                _ => shapes.iter_mut().for_each(|shape| record(shape, test, frame)),
            }
        }
        shapes
    }

    fn select(&mut self, shapes: &[Shape], selector: SelectorId, frame: Frame) -> Vec<Shape> {
        let mut cases = self.paths(self.target.selection.selectors[selector].start);
        if !self.met.insert(selector) && cases.len() > 2 {
            let other = self.random.below(cases.len() as u64 - 1) as usize;
            cases = vec![cases[other].clone(), cases[cases.len() - 1].clone()];
        }
        let mut narrowed = Vec::new();
        for (case, tests) in cases {
            let mut shapes = shapes.to_vec();
            shapes.iter_mut().for_each(|shape| shape.cases.push(case));
            narrowed.extend(self.narrow(shapes, &tests, frame));
        }
        narrowed
    }
}

fn record(shape: &mut Shape, test: Test, frame: Frame) {
    let node = shape.at(frame.slot(test.slot()));
    match test {
        Test::Open { op, count, to, .. } => {
            let operands: Vec<u8> = (0..count).map(|offset| frame.slot(to + offset)).collect();
            (node.op, node.operands) = (Some(op), operands.clone());
            operands.into_iter().for_each(|operand| _ = shape.at(operand));
        }
        Test::Type { vt, .. } => node.vt = vt,
        Test::Data { data, .. } => node.attribute = data,
        Test::Memory { test, .. } => node.memory = test,
        Test::Number { .. } | Test::Fits { .. } | Test::Hook { .. } => node.tests.push(test),
        Test::Same { other, .. } => node.twin = Some(frame.slot(other)),
        Test::Guard { .. } => shape.has_guard = true,
        _ => {}
    }
}
