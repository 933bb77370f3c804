//! Blocks, their parameters and their edges.

use base::{Idx, IdxVec, Slice};
use ops::{Access, Extension, Flags, Op, Vt};
use smallvec::SmallVec;

use super::Legalizer;
use super::forms::{Action, Form};
use crate::dag::words;
use crate::dag::{BlockData, Dag, Edge, Emit, Jump, Payload, Value};
use crate::function::{Block, FunctionInfo, JumpTable, Referent};
use crate::legalize::Values;
use crate::legalize::branches::branch_on;
use crate::legalize::vector::masks::{mask_as, parameter_mask_width};

#[derive(Default)]
pub struct Blocks {
    /// As the builder left them.
    originals: IdxVec<Block, BlockData>,
    /// For each block whose parameters are legal now, the virtual values that an edge's arguments must be shaped like.
    shapes: IdxVec<Block, Option<Slice>>,
    order: Vec<u32>,
    path: Vec<(Block, u32)>,
}

impl Blocks {
    /// Empties the DAG's blocks, and returns those that can be reached in reverse postorder.
    pub fn start(&mut self, dag: &mut Dag) -> Vec<u32> {
        let mut order = std::mem::take(&mut self.order);
        order.clear();
        self.shapes.reset(dag.blocks.len(), None);
        self.shapes[Block(0)] = Some(Slice::default());
        self.path.push((Block(0), 0));
        while let Some((block, next)) = self.path.last_mut() {
            *next += 1;
            match dag.edges(*block).get(*next as usize - 1) {
                Some(edge) if self.shapes[edge.to].replace(Slice::default()).is_none() => self.path.push((edge.to, 0)),
                Some(_) => {}
                None => order.extend(self.path.pop().map(|(block, _)| block.0)),
            }
        }
        order.reverse();
        self.originals.clear();
        self.originals.extend_from_slice(&dag.blocks);
        for (block, shape) in dag.blocks.iter_mut().zip(self.shapes.iter_mut()) {
            if shape.take().is_none() {
                *block = BlockData { is_address_taken: block.is_address_taken, ..BlockData::default() };
            }
        }
        order
    }

    pub fn recycle(&mut self, order: Vec<u32>) {
        self.order = order;
    }

    pub fn original(&self, block: Block) -> BlockData {
        self.originals[block]
    }
}

impl Legalizer<'_, '_> {
    /// The argument at `position` of each edge that the builder made to `block`.
    pub fn incoming(&self, block: Block, position: usize) -> impl Iterator<Item = Value> {
        let edges = self.scratch.blocks.originals.iter().flat_map(|data| data.edges.of(&self.dag.edge_pool));
        edges.filter(move |edge| edge.to == block).map(move |edge| self.dag.arguments(edge)[position])
    }

    /// Gives a block legal parameters, unless it has them. `arguments` are those of the first edge to it, if any.
    pub(super) fn prepare_parameters(&mut self, block: Block, arguments: &[Value]) -> Slice {
        if self.dag.blocks[block].parameters.is_empty() && arguments.is_empty() {
            return Slice::default();
        }
        if block.index() >= self.scratch.blocks.shapes.len() {
            self.scratch.blocks.shapes.resize(self.dag.blocks.len(), None);
        }
        if let Some(shapes) = self.scratch.blocks.shapes[block] {
            return shapes;
        }
        let mut shapes = self.dag.blocks[block].parameters;
        let old = Values::from_slice(self.dag.parameters(block));
        if old.iter().all(|&parameter| self.is_legal(self.dag.vt(parameter))) {
            old.iter().for_each(|&parameter| self.set_form(parameter, Form::Itself));
        } else {
            let mut parts = Values::new();
            let each = old.iter().enumerate().map(|(position, &parameter)| {
                self.split_parameter(block, position, parameter, arguments.get(position).copied(), &mut parts)
            });
            let each: Values = each.collect();
            shapes = Slice::append(&mut self.dag.values, each);
            self.dag.blocks[block].parameters = Slice::append(&mut self.dag.values, parts);
        }
        self.scratch.blocks.shapes[block] = Some(shapes);
        shapes
    }

    /// Appends the parameters that stand for one, and returns the value that they make up.
    fn split_parameter(
        &mut self,
        block: Block,
        position: usize,
        old: Value,
        first: Option<Value>,
        parts: &mut Values,
    ) -> Value {
        let vt = self.dag.vt(old);
        let shape = match self.action(vt) {
            Action::Mask => vt.with_bits(parameter_mask_width(self, block, position, vt, first)),
            _ => vt,
        };
        let start = parts.len();
        for part in self.part_types(shape) {
            let parameter = self.dag.make_parameter(block, part);
            self.set_form(parameter, Form::Itself);
            parts.push(parameter);
        }
        let whole = self.assemble_from(shape, &mut parts[start..].iter().copied(), true);
        let new = self.held(vt, whole);
        self.replace(old, new);
        whole
    }

    pub(super) fn visit_terminator(&mut self, block: Block, value: Value) {
        let node = self.dag[value];
        let edges = self.scratch.blocks.original(block).edges;
        if let (Op::BrCond, &[taken, otherwise]) = (node.op, edges.of(&self.dag.edge_pool))
            && taken.arguments.len | otherwise.arguments.len == 0
        {
            let [taken, otherwise] = [taken, otherwise].map(|edge| Jump::to(edge.to, &[]).weighing(edge.weight));
            return branch_on(self, self.dag.operand(value, 0), taken, otherwise, node.flags);
        }
        if let (Op::Br, &[edge]) = (node.op, edges.of(&self.dag.edge_pool)) {
            let arguments = Values::from_slice(self.dag.arguments(&edge));
            let edge = self.legal_edge(&Jump::to(edge.to, &arguments).weighing(edge.weight));
            return self.close(value, &[edge]);
        }
        let edges: SmallVec<[Edge; 4]> = SmallVec::from_slice(edges.of(&self.dag.edge_pool));
        let mut arguments = SmallVec::<[Value; 16]>::new();
        for edge in edges.iter().filter(|edge| !edge.arguments.is_empty()) {
            arguments.extend_from_slice(self.dag.arguments(edge));
        }
        let mut rest = &arguments[..];
        let jump = |edge: &Edge| {
            let arguments =
                rest.split_off(..edge.arguments.len as usize).expect("the arguments of every edge were copied");
            Jump { to: edge.to, weight: edge.weight, arguments }
        };
        let jumps: SmallVec<[Jump<'_>; 4]> = edges.iter().map(jump).collect();
        let operands = Values::from_slice(self.dag.operands(value));
        self.terminate(node.op, &operands, node.payload, &jumps, node.flags);
    }

    pub(super) fn terminate(&mut self, op: Op, operands: &[Value], payload: Payload, jumps: &[Jump<'_>], flags: Flags) {
        match (op, operands, jumps) {
            (Op::BrCond, &[condition], &[taken, otherwise]) => branch_on(self, condition, taken, otherwise, flags),
            (Op::BrJt, &[index], _) => {
                let address = self.table_entry(payload.as_jump_table(), index);
                self.terminate(Op::BrInd, &[address], payload, jumps, flags);
            }
            _ => {
                let edges = self.legal_edges(jumps);
                let operands: Values = operands.iter().map(|&operand| self.resolve(operand).0).collect();
                let terminator = self.dag.make(op, Vt::NONE, &operands, payload, flags);
                self.close(terminator, &edges);
            }
        }
    }

    /// The edges with legal arguments. Making those may take the current block further.
    pub fn legal_edges(&mut self, jumps: &[Jump<'_>]) -> SmallVec<[Edge; 4]> {
        jumps.iter().map(|jump| self.legal_edge(jump)).collect()
    }

    #[inline]
    pub fn legal_edge(&mut self, jump: &Jump<'_>) -> Edge {
        let arguments = if jump.arguments.is_empty() { Slice::default() } else { self.legal_arguments(jump) };
        Edge { to: jump.to, weight: jump.weight, arguments }
    }

    fn legal_arguments(&mut self, jump: &Jump<'_>) -> Slice {
        let shapes = self.prepare_parameters(jump.to, jump.arguments);
        let mut parts = Values::new();
        for (&argument, position) in jump.arguments.iter().zip(shapes.range()) {
            let shape = self.dag.vt(self.dag.values[position]);
            let argument =
                if shape == self.dag.vt(argument) { argument } else { mask_as(self, argument, shape.bits()) };
            self.append_parts(argument, &mut parts);
        }
        Slice::append(&mut self.dag.values, parts.iter().copied())
    }

    #[inline]
    pub fn close(&mut self, terminator: Value, edges: &[Edge]) {
        self.keep(terminator);
        self.charge(1);
        self.dag.blocks[self.dag.current].edges = Slice::append(&mut self.dag.edge_pool, edges.iter().copied());
    }

    fn table_entry(&mut self, table: JumpTable, index: Value) -> Value {
        let pointer = self.dag.pointer;
        let FunctionInfo { is_pic, unnamed, .. } = self.dag.info;
        let is_relative = !unnamed.is_far && (pointer.bits() > 32 || pointer.bits() == 32 && is_pic);
        self.dag.info.has_relative_jump_tables = is_relative;
        let entry = if is_relative { Vt::I32 } else { pointer };
        let address = self.dag.info.local(Referent::JumpTable(table), entry.bytes().ilog2() as u8);
        let address = self.dag.info.address(address);
        let start = self.dag.global_address(address, 0);
        let step = i64::from(entry.bytes()) >> self.dag.word_shift;
        let index_bits = self.dag.tuning.index_bits;
        let is_short = index_bits != 0 && i64::from(self.dag.info.jump_tables[table].len) * step <= 1 << index_bits;
        let index = self.resize(index, if is_short { Vt::int(index_bits) } else { pointer }, Extension::Zero);
        let offset = self.with(Op::Mul, index, step);
        let offset = self.resize(offset, pointer, Extension::Zero);
        let start = words::word_address(self, start);
        let place = self.binary(Op::Add, start, offset);
        let place = words::byte_pointer(self, place);
        let access = Access { invariant: true, ..Access::new(entry, entry.bytes().into()) };
        let loaded =
            self.load(pointer, place, access.extended(if entry == pointer { Extension::Any } else { Extension::Sign }));
        if is_relative { self.binary(Op::Add, loaded, start) } else { loaded }
    }
}
