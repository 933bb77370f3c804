//! The steps of a block while it is built: each is made once, and masks are merged into the steps that they follow.
//!
//! Flags are what makes a simulator slow. A value that is put together from fields is therefore taken apart again when
//! some of them are masked away, so that a flag that nothing reads is never computed.

use ops::low_mask;
use rustc_hash::FxHashMap;

use crate::block::{Float, Kind, Slot};

/// The most fields that a value is taken apart into.
const MOST_FIELDS: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Value {
    Constant(u64),
    /// What a register's slot held when the block started, and its width.
    Initial(Slot, u32),
    Computed(u32),
}

pub(crate) const ZERO: Value = Value::Constant(0);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Node {
    pub kind: Kind,
    pub from: [Value; 3],
    pub mask: u64,
}

#[derive(Default)]
pub(crate) struct Graph {
    /// Each with its group, and the bits that may be set in it.
    pub nodes: Vec<(Node, u8, u64)>,
    pub floats: Vec<Float<Value>>,
    known: FxHashMap<Node, Value>,
    pub group: u8,
}

impl Graph {
    /// The bits that may be set.
    fn ones(&self, value: Value) -> u64 {
        match value {
            Value::Constant(number) => number,
            Value::Initial(_, bits) => low_mask(bits),
            Value::Computed(index) => self.nodes[index as usize].2,
        }
    }

    pub fn node(&self, value: Value) -> Option<Node> {
        if let Value::Computed(index) = value { Some(self.nodes[index as usize].0) } else { None }
    }

    /// `ones` are the bits that may be set before the mask is applied.
    pub fn add(&mut self, kind: Kind, from: [Value; 3], mask: u64, ones: u64) -> Value {
        let node = Node { kind, from, mask: if ones & !mask == 0 { u64::MAX } else { mask } };
        let (ones, new) = (ones & mask, Value::Computed(self.nodes.len() as u32));
        if !kind.has_effect() {
            let value = if ones == 0 { ZERO } else { *self.known.entry(node).or_insert(new) };
            if value != new {
                return value;
            }
        }
        self.nodes.push((node, self.group, ones));
        new
    }

    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        match (condition, self.node(condition)) {
            (ZERO, _) => no,
            (Value::Constant(_), _) => yes,
            _ if yes == no => yes,
            (_, Some(Node { kind: Kind::Equal, from: [tested, ZERO, _], .. })) => self.select(tested, no, yes),
            (_, Some(Node { kind: Kind::Unequal, from: [tested, ZERO, _], .. })) => self.select(tested, yes, no),
            (_, Some(Node { kind: Kind::Xor, from: [tested, Value::Constant(1), _], .. }))
                if self.ones(tested) == 1 =>
            {
                self.select(tested, no, yes)
            }
            _ => self.add(Kind::Select, [yes, no, condition], u64::MAX, self.ones(yes) | self.ones(no)),
        }
    }

    /// Adds the values, each with a mask, of which `value & mask` is the `or`.
    fn fields(&self, value: Value, mask: u64, depth: usize, fields: &mut Vec<(Value, u64)>) {
        match self.node(value) {
            Some(Node { kind: Kind::Copy, from, mask: own }) => self.fields(from[0], mask & own, depth, fields),
            Some(Node { kind: Kind::Or, from, mask: own }) if depth + fields.len() < MOST_FIELDS => {
                from[..2].iter().for_each(|&side| self.fields(side, mask & own, depth + 1, fields));
            }
            _ => fields.push((value, mask & self.ones(value))),
        }
    }

    /// The `or` of some values under a mask, if it can be made of fewer fields than they have.
    fn shortened(&mut self, values: &[Value], mask: u64) -> Option<Value> {
        let (mut fields, mut kept) = (Vec::new(), Vec::<(Value, u64)>::new());
        values.iter().for_each(|&value| self.fields(value, mask, 0, &mut fields));
        for &(value, mask) in fields.iter().filter(|field| field.1 != 0) {
            let (value, is_constant) =
                if let Value::Constant(_) = value { (Value::Constant(u64::MAX), true) } else { (value, false) };
            match kept.iter_mut().find(|field| field.0 == value) {
                Some(field) => field.1 |= mask,
                None => kept.insert(if is_constant { kept.len() } else { 0 }, (value, mask)),
            }
        }
        (kept.len() < fields.len()).then(|| {
            kept.into_iter().fold(ZERO, |whole, (value, mask)| {
                let field = self.plainly_masked(value, mask);
                if whole == ZERO {
                    field
                } else {
                    self.add(Kind::Or, [whole, field, ZERO], u64::MAX, self.ones(whole) | mask)
                }
            })
        })
    }

    pub fn masked(&mut self, value: Value, mask: u64) -> Value {
        if self.ones(value) & !mask == 0 {
            return value;
        }
        self.shortened(&[value], mask).unwrap_or_else(|| self.plainly_masked(value, mask))
    }

    fn plainly_masked(&mut self, value: Value, mask: u64) -> Value {
        let ones = self.ones(value);
        match (value, self.node(value)) {
            _ if ones & !mask == 0 => value,
            (Value::Constant(number), _) => Value::Constant(number & mask),
            (_, Some(node)) if !node.kind.has_effect() && node.kind != Kind::Or => {
                self.add(node.kind, node.from, ones & mask, u64::MAX)
            }
            _ => self.add(Kind::Copy, [value, ZERO, ZERO], ones & mask, u64::MAX),
        }
    }

    /// A shift by a known amount, which may undo another.
    pub fn shifted(&mut self, kind: Kind, value: Value, amount: u64, mask: u64) -> Value {
        let count = amount.min(64) as u32;
        let moved = |bits: u64, is_left| if is_left { bits.unbounded_shl(count) } else { bits.unbounded_shr(count) };
        let is_left = kind == Kind::ShiftLeft;
        let value = self.shortened(&[value], moved(mask, !is_left)).unwrap_or(value);
        let (mask, amount) = (mask & moved(self.ones(value), is_left), Value::Constant(amount));
        let opposite = if is_left { Kind::ShiftRight } else { Kind::ShiftLeft };
        match (value, self.node(value)) {
            (Value::Constant(_), _) => Value::Constant(mask),
            _ if count == 0 => self.masked(value, mask),
            (_, Some(node)) if node.kind == opposite && node.from[1] == amount => self.masked(node.from[0], mask),
            (_, Some(Node { kind: Kind::Copy, from, .. })) => self.add(kind, [from[0], amount, ZERO], mask, u64::MAX),
            _ => self.add(kind, [value, amount, ZERO], mask, u64::MAX),
        }
    }

    /// A signed operation on `bits`. It is the unsigned one where no sign is set.
    pub fn signed(&mut self, kind: Kind, [left, right]: [Value; 2], bits: u32, mask: u64) -> Value {
        let (unsigned, signs, ones) = match kind {
            Kind::SignedLess => (Kind::UnsignedLess, self.ones(left) | self.ones(right), 1),
            _ => (Kind::ShiftRight, self.ones(left), u64::MAX),
        };
        if signs >> (bits - 1) == 0 {
            return self.binary(unsigned, left, right, mask);
        }
        self.add(kind, [left, right, Value::Constant(64 - u64::from(bits))], mask, ones)
    }

    /// `kind` is from `Add` to `Unequal`, and not signed.
    pub fn binary(&mut self, kind: Kind, left: Value, right: Value, mask: u64) -> Value {
        use Kind::{Add, And, Equal, Mul, Or, ShiftLeft, ShiftRight, Sub, Unequal, Xor};
        let (a, b) = (self.ones(left), self.ones(right));
        let up_to = |most: u64| u64::MAX.unbounded_shr(most.leading_zeros());
        let ones = match (kind, left, right) {
            (
                Add | Mul | And | Or | Xor | Equal | Unequal,
                Value::Constant(_),
                Value::Initial(..) | Value::Computed(_),
            ) => {
                return self.binary(kind, right, left, mask);
            }
            (Add | Sub | Or | Xor, _, ZERO) | (Mul, _, Value::Constant(1)) => return self.masked(left, mask),
            (And, _, Value::Constant(kept)) => return self.masked(left, mask & kept),
            (ShiftLeft | ShiftRight, _, Value::Constant(amount)) => return self.shifted(kind, left, amount, mask),
            (Unequal, _, ZERO) if a == 1 => return left,
            (Equal, _, ZERO) | (Xor, _, Value::Constant(1)) if let Some(opposite) = self.opposite(left) => {
                return opposite;
            }
            (Or, ..) if let Some(shorter) = self.shortened(&[left, right], mask) => return shorter,
            (Add, ..) => up_to(a.saturating_add(b)),
            (Mul, ..) => up_to(a.saturating_mul(b)),
            (And, ..) => a & b,
            (Or | Xor, ..) => a | b,
            (ShiftRight, ..) => up_to(a),
            (Sub | ShiftLeft, ..) => u64::MAX,
            _ => 1,
        };
        self.add(kind, [left, right, ZERO], mask, ones)
    }

    fn opposite(&mut self, test: Value) -> Option<Value> {
        let node = self.node(test)?;
        let kind =
            [(Kind::Equal, Kind::Unequal), (Kind::Unequal, Kind::Equal)].into_iter().find(|it| it.0 == node.kind)?.1;
        Some(self.add(kind, node.from, u64::MAX, 1))
    }
}
