//! Calls of `llvm.*` functions. The verifier has checked the signatures of the generic ones.

use base::{Diagnostic, Result};
use ir::{Call, Inst, Intrinsic, Item, Operand};
use ops::{Access, CondCode, Constraint, Extension, Flags, Op, Vt};
use target::Reg;

use super::Builder;
use crate::abi;
use crate::dag::{Emit, Value};
use crate::dag::{Payload, Values};
use crate::function::Boundary;

impl Builder<'_, '_> {
    /// Returns the leaves of the result.
    pub(super) fn intrinsic(
        &mut self,
        inst: Inst,
        call: &Call<'_>,
        intrinsic: Intrinsic,
        name: &str,
    ) -> Result<Values> {
        use Intrinsic::{ActiveLaneMask, CountTrailingLanes, Deinterleave, Interleave, Reverse, Splice, StepVector};
        use Intrinsic::{
            CompressStore, ExpandLoad, ExtractVector, Gather, InsertVector, MaskedLoad, MaskedStore, Scatter,
        };
        let (ty, arguments) = (self.body.instructions[inst].ty, self.body.arguments(inst, call));
        match intrinsic {
            Intrinsic::Nothing => Ok(Values::new()),
            Intrinsic::Identity | Intrinsic::Expect => self.leaves(arguments[0]),
            Intrinsic::Plain(op) if self.dag.is_strict && op.may_raise() => {
                Ok(Values::from_slice(&[self.constrained(inst, Constraint::Compute(op), arguments)?]))
            }
            Intrinsic::Compare(code) => {
                let signals = name.starts_with("llvm.experimental.constrained.fcmps");
                Ok(Values::from_slice(&[self.constrained(inst, Constraint::Compare { code, signals }, arguments)?]))
            }
            Intrinsic::WithOverflow(test) => self.with_overflow(test, arguments),
            Intrinsic::Math(_) if self.target.node_named(name).is_some() => {
                let values = self.calm_values(inst, arguments)?;
                self.described_intrinsic(name, ty, &values)
            }
            Intrinsic::Math(_) | Intrinsic::MathWithOutputs(_) | Intrinsic::PowerInt | Intrinsic::Canonicalize => {
                let values = self.calm_values(inst, arguments)?;
                self.library_intrinsic(inst, intrinsic, &values)
            }
            Reverse | Splice | ExtractVector | InsertVector | Interleave(_) | Deinterleave(_) | StepVector
            | ActiveLaneMask | CountTrailingLanes => self.vector_intrinsic(intrinsic, ty, arguments),
            MaskedLoad | MaskedStore | Gather | Scatter | ExpandLoad | CompressStore => {
                self.masked_intrinsic(intrinsic, call, arguments)
            }
            Intrinsic::Compress if !ty.is_scalable() => Ok(Values::from_slice(&[self.compress(arguments)?])),
            Intrinsic::VScale
            | Intrinsic::VectorLength
            | Intrinsic::Slide { .. }
            | Intrinsic::PartialReduce(_)
            | Intrinsic::Compress
            | Intrinsic::LastActive
            | Intrinsic::Histogram(_) => self.lane_intrinsic(inst, intrinsic, arguments),
            Intrinsic::Limited(limited) => self.limited(inst, call, limited, arguments),
            Intrinsic::SetJump => {
                // The later stages look for this, to keep the slots of the frame apart.
                self.dag.info.boundaries.push(Boundary { returns_twice: true, ..Boundary::default() });
                self.target_intrinsic(name, ty, arguments)
            }
            Intrinsic::FixedPoint { op, signed, saturates } => {
                Ok(Values::from_slice(&[self.fixed_point(op, signed, saturates, arguments)?]))
            }
            Intrinsic::Predicated(op) => Ok(Values::from_slice(&[self.predicated(inst, op, arguments)?])),
            Intrinsic::Environment(routine) => self.environment(name, routine, ty, arguments),
            Intrinsic::Rounding => Ok(Values::from_slice(&[self.rounding_mode(self.vt(ty))])),
            Intrinsic::Counter => Ok(Values::from_slice(&[self.counter(name, self.vt(ty))])),
            Intrinsic::Other => self.target_intrinsic(name, ty, arguments),
            _ if ty == ir::Type::VOID => self.effect(intrinsic, call, arguments).map(|()| Values::new()),
            _ => self.primitive_intrinsic(inst, intrinsic, arguments).map(|value| Values::from_slice(&[value])),
        }
    }

    fn with_overflow(&mut self, test: Op, arguments: &[Operand]) -> Result<Values> {
        let operands: [Value; 2] = self.values(arguments)?;
        let op = match test {
            Op::SAddO | Op::UAddO => Op::Add,
            Op::SSubO | Op::USubO => Op::Sub,
            _ => Op::Mul,
        };
        let vt = self.dag.vt(operands[0]);
        Ok(Values::from_slice(&[self.dag.op(op, vt, &operands), self.dag.op(test, vt.with_bits(1), &operands)]))
    }

    fn primitive_intrinsic(&mut self, inst: Inst, intrinsic: Intrinsic, arguments: &[Operand]) -> Result<Value> {
        let (instruction, scope) = (&self.body.instructions[inst], self.scope);
        let (vt, constant) = (self.vt(instruction.ty), |position: usize| {
            scope.integer(arguments[position]).expect("the intrinsic's signature asks for a constant")
        });
        let value = match intrinsic {
            Intrinsic::Reduce(join) => self.reduce(inst, join, arguments)?,
            Intrinsic::Unknown(answer) => self.dag.int(vt, answer.into()),
            Intrinsic::ObjectSize => self.dag.int(vt, !constant(1)),
            Intrinsic::TypeId => {
                let number = self.type_number(arguments[0])?;
                self.dag.int(vt, number.into())
            }
            Intrinsic::StackSave => abi::stack_pointer(self.dag, self.target),
            Intrinsic::DynamicAreaOffset => self.dag.int(vt, 0),
            Intrinsic::FrameAddress => self.frame_address(constant(0), false)?,
            Intrinsic::ReturnAddress => self.frame_address(constant(0), true)?,
            Intrinsic::CallFrameAddress => self.above_frame(constant(0)),
            Intrinsic::ReturnAddressSlot => self.return_address_slot()?,
            Intrinsic::ReadRegister => {
                let register = self.reserved_register(arguments[0])?;
                self.read_register(register)
            }
            _ => {
                let values: [Value; 3] = self.values(arguments)?;
                return Ok(self.arithmetic_intrinsic(intrinsic, vt, &values[..arguments.len()], instruction.flags));
            }
        };
        Ok(self.dag.resize(value, vt, Extension::Zero))
    }

    fn arithmetic_intrinsic(&mut self, intrinsic: Intrinsic, vt: Vt, values: &[Value], flags: Flags) -> Value {
        let (first, last) = (values[0], values[values.len() - 1]);
        let immediate = self.dag.signed(last);
        let constant = || immediate.expect("the intrinsic's signature asks for a constant");
        match intrinsic {
            Intrinsic::Plain(op @ (Op::Fshl | Op::Fshr)) if first == values[1] => {
                self.dag.binary(if op == Op::Fshl { Op::Rotl } else { Op::Rotr }, first, last)
            }
            Intrinsic::Plain(op) => self.dag.op_with_flags(op, vt, values, flags),
            Intrinsic::WithPromise(Op::Ctlz) if constant() != 0 => self.dag.unary(Op::CtlzZeroUndef, first),
            Intrinsic::WithPromise(Op::Cttz) if constant() != 0 => self.dag.unary(Op::CttzZeroUndef, first),
            Intrinsic::WithPromise(op) => self.dag.unary(op, first),
            Intrinsic::ThreeWay { signed } => {
                let [above, below] = [CondCode::Gt, CondCode::Lt].map(|code| {
                    let holds = self.dag.compare(if signed { code } else { code.unsigned() }, first, last);
                    self.dag.resize(holds, vt, Extension::Zero)
                });
                self.dag.binary(Op::Sub, above, below)
            }
            Intrinsic::IsFpClass => self.is_class(first, constant()),
            Intrinsic::PointerMask => {
                let mask = self.dag.resize(last, vt, Extension::Zero);
                self.dag.binary(Op::And, first, mask)
            }
            Intrinsic::HalfToFloat => {
                let half = self.dag.bitcast(first, Vt::F16);
                self.convert(half, vt)
            }
            Intrinsic::FloatToHalf => {
                let half = self.convert(first, Vt::F16);
                self.dag.bitcast(half, vt)
            }
            _ => self.load_relative(first, last),
        }
    }

    /// `table` plus the 32-bit distance that it holds at `offset`.
    fn load_relative(&mut self, table: Value, offset: Value) -> Value {
        let (vt, offset) = (self.dag.vt(table), self.convert(offset, self.dag.vt(table)));
        let entry = self.dag.binary(Op::Add, table, offset);
        let distance = self.dag.load(Vt::I32, entry, Access::new(Vt::I32, self.scope.align(ir::Type::I32)));
        let distance = self.convert(distance, vt);
        self.dag.binary(Op::Add, table, distance)
    }

    /// The intrinsics without a result.
    fn effect(&mut self, intrinsic: Intrinsic, call: &Call<'_>, arguments: &[Operand]) -> Result<()> {
        match intrinsic {
            Intrinsic::Copy { may_overlap, inline } => return self.copy(call, arguments, may_overlap, inline),
            Intrinsic::Fill { inline } => return self.fill(call, arguments, inline),
            Intrinsic::WriteRegister => {
                let (register, value) = (self.reserved_register(arguments[0])?, self.value(arguments[1])?);
                let value = self.dag.resize(value, self.dag.pointer, Extension::Zero);
                self.write_register(register, value);
                return Ok(());
            }
            _ => {}
        }
        let values = arguments.iter().map(|&argument| self.value(argument)).collect::<Result<Values>>()?;
        match intrinsic {
            Intrinsic::Lifetime(op) => self.lifetime(op, values[values.len() - 1]),
            Intrinsic::Trap(op) => self.trap(op, call, &values)?,
            Intrinsic::Prefetch => self.prefetch(values),
            Intrinsic::ByElements(routine) => self.by_elements(routine, &values)?,
            Intrinsic::VaStart => self.va_start(values[0])?,
            Intrinsic::VaCopy => self.va_copy(values[0], values[1])?,
            Intrinsic::StackRestore => abi::set_stack_pointer(self.dag, self.target, values[0]),
            _ => drop(self.runtime(
                "__clear_cache",
                &[(values[0], Extension::Any), (values[1], Extension::Any)],
                Vt::NONE,
            )?),
        }
        Ok(())
    }

    fn prefetch(&mut self, mut operands: Values) {
        for hint in &mut operands[1..] {
            *hint = self.dag.resize(*hint, Vt::I32.min(self.dag.pointer), Extension::Zero);
        }
        self.dag.op(Op::Prefetch, Vt::NONE, &operands);
    }

    fn by_elements(&mut self, routine: &str, values: &[Value]) -> Result<()> {
        let size = self.dag.signed(values[3]).filter(|size| matches!(size, 1 | 2 | 4 | 8 | 16));
        let size = size.ok_or_else(|| Diagnostic::error("an element must have 1, 2, 4, 8 or 16 bytes"))?;
        let length = self.dag.resize(values[2], self.dag.pointer, Extension::Zero);
        let arguments = [values[0], values[1], length].map(|value| (value, Extension::Zero));
        self.runtime(&format!("__llvm_{routine}_element_unordered_atomic_{size}"), &arguments, Vt::NONE).map(drop)
    }

    /// The register that `!{!"name"}` names. The allocator must not be using it.
    fn reserved_register(&self, name: Operand) -> Result<Reg> {
        let node =
            if let ir::Value::Metadata(node) = name.value { self.unit.module.node(node) } else { ir::Node::default() };
        let Some((_, Item::String(name))) = node.items.first() else {
            return Err(Diagnostic::error("this intrinsic needs the name of a register, as in `!{!\"sp\"}`"));
        };
        self.unallocated_register(&String::from_utf8_lossy(name))
    }

    fn target_intrinsic(&mut self, name: &str, ty: ir::Type, arguments: &[Operand]) -> Result<Values> {
        let mut operands = Values::new();
        arguments.iter().try_for_each(|&argument| self.append_leaves(argument, &mut operands))?;
        self.described_intrinsic(name, ty, &operands)
    }

    /// One that returns several values gives a lane for each, or else is a node for each, whose name ends in its number.
    fn described_intrinsic(&mut self, name: &str, ty: ir::Type, operands: &[Value]) -> Result<Values> {
        let unsupported =
            || Diagnostic::error(format!("dagsmith does not support the intrinsic `{name}` on this target"));
        if let Some((op, number)) = self.target.overloaded_node(name) {
            return self.overloaded_intrinsic(op, Payload::declared(number), ty, operands).ok_or_else(unsupported);
        }
        if !ty.is_compound() {
            let (op, number) = self.target.node_named(name).ok_or_else(unsupported)?;
            let (vt, payload) = (self.vt(ty), Payload::declared(number));
            if !self.target.selection.nodes[number as usize].passes_bits {
                return Ok(Values::from_slice(&[self.described_node(op, vt, operands, payload)]));
            }
            let operands: Values = operands.iter().map(|&it| self.viewed_as(it, as_bits(self.dag.vt(it)))).collect();
            let bits = self.described_node(op, as_bits(vt), &operands, payload);
            return Ok(Values::from_slice(&[self.viewed_as(bits, vt)]));
        }
        if let Some((op, payload)) = Payload::declared_node(self.target, name) {
            let (members, word) = (self.leaf_types(ty), self.dag.pointer);
            let all = self.described_node(op, word.with_lanes(members.len() as u32), operands, payload);
            let members = (0..).zip(members).map(|(lane, (member, _))| {
                let (lane, vt) = (self.dag.int(word, lane), self.vt(member));
                let value = self.dag.op(Op::ExtractElement, word, &[all, lane]);
                self.dag.resize(value, vt, Extension::Zero)
            });
            return Ok(members.collect());
        }
        if let Some((op, payload)) = Payload::declared_node(self.target, &format!("{name}#carry"))
            && let [(carry, _), (sum, _)] = self.leaf_types(ty)[..]
        {
            // The carry stays in the type of a register, so that one link takes it just as the last has left it.
            let int = self.c_int();
            let widened = |&operand: &Value| match self.dag.vt(operand) {
                vt if vt.is_scalar_int() && vt < int => self.dag.resize(operand, int, Extension::Any),
                _ => operand,
            };
            let operands: Values = operands.iter().map(widened).collect();
            let sum = self.dag.node(op, self.vt(sum), &operands, payload, Flags::NONE);
            let left = self.dag.result(sum, 1, int);
            return Ok(Values::from_slice(&[self.dag.resize(left, self.vt(carry), Extension::Any), sum]));
        }
        let members = self.leaf_types(ty).into_iter().enumerate().map(|(number, (member, _))| {
            let (op, payload) =
                Payload::declared_node(self.target, &format!("{name}#{number}")).ok_or_else(unsupported)?;
            Ok(self.described_node(op, self.vt(member), operands, payload))
        });
        members.collect()
    }

    /// The node gives the first member of a structure, and has a `Result` for each further one.
    fn overloaded_intrinsic(&mut self, op: Op, payload: Payload, ty: ir::Type, operands: &[Value]) -> Option<Values> {
        let result = if ty.is_compound() { Vt::NONE } else { self.vt(ty) };
        let types: Vec<Vt> = operands.iter().map(|&operand| self.dag.vt(operand)).chain([result]).collect();
        let held: Vec<Vt> = types.iter().map(|&vt| self.held_in_overload(vt, &types)).collect::<Option<_>>()?;
        let widen = |(&operand, &vt)| self.as_integer_of(operand, vt);
        let operands: &Values = &operands.iter().zip(&held).map(widen).collect();
        if !ty.is_compound() {
            let value = self.described_node(op, held[operands.len()], operands, payload);
            return Some(Values::from_slice(&[self.as_integer_of(value, result)]));
        }
        let members: Vec<Vt> = self.leaf_types(ty).into_iter().map(|(member, _)| self.vt(member)).collect();
        let &first =
            members.first().filter(|&&first| op == Op::TargetEffect && members.iter().all(|&it| it == first))?;
        let node = self.dag.node(op, first, operands, payload, Flags::NONE);
        let member = |position| if position == 0 { node } else { self.dag.result(node, position, first) };
        Some((0..members.len()).map(member).collect())
    }

    /// The type in which patterns know an operand or the result. A narrow integer is widened only if it is a lane of one
    /// of `all`, since it might otherwise be taken for that of another overload.
    fn held_in_overload(&self, vt: Vt, all: &[Vt]) -> Option<Vt> {
        let held = || self.target.selection.types.iter().map(|entry| entry.0);
        if vt == Vt::NONE || held().any(|held| held == vt) {
            return Some(vt);
        }
        let is_lane = vt.is_scalar_int() && all.iter().any(|other| other.is_vector() && other.element() == vt);
        held().filter(|&held| is_lane && held.is_scalar_int() && held > vt).min()
    }

    fn as_integer_of(&mut self, value: Value, vt: Vt) -> Value {
        if self.dag.vt(value) == vt { value } else { self.dag.resize(value, vt, Extension::Any) }
    }

    fn viewed_as(&mut self, value: Value, vt: Vt) -> Value {
        if self.dag.vt(value) == vt { value } else { self.dag.op(Op::Bitcast, vt, &[value]) }
    }
}

/// The type in which an intrinsic with `passesBits` has a value.
fn as_bits(vt: Vt) -> Vt {
    match vt.bits() {
        1 if vt.is_vector() && !vt.is_scalable() => Vt::int(vt.lanes()),
        16 if vt.is_vector() => vt.as_int(),
        _ => vt,
    }
}
