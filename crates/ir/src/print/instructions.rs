//! Instructions, and the constant expressions that look like them.

use ops::{CondCode, Flags, Ordering};

use super::{Printer, list, when, words};
use crate::{Body, Inst, Instruction, Memory, Metadata, Opcode, Operand, Type, Value, keywords};

const FLAGS: [(Flags, &str); 10] = [
    (Flags::NO_UNSIGNED_WRAP, "nuw"),
    (Flags::NO_SIGNED_WRAP, "nsw"),
    (Flags::EXACT, "exact"),
    (Flags::DISJOINT, "disjoint"),
    (Flags::NON_NEGATIVE, "nneg"),
    (Flags::REASSOCIATE, "reassoc"),
    (Flags::NO_NANS, "nnan"),
    (Flags::NO_SIGNED_ZEROS, "nsz"),
    (Flags::CONTRACT, "contract"),
    (Flags::APPROXIMATE, "afn"),
];

pub(super) fn flag_words(flags: Flags) -> String {
    words(FLAGS.map(|(flag, word)| when(flags.has(flag), word)))
}

/// The scope and the ordering, with a space before them, or nothing.
fn synchronization(memory: Memory) -> String {
    let scope = when(memory.single_thread, " syncscope(\"singlethread\")");
    keywords::of_ordering(memory.ordering).map(|ordering| format!("{scope} {ordering}")).unwrap_or_default()
}

impl Printer<'_> {
    /// An instruction with its name and its metadata.
    pub fn instruction(&self, inst: Inst) -> String {
        let Some(body) = self.body else { return String::new() };
        let Instruction { ty, flags, location, .. } = body.instructions[inst];
        let name = if ty == Type::VOID { String::new() } else { format!("{} = ", self.local_name(inst)) };
        let block = body.block_of.get(inst).map(|&block| body.blocks[block]).filter(|block| block.last == inst);
        let assignment = body.assignments.binary_search_by_key(&inst, |it| it.0).map(|index| body.assignments[index].1);
        let profile = block.map_or(Metadata::NONE, |block| block.profile);
        let attachments = [("dbg", location), ("prof", profile), ("DIAssignID", assignment.unwrap_or_default())];
        let attachments: String = attachments
            .into_iter()
            .filter_map(|(kind, node)| Some(format!(", !{kind} {}", self.node_name(node.some()?))))
            .collect();
        let hint = when(flags.has(Flags::UNPREDICTABLE), ", !unpredictable !{}");
        format!("{name}{}{attachments}{hint}", self.operation(inst))
    }

    /// The debug records before an instruction, a line each.
    pub(super) fn records_before(&self, inst: Inst) -> String {
        let Some(body) = self.body else { return String::new() };
        let records = &body.records[body.records.partition_point(|record| record.before < inst)..];
        let records = records.iter().take_while(|record| record.before == inst);
        records.map(|record| format!("    {}\n", self.record(body, record))).collect()
    }

    fn record(&self, body: &crate::Body<'_>, record: &crate::Record) -> String {
        let values = |values: base::Slice| match values.of(&body.pool.operands) {
            [] => "!{}".into(),
            &[only] => self.typed(only),
            several => format!("!DIArgList({})", list(several.iter().map(|&value| self.typed(value)))),
        };
        // A missing node prints as the empty tuple, so that tuple prints in place too and reads back as the same text.
        let says_something = |&node: &Metadata| {
            let node = self.module.node(node);
            node.is_distinct || !node.kind.is_empty() || !node.items.is_empty()
        };
        let node =
            |node: Metadata| node.some().filter(says_something).map_or("!{}".into(), |node| self.node_name(node));
        let mut fields = vec![node(record.subject)];
        if record.kind != crate::RecordKind::Label {
            fields.insert(0, values(record.values));
            fields.push(node(record.expression));
        }
        if record.kind == crate::RecordKind::Assign {
            fields.extend([node(record.assignment), values(record.address), node(record.address_expression)]);
        }
        format!("#dbg_{}({}, {})", record.kind.name(), list(fields.into_iter()), node(record.location))
    }

    /// The same as [`Self::instruction`], without the name and the metadata.
    pub fn operation(&self, inst: Inst) -> String {
        let Some(body) = self.body else { return String::new() };
        let Instruction { opcode, flags, ty, .. } = body.instructions[inst];
        let operands = body.operands(inst);
        let typed = |from: usize, to: usize| self.typed_list(&operands[from..to]);
        let all = || self.typed_list(operands);
        match opcode {
            Opcode::Argument => self.ty(ty),
            Opcode::Phi => self.phi(body, inst),
            Opcode::Alloca { element, align_log2 } => {
                let is_one = operands[0] == Operand::new(Type::I32, Value::Int(1));
                let count = if is_one { String::new() } else { format!(", {}", all()) };
                let space =
                    if ty == Type::PTR { String::new() } else { format!(", addrspace({})", ty.address_space()) };
                format!("alloca {}{count}, align {}{space}", self.ty(element), 1u64 << align_log2)
            }
            Opcode::Load(memory) => access("load", memory, &format!("{}, {}", self.ty(ty), all())),
            Opcode::Store(memory) => access("store", memory, &all()),
            Opcode::CompareExchange(memory) => exchange("cmpxchg", memory, &all(), failure_ordering(memory.ordering)),
            Opcode::AtomicUpdate(update, memory) => {
                exchange("atomicrmw", memory, &words([keywords::of_update(update).unwrap_or_default(), &all()]), "")
            }
            Opcode::Fence(memory) => format!("fence{}", synchronization(memory)),
            Opcode::VaArg => format!("va_arg {}, {}", all(), self.ty(ty)),
            Opcode::ApplyMask => format!("applymask {}", all()),
            Opcode::Unmask => format!("unmask {}", typed(0, if operands[1].value == Value::Undef { 1 } else { 2 })),
            Opcode::LandingPad { cleanup } => {
                let keyword = |clause: &Operand| if clause.ty.is_pointer() { "catch" } else { "filter" };
                let clauses: String =
                    operands.iter().map(|it| format!(" {} {}", keyword(it), self.typed(*it))).collect();
                format!("landingpad {}{}{clauses}", self.ty(ty), when(cleanup, " cleanup"))
            }
            Opcode::Call(call) | Opcode::Invoke(call) | Opcode::CallBr(call) => {
                self.call(body, inst, &body.calls[call])
            }
            Opcode::Return if operands.is_empty() => "ret void".into(),
            Opcode::Return => format!("ret {}", all()),
            Opcode::Jump | Opcode::Branch => format!("br {}", all()),
            Opcode::Switch => {
                let cases: String = operands[2..].chunks(2).map(|case| self.typed_list(case) + " ").collect();
                format!("switch {} [ {cases}]", typed(0, 2))
            }
            Opcode::IndirectJump => format!("indirectbr {}, [{}]", typed(0, 1), typed(1, operands.len())),
            Opcode::Resume => format!("resume {}", all()),
            Opcode::Unreachable => "unreachable".into(),
            _ => words([
                &self.computation_head(opcode, flags, operands),
                &self.computation_operands(opcode, ty, operands, false),
            ]),
        }
    }

    fn phi(&self, body: &Body<'_>, inst: Inst) -> String {
        let Instruction { flags, ty, .. } = body.instructions[inst];
        let entry = |(value, block)| format!("[ {}, %{} ]", self.value(value), self.block_name(block));
        words(["phi", &flag_words(flags), &self.ty(ty), &list(body.incoming(inst).map(entry))])
    }

    /// The keyword, the flags and the predicate.
    pub(super) fn computation_head(&self, opcode: Opcode, flags: Flags, operands: &[Operand]) -> String {
        let (keyword, predicate) = match opcode {
            Opcode::Compare(_) | Opcode::Always(_) if operands[0].ty.is_float() => {
                (Opcode::Always(false), keywords::of_float_predicate(opcode))
            }
            Opcode::Compare(_) => (Opcode::Compare(CondCode::Eq), keywords::of_integer_predicate(opcode)),
            _ => (opcode, None),
        };
        words([
            keywords::of_computation(keyword).unwrap_or_default(),
            &flag_words(flags),
            predicate.unwrap_or_default(),
        ])
    }

    pub(super) fn computation_operands(
        &self,
        opcode: Opcode,
        ty: Type,
        operands: &[Operand],
        is_constant: bool,
    ) -> String {
        match (opcode, operands) {
            (Opcode::Address, _) => self.address(ty, operands),
            (Opcode::Cast(_), &[from]) => format!("{} to {}", self.typed(from), self.ty(ty)),
            (Opcode::Arithmetic(_) | Opcode::Compare(_) | Opcode::Always(_), &[left, right]) if !is_constant => {
                format!("{}, {}", self.typed(left), self.value(right))
            }
            (Opcode::ExtractValue | Opcode::InsertValue, _) => {
                let (values, path) = operands.split_at(if opcode == Opcode::InsertValue { 2 } else { 1 });
                format!("{}, {}", self.typed_list(values), list(path.iter().map(|&index| self.value(index))))
            }
            _ => self.typed_list(operands),
        }
    }

    /// One `getelementptr` over arrays of bytes, nested so that each index has its stride.
    fn address(&self, ty: Type, operands: &[Operand]) -> String {
        let (start, scaled) = operands.split_at(2);
        let mut source = String::from("i8");
        let mut size = 1;
        let mut indices = Vec::new();
        let is_uniform = !start[0].ty.is_vector() && scaled.iter().step_by(2).all(|index| !index.ty.is_vector());
        if ty.is_vector() && is_uniform {
            indices.push(format!("{} splat ({})", self.ty(ty.with_element(Type::I64)), self.typed(start[1])));
        } else if scaled.is_empty() || start[1].value != Value::Int(0) {
            indices.push(self.typed(start[1]));
        }
        if scaled.get(1).is_some_and(|stride| stride.ty.is_scalable()) {
            return self.scalable_address(start[0], indices.pop(), scaled);
        }
        for pair in scaled.chunks(2).rev() {
            let stride = self.scope.integer(pair[1]).unwrap_or(0);
            if size != 0 && stride % size == 0 {
                source = format!("[{} x {source}]", stride / size);
            } else {
                source = format!("<{{ [0 x {source}], [{stride} x i8] }}>");
                indices.push("i32 0".into());
            }
            indices.push(self.typed(pair[0]));
            size = stride;
        }
        format!("{source}, {}, {}", self.typed(start[0]), list(indices.into_iter().rev()))
    }

    /// The same over arrays of scalable vectors. Only a last index, or else an offset, can lead to a lane.
    fn scalable_address(&self, base: Operand, offset: Option<String>, mut scaled: &[Operand]) -> String {
        let (mut lane, mut indices) = (1, Vec::from_iter(offset));
        if let [vectors @ .., index, stride] = scaled
            && let Some(stride) = self.scope.integer(*stride)
        {
            (lane, indices, scaled) = (stride as u32, vec![self.typed(*index)], vectors);
        }
        let mut size = scaled[scaled.len() - 1].ty.min_lanes();
        let mut source = self.ty(Type::int(8 * lane).scalable(size / lane));
        for (position, pair) in scaled.chunks(2).rev().enumerate() {
            let stride = pair[1].ty.min_lanes();
            if position > 0 {
                source = format!("[{} x {source}]", stride / size);
            }
            indices.push(self.typed(pair[0]));
            size = stride;
        }
        format!("{source}, {}, {}", self.typed(base), list(indices.into_iter().rev()))
    }
}

fn access(keyword: &str, memory: Memory, operands: &str) -> String {
    exchange(&words([keyword, when(memory.ordering != Ordering::NotAtomic, "atomic")]), memory, operands, "")
}

fn exchange(keyword: &str, memory: Memory, operands: &str, on_failure: &str) -> String {
    let head = words([keyword, when(memory.volatile, "volatile"), operands]);
    format!("{head}{}{on_failure}, align {}", synchronization(memory), 1u64 << memory.align_log2)
}

/// The strongest ordering that a failed `cmpxchg` can have, with a space before it.
fn failure_ordering(success: Ordering) -> &'static str {
    match success {
        Ordering::SequentiallyConsistent => " seq_cst",
        Ordering::Acquire | Ordering::AcquireRelease => " acquire",
        _ => " monotonic",
    }
}
