//! From a tree with known types to the tests that match it.

use base::{Result, Slice};
use ops::{Op, Vt};
use rustc_hash::FxHashMap;
use tablegen::Record;
use target::HookId;
use target::hooks::NoNodes;
use target::selection::{NO_LANE, Test, is_filed_by_operand};
use target::semantics::trees::{self as kept, Attribute};

use super::Patterns;
use super::tree::{Shape, Tree};
use super::types::System;
use crate::{Variable, bounded};

/// What a name in a pattern stands for.
#[derive(Clone, Copy, Debug)]
pub enum Binding {
    Node { slot: u8, op: Option<Op>, transform: Option<HookId> },
    Attribute { slot: u8, table: Slice },
    Row(u8),
    Block,
    Results { frame: u8, count: usize },
    Local(u8),
}

#[derive(Default)]
pub struct Matching<'r> {
    pub tests: Vec<Test>,
    /// They cost most, so they come after all others.
    pub selections: Vec<Test>,
    pub bindings: FxHashMap<&'r str, Binding>,
    /// The selectors whose results have names.
    pub unpacked: Vec<(u8, Vec<&'r str>)>,
    /// The frame and the number of results of each selector that may make instructions.
    pub makers: Vec<(u8, usize)>,
    pub slots: usize,
    pub complexity: i64,
    /// The tree with its types and slots, if the walk was asked to keep it.
    pub kept: Option<kept::Tree>,
    /// Whether some order of its operands keeps a tree.
    pub is_checked: bool,
    /// For each unknown, whether the tests so far imply its type.
    pub is_typed: Vec<bool>,
}

/// The operation that a constant of this type has.
pub fn constant_op(vt: Vt) -> Op {
    match (vt.is_vector(), vt.is_float()) {
        (true, _) => Op::ConstantSplat,
        (false, true) => Op::ConstantFp,
        (false, false) => Op::Constant,
    }
}

/// The operation that a tree asks of its node.
pub fn op_of(tree: &Tree<'_>, types: &[Vt]) -> Option<Op> {
    match tree.shape {
        Shape::Number(_) | Shape::Operation { op: Op::Constant | Op::ConstantFp, .. } => {
            Some(constant_op(types[tree.unknown]))
        }
        _ => tree.op(),
    }
}

pub struct Walk<'w, 'c, 'r> {
    pub patterns: &'w mut Patterns<'c, 'r>,
    pub system: &'w System<'r>,
    pub types: &'w [Vt],
    pub keeps_tree: bool,
    pub out: Matching<'r>,
}

impl<'r> Walk<'_, '_, 'r> {
    /// The tests for a tree in slot 0, where the slots below `first_free` are taken.
    pub fn run(mut self, tree: &Tree<'r>, first_free: u8) -> Result<Matching<'r>> {
        self.out.slots = first_free.into();
        self.out.is_typed = vec![false; self.types.len()];
        let filed = if tree.op().is_some_and(is_filed_by_operand) { &tree.children[0] } else { tree };
        for &unknown in self.system.always_known.iter().chain([&tree.unknown, &filed.unknown]) {
            self.learn_type(unknown);
        }
        let root = self.node(tree, 0, first_free.min(2) - 1)?;
        self.out.kept = self.keeps_tree.then_some(root);
        Ok(self.out)
    }

    fn learn_type(&mut self, unknown: usize) {
        if !std::mem::replace(&mut self.out.is_typed[unknown], true) {
            for &(a, b) in self.system.always_same.iter().filter(|&&(a, b)| a == unknown || b == unknown) {
                self.learn_type(a + b - unknown);
            }
        }
    }

    fn take_slots(&mut self, count: usize, tree: &Tree<'r>) -> Result<u8> {
        let first = self.out.slots;
        self.out.slots += count;
        u8::try_from(self.out.slots).map(|_| first as u8).map_err(|_| tree.written.error("this pattern is too large"))
    }

    fn bind(&mut self, tree: &Tree<'r>, binding: Binding) {
        for &name in &tree.names {
            self.out.bindings.insert(name, binding);
        }
    }

    /// The slot of an earlier node with one of the tree's names.
    fn namesake(&self, tree: &Tree<'r>) -> Option<u8> {
        tree.names.iter().find_map(|name| match self.out.bindings.get(name)? {
            Binding::Node { slot, .. } | Binding::Results { frame: slot, .. } => Some(*slot),
            _ => None,
        })
    }

    /// A node of the kept tree, without what is below it.
    fn keep(&self, tree: &Tree<'r>, slot: u8, shape: kept::Shape) -> kept::Tree {
        let name = tree.names.first().filter(|_| self.keeps_tree).copied().unwrap_or_default().to_owned();
        let (hooks, fits) = if self.keeps_tree { (tree.hooks.clone(), tree.fits.clone()) } else { Default::default() };
        let (vt, operands, attribute) = (self.types[tree.unknown], Vec::new(), Attribute::None);
        kept::Tree { shape, vt, slot, name, operands, attribute, hooks, fits }
    }

    fn node(&mut self, tree: &Tree<'r>, slot: u8, parent: u8) -> Result<kept::Tree> {
        if let Some(other) = self.namesake(tree) {
            let selected = self.out.selections.iter().find_map(|test| match *test {
                Test::Select { slot, frame, .. } if frame == other => Some(slot),
                _ => None,
            });
            let other = selected.unwrap_or(other);
            self.out.tests.push(Test::Same { slot, other });
            return Ok(self.keep(tree, slot, kept::Shape::Same(other)));
        }
        let (op, vt) = (op_of(tree, self.types), self.types[tree.unknown]);
        let count = tree.children.iter().filter(|child| child.is_operand()).count();
        let to = self.take_slots(count, tree)?;
        if !self.out.is_typed[tree.unknown] {
            self.out.tests.push(Test::Type { slot, vt });
            self.learn_type(tree.unknown);
        }
        if let Some(op) = op {
            self.out.tests.push(Test::Open { slot, op, count: count as u8, to });
            self.out.complexity += if op.floats() && !matches!(op, Op::FrameIndex | Op::GlobalAddress) { 5 } else { 3 };
        }
        self.bind(tree, Binding::Node { slot, op, transform: tree.transform });
        let shape = self.own_tests(tree, slot, parent)?;
        let mut node = self.keep(tree, slot, shape);
        for child in tree.children.iter().filter(|child| !child.is_operand()) {
            node.attribute = self.attribute(child, slot, vt)?;
        }
        for (child_slot, child) in (to..).zip(tree.children.iter().filter(|child| child.is_operand())) {
            let operand = self.node(child, child_slot, slot)?;
            node.operands.extend(self.keeps_tree.then_some(operand));
        }
        Ok(node)
    }

    fn own_tests(&mut self, tree: &Tree<'r>, slot: u8, parent: u8) -> Result<kept::Shape> {
        let before = self.out.tests.len();
        let shape = match tree.shape {
            Shape::Operation { op, data: None, .. } if op.accesses_memory() => {
                self.out.tests.push(Test::Memory { slot, test: tree.memory });
                kept::Shape::Access(op, tree.memory)
            }
            Shape::Operation { op, data, .. } => {
                self.out.tests.extend(data.map(|data| Test::Data { slot, data }));
                kept::Shape::Operation(op_of(tree, self.types).unwrap_or(op), data)
            }
            Shape::Number(number) => {
                let number = ops::sign_extend(number, self.types[tree.unknown].bits());
                self.out.tests.push(Test::Number { slot, number });
                self.out.complexity += 1;
                kept::Shape::Number(number)
            }
            Shape::Complex { record, .. } => self.complex(tree, record, slot, parent)?,
            _ => {
                self.out.tests.extend((slot == 0 && tree.shape == Shape::Any).then_some(Test::NotRoot { slot }));
                kept::Shape::Any
            }
        };
        self.out.tests.extend(tree.fits.iter().map(|&kind| Test::Fits { slot, kind }));
        self.out.tests.extend(tree.hooks.iter().map(|&hook| Test::Hook { slot, hook }));
        self.out.complexity += (self.out.tests.len() - before) as i64;
        Ok(shape)
    }

    fn complex(&mut self, tree: &Tree<'r>, record: Record<'r>, slot: u8, parent: u8) -> Result<kept::Shape> {
        let selector = self.patterns.selector(record)?;
        let frame = self.take_slots(selector.slots, tree)?;
        self.out.selections.push(Test::Select { slot, parent, selector: selector.id, frame });
        self.out.makers.extend(selector.makes_instructions.then_some((frame, selector.results)));
        self.bind(tree, Binding::Results { frame, count: selector.results });
        if let Shape::Complex { results, .. } = &tree.shape
            && !results.is_empty()
        {
            self.out.unpacked.push((frame, results.clone()));
        }
        let stated = record.field("Complexity")?.int()?;
        self.out.complexity += if stated < 0 { 3 * selector.results as i64 } else { stated };
        Ok(kept::Shape::Selector { selector: selector.id, frame, results: selector.results as u8 })
    }

    fn attribute(&mut self, tree: &Tree<'r>, slot: u8, vt: Vt) -> Result<Attribute> {
        let rows = match &tree.shape {
            &Shape::Attribute { allowed, table } => {
                self.out.tests.push(Test::Attribute { slot, allowed });
                self.bind(tree, Binding::Attribute { slot, table });
                return Ok(Attribute::OneOf(allowed));
            }
            Shape::Lanes(_) | Shape::LaneChoice(_) if vt.is_scalable() => {
                return Err(tree.written.error(format!("a shuffle cannot have the scalable type `{vt}`")));
            }
            Shape::Lanes(lanes) if lanes.len() == vt.lanes() as usize => lanes.clone(),
            Shape::Lanes(_) => return Err(tree.written.error(format!("a `{vt}` shuffle has {} lanes", vt.lanes()))),
            &Shape::LaneChoice(choice) => self.patterns.rows(choice, vt.lanes().into())?,
            _ => {
                self.bind(tree, Binding::Block);
                return Ok(Attribute::Block);
            }
        };
        let rows: Vec<u8> = rows.into_iter().map(|lane| lane.try_into().unwrap_or(NO_LANE)).collect();
        let pool = &mut self.patterns.compiler.target.selection.lanes;
        let rows = *self.patterns.known_rows.entry(rows).or_insert_with_key(|rows| Slice::append(pool, rows.clone()));
        let to = self.take_slots(1, tree)?;
        self.out.tests.push(Test::Lanes { slot, rows, to });
        self.bind(tree, Binding::Row(to));
        Ok(Attribute::Lanes { rows, to })
    }
}

impl<'r> Patterns<'_, 'r> {
    /// The lanes that each number of a `LaneChoice` gives, row after row.
    fn rows(&mut self, choice: Record<'r>, lanes: i64) -> Result<Vec<i64>> {
        let (count, formula) = (bounded(choice.field("Count")?, 1, 256)?, choice.field("Formula")?);
        let hook = self.compiler.hook(formula, &["Imm", "Lane", "Lanes"].map(|name| (name, Variable::Int)))?;
        let hooks = &self.compiler.target.hooks;
        (0..count * lanes)
            .map(|index| hooks.run(hook, &[index / lanes, index % lanes, lanes], &NoNodes::default()))
            .collect()
    }
}
