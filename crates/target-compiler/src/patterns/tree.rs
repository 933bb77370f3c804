//! A pattern as a tree, with its fragments written out.

use base::Slice;
use ops::Op;
use tablegen::{Record, Value};
use target::selection::MemoryTest;
use target::{HookId, OperandKind};

use super::types::{Constraint, TypeSet};

#[derive(Clone, Debug, PartialEq)]
pub enum Shape<'r> {
    /// Whatever is in a register.
    Any,
    Operation {
        op: Op,
        data: Option<u32>,
        commutes: bool,
    },
    Number(i64),
    /// The target of a branch.
    Block,
    /// `results` names the operands that it gives, or is empty.
    Complex {
        record: Record<'r>,
        results: Vec<&'r str>,
    },
    /// Not an operand but a test of its parent. `table` says what each value gives, if not itself.
    Attribute {
        allowed: u64,
        table: Slice,
    },
    /// The lanes of its parent, a shuffle; in an expansion's result, also a constant vector.
    Lanes(Vec<i64>),
    LaneChoice(Record<'r>),
}

#[derive(Clone, Debug)]
pub struct Tree<'r> {
    pub shape: Shape<'r>,
    pub children: Vec<Tree<'r>>,
    pub written: Value<'r>,
    pub names: Vec<&'r str>,
    pub types: TypeSet,
    /// Between this node, number 0, and its children.
    pub constraints: Vec<Constraint>,
    pub hooks: Vec<HookId>,
    pub fits: Vec<OperandKind>,
    pub memory: MemoryTest,
    pub transform: Option<HookId>,
    /// Which unknown of the type inference is its type.
    pub unknown: usize,
}

impl<'r> Tree<'r> {
    pub fn leaf(shape: Shape<'r>, written: Value<'r>, types: TypeSet) -> Self {
        Self {
            shape,
            children: Vec::new(),
            written,
            names: Vec::new(),
            types,
            constraints: Vec::new(),
            hooks: Vec::new(),
            fits: Vec::new(),
            memory: MemoryTest::default(),
            transform: None,
            unknown: 0,
        }
    }

    pub fn op(&self) -> Option<Op> {
        match self.shape {
            Shape::Operation { op, .. } => Some(op),
            _ => None,
        }
    }

    /// Whether it stands for a node that is an operand of its parent.
    pub fn is_operand(&self) -> bool {
        matches!(self.shape, Shape::Any | Shape::Operation { .. } | Shape::Number(_) | Shape::Complex { .. })
    }

    fn is_constant(&self) -> bool {
        matches!(self.shape, Shape::Number(_)) || matches!(self.op(), Some(Op::Constant | Op::ConstantFp))
    }

    /// Whether the two match the same nodes.
    fn is_like(&self, other: &Self) -> bool {
        (&self.shape, &self.hooks, &self.fits, self.memory) == (&other.shape, &other.hooks, &other.fits, other.memory)
            && self.children.len() == other.children.len()
            && self.children.iter().zip(&other.children).all(|(own, other)| own.is_like(other))
    }

    pub fn visit(&self, visitor: &mut impl FnMut(&Self)) {
        visitor(self);
        self.children.iter().for_each(|child| child.visit(visitor));
    }

    /// Itself, then every other order of the operands that commute. The DAG keeps constants on the right.
    pub fn commuted(&self, repeated: &[&str]) -> Vec<Self> {
        let choices = self.children.iter().map(|child| child.commuted(repeated)).collect();
        let mut variants: Vec<Self> =
            combinations(choices).into_iter().map(|children| Self { children, ..self.clone() }).collect();
        if let (Shape::Operation { commutes: true, .. }, [left, right, ..]) = (&self.shape, &self.children[..]) {
            let mut is_tied = false;
            for side in [left, right] {
                side.visit(&mut |node| is_tied |= node.names.iter().any(|name| repeated.contains(name)));
            }
            if !right.is_constant() && (is_tied || !left.is_like(right)) {
                let mut swapped = variants.clone();
                swapped.iter_mut().for_each(|variant| variant.children.swap(0, 1));
                variants.append(&mut swapped);
            }
        }
        variants.truncate(MOST_VARIANTS);
        variants
    }

    /// The names that occur more than once.
    pub fn repeated_names(&self) -> Vec<&'r str> {
        let mut names = Vec::new();
        self.visit(&mut |node| names.extend(&node.names));
        names.iter().copied().filter(|name| names.iter().filter(|&other| other == name).count() > 1).collect()
    }
}

/// More than any sensible pattern has, and few enough to keep a senseless one quick.
pub const MOST_VARIANTS: usize = 256;

/// The ways to take one item from each list, up to [`MOST_VARIANTS`] and one more.
pub fn combinations<T: Clone>(choices: Vec<Vec<T>>) -> Vec<Vec<T>> {
    if choices.iter().all(|choice| choice.len() == 1) {
        return vec![choices.into_iter().flatten().collect()];
    }
    choices.iter().fold(vec![Vec::new()], |heads, choice| {
        let extend = |head: &Vec<T>, item: &T| head.iter().chain([item]).cloned().collect();
        heads
            .iter()
            .flat_map(|head| choice.iter().map(move |item| extend(head, item)))
            .take(MOST_VARIANTS + 1)
            .collect()
    })
}
