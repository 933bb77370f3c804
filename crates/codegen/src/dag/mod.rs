//! The DAG of a whole function.
//!
//! Invariants, which [`verify()`] checks:
//! - Constants and addresses *float*: they belong to no block, and equal ones are one node.
//! - Every other node is listed in one block, in the order in which it runs. That order stands in for LLVM's chains.
//!   A block's last node is its only terminator, and its `Parameter`s are not listed.
//! - A node dominates its users. The arguments of an edge are used at the end of the block that it leaves.
//! - The `Result`s of a node come right after it.
//! - A block's last edge is the one that is taken when nothing else is. Two edges may lead to one block.
//! - The entry has no parameters, and no edge leads to it.

mod constants;
mod emit;
mod fold;
mod known;
pub mod lanes;
mod loops;
pub mod memcpy;
mod node;
mod payload;
mod print;
pub mod rewrite;
mod use_counts;
mod verify;
pub mod versions;
pub mod words;

use std::ops::{Index, IndexMut};

use base::{IdxVec, Slice};
use ops::{Access, CondCode, Flags, Op, Vt};
use rustc_hash::FxHashMap;
use target::{Target, Tuning};

pub use self::emit::{Emit, Jump};
pub(crate) use self::fold::fold;
pub use self::node::Node;
use self::payload::AccessId;
pub use self::payload::{Kind as PayloadKind, Payload};
pub use self::print::Printer;
pub use self::use_counts::{Usage, UseCounts};
pub use self::verify::verify;
pub use crate::function::Value;
use crate::function::{Block, FunctionInfo, Origin};

pub type Values = smallvec::SmallVec<[Value; 4]>;

/// How many recent pure nodes are remembered, so that an equal one is not made again.
const RECENT: usize = 512;

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub to: Block,
    /// How likely it is, beside the other edges of its block.
    pub weight: u32,
    /// One for each parameter of `to`, in [`Dag::values`].
    pub arguments: Slice,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct BlockData {
    /// In [`Dag::values`].
    pub parameters: Slice,
    /// In [`Dag::order`].
    pub nodes: Slice,
    /// In [`Dag::edge_pool`].
    pub edges: Slice,
    /// The unwinder enters it.
    pub is_landing_pad: bool,
    /// A label in data or in assembly names it, so it stays, and the edges to it may be impossible to split.
    pub is_address_taken: bool,
}

/// A comparison of two values of one type.
#[derive(Clone, Copy)]
pub struct Comparison {
    pub code: CondCode,
    pub left: Value,
    pub right: Value,
}

/// Reuse it from function to function, with [`Self::reset`].
#[derive(Default)]
pub struct Dag {
    pub nodes: IdxVec<Value, Node>,
    pub blocks: IdxVec<Block, BlockData>,
    pub info: FunctionInfo,
    /// The type of an address.
    pub pointer: Vt,
    pub is_big_endian: bool,
    pub tuning: Tuning,
    /// The function can see the floating-point exceptions, so only its `Constrained` nodes may raise any.
    pub is_strict: bool,
    /// Some node may have a scalable type, or one of the operations that come with those.
    pub has_scalable: bool,
    /// What new nodes are stamped with.
    pub origin: Origin,
    /// The block that new nodes go to.
    pub current: Block,
    pub order: Vec<Value>,
    pub edge_pool: Vec<Edge>,
    /// Parameters, edge arguments and long operand lists.
    pub values: Vec<Value>,
    /// For a floating node that no pattern selects, the floating nodes that compute it.
    pub alternatives: FxHashMap<Value, Value>,
    /// How far to the left a pointer has the address of its word; see [`words`].
    pub word_shift: u32,
    /// For a `BuildPair` whose halves are those of an operation on pairs, that operation. It is not listed, but a
    /// pattern may take it in as part of an address.
    pub wholes: FxHashMap<Value, Value>,
    /// For a scalable vector of which only some first lanes are needed, their count.
    pub needed_lanes: FxHashMap<Value, Value>,
    accesses: Vec<Access>,
    /// Whether any of them is volatile or atomic.
    has_special_access: bool,
    /// Wide constants, the lanes of constant vectors, and shuffle masks.
    words: Vec<i64>,
    leaves: FxHashMap<constants::Key, Value>,
    recent: Vec<Value>,
}

impl Dag {
    /// Leaves only an empty entry block, which is the current one.
    pub fn reset(&mut self, target: &Target) {
        self.nodes.clear();
        self.blocks.reset(1, BlockData::default());
        self.info.clear();
        self.pointer = Vt::int(target.pointer_bits);
        self.is_big_endian = target.is_big_endian;
        self.tuning = target.tuning;
        self.is_strict = false;
        self.has_scalable = false;
        self.origin = Origin::NONE;
        self.current = Block(0);
        self.order.clear();
        self.edge_pool.clear();
        self.values.clear();
        self.alternatives.clear();
        self.word_shift = target.byte_pointer_shift();
        self.wholes.clear();
        self.needed_lanes.clear();
        self.accesses.clear();
        self.has_special_access = false;
        self.words.clear();
        self.leaves.clear();
        self.leaves.shrink_to(RECENT);
        self.forget_recent();
    }

    /// For a function of so many instructions, with what legalization usually adds. Growing step by step would touch
    /// twice the memory.
    pub fn make_room(&mut self, instructions: usize, blocks: usize) {
        self.nodes.reserve(2 * instructions + 64);
        self.blocks.reserve(9 * blocks / 8);
        self.leaves.reserve(instructions / 4);
    }

    /// Keeps the nodes made so far from being found again by [`Self::find_or_make`].
    pub(crate) fn forget_recent(&mut self) {
        self.recent.clear();
        self.recent.resize(RECENT, Value::NONE);
    }

    #[inline]
    pub fn vt(&self, value: Value) -> Vt {
        self[value].vt
    }

    #[inline]
    pub fn operands(&self, value: Value) -> &[Value] {
        self[value].operands(&self.values)
    }

    #[inline]
    pub fn operands_mut(&mut self, value: Value) -> &mut [Value] {
        self.nodes[value].operands_mut(&mut self.values)
    }

    #[inline]
    pub fn operand(&self, value: Value, position: usize) -> Value {
        self.operands(value)[position]
    }

    /// The first `N` operands of `value`, if it is an `op`.
    #[inline]
    pub fn as_op<const N: usize>(&self, value: Value, op: Op) -> Option<[Value; N]> {
        if self[value].op == op { self.operands(value).first_chunk().copied() } else { None }
    }

    /// What `value` compares, if it is a `SetCc`.
    #[inline]
    pub fn comparison(&self, value: Value) -> Option<Comparison> {
        let [left, right] = self.as_op(value, Op::SetCc)?;
        Some(Comparison { code: self[value].condition(), left, right })
    }

    /// Whether a comparison holds for negative numbers, if it asks only for the sign.
    #[inline]
    pub fn sign_test(&self, Comparison { code, right, .. }: Comparison) -> Option<bool> {
        match (code, self.signed(right)?) {
            (CondCode::Lt, 0) | (CondCode::Le, -1) => Some(true),
            (CondCode::Ge, 0) | (CondCode::Gt, -1) => Some(false),
            _ => None,
        }
    }

    /// The base and the constant, if a value is their sum.
    pub fn offset_from(&self, value: Value) -> Option<(Value, i64)> {
        let whole = if self[value].op == Op::BuildPair { *self.wholes.get(&value)? } else { value };
        let [base, offset] = self.as_op(whole, Op::Add)?;
        Some((base, self.signed(offset)?))
    }

    /// What a node that touches memory says about it.
    #[inline]
    pub fn access(&self, value: Value) -> Access {
        self.accesses[self[value].access_id().0 as usize]
    }

    /// The payload of a node with this access.
    #[inline]
    pub fn add_access(&mut self, access: Access) -> Payload {
        self.has_special_access |= !access.is_simple();
        self.accesses.push(access);
        Payload::access_id(AccessId(self.accesses.len() as u32 - 1))
    }

    /// Whether the node must run even if its value is unused.
    #[inline]
    pub fn has_effect(&self, value: Value) -> bool {
        let op = self[value].op;
        op.has_effect() | (self.has_special_access && op.accesses_memory() && !self.access(value).is_simple())
    }

    #[inline]
    pub fn listed(&self, block: Block) -> &[Value] {
        self.blocks[block].nodes.of(&self.order)
    }

    #[inline]
    pub fn parameters(&self, block: Block) -> &[Value] {
        self.blocks[block].parameters.of(&self.values)
    }

    #[inline]
    pub fn edges(&self, block: Block) -> &[Edge] {
        self.blocks[block].edges.of(&self.edge_pool)
    }

    #[inline]
    pub fn arguments(&self, edge: &Edge) -> &[Value] {
        edge.arguments.of(&self.values)
    }

    /// Makes a node of the current block without listing it.
    #[inline]
    pub(crate) fn make(&mut self, op: Op, vt: Vt, operands: &[Value], payload: Payload, flags: Flags) -> Value {
        let node = Node::new(op, vt, operands, &mut self.values);
        self.nodes.push(Node { payload, flags, block: self.current, origin: self.origin, ..node })
    }

    /// Makes a node compute its value in another way.
    pub(crate) fn redefine(&mut self, value: Value, op: Op, operands: &[Value]) {
        let Node { vt, block, origin, .. } = self[value];
        self[value] = Node { block, origin, ..Node::new(op, vt, operands, &mut self.values) };
    }

    /// Like [`Self::make`], unless the current block has just got an equal pure node. Says whether the node is new.
    #[inline]
    pub(crate) fn find_or_make(
        &mut self,
        op: Op,
        vt: Vt,
        operands: &[Value],
        payload: Payload,
        flags: Flags,
    ) -> (Value, bool) {
        if !op.is_pure() {
            return (self.make(op, vt, operands, payload, flags), true);
        }
        let seed = op as u32 ^ vt.0 << 8 ^ payload.number() << 16;
        let hash =
            operands.iter().fold(seed, |hash, operand| (hash ^ operand.0).wrapping_mul(0x9e37_79b1).rotate_left(9));
        let slot = hash as usize % RECENT;
        if let Some(known) = self.recent[slot].some() {
            let node = &self[known];
            if (node.op, node.vt, node.payload, node.flags, node.block) == (op, vt, payload, flags, self.current)
                && self.operands(known) == operands
            {
                return (known, false);
            }
        }
        self.recent[slot] = self.make(op, vt, operands, payload, flags);
        (self.recent[slot], true)
    }

    /// Appends a node to the current block.
    #[inline]
    pub(crate) fn list(&mut self, value: Value) {
        self.order.push(value);
        self.blocks[self.current].nodes.len += 1;
    }

    /// Makes `block` the current one, and empties it.
    pub(crate) fn open(&mut self, block: Block) {
        self.current = block;
        self.blocks[block].nodes = Slice { start: self.order.len() as u32, len: 0 };
    }

    pub(crate) fn make_parameter(&mut self, block: Block, vt: Vt) -> Value {
        let value = self.make(Op::Parameter, vt, &[], Payload::NONE, Flags::NONE);
        self[value].block = block;
        value
    }

    /// A block with no nodes yet.
    pub fn add_block(&mut self, parameters: &[Vt]) -> Block {
        let block = self.blocks.next_id();
        let start = self.values.len();
        for &vt in parameters {
            let parameter = self.make_parameter(block, vt);
            self.values.push(parameter);
        }
        self.blocks.push(BlockData { parameters: Slice::since(start, &self.values), ..BlockData::default() })
    }

    /// Gives the current block these edges.
    pub(crate) fn set_edges(&mut self, jumps: &[Jump<'_>]) {
        let start = self.edge_pool.len();
        for jump in jumps {
            let arguments = Slice::append(&mut self.values, jump.arguments.iter().copied());
            self.edge_pool.push(Edge { to: jump.to, weight: jump.weight, arguments });
        }
        self.blocks[self.current].edges = Slice::since(start, &self.edge_pool);
    }
}

impl Index<Value> for Dag {
    type Output = Node;

    #[inline]
    fn index(&self, value: Value) -> &Node {
        &self.nodes[value]
    }
}

impl IndexMut<Value> for Dag {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Node {
        &mut self.nodes[value]
    }
}

impl Emit for Dag {
    #[inline]
    fn dag(&self) -> &Dag {
        self
    }

    #[inline]
    fn dag_mut(&mut self) -> &mut Dag {
        self
    }

    fn node(&mut self, op: Op, vt: Vt, operands: &[Value], payload: Payload, flags: Flags) -> Value {
        if let Some(simpler) = fold(self, op, vt, operands, payload, flags) {
            return simpler;
        }
        let (value, is_new) = self.find_or_make(op, vt, operands, payload, flags);
        if is_new {
            self.list(value);
        }
        value
    }

    fn enter(&mut self, block: Block) {
        self.open(block);
    }

    fn end(&mut self, op: Op, operands: &[Value], payload: Payload, jumps: &[Jump<'_>]) {
        let terminator = self.make(op, Vt::NONE, operands, payload, Flags::NONE);
        self.list(terminator);
        self.set_edges(jumps);
    }
}
