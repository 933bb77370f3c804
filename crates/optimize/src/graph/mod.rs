//! A function in the form that the passes edit.
//!
//! - Every value is a [`Node`]. Constants float: they are in no block, and equal ones are one node.
//! - Blocks have parameters in place of PHIs, and those of the entry are the function's arguments. A block's last node
//!   is its terminator. A block without nodes has been removed.
//! - There are no lists of users. A node that has been replaced becomes an [`Kind::Alias`], which readers look through
//!   and [`sweep`](crate::sweep) removes.
//! - Masks do not travel. The few nodes that need one have it as their last operand, and all others run on every lane.
//! - What is known of variables is in nodes of the kind [`Kind::Note`]. They are no uses, and no decision may count
//!   them, so that debug information cannot change the code.

mod clone;
mod cold;
mod constants;
mod flow;
mod nest;
mod node;
mod variables;

use base::{IdxVec, Slice, index};
use ir::pool::Pool;
use ir::{Attributes, Call, CallId, Callee, FunctionAttributes, GlobalId, Intrinsic, Module, Scope, Traits, Type};
use ops::Flags;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use self::clone::Clones;
pub use self::cold::Cold;
pub use self::flow::{EdgeId, Flow};
pub use self::nest::{LoopId, Nest};
pub use self::node::{Effects, Kind, Node, Note, NoteId, Origin, Recipe, Site, SiteId};
pub use self::variables::{Variable, Variables};
pub use ir::Block;

index!(
    pub struct Value(u32);
);

pub type Values = SmallVec<[Value; 4]>;
pub type Nodes = SmallVec<[Value; 8]>;

pub const ENTRY: Block = Block(0);

#[derive(Clone, Debug, Default)]
pub struct Edge {
    pub to: Block,
    /// Relative to the block's other edges. 0 if nothing is known.
    pub weight: u32,
    pub arguments: Values,
}

impl Edge {
    /// The weights of an edge that the programmer expects to be taken, and of its rivals.
    pub const LIKELY: u32 = 2000;
    pub const UNLIKELY: u32 = 1;

    pub fn new(to: Block, arguments: Values) -> Self {
        Self { to, weight: 0, arguments }
    }
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    pub parameters: Values,
    pub nodes: Nodes,
    pub edges: SmallVec<[Edge; 2]>,
    /// The label that `blockaddress` knows it by, if any.
    pub label: GlobalId,
}

#[derive(Clone)]
pub struct Function<'m> {
    pub module: &'m Module<'m>,
    pub id: GlobalId,
    /// Inlining may add to these two.
    pub attributes: FunctionAttributes<'m>,
    pub personality: Option<ir::Operand>,
    pub nodes: IdxVec<Value, Node>,
    pub operands: Vec<Value>,
    pub blocks: IdxVec<Block, BlockData>,
    pub calls: IdxVec<CallId, Call<'m>>,
    /// Those of the arguments of calls.
    pub passing: Vec<Attributes>,
    pub notes: IdxVec<NoteId, Note>,
    pub sites: IdxVec<SiteId, Site>,
    /// The types and constants that the module lacks.
    pub pool: Pool,
    constants: FxHashMap<(Kind, Type), Value>,
    /// Where [`Self::emit`] appends, and the origin of new nodes.
    pub cursor: Block,
    pub origin: Origin,
    /// Whether edges have changed since the [`Flow`] was worked out.
    pub is_reshaped: bool,
}

impl<'m> std::ops::Index<Value> for Function<'m> {
    type Output = Node;

    #[inline]
    fn index(&self, value: Value) -> &Node {
        &self.nodes[value]
    }
}

impl<'m> std::ops::IndexMut<Value> for Function<'m> {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Node {
        &mut self.nodes[value]
    }
}

impl<'m> Function<'m> {
    /// One without blocks.
    pub fn new(module: &'m Module<'m>, id: GlobalId) -> Self {
        let declared = module.globals[id].function().expect("only functions have bodies");
        Self {
            module,
            id,
            attributes: declared.attributes.clone(),
            personality: declared.personality,
            nodes: IdxVec::new(),
            operands: Vec::new(),
            blocks: IdxVec::new(),
            calls: IdxVec::new(),
            passing: Vec::new(),
            notes: IdxVec::new(),
            sites: IdxVec::new(),
            pool: Pool::default(),
            constants: FxHashMap::default(),
            cursor: ENTRY,
            origin: Origin::default(),
            is_reshaped: true,
        }
    }

    pub fn declaration(&self) -> &'m ir::Function<'m> {
        self.module.globals[self.id].function().expect("only functions have bodies")
    }

    /// Whether it has any of these traits.
    pub fn is(&self, traits: Traits) -> bool {
        self.attributes.traits.has(traits)
    }

    pub fn scope(&self) -> Scope<'_> {
        Scope { layout: &self.module.layout, shared: &self.module.pool, own: &self.pool }
    }

    pub fn interner(&mut self) -> ir::Interner<'_> {
        ir::Interner { layout: &self.module.layout, shared: &self.module.pool, own: &mut self.pool }
    }

    /// The width of an element.
    #[inline]
    pub fn bits(&self, ty: Type) -> u32 {
        self.module.layout.element_bits(ty)
    }

    /// They may be aliases.
    #[inline]
    pub fn operands(&self, value: Value) -> &[Value] {
        self[value].operands.of(&self.operands)
    }

    /// It is no alias.
    #[inline]
    pub fn operand(&self, value: Value, position: usize) -> Value {
        self.resolved(self.operands[self[value].operands.start as usize + position])
    }

    #[inline]
    pub fn resolved(&self, mut value: Value) -> Value {
        while let Kind::Alias(next) = self[value].kind {
            value = next;
        }
        value
    }

    /// The same, and it shortens the way for the next time.
    #[inline]
    pub fn resolve(&mut self, mut value: Value) -> Value {
        let end = self.resolved(value);
        while let Kind::Alias(next) = &mut self[value].kind {
            value = std::mem::replace(next, end);
        }
        end
    }

    /// A node of the cursor's block that is not listed there.
    pub fn add(&mut self, kind: Kind, ty: Type, operands: &[Value]) -> Value {
        let effects = self.effects_of(kind, operands);
        let operands = Slice::append(&mut self.operands, operands.iter().copied());
        let (block, origin) = (self.cursor, self.origin);
        self.nodes.push(Node { kind, ty, flags: Flags::NONE, effects, uses: 1, operands, block, origin })
    }

    /// Appends a node to the cursor's block.
    pub fn emit(&mut self, kind: Kind, ty: Type, operands: &[Value]) -> Value {
        let value = self.add(kind, ty, operands);
        self.blocks[self.cursor].nodes.push(value);
        value
    }

    /// Appends a node that exists, and that its old block no longer lists.
    #[inline]
    pub fn list(&mut self, value: Value) {
        self[value].block = self.cursor;
        self.blocks[self.cursor].nodes.push(value);
    }

    /// Runs `write` with the cursor before a block's terminator.
    pub fn before_end<T>(&mut self, block: Block, write: impl FnOnce(&mut Self) -> T) -> T {
        let last = self.blocks[block].nodes.pop().expect("a block has a terminator");
        (self.cursor, self.origin) = (block, self[last].origin);
        let result = write(self);
        self.blocks[block].nodes.push(last);
        result
    }

    /// Makes a node compute the same in another way.
    pub fn redefine(&mut self, value: Value, kind: Kind, operands: &[Value]) {
        let effects = self.effects_of(kind, operands);
        let operands = Slice::append(&mut self.operands, operands.iter().copied());
        self[value] = Node { kind, effects, operands, flags: Flags::NONE, ..self[value] };
    }

    pub fn replace(&mut self, value: Value, by: Value) {
        debug_assert!(value != self.resolved(by) && self[value].ty == self[by].ty);
        self[by].uses = self[by].uses.saturating_add(self[value].uses.saturating_sub(1));
        self.remove(value);
        self[value].kind = Kind::Alias(by);
    }

    /// For a node that nothing uses.
    pub fn remove(&mut self, value: Value) {
        let node = &mut self[value];
        (node.kind, node.effects, node.operands) = (Kind::Gone, Effects::empty(), Slice::default());
    }

    pub fn new_block(&mut self) -> Block {
        self.is_reshaped = true;
        self.blocks.push(BlockData::default())
    }

    /// The caller adds an argument to each edge.
    pub fn add_parameter(&mut self, block: Block, ty: Type) -> Value {
        let value = self.add(Kind::Parameter(self.blocks[block].parameters.len() as u32), ty, &[]);
        self[value].block = block;
        self.blocks[block].parameters.push(value);
        value
    }

    /// New parameters for `block`, of the types of those of `like`.
    pub fn copy_parameters(&mut self, block: Block, like: Block) -> Values {
        self.blocks[like].parameters.clone().into_iter().map(|it| self.add_parameter(block, self[it].ty)).collect()
    }

    /// Ends the cursor's block.
    pub fn jump(&mut self, to: Block, arguments: Values) {
        self.emit(Kind::Jump, Type::VOID, &[]);
        self.blocks[self.cursor].edges.push(Edge::new(to, arguments));
        self.is_reshaped = true;
    }

    #[inline]
    pub fn terminator(&self, block: Block) -> Value {
        *self.blocks[block].nodes.last().expect("a block has a terminator")
    }

    /// Makes a block jump along one of its edges.
    pub fn keep_only_edge(&mut self, block: Block, position: usize) {
        self.redefine(self.terminator(block), Kind::Jump, &[]);
        let edges = &mut self.blocks[block].edges;
        edges.swap(0, position);
        edges.truncate(1);
        edges[0].weight = 0;
        self.is_reshaped = true;
    }

    /// Makes a call of the `invoke` that ends a block. Returns the landing pad that it had.
    pub fn stop_catching(&mut self, block: Block, call: CallId) -> Block {
        let (invoke, mut edges) = (self.terminator(block), std::mem::take(&mut self.blocks[block].edges));
        (self.cursor, self.origin, self[invoke].kind) = (block, self[invoke].origin, Kind::Call(call));
        self.update_effects(invoke);
        self.jump(edges[0].to, std::mem::take(&mut edges[0].arguments));
        edges[1].to
    }

    #[inline]
    pub fn edge(&self, id: EdgeId) -> &Edge {
        &self.blocks[id.from].edges[id.position as usize]
    }

    pub fn edge_mut(&mut self, id: EdgeId) -> &mut Edge {
        &mut self.blocks[id.from].edges[id.position as usize]
    }

    /// Whether an edge may lead to any block. The others go to a landing pad or to an address.
    pub fn is_redirectable(&self, id: EdgeId) -> bool {
        match self[self.terminator(id.from)].kind {
            Kind::Jump | Kind::Branch | Kind::Switch => true,
            Kind::Invoke(_) => id.position == 0,
            _ => false,
        }
    }

    /// The nodes before the terminator that make code or may do so.
    pub fn code(&self, block: Block) -> impl DoubleEndedIterator<Item = Value> {
        let nodes = &self.blocks[block].nodes;
        let is_code = |&value: &Value| !matches!(self[value].kind, Kind::Note(_) | Kind::Alias(_) | Kind::Gone);
        nodes[..nodes.len() - 1].iter().copied().filter(is_code)
    }

    /// The nodes of all blocks.
    pub fn listed(&self) -> impl Iterator<Item = Value> {
        self.blocks.iter().flat_map(|block| block.nodes.iter().copied())
    }

    #[inline]
    pub fn call(&self, value: Value) -> Option<&Call<'m>> {
        self[value].kind.call().map(|id| &self.calls[id])
    }

    #[inline]
    pub fn intrinsic(&self, value: Value) -> Option<Intrinsic> {
        if let Callee::Intrinsic(intrinsic, _) = self.call(value)?.callee { Some(intrinsic) } else { None }
    }

    /// The function that a node calls by name.
    pub fn callee(&self, value: Value) -> Option<GlobalId> {
        self.call(value)?;
        if let Kind::Global(id, 0) = self[self.operand(value, 0)].kind { Some(id) } else { None }
    }

    /// A call of an intrinsic whose name ends in the types of the `overloaded` arguments.
    pub fn intrinsic_call(&mut self, intrinsic: Intrinsic, overloaded: &[Type], passing: &[Attributes]) -> Kind {
        let arguments = Slice::append(&mut self.passing, passing.iter().copied());
        Kind::Call(self.calls.push(Call { arguments, ..intrinsic_call(intrinsic, overloaded) }))
    }

    /// The operand that stands for the callee of an intrinsic.
    pub fn no_callee(&mut self) -> Value {
        self.undef(Type::pointer(self.module.layout.program_space))
    }
}

pub fn returns_twice(call: &Call<'_>) -> bool {
    call.traits.has(Traits::RETURNS_TWICE) || matches!(call.callee, Callee::Intrinsic(Intrinsic::SetJump, _))
}

/// It has no attributes for its arguments yet.
pub fn intrinsic_call<'m>(intrinsic: Intrinsic, overloaded: &[Type]) -> Call<'m> {
    let mut name = format!("llvm.{}", intrinsic.stem().expect("the optimizer makes only generic intrinsics"));
    overloaded.iter().for_each(|&ty| name.extend([".", &ir::mangled(ty)]));
    Call::new(Callee::Intrinsic(intrinsic, name.into()))
}
