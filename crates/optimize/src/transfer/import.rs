//! From a verified body to a function: its blocks, edges and notes.

use base::IdxVec;
use ir::{Body, Callee, Inst, Intrinsic, Metadata, Module, Opcode, Operand, Record, RecordKind, Scope, Traits, Type};
use ops::CondCode;

use crate::graph::{Block, BlockData, ENTRY, Edge, Flow, Function, Kind, Note, Origin, SiteId, Value, Values};

pub(super) struct Importer<'a, 'm> {
    pub function: Function<'m>,
    pub body: &'a Body<'m>,
    pub scope: Scope<'a>,
    pub values: IdxVec<Inst, Value>,
    pub tags: IdxVec<Inst, Metadata>,
}

/// The blocks keep their numbers.
pub fn import<'m>(module: &'m Module<'m>, body: &Body<'m>, flow: &mut Flow) -> Function<'m> {
    let mut function = Function::new(module, body.function);
    function.nodes.reserve(2 * body.instructions.len());
    function.operands.reserve(body.pool.operands.len());
    function.blocks.resize(body.blocks.len(), BlockData::default());
    if body.calls.iter().any(|call| call.traits.has(Traits::CONSTRAINED)) {
        function.attributes.traits |= Traits::STRICT_FP;
    }
    let mut tags: IdxVec<Inst, Metadata> = vec![Metadata::NONE; body.instructions.len()].into();
    body.access_tags.iter().for_each(|&(inst, tag)| tags[inst] = tag);
    let values = vec![Value::NONE; body.instructions.len()].into();
    let mut importer = Importer { function, body, scope: body.scope(module), values, tags };
    for inst in body.instructions.ids().take_while(|&inst| body.instructions[inst].opcode == Opcode::Argument) {
        importer.parameter(ENTRY, inst);
    }
    body.cfg.order().iter().for_each(|&block| importer.block(block));
    flow.update(&mut importer.function);
    importer.pass_arguments(flow);
    importer.function
}

impl Importer<'_, '_> {
    pub fn value(&mut self, operand: Operand) -> Value {
        match operand.local() {
            Some(inst) => self.values[inst],
            None => self.function.adopt(self.scope, operand),
        }
    }

    pub fn all(&mut self, operands: &[Operand]) -> Values {
        operands.iter().filter(|operand| operand.block().is_none()).map(|&operand| self.value(operand)).collect()
    }

    /// Gives new nodes the instruction's origin, and returns its type.
    fn enter(&mut self, inst: Inst) -> Type {
        let instruction = &self.body.instructions[inst];
        self.function.origin = Origin { at: instruction.at, location: instruction.location, site: SiteId::NONE };
        self.function.adopt_type(self.scope, instruction.ty)
    }

    fn parameter(&mut self, block: Block, inst: Inst) {
        let ty = self.enter(inst);
        self.values[inst] = self.function.add_parameter(block, ty);
    }

    fn block(&mut self, block: Block) {
        let body = self.body;
        let data = body.blocks[block];
        (self.function.cursor, self.function.blocks[block].label) = (block, data.label);
        let mut records = &body.records[body.records.partition_point(|record| record.before < data.first)..];
        for inst in data.insts() {
            while let Some(record) = records.first().filter(|record| record.before == inst) {
                self.note(record);
                records = &records[1..];
            }
            if body.instructions[inst].opcode == Opcode::Phi {
                self.parameter(block, inst);
            } else {
                let ty = self.enter(inst);
                self.values[inst] = self.instruction(inst, ty);
            }
        }
        let edges = body.cfg.successors(block).iter().map(|&to| Edge::new(to, Values::new()));
        self.function.blocks[block].edges = edges.collect();
        self.weigh_edges(block);
    }

    fn note(&mut self, record: &Record) {
        // Where an assignment's memory is up to date is no longer known once stores move.
        let is_lost = record.kind == RecordKind::Assign
            && self.body.assigned_address(record).is_some_and(|it| it.local().is_some());
        let mut values = Values::new();
        for &operand in self.body.record_values(record) {
            let known = (!is_lost).then(|| self.value(operand)).and_then(Value::some);
            values.push(known.unwrap_or_else(|| self.function.undef(Type::I1)));
        }
        let kind = if record.kind == RecordKind::Assign { RecordKind::Value } else { record.kind };
        let note = Note {
            kind,
            subject: record.subject,
            expression: record.expression,
            fragment: None,
            is_plain: false,
            recipe: Default::default(),
        };
        self.function.origin = Origin { location: record.location, ..Origin::default() };
        let note = self.function.notes.push(note);
        self.function.emit(Kind::Note(note), Type::VOID, &values);
    }

    fn pass_arguments(&mut self, flow: &Flow) {
        let body = self.body;
        let mut taken: IdxVec<Block, Value> = vec![Value::NONE; body.blocks.len()].into();
        for &block in &flow.order {
            for phi in body.phis(block) {
                for (operand, from) in body.incoming(phi) {
                    taken[from] = self.value(operand);
                }
                for &edge in flow.incoming(block) {
                    self.function.edge_mut(edge).arguments.push(taken[edge.from]);
                }
            }
        }
    }

    fn weigh_edges(&mut self, block: Block) {
        let data = self.body.blocks[block];
        let expected = self.expected_edge(data.last);
        let edges = &mut self.function.blocks[block].edges;
        if let Some(profile) = data.profile.some() {
            let node = self.function.module.node(profile);
            if node.tagged_integers("branch_weights").count() == edges.len() {
                let weights = node.tagged_integers("branch_weights").map(|weight| (weight as u32).max(1));
                edges.iter_mut().zip(weights).for_each(|(edge, weight)| edge.weight = weight);
            }
        } else if let Some(expected) = expected {
            edges.iter_mut().for_each(|edge| edge.weight = Edge::UNLIKELY);
            edges[expected].weight = Edge::LIKELY;
        }
    }

    /// The edge that `llvm.expect` speaks for.
    fn expected_edge(&self, terminator: Inst) -> Option<usize> {
        let operands = self.body.operands(terminator);
        match self.body.instructions[terminator].opcode {
            Opcode::Branch => Some(usize::from(self.expected(operands[0], 0)? == 0)),
            Opcode::Switch => {
                let number = self.expected(operands[0], 0)?;
                let case = operands[2..].chunks_exact(2).position(|case| self.scope.integer(case[0]) == Some(number));
                Some(case.map_or(0, |case| case + 1))
            }
            _ => None,
        }
    }

    fn expected(&self, operand: Operand, depth: u32) -> Option<i64> {
        const DEEPEST: u32 = 4;
        let inst = operand.local().filter(|_| depth < DEEPEST)?;
        let operands = self.body.operands(inst);
        match self.body.instructions[inst].opcode {
            Opcode::Call(call) => match self.body.calls[call].callee {
                Callee::Intrinsic(Intrinsic::Expect, _) if operands.len() == 3 => self.scope.integer(operands[2]),
                _ => None,
            },
            Opcode::Compare(code @ (CondCode::Eq | CondCode::Ne)) => {
                Some(-i64::from(code.compare(self.expected(operands[0], depth + 1)?, self.scope.integer(operands[1])?)))
            }
            Opcode::Arithmetic(ops::Op::Xor) => {
                Some(self.expected(operands[0], depth + 1)? ^ self.scope.integer(operands[1])?)
            }
            Opcode::Cast(ir::Cast::Plain(ops::Op::Truncate)) => self.expected(operands[0], depth + 1),
            _ => None,
        }
    }
}
