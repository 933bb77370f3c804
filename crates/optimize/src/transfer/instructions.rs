//! The nodes for each instruction. Masks stop travelling here.

use base::Slice;
use ir::{Call, CallId, Callee, Cast, Inst, Intrinsic, Memory, Opcode, Operand, Traits, Type};
use ops::{Flags, Op, Ordering};

use super::import::Importer;
use crate::graph::{ENTRY, Effects, Function, Kind, Value};

/// An access to an aggregate with more leaves stays whole.
const MOST_SPLIT_LEAVES: u32 = 16;

impl<'m> Importer<'_, 'm> {
    /// `NONE` for an instruction that has neither a value nor an effect.
    pub(super) fn instruction(&mut self, inst: Inst, ty: Type) -> Value {
        let instruction = self.body.instructions[inst];
        let operands = self.body.operands(inst);
        let mask = self.body.mask(inst);
        let is_strict = self.function.is(Traits::STRICT_FP) && self.may_raise(inst);
        if is_strict || mask.is_some() && self.needs_mask(inst) || self.has_unknown_size(inst) {
            return self.opaque(inst, ty, mask, is_strict);
        }
        let is_plain = |memory: Memory, address: Operand| {
            !memory.volatile && memory.ordering == Ordering::NotAtomic && !address.ty.is_vector()
        };
        let kind = match instruction.opcode {
            Opcode::ApplyMask => return self.value(operands[0]),
            Opcode::Unmask => return self.unmask(ty, operands, mask),
            Opcode::Address if !ty.is_vector() => return self.address(ty, operands),
            Opcode::Cast(Cast::Plain(Op::Bitcast)) if operands[0].ty == ty => return self.value(operands[0]),
            Opcode::Cast(cast @ (Cast::PointerToInt | Cast::IntToPointer)) if !ty.is_vector() => {
                return self.pointer_cast(cast, ty, operands[0]);
            }
            Opcode::Load(memory) if is_plain(memory, operands[0]) => {
                let address = self.value(operands[0]);
                return self.function.load_in_parts(ty, address, memory.align_log2, self.tags[inst]);
            }
            Opcode::Store(memory) if is_plain(memory, operands[1]) => {
                let [value, address] = [operands[0], operands[1]].map(|operand| self.value(operand));
                self.function.store_in_parts(value, address, memory.align_log2, self.tags[inst]);
                return Value::NONE;
            }
            Opcode::Call(call) if let Some(value) = self.known_intrinsic(inst, call, ty) => return value,
            Opcode::Alloca { element, align_log2 } if let Some(count) = self.fixed_count(operands[0]) => {
                let element = self.function.adopt_type(self.scope, element);
                return self.function.emit(Kind::Slot { element, count, align_log2 }, ty, &[]);
            }
            Opcode::ExtractValue | Opcode::InsertValue if let Some(value) = self.member(inst, ty) => return value,
            Opcode::Arithmetic(op) | Opcode::Cast(Cast::Plain(op)) => Kind::Apply(op),
            Opcode::Compare(code) => Kind::Compare(code),
            Opcode::Select => Kind::Select,
            Opcode::Jump => Kind::Jump,
            Opcode::Branch => Kind::Branch,
            Opcode::Switch => Kind::Switch,
            Opcode::Return => Kind::Return,
            Opcode::Unreachable => Kind::Unreachable,
            _ => return self.opaque(inst, ty, None, false),
        };
        let values = self.all(operands);
        let value = self.function.emit(kind, ty, &values);
        self.function[value].flags = instruction.flags;
        if mask.is_some() { self.without_poison(value, &values) } else { value }
    }

    /// Inactive lanes are never poison. A vector keeps its promises, which make gathers contiguous, unless it is the
    /// step of a counter: there the code generator would trust all lanes.
    fn without_poison(&mut self, value: Value, operands: &[Value]) -> Value {
        let node = self.function[value];
        let is_step = node.kind == Kind::Apply(Op::Add) && self.function[operands[1]].kind.is_constant();
        if !node.ty.is_vector() || is_step {
            self.function[value].flags = Flags::NONE;
        }
        match node.kind {
            Kind::Apply(Op::Shl | Op::Srl | Op::Sra) if !node.ty.is_vector() => {
                self.function.emit(Kind::Apply(Op::Freeze), node.ty, &[value])
            }
            _ => value,
        }
    }

    fn callee(&self, inst: Inst) -> Option<&Callee<'m>> {
        self.body.instructions[inst].opcode.call().map(|call| &self.body.calls[call].callee)
    }

    fn needs_mask(&self, inst: Inst) -> bool {
        use Intrinsic::{Math, MathWithOutputs, PowerInt, Reduce};
        match self.body.instructions[inst].opcode {
            Opcode::Load(_) | Opcode::Store(_) => true,
            Opcode::Arithmetic(op) => !op.is_pure(),
            _ => match self.callee(inst) {
                Some(Callee::Intrinsic(intrinsic, _)) => {
                    matches!(intrinsic, Math(_) | MathWithOutputs(_) | PowerInt | Reduce(_))
                }
                callee => callee.is_some(),
            },
        }
    }

    /// Whether it reaches into memory by the size of a scalable type.
    fn has_unknown_size(&self, inst: Inst) -> bool {
        let (instruction, operands) = (&self.body.instructions[inst], self.body.operands(inst));
        match instruction.opcode {
            Opcode::Load(_) => self.scope.is_scalable(instruction.ty),
            Opcode::Store(_) => self.scope.is_scalable(operands[0].ty),
            Opcode::Alloca { element, .. } => self.scope.is_scalable(element),
            Opcode::Address => operands.iter().any(|operand| operand.ty.is_scalable()),
            _ => false,
        }
    }

    /// Whether it can see or change the floating-point environment.
    fn may_raise(&self, inst: Inst) -> bool {
        let instruction = &self.body.instructions[inst];
        let has_floats = || instruction.ty.is_float() || self.body.operands(inst).iter().any(|it| it.ty.is_float());
        match instruction.opcode {
            Opcode::Arithmetic(op) | Opcode::Cast(Cast::Plain(op)) => op.may_raise(),
            Opcode::Compare(_) | Opcode::Call(_) => has_floats(),
            _ => false,
        }
    }

    /// The instruction as it is, but for its blocks.
    fn opaque(&mut self, inst: Inst, ty: Type, mask: Option<Operand>, is_strict: bool) -> Value {
        let instruction = self.body.instructions[inst];
        let kind = match instruction.opcode {
            Opcode::Call(call) => Kind::Call(self.call(call)),
            Opcode::Invoke(call) => Kind::Invoke(self.call(call)),
            Opcode::CallBr(call) => Kind::Other(Opcode::CallBr(self.call(call))),
            Opcode::Alloca { element, align_log2 } => {
                Kind::Other(Opcode::Alloca { element: self.function.adopt_type(self.scope, element), align_log2 })
            }
            opcode => Kind::Other(opcode),
        };
        let mut operands = self.all(self.body.operands(inst));
        operands.extend(mask.map(|mask| self.value(mask)));
        let value = self.function.emit(kind, ty, &operands);
        let node = &mut self.function[value];
        node.flags = instruction.flags;
        node.effects.set(Effects::MASKED, mask.is_some());
        if is_strict {
            node.effects |= Effects::ANY;
        }
        value
    }

    fn call(&mut self, id: CallId) -> CallId {
        let call = &self.body.calls[id];
        self.function.adopt_call(self.scope, call, self.body.argument_attributes(call))
    }

    fn unmask(&mut self, ty: Type, operands: &[Operand], mask: Option<Operand>) -> Value {
        let value = self.value(operands[0]);
        let Some(mask) = mask.filter(|_| operands[1].value != ir::Value::Undef) else { return value };
        let [fill, mask] = [operands[1], mask].map(|operand| self.value(operand));
        self.function.merge_lanes(ty, value, fill, mask)
    }

    fn address(&mut self, ty: Type, operands: &[Operand]) -> Value {
        let word = Type::int(self.function.bits(ty));
        let constant =
            |scope: ir::Scope<'_>, operand| scope.integer(operand).expect("offsets and strides are constants");
        let mut address = self.value(operands[0]);
        for pair in operands[2..].chunks_exact(2) {
            let index = self.value(pair[0]);
            let index = self.function.resize(index, word, Op::SignExtend);
            address = self.function.emit(Kind::Index(constant(self.scope, pair[1])), ty, &[address, index]);
        }
        self.function.offset(address, constant(self.scope, operands[1]))
    }

    fn pointer_cast(&mut self, cast: Cast, ty: Type, operand: Operand) -> Value {
        let value = self.value(operand);
        let function = &mut self.function;
        if cast == Cast::PointerToInt {
            let bits = function.emit(Kind::PointerToInt, Type::int(function.bits(operand.ty)), &[value]);
            return function.resize(bits, ty, Op::ZeroExtend);
        }
        let bits = function.resize(value, Type::int(function.bits(ty)), Op::ZeroExtend);
        function.emit(Kind::IntToPointer, ty, &[bits])
    }

    fn fixed_count(&self, count: Operand) -> Option<u32> {
        self.scope.bits(count).filter(|_| self.function.cursor == ENTRY)?.low_u128().try_into().ok()
    }

    /// `extractvalue` or `insertvalue` with one index.
    fn member(&mut self, inst: Inst, ty: Type) -> Option<Value> {
        let (&index, operands) = self.body.operands(inst).split_last()?;
        let index = self.scope.integer(index)?.try_into().ok()?;
        let kind = match (self.body.instructions[inst].opcode, operands.len()) {
            (Opcode::ExtractValue, 1) => Kind::Extract(index),
            (Opcode::InsertValue, 2) => Kind::Insert(index),
            _ => return None,
        };
        let operands = self.all(operands);
        Some(self.function.emit(kind, ty, &operands))
    }

    fn known_intrinsic(&mut self, inst: Inst, call: CallId, ty: Type) -> Option<Value> {
        let call = &self.body.calls[call];
        let Callee::Intrinsic(intrinsic, _) = call.callee else { return None };
        let arguments = self.body.arguments(inst, call);
        let is_promised = || self.scope.integer(arguments[1]) != Some(0);
        let (kind, arguments) = match intrinsic {
            _ if call.traits.has(Traits::CONSTRAINED) => return None,
            Intrinsic::Nothing => return Some(Value::NONE),
            Intrinsic::Expect => return Some(self.value(arguments[0])),
            Intrinsic::WithOverflow(test) if !arguments[0].ty.is_vector() => {
                return Some(self.with_overflow(test, ty, arguments));
            }
            Intrinsic::Lifetime(op) => (Kind::Lifetime(op), &arguments[arguments.len() - 1..]),
            Intrinsic::Plain(op) => (Kind::Apply(op), arguments),
            Intrinsic::WithPromise(Op::Ctlz) if is_promised() => (Kind::Apply(Op::CtlzZeroUndef), &arguments[..1]),
            Intrinsic::WithPromise(Op::Cttz) if is_promised() => (Kind::Apply(Op::CttzZeroUndef), &arguments[..1]),
            Intrinsic::WithPromise(op) => (Kind::Apply(op), &arguments[..1]),
            _ => return None,
        };
        let operands = self.all(arguments);
        let value = self.function.emit(kind, ty, &operands);
        self.function[value].flags = self.body.instructions[inst].flags;
        Some(value)
    }

    fn with_overflow(&mut self, test: Op, ty: Type, arguments: &[Operand]) -> Value {
        let op = match test {
            Op::SAddO | Op::UAddO => Op::Add,
            Op::SSubO | Op::USubO => Op::Sub,
            _ => Op::Mul,
        };
        let operands = self.all(arguments);
        let members = [(op, arguments[0].ty), (test, Type::I1)]
            .map(|(op, ty)| self.function.emit(Kind::Apply(op), ty, &operands));
        self.function.aggregate(ty, &members)
    }
}

impl<'m> Function<'m> {
    /// A call of another body of the module.
    pub(super) fn adopt_call(&mut self, from: ir::Scope<'_>, call: &Call<'m>, passing: &[ir::Attributes]) -> CallId {
        let start = self.passing.len();
        for &attributes in passing {
            let pointee = self.adopt_type(from, attributes.pointee);
            self.passing.push(ir::Attributes { pointee, ..attributes });
        }
        self.calls.push(Call { arguments: Slice::since(start, &self.passing), ..call.clone() })
    }

    /// Extends by `extension`, or truncates.
    pub fn resize(&mut self, value: Value, ty: Type, extension: Op) -> Value {
        match self[value].ty.bits().cmp(&ty.bits()) {
            std::cmp::Ordering::Less => self.emit(Kind::Apply(extension), ty, &[value]),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.emit(Kind::Apply(Op::Truncate), ty, &[value]),
        }
    }

    pub fn offset(&mut self, address: Value, bytes: i64) -> Value {
        let ty = self[address].ty;
        if bytes == 0 {
            address
        } else {
            self.emit(Kind::Offset(ops::sign_extend(bytes, self.bits(ty))), ty, &[address])
        }
    }

    pub fn merge_lanes(&mut self, ty: Type, value: Value, fill: Value, mask: Value) -> Value {
        match self[mask].ty.is_vector() {
            true => self.emit(Kind::Unmask, ty, &[value, fill, mask]),
            false => self.emit(Kind::Select, ty, &[mask, value, fill]),
        }
    }

    pub fn aggregate(&mut self, ty: Type, members: &[Value]) -> Value {
        let empty = self.undef(ty);
        (0..).zip(members).fold(empty, |whole, (index, &member)| self.emit(Kind::Insert(index), ty, &[whole, member]))
    }

    /// The type and the offset of each member of a small aggregate.
    pub fn members(&self, ty: Type) -> Option<Vec<(Type, u64)>> {
        let scope = self.scope();
        let is_small = ty.is_compound()
            && scope.leaves(ty) <= MOST_SPLIT_LEAVES
            && scope.member_count(ty) <= MOST_SPLIT_LEAVES.into();
        is_small.then(|| (0..).map_while(|index| scope.member(ty, index)).collect())
    }

    fn load_in_parts(&mut self, ty: Type, address: Value, align_log2: u8, tag: ir::Metadata) -> Value {
        let Some(members) = self.members(ty) else { return self.emit(Kind::Load { align_log2, tag }, ty, &[address]) };
        let load = |(member, offset): (Type, u64)| {
            let address = self.offset(address, offset as i64);
            self.load_in_parts(member, address, align_log2.min(offset.trailing_zeros() as u8), ir::Metadata::NONE)
        };
        let members: Vec<Value> = members.into_iter().map(load).collect();
        self.aggregate(ty, &members)
    }

    fn store_in_parts(&mut self, value: Value, address: Value, align_log2: u8, tag: ir::Metadata) {
        let Some(members) = self.members(self[value].ty) else {
            self.emit(Kind::Store { align_log2, tag }, Type::VOID, &[value, address]);
            return;
        };
        for (index, (member, offset)) in (0..).zip(members) {
            let member = self.emit(Kind::Extract(index), member, &[value]);
            let address = self.offset(address, offset as i64);
            self.store_in_parts(member, address, align_log2.min(offset.trailing_zeros() as u8), ir::Metadata::NONE);
        }
    }
}
