//! From a compact function back to a body of the IR.

use base::{IdxVec, Slice};
use ir::{
    Attributes, BasicBlock, Body, Call, Cast, GlobalId, Inst, Instruction, Intrinsic, Memory, Metadata, Opcode,
    Operand, Record, Type,
};
use ops::{Flags, Op};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::NewMetadata;
use crate::graph::{Block, ENTRY, Edge, Effects, Function, Kind, Origin, Value, intrinsic_call};

type Operands = SmallVec<[Operand; 8]>;

struct Exporter<'a, 'f, 'm> {
    function: &'f Function<'m>,
    metadata: &'f NewMetadata,
    body: &'a mut Body<'m>,
    /// `Forward`, with the node's own number, until it has been written.
    values: IdxVec<Value, ir::Value>,
    origin: Origin,
    /// The edges into each block that has parameters, with the block of the IR that each comes from.
    incoming: IdxVec<Block, SmallVec<[(Block, &'f Edge); 2]>>,
    /// Two edges of the IR between the same blocks cannot differ, so some go through a block of their own.
    detours: Vec<Block>,
    detour_of: FxHashMap<(Block, usize), Block>,
}

/// The blocks keep their numbers. Detours, and the labels that can no longer be reached, come after them.
pub fn export<'m>(function: &Function<'m>, metadata: &NewMetadata, body: &mut Body<'m>) {
    body.pool.clone_from(&function.pool);
    body.has_checked_masks = true;
    let values = function.nodes.ids().map(|value| ir::Value::Forward(value.0)).collect();
    let incoming = vec![SmallVec::new(); function.blocks.len()].into();
    let (origin, detours, detour_of) = Default::default();
    let mut exporter = Exporter { function, metadata, body, values, origin, incoming, detours, detour_of };
    exporter.route_edges();
    for &argument in &function.blocks[ENTRY].parameters {
        exporter.origin = function[argument].origin;
        exporter.values[argument] = exporter.write(Opcode::Argument, Flags::NONE, function[argument].ty, &[]).value;
    }
    function.blocks.ids().for_each(|block| exporter.block(block));
    exporter.extra_blocks();
    for operand in &mut exporter.body.pool.operands {
        if let ir::Value::Forward(value) = operand.value {
            operand.value = exporter.values[Value(value)];
        }
    }
}

fn label(block: Block) -> Operand {
    Operand::new(Type::LABEL, ir::Value::Block(block))
}

impl<'f, 'm> Exporter<'_, 'f, 'm> {
    fn route_edges(&mut self) {
        let function = self.function;
        let mut direct: IdxVec<Block, (Block, &[Value])> = vec![(Block::NONE, &[][..]); function.blocks.len()].into();
        let mut known: FxHashMap<(Block, Block, &[Value]), Block> = FxHashMap::default();
        for (from, data) in function.blocks.entries() {
            for (position, edge) in data.edges.iter().enumerate().filter(|(_, edge)| !edge.arguments.is_empty()) {
                if direct[edge.to].0 != from || direct[edge.to].1 == &edge.arguments[..] {
                    direct[edge.to] = (from, &edge.arguments);
                    self.incoming[edge.to].push((from, edge));
                    continue;
                }
                let detour = *known.entry((from, edge.to, &edge.arguments)).or_insert_with(|| {
                    let detour = Block((function.blocks.len() + self.detours.len()) as u32);
                    self.detours.push(edge.to);
                    self.incoming[edge.to].push((detour, edge));
                    detour
                });
                self.detour_of.insert((from, position), detour);
            }
        }
    }

    fn target(&self, from: Block, position: usize) -> Operand {
        label(self.detour_of.get(&(from, position)).copied().unwrap_or(self.function.blocks[from].edges[position].to))
    }

    #[inline]
    fn operand(&mut self, value: Value) -> Operand {
        let node = &self.function[value];
        if node.kind.is_constant() && matches!(self.values[value], ir::Value::Forward(_)) {
            let constant = node.as_constant(&mut self.body.interner(self.function.module));
            self.values[value] = constant.map_or(ir::Value::Undef, |constant| constant.value);
        }
        Operand::new(node.ty, self.values[value])
    }

    fn integer(&mut self, ty: Type, number: i64) -> Operand {
        Operand::new(ty, self.body.interner(self.function.module).integer(ty, number))
    }

    fn write(&mut self, opcode: Opcode, flags: Flags, ty: Type, operands: &[Operand]) -> Operand {
        let operands = Slice::append(&mut self.body.pool.operands, operands.iter().copied());
        let location = self.metadata.shifted(self.origin.location);
        self.body.block_of.push(self.body.blocks.next_id());
        let inst =
            self.body.instructions.push(Instruction { opcode, flags, ty, operands, at: self.origin.at, location });
        Operand::new(ty, ir::Value::Local(inst))
    }

    fn end_block(&mut self, first: Inst, profile: Metadata, label: GlobalId) {
        let last = Inst(self.body.instructions.len() as u32 - 1);
        self.body.blocks.push(BasicBlock { first, last, profile, label });
    }

    fn block(&mut self, block: Block) {
        let function = self.function;
        let (data, first) = (&function.blocks[block], self.body.instructions.next_id());
        let incoming = std::mem::take(&mut self.incoming[block]);
        for (position, &parameter) in data.parameters.iter().enumerate().filter(|_| block != ENTRY) {
            let pairs = incoming.iter().flat_map(|&(from, edge)| [self.operand(edge.arguments[position]), label(from)]);
            let operands: Operands = pairs.collect();
            self.origin = function[parameter].origin;
            self.values[parameter] = self.write(Opcode::Phi, Flags::NONE, function[parameter].ty, &operands).value;
        }
        let is_pad = |value: &&Value| function[**value].kind.is_landing_pad();
        let pad = function.personality.and_then(|_| data.nodes.iter().find(is_pad));
        for &value in pad.into_iter().chain(data.nodes.iter().filter(|value| !is_pad(value))) {
            self.node(value, block);
        }
        self.end_block(first, self.metadata.shifted(self.metadata.profiles[block]), data.label);
    }

    fn extra_blocks(&mut self) {
        self.origin = self.origin.unplaced();
        for to in std::mem::take(&mut self.detours) {
            let first = self.body.instructions.next_id();
            self.write(Opcode::Jump, Flags::NONE, Type::VOID, &[label(to)]);
            self.end_block(first, Metadata::NONE, GlobalId::NONE);
        }
        let labels = &self.function.declaration().labels;
        let kept: base::BitSet =
            self.function.blocks.iter().filter_map(|block| Some(block.label.some()?.0 as usize)).collect();
        for &lost in labels.iter().filter(|label| !kept.contains(label.0 as usize)) {
            let first = self.body.instructions.next_id();
            self.write(Opcode::Unreachable, Flags::NONE, Type::VOID, &[]);
            self.end_block(first, Metadata::NONE, lost);
        }
    }

    fn node(&mut self, value: Value, block: Block) {
        let function = self.function;
        let node = function[value];
        self.origin = node.origin;
        let mut operands: Operands = function.operands(value).iter().map(|&operand| self.operand(operand)).collect();
        let is_masked = node.effects.contains(Effects::MASKED);
        if let Some(mask) = is_masked.then(|| operands.pop()).flatten() {
            self.apply_mask(&mut operands[usize::from(node.kind.call().is_some())..], mask);
        }
        let memory = |align_log2| Memory { align_log2, ..Memory::default() };
        let opcode = match node.kind {
            Kind::Note(note) => return self.record(note, &operands),
            Kind::Apply(op) if op.is_test() => {
                self.values[value] = self.overflow_test(op, operands).value;
                return;
            }
            Kind::Apply(op) => self.operation(op, node.ty, &mut operands),
            Kind::Compare(code) => Opcode::Compare(code),
            Kind::Select => Opcode::Select,
            Kind::PointerToInt => Opcode::Cast(Cast::PointerToInt),
            Kind::IntToPointer => Opcode::Cast(Cast::IntToPointer),
            Kind::Offset(bytes) => {
                operands.push(self.integer(Type::I64, bytes));
                Opcode::Address
            }
            Kind::Index(stride) => {
                operands.insert(1, self.integer(Type::I64, 0));
                operands.push(self.integer(Type::I64, stride));
                Opcode::Address
            }
            Kind::Extract(index) | Kind::Insert(index) => {
                operands.push(self.integer(Type::I32, index.into()));
                if operands.len() == 2 { Opcode::ExtractValue } else { Opcode::InsertValue }
            }
            Kind::Unmask => {
                operands[0] = self.write(Opcode::ApplyMask, Flags::NONE, node.ty, &[operands[0], operands[2]]);
                operands.pop();
                Opcode::Unmask
            }
            Kind::Slot { element, count, align_log2 } => {
                operands.push(self.integer(Type::I64, count.into()));
                Opcode::Alloca { element, align_log2 }
            }
            Kind::Lifetime(op) => self.intrinsic(Intrinsic::Lifetime(op), &mut operands),
            Kind::Load { align_log2, .. } => Opcode::Load(memory(align_log2)),
            Kind::Store { align_log2, .. } => Opcode::Store(memory(align_log2)),
            Kind::Call(call) => Opcode::Call(self.call(call)),
            Kind::Invoke(call) => Opcode::Invoke(self.call(call)),
            Kind::Other(Opcode::CallBr(call)) => Opcode::CallBr(self.call(call)),
            Kind::Other(opcode) => opcode,
            Kind::Jump => Opcode::Jump,
            Kind::Branch => Opcode::Branch,
            Kind::Switch => Opcode::Switch,
            Kind::Return => Opcode::Return,
            Kind::Unreachable => Opcode::Unreachable,
            kind => unreachable!("a compact function lists no {kind:?}"),
        };
        if opcode.ends_block() {
            self.add_targets(block, opcode, &mut operands);
        }
        let mut result = self.write(opcode, node.flags, node.ty, &operands);
        if is_masked && node.ty != Type::VOID {
            result =
                self.write(Opcode::Unmask, Flags::NONE, node.ty, &[result, Operand::new(node.ty, ir::Value::Undef)]);
        }
        self.values[value] = result.value;
    }

    /// One masked operand masks the instruction.
    fn apply_mask(&mut self, operands: &mut [Operand], mask: Operand) {
        if let Some(operand) = operands.iter_mut().find(|it| !mask.ty.is_vector() || it.ty.is_vector()) {
            *operand = self.write(Opcode::ApplyMask, Flags::NONE, operand.ty, &[*operand, mask]);
        }
    }

    fn add_targets(&self, block: Block, opcode: Opcode, operands: &mut Operands) {
        let targets = (0..self.function.blocks[block].edges.len()).map(|position| self.target(block, position));
        if opcode == Opcode::Switch {
            *operands = operands.iter().zip(targets).flat_map(|(&case, target)| [case, target]).collect();
        } else {
            operands.extend(targets);
        }
    }

    fn record(&mut self, note: crate::graph::NoteId, values: &[Operand]) {
        let note = self.function.notes[note];
        self.body.records.push(Record {
            subject: note.subject,
            expression: self.metadata.shifted(note.expression),
            location: self.metadata.shifted(self.origin.location),
            values: Slice::append(&mut self.body.pool.operands, values.iter().copied()),
            ..Record::new(note.kind, self.body.instructions.next_id())
        });
    }

    fn call(&mut self, id: ir::CallId) -> ir::CallId {
        let call = &self.function.calls[id];
        let arguments =
            Slice::append(&mut self.body.attributes, call.arguments.of(&self.function.passing).iter().copied());
        self.body.calls.push(Call { arguments, ..call.clone() })
    }

    fn operation(&mut self, op: Op, ty: Type, operands: &mut Operands) -> Opcode {
        use Op::{
            Bitcast, FpExtend, FpRound, FpToSint, FpToUint, SignExtend, SintToFp, Truncate, UintToFp, ZeroExtend,
        };
        let (promised, holds) = match op {
            Truncate | ZeroExtend | SignExtend | Bitcast | FpExtend | FpRound | FpToSint | FpToUint | SintToFp
            | UintToFp => {
                return Opcode::Cast(Cast::Plain(op));
            }
            Op::Abs | Op::Ctlz | Op::Cttz => (op, false),
            Op::CtlzZeroUndef => (Op::Ctlz, true),
            Op::CttzZeroUndef => (Op::Cttz, true),
            Op::FpToSintSat | Op::FpToUintSat => {
                return self.overloaded(Intrinsic::Plain(op), &[ty, operands[0].ty], operands);
            }
            Op::FNeg | Op::Freeze | Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem => {
                return Opcode::Arithmetic(op);
            }
            _ if (Op::Add..=Op::Sra).contains(&op) => return Opcode::Arithmetic(op),
            _ => return self.intrinsic(Intrinsic::Plain(op), operands),
        };
        operands.push(self.integer(Type::I1, holds.into()));
        self.intrinsic(Intrinsic::WithPromise(promised), operands)
    }

    /// One whose name has the type of its first argument.
    fn intrinsic(&mut self, intrinsic: Intrinsic, operands: &mut Operands) -> Opcode {
        self.overloaded(intrinsic, &[operands[0].ty], operands)
    }

    fn overloaded(&mut self, intrinsic: Intrinsic, types: &[Type], operands: &mut Operands) -> Opcode {
        let arguments = Slice::append(&mut self.body.attributes, operands.iter().map(|_| Attributes::default()));
        operands.insert(0, Operand::new(Type::pointer(self.function.module.layout.program_space), ir::Value::Undef));
        Opcode::Call(self.body.calls.push(Call { arguments, ..intrinsic_call(intrinsic, types) }))
    }

    fn overflow_test(&mut self, op: Op, mut operands: Operands) -> Operand {
        let pair = self.body.interner(self.function.module).exchange_result(operands[0].ty);
        let opcode = self.intrinsic(Intrinsic::WithOverflow(op), &mut operands);
        let both = [self.write(opcode, Flags::NONE, pair, &operands), self.integer(Type::I32, 1)];
        self.write(Opcode::ExtractValue, Flags::NONE, Type::I1, &both)
    }
}
